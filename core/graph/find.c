#include "core/graph/find.h"

#include "core/graph/error.h"
#include "core/graph/walk.h"

#include <string.h>

PlValue *
pl_model_find_value (const PlModel *model, const char *name, GError **error)
{
  for (guint id = 0; id < model->values->len; id++) {
    PlValue *value = model->values->pdata[id];
    if (value->producer != NULL && pl_graph_encloses (model->graph, value->producer->graph)
        && strcmp (value->name, name) == 0)
      return value;
  }

  const PlNode *node = pl_model_find_node (model, name, error);
  if (node == NULL)
    return NULL;
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      return node->outputs[i];
  if (node->kind == PL_NODE_OUTPUT)
    return node->inputs[0];
  pl_fail (error, PL_ERROR_INVALID, "node %s gives no value", name);
  return NULL;
}
