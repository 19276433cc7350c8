/* Which nodes share the box of a folded scope. Where a path leaves a scope and comes back to it, one box would make a
 * cycle that the graph does not have, so such a scope is folded in parts. */
#include "core/diagram/draft-private.h"

#include <string.h>

/* A shorter run of loose operators is not folded. */
#define FEWEST_LOOSE 8

static guint
add_fold (PlDraft *draft, PlScope *scope, guint serial, guint part)
{
  PlFold fold = { scope, serial, part, .n_parts = 1, .first = draft->folds->len, .item = NONE };
  g_array_append_val (draft->folds, fold);
  return fold.first;
}

/* That of the outermost folded scope around `scope`, within the one on view; or NONE. */
static guint
find_fold (PlDraft *draft, PlScope *scope)
{
  PlScope *outermost = NULL;

  for (; scope->parent != NULL && g_strcmp0 (scope->path, draft->view->scope) != 0; scope = scope->parent)
    if (g_hash_table_contains (draft->view->folded, scope->path))
      outermost = scope;
  if (outermost != NULL && outermost->fold == NONE)
    outermost->fold = add_fold (draft, outermost, 0, 0);
  return outermost != NULL ? outermost->fold : NONE;
}

/* The fold for the run of a scope's own operators that starts at `first`, or NONE. */
static guint
find_loose_fold (PlDraft *draft, guint first, const PlScope *scope)
{
  g_autofree char *path = pl_scope_loose_path (scope->path);
  guint count = 0;

  if (!g_hash_table_contains (draft->view->folded, path))
    return NONE;
  for (guint i = first; i < draft->pairs->len && count < FEWEST_LOOSE; i++) {
    const PlSnapshotNode *node = pl_pair_node (PAIR (draft, i));
    if (!PAIR (draft, i)->shown || node->kind != PL_BOX_OPERATOR)
      continue;
    if (strcmp (node->scope, scope->path) != 0)
      break;
    count++;
  }
  if (count < FEWEST_LOOSE)
    return NONE;
  PlScope *loose = pl_scopes_get (draft->scopes, path);
  return add_fold (draft, loose, ++loose->n_loose, 0);
}

void
pl_draft_find_folds (PlDraft *draft)
{
  PlScope *scope = NULL;
  guint fold = NONE;

  for (guint i = 0; i < draft->pairs->len && g_hash_table_size (draft->view->folded) > 0; i++) {
    PlPair *pair = PAIR (draft, i);
    const PlSnapshotNode *node = pl_pair_node (pair);
    if (!pair->shown || node->kind != PL_BOX_OPERATOR)
      continue;
    if (scope == NULL || strcmp (node->scope, scope->path) != 0) {
      scope = pl_scopes_get (draft->scopes, node->scope);
      fold = find_fold (draft, scope);
      if (fold == NONE)
        fold = find_loose_fold (draft, i, scope);
    }
    pair->fold = fold;
  }
}

/* ---- Parts ----
 *
 * The nodes are scheduled in groups: a fold, or a node that lies in none. A group that waits for no other goes whole.
 * When there is no such group, a fold that others wait for gives what it has ready, as a part. Each part thus reads
 * only from earlier ones, and nothing is split unless the whole folds make a cycle. */

typedef struct {
  guint n_awaited; /* links from other groups that are yet to be scheduled */
  guint ready;     /* a list of pairs, through `next` */
  guint n_parts;
} Group;

typedef struct {
  guint group;
  guint turn;      /* its place in `order`, from 1; 0 before it has one */
  guint n_awaited; /* links */
  guint next;
  bool done;
} Member;

typedef struct {
  PlDraft *draft;
  Member *members; /* by pair */
  Group *groups;
  GArray *order; /* of pairs: each comes after those that it reads, but for the graph's own cycles */
  GArray *queue; /* of groups that wait for no other */
  guint n_whole; /* folds, before any was split */
} Schedule;

static void
list_in_order (Schedule *schedule, guint start, GArray *stack)
{
  const PlDraft *draft = schedule->draft;

  if (schedule->members[start].turn == 0)
    g_array_append_val (stack, start);
  while (stack->len > 0) {
    guint pair = g_array_index (stack, guint, stack->len - 1);
    Member *member = &schedule->members[pair];
    if (member->turn == 0) {
      member->turn = NONE;
      PL_FOR_EACH_MEMBER (in, draft->ins, pair)
        if (schedule->members[LINK (draft, in)->from].turn == 0)
          g_array_append_val (stack, LINK (draft, in)->from);
      continue;
    }
    if (member->turn == NONE)
      member->turn = g_array_append_val (schedule->order, pair)->len;
    stack->len--;
  }
}

static gboolean
is_awaited (const Schedule *schedule, const PlLink *link)
{
  return schedule->members[link->from].turn < schedule->members[link->to].turn
         && PAIR (schedule->draft, link->from)->shown && PAIR (schedule->draft, link->to)->shown;
}

static gboolean
leaves_group (const Schedule *schedule, const PlLink *link)
{
  return is_awaited (schedule, link) && schedule->members[link->from].group != schedule->members[link->to].group;
}

static void
make_ready (Schedule *schedule, guint pair)
{
  Group *group = &schedule->groups[schedule->members[pair].group];

  schedule->members[pair].next = group->ready;
  group->ready = pair;
}

static void
schedule_part (Schedule *schedule, guint index)
{
  PlDraft *draft = schedule->draft;
  Group *group = &schedule->groups[index];
  guint fold = index < schedule->n_whole ? index : NONE;

  if (fold != NONE && group->ready != NONE && group->n_parts++ > 0)
    fold = add_fold (draft, FOLD (draft, index)->scope, FOLD (draft, index)->serial, group->n_parts - 1);
  while (group->ready != NONE) {
    guint pair = group->ready;
    group->ready = schedule->members[pair].next;
    schedule->members[pair].done = true;
    PAIR (draft, pair)->fold = fold;
    PL_FOR_EACH_MEMBER (out, draft->outs, pair) {
      const PlLink *link = LINK (draft, out);
      Member *reader = &schedule->members[link->to];
      if (is_awaited (schedule, link) && --reader->n_awaited == 0)
        make_ready (schedule, link->to);
      if (leaves_group (schedule, link) && --schedule->groups[reader->group].n_awaited == 0)
        g_array_append_val (schedule->queue, reader->group);
    }
  }
}

static void
prepare (Schedule *schedule)
{
  const PlDraft *draft = schedule->draft;
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (guint));
  guint n_groups = schedule->n_whole + draft->pairs->len;

  /* Work on constants takes its turn when it is needed, or it would be the first to be split off. */
  for (guint floats = 0; floats < 2; floats++)
    for (guint i = 0; i < draft->pairs->len; i++)
      if (PAIR (draft, i)->shown && pl_pair_node (PAIR (draft, i))->floats == floats)
        list_in_order (schedule, i, stack);
  for (guint i = 0; i < draft->pairs->len; i++)
    schedule->members[i].group = PAIR (draft, i)->fold != NONE ? PAIR (draft, i)->fold : schedule->n_whole + i;
  for (const PlLink *link = LINK (draft, 0); link < LINK (draft, draft->links->len); link++) {
    schedule->members[link->to].n_awaited += is_awaited (schedule, link);
    schedule->groups[schedule->members[link->to].group].n_awaited += leaves_group (schedule, link);
  }
  for (guint i = 0; i < n_groups; i++)
    schedule->groups[i].ready = NONE;
  for (guint i = 0; i < draft->pairs->len; i++)
    if (PAIR (draft, i)->shown && schedule->members[i].n_awaited == 0)
      make_ready (schedule, i);
  for (guint i = 0; i < n_groups; i++)
    if (schedule->groups[i].n_awaited == 0 && schedule->groups[i].ready != NONE)
      g_array_append_val (schedule->queue, i);
}

static gboolean
holds_up_others (const Schedule *schedule, guint pair)
{
  PL_FOR_EACH_MEMBER (out, schedule->draft->outs, pair)
    if (!schedule->members[pair].done && leaves_group (schedule, LINK (schedule->draft, out)))
      return TRUE;
  return FALSE;
}

/* A node that only its own scope reads goes to the last part that it can, which leaves fewer edges between parts. */
static void
put_off (const Schedule *schedule, guint pair)
{
  const PlDraft *draft = schedule->draft;
  guint latest = NONE;

  PL_FOR_EACH_MEMBER (out, draft->outs, pair) {
    const PlLink *link = LINK (draft, out);
    if (leaves_group (schedule, link))
      return;
    if (is_awaited (schedule, link))
      latest = MIN (latest, PAIR (draft, link->to)->fold);
  }
  if (latest != NONE)
    PAIR (draft, pair)->fold = latest;
}

void
pl_draft_split_folds (PlDraft *draft)
{
  if (draft->folds->len == 0)
    return;
  g_autofree Member *members = g_new0 (Member, draft->pairs->len);
  g_autofree Group *groups = g_new0 (Group, draft->folds->len + draft->pairs->len);
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GArray) queue = g_array_new (FALSE, FALSE, sizeof (guint));
  Schedule schedule = { draft, members, groups, order, queue, draft->folds->len };

  prepare (&schedule);
  for (guint next = 0, turn = 0; next < queue->len || turn < order->len;) {
    if (next < queue->len)
      schedule_part (&schedule, g_array_index (queue, guint, next++));
    else if (holds_up_others (&schedule, g_array_index (order, guint, turn++)))
      schedule_part (&schedule, members[g_array_index (order, guint, turn - 1)].group);
  }
  for (guint turn = order->len; turn-- > 0;) {
    guint pair = g_array_index (order, guint, turn), n_parts = groups[members[pair].group].n_parts;
    if (n_parts > 1) {
      put_off (&schedule, pair);
      FOLD (draft, PAIR (draft, pair)->fold)->n_parts = n_parts;
    }
  }
}
