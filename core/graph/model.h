/* A model: its main graph, the bodies below it, and its local functions. One thread changes it at a time. */
#pragma once

#include "core/graph/node.h"

/* Limits that readers enforce. Walks recurse on the nesting of bodies and functions, never on a graph's length. */
#define PL_MAX_NESTING 64
#define PL_MAX_NODES 5000000

typedef struct PlModel PlModel;

struct PlGraph {
  guint id;
  PlModel *model;
  const char *name;   /* may be NULL */
  int opset;          /* of ONNX's own domain: the model's, unless a function says otherwise */
  PlNode *owner;      /* the node whose body it is; NULL for the main graph and for a function's */
  GPtrArray *inputs;  /* of PlNode, in order; no rewrite changes the list */
  GPtrArray *outputs; /* likewise */
  PlNode *nodes;      /* a list in no particular order; see pl_graph_sort () */
  guint n_nodes;
  GBytes *extra; /* may be NULL: what the file said of it that Passlens does not interpret */
};

#define PL_FOR_EACH_NODE(node, graph) for (PlNode * (node) = (graph)->nodes; (node) != NULL; (node) = (node)->next)

typedef struct {
  const char *domain; /* interned */
  gint64 version;
} PlOpset;

/* Passes leave a function's body alone. */
typedef struct {
  const char *domain, *name; /* interned */
  PlGraph *body;             /* NULL if calls cannot be told from those of an overload */
  guint n_defaults;
  const PlAttr *defaults; /* for references that a call leaves open */
  GBytes *extra;          /* the function as the file had it */
  guint n_opsets;
  const PlOpset *opsets; /* its imports from domains other than ONNX's own */
} PlFunction;

struct PlModel {
  PlGraph *graph;
  gint64 ir_version; /* 0 where no file gave one: export then picks what the opset needs */
  GArray *opsets;    /* of PlOpset, as the file lists them */
  GArray *functions; /* of PlFunction */
  GBytes *extra;     /* may be NULL: producer, metadata and whatever else Passlens does not interpret */
  /* A pass has run: files then declare the types in the values' facts, since those that were read may be stale. */
  bool declares_facts;

  const char *path;        /* may be NULL: the file that it was read from */
  GPtrArray *weight_files; /* of owned paths: the files that its external weights were read from */
  const char
      *missing_weights; /* may be NULL: the first such file that was not found; see PL_READ_EVEN_WITHOUT_WEIGHTS */

  GPtrArray *open_files; /* private: those in which its deferred tensors lie */

  GPtrArray *nodes;    /* every node that ever was, by id */
  GPtrArray *values;   /* likewise */
  GPtrArray *graphs;   /* likewise */
  gint64 weight_bytes; /* in the Const nodes now present */

  /*< private >*/
  GPtrArray *blocks, *held_tensors, *held_bytes;
  struct {
    char *next;
    gsize left;
  } pools[4];
  const char *own_domain;
  guint64 lease; /* on symbolic sizes; 0 while it has no values to hold any */
};

/* With an empty main graph at this opset, and no `opsets`. */
PlModel *pl_model_new (int opset);
PL_API void pl_model_free (PlModel *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlModel, pl_model_free)

/* Lists the domain among `opsets`, unless it is there. */
void pl_model_import_opset (PlModel *model, const char *domain, gint64 version);

/* The version of a domain other than ONNX's own: the model's import, else that of the first function with one, else 1.
 */
PL_API gint64 pl_model_opset_of (const PlModel *model, const char *domain);

/* If a weights file is missing, the error says so. Whatever needs the elements of constants asks first. */
gboolean pl_model_has_weights (const PlModel *model, GError **error);
/* A part of that: whether the files in which its large weights were left are as they were when it was read. If not, the
 * error is G_IO_ERROR_WRONG_ETAG, and what was derived from the weights' elements meanwhile may be wrong. */
PL_API gboolean pl_model_is_intact (const PlModel *model, GError **error);

/* Whatever a graph, value or function points to must live as long as the model. These see to that, and pass NULL on. */
gpointer pl_model_copy_memory (PlModel *model, gconstpointer memory, gsize size);
const char *pl_model_copy_string (PlModel *model, const char *text);
const PlAttr *pl_model_copy_attrs (PlModel *model, const PlAttr *attrs, guint count);
const PlTensor *pl_model_hold_tensor (PlModel *model, const PlTensor *tensor);
GBytes *pl_model_hold_bytes (PlModel *model, GBytes *bytes);

/* A graph to become a body or a function's, at the main graph's opset. */
PlGraph *pl_model_add_graph (PlModel *model, const char *name);
/* Values come first, so that nodes may be added in any order. */
PlValue *pl_model_add_value (PlModel *model, const char *name);

/* Adds a node like `draft`, copying or holding all that it points to. A NULL domain is "", a NULL name is that of the
 * first output, and the op of an Input, Const or Output follows from its kind. Its position is after all so far. */
PlNode *pl_graph_add (PlGraph *graph, const PlNode *draft);

/* Makes `node` like `draft`, usually a changed copy of it, and brings use lists and producers up to date. Whatever
 * `draft` does not share with `node` is copied or held. A NULL graph takes the node out. */
void pl_model_edit (PlModel *model, PlNode *node, const PlNode *draft);
/* As pl_model_edit (), for an earlier copy of `node`, whose memory is the model's already. */
void pl_node_restore (PlNode *node, const PlNode *record);
/* Changes one input within the node's own list, which its earlier records share. It takes constant time. */
void pl_node_repoint (PlNode *node, guint index, PlValue *value);

/* The local function that `node` calls, or NULL. */
const PlFunction *pl_node_function (const PlNode *node);

/* The graph that holds the owner of `graph`, or NULL. */
PL_API PlGraph *pl_graph_parent (const PlGraph *graph);
/* Whether `inner` is `outer` or a body within it, and so sees its values. */
PL_API gboolean pl_graph_encloses (const PlGraph *outer, const PlGraph *inner);
/* `node` if it is in `graph`, else the node of `graph` in whose bodies it lies, else NULL. */
PlNode *pl_graph_representative (const PlGraph *graph, const PlNode *node);
