#include "core/eval/plan-private.h"

#include "core/graph/walk.h"

static GHashTable *
find_needed (const PlGraph *graph, const PlNode *goal)
{
  GHashTable *needed = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) stack = goal != NULL ? g_ptr_array_new () : g_ptr_array_copy (graph->outputs, NULL, NULL);

  if (goal != NULL)
    g_ptr_array_add (stack, (gpointer) goal);
  while (stack->len > 0) {
    PlNode *node = g_ptr_array_steal_index_fast (stack, stack->len - 1);
    if (node->graph == graph && g_hash_table_add (needed, node))
      pl_node_predecessors (node, stack);
  }
  return needed;
}

static guint
claim_slot (PlPlan *plan, const PlValue *value)
{
  guint slot = pl_plan_slot (plan, value);
  if (value == NULL || slot != PL_NO_SLOT)
    return slot;

  slot = g_hash_table_size (plan->slots);
  g_hash_table_insert (plan->slots, (gpointer) value, GUINT_TO_POINTER (slot + 1));
  if (value->producer->graph != plan->graph)
    g_ptr_array_add (plan->captures, (gpointer) value);
  return slot;
}

static void
add_step (PlPlan *plan, const PlNode *node, GPtrArray *values)
{
  g_ptr_array_set_size (values, 0);
  for (guint i = 0; i < node->n_outputs; i++)
    g_ptr_array_add (values, node->outputs[i]);
  for (guint i = 0; i < node->n_inputs; i++)
    g_ptr_array_add (values, node->inputs[i]);
  pl_node_captures (node, values);

  PlStep step = { node, plan->ports->len, values->len - node->n_outputs };
  g_array_append_val (plan->steps, step);
  plan->widest = MAX (plan->widest, values->len);
  for (guint i = 0; i < values->len; i++)
    g_array_append_vals (plan->ports, &(PlPort){ .slot = claim_slot (plan, values->pdata[i]) }, 1);
}

/* Whether the node computes from constants alone, of which one is deferred or comes from one that is. Such a node waits
 * for its first reader: a model that begins by transposing every weight would otherwise hold them all. */
static gboolean
prepares_weight (const PlNode *node, GHashTable *postponed)
{
  gboolean reads_weight = FALSE;

  for (guint i = 0; i < node->n_inputs; i++) {
    const PlValue *input = node->inputs[i];
    const PlTensor *constant = pl_value_constant (input);
    if (input != NULL && constant == NULL && !g_hash_table_contains (postponed, input->producer))
      return FALSE;
    reads_weight |= input != NULL && (constant == NULL || constant->raw == NULL);
  }
  return reads_weight && node->n_after == 0 && node->followers == NULL && pl_node_body (node, 0) == NULL;
}

/* Adds the steps of the postponed nodes that `reader` needs. */
static void
catch_up (PlPlan *plan, const PlNode *reader, GHashTable *postponed, GPtrArray *scratch)
{
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();

  pl_node_predecessors (reader, stack);
  while (stack->len > 0) {
    const PlNode *node = stack->pdata[stack->len - 1];
    gpointer is_expanded;
    if (!g_hash_table_lookup_extended (postponed, node, NULL, &is_expanded)) {
      stack->len--;
    } else if (is_expanded == NULL) {
      g_hash_table_insert (postponed, (gpointer) node, (gpointer) node);
      pl_node_predecessors (node, stack);
    } else {
      g_hash_table_remove (postponed, node);
      add_step (plan, node, scratch);
    }
  }
}

static void
mark_last_uses (PlPlan *plan)
{
  const GPtrArray *outputs = plan->graph->outputs;
  for (guint i = 0; i < outputs->len; i++)
    claim_slot (plan, ((const PlNode *) outputs->pdata[i])->inputs[0]);

  g_autofree bool *seen = g_new0 (bool, g_hash_table_size (plan->slots) + 1);
  for (guint i = 0; i < outputs->len; i++)
    seen[pl_plan_slot (plan, ((const PlNode *) outputs->pdata[i])->inputs[0])] = true;
  for (guint i = plan->ports->len; i-- > 0;) {
    PlPort *port = &g_array_index (plan->ports, PlPort, i);
    if (port->slot != PL_NO_SLOT) {
      port->last = !seen[port->slot];
      seen[port->slot] = true;
    }
  }
}

PlPlan *
pl_plan_new (const PlGraph *graph, const PlNode *goal)
{
  PlPlan *plan = g_new (PlPlan, 1);
  const PlNode *in_cycle;
  g_autoptr (GHashTable) waiting = find_needed (graph, goal), postponed = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) nodes = pl_graph_sort (graph, &in_cycle), scratch = g_ptr_array_new ();

  *plan = (PlPlan){ graph, g_array_new (FALSE, FALSE, sizeof (PlStep)), g_array_new (FALSE, FALSE, sizeof (PlPort)),
                    g_ptr_array_new (), g_hash_table_new (NULL, NULL) };
  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    if (!g_hash_table_contains (waiting, node))
      continue;
    /* A cycle that no output needs stops nothing. */
    if (in_cycle != NULL && plan->in_cycle == NULL) {
      g_ptr_array_set_size (scratch, 0);
      pl_node_predecessors (node, scratch);
      for (guint p = 0; p < scratch->len; p++)
        if (g_hash_table_contains (waiting, scratch->pdata[p]))
          plan->in_cycle = node;
    }
    g_hash_table_remove (waiting, node);
    if (node->kind == PL_NODE_OPERATOR && node != goal && prepares_weight (node, postponed)) {
      g_hash_table_insert (postponed, (gpointer) node, NULL);
      continue;
    }
    if (g_hash_table_size (postponed) > 0)
      catch_up (plan, node, postponed, scratch);
    if (node->kind == PL_NODE_OPERATOR || node->kind == PL_NODE_CONST)
      add_step (plan, node, scratch);
  }
  mark_last_uses (plan);
  return plan;
}

void
pl_plan_free (PlPlan *plan)
{
  g_array_unref (plan->steps);
  g_array_unref (plan->ports);
  g_ptr_array_unref (plan->captures);
  g_hash_table_unref (plan->slots);
  g_free (plan);
}
