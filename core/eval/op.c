#include "core/eval/op.h"

#include "core/graph/error.h"
#include "core/graph/text.h"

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
  for (gsize i = 0; i < count; i++)
    g_hash_table_add (registry, (gpointer) &ops[i]);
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
  if (node->graph->opset < op->since)
    return pl_fail (error, PL_ERROR_UNSUPPORTED, "%s is known from opset %d on, and this is opset %d", node->op,
                    op->since, node->graph->opset);
  if (node->n_inputs < op->min_inputs || node->n_inputs > op->max_inputs)
    return pl_fail (error, PL_ERROR_UNSUPPORTED, "%s does not take %u inputs", node->op, node->n_inputs);
  if (node->n_outputs == 0 || node->n_outputs > MAX (op->max_outputs, 1))
    return pl_fail (error, PL_ERROR_UNSUPPORTED, "%s does not give %u outputs", node->op, node->n_outputs);
  if (op->max_outputs <= 1 && node->outputs[0] == NULL)
    return pl_fail (error, PL_ERROR_UNSUPPORTED, "the output of %s is not connected", node->op);

  /* Loop is variadic, yet its first two inputs are optional. */
  gboolean needs_all = op->max_inputs == PL_VARIADIC && !(op->traits & PL_OP_RUNS_BODIES);
  for (guint i = 0; i < (needs_all ? node->n_inputs : op->min_inputs); i++)
    if (node->inputs[i] == NULL)
      return pl_fail (error, PL_ERROR_UNSUPPORTED, "input %u of %s is not connected", i, node->op);
  for (guint i = 0; i < node->n_attrs; i++)
    if (!pl_text_has_word (op->attributes, node->attrs[i].name))
      return pl_fail (error, PL_ERROR_UNSUPPORTED, "the attribute %s of %s is not supported", node->attrs[i].name,
                      node->op);
  return TRUE;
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
