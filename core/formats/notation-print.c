/* Writes the short notation. */
#include "core/formats/notation-private.h"

#include "core/eval/op.h"
#include "core/formats/declarations-private.h"
#include "core/graph/walk.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { LINE_WIDTH = 100 };

typedef struct {
  GString *text;
  const PlExportPlan *plan; /* NULL for a lone attribute */
  PlDeclarations *declarations;
  int depth;
} Printer;

static gboolean print_graph (Printer *printer, const PlGraph *graph, GError **error);

static gboolean
cannot_say (GError **error, const char *what)
{
  return pl_fail (error, PL_ERROR_UNSUPPORTED, "the notation cannot express %s", what);
}

static void
print_quoted (const char *string, GString *text)
{
  g_string_append_c (text, '"');
  for (const char *at = string; *at != '\0';) {
    gunichar c = g_utf8_get_char_validated (at, -1);
    if (c == '"' || c == '\\' || c == '\n') {
      g_string_append_printf (text, "\\%c", c == '\n' ? 'n' : *at);
      at++;
    } else if (g_unichar_validate (c) && (c == ' ' || (g_unichar_isgraph (c) && !g_unichar_isspace (c)))) {
      g_string_append_unichar (text, c);
      at = g_utf8_next_char (at);
    } else {
      g_string_append_printf (text, "\\x%02x", (guchar) *at++);
    }
  }
  g_string_append_c (text, '"');
}

static void
print_word (const char *word, gboolean may_be_bare, GString *text)
{
  if (may_be_bare && pl_notation_is_word (word))
    g_string_append (text, word);
  else
    print_quoted (word, text);
}

void
pl_notation_print_name (const char *name, GString *text)
{
  print_word (name, strcmp (name, "_") != 0 && !pl_word_is_literal (&(PlScanner){ 0 }, (PlWord){ name }), text);
}

void
pl_notation_print_type (const PlType *type, GString *text)
{
  g_string_append_printf (text, "%s[%s", pl_elem_name (type->elem), type->rank < 0 ? "..." : "");
  for (int i = 0; i < type->rank; i++) {
    PlDim size = type->dims[i];
    g_autoptr (GString) name = g_string_new (pl_dim_symbol_name (size));

    g_string_append (text, i > 0 ? "," : "");
    if (pl_dim_is_number (size) && size >= 0) {
      pl_dim_print (size, text);
    } else if (pl_dim_vagueness (size) == 1) {
      if (name->len == 0)
        pl_dim_print (size, name);
      print_word (name->str, strchr ("0123456789+-.?", name->str[0]) == NULL, text);
    } else {
      g_string_append_c (text, '?');
    }
  }
  g_string_append_c (text, ']');
}

/* The fewest digits that give the same number. A point tells it from an integer. */
static void
print_real (double number, PlElem elem, GString *text)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE], format[8];

  for (int precision = elem == PL_F64 ? DBL_DIG : FLT_DIG; precision <= 17; precision++) {
    g_snprintf (format, sizeof format, "%%.%dg", precision);
    double back = g_ascii_strtod (g_ascii_formatd (digits, sizeof digits, format, number), NULL);
    if (isnan (number) || (elem == PL_F64 ? back : (float) back) == number)
      break;
  }
  g_string_append (text, digits);
  g_string_append (text, digits[strspn (digits, "-0123456789")] == '\0' ? ".0" : "");
}

static void
print_element (const PlTensor *tensor, gsize index, GString *text)
{
  if (pl_elem_is_real (tensor->type.elem))
    print_real (pl_tensor_get (tensor, index), tensor->type.elem, text);
  else if (tensor->type.elem == PL_BOOL)
    g_string_append (text, pl_tensor_get_int (tensor, index) != 0 ? "true" : "false");
  else if (tensor->type.elem == PL_U64)
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, ((const guint64 *) pl_tensor_data (tensor))[index]);
  else
    g_string_append_printf (text, "%" G_GINT64_FORMAT, pl_tensor_get_int (tensor, index));
}

static gboolean
has_room (const GString *text, GError **error)
{
  return text->len <= PL_MAX_NOTATION_BYTES
         || pl_fail (error, PL_ERROR_UNSUPPORTED, "with all its weights the text exceeds the limit of %d MiB",
                     PL_MAX_NOTATION_BYTES >> 20);
}

static gboolean
print_tensor (const PlTensor *tensor, gboolean wraps, GString *text, GError **error)
{
  gsize size = pl_elem_size (tensor->type.elem), line_start = text->len;

  if (!pl_elem_is_numeric (tensor->type.elem) || tensor->is_missing)
    return cannot_say (error,
                       tensor->is_missing ? "weights that are missing" : "a tensor of anything but real numbers");
  gboolean is_uniform = size > 0 && tensor->count > 1
                        && memcmp (tensor->raw, (const char *) tensor->raw + size, tensor->size - size) == 0;

  pl_notation_print_type (&tensor->type, text);
  g_string_append (text, " {");
  for (gsize i = 0; i < (is_uniform ? 1 : tensor->count) && text->len <= PL_MAX_NOTATION_BYTES; i++) {
    gboolean breaks = wraps && text->len - line_start > LINE_WIDTH;
    g_string_append (text, i == 0 ? "" : breaks ? ",\n    " : ", ");
    line_start = breaks ? text->len : line_start;
    print_element (tensor, i, text);
  }
  g_string_append_c (text, '}');
  return has_room (text, error);
}

gboolean
pl_notation_print_tensor (const PlTensor *tensor, GString *text, GError **error)
{
  return print_tensor (tensor, FALSE, text, error);
}

static gboolean
print_body (Printer *printer, const PlGraph *body, GError **error)
{
  g_string_append (printer->text, "<\n");
  printer->depth++;
  gboolean ok = print_graph (printer, body, error);
  g_string_append_printf (printer->text, "%*s>", 2 * --printer->depth, "");
  return ok;
}

static gboolean
print_attr (Printer *printer, const PlAttr *attr, GError **error)
{
  GString *text = printer->text;

  if (attr->reference != NULL)
    return cannot_say (error, "an attribute that a function's caller gives");
  if (attr->kind == PL_ATTR_TENSOR)
    return print_tensor (attr->tensor, printer->plan != NULL, text, error);
  if (attr->kind == PL_ATTR_GRAPH && printer->plan != NULL)
    return print_body (printer, attr->graph, error);
  if (attr->kind == PL_ATTR_GRAPH || attr->kind == PL_ATTR_GRAPHS || attr->kind == PL_ATTR_OPAQUE)
    return cannot_say (error, "an attribute of this kind");

  gboolean is_list = attr->kind >= PL_ATTR_FLOATS;
  g_string_append (text, is_list ? "[" : "");
  for (guint i = 0; i < (is_list ? attr->count : 1); i++) {
    g_string_append (text, i > 0 ? ", " : "");
    if (attr->kind == PL_ATTR_INT || attr->kind == PL_ATTR_INTS)
      g_string_append_printf (text, "%" G_GINT64_FORMAT, is_list ? attr->ints[i] : attr->i);
    else if (attr->kind == PL_ATTR_FLOAT || attr->kind == PL_ATTR_FLOATS)
      print_real (is_list ? attr->floats[i] : attr->f, PL_F32, text);
    else
      print_quoted (is_list ? attr->strings[i] : attr->s, text);
  }
  g_string_append (text, is_list ? "]" : "");
  return TRUE;
}

gboolean
pl_notation_print_attr (const PlAttr *attr, GString *text, GError **error)
{
  return print_attr (&(Printer){ text }, attr, error);
}

static gboolean
print_attrs (Printer *printer, const PlNode *node, GError **error)
{
  const PlDefinition *definition = pl_notation_definition (node->graph, node->domain, node->op);

  for (guint i = 0; i < node->n_attrs; i++) {
    const PlAttr *attr = &node->attrs[i];
    const PlAttrDefinition *defined = definition != NULL ? pl_definition_attr (definition, attr->name) : NULL;
    gboolean conforms = defined != NULL && defined->fallback.kind == attr->kind;

    if (!conforms && attr->count == 0 && (attr->kind == PL_ATTR_FLOATS || attr->kind == PL_ATTR_STRINGS))
      return cannot_say (error, "the kind of an empty list that has no definition");
    g_string_append_c (printer->text, ' ');
    print_word (attr->name, definition == NULL || conforms, printer->text);
    g_string_append_c (printer->text, '=');
    if (conforms && defined->names_elem && attr->reference == NULL && attr->i > 0 && attr->i <= PL_I2)
      g_string_append (printer->text, pl_elem_name ((PlElem) attr->i));
    else if (!print_attr (printer, attr, error))
      return FALSE;
  }
  return TRUE;
}

/* The plan leaves functions as they were read. */
static const char *
name_of (const Printer *printer, const PlValue *value)
{
  const char *planned = pl_export_name (printer->plan, value);
  return planned != NULL ? planned : value->name;
}

static void
print_values (Printer *printer, PlValue *const *values, guint count)
{
  GString *text = printer->text;

  for (guint i = 0; i < count; i++) {
    g_string_append (text, i > 0 ? ", " : "");
    if (values[i] != NULL)
      pl_notation_print_name (name_of (printer, values[i]), text);
    else
      g_string_append_c (text, '_');
  }
}

static char *
full_name (const char *domain, const char *op)
{
  return g_strconcat (domain, domain[0] != '\0' ? "." : "", op, NULL);
}

/* The types of inputs and outputs, and of what an operator without a shape rule gives. */
static gboolean
print_types (Printer *printer, const PlNode *node, GError **error)
{
  gboolean is_inferred =
      node->kind == PL_NODE_OPERATOR && (pl_node_op (node) != NULL || pl_node_function (node) != NULL);

  for (guint i = 0; i < MAX (node->n_outputs, 1) && node->kind != PL_NODE_CONST && !is_inferred; i++) {
    const PlValue *value = pl_node_output (node, i);
    const PlType *type = node->declared != NULL                     ? pl_declare_output (printer->declarations, node)
                         : value != NULL && value->declared != NULL ? pl_declare_value (printer->declarations, value)
                                                                    : NULL;
    gboolean is_tensor = type != NULL && type->elem != PL_ELEM_UNKNOWN;
    if (!is_tensor
        && (node->kind == PL_NODE_INPUT    ? node->outputs[0]->extra
            : node->kind == PL_NODE_OUTPUT ? node->extra
                                           : NULL)
               != NULL
        && node->graph == node->graph->model->graph)
      return cannot_say (error, "the type of a sequence, a map or an optional");
    if (!is_tensor)
      break;
    g_string_append_c (printer->text, ' ');
    pl_notation_print_type (type, printer->text);
  }
  if (node->tensor == NULL)
    return TRUE;
  g_string_append_c (printer->text, ' ');
  return print_tensor (node->tensor, TRUE, printer->text, error);
}

static void
print_label (const char *keyword, const char *label, GString *text)
{
  g_string_append_printf (text, " %s(", keyword);
  print_word (label, TRUE, text);
  g_string_append_c (text, ')');
}

static gboolean
print_node (Printer *printer, const PlNode *node, GError **error)
{
  GString *text = printer->text;
  g_autofree char *op = full_name (node->domain, node->op);
  const PlValue *first = pl_node_output (node, 0);
  gboolean is_end =
      strcmp (node->op, "Input") == 0 || strcmp (node->op, "Const") == 0 || strcmp (node->op, "Output") == 0;

  if (strchr (node->op, '.') != NULL)
    return cannot_say (error, "an operator with a dot in its name");
  g_string_append_printf (text, "%*s", 2 * printer->depth, "");
  if (node->kind == PL_NODE_OUTPUT)
    pl_notation_print_name (node->name, text);
  print_values (printer, node->outputs, node->n_outputs);
  g_string_append (text, node->n_outputs > 0 || node->kind == PL_NODE_OUTPUT ? " = " : "");
  print_word (op,
              node->kind != PL_NODE_OPERATOR
                  || (!is_end && pl_notation_knows_operator (node->graph->model, node->domain, node->op)),
              text);
  if (node->kind == PL_NODE_OPERATOR || node->kind == PL_NODE_OUTPUT) {
    g_string_append_c (text, '(');
    print_values (printer, node->inputs, node->n_inputs);
    g_string_append_c (text, ')');
  }
  if (!print_types (printer, node, error) || !print_attrs (printer, node, error))
    return FALSE;

  for (guint i = 0; i < node->n_after; i++) {
    if (pl_node_output (node->after[i], 0) == NULL)
      return cannot_say (error, "a control edge from a node without a first output");
    g_string_append (text, " after(");
    print_values (printer, node->after[i]->outputs, 1);
    g_string_append_c (text, ')');
  }
  if (node->kind != PL_NODE_OUTPUT && (first == NULL || strcmp (node->name, name_of (printer, first)) != 0))
    print_label ("named", node->name, text);
  if (node->scope != NULL)
    print_label ("scope", node->scope, text);
  g_string_append (text, node->keep ? " keep\n" : "\n");
  return has_room (text, error);
}

/* Inputs and outputs keep their order, since that is their meaning. */
static gboolean
print_graph (Printer *printer, const PlGraph *graph, GError **error)
{
  g_autoptr (GPtrArray) sorted = pl_graph_sort (graph, NULL);
  const GPtrArray *const parts[] = { graph->inputs, sorted, graph->outputs };

  for (guint part = 0; part < G_N_ELEMENTS (parts); part++) {
    for (guint i = 0; i < parts[part]->len; i++) {
      const PlNode *node = parts[part]->pdata[i];
      if (parts[part] == sorted && (node->kind == PL_NODE_INPUT || node->kind == PL_NODE_OUTPUT))
        continue;
      if (!print_node (printer, node, error)) {
        g_prefix_error (error, "node %s: ", node->name);
        return FALSE;
      }
    }
  }
  return TRUE;
}

static gboolean
print_function (Printer *printer, const PlFunction *function, GError **error)
{
  g_autofree char *name = full_name (function->domain, function->name);

  if (function->body == NULL || function->n_defaults > 0)
    return cannot_say (error, "a function with overloads or attributes");
  print_word (name, TRUE, printer->text);
  g_string_append_printf (printer->text, " = <\n  opset %d\n", function->body->opset);
  printer->depth = 1;
  gboolean ok = print_graph (printer, function->body, error);
  printer->depth = 0;
  g_string_append (printer->text, ">\n");
  return ok;
}

char *
pl_notation_print (const PlModel *model, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (PlExportPlan) plan = pl_export_plan_new (model, PL_EXPORT_JSON, error);
  if (plan == NULL)
    return NULL;
  g_autoptr (PlDeclarations) declarations = pl_declarations_new (plan);
  Printer printer = { text, plan, declarations };

  g_string_printf (text, "version %d\nopset %d\n", PL_NOTATION_VERSION, model->graph->opset);
  for (guint i = 0; i < model->opsets->len; i++) {
    const PlOpset *opset = &g_array_index (model->opsets, PlOpset, i);
    if (opset->domain[0] == '\0' || strcmp (opset->domain, "ai.onnx") == 0)
      continue;
    g_string_append (text, "opset ");
    print_word (opset->domain, g_ascii_isalpha (opset->domain[0]), text);
    g_string_append_printf (text, " %" G_GINT64_FORMAT "\n", opset->version);
  }
  g_string_append_c (text, '\n');
  for (guint i = 0; i < model->functions->len; i++)
    if (!print_function (&printer, &g_array_index (model->functions, PlFunction, i), error))
      return NULL;
  if (!print_graph (&printer, model->graph, error))
    return NULL;

  /* A text that cannot be read again would be lost work, so the reader has the last word. */
  g_autoptr (GError) cause = NULL;
  g_autoptr (PlModel) again = pl_notation_read (text->str, NULL, NULL, &cause);
  if (again == NULL) {
    pl_fail (error, PL_ERROR_UNSUPPORTED, "the notation cannot express this model: in its text, %s", cause->message);
    return NULL;
  }
  return g_string_free (g_steal_pointer (&text), FALSE);
}
