/* Which value an edge carries, where it leaves, and finding it under a point. */
#include "tests/core/diagram/scenes.h"

static PlPoint
near_tip (const PlEdge *edge, double aside)
{
  PlPoint tip = edge->points[edge->n_points - 1];
  return (PlPoint){ tip.x + aside, tip.y - 3 };
}

static void
test_values (void)
{
  g_autoptr (PlSession) session = test_timeline (
      test_model ("x = Input f32[2,3]; r = Relu(x); i = Identity(r); s = Sub(x, i); y = Output(s)"), "remove-no-ops");
  const PlModel *model = pl_session_model (session);
  guint relu = test_node (model, "r")->id, identity = test_node (model, "i")->id, sub = test_node (model, "s")->id;
  g_autoptr (PlScene) scene = test_diff_scene (session, NULL);
  const PlEdge *added = test_edge (scene, "r", "s"), *removed = test_edge (scene, "i", "s");

  g_assert_cmpmem (pl_edge_value (added, PL_SIDE_BOTH), sizeof (PlEdgeValue), (&(PlEdgeValue){ relu, 0, sub, 1 }),
                   sizeof (PlEdgeValue));
  g_assert_cmpuint (added->values[PL_SIDE_BEFORE].producer, ==, PL_SCENE_NONE);
  g_assert_cmpuint (pl_edge_value (removed, PL_SIDE_BOTH)->producer, ==, identity);
  g_assert_true (pl_scene_find_edge (scene, PL_SIDE_BOTH, identity, 0) == removed);
  g_assert_null (pl_scene_find_edge (scene, PL_SIDE_AFTER, identity, 0));
  g_assert_false (pl_edge_same_value (added, removed));
  g_assert_true (pl_edge_same_value (test_edge (scene, "x", "r"), test_edge (scene, "x", "s")));
  g_assert_true (pl_edge_same_value (added, test_edge (scene, "r", "i")));

  g_assert_true (pl_scene_hit (scene, PL_SIDE_BOTH, near_tip (removed, 2)).edge == removed);
  g_assert_null (pl_scene_hit (scene, PL_SIDE_AFTER, near_tip (removed, 0)).edge);
  const PlEdge *last = test_edge (scene, "s", "y");
  g_assert_null (pl_scene_hit (scene, PL_SIDE_BOTH, near_tip (last, 12)).edge);
  PlPoint on_label = { last->label_rect.x + 1, last->label_rect.y + 5 };
  g_assert_true (pl_scene_hit (scene, PL_SIDE_BOTH, on_label).edge == last);
}

static void
test_outputs (void)
{
  g_autoptr (PlModel) model = test_model ("x = Input f32[batch,9]; a, b, c = Split(x, i64[3]{2, 3, 4}) axis=1\n"
                                          "p = Relu(a); q = Relu(b); v, at = TopK(c, i64[1]{1}); y = Output(at)");
  g_autoptr (PlScene) scene = test_model_scene (model, NULL);
  const char *const readers[] = { "p", "q", "v" }, *const names[] = { "0", "1", "2" };
  const char *const shapes[] = { "batch×2", "batch×3", "batch×4" };

  for (guint i = 0; i < G_N_ELEMENTS (readers); i++) {
    const PlEdge *edge = test_edge (scene, "a", readers[i]);
    g_assert_cmpstr (edge->output, ==, names[i]);
    g_assert_cmpuint (pl_edge_value (edge, PL_SIDE_AFTER)->output, ==, i);
    g_assert_cmpstr (pl_edge_label (edge, PL_SIDE_AFTER), ==, shapes[i]);
    g_assert_cmpfloat (edge->label_rect.width, >, 0);
  }
  g_assert_cmpstr (test_edge (scene, "v", "y")->output, ==, "Indices");
  g_assert_null (test_edge (scene, "x", "a")->output);
}

static void
test_read_twice (void)
{
  g_autoptr (PlModel) old = test_model ("x = Input f32[4]; a = Add(x, x); y = Output(a)");
  g_autoptr (PlModel) new = test_model ("x = Input f32[4]; a = Neg(x); y = Output(a)");
  g_autoptr (PlScene) scene = test_model_scene (old, NULL);
  const PlEdge *edges = test_edge (scene, "x", "a");

  g_assert_cmpuint (scene->n_edges, ==, 3);
  g_assert_true (edges[0].values->operand == 0 && edges[1].values->operand == 1);
  g_assert_cmpfloat (near_tip (&edges[0], 10).x, <, near_tip (&edges[1], 0).x);

  g_autoptr (PlSnapshot) before = pl_snapshot_new (old->graph), after = pl_snapshot_new (new->graph);
  g_autoptr (PlLayout) layout = pl_layout_new ();
  g_autoptr (PlScene) diff = test_scene (layout, before, after, NULL);
  edges = test_edge (diff, "x", "a");
  g_assert_true (edges[0].state == PL_STATE_REMOVED && edges[1].state == PL_STATE_SAME);
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/edges/values", test_values);
  g_test_add_func ("/edges/outputs", test_outputs);
  g_test_add_func ("/edges/read-twice", test_read_twice);
  return g_test_run ();
}
