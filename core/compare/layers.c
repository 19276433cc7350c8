/* Measures each pair of values twice. First the two models run as they are. Then the second runs again, and after each
 * paired value goes on with the first model's numbers, so that a layer is not charged with what others have lost. */
#include "core/compare/layers.h"

#include "core/compare/activations-private.h"
#include "core/compare/ends-private.h"
#include "core/graph/walk.h"

#include <math.h>

#define MOST_DECIBELS 300.0

/* Sums of squares over all samples. */
typedef struct {
  double signal, noise;
} Power;

typedef struct {
  PlValuePair values;
  PlActivation wanted; /* the first model's in this sample; it owns `numbers`, which may be NULL */
  gboolean was_replaced;
  Power as_run, alone;
  Power stored; /* of the first model's numbers, once the second has stored them in its own way */
} Pair;

typedef struct {
  const PlModel *first, *second;
  GArray *pairs;
  GHashTable *by_value; /* of either model */
} Measurer;

static Pair *
pair_of (const Measurer *measurer, const PlValue *value)
{
  return g_hash_table_lookup (measurer->by_value, value);
}

static void
add_power (Power *power, const PlActivation *wanted, const PlTensor *got)
{
  /* A size that depends on the data may differ in one sample. */
  if (wanted->numbers == NULL || got == NULL || got->count != wanted->numbers->count)
    return;
  for (gsize i = 0; i < got->count; i++) {
    double a = pl_tensor_get (wanted->numbers, i), b = pl_tensor_get (got, i);
    if (!pl_activation_counts (wanted, a) && !pl_activation_counts (wanted, b))
      continue;
    if (isfinite (a) && isfinite (b)) {
      power->signal += a * a;
      power->noise += (a - b) * (a - b);
    } else if (a != b && !(isnan (a) && isnan (b))) {
      power->noise = INFINITY;
    }
  }
}

static double
noise_of (Power power)
{
  return power.noise == 0 || isinf (power.noise) ? power.noise : power.signal > 0 ? power.noise / power.signal : 1;
}

static void
keep_wanted (const PlActivation *activation, gpointer data)
{
  Pair *pair = pair_of (data, activation->value);
  if (pair != NULL)
    pair->wanted = (PlActivation){ activation->value, pl_axis_order_apply (&pair->values.order, activation->numbers),
                                   activation->is_masked };
}

static void
measure_as_run (const PlActivation *activation, gpointer data)
{
  Pair *pair = pair_of (data, activation->value);
  if (pair != NULL)
    add_power (&pair->as_run, &pair->wanted, activation->numbers);
}

static PlTensor *
measure_and_replace (const PlValue *value, PlTensor *tensor, gpointer data)
{
  Pair *pair = pair_of (data, value);

  if (pair == NULL || pair->wanted.numbers == NULL || pair->was_replaced)
    return tensor;
  pair->was_replaced = TRUE;

  g_autoptr (PlTensor) computed = tensor, numbers = pl_activation_read (value, computed);
  PlTensor *kept = pl_activation_write (value, computed, &pair->wanted);
  g_autoptr (PlTensor) stored = pl_activation_read (value, kept);
  add_power (&pair->alone, &pair->wanted, numbers);
  add_power (&pair->stored, &pair->wanted, stored);
  return kept;
}

static gboolean
measure_sample (Measurer *measurer, const PlRun *first, const PlRun *second, GError **error)
{
  gboolean ran = pl_run_activations (first, keep_wanted, measurer, error)
                 && pl_run_activations (second, measure_as_run, measurer, error);
  g_autoptr (GPtrArray) outputs = ran ? pl_run_watched (second, measure_and_replace, measurer, error) : NULL;

  for (guint i = 0; i < measurer->pairs->len; i++) {
    Pair *pair = &g_array_index (measurer->pairs, Pair, i);
    pl_tensor_unref ((PlTensor *) g_steal_pointer (&pair->wanted.numbers));
    pair->was_replaced = FALSE;
    if (pair->values.second->producer->kind == PL_NODE_INPUT)
      pair->alone = pair->stored = pair->as_run;
  }
  return outputs != NULL;
}

static gboolean
find_pairs (Measurer *measurer, const PlRun *first, const PlRun *second, GError **error)
{
  g_autoptr (GArray) found = pl_pair_activations (first, second, error);

  if (found == NULL)
    return FALSE;
  g_array_set_size (measurer->pairs, found->len);
  for (guint i = 0; i < found->len; i++) {
    Pair *pair = &g_array_index (measurer->pairs, Pair, i);
    pair->values = g_array_index (found, PlValuePair, i);
    g_hash_table_insert (measurer->by_value, (gpointer) pair->values.first, pair);
    g_hash_table_insert (measurer->by_value, (gpointer) pair->values.second, pair);
  }
  return TRUE;
}

/* A model in 16-bit floats may take its inputs so. */
static PlTensor *
adapt_input (const PlTensor *tensor, const PlNode *input)
{
  PlType type = tensor->type;

  type.elem = input->outputs[0]->facts.type.elem;
  if (type.elem == tensor->type.elem || !pl_elem_is_float (type.elem) || !pl_elem_is_float (tensor->type.elem))
    return pl_tensor_ref (tensor);
  PlTensor *adapted = pl_tensor_new (&type);
  for (gsize i = 0; adapted != NULL && i < adapted->count; i++)
    pl_tensor_set (adapted, i, pl_tensor_get (tensor, i));
  return adapted;
}

static GPtrArray *
second_inputs (const Measurer *measurer, const GPtrArray *first_inputs)
{
  const GPtrArray *nodes = measurer->second->graph->inputs;
  g_autofree int *partners = pl_pair_ends (nodes, measurer->first->graph->inputs);
  GPtrArray *inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);

  for (guint i = 0; i < nodes->len; i++) {
    const PlTensor *tensor = partners[i] >= 0 ? first_inputs->pdata[partners[i]] : NULL;
    g_ptr_array_add (inputs, tensor != NULL ? adapt_input (tensor, nodes->pdata[i]) : NULL);
  }
  return inputs;
}

/* What lies between a value and the paired values before it. */
typedef struct {
  const PlNode *main_node; /* may be NULL */
  double stored_noise;     /* the most in those values */
} Approach;

/* By value id. Free the array. */
static Approach *
trace_approaches (const Measurer *measurer, const PlModel *model)
{
  g_autoptr (GPtrArray) nodes = pl_graph_sort_deep (model->graph);
  Approach *approaches = g_new0 (Approach, model->values->len + 1);

  for (guint n = 0; n < nodes->len; n++) {
    const PlNode *node = nodes->pdata[n];
    const PlOp *op = pl_node_op (node);
    Approach approach = { op != NULL && op->cost != NULL ? node : NULL };
    for (guint i = 0; i < node->n_inputs && !pl_node_measures (node); i++) {
      if (node->inputs[i] == NULL)
        continue;
      const Pair *pair = pair_of (measurer, node->inputs[i]);
      Approach before = pair != NULL ? (Approach){ NULL, noise_of (pair->stored) } : approaches[node->inputs[i]->id];
      approach.main_node = approach.main_node != NULL ? approach.main_node : before.main_node;
      approach.stored_noise = fmax (approach.stored_noise, before.stored_noise);
    }
    for (guint i = 0; i < node->n_outputs; i++)
      if (node->outputs[i] != NULL)
        approaches[node->outputs[i]->id] = approach;
  }
  return approaches;
}

static PlLayerEnd
describe_end (GStringChunk *texts, const PlValue *value, const Approach *approaches)
{
  const PlNode *node = value->producer,
               *main_node = approaches[value->id].main_node != NULL ? approaches[value->id].main_node : node;

  return (PlLayerEnd){ g_string_chunk_insert (texts, value->name),
                       g_string_chunk_insert (texts, node->name),
                       node->op,
                       g_string_chunk_insert (texts, main_node->name),
                       node->id,
                       main_node->id };
}

static gint
compare_own_noise (gconstpointer a, gconstpointer b)
{
  double x = (*(const PlLayerComparison *const *) a)->own_noise, y = (*(const PlLayerComparison *const *) b)->own_noise;
  return (x < y) - (x > y);
}

static void
list_layers (PlLayers *layers, const Measurer *measurer)
{
  g_autofree Approach *first = trace_approaches (measurer, measurer->first),
                      *second = trace_approaches (measurer, measurer->second);

  for (guint i = 0; i < measurer->pairs->len; i++) {
    const Pair *pair = &g_array_index (measurer->pairs, Pair, i);
    double inherited = second[pair->values.second->id].stored_noise, added = noise_of (pair->alone) - inherited;
    /* A layer that only moves its operand has that noise again, but summed in another order. */
    PlLayerComparison layer = { describe_end (layers->texts, pair->values.first, first),
                                describe_end (layers->texts, pair->values.second, second), noise_of (pair->as_run),
                                isinf (inherited)          ? NAN
                                : added > 1e-6 * inherited ? added
                                                           : 0 };
    if (layer.noise > 0 || pair->values.first->producer->kind != PL_NODE_INPUT)
      g_array_append_val (layers->layers, layer);
  }
  for (guint i = 0; i < layers->layers->len; i++)
    if (g_array_index (layers->layers, PlLayerComparison, i).own_noise > 0)
      g_ptr_array_add (layers->ranked, &g_array_index (layers->layers, PlLayerComparison, i));
  g_ptr_array_sort (layers->ranked, compare_own_noise);
}

static PlLayers *
new_layers (const PlModel *first, const PlModel *second)
{
  PlLayers *layers = g_new (PlLayers, 1);
  g_autoptr (GError) obstacle = NULL;

  *layers = (PlLayers){ g_array_new (FALSE, FALSE, sizeof (PlLayerComparison)), g_ptr_array_new (),
                        .texts = g_string_chunk_new (1 << 12) };
  if (!pl_model_can_run (first, &obstacle) || !pl_model_can_run (second, &obstacle))
    layers->obstacle = g_string_chunk_insert (layers->texts, obstacle->message);
  return layers;
}

PlLayers *
pl_models_compare_layers (const PlModel *first, const PlModel *second, const PlGiven *given, guint32 seed,
                          const PlProgress *progress, GError **error)
{
  g_return_val_if_fail (first != second, NULL);

  g_autoptr (PlLayers) layers = new_layers (first, second);
  g_autoptr (PlFeeder) feeder = pl_feeder_new (first, given, seed);
  g_autoptr (PlExecutor) executor =
      pl_executor_new (first, &(PlRunSettings){ .body_limit = PL_VERIFY_BODY_RUNS, .partial = TRUE }, NULL);
  g_autoptr (GArray) pairs = g_array_new (FALSE, TRUE, sizeof (Pair));
  g_autoptr (GHashTable) by_value = g_hash_table_new (NULL, NULL);
  Measurer measurer = { first, second, pairs, by_value };

  for (guint i = 0; i < first->graph->inputs->len; i++)
    pl_feeder_keep_default (feeder, i);
  layers->is_seeded = pl_feeder_seeds (feeder);
  layers->n_samples = MAX (pl_given_n_samples (given), 1);
  for (guint sample = 0; sample < layers->n_samples; sample++) {
    g_autoptr (PlTrial) trial = pl_feeder_run (feeder, sample, executor, progress, error);
    g_autoptr (GPtrArray) inputs = trial != NULL ? second_inputs (&measurer, trial->inputs) : NULL;
    PlRun a = { first, trial != NULL ? trial->inputs : NULL, progress }, b = { second, inputs, progress };
    if (trial == NULL || (sample == 0 && !find_pairs (&measurer, &a, &b, error))
        || !measure_sample (&measurer, &a, &b, error)) {
      if (pl_given_sample_name (given, sample) != NULL)
        g_prefix_error (error, "with sample %s: ", pl_given_sample_name (given, sample));
      return NULL;
    }
    if (sample == 0)
      layers->sizes = g_string_chunk_insert (layers->texts, trial->sizes);
  }
  list_layers (layers, &measurer);
  return g_steal_pointer (&layers);
}

void
pl_layers_free (PlLayers *layers)
{
  g_array_unref (layers->layers);
  g_ptr_array_unref (layers->ranked);
  g_string_chunk_free (layers->texts);
  g_free (layers);
}

double
pl_noise_to_decibels (double noise)
{
  return isnan (noise) ? NAN : fmax (fmin (-10 * log10 (noise), MOST_DECIBELS), -MOST_DECIBELS);
}
