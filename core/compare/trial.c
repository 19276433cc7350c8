/* Runs the second model on one trial, and judges each output. */
#include "core/compare/comparer-private.h"

#include <math.h>

GPtrArray *
pl_comparer_other_inputs (const PlComparer *comparer, const PlTrial *trial)
{
  GPtrArray *inputs = g_ptr_array_new ();
  g_ptr_array_set_size (inputs, comparer->other->graph->inputs->len);
  for (guint i = 0; i < trial->inputs->len; i++) {
    int place = comparer->input_partners[i];
    if (place < 0)
      continue;
    const PlNode *ours = comparer->baseline->model->graph->inputs->pdata[i],
                 *theirs = comparer->other->graph->inputs->pdata[place];
    inputs->pdata[place] =
        trial->inputs->pdata[i] != NULL || theirs->tensor != NULL ? trial->inputs->pdata[i] : ours->tensor;
  }
  return inputs;
}

double
pl_comparer_inner_tolerance (const PlComparer *comparer)
{
  return pl_tolerance_for (&comparer->baseline->options, comparer->coarsest, comparer->coarsest);
}

gboolean
pl_comparer_second_is_coarser (const PlComparer *comparer)
{
  return comparer->coarsest != comparer->baseline->coarsest;
}

void
pl_comparer_say_differs (PlComparer *comparer, const PlTrial *trial)
{
  comparer->result->status = PL_DIFFERS;
  if (*trial->sizes != '\0')
    g_string_printf (comparer->message, "With %s, ", trial->sizes);
  else
    g_string_assign (comparer->message, "On the same inputs, ");
}

void
pl_comparison_note_error (PlComparison *result, double error, double tolerance)
{
  if (error > result->max_error || (error == result->max_error && tolerance > result->tolerance)) {
    result->max_error = error;
    result->tolerance = tolerance;
  }
}

static PlTensor *
jitter (const PlValue *value, PlTensor *tensor, gpointer count)
{
  return pl_node_rounds (value->producer) ? pl_tensor_jitter (tensor, (*(guint32 *) count)++) : tensor;
}

PlGap *
pl_run_measure_noise (const PlRun *run, const GPtrArray *plain)
{
  PlGap *noise = g_new0 (PlGap, plain->len);
  guint32 count = 0;

  for (int i = 0; i < PL_N_JITTERS; i++) {
    g_autoptr (GPtrArray) outputs = pl_run_watched (run, jitter, &count, NULL);
    for (guint o = 0; outputs != NULL && o < outputs->len; o++)
      if (outputs->pdata[o] != NULL && plain->pdata[o] != NULL)
        pl_gap_widen (&noise[o], pl_measure (plain->pdata[o], outputs->pdata[o]));
  }
  return noise;
}

static gboolean
is_saturated (const PlTensor *tensor)
{
  gsize flat = 0;
  for (gsize i = 0; pl_elem_is_float (tensor->type.elem) && i < tensor->count; i++) {
    double magnitude = fabs (pl_tensor_get (tensor, i));
    flat += magnitude < 1e-30 || fabs (magnitude - 1) < 1e-4;
  }
  return 2 * flat > tensor->count;
}

/* One trial, on which both models ran. */
typedef struct {
  guint index;
  const PlTrial *trial;
  PlRun ours, theirs;
  const GPtrArray *outputs; /* of the second model */
  PlGap *noise;             /* NULL until needed; by output of the model that rounds more coarsely */
} Round;

static const PlGap *
noise_of (const PlComparer *comparer, Round *round, guint o)
{
  gboolean second = pl_comparer_second_is_coarser (comparer);

  if (round->noise == NULL)
    round->noise = second ? pl_run_measure_noise (&round->theirs, round->outputs)
                          : pl_run_measure_noise (&round->ours, round->trial->outputs);
  return &round->noise[second ? (guint) comparer->output_partners[o] : o];
}

static void
report_output (PlComparer *comparer, const Round *round, guint o, const PlGap *gap, double tolerance)
{
  const PlNode *output = pl_model_output (comparer->baseline->model, o);
  int partner = comparer->output_partners[o];

  pl_comparer_say_differs (comparer, round->trial);
  g_string_append_printf (comparer->message, "the output %s ", output->name);
  pl_gap_print (gap, round->trial->outputs->pdata[o], round->outputs->pdata[partner], comparer->message);
  g_string_append_c (comparer->message, '.');
  comparer->result->max_error = gap->error;
  comparer->result->tolerance = tolerance;
  if (comparer->flags & PL_COMPARE_LOCATE
      && !(pl_elem_bits (comparer->coarsest) <= 16
           && pl_locate_overflow (&round->ours, &round->theirs, comparer->result, comparer->message)))
    pl_locate (&round->ours, output->inputs[0], &round->theirs, pl_model_output (comparer->other, partner)->inputs[0],
               pl_comparer_inner_tolerance (comparer), comparer->result);
}

static PlEvidence
weigh (const PlNode *output, const PlTensor *tensor)
{
  if (tensor->count == 0)
    return pl_type_count (&output->inputs[0]->facts.type) == 0 ? PL_PROVEN : PL_EMPTY;
  return pl_tensor_is_blank (tensor) ? PL_BLANK : is_saturated (tensor) ? PL_SATURATED : PL_PROVEN;
}

static PlAgreement
compare_output (PlComparer *comparer, Round *round, guint o)
{
  const PlBaseline *baseline = comparer->baseline;
  const PlTensor *a = round->trial->outputs->pdata[o], *b = round->outputs->pdata[comparer->output_partners[o]];
  if (a == NULL || b == NULL)
    return PL_UNKNOWN;

  PlGap gap = pl_measure (a, b);
  double usual = pl_tolerance_for (&baseline->options, a->type.elem, comparer->coarsest), tolerance = usual;
  PlAgreement agreement = gap.error <= tolerance ? PL_SAME : PL_DIFFERS;
  gboolean is_alike = pl_type_identical (&a->type, &b->type);
  if (is_alike && pl_baseline_is_extreme (baseline, round->index) && agreement == PL_DIFFERS
      && (isinf (gap.error) || pl_comparer_second_is_coarser (comparer)))
    return PL_UNKNOWN;
  /* An overflow of the second model's is not excused by the second model's noise. */
  if (is_alike && pl_gap_needs_noise (&gap, tolerance, &baseline->options)
      && (isfinite (gap.error) || !pl_comparer_second_is_coarser (comparer)))
    agreement = pl_judge_against_noise (&gap, noise_of (comparer, round, o), &tolerance);
  if (agreement == PL_DIFFERS) {
    report_output (comparer, round, o, &gap, tolerance);
    return agreement;
  }

  if (agreement == PL_SAME && gap.error > comparer->result->max_error) {
    comparer->worst_trial = round->trial;
    comparer->worst_output = o;
  }
  if (agreement == PL_SAME)
    pl_comparison_note_error (comparer->result, gap.error, tolerance);
  comparer->excused |= tolerance > usual;
  comparer->evidence[o] =
      MAX (comparer->evidence[o], agreement == PL_UNKNOWN ? PL_NOISY : weigh (pl_model_output (baseline->model, o), a));
  return agreement;
}

static void
compare_outputs (PlComparer *comparer, Round *round, const PlTrace *trace)
{
  g_autoptr (GPtrArray) ours = g_ptr_array_new (), theirs = g_ptr_array_new ();

  for (guint o = 0; o < round->trial->outputs->len && comparer->result->status != PL_DIFFERS; o++) {
    if (compare_output (comparer, round, o) == PL_SAME) {
      g_ptr_array_add (ours, (gpointer) pl_model_output (comparer->baseline->model, o));
      g_ptr_array_add (theirs, (gpointer) pl_model_output (comparer->other, comparer->output_partners[o]));
    }
  }
  g_free (round->noise);
  if (comparer->untested == NULL)
    return;
  pl_coverage_add (comparer->untested->coverage[PL_FIRST],
                   g_array_index (comparer->baseline->notes, PlTrialNote, round->index).trace, ours);
  pl_coverage_add (comparer->untested->coverage[PL_SECOND], trace, theirs);
}

static gboolean
accepts_all (const PlRun *run, GError **error)
{
  for (guint i = 0; i < run->inputs->len; i++)
    if (run->inputs->pdata[i] != NULL
        && !pl_input_accepts (run->model->graph->inputs->pdata[i], run->inputs->pdata[i], error))
      return FALSE;
  return TRUE;
}

void
pl_comparer_run_trial (PlComparer *comparer, guint index)
{
  const PlTrial *trial = comparer->baseline->trials->pdata[index];
  g_autoptr (PlTrace) trace = pl_trace_new (comparer->other);
  g_autoptr (GPtrArray) inputs = pl_comparer_other_inputs (comparer, trial);
  g_autoptr (GError) error = NULL;
  const PlNode *failed = NULL;
  PlRun ours = { comparer->baseline->model, trial->inputs, comparer->progress },
        run = { comparer->other, inputs, comparer->progress, &failed };
  gboolean accepted = accepts_all (&run, &error);
  pl_trace_start ((const PlTensor *const *) inputs->pdata, trace);
  g_autoptr (GPtrArray) outputs = accepted ? pl_run_watched (&run, pl_trace_watch, trace, &error) : NULL;
  gboolean is_rejected =
      g_error_matches (error, PL_ERROR, PL_ERROR_INVALID) || g_error_matches (error, PL_ERROR, PL_ERROR_DECLINED);
  /* Else the first model might have failed too, had it got as far. */
  gboolean ran_whole = !g_ptr_array_find (trial->outputs, NULL, NULL);

  if (outputs != NULL) {
    g_ptr_array_add (comparer->compared, (gpointer) trial);
    compare_outputs (comparer, &(Round){ index, trial, ours, run, outputs }, trace);
  } else if (!accepted || (is_rejected && ran_whole)) {
    pl_comparer_say_differs (comparer, trial);
    g_string_append_printf (comparer->message, "the first model runs and the second does not: %s.", error->message);
    comparer->result->max_error = INFINITY;
    if (comparer->flags & PL_COMPARE_LOCATE && failed != NULL && pl_node_output (failed, 0) != NULL)
      pl_locate (&ours, NULL, &run, failed->outputs[0], pl_comparer_inner_tolerance (comparer), comparer->result);
  } else if (comparer->obstacle == NULL) {
    comparer->obstacle = g_strdup (error->message);
  }
}
