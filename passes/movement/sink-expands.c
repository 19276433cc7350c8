/* Where(Expand(c, shape), 0, -inf)  =>  Expand(Where(c, 0, -inf), shape) */
#include "passes/builtin.h"

static gboolean
sink (PlMatch *match, const PlNode *expand)
{
  const PlValue *wide = expand->outputs[0];
  const PlNode *reader = pl_value_first_reader (wide, NULL);
  gboolean fits = reader != NULL && pl_node_has_trait (reader, PL_OP_ELEMENTWISE) && pl_node_is_pure (reader);

  for (guint i = 0; fits && i < reader->n_inputs; i++) {
    const PlTensor *tensor = pl_value_constant (reader->inputs[i]);
    fits = reader->inputs[i] == NULL || reader->inputs[i] == wide || (tensor != NULL && tensor->count == 1);
  }
  if (!pl_require (match, fits, PL_NOT_A_CANDIDATE, expand,
                   "the reader is elementwise, and its other operands are scalar constants", "!%N is read by %N",
                   expand, reader)
      || reader == NULL || pl_require_constant (match, expand->inputs[0], "the expanded value is a constant") == NULL
      || !pl_match_include (match, reader) || !pl_require_sole_reader (match, expand, reader))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "%N works on the constant, and %N comes after it.", reader, expand);
  PlValue *shape = expand->inputs[1];
  pl_rewrite_set_input (rewriter, reader, wide->uses->index, expand->inputs[0]);
  PlValue *narrow = pl_rewrite_add (rewriter, "narrow",
                                    &(PlNode){ .name = reader->name,
                                               .op = reader->op,
                                               .domain = reader->domain,
                                               .n_inputs = reader->n_inputs,
                                               .inputs = reader->inputs,
                                               .n_attrs = reader->n_attrs,
                                               .attrs = reader->attrs });
  pl_rewrite_change (rewriter, reader, &(PlNode){ .op = "Expand", PL_INPUTS (narrow, shape) });
  return TRUE;
}

const PlPass pl_pass_sink_expands = {
  .name = "sink-expands",
  .summary = "Moves the Expand of a constant after the elementwise operators that read it, which can then be folded",
  .ops = "Expand",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = sink,
  .identity = "f(Expand(c, shape)) = Expand(f(c), shape), for an elementwise f",
  .description =
      "An attention mask that masks nothing then turns out to be all zeros, and the Adds that apply it can be removed.",
  .reasons = (const PlReason[]){ { "not-constant", "The expanded value is not a constant." },
                                 { "shared", "The Expand has another reader." },
                                 { NULL } },
  .fires = { "x = Input f32[batch,3]\nshape = Shape(x)\nwide = Expand(bool[3]{true, false, true}, shape)\nmask = "
             "Where(wide, 0.0, -1e4)\ny = Output(mask)",
             "wide" },
  .declines = { "x = Input f32[3]\nwide = Expand(x, {2, 3})\nexp = Exp(wide)\ny = Output(exp)", "wide",
                "not-constant" },
};
