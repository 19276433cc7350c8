/* A whole picture: what is in view, in as much detail as the zoom allows. */
#include "core/diagram/painter-private.h"
#include "core/diagram/scene-private.h"
#include "core/graph/error.h"
#include "core/places.h"

#include <gmodule.h>
#include <math.h>

#define LEGEND_MARGIN 20
/* In the surface's units: the least height of a frame that is drawn. */
#define SMALLEST_FRAME 8

PlPainter
pl_painter (const PlScene *scene, const PlPaint *paint)
{
  PlPainter painter = { scene, *paint, .is_on_screen = TRUE, .palette = pl_palette (paint->dark) };

  if (paint->viewport.width <= 0 || paint->viewport.height <= 0)
    painter.paint.viewport = (PlRect){ 0, 0, scene->width, scene->height };
  if (paint->zoom <= 0)
    painter.paint.zoom = 1;
  if (paint->previous == NULL || paint->minimap || painter.paint.zoom < PL_ZOOM_FOR_EDGES)
    painter.paint.progress = 1;
  return painter;
}

PlPainter
pl_painter_for_export (const PlScene *scene, const PlPaint *paint, gboolean with_legend)
{
  PlPainter painter = pl_painter (scene, &(PlPaint){ paint->side, paint->dark, .hide_shapes = paint->hide_shapes,
                                                     .marks = paint->marks, .n_marks = paint->n_marks,
                                                     .selected_edge = paint->selected_edge, .tint = paint->tint });

  painter.is_on_screen = FALSE;
  painter.with_legend = with_legend && (scene->is_diff || paint->tint != NULL);
  if (painter.with_legend) {
    /* The same size for every side, so that their pictures line up. */
    PlPainter widest = pl_painter (scene, &(PlPaint){ PL_SIDE_BOTH, .tint = paint->tint });
    PlPoint size = pl_painter_legend (&widest, (PlPoint){ 0 });
    double width = ceil (MAX (scene->width, size.x + 2 * LEGEND_MARGIN)), above = size.y + LEGEND_MARGIN;
    painter.paint.viewport = (PlRect){ floor ((scene->width - width) / 2), -above, width, scene->height + above };
  }
  return painter;
}

PlRect
pl_painter_place_frame (const PlPainter *painter, const PlScopeFrame *frame)
{
  const PlBox *first = &painter->scene->boxes[frame->first_box], *last = &painter->scene->boxes[frame->last_box];
  double opacity;
  PlRect top = pl_painter_place (painter, first, &opacity), bottom = pl_painter_place (painter, last, &opacity);
  double rise = top.y - first->rect.y;

  return (PlRect){ frame->rect.x + top.x - first->rect.x, frame->rect.y + rise, frame->rect.width,
                   MAX (frame->rect.height + bottom.y - last->rect.y - rise, PL_FRAME_HEAD) };
}

PlColour
pl_painter_frame_colour (const PlPainter *painter, const PlScopeFrame *frame)
{
  return pl_colour_mix (painter->palette->background, painter->palette->frame, 4 + 3 * MIN (frame->depth, 3));
}

static void
paint_frames (const PlPainter *painter)
{
  const PlPalette *palette = painter->palette;
  double zoom = painter->paint.zoom;
  PlRect view = pl_rect_grow (painter->paint.viewport, 16 + 16 / zoom);
  PlPen *pen = painter->pen;

  for (const PlScopeFrame *frame = painter->scene->frames; frame < painter->scene->frames + painter->scene->n_frames;
       frame++) {
    PlRect rect = pl_painter_place_frame (painter, frame);
    if (!pl_rect_meets (&rect, &view) || rect.height * zoom < SMALLEST_FRAME)
      continue;
    /* Cairo's coordinates have a limited range, and a frame can be very long. */
    double top = MAX (rect.y, view.y), bottom = MIN (rect.y + rect.height, view.y + view.height);
    PlInk ink = { pl_painter_frame_colour (painter, frame), pl_colour_mix (palette->background, palette->frame, 36),
                  MAX (1, 0.6 / zoom) };
    pen->rect (pen, (PlRect){ rect.x, top, rect.width, bottom - top }, zoom >= PL_ZOOM_FOR_TITLES ? 8 : 0, ink);
  }
}

/* On whole pixels of the surface, which is much quicker to fill, and at least `least` of them each way. */
static PlRect
snap (const PlPainter *painter, PlRect rect, double least)
{
  double zoom = painter->paint.zoom, width = MAX (round (rect.width * zoom), least),
         height = MAX (round (rect.height * zoom), least);
  const PlRect *view = &painter->paint.viewport;

  return (PlRect){ view->x + round ((rect.x + rect.width / 2 - view->x) * zoom - width / 2) / zoom,
                   view->y + round ((rect.y + rect.height / 2 - view->y) * zoom - height / 2) / zoom, width / zoom,
                   height / zoom };
}

/* Boxes as plain patches, leaving out any that the last one covers. Changes come on top, and stay visible. */
static void
paint_patches (const PlPainter *painter, const PlBox *first, const PlBox *end, gboolean changes)
{
  PlRect last = { 0 };

  for (const PlBox *box = first; box < end; box++) {
    if ((box->state >= PL_STATE_CHANGED && box->kind != PL_BOX_STUB) != changes
        || !pl_state_is_on_side (box->state, painter->paint.side))
      continue;
    double opacity;
    PlRect rect = snap (painter, pl_painter_place (painter, box, &opacity), changes ? 4 : 1);
    if ((rect.y == last.y && rect.x >= last.x && rect.x + rect.width <= last.x + last.width)
        || !pl_rect_meets (&rect, &painter->paint.viewport))
      continue;
    last = rect.y == last.y && pl_rect_meets (&rect, &last) ? pl_rect_union (rect, last) : rect;
    PlColour colour =
        pl_colour_mix (painter->palette->background, pl_painter_box_colour (painter, box), changes ? 100 : 70);
    painter->pen->rect (painter->pen, rect, 0, (PlInk){ colour });
  }
}

static void
paint_boxes (const PlPainter *painter)
{
  const PlScene *scene = painter->scene;
  PlRect view = pl_rect_grow (painter->paint.viewport,
                              painter->paint.progress < 1 ? painter->paint.viewport.height : PL_HEAD_HEIGHT);
  const PlBox *first = &scene->boxes[pl_scene_first_box (scene, view.y)];
  const PlBox *end = &scene->boxes[pl_scene_first_box (scene, view.y + view.height + scene->index->tallest)];

  if (painter->paint.minimap || painter->paint.zoom < PL_ZOOM_FOR_TITLES) {
    paint_patches (painter, first, end, FALSE);
    paint_patches (painter, first, end, TRUE);
    return;
  }
  for (const PlBox *box = first; box < end; box++)
    if (pl_state_is_on_side (box->state, painter->paint.side))
      pl_painter_box (painter, box);
}

static void
draw (PlPen *pen, gconstpointer data)
{
  PlPainter painter = *(const PlPainter *) data;
  const PlPaint *paint = &painter.paint;
  PlRect near = pl_rect_grow (paint->viewport, PL_HEAD_HEIGHT);

  painter.pen = pen;
  pen->rect (pen, paint->viewport, 0, (PlInk){ painter.palette->background });
  paint_frames (&painter);
  if (paint->zoom >= PL_ZOOM_FOR_EDGES)
    pl_painter_edges (&painter);
  paint_boxes (&painter);
  if (paint->zoom >= PL_ZOOM_FOR_DETAILS)
    pl_painter_output_names (&painter);
  for (const PlMark *mark = paint->marks; mark < paint->marks + paint->n_marks; mark++)
    if (mark->box != NULL && pl_state_is_on_side (mark->box->state, paint->side)
        && pl_rect_meets (&mark->box->rect, &near))
      pl_painter_mark (&painter, mark);
  if (!paint->minimap)
    pl_painter_titles (&painter);
  if (painter.with_legend)
    pl_painter_legend (&painter, (PlPoint){ paint->viewport.x + LEGEND_MARGIN, paint->viewport.y + LEGEND_MARGIN - 4 });
}

PlDrawing
pl_painter_drawing (const PlPainter *painter)
{
  return (PlDrawing){ painter->paint.viewport, painter->paint.zoom, draw, painter };
}

const PlCairoBackEnd *
pl_cairo_load (GError **error)
{
  static gpointer loaded;
  gpointer back_end = g_atomic_pointer_get (&loaded);

  if (back_end == NULL) {
    g_autofree char *path = pl_place_helper ("passlens-cairo.so");
    GModule *module = g_module_open (path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);
    if (module == NULL || !g_module_symbol (module, PL_CAIRO_SYMBOL, &back_end)) {
      pl_fail (error, PL_ERROR_UNSUPPORTED, "cannot paint with cairo: %s", g_module_error ());
      return NULL;
    }
    g_atomic_pointer_set (&loaded, back_end);
  }
  return back_end;
}

gboolean
pl_scene_paint (const PlScene *scene, const PlPaint *paint, gpointer cairo, GError **error)
{
  const PlCairoBackEnd *back_end = pl_cairo_load (error);
  PlPainter painter = pl_painter (scene, paint);
  PlDrawing drawing = pl_painter_drawing (&painter);

  if (back_end != NULL)
    back_end->paint (&drawing, cairo);
  return back_end != NULL;
}
