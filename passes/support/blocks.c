#include "passes/support/blocks.h"

#include "passes/support/rule-text.h"

/* `block` is what `node` is part of, or NULL. */
static gboolean
require_outside (PlMatch *match, const PlNode *node, const char *block)
{
  return block == NULL
         || pl_require (match, FALSE, "runtime-pattern", node, "no pattern that runtimes fuse is broken",
                        "%N is part of %s", node, block);
}

gboolean
pl_require_outside (PlMatch *match, const PlNode *node, const char *block)
{
  return require_outside (match, node, pl_rules_match_block (pl_builtin_rules (), block, match, node));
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

  gboolean is_inside = pl_node_is (node, "Unsqueeze") && pl_node_is (first, "Unsqueeze") && pl_node_op (first) != NULL
                       && first->inputs[0]->facts.type.rank == 2 && node->outputs[0]->facts.type.rank == 4
                       && feeds_softmax (node, &budget);
  return require_outside (match, node, is_inside ? "an attention mask, which ONNX Runtime fuses only as it is" : NULL);
}

/* The model's Softmax nodes; none if some Shape has a range already. */
static gpointer
find_softmaxes (const PlModel *model)
{
  GPtrArray *softmaxes = g_ptr_array_new ();

  for (guint id = 0; id < model->nodes->len; id++) {
    PlNode *node = model->nodes->pdata[id];
    if (node->graph == NULL)
      continue;
    if (pl_node_is (node, "Shape") && (pl_node_int (node, "start", 0) != 0 || pl_node_attr (node, "end") != NULL))
      return g_ptr_array_remove_range (softmaxes, 0, softmaxes->len);
    if (pl_node_is (node, "Softmax"))
      g_ptr_array_add (softmaxes, node);
  }
  return softmaxes;
}

gboolean
pl_require_shape_range_harmless (PlMatch *match, const PlNode *shape)
{
  GPtrArray *softmaxes = pl_match_analysis (match, find_softmaxes, (GDestroyNotify) g_ptr_array_unref);

  /* Those that turn out to be no attention are not looked at again. */
  while (softmaxes->len > 0
         && pl_rules_match_block (pl_builtin_rules (), "attention-softmax", match, softmaxes->pdata[0]) == NULL)
    g_ptr_array_remove_index_fast (softmaxes, 0);
  return softmaxes->len == 0
         || pl_require (match, FALSE, "runtime-pattern", shape, "no pattern that runtimes fuse is broken",
                        "ONNX Runtime's transformer optimiser would misread a start and end on %N, and no longer fuse "
                        "the attention around %N",
                        shape, softmaxes->pdata[0]);
}
