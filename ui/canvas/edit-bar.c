#include "ui/canvas/edit-bar.h"

#include "ui/list.h"
#include "ui/parts.h"

enum { ROW_HEIGHT = 40, MOST_ROWS = 5 };

struct _PlEditBar {
  PlPanel parent;
  GtkWidget *line, *status, *difference, *next;
  GtkEditable *entry;
  GtkLabel *summary;
  PlList *list;
  GArray *completions; /* of PlCompletion */
  guint n_awaited;     /* edits that there will be if the one typed stands; 0 unless one is being tried */
  gboolean is_choosing;
};

G_DEFINE_FINAL_TYPE (PlEditBar, pl_edit_bar, PL_TYPE_PANEL)

static void
describe (gpointer self, guint index, PlListRow *row)
{
  const PlCompletion *completion = &g_array_index (PL_EDIT_BAR (self)->completions, PlCompletion, index);
  row->title = g_strdup (completion->label);
  row->subtitle = g_strdup (completion->note);
}

static void
put_text (PlEditBar *self, const char *text)
{
  gtk_editable_set_text (self->entry, text);
  gtk_entry_grab_focus_without_selecting (GTK_ENTRY (self->entry));
  gtk_editable_set_position (self->entry, -1);
}

/* The list stays as it is, so that the arrow keys go on through it. */
static void
choose (gpointer data, guint index)
{
  PlEditBar *self = data;

  self->is_choosing = TRUE;
  put_text (self, g_array_index (self->completions, PlCompletion, index).line);
  self->is_choosing = FALSE;
}

static void
complete (PlEditBar *self)
{
  if (self->is_choosing)
    return;
  g_autoptr (GArray) old = self->completions;
  self->completions = pl_complete_edit (pl_panel_document (self)->vocabulary, gtk_editable_get_text (self->entry));

  guint count = self->completions->len;
  pl_list_reset (self->list, count);
  gtk_widget_set_visible (GTK_WIDGET (self->list), count > 0);
  gtk_widget_set_size_request (GTK_WIDGET (self->list), -1, ROW_HEIGHT * MIN (count, MOST_ROWS) + ROW_HEIGHT / 3);
}

static void
on_typed (PlEditBar *self)
{
  pl_widget_set_tone (self->entry, NULL);
  complete (self);
}

static void
show_or_hide (PlEditBar *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self),
                          gtk_widget_get_visible (self->line) || gtk_widget_get_visible (self->status));
}

static void
close_line (PlEditBar *self)
{
  self->n_awaited = 0;
  gtk_widget_grab_focus (self->next);
  gtk_widget_hide (self->line);
  show_or_hide (self);
}

static void
submit (PlEditBar *self)
{
  const char *text = gtk_editable_get_text (self->entry);
  PlDocument *document = pl_panel_document (self);

  if (*text == '\0') {
    close_line (self);
  } else if (pl_document_is_ready (document)) {
    pl_document_edit (document, text);
    self->n_awaited = pl_document_n_edits (document) + 1;
  }
}

/* Tab takes the first completion, unless one has been chosen, and goes on to the next word. */
static void
accept (PlEditBar *self)
{
  if (pl_list_selected (self->list) == PL_LIST_NONE)
    choose (self, 0);
  complete (self);
}

static gboolean
on_key (PlEditBar *self, guint key)
{
  if (key == GDK_KEY_Escape)
    close_line (self);
  else if (key == GDK_KEY_Tab && self->completions->len > 0)
    accept (self);
  else if (key == GDK_KEY_Down || key == GDK_KEY_Up)
    pl_list_advance (self->list, key == GDK_KEY_Up);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

void
pl_edit_bar_open (PlEditBar *self, const char *text, GtkWidget *next)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  self->next = next;
  gtk_widget_show (self->line);
  show_or_hide (self);
  put_text (self, valid);
  complete (self);
  pl_document_want_vocabulary (pl_panel_document (self));
}

static void
show_status (PlEditBar *self, const PlDocument *document)
{
  guint count = pl_document_n_edits (document), now = document->timeline->steps[document->timeline->last].n_operators;
  g_autoptr (GString) text = g_string_new (NULL);

  if (count == 0)
    g_string_append (text, "No edits");
  else
    g_string_printf (text, "%'u edit%s%s", count, count == 1 ? "" : "s",
                     pl_document_has_unsaved_edits (document) ? ", unsaved" : "");
  if (document->previous_options != NULL && document->previous_operators != now)
    g_string_append_printf (text, "  ·  Result: %'u → %'u operators", document->previous_operators, now);
  else if (document->previous_options != NULL)
    g_string_append_printf (text, "  ·  Result: still %'u operator%s", now, now == 1 ? "" : "s");
  gtk_label_set_label (self->summary, text->str);
  gtk_widget_set_visible (self->difference, document->previous_options != NULL);
  gtk_widget_set_visible (self->status, count > 0 || document->previous_options != NULL);
  show_or_hide (self);
}

static void
pl_edit_bar_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  PlEditBar *self = PL_EDIT_BAR (panel);

  if (document->timeline == NULL)
    return;
  if (what & (PL_CHANGED_TIMELINE | PL_CHANGED_EDITS))
    show_status (self, document);
  if (!gtk_widget_get_visible (self->line))
    return;
  if ((what & PL_CHANGED_SOURCE) || (self->n_awaited > 0 && pl_document_n_edits (document) == self->n_awaited)) {
    close_line (self);
  } else if (self->n_awaited > 0 && pl_document_is_ready (document)) {
    self->n_awaited = 0;
    pl_widget_set_tone (self->entry, "error");
  } else if (what & PL_CHANGED_EDITS) {
    complete (self);
  } else if (what & PL_CHANGED_TIMELINE) {
    pl_document_want_vocabulary (document);
  }
}

static void
pl_edit_bar_finalize (GObject *object)
{
  g_array_unref (PL_EDIT_BAR (object)->completions);
  G_OBJECT_CLASS (pl_edit_bar_parent_class)->finalize (object);
}

static void
pl_edit_bar_class_init (PlEditBarClass *class)
{
  G_OBJECT_CLASS (class)->finalize = pl_edit_bar_finalize;
  PL_PANEL_CLASS (class)->update = pl_edit_bar_update;
  g_type_ensure (PL_TYPE_LIST);
  pl_widget_class_set_template (class, "edit-bar");
  pl_widget_class_bind (class, PlEditBar, line);
  pl_widget_class_bind (class, PlEditBar, status);
  pl_widget_class_bind (class, PlEditBar, difference);
  pl_widget_class_bind (class, PlEditBar, entry);
  pl_widget_class_bind (class, PlEditBar, summary);
  pl_widget_class_bind (class, PlEditBar, list);
  pl_widget_class_callback (class, on_typed);
  pl_widget_class_callback (class, submit);
  pl_widget_class_callback (class, close_line);
}

static void
pl_edit_bar_init (PlEditBar *self)
{
  static const PlListSource source = { describe, choose };
  GtkEventController *keys = gtk_event_controller_key_new ();

  self->completions = pl_complete_edit (NULL, "");
  gtk_widget_init_template (GTK_WIDGET (self));
  pl_list_set_source (self->list, &source, self);
  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  gtk_widget_add_controller (GTK_WIDGET (self->entry), keys);
}
