/* Rows that a click on a column's heading sorts. Like PlList it asks its owner what the cells in view say, and it keeps
 * its widgets when the rows change. */
#pragma once

#include <adwaita.h>

#define PL_TYPE_TABLE (pl_table_get_type ())
G_DECLARE_FINAL_TYPE (PlTable, pl_table, PL, TABLE, AdwBin)

/* As a row or a column. */
#define PL_TABLE_NONE G_MAXUINT

/* Rows are numbered in the owner's order. */
typedef struct {
  /* The Pango markup of a cell. The table frees it. */
  char *(*describe) (gpointer owner, guint row, guint column);
  /* The order after one click on the column's heading. */
  int (*compare) (gpointer owner, guint a, guint b, guint column);
  void (*choose) (gpointer owner, guint row);
} PlTableSource;

void pl_table_set_source (PlTable *self, const PlTableSource *source, gpointer owner);
/* Columns are numbered as they are added. One of no width holds names, and takes the room that is left. */
void pl_table_add_column (PlTable *self, const char *title, int width, gboolean holds_numbers);
void pl_table_set_title (PlTable *self, guint column, const char *title);
void pl_table_show_column (PlTable *self, guint column, gboolean shown);

/* Sorts the rows and asks again what they say. None is selected. */
void pl_table_reset (PlTable *self, guint n_rows);
/* Sorts by a column as one click does, and scrolls to the top. */
void pl_table_sort_by (PlTable *self, guint column);
/* Selects a row and scrolls to it. It does not count as chosen. */
void pl_table_select (PlTable *self, guint row);
guint pl_table_selected (PlTable *self);
/* The row that is shown at this place from the top, or PL_TABLE_NONE. */
guint pl_table_row_at (PlTable *self, guint position);
