/* From rows to a scene. An edge is upright wherever it passes a row, and bends only in the gap between two, so it can
 * never touch a box. */
#include "core/diagram/draft-private.h"
#include "core/diagram/metrics-private.h"
#include "core/diagram/scene-private.h"

#include <math.h>

#define MARGIN 20
#define FRAME_PADDING 10
#define LABEL_HEIGHT 12
#define ARROW_ROOM 8
#define LEAST_BEND 10
#define MOST_BEND 72
#define LOOP_REACH 14

/* Edges arrive upright at `entry`, and may bend again from `exit`. */
typedef struct {
  double entry, top, bottom, exit;
  double left, right;
  guint n_opening, n_closing; /* frames */
  guint first_box;
  bool turns_in, turns_out; /* an edge that points up ends or starts here */
} Row;

typedef struct {
  PlDraft *draft;
  Row *rows;
  guint *box_of; /* by item */
  double *ends;  /* by link: the x at which it meets its reader */
  GArray *points;
} Router;

static PlRect *
rect_of (const PlDraft *draft, guint item)
{
  return &draft->boxes[item].rect;
}

static double
middle_of (const PlDraft *draft, guint item)
{
  return VERTEX (draft, ITEM (draft, item)->vertex)->x;
}

static double
start_of (const PlDraft *draft, guint link)
{
  return OUTLET (draft, LINK (draft, link)->outlet)->x;
}

/* A longer way across takes a taller gap. */
static double
bend_height (const PlDraft *draft, guint rank)
{
  double widest = 0;
  PL_FOR_EACH_MEMBER (index, draft->gaps, rank)
    widest = MAX (widest, fabs (VERTEX (draft, SEGMENT (draft, index)->upper)->x
                                - VERTEX (draft, SEGMENT (draft, index)->lower)->x));
  return MIN (LEAST_BEND + 4 * round (sqrt (widest) / 2.4), MOST_BEND);
}

static double
space_rows (Router *router)
{
  PlDraft *draft = router->draft;
  double y = MARGIN - ARROW_ROOM;

  for (guint i = 0; i < draft->runs->len; i++) {
    router->rows[PIECE_RANK (draft, RUN (draft, i)->first)].n_opening++;
    router->rows[PIECE_RANK (draft, RUN (draft, i)->last + 1) - 1].n_closing++;
  }
  for (const PlLink *link = LINK (draft, 0); link < LINK (draft, draft->links->len); link++) {
    router->rows[ITEM (draft, link->to)->rank].turns_in |= link->back;
    router->rows[ITEM (draft, link->from)->rank].turns_out |= link->back;
  }
  for (guint rank = 0; rank < draft->n_ranks; rank++) {
    Row *row = &router->rows[rank];
    row->entry = y;
    row->top = row->bottom = y + ARROW_ROOM + row->n_opening * PL_FRAME_HEAD + row->turns_in * LOOP_REACH;
    row->left = HUGE_VAL;
    row->right = -HUGE_VAL;
    gboolean labelled = FALSE;
    PL_FOR_EACH_MEMBER (index, draft->rows, rank) {
      const PlVertex *vertex = VERTEX (draft, index);
      double half = vertex->item != NONE ? rect_of (draft, vertex->item)->width / 2 : 0;
      row->left = MIN (row->left, vertex->x - half);
      row->right = MAX (row->right, vertex->x + half);
      if (vertex->item == NONE)
        continue;
      rect_of (draft, vertex->item)->x = vertex->x - half;
      rect_of (draft, vertex->item)->y = row->top;
      row->bottom = MAX (row->bottom, row->top + rect_of (draft, vertex->item)->height);
      PL_FOR_EACH_MEMBER (outlet, draft->exits, vertex->item)
        labelled |= OUTLET (draft, outlet)->label_width > 0;
    }
    row->exit = row->bottom
                + (row->turns_out ? LOOP_REACH + 2
                   : labelled     ? LABEL_HEIGHT
                                  : 2)
                + (row->n_closing > 0 ? (row->n_closing + 0.5) * FRAME_PADDING : 0);
    y = row->exit + bend_height (draft, rank);
  }
  return draft->n_ranks > 0 ? router->rows[draft->n_ranks - 1].exit + MARGIN : 2 * MARGIN;
}

/* The x of a link where it passes `rank`, which is its source's or one of its lane's. */
static double
x_at (const Router *router, guint link, guint rank)
{
  const PlLane *lane = LANE (router->draft, LINK (router->draft, link)->lane);
  if (lane->length == 0 || rank < lane->first_rank)
    return start_of (router->draft, link);
  return VERTEX (router->draft, lane->first_vertex + MIN (rank - lane->first_rank, lane->length - 1))->x;
}

static double
approach_x (const Router *router, guint index)
{
  const PlLink *link = LINK (router->draft, index);
  guint rank = ITEM (router->draft, link->to)->rank;
  if (link->from == link->to)
    return HUGE_VAL;
  return x_at (router, index, link->back ? rank : rank - 1);
}

static gint
compare_approaches (gconstpointer a, gconstpointer b, gpointer router)
{
  double left = approach_x (router, *(const guint *) a), right = approach_x (router, *(const guint *) b);
  return (left > right) - (left < right);
}

/* Edges arrive side by side without crossing, and one that comes from straight above stays straight. */
static void
spread_ends (Router *router, guint item)
{
  const PlDraft *draft = router->draft;
  guint *ins = &draft->ins.members[draft->ins.start[item]], count = draft->ins.start[item + 1] - draft->ins.start[item];
  double middle = middle_of (draft, item), pivot = (count - 1) / 2.0, reach = rect_of (draft, item)->width / 2 - 10;

  if (count > 1)
    g_qsort_with_data (ins, count, sizeof *ins, compare_approaches, router);
  for (guint i = 0; i < count; i++) {
    if (fabs (approach_x (router, ins[i]) - middle_of (draft, item)) <= PL_PORT_SPACING / 2.0) {
      middle = approach_x (router, ins[i]);
      pivot = i;
    }
  }
  reach -= fabs (middle - middle_of (draft, item));
  for (guint i = 0; i < count; i++) {
    double others = i < pivot ? pivot : count - 1 - pivot;
    router->ends[ins[i]] = middle + (i - pivot) * MIN (PL_PORT_SPACING, reach / MAX (others, 1));
  }
}

static PlPoint
last_point (const Router *router)
{
  return g_array_index (router->points, PlPoint, router->points->len - 1);
}

/* Leaves upright for `out`, and arrives upright from `in`. */
static void
curve_to (Router *router, double out, double in, double x, double y)
{
  PlPoint points[] = { { last_point (router).x, out }, { x, in }, { x, y } };
  g_array_append_vals (router->points, points, 3);
}

static void
line_to (Router *router, double y)
{
  PlPoint from = last_point (router);
  if (y != from.y)
    curve_to (router, from.y, y, from.x, y);
}

/* Moves over to `x` between two heights, if it is not there already. */
static void
bend_to (Router *router, double x, double from, double to)
{
  if (x == last_point (router).x)
    return;
  line_to (router, from);
  curve_to (router, from + (to - from) * 0.6, to - (to - from) * 0.6, x, to);
}

static void
turn_to (Router *router, double x, double y, double reach)
{
  line_to (router, y);
  curve_to (router, y + reach, y + reach, x, y);
}

static void
trace_link (Router *router, guint index)
{
  const PlDraft *draft = router->draft;
  const PlLink *link = LINK (draft, index);
  const PlRect *source = rect_of (draft, link->from);
  const Row *rows = router->rows;
  guint from = ITEM (draft, link->from)->rank, to = ITEM (draft, link->to)->rank;
  PlPoint start = { start_of (draft, index), source->y + source->height };

  g_array_append_val (router->points, start);
  if (link->back) {
    double side = link->from == link->to ? source->x + source->width + 7 : x_at (router, index, from);
    turn_to (router, side, rows[from].bottom + 2, LOOP_REACH);
    for (guint rank = from; rank > to; rank--)
      bend_to (router, x_at (router, index, rank - 1), rows[rank].entry, rows[rank - 1].exit);
    turn_to (router, router->ends[index], rows[to].top - ARROW_ROOM, -LOOP_REACH);
  } else {
    for (guint rank = from + 1; rank <= to; rank++)
      bend_to (router, rank < to ? x_at (router, index, rank) : router->ends[index], rows[rank - 1].exit,
               rows[rank].entry);
  }
  line_to (router, rows[to].top);
}

/* How far a label that starts at `y` may reach towards a neighbour, which lies in the direction of `sign`. */
static double
limit_towards (const PlDraft *draft, const PlVertex *neighbour, double y, int sign)
{
  if (neighbour->item == NONE)
    return neighbour->x - sign * 3;
  const PlRect *rect = rect_of (draft, neighbour->item);
  guint first = draft->exits.start[neighbour->item], end = draft->exits.start[neighbour->item + 1];
  if (rect->y + rect->height > y || first == end)
    return neighbour->x - sign * (rect->y + rect->height > y ? rect->width / 2 + 3 : PL_PORT_SPACING);
  return OUTLET (draft, draft->exits.members[sign > 0 ? first : end - 1])->x - sign * PL_PORT_SPACING;
}

/* A value's shape stands under its source, on the left of its edge or else on the right, between `least` and `most`.
 * Returns the x from which the next label may start. */
static double
label_outlet (Row *row, PlOutlet *outlet, double y, double least, double most)
{
  double width = outlet->label_width;
  gboolean on_left = outlet->x - PL_LABEL_GAP - width >= least;

  if (width == 0 || (!on_left && outlet->x + PL_LABEL_GAP + width > most))
    return outlet->x + PL_LABEL_GAP;
  outlet->label_rect =
      (PlRect){ on_left ? outlet->x - PL_LABEL_GAP - width : outlet->x + PL_LABEL_GAP, y, width, LABEL_HEIGHT };
  row->left = MIN (row->left, outlet->label_rect.x);
  row->right = MAX (row->right, outlet->label_rect.x + width);
  return MAX (outlet->x, outlet->label_rect.x + width) + PL_LABEL_GAP;
}

static void
label_row (Router *router, guint rank)
{
  const PlDraft *draft = router->draft;
  Row *row = &router->rows[rank];
  guint first = draft->rows.start[rank], end = draft->rows.start[rank + 1];
  double least = -HUGE_VAL;

  for (guint slot = first; slot < end; slot++) {
    guint item = VERTEX (draft, draft->rows.members[slot])->item;
    if (item == NONE)
      continue;
    double y = row->top + rect_of (draft, item)->height + (ITEM (draft, item)->n_repeats > 0 ? 3.5 : 1);
    double most =
        slot + 1 < end ? limit_towards (draft, VERTEX (draft, draft->rows.members[slot + 1]), y, 1) : HUGE_VAL;
    if (slot > first)
      least = fmax (least, limit_towards (draft, VERTEX (draft, draft->rows.members[slot - 1]), y, -1));
    for (guint i = draft->exits.start[item], last = draft->exits.start[item + 1] - 1; i != last + 1; i++)
      least = label_outlet (row, OUTLET (draft, draft->exits.members[i]), y, least,
                            i < last ? OUTLET (draft, draft->exits.members[i + 1])->x - PL_LABEL_GAP : most);
  }
}

/* Inner frames first: each widens its rows, and so the frames around it. */
static void
make_frames (Router *router)
{
  const PlDraft *draft = router->draft;
  PlScene *scene = draft->scene;
  g_autofree guint *opened = g_new0 (guint, draft->n_ranks + 1), *closed = g_new0 (guint, draft->n_ranks + 1);

  scene->n_frames = draft->runs->len;
  scene->frames = g_new (PlScopeFrame, scene->n_frames + 1);
  for (guint i = scene->n_frames; i-- > 0;) {
    const PlScopeRun *run = RUN (draft, i);
    guint first = PIECE_RANK (draft, run->first), last = PIECE_RANK (draft, run->last + 1) - 1;
    Row *head = &router->rows[first];
    double left = HUGE_VAL, right = -HUGE_VAL;
    for (guint rank = first; rank <= last; rank++) {
      left = MIN (left, router->rows[rank].left);
      right = MAX (right, router->rows[rank].right);
    }
    /* The title keeps clear of the edges that enter. */
    double title = pl_text_width (run->title, PL_FRAME_TITLE_SIZE, TRUE) + PL_PORT_SPACING;
    head->left = left =
        floor (MIN (left, VERTEX (draft, draft->rows.members[draft->rows.start[first]])->x - title)) - FRAME_PADDING;
    head->right = right = ceil (right) + FRAME_PADDING;
    double top = head->top - head->turns_in * LOOP_REACH - 4 - ++opened[first] * PL_FRAME_HEAD;
    double bottom = router->rows[last].exit - (router->rows[last].n_closing - ++closed[last] + 1) * FRAME_PADDING
                    + FRAME_PADDING / 2.0;
    scene->frames[i] = (PlScopeFrame){ g_string_chunk_insert (scene->index->texts, run->scope->path),
                                       run->title,
                                       { left, top, right - left, bottom - top },
                                       run->depth,
                                       head->first_box,
                                       router->rows[last + 1].first_box - 1 };
  }
}

static void
make_boxes (Router *router)
{
  const PlDraft *draft = router->draft;
  PlScene *scene = draft->scene;

  scene->boxes = g_new0 (PlBox, draft->items->len + 1);
  for (guint rank = 0; rank < draft->n_ranks; rank++) {
    PL_FOR_EACH_MEMBER (index, draft->rows, rank) {
      guint item = VERTEX (draft, index)->item;
      if (item == NONE)
        continue;
      PlBox *box = &scene->boxes[router->box_of[item] = scene->n_boxes++];
      *box = draft->boxes[item];
      g_hash_table_insert (scene->index->by_key, &box->key, box);
      scene->index->tallest = MAX (scene->index->tallest, box->rect.height);
    }
    router->rows[rank + 1].first_box = scene->n_boxes;
  }
}

/* A node that has no box of its own is found in that of its first reader. */
static guint *
map_nodes (const Router *router, PlSide side)
{
  const PlDraft *draft = router->draft;
  const PlSnapshot *snapshot = draft->snapshots[side];
  guint *boxes = g_new (guint, snapshot->n_nodes + 1);

  for (guint i = snapshot->n_nodes; i-- > 0;) {
    const PlPair *pair = PAIR (draft, draft->pair_of[side][i]);
    guint reader = snapshot->nodes[i].reader;
    boxes[i] = pair->item != NONE                             ? router->box_of[pair->item]
               : pair->elided && reader != NONE && reader > i ? boxes[reader]
                                                              : NONE;
  }
  for (guint i = 0; i < snapshot->n_nodes; i++)
    if (!PAIR (draft, draft->pair_of[side][i])->boxed && snapshot->nodes[i].reader != NONE)
      boxes[i] = boxes[snapshot->nodes[i].reader];
  return boxes;
}

static PlEdgeValue
find_value (const PlDraft *draft, const PlLink *link, PlSide side)
{
  if ((link->sides & 1U << side) == 0)
    return (PlEdgeValue){ NONE, NONE, NONE, NONE };
  return (PlEdgeValue){ PAIR (draft, link->source)->sides[side]->id, link->port, link->readers[side],
                        link->operands[side] };
}

static void
make_edges (Router *router)
{
  const PlDraft *draft = router->draft;
  PlScene *scene = draft->scene;

  for (guint i = 0; i < draft->items->len; i++)
    spread_ends (router, i);
  scene->n_edges = draft->links->len;
  scene->edges = g_new (PlEdge, scene->n_edges + 1);
  for (guint i = 0; i < scene->n_edges; i++) {
    const PlLink *link = LINK (draft, i);
    guint first = router->points->len;
    trace_link (router, i);
    scene->edges[i] =
        (PlEdge){ router->box_of[link->from],
                  router->box_of[link->to],
                  pl_state_of_sides (link->sides),
                  link->control,
                  link->light,
                  .n_points = router->points->len - first,
                  .values = { find_value (draft, link, PL_SIDE_BEFORE), find_value (draft, link, PL_SIDE_AFTER) },
                  .output = link->port_name,
                  .labels = { link->shapes[0], link->shapes[1] },
                  .label_rect = OUTLET (draft, link->outlet)->label_rect,
                  .value_key = (guint64) link->source << 32 | link->port };
  }
  scene->index->points = (PlPoint *) g_array_free (g_steal_pointer (&router->points), FALSE);
}

/* So far the spine has been at x = 0. */
static void
move_into_view (const Router *router)
{
  PlScene *scene = router->draft->scene;
  PlPoint *point = scene->index->points;
  double left = 0, right = 0;

  for (guint rank = 0; rank < router->draft->n_ranks; rank++) {
    left = MIN (left, router->rows[rank].left);
    right = MAX (right, router->rows[rank].right);
  }
  double shift = scene->index->spine_x = ceil (MARGIN - left);
  scene->width = ceil (right + shift + MARGIN);
  for (guint i = 0; i < scene->n_boxes; i++)
    scene->boxes[i].rect.x += shift;
  for (guint i = 0; i < scene->n_frames; i++)
    scene->frames[i].rect.x += shift;
  for (PlEdge *edge = scene->edges; edge < scene->edges + scene->n_edges; edge++) {
    edge->points = point;
    edge->bounds = (PlRect){ point->x + shift, point->y };
    for (; point < edge->points + edge->n_points; point++) {
      point->x += shift;
      edge->bounds = pl_rect_union (edge->bounds, (PlRect){ point->x, point->y });
    }
    if (edge->label_rect.width > 0) {
      edge->label_rect.x += shift;
      edge->bounds = pl_rect_union (edge->bounds, edge->label_rect);
    }
  }
}

void
pl_draft_route (PlDraft *draft)
{
  g_autofree Row *rows = g_new0 (Row, draft->n_ranks + 1);
  g_autofree guint *box_of = g_new (guint, draft->items->len + 1);
  g_autofree double *ends = g_new0 (double, draft->links->len + 1);
  Router router = { draft, rows, box_of, ends,
                    g_array_sized_new (FALSE, FALSE, sizeof (PlPoint), 8 * draft->links->len) };

  draft->scene->height = space_rows (&router);
  make_boxes (&router);
  for (guint side = 0; side < 2; side++)
    draft->scene->index->boxes[side] = map_nodes (&router, side);
  for (guint i = 0; i < draft->items->len; i++)
    pl_draft_spread_outlets (draft, i);
  for (guint rank = 0; rank < draft->n_ranks; rank++)
    label_row (&router, rank);
  make_edges (&router);
  make_frames (&router);
  move_into_view (&router);
  pl_scene_index_edges (draft->scene);
}
