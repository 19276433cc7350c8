/* Stepping, and checking the numbers of each step. */
#include "ui/window/commands-private.h"

static void
go (PlWindow *self, PlRange range)
{
  pl_document_go (self->document, range, PL_AIM_HOLD);
}

static void
next_rewrite (PlWindow *self, GVariant *parameter)
{
  go (self, pl_range_of_step (self->document->range.to + 1));
}

static void
previous_rewrite (PlWindow *self, GVariant *parameter)
{
  go (self, pl_range_of_step (self->document->range.to - 1));
}

static void
next_pass (PlWindow *self, GVariant *parameter)
{
  guint step = self->document->range.to;
  go (self, (PlRange){ step, pl_timeline_run_of (self->document->timeline, step + 1)->range.to });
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
  go (self, (PlRange){ 0, PL_LAST_STEP });
}

static void
rewind_all (PlWindow *self, GVariant *parameter)
{
  go (self, (PlRange){ 0, 0 });
}

static void
go_to_step (PlWindow *self, GVariant *step)
{
  pl_document_go (self->document, pl_range_of_step (g_variant_get_uint32 (step)), PL_AIM_CHANGE);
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

static void
set_tolerance (PlWindow *self, GVariant *text)
{
  pl_document_set_tolerance (self->document, text_of (text));
}

const PlCommand pl_step_commands[] = {
  { "next-rewrite", NULL, READY | AHEAD, next_rewrite },
  { "previous-rewrite", NULL, READY | BEHIND, previous_rewrite },
  { "next-pass", NULL, READY | AHEAD, next_pass },
  { "previous-pass", NULL, READY | BEHIND, previous_pass },
  { "run-all", NULL, READY | AHEAD, run_all },
  { "rewind", NULL, READY | BEHIND, rewind_all },
  { "go-to-step", "u", READY, go_to_step },
  { "next-change", NULL, CHANGES, next_change },
  { "previous-change", NULL, CHANGES, previous_change },
  { "check", NULL, READY, .on_document = pl_document_check },
  { "reseed", NULL, READY, .on_document = pl_document_reseed },
  { "choose-inputs", NULL, READY, .on_window = pl_window_choose_inputs },
  { "choose-input-folder", NULL, READY, .on_window = pl_window_choose_input_folder },
  { "use-inputs", "aay", READY, use_inputs },
  { "tolerance", "s", READY, set_tolerance },
  { "show-culprit", NULL, READY | CULPRIT, .on_document = pl_document_show_culprit },
  { NULL },
};
