#include "ui/text/text-pane.h"

#include "core/formats/file.h"
#include "ui/text/editor.h"

#include <glib/gstdio.h>
#include <string.h>

struct _PlTextPane {
  PlPanel parent;
  GtkStack *stack;
  PlEditor *editors[PL_N_TEXT_KINDS]; /* each is NULL until it is needed */

  PlRange destination; /* where the document stood when it was last ready */

  /* Rules reach the passes as a file. Each version of unsaved rules gets its own, since jobs read it when they please.
   */
  char *folder; /* may be NULL */
  GPtrArray *drafts;
  char *rules_in_use, *rules_wanted; /* paths; either may be NULL */
  gboolean has_news;                 /* the document has yet to hear of `rules_wanted` */

  /* The question about unsaved changes, and what is waiting for the answer. */
  PlEditor *asked;
  char *action;
  GVariant *parameter;
};

G_DEFINE_FINAL_TYPE (PlTextPane, pl_text_pane, PL_TYPE_PANEL)

static gboolean
is_open (PlTextPane *self, PlTextKind kind)
{
  return self->editors[kind] != NULL && pl_editor_is_open (self->editors[kind]);
}

static gboolean
is_modified (PlTextPane *self, PlTextKind kind)
{
  return is_open (self, kind) && pl_editor_is_modified (self->editors[kind]);
}

/* The file that holds just what the editor does, or NULL. */
static const char *
saved_path (PlEditor *editor)
{
  return pl_editor_is_modified (editor) ? NULL : pl_editor_path (editor);
}

static void
on_retitled (PlTextPane *self, PlEditor *editor)
{
  g_autofree char *name = pl_editor_name (editor);
  g_autofree char *title = g_strconcat (pl_editor_is_modified (editor) ? "• " : "", name, NULL);

  gtk_stack_page_set_title (gtk_stack_get_page (self->stack, GTK_WIDGET (editor)), title);
  gtk_widget_set_visible (GTK_WIDGET (self), is_open (self, PL_TEXT_GRAPH) || is_open (self, PL_TEXT_RULES));
}

static void
present (PlTextPane *self, PlTextKind kind)
{
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->editors[kind]));
  g_signal_emit_by_name (self, "opened", kind);
  gtk_widget_grab_focus (GTK_WIDGET (self->editors[kind]));
}

/* ---- From the texts to the document ---- */

static void
on_graph_diagnosed (PlTextPane *self, PlEditorCause cause, PlEditor *editor)
{
  PlDocument *document = pl_panel_document (self);
  g_autofree char *name = pl_editor_name (editor), *text = pl_editor_text (editor);
  const char *paths[] = { saved_path (editor), NULL };
  PlOpening opening = { paths[0] != NULL ? paths : NULL, name, text, .range = self->destination, .is_typed = TRUE };

  if (cause == PL_EDITOR_LOADED) {
    present (self, PL_TEXT_GRAPH);
    /* A file that cannot be read is opened to be mended, beside an empty picture. */
    if (pl_editor_is_broken (editor) && paths[0] != NULL)
      pl_document_open (document, &(PlOpening){ NULL, name, "", .is_typed = TRUE });
  } else if (!pl_editor_is_broken (editor)) {
    pl_document_retype (document, &opening);
  }
}

/* Undo may have brought back an older one than `rules_in_use`. */
static const char *
draft_in_use (PlTextPane *self)
{
  for (char **path = pl_panel_document (self)->replica->options->rules; path != NULL && *path != NULL; path++)
    if (self->folder != NULL && g_str_has_prefix (*path, self->folder))
      return *path;
  return NULL;
}

static void
pass_rules_on (PlTextPane *self)
{
  PlDocument *document = pl_panel_document (self);

  if (!self->has_news || !pl_document_is_ready (document))
    return;
  g_autofree char *old = g_steal_pointer (&self->rules_in_use);
  self->rules_in_use = g_strdup (self->rules_wanted);
  self->has_news = FALSE;

  char **used = document->replica->options->rules;
  gboolean is_used =
      used != NULL && self->rules_in_use != NULL && g_strv_contains ((const char *const *) used, self->rules_in_use);
  if (!is_used && !pl_document_is_series (document))
    pl_document_swap_rules (document, draft_in_use (self) != NULL ? draft_in_use (self) : old, self->rules_in_use);
}

static void
want_rules (PlTextPane *self, const char *path)
{
  g_free (self->rules_wanted);
  self->rules_wanted = g_strdup (path);
  self->has_news = TRUE;
  pass_rules_on (self);
}

static const char *
write_draft (PlTextPane *self, const char *text, GError **error)
{
  if (self->folder == NULL && (self->folder = g_dir_make_tmp ("passlens-XXXXXX", error)) == NULL)
    return NULL;
  char *path = g_strdup_printf ("%s/unsaved-%u.rules", self->folder, self->drafts->len + 1);
  g_ptr_array_add (self->drafts, path);
  return g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error) ? path : NULL;
}

static void
on_rules_diagnosed (PlTextPane *self, PlEditorCause cause, PlEditor *editor)
{
  g_autofree char *text = pl_editor_text (editor);
  g_autoptr (GError) error = NULL;
  const char *path = saved_path (editor);

  if (cause == PL_EDITOR_LOADED)
    present (self, PL_TEXT_RULES);
  if (pl_editor_is_broken (editor))
    return;
  if (path != NULL || (path = write_draft (self, text, &error)) != NULL)
    want_rules (self, path);
  else
    pl_document_set_problem (pl_panel_document (self), error->message);
}

/* ---- Unsaved changes ---- */

/* Saved rules stay among the passes; others go with their text. */
static void
close_editor (PlTextPane *self, PlEditor *editor)
{
  if (editor == self->editors[PL_TEXT_RULES]) {
    if (self->rules_wanted != NULL && g_strcmp0 (self->rules_wanted, pl_editor_path (editor)) != 0)
      want_rules (self, pl_editor_path (editor));
    if (!self->has_news) {
      g_clear_pointer (&self->rules_in_use, g_free);
      g_clear_pointer (&self->rules_wanted, g_free);
    }
  }
  pl_editor_close (editor);
}

static void
end_question (PlTextPane *self, gboolean goes_on)
{
  g_autofree char *action = g_steal_pointer (&self->action);
  g_autoptr (GVariant) parameter = g_steal_pointer (&self->parameter);

  if (goes_on)
    close_editor (self, self->asked);
  self->asked = NULL;
  if (goes_on && action != NULL)
    gtk_widget_activate_action_variant (GTK_WIDGET (self), action, parameter);
}

static void
on_answered (PlTextPane *self, const char *response)
{
  if (self->asked == NULL)
    return;
  if (strcmp (response, "save") == 0)
    pl_editor_save (self->asked, NULL);
  else
    end_question (self, strcmp (response, "discard") == 0);
}

gboolean
pl_text_pane_may_drop (PlTextPane *self, PlTextKind kind, const char *action, GVariant *parameter)
{
  g_autoptr (GVariant) held = parameter != NULL ? g_variant_ref_sink (parameter) : NULL;

  if (!is_modified (self, kind))
    return TRUE;
  if (self->asked != NULL)
    return FALSE;
  self->asked = self->editors[kind];
  self->action = g_strdup (action);
  self->parameter = g_steal_pointer (&held);

  g_autofree char *name = pl_editor_name (self->asked);
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG (
      adw_message_dialog_new (GTK_WINDOW (gtk_widget_get_root (GTK_WIDGET (self))), "Save the Text?", NULL));
  adw_message_dialog_format_body (dialog, "What you typed in %s is lost unless you save it.", name);
  adw_message_dialog_add_responses (dialog, "cancel", "_Cancel", "discard", "_Discard", "save", "_Save", NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance (dialog, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "save");
  g_signal_connect_object (dialog, "response", G_CALLBACK (on_answered), self, G_CONNECT_SWAPPED);
  gtk_window_present (GTK_WINDOW (dialog));
  return FALSE;
}

static void
on_saved (PlTextPane *self, gboolean is_saved, PlEditor *editor)
{
  if (editor == self->asked)
    end_question (self, is_saved && !pl_editor_is_modified (editor));
}

static void
on_failed (PlTextPane *self, const char *message)
{
  pl_document_set_problem (pl_panel_document (self), message);
}

/* ---- Opening texts ---- */

static PlEditor *
editor_of (PlTextPane *self, PlTextKind kind)
{
  if (self->editors[kind] != NULL)
    return self->editors[kind];

  PlEditor *editor = self->editors[kind] = pl_editor_new (kind);
  gtk_stack_add_titled (self->stack, GTK_WIDGET (editor), NULL, "");
  g_object_bind_property (editor, "visible", gtk_stack_get_page (self->stack, GTK_WIDGET (editor)), "visible",
                          G_BINDING_SYNC_CREATE);
  g_signal_connect_swapped (editor, "diagnosed",
                            kind == PL_TEXT_GRAPH ? G_CALLBACK (on_graph_diagnosed) : G_CALLBACK (on_rules_diagnosed),
                            self);
  g_signal_connect_swapped (editor, "retitled", G_CALLBACK (on_retitled), self);
  g_signal_connect_swapped (editor, "saved", G_CALLBACK (on_saved), self);
  g_signal_connect_swapped (editor, "failed", G_CALLBACK (on_failed), self);
  return editor;
}

void
pl_text_pane_start_graph (PlTextPane *self, const char *text, const PlOptions *options, const PlCheckSetup *setup)
{
  pl_editor_start (editor_of (self, PL_TEXT_GRAPH), text);
  g_autofree char *name = pl_editor_name (self->editors[PL_TEXT_GRAPH]);
  pl_document_open (pl_panel_document (self),
                    &(PlOpening){ NULL, name, text, options, .setup = setup != NULL ? *setup : (PlCheckSetup){ NULL },
                                  .is_typed = TRUE });
}

void
pl_text_pane_load (PlTextPane *self, PlTextKind kind, const char *path)
{
  if (is_open (self, kind) && g_strcmp0 (path, pl_editor_path (self->editors[kind])) != 0)
    close_editor (self, self->editors[kind]);
  pl_editor_load (editor_of (self, kind), path);
}

gboolean
pl_text_pane_show_graph (PlTextPane *self)
{
  if (is_open (self, PL_TEXT_GRAPH))
    present (self, PL_TEXT_GRAPH);
  return is_open (self, PL_TEXT_GRAPH);
}

void
pl_text_pane_show_rules (PlTextPane *self)
{
  const char *last = NULL;

  for (char **path = pl_panel_document (self)->replica->options->rules; path != NULL && *path != NULL; path++)
    last = pl_path_has_extension (*path, ".rules") ? *path : last;
  if (is_open (self, PL_TEXT_RULES))
    present (self, PL_TEXT_RULES);
  else if (last != NULL)
    pl_text_pane_load (self, PL_TEXT_RULES, last);
  else
    pl_editor_start (editor_of (self, PL_TEXT_RULES), pl_text_template (PL_TEXT_RULES));
}

void
pl_text_pane_add_rule (PlTextPane *self, const char *match)
{
  PlEditor *editor = editor_of (self, PL_TEXT_RULES);

  if (!pl_editor_is_open (editor))
    pl_editor_start (editor, "passlens-rules 2\n");
  g_autofree char *text = pl_editor_text (editor), *heading = NULL;
  for (guint number = 1; heading == NULL || strstr (text, heading) != NULL; number++) {
    g_free (heading);
    heading = g_strdup_printf ("\nrule my-rule-%u\n", number);
  }
  g_autofree char *rule = g_strconcat (g_str_has_suffix (text, "\n") ? "" : "\n", heading, match,
                                       "=>\n  # What takes its place:\n  ", NULL);
  pl_editor_append (editor, rule);
  present (self, PL_TEXT_RULES);
}

static PlEditor *
in_front (gpointer self)
{
  return PL_EDITOR (gtk_stack_get_visible_child (PL_TEXT_PANE (self)->stack));
}

void
pl_text_pane_save (PlTextPane *self, const char *path)
{
  if (gtk_widget_get_visible (GTK_WIDGET (self)))
    pl_editor_save (in_front (self), path);
  else
    on_failed (self, "There is no text to save.");
}

gboolean
pl_text_pane_has_draft_rules (PlTextPane *self)
{
  return draft_in_use (self) != NULL;
}

/* ---- The widget ---- */

/* Something else has been opened: the graph's text follows unless it is unsaved, and the rules carry over. */
static void
follow_source (PlTextPane *self, const PlSource *source)
{
  gboolean is_text = source->paths != NULL && !pl_source_is_series (source)
                     && pl_path_has_extension (source->paths[0], PL_NOTATION_SUFFIX);

  if (!source->is_typed && !is_modified (self, PL_TEXT_GRAPH)) {
    if (is_text && is_open (self, PL_TEXT_GRAPH))
      pl_text_pane_load (self, PL_TEXT_GRAPH, source->paths[0]);
    else if (!is_text && is_open (self, PL_TEXT_GRAPH))
      pl_editor_close (self->editors[PL_TEXT_GRAPH]);
  }
  self->has_news |= self->rules_wanted != NULL;
}

static void
pl_text_pane_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  PlTextPane *self = PL_TEXT_PANE (panel);

  if (what & PL_CHANGED_SOURCE)
    follow_source (self, document->replica->source);
  if (!pl_document_is_ready (document) || (what & PL_CHANGED_TIMELINE))
    return;
  if (what & PL_CHANGED_STEP) {
    gboolean is_at_end = document->range.to == document->timeline->last;
    /* With no rewrite at all the start is the end, and says nothing of where the user wants to be. */
    if (document->timeline->last > 0)
      self->destination = is_at_end ? (PlRange){ 0, PL_LAST_STEP } : document->range;
  }
  if (what == PL_CHANGED_STATUS)
    pass_rules_on (self);
}

static void
on_save (GtkWidget *widget, const char *action, GVariant *parameter)
{
  pl_text_pane_save (PL_TEXT_PANE (widget), NULL);
}

static void
on_save_as (GtkWidget *widget, const char *action, GVariant *parameter)
{
  pl_editor_save_as (in_front (widget));
}

static void
on_close (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PlTextPane *self = PL_TEXT_PANE (widget);
  PlTextKind kind = in_front (self) == self->editors[PL_TEXT_GRAPH] ? PL_TEXT_GRAPH : PL_TEXT_RULES;

  if (pl_text_pane_may_drop (self, kind, NULL, NULL))
    close_editor (self, self->editors[kind]);
}

static gboolean
pl_text_pane_grab_focus (GtkWidget *widget)
{
  return gtk_widget_get_visible (widget) && gtk_widget_grab_focus (GTK_WIDGET (in_front (widget)));
}

static void
pl_text_pane_finalize (GObject *object)
{
  PlTextPane *self = PL_TEXT_PANE (object);

  for (guint i = 0; i < self->drafts->len; i++)
    g_remove (self->drafts->pdata[i]);
  if (self->folder != NULL)
    g_rmdir (self->folder);
  g_ptr_array_unref (self->drafts);
  g_free (self->folder);
  g_free (self->rules_in_use);
  g_free (self->rules_wanted);
  end_question (self, FALSE);
  G_OBJECT_CLASS (pl_text_pane_parent_class)->finalize (object);
}

static void
pl_text_pane_class_init (PlTextPaneClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = pl_text_pane_finalize;
  PL_PANEL_CLASS (class)->update = pl_text_pane_update;
  widget_class->grab_focus = pl_text_pane_grab_focus;
  g_signal_new ("opened", PL_TYPE_TEXT_PANE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
  gtk_widget_class_install_action (widget_class, "text.save", NULL, on_save);
  gtk_widget_class_install_action (widget_class, "text.save-as", NULL, on_save_as);
  gtk_widget_class_install_action (widget_class, "text.close", NULL, on_close);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_s, GDK_CONTROL_MASK, "text.save", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_s, GDK_CONTROL_MASK | GDK_SHIFT_MASK, "text.save-as",
                                       NULL);
  pl_widget_class_set_template (class, "text-pane");
  pl_widget_class_bind (class, PlTextPane, stack);
}

static void
pl_text_pane_init (PlTextPane *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->drafts = g_ptr_array_new_with_free_func (g_free);
}
