#include "core/graph/copy.h"
#include "tests/support/support.h"

static void
assert_prints (PlDim dim, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);
  pl_dim_print (dim, text);
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_algebra (void)
{
  PlDim s = pl_dim_symbol ("s"), b = pl_dim_symbol ("b"), both = pl_dim_mul (pl_dim_mul (s, 4), b);

  assert_prints (both, "4*b*s");
  assert_prints (pl_dim_div (both, pl_dim_mul (b, 2)), "2*s");
  assert_prints (pl_dim_sub (pl_dim_add (s, 3), s), "3");
  assert_prints (pl_dim_mod (both, 2), "0");
  assert_prints (pl_dim_div_up (s, 2), "div(s+1,2)");
  assert_prints (pl_dim_div (pl_dim_mul (pl_dim_add (s, 1), b), pl_dim_add (s, 1)), "b");
  assert_prints (pl_dim_min (s, G_MAXINT64), "s");
  assert_prints (pl_dim_broadcast (pl_dim_min (s, 64), s), "s");
  assert_prints (pl_dim_broadcast (pl_dim_broadcast (s, b), s), "broadcast(b,s)");
  g_assert_true (pl_dim_differs (s, -1));
  g_assert_false (pl_dim_differs (s, 0));
}

static void
test_unknown (void)
{
  g_assert_false (pl_dim_equal (PL_DIM_UNKNOWN, PL_DIM_UNKNOWN));
  g_assert_false (pl_dim_equal (pl_dim_anonymous (1, 0), pl_dim_anonymous (1, 1)));
  g_assert_cmpint (pl_dim_mul (G_MAXINT64, 2), ==, PL_DIM_UNKNOWN);
  g_assert_cmpint (pl_dim_div (1, 0), ==, PL_DIM_UNKNOWN);
  g_assert_cmpint (pl_dim_div (G_MININT64, -1), ==, PL_DIM_UNKNOWN);
}

static PlDim
look_up (PlDim symbol, gpointer numbers)
{
  return ((const PlDim *) numbers)[pl_dim_symbol_name (symbol)[0] - 'a'];
}

/* Whatever an expression simplifies to, and whatever is proved of it, holds for numbers. */
static void
test_agrees_with_numbers (void)
{
  PlDim (*const operations[]) (PlDim, PlDim) = { pl_dim_add,    pl_dim_sub, pl_dim_mul, pl_dim_div,
                                                 pl_dim_div_up, pl_dim_mod, pl_dim_min, pl_dim_max };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int trial = 0; trial < 5000; trial++) {
    PlDim numbers[9] = { g_rand_int_range (random, 0, 9), g_rand_int_range (random, 0, 9),
                         g_rand_int_range (random, -4, 9), 2 };
    PlDim dims[9] = { pl_dim_symbol ("a"), pl_dim_symbol ("b"), numbers[2], 2 };
    for (int n = 4; n < 9; n++) {
      int op = g_rand_int_range (random, 0, G_N_ELEMENTS (operations)), i = g_rand_int_range (random, 0, n),
          j = g_rand_int_range (random, 0, n);
      numbers[n] = operations[op](numbers[i], numbers[j]);
      dims[n] = operations[op](dims[i], dims[j]);
      if (numbers[n] == PL_DIM_UNKNOWN || dims[n] == PL_DIM_UNKNOWN)
        break;
      g_assert_cmpint (pl_dim_substitute (dims[n], look_up, numbers), ==, numbers[n]);
      g_assert_true (!pl_dim_at_most (dims[n], dims[i]) || numbers[n] <= numbers[i]);
    }
  }
}

/* As when the window opens another file: the next model is there before the last one goes. */
static void
test_unused_are_freed (void)
{
  PlModel *model = test_model ("x = Input f32[n]; Output(x)");
  PlDim n = pl_dim_symbol ("n"), highest = PL_DIM_UNKNOWN;

  for (int round = 1; round <= 200; round++) {
    PlDim part = pl_dim_div (n, round + 1);
    PlModel *next = test_model ("x = Input f32[n]; Output(x)");
    PlDim whole = pl_dim_add (part, 7);
    g_autoptr (GString) text = g_string_new (NULL), later = g_string_new (NULL);

    pl_dim_print (whole, text);
    pl_model_free (model);
    model = pl_model_copy (next);
    pl_model_free (next);
    for (int i = 0; i < 50; i++)
      highest = MAX (highest, pl_dim_add (n, 1000 * round + i));
    pl_dim_print (whole, later);
    g_assert_cmpstr (later->str, ==, text->str);
    g_assert_true (whole == pl_dim_add (pl_dim_div (n, round + 1), 7));
  }
  pl_model_free (model);
  g_assert_true (n == pl_dim_symbol ("n"));
  g_assert_cmpint (highest - PL_DIM_UNKNOWN, <, 500);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/dim/algebra", test_algebra);
  g_test_add_func ("/dim/unknown", test_unknown);
  g_test_add_func ("/dim/agrees-with-numbers", test_agrees_with_numbers);
  g_test_add_func ("/dim/unused-are-freed", test_unused_are_freed);
  return g_test_run ();
}
