/* Follows an uncertainty upstream to where it starts. */
#include "core/rewrite/match-private.h"

/* Bounds a walk that could go round a cycle. */
static guint
longest_path (const PlValue *value)
{
  return value->producer->graph->model->nodes->len;
}

static PlRootCause
root_cause_at (const PlNode *node, char *because, char *cause)
{
  return (PlRootCause){ node, because, cause };
}

static PlRootCause
unknown_type (const PlNode *node)
{
  if (node->kind == PL_NODE_INPUT)
    return root_cause_at (node, pl_sentence ("input %N has no declared shape", node),
                          pl_sentence ("the undeclared shape of input %N", node));
  if (pl_node_op (node) == NULL)
    return root_cause_at (
        node, pl_sentence ("%N is the unknown operator %s, and the file does not give its shape", node, node->op),
        pl_sentence ("the unknown operator %s", node->op));
  return root_cause_at (node, pl_sentence ("the shape that %N (%s) gives is known only when it runs", node, node->op),
                        pl_sentence ("shapes that %s finds at run time", node->op));
}

static PlRootCause
trace_rank (const PlValue *value)
{
  for (guint steps = longest_path (value); steps > 0; steps--) {
    const PlNode *node = value->producer;
    const PlValue *vague = NULL;
    for (guint i = 0; vague == NULL && pl_node_op (node) != NULL && i < node->n_inputs; i++)
      vague = node->inputs[i] != NULL && node->inputs[i]->facts.type.rank < 0 ? node->inputs[i] : NULL;
    if (vague == NULL)
      break;
    value = vague;
  }
  return unknown_type (value->producer);
}

/* Picks the symbol to blame: anonymous before named, then by name. */
static PlDim
note_symbol (PlDim symbol, gpointer data)
{
  PlDim *chosen = data;
  if (*chosen == PL_DIM_UNKNOWN || g_strcmp0 (pl_dim_symbol_name (symbol), pl_dim_symbol_name (*chosen)) < 0)
    *chosen = symbol;
  return symbol;
}

static gboolean
declares (const PlValue *value, PlDim axis)
{
  for (int i = 0; value->producer != NULL && value->declared != NULL && i < value->declared->rank; i++)
    if (value->declared->dims[i] == axis)
      return !pl_node_has_shape_rule (value->producer);
  return FALSE;
}

static PlRootCause
trace_axis (const PlValue *value, PlDim axis)
{
  const PlModel *model = value->producer->graph->model;
  const GPtrArray *inputs = model->graph->inputs;
  const PlValue *origin = NULL;

  for (guint i = 0; origin == NULL && i < inputs->len + model->values->len; i++) {
    const PlValue *candidate =
        i < inputs->len ? ((const PlNode *) inputs->pdata[i])->outputs[0] : model->values->pdata[i - inputs->len];
    origin = declares (candidate, axis) ? candidate : NULL;
  }
  const PlNode *node = (origin != NULL ? origin : value)->producer;
  return root_cause_at (
      node, pl_sentence ("%s%N has the symbolic axis %D", node->kind == PL_NODE_INPUT ? "input " : "", node, axis),
      pl_sentence ("axis %D", axis));
}

PlRootCause
pl_trace_size (const PlValue *value, PlDim size)
{
  PlDim symbol = PL_DIM_UNKNOWN;
  guint id;

  pl_dim_substitute (size, note_symbol, &symbol);
  if (symbol == PL_DIM_UNKNOWN)
    return trace_rank (value);
  if (!pl_dim_is_anonymous (symbol, &id, NULL))
    return trace_axis (value, symbol);

  const PlValue *origin = value->producer->graph->model->values->pdata[id];
  const PlNode *node = origin->producer != NULL ? origin->producer : value->producer;
  const PlValue *data = pl_node_input (node, 0);
  return data != NULL && data->facts.type.rank < 0 && pl_node_op (node) != NULL ? trace_rank (data)
                                                                                : unknown_type (node);
}

/* PL_DIM_UNKNOWN unless the elements of `value` are sizes that are not all numbers. */
static PlDim
first_symbolic (const PlValue *value)
{
  PlDim sizes[PL_MAX_TRACKED];
  int count = pl_value_sizes (value, sizes, PL_MAX_TRACKED);
  for (int i = 0; value->facts.tensor == NULL && i < count; i++)
    if (!pl_dim_is_number (sizes[i]))
      return sizes[i];
  return PL_DIM_UNKNOWN;
}

/* Why a value is no constant, from the easiest to mend to what nothing mends. Of several causes, the last is told. */
typedef enum { UNFOLDED, SYMBOLIC, OVERRIDABLE, VARYING } Obstacle;

static Obstacle
obstacle_at (const PlValue *value)
{
  const PlNode *node = value->producer;

  if (node->kind == PL_NODE_INPUT)
    return node->tensor != NULL ? OVERRIDABLE : VARYING;
  if (first_symbolic (value) != PL_DIM_UNKNOWN || (pl_node_measures (node) && value->facts.tensor == NULL))
    return SYMBOLIC;
  return !pl_node_is_pure (node) || pl_node_body (node, 0) != NULL ? VARYING : UNFOLDED;
}

/* The value upstream where the worst obstacle lies. On the stack, a NULL follows a value whose inputs are done. */
static const PlValue *
find_source (PlMatch *match, const PlValue *start)
{
  g_autoptr (GPtrArray) stack = g_ptr_array_new ();

  if (match->sources == NULL)
    match->sources = g_hash_table_new (NULL, NULL);
  g_ptr_array_add (stack, (gpointer) start);
  while (stack->len > 0) {
    PlValue *value = stack->pdata[--stack->len];
    if (value == NULL) {
      const PlValue *worst = value = stack->pdata[--stack->len];
      for (guint i = 0; i < value->producer->n_inputs; i++) {
        const PlValue *source = g_hash_table_lookup (match->sources, value->producer->inputs[i]);
        if (source != NULL && (worst == value || obstacle_at (source) > obstacle_at (worst)))
          worst = source;
      }
      g_hash_table_insert (match->sources, value, (gpointer) worst);
    } else if (!g_hash_table_contains (match->sources, value)) {
      const PlNode *node = value->producer;
      g_hash_table_add (match->sources, value);
      if (obstacle_at (value) != UNFOLDED || pl_node_measures (node))
        continue;
      g_ptr_array_add (stack, value);
      g_ptr_array_add (stack, NULL);
      for (guint i = 0; i < node->n_inputs; i++)
        if (node->inputs[i] != NULL && pl_value_constant (node->inputs[i]) == NULL)
          g_ptr_array_add (stack, node->inputs[i]);
    }
  }
  return g_hash_table_lookup (match->sources, start);
}

PlRootCause
pl_trace_constant (PlMatch *match, const PlValue *value)
{
  const PlValue *source = find_source (match, value);
  const PlNode *node = source->producer;

  if (obstacle_at (source) == SYMBOLIC)
    return pl_trace_size (pl_node_measures (node) ? node->inputs[0] : source, first_symbolic (source));
  if (node->kind == PL_NODE_INPUT && node->tensor != NULL)
    return root_cause_at (node,
                          pl_sentence ("the weight %N is listed as an input too, so a caller may override it", node),
                          g_strdup ("weights that are also inputs"));
  if (node->kind == PL_NODE_INPUT)
    return root_cause_at (node, pl_sentence ("it depends on input %N", node), NULL);
  if (!pl_node_is_pure (node))
    return root_cause_at (node, pl_sentence ("it depends on %N (%s), which cannot be folded", node, node->op), NULL);
  if (pl_node_body (node, 0) != NULL)
    return root_cause_at (node, pl_sentence ("it depends on what the bodies of %N compute", node), NULL);
  return root_cause_at (node, pl_sentence ("%N (%s) has not been folded", node, node->op),
                        pl_sentence ("an unfolded %s", node->op));
}
