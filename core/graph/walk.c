#include "core/graph/walk.h"

#include "core/graph/error.h"
#include "core/graph/text.h"

#include <string.h>

/* A radix sort, a byte at a time, that passes over the bytes in which all ranks agree. It may swap the two arrays. */
static void
sort_ranks (guint64 **ranks, guint64 **spare, guint count)
{
  guint64 differing = 0;

  for (guint i = 1; i < count; i++)
    differing |= (*ranks)[i] ^ (*ranks)[0];
  for (int shift = 0; shift < 64; shift += 8) {
    guint64 *from = *ranks, *to = *spare;
    if ((guint8) (differing >> shift) == 0)
      continue;
    guint starts[257] = { 0 };
    for (guint i = 0; i < count; i++)
      starts[(guint8) (from[i] >> shift) + 1]++;
    for (guint digit = 1; digit < 256; digit++)
      starts[digit] += starts[digit - 1];
    for (guint i = 0; i < count; i++)
      to[starts[(guint8) (from[i] >> shift)]++] = from[i];
    *ranks = to;
    *spare = from;
  }
}

/* Sorts ranks rather than nodes, which lie far apart in memory. */
static GPtrArray *
by_position (const PlGraph *graph)
{
  g_autofree guint64 *ranks = g_new (guint64, graph->n_nodes + 1);
  GPtrArray *nodes = g_ptr_array_sized_new (graph->n_nodes);
  guint count = 0;

  PL_FOR_EACH_NODE (node, graph)
    ranks[count++] = pl_node_rank (node);
  for (guint i = 1; i < count; i++)
    if (ranks[i] < ranks[i - 1]) {
      g_autofree guint64 *spare = g_new0 (guint64, count);
      sort_ranks (&ranks, &spare, count);
      break;
    }
  g_ptr_array_set_size (nodes, (gint) count);
  for (guint i = 0; i < count; i++)
    nodes->pdata[i] = graph->model->nodes->pdata[(guint32) ranks[i]];
  return nodes;
}

static void
collect_captures (const PlNode *owner, const PlGraph *outside, GHashTable *seen, GPtrArray *values)
{
  PL_FOR_EACH_BODY (body, owner) {
    g_autoptr (GPtrArray) nodes = by_position (body);
    for (guint n = 0; n < nodes->len; n++) {
      const PlNode *node = nodes->pdata[n];
      for (guint i = 0; i < node->n_inputs; i++) {
        PlValue *value = node->inputs[i];
        if (value != NULL && value->producer != NULL && pl_graph_encloses (value->producer->graph, outside)
            && g_hash_table_add (seen, value))
          g_ptr_array_add (values, value);
      }
      collect_captures (node, outside, seen, values);
    }
  }
}

void
pl_node_captures (const PlNode *node, GPtrArray *values)
{
  if (pl_node_body (node, 0) == NULL)
    return;
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  collect_captures (node, node->graph, seen, values);
}

void
pl_node_predecessors (const PlNode *node, GPtrArray *nodes)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && node->inputs[i]->producer != NULL)
      g_ptr_array_add (nodes, node->inputs[i]->producer);

  guint first = nodes->len;
  pl_node_captures (node, nodes);
  for (guint i = first; i < nodes->len; i++)
    nodes->pdata[i] = ((PlValue *) nodes->pdata[i])->producer;
  for (guint i = 0; i < node->n_after; i++)
    g_ptr_array_add (nodes, node->after[i]);
}

typedef enum { UNSEEN, OPEN, DONE } Mark;

/* Marks go by id, unless the graph is so small a part of its model that clearing them would be most of the work. */
typedef struct {
  guint8 *marks;
  const GPtrArray *by_position; /* if not NULL, they go by the place in this */
} Marks;

enum { SMALL_PART = 256 };

static guint8 *
mark_of (const Marks *marks, const PlNode *node)
{
  if (marks->by_position == NULL)
    return &marks->marks[node->id];

  guint low = 0;
  for (guint high = marks->by_position->len - 1; low < high;) {
    guint middle = (low + high) / 2;
    if (pl_node_precedes (marks->by_position->pdata[middle], node))
      low = middle + 1;
    else
      high = middle;
  }
  return &marks->marks[low];
}

/* The common case, which needs no stack. */
static gboolean
is_ready (const PlNode *node, const Marks *marks)
{
  for (guint i = 0; i < node->n_inputs; i++) {
    const PlNode *producer = node->inputs[i] != NULL ? node->inputs[i]->producer : NULL;
    if (producer != NULL && producer->graph == node->graph && *mark_of (marks, producer) != DONE)
      return FALSE;
  }
  return *mark_of (marks, node) == UNSEEN && node->n_after == 0 && pl_node_body (node, 0) == NULL;
}

/* Depth first, with our own stack: a NULL on it means that the node below has all its predecessors placed. */
static void
place (PlNode *start, const Marks *marks, GPtrArray *stack, GPtrArray *sorted, const PlNode **in_cycle)
{
  if (is_ready (start, marks)) {
    *mark_of (marks, start) = DONE;
    g_ptr_array_add (sorted, start);
    return;
  }

  g_ptr_array_add (stack, start);
  while (stack->len > 0) {
    PlNode *node = stack->pdata[--stack->len];
    if (node == NULL) {
      node = stack->pdata[--stack->len];
      *mark_of (marks, node) = DONE;
      g_ptr_array_add (sorted, node);
    } else if (node->graph != start->graph) {
      continue;
    } else if (*mark_of (marks, node) == OPEN && *in_cycle == NULL) {
      *in_cycle = node;
    } else if (*mark_of (marks, node) == UNSEEN) {
      *mark_of (marks, node) = OPEN;
      g_ptr_array_add (stack, node);
      g_ptr_array_add (stack, NULL);
      guint first = stack->len;
      pl_node_predecessors (node, stack);
      for (guint i = first, j = stack->len - 1; i < j; i++, j--) {
        gpointer swapped = stack->pdata[i];
        stack->pdata[i] = stack->pdata[j];
        stack->pdata[j] = swapped;
      }
    }
  }
}

GPtrArray *
pl_graph_sort (const PlGraph *graph, const PlNode **in_cycle)
{
  g_autoptr (GPtrArray) nodes = by_position (graph), stack = g_ptr_array_new ();
  GPtrArray *sorted = g_ptr_array_sized_new (nodes->len);
  const PlNode *cyclic = NULL;
  gboolean is_small = nodes->len < graph->model->nodes->len / SMALL_PART;
  g_autofree guint8 *marks = g_malloc0 ((is_small ? nodes->len : graph->model->nodes->len) + 1);

  for (guint i = 0; i < nodes->len; i++)
    place (nodes->pdata[i], &(Marks){ marks, is_small ? nodes : NULL }, stack, sorted, &cyclic);
  if (in_cycle != NULL)
    *in_cycle = cyclic;
  return sorted;
}

static void
sort_deep (const PlGraph *graph, GPtrArray *all)
{
  g_autoptr (GPtrArray) sorted = pl_graph_sort (graph, NULL);
  for (guint i = 0; i < sorted->len; i++) {
    PL_FOR_EACH_BODY (body, sorted->pdata[i])
      sort_deep (body, all);
    g_ptr_array_add (all, sorted->pdata[i]);
  }
}

GPtrArray *
pl_graph_sort_deep (const PlGraph *graph)
{
  GPtrArray *all = g_ptr_array_sized_new (graph->n_nodes);
  sort_deep (graph, all);
  return all;
}

/* How well `name` fits `node`: 0 is not at all. */
static int
fit (const PlNode *node, const char *name)
{
  if (strcmp (node->name, name) == 0)
    return node->kind == PL_NODE_OUTPUT ? 2 : 3;
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && strcmp (node->outputs[i]->name, name) == 0)
      return 1;
  return 0;
}

PlNode *
pl_model_find_node (const PlModel *model, const char *name, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  PlNode *found = NULL;
  int best = 0;

  for (guint id = 0; id < model->nodes->len; id++) {
    PlNode *node = model->nodes->pdata[id];
    if (!pl_graph_encloses (model->graph, node->graph))
      continue;
    g_ptr_array_add (names, (gpointer) node->name);
    if (fit (node, name) > best) {
      best = fit (node, name);
      found = node;
    }
  }
  if (found == NULL && error != NULL) {
    g_autofree char *suggestion = pl_text_suggest (name, names);
    pl_fail (error, PL_ERROR_INVALID, "there is no node named %s%s", name, suggestion);
  }
  return found;
}

guint
pl_graph_count_by_type (const PlGraph *graph, GHashTable *counts)
{
  guint count = 0;
  PL_FOR_EACH_NODE (node, graph) {
    gboolean is_identity = node->kind == PL_NODE_OUTPUT && pl_output_needs_identity (node, node->inputs[0]);
    if (node->kind != PL_NODE_OPERATOR && !is_identity)
      continue;
    count++;
    if (counts != NULL) {
      gpointer op = (gpointer) (is_identity ? g_intern_static_string ("Identity") : node->op);
      g_hash_table_insert (counts, op, GUINT_TO_POINTER (GPOINTER_TO_UINT (g_hash_table_lookup (counts, op)) + 1));
    }
    if (!pl_node_is (node, "Subgraph")) {
      PL_FOR_EACH_BODY (body, node)
        count += pl_graph_count_by_type (body, counts);
    }
  }
  return count;
}

guint
pl_graph_count_operators (const PlGraph *graph)
{
  return pl_graph_count_by_type (graph, NULL);
}
