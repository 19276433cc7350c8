/* Runs a pass at a node, and holds its rewrite to the conditions that all passes share. */
#include "core/rewrite/match-private.h"

#include "core/rewrite/target.h"

enum { OLDEST_OPSET = 7 };

PlRewriter *
pl_match_fire (PlMatch *match, const char *sentence, ...)
{
  if (match->wants_message || match->verdict != NULL) {
    va_list args;
    va_start (args, sentence);
    g_free (match->message);
    match->message = pl_sentence_valist (match, sentence, args);
    va_end (args);
  }
  if (!match->fired) {
    if (match->context->rewriter->converting == NULL)
      pl_match_find_hidden_faults (match);
    pl_rewriter_begin (match->context->rewriter, match->root);
  }
  match->fired = TRUE;
  return match->context->rewriter;
}

/* What every pass needs of its root. */
static gboolean
admit (PlMatch *match, const PlNode *node)
{
  const PlPass *pass = match->pass;

  if (match->verdict != NULL && !pl_pass_concerns (pass, node))
    return pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node,
                       "the node has an operator at which the pass starts matching", "%N is %s, and %s starts at %s",
                       node, node->op, pass->name, pass->ops);
  if (pl_node_is (node->graph->owner, "Subgraph"))
    return pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node->graph->owner, "the node is not fused yet",
                       "%N lies in the Subgraph %N", node, node->graph->owner);
  if (node->opset != 0 && match->context->rewriter->converting == NULL)
    return pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node, "the node has been converted", "%N is still at opset %d",
                       node, node->opset);
  if (node->graph->opset < OLDEST_OPSET && node->graph->opset > 0)
    return pl_require (match, FALSE, "old-opset", node, "the opset is 7 or later, which all passes need",
                       "the model has opset %d", node->graph->opset);
  if (pass->ops != NULL && !pass->reads_opaque && node->kind == PL_NODE_OPERATOR
      && (pl_node_op (node) == NULL || node->domain[0] != '\0'))
    return pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node, "the node conforms to ONNX's definition of its operator",
                       "the domain, inputs or attributes of %N are not those of ONNX's %s", node, node->op);
  return TRUE;
}

static gboolean
decline_as_invalid (PlMatch *match, const PlNode *node)
{
  g_autoptr (GError) error = NULL;

  return match->verdict != NULL && !pl_node_conforms (node, &error)
         && pl_require (match, FALSE, "invalid-node", match->root, "every node is valid at the model's opset", "%s",
                        error->message);
}

static gboolean
decline_as_refused (PlMatch *match, const PlRefusal *refusal)
{
  switch (refusal->kind) {
  case PL_REFUSED_INVALID: return decline_as_invalid (match, refusal->node);
  case PL_REFUSED_EXCLUDED:
    return pl_require_not_excluded (match, refusal->node->domain,
                                    refusal->node->kind == PL_NODE_OUTPUT ? "Identity" : refusal->node->op);
  case PL_REFUSED_KEPT: return pl_require_not_kept (match, refusal->node);
  case PL_REFUSED_TYPE:
    return pl_require (match, FALSE, "changes-type", refusal->node, "every value keeps its type and shape",
                       "%N would give %T where it gives %T", refusal->node, &refusal->would_be, &refusal->was);
  default:
    return pl_require (match, FALSE, "out-of-sight", refusal->node, "each node reads only values that it can see",
                       "%N would read itself, or a value of another body", refusal->node);
  }
}

static gboolean
attempt (PlMatch *match, const PlNode *node, gboolean for_real)
{
  PlRewriter *rewriter = match->context->rewriter;

  match->root = node;
  match->fired = FALSE;
  gboolean fires = admit (match, node) && match->pass->rewrite (match, node);
  if (!match->fired)
    return FALSE;

  fires = fires && pl_require_not_kept (match, node);
  fires = fires && (pl_rewriter_finish (rewriter, for_real) || decline_as_refused (match, &rewriter->refusal));
  fires = fires
          && (rewriter->nodes->len > 0
              || pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node, "the rewrite changes something",
                             "it changed nothing"));
  if (rewriter->converting == NULL)
    fires = fires && pl_require_groups_kept (match) && (!match->pass->rounds || pl_require_rounding_unamplified (match))
            && pl_require_nothing_exposed (match);
  if (!fires || !for_real)
    pl_rewriter_roll_back (rewriter);
  return fires;
}

gboolean
pl_match_apply (PlMatch *match, const PlNode *node)
{
  return attempt (match, node, TRUE);
}

gboolean
pl_match_would_fire (PlMatch *match, const PlNode *node)
{
  gboolean fires = node->graph != NULL && pl_pass_concerns (match->pass, node) && attempt (match, node, FALSE);
  g_clear_error (&match->error);
  return fires;
}

PlVerdict *
pl_match_explain (PlMatch *match, const PlNode *node)
{
  PlVerdict *verdict = match->verdict = match->asked = pl_verdict_new (node, match->pass);

  g_array_append_val (verdict->matched, node->id);
  verdict->fires = attempt (match, node, FALSE);
  if (verdict->fires) {
    /* A pass may have tried one way in vain before it found another. */
    if (verdict->code != NULL)
      g_array_set_size (verdict->checks, verdict->checks->len - 1);
    g_clear_pointer (&verdict->code, g_free);
    g_clear_pointer (&verdict->blame, g_free);
    g_clear_pointer (&verdict->reason, g_free);
    g_clear_pointer (&verdict->cause, g_free);
    g_free (verdict->message);
    verdict->blame_id = PL_NO_NODE;
    verdict->near_miss = FALSE;
    verdict->message = g_steal_pointer (&match->message);
  } else {
    pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node, "the pass finds something to do", "%s gave no reason",
                match->pass->name);
  }
  g_clear_error (&match->error);
  match->verdict = match->asked = NULL;
  return verdict;
}
