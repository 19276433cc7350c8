/* --dim, and the remedies that propose it. */
#include "tests/support/sessions.h"

#define UNNAMED "x = Input f32[?,?,3]; y = Shape(x); Output(y)"
#define DECODER                                                                                                        \
  "past = Input f32[p]; new = Input f32[n]; mask = Input f32[t]; all = Concat(past, new) axis=0; k = Size(all)\n"      \
  "places = Range(0, k, 1); y = Gather(mask, places); Output(y)\n"

static void
assert_pinned (const char *notation, const char *args, const char *type)
{
  g_autoptr (PlSession) session = test_session (notation, args);
  const PlNode *input = pl_session_model (session)->graph->inputs->pdata[0];
  g_autofree char *declared = pl_type_to_string (input->outputs[0]->declared);
  g_assert_cmpstr (declared, ==, type);
}

static void
assert_refused (const char *notation, const char *args, const char *message)
{
  assert_contains (test_failure (test_model (notation), args)->message, message);
}

static void
test_by_place (void)
{
  assert_pinned (UNNAMED, "--dim x:1=512", "f32[?,512,3]");
  assert_pinned (UNNAMED, "--dim x:0=1,x:-2=4,x:2=3", "f32[1,4,3]");
  assert_pinned ("x = Input f32[n,n]; Output(x)", "--dim x:0=2", "f32[2,2]");
  assert_refused (UNNAMED, "--dim x:3=1", "has no axis 3");
  assert_refused (UNNAMED, "--dim x:2=4", "fixes that axis at 3");
  assert_refused (UNNAMED, "--dim batch=1", "there are: x:0, x:1");
  assert_refused ("x = Input f32[n]; Output(x)", "--dim n=1 --dim x:0=2",
                  "n=1 and --dim x:0=2 give one axis two sizes");
}

static void
test_contradictions (void)
{
  assert_refused (DECODER, "--dim p=1,n=1,t=1", "cannot run with p=1, n=1 and t=1");
  assert_refused (DECODER, "--dim n=4,t=3", "cannot run with n=4 and t=3");
  assert_refused ("a = Input f32[?]; b = Input f32[m]; y = Add(a, b); Output(y)", "--dim a:0=2,m=3",
                  "a:0=2 and m=3: the Add node y would be given f32[2], f32[3]");
  assert_pinned (DECODER, "--dim p=0,n=1,t=1", "f32[0]");
  assert_pinned (DECODER, "--dim p=0,n=0,t=0", "f32[0]");
  assert_pinned (DECODER, "--dim p=1,n=1,t=9", "f32[1]");
  /* What may never run is no obstacle. */
  assert_pinned ("x = Input f32[n]; dead = Reshape(x, {2, 2}); Output(x)", "--dim n=3", "f32[3]");
  assert_pinned ("x = Input f32[n]; c = Input bool[]\n"
                 "y = If(c) then_branch=<r = Reshape(x, {4}); Output(r)> else_branch=<Output(x)>; Output(y)",
                 "--dim n=3", "f32[3]");
}

static void
assert_remedy (const char *notation, const char *node, const char *args)
{
  g_autoptr (PlSession) session = test_session (notation, "");
  const PlVerdict *verdict = test_why (session, node, "fold-dimensions");

  g_assert_cmpuint (verdict->remedies->len, ==, args != NULL);
  if (args == NULL)
    return;
  g_autofree char *offered = g_strjoinv (" ", ((const PlRemedy *) verdict->remedies->pdata[0])->args);
  g_assert_cmpstr (offered, ==, args);
}

static void
test_remedies (void)
{
  assert_remedy (UNNAMED, "y", "--dim x:0=1 --dim x:1=1");
  assert_remedy (DECODER, "k", "--dim p=1 --dim n=1 --dim t=2");
  assert_remedy (DECODER "s = Shape(mask); Output(s)", "s", "--dim t=2");
  assert_remedy ("x = Input f32[n]; s = Shape(x); r = Reshape(x, {-1, 4}); Output(s); Output(r)", "s", "--dim n=4");
  assert_remedy ("x = Input f32[n]; s = Shape(x); g = Gather(x, {99999}); Output(s); Output(g)", "s", NULL);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/pins/by-place", test_by_place);
  g_test_add_func ("/pins/contradictions", test_contradictions);
  g_test_add_func ("/pins/remedies", test_remedies);
  return g_test_run ();
}
