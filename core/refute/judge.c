/* A comparison of whole models can go by typical errors, but a search that tries thousands of awkward inputs finds
 * every cancellation. So each element is held against its own rounding here: both sides are run again with every result
 * that may have been rounded disturbed by as much, and an element that this moves as far as the two differ is excused.
 */
#include "core/refute/judge-private.h"

#include "core/compare/measure-private.h"
#include "core/graph/floats.h"
#include "core/refute/choices-private.h"

#include <math.h>

enum { N_DISTURBED_RUNS = 32, NOISE_ALLOWANCE = 8 };

typedef struct {
  double magnitude; /* the largest finite one */
  gboolean has_infinity, has_nan;
  gboolean is_round; /* it holds small multiples of a quarter, and so did all that it was computed from */
} Summary;

typedef struct {
  const PlModel *model;
  PlExecutor *executor;
  Summary *summaries; /* by value, from the undisturbed run */
  guint disturbance;  /* a seed; 0 for none */
  gboolean reads_infinity, reads_nan;
  gboolean overflows, is_unspecified;
  PlElem coarsest;
} Side;

struct PlJudge {
  Side sides[2];
  gboolean is_exact;
};

/* An element that differs, and that nothing has excused yet. */
typedef struct {
  guint output;
  gsize index;
  double numbers[2];
} Suspect;

static void
summarise (Side *side, const PlValue *value, const PlTensor *tensor)
{
  Summary *summary = &side->summaries[value->id];
  gboolean is_real = pl_elem_is_real (tensor->type.elem);

  *summary = (Summary){ .is_round = TRUE };
  side->coarsest = pl_elem_coarser (side->coarsest, tensor->type.elem);
  for (gsize i = 0; pl_elem_is_numeric (tensor->type.elem) && i < tensor->count; i++) {
    double number = fabs (pl_tensor_get (tensor, i));
    summary->has_infinity |= isinf (number) != 0;
    summary->has_nan |= isnan (number) != 0;
    if (isfinite (number)) {
      summary->magnitude = fmax (summary->magnitude, number);
      summary->is_round &= !is_real || (number < 32 && number * 4 == rint (number * 4));
    }
  }
}

static double
operand_magnitude (const Side *side, const PlNode *node, guint index)
{
  const PlValue *operand = pl_node_input (node, index);
  return operand != NULL ? side->summaries[operand->id].magnitude : 0;
}

static PlFamily
family_of (const PlNode *node)
{
  return pl_node_op (node) != NULL ? pl_node_op (node)->family : PL_FAMILY_OTHER;
}

/* ONNX does not say what the greatest of several numbers is if one is NaN, nor which integer NaN becomes. */
static gboolean
leaves_nan_open (const PlNode *node, PlElem result)
{
  PlFamily family = family_of (node);
  return family == PL_FAMILY_POOLING || family == PL_FAMILY_REDUCTION || pl_elem_is_integer (result)
         || ((family == PL_FAMILY_ARITHMETIC || family == PL_FAMILY_ACTIVATION)
             && pl_node_has_trait (node, PL_OP_EXACT));
}

static void
study (Side *side, const PlValue *value, const PlTensor *tensor)
{
  const PlNode *node = value->producer;
  PlFamily family = family_of (node);
  Summary *summary = &side->summaries[value->id];
  gboolean was_infinite = FALSE;
  double largest = 0;

  summarise (side, value, tensor);
  for (guint i = 0; i < node->n_inputs; i++) {
    if (node->inputs[i] == NULL)
      continue;
    const Summary *operand = &side->summaries[node->inputs[i]->id];
    summary->is_round &= operand->is_round;
    was_infinite |= operand->has_infinity;
    side->is_unspecified |= side->reads_nan && operand->has_nan && leaves_nan_open (node, tensor->type.elem);
    largest = fmax (largest, operand->magnitude);
  }
  side->overflows |= summary->has_infinity && !was_infinite;
  /* Within a kernel, an overflow may end as NaN, and an integer that wraps leaves no trace at all. So these go by
   * whether a product could overflow. */
  side->overflows |= summary->has_nan && largest * largest > pl_float_limits (tensor->type.elem).most / 64;
  if (pl_elem_is_integer (tensor->type.elem) && node->n_inputs > 0 && node->inputs[0] != NULL
      && node->inputs[0]->facts.type.elem == tensor->type.elem
      && (family == PL_FAMILY_ARITHMETIC || family == PL_FAMILY_MATRIX || family == PL_FAMILY_REDUCTION))
    side->overflows |= largest * largest > (double) pl_elem_most (tensor->type.elem);
}

/* A sum is rounded at the size of its terms, however small it comes out. */
static double
size_of_terms (const Side *side, const PlValue *value)
{
  const PlNode *node = value->producer;
  PlFamily family = family_of (node);
  double own = side->summaries[value->id].magnitude, first = operand_magnitude (side, node, 0);

  if (family == PL_FAMILY_MATRIX || family == PL_FAMILY_CONVOLUTION)
    return fmax (own, first * operand_magnitude (side, node, 1));
  if (family == PL_FAMILY_REDUCTION || family == PL_FAMILY_POOLING || family == PL_FAMILY_RESAMPLING)
    return fmax (own, first);
  return pl_node_has_trait (node, PL_OP_ELEMENTWISE) && node->n_inputs < 3 ? 0 : own;
}

static PlTensor *
watch (const PlValue *value, PlTensor *tensor, gpointer data)
{
  Side *side = data;
  const PlNode *node = value->producer;
  PlElem elem = tensor->type.elem;

  if (side->disturbance == 0)
    study (side, value, tensor);
  if (side->disturbance == 0 || !pl_elem_is_float (elem) || side->summaries[value->id].is_round)
    return tensor;
  gboolean converts = pl_node_input (node, 0) != NULL && node->inputs[0]->facts.type.elem != elem
                      && pl_node_operand_role (node, 0) == PL_ROLE_DATA;
  if (!pl_node_rounds (node) && !converts)
    return tensor;

  PlTensor *disturbed = pl_tensor_new (&tensor->type);
  PlFloatLimits limits = pl_float_limits (elem);
  double floor = size_of_terms (side, value) + limits.least_normal;
  for (gsize i = 0; i < tensor->count; i++) {
    double number = pl_tensor_get (tensor, i);
    double share = (gint32) pl_site (pl_site (side->disturbance, value->id), (guint) i) * 0x1p-30;
    pl_tensor_set (disturbed, i,
                   isfinite (number) ? number + share * limits.epsilon * (fabs (number) + floor) : number);
  }
  pl_tensor_unref (tensor);
  return disturbed;
}

PlJudge *
pl_judge_new (const PlModel *before, const PlModel *after, gboolean is_exact, GError **error)
{
  g_autoptr (PlJudge) judge = g_new0 (PlJudge, 1);

  judge->is_exact = is_exact;
  for (int i = 0; i < 2; i++) {
    Side *side = &judge->sides[i];
    PlRunSettings settings = { .memory_limit = 1 << 24, .body_limit = 1000, .watch = watch, .data = side };
    side->model = i == 0 ? before : after;
    side->summaries = g_new0 (Summary, side->model->values->len);
    if ((side->executor = pl_executor_new (side->model, &settings, error)) == NULL)
      return NULL;
  }
  return g_steal_pointer (&judge);
}

void
pl_judge_free (PlJudge *judge)
{
  for (int i = 0; i < 2; i++) {
    g_clear_pointer (&judge->sides[i].executor, pl_executor_free);
    g_free (judge->sides[i].summaries);
  }
  g_free (judge);
}

static GPtrArray *
run (Side *side, const GPtrArray *inputs, guint disturbance, GError **error)
{
  side->disturbance = disturbance;
  if (disturbance == 0) {
    side->reads_infinity = side->reads_nan = side->overflows = side->is_unspecified = FALSE;
    for (guint i = 0; i < side->model->nodes->len; i++) {
      const PlNode *node = side->model->nodes->pdata[i];
      guint place;
      if (node->graph != NULL && node->kind == PL_NODE_CONST)
        summarise (side, node->outputs[0], node->tensor);
      else if (g_ptr_array_find (side->model->graph->inputs, node, &place))
        summarise (side, node->outputs[0], inputs->pdata[place]);
      else
        continue;
      side->reads_infinity |= side->summaries[node->outputs[0]->id].has_infinity;
      side->reads_nan |= side->summaries[node->outputs[0]->id].has_nan;
    }
  }
  return pl_executor_run (side->executor, (const PlTensor *const *) inputs->pdata, NULL, error);
}

static void
add_suspects (const PlJudge *judge, guint output, const PlTensor *a, const PlTensor *b, GArray *suspects)
{
  PlElem coarsest = pl_elem_coarser (judge->sides[0].coarsest, judge->sides[1].coarsest);
  double tolerance = judge->is_exact ? 0 : pl_tolerance_for (&(PlVerifyOptions){ NULL }, a->type.elem, coarsest);
  gboolean is_real = pl_elem_is_real (a->type.elem);

  for (gsize i = 0; pl_elem_is_numeric (a->type.elem) && i < a->count; i++) {
    double x = pl_tensor_get (a, i), y = pl_tensor_get (b, i);
    gboolean agrees =
        is_real ? x == y || (isnan (x) && isnan (y)) : pl_tensor_get_int (a, i) == pl_tensor_get_int (b, i);
    if (is_real && !agrees && !judge->is_exact)
      agrees =
          isfinite (x) && isfinite (y)
              ? fabs (x - y) <= tolerance * (fmax (fabs (x), fabs (y)) + pl_float_limits (a->type.elem).least_normal)
              : judge->sides[0].reads_infinity && (isnan (x) || isnan (y));
    if (!agrees)
      g_array_append_val (suspects, ((Suspect){ output, i, { x, y } }));
  }
}

/* Drops the suspects that one disturbed run of a side moves far enough. */
static void
excuse (PlJudge *judge, int which, guint disturbance, const GPtrArray *inputs, GArray *suspects)
{
  g_autoptr (GPtrArray) outputs = run (&judge->sides[which], inputs, disturbance, NULL);

  for (guint i = suspects->len; i-- > 0;) {
    const Suspect *suspect = &g_array_index (suspects, Suspect, i);
    const PlTensor *tensor = outputs != NULL ? outputs->pdata[suspect->output] : NULL;
    if (tensor != NULL && suspect->index < tensor->count) {
      double was = suspect->numbers[which], is = pl_tensor_get (tensor, suspect->index);
      if (is == was || (isnan (is) && isnan (was))
          || (isfinite (is) && isfinite (was)
              && !(NOISE_ALLOWANCE * fabs (is - was) >= fabs (suspect->numbers[0] - suspect->numbers[1]))))
        continue;
    }
    g_array_remove_index_fast (suspects, i);
  }
}

static PlAgreement
describe (const PlJudge *judge, guint output, gsize index, GPtrArray *const *outputs, GString *difference)
{
  const PlNode *node = judge->sides[0].model->graph->outputs->pdata[output];

  g_string_append_printf (difference, "after the rewrite, %s ", node->name);
  pl_gap_print (&(PlGap){ .index = index }, outputs[0]->pdata[output], outputs[1]->pdata[output], difference);
  return PL_DIFFERS;
}

PlAgreement
pl_judge_compare (PlJudge *judge, const GPtrArray *inputs, GString *difference)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) before = run (&judge->sides[0], inputs, 0, NULL);
  g_autoptr (GPtrArray) after = before != NULL ? run (&judge->sides[1], inputs, 0, &error) : NULL;
  g_autoptr (GArray) suspects = g_array_new (FALSE, FALSE, sizeof (Suspect));
  GPtrArray *const outputs[] = { before, after };

  if (before == NULL || g_error_matches (error, PL_ERROR, PL_ERROR_UNSUPPORTED))
    return PL_UNKNOWN;
  for (int i = 0; i < 2; i++)
    if (judge->sides[i].is_unspecified || (judge->sides[i].overflows && !judge->is_exact))
      return PL_UNKNOWN;
  if (after == NULL) {
    g_string_append_printf (difference, "the rewritten graph fails: %s", error->message);
    return PL_DIFFERS;
  }
  for (guint i = 0; i < before->len; i++) {
    const PlTensor *a = before->pdata[i], *b = after->pdata[i];
    if (!pl_type_identical (&a->type, &b->type))
      return describe (judge, i, 0, outputs, difference);
    add_suspects (judge, i, a, b, suspects);
  }
  for (guint i = 0; !judge->is_exact && suspects->len > 0 && i < 2 * N_DISTURBED_RUNS; i++)
    excuse (judge, (int) (i % 2), i + 1, inputs, suspects);
  if (suspects->len == 0)
    return PL_SAME;

  const Suspect *first = &g_array_index (suspects, Suspect, 0);
  double gap = fabs (first->numbers[0] - first->numbers[1]);
  describe (judge, first->output, first->index, outputs, difference);
  if (gap > 0 && gap < 1e-5 * fabs (first->numbers[0]))
    pl_number_print (gap, g_string_append (difference, "; they differ by "));
  return PL_DIFFERS;
}
