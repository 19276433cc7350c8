/* What holds of the picture of every rewrite and near miss. Further models can be named as arguments. */
#include "core/report/page-private.h"
#include "tests/support/sessions.h"

static gboolean
has_edge (const PlScene *scene, PlSide side, const PlBox *from, const PlBox *to)
{
  for (const PlEdge *edge = scene->edges; edge < scene->edges + scene->n_edges; edge++)
    if (pl_state_is_on_side (edge->state, side) && (from == NULL || from == &scene->boxes[edge->from])
        && (to == NULL || to == &scene->boxes[edge->to]))
      return TRUE;
  return FALSE;
}

/* Not the box of a constant's reader. */
static const PlBox *
own_box (const PlScene *scene, PlSide side, const PlNode *node)
{
  const PlBox *box = pl_scene_find (scene, side, node->id);
  return box != NULL && box->faces[side].node_id == node->id ? box : NULL;
}

#define assert_at(rewrite, condition)                                                                                  \
  G_STMT_START                                                                                                         \
  {                                                                                                                    \
    if (!(condition))                                                                                                  \
      g_error ("step %u, %s at %s: %s", (rewrite)->index, (rewrite)->pass->name, (rewrite)->root_name, #condition);    \
  }                                                                                                                    \
  G_STMT_END

static void
assert_nothing_stands_alone (PlSession *session, const PlRewrite *rewrite, const PlScene *scene, PlSide side)
{
  pl_session_seek (session, rewrite->index - (side == PL_SIDE_BEFORE));
  for (const PlBox *box = scene->boxes; box < scene->boxes + scene->n_boxes; box++) {
    if (!pl_state_is_on_side (box->state, side) || box->kind == PL_BOX_STUB || has_edge (scene, side, box, NULL)
        || has_edge (scene, side, NULL, box))
      continue;
    const PlNode *node = pl_session_model (session)->nodes->pdata[box->faces[side].node_id];
    assert_at (rewrite,
               !pl_node_is_read (node) || (node->kind == PL_NODE_CONST && node->graph != rewrite->root->graph));
    for (guint i = 0; i < node->n_inputs; i++)
      assert_at (rewrite, node->inputs[i] == NULL || node->inputs[i]->producer->kind == PL_NODE_CONST);
  }
}

/* A node that the picture shows to lose a source is shown with the one that it reads instead. */
static void
assert_holds_replacements (const PlRewrite *rewrite, const PlScene *scene, const PlGraph *graph)
{
  for (const PlNodeEdit *edit = rewrite->nodes; edit < rewrite->nodes + rewrite->n_nodes; edit++) {
    const PlBox *box = edit->after.graph == graph ? own_box (scene, PL_SIDE_AFTER, edit->node) : NULL;
    if (edit->after.graph == graph && edit->after.kind == PL_NODE_OPERATOR && pl_edit_is_substantial (edit))
      assert_at (rewrite, box != NULL);
    for (PlInputEdit input = { 0 }; box != NULL && pl_edit_next_input (edit, &input);) {
      const PlNode *source = input.after != NULL && input.after != input.before ? input.after->producer : NULL;
      if (source != NULL && (source->kind != PL_NODE_CONST || !pl_edit_is_substantial (edit))) {
        assert_at (rewrite, own_box (scene, PL_SIDE_AFTER, source) != NULL);
        assert_at (rewrite, has_edge (scene, PL_SIDE_AFTER, own_box (scene, PL_SIDE_AFTER, source), box));
      }
    }
  }
}

static void
check_rewrite (PlPage *page, const PlRewrite *rewrite)
{
  g_autoptr (PlScene) scene = pl_page_lay_out_rewrite (page, rewrite);
  g_autoptr (GString) before = g_string_new (NULL), after = g_string_new (NULL);

  assert_at (rewrite, scene != NULL);
  pl_scene_append_svg (scene, &(PlPaint){ PL_SIDE_BEFORE }, page->theme, before);
  pl_scene_append_svg (scene, &(PlPaint){ PL_SIDE_AFTER }, page->theme, after);
  if (rewrite->index > pl_session_n_conversions (page->session))
    assert_at (rewrite, !g_string_equal (before, after));
  assert_nothing_stands_alone (page->session, rewrite, scene, PL_SIDE_BEFORE);
  const PlGraph *graph = rewrite->root->graph;
  assert_at (rewrite, own_box (scene, PL_SIDE_BEFORE, rewrite->root) != NULL);
  assert_nothing_stands_alone (page->session, rewrite, scene, PL_SIDE_AFTER);
  assert_holds_replacements (rewrite, scene, graph);
}

static guint
check_near_misses (PlPage *page)
{
  g_autoptr (GPtrArray) verdicts = pl_session_why (page->session, NULL, NULL), groups = pl_verdicts_group (verdicts);

  for (guint i = 0; i < groups->len; i++) {
    const PlVerdict *verdict = ((const PlNearMissGroup *) groups->pdata[i])->example;
    const PlNode *blamed = pl_page_find_blamed (page, verdict);
    g_autoptr (PlScene) scene = pl_page_lay_out_verdict (page, verdict, blamed->graph);
    g_assert_cmpstr (blamed->name, ==, verdict->blame);
    g_assert_nonnull (own_box (scene, PL_SIDE_AFTER, blamed));
    g_assert_cmpint (own_box (scene, PL_SIDE_AFTER, blamed)->kind, !=, PL_BOX_STUB);
  }
  return groups->len;
}

/* Returns the number of groups of near misses. */
static guint
check_session (PlModel *taken, const char *args)
{
  g_autoptr (PlSession) session = pl_session_new (taken, test_options (args), PL_SESSION_JOURNAL, NULL);
  g_autoptr (PlLayout) layout = pl_layout_new ();
  g_autoptr (PlSvgTheme) theme = pl_svg_theme_new ();
  PlPage page = { session, .layout = layout, .theme = theme };

  g_assert_true (pl_session_run (session, NULL, NULL));
  g_assert_cmpuint (pl_session_n_rewrites (session), >, 0);
  for (guint step = 1; step <= pl_session_n_rewrites (session); step++)
    check_rewrite (&page, pl_session_rewrite (session, step));
  return check_near_misses (&page);
}

static PlModel *
read_model (const char *path)
{
  PlModel *model = pl_model_read (path, PL_READ_OWNED, NULL, NULL);
  g_assert_nonnull (model);
  return model;
}

static void
test_samples (void)
{
  g_assert_cmpuint (check_session (read_model (test_source ("data/samples/bert.onnx")), "--passes default"), >, 5);
  check_session (read_model (test_source ("data/samples/lstm.onnx")), "--passes kernels --opset 21");
}

static void
test_examples (void)
{
  g_autoptr (GPtrArray) passes = pl_passes_list ();

  for (guint i = 0; i < passes->len; i++) {
    const PlPass *pass = passes->pdata[i];
    g_autofree char *args = g_strconcat ("--passes ", pass->name, " ", pass->fires.options, NULL);
    if (pass->fires.graph != NULL)
      check_session (test_model (pass->fires.graph), args);
  }
}

/* The cause lies outside the body, and further upstream than the nodes between are drawn. */
static void
test_distant_cause (void)
{
  g_autoptr (GString) text =
      g_string_new ("c = Input bool[]; v0 = Input f32[batch,4]; same = Identity(v0); z = Sin(same); w = Output(z)\n");

  for (guint i = 1; i <= 12; i++)
    g_string_append_printf (text, "v%u = Tanh(v%u)\n", i, i - 1);
  g_string_append (text, "i = If(c) then_branch=<s = Shape(v12); Output(s)> else_branch=<Output(i64[2]{1, 4})>\n"
                         "y = Output(i)");
  g_autoptr (PlSession) session = test_session (text->str, "--passes default");
  g_autofree char *html = NULL;

  g_assert_true (pl_report_write (session, NULL, test_scratch ("page.html"), NULL, NULL));
  g_assert_true (g_file_get_contents (test_scratch ("page.html"), &html, NULL, NULL));
  assert_contains (html, "The cause, in the main graph");
  g_assert_cmpuint (check_session (test_model (text->str), "--passes default"), >, 0);
}

static void
test_named_model (gconstpointer path)
{
  check_session (read_model (path), "--passes default");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/report/pictures/samples", test_samples);
  g_test_add_func ("/report/pictures/examples", test_examples);
  g_test_add_func ("/report/pictures/distant-cause", test_distant_cause);
  for (int i = 1; i < argc; i++)
    test_add (argv[i], test_named_model, "/report/pictures/named/%d", i);
  return g_test_run ();
}
