/* What the files of PlCanvas share. */
#pragma once

#include "ui/canvas/canvas.h"

typedef struct {
  PlPoint centre;
  double zoom;
} PlCamera;

struct _PlCanvas {
  PlPanel parent;
  GtkPopover *menu;

  PlScene *scene; /* NULL, or that of the document's picture */
  guint graph;
  GArray *marks;
  const PlBox *hovered;
  const PlBox *cursor; /* where the keyboard is; it may be a folded scope, which cannot be selected */
  char *anchor_scope;  /* may be NULL: being folded or unfolded, so it keeps its place */

  PlCamera camera, origin, goal;
  PlAim aim;          /* still to take, once the canvas has a size */
  gboolean was_whole; /* the last scene was all in view */
  PlScene *previous;  /* while boxes glide from it */
  PlPoint shift;
  gint64 started;
  double progress;
  guint ticker;

  PlPoint pointer;
  PlCamera grabbed; /* as a drag or a pinch began */
  gboolean is_dragging;
};

/* ---- canvas-camera.c ---- */

/* At once, ending any glide. */
void pl_canvas_set_camera (PlCanvas *self, PlCamera camera);
/* Keeps the scene's point under `place`, in the widget's units, where it is. */
void pl_canvas_zoom_at (PlCanvas *self, double zoom, PlPoint place);
/* The scene's point at a place of the widget, and the side that is shown there. */
PlPoint pl_canvas_locate (PlCanvas *self, PlPoint place, PlSide *side);
/* Glides there unless it is in view. */
void pl_canvas_show (PlCanvas *self, PlRect rect);
/* Takes the document's new picture. */
void pl_canvas_follow (PlCanvas *self, const PlPicture *picture);
guint pl_canvas_n_panes (PlCanvas *self);

/* ---- canvas-input.c ---- */

void pl_canvas_init_input (PlCanvas *self);
/* Selects a box, or puts the cursor on a scope, and brings it into view. */
void pl_canvas_visit (PlCanvas *self, const PlBox *box);

/* ---- canvas.c ---- */

void pl_canvas_update_marks (PlCanvas *self);
