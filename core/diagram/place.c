/* From left to right. Each piece is arranged alone, between two rows of ports that stand for the values that enter and
 * leave it. Both sides of a seam order the ports alike, and the spine lies at x = 0 in every piece, so pieces meet. */
#include "core/diagram/draft-private.h"
#include "core/diagram/piece-private.h"
#include "core/diagram/scene-private.h"

#include <math.h>

typedef struct {
  PlDraft *draft;
  guint first_rank, end_rank;
  GArray *vertices, *edges, *request;
  guint *numbers; /* by vertex of the draft, its number in the request */
} Piece;

static void
add_edge (Piece *piece, guint from, guint to, int weight)
{
  PlPieceEdge edge = { from, to, weight };
  g_array_append_val (piece->edges, edge);
}

/* Data counts twice, so that sizes give way to it. */
static void
add_segment (Piece *piece, guint from, guint to, const PlSegment *segment)
{
  add_edge (piece, from, to, segment->weight);
  if (!LANE (piece->draft, segment->lane)->light && segment->weight != PL_PIECE_SPINE_WEIGHT)
    add_edge (piece, from, to, segment->weight);
}

static guint
add_vertex (Piece *piece, guint rank, int width)
{
  PlPieceVertex vertex = { rank, width };
  g_array_append_val (piece->vertices, vertex);
  return piece->vertices->len - 1;
}

/* Sizes run on the left of the spine and data on its right, the oldest outermost. A lane keeps its side from seam to
 * seam, so none has to cross the spine to meet its port. */
static gint64
port_order (const PlDraft *draft, guint lane, guint gap)
{
  gint64 age = draft->lanes->len - lane;
  return gap < LANE (draft, lane)->spine_end ? 0 : LANE (draft, lane)->light ? -age : age;
}

/* A vertex of the request, and its turn from the left of its row. */
typedef struct {
  gint64 order;
  guint number;
} Turn;

static gint
compare_turns (gconstpointer a, gconstpointer b)
{
  gint64 left = ((const Turn *) a)->order, right = ((const Turn *) b)->order;
  return (left > right) - (left < right);
}

static void
keep_in_order (Piece *piece, GArray *turns)
{
  g_array_sort (turns, compare_turns);
  for (guint i = 1; i < turns->len; i++)
    add_edge (piece, g_array_index (turns, Turn, i - 1).number, g_array_index (turns, Turn, i).number, 1);
}

/* One port for each lane in the gap below `gap`. Returns the first. */
static guint
add_ports (Piece *piece, guint gap, guint rank)
{
  g_autoptr (GArray) ports = g_array_new (FALSE, FALSE, sizeof (Turn));
  guint first = piece->vertices->len, lane = NONE;

  PL_FOR_EACH_MEMBER (index, piece->draft->gaps, gap) {
    if (SEGMENT (piece->draft, index)->lane == lane)
      continue;
    lane = SEGMENT (piece->draft, index)->lane;
    Turn port = { port_order (piece->draft, lane, gap), add_vertex (piece, rank, PL_PIECE_LANE_WIDTH) };
    g_array_append_val (ports, port);
  }
  keep_in_order (piece, ports);
  return first;
}

static void
join_ports (Piece *piece, guint gap, guint first_port, gboolean above)
{
  guint lane = NONE, port = first_port - 1;

  PL_FOR_EACH_MEMBER (index, piece->draft->gaps, gap) {
    const PlSegment *segment = SEGMENT (piece->draft, index);
    port += segment->lane != lane;
    lane = segment->lane;
    add_segment (piece, above ? port : piece->numbers[segment->upper], above ? piece->numbers[segment->lower] : port,
                 segment);
  }
}

static void
write_request (Piece *piece)
{
  PlDraft *draft = piece->draft;

  piece->vertices->len = piece->edges->len = piece->request->len = 0;
  if (piece->first_rank > 0)
    add_ports (piece, piece->first_rank - 1, 0);
  guint row = piece->vertices->len > 0;
  for (guint rank = piece->first_rank; rank < piece->end_rank; rank++, row++)
    PL_FOR_EACH_MEMBER (index, draft->rows, rank)
      piece->numbers[index] = add_vertex (piece, row, VERTEX (draft, index)->width);
  guint exits = add_ports (piece, piece->end_rank - 1, row);

  if (piece->first_rank > 0)
    join_ports (piece, piece->first_rank - 1, 0, TRUE);
  for (guint rank = piece->first_rank; rank + 1 < piece->end_rank; rank++) {
    PL_FOR_EACH_MEMBER (index, draft->gaps, rank) {
      const PlSegment *segment = SEGMENT (draft, index);
      add_segment (piece, piece->numbers[segment->upper], piece->numbers[segment->lower], segment);
    }
  }
  join_ports (piece, piece->end_rank - 1, exits, FALSE);

  PlPieceHead head = { piece->vertices->len, piece->edges->len };
  g_array_append_vals (piece->request, &head, sizeof head / sizeof (gint32));
  g_array_append_vals (piece->request, piece->vertices->data,
                       head.n_vertices * (sizeof (PlPieceVertex) / sizeof (gint32)));
  g_array_append_vals (piece->request, piece->edges->data, head.n_edges * (sizeof (PlPieceEdge) / sizeof (gint32)));
}

/* Where a vertex was in the previous scene. A lane says nothing, unless it is the spine. */
static gboolean
recall (const PlDraft *draft, const PlVertex *vertex, gint64 *x)
{
  const PlBox *box = vertex->item != NONE ? &draft->boxes[vertex->item] : NULL;
  const PlBox *old = box != NULL ? pl_scene_find_key (draft->previous, box->key) : NULL;

  if (old != NULL && !g_str_equal (old->faces[PL_SIDE_BOTH].name, box->faces[PL_SIDE_BOTH].name))
    old = NULL;
  *x = (gint64) (old != NULL ? old->rect.x + old->rect.width / 2 : draft->previous->index->spine_x);
  return box != NULL ? old != NULL : vertex->on_spine;
}

/* The smallest change can make dot shuffle a piece. One that was mostly there before is held to its old order. */
static void
advise (GArray *request, gpointer data)
{
  Piece *piece = data;
  const PlDraft *draft = piece->draft;
  g_autoptr (GArray) row = g_array_new (FALSE, FALSE, sizeof (Turn));
  guint n_boxes = 0, n_known = 0;

  piece->edges->len = 0;
  for (guint rank = piece->first_rank; rank < piece->end_rank && draft->previous != NULL; rank++) {
    row->len = 0;
    PL_FOR_EACH_MEMBER (index, draft->rows, rank) {
      Turn turn = { .number = piece->numbers[index] };
      gboolean known = recall (draft, VERTEX (draft, index), &turn.order), is_box = VERTEX (draft, index)->item != NONE;
      if (known)
        g_array_append_val (row, turn);
      n_boxes += is_box;
      n_known += is_box && known;
    }
    keep_in_order (piece, row);
  }
  if (4 * n_known >= 3 * n_boxes) {
    g_array_append_vals (request, piece->edges->data, piece->edges->len * (sizeof (PlPieceEdge) / sizeof (gint32)));
    ((PlPieceHead *) request->data)->n_edges += (gint32) piece->edges->len;
  }
}

static gint
compare_x (gconstpointer a, gconstpointer b, gpointer data)
{
  const PlDraft *draft = data;
  double left = VERTEX (draft, *(const guint *) a)->x, right = VERTEX (draft, *(const guint *) b)->x;
  return (left > right) - (left < right);
}

/* Sorts a row, and pushes apart whatever overlaps, outwards from the spine or else from the middle. */
static void
settle_row (PlDraft *draft, guint rank)
{
  guint *row = &draft->rows.members[draft->rows.start[rank]];
  guint count = draft->rows.start[rank + 1] - draft->rows.start[rank], pivot = count / 2;

  if (count < 2)
    return;
  g_qsort_with_data (row, count, sizeof *row, compare_x, draft);
  for (guint i = 0; i < count; i++)
    if (VERTEX (draft, row[i])->on_spine)
      pivot = i;
  for (guint i = pivot + 1; i < count; i++) {
    PlVertex *left = VERTEX (draft, row[i - 1]), *right = VERTEX (draft, row[i]);
    right->x = MAX (right->x, left->x + (left->width + right->width) / 2.0);
  }
  for (guint i = pivot; i > 0; i--) {
    PlVertex *left = VERTEX (draft, row[i - 1]), *right = VERTEX (draft, row[i]);
    left->x = MIN (left->x, right->x - (left->width + right->width) / 2.0);
  }
}

/* Without Graphviz: each vertex goes below one that leads to it. */
static void
arrange_plainly (const Piece *piece)
{
  PlDraft *draft = piece->draft;

  for (guint rank = piece->first_rank; rank < piece->end_rank; rank++) {
    if (rank > 0) {
      PL_FOR_EACH_MEMBER (index, draft->gaps, rank - 1) {
        PlVertex *lower = VERTEX (draft, SEGMENT (draft, index)->lower);
        lower->x = lower->on_spine ? 0 : VERTEX (draft, SEGMENT (draft, index)->upper)->x;
      }
    }
    settle_row (draft, rank);
  }
}

static void
adopt (const Piece *piece, const gint32 *xs)
{
  PlDraft *draft = piece->draft;
  const guint *first = &draft->rows.members[draft->rows.start[piece->first_rank]];
  const guint *end = &draft->rows.members[draft->rows.start[piece->end_rank]];
  double origin = xs[piece->numbers[*first]];

  for (const guint *at = first; at < end; at++)
    if (VERTEX (draft, *at)->on_spine)
      origin = xs[piece->numbers[*at]];
  for (const guint *at = first; at < end; at++)
    VERTEX (draft, *at)->x = xs[piece->numbers[*at]] - origin;
  for (guint rank = piece->first_rank; rank < piece->end_rank; rank++)
    settle_row (draft, rank);
}

/* The range in which a lane's vertex may move. `slots` is by vertex, its index in the rows. */
static void
find_room (const PlDraft *draft, const guint *slots, guint index, double *least, double *most)
{
  const PlVertex *vertex = VERTEX (draft, index);
  guint slot = slots[index];

  *least = vertex->on_spine ? vertex->x : -HUGE_VAL;
  *most = vertex->on_spine ? vertex->x : HUGE_VAL;
  if (!vertex->on_spine && slot > draft->rows.start[vertex->rank]) {
    const PlVertex *left = VERTEX (draft, draft->rows.members[slot - 1]);
    *least = left->x + (left->width + vertex->width) / 2.0;
  }
  if (!vertex->on_spine && slot + 1 < draft->rows.start[vertex->rank + 1]) {
    const PlVertex *right = VERTEX (draft, draft->rows.members[slot + 1]);
    *most = right->x - (right->width + vertex->width) / 2.0;
  }
}

/* Each stretch of a lane that has room for one upright line becomes one, across seams too. */
static void
straighten_lane (PlDraft *draft, const guint *slots, const PlLane *lane)
{
  for (guint first = lane->first_vertex, end; first < lane->first_vertex + lane->length; first = end) {
    double least = -HUGE_VAL, most = HUGE_VAL;
    for (end = first; end < lane->first_vertex + lane->length; end++) {
      double low, high;
      find_room (draft, slots, end, &low, &high);
      if (end > first && MAX (least, low) > MIN (most, high))
        break;
      least = MAX (least, low);
      most = MIN (most, high);
    }
    double x = CLAMP (VERTEX (draft, first)->x, least, most);
    for (guint i = first; i < end; i++)
      VERTEX (draft, i)->x = x;
  }
}

static void
straighten (PlDraft *draft)
{
  g_autofree guint *slots = g_new (guint, draft->vertices->len + 1);

  for (guint slot = 0; slot < draft->vertices->len; slot++)
    slots[draft->rows.members[slot]] = slot;
  /* A lane may have to wait for the one outside it to make room. */
  for (guint round = 0; round < 2; round++)
    for (guint i = 0; i < draft->lanes->len; i++)
      straighten_lane (draft, slots, LANE (draft, i));
}

gboolean
pl_draft_place (PlDraft *draft, PlLayout *layout, const PlProgress *progress, GError **error)
{
  g_autoptr (GArray) vertices = g_array_new (FALSE, FALSE, sizeof (PlPieceVertex));
  g_autoptr (GArray) edges = g_array_new (FALSE, FALSE, sizeof (PlPieceEdge));
  g_autoptr (GArray) request = g_array_new (FALSE, FALSE, sizeof (gint32));
  g_autofree guint *numbers = g_new (guint, draft->vertices->len + 1);

  for (guint i = 0; i < draft->n_pieces; i++) {
    Piece piece = { draft, PIECE_RANK (draft, i), PIECE_RANK (draft, i + 1), vertices, edges, request, numbers };
    if (!pl_progress_step (progress, "Laying out", (double) i / draft->n_pieces, error))
      return FALSE;
    /* A plain chain stays where it is. */
    if (draft->rows.start[piece.end_rank] - draft->rows.start[piece.first_rank] == piece.end_rank - piece.first_rank)
      continue;
    write_request (&piece);
    const gint32 *xs = pl_layout_arrange (layout, request, advise, &piece, &draft->scene->warning);
    if (xs != NULL)
      adopt (&piece, xs);
    else
      arrange_plainly (&piece);
  }
  straighten (draft);
  return TRUE;
}
