#include "ui/canvas/minimap.h"

#include "ui/model/costs.h"
#include "ui/parts.h"

#include <math.h>

enum { TICK_WIDTH = 5, TICK_HEIGHT = 3, PADDING = 4 };

#define MOST_ZOOM 0.12

struct _PlMinimap {
  PlPanel parent;
  PlCanvas *canvas;
  PlPoint grabbed; /* the canvas's centre as a drag began */
  GskRenderNode *ticks;
  int ticks_height;
};

G_DEFINE_FINAL_TYPE (PlMinimap, pl_minimap, PL_TYPE_PANEL)

typedef struct {
  double zoom;
  PlRect viewport;
} Mapping;

static Mapping
measure (PlMinimap *self, const PlScene *scene)
{
  double width = gtk_widget_get_width (GTK_WIDGET (self)) - TICK_WIDTH,
         height = gtk_widget_get_height (GTK_WIDGET (self));
  double zoom = MIN ((width - 2 * PADDING) / MAX (scene->width, 1), MOST_ZOOM);
  PlRect seen = pl_canvas_viewport (self->canvas);
  double fraction = CLAMP ((seen.y + seen.height / 2) / MAX (scene->height, 1), 0, 1);

  return (Mapping){ zoom,
                    { (scene->width - width / zoom) / 2, fraction * MAX (scene->height - height / zoom, 0),
                      width / zoom, height / zoom } };
}

static GskRenderNode *
draw_ticks (const PlScene *scene, double zoom, int x, int height)
{
  GtkSnapshot *snapshot = gtk_snapshot_new ();
  double scale = (height - TICK_HEIGHT) / MAX (scene->height, height / zoom);
  int drawn = -TICK_HEIGHT;

  for (guint i = 0; i < scene->n_boxes; i++) {
    const PlBox *box = &scene->boxes[i];
    int y = (int) (box->rect.y * scale);
    if ((box->state >= PL_STATE_CHANGED || box->n_changes > 0) && y >= drawn + TICK_HEIGHT) {
      GdkRGBA colour = pl_rgba (pl_paint_state_colour (MAX (box->state, PL_STATE_CHANGED), pl_is_dark ()), 1);
      gtk_snapshot_append_color (snapshot, &colour, &GRAPHENE_RECT_INIT (x, drawn = y, TICK_WIDTH, TICK_HEIGHT));
    }
  }
  return gtk_snapshot_free_to_node (snapshot);
}

static void
pl_minimap_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  PlMinimap *self = PL_MINIMAP (widget);
  const PlDocument *document = pl_panel_document (self);
  int width = gtk_widget_get_width (widget) - TICK_WIDTH, height = gtk_widget_get_height (widget);
  GdkRGBA background = pl_rgba (pl_paint_background (pl_is_dark ()), 1),
          lens = pl_widget_colour (self, "accent_bg_color", 0.18f);

  gtk_snapshot_append_color (snapshot, &background, &GRAPHENE_RECT_INIT (0, 0, width + TICK_WIDTH, height));
  if (document->picture == NULL)
    return;
  const PlScene *scene = document->picture->scene;
  const GArray *marks = pl_canvas_marks (self->canvas);
  Mapping map = measure (self, scene);
  PlRect seen = pl_canvas_viewport (self->canvas);
  PlPaint paint = {
    .side = document->mode == PL_MODE_SPLIT ? PL_SIDE_BOTH : pl_document_side (document),
    .dark = pl_is_dark (),
    .minimap = TRUE,
    .viewport = map.viewport,
    .zoom = map.zoom,
    .marks = (const PlMark *) marks->data,
    .n_marks = marks->len,
  };
  paint.tint = pl_document_tint (pl_panel_document (self), paint.side);

  cairo_t *cr = gtk_snapshot_append_cairo (snapshot, &GRAPHENE_RECT_INIT (0, 0, width, height));
  pl_scene_paint (scene, &paint, cr, NULL);
  cairo_destroy (cr);
  gtk_snapshot_append_color (snapshot, &lens,
                             &GRAPHENE_RECT_INIT ((seen.x - map.viewport.x) * map.zoom,
                                                  (seen.y - map.viewport.y) * map.zoom, seen.width * map.zoom,
                                                  MAX (seen.height * map.zoom, 2)));

  if (self->ticks_height != height) {
    g_clear_pointer (&self->ticks, gsk_render_node_unref);
    self->ticks = draw_ticks (scene, map.zoom, width, self->ticks_height = height);
  }
  if (self->ticks != NULL)
    gtk_snapshot_append_node (snapshot, self->ticks);
}

/* A press beside the lens goes to what is drawn there; on the ticks, to that part of the whole. */
static void
on_drag_begin (PlMinimap *self, double x, double y)
{
  const PlPicture *picture = pl_panel_document (self)->picture;
  if (picture == NULL)
    return;
  Mapping map = measure (self, picture->scene);
  PlRect seen = pl_canvas_viewport (self->canvas);
  PlPoint point = { map.viewport.x + x / map.zoom, map.viewport.y + y / map.zoom };

  self->grabbed = (PlPoint){ seen.x + seen.width / 2, seen.y + seen.height / 2 };
  if (x >= gtk_widget_get_width (GTK_WIDGET (self)) - 2 * TICK_WIDTH)
    self->grabbed.y = y / gtk_widget_get_height (GTK_WIDGET (self)) * MAX (picture->scene->height, map.viewport.height);
  else if (point.y < seen.y || point.y > seen.y + seen.height || point.x < seen.x || point.x > seen.x + seen.width)
    self->grabbed = point;
  pl_canvas_move_to (self->canvas, self->grabbed);
}

static void
on_drag_update (PlMinimap *self, double x, double y)
{
  const PlPicture *picture = pl_panel_document (self)->picture;
  if (picture == NULL)
    return;
  Mapping map = measure (self, picture->scene);
  double pace = MAX (picture->scene->height, map.viewport.height) / gtk_widget_get_height (GTK_WIDGET (self));

  pl_canvas_move_to (self->canvas, (PlPoint){ self->grabbed.x + x / map.zoom, self->grabbed.y + y * pace });
}

static void
forget_ticks (PlMinimap *self)
{
  self->ticks_height = 0;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
pl_minimap_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  if (what & PL_CHANGED_PICTURE)
    forget_ticks (PL_MINIMAP (panel));
}

void
pl_minimap_set_canvas (PlMinimap *self, PlCanvas *canvas)
{
  self->canvas = canvas;
  g_signal_connect_object (canvas, "moved", G_CALLBACK (gtk_widget_queue_draw), self, G_CONNECT_SWAPPED);
}

static void
pl_minimap_finalize (GObject *object)
{
  g_clear_pointer (&PL_MINIMAP (object)->ticks, gsk_render_node_unref);
  G_OBJECT_CLASS (pl_minimap_parent_class)->finalize (object);
}

static void
pl_minimap_class_init (PlMinimapClass *class)
{
  G_OBJECT_CLASS (class)->finalize = pl_minimap_finalize;
  GTK_WIDGET_CLASS (class)->snapshot = pl_minimap_snapshot;
  PL_PANEL_CLASS (class)->update = pl_minimap_update;
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (class), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
pl_minimap_init (PlMinimap *self)
{
  GtkGesture *drag = gtk_gesture_drag_new ();

  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  gtk_widget_add_controller (GTK_WIDGET (self), GTK_EVENT_CONTROLLER (drag));
  gtk_widget_set_overflow (GTK_WIDGET (self), GTK_OVERFLOW_HIDDEN);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL, "Minimap", -1);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark", G_CALLBACK (forget_ticks), self,
                           G_CONNECT_SWAPPED);
}
