#include "core/compare/watch.h"

#include "core/compare/baseline-private.h"
#include "core/compare/ends-private.h"

/* Pairing goes by an input's name and by whether it has a default. */
static gpointer
copy_input (gconstpointer original, gpointer unused)
{
  const PlNode *node = original;
  PlNode copy = { .name = g_strdup (node->name), .tensor = node->tensor != NULL ? pl_tensor_ref (node->tensor) : NULL };
  return g_memdup2 (&copy, sizeof copy);
}

static void
free_input (gpointer data)
{
  PlNode *node = data;
  g_free ((char *) node->name);
  pl_tensor_unref (node->tensor);
  g_free (node);
}

/* A trial starts from the sizes that the ones before it found. */
static PlTrial *
search (PlFeeder *feeder, const PlModel *model, guint index, const PlProgress *progress)
{
  PlRunSettings settings = { .body_limit = PL_VERIFY_BODY_RUNS, .partial = !pl_model_can_run (model, NULL) };
  g_autoptr (PlExecutor) executor = pl_executor_new (model, &settings, NULL);

  for (guint i = 0; index < PL_N_TRIALS && i < index; i++) {
    PlTrial *earlier = pl_feeder_run (feeder, i, executor, progress, NULL);
    g_clear_pointer (&earlier, pl_trial_free);
  }
  return pl_feeder_run (feeder, index, executor, progress, NULL);
}

PlInputSet *
pl_input_set_new (const PlModel *model, const PlModel *other, const PlVerifyOptions *options, guint trial,
                  gboolean searches, const PlProgress *progress, GError **error)
{
  g_autoptr (PlFeeder) feeder = pl_baseline_new_feeder (model, other, options);
  g_autoptr (PlInputSet) inputs = g_atomic_rc_box_new0 (PlInputSet);

  inputs->n_trials = pl_feeder_n_trials (feeder);
  inputs->trial = MIN (trial, inputs->n_trials - 1);
  inputs->nodes = g_ptr_array_new_with_free_func (free_input);
  g_ptr_array_extend (inputs->nodes, model->graph->inputs, copy_input, NULL);

  g_autoptr (PlTrial) made = searches ? search (feeder, model, inputs->trial, progress) : NULL;
  if (made == NULL)
    made = pl_feeder_make (feeder, inputs->trial, &inputs->problem);
  inputs->sizes = g_strdup (made != NULL ? made->sizes : "");
  inputs->tensors = made != NULL ? g_ptr_array_ref (made->inputs) : NULL;
  return pl_progress_step (progress, "Running", -1, error) ? g_steal_pointer (&inputs) : NULL;
}

PlInputSet *
pl_input_set_ref (PlInputSet *inputs)
{
  return g_atomic_rc_box_acquire (inputs);
}

static void
clear_inputs (gpointer data)
{
  PlInputSet *inputs = data;
  g_free (inputs->sizes);
  g_ptr_array_unref (inputs->nodes);
  g_clear_pointer (&inputs->tensors, g_ptr_array_unref);
  g_clear_error (&inputs->problem);
}

void
pl_input_set_unref (PlInputSet *inputs)
{
  if (inputs != NULL)
    g_atomic_rc_box_release_full (inputs, clear_inputs);
}

/* The borrowed tensor for each input of `graph`, or NULL. Free the array. */
static const PlTensor **
bind_inputs (const PlInputSet *inputs, const PlGraph *graph)
{
  g_autofree int *sources = pl_pair_ends (graph->inputs, inputs->nodes);
  const PlTensor **tensors = g_new0 (const PlTensor *, graph->inputs->len + 1);

  for (guint i = 0; i < graph->inputs->len; i++) {
    tensors[i] = sources[i] >= 0 ? inputs->tensors->pdata[sources[i]] : NULL;
    if (tensors[i] == NULL)
      tensors[i] = ((const PlNode *) graph->inputs->pdata[i])->tensor;
    if (tensors[i] == NULL && sources[i] >= 0)
      tensors[i] = ((const PlNode *) inputs->nodes->pdata[sources[i]])->tensor;
  }
  return tensors;
}

typedef struct {
  const PlValue *value;
  const PlNode *witness; /* the node in whose runs it is seen: its producer or, for a body's input, a reader */
  PlTensor *tensor;
  guint n_times;
  gboolean graph_ran, owner_ran;
} Watch;

static void
observe (const PlNodeRun *run, gpointer data)
{
  Watch *watch = data;
  const PlValue *value = watch->value;
  const PlTensor *seen = run->node == value->producer ? run->results[value->port] : NULL;

  watch->graph_ran |= run->node->graph == value->producer->graph;
  watch->owner_ran |= run->node == value->producer->graph->owner;
  for (guint i = 0; value->producer->kind == PL_NODE_INPUT && i < run->node->n_inputs; i++) {
    if (run->node->inputs[i] == value && (watch->witness == NULL || watch->witness == run->node)) {
      watch->witness = run->node;
      seen = run->inputs[i];
    }
  }
  if (seen != NULL) {
    pl_tensor_unref (watch->tensor);
    watch->tensor = pl_tensor_ref (seen);
    watch->n_times++;
  }
}

static void
explain_absence (const Watch *watch, const PlNode *root, GError **error)
{
  const PlNode *owner = watch->value->producer->graph->owner;
  g_autoptr (PlExecutor) strict = pl_executor_new_up_to (root, NULL, error);

  if (strict != NULL)
    pl_fail (error, PL_ERROR_DECLINED, "%s",
             owner == NULL || !watch->owner_ran || (pl_node_branch (owner, TRUE) != NULL && !watch->graph_ran)
                 ? "it lies on a branch that these inputs do not take"
             : watch->graph_ran        ? "no operator of its body needs it"
             : pl_node_repeats (owner) ? "its loop makes no turn on these inputs"
                                       : "its body runs as one fused kernel, which keeps no results on the way");
}

PlTensor *
pl_value_watch (const PlValue *value, const PlInputSet *inputs, guint *n_times, const PlProgress *progress,
                GError **error)
{
  const PlModel *model = value->producer->graph->model;
  const PlNode *root = pl_graph_representative (model->graph, value->producer);
  guint place;

  *n_times = 1;
  if (pl_value_content (value) != NULL)
    return pl_tensor_ref (pl_value_content (value));
  if (inputs->problem != NULL) {
    g_propagate_error (error, g_error_copy (inputs->problem));
    return NULL;
  }
  if (root == NULL) {
    pl_fail (error, PL_ERROR_UNSUPPORTED, "it lies in a function, and is another in each call");
    return NULL;
  }
  g_autofree const PlTensor **tensors = bind_inputs (inputs, model->graph);
  if (g_ptr_array_find (model->graph->inputs, root, &place)) {
    if (tensors[place] == NULL)
      pl_fail (error, PL_ERROR_UNSUPPORTED, "no tensor is given for it");
    return tensors[place] != NULL && pl_input_accepts (root, tensors[place], error) ? pl_tensor_ref (tensors[place])
                                                                                    : NULL;
  }

  Watch watch = { value };
  PlRunSettings settings = { .body_limit = PL_VERIFY_BODY_RUNS, .partial = TRUE, .observe = observe, .data = &watch };
  g_autoptr (PlExecutor) executor = pl_executor_new_up_to (root, &settings, NULL);
  g_autoptr (GPtrArray) outputs = pl_executor_run (executor, tensors, progress, error);
  g_autoptr (PlTensor) tensor = watch.tensor;

  *n_times = watch.n_times;
  if (outputs == NULL || !pl_model_is_intact (model, error))
    return NULL;
  if (tensor == NULL)
    explain_absence (&watch, root, error);
  else if (tensor->type.elem == PL_SEQUENCE)
    pl_fail (error, PL_ERROR_UNSUPPORTED, "it is a sequence, not a tensor");
  else
    return g_steal_pointer (&tensor);
  return NULL;
}
