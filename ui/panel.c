#include "ui/panel.h"

typedef struct {
  PlDocument *document;
} PlPanelPrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (PlPanel, pl_panel, GTK_TYPE_BOX)

static void
on_changed (PlPanel *self, PlChanged what, PlDocument *document)
{
  PL_PANEL_GET_CLASS (self)->update (self, document, what);
}

void
pl_panel_attach_all (GtkWidget *widget, PlDocument *document)
{
  if (PL_IS_PANEL (widget)) {
    PlPanelPrivate *priv = pl_panel_get_instance_private (PL_PANEL (widget));
    priv->document = g_object_ref (document);
    g_signal_connect_swapped (document, "changed", G_CALLBACK (on_changed), widget);
    if (PL_PANEL_GET_CLASS (widget)->attach != NULL)
      PL_PANEL_GET_CLASS (widget)->attach (PL_PANEL (widget), document);
  }
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child != NULL;
       child = gtk_widget_get_next_sibling (child))
    pl_panel_attach_all (child, document);
}

PlDocument *
pl_panel_document (gpointer panel)
{
  PlPanelPrivate *priv = pl_panel_get_instance_private (panel);
  return priv->document;
}

static void
pl_panel_dispose (GObject *object)
{
  PlPanelPrivate *priv = pl_panel_get_instance_private (PL_PANEL (object));

  if (priv->document != NULL)
    g_signal_handlers_disconnect_by_data (priv->document, object);
  G_OBJECT_CLASS (pl_panel_parent_class)->dispose (object);
  g_clear_object (&priv->document);
}

static void
pl_panel_class_init (PlPanelClass *class)
{
  G_OBJECT_CLASS (class)->dispose = pl_panel_dispose;
}

static void
pl_panel_init (PlPanel *self)
{
}
