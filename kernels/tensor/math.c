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

#define FUNCTION(name, since, function)                                                                                \
  {                                                                                                                    \
    PL_ELEMENTWISE (name, ARITHMETIC, since, 1, 1, PL_ON_FLOATS (function)), PL_BROADCASTS (0)                         \
  }

static const PlOp ops[] = {
  FUNCTION ("Reciprocal", 1, reciprocal),
  FUNCTION ("Sqrt", 1, sqrt),
  FUNCTION ("Exp", 1, exp),
  FUNCTION ("Log", 1, log),
  FUNCTION ("Floor", 1, floor),
  FUNCTION ("Ceil", 1, ceil),
  FUNCTION ("Round", 11, round),
  FUNCTION ("Sin", 7, sin),
  FUNCTION ("Cos", 7, cos),
  FUNCTION ("Tan", 7, tan),
  FUNCTION ("Asin", 7, asin),
  FUNCTION ("Acos", 7, acos),
  FUNCTION ("Atan", 7, atan),
  FUNCTION ("Sinh", 9, sinh),
  FUNCTION ("Cosh", 9, cosh),
  FUNCTION ("Asinh", 9, asinh),
  FUNCTION ("Acosh", 9, acosh),
  FUNCTION ("Atanh", 9, atanh),
  { PL_ELEMENTWISE ("Erf", ARITHMETIC, 9, 1, 1, PL_NUMBERS, { PL_FOR_FLOATS (PL_LOOP_ENTRY, erf) }),
    PL_BROADCASTS (0) },
};

void
pl_register_math (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
