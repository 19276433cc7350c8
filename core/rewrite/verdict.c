#include "core/graph/text.h"
#include "core/rewrite/match-private.h"

static void
clear_check (gpointer data)
{
  PlCheck *check = data;
  g_free (check->text);
  g_free (check->found);
}

static void
free_remedy (gpointer data)
{
  PlRemedy *remedy = data;
  g_strfreev (remedy->args);
  g_free (remedy->message);
  g_free (remedy);
}

PlVerdict *
pl_verdict_new (const PlNode *node, const PlPass *pass)
{
  PlVerdict verdict = {
    .node_id = node->id,
    .node = g_strdup (node->name),
    .op = g_strdup (node->op),
    .pass = g_strdup (pass->name),
    .blame_id = PL_NO_NODE,
    .checks = g_array_new (FALSE, FALSE, sizeof (PlCheck)),
    .matched = g_array_new (FALSE, FALSE, sizeof (guint)),
    .remedies = g_ptr_array_new_with_free_func (free_remedy),
  };
  g_array_set_clear_func (verdict.checks, clear_check);
  return g_memdup2 (&verdict, sizeof verdict);
}

void
pl_verdict_blame (PlVerdict *verdict, const PlNode *node)
{
  g_free (verdict->blame);
  verdict->blame = g_strdup (node->name);
  verdict->blame_id = node->id;
}

PlVerdictRank
pl_verdict_rank (const PlVerdict *verdict)
{
  if (verdict->fires)
    return PL_VERDICT_FIRES;
  if (verdict->near_miss || verdict->remedies->len > 0)
    return PL_VERDICT_NEAR_MISS;
  return pl_text_has_word (PL_NOT_A_CANDIDATE " other-operator", verdict->code) ? PL_VERDICT_NO_CANDIDATE
                                                                                : PL_VERDICT_PLAIN;
}

void
pl_verdict_free (PlVerdict *verdict)
{
  g_free (verdict->node);
  g_free (verdict->op);
  g_free (verdict->pass);
  g_free (verdict->code);
  g_free (verdict->blame);
  g_free (verdict->reason);
  g_free (verdict->cause);
  g_free (verdict->message);
  g_array_unref (verdict->checks);
  g_array_unref (verdict->matched);
  g_ptr_array_unref (verdict->remedies);
  g_free (verdict);
}
