#include "ui/model/picture.h"

#include "core/diagram/level.h"
#include "core/graph/scope.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"

#include <string.h>

void
pl_picture_request_free (PlPictureRequest *request)
{
  g_clear_pointer (&request->view, pl_view_free);
  g_free (request->scope);
  g_free (request);
}

/* The attribute of its owner that holds `body`, or NULL if there is none at this step. */
static const PlAttr *
holder_of (const PlGraph *body)
{
  for (guint i = 0; body->owner != NULL && body->owner->graph != NULL && i < body->owner->n_attrs; i++) {
    const PlAttr *attr = &body->owner->attrs[i];
    if (attr->kind == PL_ATTR_GRAPH && attr->graph == body)
      return attr;
    for (guint b = 0; attr->kind == PL_ATTR_GRAPHS && b < attr->count; b++)
      if (attr->graphs[b] == body)
        return attr;
  }
  return NULL;
}

static gboolean
is_present (const PlGraph *graph)
{
  while (holder_of (graph) != NULL)
    graph = graph->owner->graph;
  return graph == graph->model->graph;
}

static const PlGraph *
graph_of_rewrite (const PlRewrite *rewrite)
{
  for (guint i = 0; i < rewrite->n_nodes; i++)
    if (rewrite->nodes[i].node == rewrite->root && rewrite->nodes[i].before.graph != NULL)
      return rewrite->nodes[i].before.graph;
  if (rewrite->n_nodes == 0)
    return rewrite->root->graph;
  return rewrite->nodes[0].before.graph != NULL ? rewrite->nodes[0].before.graph : rewrite->nodes[0].after.graph;
}

/* `current` if a rewrite of the range is in it, else where the first one is. */
static const PlGraph *
graph_of_change (const PlSession *session, PlRange range, const PlGraph *current)
{
  for (guint step = range.from + 1; step <= range.to; step++)
    if (graph_of_rewrite (pl_session_rewrite (session, step)) == current)
      return current;
  return graph_of_rewrite (pl_session_rewrite (session, range.from + 1));
}

/* Leaves the replica at the later step. */
static const PlGraph *
choose_graph (PlReplica *replica, const PlPicture *picture, guint wanted)
{
  gboolean is_series = pl_source_is_series (replica->source);
  const PlGraph *chosen = NULL;

  if (picture->aim == PL_AIM_SELECTION || picture->aim == PL_AIM_BODY) {
    const PlNode *node = pl_replica_node (replica, picture->range.to, picture->selection);
    if (!is_series && node != NULL && node->graph == NULL)
      node = pl_replica_node (replica, picture->range.from, picture->selection);
    chosen = node == NULL ? NULL : picture->aim == PL_AIM_BODY ? pl_node_body (node, 0) : node->graph;
  }
  const PlSession *session = pl_replica_seek (replica, picture->range.to);
  const PlModel *model = pl_session_model (session);
  if (chosen == NULL)
    chosen = wanted < model->graphs->len ? model->graphs->pdata[wanted] : model->graph;
  if (picture->aim == PL_AIM_CHANGE && !is_series && picture->range.from < picture->range.to)
    chosen = graph_of_change (session, picture->range, chosen);
  while (chosen != NULL && !is_present (chosen))
    chosen = pl_graph_parent (chosen);
  return chosen != NULL ? chosen : model->graph;
}

static void
clear_crumb (gpointer crumb)
{
  g_free (((PlCrumb *) crumb)->title);
  g_free (((PlCrumb *) crumb)->scope);
}

char *
pl_body_title (const PlGraph *body)
{
  if (body->owner == NULL)
    return g_strdup ("Main graph");
  /* Exporters number such nodes, as If_1, which tells them apart. */
  const char *slash = strrchr (body->owner->name, '/'), *name = slash != NULL ? slash + 1 : body->owner->name;
  g_autofree char *title = g_strdup_printf ("%s: %s", g_str_has_prefix (name, body->owner->op) ? name : body->owner->op,
                                            holder_of (body)->name);
  return pl_text_display (title);
}

static GArray *
trail_to (const PlGraph *graph)
{
  GArray *trail = g_array_new (FALSE, FALSE, sizeof (PlCrumb));

  g_array_set_clear_func (trail, clear_crumb);
  for (const PlNode *owner = NULL; graph != NULL; owner = graph->owner, graph = owner != NULL ? owner->graph : NULL) {
    PlCrumb crumb = { graph->owner != NULL ? graph->id : PL_MAIN_GRAPH, pl_body_title (graph),
                      owner != NULL ? owner->id : PL_NO_NODE, owner != NULL ? pl_node_scope (owner) : NULL };
    g_array_prepend_val (trail, crumb);
  }
  return trail;
}

/* The graph that was `graph` at the earlier step, where it leaves the replica; NULL if there was none. */
static const PlGraph *
earlier_graph (PlReplica *replica, PlRange range, const PlGraph *graph)
{
  const PlModel *model = pl_session_model (pl_replica_seek (replica, range.from));

  if (model == graph->model)
    return is_present (graph) ? graph : NULL;
  if (graph->owner == NULL)
    return model->graph;
  const PlNode *owner = pl_replica_node (replica, range.from, (PlNodeRef){ range.to, graph->owner->id });
  return owner != NULL ? pl_node_graph (owner, holder_of (graph)->name) : NULL;
}

static void
reveal (PlPicture *picture, PlSnapshot *before, guint id)
{
  pl_view_reveal (picture->shown, picture->snapshot, id);
  if (before != NULL)
    pl_view_reveal (picture->shown, before, id);
}

static void
reveal_rewrite (PlPicture *picture, PlSnapshot *before, const PlRewrite *rewrite)
{
  reveal (picture, before, rewrite->root->id);
  for (guint i = 0; i < rewrite->n_nodes; i++)
    if (rewrite->nodes[i].node->kind == PL_NODE_OPERATOR && pl_edit_is_substantial (&rewrite->nodes[i]))
      reveal (picture, before, rewrite->nodes[i].node->id);
}

/* The earlier step mostly has more, and the picture shows that too. */
void
pl_picture_open (const PlPicture *picture, PlView *view, const char *scope)
{
  gboolean is_one_model = picture->files[PL_SIDE_BEFORE] == picture->files[PL_SIDE_AFTER];
  pl_view_open (view, picture->before != NULL && is_one_model ? picture->before : picture->snapshot, scope);
}

static gboolean
enters_body (const PlPicture *picture, const PlPictureRequest *request)
{
  return pl_picture_graph (picture) != request->shown_graph && pl_picture_graph (picture) != PL_MAIN_GRAPH
         && picture->aim != PL_AIM_VIEWPOINT;
}

static void
choose_view (PlPicture *picture, PlReplica *replica, const PlPictureRequest *request)
{
  PlSnapshot *before = picture->before;
  PlRange range = picture->range;
  gboolean is_series = pl_source_is_series (replica->source);
  gboolean is_later = picture->selection.file == picture->files[PL_SIDE_AFTER];
  guint selected = picture->selection.id;

  picture->view = request->view != NULL ? pl_view_duplicate (request->view) : pl_view_new ();
  if (request->view == NULL || enters_body (picture, request))
    pl_view_fold_large (picture->view, picture->snapshot);
  if (request->view == NULL)
    picture->view->fold_repeats = g_hash_table_size (picture->view->folded) > 0;
  g_array_set_size (picture->view->in_sight, 0);
  if (picture->aim == PL_AIM_SCOPE || picture->aim == PL_AIM_BODY)
    pl_picture_open (picture, picture->view, picture->aim == PL_AIM_SCOPE ? picture->scope : "");
  picture->shown = pl_view_duplicate (picture->view);
  if (is_series && before != NULL) {
    picture->shown->partners = pl_replica_partners (replica, range.to);
    picture->shown->rounded = g_hash_table_ref (((const PlDiff *) replica->diffs->pdata[range.from])->rounded);
  }

  if (!is_series && range.from < range.to) {
    const PlRewrite *first = pl_session_rewrite (replica->sessions->pdata[0], range.from + 1);
    picture->root = first->root->id;
    if (request->reveals && range.from + 1 == range.to)
      reveal_rewrite (picture, before, first);
  }
  if (request->reveals && selected != PL_NO_NODE && is_later)
    reveal (picture, is_series ? NULL : before, selected);
  else if (request->reveals && selected != PL_NO_NODE && before != NULL)
    pl_view_reveal (picture->shown, before, selected);

  if (selected != PL_NO_NODE && is_later)
    g_array_append_val (picture->shown->in_sight, selected);
  picture->shown->changes_only = request->focus == PL_FOCUS_CHANGES && before != NULL;
  if (request->focus == PL_FOCUS_SELECTION && is_later && selected != PL_NO_NODE
      && (pl_snapshot_scope_of (picture->snapshot, selected) != NULL
          || (before != NULL && pl_snapshot_scope_of (before, selected) != NULL))) {
    g_array_append_val (picture->shown->around, selected);
    g_hash_table_remove_all (picture->shown->folded);
  }
}

static gboolean
aims_outside_scope (const PlPicture *picture)
{
  guint id = picture->aim == PL_AIM_SELECTION ? picture->selection.id
             : picture->aim == PL_AIM_CHANGE  ? picture->root
                                              : PL_NO_NODE;
  const char *scope = picture->aim == PL_AIM_SCOPE ? picture->scope : pl_snapshot_scope_of (picture->snapshot, id);

  return scope != NULL && picture->view->scope != NULL && !pl_scope_path_within (scope, picture->view->scope);
}

/* In a series a node is followed into the later file, or else the earlier one. */
static PlNodeRef
follow (PlReplica *replica, PlRange range, PlNodeRef node)
{
  PlNodeRef later = pl_replica_translate (replica, node, pl_source_file_of (replica->source, range.to));
  return later.id != PL_NO_NODE ? later
                                : pl_replica_translate (replica, node, pl_source_file_of (replica->source, range.from));
}

PlPicture *
pl_picture_new (PlReplica *replica, PlRange range, PlNodeRef selection, const PlPictureRequest *request,
                const PlProgress *progress, GError **error)
{
  PlPicture *picture = g_new (PlPicture, 1);

  *picture =
      (PlPicture){ range,
                   { pl_source_file_of (replica->source, range.from), pl_source_file_of (replica->source, range.to) },
                   request->aim,
                   g_strdup (request->scope),
                   PL_NO_NODE,
                   request->viewpoint,
                   .selection = follow (replica, range, selection),
                   .root = PL_NO_NODE };
  const PlGraph *graph = choose_graph (replica, picture, request->graph);
  picture->so_far = pl_session_options_so_far (pl_replica_seek (replica, range.to));
  picture->trail = trail_to (graph);
  /* A place in a body that is gone means nothing in the graph around it. */
  if (picture->aim == PL_AIM_VIEWPOINT && pl_picture_graph (picture) != request->graph)
    picture->aim = PL_AIM_START;
  picture->snapshot = pl_replica_snapshot (replica, range.to, graph);
  if (!request->plain && range.from < range.to && (graph = earlier_graph (replica, range, graph)) != NULL)
    picture->before = pl_replica_snapshot (replica, range.from, graph);
  if (picture->aim == PL_AIM_FOLD) {
    g_autoptr (PlLevel) level = pl_level_new (picture->snapshot, picture->scope);
    picture->scope_node = level->node_id;
  }

  choose_view (picture, replica, request);
  if (pl_picture_graph (picture) != request->graph || aims_outside_scope (picture)) {
    g_clear_pointer (&picture->view->scope, g_free);
    g_clear_pointer (&picture->shown->scope, g_free);
  }
  picture->scene =
      pl_layout_scene (replica->source->layout, picture->before, picture->snapshot, picture->shown, progress, error);
  if (picture->scene == NULL)
    g_clear_pointer (&picture, pl_picture_free);
  return picture;
}

void
pl_picture_free (PlPicture *picture)
{
  pl_scene_unref (picture->scene);
  pl_snapshot_unref (picture->before);
  pl_snapshot_unref (picture->snapshot);
  g_free (picture->scope);
  pl_view_free (picture->view);
  pl_view_free (picture->shown);
  g_array_unref (picture->trail);
  pl_options_free (picture->so_far);
  g_free (picture);
}

guint
pl_picture_graph (const PlPicture *picture)
{
  return g_array_index (picture->trail, PlCrumb, picture->trail->len - 1).graph;
}

const PlBox *
pl_picture_find (const PlPicture *picture, PlNodeRef node)
{
  gboolean is_before = node.file == picture->files[PL_SIDE_BEFORE],
           is_after = node.file == picture->files[PL_SIDE_AFTER];

  if (node.id == PL_NO_NODE || !(is_after || (is_before && picture->scene->is_diff)))
    return NULL;
  return pl_scene_find (picture->scene,
                        is_before && is_after ? PL_SIDE_BOTH
                        : is_after            ? PL_SIDE_AFTER
                                              : PL_SIDE_BEFORE,
                        node.id);
}

PlNodeRef
pl_picture_node (const PlPicture *picture, const PlBox *box, const PlRow *row, PlSide side)
{
  gboolean is_before = picture->scene->is_diff
                       && (box->state == PL_STATE_REMOVED || (side == PL_SIDE_BEFORE && box->state != PL_STATE_ADDED));
  const PlFace *face = pl_box_face (box, is_before ? PL_SIDE_BEFORE : PL_SIDE_AFTER);
  if (row != NULL && row->node_id != PL_SCENE_NONE)
    return (PlNodeRef){ picture->files[is_before || row->state == PL_STATE_REMOVED ? PL_SIDE_BEFORE : PL_SIDE_AFTER],
                        row->node_id };
  return (PlNodeRef){ picture->files[is_before ? PL_SIDE_BEFORE : PL_SIDE_AFTER], face->node_id };
}
