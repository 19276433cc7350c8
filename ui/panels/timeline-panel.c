#include "ui/panels/timeline-panel.h"

#include "ui/list.h"
#include "ui/model/costs.h"
#include "ui/model/step-list.h"
#include "ui/parts.h"

#include <string.h>

struct _PlTimelinePanel {
  PlPanel parent;
  PlList *list;
  GtkEditable *filter;
  GtkLabel *note, *touches;
  GtkToggleButton *only_touches;
  GtkWidget *resume, *touch_bar;

  PlStepList *steps;   /* NULL until something is open */
  PlStepRow *followed; /* may be NULL: the run that stepping has opened, and will close again */
  PlStepRow *chosen;   /* may be NULL: the row that was last clicked */
  GArray *touching;    /* of guint: the steps that touch the selection */
};

G_DEFINE_FINAL_TYPE (PlTimelinePanel, pl_timeline_panel, PL_TYPE_PANEL)

static PlRange
range_of (const PlTimeline *timeline, const PlStepRow *row)
{
  return row->kind == PL_ROW_RUN ? pl_timeline_run_of (timeline, row->step)->range : pl_range_of_step (row->step);
}

/* ---- What the rows say ---- */

static const PlOutcome *
outcome_of (const PlDocument *document, const PlStepRow *row)
{
  const PlOutcome *worst = NULL;

  if (row->kind != PL_ROW_GROUP) {
    PlRange range = range_of (document->timeline, row);
    return pl_checks_worst (document->checks,
                            (PlRange){ range.from, MIN (range.to, pl_document_last_shown_step (document)) });
  }
  for (guint i = 0; i < row->count; i++) {
    const PlOutcome *outcome = pl_checks_step (document->checks, ((const PlStepRow *) row->children->pdata[i])->step);
    if (outcome == NULL || outcome->status == PL_DIFFERS)
      return outcome;
    if (worst == NULL || outcome->status == PL_UNKNOWN)
      worst = outcome;
  }
  return worst;
}

static void
describe_run (const PlDocument *document, const PlStepRow *run, const char *numbers, PlListRow *row)
{
  const PlTimeline *timeline = document->timeline;
  PlRange range = range_of (timeline, run);
  guint last = MIN (range.to, pl_document_last_shown_step (document)), count = last - range.from;
  g_autofree char *which =
      count == 1 ? g_strdup_printf ("Step %'u", last) : g_strdup_printf ("Steps %'u–%'u", range.from + 1, last);
  const PlEffects *effects = last == range.to ? document->costs->effects : NULL;
  const PlEffect *effect = effects != NULL ? &g_array_index (effects->runs, PlEffect, timeline->steps[last].run) : NULL;
  g_autofree char *changes = effect != NULL ? pl_effect_describe (effect, FALSE) : NULL;

  row->title = g_strdup (pl_timeline_run_of (timeline, run->step)->title);
  row->count = run->count < count ? g_strdup_printf ("%'u of %'u", run->count, count) : g_strdup_printf ("%'u", count);
  row->subtitle = effect != NULL ? pl_effect_describe (effect, TRUE) : NULL;
  row->keeps_start = TRUE;
  row->tooltip = g_strdup_printf ("%s: %'u → %'u operators\n%s%s%s", which, timeline->steps[range.from].n_operators,
                                  timeline->steps[last].n_operators, changes != NULL ? changes : "",
                                  changes != NULL ? "\n" : "", numbers);
}

/* In a group, whose own row says what is done, a step goes by its node. */
static void
describe_step (const PlTimelineStep *step, const PlStepRow *listed, const char *numbers, PlListRow *row)
{
  const char *slash = strrchr (step->title, '/');
  g_autofree char *brief = pl_sentence_brief (step->message);

  row->number = g_strdup_printf ("%'u", listed->step + (listed->parent == NULL));
  row->tooltip = g_strjoin ("\n", brief, numbers, NULL);
  if (listed->parent == NULL) {
    row->title = g_strdup (step->title);
    row->subtitle = g_strdup (step->message);
  } else if (listed->parent->kind == PL_ROW_GROUP) {
    row->title = g_strdup (slash != NULL && slash[1] != '\0' ? slash + 1 : step->title);
    row->subtitle = g_strdup (step->scope);
  } else {
    row->title = g_strdup (step->sketch);
    row->subtitle = g_strdup (step->title);
  }
}

static void
describe (gpointer data, guint position, PlListRow *row)
{
  PlTimelinePanel *self = data;
  const PlDocument *document = pl_panel_document (self);
  PlStepRow *listed = self->steps->rows->pdata[position];
  const PlTimelineStep *step = &document->timeline->steps[listed->step];
  const PlOutcome *outcome = outcome_of (document, listed);
  g_autofree char *numbers = outcome != NULL ? pl_outcome_summary (outcome) : g_strdup ("Not checked yet");

  switch (listed->kind) {
  case PL_ROW_START:
    row->number = pl_document_is_series (document) ? g_strdup ("1") : NULL;
    row->title = g_strdup (pl_document_is_series (document) ? step->title : "As loaded");
    row->subtitle = g_strdup_printf ("%'u operator%s", step->n_operators, step->n_operators == 1 ? "" : "s");
    break;
  case PL_ROW_RUN: describe_run (document, listed, numbers, row); break;
  case PL_ROW_GROUP: {
    const char *place = pl_step_list_place (self->steps, listed);
    g_autofree char *brief = pl_sentence_brief (step->message);
    row->title = g_strdup (step->sketch);
    row->subtitle = g_strdup_printf ("× %'u%s%s", listed->count, *place != '\0' ? ", " : "", place);
    row->tooltip = g_strdup_printf ("%s %s. The first is step %'u: %s", row->title, row->subtitle, listed->step, brief);
    row->keeps_start = TRUE;
    break;
  }
  case PL_ROW_STEP: describe_step (step, listed, numbers, row); break;
  }
  for (const PlStepRow *outer = listed->parent; outer != NULL; outer = outer->parent)
    row->depth++;
  row->expander = listed->children == NULL ? PL_EXPANDER_NONE : listed->is_open ? PL_EXPANDER_OPEN : PL_EXPANDER_CLOSED;
  if (outcome != NULL) {
    row->icon = pl_outcome_icon (outcome);
    row->tone = pl_outcome_tone (outcome);
  }
}

/* ---- Opening, closing and following the step ---- */

static void
show_rows (PlTimelinePanel *self)
{
  g_autoptr (GPtrArray) old = g_ptr_array_copy (self->steps->rows, NULL, NULL);
  const GPtrArray *rows = self->steps->rows;
  guint head = 0, tail = 0;

  pl_step_list_update (self->steps);
  guint fewer = MIN (old->len, rows->len);
  while (head < fewer && old->pdata[head] == rows->pdata[head])
    head++;
  while (head + tail < fewer && old->pdata[old->len - 1 - tail] == rows->pdata[rows->len - 1 - tail])
    tail++;
  pl_list_splice (self->list, head, old->len - head - tail, rows->len - head - tail);
}

/* The row that stands for the range in view, hidden or not. A run of one rewrite is the same step as that rewrite, and
 * so is a group for its first, so the row that was clicked has its way. */
static PlStepRow *
find_current (PlTimelinePanel *self, const PlDocument *document)
{
  PlRange range = document->range, chosen = self->chosen != NULL ? range_of (document->timeline, self->chosen) : range;
  PlStepRow *row = pl_step_list_find (self->steps, range.to);

  if (self->chosen != NULL && chosen.from == range.from && chosen.to == range.to)
    return self->chosen;
  self->chosen = NULL;
  if (row == NULL || row->parent == NULL)
    return row;
  PlRange run = pl_timeline_run_of (document->timeline, range.to)->range;
  if (range.to == run.to && range.from + 1 < range.to)
    return row->parent->parent != NULL ? row->parent->parent : row->parent;
  return row;
}

static void
select_row (PlTimelinePanel *self, PlStepRow *row)
{
  guint position = PL_LIST_NONE;

  for (PlStepRow *outer = row != NULL ? row->parent : NULL; outer != NULL; outer = outer->parent)
    row = outer->is_open ? row : outer;
  g_ptr_array_find (self->steps->rows, row, &position);
  pl_list_select (self->list, position);
}

static void
follow_step (PlTimelinePanel *self, const PlDocument *document)
{
  PlStepRow *row = find_current (self, document), *run = row;

  while (run != NULL && run->parent != NULL)
    run = run->parent;
  gboolean leaves = self->followed != NULL && self->followed != run && row != self->chosen,
           enters = row != run && !run->is_open;
  if (leaves) {
    self->followed->is_open = FALSE;
    self->followed = NULL;
  }
  if (enters) {
    run->is_open = TRUE;
    self->followed = run;
  }
  if (leaves || enters)
    show_rows (self);
  select_row (self, row);
}

static void
toggle (gpointer data, guint position)
{
  PlTimelinePanel *self = data;
  PlStepRow *row = self->steps->rows->pdata[position], *current = find_current (self, pl_panel_document (self));

  row->is_open = !row->is_open;
  show_rows (self);
  for (const PlStepRow *outer = current; outer != NULL; outer = outer->parent)
    if (outer == row)
      select_row (self, current);
}

static void
choose (gpointer data, guint position)
{
  PlTimelinePanel *self = data;
  PlDocument *document = pl_panel_document (self);

  self->chosen = self->steps->rows->pdata[position];
  if (pl_document_is_ready (document))
    pl_document_go (document, range_of (document->timeline, self->chosen), position > 0 ? PL_AIM_CHANGE : PL_AIM_HOLD);
}

/* ---- Filtering ---- */

static void
show_note (PlTimelinePanel *self, const PlDocument *document)
{
  guint last = document->timeline->last, n_listed = self->steps->n_listed;

  if (pl_document_lacks_weights (document))
    pl_label_show (self->note, "No pass can run without the weights.");
  else if (document->hides_steps_ahead)
    pl_label_show (self->note, "The lesson hides any steps that lie ahead.");
  else if (last == 0 && !document->replica->is_preview)
    pl_label_show (self->note, "No pass of the pipeline changes this graph. “Missed” says why.");
  else if (n_listed < last)
    pl_label_printf (self->note, "The filter leaves %'u of %'u steps.", n_listed, last);
  else
    pl_label_show (self->note, NULL);
}

static void
list_steps (PlTimelinePanel *self)
{
  const PlDocument *document = pl_panel_document (self);
  g_autofree char *query = g_strstrip (g_strdup (gtk_editable_get_text (self->filter)));
  gboolean only_touches = gtk_toggle_button_get_active (self->only_touches) && document->selection.id != PL_NO_NODE;
  PlStepFilter filter = { query, only_touches ? self->touching : NULL, pl_document_last_shown_step (document) };

  g_clear_pointer (&self->steps, pl_step_list_free);
  self->steps = pl_step_list_new (document->timeline, &filter);
  self->followed = self->chosen = NULL;
  pl_list_reset (self->list, self->steps->rows->len);
  show_note (self, document);
  follow_step (self, document);
}

static void
on_filter_entered (PlTimelinePanel *self)
{
  PlDocument *document = pl_panel_document (self);
  guint step = pl_step_list_next (self->steps, document->range.to);

  if (step > 0 && pl_document_is_ready (document))
    pl_document_go (document, pl_range_of_step (step), PL_AIM_CHANGE);
}

static void
on_filter_stopped (PlTimelinePanel *self)
{
  gtk_editable_set_text (self->filter, "");
  gtk_widget_activate_action (GTK_WIDGET (self), "win.focus-graph", NULL);
}

void
pl_timeline_panel_start_filter (PlTimelinePanel *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->filter));
  gtk_editable_select_region (self->filter, 0, -1);
}

/* Whether they are others than before. */
static gboolean
find_touches (PlTimelinePanel *self, const PlDocument *document)
{
  g_autoptr (GArray) old = self->touching;
  gboolean is_shown = document->selection.id != PL_NO_NODE && !pl_document_is_series (document)
                      && pl_document_last_shown_step (document) > 0;
  gboolean was_shown = gtk_widget_get_visible (self->touch_bar);

  self->touching = pl_document_touching_steps (document);
  guint count = self->touching->len;
  gtk_widget_set_visible (self->touch_bar, is_shown);
  if (count == 0)
    pl_label_show (self->touches, "No step touches the selection");
  else
    pl_label_printf (self->touches, count == 1 ? "%'u step touches the selection" : "%'u steps touch the selection",
                     count);
  return is_shown != was_shown || old->len != count
         || (count > 0 && memcmp (old->data, self->touching->data, count * sizeof (guint)) != 0);
}

static void
pl_timeline_panel_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  PlTimelinePanel *self = PL_TIMELINE_PANEL (panel);
  gboolean is_outdated = (what & PL_CHANGED_TIMELINE) || ((what & PL_CHANGED_STEP) && document->hides_steps_ahead);

  /* Another panel may answer a new timeline with a change of its own, which then comes here first. */
  is_outdated |= self->steps != NULL && self->steps->timeline != document->timeline;
  if (what & (PL_CHANGED_TIMELINE | PL_CHANGED_STEP | PL_CHANGED_SELECTION))
    is_outdated |= find_touches (self, document) && gtk_toggle_button_get_active (self->only_touches);
  if (is_outdated)
    list_steps (self);
  else if (what & PL_CHANGED_STEP)
    follow_step (self, document);
  if (what & PL_CHANGED_TIMELINE)
    gtk_widget_set_visible (self->resume, pl_document_can_resume (document));
  if (what & (PL_CHANGED_CHECKS | PL_CHANGED_COSTS))
    pl_list_refresh (self->list);
}

static void
pl_timeline_panel_finalize (GObject *object)
{
  g_clear_pointer (&PL_TIMELINE_PANEL (object)->steps, pl_step_list_free);
  g_array_unref (PL_TIMELINE_PANEL (object)->touching);
  G_OBJECT_CLASS (pl_timeline_panel_parent_class)->finalize (object);
}

static void
on_filter_changed (PlTimelinePanel *self)
{
  if (self->steps != NULL)
    list_steps (self);
}

static void
pl_timeline_panel_class_init (PlTimelinePanelClass *class)
{
  G_OBJECT_CLASS (class)->finalize = pl_timeline_panel_finalize;
  PL_PANEL_CLASS (class)->update = pl_timeline_panel_update;
  g_type_ensure (PL_TYPE_LIST);
  pl_widget_class_set_template (class, "timeline-panel");
  pl_widget_class_bind (class, PlTimelinePanel, list);
  pl_widget_class_bind (class, PlTimelinePanel, filter);
  pl_widget_class_bind (class, PlTimelinePanel, note);
  pl_widget_class_bind (class, PlTimelinePanel, touches);
  pl_widget_class_bind (class, PlTimelinePanel, only_touches);
  pl_widget_class_bind (class, PlTimelinePanel, touch_bar);
  pl_widget_class_bind (class, PlTimelinePanel, resume);
  pl_widget_class_callback (class, on_filter_changed);
  pl_widget_class_callback (class, on_filter_entered);
  pl_widget_class_callback (class, on_filter_stopped);
}

static void
pl_timeline_panel_init (PlTimelinePanel *self)
{
  static const PlListSource source = { describe, choose, toggle };

  self->touching = g_array_new (FALSE, FALSE, sizeof (guint));
  gtk_widget_init_template (GTK_WIDGET (self));
  pl_list_set_source (self->list, &source, self);
}
