#include "ui/panels/pass-row.h"

#include "ui/parts.h"

struct _PlPassRow {
  GtkListBoxRow parent;
  GtkCheckButton *enabled;
  GtkLabel *name, *count;
  GtkMenuButton *menu;
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE (PlPassRow, pl_pass_row, GTK_TYPE_LIST_BOX_ROW)

void
pl_pass_row_set (PlPassRow *self, const PlPassEntry *entry, gboolean with_count)
{
  self->is_updating = TRUE;
  gtk_check_button_set_active (self->enabled, entry->enabled);
  self->is_updating = FALSE;
  gtk_label_set_label (self->name, entry->about.name);
  pl_label_printf (self->count, "%'u", entry->count);
  gtk_widget_set_visible (GTK_WIDGET (self->count), entry->enabled && with_count);
  pl_widget_set_tone (self->name, entry->enabled ? NULL : "dim-label");
  pl_widget_set_tone (self->count, entry->count > 0 ? "accent" : "dim-label");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self), entry->about.summary);
}

static void
on_toggled (PlPassRow *self)
{
  if (!self->is_updating)
    gtk_widget_activate_action (GTK_WIDGET (self), "win.enable-pass", "(sb)", gtk_label_get_label (self->name),
                                gtk_check_button_get_active (self->enabled));
}

static void
add_item (GMenu *menu, const char *label, const char *action, GVariant *target)
{
  g_autoptr (GMenuItem) item = g_menu_item_new (label, NULL);
  g_menu_item_set_action_and_target_value (item, action, target);
  g_menu_append_item (menu, item);
}

static void
make_menu (GtkMenuButton *button, gpointer data)
{
  PlPassRow *self = data;
  g_autoptr (GMenu) menu = g_menu_new ();
  const char *name = gtk_label_get_label (self->name);
  guint place = gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (self));

  add_item (menu, "Run Now, at This Step", "win.run-pass", g_variant_new_string (name));
  if (place > 0)
    add_item (menu, "Move Up", "win.move-pass", g_variant_new ("(su)", name, place - 1));
  if (gtk_widget_get_next_sibling (GTK_WIDGET (self)) != NULL)
    add_item (menu, "Move Down", "win.move-pass", g_variant_new ("(su)", name, place + 1));
  add_item (menu, "About This Pass", "win.pass-help", g_variant_new_string (name));
  gtk_menu_button_set_menu_model (button, G_MENU_MODEL (menu));
}

static GdkContentProvider *
on_prepare (GtkDragSource *source, double x, double y, PlPassRow *self)
{
  g_autoptr (GdkPaintable) likeness = gtk_widget_paintable_new (GTK_WIDGET (self));
  gtk_drag_source_set_icon (source, likeness, (int) x, (int) y);
  return gdk_content_provider_new_typed (PL_TYPE_PASS_ROW, self);
}

static gboolean
on_drop (PlPassRow *self, const GValue *value)
{
  const PlPassRow *dragged = g_value_get_object (value);
  return dragged != self
         && gtk_widget_activate_action (GTK_WIDGET (self), "win.move-pass", "(su)", gtk_label_get_label (dragged->name),
                                        gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (self)));
}

static void
pl_pass_row_class_init (PlPassRowClass *class)
{
  pl_widget_class_set_template (class, "pass-row");
  pl_widget_class_bind (class, PlPassRow, enabled);
  pl_widget_class_bind (class, PlPassRow, name);
  pl_widget_class_bind (class, PlPassRow, count);
  pl_widget_class_bind (class, PlPassRow, menu);
  pl_widget_class_callback (class, on_toggled);
}

static void
pl_pass_row_init (PlPassRow *self)
{
  GtkDragSource *source = gtk_drag_source_new ();
  GtkDropTarget *target = gtk_drop_target_new (PL_TYPE_PASS_ROW, GDK_ACTION_MOVE);

  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_menu_button_set_create_popup_func (self->menu, make_menu, self, NULL);
  gtk_drag_source_set_actions (source, GDK_ACTION_MOVE);
  g_signal_connect (source, "prepare", G_CALLBACK (on_prepare), self);
  g_signal_connect_swapped (target, "drop", G_CALLBACK (on_drop), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (source));
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (target));
}

PlPassRow *
pl_pass_row_new (void)
{
  return g_object_new (PL_TYPE_PASS_ROW, NULL);
}
