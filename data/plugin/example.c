/* A plug-in with one operator, example.Square, and one pass, which writes Mul(x, x) as Square(x).
 *
 *   cc -shared -fPIC example.c -o example.so $(pkg-config --cflags --libs passlens)
 *   passlens optimize model.onnx -o out.onnx --plugin ./example.so --verify */
#include <passlens.h>

static gboolean
infer_square (PlCall *call)
{
  call->outputs[0].type = *pl_call_type (call, 0);
  return TRUE;
}

static gboolean
run_square (PlCall *call)
{
  const PlTensor *input = pl_call_tensor (call, 0);
  if (input->type.elem != PL_F32)
    return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "Square takes f32");

  const float *x = pl_tensor_data (input);
  float *y = pl_call_output (call, 0);
  if (y == NULL)
    return FALSE;
  for (gsize i = 0; i < input->count; i++)
    y[i] = x[i] * x[i];
  return TRUE;
}

static const PlOp square = {
  .name = "Square",
  .domain = "example",
  .family = PL_FAMILY_ARITHMETIC,
  .signature = "x:f32 -> y:f32",
  .infer = infer_square,
  .run = run_square,
};

static gboolean
fuse_square (PlMatch *match, const PlNode *mul)
{
  PlValue *x = mul->inputs[0], *other = mul->inputs[1];
  const PlType *type = &x->facts.type;

  if (!pl_require (match, x == other, PL_NOT_A_CANDIDATE, mul, "both factors are one value", "they are %V and %V", x,
                   other)
      || !pl_require (match, type->elem == PL_F32, "wrong-type", x->producer, "the factor is f32", "%V is %T", x, type))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "%N multiplies %V by itself, and becomes a Square.", mul, x);
  pl_rewrite_change (rewriter, mul, &(PlNode){ .op = "Square", .domain = "example", PL_INPUTS (x) });
  return TRUE;
}

static const PlPass pass = {
  .name = "fuse-square",
  .summary = "Writes the product of a value with itself as a Square",
  .ops = "Mul",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = fuse_square,
  .identity = "x * x = Square(x)",
  .reasons = (const PlReason[]){ { "wrong-type", "The kernel takes only f32." }, { NULL } },
  .fires = { "x = Input f32[3]\nproduct = Mul(x, x)\ny = Output(product)", "product" },
  .declines = { "x = Input i64[3]\nproduct = Mul(x, x)\ny = Output(product)", "product", "wrong-type" },
};

PL_PLUGIN ()
{
  pl_ops_register (&square, 1);
  pl_pass_register (&pass);
}
