#include "core/rewrite/queue-private.h"

#include <string.h>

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
  if (queue->length == queue->capacity) {
    queue->capacity = 2 * queue->capacity + 64;
    queue->heap = g_renew (guint64, queue->heap, queue->capacity);
  }

  guint64 key = (guint64) node->position << 32 | node->id;
  guint at = queue->length++;
  for (; at > 0 && queue->heap[(at - 1) / 2] > key; at = (at - 1) / 2)
    queue->heap[at] = queue->heap[(at - 1) / 2];
  queue->heap[at] = key;
  queue->members[node->id] = TRUE;
}

static guint
pop_id (PlQueue *queue)
{
  guint64 *heap = queue->heap, first = heap[0], last = heap[--queue->length];
  guint at = 0;

  for (guint child = 1; child < queue->length; child = 2 * at + 1) {
    child += child + 1 < queue->length && heap[child + 1] < heap[child];
    if (heap[child] >= last)
      break;
    heap[at] = heap[child];
    at = child;
  }
  heap[at] = last;
  return first & G_MAXUINT32;
}

PlNode *
pl_queue_pop (PlQueue *queue, const GPtrArray *nodes)
{
  while (queue->length > 0) {
    PlNode *node = nodes->pdata[pop_id (queue)];
    queue->members[node->id] = FALSE;
    if (node->graph != NULL)
      return node;
  }
  return NULL;
}

void
pl_queue_clear (PlQueue *queue)
{
  g_free (queue->heap);
  g_free (queue->members);
  *queue = (PlQueue){ 0 };
}
