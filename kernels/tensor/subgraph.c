/* Subgraph: a body of elementwise operators, run as one program.
 *
 * Values with the same number of elements lie in the same order, so they share a program. A smaller value that is
 * broadcast into a larger one is computed first, by a program of its own, and only once. */
#include "core/eval/executor.h"
#include "core/eval/infer.h"
#include "core/graph/walk.h"
#include "kernels/tensor/elementwise.h"
#include "kernels/tensor/families.h"

typedef struct {
  const PlNode *node; /* that computes it; NULL for an input or a constant */
  PlFacts facts;      /* with the tensor once that is complete */
  gsize count;
  gboolean needed, needed_whole;
  PlTensor *whole;
  int step;
} Slot;

typedef struct {
  PlCall *call;
  GHashTable *slots;   /* by value */
  GPtrArray *computed; /* of Slot, each after its operands */
} Fusion;

static void
free_slot (gpointer data)
{
  pl_tensor_unref (((Slot *) data)->whole);
  g_free (data);
}

static Slot *
add_slot (Fusion *fusion, const PlValue *value, const PlNode *node, PlFacts facts)
{
  Slot *slot = g_new (Slot, 1);
  *slot = (Slot){ node, facts, pl_type_count (&facts.type) };
  g_hash_table_insert (fusion->slots, (gpointer) value, slot);
  return slot;
}

/* NULL if the value is omitted, or is neither constant nor met so far. */
static Slot *
slot_of (Fusion *fusion, const PlValue *value)
{
  Slot *slot = g_hash_table_lookup (fusion->slots, value);
  const PlTensor *constant = pl_value_constant (value);

  if (slot == NULL && constant != NULL && pl_elem_is_plain (constant->type.elem))
    slot = add_slot (fusion, value, NULL, (PlFacts){ constant->type, constant });
  return slot;
}

/* The call of a node of the body. `inputs` is room for its inputs. */
static PlCall
inner_call (Fusion *fusion, const PlNode *node, const PlFacts **inputs, PlFacts *output)
{
  for (guint i = 0; i < node->n_inputs; i++)
    inputs[i] = node->inputs[i] != NULL ? &slot_of (fusion, node->inputs[i])->facts : NULL;
  return (PlCall){
    node, pl_node_op (node), node->graph->opset, node->n_inputs, 1, inputs, output, .caller = fusion->call->caller
  };
}

static gboolean
plan_node (Fusion *fusion, const PlNode *node)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL
        && (slot_of (fusion, node->inputs[i]) == NULL
            || !pl_elem_is_plain (slot_of (fusion, node->inputs[i])->facts.type.elem)))
      return FALSE;
  if (node->kind != PL_NODE_OPERATOR)
    return TRUE;
  if (pl_node_op (node) == NULL || pl_node_op (node)->run != pl_elementwise_run)
    return FALSE;

  g_autofree const PlFacts **inputs = g_new (const PlFacts *, node->n_inputs);
  PlFacts output = { PL_TYPE_UNKNOWN };
  PlCall call = inner_call (fusion, node, inputs, &output);
  gboolean fits = call.op->infer (&call) && call.error == NULL && pl_elem_is_plain (output.type.elem)
                  && (guint64) pl_type_bytes (&output.type) <= PL_MAX_TENSOR_BYTES;
  g_clear_error (&call.error);
  if (fits)
    g_ptr_array_add (fusion->computed, add_slot (fusion, node->outputs[0], node, output));
  return fits;
}

static Slot *
output_slot (Fusion *fusion, const PlGraph *body, guint index)
{
  return slot_of (fusion, ((const PlNode *) body->outputs->pdata[index])->inputs[0]);
}

/* An empty value may read any other, so it comes last. */
static int
compare_counts (gconstpointer a, gconstpointer b)
{
  gsize x = (*(Slot *const *) a)->count - 1, y = (*(Slot *const *) b)->count - 1;
  return (x > y) - (x < y);
}

/* FALSE if the body is not one that can be fused, or has a fault that is for the executor to name. */
static gboolean
plan (Fusion *fusion, const PlGraph *body)
{
  g_autoptr (GPtrArray) nodes = pl_graph_sort (body, NULL);

  for (guint i = 0; i < body->inputs->len; i++)
    if (fusion->call->inputs[i] != NULL)
      add_slot (fusion, ((const PlNode *) body->inputs->pdata[i])->outputs[0], NULL, *fusion->call->inputs[i]);
  for (guint i = 0; i < nodes->len; i++)
    if (!plan_node (fusion, nodes->pdata[i]))
      return FALSE;

  for (guint i = 0; i < body->outputs->len; i++)
    output_slot (fusion, body, i)->needed = output_slot (fusion, body, i)->needed_whole = TRUE;
  for (guint i = fusion->computed->len; i-- > 0;) {
    const Slot *slot = fusion->computed->pdata[i];
    for (guint j = 0; slot->needed && j < slot->node->n_inputs; j++) {
      Slot *operand = slot_of (fusion, slot->node->inputs[j]);
      if (operand != NULL) {
        operand->needed = TRUE;
        operand->needed_whole |= operand->count != slot->count;
      }
    }
  }
  g_ptr_array_sort (fusion->computed, compare_counts);
  return TRUE;
}

static gboolean
emit (Fusion *fusion, PlProgram *program, Slot *slot)
{
  const PlNode *node = slot->node;
  g_autofree const PlFacts **inputs = g_new (const PlFacts *, node->n_inputs);
  g_autofree int *operands = g_new (int, node->n_inputs);
  PlCall call = inner_call (fusion, node, inputs, &slot->facts);

  for (guint i = 0; i < node->n_inputs; i++) {
    const Slot *operand = slot_of (fusion, node->inputs[i]);
    operands[i] = operand == NULL                 ? -1
                  : operand->facts.tensor != NULL ? pl_program_load (program, operand->facts.tensor, &slot->facts.type)
                                                  : operand->step;
  }
  slot->step = pl_elementwise_emit (&call, program, operands);
  if (slot->needed_whole && (slot->whole = pl_call_scratch (&call, &slot->facts.type)) != NULL)
    pl_program_store (program, slot->step, pl_tensor_fill (slot->whole));
  if (call.error != NULL)
    g_propagate_prefixed_error (&fusion->call->error, call.error, "node %s (%s): ", node->name, node->op);
  return fusion->call->error == NULL;
}

static gboolean
run_fused (Fusion *fusion, const PlGraph *body)
{
  Slot **slots = (Slot **) fusion->computed->pdata;

  for (guint first = 0, end = 0; first < fusion->computed->len;) {
    g_autoptr (PlProgram) program = pl_program_new (slots[first]->count);
    for (; end < fusion->computed->len && slots[end]->count == slots[first]->count; end++)
      if (slots[end]->needed && !emit (fusion, program, slots[end]))
        return FALSE;
    if (!pl_program_run (program, fusion->call))
      return FALSE;
    for (; first < end; first++)
      slots[first]->facts.tensor = slots[first]->whole;
  }
  for (guint i = 0; i < body->outputs->len; i++)
    fusion->call->results[i] = pl_tensor_ref (output_slot (fusion, body, i)->facts.tensor);
  return TRUE;
}

static const PlGraph *
body_of (PlCall *call)
{
  const PlAttr *body = pl_call_attr (call, "body", PL_ATTR_GRAPH);
  if (body != NULL && body->graph->inputs->len == call->n_inputs && body->graph->outputs->len == call->n_outputs)
    return body->graph;
  pl_call_invalid (call, "it needs a body with as many inputs and outputs as it has");
  return NULL;
}

static gboolean
infer_subgraph (PlCall *call)
{
  const PlGraph *body = body_of (call);
  if (body != NULL)
    pl_call_infer_body (call, body, call->inputs, call->outputs);
  return body != NULL;
}

static gboolean
run_subgraph (PlCall *call)
{
  const PlGraph *body = body_of (call);
  if (body == NULL)
    return FALSE;

  g_autoptr (GHashTable) slots = g_hash_table_new_full (NULL, NULL, NULL, free_slot);
  g_autoptr (GPtrArray) computed = g_ptr_array_new ();
  Fusion fusion = { call, slots, computed };
  if (plan (&fusion, body))
    return run_fused (&fusion, body);

  g_autofree const PlTensor **inputs = g_new (const PlTensor *, call->n_inputs);
  for (guint i = 0; i < call->n_inputs; i++)
    inputs[i] = pl_call_tensor (call, i);
  return pl_call_run_body (call, body, inputs, call->results);
}

static const PlOp ops[] = {
  { "Subgraph", NULL, PL_FAMILY_CONTROL, PL_OP_RUNS_BODIES, .signature = "inputs*:any -> outputs+:any with body:graph",
    .infer = infer_subgraph, run_subgraph },
};

void
pl_register_subgraph (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
