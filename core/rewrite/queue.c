#include "core/rewrite/queue-private.h"

#include <string.h>

enum { PREFETCH_DISTANCE = 8 };

/* Returns the index of the new last key. */
static guint
grow (PlKeys *list)
{
  if (list->length == list->capacity) {
    list->capacity = 2 * list->capacity + 64;
    list->keys = g_renew (guint64, list->keys, list->capacity);
  }
  return list->length++;
}

static void
heap_push (PlKeys *heap, guint64 key)
{
  guint at = grow (heap);
  for (; at > 0 && heap->keys[(at - 1) / 2] > key; at = (at - 1) / 2)
    heap->keys[at] = heap->keys[(at - 1) / 2];
  heap->keys[at] = key;
}

static guint64
heap_pop (PlKeys *heap)
{
  guint64 *keys = heap->keys, first = keys[0], last = keys[--heap->length];
  guint at = 0;

  for (guint child = 1; child < heap->length; child = 2 * at + 1) {
    child += child + 1 < heap->length && keys[child + 1] < keys[child];
    if (keys[child] >= last)
      break;
    keys[at] = keys[child];
    at = child;
  }
  keys[at] = last;
  return first;
}

void
pl_queue_push (PlQueue *queue, const PlNode *node)
{
  if (node->id >= queue->n_members) {
    guint size = 2 * node->id + 64;
    queue->members = g_realloc (queue->members, size);
    memset (queue->members + queue->n_members, 0, size - queue->n_members);
    queue->n_members = size;
  }
  if (queue->members[node->id])
    return;
  queue->members[node->id] = TRUE;

  PlKeys *line = &queue->line;
  if (queue->head == line->length)
    queue->head = line->length = 0;
  if (line->length > 0 && line->keys[line->length - 1] > pl_node_rank (node)) {
    heap_push (&queue->heap, pl_node_rank (node));
  } else {
    guint at = grow (line);
    line->keys[at] = pl_node_rank (node);
  }
}

PlNode *
pl_queue_pop (PlQueue *queue, const GPtrArray *nodes)
{
  const PlKeys *line = &queue->line;

  while (queue->head < line->length || queue->heap.length > 0) {
    gboolean from_line =
        queue->head < line->length && (queue->heap.length == 0 || line->keys[queue->head] < queue->heap.keys[0]);
    guint32 id = from_line ? line->keys[queue->head++] : heap_pop (&queue->heap);
    if (queue->head + PREFETCH_DISTANCE < line->length)
      __builtin_prefetch (nodes->pdata[(guint32) line->keys[queue->head + PREFETCH_DISTANCE]]);
    queue->members[id] = FALSE;
    if (((PlNode *) nodes->pdata[id])->graph != NULL)
      return nodes->pdata[id];
  }
  return NULL;
}

void
pl_queue_clear (PlQueue *queue)
{
  g_free (queue->line.keys);
  g_free (queue->heap.keys);
  g_free (queue->members);
  *queue = (PlQueue){ 0 };
}
