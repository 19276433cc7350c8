/* One application of an operator, as its shape rule and its kernel see it. */
#pragma once

#include "core/eval/op.h"
#include "core/graph/error.h"

/* The most elements in a tensor whose content shape inference follows. */
#define PL_MAX_TRACKED 64

typedef struct PlFrame PlFrame;         /* the executor's state, through which a kernel runs a body */
typedef struct PlInference PlInference; /* the state of shape inference, through which a rule infers a body */

struct PlCall {
  const PlNode *node;
  const PlOp *op;
  int opset;
  guint n_inputs, n_outputs;
  const PlFacts *const *inputs; /* NULL where omitted */
  PlFacts *outputs;             /* for the shape rule to set */
  PlTensor **results;           /* for the kernel to set, usually through pl_call_output (); the caller takes them */
  const PlCall *caller;         /* the call of the function in whose body the node lies, or NULL */
  PlFrame *frame;               /* may be NULL */
  PlInference *inference;       /* NULL when the inputs are real tensors */
  GError *error;
  bool is_trial; /* the shape rule is asked whether the kernel would run; see pl_call_lack () */
};

/* For calling one shape rule that infers no body. It is shared, and never changes. */
PlInference *pl_inference_without_bodies (void);

/* Sets the call's error, which need not name the node, and returns FALSE. */
PL_API gboolean pl_call_fail (PlCall *call, PlError code, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* NULL if the input is omitted. */
static inline const PlType *
pl_call_type (const PlCall *call, guint index)
{
  return index < call->n_inputs && call->inputs[index] != NULL ? &call->inputs[index]->type : NULL;
}

/* NULL if the input is omitted or, in a shape rule, not known. */
static inline const PlTensor *
pl_call_tensor (const PlCall *call, guint index)
{
  return index < call->n_inputs && call->inputs[index] != NULL ? call->inputs[index]->tensor : NULL;
}

/* The elements of an integer or bool input as sizes, PL_DIM_UNKNOWN where nothing is known. Returns how many, or -1 if
 * the input is omitted, has another type, or is not known to have at most `most` elements. */
PL_API int pl_call_sizes (const PlCall *call, guint index, PlDim *sizes, int most);

/* For a shape rule that has set a static integer or bool type of at most PL_MAX_TRACKED elements: gives them as sizes.
 * Does nothing for any other type, or on real inputs. */
PL_API void pl_call_set_sizes (PlCall *call, guint index, const PlDim *sizes);

/* The node's attributes, with a function's references resolved. NULL, or `fallback`, if there is none. One of another
 * kind also gives these, and fails the call. */
PL_API const PlAttr *pl_call_attr (PlCall *call, const char *name, PlAttrKind kind);
PL_API gint64 pl_call_int (PlCall *call, const char *name, gint64 fallback);
PL_API float pl_call_float (PlCall *call, const char *name, float fallback);
PL_API const char *pl_call_string (PlCall *call, const char *name, const char *fallback);

/* For a kernel: makes results[index] with the type in outputs[index] and returns its elements, uninitialised. NULL,
 * having failed the call, if the type is open or too large. */
PL_API void *pl_call_output (PlCall *call, guint index);

/* Runs the shape rule and the kernel of `node` on `inputs`, one per input and NULL where omitted, and gives the caller
 * `results`, one per output. One that nothing reads may be NULL; a kernel that leaves any other so, or returns what its
 * rule did not promise, is a PL_ERROR_FAULT. Errors name the node. `caller` and `frame` may be NULL. */
PL_API gboolean pl_node_evaluate (const PlNode *node, const PlTensor *const *inputs, PlTensor **results,
                                  const PlCall *caller, PlFrame *frame, GError **error);
