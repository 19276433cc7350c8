/* Gemm(Transpose(a), b)  =>  Gemm(a, b) with transA */
#include "passes/builtin.h"
#include "passes/support/arguments.h"

enum { OPSET_WITH_OPTIONAL_C = 11 };

static gboolean
fuse (PlMatch *match, const PlNode *node)
{
  guint side = !pl_node_is (node->inputs[0]->producer, "Transpose");
  const PlNode *transpose = pl_match_producer (match, node->inputs[side], "Transpose");
  PlInts perm;

  if (transpose == NULL || !pl_require_perm (match, transpose, &perm)
      || !pl_require (match, perm.count == 2 && perm.at[0] == 1, PL_NOT_A_CANDIDATE, transpose,
                      "the Transpose turns a matrix over", "!%N does something else", transpose))
    return FALSE;
  if (pl_node_is (node, "MatMul")
      && (!pl_require_rank (match, node->inputs[1 - side], 2) || !pl_require_float (match, node->outputs[0])
          || !pl_require_opset (match, OPSET_WITH_OPTIONAL_C, "a Gemm without addend")))
    return FALSE;

  const char *flag = side == 0 ? "transA" : "transB";
  PlRewriter *rewriter = pl_match_fire (match, "%N reads its operand turned over, in place of %N.", node, transpose);
  PlNode draft = *node;
  draft.op = "Gemm";
  pl_rewrite_change (rewriter, node, &draft);
  pl_rewrite_set_input (rewriter, node, side, transpose->inputs[0]);
  pl_rewrite_set_attr (rewriter, node, pl_attr_int (flag, pl_node_int (node, flag, 0) == 0));
  return TRUE;
}

const PlPass pl_pass_fuse_transpose = {
  .name = "fuse-transpose",
  .summary = "Lets a Gemm transpose its own operand",
  .ops = "Gemm MatMul",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = fuse,
  .identity = "Gemm(Transpose(a), b) = Gemm(a, b) with transA",
  .description = "A MatMul of two matrices becomes a Gemm for this.",
  .rounds = TRUE,
  .reasons = (const PlReason[]){ { "wrong-rank", "The MatMul's other operand is not a matrix." },
                                 { "wrong-type", "The elements are integers, for which runtimes have no Gemm." },
                                 { "old-opset", "Before opset 11, a Gemm needs an addend." },
                                 { NULL } },
  .fires = { "a = Input f32[2,4]\nb = Input f32[3,4]\nturned = Transpose(b)\nproduct = MatMul(a, turned)\ny = "
             "Output(product)",
             "product" },
  .declines = { "a = Input f32[5,2,4]\nb = Input f32[3,4]\nturned = Transpose(b)\nproduct = MatMul(a, turned)\ny = "
                "Output(product)",
                "product", "wrong-rank" },
};
