/* Repeated layers, hidden arithmetic on sizes, and nodes that share a box. */
#include "tests/ui/driver.h"

#include "ui/model/costs.h"

#define BERT test_source ("data/samples/bert.onnx")
#define LAYER "model/encoder/layer."
#define SELF "/" LAYER "5/attention/self/"

static gboolean
is_on (const char *action)
{
  g_autoptr (GVariant) state = g_action_group_get_action_state (G_ACTION_GROUP (window), action);
  return g_variant_get_boolean (state);
}

static void
test_repeats (void)
{
  ui_launch (BERT, NULL);
  ui_settle ();
  g_assert_true (is_on ("fold-repeats"));
  g_assert_cmpuint (ui_box (LAYER "1")->n_repeats, ==, 11);

  ui_click (ui_box (LAYER "1"), 1);
  ui_settle ();
  g_assert_nonnull (ui_box (LAYER "1/attention"));
  g_assert_cmpuint (ui_box (LAYER "2")->n_repeats, ==, 10);

  /* The layer that holds the selection stands apart, even when it is folded. */
  ui_do ("select", "%s", SELF "Softmax");
  ui_do ("fold", "%^ay", LAYER "5");
  g_assert_cmpuint (ui_box (LAYER "5")->n_repeats, ==, 0);
  g_assert_cmpuint (ui_box (LAYER "2")->n_repeats, ==, 3);

  ui_do ("fold-repeats", NULL);
  g_assert_true (!is_on ("fold-repeats") && ui_box (LAYER "11") != NULL);
  ui_do ("next-rewrite", NULL);
  g_assert_nonnull (ui_box (LAYER "11"));
  ui_close ();
}

static void
test_sizes (void)
{
  ui_launch (test_model_file ("sizes.json",
                              "x = Input f32[batch,6]; s = Shape(x) end=1; same = Identity(s)\n"
                              "shape = Concat(same, i64[2]{2, 3}) axis=0; r = Reshape(x, shape); y = Output(r)"),
             "--passes", "remove-no-ops", NULL);
  ui_settle ();
  g_assert_false (is_on ("fold-sizes") || is_on ("fold-repeats"));
  ui_do ("fold-sizes", NULL);
  g_assert_true (is_on ("fold-sizes") && ui_box ("shape") == NULL);
  const PlRow *row = ui_box ("r")->faces->rows;
  g_assert_cmpstr (row->text, ==, "[batch, 2, 3]");

  /* As a click on that row does. */
  pl_document_select (document, (PlNodeRef){ 0, row->node_id }, PL_AIM_HOLD);
  ui_settle ();
  g_assert_true (ui_box ("shape") != NULL && ui_box ("s") != NULL);
  ui_do ("select", "%s", "x");
  g_assert_null (ui_box ("shape"));
  ui_do ("next-rewrite", NULL);
  g_assert_cmpint (ui_box ("same")->state, ==, PL_STATE_REMOVED);
  ui_close ();
}

/* The Subgraph is a new node with the name of the Add. */
static void
test_namesake (void)
{
  ui_launch (test_model_file ("swish.json",
                              "a = Input f32[4]; sum = Add(a, a); gate = Sigmoid(sum); swish = Mul(sum, gate)\n"
                              "y = Output(swish)"),
             "--passes", "start-subgraph,attach-to-subgraph", NULL);
  ui_settle ();
  ui_click (ui_box ("sum"), 1);
  ui_do ("next-rewrite", NULL);
  g_assert_cmpint (ui_box ("sum")->state, ==, PL_STATE_CHANGED);
  g_assert_true (ui_shows ("Replaced"));
  ui_click (ui_box ("sum"), 1);
  ui_settle ();
  g_assert_cmpstr (document->details->title, ==, "Subgraph");
  g_assert_true (ui_shows ("Changed") && !ui_shows ("Added"));
  pl_document_select (document, (PlNodeRef){ 0, PL_NO_NODE }, PL_AIM_HOLD);
  ui_settle ();
  g_assert_true (ui_shows ("This rewrite") && ui_shows ("Add → Subgraph") && !ui_shows ("− removed"));
  ui_do ("next-rewrite", NULL);
  g_assert_true (ui_shows ("gate_inner") && !ui_shows ("sum_inner") && !ui_shows ("a_in"));
  ui_close ();
}

static void
test_tint_of_an_open_scope (void)
{
  ui_launch (BERT, "--passes", "none", NULL);
  ui_settle ();
  ui_do ("tint", "'multiply-adds'");
  double of_layer = pl_document_tint (document, PL_SIDE_AFTER)->most;
  ui_do ("select", "%s", SELF "Softmax");
  const PlTint *tint = pl_document_tint (document, PL_SIDE_AFTER);
  g_assert_cmpfloat (tint->most, ==, pl_tint_weight (tint, ui_box (SELF "query/MatMul")));
  g_assert_cmpfloat (pl_tint_weight (tint, ui_box (LAYER "0")), ==, of_layer);
  g_assert_true (tint->most < of_layer && ui_shows ("≥ "));
  ui_close ();
}

static void
overwrite_with_bert (const char *path)
{
  g_autoptr (GFile) from = g_file_new_for_path (BERT), to = g_file_new_for_path (path);
  g_assert_true (g_file_copy (from, to, G_FILE_COPY_OVERWRITE, NULL, NULL, NULL, NULL));
}

static void
test_reload (void)
{
  const char *path = test_model_file ("model.onnx", "x = Input f32[2]; n = Neg(x); y = Output(n)");

  ui_launch (path, NULL);
  ui_settle ();
  overwrite_with_bert (path);
  ui_do ("reload", NULL);
  g_assert_cmpuint (ui_box (LAYER "1")->n_repeats, ==, 11);

  /* A new export of the same model stays as the user has folded it. */
  ui_do ("unfold", "%^ay", LAYER "0");
  overwrite_with_bert (path);
  ui_do ("reload", NULL);
  g_assert_true (ui_box (LAYER "0") == NULL && ui_box (LAYER "1") != NULL);
  ui_close ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ui_start ();
  g_test_add_func ("/folding/repeats", test_repeats);
  g_test_add_func ("/folding/sizes", test_sizes);
  g_test_add_func ("/folding/namesake", test_namesake);
  g_test_add_func ("/folding/tint-of-an-open-scope", test_tint_of_an_open_scope);
  g_test_add_func ("/folding/reload", test_reload);
  return g_test_run ();
}
