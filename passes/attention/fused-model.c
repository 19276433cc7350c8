/* Whether the model has a fused attention. Until it has, what surrounds one keeps the spelling that its exporter gave
 * it. */
#include "passes/attention/attention.h"
#include "passes/attention/passes.h"

static const PlNode *
find_attention (const PlModel *model, gboolean of_any_domain)
{
  for (guint id = 0; id < model->nodes->len; id++) {
    const PlNode *node = model->nodes->pdata[id];
    if (node->graph != NULL && (of_any_domain || node->domain[0] == '\0') && g_str_has_suffix (node->op, "Attention"))
      return node;
  }
  return NULL;
}

static gpointer
find_standard (const PlModel *model)
{
  return (gpointer) find_attention (model, FALSE);
}

static gpointer
find_any (const PlModel *model)
{
  return (gpointer) find_attention (model, TRUE);
}

gboolean
pl_require_fused_attention (PlMatch *match)
{
  return pl_require (
      match, pl_match_analysis (match, pl_match_has_target (match) ? find_any : find_standard, NULL) != NULL,
      "runtime-pattern", NULL, "no pattern that runtimes fuse is broken", "!the model has no fused attention yet");
}

static gboolean
has_fused_attention (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  return pl_require_fused_attention (match);
}

const PlRuleFunction pl_function_has_fused_attention = { "has_fused_attention", "", has_fused_attention };
