/* What lies at a point or in a part of a scene, found without a look at the rest. */
#include "core/diagram/metrics-private.h"
#include "core/diagram/scene-private.h"

#include <math.h>

/* How far beside an edge a point still hits it. */
#define EDGE_REACH 5.0
/* A bend is measured as so many straight lines. */
#define CHORDS 12

guint
pl_scene_first_box (const PlScene *scene, double y)
{
  guint low = 0, high = scene->n_boxes;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (scene->boxes[middle].rect.y + scene->index->tallest < y)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void
pl_scene_index_edges (PlScene *scene)
{
  double *lowest = scene->index->lowest = g_new (double, scene->n_edges + 1);
  double *highest = scene->index->highest = g_new (double, scene->n_edges + 1);

  for (guint i = 0; i < scene->n_edges; i++)
    lowest[i] = fmax (i > 0 ? lowest[i - 1] : 0, scene->edges[i].bounds.y + scene->edges[i].bounds.height);
  highest[scene->n_edges] = HUGE_VAL;
  for (guint i = scene->n_edges; i-- > 0;)
    highest[i] = fmin (highest[i + 1], scene->edges[i].bounds.y);
}

static guint
count_below (const double *rising, guint count, double limit)
{
  guint low = 0;
  while (low < count) {
    guint middle = low + (count - low) / 2;
    if (rising[middle] < limit)
      low = middle + 1;
    else
      count = middle;
  }
  return low;
}

void
pl_scene_edges_near (const PlScene *scene, PlRect rect, const PlEdge **first, const PlEdge **end)
{
  *first = &scene->edges[count_below (scene->index->lowest, scene->n_edges, rect.y)];
  *end = &scene->edges[count_below (scene->index->highest, scene->n_edges, rect.y + rect.height)];
}

static PlPoint
point_on_curve (const PlPoint curve[4], double t)
{
  double s = 1 - t, a = s * s * s, b = 3 * t * s * s, c = 3 * t * t * s, d = t * t * t;
  return (PlPoint){ a * curve[0].x + b * curve[1].x + c * curve[2].x + d * curve[3].x,
                    a * curve[0].y + b * curve[1].y + c * curve[2].y + d * curve[3].y };
}

static double
distance_to_line (PlPoint point, PlPoint from, PlPoint to)
{
  double dx = to.x - from.x, dy = to.y - from.y, square = dx * dx + dy * dy;
  double along = square > 0 ? CLAMP (((point.x - from.x) * dx + (point.y - from.y) * dy) / square, 0, 1) : 0;
  double x = from.x + along * dx - point.x, y = from.y + along * dy - point.y;
  return sqrt (x * x + y * y);
}

/* It is exact only within reach. */
static double
distance_to_edge (PlPoint point, const PlEdge *edge)
{
  double least = HUGE_VAL;

  for (const PlPoint *curve = edge->points; curve + 3 < edge->points + edge->n_points; curve += 3) {
    if (point.x < MIN (curve[0].x, curve[3].x) - EDGE_REACH || point.x > MAX (curve[0].x, curve[3].x) + EDGE_REACH
        || point.y < MIN (MIN (curve[0].y, curve[1].y), curve[3].y) - EDGE_REACH
        || point.y > MAX (MAX (curve[0].y, curve[1].y), curve[3].y) + EDGE_REACH)
      continue;
    guint n_chords = curve[0].x == curve[3].x ? 1 : CHORDS;
    PlPoint from = curve[0];
    for (guint i = 1; i <= n_chords; i++) {
      PlPoint to = point_on_curve (curve, (double) i / n_chords);
      least = fmin (least, distance_to_line (point, from, to));
      from = to;
    }
  }
  return least;
}

static const PlEdge *
hit_edge (const PlScene *scene, PlSide side, PlPoint point)
{
  PlRect spot = { point.x, point.y }, near = pl_rect_grow (spot, EDGE_REACH);
  const PlEdge *edge, *end, *nearest = NULL;
  double least = EDGE_REACH;

  for (pl_scene_edges_near (scene, near, &edge, &end); edge < end; edge++) {
    if (!pl_rect_meets (&edge->bounds, &near) || !pl_state_is_on_side (edge->state, side))
      continue;
    if (edge->label_rect.width > 0 && pl_rect_meets (&edge->label_rect, &spot))
      return edge;
    double distance = distance_to_edge (point, edge);
    if (distance < least) {
      least = distance;
      nearest = edge;
    }
  }
  return nearest;
}

PlHit
pl_scene_hit (const PlScene *scene, PlSide side, PlPoint point)
{
  PlRect spot = { point.x, point.y };
  PlHit hit = { 0 };

  for (guint i = pl_scene_first_box (scene, point.y); i < scene->n_boxes && scene->boxes[i].rect.y <= point.y; i++)
    if (pl_state_is_on_side (scene->boxes[i].state, side) && pl_rect_meets (&scene->boxes[i].rect, &spot))
      hit.box = &scene->boxes[i];
  if (hit.box != NULL) {
    const PlFace *face = pl_box_face (hit.box, side);
    double row = (point.y - hit.box->rect.y - pl_face_row_top (face, 0)) / PL_ROW_HEIGHT;
    hit.row = row >= 0 && row < face->n_rows ? &face->rows[(guint) row] : NULL;
  } else {
    hit.edge = hit_edge (scene, side, point);
  }
  for (guint i = 0; i < scene->n_frames; i++)
    if (pl_rect_meets (&scene->frames[i].rect, &spot))
      hit.frame = &scene->frames[i];
  hit.on_title = hit.frame != NULL && point.y < hit.frame->rect.y + PL_FRAME_HEAD;
  return hit;
}
