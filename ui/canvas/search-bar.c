#include "ui/canvas/search-bar.h"

#include "ui/list.h"
#include "ui/model/search.h"
#include "ui/parts.h"

enum { ROW_HEIGHT = 40, MOST_ROWS = 7 };

struct _PlSearchBar {
  PlPanel parent;
  GtkEditable *entry;
  GtkLabel *count;
  PlList *list;
  GtkWidget *next;
};

G_DEFINE_FINAL_TYPE (PlSearchBar, pl_search_bar, PL_TYPE_PANEL)

static void
describe (gpointer self, guint index, PlListRow *row)
{
  const PlFound *found = &g_array_index (pl_panel_document (self)->found, PlFound, index);
  pl_list_row_set_name (row, found->name);
  row->tooltip = g_strjoin ("\n", found->name, found->note, NULL);
  if (row->subtitle == NULL)
    row->subtitle = g_strdup (found->note);
}

static void
choose (gpointer self, guint index)
{
  PlDocument *document = pl_panel_document (self);
  PlNodeRef node = { pl_source_file_of (document->replica->source, document->found_step),
                     g_array_index (document->found, PlFound, index).id };
  pl_document_select (document, node, PL_AIM_SELECTION);
}

static void
on_search_changed (PlSearchBar *self)
{
  const char *query = gtk_editable_get_text (self->entry);
  pl_document_search (pl_panel_document (self),
                      *query != '\0' && gtk_widget_get_visible (GTK_WIDGET (self)) ? query : NULL);
}

static void
on_next (PlSearchBar *self)
{
  pl_list_advance (self->list, FALSE);
}

static void
on_previous (PlSearchBar *self)
{
  pl_list_advance (self->list, TRUE);
}

static gboolean
on_key (PlSearchBar *self, guint key)
{
  if (key == GDK_KEY_Down || key == GDK_KEY_Up)
    pl_list_advance (self->list, key == GDK_KEY_Up);
  return key == GDK_KEY_Down || key == GDK_KEY_Up;
}

void
pl_search_bar_open (PlSearchBar *self, const char *query, GtkWidget *next)
{
  if (query != NULL)
    gtk_editable_set_text (self->entry, query);
  self->next = next;
  gtk_widget_show (GTK_WIDGET (self));
  gtk_widget_grab_focus (GTK_WIDGET (self->entry));
  gtk_editable_select_region (self->entry, 0, -1);
  on_search_changed (self);
}

static void
pl_search_bar_close (PlSearchBar *self)
{
  gtk_widget_grab_focus (self->next);
  gtk_widget_hide (GTK_WIDGET (self));
  on_search_changed (self);
}

static void
pl_search_bar_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  PlSearchBar *self = PL_SEARCH_BAR (panel);
  guint count = document->found != NULL ? document->found->len : 0;

  if (!(what & PL_CHANGED_FOUND))
    return;
  pl_list_reset (self->list, count);
  pl_label_printf (self->count, "%'u", count);
  gtk_widget_set_visible (GTK_WIDGET (self->count), document->found != NULL);
  gtk_widget_set_visible (GTK_WIDGET (self->list), count > 0);
  gtk_widget_set_size_request (GTK_WIDGET (self->list), -1, ROW_HEIGHT * MIN (count, MOST_ROWS) + ROW_HEIGHT / 3);
  pl_widget_set_tone (self->entry, document->found != NULL && count == 0 ? "error" : NULL);
}

static void
pl_search_bar_class_init (PlSearchBarClass *class)
{
  PL_PANEL_CLASS (class)->update = pl_search_bar_update;
  g_type_ensure (PL_TYPE_LIST);
  pl_widget_class_set_template (class, "search-bar");
  pl_widget_class_bind (class, PlSearchBar, entry);
  pl_widget_class_bind (class, PlSearchBar, count);
  pl_widget_class_bind (class, PlSearchBar, list);
  pl_widget_class_callback (class, on_search_changed);
  pl_widget_class_callback (class, on_next);
  pl_widget_class_callback (class, on_previous);
  pl_widget_class_callback (class, pl_search_bar_close);
}

static void
pl_search_bar_init (PlSearchBar *self)
{
  static const PlListSource source = { describe, choose };
  GtkEventController *keys = gtk_event_controller_key_new ();

  gtk_widget_init_template (GTK_WIDGET (self));
  pl_list_set_source (self->list, &source, self);
  gtk_event_controller_set_propagation_phase (keys, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  gtk_widget_add_controller (GTK_WIDGET (self->entry), keys);
}
