/* The workbench. Every command is an action in its GActionMap; the files commands-*.c list them. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_WINDOW (pl_window_get_type ())
G_DECLARE_FINAL_TYPE (PlWindow, pl_window, PL, WINDOW, AdwApplicationWindow)

PlWindow *pl_window_new (GtkApplication *application);

/* One model, several as the steps of a timeline, or a lesson; with no paths, the welcome page. `options` may be NULL,
 * and so may `setup`, which says what a model's numbers are checked on. */
void pl_window_open (PlWindow *self, const char *const *paths, const PlOptions *options, const PlCheckSetup *setup);
