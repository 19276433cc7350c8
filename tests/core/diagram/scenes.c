#include "tests/core/diagram/scenes.h"

#include "core/diagram/metrics-private.h"
#include "core/diagram/scene-private.h"
#include "core/diagram/scopes-private.h"
#include "core/graph/scope.h"

#include <math.h>

PlSession *
test_timeline (PlModel *model, const char *passes)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlOptions) options = pl_options_new ();

  pl_options_append (&options->passes, passes);
  PlSession *session = pl_session_new (model, options, PL_SESSION_JOURNAL, &error);
  g_assert_no_error (error);
  pl_session_run (session, NULL, &error);
  g_assert_no_error (error);
  pl_session_seek (session, 0);
  return session;
}

PlSession *
test_sample_timeline (const char *path, const char *passes)
{
  PlModel *model = pl_model_read (test_source (path), PL_READ_OWNED, NULL, NULL);
  g_assert_nonnull (model);
  return test_timeline (model, passes);
}

PlSnapshot *
test_snapshot_at (PlSession *session, guint step)
{
  pl_session_seek (session, step);
  return pl_snapshot_new (pl_session_model (session)->graph);
}

PlScene *
test_scene (PlLayout *layout, PlSnapshot *before, PlSnapshot *after, const PlView *view)
{
  PlScene *scene = pl_layout_scene (layout, before, after, view, NULL, NULL);
  g_assert_nonnull (scene);
  assert_sound (scene);
  return scene;
}

PlScene *
test_model_scene (const PlModel *model, const PlView *view)
{
  g_autoptr (PlLayout) layout = pl_layout_new ();
  g_autoptr (PlSnapshot) snapshot = pl_snapshot_new (model->graph);
  return test_scene (layout, NULL, snapshot, view);
}

PlScene *
test_diff_scene (PlSession *session, const PlView *view)
{
  g_autoptr (PlLayout) layout = pl_layout_new ();
  g_autoptr (PlSnapshot) before = test_snapshot_at (session, 0),
                         after = test_snapshot_at (session, pl_session_n_rewrites (session));
  return test_scene (layout, before, after, view);
}

const PlBox *
test_box (const PlScene *scene, const char *name)
{
  for (const PlBox *box = scene->boxes; box < scene->boxes + scene->n_boxes; box++)
    if (box->kind != PL_BOX_STUB && g_str_equal (box->faces[PL_SIDE_BOTH].name, name))
      return box;
  return NULL;
}

const PlEdge *
test_edge (const PlScene *scene, const char *from, const char *to)
{
  for (const PlEdge *edge = scene->edges; edge < scene->edges + scene->n_edges; edge++)
    if (g_str_equal (scene->boxes[edge->from].faces[PL_SIDE_BOTH].name, from)
        && g_str_equal (scene->boxes[edge->to].faces[PL_SIDE_BOTH].name, to))
      return edge;
  return NULL;
}

guint
test_count_boxes (const PlScene *scene, PlBoxKind kind)
{
  guint count = 0;
  for (guint i = 0; i < scene->n_boxes; i++)
    count += scene->boxes[i].kind == kind;
  return count;
}

static gboolean
holds (PlRect outer, PlRect inner)
{
  return inner.x >= outer.x && inner.y >= outer.y && inner.x + inner.width <= outer.x + outer.width
         && inner.y + inner.height <= outer.y + outer.height;
}

static PlPoint
point_on_curve (const PlPoint *points, double t)
{
  const double weights[] = { (1 - t) * (1 - t) * (1 - t), 3 * t * (1 - t) * (1 - t), 3 * t * t * (1 - t), t * t * t };
  PlPoint sum = { 0 };

  for (guint i = 0; i < 4; i++)
    sum = (PlPoint){ sum.x + weights[i] * points[i].x, sum.y + weights[i] * points[i].y };
  return sum;
}

static void
assert_sound_edge (const PlScene *scene, const PlEdge *edge)
{
  PlRect from = scene->boxes[edge->from].rect, to = scene->boxes[edge->to].rect;
  PlPoint start = edge->points[0], tip = edge->points[edge->n_points - 1];

  g_assert_cmpuint (edge->n_points % 3, ==, 1);
  g_assert_true (holds ((PlRect){ 0, 0, scene->width, scene->height }, edge->bounds));
  g_assert_true (start.y == from.y + from.height && start.x > from.x && start.x < from.x + from.width);
  g_assert_true (tip.y == to.y && tip.x > to.x && tip.x < to.x + to.width);
  for (const PlPoint *curve = edge->points; curve + 3 < edge->points + edge->n_points; curve += 3) {
    guint n_samples = 8 + (guint) (fabs (curve[3].y - curve[0].y) / 16);
    for (guint i = 1; i < n_samples; i++) {
      PlPoint at = point_on_curve (curve, (double) i / n_samples);
      for (guint b = pl_scene_first_box (scene, at.y); b < scene->n_boxes && scene->boxes[b].rect.y <= at.y; b++)
        g_assert_false (pl_rect_meets (&scene->boxes[b].rect, &(PlRect){ at.x, at.y }));
    }
    g_assert_nonnull (pl_scene_hit (scene, PL_SIDE_BOTH, point_on_curve (curve, 0.4)).edge);
  }
  /* Different values never share a line. */
  for (const PlEdge *other = edge; other-- > scene->edges && other->from == edge->from;)
    if (other->points->x == start.x && (other->state == edge->state || other->state == PL_STATE_SAME))
      g_assert_true (pl_edge_same_value (edge, other));
  for (PlSide side = PL_SIDE_BEFORE; side <= PL_SIDE_AFTER; side++)
    if (pl_state_is_on_side (edge->state, side))
      g_assert_true (scene->boxes[edge->from].faces[side].name != NULL
                     && scene->boxes[edge->to].faces[side].name != NULL);
}

void
assert_sound (const PlScene *scene)
{
  const PlBox *end = scene->boxes + scene->n_boxes;
  PlRect all = { 0, 0, scene->width, scene->height };

  for (const PlBox *box = scene->boxes; box < end; box++) {
    g_assert_true (holds (all, box->rect));
    g_assert_true (pl_scene_find_key (scene, box->key) == box);
    g_assert_true (box == scene->boxes || box[-1].rect.y <= box->rect.y);
    for (const PlBox *other = box + 1; other < end && other->rect.y <= box->rect.y + box->rect.height; other++)
      g_assert_false (pl_rect_meets (&box->rect, &other->rect));
  }
  for (guint i = 0; i < scene->n_edges; i++)
    assert_sound_edge (scene, &scene->edges[i]);
  for (const PlScopeFrame *frame = scene->frames; frame < scene->frames + scene->n_frames; frame++) {
    g_assert_true (holds (all, frame->rect));
    for (const PlBox *box = scene->boxes; box < end; box++) {
      if (!pl_rect_meets (&frame->rect, &box->rect))
        continue;
      g_assert_true (holds (frame->rect, box->rect));
      g_assert_true (box->kind == PL_BOX_STUB || *box->scope == '\0'
                     || pl_scope_path_within (box->scope, frame->scope));
    }
  }
}
