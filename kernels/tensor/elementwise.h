/* What elementwise operators share. Each is an expression, compiled as a loop for its working types, and a
 * PlElementwise in its `data` that puts those loops into a program. */
#pragma once

#include "kernels/tensor/arguments.h"
#include "kernels/tensor/convert.h"
#include "kernels/tensor/program.h"
#include "kernels/tensor/simd.h"

/* Adds the steps of a call whose shape rule has run, given a step per input or -1, and returns the last. */
typedef int (*PlEmitFunc) (PlCall *call, PlProgram *program, const int *operands);

typedef struct {
  guint kinds;              /* of element, that it accepts */
  PlLoop loops[PL_N_PLAIN]; /* by working type, or bool; integers that have none go through f64 */
  gboolean gives_bool;
  struct {
    const char *name; /* may be NULL */
    float fallback;
  } alpha, beta;
  PlDim (*size) (PlDim x, PlDim y);      /* may be NULL: the same on sizes */
  PlEmitFunc emit;                       /* NULL to apply `loops` from left to right */
  double agreed_up_to;                   /* unless 0: runtimes disagree on NaN, and on greater magnitudes */
  gboolean (*run_narrow) (PlCall *call); /* may be NULL: the kernel where the result or the first input is narrow */
} PlElementwise;

/* The start of a PlOp. */
#define PL_ELEMENTWISE(op_name, op_family, ...)                                                                        \
  .name = (op_name), .family = PL_FAMILY_##op_family, .run = pl_elementwise_run, .data = &(const PlElementwise)        \
  {                                                                                                                    \
    __VA_ARGS__                                                                                                        \
  }
/* The usual rest of it. */
#define PL_BROADCASTS(more_traits) .traits = PL_OP_ELEMENTWISE | (more_traits), .infer = pl_elementwise_infer

/* The shape rule where all inputs have one element type and broadcast together. */
gboolean pl_elementwise_infer (PlCall *call);
gboolean pl_elementwise_run (PlCall *call);

/* For other shape rules: broadcasts all inputs into the shape of the output. */
gboolean pl_elementwise_broadcast (PlCall *call);
/* An input's elements as sizes, one for each element of the output. FALSE unless both are small enough to follow. */
gboolean pl_elementwise_sizes (const PlCall *call, guint index, PlDim sizes[PL_MAX_TRACKED]);
/* As pl_call_set_sizes (), forgetting those that might not fit the output's element type. */
void pl_call_set_fitting_sizes (PlCall *call, PlDim *sizes);
/* The shape rule's part in following `size`, applied from left to right. */
void pl_elementwise_follow (PlCall *call, PlDim (*size) (PlDim x, PlDim y));

/* Adds the steps of a call to the program. */
int pl_elementwise_emit (PlCall *call, PlProgram *program, const int *operands);
/* For a PlEmitFunc: applies the one of `loops` that suits `settings.elem`, and leaves the result in its working type.
 */
int pl_elementwise_apply (PlProgram *program, const PlLoop *loops, PlSettings settings, gboolean gives_bool,
                          const int *operands, int count);

/* Only f32 is worth compiling three times. */
#define PL_DISPATCH_f32 PL_VECTORIZED
#define PL_DISPATCH_f64
#define PL_DISPATCH_i64
#define PL_DISPATCH_u64
#define PL_DISPATCH_bool

/* Defines `function`_f32 and so on. The expression may use the operands x, y and z, alpha and beta, and `tile`. */
#define PL_LOOP(name, T, elem, function, expression)                                                                   \
  PL_LOOP_GIVING (T, PL_DISPATCH_##name, function##_##name, T, expression)
#define PL_TEST_LOOP(name, T, elem, function, expression)                                                              \
  PL_LOOP_GIVING (guint8, PL_DISPATCH_##name, function##_##name, T, expression)
#define PL_LOOP_GIVING(Result, dispatch, function, T, expression)                                                      \
  dispatch static void function (PlTile *tile)                                                                         \
  {                                                                                                                    \
    typedef Result Out;                                                                                                \
    const T *xs = tile->in[0], *ys = tile->in[1], *zs = tile->in[2];                                                   \
    Out *restrict out = tile->out;                                                                                     \
    G_GNUC_UNUSED const float alpha = tile->settings.alpha, beta = tile->settings.beta;                                \
    for (gsize i = 0, count = tile->count; i < count; i++) {                                                           \
      G_GNUC_UNUSED const T x = xs[i], y = ys[i], z = zs[i];                                                           \
      out[i] = (Out) (expression);                                                                                     \
    }                                                                                                                  \
  }

/* The first two members of a PlElementwise. */
#define PL_LOOP_ENTRY(name, T, elem, function) [elem] = function##_##name,
#define PL_ON_FLOATS(function)                                                                                         \
  PL_FLOATS,                                                                                                           \
  {                                                                                                                    \
    PL_FOR_FLOATS (PL_LOOP_ENTRY, function)                                                                            \
  }
#define PL_ON_NUMBERS(function)                                                                                        \
  PL_NUMBERS,                                                                                                          \
  {                                                                                                                    \
    PL_FOR_NUMBERS (PL_LOOP_ENTRY, function)                                                                           \
  }

/* For expressions. */
static inline int
pl_tile_refuse (PlTile *tile, const char *reason)
{
  tile->refusal = reason;
  return 0;
}

#define PL_EXP(x) _Generic((x), float : pl_expf, default : exp) (x)
#define PL_ERF(x) _Generic((x), float : pl_erff, default : erf) (x)
#define PL_TANH(x) _Generic((x), float : pl_tanhf, default : tanh) (x)
