#include "ui/panels/timeline-panel.h"

#include "ui/list.h"
#include "ui/parts.h"

#include <string.h>

/* Group 0 is the model as loaded, and group N the Nth run. */
struct _PlTimelinePanel {
  PlPanel parent;
  PlList *list;
  GtkLabel *empty;
  GtkWidget *resume;
};

G_DEFINE_FINAL_TYPE (PlTimelinePanel, pl_timeline_panel, PL_TYPE_PANEL)

static PlRange
range_of (const PlTimeline *timeline, guint group, guint child)
{
  if (group == 0)
    return (PlRange){ 0, 0 };
  PlRange run = g_array_index (timeline->runs, PlPassRun, group - 1).range;
  return child == PL_LIST_NONE ? run : pl_range_of_step (run.from + 1 + child);
}

static guint
count_children (gpointer self, guint group)
{
  const PlDocument *document = pl_panel_document (self);
  PlRange range = range_of (document->timeline, group, PL_LIST_NONE);
  return pl_document_is_series (document) ? 0 : range.to - range.from;
}

static void
describe (gpointer self, guint group, guint child, PlListRow *row)
{
  const PlDocument *document = pl_panel_document (self);
  PlRange range = range_of (document->timeline, group, child);
  const PlTimelineStep *step = &document->timeline->steps[range.to];
  const PlOutcome *outcome = pl_checks_worst (document->checks, range);
  g_autofree char *numbers = outcome != NULL ? pl_outcome_summary (outcome) : NULL;

  if (group == 0) {
    row->title = g_strdup (pl_document_is_series (document) ? step->title : "As loaded");
    row->subtitle = g_strdup_printf ("%'u operator%s", step->n_operators, step->n_operators == 1 ? "" : "s");
  } else if (child != PL_LIST_NONE || pl_document_is_series (document)) {
    const char *slash = strrchr (step->title, '/');
    row->title = g_strdup (pl_document_is_series (document) ? step->title : step->sketch);
    /* The title has the operator, which the last level of a name mostly repeats. */
    row->subtitle = pl_document_is_series (document)       ? g_strdup (step->message)
                    : slash != NULL && slash > step->title ? g_strndup (step->title, slash - step->title)
                                                           : g_strdup (step->title);
    row->tooltip = g_strjoin ("\n", step->message, numbers, NULL);
  } else {
    row->title = g_strdup (pl_timeline_run_of (document->timeline, range.to)->title);
    row->count = g_strdup_printf ("%'u", range.to - range.from);
    row->tooltip = g_strdup_printf ("Steps %'u to %'u leave %'u operators\n%s", range.from + 1, range.to,
                                    step->n_operators, numbers != NULL ? numbers : "Not checked yet");
  }
  if (outcome != NULL) {
    row->icon = pl_outcome_icon (outcome);
    row->tone = pl_outcome_tone (outcome);
  }
}

static void
choose (gpointer self, guint group, guint child)
{
  PlDocument *document = pl_panel_document (self);
  if (pl_document_is_ready (document))
    pl_document_go (document, range_of (document->timeline, group, child), group > 0 ? PL_AIM_CHANGE : PL_AIM_HOLD);
}

static void
show_step (PlTimelinePanel *self, const PlDocument *document)
{
  PlRange range = document->range;

  if (range.to == 0) {
    pl_list_select (self->list, 0, PL_LIST_NONE);
    return;
  }
  guint group = document->timeline->steps[range.to].run + 1;
  PlRange run = range_of (document->timeline, group, PL_LIST_NONE);
  gboolean is_whole = range.to == run.to && (range.from <= run.from || range.from + 1 < range.to);
  /* A run of one rewrite is the same step as that rewrite, and either row may be the one that was chosen. */
  if (!is_whole || !pl_list_is_selected (self->list, group, run.to - run.from - 1) || range.from + 1 < range.to)
    pl_list_select (self->list, group, is_whole ? PL_LIST_NONE : range.to - run.from - 1);
}

static void
pl_timeline_panel_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  PlTimelinePanel *self = PL_TIMELINE_PANEL (panel);

  if (what & PL_CHANGED_TIMELINE) {
    pl_list_reset (self->list, document->timeline->runs->len + 1);
    pl_label_show (self->empty, pl_document_lacks_weights (document) ? "No pass can run without the weights."
                                : document->timeline->last == 0 && !document->replica->is_preview
                                    ? "No pass of the pipeline changes this graph. “Missed” says why."
                                    : NULL);
    gtk_widget_set_visible (self->resume, pl_document_can_resume (document));
  }
  if (what & (PL_CHANGED_TIMELINE | PL_CHANGED_STEP))
    show_step (self, document);
  if (what & PL_CHANGED_CHECKS)
    pl_list_refresh (self->list);
}

static void
pl_timeline_panel_class_init (PlTimelinePanelClass *class)
{
  PL_PANEL_CLASS (class)->update = pl_timeline_panel_update;
  g_type_ensure (PL_TYPE_LIST);
  pl_widget_class_set_template (class, "timeline-panel");
  pl_widget_class_bind (class, PlTimelinePanel, list);
  pl_widget_class_bind (class, PlTimelinePanel, empty);
  pl_widget_class_bind (class, PlTimelinePanel, resume);
}

static void
pl_timeline_panel_init (PlTimelinePanel *self)
{
  static const PlListSource source = { describe, choose, count_children };
  gtk_widget_init_template (GTK_WIDGET (self));
  pl_list_set_source (self->list, &source, self);
}
