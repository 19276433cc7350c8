/* The types that a file declares once a pass has run. */
#include "tests/core/formats/proto.h"
#include "tests/support/sessions.h"

static PlModel *
written (const char *notation, const char *args, const char *name)
{
  g_autoptr (PlSession) session = test_session (notation, args);
  return read_model (write_model (pl_session_model (session), name));
}

static void
assert_type (const PlType *type, const char *expected)
{
  g_autofree char *text = type != NULL ? pl_type_to_string (type) : NULL;
  g_assert_cmpstr (text, ==, expected);
}

static void
assert_declared (const PlModel *model, const char *node, const char *expected)
{
  assert_type (test_node (model, node)->outputs[0]->declared, expected);
}

static void
assert_output (const PlGraph *graph, guint index, const char *expected)
{
  assert_type (((const PlNode *) graph->outputs->pdata[index])->declared, expected);
}

#define STALE "x = Input f32[n,6]; a = Neg(x) f32[1,12]; b = Abs(a); c = Sin(b); y = Output(c) f32[1,?]"

static void
test_stale (void)
{
  g_autoptr (PlModel) untouched = written (STALE, "--passes none", "none.onnx");
  assert_declared (untouched, "a", "f32[1,12]");
  assert_declared (untouched, "b", NULL);
  assert_output (untouched->graph, 0, "f32[1,?]");

  g_autoptr (PlModel) onnx = written (STALE, "--passes prune", "out.onnx");
  assert_declared (onnx, "a", "f32[n,6]");
  assert_declared (onnx, "b", "f32[n,6]");
  assert_output (onnx->graph, 0, "f32[n,6]");

  g_autoptr (PlModel) json = written (STALE, "--passes prune", "out.json");
  assert_declared (json, "a", "f32[n,6]");
  assert_declared (json, "b", NULL);
}

static void
test_steps (void)
{
  g_autoptr (PlSession) session = test_session (STALE "; unread = Cos(x)", "--passes prune");
  const PlModel *model = pl_session_model (session);
  g_autoptr (PlModel) last = read_model (write_model (model, "last.onnx"));
  assert_declared (last, "a", "f32[n,6]");

  pl_session_seek (session, 0);
  g_autoptr (PlModel) first = read_model (write_model (model, "first.onnx"));
  assert_declared (first, "a", "f32[1,12]");
}

static void
test_names (void)
{
  PlModel *source = test_model ("x = Input f32[n,m]; u = Input f32[?,?]; v = Input\n"
                                "a = Concat(x, x) axis=0; b = Concat(x, x) axis=1; c = Neg(u); d = Transpose(c)\n"
                                "e = example.Op(a, b, d) f32[k,?]; f = Neg(e); y = Output(f) f32[rows,columns]");
  const PlType lookalikes = { PL_F32, 2, { pl_dim_symbol ("2*m"), pl_dim_symbol ("unk__0") } };
  test_node (source, "v")->outputs[0]->declared = &lookalikes;

  g_autoptr (PlSession) session = test_run (source, "--passes merge-duplicates");
  g_autoptr (PlModel) model = read_model (write_model (source, "out.onnx"));
  assert_declared (model, "a", "f32[2*n,m]");
  assert_declared (model, "b", "f32[n,unk__1]");
  assert_declared (model, "c", "f32[unk__2,unk__3]");
  assert_declared (model, "d", "f32[unk__3,unk__2]");
  assert_declared (model, "u", "f32[?,?]");
  assert_declared (model, "e", "f32[k,?]");
  assert_output (model->graph, 0, "f32[rows,columns]");
}

static void
test_bodies (void)
{
  g_autoptr (PlModel) model =
      written ("x = Input f32[n,3]; p = Input bool[]\n"
               "f = If(p) then_branch=<a = Neg(x) f32[1,3]; b = Abs(a); Output(b) f32[1,3]> else_branch=<Output(x)>\n"
               "y = Output(f)",
               "--passes prune", "out.onnx");
  assert_declared (model, "a", "f32[n,3]");
  assert_output (test_node (model, "a")->graph, 0, "f32[n,3]");
}

/* Told the shape of b, ONNX would refuse the branch that is never taken. */
static void
test_unfit_branch (void)
{
  g_autoptr (PlModel) model = written ("x = Input f32[2,3]; p = Input bool[]; a = Neg(x); b = Abs(a); c = Sin(x)\n"
                                       "f = If(p) then_branch=<s = Transpose(b) perm=[0,2,1]; Output(s)> "
                                       "else_branch=<t = Cos(c); Output(t)>; y = Output(f) f32[2,3]",
                                       "--passes prune", "out.onnx");
  assert_declared (model, "a", NULL);
  assert_declared (model, "b", NULL);
  assert_declared (model, "c", "f32[2,3]");
}

/* ONNX would infer f32[1,1] for p and all that follows it. */
static void
test_misjudged_node (void)
{
  g_autoptr (PlModel) model = written ("x = Input f32[1,1]; slope = Input f32[2,3]; p = PRelu(x, slope); a = Neg(p)\n"
                                       "b = Abs(a); y = Output(b) f32[?,?]",
                                       "--passes prune", "out.onnx");
  assert_declared (model, "p", NULL);
  assert_declared (model, "a", NULL);
  assert_output (model->graph, 0, "f32[?,?]");
}

/* The declared 7 is stale. */
static void
test_backward_slice_of_nothing (void)
{
  g_autoptr (PlModel) source =
      test_model ("x = Input f32[0,2]; s = Slice(x, {-1}, {-1}, {0}, {-1})\n"
                  "t = Slice(x, {-1}, {-2}, {0}, {-1}); a = Add(s, t); y = Output(a) f32[?,?]");
  static const PlType declared = { .elem = PL_F32, .rank = 2, .dims = { 0, 7 } };

  test_node (source, "s")->outputs[0]->declared = &declared;
  g_autoptr (PlSession) session = test_run (g_steal_pointer (&source), "--passes prune");
  g_autoptr (PlModel) model = read_model (write_model (pl_session_model (session), "out.onnx"));
  assert_declared (model, "s", "f32[0,?]");
  assert_declared (model, "t", NULL);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/declarations/stale", test_stale);
  g_test_add_func ("/declarations/steps", test_steps);
  g_test_add_func ("/declarations/names", test_names);
  g_test_add_func ("/declarations/bodies", test_bodies);
  g_test_add_func ("/declarations/unfit-branch", test_unfit_branch);
  g_test_add_func ("/declarations/misjudged-node", test_misjudged_node);
  g_test_add_func ("/declarations/backward-slice-of-nothing", test_backward_slice_of_nothing);
  return g_test_run ();
}
