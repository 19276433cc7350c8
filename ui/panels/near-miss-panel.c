#include "ui/panels/near-miss-panel.h"

#include "core/graph/text.h"
#include "ui/list.h"
#include "ui/parts.h"

struct _PlNearMissPanel {
  PlPanel parent;
  PlList *list;
  GtkLabel *summary;
  GtkWidget *run_all;
  guint open, n_listed; /* the group whose verdicts follow its row, and how many do; none while all are closed */
};

G_DEFINE_FINAL_TYPE (PlNearMissPanel, pl_near_miss_panel, PL_TYPE_PANEL)

static gboolean
is_group (const PlNearMissPanel *self, guint position)
{
  return position <= self->open || position > self->open + self->n_listed;
}

static guint
group_of (const PlNearMissPanel *self, guint position)
{
  return position <= self->open ? position : MAX (position, self->open + self->n_listed) - self->n_listed;
}

static const PlNearMissGroup *
group_at (PlNearMissPanel *self, guint position)
{
  return pl_panel_document (self)->near_misses->groups->pdata[group_of (self, position)];
}

/* A group stands for its example. */
static const PlVerdict *
verdict_at (PlNearMissPanel *self, guint position)
{
  const PlNearMissGroup *group = group_at (self, position);
  return is_group (self, position) ? group->example : group->verdicts->pdata[position - self->open - 1];
}

/* "Remedy: --opset 17", and a line for each other one; NULL if it has none. */
static char *
describe_remedies (const PlVerdict *verdict, guint n_cured, guint n_verdicts)
{
  g_autoptr (GString) text = g_string_new ("Remedy");

  if (n_cured < n_verdicts)
    g_string_append_printf (text, " for %'u", n_cured);
  for (guint i = 0; i < verdict->remedies->len; i++) {
    g_autofree char *args = pl_options_quote ((const char *const *) ((PlRemedy *) verdict->remedies->pdata[i])->args);
    g_autofree char *shown = pl_text_display (args);
    g_string_append_printf (text, "%s%s", i > 0 ? "\nor " : ": ", shown);
  }
  return verdict->remedies->len > 0 ? g_strdup (text->str) : NULL;
}

static guint
count_cured (const PlNearMissGroup *group)
{
  guint count = 0;
  for (guint i = 0; i < group->verdicts->len; i++)
    count += ((const PlVerdict *) group->verdicts->pdata[i])->remedies->len > 0;
  return count;
}

static void
describe (gpointer data, guint position, PlListRow *row)
{
  PlNearMissPanel *self = data;
  const PlNearMissGroup *group = group_at (self, position);
  const PlVerdict *verdict = verdict_at (self, position);
  g_autofree char *reason = g_strdup_printf ("%s · %s", verdict->pass, verdict->code);

  row->is_sentence = is_group (self, position);
  if (row->is_sentence) {
    row->title = pl_sentence_brief (group->message);
    row->subtitle = pl_text_display (reason);
    row->keeps_start = TRUE;
    row->note = describe_remedies (verdict, count_cured (group), group->verdicts->len);
    row->expander = position == self->open && self->n_listed > 0 ? PL_EXPANDER_OPEN : PL_EXPANDER_CLOSED;
  } else {
    row->depth = 1;
    pl_list_row_set_name (row, verdict->node);
    row->note = describe_remedies (verdict, 1, 1);
  }
  row->tooltip = pl_text_display (verdict->message);
}

static void
choose (gpointer self, guint position)
{
  PlDocument *document = pl_panel_document (self);
  const PlVerdict *verdict = verdict_at (self, position);

  pl_document_mark_pass (document, verdict->pass);
  pl_document_select (
      document,
      (PlNodeRef){ pl_source_file_of (document->replica->source, document->near_misses->step), verdict->node_id },
      PL_AIM_SELECTION);
}

/* One group is open at a time. */
static void
toggle (gpointer data, guint position)
{
  PlNearMissPanel *self = data;
  guint group = group_of (self, position), n_closed = self->n_listed;

  if (!is_group (self, position)) {
    choose (self, position);
    return;
  }
  self->n_listed = 0;
  if (n_closed > 0)
    pl_list_splice (self->list, self->open + 1, n_closed, 0);
  if (n_closed == 0 || group != self->open) {
    self->open = group;
    self->n_listed = group_at (self, group)->verdicts->len;
    pl_list_splice (self->list, group + 1, 0, self->n_listed);
  }
}

static void
on_shown_or_hidden (PlNearMissPanel *self)
{
  pl_document_want_near_misses (pl_panel_document (self), gtk_widget_get_mapped (GTK_WIDGET (self)));
}

static void
pl_near_miss_panel_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  PlNearMissPanel *self = PL_NEAR_MISS_PANEL (panel);
  const PlNearMisses *near_misses = document->near_misses;

  if (what & PL_CHANGED_NEAR_MISSES) {
    self->n_listed = 0;
    pl_list_reset (self->list, near_misses != NULL ? near_misses->groups->len : 0);
  }
  if (!(what & (PL_CHANGED_NEAR_MISSES | PL_CHANGED_STEP | PL_CHANGED_TIMELINE)))
    return;
  gboolean is_current = near_misses != NULL && near_misses->step == document->range.to;
  gtk_label_set_label (self->summary, pl_document_lacks_weights (document) ? "No pass can be asked without the weights."
                                      : !is_current                        ? "Asking every pass about every node…"
                                      : near_misses->groups->len == 0      ? "No near misses at this step."
                                                                           : "Where a pass nearly fires at this step.");
  gtk_widget_set_sensitive (GTK_WIDGET (self->list), is_current);
  gtk_widget_set_visible (self->run_all,
                          pl_document_may_have_steps_ahead (document) && !pl_document_is_series (document));
}

static void
pl_near_miss_panel_class_init (PlNearMissPanelClass *class)
{
  PL_PANEL_CLASS (class)->update = pl_near_miss_panel_update;
  g_type_ensure (PL_TYPE_LIST);
  pl_widget_class_set_template (class, "near-miss-panel");
  pl_widget_class_bind (class, PlNearMissPanel, list);
  pl_widget_class_bind (class, PlNearMissPanel, summary);
  pl_widget_class_bind (class, PlNearMissPanel, run_all);
}

static void
pl_near_miss_panel_init (PlNearMissPanel *self)
{
  static const PlListSource source = { describe, choose, toggle };
  gtk_widget_init_template (GTK_WIDGET (self));
  pl_list_set_source (self->list, &source, self);
  g_signal_connect_after (self, "map", G_CALLBACK (on_shown_or_hidden), NULL);
  g_signal_connect_after (self, "unmap", G_CALLBACK (on_shown_or_hidden), NULL);
}
