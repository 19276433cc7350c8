/* Runs of like layers. A folded scope joins the run of the one before it if
 *
 *   - they are siblings with the same operators, attributes, wiring, shapes of weights, and changes;
 *   - nothing else reads the earlier one, but for outputs of the graph;
 *   - all else that it reads is read in the same place by the first of the run, or is an input of its own;
 *   - neither holds a node that must stay in sight.
 *
 * So no path can leave a run and come back to it. The inputs and outputs that its layers each have, as a cache does,
 * share a box too. */
#include "core/diagram/draft-private.h"

typedef struct {
  guint64 digest;
  guint reader; /* the one fold that reads it, MANY, or NONE */
  bool stands_apart;
} Layer;

#define MANY (NONE - 1)

typedef struct {
  PlDraft *draft;
  Layer *layers;    /* by fold */
  guint64 *digests; /* by pair: of the node and all that leads to it within its fold */
  guint *owners;    /* by pair: its fold or, for an input or output, the only one that it touches; MANY or NONE */
  PlGroups members; /* pairs by fold */
} Finder;

static void
digest_side (Finder *finder, PlSide side)
{
  const PlDraft *draft = finder->draft;
  const PlSnapshot *snapshot = draft->snapshots[side];
  g_autofree guint64 *digests = g_new0 (guint64, snapshot->n_nodes + 1);

  for (guint i = 0; i < snapshot->n_nodes; i++) {
    const PlSnapshotNode *node = &snapshot->nodes[i];
    guint index = draft->pair_of[side][i];
    const PlPair *pair = PAIR (draft, index);
    if (pair->fold == NONE)
      continue;
    guint64 digest = pl_hash_mix (node->digest, pair->state << 1 | node->kept);
    /* A snapshot has each text once, so its address will do. */
    for (const PlSnapshotDetail *detail = pl_snapshot_details (snapshot, node), *end = detail + node->n_details;
         detail < end; detail++)
      if (detail->tensor != NULL)
        digest = pl_hash_mix (pl_hash_mix (digest, (guintptr) detail->label), (guintptr) detail->discreet);
    for (const PlOperand *operand = pl_snapshot_operands (snapshot, node), *end = operand + node->n_operands;
         operand < end; operand++) {
      gboolean is_inside = PAIR (draft, draft->pair_of[side][operand->source])->fold == pair->fold;
      digest = pl_hash_mix (digest, is_inside ? digests[operand->source] + operand->port : 0);
    }
    digests[i] = digest;
    finder->digests[index] += pl_hash_mix (digest, side);
    finder->layers[pair->fold].digest += pl_hash_mix (digest, side);
  }
}

static void
note (guint *only, guint fold)
{
  *only = fold != NONE && (*only == NONE || *only == fold) ? fold : MANY;
}

static gboolean
is_terminal (const PlPair *pair, PlBoxKind kind)
{
  return pair->shown && !pair->in_sight && pl_pair_node (pair)->kind == kind;
}

static void
survey (Finder *finder)
{
  const PlDraft *draft = finder->draft;

  for (guint i = 0; i < draft->folds->len; i++)
    finder->layers[i] =
        (Layer){ .reader = NONE,
                 .stands_apart = FOLD (draft, i)->n_parts > 1 || pl_scope_is_loose (FOLD (draft, i)->scope) };
  for (guint i = 0; i < draft->pairs->len; i++) {
    const PlPair *pair = PAIR (draft, i);
    finder->owners[i] = pair->fold;
    if (pair->fold != NONE && (pair->in_sight || !pair->shown))
      finder->layers[pair->fold].stands_apart = true;
  }
  for (const PlLink *link = LINK (draft, 0); link < LINK (draft, draft->links->len); link++) {
    const PlPair *source = PAIR (draft, link->source), *reader = PAIR (draft, link->reader);
    if (is_terminal (source, PL_BOX_INPUT))
      note (&finder->owners[link->source], reader->fold);
    if (is_terminal (reader, PL_BOX_OUTPUT))
      note (&finder->owners[link->reader], source->fold);
    else if (source->fold != NONE && source->fold != reader->fold)
      note (&finder->layers[source->fold].reader, reader->fold);
  }
  for (guint side = draft->scene->is_diff ? PL_SIDE_BEFORE : PL_SIDE_AFTER; side <= PL_SIDE_AFTER; side++)
    digest_side (finder, side);
}

/* Of a value and the place where a layer reads it. */
static gpointer
digest_use (const Finder *finder, const PlLink *link)
{
  guint64 place = pl_hash_mix (finder->digests[link->reader], (guint64) link->operands[0] << 32 | link->operands[1]);
  return GSIZE_TO_POINTER (pl_hash_mix (place, (guint64) link->source << 32 | link->port));
}

static void
list_uses (const Finder *finder, guint fold, GHashTable *uses)
{
  g_hash_table_remove_all (uses);
  PL_FOR_EACH_MEMBER (pair, finder->members, fold)
    PL_FOR_EACH_MEMBER (in, finder->draft->ins, pair)
      if (finder->owners[LINK (finder->draft, in)->source] != fold)
        g_hash_table_add (uses, digest_use (finder, LINK (finder->draft, in)));
}

static gboolean
is_like_reader (const Finder *finder, guint fold)
{
  const Layer *layer = &finder->layers[fold], *next = layer->reader < MANY ? &finder->layers[layer->reader] : NULL;

  return next != NULL && !layer->stands_apart && !next->stands_apart && layer->digest == next->digest
         && FOLD (finder->draft, fold)->scope->parent == FOLD (finder->draft, layer->reader)->scope->parent;
}

static gboolean
reads_alike (const Finder *finder, guint fold, guint before, GHashTable *uses)
{
  const PlDraft *draft = finder->draft;

  PL_FOR_EACH_MEMBER (pair, finder->members, fold) {
    PL_FOR_EACH_MEMBER (in, draft->ins, pair) {
      const PlLink *link = LINK (draft, in);
      if (finder->owners[link->source] != fold && PAIR (draft, link->source)->fold != before
          && !g_hash_table_contains (uses, digest_use (finder, link)))
        return FALSE;
    }
  }
  return TRUE;
}

static void
grow_run (Finder *finder, guint first, GHashTable *uses)
{
  PlDraft *draft = finder->draft;
  PlFold *run = FOLD (draft, first);

  list_uses (finder, first, uses);
  for (guint last = first; is_like_reader (finder, last); last = run->last) {
    guint next = finder->layers[last].reader;
    if (next <= first || FOLD (draft, next)->first != next || !reads_alike (finder, next, last, uses))
      break;
    FOLD (draft, next)->first = first;
    run->last = next;
    run->n_repeats = MAX (run->n_repeats, 1) + 1;
  }
}

/* Inputs or outputs of a run are alike if they differ only in the digits of their names. */
static void
find_twins (const Finder *finder)
{
  const PlDraft *draft = finder->draft;
  g_autoptr (GHashTable) firsts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) key = g_string_new (NULL);

  for (guint i = 0; i < draft->pairs->len; i++) {
    PlPair *pair = PAIR (draft, i);
    const PlSnapshotNode *node = pl_pair_node (pair);
    guint run = pair->fold == NONE && finder->owners[i] < MANY ? FOLD (draft, finder->owners[i])->first : NONE;
    if (run == NONE || FOLD (draft, run)->n_repeats == 0)
      continue;
    g_string_printf (key, "%u %d %d %p ", run, node->kind, pair->state, (gpointer) node->type);
    for (const char *at = node->name; *at != '\0'; at++)
      if (!g_ascii_isdigit (*at))
        g_string_append_c (key, *at);
    const PlPair *first = g_hash_table_lookup (firsts, key->str);
    if (first != NULL)
      pair->twin = first - PAIR (draft, 0);
    else
      g_hash_table_insert (firsts, g_strdup (key->str), pair);
  }
}

void
pl_draft_find_repeats (PlDraft *draft)
{
  if (draft->folds->len < 2)
    return;
  g_autofree Layer *layers = g_new (Layer, draft->folds->len);
  g_autofree guint64 *digests = g_new0 (guint64, draft->pairs->len);
  g_autofree guint *owners = g_new (guint, draft->pairs->len);
  g_autoptr (GHashTable) uses = g_hash_table_new (NULL, NULL);
  Finder finder = { draft, layers, digests, owners };

  pl_groups_build (&finder.members, draft->pairs, G_STRUCT_OFFSET (PlPair, fold), draft->folds->len);
  survey (&finder);
  for (guint i = 0; i < draft->folds->len; i++)
    if (FOLD (draft, i)->first == i && is_like_reader (&finder, i))
      grow_run (&finder, i, uses);
  find_twins (&finder);
  pl_groups_clear (&finder.members);
}
