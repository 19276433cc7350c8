/* Arrangement, steadiness, the cache and the helper. */
#include "tests/core/diagram/scenes.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <sys/wait.h>

static double
middle (const PlBox *box)
{
  return box->rect.x + box->rect.width / 2;
}

/* Residual blocks that all read one mask. */
static PlModel *
make_blocks (guint count, guint length, guint with_identity)
{
  g_autoptr (GString) text = g_string_new ("m = Input f32[4]; x = Input f32[4]; mask = Neg(m); r0 = Relu(x)\n");

  for (guint b = 0; b < count; b++) {
    g_string_append_printf (text, "n%u_0 = Mul(r%u, mask)\n", b, b);
    for (guint i = 1; i <= length; i++)
      g_string_append_printf (text, "n%u_%u = %s(n%u_%u)\n", b, i, b == with_identity && i == 2 ? "Identity" : "Sin", b,
                              i - 1);
    g_string_append_printf (text, "r%u = Add(n%u_%u, r%u)\n", b + 1, b, length, b);
  }
  g_string_append_printf (text, "y = Output(r%u)", count);
  return test_model (text->str);
}

static void
test_samples (void)
{
  const char *paths[] = { "data/samples/bert.onnx", "data/samples/resnet50.onnx", "data/samples/shufflenet_v2.onnx",
                          "data/samples/lstm.onnx" };

  for (guint i = 0; i < G_N_ELEMENTS (paths); i++) {
    g_autoptr (PlSession) session = test_sample_timeline (paths[i], "default");
    const PlModel *model = pl_session_model (session);
    g_autoptr (PlScene) scene = test_model_scene (model, NULL);
    g_assert_null (scene->warning);
    PL_FOR_EACH_NODE (node, model->graph)
      g_assert_nonnull (pl_scene_find (scene, PL_SIDE_AFTER, node->id));
    for (const PlEdge *edge = scene->edges; edge < scene->edges + scene->n_edges; edge++)
      g_assert_cmpfloat (scene->boxes[edge->from].rect.y, <, scene->boxes[edge->to].rect.y);
    pl_scene_unref (test_diff_scene (session, NULL));
  }
}

static void
test_residuals (void)
{
  g_autoptr (PlModel) model = make_blocks (2, 300, G_MAXUINT);
  g_autoptr (PlScene) scene = test_model_scene (model, NULL);
  const PlEdge *skip = test_edge (scene, "r1", "r2");

  g_assert_cmpfloat (middle (test_box (scene, "n0_1")), ==, middle (test_box (scene, "r2")));
  /* Across several pieces it is one upright line: down, out, along, in and down. */
  g_assert_nonnull (skip);
  g_assert_cmpuint (skip->n_points, ==, 1 + 3 * 5);
  g_assert_cmpfloat (skip->points[6].x, >, middle (test_box (scene, "r2")));
}

static void
test_stubs (void)
{
  g_autoptr (PlModel) model = make_blocks (12, 30, G_MAXUINT);
  g_autoptr (PlScene) scene = test_model_scene (model, NULL);
  const PlBox *near = &scene->boxes[test_edge (scene, "mask", "n0_0")->from],
              *far = &scene->boxes[test_edge (scene, "mask", "n11_0")->from];

  g_assert_cmpint (near->kind, ==, PL_BOX_OPERATOR);
  g_assert_cmpint (far->kind, ==, PL_BOX_STUB);
  g_assert_cmpstr (far->faces[PL_SIDE_AFTER].title, ==, "from mask");
  g_assert_true (pl_scene_find (scene, PL_SIDE_AFTER, far->faces[PL_SIDE_AFTER].node_id) == near);
  g_assert_cmpint (scene->boxes[test_edge (scene, "r5", "r6")->from].kind, ==, PL_BOX_OPERATOR);
}

static void
test_cycles (void)
{
  g_autoptr (PlModel) model = test_model (
      "x = Input f32[4]; head = Add(x, tail); tail = Relu(head); own = Add(own, x) after(tail); y = Output(own)");
  g_autoptr (PlScene) scene = test_model_scene (model, NULL);

  g_assert_cmpfloat (test_box (scene, "head")->rect.y, <, test_box (scene, "tail")->rect.y);
  g_assert_false (test_edge (scene, "tail", "head")->control);
  g_assert_nonnull (test_edge (scene, "own", "own"));
  g_assert_true (test_edge (scene, "tail", "own")->control);

  /* The loop's bound enters it too, further on. */
  g_autoptr (PlModel) loop =
      test_model ("x = Input f32[4]; head = Add(x, next); body = Relu(head); next = Min(body, x); y = Output(next)");
  g_autoptr (PlScene) drawn = test_model_scene (loop, NULL);
  g_assert_cmpfloat (test_box (drawn, "head")->rect.y, <, test_box (drawn, "next")->rect.y);
}

/* A rewrite near the top shifts what lies below it, and does no more. */
static void
test_steady (void)
{
  g_autoptr (PlSession) session = test_timeline (make_blocks (40, 30, 3), "remove-no-ops");
  g_autoptr (PlLayout) layout = pl_layout_new ();
  g_autoptr (PlSnapshot) before = test_snapshot_at (session, 0), after = test_snapshot_at (session, 1);
  g_autoptr (PlScene) old = test_scene (layout, NULL, before, NULL);
  g_autoptr (PlScene) new = test_scene (layout, NULL, after, NULL);

  const PlBox *first = test_box (new, "r10"), *anchor = test_box (old, "r10");
  g_assert_cmpfloat (first->rect.y, <, anchor->rect.y);
  for (const PlBox *box = first; box < new->boxes + new->n_boxes; box++) {
    const PlBox *was = pl_scene_find_key (old, box->key);
    g_assert_nonnull (was);
    g_assert_cmpfloat (box->rect.x - first->rect.x, ==, was->rect.x - anchor->rect.x);
    g_assert_cmpfloat (box->rect.y - first->rect.y, ==, was->rect.y - anchor->rect.y);
  }
}

static guint
count_swaps (const PlScene *old, const PlScene *new)
{
  guint swaps = 0;

  for (const PlBox *box = new->boxes; box + 1 < new->boxes + new->n_boxes; box++) {
    const PlBox *left = pl_scene_find_key (old, box[0].key), *right = pl_scene_find_key (old, box[1].key);
    swaps += left != NULL && right != NULL && box[0].rect.y == box[1].rect.y && middle (left) > middle (right);
  }
  return swaps;
}

/* Even the piece that a step changes keeps its order from left to right. */
static void
test_order_kept (void)
{
  g_autoptr (PlSession) session = test_sample_timeline ("data/samples/bert.onnx", "fold-constants");
  g_autoptr (PlLayout) layout = pl_layout_new ();
  g_autoptr (PlView) view = pl_view_new ();
  g_autoptr (PlScene) old = NULL;
  guint swaps = 0;

  view->scope = g_strdup ("model/encoder/layer.0");
  for (guint step = 0; step <= 40; step++) {
    g_autoptr (PlSnapshot) snapshot = test_snapshot_at (session, step);
    PlScene *new = test_scene (layout, NULL, snapshot, view);
    swaps += old != NULL ? count_swaps (old, new) : 0;
    pl_scene_unref (old);
    old = new;
  }
  g_assert_cmpuint (swaps, ==, 0);
}

static void
test_cache (void)
{
  g_autoptr (PlSession) session = test_sample_timeline ("data/samples/bert.onnx", "none");
  g_autoptr (PlSnapshot) snapshot = test_snapshot_at (session, 0);
  g_autoptr (PlLayout) layout = pl_layout_new ();
  g_autoptr (PlScene) scene = pl_layout_scene (layout, NULL, snapshot, NULL, NULL, NULL);

  g_assert_cmpfloat (test_box (scene, "/model/encoder/layer.3/attention/self/key/MatMul")->rect.x, ==,
                     test_box (scene, "/model/encoder/layer.9/attention/self/key/MatMul")->rect.x);
  /* A piece that the cache lacked would now bring a warning. */
  pl_layout_set_helper (layout, test_scratch ("missing"), 1000);
  g_autoptr (PlScene) again = pl_layout_scene (layout, NULL, snapshot, NULL, NULL, NULL);
  g_assert_null (again->warning);
}

static void
test_helper_failures (void)
{
  const struct {
    const char *script, *warning;
  } cases[] = {
    { NULL, "cannot start" },
    { "#!/bin/sh\nexit 1\n", "Graphviz failed" },
    { "#!/bin/sh\nexec sleep 100\n", "took too long" },
    { "#!/bin/sh\nexec yes nonsense\n", "Graphviz failed" },
  };
  g_autoptr (PlSession) session = test_sample_timeline ("data/samples/bert.onnx", "none");
  g_autoptr (PlSnapshot) snapshot = test_snapshot_at (session, 0);

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (PlLayout) layout = pl_layout_new ();
    const char *path = cases[i].script != NULL ? test_file ("helper", cases[i].script) : test_scratch ("missing");
    g_chmod (path, 0755);
    pl_layout_set_helper (layout, path, g_str_equal (cases[i].warning, "took too long") ? 30 : 60000);
    g_autoptr (PlScene) scene = test_scene (layout, NULL, snapshot, NULL);
    assert_contains (scene->warning, cases[i].warning);
    g_assert_cmpuint (test_count_boxes (scene, PL_BOX_OPERATOR), ==, 1042);
    g_assert_true (waitpid (-1, NULL, WNOHANG) == -1 && errno == ECHILD);
  }
}

static void
test_cancel (void)
{
  g_autoptr (PlModel) model = test_model ("x = Input f32[4]; y = Output(x)");
  g_autoptr (PlSnapshot) snapshot = pl_snapshot_new (model->graph);
  g_autoptr (PlLayout) layout = pl_layout_new ();
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_cancellable_cancel (cancellable);
  g_assert_null (pl_layout_scene (layout, NULL, snapshot, NULL, &(PlProgress){ cancellable }, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_extremes (void)
{
  g_autoptr (PlModel) empty = pl_model_new (17), chain = make_blocks (1, 50000, G_MAXUINT);
  g_autoptr (GString) text = g_string_new ("x = Input f32[1]\n"), operands = g_string_new ("x");

  for (guint i = 0; i < 700; i++) {
    g_string_append_printf (text, "n%u = Relu(x)\n", i);
    g_string_append_printf (operands, ", n%u", i);
  }
  g_string_append_printf (text, "y = Concat(%s) axis=0; Output(y)", operands->str);
  g_autoptr (PlModel) fan = test_model (text->str);
  g_autoptr (PlScene) nothing = test_model_scene (empty, NULL), tall = test_model_scene (chain, NULL),
                      wide = test_model_scene (fan, NULL);
  g_assert_cmpuint (nothing->n_boxes, ==, 0);
  g_assert_null (pl_scene_next_change (nothing, NULL, FALSE));
  g_assert_cmpuint (test_count_boxes (tall, PL_BOX_OPERATOR), ==, 50004);
  g_assert_nonnull (test_edge (wide, "n0", "y"));
}

/* Graphs with cycles, control edges, several outputs and scopes that come and go. */
static PlModel *
make_random (GRand *random, guint count)
{
  g_autoptr (GString) text = g_string_new ("a0 = Input f32[4]; b0 = Const f32[4]\n");

  for (guint i = 1; i < count; i++) {
    g_string_append_printf (text, "a%u, b%u = test.Op(", i, i);
    for (int operand = g_rand_int_range (random, 1, 4); operand > 0; operand--) {
      int reach = g_rand_int_range (random, 0, 12);
      guint source = reach == 0 ? (guint) g_rand_int_range (random, 0, count) : i - MIN (i, (guint) reach / 3 + 1);
      g_string_append_printf (text, "%c%u%s", g_rand_boolean (random) ? 'a' : 'b', source, operand > 1 ? ", " : ")");
    }
    if (g_rand_int_range (random, 0, 10) == 0)
      g_string_append_printf (text, " after(a%u)", g_rand_int_range (random, 0, i));
    g_string_append_c (text, '\n');
  }
  g_string_append_printf (text, "y = Output(a%u)", count - 1);

  PlModel *model = test_model (text->str);
  const char *scopes[] = { NULL, "p", "p/q", "p/r/s", "t", "t/u" }, *scope = NULL;
  PL_FOR_EACH_NODE (node, model->graph) {
    if (g_rand_int_range (random, 0, 8) == 0)
      scope = scopes[g_rand_int_range (random, 0, G_N_ELEMENTS (scopes))];
    node->scope = scope;
  }
  return model;
}

static void
test_random (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (6);
  g_autoptr (PlLayout) layout = pl_layout_new ();

  for (guint round = 0; round < 60; round++) {
    g_autoptr (PlModel) one = make_random (random, 2 + round), other = make_random (random, 2 + round / 2);
    g_autoptr (PlSnapshot) before = pl_snapshot_new (other->graph), after = pl_snapshot_new (one->graph);
    g_autoptr (PlView) view = pl_view_new ();
    g_autoptr (PlScene) whole = test_scene (layout, NULL, after, NULL);
    g_assert_null (whole->warning);
    PL_FOR_EACH_NODE (node, one->graph)
      for (guint i = 0; i < node->n_inputs; i++)
        g_assert_true (pl_value_constant (node->inputs[i]) != NULL
                       || test_edge (whole, node->inputs[i]->producer->name, node->name) != NULL);

    pl_view_set_folded (view, "p/r", round % 2 == 0);
    pl_view_set_folded (view, round % 3 == 0 ? "t" : "t/*", TRUE);
    view->scope = round % 5 == 0 ? g_strdup ("p") : NULL;
    view->changes_only = round % 7 == 0;
    view->fold_repeats = view->fold_sizes = round % 3 == 1;
    if (round % 4 == 0)
      g_array_append_val (view->around, round);
    pl_scene_unref (test_scene (layout, before, after, view));
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/layout/samples", test_samples);
  g_test_add_func ("/layout/residuals", test_residuals);
  g_test_add_func ("/layout/stubs", test_stubs);
  g_test_add_func ("/layout/cycles", test_cycles);
  g_test_add_func ("/layout/steady", test_steady);
  g_test_add_func ("/layout/order-kept", test_order_kept);
  g_test_add_func ("/layout/cache", test_cache);
  g_test_add_func ("/layout/helper-failures", test_helper_failures);
  g_test_add_func ("/layout/cancel", test_cancel);
  g_test_add_func ("/layout/extremes", test_extremes);
  g_test_add_func ("/layout/random", test_random);
  return g_test_run ();
}
