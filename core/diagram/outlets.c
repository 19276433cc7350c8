/* Each value leaves its box at a place of its own. The name of an output stands in the box, above its edge. The shapes
 * of the outermost values stand outside them, and any other on the right of its edge, for which the box is widened. */
#include "core/diagram/draft-private.h"
#include "core/diagram/metrics-private.h"

#include <math.h>

/* From the side of a box to its outermost edge or name. */
#define INSET 12
/* A box is not widened for labels that take more than this; only the outermost values then have theirs. */
#define MOST_LABELS_WIDTH 520
/* A folded scope is wide enough for so many edges to enter it, clear of its badge. */
#define MOST_SPACED 16
#define BADGE_ROOM 30

static gint
compare_values (gconstpointer left, gconstpointer right, gpointer data)
{
  const PlDraft *draft = data;
  const PlLink *a = LINK (draft, *(const guint *) left), *b = LINK (draft, *(const guint *) right);
  return a->source != b->source ? (a->source < b->source ? -1 : 1) : (a->port > b->port) - (a->port < b->port);
}

static double
measure (const char *text)
{
  return text != NULL ? pl_text_width (text, PL_LABEL_SIZE, FALSE) : 0;
}

/* Whether all the values have one shape, and their names tell that they come from one node. One label then does. */
static gboolean
list_outlets (PlDraft *draft, guint item, GArray *links)
{
  const guint *outs = &draft->outs.members[draft->outs.start[item]];
  gboolean alike = TRUE;

  g_array_append_vals (g_array_set_size (links, 0), outs, draft->outs.start[item + 1] - draft->outs.start[item]);
  g_array_sort_with_data (links, compare_values, draft);
  for (const guint *first = (guint *) links->data, *at = first; at < first + links->len; at++) {
    PlLink *link = LINK (draft, *at);
    if (at == first || compare_values (at - 1, at, draft) != 0)
      g_array_append_vals (draft->outlets, &(PlOutlet){ item }, 1);
    link->outlet = draft->outlets->len - 1;
    PlOutlet *outlet = OUTLET (draft, link->outlet);
    outlet->name_width = MAX (outlet->name_width, measure (link->port_name));
    for (guint side = 0; side < 2; side++) {
      outlet->label_width = MAX (outlet->label_width, measure (link->shapes[side]));
      alike &= link->port_name != NULL && g_strcmp0 (link->shapes[side], LINK (draft, *first)->shapes[side]) == 0;
    }
  }
  return alike;
}

/* From an outlet to the next on its right. */
static double
step_after (const PlOutlet *outlet, const PlOutlet *next, gboolean holds_label)
{
  double names = (outlet->name_width + next->name_width) / 2 + PL_LABEL_GAP;
  return ceil (fmax (fmax (PL_PORT_SPACING, names), holds_label ? outlet->label_width + 2 * PL_LABEL_GAP + 2 : 0));
}

static void
make_room (PlDraft *draft, guint item, guint first)
{
  PlBox *box = &draft->boxes[item];
  guint end = draft->outlets->len;
  double span = 0, plain = 0, widest = 0, narrowest[2] = { HUGE_VAL, HUGE_VAL };

  for (const PlOutlet *outlet = OUTLET (draft, first); outlet < OUTLET (draft, end); outlet++) {
    double bare = step_after (outlet, outlet, FALSE), more = step_after (outlet, outlet, TRUE) - bare;
    box->names_outputs |= outlet->name_width > 0;
    plain += bare + 1;
    span += more;
    widest = fmax (widest, outlet->label_width);
    narrowest[1] = fmin (narrowest[1], fmax (narrowest[0], more));
    narrowest[0] = fmin (narrowest[0], more);
  }
  /* The values are ordered later, so any two may be the outermost. */
  span = end - first > 2 && !ITEM (draft, item)->has_one_shape ? span - narrowest[0] - narrowest[1] : 0;
  span = plain + (span <= MOST_LABELS_WIDTH ? span : 0);
  box->rect.width = fmax (box->rect.width, 2 * ceil ((span + INSET) / 2));
  if (box->kind == PL_BOX_SCOPE) {
    guint n_ins = MIN (draft->ins.start[item + 1] - draft->ins.start[item], MOST_SPACED);
    box->rect.width = fmax (box->rect.width, n_ins * PL_PORT_SPACING + 2 * BADGE_ROOM);
  }
  /* Between folded scopes, the shapes are most of what there is to read. */
  if (box->kind == PL_BOX_SCOPE && widest > 0)
    ITEM (draft, item)->footprint = span + 2 * widest + PL_LABEL_GAP;
  box->rect.height += box->names_outputs ? PL_PORTS_HEIGHT : 0;
}

void
pl_draft_add_outlets (PlDraft *draft)
{
  g_autoptr (GArray) links = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint item = 0; item < draft->items->len; item++) {
    guint first = draft->outlets->len;
    ITEM (draft, item)->has_one_shape = list_outlets (draft, item, links);
    make_room (draft, item, first);
  }
  pl_groups_build (&draft->exits, draft->outlets, G_STRUCT_OFFSET (PlOutlet, item), draft->items->len);
}

static gint
compare_x (gconstpointer a, gconstpointer b, gpointer data)
{
  const PlDraft *draft = data;
  double left = OUTLET (draft, *(const guint *) a)->x, right = OUTLET (draft, *(const guint *) b)->x;
  return (left > right) - (left < right);
}

/* Values leave in the order of where they go, so that they do not cross. */
static void
sort_outlets (PlDraft *draft, guint item, guint *outlets, guint count)
{
  PL_FOR_EACH_MEMBER (out, draft->outs, item) {
    const PlLink *link = LINK (draft, out);
    const PlLane *lane = LANE (draft, link->lane);
    OUTLET (draft, link->outlet)->x =
        VERTEX (draft, lane->length > 0 ? lane->first_vertex : ITEM (draft, link->to)->vertex)->x;
  }
  g_qsort_with_data (outlets, (gint) count, sizeof *outlets, compare_x, draft);
}

/* From 0 onwards; returns the x of the last. */
static double
line_up_outlets (PlDraft *draft, const guint *outlets, guint count, gboolean with_labels)
{
  double x = OUTLET (draft, outlets[0])->x = 0;
  for (guint i = 1; i < count; i++) {
    x += step_after (OUTLET (draft, outlets[i - 1]), OUTLET (draft, outlets[i]), with_labels && i > 1);
    OUTLET (draft, outlets[i])->x = x;
  }
  return x;
}

void
pl_draft_spread_outlets (PlDraft *draft, guint item)
{
  guint *outlets = &draft->exits.members[draft->exits.start[item]];
  guint count = draft->exits.start[item + 1] - draft->exits.start[item];
  const PlRect *rect = &draft->boxes[item].rect;

  if (count == 0)
    return;
  if (count > 1)
    sort_outlets (draft, item, outlets, count);
  for (guint i = 1; i < count && ITEM (draft, item)->has_one_shape; i++)
    OUTLET (draft, outlets[i])->label_width = 0;
  double least = rect->x + (INSET + fmax (OUTLET (draft, outlets[0])->name_width, PL_LABEL_GAP)) / 2;
  double most =
      rect->x + rect->width - (INSET + fmax (OUTLET (draft, outlets[count - 1])->name_width, PL_LABEL_GAP)) / 2;
  double span = line_up_outlets (draft, outlets, count, TRUE);
  if (span > most - least)
    span = line_up_outlets (draft, outlets, count, FALSE);

  /* The main path stays straight if it can. */
  double pivot = span / 2;
  PL_FOR_EACH_MEMBER (out, draft->outs, item) {
    const PlItem *reader = ITEM (draft, LINK (draft, out)->to);
    if (reader->on_spine && reader->main_source == item && !LINK (draft, out)->light)
      pivot = OUTLET (draft, LINK (draft, out)->outlet)->x;
  }
  double left = fmax (least, fmin (rect->x + rect->width / 2 - pivot, most - span));
  for (guint i = 0; i < count; i++)
    OUTLET (draft, outlets[i])->x += left;
}
