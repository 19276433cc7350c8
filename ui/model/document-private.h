/* What the files of PlDocument share. */
#pragma once

#include "ui/model/document.h"

void pl_document_changed (PlDocument *self, PlChanged what);
void pl_document_notify (PlDocument *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Whether the job failed; if so the user has been told, unless they cancelled it. */
gboolean pl_document_failed (PlDocument *self, const PlJob *job);

/* Starts a job on the range and the selection, taking `input`. */
void pl_document_start (PlDocument *self, const PlJobType *type, PlReplica *replica, gpointer input);

/* As the start of a destination: the last step that the old timeline and the new one share. */
#define PL_SHARED_STEP (G_MAXUINT - 1)

/* Runs the pipeline under other options, and goes to `destination`. */
void pl_document_configure (PlDocument *self, const PlOptions *options, PlRange destination, gboolean undoable);
/* At the end if the document is there, else as far on as nothing differs. */
PlRange pl_document_nearest_destination (const PlDocument *self);

/* After the step, the replica or the selection has changed. */
void pl_document_redraw (PlDocument *self, PlAim aim);
void pl_document_inspect (PlDocument *self);
void pl_document_ask_again (PlDocument *self);
gboolean pl_document_is_drawing (const PlDocument *self);

void pl_near_misses_free (PlNearMisses *near_misses);

typedef struct {
  PlOptions *options;
  PlRange range;
} PlUndo;
