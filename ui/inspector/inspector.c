#include "ui/inspector/inspector.h"

#include "ui/inspector/field-button.h"
#include "ui/inspector/tensor-view.h"
#include "ui/inspector/verdict-row.h"
#include "ui/parts.h"

#include <string.h>

struct _PlInspector {
  PlPanel parent;
  GtkLabel *title, *subtitle, *fate, *others_label;
  GtkToggleButton *others;
  GtkScrolledWindow *scroller;
  GtkListBox *verdicts;
  GtkBox *sections;
  GtkWidget *tools, *verdict_group;
  PlNodeRef shown;
  guint n_others;
};

G_DEFINE_FINAL_TYPE (PlInspector, pl_inspector, PL_TYPE_PANEL)

static void
set_link (GtkWidget *row, PlJump link)
{
  if (link.kind == PL_JUMP_NODE)
    pl_widget_set_action (row, "win.select-node", g_variant_new ("(uu)", link.file, link.target));
  else
    pl_widget_set_action (row, link.kind == PL_JUMP_STEP ? "win.go-to-step" : "win.enter",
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
              detail->link.kind == PL_JUMP_NODE && strpbrk (detail->text, " [") == NULL,
              detail->before != NULL              ? "success"
              : detail->link.kind != PL_JUMP_NONE ? "accent"
              : detail->is_unset                  ? "dim-label"
                                                  : "");
}

/* With − and + before them, they would read as differences. */
static void
add_amounts (GtkWidget *texts, const PlDetail *detail)
{
  g_autofree char *before = g_strconcat (*detail->before != '\0' ? detail->before : "0", " → ", NULL);
  add_text (texts, before, detail->text != NULL ? detail->text : "0", FALSE, "warning amounts");
}

static GtkWidget *
make_detail (const PlDetail *detail, gboolean is_tally)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 2), *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 10),
            *texts = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *label =
      g_object_new (GTK_TYPE_LABEL, "label", detail->label, "xalign", 0.0f, "valign", GTK_ALIGN_START, "ellipsize",
                    PANGO_ELLIPSIZE_MIDDLE, "width-chars", (int) MIN (g_utf8_strlen (detail->label, -1), 16), NULL);
  GtkWidget *row =
      g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "activatable", detail->link.kind != PL_JUMP_NONE, NULL);

  gtk_widget_add_css_class (box, "detail");
  gtk_widget_add_css_class (label, "dim-label");
  gtk_widget_set_hexpand (texts, TRUE);
  if (is_tally && detail->before != NULL)
    add_amounts (texts, detail);
  else
    add_versions (texts, detail);
  g_autofree char *brief = detail->link.kind == PL_JUMP_STEP ? pl_sentence_brief (detail->note) : NULL;
  if (detail->note != NULL)
    add_text (texts, "", brief != NULL ? brief : detail->note, detail->link.kind != PL_JUMP_STEP, "caption dim-label");
  gtk_box_append (GTK_BOX (line), label);
  gtk_box_append (GTK_BOX (line), texts);
  if (detail->field != NULL)
    gtk_box_append (GTK_BOX (line), pl_field_button_new (detail->field, detail->label));
  gtk_box_append (GTK_BOX (box), line);
  if (detail->tensor != NULL && pl_elem_is_numeric (detail->tensor->type.elem))
    gtk_box_append (GTK_BOX (box), pl_tensor_view_new (detail->tensor, detail->tensor_before));
  if (detail->link.kind != PL_JUMP_NONE)
    set_link (row, detail->link);
  return row;
}

static void
add_section (PlInspector *self, const PlSection *section)
{
  GtkWidget *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "css-classes",
                                  (const char *[]){ "boxed-list", "inset", NULL }, NULL);

  for (guint i = 0; i < section->rows->len; i++)
    gtk_list_box_append (GTK_LIST_BOX (list),
                         make_detail (&g_array_index (section->rows, PlDetail, i), section->is_tally));
  if (section->n_hidden > 0) {
    g_autofree char *count = g_strdup_printf ("%'u more", section->n_hidden);
    gtk_list_box_append (GTK_LIST_BOX (list), make_detail (&(PlDetail){ "and", count }, FALSE));
  }
  gtk_box_append (self->sections, pl_label_new (section->title, "section-title"));
  gtk_box_append (self->sections, list);
}

static void
add_verdicts (PlInspector *self, const PlDocument *document, PlVerdictRank rank)
{
  for (guint i = 0; i < document->details->verdicts->len; i++) {
    const PlVerdict *verdict = document->details->verdicts->pdata[i];
    gboolean is_marked = g_strcmp0 (verdict->pass, document->marked_pass) == 0;

    if (pl_verdict_rank (verdict) != rank)
      continue;
    if (rank >= PL_VERDICT_PLAIN && !is_marked)
      self->n_others++;
    if (rank < PL_VERDICT_PLAIN || is_marked || gtk_toggle_button_get_active (self->others))
      gtk_list_box_append (self->verdicts, pl_verdict_row_new (document, verdict));
  }
}

static void
open_marked (PlInspector *self)
{
  const char *marked = pl_panel_document (self)->marked_pass;
  for (GtkWidget *row = gtk_widget_get_first_child (GTK_WIDGET (self->verdicts)); row != NULL;
       row = gtk_widget_get_next_sibling (row))
    pl_verdict_row_set_open (PL_VERDICT_ROW (row), g_strcmp0 (pl_verdict_row_pass (PL_VERDICT_ROW (row)), marked) == 0);
}

/* Most passes have nothing to do with a node, and would only push its details out of sight. */
static void
show_verdicts (PlInspector *self)
{
  const PlDocument *document = pl_panel_document (self);
  gboolean has_any = document->details != NULL && document->details->verdicts->len > 0;

  pl_widget_clear (self->verdicts);
  self->n_others = 0;
  for (PlVerdictRank rank = 0; has_any && rank < PL_N_VERDICT_RANKS; rank++)
    add_verdicts (self, document, rank);
  gboolean has_rows = gtk_widget_get_first_child (GTK_WIDGET (self->verdicts)) != NULL;
  gtk_widget_set_visible (self->verdict_group, has_any);
  gtk_widget_set_visible (GTK_WIDGET (self->verdicts), has_rows);
  gtk_widget_set_visible (GTK_WIDGET (self->others), self->n_others > 0);
  if (gtk_toggle_button_get_active (self->others))
    gtk_label_set_label (self->others_label, "Show only hits and near misses");
  else
    pl_label_printf (self->others_label, "Why %u %s%s it alone…", self->n_others, has_rows ? "other " : "",
                     self->n_others == 1 ? "pass leaves" : "passes leave");
  open_marked (self);
}

static void
show_details (PlInspector *self, const PlDetails *details)
{
  static const PlDetails nothing = { { 0, PL_NO_NODE } };

  details = details != NULL ? details : &nothing;
  gtk_label_set_label (self->title, details->title != NULL ? details->title : "");
  pl_label_show (self->subtitle, details->subtitle);
  pl_label_show (self->fate, pl_fate_name (details->fate));
  pl_widget_set_tone (self->fate, details->fate == PL_FATE_ADDED ? "success"
                                  : details->is_present          ? "warning"
                                                                 : "error");
  gtk_widget_set_visible (self->tools, details->name != NULL);
  pl_widget_clear (self->sections);
  for (guint i = 0; details != &nothing && i < details->sections->len; i++)
    add_section (self, &g_array_index (details->sections, PlSection, i));
  if (details->node.id != self->shown.id)
    gtk_adjustment_set_value (gtk_scrolled_window_get_vadjustment (self->scroller), 0);
  self->shown = details->node;
}

static void
on_verdict_activated (PlInspector *self, PlVerdictRow *row)
{
  const char *pass = pl_verdict_row_pass (row);
  gtk_widget_activate_action (GTK_WIDGET (self), "win.mark-pass", "s",
                              g_strcmp0 (pass, pl_panel_document (self)->marked_pass) != 0 ? pass : "");
}

static void
pl_inspector_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  PlInspector *self = PL_INSPECTOR (panel);

  if (what & PL_CHANGED_DETAILS)
    show_details (self, document->details);
  if (what & (PL_CHANGED_DETAILS | PL_CHANGED_VERDICTS))
    show_verdicts (self);
  else if (what & PL_CHANGED_SELECTION)
    open_marked (self);
}

static void
pl_inspector_class_init (PlInspectorClass *class)
{
  PL_PANEL_CLASS (class)->update = pl_inspector_update;
  pl_widget_class_set_template (class, "inspector");
  pl_widget_class_bind (class, PlInspector, title);
  pl_widget_class_bind (class, PlInspector, subtitle);
  pl_widget_class_bind (class, PlInspector, fate);
  pl_widget_class_bind (class, PlInspector, others);
  pl_widget_class_bind (class, PlInspector, others_label);
  pl_widget_class_bind (class, PlInspector, scroller);
  pl_widget_class_bind (class, PlInspector, verdicts);
  pl_widget_class_bind (class, PlInspector, sections);
  pl_widget_class_bind (class, PlInspector, tools);
  pl_widget_class_bind (class, PlInspector, verdict_group);
  pl_widget_class_callback (class, on_verdict_activated);
  pl_widget_class_callback (class, show_verdicts);
}

static void
pl_inspector_init (PlInspector *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
