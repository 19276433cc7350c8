#include "kernels/tensor/strided.h"

#include "kernels/parallel.h"
#include "kernels/tensor/convert.h"
#include "kernels/tensor/simd.h"

/* A transposition goes in panels that fit the cache, and those in blocks that fit the registers. */
enum { PANEL_ROWS = 768, PANEL_COLUMNS = 128, BLOCK = 16 };

void
pl_strided_init (PlStrided *view, const PlType *type)
{
  gint64 stride = 1;

  view->rank = type->rank;
  view->offset = 0;
  for (int i = 0; i < type->rank; i++)
    stride = type->dims[i] == 0 ? 0 : stride;
  for (int i = type->rank - 1; i >= 0; i--) {
    view->sizes[i] = type->dims[i];
    view->strides[i] = stride;
    stride *= type->dims[i];
  }
}

void
pl_strided_init_broadcast (PlStrided *view, const PlType *type, const PlType *shape)
{
  pl_strided_init (view, type);
  view->rank = shape->rank;
  for (int i = shape->rank - 1, own = type->rank - 1; i >= 0; i--, own--) {
    view->strides[i] = own >= 0 && type->dims[own] != 1 ? view->strides[own] : 0;
    view->sizes[i] = shape->dims[i];
  }
}

void
pl_strided_permute (PlStrided *view, const gint64 *order)
{
  PlStrided old = *view;
  for (int i = 0; i < view->rank; i++) {
    view->sizes[i] = old.sizes[order[i]];
    view->strides[i] = old.strides[order[i]];
  }
}

void
pl_strided_simplify (PlStrided *view)
{
  gboolean empty = FALSE;
  int rank = 0;

  for (int i = 0; i < view->rank; i++)
    empty |= view->sizes[i] == 0;
  for (int i = 0; i < view->rank && !empty; i++) {
    gint64 size = view->sizes[i], stride = view->strides[i];
    if (size == 1)
      continue;
    if (rank > 0 && view->strides[rank - 1] == size * stride)
      size *= view->sizes[--rank];
    view->sizes[rank] = size;
    view->strides[rank++] = stride;
  }
  if (rank == 0) {
    view->sizes[0] = !empty;
    view->strides[0] = 1;
  }
  view->rank = MAX (rank, 1);
}

gint64
pl_strided_locate (const PlStrided *view, gint64 index)
{
  gint64 offset = view->offset;
  for (int i = view->rank - 1; i >= 0 && index > 0; i--) {
    offset += index % view->sizes[i] * view->strides[i];
    index /= view->sizes[i];
  }
  return offset;
}

PL_INLINE void
copy_run (gsize size, char *restrict target, const char *restrict source, gint64 stride, gint64 count)
{
  if (stride == 1 && count > 4) {
    memcpy (target, source, count * size);
  } else if (stride == 0) {
    for (gint64 i = 0; i < count; i++)
      memcpy (target + i * size, source, size);
  } else {
    for (gint64 i = 0; i < count; i++)
      memcpy (target + i * size, source + i * stride * (gint64) size, size);
  }
}

PL_VECTORIZED static void
read_runs (const PlStrided *view, gsize size, const void *source, gint64 first, gint64 count, void *target)
{
  gint64 place[2 * PL_MAX_RANK] = { 0 }, offset = view->offset;
  int last = view->rank - 1;

  for (int i = last; i >= 0 && first > 0; i--) {
    place[i] = first % view->sizes[i];
    offset += place[i] * view->strides[i];
    first /= view->sizes[i];
  }
  for (char *to = target; count > 0;) {
    gint64 run = MIN (count, view->sizes[last] - place[last]), stride = view->strides[last];
    const char *from = (const char *) source + offset * (gint64) size;
    switch (size) {
    case 1: copy_run (1, to, from, stride, run); break;
    case 2: copy_run (2, to, from, stride, run); break;
    case 4: copy_run (4, to, from, stride, run); break;
    default: copy_run (8, to, from, stride, run); break;
    }
    to += run * size;
    count -= run;
    offset -= place[last] * stride;
    place[last] = 0;
    for (int i = last - 1; i >= 0; i--) {
      offset += view->strides[i];
      if (++place[i] < view->sizes[i])
        break;
      offset -= place[i] * view->strides[i];
      place[i] = 0;
    }
  }
}

/* GCC exports a function that has several versions, whatever its visibility. */
void
pl_strided_read (const PlStrided *view, gsize size, const void *source, gint64 first, gint64 count, void *target)
{
  read_runs (view, size, source, first, count, target);
}

/* Interleaving the two halves of a block rotates the bits of each index by one; four times swaps row and column. With
 * each row one vector and the other loops unrolled, the block stays in registers. */
#define DEFINE_TRANSPOSE(dispatch, T)                                                                                  \
  dispatch static void transpose_##T (char *target, gint64 target_pitch, const char *source, gint64 source_pitch)      \
  {                                                                                                                    \
    T stages[5][BLOCK * BLOCK];                                                                                        \
    PL_UNROLL (16)                                                                                                     \
    for (int row = 0; row < BLOCK; row++)                                                                              \
      memcpy (&stages[0][row * BLOCK], source + row * source_pitch, BLOCK * sizeof (T));                               \
    PL_UNROLL (16)                                                                                                     \
    for (int stage = 0; stage < 4; stage++) {                                                                          \
      PL_UNROLL (16)                                                                                                   \
      for (int row = 0; row < BLOCK / 2; row++) {                                                                      \
        PL_UNROLL (1)                                                                                                  \
        for (int i = row * BLOCK; i < (row + 1) * BLOCK; i++) {                                                        \
          stages[stage + 1][2 * i] = stages[stage][i];                                                                 \
          stages[stage + 1][2 * i + 1] = stages[stage][i + BLOCK * BLOCK / 2];                                         \
        }                                                                                                              \
      }                                                                                                                \
    }                                                                                                                  \
    PL_UNROLL (16)                                                                                                     \
    for (int row = 0; row < BLOCK; row++)                                                                              \
      memcpy (target + row * target_pitch, &stages[4][row * BLOCK], BLOCK * sizeof (T));                               \
  }

DEFINE_TRANSPOSE (, guint8)
DEFINE_TRANSPOSE (, guint16)
DEFINE_TRANSPOSE (PL_VECTORIZED, guint32)
DEFINE_TRANSPOSE (, guint64)

typedef struct {
  PlStrided from;
  gint64 size;
  const char *source;
  char *target;

  /* For a transposition, `from` and `to` locate its panels, and the rest describes one matrix of the target. */
  PlStrided to;
  gint64 rows, columns, source_pitch, target_pitch;
} Copy;

static void
copy_elements (gsize first, gsize end, gpointer data)
{
  const Copy *copy = data;
  pl_strided_read (&copy->from, copy->size, copy->source, first, end - first, copy->target + first * copy->size);
}

static void
transpose_panels (gsize first, gsize end, gpointer data)
{
  static void (*const transpose[]) (char *, gint64, const char *, gint64) = {
    [1] = transpose_guint8, [2] = transpose_guint16, [4] = transpose_guint32, [8] = transpose_guint64
  };
  const Copy *copy = data;
  gint64 across = copy->to.sizes[copy->to.rank - 1], down = copy->to.sizes[copy->to.rank - 2], size = copy->size;

  for (gint64 panel = first; panel < (gint64) end; panel++) {
    const char *source = copy->source + pl_strided_locate (&copy->from, panel) * size;
    char *target = copy->target + pl_strided_locate (&copy->to, panel) * size;
    gint64 rows_left = copy->rows - panel / across % down * PANEL_ROWS,
           columns_left = copy->columns - panel % across * PANEL_COLUMNS;
    /* The last panel takes in the remainder, and its last block overlaps the one before. */
    gint64 rows = rows_left < 2 * PANEL_ROWS ? rows_left : PANEL_ROWS;
    gint64 columns = columns_left < 2 * PANEL_COLUMNS ? columns_left : PANEL_COLUMNS;
    for (gint64 c = 0; c < columns; c += BLOCK) {
      for (gint64 r = 0; r < rows; r += BLOCK) {
        gint64 row = MIN (r, rows - BLOCK), column = MIN (c, columns - BLOCK);
        const char *block = source + column * copy->source_pitch + row * size;
        for (int i = BLOCK; column + 2 * BLOCK <= columns_left && i < 2 * BLOCK; i++)
          __builtin_prefetch (block + i * copy->source_pitch, 0, 2);
        transpose[size](target + row * copy->target_pitch + column * size, copy->target_pitch, block,
                        copy->source_pitch);
      }
    }
  }
}

/* Makes axis `row` and the last one the last two, each counted in panels. */
static void
cut_into_panels (PlStrided *view, int row)
{
  gint64 order[2 * PL_MAX_RANK];
  for (int i = 0; i < view->rank; i++)
    order[i] = i < row || i == view->rank - 1 ? i : i == view->rank - 2 ? row : i + 1;
  pl_strided_permute (view, order);
  for (int i = view->rank - 2; i < view->rank; i++) {
    gint64 side = i == view->rank - 1 ? PANEL_COLUMNS : PANEL_ROWS;
    view->sizes[i] = MAX (view->sizes[i] / side, 1);
    view->strides[i] *= side;
  }
}

void
pl_strided_copy (const PlStrided *view, gsize size, const void *source, void *target)
{
  Copy copy = { *view, size, source, target };
  pl_strided_simplify (&copy.from);

  int last = copy.from.rank - 1, row = -1;
  gint64 count = 1, panels = 1;
  copy.to.rank = copy.from.rank;
  for (int i = last; i >= 0; i--) {
    copy.to.sizes[i] = copy.from.sizes[i];
    copy.to.strides[i] = count;
    count *= copy.from.sizes[i];
    row = i < last && copy.from.strides[i] == 1 && copy.from.sizes[i] >= BLOCK ? i : row;
  }
  if (row < 0 || copy.from.sizes[last] < BLOCK || copy.from.strides[last] <= 1) {
    pl_parallel_for (count, PL_PARALLEL_WORK, copy_elements, &copy);
    return;
  }

  copy.rows = copy.from.sizes[row];
  copy.columns = copy.from.sizes[last];
  copy.source_pitch = copy.from.strides[last] * copy.size;
  copy.target_pitch = copy.to.strides[row] * copy.size;
  cut_into_panels (&copy.from, row);
  cut_into_panels (&copy.to, row);
  for (int i = 0; i <= last; i++)
    panels *= copy.to.sizes[i];
  pl_parallel_for (panels, pl_parallel_grain (count / panels), transpose_panels, &copy);
}

PlTensor *
pl_call_transpose (PlCall *call, const PlTensor *tensor, const gint64 *order)
{
  PlType type = tensor->type;
  PlStrided view;

  pl_strided_init (&view, &type);
  pl_strided_permute (&view, order);
  memcpy (type.dims, view.sizes, type.rank * sizeof (PlDim));
  PlTensor *result = pl_call_scratch (call, &type);
  if (result != NULL)
    pl_strided_copy (&view, pl_elem_size (type.elem), tensor->raw, pl_tensor_fill (result));
  return result;
}

gboolean
pl_call_output_view (PlCall *call, guint index, const PlTensor *source, const PlStrided *view)
{
  const PlType *type = &call->outputs[index].type;

  if (pl_type_bytes (type) == (gint64) source->size) {
    PlStrided simple = *view;
    pl_strided_simplify (&simple);
    if (simple.rank == 1 && simple.strides[0] == 1) {
      call->results[index] = pl_tensor_view (source, type);
      return TRUE;
    }
  }
  void *target = pl_call_output (call, index);
  if (target != NULL)
    pl_strided_copy (view, pl_elem_size (type->elem), source->raw, target);
  return target != NULL;
}

gboolean
pl_run_as_view (PlCall *call)
{
  const PlTensor *source = pl_call_tensor (call, 0);
  const PlType *type = &call->outputs[0].type;

  if (!pl_elem_is_numeric (type->elem) || pl_type_bytes (type) < 0)
    return pl_call_output (call, 0) != NULL;
  call->results[0] = pl_tensor_view (source, type);
  return TRUE;
}
