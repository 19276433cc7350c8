/* No rewrite may expose a fault that the model hid.
 *
 * A model may hold a contradiction and still load: a Squeeze of a wrong axis in a branch that is never taken.
 * ONNX's static inference, which runtimes apply on loading, reads the elements only
 * of constants and does not decide an If, so it misses much that ours finds. A node that it cannot see through is a
 * screen. The screens before a fault, and the nodes between them and it, stay for as long as the fault does. */
#include "core/rewrite/exposure.h"

#include "core/eval/static-faults.h"
#include "core/rewrite/match-private.h"

/* Testing a wide Concat after each of its operands has changed would take quadratic time. */
enum { MOST_RETESTED_INPUTS = 16 };

static GSList *runtime_faults;

void
pl_runtime_fault_register (PlRuntimeFault fault)
{
  if (g_slist_find (runtime_faults, fault) == NULL)
    runtime_faults = g_slist_append (runtime_faults, fault);
}

static const char *
runtime_fault (const PlNode *node)
{
  const char *fault = NULL;
  for (const GSList *link = runtime_faults; link != NULL && fault == NULL; link = link->next)
    fault = ((PlRuntimeFault) link->data) (node);
  return fault;
}

static gboolean
is_contradictory (const PlNode *node)
{
  g_autofree char *what = pl_node_static_fault (node);
  return what != NULL;
}

/* The sets only grow, so they hold at every step of the journal. */
static void
survey (PlRewriter *rewriter)
{
  const PlModel *model = rewriter->model;

  for (guint id = 0; id < model->nodes->len; id++) {
    PlNode *node = model->nodes->pdata[id];
    if (node->graph == NULL || !pl_graph_encloses (model->graph, node->graph))
      continue;
    if (is_contradictory (node))
      g_hash_table_add (rewriter->contradictory, node);
    if (runtime_fault (node) != NULL)
      g_hash_table_add (rewriter->misleading, node);
  }
  rewriter->is_surveyed = TRUE;
}

static gboolean
is_computed_argument (const PlValue *value)
{
  return value != NULL && value->producer->kind == PL_NODE_OPERATOR
         && (value->facts.tensor != NULL || value->facts.sizes != NULL);
}

typedef enum { HIDES_NOTHING, HIDES_SOME, HIDES_ALL } Screen;

static Screen
screen_of (const PlNode *node)
{
  PlType seen, known;

  /* Nor does that inference find the shapes that a loop settles on. */
  if (pl_node_body (node, 0) != NULL)
    return node->n_inputs > 1 || pl_value_content (pl_node_input (node, 0)) != NULL ? HIDES_SOME : HIDES_NOTHING;
  if (!pl_node_try_shape_rule (node, TRUE, &seen, NULL))
    return HIDES_NOTHING;
  if (!pl_node_try_shape_rule (node, FALSE, &known, NULL))
    return HIDES_ALL;
  if (pl_type_identical (&seen, &known))
    return HIDES_NOTHING;
  for (int i = 0; i < seen.rank; i++)
    if (pl_dim_is_number (seen.dims[i]))
      return HIDES_SOME;
  return HIDES_ALL;
}

static void
reach (GHashTable *upstream, GPtrArray *stack, const PlNode *node, gpointer fault)
{
  if (node != NULL && node->kind != PL_NODE_CONST && !g_hash_table_contains (upstream, node)) {
    g_hash_table_insert (upstream, (gpointer) node, fault);
    g_ptr_array_add (stack, (gpointer) node);
  }
}

/* Walks up from the nodes on `stack` as far as types could be seen, and collects the screens on the way. */
static void
find_screens (GHashTable *upstream, GPtrArray *stack, GPtrArray *screens)
{
  while (stack->len > 0) {
    PlNode *node = g_ptr_array_steal_index (stack, stack->len - 1);
    gpointer fault = g_hash_table_lookup (upstream, node);
    Screen screen = screen_of (node);

    if (screen != HIDES_NOTHING)
      g_ptr_array_add (screens, node);
    for (guint i = 0; screen != HIDES_ALL && i < node->n_inputs; i++)
      reach (upstream, stack, node->inputs[i] != NULL ? node->inputs[i]->producer : NULL, fault);
    if (node->kind == PL_NODE_INPUT)
      reach (upstream, stack, node->graph->owner, fault);
    PL_FOR_EACH_BODY (body, node) {
      for (guint i = 0; i < body->outputs->len; i++)
        reach (upstream, stack, body->outputs->pdata[i], fault);
    }
  }
}

static int
by_id (gconstpointer a, gconstpointer b)
{
  return (int) ((const PlNode *) a)->id - (int) ((const PlNode *) b)->id;
}

/* Each node that must stay, to a fault that it hides. */
static GHashTable *
find_hiders (GHashTable *contradictory)
{
  GHashTable *hiders = g_hash_table_new (NULL, NULL);
  if (g_hash_table_size (contradictory) == 0)
    return hiders;

  g_autoptr (GHashTable) upstream = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) stack = g_ptr_array_new (), screens = g_ptr_array_new ();
  g_autoptr (GList) faults = g_list_sort (g_hash_table_get_keys (contradictory), by_id);
  for (const GList *link = faults; link != NULL; link = link->next)
    if (((const PlNode *) link->data)->graph != NULL && is_contradictory (link->data))
      reach (upstream, stack, link->data, link->data);
  find_screens (upstream, stack, screens);

  for (guint i = 0; i < screens->len; i++)
    reach (hiders, stack, screens->pdata[i], g_hash_table_lookup (upstream, screens->pdata[i]));
  while (stack->len > 0) {
    const PlNode *node = g_ptr_array_steal_index (stack, stack->len - 1);
    gpointer fault = g_hash_table_lookup (hiders, node);
    if (node->kind == PL_NODE_OUTPUT)
      reach (hiders, stack, node->graph->owner, fault);
    for (guint i = 0; i < node->n_outputs; i++)
      PL_FOR_EACH_USE (use, node->outputs[i] != NULL ? node->outputs[i]->uses : NULL)
        if (g_hash_table_contains (upstream, use->node))
          reach (hiders, stack, use->node, g_hash_table_lookup (upstream, use->node));
  }
  for (guint s = 0; s < screens->len; s++) {
    const PlNode *screen = screens->pdata[s];
    for (guint i = 0; i < screen->n_inputs; i++)
      if (is_computed_argument (screen->inputs[i]))
        reach (hiders, stack, screen->inputs[i]->producer, g_hash_table_lookup (hiders, screen));
  }
  return hiders;
}

void
pl_match_find_hidden_faults (PlMatch *match)
{
  PlRewriter *rewriter = match->context->rewriter;

  if (!rewriter->is_surveyed)
    survey (rewriter);
  if (match->hiders == NULL)
    match->hiders = find_hiders (rewriter->contradictory);
}

static gboolean
decline_exposing (PlMatch *match, const PlNode *fault, const char *what)
{
  return pl_require (
      match, FALSE, "exposes-fault", fault,
      "no hidden error becomes visible to ONNX's shape inference, which would make runtimes refuse the model",
      "the rewrite would expose an error at %N: %s", fault, what);
}

static gboolean
require_no_new_contradiction (PlMatch *match, const PlNode *node)
{
  if (node->n_inputs > MOST_RETESTED_INPUTS || g_hash_table_contains (match->context->rewriter->contradictory, node))
    return TRUE;
  g_autofree char *what = pl_node_static_fault (node);
  return what == NULL || decline_exposing (match, node, what);
}

static gboolean
require_readers_unharmed (PlMatch *match, const PlValue *value)
{
  PL_FOR_EACH_USE (use, value->uses)
    if (!require_no_new_contradiction (match, use->node))
      return FALSE;
  return TRUE;
}

static gboolean
require_no_new_runtime_fault (PlMatch *match, const PlNode *node)
{
  const char *fault = node != NULL && node->graph != NULL ? runtime_fault (node) : NULL;
  return fault == NULL || g_hash_table_contains (match->context->rewriter->misleading, node)
         || pl_require (match, FALSE, "misleads-runtime", node, "the result triggers no known bug in a runtime",
                        "%s, and that would affect %N", fault, node);
}

static gboolean
require_producers_unharmed (PlMatch *match, const PlNode *record)
{
  for (guint i = 0; record->n_inputs <= MOST_RETESTED_INPUTS && i < record->n_inputs; i++)
    if (record->inputs[i] != NULL && !require_no_new_runtime_fault (match, record->inputs[i]->producer))
      return FALSE;
  return TRUE;
}

/* Whether the edit only moved inputs to values of which the same is known. */
static gboolean
sees_the_same (const PlNodeEdit *edit)
{
  gboolean same = edit->before.graph != NULL && !edit->substantial;

  for (PlInputEdit input = { 0 }; same && pl_edit_next_input (edit, &input);) {
    const PlValue *old = input.before, *new = input.after;
    same = old == new
           || (old != NULL && new != NULL && old->facts.type.rank >= 0
               && old->facts.sizes == NULL &&new->facts.sizes == NULL &&pl_value_content (new)
                      == NULL &&pl_type_identical (&old->facts.type, &new->facts.type));
  }
  return same;
}

static gboolean
require_edit_harmless (PlMatch *match, const PlNodeEdit *edit)
{
  const PlNode *node = edit->node, *fault = g_hash_table_lookup (match->hiders, node);

  if (fault != NULL && fault->graph != NULL
      && (node->graph == NULL || (edit->substantial && node->graph == edit->before.graph))) {
    g_autofree char *what = pl_node_static_fault (fault);
    return decline_exposing (match, fault, what != NULL ? what : "its operands do not fit it");
  }
  if (!require_producers_unharmed (match, &edit->before))
    return FALSE;
  if (node->graph == NULL)
    return TRUE;
  /* Elements that were known before they were folded tell the readers nothing new. */
  if (node->kind == PL_NODE_CONST)
    return node->outputs[0]->facts.tensor != NULL || require_readers_unharmed (match, node->outputs[0]);
  return require_producers_unharmed (match, node) && require_no_new_runtime_fault (match, node)
         && (sees_the_same (edit) || require_no_new_contradiction (match, node));
}

gboolean
pl_require_nothing_exposed (PlMatch *match)
{
  PlRewrite edits = pl_rewriter_peek (match->context->rewriter);
  gboolean holds = TRUE, removes_fault = FALSE;

  for (guint i = 0; holds && i < edits.n_nodes; i++) {
    const PlNode *node = edits.nodes[i].node;
    holds = require_edit_harmless (match, &edits.nodes[i]);
    removes_fault |= node->graph == NULL && g_hash_table_contains (match->context->rewriter->contradictory, node);
  }
  for (guint i = 0; holds && i < edits.n_values; i++)
    holds = require_readers_unharmed (match, edits.values[i].value);
  /* What hid that fault may hide another. */
  if (holds && removes_fault)
    g_clear_pointer (&match->hiders, g_hash_table_unref);
  return holds;
}
