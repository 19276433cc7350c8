/* What each run of a pass does to the cost. */
#include "core/profile/effects.h"
#include "core/formats/json.h"
#include "tests/support/sessions.h"

#define TWINS                                                                                                          \
  "x = Input f32[n,4]; w = Const f32[4,8]; i = Identity(x); a = MatMul(i, w); b = MatMul(i, w); s = Add(a, b)\n"       \
  "Output(s)"

static const PlEffect *
run_at (const PlEffects *effects, guint index)
{
  g_assert_cmpuint (index, <, effects->runs->len);
  return &g_array_index (effects->runs, PlEffect, index);
}

static void
assert_describes (const PlEffect *effect, const char *expected)
{
  g_autofree char *text = pl_effect_describe (effect, FALSE);
  g_assert_cmpstr (text, ==, expected);
}

static void
test_runs (void)
{
  g_autoptr (PlSession) session = test_session (TWINS, "--passes remove-no-ops,merge-duplicates");
  g_autoptr (PlGiven) given = pl_given_new ();

  pl_given_set (given, "x", test_tensor ("f32[5,4]{1}"));
  pl_session_seek (session, 1);
  g_autoptr (PlEffects) effects = pl_session_effects (session, given, NULL, NULL);
  g_assert_cmpuint (pl_session_step (session), ==, 1);
  g_assert_cmpstr (effects->sizes, ==, "n=5");
  g_assert_cmpfloat (effects->before[PL_TALLY_MULTIPLY_ADDS], ==, 2 * 5 * 4 * 8);
  g_assert_cmpfloat (effects->before[PL_TALLY_WEIGHTS], ==, 4 * 8 * 4);
  g_assert_cmpstr (run_at (effects, 0)->pass, ==, "remove-no-ops");
  assert_describes (run_at (effects, 0), "−1 operator, −80 B of results");
  assert_describes (run_at (effects, 1), "−1 operator, −160 multiply-adds, −160 B of results");
  assert_describes (&effects->whole, "−2 operators, −160 multiply-adds, −240 B of results");
}

static void
test_unknown_sizes (void)
{
  g_autoptr (PlSession) session =
      test_session ("x = Input f32[6]; i = Identity(x); p = NonZero(i); q = NonZero(i); s = Add(p, q); Output(s)",
                    "--passes remove-no-ops,merge-duplicates");
  g_autoptr (PlEffects) effects = pl_session_effects (session, NULL, NULL, NULL);
  g_autofree char *legend = pl_effects_explain (effects);

  g_assert_cmpstr (pl_change_text (run_at (effects, 0), PL_TALLY_BYTES).text, ==, "−24 B");
  g_assert_cmpstr (pl_change_text (run_at (effects, 1), PL_TALLY_BYTES).text, ==, "0?");
  assert_contains (legend, "question mark");
}

static PlProfileRow
total_at (PlSession *session, guint step)
{
  pl_session_seek (session, step);
  g_autoptr (PlProfile) profile = pl_profile_new (pl_session_model (session));
  g_assert_true (pl_profile_measure (profile, pl_session_model (session), NULL, 0, 1, NULL, NULL));
  return pl_profile_total (profile);
}

/* Each change that the shapes give is the one that running the model before and after shows. */
static void
test_against_runs (void)
{
  const char *const samples[] = { "data/samples/lstm.onnx", "data/samples/shufflenet_v2.onnx" };

  for (guint i = 0; i < G_N_ELEMENTS (samples); i++) {
    g_autoptr (PlSession) session =
        test_run (pl_model_read (test_source (samples[i]), PL_READ_MAPPED, NULL, NULL), "--passes default");
    g_autoptr (PlEffects) effects = pl_session_effects (session, NULL, NULL, NULL);
    PlProfileRow before = total_at (session, 0), after = total_at (session, effects->whole.to);

    g_assert_cmpfloat (effects->whole.change[PL_TALLY_BYTES], <, 0);
    g_assert_cmpfloat (effects->whole.change[PL_TALLY_BYTES], ==, after.bytes - before.bytes);
    g_assert_cmpfloat (effects->before[PL_TALLY_MULTIPLY_ADDS], ==, before.multiply_adds);
    g_assert_cmpuint (effects->whole.n_rewrites, ==, pl_session_n_rewrites (session));
  }
}

static void
test_command (void)
{
  const char *path = test_file ("twins.graph", TWINS), *out = test_scratch ("out.onnx");

  g_assert_null (strstr (test_cli ("optimize", path, "-o", out, NULL).out, "Change by pass"));
  assert_contains (test_cli ("optimize", path, "-o", out, "--costs", NULL).out, "Counted from shapes, with n=2.");

  cJSON *json = cJSON_Parse (test_cli ("optimize", path, "-o", out, "--costs", "--dim", "n=10", "--json", NULL).out);
  const cJSON *costs = cJSON_GetObjectItem (json, "costs");
  g_assert_cmpint (cJSON_GetArraySize (cJSON_GetObjectItem (costs, "runs")), ==, 2);
  g_assert_cmpint (cJSON_GetObjectItem (cJSON_GetObjectItem (costs, "total"), "multiply_adds")->valueint, ==, -320);
  cJSON_Delete (json);

  g_autofree char *page = NULL;
  g_assert_cmpint (test_cli ("report", path, "-o", test_scratch ("report.html"), NULL).status, ==, 0);
  g_assert_true (g_file_get_contents (test_scratch ("report.html"), &page, NULL, NULL));
  assert_contains (page, ">−64 B<");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/effects/runs", test_runs);
  g_test_add_func ("/effects/unknown-sizes", test_unknown_sizes);
  g_test_add_func ("/effects/against-runs", test_against_runs);
  g_test_add_func ("/effects/command", test_command);
  return g_test_run ();
}
