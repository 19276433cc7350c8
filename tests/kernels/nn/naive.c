/* The tiled, parallel and BLAS paths against the definitions, on seeded shapes that are large enough to take them. */
#include "tests/kernels/harness.h"

#include <math.h>

#define BETWEEN(least, most) g_rand_int_range (random, (least), (most) + 1)

typedef struct {
  PlModel *model;
  PlTensor *x, *w, *y;
} Trial;

static void
trial_clear (Trial *trial)
{
  pl_tensor_unref (trial->x);
  pl_tensor_unref (trial->w);
  pl_tensor_unref (trial->y);
  pl_model_free (trial->model);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Trial, trial_clear)

/* Small whole numbers, whose sums are exact in any order. */
static PlTensor *
draw (GRand *random, const PlValue *value)
{
  PlTensor *tensor = value != NULL ? pl_tensor_new (value->declared) : NULL;
  for (gsize i = 0; tensor != NULL && i < tensor->count; i++)
    pl_tensor_set (tensor, i, BETWEEN (-4, 4));
  return tensor;
}

/* Runs the node y of a graph whose one or two inputs it reads. */
static G_GNUC_PRINTF (2, 3) Trial run (GRand *random, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  g_autofree char *notation = g_strdup_vprintf (format, args);
  va_end (args);

  g_autoptr (GError) error = NULL;
  Trial trial = { test_model (notation) };
  const PlNode *node = test_node (trial.model, "y");

  g_test_message ("%s", notation);
  trial.x = draw (random, pl_node_input (node, 0));
  trial.w = draw (random, pl_node_input (node, 1));
  pl_node_evaluate (node, (const PlTensor *[]){ trial.x, trial.w }, &trial.y, NULL, NULL, &error);
  g_assert_no_error (error);
  return trial;
}

static void
test_products (void)
{
  static const int sizes[] = { 1, 3, 17, 70, 131 }, depths[] = { 3, 70, 131, 400 };
  static const char *const elems[] = { "f32", "f64", "i64" };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int round = 0; round < 60; round++) {
    int m = sizes[BETWEEN (0, 4)], n = sizes[BETWEEN (0, 4)], k = depths[BETWEEN (0, 3)],
        flip_a = round % 2 * BETWEEN (0, 1), flip_b = round % 2 * BETWEEN (0, 1);
    const char *elem = elems[round % 3];
    g_auto (Trial) t =
        round % 2 == 1
            ? run (random, "a = Input %s[%d,%d]; b = Input %s[%d,%d]; y = Gemm(a, b) transA=%d transB=%d", elem,
                   flip_a ? k : m, flip_a ? m : k, elem, flip_b ? n : k, flip_b ? k : n, flip_a, flip_b)
            : run (random, "a = Input %s[%d,%d,%d]; b = Input %s[%d,%d,%d]; y = MatMul(a, b)", elem,
                   BETWEEN (0, 1) * 2 + 1, m, k, elem, round % 4 + 1, k, n);

    for (int i = 0; i < (int) t.y->count; i++) {
      int batch = i / n / m, row = i / n % m, column = i % n;
      double sum = 0;
      for (int j = 0; j < k; j++)
        sum += pl_tensor_get (t.x, batch * m * k % t.x->count + (flip_a ? j * m + row : row * k + j))
               * pl_tensor_get (t.w, batch * k * n % t.w->count + (flip_b ? column * k + j : j * n + column));
      g_assert_cmpfloat (pl_tensor_get (t.y, i), ==, sum);
    }
  }
}

/* A window over three axes, of which the first is often trivial. */
typedef struct {
  int image[3], kernel[3], stride[3], dilation[3], before[3], after[3];
  char shape[32], taps[32], attributes[160];
} Window;

static Window
draw_window (GRand *random, int longest)
{
  gboolean flat = BETWEEN (0, 3) > 0, same = BETWEEN (0, 1);
  Window w;

  for (int i = 0; i < 3; i++) {
    gboolean trivial = flat && i == 0;
    w.kernel[i] = trivial ? 1 : BETWEEN (1, 3);
    w.image[i] = trivial ? 1 : BETWEEN (5, flat ? longest : 7);
    w.stride[i] = same ? 1 : BETWEEN (1, 3);
    w.dilation[i] = BETWEEN (1, 2);
    w.before[i] = BETWEEN (0, w.kernel[i] - 1);
    w.after[i] = same ? (w.kernel[i] - 1) * w.dilation[i] - w.before[i] : BETWEEN (0, w.kernel[i] - 1);
  }
  g_snprintf (w.shape, sizeof w.shape, "%d,%d,%d", w.image[0], w.image[1], w.image[2]);
  g_snprintf (w.taps, sizeof w.taps, "%d,%d,%d", w.kernel[0], w.kernel[1], w.kernel[2]);
  g_snprintf (w.attributes, sizeof w.attributes,
              "kernel_shape=[%s] strides=[%d,%d,%d] dilations=[%d,%d,%d] pads=[%d,%d,%d,%d,%d,%d]", w.taps, w.stride[0],
              w.stride[1], w.stride[2], w.dilation[0], w.dilation[1], w.dilation[2], w.before[0], w.before[1],
              w.before[2], w.after[0], w.after[1], w.after[2]);
  return w;
}

static int
plane_of (const PlTensor *tensor)
{
  return (int) (tensor->type.dims[2] * tensor->type.dims[3] * tensor->type.dims[4]);
}

/* Where in a plane of `image` a tap reads at a place of `places`; -1 in the padding. */
static int
source_of (const Window *w, const PlTensor *image, const PlTensor *places, int place, int tap)
{
  int source = 0;

  for (int i = 2, step = 1; i >= 0; i--) {
    int count = (int) places->type.dims[2 + i],
        at = place % count * w->stride[i] + tap % w->kernel[i] * w->dilation[i] - w->before[i];
    if (at < 0 || at >= image->type.dims[2 + i])
      return -1;
    source += at * step;
    step *= (int) image->type.dims[2 + i];
    place /= count;
    tap /= w->kernel[i];
  }
  return source;
}

/* Conv sums from the image to the places, and ConvTranspose the same terms the other way. */
static void
check_convolution (const Trial *t, const Window *w, int groups, gboolean transposed)
{
  const PlTensor *image = transposed ? t->y : t->x, *places = transposed ? t->x : t->y;
  int filters = (int) t->w->type.dims[0], channels = (int) t->w->type.dims[1], taps = plane_of (t->w),
      count = plane_of (places);
  g_autofree double *sums = g_new0 (double, t->y->count);

  for (int i = 0; i < (int) places->count; i++) {
    int filter = i / count % filters, group = i / count / (filters / groups);
    for (int tap = 0; tap < taps; tap++) {
      int source = source_of (w, image, places, i % count, tap);
      for (int c = 0; source >= 0 && c < channels; c++) {
        int at = (group * channels + c) * plane_of (image) + source;
        sums[transposed ? at : i] +=
            pl_tensor_get (t->x, transposed ? i : at) * pl_tensor_get (t->w, (filter * channels + c) * taps + tap);
      }
    }
  }
  g_assert_cmpint (places->type.dims[0] * groups * channels, ==, image->type.dims[0] * image->type.dims[1]);
  for (gsize i = 0; i < t->y->count; i++)
    g_assert_cmpfloat (pl_tensor_get (t->y, i), ==, sums[i]);
}

static void
test_convolutions (void)
{
  /* Groups, their channels and filters, and the longest axis: depthwise, wide, deep, and with many filters. */
  static const int kinds[][4] = { { 9, 1, 1, 70 }, { 2, 3, 4, 40 }, { 1, 70, 3, 30 }, { 1, 24, 70, 8 } };
  g_autoptr (GRand) random = g_rand_new_with_seed (2);

  for (int round = 0; round < 72; round++) {
    const int *kind = kinds[round % 4];
    const char *elem = round % 5 == 0 ? "f64" : "f32";
    gboolean transposed = round % 3 == 0;
    Window w = draw_window (random, kind[3]);
    g_auto (Trial) t = run (random, "x = Input %s[%d,%d,%s]; w = Input %s[%d,%d,%s]; y = Conv%s(x, w) group=%d %s",
                            elem, BETWEEN (1, 2), kind[0] * kind[transposed ? 2 : 1], w.shape, elem, kind[0] * kind[2],
                            kind[1], w.taps, transposed ? "Transpose" : "", kind[0], w.attributes);

    check_convolution (&t, &w, kind[0], transposed);
  }
}

static void
test_pools (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);

  for (int round = 0; round < 60; round++) {
    Window w = draw_window (random, 60);
    g_auto (Trial) t = run (random, "opset 22; x = Input f32[2,5,%s]; y = %sPool(x) ceil_mode=%d %s", w.shape,
                            round % 2 ? "Max" : "Average", BETWEEN (0, 1), w.attributes);

    for (int i = 0; i < (int) t.y->count; i++) {
      double largest = -INFINITY, sum = 0, count = 0;
      for (int tap = 0; tap < w.kernel[0] * w.kernel[1] * w.kernel[2]; tap++) {
        int source = source_of (&w, t.x, t.y, i % plane_of (t.y), tap);
        if (source >= 0) {
          double x = pl_tensor_get (t.x, i / plane_of (t.y) * plane_of (t.x) + source);
          largest = MAX (largest, x);
          sum += x;
          count++;
        }
      }
      g_assert_cmpfloat_with_epsilon (pl_tensor_get (t.y, i), round % 2 ? largest : sum / count, 1e-5);
    }
  }
}

static void
test_rows (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (4);

  for (int length = 5; length < 3000; length = 2 * length + 3) {
    g_auto (Trial) soft = run (random, "x = Input f32[%d,9]; y = Softmax(x) axis=0", length);
    g_auto (Trial) norm =
        run (random, "x = Input f32[9,%d]; w = Input f32[%d]; y = LayerNormalization(x, w)", length, length);

    for (int line = 0; line < 9; line++) {
      double powers = 0, mean = 0, variance = 1e-5;
      for (int i = 0; i < length; i++) {
        powers += exp (pl_tensor_get (soft.x, i * 9 + line));
        mean += pl_tensor_get (norm.x, line * length + i) / length;
      }
      for (int i = 0; i < length; i++)
        variance += pow (pl_tensor_get (norm.x, line * length + i) - mean, 2) / length;
      for (int i = 0; i < length; i++) {
        g_assert_cmpfloat_with_epsilon (
            pl_tensor_get (soft.y, i * 9 + line) * powers / exp (pl_tensor_get (soft.x, i * 9 + line)), 1, 1e-5);
        g_assert_cmpfloat_with_epsilon (
            pl_tensor_get (norm.y, line * length + i),
            (pl_tensor_get (norm.x, line * length + i) - mean) / sqrt (variance) * pl_tensor_get (norm.w, i), 1e-5);
      }
    }
  }
}

static void
test_fourier (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (5);

  for (int length = 1; length <= 70; length++) {
    g_auto (Trial) t = run (random, "x = Input f64[1,%d,2]; y = DFT(x) inverse=%d", length, length % 3 == 0);

    for (int i = 0; i < 2 * length; i++) {
      double sum = 0;
      for (int j = 0, k = i / 2; j < length; j++) {
        double angle = (length % 3 == 0 ? 2 : -2) * G_PI * j * k / length - i % 2 * G_PI_2;
        sum += pl_tensor_get (t.x, 2 * j) * cos (angle) - pl_tensor_get (t.x, 2 * j + 1) * sin (angle);
      }
      g_assert_cmpfloat_with_epsilon (pl_tensor_get (t.y, i), length % 3 == 0 ? sum / length : sum, 1e-10);
    }
  }
}

/* Enough queries for several blocks, packed, with two heads to each key. */
static void
test_attention (void)
{
  enum { TOKENS = 150, SIZE = 8 };
  g_autoptr (GRand) random = g_rand_new_with_seed (6);
  g_autoptr (PlModel) model = test_model ("opset 23; q = Input f32[2,150,32]; k = Input f32[2,150,16]; y = "
                                          "Attention(q, k, k) q_num_heads=4 kv_num_heads=2 is_causal=1 scale=0.125");
  const PlNode *node = test_node (model, "y");
  g_autoptr (PlTensor) q = draw (random, node->inputs[0]), k = draw (random, node->inputs[1]), y = NULL;

  g_assert_true (pl_node_evaluate (node, (const PlTensor *[]){ q, k, k }, &y, NULL, NULL, NULL));
  for (int head = 0; head < 2 * TOKENS * 4; head++) {
    double sums[SIZE] = { 0 }, total = 0;
    for (int token = head / 4 / TOKENS * TOKENS; token <= head / 4; token++) {
      int key = (token * 2 + head % 4 / 2) * SIZE;
      double score = 0;
      for (int i = 0; i < SIZE; i++)
        score += pl_tensor_get (q, head * SIZE + i) * pl_tensor_get (k, key + i) / 8;
      total += exp (score);
      for (int i = 0; i < SIZE; i++)
        sums[i] += exp (score) * pl_tensor_get (k, key + i);
    }
    for (int i = 0; i < SIZE; i++)
      g_assert_cmpfloat_with_epsilon (pl_tensor_get (y, head * SIZE + i), sums[i] / total, 1e-4);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/naive/products", test_products);
  g_test_add_func ("/naive/convolutions", test_convolutions);
  g_test_add_func ("/naive/pools", test_pools);
  g_test_add_func ("/naive/rows", test_rows);
  g_test_add_func ("/naive/fourier", test_fourier);
  g_test_add_func ("/naive/attention", test_attention);
  return g_test_run ();
}
