/* From a model to ONNX's messages. */
#include "core/eval/op.h"
#include "core/formats/declarations-private.h"
#include "core/formats/onnx-private.h"
#include "core/graph/check.h"
#include "core/graph/copy.h"

#include <string.h>

#define SUBGRAPH_DOMAIN "passlens"

typedef struct {
  const PlModel *model;
  const PlExportPlan *plan;
  PlDeclarations *declarations;
  PlEncoder *out;
  const PlExternal *external;
  gint64 ir_version;
  GPtrArray *domains;  /* interned: those that the nodes so far use, in order */
  GHashTable *known;   /* the same as a set */
  GArray *subgraphs;   /* of Function */
  guint last_function; /* the number in the latest one's name */
  GArray *names;       /* of PlSlice: room for one node's inputs and outputs */
} Writer;

/* A graph that is to become a function. */
typedef struct {
  const PlGraph *body;
  const char *name, *domain;
} Function;

static void put_graph (Writer *writer, guint32 field, const PlGraph *graph, const char *default_name);
static void put_nodes (Writer *writer, guint32 field, const PlGraph *graph);

static PlSlice
value_name (Writer *writer, const PlValue *value)
{
  return pl_encoder_text (writer->out, pl_export_name (writer->plan, value));
}

static PlSlice *
texts (Writer *writer, const char *const *strings, guint count)
{
  PlSlice *slices = g_new (PlSlice, count);
  for (guint i = 0; i < count; i++)
    slices[i] = pl_encoder_text (writer->out, strings[i]);
  return slices;
}

/* Shape inference in other tools reads only tensors that are in the model. What a function, a body or an unknown
 * operator does with a list of integers cannot be told from here. */
static gboolean
may_decide_shapes (const PlValue *value)
{
  const PlType *type = &value->producer->tensor->type;
  gboolean is_list = type->elem == PL_I64 && type->rank <= 1;

  PL_FOR_EACH_USE (use, value->uses) {
    PlRole role = pl_node_operand_role (use->node, use->index);
    if (role == PL_ROLE_SIZE || role == PL_ROLE_AXIS
        || (is_list
            && (role == PL_ROLE_INDEX || pl_node_op (use->node) == NULL
                || pl_node_has_trait (use->node, PL_OP_RUNS_BODIES))))
      return TRUE;
  }
  return FALSE;
}

/* `value` is the one that the tensor gives; without one it is an attribute, which runtimes expect in the model. */
static void
put_tensor (Writer *writer, guint32 field, const PlTensor *tensor, const char *name, const PlValue *value)
{
  gboolean may_leave = writer->external != NULL && value != NULL && !may_decide_shapes (value);
  guint opened = pl_encoder_open (writer->out, field);
  pl_onnx_put_tensor (writer->out, tensor, name, may_leave ? writer->external : NULL);
  pl_encoder_close (writer->out, opened);
}

static void
put_attr (Writer *writer, const PlNode *node, const PlAttr *attr)
{
  PlOnnx__Attribute message = PL_ONNX__ATTRIBUTE__INIT;
  PlAttrKind content = attr->reference == NULL ? attr->kind : PL_ATTR_OPAQUE;
  g_autofree PlSlice *strings = NULL;

  message.has_name = TRUE;
  message.name = pl_encoder_text (writer->out, attr->name);
  message.has_type = attr->kind != PL_ATTR_OPAQUE;
  message.type = attr->kind;
  message.has_ref_attr_name = message.has_type && attr->reference != NULL;
  if (message.has_ref_attr_name)
    message.ref_attr_name = pl_encoder_text (writer->out, attr->reference);
  switch (content) {
  case PL_ATTR_FLOAT:
    message.has_f = TRUE;
    message.f = attr->f;
    break;
  case PL_ATTR_INT:
    message.has_i = TRUE;
    message.i = attr->i;
    break;
  case PL_ATTR_STRING:
    message.has_s = TRUE;
    message.s = pl_encoder_text (writer->out, attr->s);
    break;
  case PL_ATTR_FLOATS:
    message.n_floats = attr->count;
    message.floats = (float *) attr->floats;
    break;
  case PL_ATTR_INTS:
    message.n_ints = attr->count;
    message.ints = (gint64 *) attr->ints;
    break;
  case PL_ATTR_STRINGS:
    message.n_strings = attr->count;
    strings = texts (writer, attr->strings, attr->count);
    message.strings = strings;
    break;
  default: break;
  }

  guint opened = pl_encoder_open (writer->out, NODE_ATTRIBUTE);
  pl_encoder_put_message (writer->out, &message);
  if (content == PL_ATTR_TENSOR)
    put_tensor (writer, ATTRIBUTE_TENSOR, attr->tensor, NULL, node->kind == PL_NODE_CONST ? node->outputs[0] : NULL);
  if (content == PL_ATTR_GRAPH)
    put_graph (writer, ATTRIBUTE_GRAPH, attr->graph, attr->name);
  for (guint i = 0; content == PL_ATTR_GRAPHS && i < attr->count; i++)
    put_graph (writer, ATTRIBUTE_GRAPHS, attr->graphs[i], attr->name);
  pl_encoder_put_except (writer->out, pl_slice_of_bytes (attr->extra), ATTRIBUTE_NAME);
  pl_encoder_close (writer->out, opened);
}

static void
use_domain (Writer *writer, const char *domain)
{
  if (g_hash_table_add (writer->known, (gpointer) domain))
    g_ptr_array_add (writer->domains, (gpointer) domain);
}

/* `node` may be a changed copy. An Output is written as the Identity that gives it its name. */
static void
put_node (Writer *writer, guint32 field, const PlNode *node)
{
  PlOnnx__Node message = PL_ONNX__NODE__INIT;
  const char *name = writer->plan->nodes[node->id];
  gboolean is_identity = node->kind == PL_NODE_OUTPUT;

  g_array_set_size (writer->names, node->n_inputs + node->n_outputs + 1);
  message.n_input = node->n_inputs;
  message.input = (PlSlice *) writer->names->data;
  message.n_output = is_identity ? 1 : node->n_outputs;
  message.output = message.input + node->n_inputs;
  for (guint i = 0; i < node->n_inputs; i++)
    message.input[i] = value_name (writer, node->inputs[i]);
  for (guint i = 0; i < node->n_outputs; i++)
    message.output[i] = value_name (writer, node->outputs[i]);
  message.has_name = name != NULL && !is_identity;
  if (name != NULL)
    *(is_identity ? message.output : &message.name) = pl_encoder_text (writer->out, name);
  message.has_op_type = TRUE;
  message.op_type = pl_encoder_text (writer->out, is_identity ? "Identity" : node->op);
  message.has_domain = node->domain[0] != '\0';
  message.domain = pl_encoder_text (writer->out, node->domain);
  use_domain (writer, node->domain);

  guint opened = pl_encoder_open (writer->out, field);
  pl_encoder_put_message (writer->out, &message);
  for (guint i = 0; i < node->n_attrs; i++)
    put_attr (writer, node, &node->attrs[i]);
  PlSlice extra = pl_slice_of_bytes (is_identity ? NULL : node->extra);
  for (PlField said; pl_wire_next (&extra, &said);)
    if (said.number != NODE_OP && (said.number != NODE_DOMAIN || !message.has_domain))
      pl_encoder_put (writer->out, said.whole);
  pl_encoder_close (writer->out, opened);
}

/* ONNX's shape inference rejects an initializer there. */
static gboolean
is_untyped_output (const PlValue *value)
{
  PL_FOR_EACH_USE (use, value->uses) {
    const PlType *declared = use->node->declared;
    if (use->node->kind == PL_NODE_OUTPUT && declared != NULL
        && (declared->elem == PL_ELEM_UNKNOWN || declared->rank < 0))
      return TRUE;
  }
  return FALSE;
}

/* A function has no initializers. Before IR 4 each is also an input, which a body cannot be given. */
static gboolean
is_initializer (const Writer *writer, const PlNode *node)
{
  const PlNode *owner = node->graph->owner;
  return node->kind == PL_NODE_CONST && !pl_node_is (owner, "Subgraph")
         && (owner == NULL || (writer->ir_version >= IR_FREE_INITIALIZERS && !is_untyped_output (node->outputs[0])))
         && pl_wire_find (pl_slice_of_bytes (node->extra), NODE_OP).data == NULL;
}

/* The encoded sparse tensor, if the node can be written as the initializer that it was. */
static PlSlice
sparse_initializer (Writer *writer, const PlNode *node)
{
  PlSlice none = { 0, NULL };
  if (!pl_node_is (node, PL_ONNX_SPARSE) || node->n_attrs != 1 || node->n_outputs != 1
      || pl_node_is (node->graph->owner, "Subgraph"))
    return none;
  PlSlice sparse = pl_wire_find (pl_slice_of_bytes (node->attrs[0].extra), ATTRIBUTE_SPARSE);
  PlSlice name = pl_wire_find (pl_wire_find (sparse, SPARSE_VALUES), TENSOR_NAME);
  return pl_slice_is (name, pl_export_name (writer->plan, node->outputs[0])) ? sparse : none;
}

static const char *
add_function (Writer *writer, const PlGraph *body)
{
  PlNode call = { .graph = writer->model->graph, .domain = g_intern_static_string (SUBGRAPH_DOMAIN) };
  do {
    g_autofree char *name = g_strdup_printf ("Subgraph_%u", ++writer->last_function);
    call.op = g_intern_string (name);
  } while (pl_node_function (&call) != NULL);

  Function function = { body, call.op, SUBGRAPH_DOMAIN };
  g_array_append_val (writer->subgraphs, function);
  return call.op;
}

static void
put_as_nodes (Writer *writer, guint32 field, const PlNode *node)
{
  const PlGraph *body = pl_node_is (node, "Subgraph") ? pl_node_graph (node, "body") : NULL;
  PlAttr value = { .name = "value", .kind = PL_ATTR_TENSOR, .tensor = node->tensor };
  PlNode changed = *node;

  if (node->kind == PL_NODE_INPUT || is_initializer (writer, node) || sparse_initializer (writer, node).data != NULL
      || (node->kind == PL_NODE_OUTPUT
          && strcmp (writer->plan->nodes[node->id], pl_export_name (writer->plan, node->inputs[0])) == 0))
    return;
  if (body != NULL && writer->plan->inlined[body->id]) {
    put_nodes (writer, field, body);
    return;
  }
  if (body != NULL) {
    changed.op = add_function (writer, body);
    changed.domain = g_intern_static_string (SUBGRAPH_DOMAIN);
    changed.n_attrs = 0;
  } else if (node->kind == PL_NODE_CONST) {
    changed.op = "Constant";
    changed.n_attrs = 1;
    changed.attrs = &value;
  } else if (pl_node_is (node, PL_ONNX_SPARSE)) {
    changed.op = "Constant";
  }
  put_node (writer, field, &changed);
}

/* The plan may have moved an Output before the value that it reads, so they come last. */
static void
put_nodes (Writer *writer, guint32 field, const PlGraph *graph)
{
  const GPtrArray *order = writer->plan->orders[graph->id];
  g_autoptr (GHashTable) written = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint n = 0; n < order->len; n++)
    if (((PlNode *) order->pdata[n])->kind != PL_NODE_OUTPUT)
      put_as_nodes (writer, field, order->pdata[n]);
  for (guint i = 0; i < graph->outputs->len; i++) {
    const PlNode *output = graph->outputs->pdata[i];
    if (g_hash_table_add (written, (gpointer) writer->plan->nodes[output->id]))
      put_as_nodes (writer, field, output);
  }
}

/* The type of a value that must have one. */
static const PlType *
type_of (Writer *writer, const PlValue *value)
{
  const PlType *declared = pl_declare_value (writer->declarations, value);
  const PlTensor *tensor = value->producer->tensor;
  if (tensor != NULL
      && (declared == NULL || (value->producer->kind == PL_NODE_CONST && pl_type_conflicts (declared, &tensor->type))))
    return &tensor->type;
  return declared != NULL ? declared : &value->facts.type;
}

static void
put_value_info (Writer *writer, guint32 field, const PlValue *value)
{
  pl_onnx_put_value_info (writer->out, field, pl_export_name (writer->plan, value), type_of (writer, value),
                          value->extra);
}

static void
put_output (Writer *writer, const PlNode *node)
{
  const PlValue *value = node->inputs[0];
  const PlType *type = pl_declare_output (writer->declarations, node);
  GBytes *extra = node->extra;

  if (type == NULL) {
    type = value->facts.type.elem > PL_ELEM_UNKNOWN ? &value->facts.type : type_of (writer, value);
    extra = extra == NULL && type->elem <= PL_ELEM_UNKNOWN ? value->extra : extra;
  }
  pl_onnx_put_value_info (writer->out, GRAPH_OUTPUT, writer->plan->nodes[node->id], type, extra);
}

/* Whether an Output of its graph declares the value, under the same name. */
static gboolean
is_output (const Writer *writer, const PlValue *value)
{
  PL_FOR_EACH_USE (use, value->uses)
    if (use->node->kind == PL_NODE_OUTPUT && use->node->graph == value->producer->graph
        && strcmp (writer->plan->nodes[use->node->id], pl_export_name (writer->plan, value)) == 0)
      return TRUE;
  return FALSE;
}

static gboolean
has_value_info (Writer *writer, const PlValue *value)
{
  return value != NULL
         && (writer->model->declares_facts ? !is_output (writer, value)
                                           : strcmp (value->name, pl_export_name (writer->plan, value)) == 0)
         && pl_declare_value (writer->declarations, value) != NULL;
}

/* All that a graph says of a node outside its list of nodes. */
static void
put_declarations (Writer *writer, const PlNode *node)
{
  gboolean initializer = is_initializer (writer, node);
  PlSlice sparse = sparse_initializer (writer, node);

  if (sparse.data != NULL)
    pl_encoder_put_field (writer->out, GRAPH_SPARSE_INITIALIZER, sparse);
  if (initializer || (node->kind == PL_NODE_INPUT && node->tensor != NULL))
    put_tensor (writer, GRAPH_INITIALIZER, node->tensor, pl_export_name (writer->plan, node->outputs[0]),
                node->outputs[0]);
  if (node->kind == PL_NODE_INPUT || (initializer && writer->ir_version < IR_FREE_INITIALIZERS)) {
    put_value_info (writer, GRAPH_INPUT, node->outputs[0]);
    return;
  }
  if (node->kind == PL_NODE_OUTPUT)
    put_output (writer, node);
  for (guint i = 0; i < node->n_outputs; i++)
    if (has_value_info (writer, node->outputs[i]))
      put_value_info (writer, GRAPH_VALUE_INFO, node->outputs[i]);
}

static GHashTable *
values_by_name (const Writer *writer, const PlGraph *graph)
{
  GHashTable *values = g_hash_table_new (g_str_hash, g_str_equal);
  PL_FOR_EACH_NODE (node, graph)
    for (guint i = 0; i < node->n_outputs; i++)
      g_hash_table_insert (values, (gpointer) pl_export_name (writer->plan, node->outputs[i]), node->outputs[i]);
  return values;
}

/* A value_info that no value took must not contradict a value that has its name by now, and no rewrite kept it true. */
static void
put_graph_extra (Writer *writer, const PlGraph *graph)
{
  PlSlice extra = pl_slice_of_bytes (graph->extra);
  g_autoptr (GHashTable) values =
      pl_wire_find (extra, GRAPH_VALUE_INFO).data != NULL ? values_by_name (writer, graph) : NULL;
  g_autoptr (GString) name = g_string_new (NULL);

  for (PlField field; pl_wire_next (&extra, &field);) {
    const PlValue *value = NULL;
    if (field.number == GRAPH_VALUE_INFO)
      value = g_hash_table_lookup (values, pl_slice_escape (pl_wire_find (field.content, VALUE_INFO_NAME), name));
    if (field.number == GRAPH_VALUE_INFO && writer->model->declares_facts)
      continue;
    if (value == NULL)
      pl_encoder_put (writer->out, field.whole);
    else if (value->producer->kind == PL_NODE_INPUT)
      put_value_info (writer, GRAPH_VALUE_INFO, value);
  }
}

static void
put_graph (Writer *writer, guint32 field, const PlGraph *graph, const char *default_name)
{
  const GPtrArray *order = writer->plan->orders[graph->id];
  guint opened = pl_encoder_open (writer->out, field);

  put_nodes (writer, GRAPH_NODE, graph);
  pl_encoder_put_field (writer->out, GRAPH_NAME,
                        pl_encoder_text (writer->out, graph->name != NULL ? graph->name : default_name));
  for (guint n = 0; n < order->len; n++)
    put_declarations (writer, order->pdata[n]);
  put_graph_extra (writer, graph);
  pl_encoder_close (writer->out, opened);
}

static void
put_opset (Writer *writer, guint32 field, const char *domain, gint64 version)
{
  PlOnnx__Opset message = PL_ONNX__OPSET__INIT;
  message.has_domain = message.has_version = TRUE;
  message.domain = pl_encoder_text (writer->out, domain);
  message.version = version;

  guint opened = pl_encoder_open (writer->out, field);
  pl_encoder_put_message (writer->out, &message);
  pl_encoder_close (writer->out, opened);
}

/* The model's own, then each domain that it uses without listing it, as after a function is inlined. */
static void
put_opsets (Writer *writer, guint32 field)
{
  const GArray *opsets = writer->model->opsets;
  g_autoptr (GHashTable) listed = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < opsets->len; i++) {
    const PlOpset *opset = &g_array_index (opsets, PlOpset, i);
    put_opset (writer, field, opset->domain, opset->version);
    g_hash_table_add (listed, (gpointer) (pl_onnx_is_own_domain (opset->domain) ? "" : opset->domain));
  }
  for (guint i = 0; i < writer->domains->len && writer->ir_version >= IR_OPSETS; i++) {
    const char *domain = writer->domains->pdata[i];
    if (!g_hash_table_contains (listed, domain))
      put_opset (writer, field, domain,
                 domain[0] == '\0' ? writer->model->graph->opset : pl_model_opset_of (writer->model, domain));
  }
}

static void
put_function (Writer *writer, Function function)
{
  const GPtrArray *inputs = function.body->inputs, *outputs = function.body->outputs;
  g_autofree PlSlice *names = g_new (PlSlice, inputs->len + outputs->len + 1);
  PlOnnx__Function message = PL_ONNX__FUNCTION__INIT;

  message.has_name = message.has_domain = TRUE;
  message.name = pl_slice_of_string (function.name);
  message.domain = pl_slice_of_string (function.domain);
  message.n_input = inputs->len;
  message.input = names;
  message.n_output = outputs->len;
  message.output = names + inputs->len;
  for (guint i = 0; i < inputs->len; i++)
    message.input[i] = value_name (writer, ((PlNode *) inputs->pdata[i])->outputs[0]);
  for (guint i = 0; i < outputs->len; i++)
    message.output[i] = pl_encoder_text (writer->out, writer->plan->nodes[((PlNode *) outputs->pdata[i])->id]);

  guint opened = pl_encoder_open (writer->out, MODEL_FUNCTION);
  pl_encoder_put_message (writer->out, &message);
  put_nodes (writer, FUNCTION_NODE, function.body);
  put_opsets (writer, FUNCTION_OPSET);
  pl_encoder_close (writer->out, opened);
}

gint64
pl_onnx_least_ir_version (const PlModel *model)
{
  static const int newest_opset[] = { [4] = 9, 10, 11, 14, 18, 20, 22, 23, 24 };
  gboolean has_functions = model->functions->len > 0;

  for (guint id = 0; id < model->graphs->len; id++) {
    const PlNode *owner = ((PlGraph *) model->graphs->pdata[id])->owner;
    has_functions |= pl_node_is (owner, "Subgraph") && pl_graph_encloses (model->graph, owner->graph);
  }
  guint version = has_functions ? IR_FUNCTIONS : IR_FREE_INITIALIZERS;
  while (version < G_N_ELEMENTS (newest_opset) && newest_opset[version] < model->graph->opset)
    version++;
  return version;
}

static void
put_model (Writer *writer)
{
  const PlModel *model = writer->model;
  PlOnnx__Model message = PL_ONNX__MODEL__INIT;

  message.has_ir_version = TRUE;
  message.ir_version = writer->ir_version;
  pl_encoder_put_message (writer->out, &message);
  pl_encoder_put (writer->out, pl_slice_of_bytes (model->extra));
  if (model->opsets->len == 0)
    use_domain (writer, g_intern_static_string (""));
  put_graph (writer, MODEL_GRAPH, model->graph, "main");
  for (guint i = 0; i < model->functions->len; i++)
    pl_encoder_put_field (writer->out, MODEL_FUNCTION,
                          pl_slice_of_bytes (g_array_index (model->functions, PlFunction, i).extra));
  /* Writing one function may add others. */
  for (guint i = 0; i < writer->subgraphs->len; i++)
    put_function (writer, g_array_index (writer->subgraphs, Function, i));
  put_opsets (writer, MODEL_OPSET);
}

/* The whole model, or only `function`. */
static PlEncoder *
encode (const PlModel *model, const Function *function, const PlExternal *external, GError **error)
{
  gint64 ir_version = model->ir_version != 0 ? model->ir_version : pl_onnx_least_ir_version (model);
  g_autoptr (PlExportPlan) plan =
      pl_export_plan_new (model, ir_version >= IR_FUNCTIONS ? PL_EXPORT_ONNX : PL_EXPORT_ONNX_INLINED, error);
  if (plan == NULL)
    return NULL;

  g_autoptr (PlDeclarations) declarations = pl_declarations_new (plan);
  g_autoptr (GPtrArray) domains = g_ptr_array_new ();
  g_autoptr (GHashTable) known = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) subgraphs = g_array_new (FALSE, FALSE, sizeof (Function)),
                     names = g_array_new (FALSE, FALSE, sizeof (PlSlice));
  Writer writer = { model,     plan, declarations, pl_encoder_new (), external, ir_version, domains, known,
                    subgraphs, 0,    names };
  if (function != NULL)
    put_function (&writer, *function);
  else
    put_model (&writer);
  return writer.out;
}

PlEncoder *
pl_onnx_encode (const PlModel *model, const PlExternal *external, GError **error)
{
  return encode (model, NULL, external, error);
}

GBytes *
pl_onnx_encode_function (const PlFunction *function, GError **error)
{
  g_autoptr (PlModel) alone = pl_model_new (function->body->opset);
  g_autoptr (PlCopier) copier = pl_copier_new (alone, NULL, NULL);
  g_autoptr (GByteArray) field = g_byte_array_new ();

  pl_copier_graph (copier, alone->graph, function->body);
  g_autoptr (PlEncoder) encoder =
      pl_model_check (alone, error)
          ? encode (alone, &(Function){ alone->graph, function->name, function->domain }, NULL, error)
          : NULL;
  if (encoder == NULL)
    return NULL;
  pl_encoder_append (encoder, field);
  PlSlice message = pl_wire_find ((PlSlice){ field->len, field->data }, MODEL_FUNCTION);
  return g_bytes_new (message.data, message.len);
}

GBytes *
pl_onnx_function_at_opset (GBytes *function, int opset)
{
  enum { OPSET_DOMAIN = 1, OPSET_VERSION = 2 };
  GByteArray *fields = g_byte_array_new ();
  guint8 import[16] = { OPSET_VERSION << 3 };
  PlField field;

  for (PlSlice rest = pl_slice_of_bytes (function); pl_wire_next (&rest, &field);) {
    gboolean is_import = field.number == FUNCTION_OPSET;
    PlSlice domain = is_import ? pl_wire_find (field.content, OPSET_DOMAIN) : (PlSlice){ 0 };
    if (is_import && (domain.len == 0 || pl_slice_is (domain, "ai.onnx")))
      pl_wire_append (&fields, FUNCTION_OPSET, (PlSlice){ 1 + pl_wire_varint (opset, import + 1), import });
    else
      g_byte_array_append (fields, field.whole.data, field.whole.len);
  }
  return g_byte_array_free_to_bytes (fields);
}
