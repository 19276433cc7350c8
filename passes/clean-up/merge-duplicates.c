/* a = Op(x), b = Op(x)  =>  a = Op(x), and b's readers read a */
#include "core/rewrite/quantized.h"
#include "passes/builtin.h"
#include "passes/support/arguments.h"

typedef struct {
  const PlNode *node;
  guint hash, next; /* 1 + the index of the next entry in its bucket, or 0 */
} Entry;

/* One node of each kind. Rewrites change inputs, so an entry may be stale; it is compared afresh. */
typedef struct {
  GArray *entries;
  guint *buckets, n_buckets;
} Table;

static gboolean
is_mergeable (const PlNode *node)
{
  if (node->graph == NULL || node->keep || pl_node_is (node->graph->owner, "Subgraph"))
    return FALSE;
  if (node->kind == PL_NODE_CONST)
    return pl_elem_is_numeric (node->tensor->type.elem);
  /* Runtimes want a DequantizeLinear for each reader, and some a whole pair. */
  return node->kind == PL_NODE_OPERATOR && pl_node_is_pure (node)
         && !pl_node_has_trait (node, PL_OP_DEQUANTIZES | PL_OP_RUNS_BODIES) && !pl_node_opens_pair (node);
}

static guint
hash_bytes (gconstpointer data, gsize size)
{
  guint hash = 0;
  for (gsize i = 0; i < size; i++)
    hash = (hash ^ ((const guint8 *) data)[i]) * 16777619;
  return hash;
}

static guint
hash_attr (const PlAttr *attr)
{
  switch (attr->reference == NULL ? attr->kind : PL_ATTR_OPAQUE) {
  case PL_ATTR_INT: return hash_bytes (&attr->i, sizeof attr->i);
  case PL_ATTR_FLOAT: return hash_bytes (&attr->f, sizeof attr->f);
  case PL_ATTR_INTS: return hash_bytes (attr->ints, attr->count * sizeof (gint64));
  case PL_ATTR_FLOATS: return hash_bytes (attr->floats, attr->count * sizeof (float));
  case PL_ATTR_STRING: return g_str_hash (attr->s);
  case PL_ATTR_TENSOR: return pl_tensor_hash (attr->tensor);
  default: return 0;
  }
}

/* Sums, since the order of inputs and attributes need not matter. */
static guint
hash_node (const PlNode *node)
{
  guint hash = node->kind == PL_NODE_CONST ? pl_tensor_hash (node->tensor) : g_str_hash (node->op);

  for (guint i = 0; i < node->n_inputs; i++) {
    guint mixed = node->inputs[i] != NULL ? node->inputs[i]->id * 2654435761U : 0;
    hash += mixed ^ (mixed >> 15);
  }
  for (guint i = 0; i < node->n_attrs; i++)
    hash += hash_attr (&node->attrs[i]) * (g_str_hash (node->attrs[i].name) | 1);
  return hash;
}

static gboolean
same_inputs (const PlNode *a, const PlNode *b)
{
  guint same = 0;
  while (same < a->n_inputs && a->inputs[same] == b->inputs[same])
    same++;
  return same == a->n_inputs
         || (a->n_inputs == 2 && a->inputs[0] == b->inputs[1] && a->inputs[1] == b->inputs[0]
             && pl_node_has_trait (a, PL_OP_COMMUTATIVE));
}

static gboolean
are_twins (const PlNode *a, const PlNode *b)
{
  if (a->graph == NULL || a->op != b->op || a->kind != b->kind || a->domain != b->domain || a->n_inputs != b->n_inputs
      || a->n_outputs != b->n_outputs || a->n_after != b->n_after)
    return FALSE;
  for (guint i = 0; i < a->n_after; i++)
    if (a->after[i] != b->after[i])
      return FALSE;
  for (guint i = 0; i < a->n_outputs; i++)
    if ((a->outputs[i] == NULL) != (b->outputs[i] == NULL))
      return FALSE;
  return a->kind == PL_NODE_CONST ? pl_tensor_equal (a->tensor, b->tensor)
                                  : same_inputs (a, b) && pl_node_same_attrs (a, b);
}

/* Operators are entered by graph, or equal ones in bodies that cannot see each other would fill one bucket. */
static guint
hash_in (guint hash, const PlNode *node, const PlGraph *graph)
{
  return node->kind == PL_NODE_CONST ? hash : hash + graph->id * 2654435761U;
}

static const PlNode *
look_up (const Table *table, const PlNode *node, guint hash, gboolean *is_entered)
{
  for (guint at = table->buckets[hash % table->n_buckets]; at != 0;) {
    const Entry *entry = &g_array_index (table->entries, Entry, at - 1);
    *is_entered |= entry->node == node && entry->hash == hash;
    if (entry->hash == hash && entry->node != node && are_twins (entry->node, node)
        && (node->kind == PL_NODE_CONST || pl_graph_encloses (entry->node->graph, node->graph)))
      return entry->node;
    at = entry->next;
  }
  return NULL;
}

/* The twin that `node` can give way to; if there is none, it is entered itself. A constant's twin may be anywhere. */
static const PlNode *
find_twin (Table *table, const PlNode *node)
{
  guint hash = hash_node (node);
  Entry fresh = { node, hash_in (hash, node, node->graph) };
  gboolean is_entered = FALSE;

  for (const PlGraph *graph = node->graph; graph != NULL; graph = pl_graph_parent (graph)) {
    const PlNode *twin = look_up (table, node, hash_in (hash, node, graph), &is_entered);
    if (twin != NULL)
      return twin;
  }
  if (!is_entered) {
    guint *bucket = &table->buckets[fresh.hash % table->n_buckets];
    fresh.next = *bucket;
    *bucket = g_array_append_val (table->entries, fresh)->len;
  }
  return NULL;
}

static gpointer
build_table (const PlModel *model)
{
  Table *table = g_new (Table, 1);

  table->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  table->n_buckets = model->nodes->len | 1;
  table->buckets = g_new0 (guint, table->n_buckets);
  for (guint id = 0; id < model->nodes->len; id++) {
    const PlNode *node = model->nodes->pdata[id];
    if (is_mergeable (node) && pl_graph_encloses (model->graph, node->graph))
      find_twin (table, node);
  }
  return table;
}

static void
free_table (gpointer data)
{
  Table *table = data;
  g_array_unref (table->entries);
  g_free (table->buckets);
  g_free (table);
}

static gboolean
share_across_bodies (PlMatch *match, const PlNode *node, const PlNode *twin)
{
  PlGraph *common = twin->graph;
  while (!pl_graph_encloses (common, node->graph))
    common = pl_graph_parent (common);

  PlValue *outside = &(PlValue){ .name = "", .producer = &(PlNode){ .kind = PL_NODE_CONST, .graph = common } };
  if (!pl_require_spare_name (match, node->outputs[0], outside)
      || !pl_require_spare_name (match, twin->outputs[0], outside))
    return FALSE;

  PlRewriter *rewriter =
      pl_match_fire (match, "%N equals %N of another body, so both read one constant outside.", node, twin);
  pl_rewrite_hoist (rewriter, twin, common);
  pl_rewrite_bypass (rewriter, node->outputs[0], twin->outputs[0]);
  return TRUE;
}

static gboolean
merge (PlMatch *match, const PlNode *node)
{
  if (!pl_match_include (match, node)
      || !pl_require (match, is_mergeable (node), PL_NOT_A_CANDIDATE, node,
                      "the node is a constant, or depends on its inputs alone", "!%N is %s", node, node->op))
    return FALSE;

  const PlNode *twin = find_twin (pl_match_analysis (match, build_table, free_table), node);
  if (!pl_require (match, twin != NULL, "unique", node,
                   "an earlier node has the same operator, inputs and attributes, or the same bits",
                   twin != NULL ? "%N is equal" : "no earlier node is equal", twin)
      || twin == NULL)
    return FALSE;
  if (!pl_graph_encloses (twin->graph, node->graph))
    return share_across_bodies (match, node, twin);
  if ((node->kind == PL_NODE_CONST || pl_node_is (node, "Identity"))
      && !pl_require_spare_name (match, node->outputs[0], twin->outputs[0]))
    return FALSE;

  PlRewriter *rewriter = pl_match_fire (match, "%N is the same as %N.", node, twin);
  for (guint i = 0; i < node->n_outputs && node->graph != NULL; i++)
    if (node->outputs[i] != NULL)
      pl_rewrite_bypass (rewriter, node->outputs[i], twin->outputs[i]);
  return TRUE;
}

const PlPass pl_pass_merge_duplicates = {
  .name = "merge-duplicates",
  .summary = "Merges nodes that compute the same, and constants that are equal",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = merge,
  .identity = "Op(x) = Op(x), for an operator that depends on its inputs alone",
  .description = "Attributes and constants are compared bit for bit, so 0 and -0 differ. Equal constants in sibling "
                 "bodies move to the surrounding graph. Random and unknown operators are never merged. Neither are a "
                 "DequantizeLinear and the QuantizeLinear that it reads, because runtimes fuse them with their reader, "
                 "and quantisers repeat them on purpose.",
  .reasons = (const PlReason[]){ { "unique", "No earlier node is the same.", TRUE },
                                 { "names-output", "The node is needed to give an output its name.", TRUE },
                                 { NULL } },
  .fires = { "x = Input f32[3]\na = Exp(x)\nb = Exp(x)\nsum = Add(a, b)\ny = Output(sum)", "b" },
  .declines = { "x = Input f32[2,2]\na = Softmax(x) axis=0\nb = Softmax(x) axis=1\nsum = Add(a, b)\ny = Output(sum)",
                "b", "unique" },
};
