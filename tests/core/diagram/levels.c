/* Scopes level by level: listing them, opening them, and keeping their titles in sight. */
#include "tests/core/diagram/scenes.h"

#include "core/diagram/level.h"
#include "core/graph/scope.h"

#define LAYER "model/encoder/layer.1"

static const PlLevelPart *
part_at (const PlLevel *level, guint index)
{
  g_assert_cmpuint (index, <, level->parts->len);
  return &g_array_index (level->parts, PlLevelPart, index);
}

static void
test_paths (void)
{
  g_assert_cmpuint (pl_scope_path_shared ("a/layer.1/x", "a/layer.10/x"), ==, 1);
  g_assert_cmpuint (pl_scope_path_shared ("a/b", "a/b/c"), ==, 3);
  g_assert_cmpuint (pl_scope_path_shared ("ab", "ac"), ==, 0);
  g_assert_cmpuint (pl_scope_path_shared ("", "a"), ==, 0);
  g_assert_cmpuint (pl_scope_path_next ("a/bc/d", 0), ==, 1);
  g_assert_cmpuint (pl_scope_path_next ("a/bc/d", 1), ==, 4);
}

static void
test_parts (void)
{
  g_autoptr (PlModel) model = test_model (
      "x = Input f32[2]; p = Input bool[]; \"net/inner/a/one\" = Neg(x); \"net/inner/b/deep/two\" = Abs(x)\n"
      "\"net/inner/choice\" = If(p) then_branch=<t = Neg(x); u = Exp(t); Output(u)> else_branch=<e = Abs(x); "
      "Output(e)>\n"
      "\"net/inner/a/more/three\" = Exp(x); \"net/inner/loose\" = Exp(x); y = Output(x)");
  g_autoptr (PlSnapshot) snapshot = pl_snapshot_new (model->graph);
  g_autoptr (PlLevel) top = pl_level_new (snapshot, ""), none = pl_level_new (snapshot, "net/in");

  g_assert_cmpstr (top->scope, ==, "net/inner");
  g_assert_cmpuint (top->n_operators, ==, 8);
  g_assert_cmpuint (top->parts->len, ==, 3);
  g_assert_cmpstr (part_at (top, 0)->scope, ==, "net/inner/a");
  g_assert_true (part_at (top, 0)->n_operators == 2 && part_at (top, 0)->has_parts);
  g_assert_true (part_at (top, 1)->n_operators == 1 && !part_at (top, 1)->has_parts);
  g_assert_null (part_at (top, 2)->scope);
  g_assert_cmpuint (part_at (top, 2)->node_id, ==, test_node (model, "net/inner/choice")->id);
  g_assert_true (none->n_operators == 0 && none->parts->len == 0);
}

static gboolean
is_folded (const PlView *view, const char *scope)
{
  return g_hash_table_contains (view->folded, scope);
}

static void
test_opening (void)
{
  g_autoptr (PlSession) session = test_sample_timeline ("data/samples/bert.onnx", "none");
  g_autoptr (PlSnapshot) snapshot = test_snapshot_at (session, 0);
  g_autoptr (PlView) view = pl_view_new ();

  pl_view_fold_large (view, snapshot);
  g_assert_true (pl_view_open (view, snapshot, LAYER));
  g_assert_true (is_folded (view, LAYER "/attention") && is_folded (view, LAYER "/output"));
  g_assert_true (!is_folded (view, LAYER) && is_folded (view, "model/encoder/layer.2"));

  /* What is small comes open, and what is open stays as the user left it. */
  g_assert_true (pl_view_open (view, snapshot, LAYER "/output"));
  g_assert_true (is_folded (view, LAYER "/output/LayerNorm") && !is_folded (view, LAYER "/output/dense"));
  g_assert_false (pl_view_open (view, snapshot, LAYER));
  g_assert_false (is_folded (view, LAYER "/output"));
  pl_view_set_folded (view, LAYER, TRUE);
  g_assert_true (pl_view_open (view, snapshot, LAYER) && is_folded (view, LAYER "/output"));

  const PlNode *node = test_node (pl_session_model (session), "/model/encoder/layer.5/attention/self/Softmax");
  g_assert_true (pl_view_reveal (view, snapshot, node->id));
  g_assert_true (is_folded (view, "model/encoder/layer.5/attention/output")
                 && is_folded (view, "model/encoder/layer.5/output"));
  g_assert_false (is_folded (view, "model/encoder/layer.5/attention/self"));
}

static void
test_single_children_are_skipped (void)
{
  g_autoptr (GString) text = g_string_new ("x = Input f32[2]; y = Output(x)");

  for (int i = 0; i < 12; i++)
    g_string_append_printf (text, "; \"a/b/c/%s/n%d\" = Neg(x)", i < 6 ? "left" : "right", i);
  g_autoptr (PlModel) model = test_model (text->str);
  g_autoptr (PlSnapshot) snapshot = pl_snapshot_new (model->graph);
  g_autoptr (PlView) view = pl_view_new ();

  pl_view_set_folded (view, "a", TRUE);
  pl_view_set_folded (view, "a/b", TRUE);
  g_assert_true (pl_view_open (view, snapshot, "a"));
  g_assert_cmpuint (g_hash_table_size (view->folded), ==, 2);
  g_assert_true (is_folded (view, "a/b/c/left") && is_folded (view, "a/b/c/right"));
}

static gboolean
shows_title (const PlScene *scene, const PlPaint *paint, const PlScopeFrame *frame)
{
  const PlRect *view = &paint->viewport;

  for (int y = 0; y < view->height * paint->zoom; y += 6)
    for (int x = 0; x < view->width * paint->zoom; x += 12)
      if (pl_scene_title_at (scene, paint, (PlPoint){ view->x + x / paint->zoom, view->y + y / paint->zoom }) == frame)
        return TRUE;
  return FALSE;
}

static void
test_titles_keep_in_sight (void)
{
  static const double zooms[] = { 0.4, 0.7, 1, 3 };
  g_autoptr (PlSession) session = test_sample_timeline ("data/samples/bert.onnx", "none");
  g_autoptr (PlSnapshot) snapshot = test_snapshot_at (session, 0);
  g_autoptr (PlView) view = pl_view_new ();
  guint id = test_node (pl_session_model (session), "/" LAYER "/attention/self/Mul")->id, count = 0;

  pl_view_fold_large (view, snapshot);
  pl_view_reveal (view, snapshot, id);
  g_autoptr (PlScene) scene = test_model_scene (pl_session_model (session), view);
  PlRect box = pl_scene_find (scene, PL_SIDE_AFTER, id)->rect;
  for (guint i = 0; i < G_N_ELEMENTS (zooms); i++) {
    PlPaint paint = { .viewport = { box.x, box.y, 500 / zooms[i], 200 / zooms[i] }, .zoom = zooms[i] };
    for (const PlScopeFrame *frame = scene->frames; frame < scene->frames + scene->n_frames; frame++) {
      if (pl_scope_path_within (LAYER "/attention/self", frame->scope)) {
        g_assert_true (frame->rect.y < box.y && shows_title (scene, &paint, frame));
        count++;
      }
    }
  }
  g_assert_cmpuint (count, ==, 3 * G_N_ELEMENTS (zooms));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/diagram/levels/paths", test_paths);
  g_test_add_func ("/diagram/levels/parts", test_parts);
  g_test_add_func ("/diagram/levels/opening", test_opening);
  g_test_add_func ("/diagram/levels/single-children-are-skipped", test_single_children_are_skipped);
  g_test_add_func ("/diagram/levels/titles-keep-in-sight", test_titles_keep_in_sight);
  return g_test_run ();
}
