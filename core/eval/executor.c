#include "core/eval/executor.h"

#include "core/eval/call-private.h"
#include "core/eval/plan-private.h"
#include "core/graph/walk.h"

#include <time.h>
#include <unistd.h>

/* The most that the weights of one loop or function may take while it runs, so as not to be read at each turn. */
enum { MOST_KEPT_FOR_BODIES = 256 << 20 };

struct PlExecutor {
  const PlModel *model;
  PlRunSettings settings;
  GHashTable *plans;  /* by graph */
  const PlNode *goal; /* may be NULL */

  const PlProgress *progress;
  gint64 held_bytes, body_runs;
  GHashTable *kept; /* loaded weights, by their deferred tensors; NULL while there are none */
  gint64 kept_bytes;

  /* Only for an observer. */
  GHashTable *sharers; /* how many slots hold the elements at an address */
  gint64 live_bytes, observed_time;
};

typedef struct {
  PlTensor *tensor; /* NULL until computed, once freed, and if dead */
  gsize charged;    /* its part of held_bytes */
  gboolean is_sharer;
} Slot;

/* One run of one graph. Around a lone node it has no plan, and only lends the captured tensors. */
struct PlFrame {
  PlExecutor *executor;
  const PlFrame *parent;
  const PlCall *caller;
  guint depth;
  const PlPlan *plan;
  Slot *slots;
  GHashTable *dead; /* the nodes that did not run; NULL while there are none */
  GHashTable *lent; /* tensors by value; may be NULL */
};

static PlExecutor *
create (const PlModel *model, const PlRunSettings *settings)
{
  PlExecutor *executor = g_new0 (PlExecutor, 1);
  executor->model = model;
  executor->plans = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) pl_plan_free);
  if (settings != NULL)
    executor->settings = *settings;
  if (executor->settings.memory_limit <= 0)
    executor->settings.memory_limit = (gint64) sysconf (_SC_PHYS_PAGES) / 4 * 3 * sysconf (_SC_PAGESIZE);
  if (executor->settings.body_limit <= 0)
    executor->settings.body_limit = PL_MAX_BODY_RUNS;
  if (executor->settings.observe != NULL)
    executor->sharers = g_hash_table_new (NULL, NULL);
  return executor;
}

void
pl_executor_free (PlExecutor *executor)
{
  g_hash_table_unref (executor->plans);
  g_clear_pointer (&executor->kept, g_hash_table_unref);
  g_clear_pointer (&executor->sharers, g_hash_table_unref);
  g_free (executor);
}

static const PlPlan *
plan_of (PlExecutor *executor, const PlGraph *graph)
{
  PlPlan *plan = g_hash_table_lookup (executor->plans, graph);
  if (plan == NULL) {
    plan = pl_plan_new (graph, graph == executor->model->graph ? executor->goal : NULL);
    g_hash_table_insert (executor->plans, (gpointer) graph, plan);
  }
  return plan;
}

static gboolean
refuse_cycle (const PlPlan *plan, GError **error)
{
  return pl_fail (error, PL_ERROR_UNSUPPORTED, "node %s (%s) lies on a cycle, which cannot be run",
                  plan->in_cycle->name, plan->in_cycle->op);
}

/* Plans the main graph and every body and function that it may enter. */
static gboolean
plan_all (PlExecutor *executor, GError **error)
{
  g_autoptr (GPtrArray) graphs = g_ptr_array_new ();

  g_ptr_array_add (graphs, executor->model->graph);
  for (guint g = 0; g < graphs->len; g++) {
    if (g_hash_table_contains (executor->plans, graphs->pdata[g]))
      continue;
    const PlPlan *plan = plan_of (executor, graphs->pdata[g]);
    if (plan->in_cycle != NULL)
      return refuse_cycle (plan, error);
    for (guint s = 0; s < plan->steps->len; s++) {
      const PlNode *node = g_array_index (plan->steps, PlStep, s).node;
      if (node->kind != PL_NODE_OPERATOR)
        continue;
      if (!pl_node_can_run (node, error)) {
        g_prefix_error (error, "node %s (%s): ", node->name, node->op);
        return FALSE;
      }
      if (pl_node_function (node) != NULL)
        g_ptr_array_add (graphs, pl_node_function (node)->body);
      PL_FOR_EACH_BODY (body, node)
        g_ptr_array_add (graphs, body);
    }
  }
  return TRUE;
}

PlExecutor *
pl_executor_new (const PlModel *model, const PlRunSettings *settings, GError **error)
{
  g_autoptr (PlExecutor) executor = create (model, settings);
  return executor->settings.partial || plan_all (executor, error) ? g_steal_pointer (&executor) : NULL;
}

PlExecutor *
pl_executor_new_up_to (const PlNode *node, const PlRunSettings *settings, GError **error)
{
  g_autoptr (PlExecutor) executor = create (node->graph->model, settings);

  executor->goal = node;
  return executor->settings.partial || plan_all (executor, error) ? g_steal_pointer (&executor) : NULL;
}

gboolean
pl_model_can_run (const PlModel *model, GError **error)
{
  g_autoptr (PlExecutor) executor = pl_executor_new (model, NULL, error);
  return executor != NULL;
}

static const PlTensor *
look_up (const PlFrame *frame, const PlValue *value)
{
  for (; frame != NULL; frame = frame->parent) {
    guint slot = frame->plan != NULL ? pl_plan_slot (frame->plan, value) : PL_NO_SLOT;
    if (slot != PL_NO_SLOT)
      return frame->slots[slot].tensor;
    if (frame->lent != NULL)
      return g_hash_table_lookup (frame->lent, value);
  }
  return pl_value_content (value);
}

static void
lend (PlFrame *frame, const PlValue *value, const PlTensor *tensor)
{
  guint slot = pl_plan_slot (frame->plan, value);
  if (slot != PL_NO_SLOT && tensor != NULL)
    frame->slots[slot].tensor = pl_tensor_ref (tensor);
}

static void
add_sharers (PlExecutor *executor, const PlTensor *tensor, int change)
{
  int before = GPOINTER_TO_INT (g_hash_table_lookup (executor->sharers, tensor->raw));

  if (before + change > 0)
    g_hash_table_insert (executor->sharers, (gpointer) tensor->raw, GINT_TO_POINTER (before + change));
  else
    g_hash_table_remove (executor->sharers, tensor->raw);
  if (before == 0 || before + change == 0)
    executor->live_bytes += change * (gint64) tensor->size;
}

static void
release (PlFrame *frame, guint slot)
{
  if (frame->slots[slot].is_sharer)
    add_sharers (frame->executor, frame->slots[slot].tensor, -1);
  frame->executor->held_bytes -= (gint64) frame->slots[slot].charged;
  pl_tensor_unref (frame->slots[slot].tensor);
  frame->slots[slot] = (Slot){ NULL };
}

static gboolean
has_room (const PlExecutor *executor, gint64 bytes, GError **error)
{
  if (bytes <= executor->settings.memory_limit - executor->held_bytes)
    return TRUE;
  g_autofree char *limit = g_format_size_full (executor->settings.memory_limit, G_FORMAT_SIZE_IEC_UNITS);
  return pl_fail (error, PL_ERROR_UNSUPPORTED, "the run exceeds its memory limit of %s", limit);
}

gboolean
pl_call_can_hold (PlCall *call, gint64 bytes)
{
  return call->frame == NULL || has_room (call->frame->executor, bytes, &call->error);
}

static gboolean
follows_dead (const PlFrame *frame, const PlNode *node)
{
  for (guint i = 0; frame->dead != NULL && i < node->n_after; i++)
    if (g_hash_table_contains (frame->dead, node->after[i]))
      return TRUE;
  return FALSE;
}

/* Fills `tensors` with what the step reads, and returns whether all of it is alive. */
static gboolean
gather (const PlFrame *frame, const PlStep *step, const PlPort *reads, const PlTensor **tensors)
{
  for (guint i = 0; i < step->n_reads; i++) {
    tensors[i] = reads[i].slot != PL_NO_SLOT ? frame->slots[reads[i].slot].tensor : NULL;
    /* A function's caller may omit an input, which is then omitted inside too. */
    if (tensors[i] == NULL && reads[i].slot != PL_NO_SLOT && i < step->node->n_inputs) {
      const PlNode *source = step->node->inputs[i]->producer;
      if (source->kind != PL_NODE_INPUT || source->graph == frame->executor->model->graph)
        return FALSE;
    } else if (tensors[i] == NULL && reads[i].slot != PL_NO_SLOT && frame->caller == NULL) {
      return FALSE;
    }
  }
  return !follows_dead (frame, step->node);
}

static gint64
read_clock (void)
{
  struct timespec now;
  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * G_GINT64_CONSTANT (1000000000) + now.tv_nsec;
}

static gint64
count_multiply_adds (const PlNodeRun *run, const PlCall *caller)
{
  const PlOp *op = pl_node_op (run->node);
  PlCallSpace space;

  if (op == NULL || op->cost == NULL)
    return -1;
  pl_call_space_init (&space, run->node, caller);
  for (guint i = 0; i < run->node->n_inputs; i++) {
    if (run->inputs[i] != NULL) {
      space.input_facts[i] = (PlFacts){ .type = run->inputs[i]->type, .tensor = run->inputs[i] };
      space.inputs[i] = &space.input_facts[i];
    }
  }
  PlDim cost = op->infer == NULL || op->infer (&space.call) ? op->cost (&space.call) : PL_DIM_UNKNOWN;
  pl_call_space_clear (&space);
  return pl_dim_is_number (cost) ? cost : -1;
}

/* A view of a weight or of an input of the model takes no memory of the run's. */
static gboolean
is_borrowed (const PlExecutor *executor, const PlNodeRun *run, const PlTensor *result)
{
  for (guint i = 0; i < MIN (run->node->n_inputs, PL_WIDE); i++)
    if (run->inputs[i] != NULL && run->inputs[i]->raw == result->raw)
      return !g_hash_table_contains (executor->sharers, result->raw);
  return FALSE;
}

static void
report (PlFrame *frame, const PlPort *ports, PlNodeRun *run)
{
  PlExecutor *executor = frame->executor;

  for (guint i = 0; i < run->node->n_outputs; i++) {
    const PlTensor *result = run->results[i];
    if (result != NULL && result->size > 0 && !is_borrowed (executor, run, result)) {
      frame->slots[ports[i].slot].is_sharer = TRUE;
      add_sharers (executor, result, 1);
    }
  }
  run->live_bytes = executor->live_bytes;
  run->multiply_adds = count_multiply_adds (run, frame->caller);
  executor->settings.observe (run, executor->settings.data);
}

static gboolean
compute (PlFrame *frame, const PlNode *node, const PlPort *ports, PlTensor **tensors, GError **error)
{
  PlExecutor *executor = frame->executor;
  const PlRunSettings *settings = &executor->settings;
  PlNodeRun run = { node, (const PlTensor *const *) tensors + node->n_outputs, (const PlTensor *const *) tensors };
  gint64 start = settings->observe != NULL ? read_clock () : 0, observed_before = executor->observed_time;
  g_autoptr (GError) problem = NULL;

  if (!pl_node_evaluate (node, run.inputs, tensors, frame->caller, frame, &problem)) {
    if (settings->partial && frame->depth == 0 && g_error_matches (problem, PL_ERROR, PL_ERROR_UNSUPPORTED))
      return TRUE;
    if (settings->failed != NULL && *settings->failed == NULL)
      *settings->failed = node;
    g_propagate_error (error, g_steal_pointer (&problem));
    return FALSE;
  }
  if (settings->observe != NULL)
    run.nanoseconds = read_clock () - start - (executor->observed_time - observed_before);
  for (guint i = 0; i < node->n_outputs; i++) {
    if (ports[i].slot == PL_NO_SLOT || tensors[i] == NULL) {
      g_clear_pointer (&tensors[i], pl_tensor_unref);
      continue;
    }
    if (settings->watch != NULL)
      tensors[i] = settings->watch (node->outputs[i], tensors[i], settings->data);
    frame->slots[ports[i].slot] = (Slot){ tensors[i], tensors[i]->size };
    executor->held_bytes += (gint64) tensors[i]->size;
  }
  if (settings->observe != NULL) {
    report (frame, ports, &run);
    executor->observed_time = observed_before + read_clock () - start;
  }
  if (has_room (executor, 0, error))
    return TRUE;
  g_prefix_error (error, "node %s (%s): ", node->name, node->op);
  return FALSE;
}

static PlTensor *
load (const PlFrame *frame, const PlTensor *weight, GError **error)
{
  PlExecutor *executor = frame->executor;
  const PlRunSettings *settings = &executor->settings;
  PlTensor *loaded = executor->kept != NULL ? g_hash_table_lookup (executor->kept, weight) : NULL;
  gint64 room = settings->keeps_weights ? settings->memory_limit / 2 : frame->depth > 0 ? MOST_KEPT_FOR_BODIES : 0;

  if (loaded != NULL)
    return pl_tensor_ref (loaded);
  loaded = pl_tensor_load (weight, error);
  if (loaded != NULL && executor->kept_bytes + (gint64) weight->size <= room) {
    if (executor->kept == NULL)
      executor->kept =
          g_hash_table_new_full (NULL, NULL, (GDestroyNotify) pl_tensor_unref, (GDestroyNotify) pl_tensor_unref);
    g_hash_table_insert (executor->kept, pl_tensor_ref (weight), pl_tensor_ref (loaded));
    executor->kept_bytes += (gint64) weight->size;
  }
  return loaded;
}

/* Slots hold weights as the model does. They are loaded here, outside the time that an observer is told. */
static gboolean
load_and_compute (PlFrame *frame, const PlNode *node, const PlPort *ports, PlTensor **tensors, GError **error)
{
  PlExecutor *executor = frame->executor;
  PlTensor **inputs = tensors + node->n_outputs;
  g_autoptr (GPtrArray) loaded = NULL;

  for (guint i = 0; i < node->n_inputs; i++) {
    if (inputs[i] == NULL || inputs[i]->raw != NULL || pl_node_operand_role (node, i) == PL_ROLE_TYPE)
      continue;
    if ((inputs[i] = load (frame, inputs[i], error)) == NULL)
      return FALSE;
    loaded = loaded != NULL ? loaded : g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
    g_ptr_array_add (loaded, inputs[i]);
  }
  gboolean done = compute (frame, node, ports, tensors, error);
  if (executor->kept != NULL && frame->depth == 0 && !executor->settings.keeps_weights) {
    g_clear_pointer (&executor->kept, g_hash_table_unref);
    executor->kept_bytes = 0;
  }
  return done;
}

static gboolean
run_steps (PlFrame *frame, GError **error)
{
  const PlPlan *plan = frame->plan;
  const PlProgress *progress = frame->executor->progress;
  g_autofree PlTensor **tensors = g_new0 (PlTensor *, plan->widest + 1);

  for (guint s = 0; s < plan->steps->len; s++) {
    const PlStep *step = &g_array_index (plan->steps, PlStep, s);
    const PlNode *node = step->node;
    const PlPort *ports = (const PlPort *) plan->ports->data + step->first_port;

    if (!gather (frame, step, ports + node->n_outputs, (const PlTensor **) tensors + node->n_outputs)) {
      frame->dead = frame->dead != NULL ? frame->dead : g_hash_table_new (NULL, NULL);
      g_hash_table_add (frame->dead, (gpointer) node);
    } else if (node->kind == PL_NODE_CONST) {
      frame->slots[ports[0].slot].tensor = pl_tensor_ref (node->tensor);
    } else if (!pl_progress_step (progress, "Running", frame->depth == 0 ? (double) s / plan->steps->len : -1, error)
               || !load_and_compute (frame, node, ports, tensors, error)) {
      return FALSE;
    }
    for (guint i = 0; i < node->n_outputs + step->n_reads; i++)
      if (ports[i].last)
        release (frame, ports[i].slot);
  }
  return TRUE;
}

static gboolean
collect_outputs (const PlFrame *frame, PlTensor **outputs, GError **error)
{
  const GPtrArray *nodes = frame->plan->graph->outputs;

  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    const PlTensor *tensor = follows_dead (frame, node) ? NULL : look_up (frame, node->inputs[0]);
    gboolean is_sequence = tensor != NULL && tensor->type.elem == PL_SEQUENCE && frame->depth == 0;
    tensor = is_sequence ? NULL : tensor;
    outputs[i] = tensor == NULL ? NULL : tensor->raw == NULL ? load (frame, tensor, error) : pl_tensor_ref (tensor);
    if (outputs[i] != NULL || (tensor == NULL && frame->depth == 0 && frame->executor->settings.partial))
      continue;
    while (i-- > 0)
      g_clear_pointer (&outputs[i], pl_tensor_unref);
    if (is_sequence)
      pl_fail (error, PL_ERROR_UNSUPPORTED, "the output %s is a sequence, which cannot be an output of a run",
               node->name);
    else if (tensor == NULL)
      pl_fail (error, PL_ERROR_DECLINED, "the output %s has no value: it lies on a branch that was not taken",
               node->name);
    return FALSE;
  }
  return TRUE;
}

static gboolean
run_graph (PlFrame *frame, const PlGraph *graph, const PlTensor *const *inputs, PlTensor **outputs, GError **error)
{
  const PlPlan *plan = frame->plan = plan_of (frame->executor, graph);
  guint n_slots = g_hash_table_size (plan->slots);

  if (plan->in_cycle != NULL)
    return refuse_cycle (plan, error);
  frame->slots = g_new0 (Slot, n_slots + 1);
  for (guint i = 0; i < graph->inputs->len; i++) {
    const PlNode *input = graph->inputs->pdata[i];
    lend (frame, input->outputs[0], inputs[i] != NULL ? inputs[i] : input->tensor);
  }
  for (guint i = 0; i < plan->captures->len; i++)
    lend (frame, plan->captures->pdata[i], look_up (frame->parent, plan->captures->pdata[i]));

  gboolean done = run_steps (frame, error) && collect_outputs (frame, outputs, error);
  for (guint slot = 0; slot < n_slots; slot++)
    release (frame, slot);
  g_free (frame->slots);
  g_clear_pointer (&frame->dead, g_hash_table_unref);
  return done;
}

gboolean
pl_call_run_body (PlCall *call, const PlGraph *body, const PlTensor *const *inputs, PlTensor **outputs)
{
  g_autoptr (PlExecutor) own = call->frame == NULL ? create (body->model, NULL) : NULL;
  PlFrame frame = { .executor = call->frame != NULL ? call->frame->executor : own,
                    .parent = call->frame,
                    .caller = pl_node_function (call->node) != NULL ? call : call->caller,
                    .depth = call->frame != NULL ? call->frame->depth + 1 : 1 };
  PlExecutor *executor = frame.executor;

  for (guint i = 0; i < body->outputs->len; i++)
    outputs[i] = NULL;
  if (call->error != NULL || !pl_progress_step (executor->progress, "Running", -1, &call->error))
    return FALSE;
  if (frame.depth > PL_MAX_NESTING)
    return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "bodies and functions nest more than %d deep", PL_MAX_NESTING);
  if (++executor->body_runs > executor->settings.body_limit)
    return pl_call_fail (call, PL_ERROR_UNSUPPORTED,
                         "the run exceeds its limit of %" G_GINT64_FORMAT " iterations and calls",
                         executor->settings.body_limit);
  return run_graph (&frame, body, inputs, outputs, &call->error);
}

gboolean
pl_node_run (const PlNode *node, const PlTensor *const *inputs, const GPtrArray *captured, PlTensor **results,
             const PlRunSettings *settings, const PlProgress *progress, GError **error)
{
  /* Most nodes need no executor. One that declines may just dispute its inputs, which it does not within a run. */
  if (!pl_node_has_trait (node, PL_OP_RUNS_BODIES) && pl_node_body (node, 0) == NULL) {
    GError *problem = NULL;
    if (pl_node_evaluate (node, inputs, results, NULL, NULL, &problem))
      return TRUE;
    if (!g_error_matches (problem, PL_ERROR, PL_ERROR_DECLINED)) {
      g_propagate_error (error, problem);
      return FALSE;
    }
    g_error_free (problem);
  }

  g_autoptr (PlExecutor) executor = create (node->graph->model, settings);
  g_autoptr (GHashTable) lent = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) values = g_ptr_array_new ();

  executor->progress = progress;
  pl_node_captures (node, values);
  for (guint i = 0; i < values->len; i++)
    g_hash_table_insert (lent, values->pdata[i], captured->pdata[i]);
  return pl_node_evaluate (node, inputs, results, NULL, &(PlFrame){ .executor = executor, .lent = lent }, error);
}

gboolean
pl_input_accepts (const PlNode *input, const PlTensor *tensor, GError **error)
{
  const PlType *declared = input->outputs[0]->declared;
  if (declared == NULL)
    return TRUE;

  PlType fixed = *declared;
  for (int i = 0; i < fixed.rank; i++)
    if (!pl_dim_is_number (fixed.dims[i]) || fixed.dims[i] < 0)
      fixed.dims[i] = PL_DIM_UNKNOWN;
  if (!pl_type_conflicts (&fixed, &tensor->type))
    return TRUE;
  g_autofree char *wanted = pl_type_to_string (declared), *given = pl_type_to_string (&tensor->type);
  return pl_fail (error, PL_ERROR_INVALID, "the input %s must be %s, and is given as %s", input->name, wanted, given);
}

static gboolean
check_inputs (const PlGraph *graph, const PlTensor *const *inputs, GError **error)
{
  g_autoptr (GString) missing = g_string_new (NULL);
  guint n_missing = 0;

  for (guint i = 0; i < graph->inputs->len; i++) {
    const PlNode *input = graph->inputs->pdata[i];
    if (inputs[i] != NULL && !pl_input_accepts (input, inputs[i], error))
      return FALSE;
    if (inputs[i] == NULL && input->tensor == NULL && input->outputs[0]->n_uses > 0)
      g_string_append_printf (missing, "%s%s", n_missing++ > 0 ? ", " : "", input->name);
  }
  return n_missing == 0
         || pl_fail (error, PL_ERROR_INVALID, "no tensor is given for the input%s %s", n_missing > 1 ? "s" : "",
                     missing->str);
}

GPtrArray *
pl_executor_run (PlExecutor *executor, const PlTensor *const *inputs, const PlProgress *progress, GError **error)
{
  if (!pl_model_has_weights (executor->model, error))
    return NULL;

  const PlGraph *graph = executor->model->graph;
  g_autoptr (GPtrArray) outputs = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);

  g_ptr_array_set_size (outputs, graph->outputs->len);
  executor->progress = progress;
  executor->body_runs = 0;
  if (executor->settings.start != NULL)
    executor->settings.start (inputs, executor->settings.data);
  if (!check_inputs (graph, inputs, error)
      || !run_graph (&(PlFrame){ .executor = executor }, graph, inputs, (PlTensor **) outputs->pdata, error))
    return NULL;
  return g_steal_pointer (&outputs);
}

GPtrArray *
pl_model_run (const PlModel *model, const PlTensor *const *inputs, const PlProgress *progress, GError **error)
{
  g_autoptr (PlExecutor) executor = pl_executor_new (model, NULL, error);
  return executor != NULL ? pl_executor_run (executor, inputs, progress, error) : NULL;
}
