/* The only way for a pass to change a graph. pl_match_fire () gives the rewriter, and all edits up to the pass's return
 * are one transaction.
 *
 * The rewriter sees to the rest. It names what is new, keeps the names of graph outputs, serves readers inside bodies,
 * removes the pure nodes that the edits leave unread, hands their control edges on, and updates shapes. It undoes a
 * rewrite that would touch a kept node, change the type of a value or make a node that its definition forbids, and
 * declines in the pass's name.
 *
 * Give an argument such as `axes` as an attribute at any opset: it becomes a constant input where the opset wants one.
 */
#pragma once

#include "core/graph/model.h"

typedef struct PlRewriter PlRewriter;

/* For drafts: &(PlNode){ .op = "Gemm", PL_INPUTS (a, b), PL_ATTRS (pl_attr_int ("transB", 1)) } */
#define PL_INPUTS(...)                                                                                                 \
  .inputs = (PlValue *[]){ __VA_ARGS__ }, .n_inputs = sizeof ((PlValue *[]){ __VA_ARGS__ }) / sizeof (PlValue *)
#define PL_ATTRS(...)                                                                                                  \
  .attrs = (PlAttr[]){ __VA_ARGS__ }, .n_attrs = sizeof ((PlAttr[]){ __VA_ARGS__ }) / sizeof (PlAttr)

/* Adds a node beside the root, or to `draft->graph`, and returns its first output. It has fresh outputs, one unless the
 * draft says how many, and is called ROOT_ROLE, or NAME_ROLE if the draft has a name. */
PL_API PlValue *pl_rewrite_add (PlRewriter *rewriter, const char *role, const PlNode *draft);
PL_API PlValue *pl_rewrite_const (PlRewriter *rewriter, const char *role, const PlTensor *tensor);
/* The same, called after `reader` rather than the root. */
PL_API PlValue *pl_rewrite_const_for (PlRewriter *rewriter, const PlNode *reader, const char *role,
                                      const PlTensor *tensor);
/* A Const of `count` i64, or a scalar where that is negative. */
PL_API PlValue *pl_rewrite_ints (PlRewriter *rewriter, const char *role, const gint64 *numbers, int count);

/* Gives `node` the operator, inputs and attributes of `draft`. It keeps its name and outputs, which must come to hold
 * what they held; else see pl_rewrite_renew (). */
PL_API void pl_rewrite_change (PlRewriter *rewriter, const PlNode *node, const PlNode *draft);
/* The same for one input, which may lie past the last, and for one attribute. */
PL_API void pl_rewrite_set_input (PlRewriter *rewriter, const PlNode *node, guint index, PlValue *value);
PL_API void pl_rewrite_set_attr (PlRewriter *rewriter, const PlNode *node, PlAttr attr);
PL_API void pl_rewrite_drop_attr (PlRewriter *rewriter, const PlNode *node, const char *name);
/* Gives `node` a fresh first output, to which the readers move, because it is going to hold something else. */
PL_API void pl_rewrite_renew (PlRewriter *rewriter, const PlNode *node);

/* Moves the readers of `value` to `equal`. Its producer goes if nothing else of it is read. */
PL_API void pl_rewrite_bypass (PlRewriter *rewriter, PlValue *value, PlValue *equal);
/* Removes `node`, whose outputs `heir` now produces in place of its own, which nothing else may read. */
PL_API void pl_rewrite_absorb (PlRewriter *rewriter, const PlNode *heir, const PlNode *node);
/* Replaces `nodes` with one like `draft`, which has the first one's name and takes over `draft->outputs` from them. */
PL_API void pl_rewrite_merge (PlRewriter *rewriter, const PlNode *const *nodes, guint count, const PlNode *draft);
/* Replaces `node` with a Const for each output that is read; `tensors` has an entry per output. */
PL_API void pl_rewrite_fold (PlRewriter *rewriter, const PlNode *node, PlTensor *const *tensors);
/* Removes a node that nothing will read or follow once the rewrite is done. Its control edges lapse. */
PL_API void pl_rewrite_remove (PlRewriter *rewriter, const PlNode *node);
/* Leaves the producer of `value` for prune, even if this rewrite makes it unread. */
PL_API void pl_rewrite_leave (PlRewriter *rewriter, const PlValue *value);

/* Adds a control edge: `first` must run before `node`. */
PL_API void pl_rewrite_follow (PlRewriter *rewriter, const PlNode *node, const PlNode *first);
/* The same for many at once. `node` is none of them, and follows none so far. */
void pl_rewrite_follow_all (PlRewriter *rewriter, const PlNode *node, PlNode *const *firsts, guint count);
/* Moves `node` out of its body into another `graph`, renaming it if a name would clash. */
PL_API void pl_rewrite_hoist (PlRewriter *rewriter, const PlNode *node, PlGraph *graph);
/* Adds a node like `draft` to `draft->graph`, with the names, outputs and bodies that the draft has: for building a
 * body, and as a copier's PlCopyFunc. */
PlNode *pl_rewrite_place (PlRewriter *rewriter, const PlNode *draft);
/* STEM_ROLE or STEM, made unique in the model. */
PL_API const char *pl_rewrite_name (PlRewriter *rewriter, const char *stem, const char *role);
/* Whether several graphs of the loaded model use `name`, so that it could clash once they are merged. */
gboolean pl_rewrite_name_is_ambiguous (PlRewriter *rewriter, const char *name);
