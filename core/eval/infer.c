#include "core/eval/infer.h"

#include "core/eval/call-private.h"
#include "core/graph/walk.h"

#include <string.h>

/* Functions that call each other twice over would otherwise take exponential time. */
enum { MOST_NODES_PER_CALL = 100000, LARGEST_EVALUATED_INPUT = 4096 };

/* Sizes that are not 0 wherever a value exists, because a node that it is computed from would have failed. They are
 * followed only while a whole model is inferred: what follows from them outlasts rewrites, as any fact does. */
typedef struct {
  PlDim sizes[64];
  guint count;
  guint64 *by_value; /* a bit for each of `sizes` */
} Nonzero;

struct PlInference {
  PlFactsFunc update;
  gpointer data;
  guint depth, nodes_in_calls;
  Nonzero *nonzero; /* may be NULL */
};

static void infer_node (PlInference *inference, const PlNode *node, const PlCall *caller);

static void
store (PlValue *value, const PlFacts *facts, gpointer data)
{
  value->facts = *facts;
}

static void
publish (const PlInference *inference, PlValue *value, PlFacts facts, const PlCall *caller)
{
  for (int i = 0; i < facts.type.rank; i++) {
    PlDim size = facts.type.dims[i];
    if (size == PL_DIM_UNKNOWN || (pl_dim_is_number (size) && size < 0))
      facts.type.dims[i] = pl_dim_anonymous (value->id, i);
  }
  (caller != NULL ? store : inference->update) (value, &facts, inference->data);
}

/* What a declared type says. A placeholder names no one size, so each of its axes gets a size of its own. */
static PlType
believe (const PlType *declared)
{
  PlType type = *declared;
  for (int i = 0; i < type.rank; i++)
    if (pl_dim_is_placeholder (type.dims[i]))
      type.dims[i] = PL_DIM_UNKNOWN;
  return type;
}

/* The facts of `value`, with the tensor of a constant among them. */
static PlFacts
facts_of (const PlValue *value)
{
  PlFacts facts = value->facts;
  facts.tensor = pl_value_content (value);
  if (facts.tensor != NULL)
    facts.type = facts.tensor->type;
  return facts;
}

void
pl_call_space_open (PlCallSpace *space, const PlNode *node, const PlCall *caller)
{
  pl_call_space_init (space, node, caller);
  for (guint i = 0; i < node->n_inputs; i++) {
    if (node->inputs[i] != NULL) {
      space->input_facts[i] = facts_of (node->inputs[i]);
      space->inputs[i] = &space->input_facts[i];
    }
  }
}

static gboolean
is_small (const PlType *type, int most)
{
  return pl_elem_is_plain (type->elem) && pl_type_bytes (type) >= 0 && pl_type_count (type) <= most;
}

static gboolean
has_small_outputs (const PlCall *call)
{
  for (guint i = 0; i < call->n_outputs; i++)
    if (call->node->outputs[i] != NULL && !is_small (&call->outputs[i].type, PL_MAX_TRACKED))
      return FALSE;
  return call->op->run != NULL && !(call->op->traits & (PL_OP_IMPURE | PL_OP_RUNS_BODIES));
}

static gboolean
moves_input (const PlOp *op, guint index)
{
  return (op->moves >> MIN (index, 31)) & 1;
}

/* An input as an i64 tensor of sizes, or NULL. */
static PlTensor *
as_sizes (const PlCall *call, guint index)
{
  PlDim sizes[PL_MAX_TRACKED];
  int count = pl_call_sizes (call, index, sizes, PL_MAX_TRACKED);
  if (count < 0)
    return NULL;

  PlType type = *pl_call_type (call, index);
  type.elem = PL_I64;
  PlTensor *tensor = pl_tensor_new (&type);
  memcpy (pl_tensor_fill (tensor), sizes, tensor->size);
  return tensor;
}

/* Runs the kernel on small known inputs. With `symbolic`, the inputs that it only moves are given as sizes. */
static gboolean
evaluate (PlCall *call, gboolean symbolic)
{
  for (guint i = 0; i < call->n_inputs; i++) {
    const PlFacts *input = call->inputs[i];
    if (input != NULL && !(symbolic && moves_input (call->op, i))
        && (input->tensor == NULL || input->tensor->count > LARGEST_EVALUATED_INPUT))
      return FALSE;
  }

  g_autoptr (GPtrArray) inputs = g_ptr_array_new_full (call->n_inputs, (GDestroyNotify) pl_tensor_unref);
  for (guint i = 0; i < call->n_inputs; i++) {
    const PlFacts *input = call->inputs[i];
    g_ptr_array_add (inputs, input == NULL                           ? NULL
                             : symbolic && moves_input (call->op, i) ? as_sizes (call, i)
                                                                     : pl_tensor_ref (input->tensor));
    if (input != NULL && inputs->pdata[i] == NULL)
      return FALSE;
  }
  if (!pl_node_evaluate (call->node, (const PlTensor *const *) inputs->pdata, call->results, call->caller, NULL, NULL))
    return FALSE;

  for (guint i = 0; i < call->n_outputs; i++) {
    const PlTensor *result = call->results[i];
    if (result == NULL || !pl_type_same_shape (&result->type, &call->outputs[i].type))
      continue;
    *(symbolic ? &call->outputs[i].sizes : &call->outputs[i].tensor) =
        pl_model_hold_tensor (call->node->graph->model, result);
  }
  return TRUE;
}

/* Sizes that are all numbers are content, and sizes that are all unknown are nothing. */
static void
settle (PlFacts *facts, PlModel *model)
{
  gsize numbers = 0, unknown = 0;
  const PlTensor *sizes = facts->sizes;

  for (gsize i = 0; sizes != NULL && i < sizes->count; i++) {
    numbers += pl_dim_is_number (pl_tensor_get_int (sizes, i));
    unknown += pl_tensor_get_int (sizes, i) == PL_DIM_UNKNOWN;
  }
  if (sizes != NULL && facts->tensor == NULL && numbers == sizes->count) {
    g_autoptr (PlTensor) tensor = pl_tensor_new (&facts->type);
    for (gsize i = 0; i < sizes->count; i++)
      pl_tensor_set_int (tensor, i, pl_tensor_get_int (sizes, i));
    facts->tensor = pl_model_hold_tensor (model, tensor);
  }
  if (sizes != NULL && (facts->tensor != NULL || unknown == sizes->count))
    facts->sizes = NULL;
}

static void
infer_body (PlInference *inference, const PlGraph *body, const PlFacts *const *inputs, const PlCall *caller)
{
  for (guint i = 0; i < body->inputs->len; i++) {
    PlValue *value = ((const PlNode *) body->inputs->pdata[i])->outputs[0];
    PlFacts facts = { .type = PL_TYPE_UNKNOWN };
    if (inputs != NULL && inputs[i] != NULL)
      facts = *inputs[i];
    else if (value->declared != NULL && body == body->model->graph)
      facts.type = believe (value->declared);
    if (facts.type.elem == PL_ELEM_UNKNOWN && value->declared != NULL)
      facts.type.elem = value->declared->elem;
    /* The tensor of a constant is not ours to keep. */
    facts.tensor = facts.tensor != NULL && facts.tensor->count <= PL_MAX_TRACKED
                       ? pl_model_hold_tensor (body->model, facts.tensor)
                       : NULL;
    publish (inference, value, facts, caller);
  }

  g_autoptr (GPtrArray) nodes = pl_graph_sort (body, NULL);
  for (guint i = 0; i < nodes->len; i++)
    if (((const PlNode *) nodes->pdata[i])->kind != PL_NODE_INPUT)
      infer_node (inference, nodes->pdata[i], caller);
}

static gboolean
has_symbolic_operand (const PlCall *call)
{
  for (guint i = 0; i < call->n_inputs; i++)
    if (call->inputs[i] != NULL && call->inputs[i]->type.rank > 0 && !pl_type_is_static (&call->inputs[i]->type))
      return TRUE;
  return FALSE;
}

/* A result that is declared with nothing but numbers, though an operand's size varies, may be the traced example's. */
static void
infer_opaque (PlCall *call)
{
  for (guint i = 0; i < call->n_outputs; i++) {
    if (call->node->outputs[i] == NULL || call->node->outputs[i]->declared == NULL)
      continue;
    PlType *type = &call->outputs[i].type;
    *type = believe (call->node->outputs[i]->declared);
    gboolean may_be_traced = pl_type_is_static (type) && has_symbolic_operand (call);
    for (int axis = 0; may_be_traced && axis < type->rank; axis++)
      type->dims[axis] = PL_DIM_UNKNOWN;
  }
  PL_FOR_EACH_BODY (body, call->node)
    infer_body (call->inference, body, NULL, call->caller);
}

static void
infer_operator (PlCall *call)
{
  if (call->op == NULL || call->op->infer == NULL) {
    infer_opaque (call);
  } else if (!call->op->infer (call) || call->error != NULL) {
    for (guint i = 0; i < call->n_outputs; i++)
      call->outputs[i] = (PlFacts){ .type = PL_TYPE_UNKNOWN };
  } else {
    if (has_small_outputs (call) && !evaluate (call, FALSE) && call->op->moves != 0 && call->outputs[0].sizes == NULL)
      evaluate (call, TRUE);
    for (guint i = 0; i < call->n_outputs; i++)
      settle (&call->outputs[i], call->node->graph->model);
  }
}

static guint64
nonzero_before (const Nonzero *nonzero, const PlNode *node)
{
  guint64 mask = 0;
  for (guint i = 0; i < node->n_inputs; i++)
    mask |= node->inputs[i] != NULL ? nonzero->by_value[node->inputs[i]->id] : 0;
  return mask;
}

void
pl_call_note_nonzero (PlCall *call, PlDim size)
{
  Nonzero *nonzero = call->inference != NULL ? call->inference->nonzero : NULL;
  guint at = 0;

  if (nonzero == NULL || pl_dim_vagueness (size) != 1 || pl_node_output (call->node, 0) == NULL)
    return;
  while (at < nonzero->count && nonzero->sizes[at] != size)
    at++;
  if (at == G_N_ELEMENTS (nonzero->sizes))
    return;
  nonzero->sizes[at] = size;
  nonzero->count = MAX (nonzero->count, at + 1);
  nonzero->by_value[call->node->outputs[0]->id] |= G_GUINT64_CONSTANT (1) << at;
}

gboolean
pl_call_is_nonzero (const PlCall *call, PlDim size)
{
  const Nonzero *nonzero = call->inference != NULL ? call->inference->nonzero : NULL;
  guint64 mask = nonzero != NULL ? nonzero_before (nonzero, call->node) : 0;

  for (guint at = 0; mask != 0; at++, mask >>= 1)
    if ((mask & 1) != 0 && pl_dim_zero_implies (size, nonzero->sizes[at]))
      return TRUE;
  return pl_dim_differs (size, 0);
}

static void
infer_node (PlInference *inference, const PlNode *node, const PlCall *caller)
{
  if (node->kind == PL_NODE_OUTPUT)
    return;
  if (node->kind != PL_NODE_OPERATOR) {
    const PlType *type = node->kind == PL_NODE_CONST ? &node->tensor->type : node->outputs[0]->declared;
    /* The inputs of a body get their facts from its owner. */
    if (type != NULL && (node->kind == PL_NODE_CONST || node->graph == node->graph->model->graph))
      publish (inference, node->outputs[0], (PlFacts){ .type = believe (type) }, caller);
    return;
  }

  PlCallSpace space;
  pl_call_space_open (&space, node, caller);
  space.call.inference = inference;
  inference->nodes_in_calls = caller != NULL ? inference->nodes_in_calls + 1 : 0;
  guint64 nonzero = inference->nonzero != NULL ? nonzero_before (inference->nonzero, node) : 0;
  for (guint i = 0; inference->nonzero != NULL && i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      inference->nonzero->by_value[node->outputs[i]->id] = nonzero;
  infer_operator (&space.call);
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      publish (inference, node->outputs[i], space.call.outputs[i], caller);
  pl_call_space_clear (&space);
}

PlInference *
pl_inference_without_bodies (void)
{
  static PlInference inference;
  return &inference;
}

void
pl_infer (PlModel *model)
{
  g_autofree guint64 *by_value = g_new0 (guint64, model->values->len);
  infer_body (&(PlInference){ .update = store, .nonzero = &(Nonzero){ .by_value = by_value } }, model->graph, NULL,
              NULL);
}

void
pl_infer_node (const PlNode *node, PlFactsFunc update, gpointer data)
{
  infer_node (&(PlInference){ .update = update, .data = data }, node, NULL);
}

static PlDim
hide_inner (PlDim symbol, gpointer data)
{
  const PlGraph *body = data;
  guint id;
  if (!pl_dim_is_anonymous (symbol, &id, NULL))
    return symbol;
  const PlNode *producer = ((const PlValue *) body->model->values->pdata[id])->producer;
  return producer == NULL || pl_graph_encloses (body, producer->graph) ? PL_DIM_UNKNOWN : symbol;
}

static PlFacts
seen_from_outside (const PlGraph *body, const PlValue *value)
{
  PlFacts facts = facts_of (value);

  for (int i = 0; i < facts.type.rank; i++)
    facts.type.dims[i] = pl_dim_substitute (facts.type.dims[i], hide_inner, (gpointer) body);
  facts.tensor = facts.tensor != NULL && facts.tensor->count <= PL_MAX_TRACKED
                     ? pl_model_hold_tensor (body->model, facts.tensor)
                     : NULL;
  for (gsize i = 0; facts.sizes != NULL && i < facts.sizes->count; i++)
    if (pl_dim_vagueness (pl_tensor_get_int (facts.sizes, i)) > 1)
      facts.sizes = NULL;
  return facts;
}

void
pl_call_infer_body (PlCall *call, const PlGraph *body, const PlFacts *const *inputs, PlFacts *outputs)
{
  PlInference *inference = call->inference;
  gboolean affordable =
      inference != NULL && inference->depth < PL_MAX_NESTING && inference->nodes_in_calls < MOST_NODES_PER_CALL;

  if (affordable) {
    inference->depth++;
    infer_body (inference, body, inputs, body->owner == NULL ? call : call->caller);
    inference->depth--;
  }
  for (guint i = 0; i < body->outputs->len; i++) {
    const PlValue *value = ((const PlNode *) body->outputs->pdata[i])->inputs[0];
    outputs[i] = affordable ? seen_from_outside (body, value) : (PlFacts){ .type = PL_TYPE_UNKNOWN };
  }
}

typedef struct {
  PlValue *value;
  PlFacts facts;
} Saved;

static void
store_for_now (PlValue *value, const PlFacts *facts, gpointer saved)
{
  g_array_append_vals (saved, &(Saved){ value, value->facts }, 1);
  value->facts = *facts;
}

void
pl_call_try_body (PlCall *call, const PlGraph *body, const PlFacts *const *inputs, PlFacts *outputs)
{
  g_autoptr (GArray) saved = g_array_new (FALSE, FALSE, sizeof (Saved));
  PlInference *inference = call->inference, real = *inference;

  inference->update = store_for_now;
  inference->data = saved;
  pl_call_infer_body (call, body, inputs, outputs);
  inference->update = real.update;
  inference->data = real.data;
  for (guint i = saved->len; i-- > 0;)
    g_array_index (saved, Saved, i).value->facts = g_array_index (saved, Saved, i).facts;
}

int
pl_value_sizes (const PlValue *value, PlDim *sizes, int most)
{
  if (value == NULL)
    return -1;
  PlFacts facts = facts_of (value);
  return pl_call_sizes (&(PlCall){ .n_inputs = 1, .inputs = (const PlFacts *[]){ &facts } }, 0, sizes, most);
}
