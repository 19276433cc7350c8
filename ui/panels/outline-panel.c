#include "ui/panels/outline-panel.h"

#include "ui/list.h"
#include "ui/model/navigation.h"

#include <string.h>

struct _PlOutlinePanel {
  PlPanel parent;
  PlList *list;
  GArray *rows; /* those on show */
};

G_DEFINE_FINAL_TYPE (PlOutlinePanel, pl_outline_panel, PL_TYPE_PANEL)

static const PlOutlineRow *
row_at (const GArray *rows, guint index)
{
  return &g_array_index (rows, PlOutlineRow, index);
}

static void
describe (gpointer self, guint index, PlListRow *line)
{
  const PlOutlineRow *row = row_at (PL_OUTLINE_PANEL (self)->rows, index);

  line->title = g_strdup (row->title);
  line->count = g_strdup_printf ("%'u", row->n_operators);
  line->tooltip = g_strdup_printf ("%s\n%'u operator%s",
                                   row->owner != NULL    ? row->owner
                                   : *row->scope != '\0' ? row->scope
                                                         : row->title,
                                   row->n_operators, row->n_operators == 1 ? "" : "s");
  line->depth = row->depth;
  line->expander = !row->has_parts ? PL_EXPANDER_NONE : row->is_expanded ? PL_EXPANDER_OPEN : PL_EXPANDER_CLOSED;
}

static void
choose (gpointer self, guint index)
{
  const GArray *rows = PL_OUTLINE_PANEL (self)->rows;
  const PlOutlineRow *row = row_at (rows, index);

  /* Rows above that only followed the user would now close, and pull this one from under the pointer. */
  for (guint i = 0; i < index; i++)
    if (row_at (rows, i)->is_expanded)
      pl_document_keep_expanded (pl_panel_document (self), row_at (rows, i));
  gtk_widget_activate_action (self, "win.go-to-scope", "(u^ay)", row->graph, row->scope);
}

static void
toggle (gpointer self, guint index)
{
  pl_document_toggle_outline (pl_panel_document (self), row_at (PL_OUTLINE_PANEL (self)->rows, index));
}

/* Only the rows between those that both lists start and end with come and go, so the list keeps its place. */
static void
show_rows (PlOutlinePanel *self, GArray *rows)
{
  g_autoptr (GArray) old = self->rows;
  guint most = MIN (old->len, rows->len), first = 0, n_last = 0;

  self->rows = g_array_ref (rows);
  while (first < most && strcmp (row_at (old, first)->key, row_at (rows, first)->key) == 0)
    first++;
  while (first + n_last < most
         && strcmp (row_at (old, old->len - 1 - n_last)->key, row_at (rows, rows->len - 1 - n_last)->key) == 0)
    n_last++;
  pl_list_splice (self->list, first, old->len - first - n_last, rows->len - first - n_last);
  for (guint i = 0; i < rows->len; i++)
    if (row_at (rows, i)->is_current)
      pl_list_select (self->list, i);
}

static void
pl_outline_panel_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  if (what & PL_CHANGED_OUTLINE)
    show_rows (PL_OUTLINE_PANEL (panel), document->navigation->outline);
}

static void
on_shown_or_hidden (PlOutlinePanel *self)
{
  pl_document_want_outline (pl_panel_document (self), gtk_widget_get_mapped (GTK_WIDGET (self)));
}

static void
pl_outline_panel_finalize (GObject *object)
{
  g_array_unref (PL_OUTLINE_PANEL (object)->rows);
  G_OBJECT_CLASS (pl_outline_panel_parent_class)->finalize (object);
}

static void
pl_outline_panel_class_init (PlOutlinePanelClass *class)
{
  G_OBJECT_CLASS (class)->finalize = pl_outline_panel_finalize;
  PL_PANEL_CLASS (class)->update = pl_outline_panel_update;
}

static void
pl_outline_panel_init (PlOutlinePanel *self)
{
  static const PlListSource source = { describe, choose, toggle };

  self->rows = g_array_new (FALSE, FALSE, sizeof (PlOutlineRow));
  self->list = g_object_new (PL_TYPE_LIST, "hexpand", TRUE, NULL);
  pl_list_set_source (self->list, &source, self);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->list));
  g_signal_connect_after (self, "map", G_CALLBACK (on_shown_or_hidden), NULL);
  g_signal_connect_after (self, "unmap", G_CALLBACK (on_shown_or_hidden), NULL);
}
