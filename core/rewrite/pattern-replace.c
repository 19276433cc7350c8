/* Builds the replacement of a rule that has matched. */
#include "core/rewrite/match.h"
#include "core/rewrite/pattern-private.h"

#include <string.h>

typedef struct {
  PlMatch *match;
  PlRewriter *rewriter;
  const PlPattern *pattern;
  const PlBindings *bindings;
  PlValue *made[PL_MOST_TERMS]; /* the first output of each term of the replacement */
} Builder;

static PlValue *
value_of (const Builder *builder, PlTermOutput output)
{
  if (output.term == PL_OMITTED)
    return NULL;
  if (output.is_new)
    return output.port == 0 ? builder->made[output.term] : builder->made[output.term]->producer->outputs[output.port];
  const PlNode *node = builder->bindings->nodes[output.term];
  return node != NULL ? pl_node_output (node, output.port) : builder->bindings->values[output.term];
}

/* A constant of the match as an attribute: one float, one integer, or a list of integers. */
static gboolean
attr_from_constant (const Builder *builder, const PlValue *value, PlAttr *attr)
{
  const PlTensor *tensor = pl_value_constant (value);
  gboolean is_list = tensor->type.elem == PL_I64 && tensor->type.rank == 1;

  if (!pl_require (builder->match, is_list || tensor->count == 1, "wrong-value", value->producer,
                   "a constant that becomes an attribute is one number, or a vector of i64", "%V is %T", value,
                   &tensor->type))
    return FALSE;
  *attr = is_list                                ? pl_attr_ints (attr->name, pl_tensor_data (tensor), tensor->count)
          : pl_elem_is_float (tensor->type.elem) ? pl_attr_float (attr->name, (float) pl_tensor_get (tensor, 0))
                                                 : pl_attr_int (attr->name, pl_tensor_get_int (tensor, 0));
  return TRUE;
}

static gboolean
resolve_attrs (const Builder *builder, const PlTerm *term, GArray *attrs)
{
  const GArray *match = builder->pattern->match;

  for (guint i = 0; i < term->n_attrs; i++) {
    PlAttr attr = term->attrs[i];
    const PlAttr *bound = attr.reference != NULL
                              ? pl_bindings_attr (builder->bindings, builder->pattern, attr.reference)
                              : &term->attrs[i];
    if (bound != NULL) {
      attr = *bound;
      attr.name = term->attrs[i].name;
    }
    for (guint t = 0; attr.reference != NULL && t < match->len; t++) {
      const PlValue *value = builder->bindings->values[t];
      if (pl_value_constant (value) != NULL && strcmp (pl_term (match, t)->name, attr.reference) == 0
          && !attr_from_constant (builder, value, &attr))
        return FALSE;
    }
    /* Where the matched node left the attribute to its default, so does the new one. */
    if (attr.reference == NULL)
      g_array_append_val (attrs, attr);
  }
  return TRUE;
}

static PlValue *
make_constant (const Builder *builder, const PlTerm *term)
{
  const PlValue *like = value_of (builder, term->like);
  PlType type = term->tensor->type;

  if (like == NULL)
    return pl_rewrite_const (builder->rewriter, term->name, term->tensor);
  type.elem = like->facts.type.elem;
  if (!pl_require (builder->match, pl_elem_is_plain (type.elem), "wrong-type", like->producer,
                   "the value that a Const is like has a known element type", "%V is %T", like, &like->facts.type))
    return NULL;

  g_autoptr (PlTensor) tensor = pl_tensor_new (&type);
  for (gsize i = 0; i < tensor->count; i++)
    pl_tensor_set (tensor, i, pl_tensor_get (term->tensor, i));
  return pl_rewrite_const (builder->rewriter, term->name, tensor);
}

static gboolean
has_known_inputs (const PlNode *node)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL
        && (node->inputs[i]->facts.type.rank < 0 || node->inputs[i]->facts.type.elem == PL_ELEM_UNKNOWN))
      return FALSE;
  return TRUE;
}

static PlValue *
make_operator (const Builder *builder, const PlTerm *term)
{
  g_autoptr (GArray) attrs = g_array_new (FALSE, FALSE, sizeof (PlAttr));
  PlValue *inputs[PL_MOST_TERM_PORTS];

  if (!resolve_attrs (builder, term, attrs))
    return NULL;
  for (guint i = 0; i < term->n_inputs; i++)
    inputs[i] = value_of (builder, term->inputs[i]);

  PlValue *value = pl_rewrite_add (builder->rewriter, term->name,
                                   &(PlNode){ .op = term->op,
                                              .domain = term->domain,
                                              .n_inputs = term->n_inputs,
                                              .inputs = inputs,
                                              .n_outputs = term->n_outputs,
                                              .n_attrs = attrs->len,
                                              .attrs = (PlAttr *) attrs->data });
  const PlNode *node = value->producer;
  const PlOp *op = pl_op_find (term->domain, term->op);
  gboolean is_valid =
      op == NULL
      || (pl_node_op (node) != NULL
          && (op->infer == NULL || value->facts.type.elem != PL_ELEM_UNKNOWN || !has_known_inputs (node)));
  return is_valid
                 || pl_require (builder->match, FALSE, "invalid-replacement", NULL,
                                "each new node is valid for its inputs and the opset", "%s (%s) would not be",
                                term->name, term->op)
             ? value
             : NULL;
}

/* Sizes with different names differ. Where one is not known at all, or the new operator is opaque, the rule is
 * believed. */
static gboolean
require_same_type (PlMatch *match, const PlValue *old, const PlValue *fresh)
{
  const PlType *was = &old->facts.type, *is = &fresh->facts.type;
  gboolean differs = pl_type_conflicts (was, is);

  for (int i = 0; i < MIN (was->rank, is->rank); i++)
    differs |= was->dims[i] != is->dims[i] && pl_dim_vagueness (was->dims[i]) < 2 && pl_dim_vagueness (is->dims[i]) < 2;
  return pl_require (match, !differs, "changes-type", NULL, "the replacement gives the same type and shape",
                     "the replacement gives %T in place of %T", is, was);
}

/* Where the shapes do not prove it, a constant of the match might be what gives the result its shape. */
static gboolean
require_narrow_constants (const Builder *builder)
{
  const GArray *terms = builder->pattern->match;

  for (guint t = 0; t < terms->len; t++) {
    const PlNode *node = builder->bindings->nodes[t];
    if (node == NULL || node->n_inputs != 2 || !pl_node_has_trait (node, PL_OP_ELEMENTWISE))
      continue;
    for (guint i = 0; i < 2; i++) {
      const PlValue *operand = node->inputs[i], *other = node->inputs[1 - i];
      gboolean is_dropped = pl_value_constant (operand) != NULL && other != NULL;
      for (guint r = 0; is_dropped && r < builder->pattern->replace->len; r++) {
        const PlTerm *term = pl_term (builder->pattern->replace, r);
        for (guint k = 0; k < term->n_inputs; k++)
          is_dropped &= value_of (builder, term->inputs[k]) != operand;
      }
      if (is_dropped && !pl_require_broadcasts_to (builder->match, operand, other))
        return FALSE;
    }
  }
  return TRUE;
}

gboolean
pl_pattern_replace (PlMatch *match, const PlPattern *pattern, const PlBindings *bindings, const PlNode *root)
{
  const PlPass *pass = pl_match_pass (match);
  Builder builder = { match, pl_match_fire (match, "%N (%s) is replaced: %s.", root, root->op, pass->summary), pattern,
                      bindings };
  const PlTerm *term = NULL;
  PlValue *last = NULL;

  for (guint t = 0; t < pattern->replace->len; t++) {
    term = pl_term (pattern->replace, t);
    last = builder.made[t] = term->kind == PL_NODE_INPUT   ? value_of (&builder, term->inputs[0])
                             : term->kind == PL_NODE_CONST ? make_constant (&builder, term)
                                                           : make_operator (&builder, term);
    if (last == NULL)
      return FALSE;
  }
  for (guint i = 0; last != NULL && i < root->n_outputs; i++)
    if (root->outputs[i] != NULL
        && !require_same_type (match, root->outputs[i], i == 0 ? last : last->producer->outputs[i]))
      return FALSE;
  if (last == NULL || (term->kind != PL_NODE_OPERATOR && root->outputs[0] == NULL))
    return FALSE;
  if (root->outputs[0] != NULL && !pl_type_same_shape (&root->outputs[0]->facts.type, &last->facts.type)
      && !require_narrow_constants (&builder))
    return FALSE;

  if (term->kind != PL_NODE_OPERATOR) {
    pl_rewrite_bypass (builder.rewriter, root->outputs[0], last);
  } else {
    /* The root becomes the last node, so that it keeps its name. */
    pl_rewrite_change (builder.rewriter, root, last->producer);
    pl_rewrite_remove (builder.rewriter, last->producer);
  }
  return TRUE;
}
