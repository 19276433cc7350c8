/* An operator that is spelled out as steps, each of which applies one of ONNX's operators:
 *
 *   pl_steps_give (s, 0, pl_step (s, "Gelu", NULL, pl_step (s, "Add", NULL, x, bias)));
 *
 * That one function is its shape rule, its kernel and its cost: the steps run their shape rules alone or their kernels
 * too, and their multiply-adds are summed. Once the call has failed, steps do nothing and give unknown values, so a
 * spelling tests for failure only before it touches elements. Values last as long as the steps. */
#pragma once

#include "kernels/nn/rules.h"

#define PL_MICROSOFT "com.microsoft"

typedef struct {
  PlCall *call;
  gboolean runs; /* the values have tensors, unless the call has failed */
  int opset;     /* of the steps; the newest unless the spelling sets another */
  PlDim cost;

  /*< private >*/
  GPtrArray *tensors, *values;
} PlSteps;

/* The `data` of such an operator. */
typedef struct {
  void (*spell) (PlSteps *s);
  const char *op; /* tells apart operators that share their spelling */
} PlSpelling;

gboolean pl_steps_infer (PlCall *call);
gboolean pl_steps_run (PlCall *call);
PlDim pl_steps_cost (PlCall *call);

#define PL_SPELLED(...) .infer = pl_steps_infer, .run = pl_steps_run, .data = (&(const PlSpelling){ __VA_ARGS__ })
#define PL_SPELLED_WITH_COST(...) .cost = pl_steps_cost, PL_SPELLED (__VA_ARGS__)

static inline const char *
pl_steps_op (const PlSteps *s)
{
  return ((const PlSpelling *) s->call->op->data)->op;
}

/* Whether the elements of values can be read. */
static inline gboolean
pl_steps_compute (const PlSteps *s)
{
  return s->runs && s->call->error == NULL;
}

/* An input of the call, NULL if it is omitted. A 16-bit float comes as f32, so that a result is rounded only once. */
const PlFacts *pl_steps_input (PlSteps *s, guint index);
/* Makes `value` an output of the call, if the node has that one, with the element type `elem`. */
void pl_steps_give_as (PlSteps *s, guint index, const PlFacts *value, PlElem elem);
/* The same, with the element type of the first input. */
void pl_steps_give (PlSteps *s, guint index, const PlFacts *value);

/* The attributes of a step, which end at the first without a name. NULL is none, and pl_own_attrs are the node's.
 * Any that the step's operator does not have is left out. */
#define PL_ATTRS(...) ((const PlAttr[]){ __VA_ARGS__, { NULL } })
extern const PlAttr pl_own_attrs[];

/* Gives an array of `n_results` values; with 0, one for each output of the node. An omitted operand is NULL. */
const PlFacts *pl_steps_apply (PlSteps *s, const PlOp *op, const PlAttr *attrs, guint n_results,
                               const PlFacts *const *operands, guint n_operands);
#define pl_step_of(s, op, attrs, n_results, ...)                                                                       \
  pl_steps_apply ((s), (op), (attrs), (n_results), (const PlFacts *[]){ __VA_ARGS__ },                                 \
                  sizeof ((const PlFacts *[]){ __VA_ARGS__ }) / sizeof (const PlFacts *))
#define pl_step_results(s, name, attrs, n_results, ...)                                                                \
  pl_step_of ((s), pl_op_find ("", (name)), (attrs), (n_results), __VA_ARGS__)
#define pl_step(s, name, attrs, ...) pl_step_results ((s), (name), (attrs), 1, __VA_ARGS__)

/* A value for the spelling to fill through `*elements`, which is NULL unless the steps compute. */
const PlFacts *pl_step_new (PlSteps *s, PlType type, void **elements);
/* A value of which every element is `number`. */
const PlFacts *pl_step_filled (PlSteps *s, PlType type, double number);
/* The same elements under the rank and sizes of `shape`. */
const PlFacts *pl_step_reshape (PlSteps *s, const PlFacts *x, PlType shape);
const PlFacts *pl_step_cast (PlSteps *s, const PlFacts *x, PlElem elem);
/* `order` has an item for each axis of `x`, whose rank may be unknown. */
const PlFacts *pl_step_transpose (PlSteps *s, const PlFacts *x, const gint64 *order);
/* `x` as it is where `addend` is NULL, and where `factor` is 1. */
const PlFacts *pl_step_add (PlSteps *s, const PlFacts *x, const PlFacts *addend);
const PlFacts *pl_step_scale (PlSteps *s, const PlFacts *x, float factor);

#define PL_SHAPE(...) ((PlType){ .rank = sizeof ((PlDim[]){ __VA_ARGS__ }) / sizeof (PlDim), .dims = { __VA_ARGS__ } })
