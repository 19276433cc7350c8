/* The middle of the window: the canvas, the breadcrumb above it, and below it what the step did. */
#pragma once

#include "ui/canvas/canvas.h"

#define PL_TYPE_STAGE (pl_stage_get_type ())
G_DECLARE_FINAL_TYPE (PlStage, pl_stage, PL, STAGE, PlPanel)

PlCanvas *pl_stage_canvas (PlStage *self);
/* To show and hide. */
GtkWidget *pl_stage_minimap (PlStage *self);
/* `query` may be NULL, for the last one. */
void pl_stage_search (PlStage *self, const char *query);
/* Opens the line for an edit, which starts as `text`. */
void pl_stage_type_edit (PlStage *self, const char *text);
