/* Comparisons, logic on bools and on bits, and Where. */
#include "kernels/tensor/elementwise.h"
#include "kernels/tensor/families.h"

#define BOOL_LOOP(function, expression) PL_LOOP_GIVING (guint8, , function##_bool, guint8, expression)
#define ON_BOOLS(function)                                                                                             \
  PL_BOOLS,                                                                                                            \
  {                                                                                                                    \
    [PL_BOOL] = function##_bool                                                                                        \
  }
/* Signs make no difference to bits. */
#define BITS_LOOP(function, expression) PL_LOOP_GIVING (guint64, , function##_bits, guint64, expression)
#define ON_BITS(function)                                                                                              \
  PL_INTEGERS,                                                                                                         \
  {                                                                                                                    \
    [PL_I64] = function##_bits, [PL_U64] = function##_bits                                                             \
  }

/* Processors disagree on a shift by the width of a register or more. */
static guint64
distance (PlTile *tile, guint64 bits)
{
  return bits < MAX (pl_elem_bits (tile->settings.elem), 32)
             ? bits
             : (guint64) pl_tile_refuse (tile, "a shift passes the width of the type");
}

PL_FOR_NUMBERS (PL_TEST_LOOP, equal, x == y)
PL_FOR_NUMBERS (PL_TEST_LOOP, less, x < y)
PL_FOR_NUMBERS (PL_TEST_LOOP, at_most, x <= y)
PL_FOR_NUMBERS (PL_TEST_LOOP, greater, x > y)
PL_FOR_NUMBERS (PL_TEST_LOOP, at_least, x >= y)
PL_FOR_FLOATS (PL_TEST_LOOP, is_nan, isnan (x) != 0)
PL_FOR_FLOATS (PL_TEST_LOOP, is_inf, (x == -INFINITY && alpha != 0) || (x == INFINITY && beta != 0))
BOOL_LOOP (negation, x == 0)
BOOL_LOOP (both, (x != 0) & (y != 0))
BOOL_LOOP (either, (x | y) != 0)
BOOL_LOOP (just_one, (x != 0) ^ (y != 0))
BITS_LOOP (negation, ~x)
BITS_LOOP (both, (x & y))
BITS_LOOP (either, x | y)
BITS_LOOP (just_one, x ^ y)
BITS_LOOP (left, x << distance (tile, y))
BITS_LOOP (right, x >> distance (tile, y))

#define WHERE_LOOP(dispatch, T)                                                                                        \
  dispatch static void where_##T (PlTile *tile)                                                                        \
  {                                                                                                                    \
    typedef T Bits;                                                                                                    \
    const guint8 *conditions = tile->in[0];                                                                            \
    const Bits *xs = tile->in[1], *ys = tile->in[2];                                                                   \
    Bits *restrict out = tile->out;                                                                                    \
    for (gsize i = 0, count = tile->count; i < count; i++) {                                                           \
      Bits x = xs[i], y = ys[i];                                                                                       \
      out[i] = conditions[i] ? x : y;                                                                                  \
    }                                                                                                                  \
  }

WHERE_LOOP (, guint8)
WHERE_LOOP (, guint16)
WHERE_LOOP (PL_VECTORIZED, guint32)
WHERE_LOOP (, guint64)

static PlDim
truth (gboolean proved, gboolean disproved)
{
  return proved ? 1 : disproved ? 0 : PL_DIM_UNKNOWN;
}

static PlDim
size_equal (PlDim x, PlDim y)
{
  return truth (pl_dim_equal (x, y), pl_dim_differs (x, y));
}

static PlDim
size_at_most (PlDim x, PlDim y)
{
  return truth (pl_dim_at_most (x, y), pl_dim_at_most (pl_dim_add (y, 1), x));
}

static PlDim
size_at_least (PlDim x, PlDim y)
{
  return size_at_most (y, x);
}

static PlDim
size_less (PlDim x, PlDim y)
{
  return size_at_most (pl_dim_add (x, 1), y);
}

static PlDim
size_greater (PlDim x, PlDim y)
{
  return size_less (y, x);
}

static PlDim
size_not (PlDim x, PlDim y)
{
  return truth (x == 0, x == 1);
}

static PlDim
size_and (PlDim x, PlDim y)
{
  return truth (x == 1 && y == 1, x == 0 || y == 0);
}

static PlDim
size_or (PlDim x, PlDim y)
{
  return truth (x == 1 || y == 1, x == 0 && y == 0);
}

static PlDim
size_xor (PlDim x, PlDim y)
{
  return truth (pl_dim_differs (x, y), pl_dim_equal (x, y));
}

static int
emit_is_inf (PlCall *call, PlProgram *program, const int *operands)
{
  PlSettings settings = { pl_call_int (call, "detect_negative", 1) != 0, pl_call_int (call, "detect_positive", 1) != 0,
                          pl_call_type (call, 0)->elem };
  return pl_elementwise_apply (program, ((const PlElementwise *) call->op->data)->loops, settings, TRUE, operands, 1);
}

static int
emit_shift (PlCall *call, PlProgram *program, const int *operands)
{
  PlSettings settings = { .elem = call->outputs[0].type.elem };
  PlLoop loop = pl_call_choice (call, "direction", "LEFT RIGHT") == 0 ? left_bits : right_bits;

  if (pl_elem_is_signed (settings.elem) || pl_call_string (call, "direction", NULL) == NULL)
    pl_call_invalid (call, "it needs unsigned integers and a direction");
  return pl_elementwise_apply (program, (const PlLoop[PL_N_PLAIN]){ [PL_I64] = loop, [PL_U64] = loop }, settings, FALSE,
                               operands, 2);
}

static gboolean
infer_where (PlCall *call)
{
  PlType *type = &call->outputs[0].type;
  PlDim conditions[PL_MAX_TRACKED], xs[PL_MAX_TRACKED], ys[PL_MAX_TRACKED];

  if (!pl_call_check_kind (call, 0, PL_BOOLS) || !pl_call_share_elem (call, 1, &type->elem)
      || !pl_call_share_elem (call, 2, &type->elem) || !pl_elementwise_broadcast (call))
    return FALSE;
  if (pl_elementwise_sizes (call, 1, xs) && pl_elementwise_sizes (call, 2, ys)
      && pl_elementwise_sizes (call, 0, conditions)) {
    for (PlDim i = 0; i < pl_type_count (type); i++)
      xs[i] = conditions[i] == 0 ? ys[i] : conditions[i] == 1 || xs[i] == ys[i] ? xs[i] : PL_DIM_UNKNOWN;
    pl_call_set_sizes (call, 0, xs);
  }
  return TRUE;
}

static int
emit_where (PlCall *call, PlProgram *program, const int *operands)
{
  static const PlLoop by_size[] = { [1] = where_guint8, [2] = where_guint16, [4] = where_guint32, [8] = where_guint64 };
  PlElem elem = call->outputs[0].type.elem;
  return pl_program_apply (program, by_size[pl_elem_size (elem)], (PlSettings){ 0 }, elem, operands, 3);
}

#define COMPARISON(name, function)                                                                                     \
  PL_ELEMENTWISE (name, LOGIC, PL_ON_NUMBERS (function), TRUE, .size = size_##function), PL_BROADCASTS (PL_OP_JUMPS)
#define SYMMETRIC(name, ...) PL_ELEMENTWISE (name, LOGIC, __VA_ARGS__), PL_BROADCASTS (PL_OP_COMMUTATIVE)

static const PlOp ops[] = {
  { PL_ELEMENTWISE ("Equal", LOGIC, PL_ANY_KIND, { PL_FOR_NUMBERS (PL_LOOP_ENTRY, equal) }, TRUE, .size = size_equal),
    PL_BROADCASTS (PL_OP_COMMUTATIVE | PL_OP_JUMPS) },
  { COMPARISON ("Less", less) },
  { COMPARISON ("LessOrEqual", at_most) },
  { COMPARISON ("Greater", greater) },
  { COMPARISON ("GreaterOrEqual", at_least) },
  { PL_ELEMENTWISE ("IsNaN", LOGIC, PL_ON_FLOATS (is_nan), TRUE), PL_BROADCASTS (PL_OP_NARROW) },
  { PL_ELEMENTWISE ("IsInf", LOGIC, PL_ON_FLOATS (is_inf), TRUE, .emit = emit_is_inf), PL_BROADCASTS (PL_OP_NARROW) },
  { PL_ELEMENTWISE ("Not", LOGIC, ON_BOOLS (negation), TRUE, .size = size_not), PL_BROADCASTS (0) },
  { SYMMETRIC ("And", ON_BOOLS (both), TRUE, .size = size_and) },
  { SYMMETRIC ("Or", ON_BOOLS (either), TRUE, .size = size_or) },
  { SYMMETRIC ("Xor", ON_BOOLS (just_one), TRUE, .size = size_xor) },
  { PL_ELEMENTWISE ("BitwiseNot", LOGIC, ON_BITS (negation)), PL_BROADCASTS (0) },
  { SYMMETRIC ("BitwiseAnd", ON_BITS (both)) },
  { SYMMETRIC ("BitwiseOr", ON_BITS (either)) },
  { SYMMETRIC ("BitwiseXor", ON_BITS (just_one)) },
  { PL_ELEMENTWISE ("BitShift", LOGIC, PL_INTEGERS, .emit = emit_shift), PL_BROADCASTS (0) },
  { PL_ELEMENTWISE ("Where", LOGIC, .emit = emit_where), .traits = PL_OP_ELEMENTWISE, .roles = "condition:condition",
    .infer = infer_where },
};

void
pl_register_logic (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
