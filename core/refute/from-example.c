/* Varies the example on which a rule fires. That reaches what a pattern leaves to its C functions and conditions, and
 * sizes that must fit each other in ways that chance rarely finds. With every choice at 0 it gives the example itself.
 */
#include "core/refute/instance-private.h"

#include "core/eval/op.h"
#include "core/graph/copy.h"
#include "core/graph/walk.h"

#include <string.h>

enum { MOST_ATTRS = 32, MOST_INPUTS = 16, MOST_INTEGERS = 64 };

typedef struct {
  PlInstance *instance;
  PlChoices *choices;
  gboolean is_valid;
} Mutator;

static guint
change (const Mutator *mutator, const char *what, guint site, guint count)
{
  return pl_choose_rarely (mutator->choices, what, site, count, 0);
}

/* A size changes wherever it stands. To keep products right, so may all its multiples. */
static PlDim
map_size (const Mutator *mutator, PlDim size)
{
  if (!pl_dim_is_number (size) || size < 2 || size > G_MAXINT16)
    return size;

  const PlDim others[] = { size, 1, size / 2, size + 1, 2 * size, 0 };
  PlDim divisor = 1 + change (mutator, "multiples of", 0, 8),
        other = others[change (mutator, "size", size, G_N_ELEMENTS (others))];
  return divisor > 1 && other % divisor == 0 ? other / divisor * (1 + change (mutator, "become multiples of", 0, 6))
                                             : other;
}

static PlElem
map_elem (const Mutator *mutator, PlElem elem)
{
  static const PlElem others[] = { PL_ELEM_UNKNOWN, PL_F32, PL_F64, PL_F16, PL_BF16, PL_I32, PL_U8 };
  guint way = change (mutator, "element type", elem, G_N_ELEMENTS (others));
  return way > 0 ? others[way] : elem;
}

static PlType
map_type (const Mutator *mutator, guint site, PlType type)
{
  type.elem = map_elem (mutator, type.elem);
  for (int i = 0; i < type.rank; i++)
    type.dims[i] = map_size (mutator, type.dims[i]);
  if (type.rank >= 0)
    pl_vary_shape (mutator->choices, site, &type, 0);
  return type;
}

static PlDim
pin_symbol (PlDim symbol, gpointer data)
{
  static const PlDim sizes[] = { 2, 1, 3, 4, 5, 6, 0 };
  const char *name = pl_dim_symbol_name (symbol);
  return name != NULL ? sizes[change (data, "pinned", g_str_hash (name), G_N_ELEMENTS (sizes))] : symbol;
}

static void
declare_input (Mutator *mutator, PlValue *value, PlType type, guint site)
{
  PlType pinned = type;

  pinned.rank = MAX (type.rank, 0);
  for (int i = 0; i < type.rank; i++) {
    pinned.dims[i] = pl_dim_substitute (type.dims[i], pin_symbol, mutator);
    if (!pl_dim_is_number (pinned.dims[i]))
      pinned.dims[i] = 1 + (1 + change (mutator, "pinned", pl_site (site, i), 4)) % 4;
  }
  mutator->is_valid &=
      pl_elem_is_numeric (type.elem) && pl_type_bytes (&pinned) >= 0 && pl_type_bytes (&pinned) < 1 << 20;
  value->declared = pl_model_copy_memory (mutator->instance->model, &type, sizeof type);
  g_array_append_val (mutator->instance->input_types, pinned);
}

static gint64
nudge (const Mutator *mutator, guint site, gint64 number)
{
  if (number < -G_MAXINT32 || number > G_MAXINT32)
    return number;
  const gint64 others[] = { number, number + 1, number - 1, -number, 0 };
  return others[change (mutator, "nudged", site, G_N_ELEMENTS (others))];
}

/* Sizes, axes and the like keep their type and length. */
static PlTensor *
vary_integers (const Mutator *mutator, const PlNode *original, guint site)
{
  const PlUse *use = original->outputs[0]->uses;
  gboolean holds_sizes = use == NULL || pl_node_operand_role (use->node, use->index) != PL_ROLE_AXIS;
  PlTensor *tensor = pl_tensor_new (&original->tensor->type);

  for (guint i = 0; i < tensor->count; i++) {
    gint64 number = pl_tensor_get_int (original->tensor, i);
    pl_tensor_set_int (tensor, i,
                       nudge (mutator, pl_site (site, i), holds_sizes ? map_size (mutator, number) : number));
  }
  return tensor;
}

static PlTensor *
vary_constant (const Mutator *mutator, const PlNode *original, guint site)
{
  const PlTensor *old = original->tensor;

  if (!pl_elem_is_plain (old->type.elem) || old->count == 0)
    return pl_tensor_ref (old);
  if (old->type.elem == PL_I64 && old->type.rank <= 1 && old->count <= MOST_INTEGERS)
    return vary_integers (mutator, original, site);

  PlType type = map_type (mutator, site, old->type);
  if (change (mutator, "other elements", site, 2) || pl_type_count (&type) > 64 * (PlDim) old->count)
    return pl_choose_tensor (mutator->choices, site, &type);
  PlTensor *tensor = pl_tensor_new (&type);
  for (gsize i = 0; tensor != NULL && i < tensor->count; i++)
    pl_tensor_set (tensor, i, pl_tensor_get (old, i % old->count));
  return tensor;
}

/* `attrs` has room for MOST_ATTRS. One that the example leaves at its default may be set too. */
static void
vary_attrs (const Mutator *mutator, PlNode *draft, const PlNode *original, PlAttr *attrs)
{
  const PlDefinition *definition = pl_node_find_definition (original, NULL);
  const PlValue *data = pl_node_input (original, 0);
  PlModel *model = mutator->instance->model;
  guint count = 0;

  if (definition == NULL || definition->n_attrs > MOST_ATTRS || data == NULL || pl_node_body (original, 0) != NULL)
    return;
  for (guint i = 0; i < definition->n_attrs; i++) {
    const PlAttrDefinition *known = &definition->attrs[i];
    const PlAttr *old = pl_node_attr (draft, known->fallback.name);
    guint site = pl_site (original->id, i);
    float floats[PL_LONGEST_LIST];
    PlDatum datum;

    if (change (mutator, "other attribute", site, 2)) {
      PlAttrDefinition wanted = *known;
      wanted.required = true;
      pl_choose_attr (mutator->choices, site, &wanted, &data->facts.type, model, &datum);
      if (!pl_datum_to_attr (&datum, known->fallback.kind, floats, &attrs[count]))
        continue;
      attrs[count].name = known->fallback.name;
      attrs[count] = *pl_model_copy_attrs (model, &attrs[count], 1);
      count++;
    } else if (old != NULL) {
      attrs[count] = *old;
      if (known->names_elem)
        attrs[count].i = map_elem (mutator, old->i);
      else if (old->kind == PL_ATTR_INT && strstr (old->name, "axis") == NULL)
        attrs[count].i = map_size (mutator, old->i);
      count++;
    }
  }
  draft->attrs = attrs;
  draft->n_attrs = count;
}

/* A new input in place of an operand, so that whatever the example guaranteed of its elements no longer holds. */
static PlValue *
cut_operand (Mutator *mutator, const PlValue *operand, guint site)
{
  PlModel *model = mutator->instance->model;
  g_autofree char *name = g_strdup_printf ("any_%s_%u", operand->name, model->graph->inputs->len);
  PlValue *value = pl_model_add_value (model, name);
  PlType type = operand->facts.type;

  for (int i = 0; i < type.rank; i++)
    if (pl_dim_vagueness (type.dims[i]) > 1)
      type.dims[i] = PL_DIM_UNKNOWN;
  declare_input (mutator, value, type, site);
  pl_instance_admits (
      pl_graph_add (model->graph, &(PlNode){ .kind = PL_NODE_INPUT, .n_outputs = 1, .outputs = &value }));
  return value;
}

/* `inputs` has room for MOST_INPUTS. */
static void
vary_operands (Mutator *mutator, PlNode *draft, guint site, PlValue **inputs)
{
  guint swap = draft->n_inputs == 2 ? change (mutator, "swapped", site, 2) : 0;

  if (draft->n_inputs > MOST_INPUTS)
    return;
  for (guint i = 0; i < draft->n_inputs; i++) {
    PlValue *operand = draft->inputs[i ^ swap];
    inputs[i] = operand != NULL && change (mutator, "cut", pl_site (site, i), 2)
                    ? cut_operand (mutator, operand, pl_site (site, i))
                    : operand;
  }
  draft->inputs = inputs;
}

static PlNode *
add_varied (PlGraph *graph, PlNode *draft, const PlNode *original, gpointer data)
{
  Mutator *mutator = data;
  g_autoptr (PlTensor) tensor = NULL;
  PlAttr attrs[MOST_ATTRS];
  PlValue *inputs[MOST_INPUTS];

  if (graph != graph->model->graph)
    return pl_graph_add (graph, draft);
  draft->declared = NULL;
  if (draft->kind == PL_NODE_INPUT) {
    draft->tensor = NULL;
    const PlType *type = draft->outputs[0]->declared;
    declare_input (mutator, draft->outputs[0], map_type (mutator, original->id, type != NULL ? *type : PL_TYPE_UNKNOWN),
                   original->id);
  } else if (draft->kind == PL_NODE_CONST) {
    tensor = vary_constant (mutator, original, original->id);
    mutator->is_valid &= tensor != NULL;
    draft->tensor = tensor != NULL ? tensor : draft->tensor;
    draft->outputs[0]->declared = NULL;
  } else if (draft->kind == PL_NODE_OPERATOR) {
    vary_attrs (mutator, draft, original, attrs);
    vary_operands (mutator, draft, original->id, inputs);
  }

  PlNode *node = pl_graph_add (graph, draft);
  mutator->is_valid = mutator->is_valid && pl_instance_admits (node);
  return node;
}

PlInstance *
pl_instance_from_example (const PlModel *example, PlChoices *choices)
{
  int opset = pl_choose_rarely (choices, "other opset", 0, 2, 0) ? pl_choose_opset (choices) : example->graph->opset;
  g_autoptr (PlInstance) instance = pl_instance_new (opset);
  g_autoptr (GPtrArray) nodes = pl_graph_sort (example->graph, NULL);
  Mutator mutator = { instance, choices, TRUE };
  g_autoptr (PlCopier) copier = pl_copier_new (instance->model, add_varied, &mutator);

  for (guint i = 0; i < example->opsets->len; i++) {
    const PlOpset *import = &g_array_index (example->opsets, PlOpset, i);
    if (*import->domain != '\0')
      pl_model_import_opset (instance->model, import->domain, import->version);
  }
  for (guint i = 0; i < nodes->len && mutator.is_valid; i++)
    pl_copier_node (copier, instance->model->graph, nodes->pdata[i]);
  if (!mutator.is_valid)
    return NULL;
  pl_instance_hide_sizes (instance, choices);
  return g_steal_pointer (&instance);
}
