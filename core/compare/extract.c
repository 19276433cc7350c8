/* Chooses the nodes of a piece. */
#include "core/compare/piece-private.h"

#include "core/graph/walk.h"

PlModel *
pl_extract_nodes (const PlModel *model, const GPtrArray *nodes, GError **error)
{
  g_autoptr (GHashTable) chosen = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    if (node->kind == PL_NODE_OPERATOR && pl_graph_encloses (model->graph, node->graph))
      g_hash_table_add (chosen, (gpointer) node);
  }
  return pl_piece_build (model, chosen, NULL, NULL, error);
}

/* Adds the nodes of `graph` that read a result of `node`, themselves or in a body. */
static void
add_readers (const PlGraph *graph, const PlNode *node, GPtrArray *nodes)
{
  for (guint i = 0; i < node->n_outputs; i++) {
    if (node->outputs[i] == NULL)
      continue;
    PL_FOR_EACH_USE (use, node->outputs[i]->uses)
      g_ptr_array_add (nodes, pl_graph_representative (graph, use->node));
  }
}

PlModel *
pl_extract_around (const PlModel *model, const PlNode *node, guint radius, GError **error)
{
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();

  for (int downstream = FALSE; downstream <= TRUE; downstream++) {
    g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
    g_autoptr (GPtrArray) queue = g_ptr_array_new ();
    guint next = 0;

    g_ptr_array_add (queue, (gpointer) node);
    for (guint64 distance = 0; distance <= radius && next < queue->len; distance++) {
      for (guint end = queue->len; next < end; next++) {
        PlNode *near = queue->pdata[next];
        if (near == NULL || near->graph != node->graph || !g_hash_table_add (seen, near))
          continue;
        g_ptr_array_add (nodes, near);
        if (downstream)
          add_readers (node->graph, near, queue);
        else
          pl_node_predecessors (near, queue);
      }
    }
  }
  return pl_extract_nodes (model, nodes, error);
}

static void
list_reads (const PlNode *node, GPtrArray *values)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL)
      g_ptr_array_add (values, node->inputs[i]);
  pl_node_captures (node, values);
}

/* The values that are computed from `sources`, and those themselves. */
static GHashTable *
find_dependants (const GPtrArray *sources)
{
  GHashTable *reached = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) stack = g_ptr_array_copy ((GPtrArray *) sources, NULL, NULL);

  g_ptr_array_set_free_func (stack, NULL);
  while (stack->len > 0) {
    const PlValue *value = g_ptr_array_steal_index_fast (stack, stack->len - 1);
    if (value == NULL || !g_hash_table_add (reached, (gpointer) value))
      continue;
    PL_FOR_EACH_USE (use, value->uses) {
      for (PlNode *node = use->node; node != NULL && g_hash_table_add (seen, node);
           node = node->graph != value->producer->graph ? node->graph->owner : NULL)
        for (guint i = 0; i < node->n_outputs; i++)
          g_ptr_array_add (stack, node->outputs[i]);
    }
  }
  return reached;
}

static GPtrArray *
without_repeats (const GPtrArray *values)
{
  GPtrArray *distinct = g_ptr_array_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < values->len; i++)
    if (g_hash_table_add (seen, values->pdata[i]))
      g_ptr_array_add (distinct, values->pdata[i]);
  return distinct;
}

PlModel *
pl_extract_between (const PlModel *model, const GPtrArray *from, const GPtrArray *to, GError **error)
{
  g_autoptr (GHashTable) dependants = find_dependants (from), chosen = g_hash_table_new (NULL, NULL),
                         met = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) inputs = without_repeats (from), stack = without_repeats (to);

  for (guint i = 0; to->len == 0 && i < model->graph->outputs->len; i++) {
    PlValue *value = ((const PlNode *) model->graph->outputs->pdata[i])->inputs[0];
    if (g_hash_table_contains (dependants, value) && !g_ptr_array_find (inputs, value, NULL))
      g_ptr_array_add (stack, value);
  }
  g_autoptr (GPtrArray) outputs = without_repeats (stack);
  for (guint i = 0; i < outputs->len; i++) {
    const PlValue *value = outputs->pdata[i];
    if (value->producer->kind != PL_NODE_OPERATOR || g_ptr_array_find (inputs, value, NULL)
        || (from->len > 0 && !g_hash_table_contains (dependants, value))) {
      pl_fail (error, PL_ERROR_INVALID, "%s is not computed%s", value->name,
               from->len > 0 ? " from the values that the piece starts at" : " by an operator");
      return NULL;
    }
  }

  while (stack->len > 0) {
    const PlValue *value = g_ptr_array_steal_index_fast (stack, stack->len - 1);
    if (g_ptr_array_find (inputs, value, NULL))
      g_hash_table_add (met, (gpointer) value);
    else if (value->producer->kind == PL_NODE_OPERATOR && g_hash_table_add (chosen, value->producer))
      list_reads (value->producer, stack);
  }
  for (guint i = 0; i < inputs->len; i++) {
    if (!g_hash_table_contains (met, inputs->pdata[i])) {
      pl_fail (error, PL_ERROR_INVALID, "nothing that the piece ends at is computed from %s",
               ((const PlValue *) inputs->pdata[i])->name);
      return NULL;
    }
  }
  return pl_piece_build (model, chosen, inputs, outputs, error);
}
