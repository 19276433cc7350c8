/* Operators that rearrange or repeat all the elements of a tensor. Each is a view of it. */
#include "kernels/tensor/arguments.h"
#include "kernels/tensor/families.h"
#include "kernels/tensor/strided.h"

static gboolean
read_order (PlCall *call, PlSizeList *order)
{
  int rank = pl_call_type (call, 0)->rank;
  guint mask;

  if (!pl_call_list (call, "perm", 1, order))
    return FALSE;
  if (!order->given) {
    order->count = rank;
    for (int i = 0; i < rank; i++)
      order->items[i] = rank - 1 - i;
  }
  if (rank >= 0 && order->count != rank)
    return pl_call_invalid (call, "perm must name each of the %d axes", rank);
  return rank < 0 || pl_call_axes (call, order, rank, &mask);
}

static gboolean
infer_transpose (PlCall *call)
{
  const PlType *input = pl_call_type (call, 0);
  PlType *type = &call->outputs[0].type;
  PlSizeList order;

  type->elem = input->elem;
  if (!read_order (call, &order) || !pl_call_set_rank (call, type, order.count))
    return FALSE;
  for (int i = 0; i < input->rank; i++)
    type->dims[i] = input->dims[order.items[i]];
  return TRUE;
}

static gboolean
run_transpose (PlCall *call)
{
  PlSizeList order;
  PlStrided view;

  read_order (call, &order);
  pl_strided_init (&view, pl_call_type (call, 0));
  pl_strided_permute (&view, order.items);
  return pl_call_output_view (call, 0, pl_call_tensor (call, 0), &view);
}

static gboolean
infer_expand (PlCall *call)
{
  PlType *type = &call->outputs[0].type, shape;

  *type = *pl_call_type (call, 0);
  return pl_call_shape (call, NULL, 1, &shape)
         && (pl_type_broadcast (type, &shape)
             || pl_call_invalid (call, "the input does not broadcast with the new shape"));
}

static gboolean
run_expand (PlCall *call)
{
  PlStrided view;
  pl_strided_init_broadcast (&view, pl_call_type (call, 0), &call->outputs[0].type);
  return pl_call_output_view (call, 0, pl_call_tensor (call, 0), &view);
}

static gboolean
infer_tile (PlCall *call)
{
  const PlType *input = pl_call_type (call, 0);
  PlType *type = &call->outputs[0].type, repeats;

  type->elem = input->elem;
  if (!pl_call_shape (call, NULL, 1, &repeats))
    return FALSE;
  if (input->rank < 0 || repeats.rank < 0)
    return pl_call_set_rank (call, type, MAX (input->rank, repeats.rank));
  if (input->rank != repeats.rank)
    return pl_call_invalid (call, "it needs a number of repeats for each of the %d axes", input->rank);
  type->rank = input->rank;
  for (int i = 0; i < type->rank; i++)
    type->dims[i] = pl_dim_mul (input->dims[i], repeats.dims[i]);
  return TRUE;
}

/* Each axis becomes two: its repeats, which do not move in the source, and itself. */
static gboolean
run_tile (PlCall *call)
{
  PlStrided view;

  pl_strided_init (&view, pl_call_type (call, 0));
  for (int i = view.rank - 1; i >= 0; i--) {
    view.sizes[2 * i + 1] = view.sizes[i];
    view.strides[2 * i + 1] = view.strides[i];
    view.sizes[2 * i] = pl_tensor_get_int (pl_call_tensor (call, 1), i);
    view.strides[2 * i] = 0;
  }
  view.rank *= 2;
  return pl_call_output_view (call, 0, pl_call_tensor (call, 0), &view);
}

static gboolean
spreads (const PlCall *call)
{
  return pl_node_is (call->node, "DepthToSpace");
}

static gboolean
infer_blocks (PlCall *call)
{
  const PlType *input = pl_call_type (call, 0);
  PlType *type = &call->outputs[0].type;
  gint64 block = pl_call_int (call, "blocksize", 0);

  type->elem = input->elem;
  if (block < 1 || block > G_MAXINT32)
    return pl_call_invalid (call, "blocksize is missing or out of range");
  if (!pl_call_check_rank (call, 0, 4, 4) || !pl_call_set_rank (call, type, 4)
      || pl_call_choice (call, "mode", "DCR CRD") < 0)
    return FALSE;
  for (int i = 0; i < input->rank; i++) {
    PlDim factor = i == 0 ? 1 : i == 1 ? block * block : block, size = input->dims[i];
    gboolean shrinks = spreads (call) == (i == 1);
    if (shrinks && pl_dim_is_number (size) && size % factor != 0)
      return pl_call_invalid (call, "the size of axis %d is not a multiple of %" G_GINT64_FORMAT, i, factor);
    type->dims[i] = (shrinks ? pl_dim_div : pl_dim_mul) (size, factor);
  }
  return TRUE;
}

/* Each is a transposition of the input seen with six axes. */
static gboolean
run_blocks (PlCall *call)
{
  const PlDim *in = call->inputs[0]->type.dims, *out = call->outputs[0].type.dims;
  gint64 block = pl_call_int (call, "blocksize", 0);
  const struct {
    PlType type;
    gint64 order[6];
  } ways[] = {
    { { .rank = 6, { in[0], block, block, out[1], in[2], in[3] } }, { 0, 3, 4, 1, 5, 2 } },
    { { .rank = 6, { in[0], out[1], block, block, in[2], in[3] } }, { 0, 1, 4, 2, 5, 3 } },
    { { .rank = 6, { in[0], in[1], out[2], block, out[3], block } }, { 0, 3, 5, 1, 2, 4 } },
  };
  int way = spreads (call) ? pl_call_choice (call, "mode", "DCR CRD") : 2;
  PlStrided view;

  pl_strided_init (&view, &ways[way].type);
  pl_strided_permute (&view, ways[way].order);
  return pl_call_output_view (call, 0, pl_call_tensor (call, 0), &view);
}

static const PlOp ops[] = {
  { "Transpose", NULL, PL_FAMILY_MOVEMENT, PL_OP_KEEPS_LAST, .moves = 1, infer_transpose, run_transpose },
  { "Expand", NULL, PL_FAMILY_MOVEMENT, PL_OP_KEEPS_LAST, .roles = "shape:size", .moves = 1, infer_expand, run_expand },
  { "Tile", NULL, PL_FAMILY_MOVEMENT, PL_OP_KEEPS_LAST, .roles = "repeats:size", .since = 6, .moves = 1, infer_tile,
    run_tile },
  { "DepthToSpace", NULL, PL_FAMILY_MOVEMENT, 0, .moves = 1, infer_blocks, run_blocks },
  { "SpaceToDepth", NULL, PL_FAMILY_MOVEMENT, 0, .moves = 1, infer_blocks, run_blocks },
};

void
pl_register_layout (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
