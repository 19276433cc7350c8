#include "core/rewrite/match-private.h"

#include <string.h>

enum { OLDEST_OPSET = 7 };

typedef struct {
  gpointer (*create) (const PlModel *model);
  GDestroyNotify destroy;
  gpointer result;
} Analysis;

static void
clear_analysis (gpointer data)
{
  const Analysis *analysis = data;
  if (analysis->destroy != NULL)
    analysis->destroy (analysis->result);
}

const PlPass *
pl_match_pass (const PlMatch *match)
{
  return match->pass;
}

void
pl_match_clear (PlMatch *match)
{
  g_clear_pointer (&match->analyses, g_array_unref);
  g_clear_pointer (&match->sources, g_hash_table_unref);
  g_clear_pointer (&match->hiders, g_hash_table_unref);
  g_clear_pointer (&match->jumps, g_hash_table_unref);
  g_clear_pointer (&match->message, g_free);
  g_clear_error (&match->error);
}

void
pl_match_free (PlMatch *match)
{
  pl_match_clear (match);
  g_free (match);
}

gpointer
pl_match_analysis (PlMatch *match, gpointer (*create) (const PlModel *model), GDestroyNotify destroy)
{
  if (match->analyses == NULL) {
    match->analyses = g_array_new (FALSE, FALSE, sizeof (Analysis));
    g_array_set_clear_func (match->analyses, clear_analysis);
  }
  for (guint i = 0; i < match->analyses->len; i++)
    if (g_array_index (match->analyses, Analysis, i).create == create)
      return g_array_index (match->analyses, Analysis, i).result;

  Analysis analysis = { create, destroy, create (match->workshop->rewriter->model) };
  g_array_append_val (match->analyses, analysis);
  return analysis.result;
}

static const PlReason shared_reasons[] = {
  { "quantized-group", "It would fuse away an operator that a runtime fuses with its DequantizeLinear.", TRUE },
  { "amplifies-rounding", "The result would be rounded differently, and reaches something that jumps." },
  { "changes-type", "A value would get another type or shape." },
  { "exposes-fault", "The rewrite would show ONNX's shape inference a contradiction that the model hides." },
  { "failed", "The pass or one of its kernels broke down." },
  { "invalid-node", "The result would hold a node that its operator's definition forbids." },
  { "out-of-sight", "A node would read itself, or a value of another body." },
  { "misleads-runtime", "The result would meet a known fault of a runtime.", TRUE },
};

static PlReason
documented (const PlPass *pass, const char *code)
{
  for (const PlReason *reason = pass->reasons; reason != NULL && reason->code != NULL; reason++)
    if (strcmp (reason->code, code) == 0)
      return *reason;
  for (const PlReason *reason = pass->common_reasons; reason != NULL && reason->code != NULL; reason++)
    if (strcmp (reason->code, code) == 0)
      return *reason;
  for (guint i = 0; i < G_N_ELEMENTS (shared_reasons); i++)
    if (strcmp (shared_reasons[i].code, code) == 0)
      return shared_reasons[i];
  return (PlReason){ code, NULL, strcmp (code, PL_NOT_A_CANDIDATE) == 0 };
}

enum { RECENT_CHECKS = 16 };

/* Passes that share their steps may test one thing twice. */
static gboolean
is_repeated (const GArray *checks, const PlCheck *check)
{
  for (guint i = checks->len - MIN (checks->len, RECENT_CHECKS); i < checks->len; i++)
    if (strcmp (g_array_index (checks, PlCheck, i).text, check->text) == 0
        && strcmp (g_array_index (checks, PlCheck, i).found, check->found) == 0)
      return TRUE;
  return FALSE;
}

gboolean
pl_require (PlMatch *match, gboolean holds, const char *code, const PlNode *blame, const char *need, const char *found,
            ...)
{
  PlVerdict *verdict = match->verdict;
  if (verdict == NULL || verdict->code != NULL)
    return holds;

  va_list args;
  va_start (args, found);
  PlCheck check = { g_strdup (need),
                    holds && found[0] == '!' ? g_strdup ("") : pl_sentence_valist (found + (found[0] == '!'), args),
                    holds };
  va_end (args);
  gboolean is_known = holds && is_repeated (verdict->checks, &check);
  g_array_append_val (verdict->checks, check);
  if (is_known)
    g_array_remove_index (verdict->checks, verdict->checks->len - 1);
  if (!holds) {
    verdict->code = g_strdup (code);
    verdict->reason = g_strdup (documented (match->pass, code).text);
    verdict->near_miss = !documented (match->pass, code).plain;
    verdict->message = g_strdup_printf ("%s. Needed: %s.", check.found, need);
    pl_verdict_blame (verdict, blame != NULL ? blame : match->root);
  }
  return holds;
}

gboolean
pl_match_set_aloud (PlMatch *match, gboolean aloud)
{
  gboolean was_aloud = match->verdict != NULL;
  match->verdict = aloud ? match->asked : NULL;
  return was_aloud;
}

static gboolean
require_not_kept (PlMatch *match, const PlNode *node)
{
  if (!node->keep)
    return TRUE;
  if (match->verdict != NULL && match->verdict->code == NULL)
    match->verdict->cause = g_strdup ("being kept");
  return pl_require (match, FALSE, "kept", node, "no node of the match is kept", "%N is kept", node);
}

gboolean
pl_match_include (PlMatch *match, const PlNode *node)
{
  if (match->verdict != NULL && node != match->root)
    g_array_append_val (match->verdict->matched, node->id);
  return require_not_kept (match, node);
}

PlRewriter *
pl_match_fire (PlMatch *match, const char *sentence, ...)
{
  if (match->wants_message || match->verdict != NULL) {
    va_list args;
    va_start (args, sentence);
    g_free (match->message);
    match->message = pl_sentence_valist (sentence, args);
    va_end (args);
  }
  if (!match->fired) {
    pl_match_find_hidden_faults (match);
    pl_rewriter_begin (match->workshop->rewriter, match->root);
  }
  match->fired = TRUE;
  return match->workshop->rewriter;
}

gboolean
pl_match_abort (PlMatch *match, GError *error)
{
  pl_require (match, FALSE, "failed", match->root, "the pass and its kernels work", "%s", error->message);
  g_clear_error (&match->error);
  match->error = error;
  return FALSE;
}

/* What every pass needs of its root. */
static gboolean
admit (PlMatch *match, const PlNode *node)
{
  const PlPass *pass = match->pass;

  if (match->verdict != NULL && !pl_pass_concerns (pass, node))
    return pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node, "the node is of an operator that the pass starts from",
                       "%N is %s, and %s starts from %s", node, node->op, pass->name, pass->ops);
  if (pl_node_is (node->graph->owner, "Subgraph"))
    return pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node->graph->owner, "the node is not fused yet",
                       "%N lies in the Subgraph %N", node, node->graph->owner);
  if (node->graph->opset < OLDEST_OPSET && node->graph->opset > 0)
    return pl_require (match, FALSE, "old-opset", node,
                       "the opset is 7 or later, where operators mean what passes take them to",
                       "the model has opset %d", node->graph->opset);
  if (pass->ops != NULL && !pass->reads_opaque && node->kind == PL_NODE_OPERATOR
      && (pl_node_op (node) == NULL || node->domain[0] != '\0'))
    return pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node, "the node is as ONNX defines its operator",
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
  case PL_REFUSED_KEPT: return require_not_kept (match, refusal->node);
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
  PlRewriter *rewriter = match->workshop->rewriter;

  match->root = node;
  match->fired = FALSE;
  gboolean fires = admit (match, node) && match->pass->rewrite (match, node);
  if (!match->fired)
    return FALSE;

  fires = fires && require_not_kept (match, node);
  fires = fires && (pl_rewriter_finish (rewriter, for_real) || decline_as_refused (match, &rewriter->refusal));
  fires =
      fires
      && (rewriter->nodes->len > 0
          || pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node, "the rewrite changes something", "it made no edit"));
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
