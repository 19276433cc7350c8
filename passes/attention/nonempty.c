#include "passes/attention/nonempty.h"

#include "core/eval/infer.h"

enum { MOST_RESHAPES = 4 };

typedef struct {
  const PlModel *model;
  int depth;
} Search;

static PlType sharpen (const PlValue *value, Search search);

/* Where the entries multiply to the number of elements, one of them is 0 only if the tensor is empty. */
static PlDim
resolve (PlDim symbol, gpointer data)
{
  Search deeper = { ((const Search *) data)->model, ((const Search *) data)->depth + 1 };
  guint id, axis;

  if (!pl_dim_is_anonymous (symbol, &id, &axis) || deeper.depth > MOST_RESHAPES || id >= deeper.model->values->len)
    return symbol;
  const PlNode *node = ((const PlValue *) deeper.model->values->pdata[id])->producer;
  if (!pl_node_is (node, "Reshape") || pl_node_op (node) == NULL)
    return symbol;

  PlType input = sharpen (node->inputs[0], deeper), target = { 0 };
  int open = -1;
  target.rank = pl_value_sizes (node->inputs[1], target.dims, PL_MAX_RANK);
  for (int i = 0; i < target.rank; i++) {
    PlDim entry = pl_dim_substitute (target.dims[i], resolve, &deeper);
    gboolean copies = entry == 0 && i < input.rank && pl_node_int (node, "allowzero", 0) == 0;
    open = entry == -1 ? i : open;
    target.dims[i] = entry == -1 ? 1 : copies ? input.dims[i] : pl_dim_at_most (0, entry) ? entry : PL_DIM_UNKNOWN;
  }
  if (open >= 0)
    target.dims[open] = pl_dim_div (pl_type_count (&input), pl_type_count (&target));
  return (int) axis < target.rank && pl_dim_equal (pl_type_count (&input), pl_type_count (&target)) ? target.dims[axis]
                                                                                                    : symbol;
}

static PlType
sharpen (const PlValue *value, Search search)
{
  PlType type = value->facts.type;

  for (int i = 0; i < type.rank; i++) {
    PlDim size =
        pl_dim_vagueness (type.dims[i]) == 2 ? pl_dim_substitute (type.dims[i], resolve, &search) : PL_DIM_UNKNOWN;
    type.dims[i] = size != PL_DIM_UNKNOWN ? size : type.dims[i];
  }
  return type;
}

PlType
pl_nonempty_type (const PlValue *value)
{
  return sharpen (value, (Search){ value->producer->graph->model });
}

gboolean
pl_nonempty_shape_is (const PlValue *value, const PlType *shape)
{
  PlType type = pl_nonempty_type (value);
  return pl_type_same_shape (&type, shape) || pl_type_same_shape (&value->facts.type, shape);
}
