#include "ui/inspector/tensor-window.h"

#include "core/formats/file.h"
#include "ui/inspector/tensor-grid.h"
#include "ui/parts.h"

#include <string.h>

struct _PlTensorWindow {
  AdwWindow parent;
  AdwWindowTitle *heading;
  AdwToastOverlay *toasts;
  PlTensorGrid *grid;
  GtkBox *axes;
  GtkLabel *cell, *summary, *difference;
  GtkWidget *sides, *side_difference, *next_difference, *next_non_finite, *difference_line;
  GtkToggleButton *side_before;
  GtkSpinButton *places[PL_MAX_RANK]; /* NULL for an axis of size 1 */
  GtkFileChooserNative *chooser;      /* may be NULL */
  PlDocument *document;
  PlJobs *jobs;
  PlCells *cells; /* NULL until they are loaded */
  PlCellsSide side;
  gsize first_cursor;
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE (PlTensorWindow, pl_tensor_window, ADW_TYPE_WINDOW)

static const PlTensor *
shown_tensor (const PlTensorWindow *self)
{
  return pl_cells_tensor (self->cells, self->side);
}

static void
tell (PlTensorWindow *self, const char *text)
{
  g_autofree char *markup = g_markup_escape_text (text, -1);
  adw_toast_overlay_add_toast (self->toasts, adw_toast_new (markup));
}

/* ---- The cursor ---- */

static void
on_moved (PlTensorWindow *self)
{
  const PlTensor *tensor = shown_tensor (self);
  gsize index = pl_tensor_grid_cursor (self->grid);
  g_autoptr (GString) text = g_string_new (NULL);

  if (tensor->count == 0) {
    pl_label_show (self->cell, "It has no elements");
    return;
  }
  self->is_updating = TRUE;
  for (int axis = 0; axis < tensor->type.rank; axis++) {
    gsize place = index / pl_axis_stride (&tensor->type, axis) % tensor->type.dims[axis];
    if (self->places[axis] != NULL)
      gtk_spin_button_set_value (self->places[axis], (double) place);
  }
  self->is_updating = FALSE;

  gboolean differs = pl_cells_contrast (self->cells, index) > 0;
  pl_type_print_index (&tensor->type, index, text);
  pl_cells_print (self->cells, self->cells->are_comparable ? PL_CELLS_AFTER : self->side, index, TRUE,
                  g_string_append (text, " = "));
  if (differs)
    pl_cells_print (self->cells, PL_CELLS_BEFORE, index, TRUE, g_string_append (text, ", was "));
  pl_label_show (self->cell, text->str);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->grid), GTK_ACCESSIBLE_PROPERTY_LABEL, text->str, -1);
}

static void
on_place_changed (PlTensorWindow *self)
{
  const PlType *type = &shown_tensor (self)->type;
  gsize index = 0;

  for (int axis = 0; axis < type->rank; axis++)
    if (self->places[axis] != NULL)
      index += (gsize) gtk_spin_button_get_value (self->places[axis]) * pl_axis_stride (type, axis);
  if (!self->is_updating)
    pl_tensor_grid_go (self->grid, index);
}

static void
add_axis (PlTensorWindow *self, const PlType *type, int axis)
{
  PlPlane plane = pl_plane_of (type);
  g_autofree char *name = g_strdup_printf ("Axis %d%s", axis,
                                           axis == plane.rows      ? ", rows"
                                           : axis == plane.columns ? ", columns"
                                                                   : "");
  GtkWidget *label = gtk_label_new (name),
            *place = gtk_spin_button_new_with_range (0, (double) type->dims[axis] - 1, 1);

  gtk_widget_add_css_class (label, "dim-label");
  gtk_widget_set_margin_start (label, gtk_widget_get_first_child (GTK_WIDGET (self->axes)) != NULL ? 8 : 0);
  gtk_accessible_update_property (GTK_ACCESSIBLE (place), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  g_signal_connect_object (place, "value-changed", G_CALLBACK (on_place_changed), self, G_CONNECT_SWAPPED);
  gtk_box_append (self->axes, label);
  gtk_box_append (self->axes, place);
  self->places[axis] = GTK_SPIN_BUTTON (place);
}

static void
show_side (PlTensorWindow *self, PlCellsSide side)
{
  const PlTensor *tensor = pl_cells_tensor (self->cells, side);
  const PlSpread *spread = &self->cells->spreads[side == PL_CELLS_BEFORE];
  g_autofree char *type = pl_type_to_string (&tensor->type), *range = pl_spread_describe (spread);

  self->side = side;
  adw_window_title_set_subtitle (self->heading, type);
  pl_label_show (self->summary, side != PL_CELLS_DIFFERENCE ? range : "After minus before");
  gtk_widget_set_visible (self->next_non_finite, side != PL_CELLS_DIFFERENCE && spread->n_others > 0);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "tensor.save", side != PL_CELLS_DIFFERENCE);
  memset (self->places, 0, sizeof self->places);
  pl_widget_clear (self->axes);
  for (int axis = 0; tensor->count > 0 && axis < tensor->type.rank; axis++)
    if (tensor->type.dims[axis] > 1)
      add_axis (self, &tensor->type, axis);
  pl_tensor_grid_show (self->grid, self->cells, side);
}

static void
on_side_toggled (PlTensorWindow *self, GtkToggleButton *button)
{
  if (gtk_toggle_button_get_active (button) && self->cells != NULL)
    show_side (self, button == self->side_before                    ? PL_CELLS_BEFORE
                     : GTK_WIDGET (button) == self->side_difference ? PL_CELLS_DIFFERENCE
                                                                    : PL_CELLS_AFTER);
}

/* ---- Finding cells ---- */

typedef struct {
  PlCells *cells;
  PlCellsSide side;
  gsize index;
  gboolean wants_difference; /* else one that is not finite */
} Search;

static void
free_search (gpointer search)
{
  pl_cells_unref (((Search *) search)->cells);
  g_free (search);
}

static gboolean
find_next (PlJob *job, GError **error)
{
  enum { STRIDE = 1 << 20 };
  Search *search = job->input;
  gsize count = pl_cells_tensor (search->cells, search->side)->count;

  for (gsize step = 1; step <= count; step++) {
    search->index = (search->index + 1) % count;
    if (search->wants_difference ? pl_cells_contrast (search->cells, search->index) > 0
                                 : !pl_cells_is_finite (search->cells, search->side, search->index))
      break;
    if (step % STRIDE == 0 && !pl_progress_step (&job->progress, "", -1, error))
      return FALSE;
  }
  return TRUE;
}

static void
finish_finding (PlJob *job, gpointer self)
{
  pl_tensor_grid_go (PL_TENSOR_WINDOW (self)->grid, ((const Search *) job->input)->index);
}

static const PlJobType finding = { PL_LANE_FREE, NULL, FALSE, find_next, finish_finding, free_search };

static void
go_to_next (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PlTensorWindow *self = PL_TENSOR_WINDOW (widget);

  if (self->cells == NULL)
    return;
  Search search = { pl_cells_ref (self->cells), self->side, pl_tensor_grid_cursor (self->grid),
                    g_str_equal (action, "tensor.next-difference") };
  pl_jobs_start (self->jobs, &(PlJob){ &finding, .input = g_memdup2 (&search, sizeof search) });
}

static void
go_to_largest (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PlTensorWindow *self = PL_TENSOR_WINDOW (widget);
  pl_tensor_grid_go (self->grid, self->cells->diff.worst);
}

/* ---- Saving ---- */

typedef struct {
  PlTensor *tensor;
  char *path;
} Saving;

static void
free_saving (gpointer data)
{
  Saving *saving = data;
  pl_tensor_unref (saving->tensor);
  g_free (saving->path);
  g_free (saving);
}

static gboolean
write_tensor (PlJob *job, GError **error)
{
  const Saving *saving = job->input;
  return pl_tensor_write (saving->tensor, NULL, saving->path, error);
}

static void
finish_writing (PlJob *job, gpointer self)
{
  const Saving *saving = job->input;
  PlElem elem = saving->tensor->type.elem;
  g_autofree char *name = g_filename_display_basename (saving->path);
  g_autofree char *text = job->error != NULL ? g_utf8_make_valid (job->error->message, -1)
                          : pl_path_has_extension (saving->path, ".npy") && pl_npy_elem (elem) != elem
                              ? g_strdup_printf ("Wrote %s. NumPy has no %s, so it holds the same numbers as %s", name,
                                                 pl_elem_name (elem), pl_elem_name (pl_npy_elem (elem)))
                              : g_strconcat ("Wrote ", name, NULL);
  tell (self, text);
}

static const PlJobType writing = { PL_LANE_FREE, NULL, TRUE, write_tensor, finish_writing, free_saving };

static void
save (PlTensorWindow *self, const char *path)
{
  g_autoptr (GError) error = NULL;

  if (self->cells == NULL)
    return;
  if (!pl_document_spares_sources (self->document, path, &error)) {
    g_autofree char *message = g_utf8_make_valid (error->message, -1);
    tell (self, message);
    return;
  }
  Saving saving = { pl_tensor_ref (shown_tensor (self)), g_strdup (path) };
  pl_jobs_start (self->jobs, &(PlJob){ &writing, .input = g_memdup2 (&saving, sizeof saving) });
}

static void
save_to (GtkWidget *widget, const char *action, GVariant *path)
{
  save (PL_TENSOR_WINDOW (widget), g_variant_get_string (path, NULL));
}

static void
on_chosen (PlTensorWindow *self, int response)
{
  g_autoptr (GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (GTK_FILE_CHOOSER (self->chooser)) : NULL;

  if (file != NULL && g_file_peek_path (file) != NULL)
    save (self, g_file_peek_path (file));
  else if (file != NULL)
    tell (self, "Passlens writes only files on this machine");
}

/* Strings and complex numbers are written only as ONNX's TensorProto. */
static void
choose_file (GtkWidget *widget, const char *action, GVariant *parameter)
{
  PlTensorWindow *self = PL_TENSOR_WINDOW (widget);
  const char *title = gtk_window_get_title (GTK_WINDOW (self));
  g_autofree char *name = g_strconcat (title + strspn (title, "/."), self->side == PL_CELLS_BEFORE ? "-before" : "",
                                       pl_elem_is_numeric (shown_tensor (self)->type.elem) ? ".npy" : ".pb", NULL);

  GtkFileChooser *chooser =
      pl_chooser_renew (&self->chooser, self, "Save the Tensor", GTK_FILE_CHOOSER_ACTION_SAVE, G_CALLBACK (on_chosen));
  gtk_file_chooser_set_current_name (chooser, g_strdelimit (name, "/:", '_'));
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (self->chooser));
}

/* ---- The window ---- */

static void
finish_loading (PlJob *job, gpointer data)
{
  PlTensorWindow *self = data;

  if (job->error != NULL) {
    pl_label_printf (self->cell, "Its elements are not available: %s.", job->error->message);
    return;
  }
  self->cells = g_steal_pointer (&job->output);
  g_autofree char *difference = pl_cells_describe_difference (self->cells);
  gboolean differs = self->cells->diff.n_differing > 0;

  pl_label_show (self->difference, difference);
  gtk_widget_set_visible (self->difference_line, difference != NULL);
  gtk_widget_set_visible (self->sides, difference != NULL);
  gtk_widget_set_visible (self->side_difference, self->cells->are_comparable);
  gtk_widget_set_visible (self->next_difference, differs);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "tensor.largest-difference", differs);
  show_side (self, PL_CELLS_AFTER);
  pl_tensor_grid_go (self->grid, self->first_cursor);
  gtk_widget_grab_focus (GTK_WIDGET (self->grid));
}

static const PlJobType loading = PL_CELLS_JOB (finish_loading);

void
pl_tensor_window_open (PlPanel *panel, const char *name, const PlTensor *tensor, const PlTensor *before, gsize cursor)
{
  PlTensorWindow *self = g_object_new (PL_TYPE_TENSOR_WINDOW, "title", name, "transient-for",
                                       gtk_widget_get_root (GTK_WIDGET (panel)), NULL);

  self->document = g_object_ref (pl_panel_document (panel));
  self->first_cursor = cursor;
  adw_window_title_set_title (self->heading, name);
  pl_cells_start (self->jobs, &loading, tensor, before);
  gtk_window_present (GTK_WINDOW (self));
}

static void
pl_tensor_window_dispose (GObject *object)
{
  PlTensorWindow *self = PL_TENSOR_WINDOW (object);

  g_clear_pointer (&self->jobs, pl_jobs_free);
  g_clear_object (&self->chooser);
  self->is_updating = TRUE;
  G_OBJECT_CLASS (pl_tensor_window_parent_class)->dispose (object);
  g_clear_pointer (&self->cells, pl_cells_unref);
  g_clear_object (&self->document);
}

static void
pl_tensor_window_class_init (PlTensorWindowClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = pl_tensor_window_dispose;
  g_type_ensure (PL_TYPE_TENSOR_GRID);
  pl_widget_class_set_template (class, "tensor-window");
  pl_widget_class_bind (class, PlTensorWindow, heading);
  pl_widget_class_bind (class, PlTensorWindow, toasts);
  pl_widget_class_bind (class, PlTensorWindow, grid);
  pl_widget_class_bind (class, PlTensorWindow, axes);
  pl_widget_class_bind (class, PlTensorWindow, cell);
  pl_widget_class_bind (class, PlTensorWindow, summary);
  pl_widget_class_bind (class, PlTensorWindow, difference);
  pl_widget_class_bind (class, PlTensorWindow, difference_line);
  pl_widget_class_bind (class, PlTensorWindow, sides);
  pl_widget_class_bind (class, PlTensorWindow, side_before);
  pl_widget_class_bind (class, PlTensorWindow, side_difference);
  pl_widget_class_bind (class, PlTensorWindow, next_difference);
  pl_widget_class_bind (class, PlTensorWindow, next_non_finite);
  pl_widget_class_callback (class, on_moved);
  pl_widget_class_callback (class, on_side_toggled);
  gtk_widget_class_install_action (widget_class, "tensor.next-difference", NULL, go_to_next);
  gtk_widget_class_install_action (widget_class, "tensor.next-non-finite", NULL, go_to_next);
  gtk_widget_class_install_action (widget_class, "tensor.largest-difference", NULL, go_to_largest);
  gtk_widget_class_install_action (widget_class, "tensor.save", NULL, choose_file);
  gtk_widget_class_install_action (widget_class, "tensor.save-to", "s", save_to);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_n, 0, "tensor.next-difference", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_s, GDK_CONTROL_MASK, "tensor.save", NULL);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
pl_tensor_window_init (PlTensorWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "tensor.save", FALSE);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "tensor.largest-difference", FALSE);
  self->jobs = pl_jobs_new (self, NULL);
}
