/* Cast(Cast(x, wider), t)  =>  Cast(x, t)        CastLike(x, y)  =>  Cast(x, type of y) */
#include "core/graph/floats.h"
#include "passes/builtin.h"

/* The binary digits that a type holds exactly. */
static int
digits (PlElem elem)
{
  if (pl_elem_is_float (elem))
    return pl_float_limits (elem).digits;
  return elem == PL_BOOL ? 1 : (int) pl_elem_bits (elem) - pl_elem_is_signed (elem);
}

static gboolean
is_lossless (PlElem from, PlElem to)
{
  gboolean loses_sign = pl_elem_is_signed (from) && !pl_elem_is_signed (to) && !pl_elem_is_float (to);
  gboolean loses_fraction = pl_elem_is_float (from) && !pl_elem_is_float (to);
  gboolean loses_range = pl_elem_is_float (from) && pl_float_limits (from).most > pl_float_limits (to).most;
  return pl_elem_is_plain (from) && pl_elem_is_plain (to) && digits (from) <= digits (to) && !loses_sign
         && !loses_fraction && !loses_range;
}

static gboolean
merge (PlMatch *match, const PlNode *node)
{
  const PlValue *result = node->outputs[0];
  PlElem to = result->facts.type.elem;
  PlValue *source = node->inputs[0];

  if (!pl_require (match, pl_elem_is_plain (to), "wrong-type", node, "the result has a plain element type", "%V is %T",
                   result, &result->facts.type))
    return FALSE;
  if (pl_node_is (node, "Cast")) {
    const PlNode *inner = pl_match_producer (match, source, "Cast");
    if (inner == NULL)
      return FALSE;

    PlElem from = inner->inputs[0]->facts.type.elem, middle = source->facts.type.elem;
    /* An integer that does not fit wraps, while a float that does not is undefined. */
    gboolean same_path =
        pl_elem_is_float (from) == pl_elem_is_float (middle) || !pl_elem_is_integer (to) || is_lossless (from, to);
    if (!pl_require (match, is_lossless (from, middle) && same_path, "lossy", inner, "the first Cast keeps every value",
                     "%N turns %s into %s", inner, pl_elem_name (from), pl_elem_name (middle)))
      return FALSE;
    source = inner->inputs[0];
  }

  PlRewriter *rewriter = pl_match_fire (match, "%N casts %V straight to %s.", node, source, pl_elem_name (to));
  pl_rewrite_change (rewriter, node, &(PlNode){ .op = "Cast", PL_INPUTS (source), PL_ATTRS (pl_attr_int ("to", to)) });
  return TRUE;
}

const PlPass pl_pass_merge_casts = {
  .name = "merge-casts",
  .summary = "Skips a Cast that loses nothing before another, and resolves CastLike",
  .ops = "Cast CastLike",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = merge,
  .identity = "Cast(Cast(x, wider), t) = Cast(x, t)\nCastLike(x, y) = Cast(x, type of y)",
  .description =
      "A Cast to a narrower type rounds or truncates, and models rely on that, so only one that keeps every value is "
      "skipped. A CastLike that has become a Cast no longer depends on its second input, and can be folded.",
  .reasons =
      (const PlReason[]){ { "lossy", "The first Cast rounds or truncates.", TRUE },
                          { "wrong-type", "The result's element type is unknown, or not one from bool to f64.", TRUE },
                          { NULL } },
  .fires = { "x = Input i32[4]\nwide = Cast(x) to=7\nreal = Cast(wide) to=1\ny = Output(real)", "real" },
  .declines = { "x = Input f32[4]\nhalf = Cast(x) to=10\nback = Cast(half) to=1\ny = Output(back)", "back", "lossy" },
};
