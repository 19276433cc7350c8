/* Fills a profile by running the model on our kernels. */
#include "core/eval/extremes.h"
#include "core/profile/profile.h"

#include <math.h>

/* One run of a quick model says little about its times. */
enum { QUICK_MICROSECONDS = 100000, QUICK_RUNS = 5 };

typedef struct {
  PlProfile *profile;
  const PlModel *model;
  guint *rows; /* by node id */
  const char *sample;
  PlMasks *masks; /* NULL in a run that is only timed */
  double *times;  /* of this run, by row */

  /* What the nodes of a function have done, until the call that they belong to is reported. */
  gint64 inner_time, inner_work;
  gboolean blames_inner;
} Meter;

static const char *
keep_text (PlProfile *profile, const char *text)
{
  return text != NULL ? g_string_chunk_insert_const (profile->texts, text) : NULL;
}

static void
blame_node (PlProfile *profile, const PlNode *node)
{
  profile->first_non_finite.node = keep_text (profile, node->name);
  profile->first_non_finite.op = node->op;
  profile->first_non_finite.node_id = node->id;
}

static void
blame_value (Meter *meter, const PlValue *value, const PlTensor *tensor, const PlExtremes *extremes)
{
  PlProfile *profile = meter->profile;

  blame_node (profile, value->producer);
  profile->first_non_finite.value = keep_text (profile, value->name);
  profile->first_non_finite.sample = keep_text (profile, meter->sample);
  profile->first_non_finite.elem = tensor->type.elem;
  profile->first_non_finite.n_nan = extremes->n_nan;
  profile->first_non_finite.n_infinite = extremes->n_above + extremes->n_below;
  profile->first_non_finite.count = (gint64) tensor->count;
}

static void
describe_operands (PlProfile *profile, const PlNodeRun *run)
{
  for (guint i = 0; i < run->node->n_inputs; i++) {
    if (run->inputs[i] == NULL || !pl_elem_is_real (run->inputs[i]->type.elem))
      continue;
    PlExtremes read = pl_tensor_extremes (run->inputs[i]);
    profile->first_non_finite.largest_operand =
        fmax (profile->first_non_finite.largest_operand, fmax (-read.min, read.max));
    if (pl_extremes_n_non_finite (&read) > 0)
      profile->first_non_finite.non_finite_operand = keep_text (profile, run->node->inputs[i]->name);
  }
}

/* `row` is NULL within a function. */
static void
look_at_results (Meter *meter, const PlNodeRun *run, PlProfileRow *row)
{
  PlProfile *profile = meter->profile;

  for (guint i = 0; i < run->node->n_outputs; i++) {
    const PlTensor *result = run->results[i];
    if (result == NULL)
      continue;
    PlExtremes extremes = pl_tensor_extremes (result);
    gboolean is_accident = pl_elem_is_real (result->type.elem) && !pl_masks_follow (meter->masks, run, i, &extremes);
    if (is_accident && profile->first_non_finite.value == NULL) {
      blame_value (meter, run->node->outputs[i], result, &extremes);
      describe_operands (profile, run);
      meter->blames_inner = row == NULL;
    }
    if (row == NULL)
      continue;
    row->bytes += (double) MAX (pl_type_bytes (&result->type), 0);
    row->non_finite += pl_extremes_n_non_finite (&extremes);
    row->accidents += is_accident ? pl_extremes_n_non_finite (&extremes) : 0;
    if (extremes.min <= extremes.max) {
      row->min = fmin (row->min, extremes.min);
      row->max = fmax (row->max, extremes.max);
    }
  }
}

static void
observe (const PlNodeRun *run, gpointer data)
{
  Meter *meter = data;
  PlProfile *profile = meter->profile;
  guint index = run->node->graph->model == meter->model ? meter->rows[run->node->id] : PL_PROFILE_NONE;
  PlProfileRow *row = index != PL_PROFILE_NONE ? &g_array_index (profile->rows, PlProfileRow, index) : NULL;

  if (meter->masks != NULL)
    look_at_results (meter, run, row);
  if (run->live_bytes > profile->peak_bytes) {
    profile->peak_bytes = run->live_bytes;
    profile->peak_node = NULL;
  }
  if (row == NULL) {
    meter->inner_time += run->nanoseconds;
    meter->inner_work += MAX (run->multiply_adds, 0);
    return;
  }

  meter->times[index] += (double) (run->nanoseconds + meter->inner_time) / 1e6;
  if (meter->masks != NULL) {
    row->calls++;
    row->multiply_adds += (double) (run->multiply_adds >= 0 ? run->multiply_adds : meter->inner_work);
  }
  if (profile->peak_node == NULL)
    profile->peak_node = row->name;
  if (meter->blames_inner) {
    profile->first_non_finite.inner_node = profile->first_non_finite.node;
    blame_node (profile, run->node);
  }
  meter->inner_time = meter->inner_work = 0;
  meter->blames_inner = FALSE;
}

static void
look_at_inputs (Meter *meter, const GPtrArray *inputs)
{
  for (guint i = 0; i < inputs->len && meter->profile->first_non_finite.value == NULL; i++) {
    const PlValue *value = ((const PlNode *) meter->model->graph->inputs->pdata[i])->outputs[0];
    if (inputs->pdata[i] == NULL || value->n_uses == 0)
      continue;
    PlExtremes extremes = pl_tensor_extremes (inputs->pdata[i]);
    if (!pl_masks_explain_input (&extremes))
      blame_value (meter, value, inputs->pdata[i], &extremes);
  }
}

static int
compare_times (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static gboolean
measure_sample (Meter *meter, PlExecutor *executor, const GPtrArray *inputs, guint repeat, const PlProgress *progress,
                GError **error)
{
  GArray *rows = meter->profile->rows;
  g_autofree double *times = g_new0 (double, (gsize) repeat * rows->len + 1), *of_row = g_new (double, repeat);
  g_autoptr (PlMasks) masks = pl_masks_new (meter->model);

  look_at_inputs (meter, inputs);
  for (gsize run = 0; run < repeat; run++) {
    meter->masks = run == 0 ? masks : NULL;
    meter->times = times + run * rows->len;
    g_autoptr (GPtrArray) outputs =
        pl_executor_run (executor, (const PlTensor *const *) inputs->pdata, progress, error);
    if (outputs == NULL)
      return FALSE;
  }
  for (guint r = 0; r < rows->len; r++) {
    PlProfileRow *row = &g_array_index (rows, PlProfileRow, r);
    for (gsize run = 0; run < repeat; run++)
      of_row[run] = times[run * rows->len + r];
    qsort (of_row, repeat, sizeof *of_row, compare_times);
    if (row->calls > 0)
      row->ms = fmax (row->ms, 0) + (of_row[repeat / 2] + of_row[(repeat - 1) / 2]) / 2;
  }
  return TRUE;
}

static void
take_means (PlProfile *profile)
{
  for (guint r = 0; r < profile->rows->len; r++) {
    PlProfileRow *row = &g_array_index (profile->rows, PlProfileRow, r);
    row->calls /= profile->n_samples;
    row->multiply_adds /= profile->n_samples;
    row->bytes /= profile->n_samples;
    row->ms /= profile->n_samples;
  }
}

gboolean
pl_profile_measure (PlProfile *profile, const PlModel *model, const PlGiven *given, guint32 seed, guint repeat,
                    const PlProgress *progress, GError **error)
{
  g_return_val_if_fail (profile->n_samples == 0 && profile->n_runtime_runs == 0, FALSE);

  g_autoptr (GError) obstacle = NULL;
  gboolean partial = !pl_model_can_run (model, &obstacle);
  g_autofree guint *rows = pl_profile_index_rows (profile, model);
  Meter meter = { profile, model, rows };
  g_autoptr (PlExecutor) plain =
      pl_executor_new (model, &(PlRunSettings){ .partial = partial, .keeps_weights = repeat > 1 }, NULL);
  g_autoptr (PlExecutor) observed =
      pl_executor_new (model, &(PlRunSettings){ .partial = partial, .observe = observe, .data = &meter }, NULL);
  g_autoptr (PlFeeder) feeder = pl_feeder_new (model, given, seed);

  profile->obstacle = partial ? keep_text (profile, obstacle->message) : NULL;
  profile->is_seeded = pl_feeder_seeds (feeder);
  for (guint sample = 0; sample < MAX (pl_given_n_samples (given), 1); sample++) {
    gint64 start = g_get_monotonic_time ();
    g_autoptr (PlTrial) trial = pl_feeder_run (feeder, sample, plain, progress, error);
    guint n_runs = repeat > 0 ? repeat : g_get_monotonic_time () - start < QUICK_MICROSECONDS ? QUICK_RUNS : 1;
    meter.sample = pl_given_sample_name (given, sample);
    if (trial == NULL || !measure_sample (&meter, observed, trial->inputs, n_runs, progress, error)) {
      if (meter.sample != NULL)
        g_prefix_error (error, "with sample %s: ", meter.sample);
      return FALSE;
    }
    if (profile->n_samples++ == 0)
      profile->sizes = keep_text (profile, trial->sizes);
  }
  take_means (profile);
  return TRUE;
}
