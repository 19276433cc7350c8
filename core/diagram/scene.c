#include "core/diagram/metrics-private.h"
#include "core/diagram/scene-private.h"

PlScene *
pl_scene_new (PlSnapshot *before, PlSnapshot *after)
{
  PlScene *scene = g_atomic_rc_box_new0 (PlScene);

  scene->is_diff = before != NULL;
  scene->index = g_new0 (PlSceneIndex, 1);
  scene->index->snapshots[PL_SIDE_BEFORE] = pl_snapshot_ref (before != NULL ? before : after);
  scene->index->snapshots[PL_SIDE_AFTER] = pl_snapshot_ref (after);
  scene->index->by_key = g_hash_table_new (g_int64_hash, g_int64_equal);
  scene->index->families = g_ptr_array_new_with_free_func (g_free);
  scene->index->texts = g_string_chunk_new (1 << 12);
  return scene;
}

PlScene *
pl_scene_ref (PlScene *scene)
{
  return g_atomic_rc_box_acquire (scene);
}

static void
clear_scene (gpointer data)
{
  PlScene *scene = data;

  for (guint side = 0; side < 2; side++) {
    pl_snapshot_unref (scene->index->snapshots[side]);
    g_free (scene->index->boxes[side]);
  }
  g_hash_table_unref (scene->index->by_key);
  g_string_chunk_free (scene->index->texts);
  g_ptr_array_unref (scene->index->families);
  g_free (scene->index->rows);
  g_free (scene->index->points);
  g_free (scene->index->lowest);
  g_free (scene->index->highest);
  g_free (scene->index);
  g_free (scene->boxes);
  g_free (scene->edges);
  g_free (scene->frames);
  g_free (scene->warning);
}

void
pl_scene_unref (PlScene *scene)
{
  if (scene != NULL)
    g_atomic_rc_box_release_full (scene, clear_scene);
}

const PlFace *
pl_box_face (const PlBox *box, PlSide side)
{
  return &box->faces[box->faces[side].name != NULL ? side : PL_SIDE_BOTH];
}

const PlBox *
pl_scene_find (const PlScene *scene, PlSide side, guint node_id)
{
  if (side == PL_SIDE_BOTH) {
    const PlBox *box = pl_scene_find (scene, PL_SIDE_AFTER, node_id);
    return box != NULL ? box : pl_scene_find (scene, PL_SIDE_BEFORE, node_id);
  }
  guint index = pl_snapshot_index (scene->index->snapshots[side], node_id);
  guint box = index != PL_SCENE_NONE ? scene->index->boxes[side][index] : PL_SCENE_NONE;
  return box != PL_SCENE_NONE ? &scene->boxes[box] : NULL;
}

guint
pl_scene_first_node (const PlScene *scene, const PlBox *box)
{
  const PlSnapshot *snapshot = scene->index->snapshots[PL_SIDE_AFTER];

  for (guint i = 0; box->kind == PL_BOX_SCOPE && i < snapshot->n_nodes; i++)
    if (scene->index->boxes[PL_SIDE_AFTER][i] == (guint) (box - scene->boxes) && !snapshot->nodes[i].inlined)
      return snapshot->nodes[i].id;
  return pl_box_face (box, PL_SIDE_AFTER)->node_id;
}

const PlBox *
pl_scene_find_key (const PlScene *scene, guint64 key)
{
  return g_hash_table_lookup (scene->index->by_key, &key);
}

const PlEdge *
pl_scene_find_edge (const PlScene *scene, PlSide side, guint producer, guint output)
{
  if (side == PL_SIDE_BOTH) {
    const PlEdge *edge = pl_scene_find_edge (scene, PL_SIDE_AFTER, producer, output);
    return edge != NULL ? edge : pl_scene_find_edge (scene, PL_SIDE_BEFORE, producer, output);
  }
  for (const PlEdge *edge = scene->edges; edge < scene->edges + scene->n_edges && producer != PL_SCENE_NONE; edge++)
    if (edge->values[side].producer == producer && edge->values[side].output == output)
      return edge;
  return NULL;
}

/* Nodes that are only rewired count where nothing else has happened. */
static gboolean
is_change (const PlScene *scene, const PlBox *box)
{
  PlState least = scene->n_added + scene->n_removed + scene->n_changed > 0 ? PL_STATE_CHANGED : PL_STATE_REWIRED;
  return box->kind != PL_BOX_STUB && box->state >= least;
}

const PlBox *
pl_scene_next_change (const PlScene *scene, const PlBox *from, gboolean backwards)
{
  guint count = scene->n_boxes, index = from != NULL ? (guint) (from - scene->boxes) : backwards ? 0 : count - 1;

  for (guint i = 0; i < count; i++) {
    index = (index + (backwards ? count - 1 : 1)) % count;
    if (is_change (scene, &scene->boxes[index]))
      return &scene->boxes[index];
  }
  return NULL;
}

gboolean
pl_scene_change_bounds (const PlScene *scene, PlRect *bounds)
{
  gboolean found = FALSE;

  for (const PlBox *box = scene->boxes; box < scene->boxes + scene->n_boxes; box++) {
    if (is_change (scene, box)) {
      *bounds = found ? pl_rect_union (*bounds, box->rect) : box->rect;
      found = TRUE;
    }
  }
  return found;
}
