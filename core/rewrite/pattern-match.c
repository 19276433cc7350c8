/* Matches a rule's patterns from the root upstream.
 *
 * One walk takes a fixed choice of order at each commutative node. The choices are counted through in silence; then the
 * walk that matched, or else the one that got furthest, is taken again aloud, and so explains itself. */
#include "core/graph/floats.h"
#include "core/rewrite/match-private.h"
#include "core/rewrite/pattern-private.h"

#include <math.h>
#include <string.h>

enum { MOST_WALKS = 4096, MOST_SIZE_VARIABLES = 32 };

typedef struct {
  PlMatch *match;
  const PlPattern *pattern;
  guint64 swaps; /* a bit per commutative node, in the order met */
  guint n_choices, n_matched;
  PlBindings bindings;
  PlDim variables[MOST_SIZE_VARIABLES], sizes[MOST_SIZE_VARIABLES];
  guint n_variables;
} Walk;

static gboolean match_value (Walk *walk, PlTermOutput wanted, PlValue *value, const PlNode *reader);

static char *
aloud (const Walk *walk, const char *format, ...)
{
  if (walk->match->verdict == NULL)
    return NULL;
  va_list args;
  va_start (args, format);
  char *text = pl_sentence_valist (format, args);
  va_end (args);
  return text;
}

static gboolean
match_size (Walk *walk, PlDim wanted, PlDim size)
{
  if (wanted == PL_DIM_UNKNOWN || pl_dim_is_number (wanted))
    return wanted == PL_DIM_UNKNOWN || wanted == size;
  for (guint i = 0; i < walk->n_variables; i++)
    if (walk->variables[i] == wanted)
      return pl_dim_equal (walk->sizes[i], size);
  if (walk->n_variables == MOST_SIZE_VARIABLES)
    return FALSE;
  walk->variables[walk->n_variables] = wanted;
  walk->sizes[walk->n_variables++] = size;
  return TRUE;
}

static gboolean
match_type (Walk *walk, const PlTerm *term, const PlValue *value)
{
  const PlType *wanted = &term->type, *type = &value->facts.type;
  gboolean fits = wanted->elem == PL_ELEM_UNKNOWN || wanted->elem == type->elem;

  if (wanted->elem == PL_ELEM_UNKNOWN && wanted->rank < 0)
    return TRUE;
  if (fits && wanted->rank >= 0 && !pl_require_rank (walk->match, value, wanted->rank))
    return FALSE;
  for (int i = 0; fits && i < wanted->rank; i++) {
    if (pl_dim_is_number (wanted->dims[i]) && !pl_require_number (walk->match, value, type->dims[i]))
      return FALSE;
    fits = match_size (walk, wanted->dims[i], type->dims[i]);
  }
  g_autofree char *need = aloud (walk, "%s is %T", term->name, wanted);
  return pl_require (walk->match, fits, "wrong-type", value->producer, need, "%V is %T", value, type);
}

/* The rule's numbers are first rounded as the tensor's were. */
static gboolean
has_elements (const PlTensor *tensor, const PlTerm *term)
{
  const PlTensor *wanted = term->tensor;
  gboolean fits = tensor->count > 0 ? wanted->count == 1 || wanted->count == tensor->count : wanted->count == 0;
  gboolean are_integers = !pl_elem_is_float (wanted->type.elem) && !pl_elem_is_float (tensor->type.elem);

  for (gsize i = 0; fits && i < tensor->count; i++) {
    double number = pl_tensor_get (wanted, i % wanted->count), found = pl_tensor_get (tensor, i);
    double rounded = pl_float_round (tensor->type.elem, number);
    fits = are_integers
               ? pl_tensor_get_int (wanted, i % wanted->count) == pl_tensor_get_int (tensor, i)
               : found == rounded || (isfinite (number) && fabs (found - number) <= term->tolerance * fabs (number));
  }
  return fits;
}

static gboolean
match_constant (Walk *walk, const PlTerm *term, const PlValue *value)
{
  g_autofree char *is_constant = aloud (walk, "%s is a constant", term->name);
  const PlTensor *tensor = pl_require_constant (walk->match, value, is_constant);
  if (tensor == NULL || term->tensor == NULL)
    return tensor != NULL;

  g_autofree char *need = aloud (walk, "%s is %C", term->name, term->tensor);
  gboolean fits = has_elements (tensor, term);
  /* Tensors print with six digits, which may be the same on both sides. */
  double gap = fits || tensor->count == 0 || term->tensor->count == 0
                   ? 0
                   : pl_tensor_get (tensor, 0) - pl_tensor_get (term->tensor, 0);
  gboolean looks_equal = gap != 0 && fabs (gap) < 1e-5 * fabs (pl_tensor_get (tensor, 0));
  return pl_require (walk->match, fits, "wrong-value", value->producer, need,
                     looks_equal ? "!%V is %C, which is off by %g" : "!%V is %C", value, tensor, gap);
}

const PlAttr *
pl_bindings_attr (const PlBindings *bindings, const PlPattern *pattern, const char *name)
{
  for (guint t = 0; t < pattern->match->len; t++) {
    const PlTerm *term = pl_term (pattern->match, t);
    for (guint i = 0; bindings->nodes[t] != NULL && i < term->n_attrs; i++)
      if (g_strcmp0 (term->attrs[i].reference, name) == 0)
        return pl_node_attr (bindings->nodes[t], term->attrs[i].name);
  }
  return NULL;
}

static gboolean
same_content (const PlAttr *a, const PlAttr *b)
{
  if (a == NULL || b == NULL)
    return a == b;
  PlAttr renamed = *b;
  renamed.name = a->name;
  return pl_attr_equal (a, &renamed);
}

/* Exporters write 1/6 with six, seven or eight digits. A rule that rounds takes them all, except in f64. */
static gboolean
has_attr (const Walk *walk, const PlNode *node, const PlAttr *wanted, const PlAttr *found)
{
  const PlValue *result = pl_node_output (node, 0);

  return same_content (wanted, found)
         || (walk->match->pass->rounds && found != NULL && found->kind == PL_ATTR_FLOAT && wanted->kind == PL_ATTR_FLOAT
             && result != NULL && result->facts.type.elem != PL_F64 && isfinite (wanted->f)
             && fabsf (found->f - wanted->f) <= 1e-5F * fabsf (wanted->f));
}

static gboolean
variable_agrees (const Walk *walk, const char *name, const PlAttr *found)
{
  for (guint t = 0; t < walk->pattern->match->len; t++) {
    const PlTerm *term = pl_term (walk->pattern->match, t);
    for (guint i = 0; walk->bindings.nodes[t] != NULL && i < term->n_attrs; i++)
      if (g_strcmp0 (term->attrs[i].reference, name) == 0
          && !same_content (found, pl_node_attr (walk->bindings.nodes[t], term->attrs[i].name)))
        return FALSE;
  }
  return TRUE;
}

/* An attribute that the rule does not mention could make it wrong, so the node may have none. */
static gboolean
match_attrs (Walk *walk, const PlTerm *term, const PlNode *node)
{
  const PlNode listed = { .n_attrs = term->n_attrs, .attrs = term->attrs };

  for (guint i = 0; i < term->n_attrs; i++) {
    const PlAttr *wanted = &term->attrs[i], *found = pl_node_attr (node, wanted->name);
    g_autofree char *need =
        wanted->reference != NULL
            ? aloud (walk, "the %s of %s is $%s wherever that stands", wanted->name, term->name, wanted->reference)
            : aloud (walk, "the %s of %s is %A", wanted->name, term->name, wanted);
    if (!pl_require (walk->match,
                     wanted->reference != NULL ? variable_agrees (walk, wanted->reference, found)
                                               : has_attr (walk, node, wanted, found),
                     "wrong-attribute", node, need, "%N has %A", node, found))
      return FALSE;
  }
  for (guint i = 0; i < node->n_attrs; i++)
    if (pl_node_attr (&listed, node->attrs[i].name) == NULL || node->attrs[i].kind == PL_ATTR_GRAPH
        || node->attrs[i].kind == PL_ATTR_GRAPHS)
      return pl_require (walk->match, FALSE, "other-attribute", node,
                         "the rule gives each attribute of the node, as a value or a $variable", "%N also has %s = %A",
                         node, node->attrs[i].name, &node->attrs[i]);
  return TRUE;
}

static gboolean
match_inputs (Walk *walk, const PlTerm *term, const PlNode *node)
{
  gboolean commutes =
      term->n_inputs == 2 && (term->commutative < 0 ? pl_node_has_trait (node, PL_OP_COMMUTATIVE) : term->commutative);
  guint swap = commutes ? (walk->swaps >> walk->n_choices++) & 1 : 0;

  for (guint i = 0; i < MAX (term->n_inputs, node->n_inputs); i++) {
    PlTermOutput wanted = i < term->n_inputs ? term->inputs[i] : (PlTermOutput){ PL_OMITTED };
    PlValue *value = pl_node_input (node, i < 2 ? i ^ swap : i);
    if ((wanted.term == PL_OMITTED) != (value == NULL))
      return pl_require (walk->match, FALSE, "other-inputs", node, "the node has the inputs that the rule lists",
                         value != NULL ? "%N also has input %d" : "%N has no input %d", node, (int) i);
    if (value != NULL && !match_value (walk, wanted, value, node))
      return FALSE;
  }
  return TRUE;
}

static gboolean
match_node (Walk *walk, guint index, const PlNode *node, const PlNode *reader)
{
  const PlTerm *term = pl_term (walk->pattern->match, index);
  g_autofree char *need = aloud (walk, "%s is %s", term->name, term->op);

  if (!pl_require (walk->match, node->kind == PL_NODE_OPERATOR && node->op == term->op && node->domain == term->domain,
                   "other-operator", node, need, "%N is %s%s%s", node, node->domain, *node->domain != '\0' ? "." : "",
                   node->op))
    return FALSE;
  walk->bindings.nodes[index] = node;
  walk->n_matched++;
  return pl_match_include (walk->match, node)
         && (!term->sole_reader || reader == NULL || pl_require_sole_reader (walk->match, node, reader))
         && match_attrs (walk, term, node)
         && (pl_node_output (node, 0) == NULL || match_type (walk, term, node->outputs[0]))
         && match_inputs (walk, term, node);
}

static gboolean
match_value (Walk *walk, PlTermOutput wanted, PlValue *value, const PlNode *reader)
{
  const PlTerm *term = pl_term (walk->pattern->match, wanted.term);
  const PlNode *node = walk->bindings.nodes[wanted.term];
  const PlValue *bound = node != NULL ? pl_node_output (node, wanted.port) : walk->bindings.values[wanted.term];

  if (node != NULL || bound != NULL) {
    const PlTensor *a = pl_value_constant (bound), *b = pl_value_constant (value);
    g_autofree char *need = aloud (walk, "%s is the same value wherever it stands", term->outputs[wanted.port]);
    return pl_require (walk->match, bound == value || (a != NULL && b != NULL && pl_tensor_equal (a, b)), "other-value",
                       value->producer, need, "it is %V, and %N reads %V", bound, reader, value);
  }
  if (term->kind == PL_NODE_OPERATOR)
    return match_node (walk, wanted.term, value->producer, reader)
           && (value->port == wanted.port
               || pl_require (walk->match, FALSE, "other-value", value->producer,
                              "the output that the rule names is the one read", "%N reads output %d of %N", reader,
                              (int) value->port, value->producer));

  walk->bindings.values[wanted.term] = value;
  if (((term->kind == PL_NODE_CONST || term->constant) && !match_constant (walk, term, value))
      || !match_type (walk, term, value))
    return FALSE;
  walk->n_matched += term->kind == PL_NODE_CONST;
  return TRUE;
}

static gboolean
take_walk (Walk *walk, const PlNode *root)
{
  const GArray *terms = walk->pattern->match;
  guint n_outputs = pl_term (terms, terms->len - 1)->n_outputs;

  return match_node (walk, terms->len - 1, root, NULL)
         && (root->n_outputs == n_outputs
             || pl_require (walk->match, FALSE, "other-outputs", root, "the root has the outputs that the rule lists",
                            "%N has %d", root, (int) root->n_outputs));
}

/* The next choices that differ among those that `walk` got to. FALSE when there are no more. */
static gboolean
next_swaps (const Walk *walk, guint64 *swaps)
{
  for (guint bit = walk->n_choices; bit-- > 0;) {
    if ((walk->swaps >> bit & 1) == 0) {
      *swaps = (walk->swaps & ((G_GUINT64_CONSTANT (1) << bit) - 1)) | G_GUINT64_CONSTANT (1) << bit;
      return TRUE;
    }
  }
  return FALSE;
}

/* Sets `best` to a walk that matches, or else to the one that got furthest. */
static gboolean
search (PlMatch *match, const PlRule *rule, const PlNode *root, Walk *best)
{
  for (guint p = 0; p < rule->patterns->len; p++) {
    guint64 swaps = 0;
    for (guint tries = 0; tries < MOST_WALKS; tries++) {
      Walk walk = { match, &g_array_index (rule->patterns, PlPattern, p), swaps };
      gboolean matches = take_walk (&walk, root);
      if (matches || best->pattern == NULL || walk.n_matched > best->n_matched)
        *best = walk;
      if (matches)
        return TRUE;
      if (!next_swaps (&walk, &swaps))
        break;
    }
  }
  return FALSE;
}

gboolean
pl_rule_rewrite (PlMatch *match, const PlNode *node)
{
  const PlRule *rule = match->pass->data;
  PlVerdict *verdict = match->verdict;
  Walk best = { NULL };

  pl_match_set_aloud (match, FALSE);
  gboolean matches = search (match, rule, node, &best);
  pl_match_set_aloud (match, TRUE);
  g_assert (best.pattern != NULL);
  if (verdict != NULL)
    take_walk (&(Walk){ match, best.pattern, best.swaps }, node);
  if (verdict != NULL && !matches) {
    /* A near miss has at least half of the pattern's operators and constants, and more than its root. */
    guint wanted = 0;
    for (guint i = 0; i < best.pattern->match->len; i++)
      wanted += pl_term (best.pattern->match, i)->kind != PL_NODE_INPUT;
    gboolean is_stranger = strcmp (verdict->code, "other-operator") == 0 || strcmp (verdict->code, "not-constant") == 0;
    verdict->near_miss = !is_stranger || (best.n_matched > 1 && 2 * best.n_matched >= wanted) || verdict->cause != NULL;
  }
  if (!matches)
    return FALSE;

  const GArray *replace = best.pattern->replace;
  return (rule->opset == 0 || pl_require_opset (match, rule->opset, pl_term (replace, replace->len - 1)->op))
         && pl_pattern_replace (match, best.pattern, &best.bindings, node);
}
