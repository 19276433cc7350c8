/* Op(Subgraph{A}(x), Subgraph{B}(y))  =>  Subgraph{A, B, Op}(x, y) */
#include "core/graph/walk.h"
#include "passes/builtin.h"
#include "passes/support/subgraphs.h"

enum { MOST_PORTS = 7, MOST_NODES = 64 };

static gboolean
reads (const PlNode *reader, const PlNode *node)
{
  for (guint i = 0; i < reader->n_inputs; i++)
    if (reader->inputs[i] != NULL && reader->inputs[i]->producer == node)
      return TRUE;
  return FALSE;
}

static gboolean
reads_any (const PlNode *reader, const GPtrArray *nodes)
{
  for (guint i = 0; i < nodes->len; i++)
    if (reads (reader, nodes->pdata[i]))
      return TRUE;
  return FALSE;
}

/* The Subgraphs that `node` reads, each after those that it reads itself. Empty if they form a cycle. */
static GPtrArray *
find_subgraphs (const PlNode *node)
{
  g_autoptr (GPtrArray) waiting = g_ptr_array_new ();
  GPtrArray *sorted = g_ptr_array_new ();

  for (guint i = 0; i < node->n_inputs; i++) {
    PlNode *producer = node->inputs[i] != NULL ? node->inputs[i]->producer : NULL;
    if (producer != NULL && pl_is_subgraph_beside (producer, node) && !g_ptr_array_find (waiting, producer, NULL))
      g_ptr_array_add (waiting, producer);
  }
  for (guint i = 0; i < waiting->len;) {
    gboolean is_ready = !reads_any (waiting->pdata[i], waiting);
    if (is_ready)
      g_ptr_array_add (sorted, g_ptr_array_remove_index (waiting, i));
    i = is_ready ? 0 : i + 1;
  }
  if (waiting->len > 0)
    g_ptr_array_set_size (sorted, 0);
  return sorted;
}

static gboolean
has_other_successors (const PlFusion *fusion)
{
  for (guint i = 0; i + 1 < fusion->members->len; i++)
    if (((const PlNode *) fusion->members->pdata[i])->followers != NULL)
      return TRUE;
  return fusion->outputs->len > 1;
}

/* A node outside that waits for one member while another waits for it, or NULL. */
static const PlNode *
find_detour (const PlFusion *fusion)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) queue = g_ptr_array_new (), before = g_ptr_array_new ();
  GPtrArray *members = fusion->members;

  /* What a lone Subgraph waits for cannot wait for it. */
  for (guint i = 0; i < members->len; i++) {
    g_hash_table_add (seen, members->pdata[i]);
    if (members->len > 2 || i > 0)
      g_ptr_array_add (queue, members->pdata[i]);
  }
  for (guint at = 0, first_outside = queue->len; at < queue->len; at++) {
    g_ptr_array_set_size (before, 0);
    pl_node_predecessors (queue->pdata[at], before);
    for (guint i = 0; i < before->len; i++) {
      if (at >= first_outside && g_ptr_array_find (members, before->pdata[i], NULL))
        return queue->pdata[at];
      if (g_hash_table_add (seen, before->pdata[i]))
        g_ptr_array_add (queue, before->pdata[i]);
    }
  }
  return NULL;
}

static gboolean
require_one_loop (PlMatch *match, const PlFusion *fusion)
{
  PlType shape = { 0 };

  for (guint i = 0; fusion->outputs->len > 1 && i < fusion->outputs->len; i++) {
    const PlValue *output = fusion->outputs->pdata[i];
    if (!pl_require_known_rank (match, output)
        || !pl_require (match, pl_type_broadcast (&shape, &output->facts.type), "outputs-differ", output->producer,
                        "the outputs broadcast together", "!%V is %T, and others come to %T", output,
                        &output->facts.type, &shape))
      return FALSE;
  }
  return TRUE;
}

static gboolean
attach (PlMatch *match, const PlNode *node)
{
  g_autoptr (GPtrArray) members = find_subgraphs (node);
  guint n_nodes = 1;

  if (!pl_require (match, members->len > 0, PL_NOT_A_CANDIDATE, node, "the node reads a Subgraph",
                   "!%N reads no Subgraph", node)
      || !pl_require_fusible (match, node))
    return FALSE;
  for (guint i = 0; i < members->len; i++) {
    if (!pl_match_include (match, members->pdata[i]))
      return FALSE;
    n_nodes += pl_graph_count_operators (pl_node_graph (members->pdata[i], "body"));
  }
  const PlNode *first = members->pdata[0];
  g_ptr_array_add (members, (gpointer) node);

  g_auto (PlFusion) fusion = pl_fusion_plan (g_steal_pointer (&members));
  const PlNode *detour = has_other_successors (&fusion) ? find_detour (&fusion) : NULL;
  guint n_ports = fusion.inputs->len + fusion.outputs->len;
  if (!pl_require (match, detour == NULL, "would-cycle", detour, "no path leaves the merged nodes and comes back",
                   "!one runs through %N, which would have to run both before and after them", detour)
      || !pl_require (match, n_ports <= MOST_PORTS, "too-many-ports", node, "there are at most 7 inputs and outputs",
                      "there would be %d", (int) n_ports)
      || !pl_require (match, n_nodes <= MOST_NODES, "too-many-nodes", node, "there are at most 64 operators inside",
                      "there would be %d", (int) n_nodes)
      || !require_one_loop (match, &fusion))
    return FALSE;
  pl_fusion_apply (&fusion, pl_match_fire (match, "%N (%s) joins the Subgraph %N.", node, node->op, first));
  return TRUE;
}

const PlPass pl_pass_attach_to_subgraph = {
  .name = "attach-to-subgraph",
  .summary = "Merges an elementwise node with the Subgraphs that it reads",
  .ops = PL_FUSIBLE_OPS,
  .pipeline = PL_PIPELINE_KERNELS,
  .rewrite = attach,
  .identity = "Op(Subgraph{A}(x), Subgraph{B}(y)) = Subgraph{A, B, Op}(x, y)",
  .description = "The outputs of the new Subgraph are the old outputs that are still read outside it, followed by the "
                 "node's. A Subgraph runs as a whole, so no outside node may lie on a path from one part of it to "
                 "another. Control edges count as paths too.",
  .reasons =
      (const PlReason[]){ { "wrong-type", "A value is not f32." },
                          { "would-cycle", "A path leaves the merged nodes and comes back." },
                          { "too-many-ports", "There would be more than 7 inputs and outputs." },
                          { "too-many-nodes", "There would be more than 64 operators inside." },
                          { "unknown-shape", "The rank of an output is unknown." },
                          { "outputs-differ", "The outputs do not broadcast together, so one loop cannot fill them." },
                          { NULL } },
  .fires = { "a = Input f32[2,3]\nsum = Subgraph(a) body=<p = Input; twice = Add(p, p); r = Output(twice)>\nneg = "
             "Neg(sum)\ny = Output(neg)",
             "neg" },
  .declines = { "a = Input f32[2,3]\nsum = Subgraph(a) body=<p = Input; square = Mul(p, p); r = Output(square)>\nlog = "
                "Log(sum)\nmul = Mul(sum, log)\ny = Output(mul)",
                "mul", "would-cycle" },
};
