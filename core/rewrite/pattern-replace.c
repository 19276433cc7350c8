/* Builds the replacement of a rule that has matched. Only what the result needs is made. */
#include "core/rewrite/pattern-private.h"

#include "core/eval/recipe.h"
#include "core/eval/static-faults.h"
#include "core/rewrite/match-private.h"
#include "core/rewrite/target-private.h"

typedef struct {
  PlBindings *bindings;
  PlMatch *match;
  PlRewriter *rewriter;
  GPtrArray *read; /* the values that the new nodes read */
  guint n_operators;
} Builder;

/* A node in the making. */
typedef struct {
  const PlTerm *term;
  const PlDefinition *definition; /* may be NULL */
  GPtrArray *inputs;
  GArray *attrs;
  guint n_bodies;
} Draft;

static void
clear_draft (Draft *draft)
{
  g_ptr_array_unref (draft->inputs);
  g_array_unref (draft->attrs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Draft, clear_draft)

static gboolean
is_new_operator (const PlPattern *pattern, const PlTerm *term)
{
  return term->kind == PL_TERM_OPERATOR && pl_pattern_variable (pattern, term->slot)->is_new;
}

/* Follows the replacement's names and ifs. `name` gets the last name on the way. NULL if a test declines. */
static const PlTerm *
follow (PlBindings *bindings, const PlTerm *term, const PlVariable **name)
{
  for (gboolean holds = FALSE;;) {
    const PlVariable *variable =
        term->kind == PL_TERM_NAME ? pl_pattern_variable (bindings->pattern, term->slot) : NULL;
    if (variable != NULL && variable->is_new && variable->definition != NULL && term->elem == PL_ELEM_UNKNOWN
        && term->like == NULL) {
      *name = variable->name != NULL ? variable : *name;
      term = variable->definition;
    } else if (term->kind != PL_TERM_CALL || term->form != PL_FORM_IF) {
      return term;
    } else if (pl_term_test (bindings, term->operands[0], &holds)) {
      term = term->operands[holds ? 1 : 2];
    } else {
      return NULL;
    }
  }
}

static gboolean
decline_as_invalid (const Builder *builder, const char *cause)
{
  return pl_require (builder->match, FALSE, "invalid-replacement", NULL,
                     "each new node is valid for its inputs and the opset", "%s", cause);
}

/* The type that a term asks for, if it does. */
static gboolean
elem_asked (const Builder *builder, const PlTerm *term, PlElem *elem)
{
  PlDatum like;

  *elem = term->elem != PL_ELEM_UNKNOWN ? term->elem : *elem;
  if (term->like == NULL)
    return TRUE;
  if (!pl_term_evaluate (builder->bindings, term->like, &like) || !pl_datum_convert (builder->match, &like, 'v'))
    return FALSE;
  *elem = like.value->facts.type.elem;
  return pl_elem_is_plain (*elem)
         || pl_require (builder->match, FALSE, "wrong-type", like.value->producer,
                        "the value in like() has a known element type", "%V is %T", like.value,
                        &like.value->facts.type);
}

/* A constant that holds `datum`, in `elem` unless that is unknown. NULL if it declines. */
static PlValue *
make_constant (const Builder *builder, const PlDatum *datum, PlElem elem, const char *role)
{
  const PlAttr *attr = datum->kind == PL_DATUM_ATTR ? datum->attr : NULL;
  const PlTensor *given = datum->kind == PL_DATUM_TENSOR                 ? datum->tensor
                          : attr != NULL && attr->kind == PL_ATTR_TENSOR ? attr->tensor
                                                                         : NULL;
  gboolean has_floats = attr != NULL && attr->kind == PL_ATTR_FLOATS, is_list = datum->kind == PL_DATUM_LIST;
  gboolean has_integers = is_list || datum->kind == PL_DATUM_INTEGER;
  PlType type = given != NULL ? given->type
                              : (PlType){ has_integers ? PL_I64 : PL_F32,
                                          is_list || has_floats,
                                          { has_floats ? attr->count
                                            : is_list  ? datum->count
                                                       : 0 } };

  if (given != NULL && (elem == PL_ELEM_UNKNOWN || elem == type.elem))
    return pl_rewrite_const (builder->rewriter, role, given);
  type.elem = elem != PL_ELEM_UNKNOWN ? elem : type.elem;
  g_autoptr (PlTensor) tensor =
      given != NULL || has_floats || has_integers || datum->kind == PL_DATUM_REAL ? pl_tensor_new (&type) : NULL;
  if (tensor == NULL) {
    decline_as_invalid (builder, "an operand would not be a tensor of numbers");
    return NULL;
  }
  for (gsize i = 0; i < tensor->count; i++) {
    PlDim integer = !has_integers ? 0 : is_list ? datum->list[i] : datum->integer;
    if (!pl_require_known_size (builder->match, integer))
      return NULL;
    if (has_integers)
      pl_tensor_set_int (tensor, i, integer);
    else
      pl_tensor_set (tensor, i, given != NULL ? pl_tensor_get (given, i) : has_floats ? attr->floats[i] : datum->real);
  }
  return pl_rewrite_const (builder->rewriter, role, tensor);
}

/* A number takes the type of an operand that must have the same, or else of float data where it may. */
static PlElem
elem_in_place (const Draft *draft, guint place)
{
  const PlParameter *own = draft->definition != NULL ? pl_definition_operand (draft->definition, place) : NULL;
  const PlValue *first = draft->inputs->pdata[0];

  for (guint i = 0; own != NULL && own->variable != NULL && i < draft->inputs->len; i++) {
    const PlParameter *other = pl_definition_operand (draft->definition, i);
    if (draft->inputs->pdata[i] != NULL && other != NULL && g_strcmp0 (other->variable, own->variable) == 0)
      return ((const PlValue *) draft->inputs->pdata[i])->facts.type.elem;
  }
  if (own == NULL)
    return PL_ELEM_UNKNOWN;
  if (first != NULL && pl_elem_is_float (first->facts.type.elem)
      && pl_type_set_has (own->types, first->facts.type.elem))
    return first->facts.type.elem;
  for (PlElem elem = PL_F32; elem <= PL_U64; elem++)
    if (own->types == (PlTypeSet) 1 << elem)
      return elem;
  return PL_ELEM_UNKNOWN;
}

/* `fallback` is the element type of a number that asks for none. */
static gboolean
to_value (const Builder *builder, const PlTerm *term, PlDatum *datum, PlElem fallback, const char *role)
{
  const PlVariable *name = NULL;

  if (datum->kind == PL_DATUM_VALUE || datum->kind == PL_DATUM_NONE)
    return TRUE;

  PlElem elem = datum->kind == PL_DATUM_TENSOR ? PL_ELEM_UNKNOWN : fallback;
  const PlTerm *source = follow (builder->bindings, term, &name);
  return source != NULL && elem_asked (builder, source, &elem) && elem_asked (builder, term, &elem)
         && pl_datum_set_value (datum, make_constant (builder, datum, elem, name != NULL ? name->name : role))
         && datum->value != NULL;
}

static void
set_input (Draft *draft, guint place, PlValue *value)
{
  if (place >= draft->inputs->len)
    g_ptr_array_set_size (draft->inputs, (gint) place + 1);
  draft->inputs->pdata[place] = value;
}

/* Numbers come second, since they take their types from the values. */
static gboolean
add_operands (const Builder *builder, Draft *draft)
{
  const PlTerm *term = draft->term;
  g_autofree PlDatum *data = g_new0 (PlDatum, term->n_operands);
  g_autofree guint *places = g_new0 (guint, term->n_operands);

  for (guint i = 0; i < term->n_operands; i++) {
    if (!pl_term_evaluate (builder->bindings, term->operands[i], &data[i]))
      return FALSE;
    places[i] = draft->inputs->len;
    for (guint n = 0; data[i].kind == PL_DATUM_VALUES && n < data[i].count; n++)
      g_ptr_array_add (draft->inputs, data[i].values[n]);
    if (data[i].kind != PL_DATUM_VALUES)
      g_ptr_array_add (draft->inputs, data[i].kind == PL_DATUM_VALUE ? data[i].value : NULL);
  }
  for (guint i = 0; i < term->n_operands; i++) {
    const PlParameter *operand =
        draft->definition != NULL ? pl_definition_operand (draft->definition, places[i]) : NULL;
    if (data[i].kind == PL_DATUM_VALUES || data[i].kind == PL_DATUM_NONE)
      continue;
    if (!to_value (builder, term->operands[i], &data[i], elem_in_place (draft, places[i]),
                   operand != NULL ? operand->name : "constant"))
      return FALSE;
    set_input (draft, places[i], data[i].value);
  }
  return TRUE;
}

static gboolean
add_attr (const Builder *builder, Draft *draft, const PlTermAttr *given)
{
  const PlAttrDefinition *defined =
      draft->definition != NULL ? pl_definition_attr (draft->definition, given->name) : NULL;
  int place =
      draft->definition != NULL && defined == NULL ? pl_definition_find_operand (draft->definition, given->name) : -1;
  float floats[PL_LONGEST_LIST];
  PlDatum datum;
  PlAttr attr;

  if (!pl_term_evaluate (builder->bindings, given->value, &datum))
    return FALSE;
  if (datum.kind == PL_DATUM_NONE)
    return TRUE;
  if (place > 0 && (datum.kind == PL_DATUM_VALUE || datum.kind == PL_DATUM_REAL)) {
    set_input (draft, place, NULL);
    if (!to_value (builder, given->value, &datum, elem_in_place (draft, place), given->name))
      return FALSE;
    set_input (draft, place, datum.value);
    return TRUE;
  }

  gboolean is_carried = given->value->kind == PL_TERM_NAME && datum.kind != PL_DATUM_VALUE;
  PlAttrKind kind = defined != NULL ? defined->fallback.kind : PL_ATTR_OPAQUE;
  if (datum.kind == PL_DATUM_VALUE && kind == PL_ATTR_TENSOR && pl_value_content (datum.value) != NULL)
    datum = (PlDatum){ PL_DATUM_TENSOR, .tensor = pl_value_content (datum.value) };
  if (datum.kind == PL_DATUM_VALUE && !pl_datum_convert (builder->match, &datum, 'c'))
    return FALSE;
  for (guint i = 0; i < (datum.kind == PL_DATUM_LIST ? datum.count : datum.kind == PL_DATUM_INTEGER); i++)
    if (!pl_require_known_size (builder->match, datum.kind == PL_DATUM_LIST ? datum.list[i] : datum.integer))
      return FALSE;
  if (!pl_datum_to_attr (&datum, kind, floats, &attr) || attr.kind == PL_ATTR_GRAPHS)
    return decline_as_invalid (builder, "an attribute would hold something that no attribute can");

  for (guint i = 0; attr.kind == PL_ATTR_GRAPH && i <= draft->attrs->len; i++)
    if (i < draft->attrs->len ? g_array_index (draft->attrs, PlAttr, i).graph == attr.graph
                              : attr.graph->owner != builder->bindings->root)
      return decline_as_invalid (builder, "a body would be used twice");
  draft->n_bodies += attr.kind == PL_ATTR_GRAPH;
  attr.name = given->name;
  /* A default that is only carried over stays unspoken. */
  if (is_carried && defined != NULL && defined->has_default && pl_attr_equal (&attr, &defined->fallback))
    return TRUE;
  g_array_append_vals (draft->attrs, pl_model_copy_attrs (builder->bindings->root->graph->model, &attr, 1), 1);
  return TRUE;
}

static gboolean
require_allowed (const PlBindings *bindings, const PlTerm *term)
{
  return term->constant
         || (pl_require_not_excluded (bindings->match, term->domain, term->op)
             && (!bindings->rule->is_builtin || !pl_is_runtime_op (term->domain, term->op)
                 || pl_require_target (bindings->match, term->op)));
}

static gboolean
fill_draft (Builder *builder, const PlTerm *term, Draft *draft, PlNode *node)
{
  const PlNode *root = builder->bindings->root;

  *node = (PlNode){ .graph = root->graph, .name = root->name, .op = term->op, .domain = term->domain };
  *draft = (Draft){ term, pl_definition_find (term->domain, term->op, MAX (pl_node_opset (node), 1)),
                    g_ptr_array_new (), g_array_new (FALSE, FALSE, sizeof (PlAttr)) };
  if (!require_allowed (builder->bindings, term) || !add_operands (builder, draft))
    return FALSE;
  for (guint i = 0; i < term->n_attrs; i++)
    if (!add_attr (builder, draft, &term->attrs[i]))
      return FALSE;
  while (draft->inputs->len > 0 && draft->inputs->pdata[draft->inputs->len - 1] == NULL)
    draft->inputs->len--;
  for (guint i = 0; i < draft->inputs->len; i++)
    if (draft->inputs->pdata[i] != NULL && ((const PlValue *) draft->inputs->pdata[i])->producer == root)
      return decline_as_invalid (builder, "a new node would read the result that it replaces");

  g_ptr_array_extend (builder->read, draft->inputs, NULL, NULL);
  builder->n_operators++;
  node->n_inputs = draft->inputs->len;
  node->inputs = (PlValue **) draft->inputs->pdata;
  node->n_attrs = draft->attrs->len;
  node->attrs = (PlAttr *) draft->attrs->data;
  node->n_outputs = term->n_outputs;
  return TRUE;
}

/* Sets the type of the node's first output. */
static gboolean
require_valid (const Builder *builder, const PlNode *node, PlType *type)
{
  g_autoptr (GError) error = NULL;

  if (pl_node_try_shape_rule (node, FALSE, type, &error)
      && (pl_node_op (node) != NULL || pl_op_find (node->domain, node->op) == NULL
          || pl_target_adds (builder->rewriter, node) || pl_node_conforms (node, &error)))
    return TRUE;
  g_autofree char *cause = pl_sentence ("the new %s would not be: %s", node->op, error != NULL ? error->message : NULL);
  return decline_as_invalid (builder, cause);
}

/* For `: const`. */
static gboolean
compute_now (const Builder *builder, const PlNode *node)
{
  g_autofree const PlTensor **inputs = g_new0 (const PlTensor *, node->n_inputs);
  g_autofree PlTensor **results = g_new0 (PlTensor *, node->n_outputs);
  g_autoptr (GError) error = NULL;
  gint64 bytes = pl_type_bytes (&node->outputs[0]->facts.type);

  for (guint i = 0; i < node->n_inputs; i++) {
    if (node->inputs[i] != NULL
        && (inputs[i] = pl_require_constant (builder->match, node->inputs[i],
                                             "the operands of each node marked const are constants"))
               == NULL)
      return FALSE;
    bytes -= inputs[i] != NULL && node->inputs[i]->n_uses <= 2 ? (gint64) inputs[i]->size : 0;
  }
  if (!pl_require_room (builder->match, bytes))
    return FALSE;
  if (!pl_node_evaluate (node, inputs, results, NULL, NULL, &error))
    return decline_as_invalid (builder, error->message);

  pl_node_defer_results (node, inputs, results);
  PlValue *value = pl_rewrite_const_for (builder->rewriter, node, "value", results[0]);
  for (guint i = 0; i < node->n_outputs; i++)
    pl_tensor_unref (results[i]);
  g_ptr_array_add (builder->read, value);
  return TRUE;
}

static gboolean
build (gpointer data, const PlTerm *term, PlDatum *result)
{
  Builder *builder = data;
  PlBindings *bindings = builder->bindings;
  const PlVariable *name = term->kind == PL_TERM_NAME ? pl_pattern_variable (bindings->pattern, term->slot) : NULL;

  term = name != NULL ? name->definition : term;
  if (!bindings->is_bound[term->slot]) {
    g_autofree char *role = name != NULL && name->name != NULL ? g_strdup (name->name) : g_ascii_strdown (term->op, -1);
    g_auto (Draft) draft = { NULL };
    PlNode node;
    PlType type;
    if (!fill_draft (builder, term, &draft, &node)
        || (draft.n_bodies > 0 && !decline_as_invalid (builder, "only the last node can take the root's bodies")))
      return FALSE;

    PlValue *value = pl_rewrite_add (builder->rewriter, role, &node);
    if (!require_valid (builder, value->producer, &type) || (term->constant && !compute_now (builder, value->producer)))
      return FALSE;
    builder->n_operators -= term->constant;
    bindings->is_bound[term->slot] = pl_datum_set_value (
        &bindings->data[term->slot], term->constant ? builder->read->pdata[builder->read->len - 1] : value);
  }
  return pl_datum_set_value (
      result, pl_node_output (bindings->data[term->slot].value->producer, name != NULL ? name->port : 0));
}

/* Sizes with different names differ. Where one is not known at all, or the new operator is opaque, the rule is
 * believed. */
static gboolean
require_same_type (PlMatch *match, const PlType *was, const PlType *is)
{
  gboolean differs = pl_type_conflicts (was, is);

  for (int i = 0; i < MIN (was->rank, is->rank); i++)
    differs |= was->dims[i] != is->dims[i] && pl_dim_vagueness (was->dims[i]) < 2 && pl_dim_vagueness (is->dims[i]) < 2;
  return !differs
         || pl_require (match, FALSE, "changes-type", NULL, "the replacement gives the same type and shape",
                        "the replacement gives %T in place of %T", is, was);
}

/* A constant that the replacement leaves out might be what gave a result its shape. Among elementwise nodes alone, the
 * same shape at the end proves that it was not. */
static gboolean
require_narrow_constants (const Builder *builder, const PlNode *nodes, guint count, gboolean is_same_shape)
{
  for (guint n = 0; n < count; n++)
    is_same_shape &= pl_node_has_trait (&nodes[n], PL_OP_ELEMENTWISE);
  for (guint n = 0; !is_same_shape && n < count; n++) {
    const PlNode *node = &nodes[n];
    for (guint i = 0; node->n_inputs == 2 && pl_node_has_trait (node, PL_OP_ELEMENTWISE) && i < 2; i++) {
      const PlValue *operand = node->inputs[i], *other = node->inputs[1 - i];
      if (pl_value_constant (operand) != NULL && other != NULL
          && !pl_type_broadcasts_to (&operand->facts.type, &other->facts.type)
          && !g_ptr_array_find (builder->read, operand, NULL))
        return pl_require_broadcasts_to (builder->match, operand, other);
    }
  }
  return TRUE;
}

/* The root becomes the last new node, so that it keeps its name. */
static gboolean
change_root (Builder *builder, const PlTerm *term, PlType *type)
{
  const PlNode *root = builder->bindings->root;
  g_auto (Draft) draft = { NULL };
  PlNode node;

  if (!fill_draft (builder, term, &draft, &node))
    return FALSE;
  if (pl_node_body (root, draft.n_bodies) != NULL)
    return decline_as_invalid (builder, "a body of the root would be lost");
  pl_rewrite_change (builder->rewriter, root, &node);
  return require_valid (builder, root, type);
}

static gboolean
bypass_root (Builder *builder, PlType *type, PlValue **result)
{
  PlBindings *bindings = builder->bindings;
  PlValue *old = bindings->root->n_outputs == 1 ? bindings->root->outputs[0] : NULL;
  PlDatum datum;

  if (old == NULL)
    return decline_as_invalid (builder, "one value cannot replace several outputs");
  if (!pl_term_evaluate (bindings, bindings->pattern->result, &datum)
      || !to_value (builder, bindings->pattern->result, &datum, old->facts.type.elem, "constant"))
    return FALSE;
  if (datum.kind != PL_DATUM_VALUE)
    return decline_as_invalid (builder, "the replacement gives nothing");
  g_ptr_array_add (builder->read, *result = datum.value);
  *type = datum.value->facts.type;
  pl_rewrite_bypass (builder->rewriter, old, datum.value);
  return TRUE;
}

static void
tell (const Builder *builder, const PlNode *nodes, guint count, const PlValue *bypass)
{
  const PlNode *root = builder->bindings->root, *first = &nodes[0];

  for (guint i = 1; i < count; i++)
    first = pl_node_precedes (&nodes[i], first) ? &nodes[i] : first;
  g_autofree char *subject = count == 1   ? pl_sentence ("%N (%s)", root, nodes[0].op)
                             : count == 2 ? pl_sentence ("%N and %N", first, root)
                                          : pl_sentence ("The %d nodes from %N to %N", (int) count, first, root);
  if (bypass != NULL && builder->n_operators == 0)
    pl_match_fire (builder->match, count == 1 ? "%s is replaced by %V." : "%s are replaced by %V.", subject, bypass);
  else if (builder->n_operators == 1)
    pl_match_fire (builder->match, count == 1 ? "%s becomes %s." : "%s become one %s.", subject,
                   (bypass != NULL ? bypass->producer : root)->op);
  else
    pl_match_fire (builder->match, "%s become%s %d operators, ending in %s.", subject, count == 1 ? "s" : "",
                   (int) builder->n_operators, (bypass != NULL ? bypass->producer : root)->op);
}

gboolean
pl_pattern_replace (PlBindings *bindings, const PlNode *const *nodes, guint count)
{
  PlMatch *match = bindings->match;
  g_autoptr (GPtrArray) read = g_ptr_array_new ();
  g_autofree PlNode *before = g_new (PlNode, count);
  Builder builder = { bindings, match, pl_match_fire (match, ""), read };
  const PlValue *old = pl_node_output (bindings->root, 0);
  PlType was = old != NULL ? old->facts.type : PL_TYPE_UNKNOWN, is = PL_TYPE_UNKNOWN;
  const PlVariable *name = NULL;
  PlValue *bypass = NULL;

  for (guint i = 0; i < count; i++) {
    pl_node_op (nodes[i]);
    before[i] = *nodes[i];
  }
  bindings->build = build;
  bindings->builder = &builder;

  const PlTerm *last = follow (bindings, bindings->pattern->result, &name);
  gboolean is_root = last != NULL && is_new_operator (bindings->pattern, last) && !last->constant
                     && (last->n_outputs == 0 || last->n_outputs == bindings->root->n_outputs);
  if (last == NULL || !(is_root ? change_root (&builder, last, &is) : bypass_root (&builder, &is, &bypass))
      || !require_same_type (match, &was, &is)
      || !require_narrow_constants (&builder, before, count, pl_type_same_shape (&was, &is)))
    return FALSE;
  if (match->wants_message || match->verdict != NULL)
    tell (&builder, before, count, bypass);
  return TRUE;
}

/* Whether an operand will be there. */
static gboolean
is_given (const PlBindings *bindings, const PlTerm *term)
{
  const PlVariable *variable = term->kind == PL_TERM_NAME ? pl_pattern_variable (bindings->pattern, term->slot) : NULL;

  if (variable == NULL || variable->is_new || pl_term_is_expression (bindings->pattern, term))
    return term->kind != PL_TERM_BLANK;
  return bindings->is_bound[term->slot] && bindings->data[term->slot].kind != PL_DATUM_NONE;
}

static gboolean
fits (const PlBindings *bindings, const PlTerm *term, const PlDefinition *definition)
{
  int count = 0;

  for (guint i = 0; i < term->n_operands; i++)
    count = term->operands[i]->variadic              ? (int) definition->n_operands
            : is_given (bindings, term->operands[i]) ? (int) i + 1
                                                     : count;
  for (guint i = 0; i < term->n_attrs; i++) {
    int place = pl_definition_find_operand (definition, term->attrs[i].name);
    if (!is_given (bindings, term->attrs[i].value) || pl_definition_attr (definition, term->attrs[i].name) != NULL)
      continue;
    if (place < 0)
      return FALSE;
    count = MAX (count, place + 1);
  }
  return !definition->deprecated && pl_definition_takes (definition, count);
}

/* Raises `*opset` to the first, from the model's on, that has the operators of `term`, and declines if the target
 * forbids one. What an `if` chooses is left for later. */
static gboolean
find_opset (const PlBindings *bindings, const PlTerm *term, guint8 *seen, int *opset, const PlTerm **cause)
{
  const PlVariable *variable = term->kind == PL_TERM_NAME ? pl_pattern_variable (bindings->pattern, term->slot) : NULL;

  if (variable != NULL && variable->is_new && variable->definition != NULL && !seen[term->slot]) {
    seen[term->slot] = TRUE;
    return find_opset (bindings, variable->definition, seen, opset, cause);
  }
  if (term->kind != PL_TERM_OPERATOR || term->constant)
    return TRUE;
  if (!require_allowed (bindings, term))
    return FALSE;
  for (guint i = 0; i < term->n_operands; i++)
    if (!find_opset (bindings, term->operands[i], seen, opset, cause))
      return FALSE;

  const PlDefinition *definition =
      *term->domain == '\0' ? pl_definition_find ("", term->op, bindings->root->graph->opset) : NULL;
  while (definition != NULL && !fits (bindings, term, definition))
    definition = pl_definition_find ("", term->op, definition->until);
  if (definition != NULL && definition->since > *opset
      && !pl_target_has_early (bindings->match->context->rewriter, term->op, bindings->root->graph->opset)) {
    *opset = definition->since;
    *cause = term;
  }
  return TRUE;
}

gboolean
pl_require_replacement_opset (PlBindings *bindings)
{
  const PlPattern *pattern = bindings->pattern;
  guint8 *seen = g_newa0 (guint8, pattern->variables->len);
  const PlTerm *cause = NULL;
  int opset = 0;

  if (!find_opset (bindings, pattern->result, seen, &opset, &cause))
    return FALSE;
  if (bindings->rule->opset > opset) {
    const PlTerm *last = pl_term_resolve (pattern, pattern->result);
    return pl_require_opset (bindings->match, bindings->rule->opset,
                             last->kind == PL_TERM_OPERATOR ? last->op : "the replacement");
  }
  if (cause == NULL || opset <= bindings->root->graph->opset)
    return TRUE;

  gboolean is_new_form = pl_definition_find ("", cause->op, 0)->since < opset;
  g_autofree char *what = g_strconcat (is_new_form ? "this form of " : "", cause->op, NULL);
  return pl_require_opset (bindings->match, opset, what);
}
