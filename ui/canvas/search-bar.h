/* A search entry and its results, floating over the canvas. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_SEARCH_BAR (pl_search_bar_get_type ())
G_DECLARE_FINAL_TYPE (PlSearchBar, pl_search_bar, PL, SEARCH_BAR, PlPanel)

/* `query` may be NULL, for the last one. `next` gets the focus when the search ends. */
void pl_search_bar_open (PlSearchBar *self, const char *query, GtkWidget *next);
