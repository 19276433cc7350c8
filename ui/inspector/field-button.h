/* The pencil beside an attribute, a small constant or an input's type. It opens an entry, or a list of choices. */
#pragma once

#include "ui/model/fields.h"

#include <gtk/gtk.h>

GtkWidget *pl_field_button_new (const PlEditField *field, const char *label);
