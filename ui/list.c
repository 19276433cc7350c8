#include "ui/list.h"

#include "core/graph/text.h"
#include "ui/panel.h"
#include "ui/parts.h"

#include <string.h>

enum { CONTEXT_ROWS = 4, INDENT = 12, EXPANDER_WIDTH = 28 };

/* ---- The model: only a count ---- */

#define PL_TYPE_LIST_MODEL (pl_list_model_get_type ())
G_DECLARE_FINAL_TYPE (PlListModel, pl_list_model, PL, LIST_MODEL, GObject)

struct _PlListModel {
  GObject parent;
  guint n_rows;
};

static GType
get_item_type (GListModel *model)
{
  return G_TYPE_OBJECT;
}

static guint
get_n_items (GListModel *model)
{
  return PL_LIST_MODEL (model)->n_rows;
}

static gpointer
get_item (GListModel *model, guint position)
{
  return position < get_n_items (model) ? g_object_new (G_TYPE_OBJECT, NULL) : NULL;
}

static void
list_model_init (GListModelInterface *interface)
{
  interface->get_item_type = get_item_type;
  interface->get_n_items = get_n_items;
  interface->get_item = get_item;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (PlListModel, pl_list_model, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
pl_list_model_class_init (PlListModelClass *class)
{
}

static void
pl_list_model_init (PlListModel *self)
{
}

/* ---- A row ---- */

#define PL_TYPE_LIST_CELL (pl_list_cell_get_type ())
G_DECLARE_FINAL_TYPE (PlListCell, pl_list_cell, PL, LIST_CELL, GtkBox)

struct _PlListCell {
  GtkBox parent;
  GtkButton *expander;
  GtkLabel *title, *subtitle, *count, *number, *note;
  GtkImage *icon;
  GtkListItem *item; /* which holds it, and knows its position */
};

G_DEFINE_FINAL_TYPE (PlListCell, pl_list_cell, GTK_TYPE_BOX)

static void
pl_list_cell_class_init (PlListCellClass *class)
{
  pl_widget_class_set_template (class, "list-cell");
  pl_widget_class_bind (class, PlListCell, expander);
  pl_widget_class_bind (class, PlListCell, title);
  pl_widget_class_bind (class, PlListCell, subtitle);
  pl_widget_class_bind (class, PlListCell, count);
  pl_widget_class_bind (class, PlListCell, number);
  pl_widget_class_bind (class, PlListCell, note);
  pl_widget_class_bind (class, PlListCell, icon);
}

static void
pl_list_cell_init (PlListCell *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

/* ---- The list ---- */

struct _PlList {
  AdwBin parent;
  GtkWidget *view;
  GtkSingleSelection *selection; /* the view's */
  PlListModel *model;            /* the selection's */
  GHashTable *cells;             /* those that are bound */
  const PlListSource *source;
  gpointer owner;
  guint scroller;
  gboolean is_updating;
  gboolean is_splicing; /* the owner has its new rows, and the view is still at the old ones */
};

G_DEFINE_FINAL_TYPE (PlList, pl_list, ADW_TYPE_BIN)

static void
fill (PlList *self, PlListCell *cell)
{
  gboolean is_tree = self->source->toggle != NULL;
  PlListRow row = { NULL };

  self->source->describe (self->owner, gtk_list_item_get_position (cell->item), &row);
  gboolean opens = row.expander != PL_EXPANDER_NONE;
  gtk_label_set_wrap (cell->title, row.is_sentence);
  gtk_label_set_ellipsize (cell->title, row.is_sentence ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_END);
  pl_label_show (cell->title, row.title);
  pl_label_show (cell->subtitle, row.subtitle);
  gtk_label_set_ellipsize (cell->subtitle, row.keeps_start ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_START);
  pl_label_show (cell->count, row.count);
  pl_label_show (cell->number, row.number);
  pl_label_show (cell->note, row.note);
  if (g_strcmp0 (gtk_image_get_icon_name (cell->icon), row.icon) != 0)
    gtk_image_set_from_icon_name (cell->icon, row.icon);
  gtk_widget_set_visible (GTK_WIDGET (cell->icon), row.icon != NULL);
  pl_widget_set_tone (cell->icon, row.tone);
  gtk_widget_set_tooltip_text (GTK_WIDGET (cell), row.tooltip);
  gtk_widget_set_visible (GTK_WIDGET (cell->expander), opens);
  gtk_widget_set_margin_start (GTK_WIDGET (cell), (int) row.depth * INDENT
                                                      + (opens || row.number != NULL ? 0
                                                         : is_tree                   ? EXPANDER_WIDTH
                                                                                     : 6));
  if (opens)
    gtk_button_set_icon_name (cell->expander,
                              row.expander == PL_EXPANDER_OPEN ? "pan-down-symbolic" : "pan-end-symbolic");
  (row.depth == 0 && is_tree && !row.is_sentence ? gtk_widget_add_css_class
                                                 : gtk_widget_remove_css_class) (GTK_WIDGET (cell->title), "heading");
  g_free (row.title);
  g_free (row.subtitle);
  g_free (row.count);
  g_free (row.tooltip);
  g_free (row.number);
  g_free (row.note);
}

void
pl_list_refresh (PlList *self)
{
  GHashTableIter iter;
  gpointer cell;

  for (g_hash_table_iter_init (&iter, self->cells); g_hash_table_iter_next (&iter, &cell, NULL);)
    fill (self, cell);
}

/* GTK 4.8 keeps the rows that have no widgets in runs, and takes a removal that starts within such a run to start at
 * its beginning: a removed row then stays on show in place of an earlier one. So the row before is given a widget. */
static void
prepare_removal (PlList *self, guint position)
{
  GHashTableIter iter;
  gpointer cell;

  for (g_hash_table_iter_init (&iter, self->cells); g_hash_table_iter_next (&iter, &cell, NULL);)
    if (gtk_list_item_get_position (PL_LIST_CELL (cell)->item) + 1 == position)
      return;
  if (position > 0)
    gtk_widget_activate_action (self->view, "list.scroll-to-item", "u", position - 1);
}

static void
on_expander_clicked (GtkWidget *button, PlList *self)
{
  self->source->toggle (self->owner, gtk_list_item_get_position (PL_LIST_CELL (gtk_widget_get_parent (button))->item));
}

static void
on_activate (PlList *self, guint position)
{
  (self->source->toggle != NULL ? self->source->toggle : self->source->choose) (self->owner, position);
}

static void
on_selected (PlList *self)
{
  guint position = gtk_single_selection_get_selected (self->selection);
  if (!self->is_updating && position != GTK_INVALID_LIST_POSITION)
    self->source->choose (self->owner, position);
}

static void
on_setup (PlList *self, GtkListItem *item)
{
  PlListCell *cell = g_object_new (PL_TYPE_LIST_CELL, NULL);
  g_signal_connect (cell->expander, "clicked", G_CALLBACK (on_expander_clicked), self);
  gtk_list_item_set_child (item, GTK_WIDGET (cell));
}

static void
on_bind (PlList *self, GtkListItem *item)
{
  PlListCell *cell = PL_LIST_CELL (gtk_list_item_get_child (item));
  cell->item = item;
  g_hash_table_add (self->cells, cell);
  if (!self->is_splicing)
    fill (self, cell);
}

static void
on_unbind (PlList *self, GtkListItem *item)
{
  g_hash_table_remove (self->cells, gtk_list_item_get_child (item));
}

void
pl_list_row_set_name (PlListRow *row, const char *name)
{
  g_autofree char *shown = pl_text_display (name);
  const char *slash = strrchr (shown, '/');

  row->title = g_strdup (slash != NULL && slash[1] != '\0' ? slash + 1 : shown);
  row->subtitle = slash != NULL ? g_strndup (shown, slash - shown) : NULL;
}

void
pl_list_set_source (PlList *self, const PlListSource *source, gpointer owner)
{
  self->source = source;
  self->owner = owner;
}

void
pl_list_reset (PlList *self, guint n_rows)
{
  guint n_old = self->model->n_rows;

  self->is_updating = TRUE;
  self->model->n_rows = n_rows;
  g_list_model_items_changed (G_LIST_MODEL (self->model), 0, n_old, n_rows);
  self->is_updating = FALSE;
}

void
pl_list_splice (PlList *self, guint position, guint n_removed, guint n_added)
{
  self->is_updating = self->is_splicing = TRUE;
  if (n_removed > 0)
    prepare_removal (self, position);
  self->model->n_rows += n_added - n_removed;
  g_list_model_items_changed (G_LIST_MODEL (self->model), position, n_removed, n_added);
  self->is_updating = self->is_splicing = FALSE;
  pl_list_refresh (self);
}

/* Rows that have just come have no size yet, so scrolling waits for the next frame. */
static gboolean
scroll (gpointer data)
{
  PlList *self = data;
  guint position = gtk_single_selection_get_selected (self->selection);

  if (position != GTK_INVALID_LIST_POSITION && gtk_widget_get_mapped (self->view)) {
    /* Going by way of an earlier row leaves a little context above. */
    gtk_widget_activate_action (self->view, "list.scroll-to-item", "u", position - MIN (position, CONTEXT_ROWS));
    gtk_widget_activate_action (self->view, "list.scroll-to-item", "u", position);
  }
  self->scroller = 0;
  return G_SOURCE_REMOVE;
}

static void
queue_scroll (PlList *self)
{
  if (self->scroller == 0)
    self->scroller = g_timeout_add_full (G_PRIORITY_DEFAULT_IDLE, 30, scroll, self, NULL);
}

void
pl_list_select (PlList *self, guint position)
{
  if (position == pl_list_selected (self))
    return;
  self->is_updating = TRUE;
  gtk_single_selection_set_selected (self->selection, position);
  self->is_updating = FALSE;
  queue_scroll (self);
}

guint
pl_list_selected (PlList *self)
{
  return gtk_single_selection_get_selected (self->selection);
}

void
pl_list_advance (PlList *self, gboolean backwards)
{
  guint count = self->model->n_rows, position = gtk_single_selection_get_selected (self->selection);

  if (count == 0)
    return;
  if (position == GTK_INVALID_LIST_POSITION)
    position = backwards ? 0 : count - 1;
  gtk_single_selection_set_selected (self->selection, (position + (backwards ? count - 1 : 1)) % count);
  queue_scroll (self);
}

static void
pl_list_dispose (GObject *object)
{
  PlList *self = PL_LIST (object);

  self->is_updating = TRUE;
  G_OBJECT_CLASS (pl_list_parent_class)->dispose (object);
  g_clear_handle_id (&self->scroller, g_source_remove);
}

static void
pl_list_finalize (GObject *object)
{
  g_hash_table_unref (PL_LIST (object)->cells);
  G_OBJECT_CLASS (pl_list_parent_class)->finalize (object);
}

static void
pl_list_class_init (PlListClass *class)
{
  G_OBJECT_CLASS (class)->dispose = pl_list_dispose;
  G_OBJECT_CLASS (class)->finalize = pl_list_finalize;
}

static void
pl_list_init (PlList *self)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();

  self->cells = g_hash_table_new (NULL, NULL);
  self->model = g_object_new (PL_TYPE_LIST_MODEL, NULL);
  self->selection = gtk_single_selection_new (G_LIST_MODEL (self->model));
  gtk_single_selection_set_autoselect (self->selection, FALSE);
  gtk_single_selection_set_can_unselect (self->selection, TRUE);
  self->view = gtk_list_view_new (GTK_SELECTION_MODEL (self->selection), factory);
  gtk_widget_add_css_class (self->view, "navigation-sidebar");
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view, "hscrollbar-policy",
                                                   GTK_POLICY_NEVER, NULL));

  g_signal_connect_object (factory, "setup", G_CALLBACK (on_setup), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (factory, "bind", G_CALLBACK (on_bind), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (factory, "unbind", G_CALLBACK (on_unbind), self, G_CONNECT_SWAPPED);
  /* Not "notify::selected": if choosing a row selects another, GObject tells of that only after `is_updating` is over.
   */
  g_signal_connect_object (self->selection, "selection-changed", G_CALLBACK (on_selected), self, G_CONNECT_SWAPPED);
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (on_activate), self);
  g_signal_connect (self, "map", G_CALLBACK (queue_scroll), NULL);
}
