/* Drives the real window as a user would: through its actions, buttons and pointer, reading what its labels say. */
#pragma once

#include "tests/support/support.h"
#include "ui/canvas/canvas.h"
#include "ui/window/window.h"

/* The window under test, and its document. */
extern PlWindow *window;
extern PlDocument *document;

/* Starts the application. Call it before any test, under tests/ui/on-screen. */
void ui_start (void);

/* The document that the panels of any window show. */
PlDocument *ui_document_of (gpointer any_window);

/* A new window on these files and options, as on a command line. It does not wait. */
void ui_launch (const char *argument, ...);
/* Closes it, and waits for its threads. Its document must then be gone. */
void ui_close (void);

#define ui_wait_for(condition)                                                                                         \
  for (gint64 waiting_since = g_get_monotonic_time (); !(condition);)                                                  \
  ui_turn (waiting_since, #condition, G_STRLOC)
void ui_turn (gint64 since, const char *condition, const char *place);
/* Until no job is left and the camera is still. */
void ui_settle (void);

/* Activates an enabled action, whose parameter is as for g_variant_new_parsed (), or NULL. Only ui_do () settles. */
void ui_send (const char *action, const char *parameter, ...);
#define ui_do(...) (ui_send (__VA_ARGS__), ui_settle ())
gboolean ui_can (const char *action);

/* The first widget on show of this type, or label that holds this text; NULL if there is none. */
gpointer ui_find (gpointer root, GType type);
GtkWidget *ui_find_label (gpointer root, const char *text);
#define ui_shows(text) (ui_find_label (window, (text)) != NULL)
/* Activates the button or row around the label that holds this text, and settles. */
void ui_press (const char *text);

/* Another window on show of this type, or NULL. */
gpointer ui_other_window (GType type);
/* Gives this response to the question that is on show. */
void ui_answer (const char *response);

/* The newest of its event controllers of this type. */
gpointer ui_controller (gpointer widget, GType type);

/* Of the model at the step in the picture, counted anew. */
guint ui_count_operators (void);

/* The box of the node or folded scope with this name, or NULL. */
const PlBox *ui_box (const char *name);
/* Where the middle of its top is on the canvas. */
PlPoint ui_place (const PlBox *box);
void ui_click (const PlBox *box, int n_presses);

/* Exports to a scratch file of this name, and returns what it then holds. */
const char *ui_export (const char *name);
