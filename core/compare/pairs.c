/* Pairs the activations of two models by what they hold. Names and structure only help: a quantiser calls the result of
 * a Conv after the Relu that it has dropped, and another tool renames everything.
 *
 * Behind a layer that loses much, noise hides what a value is. So the second model runs again with the first one's
 * numbers at each value that is paired so far, and the pairs are chosen anew until they settle.
 *
 * What is then left over may hold the same numbers in another layout, as after a conversion from NCHW to NHWC. */
#include "core/compare/activations-private.h"
#include "core/compare/diff.h"
#include "core/compare/ends-private.h"
#include "core/graph/walk.h"

#include <math.h>
#include <string.h>

enum { N_PICKED = 256, MOST_CANDIDATES = 8, FEWEST_TELLING = 8, MOST_ROUNDS = 4, MOST_LAYOUTS = 8 };

/* In decibels of signal to noise. */
#define ALIKE 3.0       /* below it, values count as unrelated unless their names or places agree */
#define SURE 10.0       /* above it, values are related even if their axes have to change places */
#define CLEAR 30.0      /* above it, noise hides nothing */
#define EQUAL 100.0     /* above it, only rounding differs */
#define LEEWAY 3.0      /* what noise can make the right partner fall short of the best */
#define CERTAIN 10000.0 /* as a score */

/* Some elements of an activation, from the same places in all tensors of its size. */
typedef struct Excerpt {
  const PlValue *value;
  PlType type;
  gsize count;
  guint n_picked;
  float picked[N_PICKED]; /* NAN where masked or not finite */
  double spread;          /* the sum of their squares about their mean */
  gboolean is_finite, is_masked;
  gboolean is_barred; /* it has been found to have no partner */
  double best;        /* its likeness to the one that it is most like */
  double likeness;    /* to its partner */
  struct Excerpt *partner, *last_partner;

  /* Only of the second model. */
  GArray *
      layouts; /* may be NULL; of Excerpt: the same, with its axes in the other orders that give a shape of the first */
  PlAxisOrder order; /* that of such a layout, or else that in which it is like its partner */

  /* Only in a run with replacements. */
  PlTensor *numbers; /* of the first model */
  gboolean is_due;   /* of the second: it has not been computed yet */
} Excerpt;

typedef struct {
  const PlModel *model;
  GPtrArray *excerpts; /* in the order of the run */
  Excerpt **by_id;     /* of the value */
  GHashTable *shapes;  /* a set of PlType: those of the first model's excerpts */
} Side;

typedef struct {
  Excerpt *first, *second;
  double likeness, score;
  gboolean is_kin; /* their names or places agree */
  PlAxisOrder order;
} Candidate;

static void
pick_in_order (Excerpt *excerpt, const PlTensor *numbers, const PlAxisOrder *order)
{
  const PlActivation *activation = &(PlActivation){ excerpt->value, numbers, excerpt->is_masked };
  guint64 place = 1;
  double sum = 0, n_counted = 0;

  excerpt->is_finite = TRUE;
  excerpt->spread = 0;
  for (guint i = 0; i < excerpt->n_picked; i++) {
    place = place * G_GUINT64_CONSTANT (6364136223846793005) + G_GUINT64_CONSTANT (1442695040888963407);
    gsize index = numbers->count <= N_PICKED ? i : (place >> 24) % numbers->count;
    double number = pl_tensor_get (numbers, pl_axis_order_place (order, &excerpt->type, index));
    gboolean counts = pl_activation_counts (activation, number), fits = fabs (number) <= G_MAXFLOAT;
    excerpt->picked[i] = counts && fits ? (float) number : NAN;
    excerpt->is_finite &= fits || !counts;
    sum += counts && fits ? number : 0;
    n_counted += counts && fits;
  }
  /* A few numbers have no spread to speak of. */
  double mean = n_counted >= FEWEST_TELLING ? sum / n_counted : 0;
  for (guint i = 0; i < excerpt->n_picked; i++)
    excerpt->spread += isnan (excerpt->picked[i]) ? 0 : (excerpt->picked[i] - mean) * (excerpt->picked[i] - mean);
}

static void
pick_elements (Excerpt *excerpt, const PlTensor *numbers)
{
  pick_in_order (excerpt, numbers, &(PlAxisOrder){ 0 });
  for (guint i = 0; excerpt->layouts != NULL && i < excerpt->layouts->len; i++) {
    Excerpt *layout = &g_array_index (excerpt->layouts, Excerpt, i);
    pick_in_order (layout, numbers, &layout->order);
  }
}

/* Adds the layouts whose first axes are those of `order`. Axes of size 1 move no element, and so stay in order. */
static void
add_layouts (Excerpt *excerpt, GHashTable *shapes, PlAxisOrder order)
{
  const PlType *own = &excerpt->type;
  PlType type = *own;
  guint taken = 0;
  gboolean moves = FALSE;

  for (int axis = 0, last = -1; axis < order.rank; axis++) {
    taken |= 1U << order.axes[axis];
    type.dims[axis] = own->dims[order.axes[axis]];
    moves |= type.dims[axis] > 1 && order.axes[axis] < last;
    last = type.dims[axis] > 1 ? order.axes[axis] : last;
  }
  if (order.rank == own->rank && moves && g_hash_table_contains (shapes, &type)) {
    Excerpt layout = *excerpt;
    layout.order = order;
    excerpt->layouts = excerpt->layouts != NULL ? excerpt->layouts : g_array_new (FALSE, FALSE, sizeof (Excerpt));
    g_array_append_vals (excerpt->layouts, &layout, excerpt->layouts->len < MOST_LAYOUTS);
  }
  gboolean took_unit = FALSE;
  for (int axis = 0; axis < own->rank; axis++) {
    if (taken & 1U << axis || (took_unit && own->dims[axis] == 1))
      continue;
    took_unit |= own->dims[axis] == 1;
    PlAxisOrder longer = order;
    longer.axes[longer.rank++] = (guint8) axis;
    add_layouts (excerpt, shapes, longer);
  }
}

static Excerpt *
add_excerpt (Side *side, const PlActivation *activation)
{
  const PlTensor *numbers = activation->numbers;
  Excerpt *excerpt = g_new (Excerpt, 1);

  *excerpt = (Excerpt){ activation->value, numbers->type, numbers->count, MIN (numbers->count, N_PICKED),
                        .is_masked = activation->is_masked };
  g_ptr_array_add (side->excerpts, excerpt);
  side->by_id[activation->value->id] = excerpt;
  return excerpt;
}

static void
take_from_first (const PlActivation *activation, gpointer side)
{
  Excerpt *excerpt = add_excerpt (side, activation);

  g_hash_table_add (((Side *) side)->shapes, &excerpt->type);
  pick_elements (excerpt, activation->numbers);
}

static void
take_from_second (const PlActivation *activation, gpointer side)
{
  Excerpt *excerpt = add_excerpt (side, activation);

  if (excerpt->type.rank <= PL_MOST_REORDERED && excerpt->count >= FEWEST_TELLING)
    add_layouts (excerpt, ((Side *) side)->shapes, (PlAxisOrder){ 0 });
  pick_elements (excerpt, activation->numbers);
}

static void
free_excerpt (gpointer excerpt)
{
  g_clear_pointer (&((Excerpt *) excerpt)->layouts, g_array_unref);
  g_free (excerpt);
}

static guint
hash_shape (gconstpointer data)
{
  const PlType *type = data;
  guint hash = 0;

  for (int axis = 0; axis < type->rank; axis++)
    hash = 31 * hash + (guint) type->dims[axis];
  return hash;
}

static Side
new_side (const PlModel *model, GHashTable *shapes)
{
  return (Side){ model, g_ptr_array_new_with_free_func (free_excerpt), g_new0 (Excerpt *, model->values->len + 1),
                 shapes };
}

static void
clear_side (Side *side)
{
  g_ptr_array_unref (side->excerpts);
  g_free (side->by_id);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Side, clear_side)

/* Accepts NULL. */
static Excerpt *
excerpt_of (const Side *side, const PlValue *value)
{
  return value != NULL ? side->by_id[pl_activation_origin (value)->id] : NULL;
}

/* In decibels, from 0 to EQUAL. */
static double
measure_likeness (const Excerpt *a, const Excerpt *b)
{
  double noise = 0;
  guint n_compared = 0;

  for (guint i = 0; i < a->n_picked && noise <= a->spread; i++) {
    double difference = (double) a->picked[i] - b->picked[i];
    noise += isnan (difference) ? 0 : difference * difference;
    n_compared += !isnan (difference);
  }
  return noise >= a->spread || 2 * n_compared < MIN (a->n_picked, 2 * FEWEST_TELLING)
             ? 0
             : fmin (10 * log10 (a->spread / noise), EQUAL);
}

typedef struct {
  Side first, second;
  PlDiff *diff;
  GHashTable *by_value, *by_node; /* the first side's excerpts, by name */
  GHashTable *by_count;           /* arrays of them */
  GArray *candidates;
} Pairer;

static void
index_first_side (Pairer *pairer)
{
  for (guint i = 0; i < pairer->first.excerpts->len; i++) {
    Excerpt *excerpt = pairer->first.excerpts->pdata[i];
    gpointer count = GSIZE_TO_POINTER (excerpt->count);
    g_hash_table_insert (pairer->by_value, (gpointer) pl_activation_end (excerpt->value)->name, excerpt);
    g_hash_table_insert (pairer->by_value, (gpointer) excerpt->value->name, excerpt);
    if (excerpt->value->port == 0)
      g_hash_table_insert (pairer->by_node, (gpointer) excerpt->value->producer->name, excerpt);
    if (!g_hash_table_contains (pairer->by_count, count))
      g_hash_table_insert (pairer->by_count, count, g_ptr_array_new ());
    g_ptr_array_add (g_hash_table_lookup (pairer->by_count, count), excerpt);
  }
}

/* Tools append a word to a name, as in "conv_quant". A number makes it another name. */
static Excerpt *
look_up_name (GHashTable *names, const char *name)
{
  Excerpt *found = g_hash_table_lookup (names, name);
  const char *suffix = strrchr (name, '_');

  if (found != NULL || suffix == NULL || !g_ascii_isalpha (suffix[1]))
    return found;
  g_autofree char *stem = g_strndup (name, suffix - name);
  return g_hash_table_lookup (names, stem);
}

static gint
compare_scores (gconstpointer a, gconstpointer b)
{
  double x = ((const Candidate *) a)->score, y = ((const Candidate *) b)->score;
  return (x < y) - (x > y);
}

static void
add_candidates (Pairer *pairer, Excerpt *second)
{
  const PlValue *value = second->value;
  const PlNode *in_place = pairer->diff->in_before[value->producer->id];
  const GPtrArray *same_size = g_hash_table_lookup (pairer->by_count, GSIZE_TO_POINTER (second->count));
  const Excerpt *by_value = look_up_name (pairer->by_value, value->name),
                *by_end = g_hash_table_lookup (pairer->by_value, pl_activation_end (value)->name),
                *by_node = value->port == 0 ? look_up_name (pairer->by_node, value->producer->name) : NULL,
                *by_place =
                    in_place != NULL ? excerpt_of (&pairer->first, pl_node_output (in_place, value->port)) : NULL;
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (Candidate));

  for (guint i = 0; same_size != NULL && !second->is_barred && i < same_size->len; i++) {
    Excerpt *first = same_size->pdata[i];
    const PlNode *maker = first->value->producer;
    double likeness = measure_likeness (first, second);
    int kinship = (first == by_value || first == by_end) + (first == by_node || first == by_place);
    if (kinship == 0 && likeness < (first->count < FEWEST_TELLING ? 10 * ALIKE : ALIKE))
      continue;
    /* QLinearConv and MatMulNBits do the work of Conv and MatMul. */
    gboolean same_work =
        strstr (value->producer->op, maker->op) != NULL || strstr (maker->op, value->producer->op) != NULL;
    gboolean same_shape = pl_type_same_shape (&first->type, &second->type);
    if (likeness < ALIKE && !(same_work && same_shape))
      continue;
    first->best = fmax (first->best, likeness);
    second->best = fmax (second->best, likeness);
    Candidate candidate = { first, second, likeness, likeness + 2 * kinship + 0.5 * same_work + same_shape,
                            kinship > 0 };
    g_array_append_val (found, candidate);
  }
  g_array_sort (found, compare_scores);
  g_array_append_vals (pairer->candidates, found->data, MIN (found->len, MOST_CANDIDATES));
}

/* The inputs or outputs that stand for each other do so whatever they hold. */
static void
add_ends (Pairer *pairer, const GPtrArray *first_ends, const GPtrArray *second_ends)
{
  g_autofree int *partners = pl_pair_ends (first_ends, second_ends);

  for (guint i = 0; i < first_ends->len; i++) {
    if (partners[i] < 0)
      continue;
    const PlNode *a = first_ends->pdata[i], *b = second_ends->pdata[partners[i]];
    Candidate ends = { excerpt_of (&pairer->first, a->kind == PL_NODE_INPUT ? a->outputs[0] : a->inputs[0]),
                       excerpt_of (&pairer->second, b->kind == PL_NODE_INPUT ? b->outputs[0] : b->inputs[0]),
                       .score = CERTAIN, .is_kin = TRUE };
    if (ends.first != NULL && ends.second != NULL && ends.first->count == ends.second->count) {
      ends.likeness = measure_likeness (ends.first, ends.second);
      g_array_append_val (pairer->candidates, ends);
    }
  }
}

static void
choose_partners (GArray *candidates)
{
  g_array_sort (candidates, compare_scores);
  for (guint i = 0; i < candidates->len; i++) {
    const Candidate *candidate = &g_array_index (candidates, Candidate, i);
    Excerpt *first = candidate->first, *second = candidate->second;
    if (first->partner != NULL || second->partner != NULL
        || (!candidate->is_kin && candidate->likeness + LEEWAY < fmax (first->best, second->best)))
      continue;
    first->partner = second;
    second->partner = first;
    second->likeness = candidate->likeness;
  }
}

static gboolean
is_output (const PlValue *value)
{
  PL_FOR_EACH_USE (use, value->uses)
    if (use->node->kind == PL_NODE_OUTPUT)
      return TRUE;
  return FALSE;
}

/* Names and places make pairs of values that are nothing alike. */
static gboolean
lacks_likeness (const Excerpt *second)
{
  return second == NULL || second->partner == NULL || second->likeness < ALIKE;
}

static void
add_reordered (Pairer *pairer, Excerpt *second)
{
  const GPtrArray *same_size = g_hash_table_lookup (pairer->by_count, GSIZE_TO_POINTER (second->count));

  for (guint i = 0; i < same_size->len; i++) {
    Excerpt *first = same_size->pdata[i];
    for (guint n = 0; lacks_likeness (first->partner) && n < second->layouts->len; n++) {
      const Excerpt *layout = &g_array_index (second->layouts, Excerpt, n);
      gboolean fits = first->type.rank == layout->order.rank;
      for (int axis = 0; fits && axis < first->type.rank; axis++)
        fits = first->type.dims[axis] == second->type.dims[layout->order.axes[axis]];
      double likeness = fits ? measure_likeness (first, layout) : 0;
      Candidate candidate = { first, second, likeness, likeness + (first->partner == second), .order = layout->order };
      if (likeness > (first->partner == second ? ALIKE : SURE))
        g_array_append_val (pairer->candidates, candidate);
    }
  }
}

static void
pair_reordered (Pairer *pairer)
{
  g_array_set_size (pairer->candidates, 0);
  for (guint i = 0; i < pairer->second.excerpts->len; i++) {
    Excerpt *second = pairer->second.excerpts->pdata[i];
    if (second->layouts != NULL && !second->is_barred && lacks_likeness (second))
      add_reordered (pairer, second);
  }
  g_array_sort (pairer->candidates, compare_scores);
  for (guint i = 0; i < pairer->candidates->len; i++) {
    const Candidate *candidate = &g_array_index (pairer->candidates, Candidate, i);
    Excerpt *first = candidate->first, *second = candidate->second;
    if (!lacks_likeness (first->partner) || !lacks_likeness (second))
      continue;
    if (first->partner != NULL)
      first->partner->partner = NULL;
    if (second->partner != NULL)
      second->partner->partner = NULL;
    first->partner = second;
    second->partner = first;
    second->likeness = candidate->likeness;
    second->order = candidate->order;
  }
}

/* Noise does not vanish. Where all that follows agrees far better, the two were different quantities, as they are
 * after an optimiser has moved a scale. */
static void
drop_false_pairs (const Side *second)
{
  g_autoptr (GPtrArray) nodes = pl_graph_sort_deep (second->model->graph);
  /* By value id: the most noise in the nearest pairs that follow from it, or 0 if there are none. */
  g_autofree double *after = g_new0 (double, second->model->values->len + 1);

  for (guint n = nodes->len; n-- > 0;) {
    const PlNode *node = nodes->pdata[n];
    double passed = 0;
    for (guint i = 0; i < node->n_outputs; i++) {
      if (node->outputs[i] == NULL)
        continue;
      Excerpt *excerpt = second->by_id[node->outputs[i]->id];
      double noise = after[node->outputs[i]->id];
      if (excerpt != NULL && excerpt->partner != NULL) {
        double own = pow (10, -excerpt->likeness / 10);
        gboolean is_end = node->kind == PL_NODE_INPUT || is_output (pl_activation_end (excerpt->value));
        excerpt->is_barred = noise > 0 && excerpt->is_finite && !is_end && own > (own > 0.1 ? 100 : 10000) * noise;
        if (excerpt->is_barred)
          excerpt->partner = excerpt->partner->partner = NULL;
        else
          noise = own;
      }
      passed = fmax (passed, noise);
    }
    for (guint i = 0; i < node->n_inputs && !pl_node_measures (node); i++)
      if (node->inputs[i] != NULL)
        after[node->inputs[i]->id] = fmax (after[node->inputs[i]->id], passed);
  }
}

static void
forget_partners (const Side *side)
{
  for (guint i = 0; i < side->excerpts->len; i++) {
    Excerpt *excerpt = side->excerpts->pdata[i];
    excerpt->last_partner = g_steal_pointer (&excerpt->partner);
    excerpt->best = 0;
    excerpt->order = (PlAxisOrder){ 0 };
  }
}

static gboolean
pair_all (Pairer *pairer, const PlProgress *progress, GError **error)
{
  const Side *a = &pairer->first, *b = &pairer->second;

  forget_partners (a);
  forget_partners (b);
  g_array_set_size (pairer->candidates, 0);
  add_ends (pairer, a->model->graph->inputs, b->model->graph->inputs);
  add_ends (pairer, a->model->graph->outputs, b->model->graph->outputs);
  for (guint i = 0; i < b->excerpts->len; i++) {
    if (!pl_progress_step (progress, "Pairing values", (double) i / b->excerpts->len, error))
      return FALSE;
    add_candidates (pairer, b->excerpts->pdata[i]);
  }
  choose_partners (pairer->candidates);
  pair_reordered (pairer);
  return TRUE;
}

static gboolean
is_settled (const Side *second)
{
  gboolean is_clear = TRUE, has_changed = FALSE;

  for (guint i = 0; i < second->excerpts->len; i++) {
    const Excerpt *excerpt = second->excerpts->pdata[i];
    is_clear &= excerpt->partner == NULL || excerpt->partner->spread == 0 || excerpt->likeness > CLEAR;
    has_changed |= excerpt->partner != excerpt->last_partner;
  }
  return is_clear || !has_changed;
}

static void
keep_numbers (const PlActivation *activation, gpointer data)
{
  Excerpt *excerpt = ((const Side *) data)->by_id[activation->value->id];
  if (excerpt != NULL && excerpt->partner != NULL)
    excerpt->numbers = pl_axis_order_apply (&excerpt->partner->order, activation->numbers);
}

static PlTensor *
pick_and_replace (const PlValue *value, PlTensor *tensor, gpointer data)
{
  const Side *second = data;
  Excerpt *excerpt = value->producer->graph->model == second->model ? second->by_id[value->id] : NULL;

  if (excerpt == NULL || !excerpt->is_due)
    return tensor;
  excerpt->is_due = FALSE;

  g_autoptr (PlTensor) computed = tensor, numbers = pl_activation_read (value, computed);
  const Excerpt *partner = excerpt->partner;
  if (numbers != NULL && numbers->count == excerpt->count)
    pick_elements (excerpt, numbers);
  if (partner == NULL || partner->numbers == NULL)
    return g_steal_pointer (&computed);
  return pl_activation_write (value, computed, &(PlActivation){ partner->value, partner->numbers, partner->is_masked });
}

static gboolean
pick_again (Pairer *pairer, const PlRun *first, const PlRun *second, GError **error)
{
  for (guint i = 0; i < pairer->second.excerpts->len; i++)
    ((Excerpt *) pairer->second.excerpts->pdata[i])->is_due = TRUE;
  g_autoptr (GPtrArray) outputs = pl_run_activations (first, keep_numbers, &pairer->first, error)
                                      ? pl_run_watched (second, pick_and_replace, &pairer->second, error)
                                      : NULL;
  for (guint i = 0; i < pairer->first.excerpts->len; i++)
    g_clear_pointer (&((Excerpt *) pairer->first.excerpts->pdata[i])->numbers, pl_tensor_unref);
  return outputs != NULL;
}

GArray *
pl_pair_activations (const PlRun *first, const PlRun *second, GError **error)
{
  g_autoptr (GHashTable) shapes = g_hash_table_new (hash_shape, (GEqualFunc) pl_type_same_shape);
  g_auto (Side) a = new_side (first->model, shapes), b = new_side (second->model, shapes);

  if (!pl_run_activations (first, take_from_first, &a, error)
      || !pl_run_activations (second, take_from_second, &b, error))
    return NULL;

  g_autoptr (PlDiff) diff = pl_models_diff (first->model, second->model);
  g_autoptr (GHashTable) by_value = g_hash_table_new (g_str_hash, g_str_equal),
                         by_node = g_hash_table_new (g_str_hash, g_str_equal),
                         by_count = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));
  Pairer pairer = { a, b, diff, by_value, by_node, by_count, candidates };

  index_first_side (&pairer);
  if (!pair_all (&pairer, first->progress, error))
    return NULL;
  drop_false_pairs (&b);
  for (int round = 1; round < MOST_ROUNDS && !is_settled (&b); round++)
    if (!pick_again (&pairer, first, second, error) || !pair_all (&pairer, first->progress, error))
      return NULL;

  GArray *pairs = g_array_new (FALSE, FALSE, sizeof (PlValuePair));
  for (guint i = 0; i < a.excerpts->len; i++) {
    const Excerpt *excerpt = a.excerpts->pdata[i];
    if (excerpt->partner != NULL)
      g_array_append_vals (pairs, &(PlValuePair){ excerpt->value, excerpt->partner->value, excerpt->partner->order },
                           1);
  }
  return pairs;
}
