/* Runtimes believe a declared type: they fuse operators and share buffers where two sizes have one name, and refuse a
 * model whose declarations contradict their own inference. So one name stands for one size throughout the file, and
 * what the source declared is repeated only where nothing better is known. */
#include "core/formats/declarations-private.h"

#include "core/eval/static-faults.h"

struct PlDeclarations {
  const PlModel *model;
  GHashTable *names; /* from a size that has no name of its own to the named one that stands for it: a pair of PlDim */
  GHashTable *taken; /* the interned names of sizes */
  guint n_anonymous;
  guint8 *withheld; /* by node id */
  PlType type;
};

static gboolean
is_tensor (const PlType *type)
{
  return type->elem > PL_ELEM_UNKNOWN;
}

static gboolean
is_model_port (const PlNode *node)
{
  return node->kind != PL_NODE_OPERATOR && node->graph->owner == NULL;
}

static gboolean
is_opaque (const PlNode *node)
{
  return node->kind == PL_NODE_OPERATOR && !pl_node_has_shape_rule (node);
}

static gboolean
is_in_branch (const PlNode *node)
{
  const PlNode *owner = node->graph->owner;
  return owner != NULL && (pl_node_is (owner, "If") || is_in_branch (owner));
}

/* Whether ONNX's inference might fail or go wrong at `node` once it is told the shapes of its inputs. A branch that is
 * never taken need not fit them. */
static gboolean
is_contested (const PlNode *node)
{
  if (node->kind != PL_NODE_OPERATOR)
    return FALSE;
  if (is_opaque (node))
    return node->domain[0] == '\0' && is_in_branch (node);
  g_autofree char *fault = pl_node_static_fault (node);
  return fault != NULL || pl_node_is_misjudged (node);
}

/* Takes all from `pending`. ONNX infers forward, so any shape upstream could give it the ones that matter. */
static void
withhold_upstream (PlDeclarations *self, GPtrArray *pending)
{
  while (pending->len > 0) {
    const PlNode *node = g_ptr_array_steal_index_fast (pending, pending->len - 1);
    if (node == NULL || self->withheld[node->id])
      continue;
    self->withheld[node->id] = TRUE;
    for (guint i = 0; i < node->n_inputs; i++)
      if (node->inputs[i] != NULL)
        g_ptr_array_add (pending, node->inputs[i]->producer);
    PL_FOR_EACH_BODY (body, node)
      g_ptr_array_extend (pending, body->outputs, NULL, NULL);
    if (node->kind == PL_NODE_INPUT)
      g_ptr_array_add (pending, node->graph->owner);
  }
}

/* Takes all from `pending`. What ONNX infers from a wrong shape contradicts the true ones. */
static void
withhold_downstream (PlDeclarations *self, GPtrArray *pending)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  while (pending->len > 0) {
    PlNode *node = g_ptr_array_steal_index_fast (pending, pending->len - 1);
    if (node == NULL || !g_hash_table_add (seen, node))
      continue;
    self->withheld[node->id] = TRUE;
    for (guint i = 0; i < node->n_outputs; i++)
      PL_FOR_EACH_USE (use, node->outputs[i] != NULL ? node->outputs[i]->uses : NULL)
        g_ptr_array_add (pending, use->node);
    PL_FOR_EACH_BODY (body, node)
      g_ptr_array_extend (pending, body->inputs, NULL, NULL);
    if (node->kind == PL_NODE_OUTPUT)
      g_ptr_array_add (pending, node->graph->owner);
  }
}

static void
reserve_names (PlDeclarations *self, const PlType *type)
{
  for (int i = 0; type != NULL && i < type->rank; i++)
    g_hash_table_add (self->taken, (gpointer) pl_dim_symbol_name (type->dims[i]));
}

static void
survey (PlDeclarations *self, const PlNode *node, GPtrArray *contested)
{
  if (is_model_port (node))
    reserve_names (self, node->declared);
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      reserve_names (self, &node->outputs[i]->facts.type);
  if (is_contested (node))
    g_ptr_array_add (contested, (gpointer) node);
}

PlDeclarations *
pl_declarations_new (const PlExportPlan *plan)
{
  PlDeclarations *self = g_new0 (PlDeclarations, 1);
  g_autoptr (GPtrArray) contested = g_ptr_array_new (), misjudged = g_ptr_array_new ();

  self->model = plan->model;
  self->names = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  self->taken = g_hash_table_new (NULL, NULL);
  self->withheld = g_malloc0 (plan->model->nodes->len);
  for (guint id = 0; plan->model->declares_facts && id < plan->model->graphs->len; id++)
    for (guint n = 0; plan->orders[id] != NULL && n < plan->orders[id]->len; n++)
      survey (self, plan->orders[id]->pdata[n], contested);
  for (guint i = 0; i < contested->len; i++)
    if (pl_node_is_misjudged (contested->pdata[i]))
      g_ptr_array_add (misjudged, contested->pdata[i]);
  withhold_upstream (self, contested);
  withhold_downstream (self, misjudged);
  return self;
}

void
pl_declarations_free (PlDeclarations *declarations)
{
  g_hash_table_unref (declarations->names);
  g_hash_table_unref (declarations->taken);
  g_free (declarations->withheld);
  g_free (declarations);
}

/* An expression over named axes is called by its text, unless another size has that name. Any other size is numbered,
 * as ONNX's own inference does it. */
static PlDim
named (PlDeclarations *self, PlDim size)
{
  if (pl_dim_is_number (size) || size == PL_DIM_UNKNOWN || pl_dim_symbol_name (size) != NULL)
    return size;
  const PlDim *pair = g_hash_table_lookup (self->names, &size);
  if (pair != NULL)
    return pair[1];

  g_autoptr (GString) name = g_string_new (NULL);
  if (pl_dim_vagueness (size) == 1)
    pl_dim_print (size, name);
  while (name->len == 0 || !g_hash_table_add (self->taken, (gpointer) g_intern_string (name->str)))
    g_string_printf (name, "unk__%u", self->n_anonymous++);
  PlDim symbol = pl_dim_symbol (name->str);
  g_hash_table_add (self->names, g_memdup2 ((PlDim[]){ size, symbol }, 2 * sizeof (PlDim)));
  return symbol;
}

static const PlType *
known (PlDeclarations *self, const PlType *type)
{
  self->type = *type;
  for (int i = 0; i < type->rank; i++)
    self->type.dims[i] = named (self, type->dims[i]);
  return &self->type;
}

/* The element type and no shape, where the source declared anything. */
static const PlType *
shapeless (PlDeclarations *self, const PlType *declared, const PlType *facts)
{
  if (declared == NULL || !is_tensor (declared))
    return NULL;
  self->type = (PlType){ .elem = is_tensor (facts) ? facts->elem : declared->elem, .rank = PL_RANK_UNKNOWN };
  return &self->type;
}

/* After no trips, what a Loop gathers has the shape that its body declares. */
static gboolean
is_gathered (const PlNode *port)
{
  const PlGraph *body = port->graph;
  guint first = body->inputs->len - 1;
  return port->kind == PL_NODE_OUTPUT && pl_node_is (body->owner, "Loop") && first < body->outputs->len
         && port->id >= ((const PlNode *) body->outputs->pdata[first])->id;
}

/* Only the ports of a branch are never needed to run it. */
static const PlType *
body_port (PlDeclarations *self, const PlNode *port, const PlType *declared, const PlValue *value)
{
  const PlType *facts = &value->facts.type;
  gboolean has_shape =
      is_tensor (facts) && facts->rank >= 0 && (!self->withheld[port->id] || pl_value_constant (value) != NULL);

  if (declared != NULL && !is_tensor (declared) && !is_tensor (facts))
    return declared;
  if (declared != NULL && !pl_type_conflicts (declared, facts) && !pl_node_is (port->graph->owner, "If")
      && (!has_shape || is_gathered (port)))
    return declared;
  return has_shape ? known (self, facts) : shapeless (self, declared != NULL ? declared : facts, facts);
}

/* ONNX Runtime infers one element for a backward Slice of an empty axis, and may then refuse the readers, unless the
 * axis is declared empty. So that much of the source's declaration is repeated. NULL if there is none of the kind. */
static const PlType *
empty_slice (PlDeclarations *self, const PlValue *value)
{
  const PlType *declared = value->declared;
  gboolean is_empty = FALSE;

  if (declared == NULL || value->facts.type.rank >= 0 || !pl_node_is (value->producer, "Slice")
      || pl_node_input (value->producer, 0) == NULL)
    return NULL;
  self->type = value->producer->inputs[0]->facts.type;
  for (int i = 0; i < self->type.rank && declared->rank == self->type.rank; i++) {
    self->type.dims[i] = self->type.dims[i] == 0 && declared->dims[i] == 0 ? 0 : PL_DIM_UNKNOWN;
    is_empty |= self->type.dims[i] == 0;
  }
  return is_empty && is_tensor (&self->type) ? &self->type : NULL;
}

const PlType *
pl_declare_value (PlDeclarations *declarations, const PlValue *value)
{
  const PlNode *producer = value->producer;
  const PlType *facts = &value->facts.type;

  if (!declarations->model->declares_facts || is_opaque (producer))
    return value->declared;
  if (producer->kind == PL_NODE_CONST)
    return value->declared != NULL ? &producer->tensor->type : NULL;
  if (producer->kind == PL_NODE_INPUT)
    return is_model_port (producer) ? value->declared : body_port (declarations, producer, value->declared, value);
  if (!declarations->withheld[producer->id] && is_tensor (facts) && facts->rank >= 0)
    return known (declarations, facts);
  const PlType *empty = empty_slice (declarations, value);
  return empty != NULL ? empty : shapeless (declarations, value->declared, facts);
}

/* The names of a model's outputs' axes are part of its interface. A number is stale where the size follows an input. */
static const PlType *
model_output (PlDeclarations *self, const PlNode *output, const PlType *facts)
{
  PlType type = *output->declared;

  if (facts->rank >= 0 && type.rank != facts->rank)
    return known (self, facts);
  type.elem = facts->elem;
  for (int i = 0; i < facts->rank; i++)
    if (type.dims[i] == PL_DIM_UNKNOWN ? !self->withheld[output->inputs[0]->producer->id]
                                       : pl_dim_is_number (type.dims[i]) && pl_dim_vagueness (facts->dims[i]) <= 1)
      type.dims[i] = facts->dims[i];
  return known (self, &type);
}

const PlType *
pl_declare_output (PlDeclarations *declarations, const PlNode *output)
{
  const PlType *facts = &output->inputs[0]->facts.type, *declared = output->declared;

  if (!declarations->model->declares_facts)
    return declared;
  if (!is_model_port (output))
    return body_port (declarations, output, declared, output->inputs[0]);
  if (!is_tensor (facts))
    return declared;
  return declared != NULL ? model_output (declarations, output, facts) : known (declarations, facts);
}
