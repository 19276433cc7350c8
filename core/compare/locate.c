/* Finds where two models first part, by what their values hold: another tool's names cannot be trusted.
 *
 * Each tensor of both runs leaves a sketch of a few numbers. A value is explained if the other model has one with the
 * same sketch, anywhere. From the output that differs, a trail leads back through unexplained values. The first value
 * on it that has a counterpart in the other model, and differs from that, is the answer. */
#include "core/compare/baseline-private.h"
#include "core/compare/diff.h"
#include "core/graph/walk.h"

#include <math.h>

enum { N_PROJECTIONS = 4, MOST_PROBES = 256, MOST_CANDIDATES = 8 };

typedef struct Sketch {
  guint order;     /* when it was computed, from 1; 0 if never */
  guint type_hash; /* 0 for a value that could not be computed */
  double projections[N_PROJECTIONS], norm;
  bool is_float, varied;
  bool explained;
  gsize count;
  /* The earliest varied value, at least as large, that follows from it and is explained; may be NULL. It shows that
   * this one differs harmlessly, as a mask does that is written another way. */
  const struct Sketch *witness;
} Sketch;

typedef struct {
  const PlRun *run;
  gboolean jittered;
  Sketch *sketches;  /* by value id */
  GPtrArray *values; /* in the order of computing */
} Side;

/* Keeps a mask's huge numbers from drowning the others. */
static double
compress (double number)
{
  return fabs (number) <= 1 ? number
         : isnan (number)   ? 3
                            : copysign (isinf (number) ? 100 : 1 + log (fabs (number)), number);
}

/* Whether the elements are small differences on a large offset, which would drown them. */
static gboolean
crowds_around (const PlTensor *tensor, double offset)
{
  for (gsize i = 0; i < tensor->count; i++)
    if (!(fabs (pl_tensor_get (tensor, i) - offset) < fabs (offset) / 64))
      return FALSE;
  return TRUE;
}

/* Sums with pseudo-random signs keep the distance between two tensors, more or less. */
static PlTensor *
draw_sketch (const PlValue *value, PlTensor *tensor, gpointer data)
{
  Side *side = data;
  Sketch sketch = { side->sketches[value->id].order, tensor->type.elem,
                    .is_float = pl_elem_is_float (tensor->type.elem), .count = tensor->count };
  guint64 signs = 1;

  if (!pl_elem_is_numeric (tensor->type.elem))
    return tensor;
  if (side->jittered && pl_node_rounds (value->producer))
    tensor = pl_tensor_jitter (tensor, value->id);
  if (sketch.order == 0) {
    g_ptr_array_add (side->values, (gpointer) value);
    sketch.order = side->values->len;
  }
  for (int axis = 0; axis < tensor->type.rank; axis++)
    sketch.type_hash = sketch.type_hash * 1000003 + (guint) tensor->type.dims[axis];
  double first = tensor->count > 0 ? pl_tensor_get (tensor, 0) : 0,
         offset = sketch.is_float && crowds_around (tensor, first) ? first : 0;
  for (int p = 0; p < N_PROJECTIONS; p++)
    sketch.projections[p] = compress (offset);
  sketch.norm = compress (offset) * compress (offset);
  for (gsize i = 0; i < tensor->count; i++) {
    double number = pl_tensor_get (tensor, i), kept = sketch.is_float ? compress (number - offset) : number;
    signs = signs * G_GUINT64_CONSTANT (6364136223846793005) + G_GUINT64_CONSTANT (1442695040888963407);
    for (int p = 0; p < N_PROJECTIONS; p++)
      sketch.projections[p] += kept * (gint8) (signs >> (56 - 8 * p)) / 74;
    sketch.norm += kept * kept;
    sketch.varied |= isfinite (number) && number != first && number != rint (number);
  }
  sketch.norm = sqrt (sketch.norm);
  side->sketches[value->id] = sketch;
  return tensor;
}

static Side
sketch_run (const PlRun *run, gboolean jittered)
{
  Side side = { run, jittered, g_new0 (Sketch, run->model->values->len + 1), g_ptr_array_new () };

  for (guint i = 0; i < run->inputs->len; i++)
    if (run->inputs->pdata[i] != NULL)
      draw_sketch (((const PlNode *) run->model->graph->inputs->pdata[i])->outputs[0], run->inputs->pdata[i], &side);
  GPtrArray *outputs = pl_run_watched (run, draw_sketch, &side, NULL);
  g_clear_pointer (&outputs, g_ptr_array_unref);
  return side;
}

static void
clear_side (Side *side)
{
  g_free (side->sketches);
  g_ptr_array_unref (side->values);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Side, clear_side)

static gint
compare_sketches (gconstpointer a, gconstpointer b)
{
  const Sketch *x = a, *y = b;
  if (x->type_hash != y->type_hash)
    return x->type_hash < y->type_hash ? -1 : 1;
  return (x->projections[0] > y->projections[0]) - (x->projections[0] < y->projections[0]);
}

static gboolean
has_twin (const GArray *sorted, const Sketch *sketch, double closeness)
{
  double reach = sketch->is_float ? closeness * sketch->norm : 0;
  Sketch lowest = *sketch;
  guint low = 0, high = sorted->len;

  lowest.projections[0] -= reach;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (compare_sketches (&g_array_index (sorted, Sketch, middle), &lowest) < 0)
      low = middle + 1;
    else
      high = middle;
  }
  for (guint i = low; i < MIN (sorted->len, low + MOST_PROBES); i++) {
    const Sketch *other = &g_array_index (sorted, Sketch, i);
    int close = 0;
    while (close < N_PROJECTIONS && fabs (other->projections[close] - sketch->projections[close]) <= reach)
      close++;
    if (other->type_hash != sketch->type_hash || close == 0 || close == N_PROJECTIONS)
      return other->type_hash == sketch->type_hash && close > 0;
  }
  return FALSE;
}

/* The values that `value` is computed from; for a node with bodies, also what those give. */
static void
list_sources (const PlValue *value, GPtrArray *sources)
{
  const PlNode *node = value->producer;

  g_ptr_array_set_size (sources, 0);
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL)
      g_ptr_array_add (sources, node->inputs[i]);
  PL_FOR_EACH_BODY (body, node) {
    for (guint i = 0; i < body->outputs->len; i++)
      if (pl_node_branch (node, TRUE) == NULL || i == value->port)
        g_ptr_array_add (sources, ((const PlNode *) body->outputs->pdata[i])->inputs[0]);
  }
  if (node->kind == PL_NODE_INPUT && node->graph->owner != NULL)
    for (guint i = 0; i < node->graph->owner->n_inputs; i++)
      if (node->graph->owner->inputs[i] != NULL)
        g_ptr_array_add (sources, node->graph->owner->inputs[i]);
}

static void
explain (Side *side, const Side *by, const PlValue *differing, double closeness)
{
  g_autoptr (GArray) sorted = g_array_sized_new (FALSE, FALSE, sizeof (Sketch), by->values->len);
  g_autoptr (GPtrArray) sources = g_ptr_array_new ();

  for (guint i = 0; i < by->values->len; i++)
    g_array_append_val (sorted, by->sketches[((const PlValue *) by->values->pdata[i])->id]);
  g_array_sort (sorted, compare_sketches);
  for (guint i = side->values->len; i-- > 0;) {
    const PlValue *value = side->values->pdata[i];
    Sketch *sketch = &side->sketches[value->id];
    sketch->explained = value != differing && has_twin (sorted, sketch, closeness);
    const Sketch *witness = sketch->explained && sketch->varied ? sketch : sketch->witness;
    if (witness == NULL)
      continue;
    list_sources (value, sources);
    for (guint s = 0; s < sources->len; s++) {
      Sketch *source = &side->sketches[((const PlValue *) sources->pdata[s])->id];
      if (source->count <= witness->count && (source->witness == NULL || witness->order < source->witness->order))
        source->witness = witness;
    }
  }
}

/* Floats carry a fault more likely than the sizes beside them, and a late value more likely than an early one. */
static gboolean
is_likelier (const Sketch *a, const Sketch *b)
{
  return a->is_float != b->is_float ? a->is_float : a->order > b->order;
}

/* From `value` back to where nothing unexplained comes in. A value that is merely computed from weights is left out:
 * the fault is that of its reader. */
static GPtrArray *
follow_trail (const Side *side, const PlValue *value)
{
  g_autofree bool *live = g_new0 (bool, side->run->model->values->len + 1);
  g_autoptr (GPtrArray) sources = g_ptr_array_new ();
  GPtrArray *trail = g_ptr_array_new ();

  for (guint i = 0; i < side->values->len; i++) {
    const PlValue *computed = side->values->pdata[i];
    list_sources (computed, sources);
    live[computed->id] = computed->producer->kind == PL_NODE_INPUT;
    for (guint s = 0; s < sources->len; s++) {
      const PlValue *source = sources->pdata[s];
      live[computed->id] |=
          live[source->id] || (source->producer->kind == PL_NODE_INPUT && source->producer->tensor == NULL);
    }
  }
  while (value != NULL) {
    const PlValue *next = NULL;
    g_ptr_array_add (trail, (gpointer) value);
    list_sources (value, sources);
    for (guint s = 0; s < sources->len; s++) {
      const PlValue *source = sources->pdata[s];
      const Sketch *sketch = &side->sketches[source->id];
      guint order = side->sketches[value->id].order;
      gboolean harmless = sketch->explained || (sketch->witness != NULL && sketch->witness->order < order);
      if (sketch->order > 0 && sketch->order < order && !harmless && (live[source->id] || !live[value->id])
          && (next == NULL || is_likelier (sketch, &side->sketches[next->id])))
        next = source;
    }
    value = next;
  }
  return trail;
}

static gboolean
is_unexplained (const Side *side, const PlValue *value)
{
  return value != NULL && side->sketches[value->id].order > 0 && !side->sketches[value->id].explained;
}

/* The value of the first model that plays the part of `value`. Its reader tells best: a Conv that has absorbed a
 * BatchNormalization stands for the latter, whatever it is called. */
static const PlValue *
find_counterpart (const Side *a, const Side *b, const PlDiff *diff, const PlValue *value, const PlNode *reader)
{
  const PlNode *their_reader = reader != NULL ? diff->in_before[reader->id] : NULL;
  const PlNode *their_producer = diff->in_before[value->producer->id];
  const PlValue *made = their_producer != NULL ? pl_node_output (their_producer, value->port) : NULL;
  guint type_hash = b->sketches[value->id].type_hash;

  for (guint i = 0; their_reader != NULL && their_reader->op == reader->op && i < reader->n_inputs; i++) {
    const PlValue *read = pl_node_input (their_reader, i);
    if (reader->inputs[i] != value)
      continue;
    const PlValue *swapped =
        i < 2 && pl_node_has_trait (reader, PL_OP_COMMUTATIVE) ? pl_node_input (their_reader, 1 - i) : NULL;
    if (swapped != NULL
        && (swapped == made || (is_unexplained (a, swapped) && !is_unexplained (a, read))
            || pl_value_constant (read) != NULL))
      read = swapped;
    /* Another shape is a difference only where both neighbours agree that it is the same value. */
    if (read != NULL && a->sketches[read->id].order > 0
        && (a->sketches[read->id].type_hash == type_hash || type_hash == 0 || read == made))
      return read;
  }
  return is_unexplained (a, made) && (a->sketches[made->id].type_hash == type_hash || type_hash == 0) ? made : NULL;
}

void
pl_comparison_set_first_difference (PlComparison *comparison, const PlValue *value, const PlValue *other, double error)
{
  comparison->first_difference.value = g_strdup (value->name);
  comparison->first_difference.node = g_strdup (value->producer->name);
  comparison->first_difference.other_value = g_strdup (other->name);
  comparison->first_difference.other_node = g_strdup (other->producer->name);
  comparison->first_difference.node_id = value->producer->id;
  comparison->first_difference.other_node_id = other->producer->id;
  comparison->first_difference.max_error = error;
}

static void
name_difference (PlComparison *comparison, const PlValue *value, const PlValue *other, double error)
{
  /* A reshape that ends in the right shape is innocent. */
  while (isfinite (error) && pl_node_has_trait (other->producer, PL_OP_RESHAPES)
         && other->producer->op != value->producer->op
         && other->producer->inputs[0]->producer->kind == PL_NODE_OPERATOR)
    other = other->producer->inputs[0];
  pl_comparison_set_first_difference (comparison, value, other, error);
}

/* Sketches only raise suspicion: the tensors decide. */
static void
confirm (const PlRun *a, const GPtrArray *ours, const PlRun *b, const GPtrArray *theirs, double closeness,
         PlComparison *comparison)
{
  g_autoptr (GPtrArray) before = pl_run_capture (a, ours), after = pl_run_capture (b, theirs);

  for (guint i = 0; i < ours->len; i++) {
    double error = before->pdata[i] != NULL && after->pdata[i] != NULL
                       ? pl_measure (before->pdata[i], after->pdata[i]).error
                       : INFINITY;
    if (error > closeness || i + 1 == ours->len) {
      name_difference (comparison, ours->pdata[i], theirs->pdata[i], error);
      return;
    }
  }
}

static gint
compare_numbers (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

/* How far rounding alone moves the sketches of all but the most delicate values. */
static double
measure_drift (const Side *side)
{
  g_auto (Side) jittered = sketch_run (side->run, TRUE);
  g_autoptr (GArray) drifts = g_array_new (FALSE, FALSE, sizeof (double));

  for (guint i = 0; i < side->values->len; i++) {
    guint id = ((const PlValue *) side->values->pdata[i])->id;
    double drift = 0;
    for (int p = 0; side->sketches[id].varied && p < N_PROJECTIONS; p++)
      drift = fmax (drift, fabs (side->sketches[id].projections[p] - jittered.sketches[id].projections[p])
                               / side->sketches[id].norm);
    if (drift > 0)
      g_array_append_val (drifts, drift);
  }
  g_array_sort (drifts, compare_numbers);
  return drifts->len > 0 ? g_array_index (drifts, double, drifts->len * 9 / 10) : 0;
}

void
pl_locate (const PlRun *run_a, const PlValue *in_a, const PlRun *run_b, const PlValue *in_b, double tolerance,
           PlComparison *comparison)
{
  g_auto (Side) a = sketch_run (run_a, FALSE), b = sketch_run (run_b, FALSE);
  /* Sketches see an average where the tolerance is for the worst element. */
  double closeness = tolerance > 0 ? CLAMP (4 * measure_drift (&a), tolerance / 8, 10 * tolerance) : 0;

  explain (&a, &b, in_a, closeness);
  explain (&b, &a, in_b, closeness);
  if (in_a == NULL)
    b.sketches[in_b->id] = (Sketch){ .order = b.values->len + 1 };

  g_autoptr (PlDiff) diff = pl_models_diff (run_a->model, run_b->model);
  g_autoptr (GPtrArray) trail = follow_trail (&b, in_b), ours = g_ptr_array_new (), theirs = g_ptr_array_new ();
  for (guint i = trail->len; i-- > 0;) {
    const PlValue *value = trail->pdata[i], *counterpart = i == 0 ? in_a : NULL;
    const PlNode *reader =
        i > 0 ? ((const PlValue *) trail->pdata[i - 1])->producer : pl_value_first_reader (value, NULL);
    if (counterpart == NULL && (i == 0 || ours->len < MOST_CANDIDATES))
      counterpart = find_counterpart (&a, &b, diff, value, reader);
    if (counterpart != NULL) {
      g_ptr_array_add (ours, (gpointer) counterpart);
      g_ptr_array_add (theirs, (gpointer) value);
    }
  }
  confirm (run_a, ours, run_b, theirs, closeness, comparison);
}
