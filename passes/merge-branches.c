/* a = If(c, A1, A2), b = If(c, B1, B2)  =>  a, b = If(c, {A1, B1}, {A2, B2}) */
#include "core/graph/walk.h"
#include "passes/builtin.h"
#include "passes/support/arguments.h"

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

static gboolean
waits_for (const PlNode *node, const PlNode *other)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();

  pl_node_predecessors (node, stack);
  while (stack->len > 0 && !g_hash_table_contains (seen, other)) {
    PlNode *next = g_ptr_array_steal_index (stack, stack->len - 1);
    if (next->graph == node->graph && g_hash_table_add (seen, next))
      pl_node_predecessors (next, stack);
  }
  return g_hash_table_contains (seen, other);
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
  const PlNode *earlier = NULL;

  PL_FOR_EACH_USE (use, node->inputs[0]->uses)
    if (use->node->graph == node->graph && pl_node_precedes (use->node, node) && is_well_formed (use->node)
        && (earlier == NULL || pl_node_precedes (earlier, use->node)))
      earlier = use->node;
  if (!pl_require (match, earlier != NULL, PL_NOT_A_CANDIDATE, node, "an earlier If has the same condition",
                   "!this is the first If on its condition")
      || earlier == NULL || !pl_require_valid (match, node, is_well_formed (node)) || !pl_match_include (match, earlier)
      || !pl_require (match, !waits_for (node, earlier) && !waits_for (earlier, node), "depends", earlier,
                      "neither If waits for the other", "!%N needs what %N gives", node, earlier))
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
  .reasons = (const PlReason[]){ { "depends", "One If waits for the other." }, { NULL } },
  .fires = { EXAMPLE ("x"), "second" },
  .declines = { EXAMPLE ("first"), "second", "depends" },
};
