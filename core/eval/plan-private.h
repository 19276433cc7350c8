/* The order in which one graph's nodes run, and where their tensors are kept until when. */
#pragma once

#include "core/graph/model.h"

#define PL_NO_SLOT G_MAXUINT

/* A node's ports are slots: its outputs, then its inputs, then its captures. */
typedef struct {
  const PlNode *node;
  guint first_port, n_reads;
} PlStep;

typedef struct {
  guint slot; /* PL_NO_SLOT where omitted */
  bool last;  /* no later step reads it */
} PlPort;

typedef struct {
  const PlGraph *graph;
  GArray *steps;          /* of PlStep: the operators and constants that the outputs need */
  GArray *ports;          /* of PlPort */
  GPtrArray *captures;    /* of PlValue: what it reads from enclosing graphs */
  GHashTable *slots;      /* slot + 1, by value */
  guint widest;           /* the most ports of a step */
  const PlNode *in_cycle; /* a needed node that waits for itself, or NULL */
} PlPlan;

/* With `goal`, a node of the graph, the steps are those that it needs instead. */
PlPlan *pl_plan_new (const PlGraph *graph, const PlNode *goal);
void pl_plan_free (PlPlan *plan);

static inline guint
pl_plan_slot (const PlPlan *plan, const PlValue *value)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (plan->slots, value)) - 1;
}
