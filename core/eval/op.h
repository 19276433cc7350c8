/* The registry of operators. Built-in ones and a plug-in's come through the same call. */
#pragma once

#include "core/definitions/definition.h"

/* The newest opset whose operators Passlens knows. */
#define PL_NEWEST_OPSET 26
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
  PL_OP_JUMPS = 1 << 8, /* the least change in an input can change a result by a whole step; see pl_node_jumps () */
  PL_OP_EXACT = 1 << 9, /* it selects or negates, and so never rounds; see pl_node_rounds () */
  PL_OP_ONE_TO_ONE = 1 << 10, /* of one input, and equal results mean equal inputs, but for rounding */
  PL_OP_BRANCHES = 1 << 11,   /* its kernel gives no tensor for the outputs that are not taken */
  PL_OP_KEEPS_LAST = 1 << 12, /* the last element of its output, if it has one, is that of its first input */
  PL_OP_COUNTS = 1 << 13,     /* its output counts up from its first input, in steps of its third */
  PL_OP_JOINS = 1 << 14,      /* its output has its inputs one after another along an axis */
  PL_OP_NARROW = 1 << 20,     /* its kernel takes and gives the narrow types that its definition allows */
  PL_OP_QUANTIZES = 1 << 21,  /* it makes a pair with a reader that dequantises */
} PlTraits;

/* What an operand is for. */
typedef enum {
  PL_ROLE_DATA,
  PL_ROLE_INDEX,     /* places in another operand */
  PL_ROLE_SIZE,      /* it decides the shape of a result, or how often a body runs */
  PL_ROLE_AXIS,      /* numbers of axes */
  PL_ROLE_LENGTH,    /* how much of each sequence in a batch counts */
  PL_ROLE_CONDITION, /* it chooses or masks */
  PL_ROLE_THRESHOLD,
  PL_ROLE_DIVISOR,
  PL_ROLE_WEIGHT, /* learned, and usually a constant */
  PL_ROLE_TYPE,   /* only its type and shape are read, not its elements */
} PlRole;

/* What Passlens adds to an operator's definition. */
struct PlOp {
  const char *name;
  const char *domain; /* NULL for ONNX's own */
  PlFamily family;
  guint traits; /* of PlTraits */

  /* Bit i is set if elements of input i reach the outputs unchanged, in places that the other inputs decide; the top
   * bit stands for all later inputs. Symbolic sizes are then carried through by the kernel itself, and so are the
   * narrow types, as u8. */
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

  const char *signature; /* as in definition.h; NULL where the operator has a built-in definition */
  /* Of the operands that are not plain data, by their names there: "indices:index(data.axis) axes:axis". An index or a
   * length states its limit as a sum of numbers, of scalar operands, and of OPERAND.AXIS, the size of an axis that is
   * given by its number or by an attribute. A * after the axis means that the operand's last axis holds coordinates
   * for this axis and the next ones. A leading = means that a length is just that: "(=query.1+past_key.2-1)".
   * The limit of a condition is the size that its last axis should have. */
  const char *roles;
  int since; /* the first opset at which it runs, where that is not the first that defines it */
};

/* Registers `count` operators, which must stay alive, in place of any with the same name and domain. Models that have
 * already looked an operator up keep what they found. */
PL_API void pl_ops_register (const PlOp *ops, gsize count);
PL_API const PlOp *pl_op_find (const char *domain, const char *name);
/* All, by domain and name. Free the array. */
GPtrArray *pl_ops_list (void);
/* "data movement" */
const char *pl_family_name (PlFamily family);

/* The operator of `node`, or NULL if the node is opaque: no operator at all, an unknown one, or one with inputs,
 * outputs or attributes that no version of its definition allows. */
PL_API const PlOp *pl_node_op (const PlNode *node);
/* Whether an operator node has a kernel. If not, a PL_ERROR_UNSUPPORTED says what is lacking. Bodies are not searched.
 */
PL_API gboolean pl_node_can_run (const PlNode *node, GError **error);
/* If not, inference believes the types that the file declares for its values. */
gboolean pl_node_has_shape_rule (const PlNode *node);
PL_API gboolean pl_node_has_trait (const PlNode *node, PlTraits trait);
/* PL_ROLE_DATA if the node is opaque. */
PL_API PlRole pl_node_operand_role (const PlNode *node, guint index);

/* An index stays below its limit, and a length within it. */
typedef struct {
  PlDim size; /* in terms of the facts; may be PL_DIM_UNKNOWN */
  gboolean is_exact, is_coordinate;
} PlLimit;

/* FALSE if the operand's role states no limit. `coordinate` counts only where the limit `is_coordinate`. */
gboolean pl_node_operand_limit (const PlNode *node, guint index, int coordinate, PlLimit *limit);

/* The rank that the argument `name` counts axes in: that of the first input, or of the result where the node inserts
 * the axes that it names. Negative if that is unknown, or the argument is no `axis` or `axes`. */
int pl_node_axis_rank (const PlNode *node, const char *name);
/* Whether a result can jump when the elements of this input change only by rounding: as a Floor's, a comparison's or
 * a Cast's to an integer does, and as any does on a size or a threshold. */
PL_API gboolean pl_node_jumps (const PlNode *node, guint index);
/* Whether its float results can be rounded, other than to another element type. */
PL_API gboolean pl_node_rounds (const PlNode *node);
/* Whether it reads nothing but the shape of its only input, as Shape does. */
gboolean pl_node_measures (const PlNode *node);
/* Whether the node and all in its bodies are known to depend on their inputs alone. Function calls are not. */
PL_API gboolean pl_node_is_pure (const PlNode *node);
