/* Pairing the values of two models, and finding the layer that loses the most. */
#include "core/formats/json.h"
#include "tests/support/support.h"

#include <math.h>

static PlLayers *
compare (const char *first, const char *second)
{
  g_autoptr (PlModel) a = test_model (first), b = test_model (second);
  g_autoptr (GError) error = NULL;
  PlLayers *layers = pl_models_compare_layers (a, b, NULL, 0, NULL, &error);

  g_assert_no_error (error);
  return layers;
}

static const PlLayerComparison *
layer_at (const PlLayers *layers, guint index)
{
  g_assert_cmpuint (index, <, layers->layers->len);
  return &g_array_index (layers->layers, PlLayerComparison, index);
}

/* "a=p b=q" */
static void
assert_pairs (const PlLayers *layers, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < layers->layers->len; i++)
    g_string_append_printf (text, "%s%s=%s", i > 0 ? " " : "", layer_at (layers, i)->first.value,
                            layer_at (layers, i)->second.value);
  g_assert_cmpstr (text->str, ==, expected);
}

static const char *
worst_of (const PlLayers *layers)
{
  return layers->ranked->len > 0 ? ((const PlLayerComparison *) layers->ranked->pdata[0])->first.node : NULL;
}

static void
test_ratios (void)
{
  /* The second layer is 10% off, and the third only passes that on. */
  g_autoptr (PlLayers) layers = compare ("x = Input f32[64]; a = Sin(x); b = Mul(a, 2.0); c = Mul(b, 3.0); Output(c)",
                                         "x = Input f32[64]; p = Sin(x); q = Mul(p, 2.2); r = Mul(q, 3.0); Output(r)");
  assert_pairs (layers, "a=p b=q c=r");
  g_assert_cmpfloat (pl_noise_to_decibels (layer_at (layers, 0)->noise), ==, 300);
  g_assert_cmpfloat_with_epsilon (pl_noise_to_decibels (layer_at (layers, 1)->own_noise), 20, 1e-3);
  g_assert_cmpfloat_with_epsilon (pl_noise_to_decibels (layer_at (layers, 2)->noise), 20, 1e-3);
  g_assert_cmpfloat (layer_at (layers, 2)->own_noise, ==, 0);
  g_assert_cmpuint (layers->ranked->len, ==, 1);
}

static void
test_most_lost (void)
{
  /* The least is left at d, and the most is lost at b. */
  g_autoptr (PlLayers) layers =
      compare ("x = Input f32[64]; a = Sin(x); b = Mul(a, 2.0); c = Mul(b, 3.0); d = Mul(c, 4.0); Output(d)",
               "x = Input f32[64]; a = Sin(x); b = Mul(a, 2.2); c = Mul(b, 3.2); d = Mul(c, 4.2); Output(d)");
  g_assert_cmpfloat (layer_at (layers, 3)->noise, >, layer_at (layers, 1)->noise);
  g_assert_cmpstr (worst_of (layers), ==, "b");
}

static void
test_fused (void)
{
  const char *apart = "x = Input f32[8,2]; m = MatMul(x, f32[2,2]{1, 2, -3, 4}); a = Add(m, f32[2]{0.1, -0.1}); r = "
                      "Relu(a); Output(r)",
             *fused =
                 "x = Input f32[8,2]; m = Gemm(x, f32[2,2]{1, 2, -3, 4}, f32[2]{0.1, -0.1}); t = Relu(m); Output(t)";
  g_autoptr (PlLayers) forwards = compare (apart, fused), backwards = compare (fused, apart);

  assert_pairs (forwards, "a=m r=t");
  g_assert_cmpstr (layer_at (forwards, 0)->first.main_node, ==, "m");
  assert_pairs (backwards, "m=a t=r");
}

static void
test_moved_scale (void)
{
  g_autoptr (PlLayers) layers = compare ("x = Input f32[64]; a = Neg(x); b = Mul(a, 0.25); c = Sin(b); Output(c)",
                                         "x = Input f32[64]; s = Mul(x, 0.25); a = Neg(s); c = Sin(a); Output(c)");
  assert_pairs (layers, "b=a c=c");
  g_assert_null (worst_of (layers));

  g_autoptr (PlLayers) same_name = compare ("x = Input f32[64]; a = Mul(x, 4.0); b = Div(a, 8.0); Output(b)",
                                            "x = Input f32[64]; a = Mul(x, 16.0); b = Div(a, 32.0); Output(b)");
  assert_pairs (same_name, "b=b");
}

#define PLAIN                                                                                                          \
  "x = Input f32[256,2]; a = Sin(x); m = MatMul(a, f32[2,2]{1, 2, -3, 4}); f = Reshape(m, {-1}); y = Tanh(f); "        \
  "Output(y)"

static void
test_quantised (void)
{
  g_autoptr (PlLayers) in_pairs = compare (PLAIN, "x = Input f32[256,2]; t0 = Sin(x); t1 = QuantizeLinear(t0, 0.01, "
                                                  "i8[]{0}); t2 = DequantizeLinear(t1, 0.01, i8[]{0})\n"
                                                  "t3 = MatMul(t2, f32[2,2]{1, 2, -3, 4}); t4 = QuantizeLinear(t3, "
                                                  "1.0, u8[]{128}); t5 = DequantizeLinear(t4, 1.0, u8[]{128})\n"
                                                  "t6 = Reshape(t5, {-1}); t7 = Tanh(t6); Output(t7)");
  g_autoptr (PlLayers) in_integers =
      compare (PLAIN, "x = Input f32[256,2]; t0 = Sin(x); t1 = QuantizeLinear(t0, 0.01, u8[]{128})\n"
                      "t3 = QLinearMatMul(t1, 0.01, u8[]{128}, i8[2,2]{1, 2, -3, 4}, 1.0, i8[]{0}, 1.0, u8[]{128}); t6 "
                      "= Reshape(t3, {-1})\n"
                      "t5 = DequantizeLinear(t6, 1.0, u8[]{128}); t7 = Tanh(t5); Output(t7)");
  const PlLayers *both[] = { in_pairs, in_integers };

  for (guint i = 0; i < G_N_ELEMENTS (both); i++) {
    assert_pairs (both[i], "a=t0 m=t3 f=t6 y=t7");
    /* Rounding to steps of 0.01 adds a power of 0.01² / 12, to a signal of about 0.43. */
    g_assert_cmpfloat_with_epsilon (pl_noise_to_decibels (layer_at (both[i], 0)->noise), 47.1, 1);
    g_assert_cmpfloat (layer_at (both[i], 1)->own_noise, >, 1e-3);
    g_assert_cmpfloat (layer_at (both[i], 2)->own_noise, ==, 0);
  }
}

static void
test_narrow_floats (void)
{
  g_autoptr (PlLayers) layers =
      compare ("opset 21; x = Input f32[256]; a = Sin(x); y = Neg(a); Output(y)",
               "opset 21; x = Input f32[256]; p = Sin(x); q = Cast(p) to=17; r = Cast(q) to=1; s = Neg(r); Output(s)");

  assert_pairs (layers, "a=p y=s");
  g_assert_cmpstr (worst_of (layers), ==, "a");
  /* Four significant bits. */
  g_assert_cmpfloat_with_epsilon (pl_noise_to_decibels (layer_at (layers, 0)->noise), 32, 3);
}

static void
test_masks (void)
{
  g_autoptr (PlLayers) layers =
      compare ("x = Input f32[16,4]; m = Add(x, f32[4]{0, 0, 0, -3e38}); y = Softmax(m); Output(y)",
               "x = Input f16[16,4]; m = Add(x, f16[4]{0, 0, 0, -inf}); y = Softmax(m); Output(y)");

  assert_pairs (layers, "x=x m=m y=y");
  g_assert_cmpfloat_with_epsilon (pl_noise_to_decibels (layer_at (layers, 1)->noise), 73, 5);
}

static cJSON *
verify (const char *first, const char *second)
{
  TestRun run = test_cli ("verify", test_source (first), test_source (second), "--layers", "--json", NULL);
  g_assert_cmpint (run.status, ==, 1);
  return cJSON_Parse (run.out);
}

static void
test_samples (void)
{
  g_autoptr (cJSON) cnn = verify ("data/samples/precision/cnn.onnx", "data/samples/precision/cnn_qdq.onnx"),
                    mlp = verify ("data/samples/precision/mlp.onnx", "data/samples/precision/mlp_f16.onnx");
  const cJSON *layer;

  g_assert_cmpstr (pl_json_get (pl_json_get (cnn, "worst"), "main_node")->valuestring, ==,
                   "/blocks/blocks.3/blocks.3.0/Conv");
  /* In the noise behind block 3, the result of the Conv of block 4 must not be taken for that before its Relu. */
  cJSON_ArrayForEach (layer, pl_json_get (cnn, "layers"))
    if (strstr (pl_json_get (layer, "node")->valuestring, "blocks.3") == NULL)
      g_assert_cmpfloat (pl_json_get (layer, "own_snr_db")->valuedouble, >, 25);
  g_assert_cmpstr (pl_json_get (pl_json_get (mlp, "worst"), "node")->valuestring, ==,
                   "/model/layers.3/mlp/down_proj/MatMul");
  g_assert_cmpfloat (pl_json_get (pl_json_get (mlp, "worst"), "snr_db")->valuedouble, ==, -300);

  TestRun run = test_cli ("verify", test_source ("data/samples/precision/cnn.onnx"),
                          test_source ("data/samples/precision/cnn_qdq.onnx"), "--top", "1", NULL);
  assert_contains (run.out, "/blocks/blocks.3/blocks.3.0/Conv + Relu\nLower is worse.");
}

static void
test_many_samples (void)
{
  g_autoptr (PlModel) a = test_model ("x = Input f32[n]; y = Relu(x); Output(y)"),
                      b = test_model ("x = Input f32[n]; y = Clip(x, 0.0, 3.0); Output(y)");
  g_autoptr (PlTensor) within = test_tensor ("f32[1]{3}"), beyond = test_tensor ("f32[2]{4, -1}");
  g_autoptr (PlGiven) given = pl_given_new ();

  g_assert_true (pl_tensor_write (within, NULL, test_scratch ("a.npy"), NULL)
                 && pl_tensor_write (beyond, NULL, test_scratch ("b.npy"), NULL));
  g_assert_true (pl_given_read_folder (given, a, test_scratch (""), NULL));
  g_autoptr (PlLayers) layers = pl_models_compare_layers (a, b, given, 0, NULL, NULL);
  g_assert_cmpuint (layers->n_samples, ==, 2);
  g_assert_cmpfloat_with_epsilon (layer_at (layers, 0)->noise, 1.0 / (9 + 16), 1e-9);
}

/* Whichever layer of a chain is spoilt, and by however much, it is the one that is named. */
static void
test_random_faults (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (7);

  for (int trial = 0; trial < 20; trial++) {
    int spoilt = g_rand_int_range (random, 0, 6), share = g_rand_int_range (random, 2, 60);
    g_autoptr (GString) first = g_string_new ("a0 = Input f32[128]\n"), second = g_string_new ("t0 = Input f32[128]\n");
    g_autofree char *expected = g_strdup_printf ("m%d", spoilt);
    for (int i = 0; i < 6; i++) {
      g_string_append_printf (first, "m%d = Mul(a%d, 2.0); a%d = Sin(m%d)\n", i, i, i + 1, i);
      g_string_append_printf (second, "u%d = Mul(t%d, 2.%02d1); t%d = Sin(u%d)\n", i, i, i == spoilt ? share : 0, i + 1,
                              i);
    }
    g_autoptr (PlLayers) layers =
        compare (g_string_append (first, "Output(a6)")->str, g_string_append (second, "Output(t6)")->str);
    g_assert_cmpstr (worst_of (layers), ==, expected);
  }
}

/* The second model works channels last. With equal sizes only the numbers tell the layout, and the names mislead. */
static void
test_transposed (void)
{
  const char *const shapes[] = { "1,3,5,7", "2,6,6,6", "n,4,1,9", "1,16,8,8" };

  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++) {
    g_autofree char *first = g_strdup_printf (
        "x = Input f32[%s]; a = Sin(x); b = Mul(a, 2.0); c = Exp(b); d = Sqrt(c); Output(d)", shapes[i]);
    g_autofree char *second =
        g_strdup_printf ("x = Input f32[%s]; t = Transpose(x) perm=[0,2,3,1]; a = Sin(t); b = Mul(a, 2.2); c = Exp(b)\n"
                         "u = Transpose(c) perm=[0,3,1,2]; d = Sqrt(u); Output(d)",
                         shapes[i]);
    g_autoptr (PlLayers) layers = compare (first, second);

    assert_pairs (layers, "a=a b=b c=u d=d");
    g_assert_cmpfloat (layer_at (layers, 0)->noise, <, 1e-12);
    g_assert_cmpfloat_with_epsilon (pl_noise_to_decibels (layer_at (layers, 1)->own_noise), 20, 1e-3);
    g_assert_cmpfloat (layer_at (layers, 2)->own_noise, <, 1e-12);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/layers/ratios", test_ratios);
  g_test_add_func ("/layers/most-lost", test_most_lost);
  g_test_add_func ("/layers/fused", test_fused);
  g_test_add_func ("/layers/moved-scale", test_moved_scale);
  g_test_add_func ("/layers/transposed", test_transposed);
  g_test_add_func ("/layers/quantised", test_quantised);
  g_test_add_func ("/layers/narrow-floats", test_narrow_floats);
  g_test_add_func ("/layers/masks", test_masks);
  g_test_add_func ("/layers/samples", test_samples);
  g_test_add_func ("/layers/many-samples", test_many_samples);
  g_test_add_func ("/layers/random-faults", test_random_faults);
  return g_test_run ();
}
