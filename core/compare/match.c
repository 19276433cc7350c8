/* Anchors come first: the graph's ends, nodes whose whole surroundings are the same, and nodes with the same weights,
 * rounding aside. From them the matching grows along edges, likeliest pair first, stepping over a few nodes that one
 * side lacks. Each pair looks at a bounded number of neighbours, which keeps the time linear. */
#include "core/compare/match-private.h"

#include "core/compare/ends-private.h"
#include "core/compare/signature-private.h"
#include "core/graph/walk.h"

#include <string.h>

enum { MOST_NEIGHBOURS = 16, MOST_READERS = 64, FURTHEST_STEP = 4, BASE_SCORE = 12, N_SCORES = 64 };

typedef struct {
  const GPtrArray *nodes;
  PlSignature *signatures;
  const PlNode **partners;
} Side;

typedef struct {
  const PlNode *a, *b;
} Pair;

typedef struct {
  Side a, b;
  GArray *fresh;               /* of Pair: those whose neighbours are still to be proposed */
  GArray *proposals[N_SCORES]; /* of Pair */
  gboolean trusts_names;
} Matcher;

static void
append_operators (const PlGraph *graph, GPtrArray *nodes)
{
  g_autoptr (GPtrArray) sorted = pl_graph_sort_deep (graph);
  for (guint i = 0; i < sorted->len; i++)
    if (((const PlNode *) sorted->pdata[i])->kind != PL_NODE_CONST)
      g_ptr_array_add (nodes, sorted->pdata[i]);
}

GPtrArray *
pl_match_list_nodes (const PlModel *model)
{
  GPtrArray *nodes = g_ptr_array_new ();
  append_operators (model->graph, nodes);
  for (guint i = 0; i < model->functions->len; i++)
    if (g_array_index (model->functions, PlFunction, i).body != NULL)
      append_operators (g_array_index (model->functions, PlFunction, i).body, nodes);
  return nodes;
}

/* The function of `model` that has the name of `function`, or NULL. */
static const PlFunction *
find_namesake (const PlModel *model, const PlFunction *function)
{
  for (guint i = 0; i < model->functions->len; i++) {
    const PlFunction *other = &g_array_index (model->functions, PlFunction, i);
    if (other->name == function->name && other->domain == function->domain)
      return other;
  }
  return NULL;
}

static gboolean
same_op (const PlNode *a, const PlNode *b)
{
  return a->op == b->op && a->domain == b->domain && a->kind == b->kind;
}

static void pair_bodies (Matcher *matcher, const PlNode *a, const PlNode *b);

static void
pair (Matcher *matcher, const PlNode *a, const PlNode *b)
{
  if (matcher->a.partners[a->id] != NULL || matcher->b.partners[b->id] != NULL)
    return;
  matcher->a.partners[a->id] = b;
  matcher->b.partners[b->id] = a;
  g_array_append_vals (matcher->fresh, &(Pair){ a, b }, 1);
  pair_bodies (matcher, a, b);
}

/* The ends of a body are bound by place. */
static void
pair_graphs (Matcher *matcher, const PlGraph *a, const PlGraph *b)
{
  for (int outputs = FALSE; outputs <= TRUE; outputs++) {
    const GPtrArray *ours = outputs ? a->outputs : a->inputs, *theirs = outputs ? b->outputs : b->inputs;
    g_autofree int *partners = a == a->model->graph ? pl_pair_ends (ours, theirs) : NULL;
    for (guint i = 0; i < ours->len; i++) {
      int place = partners != NULL ? partners[i] : i < theirs->len ? (int) i : -1;
      if (place >= 0)
        pair (matcher, ours->pdata[i], theirs->pdata[place]);
    }
  }
}

static void
pair_bodies (Matcher *matcher, const PlNode *a, const PlNode *b)
{
  for (guint i = 0; i < a->n_attrs; i++) {
    const PlAttr *ours = &a->attrs[i];
    if ((ours->kind != PL_ATTR_GRAPH && ours->kind != PL_ATTR_GRAPHS) || ours->reference != NULL)
      continue;
    const PlAttr *theirs = pl_node_attr (b, ours->name);
    if (theirs == NULL || theirs->kind != ours->kind || theirs->reference != NULL)
      continue;
    if (ours->kind == PL_ATTR_GRAPH)
      pair_graphs (matcher, ours->graph, theirs->graph);
    for (guint g = 0; ours->kind == PL_ATTR_GRAPHS && g < MIN (ours->count, theirs->count); g++)
      pair_graphs (matcher, ours->graphs[g], theirs->graphs[g]);
  }
}

/* Nodes with equal keys are paired. 0 leaves a node out. */
typedef guint64 (*KeyFunc) (const Matcher *matcher, const Side *side, const PlNode *node);

typedef struct {
  guint64 key;
  guint place;
} Keyed;

static gint
compare_keyed (gconstpointer a, gconstpointer b)
{
  const Keyed *x = a, *y = b;
  return (x->key > y->key) - (x->key < y->key);
}

static GArray *
sort_by_key (const Matcher *matcher, const Side *side, KeyFunc key_of)
{
  GArray *keyed = g_array_new (FALSE, FALSE, sizeof (Keyed));
  for (guint i = 0; i < side->nodes->len; i++) {
    const PlNode *node = side->nodes->pdata[i];
    gboolean open = side->partners[node->id] == NULL && (node->kind == PL_NODE_OPERATOR || node->tensor != NULL);
    Keyed entry = { open ? key_of (matcher, side, node) : 0, i };
    if (entry.key != 0)
      g_array_append_val (keyed, entry);
  }
  g_array_sort (keyed, compare_keyed);
  return keyed;
}

static guint
count_equal (const GArray *keyed, guint first, guint64 key)
{
  guint count = 0;
  while (first + count < keyed->len && g_array_index (keyed, Keyed, first + count).key == key)
    count++;
  return count;
}

/* Where several nodes share a key, they are paired in order if `any_will_do`, and else left. */
static void
pair_by_key (Matcher *matcher, KeyFunc key_of, gboolean any_will_do)
{
  g_autoptr (GArray) ours = sort_by_key (matcher, &matcher->a, key_of),
                     theirs = sort_by_key (matcher, &matcher->b, key_of);

  for (guint i = 0, j = 0; i < ours->len && j < theirs->len;) {
    guint64 key = MIN (g_array_index (ours, Keyed, i).key, g_array_index (theirs, Keyed, j).key);
    guint n_ours = count_equal (ours, i, key), n_theirs = count_equal (theirs, j, key);
    for (guint k = 0; k < MIN (n_ours, n_theirs) && (any_will_do || n_ours + n_theirs == 2); k++)
      pair (matcher, matcher->a.nodes->pdata[g_array_index (ours, Keyed, i + k).place],
            matcher->b.nodes->pdata[g_array_index (theirs, Keyed, j + k).place]);
    i += n_ours;
    j += n_theirs;
  }
}

static guint64
key_of_surroundings (const Matcher *matcher, const Side *side, const PlNode *node)
{
  const PlSignature *signature = &side->signatures[node->id];
  return node->graph->owner == NULL ? pl_hash_mix (signature->above, signature->below) : 0;
}

static guint64
key_of_weights (const Matcher *matcher, const Side *side, const PlNode *node)
{
  return side->signatures[node->id].has_weights ? side->signatures[node->id].content : 0;
}

static guint64
key_of_outline (const Matcher *matcher, const Side *side, const PlNode *node)
{
  return side->signatures[node->id].outline;
}

static guint64
key_of_name (const Matcher *matcher, const Side *side, const PlNode *node)
{
  return pl_hash_mix (pl_hash_mix (g_str_hash (node->name), strlen (node->name)), g_str_hash (node->op));
}

/* The same number for a matched node and its partner; 0 for any other. */
static guint
identity_of (const Matcher *matcher, const Side *side, const PlNode *node)
{
  const PlNode *partner = side->partners[node->id];
  return partner == NULL ? 0 : (side == &matcher->a ? node : partner)->id + 1;
}

/* 0 unless all that it reads is matched or constant. */
static guint64
key_of_sources (const Matcher *matcher, const Side *side, const PlNode *node)
{
  guint64 key = 1;
  for (guint i = 0; i < node->n_inputs; i++) {
    const PlNode *source = pl_signature_source (node, i);
    if (source != NULL && identity_of (matcher, side, source) == 0)
      return 0;
    if (source != NULL)
      key += pl_hash_mix (pl_hash_mix (identity_of (matcher, side, source), node->inputs[i]->port),
                          pl_signature_port (node, i));
  }
  return key;
}

static guint64
key_of_twin (const Matcher *matcher, const Side *side, const PlNode *node)
{
  guint64 key = key_of_sources (matcher, side, node);
  return key != 0 ? pl_hash_mix (key, side->signatures[node->id].content) : 0;
}

/* The same sources and the same readers: one operator in place of another. */
static guint64
key_of_slot (const Matcher *matcher, const Side *side, const PlNode *node)
{
  guint64 key = key_of_sources (matcher, side, node);
  if (key == 0 || node->kind != PL_NODE_OPERATOR || node->n_outputs != 1 || !pl_node_is_read (node))
    return 0;
  PL_FOR_EACH_USE (use, node->outputs[0]->uses) {
    if (identity_of (matcher, side, use->node) == 0)
      return 0;
    key += pl_hash_mix (~identity_of (matcher, side, use->node), pl_signature_port (use->node, use->index));
  }
  return key;
}

typedef struct {
  const PlNode *node;
  guint port, distance;
} Neighbour;

typedef struct {
  Neighbour items[MOST_NEIGHBOURS];
  guint count;
  gboolean crowded; /* there may be more that are adjacent */
} Neighbours;

static void
add_neighbour (Neighbours *found, const Side *side, Neighbour neighbour)
{
  if (neighbour.node == NULL || neighbour.node->kind != PL_NODE_OPERATOR || side->partners[neighbour.node->id] != NULL)
    return;
  for (guint i = 0; i < found->count; i++)
    if (found->items[i].node == neighbour.node)
      return;
  if (found->count < MOST_NEIGHBOURS)
    found->items[found->count++] = neighbour;
}

static void
add_adjacent (Neighbours *found, const Side *side, const Neighbour *from, gboolean downstream)
{
  const PlNode *node = from->node;

  for (guint i = 0; !downstream && i < node->n_inputs; i++)
    add_neighbour (
        found, side,
        (Neighbour){ pl_signature_source (node, i), from->distance > 0 ? from->port : i, from->distance + 1 });
  /* A value that many read says little about any of them. */
  for (guint i = 0; downstream && i < node->n_outputs; i++) {
    if (node->outputs[i] == NULL || node->outputs[i]->n_uses > MOST_READERS)
      continue;
    PL_FOR_EACH_USE (use, node->outputs[i]->uses)
      add_neighbour (found, side, (Neighbour){ use->node, use->index + 16 * i, from->distance + 1 });
  }
}

/* The unmatched nodes on one side of `node`, nearest first, reached through unmatched nodes only. */
static void
find_neighbours (Neighbours *found, const Side *side, const PlNode *node, gboolean downstream)
{
  found->count = 0;
  add_adjacent (found, side, &(Neighbour){ node, 0, 0 }, downstream);
  found->crowded = found->count == MOST_NEIGHBOURS;
  for (guint i = 0; i < found->count && found->items[i].distance < FURTHEST_STEP; i++)
    add_adjacent (found, side, &found->items[i], downstream);
}

static int
score_sources (const Matcher *matcher, const PlNode *a, const PlNode *b)
{
  int agreeing = 0, conflicting = 0;

  for (guint i = 0; i < MIN (a->n_inputs, MOST_NEIGHBOURS); i++) {
    const PlNode *ours = pl_signature_source (a, i), *theirs = pl_signature_source (b, i);
    const PlNode *expected = ours != NULL ? matcher->a.partners[ours->id] : NULL;
    if (expected == NULL)
      continue;
    if (expected == theirs || (i < 2 && pl_signature_port (b, 1) == 0 && expected == pl_signature_source (b, 1 - i)))
      agreeing++;
    else if (theirs != NULL && matcher->b.partners[theirs->id] != NULL)
      conflicting++;
  }
  return 2 * MIN (agreeing, 2) - 3 * MIN (conflicting, 2);
}

static int
score (const Matcher *matcher, const Neighbour *a, const Neighbour *b)
{
  const PlSignature *x = &matcher->a.signatures[a->node->id], *y = &matcher->b.signatures[b->node->id];
  int skipped = (int) (a->distance + b->distance) - 2;

  /* Nodes leave a body only when its owner goes. */
  const PlNode *ours = a->node->graph->owner, *theirs = b->node->graph->owner;
  if (x->place != y->place && ours != NULL && theirs != NULL && matcher->a.partners[ours->id] == theirs)
    return -1;
  /* Out of step, only the type of its result suggests that a node is the same. */
  if (!same_op (a->node, b->node) || (skipped > 0 && x->type != y->type && x->content != y->content))
    return -1;
  return BASE_SCORE - 3 * skipped + 3 * (x->form == y->form) + (x->has_weights ? 6 : 4) * (x->content == y->content)
         + 3 * (x->type == y->type) + 3 * (x->above == y->above) + 3 * (x->below == y->below)
         + 2 * (x->near_above == y->near_above) + 2 * (x->near_below == y->near_below) + 2 * (a->port == b->port)
         + (matcher->trusts_names ? 12 : 1) * (strcmp (a->node->name, b->node->name) == 0)
         + score_sources (matcher, a->node, b->node);
}

/* A pair waits for better evidence if either of its nodes has as good a rival, or may have one out of sight. Repeated
 * blocks that read one shared value would otherwise be paired at random. */
static void
propose_among (Matcher *matcher, const Neighbours *ours, const Neighbours *theirs)
{
  int points[MOST_NEIGHBOURS][MOST_NEIGHBOURS];

  for (guint i = 0; i < ours->count; i++)
    for (guint j = 0; j < theirs->count; j++)
      points[i][j] = score (matcher, &ours->items[i], &theirs->items[j]);
  for (guint i = 0; i < ours->count; i++) {
    for (guint j = 0; j < theirs->count; j++) {
      if (points[i][j] < BASE_SCORE / 2)
        continue;
      gboolean rivalled = ours->crowded || theirs->crowded;
      for (guint k = 0; k < ours->count; k++)
        rivalled |= k != i && points[k][j] >= points[i][j];
      for (guint k = 0; k < theirs->count; k++)
        rivalled |= k != j && points[i][k] >= points[i][j];
      g_array_append_vals (matcher->proposals[MIN (points[i][j] / (rivalled ? 3 : 1), N_SCORES - 1)],
                           &(Pair){ ours->items[i].node, theirs->items[j].node }, 1);
    }
  }
}

static void
propose_around (Matcher *matcher, Pair matched)
{
  Neighbours ours, theirs;

  for (int downstream = FALSE; downstream <= TRUE; downstream++) {
    find_neighbours (&ours, &matcher->a, matched.a, downstream);
    find_neighbours (&theirs, &matcher->b, matched.b, downstream);
    propose_among (matcher, &ours, &theirs);
  }
}

static Pair
pop (GArray *pairs)
{
  return g_array_index (pairs, Pair, --pairs->len);
}

/* Accepts proposals, best first, down to `least`. */
static void
grow (Matcher *matcher, int least)
{
  for (int best = N_SCORES - 1; best >= least;) {
    if (matcher->fresh->len > 0) {
      propose_around (matcher, pop (matcher->fresh));
      best = N_SCORES - 1;
    } else if (matcher->proposals[best]->len > 0) {
      Pair proposal = pop (matcher->proposals[best]);
      pair (matcher, proposal.a, proposal.b);
    } else {
      best--;
    }
  }
}

/* Names count once they have proved themselves: a tool that numbers its nodes shifts all names at one insertion. */
static gboolean
names_are_kept (const Side *side)
{
  guint matched = 0, kept = 0;
  for (guint i = 0; i < side->nodes->len; i++) {
    const PlNode *node = side->nodes->pdata[i], *partner = side->partners[node->id];
    if (partner != NULL && node->kind == PL_NODE_OPERATOR) {
      matched++;
      kept += strcmp (node->name, partner->name) == 0;
    }
  }
  return kept > 0 && kept >= matched - matched / 8;
}

void
pl_match_models (const PlModel *before, const GPtrArray *before_nodes, const PlModel *after,
                 const GPtrArray *after_nodes, PlDiff *diff)
{
  g_autofree PlSignature *ours = pl_signatures_new (before, before_nodes),
                         *theirs = pl_signatures_new (after, after_nodes);
  g_autoptr (GArray) fresh = g_array_new (FALSE, FALSE, sizeof (Pair));
  Matcher matcher = { { before_nodes, ours, diff->in_after }, { after_nodes, theirs, diff->in_before }, fresh };

  for (int i = 0; i < N_SCORES; i++)
    matcher.proposals[i] = g_array_new (FALSE, FALSE, sizeof (Pair));
  pair_graphs (&matcher, before->graph, after->graph);
  for (guint i = 0; i < before->functions->len; i++) {
    const PlFunction *function = &g_array_index (before->functions, PlFunction, i),
                     *other = find_namesake (after, function);
    if (other != NULL && function->body != NULL && other->body != NULL)
      pair_graphs (&matcher, function->body, other->body);
  }
  pair_by_key (&matcher, key_of_surroundings, FALSE);
  pair_by_key (&matcher, key_of_weights, FALSE);
  pair_by_key (&matcher, key_of_outline, FALSE);
  grow (&matcher, 2 * BASE_SCORE);

  matcher.trusts_names = names_are_kept (&matcher.a);
  if (matcher.trusts_names)
    pair_by_key (&matcher, key_of_name, FALSE);
  grow (&matcher, 0);
  for (int any_will_do = FALSE; any_will_do <= TRUE; any_will_do++) {
    pair_by_key (&matcher, key_of_twin, any_will_do);
    grow (&matcher, 0);
  }
  pair_by_key (&matcher, key_of_surroundings, TRUE);
  grow (&matcher, 0);
  pair_by_key (&matcher, key_of_slot, FALSE);
  for (int i = 0; i < N_SCORES; i++)
    g_array_unref (matcher.proposals[i]);
}
