#include "core/formats/properties.h"

#include "core/formats/onnx-private.h"

#include <string.h>

static char *
field_text (PlSlice message, guint32 number)
{
  GString *text = g_string_new (NULL);
  pl_slice_escape (pl_wire_find (message, number), text);
  return g_string_free (text, FALSE);
}

static char *
unless_empty (char *text)
{
  if (text[0] == '\0')
    g_clear_pointer (&text, g_free);
  return text;
}

char *
pl_model_producer (const PlModel *model)
{
  g_autofree char *name = field_text (pl_slice_of_bytes (model->extra), MODEL_PRODUCER);
  g_autofree char *version = field_text (pl_slice_of_bytes (model->extra), MODEL_PRODUCER_VERSION);
  return unless_empty (g_strstrip (g_strjoin (" ", name, version, NULL)));
}

char *
pl_model_description (const PlModel *model)
{
  return unless_empty (field_text (pl_slice_of_bytes (model->extra), MODEL_DESCRIPTION));
}

static GStrv
list_metadata (GBytes *message, guint32 number)
{
  GPtrArray *texts = g_ptr_array_new ();
  PlSlice rest = pl_slice_of_bytes (message);

  for (PlField field; pl_wire_next (&rest, &field);) {
    if (field.number == number) {
      g_ptr_array_add (texts, field_text (field.content, ENTRY_KEY));
      g_ptr_array_add (texts, field_text (field.content, ENTRY_VALUE));
    }
  }
  g_ptr_array_add (texts, NULL);
  return (GStrv) g_ptr_array_free (texts, FALSE);
}

GStrv
pl_model_metadata (const PlModel *model)
{
  return list_metadata (model->extra, MODEL_METADATA);
}

/* An input or an output is a value's declaration in the file, and no node. */
static gboolean
is_declaration (const PlNode *node)
{
  return node->kind == PL_NODE_INPUT || node->kind == PL_NODE_OUTPUT;
}

static GBytes *
extra_of (const PlNode *node)
{
  return node->kind == PL_NODE_INPUT ? node->outputs[0]->extra : node->extra;
}

char *
pl_node_description (const PlNode *node)
{
  return unless_empty (field_text (pl_slice_of_bytes (extra_of (node)),
                                   is_declaration (node) ? VALUE_INFO_DESCRIPTION : NODE_DESCRIPTION));
}

GStrv
pl_node_metadata (const PlNode *node)
{
  return list_metadata (extra_of (node), is_declaration (node) ? VALUE_INFO_METADATA : NODE_METADATA);
}

GPtrArray *
pl_tensor_strings (const PlTensor *tensor)
{
  GPtrArray *strings = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) buffer = g_string_new (NULL);
  PlSlice rest = { tensor->size, (guint8 *) tensor->raw };

  for (PlField field; pl_wire_next (&rest, &field);)
    if (field.number == TENSOR_STRING && field.type != PROTOBUF_C_WIRE_TYPE_VARINT)
      g_ptr_array_add (strings, g_strdup (pl_slice_escape (field.content, buffer)));
  return strings;
}

/* PyTorch's newer exporter records the modules around a node, and then the node itself, as
 *
 *   ": Net/model: Bert/model.encoder: Encoder/model.encoder.layer.3: Layer/gelu: aten.gelu.default"
 *
 * Its older one would have called the same place /model/encoder/layer.3. */
static char *
module_path (const char *levels)
{
  GString *path = g_string_new (NULL);
  const char *parent = "";
  gsize parent_length = 0;

  for (const char *end; (end = strchr (levels, '/')) != NULL; levels = end + 1) {
    gsize length = strcspn (levels, ":/");
    gboolean nested =
        length > parent_length && strncmp (levels, parent, parent_length) == 0 && levels[parent_length] == '.';
    gsize skipped = nested ? parent_length + 1 : 0;
    if (length > skipped && !g_str_has_prefix (levels, "_empty_nn_module_stack"))
      g_string_append_len (g_string_append_c (path, '/'), levels + skipped, length - skipped);
    parent = levels;
    parent_length = length;
  }
  return g_string_free (path, path->len == 0);
}

char *
pl_onnx_scope (PlSlice node)
{
  for (PlField field; pl_wire_next (&node, &field);) {
    if (field.number == NODE_METADATA && pl_slice_is (pl_wire_find (field.content, ENTRY_KEY), "namespace")) {
      g_autofree char *levels = field_text (field.content, ENTRY_VALUE);
      return module_path (levels);
    }
  }
  return NULL;
}
