#include "ui/inspector/detail-line.h"

enum { GAP = 10, LEAST_TEXT_WIDTH = 80 };

typedef struct {
  GtkAllocation label, texts, button;
} Places;

static GtkRequestedSize
size_of (GtkWidget *widget, GtkOrientation orientation, int for_size)
{
  GtkRequestedSize size = { widget };

  if (widget != NULL)
    gtk_widget_measure (widget, orientation, for_size, &size.minimum_size, &size.natural_size, NULL, NULL);
  return size;
}

/* A name that is shortened to one line makes do with any width. */
static int
unwrapped_width (GtkWidget *texts)
{
  int width = LEAST_TEXT_WIDTH;

  for (GtkWidget *text = gtk_widget_get_first_child (texts); text != NULL; text = gtk_widget_get_next_sibling (text))
    if (!GTK_IS_LABEL (text) || gtk_label_get_wrap (GTK_LABEL (text)))
      width = MAX (width, size_of (text, GTK_ORIENTATION_HORIZONTAL, -1).natural_size);
  return width;
}

static Places
arrange (GtkWidget *line, int width)
{
  GtkWidget *label = gtk_widget_get_first_child (line), *texts = gtk_widget_get_next_sibling (label),
            *button = gtk_widget_get_next_sibling (texts);
  int of_button = size_of (button, GTK_ORIENTATION_HORIZONTAL, -1).natural_size;
  int room = width - (button != NULL ? of_button + GAP : 0);
  Places places = {
    .label = { 0, 0, MIN (size_of (label, GTK_ORIENTATION_HORIZONTAL, -1).natural_size, room),
               size_of (label, GTK_ORIENTATION_VERTICAL, -1).natural_size },
    .button = { width - of_button, 0, of_button, size_of (button, GTK_ORIENTATION_VERTICAL, -1).natural_size },
  };

  if (places.label.width + GAP + unwrapped_width (texts) <= room)
    places.texts = (GtkAllocation){ places.label.width + GAP, 0, room - places.label.width - GAP };
  else
    places.texts = (GtkAllocation){ 0, MAX (places.label.height, places.button.height), width };
  places.texts.height = size_of (texts, GTK_ORIENTATION_VERTICAL, places.texts.width).natural_size;
  return places;
}

static GtkSizeRequestMode
request_mode (GtkWidget *line)
{
  return GTK_SIZE_REQUEST_HEIGHT_FOR_WIDTH;
}

static void
measure (GtkWidget *line, GtkOrientation orientation, int for_size, int *minimum, int *natural, int *minimum_baseline,
         int *natural_baseline)
{
  int least = 0, widest = LEAST_TEXT_WIDTH;

  for (GtkWidget *child = gtk_widget_get_first_child (line); child != NULL;
       child = gtk_widget_get_next_sibling (child)) {
    GtkRequestedSize size = size_of (child, GTK_ORIENTATION_HORIZONTAL, -1);
    least += size.minimum_size + GAP;
    widest += size.natural_size + GAP;
  }
  if (orientation == GTK_ORIENTATION_HORIZONTAL) {
    *minimum = least;
    *natural = widest;
    return;
  }
  Places places = arrange (line, for_size < 0 ? widest : MAX (for_size, least));
  *minimum = *natural = MAX (places.texts.y + places.texts.height, MAX (places.label.height, places.button.height));
}

static void
allocate (GtkWidget *line, int width, int height, int baseline)
{
  Places places = arrange (line, width);
  const GtkAllocation *const in_order[] = { &places.label, &places.texts, &places.button };
  GtkWidget *child = gtk_widget_get_first_child (line);

  for (guint i = 0; i < G_N_ELEMENTS (in_order) && child != NULL; i++, child = gtk_widget_get_next_sibling (child))
    gtk_widget_size_allocate (child, in_order[i], -1);
}

GtkWidget *
pl_detail_line_new (GtkWidget *label, GtkWidget *texts, GtkWidget *button)
{
  GtkWidget *line = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  gtk_box_append (GTK_BOX (line), label);
  gtk_box_append (GTK_BOX (line), texts);
  if (button != NULL)
    gtk_box_append (GTK_BOX (line), button);
  gtk_widget_set_layout_manager (line, gtk_custom_layout_new (request_mode, measure, allocate));
  return line;
}
