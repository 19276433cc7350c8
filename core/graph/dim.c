/* Expressions are polynomials in canonical form. Their factors are atoms: axes, and the operations that a polynomial
 * cannot say. */
#include "core/graph/dim.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
  MOST_FACTORS = 4,
  MOST_TERMS = 6,
  DEEPEST = 6,
  CHUNK = 256,
  MOST_CHUNKS = 4096,
  AXIS_BITS = 8,
  REMEMBERED = 256
};

#define FIRST_ANONYMOUS (PL_DIM_UNKNOWN + (PlDim) (PL_DIM_HANDLES / 2))

typedef enum { SUM, SYMBOL, QUOTIENT, LEAST, GREATEST, BROADCAST } Kind;

typedef struct {
  gint64 coefficient;
  PlDim factors[MOST_FACTORS]; /* ascending, then zeros */
} Term;

typedef struct {
  gint64 n_terms; /* negative once it has overflowed */
  Term terms[MOST_TERMS];
} Sum;

/* No padding: compared and hashed as bytes. */
typedef struct {
  gint64 kind;
  const char *name;
  PlDim a, b;
  Sum sum;
} Key;

typedef struct {
  Key key;
  PlDim handle;
  int vagueness, depth;
  double low, high;
  guint64 last_met; /* the newest lease when it was last made or looked up */
} Entry;

typedef struct {
  PlDim (*work_out) (PlDim a, PlDim b);
  PlDim a, b, value;
  int era;
} Result;

/* An entry that a model may hold does not move, and only its `last_met` changes, so reading it needs no lock. */
static Entry **chunks[MOST_CHUNKS];
static GHashTable *entries;
static guint first_free; /* no slot before it is empty */
static GArray *leases;   /* of guint64 */
static guint64 newest_lease;
static int era = 1; /* it moves on with each lease that is taken or given back */
/* Not a GMutex, which ThreadSanitizer cannot see. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static Entry **
slot_of (PlDim handle)
{
  gsize index = handle - PL_DIM_UNKNOWN - 1;
  return &chunks[index / CHUNK][index % CHUNK];
}

static const Entry *
entry_of (PlDim dim)
{
  static const Entry anonymous = { .key.kind = SYMBOL, .vagueness = 2, .high = PL_MAX_SYMBOLIC_SIZE };
  return dim >= FIRST_ANONYMOUS ? &anonymous : *slot_of (dim);
}

static gboolean
is_kind (PlDim dim, Kind kind)
{
  return !pl_dim_is_number (dim) && dim != PL_DIM_UNKNOWN && entry_of (dim)->key.kind == kind;
}

static double
low (PlDim dim)
{
  return pl_dim_is_number (dim) ? (double) dim : entry_of (dim)->low;
}

static double
high (PlDim dim)
{
  return pl_dim_is_number (dim) ? (double) dim : entry_of (dim)->high;
}

static guint
hash_key (gconstpointer data)
{
  const Key *key = data;
  guint64 hash = key->kind + GPOINTER_TO_SIZE (key->name) * 7 + (guint64) key->a * 31 + (guint64) key->b * 131;
  for (int t = 0; t < key->sum.n_terms; t++) {
    hash = hash * 1000003 + (guint64) key->sum.terms[t].coefficient;
    for (int f = 0; f < MOST_FACTORS; f++)
      hash = hash * 8191 + (guint64) key->sum.terms[t].factors[f];
  }
  return (guint) (hash ^ (hash >> 32));
}

static gboolean
keys_equal (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (Key)) == 0;
}

static void
include_part (Entry *entry, PlDim part)
{
  entry->vagueness = MAX (entry->vagueness, pl_dim_vagueness (part));
  if (!pl_dim_is_number (part))
    entry->depth = MAX (entry->depth, entry_of (part)->depth + (entry->key.kind != SUM));
}

static void
bound_sum (Entry *entry)
{
  for (int t = 0; t < entry->key.sum.n_terms; t++) {
    const Term *term = &entry->key.sum.terms[t];
    double least = (double) term->coefficient, most = least;
    for (int f = 0; f < MOST_FACTORS && term->factors[f] != 0; f++) {
      PlDim factor = term->factors[f];
      double p = least * low (factor), q = least * high (factor), r = most * low (factor), s = most * high (factor);
      least = MIN (MIN (p, q), MIN (r, s));
      most = MAX (MAX (p, q), MAX (r, s));
      include_part (entry, factor);
    }
    entry->low += least;
    entry->high += most;
  }
}

/* Fills in what follows from the key: bounds, vagueness and depth. */
static void
describe (Entry *entry)
{
  PlDim a = entry->key.a, b = entry->key.b;
  entry->vagueness = 1;
  include_part (entry, a);
  include_part (entry, b);
  switch ((Kind) entry->key.kind) {
  case SUM: bound_sum (entry); break;
  case SYMBOL: entry->high = PL_MAX_SYMBOLIC_SIZE; break;
  case QUOTIENT:
    entry->low = MIN (0, low (a));
    entry->high = floor (MAX (0, high (a)) / MAX (1, low (b)));
    break;
  case LEAST:
    entry->low = MIN (low (a), low (b));
    entry->high = MIN (high (a), high (b));
    break;
  case GREATEST:
  case BROADCAST:
    entry->low = entry->key.kind == GREATEST ? MAX (low (a), low (b)) : MAX (0, MIN (low (a), low (b)));
    entry->high = MAX (high (a), high (b));
    break;
  }
}

/* PL_DIM_UNKNOWN if the table is full. */
static PlDim
find_free_handle (void)
{
  for (; first_free < CHUNK * MOST_CHUNKS; first_free++) {
    if (chunks[first_free / CHUNK] == NULL)
      chunks[first_free / CHUNK] = g_new0 (Entry *, CHUNK);
    if (*slot_of (PL_DIM_UNKNOWN + 1 + first_free) == NULL)
      return PL_DIM_UNKNOWN + 1 + first_free;
  }
  return PL_DIM_UNKNOWN;
}

static PlDim
intern (const Key *key)
{
  pthread_mutex_lock (&lock);
  if (entries == NULL)
    entries = g_hash_table_new_full (hash_key, keys_equal, g_free, NULL);
  Entry *entry = g_hash_table_lookup (entries, key);
  if (entry == NULL) {
    Entry fresh = { .key = *key, .handle = find_free_handle () };
    describe (&fresh);
    if (fresh.handle != PL_DIM_UNKNOWN && fresh.depth <= DEEPEST) {
      entry = *slot_of (fresh.handle) = g_memdup2 (&fresh, sizeof fresh);
      g_hash_table_add (entries, entry);
    }
  }
  if (entry != NULL)
    entry->last_met = newest_lease;
  PlDim handle = entry != NULL ? entry->handle : PL_DIM_UNKNOWN;
  pthread_mutex_unlock (&lock);
  return handle;
}

guint64
pl_dims_lease (guint64 as_old_as)
{
  pthread_mutex_lock (&lock);
  guint64 lease = as_old_as != 0 ? as_old_as : ++newest_lease;
  if (leases == NULL)
    leases = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_array_append_val (leases, lease);
  g_atomic_int_inc (&era);
  pthread_mutex_unlock (&lock);
  return lease;
}

/* An expression that stays needs its parts. Nesting is limited, and so is this recursion. */
static void
keep_parts (const Entry *entry, guint64 oldest)
{
  PlDim parts[2 + MOST_TERMS * MOST_FACTORS] = { entry->key.a, entry->key.b };

  for (gsize t = 0; t < (gsize) entry->key.sum.n_terms; t++)
    memcpy (parts + 2 + t * MOST_FACTORS, entry->key.sum.terms[t].factors, sizeof (PlDim[MOST_FACTORS]));
  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++) {
    Entry *part = pl_dim_is_number (parts[i]) || parts[i] >= FIRST_ANONYMOUS ? NULL : *slot_of (parts[i]);
    if (part != NULL && part->last_met < oldest) {
      part->last_met = oldest;
      keep_parts (part, oldest);
    }
  }
}

static void
free_unmet_since (guint64 oldest)
{
  GHashTableIter iter;
  Entry *entry;

  for (g_hash_table_iter_init (&iter, entries); g_hash_table_iter_next (&iter, (gpointer *) &entry, NULL);)
    if (entry->last_met >= oldest)
      keep_parts (entry, oldest);
  for (g_hash_table_iter_init (&iter, entries); g_hash_table_iter_next (&iter, (gpointer *) &entry, NULL);) {
    if (entry->last_met < oldest && entry->key.kind != SYMBOL) {
      *slot_of (entry->handle) = NULL;
      first_free = MIN (first_free, (guint) (entry->handle - PL_DIM_UNKNOWN - 1));
      g_hash_table_iter_remove (&iter);
    }
  }
}

void
pl_dims_release (guint64 lease)
{
  guint64 oldest = G_MAXUINT64;

  pthread_mutex_lock (&lock);
  g_atomic_int_inc (&era);
  guint place = leases->len - 1;
  while (g_array_index (leases, guint64, place) != lease)
    place--;
  g_array_remove_index_fast (leases, place);
  for (guint i = 0; i < leases->len; i++)
    oldest = MIN (oldest, g_array_index (leases, guint64, i));
  if (oldest > lease && entries != NULL)
    free_unmet_since (oldest);
  pthread_mutex_unlock (&lock);
}

static PlDim
atom (Kind kind, PlDim a, PlDim b)
{
  gboolean swap = kind != QUOTIENT && b < a;
  return intern (&(Key){ .kind = kind, .a = swap ? b : a, .b = swap ? a : b });
}

static void
add_term (Sum *sum, Term term)
{
  int at = 0, order = 1;
  if (sum->n_terms < 0 || term.coefficient == 0)
    return;
  while (at < sum->n_terms && (order = memcmp (sum->terms[at].factors, term.factors, sizeof term.factors)) < 0)
    at++;

  Term *place = &sum->terms[at];
  if (order != 0 && sum->n_terms < MOST_TERMS) {
    memmove (place + 1, place, (sum->n_terms++ - at) * sizeof (Term));
    *place = term;
  } else if (order != 0 || __builtin_add_overflow (place->coefficient, term.coefficient, &place->coefficient)) {
    sum->n_terms = -1;
  } else if (place->coefficient == 0) {
    memmove (place, place + 1, (--sum->n_terms - at) * sizeof (Term));
    sum->terms[sum->n_terms] = (Term){ 0 };
  }
}

static Sum
to_sum (PlDim dim)
{
  Sum sum = { .n_terms = dim == PL_DIM_UNKNOWN ? -1 : 0 };
  if (is_kind (dim, SUM))
    return entry_of (dim)->key.sum;
  add_term (&sum, pl_dim_is_number (dim) ? (Term){ dim, { 0 } } : (Term){ 1, { dim } });
  return sum;
}

static PlDim
from_sum (const Sum *sum)
{
  const Term *first = &sum->terms[0];
  if (sum->n_terms < 0)
    return PL_DIM_UNKNOWN;
  if (sum->n_terms <= 1 && first->factors[0] == 0)
    return pl_dim_from_integer (first->coefficient);
  if (sum->n_terms == 1 && first->coefficient == 1 && first->factors[1] == 0)
    return first->factors[0];
  return intern (&(Key){ .kind = SUM, .sum = *sum });
}

static gboolean
multiply_term (Term *term, const Term *by)
{
  for (int f = 0; f < MOST_FACTORS && by->factors[f] != 0; f++) {
    int at = MOST_FACTORS - 1;
    if (term->factors[at] != 0)
      return FALSE;
    for (; at > 0 && term->factors[at - 1] > by->factors[f]; at--)
      term->factors[at] = term->factors[at - 1];
    term->factors[at] = by->factors[f];
  }
  return !__builtin_mul_overflow (term->coefficient, by->coefficient, &term->coefficient);
}

/* Divides by a term with a positive coefficient, if that leaves no remainder. */
static gboolean
divide_term (Term *term, const Term *by)
{
  Term quotient = { term->coefficient / by->coefficient, { 0 } };
  int used = 0, left = 0;
  for (int f = 0; f < MOST_FACTORS && term->factors[f] != 0; f++) {
    if (term->factors[f] == by->factors[used])
      used++;
    else
      quotient.factors[left++] = term->factors[f];
  }
  if (term->coefficient % by->coefficient != 0 || (used < MOST_FACTORS && by->factors[used] != 0))
    return FALSE;
  *term = quotient;
  return TRUE;
}

PlDim
pl_dim_symbol (const char *name)
{
  return intern (&(Key){ .kind = SYMBOL, .name = g_intern_string (name) });
}

const char *
pl_dim_symbol_name (PlDim dim)
{
  return is_kind (dim, SYMBOL) ? entry_of (dim)->key.name : NULL;
}

gboolean
pl_dim_is_placeholder (PlDim dim)
{
  static const char *const words[] = { "none",    "null",      "nil",     "nan", "n/a", "unk",
                                       "unknown", "undefined", "dynamic", "dyn", "any", "variable" };
  const char *first = pl_dim_symbol_name (dim), *end = NULL;
  if (first == NULL)
    return FALSE;

  /* What lies from the first letter to the last digit or letter, so that <unknown> counts and unk__12 does not. */
  while (*first != '\0' && !g_ascii_isalpha (*first) && (guchar) *first < 0x80)
    first++;
  for (const char *at = first; *at != '\0'; at++)
    end = g_ascii_isalnum (*at) || (guchar) *at >= 0x80 ? at + 1 : end;
  for (gsize i = 0; end != NULL && i < G_N_ELEMENTS (words); i++)
    if (strlen (words[i]) == (gsize) (end - first) && g_ascii_strncasecmp (first, words[i], end - first) == 0)
      return TRUE;
  return end == NULL;
}

PlDim
pl_dim_anonymous (guint value_id, guint axis)
{
  return FIRST_ANONYMOUS + ((PlDim) value_id << AXIS_BITS) + axis;
}

gboolean
pl_dim_is_anonymous (PlDim dim, guint *value_id, guint *axis)
{
  if (pl_dim_is_number (dim) || dim < FIRST_ANONYMOUS)
    return FALSE;
  if (value_id != NULL)
    *value_id = (dim - FIRST_ANONYMOUS) >> AXIS_BITS;
  if (axis != NULL)
    *axis = (dim - FIRST_ANONYMOUS) % (1 << AXIS_BITS);
  return TRUE;
}

/* Every layer of a model computes the same few sizes, so each thread remembers its latest results. One that is from an
 * earlier era is worked out again, which tells the table that it is still in use. */
static PlDim
remembered (PlDim (*work_out) (PlDim, PlDim), PlDim a, PlDim b)
{
  static _Thread_local Result results[REMEMBERED];
  guint64 hash = ((guint64) a * 31 + (guint64) b + (gsize) work_out) * 0x9e3779b97f4a7c15U;
  Result *result = &results[(hash >> 40) % REMEMBERED];
  int now = g_atomic_int_get (&era);

  if (result->era != now || result->work_out != work_out || result->a != a || result->b != b)
    *result = (Result){ work_out, a, b, work_out (a, b), now };
  return result->value;
}

static PlDim
add_sums (PlDim a, PlDim b)
{
  Sum sum = to_sum (a), other = to_sum (b);
  for (int t = 0; t < other.n_terms; t++)
    add_term (&sum, other.terms[t]);
  return from_sum (&sum);
}

PlDim
pl_dim_add (PlDim a, PlDim b)
{
  gint64 number;
  if (a == PL_DIM_UNKNOWN || b == PL_DIM_UNKNOWN)
    return PL_DIM_UNKNOWN;
  if (pl_dim_is_number (a) && pl_dim_is_number (b))
    return __builtin_add_overflow (a, b, &number) ? PL_DIM_UNKNOWN : pl_dim_from_integer (number);
  return remembered (add_sums, a, b);
}

PlDim
pl_dim_sub (PlDim a, PlDim b)
{
  return pl_dim_add (a, pl_dim_mul (b, -1));
}

static PlDim
multiply_sums (PlDim a, PlDim b)
{
  Sum left = to_sum (a), right = to_sum (b), product = { 0 };
  for (int i = 0; i < left.n_terms; i++) {
    for (int j = 0; j < right.n_terms; j++) {
      Term term = left.terms[i];
      if (!multiply_term (&term, &right.terms[j]))
        return PL_DIM_UNKNOWN;
      add_term (&product, term);
    }
  }
  return from_sum (&product);
}

PlDim
pl_dim_mul (PlDim a, PlDim b)
{
  gint64 number;
  if (a == PL_DIM_UNKNOWN || b == PL_DIM_UNKNOWN)
    return PL_DIM_UNKNOWN;
  if (a == 1 || b == 1)
    return a == 1 ? b : a;
  if (pl_dim_is_number (a) && pl_dim_is_number (b))
    return __builtin_mul_overflow (a, b, &number) ? PL_DIM_UNKNOWN : pl_dim_from_integer (number);
  return remembered (multiply_sums, a, b);
}

/* a / b where b has several terms: tries each quotient of a term of a by b's first. */
static PlDim
divide_by_sum (const Sum *dividend, PlDim a, const Sum *divisor, PlDim b)
{
  const Term *lead = &divisor->terms[divisor->n_terms - 1];
  for (int t = 0; t < dividend->n_terms && lead->coefficient > 0; t++) {
    Sum quotient = { 1, { dividend->terms[t] } };
    if (divide_term (&quotient.terms[0], lead) && pl_dim_mul (from_sum (&quotient), b) == a)
      return from_sum (&quotient);
  }
  return atom (QUOTIENT, a, b);
}

PlDim
pl_dim_div (PlDim a, PlDim b)
{
  if (a == PL_DIM_UNKNOWN || b == PL_DIM_UNKNOWN || b == 0)
    return PL_DIM_UNKNOWN;
  if (pl_dim_is_number (b) && b < 0)
    return pl_dim_div (pl_dim_mul (a, -1), pl_dim_mul (b, -1));
  if (pl_dim_is_number (a) && pl_dim_is_number (b))
    return pl_dim_from_integer (a / b - (a % b < 0));
  if (low (b) < 0)
    return PL_DIM_UNKNOWN;

  Sum dividend = to_sum (a), divisor = to_sum (b), whole = { 0 }, rest = { 0 };
  if (divisor.n_terms > 1 || divisor.terms[0].coefficient < 0)
    return divide_by_sum (&dividend, a, &divisor, b);

  /* (q*b + r) div b = q + r div b */
  for (int t = 0; t < dividend.n_terms; t++) {
    Term term = dividend.terms[t];
    if (pl_dim_is_number (b) && term.factors[0] == 0) {
      add_term (&whole, (Term){ term.coefficient / b - (term.coefficient % b < 0), { 0 } });
      add_term (&rest, (Term){ term.coefficient % b + (term.coefficient % b < 0 ? b : 0), { 0 } });
    } else {
      Sum *part = divide_term (&term, &divisor.terms[0]) ? &whole : &rest;
      add_term (part, term);
    }
  }
  PlDim remainder = from_sum (&rest);
  if (remainder == PL_DIM_UNKNOWN)
    return PL_DIM_UNKNOWN;
  gboolean vanishes = remainder == 0 || (low (remainder) >= 0 && high (remainder) < low (b));
  return pl_dim_add (from_sum (&whole), vanishes ? 0 : atom (QUOTIENT, remainder, b));
}

PlDim
pl_dim_div_up (PlDim a, PlDim b)
{
  if (pl_dim_is_number (a) && pl_dim_is_number (b))
    return pl_dim_mul (pl_dim_div (pl_dim_mul (a, -1), b), -1);
  if (pl_dim_is_number (b) && b < 0)
    return pl_dim_div_up (pl_dim_mul (a, -1), pl_dim_mul (b, -1));
  return pl_dim_div (pl_dim_add (a, pl_dim_sub (b, 1)), b);
}

PlDim
pl_dim_mod (PlDim a, PlDim b)
{
  return pl_dim_sub (a, pl_dim_mul (b, pl_dim_div (a, b)));
}

gboolean
pl_dim_at_most (PlDim a, PlDim b)
{
  if (a == PL_DIM_UNKNOWN || b == PL_DIM_UNKNOWN)
    return FALSE;
  if (pl_dim_is_number (a) && pl_dim_is_number (b))
    return a <= b;
  if (a == b || high (a) <= low (b))
    return TRUE;
  if (is_kind (a, LEAST) && (pl_dim_at_most (entry_of (a)->key.a, b) || pl_dim_at_most (entry_of (a)->key.b, b)))
    return TRUE;
  if (is_kind (b, GREATEST) && (pl_dim_at_most (a, entry_of (b)->key.a) || pl_dim_at_most (a, entry_of (b)->key.b)))
    return TRUE;
  if (is_kind (a, QUOTIENT) && entry_of (a)->key.a == b && low (b) >= 0)
    return TRUE;

  PlDim gap = pl_dim_sub (b, a);
  return gap != PL_DIM_UNKNOWN && low (gap) >= 0;
}

gboolean
pl_dim_differs (PlDim a, PlDim b)
{
  if (pl_dim_is_number (a) && pl_dim_is_number (b))
    return a != b;
  return pl_dim_at_most (pl_dim_add (a, 1), b) || pl_dim_at_most (pl_dim_add (b, 1), a);
}

static PlDim
zero_for (PlDim symbol, gpointer zero)
{
  return symbol == *(PlDim *) zero ? 0 : symbol;
}

gboolean
pl_dim_zero_implies (PlDim a, PlDim b)
{
  if (b == 0 || pl_dim_differs (a, 0) || pl_dim_mod (b, a) == 0 || (pl_dim_at_most (0, b) && pl_dim_at_most (b, a)))
    return TRUE;
  if (is_kind (a, SYMBOL))
    return pl_dim_substitute (b, zero_for, &a) == 0;
  if (is_kind (a, BROADCAST))
    return pl_dim_zero_implies (entry_of (a)->key.a, b) && pl_dim_zero_implies (entry_of (a)->key.b, b);
  if (!is_kind (a, SUM))
    return FALSE;

  /* A product is 0 only where one of its factors is. */
  const Sum *sum = &entry_of (a)->key.sum;
  for (int f = 0; sum->n_terms == 1 && f < MOST_FACTORS && sum->terms[0].factors[f] != 0; f++)
    if (!pl_dim_zero_implies (sum->terms[0].factors[f], b))
      return FALSE;
  return sum->n_terms == 1;
}

PlDim
pl_dim_min (PlDim a, PlDim b)
{
  if (a == PL_DIM_UNKNOWN || b == PL_DIM_UNKNOWN)
    return PL_DIM_UNKNOWN;
  return pl_dim_at_most (a, b) ? a : pl_dim_at_most (b, a) ? b : atom (LEAST, a, b);
}

PlDim
pl_dim_max (PlDim a, PlDim b)
{
  if (a == PL_DIM_UNKNOWN || b == PL_DIM_UNKNOWN)
    return PL_DIM_UNKNOWN;
  return pl_dim_at_most (a, b) ? b : pl_dim_at_most (b, a) ? a : atom (GREATEST, a, b);
}

/* Whether broadcasting `wide` with `narrow` can only give `wide`: wherever `wide` is 1, so is `narrow`. */
static gboolean
absorbs (PlDim wide, PlDim narrow)
{
  if (wide == narrow || narrow == 1 || (pl_dim_is_number (wide) && wide != 1))
    return TRUE;
  if (is_kind (wide, BROADCAST)
      && (absorbs (entry_of (wide)->key.a, narrow) || absorbs (entry_of (wide)->key.b, narrow)))
    return TRUE;
  if (is_kind (narrow, LEAST) || is_kind (narrow, GREATEST)) {
    PlDim limit = entry_of (narrow)->key.b;
    return entry_of (narrow)->key.a == wide && pl_dim_is_number (limit)
           && (is_kind (narrow, LEAST) ? limit >= 1 : limit <= 1);
  }
  return FALSE;
}

PlDim
pl_dim_broadcast (PlDim a, PlDim b)
{
  if (absorbs (a, b))
    return a;
  if (absorbs (b, a))
    return b;
  return a == PL_DIM_UNKNOWN || b == PL_DIM_UNKNOWN ? PL_DIM_UNKNOWN : atom (BROADCAST, a, b);
}

int
pl_dim_vagueness (PlDim dim)
{
  return pl_dim_is_number (dim) ? 0 : dim == PL_DIM_UNKNOWN ? 3 : entry_of (dim)->vagueness;
}

PlDim
pl_dim_substitute (PlDim dim, PlDimFunc replace, gpointer data)
{
  static PlDim (*const operations[]) (PlDim, PlDim) = {
    [QUOTIENT] = pl_dim_div, [LEAST] = pl_dim_min, [GREATEST] = pl_dim_max, [BROADCAST] = pl_dim_broadcast
  };

  if (pl_dim_is_number (dim) || dim == PL_DIM_UNKNOWN)
    return dim;
  const Key *key = &entry_of (dim)->key;
  if (key->kind == SYMBOL)
    return replace (dim, data);
  if (key->kind != SUM) {
    PlDim a = pl_dim_substitute (key->a, replace, data);
    return operations[key->kind](a, pl_dim_substitute (key->b, replace, data));
  }

  PlDim total = 0;
  for (int t = 0; t < key->sum.n_terms; t++) {
    const Term *term = &key->sum.terms[t];
    PlDim product = pl_dim_from_integer (term->coefficient);
    for (int f = 0; f < MOST_FACTORS && term->factors[f] != 0; f++)
      product = pl_dim_mul (product, pl_dim_substitute (term->factors[f], replace, data));
    total = pl_dim_add (total, product);
  }
  return total;
}

/* Handles follow the order in which a process met its expressions, so parts are printed in the order of their text. */
static int
compare_texts (const void *a, const void *b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static char *
to_text (PlDim dim)
{
  GString *text = g_string_new (NULL);
  pl_dim_print (dim, text);
  return g_string_free (text, FALSE);
}

static char *
term_to_text (const Term *term)
{
  char *factors[MOST_FACTORS + 1] = { NULL };
  int count = 0;
  for (; count < MOST_FACTORS && term->factors[count] != 0; count++)
    factors[count] = to_text (term->factors[count]);
  qsort (factors, count, sizeof (char *), compare_texts);
  g_autofree char *product = g_strjoinv ("*", factors);
  for (int f = 0; f < count; f++)
    g_free (factors[f]);
  if (term->coefficient == 1 || term->coefficient == -1)
    return g_strconcat (term->coefficient < 0 ? "-" : "+", product, NULL);
  return g_strdup_printf ("%+" G_GINT64_FORMAT "*%s", term->coefficient, product);
}

static void
print_sum (const Sum *sum, GString *text)
{
  char *terms[MOST_TERMS];
  int count = 0;
  gint64 constant = 0;
  for (int t = 0; t < sum->n_terms; t++) {
    if (sum->terms[t].factors[0] == 0)
      constant = sum->terms[t].coefficient;
    else
      terms[count++] = term_to_text (&sum->terms[t]);
  }
  qsort (terms, count, sizeof (char *), compare_texts);
  for (int t = 0; t < count; t++) {
    g_string_append (text, terms[t] + (t == 0 && terms[t][0] == '+'));
    g_free (terms[t]);
  }
  if (constant != 0)
    g_string_append_printf (text, "%+" G_GINT64_FORMAT, constant);
}

void
pl_dim_print (PlDim dim, GString *text)
{
  static const char *const functions[] = {
    [QUOTIENT] = "div", [LEAST] = "min", [GREATEST] = "max", [BROADCAST] = "broadcast"
  };

  if (pl_dim_is_number (dim)) {
    g_string_append_printf (text, "%" G_GINT64_FORMAT, dim);
  } else if (pl_dim_vagueness (dim) > 1) {
    g_string_append_c (text, '?');
  } else if (is_kind (dim, SYMBOL)) {
    g_string_append (text, pl_dim_symbol_name (dim));
  } else if (is_kind (dim, SUM)) {
    print_sum (&entry_of (dim)->key.sum, text);
  } else {
    const Key *key = &entry_of (dim)->key;
    g_autofree char *a = to_text (key->a), *b = to_text (key->b);
    gboolean swap = key->kind != QUOTIENT && !pl_dim_is_number (key->b) && strcmp (b, a) < 0;
    g_string_append_printf (text, "%s(%s,%s)", functions[key->kind], swap ? b : a, swap ? a : b);
  }
}
