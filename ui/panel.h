/* The base of every widget that shows a part of the document. */
#pragma once

#include "ui/model/document.h"

#include <adwaita.h>

#define PL_TYPE_PANEL (pl_panel_get_type ())
G_DECLARE_DERIVABLE_TYPE (PlPanel, pl_panel, PL, PANEL, GtkBox)

struct _PlPanelClass {
  GtkBoxClass parent_class;

  void (*update) (PlPanel *panel, PlDocument *document, PlChanged what);
  void (*attach) (PlPanel *panel, PlDocument *document); /* may be NULL */
};

/* Gives the document to every panel within `widget`. */
void pl_panel_attach_all (GtkWidget *widget, PlDocument *document);
PlDocument *pl_panel_document (gpointer panel);

/* In a class_init: loads ui/NAME.ui. */
#define pl_widget_class_set_template(class, name)                                                                      \
  gtk_widget_class_set_template_from_resource (GTK_WIDGET_CLASS (class), "/org/passlens/Passlens/" name ".ui")
#define pl_widget_class_bind(class, type, member)                                                                      \
  gtk_widget_class_bind_template_child (GTK_WIDGET_CLASS (class), type, member)
#define pl_widget_class_callback(class, function)                                                                      \
  gtk_widget_class_bind_template_callback (GTK_WIDGET_CLASS (class), function)
