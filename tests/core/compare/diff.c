#include "core/compare/diff.h"
#include "tests/core/compare/models.h"

/* "-a +b ~c: what", with the names of the first model where it has them. */
static char *
describe (const PlModel *a, const PlModel *b)
{
  g_autoptr (PlDiff) diff = pl_models_diff (a, b);
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < diff->removed->len; i++)
    g_string_append_printf (text, "-%s ", ((const PlNode *) diff->removed->pdata[i])->name);
  for (guint i = 0; i < diff->added->len; i++)
    g_string_append_printf (text, "+%s ", ((const PlNode *) diff->added->pdata[i])->op);
  for (guint i = 0; i < diff->changed->len; i++)
    g_string_append_printf (text, "~%s: %s ", g_array_index (diff->changed, PlChange, i).before->name,
                            g_array_index (diff->changed, PlChange, i).what);
  g_assert_cmpint (pl_diff_is_empty (diff), ==, text->len == 0);
  return g_strchomp (g_string_free (text, FALSE));
}

#define X "x = Input f32[n,4]; "
#define BRANCHES(t, e) X "p = Input bool[]; y = If(p) then_branch=<" t "; Output(t)> else_branch=<" e "; Output(e)>"

static const struct {
  const char *a, *b, *expected;
} cases[] = {
  { X "a = Relu(x); y = Add(a, x)", X "a = Relu(x); y = Add(x, a)", "" },
  { X "a = Relu(x); y = Sub(a, x)", X "a = Relu(x); y = Sub(x, a)", "~y: input 0: a → v0_0; input 1: x → v1_0" },
  { X "a = Relu(x); y = Neg(a)", X "a = Relu(x); e = Exp(a); y = Neg(e)", "+Exp" },
  { X "a = Relu(x); e = Exp(a); y = Neg(e)", X "a = Relu(x); y = Neg(a)", "-e" },
  { X "a = Relu(x); y = Neg(a)", X "a = Tanh(x); y = Neg(a)", "~a: operator: Relu → Tanh" },
  { X "y = Softmax(x) axis=-1", X "y = Softmax(x)", "" },
  { "x = Input f32[1,1,4]; y = MaxPool(x) kernel_shape=[2]",
    "x = Input f32[1,1,4]; y = MaxPool(x) kernel_shape=[2] pads=[0,0] strides=[1] ceil_mode=0", "" },
  { X "y = Softmax(x) axis=0", X "y = Softmax(x)", "~y: attribute axis: 0 → unset" },
  { X "a = Mul(x, 2.0); y = Mul(a, 3.0)", X "a = Mul(x, 3.0); y = Mul(a, 2.0)",
    "~a: weight at input 1: 2 → 3 ~y: weight at input 1: 3 → 2" },
  { X "a = Mul(x, 2.0); b = Mul(a, 3.0); y = Mul(b, 4.0)", X "a = Mul(x, 2.0); y = Mul(a, 4.0)", "-b" },
  { X "a = Mul(x, 2.0); b = Mul(x, 3.0); y = Sum(a, b, a, b)",
    X "b = Mul(x, 3.0); a = Mul(x, 2.0); y = Sum(a, b, a, b)", "" },
  { X "y = Add(x, f32[2,4]{1})", X "y = Add(x, f32[2,4]{1, 1, 1, 1, 1, 1, 1, 1.5})",
    "~y: weight at input 1: 1 of 8 elements differs, at [1,3], by 0.5" },
  { X "i = Identity(2.0); y = Mul(x, i)", X "y = Mul(x, 3.0)", "-i ~y: weight at input 1: 2 → 3" },
  { X "y = Neg(x)", "x = Input f32[1,4]; y = Neg(x)", "~x: type: f32[n,4] → f32[1,4]" },
  { X "a, b = Split(x) axis=1; y = Neg(a)", X "a, b = Split(x) axis=1; y = Neg(b)", "~y: input 0: a → v1_1" },
  { BRANCHES ("t = Mul(x, 2.0)", "e = Mul(x, 2.0)"), BRANCHES ("t = Mul(x, 2.0)", "e = Mul(x, 5.0)"),
    "~e: weight at input 1: 2 → 5" },
  { BRANCHES ("t = Neg(x)", "e = Abs(x)"), BRANCHES ("s = Exp(x); t = Neg(s)", "e = Abs(x)"), "+Exp" },
  { BRANCHES ("t = Neg(x)", "e = Abs(x)"), BRANCHES ("t = Abs(x)", "e = Neg(x)"),
    "~t: operator: Neg → Abs ~e: operator: Abs → Neg" },
};

static void
test_cases (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *first = g_strconcat (cases[i].a, "; Output(y)", NULL),
                    *second = g_strconcat (cases[i].b, "; Output(y)", NULL);
    g_autoptr (PlModel) a = test_model (first), b = test_model (second);
    test_rename_all (b);
    g_autofree char *found = describe (a, b);
    g_assert_cmpstr (found, ==, cases[i].expected);
  }
}

static PlNode *
pick (const PlModel *model, const char *op, GRand *random)
{
  g_autoptr (GPtrArray) nodes = test_nodes_of (model, op);
  return nodes->pdata[g_rand_int_range (random, 0, (gint32) nodes->len)];
}

static PlNode *
insert_before (PlModel *model, PlNode *reader, const char *op)
{
  PlValue *value = pl_model_add_value (model, op);
  PlNode *node = pl_graph_add (
      model->graph, &(PlNode){ .op = op, .n_inputs = 1, .inputs = reader->inputs, .n_outputs = 1, .outputs = &value });
  test_set_input (model, reader, 0, value);
  return node;
}

static void
bypass (PlModel *model, PlNode *node)
{
  PlNode draft = *node;
  while (node->outputs[0]->uses != NULL)
    test_set_input (model, node->outputs[0]->uses->node, node->outputs[0]->uses->index, node->inputs[0]);
  draft.graph = NULL;
  pl_model_edit (model, node, &draft);
}

/* An insertion, a removal and a changed weight, somewhere among the repeated blocks of a real model. */
static void
assert_edits_are_found (const char *sample, const char *inserted_at, const char *removed_op, const char *weighted_op,
                        guint weight)
{
  g_autoptr (PlModel) original = test_sample (sample);

  for (guint32 seed = 0; seed < 12; seed++) {
    g_autoptr (GRand) random = g_rand_new_with_seed (seed);
    g_autoptr (PlModel) edited = test_sample (sample);
    PlNode *removed = pick (edited, removed_op, random), *changed = pick (edited, weighted_op, random);

    while (pl_value_constant (changed->inputs[weight]) == NULL)
      changed = pick (edited, weighted_op, random);
    test_scale_weight (edited, changed, weight, seed % 2 == 0 ? 1 : G_MAXSIZE, 2);
    bypass (edited, removed);
    const PlNode *added = insert_before (edited, pick (edited, inserted_at, random), "Sin");
    test_rename_all (edited);

    g_autoptr (PlDiff) diff = pl_models_diff (original, edited);
    g_autofree char *found = describe (original, edited);
    g_test_message ("%s", found);
    g_assert_cmpint (diff->removed->len, ==, 1);
    g_assert_cmpint (diff->added->len, ==, 1);
    g_assert_cmpint (diff->changed->len, ==, 1);
    g_assert_cmpint (((const PlNode *) diff->removed->pdata[0])->id, ==, removed->id);
    g_assert_true (diff->added->pdata[0] == added);
    g_assert_true (g_array_index (diff->changed, PlChange, 0).after == changed);
    g_assert_cmpint (g_array_index (diff->changed, PlChange, 0).kinds, ==, PL_CHANGE_WEIGHTS);
  }
}

static void
test_seeded_edits (void)
{
  assert_edits_are_found ("bert", "Add", "Softmax", "Transpose", 0);
  assert_edits_are_found ("resnet50", "Conv", "Relu", "Conv", 1);
  assert_edits_are_found ("shufflenet_v2", "Transpose", "BatchNormalization", "Conv", 1);
}

/* With every weight changed and every name gone, only structure is left to go by. */
static void
test_fused_model (void)
{
  g_autoptr (PlModel) original = test_sample ("resnet50"), fused = test_optimized (original);
  g_autoptr (GPtrArray) convolutions = test_nodes_of (fused, "Conv"), originals = g_ptr_array_new ();

  for (guint i = 0; i < convolutions->len; i++)
    g_ptr_array_add (originals, test_node (original, ((const PlNode *) convolutions->pdata[i])->name));
  test_rename_all (fused);
  g_autoptr (PlDiff) diff = pl_models_diff (original, fused);
  g_assert_cmpint (diff->added->len, ==, 0);
  g_assert_cmpint (diff->changed->len, ==, convolutions->len);
  for (guint i = 0; i < convolutions->len; i++)
    g_assert_true (diff->in_before[((const PlNode *) convolutions->pdata[i])->id] == originals->pdata[i]);
}

static PlModel *
twins (guint first_seed, double factor)
{
  PlModel *model = test_model ("x = Input f32[32]; p = Mul(x, 1.0); q = Mul(x, 1.0); y = Add(p, q); Output(y)");

  for (guint i = 0; i < 2; i++) {
    PlNode *node = test_node (model, i == 0 ? "p" : "q");
    PlValue *value = pl_model_add_value (model, "w");
    g_autoptr (PlTensor) weight = pl_tensor_new_seeded (&(PlType){ PL_F32, 1, { 32 } }, 0, (first_seed + i) % 2);
    pl_graph_add (model->graph,
                  &(PlNode){ .kind = PL_NODE_CONST, .n_outputs = 1, .outputs = &value, .tensor = weight });
    test_set_input (model, node, 1, value);
    test_scale_weight (model, node, 1, G_MAXSIZE, factor);
  }
  return model;
}

/* Only their weights tell them apart, and those no longer have the same bits. */
static void
test_rounded_twins (void)
{
  for (guint swapped = 0; swapped < 2; swapped++) {
    g_autoptr (PlModel) a = twins (0, 1), b = twins (swapped, 1 + 2e-7);
    const PlNode *twin = test_node (b, "p");
    test_rename_all (b);
    g_autoptr (PlDiff) diff = pl_models_diff (a, b);
    g_assert_cmpstr (diff->in_before[twin->id]->name, ==, swapped ? "q" : "p");
    g_assert_true (g_hash_table_contains (diff->rounded, GUINT_TO_POINTER (twin->id)));
  }
}

static void
test_rounding (void)
{
  static const struct {
    const char *a, *b;
    gboolean is_rounded;
  } pairs[] = {
    { X "y = Mul(x, 3.0)", X "y = Mul(x, 3.0000002)", TRUE },
    { X "y = Mul(x, 3.0)", X "y = Mul(x, 3.001)" },
    { X "y = Mul(x, 3.0)", X "y = Div(x, 3.0000002)" },
    { X "y = Clip(x, 1.0, 3.0)", X "y = Clip(x, 2.0, 3.0000002)" },
    { BRANCHES ("t = Mul(x, 3.0)", "e = Neg(x)"), BRANCHES ("t = Mul(x, 3.0000002)", "e = Neg(x)"), TRUE },
    { BRANCHES ("t = Mul(x, 3.0)", "f = Exp(x); e = Neg(f)"), BRANCHES ("t = Mul(x, 3.0000002)", "e = Neg(x)") },
  };

  for (guint i = 0; i < G_N_ELEMENTS (pairs); i++) {
    g_autofree char *first = g_strconcat (pairs[i].a, "; Output(y)", NULL),
                    *second = g_strconcat (pairs[i].b, "; Output(y)", NULL);
    g_autoptr (PlModel) a = test_model (first), b = test_model (second);
    g_autoptr (PlDiff) diff = pl_models_diff (a, b);
    g_assert_cmpint (g_hash_table_contains (diff->rounded, GUINT_TO_POINTER (test_node (b, "y")->id)), ==,
                     pairs[i].is_rounded);
  }
}

static void
test_counterparts (void)
{
  g_autoptr (PlModel) a = test_model (X "m = Mul(x, 2.0); n = Neg(m); r = Relu(n); y = Add(r, x); Output(y)");
  g_autoptr (PlModel) b = test_model (X "k = Mul(x, -2.0); s = Relu(k); y = Add(x, s); Output(y)");
  g_autoptr (PlDiff) diff = pl_models_diff (a, b);

  g_assert_cmpstr (pl_diff_counterpart (diff, test_node (b, "k")->outputs[0], TRUE)->name, ==, "n");
  g_assert_cmpstr (pl_diff_counterpart (diff, test_node (b, "s")->outputs[0], TRUE)->name, ==, "r");
  g_assert_cmpstr (pl_diff_counterpart (diff, test_node (a, "n")->outputs[0], FALSE)->name, ==, "k");
  g_assert_cmpint (g_array_index (pl_diff_find_change (diff, test_node (b, "k"))->differences, PlDifference, 0).operand,
                   ==, 1);
}

static void
test_command (void)
{
  const char *a = test_model_file ("a.onnx", X "a = Relu(x); y = Mul(a, 2.0); Output(y)");
  const char *b = test_model_file ("b.json", "opset 18; " X "y = Mul(x, 3.0); Output(y)");
  TestRun done = test_cli ("diff", a, b, NULL);

  g_assert_cmpint (done.status, ==, 1);
  g_assert_cmpstr (done.out, ==,
                   "opset: 17 → 18\n- Relu a\n~ Mul y\n    weight at input 1: 2 → 3\n1 removed, 0 added, 1 changed\n");
  assert_contains (test_cli ("diff", a, b, "--json", NULL).out, "\"removed\":\t[\"a\"]");
  g_assert_cmpint (test_cli ("diff", a, a, NULL).status, ==, 0);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/diff/cases", test_cases);
  g_test_add_func ("/diff/seeded-edits", test_seeded_edits);
  g_test_add_func ("/diff/fused-model", test_fused_model);
  g_test_add_func ("/diff/rounded-twins", test_rounded_twins);
  g_test_add_func ("/diff/rounding", test_rounding);
  g_test_add_func ("/diff/counterparts", test_counterparts);
  g_test_add_func ("/diff/command", test_command);
  return g_test_run ();
}
