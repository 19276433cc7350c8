#include "ui/table.h"

enum { NAME_CHARACTERS = 16 };

/* The view's items stand for places, and `order` says which row is at each. Were they the rows, the view would make a
 * few hundred rows of widgets anew whenever they change. */
struct _PlTable {
  AdwBin parent;
  GtkColumnView *view;
  GtkSingleSelection *selection; /* the view's */
  GListStore *places;            /* the selection's */
  GPtrArray *columns;            /* of Column */
  GArray *order;                 /* of guint */
  GHashTable *cells;             /* from each GtkListItem that is bound to its Column */
  const PlTableSource *source;
  gpointer owner;
  guint sorted_by, scroller;
  int direction;
  gboolean is_updating;
};

typedef struct {
  PlTable *table;
  guint index;
  GtkColumnViewColumn *heading; /* the view's */
  int width;
  gboolean holds_numbers;
} Column;

G_DEFINE_FINAL_TYPE (PlTable, pl_table, ADW_TYPE_BIN)

static const Column *
column_at (const PlTable *self, guint index)
{
  return self->columns->pdata[index];
}

guint
pl_table_row_at (PlTable *self, guint position)
{
  return position < self->order->len ? g_array_index (self->order, guint, position) : PL_TABLE_NONE;
}

guint
pl_table_selected (PlTable *self)
{
  return pl_table_row_at (self, gtk_single_selection_get_selected (self->selection));
}

static void
fill (gpointer item, gpointer data, gpointer unused)
{
  const Column *column = data;
  PlTable *self = column->table;
  guint row = pl_table_row_at (self, gtk_list_item_get_position (item));
  g_autofree char *markup = row != PL_TABLE_NONE ? self->source->describe (self->owner, row, column->index) : NULL;

  gtk_inscription_set_markup (GTK_INSCRIPTION (gtk_list_item_get_child (item)), markup);
}

static gboolean
on_query_tooltip (GtkInscription *cell, int x, int y, gboolean is_keyboard, GtkTooltip *tooltip)
{
  gtk_tooltip_set_text (tooltip, gtk_inscription_get_text (cell));
  return TRUE;
}

static void
on_setup (const Column *column, GtkListItem *item)
{
  gboolean holds_names = gtk_column_view_column_get_expand (column->heading);
  GtkWidget *cell = g_object_new (
      GTK_TYPE_INSCRIPTION, "xalign", column->holds_numbers ? 1.0 : 0.0, "min-chars", holds_names ? NAME_CHARACTERS : 0,
      "text-overflow", holds_names ? GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_START : GTK_INSCRIPTION_OVERFLOW_ELLIPSIZE_END,
      "has-tooltip", !column->holds_numbers, NULL);

  g_signal_connect (cell, "query-tooltip", G_CALLBACK (on_query_tooltip), NULL);
  gtk_list_item_set_child (item, cell);
}

static void
on_bind (Column *column, GtkListItem *item)
{
  g_hash_table_insert (column->table->cells, item, column);
  fill (item, column, NULL);
}

static void
on_unbind (const Column *column, GtkListItem *item)
{
  g_hash_table_remove (column->table->cells, item);
  /* In GTK 4.8 a cell does not free its last attributes. */
  gtk_inscription_set_attributes (GTK_INSCRIPTION (gtk_list_item_get_child (item)), NULL);
}

/* ---- Selecting ---- */

/* A GtkColumnView keeps its list to itself. Its adjustment will not do: it warns while the rows have no size. */
static void
scroll_to (PlTable *self, guint position)
{
  if (position < self->order->len)
    gtk_widget_activate_action (gtk_widget_get_last_child (GTK_WIDGET (self->view)), "list.scroll-to-item", "u",
                                position);
}

/* Rows that have just come have no size yet. */
static gboolean
scroll (gpointer data)
{
  PlTable *self = data;
  guint position = gtk_single_selection_get_selected (self->selection);

  if (gtk_widget_get_mapped (GTK_WIDGET (self)))
    scroll_to (self, position != GTK_INVALID_LIST_POSITION ? position : 0);
  self->scroller = 0;
  return G_SOURCE_REMOVE;
}

static void
queue_scroll (PlTable *self)
{
  if (self->scroller == 0)
    self->scroller = g_timeout_add_full (G_PRIORITY_DEFAULT_IDLE, 30, scroll, self, NULL);
}

static void
mark_selected (PlTable *self, guint row)
{
  guint position = 0;

  while (position < self->order->len && pl_table_row_at (self, position) != row)
    position++;
  self->is_updating = TRUE;
  gtk_single_selection_set_selected (self->selection,
                                     position < self->order->len ? position : GTK_INVALID_LIST_POSITION);
  self->is_updating = FALSE;
}

void
pl_table_select (PlTable *self, guint row)
{
  if (row == pl_table_selected (self))
    return;
  mark_selected (self, row);
  if (row != PL_TABLE_NONE)
    queue_scroll (self);
}

static void
on_chosen (PlTable *self)
{
  if (!self->is_updating && pl_table_selected (self) != PL_TABLE_NONE)
    self->source->choose (self->owner, pl_table_selected (self));
}

/* ---- Sorting ---- */

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  const PlTable *self = data;
  return self->direction * self->source->compare (self->owner, *(const guint *) a, *(const guint *) b, self->sorted_by);
}

static void
sort (PlTable *self)
{
  for (guint row = 0; row < self->order->len; row++)
    g_array_index (self->order, guint, row) = row;
  if (self->direction != 0)
    g_array_sort_with_data (self->order, compare_rows, self);
  g_hash_table_foreach (self->cells, fill, NULL);
}

static int
note_column (gconstpointer a, gconstpointer b, gpointer data)
{
  const Column *column = data;
  column->table->sorted_by = column->index;
  return 1;
}

/* GTK 4.8 does not tell what a view sorts by. So its sorter compares any two objects: the column that it asks notes
 * itself, and the answer is the direction. Whoever sorts wants to see the top. */
static void
on_heading_clicked (PlTable *self, GtkSorterChange change, GtkSorter *sorter)
{
  guint selected = pl_table_selected (self);

  self->direction = gtk_sorter_compare (sorter, self, sorter);
  sort (self);
  mark_selected (self, selected);
  scroll_to (self, 0);
}

void
pl_table_sort_by (PlTable *self, guint column)
{
  /* GTK 4.8 would leave the arrow in the last heading. */
  gtk_column_view_sort_by_column (self->view, NULL, GTK_SORT_ASCENDING);
  gtk_column_view_sort_by_column (self->view, column_at (self, column)->heading, GTK_SORT_ASCENDING);
}

/* ---- Rows and columns ---- */

void
pl_table_reset (PlTable *self, guint n_rows)
{
  guint n_kept = MIN (self->order->len, n_rows), n_gone = self->order->len - n_kept;
  g_autoptr (GPtrArray) added = g_ptr_array_new_with_free_func (g_object_unref);

  /* The order comes first, since a change of selection makes the view ask for its cells again. */
  g_array_set_size (self->order, n_rows);
  sort (self);
  mark_selected (self, PL_TABLE_NONE);
  while (n_kept + added->len < n_rows)
    g_ptr_array_add (added, g_object_new (G_TYPE_OBJECT, NULL));
  g_list_store_splice (self->places, n_kept, n_gone, added->pdata, added->len);
}

void
pl_table_add_column (PlTable *self, const char *title, int width, gboolean holds_numbers)
{
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) heading = gtk_column_view_column_new (title, factory);
  Column *column = g_memdup2 (&(Column){ self, self->columns->len, heading, width > 0 ? width : -1, holds_numbers },
                              sizeof (Column));
  g_autoptr (GtkSorter) sorter = GTK_SORTER (gtk_custom_sorter_new (note_column, column, NULL));

  g_ptr_array_add (self->columns, column);
  g_object_set (heading, "sorter", sorter, "expand", width == 0, "fixed-width", column->width, "resizable", TRUE, NULL);
  g_signal_connect_swapped (factory, "setup", G_CALLBACK (on_setup), column);
  g_signal_connect_swapped (factory, "bind", G_CALLBACK (on_bind), column);
  g_signal_connect_swapped (factory, "unbind", G_CALLBACK (on_unbind), column);
  gtk_column_view_append_column (self->view, heading);
  /* A heading has no property for its alignment. */
  GtkWidget *header = gtk_widget_get_first_child (GTK_WIDGET (self->view));
  if (holds_numbers)
    gtk_widget_set_halign (gtk_widget_get_first_child (gtk_widget_get_last_child (header)), GTK_ALIGN_END);
}

void
pl_table_set_title (PlTable *self, guint column, const char *title)
{
  gtk_column_view_column_set_title (column_at (self, column)->heading, title);
}

/* In GTK 4.8 a hidden column keeps the room of its fixed width. */
void
pl_table_show_column (PlTable *self, guint index, gboolean shown)
{
  const Column *column = column_at (self, index);

  if (gtk_column_view_column_get_visible (column->heading) != shown)
    g_object_set (column->heading, "visible", shown, "fixed-width", shown ? column->width : 0, NULL);
}

void
pl_table_set_source (PlTable *self, const PlTableSource *source, gpointer owner)
{
  self->source = source;
  self->owner = owner;
}

static void
pl_table_dispose (GObject *object)
{
  PlTable *self = PL_TABLE (object);

  if (adw_bin_get_child (ADW_BIN (self)) != NULL) {
    g_signal_handlers_disconnect_by_data (gtk_column_view_get_sorter (self->view), self);
    g_signal_handlers_disconnect_by_data (self->selection, self);
    g_array_set_size (self->order, 0);
    g_list_store_remove_all (self->places);
  }
  g_clear_handle_id (&self->scroller, g_source_remove);
  G_OBJECT_CLASS (pl_table_parent_class)->dispose (object);
}

static void
pl_table_finalize (GObject *object)
{
  PlTable *self = PL_TABLE (object);

  g_ptr_array_unref (self->columns);
  g_array_unref (self->order);
  g_hash_table_unref (self->cells);
  G_OBJECT_CLASS (pl_table_parent_class)->finalize (object);
}

static void
pl_table_class_init (PlTableClass *class)
{
  G_OBJECT_CLASS (class)->dispose = pl_table_dispose;
  G_OBJECT_CLASS (class)->finalize = pl_table_finalize;
}

static void
pl_table_init (PlTable *self)
{
  self->columns = g_ptr_array_new_with_free_func (g_free);
  self->order = g_array_new (FALSE, FALSE, sizeof (guint));
  self->cells = g_hash_table_new (NULL, NULL);
  self->places = g_list_store_new (G_TYPE_OBJECT);
  self->selection = gtk_single_selection_new (G_LIST_MODEL (self->places));
  g_object_set (self->selection, "autoselect", FALSE, "can-unselect", TRUE, NULL);
  self->view = GTK_COLUMN_VIEW (gtk_column_view_new (GTK_SELECTION_MODEL (self->selection)));
  gtk_column_view_set_reorderable (self->view, FALSE);
  gtk_widget_add_css_class (GTK_WIDGET (self->view), "amounts-table");
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view, NULL));

  g_signal_connect_swapped (self->selection, "selection-changed", G_CALLBACK (on_chosen), self);
  g_signal_connect_swapped (self->view, "activate", G_CALLBACK (on_chosen), self);
  g_signal_connect_swapped (gtk_column_view_get_sorter (self->view), "changed", G_CALLBACK (on_heading_clicked), self);
  g_signal_connect (self, "map", G_CALLBACK (queue_scroll), NULL);
}
