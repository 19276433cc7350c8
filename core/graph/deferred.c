#include "core/graph/deferred.h"

#include <string.h>

enum { HEAD = 128, PAGE = 4096, N_PAGES = 4, PIECE = 3 << 18, N_PROBES = 8 };

/* The place in `source` of each element of a permutation. */
typedef struct {
  PlTensor *source;
  gsize sizes[PL_MAX_RANK], strides[PL_MAX_RANK];
} Permutation;

struct PlDeferred {
  PlDataFile *file; /* NULL for a recipe */
  guint64 offset;
  PlRecipe recipe;
  Permutation *permutation; /* may be NULL */

  /* Each is set once, atomically. */
  guint8 *head; /* the first bytes, by which most weights are told apart */
  gsize digest; /* of all bytes; 0 until they have been read */
  PlTensor *pinned;
};

static PlTensor *
create (const PlType *type, PlDeferred deferred)
{
  g_assert (pl_type_bytes (type) >= HEAD);
  return pl_tensor_new_deferred (type, g_memdup2 (&deferred, sizeof deferred));
}

PlTensor *
pl_tensor_new_in_file (const PlType *type, PlDataFile *file, guint64 offset)
{
  return create (type, (PlDeferred){ pl_data_file_ref (file), offset });
}

PlTensor *
pl_tensor_new_recipe (const PlTensor *result, const PlRecipe *recipe)
{
  return create (&result->type, (PlDeferred){ .recipe = *recipe, .head = g_memdup2 (result->raw, HEAD) });
}

PlTensor *
pl_tensor_new_permuted (const PlTensor *source, const gint64 *order, const PlRecipe *recipe)
{
  Permutation *permutation = g_new0 (Permutation, 1);
  PlType type = source->type;

  permutation->source = pl_tensor_ref (source);
  for (int i = 0; i < type.rank; i++) {
    type.dims[i] = source->type.dims[order[i]];
    permutation->sizes[i] = type.dims[i];
    permutation->strides[i] = 1;
    for (gint64 later = order[i] + 1; later < type.rank; later++)
      permutation->strides[i] *= source->type.dims[later];
  }
  return create (&type, (PlDeferred){ .recipe = *recipe, .permutation = permutation });
}

void
pl_deferred_free (PlDeferred *deferred)
{
  if (deferred->file == NULL)
    deferred->recipe.free_data (deferred->recipe.data);
  if (deferred->permutation != NULL)
    pl_tensor_unref (deferred->permutation->source);
  pl_data_file_unref (deferred->file);
  pl_tensor_unref (deferred->pinned);
  g_free (deferred->permutation);
  g_free (deferred->head);
  g_free (deferred);
}

guint
pl_tensor_recipe_cost (const PlTensor *tensor)
{
  return tensor->deferred != NULL ? tensor->deferred->recipe.cost : 0;
}

gconstpointer
pl_tensor_identity (const PlTensor *tensor)
{
  return tensor->deferred != NULL ? tensor->deferred : tensor->raw;
}

/* ---- All elements ---- */

PlTensor *
pl_tensor_load (const PlTensor *tensor, GError **error)
{
  PlDeferred *deferred = tensor->deferred;

  if (deferred == NULL)
    return pl_tensor_ref (tensor);
  if (deferred->file == NULL) {
    g_autoptr (PlTensor) result = deferred->recipe.compute (deferred->recipe.data, error);
    return result != NULL ? pl_tensor_view (result, &tensor->type) : NULL;
  }
  g_autoptr (PlTensor) loaded = pl_tensor_new (&tensor->type);
  if (loaded == NULL)
    pl_fail (error, PL_ERROR_UNSUPPORTED, "there is no memory for a weight of %zu bytes", tensor->size);
  else if (pl_data_file_read (deferred->file, deferred->offset, tensor->size, pl_tensor_fill (loaded), error))
    return g_steal_pointer (&loaded);
  return NULL;
}

gboolean
pl_tensor_stream (const PlTensor *tensor, PlPieceFunc take, gpointer data, GError **error)
{
  PlDataFile *file = tensor->deferred != NULL ? tensor->deferred->file : NULL;
  g_autoptr (PlTensor) loaded = file == NULL ? pl_tensor_load (tensor, error) : NULL;
  g_autofree guint8 *buffer = file != NULL ? g_malloc (MIN (tensor->size, PIECE)) : NULL;
  gboolean ok = file != NULL || loaded != NULL;

  for (gsize done = 0; ok && done < tensor->size; done += PIECE) {
    gsize size = MIN (tensor->size - done, PIECE);
    ok = loaded != NULL ? take ((const guint8 *) loaded->raw + done, size, data, error)
                        : pl_data_file_read (file, tensor->deferred->offset + done, size, buffer, error)
                              && take (buffer, size, data, error);
  }
  return ok;
}

const void *
pl_deferred_pin (const PlTensor *tensor)
{
  PlDeferred *deferred = tensor->deferred;

  if (g_atomic_pointer_get (&deferred->pinned) == NULL) {
    g_autoptr (GError) error = NULL;
    PlTensor *loaded = pl_tensor_load (tensor, &error);
    if (g_error_matches (error, PL_IO_ERROR, PL_IO_ERROR_STALE)) {
      g_autoptr (GBytes) zeros = g_bytes_new_take (g_malloc0 (tensor->size), tensor->size);
      loaded = pl_tensor_new_from_bytes (&tensor->type, zeros);
    }
    if (loaded == NULL)
      g_error ("%s", error->message);
    if (!g_atomic_pointer_compare_and_exchange (&deferred->pinned, NULL, loaded))
      pl_tensor_unref (loaded);
  }
  return pl_tensor_data (g_atomic_pointer_get (&deferred->pinned));
}

/* ---- A few elements ---- */

typedef struct {
  guint serial;
  guint64 start;
  guint8 bytes[PAGE];
} Page;

/* The pages that a thread has read last, so that a loop over elements does not make a system call for each. */
typedef struct {
  Page pages[N_PAGES];
  guint oldest;
} Pages;

static const Page *
page_at (PlDataFile *file, guint64 start)
{
  static GPrivate key = G_PRIVATE_INIT (g_free);
  Pages *recent = g_private_get (&key);

  if (recent == NULL)
    g_private_set (&key, recent = g_new0 (Pages, 1));
  for (guint i = 0; i < N_PAGES; i++)
    if (recent->pages[i].serial == pl_data_file_serial (file) && recent->pages[i].start == start)
      return &recent->pages[i];

  Page *page = &recent->pages[recent->oldest++ % N_PAGES];
  page->serial = pl_data_file_serial (file);
  page->start = start;
  if (!pl_data_file_read (file, start, MIN (pl_data_file_size (file) - start, PAGE), page->bytes, NULL))
    memset (page->bytes, 0, PAGE);
  return page;
}

static void
peek (const PlTensor *tensor, gsize offset, gsize size, void *target)
{
  if (tensor->deferred != NULL)
    pl_deferred_peek (tensor, offset, size, target);
  else
    memcpy (target, (const char *) tensor->raw + offset, size);
}

/* Returns how many bytes it gave: at most those up to the end of a page or of an element. */
static gsize
peek_run (const PlDeferred *deferred, gsize offset, gsize size, guint8 *target)
{
  if (deferred->file != NULL) {
    gsize within = (deferred->offset + offset) % PAGE;
    size = MIN (size, PAGE - within);
    memcpy (target, page_at (deferred->file, deferred->offset + offset - within)->bytes + within, size);
    return size;
  }
  const Permutation *permutation = deferred->permutation;
  gsize width = pl_elem_size (permutation->source->type.elem), index = offset / width, place = 0;
  for (int axis = permutation->source->type.rank; axis-- > 0; index /= permutation->sizes[axis])
    place += index % permutation->sizes[axis] * permutation->strides[axis];
  size = MIN (size, width - offset % width);
  peek (permutation->source, place * width + offset % width, size, target);
  return size;
}

/* Whether any one element can be had without computing all. */
static gboolean
is_addressable (const PlTensor *tensor)
{
  const PlDeferred *deferred = tensor->deferred;
  return deferred == NULL || deferred->file != NULL
         || (deferred->permutation != NULL && is_addressable (deferred->permutation->source));
}

static void
peek_runs (const PlDeferred *deferred, gsize offset, gsize size, guint8 *target)
{
  for (gsize done = 0; done < size;)
    done += peek_run (deferred, offset + done, size - done, target + done);
}

static const guint8 *
head_of (const PlTensor *tensor)
{
  PlDeferred *deferred = tensor->deferred;

  if (deferred == NULL)
    return tensor->raw;
  if (g_atomic_pointer_get (&deferred->head) == NULL) {
    guint8 *head = g_malloc (HEAD);
    g_autoptr (PlTensor) loaded = is_addressable (tensor) ? NULL : pl_tensor_load (tensor, NULL);
    if (loaded != NULL)
      memcpy (head, loaded->raw, HEAD);
    else
      peek_runs (deferred, 0, HEAD, head);
    if (!g_atomic_pointer_compare_and_exchange (&deferred->head, NULL, head))
      g_free (head);
  }
  return g_atomic_pointer_get (&deferred->head);
}

void
pl_deferred_peek (const PlTensor *tensor, gsize offset, gsize size, void *target)
{
  if (offset + size <= HEAD)
    memcpy (target, head_of (tensor) + offset, size);
  else if (is_addressable (tensor))
    peek_runs (tensor->deferred, offset, size, target);
  else
    memcpy (target, (const char *) pl_deferred_pin (tensor) + offset, size);
}

/* ---- Comparing ---- */

static gboolean
add_to_digest (const guint8 *piece, gsize size, gpointer data, GError **error)
{
  guint64 digest = *(guint64 *) data, word;

  for (gsize at = 0; at + sizeof word <= size; at += sizeof word) {
    memcpy (&word, piece + at, sizeof word);
    digest = ((digest << 29 | digest >> 35) ^ word) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  }
  *(guint64 *) data = digest;
  return TRUE;
}

/* Weights that begin alike are then read once each, and not once for each pair. */
static gsize
digest_of (const PlTensor *tensor)
{
  guint64 digest = 1;

  if ((gsize) g_atomic_pointer_get (&tensor->deferred->digest) == 0) {
    pl_tensor_stream (tensor, add_to_digest, &digest, NULL);
    g_atomic_pointer_set (&tensor->deferred->digest, (gsize) digest | 1);
  }
  return (gsize) g_atomic_pointer_get (&tensor->deferred->digest);
}

static gboolean
probes_agree (const PlTensor *a, const PlTensor *b)
{
  guint64 left, right;

  for (gsize i = 1; i <= N_PROBES; i++) {
    peek (a, (a->size - sizeof left) / N_PROBES * i, sizeof left, &left);
    peek (b, (a->size - sizeof left) / N_PROBES * i, sizeof left, &right);
    if (left != right)
      return FALSE;
  }
  return TRUE;
}

typedef struct {
  const PlTensor *tensor; /* in memory or in a file */
  gsize done;
} Cursor;

static gboolean
continues_alike (const guint8 *piece, gsize size, gpointer data, GError **error)
{
  Cursor *cursor = data;
  const PlDeferred *deferred = cursor->tensor->deferred;
  gsize at = cursor->done;

  cursor->done += size;
  if (deferred == NULL)
    return memcmp (piece, (const char *) cursor->tensor->raw + at, size) == 0;
  g_autofree guint8 *other = g_malloc (size);
  return pl_data_file_read (deferred->file, deferred->offset + at, size, other, error)
         && memcmp (piece, other, size) == 0;
}

static gboolean
are_permuted_alike (const PlTensor *a, const PlTensor *b)
{
  const Permutation *p = a->deferred->permutation, *q = b->deferred->permutation;
  return p != NULL && q != NULL && pl_type_identical (&p->source->type, &q->source->type)
         && memcmp (p->sizes, q->sizes, sizeof p->sizes) == 0
         && memcmp (p->strides, q->strides, sizeof p->strides) == 0;
}

gboolean
pl_deferred_equal (const PlTensor *a, const PlTensor *b)
{
  gboolean both = a->deferred != NULL && b->deferred != NULL;

  if (a->deferred == b->deferred)
    return TRUE;
  if (both && are_permuted_alike (a, b))
    return pl_tensor_equal (a->deferred->permutation->source, b->deferred->permutation->source);
  if (memcmp (head_of (a), head_of (b), HEAD) != 0 || (is_addressable (a) && is_addressable (b) && !probes_agree (a, b))
      || (both && digest_of (a) != digest_of (b)))
    return FALSE;

  g_autoptr (PlTensor) other = pl_tensor_recipe_cost (b) > 0 ? pl_tensor_load (b, NULL) : pl_tensor_ref (b);
  return other != NULL && pl_tensor_stream (a, continues_alike, &(Cursor){ other, 0 }, NULL);
}
