/* The algebra of sizes. Expressions are polynomials in canonical form. Their factors are atoms: axes, and the
 * operations that a polynomial cannot say. */
#include "core/graph/dim-table-private.h"
#include "core/graph/text.h"

#include <stdlib.h>
#include <string.h>

enum { REMEMBERED = 256 };

typedef struct {
  PlDim (*work_out) (PlDim a, PlDim b);
  PlDim a, b, value;
  int era;
} Result;

static gboolean
is_kind (PlDim dim, Kind kind)
{
  return !pl_dim_is_number (dim) && dim != PL_DIM_UNKNOWN && entry_of (dim)->key.kind == kind;
}

static PlDim
atom (Kind kind, PlDim a, PlDim b)
{
  gboolean swap = kind != QUOTIENT && b < a;
  return pl_dim_intern (&(Key){ .kind = kind, .a = swap ? b : a, .b = swap ? a : b });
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
  return pl_dim_intern (&(Key){ .kind = SUM, .sum = *sum });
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
  return pl_dim_intern (&(Key){ .kind = SYMBOL, .name = g_intern_string (name) });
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
  int now = g_atomic_int_get (&pl_dim_era);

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

static char *
to_text (PlDim dim)
{
  GString *text = g_string_new (NULL);
  pl_dim_print (dim, text);
  return g_string_free (text, FALSE);
}

/* Handles follow the order in which a process met its expressions, so parts are printed in the order of their text. */
static char *
term_to_text (const Term *term)
{
  char *factors[MOST_FACTORS + 1] = { NULL };
  int count = 0;
  for (; count < MOST_FACTORS && term->factors[count] != 0; count++)
    factors[count] = to_text (term->factors[count]);
  qsort (factors, count, sizeof (char *), pl_compare_texts);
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
  qsort (terms, count, sizeof (char *), pl_compare_texts);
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
