/* A list that makes widgets only for the rows in view, and asks its owner what they say, so its length costs nothing.
 * An owner with a tree lists the visible rows, and opens and closes them itself. */
#pragma once

#include <adwaita.h>

#define PL_TYPE_LIST (pl_list_get_type ())
G_DECLARE_FINAL_TYPE (PlList, pl_list, PL, LIST, AdwBin)

/* As a position. */
#define PL_LIST_NONE GTK_INVALID_LIST_POSITION

typedef enum { PL_EXPANDER_NONE, PL_EXPANDER_CLOSED, PL_EXPANDER_OPEN } PlExpander;

/* The list frees the texts that are not const. All but the title may be NULL. */
typedef struct {
  char *title, *subtitle, *count, *tooltip;
  const char *icon, *tone;
  gboolean is_sentence; /* the title wraps */
  char *number;         /* before the title */
  char *note;           /* a line in the accent colour */
  gboolean keeps_start; /* a long subtitle loses its end instead */
  guint depth;          /* these two are for an owner that has `toggle` */
  PlExpander expander;
} PlListRow;

typedef struct {
  void (*describe) (gpointer owner, guint position, PlListRow *row);
  void (*choose) (gpointer owner, guint position);
  void (*toggle) (gpointer owner,
                  guint position); /* NULL unless it is a tree; also called for a row that is activated */
} PlListSource;

/* Shows a node by the last level of its name, over its scope. */
void pl_list_row_set_name (PlListRow *row, const char *name);

void pl_list_set_source (PlList *self, const PlListSource *source, gpointer owner);
/* Starts over. */
void pl_list_reset (PlList *self, guint n_rows);
/* Rows have gone and come at this place. */
void pl_list_splice (PlList *self, guint position, guint n_removed, guint n_added);
/* Asks again what the rows say. */
void pl_list_refresh (PlList *self);
/* Selects a row, or none, and scrolls to it. It does not count as chosen. */
void pl_list_select (PlList *self, guint position);
/* Chooses the next row or the previous one, around the ends. */
void pl_list_advance (PlList *self, gboolean backwards);
guint pl_list_selected (PlList *self);
