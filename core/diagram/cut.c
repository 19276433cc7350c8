/* Frames, and the cuts between pieces. A frame holds whole pieces, so no stranger can stray into it. */
#include "core/diagram/draft-private.h"

#include <string.h>

/* Sizes in operators. A frame must hold FEWEST_FRAMED, and leave more than FEWEST_LEFT of the one around it. Below
 * LARGE_SCOPE, it must not push aside a branch that could run beside it. */
#define FEWEST_FRAMED 5
#define FEWEST_LEFT 4
#define LARGE_SCOPE 24
/* The most work in one piece: three for each item, and one for each value that passes it. */
#define MOST_WORK 600
/* A cut within so many places of a better one is a last resort, since it leaves a scrap. */
#define FEWEST_IN_PIECE 8

static PlItem *
item_at (const PlDraft *draft, guint place)
{
  return ITEM (draft, ORDER (draft, place));
}

/* What has no scope of its own lies in whatever scope is open on both sides of it. */
static void
house_strays (PlDraft *draft, PlScope *root)
{
  for (guint place = 0, end; place < draft->order->len; place = end + 1) {
    for (end = place;
         end < draft->order->len && item_at (draft, end)->scope == root && item_at (draft, end)->folds == NULL;)
      end++;
    if (place == 0 || end == draft->order->len)
      continue;
    for (guint i = place; i < end; i++)
      item_at (draft, i)->scope = pl_scope_common (item_at (draft, place - 1)->scope, item_at (draft, end)->scope);
  }
}

/* Outer runs come before those within them. */
static GArray *
list_runs (const PlDraft *draft, PlScope *root, guint *total)
{
  GArray *runs = g_array_new (FALSE, FALSE, sizeof (PlScopeRun));
  g_autoptr (GArray) open = g_array_new (FALSE, FALSE, sizeof (guint));
  PlScope *current = root;

  for (guint place = 0; place <= draft->order->len; place++) {
    const PlItem *item = place < draft->order->len ? item_at (draft, place) : NULL;
    PlScope *scope = item != NULL ? item->scope : root, *common = pl_scope_common (current, scope);
    while (open->len > common->depth) {
      PlScopeRun *run = &g_array_index (runs, PlScopeRun, g_array_index (open, guint, --open->len));
      run->last = place - 1;
      run->n_operators = *total - run->n_operators;
    }
    guint first = runs->len;
    g_array_set_size (runs, first + scope->depth - common->depth);
    current = scope;
    for (guint i = runs->len; i-- > first; scope = scope->parent)
      g_array_index (runs, PlScopeRun, i) = (PlScopeRun){ scope, .first = place, .n_operators = *total };
    for (guint i = first; i < runs->len; i++)
      g_array_append_val (open, i);
    if (item != NULL)
      *total += item->kind == PL_BOX_SCOPE ? MAX (item->counts[0], item->counts[1]) : item->kind == PL_BOX_OPERATOR;
  }
  return runs;
}

/* Whether the data flow nearest to `place`, in the direction of `step`, is the spine. */
static gboolean
meets_spine (const PlDraft *draft, guint place, int step)
{
  for (guint i = 0; i < LARGE_SCOPE && place < draft->order->len; i++, place += step) {
    const PlItem *item = item_at (draft, place);
    if (item->anchored && item->kind != PL_BOX_INPUT && item->kind != PL_BOX_OUTPUT)
      return item->on_spine;
  }
  return TRUE;
}

static gboolean
deserves_frame (const PlDraft *draft, const PlScopeRun *run, guint around)
{
  if (run->first == run->last || run->n_operators < FEWEST_FRAMED || around - run->n_operators <= FEWEST_LEFT)
    return FALSE;
  return run->n_operators >= LARGE_SCOPE
         || (meets_spine (draft, run->first - 1, -1) && meets_spine (draft, run->last, -1)
             && meets_spine (draft, run->last + 1, 1));
}

static void
find_frames (PlDraft *draft, bool *cuts)
{
  PlScope *root = pl_scopes_get (draft->scopes, "");
  PlScope *top = draft->view->scope != NULL ? pl_scopes_get (draft->scopes, draft->view->scope) : root;
  guint total = 0;

  for (guint i = 0; i < draft->items->len; i++)
    ITEM (draft, i)->frame = top;
  /* A neighbourhood holds only scraps of scopes. */
  if (pl_view_is_neighbourhood (draft->view))
    return;

  house_strays (draft, root);
  g_autoptr (GArray) runs = list_runs (draft, root, &total), open = g_array_new (FALSE, FALSE, sizeof (PlScopeRun));
  for (guint i = 0; i < runs->len; i++) {
    PlScopeRun run = g_array_index (runs, PlScopeRun, i);
    while (open->len > 0 && g_array_index (open, PlScopeRun, open->len - 1).last < run.first)
      open->len--;
    const PlScopeRun *outer = open->len > 0 ? &g_array_index (open, PlScopeRun, open->len - 1) : NULL;
    if (run.scope->depth <= top->depth
        || !deserves_frame (draft, &run, outer != NULL ? outer->n_operators : total - total / 10)
        || (outer == NULL && run.n_operators > total - total / 10)) {
      /* A wrapper around nearly everything says nothing, so names leave it out. */
      for (guint place = run.first;
           place <= run.last && outer == NULL && run.n_operators >= total - total / 10 && run.scope->depth > top->depth;
           place++)
        item_at (draft, place)->frame = run.scope;
      continue;
    }
    const char *around = item_at (draft, run.first)->frame->path;
    run.title = run.scope->path + strlen (around) + (*around != '\0');
    run.depth = open->len;
    for (guint place = run.first; place <= run.last; place++)
      item_at (draft, place)->frame = run.scope;
    cuts[run.first] = cuts[run.last + 1] = true;
    g_array_append_val (open, run);
    g_array_append_val (draft->runs, run);
  }
}

/* By place: how many values cross a cut just before it. */
static guint *
count_live (const PlDraft *draft)
{
  guint *live = g_new0 (guint, draft->order->len + 2);

  for (guint first = 0, end; first < draft->links->len; first = end) {
    end = pl_draft_lane_end (draft, first);
    guint last = end;
    while (last > first && LINK (draft, last - 1)->far)
      last--;
    if (last > first) {
      guint from = ITEM (draft, LINK (draft, last - 1)->from)->place,
            to = ITEM (draft, LINK (draft, last - 1)->to)->place;
      live[MIN (from, to) + 1]++;
      live[MAX (from, to) + 1]--;
    }
  }
  for (guint place = 0; place < draft->order->len; place++)
    live[place + 1] += live[place];
  return live;
}

/* Lower is better: few values cross it; then by the operators around it, so that like blocks are cut alike. */
static guint64
score_cut (const PlDraft *draft, guint place, guint live)
{
  guint64 crowd = live <= 4 ? live : 2 + g_bit_storage (live), flavour = 0;
  for (guint i = place - MIN (place, 2); i < MIN (place + 2, draft->order->len); i++)
    flavour = pl_hash_mix (flavour, g_str_hash (pl_pair_node (PAIR (draft, item_at (draft, i)->pair))->op));
  return (crowd + 1) << 56 | (flavour & 0xFFFFFF) << 32 | (guint32) pl_hash_mix (item_at (draft, place)->key, 0);
}

static guint64 *
score_cuts (const PlDraft *draft, const bool *cuts, const guint *live)
{
  guint count = draft->order->len;
  g_autofree guint64 *alone = g_new (guint64, count + 1);
  guint64 *scores = g_new (guint64, count + 1);

  for (guint place = 0; place <= count; place++)
    alone[place] = place == 0 || place == count || cuts[place] ? 0 : score_cut (draft, place, live[place]);
  for (guint place = 0; place <= count; place++) {
    scores[place] = alone[place];
    for (guint near = place - MIN (place, FEWEST_IN_PIECE); near <= MIN (place + FEWEST_IN_PIECE, count); near++)
      scores[place] |= (guint64) (alone[near] < alone[place]) << 63;
  }
  return scores;
}

/* Splitting at the best cut until every piece is small comes to this: a cut is made if the stretch in which it is the
 * best is too much work. That depends on its surroundings alone, not on a count from the top. */
static void
choose_cuts (const PlDraft *draft, bool *cuts)
{
  guint count = draft->order->len, height = 0;
  g_autofree guint *live = count_live (draft), *stack = g_new (guint, count + 1);
  g_autofree guint64 *scores = score_cuts (draft, cuts, live), *work = g_new0 (guint64, count + 2);

  for (guint place = 0; place <= count; place++) {
    work[place + 1] = work[place] + 3 + live[place];
    for (; height > 1 && scores[stack[height - 1]] > scores[place]; height--)
      cuts[stack[height - 1]] = work[place] - work[stack[height - 2]] > MOST_WORK;
    stack[height++] = place;
  }
}

void
pl_draft_cut (PlDraft *draft)
{
  g_autofree bool *cuts = g_new0 (bool, draft->order->len + 1);

  find_frames (draft, cuts);
  choose_cuts (draft, cuts);
  for (guint place = 0; place < draft->order->len; place++) {
    draft->n_pieces += place == 0 || cuts[place];
    item_at (draft, place)->piece = draft->n_pieces - 1;
  }
  for (guint i = 0; i < draft->runs->len; i++) {
    RUN (draft, i)->first = item_at (draft, RUN (draft, i)->first)->piece;
    RUN (draft, i)->last = item_at (draft, RUN (draft, i)->last)->piece;
  }
}
