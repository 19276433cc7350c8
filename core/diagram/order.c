/* The items in one line, as near to the file's order as their links allow. */
#include "core/diagram/draft-private.h"

/* More inputs than so many, as with a cache for every layer, each stand beside their first reader. */
#define MOST_INPUTS_ON_TOP 6

/* Distances are in places. No edge is longer than FARTHEST. A value that travels beyond WIDE_SPAN and is read at
 * WIDE_VISITS stops or more, each VISIT_GAP from the last, keeps only its edges up to NEAR. */
#define FARTHEST 400
#define WIDE_SPAN 120
#define WIDE_VISITS 4
#define VISIT_GAP 16
#define NEAR 32
/* Where so many values already run side by side, another may go no further than CROWDED_REACH. */
#define MOST_LANES 48
#define CROWDED_REACH 8

typedef enum { UNSEEN, OPEN, DONE } Mark;

typedef struct {
  guint item, next;
} Visit;

static void
open_item (GArray *stack, guint8 *marks, const PlGroups *groups, guint item)
{
  Visit visit = { item, groups->start[item] };
  marks[item] = OPEN;
  g_array_append_val (stack, visit);
}

static guint
reader_id (const PlDraft *draft, gconstpointer link)
{
  return pl_pair_node (PAIR (draft, LINK (draft, *(const guint *) link)->reader))->id;
}

static gint
compare_readers (gconstpointer a, gconstpointer b, gpointer draft)
{
  return (reader_id (draft, a) > reader_id (draft, b)) - (reader_id (draft, a) < reader_id (draft, b));
}

/* Searching forwards, and readers in the file's order, makes the edge that returns to a loop's head the one that points
 * up. */
static void
break_cycles (PlDraft *draft)
{
  g_autofree guint8 *marks = g_malloc0 (draft->items->len + 1);
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Visit));
  const guint *starts = draft->outs.start;
  g_autofree guint *outs = g_memdup2 (draft->outs.members, starts[draft->items->len] * sizeof (guint));

  for (guint i = 0; i < draft->items->len; i++)
    if (starts[i + 1] - starts[i] > 1)
      g_qsort_with_data (outs + starts[i], (gint) (starts[i + 1] - starts[i]), sizeof (guint), compare_readers, draft);
  for (guint start = 0; start < draft->items->len; start++) {
    if (marks[start] == UNSEEN)
      open_item (stack, marks, &draft->outs, start);
    while (stack->len > 0) {
      Visit *visit = &g_array_index (stack, Visit, stack->len - 1);
      if (visit->next == draft->outs.start[visit->item + 1]) {
        marks[visit->item] = DONE;
        stack->len--;
        continue;
      }
      PlLink *link = LINK (draft, outs[visit->next++]);
      link->back = !link->far && marks[link->to] == OPEN;
      if (!link->far && marks[link->to] == UNSEEN)
        open_item (stack, marks, &draft->outs, link->to);
    }
  }
}

static gboolean
is_forward (const PlLink *link)
{
  return !link->far && !link->back;
}

static void
append (PlDraft *draft, guint8 *marks, guint item)
{
  marks[item] = DONE;
  ITEM (draft, item)->place = draft->order->len;
  g_array_append_val (draft->order, item);
}

/* An output follows its value at once. */
static void
append_outputs (PlDraft *draft, guint8 *marks, guint item)
{
  PL_FOR_EACH_MEMBER (out, draft->outs, item) {
    guint reader = LINK (draft, out)->to;
    if (!is_forward (LINK (draft, out)) || ITEM (draft, reader)->kind != PL_BOX_OUTPUT || marks[reader] != UNSEEN)
      continue;
    gboolean ready = TRUE;
    PL_FOR_EACH_MEMBER (in, draft->ins, reader)
      ready &= !is_forward (LINK (draft, in)) || marks[LINK (draft, in)->from] == DONE;
    if (ready)
      append (draft, marks, reader);
  }
}

static gboolean
waits_for_reader (const PlDraft *draft, guint item)
{
  PL_FOR_EACH_MEMBER (out, draft->outs, item)
    if (is_forward (LINK (draft, out)))
      return ITEM (draft, item)->floats;
  return FALSE;
}

static void
line_up (PlDraft *draft)
{
  g_autofree guint8 *marks = g_malloc0 (draft->items->len + 1);
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Visit));
  guint n_inputs = 0;

  for (guint i = 0; i < draft->items->len; i++)
    if (ITEM (draft, i)->kind == PL_BOX_INPUT)
      ITEM (draft, i)->floats = ++n_inputs > MOST_INPUTS_ON_TOP;
  for (guint start = 0; start < draft->items->len; start++) {
    if (marks[start] == UNSEEN && !waits_for_reader (draft, start))
      open_item (stack, marks, &draft->ins, start);
    while (stack->len > 0) {
      Visit *visit = &g_array_index (stack, Visit, stack->len - 1);
      if (visit->next == draft->ins.start[visit->item + 1]) {
        append (draft, marks, visit->item);
        append_outputs (draft, marks, visit->item);
        stack->len--;
        continue;
      }
      const PlLink *link = LINK (draft, draft->ins.members[visit->next++]);
      if (is_forward (link) && marks[link->from] == UNSEEN)
        open_item (stack, marks, &draft->ins, link->from);
    }
  }
}

static guint
link_length (const PlDraft *draft, const PlLink *link)
{
  guint from = ITEM (draft, link->from)->place, to = ITEM (draft, link->to)->place;
  return MAX (from, to) - MIN (from, to);
}

static gboolean
is_widely_read (const PlDraft *draft, guint first, guint end)
{
  guint visits = 0, span = 0;
  for (guint i = first; i < end && !LINK (draft, i)->far; i++) {
    guint length = link_length (draft, LINK (draft, i));
    visits += i == first || length > span + VISIT_GAP;
    span = length;
  }
  return visits >= WIDE_VISITS && span > WIDE_SPAN;
}

static void
mark_far_links (PlDraft *draft)
{
  g_autofree guint *ending = g_new0 (guint, draft->items->len + 1);
  guint live = 0, passed = 0;

  for (guint first = 0, end; first < draft->links->len; first = end) {
    guint place = ITEM (draft, LINK (draft, first)->from)->place, length = 0;
    end = pl_draft_lane_end (draft, first);
    for (; passed <= place; passed++)
      live -= ending[passed];

    guint most = live >= MOST_LANES ? CROWDED_REACH : is_widely_read (draft, first, end) ? NEAR : FARTHEST;
    for (guint i = first; i < end; i++) {
      PlLink *link = LINK (draft, i);
      link->far = link->far || link_length (draft, link) > most;
      if (is_forward (link))
        length = link_length (draft, link);
    }
    if (length > 0) {
      live++;
      ending[place + length]++;
    }
  }
}

static guint
item_weight (const PlDraft *draft, const PlItem *item)
{
  PlFamily family = pl_pair_node (PAIR (draft, item->pair))->family;
  if (item->kind == PL_BOX_SCOPE)
    return pl_scope_is_loose (item->folds->scope) ? 0 : 160;
  if ((item->floats && item->kind != PL_BOX_STUB) || pl_pair_node (PAIR (draft, item->pair))->integral)
    return 1;
  return family == PL_FAMILY_MATRIX || family == PL_FAMILY_CONVOLUTION || family == PL_FAMILY_RECURRENT ? 160 : 16;
}

/* The heaviest path; where it begins midway, the heaviest one before that too. */
static void
find_spine (PlDraft *draft)
{
  guint count = draft->order->len;
  g_autofree guint64 *depths = g_new0 (guint64, count + 1);
  g_autofree guint *deepest = g_new (guint, count + 1);

  for (guint place = 0; place < count; place++) {
    guint index = ORDER (draft, place);
    PlItem *item = ITEM (draft, index);
    item->main_source = NONE;
    PL_FOR_EACH_MEMBER (in, draft->ins, index) {
      const PlLink *link = LINK (draft, in);
      if (is_forward (link) && !link->control && (item->light || !link->light) && depths[link->from] > depths[index]) {
        item->main_source = link->from;
        depths[index] = depths[link->from];
      }
    }
    depths[index] += item_weight (draft, item);
    deepest[place] = place > 0 && depths[deepest[place - 1]] > depths[index] ? deepest[place - 1] : index;
  }
  for (guint end = count; end > 0;) {
    for (guint index = deepest[end - 1]; index != NONE; index = ITEM (draft, index)->main_source) {
      ITEM (draft, index)->on_spine = true;
      end = ITEM (draft, index)->place;
    }
  }

  for (guint place = 0; place < count; place++) {
    PlItem *item = ITEM (draft, ORDER (draft, place));
    item->anchored = item->on_spine || (item->kind == PL_BOX_INPUT && !item->floats);
    PL_FOR_EACH_MEMBER (in, draft->ins, ORDER (draft, place)) {
      const PlLink *link = LINK (draft, in);
      item->anchored |= is_forward (link) && !link->light && !item->light && ITEM (draft, link->from)->anchored;
    }
  }
}

void
pl_draft_order (PlDraft *draft)
{
  break_cycles (draft);
  line_up (draft);
  pl_draft_number_lanes (draft);
  mark_far_links (draft);
  find_spine (draft);
}
