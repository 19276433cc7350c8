/* A user's edits: what each makes, what it refuses, and how it lives in the journal. */
#include "core/formats/notation.h"
#include "core/graph/copy.h"
#include "core/rewrite/edit.h"
#include "tests/support/sessions.h"

#include <string.h>

#define CHAIN "x = Input f32[1,4]; a = LeakyRelu(x) alpha=0.1; b = Neg(a); c = Abs(b); Output(c) f32[1,4]"
#define PAIR "x = Input f32[1,4]; y = Input f32[1,4]; c = Concat(x, y) axis=1; r = Reshape(c, {1, 2, 4}); Output(r)"
#define SPLIT "x = Input f32[4]; a, b = Split(x); y = Add(a, b); Output(y)"
#define BRANCH                                                                                                         \
  "x = Input f32[2]; p = Input bool[]; y = If(p) then_branch=<t = Abs(x); u = Neg(t); Output(u)> "                     \
  "else_branch=<v = Exp(x); Output(v)>; Output(y)"
#define RESHAPE(type, target) "x = Input f32" type "; r = Reshape(x, " target "); Output(r)"
#define HEADS(type, first, second)                                                                                     \
  "x = Input f32" type "; h = Reshape(x, " first "); r = Reshape(h, " second "); Output(r)"

/* Edits have | between them. What is expected is part of describe (), or of the error. */
static const struct {
  const char *graph, *edits, *expected;
} cases[] = {
  { CHAIN, "rename x \"my input\"|rename c out", "my input f32[1,4] > LeakyRelu Neg Abs > out f32[1,4]" },
  { CHAIN, "rename a z|bypass z", "> Neg Abs >" },
  { CHAIN, "rename a b", "the name b is taken" },
  { CHAIN, "rename nothing z", "no node named nothing" },
  { CHAIN, "rename a", "the new name is missing" },
  { CHAIN, "rename a my name", "name is one word too many" },
  { CHAIN, "remove a", "remove is not an edit" },
  { CHAIN, "", "the edit is missing" },
  { CHAIN, "type x f64[n,4]", "x f64[n,4] > LeakyRelu Neg Abs > c f64[n,4]" },
  { CHAIN, "type x i32[1,4]", "node a (LeakyRelu) objects" },
  { CHAIN, "type a f32[2]", "no input a" },
  { CHAIN, "output a|drop c", "x f32[1,4] > LeakyRelu > a f32[1,4]" },
  { CHAIN, "output c", "an output already" },
  { CHAIN, "drop c", "the only output" },
  { CHAIN, "drop x", "node a reads the input x" },
  { CHAIN, "input b", "b f32[1,4] > Abs >" },
  { CHAIN, "input x", "an input already" },
  { CHAIN, "constant a {1, 2, 3, 4}|drop x", "> Neg Abs > c f32[1,4]" },
  { CHAIN, "constant x f32[2]{1, 2}", "> LeakyRelu Neg Abs > c f32[2]" },
  { CHAIN, "constant x", "x has no default" },
  { CHAIN, "set a beta=1", "beta" },
  { CHAIN, "set x alpha=1", "x is not an operator" },
  { CHAIN, "b = Cast(a) to=f16", "> LeakyRelu Cast Abs > c f16[1,4]" },
  { CHAIN, "t = Mul(x, 2.0)|c = Add(b, t)", "Mul" },
  { CHAIN, "raw = Input u8[1,4]|x = Cast(raw) to=1", "raw u8[1,4] > Cast LeakyRelu Neg Abs >" },
  { CHAIN, "a = Input", "an Input needs a type" },
  { CHAIN, "a = Neg(c)", "would depend on itself" },
  { CHAIN, "b = Add(a, f32[3]{1})", "node b (Add) objects" },
  { CHAIN, "b = Pad(a, {0, 0, 0, 0}) mode=\"mirror\"", "mode is one of constant, reflect" },
  { SPLIT, "input b", "x f32[4] b f32[2] > Split Add >" },
  { SPLIT, "bypass a", "also gives b, which node y reads" },
  { SPLIT, "a = Split(x) axis=0", "> Split Add > y" },
  { BRANCH, "bypass t", "Neg" },
  { BRANCH, "output t", "within a body of node y" },
  { BRANCH, "y = Sin(x)|drop p", "x f32[2] > Sin > y" },
  { "x = Input f32[1,4]; o = example.Op(x) f32[1,4]; y = Neg(o); Output(y) f32[1,4]", "type x f32[2,4]", "y f32[?,?]" },

  { RESHAPE ("[1,8,3]", "{1, 2, 4, 3}"), "type x f32[n,8,3]", "r f32[n,2,4,3]" },
  { RESHAPE ("[1,8,3]", "{1, -1}"), "type x f32[n,8,3]", "r f32[n,24]" },
  { RESHAPE ("[1,8,3]", "{-1, 24}"), "type x f32[n,8,3]", "r f32[n,24]" },
  { RESHAPE ("[1,8,3]", "{1, 24}"), "type x f32[5,8,3]", "r f32[5,24]" },
  { RESHAPE ("[2,8,3]", "{16, 3}"), "type x f32[n,8,3]", "r f32[8*n,3]" },
  { RESHAPE ("[1,s,6]", "{1, -1, 2, 3}"), "type x f32[n,s,6]", "r f32[n,s,2,3]" },
  { RESHAPE ("[1,8,6]", "{1, 8, 2, 3}"), "type x f32[n,s,6]", "r f32[n,s,2,3]" },
  { HEADS ("[1,4,5,6]", "{4, 5, 6}", "{1, 4, 5, 6}"), "type x f32[n,4,5,6]", "r f32[n,4,5,6]" },
  { HEADS ("[5,1,6]", "{5, 6}", "{5, 1, 6}"), "type x f32[5,n,6]", "r f32[5,n,6]" },
  { HEADS ("[5,1,6]", "{5, 2, 3}", "{5, 1, 6}"), "type x f32[5,n,6]", "r f32[5,n,6]" },
  { HEADS ("[2,4,5]", "{8, 5}", "{2, 4, 5}"), "type x f32[n,4,5]", "r f32[n,4,5]" },
  { RESHAPE ("[6,4]", "{4, 6}"), "type x f32[n,4]", "node r (Reshape) gave f32[4,6] for f32[6,4]" },
  { "x = Input f32[1,2,3,3]; r = Resize(x, _, _, {1, 2, 6, 6}); Output(r)", "type x f32[n,2,3,3]", "r f32[n,2,6,6]" },
  { "x = Input f32[1,2,3,3]; r = Resize(x, _, _, {1, 2, 7, 7}); Output(r)", "type x f32[n,2,3,3]", "node r (Resize)" },
  { "x = Input f32[1,4]; t = Const f32[1,2]; c = Concat(t, x) axis=1; Output(c)", "type x f32[n,4]",
    "Expand Concat > c f32[n,6]" },
  { "x = Input f32[2,4]; t = Const f32[2,2]; c = Concat(t, x) axis=1; Output(c)", "type x f32[n,4]",
    "node c (Concat) fits only the old size" },
  { "x = Input f32[1,3,4]; r = Reshape(x, {3, 4}); s = Softmax(r) axis=1; Output(s)", "type x f32[n,3,4]",
    "> Reshape Softmax >" },
  { "x = Input f32[1,3,4]; r = Reshape(x, {3, 4}); s = Softmax(r) axis=0; Output(s)", "type x f32[n,3,4]",
    "would then mix the samples" },
  { "x = Input f32[1,3,4]; r = Reshape(x, {3, 4}); s = Softmax(r) axis=0; Output(s)", "type x f32[4,3,4]",
    "would then mix the samples" },
  { "x = Input f32[1,3,4]; r = Reshape(x, {3, 4}); s = Softmax(r) axis=0; t = Transpose(s); Output(t)",
    "type x f32[n,3,4]", "would then mix the samples" },
  { "x = Input f32[1,3,4]; r = Reshape(x, {3, 4}); s = Softmax(r) axis=1; t = Transpose(s); Output(t)",
    "type x f32[n,3,4]", "> Reshape Softmax Transpose >" },
  { "x = Input f32[1,3,4]; r = Reshape(x, {3, 4}); Output(r)", "type x f32[128,3,4]", "give the batch a name first" },
  { "x = Input f32[1,3,4]; r = Reshape(x, {3, 4}); Output(r)", "type x f32[n,3,4]|type x f32[128,3,4]",
    "r f32[384,4]" },
  { "x = Input f32[1,3,4]; r = Reshape(x, {3, 4}); u = example.Op(r); Output(u)", "type x f32[n,3,4]",
    "cannot be run" },
  { "x = Input f32[1,3,4]; r = Reshape(x, {3, 4}); u = example.Op(r); Output(r); Output(u)",
    "r = Reshape(x, {-1, 4})|type x f32[n,3,4]", "r f32[3*n,4]" },
  { RESHAPE ("[6,1,4]", "{1, 6, 4}"), "type x f32[6,n,4]", "it is not clear what it should give" },
  { "x = Input f32[1,3]; f = Flatten(x) axis=2; g = Gather(f, i64[1,1,3]{0, 1, 2}); Output(g)", "type x f32[n,3]",
    "> Flatten Reshape > g f32[n,1,3,1]" },
  { "x = Input f32[1,2]; g = GatherND(x, i64[1,1,2,2]{0, 0, 0, 1}); Output(g)", "type x f32[n,2]",
    "> Reshape > g f32[n,1,2]" },
  { "x = Input f32[1,3]; g = Gather(x, 0); h = Gather(x, 0) axis=1; Output(h)", "type x f32[n,3]", "h f32[n]" },
  { "x = Input f32[1,2]; g = GatherND(x, i64[1,2]{0, 1}); Output(g)", "type x f32[n,2]",
    "node g (GatherND) would take only the first sample" },
  { PAIR, "type x f32[n,4]|type y f32[n,4]", "r f32[n,2,4]" },
  { PAIR, "type x f32[3,4] y f32[3,4]", "r f32[3,2,4]" },
};

static PlOptions *
options_of (const char *args, const char *edits)
{
  PlOptions *options = pl_options_copy (test_options (args));
  options->edits = edits[0] != '\0' ? g_strsplit (edits, "|", -1) : g_strdupv ((char *[]){ "", NULL });
  return options;
}

static void
append_ports (GString *text, const GPtrArray *ports)
{
  for (guint i = 0; i < ports->len; i++) {
    const PlNode *port = ports->pdata[i];
    const PlValue *value = port->kind == PL_NODE_INPUT ? port->outputs[0] : port->inputs[0];
    g_autofree char *type = pl_type_to_string (port->declared != NULL ? port->declared : &value->facts.type);
    g_string_append_printf (text, "%s %s ", port->name, type);
  }
}

static char *
describe (const PlSession *session)
{
  GString *text = g_string_new (NULL);

  append_ports (text, pl_session_model (session)->graph->inputs);
  g_string_append_printf (text, "> %s > ", test_ops (session));
  append_ports (text, pl_session_model (session)->graph->outputs);
  return g_string_free (text, FALSE);
}

/* Each case that stands also goes back to the model as loaded, and forward again. */
static void
test_cases (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (PlSession) plain = test_session (cases[i].graph, "--passes none");
    g_autoptr (PlOptions) options = options_of ("--passes none", cases[i].edits);
    g_autoptr (GError) error = NULL;
    g_autofree char *loaded = describe (plain), *text = pl_notation_print (pl_session_model (plain), NULL);

    g_test_message ("%s", cases[i].edits);
    g_autoptr (PlSession) session =
        pl_session_new (test_model (cases[i].graph), options, PL_SESSION_JOURNAL | PL_SESSION_CHECKED, &error);
    if (session == NULL) {
      assert_contains (error->message, cases[i].expected);
      continue;
    }
    g_assert_true (pl_session_run (session, NULL, NULL));
    g_autofree char *edited = describe (session);
    assert_contains (edited, cases[i].expected);
    g_assert_cmpuint (pl_session_n_rewrites (session), ==, g_strv_length (options->edits));

    pl_session_seek (session, 0);
    g_autofree char *undone = describe (session), *text_undone = pl_notation_print (pl_session_model (session), NULL);
    g_assert_cmpstr (undone, ==, loaded);
    g_assert_cmpstr (text_undone, ==, text);
    g_assert_true (pl_model_check (pl_session_model (session), NULL));
    pl_session_seek (session, G_MAXUINT);
    g_autofree char *redone = describe (session);
    g_assert_cmpstr (redone, ==, edited);
  }
}

static void
test_numbers (void)
{
  g_autoptr (PlSession) session =
      test_session (CHAIN, "--passes none --edit 'set a alpha=2' --edit 'c = Add(b, 1.0)' --edit 'constant c_const 3'");
  g_autoptr (PlModel) wanted =
      test_model ("x = Input f32[1,4]; a = LeakyRelu(x) alpha=2.0; b = Neg(a); c = Add(b, 3.0); Output(c) f32[1,4]");
  g_autoptr (PlComparison) comparison = pl_models_compare (wanted, pl_session_model (session), NULL, NULL, NULL);

  g_assert_cmpint (comparison->status, ==, PL_SAME);
}

static void
test_steps (void)
{
  g_autoptr (PlSession) session =
      test_session (CHAIN, "--edit 'type x f32[n,4]' --edit 'c = Neg(b)' --dim n=3 --passes default");
  g_autoptr (PlVerification) verification = pl_session_verify (session, NULL, NULL, NULL, NULL, NULL);
  g_autofree char *last = describe (session);

  g_assert_cmpstr (last, ==, "x f32[3,4] > LeakyRelu > c f32[3,4] ");
  g_assert_cmpuint (pl_session_n_edits (session), ==, 2);
  g_assert_true (pl_session_rewrite (session, 2)->pass == pl_edit_pass ());
  g_assert_cmpint (verification->status, ==, PL_SAME);
  g_assert_cmpuint (verification->n_checked, ==, pl_session_n_rewrites (session) - 2);

  for (guint step = 0; step <= pl_session_n_rewrites (session); step++) {
    pl_session_seek (session, step);
    g_autoptr (PlOptions) options = pl_session_options_so_far (session);
    g_autoptr (PlSession) again = pl_session_new (test_model (CHAIN), options, PL_SESSION_FORWARD, NULL);
    g_assert_true (pl_session_run (again, NULL, NULL));
    g_autofree char *shown = describe (session), *repeated = describe (again);
    g_assert_cmpstr (repeated, ==, shown);
  }
}

static void
assert_remedy (const char *graph, const char *node, const char *pass, const char *edit)
{
  g_autoptr (PlSession) session = test_session (graph, "--passes default");
  const GPtrArray *remedies = test_why (session, node, pass)->remedies;

  g_assert_cmpuint (remedies->len, >, 0);
  const PlRemedy *remedy = remedies->pdata[0];
  g_assert_cmpstrv (remedy->args, ((const char *[]){ "--edit", edit, NULL }));
  assert_contains (remedy->message, "changes the model's interface");
}

static void
test_remedies (void)
{
  assert_remedy ("x = Input f32[2]; y = Input f32[2]; inner = Concat(x, y) axis=0; outer = Concat(inner, x) axis=0; "
                 "Output(outer); debug = Output(inner)",
                 "outer", "merge-concats", "drop debug");
  assert_remedy (BRANCH, "y", "inline-branch", "constant p true");
}

static void
test_file_of_edits (void)
{
  g_autoptr (PlTensor) tensor = test_tensor ("f32[1,4]{1, 2, 3, 4}");
  const char *model = test_file ("chain.graph", CHAIN), *out = test_scratch ("out.onnx");
  const char *edits = test_file ("edits.txt", "\xef\xbb\xbf# A comment\r\n\r\n  bypass a \r\nconstant x my x.npy");

  g_assert_true (pl_tensor_write (tensor, NULL, test_scratch ("my x.npy"), NULL));
  TestRun run = test_cli ("optimize", model, "-o", out, "--edits", edits, "--edit", "drop nothing", NULL);
  g_assert_cmpint (run.status, ==, 2);
  assert_contains (run.err, "edit \"drop nothing\": the model has no output nothing");
  g_assert_false (g_file_test (out, G_FILE_TEST_EXISTS));

  run = test_cli ("optimize", model, "-o", out, "--edits", edits, "--verify", NULL);
  g_assert_cmpint (run.status, ==, 0);
  assert_contains (run.out, "hold on the edited model");
  g_assert_cmpint (test_cli ("info", model, "--edits", test_scratch ("none.txt"), NULL).status, ==, 2);

  g_autoptr (GString) many = g_string_new (NULL);
  for (int i = 0; i <= 10000; i++)
    g_string_append (many, "output a\n");
  assert_contains (test_cli ("info", model, "--edits", test_file ("many.txt", many->str), NULL).err,
                   "limit of 10000 edits");
  assert_contains (test_cli ("info", model, "--edits", test_scratch (""), NULL).err, "a folder, not a file");
}

/* Random edits on a sample are refused, or else leave it valid. */
static void
test_random_edits (void)
{
  static const char *const verbs[] = { "bypass", "output", "input", "drop", "constant", "rename" };
  g_autoptr (PlModel) model = pl_model_read (test_source ("data/samples/lstm.onnx"), PL_READ_MAPPED, NULL, NULL);
  g_autoptr (PlSession) session = test_run (pl_model_copy (model), "--passes none");
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autofree char *loaded = describe (session);

  for (guint i = 0; i < 40; i++) {
    g_autoptr (GPtrArray) nodes = pl_graph_sort (pl_session_model (session)->graph, NULL);
    g_autoptr (PlOptions) options = pl_options_copy (pl_session_options (session));
    const PlNode *node = nodes->pdata[g_rand_int_range (random, 0, (gint32) nodes->len)];
    guint verb = i % G_N_ELEMENTS (verbs);
    g_autofree char *number = g_strdup_printf ("%u", i);
    g_autofree char *edit = pl_edit_compose (verbs[verb], node->name, verb >= 4 ? number : NULL);

    pl_options_append (&options->edits, edit);
    PlSession *edited = pl_session_new (pl_model_copy (model), options, PL_SESSION_JOURNAL, NULL);
    if (edited == NULL)
      continue;
    pl_session_free (session);
    session = edited;
    g_autoptr (GArray) problems = pl_model_problems (pl_session_model (session), NULL);
    g_assert_true (pl_model_check (pl_session_model (session), NULL));
    g_assert_cmpuint (problems->len, ==, 0);
  }
  g_assert_cmpuint (pl_session_n_edits (session), >, 5);
  pl_session_seek (session, 0);
  g_autofree char *undone = describe (session);
  g_assert_cmpstr (undone, ==, loaded);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/edits/cases", test_cases);
  g_test_add_func ("/edits/numbers", test_numbers);
  g_test_add_func ("/edits/steps", test_steps);
  g_test_add_func ("/edits/remedies", test_remedies);
  g_test_add_func ("/edits/file", test_file_of_edits);
  g_test_add_func ("/edits/random", test_random_edits);
  return g_test_run ();
}
