/* The floating-point formats: what each holds, and the bits of those that C has no type for. */
#pragma once

#include "core/graph/type.h"

typedef struct {
  int digits;          /* binary, with the leading one */
  double epsilon;      /* the step from 1 to the next number */
  double least_normal; /* below it, digits are lost */
  double most;         /* the last finite number */
} PlFloatLimits;

/* Those of f64 for a type that is not pl_elem_is_real (). */
PL_API PlFloatLimits pl_float_limits (PlElem elem);
/* The nearest number of a real type, as pl_float_encode () finds it. Any other type leaves `number` as it is. */
PL_API double pl_float_round (PlElem elem, double number);
/* Appends the fewest digits that round to this number of a real type, whatever the locale. */
void pl_float_print (PlElem elem, double number, GString *text);

/* For the real types of up to 16 bits. Encoding rounds to nearest, with ties to even. What is out of range becomes an
 * infinity, or NaN in a type without one, or the last number in f4e2m1, which has neither. f8e8m0 holds only powers of
 * two: it ignores the sign and rounds ties up. */
PL_API guint pl_float_encode (PlElem elem, double number);
PL_API float pl_float_decode (PlElem elem, guint code);
