/* A case with other shapes, types, elements or attributes is run or refused, and what shape inference says of it, with
 * some sizes and elements hidden, is true. `-m thorough` tries many more. */
#include "core/eval/cost.h"
#include "core/eval/infer.h"
#include "tests/kernels/nn/cases.h"

#include <math.h>

enum { MOST_INPUTS = 18, MOST_OUTPUTS = 5, MOST_ELEMENTS = 100000 };

#define PICK(random, choices) ((choices)[g_rand_int_range ((random), 0, G_N_ELEMENTS (choices))])

static gboolean
one_in (GRand *random, int count)
{
  return g_rand_int_range (random, 0, count) == 0;
}

static gint64
any_integer (GRand *random)
{
  static const gint64 hostile[] = { G_MAXINT32, G_MININT32, 1 << 30,    1LL << 33,
                                    1LL << 62,  G_MAXINT64, G_MININT64, PL_DIM_UNKNOWN + 1 };
  return one_in (random, 4) ? PICK (random, hostile) : g_rand_int_range (random, -1, 6);
}

static double
any_float (GRand *random)
{
  static const double hostile[] = { 0, NAN, INFINITY, -INFINITY, 1e30, -1e30, 1e-30, 1e9 };
  return one_in (random, 2) ? PICK (random, hostile) : g_rand_double_range (random, -1, 4);
}

/* Changing one size to another in all inputs at once often leaves a case valid. */
typedef struct {
  GRand *random;
  PlDim from, to;
  PlElem elem; /* of all floats, if it is known */
} Mutation;

static PlTensor *
mutate_tensor (const Mutation *mutation, const PlTensor *original)
{
  static const PlElem elems[] = { PL_F16, PL_BF16, PL_I4,  PL_F8E5M2, PL_F32, PL_F64,
                                  PL_I8,  PL_U8,   PL_I32, PL_I64,    PL_U64, PL_BOOL };
  GRand *random = mutation->random;
  PlType type = original->type;

  if (pl_elem_is_float (type.elem) && mutation->elem != PL_ELEM_UNKNOWN)
    type.elem = mutation->elem;
  if (one_in (random, 20))
    type.elem = PICK (random, elems);
  if (one_in (random, 20))
    type.rank = g_rand_int_range (random, 0, 7);
  for (int i = 0; i < type.rank; i++) {
    if (i >= original->type.rank || one_in (random, 15))
      type.dims[i] = g_rand_int_range (random, 0, 5);
    else if (type.dims[i] == mutation->from && !one_in (random, 4))
      type.dims[i] = mutation->to;
  }
  if (type.rank > 1 && one_in (random, 20)) {
    type.dims[g_rand_int_range (random, 0, type.rank)] = one_in (random, 2) ? 1LL << 30 : 1LL << 61;
    type.dims[g_rand_int_range (random, 0, type.rank)] = 0;
  }

  PlTensor *tensor = pl_tensor_new (&type);
  gboolean changes = one_in (random, 4);
  for (gsize i = 0; tensor != NULL && i < tensor->count; i++) {
    if (original->count > 0 && !(changes && one_in (random, 2)))
      pl_tensor_set (tensor, i, pl_tensor_get (original, i % original->count));
    else if (pl_elem_is_float (type.elem))
      pl_tensor_set (tensor, i, any_float (random));
    else
      pl_tensor_set_int (tensor, i, any_integer (random));
  }
  return tensor != NULL ? tensor : pl_tensor_ref (original);
}

static gint64 *
any_integers (GRand *random, PlModel *model, guint count)
{
  gint64 numbers[8];
  for (guint i = 0; i < count; i++)
    numbers[i] = one_in (random, 4) ? any_integer (random) : g_rand_int_range (random, 1, 4);
  return pl_model_copy_memory (model, numbers, count * sizeof (gint64));
}

/* Changes some of the node's attributes, and gives it others that the cases beside it have. */
static GArray *
mutate_attrs (GRand *random, PlModel *model, const PlNode *node, const PlNode *other)
{
  GArray *attrs = g_array_new (FALSE, FALSE, sizeof (PlAttr));

  for (guint i = 0; i < node->n_attrs + other->n_attrs; i++) {
    PlAttr attr = i < node->n_attrs ? node->attrs[i] : other->attrs[i - node->n_attrs];

    if (i < node->n_attrs ? one_in (random, 20) : other->op != node->op || pl_node_attr (node, attr.name) != NULL)
      continue;
    if (attr.kind == PL_ATTR_INT && one_in (random, 4)) {
      attr.i = any_integer (random);
    } else if (attr.kind == PL_ATTR_FLOAT && one_in (random, 4)) {
      attr.f = (float) any_float (random);
    } else if (attr.kind == PL_ATTR_INTS && one_in (random, 2)) {
      attr.count = one_in (random, 8) ? (guint) g_rand_int_range (random, 0, 8) : attr.count;
      attr.ints = any_integers (random, model, attr.count);
    }
    g_array_append_val (attrs, attr);
  }
  return attrs;
}

/* A constant, or an input of which some sizes are only named, after themselves: "3". */
static PlValue *
add_source (GRand *random, PlModel *model, PlTensor *tensor)
{
  PlValue *value = pl_model_add_value (model, "source");
  gboolean constant = one_in (random, 2);
  PlType declared = tensor->type;

  for (int i = 0; i < declared.rank; i++) {
    g_autofree char *name = g_strdup_printf ("%" G_GINT64_FORMAT, declared.dims[i]);
    if (declared.dims[i] <= PL_MAX_SYMBOLIC_SIZE && one_in (random, 3))
      declared.dims[i] = pl_dim_symbol (name);
  }
  if (one_in (random, 10))
    declared.rank = PL_RANK_UNKNOWN;
  value->declared = constant ? NULL : pl_model_copy_memory (model, &declared, sizeof declared);
  pl_graph_add (model->graph, &(PlNode){ .kind = constant ? PL_NODE_CONST : PL_NODE_INPUT,
                                         .n_outputs = 1,
                                         .outputs = &value,
                                         .tensor = constant ? tensor : NULL });
  return value;
}

static PlDim
reveal (PlDim symbol, gpointer unused)
{
  return pl_dim_symbol_name (symbol) != NULL ? g_ascii_strtoll (pl_dim_symbol_name (symbol), NULL, 10) : PL_DIM_UNKNOWN;
}

/* Whether the outputs, as the shape rule gives them for real inputs, would take long to fill. */
static gboolean
is_vast (const PlNode *node, const PlTensor *const *tensors)
{
  PlFacts facts[MOST_INPUTS], outputs[MOST_OUTPUTS];
  const PlFacts *inputs[MOST_INPUTS] = { NULL };
  PlTensor *results[MOST_OUTPUTS] = { NULL };
  PlCall call = {
    node, pl_node_op (node), node->graph->opset, node->n_inputs, node->n_outputs, inputs, outputs, results
  };
  gboolean vast = FALSE;

  for (guint i = 0; i < node->n_inputs; i++) {
    facts[i] = (PlFacts){ tensors[i] != NULL ? tensors[i]->type : PL_TYPE_UNKNOWN, tensors[i] };
    inputs[i] = tensors[i] != NULL ? &facts[i] : NULL;
  }
  for (guint i = 0; i < MOST_OUTPUTS; i++)
    outputs[i] = (PlFacts){ PL_TYPE_UNKNOWN };
  if (call.op != NULL && call.op->infer (&call))
    for (guint i = 0; i < node->n_outputs; i++)
      vast = vast
             || (pl_type_count (&outputs[i].type) > MOST_ELEMENTS
                 && pl_type_count (&outputs[i].type) <= PL_MAX_TENSOR_BYTES);
  g_clear_error (&call.error);
  return vast;
}

/* Returns whether the node ran. */
static gboolean
check_node (PlModel *model, const PlNode *node, const PlTensor *const *inputs)
{
  g_autoptr (GError) error = NULL;
  PlTensor *results[MOST_OUTPUTS];
  gboolean complete;

  pl_infer (model);
  pl_graph_cost (model->graph, &complete);
  if (is_vast (node, inputs))
    return FALSE;
  if (!pl_node_evaluate (node, inputs, results, NULL, NULL, &error)) {
    if (error->code == PL_ERROR_FAULT)
      g_error ("%s", error->message);
    return FALSE;
  }
  for (guint i = 0; i < node->n_outputs; i++) {
    g_autoptr (PlTensor) result = results[i];
    PlType type = node->outputs[i] != NULL ? node->outputs[i]->facts.type : PL_TYPE_UNKNOWN;

    for (int j = 0; j < type.rank; j++)
      type.dims[j] = pl_dim_substitute (type.dims[j], reveal, NULL);
    if (result != NULL && pl_type_conflicts (&type, &result->type))
      g_error ("%s gave %s, and was inferred to give %s", node->op, pl_type_to_string (&result->type),
               pl_type_to_string (&node->outputs[i]->facts.type));
  }
  return TRUE;
}

static gboolean
try_mutant (GRand *random, const PlNode *seed, const PlNode *other)
{
  static const PlElem floats[] = { PL_ELEM_UNKNOWN, PL_F16, PL_BF16, PL_F32, PL_F64 };
  Mutation mutation = { random, g_rand_int_range (random, 1, 5), g_rand_int_range (random, 0, 7),
                        PICK (random, floats) };
  g_autoptr (PlModel) model =
      pl_model_new (one_in (random, 8) ? g_rand_int_range (random, 1, PL_NEWEST_OPSET + 1) : seed->graph->opset);
  g_autoptr (GPtrArray) tensors = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  g_autoptr (GArray) attrs = mutate_attrs (random, model, seed, other);
  PlValue *inputs[MOST_INPUTS], *outputs[MOST_OUTPUTS];

  for (guint i = 0; i < seed->n_inputs; i++) {
    const PlTensor *original = pl_value_constant (seed->inputs[i]);
    PlTensor *tensor = original != NULL && !one_in (random, 30) ? mutate_tensor (&mutation, original) : NULL;
    g_ptr_array_add (tensors, tensor);
    inputs[i] = tensor != NULL ? add_source (random, model, tensor) : NULL;
  }
  for (guint i = 0; i < seed->n_outputs; i++)
    outputs[i] = i > 0 && one_in (random, 4) ? NULL : pl_model_add_value (model, "result");

  PlNode draft = { .op = seed->op,
                   .domain = seed->domain,
                   .n_inputs = seed->n_inputs,
                   .inputs = inputs,
                   .n_outputs = seed->n_outputs,
                   .outputs = outputs,
                   .n_attrs = attrs->len,
                   .attrs = (PlAttr *) attrs->data };
  return check_node (model, pl_graph_add (model->graph, &draft), (const PlTensor *const *) tensors->pdata);
}

static const PlNode *
operator_of (const PlModel *model)
{
  const PlNode *last = NULL;
  PL_FOR_EACH_NODE (node, model->graph)
    if (node->kind == PL_NODE_OPERATOR && (last == NULL || node->id > last->id))
      last = node;
  return last;
}

static void
test_mutants (gconstpointer data)
{
  const CaseTable *table = data;
  g_autoptr (GRand) random = g_rand_new_with_seed (g_test_thorough () ? (guint32) g_test_rand_int () : 1);
  g_autoptr (GPtrArray) seeds = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_model_free);
  guint tries = table->count * (g_test_thorough () ? 5000 : 200), ran = 0;

  for (gsize i = 0; i < table->count; i++)
    if (strstr (table->cases[i].graph, "Input") == NULL)
      g_ptr_array_add (seeds, test_case_model (&table->cases[i]));
  for (guint i = 0; i < tries; i++)
    ran += try_mutant (random, operator_of (seeds->pdata[i % seeds->len]),
                       operator_of (seeds->pdata[g_rand_int_range (random, 0, seeds->len)]));
  g_test_message ("%u of %u ran", ran, tries);
  g_assert_cmpuint (ran, >, tries / 50);
}

void
add_mutations (const CaseTable *table)
{
  test_add (table, test_mutants, "/mutants%s", table->name);
}
