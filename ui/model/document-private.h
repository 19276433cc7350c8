/* What the files of PlDocument share. */
#pragma once

#include "ui/model/navigation.h"

void pl_document_changed (PlDocument *self, PlChanged what);
void pl_document_notify (PlDocument *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Whether the job failed; if so the user has been told, unless they cancelled it. */
gboolean pl_document_failed (PlDocument *self, const PlJob *job);

/* Starts a job on the range and the selection, taking `input`. */
void pl_document_start (PlDocument *self, const PlJobType *type, PlReplica *replica, gpointer input);

/* As the start of a destination: the current step if the new timeline shares it, or else step 0. As its end: the last
 * step that they share. */
#define PL_SHARED_STEP (G_MAXUINT - 1)

/* What a run does to the lists of undo and redo, once it has succeeded. */
typedef enum { PL_UNDO_NOTHING, PL_UNDO_RECORD, PL_UNDO_BACK, PL_UNDO_FORWARD } PlUndoMove;

/* Runs the pipeline under other options, and goes to `destination`. */
void pl_document_configure (PlDocument *self, const PlOptions *options, PlRange destination, PlUndoMove move);
/* At the end if the document is there, else as far on as nothing differs. */
PlRange pl_document_nearest_destination (const PlDocument *self);

/* Selects this node and nothing else, and tells nobody. */
void pl_document_set_selection (PlDocument *self, PlNodeRef node);
/* After the step, the replica or the selection has changed. */
void pl_document_redraw (PlDocument *self, PlAim aim);
void pl_document_inspect (PlDocument *self);
void pl_document_ask_again (PlDocument *self);
gboolean pl_document_is_drawing (const PlDocument *self);
/* Likewise, with the scope that the aim needs. */
void pl_document_redraw_at (PlDocument *self, PlAim aim, const char *scope);
/* The scopes as the user sees them; and, taking `view`, as the next picture is to show them. */
PlView *pl_document_copy_view (const PlDocument *self);
void pl_document_set_view (PlDocument *self, PlView *view);

PlNavigation *pl_navigation_new (void);
void pl_navigation_free (PlNavigation *navigation);
/* When the picture has caught up, and after it has been shown. */
void pl_document_arrive (PlDocument *self);
void pl_document_follow_outline (PlDocument *self);
/* Before another timeline is taken on. */
void pl_document_revise_history (PlDocument *self, gboolean is_same_source);

/* Call it when something is opened under these options. */
void pl_document_open_edits (PlDocument *self, const PlOptions *options);
/* Call it before the document takes on the results of other options. */
void pl_document_note_edits (PlDocument *self, const PlOptions *next);
/* Call it when a run has failed, so that a refused edit is not tried again. */
void pl_document_forget_refused_edits (PlDocument *self);

PlCosts *pl_costs_new (void);
void pl_costs_free (PlCosts *costs);
/* After the picture has caught up with the step, after the inputs have changed, and before another timeline is taken
 * on. */
void pl_document_follow_costs (PlDocument *self);
void pl_document_change_cost_inputs (PlDocument *self);
void pl_document_forget_costs (PlDocument *self, gboolean is_same_source);

/* Makes the readings those of the selected value and the range. */
void pl_document_follow_value (PlDocument *self);
/* After the replica or the setup of the checks has changed. */
void pl_document_forget_samples (PlDocument *self);

void pl_near_misses_free (PlNearMisses *near_misses);

typedef struct {
  PlOptions *options;
  PlRange range;
} PlUndo;
