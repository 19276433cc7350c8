/* Matrix products in the working type, for all layers. */
#pragma once

#include "kernels/nn/work.h"
#include "kernels/tensor/strided.h"

/* Row-major, with `stride` elements from row to row as it lies in memory. */
typedef struct {
  const void *elements;
  gsize stride;
  gboolean transposed;
} PlMatrix;

/* c[m,n] = alpha * a[m,k] * b[k,n] + beta * c, where a `beta` of 0 leaves `c` unread. For integers, both are whole. */
typedef struct {
  gsize m, n, k;
  PlMatrix a, b;
  void *c;
  gsize c_stride;
  double alpha, beta;
} PlProduct;

/* Comes before products of up to `rows` rows and about this many multiply-adds in all. It loads OpenBLAS if they are
 * worth that. */
gboolean pl_work_expect_products (PlWork *work, gsize rows, double multiply_adds);

/* On the calling thread. */
void pl_work_multiply (const PlWork *work, const PlProduct *product);

/* In parallel, `count` products like `first`, whose results lie one after another. Each view gives the numbers of the
 * matrices, which also lie so, that an operand takes in turn; NULL means always the first. */
void pl_work_multiply_all (const PlWork *work, const PlProduct *first, gsize count, const PlStrided *a,
                           const PlStrided *b);

/* The length of the pieces into which to cut an axis of `length`, so that `count` products of `multiply_adds` each keep
 * all threads busy. Longer pieces are multiplied faster. */
gsize pl_product_piece (gsize length, gsize count, double multiply_adds);
