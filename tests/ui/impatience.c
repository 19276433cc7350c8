/* A user who presses anything, in any order, and waits for nothing. With `-m thorough` the order comes from the seed
 * that GLib prints, and the session is longer. */
#include "tests/ui/driver.h"

#include "ui/text/text-pane.h"

/* What takes the place of the `%` in a parameter. */
typedef enum { NOTHING, A_NUMBER, A_NAME, A_SCOPE, A_PASS, A_FILE } Blank;

typedef struct {
  const char *action, *parameter;
  Blank blank;
} Command;

static const Command commands[] = {
  { "next-rewrite" },
  { "next-rewrite" },
  { "previous-rewrite" },
  { "next-pass" },
  { "previous-pass" },
  { "run-all" },
  { "rewind" },
  { "go-to-step", "%u", A_NUMBER },
  { "next-touch" },
  { "previous-touch" },
  { "next-change" },
  { "previous-change" },
  { "check" },
  { "reseed" },
  { "tolerance", "'0'" },
  { "show-culprit" },

  { "select", "%s", A_NAME },
  { "select-node", "(uint32 0, %u)", A_NUMBER },
  { "select-node", "(uint32 1, %u)", A_NUMBER },
  { "select-node", "(uint32 7, uint32 99999)" },
  { "select-value", "%s", A_NAME },
  { "select-output", "(uint32 0, %u, uint32 0)", A_NUMBER },
  { "select-output", "(uint32 1, %u, uint32 1)", A_NUMBER },
  { "compute-value" },
  { "use-trial", "%u", A_NUMBER },
  { "mark-pass", "%s", A_PASS },
  { "search-for", "'a'" },

  { "mode", "'split'" },
  { "mode", "'plain'" },
  { "mode", "'before'" },
  { "mode", "'overlay'" },
  { "focus", "'changes'" },
  { "focus", "'selection'" },
  { "focus", "'all'" },
  { "enter", "uint32 1" },
  { "enter-body" },
  { "leave" },
  { "go-to-scope", "(uint32 0xffffffff, %^ay)", A_SCOPE },
  { "back" },
  { "back" },
  { "forward" },
  { "fold", "%^ay", A_SCOPE },
  { "unfold", "%^ay", A_SCOPE },
  { "isolate", "%^ay", A_SCOPE },
  { "fold-all" },
  { "unfold-all" },
  { "fold-repeats" },
  { "fold-sizes" },
  { "zoom-fit" },

  { "next-tint" },
  { "cost-table" },
  { "group-costs", "'scope'" },
  { "group-costs", "'pass'" },
  { "group-costs", "'node'" },
  { "measure" },
  { "stop-measuring" },
  { "show-worst" },

  { "use-pipeline", "'kernels'" },
  { "use-pipeline", "'default'" },
  { "use-pipeline", "'none'" },
  { "enable-pass", "(%s, false)", A_PASS },
  { "move-pass", "(%s, uint32 2)", A_PASS },
  { "set-target", "('opset', '21')" },
  { "set-target", "('opset', '')" },
  { "keep" },
  { "run-pass", "%s", A_PASS },
  { "apply-here", "'prune'" },
  { "edit-node", "'remove'" },
  { "edit-node", "'output'" },
  { "edit-node", "'input'" },
  { "undo" },
  { "undo" },
  { "redo" },
  { "resume" },

  { "export-to", "%s", A_FILE },
  { "extract-to", "%s", A_FILE },
  { "rule-from-selection" },
  { "reload" },
  { "reverse-files" },
  { "cancel" },
};

static const char bodies[] =
    "x = Input f32[2]; p = Input bool[]; \"head/a\" = Neg(x); \"head/b\" = Neg(\"head/a\"); "
    "\"net/choice\" = If(p) then_branch=<\"net/up/t\" = Identity(\"head/b\"); \"net/up/dead\" = Exp(x); "
    "Output(\"net/up/t\")> else_branch=<known = If(bool[]{1}) then_branch=<t = Abs(x); Output(t)> "
    "else_branch=<e = Exp(x); Output(e)>; Output(known)>; y = Output(\"net/choice\")";

static GRand *dice;

static guint
roll (guint n)
{
  return g_rand_int_range (dice, 0, (gint32) n);
}

static const PlBox *
any_box (void)
{
  const PlScene *scene = document->picture != NULL ? document->picture->scene : NULL;
  return scene != NULL && scene->n_boxes > 0 ? &scene->boxes[roll (scene->n_boxes)] : NULL;
}

/* NULL if the picture offers none. */
static const char *
any_text (Blank blank)
{
  static const char *const files[] = { "out.onnx", "out.json", "out.svg", "out.html" };
  const GArray *passes = document->timeline->passes;
  const PlBox *box = any_box ();

  if (blank == A_FILE)
    return test_scratch (files[roll (G_N_ELEMENTS (files))]);
  if (blank == A_PASS)
    return g_array_index (passes, PlPassEntry, roll (passes->len)).about.name;
  return box == NULL ? NULL : blank == A_NAME ? pl_box_face (box, PL_SIDE_BOTH)->name : box->scope;
}

static void
send_any_command (void)
{
  const Command *command = &commands[roll (G_N_ELEMENTS (commands))];
  const char *text = any_text (command->blank);

  if (!ui_can (command->action))
    return;
  g_test_message ("%s", command->action);
  if (command->blank == A_NUMBER)
    ui_send (command->action, command->parameter, roll (roll (2) ? 8 : 80));
  else
    ui_send (command->action, command->parameter, text != NULL ? text : "");
}

/* Into the text pane, if it is open. */
static void
type_anything (void)
{
  static const char *const lines[] = { "\n", "\nmore = Neg(x)", "\n(" };
  GtkWidget *pane = ui_find (window, PL_TYPE_TEXT_PANE);
  GtkTextView *view = pane != NULL ? ui_find (pane, GTK_TYPE_TEXT_VIEW) : NULL;

  if (view == NULL)
    return;
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (view);
  GtkTextIter end;
  gtk_text_buffer_get_end_iter (buffer, &end);
  if (roll (3) > 0 && gtk_text_buffer_get_can_undo (buffer))
    gtk_text_buffer_undo (buffer);
  else
    gtk_text_buffer_insert (buffer, &end, lines[roll (G_N_ELEMENTS (lines))], -1);
}

static void
click_anywhere (void)
{
  PlCanvas *canvas = ui_find (window, PL_TYPE_CANVAS);
  const PlBox *box = any_box ();

  if (canvas == NULL || box == NULL)
    return;
  PlPoint place = ui_place (box);
  /* Just above a box is the edge that leads to it. */
  g_signal_emit_by_name (ui_controller (canvas, GTK_TYPE_GESTURE_CLICK), "released", 1 + (roll (4) == 0), place.x,
                         place.y + (roll (3) == 0 ? -4 : 5));
}

/* Links, remedies and rows hold numbers of nodes and steps from the time when they were made. */
static void
collect_links (GtkWidget *widget, GPtrArray *links)
{
  static const char *const followed[] = { "win.select-node", "win.select-output", "win.select",  "win.go-to-step",
                                          "win.go-to-scope", "win.enter",         "win.release", "win.apply-remedy",
                                          "win.apply-here",  "win.search-for",    "win.unfold",  "lesson.back",
                                          "lesson.reveal",   "lesson.next",       NULL };
  const char *action = GTK_IS_ACTIONABLE (widget) ? gtk_actionable_get_action_name (GTK_ACTIONABLE (widget)) : NULL;

  if (!gtk_widget_get_mapped (widget) || !gtk_widget_is_sensitive (widget))
    return;
  if ((action != NULL && g_strv_contains (followed, action)) || GTK_IS_LIST_VIEW (gtk_widget_get_parent (widget)))
    g_ptr_array_add (links, widget);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    collect_links (child, links);
}

static void
follow_any_link (void)
{
  g_autoptr (GPtrArray) links = g_ptr_array_new ();

  collect_links (GTK_WIDGET (window), links);
  if (links->len == 0)
    return;
  g_autoptr (GtkWidget) link = g_object_ref (links->pdata[roll (links->len)]);
  g_test_message ("a %s", G_OBJECT_TYPE_NAME (link));
  if (GTK_IS_BUTTON (link))
    g_signal_emit_by_name (link, "clicked");
  else if (GTK_IS_LIST_VIEW (gtk_widget_get_parent (link)))
    gtk_widget_activate_action (link, "listitem.select", "(bb)", FALSE, FALSE);
  else
    gtk_widget_activate (link);
}

static void
show_any_panel (void)
{
  GtkStack *stack = GTK_STACK (gtk_widget_get_template_child (GTK_WIDGET (window), PL_TYPE_WINDOW, "panels"));
  g_autoptr (GtkSelectionModel) pages = gtk_stack_get_pages (stack);
  g_autoptr (GObject) page =
      g_list_model_get_item (G_LIST_MODEL (pages), roll (g_list_model_get_n_items (G_LIST_MODEL (pages))));

  if (gtk_stack_page_get_visible (GTK_STACK_PAGE (page)))
    gtk_stack_set_visible_child (stack, gtk_stack_page_get_child (GTK_STACK_PAGE (page)));
}

/* A cancel can leave no picture. */
static void
recover (void)
{
  pl_jobs_wait ();
  if (document->picture == NULL)
    ui_send ("go-to-step", "uint32 0");
  ui_settle ();
}

/* The picture ends at the step that the window names. */
static void
press_anything (void)
{
  static void (*const moves[]) (void) = { send_any_command, send_any_command, send_any_command, send_any_command,
                                          send_any_command, send_any_command, click_anywhere,   follow_any_link,
                                          follow_any_link,  show_any_panel,   type_anything };

  g_object_set (gtk_settings_get_default (), "gtk-enable-animations", roll (2), NULL);
  ui_wait_for (document->picture != NULL);
  for (int i = 0; i < (g_test_thorough () ? 2000 : 400); i++) {
    gint64 pause = g_get_monotonic_time () + g_rand_int_range (dice, -4000, 8000);
    moves[roll (G_N_ELEMENTS (moves))]();
    if (roll (40) == 0)
      recover ();
    ui_wait_for (g_get_monotonic_time () > pause);
  }
  recover ();
  g_assert_cmpuint (document->picture->range.to, ==, document->range.to);
  ui_close ();
}

static void
test_one_model (void)
{
  ui_launch (test_source ("data/samples/lstm.onnx"), NULL);
  press_anything ();
}

static void
test_bodies (void)
{
  ui_launch (test_model_file ("bodies.json", bodies), NULL);
  press_anything ();
}

static void
test_series (void)
{
  const char *lstm = test_source ("data/samples/lstm.onnx");

  ui_launch (lstm, test_model_file ("bodies.json", bodies), lstm, NULL);
  press_anything ();
}

static void
test_typed_graph (void)
{
  ui_launch (test_file ("bodies.graph", bodies), NULL);
  press_anything ();
}

static void
test_lesson (void)
{
  ui_launch (test_source ("data/lessons/05-batch-norm.lesson.json"), NULL);
  press_anything ();
}

static void
test_folded_layers (void)
{
  if (!g_test_thorough ()) {
    g_test_skip ("it needs -m thorough");
    return;
  }
  ui_launch (test_source ("data/samples/bert.onnx"), NULL);
  press_anything ();
}

static void
run_seeded (gconstpointer test)
{
  dice = g_rand_new_with_seed (g_test_thorough () ? g_test_rand_int () : 1);
  ((GTestFunc) test) ();
  g_rand_free (dice);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ui_start ();
  g_test_add_data_func ("/impatience/one-model", test_one_model, run_seeded);
  g_test_add_data_func ("/impatience/bodies", test_bodies, run_seeded);
  g_test_add_data_func ("/impatience/series", test_series, run_seeded);
  g_test_add_data_func ("/impatience/typed-graph", test_typed_graph, run_seeded);
  g_test_add_data_func ("/impatience/lesson", test_lesson, run_seeded);
  g_test_add_data_func ("/impatience/folded-layers", test_folded_layers, run_seeded);
  return g_test_run ();
}
