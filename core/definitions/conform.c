/* Holds a node against its operator's definition. */
#include "core/definitions/signature-private.h"

#include "core/graph/error.h"

#include <string.h>

enum { CACHED = 128, LONGEST_LOOK = 8 };

int
pl_node_opset (const PlNode *node)
{
  const GArray *opsets = node->graph->model->opsets;

  if (node->domain[0] == '\0')
    return node->opset != 0 ? node->opset : node->graph->opset;
  for (guint i = 0; i < opsets->len; i++)
    if (strcmp (g_array_index (opsets, PlOpset, i).domain, node->domain) == 0)
      return (int) CLAMP (g_array_index (opsets, PlOpset, i).version, 0, G_MAXINT - 1);
  return 0;
}

typedef struct {
  const char *op, *domain;
  int opset, n_registered;
  const PlDefinition *definition;
} Cached;

/* pl_definition_find () at the node's opset. Passes ask all the time, and a node's names are interned. */
static const PlDefinition *
own_definition (const PlNode *node, int opset)
{
  static _Thread_local Cached cache[CACHED];
  Cached *entry = &cache[(GPOINTER_TO_SIZE (node->op) * 0x9e3779b97f4a7c15U >> 40) % CACHED];
  int n_registered = pl_definitions_count_registered ();

  if (entry->op != node->op || entry->domain != node->domain || entry->opset != opset
      || entry->n_registered != n_registered)
    *entry =
        (Cached){ node->op, node->domain, opset, n_registered, pl_definition_find (node->domain, node->op, opset) };
  return entry->definition;
}

/* " at opset 13", where that matters. */
static char *
at_opset (const PlNode *node, const PlDefinition *definition)
{
  gboolean has_others = definition->until != G_MAXINT || pl_definition_find (node->domain, node->op, 0) != definition;
  return has_others ? g_strdup_printf (" at opset %d", pl_node_opset (node)) : g_strdup ("");
}

/* Fails with "OP", the rest, and the opset. Most callers ask for no text, and then none is made. */
G_GNUC_PRINTF (4, 5)
static gboolean
refuse (const PlNode *node, const PlDefinition *definition, GError **error, const char *format, ...)
{
  if (error == NULL)
    return FALSE;

  va_list args;
  va_start (args, format);
  g_autofree char *rest = g_strdup_vprintf (format, args), *opset = at_opset (node, definition);
  va_end (args);
  return pl_fail (error, PL_ERROR_INVALID, "%s%s %s", node->op, opset, rest);
}

/* The numbers of inputs and outputs, and the names of the attributes. */
static gboolean
has_form (const PlNode *node, const PlDefinition *definition, GError **error)
{
  for (guint i = 0; i < node->n_attrs; i++) {
    const char *name = node->attrs[i].name;
    if (pl_definition_attr (definition, name) == NULL)
      return refuse (node, definition, error,
                     pl_definition_find_operand (definition, name) >= 0 ? "takes %s as an input, not as an attribute"
                                                                        : "has no attribute %s",
                     name);
  }
  if (node->n_inputs > 0 && pl_definition_operand (definition, node->n_inputs - 1) == NULL)
    return refuse (node, definition, error, "does not take %u input%s", node->n_inputs, node->n_inputs > 1 ? "s" : "");
  for (guint i = 0; i < MAX (node->n_inputs, definition->n_operands); i++) {
    const PlParameter *parameter = pl_definition_operand (definition, i);
    if (pl_node_input (node, i) == NULL && (!parameter->optional || (parameter->variadic && i < node->n_inputs)))
      return refuse (node, definition, error, "needs its input %u, %s", i, parameter->name);
  }
  if (node->n_outputs == 0 || pl_definition_result (definition, node->n_outputs - 1) == NULL)
    return refuse (node, definition, error, "does not give %u outputs", node->n_outputs);
  if (definition->n_results == 1 && !definition->results[0].variadic && node->outputs[0] == NULL)
    return refuse (node, definition, error, "needs its output to be named");
  return TRUE;
}

const PlDefinition *
pl_node_find_definition (const PlNode *node, GError **error)
{
  const PlDefinition *own = own_definition (node, pl_node_opset (node));

  if (own == NULL) {
    pl_fail (error, PL_ERROR_INVALID, "the operator %s has no definition", node->op);
    return NULL;
  }
  if (has_form (node, own, NULL))
    return own;

  const PlDefinition *nearest = NULL;
  PL_FOR_EACH_VERSION (other, node->domain, node->op)
    if ((nearest == NULL || other->since < own->since) && has_form (node, other, NULL))
      nearest = other;
  if (nearest == NULL)
    has_form (node, own, error);
  return nearest;
}

static const char *
kind_name (PlAttrKind kind)
{
  static const char *const names[PL_ATTR_GRAPHS + 1] = {
    [PL_ATTR_OPAQUE] = "of another kind",
    [PL_ATTR_FLOAT] = "a float",
    [PL_ATTR_INT] = "an integer",
    [PL_ATTR_STRING] = "a string",
    [PL_ATTR_TENSOR] = "a tensor",
    [PL_ATTR_GRAPH] = "a graph",
    [PL_ATTR_FLOATS] = "a list of floats",
    [PL_ATTR_INTS] = "a list of integers",
    [PL_ATTR_STRINGS] = "a list of strings",
    [PL_ATTR_GRAPHS] = "a list of graphs",
  };
  return names[kind];
}

static gboolean
has_attrs (const PlNode *node, const PlDefinition *definition, GError **error)
{
  for (guint i = 0; i < definition->n_attrs; i++) {
    const PlAttr *wanted = &definition->attrs[i].fallback, *given = NULL;
    for (guint n = 0; n < node->n_attrs; n++)
      given = strcmp (node->attrs[n].name, wanted->name) == 0 ? &node->attrs[n] : given;
    if (given == NULL && definition->attrs[i].required)
      return refuse (node, definition, error, "needs the attribute %s", wanted->name);
    /* What Passlens only carries, such as a string that holds a NUL, may be of any kind. */
    if (given != NULL && given->kind != wanted->kind && given->kind != PL_ATTR_OPAQUE)
      return refuse (node, definition, error, "needs %s to be %s, and it is %s", wanted->name, kind_name (wanted->kind),
                     kind_name (given->kind));
  }
  return TRUE;
}

/* Sequences have no facts, so this goes by where the value comes from. */
static gboolean
is_sequence (const PlValue *value)
{
  for (int steps = 0; steps < LONGEST_LOOK && value != NULL && value->producer != NULL; steps++) {
    const PlNode *node = value->producer;
    const PlDefinition *definition =
        node->kind == PL_NODE_OPERATOR ? own_definition (node, pl_node_opset (node)) : NULL;
    const PlParameter *result = definition != NULL ? pl_definition_result (definition, value->port) : NULL;
    const PlGraph *body = pl_node_body (node, 0);
    if (result != NULL && result->types == PL_TYPES_SEQUENCE)
      return TRUE;
    /* A Loop's body gives its condition first. */
    if (body != NULL && body->outputs->len >= node->n_outputs)
      value = ((const PlNode *) body->outputs->pdata[body->outputs->len - node->n_outputs + value->port])->inputs[0];
    else
      value = pl_node_is (node, "Identity") ? pl_node_input (node, 0) : NULL;
  }
  return FALSE;
}

/* PL_ELEM_UNKNOWN if the value is omitted or its type is not known. */
static PlElem
elem_of (const PlValue *value)
{
  const PlTensor *tensor = pl_value_constant (value);
  PlElem elem = tensor != NULL ? tensor->type.elem : value != NULL ? value->facts.type.elem : PL_ELEM_UNKNOWN;
  return elem == PL_ELEM_UNKNOWN && is_sequence (value) ? PL_SEQUENCE : elem;
}

static const char *
type_name (PlElem elem)
{
  return elem == PL_SEQUENCE ? "a sequence" : pl_elem_name (elem);
}

enum { MOST_VARIABLES = 16 };

static gboolean
has_types (const PlNode *node, const PlDefinition *definition, GError **error)
{
  struct {
    const char *variable;
    const PlValue *value;
  } bound[MOST_VARIABLES];
  guint n_bound = 0;

  for (guint i = 0; i < node->n_inputs + node->n_outputs; i++) {
    gboolean is_input = i < node->n_inputs;
    const PlValue *value = is_input ? node->inputs[i] : node->outputs[i - node->n_inputs];
    const PlParameter *parameter =
        is_input ? pl_definition_operand (definition, i) : pl_definition_result (definition, i - node->n_inputs);
    PlElem elem = elem_of (value);

    /* An optional has the facts of what it holds. */
    if (elem == PL_ELEM_UNKNOWN || parameter->types == PL_TYPES_OPTIONAL)
      continue;
    if (!pl_type_set_has (parameter->types, elem)) {
      g_autofree char *allowed = error != NULL ? pl_type_set_to_string (parameter->types) : NULL;
      return refuse (node, definition, error, "%s %s as %s, and %s is %s", is_input ? "takes" : "gives", allowed,
                     parameter->name, value->name, type_name (elem));
    }

    guint n = 0;
    while (n < n_bound && g_strcmp0 (bound[n].variable, parameter->variable) != 0)
      n++;
    if (n < n_bound && elem_of (bound[n].value) != elem)
      return refuse (node, definition, error, "needs one type for %s and %s, which are %s and %s", bound[n].value->name,
                     value->name, pl_elem_name (elem_of (bound[n].value)), pl_elem_name (elem));
    if (n == n_bound && parameter->variable != NULL && n_bound < MOST_VARIABLES) {
      bound[n_bound].variable = parameter->variable;
      bound[n_bound++].value = value;
    }
  }
  return TRUE;
}

static gboolean
gives (const char *op, int opset, const PlValue *value)
{
  return elem_of (value) == PL_ELEM_UNKNOWN
         || pl_type_set_has (pl_definition_find ("", op, opset)->results[0].types, elem_of (value));
}

/* Before IR version 4, a body can hold a constant only as a Constant node. */
static gboolean
constant_conforms (const PlNode *node, GError **error)
{
  gint64 ir_version = node->graph->model->ir_version;
  return node->graph->owner == NULL || ir_version == 0 || ir_version >= 4
         || gives ("Constant", node->graph->opset, node->outputs[0])
         || pl_fail (error, PL_ERROR_INVALID, "a body at opset %d and IR version 3 cannot hold a constant of %s",
                     node->graph->opset, pl_elem_name (node->tensor->type.elem));
}

/* One more Output of a value can take its name from another, which then needs the Identity. */
static gboolean
output_conforms (const PlNode *node, GError **error)
{
  const PlValue *value = node->inputs[0];

  if (gives ("Identity", node->graph->opset, value))
    return TRUE;
  PL_FOR_EACH_USE (use, value->uses)
    if (use->node->kind == PL_NODE_OUTPUT && pl_output_needs_identity (use->node, value))
      return pl_fail (error, PL_ERROR_INVALID, "the output %s needs an Identity of %s, which opset %d lacks for %s",
                      use->node->name, value->name, node->graph->opset, type_name (elem_of (value)));
  return TRUE;
}

gboolean
pl_node_conforms (const PlNode *node, GError **error)
{
  if (node->kind != PL_NODE_OPERATOR)
    return node->kind == PL_NODE_INPUT
           || (node->kind == PL_NODE_CONST ? constant_conforms : output_conforms) (node, error);

  int opset = pl_node_opset (node);
  const PlDefinition *definition = own_definition (node, opset);
  if (definition == NULL || pl_node_function (node) != NULL)
    return TRUE;
  if (opset == 0)
    definition = pl_node_find_definition (node, error);
  if (definition == NULL)
    return FALSE;
  if (definition->since > opset && opset > 0)
    return pl_fail (error, PL_ERROR_INVALID, "%s came with opset %d, and this is opset %d", node->op, definition->since,
                    opset);
  if (definition->unofficial)
    return pl_fail (error, PL_ERROR_INVALID, "ONNX has no operator %s, which only ONNX Runtime puts in its domain",
                    node->op);
  if (definition->deprecated)
    return pl_fail (error, PL_ERROR_INVALID, "%s has been withdrawn from opset %d", node->op, opset);
  if (!has_form (node, definition, error) || !has_attrs (node, definition, error))
    return FALSE;
  for (guint i = 0; i < definition->n_results; i++)
    if (pl_node_output (node, i) == NULL && !definition->results[i].optional && !definition->results[i].variadic)
      return refuse (node, definition, error, "needs its output %u, %s, to be named", i, definition->results[i].name);
  return has_types (node, definition, error);
}

static const PlDefinition *
definition_of (const PlNode *node)
{
  gboolean has_one = node->kind == PL_NODE_OPERATOR && node->graph != NULL && pl_node_function (node) == NULL;
  return has_one ? pl_node_find_definition (node, NULL) : NULL;
}

static const PlAttrDefinition *
default_of (const PlNode *node, const char *name)
{
  const PlDefinition *definition = definition_of (node);
  const PlAttrDefinition *attr = definition != NULL ? pl_definition_attr (definition, name) : NULL;
  return attr != NULL && attr->has_default ? attr : NULL;
}

const PlAttr *
pl_node_attr_or_default (const PlNode *node, const char *name)
{
  const PlAttr *attr = pl_node_attr (node, name);
  const PlAttrDefinition *definition = attr == NULL ? default_of (node, name) : NULL;
  return definition != NULL && !definition->repeats ? &definition->fallback : attr;
}

gboolean
pl_node_attr_is_default (const PlNode *node, const PlAttr *attr)
{
  const PlAttrDefinition *definition = default_of (node, attr->name);

  if (definition == NULL || attr->kind != definition->fallback.kind || attr->reference != NULL)
    return FALSE;
  for (guint i = 0; definition->repeats && i < attr->count; i++)
    if (attr->ints[i] != definition->fallback.ints[0])
      return FALSE;
  return definition->repeats || pl_attr_equal (attr, &definition->fallback);
}

int
pl_node_find_operand (const PlNode *node, const char *name)
{
  const PlDefinition *definition = definition_of (node);
  return definition != NULL ? pl_definition_find_operand (definition, name) : -1;
}

const char *
pl_node_operand_name (const PlNode *node, guint index)
{
  const PlDefinition *definition = definition_of (node);
  const PlParameter *parameter = definition != NULL ? pl_definition_operand (definition, index) : NULL;

  if (node->kind != PL_NODE_OPERATOR)
    return "value";
  return parameter != NULL && !parameter->variadic ? parameter->name : NULL;
}
