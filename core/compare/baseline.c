#include "core/compare/baseline-private.h"

#include "core/compare/ends-private.h"

#include <math.h>

enum { MOST_AXES_TOLD = 4, MOST_SIZES_TOLD = 10 };

PlElem
pl_model_coarsest (const PlModel *model)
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

PlFeeder *
pl_baseline_new_feeder (const PlModel *model, const PlModel *other, const PlVerifyOptions *options)
{
  PlFeeder *feeder = pl_feeder_new (model, options->given, options->seed);
  g_autofree int *partners = pl_pair_ends (model->graph->inputs, other->graph->inputs);

  for (guint i = 0; i < model->graph->inputs->len; i++)
    if (partners[i] < 0)
      pl_feeder_keep_default (feeder, i);
  return feeder;
}

static void
clear_note (gpointer note)
{
  pl_trace_free (((PlTrialNote *) note)->trace);
}

static gboolean
run_trial (PlBaseline *baseline, guint index, const PlTrialSettings *settings, const PlProgress *progress,
           GError **error)
{
  PlTrial *trial = pl_feeder_run (baseline->feeder, index, baseline->executor, progress, error);

  if (trial != NULL) {
    g_ptr_array_add (baseline->trials, trial);
    g_array_append_vals (baseline->notes, &(PlTrialNote){ pl_trace_copy (baseline->trace), *settings }, 1);
  }
  return trial != NULL;
}

PlBaseline *
pl_baseline_new (const PlModel *model, const PlModel *other, const PlVerifyOptions *options, const PlProgress *progress,
                 GError **error)
{
  g_autoptr (PlBaseline) baseline = g_new (PlBaseline, 1);
  g_autoptr (GError) obstacle = NULL;

  *baseline = (PlBaseline){ model,
                            options != NULL ? *options : (PlVerifyOptions){ NULL },
                            g_ptr_array_new_with_free_func ((GDestroyNotify) pl_trial_free),
                            NULL,
                            pl_model_coarsest (model),
                            .notes = g_array_new (FALSE, FALSE, sizeof (PlTrialNote)),
                            .trace = pl_trace_new (model) };
  g_array_set_clear_func (baseline->notes, clear_note);
  PlRunSettings settings = {
    .body_limit = PL_VERIFY_BODY_RUNS, .watch = pl_trace_watch, .start = pl_trace_start, .data = baseline->trace
  };
  PlFeeder *feeder = baseline->feeder = pl_baseline_new_feeder (model, other, &baseline->options);
  baseline->executor = pl_executor_new (model, &settings, &obstacle);
  if (baseline->executor == NULL) {
    settings.partial = TRUE;
    baseline->executor = pl_executor_new (model, &settings, NULL);
  }

  for (guint i = 0; i < pl_feeder_n_trials (feeder); i++) {
    run_trial (baseline, i, &(PlTrialSettings){ 0 }, progress, obstacle == NULL ? &obstacle : NULL);
    if (!pl_progress_step (progress, "Comparing", -1, error))
      return NULL;
  }
  for (guint i = 0, none_ran = baseline->trials->len == 0; none_ran && i < pl_feeder_n_trials (feeder); i++) {
    PlTrial *trial = pl_feeder_make (feeder, i, NULL);
    if (trial != NULL)
      g_ptr_array_add (baseline->trials, trial);
  }
  baseline->n_usual = baseline->trials->len;
  baseline->obstacle = obstacle != NULL ? g_strdup (obstacle->message) : NULL;
  return g_steal_pointer (&baseline);
}

void
pl_baseline_free (PlBaseline *baseline)
{
  g_ptr_array_unref (baseline->trials);
  g_array_unref (baseline->notes);
  pl_executor_free (baseline->executor);
  pl_feeder_free (baseline->feeder);
  pl_trace_free (baseline->trace);
  g_free (baseline->obstacle);
  g_free (baseline);
}

gboolean
pl_baseline_add (PlBaseline *baseline, const PlTrialSettings *settings, const PlProgress *progress)
{
  for (guint t = baseline->n_usual; t < baseline->notes->len; t++)
    if (pl_trial_settings_equal (settings, &g_array_index (baseline->notes, PlTrialNote, t).settings))
      return FALSE;
  return baseline->notes->len > 0 && pl_feeder_seeds (baseline->feeder)
         && run_trial (baseline, pl_feeder_add_trial (baseline->feeder, settings), settings, progress, NULL);
}

gboolean
pl_trial_settings_equal (const PlTrialSettings *a, const PlTrialSettings *b)
{
  return a->batch == b->batch && a->length == b->length && a->scale == b->scale && a->offset == b->offset;
}

gboolean
pl_baseline_is_extreme (const PlBaseline *baseline, guint trial)
{
  if (trial < baseline->n_usual || trial >= baseline->notes->len)
    return FALSE;
  const PlTrialSettings *settings = &g_array_index (baseline->notes, PlTrialNote, trial).settings;
  return settings->scale + fabs (settings->offset) > 10 || settings->scale < 0.01;
}

static gint
compare_sizes (gconstpointer a, gconstpointer b)
{
  return (*(const PlDim *) a > *(const PlDim *) b) - (*(const PlDim *) a < *(const PlDim *) b);
}

static void
print_sizes (const GPtrArray *trials, guint input, int axis, GString *text)
{
  g_autoptr (GArray) sizes = g_array_new (FALSE, FALSE, sizeof (PlDim));

  for (guint t = 0; t < trials->len; t++) {
    const PlTensor *tensor = ((const PlTrial *) trials->pdata[t])->inputs->pdata[input];
    if (tensor != NULL && axis < tensor->type.rank
        && !g_array_binary_search (sizes, &tensor->type.dims[axis], compare_sizes, NULL))
      g_array_sort (g_array_append_vals (sizes, &tensor->type.dims[axis], 1), compare_sizes);
  }
  for (guint i = 0; i < sizes->len; i++) {
    if (i + 1 < MOST_SIZES_TOLD || i + 1 == sizes->len)
      g_string_append_printf (text, "%s%" G_GINT64_FORMAT, i > 0 ? ", " : "", g_array_index (sizes, PlDim, i));
    else if (i + 1 == MOST_SIZES_TOLD)
      g_string_append (text, ", …");
  }
}

char *
pl_baseline_sizes (const PlBaseline *baseline, const GPtrArray *trials)
{
  const GPtrArray *inputs = baseline->model->graph->inputs;
  g_autoptr (GHashTable) told = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; trials->len > 0 && i < inputs->len; i++) {
    const PlNode *input = inputs->pdata[i];
    const PlType *type = &input->outputs[0]->facts.type;
    for (int axis = 0; ((const PlTrial *) trials->pdata[0])->inputs->pdata[i] != NULL && axis < type->rank; axis++) {
      if (pl_dim_is_number (type->dims[axis]) || !g_hash_table_add (told, (gpointer) &type->dims[axis])
          || g_hash_table_size (told) > MOST_AXES_TOLD)
        continue;
      g_string_append (text, text->len > 0 ? "; " : "");
      if (pl_dim_symbol_name (type->dims[axis]) != NULL)
        g_string_append_printf (text, "%s = ", pl_dim_symbol_name (type->dims[axis]));
      else
        g_string_append_printf (text, "axis %d of %s = ", axis, input->name);
      print_sizes (trials, i, axis, text);
    }
  }
  if (g_hash_table_size (told) > MOST_AXES_TOLD)
    g_string_append_printf (text, "; and %u more", g_hash_table_size (told) - MOST_AXES_TOLD);
  return text->len > 0 ? g_strdup (text->str) : NULL;
}

static GPtrArray *
run_partly (const PlRun *run, PlRunSettings settings, GError **error)
{
  settings.body_limit = PL_VERIFY_BODY_RUNS;
  settings.partial = TRUE;
  settings.failed = run->failed;
  g_autoptr (PlExecutor) executor = pl_executor_new (run->model, &settings, NULL);
  return pl_executor_run (executor, (const PlTensor *const *) run->inputs->pdata, run->progress, error);
}

GPtrArray *
pl_run_watched (const PlRun *run, PlTensor *(*watch) (const PlValue *, PlTensor *, gpointer), gpointer data,
                GError **error)
{
  return run_partly (run, (PlRunSettings){ .watch = watch, .data = data }, error);
}

gboolean
pl_run_observed (const PlRun *run, void (*observe) (const PlNodeRun *, gpointer), gpointer data, GError **error)
{
  g_autoptr (GPtrArray) outputs = run_partly (run, (PlRunSettings){ .observe = observe, .data = data }, error);
  return outputs != NULL;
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
