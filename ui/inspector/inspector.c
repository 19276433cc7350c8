#include "ui/inspector/inspector.h"

#include "ui/inspector/detail-row.h"
#include "ui/inspector/sample-card.h"
#include "ui/inspector/verdict-row.h"
#include "ui/parts.h"

struct _PlInspector {
  PlPanel parent;
  GtkLabel *title, *subtitle, *fate, *others_label, *fault_text;
  GtkToggleButton *others;
  GtkScrolledWindow *scroller;
  GtkListBox *verdicts;
  GtkBox *leading, *sections, *sample;
  GtkWidget *tools, *verdict_group, *sample_group, *fault, *fault_result;
  guint shown_node, shown_value;
  guint n_others;
  GHashTable *opened; /* the titles of the sections that show all their rows */
};

G_DEFINE_FINAL_TYPE (PlInspector, pl_inspector, PL_TYPE_PANEL)

static void fill_section (PlInspector *self, GtkListBox *list, const PlSection *section);

static void
on_row_activated (PlInspector *self, GObject *row, GtkListBox *list)
{
  const PlSection *section = g_object_get_data (row, "section");

  if (section == NULL)
    return;
  if (!g_hash_table_remove (self->opened, section->title))
    g_hash_table_add (self->opened, (gpointer) section->title);
  fill_section (self, list, section);
  gtk_widget_grab_focus (GTK_WIDGET (gtk_list_box_get_row_at_index (list, (int) section->n_leading)));
}

static GtkWidget *
make_opener (const PlSection *section, gboolean is_open)
{
  GtkWidget *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6), *label = pl_label_new (section->rest, "dim-label");
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", line, NULL);

  gtk_widget_add_css_class (line, "detail");
  gtk_widget_set_hexpand (label, TRUE);
  gtk_box_append (GTK_BOX (line), label);
  gtk_box_append (GTK_BOX (line), gtk_image_new_from_icon_name (is_open ? "pan-down-symbolic" : "pan-end-symbolic"));
  gtk_accessible_update_state (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_STATE_EXPANDED, is_open, -1);
  g_object_set_data (G_OBJECT (row), "section", (gpointer) section);
  return row;
}

static void
fill_section (PlInspector *self, GtkListBox *list, const PlSection *section)
{
  const char *name = pl_panel_document (self)->details->subtitle;
  gboolean is_open = g_hash_table_contains (self->opened, section->title);

  pl_widget_clear (list);
  for (guint i = 0; i < section->rows->len; i++) {
    if (section->rest != NULL && i == section->n_leading) {
      gtk_list_box_append (list, make_opener (section, is_open));
      if (!is_open)
        return;
    }
    gtk_list_box_append (list,
                         pl_detail_row_new (&g_array_index (section->rows, PlDetail, i), section->is_tally, name));
  }
  if (section->n_hidden > 0) {
    g_autofree char *count = g_strdup_printf ("%'u more", section->n_hidden);
    gtk_list_box_append (list, pl_detail_row_new (&(PlDetail){ "and", count }, FALSE, name));
  }
}

static void
add_section (PlInspector *self, const PlSection *section)
{
  GtkBox *box = section->comes_first ? self->leading : self->sections;
  GtkListBox *list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, "css-classes",
                                   (const char *[]){ "boxed-list", "inset", NULL }, NULL);

  g_signal_connect_swapped (list, "row-activated", G_CALLBACK (on_row_activated), self);
  fill_section (self, list, section);
  gtk_box_append (box, pl_label_new (section->title, "section-title"));
  gtk_box_append (box, GTK_WIDGET (list));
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
  static const PlDetails nothing = { { 0, PL_NO_NODE }, { 0, PL_NO_NODE } };

  details = details != NULL ? details : &nothing;
  gtk_label_set_label (self->title, details->title != NULL ? details->title : "");
  pl_label_show (self->subtitle, details->subtitle);
  pl_label_show (self->fate, pl_fate_name (details->fate));
  pl_widget_set_tone (self->fate, details->fate == PL_FATE_ADDED                             ? "success"
                                  : details->fate == PL_FATE_ROUNDED                         ? "dim-label"
                                  : details->is_present || details->fate == PL_FATE_REPLACED ? "warning"
                                                                                             : "error");
  gtk_widget_set_visible (self->tools, details->name != NULL && details->value_name == NULL);
  pl_widget_clear (self->leading);
  pl_widget_clear (self->sections);
  for (guint i = 0; details != &nothing && i < details->sections->len; i++)
    add_section (self, &g_array_index (details->sections, PlSection, i));
  if (details->value.id != self->shown_value || (details->value_name == NULL && details->node.id != self->shown_node))
    gtk_adjustment_set_value (gtk_scrolled_window_get_vadjustment (self->scroller), 0);
  self->shown_node = details->node.id;
  self->shown_value = details->value.id;
}

static void
show_sample (PlInspector *self, const PlDocument *document)
{
  gboolean is_value = document->details != NULL && document->details->value_name != NULL;

  gtk_widget_set_visible (self->sample_group, is_value);
  if (is_value)
    pl_sample_card_fill (self->sample, document);
  else
    pl_widget_clear (self->sample);
}

static void
show_fault (PlInspector *self, const PlDocument *document)
{
  const PlDetails *details = document->details;
  const PlOutcome *outcome = details != NULL && details->value_name == NULL && pl_document_is_series (document)
                                 ? pl_checks_step (document->checks, document->range.to)
                                 : NULL;
  gboolean is_at_fault = outcome != NULL && outcome->status == PL_DIFFERS && document->range.to > 0
                         && outcome->node.id != PL_NO_NODE && outcome->node.id == details->node.id
                         && outcome->node.file == details->node.file;

  gtk_widget_set_visible (self->fault, is_at_fault);
  if (!is_at_fault)
    return;
  pl_label_show (
      self->fault_text,
      details->fate == PL_FATE_ADDED ? "The file before has no such node."
      : details->has_differences     ? NULL
      : details->fate == PL_FATE_ROUNDED
          ? "Its weights differ only by rounding, and all else is the same in both files."
          : "Its operator, attributes, operands and weights are the same in both files. Only its result differs.");
  pl_widget_set_action (self->fault_result, "win.select-output",
                        g_variant_new ("(uuu)", details->node.file, details->node.id, 0));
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
  if (what & (PL_CHANGED_DETAILS | PL_CHANGED_READINGS))
    show_sample (self, document);
  if (what & (PL_CHANGED_DETAILS | PL_CHANGED_CHECKS))
    show_fault (self, document);
}

static void
pl_inspector_finalize (GObject *object)
{
  g_hash_table_unref (PL_INSPECTOR (object)->opened);
  G_OBJECT_CLASS (pl_inspector_parent_class)->finalize (object);
}

static void
pl_inspector_class_init (PlInspectorClass *class)
{
  G_OBJECT_CLASS (class)->finalize = pl_inspector_finalize;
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
  pl_widget_class_bind (class, PlInspector, leading);
  pl_widget_class_bind (class, PlInspector, sample);
  pl_widget_class_bind (class, PlInspector, sample_group);
  pl_widget_class_bind (class, PlInspector, fault);
  pl_widget_class_bind (class, PlInspector, fault_text);
  pl_widget_class_bind (class, PlInspector, fault_result);
  pl_widget_class_callback (class, on_verdict_activated);
  pl_widget_class_callback (class, show_verdicts);
}

static void
pl_inspector_init (PlInspector *self)
{
  self->opened = g_hash_table_new (g_str_hash, g_str_equal);
  gtk_widget_init_template (GTK_WIDGET (self));
}
