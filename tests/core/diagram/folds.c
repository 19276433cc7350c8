/* What is folded away: scopes, repeated layers, and arithmetic on sizes. */
#include "tests/core/diagram/scenes.h"

/* A node's scope is its name up to the last underscore, if it has one. */
static PlModel *
scoped_model (const char *notation)
{
  PlModel *model = test_model (notation);

  PL_FOR_EACH_NODE (node, model->graph) {
    const char *end = strrchr (node->name, '_');
    g_autofree char *scope = end != NULL ? g_strndup (node->name, end - node->name) : NULL;
    node->scope = pl_model_copy_string (model, scope);
  }
  return model;
}

static PlView *
fold_scopes (const PlModel *model)
{
  PlView *view = pl_view_new ();

  PL_FOR_EACH_NODE (node, model->graph)
    if (node->scope != NULL)
      pl_view_set_folded (view, node->scope, TRUE);
  return view;
}

/* The titles of the boxes of one kind, from top to bottom. */
static void
assert_titles (const PlScene *scene, PlBoxKind kind, const char *expected)
{
  g_autoptr (GString) titles = g_string_new (NULL);

  for (const PlBox *box = scene->boxes; box < scene->boxes + scene->n_boxes; box++)
    if (box->kind == kind)
      g_string_append_printf (titles, "%s%s", titles->len > 0 ? ", " : "", box->faces[PL_SIDE_BOTH].title);
  g_assert_cmpstr (titles->str, ==, expected);
}

static void
assert_flows_down (const PlScene *scene)
{
  for (const PlEdge *edge = scene->edges; edge < scene->edges + scene->n_edges; edge++)
    g_assert_cmpfloat (scene->boxes[edge->from].rect.y, <, scene->boxes[edge->to].rect.y);
}

static void
test_values_between_scopes (void)
{
  g_autoptr (PlModel) model =
      scoped_model ("x = Input f32[2,3]; a_1 = Relu(x); a_2 = Transpose(x); a_3 = ReduceSum(x)\n"
                    "b_1 = MatMul(a_1, a_2); b_2 = Add(b_1, a_3); b_3 = Mul(b_2, a_3)\n"
                    "y = Output(b_3)");
  g_autoptr (PlView) view = fold_scopes (model);
  g_autoptr (PlScene) scene = test_model_scene (model, view);
  const char *const sources[] = { "a_1", "a_2", "a_3" }, *const shapes[] = { "2×3", "3×2", "1×1" };

  g_assert_cmpuint (scene->n_edges, ==, 5);
  for (guint i = 0; i < G_N_ELEMENTS (sources); i++) {
    const PlEdge *edge = pl_scene_find_edge (scene, PL_SIDE_AFTER, test_node (model, sources[i])->id, 0);
    g_assert_cmpstr (pl_edge_label (edge, PL_SIDE_AFTER), ==, shapes[i]);
    g_assert_true (pl_scene_hit (scene, PL_SIDE_AFTER, (PlPoint){ edge->label_rect.x + 2, edge->label_rect.y + 6 }).edge
                   == edge);
  }
}

static void
test_parts (void)
{
  g_autoptr (PlModel) model =
      scoped_model ("x = Input f32[2]; c_0 = Neg(f32[2]); a_0 = Sin(x); a_1 = Relu(x); b_1 = Exp(a_1)\n"
                    "a_2 = Add(a_0, b_1); c_1 = Add(a_2, c_0); d_1 = Add(c_1, c_0); y = Output(d_1)");
  g_autoptr (PlView) view = fold_scopes (model);
  g_autoptr (PlScene) scene = test_model_scene (model, view);

  assert_titles (scene, PL_BOX_SCOPE, "a (1 of 2), b, a (2 of 2), c, d");
  assert_flows_down (scene);
  g_assert_cmpuint (pl_scene_find (scene, PL_SIDE_AFTER, test_node (model, "a_0")->id)->faces->n_operators, ==, 2);
}

/* Without cycles; every node reads earlier ones, and a scope comes back with the chance of one in `mixing`. */
static PlModel *
make_random (GRand *random, guint count, int mixing)
{
  g_autoptr (GString) text = g_string_new ("n0 = Input f32[4]\n");
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (names, g_strdup ("n0"));
  for (guint i = 1; i < count; i++) {
    int scope =
        mixing > 0 && g_rand_int_range (random, 0, mixing) == 0 ? g_rand_int_range (random, -1, 5) : (int) i / 5;
    const char *left = names->pdata[g_rand_int_range (random, MAX ((int) i - 3, 0), (int) i)];
    const char *right = names->pdata[g_rand_int_range (random, 0, (int) i)];
    g_ptr_array_add (names, scope >= 0 ? g_strdup_printf ("s%d_%u", scope, i) : g_strdup_printf ("n%u", i));
    g_string_append_printf (text, "%s = Add(%s, %s)\n", (char *) names->pdata[i], left, right);
  }
  g_string_append_printf (text, "y = Output(%s)", (char *) names->pdata[count - 1]);
  return scoped_model (text->str);
}

static gboolean
has_edge (const PlScene *scene, const PlValue *value, const PlBox *from, const PlBox *to)
{
  for (const PlEdge *edge = scene->edges; edge < scene->edges + scene->n_edges; edge++)
    if (edge->values->producer == value->producer->id && &scene->boxes[edge->from] == from
        && &scene->boxes[edge->to] == to)
      return TRUE;
  return FALSE;
}

static void
test_no_cycle_invented (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (18);
  g_autoptr (PlLayout) layout = pl_layout_new ();
  guint n_split = 0;

  for (guint round = 0; round < 80; round++) {
    g_autoptr (PlModel) model = make_random (random, 4 + round / 2, (int) round % 4);
    g_autoptr (PlSnapshot) snapshot = pl_snapshot_new (model->graph);
    g_autoptr (PlView) view = fold_scopes (model);
    view->fold_repeats = round % 3 == 0 && round % 4 != 0;
    g_autoptr (PlScene) scene = test_scene (layout, NULL, snapshot, view);
    guint n_scopes = test_count_boxes (scene, PL_BOX_SCOPE), n_operators = test_count_boxes (scene, PL_BOX_OPERATOR);

    assert_flows_down (scene);
    for (guint i = 0; i < scene->n_boxes; i++)
      n_operators += scene->boxes[i].faces->n_operators;
    g_assert_cmpuint (n_operators, ==, pl_graph_count_operators (model->graph));
    PL_FOR_EACH_NODE (node, model->graph) {
      for (guint i = 0; i < node->n_inputs; i++) {
        const PlBox *from = pl_scene_find (scene, PL_SIDE_AFTER, node->inputs[i]->producer->id);
        const PlBox *to = pl_scene_find (scene, PL_SIDE_AFTER, node->id);
        g_assert_true (from == to || has_edge (scene, node->inputs[i], from, to));
      }
    }
    if (round % 4 == 0)
      g_assert_cmpuint (n_scopes, ==, g_hash_table_size (view->folded));
    n_split += n_scopes > g_hash_table_size (view->folded);
  }
  g_assert_cmpuint (n_split, >, 30);
}

/* Merging makes one scope read another that reads it. */
static void
test_no_cycle_in_diff (void)
{
  g_autoptr (PlSession) session =
      test_timeline (scoped_model ("x = Input f32[2]; a_1 = Relu(x); b_1 = Exp(a_1); b_2 = Sin(b_1); a_2 = Exp(a_1)\n"
                                   "a_3 = Cos(a_2); sum = Add(a_3, b_2); y = Output(sum)"),
                     "merge-duplicates");
  g_autoptr (PlView) view = fold_scopes (pl_session_model (session));
  g_autoptr (PlScene) scene = test_diff_scene (session, view);

  assert_titles (scene, PL_BOX_SCOPE, "a (1 of 2), b, a (2 of 2)");
  assert_flows_down (scene);
}

static void
test_changes_in_folds (void)
{
  g_autoptr (PlSession) session = test_sample_timeline ("data/samples/bert.onnx", "fold-dimensions,fold-constants");
  g_autoptr (PlSnapshot) snapshot = test_snapshot_at (session, 0);
  g_autoptr (PlView) view = pl_view_new ();

  pl_view_fold_large (view, snapshot);
  g_autoptr (PlScene) all = test_diff_scene (session, view);
  view->changes_only = TRUE;
  g_autoptr (PlScene) changes = test_diff_scene (session, view);
  const char *note = test_box (changes, "model/encoder/layer.1")->faces[PL_SIDE_BOTH].note;

  g_assert_true (g_str_has_prefix (note, "79 → "));
  g_assert_cmpstr (note, ==, test_box (all, "model/encoder/layer.1")->faces[PL_SIDE_BOTH].note);
  g_assert_cmpuint (test_count_boxes (changes, PL_BOX_STUB), <=, 3);
}

/* Six layers, each with a cache. In layer 3, `old` is replaced with `new`. */
static PlModel *
make_layers (const char *old, const char *new)
{
  g_autoptr (GString) text = g_string_new ("x = Input f32[2,2]; m = Input f32[2,2]; mask = Neg(m); other = Abs(m)\n");

  for (guint i = 0; i < 6; i++) {
    g_autofree char *number = g_strdup_printf ("%u", i);
    g_autofree char *before = i > 0 ? g_strdup_printf ("l%u_c", i - 1) : g_strdup ("x");
    g_autoptr (GString) layer =
        g_string_new ("past# = Input f32[2,2]; copy# = Identity(past#); l#_a = Mul(@, f32[2]{#, 7})\n"
                      "l#_k = Sub(l#_a, copy#); l#_b = Add(l#_k, mask); l#_c = Softmax(l#_b) axis=1\n"
                      "present# = Output(l#_k)\n");
    if (i == 3 && old != NULL)
      g_assert_cmpuint (g_string_replace (layer, old, new, 1), ==, 1);
    g_string_replace (layer, "#", number, 0);
    g_string_replace (layer, "@", before, 0);
    g_string_append (text, layer->str);
  }
  return scoped_model (g_string_append (text, "y = Output(l5_c)")->str);
}

static void
test_repeats (void)
{
  g_autoptr (PlModel) model = make_layers (NULL, NULL);
  g_autoptr (PlView) view = fold_scopes (model);

  view->fold_repeats = TRUE;
  g_autoptr (PlScene) scene = test_model_scene (model, view);
  const PlBox *run = test_box (scene, "l0");
  assert_titles (scene, PL_BOX_SCOPE, "l0–5 × 6");
  g_assert_cmpstr (run->faces->note, ==, "5 operators each");
  g_assert_cmpstr (test_box (scene, "past0")->faces->title, ==, "past0 … × 6");
  g_assert_cmpuint (test_box (scene, "present0")->n_repeats, ==, 6);
  g_assert_cmpuint (scene->n_boxes, ==, 8);
  g_assert_cmpuint (scene->n_edges, ==, 7);

  g_autoptr (PlTint) tint = pl_tint_new (scene, PL_UNIT_BYTES, PL_SCALE_LINEAR, "", "");
  pl_tint_add (tint, test_node (model, "l0_a")->id, 2);
  pl_tint_add (tint, test_node (model, "l5_c")->id, 3);
  g_assert_cmpfloat (tint->amounts[run - scene->boxes], ==, 5);

  pl_view_set_folded (view, run->scope, FALSE);
  g_array_append_val (view->in_sight, test_node (model, "l3_b")->id);
  g_autoptr (PlScene) opened = test_model_scene (model, view);
  assert_titles (opened, PL_BOX_SCOPE, "l1–2 × 2, l3, l4–5 × 2");
}

/* As PyTorch's newer exporter writes the sizes of a cache. */
static void
test_hoisted_sizes (void)
{
  g_autoptr (PlModel) model = scoped_model (
      "x = Input f32[n]; past0 = Input f32[n]; past1 = Input f32[n]; s = Shape(x); s0 = Shape(past0)\n"
      "s1 = Shape(past1); t0 = Max(s0, s); t1 = Max(s1, s); l0_a = Add(x, past0); l0_b = Expand(l0_a, t0)\n"
      "l1_a = Add(l0_b, past1); l1_b = Expand(l1_a, t1); y = Output(l1_b)");
  g_autoptr (PlView) view = fold_scopes (model);

  view->fold_repeats = TRUE;
  g_autoptr (PlScene) scene = test_model_scene (model, view);
  assert_titles (scene, PL_BOX_SCOPE, "l0–1 × 2");
  assert_titles (scene, PL_BOX_OPERATOR, "Shape");
  g_assert_cmpuint (test_box (scene, "past0")->n_repeats, ==, 2);
}

static void
test_unlike_layers (void)
{
  const char *const apart = "l0–2 × 3, l3, l4–5 × 2";
  const char *const cases[][3] = {
    { "Softmax", "LogSoftmax", apart },
    { "axis=1", "axis=0", apart },
    { "f32[2]{#, 7}", "f32[1]{7}", apart },
    { "Add(l#_k", "Add(l#_a", apart },
    { "mask", "other", apart },
    { "mask", "l1_c", "l0–1 × 2, l2, l3, l4–5 × 2" },
    { "\npresent", "\ntap = Neg(l#_a); present", "l0–3 × 4, l4–5 × 2" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (PlModel) model = make_layers (cases[i][0], cases[i][1]);
    g_autoptr (PlView) view = fold_scopes (model);
    view->fold_repeats = TRUE;
    g_autoptr (PlScene) scene = test_model_scene (model, view);
    assert_titles (scene, PL_BOX_SCOPE, cases[i][2]);
    assert_flows_down (scene);
  }
}

static void
test_repeats_in_diff (void)
{
  g_autoptr (PlSession) session = test_timeline (make_layers (NULL, NULL), "remove-no-ops");
  g_autoptr (PlView) view = fold_scopes (pl_session_model (session));
  g_autoptr (PlLayout) layout = pl_layout_new ();
  g_autoptr (PlSnapshot) before = test_snapshot_at (session, 2), after = test_snapshot_at (session, 3);

  view->fold_repeats = TRUE;
  g_autoptr (PlScene) step = test_scene (layout, before, after, view), all = test_diff_scene (session, view);
  assert_titles (step, PL_BOX_SCOPE, "l0–1 × 2, l2, l3–5 × 3");
  assert_titles (all, PL_BOX_SCOPE, "l0–5 × 6");
  g_assert_cmpstr (test_box (all, "l0")->faces[PL_SIDE_BOTH].note, ==, "5 → 4 operators each");
  g_assert_cmpuint (test_box (all, "l0")->n_changes, ==, 6);
}

#define SIZES                                                                                                          \
  "x = Input f32[batch,sequence,32]; s = Shape(x); head = Slice(s, i64[1]{0}, i64[1]{2}); same = Identity(head)\n"     \
  "shape = Concat(same, i64[2]{4, 8}) axis=0; r = Reshape(x, shape); y = Output(r)\n"                                  \
  "n = Gather(s, i64[]{1}); places = Range(i64[]{0}, n, i64[]{1}); z = Output(places)\n"

static void
test_sizes (void)
{
  g_autoptr (PlModel) model = test_model (SIZES), giving = test_model (SIZES "size = Output(n)");
  g_autoptr (PlView) view = pl_view_new ();
  g_autoptr (PlScene) whole = test_model_scene (model, view);

  g_assert_cmpuint (test_box (whole, "r")->faces->n_rows, ==, 0);
  view->fold_sizes = TRUE;
  g_autoptr (PlScene) scene = test_model_scene (model, view), with_output = test_model_scene (giving, view);
  const PlRow *row = test_box (scene, "r")->faces->rows;
  g_assert_cmpuint (test_count_boxes (scene, PL_BOX_OPERATOR), ==, 2);
  g_assert_cmpuint (test_count_boxes (scene, PL_BOX_STUB), ==, 0);
  g_assert_cmpstr (row->label, ==, "shape");
  g_assert_cmpstr (row->text, ==, "[batch, sequence, 4, 8]");
  g_assert_cmpuint (row->node_id, ==, test_node (model, "shape")->id);
  g_assert_cmpstr (test_box (scene, "places")->faces->rows[1].text, ==, "sequence");
  g_assert_true (pl_scene_find (scene, PL_SIDE_AFTER, test_node (model, "s")->id) == test_box (scene, "r"));
  g_assert_true (test_edge (with_output, "n", "size") != NULL && test_edge (with_output, "x", "s") != NULL);

  g_array_append_val (view->in_sight, test_node (model, "head")->id);
  g_autoptr (PlScene) selected = test_model_scene (model, view);
  g_assert_true (test_edge (selected, "s", "head") != NULL && test_edge (selected, "shape", "r") != NULL);
  g_assert_null (test_box (selected, "n"));
  g_assert_cmpuint (test_box (selected, "r")->faces->n_rows, ==, 0);
}

static void
test_sizes_that_change (void)
{
  g_autoptr (PlSession) session = test_timeline (test_model (SIZES), "remove-no-ops:1");
  g_autoptr (PlView) view = pl_view_new ();

  view->fold_sizes = TRUE;
  g_autoptr (PlScene) scene = test_diff_scene (session, view);
  g_assert_cmpint (test_box (scene, "same")->state, ==, PL_STATE_REMOVED);
  g_assert_cmpint (test_edge (scene, "head", "shape")->state, ==, PL_STATE_ADDED);
  g_assert_cmpint (test_box (scene, "r")->state, ==, PL_STATE_SAME);
  g_assert_null (test_box (scene, "n"));
}

/* No way to fold loses a node or a change, or makes a cycle. */
static void
test_steps_of_samples (void)
{
  const char *const paths[] = { "data/samples/bert.onnx", "data/samples/lstm.onnx" };

  for (guint i = 0; i < G_N_ELEMENTS (paths); i++) {
    g_autoptr (PlSession) session = test_sample_timeline (paths[i], "default");
    g_autoptr (PlLayout) layout = pl_layout_new ();
    g_autoptr (PlSnapshot) first = test_snapshot_at (session, 0);
    g_autoptr (PlView) view = pl_view_new ();
    pl_view_fold_large (view, first);
    for (guint count = pl_session_n_rewrites (session), step = 0; step < count; step += 1 + count / 12) {
      g_autoptr (PlSnapshot) before = test_snapshot_at (session, step), after = test_snapshot_at (session, step + 1);
      view->fold_repeats = view->fold_sizes = FALSE;
      g_autoptr (PlScene) plain = test_scene (layout, before, after, view);
      view->fold_repeats = view->fold_sizes = TRUE;
      g_autoptr (PlScene) scene = test_scene (layout, before, after, view);
      assert_flows_down (scene);
      g_assert_true (scene->n_added == plain->n_added && scene->n_removed == plain->n_removed
                     && scene->n_changed == plain->n_changed);
      PL_FOR_EACH_NODE (node, pl_session_model (session)->graph)
        if (node->kind == PL_NODE_OPERATOR && node->outputs[0] != NULL && node->outputs[0]->facts.type.rank > 2)
          g_assert_nonnull (pl_scene_find (scene, PL_SIDE_AFTER, node->id));
    }
  }
}

static char *
draw_json (const char *model, const char *option, const char *scope)
{
  const char *out = test_scratch ("scene.json");
  char *text = NULL;

  g_assert_cmpint (test_cli ("draw", model, "-o", out, option, "--scope", scope, NULL).status, ==, 0);
  g_assert_true (g_file_get_contents (out, &text, NULL, NULL));
  return text;
}

static void
test_command (void)
{
  const char *bert = test_source ("data/samples/bert.onnx");
  const char *split = test_file ("split.graph", "x = Input f32[4]; a, b = Split(x); y = Output(b)");
  g_autofree char *repeats = draw_json (bert, "--fold-repeats", "model"), *outputs = draw_json (split, "--expand", "/");
  g_autofree char *plain = draw_json (bert, "--expand", "layer.1"),
                  *sizes = draw_json (bert, "--fold-sizes", "layer.1");

  assert_contains (repeats, "\"title\": \"layer.1–11 × 11\", \"repeats\": 11");
  assert_contains (outputs, "\"output\": \"1\", \"shape\": \"[2]\"");
  assert_contains (plain, "\"title\": \"Shape\"");
  g_assert_null (strstr (sizes, "\"title\": \"Shape\""));
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/folds/values-between-scopes", test_values_between_scopes);
  g_test_add_func ("/folds/parts", test_parts);
  g_test_add_func ("/folds/no-cycle-invented", test_no_cycle_invented);
  g_test_add_func ("/folds/no-cycle-in-diff", test_no_cycle_in_diff);
  g_test_add_func ("/folds/changes", test_changes_in_folds);
  g_test_add_func ("/folds/repeats", test_repeats);
  g_test_add_func ("/folds/unlike-layers", test_unlike_layers);
  g_test_add_func ("/folds/repeats-in-diff", test_repeats_in_diff);
  g_test_add_func ("/folds/sizes", test_sizes);
  g_test_add_func ("/folds/sizes-that-change", test_sizes_that_change);
  g_test_add_func ("/folds/steps-of-samples", test_steps_of_samples);
  g_test_add_func ("/folds/command", test_command);
  g_test_add_func ("/folds/hoisted-sizes", test_hoisted_sizes);
  return g_test_run ();
}
