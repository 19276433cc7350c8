/* Operators that write updates into a copy of a tensor. Where indices repeat, the updates go in order. */
#include "kernels/tensor/convert.h"
#include "kernels/tensor/families.h"
#include "kernels/tensor/indices.h"

#include <string.h>

#define REDUCTIONS "none add mul max min"

typedef enum { REPLACE, ADD, MULTIPLY, GREATEST, LEAST } Reduction;

#define DEFINE_COMBINE(name, Number, elem, ...)                                                                        \
  static void combine_##name (Reduction reduction, void *target, const void *updates, gsize count)                     \
  {                                                                                                                    \
    typedef Number T;                                                                                                  \
    for (gsize i = 0; i < count; i++) {                                                                                \
      T x = ((T *) target)[i], y = ((const T *) updates)[i];                                                           \
      ((T *) target)[i] = reduction == ADD        ? (T) (PL_WRAPPING (x) + PL_WRAPPING (y))                            \
                          : reduction == MULTIPLY ? (T) (PL_WRAPPING (x) * PL_WRAPPING (y))                            \
                          : reduction == GREATEST ? PL_GREATER_OF (x, y)                                               \
                                                  : PL_LESSER_OF (x, y);                                               \
    }                                                                                                                  \
  }

PL_FOR_NUMBERS (DEFINE_COMBINE, )

/* Consumes `places`, which may be NULL after a failure. */
static gboolean
scatter (PlCall *call, PlTensor *places)
{
  static void (*const combine[PL_N_PLAIN]) (Reduction, void *, const void *, gsize) = {
    [PL_F32] = combine_f32, [PL_F64] = combine_f64, [PL_I64] = combine_i64, [PL_U64] = combine_u64
  };
  g_autoptr (PlTensor) owned = places;
  const PlTensor *data = pl_call_tensor (call, 0);
  Reduction reduction = (Reduction) pl_call_choice (call, "reduction", REDUCTIONS);
  PlElem elem = reduction == REPLACE ? data->type.elem : pl_elem_working (data->type.elem);
  g_autoptr (PlTensor) updates = pl_call_convert (call, pl_call_tensor (call, 2), elem);
  char *target = pl_call_output_as (call, 0, elem);

  if (owned == NULL || updates == NULL || target == NULL)
    return FALSE;
  pl_convert (elem, target, data->type.elem, data->raw, data->count);

  const char *source = pl_tensor_data (updates);
  for (gsize i = 0; i < places->count; i++) {
    gsize bytes = updates->size / places->count;
    char *to = target + ((const gint64 *) places->raw)[i] * bytes;
    if (reduction == REPLACE)
      memcpy (to, source + i * bytes, bytes);
    else
      combine[elem](reduction, to, source + i * bytes, updates->count / places->count);
  }
  return pl_call_narrow_outputs (call);
}

/* The updates must have the shape `named`. */
static gboolean
infer_scatter (PlCall *call, PlType named)
{
  static const PlDim nothing_known[PL_MAX_TRACKED] = { [0 ... PL_MAX_TRACKED - 1] = PL_DIM_UNKNOWN };
  const PlType *updates = pl_call_type (call, 2);

  call->outputs[0].type = *pl_call_type (call, 0);
  if (!pl_call_share_elem (call, 2, &call->outputs[0].type.elem)
      || (named.rank >= 0 && !pl_call_check_rank (call, 2, named.rank, named.rank)))
    return FALSE;
  for (int i = 0; i < MIN (named.rank, updates->rank); i++)
    pl_call_share_size (call, updates->dims[i], &named.dims[i], "the sizes of the indexed part and of the updates");
  /* A reduction does more than move elements, so the kernel must not be run on sizes. */
  if (pl_call_choice (call, "reduction", REDUCTIONS) != REPLACE)
    pl_call_set_sizes (call, 0, nothing_known);
  return call->error == NULL;
}

static gboolean
infer_scatter_elements (PlCall *call)
{
  return pl_check_element_indices (call) && infer_scatter (call, *pl_call_type (call, 1));
}

static gboolean
run_scatter_elements (PlCall *call)
{
  return scatter (call, pl_places_of_elements (call));
}

static gboolean
infer_scatter_nd (PlCall *call)
{
  PlType named;
  return pl_infer_tuple_indices (call, 0, &named) && infer_scatter (call, named);
}

static gboolean
run_scatter_nd (PlCall *call)
{
  if (pl_call_tensor (call, 2)->count > 0)
    return scatter (call, pl_places_of_blocks (call, 0));
  call->results[0] = pl_tensor_ref (pl_call_tensor (call, 0));
  return TRUE;
}

static gboolean
infer_tensor_scatter (PlCall *call)
{
  const PlType *update = pl_call_type (call, 1), *starts = pl_call_type (call, 2);
  PlType *type = &call->outputs[0].type;

  *type = *pl_call_type (call, 0);
  if (pl_call_choice (call, "mode", "linear circular") < 0 || !pl_call_share_elem (call, 1, &type->elem)
      || !pl_call_check_kind (call, 2, PL_INTEGERS) || !pl_call_check_rank (call, 2, 1, 1) || type->rank < 0)
    return call->error == NULL;

  int axis = pl_call_axis (call, pl_call_int (call, "axis", -2), type->rank);
  if (axis <= 0 || !pl_call_check_rank (call, 1, type->rank, type->rank))
    return pl_call_invalid (call, "the axis cannot be that of the batch");
  for (int i = 0; i < update->rank; i++)
    if (i != axis)
      pl_call_share_size (call, update->dims[i], &type->dims[i], "the sizes of the cache and of the update");
  if (starts != NULL && starts->rank == 1)
    pl_call_share_size (call, starts->dims[0], &type->dims[0], "the numbers of sequences and of indices");
  return call->error == NULL;
}

static gboolean
run_tensor_scatter (PlCall *call)
{
  const PlTensor *cache = pl_call_tensor (call, 0), *update = pl_call_tensor (call, 1),
                 *starts = pl_call_tensor (call, 2);
  char *target = pl_call_output (call, 0);

  if (target != NULL)
    memcpy (target, cache->raw, cache->size);
  if (target == NULL || update->count == 0)
    return target != NULL;

  int axis = pl_call_axis (call, pl_call_int (call, "axis", -2), cache->type.rank);
  gboolean circular = pl_call_choice (call, "mode", "linear circular") == 1;
  gint64 rows = pl_type_span (&update->type, 0, axis), room = cache->type.dims[axis], length = update->type.dims[axis];
  gsize bytes = update->size / rows / length;
  for (gint64 row = 0; row < rows; row++) {
    gint64 start = starts != NULL ? pl_tensor_get_int (starts, row / (rows / cache->type.dims[0])) : 0;
    if (start < 0 || length > room || (!circular && start > room - length))
      return pl_call_fail (call, PL_ERROR_DECLINED, "an update at %" G_GINT64_FORMAT " does not fit the cache", start);
    for (gint64 i = 0; i < length; i++)
      memcpy (target + (row * room + (start % room + i) % room) * bytes,
              (const char *) update->raw + (row * length + i) * bytes, bytes);
  }
  return TRUE;
}

static const PlOp ops[] = {
  { "Scatter", NULL, PL_FAMILY_INDEXING, 0, .roles = "indices:index(data.axis)", .moves = 1 | 4, infer_scatter_elements,
    run_scatter_elements },
  { "ScatterElements", NULL, PL_FAMILY_INDEXING, 0, .roles = "indices:index(data.axis)", .moves = 1 | 4,
    infer_scatter_elements, run_scatter_elements },
  { "ScatterND", NULL, PL_FAMILY_INDEXING, 0, .roles = "indices:index(data.0*)", .moves = 1 | 4, infer_scatter_nd,
    run_scatter_nd },
  { "TensorScatter", NULL, PL_FAMILY_INDEXING, 0, .roles = "write_indices:index(past_cache.axis-update.axis+1)",
    .infer = infer_tensor_scatter, run_tensor_scatter },
};

void
pl_register_scatter (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
