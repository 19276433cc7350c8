/* The statements of the short notation. */
#include "core/formats/notation-private.h"

#include "core/eval/op.h"
#include "core/formats/limits-private.h"
#include "core/formats/onnx-private.h"
#include "core/graph/check.h"
#include "core/graph/text.h"

#include <string.h>

/* A name that is in sight. A value may be read before it is defined, as in a cycle. */
typedef struct Binding Binding;
struct Binding {
  PlValue *value;
  const PlGraph *graph; /* that defines it; NULL so far */
  PlWord first;         /* mention */
  Binding *hidden;      /* the outer value of the same name */
};

typedef struct {
  PlScanner scanner;
  const PlGraph *host;  /* for a lone statement: the graph whose values it reads */
  GHashTable *in_sight; /* from a name to its Binding */
  GPtrArray *bindings;  /* all, in order */
  GPtrArray *defined;   /* the bindings that the open bodies define */
  GHashTable *reserved; /* the numbers N for which the text has "constN" */
  const char *body_start;
  guint depth, n_literals;
  GArray *lines; /* may be NULL */
  const char *counted;
  guint line; /* at `counted` */
} Parser;

/* A node as it is being read. */
typedef struct {
  PlNode node;
  const PlGraph *graph;           /* whose opset it is read at */
  const PlDefinition *definition; /* may be NULL */
  GPtrArray *inputs, *outputs, *after;
  GArray *attrs;
  guint n_types;
} Draft;

static void parse_statements (Parser *parser, PlGraph *graph);

static void
parser_init (Parser *parser, const char *text, gboolean is_example)
{
  *parser = (Parser){ .in_sight = g_hash_table_new (g_str_hash, g_str_equal),
                      .bindings = g_ptr_array_new_with_free_func (g_free),
                      .defined = g_ptr_array_new (),
                      .reserved = g_hash_table_new (NULL, NULL),
                      .body_start = text,
                      .counted = text,
                      .line = 1 };
  pl_scan_init (&parser->scanner, text, is_example);
  for (const char *at = text; !is_example && (at = strchr (at, 'c')) != NULL; at++)
    if (strncmp (at, "const", strlen ("const")) == 0)
      g_hash_table_add (parser->reserved, GUINT_TO_POINTER (g_ascii_strtoull (at + strlen ("const"), NULL, 10)));
}

static void
parser_clear (Parser *parser)
{
  pl_scan_clear (&parser->scanner);
  g_hash_table_unref (parser->in_sight);
  g_hash_table_unref (parser->reserved);
  g_ptr_array_unref (parser->bindings);
  g_ptr_array_unref (parser->defined);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Parser, parser_clear)

static Draft
draft_new (const PlGraph *graph)
{
  return (Draft){ .graph = graph,
                  .inputs = g_ptr_array_new (),
                  .outputs = g_ptr_array_new (),
                  .after = g_ptr_array_new (),
                  .attrs = g_array_new (FALSE, FALSE, sizeof (PlAttr)) };
}

static void
draft_clear (Draft *draft)
{
  g_ptr_array_unref (draft->inputs);
  g_ptr_array_unref (draft->outputs);
  g_ptr_array_unref (draft->after);
  g_array_unref (draft->attrs);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Draft, draft_clear)

static const PlNode *
draft_node (Draft *draft)
{
  PlNode *node = &draft->node;
  node->n_inputs = draft->inputs->len;
  node->inputs = (PlValue **) draft->inputs->pdata;
  node->n_outputs = draft->outputs->len;
  node->outputs = (PlValue **) draft->outputs->pdata;
  node->n_attrs = draft->attrs->len;
  node->attrs = (PlAttr *) draft->attrs->data;
  node->n_after = draft->after->len;
  node->after = (PlNode **) draft->after->pdata;
  return node;
}

static guint
line_at (Parser *parser, const char *place)
{
  for (; parser->counted < place; parser->counted++)
    parser->line += *parser->counted == '\n';
  return parser->line;
}

static void
add_node (Parser *parser, PlGraph *graph, const PlNode *draft, guint line)
{
  if (parser->scanner.fault != NULL)
    return;
  guint id = pl_graph_add (graph, draft)->id;
  if (parser->lines != NULL) {
    g_array_set_size (parser->lines, id + 1);
    g_array_index (parser->lines, guint, id) = line;
  }
}

static Binding *
bind (Parser *parser, PlWord name, PlValue *value)
{
  Binding *binding = g_new (Binding, 1);
  *binding = (Binding){ value != NULL ? value : pl_model_add_value (parser->scanner.model, name.text), NULL, name,
                        g_hash_table_lookup (parser->in_sight, name.text) };
  g_ptr_array_add (parser->bindings, binding);
  g_hash_table_insert (parser->in_sight, (gpointer) name.text, binding);
  return binding;
}

static PlValue *
read_value (Parser *parser, PlWord name)
{
  if (pl_word_is (name, "_"))
    return NULL;
  Binding *binding = g_hash_table_lookup (parser->in_sight, name.text);
  return (binding != NULL ? binding : bind (parser, name, NULL))->value;
}

static PlValue *
define_value (Parser *parser, const PlGraph *graph, PlWord name)
{
  PlScanner *scanner = &parser->scanner;
  Binding *binding = g_hash_table_lookup (parser->in_sight, name.text);

  if (pl_word_is (name, "_"))
    return NULL;
  if (name.text[0] == '\0')
    pl_scan_fail (scanner, name, "a name cannot be empty");
  if (parser->host != NULL)
    return pl_model_add_value (scanner->model, name.text);
  if (!scanner->is_example && pl_word_is_literal (scanner, name))
    pl_scan_fail (scanner, name, "%s is a constant; as a name it needs quotes", name.text);
  if (binding != NULL && binding->graph == graph)
    pl_scan_fail (scanner, name, "%s is defined twice; each value needs a name of its own", name.text);
  if (binding == NULL || binding->graph != NULL || binding->first.start < parser->body_start)
    binding = bind (parser, name, NULL);
  binding->graph = graph;
  g_ptr_array_add (parser->defined, binding);
  return binding->value;
}

static void
require_definitions (Parser *parser)
{
  for (guint i = 0; i < parser->bindings->len && parser->scanner.fault == NULL; i++) {
    const Binding *missing = parser->bindings->pdata[i];
    if (missing->graph != NULL)
      continue;
    g_autoptr (GPtrArray) names = g_ptr_array_new ();
    for (guint n = 0; n < parser->defined->len; n++)
      g_ptr_array_add (names, (gpointer) ((const Binding *) parser->defined->pdata[n])->value->name);
    g_autofree char *suggestion = pl_text_suggest (missing->first.text, names);
    pl_scan_fail (&parser->scanner, missing->first, "there is no value %s%s", missing->first.text, suggestion);
  }
}

static PlValue *
parse_input (Parser *parser, PlGraph *graph)
{
  PlScanner *scanner = &parser->scanner;
  guint line = line_at (parser, scanner->at);
  const PlTensor *tensor;

  if (pl_scan_accept (scanner, '{')) {
    tensor = pl_scan_vector (scanner, NULL);
  } else {
    PlWord word = pl_scan_word (scanner, "a value or a constant");
    if (pl_word_is_literal (scanner, word)) {
      if (parser->host != NULL && g_hash_table_contains (parser->in_sight, word.text))
        pl_scan_fail (scanner, word, "%s is also the name of a value; quote the name, or give the constant its type",
                      word.text);
      tensor = pl_scan_scalar (scanner, word, NULL);
    } else if (pl_scan_peek (scanner) == '[') {
      PlType type = pl_scan_type (scanner, word);
      tensor = pl_scan_elements (scanner, word, &type);
    } else {
      return read_value (parser, word);
    }
  }
  while (g_hash_table_contains (parser->reserved, GUINT_TO_POINTER (++parser->n_literals)))
    ;
  g_autofree char *name = g_strdup_printf ("const%u", parser->n_literals);
  PlValue *value = pl_model_add_value (scanner->model, name);
  add_node (parser, graph,
            &(PlNode){ .kind = PL_NODE_CONST, .n_outputs = 1, .outputs = &value, .tensor = (PlTensor *) tensor }, line);
  return value;
}

/* After the <. What the body defines goes out of sight at its end. */
static PlGraph *
parse_body (Parser *parser, PlWord name)
{
  PlScanner *scanner = &parser->scanner;
  PlGraph *body = pl_model_add_graph (scanner->model, name.text);
  const char *outer_start = parser->body_start;
  guint n_outer = parser->defined->len;

  if (parser->host != NULL)
    pl_scan_fail (scanner, name, "%s is a body, which an edit cannot write", name.text);
  if (++parser->depth >= PL_MAX_NESTING)
    pl_scan_fail (scanner, name, "bodies and functions exceed the nesting limit of %d", PL_MAX_NESTING);
  parser->body_start = scanner->at;
  parse_statements (parser, body);
  parser->body_start = outer_start;
  parser->depth--;
  if (!pl_scan_accept (scanner, '>'))
    pl_scan_fail (scanner, name, "the body of %s has no > at its end", name.text);

  while (parser->defined->len > n_outer) {
    const Binding *binding = g_ptr_array_steal_index (parser->defined, parser->defined->len - 1);
    if (binding->hidden != NULL)
      g_hash_table_insert (parser->in_sight, (gpointer) binding->first.text, binding->hidden);
    else
      g_hash_table_remove (parser->in_sight, binding->first.text);
  }
  return body;
}

static gboolean
has_function (const PlModel *model, const char *domain, const char *op)
{
  for (guint i = 0; i < model->functions->len; i++) {
    const PlFunction *function = &g_array_index (model->functions, PlFunction, i);
    if (strcmp (function->name, op) == 0 && strcmp (function->domain, domain) == 0)
      return TRUE;
  }
  return FALSE;
}

gboolean
pl_notation_knows_operator (const PlModel *model, const char *domain, const char *op)
{
  return domain[0] != '\0' || pl_definition_find ("", op, 0) != NULL || pl_op_find ("", op) != NULL
         || has_function (model, "", op);
}

static int
opset_of (const PlGraph *graph, const char *domain)
{
  return domain[0] == '\0' ? graph->opset : (int) CLAMP (pl_model_opset_of (graph->model, domain), 0, G_MAXINT - 1);
}

const PlDefinition *
pl_notation_definition (const PlGraph *graph, const char *domain, const char *op)
{
  return has_function (graph->model, domain, op) ? NULL : pl_definition_find (domain, op, opset_of (graph, domain));
}

/* NULL where the spelling gives the kind: in an example, for an operator without a definition, and for a quoted name.
 */
static const PlAttrDefinition *
find_attr (Parser *parser, const Draft *draft, PlWord name)
{
  const PlDefinition *definition = draft->definition;

  if (definition == NULL || name.quoted)
    return NULL;
  const PlAttrDefinition *attr = pl_definition_attr (definition, name.text);
  if (attr != NULL)
    return attr;

  int operand = pl_definition_find_operand (definition, name.text);
  if (operand >= 0)
    pl_scan_fail (&parser->scanner, name, "%s at opset %d takes %s as its input %d, not as an attribute",
                  definition->name, opset_of (draft->graph, definition->domain), name.text, operand);
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  for (guint i = 0; i < definition->n_attrs; i++)
    g_ptr_array_add (names, (gpointer) definition->attrs[i].fallback.name);
  g_autofree char *suggestion = pl_text_suggest (name.text, names);
  g_autofree char *all = names->len > 0 ? g_strjoinv (", ", (char **) names->pdata) : g_strdup ("none at all");
  pl_scan_fail (&parser->scanner, name, "%s has no attribute %s%s%s", definition->name, name.text,
                suggestion[0] != '\0' ? suggestion : "; it has ", suggestion[0] != '\0' ? "" : all);
  return NULL;
}

/* After the =. */
static void
parse_attr (Parser *parser, Draft *draft, PlWord name)
{
  PlScanner *scanner = &parser->scanner;
  const PlAttrDefinition *definition = find_attr (parser, draft, name);
  PlAttr attr;

  if (!scanner->is_example && draft->node.kind != PL_NODE_OPERATOR)
    pl_scan_fail (scanner, name, "%s takes no attributes, and %s is one", draft->node.op, name.text);
  if (!scanner->is_example && pl_node_attr (draft_node (draft), name.text) != NULL)
    pl_scan_fail (scanner, name, "the attribute %s is given twice", name.text);
  if (!scanner->is_example && draft->attrs->len == PL_MAX_ATTRIBUTES)
    pl_scan_fail (scanner, name, "the node exceeds the limit of %d attributes", PL_MAX_ATTRIBUTES);
  if ((definition == NULL || definition->fallback.kind == PL_ATTR_GRAPH) && pl_scan_accept (scanner, '<'))
    attr = (PlAttr){ name.text, PL_ATTR_GRAPH, .graph = parse_body (parser, name) };
  else
    attr = pl_scan_attr (scanner, name, definition);
  g_array_append_val (draft->attrs, attr);
}

static void
parse_control_edges (Parser *parser, Draft *draft)
{
  g_autoptr (GArray) names = pl_scan_words (&parser->scanner, ')', "a name");
  for (guint i = 0; i < names->len; i++) {
    PlWord name = g_array_index (names, PlWord, i);
    const PlValue *value = read_value (parser, name);
    if (value != NULL && value->producer != NULL && value->producer->graph == draft->graph)
      g_ptr_array_add (draft->after, value->producer);
    else
      pl_scan_fail (&parser->scanner, name, "%s is not an earlier value of this graph, as after() needs", name.text);
  }
}

/* The tensor of a Const, the default of an Input, or the type of the next output. */
static void
parse_type (Parser *parser, Draft *draft, PlWord elem)
{
  PlScanner *scanner = &parser->scanner;
  PlNode *node = &draft->node;

  if (pl_scan_peek (scanner) != '[' && pl_elem_from_name (elem.text) == PL_ELEM_UNKNOWN)
    pl_scan_fail (scanner, elem, "expected NAME=VALUE, a type such as f32[2,3] or the end of the line, found \"%s\"",
                  elem.text);
  PlType type = pl_scan_type (scanner, elem);
  guint port = scanner->is_example ? 0 : draft->n_types++;

  if (node->kind == PL_NODE_CONST || (node->kind == PL_NODE_INPUT && pl_scan_peek (scanner) == '{')) {
    node->tensor = (PlTensor *) pl_scan_elements (scanner, elem, &type);
    if (node->kind == PL_NODE_CONST || port > 0)
      return;
  }
  if (port >= MAX (draft->outputs->len, 1))
    pl_scan_fail (scanner, elem, "there are more types than values to have them");
  PlValue *value = pl_node_output (draft_node (draft), port);
  if (value != NULL || scanner->is_example || node->kind == PL_NODE_OUTPUT)
    *(value != NULL ? &value->declared : &node->declared) = pl_model_copy_memory (scanner->model, &type, sizeof type);
}

/* After the opening bracket. */
static const char *
parse_label (PlScanner *scanner)
{
  const char *label = pl_scan_word (scanner, "a name").text;
  pl_scan_expect (scanner, pl_scan_accept (scanner, ')'), ")");
  return label;
}

/* What follows the inputs. */
static void
parse_details (Parser *parser, Draft *draft)
{
  PlScanner *scanner = &parser->scanner;

  while (pl_scan_sees_word (scanner)) {
    PlWord word = pl_scan_word (scanner, "");
    if (pl_scan_accept (scanner, '='))
      parse_attr (parser, draft, word);
    else if (pl_word_is (word, "keep"))
      draft->node.keep = true;
    else if (pl_word_is (word, "after") && pl_scan_accept (scanner, '('))
      parse_control_edges (parser, draft);
    else if (pl_word_is (word, "named") && pl_scan_accept (scanner, '('))
      draft->node.name = parse_label (scanner);
    else if (pl_word_is (word, "scope") && pl_scan_accept (scanner, '('))
      draft->node.scope = parse_label (scanner);
    else
      parse_type (parser, draft, word);
  }
}

/* "com.example.Op" is Op in the domain com.example. Both are interned. */
static const char *
split_domain (const char *name, const char **domain)
{
  const char *dot = strrchr (name, '.');
  g_autofree char *before = g_strndup (name, dot != NULL ? dot - name : 0);
  *domain = g_intern_string (before);
  return g_intern_string (dot != NULL ? dot + 1 : name);
}

static void
parse_function (Parser *parser, PlWord name)
{
  PlScanner *scanner = &parser->scanner;
  PlFunction function = { 0 };

  function.name = split_domain (name.text, &function.domain);
  if (!scanner->is_example && has_function (scanner->model, function.domain, function.name))
    pl_scan_fail (scanner, name, "the function %s is defined twice", name.text);
  if (scanner->model->functions->len == PL_MAX_FUNCTIONS)
    pl_scan_fail (scanner, name, "the model exceeds the limit of %d functions", PL_MAX_FUNCTIONS);
  function.body = parse_body (parser, name);
  g_array_append_val (scanner->model->functions, function);
  if (scanner->is_example || function.domain[0] != '\0')
    pl_model_import_opset (scanner->model, function.domain, 1);
}

static void
refuse_operator (PlScanner *scanner, PlWord op)
{
  static const char *const ends[] = { "Input", "Const", "Output" };
  g_autoptr (GPtrArray) ops = pl_ops_list (), names = g_ptr_array_new ();

  for (guint i = 0; i < G_N_ELEMENTS (ends); i++)
    g_ptr_array_add (names, (gpointer) ends[i]);
  for (guint i = 0; i < ops->len; i++) {
    const PlOp *known = ops->pdata[i];
    if (known->domain == NULL || known->domain[0] == '\0')
      g_ptr_array_add (names, (gpointer) known->name);
    else if (strcmp (known->name, op.text) == 0)
      pl_scan_fail (scanner, op, "ONNX has no operator %s; did you mean %s.%s?", op.text, known->domain, op.text);
  }
  for (guint i = 0; i < names->len; i++)
    if (g_ascii_strcasecmp (names->pdata[i], op.text) == 0)
      pl_scan_fail (scanner, op, "there is no operator %s; did you mean %s?", op.text, (char *) names->pdata[i]);
  g_autofree char *suggestion = pl_text_suggest (op.text, names);
  pl_scan_fail (scanner, op, "there is no operator %s%s", op.text, suggestion);
}

static void
set_operator (PlScanner *scanner, Draft *draft, PlWord op)
{
  PlNode *node = &draft->node;

  node->op = split_domain (op.text, &node->domain);
  node->kind = op.quoted                          ? PL_NODE_OPERATOR
               : strcmp (node->op, "Input") == 0  ? PL_NODE_INPUT
               : strcmp (node->op, "Const") == 0  ? PL_NODE_CONST
               : strcmp (node->op, "Output") == 0 ? PL_NODE_OUTPUT
                                                  : PL_NODE_OPERATOR;
  if (scanner->is_example || node->kind != PL_NODE_OPERATOR || scanner->fault != NULL)
    return;
  if (node->op[0] == '\0' || (!op.quoted && !pl_notation_knows_operator (draft->graph->model, node->domain, node->op)))
    refuse_operator (scanner, op);
  draft->definition = pl_notation_definition (draft->graph, node->domain, node->op);
}

/* What pl_model_check () would say later, said here with its place. */
static void
check_form (PlScanner *scanner, const PlNode *node, PlWord op, guint n_names)
{
  gboolean has_one_name = n_names == 1 && pl_node_output (node, 0) != NULL;

  if (node->kind == PL_NODE_INPUT && (node->n_inputs > 0 || !has_one_name))
    pl_scan_fail (scanner, op, "an Input is written as in x = Input f32[2,3]");
  if (node->kind == PL_NODE_CONST && (node->n_inputs > 0 || !has_one_name || node->tensor == NULL))
    pl_scan_fail (scanner, op, "a Const is written as in w = Const f32[2] {1, 2}");
  if (node->kind == PL_NODE_OUTPUT
      && (node->n_inputs != 1 || node->inputs[0] == NULL || (n_names > 1 && !scanner->is_example)))
    pl_scan_fail (scanner, op, "an Output takes one value, as in y = Output(x)");
}

/* After its first word. FALSE if it was a function. Literals go into `graph`. */
static gboolean
parse_node (Parser *parser, PlGraph *graph, PlWord first, Draft *draft)
{
  PlScanner *scanner = &parser->scanner;
  g_autoptr (GArray) names = pl_scan_accept (scanner, ',') ? pl_scan_words (scanner, '=', "a name")
                                                           : g_array_new (FALSE, FALSE, sizeof (PlWord));
  PlWord op = first;

  if (names->len > 0 || pl_scan_accept (scanner, '=')) {
    if (pl_scan_accept (scanner, '<')) {
      parse_function (parser, first);
      return FALSE;
    }
    g_array_prepend_val (names, first);
    draft->node.name = first.text;
    op = pl_scan_word (scanner, "an operator");
  } else if (!scanner->is_example && pl_scan_peek (scanner) != '(' && !first.quoted) {
    pl_scan_fail (scanner, first, "expected a statement such as y = Relu(x), but no = follows %s", first.text);
  }
  set_operator (scanner, draft, op);

  for (guint i = 0; i < names->len && draft->node.kind != PL_NODE_OUTPUT; i++)
    g_ptr_array_add (draft->outputs, define_value (parser, graph, g_array_index (names, PlWord, i)));
  if (pl_scan_accept (scanner, '('))
    while (pl_scan_next_item (scanner, draft->inputs->len, ')'))
      g_ptr_array_add (draft->inputs, parse_input (parser, graph));
  parse_details (parser, draft);
  pl_scan_expect (scanner, strchr ("\n;>", pl_scan_peek (scanner)) != NULL, "an attribute or the end of the line");

  const PlNode *node = draft_node (draft);
  if (node->name == NULL && node->kind == PL_NODE_OUTPUT && pl_node_input (node, 0) != NULL)
    draft->node.name = node->inputs[0]->name;
  check_form (scanner, node, op, names->len);
  return TRUE;
}

static int
parse_version (PlScanner *scanner, PlWord word)
{
  gint64 number = 1;
  if (scanner->is_example)
    return (int) g_ascii_strtoll (word.text, NULL, 10);
  if (!g_ascii_string_to_signed (word.text, 10, 1, G_MAXINT - 1, &number, NULL))
    pl_scan_fail (scanner, word, "%s is not a version, which is a whole number from 1 up", word.text);
  return (int) number;
}

/* "opset 17", or "opset DOMAIN 1". */
static void
parse_opset (PlScanner *scanner, PlGraph *graph, PlWord keyword)
{
  PlWord word = pl_scan_word (scanner, "a version");

  if (!scanner->is_example && (graph->n_nodes > 0 || graph->owner != NULL))
    pl_scan_fail (scanner, keyword, "opset must come before the nodes");
  if (word.quoted || !g_ascii_isdigit (word.text[0])) {
    int version = parse_version (scanner, pl_scan_sees_word (scanner) ? pl_scan_word (scanner, "") : word);
    if (pl_onnx_is_own_domain (word.text))
      graph->opset = version;
    else
      pl_model_import_opset (scanner->model, word.text, version);
  } else {
    graph->opset = parse_version (scanner, word);
  }
}

static void
parse_statements (Parser *parser, PlGraph *graph)
{
  PlScanner *scanner = &parser->scanner;

  while (pl_scan_peek (scanner) != '\0' && pl_scan_peek (scanner) != '>') {
    if (pl_scan_accept (scanner, ';') || pl_scan_accept (scanner, '\n'))
      continue;
    guint line = line_at (parser, scanner->at);
    PlWord first = pl_scan_word (scanner, "a statement such as y = Relu(x)");

    if (pl_word_is (first, "opset") && pl_scan_sees_word (scanner)) {
      parse_opset (scanner, graph, first);
    } else if (pl_word_is (first, "version") && pl_scan_sees_word (scanner)) {
      PlWord number = pl_scan_word (scanner, "");
      if (parse_version (scanner, number) > PL_NOTATION_VERSION)
        pl_scan_fail (scanner, number, "this is version %s of the notation, and this Passlens reads up to version %d",
                      number.text, PL_NOTATION_VERSION);
    } else {
      g_auto (Draft) draft = draft_new (graph);
      if (!parse_node (parser, graph, first, &draft))
        continue;
      add_node (parser, graph, &draft.node, line);
      if (!scanner->is_example && draft.node.domain[0] != '\0')
        pl_model_import_opset (scanner->model, draft.node.domain,
                               draft.definition != NULL ? draft.definition->since : 1);
    }
  }
}

static PlModel *
parse_model (Parser *parser, PlTextSpan *fault, GError **error)
{
  PlScanner *scanner = &parser->scanner;
  PlModel *model = scanner->model;
  PlTextSpan span = { 0 };

  parse_statements (parser, model->graph);
  pl_scan_expect (scanner, pl_scan_peek (scanner) == '\0', "a statement");
  require_definitions (parser);
  gboolean ok = pl_scan_finish (scanner, &span, error);
  if (fault != NULL)
    *fault = span;
  if (!ok || !pl_model_check (model, error) || (!scanner->is_example && !pl_model_check_limits (model, error)))
    return NULL;

  pl_model_import_opset (model, "", model->graph->opset);
  for (guint i = 0; i < model->functions->len; i++) {
    PlFunction *function = &g_array_index (model->functions, PlFunction, i);
    g_autoptr (GBytes) encoded = pl_onnx_encode_function (function, error);
    if (encoded == NULL)
      return NULL;
    function->extra = pl_model_hold_bytes (model, encoded);
  }
  return g_steal_pointer (&scanner->model);
}

PlModel *
pl_notation_read (const char *text, PlTextSpan *fault, GArray *lines, GError **error)
{
  g_auto (Parser) parser;
  parser_init (&parser, text, FALSE);
  parser.lines = lines;
  return parse_model (&parser, fault, error);
}

PlModel *
pl_notation_parse (const char *text, GError **error)
{
  g_auto (Parser) parser;
  parser_init (&parser, text, TRUE);
  return parse_model (&parser, NULL, error);
}

/* Brings the values of `graph` and of those around it into sight, the inner over the outer. */
static void
bind_values (Parser *parser, const PlGraph *graph)
{
  if (pl_graph_parent (graph) != NULL)
    bind_values (parser, pl_graph_parent (graph));
  PL_FOR_EACH_NODE (node, graph) {
    for (guint i = 0; i < node->n_outputs; i++) {
      if (node->outputs[i] == NULL)
        continue;
      Binding *binding = bind (parser, (PlWord){ node->outputs[i]->name }, node->outputs[i]);
      binding->graph = graph;
      g_ptr_array_add (parser->defined, binding);
    }
  }
}

static PlStatement *
finish_statement (Parser *parser, Draft *draft, GError **error)
{
  PlScanner *scanner = &parser->scanner;

  while (pl_scan_accept (scanner, '\n') || pl_scan_accept (scanner, ';'))
    ;
  pl_scan_expect (scanner, pl_scan_peek (scanner) == '\0', "nothing more");
  require_definitions (parser);
  if (!pl_scan_finish (scanner, NULL, error))
    return NULL;

  PlStatement *statement = g_new (PlStatement, 1);
  PlModel *store = statement->store = g_steal_pointer (&scanner->model);
  PlNode *node = &statement->draft;
  *node = *draft_node (draft);
  node->name = pl_model_copy_string (store, node->name);
  node->scope = pl_model_copy_string (store, node->scope);
  node->inputs = pl_model_copy_memory (store, node->inputs, node->n_inputs * sizeof (PlValue *));
  node->outputs = pl_model_copy_memory (store, node->outputs, node->n_outputs * sizeof (PlValue *));
  node->after = pl_model_copy_memory (store, node->after, node->n_after * sizeof (PlNode *));
  node->attrs = pl_model_copy_attrs (store, node->attrs, node->n_attrs);
  return statement;
}

PlStatement *
pl_notation_read_statement (const PlGraph *graph, const char *text, GError **error)
{
  g_auto (Draft) draft = draft_new (graph);
  g_auto (Parser) parser;
  parser_init (&parser, text, FALSE);

  parser.host = graph;
  bind_values (&parser, graph);
  parse_node (&parser, parser.scanner.model->graph, pl_scan_word (&parser.scanner, "a name"), &draft);
  return finish_statement (&parser, &draft, error);
}

PlStatement *
pl_notation_read_attrs (const PlNode *node, const char *text, GError **error)
{
  g_auto (Draft) draft = draft_new (node->graph);
  g_auto (Parser) parser;
  parser_init (&parser, text, FALSE);

  parser.host = node->graph;
  draft.node = (PlNode){ .kind = node->kind, .op = node->op, .domain = node->domain };
  draft.definition = pl_notation_definition (node->graph, node->domain, node->op);
  do {
    PlWord name = pl_scan_word (&parser.scanner, "NAME=VALUE");
    if (!pl_scan_accept (&parser.scanner, '='))
      pl_scan_fail (&parser.scanner, name, "expected NAME=VALUE, but no = follows %s", name.text);
    parse_attr (&parser, &draft, name);
  } while (pl_scan_sees_word (&parser.scanner));
  return finish_statement (&parser, &draft, error);
}

const PlTensor *
pl_statement_literal (const PlStatement *statement, guint index)
{
  const PlValue *value = pl_node_input (&statement->draft, index);
  return value != NULL && value->producer->graph == statement->store->graph ? value->producer->tensor : NULL;
}

void
pl_statement_free (PlStatement *statement)
{
  if (statement != NULL)
    pl_model_free (statement->store);
  g_free (statement);
}
