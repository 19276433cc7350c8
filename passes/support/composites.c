#include "passes/support/composites.h"

#include "core/graph/text.h"

/* Whether `node` is of `path[0]` and one of its operands, past any Cast, comes down the rest of the path. */
static gboolean
comes_down (const PlNode *node, const char *const *path)
{
  if (node->domain[0] != '\0' || !pl_text_has_word (path[0], node->op))
    return FALSE;
  for (guint i = 0; path[1] != NULL && i < node->n_inputs; i++) {
    const PlValue *value = node->inputs[i];
    if (value != NULL && pl_node_is (value->producer, "Cast"))
      value = pl_node_input (value->producer, 0);
    if (value != NULL && comes_down (value->producer, path + 1))
      return TRUE;
  }
  return path[1] == NULL;
}

#define COMES_DOWN(node, ...) comes_down ((node), (const char *const[]){ __VA_ARGS__, NULL })

static gboolean
require_outside (PlMatch *match, const PlNode *node, gboolean inside, const char *composite)
{
  return !inside
         || pl_require (match, FALSE, "runtime-pattern", node, "no pattern that runtimes fuse is broken",
                        "%N is part of %s", node, composite);
}

gboolean
pl_require_outside_gelu (PlMatch *match, const PlNode *node)
{
  gboolean halves = FALSE;

  for (guint i = 0; i < node->n_inputs; i++)
    halves |=
        pl_value_constant (node->inputs[i]) != NULL && pl_tensor_is_all (pl_value_constant (node->inputs[i]), 0.5);
  return require_outside (match, node,
                          halves
                              && (COMES_DOWN (node, "Mul", "Mul", "Add", "Erf Tanh")
                                  || COMES_DOWN (node, "Mul", "Add", "Erf")
                                  || COMES_DOWN (node, "Mul", "Add", "Tanh", "Mul", "Add")),
                          "a Gelu");
}

gboolean
pl_require_outside_composite (PlMatch *match, const PlNode *node)
{
  gboolean normalises = COMES_DOWN (node, "Mul", "Div", "Sqrt")
                        || COMES_DOWN (node, "Mul", "Mul", "Reciprocal Div", "Sqrt")
                        || COMES_DOWN (node, "Add", "Mul", "Div", "Sqrt");
  return require_outside (match, node, normalises, "a normalisation") && pl_require_outside_gelu (match, node);
}

gboolean
pl_require_outside_rms_norm (PlMatch *match, const PlNode *reciprocal)
{
  return require_outside (match, reciprocal, COMES_DOWN (reciprocal, "Reciprocal", "Sqrt", "Add", "ReduceMean", "Pow"),
                          "an RMS normalisation, which ONNX Script fuses only with its Reciprocal");
}

/* Whether the first result of `node` is read by one of `path[0]`, and so on down the path. */
static gboolean
goes_down (const PlNode *node, const char *const *path)
{
  PL_FOR_EACH_USE (use, path[0] != NULL && pl_node_output (node, 0) != NULL ? node->outputs[0]->uses : NULL)
    if (pl_node_is (use->node, path[0]) && goes_down (use->node, path + 1))
      return TRUE;
  return path[0] == NULL;
}

#define GOES_DOWN(node, ...) goes_down ((node), (const char *const[]){ __VA_ARGS__, NULL })

gboolean
pl_require_outside_rotary (PlMatch *match, const PlNode *slice)
{
  return require_outside (
      match, slice, GOES_DOWN (slice, "Neg", "Concat", "Mul") || GOES_DOWN (slice, "Slice", "Neg", "Concat", "Mul"),
      "a rotary embedding, which other optimisers fuse only with its Slices");
}

/* Whether elementwise operators lead from `node` to a Softmax, within `*budget` nodes. */
static gboolean
feeds_softmax (const PlNode *node, int *budget)
{
  PL_FOR_EACH_USE (use, pl_node_output (node, 0) != NULL ? node->outputs[0]->uses : NULL) {
    const PlNode *reader = use->node;
    if (--*budget < 0)
      return FALSE;
    if (pl_node_is (reader, "Softmax")
        || ((pl_node_has_trait (reader, PL_OP_ELEMENTWISE) || pl_node_is (reader, "Expand"))
            && feeds_softmax (reader, budget)))
      return TRUE;
  }
  return FALSE;
}

gboolean
pl_require_outside_mask (PlMatch *match, const PlNode *node)
{
  const PlNode *first = node->inputs[0]->producer;
  int budget = 64;

  return require_outside (match, node,
                          pl_node_is (node, "Unsqueeze") && pl_node_is (first, "Unsqueeze")
                              && pl_node_op (first) != NULL && first->inputs[0]->facts.type.rank == 2
                              && node->outputs[0]->facts.type.rank == 4 && feeds_softmax (node, &budget),
                          "an attention mask, which ONNX Runtime fuses only as it is");
}

/* The Softmax of an attention, unless some Shape has a range. */
static gpointer
find_attention_without_ranges (const PlModel *model)
{
  PlNode *attention = NULL;

  for (guint id = 0; id < model->nodes->len; id++) {
    PlNode *node = model->nodes->pdata[id];
    if (node->graph == NULL)
      continue;
    if (pl_node_is (node, "Shape") && (pl_node_int (node, "start", 0) != 0 || pl_node_attr (node, "end") != NULL))
      return NULL;
    if (attention == NULL && pl_node_is (node, "Softmax")
        && (GOES_DOWN (node, "MatMul") || GOES_DOWN (node, "Where", "MatMul") || GOES_DOWN (node, "Cast", "MatMul")))
      attention = node;
  }
  return attention;
}

gboolean
pl_require_shape_range_harmless (PlMatch *match, const PlNode *shape)
{
  const PlNode *attention = pl_match_analysis (match, find_attention_without_ranges, NULL);

  return attention == NULL
         || pl_require (match, FALSE, "runtime-pattern", shape, "no pattern that runtimes fuse is broken",
                        "ONNX Runtime's transformer optimiser would misread a start and end on %N, and no longer fuse "
                        "the attention around %N",
                        shape, attention);
}
