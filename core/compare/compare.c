/* Compares the outputs of two models. */
#include "core/compare/ends-private.h"
#include "core/compare/untested-private.h"
#include "core/graph/text.h"

#include <math.h>

/* So many times the tolerance, no reordering of arithmetic explains an error. */
enum { GROSS = 50 };

/* What the trials so far have shown of one output of the first model. */
typedef enum { NOT_RUN, BLANK, NOISY, EMPTY, SATURATED, PROVEN } Evidence;

typedef struct {
  PlBaseline *baseline;
  const PlModel *other;
  PlCompareFlags flags;
  const PlProgress *progress;
  int *input_partners, *output_partners;
  Evidence *evidence;
  gboolean excused; /* some error above the tolerance was put down to rounding */
  char *obstacle;   /* may be NULL: why the second model did not run */
  GString *message;
  PlComparison *result;
  const PlTrial *worst_trial; /* these two gave the result's max_error */
  guint worst_output;
  PlElem coarsest;      /* of both models */
  PlUntested *untested; /* NULL without PL_COMPARE_COVER */
  GPtrArray *compared;  /* the trials on which both ran */
  gboolean stepped_in;  /* parts were compared that no input reached */
} Comparer;

static const PlNode *
output_of (const PlModel *model, int index)
{
  return model->graph->outputs->pdata[index];
}

/* The borrowed inputs of a trial, in the order of the second model. */
static GPtrArray *
other_inputs (const Comparer *comparer, const PlTrial *trial)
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

/* For the values inside the model. */
static double
tolerance_within (const Comparer *comparer)
{
  return pl_tolerance_for (&comparer->baseline->options, comparer->coarsest, comparer->coarsest);
}

static gboolean
is_second_coarser (const Comparer *comparer)
{
  return comparer->coarsest != comparer->baseline->coarsest;
}

static void
say_differs (Comparer *comparer, const PlTrial *trial)
{
  comparer->result->status = PL_DIFFERS;
  if (*trial->sizes != '\0')
    g_string_printf (comparer->message, "With %s, ", trial->sizes);
  else
    g_string_assign (comparer->message, "On the same inputs, ");
}

static void
note_error (PlComparison *result, double error, double tolerance)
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

/* For each output, how far a model's own rounding can move it from `plain`. */
static PlGap *
measure_noise (const PlRun *run, const GPtrArray *plain)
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
noise_of (const Comparer *comparer, Round *round, guint o)
{
  gboolean second = is_second_coarser (comparer);

  if (round->noise == NULL)
    round->noise =
        second ? measure_noise (&round->theirs, round->outputs) : measure_noise (&round->ours, round->trial->outputs);
  return &round->noise[second ? (guint) comparer->output_partners[o] : o];
}

static void
report_output (Comparer *comparer, const Round *round, guint o, const PlGap *gap, double tolerance)
{
  const PlNode *output = output_of (comparer->baseline->model, o);
  int partner = comparer->output_partners[o];

  say_differs (comparer, round->trial);
  g_string_append_printf (comparer->message, "the output %s ", output->name);
  pl_gap_print (gap, round->trial->outputs->pdata[o], round->outputs->pdata[partner], comparer->message);
  g_string_append_c (comparer->message, '.');
  comparer->result->max_error = gap->error;
  comparer->result->tolerance = tolerance;
  if (comparer->flags & PL_COMPARE_LOCATE
      && !(pl_elem_bits (comparer->coarsest) <= 16
           && pl_locate_overflow (&round->ours, &round->theirs, comparer->result, comparer->message)))
    pl_locate (&round->ours, output->inputs[0], &round->theirs, output_of (comparer->other, partner)->inputs[0],
               tolerance_within (comparer), comparer->result);
}

static Evidence
weigh (const PlNode *output, const PlTensor *tensor)
{
  if (tensor->count == 0)
    return pl_type_count (&output->inputs[0]->facts.type) == 0 ? PROVEN : EMPTY;
  return pl_tensor_is_blank (tensor) ? BLANK : is_saturated (tensor) ? SATURATED : PROVEN;
}

static PlAgreement
compare_output (Comparer *comparer, Round *round, guint o)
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
      && (isinf (gap.error) || is_second_coarser (comparer)))
    return PL_UNKNOWN;
  /* An overflow of the second model's is not excused by the second model's noise. */
  if (is_alike && pl_gap_needs_noise (&gap, tolerance, &baseline->options)
      && (isfinite (gap.error) || !is_second_coarser (comparer)))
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
    note_error (comparer->result, gap.error, tolerance);
  comparer->excused |= tolerance > usual;
  comparer->evidence[o] =
      MAX (comparer->evidence[o], agreement == PL_UNKNOWN ? NOISY : weigh (output_of (baseline->model, o), a));
  return agreement;
}

static void
compare_outputs (Comparer *comparer, Round *round, const PlTrace *trace)
{
  g_autoptr (GPtrArray) ours = g_ptr_array_new (), theirs = g_ptr_array_new ();

  for (guint o = 0; o < round->trial->outputs->len && comparer->result->status != PL_DIFFERS; o++) {
    if (compare_output (comparer, round, o) == PL_SAME) {
      g_ptr_array_add (ours, (gpointer) output_of (comparer->baseline->model, o));
      g_ptr_array_add (theirs, (gpointer) output_of (comparer->other, comparer->output_partners[o]));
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

static void
run_trial (Comparer *comparer, guint index)
{
  const PlTrial *trial = comparer->baseline->trials->pdata[index];
  g_autoptr (PlTrace) trace = pl_trace_new (comparer->other);
  g_autoptr (GPtrArray) inputs = other_inputs (comparer, trial);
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
    say_differs (comparer, trial);
    g_string_append_printf (comparer->message, "the first model runs and the second does not: %s.", error->message);
    comparer->result->max_error = INFINITY;
    if (comparer->flags & PL_COMPARE_LOCATE && failed != NULL && pl_node_output (failed, 0) != NULL)
      pl_locate (&ours, NULL, &run, failed->outputs[0], tolerance_within (comparer), comparer->result);
  } else if (comparer->obstacle == NULL) {
    comparer->obstacle = g_strdup (error->message);
  }
}

static gboolean
copies (const PlNode *node)
{
  return node->n_inputs == 1 && pl_node_has_trait (node, PL_OP_RESHAPES);
}

/* An activation over a whole axis, as Softmax is. */
static gboolean
forgets_shift (const PlNode *node)
{
  return pl_node_op (node)->family == PL_FAMILY_ACTIVATION
         && !pl_node_has_trait (node, PL_OP_ELEMENTWISE | PL_OP_JUMPS);
}

static gboolean
is_same_tail (const PlValue *a, const PlValue *b)
{
  const PlNode *x = a->producer, *y = b->producer;
  return x->op == y->op && pl_node_op (x) != NULL && pl_node_op (y) != NULL && pl_node_same_attrs (x, y)
         && (pl_node_has_trait (x, PL_OP_ONE_TO_ONE) || copies (x) || forgets_shift (x));
}

/* Where an output is saturated in every trial, agreement says little. If both models end in the same one-to-one
 * function, they are equal only if its arguments are. Softmax forgets a shift, so there a difference proves nothing. */
static void
look_behind_tail (Comparer *comparer, guint o)
{
  const PlBaseline *baseline = comparer->baseline;
  const PlValue *a = output_of (baseline->model, o)->inputs[0];
  const PlValue *b = output_of (comparer->other, comparer->output_partners[o])->inputs[0];
  const char *tail = NULL;
  gboolean one_to_one = TRUE;

  for (; is_same_tail (a, b); a = a->producer->inputs[0], b = b->producer->inputs[0]) {
    tail = copies (a->producer) ? tail : a->producer->op;
    one_to_one &= !forgets_shift (a->producer);
  }
  if (tail == NULL)
    return;

  const PlTrial *trial = baseline->trials->pdata[0];
  g_autoptr (GPtrArray) inputs = other_inputs (comparer, trial), in_a = g_ptr_array_new (), in_b = g_ptr_array_new ();
  PlRun ours = { baseline->model, trial->inputs, comparer->progress },
        theirs = { comparer->other, inputs, comparer->progress };
  g_ptr_array_add (in_a, (gpointer) a);
  g_ptr_array_add (in_b, (gpointer) b);
  g_autoptr (GPtrArray) before = pl_run_capture (&ours, in_a), after = pl_run_capture (&theirs, in_b);
  if (before->pdata[0] == NULL || after->pdata[0] == NULL)
    return;

  PlGap gap = pl_measure (before->pdata[0], after->pdata[0]);
  double tolerance =
      pl_tolerance_for (&baseline->options, ((PlTensor *) before->pdata[0])->type.elem, comparer->coarsest);
  if (gap.error <= GROSS * tolerance)
    return;
  say_differs (comparer, trial);
  g_string_append_printf (comparer->message, "the output %s agrees only because its %s saturates: before that, %s ",
                          output_of (baseline->model, o)->name, tail, a->name);
  pl_gap_print (&gap, before->pdata[0], after->pdata[0], comparer->message);
  g_string_append_c (comparer->message, '.');
  comparer->result->status = one_to_one ? PL_DIFFERS : PL_UNKNOWN;
  note_error (comparer->result, gap.error, tolerance);
  if (comparer->flags & PL_COMPARE_LOCATE)
    pl_locate (&ours, a, &theirs, b, tolerance, comparer->result);
}

/* A model may damp a gross fault until its outputs are within the tolerance. Then they are still further apart than
 * rounding explains, and that leads back to it. */
static void
look_for_damped_fault (Comparer *comparer)
{
  const PlBaseline *baseline = comparer->baseline;
  const PlTrial *trial = comparer->worst_trial;
  PlComparison *result = comparer->result;
  guint o = comparer->worst_output;
  g_autoptr (GPtrArray) inputs = other_inputs (comparer, trial);
  PlRun ours = { baseline->model, trial->inputs, comparer->progress },
        theirs = { comparer->other, inputs, comparer->progress };
  g_autofree PlGap *noise = measure_noise (&ours, trial->outputs);
  g_autoptr (PlComparison) inside = g_new0 (PlComparison, 1);

  if (pl_judge_against_noise (&(PlGap){ result->max_error }, &noise[o], &inside->tolerance) != PL_DIFFERS)
    return;
  pl_locate (&ours, output_of (baseline->model, o)->inputs[0], &theirs,
             output_of (comparer->other, comparer->output_partners[o])->inputs[0], result->max_error / 4, inside);
  if (inside->first_difference.max_error <= GROSS * result->tolerance)
    return;
  say_differs (comparer, trial);
  g_string_append_printf (
      comparer->message,
      "the output %s stays within the tolerance only because the model damps a gross difference inside it.",
      output_of (baseline->model, o)->name);
  result->first_difference = inside->first_difference;
  *inside = (PlComparison){ PL_UNKNOWN };
}

static void
explain_gap_in_evidence (Comparer *comparer, guint o)
{
  const char *name = output_of (comparer->baseline->model, o)->name;
  g_autoptr (GError) error = NULL;

  if (comparer->evidence[o] == BLANK)
    g_string_printf (comparer->message,
                     "The output %s is all NaN or infinite on every input tried, which proves nothing.", name);
  else if (comparer->evidence[o] == EMPTY)
    g_string_printf (comparer->message, "The output %s is empty on every input tried, which proves nothing.", name);
  else if (comparer->evidence[o] == NOISY)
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
is_undecided (const Comparer *comparer)
{
  for (guint o = 0; o < comparer->baseline->model->graph->outputs->len; o++)
    if (comparer->evidence[o] == NOT_RUN)
      return FALSE;
  return comparer->result->status != PL_DIFFERS;
}

static gboolean
lacks_evidence (const Comparer *comparer)
{
  for (guint o = 0; o < comparer->baseline->model->graph->outputs->len; o++)
    if (comparer->evidence[o] < SATURATED)
      return TRUE;
  return pl_untested_remains (comparer->untested);
}

static void
explore (Comparer *comparer)
{
  g_autoptr (GArray) always = pl_explore_always (comparer->untested);
  for (guint i = 0; i < always->len && comparer->result->status != PL_DIFFERS; i++)
    if (pl_baseline_add (comparer->baseline, &g_array_index (always, PlTrialSettings, i), comparer->progress))
      run_trial (comparer, comparer->baseline->trials->len - 1);
  if (!is_undecided (comparer) || !lacks_evidence (comparer))
    return;

  g_autoptr (GArray) further = pl_explore_further (comparer->untested);
  for (guint i = 0; i < further->len && is_undecided (comparer) && lacks_evidence (comparer); i++)
    if (pl_baseline_add (comparer->baseline, &g_array_index (further, PlTrialSettings, i), comparer->progress))
      run_trial (comparer, comparer->baseline->trials->len - 1);
}

/* Steps in where no input leads, and names what differs and still is not covered. Returns whether that covered more. */
static gboolean
settle_untested (Comparer *comparer)
{
  g_autofree char *doubt = NULL;
  g_autoptr (GPtrArray) before = pl_untested_list (comparer->untested);
  guint n_left = before->len;

  for (guint t = 0; t < MIN (comparer->compared->len, PL_N_TRIALS) && n_left > 0 && doubt == NULL; t++) {
    const PlTrial *trial = comparer->compared->pdata[t];
    g_autoptr (GPtrArray) inputs = other_inputs (comparer, trial);
    PlRun runs[] = { { comparer->baseline->model, trial->inputs, comparer->progress },
                     { comparer->other, inputs, comparer->progress } };
    doubt = pl_probe (comparer->untested, runs, comparer->output_partners, tolerance_within (comparer));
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
conclude (Comparer *comparer)
{
  guint n_outputs = comparer->baseline->model->graph->outputs->len;
  GString *message = comparer->message;
  Evidence best = NOT_RUN;

  for (guint o = 0; o < n_outputs && message->len == 0; o++)
    if (comparer->evidence[o] == SATURATED)
      look_behind_tail (comparer, o);
  if (message->len == 0 && comparer->flags & PL_COMPARE_LOCATE && !comparer->excused && !is_second_coarser (comparer)
      && !comparer->baseline->options.has_tolerance && comparer->worst_trial != NULL
      && GROSS * comparer->result->max_error > comparer->result->tolerance)
    look_for_damped_fault (comparer);
  for (guint o = 0; o < n_outputs && message->len == 0; o++) {
    best = MAX (best, comparer->evidence[o]);
    if (comparer->evidence[o] < EMPTY)
      explain_gap_in_evidence (comparer, o);
  }
  if (n_outputs == 0)
    g_string_assign (message, "The model has no outputs to compare.");
  comparer->stepped_in = message->len == 0 && comparer->untested != NULL && settle_untested (comparer);
  if (message->len == 0 && best == EMPTY && !comparer->stepped_in)
    explain_gap_in_evidence (comparer, 0);
  if (message->len == 0)
    comparer->result->status = PL_SAME;
}

/* Says what the answer rests on, unless that is one set of inputs on which the models differ. */
static void
tell_evidence (const Comparer *comparer)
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
  if (is_second_coarser (comparer) && !comparer->baseline->options.has_tolerance)
    g_string_append_printf (message, " The tolerance allows for the second model's rounding to %s.",
                            pl_elem_name (comparer->coarsest));
  else if (comparer->excused)
    g_string_append (message, " The tolerance allows for the first model's own rounding error.");
}

/* Whether the second model can stand in for the first as far as their inputs and outputs go. */
static gboolean
check_ends (Comparer *comparer)
{
  const PlGraph *ours = comparer->baseline->model->graph, *theirs = comparer->other->graph;
  g_autofree int *sources = pl_pair_ends (theirs->inputs, ours->inputs);

  for (guint o = 0; o < ours->outputs->len; o++)
    if (comparer->output_partners[o] < 0)
      g_string_printf (comparer->message, "The second model has no output %s.", output_of (ours->model, o)->name);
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
  g_autofree Evidence *evidence = g_new0 (Evidence, graph->outputs->len + 1);
  g_autoptr (PlUntested) untested = flags & PL_COMPARE_COVER ? pl_untested_new (baseline->model, other) : NULL;
  g_autoptr (GPtrArray) compared = g_ptr_array_new ();
  Comparer comparer = { baseline,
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
      run_trial (&comparer, t);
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
  return baseline != NULL ? pl_baseline_compare (baseline, b, PL_COMPARE_LOCATE | PL_COMPARE_COVER, progress, error)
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
