/* From graph JSON to a model. */
#include "core/formats/json-private.h"
#include "core/formats/limits-private.h"
#include "core/formats/onnx-private.h"
#include "core/graph/text.h"

#include <string.h>

enum { DEFAULT_OPSET = 17, NODES_PER_REPORT = 4096 };

typedef struct Scope Scope;

struct Scope {
  PlGraph *graph;
  const Scope *outer;
  guint depth;
  const PlProgress *progress;
  GHashTable *values; /* by name */
};

static gboolean read_graph (Scope *scope, const cJSON *object, GError **error);

PlNodeKind
pl_json_node_kind (const char *op)
{
  return g_ascii_strcasecmp (op, "Input") == 0    ? PL_NODE_INPUT
         : g_ascii_strcasecmp (op, "Const") == 0  ? PL_NODE_CONST
         : g_ascii_strcasecmp (op, "Output") == 0 ? PL_NODE_OUTPUT
                                                  : PL_NODE_OPERATOR;
}

static gboolean
read_carried (PlModel *model, const cJSON *object, const char *key, GBytes **extra, GError **error)
{
  g_autoptr (GBytes) fields = NULL;
  gboolean ok = pl_json_get_carried (object, key, &fields, error);
  *extra = pl_model_hold_bytes (model, fields);
  return ok;
}

/* Says in which node the error lies, and returns FALSE. Deep nesting would bury the cause under all its owners. */
static gboolean
blame (const Scope *scope, const cJSON *object, guint index, GError **error)
{
  const char *name = cJSON_GetStringValue (pl_json_get (object, "name"));
  if (scope->depth < 4 && name != NULL && name[0] != '\0')
    g_prefix_error (error, "node %s: ", name);
  else if (scope->depth < 4)
    g_prefix_error (error, "node number %u: ", index + 1);
  return FALSE;
}

static void
list_keys (GHashTable *table, GPtrArray *names)
{
  GHashTableIter iter;
  g_hash_table_iter_init (&iter, table);
  for (gpointer name; g_hash_table_iter_next (&iter, &name, NULL);)
    g_ptr_array_add (names, name);
}

static PlValue *
look_up (const Scope *scope, const char *name, GError **error)
{
  for (const Scope *in = scope; in != NULL; in = in->outer) {
    PlValue *value = g_hash_table_lookup (in->values, name);
    if (value != NULL)
      return value;
  }

  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  for (const Scope *in = scope; in != NULL; in = in->outer)
    list_keys (in->values, names);
  g_autofree char *suggestion = pl_text_suggest (name, names);
  pl_fail (error, PL_ERROR_INVALID, "\"inputs\": there is no value named %s%s", name, suggestion);
  return NULL;
}

static PlGraph *
read_body (const Scope *outer, const cJSON *object, GError **error)
{
  Scope scope = { pl_model_add_graph (outer->graph->model, NULL), outer, outer->depth + 1, NULL, NULL };
  return pl_json_check_keys (object, "nodes name onnx", error) && read_graph (&scope, object, error) ? scope.graph
                                                                                                     : NULL;
}

static gboolean
read_bodies (const Scope *scope, const cJSON *object, PlAttr *attr, GError **error)
{
  g_autoptr (GPtrArray) bodies = g_ptr_array_new ();
  const cJSON *list = NULL, *item;

  if (!pl_json_check_keys (object, "bodies onnx", error) || !pl_json_get_list (object, "bodies", &list, error))
    return FALSE;
  cJSON_ArrayForEach (item, list) {
    PlGraph *body = read_body (scope, item, error);
    if (body == NULL)
      return FALSE;
    g_ptr_array_add (bodies, body);
  }
  attr->count = bodies->len;
  attr->graphs = pl_model_copy_memory (scope->graph->model, bodies->pdata, bodies->len * sizeof (PlGraph *));
  return TRUE;
}

static gboolean
read_attr (const Scope *scope, const cJSON *item, const PlNode *draft, PlAttr *attr, GError **error)
{
  PlModel *model = scope->graph->model;

  if (pl_json_get (item, "nodes") != NULL) {
    *attr = (PlAttr){ .name = item->string, .kind = PL_ATTR_GRAPH, .graph = read_body (scope, item, error) };
    return attr->graph != NULL && read_carried (model, item, "attribute", &attr->extra, error);
  }
  if (pl_json_get (item, "bodies") != NULL) {
    *attr = (PlAttr){ .name = item->string, .kind = PL_ATTR_GRAPHS };
    return read_bodies (scope, item, attr, error) && read_carried (model, item, "attribute", &attr->extra, error);
  }
  return pl_json_to_attr (item, draft->domain, draft->op, model, attr, error);
}

static gboolean
read_declared (PlModel *model, const cJSON *item, const PlType **declared, GError **error)
{
  PlType type;
  if (item == NULL || cJSON_IsNull (item))
    return TRUE;
  if (!pl_json_to_type (item, &type, error))
    return FALSE;
  *declared = pl_model_copy_memory (model, &type, sizeof type);
  return TRUE;
}

/* `types` is one type, or a list with one for each output. */
static gboolean
read_output_types (PlModel *model, const cJSON *types, const PlNode *draft, GError **error)
{
  if (types == NULL)
    return TRUE;
  guint count = cJSON_IsArray (types) ? cJSON_GetArraySize (types) : 1;
  if (count != draft->n_outputs)
    return pl_fail (error, PL_ERROR_INVALID,
                    "\"type\" must give one type for each of the %u outputs; null leaves one open", draft->n_outputs);

  const cJSON *item = cJSON_IsArray (types) ? types->child : types;
  for (guint i = 0; item != NULL && i < count; i++, item = item->next)
    if (draft->outputs[i] != NULL && !read_declared (model, item, &draft->outputs[i]->declared, error))
      return FALSE;
  return TRUE;
}

static gboolean
read_output_extras (PlModel *model, const cJSON *object, const PlNode *draft, GError **error)
{
  const cJSON *list = NULL;
  if (!pl_json_get_list (pl_json_get (object, "onnx"), "values", &list, error))
    return FALSE;

  const cJSON *item = list != NULL ? list->child : NULL;
  for (guint i = 0; item != NULL && i < draft->n_outputs; i++, item = item->next) {
    PlValue *value = draft->outputs[i];
    if (value == NULL || cJSON_IsNull (item))
      continue;
    g_autoptr (GBytes) extra = pl_json_to_bytes (item, error);
    if (extra == NULL)
      return FALSE;
    value->extra = pl_model_hold_bytes (model, extra);
    if (value->declared == NULL && draft->tensor != NULL)
      value->declared = pl_model_copy_memory (model, &draft->tensor->type, sizeof (PlType));
  }
  return TRUE;
}

/* Sets the tensor, which the caller frees, and the types. */
static gboolean
read_data (PlModel *model, const cJSON *object, PlNode *draft, GError **error)
{
  const cJSON *fallback = pl_json_get (object, "default");

  if (draft->kind == PL_NODE_OUTPUT)
    return read_declared (model, pl_json_get (object, "type"), &draft->declared, error);
  if (fallback != NULL && !pl_json_check_keys (fallback, "type value base64 onnx", error))
    return FALSE;
  if (draft->kind == PL_NODE_CONST || fallback != NULL) {
    draft->tensor = pl_json_to_tensor (fallback != NULL ? fallback : object, error);
    if (draft->tensor == NULL)
      return FALSE;
  }
  return read_output_types (model, pl_json_get (object, draft->kind == PL_NODE_CONST ? "declared" : "type"), draft,
                            error)
         && read_output_extras (model, object, draft, error);
}

/* With a domain, even "ai.onnx", any name is that of an operator. */
static PlNodeKind
kind_of (const cJSON *object)
{
  const char *op = cJSON_GetStringValue (pl_json_get (object, "op")),
             *domain = cJSON_GetStringValue (pl_json_get (object, "domain"));
  return op == NULL || (domain != NULL && domain[0] != '\0') ? PL_NODE_OPERATOR : pl_json_node_kind (op);
}

/* Checks the keys, and defines the node's values. */
static gboolean
declare_node (const Scope *scope, const cJSON *object, GPtrArray *outputs, GError **error)
{
#define KEYS "name op domain inputs outputs type attrs after keep scope unnamed onnx"
  static const char *const keys[] = { [PL_NODE_OPERATOR] = KEYS,
                                      [PL_NODE_INPUT] = KEYS " default",
                                      [PL_NODE_CONST] = KEYS " value base64 declared",
                                      [PL_NODE_OUTPUT] = KEYS };
  PlNodeKind kind = kind_of (object);
  const char *name = "", *op = "";
  const cJSON *names = NULL;

  if (!pl_json_get_string (object, "op", &op, error))
    return FALSE;
  if (op[0] != '\0' && kind != PL_NODE_CONST && pl_json_get (object, "value") != NULL)
    return pl_fail (error, PL_ERROR_INVALID, "only a Const has a \"value\", and \"op\" is \"%s\"", op);
  if (!pl_json_check_keys (object, keys[op[0] == '\0' ? PL_NODE_CONST : kind], error)
      || !pl_json_get_string (object, "name", &name, error) || !pl_json_get_names (object, "outputs", &names, error))
    return FALSE;
  if (op[0] == '\0' || (name[0] == '\0' && (names == NULL || kind == PL_NODE_OUTPUT)))
    return pl_fail (error, PL_ERROR_INVALID, "\"%s\" is missing or empty", op[0] == '\0' ? "op" : "name");

  const cJSON *own = kind != PL_NODE_OUTPUT ? pl_json_get (object, "name") : NULL;
  for (const cJSON *item = names != NULL ? names->child : own; item != NULL; item = names != NULL ? item->next : NULL) {
    PlValue *value = item->valuestring[0] != '\0' ? pl_model_add_value (scope->graph->model, item->valuestring) : NULL;
    if (value != NULL && !g_hash_table_insert (scope->values, (gpointer) value->name, value))
      return pl_fail (error, PL_ERROR_INVALID, "two values are named %s", value->name);
    g_ptr_array_add (outputs, value);
  }
  return TRUE;
}

static gboolean
check_form (const PlNode *draft, GError **error)
{
  if (draft->kind == PL_NODE_OPERATOR)
    return TRUE;
  if (draft->n_attrs > 0)
    return pl_fail (error, PL_ERROR_INVALID, "%s takes no \"attrs\"", draft->op);
  if (draft->kind == PL_NODE_OUTPUT)
    return (draft->n_inputs == 1 && draft->inputs[0] != NULL && draft->n_outputs == 0)
           || pl_fail (error, PL_ERROR_INVALID, "an Output takes one name in \"inputs\", and no \"outputs\"");
  return (draft->n_inputs == 0 && draft->n_outputs == 1 && draft->outputs[0] != NULL)
         || pl_fail (error, PL_ERROR_INVALID, "%s takes no \"inputs\", and one name in \"outputs\"", draft->op);
}

static gboolean
read_heading (PlModel *model, const cJSON *object, PlNode *draft, GError **error)
{
  gboolean keep = FALSE, unnamed = FALSE;
  if (!pl_json_get_string (object, "name", &draft->name, error) || !pl_json_get_string (object, "op", &draft->op, error)
      || !pl_json_get_string (object, "domain", &draft->domain, error)
      || !pl_json_get_string (object, "scope", &draft->scope, error)
      || !pl_json_get_boolean (object, "keep", &keep, error)
      || !pl_json_get_boolean (object, "unnamed", &unnamed, error)
      || !read_carried (model, object, "node", &draft->extra, error))
    return FALSE;
  draft->kind = kind_of (object);
  draft->name = draft->name != NULL && draft->name[0] != '\0' ? draft->name : NULL;
  draft->domain = draft->domain == NULL || pl_onnx_is_own_domain (draft->domain) ? "" : draft->domain;
  draft->keep = keep;
  draft->unnamed = unnamed;
  return TRUE;
}

static PlNode *
read_node (const Scope *scope, const cJSON *object, PlValue *const *outputs, guint n_outputs, GError **error)
{
  PlModel *model = scope->graph->model;
  const cJSON *names = NULL, *members = pl_json_get (object, "attrs"), *item;
  PlNode draft = { .n_outputs = n_outputs, .outputs = outputs };

  if (!read_heading (model, object, &draft, error) || !pl_json_get_names (object, "inputs", &names, error))
    return NULL;
  if (members != NULL && !pl_json_check_keys (members, NULL, error)) {
    g_prefix_error (error, "\"attrs\": ");
    return NULL;
  }

  g_autofree PlValue **inputs = g_new0 (PlValue *, cJSON_GetArraySize (names));
  g_autofree PlAttr *attrs = g_new0 (PlAttr, cJSON_GetArraySize (members));
  draft.inputs = inputs;
  draft.attrs = attrs;
  cJSON_ArrayForEach (item, names) {
    inputs[draft.n_inputs] = item->valuestring[0] != '\0' ? look_up (scope, item->valuestring, error) : NULL;
    if (inputs[draft.n_inputs++] == NULL && item->valuestring[0] != '\0')
      return NULL;
  }
  cJSON_ArrayForEach (item, members)
    if (!cJSON_IsNull (item) && !read_attr (scope, item, &draft, &attrs[draft.n_attrs++], error))
      return NULL;

  gboolean ok = check_form (&draft, error) && read_data (model, object, &draft, error);
  pl_onnx_settle_constant (&draft);
  g_autoptr (PlTensor) tensor = draft.tensor;
  return ok ? pl_graph_add (scope->graph, &draft) : NULL;
}

/* An Output often shares its name with a value's producer, which is then the one meant. Any other name that comes twice
 * leads to NULL. */
static GHashTable *
index_nodes (const GPtrArray *nodes)
{
  GHashTable *named = g_hash_table_new (g_str_hash, g_str_equal);
  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    if (node->kind != PL_NODE_OUTPUT)
      g_hash_table_insert (named, (gpointer) node->name,
                           g_hash_table_contains (named, node->name) ? NULL : (gpointer) node);
  }
  for (guint i = 0; i < nodes->len; i++)
    if (!g_hash_table_contains (named, ((PlNode *) nodes->pdata[i])->name))
      g_hash_table_insert (named, (gpointer) ((PlNode *) nodes->pdata[i])->name, nodes->pdata[i]);
  return named;
}

static gboolean
read_after (PlNode *node, const cJSON *object, GHashTable *named, GError **error)
{
  g_autoptr (GPtrArray) after = g_ptr_array_new (), known = g_ptr_array_new ();
  const cJSON *names = NULL, *item;
  PlNode draft = *node;

  if (!pl_json_get_names (object, "after", &names, error))
    return FALSE;
  cJSON_ArrayForEach (item, names) {
    gpointer earlier;
    if (!g_hash_table_lookup_extended (named, item->valuestring, NULL, &earlier)) {
      list_keys (named, known);
      g_autofree char *suggestion = pl_text_suggest (item->valuestring, known);
      return pl_fail (error, PL_ERROR_INVALID, "\"after\": this graph has no node named %s%s", item->valuestring,
                      suggestion);
    }
    if (earlier == NULL)
      return pl_fail (error, PL_ERROR_INVALID, "\"after\": two nodes are named %s", item->valuestring);
    g_ptr_array_add (after, earlier);
  }
  draft.n_after = after->len;
  draft.after = (PlNode **) after->pdata;
  pl_model_edit (node->graph->model, node, &draft);
  return TRUE;
}

/* Values first, then nodes, then control edges, so that nodes may stand in any order. */
static gboolean
read_nodes (const Scope *scope, const cJSON *list, guint count, GError **error)
{
  g_autoptr (GPtrArray) outputs = g_ptr_array_sized_new (count + 1), nodes = g_ptr_array_sized_new (count);
  g_autofree guint *starts = g_new0 (guint, count + 1);
  g_autoptr (GHashTable) named = NULL;
  const cJSON *object = list->child;

  for (guint i = 0; i < count; i++, object = object->next) {
    if (!declare_node (scope, object, outputs, error))
      return blame (scope, object, i, error);
    starts[i + 1] = outputs->len;
  }
  object = list->child;
  for (guint i = 0; i < count; i++, object = object->next) {
    if (i % NODES_PER_REPORT == 0 && !pl_progress_step (scope->progress, "Reading", (double) i / count, error))
      return FALSE;
    g_ptr_array_add (
        nodes, read_node (scope, object, (PlValue **) outputs->pdata + starts[i], starts[i + 1] - starts[i], error));
    if (nodes->pdata[i] == NULL)
      return blame (scope, object, i, error);
  }
  object = list->child;
  for (guint i = 0; i < count; i++, object = object->next) {
    if (pl_json_get (object, "after") == NULL)
      continue;
    named = named != NULL ? named : index_nodes (nodes);
    if (!read_after (nodes->pdata[i], object, named, error))
      return blame (scope, object, i, error);
  }
  return TRUE;
}

static gboolean
read_graph (Scope *scope, const cJSON *object, GError **error)
{
  g_autoptr (GHashTable) values = g_hash_table_new (g_str_hash, g_str_equal);
  PlGraph *graph = scope->graph;
  const cJSON *list = NULL;
  const char *name = NULL;

  scope->values = values;
  if (!pl_json_require (object, "nodes", error) || !pl_json_get_list (object, "nodes", &list, error)
      || !pl_json_get_string (object, "name", &name, error)
      || !read_carried (graph->model, object, "graph", &graph->extra, error))
    return FALSE;
  graph->name = pl_model_copy_string (graph->model, name);
  guint count = cJSON_GetArraySize (list);
  return pl_model_has_room (graph->model, count, scope->depth, error) && read_nodes (scope, list, count, error);
}

/* "opset" rules over the entry for ONNX's own domain, so that changing it by hand takes effect. */
static gboolean
read_opsets (PlModel *model, const cJSON *root, GError **error)
{
  const cJSON *list = NULL, *item;
  gint64 own = 0;

  if (!pl_json_get_integer (root, "opset", 1, G_MAXINT, &own, error)
      || !pl_json_get_list (root, "opsets", &list, error))
    return FALSE;
  model->graph->opset = own != 0 ? (int) own : DEFAULT_OPSET;
  if (list == NULL)
    pl_model_import_opset (model, "", model->graph->opset);
  cJSON_ArrayForEach (item, list) {
    PlOpset opset = { "", 0 };
    if (!pl_json_check_keys (item, "domain version", error)
        || !pl_json_get_string (item, "domain", &opset.domain, error) || !pl_json_require (item, "version", error)
        || !pl_json_get_integer (item, "version", G_MININT64, G_MAXINT64, &opset.version, error)) {
      g_prefix_error (error, "\"opsets\": ");
      return FALSE;
    }
    opset.domain = g_intern_string (opset.domain);
    if (pl_onnx_is_own_domain (opset.domain))
      opset.version = model->graph->opset = (int) (own != 0 ? own : CLAMP (opset.version, 1, G_MAXINT));
    g_array_append_val (model->opsets, opset);
  }
  return TRUE;
}

static gboolean
read_functions (PlModel *model, const cJSON *root, GError **error)
{
  const cJSON *list = NULL, *item;
  if (!pl_json_get_list (pl_json_get (root, "onnx"), "functions", &list, error))
    return FALSE;
  cJSON_ArrayForEach (item, list) {
    g_autoptr (GBytes) function = pl_json_to_bytes (item, error);
    if (function == NULL || !pl_onnx_read_function (model, function, error))
      return FALSE;
  }
  return TRUE;
}

PlModel *
pl_json_read_model (PlSlice bytes, const PlProgress *progress, GError **error)
{
  g_autoptr (cJSON) root = pl_json_parse (bytes, error);
  g_autoptr (PlModel) model = pl_model_new (DEFAULT_OPSET);
  Scope scope = { model->graph, NULL, 0, progress, NULL };

  if (root == NULL || !pl_json_check_header (root, PL_GRAPH_FORMAT, PL_GRAPH_VERSION, error)
      || !pl_json_check_keys (root, "format version opset opsets ir_version name nodes onnx", error)
      || !pl_json_get_integer (root, "ir_version", G_MININT64, G_MAXINT64, &model->ir_version, error)
      || !read_opsets (model, root, error) || !read_carried (model, root, "model", &model->extra, error)
      || !read_graph (&scope, root, error) || !read_functions (model, root, error))
    return NULL;
  return g_steal_pointer (&model);
}
