/* Small things that several widgets make or say alike. */
#pragma once

#include "ui/model/checks.h"

#include <adwaita.h>

/* A label that starts at the left and wraps, with these space-separated style classes. `text` may hold any bytes. */
GtkWidget *pl_label_new (const char *text, const char *classes);
/* Sets the text, or hides the label if that is NULL or empty. */
void pl_label_show (GtkLabel *label, const char *text);
void pl_label_printf (GtkLabel *label, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Gives `widget` one of the classes success, warning, error, accent and dim-label, or none for NULL. */
void pl_widget_set_tone (gpointer widget, const char *tone);
/* Sets a tooltip and the same accessible label. */
void pl_widget_describe (gpointer widget, const char *text);
/* Makes a button or row activate an action on a floating `target`. */
void pl_widget_set_action (gpointer widget, const char *action, GVariant *target);
/* Empties a GtkBox or GtkListBox. */
void pl_widget_clear (gpointer container);

gboolean pl_is_dark (void);
GdkRGBA pl_rgba (guint32 colour, float alpha);
/* One of libadwaita's named colours. */
GdkRGBA pl_widget_colour (gpointer widget, const char *name, float alpha);

const char *pl_outcome_icon (const PlOutcome *outcome);
const char *pl_outcome_tone (const PlOutcome *outcome);
/* "Same, error 1.2e-07". Free it. */
char *pl_outcome_summary (const PlOutcome *outcome);

/* A sentence with each scoped name in it cut down to its last level, or to what tells it from another, fit to show.
 * Free it. */
char *pl_sentence_brief (const char *sentence);

/* Puts a new modal file chooser in `*slot`, in place of any that was there, and returns it. `on_response` gets `owner`
 * first, whose window the chooser belongs to. The caller shows it. */
GtkFileChooser *pl_chooser_renew (GtkFileChooserNative **slot, gpointer owner, const char *title,
                                  GtkFileChooserAction action, GCallback on_response);
