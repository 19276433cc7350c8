/* The registry of operators. Built-in ones and a plug-in's come through the same call. */
#pragma once

#include "core/graph/model.h"

/* The newest opset whose operators Passlens knows. */
#define PL_NEWEST_OPSET 26
/* As `max_inputs` or `max_outputs`. */
#define PL_VARIADIC G_MAXUINT
/* The operator that is registered under this name runs the calls of local functions. */
#define PL_OP_FUNCTION_CALL "(local function)"

typedef struct PlCall PlCall;

typedef enum {
  PL_FAMILY_OTHER,
  PL_FAMILY_ARITHMETIC,
  PL_FAMILY_ACTIVATION,
  PL_FAMILY_LOGIC,
  PL_FAMILY_REDUCTION,
  PL_FAMILY_SHAPE,
  PL_FAMILY_MOVEMENT,
  PL_FAMILY_INDEXING,
  PL_FAMILY_MATRIX,
  PL_FAMILY_CONVOLUTION,
  PL_FAMILY_POOLING,
  PL_FAMILY_NORMALIZATION,
  PL_FAMILY_RECURRENT,
  PL_FAMILY_RESAMPLING,
  PL_FAMILY_QUANTIZATION,
  PL_FAMILY_SIGNAL,
  PL_FAMILY_LOSS,
  PL_FAMILY_CONTROL,
  PL_N_FAMILIES,
} PlFamily;

typedef enum {
  PL_OP_ELEMENTWISE =
      1 << 0, /* one output, each element from the same place in each input, all broadcast as in NumPy */
  PL_OP_COMMUTATIVE = 1 << 1, /* its two inputs may change places without changing a bit */
  PL_OP_RESHAPES = 1 << 2,    /* the output has the first input's elements in the same order */
  PL_OP_IMPURE = 1 << 3,      /* random, stateful or branching: never folded or merged */
  PL_OP_DEQUANTIZES = 1 << 4, /* folding it would undo a model's quantisation */
  PL_OP_RUNS_BODIES = 1 << 5, /* the kernel is called without the shape rule first */
  PL_OP_ON_SEQUENCE = 1 << 6, /* its first input may be a PL_SEQUENCE */
  PL_OP_CARRIES = 1 << 7,     /* its inputs from the third on may be, as a Loop's */
} PlTraits;

struct PlOp {
  const char *name;
  const char *domain; /* NULL for ONNX's own */
  PlFamily family;
  guint traits;                 /* of PlTraits */
  guint min_inputs, max_inputs; /* the first `min_inputs` are never omitted, nor is any of a variadic operator */
  guint max_outputs;            /* 0 means 1 */
  const char *attributes;       /* those it understands, with spaces between; a node with another is opaque */
  int since;                    /* below this opset the operator meant something else, and is opaque */

  /* Bit i is set if elements of input i reach the outputs unchanged, in places that the other inputs decide; the top
   * bit stands for all later inputs. Symbolic sizes are then carried through by the kernel itself. */
  guint32 moves;

  /* The shape rule: sets call->outputs[i].type, which start unknown, from inputs that may be partly unknown. It also
   * runs before each kernel call, on the real inputs, so it is the one place that rejects shapes and attributes; where
   * it then leaves an output's type open, the kernel sets it. FALSE comes with pl_call_fail (). May be NULL. */
  gboolean (*infer) (PlCall *call);
  /* The kernel: sets call->results. FALSE comes with pl_call_fail (). NULL if there is none. */
  gboolean (*run) (PlCall *call);
  /* Multiply-adds, after `infer`. NULL where there are none worth counting. */
  PlDim (*cost) (PlCall *call);
  gconstpointer data; /* for these three */
};

/* Registers `count` operators, which must stay alive, in place of any with the same name and domain. Models that have
 * already looked an operator up keep what they found. */
void pl_ops_register (const PlOp *ops, gsize count);
const PlOp *pl_op_find (const char *domain, const char *name);
/* All, by domain and name. Free the array. */
GPtrArray *pl_ops_list (void);
/* "data movement" */
const char *pl_family_name (PlFamily family);

/* The operator of `node`, or NULL if the node is opaque: no operator at all, an unknown one, or one with inputs,
 * outputs or attributes that its definition does not allow. */
const PlOp *pl_node_op (const PlNode *node);
/* Whether an operator node has a kernel. If not, a PL_ERROR_UNSUPPORTED says what is lacking. Bodies are not searched.
 */
gboolean pl_node_can_run (const PlNode *node, GError **error);
/* If not, inference believes the types that the file declares for its values. */
gboolean pl_node_has_shape_rule (const PlNode *node);
gboolean pl_node_has_trait (const PlNode *node, PlTraits trait);
/* Whether the node and all in its bodies are known to depend on their inputs alone. Function calls are not. */
gboolean pl_node_is_pure (const PlNode *node);
