#include "core/graph/type.h"

#include <string.h>

typedef enum { CARRIED, LOGICAL, UNSIGNED, SIGNED, FLOATING, NARROW_UNSIGNED, NARROW_SIGNED, NARROW_REAL } Class;

/* In the order of ONNX's numbers. */
static const struct {
  const char *name;
  guint bits;
  Class class;
} elems[] = {
  { "?", 0, CARRIED },
  { "f32", 32, FLOATING },
  { "u8", 8, UNSIGNED },
  { "i8", 8, SIGNED },
  { "u16", 16, UNSIGNED },
  { "i16", 16, SIGNED },
  { "i32", 32, SIGNED },
  { "i64", 64, SIGNED },
  { "string", 0, CARRIED },
  { "bool", 8, LOGICAL },
  { "f16", 16, FLOATING },
  { "f64", 64, FLOATING },
  { "u32", 32, UNSIGNED },
  { "u64", 64, UNSIGNED },
  { "c64", 64, CARRIED },
  { "c128", 128, CARRIED },
  { "bf16", 16, FLOATING },
  { "f8e4m3fn", 8, NARROW_REAL },
  { "f8e4m3fnuz", 8, NARROW_REAL },
  { "f8e5m2", 8, NARROW_REAL },
  { "f8e5m2fnuz", 8, NARROW_REAL },
  { "u4", 4, NARROW_UNSIGNED },
  { "i4", 4, NARROW_SIGNED },
  { "f4e2m1", 4, NARROW_REAL },
  { "f8e8m0", 8, NARROW_REAL },
  { "u2", 2, NARROW_UNSIGNED },
  { "i2", 2, NARROW_SIGNED },
};

static guint
index_of (PlElem elem)
{
  return (guint) elem < G_N_ELEMENTS (elems) ? elem : PL_ELEM_UNKNOWN;
}

const char *
pl_elem_name (PlElem elem)
{
  if (index_of (elem) == (guint) elem)
    return elems[elem].name;
  g_autofree char *name = g_strdup_printf ("type%u", (guint) elem);
  return g_intern_string (name);
}

PlElem
pl_elem_from_name (const char *name)
{
  guint64 number;
  for (guint i = 0; i < G_N_ELEMENTS (elems); i++)
    if (g_ascii_strcasecmp (name, elems[i].name) == 0)
      return (PlElem) i;
  if (g_str_has_prefix (name, "type") && g_ascii_string_to_unsigned (name + 4, 10, 1, PL_ELEM_LAST, &number, NULL))
    return (PlElem) number;
  return PL_ELEM_UNKNOWN;
}

guint
pl_elem_bits (PlElem elem)
{
  return elems[index_of (elem)].bits;
}

gsize
pl_elem_size (PlElem elem)
{
  return pl_elem_is_numeric (elem) ? pl_elem_bits (elem) / 8 : 0;
}

gboolean
pl_elem_is_plain (PlElem elem)
{
  return pl_elem_is_numeric (elem) && !pl_elem_is_narrow (elem);
}

gboolean
pl_elem_is_narrow (PlElem elem)
{
  return elems[index_of (elem)].class >= NARROW_UNSIGNED;
}

gboolean
pl_elem_is_numeric (PlElem elem)
{
  return elems[index_of (elem)].class != CARRIED;
}

gboolean
pl_elem_is_real (PlElem elem)
{
  return pl_elem_is_float (elem) || elems[index_of (elem)].class == NARROW_REAL;
}

gboolean
pl_elem_is_float (PlElem elem)
{
  return elems[index_of (elem)].class == FLOATING;
}

gboolean
pl_elem_is_integer (PlElem elem)
{
  return elems[index_of (elem)].class == UNSIGNED || pl_elem_is_signed (elem);
}

gboolean
pl_elem_is_signed (PlElem elem)
{
  return elems[index_of (elem)].class == SIGNED;
}

static gboolean
has_sign (PlElem elem)
{
  return pl_elem_is_signed (elem) || elems[index_of (elem)].class == NARROW_SIGNED;
}

gint64
pl_elem_least (PlElem elem)
{
  return has_sign (elem) ? -pl_elem_most (elem) - 1 : 0;
}

gint64
pl_elem_most (PlElem elem)
{
  guint bits = elem == PL_BOOL ? 1 : pl_elem_bits (elem) - has_sign (elem);
  return G_MAXINT64 >> (63 - MIN (bits, 63));
}

PlDim
pl_type_count (const PlType *type)
{
  PlDim count = type->rank < 0 ? PL_DIM_UNKNOWN : 1;
  for (int i = 0; i < type->rank; i++) {
    PlDim size = type->dims[i];
    /* Nearly all are small numbers, whose product cannot overflow. */
    count = (guint64) (count | size) <= G_MAXINT32 ? count * size : pl_dim_mul (count, size);
  }
  return count;
}

gboolean
pl_type_is_static (const PlType *type)
{
  for (int i = 0; i < type->rank; i++)
    if (!pl_dim_is_number (type->dims[i]) || type->dims[i] < 0)
      return FALSE;
  return type->rank >= 0;
}

gint64
pl_type_bytes (const PlType *type)
{
  guint bits = pl_elem_bits (type->elem);
  if (!pl_type_is_static (type) || bits == 0)
    return -1;
  PlDim total = pl_dim_add (pl_dim_mul (pl_type_count (type), bits), 7);
  return pl_dim_is_number (total) ? total / 8 : -1;
}

gboolean
pl_type_same_shape (const PlType *a, const PlType *b)
{
  if (a->rank < 0 || a->rank != b->rank)
    return FALSE;
  for (int i = 0; i < a->rank; i++)
    if (!pl_dim_equal (a->dims[i], b->dims[i]))
      return FALSE;
  return TRUE;
}

gboolean
pl_type_identical (const PlType *a, const PlType *b)
{
  return a->elem == b->elem && a->rank == b->rank && memcmp (a->dims, b->dims, MAX (a->rank, 0) * sizeof (PlDim)) == 0;
}

gboolean
pl_type_conflicts (const PlType *a, const PlType *b)
{
  if (a->elem != PL_ELEM_UNKNOWN && b->elem != PL_ELEM_UNKNOWN && a->elem != b->elem)
    return TRUE;
  if (a->rank < 0 || b->rank < 0)
    return FALSE;
  if (a->rank != b->rank)
    return TRUE;
  for (int i = 0; i < a->rank; i++)
    if (a->dims[i] != b->dims[i] && pl_dim_differs (a->dims[i], b->dims[i]))
      return TRUE;
  return FALSE;
}

gboolean
pl_type_broadcast (PlType *shape, const PlType *other)
{
  if (shape->rank < 0 || other->rank < 0) {
    shape->rank = PL_RANK_UNKNOWN;
    return TRUE;
  }
  PlType result = { shape->elem, MAX (shape->rank, other->rank), { 0 } };
  for (int i = 1; i <= result.rank; i++) {
    PlDim a = i <= shape->rank ? shape->dims[shape->rank - i] : 1;
    PlDim b = i <= other->rank ? other->dims[other->rank - i] : 1;
    if (pl_dim_is_number (a) && pl_dim_is_number (b) && a != b && a != 1 && b != 1)
      return FALSE;
    result.dims[result.rank - i] = pl_dim_broadcast (a, b);
  }
  *shape = result;
  return TRUE;
}

gboolean
pl_type_broadcasts_to (const PlType *narrow, const PlType *wide)
{
  if (narrow->rank == 0)
    return TRUE;
  if (narrow->rank < 0 || narrow->rank > wide->rank)
    return FALSE;
  for (int i = 1; i <= narrow->rank; i++) {
    PlDim size = narrow->dims[narrow->rank - i];
    if (size != 1 && !pl_dim_equal (size, wide->dims[wide->rank - i]))
      return FALSE;
  }
  return TRUE;
}

void
pl_type_print_shape (const PlType *type, GString *text)
{
  g_string_append (text, type->rank < 0 ? "[..." : "[");
  for (int i = 0; i < type->rank; i++) {
    if (i > 0)
      g_string_append_c (text, ',');
    pl_dim_print (type->dims[i], text);
  }
  g_string_append_c (text, ']');
}

void
pl_type_print_index (const PlType *type, gsize index, GString *text)
{
  PlType place = *type;

  for (int axis = place.rank; axis-- > 0; index /= type->dims[axis])
    place.dims[axis] = (PlDim) (index % type->dims[axis]);
  pl_type_print_shape (&place, text);
}

char *
pl_type_to_string (const PlType *type)
{
  GString *text = g_string_new (pl_elem_name (type->elem));
  pl_type_print_shape (type, text);
  return g_string_free (text, FALSE);
}
