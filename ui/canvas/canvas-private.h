/* What the files of PlCanvas share. */
#pragma once

#include "ui/canvas/canvas.h"

/* The margin that a scene has around its boxes, and so may lose from view. */
enum { SCENE_MARGIN = 24 };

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
  const PlEdge *selected_edge, *hovered_edge;
  const PlBox *cursor; /* where the keyboard is; it may be a folded scope, which cannot be selected */
  char *visited;       /* may be NULL: the scope that the camera was last sent to, until the user moves on */

  PlCamera camera, origin, goal;
  PlAim aim;          /* still to take, once the canvas has a size */
  gboolean was_whole; /* the last scene was all in view */
  PlScene *previous;  /* while boxes glide from it */
  PlPoint shift;
  gint64 started;
  double progress;
  guint ticker;
  PlPoint size, old_size; /* as last painted, and before that until the camera has made up for it */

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
/* Glides there unless it is in view, and clear of the cards that lie over the canvas. */
void pl_canvas_show (PlCanvas *self, PlRect rect);
/* To a camera at which `rect` can be read, with as much of it in view as fits from its top. Unless it is a jump, the
 * camera moves no more than that takes. */
void pl_canvas_show_scope (PlCanvas *self, PlRect rect, gboolean is_jump);
/* Glides so that no box is cut off on one side while there is room on the other. `kept` may be NULL. */
void pl_canvas_slide (PlCanvas *self, const PlRect *kept);
void pl_canvas_glide (PlCanvas *self, PlCamera goal);
/* At once, to the top of the graph or to all of it. */
void pl_canvas_start (PlCanvas *self);
/* Starts the clock for a new scene, and takes any aim once the canvas has a size. */
void pl_canvas_animate (PlCanvas *self);
/* Call it before painting. What was in view stays so as the canvas shrinks. */
void pl_canvas_note_size (PlCanvas *self);
/* These go by where the camera will come to rest. */
PlRect pl_canvas_goal (PlCanvas *self);
gboolean pl_canvas_shows (PlCanvas *self, PlRect rect);
/* Whether all of `rect` fits at a zoom that can be read. */
gboolean pl_canvas_has_room_for (PlCanvas *self, PlRect rect);

static inline PlPoint
centre_of (PlRect rect)
{
  return (PlPoint){ rect.x + rect.width / 2, rect.y + rect.height / 2 };
}

static inline PlRect
whole (const PlScene *scene)
{
  return (PlRect){ 0, 0, scene->width, scene->height };
}

/* ---- canvas-aim.c ---- */

/* Takes the document's new picture. */
void pl_canvas_follow (PlCanvas *self, const PlPicture *picture);
void pl_canvas_take_aim (PlCanvas *self);
/* Tells the document which scope the user is in. */
void pl_canvas_note_scope (PlCanvas *self);
void pl_canvas_save_viewpoint (PlCanvas *self, PlViewpoint *viewpoint);

/* ---- canvas-input.c ---- */

void pl_canvas_init_input (PlCanvas *self);
/* Selects a box, or puts the cursor on a scope, and brings it into view. */
void pl_canvas_visit (PlCanvas *self, const PlBox *box);

/* ---- canvas-menu.c ---- */

/* At a place of the widget. The box, its row and the scope may each be NULL. */
void pl_canvas_pop_up (PlCanvas *self, double x, double y, const PlBox *box, const PlRow *row, const char *scope);
void pl_canvas_pop_up_for_value (PlCanvas *self, double x, double y, const PlEdge *edge);

/* ---- canvas.c ---- */

void pl_canvas_update_marks (PlCanvas *self);
/* How a pane is painted just now. */
PlPaint pl_canvas_paint (PlCanvas *self, PlSide side);
