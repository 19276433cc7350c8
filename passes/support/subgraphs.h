/* What the passes that make Subgraphs share. */
#pragma once

#include "core/rewrite/match.h"

#define PL_FUSIBLE_OPS "Add Sub Mul Div Pow Mod Max Min PRelu Abs Clip Elu Erf Exp Neg Relu Sigmoid Sqrt Tanh"

/* An operator of that list, all of whose values are f32. */
gboolean pl_is_fusible (const PlNode *node);
/* Declines `wrong-type`. */
gboolean pl_require_fusible (PlMatch *match, const PlNode *node);
/* Declines `reads-subgraph`. */
gboolean pl_require_no_subgraph_input (PlMatch *match, const PlNode *node);

/* A well-formed Subgraph in the graph of `reader`. */
gboolean pl_is_subgraph_beside (const PlNode *node, const PlNode *reader);

/* Nodes that are to become one Subgraph: Subgraphs, each after those that it reads, and last a fusible node. */
typedef struct {
  GPtrArray *members;
  GPtrArray *inputs;  /* values from outside, but for one-element constants */
  GPtrArray *outputs; /* those of the Subgraphs that are still read outside, then the last node's */
} PlFusion;

/* Takes `members`. */
PlFusion pl_fusion_plan (GPtrArray *members);
void pl_fusion_clear (PlFusion *fusion);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlFusion, pl_fusion_clear)

void pl_fusion_apply (const PlFusion *fusion, PlRewriter *rewriter);
/* Wraps one node. */
void pl_fusion_start (const PlNode *node, PlRewriter *rewriter);
