#include "passes/lowering/spelling.h"

PlValue *
pl_spell_node (PlRewriter *rewriter, const PlNode *draft)
{
  g_autofree char *role = g_ascii_strdown (draft->op, -1);
  return pl_rewrite_add (rewriter, role, draft);
}

PlValue *
pl_spell_number (PlRewriter *rewriter, PlElem elem, double number)
{
  g_autoptr (PlTensor) tensor = pl_tensor_new (&(PlType){ elem, 0 });

  pl_tensor_set (tensor, 0, number);
  return pl_rewrite_const (rewriter, "number", tensor);
}

PlValue *
pl_spell_cast (PlRewriter *rewriter, PlValue *value, PlElem elem)
{
  return value->facts.type.elem == elem
             ? value
             : PL_SPELL (rewriter, "Cast", PL_INPUTS (value), PL_ATTRS (pl_attr_int ("to", elem)));
}

PlValue *
pl_spell_reshape (PlRewriter *rewriter, PlValue *value, const gint64 *sizes, int count)
{
  return PL_SPELL (rewriter, "Reshape", PL_INPUTS (value, pl_rewrite_ints (rewriter, "shape", sizes, count)));
}

gboolean
pl_spell_finish (PlMatch *match, const PlNode *node, PlValue *const *results)
{
  PlRewriter *rewriter = pl_match_fire (match, "%N (%s) is decomposed into simpler operators, ending in %s.", node,
                                        node->op, results[0]->producer->op);

  if (node->n_outputs == 1 && node->outputs[0] != NULL && results[0]->n_uses == 0) {
    pl_rewrite_absorb (rewriter, results[0]->producer, node);
    return TRUE;
  }
  for (guint i = 0; i < node->n_outputs && node->graph != NULL; i++)
    if (node->outputs[i] != NULL && node->outputs[i]->n_uses > 0)
      pl_rewrite_bypass (rewriter, node->outputs[i], results[i]);
  if (node->graph != NULL)
    pl_rewrite_remove (rewriter, node);
  return TRUE;
}
