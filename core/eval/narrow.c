/* How an operator gets to run on the narrow element types. */
#include "core/eval/call-private.h"

static gboolean
moves (const PlCall *call, guint index)
{
  return (call->op->moves >> MIN (index, 31)) & 1;
}

static gboolean
takes_as_it_is (const PlCall *call, guint index)
{
  return (call->op->traits & (PL_OP_NARROW | PL_OP_RESHAPES | PL_OP_RUNS_BODIES | PL_OP_BRANCHES)) != 0
         || pl_node_operand_role (call->node, index) == PL_ROLE_TYPE;
}

gboolean
pl_call_takes_narrow (const PlCall *call, guint index)
{
  const PlDefinition *definition =
      pl_node_function (call->node) == NULL ? pl_node_find_definition (call->node, NULL) : NULL;
  const PlParameter *operand = definition != NULL ? pl_definition_operand (definition, index) : NULL;

  return (takes_as_it_is (call, index) || moves (call, index))
         && (operand == NULL || (operand->types >> pl_call_type (call, index)->elem & 1) != 0);
}

static gboolean
give_codes (PlCall *call, PlFacts *facts, GPtrArray *held)
{
  for (guint i = 0; i < call->n_inputs; i++) {
    if (pl_call_tensor (call, i) == NULL || !pl_elem_is_narrow (facts[i].type.elem))
      continue;
    PlTensor *codes = pl_tensor_unpack (facts[i].tensor);
    if (codes == NULL)
      return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "there is no memory to unpack input %u", i);
    g_ptr_array_add (held, codes);
    facts[i] = (PlFacts){ .type = codes->type, .tensor = codes };
  }
  return TRUE;
}

gboolean
pl_call_run_kernel (PlCall *call, PlFacts *facts)
{
  const PlType *data = pl_call_type (call, 0);
  if (data == NULL || !pl_elem_is_narrow (data->elem) || takes_as_it_is (call, 0))
    return call->op->run (call);

  PlElem elem = data->elem;
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  for (guint i = 0; i < call->n_outputs; i++)
    call->outputs[i].type.elem = PL_U8;
  if (!give_codes (call, facts, held) || !call->op->run (call))
    return FALSE;
  for (guint i = 0; i < call->n_outputs; i++) {
    g_autoptr (PlTensor) codes = call->results[i];
    call->outputs[i].type.elem = elem;
    if (codes != NULL && (call->results[i] = pl_tensor_pack (codes, elem)) == NULL)
      return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "there is no memory to pack output %u", i);
  }
  return TRUE;
}
