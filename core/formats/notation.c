#include "core/formats/notation.h"

#include "core/formats/onnx-private.h"
#include "core/graph/check.h"
#include "core/graph/error.h"

#include <string.h>

#define NAME_PUNCTUATION "_./-+?"

typedef struct {
  const char *at;
  const char *expected; /* set at the first error, after which nothing is read */
  PlModel *model;
  GHashTable *values; /* by name */
  GRand *random;
  guint depth, n_literals;
} Parser;

static void parse_statements (Parser *parser, PlGraph *graph);

static char
peek (Parser *parser)
{
  if (parser->expected != NULL)
    return '\0';
  parser->at += strspn (parser->at, " \t\r");
  return *parser->at;
}

static gboolean
accept (Parser *parser, char c)
{
  gboolean found = peek (parser) == c;
  parser->at += found;
  return found;
}

static void
require (Parser *parser, gboolean holds, const char *expected)
{
  if (!holds && parser->expected == NULL)
    parser->expected = expected;
}

static gboolean
is_word_character (char c)
{
  return g_ascii_isalnum (c) || (c != '\0' && strchr (NAME_PUNCTUATION, c) != NULL);
}

static const char *
parse_word (Parser *parser)
{
  require (parser, is_word_character (peek (parser)), "a name or a number");
  const char *start = parser->at;
  while (parser->expected == NULL && is_word_character (*parser->at))
    parser->at++;
  g_autofree char *word = g_strndup (start, parser->at - start);
  return pl_model_copy_string (parser->model, word);
}

static gboolean
is_integer (const char *word)
{
  return g_ascii_string_to_signed (word, 10, G_MININT64, G_MAXINT64, NULL, NULL);
}

static gboolean
is_number (const char *word)
{
  return g_ascii_isdigit (word[word[0] == '-']);
}

/* Words with commas between, up to `closer`. */
static GPtrArray *
parse_words (Parser *parser, char closer)
{
  GPtrArray *words = g_ptr_array_new ();
  while (parser->expected == NULL && !accept (parser, closer)) {
    require (parser, words->len == 0 || accept (parser, ','), "a comma or the end of the list");
    g_ptr_array_add (words, (gpointer) parse_word (parser));
  }
  return words;
}

static PlType
parse_type (Parser *parser, const char *elem)
{
  PlType type = { pl_elem_from_name (elem), 0, { 0 } };
  require (parser, type.elem != PL_ELEM_UNKNOWN && accept (parser, '['), "a type such as f32[2,3]");

  g_autoptr (GPtrArray) sizes = parse_words (parser, ']');
  require (parser, sizes->len <= PL_MAX_RANK, "fewer axes");
  for (guint i = 0; i < MIN (sizes->len, PL_MAX_RANK); i++) {
    const char *size = sizes->pdata[i];
    type.dims[type.rank++] = is_integer (size) ? g_ascii_strtoll (size, NULL, 10)
                             : size[0] == '?'  ? PL_DIM_UNKNOWN
                                               : pl_dim_symbol (size);
  }
  if (type.rank == 1 && strcmp (sizes->pdata[0], "...") == 0)
    type.rank = PL_RANK_UNKNOWN;
  return type;
}

/* Never NULL. Without `words`, the elements are random. */
static const PlTensor *
make_tensor (Parser *parser, const PlType *type, const GPtrArray *words)
{
  g_autoptr (PlTensor) tensor = pl_tensor_new (type);
  require (parser, tensor != NULL && (words == NULL || words->len == 1 || words->len == tensor->count),
           "a static type, and elements to fit");
  if (tensor == NULL)
    tensor = pl_tensor_new_ints (NULL, 0);

  for (gsize i = 0; parser->expected == NULL && i < tensor->count; i++) {
    const char *word = words != NULL ? words->pdata[words->len > 1 ? i : 0] : NULL;
    if (word == NULL)
      pl_tensor_set (tensor, i, g_rand_double_range (parser->random, 0.5, 1.5));
    else if (is_integer (word))
      pl_tensor_set_int (tensor, i, g_ascii_strtoll (word, NULL, 10));
    else
      pl_tensor_set (tensor, i, strcmp (word, "true") == 0 ? 1 : g_ascii_strtod (word, NULL));
  }
  return pl_model_hold_tensor (parser->model, tensor);
}

static const PlTensor *
parse_tensor (Parser *parser, const char *elem)
{
  PlType type = parse_type (parser, elem);
  g_autoptr (GPtrArray) words = accept (parser, '{') ? parse_words (parser, '}') : NULL;
  return make_tensor (parser, &type, words);
}

static PlValue *
value_named (Parser *parser, const char *name)
{
  if (strcmp (name, "_") == 0)
    return NULL;
  if (!g_hash_table_contains (parser->values, name))
    g_hash_table_insert (parser->values, (gpointer) name, pl_model_add_value (parser->model, name));
  return g_hash_table_lookup (parser->values, name);
}

static PlValue *
parse_input (Parser *parser, PlGraph *graph)
{
  gboolean is_list = accept (parser, '{');
  g_autoptr (GPtrArray) words = is_list ? parse_words (parser, '}') : g_ptr_array_new ();
  const PlTensor *tensor;

  if (is_list) {
    tensor = make_tensor (parser, &(PlType){ PL_I64, 1, { words->len } }, words);
  } else {
    const char *word = parse_word (parser);
    if (peek (parser) != '[' && !is_number (word))
      return value_named (parser, word);
    g_ptr_array_add (words, (gpointer) word);
    tensor = is_number (word) ? make_tensor (parser, &(PlType){ is_integer (word) ? PL_I64 : PL_F32, 0, { 0 } }, words)
                              : parse_tensor (parser, word);
  }
  g_autofree char *name = g_strdup_printf ("const%u", ++parser->n_literals);
  PlValue *value = pl_model_add_value (parser->model, name);
  pl_graph_add (graph, &(PlNode){ .kind = PL_NODE_CONST,
                                  .name = value->name,
                                  .n_outputs = 1,
                                  .outputs = &value,
                                  .tensor = (PlTensor *) tensor });
  return value;
}

/* After the opening quote. */
static const char *
parse_string (Parser *parser)
{
  g_autofree char *text = g_strndup (parser->at, strcspn (parser->at, "\""));
  parser->at += strlen (text);
  require (parser, accept (parser, '"'), "a closing quote");
  return pl_model_copy_string (parser->model, text);
}

static PlAttr
parse_strings_attr (Parser *parser, const char *name)
{
  g_autoptr (GPtrArray) strings = g_ptr_array_new ();
  while (accept (parser, '"')) {
    g_ptr_array_add (strings, (gpointer) parse_string (parser));
    accept (parser, ',');
  }
  require (parser, accept (parser, ']'), "] after the strings");
  const char **kept = pl_model_copy_memory (parser->model, strings->pdata, strings->len * sizeof (char *));
  return (PlAttr){ .name = name, .kind = PL_ATTR_STRINGS, .count = strings->len, .strings = kept };
}

static PlAttr
parse_list_attr (Parser *parser, const char *name)
{
  g_autoptr (GPtrArray) words = parse_words (parser, ']');
  gboolean integers = words->len == 0 || is_integer (words->pdata[0]);
  const void *data =
      pl_tensor_data (make_tensor (parser, &(PlType){ integers ? PL_I64 : PL_F32, 1, { words->len } }, words));
  guint count = parser->expected == NULL ? words->len : 0;
  return integers ? pl_attr_ints (name, data, count)
                  : (PlAttr){ .name = name, .kind = PL_ATTR_FLOATS, .count = count, .floats = data };
}

static PlAttr
parse_attr (Parser *parser, const char *name)
{
  if (accept (parser, '['))
    return peek (parser) == '"' ? parse_strings_attr (parser, name) : parse_list_attr (parser, name);
  if (accept (parser, '<')) {
    PlGraph *body = pl_model_add_graph (parser->model, name);
    require (parser, ++parser->depth < PL_MAX_NESTING, "less nesting");
    parse_statements (parser, body);
    parser->depth--;
    require (parser, accept (parser, '>'), "> at the end of the body");
    return (PlAttr){ .name = name, .kind = PL_ATTR_GRAPH, .graph = body };
  }
  if (accept (parser, '"'))
    return pl_attr_string (name, parse_string (parser));

  const char *word = parse_word (parser);
  if (peek (parser) == '[')
    return (PlAttr){ .name = name, .kind = PL_ATTR_TENSOR, .tensor = parse_tensor (parser, word) };
  return is_integer (word) ? pl_attr_int (name, g_ascii_strtoll (word, NULL, 10))
                           : pl_attr_float (name, (float) g_ascii_strtod (word, NULL));
}

static void
parse_control_edges (Parser *parser, GPtrArray *after)
{
  g_autoptr (GPtrArray) names = parse_words (parser, ')');
  for (guint i = 0; i < names->len; i++) {
    const PlValue *value = value_named (parser, names->pdata[i]);
    require (parser, value != NULL && value->producer != NULL, "earlier nodes in after()");
    if (value != NULL && value->producer != NULL)
      g_ptr_array_add (after, value->producer);
  }
}

/* What follows the inputs: attributes, a type or tensor, control edges and `keep`. */
static void
parse_details (Parser *parser, PlNode *draft, GArray *attrs, GPtrArray *after)
{
  PlValue *first = pl_node_output (draft, 0);

  while (is_word_character (peek (parser))) {
    const char *word = parse_word (parser);
    if (accept (parser, '=')) {
      PlAttr attr = parse_attr (parser, word);
      g_array_append_val (attrs, attr);
    } else if (strcmp (word, "keep") == 0) {
      draft->keep = true;
    } else if (strcmp (word, "after") == 0 && accept (parser, '(')) {
      parse_control_edges (parser, after);
    } else if (draft->kind == PL_NODE_CONST) {
      draft->tensor = (PlTensor *) parse_tensor (parser, word);
    } else {
      PlType type = parse_type (parser, word);
      *(first != NULL ? &first->declared : &draft->declared) = pl_model_copy_memory (parser->model, &type, sizeof type);
    }
  }
}

static void
parse_function (Parser *parser, const char *name)
{
  const char *dot = strrchr (name, '.');
  g_autofree char *domain = g_strndup (name, dot != NULL ? dot - name : 0);
  PlFunction function = { g_intern_string (domain), g_intern_string (dot != NULL ? dot + 1 : name),
                          parse_attr (parser, name).graph };

  require (parser, function.body != NULL, "a body");
  g_array_append_val (parser->model->functions, function);
  pl_model_import_opset (parser->model, domain, 1);
}

static void
parse_node (Parser *parser, PlGraph *graph, const char *word)
{
  g_autoptr (GPtrArray) outputs = g_ptr_array_new (), inputs = g_ptr_array_new (), after = g_ptr_array_new ();
  g_autoptr (GArray) attrs = g_array_new (FALSE, FALSE, sizeof (PlAttr));
  g_autoptr (GPtrArray) names = accept (parser, ',') ? parse_words (parser, '=') : g_ptr_array_new ();
  PlNode draft = { .op = word };

  if (names->len > 0 || accept (parser, '=')) {
    if (peek (parser) == '<') {
      parse_function (parser, word);
      return;
    }
    g_ptr_array_insert (names, 0, (gpointer) word);
    draft.name = word;
    draft.op = parse_word (parser);
  }
  const char *dot = strrchr (draft.op, '.');
  g_autofree char *domain = dot != NULL ? g_strndup (draft.op, dot - draft.op) : NULL;
  draft.domain = domain;
  draft.op = dot != NULL ? dot + 1 : draft.op;
  draft.kind = strcmp (draft.op, "Input") == 0    ? PL_NODE_INPUT
               : strcmp (draft.op, "Const") == 0  ? PL_NODE_CONST
               : strcmp (draft.op, "Output") == 0 ? PL_NODE_OUTPUT
                                                  : PL_NODE_OPERATOR;

  for (guint i = 0; i < names->len && draft.kind != PL_NODE_OUTPUT; i++)
    g_ptr_array_add (outputs, value_named (parser, names->pdata[i]));
  for (gboolean open = accept (parser, '('); open && parser->expected == NULL && !accept (parser, ')');) {
    require (parser, inputs->len == 0 || accept (parser, ','), "a comma or )");
    g_ptr_array_add (inputs, parse_input (parser, graph));
  }
  draft.n_inputs = inputs->len;
  draft.inputs = (PlValue **) inputs->pdata;
  draft.n_outputs = outputs->len;
  draft.outputs = (PlValue **) outputs->pdata;
  parse_details (parser, &draft, attrs, after);
  draft.n_attrs = attrs->len;
  draft.attrs = (PlAttr *) attrs->data;
  draft.n_after = after->len;
  draft.after = (PlNode **) after->pdata;
  if (draft.name == NULL && draft.kind == PL_NODE_OUTPUT && pl_node_input (&draft, 0) != NULL)
    draft.name = draft.inputs[0]->name;

  require (parser, draft.kind != PL_NODE_CONST || draft.tensor != NULL, "the type of the Const");
  if (parser->expected == NULL)
    pl_graph_add (graph, &draft);
}

static void
parse_statements (Parser *parser, PlGraph *graph)
{
  while (peek (parser) != '\0' && peek (parser) != '>') {
    if (accept (parser, ';') || accept (parser, '\n'))
      continue;
    const char *word = parse_word (parser);
    if (strcmp (word, "opset") == 0 && g_ascii_isdigit (peek (parser)))
      graph->opset = (int) g_ascii_strtoll (parse_word (parser), NULL, 10);
    else
      parse_node (parser, graph, word);
  }
}

PlModel *
pl_notation_parse (const char *text, GError **error)
{
  g_autoptr (PlModel) model = pl_model_new (17);
  g_autoptr (GHashTable) values = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  Parser parser = { .at = text, .model = model, .values = values, .random = random };

  parse_statements (&parser, model->graph);
  require (&parser, peek (&parser) == '\0', "a statement");
  if (parser.expected != NULL) {
    pl_fail (error, PL_ERROR_INVALID, "expected %s before \"%.30s\"", parser.expected, parser.at);
    return NULL;
  }
  pl_model_import_opset (model, "", model->graph->opset);
  for (guint i = 0; i < model->functions->len; i++) {
    PlFunction *function = &g_array_index (model->functions, PlFunction, i);
    g_autoptr (GBytes) encoded = pl_onnx_encode_function (function, error);
    if (encoded == NULL)
      return NULL;
    function->extra = pl_model_hold_bytes (model, encoded);
  }
  return pl_model_check (model, error) ? g_steal_pointer (&model) : NULL;
}
