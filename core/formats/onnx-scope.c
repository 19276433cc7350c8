/* PyTorch's newer exporter records the modules around a node, and then the node itself, as
 *
 *   ": Net/model: Bert/model.encoder: Encoder/model.encoder.layer.3: Layer/gelu: aten.gelu.default"
 *
 * Its older one would have called the same place /model/encoder/layer.3. */
#include "core/formats/onnx-private.h"

#include <string.h>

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
    if (length > skipped)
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
      g_autoptr (GString) levels = g_string_new (NULL);
      return module_path (pl_slice_escape (pl_wire_find (field.content, ENTRY_VALUE), levels));
    }
  }
  return NULL;
}
