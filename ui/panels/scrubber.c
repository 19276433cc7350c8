#include "ui/panels/scrubber.h"

#include "ui/parts.h"

#include <math.h>

enum { INSET = 6, HEADROOM = 5 };

struct _PlScrubber {
  PlPanel parent;
  double pressed;
};

G_DEFINE_FINAL_TYPE (PlScrubber, pl_scrubber, PL_TYPE_PANEL)

static gboolean
has_chart (PlScrubber *self)
{
  const PlDocument *document = pl_panel_document (self);
  return document->timeline != NULL && document->timeline->last > 0 && !document->hides_steps_ahead;
}

static double
span_of (PlScrubber *self)
{
  return MAX (gtk_widget_get_width (GTK_WIDGET (self)) - 2 * INSET, 1);
}

static double
x_of (PlScrubber *self, guint step)
{
  return INSET + span_of (self) * step / MAX (pl_panel_document (self)->timeline->last, 1);
}

static guint
step_at (PlScrubber *self, double x)
{
  return (guint) lround (CLAMP ((x - INSET) / span_of (self), 0, 1) * pl_panel_document (self)->timeline->last);
}

static void
set_colour (PlScrubber *self, cairo_t *cr, const char *name, float alpha)
{
  GdkRGBA colour = pl_widget_colour (self, name, alpha);
  gdk_cairo_set_source_rgba (cr, &colour);
}

static void
fill_chart (PlScrubber *self, cairo_t *cr, PlRange range, guint most, double height)
{
  const PlTimeline *timeline = pl_panel_document (self)->timeline;
  guint stride = 1 + (guint) (timeline->last / span_of (self));

  cairo_move_to (cr, x_of (self, range.from), height);
  for (guint step = range.from;; step = MIN (step + stride, range.to)) {
    cairo_line_to (cr, x_of (self, step),
                   height - 2 - (height - 2 - HEADROOM) * timeline->steps[step].n_operators / most);
    if (step == range.to)
      break;
  }
  cairo_line_to (cr, x_of (self, range.to), height);
  cairo_fill (cr);
}

static void
pl_scrubber_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PlScrubber *self = PL_SCRUBBER (widget);
  const PlDocument *document = pl_panel_document (self);
  const PlTimeline *timeline = document->timeline;
  double height = gtk_widget_get_height (widget);
  guint most = 1;

  if (!has_chart (self))
    return;
  cairo_t *cr = gtk_snapshot_append_cairo (snapshot, &GRAPHENE_RECT_INIT (0, 0, gtk_widget_get_width (widget), height));
  for (guint step = 0; step <= timeline->last; step++)
    most = MAX (most, timeline->steps[step].n_operators);
  set_colour (self, cr, "window_fg_color", 0.13f);
  fill_chart (self, cr, (PlRange){ document->range.to, timeline->last }, most, height);
  set_colour (self, cr, "accent_bg_color", 0.3f);
  fill_chart (self, cr, (PlRange){ 0, document->range.to }, most, height);
  set_colour (self, cr, "accent_bg_color", 0.5f);
  fill_chart (self, cr, document->range, most, height);

  set_colour (self, cr, "window_bg_color", 1);
  for (guint i = 1, drawn = 0; i < timeline->runs->len; i++) {
    guint x = (guint) x_of (self, g_array_index (timeline->runs, PlPassRun, i).range.from);
    if (x >= drawn + 4)
      cairo_rectangle (cr, drawn = x, 0, 1, height);
  }
  cairo_fill (cr);

  set_colour (self, cr, "accent_color", 1);
  cairo_rectangle (cr, floor (x_of (self, document->range.to)) - 1, HEADROOM, 2, height);
  cairo_arc (cr, floor (x_of (self, document->range.to)), HEADROOM, HEADROOM, 0, 2 * G_PI);
  cairo_fill (cr);

  set_colour (self, cr, "error_color", 1);
  for (guint step = 1; step <= timeline->last; step++) {
    const PlOutcome *outcome = pl_checks_step (document->checks, step);
    if (outcome != NULL && outcome->status == PL_DIFFERS) {
      cairo_move_to (cr, x_of (self, step), height - 2 * INSET);
      cairo_rel_line_to (cr, INSET, 2 * INSET);
      cairo_rel_line_to (cr, -2 * INSET, 0);
    }
  }
  cairo_fill (cr);
  cairo_destroy (cr);
}

static void
on_drag_update (PlScrubber *self, double offset)
{
  PlDocument *document = pl_panel_document (self);

  if (has_chart (self) && pl_document_is_ready (document)
      && step_at (self, self->pressed + offset) != document->range.to)
    pl_document_go (document, pl_range_of_step (step_at (self, self->pressed + offset)), PL_AIM_HOLD);
}

static void
on_drag_begin (PlScrubber *self, double x)
{
  self->pressed = x;
  on_drag_update (self, 0);
}

static gboolean
on_tooltip (PlScrubber *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  const PlTimeline *timeline = pl_panel_document (self)->timeline;
  if (!has_chart (self))
    return FALSE;
  guint step = step_at (self, x);
  g_autofree char *text = g_strdup_printf ("Step %'u, %s: %'u operators", step,
                                           step > 0 ? pl_timeline_run_of (timeline, step)->title : "as loaded",
                                           timeline->steps[step].n_operators);
  gtk_tooltip_set_text (tooltip, text);
  return TRUE;
}

static void
pl_scrubber_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  if (!(what & (PL_CHANGED_TIMELINE | PL_CHANGED_STEP | PL_CHANGED_CHECKS)))
    return;
  gtk_accessible_update_property (GTK_ACCESSIBLE (panel), GTK_ACCESSIBLE_PROPERTY_LABEL, "Step",
                                  GTK_ACCESSIBLE_PROPERTY_VALUE_MIN, 0.0, GTK_ACCESSIBLE_PROPERTY_VALUE_MAX,
                                  (double) pl_document_last_shown_step (document), GTK_ACCESSIBLE_PROPERTY_VALUE_NOW,
                                  (double) document->range.to, -1);
  gtk_widget_queue_draw (GTK_WIDGET (panel));
}

static void
pl_scrubber_class_init (PlScrubberClass *class)
{
  GTK_WIDGET_CLASS (class)->snapshot = pl_scrubber_snapshot;
  PL_PANEL_CLASS (class)->update = pl_scrubber_update;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (class), GTK_ACCESSIBLE_ROLE_SLIDER);
}

static void
pl_scrubber_init (PlScrubber *self)
{
  GtkGesture *drag = gtk_gesture_drag_new ();

  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drag));
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
  g_signal_connect (self, "query-tooltip", G_CALLBACK (on_tooltip), NULL);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (gtk_widget_queue_draw), self,
                           G_CONNECT_SWAPPED);
}
