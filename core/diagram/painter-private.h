/* What the parts of the painter share. */
#pragma once

#include "core/diagram/metrics-private.h"
#include "core/diagram/paint.h"
#include "core/diagram/pen-private.h"

/* Below these zooms, things are too small to be worth their time. */
#define PL_ZOOM_FOR_DETAILS 0.5
#define PL_ZOOM_FOR_TITLES 0.3
#define PL_ZOOM_FOR_EDGES 0.06

typedef struct {
  PlColour background, paper, text, faint_text, edge, faint_edge, frame, scope, terminal, selection, changed;
  guint tint; /* how much of a family's colour fills its boxes, in hundredths */
} PlPalette;

const PlPalette *pl_palette (gboolean dark);
PlColour pl_family_colour (PlFamily family, gboolean dark);
PlColour pl_state_colour (PlState state, gboolean dark);
/* For a level of a tint, from 0 to 1. */
PlColour pl_heat_colour (double level, gboolean dark);
/* Dark or light, whichever can be read on `ground`. */
PlColour pl_text_colour_on (PlColour ground);
/* From `from` towards `to`, by so many hundredths. */
PlColour pl_colour_mix (PlColour from, PlColour to, guint share);

static inline PlColour
pl_colour_fade (PlColour colour, double opacity)
{
  return (colour & ~0xFFU) | (guint) ((colour & 0xFF) * opacity);
}

typedef struct {
  const PlScene *scene;
  PlPaint paint; /* with its viewport and zoom filled in */
  gboolean with_legend;
  gboolean is_on_screen; /* the frames' titles keep in view, and may stand outside the scene */
  const PlPalette *palette;
  PlPen *pen;
} PlPainter;

/* `progress` is below 1 only while there is something to animate. */
PlPainter pl_painter (const PlScene *scene, const PlPaint *paint);
/* For a file: all of the scene in full detail, with a legend above it if it is a diff or has a tint. */
PlPainter pl_painter_for_export (const PlScene *scene, const PlPaint *paint, gboolean with_legend);
/* It borrows `painter`. */
PlDrawing pl_painter_drawing (const PlPainter *painter);
/* Likewise for one painter, or two side by side at the same zoom. */
PlDrawing pl_painters_drawing (const PlPainter *painters, guint count);

/* Where a box is at this moment of the animation, and how opaque. */
PlRect pl_painter_place (const PlPainter *painter, const PlBox *box, double *opacity);
PlRect pl_painter_place_frame (const PlPainter *painter, const PlScopeFrame *frame);
PlColour pl_painter_frame_colour (const PlPainter *painter, const PlScopeFrame *frame);
void pl_painter_titles (const PlPainter *painter);
void pl_painter_box (const PlPainter *painter, const PlBox *box);
void pl_painter_mark (const PlPainter *painter, const PlMark *mark);
/* The colour that stands for a box when it is too small for more. */
PlColour pl_painter_box_colour (const PlPainter *painter, const PlBox *box);
/* For small text at the foot of a box. */
PlColour pl_painter_foot_colour (const PlPainter *painter, const PlBox *box);
/* The tint's amount for a box, and its colour; NAN and 0 where there is none. */
double pl_painter_amount (const PlPainter *painter, const PlBox *box);
PlColour pl_painter_heat (const PlPainter *painter, const PlBox *box);
void pl_painter_edges (const PlPainter *painter);
/* They stand in the boxes, and so come after them. */
void pl_painter_output_names (const PlPainter *painter);
PlInk pl_painter_edge_ink (const PlPainter *painter, PlState state, gboolean control, gboolean light);
/* A disc with +, − or ~. */
void pl_painter_badge (const PlPainter *painter, PlPoint centre, PlState state, double opacity);
/* Paints the legend with its corner at `at`, unless the pen is NULL, and returns its size. */
PlPoint pl_painter_legend (const PlPainter *painter, PlPoint at);

const PlCairoBackEnd *pl_cairo_load (GError **error);
/* Appends an <svg> element. */
void pl_svg_write (const PlDrawing *drawing, GString *text);
/* To a tenth, whatever the locale. */
void pl_append_number (GString *text, double number);
