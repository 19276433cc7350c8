/* Each pass has a queue of the nodes that it has yet to try. After a rewrite, the nodes near it are queued again for
 * every pass that concerns them. "Near" is a guess, so once all queues are empty the whole graph is queued once more,
 * until that changes nothing: the fixed point is a true one. */
#include "core/rewrite/driver-private.h"

#include "core/graph/walk.h"

enum {
  REWRITES_PER_NODE = 40, /* with the next, the bound; real models need fewer than 3 */
  SPARE_REWRITES = 2000,
  SUSPECT_REWRITES = 64, /* the passes that made this many before the bound are the ones that undo each other */
  MOST_NEIGHBOURS = 16,
  TRIES_PER_REPORT = 256,
};

typedef struct {
  const PlPass *pass;
  PlQueue queue;
  gint64 fired_at;     /* the count of rewrites just after its last */
  const char *last_op; /* one that the pass is known to start from */
} Lane;

typedef struct {
  PlDriver *driver;
  PlModel *model;
  Lane *lanes;
  guint n_lanes;
  GHashTable *lanes_by_op;
  gint64 n_rewrites, bound, *budget;
  guint n_tries;
} Group;

static const GPtrArray *
lanes_for (Group *group, const PlNode *node)
{
  GPtrArray *lanes = g_hash_table_lookup (group->lanes_by_op, node->op);
  if (lanes == NULL) {
    lanes = g_ptr_array_new ();
    for (guint i = 0; i < group->n_lanes; i++)
      if (pl_pass_concerns (group->lanes[i].pass, node))
        g_ptr_array_add (lanes, &group->lanes[i]);
    g_hash_table_insert (group->lanes_by_op, (gpointer) node->op, lanes);
  }
  return lanes;
}

static void
enqueue (Group *group, const PlNode *node)
{
  if (node == NULL || node->graph == NULL)
    return;
  const GPtrArray *lanes = lanes_for (group, node);
  for (guint i = 0; i < lanes->len; i++)
    pl_queue_push (&((Lane *) lanes->pdata[i])->queue, node);
}

static void
enqueue_readers (Group *group, const PlValue *value)
{
  PL_FOR_EACH_USE (use, value->uses)
    enqueue (group, use->node);
}

/* By id, which is nearly the order of work. Functions' bodies are left alone. */
static void
enqueue_all (Group *group)
{
  const PlModel *model = group->model;

  for (guint id = 0; id < model->nodes->len; id++) {
    const PlNode *node = model->nodes->pdata[id];
    if (node->graph == model->graph || (node->graph != NULL && pl_graph_encloses (model->graph, node->graph)))
      enqueue (group, node);
  }
}

static void
enqueue_near_edit (Group *group, const PlNodeEdit *edit)
{
  const PlNode *node = edit->node;

  enqueue (group, node);
  for (guint i = 0; node->graph != NULL && i < node->n_outputs; i++) {
    const PlValue *output = node->outputs[i];
    if (output != NULL && (output->n_uses <= MOST_NEIGHBOURS || edit->before.graph == NULL || edit->substantial))
      enqueue_readers (group, output);
  }
  /* What lost a reader may now be dead, or have just one. */
  for (PlInputEdit each = { 0 }; edit->before.graph != NULL && pl_edit_next_input (edit, &each);) {
    const PlValue *input = each.before;
    if (input != NULL && input->n_uses <= 1) {
      enqueue (group, input->producer);
      enqueue_readers (group, input);
    }
  }
}

static void
enqueue_near (Group *group, const PlRewrite *edits)
{
  for (guint i = 0; i < edits->n_nodes; i++)
    enqueue_near_edit (group, &edits->nodes[i]);
  for (guint i = 0; i < edits->n_values; i++) {
    enqueue (group, edits->values[i].value->producer);
    enqueue_readers (group, edits->values[i].value);
  }
}

static gboolean
fail_at_bound (const Group *group, const char *node, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);
  guint count = 0;

  for (guint i = 0; i < group->n_lanes; i++)
    if (group->lanes[i].fired_at > group->n_rewrites - SUSPECT_REWRITES)
      g_string_append_printf (names, "%s%s", count++ > 0 ? " and " : "", group->lanes[i].pass->name);
  return pl_fail (error, PL_ERROR_FAULT,
                  "stopped at the bound of %" G_GINT64_FORMAT " rewrites: %s %s, last at node %s", group->bound,
                  names->str, count > 1 ? "undo each other" : "keeps matching its own result", node);
}

/* A node's operator may have changed since it was queued. */
static gboolean
is_still_concerned (Group *group, Lane *lane, const PlNode *node)
{
  if (lane->pass->ops != NULL && node->op != lane->last_op
      && !g_ptr_array_find ((GPtrArray *) lanes_for (group, node), lane, NULL))
    return FALSE;
  lane->last_op = node->op;
  return TRUE;
}

static gboolean
run_lane (Group *group, Lane *lane, GError **error)
{
  PlDriver *driver = group->driver;
  PlMatch match = { driver->context, lane->pass, driver->wants_messages };
  gboolean ok = TRUE;
  const PlNode *node;

  if (driver->tried != NULL && *group->budget != 0)
    g_hash_table_add (driver->tried, (gpointer) lane->pass);
  while (ok && *group->budget != 0 && (node = pl_queue_pop (&lane->queue, group->model->nodes)) != NULL) {
    if (group->n_tries++ % TRIES_PER_REPORT == 0 && !pl_progress_step (driver->progress, lane->pass->name, -1, error)) {
      ok = FALSE;
    } else if (is_still_concerned (group, lane, node) && pl_match_apply (&match, node)) {
      PlRewrite edits = pl_rewriter_peek (driver->context->rewriter);
      enqueue_near (group, &edits);
      lane->fired_at = ++group->n_rewrites;
      *group->budget -= *group->budget > 0;
      ok = driver->settle (&match, driver->data, error)
           && (group->n_rewrites < group->bound || fail_at_bound (group, node->name, error));
    } else if (match.error != NULL) {
      g_propagate_prefixed_error (error, g_steal_pointer (&match.error), "%s: ", lane->pass->name);
      ok = FALSE;
    }
  }
  pl_match_clear (&match);
  return ok;
}

static gboolean
run_rounds (Group *group, GError **error)
{
  for (gboolean busy = TRUE; busy && *group->budget != 0;) {
    gint64 before = group->n_rewrites;
    for (guint i = 0; i < group->n_lanes; i++)
      if (!run_lane (group, &group->lanes[i], error))
        return FALSE;
    busy = group->n_rewrites > before;
  }
  return TRUE;
}

static gboolean
run_group (PlDriver *driver, const GPtrArray *passes, gint64 *budget, GError **error)
{
  PlModel *model = driver->context->rewriter->model;
  g_autofree Lane *lanes = g_new0 (Lane, passes->len);
  g_autoptr (GHashTable) lanes_by_op = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  Group group = { driver, model, lanes, passes->len, lanes_by_op, .budget = budget, .bound = SPARE_REWRITES };
  gboolean ok = TRUE;

  for (guint i = 0; i < model->graphs->len; i++)
    group.bound += (gint64) REWRITES_PER_NODE * ((const PlGraph *) model->graphs->pdata[i])->n_nodes;
  for (guint i = 0; i < passes->len; i++)
    lanes[i] = (Lane){ .pass = passes->pdata[i], .fired_at = -SUSPECT_REWRITES };
  for (gint64 before = -1; ok && passes->len > 0 && *budget != 0 && before < group.n_rewrites;) {
    before = group.n_rewrites;
    enqueue_all (&group);
    ok = run_rounds (&group, error);
  }
  for (guint i = 0; i < passes->len; i++)
    pl_queue_clear (&lanes[i].queue);
  return ok;
}

static gboolean
run_at_node (PlDriver *driver, const PlPass *pass, const char *name, GError **error)
{
  const PlNode *node = pl_model_find_node (driver->context->rewriter->model, name, error);
  PlMatch match = { driver->context, pass, driver->wants_messages };
  gboolean ok = FALSE;

  if (node != NULL && pl_pass_concerns (pass, node) && pl_match_apply (&match, node)) {
    ok = driver->settle (&match, driver->data, error);
  } else if (node != NULL) {
    g_autoptr (PlVerdict) verdict = pl_match_explain (&match, node);
    pl_fail (error, PL_ERROR_INVALID, "%s does not fire at node %s: %s", pass->name, name, verdict->message);
  }
  pl_match_clear (&match);
  return ok;
}

gboolean
pl_driver_run_stage (PlDriver *driver, PlPipelineStage *stage, gint64 *budget, GError **error)
{
  gint64 allowed = (gint64) MIN (MIN ((guint64) stage->limit, (guint64) *budget), G_MAXINT64), left = allowed;
  gboolean ok = TRUE;

  for (guint i = 0; ok && left > 0 && i < stage->groups->len; i++) {
    const GPtrArray *passes = stage->groups->pdata[i];
    if (stage->node == NULL) {
      ok = run_group (driver, passes, &left, error);
    } else if (passes->len > 0) {
      ok = passes->len == 1
               ? run_at_node (driver, passes->pdata[0], stage->node, error)
               : pl_fail (error, PL_ERROR_INVALID, "%s: only one pass can be applied at a node", stage->text);
      left -= ok;
    }
  }
  stage->n_rewrites = allowed - left;
  if (*budget > 0)
    *budget -= allowed - left;
  return ok;
}
