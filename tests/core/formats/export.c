/* What ONNX export does with a graph that ONNX would not have allowed. */
#include "tests/core/formats/proto.h"

#include <stdio.h>
#include <string.h>

/* What a model with one f32[2] input gives. */
static GPtrArray *
results (const PlModel *model)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlTensor) x = test_tensor ("f32[2]{-1, 2}");
  GPtrArray *outputs = pl_model_run (model, (const PlTensor *[]){ x }, NULL, &error);
  g_assert_no_error (error);
  return outputs;
}

/* In ONNX no operator of a body may give a name that is in sight, and no two nodes of a graph share one. */
static void
assert_single_assignment (const PlModel *model)
{
  g_autoptr (GPtrArray) nodes = pl_graph_sort_deep (model->graph);
  for (guint i = 0; i < nodes->len; i++) {
    for (guint j = 0; j < i; j++) {
      const PlNode *later = nodes->pdata[i], *earlier = nodes->pdata[j];
      if (later->kind != PL_NODE_OPERATOR || earlier->n_outputs == 0
          || !pl_graph_encloses (earlier->graph, later->graph))
        continue;
      g_assert_cmpstr (later->outputs[0]->name, !=, earlier->outputs[0]->name);
      g_assert_true (later->unnamed || earlier->unnamed || earlier->kind != PL_NODE_OPERATOR
                     || later->graph != earlier->graph || strcmp (later->name, earlier->name) != 0);
    }
  }
}

/* The exported model has the same outputs, by name and by value. */
static PlModel *
exported (const PlModel *model)
{
  PlModel *copy = read_model (write_model (model, "out.onnx"));
  g_autoptr (GPtrArray) before = results (model), after = results (copy);

  assert_single_assignment (copy);
  g_assert_cmpuint (before->len, ==, after->len);
  for (guint i = 0; i < before->len; i++) {
    const PlNode *output = copy->graph->outputs->pdata[i];
    g_assert_cmpstr (output->name, ==, ((PlNode *) model->graph->outputs->pdata[i])->name);
    g_assert_true (pl_tensor_equal (before->pdata[i], after->pdata[i]));
    g_assert_true (pl_type_identical (output->declared, &((PlTensor *) after->pdata[i])->type));
  }
  return copy;
}

static void
test_outputs (void)
{
  static const char *const cases[] = {
    "a = Neg(x); y = Output(a)",
    "y = Output(x)",
    "x = Output(x)",
    "a = Neg(x); y = Output(a); z = Output(a); a = Output(a)",
    "a = Neg(x); b = Abs(x); b = Output(a); a = Output(b)",
    "w = Const f32[2]; y = Output(w); z = Output(w)",
    "p = Const bool[]{1}; f = If(p) then_branch=<x = Output(x)> else_branch=<y = Neg(x); Output(y)>; y = Output(f)",
    "p = Const bool[]{1}; b = Neg(x); f = If(p) then_branch=<b = Output(x)> else_branch=<Output(b)>; y = Output(f)",
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *text = g_strconcat ("x = Input f32[2]; ", cases[i], NULL);
    g_autoptr (PlModel) model = test_model (text), copy = exported (model);
    g_assert_cmpuint (pl_graph_count_operators (copy->graph), ==, pl_graph_count_operators (model->graph));
  }
}

static void
rename_node (PlModel *model, PlNode *node, const char *name)
{
  PlNode draft = *node;
  draft.name = name;
  draft.unnamed = false;
  pl_model_edit (model, node, &draft);
}

/* Every value and node of a random nest of bodies has one of three names. */
static void
add_random_nodes (PlGraph *graph, GPtrArray *visible, guint depth)
{
  static const char *const names[] = { "a", "b", "a_1" };
  guint outer = visible->len, first = g_test_rand_int_range (0, 3);

  for (guint i = 0; i < 3; i++) {
    PlValue *inputs[] = { visible->pdata[g_test_rand_int_range (1, visible->len)],
                          visible->pdata[g_test_rand_int_range (1, visible->len)] };
    PlValue *value = pl_model_add_value (graph->model, names[(first + i) % 3]);
    PlNode draft = { .name = names[g_test_rand_bit ()],
                     .op = i == 1 ? "Mul" : "Add",
                     .n_inputs = 2,
                     .inputs = inputs,
                     .n_outputs = 1,
                     .outputs = &value };
    PlAttr branches[] = { { .name = "then_branch", .kind = PL_ATTR_GRAPH },
                          { .name = "else_branch", .kind = PL_ATTR_GRAPH } };
    if (depth < 2 && g_test_rand_bit ()) {
      for (guint b = 0; b < 2; b++)
        add_random_nodes (branches[b].graph = pl_model_add_graph (graph->model, NULL), visible, depth + 1);
      draft = (PlNode){ .op = "If",
                        .n_inputs = 1,
                        .inputs = (PlValue **) visible->pdata,
                        .n_outputs = 1,
                        .outputs = &value,
                        .n_attrs = 2,
                        .attrs = branches };
    }
    pl_graph_add (graph, &draft);
    g_ptr_array_add (visible, value);
  }
  PlValue *result = visible->pdata[g_test_rand_int_range (1, visible->len)];
  pl_graph_add (graph, &(PlNode){ .kind = PL_NODE_OUTPUT,
                                  .name = names[g_test_rand_int_range (0, 3)],
                                  .n_inputs = 1,
                                  .inputs = &result });
  g_ptr_array_set_size (visible, outer);
}

static void
test_clashing_names (void)
{
  for (guint trial = 0; trial < 100; trial++) {
    g_autoptr (PlModel) model = test_model ("x = Input f32[2]; p = Const bool[]{1}");
    g_autoptr (GPtrArray) visible = g_ptr_array_new ();
    g_ptr_array_add (visible, test_node (model, "p")->outputs[0]);
    g_ptr_array_add (visible, test_node (model, "x")->outputs[0]);
    add_random_nodes (model->graph, visible, 0);
    pl_infer (model);

    pl_model_free (exported (model));
    g_autoptr (PlModel) through_json = read_model (write_model (model, "out.json"));
    g_autoptr (GPtrArray) before = results (model), after = results (through_json);
    g_assert_true (pl_tensor_equal (before->pdata[0], after->pdata[0]));
    g_assert_cmpint (remove (test_scratch ("out.json")) + remove (test_scratch ("out.onnx")), ==, 0);
  }
}

static void
test_subgraphs (void)
{
  g_autoptr (PlModel) model = test_model (
      "x = Input f32[2]; n = Neg(x)\n"
      "a, b, c = Subgraph(n) body=<v = Input f32[2]; m = Mul(v, 3.0); r = Output(m); s = Output(m); v = Output(v)>\n"
      "d = Subgraph(a) body=<p = Input f32[2]; q = Add(p, b); Output(q)>; y = Output(d); z = Output(c)");
  rename_node (model, test_node (model, "d"), "a");

  g_autoptr (PlModel) with_function = exported (model);
  g_assert_cmpint (with_function->ir_version, ==, 8);
  g_assert_cmpuint (with_function->functions->len, ==, 1);
  g_assert_true (file_holds (with_function->path, "8{1'passlens' 2:1}"));

  for (model->ir_version = 3; model->ir_version < 8; model->ir_version += 4) {
    g_autoptr (PlModel) inlined = exported (model);
    g_assert_cmpint (inlined->ir_version, ==, model->ir_version);
    g_assert_cmpuint (inlined->functions->len, ==, 0);
  }
}

static void
test_header (void)
{
  g_autoptr (PlModel) model = test_model (
      "opset 21; x = Input f32[n,2]; a = example.Op(x) f32[n,2]; b = Concat(a, a) axis=0 after(x); y = Output(b)");
  const char *out = write_model (model, "out.onnx");
  g_assert_true (file_holds (out, "1:10") && file_holds (out, "8{1'' 2:21}") && file_holds (out, "8{1'example' 2:1}"));
  g_assert_true (file_holds (out, "12{1'y' 2{1{1:1 2{1{} 1{1:2}}}}}"));
}

static void
test_refusals (void)
{
  static const char *const cases[][2] = {
    { "v = Variable() f32[2]; y = Output(v)", "node v: ONNX has no Variable" },
    { "a, b = Switch(x, x); y = Output(a)", "node a: ONNX has no Switch" },
    { "a = Neg(x); x = Output(a)", "node x: ONNX cannot give this output the name" },
    { "s = Subgraph(x, x) body=<p = Input f32[2]; Output(p)>; y = Output(s)", "node s: a Subgraph needs" },
    { "a = Neg(x); b = Neg(a); y = Output(b)", "lies on a cycle" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autofree char *text = g_strconcat ("x = Input f32[2]; ", cases[i][0], NULL);
    g_autoptr (PlModel) model = test_model (text);
    g_autoptr (GError) error = NULL;
    if (strstr (cases[i][1], "cycle") != NULL) {
      PlNode *first = test_node (model, "a"), draft = *first;
      draft.inputs = test_node (model, "b")->outputs;
      pl_model_edit (model, first, &draft);
    }
    g_assert_false (pl_model_write (model, test_scratch ("out.onnx"), NULL, &error));
    assert_contains (error->message, cases[i][1]);
    g_assert_false (g_file_test (test_scratch ("out.onnx"), G_FILE_TEST_EXISTS));
    write_model (model, "out.json");
  }
}

static void
test_long_chain (void)
{
  g_autoptr (PlModel) model = test_model ("x = Input f32[2]");
  PlValue *last = test_node (model, "x")->outputs[0];

  for (guint i = 0; i < 50000; i++) {
    g_autofree char *name = g_strdup_printf ("v%u", i);
    PlValue *value = pl_model_add_value (model, name);
    pl_graph_add (
        model->graph,
        &(PlNode){ .name = "same", .op = "Neg", .n_inputs = 1, .inputs = &last, .n_outputs = 1, .outputs = &value });
    last = value;
  }
  g_autoptr (PlModel) copy = read_model (convert (write_model (model, "chain.json"), "chain.onnx"));
  g_assert_cmpuint (copy->graph->n_nodes, ==, model->graph->n_nodes);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/export/outputs", test_outputs);
  g_test_add_func ("/export/clashing-names", test_clashing_names);
  g_test_add_func ("/export/subgraphs", test_subgraphs);
  g_test_add_func ("/export/header", test_header);
  g_test_add_func ("/export/refusals", test_refusals);
  g_test_add_func ("/export/long-chain", test_long_chain);
  return g_test_run ();
}
