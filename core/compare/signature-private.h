/* Hashes of a node and its surroundings, which owe nothing to names or ids. */
#pragma once

#include "core/graph/model.h"

typedef struct {
  guint64 place;      /* the kind of body that it lies in */
  guint64 form;       /* operator, attributes, place, and the types of its weights */
  guint64 content;    /* the form and its weights' first elements */
  guint64 outline;    /* the form and where those rise and fall, which rounding leaves; 0 if that says too little */
  guint64 type;       /* of its first output */
  guint64 above;      /* the operators and edges of all that it depends on */
  guint64 below;      /* and of all that depends on it */
  guint64 near_above; /* the same, two steps far */
  guint64 near_below;
  gboolean has_weights; /* more than a scalar or a short list */
} PlSignature;

/* By node id, for `nodes` as pl_match_list_nodes () gives them. Free the array. */
PlSignature *pl_signatures_new (const PlModel *model, const GPtrArray *nodes);

static inline guint64
pl_hash_mix (guint64 hash, guint64 more)
{
  hash = (hash ^ (hash >> 31) ^ (more * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)))
         * G_GUINT64_CONSTANT (0xbf58476d1ce4e5b9);
  return hash ^ (hash >> 29);
}

/* The producer of an input, unless that is omitted or constant. */
const PlNode *pl_signature_source (const PlNode *node, guint index);
/* `index`, or 0 for both operands of a commutative operator. */
guint pl_signature_port (const PlNode *node, guint index);
