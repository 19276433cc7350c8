#include "ui/inspector/tensor-grid.h"

#include "ui/parts.h"

#include <math.h>

enum { PADDING = 6, CURSOR_WIDTH = 2 };
enum { PROP_HADJUSTMENT = 1, PROP_VADJUSTMENT, PROP_HSCROLL_POLICY, PROP_VSCROLL_POLICY };

/* The columns or the rows. */
typedef struct {
  GtkAdjustment *adjustment; /* in pixels; may be NULL */
  gsize count, stride;
  int cell, header; /* pixels, along this direction */
} Direction;

struct _PlTensorGrid {
  GtkWidget parent;
  PlCells *cells; /* NULL until there is something to show */
  PlCellsSide side;
  Direction directions[2]; /* by GtkOrientation */
  gsize cursor;
  gboolean seeks_cursor; /* once it has its size */
};

G_DEFINE_FINAL_TYPE_WITH_CODE (PlTensorGrid, pl_tensor_grid, GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, NULL))

PlPlane
pl_plane_of (const PlType *type)
{
  PlPlane plane = { -1, -1 };

  for (int axis = 0; axis < type->rank; axis++)
    if (type->dims[axis] > 1)
      plane = (PlPlane){ plane.columns, axis };
  return plane.rows >= 0 ? plane : (PlPlane){ plane.columns, -1 };
}

gsize
pl_axis_stride (const PlType *type, int axis)
{
  gsize stride = 1;

  for (int later = axis + 1; later < type->rank; later++)
    stride *= MAX (type->dims[later], 1);
  return stride;
}

static gsize
place_of (const Direction *direction, gsize index)
{
  return index / direction->stride % direction->count;
}

/* `index`, moved to this column or row, or to the nearest that there is. */
static gsize
moved (const Direction *direction, gsize index, double place)
{
  gsize clamped = (gsize) CLAMP (place, 0, (double) (direction->count - 1));
  return index + (clamped - place_of (direction, index)) * direction->stride;
}

static double
scrolled (const Direction *direction)
{
  return floor (gtk_adjustment_get_value (direction->adjustment));
}

/* Where a column or row starts in the widget. */
static float
start_of (const Direction *direction, gsize place)
{
  return (float) (direction->header + (double) place * direction->cell - scrolled (direction));
}

static double
place_at (const Direction *direction, double pixel)
{
  return floor ((pixel - direction->header + scrolled (direction)) / direction->cell);
}

static gboolean
has_cells (const PlTensorGrid *self)
{
  return self->cells != NULL && pl_cells_tensor (self->cells, self->side)->count > 0;
}

static void
arrange (PlTensorGrid *self)
{
  const PlType *type = &pl_cells_tensor (self->cells, self->side)->type;
  PlPlane plane = pl_plane_of (type);
  Direction *across = &self->directions[GTK_ORIENTATION_HORIZONTAL],
            *down = &self->directions[GTK_ORIENTATION_VERTICAL];
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (GTK_WIDGET (self), "0");
  int letter, line;

  pango_layout_get_pixel_size (layout, &letter, &line);
  across->count = plane.columns >= 0 ? type->dims[plane.columns] : 1;
  across->stride = pl_axis_stride (type, plane.columns);
  down->count = plane.rows >= 0 ? type->dims[plane.rows] : 1;
  down->stride = pl_axis_stride (type, plane.rows);
  across->cell =
      2 * PADDING
      + letter * MAX ((int) pl_cells_width (self->cells, self->side), g_snprintf (NULL, 0, "%zu", across->count - 1));
  across->header = 2 * PADDING + letter * MAX (g_snprintf (NULL, 0, "%zu", down->count - 1), 2);
  down->cell = line + PADDING;
  down->header = plane.columns >= 0 ? down->cell : 0;
}

/* After a jump the cursor stands in the middle, and after a step at the edge. */
static void
reveal_cursor (const PlTensorGrid *self, const Direction *direction)
{
  double start = (double) place_of (direction, self->cursor) * direction->cell, value = scrolled (direction),
         page = gtk_adjustment_get_page_size (direction->adjustment);

  if (start < value - direction->cell || start > value + page)
    gtk_adjustment_set_value (direction->adjustment, direction->cell * round ((start - page / 2) / direction->cell));
  gtk_adjustment_clamp_page (direction->adjustment, start, start + direction->cell);
}

static void
pl_tensor_grid_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  PlTensorGrid *self = PL_TENSOR_GRID (widget);

  if (!has_cells (self))
    return;
  arrange (self);
  for (guint i = 0; i < G_N_ELEMENTS (self->directions); i++) {
    const Direction *direction = &self->directions[i];
    double page = MAX ((i == GTK_ORIENTATION_HORIZONTAL ? width : height) - direction->header, 1);
    gtk_adjustment_configure (direction->adjustment, scrolled (direction), 0,
                              MAX ((double) direction->count * direction->cell, page), direction->cell, page, page);
    if (self->seeks_cursor)
      reveal_cursor (self, direction);
  }
  self->seeks_cursor = FALSE;
}

/* ---- Drawing ---- */

typedef struct {
  GtkSnapshot *snapshot;
  PangoLayout *layout;
  GString *text;
  GdkRGBA ink, faint, line, changed, wrong, wrong_ink, accent;
} Pen;

static void
write_text (const Pen *pen, const graphene_rect_t *rect, const GdkRGBA *colour)
{
  int width, height;

  pango_layout_set_text (pen->layout, pen->text->str, -1);
  pango_layout_get_pixel_size (pen->layout, &width, &height);
  gtk_snapshot_save (pen->snapshot);
  gtk_snapshot_translate (pen->snapshot,
                          &GRAPHENE_POINT_INIT (rect->origin.x + rect->size.width - PADDING - width,
                                                rect->origin.y + floorf ((rect->size.height - height) / 2)));
  gtk_snapshot_append_layout (pen->snapshot, pen->layout, colour);
  gtk_snapshot_restore (pen->snapshot);
  g_string_truncate (pen->text, 0);
}

static void
outline (const Pen *pen, const graphene_rect_t *rect, const float widths[4], GdkRGBA colour)
{
  GskRoundedRect border;
  gtk_snapshot_append_border (pen->snapshot, gsk_rounded_rect_init_from_rect (&border, rect, 0), widths,
                              (GdkRGBA[]){ colour, colour, colour, colour });
}

/* A cell that differs also has a bar at its left, so that colour is not the only sign. */
static void
draw_cell (const PlTensorGrid *self, const Pen *pen, gsize index, const graphene_rect_t *rect)
{
  gboolean is_finite = pl_cells_is_finite (self->cells, self->side, index);
  double contrast = pl_cells_contrast (self->cells, index);
  GdkRGBA tint = pen->changed;

  tint.alpha = self->cells->diff.is_rounding ? 0.08f : 0.1f + 0.45f * (float) contrast;
  if (!is_finite || contrast > 0)
    gtk_snapshot_append_color (pen->snapshot, is_finite ? &tint : &pen->wrong, rect);
  if (contrast > 0)
    gtk_snapshot_append_color (pen->snapshot, &pen->changed,
                               &GRAPHENE_RECT_INIT (rect->origin.x + 1, rect->origin.y + 2, 2, rect->size.height - 5));
  if (index == self->cursor)
    outline (pen, rect, (float[]){ CURSOR_WIDTH, CURSOR_WIDTH, CURSOR_WIDTH, CURSOR_WIDTH }, pen->accent);
  pl_cells_print (self->cells, self->side, index, FALSE, pen->text);
  write_text (pen, rect, !is_finite ? &pen->wrong_ink : g_str_equal (pen->text->str, "0") ? &pen->faint : &pen->ink);
}

/* The indices of the columns or the rows, and the lines between them. */
static void
draw_headers (const PlTensorGrid *self, const Pen *pen, GtkOrientation orientation, const gsize range[2], float length)
{
  const Direction *along = &self->directions[orientation], *other = &self->directions[!orientation];
  gboolean is_across = orientation == GTK_ORIENTATION_HORIZONTAL;

  gtk_snapshot_push_clip (pen->snapshot,
                          &GRAPHENE_RECT_INIT (is_across ? along->header : 0, is_across ? 0 : along->header,
                                               gtk_widget_get_width (GTK_WIDGET (self)),
                                               gtk_widget_get_height (GTK_WIDGET (self))));
  for (gsize place = range[0]; place < range[1]; place++) {
    float start = start_of (along, place), end = start + (float) along->cell - 1;
    gtk_snapshot_append_color (pen->snapshot, &pen->line,
                               is_across ? &GRAPHENE_RECT_INIT (end, 0, 1, length)
                                         : &GRAPHENE_RECT_INIT (0, end, length, 1));
    g_string_printf (pen->text, "%zu", place);
    if (other->header > 0)
      write_text (pen,
                  is_across ? &GRAPHENE_RECT_INIT (start, 0, along->cell, other->header)
                            : &GRAPHENE_RECT_INIT (0, start, other->header, along->cell),
                  place == place_of (along, self->cursor) ? &pen->accent : &pen->faint);
  }
  gtk_snapshot_pop (pen->snapshot);
  g_string_truncate (pen->text, 0);
}

static void
pl_tensor_grid_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PlTensorGrid *self = PL_TENSOR_GRID (widget);
  const Direction *across = &self->directions[GTK_ORIENTATION_HORIZONTAL],
                  *down = &self->directions[GTK_ORIENTATION_VERTICAL];
  int size[] = { gtk_widget_get_width (widget), gtk_widget_get_height (widget) };
  gsize ranges[2][2];

  if (!has_cells (self) || across->cell == 0)
    return;
  g_autoptr (PangoLayout) layout = gtk_widget_create_pango_layout (widget, NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  Pen pen = { snapshot,
              layout,
              text,
              .ink = pl_widget_colour (self, "view_fg_color", 1),
              .faint = pl_widget_colour (self, "view_fg_color", 0.55f),
              .line = pl_widget_colour (self, "view_fg_color", 0.08f),
              .changed = pl_widget_colour (self, "warning_bg_color", 1),
              .wrong = pl_widget_colour (self, "error_bg_color", 0.22f),
              .wrong_ink = pl_widget_colour (self, "error_color", 1),
              .accent = pl_widget_colour (self, "accent_color", 1) };
  for (guint i = 0; i < G_N_ELEMENTS (ranges); i++) {
    const Direction *direction = &self->directions[i];
    ranges[i][0] = (gsize) place_at (direction, direction->header);
    ranges[i][1] = (gsize) CLAMP (place_at (direction, size[i]) + 1, 0, (double) direction->count);
  }
  float right = start_of (across, ranges[0][1]), bottom = start_of (down, ranges[1][1]);

  gtk_snapshot_append_color (snapshot, &pen.line, &GRAPHENE_RECT_INIT (0, 0, right, down->header));
  gtk_snapshot_append_color (snapshot, &pen.line,
                             &GRAPHENE_RECT_INIT (0, down->header, across->header, bottom - down->header));
  draw_headers (self, &pen, GTK_ORIENTATION_HORIZONTAL, ranges[0], bottom);
  draw_headers (self, &pen, GTK_ORIENTATION_VERTICAL, ranges[1], right);
  gtk_snapshot_push_clip (snapshot, &GRAPHENE_RECT_INIT (across->header, down->header, size[0], size[1]));
  for (gsize row = ranges[1][0]; row < ranges[1][1]; row++)
    for (gsize column = ranges[0][0]; column < ranges[0][1]; column++)
      draw_cell (self, &pen, moved (across, moved (down, self->cursor, (double) row), (double) column),
                 &GRAPHENE_RECT_INIT (start_of (across, column), start_of (down, row), across->cell, down->cell));
  gtk_snapshot_pop (snapshot);
}

/* ---- The cursor ---- */

gsize
pl_tensor_grid_cursor (PlTensorGrid *self)
{
  return self->cursor;
}

void
pl_tensor_grid_go (PlTensorGrid *self, gsize index)
{
  self->cursor = index < pl_cells_tensor (self->cells, self->side)->count ? index : 0;
  self->seeks_cursor = TRUE;
  gtk_widget_queue_allocate (GTK_WIDGET (self));
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit_by_name (self, "moved");
}

void
pl_tensor_grid_show (PlTensorGrid *self, PlCells *cells, PlCellsSide side)
{
  pl_cells_ref (cells);
  g_clear_pointer (&self->cells, pl_cells_unref);
  self->cells = cells;
  self->side = side;
  arrange (self);
  pl_tensor_grid_go (self, self->cursor);
}

static void
on_pressed (PlTensorGrid *self, int n_press, double x, double y)
{
  const Direction *across = &self->directions[GTK_ORIENTATION_HORIZONTAL],
                  *down = &self->directions[GTK_ORIENTATION_VERTICAL];

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (has_cells (self))
    pl_tensor_grid_go (self, moved (across, moved (down, self->cursor, place_at (down, y)), place_at (across, x)));
}

static gboolean
on_key (PlTensorGrid *self, guint key)
{
  gboolean is_across = key == GDK_KEY_Left || key == GDK_KEY_Right;
  const Direction *direction = &self->directions[is_across ? GTK_ORIENTATION_HORIZONTAL : GTK_ORIENTATION_VERTICAL];

  if (!has_cells (self))
    return GDK_EVENT_PROPAGATE;
  double page = floor (gtk_adjustment_get_page_size (direction->adjustment) / direction->cell);
  double distance = (key == GDK_KEY_Right || key == GDK_KEY_Down) - (key == GDK_KEY_Left || key == GDK_KEY_Up)
                    + page * ((key == GDK_KEY_Page_Down) - (key == GDK_KEY_Page_Up));

  if (key == GDK_KEY_Home || key == GDK_KEY_End)
    pl_tensor_grid_go (self, key == GDK_KEY_Home ? 0 : pl_cells_tensor (self->cells, self->side)->count - 1);
  else if (distance != 0)
    pl_tensor_grid_go (self, moved (direction, self->cursor, (double) place_of (direction, self->cursor) + distance));
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

/* ---- The widget ---- */

static void
pl_tensor_grid_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  if (id > PROP_VADJUSTMENT)
    return;
  GtkAdjustment **adjustment = &PL_TENSOR_GRID (object)->directions[id - PROP_HADJUSTMENT].adjustment;

  if (*adjustment != NULL)
    g_signal_handlers_disconnect_by_data (*adjustment, object);
  if (g_set_object (adjustment, g_value_get_object (value)) && *adjustment != NULL)
    g_signal_connect_object (*adjustment, "value-changed", G_CALLBACK (gtk_widget_queue_draw), object,
                             G_CONNECT_SWAPPED);
}

static void
pl_tensor_grid_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  if (id > PROP_VADJUSTMENT)
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
  else
    g_value_set_object (value, PL_TENSOR_GRID (object)->directions[id - PROP_HADJUSTMENT].adjustment);
}

static void
pl_tensor_grid_finalize (GObject *object)
{
  PlTensorGrid *self = PL_TENSOR_GRID (object);

  g_clear_pointer (&self->cells, pl_cells_unref);
  for (guint i = 0; i < G_N_ELEMENTS (self->directions); i++)
    g_clear_object (&self->directions[i].adjustment);
  G_OBJECT_CLASS (pl_tensor_grid_parent_class)->finalize (object);
}

static void
pl_tensor_grid_class_init (PlTensorGridClass *class)
{
  GObjectClass *object_class = G_OBJECT_CLASS (class);

  object_class->set_property = pl_tensor_grid_set_property;
  object_class->get_property = pl_tensor_grid_get_property;
  object_class->finalize = pl_tensor_grid_finalize;
  GTK_WIDGET_CLASS (class)->size_allocate = pl_tensor_grid_size_allocate;
  GTK_WIDGET_CLASS (class)->snapshot = pl_tensor_grid_snapshot;
  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (class), GTK_ACCESSIBLE_ROLE_GRID);
  g_signal_new ("moved", PL_TYPE_TENSOR_GRID, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
pl_tensor_grid_init (PlTensorGrid *self)
{
  GtkGesture *click = gtk_gesture_click_new ();
  GtkEventController *keys = gtk_event_controller_key_new ();

  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_pressed), self);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (click));
  gtk_widget_add_controller (GTK_WIDGET (self), keys);
  g_object_set (self, "focusable", TRUE, "overflow", GTK_OVERFLOW_HIDDEN, NULL);
}
