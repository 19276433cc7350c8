/* Arithmetic on all numbers. Integers wrap around, and division truncates. */
#include "kernels/tensor/disputes.h"
#include "kernels/tensor/elementwise.h"
#include "kernels/tensor/families.h"

#include <float.h>
#include <tgmath.h>

#define BY_ZERO "an integer is divided by zero"

static gint64
quotient (PlTile *tile, gint64 x, gint64 y)
{
  if (y == -1 && x == pl_elem_least (tile->settings.elem))
    return pl_tile_refuse (tile, "the least integer is divided by -1");
  return y == 0 ? pl_tile_refuse (tile, BY_ZERO) : x / y;
}

static gint64
remainder_of (PlTile *tile, gint64 x, gint64 y)
{
  return y == 0 ? pl_tile_refuse (tile, BY_ZERO) : y == -1 ? 0 : x % y;
}

static guint64
power (guint64 base, guint64 exponent)
{
  guint64 result = 1;
  for (; exponent > 0; exponent /= 2, base *= base)
    result *= exponent % 2 ? base : 1;
  return result;
}

/* x^y = 1 / x^-y, which truncates to 0 unless x is 1 or -1. */
static guint64
inverse_power (PlTile *tile, gint64 x, gint64 y)
{
  return x == 0 ? (guint64) pl_tile_refuse (tile, BY_ZERO) : x == 1 || x == -1 ? power (x, y & 1) : 0;
}

/* From the remainder with the dividend's sign to that with the divisor's. */
#define FLOORED(rest, y) ((rest) != 0 && ((rest) < 0) != ((y) < 0) ? (rest) + (y) : (rest))

PL_FOR_NUMBERS (PL_LOOP, add, PL_WRAPPING (x) + PL_WRAPPING (y))
PL_FOR_NUMBERS (PL_LOOP, sub, PL_WRAPPING (x) - PL_WRAPPING (y))
PL_FOR_NUMBERS (PL_LOOP, mul, PL_WRAPPING (x) * PL_WRAPPING (y))
PL_FOR_NUMBERS (PL_LOOP, neg, -PL_WRAPPING (x))
PL_FOR_NUMBERS (PL_LOOP, max, PL_GREATER_OF (x, y))
PL_FOR_NUMBERS (PL_LOOP, min, PL_LESSER_OF (x, y))
PL_FOR_NUMBERS (PL_LOOP, sign, x > 0 ? 1 : x == 0 ? 0 : PL_IS_NAN (x) ? x : (Out) -1)
PL_FOR_NUMBERS (PL_LOOP, raise_to, x < y ? y : x)
PL_FOR_NUMBERS (PL_LOOP, lower_to, x > y ? y : x)

PL_FOR_FLOATS (PL_LOOP, abs, fabs (x))
PL_LOOP (i64, gint64, PL_I64, abs, x < 0 ? -PL_WRAPPING (x) : PL_WRAPPING (x))
PL_LOOP (u64, guint64, PL_U64, abs, x)

PL_FOR_FLOATS (PL_LOOP, div, x / y)
PL_LOOP (i64, gint64, PL_I64, div, quotient (tile, x, y))
PL_LOOP (u64, guint64, PL_U64, div, y != 0 ? x / y : (guint64) pl_tile_refuse (tile, BY_ZERO))

PL_FOR_FLOATS (PL_LOOP, fmod, fmod (x, y))
PL_LOOP (i64, gint64, PL_I64, fmod, remainder_of (tile, x, y))
PL_LOOP (u64, guint64, PL_U64, fmod, y != 0 ? x % y : (guint64) pl_tile_refuse (tile, BY_ZERO))

PL_FOR_FLOATS (PL_LOOP, floored, FLOORED (x, y))
PL_LOOP (i64, gint64, PL_I64, floored, FLOORED (x, y))
PL_LOOP (u64, guint64, PL_U64, floored, x)

PL_FOR_FLOATS (PL_LOOP, pow, pow (x, y))
PL_LOOP (i64, gint64, PL_I64, pow, y >= 0 ? power (x, y) : inverse_power (tile, x, y))
PL_LOOP (u64, guint64, PL_U64, pow, power (x, y))

#define LOOPS(function) ((const PlLoop[PL_N_PLAIN]){ PL_FOR_NUMBERS (PL_LOOP_ENTRY, function) })

static int
apply (PlProgram *program, const PlLoop *loops, PlElem elem, int x, int y)
{
  return pl_elementwise_apply (program, loops, (PlSettings){ .elem = elem }, FALSE, (int[]){ x, y }, 2);
}

static PlDim
size_neg (PlDim x, PlDim y)
{
  return pl_dim_mul (x, -1);
}

static PlDim
size_abs (PlDim x, PlDim y)
{
  return pl_dim_max (x, pl_dim_mul (x, -1));
}

static PlDim
size_sign (PlDim x, PlDim y)
{
  return pl_dim_max (pl_dim_min (x, 1), -1);
}

/* Truncating is rounding down where the quotient is whole or not negative. */
static PlDim
size_div (PlDim x, PlDim y)
{
  if (pl_dim_is_number (y) && y < 0)
    return pl_dim_mul (size_div (x, pl_dim_mul (y, -1)), -1);
  if (pl_dim_at_most (0, x) || pl_dim_mod (x, y) == 0)
    return pl_dim_div (x, y);
  return pl_dim_at_most (x, 0) ? pl_dim_mul (pl_dim_div (pl_dim_mul (x, -1), y), -1) : PL_DIM_UNKNOWN;
}

static PlDim
size_fmod (PlDim x, PlDim y)
{
  if (pl_dim_is_number (x) && fabs ((double) x) >= PL_EXACT_IN_DOUBLE)
    return PL_DIM_UNKNOWN;
  return pl_dim_sub (x, pl_dim_mul (y, size_div (x, y)));
}

static PlDim
size_pow (PlDim x, PlDim y)
{
  return y == 0 ? 1 : y == 1 ? x : y == 2 ? pl_dim_mul (x, x) : PL_DIM_UNKNOWN;
}

static gboolean
infer_mod (PlCall *call)
{
  if (!pl_elementwise_infer (call))
    return FALSE;
  pl_elementwise_follow (call, pl_call_int (call, "fmod", 0) ? size_fmod : pl_dim_mod);
  return TRUE;
}

static int
emit_mod (PlCall *call, PlProgram *program, const int *operands)
{
  PlElem elem = call->outputs[0].type.elem;
  if (pl_elem_is_integer (elem) && pl_call_int (call, "fmod", 0))
    pl_call_dispute_extremes (call, PL_EXACT_IN_DOUBLE);
  int rest = apply (program, LOOPS (fmod), elem, operands[0], operands[1]);
  return pl_call_int (call, "fmod", 0) ? rest : apply (program, LOOPS (floored), elem, rest, operands[1]);
}

static gboolean
infer_pow (PlCall *call)
{
  call->outputs[0].type.elem = pl_call_type (call, 0)->elem;
  if (!pl_call_check_kind (call, 0, PL_NUMBERS) || !pl_call_check_kind (call, 1, PL_NUMBERS)
      || !pl_elementwise_broadcast (call))
    return FALSE;
  pl_elementwise_follow (call, size_pow);
  return TRUE;
}

static int
emit_pow (PlCall *call, PlProgram *program, const int *operands)
{
  const PlTensor *known = pl_call_tensor (call, 1);
  double exponent = known != NULL && known->count == 1 ? pl_tensor_get (known, 0) : 0;
  PlElem elem = pl_call_type (call, 0)->elem, other = pl_call_type (call, 1)->elem;

  if (exponent == 2 || exponent == 3) {
    int square = apply (program, LOOPS (mul), elem, operands[0], operands[0]);
    return exponent == 2 ? square : apply (program, LOOPS (mul), elem, square, operands[0]);
  }
  if (pl_elem_is_integer (elem) && call->frame == NULL && known != NULL && pl_call_tensor (call, 0) != NULL
      && !(pow (pl_tensor_greatest_magnitude (pl_call_tensor (call, 0)), pl_tensor_greatest_magnitude (known))
           <= MIN ((double) pl_elem_most (elem), PL_EXACT_IN_DOUBLE)))
    pl_call_dispute (call, "an integer power that may overflow");
  if (pl_elem_is_integer (elem) && pl_elem_is_integer (other))
    elem = other == PL_U64 ? PL_U64 : elem;
  else if (pl_elem_working (elem) != pl_elem_working (other))
    elem = PL_F64;
  return apply (program, LOOPS (pow), elem, operands[0], operands[1]);
}

static int
emit_mean (PlCall *call, PlProgram *program, const int *operands)
{
  PlElem elem = pl_elem_working (call->outputs[0].type.elem);
  int sum = operands[0];
  for (guint i = 1; i < call->n_inputs; i++)
    sum = apply (program, LOOPS (add), elem, sum, operands[i]);
  return apply (program, LOOPS (div), elem, sum, pl_program_constant (program, elem, call->n_inputs));
}

static gboolean
infer_clip (PlCall *call)
{
  PlType *type = &call->outputs[0].type;
  PlDim sizes[PL_MAX_TRACKED], bounds[PL_MAX_TRACKED];

  *type = *pl_call_type (call, 0);
  for (guint i = 1; i < call->n_inputs; i++) {
    const PlType *bound = pl_call_type (call, i);
    if (bound != NULL && pl_type_is_static (bound) && pl_type_count (bound) != 1)
      return pl_call_invalid (call, "input %u must have one element", i);
    if (!pl_call_share_elem (call, i, &type->elem))
      return FALSE;
  }
  if (pl_elementwise_sizes (call, 0, sizes) && call->node->n_attrs == 0) {
    for (guint i = 1; i < call->n_inputs; i++) {
      gboolean known = pl_call_sizes (call, i, bounds, 1) == 1;
      for (PlDim j = 0; pl_call_type (call, i) != NULL && j < pl_type_count (type); j++)
        sizes[j] = !known ? PL_DIM_UNKNOWN : (i == 1 ? pl_dim_max : pl_dim_min) (sizes[j], bounds[0]);
    }
    pl_call_set_sizes (call, 0, sizes);
  }
  return pl_call_check_kind (call, 0, PL_NUMBERS);
}

/* A bound that is left out is the last finite number, so infinities are clipped all the same. */
static int
emit_clip (PlCall *call, PlProgram *program, const int *operands)
{
  PlElem elem = call->outputs[0].type.elem;
  double finite = elem == PL_F64 ? DBL_MAX : FLT_MAX;
  int step = operands[0];

  for (guint i = 1; i <= 2; i++) {
    const PlAttr *attr = pl_call_attr (call, i == 1 ? "min" : "max", PL_ATTR_FLOAT);
    int bound = i < call->n_inputs ? operands[i] : -1;
    if (bound < 0 && (attr != NULL || pl_elem_is_float (elem)))
      bound = pl_program_constant (program, pl_elem_working (elem), attr != NULL ? attr->f : i == 1 ? -finite : finite);
    if (bound >= 0)
      step = apply (program, i == 1 ? LOOPS (raise_to) : LOOPS (lower_to), elem, step, bound);
  }
  return step;
}

static const PlOp ops[] = {
  { PL_ELEMENTWISE ("Add", ARITHMETIC, PL_ON_NUMBERS (add), .size = pl_dim_add), PL_BROADCASTS (PL_OP_COMMUTATIVE) },
  { PL_ELEMENTWISE ("Sub", ARITHMETIC, PL_ON_NUMBERS (sub), .size = pl_dim_sub), PL_BROADCASTS (0) },
  { PL_ELEMENTWISE ("Mul", ARITHMETIC, PL_ON_NUMBERS (mul), .size = pl_dim_mul), PL_BROADCASTS (PL_OP_COMMUTATIVE) },
  { PL_ELEMENTWISE ("Div", ARITHMETIC, PL_ON_NUMBERS (div), .size = size_div), PL_BROADCASTS (0),
    .roles = "B:divisor" },
  { PL_ELEMENTWISE ("Mod", ARITHMETIC, PL_NUMBERS, .emit = emit_mod), .traits = PL_OP_ELEMENTWISE | PL_OP_JUMPS,
    .roles = "B:divisor", .infer = infer_mod },
  { PL_ELEMENTWISE ("Pow", ARITHMETIC, .emit = emit_pow), .traits = PL_OP_ELEMENTWISE, .infer = infer_pow },
  { PL_ELEMENTWISE ("Neg", ARITHMETIC, PL_ON_NUMBERS (neg), .size = size_neg), PL_BROADCASTS (PL_OP_EXACT) },
  { PL_ELEMENTWISE ("Abs", ARITHMETIC, PL_ON_NUMBERS (abs), .size = size_abs), PL_BROADCASTS (PL_OP_EXACT) },
  { PL_ELEMENTWISE ("Sign", ARITHMETIC, PL_ON_NUMBERS (sign), .size = size_sign),
    PL_BROADCASTS (PL_OP_EXACT | PL_OP_JUMPS) },
  { PL_ELEMENTWISE ("Max", ARITHMETIC, PL_ON_NUMBERS (max), .size = pl_dim_max), PL_BROADCASTS (PL_OP_EXACT) },
  { PL_ELEMENTWISE ("Min", ARITHMETIC, PL_ON_NUMBERS (min), .size = pl_dim_min), PL_BROADCASTS (PL_OP_EXACT) },
  { PL_ELEMENTWISE ("Sum", ARITHMETIC, PL_ON_NUMBERS (add), .size = pl_dim_add), PL_BROADCASTS (0) },
  { PL_ELEMENTWISE ("Mean", ARITHMETIC, PL_FLOATS, .emit = emit_mean), PL_BROADCASTS (0) },
  { PL_ELEMENTWISE ("Clip", ACTIVATION, .emit = emit_clip), .traits = PL_OP_ELEMENTWISE | PL_OP_EXACT,
    .infer = infer_clip },
};

void
pl_register_arithmetic (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
