#include "core/compare/baseline-private.h"

#include "core/compare/ends-private.h"

static PlElem
coarsest_arithmetic (const PlModel *model)
{
  PlElem coarsest = PL_F64;
  for (guint id = 0; id < model->values->len; id++) {
    const PlValue *value = model->values->pdata[id];
    if (value->producer != NULL && pl_elem_coarser (coarsest, value->facts.type.elem) != coarsest
        && pl_node_rounds (value->producer))
      coarsest = value->facts.type.elem;
  }
  return coarsest;
}

static PlFeeder *
new_feeder (const PlModel *model, const PlModel *other, const PlVerifyOptions *options)
{
  PlFeeder *feeder = pl_feeder_new (model, options->given, options->seed);
  g_autofree int *partners = pl_pair_ends (model->graph->inputs, other->graph->inputs);

  for (guint i = 0; i < model->graph->inputs->len; i++)
    if (partners[i] < 0)
      pl_feeder_keep_default (feeder, i);
  return feeder;
}

PlBaseline *
pl_baseline_new (const PlModel *model, const PlModel *other, const PlVerifyOptions *options, const PlProgress *progress,
                 GError **error)
{
  g_autoptr (PlBaseline) baseline = g_new (PlBaseline, 1);
  g_autoptr (GError) obstacle = NULL;
  PlRunSettings settings = { .body_limit = PL_VERIFY_BODY_RUNS };

  *baseline = (PlBaseline){ model, options != NULL ? *options : (PlVerifyOptions){ NULL },
                            g_ptr_array_new_with_free_func ((GDestroyNotify) pl_trial_free), NULL,
                            coarsest_arithmetic (model) };
  g_autoptr (PlFeeder) feeder = new_feeder (model, other, &baseline->options);
  g_autoptr (PlExecutor) executor = pl_executor_new (model, &settings, &obstacle);
  if (executor == NULL) {
    settings.partial = TRUE;
    executor = pl_executor_new (model, &settings, NULL);
  }

  for (guint i = 0; i < pl_feeder_n_trials (feeder); i++) {
    g_autoptr (GError) problem = NULL;
    PlTrial *trial = pl_feeder_run (feeder, i, executor, progress, &problem);
    if (!pl_progress_step (progress, "Comparing", -1, error)) {
      g_clear_pointer (&trial, pl_trial_free);
      return NULL;
    }
    if (trial != NULL)
      g_ptr_array_add (baseline->trials, trial);
    else if (obstacle == NULL)
      obstacle = g_steal_pointer (&problem);
  }
  for (guint i = 0, none_ran = baseline->trials->len == 0; none_ran && i < pl_feeder_n_trials (feeder); i++) {
    PlTrial *trial = pl_feeder_make (feeder, i, NULL);
    if (trial != NULL)
      g_ptr_array_add (baseline->trials, trial);
  }
  baseline->obstacle = obstacle != NULL ? g_strdup (obstacle->message) : NULL;
  return g_steal_pointer (&baseline);
}

void
pl_baseline_free (PlBaseline *baseline)
{
  g_ptr_array_unref (baseline->trials);
  g_free (baseline->obstacle);
  g_free (baseline);
}

GPtrArray *
pl_run_watched (const PlRun *run, PlTensor *(*watch) (const PlValue *, PlTensor *, gpointer), gpointer data,
                GError **error)
{
  PlRunSettings settings = {
    .body_limit = PL_VERIFY_BODY_RUNS, .partial = TRUE, .watch = watch, .data = data, .failed = run->failed
  };
  g_autoptr (PlExecutor) executor = pl_executor_new (run->model, &settings, NULL);
  return pl_executor_run (executor, (const PlTensor *const *) run->inputs->pdata, run->progress, error);
}

static PlTensor *
keep_if_wanted (const PlValue *value, PlTensor *tensor, gpointer wanted)
{
  if (g_hash_table_contains (wanted, value))
    g_hash_table_insert (wanted, (gpointer) value, pl_tensor_ref (tensor));
  return tensor;
}

GPtrArray *
pl_run_capture (const PlRun *run, const GPtrArray *values)
{
  g_autoptr (GHashTable) wanted = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) pl_tensor_unref);
  GPtrArray *tensors = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);

  for (guint i = 0; i < values->len; i++)
    g_hash_table_insert (wanted, values->pdata[i], NULL);
  for (guint i = 0; i < run->inputs->len; i++) {
    const PlNode *input = run->model->graph->inputs->pdata[i];
    PlTensor *tensor = run->inputs->pdata[i] != NULL ? run->inputs->pdata[i] : input->tensor;
    if (tensor != NULL)
      keep_if_wanted (input->outputs[0], tensor, wanted);
  }
  /* What a run gave before it failed is still of use. */
  GPtrArray *outputs = pl_run_watched (run, keep_if_wanted, wanted, NULL);
  g_clear_pointer (&outputs, g_ptr_array_unref);

  for (guint i = 0; i < values->len; i++) {
    const PlTensor *tensor = g_hash_table_lookup (wanted, values->pdata[i]);
    tensor = tensor != NULL ? tensor : pl_value_constant (values->pdata[i]);
    g_ptr_array_add (tensors, tensor != NULL ? pl_tensor_ref (tensor) : NULL);
  }
  return tensors;
}
