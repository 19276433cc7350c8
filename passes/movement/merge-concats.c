/* Concat(a, Concat(b, c), empty)  =>  Concat(a, b, c) */
#include "passes/builtin.h"
#include "passes/support/arguments.h"

/* Growing or shrinking one Concat an input at a time would take quadratic time. */
enum { MOST_INPUTS = 64 };

static gint64
axis_of (const PlNode *node)
{
  gint64 axis = pl_node_int (node, "axis", G_MAXINT64);
  return axis < 0 && node->outputs[0]->facts.type.rank > 0 ? axis + node->outputs[0]->facts.type.rank : axis;
}

static gboolean
is_empty_along (const PlValue *value, gint64 axis)
{
  return axis >= 0 && axis < value->facts.type.rank && value->facts.type.dims[axis] == 0;
}

static gboolean
is_nested (const PlNode *node, const PlValue *input)
{
  const PlNode *inner = input->producer;
  return pl_node_is (inner, "Concat") && pl_node_op (inner) != NULL && axis_of (inner) == axis_of (node)
         && node->n_inputs + inner->n_inputs <= MOST_INPUTS;
}

static gboolean
merge (PlMatch *match, const PlNode *node)
{
  const PlValue *chosen = NULL, *blocked = node->inputs[0];

  for (guint i = 0; chosen == NULL && i < node->n_inputs; i++) {
    const PlValue *input = node->inputs[i];
    blocked = is_nested (node, input) ? input : blocked;
    if ((is_nested (node, input) && input->n_uses == 1)
        || (is_empty_along (input, axis_of (node)) && node->n_inputs > 1))
      chosen = input;
  }
  chosen = chosen != NULL ? chosen : blocked;

  const PlNode *inner = chosen->producer;
  gboolean is_empty = is_empty_along (chosen, axis_of (node)) && node->n_inputs > 1;
  if (!pl_require (match, is_empty || is_nested (node, chosen), PL_NOT_A_CANDIDATE, node,
                   "an input is empty, or a Concat along the same axis", "!no input is empty or such a Concat")
      || (!is_empty && (!pl_match_include (match, inner) || !pl_require_sole_reader (match, inner, node))))
    return FALSE;

  g_autoptr (GPtrArray) inputs = g_ptr_array_new ();
  gboolean done = FALSE, drops_all = is_empty && node->n_inputs > MOST_INPUTS;
  for (guint i = 0; i < node->n_inputs; i++) {
    gboolean is_chosen =
        drops_all ? is_empty_along (node->inputs[i], axis_of (node)) : node->inputs[i] == chosen && !done;
    for (guint j = 0; j < (!is_chosen ? 1 : is_empty ? 0 : inner->n_inputs); j++)
      g_ptr_array_add (inputs, is_chosen ? inner->inputs[j] : node->inputs[i]);
    done |= is_chosen;
  }
  if (inputs->len == 0)
    g_ptr_array_add (inputs, (gpointer) chosen);
  PlNode draft = *node;
  draft.inputs = (PlValue **) inputs->pdata;
  draft.n_inputs = inputs->len;
  pl_rewrite_change (pl_match_fire (match,
                                    drops_all  ? "%N does not need %N or its other empty inputs."
                                    : is_empty ? "%N does not need %N, which is empty."
                                               : "%N also does the work of %N.",
                                    node, inner),
                     node, &draft);
  return TRUE;
}

const PlPass pl_pass_merge_concats = {
  .name = "merge-concats",
  .summary = "Flattens nested Concats, and drops empty inputs",
  .ops = "Concat",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = merge,
  .identity = "Concat(a, Concat(b, c)) = Concat(a, b, c), along one axis",
  .description = "The inner result is then never copied. A Concat grows to at most 64 inputs.",
  .reasons = (const PlReason[]){ { "shared", "The inner Concat has another reader." }, { NULL } },
  .fires = { "a = Input f32[2]\nb = Input f32[3]\ninner = Concat(a, b) axis=0\nouter = Concat(inner, a) axis=0\ny = "
             "Output(outer)",
             "outer" },
  .declines = { "a = Input f32[2]\nb = Input f32[3]\ninner = Concat(a, b) axis=0\nouter = Concat(inner, a) axis=0\ny = "
                "Output(outer)\nz = Output(inner)",
                "outer", "shared" },
};
