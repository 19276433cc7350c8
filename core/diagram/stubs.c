/* Stubs for the links that are not drawn in full: one above the readers in each piece, and one below the source for
 * each of its values. */
#include "core/diagram/draft-private.h"

static guint
add_stub (PlDraft *draft, GArray *order, guint beside, guint pair, guint64 name)
{
  const PlItem *neighbour = ITEM (draft, beside);
  guint named = PAIR (draft, pair)->item, index = draft->items->len;
  PlItem stub = {
    PL_BOX_STUB,        .pair = pair, .scope = neighbour->scope, .frame = neighbour->frame, .piece = neighbour->piece,
    .main_source = NONE
  };

  stub.folds = named != NONE ? ITEM (draft, named)->folds : NULL;
  stub.key = pl_hash_mix (neighbour->key, name) | G_GUINT64_CONSTANT (1) << 62;
  g_array_append_val (draft->items, stub);
  g_array_append_val (order, index);
  return index;
}

void
pl_stub_count_link (PlItem *stub, const PlLink *link)
{
  for (guint side = 0; side < 2; side++)
    stub->counts[side] += (link->sides >> side) & 1;
  stub->state = pl_state_of_sides ((stub->counts[PL_SIDE_BEFORE] > 0) | (stub->counts[PL_SIDE_AFTER] > 0) << 1);
}

/* `latest` is by pair, the last stub that named it. */
static void
stub_sources (PlDraft *draft, guint item, guint *latest, GArray *order, GArray *links)
{
  PL_FOR_EACH_MEMBER (in, draft->ins, item) {
    PlLink link = *LINK (draft, in);
    if (link.far) {
      guint *stub = &latest[link.source];
      if (*stub == 0 || ITEM (draft, *stub)->piece != ITEM (draft, item)->piece)
        *stub = add_stub (draft, order, item, link.source, pl_pair_node (PAIR (draft, link.source))->id);
      pl_stub_count_link (ITEM (draft, *stub), &link);
      link.from = *stub;
      link.far = link.back = false;
    }
    g_array_append_val (links, link);
  }
}

/* The links of a value follow each other. */
static void
stub_readers (PlDraft *draft, guint item, GArray *order, GArray *links)
{
  PlLink *joint = NULL;
  guint count = 0;

  PL_FOR_EACH_MEMBER (out, draft->outs, item) {
    const PlLink *link = LINK (draft, out);
    if (!link->far)
      continue;
    if (joint == NULL || joint->source != link->source || joint->port != link->port) {
      g_array_append_vals (links, link, 1);
      joint = &g_array_index (links, PlLink, links->len - 1);
      joint->to = add_stub (draft, order, item, link->reader, NONE - count++);
      joint->far = joint->back = false;
      ITEM (draft, joint->to)->leads_out = true;
    }
    pl_link_absorb (joint, link);
    pl_stub_count_link (ITEM (draft, joint->to), link);
  }
}

void
pl_draft_add_stubs (PlDraft *draft)
{
  g_autofree guint *latest = g_new0 (guint, draft->pairs->len + 1);
  g_autoptr (GArray) old_order = draft->order, old_links = draft->links;
  GArray *order = g_array_sized_new (FALSE, FALSE, sizeof (guint), old_order->len);
  GArray *links = g_array_sized_new (FALSE, FALSE, sizeof (PlLink), old_links->len);

  for (guint place = 0; place < old_order->len; place++) {
    guint item = ORDER (draft, place);
    stub_sources (draft, item, latest, order, links);
    g_array_append_val (order, item);
    if (ITEM (draft, item)->kind != PL_BOX_STUB)
      stub_readers (draft, item, order, links);
  }
  draft->order = order;
  draft->links = links;
  for (guint place = 0; place < order->len; place++)
    ITEM (draft, ORDER (draft, place))->place = place;
  pl_draft_number_lanes (draft);
}
