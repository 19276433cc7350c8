/* Finds the relations in a graph. fit.c solves them. */
#include "core/eval/relations-private.h"

#include "core/eval/infer.h"
#include "core/graph/walk.h"

enum {
  DEEPEST_INDEX = 48, /* operators between a range and the index that is made of it */
  LARGEST_PROBE = 4096,
};

typedef struct {
  GArray *axes;
  GHashTable *seen;
  PlAxis at;
} Listing;

static PlDim
list_axis (PlDim symbol, gpointer data)
{
  Listing *listing = data;
  PlAxis axis = listing->at;

  if (!g_hash_table_add (listing->seen, GSIZE_TO_POINTER (symbol)))
    return symbol;
  g_autofree char *by_place = g_strdup_printf ("%s:%d", axis.input->name, axis.place);
  axis.symbol = symbol;
  axis.name = g_intern_string (pl_dim_symbol_name (symbol) != NULL ? pl_dim_symbol_name (symbol) : by_place);
  g_array_append_val (listing->axes, axis);
  return symbol;
}

GArray *
pl_model_open_axes (const PlModel *model)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  Listing listing = { g_array_new (FALSE, FALSE, sizeof (PlAxis)), seen };

  for (guint i = 0; i < model->graph->inputs->len; i++) {
    listing.at.input = model->graph->inputs->pdata[i];
    const PlType *type = &listing.at.input->outputs[0]->facts.type;
    for (listing.at.place = 0; listing.at.place < type->rank; listing.at.place++)
      pl_dim_substitute (type->dims[listing.at.place], list_axis, &listing);
  }
  return listing.axes;
}

int
pl_relations_find_axis (const PlRelations *relations, PlDim dim)
{
  return GPOINTER_TO_INT (g_hash_table_lookup (relations->numbers, GSIZE_TO_POINTER (dim))) - 1;
}

typedef struct {
  const PlValue *wanted;
  PlFacts *result;
  gboolean accepted;
} Answer;

/* A rule that rejects its operands leaves even the element types unknown. */
static void
take_answer (PlValue *value, const PlFacts *facts, gpointer data)
{
  Answer *answer = data;
  answer->accepted |= facts->type.elem != PL_ELEM_UNKNOWN || value->facts.type.elem == PL_ELEM_UNKNOWN;
  if (value == answer->wanted)
    *answer->result = *facts;
}

gboolean
pl_relations_infer (PlRelations *relations, const PlNode *node, const PlFacts *operands, guint port, PlFacts *result)
{
  g_autofree PlValue *values = g_new (PlValue, node->n_inputs);
  g_autofree PlValue **inputs = g_new0 (PlValue *, node->n_inputs);
  Answer answer = { pl_node_output (node, port), result };

  *result = (PlFacts){ .type = PL_TYPE_UNKNOWN };
  if (!pl_node_has_shape_rule (node) || pl_node_has_trait (node, PL_OP_RUNS_BODIES) || pl_node_function (node) != NULL)
    return TRUE;
  PL_FOR_EACH_BODY (body, node)
    return TRUE;

  PlNode draft = *node;
  for (guint i = 0; i < node->n_inputs; i++) {
    if (node->inputs[i] == NULL)
      continue;
    values[i] = *node->inputs[i];
    values[i].facts = operands[i];
    /* Else the tensor of a constant would override the facts. */
    values[i].producer = operands[i].tensor == pl_value_constant (node->inputs[i]) ? values[i].producer : NULL;
    inputs[i] = &values[i];
  }
  draft.inputs = inputs;
  draft.graph = relations->scratch->graph;
  pl_infer_node (&draft, take_answer, &answer);
  return answer.accepted;
}

static PlDim last_of (PlRelations *relations, const PlValue *value, int depth);

/* Broadcasting keeps last elements together, so the operator's own rule on those alone gives the result's. */
static PlDim
combine_lasts (PlRelations *relations, const PlNode *node, int depth)
{
  g_autoptr (GPtrArray) scalars = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  g_autofree PlFacts *operands = g_new0 (PlFacts, node->n_inputs);
  PlValue result = { 0 };

  for (guint i = 0; i < node->n_inputs; i++) {
    if (node->inputs[i] == NULL)
      continue;
    PlDim last = last_of (relations, node->inputs[i], depth);
    g_ptr_array_add (scalars, pl_tensor_new_ints (&last, -1));
    operands[i] = (PlFacts){ { node->inputs[i]->facts.type.elem, 0 }, .sizes = scalars->pdata[scalars->len - 1] };
  }
  PlDim last;
  return pl_relations_infer (relations, node, operands, 0, &result.facts) && pl_value_sizes (&result, &last, 1) == 1
             ? last
             : PL_DIM_UNKNOWN;
}

/* Whether a node that moves elements and keeps the shape leaves the last in place, as a slice of everything does and a
 * flip does not. It is tried on a small tensor. */
static gboolean
keeps_last (const PlNode *node)
{
  PlType type = node->inputs[0]->facts.type;
  g_autofree const PlTensor **operands = g_new (const PlTensor *, node->n_inputs);
  g_autoptr (PlTensor) result = NULL;

  if (pl_node_op (node) == NULL || pl_node_op (node)->moves != 1 || node->n_outputs != 1
      || !pl_type_same_shape (&type, &node->outputs[0]->facts.type))
    return FALSE;
  for (guint i = 1; i < node->n_inputs; i++)
    if ((operands[i] = pl_value_content (node->inputs[i])) == NULL && node->inputs[i] != NULL)
      return FALSE;
  for (int axis = 0; axis < type.rank; axis++)
    type.dims[axis] = pl_dim_is_number (type.dims[axis]) ? type.dims[axis] : 3;
  PlDim count = pl_type_count (&type);
  if (count < 1 || count > LARGEST_PROBE)
    return FALSE;

  g_autoptr (PlTensor) marked = pl_tensor_new (&type);
  for (PlDim i = 0; i < count; i++)
    pl_tensor_set_int (marked, i, i == count - 1);
  operands[0] = marked;
  return pl_node_evaluate (node, operands, &result, NULL, NULL, NULL) && result != NULL
         && pl_tensor_equal (result, marked);
}

static PlDim
find_last (PlRelations *relations, const PlValue *value, int depth)
{
  const PlTensor *known = pl_value_content (value);
  const PlNode *node = value->producer;

  known = known != NULL ? known : value->facts.sizes;
  if (known != NULL && known->count > 0) {
    gint64 last = pl_tensor_get_int (known, known->count - 1);
    return known == value->facts.sizes ? last : pl_dim_from_integer (last);
  }
  if (node == NULL || pl_node_input (node, 0) == NULL)
    return PL_DIM_UNKNOWN;
  if (pl_node_has_trait (node, PL_OP_RESHAPES | PL_OP_KEEPS_LAST) || keeps_last (node))
    return last_of (relations, node->inputs[0], depth);
  if (pl_node_has_trait (node, PL_OP_COUNTS)) {
    PlDim steps = pl_dim_sub (pl_type_count (&value->facts.type), 1);
    return pl_dim_add (last_of (relations, node->inputs[0], depth),
                       pl_dim_mul (steps, last_of (relations, pl_node_input (node, 2), depth)));
  }
  return pl_node_has_trait (node, PL_OP_ELEMENTWISE) ? combine_lasts (relations, node, depth) : PL_DIM_UNKNOWN;
}

static PlDim
last_of (PlRelations *relations, const PlValue *value, int depth)
{
  gpointer known;

  if (value == NULL || depth == DEEPEST_INDEX
      || !(pl_elem_is_integer (value->facts.type.elem) || value->facts.type.elem == PL_BOOL))
    return PL_DIM_UNKNOWN;
  if (g_hash_table_lookup_extended (relations->lasts, value, NULL, &known))
    return (PlDim) GPOINTER_TO_SIZE (known);
  PlDim last = find_last (relations, value, depth + 1);
  g_hash_table_insert (relations->lasts, (gpointer) value, GSIZE_TO_POINTER (last));
  return last;
}

PlDim
pl_relations_last (PlRelations *relations, const PlValue *value)
{
  return last_of (relations, value, 0);
}

typedef struct {
  PlRelations *relations;
  GHashTable *seen; /* hashes of the relations so far; a collision only loses one */
  const PlNode *node;
  gboolean always_runs;
} Walk;

static guint64
mix (guint64 hash, gint64 number)
{
  hash = (hash ^ (guint64) number) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  return hash ^ (hash >> 29);
}

static void
add (Walk *walk, PlRelation relation, guint64 hash)
{
  PlGraph *graph = walk->node->graph;
  GPtrArray *bodies = walk->relations->bodies;

  relation.node = walk->node;
  relation.is_needed &= walk->always_runs || graph->owner != NULL;
  hash = mix (mix (mix (mix (hash, relation.a), relation.b), graph->id), 2 * relation.kind + relation.is_needed);
  if (relation.a == PL_DIM_UNKNOWN || relation.b == PL_DIM_UNKNOWN
      || !g_hash_table_add (walk->seen, GSIZE_TO_POINTER (hash)))
    return;
  g_array_append_val (walk->relations->relations, relation);
  if (graph->owner != NULL && !g_ptr_array_find (bodies, graph, NULL))
    g_ptr_array_add (bodies, graph);
}

static void
add_rule (Walk *walk)
{
  const PlNode *node = walk->node;
  guint64 hash = mix (0, (gint64) GPOINTER_TO_SIZE (node->op));
  gboolean is_open = FALSE;

  for (guint i = 0; i < node->n_inputs + node->n_outputs; i++) {
    const PlValue *value = i < node->n_inputs ? node->inputs[i] : node->outputs[i - node->n_inputs];
    PlDim sizes[PL_MAX_RANK + PL_MAX_TRACKED];
    int count = MAX (pl_value_sizes (value, sizes, PL_MAX_TRACKED), 0);
    for (int axis = 0; value != NULL && axis < value->facts.type.rank; axis++)
      sizes[count++] = value->facts.type.dims[axis];
    hash = mix (hash, count);
    for (int n = 0; n < count; n++) {
      hash = mix (hash, sizes[n]);
      is_open |= i < node->n_inputs && !pl_dim_is_number (sizes[n]);
    }
  }
  for (guint i = 0; i < node->n_attrs; i++)
    hash = mix (hash, node->attrs[i].kind == PL_ATTR_INT ? node->attrs[i].i : node->attrs[i].count);
  if (is_open)
    add (walk, (PlRelation){ PL_RELATION_RULE, .is_needed = TRUE }, hash);
}

static gboolean
is_compound (PlDim dim)
{
  return !pl_dim_is_number (dim) && pl_dim_symbol_name (dim) == NULL && !pl_dim_is_anonymous (dim, NULL, NULL);
}

/* An axis that meets past + new is meant to be as long, although a size of 1 would broadcast. */
static void
add_meetings (Walk *walk)
{
  const PlNode *node = walk->node;

  for (guint i = 1; i < node->n_inputs && node->inputs[i - 1] != NULL && node->inputs[i] != NULL; i++) {
    const PlType *left = &node->inputs[i - 1]->facts.type, *right = &node->inputs[i]->facts.type;
    for (int back = 1; back <= MIN (left->rank, right->rank); back++) {
      PlDim a = left->dims[left->rank - back], b = right->dims[right->rank - back];
      if (a != b && !pl_dim_is_number (a) && !pl_dim_is_number (b) && (is_compound (a) || is_compound (b)))
        add (walk, (PlRelation){ PL_RELATION_EQUAL, .a = a, .b = b }, 0);
    }
  }
}

/* A window that is larger than its input gives nothing to compare. */
static void
add_windows (Walk *walk)
{
  const PlValue *result = pl_node_output (walk->node, 0);

  for (int axis = 0; result != NULL && axis < result->facts.type.rank; axis++)
    if (is_compound (result->facts.type.dims[axis]))
      add (walk, (PlRelation){ PL_RELATION_BELOW, .a = 0, .b = result->facts.type.dims[axis], .count = 1 }, 0);
}

typedef struct {
  PlDim symbol;
  gboolean found;
} Lookup;

static PlDim
match_symbol (PlDim symbol, gpointer data)
{
  Lookup *lookup = data;
  lookup->found |= symbol == lookup->symbol;
  return 1;
}

/* Gives PL_DIM_UNKNOWN for a symbol that the size in `data` does not hold. */
static PlDim
if_shared (PlDim symbol, gpointer data)
{
  Lookup lookup = { symbol };
  pl_dim_substitute (*(const PlDim *) data, match_symbol, &lookup);
  return lookup.found ? symbol : PL_DIM_UNKNOWN;
}

static void
add_limit (Walk *walk, const PlValue *operand, PlLimit limit, PlRole role)
{
  PlDim last = pl_relations_last (walk->relations, operand), count = pl_type_count (&operand->facts.type);
  gboolean is_index = role == PL_ROLE_INDEX;
  /* Only an operator that moves elements fails on an index that is out of range. */
  gboolean is_needed = is_index && pl_node_op (walk->node)->moves != 0;

  if (pl_dim_is_number (pl_dim_sub (last, limit.size)))
    return;
  if (limit.is_exact) {
    add (walk, (PlRelation){ PL_RELATION_EQUAL, .a = last, .b = limit.size }, 0);
    return;
  }
  add (walk,
       (PlRelation){ PL_RELATION_BELOW, NULL, is_index ? last : pl_dim_sub (last, 1), limit.size, count, is_needed },
       0);
  /* A range that is counted off on other axes is meant to cover this one. */
  if (is_index && !pl_dim_is_number (limit.size) && !pl_dim_is_number (count)
      && pl_dim_substitute (last, if_shared, &limit.size) == PL_DIM_UNKNOWN)
    add (walk, (PlRelation){ PL_RELATION_EQUAL, .a = pl_dim_add (last, 1), .b = limit.size }, 0);
}

static PlDim
last_size (const PlValue *value)
{
  const PlType *type = &value->facts.type;
  return type->rank > 0 ? type->dims[type->rank - 1] : PL_DIM_UNKNOWN;
}

static void
add_limits (Walk *walk, guint index)
{
  const PlValue *operand = walk->node->inputs[index];
  PlLimit limit;

  if (operand == NULL || !pl_node_operand_limit (walk->node, index, 0, &limit))
    return;
  if (pl_node_operand_role (walk->node, index) == PL_ROLE_CONDITION) {
    if (!pl_dim_is_number (last_size (operand)))
      add (walk, (PlRelation){ PL_RELATION_EQUAL, .a = last_size (operand), .b = limit.size }, 0);
    return;
  }
  if (!limit.is_coordinate || last_size (operand) == 1) {
    add_limit (walk, operand, limit, pl_node_operand_role (walk->node, index));
    return;
  }
  /* Coordinates are told apart where they are joined from one column each. */
  const PlNode *join = operand->producer;
  if (join == NULL || !pl_node_has_trait (join, PL_OP_JOINS) || last_size (operand) != join->n_inputs)
    return;
  for (guint i = 0; i < MIN (join->n_inputs, PL_MAX_RANK); i++)
    if (join->inputs[i] != NULL && last_size (join->inputs[i]) == 1
        && pl_node_operand_limit (walk->node, index, (int) i, &limit))
      add_limit (walk, join->inputs[i], limit, PL_ROLE_INDEX);
}

/* Marks, by id, the nodes that an output waits for. Returns whether some of them may still be left out of a run. */
static gboolean
mark_live (const GPtrArray *nodes, bool *live)
{
  g_autoptr (GPtrArray) before = g_ptr_array_new ();
  gboolean branches = FALSE;

  for (guint i = nodes->len; i-- > 0;) {
    const PlNode *node = nodes->pdata[i];
    live[node->id] |= node->kind == PL_NODE_OUTPUT && (node->graph->owner == NULL || live[node->graph->owner->id]);
    if (!live[node->id])
      continue;
    branches |= pl_node_has_trait (node, PL_OP_BRANCHES);
    g_ptr_array_set_size (before, 0);
    pl_node_predecessors (node, before);
    for (guint n = 0; n < before->len; n++)
      live[((const PlNode *) before->pdata[n])->id] = true;
  }
  return branches;
}

static void
find_relations (PlRelations *relations)
{
  g_autoptr (GPtrArray) nodes = pl_graph_sort_deep (relations->model->graph);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autofree bool *live = g_new0 (bool, relations->model->nodes->len);
  Walk walk = { relations, seen, NULL, !mark_live (nodes, live) };

  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = walk.node = nodes->pdata[i];
    if (!live[node->id] || pl_node_op (node) == NULL)
      continue;
    if (pl_node_has_trait (node, PL_OP_ELEMENTWISE))
      add_meetings (&walk);
    if (node->n_inputs > 1 || !pl_node_has_trait (node, PL_OP_ELEMENTWISE))
      add_rule (&walk);
    if (pl_node_op (node)->family == PL_FAMILY_CONVOLUTION || pl_node_op (node)->family == PL_FAMILY_POOLING)
      add_windows (&walk);
    for (guint index = 0; index < node->n_inputs; index++)
      add_limits (&walk, index);
  }
}

PlRelations *
pl_relations_new (const PlModel *model)
{
  PlRelations *relations = g_new (PlRelations, 1);

  *relations = (PlRelations){ pl_model_open_axes (model),
                              g_array_new (FALSE, FALSE, sizeof (PlRelation)),
                              g_ptr_array_new (),
                              model,
                              pl_model_new (model->graph->opset),
                              g_hash_table_new (NULL, NULL),
                              g_hash_table_new (NULL, NULL) };
  for (guint i = 0; i < model->opsets->len; i++) {
    const PlOpset *opset = &g_array_index (model->opsets, PlOpset, i);
    pl_model_import_opset (relations->scratch, opset->domain, opset->version);
  }
  for (guint i = 0; i < relations->axes->len; i++)
    g_hash_table_insert (relations->numbers, GSIZE_TO_POINTER (g_array_index (relations->axes, PlAxis, i).symbol),
                         GUINT_TO_POINTER (i + 1));
  if (relations->axes->len > 0)
    find_relations (relations);
  return relations;
}

void
pl_relations_free (PlRelations *relations)
{
  g_array_unref (relations->axes);
  g_array_unref (relations->relations);
  g_ptr_array_unref (relations->bodies);
  pl_model_free (relations->scratch);
  g_hash_table_unref (relations->numbers);
  g_hash_table_unref (relations->lasts);
  g_free (relations);
}
