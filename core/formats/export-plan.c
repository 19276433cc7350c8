#include "core/formats/export-plan-private.h"

#include "core/definitions/definition.h"
#include "core/formats/limits-private.h"
#include "core/formats/wire-private.h"
#include "core/graph/walk.h"

#include <string.h>

typedef struct Scope Scope;

struct Scope {
  const PlGraph *graph;
  const Scope *outer;
  GHashTable *values; /* by name; an Identity's name leads to the value that it reads */
  GHashTable *nodes;  /* names */
  GHashTable *needed; /* the names that the graph's owner reads from outside, once asked for */
};

static gboolean name_graph (PlExportPlan *plan, const PlGraph *graph, const Scope *outer, GError **error);

void
pl_export_plan_free (PlExportPlan *plan)
{
  for (guint i = 0; i < plan->model->graphs->len; i++)
    g_clear_pointer (&plan->orders[i], g_ptr_array_unref);
  g_clear_pointer (&plan->taken, g_hash_table_unref);
  g_string_chunk_free (plan->fresh);
  g_free (plan->orders);
  g_free (plan->inlined);
  g_free (plan->values);
  g_free (plan->nodes);
  g_free (plan);
}

/* Only the present state may count, or undone rewrites would show in the file. */
static void
list_names (PlExportPlan *plan)
{
  plan->taken = pl_name_table_new ();
  for (guint id = 0; id < plan->model->graphs->len; id++) {
    for (guint n = 0; plan->orders[id] != NULL && n < plan->orders[id]->len; n++) {
      const PlNode *node = plan->orders[id]->pdata[n];
      g_hash_table_insert (plan->taken, (gpointer) node->name, NULL);
      for (guint i = 0; i < node->n_outputs; i++)
        if (node->outputs[i] != NULL)
          g_hash_table_insert (plan->taken, (gpointer) node->outputs[i]->name, NULL);
    }
  }
}

/* `base`, a name in the model, with a number. The table remembers the last number of each. */
static const char *
fresh_name (PlExportPlan *plan, const char *base)
{
  if (plan->taken == NULL)
    list_names (plan);
  for (guint number = GPOINTER_TO_UINT (g_hash_table_lookup (plan->taken, base)) + 1;; number++) {
    g_autofree char *name = g_strdup_printf ("%s_%u", base, number);
    if (!g_hash_table_contains (plan->taken, name)) {
      char *kept = g_string_chunk_insert (plan->fresh, name);
      g_hash_table_insert (plan->taken, (gpointer) base, GUINT_TO_POINTER (number));
      g_hash_table_insert (plan->taken, kept, NULL);
      return kept;
    }
  }
}

static gboolean
is_needed (const PlExportPlan *plan, Scope *scope, const char *name)
{
  if (scope->needed == NULL) {
    g_autoptr (GPtrArray) captures = g_ptr_array_new ();
    pl_node_captures (scope->graph->owner, captures);
    scope->needed = pl_name_table_new ();
    for (guint i = 0; i < captures->len; i++)
      g_hash_table_add (scope->needed, (gpointer) pl_export_name (plan, captures->pdata[i]));
  }
  return g_hash_table_contains (scope->needed, name);
}

/* In ONNX only an input may hide an outer value. The outputs of the body's owners do not exist yet. */
static gboolean
may_hide (const PlExportPlan *plan, Scope *scope, const char *name, gboolean is_input)
{
  for (const Scope *inner = scope; inner->outer != NULL; inner = inner->outer) {
    const PlValue *hidden = g_hash_table_lookup (inner->outer->values, name);
    if (hidden != NULL
        && (plan->style != PL_EXPORT_JSON && !is_input ? hidden->producer != inner->graph->owner
                                                       : is_needed (plan, scope, name)))
      return FALSE;
  }
  return TRUE;
}

static const char *
claim (PlExportPlan *plan, Scope *scope, const char *name, const PlValue *value, gboolean is_input)
{
  if (g_hash_table_contains (scope->values, name) || !may_hide (plan, scope, name, is_input))
    name = fresh_name (plan, name);
  g_hash_table_insert (scope->values, (gpointer) name, (gpointer) value);
  return name;
}

/* An output lends its name to the value that it reads, unless an Identity has to stand between. */
static gboolean
name_output (PlExportPlan *plan, Scope *scope, const PlNode *output, GError **error)
{
  const PlValue *value = output->inputs[0];
  gboolean in_function = pl_node_is (scope->graph->owner, "Subgraph");

  if (!in_function && g_hash_table_lookup (scope->values, output->name) == value) {
    plan->nodes[output->id] = output->name;
    return TRUE;
  }
  const char *name = plan->nodes[output->id] = claim (plan, scope, output->name, value, FALSE);
  if (name != output->name && scope->graph->owner == NULL)
    return pl_fail (error, PL_ERROR_INVALID,
                    "node %s: ONNX cannot give this output the name of an input or of another output", output->name);
  if (plan->values[value->id] == NULL && !pl_output_needs_identity (output, value))
    plan->values[value->id] = name;
  return TRUE;
}

/* In an inlined body every name is new. */
static void
name_nodes (PlExportPlan *plan, Scope *scope, const PlGraph *graph)
{
  const GPtrArray *order = plan->orders[graph->id];
  for (guint n = 0; n < order->len; n++) {
    const PlNode *node = order->pdata[n];
    for (guint i = 0; i < node->n_outputs; i++) {
      const PlValue *value = node->outputs[i];
      if (value != NULL && plan->values[value->id] == NULL)
        plan->values[value->id] =
            graph != scope->graph ? fresh_name (plan, value->name) : claim (plan, scope, value->name, value, FALSE);
    }
    /* ONNX Runtime refuses two nodes of one name. */
    gboolean is_written = node->kind == PL_NODE_OPERATOR || node->extra != NULL || graph->owner != NULL;
    if (plan->style != PL_EXPORT_JSON && node->kind != PL_NODE_OUTPUT && node->kind != PL_NODE_INPUT && is_written
        && !node->unnamed)
      plan->nodes[node->id] =
          g_hash_table_add (scope->nodes, (gpointer) node->name) ? node->name : fresh_name (plan, node->name);
  }
}

static gboolean name_bodies (PlExportPlan *plan, Scope *scope, const PlGraph *graph, GError **error);

static gboolean
name_inlined (PlExportPlan *plan, Scope *scope, const PlNode *node, const PlGraph *body, GError **error)
{
  plan->inlined[body->id] = TRUE;
  for (guint i = 0; i < body->inputs->len; i++)
    plan->values[((PlNode *) body->inputs->pdata[i])->outputs[0]->id] = pl_export_name (plan, node->inputs[i]);
  for (guint i = 0; i < body->outputs->len; i++) {
    const PlNode *output = body->outputs->pdata[i];
    const char **name = &plan->values[output->inputs[0]->id];
    plan->nodes[output->id] =
        node->outputs[i] != NULL ? pl_export_name (plan, node->outputs[i]) : fresh_name (plan, output->name);
    *name = *name != NULL ? *name : plan->nodes[output->id];
  }
  name_nodes (plan, scope, body);
  return name_bodies (plan, scope, body, error);
}

static gboolean
name_subgraph (PlExportPlan *plan, Scope *scope, const PlNode *node, GError **error)
{
  const PlGraph *body = pl_node_graph (node, "body");
  g_autoptr (GPtrArray) captures = g_ptr_array_new ();

  if (body == NULL || node->n_attrs != 1 || body->inputs->len != node->n_inputs
      || body->outputs->len != node->n_outputs)
    return pl_fail (error, PL_ERROR_INVALID,
                    "node %s: a Subgraph needs one attribute, body, with as many inputs and outputs as the node has",
                    node->name);
  pl_node_captures (node, captures);
  if (plan->style == PL_EXPORT_ONNX_INLINED || captures->len > 0 || plan->n_functions >= PL_MAX_FUNCTIONS)
    return name_inlined (plan, scope, node, body, error);
  plan->n_functions++;
  return name_graph (plan, body, NULL, error);
}

static gboolean
name_bodies (PlExportPlan *plan, Scope *scope, const PlGraph *graph, GError **error)
{
  const GPtrArray *order = plan->orders[graph->id];
  for (guint n = 0; n < order->len; n++) {
    const PlNode *node = order->pdata[n];
    if (plan->style != PL_EXPORT_JSON && pl_node_is (node, "Subgraph")) {
      if (!name_subgraph (plan, scope, node, error))
        return FALSE;
      continue;
    }
    PL_FOR_EACH_BODY (body, node)
      if (!name_graph (plan, body, scope, error))
        return FALSE;
  }
  return TRUE;
}

static gboolean
name_graph (PlExportPlan *plan, const PlGraph *graph, const Scope *outer, GError **error)
{
  g_autoptr (GHashTable) values = pl_name_table_new (), nodes = pl_name_table_new ();
  Scope scope = { graph, outer, values, nodes, NULL };
  gboolean ok = TRUE;

  for (guint i = 0; i < graph->inputs->len; i++) {
    const PlValue *value = ((PlNode *) graph->inputs->pdata[i])->outputs[0];
    plan->values[value->id] = claim (plan, &scope, value->name, value, TRUE);
  }
  for (guint i = 0; ok && plan->style != PL_EXPORT_JSON && i < graph->outputs->len; i++)
    ok = name_output (plan, &scope, graph->outputs->pdata[i], error);
  name_nodes (plan, &scope, graph);
  g_clear_pointer (&scope.needed, g_hash_table_unref);
  return ok && name_bodies (plan, &scope, graph, error);
}

static gboolean
is_unofficial (const PlNode *node)
{
  const PlDefinition *definition = pl_definition_find (node->domain, node->op, 0);
  return definition != NULL && definition->unofficial;
}

/* `placed` marks the nodes that come before `node`. */
static gboolean
check_for_onnx (const PlNode *node, const guint8 *placed, GError **error)
{
  if (pl_node_is (node, "Variable") || pl_node_is (node, "Switch"))
    return pl_fail (error, PL_ERROR_INVALID, "node %s: ONNX has no %s; write the graph as .json", node->name, node->op);
  /* What an ONNX file held is written back as it was, and the rewriter has vouched for what became of it. */
  if (node->graph->model->ir_version == 0 && !is_unofficial (node) && !pl_node_conforms (node, error)) {
    g_prefix_error (error, "node %s: ", node->name);
    return FALSE;
  }
  for (guint i = 0; i < node->n_inputs + node->n_after; i++) {
    const PlNode *earlier = i >= node->n_inputs       ? node->after[i - node->n_inputs]
                            : node->inputs[i] != NULL ? node->inputs[i]->producer
                                                      : NULL;
    if (earlier != NULL && !placed[earlier->id])
      return pl_fail (error, PL_ERROR_INVALID,
                      "node %s lies on a cycle, which ONNX cannot hold; write the graph as .json", earlier->name);
  }
  return TRUE;
}

static void
start_order (PlExportPlan *plan, const PlGraph *graph)
{
  if (plan->orders[graph->id] == NULL)
    plan->orders[graph->id] = g_ptr_array_sized_new (graph->n_nodes);
}

/* Sorting may have changed the order of the ports, so they take each other's places. */
static void
order_ports (GPtrArray *order, const PlGraph *graph)
{
  for (guint n = 0, inputs = 0, outputs = 0; n < order->len; n++) {
    PlNodeKind kind = ((PlNode *) order->pdata[n])->kind;
    if (kind == PL_NODE_INPUT || kind == PL_NODE_OUTPUT)
      order->pdata[n] = kind == PL_NODE_INPUT ? graph->inputs->pdata[inputs++] : graph->outputs->pdata[outputs++];
  }
}

static gboolean
order_graphs (PlExportPlan *plan, GError **error)
{
  const PlModel *model = plan->model;
  g_autoptr (GPtrArray) sorted = pl_graph_sort_deep (model->graph);
  g_autofree guint8 *placed = g_malloc0 (model->nodes->len);

  start_order (plan, model->graph);
  for (guint n = 0; n < sorted->len; n++) {
    PlNode *node = sorted->pdata[n];
    if (node->opset != 0)
      return pl_fail (error, PL_ERROR_UNSUPPORTED, "node %s has yet to be converted to opset %d", node->name,
                      node->graph->opset);
    if (plan->style != PL_EXPORT_JSON && !check_for_onnx (node, placed, error))
      return FALSE;
    placed[node->id] = TRUE;
    start_order (plan, node->graph);
    g_ptr_array_add (plan->orders[node->graph->id], node);
    PL_FOR_EACH_BODY (body, node)
      start_order (plan, body);
  }
  for (guint id = 0; id < model->graphs->len; id++)
    if (plan->orders[id] != NULL)
      order_ports (plan->orders[id], model->graphs->pdata[id]);
  return TRUE;
}

PlExportPlan *
pl_export_plan_new (const PlModel *model, PlExportStyle style, GError **error)
{
  g_autoptr (PlExportPlan) plan = g_new (PlExportPlan, 1);
  *plan = (PlExportPlan){ .orders = g_new0 (GPtrArray *, model->graphs->len),
                          .inlined = g_new0 (gboolean, model->graphs->len),
                          .values = g_new0 (const char *, model->values->len),
                          .nodes = g_new0 (const char *, model->nodes->len),
                          .model = model,
                          .style = style,
                          .n_functions = model->functions->len,
                          .fresh = g_string_chunk_new (1024) };
  return order_graphs (plan, error) && name_graph (plan, model->graph, NULL, error) ? g_steal_pointer (&plan) : NULL;
}
