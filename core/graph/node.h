/* Nodes and the values between them. Read their fields freely. Readers of files build them through model.h, and passes
 * change them only through the rewriter. All of them live as long as their model. */
#pragma once

#include "core/graph/attr.h"

#include <stdbool.h>

/* With more inputs, outputs or readers than this, no work on a node or value may go through them all for each one. */
#define PL_WIDE 64

typedef struct PlNode PlNode;
typedef struct PlOp PlOp;
typedef struct PlUse PlUse;

/* One input of one node, or one of its control edges. Lists of uses are in no particular order. */
struct PlUse {
  PlNode *node;
  guint index; /* into node->inputs, or node->after */
  PlUse *next;

  /*< private >*/
  PlUse **link;
};

#define PL_FOR_EACH_USE(use, list) for (const PlUse *(use) = (list); (use) != NULL; (use) = (use)->next)

/* What is known of a value without running the graph. */
typedef struct {
  PlType type;
  /* Its elements, where they are small and follow from constants and sizes. See pl_value_content (). */
  const PlTensor *tensor;
  /* Failing that, for a small integer or bool tensor: an i64 tensor of its shape whose elements are PlDim. */
  const PlTensor *sizes;
} PlFacts;

typedef struct {
  guint id;
  const char *name;
  PlNode *producer; /* NULL once the value has left the graph */
  guint port;       /* its index in producer->outputs */
  PlUse *uses;      /* nodes inside bodies and Output nodes among them */
  guint n_uses;
  const PlType *declared; /* may be NULL: the type that the file gave it */
  GBytes *extra;          /* may be NULL: what else the file said of it */
  PlFacts facts;          /* set by pl_infer () and kept current by the rewriter */
  bool keeps_name;        /* the file refers to it by name from outside the graph */

  /*< private >*/
  PlNode *first_reader, *namer; /* what the last searches of its readers found */
} PlValue;

typedef enum {
  PL_NODE_OPERATOR, /* Variable, Switch and Subgraph among them */
  PL_NODE_INPUT,    /* one output; `tensor` is its default, if it has one */
  PL_NODE_CONST,    /* one output, and `tensor` */
  PL_NODE_OUTPUT,   /* one input; the node's name is the name of the graph's output */
} PlNodeKind;

/* A PlNode on the stack serves as the draft of a node, and a copy as the record of how one was. */
struct PlNode {
  guint id;       /* never reused; model->nodes is indexed by it */
  guint position; /* roughly topological: it orders work and breaks ties in pl_graph_sort () */
  PlGraph *graph; /* NULL while the node is not in the graph */
  PlNodeKind kind;
  const char *name;   /* not always unique: files repeat names, and an Output shares its value's */
  const char *op;     /* interned; "Input", "Const" and "Output" for those kinds */
  const char *domain; /* interned; "" for ONNX's own */
  const char *scope;  /* may be NULL: the module path that the exporter recorded, with / between levels */
  guint n_inputs, n_outputs, n_attrs, n_after;
  PlValue *const *inputs;  /* NULL where omitted */
  PlValue *const *outputs; /* NULL where omitted */
  const PlAttr *attrs;
  PlNode *const *after; /* control edges: nodes of the same graph that must run first */
  PlTensor *tensor;
  const PlType *declared; /* may be NULL: the type that the file gave an Output */
  GBytes *extra;          /* may be NULL: what the file said of it that Passlens does not interpret */
  bool keep;              /* no pass may fold, fuse or remove it */
  bool unnamed;           /* the file gave it no name, so it is called after its first output */
  int opset; /* 0, unless its graph has gone on to another opset and it has yet to be converted from this */

  /* Kept by the model; not part of a draft or a record. */
  PlUse *followers; /* the control edges that name it */
  PlNode *next;

  /*< private >*/
  PlNode **link;
  PlUse *slots;
  guint n_slots;
  bool resolved;
  const PlOp *definition;
};

/* Whether the node is this operator of ONNX's own domain. Accepts NULL. */
PL_API gboolean pl_node_is (const PlNode *node, const char *op);

/* NULL where omitted or past the end. */
static inline PlValue *
pl_node_input (const PlNode *node, guint index)
{
  return index < node->n_inputs ? node->inputs[index] : NULL;
}

static inline PlValue *
pl_node_output (const PlNode *node, guint index)
{
  return index < node->n_outputs ? node->outputs[index] : NULL;
}

/* The order of work: by position, then by id, which is the lower half. */
static inline guint64
pl_node_rank (const PlNode *node)
{
  return (guint64) node->position << 32 | node->id;
}

static inline gboolean
pl_node_precedes (const PlNode *a, const PlNode *b)
{
  return pl_node_rank (a) < pl_node_rank (b);
}

/* Sorts a GPtrArray of nodes by pl_node_precedes (). */
int pl_compare_nodes (gconstpointer a, gconstpointer b);

/* Whether some output has a reader. */
PL_API gboolean pl_node_is_read (const PlNode *node);
/* Whether the producer of `value` is. It looks outward from that value, so asking as each output loses its last reader
 * does not take quadratic time. */
gboolean pl_value_producer_is_read (const PlValue *value);

/* NULL, or `fallback`, if there is no such attribute of that kind. */
PL_API const PlAttr *pl_node_attr (const PlNode *node, const char *name);
PL_API gint64 pl_node_int (const PlNode *node, const char *name, gint64 fallback);
PL_API float pl_node_float (const PlNode *node, const char *name, float fallback);
PL_API const char *pl_node_string (const PlNode *node, const char *name, const char *fallback);
PL_API PlGraph *pl_node_graph (const PlNode *node, const char *name);

/* The same attributes, in any order. */
PL_API gboolean pl_node_same_attrs (const PlNode *a, const PlNode *b);

/* The node's bodies, in the order of its attributes; NULL past the last. */
PL_API PlGraph *pl_node_body (const PlNode *node, guint index);

#define PL_FOR_EACH_BODY(body, node)                                                                                   \
  for (guint body##_index = 0, body##_more = 1; body##_more && (body##_more = 0, 1); body##_index++)                   \
    for (PlGraph * (body) = pl_node_body ((node), body##_index); (body) != NULL && !body##_more; body##_more = 1)

/* The tensor of the Const that produces `value`, else NULL. Accepts NULL. */
PL_API const PlTensor *pl_value_constant (const PlValue *value);
/* That, unless it is missing, or else the elements that shape inference has worked out. Accepts NULL. */
PL_API const PlTensor *pl_value_content (const PlValue *value);

/* The reader that comes first in the order of work, `except` aside; NULL if there is none. */
PL_API PlNode *pl_value_first_reader (const PlValue *value, const PlNode *except);

/* In ONNX a graph's output is a value with that name, so an Output that reads an input, an outer value or another
 * Output's value is written with an Identity. Whether `output` would be if it read `value`. */
gboolean pl_output_needs_identity (const PlNode *output, const PlValue *value);
