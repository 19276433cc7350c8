#include "ui/inspector/tensor-view.h"

#include "ui/inspector/tensor-window.h"
#include "ui/model/cells.h"
#include "ui/parts.h"

enum { PREVIEWED = 6 };

struct _PlTensorView {
  GtkBox parent;
  GtkDrawingArea *histogram;
  GtkLabel *range, *range_before, *values, *difference;
  GtkWidget *jump;
  char *name;
  PlTensor *tensor, *before; /* as they were given: a large weight is in memory only while it is measured */
  PlSpread spreads[2];       /* now, and before unless that is the same */
  gsize worst;
  PlJobs *jobs;
};

G_DEFINE_FINAL_TYPE (PlTensorView, pl_tensor_view, GTK_TYPE_BOX)

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const PlTensorView *self = data;
  double step = (double) width / PL_N_BINS;
  gsize tallest = 1;

  for (guint i = 0; i < PL_N_BINS; i++)
    tallest = MAX (tallest, MAX (self->spreads[0].bins[i], self->spreads[1].bins[i]));
  for (guint t = 0; t < 2 && self->spreads[t].n_finite > 0; t++) {
    GdkRGBA colour = pl_widget_colour (area, t == 0 ? "accent_bg_color" : "window_fg_color", t == 0 ? 0.75f : 0.6f);
    gdk_cairo_set_source_rgba (cr, &colour);
    /* The earlier values are an outline, so that colour is not the only sign. A bin that holds anything shows. */
    for (guint i = 0; i < PL_N_BINS; i++) {
      gsize count = self->spreads[t].bins[i];
      double top = count > 0 ? (height - 2) * (1 - (double) count / tallest) + 1 : height;
      if (t == 0) {
        cairo_rectangle (cr, i * step, top, step - 1, height);
      } else {
        cairo_line_to (cr, i * step, top);
        cairo_line_to (cr, (i + 1) * step, top);
      }
    }
    cairo_set_line_width (cr, 1);
    (t == 0 ? cairo_fill : cairo_stroke) (cr);
  }
}

static void
show_values (PlTensorView *self, const PlCells *cells)
{
  gsize count = self->tensor->count;
  g_autoptr (GString) text = g_string_new (NULL);

  for (gsize i = 0; i < MIN (count, PREVIEWED); i++)
    pl_cells_print (cells, PL_CELLS_AFTER, i, count == 1, g_string_append (text, i > 0 ? ", " : ""));
  pl_label_printf (self->values, self->tensor->type.rank > 0 ? "[%s%s]" : "%s%s", text->str,
                   count > PREVIEWED ? ", …" : "");
}

static void
finish_measuring (PlJob *job, gpointer data)
{
  PlTensorView *self = data;
  const PlCells *cells = job->output;

  if (job->error != NULL) {
    pl_label_printf (self->values, "Its values are not available: %s.", job->error->message);
    gtk_widget_set_visible (GTK_WIDGET (self->histogram), FALSE);
    return;
  }
  g_autofree char *range = pl_spread_describe (&cells->spreads[0]), *before = pl_spread_describe (&cells->spreads[1]),
                  *difference = pl_cells_describe_difference (cells);
  gboolean is_alike = cells->are_comparable && (cells->diff.n_differing == 0 || cells->diff.is_rounding);

  self->spreads[0] = cells->spreads[0];
  self->worst = cells->diff.worst;
  show_values (self, cells);
  gtk_label_set_label (self->range, range);
  if (*before != '\0' && !is_alike) {
    self->spreads[1] = cells->spreads[1];
    pl_label_printf (self->range_before, "was %s%s", before, self->tensor->count > PREVIEWED ? " (outlined)" : "");
  }
  pl_label_show (self->difference, difference);
  pl_widget_set_tone (self->difference, is_alike ? "dim-label" : "warning");
  gtk_widget_set_visible (self->jump, difference != NULL);
  gtk_widget_queue_draw (GTK_WIDGET (self->histogram));
}

static const PlJobType measuring = PL_CELLS_JOB (finish_measuring);

static void
open_grid (PlTensorView *self, gsize cursor)
{
  pl_tensor_window_open (PL_PANEL (gtk_widget_get_ancestor (GTK_WIDGET (self), PL_TYPE_PANEL)), self->name,
                         self->tensor, self->before, cursor);
}

static void
on_values_clicked (PlTensorView *self)
{
  open_grid (self, 0);
}

static void
on_difference_clicked (PlTensorView *self)
{
  open_grid (self, self->worst);
}

GtkWidget *
pl_tensor_view_new (const char *name, const PlTensor *tensor, const PlTensor *before)
{
  PlTensorView *self = g_object_new (PL_TYPE_TENSOR_VIEW, NULL);
  gboolean is_numeric = pl_elem_is_numeric (tensor->type.elem);

  self->name = g_strdup (name);
  self->tensor = pl_tensor_ref (tensor);
  self->before = before != NULL ? pl_tensor_ref (before) : NULL;
  gtk_widget_set_visible (GTK_WIDGET (self->histogram), is_numeric && tensor->count > PREVIEWED);
  gtk_widget_set_visible (GTK_WIDGET (self->range), is_numeric && tensor->count > 1);
  pl_cells_start (self->jobs, &measuring, tensor, before);
  return GTK_WIDGET (self);
}

static void
pl_tensor_view_dispose (GObject *object)
{
  PlTensorView *self = PL_TENSOR_VIEW (object);

  g_clear_pointer (&self->jobs, pl_jobs_free);
  G_OBJECT_CLASS (pl_tensor_view_parent_class)->dispose (object);
  g_clear_pointer (&self->name, g_free);
  g_clear_pointer (&self->tensor, pl_tensor_unref);
  g_clear_pointer (&self->before, pl_tensor_unref);
}

static void
pl_tensor_view_class_init (PlTensorViewClass *class)
{
  G_OBJECT_CLASS (class)->dispose = pl_tensor_view_dispose;
  pl_widget_class_set_template (class, "tensor-view");
  pl_widget_class_bind (class, PlTensorView, histogram);
  pl_widget_class_bind (class, PlTensorView, range);
  pl_widget_class_bind (class, PlTensorView, range_before);
  pl_widget_class_bind (class, PlTensorView, values);
  pl_widget_class_bind (class, PlTensorView, difference);
  pl_widget_class_bind (class, PlTensorView, jump);
  pl_widget_class_callback (class, on_values_clicked);
  pl_widget_class_callback (class, on_difference_clicked);
}

static void
pl_tensor_view_init (PlTensorView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->jobs = pl_jobs_new (self, NULL);
  gtk_drawing_area_set_draw_func (self->histogram, draw, self, NULL);
}
