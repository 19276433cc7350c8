#include "core/graph/dim-table-private.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

enum { DEEPEST = 6 };

Entry **pl_dim_chunks[MOST_CHUNKS];
int pl_dim_era = 1;

static GHashTable *entries;
static guint first_free; /* no slot before it is empty */
static GArray *leases;   /* of guint64 */
static guint64 newest_lease;
/* Not a GMutex, which ThreadSanitizer cannot see. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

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
    if (pl_dim_chunks[first_free / CHUNK] == NULL)
      pl_dim_chunks[first_free / CHUNK] = g_new0 (Entry *, CHUNK);
    if (*slot_of (PL_DIM_UNKNOWN + 1 + first_free) == NULL)
      return PL_DIM_UNKNOWN + 1 + first_free;
  }
  return PL_DIM_UNKNOWN;
}

PlDim
pl_dim_intern (const Key *key)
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
  g_atomic_int_inc (&pl_dim_era);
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
  g_atomic_int_inc (&pl_dim_era);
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
