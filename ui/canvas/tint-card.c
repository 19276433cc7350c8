#include "ui/canvas/tint-card.h"

#include "ui/model/costs.h"
#include "ui/parts.h"

struct _PlTintCard {
  PlPanel parent;
  GtkWidget *legend, *scale, *worst, *compare, *own_times, *stop, *again, *measure;
  GtkDrawingArea *colours;
  GtkLabel *title, *note, *least, *middle, *most, *problem, *worst_label, *status;
};

G_DEFINE_FINAL_TYPE (PlTintCard, pl_tint_card, PL_TYPE_PANEL)

static void
draw_colours (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  for (int x = 0; x < width; x++) {
    GdkRGBA colour = pl_rgba (pl_tint_colour_at ((double) x / width, pl_is_dark ()), 1);
    gdk_cairo_set_source_rgba (cr, &colour);
    cairo_rectangle (cr, x, 0, 1, height);
    cairo_fill (cr);
  }
}

static void
show_scale (PlTintCard *self, const PlTint *tint, gboolean is_brief)
{
  GtkLabel *const labels[] = { self->least, self->middle, self->most };

  pl_label_show (self->note, tint != NULL && !(is_brief && tint->scale == PL_SCALE_LINEAR) ? tint->note : NULL);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->title), tint != NULL ? tint->note : NULL);
  gtk_widget_set_visible (self->scale, tint != NULL && tint->most > 0);
  for (guint i = 0; tint != NULL && i < G_N_ELEMENTS (labels); i++)
    gtk_label_set_label (labels[i], pl_tint_label (tint, i / 2.0).text);
}

static void
show_worst (PlTintCard *self, const PlDocument *document, const PlMeasurement *measurement, gboolean is_brief)
{
  PlMetric metric = document->costs->metric;
  gboolean is_known = measurement != NULL && pl_document_worst_node (document).id != PL_NO_NODE;

  gtk_widget_set_visible (self->worst, is_known && !is_brief);
  if (is_known && metric == PL_METRIC_NON_FINITE)
    pl_label_printf (self->worst_label, "Go to the First: %s", measurement->profile->first_non_finite.op);
  else if (is_known)
    pl_label_printf (self->worst_label, "Go to the %s: %s",
                     metric == PL_METRIC_ERROR  ? "Worst"
                     : metric == PL_METRIC_TIME ? "Slowest"
                                                : "Largest",
                     measurement->most[metric]->op);
}

static void
show_legend (PlTintCard *self, PlDocument *document)
{
  const PlCosts *costs = document->costs;
  const PlMeasurement *measurement = pl_document_measurement (document);
  const char *error_problem =
      measurement != NULL && costs->metric == PL_METRIC_ERROR ? measurement->error_problem : NULL;
  /* The table leaves the picture little room, and itself gives the sizes and the worst node. */
  gboolean is_brief = costs->shows_table && costs->metric != PL_METRIC_NON_FINITE;

  gtk_label_set_label (self->title, pl_metric_title (costs->metric));
  show_scale (self, pl_document_tint (document, PL_SIDE_AFTER), is_brief);
  pl_label_show (self->problem, error_problem != NULL ? error_problem
                                : measurement != NULL ? measurement->problem
                                                      : NULL);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->problem), gtk_label_get_label (self->problem));
  show_worst (self, document, measurement, is_brief);
  gtk_widget_set_visible (self->compare, error_problem != NULL && !pl_document_is_series (document));
  gtk_widget_set_visible (self->own_times, costs->metric == PL_METRIC_TIME && measurement != NULL
                                               && measurement->profile->n_runtime_runs > 0);
}

static void
show_status (PlTintCard *self, const PlDocument *document)
{
  const PlMeasurement *measurement = pl_document_measurement (document);
  gboolean is_current = pl_document_is_measured (document);
  /* Between a step and its picture, no job has been started yet. */
  gboolean is_busy =
      pl_document_is_measuring (document)
      || (!is_current && !pl_document_is_settled (document) && !pl_document_checks_on_request (document));

  if (is_busy)
    gtk_label_set_label (self->status, "Measuring…");
  else if (is_current && measurement->profile->n_samples == 0)
    gtk_label_set_label (self->status, "");
  else if (is_current && document->setup.inputs == NULL)
    pl_label_printf (self->status, "Seed %u", document->setup.seed);
  else if (is_current)
    gtk_label_set_label (self->status, "Your inputs");
  else if (measurement != NULL && measurement->step != document->range.to)
    pl_label_printf (self->status, "At step %'u", measurement->step);
  else
    gtk_label_set_label (self->status, "Not measured");
  gtk_widget_set_visible (self->stop, is_busy);
  gtk_widget_set_visible (self->again, !is_busy);
  gtk_widget_set_visible (self->measure, !is_busy && !is_current);
}

static void
pl_tint_card_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  PlTintCard *self = PL_TINT_CARD (panel);
  gboolean is_shown = document->costs->is_tinted && document->replica != NULL;

  gtk_widget_set_visible (self->legend, is_shown);
  if (is_shown && (what & (PL_CHANGED_COSTS | PL_CHANGED_PICTURE | PL_CHANGED_TIMELINE)))
    show_legend (self, document);
  if (is_shown)
    show_status (self, document);
}

static void
pl_tint_card_class_init (PlTintCardClass *class)
{
  PL_PANEL_CLASS (class)->update = pl_tint_card_update;
  pl_widget_class_set_template (class, "tint-card");
  pl_widget_class_bind (class, PlTintCard, legend);
  pl_widget_class_bind (class, PlTintCard, scale);
  pl_widget_class_bind (class, PlTintCard, worst);
  pl_widget_class_bind (class, PlTintCard, compare);
  pl_widget_class_bind (class, PlTintCard, own_times);
  pl_widget_class_bind (class, PlTintCard, stop);
  pl_widget_class_bind (class, PlTintCard, again);
  pl_widget_class_bind (class, PlTintCard, measure);
  pl_widget_class_bind (class, PlTintCard, colours);
  pl_widget_class_bind (class, PlTintCard, title);
  pl_widget_class_bind (class, PlTintCard, note);
  pl_widget_class_bind (class, PlTintCard, least);
  pl_widget_class_bind (class, PlTintCard, middle);
  pl_widget_class_bind (class, PlTintCard, most);
  pl_widget_class_bind (class, PlTintCard, problem);
  pl_widget_class_bind (class, PlTintCard, worst_label);
  pl_widget_class_bind (class, PlTintCard, status);
}

static void
pl_tint_card_init (PlTintCard *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_drawing_area_set_draw_func (self->colours, draw_colours, NULL, NULL);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (gtk_widget_queue_draw),
                           self->colours, G_CONNECT_SWAPPED);
}
