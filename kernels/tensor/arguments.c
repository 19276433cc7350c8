#include "kernels/tensor/arguments.h"

#include <string.h>

gboolean
pl_call_lack (PlCall *call, const char *format, ...)
{
  if (call->error == NULL && (call->inference == NULL || call->is_trial)) {
    va_list args;
    va_start (args, format);
    call->error = g_error_new_valist (PL_ERROR, PL_ERROR_UNSUPPORTED, format, args);
    va_end (args);
  }
  return FALSE;
}

gboolean
pl_call_check_kind (PlCall *call, guint index, guint kinds)
{
  const PlType *type = pl_call_type (call, index);
  if (type == NULL || !pl_elem_is_plain (type->elem)
      || (kinds
          & (type->elem == PL_BOOL           ? PL_BOOLS
             : pl_elem_is_float (type->elem) ? PL_FLOATS
                                             : PL_INTEGERS)))
    return TRUE;
  return pl_call_invalid (call, "input %u cannot have the element type %s", index, pl_elem_name (type->elem));
}

gboolean
pl_call_check_rank (PlCall *call, guint index, int least, int most)
{
  const PlType *type = pl_call_type (call, index);
  if (type == NULL || type->rank < 0 || (type->rank >= least && type->rank <= most))
    return TRUE;
  return pl_call_invalid (call, "input %u has rank %d, and needs %s%d", index, type->rank,
                          least == most        ? ""
                          : type->rank < least ? "at least "
                                               : "at most ",
                          CLAMP (type->rank, least, most));
}

gboolean
pl_call_share_elem (PlCall *call, guint index, PlElem *elem)
{
  const PlType *type = pl_call_type (call, index);
  if (type == NULL || type->elem == PL_ELEM_UNKNOWN)
    return TRUE;
  if (*elem == PL_ELEM_UNKNOWN)
    *elem = type->elem;
  return type->elem == *elem
         || pl_call_invalid (call, "input %u has the element type %s, and needs %s", index, pl_elem_name (type->elem),
                             pl_elem_name (*elem));
}

gboolean
pl_call_share_size (PlCall *call, PlDim size, PlDim *shared, const char *what)
{
  if (size != *shared && pl_dim_is_number (size) && pl_dim_is_number (*shared))
    return pl_call_invalid (call, "%s differ: %" G_GINT64_FORMAT " and %" G_GINT64_FORMAT, what, *shared, size);
  if (pl_dim_vagueness (size) < pl_dim_vagueness (*shared))
    *shared = size;
  return TRUE;
}

int
pl_call_axis (PlCall *call, gint64 axis, int rank)
{
  if (axis >= -rank && axis < rank)
    return (int) (axis < 0 ? axis + rank : axis);
  pl_call_invalid (call, "there is no axis %" G_GINT64_FORMAT " in a tensor of rank %d", axis, rank);
  return -1;
}

/* Moves a number that would pass for an expression just past them all. */
static PlDim
as_number (gint64 number)
{
  return pl_dim_is_number (number) ? number : PL_DIM_UNKNOWN - 1;
}

static int
read_input (const PlCall *call, guint index, PlDim *items, int most)
{
  const PlTensor *tensor = pl_call_tensor (call, index);
  int count = pl_call_sizes (call, index, items, most);
  for (int i = 0; tensor != NULL && i < count; i++)
    if (items[i] == PL_DIM_UNKNOWN)
      items[i] = tensor->type.elem == PL_U64 ? G_MAXINT64 : as_number (pl_tensor_get_int (tensor, i));
  return count;
}

gboolean
pl_call_list (PlCall *call, const char *name, guint index, PlSizeList *list)
{
  const PlAttr *attr = name != NULL ? pl_call_attr (call, name, PL_ATTR_INTS) : NULL;

  list->given = attr != NULL || pl_call_type (call, index) != NULL;
  list->count = 0;
  if (attr != NULL) {
    list->count = attr->count <= PL_MAX_TRACKED ? (int) attr->count : -1;
    for (int i = 0; i < list->count; i++)
      list->items[i] = as_number (attr->ints[i]);
  } else if (list->given && pl_call_check_kind (call, index, PL_INTEGERS) && pl_call_check_rank (call, index, 0, 1)) {
    list->count = read_input (call, index, list->items, PL_MAX_TRACKED);
  }
  if (list->count < 0 && call->inference == NULL)
    pl_call_fail (call, PL_ERROR_UNSUPPORTED, "a list of more than %d sizes or axes is not supported", PL_MAX_TRACKED);
  return call->error == NULL;
}

gboolean
pl_list_is_known (const PlSizeList *list)
{
  for (int i = 0; i < list->count; i++)
    if (!pl_dim_is_number (list->items[i]))
      return FALSE;
  return list->count >= 0;
}

gboolean
pl_call_axes (PlCall *call, PlSizeList *axes, int rank, guint *mask)
{
  *mask = 0;
  for (int i = 0; i < axes->count; i++) {
    int axis = pl_call_axis (call, axes->items[i], rank);
    if (axis < 0)
      return FALSE;
    if ((*mask >> axis) & 1)
      return pl_call_invalid (call, "the axis %d is given twice", axis);
    *mask |= 1U << axis;
    axes->items[i] = axis;
  }
  return TRUE;
}

PlDim
pl_call_scalar (PlCall *call, guint index, PlDim fallback)
{
  const PlType *type = pl_call_type (call, index);
  PlDim number = PL_DIM_UNKNOWN;

  if (type == NULL)
    return fallback;
  if (pl_type_is_static (type) && pl_type_count (type) != 1)
    pl_call_invalid (call, "input %u must have one element", index);
  else if (pl_call_check_kind (call, index, PL_INTEGERS))
    read_input (call, index, &number, 1);
  return number;
}

int
pl_call_choice (PlCall *call, const char *name, const char *words)
{
  const char *chosen = pl_call_string (call, name, NULL);
  int index = 0;

  for (const char *word = words; *word != '\0'; index++) {
    gsize length = strcspn (word, " ");
    if (chosen == NULL || (strlen (chosen) == length && strncmp (chosen, word, length) == 0))
      return index;
    word += length + (word[length] == ' ');
  }
  pl_call_fail (call, PL_ERROR_UNSUPPORTED, "the %s \"%s\" is not supported", name, chosen);
  return -1;
}

gboolean
pl_call_set_rank (PlCall *call, PlType *type, gint64 rank)
{
  if (rank > PL_MAX_RANK)
    return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "a result of rank %" G_GINT64_FORMAT " exceeds the limit of %d",
                         rank, PL_MAX_RANK);
  type->rank = rank < 0 ? PL_RANK_UNKNOWN : (int) rank;
  for (int i = 0; i < type->rank; i++)
    type->dims[i] = PL_DIM_UNKNOWN;
  return TRUE;
}

PlDim
pl_type_span (const PlType *type, int first, int end)
{
  PlDim product = 1;
  for (int i = first; i < end; i++) {
    if (type->dims[i] == 0)
      return 0;
    product = pl_dim_mul (product, type->dims[i]);
  }
  return product;
}

PlElem
pl_call_elem (PlCall *call, const char *name, PlElem fallback)
{
  gint64 number = pl_call_int (call, name, fallback);
  if (number > PL_ELEM_UNKNOWN && number <= PL_ELEM_LAST)
    return (PlElem) number;
  pl_call_invalid (call, "the attribute %s must name an element type", name);
  return PL_ELEM_UNKNOWN;
}

gboolean
pl_call_shape (PlCall *call, const char *name, guint index, PlType *type)
{
  PlSizeList sizes;

  if (!pl_call_list (call, name, index, &sizes) || !pl_call_set_rank (call, type, sizes.count))
    return FALSE;
  for (int i = 0; i < sizes.count; i++) {
    if (pl_dim_at_most (sizes.items[i], -1))
      return pl_call_invalid (call, "the entry for axis %d is negative", i);
    type->dims[i] = sizes.items[i];
  }
  return TRUE;
}
