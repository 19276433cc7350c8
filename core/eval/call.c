#include "core/eval/call-private.h"

#include <string.h>

void
pl_call_space_init (PlCallSpace *space, const PlNode *node, const PlCall *caller)
{
  gsize ports = (gsize) node->n_inputs + node->n_outputs;
  PlTensor **results = space->usual_results;

  space->heap = NULL;
  space->inputs = space->usual_inputs;
  space->input_facts = space->usual_facts;
  if (ports > PL_USUAL_PORTS) {
    space->input_facts = space->heap = g_malloc (ports * (sizeof (PlFacts) + sizeof (gpointer)));
    space->inputs = (const PlFacts **) (space->input_facts + ports);
    results = (PlTensor **) (space->inputs + node->n_inputs);
  }
  space->call = (PlCall){ .node = node,
                          .op = pl_node_op (node),
                          .opset = node->opset != 0 ? node->opset : node->graph->opset,
                          .n_inputs = node->n_inputs,
                          .n_outputs = node->n_outputs,
                          .inputs = space->inputs,
                          .outputs = space->input_facts + node->n_inputs,
                          .results = results,
                          .caller = caller };
  for (guint i = 0; i < node->n_inputs; i++)
    space->inputs[i] = NULL;
  for (guint i = 0; i < node->n_outputs; i++) {
    space->call.outputs[i] = (PlFacts){ .type = PL_TYPE_UNKNOWN };
    results[i] = NULL;
  }
}

void
pl_call_space_clear (PlCallSpace *space)
{
  for (guint i = 0; i < space->call.n_outputs; i++)
    pl_tensor_unref (space->call.results[i]);
  g_clear_error (&space->call.error);
  g_free (space->heap);
}

gboolean
pl_call_fail (PlCall *call, PlError code, const char *format, ...)
{
  if (call->error == NULL) {
    va_list args;
    va_start (args, format);
    call->error = g_error_new_valist (PL_ERROR, code, format, args);
    va_end (args);
  }
  return FALSE;
}

static gboolean
can_hold_sizes (const PlType *type, int most)
{
  return (pl_elem_is_integer (type->elem) || type->elem == PL_BOOL) && pl_type_bytes (type) >= 0
         && pl_type_count (type) <= most;
}

int
pl_call_sizes (const PlCall *call, guint index, PlDim *sizes, int most)
{
  const PlType *type = pl_call_type (call, index);
  if (type == NULL || !can_hold_sizes (type, most))
    return -1;

  const PlFacts *facts = call->inputs[index];
  int count = (int) pl_type_count (type);
  for (int i = 0; i < count; i++) {
    if (facts->tensor != NULL) {
      gint64 number = pl_tensor_get_int (facts->tensor, i);
      sizes[i] = type->elem == PL_U64 && number < 0 ? PL_DIM_UNKNOWN : pl_dim_from_integer (number);
    } else {
      sizes[i] = facts->sizes != NULL ? pl_tensor_get_int (facts->sizes, i) : PL_DIM_UNKNOWN;
    }
  }
  return count;
}

void
pl_call_set_sizes (PlCall *call, guint index, const PlDim *sizes)
{
  PlType type = call->outputs[index].type;
  if (call->inference == NULL || !can_hold_sizes (&type, PL_MAX_TRACKED))
    return;

  type.elem = PL_I64;
  g_autoptr (PlTensor) tensor = pl_tensor_new (&type);
  memcpy (pl_tensor_fill (tensor), sizes, tensor->size);
  call->outputs[index].sizes = pl_model_hold_tensor (call->node->graph->model, tensor);
}

static const PlAttr *
resolve_attr (const PlCall *call, const char *name)
{
  const PlAttr *attr = pl_node_attr (call->node, name);
  if (attr == NULL || attr->reference == NULL)
    return attr;
  if (call->caller == NULL)
    return NULL;

  const PlAttr *given = resolve_attr (call->caller, attr->reference);
  const PlFunction *function = pl_node_function (call->caller->node);
  for (guint i = 0; given == NULL && i < function->n_defaults; i++)
    if (function->defaults[i].reference == NULL && strcmp (function->defaults[i].name, attr->reference) == 0)
      given = &function->defaults[i];
  return given;
}

const PlAttr *
pl_call_attr (PlCall *call, const char *name, PlAttrKind kind)
{
  const PlAttr *attr = resolve_attr (call, name);
  if (attr == NULL || attr->kind == kind)
    return attr;
  pl_call_fail (call, PL_ERROR_INVALID, "the attribute %s is of the wrong kind", name);
  return NULL;
}

gint64
pl_call_int (PlCall *call, const char *name, gint64 fallback)
{
  const PlAttr *attr = pl_call_attr (call, name, PL_ATTR_INT);
  return attr != NULL ? attr->i : fallback;
}

float
pl_call_float (PlCall *call, const char *name, float fallback)
{
  const PlAttr *attr = pl_call_attr (call, name, PL_ATTR_FLOAT);
  return attr != NULL ? attr->f : fallback;
}

const char *
pl_call_string (PlCall *call, const char *name, const char *fallback)
{
  const PlAttr *attr = pl_call_attr (call, name, PL_ATTR_STRING);
  return attr != NULL ? attr->s : fallback;
}

void *
pl_call_output (PlCall *call, guint index)
{
  const PlType *type = &call->outputs[index].type;

  pl_tensor_unref (call->results[index]);
  gboolean is_computed = pl_elem_is_plain (type->elem)
                         || (pl_elem_is_narrow (type->elem) && (call->op->traits & (PL_OP_NARROW | PL_OP_RUNS_BODIES)));
  call->results[index] = is_computed ? pl_tensor_new (type) : NULL;
  if (call->results[index] != NULL)
    return pl_tensor_fill (call->results[index]);

  g_autofree char *text = pl_type_to_string (type);
  g_autofree char *limit = g_format_size_full (PL_MAX_TENSOR_BYTES, G_FORMAT_SIZE_IEC_UNITS);
  if (!is_computed || !pl_type_is_static (type))
    pl_call_fail (call, PL_ERROR_UNSUPPORTED, "cannot compute a result of type %s", text);
  else
    pl_call_fail (call, PL_ERROR_UNSUPPORTED,
                  "a result of type %s exceeds the free memory or the limit of %s for a tensor", text, limit);
  return NULL;
}

static gboolean
check_results (PlCall *call)
{
  for (guint i = 0; i < call->n_outputs; i++) {
    const PlValue *value = call->node->outputs[i];
    const PlTensor *result = call->results[i];
    if (value == NULL)
      continue;
    if (result == NULL && value->n_uses > 0 && !(call->op->traits & PL_OP_BRANCHES))
      return pl_call_fail (call, PL_ERROR_FAULT, "its kernel gave no tensor for output %u, %s, which is read", i,
                           value->name);
    if (result != NULL && result->count == 0 && !pl_tensor_type_fits (&result->type, NULL))
      return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "the sizes of output %u exceed the limit for a tensor", i);
    if (result != NULL && pl_type_conflicts (&result->type, &call->outputs[i].type)) {
      g_autofree char *got = pl_type_to_string (&result->type), *promised = pl_type_to_string (&call->outputs[i].type);
      return pl_call_fail (call, PL_ERROR_FAULT, "its kernel gave %s for output %u, but its shape inference gave %s",
                           got, i, promised);
    }
  }
  return TRUE;
}

/* An input of the model that is given no tensor counts as omitted there. */
static gboolean
is_optional (const PlNode *node, guint index)
{
  const PlDefinition *definition = pl_node_function (node) == NULL ? pl_node_find_definition (node, NULL) : NULL;
  const PlParameter *operand = definition != NULL ? pl_definition_operand (definition, index) : NULL;
  return operand == NULL || (operand->optional && (!operand->variadic || pl_node_has_trait (node, PL_OP_RUNS_BODIES)));
}

gboolean
pl_call_check_input_types (PlCall *call)
{
  for (guint i = 0; i < call->n_inputs; i++) {
    const PlType *type = pl_call_type (call, i);
    if (type == NULL || type->elem == PL_ELEM_UNKNOWN)
      continue;

    guint takes_sequence = call->op->traits & (i == 0 ? PL_OP_ON_SEQUENCE : i >= 2 ? PL_OP_CARRIES : 0);
    if (type->elem == PL_SEQUENCE && takes_sequence == 0)
      return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "a sequence as input %u is not supported", i);
    if (type->elem != PL_SEQUENCE && !pl_elem_is_plain (type->elem)
        && !(pl_elem_is_narrow (type->elem) && pl_call_takes_narrow (call, i)))
      return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "the element type %s is not supported",
                           pl_elem_name (type->elem));
  }
  return TRUE;
}

static gboolean
run (PlCall *call, PlFacts *facts)
{
  gboolean runs_bodies = (call->op->traits & PL_OP_RUNS_BODIES) != 0, infers = call->op->infer != NULL && !runs_bodies;

  if (!pl_call_check_input_types (call))
    return FALSE;
  for (guint i = 0; i < call->n_inputs; i++) {
    const PlType *type = pl_call_type (call, i);
    if (type == NULL && call->node->inputs[i] != NULL && call->node->inputs[i]->producer->kind != PL_NODE_INPUT)
      return pl_call_fail (call, PL_ERROR_INVALID, "its input %s has no value", call->node->inputs[i]->name);
    if (type == NULL && call->node->inputs[i] != NULL && !is_optional (call->node, i))
      return pl_call_fail (call, PL_ERROR_INVALID, "its input %u has no value", i);
  }
  if ((infers && !call->op->infer (call)) || call->error != NULL || !pl_call_run_kernel (call, facts)
      || call->error != NULL)
    return pl_call_fail (call, PL_ERROR_FAULT, "its kernel failed and gave no reason");
  return check_results (call);
}

/* Deferred inputs are in memory for the length of the call. */
static gboolean
load_inputs (PlCall *call, PlFacts *facts, GPtrArray **loaded)
{
  for (guint i = 0; i < call->n_inputs; i++) {
    const PlTensor *input = pl_call_tensor (call, i);
    if (input == NULL || input->raw != NULL || pl_node_operand_role (call->node, i) == PL_ROLE_TYPE)
      continue;
    if ((facts[i].tensor = pl_tensor_load (input, &call->error)) == NULL)
      return FALSE;
    *loaded = *loaded != NULL ? *loaded : g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
    g_ptr_array_add (*loaded, (gpointer) facts[i].tensor);
  }
  return TRUE;
}

gboolean
pl_node_evaluate (const PlNode *node, const PlTensor *const *inputs, PlTensor **results, const PlCall *caller,
                  PlFrame *frame, GError **error)
{
  PlCallSpace space;
  PlCall *call = &space.call;

  pl_call_space_init (&space, node, caller);
  call->frame = frame;
  for (guint i = 0; i < node->n_inputs; i++) {
    if (inputs[i] != NULL) {
      space.input_facts[i] = (PlFacts){ .type = inputs[i]->type, .tensor = inputs[i] };
      space.inputs[i] = &space.input_facts[i];
    }
  }

  g_autoptr (GPtrArray) loaded = NULL;
  gboolean done = pl_node_can_run (node, &call->error) && load_inputs (call, space.input_facts, &loaded)
                  && run (call, space.input_facts);
  for (guint i = 0; i < node->n_outputs; i++)
    results[i] = done ? g_steal_pointer (&call->results[i]) : NULL;
  if (!done)
    g_propagate_prefixed_error (error, g_steal_pointer (&call->error), "node %s (%s): ", node->name, node->op);
  pl_call_space_clear (&space);
  return done;
}
