/* The union of two snapshots. */
#include "core/diagram/draft-private.h"

#include <string.h>

/* How far from its own index a detail's counterpart is looked for. */
#define DETAIL_REACH 32

const PlSnapshotDetail *
pl_detail_find (const PlSnapshot *snapshot, const PlSnapshotNode *node, const PlSnapshotDetail *detail, guint index)
{
  const PlSnapshotDetail *details = pl_snapshot_details (snapshot, node);
  for (guint i = index > DETAIL_REACH ? index - DETAIL_REACH : 0; i < MIN (node->n_details, index + DETAIL_REACH); i++)
    if (!details[i].computed && !detail->computed && strcmp (details[i].label, detail->label) == 0)
      return &details[i];
  return NULL;
}

static gboolean
is_rounded (const PlView *view, guint id_after)
{
  return view->rounded != NULL && g_hash_table_contains (view->rounded, GUINT_TO_POINTER (id_after));
}

gboolean
pl_detail_equal (const PlView *view, const PlSnapshotDetail *before, const PlSnapshotDetail *after)
{
  if (before->tensor != NULL && after->tensor != NULL)
    return before->tensor == after->tensor || is_rounded (view, after->node_id)
           || pl_tensor_equal (before->tensor, after->tensor);
  return strcmp (before->text, after->text) == 0;
}

/* An operator that was folded into its readers is gone from the picture, whatever became of its id. */
static gboolean
can_pair (const PlSnapshotNode *before, const PlSnapshotNode *after)
{
  return before->kind == after->kind || (!before->inlined && !after->inlined);
}

/* A node that stands for another keeps its name, and takes its place in the picture. */
static void
pair_successors (const PlDraft *draft, guint *partners, bool *taken)
{
  const PlSnapshot *before = draft->snapshots[PL_SIDE_BEFORE], *after = draft->snapshots[PL_SIDE_AFTER];
  g_autoptr (GHashTable) gone = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < before->n_nodes; i++)
    if (!taken[i] && !before->nodes[i].inlined)
      g_hash_table_insert (gone, (gpointer) before->nodes[i].name, &before->nodes[i]);
  for (guint i = 0; i < after->n_nodes; i++) {
    const PlSnapshotNode *node = &after->nodes[i];
    const PlSnapshotNode *old = partners[i] == NONE && !node->inlined ? g_hash_table_lookup (gone, node->name) : NULL;
    if (old != NULL && g_hash_table_remove (gone, node->name)) {
      partners[i] = old - before->nodes;
      taken[partners[i]] = true;
    }
  }
}

guint
pl_snapshot_namesake (const PlSnapshot *before, const PlSnapshot *after, guint node_id)
{
  gboolean is_new = pl_snapshot_index (before, node_id) == NONE;
  const PlSnapshot *own = is_new ? after : before, *other = is_new ? before : after;
  guint index = pl_snapshot_index (own, node_id);

  if (index == NONE || own->nodes[index].inlined || pl_snapshot_index (other, node_id) != NONE)
    return NONE;
  for (const PlSnapshotNode *node = other->nodes; node < other->nodes + other->n_nodes; node++)
    if (!node->inlined && pl_snapshot_index (own, node->id) == NONE && strcmp (node->name, own->nodes[index].name) == 0)
      return node->id;
  return NONE;
}

/* By index after, the index before. */
static guint *
find_partners (const PlDraft *draft, bool *taken)
{
  const PlSnapshot *before = draft->snapshots[PL_SIDE_BEFORE], *after = draft->snapshots[PL_SIDE_AFTER];
  const GArray *given = draft->scene->is_diff ? draft->view->partners : NULL;
  guint *partners = g_new (guint, after->n_nodes + 1);

  for (guint i = 0; i < after->n_nodes; i++) {
    guint id = after->nodes[i].id;
    if (given != NULL)
      id = id < given->len ? g_array_index (given, guint, id) : NONE;
    guint index = pl_snapshot_index (before, id);
    partners[i] = index != NONE && !taken[index] && can_pair (&before->nodes[index], &after->nodes[i]) ? index : NONE;
    if (partners[i] != NONE)
      taken[index] = true;
  }
  if (given == NULL)
    pair_successors (draft, partners, taken);
  return partners;
}

static void
add_pair (PlDraft *draft, guint before, guint after)
{
  PlPair pair = { .item = NONE, .fold = NONE, .twin = NONE };
  const guint indices[] = { before, after };

  for (guint side = 0; side < 2; side++) {
    if (indices[side] == NONE)
      continue;
    pair.sides[side] = &draft->snapshots[side]->nodes[indices[side]];
    pair.boxed |= !pair.sides[side]->inlined;
    draft->pair_of[side][indices[side]] = draft->pairs->len;
  }
  g_array_append_val (draft->pairs, pair);
}

/* In the order after, with each removed node where it used to be. */
static void
add_pairs (PlDraft *draft)
{
  guint n_before = draft->snapshots[PL_SIDE_BEFORE]->n_nodes, n_after = draft->snapshots[PL_SIDE_AFTER]->n_nodes;
  g_autofree bool *taken = g_new0 (bool, n_before + 1);
  g_autofree guint *partners = find_partners (draft, taken);

  draft->pair_of[PL_SIDE_BEFORE] = g_new (guint, n_before + 1);
  draft->pair_of[PL_SIDE_AFTER] = g_new (guint, n_after + 1);
  guint next = 0;
  for (guint i = 0; i < n_after; i++) {
    /* Constants lie anywhere in a file, so they say nothing about order. */
    if (partners[i] != NONE && !draft->snapshots[PL_SIDE_AFTER]->nodes[i].inlined) {
      for (; next < partners[i]; next++)
        if (!taken[next])
          add_pair (draft, next, NONE);
    }
    add_pair (draft, partners[i], i);
  }
  for (; next < n_before; next++)
    if (!taken[next])
      add_pair (draft, next, NONE);
}

static gboolean
is_rewired (const PlDraft *draft, const PlSnapshotNode *before, const PlSnapshotNode *after)
{
  const PlOperand *old = pl_snapshot_operands (draft->snapshots[PL_SIDE_BEFORE], before);
  const PlOperand *new = pl_snapshot_operands (draft->snapshots[PL_SIDE_AFTER], after);

  if (before->n_operands != after->n_operands)
    return TRUE;
  for (guint i = 0; i < after->n_operands; i++) {
    guint was = draft->pair_of[PL_SIDE_BEFORE][old[i].source], is = draft->pair_of[PL_SIDE_AFTER][new[i].source];
    /* Between two files, a constant is its value. */
    if (draft->view->partners != NULL && !PAIR (draft, was)->boxed && !PAIR (draft, is)->boxed)
      continue;
    if (was != is || old[i].port != new[i].port)
      return TRUE;
  }
  return FALSE;
}

static PlState
find_state (const PlDraft *draft, const PlPair *pair)
{
  const PlSnapshotNode *before = pair->sides[PL_SIDE_BEFORE], *after = pair->sides[PL_SIDE_AFTER];

  if (before == NULL || after == NULL)
    return before == NULL ? PL_STATE_ADDED : PL_STATE_REMOVED;
  if (before == after)
    return PL_STATE_SAME;
  if (is_rounded (draft->view, after->id))
    return is_rewired (draft, before, after) ? PL_STATE_REWIRED : PL_STATE_SAME;
  if (before->digest != after->digest)
    return PL_STATE_CHANGED;
  const PlSnapshotDetail *details = pl_snapshot_details (draft->snapshots[PL_SIDE_AFTER], after);
  for (guint i = 0; i < after->n_details; i++) {
    const PlSnapshotDetail *old = pl_detail_find (draft->snapshots[PL_SIDE_BEFORE], before, &details[i], i);
    if (old != NULL && !pl_detail_equal (draft->view, old, &details[i]))
      return PL_STATE_CHANGED;
  }
  return is_rewired (draft, before, after) ? PL_STATE_REWIRED : PL_STATE_SAME;
}

static void
add_links (PlDraft *draft, guint reader, PlSide side)
{
  const PlSnapshotNode *node = PAIR (draft, reader)->sides[side];

  for (guint i = 0; node != NULL && i < node->n_operands; i++) {
    const PlOperand *operand = &pl_snapshot_operands (draft->snapshots[side], node)[i];
    guint source = draft->pair_of[side][operand->source];
    if (!PAIR (draft, source)->boxed)
      continue;
    PlLink link = { source,
                    reader,
                    source,
                    reader,
                    operand->port,
                    operand->repeat,
                    .port_name = operand->port_name,
                    .control = operand->control,
                    .light = operand->light };
    /* A scene of one snapshot is the same on both sides. */
    for (guint on = draft->scene->is_diff ? side : PL_SIDE_BEFORE; on <= side; on++) {
      link.sides |= 1 << on;
      link.readers[on] = node->id;
      link.operands[on] = operand->index;
      link.shapes[on] = operand->shape;
    }
    /* Most nodes read the same on both sides; joining those here halves the sorting. */
    PlLink *twin = NULL;
    for (guint back = 1; back <= MIN (draft->links->len, 4) && twin == NULL; back++) {
      PlLink *other = LINK (draft, draft->links->len - back);
      if (other->to == reader && other->from == source && other->port == link.port && other->repeat == link.repeat)
        twin = other;
    }
    if (twin == NULL)
      g_array_append_val (draft->links, link);
    else
      pl_link_absorb (twin, &link);
  }
}

void
pl_draft_merge (PlDraft *draft)
{
  add_pairs (draft);
  for (guint i = 0; i < draft->pairs->len; i++) {
    PAIR (draft, i)->state = find_state (draft, PAIR (draft, i));
    if (draft->scene->is_diff)
      add_links (draft, i, PL_SIDE_BEFORE);
    add_links (draft, i, PL_SIDE_AFTER);
  }
}
