#include "passes/support/runtime-faults.h"

#include "core/rewrite/exposure.h"

/* ONNX Runtime drops a Cast that only Casts read, even with its optimisations off. That shows where the first turns
 * some numbers into 0 and the second asks which are. */
static const char *
cast_before_bool (const PlNode *node)
{
  if (!pl_node_is (node, "Cast") || pl_node_input (node, 0) == NULL || pl_node_output (node, 0) == NULL)
    return NULL;

  PlElem from = node->inputs[0]->facts.type.elem, to = node->outputs[0]->facts.type.elem;
  gboolean keeps_kind = pl_elem_is_float (from) == pl_elem_is_float (to), asks = FALSE;
  if (to == PL_BOOL
      || (from != PL_ELEM_UNKNOWN && (keeps_kind ? pl_elem_bits (to) >= pl_elem_bits (from) : pl_elem_is_float (to))))
    return NULL;
  PL_FOR_EACH_USE (use, node->outputs[0]->uses) {
    if (!pl_node_is (use->node, "Cast"))
      return NULL;
    asks |= pl_node_int (use->node, "to", 0) == PL_BOOL;
  }
  return asks ? "ONNX Runtime skips a narrowing Cast that stands just before a Cast to bool" : NULL;
}

void
pl_runtime_faults_register_builtin (void)
{
  pl_runtime_fault_register (cast_before_bool);
}
