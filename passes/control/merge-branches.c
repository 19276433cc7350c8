/* a = If(c, A1, A2), b = If(c, B1, B2)  =>  a, b = If(c, {A1, B1}, {A2, B2}) */
#include "core/graph/walk.h"
#include "passes/builtin.h"
#include "passes/support/arguments.h"

enum { FEW_RESULTS = 16 };

static const char *const sides[] = { "then_branch", "else_branch" };

static gboolean
is_well_formed (const PlNode *node)
{
  for (guint i = 0; i < G_N_ELEMENTS (sides); i++) {
    const PlGraph *body = pl_node_graph (node, sides[i]);
    if (body == NULL || body->inputs->len > 0 || body->outputs->len != node->n_outputs)
      return FALSE;
  }
  return pl_node_is (node, "If") && pl_node_op (node) != NULL;
}

static void
add_readers (const PlGraph *graph, const PlUse *uses, GPtrArray *nodes)
{
  PL_FOR_EACH_USE (use, uses)
    g_ptr_array_add (nodes, pl_graph_representative (graph, use->node));
}

static void
add_successors (const PlNode *node, GPtrArray *nodes)
{
  add_readers (node->graph, node->followers, nodes);
  for (guint i = 0; i < node->n_outputs; i++)
    add_readers (node->graph, node->outputs[i] != NULL ? node->outputs[i]->uses : NULL, nodes);
}

/* Searches up from `node` and down from `other` in turns, so the shorter search bounds the work. */
static gboolean
waits_for (const PlNode *node, const PlNode *other)
{
  g_autoptr (GHashTable) seen_above = g_hash_table_new (NULL, NULL), seen_below = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) above = g_ptr_array_new (), below = g_ptr_array_new ();

  pl_node_predecessors (node, above);
  add_successors (other, below);
  while (above->len > 0 && below->len > 0) {
    PlNode *up = g_ptr_array_steal_index (above, above->len - 1),
           *down = g_ptr_array_steal_index (below, below->len - 1);
    if (up == other || down == node)
      return TRUE;
    if (up->graph == node->graph && g_hash_table_add (seen_above, up))
      pl_node_predecessors (up, above);
    if (g_hash_table_add (seen_below, down))
      add_successors (down, below);
  }
  return FALSE;
}

static gboolean
may_precede (const PlNode *other, const PlNode *node)
{
  return other != NULL && other->graph == node->graph && pl_node_precedes (other, node) && is_well_formed (other)
         && other->inputs[0] == node->inputs[0];
}

/* From the first result of each If to that of the one before it on its condition. Merging keeps the results. */
static gpointer
chain_results (const PlModel *model)
{
  GHashTable *previous = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) latest = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) nodes = pl_graph_sort_deep (model->graph);

  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    if (is_well_formed (node)) {
      g_hash_table_insert (previous, pl_node_output (node, 0), g_hash_table_lookup (latest, node->inputs[0]));
      g_hash_table_insert (latest, node->inputs[0], pl_node_output (node, 0));
    }
  }
  return previous;
}

static const PlNode *
find_earlier (PlMatch *match, const PlNode *node)
{
  const PlNode *earlier = NULL;

  if (node->inputs[0]->n_uses > PL_WIDE) {
    GHashTable *previous = pl_match_analysis (match, chain_results, (GDestroyNotify) g_hash_table_unref);
    const PlValue *result = g_hash_table_lookup (previous, pl_node_output (node, 0));
    if (result != NULL && may_precede (result->producer, node))
      return result->producer;
  }
  PL_FOR_EACH_USE (use, node->inputs[0]->uses)
    if ((earlier == NULL || pl_node_precedes (earlier, use->node)) && may_precede (use->node, node))
      earlier = use->node;
  return earlier;
}

/* A merge moves both bodies, so growing one If a result at a time would take quadratic time. */
static gboolean
are_comparable (const PlNode *a, const PlNode *b)
{
  return a->n_outputs + b->n_outputs <= FEW_RESULTS
         || 2 * MIN (a->n_outputs, b->n_outputs) >= MAX (a->n_outputs, b->n_outputs);
}

static PlAttr
join_bodies (PlRewriter *rewriter, const PlNode *const *pair, const char *side)
{
  PlGraph *joined = pl_model_add_graph (pair[0]->graph->model, pl_node_graph (pair[0], side)->name);

  for (guint p = 0; p < 2; p++) {
    const PlGraph *body = pl_node_graph (pair[p], side);
    g_autoptr (GPtrArray) nodes = pl_graph_sort (body, NULL);
    for (guint i = 0; i < nodes->len; i++)
      if (((const PlNode *) nodes->pdata[i])->kind != PL_NODE_OUTPUT)
        pl_rewrite_hoist (rewriter, nodes->pdata[i], joined);
    for (guint i = 0; i < body->outputs->len; i++) {
      PlNode output = *(const PlNode *) body->outputs->pdata[i];
      output.graph = joined;
      if (pl_rewrite_name_is_ambiguous (rewriter, output.name))
        output.name = pl_rewrite_name (rewriter, output.name, NULL);
      pl_rewrite_place (rewriter, &output);
    }
  }
  return (PlAttr){ .name = side, .kind = PL_ATTR_GRAPH, .graph = joined };
}

static gboolean
merge (PlMatch *match, const PlNode *node)
{
  const PlNode *earlier = find_earlier (match, node);

  if (!pl_require (match, earlier != NULL, PL_NOT_A_CANDIDATE, node, "an earlier If has the same condition",
                   "!this is the first If on its condition")
      || earlier == NULL || !pl_require_valid (match, node, is_well_formed (node)) || !pl_match_include (match, earlier)
      || !pl_require (match, are_comparable (earlier, node), PL_NOT_A_CANDIDATE, earlier,
                      "the Ifs have few results, or a similar number of them", "!%N has %d, and %N has %d", earlier,
                      (int) earlier->n_outputs, node, (int) node->n_outputs)
      || !pl_require (match, !waits_for (node, earlier) && !waits_for (earlier, node), "depends", earlier,
                      "neither If depends on the other", "!%N needs what %N gives", node, earlier))
    return FALSE;

  const PlNode *const pair[] = { earlier, node };
  PlRewriter *rewriter = pl_match_fire (match, "%N and %N have one condition, and become one If.", earlier, node);
  g_autofree PlValue **outputs = g_new (PlValue *, earlier->n_outputs + node->n_outputs);
  for (guint i = 0; i < earlier->n_outputs + node->n_outputs; i++)
    outputs[i] = i < earlier->n_outputs ? earlier->outputs[i] : node->outputs[i - earlier->n_outputs];

  PlAttr then_branch = join_bodies (rewriter, pair, sides[0]), else_branch = join_bodies (rewriter, pair, sides[1]);
  pl_rewrite_merge (rewriter, pair, 2,
                    &(PlNode){ .op = "If",
                               PL_INPUTS (node->inputs[0]),
                               .n_outputs = earlier->n_outputs + node->n_outputs,
                               .outputs = outputs,
                               PL_ATTRS (then_branch, else_branch) });
  return TRUE;
}

#define EXAMPLE(data)                                                                                                  \
  "x = Input f32[3]\np = Input bool[]\n"                                                                               \
  "first = If(p) then_branch=<a = Relu(x); Output(a)> else_branch=<b = Neg(x); Output(b)>\n"                           \
  "second = If(p) then_branch=<c = Exp(" data                                                                          \
  "); Output(c)> else_branch=<d = Abs(x); Output(d)>\ny = Output(first)\nz = Output(second)"

const PlPass pl_pass_merge_branches = {
  .name = "merge-branches",
  .summary = "Merges Ifs that have the same condition",
  .ops = "If",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = merge,
  .identity = "If(c, A1, A2), If(c, B1, B2) = If(c, {A1, B1}, {A2, B2})",
  .description = "Entering a body costs a runtime far more than a small operator does.",
  .reasons = (const PlReason[]){ { "depends", "One If depends on a result of the other." }, { NULL } },
  .fires = { EXAMPLE ("x"), "second" },
  .declines = { EXAMPLE ("first"), "second", "depends" },
};
