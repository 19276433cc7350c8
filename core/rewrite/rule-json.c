/* Rule files of version 1, in which a match and a replacement are lists of nodes as in graph JSON. */
#include "core/rewrite/pattern-private.h"

#include "core/formats/json-private.h"
#include "core/formats/json.h"

#include <string.h>

enum { MOST_NODES = 48, MOST_PORTS = 16 };

typedef struct {
  PlModel *store;
  PlPattern *pattern;
  gboolean is_replacement;
  /* From a name to 1 + its slot. Values, sizes and $attributes may share names. */
  GHashTable *values, *new_values, *sizes, *attrs;
  int first_root_slot;
} Reader;

static int
slot_of (GHashTable *names, const char *name)
{
  return GPOINTER_TO_INT (g_hash_table_lookup (names, name)) - 1;
}

static int
declare (const Reader *reader, GHashTable *names, const char *name, guint port)
{
  PlVariable variable = { pl_model_copy_string (reader->store, name), .port = port, .is_new = reader->is_replacement };
  int slot = pl_pattern_add_variable (reader->pattern, variable);
  g_hash_table_insert (names, (gpointer) variable.name, GINT_TO_POINTER (slot + 1));
  return slot;
}

static PlTerm *
name_term (const Reader *reader, int slot)
{
  return pl_term_new (reader->store, (PlTerm){ slot != PL_NO_SLOT ? PL_TERM_NAME : PL_TERM_BLANK, slot });
}

static PlTerm *
free_variable (const Reader *reader, GHashTable *names, const char *name)
{
  return name_term (reader,
                    slot_of (names, name) != PL_NO_SLOT ? slot_of (names, name) : declare (reader, names, name, 0));
}

static PlTerm *
literal_term (const Reader *reader, const PlDatum *datum)
{
  return pl_term_new (reader->store, (PlTerm){ PL_TERM_LITERAL,
                                               .literal = pl_model_copy_memory (reader->store, datum, sizeof *datum) });
}

/* A replacement sees its own earlier nodes, then those of the match but for the root. NULL on an error. */
static PlTerm *
read_reference (const Reader *reader, const char *name, GError **error)
{
  int slot = slot_of (reader->new_values, name);

  if (slot == PL_NO_SLOT && *name != '\0') {
    slot = slot_of (reader->values, name);
    if (slot == PL_NO_SLOT || slot >= reader->first_root_slot) {
      pl_fail (error, PL_ERROR_INVALID, "it reads %s, which is not a value of %s", name,
               reader->is_replacement ? "an earlier node, nor of the match before its root"
                                      : "the match before its root");
      return NULL;
    }
  }
  return name_term (reader, slot);
}

static PlTerm *
read_attr_variable (const Reader *reader, const char *name, GError **error)
{
  if (!reader->is_replacement || slot_of (reader->attrs, name) != PL_NO_SLOT)
    return free_variable (reader, reader->attrs, name);

  int slot = slot_of (reader->values, name);
  if (slot != PL_NO_SLOT && pl_pattern_variable (reader->pattern, slot)->definition->constant)
    return name_term (reader, slot);
  pl_fail (error, PL_ERROR_INVALID, "$%s is neither an attribute variable nor a constant of the match", name);
  return NULL;
}

static gboolean
read_attrs (const Reader *reader, const PlTerm *term, const cJSON *object, GArray *attrs, GError **error)
{
  const cJSON *item;

  if (object != NULL && !pl_json_check_keys (object, NULL, error))
    return FALSE;
  cJSON_ArrayForEach (item, object) {
    PlTermAttr attr = { pl_model_copy_string (reader->store, item->string) };
    PlAttr content;
    PlDatum datum = { PL_DATUM_NONE };
    if (cJSON_IsString (item) && item->valuestring[0] == '$') {
      attr.value = read_attr_variable (reader, item->valuestring + 1, error);
    } else if (pl_json_to_attr (item, term->domain, term->op, reader->store, &content, error)) {
      pl_datum_set_attr (&datum, pl_model_copy_attrs (reader->store, &content, 1));
      attr.value = literal_term (reader, &datum);
    }
    if (attr.value == NULL)
      return FALSE;
    g_array_append_val (attrs, attr);
  }
  return TRUE;
}

static gboolean
read_elements (const Reader *reader, PlTerm *term, const PlType *type, const cJSON *json, GError **error)
{
  const cJSON *value = pl_json_get (json, "value");
  g_autoptr (cJSON) typed = cJSON_Duplicate (json, TRUE);

  if (value == NULL)
    return !reader->is_replacement || pl_json_require (json, "value", error);
  if (reader->is_replacement && pl_json_get (json, "like") == NULL && !pl_json_require (json, "type", error))
    return FALSE;
  if (!pl_type_is_static (type) || type->elem == PL_ELEM_UNKNOWN) {
    g_autofree char *text =
        cJSON_IsArray (value) ? g_strdup_printf ("f64[%d]", cJSON_GetArraySize (value)) : g_strdup ("f64[]");
    if (reader->is_replacement && pl_json_get (json, "type") != NULL)
      return pl_fail (error, PL_ERROR_INVALID,
                      "the \"type\" of a new Const needs an element type and numbers as sizes");
    cJSON_DeleteItemFromObjectCaseSensitive (typed, "type");
    cJSON_AddStringToObject (typed, "type", text);
  }

  g_autoptr (PlTensor) tensor = pl_json_to_tensor (typed, error);
  term->elements = pl_model_hold_tensor (reader->store, tensor);
  return tensor != NULL
         && (pl_elem_is_plain (tensor->type.elem)
             || pl_fail (error, PL_ERROR_INVALID, "a rule's constants have types from bool to f64"));
}

static const PlTerm *
shape_term (const Reader *reader, const PlType *type)
{
  const PlTerm *sizes[PL_MAX_RANK];

  for (int i = 0; i < type->rank; i++) {
    PlDatum number = { PL_DATUM_INTEGER, .integer = type->dims[i] };
    const char *name = pl_dim_symbol_name (type->dims[i]);
    sizes[i] = pl_dim_is_number (type->dims[i]) ? literal_term (reader, &number)
               : name != NULL                   ? free_variable (reader, reader->sizes, name)
                                                : name_term (reader, PL_NO_SLOT);
  }
  return pl_term_new (reader->store, (PlTerm){ PL_TERM_LIST, .n_operands = type->rank, .operands = sizes });
}

static gboolean
read_constraints (const Reader *reader, PlTerm *term, PlType *type, const cJSON *json, GError **error)
{
  const cJSON *given = pl_json_get (json, "type"), *tolerance = pl_json_get (json, "tolerance");
  gboolean constant = FALSE, sole = FALSE;
  gint64 rank = -1;

  if ((given != NULL && !pl_json_to_type (given, type, error))
      || !pl_json_get_integer (json, "rank", 0, PL_MAX_RANK, &rank, error)
      || !pl_json_get_boolean (json, "constant", &constant, error)
      || !pl_json_get_boolean (json, "commutative", &term->commutative, error)
      || !pl_json_get_boolean (json, "sole_reader", &sole, error))
    return FALSE;
  if (tolerance != NULL && !(cJSON_IsNumber (tolerance) && tolerance->valuedouble >= 0))
    return pl_fail (error, PL_ERROR_INVALID, "\"tolerance\" must be a number from 0 up");
  if (rank >= 0 && type->rank >= 0 && rank != type->rank)
    return pl_fail (error, PL_ERROR_INVALID, "\"rank\" and \"type\" disagree");

  for (int i = 0; type->rank < 0 && i < rank; i++)
    type->dims[i] = PL_DIM_UNKNOWN;
  type->rank = MAX (type->rank, (int) rank);
  term->tolerance = tolerance != NULL ? tolerance->valuedouble : 0;
  term->constant = constant;
  term->sole = sole;
  term->elem = type->elem;
  term->shape = type->rank >= 0 && !reader->is_replacement ? shape_term (reader, type) : NULL;
  return TRUE;
}

static const char *
allowed_keys (const char *op, gboolean is_replacement)
{
  if (strcmp (op, "Input") == 0)
    return is_replacement ? "name op" : "name op type rank constant";
  if (strcmp (op, "Const") == 0)
    return is_replacement ? "name op type value like" : "name op type rank value tolerance";
  return is_replacement ? "name op domain inputs outputs attrs"
                        : "name op domain inputs outputs attrs type rank commutative sole_reader";
}

static PlTerm *
read_const (const Reader *reader, PlTerm term, const PlType *type, const cJSON *json, GError **error)
{
  const char *like = NULL;

  term.constant = true;
  if (!read_elements (reader, &term, type, json, error) || !pl_json_get_string (json, "like", &like, error))
    return NULL;
  if (!reader->is_replacement)
    return pl_term_new (reader->store, term);

  PlTerm *literal = literal_term (reader, &(PlDatum){ PL_DATUM_TENSOR, .tensor = term.elements });
  if (like != NULL && *like != '\0' && (literal->like = read_reference (reader, like, error)) == NULL)
    return NULL;
  return literal;
}

static PlTerm *
read_operator (const Reader *reader, PlTerm term, const cJSON *json, GError **error)
{
  g_autoptr (GArray) attrs = g_array_new (FALSE, FALSE, sizeof (PlTermAttr));
  const PlTerm *operands[MOST_PORTS];
  const cJSON *inputs = NULL, *item;
  const char *domain = NULL;

  if (!pl_json_get_string (json, "domain", &domain, error) || !pl_json_get_names (json, "inputs", &inputs, error))
    return NULL;
  if (cJSON_GetArraySize (inputs) > MOST_PORTS) {
    pl_fail (error, PL_ERROR_INVALID, "it exceeds the limit of %d inputs", MOST_PORTS);
    return NULL;
  }
  term.kind = PL_TERM_OPERATOR;
  term.slot = pl_pattern_add_variable (reader->pattern, (PlVariable){ .is_new = reader->is_replacement });
  term.domain = g_intern_string (domain == NULL || strcmp (domain, "ai.onnx") == 0 ? "" : domain);
  term.n_outputs = MAX (cJSON_GetArraySize (pl_json_get (json, "outputs")), 1);
  term.operands = operands;
  cJSON_ArrayForEach (item, inputs)
    if ((operands[term.n_operands++] = read_reference (reader, item->valuestring, error)) == NULL)
      return NULL;
  if (!read_attrs (reader, &term, pl_json_get (json, "attrs"), attrs, error))
    return NULL;
  term.n_attrs = attrs->len;
  term.attrs = (const PlTermAttr *) attrs->data;
  return pl_term_check_operator (&term, domain != NULL, error) ? pl_term_new (reader->store, term) : NULL;
}

/* The node's name and operator have been checked. */
static PlTerm *
read_term (const Reader *reader, const cJSON *json, GError **error)
{
  const char *name = pl_json_get (json, "name")->valuestring, *op = pl_json_get (json, "op")->valuestring;
  PlTerm term = { PL_TERM_ANY, .op = g_intern_string (op), .commutative = -1 };
  PlType type = PL_TYPE_UNKNOWN;

  if (!read_constraints (reader, &term, &type, json, error))
    return NULL;
  if (strcmp (op, "Const") == 0)
    return read_const (reader, term, &type, json, error);
  if (strcmp (op, "Input") != 0)
    return read_operator (reader, term, json, error);
  /* In a replacement, an Input just names a value of the match. */
  if (reader->is_replacement && *name == '\0')
    pl_fail (error, PL_ERROR_INVALID, "it needs a name");
  else
    return reader->is_replacement ? read_reference (reader, name, error) : pl_term_new (reader->store, term);
  return NULL;
}

static gboolean
check_node (const Reader *reader, const cJSON *json, GError **error)
{
  const cJSON *outputs = NULL;
  const char *name = NULL, *op = "";

  if (!pl_json_check_keys (json, NULL, error) || !pl_json_require (json, "name", error)
      || !pl_json_get_string (json, "name", &name, error) || !pl_json_require (json, "op", error)
      || !pl_json_get_string (json, "op", &op, error))
    return FALSE;
  if (strcmp (op, "Output") == 0)
    return pl_fail (error, PL_ERROR_INVALID, "a rule has no Output: its last node is the result");
  return pl_json_check_keys (json, allowed_keys (op, reader->is_replacement), error)
         && pl_json_get_names (json, "outputs", &outputs, error)
         && (cJSON_GetArraySize (outputs) <= MOST_PORTS
             || pl_fail (error, PL_ERROR_INVALID, "it exceeds the limit of %d outputs", MOST_PORTS));
}

/* Gives a node's outputs neighbouring slots, and sets the first. */
static gboolean
declare_outputs (const Reader *reader, const cJSON *json, int *first, GError **error)
{
  GHashTable *names = reader->is_replacement ? reader->new_values : reader->values;
  const cJSON *outputs = pl_json_get (json, "outputs");
  int count = cJSON_GetArraySize (outputs);

  *first = (int) reader->pattern->variables->len;
  for (int i = 0; i < MAX (count, 1); i++) {
    const char *name = (count > 0 ? cJSON_GetArrayItem (outputs, i) : pl_json_get (json, "name"))->valuestring;
    if (slot_of (names, name) != PL_NO_SLOT && slot_of (names, name) < *first)
      return pl_fail (error, PL_ERROR_INVALID, "an earlier node has the name %s too", name);
    declare (reader, names, name, i);
  }
  return TRUE;
}

static gboolean
blame_node (const Reader *reader, const cJSON *json, int index, GError **error)
{
  const char *name = cJSON_IsObject (json) ? cJSON_GetStringValue (pl_json_get (json, "name")) : NULL;
  g_autofree char *number = g_strdup_printf ("number %d", index + 1);

  g_prefix_error (error, "node %s of \"%s\": ", name != NULL ? name : number,
                  reader->is_replacement ? "replace" : "match");
  return FALSE;
}

/* The nodes of a match may read later ones, so all get their slots first. Returns the last node's name. */
static const PlTerm *
read_nodes (Reader *reader, const cJSON *list, GError **error)
{
  int slots[MOST_NODES] = { 0 }, count = cJSON_GetArraySize (list);

  if (!cJSON_IsArray (list) || count < 1 || count > MOST_NODES) {
    pl_fail (error, PL_ERROR_INVALID, "\"%s\" must be a list of 1 to %d nodes",
             reader->is_replacement ? "replace" : "match", MOST_NODES);
    return NULL;
  }
  for (int i = 0; i < count; i++) {
    const cJSON *json = cJSON_GetArrayItem (list, i);
    if (!(check_node (reader, json, error)
          && (reader->is_replacement || declare_outputs (reader, json, &slots[i], error)))
        && !blame_node (reader, json, i, error))
      return NULL;
  }
  if (!reader->is_replacement)
    reader->first_root_slot = slots[count - 1];
  for (int i = 0; i < count; i++) {
    const cJSON *json = cJSON_GetArrayItem (list, i);
    const PlTerm *term = read_term (reader, json, error);
    if ((term == NULL || (reader->is_replacement && !declare_outputs (reader, json, &slots[i], error)))
        && !blame_node (reader, json, i, error))
      return NULL;
    for (guint port = 0; term != NULL && port < MAX (term->n_outputs, 1); port++)
      pl_pattern_variable (reader->pattern, slots[i] + (int) port)->definition = term;
  }
  return name_term (reader, slots[count - 1]);
}

static void
reach (const PlPattern *pattern, const PlTerm *name, GHashTable *reached)
{
  const PlTerm *term = pl_term_resolve (pattern, name);
  if (g_hash_table_add (reached, (gpointer) term))
    for (guint i = 0; i < term->n_operands; i++)
      reach (pattern, term->operands[i], reached);
}

static gboolean
check_match (const Reader *reader, GError **error)
{
  const PlPattern *pattern = reader->pattern;
  g_autoptr (GHashTable) reached = g_hash_table_new (NULL, NULL);

  if (pl_term_resolve (pattern, pattern->root)->kind != PL_TERM_OPERATOR)
    return pl_fail (error, PL_ERROR_INVALID, "the last node of \"match\" is its root, and must be an operator");
  reach (pattern, pattern->root, reached);
  for (int slot = 0; slot < reader->first_root_slot; slot++)
    if (!g_hash_table_contains (reached, pl_pattern_variable (pattern, slot)->definition))
      return pl_fail (error, PL_ERROR_INVALID, "node %s of \"match\" does not lead to the last node, %s",
                      pl_pattern_variable (pattern, slot)->name,
                      pl_pattern_variable (pattern, pattern->root->slot)->name);
  return TRUE;
}

static gboolean
read_pattern (PlRule *rule, const cJSON *match, const cJSON *replace, PlModel *store, GError **error)
{
  g_autoptr (GHashTable) values = g_hash_table_new (g_str_hash, g_str_equal),
                         new_values = g_hash_table_new (g_str_hash, g_str_equal),
                         sizes = g_hash_table_new (g_str_hash, g_str_equal),
                         attrs = g_hash_table_new (g_str_hash, g_str_equal);
  PlPattern *pattern = pl_rule_add_pattern (rule);
  Reader reader = { store, pattern, FALSE, values, new_values, sizes, attrs };

  if ((pattern->root = read_nodes (&reader, match, error)) == NULL || !check_match (&reader, error))
    return FALSE;
  reader.is_replacement = TRUE;
  if ((pattern->result = read_nodes (&reader, replace, error)) == NULL)
    return FALSE;
  return MAX (pl_pattern_variable (pattern, pattern->result->slot)->definition->n_outputs, 1)
             == pl_term_resolve (pattern, pattern->root)->n_outputs
         || pl_fail (error, PL_ERROR_INVALID, "the last nodes of \"match\" and \"replace\" must have as many outputs");
}

static gboolean
read_text (const cJSON *json, const char *key, PlModel *store, const char **text, GError **error)
{
  const char *found = NULL;
  if (!pl_json_get_string (json, key, &found, error))
    return FALSE;
  *text = found != NULL ? pl_model_copy_string (store, found) : *text;
  return TRUE;
}

static gboolean
read_example (const cJSON *json, PlModel *store, PlExample *example, GError **error)
{
  return json == NULL
         || (pl_json_check_keys (json, "graph node code", error) && pl_json_require (json, "graph", error)
             && pl_json_require (json, "node", error) && read_text (json, "graph", store, &example->graph, error)
             && read_text (json, "node", store, &example->node, error)
             && read_text (json, "code", store, &example->code, error));
}

static gboolean
read_rule (PlRule *rule, const cJSON *json, PlModel *store, GError **error)
{
  PlPass *pass = &rule->pass;
  const char *name = "";
  gboolean exact = FALSE;
  gint64 opset = 0;

  if (!pl_json_check_keys (json, NULL, error) || !pl_json_require (json, "name", error)
      || !read_text (json, "name", store, &name, error) || !pl_rule_set_name (rule, name, error)
      || !pl_json_check_keys (json, "name summary identity description exact opset match replace fires declines", error)
      || !read_text (json, "summary", store, &pass->summary, error)
      || !read_text (json, "identity", store, &pass->identity, error)
      || !read_text (json, "description", store, &pass->description, error)
      || !pl_json_get_boolean (json, "exact", &exact, error)
      || !pl_json_get_integer (json, "opset", 1, G_MAXINT, &opset, error)
      || !read_example (pl_json_get (json, "fires"), store, &pass->fires, error)
      || !read_example (pl_json_get (json, "declines"), store, &pass->declines, error)
      || !pl_json_require (json, "match", error) || !pl_json_require (json, "replace", error))
    return FALSE;
  pass->rounds = !exact;
  rule->opset = (int) opset;
  rule->axes_as_written = true;

  const cJSON *match = pl_json_get (json, "match"), *replace = pl_json_get (json, "replace"), *alternative;
  if (!cJSON_IsArray (match) || !cJSON_IsArray (match->child))
    return read_pattern (rule, match, replace, store, error);
  cJSON_ArrayForEach (alternative, match) {
    if (!read_pattern (rule, alternative, replace, store, error)) {
      g_prefix_error (error, "alternative %u: ", rule->patterns->len);
      return FALSE;
    }
  }
  return TRUE;
}

gboolean
pl_rules_read_json (PlRules *rules, const cJSON *root, GError **error)
{
  const cJSON *list = NULL, *json;

  if (!pl_json_check_header (root, "passlens-rules", 1, error)
      || !pl_json_check_keys (root, "format version rules", error) || !pl_json_require (root, "rules", error)
      || !pl_json_get_list (root, "rules", &list, error))
    return FALSE;
  cJSON_ArrayForEach (json, list) {
    PlRule *rule = pl_rules_add (rules);
    if (!read_rule (rule, json, rules->store, error) || !pl_rule_finish (rules, rule, error)) {
      g_autofree char *number = g_strdup_printf ("number %u", rules->rules->len);
      g_prefix_error (error, "rule %s: ", rule->pass.name != NULL ? rule->pass.name : number);
      return FALSE;
    }
  }
  return TRUE;
}
