/* Edges. Those that look alike go into one path: that is quicker, and a shared lane is no darker than a lone one. */
#include "core/diagram/painter-private.h"
#include "core/diagram/scene-private.h"

/* Paths stay this short, since cairo's time for one grows faster than its length. */
#define MOST_IN_PATH 64

typedef struct {
  const PlEdge *edge;
  guint style;        /* in the order of painting */
  PlPoint start, end; /* how far the animation has moved each */
} Stroke;

enum { STYLE_CONTROL = 1, STYLE_DATA = 2, STYLE_STATE = 4, STYLE_HOVERED = 32, STYLE_SELECTED = 64, STYLE_VALUE = 128 };

PlInk
pl_painter_edge_ink (const PlPainter *painter, PlState state, gboolean control, gboolean light)
{
  PlInk ink = { .stroke = light ? painter->palette->faint_edge : pl_state_colour (state, painter->paint.dark),
                .width = light ? 1 : 1.2 };

  if (state != PL_STATE_SAME)
    ink =
        (PlInk){ .stroke = pl_state_colour (state, painter->paint.dark), .width = state == PL_STATE_ADDED ? 2.2 : 1.4 };
  if (control) {
    ink.dash = 7;
    ink.gap = state == PL_STATE_REMOVED ? 9 : 4;
  } else if (state == PL_STATE_REMOVED) {
    ink.dash = 2;
    ink.gap = 2.5;
  }
  if (painter->paint.zoom < PL_ZOOM_FOR_TITLES)
    ink = (PlInk){ .stroke = ink.stroke, .width = MAX (ink.width, 0.4 / painter->paint.zoom) };
  return ink;
}

static PlPoint
find_point (const Stroke *stroke, guint index)
{
  const PlPoint *points = stroke->edge->points;
  double span = points[stroke->edge->n_points - 1].y - points[0].y;
  double along =
      span > 0 ? CLAMP ((points[index].y - points[0].y) / span, 0, 1) : index / (stroke->edge->n_points - 1.0);

  return (PlPoint){ points[index].x + stroke->start.x + (stroke->end.x - stroke->start.x) * along,
                    points[index].y + stroke->start.y + (stroke->end.y - stroke->start.y) * along };
}

static void
trace (const PlPainter *painter, const Stroke *stroke)
{
  PlRect view = pl_rect_grow (painter->paint.viewport, 20);
  guint count = stroke->edge->n_points;
  PlPen *pen = painter->pen;
  gboolean joined = FALSE;

  for (guint i = 0; i + 3 < count; i += 3) {
    PlPoint from = find_point (stroke, i),
            to[] = { find_point (stroke, i + 1), find_point (stroke, i + 2), find_point (stroke, i + 3) };
    if (MAX (from.y, to[2].y) < view.y || MIN (from.y, to[2].y) > view.y + view.height) {
      joined = FALSE;
      continue;
    }
    if (i + 4 == count && painter->paint.zoom >= PL_ZOOM_FOR_TITLES)
      to[2].y -= PL_ARROW_LENGTH - 1;
    if (!joined)
      pen->move (pen, from);
    joined = TRUE;
    if (from.x == to[2].x || stroke->edge->points[i].x == stroke->edge->points[i + 3].x
        || painter->paint.zoom < 2 * PL_ZOOM_FOR_EDGES)
      pen->line (pen, to[2]);
    else
      pen->curve (pen, to);
  }
}

static void
paint_strokes (const PlPainter *painter, const Stroke *strokes, guint count)
{
  const PlEdge *edge = strokes->edge;
  PlInk ink = pl_painter_edge_ink (painter, edge->state, edge->control, edge->light);
  PlPen *pen = painter->pen;

  if (strokes->style & (STYLE_HOVERED | STYLE_VALUE)) {
    for (guint i = 0; i < count; i++)
      trace (painter, &strokes[i]);
    PlColour glow = pl_colour_mix (painter->palette->background, painter->palette->selection,
                                   strokes->style & STYLE_VALUE ? 32 : 22);
    pen->finish (pen, (PlInk){ .stroke = glow, .width = 7 * MAX (1, 0.7 / painter->paint.zoom) });
  }
  if (strokes->style & (STYLE_SELECTED | STYLE_VALUE)) {
    ink.stroke = edge->state == PL_STATE_SAME ? painter->palette->selection : ink.stroke;
    ink.width += 0.7;
  }
  for (guint i = 0; i < count; i++)
    trace (painter, &strokes[i]);
  pen->finish (pen, ink);
  if (painter->paint.zoom < PL_ZOOM_FOR_TITLES)
    return;
  for (guint i = 0; i < count; i++) {
    PlPoint tip = find_point (&strokes[i], strokes[i].edge->n_points - 1);
    double half = 2.2 + ink.width * 0.7;
    pen->move (pen, tip);
    pen->line (pen, (PlPoint){ tip.x - half, tip.y - PL_ARROW_LENGTH });
    pen->line (pen, (PlPoint){ tip.x + half, tip.y - PL_ARROW_LENGTH });
  }
  pen->finish (pen, (PlInk){ ink.stroke });
}

static gboolean
is_selected (const PlPainter *painter, const PlEdge *edge)
{
  for (guint i = 0; i < painter->paint.n_marks; i++) {
    const PlMark *mark = &painter->paint.marks[i];
    if (mark->kind == PL_MARK_SELECTED
        && (mark->box == &painter->scene->boxes[edge->from] || mark->box == &painter->scene->boxes[edge->to]))
      return TRUE;
  }
  return FALSE;
}

static guint
find_style (const PlPainter *painter, const PlEdge *edge)
{
  const PlEdge *selected = painter->paint.selected_edge, *hovered = painter->paint.hovered_edge;

  return edge->control * STYLE_CONTROL | !edge->light * STYLE_DATA | edge->state * STYLE_STATE
         | (hovered != NULL && pl_edge_same_value (edge, hovered)) * STYLE_HOVERED
         | is_selected (painter, edge) * STYLE_SELECTED
         | (selected != NULL && pl_edge_same_value (edge, selected)) * STYLE_VALUE;
}

static PlPoint
find_offset (const PlPainter *painter, guint index)
{
  const PlBox *box = &painter->scene->boxes[index];
  double opacity;
  PlRect rect = pl_painter_place (painter, box, &opacity);
  return (PlPoint){ rect.x - box->rect.x, rect.y - box->rect.y };
}

static GArray *
list_strokes (const PlPainter *painter)
{
  GArray *strokes = g_array_new (FALSE, FALSE, sizeof (Stroke));
  gboolean moving = painter->paint.progress < 1;
  PlRect view = pl_rect_grow (painter->paint.viewport, moving ? painter->paint.viewport.height : PL_HEAD_HEIGHT);
  const PlEdge *edge, *end;

  for (pl_scene_edges_near (painter->scene, view, &edge, &end); edge < end; edge++) {
    if (!pl_rect_meets (&edge->bounds, &view) || !pl_state_is_on_side (edge->state, painter->paint.side))
      continue;
    Stroke stroke = { edge, find_style (painter, edge) };
    if (moving) {
      stroke.start = find_offset (painter, edge->from);
      stroke.end = find_offset (painter, edge->to);
    }
    g_array_append_val (strokes, stroke);
  }
  return strokes;
}

/* Whether two edges start at one point, so that a label or a name stands there once. The first may be NULL. */
static gboolean
share_start (const PlEdge *a, const PlEdge *b)
{
  return a != NULL && a->from == b->from && a->points->x == b->points->x;
}

static void
paint_labels (const PlPainter *painter, const GArray *strokes)
{
  const PlEdge *labelled = NULL;

  for (guint i = 0; i < strokes->len; i++) {
    const Stroke *stroke = &g_array_index (strokes, Stroke, i);
    const PlEdge *edge = stroke->edge;
    const char *text = pl_edge_label (edge, painter->paint.side);
    if (edge->label_rect.width == 0 || text == NULL || share_start (labelled, edge))
      continue;
    labelled = edge;
    PlColour colour = stroke->style & STYLE_VALUE ? painter->palette->selection : painter->palette->faint_text;
    gboolean on_left = edge->label_rect.x < edge->points->x;
    PlPoint at = { edge->label_rect.x + (on_left ? edge->label_rect.width : 0) + stroke->start.x,
                   edge->label_rect.y + 10.5 + stroke->start.y };
    painter->pen->text (painter->pen,
                        &(PlLettering){ text, at, PL_LABEL_SIZE, colour, on_left ? PL_ALIGN_RIGHT : PL_ALIGN_LEFT,
                                        .room = edge->label_rect.width + 2 });
  }
}

void
pl_painter_output_names (const PlPainter *painter)
{
  g_autoptr (GArray) strokes = list_strokes (painter);
  const PlEdge *named = NULL;

  for (guint i = 0; i < strokes->len; i++) {
    const Stroke *stroke = &g_array_index (strokes, Stroke, i);
    const PlEdge *edge = stroke->edge;
    if (edge->output == NULL || share_start (named, edge))
      continue;
    named = edge;
    PlPoint at = { edge->points->x + stroke->start.x, edge->points->y + stroke->start.y - 3.5 };
    painter->pen->text (painter->pen,
                        &(PlLettering){ edge->output, at, PL_LABEL_SIZE,
                                        pl_painter_foot_colour (painter, &painter->scene->boxes[edge->from]),
                                        PL_ALIGN_CENTRE,
                                        .room = pl_text_width (edge->output, PL_LABEL_SIZE, FALSE) + 4 });
  }
}

static gint
compare_styles (gconstpointer a, gconstpointer b)
{
  return (int) ((const Stroke *) a)->style - (int) ((const Stroke *) b)->style;
}

void
pl_painter_edges (const PlPainter *painter)
{
  g_autoptr (GArray) strokes = list_strokes (painter);
  const Stroke *all = (const Stroke *) strokes->data;

  if (painter->paint.zoom >= PL_ZOOM_FOR_DETAILS && !painter->paint.hide_shapes)
    paint_labels (painter, strokes);
  g_array_sort (strokes, compare_styles);
  for (guint first = 0, end; first < strokes->len; first = end) {
    for (end = first + 1; end < strokes->len && all[end].style == all[first].style
                          && (end - first < MOST_IN_PATH || all[end].edge->from == all[end - 1].edge->from);)
      end++;
    paint_strokes (painter, &all[first], end - first);
  }
}
