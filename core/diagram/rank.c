/* Rows. A value that passes rows does so in one lane, which its readers branch from. */
#include "core/diagram/draft-private.h"
#include "core/diagram/piece-private.h"

#define BOX_SPACING 18

/* How much each kind of segment wants to be upright. */
enum { WEIGHT_BRANCH = 1, WEIGHT_LAST = 2, WEIGHT_DIRECT = 6, WEIGHT_LANE = 8, WEIGHT_SPINE = PL_PIECE_SPINE_WEIGHT };

/* Data flows as early as it can, so that parallel branches start level. What only serves it, such as the arithmetic
 * on sizes, comes as late as it can, right above its reader. Returns the first rank after the piece. */
static guint
rank_piece (PlDraft *draft, guint first, guint end, guint top)
{
  guint bottom = top;

  for (guint place = first; place < end; place++) {
    PlItem *item = ITEM (draft, ORDER (draft, place));
    item->rank = top;
    PL_FOR_EACH_MEMBER (in, draft->ins, ORDER (draft, place))
      if (!LINK (draft, in)->back)
        item->rank = MAX (item->rank, ITEM (draft, LINK (draft, in)->from)->rank + 1);
    bottom = MAX (bottom, item->rank);
  }
  for (guint place = end; place-- > first;) {
    guint index = ORDER (draft, place), latest = NONE;
    PlItem *item = ITEM (draft, index);
    if (item->anchored && (item->kind == PL_BOX_INPUT || draft->ins.start[index + 1] > draft->ins.start[index]))
      continue;
    PL_FOR_EACH_MEMBER (out, draft->outs, index) {
      const PlItem *reader = ITEM (draft, LINK (draft, out)->to);
      if (!LINK (draft, out)->back)
        latest = MIN (latest, reader->piece == item->piece ? reader->rank - 1 : bottom);
    }
    if (latest != NONE)
      item->rank = latest;
  }
  return bottom + 1;
}

static void
add_segment (PlDraft *draft, guint upper, guint lower, guint lane, int weight)
{
  PlSegment segment = { upper, lower, lane, weight };
  g_array_append_val (draft->segments, segment);
}

/* Its vertices above `spine_end` belong to the spine. */
static const PlLane *
add_lane (PlDraft *draft, const PlLink *link, guint first_rank, guint end_rank, guint spine_end)
{
  PlLane lane = { draft->vertices->len, first_rank, end_rank - first_rank, spine_end, link->light };

  for (guint rank = first_rank; rank < end_rank; rank++) {
    PlVertex vertex = { NONE, rank, PL_PIECE_LANE_WIDTH, .on_spine = rank < spine_end };
    g_array_append_val (draft->vertices, vertex);
    if (rank > first_rank)
      add_segment (draft, draft->vertices->len - 2, draft->vertices->len - 1, draft->lanes->len,
                   vertex.on_spine ? WEIGHT_SPINE : WEIGHT_LANE);
  }
  g_array_append_val (draft->lanes, lane);
  return LANE (draft, draft->lanes->len - 1);
}

/* An edge that points up runs beside both its ends, and is drawn to each of them by a segment that no edge follows. */
static void
thread_back (PlDraft *draft, const PlLink *link)
{
  const PlItem *from = ITEM (draft, link->from), *to = ITEM (draft, link->to);
  const PlLane *lane =
      add_lane (draft, link, MIN (to->rank, from->rank), from == to ? to->rank : MAX (to->rank, from->rank) + 1, 0);

  if (from->rank > to->rank) {
    add_segment (draft, to->vertex, lane->first_vertex + 1, link->lane, WEIGHT_BRANCH);
    add_segment (draft, lane->first_vertex + lane->length - 2, from->vertex, link->lane, WEIGHT_BRANCH);
  }
}

static void
thread_forward (PlDraft *draft, guint first, guint end)
{
  guint source = LINK (draft, first)->from, number = LINK (draft, first)->lane, last_rank = 0, spine_end = 0;
  const PlItem *from = ITEM (draft, source);

  for (guint i = first; i < end; i++) {
    const PlItem *to = ITEM (draft, LINK (draft, i)->to);
    last_rank = MAX (last_rank, to->rank);
    if (to->on_spine && to->main_source == source && !LINK (draft, i)->control)
      spine_end = to->rank;
  }
  const PlLane *lane = add_lane (draft, LINK (draft, first), from->rank + 1, last_rank, spine_end);
  if (lane->length > 0)
    add_segment (draft, from->vertex, lane->first_vertex, number,
                 lane->first_rank < spine_end ? WEIGHT_SPINE
                 : from->on_spine             ? WEIGHT_BRANCH
                                              : WEIGHT_DIRECT);
  for (guint i = first; i < end; i++) {
    const PlItem *to = ITEM (draft, LINK (draft, i)->to);
    gboolean direct = to->rank == lane->first_rank;
    int weight = to->on_spine && to->rank == spine_end                ? WEIGHT_SPINE
                 : to->rank < last_rank || (direct && from->on_spine) ? WEIGHT_BRANCH
                 : direct && end - first == 1                         ? WEIGHT_DIRECT
                                                                      : WEIGHT_LAST;
    add_segment (draft, direct ? from->vertex : lane->first_vertex + to->rank - 1 - lane->first_rank, to->vertex,
                 number, weight);
  }
}

void
pl_draft_rank (PlDraft *draft)
{
  for (guint first = 0, end; first < draft->order->len; first = end) {
    guint piece = ITEM (draft, ORDER (draft, first))->piece;
    for (end = first; end < draft->order->len && ITEM (draft, ORDER (draft, end))->piece == piece;)
      end++;
    g_array_append_val (draft->piece_ranks, draft->n_ranks);
    draft->n_ranks = rank_piece (draft, first, end, draft->n_ranks);
  }
  g_array_append_val (draft->piece_ranks, draft->n_ranks);

  for (guint place = 0; place < draft->order->len; place++) {
    guint index = ORDER (draft, place);
    PlItem *item = ITEM (draft, index);
    PlVertex vertex = { index, item->rank, (int) MAX (draft->boxes[index].rect.width + BOX_SPACING, item->footprint),
                        .on_spine = item->on_spine };
    item->vertex = draft->vertices->len;
    g_array_append_val (draft->vertices, vertex);
  }
  for (guint first = 0, end; first < draft->links->len; first = end) {
    end = pl_draft_lane_end (draft, first);
    if (LINK (draft, first)->back)
      thread_back (draft, LINK (draft, first));
    else
      thread_forward (draft, first, end);
  }

  for (guint i = 0; i < draft->segments->len; i++)
    SEGMENT (draft, i)->rank = VERTEX (draft, SEGMENT (draft, i)->upper)->rank;
  pl_groups_build (&draft->rows, draft->vertices, G_STRUCT_OFFSET (PlVertex, rank), draft->n_ranks);
  pl_groups_build (&draft->gaps, draft->segments, G_STRUCT_OFFSET (PlSegment, rank), draft->n_ranks);
}
