#include "passes/support/runtime-faults.h"

#include "core/eval/op.h"
#include "core/rewrite/exposure.h"

enum { LONGEST_CHAIN = 8 };

/* The type that a Cast gives, or a CastLike, which runtimes turn into one; else PL_ELEM_UNKNOWN. */
static PlElem
cast_to (const PlNode *node)
{
  gboolean casts = (pl_node_is (node, "Cast") || pl_node_is (node, "CastLike")) && pl_node_op (node) != NULL;
  return casts ? node->outputs[0]->facts.type.elem : PL_ELEM_UNKNOWN;
}

/* A Cast that only Casts to its own or to narrower types read. */
static gboolean
is_skipped (const PlNode *node)
{
  PlElem own = cast_to (node);

  if (own == PL_ELEM_UNKNOWN)
    return FALSE;
  PL_FOR_EACH_USE (use, node->outputs[0]->uses) {
    PlElem next = use->index == 0 ? cast_to (use->node) : PL_ELEM_UNKNOWN;
    if (next == PL_ELEM_UNKNOWN || (next != PL_BOOL && next != own && pl_elem_bits (next) >= pl_elem_bits (own)))
      return FALSE;
  }
  return TRUE;
}

static gboolean
makes_zeros (const PlNode *cast)
{
  PlElem from = cast->inputs[0]->facts.type.elem, to = cast->outputs[0]->facts.type.elem;
  gboolean keeps_kind = pl_elem_is_float (from) == pl_elem_is_float (to);

  return to != PL_BOOL
         && (from == PL_ELEM_UNKNOWN
             || (keeps_kind ? pl_elem_bits (to) < pl_elem_bits (from) : pl_elem_is_float (from)));
}

static gboolean
leads_to_bool (const PlNode *node, int depth)
{
  PL_FOR_EACH_USE (use, depth > 0 && is_skipped (node) ? node->outputs[0]->uses : NULL)
    if (cast_to (use->node) == PL_BOOL || leads_to_bool (use->node, depth - 1))
      return TRUE;
  return FALSE;
}

/* ONNX Runtime drops such a Cast, even with its optimisations off. That shows where one of a chain
 * turns some numbers into 0 and the last asks which are. */
static const char *
cast_before_bool (const PlNode *node)
{
  const PlNode *link = node;

  for (int i = 0; i < LONGEST_CHAIN && is_skipped (link); i++, link = link->inputs[0]->producer)
    if (makes_zeros (link) && leads_to_bool (node, LONGEST_CHAIN))
      return "ONNX Runtime skips a narrowing Cast in a chain of Casts to bool";
  return NULL;
}

/* The runtime takes the padding at the end of axis i from pads[2i + 1]. */
gboolean
pl_pool_is_miscounted (const PlNode *node)
{
  const PlAttr *pads = pl_node_attr (node, "pads"), *kernel = pl_node_attr (node, "kernel_shape");

  if (!pl_node_is (node, "AveragePool") || pl_node_int (node, "count_include_pad", 0) == 0 || kernel == NULL
      || kernel->kind != PL_ATTR_INTS || kernel->count < 2)
    return FALSE;

  gboolean is_automatic = g_str_has_prefix (pl_node_string (node, "auto_pad", ""), "SAME");
  gboolean has_pads = pads != NULL && pads->kind == PL_ATTR_INTS && pads->count == 2 * kernel->count;
  const PlAttr *strides = pl_node_attr (node, "strides");
  for (guint i = 0; i < kernel->count; i++) {
    gint64 taken = has_pads ? pads->ints[2 * i + 1] : 0, meant = has_pads ? pads->ints[kernel->count + i] : 0;
    if (taken < meant || (taken > meant && pl_node_int (node, "ceil_mode", 0) != 0))
      return TRUE;
    if (is_automatic
        && (kernel->ints[i] != kernel->ints[0] || kernel->ints[i] % 2 == 0
            || (strides != NULL && !pl_node_attr_is_default (node, strides))))
      return TRUE;
  }
  return FALSE;
}

static const char *
uneven_average (const PlNode *node)
{
  return pl_pool_is_miscounted (node) && pl_node_opset (node) >= 19
             ? "ONNX Runtime miscounts the uneven padding of an AveragePool from opset 19 on"
             : NULL;
}

void
pl_runtime_faults_register_builtin (void)
{
  pl_runtime_fault_register (uneven_average);
  pl_runtime_fault_register (cast_before_bool);
}
