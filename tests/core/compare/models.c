#include "tests/core/compare/models.h"

PlModel *
test_sample (const char *name)
{
  g_autofree char *path = g_strconcat ("data/samples/", name, ".onnx", NULL);
  PlModel *model = pl_model_read (test_source (path), PL_READ_MAPPED, NULL, NULL);
  pl_infer (model);
  return model;
}

PlModel *
test_optimized (const PlModel *model)
{
  g_autoptr (PlOptions) options = pl_options_new ();
  pl_options_append (&options->passes, "default");
  g_autoptr (PlSession) session = pl_session_new (pl_model_copy (model), options, PL_SESSION_FORWARD, NULL);
  g_assert_true (pl_session_run (session, NULL, NULL));

  PlModel *copy = pl_model_copy (pl_session_model (session));
  pl_infer (copy);
  return copy;
}

void
test_rename_all (PlModel *model)
{
  g_autoptr (GPtrArray) nodes = pl_graph_sort_deep (model->graph);
  for (guint n = 0; n < nodes->len; n++) {
    PlNode *node = nodes->pdata[n];
    g_autofree char *name = g_strdup_printf ("n%u", n);
    node->name = pl_model_copy_string (model, name);
    for (guint i = 0; i < node->n_outputs; i++) {
      g_autofree char *value_name = g_strdup_printf ("v%u_%u", n, i);
      if (node->outputs[i] != NULL)
        node->outputs[i]->name = pl_model_copy_string (model, value_name);
    }
  }
}

GPtrArray *
test_nodes_of (const PlModel *model, const char *op)
{
  g_autoptr (GPtrArray) sorted = pl_graph_sort (model->graph, NULL);
  GPtrArray *nodes = g_ptr_array_new ();
  for (guint i = 0; i < sorted->len; i++)
    if (pl_node_is (sorted->pdata[i], op))
      g_ptr_array_add (nodes, sorted->pdata[i]);
  return nodes;
}

void
test_set_input (PlModel *model, PlNode *node, guint index, PlValue *value)
{
  g_autofree PlValue **inputs = g_memdup2 (node->inputs, node->n_inputs * sizeof (PlValue *));
  PlNode draft = *node;

  inputs[index] = value;
  draft.inputs = inputs;
  pl_model_edit (model, node, &draft);
  pl_infer (model);
}

void
test_scale_weight (PlModel *model, PlNode *node, guint index, gsize count, double factor)
{
  const PlTensor *old = pl_value_constant (node->inputs[index]);
  g_autoptr (PlTensor) scaled = pl_tensor_new (&old->type);
  g_autofree char *name = g_strdup_printf ("scaled%u", model->values->len);
  PlValue *value = pl_model_add_value (model, name);

  for (gsize i = 0; i < old->count; i++)
    pl_tensor_set (scaled, i, pl_tensor_get (old, i) * (i < count ? factor : 1));
  pl_graph_add (node->graph, &(PlNode){ .kind = PL_NODE_CONST, .n_outputs = 1, .outputs = &value, .tensor = scaled });
  test_set_input (model, node, index, value);
}
