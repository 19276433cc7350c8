#include "core/diagram/snapshot-private.h"
#include "core/graph/scope.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"

#include <string.h>

typedef struct {
  PlSnapshot *snapshot;
  GPtrArray *captures;
  GString *scratch;
  guint *latest; /* by id of a value: one past the last operand that read it */
} Taker;

guint64
pl_hash_bytes (gconstpointer bytes, gsize size)
{
  guint64 hash = size;
  for (gsize i = 0; i < size; i += sizeof (guint64)) {
    guint64 word = 0;
    memcpy (&word, (const char *) bytes + i, MIN (sizeof word, size - i));
    hash = pl_hash_mix (hash, word);
  }
  return hash;
}

static guint64 digest_node (const PlNode *node);

/* A sum, since the list of nodes has no order. Names do not count. */
static guint64
digest_body (const PlGraph *body)
{
  guint64 sum = 0;
  PL_FOR_EACH_NODE (node, body) {
    guint64 hash = digest_node (node);
    for (guint i = 0; i < node->n_inputs; i++) {
      const PlNode *source = node->inputs[i] != NULL ? node->inputs[i]->producer : NULL;
      if (source != NULL)
        hash = pl_hash_mix (hash,
                            source->kind == PL_NODE_CONST ? pl_tensor_hash (source->tensor) : g_str_hash (source->op));
    }
    sum += hash;
  }
  return sum;
}

static guint64
digest_attr (const PlAttr *attr)
{
  guint64 hash = 0;
  if (attr->reference != NULL)
    return g_str_hash (attr->reference);
  switch (attr->kind) {
  case PL_ATTR_FLOAT: return pl_hash_bytes (&attr->f, sizeof attr->f);
  case PL_ATTR_INT: return attr->i;
  case PL_ATTR_STRING: return pl_hash_bytes (attr->s, strlen (attr->s));
  case PL_ATTR_FLOATS: return pl_hash_bytes (attr->floats, attr->count * sizeof (float));
  case PL_ATTR_INTS: return pl_hash_bytes (attr->ints, attr->count * sizeof (gint64));
  case PL_ATTR_TENSOR: return pl_tensor_hash (attr->tensor);
  case PL_ATTR_STRINGS:
    for (guint i = 0; i < attr->count; i++)
      hash = pl_hash_mix (hash, g_str_hash (attr->strings[i]));
    return hash;
  case PL_ATTR_OPAQUE: return attr->extra != NULL ? g_bytes_hash (attr->extra) : 0;
  default: return 0;
  }
}

static guint64
digest_node (const PlNode *node)
{
  guint64 hash = pl_hash_mix (pl_hash_mix (g_str_hash (node->op), g_str_hash (node->domain)), node->n_inputs);
  for (guint i = 0; i < node->n_attrs; i++)
    hash += pl_hash_mix (g_str_hash (node->attrs[i].name), digest_attr (&node->attrs[i]));
  PL_FOR_EACH_BODY (body, node)
    hash = pl_hash_mix (hash, digest_body (body));
  return hash;
}

static gboolean
is_integral (const PlValue *value)
{
  PlElem elem = value != NULL ? value->facts.type.elem : PL_ELEM_UNKNOWN;
  return elem == PL_I64 || elem == PL_I32 || elem == PL_BOOL;
}

static gboolean
is_light (const PlValue *value)
{
  return value != NULL && is_integral (value) && value->facts.type.rank <= 1;
}

static void
add_operand (Taker *taker, const PlNode *source, PlOperand operand, guint reader)
{
  PlSnapshot *snapshot = taker->snapshot;

  operand.source = source != NULL ? pl_snapshot_index (snapshot, source->id) : PL_SCENE_NONE;
  if (operand.source == PL_SCENE_NONE)
    return;
  snapshot->nodes[operand.source].reader = MIN (snapshot->nodes[operand.source].reader, reader);
  g_array_append_val (snapshot->operands, operand);
}

static PlOperand
describe_value (Taker *taker, const PlValue *value)
{
  PlOperand operand = { .port = value->port, .light = is_light (value) };

  if (value->producer == NULL || value->producer->kind != PL_NODE_OPERATOR)
    return operand;
  operand.port_name = pl_snapshot_port_name (taker->snapshot, value, taker->scratch);
  if (!operand.light)
    operand.shape = pl_snapshot_shape (taker->snapshot, &value->facts.type, FALSE, taker->scratch);
  return operand;
}

static void
add_operands (Taker *taker, const PlNode *node)
{
  guint reader = taker->snapshot->by_id[node->id];

  g_ptr_array_set_size (taker->captures, 0);
  pl_node_captures (node, taker->captures);
  for (guint i = 0; i < node->n_inputs + taker->captures->len; i++) {
    const PlValue *value = i < node->n_inputs ? node->inputs[i] : taker->captures->pdata[i - node->n_inputs];
    if (value == NULL)
      continue;
    guint *latest = &taker->latest[value->id];
    PlOperand operand =
        *latest > 0 ? g_array_index (taker->snapshot->operands, PlOperand, *latest - 1) : describe_value (taker, value);
    operand.index = i < node->n_inputs ? i : PL_SCENE_NONE;
    /* A value that is an operand already needs no second edge for the bodies. */
    operand.repeat = *latest > taker->snapshot->nodes[reader].first_operand ? operand.repeat + (i < node->n_inputs) : 0;
    guint count = taker->snapshot->operands->len;
    add_operand (taker, value->producer, operand, reader);
    if (taker->snapshot->operands->len > count)
      *latest = count + 1;
  }
  for (guint i = 0; i < node->n_after; i++)
    add_operand (taker, node->after[i], (PlOperand){ .port = PL_SCENE_NONE, .index = PL_SCENE_NONE, .control = true },
                 reader);
}

static gboolean
can_inline (const PlNode *constant, const PlGraph *graph)
{
  const PlValue *value = constant->outputs[0];
  PL_FOR_EACH_USE (use, value->uses)
    if (use->node->kind == PL_NODE_OUTPUT && use->node->graph == graph)
      return FALSE;
  return value->n_uses > 0 && constant->n_after == 0 && constant->followers == NULL;
}

static void
describe (Taker *taker, const PlGraph *graph, const PlNode *node)
{
  PlSnapshot *snapshot = taker->snapshot;
  GString *scratch = taker->scratch;
  static const PlBoxKind kinds[] = { [PL_NODE_OPERATOR] = PL_BOX_OPERATOR,
                                     [PL_NODE_INPUT] = PL_BOX_INPUT,
                                     [PL_NODE_CONST] = PL_BOX_CONSTANT,
                                     [PL_NODE_OUTPUT] = PL_BOX_OUTPUT };
  PlSnapshotNode *entry = &snapshot->nodes[snapshot->by_id[node->id]];
  gboolean outside = node->graph != graph && node->kind != PL_NODE_CONST;
  const PlValue *value = node->kind == PL_NODE_OUTPUT ? pl_node_input (node, 0) : pl_node_output (node, 0);

  entry->id = node->id;
  entry->kind = outside ? PL_BOX_STUB : kinds[node->kind];
  entry->name = pl_snapshot_text (snapshot, node->name);
  entry->op = pl_snapshot_text (snapshot, node->op);
  entry->scope = entry->kind == PL_BOX_OPERATOR ? pl_snapshot_text (snapshot, pl_node_print_scope (node, scratch)) : "";
  entry->inlined = node->kind == PL_NODE_CONST && can_inline (node, graph);
  entry->light = is_light (value);
  entry->integral = is_integral (value);
  entry->kept = node->keep;
  entry->first_operand = snapshot->operands->len;
  entry->first_detail = snapshot->details->len;
  if (outside)
    return;

  if (entry->kind == PL_BOX_OPERATOR) {
    const PlOp *op = pl_op_find (node->domain, node->op);
    entry->family = op != NULL && op->family < PL_N_FAMILIES ? op->family : PL_FAMILY_OTHER;
  } else if (entry->kind != PL_BOX_CONSTANT && value != NULL) {
    entry->type = pl_snapshot_shape (snapshot, &value->facts.type, TRUE, scratch);
  }
  PL_FOR_EACH_BODY (body, node) {
    entry->has_body = true;
    entry->n_operators += pl_graph_count_operators (body);
  }
  entry->sizes = pl_snapshot_computes_sizes (snapshot, node);
  entry->relabels = node->n_inputs == 1 && pl_node_has_trait (node, PL_OP_RESHAPES);
  entry->digest = digest_node (node);
  if (node->graph == graph)
    add_operands (taker, node);
  if (!entry->inlined)
    pl_snapshot_add_details (snapshot, node, scratch);
  entry->n_operands = snapshot->operands->len - entry->first_operand;
  entry->n_details = snapshot->details->len - entry->first_detail;
}

/* Exporters hoist work on weights to the top of the file, often without a scope, and likewise the Identity of each
 * layer's cache. They are shown where they are used. */
static void
find_floating (PlSnapshot *snapshot)
{
  for (guint i = 0; i < snapshot->n_nodes; i++) {
    PlSnapshotNode *node = &snapshot->nodes[i];
    const PlOperand *operands = pl_snapshot_operands (snapshot, node);
    node->floats = node->kind != PL_BOX_INPUT && node->kind != PL_BOX_OUTPUT;
    for (guint o = 0; o < node->n_operands; o++)
      node->floats &= snapshot->nodes[operands[o].source].floats || snapshot->nodes[operands[o].source].inlined;
  }
  for (guint i = snapshot->n_nodes; i-- > 0;) {
    PlSnapshotNode *node = &snapshot->nodes[i];
    gboolean copies_input = node->relabels && *node->scope == '\0' && node->n_operands == 1
                            && snapshot->nodes[pl_snapshot_operands (snapshot, node)->source].kind == PL_BOX_INPUT;
    if (copies_input && node->reader != PL_SCENE_NONE)
      node->scope = snapshot->nodes[node->reader].scope;
    if (!node->floats || node->reader == PL_SCENE_NONE || node->kind != PL_BOX_OPERATOR)
      continue;
    if (*node->scope == '\0')
      node->scope = snapshot->nodes[node->reader].scope;
    node->floats = strcmp (node->scope, snapshot->nodes[node->reader].scope) == 0;
  }
}

static gboolean
is_hoisted_size (const PlSnapshotNode *node)
{
  return node->sizes && node->kind == PL_BOX_OPERATOR && *node->scope == '\0';
}

/* They also hoist the sizes of each layer's cache. Those go to the scope that all their readers share, if that lies in
 * a numbered one, since layers that each read a value of their own would not count as alike. */
static void
place_hoisted_sizes (PlSnapshot *snapshot)
{
  g_autofree const char **shared = g_new0 (const char *, snapshot->n_nodes + 1);

  for (guint i = snapshot->n_nodes; i-- > 0;) {
    PlSnapshotNode *node = &snapshot->nodes[i];
    if (shared[i] != NULL && strpbrk (shared[i], "0123456789") != NULL)
      node->scope = shared[i];
    for (const PlOperand *operand = pl_snapshot_operands (snapshot, node), *end = operand + node->n_operands;
         operand < end; operand++) {
      const char **scope = &shared[operand->source];
      if (!is_hoisted_size (&snapshot->nodes[operand->source]))
        continue;
      g_autofree char *common =
          g_strndup (node->scope, pl_scope_path_shared (node->scope, *scope ? *scope : node->scope));
      *scope = pl_snapshot_text (snapshot, common);
    }
  }
}

static gint
compare_nodes (gconstpointer a, gconstpointer b)
{
  const PlNode *left = *(PlNode *const *) a, *right = *(PlNode *const *) b;
  if ((left->kind == PL_NODE_INPUT) != (right->kind == PL_NODE_INPUT))
    return left->kind == PL_NODE_INPUT ? -1 : 1;
  return left == right ? 0 : pl_node_precedes (left, right) ? -1 : 1;
}

/* The graph's own nodes and those that it reads from outside. */
static GPtrArray *
list_nodes (const PlGraph *graph)
{
  GPtrArray *nodes = g_ptr_array_sized_new (graph->n_nodes);
  g_autoptr (GPtrArray) sources = g_ptr_array_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  PL_FOR_EACH_NODE (node, graph) {
    g_ptr_array_add (nodes, node);
    if (graph->owner != NULL)
      pl_node_predecessors (node, sources);
  }
  for (guint i = 0; i < sources->len; i++) {
    PlNode *source = sources->pdata[i];
    if (source->graph != graph && g_hash_table_add (seen, source))
      g_ptr_array_add (nodes, source);
  }
  g_ptr_array_sort (nodes, compare_nodes);
  return nodes;
}

PlSnapshot *
pl_snapshot_new (const PlGraph *graph)
{
  PlSnapshot *snapshot = g_atomic_rc_box_new0 (PlSnapshot);
  g_autoptr (GPtrArray) nodes = list_nodes (graph), captures = g_ptr_array_new ();
  g_autoptr (GString) scratch = g_string_new (NULL);
  g_autofree guint *latest = g_new0 (guint, graph->model->values->len + 1);
  Taker taker = { snapshot, captures, scratch, latest };

  snapshot->n_nodes = nodes->len;
  snapshot->nodes = g_new0 (PlSnapshotNode, nodes->len + 1);
  snapshot->n_ids = graph->model->nodes->len;
  snapshot->by_id = g_new (guint, snapshot->n_ids + 1);
  memset (snapshot->by_id, 0xFF, snapshot->n_ids * sizeof (guint));
  snapshot->operands = g_array_sized_new (FALSE, FALSE, sizeof (PlOperand), 2 * nodes->len + 1);
  snapshot->details = g_array_sized_new (FALSE, FALSE, sizeof (PlSnapshotDetail), nodes->len + 1);
  snapshot->texts = g_string_chunk_new (1 << 14);
  snapshot->wordings = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);

  for (guint i = 0; i < nodes->len; i++) {
    snapshot->by_id[((const PlNode *) nodes->pdata[i])->id] = i;
    snapshot->nodes[i].reader = PL_SCENE_NONE;
  }
  for (guint i = 0; i < nodes->len; i++)
    describe (&taker, graph, nodes->pdata[i]);
  find_floating (snapshot);
  place_hoisted_sizes (snapshot);
  return snapshot;
}

void
pl_snapshot_box_constant (PlSnapshot *snapshot, const PlNode *constant)
{
  guint index = pl_snapshot_index (snapshot, constant->id);
  g_autoptr (GString) scratch = g_string_new (NULL);

  if (index == PL_SCENE_NONE || !snapshot->nodes[index].inlined)
    return;
  PlSnapshotNode *entry = &snapshot->nodes[index];
  entry->inlined = false;
  entry->first_detail = snapshot->details->len;
  pl_snapshot_add_details (snapshot, constant, scratch);
  entry->n_details = snapshot->details->len - entry->first_detail;
}

void
pl_snapshot_disclose (PlSnapshot *snapshot, gboolean (*is_public) (const PlTensor *tensor, gconstpointer data),
                      gconstpointer data)
{
  for (guint i = 0; i < snapshot->details->len; i++) {
    PlSnapshotDetail *detail = &g_array_index (snapshot->details, PlSnapshotDetail, i);
    if (detail->tensor != NULL && is_public (detail->tensor, data))
      detail->discreet = detail->text;
  }
}

PlSnapshot *
pl_snapshot_ref (PlSnapshot *snapshot)
{
  return g_atomic_rc_box_acquire (snapshot);
}

static void
clear_snapshot (gpointer data)
{
  PlSnapshot *snapshot = data;
  for (guint i = 0; i < snapshot->details->len; i++)
    pl_tensor_unref (g_array_index (snapshot->details, PlSnapshotDetail, i).tensor);
  g_array_unref (snapshot->details);
  g_array_unref (snapshot->operands);
  g_string_chunk_free (snapshot->texts);
  g_hash_table_unref (snapshot->wordings);
  g_free (snapshot->by_id);
  g_free (snapshot->nodes);
}

void
pl_snapshot_unref (PlSnapshot *snapshot)
{
  if (snapshot != NULL)
    g_atomic_rc_box_release_full (snapshot, clear_snapshot);
}

const char *
pl_snapshot_scope_of (const PlSnapshot *snapshot, guint node_id)
{
  guint index = pl_snapshot_index (snapshot, node_id);
  if (index == PL_SCENE_NONE)
    return NULL;
  const PlSnapshotNode *node = &snapshot->nodes[index];
  return node->inlined && node->reader != PL_SCENE_NONE ? snapshot->nodes[node->reader].scope : node->scope;
}
