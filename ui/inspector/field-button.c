#include "ui/inspector/field-button.h"

#include "ui/parts.h"

static void
submit (GtkMenuButton *button, const char *text)
{
  const PlEditField *field = g_object_get_data (G_OBJECT (button), "field");
  g_autofree char *edit = g_strconcat (field->start, text, NULL);

  gtk_menu_button_popdown (button);
  if (!g_str_equal (text, field->text))
    gtk_widget_activate_action (GTK_WIDGET (button), "win.edit", "s", edit);
}

static void
on_entered (GtkMenuButton *button, GtkEditable *entry)
{
  submit (button, gtk_editable_get_text (entry));
}

static void
on_chosen (GtkMenuButton *button, GtkListBoxRow *row)
{
  const PlEditField *field = g_object_get_data (G_OBJECT (button), "field");
  submit (button, field->choices[gtk_list_box_row_get_index (row)]);
}

static GtkWidget *
make_choices (GtkMenuButton *button, const PlEditField *field)
{
  GtkListBox *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "css-classes",
                                   (const char *[]){ "navigation-sidebar", NULL }, NULL);

  for (char **choice = field->choices; *choice != NULL; choice++) {
    GtkWidget *label = pl_label_new (*choice, g_str_equal (*choice, field->text) ? "heading accent" : "");
    gtk_label_set_wrap (GTK_LABEL (label), FALSE);
    gtk_list_box_append (list, label);
  }
  g_signal_connect_swapped (list, "row-activated", G_CALLBACK (on_chosen), button);
  return GTK_WIDGET (list);
}

static GtkWidget *
make_entry (GtkMenuButton *button, const PlEditField *field)
{
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", field->text, "width-chars", 26, "placeholder-text",
                                   "Such as 1, 0.5 or [1, 2]", NULL);

  gtk_widget_add_css_class (entry, "monospace");
  gtk_accessible_update_property (GTK_ACCESSIBLE (entry), GTK_ACCESSIBLE_PROPERTY_LABEL, field->start, -1);
  g_signal_connect_swapped (entry, "activate", G_CALLBACK (on_entered), button);
  return entry;
}

/* A node has many fields, and few are ever opened. */
static void
make_popover (GtkMenuButton *button, gpointer field)
{
  GtkWidget *child =
      ((PlEditField *) field)->choices != NULL ? make_choices (button, field) : make_entry (button, field);
  gtk_menu_button_set_popover (button, g_object_new (GTK_TYPE_POPOVER, "child", child, NULL));
}

GtkWidget *
pl_field_button_new (const PlEditField *field, const char *label)
{
  GtkWidget *button = g_object_new (GTK_TYPE_MENU_BUTTON, "icon-name", "document-edit-symbolic", "has-frame", FALSE,
                                    "valign", GTK_ALIGN_START, NULL);
  PlEditField *copy = pl_field_copy (field);
  g_autofree char *tooltip = g_strconcat ("Edit ", label, NULL);

  gtk_widget_add_css_class (button, "field");
  pl_widget_describe (button, tooltip);
  g_object_set_data_full (G_OBJECT (button), "field", copy, (GDestroyNotify) pl_field_free);
  gtk_menu_button_set_create_popup_func (GTK_MENU_BUTTON (button), make_popover, copy, NULL);
  return button;
}
