/* Above the canvas: the line in which an edit is typed, and what the edits so far have gained. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_EDIT_BAR (pl_edit_bar_get_type ())
G_DECLARE_FINAL_TYPE (PlEditBar, pl_edit_bar, PL, EDIT_BAR, PlPanel)

/* Opens the line with `text` in it. `next` gets the focus when it closes. */
void pl_edit_bar_open (PlEditBar *self, const char *text, GtkWidget *next);
