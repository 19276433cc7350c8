/* What a scene shows: changes, rows, folds, scopes, neighbourhoods and bodies. */
#include "tests/core/diagram/scenes.h"

#define LAYER "model/encoder/layer.1"
#define SOFTMAX "/" LAYER "/attention/self/Softmax"

static void
test_states (void)
{
  g_autoptr (PlSession) session =
      test_timeline (test_model ("x = Input f32[2,3]; i = Identity(x); r = Relu(i); w = Const f32[3,3]; m = MatMul(r, "
                                 "w); s = Mul(m, 2.0); e = Exp(s); y = Output(e)"),
                     "remove-no-ops,fuse-into-weights");
  g_autoptr (PlScene) scene = test_diff_scene (session, NULL);
  const PlBox *gone = test_box (scene, "i"), *product = test_box (scene, "m");

  g_assert_cmpint (gone->state, ==, PL_STATE_REMOVED);
  g_assert_null (gone->faces[PL_SIDE_AFTER].name);
  g_assert_cmpint (test_box (scene, "r")->state, ==, PL_STATE_REWIRED);
  g_assert_cmpint (test_box (scene, "y")->state, ==, PL_STATE_SAME);
  g_assert_cmpint (test_edge (scene, "x", "r")->state, ==, PL_STATE_ADDED);
  g_assert_cmpint (test_edge (scene, "i", "r")->state, ==, PL_STATE_REMOVED);
  /* New weights of the same shape are a change. */
  g_assert_cmpint (product->state, ==, PL_STATE_CHANGED);
  g_assert_cmpstr (product->faces[PL_SIDE_BOTH].rows[0].text, ==, "⟨3×3⟩");
  g_assert_cmpint (product->faces[PL_SIDE_BOTH].rows[0].state, ==, PL_STATE_CHANGED);
  g_assert_true (scene->n_removed == 2 && scene->n_changed == 1 && scene->n_added == 0);

  g_assert_true (pl_scene_next_change (scene, NULL, FALSE) == gone);
  g_assert_true (pl_scene_next_change (scene, gone, FALSE) == product);
  g_assert_true (pl_scene_next_change (scene, gone, TRUE) == test_box (scene, "s"));
  PlRect bounds;
  g_assert_true (pl_scene_change_bounds (scene, &bounds) && bounds.y == gone->rect.y);

  PlPoint on_gone = { gone->rect.x + 5, gone->rect.y + 5 };
  g_assert_true (pl_scene_hit (scene, PL_SIDE_BEFORE, on_gone).box == gone);
  g_assert_null (pl_scene_hit (scene, PL_SIDE_AFTER, on_gone).box);
}

static void
test_rows (void)
{
  g_autoptr (PlModel) model =
      test_model ("x = Input f32[n,1,8,8]; w = Const f32[2,1,3,3]; b = Const f32[2] {0.25, 4}; idle = Const f32[5]\n"
                  "c = Conv(x, w, b) strides=[2, 2] group=1; y = Output(c)");
  g_autoptr (PlView) view = pl_view_new ();
  g_autoptr (PlScene) scene = test_model_scene (model, view);
  const PlBox *conv = test_box (scene, "c");
  const PlFace *face = &conv->faces[PL_SIDE_AFTER];

  g_assert_cmpuint (face->n_rows, ==, 3);
  g_assert_cmpstr (face->rows[0].label, ==, "W");
  g_assert_cmpstr (face->rows[1].text, ==, "[0.25, 4]");
  g_assert_cmpstr (face->rows[2].label, ==, "strides");
  g_assert_cmpstr (pl_edge_label (test_edge (scene, "c", "y"), PL_SIDE_AFTER), ==, "n×2×3×3");
  g_assert_true (pl_scene_find (scene, PL_SIDE_AFTER, test_node (model, "w")->id) == conv);
  g_assert_true (
      pl_scene_hit (scene, PL_SIDE_AFTER, (PlPoint){ conv->rect.x + 5, conv->rect.y + conv->rect.height - 8 }).row
      == &face->rows[2]);
  g_assert_cmpint (test_box (scene, "idle")->kind, ==, PL_BOX_CONSTANT);

  view->hide_values = TRUE;
  g_autoptr (PlScene) discreet = test_model_scene (model, view);
  g_assert_cmpstr (test_box (discreet, "c")->faces[PL_SIDE_AFTER].rows[1].text, ==, "⟨2⟩");
}

static void
test_tiny_constants (void)
{
  g_autoptr (PlModel) model = test_model (
      "x = Input f32[1,1,4,4]; w = Const f32[2,1,1,1] {1, 10}; c = Conv(x, w); half = Const f32[] {0.5}\n"
      "m = Mul(c, half); a = Add(m, f32[4]{0.123456, -1234.56, 3.14159, 2}); b = Add(a, f32[4,4]); y = Output(b)");
  g_autoptr (PlView) view = pl_view_new ();
  g_autoptr (PlScene) scene = test_model_scene (model, view);

  g_assert_cmpstr (test_box (scene, "c")->faces->rows->text, ==, "[1, 10] ⟨2×1×1×1⟩");
  g_assert_cmpstr (test_box (scene, "a")->faces->rows->text, ==, "≈ [0.123, -1.23e+03, 3.14, 2]");
  g_assert_cmpstr (test_box (scene, "b")->faces->rows->text, ==, "⟨4×4⟩");

  view->hide_values = TRUE;
  g_autoptr (PlScene) discreet = test_model_scene (model, view);
  g_assert_cmpstr (test_box (discreet, "c")->faces->rows->text, ==, "⟨2×1×1×1⟩");
  g_assert_cmpstr (test_box (discreet, "m")->faces->rows->text, ==, "⟨f32⟩");
}

static void
test_two_models (void)
{
  g_autoptr (PlModel) old = test_model ("x = Input f32[2]; a = Neg(x); b = Softmax(a) axis=0; y = Output(b)");
  g_autoptr (PlModel) new = test_model ("x = Input f32[2]; c = Softmax(x) axis=-1; y = Output(c)");
  g_autoptr (PlSnapshot) before = pl_snapshot_new (old->graph), after = pl_snapshot_new (new->graph);
  g_autoptr (PlLayout) layout = pl_layout_new ();
  g_autoptr (PlView) view = pl_view_new ();
  const guint partners[] = { test_node (old, "x")->id, test_node (old, "b")->id, test_node (old, "y")->id };

  view->partners = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (guint)), partners, G_N_ELEMENTS (partners));
  g_autoptr (PlView) copy = pl_view_duplicate (view);
  g_autoptr (PlScene) scene = test_scene (layout, before, after, copy);
  const PlBox *box = test_box (scene, "c");
  g_assert_cmpstr (box->faces[PL_SIDE_BEFORE].name, ==, "b");
  g_assert_cmpint (box->state, ==, PL_STATE_CHANGED);
  g_assert_cmpuint (box->faces[PL_SIDE_BOTH].n_rows, ==, 2);
  g_assert_cmpint (pl_scene_find (scene, PL_SIDE_BEFORE, test_node (old, "a")->id)->state, ==, PL_STATE_REMOVED);
}

static void
test_folds (void)
{
  g_autoptr (PlSession) session = test_sample_timeline ("data/samples/bert.onnx", "fold-constants");
  g_autoptr (PlSnapshot) snapshot = test_snapshot_at (session, 0);
  g_autoptr (PlView) view = pl_view_new ();
  guint id = test_node (pl_session_model (session), SOFTMAX)->id;

  pl_view_fold_large (view, snapshot);
  g_autoptr (PlScene) folded = test_diff_scene (session, view);
  const PlBox *layer = pl_scene_find (folded, PL_SIDE_BOTH, id);
  g_assert_cmpuint (folded->n_boxes, <, 20);
  g_assert_cmpint (layer->kind, ==, PL_BOX_SCOPE);
  g_assert_cmpstr (layer->scope, ==, LAYER);
  g_assert_cmpuint (layer->faces[PL_SIDE_BEFORE].n_operators, ==, 79);
  g_assert_cmpuint (layer->n_changes, ==, 79 - layer->faces[PL_SIDE_AFTER].n_operators);
  g_assert_cmpuint (layer->n_changes, >, 0);

  g_assert_true (pl_view_reveal (view, snapshot, id));
  g_assert_false (pl_view_reveal (view, snapshot, id));
  g_autoptr (PlScene) opened = test_diff_scene (session, view);
  const PlBox *box = pl_scene_find (opened, PL_SIDE_BOTH, id);
  g_assert_cmpint (box->kind, ==, PL_BOX_OPERATOR);
  g_assert_cmpstr (pl_scene_hit (opened, PL_SIDE_BOTH, (PlPoint){ box->rect.x, box->rect.y }).frame->scope, ==,
                   LAYER "/attention/self");
  PlHit title =
      pl_scene_hit (opened, PL_SIDE_BOTH, (PlPoint){ opened->frames->rect.x + 3, opened->frames->rect.y + 3 });
  g_assert_true (title.on_title && g_str_equal (title.frame->scope, LAYER));
}

static void
test_limits (void)
{
  g_autoptr (PlSession) session = test_sample_timeline ("data/samples/bert.onnx", "fold-constants:1");
  const PlModel *model = pl_session_model (session);
  g_autoptr (PlView) scope = pl_view_new (), around = pl_view_new (), changes = pl_view_new ();

  scope->scope = g_strdup (LAYER);
  g_autoptr (PlScene) layer = test_model_scene (model, scope);
  g_assert_cmpuint (test_count_boxes (layer, PL_BOX_OPERATOR), ==, 79);
  /* The layer before, the mask, and the layer after. */
  g_assert_cmpuint (test_count_boxes (layer, PL_BOX_STUB), ==, 3);

  around->radius = 1;
  around->hide_stubs = TRUE;
  g_array_append_val (around->around, test_node (model, SOFTMAX)->id);
  g_autoptr (PlScene) near = test_model_scene (model, around);
  g_assert_cmpuint (near->n_boxes, ==, 3);

  changes->changes_only = TRUE;
  changes->radius = 0;
  g_autoptr (PlScene) change = test_diff_scene (session, changes);
  g_assert_cmpuint (test_count_boxes (change, PL_BOX_OPERATOR), ==, 1);
  g_assert_cmpuint (change->n_removed, ==, 1);
}

static void
test_bodies (void)
{
  g_autoptr (PlSession) session =
      test_timeline (test_model ("p = Input bool[]; x = Input f32[2]; r = Relu(x)\n"
                                 "f = If(p) then_branch=<i = Identity(r); t = Neg(i); Output(t)> else_branch=<u = "
                                 "Abs(r); Output(u)>; y = Output(f)"),
                     "remove-no-ops");
  g_autoptr (PlSnapshot) body =
      pl_snapshot_new (pl_node_graph (test_node (pl_session_model (session), "f"), "then_branch"));
  g_autoptr (PlLayout) layout = pl_layout_new ();
  g_autoptr (PlScene) inside = test_scene (layout, NULL, body, NULL), outside = test_diff_scene (session, NULL);

  g_assert_cmpint (inside->boxes[test_edge (inside, "r", "i")->from].kind, ==, PL_BOX_STUB);
  g_assert_nonnull (test_edge (outside, "r", "f"));
  g_assert_cmpint (test_box (outside, "f")->state, ==, PL_STATE_CHANGED);
  g_assert_cmpstr (test_box (outside, "f")->faces[PL_SIDE_BOTH].note, ==, "3 → 2 operators");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/view/states", test_states);
  g_test_add_func ("/view/rows", test_rows);
  g_test_add_func ("/view/tiny-constants", test_tiny_constants);
  g_test_add_func ("/view/two-models", test_two_models);
  g_test_add_func ("/view/folds", test_folds);
  g_test_add_func ("/view/limits", test_limits);
  g_test_add_func ("/view/bodies", test_bodies);
  return g_test_run ();
}
