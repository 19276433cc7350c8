/* Models of the kinds that have broken other optimisers, through the default pipeline and an ONNX file. */
#include "tests/support/sessions.h"

typedef struct {
  const char *name, *graph; /* its result is `y` */
  const char *left;
  gboolean cannot_run;
} Trap;

static const Trap traps[] = {
  { "cast-through-int", "x = Input f32[64]; t = Cast(x) to=6; y = Cast(t) to=9", "Cast Cast" },
  { "cast-through-half", "x = Input f32[64]; t = Cast(x) to=10; y = Cast(t) to=1", "Cast Cast" },
  { "transposes-do-not-commute", "x = Input f32[2,3,4]; t = Transpose(x) perm=[1,0,2]; y = Transpose(t) perm=[0,2,1]",
    "Transpose" },
  { "identity-transpose-before-gemm", "x = Input f32[4,4]; t = Transpose(x) perm=[0,1]; y = Gemm(t, f32[4,5], f32[5])",
    "Gemm" },
  { "squeeze-negative-axes", "x = Input f32[1,50,1,1]; t = Squeeze(x, {-1}); y = Squeeze(t, {-1})", "Squeeze" },
  { "slice-between-unknown-sizes", "x = Input f32[1,?]; t = Slice(x, {0}, {2}, {1}); y = Relu(t)", "Slice Relu" },
  { "reversing-slice", "x = Input f32[4,3]; t = Slice(x, {-1}, {-9223372036854775807}, {0}, {-1}); y = Relu(t)",
    "Slice Relu" },
  { "reshape-zero-copies-the-middle", "x = Input f32[2,6,2]; t = Reshape(x, {3, 2, -1}); y = Reshape(t, {0, 0, 2, -1})",
    "Reshape" },
  { "computed-zero-copies",
    "x = Input f32[b,4]; b = Shape(x) end=1; third = Div(b, {3}); t = Concat({-1}, third) axis=0; r = Reshape(x, t); y "
    "= Shape(r) start=1",
    "Shape Div Concat Reshape Shape" },
  { "computed-zero-copies-the-middle",
    "x = Input f32[b,2,3]; f = Flatten(x); b = Shape(x) end=1; third = Div(b, {3}); t = Concat({-1}, third) axis=0; y "
    "= Reshape(f, t)",
    "Flatten Shape Div Concat Reshape" },
  { "nothing-found-copies",
    "x = Input f32[2,2]; far = Greater(x, 1000.0); found = NonZero(far); n = Shape(found) start=1; t = Concat(n, {-1}) "
    "axis=0; y = Reshape(found, t)",
    "Greater NonZero Shape Concat Reshape" },
  { "batch-norm-after-scaled-gemm",
    "x = Input f32[2,3]; t = Gemm(x, f32[4,3], f32[4]) alpha=0.5 beta=2.0 transB=1; y = BatchNormalization(t, f32[4], "
    "f32[4], f32[4], f32[4])",
    "Gemm" },
  { "batch-norm-after-matmul",
    "x = Input f32[2,3]; t = MatMul(x, f32[3,4]); y = BatchNormalization(t, f32[4], f32[4], f32[4], f32[4])", "Gemm" },
  { "batch-norm-before-conv",
    "x = Input f32[2,4,5]; t = BatchNormalization(x, f32[4], f32[4], f32[4], f32[4]); y = Conv(t, f32[3,4,2])",
    "Conv" },
  { "addend-is-not-per-channel", "x = Input f32[1,4,4,4]; t = Conv(x, f32[4,2,1,1]) group=2; y = Add(t, f32[4])",
    "Conv Add" },
  { "pad-before-valid-conv",
    "x = Input f32[1,2,8,8]; t = Pad(x, {0, 0, 1, 1, 0, 0, 1, 1}); y = Conv(t, f32[2,2,3,3]) auto_pad=\"VALID\" "
    "strides=[2,2]",
    "Conv" },
  { "zero-pad-before-max-pool",
    "x = Input f32[1,1,4,4]; t = Pad(x, {0, 0, 1, 1, 0, 0, 1, 1}); y = MaxPool(t) kernel_shape=[3,3] strides=[3,3]",
    "Pad MaxPool" },
  { "negative-pad-before-conv",
    "x = Input f32[1,1,6,6]; t = Pad(x, {0, 0, -1, -1, 0, 0, 0, 0}); y = Conv(t, f32[1,1,3,3])", "Pad Conv" },
  { "dropout-mask-is-read", "x = Input f32[4]; t, mask = Dropout(x); y = Relu(t); Output(mask)", "Dropout Relu" },
  { "bias-widens-the-product", "x = Input f32[3,3]; t = MatMul(x, f32[3,1]); y = Add(t, f32[1,4])", "MatMul Add" },
  { "batch-norm-after-rank-3-matmul",
    "x = Input f32[2,4,3]; t = MatMul(x, f32[3,4]); y = BatchNormalization(t, f32[4], f32[4], f32[4], f32[4])",
    "MatMul BatchNormalization" },
  { "times-one-raises-the-rank", "x = Input f32[3]; t = Mul(x, f32[1,1,1]{1}); y = Relu(t)", "Mul Relu" },
  { "two-biases-from-one-input",
    "x = Input f32[1,2,4,4]; w = Const f32[3,2,1,1]; s = Const f32[3]; a = Conv(x, w); y = BatchNormalization(a, "
    "f32[3], s, s, s); b = Conv(x, f32[3,2,1,1]); z = BatchNormalization(b, f32[3], s, s, s); Output(z)",
    "Conv Conv" },
  { "shared-weight",
    "x = Input f32[1,2,4]; v = Input f32[1,2,4]; w = Const f32[3,2,1]; a = Conv(x, w); y = Mul(a, 2.0); z = Conv(v, "
    "w); Output(z)",
    "Conv Conv" },
  { "shared-target-shape",
    "a = Input f32[2,6]; b = Input f32[4,6]; f = Const i64[1] {-1}; g = Const i64[2] {-1, 3}; s = Reshape(a, f); y = "
    "Reshape(s, g); t = Reshape(b, f); z = Reshape(t, g); Output(z)",
    "Reshape Reshape" },
  { "twin-outputs", "x = Input f32[4]; y = Relu(x); z = Relu(x); w = Identity(x); Output(z); Output(w)",
    "Relu Identity" },
  { "taken-branch-owns-a-constant",
    "x = Input f32[2,1]; y = If(bool[]{true}) then_branch=<a = Squeeze(x, {1}); Output(a)> else_branch=<b = "
    "ReduceMax(x) axes=[1] keepdims=0; Output(b)>",
    "Squeeze" },
  { "read-only-from-a-branch",
    "x = Input f32[3]; c = Input bool[]; r = Relu(x); i = Identity(r); y = If(c) then_branch=<a = Neg(i); Output(a)> "
    "else_branch=<b = Abs(i); Output(b)>",
    "Relu Neg Abs If" },
  { "loop-grows-its-state",
    "x = Input f32[1]; y = Loop(3, _, x) body=<i = Input i64[]; c = Input bool[]; s = Input f32[1]; size = Size(s); k "
    "= Cast(size) to=1; m = Mul(s, k); t = Concat(m, x) axis=0; Output(c); Output(t)>",
    "Size Cast Mul Concat Loop" },
  { "stale-declared-shape", "x = Input f32[k]; r = Relu(x) f32[3]; y = Shape(r)", "Relu Shape" },
  { "shape-with-start", "x = Input f32[batch,3,8,9]; y = Shape(x) start=-2", "" },
  { "huge-fill", "x = Input f32[1]; t = ConstantOfShape({1024, 1024}) value=f32[1]{1.5}; y = Add(x, t)",
    "ConstantOfShape Add" },
  { "quantised-weight", "x = Input f32[1,2]; w = DequantizeLinear(u8[2,2]{1, 2, 3, 4}, 0.1, u8[]{2}); y = MatMul(x, w)",
    "DequantizeLinear MatMul" },
  { "random-twins", "a = RandomUniform() shape=[4]; b = RandomUniform() shape=[4]; y = Sub(a, b)",
    "RandomUniform RandomUniform Sub", TRUE },
  { "integer-division-traps", "zero = Sub(1, 1); y = Div(6, zero); z = Div(-9223372036854775808, -1); Output(z)",
    "Div Div", TRUE },
  { "unknown-operator", "x = Input f32[4]; i = Identity(x); t = VendorNMS(i) top=3; y = Relu(t)", "VendorNMS Relu",
    TRUE },
  { "tiny-epsilon-is-not-zero", "x = Input f32[4]; r = Relu(x); t = Add(r, 1e-30); y = Log(t)", "Relu Add Log" },
  { "large-offset-cancels",
    "x = Input f32[16]; s = Mul(x, 200.0); t = Add(s, 1.7e9); a = Abs(t); u = Add(a, -1.7e9); y = Mul(u, 0.0033)",
    "Mul Add Abs Add Mul" },
  { "half-chain-would-overflow",
    "x = Input f32[8]; s = Mul(x, 0.001); h = Cast(s) to=10; k = Cast(300.0) to=10; t = Mul(h, k); y = Mul(t, k)",
    "Mul Cast Mul Mul" },
  { "scaled-size-is-truncated",
    "x = Input f32[30]; s = Shape(x); k = Input f32[1]; z = Mul(k, 0.0); f = Cast(s) to=1; n = Add(z, f); p = Mul(n, "
    "3.0); q = Mul(p, 0.7); y = Cast(q) to=7",
    "Mul Add Mul Mul Cast" },
  { "offset-far-above-the-spread",
    "x = Input f32[4,3]; a = Mul(x, 0.01); b = Add(a, 1000.0); s = Abs(b); t = Sub(s, 1000.0); u = Div(t, 0.01); y = "
    "Gemm(u, f32[3,3], f32[3])",
    "Mul Add Abs Sub Gemm" },
  { "clip-omitted-bound", "x = Input f32[3]; i = Div(x, 0.0); c = Clip(i, -1.0); r = Relu(c); y = Mul(r, 0.0)",
    "Div Clip Mul" },
  { "no-op-between-casts", "x = Input f32[64]; a = Cast(x) to=6; i = Identity(a); y = Cast(i) to=9",
    "Cast Identity Cast" },
  { "local-function",
    "local.Twice = <a = Input; b = Add(a, a); Output(b)>; x = Input f32[4]; i = Identity(x); y = local.Twice(i)",
    "Twice" },
};

static PlModel *
through_a_file (const PlModel *model)
{
  g_autoptr (GError) error = NULL;
  const char *path = test_scratch ("model.onnx");

  pl_model_write (model, path, NULL, &error);
  g_assert_no_error (error);
  PlModel *read = pl_model_read (path, PL_READ_OWNED, NULL, &error);
  g_assert_no_error (error);
  pl_infer (read);
  return read;
}

static void
test_trap (gconstpointer data)
{
  const Trap *trap = data;
  g_autofree char *graph = g_strconcat (trap->graph, "; Output(y)", NULL);
  g_autoptr (PlSession) session = test_session (graph, "--passes default");
  g_autoptr (PlModel) before = test_model (graph), after = through_a_file (pl_session_model (session));
  g_autoptr (PlComparison) comparison = pl_models_compare (before, after, NULL, NULL, NULL);

  g_assert_cmpstr (test_ops (session), ==, trap->left);
  g_assert_cmpstr (pl_agreement_name (comparison->status), ==, trap->cannot_run ? "unknown" : "same");
  for (guint i = 0; i < before->graph->outputs->len; i++)
    g_assert_cmpstr (((const PlNode *) after->graph->outputs->pdata[i])->name, ==,
                     ((const PlNode *) before->graph->outputs->pdata[i])->name);
}

/* An initializer that is also an input can be overridden, except under IR version 3, where all must be listed. */
static void
test_weight_as_input (gconstpointer ir_version)
{
  g_autoptr (PlModel) model =
      test_model ("opset 7; x = Input f32[2]; k = Input f32[2]; t = Neg(k); y = Add(x, t); Output(y)");
  g_autoptr (PlTensor) weight = test_tensor ("f32[2]{1, 2}");
  PlNode *input = test_node (model, "k"), draft = *input;

  draft.tensor = weight;
  pl_model_edit (model, input, &draft);
  model->ir_version = GPOINTER_TO_INT (ir_version);
  g_autoptr (PlSession) session = test_run (through_a_file (model), "--passes default");
  g_assert_cmpstr (test_ops (session), ==, model->ir_version == 3 ? "Add" : "Neg Add");
  if (model->ir_version > 3)
    assert_contains (test_why (session, "t", "fold-constants")->message, "a caller may override it");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (traps); i++)
    test_add (&traps[i], test_trap, "/traps/%s", traps[i].name);
  g_test_add_data_func ("/traps/weight-can-be-overridden", GINT_TO_POINTER (8), test_weight_as_input);
  g_test_add_data_func ("/traps/old-ir-lists-weights-as-inputs", GINT_TO_POINTER (3), test_weight_as_input);
  return g_test_run ();
}
