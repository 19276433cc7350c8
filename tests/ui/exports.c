/* What the window writes, and what it will not write unasked. */
#include "tests/ui/driver.h"

#include <string.h>

static guint
count_in (const char *text, const char *word)
{
  guint count = 0;
  for (; (text = strstr (text, word)) != NULL; text++)
    count++;
  return count;
}

static void
test_picture_in_every_mode (void)
{
  static const struct {
    const char *mode, *legend;
    guint n_removed, n_kept;
  } modes[] = {
    { "overlay", ">Before and after<", 1, 1 },
    { "split", ">After<", 1, 2 },
    { "before", ">Before<", 1, 1 },
    { "after", ">After<", 0, 1 },
    { "plain", "<svg", 0, 1 },
  };

  ui_launch (test_model_file ("modes.json", "x = Input f32[2]; dead = Exp(x); a = Tanh(x); b = Sin(a); c = Cos(b); "
                                            "y = Output(c)"),
             NULL);
  ui_settle ();
  ui_do ("next-rewrite", NULL);
  for (guint i = 0; i < G_N_ELEMENTS (modes); i++) {
    ui_do ("mode", "%s", modes[i].mode);
    const char *svg = ui_export ("mode.svg"), *dot = ui_export ("mode.dot");
    assert_contains (svg, modes[i].legend);
    g_assert_cmpuint (count_in (svg, ">Exp<"), ==, modes[i].n_removed);
    g_assert_cmpuint (count_in (svg, ">Cos<"), ==, modes[i].n_kept);
    g_assert_cmpuint (count_in (dot, "Exp"), ==, modes[i].n_removed);
    g_assert_cmpuint (count_in (dot, "Cos"), ==, modes[i].n_kept);
  }

  ui_do ("mode", "'after'");
  ui_export ("one.png");
  ui_do ("mode", "'split'");
  ui_export ("two.png");
  g_autoptr (GdkTexture) one = gdk_texture_new_from_filename (test_scratch ("one.png"), NULL),
                         two = gdk_texture_new_from_filename (test_scratch ("two.png"), NULL);
  g_assert_cmpint (gdk_texture_get_width (two), ==, 2 * gdk_texture_get_width (one));
  g_assert_cmpint (gdk_texture_get_height (two), ==, gdk_texture_get_height (one));

  ui_do ("focus", "'changes'");
  const char *focused = ui_export ("focus.svg");
  g_assert_cmpuint (count_in (focused, ">Cos<"), ==, 0);
  g_assert_cmpuint (count_in (focused, ">Tanh<"), ==, 2);
  ui_close ();
}

static void
test_picture_has_the_theme_and_the_marks (void)
{
  g_autofree char *night = g_strdup_printf ("fill=\"#%06x\"", pl_paint_background (TRUE));

  ui_launch (test_model_file ("marks.json", "x = Input f32[2]; a = Tanh(x); y = Output(a)"), NULL);
  ui_settle ();
  const char *plain = ui_export ("plain.svg");
  PlPoint place = ui_place (ui_box ("a"));
  g_signal_emit_by_name (ui_controller (ui_find (window, PL_TYPE_CANVAS), GTK_TYPE_EVENT_CONTROLLER_MOTION), "motion",
                         place.x, place.y + 5);
  const char *hovered = ui_export ("hovered.svg");
  g_assert_cmpstr (hovered, ==, plain);
  ui_do ("select", "'a'");
  const char *selected = ui_export ("selected.svg");
  g_assert_cmpuint (count_in (selected, "<rect"), >, count_in (plain, "<rect"));

  adw_style_manager_set_color_scheme (adw_style_manager_get_default (), ADW_COLOR_SCHEME_FORCE_DARK);
  const char *dark = ui_export ("dark.svg");
  g_assert_true (strstr (dark, night) != NULL && strstr (plain, night) == NULL);
  adw_style_manager_set_color_scheme (adw_style_manager_get_default (), ADW_COLOR_SCHEME_DEFAULT);
  ui_close ();
}

static gboolean
is_written (const char *name)
{
  return g_file_test (test_scratch (name), G_FILE_TEST_EXISTS);
}

static gboolean
exports (const char *name)
{
  ui_do ("export-to", "%s", test_scratch (name));
  return is_written (name);
}

static void
test_excluded_operators_are_not_written (void)
{
  ui_launch (test_model_file ("excluded.json",
                              "x = Input f32[2]; p = Input bool[]; r = Reciprocal(x); c = If(p) then_branch=<e "
                              "= Erf(r); Output(e)> else_branch=<n = Neg(r); Output(n)>; y = Output(c)"),
             "--without", "Erf", NULL);
  ui_settle ();
  g_assert_false (exports ("left.onnx"));
  assert_contains (document->problem, "you excluded Erf");
  g_assert_true (exports ("left.svg"));

  /* A list that is refused whole. */
  ui_do ("set-target", "('without', 'Neg,Nonsense')");
  g_assert_false (exports ("refused.onnx"));
  assert_contains (document->problem, "you excluded Erf");
  ui_do ("set-target", "('without', 'Reciprocal')");
  pl_document_go (document, (PlRange){ 0, 0 }, PL_AIM_HOLD);
  ui_settle ();
  g_assert_false (exports ("early.onnx"));
  ui_do ("run-all", NULL);
  g_assert_true (exports ("late.onnx"));
  ui_do ("set-target", "('without', '')");
  g_assert_true (exports ("free.onnx"));

  ui_do ("set-target", "('without', 'Neg,Nonsense')");
  g_assert_false (exports ("refused.onnx") || exports ("refused.onnx"));
  assert_contains (document->problem, "you excluded Neg");
  ui_do ("dismiss-problem", NULL);
  g_assert_true (exports ("refused.onnx"));
  ui_close ();
}

/* As the file chooser does. It gives the question that is then asked, or NULL. */
static AdwMessageDialog *
choose (const char *name)
{
  pl_document_export_or_ask (document, test_scratch (name));
  ui_settle ();
  return ui_other_window (ADW_TYPE_MESSAGE_DIALOG);
}

static void
test_wrong_numbers_need_an_answer (void)
{
  ui_launch (test_model_file ("wrong.json", "x = Input f32[9]; dead = Exp(x); r = Relu(x); s = Abs(r); y = Output(s)"),
             "--rules", test_file ("wrong.rules", "passlens-rules 2\nrule mine\n Abs(Relu(x))\n=>\n Abs(x)\n"),
             "--passes", "prune,mine", NULL);
  ui_settle ();
  ui_do ("next-rewrite", NULL);
  g_assert_true (choose ("sound.onnx") == NULL && is_written ("sound.onnx"));

  ui_do ("next-rewrite", NULL);
  g_assert_true (choose ("wrong.svg") == NULL && is_written ("wrong.svg"));
  assert_contains (adw_message_dialog_get_body (choose ("wrong.onnx")), "Step 2, mine at s");
  ui_answer ("cancel");
  ui_settle ();
  g_assert_false (is_written ("wrong.onnx"));
  choose ("wrong.onnx");
  ui_answer ("export");
  ui_settle ();
  g_assert_true (is_written ("wrong.onnx"));
  g_assert_true (exports ("scripted.onnx"));

  /* Before the checks have answered, or just as they have. */
  ui_send ("reseed", NULL);
  choose ("hasty.onnx");
  ui_answer ("cancel");
  ui_settle ();
  g_assert_false (is_written ("hasty.onnx"));

  ui_do ("open-paths", "[%^ay, %^ay]", test_scratch ("sound.onnx"), test_scratch ("wrong.onnx"));
  assert_contains (adw_message_dialog_get_body (choose ("copy.onnx")), "wrong.onnx gives other results");
  ui_answer ("cancel");
  ui_close ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ui_start ();
  g_test_add_func ("/window/exports/picture-in-every-mode", test_picture_in_every_mode);
  g_test_add_func ("/window/exports/picture-has-the-theme-and-the-marks", test_picture_has_the_theme_and_the_marks);
  g_test_add_func ("/window/exports/excluded-operators-are-not-written", test_excluded_operators_are_not_written);
  g_test_add_func ("/window/exports/wrong-numbers-need-an-answer", test_wrong_numbers_need_an_answer);
  return g_test_run ();
}
