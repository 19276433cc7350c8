#include "core/graph/node.h"

#include <string.h>

gboolean
pl_node_is (const PlNode *node, const char *op)
{
  return node != NULL && node->op[0] == op[0] && node->domain[0] == '\0' && strcmp (node->op, op) == 0;
}

static gboolean
is_read_near (const PlNode *node, guint port)
{
  for (guint distance = 0; distance < node->n_outputs; distance++) {
    const PlValue *above = pl_node_output (node, port + distance);
    const PlValue *below = distance <= port ? node->outputs[port - distance] : NULL;
    if ((above != NULL && above->n_uses > 0) || (below != NULL && below->n_uses > 0))
      return TRUE;
  }
  return FALSE;
}

gboolean
pl_node_is_read (const PlNode *node)
{
  return is_read_near (node, 0);
}

gboolean
pl_value_producer_is_read (const PlValue *value)
{
  return value->producer != NULL && is_read_near (value->producer, value->port);
}

const PlAttr *
pl_node_attr (const PlNode *node, const char *name)
{
  for (guint i = 0; i < node->n_attrs; i++)
    if (strcmp (node->attrs[i].name, name) == 0)
      return &node->attrs[i];
  return NULL;
}

static const PlAttr *
attr_of_kind (const PlNode *node, const char *name, PlAttrKind kind)
{
  const PlAttr *attr = pl_node_attr (node, name);
  return attr != NULL && attr->kind == kind && attr->reference == NULL ? attr : NULL;
}

gint64
pl_node_int (const PlNode *node, const char *name, gint64 fallback)
{
  const PlAttr *attr = attr_of_kind (node, name, PL_ATTR_INT);
  return attr != NULL ? attr->i : fallback;
}

float
pl_node_float (const PlNode *node, const char *name, float fallback)
{
  const PlAttr *attr = attr_of_kind (node, name, PL_ATTR_FLOAT);
  return attr != NULL ? attr->f : fallback;
}

const char *
pl_node_string (const PlNode *node, const char *name, const char *fallback)
{
  const PlAttr *attr = attr_of_kind (node, name, PL_ATTR_STRING);
  return attr != NULL ? attr->s : fallback;
}

PlGraph *
pl_node_graph (const PlNode *node, const char *name)
{
  const PlAttr *attr = attr_of_kind (node, name, PL_ATTR_GRAPH);
  return attr != NULL ? attr->graph : NULL;
}

gboolean
pl_node_same_attrs (const PlNode *a, const PlNode *b)
{
  for (guint i = 0; i < a->n_attrs; i++) {
    const PlAttr *other = pl_node_attr (b, a->attrs[i].name);
    if (other == NULL || !pl_attr_equal (&a->attrs[i], other))
      return FALSE;
  }
  return a->n_attrs == b->n_attrs;
}

PlGraph *
pl_node_body (const PlNode *node, guint index)
{
  for (guint i = 0; i < node->n_attrs; i++) {
    const PlAttr *attr = &node->attrs[i];
    guint count = attr->reference != NULL        ? 0
                  : attr->kind == PL_ATTR_GRAPHS ? attr->count
                                                 : attr->kind == PL_ATTR_GRAPH;
    if (index < count)
      return attr->kind == PL_ATTR_GRAPH ? attr->graph : attr->graphs[index];
    index -= count;
  }
  return NULL;
}

const PlTensor *
pl_value_constant (const PlValue *value)
{
  return value != NULL && value->producer != NULL && value->producer->kind == PL_NODE_CONST ? value->producer->tensor
                                                                                            : NULL;
}

const PlTensor *
pl_value_content (const PlValue *value)
{
  const PlTensor *constant = pl_value_constant (value);
  if (constant != NULL && constant->is_missing)
    return NULL;
  return constant != NULL || value == NULL ? constant : value->facts.tensor;
}

PlNode *
pl_value_first_reader (const PlValue *value, const PlNode *except)
{
  PlNode *first = NULL;

  if (value->first_reader != NULL && value->first_reader != except)
    return value->first_reader;
  PL_FOR_EACH_USE (use, value->uses)
    if (use->node != except && (first == NULL || pl_node_precedes (use->node, first)))
      first = use->node;
  if (value->n_uses > PL_WIDE && first != NULL && (except == NULL || pl_node_precedes (first, except)))
    ((PlValue *) value)->first_reader = first;
  return first;
}

/* Of two Outputs that read one value, the one that has its name keeps it, or else the earlier. */
static gboolean
has_better_claim (const PlNode *rival, const PlNode *output, const PlValue *value)
{
  gboolean rival_named = strcmp (rival->name, value->name) == 0, output_named = strcmp (output->name, value->name) == 0;
  if (strcmp (rival->name, output->name) == 0)
    return FALSE;
  return output->inputs[0] != value || rival_named || (!output_named && rival->id < output->id);
}

static gboolean
is_rival (const PlNode *rival, const PlNode *output, const PlValue *value)
{
  return rival != NULL && rival->kind == PL_NODE_OUTPUT && rival->graph == output->graph && rival->inputs[0] == value
         && has_better_claim (rival, output, value);
}

int
pl_compare_nodes (gconstpointer a, gconstpointer b)
{
  const PlNode *first = *(const PlNode *const *) a, *second = *(const PlNode *const *) b;
  return pl_node_precedes (second, first) - pl_node_precedes (first, second);
}

gboolean
pl_output_needs_identity (const PlNode *output, const PlValue *value)
{
  const PlNode *best = output;

  if (value->producer->graph != output->graph)
    return TRUE;
  if (value->producer->kind == PL_NODE_INPUT || value->keeps_name)
    return strcmp (value->name, output->name) != 0;
  if (is_rival (value->namer, output, value))
    return TRUE;
  PL_FOR_EACH_USE (use, value->uses)
    if (is_rival (use->node, best, value))
      best = use->node;
  if (best != output && value->n_uses > PL_WIDE)
    ((PlValue *) value)->namer = (PlNode *) best;
  return best != output;
}
