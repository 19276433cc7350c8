/* Two pictures side by side, as one drawing. The second is drawn with a pen that shifts all that it is given. */
#include "core/diagram/painter-private.h"

typedef struct {
  PlPen pen;
  PlPen *real;
  double shift;
} ShiftedPen;

static PlPen *
real_pen (PlPen *pen)
{
  return ((ShiftedPen *) pen)->real;
}

static PlPoint
shifted (PlPen *pen, PlPoint point)
{
  return (PlPoint){ point.x + ((ShiftedPen *) pen)->shift, point.y };
}

static void
shifted_move (PlPen *pen, PlPoint to)
{
  real_pen (pen)->move (real_pen (pen), shifted (pen, to));
}

static void
shifted_line (PlPen *pen, PlPoint to)
{
  real_pen (pen)->line (real_pen (pen), shifted (pen, to));
}

static void
shifted_curve (PlPen *pen, const PlPoint points[3])
{
  real_pen (pen)->curve (real_pen (pen),
                         (PlPoint[]){ shifted (pen, points[0]), shifted (pen, points[1]), shifted (pen, points[2]) });
}

static void
shifted_finish (PlPen *pen, PlInk ink)
{
  real_pen (pen)->finish (real_pen (pen), ink);
}

static void
shifted_rect (PlPen *pen, PlRect rect, double radius, PlInk ink)
{
  rect.x += ((ShiftedPen *) pen)->shift;
  real_pen (pen)->rect (real_pen (pen), rect, radius, ink);
}

static void
shifted_text (PlPen *pen, const PlLettering *lettering)
{
  PlLettering moved = *lettering;
  moved.at = shifted (pen, moved.at);
  real_pen (pen)->text (real_pen (pen), &moved);
}

static void
shifted_group (PlPen *pen, const char *name)
{
  if (real_pen (pen)->group != NULL)
    real_pen (pen)->group (real_pen (pen), name);
}

static double
shift_of (const PlPainter painters[2])
{
  return painters[0].paint.viewport.x + painters[0].paint.viewport.width - painters[1].paint.viewport.x;
}

/* Their legends may differ in height, but their boxes stand level. */
static PlRect
area_of (const PlPainter painters[2])
{
  PlRect right = painters[1].paint.viewport;
  right.x += shift_of (painters);
  return pl_rect_union (painters[0].paint.viewport, right);
}

static void
draw (PlPen *pen, gconstpointer data)
{
  const PlPainter *painters = data;
  PlDrawing left = pl_painter_drawing (&painters[0]), right = pl_painter_drawing (&painters[1]);
  PlRect area = area_of (painters);
  ShiftedPen second = {
    { shifted_move, shifted_line, shifted_curve, shifted_finish, shifted_rect, shifted_text, shifted_group },
    pen,
    shift_of (painters),
  };

  pen->rect (pen, area, 0, (PlInk){ painters->palette->background });
  left.draw (pen, left.data);
  right.draw (&second.pen, right.data);
  pen->rect (pen, (PlRect){ left.area.x + left.area.width, area.y, 1, area.height }, 0,
             (PlInk){ painters->palette->faint_edge });
}

PlDrawing
pl_painters_drawing (const PlPainter *painters, guint count)
{
  return count > 1 ? (PlDrawing){ area_of (painters), painters->paint.zoom, draw, painters }
                   : pl_painter_drawing (painters);
}
