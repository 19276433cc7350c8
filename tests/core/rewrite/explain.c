/* Causes, remedies, near misses and history. */
#include "tests/support/sessions.h"

#define SHAPES "x = Input f32[batch,3]; r = Relu(x); n = Shape(r); e = Exp(r); m = Shape(e); Output(n); Output(m)"
#define BLOCKED "x = Input f32[2,3]; a = Mul(x, 6.0); r = Reshape(a, {2, 3}); n = Mul(r, 2.0); Output(n)"
#define LAYER                                                                                                          \
  "x = Input f32[1,2,4,4]; w = Const f32[2,2,1,1]; s = Const f32[2]; conv = Conv(x, w); norm = "                       \
  "BatchNormalization(conv, s, s, s, s); act = Relu(norm); Output(act)"

static void
test_cause_is_traced_upstream (void)
{
  g_autoptr (PlSession) session = test_session (SHAPES, "");
  const PlVerdict *verdict = test_why (session, "m", "fold-dimensions");

  g_assert_cmpstr (verdict->code, ==, "unknown-shape");
  g_assert_cmpstr (verdict->blame, ==, "x");
  assert_contains (verdict->message, "symbolic axis batch");
}

/* Pinning the axis would not make the mask a constant. */
static void
test_worst_cause_is_told (void)
{
  g_autoptr (PlSession) session =
      test_session ("x = Input f32[b,s]; mask = Input f32[b,s]; shape = Shape(x); length = Gather(shape, 1); r = "
                    "Range(0, length, 1)\n"
                    "places = Cast(r) to=1; masked = Mul(places, mask); n = Neg(masked); Output(n)",
                    "");

  assert_contains (test_why (session, "places", "fold-constants")->message, "symbolic axis s.");
  g_assert_cmpstr (test_why (session, "n", "fold-constants")->blame, ==, "mask");
}

typedef struct {
  const char *name, *graph, *args, *pass;
  const char *remedy; /* NULL where nothing helps */
} Cure;

static const Cure cures[] = {
  { "pin", SHAPES, "", "fold-dimensions", "--dim batch=1" },
  { "pin-after-passes", SHAPES, "--passes prune,merge-clips --then none", "fold-dimensions", "--dim batch=1" },
  { "other-pass", BLOCKED, "", "fuse-linear", "--then remove-reshapes" },
  { "release", "x = Input f32[3]; n = Identity(x); r = Relu(n); Output(r)", "--keep n", "remove-no-ops",
    "--release n" },
  { "limit", "n = Range(0, 1000, 1); Output(n)", "--fold-limit 100", "fold-constants", "--fold-limit" },
  { "none", "x = Input f32[3]; z = Input f32[3]; a = Mul(x, z); n = Mul(a, 2.0); Output(n)", "", "fuse-linear", NULL },
};

static void
test_remedies_work (gconstpointer data)
{
  const Cure *cure = data;
  g_autoptr (PlSession) session = test_session (cure->graph, cure->args);
  const char *before = test_ops (session);
  const PlVerdict *verdict = test_why (session, "n", cure->pass);
  g_autoptr (GString) all = g_string_new (NULL);

  g_assert_false (verdict->fires);
  g_assert_cmpstr (test_ops (session), ==, before);
  for (guint i = 0; i < verdict->remedies->len; i++) {
    g_autofree char *extra =
        pl_options_quote ((const char *const *) ((const PlRemedy *) verdict->remedies->pdata[i])->args);
    g_autofree char *args = g_strjoin (" ", cure->args, extra, NULL);
    g_autoptr (PlSession) again = test_session (cure->graph, args);
    g_assert_true (test_why (again, "n", cure->pass)->fires);
    g_string_append (all, extra);
  }
  if (cure->remedy != NULL)
    assert_contains (all->str, cure->remedy);
  else
    g_assert_cmpstr (all->str, ==, "");
}

static void
test_near_misses (void)
{
  g_autoptr (PlSession) session = test_session (SHAPES "; c = Div(1, 0); Output(c)", "");
  g_autoptr (GPtrArray) verdicts = pl_session_why (session, NULL, NULL), groups = pl_verdicts_group (verdicts);

  g_assert_cmpuint (groups->len, ==, 2);
  g_assert_cmpstr (((const PlNearMissGroup *) groups->pdata[0])->message, ==,
                   "2 Shape nodes stay because of axis batch");
  assert_contains (((const PlNearMissGroup *) groups->pdata[1])->message, "1 Div node stays");
}

static void
test_example_has_remedy (void)
{
  g_autoptr (PlSession) session = test_session (SHAPES, "");
  g_autoptr (GPtrArray) verdicts = pl_session_why (session, NULL, NULL), plain = pl_verdicts_group (verdicts);
  const GPtrArray *members = ((const PlNearMissGroup *) plain->pdata[0])->verdicts;
  g_autoptr (GPtrArray) second = g_ptr_array_new ();

  g_assert_true (((const PlNearMissGroup *) plain->pdata[0])->example == members->pdata[0]);
  g_ptr_array_add (second, members->pdata[1]);
  g_assert_true (pl_session_find_remedies (session, second, NULL, NULL));
  g_autoptr (GPtrArray) groups = pl_verdicts_group (verdicts);
  g_assert_true (((const PlNearMissGroup *) groups->pdata[0])->example == members->pdata[1]);
  g_assert_cmpint (pl_verdict_rank (members->pdata[1]), ==, PL_VERDICT_NEAR_MISS);
}

static void
test_gone (void)
{
  g_autoptr (PlSession) session = test_session (BLOCKED, "--passes default");
  const PlVerdict *verdict = test_why (session, "r", "fuse-linear");

  g_assert_cmpstr (verdict->code, ==, "removed");
  assert_contains (verdict->message, "rewrite 1, by remove-reshapes");
  g_assert_true (test_why (session, "r", "remove-reshapes")->fires);
}

static char *
history_of (const PlSession *session, const char *name)
{
  g_autoptr (PlHistory) history = pl_session_history (session, pl_session_find_node (session, name, NULL));
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < history->rewrites->len; i++)
    g_string_append_printf (text, "%s ", ((const PlRewrite *) history->rewrites->pdata[i])->pass->name);
  g_string_append_c (text, '<');
  for (guint i = 0; i < history->origins->len; i++)
    g_string_append_printf (text, " %s", ((const PlNode *) history->origins->pdata[i])->name);
  g_test_queue_free (text->str);
  return g_string_free (text, FALSE);
}

static void
test_history (void)
{
  g_autoptr (PlSession) session = test_session (LAYER, "--passes default");

  g_assert_cmpstr (history_of (session, "conv"), ==,
                   "decompose-batch-norm fuse-linear fuse-into-weights fuse-into-weights < conv norm");
  g_assert_cmpstr (history_of (session, "act"), ==, "< act");
  pl_session_seek (session, 0);
  g_assert_cmpstr (history_of (session, "conv"), ==, "< conv");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/explain/cause-is-traced-upstream", test_cause_is_traced_upstream);
  g_test_add_func ("/explain/worst-cause-is-told", test_worst_cause_is_told);
  for (guint i = 0; i < G_N_ELEMENTS (cures); i++)
    test_add (&cures[i], test_remedies_work, "/explain/remedy/%s", cures[i].name);
  g_test_add_func ("/explain/near-misses", test_near_misses);
  g_test_add_func ("/explain/example-has-remedy", test_example_has_remedy);
  g_test_add_func ("/explain/gone", test_gone);
  g_test_add_func ("/explain/history", test_history);
  return g_test_run ();
}
