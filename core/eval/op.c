#include "core/eval/op.h"

#include "core/graph/error.h"

#include <string.h>

static GHashTable *registry;
G_LOCK_DEFINE_STATIC (registry);

static const char *
domain_of (const PlOp *op)
{
  return op->domain != NULL ? op->domain : "";
}

static gint
compare_ops (gconstpointer a, gconstpointer b)
{
  const PlOp *left = *(const PlOp *const *) a, *right = *(const PlOp *const *) b;
  int order = strcmp (domain_of (left), domain_of (right));
  return order != 0 ? order : strcmp (left->name, right->name);
}

static guint
hash_op (gconstpointer op)
{
  return g_str_hash (((const PlOp *) op)->name);
}

static gboolean
ops_equal (gconstpointer a, gconstpointer b)
{
  return compare_ops (&a, &b) == 0;
}

static void
lock_registry (void)
{
  G_LOCK (registry);
  if (registry == NULL)
    registry = g_hash_table_new (hash_op, ops_equal);
}

void
pl_ops_register (const PlOp *ops, gsize count)
{
  lock_registry ();
  for (gsize i = 0; i < count; i++) {
    g_autoptr (GError) error = NULL;
    if (ops[i].signature == NULL || pl_definition_register (domain_of (&ops[i]), ops[i].name, ops[i].signature, &error))
      g_hash_table_add (registry, (gpointer) &ops[i]);
    else
      g_critical ("%s", error->message);
  }
  G_UNLOCK (registry);
}

const PlOp *
pl_op_find (const char *domain, const char *name)
{
  lock_registry ();
  const PlOp *op = g_hash_table_lookup (registry, &(PlOp){ .name = name, .domain = domain });
  G_UNLOCK (registry);
  return op;
}

GPtrArray *
pl_ops_list (void)
{
  GPtrArray *ops = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer op;

  lock_registry ();
  g_hash_table_iter_init (&iter, registry);
  while (g_hash_table_iter_next (&iter, &op, NULL))
    g_ptr_array_add (ops, op);
  G_UNLOCK (registry);
  g_ptr_array_sort (ops, compare_ops);
  return ops;
}

const char *
pl_family_name (PlFamily family)
{
  static const char *const names[PL_N_FAMILIES] = { "other",     "arithmetic",  "activation",    "comparison and logic",
                                                    "reduction", "shape",       "data movement", "indexing",
                                                    "matrix",    "convolution", "pooling",       "normalisation",
                                                    "recurrent", "resampling",  "quantisation",  "signal",
                                                    "loss",      "control flow" };
  return names[family];
}

static gboolean
fits (const PlOp *op, const PlNode *node, GError **error)
{
  const PlDefinition *definition = pl_node_find_definition (node, error);
  int since = op->since, opset = MAX (pl_node_opset (node), 1);

  if (since == 0 && definition != NULL && definition->since > opset)
    since = pl_definition_find (node->domain, node->op, 0)->since;
  if (definition != NULL)
    return opset >= since
           || pl_fail (error, PL_ERROR_UNSUPPORTED, "%s is known from opset %d on, and this is opset %d", node->op,
                       since, opset);
  if (error != NULL)
    (*error)->code = PL_ERROR_UNSUPPORTED;
  return FALSE;
}

static const PlOp *
resolve (const PlNode *node, GError **error)
{
  const PlFunction *function = pl_node_function (node);
  const PlOp *op = function == NULL         ? pl_op_find (node->domain, node->op)
                   : function->body != NULL ? pl_op_find ("", PL_OP_FUNCTION_CALL)
                                            : NULL;

  if (op == NULL) {
    pl_fail (error, PL_ERROR_UNSUPPORTED, "the operator %s%s%s is not supported", node->domain,
             node->domain[0] != '\0' ? "." : "", node->op);
    return NULL;
  }
  return function != NULL || fits (op, node, error) ? op : NULL;
}

const PlOp *
pl_node_op (const PlNode *node)
{
  if (!node->resolved && node->graph != NULL) {
    PlNode *cache = (PlNode *) node;
    cache->definition = node->kind == PL_NODE_OPERATOR ? resolve (node, NULL) : NULL;
    cache->resolved = true;
  }
  return node->resolved ? node->definition : NULL;
}

gboolean
pl_node_can_run (const PlNode *node, GError **error)
{
  const PlOp *op = pl_node_op (node);
  if (op == NULL && error != NULL)
    op = resolve (node, error);
  return op != NULL && (op->run != NULL || pl_fail (error, PL_ERROR_UNSUPPORTED, "%s has no kernel", node->op));
}

gboolean
pl_node_has_shape_rule (const PlNode *node)
{
  return pl_node_op (node) != NULL && pl_node_op (node)->infer != NULL;
}

gboolean
pl_node_has_trait (const PlNode *node, PlTraits trait)
{
  const PlOp *op = pl_node_op (node);
  return op != NULL && (op->traits & trait) != 0;
}

/* What follows the operand's name and colon in its operator's roles, or NULL. */
static const char *
role_text (const PlNode *node, guint index)
{
  const PlOp *op = pl_node_op (node);
  const char *operand = op != NULL && op->roles != NULL ? pl_node_operand_name (node, index) : NULL;
  gsize length = operand != NULL ? strlen (operand) : 0;

  for (const char *word = operand != NULL ? op->roles : ""; *word != '\0'; word += strcspn (word, " ")) {
    word += *word == ' ';
    if (strncmp (word, operand, length) == 0 && word[length] == ':')
      return word + length + 1;
  }
  return NULL;
}

PlRole
pl_node_operand_role (const PlNode *node, guint index)
{
  static const char *const names[] = { "data",      "index",     "size",    "axis",   "length",
                                       "condition", "threshold", "divisor", "weight", "type" };
  const char *text = role_text (node, index);

  for (PlRole role = PL_ROLE_DATA; text != NULL && role < G_N_ELEMENTS (names); role++)
    if (g_str_has_prefix (text, names[role]))
      return role;
  return PL_ROLE_DATA;
}

/* Takes a name, or a number with its sign, off `text`. Free it. */
static char *
take_word (const char **text)
{
  gsize length = (**text == '-') + strcspn (*text + (**text == '-'), ".+-*)");
  *text += length;
  return g_strndup (*text - length, length);
}

/* Takes one term of a limit off `text`. An omitted operand counts as 0. */
static PlDim
take_term (const PlNode *node, const char **text, int coordinate, PlLimit *limit)
{
  g_autofree char *name = take_word (text);
  const PlValue *operand = NULL;

  for (guint i = 0; i < node->n_inputs; i++)
    if (g_strcmp0 (pl_node_operand_name (node, i), name) == 0)
      operand = node->inputs[i];
  if (**text != '.') {
    const PlTensor *scalar = pl_value_content (operand);
    if (operand == NULL)
      return g_ascii_strtoll (name, NULL, 10);
    return scalar != NULL && scalar->count == 1 && pl_elem_is_plain (scalar->type.elem)
               ? pl_dim_from_integer (pl_tensor_get_int (scalar, 0))
               : PL_DIM_UNKNOWN;
  }

  ++*text;
  g_autofree char *place = take_word (text);
  const PlAttr *attr = g_ascii_isalpha (*place) ? pl_node_attr_or_default (node, place) : NULL;
  gint64 axis = attr != NULL && attr->kind == PL_ATTR_INT ? attr->i : g_ascii_strtoll (place, NULL, 10);
  limit->is_coordinate = **text == '*';
  *text += limit->is_coordinate;
  if (operand == NULL)
    return 0;
  const PlType *type = &operand->facts.type;
  axis = MIN (axis, PL_MAX_RANK) + (axis < 0 ? MAX (type->rank, 0) : 0) + (limit->is_coordinate ? coordinate : 0);
  return axis >= 0 && axis < type->rank ? type->dims[axis] : PL_DIM_UNKNOWN;
}

gboolean
pl_node_operand_limit (const PlNode *node, guint index, int coordinate, PlLimit *limit)
{
  const char *text = role_text (node, index);

  if (text == NULL || *(text += strcspn (text, "( ")) != '(')
    return FALSE;
  *limit = (PlLimit){ 0, text[1] == '=' };
  for (text += limit->is_exact; *text != ')' && *text != '\0';) {
    gboolean subtracts = *text++ == '-';
    limit->size = (subtracts ? pl_dim_sub : pl_dim_add) (limit->size, take_term (node, &text, coordinate, limit));
  }
  return TRUE;
}

int
pl_node_axis_rank (const PlNode *node, const char *name)
{
  const PlValue *data = pl_node_input (node, 0), *result = pl_node_output (node, 0);
  gboolean is_list = strcmp (name, "axes") == 0;

  if ((!is_list && strcmp (name, "axis") != 0) || data == NULL || data->facts.type.elem == PL_SEQUENCE)
    return PL_RANK_UNKNOWN;

  int rank = data->facts.type.rank, result_rank = result != NULL ? result->facts.type.rank : PL_RANK_UNKNOWN;
  gboolean may_insert =
      is_list ? pl_node_has_trait (node, PL_OP_RESHAPES) : pl_node_operand_role (node, 0) == PL_ROLE_INDEX;
  return !may_insert ? rank : rank < 0 || result_rank < 0 ? PL_RANK_UNKNOWN : MAX (rank, result_rank);
}

gboolean
pl_node_jumps (const PlNode *node, guint index)
{
  PlRole role = pl_node_operand_role (node, index);
  const PlValue *result = pl_node_output (node, 0);

  if (role != PL_ROLE_DATA && role != PL_ROLE_DIVISOR && role != PL_ROLE_WEIGHT)
    return role != PL_ROLE_TYPE && (role != PL_ROLE_CONDITION || pl_node_op (node)->family != PL_FAMILY_MATRIX);
  if (pl_node_op (node) == NULL || pl_node_has_trait (node, PL_OP_JUMPS))
    return pl_node_op (node) != NULL;

  PlElem from = node->inputs[index]->facts.type.elem, to = result != NULL ? result->facts.type.elem : PL_ELEM_UNKNOWN;
  gboolean converts = pl_node_op (node)->family == PL_FAMILY_MOVEMENT && from != to;
  return converts && (pl_elem_is_integer (to) || pl_elem_is_narrow (to) || to == PL_BOOL) && !pl_elem_is_integer (from)
         && from != PL_BOOL;
}

gboolean
pl_node_rounds (const PlNode *node)
{
  const PlOp *op = pl_node_op (node);
  return op != NULL && op->moves == 0 && !(op->traits & (PL_OP_RESHAPES | PL_OP_EXACT))
         && op->family != PL_FAMILY_MOVEMENT && op->family != PL_FAMILY_SHAPE && op->family != PL_FAMILY_INDEXING
         && op->family != PL_FAMILY_LOGIC;
}

gboolean
pl_node_measures (const PlNode *node)
{
  return node->n_inputs == 1 && node->n_outputs == 1 && pl_node_operand_role (node, 0) == PL_ROLE_TYPE;
}

gboolean
pl_node_is_pure (const PlNode *node)
{
  if (node->kind != PL_NODE_OPERATOR)
    return TRUE;
  if (pl_node_op (node) == NULL || pl_node_has_trait (node, PL_OP_IMPURE) || pl_node_function (node) != NULL)
    return FALSE;
  PL_FOR_EACH_BODY (body, node) {
    PL_FOR_EACH_NODE (inner, body)
      if (!pl_node_is_pure (inner))
        return FALSE;
  }
  return TRUE;
}
