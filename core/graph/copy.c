#include "core/graph/copy.h"

#include "core/graph/data-file.h"
#include "core/graph/walk.h"

struct PlCopier {
  PlModel *target;
  PlCopyFunc add;
  gpointer data;
  GHashTable *copies; /* of values and nodes, by original */
};

PlCopier *
pl_copier_new (PlModel *target, PlCopyFunc add, gpointer data)
{
  return g_memdup2 (&(PlCopier){ target, add, data, g_hash_table_new (NULL, NULL) }, sizeof (PlCopier));
}

void
pl_copier_free (PlCopier *copier)
{
  g_hash_table_unref (copier->copies);
  g_free (copier);
}

void
pl_copier_bind (PlCopier *copier, const PlValue *original, PlValue *copy)
{
  g_hash_table_insert (copier->copies, (gpointer) original, copy);
}

PlValue *
pl_copier_value (PlCopier *copier, const PlValue *original)
{
  gpointer bound = NULL;
  if (original == NULL || g_hash_table_lookup_extended (copier->copies, original, NULL, &bound))
    return bound;

  PlValue *copy = pl_model_add_value (copier->target, original->name);
  copy->declared = pl_model_copy_memory (copier->target, original->declared, sizeof (PlType));
  copy->extra = pl_model_hold_bytes (copier->target, original->extra);
  copy->keeps_name = original->keeps_name;
  pl_copier_bind (copier, original, copy);
  return copy;
}

static PlValue **
copy_values (PlCopier *copier, PlValue *const *values, guint count)
{
  PlValue **copies = g_new (PlValue *, count);
  for (guint i = 0; i < count; i++)
    copies[i] = pl_copier_value (copier, values[i]);
  return copies;
}

static PlNode **
copy_control_edges (const PlCopier *copier, const PlNode *node, guint *count)
{
  PlNode **after = g_new (PlNode *, node->n_after);
  *count = 0;
  for (guint i = 0; i < node->n_after; i++) {
    PlNode *copy = g_hash_table_lookup (copier->copies, node->after[i]);
    if (copy != NULL)
      after[(*count)++] = copy;
  }
  return after;
}

static PlGraph *
copy_body (PlCopier *copier, const PlGraph *source)
{
  PlGraph *body = pl_model_add_graph (copier->target, source->name);
  body->opset = source->opset;
  body->extra = pl_model_hold_bytes (copier->target, source->extra);
  pl_copier_graph (copier, body, source);
  return body;
}

static PlAttr *
copy_attrs (PlCopier *copier, const PlAttr *attrs, guint count)
{
  PlAttr *copies = g_memdup2 (attrs, count * sizeof (PlAttr));
  for (guint i = 0; i < count; i++) {
    if (attrs[i].reference == NULL && attrs[i].kind == PL_ATTR_GRAPH) {
      copies[i].graph = copy_body (copier, attrs[i].graph);
    } else if (attrs[i].reference == NULL && attrs[i].kind == PL_ATTR_GRAPHS) {
      PlGraph **bodies = pl_model_copy_memory (copier->target, attrs[i].graphs, attrs[i].count * sizeof (PlGraph *));
      for (guint b = 0; b < attrs[i].count; b++)
        bodies[b] = copy_body (copier, bodies[b]);
      copies[i].graphs = bodies;
    }
  }
  return copies;
}

PlNode *
pl_copier_node (PlCopier *copier, PlGraph *graph, const PlNode *node)
{
  PlNode draft = *node;
  g_autofree PlValue **inputs = copy_values (copier, node->inputs, node->n_inputs);
  g_autofree PlValue **outputs = copy_values (copier, node->outputs, node->n_outputs);
  g_autofree PlNode **after = copy_control_edges (copier, node, &draft.n_after);
  g_autofree PlAttr *attrs = copy_attrs (copier, node->attrs, node->n_attrs);

  draft.inputs = inputs;
  draft.outputs = outputs;
  draft.after = after;
  draft.attrs = attrs;
  PlNode *copy = copier->add != NULL ? copier->add (graph, &draft, node, copier->data) : pl_graph_add (graph, &draft);
  g_hash_table_insert (copier->copies, (gpointer) node, copy);
  return copy;
}

static void
list_copies (const PlCopier *copier, GPtrArray *ends, const GPtrArray *originals)
{
  for (guint i = 0; i < originals->len; i++)
    ends->pdata[ends->len - originals->len + i] = g_hash_table_lookup (copier->copies, originals->pdata[i]);
}

void
pl_copier_graph (PlCopier *copier, PlGraph *graph, const PlGraph *source)
{
  g_autoptr (GPtrArray) nodes = pl_graph_sort (source, NULL);

  for (guint i = 0; i < nodes->len; i++)
    pl_copier_node (copier, graph, nodes->pdata[i]);
  list_copies (copier, graph->inputs, source->inputs);
  list_copies (copier, graph->outputs, source->outputs);

  /* In a cycle, a control edge may name a node that was copied later. */
  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    PlNode *copy = g_hash_table_lookup (copier->copies, node);
    if (copy->n_after != node->n_after) {
      PlNode draft = *copy;
      g_autofree PlNode **after = copy_control_edges (copier, node, &draft.n_after);
      draft.after = after;
      pl_model_edit (copier->target, copy, &draft);
    }
  }
}

PlModel *
pl_model_copy_shell (const PlModel *model)
{
  PlModel *copy = pl_model_new (model->graph->opset);
  g_autoptr (PlCopier) copier = pl_copier_new (copy, NULL, NULL);

  copy->lease = pl_dims_lease (model->lease);
  copy->ir_version = model->ir_version;
  copy->declares_facts = model->declares_facts;
  copy->extra = pl_model_hold_bytes (copy, model->extra);
  copy->path = pl_model_copy_string (copy, model->path);
  copy->missing_weights = pl_model_copy_string (copy, model->missing_weights);
  copy->graph->name = pl_model_copy_string (copy, model->graph->name);
  g_array_append_vals (copy->opsets, model->opsets->data, model->opsets->len);
  for (guint i = 0; i < model->weight_files->len; i++)
    g_ptr_array_add (copy->weight_files, g_strdup (model->weight_files->pdata[i]));
  for (guint i = 0; i < model->open_files->len; i++)
    g_ptr_array_add (copy->open_files, pl_data_file_ref (model->open_files->pdata[i]));
  for (guint i = 0; i < model->functions->len; i++) {
    PlFunction function = g_array_index (model->functions, PlFunction, i);
    g_autofree PlAttr *defaults = copy_attrs (copier, function.defaults, function.n_defaults);
    function.body = function.body != NULL ? copy_body (copier, function.body) : NULL;
    function.defaults = pl_model_copy_attrs (copy, defaults, function.n_defaults);
    function.opsets = pl_model_copy_memory (copy, function.opsets, function.n_opsets * sizeof (PlOpset));
    pl_model_hold_bytes (copy, function.extra);
    g_array_append_val (copy->functions, function);
  }
  return copy;
}

PlModel *
pl_model_copy (const PlModel *model)
{
  PlModel *copy = pl_model_copy_shell (model);
  g_autoptr (PlCopier) copier = pl_copier_new (copy, NULL, NULL);

  copy->graph->extra = pl_model_hold_bytes (copy, model->graph->extra);
  pl_copier_graph (copier, copy->graph, model->graph);
  return copy;
}
