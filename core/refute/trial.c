#include "core/refute/trial-private.h"

#include "core/graph/copy.h"
#include "core/graph/walk.h"
#include "core/refute/judge-private.h"
#include "core/rewrite/session-private.h"

#include <math.h>

enum { LANDMARKS_PER_CONSTANT = 2, MOST_SHOWN = 8 };

static PlOptions *
options_for (const PlInstance *instance, gint64 limit)
{
  PlOptions *options = pl_options_new ();

  options->stop_after = limit;
  if (instance->has_target)
    options->target = PL_RUNTIME_ONNXRUNTIME;
  return options;
}

/* Makes up to `limit` rewrites in a copy of `model`. The pass need not be registered. */
static PlSession *
rewrite (const PlRuleTrial *trial, const PlInstance *instance, const PlModel *model, gint64 limit, PlSessionFlags flags,
         GError **error)
{
  g_autoptr (PlOptions) options = options_for (instance, limit);
  g_autoptr (PlSession) session = pl_session_new (pl_model_copy (model), options, flags, error);
  g_autoptr (GPtrArray) catalogue = g_ptr_array_new ();
  g_autofree char *name = pl_options_escape (trial->pass->name);

  if (session == NULL)
    return NULL;
  g_ptr_array_add (catalogue, (gpointer) trial->pass);
  g_ptr_array_unref (session->setup.stages);
  session->setup.stages = pl_stages_parse ((char *[]){ name, NULL }, catalogue, NULL, error);

  return session->setup.stages != NULL && pl_session_run (session, NULL, error) ? g_steal_pointer (&session) : NULL;
}

/* At the node where the rule got furthest. */
static char *
explain_decline (PlSession *session, const PlPass *pass)
{
  g_autoptr (PlVerdict) best = NULL;
  PlMatch match = { &session->context, pass };

  PL_FOR_EACH_NODE (node, session->model->graph) {
    PlVerdict *verdict = pl_pass_concerns (pass, node) ? pl_match_explain (&match, node) : NULL;
    if (verdict != NULL && (best == NULL || verdict->checks->len > best->checks->len)) {
      g_clear_pointer (&best, pl_verdict_free);
      best = verdict;
    } else if (verdict != NULL) {
      pl_verdict_free (verdict);
    }
  }
  pl_match_clear (&match);
  return best != NULL ? g_strdup (best->message) : NULL;
}

/* The numbers that a graph may compare its inputs with. */
static void
add_landmarks (const PlModel *model, GArray *landmarks)
{
  PL_FOR_EACH_NODE (node, model->graph) {
    const PlTensor *tensor =
        node->kind == PL_NODE_CONST && pl_elem_is_plain (node->tensor->type.elem) ? node->tensor : NULL;
    guint n_elements = tensor != NULL ? MIN (tensor->count, LANDMARKS_PER_CONSTANT) : 0;
    for (guint i = 0; i < n_elements + node->n_attrs; i++) {
      double number = i < n_elements                                      ? pl_tensor_get (tensor, i)
                      : node->attrs[i - n_elements].kind == PL_ATTR_FLOAT ? node->attrs[i - n_elements].f
                                                                          : NAN;
      if (isfinite (number))
        g_array_append_val (landmarks, number);
    }
  }
}

/* In every other round the inputs are of several kinds, up to `kind`. */
static GPtrArray *
make_inputs (const PlInstance *instance, PlElementKind kind, guint seed, gboolean is_mixed, const GArray *landmarks)
{
  GPtrArray *inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);

  for (guint i = 0; i < instance->input_types->len; i++) {
    guint own_seed = pl_site (pl_site (seed, kind), i);
    PlElementKind own = is_mixed && own_seed % 2 == 1 ? own_seed / 2 % (MIN (kind, PL_ELEMENTS_LARGE) + 1) : kind;
    g_ptr_array_add (inputs,
                     pl_elements_make (&g_array_index (instance->input_types, PlType, i), own, own_seed, landmarks));
  }
  return inputs;
}

static PlModel *
copy_with_defaults (const PlModel *model, const GPtrArray *inputs)
{
  PlModel *copy = pl_model_copy (model);

  for (guint i = 0; i < inputs->len; i++) {
    PlNode *input = copy->graph->inputs->pdata[i], draft = *input;
    draft.tensor = inputs->pdata[i];
    pl_model_edit (copy, input, &draft);
  }
  return copy;
}

static char *
describe (const PlModel *counterexample, const char *difference)
{
  g_autoptr (GPtrArray) nodes = pl_graph_sort (counterexample->graph, NULL);
  GString *text = g_string_new (NULL);

  g_string_printf (text, "At opset %d", counterexample->graph->opset);
  for (guint i = 0, count = 0; i < nodes->len && count < MOST_SHOWN; i++) {
    const PlNode *node = nodes->pdata[i];
    if (node->tensor == NULL)
      continue;
    g_autofree char *type = pl_type_to_string (&node->tensor->type);
    g_string_append_printf (text, "%s %s = %s ", count++ == 0 ? " with" : ",", node->name, type);
    pl_tensor_print (node->tensor, MOST_SHOWN, text);
  }
  g_string_append_printf (text, ": %s.", difference);
  return g_string_free (text, FALSE);
}

static gboolean
is_shown_by_verifying (PlSession *session, gboolean is_strict)
{
  g_autoptr (PlVerification) verification =
      pl_session_verify (session, &(PlVerifyOptions){ .has_tolerance = is_strict }, NULL, NULL, NULL, NULL);
  return verification != NULL && verification->status == PL_DIFFERS;
}

/* A counterexample counts only once it has been seen to do what is promised of it. */
static gboolean
record (const PlRuleTrial *trial, const PlInstance *instance, const GPtrArray *inputs, const char *difference,
        PlRuleTest *test)
{
  g_autoptr (PlModel) model = copy_with_defaults (instance->model, inputs);
  g_autoptr (PlSession) session = rewrite (trial, instance, model, 1, PL_SESSION_JOURNAL, NULL);
  gboolean is_strict = session != NULL && !is_shown_by_verifying (session, FALSE);

  if (session == NULL || (is_strict && (trial->pass->rounds || !is_shown_by_verifying (session, TRUE))))
    return FALSE;

  g_autoptr (PlSession) further = rewrite (trial, instance, model, 2, PL_SESSION_FORWARD, NULL);
  g_clear_pointer (&test->options, pl_options_free);
  test->options = options_for (instance, further == NULL || pl_session_n_rewrites (further) > 1 ? 1 : -1);
  g_strfreev (test->args);
  test->args = pl_options_to_args (test->options);
  pl_options_append (&test->args, "--verify");
  test->is_strict = is_strict;
  if (is_strict)
    pl_options_append (&test->args, "--tolerance=0");
  g_free (test->message);
  test->message = describe (model, difference);
  g_clear_pointer (&test->counterexample, pl_model_free);
  test->counterexample = g_steal_pointer (&model);
  return TRUE;
}

static gboolean
has_empty_value (const PlInstance *instance)
{
  for (guint i = 0; i < instance->input_types->len; i++)
    if (pl_type_count (&g_array_index (instance->input_types, PlType, i)) == 0)
      return TRUE;
  PL_FOR_EACH_NODE (node, instance->model->graph)
    if (pl_node_output (node, 0) != NULL && pl_type_count (&node->outputs[0]->facts.type) == 0)
      return TRUE;
  return FALSE;
}

static PlTrialOutcome
compare (PlRuleTrial *trial, const PlInstance *instance, const PlModel *after, PlRuleTest *test, GError **error)
{
  g_autoptr (PlJudge) judge = pl_judge_new (instance->model, after, !trial->pass->rounds, error);
  g_autoptr (GArray) landmarks = g_array_new (FALSE, FALSE, sizeof (double));
  g_autoptr (GString) difference = g_string_new (NULL);
  PlTrialOutcome outcome = PL_TRIAL_NOT_COMPARED;

  /* A sum of no terms drops NaN, which would count against any change in the order of products. */
  PlElementKind n_kinds = has_empty_value (instance) ? MIN (trial->n_kinds, PL_ELEMENTS_NON_FINITE) : trial->n_kinds;
  add_landmarks (instance->model, landmarks);
  add_landmarks (after, landmarks);
  for (trial->kind = 0; judge != NULL && trial->kind < n_kinds; trial->kind++) {
    for (guint seed = trial->seed; seed != trial->seed + trial->n_rounds; seed++) {
      g_autoptr (GPtrArray) inputs = make_inputs (instance, trial->kind, seed, seed % 2, landmarks);
      PlAgreement agreement = pl_judge_compare (judge, inputs, g_string_truncate (difference, 0));
      if (agreement == PL_DIFFERS && record (trial, instance, inputs, difference->str, test))
        return PL_TRIAL_REFUTED;
      outcome = agreement == PL_SAME ? PL_TRIAL_AGREED : outcome;
    }
  }
  return outcome;
}

PlTrialOutcome
pl_rule_trial_run (PlRuleTrial *trial, const PlInstance *instance, PlRuleTest *test)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlSession) session = rewrite (trial, instance, instance->model, 1, PL_SESSION_FORWARD, &error);
  PlTrialOutcome outcome = session != NULL && pl_session_n_rewrites (session) > 0
                               ? compare (trial, instance, pl_session_model (session), test, &error)
                               : PL_TRIAL_DECLINED;

  g_clear_pointer (&trial->reason, g_free);
  if (trial->wants_reason && error != NULL)
    trial->reason = g_strconcat (error->message, ".", NULL);
  else if (trial->wants_reason && outcome == PL_TRIAL_DECLINED)
    trial->reason = explain_decline (session, trial->pass);
  return outcome;
}
