/* A label with its texts beside it or, where they would have to wrap there, below it. */
#pragma once

#include <gtk/gtk.h>

/* `texts` is a vertical box. `button` may be NULL, and stands at the top right. */
GtkWidget *pl_detail_line_new (GtkWidget *label, GtkWidget *texts, GtkWidget *button);
