/* A list of groups, one of which may be open to show its children. It makes widgets only for the rows in view, and asks
 * its owner what they say, so its length costs nothing. An owner with a deeper tree lists its visible rows as
 * groups without children, and opens and closes them itself. */
#pragma once

#include <adwaita.h>

#define PL_TYPE_LIST (pl_list_get_type ())
G_DECLARE_FINAL_TYPE (PlList, pl_list, PL, LIST, AdwBin)

/* As a child: the group's own row. As a group: none. */
#define PL_LIST_NONE G_MAXUINT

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
  void (*describe) (gpointer owner, guint group, guint child, PlListRow *row);
  void (*choose) (gpointer owner, guint group, guint child); /* may be NULL */
  guint (*count_children) (gpointer owner, guint group);     /* may be NULL */
  void (*toggle) (gpointer owner, guint group); /* may be NULL: in place of that, for an owner with its own tree */
} PlListSource;

/* Shows a node by the last level of its name, over its scope. */
void pl_list_row_set_name (PlListRow *row, const char *name);

void pl_list_set_source (PlList *self, const PlListSource *source, gpointer owner);
/* Starts over, with all groups closed. */
void pl_list_reset (PlList *self, guint n_groups);
/* For a list without children: rows have gone and come at this place. */
void pl_list_splice (PlList *self, guint position, guint n_removed, guint n_added);
/* Asks again what the rows say. */
void pl_list_refresh (PlList *self);
/* Selects a row and scrolls to it, with its group open if it is a child, and else with all closed. It does not count as
 * chosen. In a list without children, the group PL_LIST_NONE selects nothing. */
void pl_list_select (PlList *self, guint group, guint child);
/* Chooses the next row or the previous one, around the ends. */
void pl_list_advance (PlList *self, gboolean backwards);
gboolean pl_list_is_selected (PlList *self, guint group, guint child);
