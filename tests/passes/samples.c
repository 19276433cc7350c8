/* The default pipeline on real exported models. */
#include "tests/support/sessions.h"

typedef struct {
  const char *name;
  guint most_operators;
} Sample;

static const Sample samples[] = { { "resnet50", 119 }, { "shufflenet_v2", 173 }, { "bert", 636 }, { "lstm", 12 } };

static PlSession *
optimise (const char *name, const char *args)
{
  g_autofree char *path = g_strdup_printf ("data/samples/%s.onnx", name);
  return test_run (pl_model_read (test_source (path), PL_READ_MAPPED, NULL, NULL), args);
}

static void
test_sample (gconstpointer data)
{
  const Sample *sample = data;
  g_autoptr (PlSession) session = optimise (sample->name, "--passes default");
  g_autoptr (GPtrArray) verdicts = pl_session_why (session, NULL, NULL);

  g_assert_cmpuint (pl_graph_count_operators (pl_session_model (session)->graph), <=, sample->most_operators);
  assert_same_numbers (session);
  for (guint i = 0; i < verdicts->len; i++) {
    g_assert_false (((const PlVerdict *) verdicts->pdata[i])->fires);
    assert_documented (verdicts->pdata[i]);
  }
}

static void
test_batch_norm_story (void)
{
  g_autoptr (PlSession) session = optimise ("resnet50", "--passes default");
  g_autoptr (PlHistory) history =
      pl_session_history (session, test_node (pl_session_model (session), "/model/embedder/embedder/convolution/Conv"));
  const char *const story[] = { "decompose-batch-norm", "fuse-linear", "fuse-into-weights", "fuse-into-weights" };

  g_assert_cmpuint (history->rewrites->len, ==, G_N_ELEMENTS (story));
  for (guint i = 0; i < G_N_ELEMENTS (story); i++)
    g_assert_cmpstr (((const PlRewrite *) history->rewrites->pdata[i])->pass->name, ==, story[i]);
  g_assert_cmpuint (history->origins->len, ==, 2);
}

static void
test_gelu_stays_whole (void)
{
  g_autoptr (PlSession) session = optimise ("bert", "--passes default");
  assert_contains (test_ops (session), "Div Erf Add Mul Mul MatMul");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (samples); i++)
    test_add (&samples[i], test_sample, "/samples/%s", samples[i].name);
  g_test_add_func ("/samples/batch-norm-story", test_batch_norm_story);
  g_test_add_func ("/samples/gelu-stays-whole", test_gelu_stays_whole);
  return g_test_run ();
}
