#include "core/compare/samples-private.h"

#include "core/graph/walk.h"

enum { MOST_KEPT_BYTES = 512 << 20, LARGEST_STAND_IN = 64 << 20 };

typedef struct {
  PlTensor *tensor;
  guint8 state;
  bool queued, wanted_again;
} Entry;

/* A value whose producer waits for what it reads. Those values are in `needs` from `first_need` on, and the samples of
 * those that are ready in `gathered` from `first_sample` on. */
typedef struct {
  const PlValue *value;
  guint first_need, first_sample, n_captures;
} Wait;

struct PlSamples {
  const PlModel *model;
  const PlBaseline *baseline;
  const PlProgress *progress;
  guint n_trials, n_values;
  Entry *entries; /* by value id, then by trial */
  GQueue kept;    /* of the entries with a tensor, oldest first */
  gsize kept_bytes;
  GHashTable **sizes; /* by trial: of the inputs' named axes, by name */

  GArray *waits, *gathered; /* of Wait and of PlValueSample */
  GPtrArray *needs, *ports, *captured;
};

static const PlTensor *
input_tensor (const PlSamples *samples, guint trial, guint index)
{
  const GPtrArray *trials = samples->baseline->trials;
  const PlTensor *tensor = trial < trials->len ? ((const PlTrial *) trials->pdata[trial])->inputs->pdata[index] : NULL;
  return tensor != NULL ? tensor : ((const PlNode *) samples->model->graph->inputs->pdata[index])->tensor;
}

static Entry *
entry_of (const PlSamples *samples, guint trial, guint value_id)
{
  return &samples->entries[(gsize) value_id * samples->n_trials + trial];
}

/* The model's inputs are never forgotten, and cost nothing to keep. */
static void
enter_inputs (PlSamples *samples, guint trial)
{
  samples->sizes[trial] = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < samples->model->graph->inputs->len; i++) {
    const PlValue *value = ((const PlNode *) samples->model->graph->inputs->pdata[i])->outputs[0];
    const PlTensor *tensor = input_tensor (samples, trial, i);
    if (tensor == NULL)
      continue;
    *entry_of (samples, trial, value->id) = (Entry){ pl_tensor_ref (tensor), PL_SAMPLE_KNOWN };
    for (int axis = 0; axis < MIN (value->facts.type.rank, tensor->type.rank); axis++)
      if (pl_dim_symbol_name (value->facts.type.dims[axis]) != NULL)
        g_hash_table_insert (samples->sizes[trial], (gpointer) pl_dim_symbol_name (value->facts.type.dims[axis]),
                             (gpointer) &tensor->type.dims[axis]);
  }
}

PlSamples *
pl_samples_new (const PlModel *model, const PlBaseline *baseline, const PlProgress *progress)
{
  PlSamples *samples = g_new (PlSamples, 1);

  *samples = (PlSamples){ model,
                          baseline,
                          progress,
                          MAX (baseline->trials->len, 1),
                          model->values->len,
                          .waits = g_array_new (FALSE, FALSE, sizeof (Wait)),
                          .gathered = g_array_sized_new (FALSE, FALSE, sizeof (PlValueSample), 16),
                          .needs = g_ptr_array_new (),
                          .ports = g_ptr_array_new (),
                          .captured = g_ptr_array_new () };
  samples->sizes = g_new (GHashTable *, samples->n_trials);
  samples->entries = g_new0 (Entry, (gsize) samples->n_values * samples->n_trials + 1);
  for (guint trial = 0; trial < samples->n_trials; trial++)
    enter_inputs (samples, trial);
  return samples;
}

void
pl_samples_free (PlSamples *samples)
{
  for (gsize i = 0; i < (gsize) samples->n_values * samples->n_trials; i++)
    pl_tensor_unref (samples->entries[i].tensor);
  for (guint trial = 0; trial < samples->n_trials; trial++)
    g_hash_table_unref (samples->sizes[trial]);
  g_free (samples->sizes);
  g_free (samples->entries);
  g_queue_clear (&samples->kept);
  g_array_unref (samples->waits);
  g_array_unref (samples->gathered);
  g_ptr_array_unref (samples->needs);
  g_ptr_array_unref (samples->ports);
  g_ptr_array_unref (samples->captured);
  g_free (samples);
}

guint
pl_samples_n_trials (const PlSamples *samples)
{
  return samples->n_trials;
}

/* Small tensors, sizes above all, are kept for good. */
static gsize
cost_of (const PlTensor *tensor)
{
  return tensor != NULL && tensor->size > sizeof (PlTensor) ? tensor->size : 0;
}

static void
drop (PlSamples *samples, Entry *entry)
{
  samples->kept_bytes -= cost_of (entry->tensor);
  g_clear_pointer (&entry->tensor, pl_tensor_unref);
  entry->state = PL_SAMPLE_ABSENT;
}

void
pl_samples_forget (PlSamples *samples, const PlValue *value, gboolean only_missing)
{
  if (value == NULL
      || (value->producer != NULL && value->producer->kind == PL_NODE_INPUT
          && value->producer->graph == samples->model->graph))
    return;
  for (guint trial = 0; trial < samples->n_trials; trial++)
    if (!only_missing || entry_of (samples, trial, value->id)->state == PL_SAMPLE_MISSING)
      drop (samples, entry_of (samples, trial, value->id));
}

void
pl_samples_forget_all (PlSamples *samples)
{
  for (guint id = 0; id < samples->n_values; id++)
    pl_samples_forget (samples, samples->model->values->pdata[id], FALSE);
}

/* Lets go of the oldest tensors, sparing once those that were asked for again. */
static void
make_room (PlSamples *samples)
{
  while (samples->kept_bytes > MOST_KEPT_BYTES && samples->kept.length > 0) {
    Entry *entry = g_queue_pop_head (&samples->kept);
    entry->queued = entry->wanted_again && entry->tensor != NULL;
    entry->wanted_again = false;
    if (entry->queued)
      g_queue_push_tail (&samples->kept, entry);
    else if (entry->tensor != NULL)
      drop (samples, entry);
  }
}

/* Takes the tensor. */
static void
store (PlSamples *samples, guint trial, const PlValue *value, PlValueSample sample)
{
  Entry *entry = entry_of (samples, trial, value->id);

  drop (samples, entry);
  entry->tensor = sample.tensor;
  entry->state = sample.state;
  samples->kept_bytes += cost_of (sample.tensor);
  if (cost_of (sample.tensor) > 0 && !entry->queued) {
    entry->queued = true;
    g_queue_push_tail (&samples->kept, entry);
  }
}

typedef struct {
  const PlSamples *samples;
  guint trial;
  const PlValue *value;
  gboolean is_free; /* nothing constrains the sizes that are the value's own */
} Resolver;

static PlDim
resolve_size (PlDim symbol, gpointer data)
{
  const Resolver *resolver = data;
  PlDim any = 1 + (resolver->trial + 2) % PL_N_TRIALS;
  guint id, axis;

  if (!pl_dim_is_anonymous (symbol, &id, &axis)) {
    const PlDim *size = g_hash_table_lookup (resolver->samples->sizes[resolver->trial], pl_dim_symbol_name (symbol));
    return size != NULL ? *size : any;
  }
  if (id == resolver->value->id)
    return resolver->is_free ? any : PL_DIM_UNKNOWN;
  const PlTensor *tensor = entry_of (resolver->samples, resolver->trial, id)->tensor;
  return tensor != NULL && (int) axis < tensor->type.rank ? tensor->type.dims[axis] : PL_DIM_UNKNOWN;
}

/* A tensor that fits all that is known of `value`. Where that is too little, `like` may give the type. */
static PlValueSample
stand_in (const PlSamples *samples, guint trial, const PlValue *value, gboolean is_free, const PlTensor *like)
{
  const PlFacts *facts = &value->facts;
  Resolver resolver = { samples, trial, value, is_free };
  PlType type = facts->type;
  gboolean guessed = like != NULL && (type.elem == PL_ELEM_UNKNOWN || type.rank < 0);

  if (facts->tensor != NULL)
    return (PlValueSample){ pl_tensor_ref (facts->tensor), PL_SAMPLE_KNOWN };
  if (like != NULL && type.rank < 0)
    type = like->type;
  type.elem = facts->type.elem == PL_ELEM_UNKNOWN && like != NULL ? like->type.elem : facts->type.elem;
  for (int axis = 0; axis < type.rank; axis++)
    type.dims[axis] = pl_dim_substitute (type.dims[axis], resolve_size, &resolver);

  g_autoptr (PlTensor) tensor = pl_type_bytes (&type) <= LARGEST_STAND_IN
                                    ? pl_tensor_new_seeded (&type, trial, samples->baseline->options.seed + value->id)
                                    : NULL;
  for (gsize i = 0; tensor != NULL && facts->sizes != NULL && i < tensor->count; i++) {
    PlDim size = pl_dim_substitute (pl_tensor_get_int (facts->sizes, i), resolve_size, &resolver);
    if (!pl_dim_is_number (size))
      return (PlValueSample){ NULL, PL_SAMPLE_MISSING };
    pl_tensor_set_int (tensor, i, size);
  }
  PlSampleState state = tensor == NULL ? PL_SAMPLE_MISSING : guessed ? PL_SAMPLE_GUESSED : PL_SAMPLE_KNOWN;
  return (PlValueSample){ g_steal_pointer (&tensor), state };
}

/* What the owner of a body hands to this Input whole, at least the first time; else NULL. */
static PlValue *
first_argument (const PlNode *input)
{
  const PlNode *owner = input->graph->owner;
  guint index = 0;

  if (owner == NULL || pl_node_op (owner) == NULL || !g_ptr_array_find (input->graph->inputs, input, &index)
      || (pl_node_has_trait (owner, PL_OP_CARRIES) && index < 2)
      || index + pl_node_int (owner, "num_scan_inputs", 0) >= owner->n_inputs)
    return NULL;
  return pl_node_input (owner, index);
}

static PlValueSample
sample_input (const PlSamples *samples, guint trial, const PlNode *input, PlValueSample argument)
{
  if (argument.state == PL_SAMPLE_DEAD)
    return argument;
  if (argument.tensor == NULL)
    return stand_in (samples, trial, input->outputs[0], TRUE, NULL);
  /* A loop's first state is often all zeros, which would hide most faults. */
  if (trial > 0 && pl_elem_is_float (argument.tensor->type.elem) && pl_node_repeats (input->graph->owner))
    argument.tensor = pl_tensor_new_seeded (&argument.tensor->type, trial, samples->baseline->options.seed + input->id);
  else
    pl_tensor_ref (argument.tensor);
  return argument.tensor != NULL ? argument : (PlValueSample){ NULL, PL_SAMPLE_MISSING };
}

/* The state that the needs of a node leave it in. After its inputs and captures come values that only tell whether
 * its control edges are dead. */
static PlSampleState
worst_state (const PlValueSample *needs, guint n_read, guint n_needs)
{
  PlSampleState worst = PL_SAMPLE_KNOWN;
  for (guint i = 0; i < n_needs; i++) {
    if (needs[i].state == PL_SAMPLE_DEAD)
      return PL_SAMPLE_DEAD;
    worst = i < n_read ? MIN (worst, needs[i].state) : worst;
  }
  return worst;
}

static gboolean
run_node (PlSamples *samples, const Wait *wait, const PlValueSample *needs, GError **error)
{
  const PlNode *node = wait->value->producer;

  g_ptr_array_set_size (samples->captured, 0);
  for (guint i = 0; i < node->n_inputs + wait->n_captures; i++)
    g_ptr_array_add (i < node->n_inputs ? samples->ports : samples->captured, needs[i].tensor);
  return pl_node_run (node, (const PlTensor *const *) samples->ports->pdata + node->n_outputs, samples->captured,
                      (PlTensor **) samples->ports->pdata, &(PlRunSettings){ .body_limit = PL_VERIFY_BODY_RUNS },
                      samples->progress, error);
}

/* Such a node rounds its terms, which shows far more than the rounding of its result where they cancel. */
static gboolean
sums (const PlNode *node)
{
  return pl_node_rounds (node)
         && (pl_node_op (node)->family == PL_FAMILY_MATRIX || pl_node_op (node)->family == PL_FAMILY_CONVOLUTION);
}

static void
evaluate (PlSamples *samples, guint trial, const Wait *wait, PlUnderTest *under_test)
{
  const PlNode *node = wait->value->producer;
  PlValueSample *needs = (PlValueSample *) samples->gathered->data + wait->first_sample;
  PlSampleState state =
      worst_state (needs, node->n_inputs + wait->n_captures, samples->gathered->len - wait->first_sample);
  gboolean tested = under_test != NULL && under_test->holds (node, under_test->data);

  if (node->kind == PL_NODE_INPUT) {
    store (samples, trial, node->outputs[0], sample_input (samples, trial, node, needs[0]));
    return;
  }
  if (node->kind == PL_NODE_CONST) {
    store (samples, trial, node->outputs[0],
           (PlValueSample){ state != PL_SAMPLE_DEAD ? pl_tensor_ref (node->tensor) : NULL, state });
    return;
  }

  if (tested && under_test->jitter != 0 && sums (node) && needs[0].tensor != NULL)
    needs[0].tensor = pl_tensor_jitter (needs[0].tensor, under_test->jitter++);
  g_ptr_array_set_size (samples->ports, 0);
  g_ptr_array_set_size (samples->ports, node->n_outputs);
  gboolean ran =
      state >= PL_SAMPLE_GUESSED
      && run_node (samples, wait, needs, tested && under_test->problem == NULL ? &under_test->problem : NULL);
  gboolean opaque = !ran && !pl_node_has_shape_rule (node);
  for (guint i = 0; i < node->n_outputs; i++) {
    PlValueSample sample = { samples->ports->pdata[i], state };
    if (node->outputs[i] == NULL) {
      pl_tensor_unref (sample.tensor);
      continue;
    }
    if (sample.tensor != NULL && tested && under_test->jitter != 0 && pl_node_rounds (node))
      sample.tensor = pl_tensor_jitter (sample.tensor, under_test->jitter++);
    else if (sample.tensor == NULL && (state == PL_SAMPLE_DEAD || (ran && pl_node_has_trait (node, PL_OP_BRANCHES))))
      sample.state = PL_SAMPLE_DEAD;
    else if (sample.tensor == NULL && (tested || ran))
      sample.state = ran ? PL_SAMPLE_ABSENT : PL_SAMPLE_MISSING;
    else if (sample.tensor == NULL)
      sample =
          stand_in (samples, trial, node->outputs[i], opaque, opaque && node->n_inputs > 0 ? needs[0].tensor : NULL);
    store (samples, trial, node->outputs[i], sample);
  }
}

static void
start_waiting (PlSamples *samples, guint trial, const PlValue *value)
{
  const PlNode *node = value->producer;
  GPtrArray *needs = samples->needs;
  Wait wait = { value, needs->len, samples->gathered->len };

  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      store (samples, trial, node->outputs[i], (PlValueSample){ NULL, PL_SAMPLE_PENDING });
  for (guint i = 0; i < node->n_inputs; i++)
    g_ptr_array_add (needs, node->inputs[i]);
  pl_node_captures (node, needs);
  wait.n_captures = needs->len - wait.first_need - node->n_inputs;
  if (node->kind == PL_NODE_INPUT)
    g_ptr_array_add (needs, first_argument (node));
  for (guint i = 0; i < node->n_after; i++)
    g_ptr_array_add (needs, pl_node_has_trait (node->after[i], PL_OP_BRANCHES) ? pl_node_input (node->after[i], 0)
                                                                               : pl_node_output (node->after[i], 0));
  g_array_append_val (samples->waits, wait);
}

/* Hands a value that needs no more work to whoever waits for it. One that is pending lies on a cycle. */
static void
deliver (PlSamples *samples, guint trial, const PlValue *value)
{
  Entry *entry = entry_of (samples, trial, value->id);
  PlValueSample sample = { entry->tensor != NULL ? pl_tensor_ref (entry->tensor) : NULL,
                           MAX (entry->state, PL_SAMPLE_MISSING) };
  g_array_append_val (samples->gathered, sample);
}

static void
request (PlSamples *samples, guint trial, const PlValue *value)
{
  const PlTensor *constant = pl_value_constant (value);

  if (value == NULL || value->producer == NULL) {
    g_array_append_vals (samples->gathered,
                         &(PlValueSample){ NULL, value == NULL ? PL_SAMPLE_KNOWN : PL_SAMPLE_MISSING }, 1);
  } else if (constant != NULL && value->producer->n_after == 0) {
    g_array_append_vals (samples->gathered, &(PlValueSample){ pl_tensor_ref (constant), PL_SAMPLE_KNOWN }, 1);
  } else if (entry_of (samples, trial, value->id)->state == PL_SAMPLE_ABSENT) {
    start_waiting (samples, trial, value);
  } else {
    entry_of (samples, trial, value->id)->wanted_again = true;
    deliver (samples, trial, value);
  }
}

PlValueSample
pl_samples_get (PlSamples *samples, guint trial, const PlValue *value, PlUnderTest *under_test)
{
  GArray *waits = samples->waits, *gathered = samples->gathered;

  request (samples, trial, value);
  while (waits->len > 0) {
    Wait wait = g_array_index (waits, Wait, waits->len - 1);
    guint next = wait.first_need + gathered->len - wait.first_sample;
    if (next < samples->needs->len) {
      request (samples, trial, samples->needs->pdata[next]);
      continue;
    }

    /* After a cancel nothing more is computed, and the caller finds out for itself. */
    if (samples->progress == NULL || pl_progress_step (&(PlProgress){ samples->progress->cancellable }, NULL, -1, NULL))
      evaluate (samples, trial, &wait, under_test);
    while (gathered->len > wait.first_sample)
      pl_tensor_unref (g_array_index (gathered, PlValueSample, --gathered->len).tensor);
    samples->needs->len = wait.first_need;
    waits->len--;
    deliver (samples, trial, wait.value);
    make_room (samples);
  }
  return g_array_index (gathered, PlValueSample, --gathered->len);
}
