#include "ui/inspector/detail-row.h"

#include "ui/inspector/detail-line.h"
#include "ui/inspector/field-button.h"
#include "ui/inspector/tensor-view.h"
#include "ui/model/cells.h"
#include "ui/model/search.h"
#include "ui/parts.h"

#include <string.h>

/* Of a long text, until it is opened. */
enum { FIRST_LINES = 4, FIRST_CHARACTERS = 180 };

static void
set_link (GtkWidget *widget, const PlDetail *detail, PlJump link)
{
  if (link.kind == PL_JUMP_NODE)
    pl_widget_set_action (widget, "win.select-node", g_variant_new ("(uu)", link.file, link.target));
  else if (link.kind == PL_JUMP_VALUE)
    pl_widget_set_action (widget, "win.select-output", g_variant_new ("(uuu)", link.file, link.target, link.port));
  else if (link.kind == PL_JUMP_OPERATOR)
    pl_widget_set_action (widget, "win.search-for",
                          g_variant_new_take_string (g_strconcat (PL_SEARCH_OPERATOR, detail->label, NULL)));
  else if (link.kind != PL_JUMP_NONE)
    pl_widget_set_action (widget, link.kind == PL_JUMP_STEP ? "win.go-to-step" : "win.enter",
                          g_variant_new_uint32 (link.target));
}

/* A name takes one line, and keeps its end. */
static void
add_text (GtkWidget *box, const char *sign, const char *text, gboolean is_name, const char *classes)
{
  g_autofree char *line = g_strconcat (sign, text, NULL);
  GtkWidget *label = pl_label_new (line, classes);

  if (is_name)
    g_object_set (label, "wrap", FALSE, "ellipsize", PANGO_ELLIPSIZE_START, "tooltip-text", text, NULL);

  gtk_label_set_xalign (GTK_LABEL (label), 1);
  gtk_label_set_justify (GTK_LABEL (label), GTK_JUSTIFY_RIGHT);
  gtk_box_append (GTK_BOX (box), label);
}

static void
add_versions (GtkWidget *texts, const PlDetail *detail)
{
  if (detail->before != NULL && *detail->before != '\0')
    add_text (texts, "− ", detail->before, FALSE, "error");
  if (detail->text != NULL)
    add_text (texts, detail->before != NULL ? "+ " : "", detail->text,
              detail->before == NULL && detail->link.kind == PL_JUMP_NODE && strpbrk (detail->text, " [") == NULL,
              detail->before != NULL              ? "success"
              : detail->is_unset                  ? "dim-label"
              : detail->link.kind != PL_JUMP_NONE ? "accent"
                                                  : "");
}

/* With − and + before them, they would read as differences. */
static void
add_amounts (GtkWidget *texts, const PlDetail *detail)
{
  g_autofree char *before = g_strconcat (*detail->before != '\0' ? detail->before : "0", " → ", NULL);
  add_text (texts, before, detail->text != NULL ? detail->text : "0", FALSE, "warning amounts");
}

static void
add_address (GtkWidget *texts, const PlDetail *detail)
{
  gtk_box_append (GTK_BOX (texts), g_object_new (GTK_TYPE_LINK_BUTTON, "uri", detail->address, "label", detail->text,
                                                 "halign", GTK_ALIGN_END, NULL));
}

static GtkWidget *
make_value_button (const PlDetail *detail)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", "view-reveal-symbolic", "valign", GTK_ALIGN_START,
                                    "css-classes", (const char *[]){ "flat", "field", NULL }, NULL);

  pl_widget_describe (button, "Show this value and a sample of it");
  set_link (button, detail, detail->value);
  return button;
}

static GtkWidget *
make_line (const PlDetail *detail, gboolean is_tally)
{
  GtkWidget *texts = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", detail->label, "xalign", 0.0f, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);

  gtk_widget_add_css_class (label, detail->link.kind == PL_JUMP_OPERATOR ? "accent" : "dim-label");
  if (detail->address != NULL)
    add_address (texts, detail);
  else if (is_tally && detail->before != NULL)
    add_amounts (texts, detail);
  else
    add_versions (texts, detail);
  g_autofree char *brief = detail->link.kind == PL_JUMP_STEP ? pl_sentence_brief (detail->note) : NULL;
  if (detail->note != NULL)
    add_text (texts, "", brief != NULL ? brief : detail->note, detail->link.kind != PL_JUMP_STEP, "caption dim-label");
  return pl_detail_line_new (label, texts,
                             detail->field != NULL                ? pl_field_button_new (detail->field, detail->label)
                             : detail->value.kind != PL_JUMP_NONE ? make_value_button (detail)
                                                                  : NULL);
}

static void
on_whole_wanted (GtkWidget *button, GtkLabel *label)
{
  gtk_label_set_label (label, g_object_get_data (G_OBJECT (button), "text"));
  gtk_widget_hide (button);
}

static void
add_block (GtkBox *box, const PlDetail *detail)
{
  const char *end = detail->text;

  for (guint lines = 0, count = 0; *end != '\0' && count < FIRST_CHARACTERS && (*end != '\n' || ++lines < FIRST_LINES);
       count++)
    end = g_utf8_next_char (end);
  g_autofree char *start =
      g_strdup_printf ("%.*s%s", (int) (end - detail->text), detail->text, *end != '\0' ? "…" : "");
  GtkWidget *label = pl_label_new (start, *detail->label != '\0' ? "caption monospace" : "monospace");

  g_object_set (label, "selectable", TRUE, "can-focus", FALSE, NULL);
  if (*detail->label != '\0')
    gtk_box_append (box, pl_label_new (detail->label, "dim-label"));
  gtk_box_append (box, label);
  if (*end != '\0') {
    GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "label", "Show all", "halign", GTK_ALIGN_START, "css-classes",
                                      (const char *[]){ "flat", "values", "caption", "accent", NULL }, NULL);
    g_object_set_data_full (G_OBJECT (button), "text", g_strdup (detail->text), g_free);
    g_signal_connect (button, "clicked", G_CALLBACK (on_whole_wanted), label);
    gtk_box_append (box, button);
  }
  if (detail->note != NULL)
    gtk_box_append (box, pl_label_new (detail->note, "caption dim-label"));
}

GtkWidget *
pl_detail_row_new (const PlDetail *detail, gboolean is_tally, const char *name)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_VERTICAL, 2));
  GtkWidget *row =
      g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", detail->link.kind != PL_JUMP_NONE, NULL);

  gtk_widget_add_css_class (GTK_WIDGET (box), "detail");
  if (detail->lead != NULL)
    gtk_box_append (box, pl_label_new (detail->lead, "caption dim-label"));
  if (detail->is_block)
    add_block (box, detail);
  else
    gtk_box_append (box, make_line (detail, is_tally));
  if (detail->tensor != NULL && pl_cells_can_show (detail->tensor))
    gtk_box_append (
        box, pl_tensor_view_new (detail->note != NULL ? detail->note : name, detail->tensor, detail->tensor_before));
  set_link (row, detail, detail->link);
  return row;
}
