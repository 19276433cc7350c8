/* Chooses further sets of inputs, from the thresholds that the graphs hold. */
#include "core/compare/untested-private.h"

#include <math.h>

enum {
  MOST_TRIALS = 40,
  LARGEST_SIZE = 1 << 20,
  MOST_COMPUTED = 1 << 30, /* bytes in all results of a run, as far as the facts tell */
  USUAL_LENGTH = 7,
  USUAL_MAGNITUDE = 3, /* up to here, the usual floats fall on both sides of a threshold */
  MOST_UPSTREAM = 8,   /* nodes before a comparison whose constants may bear on it */
};

#define SMALL_SCALE 0.05

/* With the feeder's own, these give small and ordinary floats to one sample and to several, short and long. */
static const PlTrialSettings larger_sizes[] = { { 5, 4, SMALL_SCALE }, { 1, 67, 1 }, { 4, 35, 0.25 } };
static const double other_scales[] = { 1e-3, 100, 1e-6, 1e4 };

typedef struct {
  const PlModel *model;
  GArray *trials;
  gboolean has_sizes;
  GHashTable *leading; /* the symbols that stand first in an input of several axes */
  const PlTrialSettings *asked;
} Planner;

static Planner
planner_for (const PlModel *model)
{
  Planner planner = { model, g_array_new (FALSE, FALSE, sizeof (PlTrialSettings)), FALSE,
                      g_hash_table_new (g_int64_hash, g_int64_equal) };

  for (guint i = 0; i < model->graph->inputs->len; i++) {
    const PlType *type = &((const PlNode *) model->graph->inputs->pdata[i])->outputs[0]->facts.type;
    planner.has_sizes |= !pl_type_is_static (type);
    if (type->rank > 1)
      g_hash_table_add (planner.leading, (gpointer) &type->dims[0]);
  }
  return planner;
}

static GArray *
finish (Planner *planner)
{
  g_hash_table_unref (planner->leading);
  return planner->trials;
}

static PlDim
asked_size (PlDim symbol, gpointer data)
{
  const Planner *planner = data;
  return g_hash_table_contains (planner->leading, &symbol) ? MAX (planner->asked->batch, USUAL_LENGTH)
                                                           : planner->asked->length;
}

static gboolean
is_affordable (Planner *planner, const PlTrialSettings *settings)
{
  double bytes = 0;

  planner->asked = settings;
  for (guint id = 0; id < planner->model->values->len; id++) {
    const PlValue *value = planner->model->values->pdata[id];
    const PlType *type = &value->facts.type;
    double size = value->producer != NULL && !pl_type_is_static (type) ? (double) pl_elem_size (type->elem) : 0;
    for (int axis = 0; size > 0 && axis < type->rank; axis++) {
      PlDim dim = pl_dim_substitute (type->dims[axis], asked_size, planner);
      size *= (double) (pl_dim_is_number (dim) ? dim : settings->length);
    }
    bytes += size;
  }
  return bytes <= MOST_COMPUTED;
}

static void
add_trial (Planner *planner, PlTrialSettings settings)
{
  for (guint i = 0; i < planner->trials->len; i++)
    if (pl_trial_settings_equal (&settings, &g_array_index (planner->trials, PlTrialSettings, i)))
      return;
  if (planner->trials->len < MOST_TRIALS && (planner->has_sizes || !settings.no_search)
      && (!settings.no_search || is_affordable (planner, &settings)))
    g_array_append_val (planner->trials, settings);
}

/* Which axis is meant is not known, so the size is tried as a batch and as a length. */
static void
add_size (Planner *planner, double size)
{
  if (!planner->has_sizes || size < 1 || size > LARGEST_SIZE)
    return;
  for (int small = FALSE; small <= TRUE; small++) {
    double scale = small ? SMALL_SCALE : 1;
    add_trial (planner, (PlTrialSettings){ 1 + small, (gint64) size, scale, .alike = TRUE, .no_search = TRUE });
    if (is_affordable (planner, &(PlTrialSettings){ (gint64) size, USUAL_LENGTH }))
      add_trial (planner, (PlTrialSettings){ (gint64) size, USUAL_LENGTH, scale });
  }
}

static void
add_range (Planner *planner, double offset, double scale)
{
  add_trial (planner, (PlTrialSettings){ 2, USUAL_LENGTH, scale, offset });
}

typedef struct {
  double number;
  gboolean on_sizes;
} Threshold;

static void
add_threshold (Planner *planner, Threshold threshold)
{
  double number = threshold.number;

  if (threshold.on_sizes) {
    add_size (planner, floor (number) + 1);
    add_size (planner, floor (number));
  } else if (fabs (number) > USUAL_MAGNITUDE) {
    add_range (planner, number, fabs (number) / 4);
    add_range (planner, 0, 4 * fabs (number));
  }
}

static void
read_scalars (const PlNode *node, gboolean on_sizes, GArray *thresholds)
{
  for (guint i = 0; i < node->n_inputs; i++) {
    const PlTensor *tensor = pl_value_content (node->inputs[i]);
    if (tensor == NULL || tensor->count != 1 || !pl_elem_is_plain (tensor->type.elem))
      continue;
    Threshold threshold = { pl_tensor_get (tensor, 0), on_sizes };
    /* Beyond these it is a mask's stand-in for infinity. The -1e9 that a Where puts in is compared with nothing. */
    gboolean fills = pl_node_operand_role (node, 0) == PL_ROLE_CONDITION && threshold.number <= -1e9;
    if (!fills && fabs (threshold.number) < (tensor->type.elem == PL_F16 ? 6e4 : 1e18))
      g_array_append_val (thresholds, threshold);
  }
}

/* A comparison, a bound as of Clip and Max, a division of integers, or an operator that has a threshold operand. */
static gboolean
has_threshold (const PlNode *node)
{
  gboolean found =
      pl_node_compares (node)
      || (node->n_inputs > 1 && pl_node_has_trait (node, PL_OP_EXACT) && pl_node_has_trait (node, PL_OP_ELEMENTWISE));
  for (guint i = 1; !found && pl_node_has_trait (node, PL_OP_JUMPS) && i < node->n_inputs; i++)
    found = pl_node_operand_role (node, i) == PL_ROLE_THRESHOLD;
  const PlValue *result = pl_node_output (node, 0);
  return result != NULL && result->facts.tensor == NULL
         && (found
             || (node->n_inputs == 2 && pl_elem_is_integer (result->facts.type.elem)
                 && pl_node_operand_role (node, 1) == PL_ROLE_DIVISOR));
}

static gint
compare_thresholds (gconstpointer a, gconstpointer b)
{
  const Threshold *x = a, *y = b;
  return x->on_sizes != y->on_sizes ? y->on_sizes - x->on_sizes : (x->number > y->number) - (x->number < y->number);
}

/* Those of one model, sorted: all, or only those of the nodes that are not covered, with the constants before them. */
static GArray *
read_thresholds (const PlUntested *untested, int side, gboolean all)
{
  const PlCoverage *coverage = untested->coverage[side];
  GArray *thresholds = g_array_new (FALSE, FALSE, sizeof (Threshold));
  g_autoptr (GPtrArray) upstream = g_ptr_array_new ();

  for (guint id = 0; id < untested->models[side]->nodes->len; id++) {
    const PlNode *node = untested->models[side]->nodes->pdata[id];
    if (node->graph == NULL || !has_threshold (node) || (!all && pl_coverage_of (coverage, node) == PL_COVERED))
      continue;
    gboolean on_sizes = pl_coverage_is_derived (coverage, node->outputs[0]);
    g_ptr_array_set_size (upstream, 0);
    g_ptr_array_add (upstream, (gpointer) node);
    for (guint n = 0; n < MIN (upstream->len, all ? 1 : MOST_UPSTREAM); n++) {
      const PlNode *source = upstream->pdata[n];
      read_scalars (source, on_sizes, thresholds);
      for (guint i = 0; i < source->n_inputs; i++)
        if (source->inputs[i] != NULL && pl_node_has_trait (source->inputs[i]->producer, PL_OP_ELEMENTWISE))
          g_ptr_array_add (upstream, source->inputs[i]->producer);
    }
  }
  g_array_sort (thresholds, compare_thresholds);
  return thresholds;
}

GArray *
pl_explore_always (PlUntested *untested)
{
  Planner planner = planner_for (untested->models[PL_FIRST]);
  g_autoptr (GArray) first = read_thresholds (untested, PL_FIRST, TRUE),
                     second = read_thresholds (untested, PL_SECOND, TRUE);

  if (planner.has_sizes)
    g_array_append_vals (planner.trials, larger_sizes, G_N_ELEMENTS (larger_sizes));
  for (int side = PL_FIRST; side < PL_N_SIDES; side++) {
    GArray *own = side == PL_FIRST ? first : second, *other = side == PL_FIRST ? second : first;
    for (guint i = 0; i < own->len; i++) {
      const Threshold *threshold = &g_array_index (own, Threshold, i);
      if (fabs (threshold->number) > 1 && !g_array_binary_search (other, threshold, compare_thresholds, NULL))
        add_threshold (&planner, *threshold);
    }
  }
  return finish (&planner);
}

GArray *
pl_explore_further (PlUntested *untested)
{
  Planner planner = planner_for (untested->models[PL_FIRST]);
  g_autoptr (GArray) thresholds = read_thresholds (untested, PL_FIRST, FALSE),
                     more = read_thresholds (untested, PL_SECOND, FALSE);

  g_array_append_vals (thresholds, more->data, more->len);
  for (guint i = 0; i < thresholds->len && planner.trials->len < MOST_TRIALS / 2; i++)
    if (fabs (g_array_index (thresholds, Threshold, i).number) > 1)
      add_threshold (&planner, g_array_index (thresholds, Threshold, i));
  for (guint i = 0; i < G_N_ELEMENTS (other_scales); i++)
    add_range (&planner, 0, other_scales[i]);
  add_range (&planner, USUAL_MAGNITUDE, 1);
  add_range (&planner, -USUAL_MAGNITUDE, 1);
  /* What is compared may be a multiple or a fraction of a size, as after a stride. */
  for (guint i = 0; i < thresholds->len; i++) {
    const Threshold *threshold = &g_array_index (thresholds, Threshold, i);
    for (int factor = 4; threshold->on_sizes && threshold->number > 0 && factor <= 256; factor *= 8)
      add_trial (&planner, (PlTrialSettings){ 1, (gint64) MIN (factor * (floor (threshold->number) + 1), LARGEST_SIZE),
                                              1, .alike = TRUE, .no_search = TRUE });
  }
  return finish (&planner);
}
