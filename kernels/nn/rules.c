#include "kernels/nn/rules.h"

gboolean
pl_call_shaped_like (PlCall *call, guint index, PlDim *const *sizes, int rank)
{
  const PlType *type = pl_call_type (call, index);
  if (!pl_call_check_rank (call, index, rank, rank))
    return FALSE;

  for (int i = 0; i < pl_call_rank (call, index); i++) {
    if (pl_dim_is_number (type->dims[i]) && pl_dim_is_number (*sizes[i]) && type->dims[i] != *sizes[i])
      return pl_call_invalid (call, "axis %d of input %u has size %" G_GINT64_FORMAT ", and needs %" G_GINT64_FORMAT, i,
                              index, type->dims[i], *sizes[i]);
    if (pl_dim_vagueness (type->dims[i]) < pl_dim_vagueness (*sizes[i]))
      *sizes[i] = type->dims[i];
  }
  return TRUE;
}

int
pl_call_rank (const PlCall *call, guint index)
{
  const PlType *type = pl_call_type (call, index);
  return type != NULL ? type->rank : PL_RANK_UNKNOWN;
}

PlDim
pl_call_size (const PlCall *call, guint index, int axis)
{
  int rank = pl_call_rank (call, index);
  if (axis < 0)
    axis += rank;
  return axis >= 0 && axis < rank ? pl_call_type (call, index)->dims[axis] : PL_DIM_UNKNOWN;
}

gboolean
pl_call_same_elems (PlCall *call, guint first, guint end, guint kinds)
{
  for (guint i = first; i < end; i++)
    if (!pl_call_check_kind (call, i, kinds) || !pl_call_share_elem (call, i, &call->outputs[0].type.elem))
      return FALSE;
  return TRUE;
}

gboolean
pl_call_check_broadcast (PlCall *call, guint index, const PlType *shape)
{
  if (shape->rank < 0 || !pl_call_check_rank (call, index, 0, shape->rank))
    return call->error == NULL;

  for (int i = 1; i <= pl_call_rank (call, index); i++) {
    PlDim size = pl_call_size (call, index, -i), wanted = shape->dims[shape->rank - i];
    if (pl_dim_is_number (size) && pl_dim_is_number (wanted) && size != 1 && size != wanted)
      return pl_call_invalid (call,
                              "input %u does not broadcast: it has size %" G_GINT64_FORMAT " against %" G_GINT64_FORMAT,
                              index, size, wanted);
  }
  return TRUE;
}

gboolean
pl_call_check_single (PlCall *call, guint index)
{
  const PlType *type = pl_call_type (call, index);
  return type == NULL || !pl_type_is_static (type) || pl_type_count (type) == 1
         || pl_call_invalid (call, "input %u must have one element", index);
}

gint64
pl_call_count (PlCall *call, const char *name, gint64 fallback, gint64 least)
{
  const PlAttr *attr = pl_call_attr (call, name, PL_ATTR_INT);
  gint64 count = attr != NULL ? attr->i : fallback;

  if (count >= least && count <= G_MAXINT32)
    return count;
  if (attr != NULL)
    pl_call_invalid (call, "the attribute %s cannot be %" G_GINT64_FORMAT, name, count);
  else
    pl_call_invalid (call, "the attribute %s is missing", name);
  return least;
}

PlDim
pl_call_divide (PlCall *call, PlDim size, PlDim parts, const char *what)
{
  if (parts != 0 && !(pl_dim_is_number (size) && pl_dim_is_number (parts) && size % parts != 0))
    return pl_dim_div (size, parts);

  g_autoptr (GString) text = g_string_new (NULL);
  pl_dim_print (size, text);
  pl_call_invalid (call, "%s %s do not divide by %" G_GINT64_FORMAT, text->str, what, parts);
  return PL_DIM_UNKNOWN;
}

gboolean
pl_call_give (PlCall *call, guint index, PlType type)
{
  if (index < call->n_outputs)
    call->outputs[index].type = type;
  return call->error == NULL;
}

gboolean
pl_call_wants (const PlCall *call, guint index)
{
  return pl_node_output (call->node, index) != NULL;
}
