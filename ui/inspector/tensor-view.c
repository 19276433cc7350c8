#include "ui/inspector/tensor-view.h"

#include "ui/list.h"
#include "ui/model/spread.h"
#include "ui/parts.h"

enum { PREVIEWED = 6, MOST_LISTED = 1000000 };

struct _PlTensorView {
  GtkBox parent;
  GtkDrawingArea *histogram;
  GtkLabel *range, *range_before, *values;
  GtkMenuButton *more;
  PlTensor *tensors[2]; /* now, and before */
  PlSpread spreads[2];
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
  for (guint t = 0; t < 2 && self->tensors[t] != NULL; t++) {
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

static gboolean
measure (PlJob *job, GError **error)
{
  job->output = g_new (PlSpread, 2);
  return pl_spread_measure ((PlTensor **) ((GPtrArray *) job->input)->pdata, job->output, &job->progress, error);
}

static void
finish_measuring (PlJob *job, gpointer data)
{
  PlTensorView *self = data;

  /* The first values may have been read from a file that has changed since. */
  if (job->error != NULL) {
    pl_label_printf (self->values, "Its values are not available: %s.", job->error->message);
    gtk_widget_set_visible (GTK_WIDGET (self->histogram), FALSE);
    return;
  }
  memcpy (self->spreads, job->output, sizeof self->spreads);
  g_autofree char *range = pl_spread_describe (&self->spreads[0]), *before = pl_spread_describe (&self->spreads[1]);
  gtk_label_set_label (self->range, range);
  if (self->tensors[1] != NULL)
    pl_label_printf (self->range_before, "was %s (outlined)", before);
  gtk_widget_queue_draw (GTK_WIDGET (self->histogram));
}

static const PlJobType measuring = {
  PL_LANE_FREE, NULL, FALSE, measure, finish_measuring, (GDestroyNotify) g_ptr_array_unref, g_free
};

static void
describe_element (gpointer data, guint index, guint child, PlListRow *row)
{
  const PlTensor *tensor = PL_TENSOR_VIEW (data)->tensors[0];
  gsize rest = index;
  g_autoptr (PlTensor) element = pl_tensor_new (&(PlType){ tensor->type.elem });
  GString *value = g_string_new (NULL), *place = g_string_new (NULL);
  PlType indices = tensor->type;

  for (int axis = indices.rank; axis-- > 0; rest /= tensor->type.dims[axis])
    indices.dims[axis] = (PlDim) (rest % tensor->type.dims[axis]);
  pl_type_print_shape (&indices, place);
  pl_tensor_copy (element, 0, tensor, index, 1);
  pl_tensor_print (element, 1, value);
  *row = (PlListRow){ g_string_free (value, FALSE), .count = g_string_free (place, FALSE) };
}

static void
make_popover (GtkMenuButton *button, gpointer data)
{
  static const PlListSource source = { describe_element };
  gsize count = PL_TENSOR_VIEW (data)->tensors[0]->count;

  if (gtk_menu_button_get_popover (button) != NULL)
    return;
  PlList *list =
      g_object_new (PL_TYPE_LIST, "width-request", 280, "height-request", 28 * (int) MIN (count + 1, 13), NULL);
  pl_list_set_source (list, &source, data);
  pl_list_reset (list, MIN (count, MOST_LISTED));
  gtk_menu_button_set_popover (button, g_object_new (GTK_TYPE_POPOVER, "child", list, NULL));
}

GtkWidget *
pl_tensor_view_new (const PlTensor *tensor, const PlTensor *before)
{
  PlTensorView *self = g_object_new (PL_TYPE_TENSOR_VIEW, NULL);
  g_autoptr (GString) values = g_string_new (NULL);
  GPtrArray *shared = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);

  self->tensors[0] = pl_tensor_ref (tensor);
  self->tensors[1] = before != NULL && pl_elem_is_numeric (before->type.elem) ? pl_tensor_ref (before) : NULL;
  pl_tensor_print (tensor, PREVIEWED, values);
  pl_label_printf (self->values, "%s", values->str);
  gtk_widget_set_visible (GTK_WIDGET (self->histogram), tensor->count > PREVIEWED);
  gtk_widget_set_visible (GTK_WIDGET (self->range), tensor->count > 1);
  for (guint i = 0; i < 2; i++)
    g_ptr_array_add (shared, self->tensors[i] != NULL ? pl_tensor_ref (self->tensors[i]) : NULL);
  pl_jobs_start (self->jobs, &(PlJob){ &measuring, .input = shared });
  return GTK_WIDGET (self);
}

static void
pl_tensor_view_dispose (GObject *object)
{
  PlTensorView *self = PL_TENSOR_VIEW (object);

  g_clear_pointer (&self->jobs, pl_jobs_free);
  G_OBJECT_CLASS (pl_tensor_view_parent_class)->dispose (object);
  for (guint i = 0; i < 2; i++)
    g_clear_pointer (&self->tensors[i], pl_tensor_unref);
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
  pl_widget_class_bind (class, PlTensorView, more);
}

static void
pl_tensor_view_init (PlTensorView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->jobs = pl_jobs_new (self, NULL);
  gtk_drawing_area_set_draw_func (self->histogram, draw, self, NULL);
  gtk_menu_button_set_create_popup_func (self->more, make_popover, self, NULL);
}
