/* Quantisation annotations and training information are carried through unread, but they refer to values by name. */
#include "core/formats/onnx-private.h"

typedef enum {
  MODEL,
  TRAINING,
  ANNOTATED_GRAPH,
  ANNOTATION,
  PARAMETER,
  BINDING,
  GRAPH,
  NODE,
  ATTRIBUTE,
  PORT,
  NAME
} Kind;

/* The fields that lead to names. The graphs of training see all values of the model. */
static const struct {
  Kind from;
  guint32 field;
  Kind to;
} ways[] = {
  { ANNOTATED_GRAPH, GRAPH_ANNOTATION, ANNOTATION },
  { ANNOTATION, ANNOTATION_TENSOR, NAME },
  { ANNOTATION, ANNOTATION_PARAMETER, PARAMETER },
  { PARAMETER, ENTRY_VALUE, NAME },
  { MODEL, MODEL_TRAINING, TRAINING },
  { TRAINING, TRAINING_INITIALIZATION_BINDING, BINDING },
  { TRAINING, TRAINING_UPDATE_BINDING, BINDING },
  { BINDING, ENTRY_KEY, NAME },
  { BINDING, ENTRY_VALUE, NAME },
  { TRAINING, TRAINING_INITIALIZATION, GRAPH },
  { TRAINING, TRAINING_ALGORITHM, GRAPH },
  { GRAPH, GRAPH_NODE, NODE },
  { GRAPH, GRAPH_OUTPUT, PORT },
  { PORT, VALUE_INFO_NAME, NAME },
  { NODE, NODE_INPUT, NAME },
  { NODE, NODE_ATTRIBUTE, ATTRIBUTE },
  { ATTRIBUTE, ATTRIBUTE_GRAPH, GRAPH },
  { ATTRIBUTE, ATTRIBUTE_GRAPHS, GRAPH },
};

static void
collect (Kind kind, PlSlice bytes, guint depth, GHashTable *names)
{
  if (kind == NAME) {
    g_autoptr (GString) name = g_string_new (NULL);
    g_hash_table_add (names, g_strdup (pl_slice_escape (bytes, name)));
    return;
  }
  for (PlField field; depth <= MOST_MESSAGE_DEPTH && pl_wire_next (&bytes, &field);)
    for (guint i = 0; i < G_N_ELEMENTS (ways); i++)
      if (ways[i].from == kind && ways[i].field == field.number && field.type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
        collect (ways[i].to, field.content, depth + 1, names);
}

void
pl_onnx_keep_mentioned (PlModel *model)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  collect (MODEL, pl_slice_of_bytes (model->extra), 0, names);
  for (guint id = 0; id < model->graphs->len; id++)
    collect (ANNOTATED_GRAPH, pl_slice_of_bytes (((const PlGraph *) model->graphs->pdata[id])->extra), 0, names);
  for (guint id = 0; g_hash_table_size (names) > 0 && id < model->values->len; id++) {
    PlValue *value = model->values->pdata[id];
    if (value->producer != NULL && value->producer->kind != PL_NODE_INPUT
        && pl_graph_encloses (model->graph, value->producer->graph) && g_hash_table_contains (names, value->name))
      value->keeps_name = value->producer->keep = true;
  }
}
