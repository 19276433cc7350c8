/* The node lists of a rule. */
#include "core/rewrite/pattern-private.h"

#include "core/eval/op.h"
#include "core/formats/json.h"
#include "core/graph/text.h"

#include <string.h>

typedef struct {
  PlPattern *pattern;
  PlModel *store;
  gboolean is_replacement;
} Reader;

static GArray *
terms_of (const Reader *reader)
{
  return reader->is_replacement ? reader->pattern->replace : reader->pattern->match;
}

static gboolean
find_output (const GArray *terms, guint count, const char *name, PlTermOutput *found)
{
  for (guint t = 0; t < count; t++) {
    for (guint port = 0; port < pl_term (terms, t)->n_outputs; port++) {
      if (strcmp (pl_term (terms, t)->outputs[port], name) == 0) {
        *found = (PlTermOutput){ (int) t, port };
        return TRUE;
      }
    }
  }
  return FALSE;
}

/* A replacement sees its own earlier nodes, then those of the match but for the root. */
static gboolean
resolve (const Reader *reader, guint index, const char *name, PlTermOutput *output, GError **error)
{
  const GArray *match = reader->pattern->match;

  *output = (PlTermOutput){ PL_OMITTED };
  if (reader->is_replacement && find_output (reader->pattern->replace, index, name, output))
    output->is_new = TRUE;
  else if (*name != '\0' && !find_output (match, match->len - 1, name, output))
    return pl_fail (error, PL_ERROR_INVALID, "it reads %s, which is no value of %s", name,
                    reader->is_replacement ? "an earlier node, nor of the match before its root"
                                           : "the match before its root");
  return TRUE;
}

/* A slip of the keyboard would otherwise be an opaque operator that never matches. */
static gboolean
check_op (const PlTerm *term, const cJSON *json, GError **error)
{
  const PlDefinition *op = pl_definition_find (term->domain, term->op, 0);
  gboolean takes = op == NULL;

  PL_FOR_EACH_VERSION (definition, term->domain, term->op)
    takes |= pl_definition_takes (definition, term->n_inputs);
  if (!takes)
    return pl_fail (error, PL_ERROR_INVALID, "%s does not take %u inputs", term->op, term->n_inputs);
  if (op != NULL || pl_json_get (json, "domain") != NULL)
    return TRUE;

  g_autoptr (GPtrArray) names = pl_ops_list ();
  for (guint i = 0; i < names->len; i++)
    names->pdata[i] = (gpointer) ((const PlOp *) names->pdata[i])->name;
  g_ptr_array_add (names, "Input");
  g_ptr_array_add (names, "Const");
  g_autofree char *suggestion = pl_text_suggest (term->op, names);
  return *suggestion == '\0'
         || pl_fail (error, PL_ERROR_INVALID,
                     "the operator %s is unknown%s If it is meant, give its \"domain\", which may be \"\"", term->op,
                     suggestion);
}

static gboolean
read_attrs (const Reader *reader, PlTerm *term, const cJSON *object, GError **error)
{
  g_autoptr (GArray) attrs = g_array_new (FALSE, FALSE, sizeof (PlAttr));
  const cJSON *item;

  if (object != NULL && !pl_json_check_keys (object, NULL, error))
    return FALSE;
  cJSON_ArrayForEach (item, object) {
    PlAttr attr = { .name = item->string };
    gboolean is_known = pl_definition_find (term->domain, term->op, 0) == NULL;
    PL_FOR_EACH_VERSION (definition, term->domain, term->op)
      is_known |= pl_definition_attr (definition, item->string) != NULL;
    if (!is_known)
      return pl_fail (error, PL_ERROR_INVALID, "%s has no attribute %s", term->op, item->string);
    if (cJSON_IsString (item) && item->valuestring[0] == '$')
      attr.reference = item->valuestring + 1;
    else if (!pl_json_to_attr (item, term->domain, term->op, reader->store, &attr, error))
      return FALSE;
    g_array_append_val (attrs, attr);
  }
  term->n_attrs = attrs->len;
  term->attrs = pl_model_copy_attrs (reader->store, (PlAttr *) attrs->data, attrs->len);
  return TRUE;
}

static gboolean
read_elements (const Reader *reader, PlTerm *term, const cJSON *json, GError **error)
{
  const cJSON *value = pl_json_get (json, "value");
  g_autoptr (cJSON) typed = cJSON_Duplicate (json, TRUE);

  if (value == NULL)
    return !reader->is_replacement || pl_json_require (json, "value", error);
  if (reader->is_replacement && pl_json_get (json, "like") == NULL && !pl_json_require (json, "type", error))
    return FALSE;
  if (!pl_type_is_static (&term->type) || term->type.elem == PL_ELEM_UNKNOWN) {
    g_autofree char *type =
        cJSON_IsArray (value) ? g_strdup_printf ("f64[%d]", cJSON_GetArraySize (value)) : g_strdup ("f64[]");
    if (reader->is_replacement && pl_json_get (json, "type") != NULL)
      return pl_fail (error, PL_ERROR_INVALID,
                      "the \"type\" of a new Const needs an element type and numbers as sizes");
    cJSON_DeleteItemFromObjectCaseSensitive (typed, "type");
    cJSON_AddStringToObject (typed, "type", type);
  }

  g_autoptr (PlTensor) tensor = pl_json_to_tensor (typed, error);
  term->tensor = pl_model_hold_tensor (reader->store, tensor);
  return tensor != NULL
         && (pl_elem_is_plain (tensor->type.elem)
             || pl_fail (error, PL_ERROR_INVALID, "a rule's constants have types from bool to f64"));
}

static gboolean
read_conditions (PlTerm *term, const cJSON *json, GError **error)
{
  const cJSON *type = pl_json_get (json, "type"), *tolerance = pl_json_get (json, "tolerance");
  gint64 rank = -1;

  if ((type != NULL && !pl_json_to_type (type, &term->type, error))
      || !pl_json_get_integer (json, "rank", 0, PL_MAX_RANK, &rank, error)
      || !pl_json_get_boolean (json, "constant", &term->constant, error)
      || !pl_json_get_boolean (json, "commutative", &term->commutative, error)
      || !pl_json_get_boolean (json, "sole_reader", &term->sole_reader, error))
    return FALSE;
  if (tolerance != NULL && !(cJSON_IsNumber (tolerance) && tolerance->valuedouble >= 0))
    return pl_fail (error, PL_ERROR_INVALID, "\"tolerance\" must be a number from 0 up");
  if (rank >= 0 && term->type.rank >= 0 && rank != term->type.rank)
    return pl_fail (error, PL_ERROR_INVALID, "\"rank\" and \"type\" disagree");

  term->tolerance = tolerance != NULL ? tolerance->valuedouble : 0;
  for (int i = 0; term->type.rank < 0 && i < rank; i++)
    term->type.dims[i] = PL_DIM_UNKNOWN;
  term->type.rank = MAX (term->type.rank, (int) rank);
  return TRUE;
}

static const char *
allowed_keys (PlNodeKind kind, gboolean is_replacement)
{
  if (kind == PL_NODE_INPUT)
    return is_replacement ? "name op" : "name op type rank constant";
  if (kind == PL_NODE_CONST)
    return is_replacement ? "name op type value like" : "name op type rank value tolerance";
  return is_replacement ? "name op domain inputs outputs attrs"
                        : "name op domain inputs outputs attrs type rank commutative sole_reader";
}

/* All but the inputs, which may name later nodes. */
static gboolean
read_term (const Reader *reader, PlTerm *term, const cJSON *json, GError **error)
{
  const cJSON *inputs = NULL, *outputs = NULL, *item;
  const char *op = "", *domain = "";

  if (!pl_json_check_keys (json, NULL, error) || !pl_json_require (json, "name", error)
      || !pl_json_get_string (json, "name", &term->name, error) || !pl_json_require (json, "op", error)
      || !pl_json_get_string (json, "op", &op, error) || !pl_json_get_string (json, "domain", &domain, error))
    return FALSE;
  term->name = pl_model_copy_string (reader->store, term->name);
  term->kind = strcmp (op, "Input") == 0 ? PL_NODE_INPUT : strcmp (op, "Const") == 0 ? PL_NODE_CONST : PL_NODE_OPERATOR;
  term->op = g_intern_string (op);
  term->domain = g_intern_string (strcmp (domain, "ai.onnx") == 0 ? "" : domain);
  if (strcmp (op, "Output") == 0)
    return pl_fail (error, PL_ERROR_INVALID, "a rule has no Output: its last node is the result");
  if (!pl_json_check_keys (json, allowed_keys (term->kind, reader->is_replacement), error)
      || !pl_json_get_names (json, "inputs", &inputs, error) || !pl_json_get_names (json, "outputs", &outputs, error)
      || !read_conditions (term, json, error))
    return FALSE;

  term->n_inputs = cJSON_GetArraySize (inputs);
  if (term->n_inputs > PL_MOST_TERM_PORTS || cJSON_GetArraySize (outputs) > PL_MOST_TERM_PORTS)
    return pl_fail (error, PL_ERROR_INVALID, "it passes the limit of %d inputs or outputs", PL_MOST_TERM_PORTS);
  cJSON_ArrayForEach (item, outputs)
    term->outputs[term->n_outputs++] = pl_model_copy_string (reader->store, item->valuestring);
  if (term->n_outputs == 0)
    term->outputs[term->n_outputs++] = term->name;

  if (term->kind == PL_NODE_CONST)
    return read_elements (reader, term, json, error);
  return term->kind == PL_NODE_INPUT
         || (check_op (term, json, error) && read_attrs (reader, term, pl_json_get (json, "attrs"), error));
}

static gboolean
is_variable (const GArray *match, const char *name)
{
  PlTermOutput constant;

  for (guint t = 0; t < match->len; t++)
    for (guint i = 0; i < pl_term (match, t)->n_attrs; i++)
      if (g_strcmp0 (pl_term (match, t)->attrs[i].reference, name) == 0)
        return TRUE;
  return find_output (match, match->len, name, &constant)
         && (pl_term (match, constant.term)->kind == PL_NODE_CONST || pl_term (match, constant.term)->constant);
}

static gboolean
link_term (const Reader *reader, guint index, const cJSON *json, GError **error)
{
  PlTerm *term = &g_array_index (terms_of (reader), PlTerm, index);
  const char *like = "";
  const cJSON *item;
  PlTermOutput twin;
  guint count = 0;

  for (guint i = 0; i < term->n_outputs; i++)
    if (find_output (terms_of (reader), index, term->outputs[i], &twin))
      return pl_fail (error, PL_ERROR_INVALID, "an earlier node has the name %s too", term->outputs[i]);
  cJSON_ArrayForEach (item, pl_json_get (json, "inputs"))
    if (!resolve (reader, index, item->valuestring, &term->inputs[count++], error))
      return FALSE;
  for (guint i = 0; reader->is_replacement && i < term->n_attrs; i++)
    if (term->attrs[i].reference != NULL && !is_variable (reader->pattern->match, term->attrs[i].reference))
      return pl_fail (error, PL_ERROR_INVALID, "$%s is no attribute variable or constant of the match",
                      term->attrs[i].reference);

  /* In a replacement, an Input just names a value of the match. */
  if (reader->is_replacement && term->kind == PL_NODE_INPUT)
    return resolve (reader, 0, term->name, &term->inputs[0], error)
           && (term->inputs[0].term != PL_OMITTED || pl_fail (error, PL_ERROR_INVALID, "it needs a name"));
  return pl_json_get_string (json, "like", &like, error) && resolve (reader, index, like, &term->like, error);
}

static gboolean
blame_term (const Reader *reader, guint index, GError **error)
{
  const char *name = pl_term (terms_of (reader), index)->name;
  g_autofree char *number = g_strdup_printf ("number %u", index + 1);
  g_prefix_error (error, "node %s of \"%s\": ", name != NULL ? name : number,
                  reader->is_replacement ? "replace" : "match");
  return FALSE;
}

static gboolean
read_terms (const Reader *reader, const cJSON *list, GError **error)
{
  GArray *terms = terms_of (reader);
  const cJSON *json;
  guint index = 0;

  if (!cJSON_IsArray (list) || cJSON_GetArraySize (list) < 1 || cJSON_GetArraySize (list) > PL_MOST_TERMS)
    return pl_fail (error, PL_ERROR_INVALID, "\"%s\" must be a list of 1 to %d nodes",
                    reader->is_replacement ? "replace" : "match", PL_MOST_TERMS);
  cJSON_ArrayForEach (json, list) {
    PlTerm term = { .type = PL_TYPE_UNKNOWN, .commutative = -1 };
    gboolean ok = read_term (reader, &term, json, error);
    g_array_append_val (terms, term);
    if (!ok)
      return blame_term (reader, terms->len - 1, error);
  }
  cJSON_ArrayForEach (json, list) {
    if (!link_term (reader, index, json, error))
      return blame_term (reader, index, error);
    index++;
  }
  return TRUE;
}

static void
reach (const GArray *match, int index, gboolean *reached)
{
  if (index == PL_OMITTED || reached[index])
    return;
  reached[index] = TRUE;
  for (guint i = 0; i < pl_term (match, index)->n_inputs; i++)
    reach (match, pl_term (match, index)->inputs[i].term, reached);
}

gboolean
pl_pattern_read (PlPattern *pattern, const cJSON *match, const cJSON *replace, PlModel *store, GError **error)
{
  gboolean reached[PL_MOST_TERMS] = { FALSE };

  *pattern = (PlPattern){ g_array_new (FALSE, FALSE, sizeof (PlTerm)), g_array_new (FALSE, FALSE, sizeof (PlTerm)) };
  if (!read_terms (&(Reader){ pattern, store, FALSE }, match, error))
    return FALSE;

  const PlTerm *root = pl_term (pattern->match, pattern->match->len - 1);
  if (root->kind != PL_NODE_OPERATOR)
    return pl_fail (error, PL_ERROR_INVALID, "the last node of \"match\" is its root, and must be an operator");
  reach (pattern->match, (int) pattern->match->len - 1, reached);
  for (guint i = 0; i < pattern->match->len; i++)
    if (!reached[i])
      return pl_fail (error, PL_ERROR_INVALID, "node %s of \"match\" does not lead to the last node, %s",
                      pl_term (pattern->match, i)->name, root->name);

  if (!read_terms (&(Reader){ pattern, store, TRUE }, replace, error))
    return FALSE;
  return pl_term (pattern->replace, pattern->replace->len - 1)->n_outputs == root->n_outputs
         || pl_fail (error, PL_ERROR_INVALID, "the last nodes of \"match\" and \"replace\" must have as many outputs");
}

void
pl_pattern_clear (gpointer pattern)
{
  g_array_unref (((PlPattern *) pattern)->match);
  g_array_unref (((PlPattern *) pattern)->replace);
}
