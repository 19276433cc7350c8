/* Transpose(Transpose(x, p), q)  =>  Transpose(x, p∘q), also with elementwise operators between */
#include "passes/builtin.h"
#include "passes/support/arguments.h"

enum { MOST_BETWEEN = 16 };

/* The elementwise nodes before the root, all of whose data comes from Transposes with one permutation. */
typedef struct {
  const PlNode *between[MOST_BETWEEN]; /* each after those that it reads */
  guint count, depth;
  const PlNode *first; /* one of those Transposes */
  PlInts perm;
  int rank;
} Region;

static gboolean
is_scalar (const PlValue *value, int rank)
{
  return value->facts.type.rank <= rank && pl_type_count (&value->facts.type) == 1;
}

/* A constant that varies along one axis at most is transposed by changing its shape. */
static gboolean
is_vector (const PlValue *value, int rank)
{
  const PlTensor *tensor = pl_value_constant (value);
  int varying = 0;

  for (int i = 0; tensor != NULL && i < tensor->type.rank; i++)
    varying += tensor->type.dims[i] != 1;
  return tensor != NULL && tensor->type.rank <= rank && varying <= 1 && pl_elem_is_plain (tensor->type.elem);
}

static gboolean
contains (const Region *region, const PlNode *node)
{
  for (guint i = 0; i < region->count; i++)
    if (region->between[i] == node)
      return TRUE;
  return FALSE;
}

static gboolean
add_transpose (PlMatch *match, Region *region, const PlValue *value)
{
  const PlNode *node = pl_match_producer (match, value, "Transpose");
  PlInts perm;

  if (node == NULL || !pl_require_perm (match, node, &perm))
    return FALSE;
  gboolean agrees = perm.count == region->rank;
  for (int i = 0; agrees && region->first != NULL && i < perm.count; i++)
    agrees = perm.at[i] == region->perm.at[i];
  region->first = node;
  region->perm = perm;
  return pl_require (match, agrees, PL_NOT_A_CANDIDATE, node, "all operands are transposed in the same way",
                     "!%N has a different permutation", node);
}

static gboolean
grow (PlMatch *match, Region *region, const PlValue *value)
{
  const PlNode *node = value->producer;

  if (contains (region, node))
    return TRUE;
  if (!pl_node_has_trait (node, PL_OP_ELEMENTWISE) || !pl_node_is_pure (node)
      || region->count + region->depth >= MOST_BETWEEN)
    return add_transpose (match, region, value);
  region->depth++;
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && !is_scalar (node->inputs[i], region->rank)
        && !is_vector (node->inputs[i], region->rank) && !grow (match, region, node->inputs[i]))
      return FALSE;
  region->depth--;
  region->between[region->count++] = node;
  return pl_match_include (match, node);
}

static gboolean
require_closed (PlMatch *match, const Region *region, const PlNode *root)
{
  for (guint i = 0; i < region->count; i++) {
    const PlNode *node = region->between[i], *outsider = node->followers != NULL ? node->followers->node : NULL;
    PL_FOR_EACH_USE (use, node->outputs[0]->uses)
      if (use->node != root && !contains (region, use->node)
          && (outsider == NULL || pl_node_precedes (use->node, outsider)))
        outsider = use->node;
    if (!pl_require (match, outsider == NULL, "shared", node, "nothing else reads the operators between",
                     "!%N is also read by %N", node, outsider))
      return FALSE;
  }
  return TRUE;
}

/* What stands for `value` in the layout that the data had before its Transposes. */
static PlValue *
untransposed (PlRewriter *rewriter, const Region *region, PlValue *value)
{
  if (contains (region, value->producer) || is_scalar (value, region->rank))
    return value;
  if (!is_vector (value, region->rank))
    return value->producer->inputs[0];

  const PlTensor *tensor = pl_value_constant (value);
  PlType type = { tensor->type.elem, region->rank };
  for (int i = 0, missing = type.rank - tensor->type.rank; i < type.rank; i++)
    type.dims[region->perm.at[i]] = i < missing ? 1 : tensor->type.dims[i - missing];
  g_autoptr (PlTensor) turned = pl_tensor_view (tensor, &type);
  return pl_rewrite_const_for (rewriter, value->producer, "turned", turned);
}

static gboolean
merge (PlMatch *match, const PlNode *node)
{
  Region region = { .count = 0 };
  PlInts second, both;

  if (!pl_require_perm (match, node, &second))
    return FALSE;
  region.rank = both.count = second.count;
  if (!grow (match, &region, node->inputs[0])
      || !pl_require (match, region.first != NULL, PL_NOT_A_CANDIDATE, node, "another Transpose comes before",
                      "!only constants come before it")
      || !require_closed (match, &region, node))
    return FALSE;

  for (int i = 0; i < both.count; i++)
    both.at[i] = region.perm.at[second.at[i]];
  gboolean cancels = pl_perm_is_identity (&both);
  PlRewriter *rewriter =
      pl_match_fire (match, cancels ? "%N undoes %N." : "%N also does the work of %N.", node, region.first);
  for (guint n = 0; n < region.count; n++) {
    const PlNode *between = region.between[n];
    for (guint i = 0; i < between->n_inputs; i++)
      if (between->inputs[i] != NULL)
        pl_rewrite_set_input (rewriter, between, i, untransposed (rewriter, &region, between->inputs[i]));
    pl_rewrite_renew (rewriter, between);
  }

  PlValue *data = region.count > 0 ? node->inputs[0] : region.first->inputs[0];
  if (cancels)
    pl_rewrite_bypass (rewriter, node->outputs[0], data);
  else
    pl_rewrite_change (
        rewriter, node,
        &(PlNode){ .op = "Transpose", PL_INPUTS (data), PL_ATTRS (pl_attr_ints ("perm", both.at, both.count)) });
  return TRUE;
}

const PlPass pl_pass_merge_transposes = {
  .name = "merge-transposes",
  .summary = "Merges Transposes, also across elementwise operators",
  .ops = "Transpose",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = merge,
  .identity = "Transpose(f(Transpose(x, p), Transpose(y, p)), q) = Transpose(f(x, y), r), where r[i] = p[q[i]]",
  .description = "Two permutations combine into one, and disappear if they cancel. Up to 16 elementwise operators may "
                 "lie between the Transposes, because the order of axes makes no difference to them. Their other "
                 "operands must be scalars or constant vectors.",
  .reasons = (const PlReason[]){ { "shared", "An operator between the two has another reader." },
                                 { "unknown-shape",
                                   "A Transpose has no perm, so it reverses the axes, and their number is unknown." },
                                 { NULL } },
  .fires = { "x = Input f32[2,3,4]\na = Transpose(x) perm=[0,2,1]\nrelu = Relu(a)\nb = Transpose(relu) perm=[0,2,1]\ny "
             "= Output(b)",
             "b" },
  .declines = { "x = Input f32[2,3,4]\na = Transpose(x) perm=[0,2,1]\nrelu = Relu(a)\nb = Transpose(relu) "
                "perm=[0,2,1]\ny = Output(b)\nz = Output(relu)",
                "b", "shared" },
};
