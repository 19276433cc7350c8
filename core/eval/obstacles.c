#include "core/eval/obstacles.h"

#include "core/eval/call-private.h"
#include "core/eval/executor.h"
#include "core/graph/walk.h"

/* A narrow type that no operand has needs a kernel that converts to it. */
static gboolean
check_result_types (PlCall *call)
{
  const PlType *data = pl_call_type (call, 0);

  for (guint i = 0; i < call->n_outputs; i++) {
    PlElem elem = call->outputs[i].type.elem;
    gboolean is_narrow =
        pl_elem_is_narrow (elem) && ((call->op->traits & PL_OP_NARROW) != 0 || (data != NULL && data->elem == elem));
    if (elem != PL_ELEM_UNKNOWN && elem != PL_SEQUENCE && !pl_elem_is_plain (elem) && !is_narrow)
      return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "a result of type %s is not supported", pl_elem_name (elem));
  }
  return TRUE;
}

static gboolean
passes_trial (const PlNode *node, GError **error)
{
  PlCallSpace space;
  PlCall *call = &space.call;

  pl_call_space_open (&space, node, NULL);
  call->inference = pl_inference_without_bodies ();
  call->is_trial = true;
  if (pl_call_check_input_types (call) && call->op->infer != NULL && !(call->op->traits & PL_OP_RUNS_BODIES)
      && call->op->infer (call))
    check_result_types (call);

  /* A run settles what runtimes dispute. A body may suit only the sizes at which it is entered. */
  gboolean stops =
      g_error_matches (call->error, PL_ERROR, PL_ERROR_UNSUPPORTED)
      || (g_error_matches (call->error, PL_ERROR, PL_ERROR_INVALID) && node->graph == node->graph->model->graph);
  if (stops)
    g_propagate_error (error, g_steal_pointer (&call->error));
  pl_call_space_clear (&space);
  return !stops;
}

/* Sequences have no facts, so only a definition tells them. */
static gboolean
keeps_sequences_inside (const PlNode *node, GError **error)
{
  const PlDefinition *definition = pl_node_function (node) == NULL ? pl_node_find_definition (node, NULL) : NULL;
  const PlGraph *main_graph = node->graph->model->graph;
  const PlValue *first = pl_node_input (node, 0), *result = pl_node_output (node, 0);

  if (definition == NULL)
    return TRUE;
  if (first != NULL && definition->operands[0].types == PL_TYPES_SEQUENCE && first->producer->kind == PL_NODE_INPUT
      && first->producer->graph == main_graph)
    return pl_fail (error, PL_ERROR_UNSUPPORTED, "a sequence cannot be an input of a run");
  if (result == NULL || definition->results[0].types != PL_TYPES_SEQUENCE)
    return TRUE;
  PL_FOR_EACH_USE (use, result->uses)
    if (use->node->kind == PL_NODE_OUTPUT && use->node->graph == main_graph)
      return pl_fail (error, PL_ERROR_UNSUPPORTED, "a sequence cannot be an output of a run");
  return TRUE;
}

static gboolean
would_run (const PlNode *node, GError **error)
{
  if (node->tensor != NULL && node->tensor->is_missing)
    return pl_fail (error, PL_ERROR_INVALID, "its weights file is missing");
  return node->kind != PL_NODE_OPERATOR
         || (pl_node_can_run (node, error) && passes_trial (node, error) && keeps_sequences_inside (node, error));
}

GArray *
pl_model_obstacles (const PlModel *model)
{
  GArray *obstacles = pl_model_find_problems (model, would_run);
  const PlNode *in_cycle = NULL;

  if (obstacles->len == 0 && !pl_model_can_run (model, NULL)) {
    g_ptr_array_unref (pl_graph_sort (model->graph, &in_cycle));
    const PlNode *node = in_cycle != NULL ? in_cycle : model->graph->outputs->pdata[0];
    g_array_append_val (obstacles, ((PlProblem){ node, g_strdup ("it depends on a cycle") }));
  }
  return obstacles;
}
