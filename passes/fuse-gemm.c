/* Add(MatMul(a, b), c)  =>  Gemm(a, b, c) */
#include "passes/builtin.h"

static int
promise (const PlValue *value)
{
  return pl_node_is (value->producer, "MatMul") ? 1 + (value->n_uses == 1) : 0;
}

static gboolean
fuse (PlMatch *match, const PlNode *add)
{
  guint side = promise (add->inputs[1]) > promise (add->inputs[0]);
  PlValue *product = add->inputs[side], *addend = add->inputs[1 - side];
  const PlNode *matmul = pl_match_producer (match, product, "MatMul");

  if (matmul == NULL || !pl_require_rank (match, matmul->inputs[0], 2) || !pl_require_rank (match, matmul->inputs[1], 2)
      || !pl_require_sole_reader (match, matmul, add) || !pl_require_float (match, product)
      || !pl_require_broadcasts_to (match, addend, product))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "%N and %N become one Gemm.", matmul, add);
  pl_rewrite_change (rewriter, add,
                     &(PlNode){ .op = "Gemm", PL_INPUTS (matmul->inputs[0], matmul->inputs[1], addend) });
  return TRUE;
}

const PlPass pl_pass_fuse_gemm = {
  .name = "fuse-gemm",
  .summary = "Fuses a MatMul of matrices and an Add into a Gemm",
  .ops = "Add",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = fuse,
  .identity = "Add(MatMul(a, b), c) = Gemm(a, b, c)",
  .description = "Gemm takes only matrices. A MatMul with batch axes stays: it would need a Reshape on each side.",
  .rounds = TRUE,
  .reasons = (const PlReason[]){ { "wrong-rank", "An operand of the MatMul is not a matrix." },
                                 { "unknown-shape", "A rank or size is not known well enough." },
                                 { "shared", "The product has another reader." },
                                 { "wrong-type", "The elements are integers, for which runtimes have no Gemm." },
                                 { "widens-shape", "The addend broadcasts the product to a larger shape." },
                                 { NULL } },
  .fires = { "x = Input f32[batch,4]\nproduct = MatMul(x, f32[4,3])\nsum = Add(product, f32[3])\ny = Output(sum)",
             "sum" },
  .declines = { "x = Input f32[batch,5,4]\nproduct = MatMul(x, f32[4,3])\nsum = Add(product, f32[3])\ny = Output(sum)",
                "sum", "wrong-rank" },
};
