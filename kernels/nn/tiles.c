#include "kernels/nn/tiles.h"

#include "kernels/tensor/simd.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX512 __attribute__ ((target ("avx512f")))

/* The sums of a tile fill 24 of the 32 registers. */
enum { ROWS = 6, VECTORS = 4, COLUMNS = VECTORS * PL_LANES };

gboolean
pl_tiles_available (void)
{
  return __builtin_cpu_supports ("avx512f");
}

/* Past the last row, it computes that one again and stores nothing. */
AVX512 PL_INLINE void
multiply_tile (const PlProduct *p, gsize top, gsize left, gsize width, int vectors)
{
  const __mmask16 all = 0xffff, last = all >> ((gsize) vectors * PL_LANES - width);
  const float *a[ROWS], *b = (const float *) p->b.elements + left;
  __m512 sums[ROWS][VECTORS], row[VECTORS];

  PL_UNROLL (6) for (int r = 0; r < ROWS; r++)
  {
    a[r] = (const float *) p->a.elements + MIN (top + r, p->m - 1) * p->a.stride;
    PL_UNROLL (4) for (int v = 0; v < vectors; v++) sums[r][v] = _mm512_setzero_ps ();
  }
  for (gsize k = 0; k < p->k; k++, b += p->b.stride) {
    PL_UNROLL (4)
    for (int v = 0; v < vectors; v++)
      row[v] = _mm512_maskz_loadu_ps (v == vectors - 1 ? last : all, b + v * PL_LANES);
    PL_UNROLL (6) for (int r = 0; r < ROWS; r++)
    {
      PL_UNROLL (4)
      for (int v = 0; v < vectors; v++)
        sums[r][v] = _mm512_fmadd_ps (_mm512_set1_ps (a[r][k]), row[v], sums[r][v]);
    }
  }
  PL_UNROLL (6) for (int r = 0; r < ROWS; r++)
  {
    PL_UNROLL (4) for (int v = 0; v < vectors; v++)
    {
      if (top + r >= p->m)
        continue;
      float *c = (float *) p->c + (top + r) * p->c_stride + left + v * PL_LANES;
      __mmask16 mask = v == vectors - 1 ? last : all;
      __m512 sum = sums[r][v] * (float) p->alpha;
      if (p->beta != 0)
        sum += _mm512_maskz_loadu_ps (mask, c) * (float) p->beta;
      _mm512_mask_storeu_ps (c, mask, sum);
    }
  }
}

AVX512 void
pl_tiles_multiply (const PlProduct *product)
{
  const PlProduct p = *product;

  for (gsize top = 0; top < p.m; top += ROWS) {
    for (gsize left = 0, width; left < p.n; left += width) {
      /* One vector alone would wait for its loads, so five are taken as three and two. */
      width = p.n - left > COLUMNS && p.n - left <= COLUMNS + PL_LANES ? COLUMNS - PL_LANES : MIN (p.n - left, COLUMNS);
      switch ((width + PL_LANES - 1) / PL_LANES) {
      case 1: multiply_tile (&p, top, left, width, 1); break;
      case 2: multiply_tile (&p, top, left, width, 2); break;
      case 3: multiply_tile (&p, top, left, width, 3); break;
      default: multiply_tile (&p, top, left, width, VECTORS);
      }
    }
  }
}

#else

gboolean
pl_tiles_available (void)
{
  return FALSE;
}

void
pl_tiles_multiply (const PlProduct *product)
{
  g_assert_not_reached ();
}

#endif
