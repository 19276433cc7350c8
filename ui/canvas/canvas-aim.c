/* Where the camera goes for each new picture, and which scope it is then in. */
#include "ui/canvas/canvas-private.h"

#include "core/graph/scope.h"
#include "ui/model/navigation.h"

#include <math.h>
#include <string.h>

/* ---- Scopes ---- */

/* Where the picture's scope is in a scene: its tallest frame, else its boxes, else the box that stands for it among
 * others. The width is 0 if it is not there. */
static PlRect
find_scope (const PlScene *scene, const PlPicture *picture)
{
  PlRect rect = { 0 };

  for (const PlScopeFrame *frame = scene->frames; frame < scene->frames + scene->n_frames; frame++)
    if (frame->rect.height > rect.height && strcmp (frame->scope, picture->scope) == 0)
      rect = frame->rect;
  if (rect.width > 0)
    return rect;
  for (const PlBox *box = scene->boxes; box < scene->boxes + scene->n_boxes; box++)
    if (box->kind != PL_BOX_STUB && box->scope != NULL && pl_scope_path_within (box->scope, picture->scope))
      rect = rect.width > 0 ? pl_rect_union (rect, box->rect) : box->rect;
  for (const PlScopeFrame *frame = scene->frames; frame < scene->frames + scene->n_frames; frame++)
    if (rect.width > 0 && pl_scope_path_within (frame->scope, picture->scope))
      rect = pl_rect_union (rect, frame->rect);

  const PlBox *holder = rect.width == 0 ? pl_scene_find (scene, PL_SIDE_AFTER, picture->scope_node) : NULL;
  return holder != NULL ? holder->rect : rect;
}

/* The innermost frame across the middle of the view that fills a fair part of it. */
static const char *
scope_in_the_middle (PlCanvas *self)
{
  const char *scope = pl_panel_document (self)->picture->shown->scope;
  PlRect view = pl_canvas_goal (self);
  double middle = centre_of (view).y;

  for (const PlScopeFrame *frame = self->scene->frames; frame < self->scene->frames + self->scene->n_frames; frame++)
    if (frame->rect.y <= middle && middle <= frame->rect.y + frame->rect.height && frame->rect.height > view.height / 4)
      scope = frame->scope;
  return scope != NULL ? scope : "";
}

/* Whether the scope is open, with some of it in view. */
static gboolean
shows_inside (PlCanvas *self, const char *scope)
{
  PlRect view = pl_canvas_goal (self);

  for (const PlBox *box = self->scene->boxes; box < self->scene->boxes + self->scene->n_boxes; box++)
    if (pl_rect_meets (&box->rect, &view) && box->scope != NULL && pl_scope_path_within (box->scope, scope)
        && (box->kind != PL_BOX_SCOPE || strcmp (box->scope, scope) != 0))
      return TRUE;
  return FALSE;
}

void
pl_canvas_note_scope (PlCanvas *self)
{
  const PlBox *cursor = self->cursor;
  PlRect view = pl_canvas_goal (self);

  if (self->scene == NULL || self->aim != PL_AIM_HOLD)
    return;
  gboolean is_at_cursor = cursor != NULL && cursor->scope != NULL && pl_rect_meets (&cursor->rect, &view);
  g_autofree char *scope = g_strdup (self->visited != NULL ? self->visited
                                     : is_at_cursor        ? cursor->scope
                                                           : scope_in_the_middle (self));
  /* A run of loose operators is no scope of its own, and nor is a box of repeated layers. */
  if (g_str_has_suffix (scope, "/*") || g_str_equal (scope, "*")
      || (self->visited == NULL && is_at_cursor && cursor->n_repeats > 0)) {
    char *slash = strrchr (scope, '/');
    *(slash != NULL ? slash : scope) = '\0';
  }
  pl_document_set_scope (pl_panel_document (self), scope);
}

/* ---- Aiming ---- */

static gboolean
shows_a_change (PlCanvas *self)
{
  const PlBox *first = pl_scene_next_change (self->scene, NULL, FALSE), *box = first;

  while (box != NULL && !pl_canvas_shows (self, box->rect))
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

  if (is_single && root != NULL)
    self->visited = g_strdup (root->scope);
  if (pl_scene_change_bounds (self->scene, &bounds) && pl_canvas_has_room_for (self, bounds))
    pl_canvas_show (self, bounds);
  else if (is_single && root != NULL)
    pl_canvas_show (self, root->rect);
  else if (first != NULL && !shows_a_change (self))
    pl_canvas_show (self, first->rect);
}

static void
aim_at_scope (PlCanvas *self, const PlPicture *picture, gboolean is_jump)
{
  PlRect rect = find_scope (self->scene, picture);

  if (rect.width == 0)
    return;
  self->visited = g_strdup (picture->scope);
  if (!pl_canvas_shows (self, rect) || is_jump)
    pl_canvas_show_scope (self, rect, is_jump);
}

static void
aim_at_viewpoint (PlCanvas *self, const PlPicture *picture)
{
  const PlViewpoint *viewpoint = &picture->viewpoint;
  const PlBox *box = pl_scene_find_key (self->scene, viewpoint->key);
  PlPoint anchor = box != NULL ? centre_of (box->rect) : viewpoint->anchor;
  PlCamera camera = { { viewpoint->centre.x + anchor.x - viewpoint->anchor.x,
                        viewpoint->centre.y + anchor.y - viewpoint->anchor.y },
                      viewpoint->zoom };

  self->visited = g_strdup (picture->scope);
  (self->previous != NULL ? pl_canvas_glide : pl_canvas_set_camera) (self, camera);
}

/* `aim` is never PL_AIM_HOLD. */
static void
aim_at (PlCanvas *self, const PlPicture *picture, PlAim aim)
{
  const PlBox *selected = pl_picture_find (picture, picture->selection);

  if (aim == PL_AIM_REFOLD) {
    pl_canvas_slide (self, selected != NULL && pl_canvas_shows (self, selected->rect) ? &selected->rect : NULL);
    return;
  }
  g_clear_pointer (&self->visited, g_free);
  if (aim == PL_AIM_VIEWPOINT) {
    aim_at_viewpoint (self, picture);
    return;
  }
  if (self->previous == NULL || aim == PL_AIM_START)
    pl_canvas_start (self);
  /* A small graph stays whole in view as it grows and shrinks. */
  else if (self->was_whole && pl_canvas_has_room_for (self, whole (self->scene))
           && !pl_canvas_shows (self, whole (self->scene)))
    pl_canvas_fit (self);

  if (aim == PL_AIM_START)
    self->visited = g_strdup (picture->shown->scope != NULL ? picture->shown->scope : "");
  else if (aim == PL_AIM_SCOPE || aim == PL_AIM_FOLD)
    aim_at_scope (self, picture, aim == PL_AIM_SCOPE);
  else if (aim == PL_AIM_SELECTION && selected != NULL)
    pl_canvas_show (self, selected->rect);
  else
    aim_at_change (self, picture);
}

void
pl_canvas_take_aim (PlCanvas *self)
{
  const PlPicture *picture = pl_panel_document (self)->picture;

  if (picture == NULL || self->aim == PL_AIM_HOLD)
    return;
  aim_at (self, picture, self->aim);
  self->aim = PL_AIM_HOLD;
  pl_canvas_note_scope (self);
}

/* ---- From one scene to the next ---- */

/* The box of `next` that stands for this one: itself, the scope that it is folded into, or a node of the scope that it
 * was. NULL if there is none. */
static const PlBox *
find_successor (PlCanvas *self, const PlBox *box, const PlScene *next)
{
  const PlBox *same = pl_scene_find_key (next, box->key);
  return same != NULL ? same : pl_scene_find (next, PL_SIDE_BOTH, pl_scene_first_node (self->scene, box));
}

/* What the user is looking at: their selection, or else the nearest box to the middle, of the scope that they went to
 * if they did. It must have a successor in `next`. */
static const PlBox *
find_anchor (PlCanvas *self, const PlScene *next)
{
  const PlBox *anchor = NULL;
  double nearest = INFINITY, penalty = pl_canvas_goal (self).height;

  for (const PlBox *box = self->scene->boxes; box < self->scene->boxes + self->scene->n_boxes; box++) {
    PlPoint centre = centre_of (box->rect);
    double distance = hypot (centre.x - self->goal.centre.x, centre.y - self->goal.centre.y);

    if (box == self->cursor && pl_canvas_shows (self, box->rect))
      distance = -1;
    else if (self->visited != NULL && (box->scope == NULL || !pl_scope_path_within (box->scope, self->visited)))
      distance += penalty;
    if (distance < nearest && box->kind != PL_BOX_STUB && find_successor (self, box, next) != NULL) {
      nearest = distance;
      anchor = box;
    }
  }
  return anchor;
}

void
pl_canvas_save_viewpoint (PlCanvas *self, PlViewpoint *viewpoint)
{
  const PlBox *anchor = find_anchor (self, self->scene);

  *viewpoint = (PlViewpoint){ self->goal.centre, self->goal.zoom, G_MAXUINT64 };
  if (anchor != NULL) {
    viewpoint->key = anchor->key;
    viewpoint->anchor = centre_of (anchor->rect);
  }
}

/* How far the camera must jump so that what the user is looking at stays in its place. A scope that they fold or open
 * keeps its top, unless that was out of sight. */
static PlPoint
measure_shift (PlCanvas *self, const PlPicture *picture)
{
  const PlBox *anchor = find_anchor (self, picture->scene);
  PlPoint shift = { 0, 0 };

  if (anchor != NULL) {
    PlPoint from = centre_of (anchor->rect), to = centre_of (find_successor (self, anchor, picture->scene)->rect);
    shift = (PlPoint){ to.x - from.x, to.y - from.y };
  }
  if (picture->aim == PL_AIM_FOLD) {
    PlRect from = find_scope (self->scene, picture), to = find_scope (picture->scene, picture),
           view = pl_canvas_goal (self);
    if (from.width > 0 && to.width > 0)
      shift.y = to.y - (from.y >= view.y ? from.y : view.y + view.height / 4);
  }
  return shift;
}

static PlAim
aim_of (const PlPicture *picture)
{
  gboolean is_whole_graph = picture->aim == PL_AIM_BODY || (picture->aim == PL_AIM_SCOPE && *picture->scope == '\0');
  return is_whole_graph ? PL_AIM_START : picture->aim;
}

void
pl_canvas_follow (PlCanvas *self, const PlPicture *picture)
{
  PlAim aim = picture != NULL ? aim_of (picture) : PL_AIM_START;
  gboolean continues = self->scene != NULL && aim != PL_AIM_START && self->aim != PL_AIM_START
                       && pl_picture_graph (picture) == self->graph;

  g_clear_pointer (&self->previous, pl_scene_unref);
  if (continues) {
    self->was_whole = pl_canvas_shows (self, pl_rect_grow (whole (self->scene), -SCENE_MARGIN));
    self->shift = measure_shift (self, picture);
    self->camera.centre = (PlPoint){ self->camera.centre.x + self->shift.x, self->camera.centre.y + self->shift.y };
    self->goal.centre = (PlPoint){ self->goal.centre.x + self->shift.x, self->goal.centre.y + self->shift.y };
    self->cursor = self->cursor != NULL ? pl_scene_find_key (picture->scene, self->cursor->key) : NULL;
    self->previous = g_steal_pointer (&self->scene);
  } else {
    self->cursor = NULL;
  }
  g_clear_pointer (&self->scene, pl_scene_unref);
  self->hovered = NULL;
  if (picture == NULL)
    return;

  self->scene = pl_scene_ref (picture->scene);
  self->graph = pl_picture_graph (picture);
  self->aim = (aim == PL_AIM_HOLD || aim == PL_AIM_REFOLD) && !continues ? PL_AIM_START : aim;
  if (pl_panel_document (self)->selection.id != PL_NO_NODE || aim == PL_AIM_VIEWPOINT)
    self->cursor = pl_picture_find (picture, pl_panel_document (self)->selection);
  if (self->visited != NULL && !shows_inside (self, self->visited))
    g_clear_pointer (&self->visited, g_free);
  pl_canvas_animate (self);
}
