#include "core/graph/check.h"

#include "core/graph/error.h"

static gboolean
violation (GError **error, const PlNode *node, const char *expected, const char *found)
{
  return pl_fail (error, PL_ERROR_INVALID, "node %s (%s): expected %s, found %s", node->name, node->op, expected,
                  found);
}

static gboolean
check_form (const PlNode *node, GError **error)
{
  gboolean is_source = node->n_inputs == 0 && node->n_outputs == 1 && node->outputs[0] != NULL;
  if ((node->kind == PL_NODE_INPUT || node->kind == PL_NODE_CONST) && !is_source)
    return violation (error, node, "no input and one output", "other connections");
  if (node->kind == PL_NODE_CONST && node->tensor == NULL)
    return violation (error, node, "a tensor", "none");
  if (node->kind == PL_NODE_OUTPUT && (node->n_inputs != 1 || node->inputs[0] == NULL || node->n_outputs != 0))
    return violation (error, node, "one input and no output", "other connections");
  return TRUE;
}

static gboolean
check_inputs (const PlNode *node, GError **error)
{
  for (guint i = 0; i < node->n_inputs; i++) {
    const PlValue *value = node->inputs[i];
    if (value == NULL)
      continue;
    if (value->producer == NULL || !pl_graph_encloses (value->producer->graph, node->graph))
      return violation (error, node, "inputs that its own or an enclosing graph produces", value->name);
    if (node->slots[i].node != node || *node->slots[i].link != &node->slots[i])
      return violation (error, node, "a place among the readers of each input", value->name);
  }
  for (guint i = 0; i < node->n_after; i++)
    if (node->after[i]->graph != node->graph)
      return violation (error, node, "control edges from its own graph", node->after[i]->name);
  return TRUE;
}

static gboolean
check_outputs (const PlNode *node, GHashTable *names, GError **error)
{
  for (guint i = 0; i < node->n_outputs; i++) {
    const PlValue *value = node->outputs[i];
    guint count = 0;
    if (value == NULL)
      continue;
    if (value->producer != node || value->port != i)
      return violation (error, node, "outputs that nothing else produces", value->name);
    if (!g_hash_table_add (names, (gpointer) value->name))
      return violation (error, node, "outputs with names of their own", value->name);
    PL_FOR_EACH_USE (use, value->uses) {
      if (use->node->graph == NULL || pl_node_input (use->node, use->index) != value)
        return violation (error, node, "readers that read it", use->node->name);
      count++;
    }
    if (count != value->n_uses)
      return violation (error, node, "a true count of readers", value->name);
  }
  return TRUE;
}

static gboolean
check_graph (const PlGraph *graph, GError **error)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  const GPtrArray *const ends[] = { graph->inputs, graph->outputs };

  for (guint side = 0; side < G_N_ELEMENTS (ends); side++) {
    for (guint i = 0; i < ends[side]->len; i++) {
      const PlNode *end = ends[side]->pdata[i];
      if (end->graph != graph)
        return violation (error, end, "it to stay in its graph", "it gone");
    }
  }
  PL_FOR_EACH_NODE (node, graph) {
    if (!check_form (node, error) || !check_inputs (node, error) || !check_outputs (node, names, error))
      return FALSE;
    PL_FOR_EACH_BODY (body, node) {
      if (body->owner != node)
        return violation (error, node, "bodies of its own", body->owner->name);
      if (!check_graph (body, error))
        return FALSE;
    }
  }
  return TRUE;
}

gboolean
pl_model_check (const PlModel *model, GError **error)
{
  for (guint i = 0; i < model->functions->len; i++) {
    const PlGraph *body = g_array_index (model->functions, PlFunction, i).body;
    if (body != NULL && !check_graph (body, error))
      return FALSE;
  }
  return check_graph (model->graph, error);
}
