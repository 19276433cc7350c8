/* Compares two models: chooses the trials, and concludes from them. */
#include "core/compare/comparer-private.h"

#include "core/compare/ends-private.h"

#include <math.h>

static void
explain_gap_in_evidence (PlComparer *comparer, guint o)
{
  const char *name = pl_model_output (comparer->baseline->model, o)->name;
  g_autoptr (GError) error = NULL;

  if (comparer->evidence[o] == PL_BLANK)
    g_string_printf (comparer->message,
                     "The output %s is all NaN or infinite on every input tried, which proves nothing.", name);
  else if (comparer->evidence[o] == PL_EMPTY)
    g_string_printf (comparer->message, "The output %s is empty on every input tried, which proves nothing.", name);
  else if (comparer->evidence[o] == PL_NOISY)
    g_string_printf (comparer->message, "The output %s differs, but no more than rounding alone moves it.", name);
  else if (comparer->baseline->obstacle != NULL)
    g_string_printf (comparer->message, "The output %s cannot be computed: %s.", name, comparer->baseline->obstacle);
  else if (comparer->obstacle != NULL || !pl_model_can_run (comparer->other, &error))
    g_string_printf (comparer->message, "The second model cannot be run: %s.",
                     error != NULL ? error->message : comparer->obstacle);
  else
    g_string_printf (comparer->message, "The second model gives no value for the output %s.", name);
}

/* Whether the outputs could all be computed and none was found to differ, so that more trials may be of use. */
static gboolean
is_undecided (const PlComparer *comparer)
{
  for (guint o = 0; o < comparer->baseline->model->graph->outputs->len; o++)
    if (comparer->evidence[o] == PL_NOT_RUN)
      return FALSE;
  return comparer->result->status != PL_DIFFERS;
}

static gboolean
lacks_evidence (const PlComparer *comparer)
{
  for (guint o = 0; o < comparer->baseline->model->graph->outputs->len; o++)
    if (comparer->evidence[o] < PL_SATURATED)
      return TRUE;
  return pl_untested_remains (comparer->untested);
}

static void
explore (PlComparer *comparer)
{
  g_autoptr (GArray) always = pl_explore_always (comparer->untested);
  for (guint i = 0; i < always->len && comparer->result->status != PL_DIFFERS; i++)
    if (pl_baseline_add (comparer->baseline, &g_array_index (always, PlTrialSettings, i), comparer->progress))
      pl_comparer_run_trial (comparer, comparer->baseline->trials->len - 1);
  if (!is_undecided (comparer) || !lacks_evidence (comparer))
    return;

  g_autoptr (GArray) further = pl_explore_further (comparer->untested);
  for (guint i = 0; i < further->len && is_undecided (comparer) && lacks_evidence (comparer); i++)
    if (pl_baseline_add (comparer->baseline, &g_array_index (further, PlTrialSettings, i), comparer->progress))
      pl_comparer_run_trial (comparer, comparer->baseline->trials->len - 1);
}

/* Steps in where no input leads, and names what differs and still is not covered. Returns whether that covered more. */
static gboolean
settle_untested (PlComparer *comparer)
{
  g_autofree char *doubt = NULL;
  g_autoptr (GPtrArray) before = pl_untested_list (comparer->untested);
  guint n_left = before->len;

  for (guint t = 0; t < MIN (comparer->compared->len, PL_N_TRIALS) && n_left > 0 && doubt == NULL; t++) {
    const PlTrial *trial = comparer->compared->pdata[t];
    g_autoptr (GPtrArray) inputs = pl_comparer_other_inputs (comparer, trial);
    PlRun runs[] = { { comparer->baseline->model, trial->inputs, comparer->progress },
                     { comparer->other, inputs, comparer->progress } };
    doubt = pl_probe (comparer->untested, runs, comparer->output_partners, pl_comparer_inner_tolerance (comparer));
    g_autoptr (GPtrArray) left = pl_untested_list (comparer->untested);
    n_left = left->len;
  }

  comparer->result->never_ran = pl_untested_missed_branches (comparer->untested);
  for (int side = 0; side < PL_N_SIDES && doubt == NULL && pl_untested_remains (comparer->untested); side++)
    pl_coverage_settle_sizes (comparer->untested->coverage[side]);

  g_autoptr (GPtrArray) nodes = pl_untested_list (comparer->untested);
  if (nodes->len > 0) {
    pl_untested_explain (comparer->untested, nodes, comparer->message);
    comparer->result->untested = g_new0 (char *, nodes->len + 1);
    for (guint i = 0; i < nodes->len; i++)
      comparer->result->untested[i] = g_strdup (((const PlNode *) nodes->pdata[i])->name);
  }
  if (doubt != NULL)
    g_string_append_printf (comparer->message, "%s%s", nodes->len > 0 ? " " : "", doubt);
  return n_left < before->len;
}

static void
conclude (PlComparer *comparer)
{
  guint n_outputs = comparer->baseline->model->graph->outputs->len;
  GString *message = comparer->message;
  PlEvidence best = PL_NOT_RUN;

  for (guint o = 0; o < n_outputs && message->len == 0; o++)
    if (comparer->evidence[o] == PL_SATURATED)
      pl_comparer_look_behind_tail (comparer, o);
  if (message->len == 0 && comparer->flags & PL_COMPARE_LOCATE && !comparer->excused
      && !pl_comparer_second_is_coarser (comparer) && !comparer->baseline->options.has_tolerance
      && comparer->worst_trial != NULL && PL_GROSS * comparer->result->max_error > comparer->result->tolerance)
    pl_comparer_look_for_damped_fault (comparer);
  for (guint o = 0; o < n_outputs && message->len == 0; o++) {
    best = MAX (best, comparer->evidence[o]);
    if (comparer->evidence[o] < PL_EMPTY)
      explain_gap_in_evidence (comparer, o);
  }
  if (n_outputs == 0)
    g_string_assign (message, "The model has no outputs to compare.");
  comparer->stepped_in = message->len == 0 && comparer->untested != NULL && settle_untested (comparer);
  if (message->len == 0 && best == PL_EMPTY && !comparer->stepped_in)
    explain_gap_in_evidence (comparer, 0);
  if (message->len == 0)
    comparer->result->status = PL_SAME;
}

/* Says what the answer rests on, unless that is one set of inputs on which the models differ. */
static void
tell_evidence (const PlComparer *comparer)
{
  PlComparison *result = comparer->result;
  GString *message = comparer->message;

  result->n_trials = comparer->compared->len;
  result->sizes = pl_baseline_sizes (comparer->baseline, comparer->compared);
  if (result->status == PL_DIFFERS || !is_undecided (comparer) || result->n_trials == 0)
    return;

  g_string_append_printf (message, "%s %u set%s of inputs",
                          result->status == PL_SAME ? "The outputs agree on" : " Both ran on", result->n_trials,
                          result->n_trials > 1 ? "s" : "");
  if (result->sizes != NULL)
    g_string_append_printf (message, ", with %s", result->sizes);
  g_string_append_c (message, '.');
  if (result->status != PL_SAME)
    return;
  if (comparer->stepped_in)
    g_string_append (message, " Some parts that no input exercised were compared on their own.");
  if (result->never_ran != NULL)
    g_string_append_printf (message, " No input took %s.", result->never_ran);
  if (pl_comparer_second_is_coarser (comparer) && !comparer->baseline->options.has_tolerance)
    g_string_append_printf (message, " The tolerance allows for the second model's rounding to %s.",
                            pl_elem_name (comparer->coarsest));
  else if (comparer->excused)
    g_string_append (message, " The tolerance allows for the first model's own rounding error.");
}

/* Whether the second model can stand in for the first as far as their inputs and outputs go. */
static gboolean
check_ends (PlComparer *comparer)
{
  const PlGraph *ours = comparer->baseline->model->graph, *theirs = comparer->other->graph;
  g_autofree int *sources = pl_pair_ends (theirs->inputs, ours->inputs);

  for (guint o = 0; o < ours->outputs->len; o++)
    if (comparer->output_partners[o] < 0)
      g_string_printf (comparer->message, "The second model has no output %s.", pl_model_output (ours->model, o)->name);
  for (guint i = 0; i < theirs->inputs->len; i++) {
    const PlNode *input = theirs->inputs->pdata[i];
    if (sources[i] < 0 && input->tensor == NULL && input->outputs[0]->n_uses > 0)
      g_string_printf (comparer->message, "The second model needs an input %s, which the first does not have.",
                       input->name);
  }
  if (comparer->message->len > 0)
    *comparer->result = (PlComparison){ .status = PL_DIFFERS, .max_error = INFINITY };
  return comparer->message->len == 0;
}

PlComparison *
pl_baseline_compare (PlBaseline *baseline, const PlModel *other, PlCompareFlags flags, const PlProgress *progress,
                     GError **error)
{
  const PlGraph *graph = baseline->model->graph;
  g_autoptr (PlComparison) result = g_new0 (PlComparison, 1);
  g_autofree int *input_partners = pl_pair_ends (graph->inputs, other->graph->inputs);
  g_autofree int *output_partners = pl_pair_ends (graph->outputs, other->graph->outputs);
  g_autofree PlEvidence *evidence = g_new0 (PlEvidence, graph->outputs->len + 1);
  g_autoptr (PlUntested) untested = flags & PL_COMPARE_COVER ? pl_untested_new (baseline->model, other) : NULL;
  g_autoptr (GPtrArray) compared = g_ptr_array_new ();
  PlComparer comparer = { baseline,
                          other,
                          flags,
                          progress,
                          input_partners,
                          output_partners,
                          evidence,
                          .message = g_string_new (NULL),
                          .result = result,
                          .coarsest = pl_elem_coarser (baseline->coarsest, pl_model_coarsest (other)),
                          .untested = untested,
                          .compared = compared };

  if (check_ends (&comparer)) {
    for (guint t = 0; t < baseline->notes->len && result->status != PL_DIFFERS; t++)
      pl_comparer_run_trial (&comparer, t);
    if (untested != NULL && result->status != PL_DIFFERS)
      explore (&comparer);
    conclude (&comparer);
    tell_evidence (&comparer);
  }
  g_free (comparer.obstacle);
  result->message = g_string_free (comparer.message, FALSE);
  return pl_progress_step (progress, "Comparing", -1, error) ? g_steal_pointer (&result) : NULL;
}

PlComparison *
pl_models_compare (const PlModel *a, const PlModel *b, const PlVerifyOptions *options, const PlProgress *progress,
                   GError **error)
{
  g_autoptr (PlBaseline) baseline = pl_baseline_new (a, b, options, progress, error);
  g_autoptr (PlComparison) comparison =
      baseline != NULL ? pl_baseline_compare (baseline, b, PL_COMPARE_LOCATE | PL_COMPARE_COVER, progress, error)
                       : NULL;
  return comparison != NULL && pl_model_is_intact (a, error) && pl_model_is_intact (b, error)
             ? g_steal_pointer (&comparison)
             : NULL;
}

void
pl_comparison_free (PlComparison *comparison)
{
  g_free (comparison->message);
  g_free (comparison->sizes);
  g_free (comparison->never_ran);
  g_strfreev (comparison->untested);
  g_free (comparison->first_difference.value);
  g_free (comparison->first_difference.node);
  g_free (comparison->first_difference.other_value);
  g_free (comparison->first_difference.other_node);
  g_free (comparison);
}
