/* Compares the outputs of two models. */
#include "core/compare/baseline-private.h"
#include "core/compare/ends-private.h"
#include "core/graph/text.h"

#include <math.h>

/* So many times the tolerance, no reordering of arithmetic explains an error. */
enum { GROSS = 50 };

/* What the trials so far have shown of one output of the first model. */
typedef enum { NOT_RUN, BLANK, NOISY, SATURATED, PROVEN } Evidence;

typedef struct {
  const PlBaseline *baseline;
  const PlModel *other;
  gboolean locate;
  const PlProgress *progress;
  int *input_partners, *output_partners;
  Evidence *evidence;
  gboolean excused; /* some error above the tolerance was put down to rounding */
  char *obstacle;   /* may be NULL: why the second model did not run */
  GString *message;
  PlComparison *result;
  const PlTrial *worst_trial; /* these two gave the result's max_error */
  guint worst_output;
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
tolerance_within (const PlBaseline *baseline)
{
  return pl_tolerance_for (&baseline->options, baseline->coarsest, baseline->coarsest);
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

/* For each output, how far the first model's own rounding can move it. */
static double *
measure_noise (const PlRun *run, const PlTrial *trial)
{
  double *noise = g_new0 (double, trial->outputs->len);
  guint32 count = 0;

  for (int i = 0; i < PL_N_JITTERS; i++) {
    g_autoptr (GPtrArray) outputs = pl_run_watched (run, jitter, &count, NULL);
    for (guint o = 0; outputs != NULL && o < outputs->len; o++)
      if (outputs->pdata[o] != NULL && trial->outputs->pdata[o] != NULL)
        noise[o] = fmax (noise[o], pl_measure (trial->outputs->pdata[o], outputs->pdata[o]).error);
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

static void
compare_outputs (Comparer *comparer, const PlTrial *trial, const PlRun *theirs, const GPtrArray *outputs)
{
  const PlBaseline *baseline = comparer->baseline;
  PlRun ours = { baseline->model, trial->inputs, comparer->progress };
  g_autofree double *noise = NULL;

  for (guint o = 0; o < trial->outputs->len; o++) {
    const PlTensor *a = trial->outputs->pdata[o], *b = outputs->pdata[comparer->output_partners[o]];
    if (a == NULL || b == NULL)
      continue;

    PlGap gap = pl_measure (a, b);
    double tolerance = pl_tolerance_for (&baseline->options, a->type.elem, baseline->coarsest);
    PlAgreement agreement = gap.error <= tolerance ? PL_SAME : PL_DIFFERS;
    if (agreement == PL_DIFFERS && !baseline->options.has_tolerance && pl_type_identical (&a->type, &b->type)) {
      noise = noise != NULL ? noise : measure_noise (&ours, trial);
      agreement = pl_judge_against_noise (gap.error, noise[o], &tolerance);
      comparer->excused |= agreement == PL_SAME;
    }
    if (agreement == PL_DIFFERS) {
      say_differs (comparer, trial);
      g_string_append_printf (comparer->message, "the output %s ", output_of (baseline->model, o)->name);
      pl_gap_print (&gap, a, b, comparer->message);
      g_string_append_c (comparer->message, '.');
      comparer->result->max_error = gap.error;
      comparer->result->tolerance = tolerance;
      if (comparer->locate)
        pl_locate (&ours, output_of (baseline->model, o)->inputs[0], theirs,
                   output_of (comparer->other, comparer->output_partners[o])->inputs[0], tolerance_within (baseline),
                   comparer->result);
      return;
    }
    if (agreement == PL_SAME && gap.error > comparer->result->max_error) {
      comparer->worst_trial = trial;
      comparer->worst_output = o;
    }
    if (agreement == PL_SAME)
      note_error (comparer->result, gap.error, tolerance);
    Evidence evidence = agreement == PL_UNKNOWN  ? NOISY
                        : pl_tensor_is_blank (a) ? BLANK
                        : is_saturated (a)       ? SATURATED
                                                 : PROVEN;
    comparer->evidence[o] = MAX (comparer->evidence[o], evidence);
  }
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
run_trial (Comparer *comparer, const PlTrial *trial)
{
  g_autoptr (GPtrArray) inputs = other_inputs (comparer, trial);
  g_autoptr (GError) error = NULL;
  const PlNode *failed = NULL;
  PlRun run = { comparer->other, inputs, comparer->progress, &failed };
  gboolean accepted = accepts_all (&run, &error);
  g_autoptr (GPtrArray) outputs = accepted ? pl_run_watched (&run, NULL, NULL, &error) : NULL;
  gboolean is_rejected =
      g_error_matches (error, PL_ERROR, PL_ERROR_INVALID) || g_error_matches (error, PL_ERROR, PL_ERROR_DECLINED);
  /* Else the first model might have failed too, had it got as far. */
  gboolean ran_whole = !g_ptr_array_find (trial->outputs, NULL, NULL);

  if (outputs != NULL) {
    comparer->result->n_trials++;
    compare_outputs (comparer, trial, &run, outputs);
  } else if (!accepted || (is_rejected && ran_whole)) {
    say_differs (comparer, trial);
    g_string_append_printf (comparer->message, "the first model runs and the second does not: %s.", error->message);
    comparer->result->max_error = INFINITY;
    if (comparer->locate && failed != NULL && pl_node_output (failed, 0) != NULL)
      pl_locate (&(PlRun){ comparer->baseline->model, trial->inputs, comparer->progress }, NULL, &run,
                 failed->outputs[0], tolerance_within (comparer->baseline), comparer->result);
  } else if (comparer->obstacle == NULL) {
    comparer->obstacle = g_strdup (error->message);
  }
}

static gboolean
is_same_tail (const PlValue *a, const PlValue *b)
{
  const PlNode *x = a->producer, *y = b->producer;
  return x->op == y->op && pl_node_op (x) != NULL && pl_node_op (y) != NULL && pl_node_same_attrs (x, y)
         && (pl_node_has_trait (x, PL_OP_ONE_TO_ONE) || pl_node_is (x, "Softmax") || pl_node_is (x, "Identity"));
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
    tail = pl_node_is (a->producer, "Identity") ? tail : a->producer->op;
    one_to_one &= !pl_node_is (a->producer, "Softmax");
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
      pl_tolerance_for (&baseline->options, ((PlTensor *) before->pdata[0])->type.elem, baseline->coarsest);
  if (gap.error <= GROSS * tolerance)
    return;
  say_differs (comparer, trial);
  g_string_append_printf (comparer->message, "the output %s agrees only because its %s saturates: before that, %s ",
                          output_of (baseline->model, o)->name, tail, a->name);
  pl_gap_print (&gap, before->pdata[0], after->pdata[0], comparer->message);
  g_string_append_c (comparer->message, '.');
  comparer->result->status = one_to_one ? PL_DIFFERS : PL_UNKNOWN;
  note_error (comparer->result, gap.error, tolerance);
  if (comparer->locate)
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
  g_autofree double *noise = measure_noise (&ours, trial);
  g_autoptr (PlComparison) inside = g_new0 (PlComparison, 1);

  if (pl_judge_against_noise (result->max_error, noise[o], &inside->tolerance) != PL_DIFFERS)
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
  else if (comparer->evidence[o] == NOISY)
    g_string_printf (comparer->message,
                     "The output %s differs, but no more than rounding alone moves it in the first model.", name);
  else if (comparer->baseline->obstacle != NULL)
    g_string_printf (comparer->message, "The output %s cannot be computed: %s.", name, comparer->baseline->obstacle);
  else if (comparer->obstacle != NULL || !pl_model_can_run (comparer->other, &error))
    g_string_printf (comparer->message, "The second model cannot be run: %s.",
                     error != NULL ? error->message : comparer->obstacle);
  else
    g_string_printf (comparer->message, "The second model gives no value for the output %s.", name);
}

static void
conclude (Comparer *comparer)
{
  guint n_outputs = comparer->baseline->model->graph->outputs->len, n_trials = comparer->result->n_trials;

  for (guint o = 0; o < n_outputs && comparer->message->len == 0; o++)
    if (comparer->evidence[o] == SATURATED)
      look_behind_tail (comparer, o);
  if (comparer->message->len == 0 && comparer->locate && !comparer->excused
      && !comparer->baseline->options.has_tolerance && comparer->worst_trial != NULL
      && GROSS * comparer->result->max_error > comparer->result->tolerance)
    look_for_damped_fault (comparer);
  for (guint o = 0; o < n_outputs && comparer->message->len == 0; o++)
    if (comparer->evidence[o] < SATURATED)
      explain_gap_in_evidence (comparer, o);
  if (n_outputs == 0)
    g_string_assign (comparer->message, "The model has no outputs to compare.");
  if (comparer->message->len > 0)
    return;

  comparer->result->status = PL_SAME;
  g_string_printf (comparer->message, "The outputs agree on %u set%s of inputs.", n_trials, n_trials > 1 ? "s" : "");
  if (comparer->excused)
    g_string_append (comparer->message, " The tolerance allows for the first model's own rounding error.");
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
pl_baseline_compare (const PlBaseline *baseline, const PlModel *other, gboolean locate, const PlProgress *progress,
                     GError **error)
{
  const PlGraph *graph = baseline->model->graph;
  g_autoptr (PlComparison) result = g_new0 (PlComparison, 1);
  g_autofree int *input_partners = pl_pair_ends (graph->inputs, other->graph->inputs);
  g_autofree int *output_partners = pl_pair_ends (graph->outputs, other->graph->outputs);
  g_autofree Evidence *evidence = g_new0 (Evidence, graph->outputs->len + 1);
  Comparer comparer = { baseline,        other,           locate,   progress,
                        input_partners,  output_partners, evidence, .message = g_string_new (NULL),
                        .result = result };

  if (check_ends (&comparer)) {
    for (guint t = 0; t < baseline->trials->len && result->status != PL_DIFFERS; t++)
      if (((const PlTrial *) baseline->trials->pdata[t])->outputs != NULL)
        run_trial (&comparer, baseline->trials->pdata[t]);
    conclude (&comparer);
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
  return baseline != NULL ? pl_baseline_compare (baseline, b, TRUE, progress, error) : NULL;
}

void
pl_comparison_free (PlComparison *comparison)
{
  g_free (comparison->message);
  g_free (comparison->first_difference.value);
  g_free (comparison->first_difference.node);
  g_free (comparison->first_difference.other_value);
  g_free (comparison->first_difference.other_node);
  g_free (comparison);
}
