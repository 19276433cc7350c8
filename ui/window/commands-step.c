/* Stepping, and checking the numbers of each step. */
#include "ui/window/commands-private.h"

#include "ui/panels/timeline-panel.h"

static void
go (PlWindow *self, PlRange range)
{
  pl_document_go (self->document, range, PL_AIM_HOLD);
}

/* A lesson may hide that no step is left. Trying to take one then shows its answer. */
static void
go_ahead (PlWindow *self, PlRange range)
{
  if (self->document->range.to < self->document->timeline->last)
    go (self, range);
  else
    gtk_widget_activate_action (GTK_WIDGET (self->lesson), "lesson.reveal", NULL);
}

static void
next_rewrite (PlWindow *self, GVariant *parameter)
{
  go_ahead (self, pl_range_of_step (self->document->range.to + 1));
}

static void
previous_rewrite (PlWindow *self, GVariant *parameter)
{
  go (self, pl_range_of_step (self->document->range.to - 1));
}

static void
next_pass (PlWindow *self, GVariant *parameter)
{
  const PlTimeline *timeline = self->document->timeline;
  guint step = self->document->range.to;
  go_ahead (self, (PlRange){ step, step < timeline->last ? pl_timeline_run_of (timeline, step + 1)->range.to : step });
}

static void
previous_pass (PlWindow *self, GVariant *parameter)
{
  const PlTimeline *timeline = self->document->timeline;
  guint start = pl_timeline_run_of (timeline, self->document->range.to)->range.from;
  go (self, start > 0 ? pl_timeline_run_of (timeline, start)->range : (PlRange){ 0, 0 });
}

static void
run_all (PlWindow *self, GVariant *parameter)
{
  go_ahead (self, (PlRange){ 0, PL_LAST_STEP });
}

static void
rewind_all (PlWindow *self, GVariant *parameter)
{
  go (self, (PlRange){ 0, 0 });
}

static void
go_to_step (PlWindow *self, GVariant *step)
{
  pl_document_remember (self->document, TRUE);
  pl_document_go (self->document, pl_range_of_step (g_variant_get_uint32 (step)), PL_AIM_CHANGE);
}

static void
next_touch (PlDocument *document)
{
  pl_document_go (document, pl_range_of_step (pl_document_find_touch (document, FALSE)), PL_AIM_SELECTION);
}

static void
previous_touch (PlDocument *document)
{
  pl_document_go (document, pl_range_of_step (pl_document_find_touch (document, TRUE)), PL_AIM_SELECTION);
}

static void
filter_steps (PlWindow *self)
{
  adw_flap_set_reveal_flap (self->left, TRUE);
  gtk_stack_set_visible_child_name (self->panels, "timeline");
  pl_timeline_panel_start_filter (PL_TIMELINE_PANEL (gtk_stack_get_visible_child (self->panels)));
}

/* For a field that is done with the keys. */
static void
focus_graph (PlWindow *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (canvas_of (self)));
}

static void
next_change (PlWindow *self, GVariant *parameter)
{
  pl_canvas_next_change (canvas_of (self), FALSE);
}

static void
previous_change (PlWindow *self, GVariant *parameter)
{
  pl_canvas_next_change (canvas_of (self), TRUE);
}

static void
use_inputs (PlWindow *self, GVariant *parameter)
{
  g_autofree const char **paths = g_variant_get_bytestring_array (parameter, NULL);
  pl_document_use_inputs (self->document, paths);
}

const PlCommand pl_step_commands[] = {
  { "next-rewrite", NULL, READY | AHEAD, next_rewrite },
  { "previous-rewrite", NULL, READY | BEHIND, previous_rewrite },
  { "next-pass", NULL, READY | AHEAD, next_pass },
  { "previous-pass", NULL, READY | BEHIND, previous_pass },
  { "run-all", NULL, READY | AHEAD, run_all },
  { "rewind", NULL, READY | BEHIND, rewind_all },
  { "go-to-step", "u", READY, go_to_step },
  { "next-touch", NULL, READY | TOUCH_AHEAD, .on_document = next_touch },
  { "previous-touch", NULL, READY | TOUCH_BEHIND, .on_document = previous_touch },
  { "filter-steps", NULL, OPEN, .on_window = filter_steps },
  { "focus-graph", NULL, 0, .on_window = focus_graph },
  { "next-change", NULL, CHANGES, next_change },
  { "previous-change", NULL, CHANGES, previous_change },
  { "check", NULL, READY, .on_document = pl_document_check },
  { "reseed", NULL, READY, .on_document = pl_document_reseed },
  { "choose-inputs", NULL, READY, .on_window = pl_window_choose_inputs },
  { "choose-input-folder", NULL, READY, .on_window = pl_window_choose_input_folder },
  { "use-inputs", "aay", READY, use_inputs },
  { "tolerance", "s", READY, .with_text = pl_document_set_tolerance },
  { "show-culprit", NULL, READY | CULPRIT, .on_document = pl_document_show_culprit },
  { NULL },
};
