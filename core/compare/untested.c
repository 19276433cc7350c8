#include "core/compare/untested-private.h"

PlUntested *
pl_untested_new (const PlModel *a, const PlModel *b)
{
  return g_memdup2 (&(PlUntested){ { a, b }, { pl_coverage_new (a), pl_coverage_new (b) } }, sizeof (PlUntested));
}

void
pl_untested_free (PlUntested *untested)
{
  pl_coverage_free (untested->coverage[PL_FIRST]);
  pl_coverage_free (untested->coverage[PL_SECOND]);
  g_clear_pointer (&untested->diff, pl_diff_free);
  g_free (untested);
}

static const PlDiff *
diff_of (PlUntested *untested)
{
  if (untested->diff == NULL)
    untested->diff = pl_models_diff (untested->models[PL_FIRST], untested->models[PL_SECOND]);
  return untested->diff;
}

static int
side_of (const PlUntested *untested, const PlNode *node)
{
  return node->graph->model == untested->models[PL_FIRST] ? PL_FIRST : PL_SECOND;
}

static PlCover
cover_of (const PlUntested *untested, const PlNode *node)
{
  return pl_coverage_of (untested->coverage[side_of (untested, node)], node);
}

const PlNode *
pl_untested_partner (PlUntested *untested, const PlNode *node)
{
  return (side_of (untested, node) == PL_FIRST ? diff_of (untested)->in_after
                                               : diff_of (untested)->in_before)[node->id];
}

static void
add_unless_covered (const PlUntested *untested, const PlNode *node, GPtrArray *nodes)
{
  if (cover_of (untested, node) != PL_COVERED)
    g_ptr_array_add (nodes, (gpointer) node);
}

GPtrArray *
pl_untested_list (PlUntested *untested)
{
  GPtrArray *nodes = g_ptr_array_new ();

  if (pl_coverage_is_complete (untested->coverage[PL_FIRST]) && pl_coverage_is_complete (untested->coverage[PL_SECOND]))
    return nodes;

  const PlDiff *diff = diff_of (untested);
  for (guint i = 0; i < diff->changed->len; i++) {
    const PlChange *change = &g_array_index (diff->changed, PlChange, i);
    if (change->kinds != PL_CHANGE_ROUNDING || change->after->kind == PL_NODE_INPUT)
      add_unless_covered (untested, cover_of (untested, change->before) != PL_COVERED ? change->before : change->after,
                          nodes);
  }
  for (guint i = 0; i < diff->removed->len; i++)
    add_unless_covered (untested, diff->removed->pdata[i], nodes);
  for (guint i = 0; i < diff->added->len; i++)
    add_unless_covered (untested, diff->added->pdata[i], nodes);
  return nodes;
}

gboolean
pl_untested_remains (PlUntested *untested)
{
  g_autoptr (GPtrArray) nodes = pl_untested_list (untested);
  return nodes->len > 0;
}

static void
print_branch (const PlGraph *branch, GString *text)
{
  g_string_append_printf (text, "the %s branch of %s", branch == pl_node_branch (branch->owner, TRUE) ? "then" : "else",
                          branch->owner->name);
}

void
pl_untested_explain (const PlUntested *untested, const GPtrArray *nodes, GString *text)
{
  static const char *const reasons[] = {
    [PL_NEVER_RAN] = "it never ran",
    [PL_ALWAYS_EMPTY] = "its result was always empty",
    [PL_NEVER_FINITE] = "its result was always NaN or infinite",
    [PL_ONE_SIDED] = "it always came out the same way",
    [PL_IGNORES] = "one of its operands never influenced its result",
    [PL_UNHEARD] = "its result never influenced an output",
  };
  const PlNode *node = nodes->pdata[0];
  const PlGraph *graph = node->graph;

  g_string_append_printf (text, "The models differ at %s (%s) of the %s model, and no input exercised that node: %s",
                          node->name, node->op, side_of (untested, node) == PL_FIRST ? "first" : "second",
                          reasons[cover_of (untested, node)]);
  if (graph->owner != NULL && pl_node_branch (graph->owner, TRUE) != NULL) {
    g_string_append (text, ", in ");
    print_branch (graph, text);
  }
  g_string_append_c (text, '.');
  if (nodes->len > 1)
    g_string_append_printf (text, " %u more node%s untested.", nodes->len - 1, nodes->len > 2 ? "s are" : " is");
}

char *
pl_untested_missed_branches (const PlUntested *untested)
{
  const GPtrArray *nodes = untested->models[PL_FIRST]->nodes;
  g_autoptr (GString) text = g_string_new (NULL);
  guint count = 0;

  for (guint id = 0; id < nodes->len; id++) {
    const PlNode *node = nodes->pdata[id];
    const PlGraph *branch = node->graph != NULL ? pl_coverage_missed_branch (untested->coverage[PL_FIRST], node) : NULL;
    if (branch != NULL && count++ == 0)
      print_branch (branch, text);
  }
  if (count > 1)
    g_string_append_printf (text, " and %u more branch%s", count - 1, count > 2 ? "es" : "");
  return count > 0 ? g_strdup (text->str) : NULL;
}
