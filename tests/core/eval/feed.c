#include "core/eval/feed.h"
#include "tests/support/support.h"

/* Of PlTrial: all the trials of a model, each of which must run. */
static GPtrArray *
run_trials (const char *notation, PlGiven *given, guint32 seed)
{
  g_autoptr (PlModel) model = test_model (notation);
  g_autoptr (PlFeeder) feeder = pl_feeder_new (model, given, seed);
  g_autoptr (PlExecutor) executor = pl_executor_new (model, NULL, NULL);
  GPtrArray *trials = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_trial_free);

  for (guint i = 0; i < pl_feeder_n_trials (feeder); i++) {
    g_autoptr (GError) error = NULL;
    g_ptr_array_add (trials, pl_feeder_run (feeder, i, executor, NULL, &error));
    g_assert_no_error (error);
  }
  return trials;
}

static const PlTensor *
input_of (const GPtrArray *trials, guint trial, guint index)
{
  return ((const PlTrial *) trials->pdata[trial])->inputs->pdata[index];
}

static const char *
sizes_of (const GPtrArray *trials, guint trial)
{
  return ((const PlTrial *) trials->pdata[trial])->sizes;
}

static void
find_range (const GPtrArray *trials, guint index, double *least, double *most)
{
  *least = G_MAXDOUBLE;
  *most = -G_MAXDOUBLE;
  for (guint t = 0; t < trials->len; t++) {
    for (gsize i = 0; i < input_of (trials, t, index)->count; i++) {
      *least = MIN (*least, pl_tensor_get (input_of (trials, t, index), i));
      *most = MAX (*most, pl_tensor_get (input_of (trials, t, index), i));
    }
  }
}

static void
test_sizes (void)
{
  g_autoptr (GPtrArray) trials = run_trials ("x = Input f32[batch,rows,columns]; Output(x)", NULL, 0);
  g_assert_cmpstr (sizes_of (trials, 0), ==, "batch=2, rows=7, columns=8");
  g_assert_cmpstr (sizes_of (trials, 1), ==, "batch=1, rows=12, columns=13");
  g_assert_cmpstr (sizes_of (trials, 2), ==, "batch=3, rows=1, columns=1");
}

static void
test_seed (void)
{
  const char *model = "x = Input f32[4]; Output(x)";
  g_autoptr (GPtrArray) first = run_trials (model, NULL, 1), again = run_trials (model, NULL, 1),
                        other = run_trials (model, NULL, 2);
  g_assert_true (pl_tensor_equal (input_of (first, 0, 0), input_of (again, 0, 0)));
  g_assert_false (pl_tensor_equal (input_of (first, 0, 0), input_of (other, 0, 0)));
}

static void
test_particular_models (void)
{
  g_autoptr (GPtrArray) image = run_trials (
      "x = Input f32[n,1,h,w]; y = MaxPool(x) kernel_shape=[30, 30]; z = Gather(y, 0) axis=2; Output(z)", NULL, 0);
  g_assert_cmpstr (sizes_of (image, 0), ==, "n=2, h=32, w=32");
  g_assert_cmpstr (sizes_of (image, 1), ==, "n=1, h=64, w=64");

  g_autoptr (GPtrArray) equal = run_trials ("x = Input f32[a]; y = Input f32[b]; z = MatMul(x, y); Output(z)", NULL, 0);
  g_assert_cmpstr (sizes_of (equal, 0), ==, "a=7, b=7");
}

static void
test_indices (void)
{
  g_autoptr (GPtrArray) trials = run_trials (
      "ids = Input i32[batch,n]; w = Const f32[11,2]; c = Cast(ids) to=7; y = Gather(w, c); Output(y)", NULL, 0);
  double least, most;
  find_range (trials, 0, &least, &most);
  g_assert_cmpfloat (least, ==, 0);
  g_assert_cmpfloat (most, ==, 10);
}

static void
test_masks (void)
{
  g_autoptr (GPtrArray) trials =
      run_trials ("m = Input i64[batch,n]; c = Cast(m) to=1; y = Sub(1.0, c); Output(y)", NULL, 0);
  g_autoptr (PlTensor) expected = test_tensor ("i64[2,7]{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0}");
  g_assert_true (pl_tensor_equal (input_of (trials, 0, 0), expected));
  g_assert_true (pl_tensor_is_all (input_of (trials, 2, 0), 1));
}

static void
test_favourites (void)
{
  g_autoptr (GPtrArray) trials = run_trials ("rate = Input i64[]; y = Equal(rate, 8000); Output(y)", NULL, 0);
  double least, most;
  find_range (trials, 0, &least, &most);
  g_assert_cmpfloat (most, ==, 8000);
  g_assert_cmpfloat (least, <, 8000);
}

static void
test_given (void)
{
  g_autoptr (PlGiven) given = pl_given_new ();
  pl_given_set (given, "b", test_tensor ("f32[9]{1}"));

  g_autoptr (GPtrArray) some = run_trials ("a = Input f32[n]; b = Input f32[n]; y = Add(a, b); Output(y)", given, 0);
  g_assert_cmpint (input_of (some, 3, 0)->count, ==, 9);
  g_autoptr (GPtrArray) all = run_trials ("b = Input f32[n]; Output(b)", given, 0);
  g_assert_cmpint (all->len, ==, 1);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/feed/sizes", test_sizes);
  g_test_add_func ("/feed/seed", test_seed);
  g_test_add_func ("/feed/particular-models", test_particular_models);
  g_test_add_func ("/feed/indices", test_indices);
  g_test_add_func ("/feed/masks", test_masks);
  g_test_add_func ("/feed/favourites", test_favourites);
  g_test_add_func ("/feed/given", test_given);
  return g_test_run ();
}
