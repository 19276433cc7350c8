/* Sequences, which PyTorch writes for split and for lists that grow in a loop. They exist only during a run, as tensors
 * of PL_SEQUENCE whose bytes are each item's type and then its elements. They are not folded, and have no facts: the
 * shape rule of what is taken from one looks back at the nodes that made it. */
#include "core/eval/executor.h"
#include "kernels/control/control.h"
#include "kernels/tensor/arguments.h"
#include "kernels/tensor/families.h"
#include "kernels/tensor/strided.h"

#include <string.h>

enum { ALIGNMENT = 8, MOST_ITEMS = 1 << 20, MOST_NODES_BACK = 64 };

static gsize
record_size (const PlType *type)
{
  return sizeof *type + (pl_type_bytes (type) + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static GPtrArray *
new_items (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
}

/* The items of input 0, which share its bytes. NULL, having failed the call, if it is no sequence. */
static GPtrArray *
unpack (PlCall *call)
{
  const PlTensor *sequence = pl_call_tensor (call, 0);
  if (sequence->type.elem != PL_SEQUENCE) {
    pl_call_invalid (call, "its first input is not a sequence");
    return NULL;
  }

  GPtrArray *items = new_items ();
  for (const char *at = sequence->raw; items->len < sequence->count; at += record_size ((const PlType *) at)) {
    const PlType *type = (const PlType *) at;
    g_autoptr (GBytes) bytes = g_bytes_new_with_free_func (type + 1, pl_type_bytes (type),
                                                           (GDestroyNotify) pl_tensor_unref, pl_tensor_ref (sequence));
    g_ptr_array_add (items, pl_tensor_new_from_bytes (type, bytes));
  }
  return items;
}

static gboolean
give (PlCall *call, const GPtrArray *items)
{
  PlElem elem = PL_ELEM_UNKNOWN;
  gsize size = 0;

  for (guint i = 0; i < items->len; i++) {
    const PlType *type = &((const PlTensor *) items->pdata[i])->type;
    if (i > 0 && type->elem != elem)
      return pl_call_invalid (call, "the items of a sequence must have one element type");
    elem = type->elem;
    size += record_size (type);
  }
  char *records =
      size <= PL_MAX_TENSOR_BYTES && pl_call_can_hold (call, (gint64) size) ? g_try_malloc0 (size + 1) : NULL;
  if (records == NULL)
    return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "the sequence exceeds the free memory or the limit for a tensor");

  char *at = records;
  for (guint i = 0; i < items->len; i++) {
    const PlTensor *item = items->pdata[i];
    memcpy (at, &item->type, G_STRUCT_OFFSET (PlType, dims) + item->type.rank * sizeof (PlDim));
    memcpy (at + sizeof (PlType), item->raw, item->size);
    at += record_size (&item->type);
  }
  g_autoptr (GBytes) bytes = g_bytes_new_take (records, size);
  call->results[0] = pl_tensor_new_from_bytes (&(PlType){ PL_SEQUENCE, 1, { items->len } }, bytes);
  return TRUE;
}

/* The position in input `index`, in [0, last]. Else -1, having failed the call. */
static gint64
read_position (PlCall *call, guint index, guint count, gint64 last)
{
  gint64 position = pl_call_scalar (call, index, last);

  position += position < 0 && pl_call_tensor (call, index) != NULL ? count : 0;
  if (position < 0 || position > last)
    pl_call_invalid (call, "the position lies outside a sequence of %u", count);
  return call->error == NULL ? position : -1;
}

static gboolean
run_construct (PlCall *call)
{
  g_autoptr (GPtrArray) items = new_items ();

  for (guint i = 0; i < call->n_inputs; i++)
    g_ptr_array_add (items, pl_tensor_ref (pl_call_tensor (call, i)));
  return give (call, items);
}

static gboolean
run_insert (PlCall *call)
{
  g_autoptr (GPtrArray) items = unpack (call);
  gint64 position = items != NULL ? read_position (call, 2, items->len, items->len) : -1;

  if (position < 0)
    return FALSE;
  g_ptr_array_insert (items, (gint) position, pl_tensor_ref (pl_call_tensor (call, 1)));
  return give (call, items);
}

static gboolean
run_erase (PlCall *call)
{
  g_autoptr (GPtrArray) items = unpack (call);
  gint64 position = items != NULL ? read_position (call, 1, items->len, (gint64) items->len - 1) : -1;

  if (position < 0)
    return FALSE;
  g_ptr_array_remove_index (items, position);
  return give (call, items);
}

static gboolean
run_at (PlCall *call)
{
  g_autoptr (GPtrArray) items = unpack (call);
  gint64 position = items != NULL ? read_position (call, 1, items->len, (gint64) items->len - 1) : -1;

  call->results[0] = position >= 0 ? pl_tensor_ref (items->pdata[position]) : NULL;
  return position >= 0;
}

static gboolean
run_length (PlCall *call)
{
  g_autoptr (GPtrArray) items = unpack (call);

  call->results[0] = items != NULL ? pl_tensor_new_ints ((gint64[]){ items->len }, -1) : NULL;
  return items != NULL;
}

/* A vector gives each part's size, and a scalar that of all but the last. */
static gboolean
run_split (PlCall *call)
{
  const PlTensor *data = pl_call_tensor (call, 0), *split = pl_call_tensor (call, 1);
  int axis = pl_call_axis (call, pl_call_int (call, "axis", 0), data->type.rank);
  if (axis < 0 || !pl_call_check_kind (call, 1, PL_INTEGERS) || !pl_call_check_rank (call, 1, 0, 1))
    return FALSE;

  g_autoptr (GPtrArray) items = new_items ();
  gboolean is_listed = split != NULL && split->type.rank == 1;
  gint64 whole = data->type.dims[axis], start = 0;
  while (is_listed ? items->len < split->count : start < whole) {
    gint64 size = split == NULL ? 1 : pl_tensor_get_int (split, is_listed ? items->len : 0);
    if (size < !is_listed || (is_listed && size > whole - start))
      break;

    PlType *type = &call->outputs[0].type;
    PlStrided view;
    *type = data->type;
    pl_strided_init (&view, type);
    view.sizes[axis] = type->dims[axis] = MIN (size, whole - start);
    view.offset = start * view.strides[axis];
    start += view.sizes[axis];
    if (split == NULL && pl_call_int (call, "keepdims", 1) == 0)
      memmove (type->dims + axis, type->dims + axis + 1, (--type->rank - axis) * sizeof (PlDim));
    if (items->len == MOST_ITEMS)
      return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "the sequence exceeds the limit of %d items", MOST_ITEMS);
    if (!pl_call_output_view (call, 0, data, &view))
      return FALSE;
    g_ptr_array_add (items, g_steal_pointer (&call->results[0]));
  }
  call->outputs[0].type = PL_TYPE_UNKNOWN;
  return start == whole && (!is_listed || items->len == split->count)
             ? give (call, items)
             : pl_call_invalid (call, "the parts do not add up to the size of the axis");
}

static gboolean
run_concat (PlCall *call)
{
  g_autoptr (GPtrArray) items = unpack (call);
  if (items == NULL || items->len == 0)
    return pl_call_invalid (call, "the sequence is empty");

  PlType first = ((const PlTensor *) items->pdata[0])->type, *type = &call->outputs[0].type;
  gboolean stacks = pl_call_int (call, "new_axis", 0) != 0;
  int axis = pl_call_axis (call, pl_call_int (call, "axis", 0), first.rank + stacks);
  if (axis < 0 || !pl_call_set_rank (call, type, first.rank + stacks))
    return FALSE;
  type->elem = first.elem;
  for (int i = 0; i < type->rank; i++)
    type->dims[i] = i == axis ? 0 : first.dims[i - (stacks && i > axis)];
  for (guint i = 0; i < items->len; i++) {
    const PlType *item = &((const PlTensor *) items->pdata[i])->type;
    if (!stacks && item->rank == first.rank)
      first.dims[axis] = item->dims[axis];
    if (!pl_type_same_shape (item, &first))
      return pl_call_invalid (call, "the shape of item %u does not fit that of the first", i);
    type->dims[axis] += stacks ? 1 : item->dims[axis];
  }

  char *target = pl_call_output (call, 0);
  gsize rows = target != NULL && call->results[0]->count > 0 ? pl_type_span (type, 0, axis) : 0;
  for (gsize row = 0; row < rows; row++) {
    for (guint i = 0; i < items->len; i++) {
      const PlTensor *item = items->pdata[i];
      target = mempcpy (target, (const char *) item->raw + row * (item->size / rows), item->size / rows);
    }
  }
  return target != NULL;
}

/* What holds of each part of a SplitToSequence. */
static PlType
part_type (const PlNode *split)
{
  PlType type = split->inputs[0]->facts.type;
  gint64 axis = pl_node_int (split, "axis", 0);
  gboolean by_ones = pl_node_input (split, 1) == NULL, keeps = pl_node_int (split, "keepdims", 1) != 0;

  axis += axis < 0 ? type.rank : 0;
  /* Given sizes, ONNX ignores keepdims and ONNX Runtime does not. */
  if (axis < 0 || axis >= type.rank || (!by_ones && !keeps))
    type.rank = PL_RANK_UNKNOWN;
  else if (keeps)
    type.dims[axis] = by_ones ? 1 : PL_DIM_UNKNOWN;
  else
    memmove (type.dims + axis, type.dims + axis + 1, (--type.rank - axis) * sizeof (PlDim));
  return type;
}

static void
include_item (PlType *common, const PlType *item, guint *count)
{
  if ((*count)++ == 0)
    *common = *item;
  pl_control_widen (common, item);
}

/* What holds of every item of the sequence in input 0. */
static PlType
item_type (const PlCall *call)
{
  const PlNode *node = call->node->inputs[0]->producer;
  PlType type = PL_TYPE_UNKNOWN;
  guint count = 0;

  for (int step = 0; step < MOST_NODES_BACK && pl_node_op (node) != NULL; step++, node = node->inputs[0]->producer) {
    if (pl_node_is (node, "SequenceConstruct") || pl_node_is (node, "SequenceEmpty")) {
      for (guint i = 0; i < node->n_inputs; i++)
        include_item (&type, &node->inputs[i]->facts.type, &count);
      return type;
    }
    if (pl_node_is (node, "SplitToSequence")) {
      PlType part = part_type (node);
      include_item (&type, &part, &count);
      return type;
    }
    if (pl_node_is (node, "SequenceInsert"))
      include_item (&type, &node->inputs[1]->facts.type, &count);
    else if (!pl_node_is (node, "SequenceErase") && !pl_node_is (node, "Identity"))
      break;
  }
  type.rank = PL_RANK_UNKNOWN;
  return type;
}

static gboolean
infer_sequence (PlCall *call)
{
  return TRUE;
}

/* A declared shape may be stale, but no runtime accepts a wrong element type. */
static gboolean
infer_at (PlCall *call)
{
  const PlValue *result = pl_node_output (call->node, 0);
  PlType *type = &call->outputs[0].type;

  if (call->inference == NULL)
    return TRUE;
  *type = item_type (call);
  if (type->elem == PL_ELEM_UNKNOWN && result != NULL && result->declared != NULL)
    type->elem = result->declared->elem;
  return TRUE;
}

static gboolean
infer_concat (PlCall *call)
{
  PlType *type = &call->outputs[0].type;
  gboolean stacks = pl_call_int (call, "new_axis", 0) != 0;

  if (!infer_at (call) || type->rank < 0)
    return TRUE;
  PlType item = *type;
  int axis = pl_call_axis (call, pl_call_int (call, "axis", 0), item.rank + stacks);
  if (axis < 0 || !pl_call_set_rank (call, type, item.rank + stacks))
    return FALSE;
  for (int i = 0; i < type->rank; i++)
    type->dims[i] = i == axis ? PL_DIM_UNKNOWN : item.dims[i - (stacks && i > axis)];
  return TRUE;
}

static gboolean
infer_length (PlCall *call)
{
  call->outputs[0].type = (PlType){ PL_I64, 0 };
  return TRUE;
}

#define SEQUENCE(name, rule, kernel, traits, operand_roles)                                                            \
  {                                                                                                                    \
    name, NULL, PL_FAMILY_MOVEMENT, PL_OP_IMPURE | (traits), .roles = (operand_roles), .infer = (rule),                \
                                                             .run = (kernel)                                           \
  }

static const PlOp ops[] = {
  SEQUENCE ("SequenceEmpty", infer_sequence, run_construct, 0, NULL),
  SEQUENCE ("SequenceConstruct", infer_sequence, run_construct, 0, NULL),
  SEQUENCE ("SplitToSequence", infer_sequence, run_split, 0, "split:size"),
  SEQUENCE ("SequenceInsert", infer_sequence, run_insert, PL_OP_ON_SEQUENCE, "position:index"),
  SEQUENCE ("SequenceErase", infer_sequence, run_erase, PL_OP_ON_SEQUENCE, "position:index"),
  SEQUENCE ("SequenceAt", infer_at, run_at, PL_OP_ON_SEQUENCE, "position:index"),
  SEQUENCE ("SequenceLength", infer_length, run_length, PL_OP_ON_SEQUENCE, NULL),
  SEQUENCE ("ConcatFromSequence", infer_concat, run_concat, PL_OP_ON_SEQUENCE, NULL),
};

void
pl_register_sequence (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
