#include "kernels/tensor/indices.h"

#include "kernels/parallel.h"
#include "kernels/tensor/convert.h"
#include "kernels/tensor/strided.h"

#include <string.h>

/* A copy of the indices as i64, to be changed in place. */
static PlTensor *
copy_indices (PlCall *call)
{
  const PlTensor *indices = pl_call_tensor (call, 1);
  PlTensor *copy = pl_call_scratch (call, &(PlType){ PL_I64, 1, { (PlDim) indices->count } });
  if (copy != NULL)
    pl_convert (PL_I64, pl_tensor_fill (copy), indices->type.elem, indices->raw, indices->count);
  return copy;
}

static gboolean
resolve (PlCall *call, gint64 *index, int axis)
{
  gint64 size = pl_call_type (call, 0)->dims[axis];
  if (*index < -size || *index >= size)
    return pl_call_fail (call, PL_ERROR_DECLINED,
                         "the index %" G_GINT64_FORMAT " is out of range for axis %d, of size %" G_GINT64_FORMAT,
                         *index, axis, size);
  *index += *index < 0 ? size : 0;
  return TRUE;
}

PlTensor *
pl_places_on_axis (PlCall *call, int axis)
{
  g_autoptr (PlTensor) places = copy_indices (call);
  for (gsize i = 0; places != NULL && i < places->count; i++)
    if (!resolve (call, (gint64 *) places->raw + i, axis))
      return NULL;
  return g_steal_pointer (&places);
}

gboolean
pl_check_element_indices (PlCall *call)
{
  const PlType *data = pl_call_type (call, 0), *indices = pl_call_type (call, 1);
  if (!pl_call_check_kind (call, 1, PL_INTEGERS) || data->rank < 0)
    return call->error == NULL;

  int axis = pl_call_axis (call, pl_call_int (call, "axis", 0), data->rank);
  if (axis < 0 || !pl_call_check_rank (call, 1, data->rank, data->rank))
    return FALSE;
  for (int i = 0; i < indices->rank; i++)
    if (i != axis && pl_dim_is_number (data->dims[i]) && pl_dim_is_number (indices->dims[i])
        && indices->dims[i] > data->dims[i])
      return pl_call_invalid (call, "the indices are larger than the data along axis %d", i);
  return TRUE;
}

PlTensor *
pl_places_of_elements (PlCall *call)
{
  const PlType *indices = pl_call_type (call, 1);
  int axis = pl_call_axis (call, pl_call_int (call, "axis", 0), indices->rank);
  PlTensor *tensor = pl_places_on_axis (call, axis);
  PlStrided others;

  if (tensor == NULL)
    return NULL;
  pl_strided_init (&others, pl_call_type (call, 0));
  memcpy (others.sizes, indices->dims, indices->rank * sizeof (PlDim));
  gint64 stride = others.strides[axis], *places = pl_tensor_fill (tensor);
  others.strides[axis] = 0;
  pl_strided_simplify (&others);
  for (gsize i = 0; i < tensor->count;) {
    gint64 start = pl_strided_locate (&others, i);
    for (gint64 j = 0; j < others.sizes[others.rank - 1]; j++, i++)
      places[i] = places[i] * stride + start + j * others.strides[others.rank - 1];
  }
  return tensor;
}

gboolean
pl_infer_tuple_indices (PlCall *call, gint64 batch_axes, PlType *named)
{
  const PlType *data = pl_call_type (call, 0), *indices = pl_call_type (call, 1);

  *named = (PlType){ data->elem, PL_RANK_UNKNOWN };
  if (!pl_call_check_kind (call, 1, PL_INTEGERS) || !pl_call_check_rank (call, 1, 1, PL_MAX_RANK))
    return FALSE;
  if (data->rank < 0 || indices->rank < 0 || !pl_dim_is_number (indices->dims[indices->rank - 1]))
    return TRUE;

  int outer = indices->rank - 1;
  gint64 length = indices->dims[outer];
  if (batch_axes < 0 || batch_axes > outer || length > data->rank - batch_axes)
    return pl_call_invalid (call, "the indices name more axes than the data has");
  if (!pl_call_set_rank (call, named, outer + data->rank - batch_axes - length))
    return FALSE;
  for (int i = 0; i < named->rank; i++) {
    named->dims[i] = i < outer ? indices->dims[i] : data->dims[i - outer + batch_axes + length];
    if (i < batch_axes && pl_dim_is_number (data->dims[i]) && pl_dim_is_number (named->dims[i])
        && data->dims[i] != named->dims[i])
      return pl_call_invalid (call, "the data and the indices differ along the batch axis %d", i);
  }
  return TRUE;
}

PlTensor *
pl_places_of_blocks (PlCall *call, int batch_axes)
{
  const PlType *data = pl_call_type (call, 0), *type = pl_call_type (call, 1);
  gint64 length = type->dims[type->rank - 1], per_batch = pl_type_span (type, batch_axes, type->rank - 1);
  g_autoptr (PlTensor) indices = copy_indices (call);
  g_autoptr (PlTensor) places =
      pl_call_scratch (call, &(PlType){ PL_I64, 1, { pl_type_span (type, 0, type->rank - 1) } });

  if (indices == NULL || places == NULL)
    return NULL;
  gint64 *index = pl_tensor_fill (indices), *place = pl_tensor_fill (places);
  for (gsize i = 0; i < places->count; i++) {
    place[i] = (gint64) i / per_batch;
    for (int axis = batch_axes; axis < batch_axes + length; axis++, index++) {
      if (!resolve (call, index, axis))
        return NULL;
      place[i] = place[i] * data->dims[axis] + *index;
    }
  }
  return g_steal_pointer (&places);
}

typedef struct {
  const char *source;
  char *target;
  const gint64 *places;
  gsize count, extent, bytes;
} Take;

static void
take_range (gsize begin, gsize end, gpointer data)
{
  const Take *take = data;
  gsize row = begin / take->count, at = begin % take->count, bytes = take->bytes;

  for (char *to = take->target + begin * bytes; begin < end; begin++, to += bytes) {
    const char *from = take->source + (row * take->extent + take->places[at]) * bytes;
    if (bytes == sizeof (float))
      memcpy (to, from, sizeof (float));
    else
      memcpy (to, from, bytes);
    if (++at == take->count) {
      at = 0;
      row++;
    }
  }
}

gboolean
pl_take_blocks (PlCall *call, guint index, gint64 extent, gint64 block, const gint64 *places, gsize count)
{
  const PlTensor *source = pl_call_tensor (call, 0);
  Take take = { source->raw, pl_call_output (call, index),
                places,      count,
                extent,      block * pl_elem_size (source->type.elem) };

  if (take.target != NULL && call->results[index]->count > 0)
    pl_parallel_for (call->results[index]->count / block, pl_parallel_grain (block), take_range, &take);
  return take.target != NULL;
}

gboolean
pl_take_on_axis (PlCall *call, guint index, int axis, const gint64 *places, gsize count)
{
  const PlType *type = pl_call_type (call, 0);
  return pl_take_blocks (call, index, type->dims[axis], pl_type_span (type, axis + 1, type->rank), places, count);
}
