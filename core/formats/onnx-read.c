/* From ONNX's messages to a model. */
#include "core/formats/limits-private.h"
#include "core/formats/onnx-private.h"
#include "core/graph/text.h"

#include <string.h>

enum { NODES_PER_REPORT = 4096 };

typedef struct {
  PlModel *model;
  PlWeights weights;
  GString *text; /* the latest name */
  GError **error;
  gboolean in_function;
} Reader;

typedef struct Scope Scope;

struct Scope {
  PlGraph *graph;
  const Scope *outer;
  guint depth;
  GHashTable *values; /* by name */
};

static PlGraph *read_body (Reader *reader, const Scope *outer, PlSlice bytes);

static void
clear_reader (Reader *reader)
{
  pl_weights_clear (&reader->weights);
  g_string_free (reader->text, TRUE);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reader, clear_reader)

/* It lasts until the next call. */
static const char *
text (Reader *reader, PlSlice slice)
{
  return pl_slice_escape (slice, reader->text);
}

static const char *
keep_text (Reader *reader, PlSlice slice)
{
  return pl_model_copy_string (reader->model, text (reader, slice));
}

/* Takes `fields`, which may be NULL. */
static GBytes *
keep_extra (Reader *reader, GByteArray *fields)
{
  g_autoptr (GBytes) extra = fields != NULL ? g_byte_array_free_to_bytes (fields) : NULL;
  return pl_model_hold_bytes (reader->model, extra);
}

static GBytes *
carry (Reader *reader, PlCarried kind, PlSlice bytes)
{
  return keep_extra (reader, pl_onnx_carry (kind, bytes, &reader->weights, reader->error));
}

static gpointer
decode (Reader *reader, const ProtobufCMessageDescriptor *descriptor, PlSlice bytes, const char *what)
{
  gpointer message = pl_wire_decode (descriptor, bytes);
  if (message == NULL)
    pl_fail (reader->error, PL_ERROR_INVALID, "%s is damaged", what);
  return message;
}

/* Says where the error lies, and returns FALSE. */
static gboolean
blame (Reader *reader, const char *what, PlSlice name)
{
  g_prefix_error (reader->error, "%s %s: ", what, text (reader, name));
  return FALSE;
}

static PlValue *
define (Reader *reader, const Scope *scope, PlSlice name)
{
  PlValue *value = pl_model_add_value (reader->model, text (reader, name));
  if (name.len == 0)
    pl_fail (reader->error, PL_ERROR_INVALID, "an input or initializer has no name");
  else if (!g_hash_table_insert (scope->values, (gpointer) value->name, value))
    pl_fail (reader->error, PL_ERROR_INVALID, "two values are named %s", value->name);
  else
    return value;
  return NULL;
}

static PlValue *
look_up (Reader *reader, const Scope *scope, PlSlice name)
{
  const char *key = text (reader, name);
  for (; scope != NULL; scope = scope->outer) {
    PlValue *value = g_hash_table_lookup (scope->values, key);
    if (value != NULL)
      return value;
  }
  pl_fail (reader->error, PL_ERROR_INVALID, "nothing produces the value \"%s\"", key);
  return NULL;
}

/* The oldest files leave the kind out. */
static int
attr_kind (const PlOnnx__Attribute *message)
{
  const gboolean given[] = {
    [PL_ATTR_FLOAT] = message->has_f,         [PL_ATTR_INT] = message->has_i,
    [PL_ATTR_STRING] = message->has_s,        [PL_ATTR_TENSOR] = message->has_t,
    [PL_ATTR_GRAPH] = message->has_g,         [PL_ATTR_FLOATS] = message->n_floats > 0,
    [PL_ATTR_INTS] = message->n_ints > 0,     [PL_ATTR_STRINGS] = message->n_strings > 0,
    [PL_ATTR_GRAPHS] = message->n_graphs > 0,
  };
  int kind = message->type;
  for (guint i = 0; kind == 0 && i < G_N_ELEMENTS (given); i++)
    kind = given[i] ? (int) i : 0;
  return (kind >= PL_ATTR_FLOAT && kind <= PL_ATTR_STRINGS) || kind == PL_ATTR_GRAPHS ? kind : PL_ATTR_OPAQUE;
}

/* A list in the model's memory, to be filled. */
static gpointer *
keep_list (Reader *reader, gsize count)
{
  g_autofree gpointer *list = g_new0 (gpointer, count);
  return pl_model_copy_memory (reader->model, list, count * sizeof (gpointer));
}

static gboolean
read_attr_content (Reader *reader, const Scope *scope, const PlOnnx__Attribute *message, PlAttr *attr)
{
  g_autoptr (PlTensor) tensor = NULL;
  gpointer *list;

  switch (attr->kind) {
  case PL_ATTR_OPAQUE: break;
  case PL_ATTR_FLOAT: attr->f = message->f; break;
  case PL_ATTR_INT: attr->i = message->i; break;
  case PL_ATTR_STRING: attr->s = keep_text (reader, message->s); break;
  case PL_ATTR_FLOATS:
    attr->count = message->n_floats;
    attr->floats = pl_model_copy_memory (reader->model, message->floats, attr->count * sizeof (float));
    break;
  case PL_ATTR_INTS:
    attr->count = message->n_ints;
    attr->ints = pl_model_copy_memory (reader->model, message->ints, attr->count * sizeof (gint64));
    break;
  case PL_ATTR_TENSOR:
    tensor = pl_onnx_read_tensor (message->t, &reader->weights, TRUE, reader->error);
    attr->tensor = pl_model_hold_tensor (reader->model, tensor);
    return tensor != NULL;
  case PL_ATTR_GRAPH: attr->graph = read_body (reader, scope, message->g); return attr->graph != NULL;
  case PL_ATTR_STRINGS:
    attr->count = message->n_strings;
    list = keep_list (reader, attr->count);
    attr->strings = (const char **) list;
    for (guint i = 0; i < attr->count; i++)
      list[i] = (gpointer) keep_text (reader, message->strings[i]);
    break;
  case PL_ATTR_GRAPHS:
    attr->count = message->n_graphs;
    list = keep_list (reader, attr->count);
    attr->graphs = (PlGraph **) list;
    for (guint i = 0; i < attr->count; i++) {
      list[i] = read_body (reader, scope, message->graphs[i]);
      if (list[i] == NULL)
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean
read_attr (Reader *reader, const Scope *scope, PlSlice bytes, PlAttr *attr)
{
  PL_DECODED PlOnnx__Attribute *message = decode (reader, &pl_onnx__attribute__descriptor, bytes, "an attribute");
  if (message == NULL)
    return FALSE;

  *attr = (PlAttr){ .name = keep_text (reader, message->name), .kind = attr_kind (message) };
  if (message->ref_attr_name.len > 0)
    attr->reference = keep_text (reader, message->ref_attr_name);
  if (attr->reference != NULL && !reader->in_function)
    return pl_fail (reader->error, PL_ERROR_INVALID, "the attribute %s refers to a caller's, outside any function",
                    attr->name);
  if (attr->kind == PL_ATTR_OPAQUE) {
    attr->extra = carry (reader, PL_CARRIED_ATTRIBUTE, bytes);
    return attr->extra != NULL;
  }
  attr->extra = keep_extra (reader, pl_wire_unknown (message));
  return attr->reference != NULL || read_attr_content (reader, scope, message, attr);
}

static gboolean
read_attrs (Reader *reader, const Scope *scope, const PlSlice *encoded, gsize count, PlAttr *attrs)
{
  for (gsize i = 0; i < count; i++)
    if (!read_attr (reader, scope, encoded[i], &attrs[i]))
      return FALSE;
  return TRUE;
}

/* The tensor of a Constant's "value" is read apart from other attributes, which the model would hold for ever. */
static gboolean
read_constant_value (Reader *reader, PlSlice attribute, PlTensor **tensor)
{
  PlSlice bytes = pl_wire_find (attribute, ATTRIBUTE_TENSOR);
  if (bytes.data == NULL || !pl_slice_is (pl_wire_find (attribute, ATTRIBUTE_NAME), "value"))
    return TRUE;
  *tensor = pl_onnx_read_tensor (bytes, &reader->weights, FALSE, reader->error);
  return *tensor != NULL;
}

static gboolean
add_node (Reader *reader, const Scope *scope, const PlOnnx__Node *message, PlValue *const *outputs)
{
  g_autofree PlValue **inputs = g_new0 (PlValue *, message->n_input);
  g_autofree PlAttr *attrs = g_new0 (PlAttr, message->n_attribute);
  gboolean own_domain = pl_onnx_is_own_domain (text (reader, message->domain));
  gboolean constant = own_domain && pl_slice_is (message->op_type, "Constant") && message->n_input == 0
                      && message->n_output == 1 && outputs[0] != NULL && message->n_attribute == 1;

  if (message->op_type.len == 0)
    return pl_fail (reader->error, PL_ERROR_INVALID, "it has no operator");
  for (gsize i = 0; i < message->n_input; i++) {
    inputs[i] = message->input[i].len > 0 ? look_up (reader, scope, message->input[i]) : NULL;
    if (message->input[i].len > 0 && inputs[i] == NULL)
      return FALSE;
  }
  PlNode draft = { .op = pl_text_intern (text (reader, message->op_type)),
                   .domain = own_domain ? "" : pl_text_intern (text (reader, message->domain)),
                   .n_inputs = message->n_input,
                   .inputs = inputs,
                   .n_outputs = message->n_output,
                   .outputs = outputs,
                   .attrs = attrs };
  if (constant && !read_constant_value (reader, message->attribute[0], &draft.tensor))
    return FALSE;
  draft.n_attrs = draft.tensor == NULL ? message->n_attribute : 0;
  if (!read_attrs (reader, scope, message->attribute, draft.n_attrs, attrs))
    return FALSE;
  pl_onnx_settle_constant (&draft);
  g_autoptr (PlTensor) tensor = draft.tensor;

  GByteArray *extra = pl_wire_unknown (message);
  if (tensor != NULL && (extra != NULL || reader->model->ir_version < IR_FREE_INITIALIZERS))
    pl_wire_append (&extra, NODE_OP, message->op_type);
  if (own_domain && message->domain.len > 0)
    pl_wire_append (&extra, NODE_DOMAIN, message->domain);
  draft.extra = keep_extra (reader, extra);
  g_autofree char *module = pl_onnx_scope (pl_slice_of_bytes (draft.extra));
  draft.scope = module;
  draft.name = message->name.len > 0 ? text (reader, message->name) : NULL;
  pl_graph_add (scope->graph, &draft);
  return TRUE;
}

/* All outputs are defined first, so that nodes may stand in any order. */
static gboolean
read_nodes (Reader *reader, const Scope *scope, const PlSlice *nodes, gsize count)
{
  g_autoptr (GPtrArray) outputs = g_ptr_array_sized_new (count + 1);
  gsize used = 0;

  for (gsize i = 0; i < count; i++) {
    PlSlice rest = nodes[i];
    for (PlField field; pl_wire_next (&rest, &field);) {
      PlValue *value =
          field.number == NODE_OUTPUT && field.content.len > 0 ? define (reader, scope, field.content) : NULL;
      if (field.number == NODE_OUTPUT && field.content.len > 0 && value == NULL)
        return FALSE;
      if (field.number == NODE_OUTPUT)
        g_ptr_array_add (outputs, value);
    }
  }
  for (gsize i = 0; i < count; i++) {
    if (scope->depth == 0 && i % NODES_PER_REPORT == 0
        && !pl_progress_step (reader->weights.progress, "Reading", (double) i / count, reader->error))
      return FALSE;
    PL_DECODED PlOnnx__Node *message = decode (reader, &pl_onnx__node__descriptor, nodes[i], "a node");
    if (message == NULL)
      return FALSE;
    /* Only the two outermost nodes are named, or deep nesting would bury the cause. */
    if (!add_node (reader, scope, message, (PlValue **) outputs->pdata + used))
      return scope->depth < 2
             && blame (reader, "node",
                       message->name.len > 0   ? message->name
                       : message->n_output > 0 ? message->output[0]
                                               : message->op_type);
    used += message->n_output;
  }
  return TRUE;
}

static gboolean
read_declaration (Reader *reader, PlSlice bytes, const PlType **declared, GBytes **extra)
{
  GByteArray *fields = NULL;
  PlType type;

  if (!pl_onnx_read_value_info (bytes, &type, &fields, reader->error))
    return blame (reader, "value", pl_wire_find (bytes, VALUE_INFO_NAME));
  *declared = pl_model_copy_memory (reader->model, &type, sizeof type);
  *extra = keep_extra (reader, fields);
  return TRUE;
}

static void
add_source (const Scope *scope, PlNodeKind kind, PlValue *value, PlTensor *tensor)
{
  pl_graph_add (scope->graph,
                &(PlNode){ .kind = kind, .name = value->name, .n_outputs = 1, .outputs = &value, .tensor = tensor });
}

/* Before IR 4 every initializer is listed as an input, yet none can be fed. */
static gboolean
read_sources (Reader *reader, const Scope *scope, const PlOnnx__Graph *message)
{
  g_autoptr (GPtrArray) values = g_ptr_array_new ();
  g_autoptr (GHashTable) tensors = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) pl_tensor_unref);

  for (gsize i = 0; i < message->n_input; i++) {
    PlValue *value = define (reader, scope, pl_wire_find (message->input[i], VALUE_INFO_NAME));
    if (value == NULL || !read_declaration (reader, message->input[i], &value->declared, &value->extra))
      return FALSE;
    g_ptr_array_add (values, value);
  }
  for (gsize i = 0; i < message->n_initializer; i++) {
    PlSlice name = pl_wire_find (message->initializer[i], TENSOR_NAME);
    g_autoptr (PlTensor) tensor = pl_onnx_read_tensor (message->initializer[i], &reader->weights, FALSE, reader->error);
    if (tensor == NULL)
      return blame (reader, "initializer", name);
    PlValue *value = g_hash_table_lookup (scope->values, text (reader, name));
    PlTensor *earlier = g_hash_table_lookup (tensors, value);
    if (value == NULL || (earlier != NULL && !pl_tensor_equal (earlier, tensor))) {
      value = define (reader, scope, name);
      if (value == NULL)
        return FALSE;
      g_ptr_array_add (values, value);
    }
    g_hash_table_insert (tensors, value, g_steal_pointer (&tensor));
  }
  for (guint i = 0; i < values->len; i++) {
    PlTensor *tensor = g_hash_table_lookup (tensors, values->pdata[i]);
    gboolean fed = i < message->n_input && (tensor == NULL || reader->model->ir_version >= IR_FREE_INITIALIZERS);
    add_source (scope, fed ? PL_NODE_INPUT : PL_NODE_CONST, values->pdata[i], tensor);
  }
  return TRUE;
}

/* One that is only the default of an input goes to `extra`. */
static gboolean
read_sparse (Reader *reader, const Scope *scope, PlSlice bytes, GByteArray **extra)
{
  static const guint8 kind[] = { 0xa0, 0x01, 11 }; /* type = SPARSE_TENSOR */
  PlSlice name = pl_wire_find (pl_wire_find (bytes, SPARSE_VALUES), TENSOR_NAME);
  GBytes *whole = carry (reader, PL_CARRIED_SPARSE, bytes);

  if (whole == NULL)
    return blame (reader, "initializer", name);
  PlValue *value = g_hash_table_lookup (scope->values, text (reader, name));
  if (value != NULL && value->producer->kind == PL_NODE_INPUT) {
    pl_wire_append (extra, GRAPH_SPARSE_INITIALIZER, pl_slice_of_bytes (whole));
    return TRUE;
  }
  value = define (reader, scope, name);
  if (value == NULL)
    return FALSE;

  GByteArray *fields = g_byte_array_append (g_byte_array_new (), kind, sizeof kind);
  pl_wire_append (&fields, ATTRIBUTE_SPARSE, pl_slice_of_bytes (whole));
  PlAttr attr = { .name = "sparse_value", .extra = keep_extra (reader, fields) };
  pl_graph_add (scope->graph,
                &(PlNode){ .op = PL_ONNX_SPARSE, .n_outputs = 1, .outputs = &value, .n_attrs = 1, .attrs = &attr });
  return TRUE;
}

/* `info` is NULL in a function, whose outputs have only names. */
static gboolean
read_output (Reader *reader, const Scope *scope, PlSlice name, const PlSlice *info)
{
  PlValue *value = look_up (reader, scope, name);
  if (value == NULL)
    return blame (reader, "output", name);

  PlNode draft = { .kind = PL_NODE_OUTPUT, .name = value->name, .n_inputs = 1, .inputs = &value };
  if (info != NULL && !read_declaration (reader, *info, &draft.declared, &draft.extra))
    return FALSE;
  pl_graph_add (scope->graph, &draft);
  return TRUE;
}

static gboolean
read_graph (Reader *reader, PlGraph *graph, const Scope *outer, PlSlice bytes)
{
  g_autoptr (GHashTable) values = pl_name_table_new ();
  Scope scope = { graph, outer, outer != NULL ? outer->depth + 1 : 0, values };
  PL_DECODED PlOnnx__Graph *message = decode (reader, &pl_onnx__graph__descriptor, bytes, "a graph");
  if (message == NULL)
    return FALSE;

  g_autoptr (GByteArray) extra = pl_wire_unknown (message);
  gsize count =
      message->n_node + message->n_initializer + message->n_sparse_initializer + message->n_input + message->n_output;
  gboolean ok =
      pl_model_has_room (reader->model, count, scope.depth, reader->error) && read_sources (reader, &scope, message);
  for (gsize i = 0; ok && i < message->n_sparse_initializer; i++)
    ok = read_sparse (reader, &scope, message->sparse_initializer[i], &extra);
  ok = ok && read_nodes (reader, &scope, message->node, message->n_node);
  for (gsize i = 0; ok && i < message->n_output; i++)
    ok = read_output (reader, &scope, pl_wire_find (message->output[i], VALUE_INFO_NAME), &message->output[i]);
  for (gsize i = 0; ok && i < message->n_value_info; i++) {
    PlValue *value =
        g_hash_table_lookup (values, text (reader, pl_wire_find (message->value_info[i], VALUE_INFO_NAME)));
    if (value != NULL && value->declared == NULL)
      ok = read_declaration (reader, message->value_info[i], &value->declared, &value->extra);
    else
      pl_wire_append (&extra, GRAPH_VALUE_INFO, message->value_info[i]);
  }
  graph->name = keep_text (reader, message->name);
  graph->extra = keep_extra (reader, g_steal_pointer (&extra));
  return ok;
}

static PlGraph *
read_body (Reader *reader, const Scope *outer, PlSlice bytes)
{
  PlGraph *body = pl_model_add_graph (reader->model, NULL);
  body->opset = outer->graph->opset;
  return read_graph (reader, body, outer, bytes) ? body : NULL;
}

/* The version of ONNX's own domain among these. */
static int
own_opset (Reader *reader, PlOnnx__Opset *const *opsets, gsize count, int version)
{
  for (gsize i = 0; i < count; i++)
    if (pl_onnx_is_own_domain (text (reader, opsets[i]->domain)))
      version = (int) CLAMP (opsets[i]->version, 1, G_MAXINT);
  return version;
}

static gboolean
read_function_body (Reader *reader, const PlOnnx__Function *message, PlFunction *function)
{
  g_autoptr (GHashTable) values = pl_name_table_new ();
  g_autofree PlAttr *defaults = g_new0 (PlAttr, message->n_attribute_proto);
  Scope scope = { function->body, NULL, 1, values };

  if (!pl_model_has_room (reader->model, message->n_node + message->n_input + message->n_output, 0, reader->error)
      || !read_attrs (reader, &scope, message->attribute_proto, message->n_attribute_proto, defaults))
    return FALSE;
  for (gsize i = 0; i < message->n_attribute_proto; i++)
    if (defaults[i].reference != NULL)
      return pl_fail (reader->error, PL_ERROR_INVALID, "the default of %s is a reference", defaults[i].name);
  function->n_defaults = message->n_attribute_proto;
  function->defaults = pl_model_copy_attrs (reader->model, defaults, function->n_defaults);
  for (gsize i = 0; i < message->n_input; i++) {
    PlValue *value = define (reader, &scope, message->input[i]);
    if (value == NULL)
      return FALSE;
    add_source (&scope, PL_NODE_INPUT, value, NULL);
  }
  gboolean ok = read_nodes (reader, &scope, message->node, message->n_node);
  for (gsize i = 0; ok && i < message->n_output; i++)
    ok = read_output (reader, &scope, message->output[i], NULL);
  return ok;
}

static void
read_function_imports (Reader *reader, const PlOnnx__Function *message, PlFunction *function)
{
  g_autofree PlOpset *opsets = g_new (PlOpset, message->n_opset_import);

  for (gsize i = 0; i < message->n_opset_import; i++) {
    const char *domain = text (reader, message->opset_import[i]->domain);
    if (!pl_onnx_is_own_domain (domain))
      opsets[function->n_opsets++] = (PlOpset){ g_intern_string (domain), message->opset_import[i]->version };
  }
  function->opsets = pl_model_copy_memory (reader->model, opsets, function->n_opsets * sizeof (PlOpset));
}

static gboolean
read_function (Reader *reader, PlSlice bytes)
{
  PlModel *model = reader->model;
  PL_DECODED PlOnnx__Function *message = decode (reader, &pl_onnx__function__descriptor, bytes, "a function");
  if (message == NULL)
    return FALSE;
  if (model->functions->len == PL_MAX_FUNCTIONS)
    return pl_fail (reader->error, PL_ERROR_INVALID, "the model exceeds the limit of %d functions", PL_MAX_FUNCTIONS);

  PlFunction function = { .name = g_intern_string (text (reader, message->name)) };
  function.domain = g_intern_string (pl_onnx_is_own_domain (text (reader, message->domain)) ? "" : reader->text->str);
  function.body = pl_model_add_graph (model, function.name);
  function.body->opset = own_opset (reader, message->opset_import, message->n_opset_import, model->graph->opset);
  read_function_imports (reader, message, &function);
  reader->in_function = TRUE;
  function.extra = carry (reader, PL_CARRIED_FUNCTION, bytes);
  if (function.extra == NULL || !read_function_body (reader, message, &function))
    return blame (reader, "function", message->name);

  for (guint i = 0; i < model->functions->len; i++) {
    PlFunction *other = &g_array_index (model->functions, PlFunction, i);
    if (other->name == function.name && other->domain == function.domain)
      other->body = function.body = NULL;
  }
  g_array_append_val (model->functions, function);
  return TRUE;
}

gboolean
pl_onnx_read_function (PlModel *model, GBytes *function, GError **error)
{
  g_auto (Reader) reader = { model, { .source = function }, g_string_new (NULL), error };
  return read_function (&reader, pl_slice_of_bytes (function));
}

static gboolean
read_model (Reader *reader, const PlOnnx__Model *message)
{
  /* For a model with no operator of ONNX's own: the newest opset of each IR version. */
  static const int opsets[] = { 1, 1, 1, 8, 9, 10, 11, 14, 18, 20, 21 };
  PlModel *model = reader->model;

  if (message->n_graph != 1)
    return pl_fail (reader->error, PL_ERROR_INVALID, "this is not an ONNX model: it has %s graph",
                    message->n_graph == 0 ? "no" : "more than one");
  model->ir_version = message->ir_version;
  model->graph->opset = own_opset (reader, message->opset_import, message->n_opset_import,
                                   opsets[CLAMP (message->ir_version, 0, (gint64) G_N_ELEMENTS (opsets) - 1)]);
  for (gsize i = 0; i < message->n_opset_import; i++) {
    PlOpset opset = { g_intern_string (text (reader, message->opset_import[i]->domain)),
                      message->opset_import[i]->version };
    g_array_append_val (model->opsets, opset);
  }

  g_autoptr (GByteArray) rest = pl_wire_unknown (message);
  if (rest != NULL) {
    model->extra = carry (reader, PL_CARRIED_MODEL, (PlSlice){ rest->len, rest->data });
    if (model->extra == NULL)
      return FALSE;
  }
  gboolean ok = read_graph (reader, model->graph, NULL, message->graph[0]);
  for (gsize i = 0; ok && i < message->n_functions; i++)
    ok = read_function (reader, message->functions[i]);
  model->missing_weights = pl_model_copy_string (model, reader->weights.missing);
  return ok;
}

PlModel *
pl_onnx_read (GBytes *source, PlDataFile *file, const char *path, PlReadMode mode, const PlProgress *progress,
              GError **error)
{
  g_autoptr (PlModel) model = pl_model_new (0);
  g_auto (Reader) reader = {
    model, { source, path, mode, progress, model->weight_files, model->open_files, file }, g_string_new (NULL), error
  };
  gboolean fits = g_bytes_get_size (source) <= PL_MAX_MESSAGE_BYTES;
  PL_DECODED PlOnnx__Model *message =
      fits ? pl_wire_decode (&pl_onnx__model__descriptor, pl_slice_of_bytes (source)) : NULL;

  if (file != NULL)
    g_ptr_array_add (model->open_files, pl_data_file_ref (file));
  if (message == NULL)
    pl_fail (error, PL_ERROR_INVALID,
             fits ? "this is not an ONNX model, or it is cut short or damaged"
                  : "the file exceeds ONNX's limit of 2 GB");
  return message != NULL && read_model (&reader, message) ? g_steal_pointer (&model) : NULL;
}
