#include "kernels/nn/work.h"
#include "kernels/tensor/disputes.h"

#include "kernels/tensor/convert.h"
#include "kernels/tensor/strided.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { CACHE_LINE = 64 };

/* An empty tensor takes no memory whatever its other axes say, so nothing else bounds them. */
static gboolean
check_extent (PlCall *call, const PlType *type)
{
  PlDim extent = 1;
  for (int i = 0; i < type->rank; i++)
    extent = pl_dim_mul (extent, MAX (type->dims[i], 1));
  if (pl_dim_is_number (extent) && extent <= PL_MAX_TENSOR_BYTES)
    return TRUE;

  g_autofree char *text = pl_type_to_string (type);
  return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "the axes of %s are too long", text);
}

static PlTensor *
hold (PlWork *work, PlTensor *tensor)
{
  if (tensor != NULL)
    g_ptr_array_add (work->held, tensor);
  return tensor;
}

static gboolean
open_inputs (PlWork *work)
{
  for (guint i = 0; i < work->call->n_inputs; i++) {
    const PlTensor *input = pl_call_tensor (work->call, i);
    if (input == NULL)
      continue;
    if (!check_extent (work->call, &input->type)
        || (input = hold (work, pl_call_convert (work->call, input, work->elem))) == NULL)
      return FALSE;
    work->in[i] = pl_tensor_data (input);
  }
  return TRUE;
}

gboolean
pl_work_run (PlCall *call, PlElem elem, PlCompute compute)
{
  g_autoptr (GPtrArray) held = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  PlWork work = { call, elem, pl_elem_size (elem), pl_rows_for (elem), .held = held };
  gboolean empty = TRUE;

  /* Which of these give NaN depends on the order of the arithmetic, and on the width of the sums of powers. */
  gboolean sums_powers = call->op->family == PL_FAMILY_NORMALIZATION || call->op->family == PL_FAMILY_POOLING;
  if (!pl_call_dispute_extremes (call, sums_powers ? PL_SAFE_TO_CUBE : DBL_MAX))
    return FALSE;
  for (guint i = 0; i < call->n_outputs; i++) {
    if (i > 0 && !pl_call_wants (call, i))
      continue;
    if ((work.out[i] = pl_call_output_as (call, i, elem)) == NULL)
      return FALSE;
    empty = empty && call->results[i]->count == 0;
  }
  return (empty || (open_inputs (&work) && compute (&work))) && pl_call_narrow_outputs (call);
}

gboolean
pl_layer_run (PlCall *call)
{
  const PlLayerKernel *layer = call->op->data;
  return pl_work_run (call,
                      layer->elem != PL_ELEM_UNKNOWN ? layer->elem : pl_elem_working (pl_call_type (call, 0)->elem),
                      layer->compute);
}

/* The lowest and the highest value of an integer type. */
static void
integer_range (PlElem elem, double *least, double *most)
{
  double levels = ldexp (1, (int) pl_elem_bits (elem));
  *least = (double) pl_elem_least (elem);
  *most = floor (nextafter (*least + levels, 0));
}

void
pl_work_saturate (const PlWork *work, double zero)
{
  double *y = work->out[0], least, most;

  integer_range (work->call->outputs[0].type.elem, &least, &most);
  for (gsize i = 0; i < work->call->results[0]->count; i++) {
    double level = rint (y[i]) + zero;
    y[i] = level > most ? most : level > least ? level : least;
  }
}

void *
pl_work_scratch (PlWork *work, gint64 rows, gint64 columns)
{
  PlTensor *tensor = hold (work, pl_call_scratch (work->call, &(PlType){ work->elem, 2, { rows, columns } }));
  return tensor != NULL ? pl_tensor_fill (tensor) : NULL;
}

const void *
pl_work_broadcast (PlWork *work, const void *x, const PlType *type, const PlType *shape)
{
  if (pl_type_count (type) == pl_type_count (shape))
    return x;

  PlStrided view;
  void *stretched = pl_work_scratch (work, 1, pl_type_count (shape));
  if (stretched != NULL) {
    pl_strided_init_broadcast (&view, type, shape);
    pl_strided_copy (&view, work->size, x, stretched);
  }
  return stretched;
}

void *
pl_work_swap (PlWork *work, void *y, const void *x, gint64 outer, gint64 first, gint64 second, gint64 inner)
{
  PlType type = { work->elem, 4, { outer, first, second, inner } };
  PlStrided view;

  if (y == NULL && (first == 1 || second == 1))
    return (void *) x;
  if (y == NULL && (y = pl_work_scratch (work, 1, pl_type_count (&type))) == NULL)
    return NULL;
  pl_strided_init (&view, &type);
  pl_strided_permute (&view, (const gint64[]){ 0, 2, 1, 3 });
  pl_strided_copy (&view, work->size, x, y);
  return y;
}

typedef struct {
  PlScratchFunc func;
  gpointer data;
  gsize bytes;
  atomic_bool starved;
} ScratchLoop;

static void
run_with_scratch (gsize begin, gsize end, gpointer data)
{
  ScratchLoop *loop = data;
  void *scratch = aligned_alloc (CACHE_LINE, (loop->bytes / CACHE_LINE + 1) * CACHE_LINE);

  if (scratch != NULL)
    loop->func (begin, end, scratch, loop->data);
  else
    loop->starved = TRUE;
  free (scratch);
}

gboolean
pl_work_parallel (PlWork *work, gsize count, gsize grain, gsize bytes, PlScratchFunc func, gpointer data)
{
  ScratchLoop loop = { func, data, bytes, bytes > PL_MAX_TENSOR_BYTES };

  if (!loop.starved)
    pl_parallel_for (count, grain, run_with_scratch, &loop);
  return !loop.starved
         || pl_call_fail (work->call, PL_ERROR_UNSUPPORTED,
                          "there is no room for %" G_GSIZE_FORMAT " bytes of scratch space", bytes);
}
