/* From nodes to items: what the view shows, with its scopes folded. */
#include "core/diagram/draft-private.h"
#include "core/diagram/scene-private.h"
#include "core/graph/scope.h"

#include <string.h>

/* A neighbourhood does not spread from a value to its readers if it has more than so many, as a mask has. */
#define MOST_SIBLINGS 8

/* The pair of the box that shows a node. */
static guint
find_pair (const PlDraft *draft, PlSide side, guint id)
{
  const PlSnapshot *snapshot = draft->snapshots[side];
  guint index = pl_snapshot_index (snapshot, id);

  if (index != NONE && !PAIR (draft, draft->pair_of[side][index])->boxed)
    index = snapshot->nodes[index].reader;
  return index != NONE ? draft->pair_of[side][index] : NONE;
}

static void
reach (GArray *queue, guint *distances, guint pair, guint distance)
{
  if (pair != NONE && distances[pair] == NONE) {
    distances[pair] = distance;
    g_array_append_val (queue, pair);
  }
}

/* Hides all that lies beyond the radius from `seeds`. */
static void
keep_near (PlDraft *draft, const GArray *seeds)
{
  g_autofree guint *distances = g_new0 (guint, draft->pairs->len + 1);
  g_autoptr (GArray) queue = g_array_new (FALSE, FALSE, sizeof (guint));

  memset (distances, 0xFF, draft->pairs->len * sizeof (guint));
  for (guint i = 0; i < seeds->len; i++)
    reach (queue, distances, g_array_index (seeds, guint, i), 0);
  for (guint i = 0; i < queue->len; i++) {
    guint pair = g_array_index (queue, guint, i), distance = distances[pair];
    if (distance >= draft->view->radius)
      break;
    PL_FOR_EACH_MEMBER (link, draft->ins, pair)
      reach (queue, distances, LINK (draft, link)->from, distance + 1);
    if (draft->outs.start[pair + 1] - draft->outs.start[pair] > MOST_SIBLINGS
        && (distance > 0 || draft->view->changes_only))
      continue;
    PL_FOR_EACH_MEMBER (link, draft->outs, pair)
      reach (queue, distances, LINK (draft, link)->to, distance + 1);
  }
  for (guint i = 0; i < draft->pairs->len; i++)
    PAIR (draft, i)->shown &= distances[i] != NONE;
}

static void
list_changes (const PlDraft *draft, PlState least, GArray *seeds)
{
  for (guint i = 0; i < draft->pairs->len; i++)
    if (PAIR (draft, i)->boxed && PAIR (draft, i)->state >= least)
      g_array_append_val (seeds, i);
}

/* Appends the pairs of some ids that a view has, NONE for those that are not there, and returns `pairs`. */
static GArray *
find_pairs (const PlDraft *draft, const GArray *ids, GArray *pairs)
{
  for (guint i = 0; i < ids->len; i++) {
    guint id = g_array_index (ids, guint, i), pair = find_pair (draft, PL_SIDE_AFTER, id);
    if (pair == NONE && draft->view->partners == NULL)
      pair = find_pair (draft, PL_SIDE_BEFORE, id);
    g_array_append_val (pairs, pair);
  }
  return pairs;
}

/* A fold is shown whole or not at all, so that its counts are true and its own nodes are no stubs around it. */
static void
show_whole_folds (PlDraft *draft)
{
  g_autofree bool *shown = g_new0 (bool, draft->folds->len + 1);
  PlPair *end = PAIR (draft, draft->pairs->len);

  for (const PlPair *pair = PAIR (draft, 0); pair < end; pair++)
    if (pair->fold != NONE)
      shown[pair->fold] |= pair->shown && !pair->elided;
  for (PlPair *pair = PAIR (draft, 0); pair < end; pair++)
    pair->shown = pair->fold != NONE ? shown[pair->fold] : pair->shown && !pair->elided;
}

static void
choose_pairs (PlDraft *draft)
{
  const PlView *view = draft->view;
  g_autoptr (GArray) seeds = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < draft->pairs->len; i++) {
    PlPair *pair = PAIR (draft, i);
    pair->shown =
        pair->boxed && (view->scope == NULL || pl_scope_path_within (pl_pair_node (pair)->scope, view->scope));
  }
  find_pairs (draft, view->in_sight, find_pairs (draft, view->around, seeds));
  for (guint i = 0; i < seeds->len; i++)
    if (g_array_index (seeds, guint, i) != NONE)
      PAIR (draft, g_array_index (seeds, guint, i))->in_sight = true;

  pl_draft_index_links (draft, draft->pairs->len);
  pl_draft_find_folds (draft);
  if (view->fold_sizes)
    pl_draft_elide_sizes (draft);
  pl_draft_split_folds (draft);
  if (view->around->len > 0)
    keep_near (draft, g_array_set_size (seeds, view->around->len));
  if (view->changes_only) {
    list_changes (draft, PL_STATE_CHANGED, g_array_set_size (seeds, 0));
    if (seeds->len == 0)
      list_changes (draft, PL_STATE_REWIRED, seeds);
    keep_near (draft, seeds);
  }
  show_whole_folds (draft);
  if (view->fold_repeats)
    pl_draft_find_repeats (draft);
}

static guint
add_node (PlDraft *draft, guint index, PlScope *scope)
{
  const PlPair *pair = PAIR (draft, index);
  const PlSnapshotNode *node = pl_pair_node (pair);
  gboolean foreign = pair->state == PL_STATE_REMOVED && draft->view->partners != NULL;
  PlItem item = { node->kind, pair->state, index, scope, .floats = node->floats, .light = node->light };

  item.key = node->id | (guint64) foreign << 32;
  g_array_append_val (draft->items, item);
  return draft->items->len - 1;
}

static guint
add_to_fold (PlDraft *draft, guint index)
{
  const PlPair *pair = PAIR (draft, index);
  PlFold *fold = FOLD (draft, FOLD (draft, pair->fold)->first);

  if (fold->item == NONE) {
    PlItem item = { PL_BOX_SCOPE, .pair = index, .scope = fold->scope->parent, .folds = fold,
                    .n_repeats = fold->n_repeats };
    guint64 path = pl_hash_bytes (fold->scope->path, strlen (fold->scope->path));
    item.key = pl_hash_mix (path, (guint64) fold->part << 32 | fold->serial) | G_GUINT64_CONSTANT (1) << 63;
    item.families = g_new0 (guint, PL_N_FAMILIES);
    g_ptr_array_add (draft->scene->index->families, item.families);
    fold->item = draft->items->len;
    g_array_append_val (draft->items, item);
  }
  PlItem *item = ITEM (draft, fold->item);
  for (guint side = 0; side < 2; side++)
    item->counts[side] += pair->sides[side] != NULL;
  item->families[pl_pair_node (pair)->family]++;
  item->n_changes += pair->state >= PL_STATE_CHANGED;
  item->state = pl_state_of_sides ((item->counts[PL_SIDE_BEFORE] > 0) | (item->counts[PL_SIDE_AFTER] > 0) << 1);
  if (item->state == PL_STATE_SAME && item->n_changes > 0)
    item->state = PL_STATE_CHANGED;
  return fold->item;
}

static guint
add_to_twin (PlDraft *draft, guint twin)
{
  PlItem *item = ITEM (draft, PAIR (draft, twin)->item);

  item->n_repeats = MAX (item->n_repeats, 1) + 1;
  return PAIR (draft, twin)->item;
}

static void
add_items (PlDraft *draft)
{
  PlScope *scope = NULL;

  for (guint i = 0; i < draft->pairs->len; i++) {
    PlPair *pair = PAIR (draft, i);
    const PlSnapshotNode *node = pl_pair_node (pair);
    if (!pair->shown)
      continue;
    if (pair->fold != NONE || pair->twin != NONE) {
      pair->item = pair->fold != NONE ? add_to_fold (draft, i) : add_to_twin (draft, pair->twin);
    } else {
      if (scope == NULL || strcmp (node->scope, scope->path) != 0)
        scope = pl_scopes_get (draft->scopes, node->scope);
      pair->item = add_node (draft, i, scope);
    }
    draft->scene->n_added += pair->state == PL_STATE_ADDED;
    draft->scene->n_removed += pair->state == PL_STATE_REMOVED;
    draft->scene->n_changed += pair->state == PL_STATE_CHANGED;
  }
}

/* A source that the view leaves out is one stub, so that the paths from it still meet. `stubs` is by pair. */
static guint
find_stub (PlDraft *draft, const PlLink *link, guint *stubs)
{
  if (stubs[link->source] == 0) {
    stubs[link->source] = add_node (draft, link->source, pl_scopes_get (draft->scopes, ""));
    ITEM (draft, stubs[link->source])->kind = PL_BOX_STUB;
    ITEM (draft, stubs[link->source])->floats = true;
    ITEM (draft, stubs[link->source])->key |= G_GUINT64_CONSTANT (1) << 33;
  }
  pl_stub_count_link (ITEM (draft, stubs[link->source]), link);
  return stubs[link->source];
}

void
pl_draft_select (PlDraft *draft)
{
  g_autofree guint *stubs = g_new0 (guint, draft->pairs->len + 1);
  guint count = 0;

  choose_pairs (draft);
  add_items (draft);
  for (guint i = 0; i < draft->links->len; i++) {
    PlLink link = *LINK (draft, i);
    link.from = PAIR (draft, link.source)->item;
    link.to = PAIR (draft, link.reader)->item;
    gboolean from_scope = link.from != NONE && ITEM (draft, link.from)->kind == PL_BOX_SCOPE;
    if ((link.from == link.to && (link.from == NONE || from_scope)) || PAIR (draft, link.source)->twin != NONE
        || PAIR (draft, link.reader)->twin != NONE
        || (draft->view->hide_stubs && (link.from == NONE || link.to == NONE)))
      continue;
    if (link.from == NONE)
      link.from = find_stub (draft, &link, stubs);
    /* A value enters a folded scope once, however often it is read there. */
    if (link.to == NONE || ITEM (draft, link.to)->kind == PL_BOX_SCOPE)
      link.repeat = 0;
    if (from_scope)
      link.port_name = NULL;
    link.far = link.to == NONE;
    *LINK (draft, count++) = link;
  }
  g_array_set_size (draft->links, count);
  pl_draft_join_links (draft);
  pl_draft_index_links (draft, draft->items->len);
}
