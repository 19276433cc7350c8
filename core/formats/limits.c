#include "core/formats/limits-private.h"

#include <string.h>

/* What a graph comes to with all calls opened up. */
typedef struct {
  guint64 nodes;
  guint depth;
  gboolean started, finished;
} Extent;

gboolean
pl_fail_too_deep (GError **error)
{
  return pl_fail (error, PL_ERROR_INVALID, "bodies and functions exceed the nesting limit of %d", PL_MAX_NESTING);
}

gboolean
pl_model_has_room (const PlModel *model, gsize count, guint depth, GError **error)
{
  if (depth > PL_MAX_NESTING)
    return pl_fail_too_deep (error);
  return model->nodes->len + model->graphs->len + count <= PL_MAX_NODES
         || pl_fail (error, PL_ERROR_INVALID, "the model exceeds the limit of %d nodes", PL_MAX_NODES);
}

static gboolean
check_attrs (const PlNode *node, GError **error)
{
  if (node->n_attrs > PL_MAX_ATTRIBUTES)
    return pl_fail (error, PL_ERROR_INVALID, "node %s exceeds the limit of %d attributes", node->name,
                    PL_MAX_ATTRIBUTES);
  for (guint i = 1; i < node->n_attrs; i++)
    if (pl_node_attr (node, node->attrs[i].name) != &node->attrs[i])
      return pl_fail (error, PL_ERROR_INVALID, "node %s has the attribute %s twice", node->name, node->attrs[i].name);
  return TRUE;
}

static gboolean measure (const PlGraph *graph, guint depth, Extent *extents, GError **error);

/* Adds `inner`, a body or function of `node`, to the extent of the node's graph. */
static gboolean
include (const PlNode *node, const PlGraph *inner, guint depth, Extent *extents, GError **error)
{
  Extent *whole = &extents[node->graph->id], *part = &extents[inner->id];
  if (part->started && !part->finished)
    return pl_fail (error, PL_ERROR_INVALID, "the function %s calls itself, at node %s", node->op, node->name);
  if (!measure (inner, depth + 1, extents, error))
    return FALSE;
  whole->nodes += part->nodes;
  whole->depth = MAX (whole->depth, part->depth + 1);
  return whole->nodes <= PL_MAX_NODES
         || pl_fail (error, PL_ERROR_INVALID, "with its functions inlined, the model exceeds the limit of %d nodes",
                     PL_MAX_NODES);
}

static gboolean
measure (const PlGraph *graph, guint depth, Extent *extents, GError **error)
{
  Extent *extent = &extents[graph->id];
  if (depth + extent->depth > PL_MAX_NESTING)
    return pl_fail_too_deep (error);
  if (extent->finished)
    return TRUE;

  *extent = (Extent){ .nodes = graph->n_nodes, .started = TRUE };
  PL_FOR_EACH_NODE (node, graph) {
    const PlFunction *function = pl_node_function (node);
    if (!check_attrs (node, error)
        || (function != NULL && function->body != NULL && !include (node, function->body, depth, extents, error)))
      return FALSE;
    PL_FOR_EACH_BODY (body, node)
      if (!include (node, body, depth, extents, error))
        return FALSE;
  }
  extent->finished = TRUE;
  return TRUE;
}

gboolean
pl_model_check_limits (const PlModel *model, GError **error)
{
  g_autofree Extent *extents = g_new0 (Extent, model->graphs->len);
  for (guint i = 0; i < model->graphs->len; i++)
    if (!measure (model->graphs->pdata[i], 0, extents, error))
      return FALSE;
  return TRUE;
}
