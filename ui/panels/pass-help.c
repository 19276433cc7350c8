#include "ui/panels/pass-help.h"

#include "ui/parts.h"

struct _PlPassHelp {
  AdwWindow parent;
  GtkBox *body;
};

G_DEFINE_FINAL_TYPE (PlPassHelp, pl_pass_help, ADW_TYPE_WINDOW)

static void
add_text (PlPassHelp *self, const char *text, const char *classes)
{
  if (text != NULL)
    gtk_box_append (self->body, pl_label_new (text, classes));
}

static void
add_reasons (PlPassHelp *self, const PlReason *reasons)
{
  if (reasons->code == NULL)
    return;
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "css-classes",
                                  (const char *[]){ "boxed-list", NULL }, NULL);

  add_text (self, "When it declines", "column-title");
  for (; reasons->code != NULL; reasons++) {
    GtkWidget *line = g_object_new (GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "css-classes",
                                    (const char *[]){ "verdict", NULL }, NULL);
    gtk_box_append (GTK_BOX (line), pl_label_new (reasons->code, "heading"));
    gtk_box_append (GTK_BOX (line), pl_label_new (reasons->text, ""));
    gtk_list_box_append (GTK_LIST_BOX (list),
                         g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", line, "activatable", FALSE, NULL));
  }
  gtk_box_append (self->body, list);
}

static void
on_example_clicked (PlPassHelp *self, GtkWidget *button)
{
  GtkWindow *parent = gtk_window_get_transient_for (GTK_WINDOW (self));
  g_action_group_activate_action (G_ACTION_GROUP (parent), "open-example",
                                  g_object_get_data (G_OBJECT (button), "target"));
  gtk_window_close (GTK_WINDOW (self));
}

static void
add_example (PlPassHelp *self, const PlPass *pass, const PlExample *example)
{
  if (example->graph == NULL)
    return;
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", "Open This Example", "halign", GTK_ALIGN_START, NULL);
  g_autofree char *title = example->code == NULL
                               ? g_strdup_printf ("It fires at %s", example->node)
                               : g_strdup_printf ("It declines at %s: %s", example->node, example->code);
  g_autofree char *graph = g_strstrip (g_strdup (example->graph));

  add_text (self, title, "column-title");
  add_text (self, graph, "card code monospace");
  g_object_set_data_full (G_OBJECT (button), "target",
                          g_variant_ref_sink (g_variant_new ("(sb)", pass->name, example == &pass->fires)),
                          (GDestroyNotify) g_variant_unref);
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (on_example_clicked), self);
  gtk_box_append (self->body, button);
}

void
pl_pass_help_present (GtkWindow *parent, const PlPass *pass)
{
  PlPassHelp *self = g_object_new (PL_TYPE_PASS_HELP, "transient-for", parent, "title", pass->name, NULL);

  add_text (self, pass->summary, "title-4");
  add_text (self, pass->identity, "card code monospace");
  add_text (self, pass->description, "");
  add_text (self, pass->rounds ? "Results agree within rounding." : "Results agree exactly.", "dim-label");
  if (pass->source != NULL)
    add_text (self, "The rule", "column-title");
  add_text (self, pass->source, "card code monospace");
  add_reasons (self, pass->reasons);
  add_example (self, pass, &pass->fires);
  add_example (self, pass, &pass->declines);
  gtk_window_present (GTK_WINDOW (self));
}

static void
pl_pass_help_class_init (PlPassHelpClass *class)
{
  pl_widget_class_set_template (class, "pass-help");
  pl_widget_class_bind (class, PlPassHelp, body);
  gtk_widget_class_add_binding_action (GTK_WIDGET_CLASS (class), GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
pl_pass_help_init (PlPassHelp *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
