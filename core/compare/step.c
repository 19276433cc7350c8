/* The region of a rewrite is the nodes that it added, removed or altered. Its boundary is what the rest of the graph
 * reads: pairs of a value before and the value that stands for it after. Both sides of the region are computed from the
 * same samples, and each pair must agree. */
#include "core/compare/step-private.h"

#include "core/compare/samples-private.h"

#include <math.h>

enum { MOST_DETOUR = 32, MOST_REFRESHES = 16 };

typedef struct {
  const PlValue *before, *after;
  gboolean proven;
} Pair;

struct PlStepChecker {
  PlSession *session;
  const PlBaseline *baseline;
  PlSamples *samples;
  guint refreshes;

  const PlRewrite *rewrite;
  guint *in_region, *repointed; /* by node id: the index of the last rewrite for which that held */
  GPtrArray *region;
  GArray *pairs;
  GArray *expected; /* of PlValueSample: the pairs before, trial by trial */
};

static void
clear_sample (gpointer sample)
{
  pl_tensor_unref (((PlValueSample *) sample)->tensor);
}

PlStepChecker *
pl_step_checker_new (PlSession *session, const PlBaseline *baseline, const PlProgress *progress)
{
  const PlModel *model = pl_session_model (session);
  PlStepChecker *checker = g_new (PlStepChecker, 1);

  *checker = (PlStepChecker){ session,
                              baseline,
                              pl_samples_new (model, baseline, progress),
                              .in_region = g_new0 (guint, model->nodes->len + 1),
                              .repointed = g_new0 (guint, model->nodes->len + 1),
                              .region = g_ptr_array_new (),
                              .pairs = g_array_new (FALSE, FALSE, sizeof (Pair)),
                              .expected = g_array_new (FALSE, FALSE, sizeof (PlValueSample)) };
  g_array_set_clear_func (checker->expected, clear_sample);
  return checker;
}

void
pl_step_checker_free (PlStepChecker *checker)
{
  pl_samples_free (checker->samples);
  g_free (checker->in_region);
  g_free (checker->repointed);
  g_ptr_array_unref (checker->region);
  g_array_unref (checker->pairs);
  g_array_unref (checker->expected);
  g_free (checker);
}

/* A node is in the region also through the owner of its body. */
static gboolean
is_in_region (const PlNode *node, gconstpointer data)
{
  const PlStepChecker *checker = data;
  for (; node != NULL; node = node->graph != NULL ? node->graph->owner : NULL)
    if (checker->in_region[node->id] == checker->rewrite->index)
      return TRUE;
  return FALSE;
}

static void
add_to_region (PlStepChecker *checker, const PlNode *node)
{
  if (checker->in_region[node->id] != checker->rewrite->index)
    g_ptr_array_add (checker->region, (gpointer) node);
  checker->in_region[node->id] = checker->rewrite->index;
}

static void
find_region (PlStepChecker *checker)
{
  const PlRewrite *rewrite = checker->rewrite;

  g_ptr_array_set_size (checker->region, 0);
  for (guint i = 0; i < rewrite->n_nodes; i++) {
    const PlNodeEdit *edit = &rewrite->nodes[i];
    if (pl_edit_is_substantial (edit)
        && (edit->node->kind != PL_NODE_OUTPUT || edit->after.graph == NULL || edit->before.graph == NULL))
      add_to_region (checker, edit->node);
    else
      checker->repointed[edit->node->id] = rewrite->index;
  }
}

static gint
compare_pairs (gconstpointer a, gconstpointer b)
{
  const Pair *x = a, *y = b;
  return x->before != y->before ? (int) x->before->id - (int) y->before->id : (int) x->after->id - (int) y->after->id;
}

static gboolean
is_read_outside (const PlStepChecker *checker, const PlValue *value)
{
  PL_FOR_EACH_USE (use, value->uses)
    if (!is_in_region (use->node, checker) && checker->repointed[use->node->id] != checker->rewrite->index)
      return TRUE;
  return FALSE;
}

/* At the step before. */
static void
find_pairs (PlStepChecker *checker)
{
  GArray *pairs = g_array_set_size (checker->pairs, 0);

  for (guint n = 0; n < checker->rewrite->n_nodes; n++) {
    const PlNodeEdit *edit = &checker->rewrite->nodes[n];
    for (PlInputEdit input = { 0 }; !is_in_region (edit->node, checker) && pl_edit_next_input (edit, &input);) {
      Pair pair = { input.before, input.after };
      if (pair.before != NULL && pair.after != NULL
          && (pair.before != pair.after || is_in_region (pair.before->producer, checker)))
        g_array_append_val (pairs, pair);
    }
  }
  for (guint n = 0; n < checker->region->len; n++) {
    const PlNode *node = checker->region->pdata[n];
    for (guint i = 0; node->graph != NULL && i < node->n_outputs; i++)
      if (node->outputs[i] != NULL && is_read_outside (checker, node->outputs[i]))
        g_array_append_vals (pairs, &(Pair){ node->outputs[i], node->outputs[i] }, 1);
  }

  guint distinct = 0;
  g_array_sort (pairs, compare_pairs);
  for (guint i = 0; i < pairs->len; i++)
    if (i == 0 || compare_pairs (&g_array_index (pairs, Pair, i), &g_array_index (pairs, Pair, distinct - 1)) != 0)
      g_array_index (pairs, Pair, distinct++) = g_array_index (pairs, Pair, i);
  g_array_set_size (pairs, distinct);
}

/* Whether the region reads constants only, so that all trials are alike. At the step before. */
static gboolean
is_constant (const PlStepChecker *checker)
{
  for (guint n = 0; n < checker->region->len; n++) {
    const PlNode *node = checker->region->pdata[n];
    if (node->graph != NULL && (pl_node_body (node, 0) != NULL || node->n_after > 0))
      return FALSE;
    for (guint i = 0; node->graph != NULL && i < node->n_inputs; i++)
      if (node->inputs[i] != NULL && pl_value_constant (node->inputs[i]) == NULL
          && !is_in_region (node->inputs[i]->producer, checker))
        return FALSE;
  }
  for (guint i = 0; i < checker->pairs->len; i++)
    if (!is_in_region (g_array_index (checker->pairs, Pair, i).before->producer, checker))
      return FALSE;
  return TRUE;
}

static void
forget_region (const PlStepChecker *checker, gboolean only_missing)
{
  for (guint n = 0; n < checker->region->len; n++) {
    const PlNode *node = checker->region->pdata[n];
    for (guint i = 0; i < node->n_outputs; i++)
      pl_samples_forget (checker->samples, node->outputs[i], only_missing);
  }
}

/* Goes to one side of the rewrite, where the region is then computed afresh. */
static void
turn_to (const PlStepChecker *checker, gboolean after)
{
  guint step = checker->rewrite->index - !after;

  forget_region (checker, FALSE);
  if (pl_session_step (checker->session) != step) {
    pl_session_seek (checker->session, step);
    forget_region (checker, FALSE);
  }
}

/* How far rounding within the old region can move a value. */
static PlGap
measure_noise (const PlStepChecker *checker, guint trial, const PlValue *value, const PlTensor *expected)
{
  PlUnderTest under_test = { is_in_region, checker, .jitter = 1 };
  PlGap noise = { 0 };

  for (int i = 0; i < PL_N_JITTERS; i++) {
    turn_to (checker, FALSE);
    g_autoptr (PlTensor) jittered = pl_samples_get (checker->samples, trial, value, &under_test).tensor;
    if (jittered != NULL)
      pl_gap_widen (&noise, pl_measure (expected, jittered));
  }
  g_clear_error (&under_test.problem);
  turn_to (checker, TRUE);
  return noise;
}

static PlElem
coarsest_in_region (const PlStepChecker *checker)
{
  PlElem coarsest = PL_F64;
  for (guint n = 0; n < checker->region->len; n++) {
    const PlNode *node = checker->region->pdata[n];
    if (node->graph != NULL && pl_node_output (node, 0) != NULL && pl_node_rounds (node))
      coarsest = pl_elem_coarser (coarsest, node->outputs[0]->facts.type.elem);
  }
  return coarsest;
}

/* One comparison of the two sides. */
typedef struct {
  PlStepChecker *checker;
  PlStepCheck result;
  PlElem coarsest;
  gboolean constant;
} Round;

static void
explain (Round *round, const char *reason)
{
  if (round->result.message == NULL)
    round->result.message = g_strdup_printf ("It could not be checked: %s.", reason);
}

static GString *
begin_difference (Round *round, guint trial, double error, double tolerance)
{
  const GPtrArray *trials = round->checker->baseline->trials;
  const char *sizes = trial < trials->len && !round->constant ? ((const PlTrial *) trials->pdata[trial])->sizes : "";
  GString *text = g_string_new (NULL);

  g_free (round->result.message);
  round->result = (PlStepCheck){ round->result.index, PL_DIFFERS, error, tolerance };
  g_string_printf (text, *sizes != '\0' ? "After it, with %s, " : "After it, %s", sizes);
  return text;
}

static void
compare_tensors (Round *round, guint trial, Pair *pair, const PlTensor *expected, const PlTensor *found)
{
  const PlVerifyOptions *options = &round->checker->baseline->options;
  PlGap gap = pl_measure (expected, found);
  double tolerance = pl_tolerance_for (options, expected->type.elem, round->coarsest);
  PlAgreement agreement = gap.error <= tolerance ? PL_SAME : PL_DIFFERS;

  if (pl_gap_needs_noise (&gap, tolerance, options) && isfinite (gap.error)) {
    PlGap noise = measure_noise (round->checker, trial, pair->before, expected);
    agreement = pl_judge_against_noise (&gap, &noise, &tolerance);
  }
  if (isinf (gap.error) && pl_type_identical (&expected->type, &found->type)
      && pl_baseline_is_extreme (round->checker->baseline, trial))
    return;
  if (agreement == PL_DIFFERS) {
    GString *text = begin_difference (round, trial, gap.error, tolerance);
    g_string_append_printf (text, "%s ", pair->before->name);
    pl_gap_print (&gap, expected, found, text);
    round->result.message = g_string_free (g_string_append_c (text, '.'), FALSE);
  } else if (agreement == PL_UNKNOWN) {
    explain (round, "its result is dominated by rounding errors");
  } else if (!round->constant && pl_tensor_is_blank (expected)) {
    explain (round, "its result is all NaN or infinite");
  } else if (!round->constant && expected->count == 0 && pl_type_count (&pair->before->facts.type) != 0) {
    explain (round, "its result is empty");
  } else {
    pair->proven = TRUE;
    if (gap.error >= round->result.max_error) {
      round->result.max_error = gap.error;
      round->result.tolerance = tolerance;
    }
  }
}

static void
compare_pair (Round *round, guint trial, Pair *pair, PlValueSample expected)
{
  PlUnderTest under_test = { is_in_region, round->checker };
  PlValueSample found = pl_samples_get (round->checker->samples, trial, pair->after, &under_test);
  g_autoptr (PlTensor) tensor = found.tensor;
  g_autoptr (GError) problem = under_test.problem;
  gboolean broken = problem != NULL && problem->domain == PL_ERROR && problem->code != PL_ERROR_UNSUPPORTED;

  if (expected.state == PL_SAMPLE_DEAD) {
    pair->proven |= found.state == PL_SAMPLE_DEAD;
  } else if (tensor != NULL) {
    compare_tensors (round, trial, pair, expected.tensor, tensor);
  } else if (broken || found.state == PL_SAMPLE_DEAD) {
    GString *text = begin_difference (round, trial, INFINITY, 0);
    g_string_append_printf (text, "%s can no longer be computed: %s.", pair->before->name,
                            broken ? problem->message : "it lies on a branch that is not taken");
    round->result.message = g_string_free (text, FALSE);
  } else if (problem != NULL) {
    explain (round, problem->message);
  }
}

static PlStepCheck
compare_sides (PlStepChecker *checker, guint n_trials)
{
  PlUnderTest under_test = { is_in_region, checker };
  GArray *pairs = checker->pairs, *expected = checker->expected;

  turn_to (checker, FALSE);
  find_pairs (checker);
  Round round = { checker, { checker->rewrite->index, PL_SAME }, coarsest_in_region (checker), is_constant (checker) };
  guint n_comparisons = pairs->len * (round.constant ? 1 : n_trials);
  for (guint i = 0; i < n_comparisons; i++) {
    PlValueSample sample = pl_samples_get (checker->samples, i / pairs->len,
                                           g_array_index (pairs, Pair, i % pairs->len).before, &under_test);
    g_array_append_val (expected, sample);
  }
  if (under_test.problem != NULL)
    explain (&round, under_test.problem->message);
  g_clear_error (&under_test.problem);

  turn_to (checker, TRUE);
  for (guint i = 0; i < n_comparisons && round.result.status != PL_DIFFERS; i++) {
    if (g_array_index (expected, PlValueSample, i).state != PL_SAMPLE_MISSING)
      compare_pair (&round, i / pairs->len, &g_array_index (pairs, Pair, i % pairs->len),
                    g_array_index (expected, PlValueSample, i));
  }
  g_array_set_size (expected, 0);

  for (guint i = 0; i < pairs->len && round.result.status == PL_SAME; i++) {
    if (!g_array_index (pairs, Pair, i).proven) {
      round.result.status = PL_UNKNOWN;
      explain (&round, "what it reads cannot be computed, and has no known type");
    }
  }
  if (round.result.status == PL_SAME)
    g_clear_pointer (&round.result.message, g_free);
  return round.result;
}

/* Takes into the region the readers of `value` that lead back into it, or nowhere, within `budget` nodes. */
static gboolean
take_detours (PlStepChecker *checker, const PlValue *value, int *budget)
{
  gboolean found = FALSE;

  PL_FOR_EACH_USE (use, value->uses) {
    const PlNode *node = use->node;
    gboolean returns = is_in_region (node, checker);
    if (!returns && node->kind == PL_NODE_OPERATOR && --*budget >= 0) {
      returns = !pl_node_is_read (node);
      for (guint i = 0; i < node->n_outputs; i++)
        returns |= node->outputs[i] != NULL && take_detours (checker, node->outputs[i], budget);
      if (returns)
        add_to_region (checker, node);
    }
    found |= returns;
  }
  return found;
}

/* A scale that moves into a Conv across a Reshape changes what the Reshape holds, though nothing edits that. */
static gboolean
widen_region (PlStepChecker *checker)
{
  guint size = checker->region->len;

  turn_to (checker, FALSE);
  for (guint i = 0; i < checker->pairs->len; i++)
    take_detours (checker, g_array_index (checker->pairs, Pair, i).before, &(int){ MOST_DETOUR });
  return checker->region->len > size;
}

/* Samples from before an earlier rewrite carry its rounding, or its fault, which must not be blamed on this one. */
static gboolean
refresh_samples (PlStepChecker *checker)
{
  if (checker->rewrite->index == 1 || checker->refreshes++ >= MOST_REFRESHES)
    return FALSE;
  pl_samples_forget_all (checker->samples);
  return TRUE;
}

PlStepCheck
pl_step_checker_next (PlStepChecker *checker)
{
  gboolean (*const retries[]) (PlStepChecker *) = { widen_region, refresh_samples };

  checker->rewrite = pl_session_rewrite (checker->session, pl_session_step (checker->session) + 1);
  find_region (checker);
  guint n_trials = MAX (checker->baseline->n_usual, 1);
  PlStepCheck result = compare_sides (checker, n_trials);
  /* The trials that were added for the whole are dearer, and of use only where the usual ones prove nothing. */
  if (result.status == PL_UNKNOWN && pl_samples_n_trials (checker->samples) > n_trials) {
    g_free (result.message);
    n_trials = pl_samples_n_trials (checker->samples);
    result = compare_sides (checker, n_trials);
  }
  for (guint i = 0; i < G_N_ELEMENTS (retries) && result.status == PL_DIFFERS; i++) {
    if (retries[i](checker)) {
      g_free (result.message);
      result = compare_sides (checker, n_trials);
    }
  }
  pl_session_seek (checker->session, checker->rewrite->index);
  forget_region (checker, result.status == PL_SAME);
  return result;
}
