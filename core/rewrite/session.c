#include "core/rewrite/session-private.h"

#include "core/graph/check.h"
#include "core/graph/walk.h"
#include "core/rewrite/edit-private.h"
#include "core/rewrite/plugin.h"
#include "core/rewrite/prepare-private.h"
#include "core/rewrite/rules.h"

enum { LEAST_FOLD_LIMIT = 1 << 20, WEIGHTS_PER_FOLD_LIMIT = 10 };

static void
clear_setup (PlSetup *setup)
{
  g_clear_pointer (&setup->options, pl_options_free);
  g_clear_pointer (&setup->passes, g_ptr_array_unref);
  g_clear_pointer (&setup->conversion, pl_conversion_free);
  g_clear_pointer (&setup->stages, g_ptr_array_unref);
  g_clear_pointer (&setup->then, g_ptr_array_unref);
  g_clear_pointer (&setup->preparation, pl_rewrite_free);
  g_clear_pointer (&setup->late_preparation, pl_rewrite_free);
}

/* Fills `setup`, and prepares the edited model. */
static gboolean
prepare (PlSession *session, PlSetup *setup, const PlOptions *options, GError **error)
{
  PlRewriter *rewriter = session->context.rewriter;

  setup->options = options != NULL ? pl_options_copy (options) : pl_options_new ();
  options = setup->options;
  if ((setup->passes = pl_passes_load (options, session->rule_sets, error)) == NULL
      || (setup->stages = pl_stages_parse (options->passes, setup->passes, options->skip, error)) == NULL
      || (setup->then = pl_stages_parse (options->then, setup->passes, NULL, error)) == NULL)
    return FALSE;
  if ((options->opset >= 0 || options->without != NULL)
      && (setup->conversion = pl_conversion_new (session->model, options, error)) == NULL)
    return FALSE;

  pl_rewriter_begin (rewriter, NULL);
  if (!pl_prepare_pins (rewriter, options->dims, error)
      || !pl_prepare_kept (rewriter, options->keep, options->release, error)) {
    pl_rewriter_roll_back (rewriter);
    return FALSE;
  }
  setup->preparation = pl_rewriter_commit (rewriter);
  rewriter->writes_runtime_ops = options->target == PL_RUNTIME_ONNXRUNTIME;
  rewriter->has_chosen_opset = options->opset >= 0;
  rewriter->without = options->without;
  session->context.fold_limit = options->fold_limit >= 0
                                    ? options->fold_limit
                                    : MAX (LEAST_FOLD_LIMIT, session->context.loaded_bytes / WEIGHTS_PER_FOLD_LIMIT);
  return TRUE;
}

/* The same from the model as loaded. The journal starts with the edits. */
static gboolean
set_up (PlSession *session, const PlOptions *options, GError **error)
{
  PlSetup *setup = &session->setup;
  PlRewriter *rewriter = session->context.rewriter;
  g_autoptr (GPtrArray) edits = pl_edits_make (session->model, options != NULL ? options->edits : NULL, error);

  if (edits == NULL || !prepare (session, setup, options, error))
    return FALSE;
  session->step = session->n_rewrites = setup->n_edits = edits->len;
  g_ptr_array_extend_and_steal (session->journal, g_steal_pointer (&edits));
  if (setup->n_edits > 0) {
    setup->late_preparation = setup->preparation;
    setup->preparation = g_new0 (PlRewrite, 1);
    session->model->declares_facts = true;
    pl_names_free (rewriter->names);
    rewriter->names = pl_names_new (session->model);
  }
  return TRUE;
}

PlSession *
pl_session_new (PlModel *model, const PlOptions *options, PlSessionFlags flags, GError **error)
{
  g_autoptr (PlSession) session = g_new (PlSession, 1);
  g_autoptr (GPtrArray) sorted = pl_graph_sort_deep (model->graph);

  *session = (PlSession){
    .model = model,
    .flags = flags,
    .came_rewritten = model->declares_facts,
    .context = { pl_rewriter_new (model), model->weight_bytes },
    .rule_sets = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_rules_free),
    .journal = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_rewrite_free),
    .counts = g_hash_table_new (NULL, NULL),
    .tried = g_hash_table_new (NULL, NULL),
  };
  /* The even positions are for the nodes that a rewrite puts before its root. */
  for (guint i = 0; i < sorted->len; i++)
    ((PlNode *) sorted->pdata[i])->position = 2 * i + 1;
  /* A plug-in's shape rules must be there before inference. */
  if (options != NULL && !pl_plugins_load (options->plugins, error))
    return NULL;
  pl_infer (model);
  return set_up (session, options, error) ? g_steal_pointer (&session) : NULL;
}

void
pl_session_free (PlSession *session)
{
  clear_setup (&session->setup);
  g_ptr_array_unref (session->journal);
  g_ptr_array_unref (session->rule_sets);
  g_hash_table_unref (session->counts);
  g_hash_table_unref (session->tried);
  pl_rewriter_free (session->context.rewriter);
  pl_model_free (session->model);
  g_free (session);
}

/* Step 0 is the model as loaded, unless passes have run and found nothing to do. */
static void
note_whether_passes_ran (PlSession *session)
{
  gboolean ran = session->step > 0;

  if (session->has_finished && session->n_rewrites == 0 && session->setup.options->stop_after != 0) {
    g_autoptr (GPtrArray) passes = pl_session_pipeline (session);
    ran = passes->len > 0;
  }
  session->model->declares_facts = ran || session->came_rewritten;
}

PlModel *
pl_session_model (const PlSession *session)
{
  return session->model;
}

const PlOptions *
pl_session_options (const PlSession *session)
{
  return session->setup.options;
}

const GPtrArray *
pl_session_passes (const PlSession *session)
{
  return session->setup.passes;
}

static void
list_passes (const GPtrArray *stages, GPtrArray *passes)
{
  for (guint s = 0; s < stages->len; s++) {
    const GPtrArray *groups = ((const PlPipelineStage *) stages->pdata[s])->groups;
    for (guint g = 0; g < groups->len; g++) {
      const GPtrArray *group = groups->pdata[g];
      for (guint i = 0; i < group->len; i++)
        if (!g_ptr_array_find (passes, group->pdata[i], NULL))
          g_ptr_array_add (passes, group->pdata[i]);
    }
  }
}

GPtrArray *
pl_session_pipeline (const PlSession *session)
{
  GPtrArray *passes = g_ptr_array_new ();
  if (session->setup.conversion != NULL)
    pl_conversion_list_passes (session->setup.conversion, passes);
  list_passes (session->setup.stages, passes);
  list_passes (session->setup.then, passes);
  return passes;
}

void
pl_session_observe (PlSession *session, PlRewriteFunc observer, gpointer data)
{
  session->observer = observer;
  session->observer_data = data;
}

static gboolean
settle (PlMatch *match, gpointer data, GError **error)
{
  PlSession *session = data;
  PlRewriter *rewriter = session->context.rewriter;
  gboolean ok = TRUE;

  session->step = ++session->n_rewrites;
  note_whether_passes_ran (session);
  g_hash_table_insert (session->counts, (gpointer) match->pass,
                       GUINT_TO_POINTER (pl_session_count (session, match->pass) + 1));
  if (match->wants_message) {
    PlRewrite *rewrite = pl_rewriter_commit (rewriter);
    rewrite->index = session->step;
    /* Steps that one pass makes in a row are one run, even if the driver ran it twice for them. */
    const PlRewrite *last = session->journal->len > 0 ? session->journal->pdata[session->journal->len - 1] : NULL;
    rewrite->run = last != NULL ? last->run + (last->pass != match->pass) : 1;
    rewrite->pass = match->pass;
    rewrite->root = (PlNode *) match->root;
    rewrite->root_name = match->root->name;
    rewrite->message = g_steal_pointer (&match->message);
    if (session->flags & PL_SESSION_JOURNAL)
      g_ptr_array_add (session->journal, rewrite);
    ok = session->observer == NULL || session->observer (rewrite, session->observer_data, error);
    if (!(session->flags & PL_SESSION_JOURNAL))
      pl_rewrite_free (rewrite);
  } else {
    pl_rewriter_forget (rewriter);
  }

  if (ok && (session->flags & PL_SESSION_CHECKED) && !pl_model_check (session->model, error)) {
    g_prefix_error (error, "after %s at node %s: ", match->pass->name, match->root->name);
    return FALSE;
  }
  return ok;
}

static gboolean
run_stages (PlDriver *driver, const GPtrArray *stages, gint64 budget, GError **error)
{
  for (guint i = 0; i < stages->len; i++)
    if (!pl_driver_run_stage (driver, stages->pdata[i], &budget, error))
      return FALSE;
  return TRUE;
}

static gboolean
report_edits (PlSession *session, GError **error)
{
  gboolean ok = TRUE;

  for (guint step = 1; ok && session->observer != NULL && step <= session->setup.n_edits; step++) {
    pl_session_seek (session, step);
    ok = session->observer (pl_session_rewrite (session, step), session->observer_data, error);
  }
  pl_session_seek (session, session->setup.n_edits);
  return ok
         && (!(session->flags & PL_SESSION_CHECKED) || session->setup.n_edits == 0
             || pl_model_check (session->model, error));
}

gboolean
pl_session_run (PlSession *session, const PlProgress *progress, GError **error)
{
  PlDriver driver = {
    &session->context, progress,      (session->flags & PL_SESSION_JOURNAL) || session->observer != NULL, settle,
    session,           session->tried
  };

  pl_session_seek (session, session->n_rewrites);
  if (session->has_run)
    return TRUE;
  g_autoptr (GPtrArray) passes = pl_session_pipeline (session);
  if (passes->len > 0 && !pl_model_has_weights (session->model, error))
    return FALSE;
  session->has_run = TRUE;
  session->has_finished =
      report_edits (session, error)
      && (session->setup.conversion == NULL || pl_conversion_run (session->setup.conversion, &driver, error))
      && run_stages (&driver, session->setup.stages, session->setup.options->stop_after, error)
      && run_stages (&driver, session->setup.then, -1, error) && pl_model_is_intact (session->model, error);
  note_whether_passes_ran (session);
  return session->has_finished;
}

const GArray *
pl_session_unconverted (const PlSession *session)
{
  return session->setup.conversion != NULL ? session->setup.conversion->unconverted : NULL;
}

guint
pl_session_n_edits (const PlSession *session)
{
  return session->setup.n_edits;
}

guint
pl_session_n_conversions (const PlSession *session)
{
  return session->setup.conversion != NULL ? session->setup.conversion->n_rewrites : 0;
}

guint
pl_session_n_rewrites (const PlSession *session)
{
  return session->n_rewrites;
}

guint
pl_session_count (const PlSession *session, const PlPass *pass)
{
  return pass == pl_edit_pass () ? session->setup.n_edits
                                 : GPOINTER_TO_UINT (g_hash_table_lookup (session->counts, pass));
}

gboolean
pl_session_has_tried (const PlSession *session, const PlPass *pass)
{
  g_autoptr (GPtrArray) converters = g_ptr_array_new ();

  if (session->has_run && session->setup.conversion != NULL)
    pl_conversion_list_passes (session->setup.conversion, converters);
  return g_hash_table_contains (session->tried, pass) || pl_session_count (session, pass) > 0
         || g_ptr_array_find (converters, pass, NULL);
}

guint
pl_session_step (const PlSession *session)
{
  return session->step;
}

const PlRewrite *
pl_session_rewrite (const PlSession *session, guint index)
{
  g_assert (index >= 1 && index <= session->journal->len);
  return session->journal->pdata[index - 1];
}

guint
pl_session_end_of_run (const PlSession *session, guint index)
{
  while (index < session->n_rewrites
         && pl_session_rewrite (session, index + 1)->run == pl_session_rewrite (session, index)->run)
    index++;
  return index;
}

void
pl_session_seek (PlSession *session, guint step)
{
  while (session->step > step) {
    if (session->step == session->setup.n_edits)
      pl_rewrite_undo (session->setup.late_preparation);
    pl_rewrite_undo (pl_session_rewrite (session, session->step--));
  }
  while (session->step < MIN (step, session->n_rewrites)) {
    pl_rewrite_redo (pl_session_rewrite (session, ++session->step));
    if (session->step == session->setup.n_edits)
      pl_rewrite_redo (session->setup.late_preparation);
  }
  note_whether_passes_ran (session);
}

/* Before the last edit, no other option has acted. */
static PlOptions *
edits_so_far (const PlSession *session)
{
  PlOptions *options = pl_options_new ();

  options->plugins = g_strdupv (session->setup.options->plugins);
  pl_options_append (&options->passes, "none");
  for (guint i = 0; i < session->step; i++)
    pl_options_append (&options->edits, session->setup.options->edits[i]);
  return options;
}

PlOptions *
pl_session_options_so_far (const PlSession *session)
{
  if (session->step < session->setup.n_edits)
    return edits_so_far (session);

  PlOptions *options = pl_options_copy (session->setup.options);
  guint converted = session->setup.n_edits + pl_session_n_conversions (session), reached = converted;

  if (session->step == session->setup.n_edits && session->step < converted) {
    options->opset = -1;
    g_clear_pointer (&options->without, g_strfreev);
  }
  for (guint i = 0; i < session->setup.stages->len; i++)
    reached += ((const PlPipelineStage *) session->setup.stages->pdata[i])->n_rewrites;
  if (session->step < reached || !session->has_finished)
    options->stop_after = CLAMP (session->step, converted, reached) - converted;

  g_clear_pointer (&options->then, g_strfreev);
  for (guint i = 0; i < session->setup.then->len && reached < session->step; i++) {
    const PlPipelineStage *stage = session->setup.then->pdata[i];
    guint count = MIN (stage->n_rewrites, session->step - reached);
    gboolean is_whole =
        stage->node != NULL || (count == stage->n_rewrites && stage->limit < 0 && session->has_finished);
    g_autofree char *text = is_whole ? g_strdup (stage->text) : g_strdup_printf ("%s:%u", stage->text, count);
    if (count > 0)
      pl_options_append (&options->then, text);
    reached += count;
  }
  return options;
}
