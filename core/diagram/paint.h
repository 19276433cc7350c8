/* One painter for the canvas, the minimap and exported pictures. */
#pragma once

#include "core/diagram/tint.h"

typedef enum {
  PL_MARK_SELECTED, /* its edges stand out too */
  PL_MARK_HOVERED,
  PL_MARK_MATCHED, /* by a verdict or a search */
  PL_MARK_BLAMED,
} PlMarkKind;

typedef struct {
  const PlBox *box; /* of the scene being painted; NULL is ignored */
  PlMarkKind kind;
} PlMark;

/* Members left at zero do no harm. */
typedef struct {
  PlSide side;
  gboolean dark;
  gboolean minimap;     /* plain shapes only, with changes and marks large enough to see */
  gboolean hide_shapes; /* on edges */

  /* The part of the scene to paint, whose corner lands on the surface's origin, and the surface's units to one of the
   * scene's. Less detail is painted at a small zoom. Zeros mean all of it, at 1. */
  PlRect viewport;
  double zoom;

  const PlMark *marks;
  guint n_marks;
  /* May be NULL: of the scene being painted. All the edges that carry the same value stand out. */
  const PlEdge *selected_edge, *hovered_edge;

  /* For animation, may be NULL: boxes glide from their places in `previous` plus `shift`, and new ones fade in, as
   * `progress` goes from 0 to 1. `shift` is how far the camera jumped, in the scene's units, to hold its anchor. */
  const PlScene *previous;
  PlPoint shift;
  double progress;

  const PlTint *tint; /* may be NULL: of the scene being painted; its colours replace those of the families */
} PlPaint;

/* Paints the viewport, background included, on a cairo_t. libpasslens does not link cairo or Pango: it loads a module
 * that does, and fails only if that is missing. */
gboolean pl_scene_paint (const PlScene *scene, const PlPaint *paint, gpointer cairo, GError **error);

/* The frame whose title pl_scene_paint () puts at this point of the scene, over whatever else is there; or NULL. Titles
 * keep within the viewport. */
const PlScopeFrame *pl_scene_title_at (const PlScene *scene, const PlPaint *paint, PlPoint point);

/* As 0xRRGGBB, for widgets that stand beside a picture. */
guint32 pl_paint_background (gboolean dark);
guint32 pl_paint_state_colour (PlState state, gboolean dark);
