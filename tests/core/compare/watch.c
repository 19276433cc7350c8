/* Sample values, and which of their elements differ. */
#include "core/compare/watch.h"

#include "core/compare/elements.h"
#include "core/graph/find.h"
#include "tests/core/compare/models.h"

static void
test_elements (void)
{
  static const struct {
    const char *a, *b, *expected;
    gboolean is_rounding;
  } cases[] = {
    { "f32[2,2]{1, 2, 3, 4}", "f32[2,2]{1, 2, 3.5, 4}", "1 of 4 elements differs, at [1,0], by 0.5" },
    { "i8[3]{1, 2, 3}", "i8[3]{0, 2, -3}", "2 of 3 elements differ, by up to 6, at [2]" },
    { "f32[2]{1, 0.1}", "f16[2]{1, 0.1}", "1 of 2 elements differs, at [1], by 2.44e-05" },
    { "i64[]{9007199254740992}", "i64[]{9007199254740993}", "its one element differs, by 1" },
    { "f32[0,3]{}", "f32[0,3]{}", "the same numbers", TRUE },
    { "f32[2]{0, nan}", "f32[2]{-0.0, nan}", "the same numbers", TRUE },
    { "f32[2]{1, -inf}", "f32[2]{1, nan}", "1 of 2 elements differs, at [1], with a NaN or an infinity" },
    { "f32[2]{1, 2}", "f32[2]{1.0000001, 2}", "1 of 2 elements differs, at [0], by 1.19e-07 (only rounding)", TRUE },
    /* The same small change is a cancellation among rounded elements, and a real one among equal ones. */
    { "f32[3]{1, 2, 1e-7}", "f32[3]{1.0000001, 2.0000002, 2e-7}",
      "3 of 3 elements differ, by up to 2.38e-07, at [1] (only rounding)", TRUE },
    { "f32[3]{1, 2, 1e-7}", "f32[3]{1, 2, 2e-7}", "1 of 3 elements differs, at [2], by 1e-07" },
    { "f32[3]{1, 2, 3}", "f32[3]{1.0000001, 2.0000002, 3.001}", "3 of 3 elements differ, by up to 0.001, at [2]" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (PlTensor) a = test_tensor (cases[i].a), b = test_tensor (cases[i].b);
    g_autoptr (GString) text = g_string_new (NULL);
    PlTensorDiff diff;

    g_assert_true (pl_tensors_are_comparable (a, b) && pl_tensors_diff (a, b, &diff, NULL, NULL));
    pl_tensor_diff_print (&diff, &a->type, text);
    g_assert_cmpstr (text->str, ==, cases[i].expected);
    g_assert_cmpint (diff.is_rounding, ==, cases[i].is_rounding);
  }
}

static void
test_planted_element (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  static const PlElem elems[] = { PL_F32, PL_BF16, PL_I4, PL_U64 };

  for (guint i = 0; i < 16; i++) {
    PlType type = { elems[i % G_N_ELEMENTS (elems)], 2, { 3, g_rand_int_range (random, 1, 5000) } };
    g_autoptr (PlTensor) a = pl_tensor_new_seeded (&type, 0, i), b = pl_tensor_new_seeded (&type, 0, i);
    gsize place = g_rand_int_range (random, 0, (gint32) a->count);
    PlTensorDiff diff;

    pl_tensor_set (b, place, pl_tensor_get (a, place) + 3);
    g_assert_true (pl_tensors_diff (a, b, &diff, NULL, NULL));
    g_assert_true (diff.n_differing == 1 && diff.worst == place && !diff.is_rounding);
  }
}

/* The elements and how often they were computed, or why there are none. */
static char *
watch (const PlModel *model, const char *name, const PlInputSet *inputs)
{
  g_autoptr (GError) error = NULL;
  guint n_times;
  g_autoptr (PlTensor) tensor =
      pl_value_watch (pl_model_find_value (model, name, NULL), inputs, &n_times, NULL, &error);

  if (tensor == NULL)
    return g_strdup (error->message);
  GString *text = g_string_new (NULL);
  pl_tensor_print (tensor, 8, text);
  g_string_append_printf (text, " × %u", n_times);
  return g_string_free (text, FALSE);
}

#define X "x = Input f32[2]; "
#define BRANCHES                                                                                                       \
  X "y = If(bool[]{1}) then_branch=<t = Neg(x); Output(t)> else_branch=<e = Abs(x); Output(e)>; Output(y)"
#define LOOP(turns)                                                                                                    \
  X "y = Loop(" turns ", bool[]{1}, x) body=<i = Input i64[]; c = Input bool[]; s = Input f32[2]; d = Add(s, s); "     \
    "idle = Neg(s); Output(c); Output(d)>; Output(y)"

static void
test_values (void)
{
  static const struct {
    const char *model, *value, *expected;
  } cases[] = {
    { X "a = Neg(x); y = Exp(a); Output(y)", "a", "[-1, 2] × 1" },
    { X "a = Neg(x); y = Exp(a); Output(y)", "x", "[1, -2] × 1" },
    { X "unread = Abs(x); Output(x)", "unread", "[1, 2] × 1" },
    { X "a, b = Split(x); y = Add(a, b); Output(y)", "b", "[-2] × 1" },
    /* What comes after it, or beside it, does not run. */
    { X "a = Neg(x); y = Gather(a, 9); Output(y)", "a", "[-1, 2] × 1" },
    { X "m = my.Mystery(x); a = Neg(x); y = Add(a, m); Output(y)", "a", "[-1, 2] × 1" },
    { X "m = my.Mystery(x); a = Neg(m); Output(a)", "a", "node m (Mystery)" },
    { X "s = SequenceConstruct(x); y = SequenceAt(s, 0); Output(y)", "s", "it is a sequence" },
    { BRANCHES, "t", "[-1, 2] × 1" },
    { BRANCHES, "e", "a branch that these inputs do not take" },
    { LOOP ("3"), "d", "[8, -16] × 3" },
    { LOOP ("3"), "s", "[4, -8] × 3" },
    { LOOP ("3"), "idle", "no operator of its body needs it" },
    { LOOP ("0"), "d", "makes no turn" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (PlModel) model = test_model (cases[i].model);
    g_autoptr (PlGiven) given = pl_given_new ();

    pl_given_set (given, "x", test_tensor ("f32[2]{1, -2}"));
    g_autoptr (PlInputSet) inputs = pl_input_set_new (model, model, &(PlVerifyOptions){ given }, 7, TRUE, NULL, NULL);
    g_autofree char *found = watch (model, cases[i].value, inputs);
    assert_contains (found, cases[i].expected);
    g_assert_true (inputs->trial == 0 && inputs->n_trials == 1);
  }
}

/* The second model names its input otherwise, and the message of the comparison has the numbers that it saw. */
static void
test_inputs_of_comparison (void)
{
  g_autoptr (PlModel) a = test_model ("x = Input f32[n,1]; y = ReduceMax(x) keepdims=0; Output(y)");
  g_autoptr (PlModel) b = test_model ("z = Input f32[n,1]; y = ReduceMin(z) keepdims=0; Output(y)");
  PlVerifyOptions options = { .seed = 5 };
  g_autoptr (PlComparison) comparison = pl_models_compare (a, b, &options, NULL, NULL);
  g_autoptr (PlInputSet) inputs = pl_input_set_new (a, b, &options, 0, TRUE, NULL, NULL);
  guint n_times;
  g_autoptr (PlTensor) was = pl_value_watch (pl_model_find_value (a, "y", NULL), inputs, &n_times, NULL, NULL);
  g_autoptr (PlTensor) is = pl_value_watch (pl_model_find_value (b, "y", NULL), inputs, &n_times, NULL, NULL);
  g_autofree char *expected = g_strdup_printf ("With %s, the output y is %.7g, and was %.7g.", inputs->sizes,
                                               pl_tensor_get (is, 0), pl_tensor_get (was, 0));

  g_assert_cmpstr (comparison->message, ==, expected);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/watch/elements", test_elements);
  g_test_add_func ("/watch/planted-element", test_planted_element);
  g_test_add_func ("/watch/values", test_values);
  g_test_add_func ("/watch/inputs-of-comparison", test_inputs_of_comparison);
  return g_test_run ();
}
