/* Every command, with what it needs in order to act. Menus, keys, buttons, D-Bus and tests all come through here. */
#include "ui/window/window-private.h"

#include "core/graph/text.h"
#include "ui/panels/pass-help.h"

#include <string.h>

#define ZOOM_STEP 1.3

typedef enum {
  OPEN = 1 << 0,     /* there is a picture */
  READY = 1 << 1,    /* the timeline is final */
  SETTLED = 1 << 2,  /* and the picture has caught up with it */
  AHEAD = 1 << 3,    /* there are steps after this one */
  BEHIND = 1 << 4,   /* and before it */
  PIPELINE = 1 << 5, /* the steps are rewrites, not files */
  FILES = 1 << 6,    /* the graph came from a file */
  NODE = 1 << 7,     /* one is selected */
  CHANGES = 1 << 8,  /* the picture marks some */
  IN_BODY = 1 << 9,
  BUSY = 1 << 10,
  CULPRIT = 1 << 11,
  UNDOABLE = 1 << 12,
  RESUMABLE = 1 << 13,
  EDITABLE = READY | PIPELINE,
} Need;

static const char *const modes[] = { "overlay", "split", "before", "after", "plain", NULL };
static const char *const focuses[] = { "all", "changes", "selection", NULL };

static const char *
text_of (GVariant *parameter)
{
  return g_variant_get_string (parameter, NULL);
}

static PlCanvas *
canvas_of (PlWindow *self)
{
  return pl_stage_canvas (self->stage);
}

/* ---- Stepping ---- */

static void
go (PlWindow *self, PlRange range)
{
  pl_document_go (self->document, range, PL_AIM_HOLD);
}

static void
next_rewrite (PlWindow *self, GVariant *parameter)
{
  go (self, pl_range_of_step (self->document->range.to + 1));
}

static void
previous_rewrite (PlWindow *self, GVariant *parameter)
{
  go (self, pl_range_of_step (self->document->range.to - 1));
}

static void
next_pass (PlWindow *self, GVariant *parameter)
{
  guint step = self->document->range.to;
  go (self, (PlRange){ step, pl_timeline_run_of (self->document->timeline, step + 1)->range.to });
}

static void
previous_pass (PlWindow *self, GVariant *parameter)
{
  const PlTimeline *timeline = self->document->timeline;
  guint start = pl_timeline_run_of (timeline, self->document->range.to)->range.from;
  go (self, start > 0 ? pl_timeline_run_of (timeline, start)->range : (PlRange){ 0, 0 });
}

static void
run_all (PlWindow *self, GVariant *parameter)
{
  go (self, (PlRange){ 0, PL_LAST_STEP });
}

static void
rewind_all (PlWindow *self, GVariant *parameter)
{
  go (self, (PlRange){ 0, 0 });
}

static void
go_to_step (PlWindow *self, GVariant *step)
{
  pl_document_go (self->document, pl_range_of_step (g_variant_get_uint32 (step)), PL_AIM_CHANGE);
}

static void
next_change (PlWindow *self, GVariant *parameter)
{
  pl_canvas_next_change (canvas_of (self), FALSE);
}

static void
previous_change (PlWindow *self, GVariant *parameter)
{
  pl_canvas_next_change (canvas_of (self), TRUE);
}

/* ---- Looking ---- */

static void
select_name (PlWindow *self, GVariant *name)
{
  pl_document_select_name (self->document, text_of (name));
}

static void
select_node (PlWindow *self, GVariant *parameter)
{
  PlNodeRef node;
  g_variant_get (parameter, "(uu)", &node.file, &node.id);
  pl_document_select (self->document, node, PL_AIM_SELECTION);
}

static void
mark_pass (PlWindow *self, GVariant *pass)
{
  pl_document_mark_pass (self->document, text_of (pass));
}

static int
index_of (const char *const *names, GVariant *name)
{
  for (int i = 0; names[i] != NULL; i++)
    if (strcmp (names[i], text_of (name)) == 0)
      return i;
  return 0;
}

static void
set_mode (PlWindow *self, GVariant *mode)
{
  pl_document_set_mode (self->document, index_of (modes, mode));
}

static void
set_focus (PlWindow *self, GVariant *name)
{
  PlFocus focus = index_of (focuses, name);

  if (focus == PL_FOCUS_SELECTION && self->document->selection.id == PL_NO_NODE)
    pl_window_notify (self, "Select a node first");
  else
    pl_document_set_focus (self->document, focus);
}

static void
show_all (PlWindow *self, GVariant *parameter)
{
  pl_document_set_focus (self->document, PL_FOCUS_ALL);
}

static void
enter (PlWindow *self, GVariant *graph)
{
  pl_document_enter (self->document, g_variant_get_uint32 (graph));
}

static void
enter_body (PlWindow *self, GVariant *parameter)
{
  pl_document_select (self->document, self->document->selection, PL_AIM_BODY);
}

static void
leave (PlWindow *self, GVariant *parameter)
{
  const GArray *trail = self->document->picture->trail;
  pl_document_enter (self->document, g_array_index (trail, PlCrumb, trail->len - 2).graph);
}

static void
fold (PlWindow *self, GVariant *scope)
{
  pl_canvas_fold (canvas_of (self), g_variant_get_bytestring (scope), TRUE);
}

static void
unfold (PlWindow *self, GVariant *scope)
{
  pl_canvas_fold (canvas_of (self), g_variant_get_bytestring (scope), FALSE);
}

static void
fold_all (PlWindow *self, GVariant *parameter)
{
  pl_document_fold_all (self->document, TRUE);
}

static void
unfold_all (PlWindow *self, GVariant *parameter)
{
  pl_document_fold_all (self->document, FALSE);
}

static void
isolate (PlWindow *self, GVariant *parameter)
{
  const char *scope = g_variant_get_bytestring (parameter);
  pl_document_isolate (self->document, *scope != '\0' ? scope : NULL);
}

static void
search (PlWindow *self, GVariant *parameter)
{
  pl_stage_search (self->stage);
}

static void
zoom_in (PlWindow *self, GVariant *parameter)
{
  pl_canvas_zoom_to (canvas_of (self), pl_canvas_zoom (canvas_of (self)) * ZOOM_STEP);
}

static void
zoom_out (PlWindow *self, GVariant *parameter)
{
  pl_canvas_zoom_to (canvas_of (self), pl_canvas_zoom (canvas_of (self)) / ZOOM_STEP);
}

static void
zoom_reset (PlWindow *self, GVariant *parameter)
{
  pl_canvas_zoom_to (canvas_of (self), 1);
}

static void
zoom_fit (PlWindow *self, GVariant *parameter)
{
  pl_canvas_fit (canvas_of (self));
}

/* ---- Editing the pipeline ---- */

static void
use_pipeline (PlWindow *self, GVariant *passes)
{
  pl_document_use_pipeline (self->document, text_of (passes));
}

static void
enable_pass (PlWindow *self, GVariant *parameter)
{
  const char *pass;
  gboolean enabled;
  g_variant_get (parameter, "(&sb)", &pass, &enabled);
  pl_document_enable_pass (self->document, pass, enabled);
}

static void
move_pass (PlWindow *self, GVariant *parameter)
{
  const char *pass;
  guint place;
  g_variant_get (parameter, "(&su)", &pass, &place);
  pl_document_move_pass (self->document, pass, place);
}

static void
run_pass (PlWindow *self, GVariant *pass)
{
  pl_document_run_pass (self->document, text_of (pass), NULL);
}

static void
apply_here (PlWindow *self, GVariant *pass)
{
  pl_document_run_pass (self->document, text_of (pass), self->document->details->name);
}

static void
apply_remedy (PlWindow *self, GVariant *parameter)
{
  g_autofree const char **args = g_variant_get_bytestring_array (parameter, NULL);
  pl_document_apply (self->document, args);
}

static void
keep (PlWindow *self, GVariant *parameter)
{
  g_autofree char *glob = pl_options_escape (self->document->details->name);
  pl_document_keep (self->document, glob, !self->document->details->is_kept);
}

static void
release (PlWindow *self, GVariant *glob)
{
  pl_document_keep (self->document, g_variant_get_bytestring (glob), FALSE);
}

static void
pin (PlWindow *self, GVariant *parameter)
{
  const char *axis, *size;
  g_variant_get (parameter, "(^&ay&s)", &axis, &size);
  pl_document_pin (self->document, axis, size);
  gtk_widget_grab_focus (GTK_WIDGET (canvas_of (self)));
}

/* ---- Files and the clipboard ---- */

static void
open_paths (PlWindow *self, GVariant *parameter)
{
  g_autofree const char **paths = g_variant_get_bytestring_array (parameter, NULL);
  pl_window_open (self, paths, NULL);
}

static void export(PlWindow *self, GVariant *extension)
{
  g_autofree char *tag = g_strdup_printf ("step%u", self->document->range.to);
  pl_window_choose_output (self, "Export", tag, text_of (extension), pl_document_export);
}

static void
export_to (PlWindow *self, GVariant *path)
{
  pl_document_export (self->document, text_of (path));
}

static void
report (PlWindow *self, GVariant *parameter)
{
  pl_window_choose_output (self, "Write the Report", "report", ".html", pl_document_export);
}

static void
extract (PlWindow *self, GVariant *parameter)
{
  pl_window_choose_output (self, "Extract the Selection", "piece", ".onnx", pl_document_extract);
}

static void
extract_to (PlWindow *self, GVariant *path)
{
  pl_document_extract (self->document, text_of (path));
}

/* The clipboard takes only UTF-8, and a command must not be altered to fit. */
static void
copy (PlWindow *self, const char *text)
{
  g_autofree char *shown = pl_text_display (text);
  g_autofree char *notice = g_strconcat ("Copied ", shown, NULL);

  if (g_utf8_validate (text, -1, NULL))
    gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)), text);
  pl_window_notify (self,
                    g_utf8_validate (text, -1, NULL) ? notice : "It cannot be copied: a name in it is not valid UTF-8");
}

static void
copy_name (PlWindow *self, GVariant *parameter)
{
  copy (self, self->document->details->name);
}

static void
copy_command (PlWindow *self, GVariant *parameter)
{
  g_autofree char *command = pl_document_command (self->document);
  copy (self, command);
}

/* ---- Help ---- */

static void
pass_help (PlWindow *self, GVariant *name)
{
  const PlPassEntry *entry = pl_timeline_find_pass (self->document->timeline, text_of (name));
  if (entry != NULL)
    pl_pass_help_present (GTK_WINDOW (self), &entry->about);
}

static void
open_example (PlWindow *self, GVariant *parameter)
{
  const char *name;
  gboolean fires;
  g_variant_get (parameter, "(&sb)", &name, &fires);
  const PlPassEntry *entry = pl_timeline_find_pass (self->document->timeline, name);
  const PlExample *example = entry == NULL ? NULL : fires ? &entry->about.fires : &entry->about.declines;
  if (example == NULL || example->graph == NULL)
    return;

  PlWindow *window = pl_window_new (gtk_window_get_application (GTK_WINDOW (self)));
  g_autofree char *title = g_strdup_printf ("Where %s %s", name, fires ? "fires" : "declines");
  PlOptions options = { (char *[]){ (char *) name, NULL }, .stop_after = -1, .fold_limit = -1,
                        .rules = self->document->bench->options->rules };
  pl_document_open (window->document,
                    &(PlOpening){ NULL, title, example->graph, &options, .node = example->node, .pass = name });
  gtk_window_present (GTK_WINDOW (window));
}

static void
dismiss_problem (PlWindow *self, GVariant *parameter)
{
  pl_document_set_problem (self->document, NULL);
}

/* ---- The table ---- */

/* One of the three functions is set. */
typedef struct {
  const char *name, *parameter;
  Need needs;
  void (*activate) (PlWindow *self, GVariant *parameter);
  void (*on_window) (PlWindow *self);
  void (*on_document) (PlDocument *document);
} Command;

static const Command commands[] = {
  { "next-rewrite", NULL, READY | AHEAD, next_rewrite },
  { "previous-rewrite", NULL, READY | BEHIND, previous_rewrite },
  { "next-pass", NULL, READY | AHEAD, next_pass },
  { "previous-pass", NULL, READY | BEHIND, previous_pass },
  { "run-all", NULL, READY | AHEAD, run_all },
  { "rewind", NULL, READY | BEHIND, rewind_all },
  { "go-to-step", "u", READY, go_to_step },
  { "next-change", NULL, CHANGES, next_change },
  { "previous-change", NULL, CHANGES, previous_change },
  { "check", NULL, READY, .on_document = pl_document_check },
  { "show-culprit", NULL, READY | CULPRIT, .on_document = pl_document_show_culprit },

  { "select", "s", OPEN | READY, select_name },
  { "select-node", "(uu)", OPEN, select_node },
  { "mark-pass", "s", OPEN, mark_pass },
  { "mode", "s", OPEN, set_mode },
  { "focus", "s", OPEN, set_focus },
  { "show-all", NULL, OPEN, show_all },
  { "enter", "u", OPEN, enter },
  { "enter-body", NULL, NODE, enter_body },
  { "leave", NULL, IN_BODY, leave },
  { "fold", "ay", OPEN, fold },
  { "unfold", "ay", OPEN, unfold },
  { "fold-all", NULL, OPEN, fold_all },
  { "unfold-all", NULL, OPEN, unfold_all },
  { "isolate", "ay", OPEN, isolate },
  { "search", NULL, OPEN, search },
  { "zoom-in", NULL, OPEN, zoom_in },
  { "zoom-out", NULL, OPEN, zoom_out },
  { "zoom-reset", NULL, OPEN, zoom_reset },
  { "zoom-fit", NULL, OPEN, zoom_fit },

  { "use-pipeline", "s", OPEN | PIPELINE, use_pipeline },
  { "enable-pass", "(sb)", OPEN | PIPELINE, enable_pass },
  { "move-pass", "(su)", OPEN | PIPELINE, move_pass },
  { "add-rules", NULL, OPEN | PIPELINE, .on_window = pl_window_choose_rules },
  { "pin", "(ays)", OPEN | PIPELINE, pin },
  { "keep", NULL, EDITABLE | NODE, keep },
  { "release", "ay", EDITABLE, release },
  { "run-pass", "s", EDITABLE | SETTLED, run_pass },
  { "apply-here", "s", EDITABLE | SETTLED | NODE, apply_here },
  { "apply-remedy", "aay", EDITABLE | SETTLED, apply_remedy },
  { "resume", NULL, EDITABLE | RESUMABLE, .on_document = pl_document_resume },
  { "undo", NULL, EDITABLE | UNDOABLE, .on_document = pl_document_undo },

  { "open", NULL, 0, .on_window = pl_window_choose_models },
  { "open-paths", "aay", 0, open_paths },
  { "reload", NULL, FILES, .on_document = pl_document_reload },
  { "export", "s", SETTLED, export },
  { "export-to", "s", SETTLED, export_to },
  { "report", NULL, SETTLED | PIPELINE, report },
  { "extract", NULL, SETTLED | NODE, extract },
  { "extract-to", "s", SETTLED | NODE, extract_to },
  { "copy-name", NULL, NODE, copy_name },
  { "copy-command", NULL, SETTLED | FILES, copy_command },

  { "pass-help", "s", OPEN, pass_help },
  { "open-example", "(sb)", OPEN, open_example },
  { "welcome", NULL, OPEN, .on_window = pl_window_show_welcome },
  { "shortcuts", NULL, 0, .on_window = pl_window_show_keys },
  { "cancel", NULL, BUSY, .on_document = pl_document_cancel },
  { "dismiss-problem", NULL, 0, dismiss_problem },
  { "dismiss-stale", NULL, 0, .on_document = pl_document_ignore_stale },
};

static void
on_activate (GSimpleAction *action, GVariant *parameter, PlWindow *self)
{
  const Command *command = g_object_get_data (G_OBJECT (action), "command");

  if (command->activate != NULL)
    command->activate (self, parameter);
  else if (command->on_window != NULL)
    command->on_window (self);
  else
    command->on_document (self->document);
}

static Need
when (gboolean condition, Need need)
{
  return condition ? need : 0;
}

static Need
what_holds (const PlWindow *self)
{
  const PlDocument *document = self->document;
  const PlPicture *picture = document->picture;
  Need busy = when (pl_document_activity (document) != NULL, BUSY);

  if (document->bench == NULL || self->shows_welcome)
    return busy;
  const PlOutcome *whole = pl_checks_whole (document->checks);
  gboolean has_node = document->details != NULL && document->details->name != NULL
                      && document->selection.id != PL_NO_NODE && document->details->node.id == document->selection.id;

  return busy | when (picture != NULL, OPEN) | when (pl_document_is_ready (document), READY)
         | when (pl_document_is_settled (document), SETTLED)
         | when (document->range.to < document->timeline->last, AHEAD) | when (document->range.to > 0, BEHIND)
         | when (!pl_document_is_series (document), PIPELINE) | when (document->bench->source->paths != NULL, FILES)
         | when (has_node, NODE)
         | when (picture != NULL && picture->scene->n_added + picture->scene->n_removed + picture->scene->n_changed > 0,
                 CHANGES)
         | when (picture != NULL && picture->trail->len > 1, IN_BODY) | when (whole != NULL && whole->step > 0, CULPRIT)
         | when (pl_document_can_undo (document), UNDOABLE) | when (pl_document_can_resume (document), RESUMABLE);
}

static GSimpleAction *
action_of (PlWindow *self, const char *name)
{
  return G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), name));
}

/* NULL for an action that has none. */
static GVariant *
state_of (const PlDocument *document, const Command *command)
{
  if (command->activate == set_mode)
    return g_variant_new_string (modes[document->mode]);
  if (command->activate == set_focus)
    return g_variant_new_string (focuses[document->focus]);
  return command->activate == keep ? g_variant_new_boolean (document->details != NULL && document->details->is_kept)
                                   : NULL;
}

void
pl_window_update_actions (PlWindow *self)
{
  Need holds = what_holds (self);

  for (const Command *command = commands; command < commands + G_N_ELEMENTS (commands); command++) {
    GSimpleAction *action = action_of (self, command->name);
    GVariant *state = state_of (self->document, command);

    g_simple_action_set_enabled (action, (command->needs & ~holds) == 0);
    if (state != NULL)
      g_simple_action_set_state (action, state);
  }
}

static void
add_toggle (PlWindow *self, const char *name, gpointer object, const char *property)
{
  g_autoptr (GPropertyAction) action = g_property_action_new (name, object, property);
  g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (action));
}

void
pl_window_init_actions (PlWindow *self)
{
  for (const Command *command = commands; command < commands + G_N_ELEMENTS (commands); command++) {
    const GVariantType *type = command->parameter != NULL ? G_VARIANT_TYPE (command->parameter) : NULL;
    GVariant *state = state_of (self->document, command);
    g_autoptr (GSimpleAction) action = state != NULL ? g_simple_action_new_stateful (command->name, type, state)
                                                     : g_simple_action_new (command->name, type);

    g_object_set_data (G_OBJECT (action), "command", (gpointer) command);
    g_signal_connect (action, "activate", G_CALLBACK (on_activate), self);
    g_action_map_add_action (G_ACTION_MAP (self), G_ACTION (action));
  }
  add_toggle (self, "sidebar", self->left, "reveal-flap");
  add_toggle (self, "inspector", self->right, "reveal-flap");
  add_toggle (self, "minimap", pl_stage_minimap (self->stage), "visible");
  pl_window_update_actions (self);
}

/* In GTK 4.8 a window's actions outlive it, and the toggles would keep its panels and document alive. */
void
pl_window_remove_actions (PlWindow *self)
{
  g_auto (GStrv) names = g_action_group_list_actions (G_ACTION_GROUP (self));
  for (char **name = names; *name != NULL; name++)
    g_action_map_remove_action (G_ACTION_MAP (self), *name);
}
