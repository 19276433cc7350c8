/* The inspector: operators, signatures, metadata, values, tensors, and what differs between files. */
#include "core/formats/wire-private.h"
#include "tests/ui/driver.h"
#include "ui/inspector/inspector.h"
#include "ui/inspector/tensor-grid.h"
#include "ui/inspector/tensor-window.h"
#include "ui/model/search.h"

#include <math.h>

#define CHAIN                                                                                                          \
  "x = Input f32[2,4]; a = Mul(x, 2.0); b = Mul(a, 3.0); p, q = Split(b) axis=1; s = Sub(p, q); "                      \
  "m = my.Mystery(s); y = Output(m)"

static void
start (const char *notation)
{
  ui_launch (test_model_file ("model.onnx", notation), NULL);
  ui_settle ();
}

static gpointer
inspector (void)
{
  return ui_find (window, PL_TYPE_INSPECTOR);
}

#define tensor_window() ui_other_window (PL_TYPE_TENSOR_WINDOW)

/* Tensors are measured by jobs of their own widgets. */
#define await_text(root, text) ui_wait_for (ui_find_label ((root), (text)) != NULL)

static void
test_operator_links (void)
{
  start ("x = Input f32[2]; a = LeakyRelu(x); Relu1 = Neg(a); b = Relu(Relu1); c = Relu(b); y = Output(c)");
  ui_do ("search-for", "'Relu'");
  g_assert_cmpuint (document->found->len, ==, 4);

  GtkWidget *label = ui_find_label (inspector (), "Relu");
  gtk_widget_activate (gtk_widget_get_ancestor (label, GTK_TYPE_LIST_BOX_ROW));
  ui_settle ();
  g_assert_cmpuint (document->found->len, ==, 2);
  g_assert_cmpstr (g_array_index (document->found, PlFound, 0).name, ==, "b");
  ui_close ();
}

static void
test_search_by_recorded_scope (void)
{
  g_autoptr (PlModel) model = test_model ("x = Input f32[2]; a = Relu(x); b = Relu(a); y = Output(b)");

  test_node (model, "b")->scope = pl_model_copy_string (model, "layers.1/mlp");
  g_autoptr (GArray) found = pl_search (model, "layers.1 op:Relu");
  g_assert_cmpuint (found->len, ==, 1);
  g_assert_cmpstr (g_array_index (found, PlFound, 0).note, ==, "layers.1/mlp");
}

static void
test_signature (void)
{
  start ("x = Input f32[1,1,4]; c = Conv(x, f32[1,1,2]{1, 2}); g = com.microsoft.Gelu(c); m = my.Mystery(g); "
         "y = Output(m)");
  ui_do ("select", "'c'");
  g_assert_true (ui_shows ("Conv(X, W, [B]) → Y") && !ui_shows ("T, optional"));
  g_assert_cmpstr (gtk_link_button_get_uri (ui_find (inspector (), GTK_TYPE_LINK_BUTTON)), ==,
                   "https://onnx.ai/onnx/operators/onnx__Conv.html#conv-11");
  ui_press ("Types and attributes");
  g_assert_true (ui_shows ("T, optional") && ui_shows ("f32, f16 or f64") && ui_shows ("int, default 1"));

  ui_do ("select", "'g'");
  assert_contains (gtk_link_button_get_uri (ui_find (inspector (), GTK_TYPE_LINK_BUTTON)), "#com.microsoft.Gelu");
  ui_do ("select", "'m'");
  g_assert_true (ui_find (inspector (), GTK_TYPE_LINK_BUTTON) == NULL && !ui_shows ("Signature"));
  ui_close ();
}

static void
test_metadata (void)
{
  enum { DOC_STRING = 6, METADATA = 9, KEY = 1, VALUE = 2 };
  g_autoptr (PlModel) model = test_model ("x = Input f32[2]; n = Neg(x); y = Output(n)");
  g_autoptr (GByteArray) entry = NULL, fields = NULL;

  pl_wire_append (&entry, KEY, pl_slice_of_string ("stack_trace"));
  pl_wire_append (&entry, VALUE, pl_slice_of_string ("one\r\n\ttwo\nthree\nfour\nthe last line \xff"));
  pl_wire_append (&fields, METADATA, (PlSlice){ entry->len, entry->data });
  pl_wire_append (&fields, DOC_STRING, pl_slice_of_string ("<b>bold</b> &amp;"));
  g_autoptr (GBytes) extra = g_bytes_new (fields->data, fields->len);
  test_node (model, "n")->extra = extra;
  g_assert_true (pl_model_write (model, test_scratch ("model.onnx"), NULL, NULL));

  ui_launch (test_scratch ("model.onnx"), NULL);
  ui_settle ();
  ui_do ("select", "'n'");
  g_assert_true (ui_shows ("<b>bold</b> &amp;") && ui_shows ("one\n    two\n") && !ui_shows ("the last line"));
  ui_press ("Show all");
  g_assert_true (ui_shows ("four\nthe last line \\xff"));
  ui_close ();
}

static void
click_edge (const char *from, guint port)
{
  PlCanvas *canvas = ui_find (window, PL_TYPE_CANVAS);
  const PlEdge *edge = pl_scene_find_edge (document->picture->scene, PL_SIDE_AFTER,
                                           pl_box_face (ui_box (from), PL_SIDE_AFTER)->node_id, port);
  PlPoint tip = edge->points[edge->n_points - 1];
  PlRect viewport = pl_canvas_viewport (canvas);

  g_signal_emit_by_name (ui_controller (canvas, GTK_TYPE_GESTURE_CLICK), "released", 1,
                         (tip.x - viewport.x) * pl_canvas_zoom (canvas),
                         (tip.y - 3 - viewport.y) * pl_canvas_zoom (canvas));
  ui_settle ();
}

static void
test_value (void)
{
  g_autoptr (PlTensor) input = test_tensor ("f32[2,4]{1, 2, 3, 4, 5, 6, 7, 8}");

  start (CHAIN);
  click_edge ("p", 1);
  g_assert_cmpstr (document->details->value_name, ==, "q");
  g_assert_true (ui_shows ("as output #1") && ui_shows ("as operand B") && ui_shows ("On seeded inputs, set 1 of 5"));
  double first = pl_tensor_get (document->readings->after.tensor, 0);
  ui_do ("use-trial", "uint32 1");
  g_assert_true (ui_shows ("set 2 of 5") && pl_tensor_get (document->readings->after.tensor, 0) != first);

  g_assert_true (pl_tensor_write (input, NULL, test_scratch ("x.npy"), NULL));
  pl_document_use_inputs (document, (const char *[]){ test_scratch ("x.npy"), NULL });
  ui_settle ();
  await_text (window, "[18, 24, 42, 48]");
  g_assert_true (ui_shows ("On your inputs"));

  /* Its edits are those of the second output, not of the node's first. */
  ui_do ("edit-node", "'output'");
  g_assert_cmpstr (document->replica->options->edits[0], ==, "output q");
  ui_do ("select-value", "'m'");
  g_assert_true (ui_shows ("It cannot be computed: node m (Mystery)"));
  ui_press ("Mystery");
  g_assert_true (document->details->value_name == NULL && document->readings == NULL);
  pl_document_let_edits_go (document);
  ui_close ();
}

static void
test_value_across_steps (void)
{
  const char *rules = test_file ("wrong.rules", "rule wrong\n  y = Abs(x)\n=>\n  y = Relu(x)\n");
  g_autoptr (PlTensor) input = test_tensor ("f32[2,2]{1, 2, -3, 4}");

  g_assert_true (pl_tensor_write (input, NULL, test_scratch ("x.npy"), NULL));
  ui_launch (
      test_model_file ("model.onnx", "x = Input f32[2,2]; i = Identity(x); a = Abs(i); n = Neg(a); y = Output(n)"),
      "--rules", rules, NULL);
  ui_settle ();
  pl_document_use_inputs (document, (const char *[]){ test_scratch ("x.npy"), NULL });
  ui_do ("select-value", "'a'");
  g_assert_null (document->readings->before.tensor);
  ui_do ("run-all", NULL);
  await_text (window, "1 of 4 elements differs, at [1,0], by 3");
  g_assert_true (ui_find_label (inspector (), "Relu") != NULL && ui_can ("copy-name"));

  ui_do ("select-value", "'i'");
  g_assert_true (ui_shows ("Removed") && ui_shows ("It is not in the graph at this step."));
  await_text (window, "[1, 2, -3, 4]");
  ui_close ();
}

/* A model whose weight counts up, but for one element. */
static const char *
weighted (const char *name, gsize index, double number)
{
  g_autoptr (PlModel) model = test_model ("x = Input f32[2,32,16]; w = Const f32[2,32,16]{0}; a = Add(x, w); "
                                          "r = Tanh(a); y = Output(r)");
  PlTensor *weight = test_node (model, "w")->tensor;

  for (gsize i = 0; i < weight->count; i++)
    pl_tensor_set (weight, i, i == index ? number : (double) i / 1024);
  g_assert_true (pl_model_write (model, test_scratch (name), NULL, NULL));
  return test_scratch (name);
}

static void
test_weight_at_fault (void)
{
  ui_launch (weighted ("a.onnx", 0, 0), weighted ("b.onnx", 843, INFINITY), NULL);
  ui_settle ();
  g_assert_cmpstr (document->details->name, ==, "a");
  g_assert_true (ui_shows ("The first difference is here") && ui_shows ("weight B") && !ui_shows ("Only its result"));
  ui_press ("24 elements differs, at [1,20,11]");

  GtkWidget *grid = tensor_window ();
  await_text (grid, "[1,20,11] = inf, was 0.8232422");
  GtkEventController *keys = ui_controller (ui_find (grid, PL_TYPE_TENSOR_GRID), GTK_TYPE_EVENT_CONTROLLER_KEY);
  gboolean is_handled;
  g_signal_emit_by_name (keys, "key-pressed", GDK_KEY_Up, 0, 0, &is_handled);
  g_assert_nonnull (ui_find_label (grid, "[1,19,11] = 0.8076172"));
  gtk_spin_button_set_value (ui_find (grid, GTK_TYPE_SPIN_BUTTON), 0);
  g_assert_nonnull (ui_find_label (grid, "[0,19,11] = 0.3076172"));
  gtk_widget_activate_action (grid, "tensor.next-non-finite", NULL);
  await_text (grid, "[1,20,11]");

  gtk_widget_activate_action (grid, "tensor.save-to", "s", test_scratch ("b.onnx"));
  await_text (grid, "would overwrite");
  /* The grid closes with the window, and its file is still written. */
  gtk_widget_activate_action (grid, "tensor.save-to", "s", test_scratch ("w.npy"));
  ui_press ("Compare Its Result");
  await_text (inspector (), "elements differs, at [1,20,11]");
  ui_close ();
  g_autoptr (PlTensor) saved = pl_tensor_read (test_scratch ("w.npy"), NULL);
  g_assert_true (tensor_window () == NULL && saved->count == 1024 && isinf (pl_tensor_get (saved, 843)));
}

static void
test_kinds_of_fault (void)
{
  static const struct {
    const char *a, *b, *label, *text;
  } cases[] = {
    { "v = Relu(x)", "v = Tanh(x)", "operator", "Relu → Tanh" },
    { "v = Elu(x) alpha=2.0", "v = Elu(x) alpha=3.0", "attribute alpha", "2 → 3" },
    { "n = Exp(x); v = Sub(n, x)", "n = Exp(x); v = Sub(x, n)", "operand A", "n → x" },
    { "v = Mul(x, 2.0)", "v = Mul(x, 3.0)", "weight B", "2 → 3" },
    { "w = Neg(f32[4]{1}); v = Mul(x, w)", "w = Neg(f32[4]{2}); v = Mul(x, w)", "weight X",
      "[1, 1, 1, 1] → [2, 2, 2, 2]" },
    { "opset 11; v = Softmax(x) axis=0", "opset 13; v = Softmax(x) axis=0", "operator's version", "11 → 13" },
    { "m = Mul(x, 2.0); v = Exp(m)", "v = Mul(x, 2.0)", "operand input", "came from Exp, which is gone" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    const char *paths[2];
    for (guint f = 0; f < 2; f++) {
      const char *text = f == 0 ? cases[i].a : cases[i].b, *rest = g_str_has_prefix (text, "opset") ? text + 10 : text;
      g_autofree char *notation =
          g_strdup_printf ("%.*sx = Input f32[2,4]; %s; t = Tanh(v); y = Output(t)", (int) (rest - text), text, rest);
      paths[f] = test_model_file (f == 0 ? "a.onnx" : "b.onnx", notation);
    }
    ui_launch (paths[0], paths[1], NULL);
    ui_settle ();
    const PlSection *section = &g_array_index (document->details->sections, PlSection, 0);
    g_assert_cmpstr (section->title, ==, "What differs");
    g_assert_cmpstr (g_array_index (section->rows, PlDetail, 0).label, ==, cases[i].label);
    g_assert_cmpstr (g_array_index (section->rows, PlDetail, 0).text, ==, cases[i].text);
    g_assert_true (ui_shows ("The first difference is here"));
    ui_close ();
  }
}

/* The change before it is within the tolerance, and the sine magnifies it. */
static void
test_only_result_differs (void)
{
  ui_launch (test_model_file ("a.onnx", "x = Input f32[64]; m = Mul(x, 1000.0); s = Sin(m); y = Output(s)"),
             test_model_file ("b.onnx", "x = Input f32[64]; m = Mul(x, 1000.01); s = Sin(m); y = Output(s)"), NULL);
  ui_settle ();
  g_assert_cmpstr (document->details->title, ==, "Sin");
  g_assert_true (ui_shows ("Only its result differs") && !ui_shows ("What differs"));
  ui_close ();
}

#define BRANCHES(op)                                                                                                   \
  "x = Input f32[4]; p = Input bool[]; i = If(p) then_branch=<t = " op "(x); Output(t)> "                              \
  "else_branch=<e = Neg(x); Output(e)>; y = Output(i)"

static void
test_body_differs (void)
{
  ui_launch (test_model_file ("a.onnx", BRANCHES ("Abs")), test_model_file ("b.onnx", BRANCHES ("Exp")), NULL);
  ui_settle ();
  ui_do ("select", "'i'");
  ui_press ("in 1 node");
  g_assert_cmpint (ui_box ("t")->state, ==, PL_STATE_CHANGED);
  ui_close ();
}

static void
test_rounding (void)
{
  ui_launch (test_model_file ("a.onnx", "x = Input f32[4]; m = Mul(x, 3.0); c = Clip(m, 0.7, 5.0); y = Output(c)"),
             test_model_file ("b.onnx",
                              "x = Input f32[4]; m = Mul(x, 3.0000002); c = Clip(m, 0.70000005, 2.0); y = Output(c)"),
             NULL);
  ui_settle ();
  const PlFace *clip = pl_box_face (ui_box ("c"), PL_SIDE_AFTER);
  g_assert_true (ui_box ("m")->state == PL_STATE_SAME && document->picture->scene->n_changed == 1);
  g_assert_true (ui_shows ("1 changed; 1 only by rounding"));
  g_assert_true (clip->rows[0].state == PL_STATE_SAME && clip->rows[1].state == PL_STATE_CHANGED);
  ui_do ("select", "'m'");
  g_assert_true (ui_shows ("Rounding only") && ui_shows ("only by rounding"));
  ui_close ();
}

static void
test_element_types (void)
{
  static const struct {
    const char *tensor, *cell, *saved;
  } cases[] = {
    { "bf16[2]{1.5, 2}", "[0] = 1.5", "NumPy has no bf16, so it holds the same numbers as f32" },
    { "i4[3]{-8, 7, 0}", "[0] = -8", "as i8" },
    { "u64[]{9223372036854775807}", "[] = 9223372036854775807", "Wrote t.npy" },
    { "bool[1,2]{1, 0}", "[0,0] = true", "Wrote t.npy" },
    { "f32[0,3]{}", "It has no elements", "Wrote t.npy" },
  };

  start (CHAIN);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (PlTensor) tensor = test_tensor (cases[i].tensor);
    pl_tensor_window_open (inspector (), "t", tensor, NULL, 0);
    await_text (tensor_window (), cases[i].cell);
    gtk_widget_activate_action (tensor_window (), "tensor.save-to", "s", test_scratch ("t.npy"));
    await_text (tensor_window (), cases[i].saved);
    gtk_window_destroy (GTK_WINDOW (tensor_window ()));
  }

  g_autoptr (GBytes) fields = g_bytes_new_static ("\x32\x03<i>\x32\x01z", 8),
                     pair = g_bytes_new ((float[]){ 1, -2 }, 8);
  g_autoptr (PlTensor) strings = pl_tensor_new_from_bytes (&(PlType){ PL_STRING, 1, { 2 } }, fields);
  g_autoptr (PlTensor) complex = pl_tensor_new_from_bytes (&(PlType){ pl_elem_from_name ("c64"), 1, { 1 } }, pair);
  pl_tensor_window_open (inspector (), "t", strings, complex, 0);
  await_text (tensor_window (), "[0] = <i>");
  gtk_widget_activate_action (tensor_window (), "tensor.save-to", "s", test_scratch ("t.npy"));
  await_text (tensor_window (), "can be written as .pb");
  gtk_toggle_button_set_active (ui_find (tensor_window (), GTK_TYPE_TOGGLE_BUTTON), TRUE);
  await_text (tensor_window (), "[0] = 1-2i");
  ui_close ();
}

static void
test_a_long_type_goes_below_its_name (void)
{
  ui_launch (test_model_file ("cache.json", "past_key_values.0.value = Input f32[batch,2,past,16]\n"
                                            "n = Shape(past_key_values.0.value); y = Output(n)"),
             NULL);
  ui_settle ();
  GtkLabel *name = GTK_LABEL (ui_find_label (window, "past_key_values.0.value")),
           *type = GTK_LABEL (ui_find_label (window, "f32[batch,2,past,16]"));
  ui_wait_for (gtk_widget_get_width (GTK_WIDGET (type)) > 0);
  g_assert_false (pango_layout_is_ellipsized (gtk_label_get_layout (name)));
  g_assert_cmpint (pango_layout_get_line_count (gtk_label_get_layout (type)), ==, 1);
  ui_close ();
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  ui_start ();
  g_test_add_func ("/values/operator-links", test_operator_links);
  g_test_add_func ("/values/search-by-recorded-scope", test_search_by_recorded_scope);
  g_test_add_func ("/values/signature", test_signature);
  g_test_add_func ("/values/metadata", test_metadata);
  g_test_add_func ("/values/value", test_value);
  g_test_add_func ("/values/across-steps", test_value_across_steps);
  g_test_add_func ("/values/weight-at-fault", test_weight_at_fault);
  g_test_add_func ("/values/kinds-of-fault", test_kinds_of_fault);
  g_test_add_func ("/values/only-result-differs", test_only_result_differs);
  g_test_add_func ("/values/body-differs", test_body_differs);
  g_test_add_func ("/values/rounding", test_rounding);
  g_test_add_func ("/values/element-types", test_element_types);
  g_test_add_func ("/values/long-type-goes-below-its-name", test_a_long_type_goes_below_its_name);
  return g_test_run ();
}
