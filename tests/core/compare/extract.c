#include "core/compare/extract.h"
#include "core/compare/verify.h"
#include "tests/core/compare/models.h"

/* "x f32[n] > Neg Abs > y" */
static char *
describe (PlModel *piece)
{
  g_autoptr (GPtrArray) nodes = pl_graph_sort (piece->graph, NULL);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < piece->graph->inputs->len; i++) {
    const PlValue *value = ((const PlNode *) piece->graph->inputs->pdata[i])->outputs[0];
    g_autofree char *type = pl_type_to_string (value->declared);
    g_string_append_printf (text, "%s %s ", value->name, type);
  }
  g_string_append (text, ">");
  for (guint i = 0; i < nodes->len; i++)
    if (((const PlNode *) nodes->pdata[i])->kind == PL_NODE_OPERATOR)
      g_string_append_printf (text, " %s", ((const PlNode *) nodes->pdata[i])->op);
  g_string_append (text, " >");
  for (guint i = 0; i < piece->graph->outputs->len; i++)
    g_string_append_printf (text, " %s", ((const PlNode *) piece->graph->outputs->pdata[i])->name);
  return g_string_free (text, FALSE);
}

static GPtrArray *
values_named (const PlModel *model, const char *names)
{
  g_auto (GStrv) list = g_strsplit (names, " ", -1);
  GPtrArray *values = g_ptr_array_new ();
  for (char **name = list; *name != NULL; name++)
    g_ptr_array_add (values, pl_model_find_value (model, *name, NULL));
  return values;
}

#define CHAIN "x = Input f32[n,4]; a = Neg(x); b = Abs(a); c = Mul(b, 2.0); d = Add(c, a); e = Exp(d); Output(e)"
#define SHAPES                                                                                                         \
  "x = Input f32[n,4]; a = Neg(x); s = Shape(x); f = Reshape(a, {-1}); g = Sin(f); r = Reshape(g, s); Output(r)"
#define BRANCH                                                                                                         \
  "x = Input f32[n]; p = Input bool[]; a = Neg(x); y = If(p) then_branch=<t = Abs(a); u = Sin(t); Output(u)> "         \
  "else_branch=<Output(x)>; Output(y)"

/* With `to` NULL, `from` is a node to cut around. */
static const struct {
  const char *graph, *from, *to, *expected;
  guint radius;
} cases[] = {
  { CHAIN, "c", NULL, "b f32[n,4] > Mul > c", 0 },
  { CHAIN, "c", NULL, "a f32[n,4] > Abs Mul Add > d", 1 },
  { CHAIN, "b", "d", "b f32[n,4] x f32[n,4] > Neg Mul Add > d" },
  { CHAIN, "", "b c", "x f32[n,4] > Neg Abs Mul > b c" },
  { CHAIN, "d", "", "d f32[n,4] > Exp > e" },
  { CHAIN, "d", "b", "b is not computed from" },
  { CHAIN, "a e", "c", "is computed from e" },
  { CHAIN, "x", NULL, "no operator", 0 },
  { SHAPES, "r", NULL, "x f32[2,4] g f32[8] > Shape Reshape > r", 0 },
  { BRANCH, "t", NULL, "a f32[n] > Abs Sin > u", 1 },
  { BRANCH, "y", NULL, "x f32[n] p bool[] a f32[n] > If > y", 0 },
  { BRANCH, "a", "y", "a f32[n] x f32[n] p bool[] > If > y" },
  { "x = Input f32[4]; a, b = Split(x); n = Neg(a); y = Add(n, b); Output(y)", "x a", "y",
    "x f32[4] a f32[2] > Split Neg Add > y" },
  { "x = Input f32[4]; o = example.Op(x); y = Neg(o); Output(y)", "y", NULL, "type of o is not known", 0 },
};

static void
assert_runs (PlModel *piece)
{
  pl_infer (piece);
  g_autoptr (PlComparison) comparison = pl_models_compare (piece, piece, NULL, NULL, NULL);
  g_assert_cmpint (comparison->n_trials, >, 0);
}

static void
test_cases (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (PlModel) model = test_model (cases[i].graph);
    g_autoptr (GPtrArray) from = values_named (model, cases[i].from),
                          to = cases[i].to != NULL ? values_named (model, cases[i].to) : NULL;
    g_autoptr (GError) error = NULL;
    g_autoptr (PlModel) piece =
        to != NULL ? pl_extract_between (model, from, to, &error)
                   : pl_extract_around (model, test_node (model, cases[i].from), cases[i].radius, &error);
    g_autofree char *found = piece != NULL ? describe (piece) : g_strdup (error->message);

    assert_contains (found, cases[i].expected);
    if (piece != NULL)
      assert_runs (piece);
  }
}

static void
test_pieces_run (gconstpointer sample)
{
  g_autoptr (PlModel) model = test_sample (sample);
  g_autoptr (GPtrArray) nodes = pl_graph_sort (model->graph, NULL);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (int i = 0; i < 40; i++) {
    const PlNode *node = nodes->pdata[g_rand_int_range (random, 0, (gint32) nodes->len)];
    g_autoptr (GError) error = NULL;
    g_autoptr (PlModel) piece = pl_extract_around (model, node, 1 + i % 3, &error);

    g_assert_no_error (error);
    g_assert_cmpint (piece->weight_bytes, <=, model->weight_bytes);
    g_test_message ("%s", node->name);
    assert_runs (piece);
  }
}

static void
test_command (void)
{
  const char *model = test_model_file ("m.onnx", CHAIN), *out = test_scratch ("piece.onnx");
  const char *expected =
      test_model_file ("expected.json", "a = Input f32[n,4]; b = Abs(a); c = Mul(b, 2.0); Output(b); Output(c)");

  assert_contains (test_cli ("extract", model, "-o", out, "--from", "a", "--to", "b,c", NULL).out, "2 operators");
  g_assert_cmpint (test_cli ("verify", out, expected, "--tolerance", "0", NULL).status, ==, 0);
  assert_contains (test_cli ("extract", model, "-o", out, "--around", "cc", NULL).err, "did you mean c");
  g_assert_cmpint (test_cli ("extract", model, "-o", out, NULL).status, ==, 2);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/extract/cases", test_cases);
  g_test_add_data_func ("/extract/bert", "bert", test_pieces_run);
  g_test_add_data_func ("/extract/lstm", "lstm", test_pieces_run);
  g_test_add_data_func ("/extract/shufflenet", "shufflenet_v2", test_pieces_run);
  g_test_add_func ("/extract/command", test_command);
  return g_test_run ();
}
