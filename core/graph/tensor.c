#include "core/graph/tensor.h"

#include "core/graph/deferred.h"
#include "core/graph/error.h"
#include "core/graph/floats.h"
#include "core/graph/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { INLINE_BYTES = 512, HASHED_BYTES = 128 };

static PlTensor *
create (const PlType *type, gsize size, gsize inline_size)
{
  PlTensor *tensor = g_malloc (sizeof (PlTensor) + inline_size);
  *tensor =
      (PlTensor){ .type = *type, .count = pl_type_count (type), .size = size, .raw = tensor + 1, .references = 1 };
  return tensor;
}

gboolean
pl_tensor_type_fits (const PlType *type, GError **error)
{
  /* An empty axis does not excuse the others, whose product still makes strides. */
  double bytes = MAX (pl_elem_bits (type->elem), 1) / 8.0;
  for (int i = 0; i < type->rank; i++)
    bytes *= (double) MAX (type->dims[i], 1);
  if (bytes <= (double) PL_MAX_TENSOR_BYTES)
    return TRUE;
  g_autofree char *text = pl_type_to_string (type);
  return pl_fail (error, PL_ERROR_INVALID, "%s exceeds the limit of %d GiB for a tensor", text,
                  (int) (PL_MAX_TENSOR_BYTES >> 30));
}

PlTensor *
pl_tensor_new (const PlType *type)
{
  gint64 size = pl_type_bytes (type);
  if (!pl_elem_is_numeric (type->elem) || size < 0 || size > PL_MAX_TENSOR_BYTES)
    return NULL;

  void *memory = size > INLINE_BYTES ? pl_memory_allocate (size) : NULL;
  if (memory == NULL && size > INLINE_BYTES)
    return NULL;
  PlTensor *tensor = create (type, size, memory == NULL ? size : 0);
  if (memory != NULL)
    tensor->raw = tensor->aligned = memory;
  /* Packed elements are set beside their neighbours, and may leave some bits of the last byte over. */
  if (pl_elem_bits (type->elem) < 8)
    memset (pl_tensor_fill (tensor), 0, size);
  return tensor;
}

PlTensor *
pl_tensor_new_from_bytes (const PlType *type, GBytes *bytes)
{
  gsize size;
  const void *raw = g_bytes_get_data (bytes, &size);
  g_assert (!pl_elem_is_numeric (type->elem) || (gint64) size == pl_type_bytes (type));

  PlTensor *tensor = create (type, size, 0);
  tensor->storage = g_bytes_ref (bytes);
  if (size > 0)
    tensor->raw = raw;
  return tensor;
}

PlTensor *
pl_tensor_new_deferred (const PlType *type, PlDeferred *deferred)
{
  PlTensor *tensor = create (type, pl_type_bytes (type), 0);
  tensor->raw = NULL;
  tensor->deferred = deferred;
  return tensor;
}

PlTensor *
pl_tensor_new_ints (const gint64 *numbers, int count)
{
  gsize size = (count < 0 ? 1 : count) * sizeof (gint64);
  PlTensor *tensor = create (&(PlType){ PL_I64, count >= 0, { MAX (count, 0) } }, size, size);
  if (size > 0)
    memcpy (tensor + 1, numbers, size);
  return tensor;
}

PlTensor *
pl_tensor_view (const PlTensor *tensor, const PlType *type)
{
  g_assert ((gint64) tensor->size == pl_type_bytes (type));
  PlTensor *view = create (type, tensor->size, 0);
  view->parent = pl_tensor_ref (tensor->parent != NULL ? tensor->parent : tensor);
  view->raw = tensor->raw;
  view->deferred = tensor->deferred;
  return view;
}

PlTensor *
pl_tensor_ref (const PlTensor *tensor)
{
  PlTensor *counted = (PlTensor *) tensor;
  g_atomic_int_inc (&counted->references);
  return counted;
}

void
pl_tensor_unref (PlTensor *tensor)
{
  if (tensor == NULL || !g_atomic_int_dec_and_test (&tensor->references))
    return;
  if (tensor->deferred != NULL && tensor->parent == NULL)
    pl_deferred_free (tensor->deferred);
  g_bytes_unref (tensor->extra);
  g_bytes_unref (tensor->storage);
  pl_tensor_unref (tensor->parent);
  free (tensor->aligned);
  g_free (tensor);
}

const void *
pl_tensor_data (const PlTensor *tensor)
{
  if (tensor->deferred != NULL)
    return pl_deferred_pin (tensor);
  if (GPOINTER_TO_SIZE (tensor->raw) % MAX (pl_elem_size (tensor->type.elem), 1) == 0)
    return tensor->raw;

  PlTensor *owner = tensor->parent != NULL ? tensor->parent : (PlTensor *) tensor;
  if (g_atomic_pointer_get (&owner->aligned) == NULL) {
    void *copy = pl_memory_allocate (owner->size);
    if (copy == NULL)
      g_error ("failed to allocate a tensor of %" G_GSIZE_FORMAT " bytes", owner->size);
    memcpy (copy, owner->raw, owner->size);
    if (!g_atomic_pointer_compare_and_exchange (&owner->aligned, NULL, copy))
      free (copy);
  }
  return g_atomic_pointer_get (&owner->aligned);
}

void *
pl_tensor_fill (PlTensor *tensor)
{
  return (void *) tensor->raw;
}

/* One element, read or written at any alignment. */
typedef union {
  guint8 u8;
  gint8 i8;
  guint16 u16;
  gint16 i16;
  guint32 u32;
  gint32 i32;
  guint64 u64;
  gint64 i64;
  float f32;
  double f64;
} Element;

static Element
load (const PlTensor *tensor, gsize index)
{
  Element element = { .u64 = 0 };
  const guint8 *raw = tensor->raw;
  guint8 fetched[sizeof element];

  if (G_UNLIKELY (raw == NULL)) {
    gsize bits = pl_elem_bits (tensor->type.elem);
    pl_deferred_peek (tensor, index * bits / 8, MAX (bits / 8, 1), fetched);
    raw = fetched;
    index = bits < 8 ? index % (8 / bits) : 0;
  }
  switch (pl_elem_is_numeric (tensor->type.elem) ? pl_elem_bits (tensor->type.elem) : 0) {
  case 64: memcpy (&element, raw + 8 * index, 8); break;
  case 32: memcpy (&element, raw + 4 * index, 4); break;
  case 16: memcpy (&element, raw + 2 * index, 2); break;
  case 8: element.u8 = raw[index]; break;
  case 4: element.u8 = raw[index / 2] >> index % 2 * 4 & 0xf; break;
  case 2: element.u8 = raw[index / 4] >> index % 4 * 2 & 0x3; break;
  default: break;
  }
  return element;
}

static void
store (PlTensor *tensor, gsize index, Element element)
{
  gsize bits = pl_elem_bits (tensor->type.elem), shift = index * bits % 8;
  guint8 *place = (guint8 *) pl_tensor_fill (tensor) + index * bits / 8;

  if (bits >= 8) {
    memcpy (place, &element, bits / 8);
  } else {
    guint mask = ((1U << bits) - 1) << shift;
    *place = (*place & ~mask) | ((guint) element.u8 << shift & mask);
  }
}

static gint64
saturate (double number)
{
  return isnan (number) ? 0 : number >= 0x1p63 ? G_MAXINT64 : number <= -0x1p63 ? G_MININT64 : (gint64) number;
}

double
pl_tensor_get (const PlTensor *tensor, gsize index)
{
  switch (tensor->type.elem) {
  case PL_F32: return load (tensor, index).f32;
  case PL_F64: return load (tensor, index).f64;
  case PL_U64: return (double) load (tensor, index).u64;
  default:
    return pl_elem_is_real (tensor->type.elem) ? pl_float_decode (tensor->type.elem, load (tensor, index).u16)
                                               : (double) pl_tensor_get_int (tensor, index);
  }
}

gint64
pl_tensor_get_int (const PlTensor *tensor, gsize index)
{
  Element element = load (tensor, index);
  switch (tensor->type.elem) {
  case PL_BOOL: return element.u8 != 0;
  case PL_I2: return (element.u8 ^ 2) - 2;
  case PL_I4: return (element.u8 ^ 8) - 8;
  case PL_I8: return element.i8;
  case PL_I16: return element.i16;
  case PL_I32: return element.i32;
  case PL_I64: return element.i64;
  default: return pl_elem_is_real (tensor->type.elem) ? saturate (pl_tensor_get (tensor, index)) : element.i64;
  }
}

static guint16
encode (PlElem elem, double number)
{
  if (pl_elem_is_narrow (elem) && isfinite (number)) {
    PlFloatLimits limits = pl_float_limits (elem);
    number = copysign (CLAMP (fabs (number), elem == PL_F8E8M0 ? limits.least_normal : 0, limits.most), number);
  }
  return pl_float_encode (elem, number);
}

void
pl_tensor_set (PlTensor *tensor, gsize index, double number)
{
  switch (tensor->type.elem) {
  case PL_F32: store (tensor, index, (Element){ .f32 = (float) number }); break;
  case PL_F64: store (tensor, index, (Element){ .f64 = number }); break;
  case PL_BOOL: store (tensor, index, (Element){ .u8 = number != 0 }); break;
  default:
    store (tensor, index,
           (Element){ .i64 = pl_elem_is_real (tensor->type.elem) ? encode (tensor->type.elem, number)
                                                                 : saturate (number) });
    break;
  }
}

void
pl_tensor_set_int (PlTensor *tensor, gsize index, gint64 number)
{
  if (pl_elem_is_integer (tensor->type.elem))
    store (tensor, index, (Element){ .i64 = number });
  else
    pl_tensor_set (tensor, index, (double) number);
}

void
pl_tensor_copy (PlTensor *target, gsize to, const PlTensor *source, gsize from, gsize count)
{
  gsize size = pl_elem_size (source->type.elem);

  if (size > 0 && source->deferred != NULL)
    pl_deferred_peek (source, from * size, count * size, (char *) pl_tensor_fill (target) + to * size);
  else if (size > 0)
    memcpy ((char *) pl_tensor_fill (target) + to * size, (const char *) source->raw + from * size, count * size);
  for (gsize i = 0; size == 0 && i < count; i++)
    store (target, to + i, load (source, from + i));
}

static PlTensor *
with_same_codes (const PlTensor *tensor, PlElem elem)
{
  PlType type = tensor->type;

  type.elem = elem;
  if (pl_elem_bits (elem) == pl_elem_bits (tensor->type.elem))
    return pl_tensor_view (tensor, &type);
  PlTensor *result = pl_tensor_new (&type);
  for (gsize i = 0; result != NULL && i < tensor->count; i++)
    store (result, i, load (tensor, i));
  return result;
}

PlTensor *
pl_tensor_unpack (const PlTensor *tensor)
{
  return with_same_codes (tensor, PL_U8);
}

PlTensor *
pl_tensor_pack (const PlTensor *codes, PlElem elem)
{
  return with_same_codes (codes, elem);
}

gboolean
pl_tensor_equal (const PlTensor *a, const PlTensor *b)
{
  if (!pl_type_identical (&a->type, &b->type) || a->size != b->size)
    return FALSE;
  if (a->deferred != NULL || b->deferred != NULL)
    return pl_deferred_equal (a, b);
  return a->raw == b->raw || memcmp (a->raw, b->raw, a->size) == 0;
}

guint
pl_tensor_hash (const PlTensor *tensor)
{
  guint8 head[HASHED_BYTES];
  const guint8 *raw = tensor->deferred != NULL ? head : tensor->raw;
  guint hash = tensor->type.elem;

  if (tensor->deferred != NULL)
    pl_deferred_peek (tensor, 0, sizeof head, head);
  for (int i = 0; i < tensor->type.rank; i++)
    hash = hash * 31 + (guint) tensor->type.dims[i];
  for (gsize i = 0; i < MIN (tensor->size, HASHED_BYTES); i++)
    hash = (hash ^ raw[i]) * 16777619;
  return hash;
}

gboolean
pl_tensor_is_all (const PlTensor *tensor, double number)
{
  if (!pl_elem_is_plain (tensor->type.elem))
    return FALSE;
  /* The first elements settle it for nearly every weight. */
  for (gsize i = 0; tensor->deferred != NULL && i < HASHED_BYTES / pl_elem_size (tensor->type.elem); i++)
    if (pl_tensor_get (tensor, i) != number)
      return FALSE;

  g_autoptr (PlTensor) loaded = pl_tensor_load (tensor, NULL);
  for (gsize i = 0; loaded != NULL && i < loaded->count; i++)
    if (pl_tensor_get (loaded, i) != number)
      return FALSE;
  return loaded != NULL;
}

static void
print_element (const PlTensor *tensor, gsize index, GString *text)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  if (pl_elem_is_real (tensor->type.elem))
    g_string_append (text, g_ascii_formatd (digits, sizeof digits, "%.6g", pl_tensor_get (tensor, index)));
  else if (tensor->type.elem == PL_BOOL)
    g_string_append (text, pl_tensor_get_int (tensor, index) ? "true" : "false");
  else if (tensor->type.elem == PL_U64)
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, load (tensor, index).u64);
  else
    g_string_append_printf (text, "%" G_GINT64_FORMAT, pl_tensor_get_int (tensor, index));
}

void
pl_tensor_print (const PlTensor *tensor, gsize most, GString *text)
{
  gsize shown = pl_elem_is_numeric (tensor->type.elem) && !tensor->is_missing ? MIN (tensor->count, most) : 0;
  g_string_append (text, tensor->type.rank > 0 ? "[" : "");
  for (gsize i = 0; i < shown; i++) {
    print_element (tensor, i, text);
    g_string_append (text, i + 1 < tensor->count ? ", " : "");
  }
  g_string_append (text, shown < tensor->count ? "…" : "");
  g_string_append (text, tensor->type.rank > 0 ? "]" : "");
}
