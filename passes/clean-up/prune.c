/* Removes what no Output depends on. */
#include "passes/builtin.h"

/* By id: the Output, or kept node, that needs each node; NULL for a dead one. Pruning adds no node and kills none. */
typedef const PlNode *Witness;

static void
mark (Witness *needs, GPtrArray *stack, const PlNode *node, const PlNode *witness)
{
  if (node != NULL && needs[node->id] == NULL) {
    needs[node->id] = witness;
    g_ptr_array_add (stack, (gpointer) node);
  }
}

static void
mark_from (Witness *needs, GPtrArray *stack, const PlNode *witness)
{
  mark (needs, stack, witness, witness);
  while (stack->len > 0) {
    const PlNode *node = stack->pdata[--stack->len];
    for (guint i = 0; i < node->n_inputs; i++)
      mark (needs, stack, node->inputs[i] != NULL ? node->inputs[i]->producer : NULL, witness);
    for (guint i = 0; i < node->n_after; i++)
      mark (needs, stack, node->after[i], witness);
    mark (needs, stack, node->graph->owner, witness);
    PL_FOR_EACH_BODY (body, node) {
      for (guint i = 0; i < body->inputs->len; i++)
        mark (needs, stack, body->inputs->pdata[i], witness);
      for (guint i = 0; i < body->outputs->len; i++)
        mark (needs, stack, body->outputs->pdata[i], witness);
    }
  }
}

static gpointer
find_live (const PlModel *model)
{
  Witness *needs = g_new0 (Witness, model->nodes->len + 1);
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();

  for (guint i = 0; i < model->graph->outputs->len; i++)
    mark_from (needs, stack, model->graph->outputs->pdata[i]);
  for (guint id = 0; id < model->nodes->len; id++) {
    const PlNode *node = model->nodes->pdata[id];
    if (node->graph != NULL && node->keep)
      mark_from (needs, stack, node);
  }
  return needs;
}

static void
push_users (GPtrArray *stack, const PlUse *uses)
{
  PL_FOR_EACH_USE (use, uses)
    g_ptr_array_add (stack, use->node);
}

/* Whatever depends on a dead node is dead. */
static void
remove_downstream (PlRewriter *rewriter, const Witness *needs, const PlNode *first)
{
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();

  g_ptr_array_add (stack, (gpointer) first);
  while (stack->len > 0) {
    const PlNode *node = stack->pdata[--stack->len];
    if (node->graph == NULL)
      continue;
    while (node->graph->owner != NULL && needs[node->graph->owner->id] == NULL)
      node = node->graph->owner;
    push_users (stack, node->followers);
    for (guint i = 0; i < node->n_outputs; i++)
      push_users (stack, node->outputs[i] != NULL ? node->outputs[i]->uses : NULL);
    pl_rewrite_remove (rewriter, node);
  }
}

static gboolean
is_followed_by (const PlNode *node, const PlNode *follower)
{
  PL_FOR_EACH_USE (use, node->followers)
    if (use->node == follower)
      return TRUE;
  return FALSE;
}

/* Adding many edges one at a time would take quadratic time and memory. */
static void
keep_unused_inputs (PlMatch *match, const Witness *needs, const PlNode *input, const PlNode *output)
{
  const GPtrArray *inputs = input->graph->inputs;
  g_autoptr (GPtrArray) unused = g_ptr_array_new ();

  if (output->n_after < PL_WIDE) {
    pl_rewrite_follow (
        pl_match_fire (match, "Nothing needs the input %N. It stays, with a control edge to %N.", input, output),
        output, input);
    return;
  }
  for (guint i = 0; i < inputs->len; i++)
    if (needs[((const PlNode *) inputs->pdata[i])->id] == NULL && !is_followed_by (inputs->pdata[i], output))
      g_ptr_array_add (unused, inputs->pdata[i]);
  PlRewriter *rewriter =
      pl_match_fire (match, "Nothing needs the input %N, or %d others. They stay, with control edges to %N.", input,
                     (int) unused->len - 1, output);
  pl_rewrite_follow_all (rewriter, output, (PlNode *const *) unused->pdata, unused->len);
}

static gboolean
prune (PlMatch *match, const PlNode *node)
{
  const PlGraph *top = node->graph->model->graph;
  if (!pl_require (match, top->outputs->len > 0, "no-output", node,
                   "the graph has an Output, which tells what is needed", "!the graph has no Output"))
    return FALSE;

  const Witness *needs = pl_match_analysis (match, find_live, g_free);
  const PlNode *first_output = top->outputs->pdata[0], *witness = needs[node->id];
  gboolean is_input = node->kind == PL_NODE_INPUT && node->graph == top;

  g_assert (first_output != NULL);
  if (witness == NULL && is_input && is_followed_by (node, first_output))
    witness = first_output;
  if (witness != NULL && witness->kind != PL_NODE_OUTPUT)
    return pl_match_include (match, witness);
  if (!pl_require (match, witness == NULL, "live", witness, "no Output depends on the node",
                   "!the output %N depends on %N", witness, node))
    return FALSE;

  if (is_input)
    keep_unused_inputs (match, needs, node, first_output);
  else
    remove_downstream (pl_match_fire (match, "No output depends on %N (%s).", node, node->op), needs, node);
  return TRUE;
}

const PlPass pl_pass_prune = {
  .name = "prune",
  .summary = "Removes what no output depends on",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = prune,
  .identity = "A value that reaches no Output changes no result.",
  .description = "An output can depend on a node through data, through a control edge or through a body. A cycle that "
                 "feeds only itself is removed too. An unused input stays, because callers still supply it, and gets a "
                 "control edge to the first Output.",
  .reasons = (const PlReason[]){ { "live", "An Output depends on the node.", TRUE },
                                 { "no-output", "The graph has no Output.", TRUE },
                                 { NULL } },
  .fires = { "x = Input f32[3]\nrelu = Relu(x)\nunused = Exp(x)\ny = Output(relu)", "unused" },
  .declines = { "x = Input f32[3]\neffect = Exp(x)\nrelu = Relu(x) after(effect)\ny = Output(relu)", "effect", "live" },
};
