#include "ui/inspector/verdict-row.h"

#include "core/graph/text.h"
#include "ui/parts.h"

#include <string.h>

struct _PlVerdictRow {
  GtkListBoxRow parent;
  GtkImage *icon, *arrow;
  GtkLabel *pass, *code, *message, *blame_label;
  GtkBox *checks, *remedies;
  GtkWidget *more, *blame, *apply, *help, *hint;
  PlVerdictRank rank;
  gboolean has_remedy;
};

G_DEFINE_FINAL_TYPE (PlVerdictRow, pl_verdict_row, GTK_TYPE_LIST_BOX_ROW)

static GtkWidget *
brief_label (const char *sentence, const char *classes)
{
  g_autofree char *brief = pl_sentence_brief (sentence);
  return pl_label_new (brief, classes);
}

static void
add_check (PlVerdictRow *self, const PlCheck *check)
{
  GtkWidget *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6), *texts = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *icon =
      g_object_new (GTK_TYPE_IMAGE, "icon-name", check->ok ? "emblem-ok-symbolic" : "window-close-symbolic",
                    "pixel-size", 14, "valign", GTK_ALIGN_START, "margin-top", 2, NULL);

  gtk_widget_set_hexpand (texts, TRUE);
  pl_widget_set_tone (icon, check->ok ? "success" : "error");
  pl_widget_describe (icon, check->ok ? "Holds" : "Fails");
  gtk_box_append (GTK_BOX (texts), brief_label (check->text, ""));
  if (check->found != NULL && *check->found != '\0')
    gtk_box_append (GTK_BOX (texts), brief_label (check->found, check->ok ? "caption dim-label" : "caption error"));
  gtk_box_append (GTK_BOX (line), icon);
  gtk_box_append (GTK_BOX (line), texts);
  gtk_box_append (self->checks, line);
}

static void
add_remedy (PlVerdictRow *self, const PlRemedy *remedy)
{
  g_autofree char *args = g_strjoinv (" ", remedy->args);
  GtkWidget *texts = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "child", texts, "css-classes",
                                    (const char *[]){ "suggested-action", "remedy", NULL }, "tooltip-text",
                                    "This was tried, and makes the pass fire. Click to apply it.", NULL);

  gtk_box_append (GTK_BOX (texts), brief_label (remedy->message, ""));
  gtk_box_append (GTK_BOX (texts), pl_label_new (args, "caption monospace"));
  pl_widget_set_action (button, "win.apply-remedy",
                        g_variant_new_bytestring_array ((const char *const *) remedy->args, -1));
  gtk_box_append (self->remedies, button);
}

GtkWidget *
pl_verdict_row_new (const PlDocument *document, const PlVerdict *verdict)
{
  static const struct {
    const char *icon, *tone;
  } looks[] = { { "media-playback-start-symbolic", "success" },
                { "action-unavailable-symbolic", "warning" },
                { "list-remove-symbolic", "dim-label" } };
  PlVerdictRow *self = g_object_new (PL_TYPE_VERDICT_ROW, NULL);
  gboolean has_blame = !verdict->fires && verdict->blame_id != PL_NO_NODE && verdict->blame_id != verdict->node_id;

  self->rank = MIN (pl_verdict_rank (verdict), PL_VERDICT_PLAIN);
  gtk_image_set_from_icon_name (self->icon, looks[self->rank].icon);
  pl_widget_set_tone (self->icon, looks[self->rank].tone);
  pl_widget_set_tone (self->code, looks[self->rank].tone);
  pl_label_printf (self->pass, "%s", verdict->pass);
  pl_label_printf (self->code, "%s", verdict->fires ? "would fire" : verdict->code);
  self->has_remedy = verdict->remedies->len > 0;
  g_autofree char *brief = pl_sentence_brief (verdict->message), *whole = pl_text_display (verdict->message);
  gtk_label_set_label (self->message, brief);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->message), strcmp (brief, whole) != 0 ? whole : NULL);
  for (guint i = 0; i < verdict->checks->len; i++)
    add_check (self, &g_array_index (verdict->checks, PlCheck, i));

  gtk_widget_set_visible (self->blame, has_blame);
  if (has_blame) {
    pl_label_printf (self->blame_label, "At fault: %s", verdict->blame);
    pl_widget_set_action (
        self->blame, "win.select-node",
        g_variant_new ("(uu)", pl_source_file_of (document->replica->source, document->range.to), verdict->blame_id));
  }
  for (guint i = 0; i < verdict->remedies->len; i++)
    add_remedy (self, verdict->remedies->pdata[i]);
  if (self->rank == PL_VERDICT_NEAR_MISS && pl_document_is_finding_remedies (document))
    gtk_box_append (self->remedies, pl_label_new ("Trying remedies…", "caption dim-label"));
  gtk_widget_set_visible (GTK_WIDGET (self->remedies),
                          gtk_widget_get_first_child (GTK_WIDGET (self->remedies)) != NULL);
  gtk_widget_set_visible (self->apply, verdict->fires && !pl_document_is_series (document));
  pl_widget_set_action (self->apply, "win.apply-here", g_variant_new_string (pl_verdict_row_pass (self)));
  pl_widget_set_action (self->help, "win.pass-help", g_variant_new_string (pl_verdict_row_pass (self)));
  return GTK_WIDGET (self);
}

const char *
pl_verdict_row_pass (PlVerdictRow *self)
{
  return gtk_label_get_label (self->pass);
}

void
pl_verdict_row_set_open (PlVerdictRow *self, gboolean open)
{
  gtk_widget_set_visible (self->more, open);
  gtk_widget_set_visible (self->hint, !open && self->has_remedy);
  gtk_widget_set_visible (GTK_WIDGET (self->message), open || self->rank != PL_VERDICT_PLAIN);
  gtk_label_set_ellipsize (self->message, open ? PANGO_ELLIPSIZE_NONE : PANGO_ELLIPSIZE_END);
  gtk_label_set_lines (self->message, open ? -1 : 2);
  gtk_image_set_from_icon_name (self->arrow, open ? "pan-down-symbolic" : "pan-end-symbolic");
  gtk_accessible_update_state (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_STATE_EXPANDED, open, -1);
}

static void
pl_verdict_row_class_init (PlVerdictRowClass *class)
{
  pl_widget_class_set_template (class, "verdict-row");
  pl_widget_class_bind (class, PlVerdictRow, icon);
  pl_widget_class_bind (class, PlVerdictRow, arrow);
  pl_widget_class_bind (class, PlVerdictRow, pass);
  pl_widget_class_bind (class, PlVerdictRow, code);
  pl_widget_class_bind (class, PlVerdictRow, message);
  pl_widget_class_bind (class, PlVerdictRow, blame_label);
  pl_widget_class_bind (class, PlVerdictRow, checks);
  pl_widget_class_bind (class, PlVerdictRow, remedies);
  pl_widget_class_bind (class, PlVerdictRow, more);
  pl_widget_class_bind (class, PlVerdictRow, blame);
  pl_widget_class_bind (class, PlVerdictRow, apply);
  pl_widget_class_bind (class, PlVerdictRow, help);
  pl_widget_class_bind (class, PlVerdictRow, hint);
}

static void
pl_verdict_row_init (PlVerdictRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
