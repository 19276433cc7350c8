#include "kernels/onnxruntime/steps.h"

#include "kernels/tensor/convert.h"

enum { MOST_RESULTS = 4 };

const PlAttr pl_own_attrs[] = { { NULL } };

static gboolean
check_elems (PlCall *call)
{
  const PlDefinition *definition = pl_node_find_definition (call->node, &call->error);

  for (guint i = 0; definition != NULL && i < call->n_inputs; i++) {
    const PlParameter *operand = pl_definition_operand (definition, i);
    const PlType *type = pl_call_type (call, i);
    if (type != NULL && type->elem != PL_ELEM_UNKNOWN && !pl_type_set_has (operand->types, type->elem))
      return pl_call_invalid (call, "its input %s cannot be %s", operand->name, pl_elem_name (type->elem));
  }
  return definition != NULL;
}

/* Returns the cost. */
static PlDim
spell (PlCall *call, gboolean runs)
{
  g_autoptr (GPtrArray) tensors = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  g_autoptr (GPtrArray) values = g_ptr_array_new_with_free_func (g_free);
  PlSteps s = { call, runs, PL_NEWEST_OPSET, 0, tensors, values };

  if (call->error == NULL && (runs || check_elems (call)))
    ((const PlSpelling *) call->op->data)->spell (&s);
  return call->error == NULL ? s.cost : PL_DIM_UNKNOWN;
}

gboolean
pl_steps_infer (PlCall *call)
{
  spell (call, FALSE);
  return call->error == NULL;
}

static gboolean
gives_nothing (const PlCall *call)
{
  for (guint i = 0; i < call->n_outputs; i++)
    if ((i == 0 || pl_call_wants (call, i)) && pl_type_bytes (&call->outputs[i].type) != 0)
      return FALSE;
  return TRUE;
}

/* An empty result may have other axes so long that the steps towards it would not fit. */
gboolean
pl_steps_run (PlCall *call)
{
  gboolean is_empty = gives_nothing (call);

  for (guint i = 0; is_empty && i < call->n_outputs; i++)
    if (i == 0 || pl_call_wants (call, i))
      pl_call_output (call, i);
  if (!is_empty)
    spell (call, TRUE);
  return call->error == NULL;
}

PlDim
pl_steps_cost (PlCall *call)
{
  return spell (call, FALSE);
}

static PlFacts *
new_values (PlSteps *s, guint count)
{
  PlFacts *values = g_new (PlFacts, count);
  for (guint i = 0; i < count; i++)
    values[i] = (PlFacts){ .type = PL_TYPE_UNKNOWN };
  g_ptr_array_add (s->values, values);
  return values;
}

/* Takes `tensor`, which may be NULL. */
static const PlFacts *
new_value (PlSteps *s, PlType type, PlTensor *tensor)
{
  PlFacts *value = new_values (s, 1);
  *value = (PlFacts){ type, tensor };
  g_ptr_array_add (s->tensors, tensor);
  return value;
}

const PlFacts *
pl_steps_input (PlSteps *s, guint index)
{
  const PlFacts *input = index < s->call->n_inputs ? s->call->inputs[index] : NULL;
  return input != NULL && (input->type.elem == PL_F16 || input->type.elem == PL_BF16) ? pl_step_cast (s, input, PL_F32)
                                                                                      : input;
}

void
pl_steps_give_as (PlSteps *s, guint index, const PlFacts *value, PlElem elem)
{
  if (index > 0 && !pl_call_wants (s->call, index))
    return;
  value = pl_step_cast (s, value, elem);
  s->call->outputs[index].type = value->type;
  if (pl_steps_compute (s))
    s->call->results[index] = pl_tensor_ref (value->tensor);
}

void
pl_steps_give (PlSteps *s, guint index, const PlFacts *value)
{
  pl_steps_give_as (s, index, value, pl_call_type (s->call, 0)->elem);
}

/* Those of `attrs` that the operator has. Free the array. */
static GArray *
select_attrs (const PlSteps *s, const PlOp *op, const PlAttr *attrs)
{
  const PlDefinition *definition = pl_definition_find ("", op->name, s->opset);
  const PlNode *own = s->call->node;
  GArray *selected = g_array_new (FALSE, FALSE, sizeof (PlAttr));

  for (guint i = 0; attrs == pl_own_attrs ? i < own->n_attrs : attrs != NULL && attrs[i].name != NULL; i++) {
    const PlAttr *attr = attrs == pl_own_attrs ? &own->attrs[i] : &attrs[i];
    if (pl_definition_attr (definition, attr->name) != NULL)
      g_array_append_val (selected, *attr);
  }
  return selected;
}

const PlFacts *
pl_steps_apply (PlSteps *s, const PlOp *op, const PlAttr *attrs, guint n_results, const PlFacts *const *operands,
                guint n_operands)
{
  const PlNode *own = s->call->node;
  PlFacts *values = new_values (s, MOST_RESULTS);
  PlTensor *results[MOST_RESULTS] = { NULL };

  if (s->call->error != NULL)
    return values;

  /* Rules and kernels ask a node for its attributes, and for which of its ports are there. */
  g_autoptr (GArray) selected = select_attrs (s, op, attrs);
  g_autofree PlValue **inputs = g_new (PlValue *, n_operands);
  PlValue present = { 0 }, *outputs[MOST_RESULTS] = { &present, &present, &present, &present };
  PlNode node = { .graph = own->graph,
                  .kind = PL_NODE_OPERATOR,
                  .name = own->name,
                  .op = op->name,
                  .domain = "",
                  .n_inputs = n_operands,
                  .n_outputs = n_results > 0 ? n_results : own->n_outputs,
                  .n_attrs = selected->len,
                  .inputs = inputs,
                  .outputs = n_results > 0 ? outputs : own->outputs,
                  .attrs = (const PlAttr *) selected->data };
  for (guint i = 0; i < n_operands; i++)
    inputs[i] = operands[i] != NULL ? &present : NULL;
  g_assert (node.n_outputs <= MOST_RESULTS);

  PlCall call = { &node,
                  op,
                  s->opset,
                  n_operands,
                  node.n_outputs,
                  operands,
                  values,
                  results,
                  s->call->caller,
                  s->call->frame,
                  s->runs ? NULL : pl_inference_without_bodies (),
                  .is_trial = s->call->is_trial };
  if (!op->infer (&call) || call.error != NULL || (s->runs && !op->run (&call)))
    pl_call_fail (&call, PL_ERROR_FAULT, "it failed and gave no reason");
  else if (!s->runs && op->cost != NULL)
    s->cost = pl_dim_add (s->cost, op->cost (&call));
  for (guint i = 0; i < node.n_outputs; i++) {
    values[i] = (PlFacts){ results[i] != NULL ? results[i]->type : values[i].type, results[i] };
    g_ptr_array_add (s->tensors, results[i]);
  }
  if (call.error != NULL)
    g_propagate_prefixed_error (&s->call->error, call.error, "in its %s, ", op->name);
  return values;
}

const PlFacts *
pl_step_new (PlSteps *s, PlType type, void **elements)
{
  PlTensor *tensor = pl_steps_compute (s) ? pl_call_scratch (s->call, &type) : NULL;
  *elements = tensor != NULL ? pl_tensor_fill (tensor) : NULL;
  return new_value (s, type, tensor);
}

const PlFacts *
pl_step_filled (PlSteps *s, PlType type, double number)
{
  void *elements;
  const PlFacts *value = pl_step_new (s, type, &elements);

  for (gsize i = 0; elements != NULL && i < value->tensor->count; i++)
    pl_tensor_set ((PlTensor *) value->tensor, i, number);
  return value;
}

const PlFacts *
pl_step_reshape (PlSteps *s, const PlFacts *x, PlType shape)
{
  shape.elem = x->type.elem;
  if (pl_steps_compute (s) && pl_type_count (&shape) != (PlDim) x->tensor->count)
    pl_call_invalid (s->call, "the sizes of its inputs do not fit each other");
  return new_value (s, shape, pl_steps_compute (s) ? pl_tensor_view (x->tensor, &shape) : NULL);
}

const PlFacts *
pl_step_cast (PlSteps *s, const PlFacts *x, PlElem elem)
{
  PlType type = x->type;

  if (type.elem == elem)
    return x;
  type.elem = elem;
  return new_value (s, type, pl_steps_compute (s) ? pl_call_convert (s->call, x->tensor, elem) : NULL);
}

const PlFacts *
pl_step_transpose (PlSteps *s, const PlFacts *x, const gint64 *order)
{
  gboolean moves = FALSE;

  for (int i = 0; i < x->type.rank; i++)
    moves |= order[i] != i;
  return moves ? pl_step (s, "Transpose", PL_ATTRS (pl_attr_ints ("perm", order, x->type.rank)), x) : x;
}

const PlFacts *
pl_step_add (PlSteps *s, const PlFacts *x, const PlFacts *addend)
{
  return addend != NULL ? pl_step (s, "Add", NULL, x, addend) : x;
}

const PlFacts *
pl_step_scale (PlSteps *s, const PlFacts *x, float factor)
{
  return factor != 1 ? pl_step (s, "Mul", NULL, x, pl_step_filled (s, (PlType){ x->type.elem }, factor)) : x;
}
