/* What the two generators share. */
#include "core/refute/instance-private.h"

#include "core/eval/infer.h"
#include "core/eval/static-faults.h"
#include "core/refute/elements-private.h"

#include <string.h>

enum { MOST_ELEMENTS = 1 << 16, N_SHARED_SIZES = 3, MOST_AXES = 5, N_SEEDS = 12 };

PlInstance *
pl_instance_new (int opset)
{
  PlInstance instance = { pl_model_new (opset), g_array_new (FALSE, FALSE, sizeof (PlType)) };
  return g_memdup2 (&instance, sizeof instance);
}

void
pl_instance_free (PlInstance *instance)
{
  pl_model_free (instance->model);
  g_array_unref (instance->input_types);
  g_free (instance);
}

static gboolean
is_large (const PlType *type)
{
  PlDim count = pl_type_count (type);
  return pl_type_is_static (type) && (!pl_dim_is_number (count) || count > MOST_ELEMENTS);
}

static void
store_facts (PlValue *value, const PlFacts *facts, gpointer data)
{
  value->facts = *facts;
}

gboolean
pl_instance_admits (const PlNode *node)
{
  PlType result;

  if (node->kind == PL_NODE_OPERATOR && !pl_node_try_shape_rule (node, FALSE, &result, NULL))
    return FALSE;
  pl_infer_node (node, store_facts, NULL);
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && is_large (&node->outputs[i]->facts.type))
      return FALSE;
  return node->kind == PL_NODE_INPUT || pl_node_conforms (node, NULL);
}

/* Axes of one size share a name, so that what held of their sizes can still be proven. */
static PlDim
hide_size (PlChoices *choices, guint site, PlDim size)
{
  if (pl_choose_rarely (choices, "unnamed", site, 2, 10))
    return PL_DIM_UNKNOWN;
  if (!pl_dim_is_number (size) || !pl_choose (choices, "symbolic", (guint) size, 2))
    return size;

  g_autofree char *name = g_strdup_printf ("n%d", (int) size);
  return pl_dim_symbol (name);
}

void
pl_instance_hide_sizes (PlInstance *instance, PlChoices *choices)
{
  const GPtrArray *inputs = instance->model->graph->inputs;

  /* The engine itself declines where known sizes show that a result would change its shape. */
  enum { NONE, SOME, ALL, N_WAYS };
  guint way = pl_choose_rarely (choices, "hidden sizes", 0, N_WAYS, 50);

  for (guint i = 0; i < inputs->len && way != NONE; i++) {
    PlValue *value = ((const PlNode *) inputs->pdata[i])->outputs[0];
    PlType type = *value->declared;
    for (int axis = 0; axis < type.rank; axis++)
      type.dims[axis] = way == ALL ? PL_DIM_UNKNOWN : hide_size (choices, pl_site (i, axis), type.dims[axis]);
    if (pl_choose_rarely (choices, "unknown rank", i, 2, 10))
      type.rank = PL_RANK_UNKNOWN;
    value->declared = pl_model_copy_memory (instance->model, &type, sizeof type);
  }
  pl_infer (instance->model);
}

int
pl_choose_opset (PlChoices *choices)
{
  static const int opsets[] = { 17, 18, 20, 21, 23, 24, PL_NEWEST_OPSET, 19, 14, 13, 12, 11, 10, 9, 7 };
  return PL_CHOOSE_FROM (choices, "opset", 0, opsets);
}

PlDim
pl_choose_size (PlChoices *choices, guint site)
{
  static const PlDim sizes[] = { 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 8, 0 };
  return PL_CHOOSE_FROM (choices, "size", pl_choose (choices, "which size", site, N_SHARED_SIZES), sizes);
}

PlElem
pl_choose_elem (PlChoices *choices, guint site, PlTypeSet types)
{
  static const PlElem elems[] = { PL_F32, PL_F32, PL_F32, PL_F32,  PL_F32,  PL_I32, PL_I32, PL_I64, PL_F64, PL_F16,
                                  PL_F16, PL_U8,  PL_I8,  PL_BOOL, PL_BF16, PL_I16, PL_U16, PL_U32, PL_U64 };
  PlElem allowed[G_N_ELEMENTS (elems)] = { PL_ELEM_UNKNOWN };
  guint count = 0;

  for (guint i = 0; i < G_N_ELEMENTS (elems); i++)
    if (pl_type_set_has (types, elems[i]))
      allowed[count++] = elems[i];
  return allowed[pl_choose (choices, "element type", site, count)];
}

static void
drop_first_axes (PlType *type, int count)
{
  type->rank -= count;
  memmove (type->dims, type->dims + count, type->rank * sizeof (PlDim));
}

void
pl_vary_shape (PlChoices *choices, guint site, PlType *type, int percent)
{
  enum { SAME, SCALAR, LAST_AXES, ONES, ONES_IN_LAST_AXES, ONE_AXIS, WIDER, TURNED, OTHER_SIZES, UNRELATED, N_WAYS };
  guint way = pl_choose_rarely (choices, "shape", site, N_WAYS, percent);
  int rank = type->rank;

  if (way == SCALAR) {
    type->rank = 0;
  } else if (way == LAST_AXES || way == ONES_IN_LAST_AXES) {
    drop_first_axes (type, rank - MIN (rank, 1 + (int) pl_choose (choices, "axes kept", site, MAX (rank - 1, 1))));
  } else if (way == ONE_AXIS) {
    guint axis = pl_choose (choices, "axis kept", site, rank + 1);
    *type = (PlType){ type->elem, 1, { (int) axis < rank ? type->dims[axis] : rank } };
  } else if (way == WIDER && rank < PL_MAX_RANK) {
    memmove (type->dims + 1, type->dims, type->rank++ * sizeof (PlDim));
    type->dims[0] = 1 + pl_choose (choices, "new axis", site, 2);
  } else if (way == TURNED && rank >= 2) {
    type->dims[rank - 2] = type->dims[rank - 1];
    type->dims[rank - 1] = pl_choose_size (choices, site);
  } else if (way == UNRELATED) {
    type->rank = (int) pl_choose (choices, "rank", site, MOST_AXES);
  }
  for (int i = 0; i < type->rank; i++)
    if (way == UNRELATED || (way == OTHER_SIZES && pl_choose (choices, "other size", pl_site (site, i), 2)))
      type->dims[i] = pl_choose_size (choices, pl_site (site, i));
    else if ((way == ONES || way == ONES_IN_LAST_AXES) && !pl_choose (choices, "size kept", pl_site (site, i), 2))
      type->dims[i] = 1;
}

PlTensor *
pl_choose_tensor (PlChoices *choices, guint site, const PlType *type)
{
  guint kind = pl_choose (choices, "elements", site, PL_ELEMENTS_LIMITS);
  guint seed = pl_site (site, pl_choose (choices, "seed", site, N_SEEDS));
  return is_large (type) ? NULL : pl_elements_make (type, kind, seed, NULL);
}
