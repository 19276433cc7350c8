#include "passes/support/arguments.h"

#include "core/graph/text.h"

enum { MOST_READERS_ALIKE = 16 };

gboolean
pl_require_ints (PlMatch *match, const PlNode *node, const char *name, PlInts *ints)
{
  int index = pl_node_find_operand (node, name);
  const PlAttr *attr = index < 0 ? pl_node_attr_or_default (node, name) : NULL;
  const PlValue *value = index >= 0 ? pl_node_input (node, index) : NULL;
  const PlTensor *tensor = pl_value_content (value);

  ints->count = -1;
  if (value == NULL && attr == NULL)
    return TRUE;
  if (value != NULL && tensor == NULL
      && (tensor = pl_require_constant (match, value, "the arguments are constants")) == NULL)
    return FALSE;

  gsize count = tensor != NULL ? tensor->count : attr->kind == PL_ATTR_INT ? 1 : attr->count;
  if (!pl_require_valid (match, node,
                         count <= G_N_ELEMENTS (ints->at)
                             && (tensor != NULL ? pl_elem_is_signed (tensor->type.elem)
                                                : attr->kind == PL_ATTR_INTS || attr->kind == PL_ATTR_INT)))
    return FALSE;
  ints->count = (int) count;
  for (gsize i = 0; i < count; i++)
    ints->at[i] = tensor != NULL ? pl_tensor_get_int (tensor, i) : attr->kind == PL_ATTR_INT ? attr->i : attr->ints[i];
  return TRUE;
}

gboolean
pl_axes_normalize (PlInts *axes, int rank)
{
  guint seen = 0;

  for (int i = 0; i < axes->count; i++) {
    gint64 axis = axes->at[i] < 0 && rank > 0 ? axes->at[i] + rank : axes->at[i];
    if (axis < 0 || axis >= (rank < 0 ? PL_MAX_RANK : MIN (rank, PL_MAX_RANK)) || (seen >> axis & 1))
      return FALSE;
    seen |= 1U << axis;
    axes->at[i] = axis;
  }
  return TRUE;
}

gboolean
pl_require_axes (PlMatch *match, const PlNode *node, PlInts *axes)
{
  const char *name = pl_node_attr_or_default (node, "axis") != NULL ? "axis" : "axes";
  int rank = pl_node_axis_rank (node, name);

  if (!pl_require_ints (match, node, name, axes) || !pl_require_known_rank (match, node->inputs[0]))
    return FALSE;
  if (axes->count <= 0 && pl_node_op (node)->family == PL_FAMILY_REDUCTION
      && pl_node_int (node, "noop_with_empty_axes", 0) == 0)
    for (axes->count = 0; axes->count < rank; axes->count++)
      axes->at[axes->count] = axes->count;
  return pl_require_valid (match, node, pl_axes_normalize (axes, rank));
}

gboolean
pl_require_perm (PlMatch *match, const PlNode *node, PlInts *perm)
{
  int rank = node->inputs[0]->facts.type.rank;

  if (!pl_require_ints (match, node, "perm", perm))
    return FALSE;
  if (perm->count >= 0)
    return pl_require_valid (match, node, pl_axes_normalize (perm, perm->count) && (rank < 0 || rank == perm->count));
  perm->count = rank;
  for (int i = 0; i < rank; i++)
    perm->at[i] = rank - 1 - i;
  return pl_require_known_rank (match, node->inputs[0]);
}

gboolean
pl_perm_is_identity (const PlInts *perm)
{
  for (int i = 0; i < perm->count; i++)
    if (perm->at[i] != i)
      return FALSE;
  return TRUE;
}

static int
constness (const PlValue *value)
{
  const PlNode *node = value->producer;
  gboolean from_constants =
      node->kind == PL_NODE_OPERATOR && pl_value_constant (pl_node_input (node, 0)) != NULL && node->n_inputs == 1;
  return node->kind == PL_NODE_CONST ? 2 : node->tensor != NULL || value->facts.tensor != NULL || from_constants;
}

guint
pl_constant_side (const PlNode *node)
{
  return constness (node->inputs[0]) > constness (node->inputs[1]) ? 0 : 1;
}

gboolean
pl_require_spare_name (PlMatch *match, const PlValue *value, const PlValue *equal)
{
  PL_FOR_EACH_USE (use, value->uses) {
    const PlNode *output = use->node;
    if (output->kind == PL_NODE_OUTPUT && !pl_output_needs_identity (output, value)
        && pl_output_needs_identity (output, equal))
      return pl_require (match, FALSE, "names-output", output, "the node is not needed to give an output its name",
                         "ONNX needs a node here to give %V the second name %N", equal, output);
  }
  return TRUE;
}

gboolean
pl_require_readers_alike (PlMatch *match, const PlNode *node, const PlNode *reader, const char *ops)
{
  const PlValue *value = node->outputs[0];
  gboolean alike = value->n_uses > 1 && value->n_uses <= MOST_READERS_ALIKE && node->followers == NULL;

  PL_FOR_EACH_USE (use, alike ? value->uses : NULL)
    alike &= use->index == 0 && pl_text_has_word (ops, use->node->op);
  return alike || pl_require_sole_reader (match, node, reader);
}
