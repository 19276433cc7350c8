/* Rewrites in brief: sketches, groups and where they lie. */
#include "core/rewrite/groups.h"
#include "tests/support/sessions.h"

static void
test_sketches (void)
{
  static const struct {
    const char *graph, *args, *sketch;
  } cases[] = {
    { "d = Exp(x); Output(x)", "--passes prune", "Remove Exp" },
    { "c = Const f32[2]; Output(x)", "--passes prune", "Remove constant" },
    { "i = Identity(x); r = Relu(i); Output(r)", "--passes remove-no-ops", "Bypass Identity" },
    { "a = Exp(x); b = Exp(x); s = Sub(a, b); Output(s)", "--passes merge-duplicates", "Merge duplicate Exp" },
    { "s = Sqrt(4.0); m = Mul(x, s); Output(m)", "--passes fold-constants", "Sqrt → constant" },
    { "a = Mul(x, 2.0); b = Mul(a, 3.0); Output(b)", "--passes fuse-linear", "Mul, Mul → Mul" },
    { "s = Shape(x); n = Gather(s, {0}); t = Concat(n, {2, 3}) axis=0; r = Reshape(x, t); k = Neg(t); Output(r); "
      "Output(k)",
      "--passes fix-reshape-targets", "Change Reshape’s shape" },
    { "d = Div(x, 1.4142135); e = Erf(d); a = Add(e, 1.0); m = Mul(x, a); n = Mul(m, 0.5); Output(n)",
      "--opset 20 --passes recognise-gelu", " and 4 more → Gelu" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *graph = g_strconcat ("x = Input f32[batch,6]; ", cases[i].graph, NULL);
    g_autoptr (PlSession) session = test_session (graph, cases[i].args);
    g_autofree char *sketch = pl_rewrite_sketch (pl_session_rewrite (session, pl_session_n_rewrites (session)));
    assert_contains (sketch, cases[i].sketch);
  }
}

static void
test_groups (void)
{
  g_autoptr (PlSession) session = test_session (
      "x = Input f32[2]; a = Identity(x); b = Cast(a) to=1; c = Identity(b); d = Identity(c); r = Relu(d); Output(r)",
      "--passes remove-no-ops");
  g_autoptr (GPtrArray) groups = pl_session_group_rewrites (session, 0, 4, 0),
                        parted = pl_session_group_rewrites (session, 2, 4, 3);
  const PlRewriteGroup *first = groups->pdata[0];

  g_assert_cmpuint (groups->len, ==, 2);
  g_assert_cmpstr (first->sketch, ==, "Bypass Identity");
  g_assert_cmpmem (first->steps->data, first->steps->len * sizeof (guint), ((guint[]){ 1, 3, 4 }), 3 * sizeof (guint));
  g_assert_cmpuint (parted->len, ==, 2);
}

static void
test_scopes (void)
{
  static const char *const cases[][2] = {
    { "m/layer.1/a m/layer.0/b m/layer.2 m/layer.1/c", "layers 0–2" },
    { "m.layers.9.mlp m.layers.10.mlp m.layers.3.mlp", "layers 3, 9–10" },
    { "h.0 h.2 h.4 h.6 h.6", "4 of h 0–6" },
    { "encoder/0/conv encoder/1/conv", "encoder 0–1" },
    { "m/embeddings m/block_0 m/block_1 m/other.7", "blocks 0–1 and elsewhere" },
    { "m/layer.3/attention/query m/layer.3/attention/key", "layer.3/attention" },
    { "m/head m/header", "m" },
    { "a  b", "" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_auto (GStrv) names = g_strsplit (cases[i][0], " ", -1);
    g_autofree char *summary = pl_summarise_scopes (&(GPtrArray){ (gpointer *) names, g_strv_length (names) });
    g_assert_cmpstr (summary, ==, cases[i][1]);
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/groups/sketches", test_sketches);
  g_test_add_func ("/groups/groups", test_groups);
  g_test_add_func ("/groups/scopes", test_scopes);
  return g_test_run ();
}
