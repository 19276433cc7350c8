#include "kernels/nn/product.h"

#include "kernels/nn/blas.h"
#include "kernels/tensor/simd.h"

enum {
  /* Below this many multiply-adds, a plain loop takes a small part of the time that OpenBLAS needs to load. */
  WORTH_LOADING = 1 << 18,
  /* Multiply-adds in the time of one of the parallel loop's simple operations. */
  PER_OPERATION = 8,

  /* OpenBLAS's kernels for small products take 64 columns by 6 rows at a time. The last panel may be a little wider. */
  PANEL_COLUMNS = 64,
  WIDEST_PANEL = 80,
  PANEL_DEPTH = 384,
  PANEL_ROWS = 6,
  ROWS_IN_CACHE = 86 * PANEL_ROWS,

  STRIP_ROWS = 128,
  STRIP_ELEMENTS = 1200,
  SHALLOWEST_STRIP = 128,
};

/* Each row of the result is a sum of rows of b, or where b is transposed a series of dot products. Integers wrap. */
#define DEFINE_MULTIPLY(name, Type, Whole)                                                                             \
  PL_INLINE Type dot_##name (const Type *a, gsize step, const Type *b, gsize n)                                        \
  {                                                                                                                    \
    Type lanes[PL_LANES] = { 0 }, total = 0;                                                                           \
    gsize i = 0;                                                                                                       \
    for (; step == 1 && i + PL_LANES <= n; i += PL_LANES)                                                              \
      _Pragma ("GCC unroll 1") for (int j = 0; j < PL_LANES; j++) lanes[j] += a[i + j] * b[i + j];                     \
    for (int j = 0; i > 0 && j < PL_LANES; j++)                                                                        \
      total += lanes[j];                                                                                               \
    for (; i < n; i++)                                                                                                 \
      total += a[i * step] * b[i];                                                                                     \
    return total;                                                                                                      \
  }                                                                                                                    \
                                                                                                                       \
  PL_VECTORIZED static void multiply_##name (const PlProduct *p)                                                       \
  {                                                                                                                    \
    const Type *b = p->b.elements, alpha = (Type) (Whole) p->alpha, beta = (Type) (Whole) p->beta;                     \
    gsize n = p->n, step = p->a.transposed ? p->a.stride : 1;                                                          \
    for (gsize i = 0; i < p->m; i++) {                                                                                 \
      const Type *a = (const Type *) p->a.elements + (p->a.transposed ? i : i * p->a.stride);                          \
      __typeof__ (Type) *restrict c = (Type *) p->c + i * p->c_stride;                                                 \
      for (gsize j = 0; j < n; j++)                                                                                    \
        c[j] = beta != 0 ? beta * c[j] : 0;                                                                            \
      for (gsize j = 0; p->b.transposed && j < n; j++)                                                                 \
        c[j] += alpha * dot_##name (a, step, b + j * p->b.stride, p->k);                                               \
      for (gsize k = 0; !p->b.transposed && k < p->k; k++)                                                             \
        for (gsize j = 0; j < n; j++)                                                                                  \
          c[j] += alpha * a[k * step] * b[k * p->b.stride + j];                                                        \
    }                                                                                                                  \
  }

DEFINE_MULTIPLY (f32, float, double)
DEFINE_MULTIPLY (f64, double, double)
DEFINE_MULTIPLY (integers, guint64, gint64)

gboolean
pl_work_expect_products (PlWork *work, gsize rows, double multiply_adds)
{
  return rows < 2 || multiply_adds < WORTH_LOADING || !pl_elem_is_float (work->elem)
         || (work->blas = pl_blas_load (work->call)) != NULL;
}

/* OpenBLAS would copy all of b for a single row, and counts in int. */
static gboolean
suits_blas (const PlProduct *p)
{
  return p->m > 1 && p->n > 0 && p->k > 0 && (p->m | p->n | p->k | p->a.stride | p->b.stride | p->c_stride) <= G_MAXINT;
}

PL_VECTORIZED static void
copy_panel (float *restrict panel, const float *b, gsize stride, gsize depth, gsize width)
{
  for (gsize k = 0; k < depth; k++) {
    if (width == PANEL_COLUMNS)
      for (gsize j = 0; j < PANEL_COLUMNS; j++)
        panel[k * PANEL_COLUMNS + j] = b[k * stride + j];
    else
      memcpy (panel + k * WIDEST_PANEL, b + k * stride, width * sizeof (float));
  }
}

static void
multiply_panel (const PlBlas *blas, const PlProduct *p)
{
  gsize rows = PL_BLAS_SMALL / (p->k * p->n * PANEL_ROWS) * PANEL_ROWS;

  for (gsize i = 0; i < p->m; i += rows)
    blas->sgemm (CblasRowMajor, CblasNoTrans, CblasNoTrans, MIN (rows, p->m - i), p->n, p->k, p->alpha,
                 (const float *) p->a.elements + i * p->a.stride, p->a.stride, p->b.elements, p->b.stride, p->beta,
                 (float *) p->c + i * p->c_stride, p->c_stride);
}

/* OpenBLAS copies both operands of a large product, which at the sizes of a network's layers takes a fifth of its time.
 * As a series of small products, a is read where it lies, and only a panel of b is copied, to stay in the cache. */
static void
multiply_by_panels (const PlBlas *blas, const PlProduct *p, gsize top, gsize bottom)
{
  float panel[PANEL_DEPTH * WIDEST_PANEL] __attribute__ ((aligned (64)));
  const float *a = (const float *) p->a.elements + top * p->a.stride, *b = p->b.elements;
  float *c = (float *) p->c + top * p->c_stride;

  for (gsize k = 0; k < p->k; k += PANEL_DEPTH) {
    for (gsize j = 0, width; j < p->n; j += width) {
      width = p->n - j <= WIDEST_PANEL ? p->n - j : PANEL_COLUMNS;
      gsize depth = MIN (PANEL_DEPTH, p->k - k);
      PlMatrix copy = { panel, width == PANEL_COLUMNS ? PANEL_COLUMNS : WIDEST_PANEL };

      copy_panel (panel, b + k * p->b.stride + j, p->b.stride, depth, width);
      multiply_panel (blas, &(PlProduct){ bottom - top,
                                          width,
                                          depth,
                                          { a + k, p->a.stride },
                                          copy,
                                          c + j,
                                          p->c_stride,
                                          p->alpha,
                                          k == 0 ? p->beta : 1 });
    }
  }
}

/* Few rows times a transposed b are dot products, for which OpenBLAS copies nothing if the result is small too. */
static void
multiply_by_strips (const PlBlas *blas, const PlProduct *p)
{
  gsize width = MIN (STRIP_ELEMENTS, PL_BLAS_SMALL / p->k) / p->m / 4 * 4;

  for (gsize j = 0; j < p->n; j += width)
    blas->sgemm (CblasRowMajor, CblasNoTrans, CblasTrans, p->m, MIN (width, p->n - j), p->k, p->alpha, p->a.elements,
                 p->a.stride, (const float *) p->b.elements + j * p->b.stride, p->b.stride, p->beta, (float *) p->c + j,
                 p->c_stride);
}

static gboolean
suits_strips (const PlProduct *p)
{
  return p->m <= STRIP_ROWS && p->k >= SHALLOWEST_STRIP && 4 * p->m * p->k <= PL_BLAS_SMALL;
}

void
pl_work_multiply (const PlWork *work, const PlProduct *p)
{
  gboolean plain = work->elem == PL_F32 && !p->a.transposed;
  CBLAS_TRANSPOSE a = p->a.transposed ? CblasTrans : CblasNoTrans, b = p->b.transposed ? CblasTrans : CblasNoTrans;

  if (work->blas == NULL || !suits_blas (p))
    (work->elem == PL_F32 ? multiply_f32 : work->elem == PL_F64 ? multiply_f64 : multiply_integers) (p);
  else if (plain && p->b.transposed && work->blas->has_small_kernels && suits_strips (p))
    multiply_by_strips (work->blas, p);
  else if (plain && !p->b.transposed && work->blas->has_small_kernels)
    for (gsize top = 0; top < p->m; top += ROWS_IN_CACHE)
      multiply_by_panels (work->blas, p, top, MIN (top + ROWS_IN_CACHE, p->m));
  else if (work->elem == PL_F32)
    work->blas->sgemm (CblasRowMajor, a, b, p->m, p->n, p->k, p->alpha, p->a.elements, p->a.stride, p->b.elements,
                       p->b.stride, p->beta, p->c, p->c_stride);
  else
    work->blas->dgemm (CblasRowMajor, a, b, p->m, p->n, p->k, p->alpha, p->a.elements, p->a.stride, p->b.elements,
                       p->b.stride, p->beta, p->c, p->c_stride);
}

gsize
pl_product_piece (gsize length, gsize count, double multiply_adds)
{
  gsize threads = pl_parallel_width ();
  double affordable = multiply_adds / (PER_OPERATION * PL_PARALLEL_WORK);
  gsize pieces = count >= 4 * threads || count % threads == 0 ? 1 : (gsize) CLAMP (affordable, 1, threads);
  gsize vectors = (length + pieces * PL_LANES - 1) / (pieces * PL_LANES);

  return MIN (vectors * PL_LANES, length);
}

typedef struct {
  const PlWork *work;
  const PlProduct *first;
  const PlStrided *a, *b;
  gboolean by_rows;
  gsize piece, pieces;
} Batch;

static void
multiply_range (gsize begin, gsize end, gpointer data)
{
  const Batch *batch = data;

  for (gsize item = begin; item < end; item++) {
    PlProduct p = *batch->first;
    gsize index = item / batch->pieces, start = item % batch->pieces * batch->piece;
    gsize a = batch->a != NULL ? pl_strided_locate (batch->a, index) * p.m * p.k : 0;
    gsize b = batch->b != NULL ? pl_strided_locate (batch->b, index) * p.k * p.n : 0, c = index * p.m * p.n;

    if (batch->by_rows) {
      p.m = MIN (batch->piece, p.m - start);
      a += p.a.transposed ? start : start * p.a.stride;
      c += start * p.c_stride;
    } else {
      p.n = MIN (batch->piece, p.n - start);
      b += p.b.transposed ? start * p.b.stride : start;
      c += start;
    }
    p.a.elements = pl_work_at (batch->work, p.a.elements, a);
    p.b.elements = pl_work_at (batch->work, p.b.elements, b);
    p.c = pl_work_at (batch->work, p.c, c);
    pl_work_multiply (batch->work, &p);
  }
}

void
pl_work_multiply_all (const PlWork *work, const PlProduct *first, gsize count, const PlStrided *a, const PlStrided *b)
{
  gsize length = MAX (first->m, first->n);
  double each = (double) first->m * first->n * first->k;
  Batch batch = { work, first, a, b, first->m > first->n, pl_product_piece (length, count, each) };

  if (first->m == 0 || first->n == 0)
    return;
  batch.pieces = (length + batch.piece - 1) / batch.piece;
  pl_parallel_for (count * batch.pieces, pl_parallel_grain ((gsize) (each / batch.pieces / PER_OPERATION)),
                   multiply_range, &batch);
}
