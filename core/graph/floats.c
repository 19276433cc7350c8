#include "core/graph/floats.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Codes are given without the sign, except that a format without -0 uses that code for NaN. */
typedef struct {
  int fraction_bits, least_exponent;
  guint sign, last_finite, overflow, nan;
} Format;

static const Format formats[] = {
  [PL_F16] = { 10, -14, 0x8000, 0x7bff, 0x7c00, 0x7e00 },
  [PL_BF16] = { 7, -126, 0x8000, 0x7f7f, 0x7f80, 0x7fc0 },
  [PL_F8E4M3FN] = { 3, -6, 0x80, 0x7e, 0x7f, 0x7f },
  [PL_F8E4M3FNUZ] = { 3, -7, 0x80, 0x7f, 0x80, 0x80 },
  [PL_F8E5M2] = { 2, -14, 0x80, 0x7b, 0x7c, 0x7e },
  [PL_F8E5M2FNUZ] = { 2, -15, 0x80, 0x7f, 0x80, 0x80 },
  [PL_F4E2M1] = { 1, 0, 0x8, 0x7, 0x7, 0x8 },
};

enum { E8M0_BIAS = 127, E8M0_NAN = 0xff };

static gboolean
lacks_negative_zero (const Format *format)
{
  return format->overflow == format->sign;
}

static guint
encode_power (double magnitude)
{
  if (!(magnitude >= 0x1p-127 && magnitude < 0x1.8p127))
    return E8M0_NAN;
  int exponent = ilogb (magnitude);
  return exponent + E8M0_BIAS + (ldexp (magnitude, -exponent) >= 1.5);
}

guint
pl_float_encode (PlElem elem, double number)
{
  double magnitude = fabs (number);
  if (elem == PL_F8E8M0)
    return encode_power (magnitude);

  const Format *format = &formats[elem];
  guint sign = signbit (number) ? format->sign : 0;
  if (!isfinite (number))
    return sign | (isnan (number) ? format->nan : format->overflow);

  /* Count units in the last place; a count that fills the binade carries into the exponent by itself. */
  int exponent = magnitude > 0 ? MAX (ilogb (magnitude), format->least_exponent) : format->least_exponent;
  guint code = ((guint) (exponent - format->least_exponent) << format->fraction_bits)
               + (guint) rint (ldexp (magnitude, format->fraction_bits - exponent));
  if (code == 0 && lacks_negative_zero (format))
    return 0;
  return sign | (code > format->last_finite ? format->overflow : code);
}

/* For the exponent of a normal double; ldexp () takes several times as long. */
static double
power_of_two (int exponent)
{
  guint64 bits = (guint64) (exponent + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1);
  double power;
  memcpy (&power, &bits, sizeof power);
  return power;
}

float
pl_float_decode (PlElem elem, guint code)
{
  if (elem == PL_F8E8M0)
    return code == E8M0_NAN ? NAN : (float) power_of_two ((int) code - E8M0_BIAS);

  const Format *format = &formats[elem];
  guint rest = code & (format->sign - 1), binade = MAX (rest >> format->fraction_bits, 1) - 1;
  float magnitude;

  if (code == format->sign && lacks_negative_zero (format))
    return NAN;
  if (rest > format->last_finite)
    magnitude = rest == format->overflow && rest != format->nan ? INFINITY : NAN;
  else
    magnitude = (float) ((rest - (binade << format->fraction_bits))
                         * power_of_two ((int) binade + format->least_exponent - format->fraction_bits));
  return code & format->sign ? -magnitude : magnitude;
}

PlFloatLimits
pl_float_limits (PlElem elem)
{
  if (elem == PL_F64 || !pl_elem_is_real (elem))
    return (PlFloatLimits){ DBL_MANT_DIG, DBL_EPSILON, DBL_MIN, DBL_MAX };
  if (elem == PL_F32)
    return (PlFloatLimits){ FLT_MANT_DIG, FLT_EPSILON, FLT_MIN, FLT_MAX };
  if (elem == PL_F8E8M0)
    return (PlFloatLimits){ 1, 1, 0x1p-127, 0x1p127 };

  const Format *format = &formats[elem];
  return (PlFloatLimits){ format->fraction_bits + 1, power_of_two (-format->fraction_bits),
                          power_of_two (format->least_exponent), pl_float_decode (elem, format->last_finite) };
}

double
pl_float_round (PlElem elem, double number)
{
  if (elem == PL_F64 || !pl_elem_is_real (elem))
    return number;
  return elem == PL_F32 ? (float) number : pl_float_decode (elem, pl_float_encode (elem, number));
}

void
pl_float_print (PlElem elem, double number, GString *text)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE], format[8];
  int fewest = elem == PL_F64 ? DBL_DIG : elem == PL_F32 ? FLT_DIG : 4;

  for (int precision = fewest; precision <= DBL_DECIMAL_DIG; precision++) {
    g_snprintf (format, sizeof format, "%%.%dg", precision);
    if (pl_float_round (elem, g_ascii_strtod (g_ascii_formatd (digits, sizeof digits, format, number), NULL)) == number)
      break;
  }
  g_string_append (text, digits);
}
