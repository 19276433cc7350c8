/* What loops need in order to be vectorised: run-time dispatch, and f32 functions without calls or branches. */
#pragma once

#include <glib.h>
#include <math.h>
#include <string.h>

/* Before a function: compiles it for AVX-512, for AVX2 and for any x86-64, and picks one when the library loads. The
 * picking runs before a sanitiser is ready, and clang 14 does not know these levels. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define PL_VECTORIZED __attribute__ ((target_clones ("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define PL_VECTORIZED
#endif

/* For what such a function calls in its loops. */
#define PL_INLINE static inline __attribute__ ((always_inline))

/* Before a loop. One of a vector's length needs 1, or it is unrolled before it can be vectorised. */
#define PL_UNROLL(times) _Pragma (G_STRINGIFY (GCC unroll times))

/* The compiler may not reorder a sum of floats, so vectorised reductions keep this many partial results. */
enum { PL_LANES = 16 };

PL_INLINE guint32
pl_float_bits (float number)
{
  guint32 bits;
  memcpy (&bits, &number, sizeof bits);
  return bits;
}

PL_INLINE float
pl_float_from_bits (guint32 bits)
{
  float number;
  memcpy (&number, &bits, sizeof number);
  return number;
}

/* The functions below are minimax fits, good to a few units in the last place, and pass NaN on. */

/* exp(x) = 2^n exp(r), with n = round(x / ln 2) and r = x - n ln 2. */
PL_INLINE float
pl_expf (float x)
{
  const float rounder = 0x1.8p23F, least = -104, most = 89;
  float clamped = x < least ? 0 : x > most ? most : x;
  float shifted = clamped * (float) M_LOG2E + rounder, n = shifted - rounder;
  float r = clamped - n * 0x1.63p-1F - n * (float) (M_LN2 - 0x1.63p-1);
  float tail = 0.5F + r * (0.166665182F + r * (0.0416662037F + r * (0.00836897014F + r * 0.00139506288F)));
  /* 2^n comes in two halves, since it may itself be out of range. */
  guint32 exponents = pl_float_bits (shifted) - pl_float_bits (rounder) + 2 * 127, half = exponents / 2;
  float result = (1 + (r + r * r * tail)) * pl_float_from_bits (half << 23);
  result *= pl_float_from_bits ((exponents - half) << 23);
  return x < least ? 0 : result;
}

PL_INLINE float
pl_sigmoidf (float x)
{
  float small = pl_expf (-fabsf (x));
  return (x < 0 ? small : 1) / (1 + small);
}

PL_INLINE float
pl_tanhf (float x)
{
  float a = fabsf (x), s = x * x;
  float near = -0.333332839F + s * (0.133314912F + s * (-0.0537434953F + s * (0.020650579F + s * -0.00571703656F)));
  float far = 1 - 2 / (pl_expf (2 * a) + 1);
  return copysignf (a < 0.625F ? a + a * s * near : far, x);
}

/* Past 1 the fit is of log(1 - erf(x)); past 4 the result rounds to 1. */
PL_INLINE float
pl_erff (float x)
{
  float a = fabsf (x), s = x * x, t = (a > 4 ? 4 : a) - 1;
  float near = -0.0268544446F + s * (0.00518953534F + s * (-0.000802084128F + s * 7.88911953e-05F));
  float far = -0.0414245796F + t * (0.00974940197F + t * (-0.00171366232F + t * 0.00015424171F));
  near = 0.128379166F + s * (-0.376126271F + s * (0.112836002F + s * near));
  far = 1 - pl_expf (-1.84960553F + t * (-2.63896555F + t * (-0.843135362F + t * far)));
  return copysignf (a < 1 ? a + a * near : far, x);
}
