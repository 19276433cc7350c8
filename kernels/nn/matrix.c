/* MatMul, Gemm and Det. */
#include "kernels/nn/matrix.h"

#include "kernels/nn/families.h"
#include "kernels/nn/product.h"

#include <math.h>

/* The axes before the last two. */
static PlType
batch_of (const PlType *type)
{
  PlType batch = *type;
  batch.rank = type->rank < 0 ? PL_RANK_UNKNOWN : MAX (type->rank - 2, 0);
  return batch;
}

gboolean
pl_matmul_infer (PlCall *call, guint second)
{
  const PlType *a = pl_call_type (call, 0), *b = pl_call_type (call, second);
  PlType y = batch_of (a), other = batch_of (b);
  PlDim inner = pl_call_size (call, 0, -1);

  if (!pl_call_check_rank (call, 0, 1, PL_MAX_RANK) || !pl_call_check_rank (call, second, 1, PL_MAX_RANK)
      || !pl_call_share_size (call, pl_call_size (call, second, b->rank == 1 ? 0 : -2), &inner, "the inner sizes"))
    return FALSE;
  if (!pl_type_broadcast (&y, &other))
    return pl_call_invalid (call, "the batch axes do not broadcast");
  if (y.rank >= 0 && a->rank > 1)
    y.dims[y.rank++] = a->dims[a->rank - 2];
  if (y.rank >= 0 && b->rank > 1)
    y.dims[y.rank++] = b->dims[b->rank - 1];
  y.elem = call->outputs[0].type.elem;
  return pl_call_give (call, 0, y);
}

static gboolean
infer_matmul (PlCall *call)
{
  return pl_call_same_elems (call, 0, 2, PL_NUMBERS) && pl_matmul_infer (call, 1);
}

gboolean
pl_matmul_compute (PlWork *work, guint second, const void *a, const void *b)
{
  const PlCall *call = work->call;
  PlType left = batch_of (pl_call_type (call, 0)), right = batch_of (pl_call_type (call, second)), batch = left;
  gsize m = pl_call_rank (call, 0) > 1 ? pl_call_size (call, 0, -2) : 1, k = pl_call_size (call, 0, -1);
  gsize n = pl_call_rank (call, second) > 1 ? pl_call_size (call, second, -1) : 1;
  PlProduct product = { m, n, k, { a, k }, { b, n }, work->out[0], n, .alpha = 1 };
  PlStrided lefts, rights;

  pl_type_broadcast (&batch, &right);
  gsize count = pl_type_count (&batch);
  if (!pl_work_expect_products (work, count * m, (double) count * m * n * k))
    return FALSE;

  /* Matrices that all meet the same one are the rows of one taller matrix. */
  if (pl_type_count (&right) == 1) {
    product.m *= count;
    pl_work_multiply_all (work, &product, 1, NULL, NULL);
  } else {
    pl_strided_init_broadcast (&lefts, &left, &batch);
    pl_strided_init_broadcast (&rights, &right, &batch);
    pl_work_multiply_all (work, &product, count, &lefts, &rights);
  }
  return TRUE;
}

static gboolean
matmul (PlWork *work)
{
  return pl_matmul_compute (work, 1, work->in[0], work->in[1]);
}

PlDim
pl_matmul_cost (PlCall *call)
{
  return pl_dim_mul (pl_type_count (&call->outputs[0].type), pl_call_size (call, 0, -1));
}

static gboolean
is_whole (double number)
{
  return fabs (number) < 0x1p63 && number == trunc (number);
}

static gboolean
infer_gemm (PlCall *call)
{
  PlDim m = PL_DIM_UNKNOWN, n = PL_DIM_UNKNOWN, k = PL_DIM_UNKNOWN;
  gboolean flip_a = pl_call_int (call, "transA", 0) != 0, flip_b = pl_call_int (call, "transB", 0) != 0;

  if (!pl_call_same_elems (call, 0, 3, PL_NUMBERS) || !pl_call_shaped (call, 0, flip_a ? &k : &m, flip_a ? &m : &k)
      || !pl_call_shaped (call, 1, flip_b ? &n : &k, flip_b ? &k : &n))
    return FALSE;

  PlType y = { call->outputs[0].type.elem, 2, { m, n } };
  float beta = pl_call_type (call, 2) != NULL ? pl_call_float (call, "beta", 1) : 0;
  if (pl_elem_is_integer (y.elem) && !(is_whole (pl_call_float (call, "alpha", 1)) && is_whole (beta)))
    pl_call_lack (call, "a fractional alpha or beta is not supported for integers");
  return pl_call_check_broadcast (call, 2, &y) && pl_call_give (call, 0, y);
}

static gboolean
gemm (PlWork *work)
{
  PlCall *call = work->call;
  const PlType *y = &call->outputs[0].type;
  gboolean flip_a = pl_call_int (call, "transA", 0) != 0;
  PlProduct product = {
    .m = y->dims[0],
    .n = y->dims[1],
    .k = pl_call_size (call, 0, flip_a ? 0 : 1),
    .a = { work->in[0], pl_call_size (call, 0, 1), flip_a },
    .b = { work->in[1], pl_call_size (call, 1, 1), pl_call_int (call, "transB", 0) != 0 },
    .c = work->out[0],
    .c_stride = y->dims[1],
    .alpha = pl_call_float (call, "alpha", 1),
    .beta = work->in[2] != NULL ? pl_call_float (call, "beta", 1) : 0,
  };

  if (!pl_work_expect_products (work, product.m, (double) product.m * product.n * product.k))
    return FALSE;
  if (product.beta != 0) {
    PlStrided addend;
    pl_strided_init_broadcast (&addend, pl_call_type (call, 2), y);
    pl_strided_copy (&addend, work->size, work->in[2], product.c);
  }
  pl_work_multiply_all (work, &product, 1, NULL, NULL);
  return TRUE;
}

static PlDim
gemm_cost (PlCall *call)
{
  return pl_dim_mul (pl_type_count (pl_call_type (call, 0)),
                     pl_call_size (call, 1, pl_call_int (call, "transB", 0) != 0 ? 0 : 1));
}

static gboolean
infer_det (PlCall *call)
{
  PlDim size = pl_call_size (call, 0, -1);
  return pl_call_check_kind (call, 0, PL_FLOATS) && pl_call_check_rank (call, 0, 2, PL_MAX_RANK)
         && pl_call_share_size (call, pl_call_size (call, 0, -2), &size, "the last two sizes")
         && pl_call_give (call, 0, batch_of (pl_call_type (call, 0)));
}

/* Gaussian elimination with partial pivoting, in place. */
static double
determinant (double *a, gsize n)
{
  double product = 1;

  for (gsize k = 0; k < n; k++) {
    gsize pivot = k;
    for (gsize i = k + 1; i < n; i++)
      if (fabs (a[i * n + k]) > fabs (a[pivot * n + k]))
        pivot = i;
    for (gsize j = k; j < n; j++) {
      double kept = a[k * n + j];
      a[k * n + j] = a[pivot * n + j];
      a[pivot * n + j] = kept;
    }
    product *= pivot == k ? a[k * n + k] : -a[k * n + k];
    for (gsize i = k + 1; a[k * n + k] != 0 && i < n; i++) {
      double factor = a[i * n + k] / a[k * n + k];
      for (gsize j = k + 1; j < n; j++)
        a[i * n + j] -= factor * a[k * n + j];
    }
  }
  return product;
}

static gboolean
det (PlWork *work)
{
  gsize n = pl_call_size (work->call, 0, -1);
  double *copy = pl_work_scratch (work, n, n), *y = work->out[0];

  for (gsize i = 0; copy != NULL && i < work->call->results[0]->count; i++) {
    memcpy (copy, pl_work_at (work, work->in[0], i * n * n), n * n * sizeof (double));
    y[i] = determinant (copy, n);
  }
  return copy != NULL;
}

static const PlOp ops[] = {
  { "MatMul", NULL, PL_FAMILY_MATRIX, 0, .infer = infer_matmul, .cost = pl_matmul_cost, PL_IN_OWN_TYPE (matmul) },
  { "Gemm", NULL, PL_FAMILY_MATRIX, 0, .infer = infer_gemm, .cost = gemm_cost, PL_IN_OWN_TYPE (gemm) },
  { "Det", NULL, PL_FAMILY_MATRIX, 0, .infer = infer_det, PL_IN_DOUBLES (det) },
};

void
pl_nn_register_matrix (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
