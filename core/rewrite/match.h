/* Conditions: the code that decides is the code that explains.
 *
 * A pass states each thing that it needs through pl_require () or one of its kin, and returns FALSE as soon as one
 * does. Text is formatted only when someone has asked why. Formats here take these, and nothing else:
 *
 *   %N a node   %V a value   %T a const PlType *   %C a const PlTensor *   %A a const PlAttr *   %D a PlDim
 *   %s a string   %d an int   %g a double   %B a gint64 of bytes */
#pragma once

#include "core/eval/infer.h"
#include "core/rewrite/pass.h"
#include "core/rewrite/rewriter.h"

#define PL_NOT_A_CANDIDATE "not-a-candidate"

PL_API const PlPass *pl_match_pass (const PlMatch *match);

/* Records a condition and returns `holds`. `need` is a clause: "the product has no other reader". `found` is a format
 * that says how things are; if it fits only the failure, start it with "!". `blame` is the node at fault. */
PL_API gboolean pl_require (PlMatch *match, gboolean holds, const char *code, const PlNode *blame, const char *need,
                            const char *found, ...);

/* While not aloud, conditions are tested but not recorded: for looking around. Returns how it was. */
PL_API gboolean pl_match_set_aloud (PlMatch *match, gboolean aloud);

/* Notes that `node` is part of what is rewritten, and requires that it is not kept. */
PL_API gboolean pl_match_include (PlMatch *match, const PlNode *node);

/* The producer of `value`, included, if it is a well-formed node of one of `ops`, with spaces between. Else NULL. */
PL_API const PlNode *pl_match_producer (PlMatch *match, const PlValue *value, const char *ops);

/* Nothing but `reader`, once, reads or follows `node`, and they share a graph. Declines `shared`. */
PL_API gboolean pl_require_sole_reader (PlMatch *match, const PlNode *node, const PlNode *reader);

/* The tensor of a Const of a plain type. Else NULL, declining `not-constant` with the source that it depends on. `what`
 * is for the checklist: "the weight is a constant". */
PL_API const PlTensor *pl_require_constant (PlMatch *match, const PlValue *value, const char *what);

/* These decline `unknown-shape`, blaming the input or operator where the uncertainty starts. */
PL_API gboolean pl_require_known_rank (PlMatch *match, const PlValue *value);
/* `size`, which was derived from `value`, is a number. */
PL_API gboolean pl_require_number (PlMatch *match, const PlValue *value, PlDim size);
/* Two values provably have one shape; if they provably have not, declines `code`. */
PL_API gboolean pl_require_same_shape (PlMatch *match, const PlValue *a, const PlValue *b, const char *code);

/* Declines `wrong-rank`, or `unknown-shape`. */
PL_API gboolean pl_require_rank (PlMatch *match, const PlValue *value, int rank);
/* Broadcasting with `narrow` provably leaves the shape of `wide`. Declines `widens-shape`, or `unknown-shape`. */
PL_API gboolean pl_require_broadcasts_to (PlMatch *match, const PlValue *narrow, const PlValue *wide);
/* Declines `wrong-type`. */
PL_API gboolean pl_require_float (PlMatch *match, const PlValue *value);
/* Declines `old-opset`. */
PL_API gboolean pl_require_opset (PlMatch *match, int opset, const char *op);
/* Constants of `bytes` more, net of those that go, fit within the fold limit. Declines `too-large`. */
PL_API gboolean pl_require_room (PlMatch *match, gint64 bytes);

/* A change in the last digit of `value` reaches nothing that jumps. Declines `amplifies-rounding`. This is asked of
 * every pass that `rounds` unbidden, except for the constants that it folds. Accepts NULL. */
PL_API gboolean pl_require_smooth_readers (PlMatch *match, const PlValue *value);

/* The bytes that go if `reader` stops reading `value`, which may be NULL or no constant. */
PL_API gint64 pl_bytes_freed (const PlValue *value, const PlNode *reader);

/* The match is certain: gives the rewriter. `sentence` says what the rewrite does. */
PL_API PlRewriter *pl_match_fire (PlMatch *match, const char *sentence, ...);

/* Stops the pipeline with `error`, which it takes, and returns FALSE. */
PL_API gboolean pl_match_abort (PlMatch *match, GError *error);

/* An analysis that lasts for one run of the pass, during which only the pass's own rewrites change the graph.
 * `destroy` may be NULL. */
PL_API gpointer pl_match_analysis (PlMatch *match, gpointer (*create) (const PlModel *model), GDestroyNotify destroy);
