/* C functions that a rule can call, for what a pattern cannot say. The notation's own, such as rank (), are the same.
 */
#pragma once

#include "core/rewrite/match.h"

#define PL_LONGEST_LIST (2 * PL_MAX_RANK)

typedef enum {
  PL_DATUM_NONE,    /* an omitted operand, or an attribute that is unset and has no default */
  PL_DATUM_INTEGER, /* which may be a symbolic size; a truth value is 0 or 1 */
  PL_DATUM_REAL,
  PL_DATUM_LIST,   /* of such integers */
  PL_DATUM_ATTR,   /* any other content of an attribute */
  PL_DATUM_TENSOR, /* that the model or the rule holds */
  PL_DATUM_VALUE,
  PL_DATUM_VALUES, /* neighbouring operands of a node */
} PlDatumKind;

/* What a name in a rule stands for. */
typedef struct {
  PlDatumKind kind;
  guint count; /* of a list, or of values */
  union {
    PlDim integer;
    double real;
    PlDim list[PL_LONGEST_LIST];
    const PlAttr *attr;
    const PlTensor *tensor;
    PlValue *value;
    PlValue *const *values;
  };
} PlDatum;

typedef struct {
  const char *name;
  /* A letter for each: `v` a value of the graph, `i` an integer, `n` any number, `l` a list, `c` a number or a list,
   * `a` anything. A constant of the graph is taken for its numbers where those are wanted. */
  const char *parameters;
  /* Sets `result`, which starts as true. Returning FALSE declines, after a pl_require () has said why. In a replacement
   * it may add nodes through pl_match_rewriter (). */
  gboolean (*call) (PlMatch *match, const PlDatum *arguments, PlDatum *result);
} PlRuleFunction;

/* The functions must stay alive. Rules that are read afterwards can call them. */
PL_API void pl_rule_functions_register (const PlRuleFunction *functions, gsize count);

/* The node that the pass is being tried at. */
PL_API const PlNode *pl_match_root (const PlMatch *match);
/* NULL until the match has fired. */
PL_API PlRewriter *pl_match_rewriter (const PlMatch *match);

/* These set a datum, and return TRUE. */
static inline gboolean
pl_datum_set_integer (PlDatum *datum, PlDim integer)
{
  datum->kind = PL_DATUM_INTEGER;
  datum->integer = integer;
  return TRUE;
}

static inline gboolean
pl_datum_set_real (PlDatum *datum, double real)
{
  datum->kind = PL_DATUM_REAL;
  datum->real = real;
  return TRUE;
}

/* NULL is an omitted operand. */
static inline gboolean
pl_datum_set_value (PlDatum *datum, PlValue *value)
{
  datum->kind = value != NULL ? PL_DATUM_VALUE : PL_DATUM_NONE;
  datum->value = value;
  return TRUE;
}

/* At most PL_LONGEST_LIST. */
PL_API gboolean pl_datum_set_list (PlDatum *datum, const PlDim *items, guint count);

/* Of an `n` argument. If that is a symbolic size, it declines `unknown-shape`. */
PL_API gboolean pl_datum_require_real (PlMatch *match, const PlDatum *datum, double *real);
