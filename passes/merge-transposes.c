/* Transpose(Transpose(x, p), q)  =>  Transpose(x, p∘q), also with elementwise operators between */
#include "passes/builtin.h"
#include "passes/support/arguments.h"

enum { MOST_BETWEEN = 8 };

/* The one input of an elementwise node whose layout matters, or -1. */
static int
laid_out_input (const PlNode *node)
{
  int found = -1;

  if (!pl_node_has_trait (node, PL_OP_ELEMENTWISE) || !pl_node_is_pure (node) || node->n_outputs != 1)
    return -1;
  for (guint i = 0; i < node->n_inputs; i++) {
    const PlValue *input = node->inputs[i];
    if (input == NULL || (input->facts.type.rank <= 1 && pl_type_count (&input->facts.type) == 1))
      continue;
    if (found >= 0)
      return -1;
    found = (int) i;
  }
  return found;
}

static gboolean
merge (PlMatch *match, const PlNode *node)
{
  const PlNode *between[MOST_BETWEEN];
  const PlValue *value = node->inputs[0];
  guint count = 0;
  PlInts first, second, both;

  for (; count < MOST_BETWEEN && laid_out_input (value->producer) >= 0; count++) {
    between[count] = value->producer;
    value = value->producer->inputs[laid_out_input (value->producer)];
  }
  const PlNode *inner = pl_match_producer (match, value, "Transpose");
  if (inner == NULL || !pl_require_perm (match, inner, &first) || !pl_require_perm (match, node, &second)
      || !pl_require_valid (match, node, first.count == second.count && first.count > 0))
    return FALSE;
  for (guint i = 0; i < count; i++)
    if (!pl_match_include (match, between[i])
        || !pl_require_sole_reader (match, between[i], i > 0 ? between[i - 1] : node))
      return FALSE;

  both.count = first.count;
  for (int i = 0; i < both.count; i++)
    both.at[i] = first.at[second.at[i]];
  gboolean cancels = pl_perm_is_identity (&both);
  PlRewriter *rewriter = pl_match_fire (match, cancels ? "%N undoes %N." : "%N also does the work of %N.", node, inner);

  /* The operators between now work on the source's layout. */
  PlValue *data = inner->inputs[0];
  for (guint i = count; i-- > 0;) {
    pl_rewrite_set_input (rewriter, between[i], laid_out_input (between[i]), data);
    pl_rewrite_renew (rewriter, between[i]);
    data = between[i]->outputs[0];
  }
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
  .summary = "Merges two Transposes, also across elementwise operators",
  .ops = "Transpose",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = merge,
  .identity = "Transpose(f(Transpose(x, p)), q) = Transpose(f(x), r), where r[i] = p[q[i]]",
  .description =
      "Permutations compose, in an order that matters, and vanish where they cancel. An elementwise f whose other "
      "operands are scalars does not care about the layout.",
  .reasons = (const PlReason[]){ { "shared", "An operator between the two has another reader." },
                                 { "unknown-shape", "A Transpose reverses a rank that is unknown." },
                                 { NULL } },
  .fires = { "x = Input f32[2,3,4]\na = Transpose(x) perm=[0,2,1]\nrelu = Relu(a)\nb = Transpose(relu) perm=[0,2,1]\ny "
             "= Output(b)",
             "b" },
  .declines = { "x = Input f32[2,3,4]\na = Transpose(x) perm=[0,2,1]\nrelu = Relu(a)\nb = Transpose(relu) "
                "perm=[0,2,1]\ny = Output(b)\nz = Output(relu)",
                "b", "shared" },
};
