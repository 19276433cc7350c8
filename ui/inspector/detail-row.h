/* One row of a section of the inspector. */
#pragma once

#include "ui/model/details.h"

#include <gtk/gtk.h>

/* `name` is what the inspector is about, for the title of a tensor that has none. */
GtkWidget *pl_detail_row_new (const PlDetail *detail, gboolean is_tally, const char *name);
