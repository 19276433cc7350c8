/* A model under a pipeline: runs the passes, and steps back and forth through what they did.
 *
 * Step 0 is the model as loaded, with axes pinned and nodes kept; step N follows the Nth rewrite. The model always
 * shows the current step, facts included. A session belongs to one thread at a time. */
#pragma once

#include "core/graph/error.h"
#include "core/rewrite/journal.h"
#include "core/rewrite/options.h"

typedef struct PlSession PlSession;

typedef enum {
  PL_SESSION_FORWARD = 0,      /* keeps counts only, and lets go of each weight that it replaces */
  PL_SESSION_JOURNAL = 1 << 0, /* keeps every rewrite, for seeking, history and remedies */
  PL_SESSION_CHECKED = 1 << 1, /* checks the model's invariants after every rewrite; slow, for tests */
} PlSessionFlags;

/* Takes `model`, even on failure. Loads the rules and plug-ins that `options` name, infers shapes, pins axes and keeps
 * nodes, and runs nothing yet. `options` may be NULL. */
PL_API PlSession *pl_session_new (PlModel *model, const PlOptions *options, PlSessionFlags flags, GError **error);
PL_API void pl_session_free (PlSession *session);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlSession, pl_session_free)

PL_API PlModel *pl_session_model (const PlSession *session);
PL_API const PlOptions *pl_session_options (const PlSession *session);
/* Of PlPass: the registered passes, then the rules. They last as long as the session. */
PL_API const GPtrArray *pl_session_passes (const PlSession *session);
/* Of PlPass: those that the stages name, once each and in order. Free the array. */
PL_API GPtrArray *pl_session_pipeline (const PlSession *session);

/* Called after each rewrite of pl_session_run (), with the model just past it. It may undo and redo that rewrite.
 * FALSE, with an error, ends the run. Setting one makes messages even without the journal. */
typedef gboolean (*PlRewriteFunc) (const PlRewrite *rewrite, gpointer data, GError **error);
PL_API void pl_session_observe (PlSession *session, PlRewriteFunc observer, gpointer data);

/* Runs the stages, once, and ends at the last step. After an error or a cancel, the rewrites made so
 * far stand. */
PL_API gboolean pl_session_run (PlSession *session, const PlProgress *progress, GError **error);

/* Of PlProblem: the nodes that stopped the last run because they can be neither converted nor spelled out. NULL if
 * there are none. */
const GArray *pl_session_unconverted (const PlSession *session);
/* The first rewrites are the user's edits, which are made before any run. Axes are then pinned and nodes kept with the
 * last of them, rather than at step 0. */
guint pl_session_n_edits (const PlSession *session);
/* The next are those that convert the model. `stop_after` counts neither. */
guint pl_session_n_conversions (const PlSession *session);

PL_API guint pl_session_n_rewrites (const PlSession *session);
/* How many of them `pass` made. */
PL_API guint pl_session_count (const PlSession *session, const PlPass *pass);
/* Whether `pass` had a turn before the run reached a limit such as `stop_after`. */
gboolean pl_session_has_tried (const PlSession *session, const PlPass *pass);

/* These need the journal. */
PL_API guint pl_session_step (const PlSession *session);
/* The rewrite that leads to step `index`, from 1. */
PL_API const PlRewrite *pl_session_rewrite (const PlSession *session, guint index);
/* The last step of the run that holds step `index`. */
guint pl_session_end_of_run (const PlSession *session, guint index);
/* Takes time in proportion to the edits passed. */
PL_API void pl_session_seek (PlSession *session, guint step);
/* Options whose run ends at the current step. Append to their `then` to go on from here another way. Free them. */
PL_API PlOptions *pl_session_options_so_far (const PlSession *session);
