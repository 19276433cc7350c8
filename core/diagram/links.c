/* Bookkeeping that the stages of a draft share. */
#include "core/diagram/draft-private.h"

#include <stdlib.h>

void
pl_groups_clear (PlGroups *groups)
{
  g_clear_pointer (&groups->start, g_free);
  g_clear_pointer (&groups->members, g_free);
}

void
pl_groups_build (PlGroups *groups, GArray *array, gsize offset, guint n_keys)
{
  gsize stride = g_array_get_element_size (array);

  pl_groups_clear (groups);
  groups->start = g_new0 (guint, n_keys + 2);
  groups->members = g_new (guint, array->len + 1);
  for (guint i = 0; i < array->len; i++) {
    guint key = G_STRUCT_MEMBER (guint, array->data, i * stride + offset);
    if (key != NONE)
      groups->start[key + 2]++;
  }
  for (guint key = 0; key < n_keys; key++)
    groups->start[key + 2] += groups->start[key + 1];
  for (guint i = 0; i < array->len; i++) {
    guint key = G_STRUCT_MEMBER (guint, array->data, i * stride + offset);
    if (key != NONE)
      groups->members[groups->start[key + 1]++] = i;
  }
}

void
pl_draft_index_links (PlDraft *draft, guint count)
{
  pl_groups_build (&draft->ins, draft->links, G_STRUCT_OFFSET (PlLink, to), count);
  pl_groups_build (&draft->outs, draft->links, G_STRUCT_OFFSET (PlLink, from), count);
}

#define COMPARE(a, b)                                                                                                  \
  G_STMT_START                                                                                                         \
  {                                                                                                                    \
    if ((a) != (b))                                                                                                    \
      return (a) < (b) ? -1 : 1;                                                                                       \
  }                                                                                                                    \
  G_STMT_END

static gint
compare_ends (gconstpointer left, gconstpointer right)
{
  const PlLink *a = left, *b = right;
  COMPARE (a->from, b->from);
  COMPARE (a->to, b->to);
  COMPARE (a->source, b->source);
  COMPARE (a->port, b->port);
  COMPARE (a->repeat, b->repeat);
  if (a->to == NONE)
    COMPARE (a->reader, b->reader);
  return 0;
}

void
pl_link_absorb (PlLink *joint, const PlLink *link)
{
  for (guint side = 0; side < 2; side++) {
    if ((link->sides & ~joint->sides & 1U << side) == 0)
      continue;
    joint->readers[side] = link->readers[side];
    joint->operands[side] = link->operands[side];
    joint->shapes[side] = link->shapes[side];
  }
  joint->sides |= link->sides;
  joint->light &= link->light;
  if (joint->port_name == NULL)
    joint->port_name = link->port_name;
}

void
pl_draft_join_links (PlDraft *draft)
{
  guint count = 0;

  g_array_sort (draft->links, compare_ends);
  for (guint i = 0; i < draft->links->len; i++) {
    const PlLink *link = LINK (draft, i);
    if (count == 0 || compare_ends (LINK (draft, count - 1), link) != 0)
      *LINK (draft, count++) = *link;
    else
      pl_link_absorb (LINK (draft, count - 1), link);
  }
  g_array_set_size (draft->links, count);
}

static guint
place_of (const PlDraft *draft, guint item)
{
  return item != NONE ? ITEM (draft, item)->place : NONE;
}

static gint
compare_lanes (const PlLink *a, const PlLink *b, const PlDraft *draft)
{
  COMPARE (place_of (draft, a->from), place_of (draft, b->from));
  COMPARE (a->back, b->back);
  COMPARE (a->source, b->source);
  COMPARE (a->port, b->port);
  COMPARE (a->sides, b->sides);
  return 0;
}

static gint
compare_places (gconstpointer left, gconstpointer right, gpointer draft)
{
  const PlLink *a = left, *b = right;
  gint order = compare_lanes (a, b, draft);
  COMPARE (order, 0);
  COMPARE (place_of (draft, a->to), place_of (draft, b->to));
  return 0;
}

void
pl_draft_number_lanes (PlDraft *draft)
{
  g_array_sort_with_data (draft->links, compare_places, draft);
  for (guint i = 0; i < draft->links->len; i++) {
    PlLink *link = LINK (draft, i);
    link->lane = i == 0 ? 0 : link[-1].lane + (link->back || compare_lanes (link - 1, link, draft) != 0);
  }
  pl_draft_index_links (draft, draft->items->len);
}

guint
pl_draft_lane_end (const PlDraft *draft, guint first)
{
  guint end = first + 1;
  while (end < draft->links->len && LINK (draft, end)->lane == LINK (draft, first)->lane)
    end++;
  return end;
}
