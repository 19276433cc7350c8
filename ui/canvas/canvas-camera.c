/* The camera: where it goes for each new picture, and how it glides there. */
#include "ui/canvas/canvas-private.h"

#include <math.h>
#include <string.h>

enum { GLIDE_MS = 220, MARGIN = 48 };

#define MOST_ZOOM 4.0
#define READABLE_ZOOM 0.7
#define SMALL_GRAPH_ZOOM 1.3

guint
pl_canvas_n_panes (PlCanvas *self)
{
  return self->scene != NULL && self->scene->is_diff && pl_panel_document (self)->mode == PL_MODE_SPLIT ? 2 : 1;
}

static PlPoint
pane_size (PlCanvas *self)
{
  int width = gtk_widget_get_width (GTK_WIDGET (self)) / (int) pl_canvas_n_panes (self);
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

double
pl_canvas_zoom (const PlCanvas *self)
{
  return self->goal.zoom;
}

static PlPoint
centre_of (PlRect rect)
{
  return (PlPoint){ rect.x + rect.width / 2, rect.y + rect.height / 2 };
}

static double
zoom_to_fit (PlCanvas *self, PlRect rect)
{
  PlPoint pane = pane_size (self);
  return MIN (MAX (pane.x - MARGIN, 1) / MAX (rect.width, 1), MAX (pane.y - MARGIN, 1) / MAX (rect.height, 1));
}

static PlRect
whole (const PlScene *scene)
{
  return (PlRect){ 0, 0, scene->width, scene->height };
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
  moved (self);
}

void
pl_canvas_move_to (PlCanvas *self, PlPoint centre)
{
  pl_canvas_set_camera (self, (PlCamera){ centre, self->camera.zoom });
}

PlPoint
pl_canvas_locate (PlCanvas *self, PlPoint place, PlSide *side)
{
  PlRect viewport = pl_canvas_viewport (self);
  gboolean is_right = pl_canvas_n_panes (self) > 1 && place.x >= pane_size (self).x;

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

static void take_aim (PlCanvas *self);

static gboolean
tick (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  PlCanvas *self = PL_CANVAS (widget);

  if (self->aim != PL_AIM_HOLD && gtk_widget_get_width (widget) == 0)
    return G_SOURCE_CONTINUE;
  take_aim (self);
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
static void
glide (PlCanvas *self, PlCamera goal)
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
}

static gboolean
is_in_view (PlCanvas *self, PlRect rect)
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

static void
glide_to (PlCanvas *self, PlRect rect, double zoom)
{
  PlCamera camera = { centre_of (rect), zoom };
  PlRect view = viewport_of (self, camera);
  double margin = MARGIN / zoom;

  camera.centre = (PlPoint){ fill_view (camera.centre.x, view.width - margin, self->scene->width),
                             fill_view (camera.centre.y, view.height - margin, self->scene->height) };
  glide (self, camera);
}

void
pl_canvas_show (PlCanvas *self, PlRect rect)
{
  if (self->goal.zoom < READABLE_ZOOM / 2)
    glide_to (self, rect, CLAMP (zoom_to_fit (self, rect), READABLE_ZOOM, 1));
  else if (!is_in_view (self, rect))
    glide_to (self, rect, MIN (self->goal.zoom, MAX (zoom_to_fit (self, rect), READABLE_ZOOM)));
}

void
pl_canvas_zoom_to (PlCanvas *self, double zoom)
{
  glide (self, (PlCamera){ self->goal.centre, zoom });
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
    glide (self, fitted (self));
}

void
pl_canvas_next_change (PlCanvas *self, gboolean backwards)
{
  const PlBox *box = pl_scene_next_change (self->scene, self->cursor, backwards);
  if (box != NULL)
    pl_canvas_visit (self, box);
}

/* ---- A new picture ---- */

static void
aim_at_start (PlCanvas *self)
{
  PlCamera camera = fitted (self);

  if (camera.zoom < READABLE_ZOOM) {
    double across = zoom_to_fit (self, (PlRect){ 0, 0, self->scene->width, 0 });
    camera.zoom = CLAMP (across, READABLE_ZOOM, 1);
    if (across < READABLE_ZOOM && self->scene->n_boxes > 0)
      camera.centre.x = centre_of (self->scene->boxes[0].rect).x;
    camera.centre.y = MIN (camera.centre.y, pane_size (self).y / camera.zoom / 2);
  }
  pl_canvas_set_camera (self, camera);
}

static gboolean
shows_a_change (PlCanvas *self)
{
  const PlBox *first = pl_scene_next_change (self->scene, NULL, FALSE), *box = first;

  while (box != NULL && !is_in_view (self, box->rect))
    if ((box = pl_scene_next_change (self->scene, box, FALSE)) == first)
      return FALSE;
  return box != NULL;
}

static void
aim_at_change (PlCanvas *self, const PlPicture *picture)
{
  const PlBox *root = pl_picture_find (picture, (PlNodeRef){ 0, picture->root });
  const PlBox *first = pl_scene_next_change (self->scene, NULL, FALSE);
  gboolean is_single = picture->range.from + 1 == picture->range.to;
  PlRect bounds;

  if (pl_scene_change_bounds (self->scene, &bounds) && zoom_to_fit (self, bounds) >= READABLE_ZOOM)
    pl_canvas_show (self, bounds);
  else if (is_single && root != NULL)
    pl_canvas_show (self, root->rect);
  else if (first != NULL && !shows_a_change (self))
    pl_canvas_show (self, first->rect);
}

static void
take_aim (PlCanvas *self)
{
  const PlPicture *picture = pl_panel_document (self)->picture;
  PlAim aim = self->aim;

  self->aim = PL_AIM_HOLD;
  if (picture == NULL || aim == PL_AIM_HOLD)
    return;
  const PlBox *selected = pl_picture_find (picture, picture->selection);
  if (self->previous == NULL || aim == PL_AIM_START)
    aim_at_start (self);
  /* A small graph stays whole in view as it grows and shrinks. */
  else if (self->was_whole && fitted (self).zoom >= READABLE_ZOOM && !is_in_view (self, whole (self->scene)))
    glide (self, fitted (self));
  if (aim == PL_AIM_SELECTION && selected != NULL)
    pl_canvas_show (self, selected->rect);
  else if (aim != PL_AIM_START)
    aim_at_change (self, picture);
}

/* The middle of the top of a scope, folded or open. */
static gboolean
find_scope (const PlScene *scene, const char *scope, PlPoint *top)
{
  const PlRect *rect = NULL;

  for (guint i = 0; i < scene->n_boxes; i++)
    if (scene->boxes[i].kind == PL_BOX_SCOPE && g_strcmp0 (scene->boxes[i].scope, scope) == 0)
      rect = &scene->boxes[i].rect;
  for (guint i = 0; i < scene->n_frames; i++)
    if (g_strcmp0 (scene->frames[i].scope, scope) == 0)
      rect = &scene->frames[i].rect;
  if (rect != NULL)
    *top = (PlPoint){ centre_of (*rect).x, rect->y };
  return rect != NULL;
}

/* How far what the user is looking at has moved: the scope that they opened, their selection, or else the nearest box
 * to the middle that is in both scenes. */
static PlPoint
measure_shift (PlCanvas *self, const PlScene *next)
{
  PlPoint from = { 0, 0 }, to = { 0, 0 };
  double nearest = INFINITY;

  if (self->anchor_scope != NULL && find_scope (self->scene, self->anchor_scope, &from)
      && find_scope (next, self->anchor_scope, &to))
    return (PlPoint){ to.x - from.x, to.y - MAX (from.y, pl_canvas_viewport (self).y) };
  from = to;
  for (guint i = 0; i < self->scene->n_boxes; i++) {
    const PlBox *box = &self->scene->boxes[i], *later;
    PlPoint centre = centre_of (box->rect);
    double distance = box == self->cursor && is_in_view (self, box->rect)
                          ? -1
                          : hypot (centre.x - self->goal.centre.x, centre.y - self->goal.centre.y);

    if (distance < nearest && box->kind != PL_BOX_STUB && (later = pl_scene_find_key (next, box->key)) != NULL) {
      nearest = distance;
      from = centre;
      to = centre_of (later->rect);
    }
  }
  return (PlPoint){ to.x - from.x, to.y - from.y };
}

void
pl_canvas_follow (PlCanvas *self, const PlPicture *picture)
{
  PlAim aim = picture == NULL || picture->aim == PL_AIM_BODY ? PL_AIM_START : picture->aim;
  gboolean continues = self->scene != NULL && aim != PL_AIM_START && self->aim != PL_AIM_START
                       && pl_picture_graph (picture) == self->graph;

  g_clear_pointer (&self->previous, pl_scene_unref);
  if (continues) {
    self->was_whole = is_in_view (
        self, (PlRect){ MARGIN / 2.0, MARGIN / 2.0, self->scene->width - MARGIN, self->scene->height - MARGIN });
    self->shift = measure_shift (self, picture->scene);
    self->camera.centre = (PlPoint){ self->camera.centre.x + self->shift.x, self->camera.centre.y + self->shift.y };
    self->goal.centre = (PlPoint){ self->goal.centre.x + self->shift.x, self->goal.centre.y + self->shift.y };
    self->cursor = self->cursor != NULL ? pl_scene_find_key (picture->scene, self->cursor->key) : NULL;
    self->previous = g_steal_pointer (&self->scene);
  } else {
    self->cursor = NULL;
  }
  g_clear_pointer (&self->scene, pl_scene_unref);
  g_clear_pointer (&self->anchor_scope, g_free);
  self->hovered = NULL;
  if (picture == NULL)
    return;

  self->scene = pl_scene_ref (picture->scene);
  self->graph = pl_picture_graph (picture);
  self->goal = limit (self, self->goal);
  self->aim = aim == PL_AIM_HOLD && !continues ? PL_AIM_START : aim;
  animate (self);
  if (gtk_widget_get_width (GTK_WIDGET (self)) > 0)
    take_aim (self);
}
