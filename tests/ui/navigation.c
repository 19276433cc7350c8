/* Knowing where you are: opening scopes, the breadcrumb, the outline, and Back. */
#include "tests/ui/driver.h"

#include "ui/canvas/breadcrumb.h"
#include "ui/canvas/search-bar.h"
#include "ui/model/navigation.h"

#include <math.h>
#include <string.h>

#define BERT test_source ("data/samples/bert.onnx")
#define LAYER "model/encoder/layer.0"
#define FAR_SCOPE "model/encoder/layer.7/attention/self"

static const char bodies[] =
    "x = Input f32[2]; p = Input bool[]; \"head/a\" = Neg(x); \"net/gate/choice\" = If(p) "
    "then_branch=<\"net/gate/up/t\" "
    "= Neg(\"head/a\"); \"net/gate/down/u\" = Exp(\"net/gate/up/t\"); \"net/gate/down/dead\" = Exp(x); "
    "Output(\"net/gate/down/u\")> else_branch=<e = Abs(x); Output(e)>; y = Output(\"net/gate/choice\")";

static PlCanvas *
canvas (void)
{
  return ui_find (window, PL_TYPE_CANVAS);
}

static void
go_to (const char *scope)
{
  ui_do ("go-to-scope", "(%u, %^ay)", PL_MAIN_GRAPH, scope);
}

static const PlScopeFrame *
frame_of (const char *scope)
{
  const PlScene *scene = document->picture->scene;

  for (const PlScopeFrame *frame = scene->frames; frame < scene->frames + scene->n_frames; frame++)
    if (strcmp (frame->scope, scope) == 0)
      return frame;
  return NULL;
}

static gboolean
is_whole_in_view (PlRect rect)
{
  PlRect view = pl_canvas_viewport (canvas ());
  return rect.x >= view.x && rect.y >= view.y && rect.x + rect.width <= view.x + view.width
         && rect.y + rect.height <= view.y + view.height;
}

/* The crumb of this title, whether or not there is room for it. */
static GtkWidget *
crumb (const char *title)
{
  for (GtkWidget *child = gtk_widget_get_first_child (ui_find (window, PL_TYPE_BREADCRUMB)); child != NULL;
       child = gtk_widget_get_next_sibling (child)) {
    GtkWidget *button = gtk_widget_get_last_child (child);
    if (GTK_IS_BUTTON (button)
        && strcmp (gtk_label_get_text (GTK_LABEL (gtk_button_get_child (GTK_BUTTON (button)))), title) == 0)
      return button;
  }
  return NULL;
}

static void
press_crumb (const char *title)
{
  g_signal_emit_by_name (crumb (title), "clicked");
  ui_settle ();
}

static void
test_one_level_at_a_time (void)
{
  ui_launch (BERT, "--passes", "none", NULL);
  ui_settle ();
  ui_do ("unfold", "%^ay", LAYER);
  g_assert_true (ui_box (LAYER "/attention") != NULL && ui_box (LAYER "/output") != NULL);
  g_assert_true (is_whole_in_view (frame_of (LAYER)->rect) && crumb ("layer.0") != NULL);
  ui_click (ui_box (LAYER "/attention"), 1);
  ui_click (ui_box (LAYER "/attention/self"), 1);
  g_assert_cmpstr (document->navigation->scope, ==, LAYER "/attention/self");
  g_assert_cmpfloat (frame_of (LAYER "/attention/self")->rect.y, >, pl_canvas_viewport (canvas ()).y);

  /* Deep inside it, the first title along the top is the layer's, and folds it. */
  PlRect frame = frame_of (LAYER "/attention/self")->rect;
  pl_canvas_zoom_to (canvas (), 3);
  ui_settle ();
  pl_canvas_move_to (canvas (), (PlPoint){ frame.x + frame.width / 2, frame.y + frame.height / 2 });
  g_assert_cmpstr (document->navigation->scope, ==, LAYER "/attention/self");
  g_signal_emit_by_name (ui_controller (canvas (), GTK_TYPE_GESTURE_CLICK), "released", 1, 20.0, 20.0);
  ui_settle ();
  g_assert_null (frame_of (LAYER));
  g_assert_true (is_whole_in_view (ui_box (LAYER)->rect));
  ui_close ();
}

static void
test_breadcrumb (void)
{
  ui_launch (test_model_file ("crumbs.json", bodies), "--passes", "none", NULL);
  ui_settle ();
  ui_do ("select", "'net/gate/down/u'");
  g_assert_true (crumb ("net") && crumb ("gate") && crumb ("If: then_branch") && crumb ("down"));
  g_assert_cmpint (gtk_widget_get_mapped (crumb ("down")), ==, TRUE);
  press_crumb ("gate");
  g_assert_true (ui_box ("net/gate/choice") != NULL && crumb ("If: then_branch") == NULL);
  ui_do ("back", NULL);
  ui_do ("leave", NULL);
  g_assert_cmpstr (document->details->name, ==, "net/gate/choice");
  ui_close ();
}

static const PlOutlineRow *
row_of (const char *title)
{
  const GArray *rows = document->navigation->outline;

  for (guint i = 0; i < rows->len; i++)
    if (strcmp (g_array_index (rows, PlOutlineRow, i).title, title) == 0)
      return &g_array_index (rows, PlOutlineRow, i);
  return NULL;
}

static void
test_outline (void)
{
  ui_launch (BERT, NULL);
  ui_settle ();
  g_assert_null (document->navigation->outline);
  ui_press ("Outline");
  g_assert_cmpuint (row_of ("Main graph")->n_operators, ==, ui_count_operators ());
  g_assert_cmpuint (row_of ("layer.1")->n_operators, ==, 79);
  g_assert_null (row_of ("attention"));

  ui_press ("layer.11");
  g_assert_true (row_of ("layer.11")->is_current && is_whole_in_view (frame_of ("model/encoder/layer.11")->rect));
  ui_do ("select", "'/" FAR_SCOPE "/Softmax'");
  g_assert_true (row_of ("self")->is_current && row_of ("layer.7")->is_expanded);
  pl_document_toggle_outline (document, row_of ("layer.7"));
  ui_settle ();
  g_assert_true (row_of ("self") == NULL && row_of ("layer.7")->is_current);
  ui_do ("select", "'/model/encoder/layer.7/intermediate/dense/MatMul'");
  g_assert_true (row_of ("dense")->is_current);
  ui_do ("run-all", NULL);
  g_assert_cmpuint (row_of ("layer.1")->n_operators, <, 79);
  g_assert_cmpuint (row_of ("Main graph")->n_operators, ==, ui_count_operators ());
  ui_close ();
}

static void
test_outline_of_bodies (void)
{
  ui_launch (test_model_file ("outline.json", bodies), "--passes", "prune", NULL);
  ui_settle ();
  ui_press ("Outline");
  g_assert_cmpuint (row_of ("net")->n_operators, ==, 5);
  g_assert_false (row_of ("If: else_branch")->has_parts);
  ui_press ("If: then_branch");
  g_assert_true (ui_box ("net/gate/up/t") != NULL && row_of ("If: then_branch")->is_current);
  g_assert_cmpuint (row_of ("down")->n_operators, ==, 2);
  ui_do ("next-rewrite", NULL);
  g_assert_cmpuint (row_of ("down")->n_operators, ==, 1);
  ui_close ();
}

typedef struct {
  guint graph, n_boxes, selected, step;
  PlFocus focus;
  PlRect view;
} Sight;

static Sight
look (void)
{
  return (Sight){ pl_picture_graph (document->picture),
                  document->picture->scene->n_boxes,
                  document->selection.id,
                  document->picture->range.to,
                  document->focus,
                  pl_canvas_viewport (canvas ()) };
}

static void
assert_sight (Sight expected)
{
  Sight sight = look ();

  g_assert_cmpuint (sight.graph, ==, expected.graph);
  g_assert_cmpuint (sight.n_boxes, ==, expected.n_boxes);
  g_assert_cmpuint (sight.selected, ==, expected.selected);
  g_assert_cmpuint (sight.step, ==, expected.step);
  g_assert_cmpint (sight.focus, ==, expected.focus);
  g_assert_cmpfloat_with_epsilon (sight.view.width, expected.view.width, 1);
  /* A scene follows the arrangement of the one before, so it may shift sideways. */
  g_assert_cmpfloat_with_epsilon (sight.view.y, expected.view.y, 1);
}

static void
test_back_and_forward (void)
{
  Sight sights[7];
  guint count = 0;

  ui_launch (BERT, NULL);
  ui_settle ();
  g_assert_false (ui_can ("back") || ui_can ("forward"));
  ui_do ("zoom-out", NULL);
  sights[count++] = look ();
  ui_do ("unfold", "%^ay", LAYER);
  sights[count++] = look ();
  ui_do ("select", "'/" FAR_SCOPE "/Softmax'");
  ui_do ("zoom-in", NULL);
  sights[count++] = look ();
  ui_do ("focus", "'selection'");
  sights[count++] = look ();
  go_to ("model/embeddings");
  sights[count++] = look ();
  ui_do ("go-to-step", "uint32 300");
  sights[count++] = look ();
  ui_do ("isolate", "%^ay", LAYER);
  sights[count++] = look ();

  for (guint i = count - 1; i-- > 0;) {
    ui_do ("back", NULL);
    assert_sight (sights[i]);
  }
  g_assert_false (ui_can ("back"));
  for (guint i = 1; i < count; i++) {
    ui_do ("forward", NULL);
    assert_sight (sights[i]);
  }
  g_assert_false (ui_can ("forward"));

  /* Faster than the pictures come. */
  for (int i = 0; i < 4; i++)
    ui_send ("back", NULL);
  ui_do ("forward", NULL);
  assert_sight (sights[3]);
  ui_do ("back", NULL);
  PlPoint place = ui_place (ui_box ("/" FAR_SCOPE "/Softmax"));
  go_to (LAYER);
  g_assert_false (ui_can ("forward"));

  /* Stepping is no jump, and is not taken back. The camera still finds its place. */
  ui_do ("run-all", NULL);
  ui_do ("back", NULL);
  g_assert_cmpuint (document->picture->range.to, ==, document->timeline->last);
  PlPoint again = ui_place (ui_box ("/" FAR_SCOPE "/Softmax"));
  g_assert_cmpfloat (hypot (again.x - place.x, again.y - place.y), <, 1);
  ui_do ("reload", NULL);
  g_assert_false (ui_can ("back") || ui_can ("forward"));
  ui_close ();
}

static void
test_back_into_a_body (void)
{
  ui_launch (test_model_file ("back.json", bodies), NULL);
  ui_settle ();
  ui_click (ui_box ("net/gate/choice"), 2);
  Sight inside = look ();
  ui_do ("back", NULL);
  g_assert_cmpstr (document->details->name, ==, "net/gate/choice");
  g_assert_false (ui_can ("leave"));
  ui_do ("enable-pass", "('prune', false)");
  ui_do ("forward", NULL);
  assert_sight (inside);
  ui_close ();
}

static void
test_back_to_a_value (void)
{
  ui_launch (test_model_file ("value.json", bodies), NULL);
  ui_settle ();
  ui_do ("select-value", "'head/a'");
  guint value = document->value.id;
  g_assert_cmpuint (value, !=, PL_NO_NODE);
  ui_do ("select", "'e'");
  ui_do ("back", NULL);
  g_assert_cmpuint (document->value.id, ==, value);
  g_assert_cmpint (document->details->ends[PL_SIDE_AFTER].kind, ==, PL_JUMP_VALUE);
  ui_close ();
}

static void
test_a_selection_keeps_its_scope_open (void)
{
  static const char gather[] = "/" FAR_SCOPE "/Gather_1";

  ui_launch (BERT, NULL);
  ui_settle ();
  ui_do ("mode", "'plain'");
  ui_do ("select", "%s", gather);
  ui_do ("apply-here", "'simplify-sizes'");
  g_assert_cmpint (ui_box (gather)->state, ==, PL_STATE_REMOVED);
  g_assert_true (is_whole_in_view (ui_box (gather)->rect));
  ui_do ("mode", "'plain'");
  g_assert_true (ui_box (gather) == NULL && ui_box ("/" FAR_SCOPE "/Softmax") != NULL);
  ui_close ();
}

static void
test_folding_all_keeps_the_place (void)
{
  ui_launch (BERT, NULL);
  ui_settle ();
  go_to ("model/encoder/layer.1");
  ui_do ("unfold-all", NULL);
  PlRect view = pl_canvas_viewport (canvas ());
  g_assert_true (pl_rect_meets (&frame_of ("model/encoder/layer.1")->rect, &view));
  g_assert_cmpstr (document->navigation->scope, ==, "model/encoder/layer.1");
  ui_do ("fold-all", NULL);
  g_assert_true (is_whole_in_view (ui_box ("model/encoder/layer.1")->rect));
  g_assert_cmpstr (document->navigation->scope, ==, "");

  /* A scope that a step opened is left behind when it closes again. */
  ui_do ("next-rewrite", NULL);
  g_assert_cmpstr (document->navigation->scope, !=, "");
  ui_do ("rewind", NULL);
  g_assert_cmpstr (document->navigation->scope, ==, "");
  ui_close ();
}

static void
test_the_table_hides_nothing (void)
{
  ui_launch (BERT, "--passes", "none", NULL);
  ui_settle ();
  int height = gtk_widget_get_height (GTK_WIDGET (canvas ()));
  ui_do ("cost-table", NULL);
  ui_wait_for (gtk_widget_get_height (GTK_WIDGET (canvas ())) < height);
  ui_wait_for (is_whole_in_view (ui_box ("input_ids")->rect) && is_whole_in_view (ui_box ("output")->rect));
  ui_close ();
}

static void
test_the_search_hides_no_result (void)
{
  graphene_rect_t card;

  ui_launch (BERT, "--passes", "none", NULL);
  gtk_window_set_default_size (GTK_WINDOW (window), 1200, 700);
  ui_settle ();
  ui_do ("search-for", "'op:MatMul'");
  GtkWidget *search = ui_find (window, PL_TYPE_SEARCH_BAR);
  ui_wait_for (gtk_widget_get_height (search) > 200);
  ui_do ("select", "'/" FAR_SCOPE "/MatMul'");
  PlPoint place = ui_place (ui_box ("/" FAR_SCOPE "/MatMul"));
  g_assert_true (gtk_widget_compute_bounds (search, GTK_WIDGET (canvas ()), &card));
  g_assert_false (graphene_rect_contains_point (&card, &GRAPHENE_POINT_INIT (place.x, place.y)));
  g_assert_true (is_whole_in_view (ui_box ("/" FAR_SCOPE "/MatMul")->rect));
  ui_close ();
}

static void
test_back_to_a_body_that_is_gone (void)
{
  ui_launch (test_model_file ("gone.json",
                              "x = Input f32[2]; choice = If(bool[]{1}) then_branch=<t = Neg(x); Output(t)> "
                              "else_branch=<e = Abs(x); Output(e)>; y = Output(choice)"),
             NULL);
  ui_settle ();
  ui_click (ui_box ("choice"), 2);
  ui_do ("zoom-in", NULL);
  go_to ("");
  ui_do ("run-all", NULL);
  ui_do ("back", NULL);
  g_assert_true (is_whole_in_view (ui_box ("x")->rect) && is_whole_in_view (ui_box ("y")->rect));
  ui_close ();
}

static void
test_back_to_a_file_that_is_not_open (void)
{
  ui_launch (test_model_file ("one.json", bodies), NULL);
  ui_settle ();
  ui_send ("select-node", "(uint32 1000000000, uint32 2)");
  g_assert_cmpuint (document->selection.id, ==, PL_NO_NODE);
  ui_wait_for (pl_document_is_settled (document));
  ui_do ("unfold-all", NULL);
  ui_do ("use-pipeline", "'none'");
  ui_do ("back", NULL);
  g_assert_cmpuint (document->selection.id, ==, PL_NO_NODE);
  ui_close ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ui_start ();
  g_test_add_func ("/window/navigation/one-level-at-a-time", test_one_level_at_a_time);
  g_test_add_func ("/window/navigation/breadcrumb", test_breadcrumb);
  g_test_add_func ("/window/navigation/outline", test_outline);
  g_test_add_func ("/window/navigation/outline-of-bodies", test_outline_of_bodies);
  g_test_add_func ("/window/navigation/back-and-forward", test_back_and_forward);
  g_test_add_func ("/window/navigation/back-into-a-body", test_back_into_a_body);
  g_test_add_func ("/window/navigation/back-to-a-file-that-is-not-open", test_back_to_a_file_that_is_not_open);
  g_test_add_func ("/window/navigation/back-to-a-value", test_back_to_a_value);
  g_test_add_func ("/window/navigation/selection-keeps-its-scope-open", test_a_selection_keeps_its_scope_open);
  g_test_add_func ("/window/navigation/folding-all-keeps-the-place", test_folding_all_keeps_the_place);
  g_test_add_func ("/window/navigation/table-hides-nothing", test_the_table_hides_nothing);
  g_test_add_func ("/window/navigation/search-hides-no-result", test_the_search_hides_no_result);
  g_test_add_func ("/window/navigation/back-to-a-body-that-is-gone", test_back_to_a_body_that_is_gone);
  return g_test_run ();
}
