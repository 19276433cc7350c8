/* Reductions. Each maps the elements, combines them and finishes the result; floats are combined in f64. */
#include "kernels/parallel.h"
#include "kernels/tensor/disputes.h"
#include "kernels/tensor/elementwise.h"
#include "kernels/tensor/families.h"
#include "kernels/tensor/strided.h"

/* The input is seen as [outer, length, inner], and the result as [outer, inner]. */
typedef struct {
  const void *source;
  void *target;
  gsize length, inner;
  union {
    double f64;
    guint64 bits;
  } start;
} Job;

static double
log_add_exp (double x, double y)
{
  return x == y ? x + M_LN2 : PL_GREATER_OF (x, y) + log1p (exp (-fabs (x - y)));
}

#define TOTAL_f32 double
#define TOTAL_f64 double
#define TOTAL_i64 gint64
#define TOTAL_u64 guint64

#define SAME(x) (x)
#define SUM(x, y) (PL_WRAPPING (x) + PL_WRAPPING (y))
#define PRODUCT(x, y) (PL_WRAPPING (x) * PL_WRAPPING (y))
#define SQUARE(x) PRODUCT (x, x)
#define MAGNITUDE(x)                                                                                                   \
  _Generic((x), gint64 : (x) > 0 ? PL_WRAPPING (x) : -PL_WRAPPING (x), guint64 : (x), default : fabs ((double) (x)))

/* Computes the results in [begin, end): along a row in lanes, else side by side. */
#define DEFINE_REDUCTION(name, T, elem, function, map, combine)                                                        \
  PL_DISPATCH_##name static void function##_##name (gsize begin, gsize end, gpointer data)                             \
  {                                                                                                                    \
    typedef TOTAL_##name Total;                                                                                        \
    const Job *job = data;                                                                                             \
    const gsize length = job->length, inner = job->inner;                                                              \
    Total start, lanes[PL_LANES];                                                                                      \
    memcpy (&start, &job->start, sizeof start);                                                                        \
    for (gsize at = begin, width; at < end; at += width) {                                                             \
      const T *in = (const T *) job->source + at / inner * length * inner + at % inner;                                \
      Total *restrict out = (Total *) job->target + at;                                                                \
      gsize done = 0;                                                                                                  \
      width = MIN (end - at, inner - at % inner);                                                                      \
      for (gsize i = 0; i < width; i++)                                                                                \
        out[i] = start;                                                                                                \
      if (inner == 1 && length >= PL_LANES) {                                                                          \
        for (int i = 0; i < PL_LANES; i++)                                                                             \
          lanes[i] = start;                                                                                            \
        for (; done + PL_LANES <= length; done += PL_LANES)                                                            \
          ACCUMULATE (lanes, in + done, PL_LANES, map, combine)                                                        \
        for (int i = 0; i < PL_LANES; i++)                                                                             \
          *out = combine (*out, lanes[i]);                                                                             \
      }                                                                                                                \
      for (; done < length; done++)                                                                                    \
        ACCUMULATE (out, in + done * inner, width, map, combine)                                                       \
    }                                                                                                                  \
  }
#define ACCUMULATE(totals, elements, count, map, combine)                                                              \
  PL_UNROLL (1)                                                                                                        \
  for (gsize i = 0; i < (count); i++) {                                                                                \
    Total element = (elements)[i], mapped = map (element);                                                             \
    (totals)[i] = combine ((totals)[i], mapped);                                                                       \
  }

PL_FOR_NUMBERS (DEFINE_REDUCTION, sum, SAME, SUM)
PL_FOR_NUMBERS (DEFINE_REDUCTION, squares, SQUARE, SUM)
PL_FOR_NUMBERS (DEFINE_REDUCTION, magnitudes, MAGNITUDE, SUM)
PL_FOR_NUMBERS (DEFINE_REDUCTION, product, SAME, PRODUCT)
PL_FOR_NUMBERS (DEFINE_REDUCTION, max, SAME, PL_GREATER_OF)
PL_FOR_NUMBERS (DEFINE_REDUCTION, min, SAME, PL_LESSER_OF)
DEFINE_REDUCTION (f64, double, PL_F64, log_sum_exp, SAME, log_add_exp)

typedef struct {
  PlRangeFunc loops[PL_N_PLAIN];    /* by working type; one that has none goes through f64 */
  double start;                     /* for integers an infinity is the end of their range */
  PlDim (*size) (PlDim x, PlDim y); /* may be NULL: the combining, on sizes */
  double (*finish) (double total);  /* may be NULL */
  gboolean averages;
} Reduction;

/* Sets a bit of `mask` for each axis that is reduced, if `axes` is known. */
static gboolean
read_axes (PlCall *call, PlSizeList *axes, guint *mask)
{
  int rank = pl_call_type (call, 0)->rank;

  *mask = 0;
  if (!pl_call_list (call, "axes", 1, axes))
    return FALSE;
  if (axes->count == 0 && !pl_call_int (call, "noop_with_empty_axes", 0))
    *mask = G_MAXUINT;
  for (int i = 0; rank >= 0 && pl_list_is_known (axes) && i < axes->count; i++) {
    int axis = pl_call_axis (call, axes->items[i], rank);
    if (axis < 0)
      return FALSE;
    *mask |= 1U << axis;
  }
  return TRUE;
}

static void
follow_sizes (PlCall *call, const Reduction *self)
{
  PlDim sizes[PL_MAX_TRACKED];
  int count = pl_call_sizes (call, 0, sizes, PL_MAX_TRACKED);

  if (count < 1 || pl_type_count (&call->outputs[0].type) != 1)
    return;
  for (int i = 1; i < count; i++)
    sizes[0] = self->size (sizes[0], sizes[i]);
  pl_call_set_fitting_sizes (call, sizes);
}

static gboolean
infer_reduce (PlCall *call)
{
  const Reduction *self = call->op->data;
  const PlType *input = pl_call_type (call, 0);
  PlType *type = &call->outputs[0].type;
  gboolean keeps = pl_call_int (call, "keepdims", 1) != 0;
  PlSizeList axes;
  guint mask;

  type->elem = input->elem;
  if (!pl_call_check_kind (call, 0, isinf (self->start) && self->size != NULL ? PL_ANY_KIND : PL_NUMBERS)
      || !read_axes (call, &axes, &mask))
    return FALSE;
  if (input->rank < 0)
    return pl_call_set_rank (call, type, mask == G_MAXUINT && !keeps ? 0 : PL_RANK_UNKNOWN);
  if (!pl_list_is_known (&axes))
    return pl_call_set_rank (call, type, keeps ? input->rank : axes.count == 1 ? input->rank - 1 : PL_RANK_UNKNOWN);

  gboolean counts_from_end = FALSE;
  for (int i = 0; i < axes.count; i++)
    counts_from_end |= axes.items[i] < 0;
  if (!pl_call_dispute_empty (call, counts_from_end)
      || (mask == 0 && pl_type_count (input) == 0 && !pl_call_dispute (call, "an empty tensor reduced over no axes")))
    return FALSE;

  type->rank = 0;
  for (int i = 0; i < input->rank; i++)
    if (keeps || !((mask >> i) & 1))
      type->dims[type->rank++] = (mask >> i) & 1 ? 1 : input->dims[i];
  if (self->size != NULL && call->inference != NULL)
    follow_sizes (call, self);
  return TRUE;
}

/* The input with its reduced axes next to each other, which takes a transposition if they are not. */
static PlTensor *
line_up (PlCall *call, const PlTensor *input, guint mask, Job *job)
{
  gint64 order[PL_MAX_RANK];
  gboolean apart = FALSE;
  int next = 0;

  job->length = input->count > 0;
  job->inner = 1;
  for (int i = 0; input->count > 0 && i < input->type.rank; i++) {
    gsize size = input->type.dims[i];
    gboolean reduced = (mask >> i) & 1;
    apart |= reduced && size > 1 && job->inner > 1;
    job->inner *= !reduced && job->length > 1 ? size : 1;
    job->length *= reduced ? size : 1;
  }
  if (!apart)
    return pl_tensor_ref (input);

  for (guint reduced = 0; reduced <= 1; reduced++)
    for (int i = 0; i < input->type.rank; i++)
      if (((mask >> i) & 1) == reduced)
        order[next++] = i;
  job->inner = 1;
  return pl_call_transpose (call, input, order);
}

static gboolean
finish (PlCall *call, const Reduction *self, PlElem elem, const Job *job)
{
  gsize count = self->averages || self->finish != NULL ? call->results[0]->count : 0;

  if (count > 0 && job->length == 0 && self->averages)
    return pl_call_fail (call, PL_ERROR_DECLINED, "there is no mean of no elements");
  for (gsize i = 0; i < count; i++) {
    double *total = (double *) job->target + i;
    if (elem == PL_F64)
      *total = self->averages ? *total / (double) job->length : self->finish (*total);
    else if (elem == PL_I64)
      ((gint64 *) job->target)[i] /= (gint64) job->length;
    else
      ((guint64 *) job->target)[i] /= job->length;
  }
  return pl_call_narrow_outputs (call);
}

/* ONNX Runtime keeps its totals in the type of the elements, where they overflow and truncate sooner than ours. */
static gboolean
dispute_values (PlCall *call, const Reduction *self, PlElem elem, gsize length)
{
  gboolean chooses = isinf (self->start) && self->size != NULL, is_real = self->loops[PL_I64] == NULL;

  if (pl_elem_is_float (elem))
    return !(chooses || is_real) || pl_call_dispute_extremes (call, chooses ? INFINITY : PL_SAFE_TO_CUBE);
  if (is_real || (chooses && length == 0))
    return pl_call_dispute (call, "this reduction of integers");
  return !self->averages || pl_call_dispute_extremes (call, (double) pl_elem_most (elem) / (double) MAX (length, 1));
}

static gboolean
run_reduce (PlCall *call)
{
  const Reduction *self = call->op->data;
  PlElem elem = call->outputs[0].type.elem;
  PlElem working = self->loops[pl_elem_working (elem)] != NULL ? pl_elem_working (elem) : PL_F64;
  PlElem total = working == PL_F32 ? PL_F64 : working;
  Job job = { .target = pl_call_output_as (call, 0, total), .start.f64 = self->start };
  PlSizeList axes;
  guint mask;

  if (job.target == NULL || !read_axes (call, &axes, &mask))
    return FALSE;
  if (total != PL_F64 && self->start == INFINITY)
    job.start.bits = elem == PL_U64 ? G_MAXUINT64 : (guint64) pl_elem_most (elem);
  else if (total != PL_F64)
    job.start.bits = self->start < 0 ? pl_elem_least (elem) : (gint64) self->start;

  g_autoptr (PlTensor) lined_up = line_up (call, pl_call_tensor (call, 0), mask, &job);
  g_autoptr (PlTensor) source = lined_up != NULL ? pl_call_convert (call, lined_up, working) : NULL;
  if (source == NULL || !dispute_values (call, self, elem, job.length))
    return FALSE;
  job.source = pl_tensor_data (source);
  /* Ranges much narrower than a row of results would use a little of each cache line. */
  pl_parallel_for (call->results[0]->count, MAX (pl_parallel_grain (job.length), MIN (job.inner, 256)),
                   self->loops[working], &job);
  return finish (call, self, total, &job);
}

#define LOOPS(function)                                                                                                \
  {                                                                                                                    \
    PL_FOR_NUMBERS (PL_LOOP_ENTRY, function)                                                                           \
  }
#define FLOAT_LOOPS(function)                                                                                          \
  {                                                                                                                    \
    PL_FOR_FLOATS (PL_LOOP_ENTRY, function)                                                                            \
  }
#define REDUCTION(name, traits, ...)                                                                                   \
  {                                                                                                                    \
    name, NULL, PL_FAMILY_REDUCTION, traits, .roles = "axes:axis", .infer = infer_reduce, run_reduce,                  \
                                             .data = &(const Reduction)                                                \
    {                                                                                                                  \
      __VA_ARGS__                                                                                                      \
    }                                                                                                                  \
  }

static const PlOp ops[] = {
  REDUCTION ("ReduceSum", 0, LOOPS (sum), 0, pl_dim_add),
  REDUCTION ("ReduceMean", 0, LOOPS (sum), .averages = TRUE),
  REDUCTION ("ReduceProd", 0, LOOPS (product), 1, pl_dim_mul),
  REDUCTION ("ReduceMax", PL_OP_EXACT, LOOPS (max), -INFINITY, pl_dim_max),
  REDUCTION ("ReduceMin", PL_OP_EXACT, LOOPS (min), INFINITY, pl_dim_min),
  REDUCTION ("ReduceSumSquare", 0, LOOPS (squares)),
  REDUCTION ("ReduceL1", 0, LOOPS (magnitudes)),
  REDUCTION ("ReduceL2", 0, FLOAT_LOOPS (squares), .finish = sqrt),
  REDUCTION ("ReduceLogSum", 0, FLOAT_LOOPS (sum), .finish = log),
  REDUCTION ("ReduceLogSumExp", 0, { [PL_F64] = log_sum_exp_f64 }, -INFINITY),
};

void
pl_register_reduce (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
