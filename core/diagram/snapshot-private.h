#pragma once

#include "core/diagram/scene.h"
#include "core/diagram/snapshot.h"

/* One thing that a node waits for: an operand, a value that its bodies read, or a control edge. */
typedef struct {
  guint source;          /* an index into the nodes */
  guint port;            /* PL_SCENE_NONE for a control edge */
  guint index;           /* among the reader's inputs, or PL_SCENE_NONE */
  guint repeat;          /* how often the reader has read this value already */
  const char *port_name; /* NULL unless the source has several outputs */
  const char *shape;     /* may be NULL */
  bool control, light;
} PlOperand;

/* A constant operand, a computed size or an attribute, as a row may show it. */
typedef struct {
  const char *label, *text;
  const char *discreet; /* the text without any tensor's elements */
  guint node_id;        /* of the operand's producer, else PL_SCENE_NONE */
  PlTensor *tensor;     /* owned, may be NULL */
  bool computed;        /* a size, which is shown only in place of its producer */
  bool minor;           /* worth showing only where it has changed */
} PlSnapshotDetail;

typedef struct {
  guint id;
  PlBoxKind kind;
  PlFamily family;
  const char *name, *op, *scope;
  const char *type; /* of an input, constant or output */
  guint64 digest;   /* of the operator, attributes and bodies */
  guint n_operators;
  guint first_operand, n_operands, first_detail, n_details;
  guint reader;  /* the index of its first reader, or PL_SCENE_NONE */
  bool inlined;  /* a constant that is drawn inside its readers */
  bool floats;   /* it follows from constants alone, and belongs beside its first reader wherever the file has it */
  bool light;    /* it computes sizes or indices */
  bool integral; /* likewise, or masks and positions of any shape */
  bool sizes;    /* it is arithmetic on sizes: it gives a few numbers that follow from shapes and constants alone */
  bool relabels; /* its result is its only input, at most in another shape */
  bool kept, has_body;
} PlSnapshotNode;

struct PlSnapshot {
  PlSnapshotNode *nodes; /* in the order of work */
  guint n_nodes;
  guint *by_id; /* indices, or PL_SCENE_NONE */
  guint n_ids;
  GArray *operands, *details;
  GStringChunk *texts;  /* each once, and fit to show */
  GHashTable *wordings; /* see details.c */
};

static inline const PlOperand *
pl_snapshot_operands (const PlSnapshot *snapshot, const PlSnapshotNode *node)
{
  return &g_array_index (snapshot->operands, PlOperand, node->first_operand);
}

static inline const PlSnapshotDetail *
pl_snapshot_details (const PlSnapshot *snapshot, const PlSnapshotNode *node)
{
  return &g_array_index (snapshot->details, PlSnapshotDetail, node->first_detail);
}

static inline guint
pl_snapshot_index (const PlSnapshot *snapshot, guint id)
{
  return id < snapshot->n_ids ? snapshot->by_id[id] : PL_SCENE_NONE;
}

static inline guint64
pl_hash_mix (guint64 hash, guint64 more)
{
  const guint64 golden = G_GUINT64_CONSTANT (0x9E3779B97F4A7C15);
  hash = (((hash + 1) * golden) ^ more) * golden;
  return hash ^ (hash >> 32);
}

guint64 pl_hash_bytes (gconstpointer bytes, gsize size);

/* details.c: the words on boxes and edges. `scratch` is overwritten. */
const char *pl_snapshot_text (PlSnapshot *snapshot, const char *text);
const char *pl_snapshot_shape (PlSnapshot *snapshot, const PlType *type, gboolean with_element, GString *scratch);
const char *pl_snapshot_port_name (PlSnapshot *snapshot, const PlValue *value, GString *scratch);
gboolean pl_snapshot_computes_sizes (const PlSnapshot *snapshot, const PlNode *node);
void pl_snapshot_add_details (PlSnapshot *snapshot, const PlNode *node, GString *scratch);
