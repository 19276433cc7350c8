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
  g_assert_cmpstr (sizes_of (image, 0), ==, "n=2, h=30, w=30");
  g_assert_cmpstr (sizes_of (image, 4), ==, "n=2, h=33, w=34");

  g_autoptr (GPtrArray) equal = run_trials ("x = Input f32[a]; y = Input f32[b]; z = MatMul(x, y); Output(z)", NULL, 0);
  g_assert_cmpstr (sizes_of (equal, 0), ==, "a=8, b=8");
}

/* The first attempt at these sizes, which must run. */
static void
assert_fits (const char *notation, gint64 batch, gint64 length, const char *sizes)
{
  g_autoptr (PlModel) model = test_model (notation);
  g_autoptr (PlFeeder) feeder = pl_feeder_new (model, NULL, 0);
  g_autoptr (GError) error = NULL;
  g_autoptr (PlTrial) trial =
      pl_feeder_make (feeder, pl_feeder_add_trial (feeder, &(PlTrialSettings){ batch, length, 1 }), &error);

  g_assert_no_error (error);
  if (sizes != NULL)
    g_assert_cmpstr (trial->sizes, ==, sizes);
  trial->outputs = pl_model_run (model, (const PlTensor *const *) trial->inputs->pdata, NULL, &error);
  g_assert_no_error (error);
}

#define CACHE(p, n, t)                                                                                                 \
  "past = Input f32[1," p "]; new = Input f32[1," n "]; mask = Input f32[1," t "]; all = Concat(past, new) axis=1\n"
#define PLACES "s = Shape(all); n = Gather(s, 1); places = Range(0, n, 1)\n"

static void
test_relations (void)
{
  assert_fits (CACHE ("p", "n", "t") "y = Add(all, mask); Output(y)", 1, 5, "p=5, n=6, t=11");
  assert_fits (CACHE ("p", "n", "t") "y = Add(all, mask); Output(y)", 1, 1, "p=1, n=1, t=2");
  assert_fits (CACHE ("?", "?", "?") "y = Add(all, mask); Output(y)", 1, 5, "past:1=5, new:1=5, mask:1=10");
  assert_fits (CACHE ("p", "n", "t") PLACES "y = Gather(mask, places) axis=1; Output(y)", 1, 5, "p=5, n=6, t=11");
  assert_fits (CACHE ("p", "n", "t") PLACES "i = Slice(places, {0}, {9223372036854775807}); j = Unsqueeze(i, {1})\n"
                                            "z = Sub(j, j); k = Concat(z, j) axis=1; y = GatherND(mask, k); Output(y)",
               1, 5, "p=5, n=6, t=11");
  assert_fits ("opset 23; q = Input f32[b,2,n,4]; past = Input f32[b,2,p,4]; m = Input bool[b,1,n,t]\n"
               "y, k, v = Attention(q, q, q, m, past, past); Output(y)",
               2, 5, "b=2, n=5, p=6, t=11");
  assert_fits ("x = Input f32[a,m]; z = Input f32[b,n]; s = Shape(z); y = Reshape(x, s); Output(y)", 2, 5,
               "a=2, m=6, b=2, n=6");
  assert_fits ("x = Input f32[n]; y = Reshape(x, {-1, 6}); Output(y)", 1, 7, "n=12");
  assert_fits ("x = Input f32[b,n]; w = Const f32[1,5]; y = Concat(x, w) axis=1; Output(y)", 3, 7, "b=1, n=7");
}

/* A table of positions bounds the sum, and the mask follows it down. */
static void
test_any_sizes (void)
{
  for (gint64 length = 1; length < 300; length += 1 + length / 4)
    assert_fits (CACHE ("p", "n", "t") PLACES
                 "w = Const f32[40]; e = Gather(w, places); m = Gather(mask, places) axis=1\n"
                 "y = Add(e, m); r = Reshape(new, {-1, 4}); Output(y); Output(r)",
                 1, length, NULL);
}

/* A merged decoder has other relations with its cache than without. */
static void
test_branches (void)
{
  g_autoptr (GPtrArray) trials =
      run_trials ("cached = Input bool[]; past = Input f32[p]; new = Input f32[n]; mask = Input f32[t]\n"
                  "y = If(cached) then_branch=<all = Concat(past, new) axis=0; a = MatMul(all, mask); Output(a)> "
                  "else_branch=<b = MatMul(new, mask); Output(b)>; Output(y)",
                  NULL, 0);
  g_assert_cmpstr (sizes_of (trials, 0), ==, "p=7, n=8, t=15");
  g_assert_cmpstr (sizes_of (trials, 1), ==, "p=12, n=14, t=14");
}

static void
assert_range (const char *notation, double least, double most)
{
  g_autoptr (GPtrArray) trials = run_trials (notation, NULL, 0);
  double low, high;

  find_range (trials, 0, &low, &high);
  g_assert_cmpfloat (low, ==, least);
  g_assert_cmpfloat (high, ==, most);
}

static void
test_meanings (void)
{
  assert_range ("i = Input i64[99]; w = Const f32[9]; j = Add(i, 2); y = Gather(w, j); Output(y)", 0, 6);
  assert_range ("i = Input i64[99]; w = Const f32[9]; j = Sub(i, 1); y = Gather(w, j); Output(y)", 1, 9);
  assert_range ("i = Input i64[99,2]; w = Const f32[2,9]; y = GatherND(w, i); Output(y)", 0, 8);
  assert_range ("i = Input i64[99]; y = OneHot(i, 5, {0.0, 1.0}); Output(y)", 0, 4);
  assert_range ("n = Input i64[99]; x = Input f32[6,99]; y = ReverseSequence(x, n); Output(y)", 1, 6);
  assert_range ("s = Input i64[4]; x = Input f32[1,1,4,4]; y = Resize(x, _, _, s); Output(y)", 1, 4);
  assert_range ("s = Input f32[4]; x = Input f32[1,1,4,4]; y = Resize(x, _, s); Output(y)", 1, 2);
  assert_range ("s = Input i64[2]; x = Input f32[3,5,7]; y = Reshape(x, s); Output(y)", 7, 15);
  assert_range ("a = Input i64[1]; x = Input f32[3,5,7]; y = ReduceSum(x, a); Output(y)", 0, 2);
  assert_range ("m = Input f32[2,9]; c = Sub(1.0, m); y = Mul(c, -10000.0); Output(y)", 0, 1);
  assert_range ("m = Input i64[2,9]; w = Const f32[10]; c = CumSum(m, 1); y = Gather(w, c); Output(y)", 0, 1);

  /* Names say nothing. */
  g_autoptr (GPtrArray) named = run_trials ("mask = Input f32[2,9]; y = Sub(1.0, mask); Output(y)", NULL, 0);
  double least, most;
  find_range (named, 0, &least, &most);
  g_assert_cmpfloat (least, <, -1);
}

/* New tokens take the last places of the cache. */
static void
test_positions (void)
{
  g_autoptr (GPtrArray) trials = run_trials ("at = Input i64[3]; all = Input f32[1,t]\n" PLACES
                                             "u = Unsqueeze(at, {1}); y = LessOrEqual(places, u); Output(y)",
                                             NULL, 0);
  g_autoptr (PlTensor) expected = test_tensor ("i64[3]{4, 5, 6}");
  g_assert_true (pl_tensor_equal (input_of (trials, 0, 0), expected));
}

/* As GroupQueryAttention takes its lengths. */
static void
test_exact_lengths (void)
{
  static const PlOp op = { "Attend", "lab", .signature = "new:any past:any last:any total:any -> y:any",
                           .roles = "last:length(=new.1+past.1-1) total:length(=new.1+past.1)" };
  pl_ops_register (&op, 1);

  g_autoptr (PlModel) direct = test_model (CACHE ("p", "n", "t") "l = Input i64[1]; k = Input i64[]\n"
                                                                 "y = lab.Attend(new, past, l, k); Output(y)");
  g_autoptr (PlFeeder) feeder = pl_feeder_new (direct, NULL, 0);
  g_autoptr (PlTrial) trial = pl_feeder_make (feeder, 0, NULL);
  g_assert_true (pl_tensor_is_all (trial->inputs->pdata[3], 14));
  g_assert_true (pl_tensor_is_all (trial->inputs->pdata[4], 15));

  g_autoptr (PlModel) counted = test_model (
      "past = Input f32[2,p]; new = Input f32[2,n]; m = Input i64[2,t]; c = ReduceSum(m, {1}); l = Sub(c, 1)\n"
      "s = Shape(m); k = Gather(s, 1); y = lab.Attend(new, past, l, k); Output(y)");
  g_autoptr (PlFeeder) other = pl_feeder_new (counted, NULL, 0);
  g_autoptr (PlTrial) full = pl_feeder_make (other, 0, NULL);
  g_assert_cmpstr (full->sizes, ==, "p=7, n=8, t=15");
  g_assert_true (pl_tensor_is_all (full->inputs->pdata[2], 1));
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

static void
test_many_open_axes (void)
{
  g_autoptr (PlModel) model = test_model ("x = Input f32[a,b,c,d,e,f]; y = Neg(x); Output(y)");
  g_autoptr (PlFeeder) feeder = pl_feeder_new (model, NULL, 0);

  for (guint i = 0; i < 6; i++) {
    g_autoptr (PlTrial) trial =
        pl_feeder_make (feeder, pl_feeder_add_trial (feeder, &(PlTrialSettings){ 67, 67, 1, .alike = TRUE }), NULL);
    const PlTensor *x = trial->inputs->pdata[0];
    g_assert_cmpuint (x->count, <=, 1 << 17);
    g_assert_cmpint (x->type.dims[(PL_N_TRIALS + i) % 6], ==, 67);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/feed/sizes", test_sizes);
  g_test_add_func ("/feed/seed", test_seed);
  g_test_add_func ("/feed/particular-models", test_particular_models);
  g_test_add_func ("/feed/relations", test_relations);
  g_test_add_func ("/feed/any-sizes", test_any_sizes);
  g_test_add_func ("/feed/branches", test_branches);
  g_test_add_func ("/feed/meanings", test_meanings);
  g_test_add_func ("/feed/positions", test_positions);
  g_test_add_func ("/feed/exact-lengths", test_exact_lengths);
  g_test_add_func ("/feed/indices", test_indices);
  g_test_add_func ("/feed/masks", test_masks);
  g_test_add_func ("/feed/favourites", test_favourites);
  g_test_add_func ("/feed/given", test_given);
  g_test_add_func ("/feed/many-open-axes", test_many_open_axes);
  return g_test_run ();
}
