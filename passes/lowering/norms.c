/* LayerNormalization(x, γ, β)  =>  (x − mean(x)) / sqrt(mean((x − mean(x))²) + ε) * γ + β
 *
 * A root-mean-square norm leaves out the mean, and a group norm takes it over each group of channels. */
#include "core/eval/op.h"
#include "core/rewrite/target.h"
#include "passes/lowering/spelling.h"
#include "passes/support/arguments.h"

#include <string.h>

typedef struct {
  PlInts axes;
  gboolean centres;
  float epsilon;
  PlElem stash;

  PlValue *mean, *deviation; /* once it is spelled */
} Norm;

static PlValue *
mean_of (PlRewriter *r, PlValue *x, const Norm *norm)
{
  return PL_SPELL (r, "ReduceMean", PL_INPUTS (x), PL_ATTRS (pl_attr_ints ("axes", norm->axes.at, norm->axes.count)));
}

/* The result has the type of `x`. No runtime computes the statistics of f64 in less. */
static PlValue *
normalise (PlRewriter *r, PlValue *x, Norm *norm)
{
  PlElem elem = x->facts.type.elem, wide = elem == PL_F64 || norm->stash == PL_F64 ? PL_F64 : PL_F32;

  x = pl_spell_cast (r, x, wide);
  if (norm->centres) {
    norm->mean = mean_of (r, x, norm);
    x = PL_SPELL (r, "Sub", PL_INPUTS (x, norm->mean));
  }
  PlValue *variance = mean_of (r, PL_SPELL (r, "Mul", PL_INPUTS (x, x)), norm);
  PlValue *safe = PL_SPELL (r, "Add", PL_INPUTS (variance, pl_spell_number (r, wide, norm->epsilon)));
  norm->deviation = PL_SPELL (r, "Sqrt", PL_INPUTS (safe));
  return pl_spell_cast (r, PL_SPELL (r, "Div", PL_INPUTS (x, norm->deviation)), elem);
}

static PlValue *
scale_and_shift (PlRewriter *r, PlValue *x, PlValue *scale, PlValue *bias)
{
  x = PL_SPELL (r, "Mul", PL_INPUTS (pl_spell_cast (r, x, scale->facts.type.elem), scale));
  return bias != NULL ? PL_SPELL (r, "Add", PL_INPUTS (x, bias)) : x;
}

/* The axes from `first` on. One that counts from the end needs no rank, from opset 11 on. */
static gboolean
require_axes_from (PlMatch *match, const PlNode *node, gint64 first, PlInts *axes)
{
  int rank = node->inputs[0]->facts.type.rank;

  if ((first >= 0 || node->graph->opset < 11) && !pl_require_known_rank (match, node->inputs[0]))
    return FALSE;
  if (!pl_require_valid (match, node, rank < 0 ? first >= -PL_MAX_RANK : first >= -rank && first < rank))
    return FALSE;
  axes->count = (int) (first < 0 ? -first : rank - first);
  for (int i = 0; i < axes->count; i++)
    axes->at[i] = i - axes->count + (node->graph->opset < 11 ? rank : 0);
  return TRUE;
}

static Norm
read_norm (const PlNode *node)
{
  return (Norm){ .centres = strstr (node->op, "Simplified") == NULL && !pl_node_is (node, "RMSNormalization"),
                 .epsilon = pl_node_attr_or_default (node, "epsilon")->f,
                 .stash = (PlElem) pl_node_int (node, "stash_type", PL_F32) };
}

static PlValue *
statistic (PlRewriter *r, const PlNode *node, guint output, PlValue *value)
{
  PlElem elem = node->outputs[output]->facts.type.elem;
  return pl_spell_cast (r, value, pl_elem_is_float (elem) ? elem : PL_F32);
}

gboolean
pl_spell_layer_norm (PlMatch *match, const PlNode *node)
{
  Norm norm = read_norm (node);
  guint inverse = norm.centres ? 2 : 1;

  if (!pl_require_float (match, node->inputs[0]) || !pl_require_float (match, node->inputs[1])
      || !require_axes_from (match, node, pl_node_int (node, "axis", -1), &norm.axes))
    return FALSE;

  PlRewriter *r = pl_match_fire (match, "");
  PlValue *results[3] = { scale_and_shift (r, normalise (r, node->inputs[0], &norm), node->inputs[1],
                                           pl_node_input (node, 2)) };
  if (norm.centres && pl_node_output (node, 1) != NULL)
    results[1] = statistic (r, node, 1, norm.mean);
  if (pl_node_output (node, inverse) != NULL)
    results[inverse] = statistic (r, node, inverse, PL_SPELL (r, "Reciprocal", PL_INPUTS (norm.deviation)));
  return pl_spell_finish (match, node, results);
}

/* norm(x + skip + bias), which is also the last output. ONNX's own operator stands for the norm if it may. */
gboolean
pl_spell_skip_norm (PlMatch *match, const PlNode *node)
{
  Norm norm = read_norm (node);
  const char *op = norm.centres ? "LayerNormalization" : "RMSNormalization";
  PlValue *beta = norm.centres ? pl_node_input (node, 3) : NULL, *bias = pl_node_input (node, norm.centres ? 4 : 3);
  PlValue *results[4] = { NULL };

  for (guint i = 1; i < 3; i++)
    if (pl_node_output (node, i) != NULL && node->outputs[i]->n_uses > 0)
      return pl_require (match, FALSE, "no-equivalent", NULL, "nothing reads the statistics", "%V is read",
                         node->outputs[i]);
  if (!pl_require_float (match, node->inputs[0]) || !require_axes_from (match, node, -1, &norm.axes))
    return FALSE;

  PlRewriter *r = pl_match_fire (match, "");
  PlValue *sum = PL_SPELL (r, "Add", PL_INPUTS (node->inputs[0], node->inputs[1]));
  results[3] = sum = bias != NULL ? PL_SPELL (r, "Add", PL_INPUTS (sum, bias)) : sum;
  if (pl_match_may_write (match, op))
    results[0] = PL_SPELL (r, op, .inputs = (PlValue *[]){ sum, node->inputs[2], beta }, .n_inputs = 2 + (beta != NULL),
                           PL_ATTRS (pl_attr_float ("epsilon", norm.epsilon)));
  else
    results[0] = scale_and_shift (r, normalise (r, sum, &norm), node->inputs[2], beta);
  return pl_spell_finish (match, node, results);
}

/* A vector as [n, 1, 1, ...], to go along axis 1 of this rank. */
static PlValue *
along_channels (PlRewriter *r, PlValue *vector, int rank)
{
  gint64 sizes[PL_MAX_RANK];

  for (int i = 0; i < rank - 1; i++)
    sizes[i] = i == 0 ? -1 : 1;
  return pl_spell_reshape (r, vector, sizes, rank - 1);
}

gboolean
pl_spell_group_norm (PlMatch *match, const PlNode *node)
{
  Norm norm = read_norm (node);
  PlValue *x = node->inputs[0], *scale = node->inputs[1], *bias = node->inputs[2];
  gint64 groups = pl_node_int (node, "num_groups", 0);
  gboolean scales_groups = pl_node_opset (node) < 21;

  if (!pl_require_float (match, x) || !pl_require_known_rank (match, x)
      || !pl_require_valid (match, node, groups > 0 && x->facts.type.rank >= 2))
    return FALSE;

  PlRewriter *r = pl_match_fire (match, "");
  norm.axes = (PlInts){ 1, { 2 } };
  PlValue *y = normalise (r, pl_spell_reshape (r, x, (const gint64[]){ 0, groups, -1 }, 3), &norm);
  if (scales_groups)
    y = scale_and_shift (r, y, along_channels (r, scale, 3), along_channels (r, bias, 3));
  y = PL_SPELL (r, "Reshape", PL_INPUTS (y, PL_SPELL (r, "Shape", PL_INPUTS (x))));
  if (!scales_groups)
    y = scale_and_shift (r, y, along_channels (r, scale, x->facts.type.rank),
                         along_channels (r, bias, x->facts.type.rank));
  return pl_spell_finish (match, node, &y);
}
