#include "core/rewrite/match-private.h"

#include <string.h>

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

  Analysis analysis = { create, destroy, create (match->context->rewriter->model) };
  g_array_append_val (match->analyses, analysis);
  return analysis.result;
}

static const PlReason shared_reasons[] = {
  { "quantized-group", "The rewrite would break up a quantised layer that runtimes run as one kernel.", TRUE },
  { "amplifies-rounding",
    "The result would be rounded differently, and it reaches a discontinuous operator such as Floor." },
  { "changes-type", "A value would get another type or shape." },
  { "excluded-operator", "The result would contain an operator that --without excludes.", TRUE },
  { "needs-target", "The replacement is one of ONNX Runtime's own operators." },
  { "exposes-fault", "The rewrite would expose a hidden error in the model to ONNX's shape inference." },
  { "failed", "The pass or one of its kernels failed." },
  { "invalid-node", "The result would contain a node that its operator's definition forbids." },
  { "out-of-sight", "A node would read itself, or a value of another body." },
  { "misleads-runtime", "The result would trigger a known bug in a runtime.", TRUE },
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
                    holds && found[0] == '!' ? g_strdup ("")
                                             : pl_sentence_valist (match, found + (found[0] == '!'), args),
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

gboolean
pl_require_not_kept (PlMatch *match, const PlNode *node)
{
  if (!node->keep || match->context->rewriter->converting != NULL)
    return TRUE;
  if (match->verdict != NULL && match->verdict->code == NULL)
    match->verdict->cause = g_strdup ("being kept");
  return pl_require (match, FALSE, "kept", node, "no matched node is protected by --keep", "%N is kept", node);
}

gboolean
pl_match_include (PlMatch *match, const PlNode *node)
{
  if (match->verdict != NULL && node != match->root)
    g_array_append_val (match->verdict->matched, node->id);
  return pl_require_not_kept (match, node);
}

gboolean
pl_match_abort (PlMatch *match, GError *error)
{
  pl_require (match, FALSE, "failed", match->root, "the pass and its kernels work", "%s", error->message);
  g_clear_error (&match->error);
  match->error = error;
  return FALSE;
}
