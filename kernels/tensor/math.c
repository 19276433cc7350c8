/* The functions of one float: roots, exponentials, trigonometry and rounding. */
#include "kernels/tensor/elementwise.h"
#include "kernels/tensor/families.h"

#include <tgmath.h>

PL_FOR_FLOATS (PL_LOOP, reciprocal, 1 / x)
PL_FOR_FLOATS (PL_LOOP, sqrt, sqrt (x))
PL_FOR_FLOATS (PL_LOOP, exp, PL_EXP (x))
PL_FOR_FLOATS (PL_LOOP, erf, PL_ERF (x))
PL_FOR_FLOATS (PL_LOOP, floor, floor (x))
PL_FOR_FLOATS (PL_LOOP, ceil, ceil (x))
PL_FOR_FLOATS (PL_LOOP, round, rint (x))

/* A call for each element gains nothing from wider registers. */
#define LIBRARY_LOOP(name, T, elem, function) PL_LOOP_GIVING (T, , function##_##name, T, function (x))

PL_FOR_FLOATS (LIBRARY_LOOP, log)
PL_FOR_FLOATS (LIBRARY_LOOP, sin)
PL_FOR_FLOATS (LIBRARY_LOOP, cos)
PL_FOR_FLOATS (LIBRARY_LOOP, tan)
PL_FOR_FLOATS (LIBRARY_LOOP, asin)
PL_FOR_FLOATS (LIBRARY_LOOP, acos)
PL_FOR_FLOATS (LIBRARY_LOOP, atan)
PL_FOR_FLOATS (LIBRARY_LOOP, sinh)
PL_FOR_FLOATS (LIBRARY_LOOP, cosh)
PL_FOR_FLOATS (LIBRARY_LOOP, asinh)
PL_FOR_FLOATS (LIBRARY_LOOP, acosh)
PL_FOR_FLOATS (LIBRARY_LOOP, atanh)

#define FUNCTION(name, function, traits)                                                                               \
  {                                                                                                                    \
    PL_ELEMENTWISE (name, ARITHMETIC, PL_ON_FLOATS (function)), PL_BROADCASTS (traits)                                 \
  }

static const PlOp ops[] = {
  FUNCTION ("Reciprocal", reciprocal, 0),
  FUNCTION ("Sqrt", sqrt, 0),
  FUNCTION ("Exp", exp, PL_OP_ONE_TO_ONE),
  FUNCTION ("Log", log, 0),
  FUNCTION ("Floor", floor, PL_OP_JUMPS),
  FUNCTION ("Ceil", ceil, PL_OP_JUMPS),
  FUNCTION ("Round", round, PL_OP_JUMPS),
  FUNCTION ("Sin", sin, 0),
  FUNCTION ("Cos", cos, 0),
  FUNCTION ("Tan", tan, 0),
  FUNCTION ("Asin", asin, 0),
  FUNCTION ("Acos", acos, 0),
  FUNCTION ("Atan", atan, 0),
  FUNCTION ("Sinh", sinh, 0),
  FUNCTION ("Cosh", cosh, 0),
  FUNCTION ("Asinh", asinh, 0),
  FUNCTION ("Acosh", acosh, 0),
  FUNCTION ("Atanh", atanh, 0),
  { PL_ELEMENTWISE ("Erf", ARITHMETIC, PL_NUMBERS, { PL_FOR_FLOATS (PL_LOOP_ENTRY, erf) }, .agreed_up_to = INFINITY),
    PL_BROADCASTS (PL_OP_ONE_TO_ONE) },
};

void
pl_register_math (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
