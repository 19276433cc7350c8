/* A set of nodes that gives them up in the order of work. */
#pragma once

#include "core/graph/node.h"

typedef struct {
  guint64 *keys; /* of pl_node_rank () */
  guint length, capacity;
} PlKeys;

/* Starts zeroed. Most nodes arrive in order and simply line up; the others go to a heap. */
typedef struct {
  PlKeys line, heap;
  guint head;      /* of the line */
  guint8 *members; /* by id */
  guint n_members;
} PlQueue;

void pl_queue_push (PlQueue *queue, const PlNode *node);
/* The first that is still in the graph, or NULL. `nodes` are the model's. */
PlNode *pl_queue_pop (PlQueue *queue, const GPtrArray *nodes);
void pl_queue_clear (PlQueue *queue);
