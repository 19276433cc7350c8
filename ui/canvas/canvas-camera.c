/* The camera, and how it glides. */
#include "ui/canvas/canvas-private.h"

#include <math.h>

enum { GLIDE_MS = 220, MARGIN = 48, LABEL_REACH = 80 };

#define MOST_ZOOM 4.0
#define READABLE_ZOOM 0.7
#define SMALL_GRAPH_ZOOM 1.3

static PlPoint
pane_size (PlCanvas *self)
{
  int width = gtk_widget_get_width (GTK_WIDGET (self)) / (int) pl_document_n_panes (pl_panel_document (self));
  return (PlPoint){ MAX (width, 1), MAX (gtk_widget_get_height (GTK_WIDGET (self)), 1) };
}

static PlRect
viewport_of (PlCanvas *self, PlCamera camera)
{
  PlPoint pane = pane_size (self);
  double width = pane.x / camera.zoom, height = pane.y / camera.zoom;
  return (PlRect){ camera.centre.x - width / 2, camera.centre.y - height / 2, width, height };
}

PlRect
pl_canvas_viewport (PlCanvas *self)
{
  return viewport_of (self, self->camera);
}

PlRect
pl_canvas_goal (PlCanvas *self)
{
  return viewport_of (self, self->goal);
}

double
pl_canvas_zoom (const PlCanvas *self)
{
  return self->goal.zoom;
}

static double
zoom_to_fit (PlCanvas *self, PlRect rect)
{
  PlPoint pane = pane_size (self);
  return MIN (MAX (pane.x - MARGIN, 1) / MAX (rect.width, 1), MAX (pane.y - MARGIN, 1) / MAX (rect.height, 1));
}

gboolean
pl_canvas_has_room_for (PlCanvas *self, PlRect rect)
{
  return zoom_to_fit (self, rect) >= READABLE_ZOOM;
}

static double
limit_zoom (PlCanvas *self, double zoom)
{
  return CLAMP (zoom, MIN (zoom_to_fit (self, whole (self->scene)), 0.25), MOST_ZOOM);
}

static PlCamera
limit (PlCanvas *self, PlCamera camera)
{
  return (
      PlCamera){ { CLAMP (camera.centre.x, 0, self->scene->width), CLAMP (camera.centre.y, 0, self->scene->height) },
                 limit_zoom (self, camera.zoom) };
}

static void
moved (PlCanvas *self)
{
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit_by_name (self, "moved");
}

void
pl_canvas_set_camera (PlCanvas *self, PlCamera camera)
{
  if (self->scene == NULL)
    return;
  self->camera = self->origin = self->goal = limit (self, camera);
  pl_canvas_note_scope (self);
  moved (self);
}

void
pl_canvas_move_to (PlCanvas *self, PlPoint centre)
{
  g_clear_pointer (&self->visited, g_free);
  pl_canvas_set_camera (self, (PlCamera){ centre, self->camera.zoom });
}

PlPoint
pl_canvas_locate (PlCanvas *self, PlPoint place, PlSide *side)
{
  PlRect viewport = pl_canvas_viewport (self);
  gboolean is_right = pl_document_n_panes (pl_panel_document (self)) > 1 && place.x >= pane_size (self).x;

  *side = is_right ? PL_SIDE_AFTER : pl_document_side (pl_panel_document (self));
  return (PlPoint){ viewport.x + (place.x - (is_right ? pane_size (self).x : 0)) / self->camera.zoom,
                    viewport.y + place.y / self->camera.zoom };
}

void
pl_canvas_zoom_at (PlCanvas *self, double zoom, PlPoint place)
{
  if (self->scene == NULL)
    return;
  PlSide side;
  PlPoint fixed = pl_canvas_locate (self, place, &side), centre = self->camera.centre;
  double ratio = self->camera.zoom / limit_zoom (self, zoom);

  pl_canvas_set_camera (
      self, (PlCamera){ { fixed.x + (centre.x - fixed.x) * ratio, fixed.y + (centre.y - fixed.y) * ratio }, zoom });
}

/* ---- Gliding ---- */

static gboolean
was_in_view (PlCanvas *self, PlRect rect)
{
  PlRect view = pl_canvas_goal (self);
  double width = view.width * self->old_size.x / self->size.x, height = view.height * self->old_size.y / self->size.y;
  PlPoint centre = centre_of (rect);

  return 2 * ABS (centre.x - self->goal.centre.x) + rect.width <= width
         && 2 * ABS (centre.y - self->goal.centre.y) + rect.height <= height;
}

static void
follow_size (PlCanvas *self)
{
  PlRect all = pl_rect_grow (whole (self->scene), -SCENE_MARGIN);

  if (was_in_view (self, all) && !pl_canvas_shows (self, all) && pl_canvas_has_room_for (self, whole (self->scene)))
    pl_canvas_fit (self);
  else if (self->cursor != NULL && was_in_view (self, self->cursor->rect)
           && !pl_canvas_shows (self, self->cursor->rect))
    pl_canvas_glide (self, (PlCamera){ centre_of (self->cursor->rect), self->goal.zoom });
}

static gboolean
tick (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  PlCanvas *self = PL_CANVAS (widget);

  if (self->aim != PL_AIM_HOLD && gtk_widget_get_width (widget) == 0)
    return G_SOURCE_CONTINUE;
  pl_canvas_take_aim (self);
  if (self->old_size.x > 0 && self->scene != NULL)
    follow_size (self);
  self->old_size = (PlPoint){ 0, 0 };
  double time = (double) (g_get_monotonic_time () - self->started) / (GLIDE_MS * G_TIME_SPAN_MILLISECOND);
  gboolean is_over = time >= 1 || !adw_get_enable_animations (widget);
  double t = self->progress = is_over ? 1 : adw_easing_ease (ADW_EASE_OUT_CUBIC, time);

  self->camera = (PlCamera){
    { adw_lerp (self->origin.centre.x, self->goal.centre.x, t),
      adw_lerp (self->origin.centre.y, self->goal.centre.y, t) },
    adw_lerp (self->origin.zoom, self->goal.zoom, t),
  };
  moved (self);
  if (!is_over)
    return G_SOURCE_CONTINUE;
  g_clear_pointer (&self->previous, pl_scene_unref);
  self->ticker = 0;
  return G_SOURCE_REMOVE;
}

static void
animate (PlCanvas *self)
{
  self->origin = self->camera;
  self->started = g_get_monotonic_time ();
  self->progress = 0;
  if (self->ticker == 0)
    self->ticker = gtk_widget_add_tick_callback (GTK_WIDGET (self), tick, NULL, NULL);
}

/* A long way is cut short: the eye needs the direction, not the whole journey. */
void
pl_canvas_glide (PlCanvas *self, PlCamera goal)
{
  if (self->scene == NULL)
    return;
  self->goal = limit (self, goal);
  double reach = viewport_of (self, self->goal).height;
  if (self->goal.zoom == self->camera.zoom)
    self->camera.centre.y = CLAMP (self->camera.centre.y, self->goal.centre.y - reach, self->goal.centre.y + reach);
  if (self->progress > 0)
    g_clear_pointer (&self->previous, pl_scene_unref);
  animate (self);
  pl_canvas_note_scope (self);
}

void
pl_canvas_animate (PlCanvas *self)
{
  self->goal = limit (self, self->goal);
  animate (self);
  if (gtk_widget_get_width (GTK_WIDGET (self)) > 0)
    pl_canvas_take_aim (self);
}

void
pl_canvas_note_size (PlCanvas *self)
{
  PlPoint size = { gtk_widget_get_width (GTK_WIDGET (self)), gtk_widget_get_height (GTK_WIDGET (self)) };

  if ((size.x < self->size.x || size.y < self->size.y) && self->scene != NULL) {
    self->old_size = self->size;
    if (self->ticker == 0)
      animate (self);
  }
  self->size = size;
}

gboolean
pl_canvas_shows (PlCanvas *self, PlRect rect)
{
  PlRect view = viewport_of (self, self->goal);
  double margin = MARGIN / self->goal.zoom / 2;
  return rect.x >= view.x + margin && rect.y >= view.y + margin && rect.x + rect.width <= view.x + view.width - margin
         && rect.y + rect.height <= view.y + view.height - margin;
}

/* The middle of a view of this length that is as near to `wanted` as it can be without showing empty space. */
static double
fill_view (double wanted, double view, double scene)
{
  return view >= scene ? scene / 2 : CLAMP (wanted, view / 2, scene - view / 2);
}

/* The middle of a view of this length that is as near to `wanted` as it can be with a stretch in it, or else within
 * that stretch. */
static double
hold_stretch (double wanted, double view, double start, double length)
{
  double first = start + view / 2, last = start + length - view / 2;
  return CLAMP (wanted, MIN (first, last), MAX (first, last));
}

/* The camera, moved sideways to the boxes at its height, but with `kept` still in view if that is not NULL. */
static PlCamera
slid (PlCanvas *self, PlCamera camera, const PlRect *kept)
{
  PlRect view = viewport_of (self, camera), band = { 0, view.y, self->scene->width, view.height }, boxes = { 0 };
  double width = view.width - MARGIN / camera.zoom - 2;

  for (const PlBox *box = self->scene->boxes; box < self->scene->boxes + self->scene->n_boxes; box++)
    if (pl_rect_meets (&box->rect, &band))
      boxes = boxes.width > 0 ? pl_rect_union (boxes, box->rect) : box->rect;
  /* The labels of edges reach past the boxes. */
  boxes = boxes.width > 0 ? pl_rect_grow (boxes, LABEL_REACH) : boxes;
  double held = hold_stretch (camera.centre.x, width, boxes.x, boxes.width);
  if (boxes.width > 0 && held != camera.centre.x)
    camera.centre.x = boxes.width < width ? centre_of (boxes).x : held;
  if (kept != NULL)
    camera.centre.x = hold_stretch (camera.centre.x, width, kept->x, kept->width);
  return camera;
}

void
pl_canvas_slide (PlCanvas *self, const PlRect *kept)
{
  PlCamera camera = self->goal;

  camera.centre.y =
      fill_view (camera.centre.y, pl_canvas_goal (self).height - MARGIN / camera.zoom, self->scene->height);
  pl_canvas_glide (self, slid (self, camera, kept));
}

/* The camera, moved the shortest way that brings `rect` out from under `card` and leaves it in view, if any does. */
static PlCamera
clear_of (PlCanvas *self, PlCamera camera, PlRect rect, graphene_rect_t card)
{
  PlRect view = viewport_of (self, camera);
  PlRect cover = pl_rect_grow ((PlRect){ view.x + fmod (card.origin.x, pane_size (self).x) / camera.zoom,
                                         view.y + card.origin.y / camera.zoom, card.size.width / camera.zoom,
                                         card.size.height / camera.zoom },
                               SCENE_MARGIN / 2.0);
  const PlPoint ways[] = { { cover.x - rect.x - rect.width, 0 },
                           { cover.x + cover.width - rect.x, 0 },
                           { 0, cover.y - rect.y - rect.height },
                           { 0, cover.y + cover.height - rect.y } };
  PlCamera best = camera;
  double shortest = INFINITY;

  for (const PlPoint *way = ways; pl_rect_meets (&rect, &cover) && way < ways + G_N_ELEMENTS (ways); way++) {
    double x = rect.x + way->x - view.x, y = rect.y + way->y - view.y;
    if (x >= 0 && y >= 0 && x + rect.width <= view.width && y + rect.height <= view.height
        && hypot (way->x, way->y) < shortest) {
      shortest = hypot (way->x, way->y);
      best.centre = (PlPoint){ camera.centre.x - way->x, camera.centre.y - way->y };
    }
  }
  return best;
}

/* The search's results, the legend and some buttons lie over the canvas. */
static void
uncover (PlCanvas *self, PlRect rect)
{
  GtkWidget *overlay = gtk_widget_get_ancestor (GTK_WIDGET (self), GTK_TYPE_OVERLAY);
  PlCamera camera = self->goal;
  graphene_rect_t bounds;

  for (GtkWidget *card = gtk_widget_get_first_child (overlay); card != NULL; card = gtk_widget_get_next_sibling (card))
    if (gtk_widget_has_css_class (card, "floating") && gtk_widget_get_mapped (card)
        && gtk_widget_compute_bounds (card, GTK_WIDGET (self), &bounds))
      camera = clear_of (self, camera, rect, bounds);
  if (camera.centre.x != self->goal.centre.x || camera.centre.y != self->goal.centre.y)
    pl_canvas_glide (self, camera);
}

static void
glide_to (PlCanvas *self, PlRect rect, double zoom)
{
  PlCamera camera = { centre_of (rect), zoom };
  PlRect view = viewport_of (self, camera);
  double margin = MARGIN / zoom;

  camera.centre = (PlPoint){ fill_view (camera.centre.x, view.width - margin, self->scene->width),
                             fill_view (camera.centre.y, view.height - margin, self->scene->height) };
  pl_canvas_glide (self, slid (self, camera, &rect));
}

void
pl_canvas_show (PlCanvas *self, PlRect rect)
{
  if (self->goal.zoom < READABLE_ZOOM / 2)
    glide_to (self, rect, CLAMP (zoom_to_fit (self, rect), READABLE_ZOOM, 1));
  else if (!pl_canvas_shows (self, rect))
    glide_to (self, rect, MIN (self->goal.zoom, MAX (zoom_to_fit (self, rect), READABLE_ZOOM)));
  uncover (self, rect);
}

void
pl_canvas_show_scope (PlCanvas *self, PlRect rect, gboolean is_jump)
{
  double fitting = pl_canvas_has_room_for (self, rect) ? zoom_to_fit (self, rect)
                                                       : zoom_to_fit (self, (PlRect){ .width = rect.width });
  double most = is_jump ? MAX (self->goal.zoom, 1) : self->goal.zoom;
  PlCamera camera = { self->goal.centre, MIN (most, MAX (fitting, READABLE_ZOOM)) };
  PlRect view = viewport_of (self, camera);
  double margin = MARGIN / camera.zoom, width = view.width - margin, height = view.height - margin;

  if (is_jump && !pl_canvas_shows (self, rect))
    camera.centre = (PlPoint){ fill_view (centre_of (rect).x, width, self->scene->width),
                               fill_view (centre_of (rect).y, height, self->scene->height) };
  camera.centre.x = hold_stretch (fill_view (camera.centre.x, width, self->scene->width), width, rect.x, rect.width);
  /* The titles of the frames around it take a row above. */
  camera.centre.y = rect.height > height ? rect.y - margin + view.height / 2
                                         : hold_stretch (camera.centre.y, height, rect.y, rect.height);
  pl_canvas_glide (self, camera);
}

void
pl_canvas_zoom_to (PlCanvas *self, double zoom)
{
  pl_canvas_glide (self, (PlCamera){ self->goal.centre, zoom });
}

static PlCamera
fitted (PlCanvas *self)
{
  return (PlCamera){ centre_of (whole (self->scene)), MIN (zoom_to_fit (self, whole (self->scene)), SMALL_GRAPH_ZOOM) };
}

void
pl_canvas_fit (PlCanvas *self)
{
  if (self->scene != NULL)
    pl_canvas_glide (self, fitted (self));
}

void
pl_canvas_next_change (PlCanvas *self, gboolean backwards)
{
  const PlBox *box = pl_scene_next_change (self->scene, self->cursor, backwards);
  if (box != NULL)
    pl_canvas_visit (self, box);
}

/* The mean place of the first operators. The inputs may lie far to the side of them, as those of a cache do. */
static double
find_middle_of_top (const PlScene *scene)
{
  enum { N_FIRST = 8 };
  double sum = 0;
  guint count = 0;

  for (const PlBox *box = scene->boxes; box < scene->boxes + scene->n_boxes && count < N_FIRST; box++)
    if (box->kind == PL_BOX_OPERATOR || box->kind == PL_BOX_SCOPE) {
      sum += centre_of (box->rect).x;
      count++;
    }
  return count > 0 ? sum / count : scene->width / 2;
}

void
pl_canvas_start (PlCanvas *self)
{
  PlCamera camera = fitted (self);

  if (camera.zoom < READABLE_ZOOM) {
    double across = zoom_to_fit (self, (PlRect){ 0, 0, self->scene->width, 0 });
    camera.zoom = CLAMP (across, READABLE_ZOOM, 1);
    if (across < READABLE_ZOOM)
      camera.centre.x = find_middle_of_top (self->scene);
    camera.centre.y = MIN (camera.centre.y, pane_size (self).y / camera.zoom / 2);
    camera = slid (self, camera, NULL);
  }
  pl_canvas_set_camera (self, camera);
}
