/* The picture, as large as the viewport. Side by side it is two panes under one camera. It emits "moved" whenever the
 * camera does. */
#pragma once

#include "core/diagram/paint.h"
#include "ui/panel.h"

#define PL_TYPE_CANVAS (pl_canvas_get_type ())
G_DECLARE_FINAL_TYPE (PlCanvas, pl_canvas, PL, CANVAS, PlPanel)

/* The part of the scene that a pane shows. */
PlRect pl_canvas_viewport (PlCanvas *self);
double pl_canvas_zoom (const PlCanvas *self);
/* Of PlMark: the selection, the marked verdict or the node that changed the results, and what a search found. */
const GArray *pl_canvas_marks (const PlCanvas *self);

void pl_canvas_move_to (PlCanvas *self, PlPoint centre);
void pl_canvas_zoom_to (PlCanvas *self, double zoom);
void pl_canvas_fit (PlCanvas *self);
void pl_canvas_next_change (PlCanvas *self, gboolean backwards);
