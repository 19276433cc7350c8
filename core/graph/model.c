#include "core/graph/model.h"

#include "core/graph/data-file.h"
#include "core/graph/error.h"
#include "core/graph/memory.h"
#include "core/graph/text.h"

#include <stdlib.h>
#include <string.h>

enum { SLAB = 32 << 10, SMALL_BLOCK = 256 << 10, MOST_SMALL_BLOCKS = 16 };

static void
clear_graph (gpointer data)
{
  PlGraph *graph = data;
  g_ptr_array_unref (graph->inputs);
  g_ptr_array_unref (graph->outputs);
}

static void
clear_node (gpointer node)
{
  pl_tensor_unref (((PlNode *) node)->tensor);
}

PlModel *
pl_model_new (int opset)
{
  PlModel *model = g_new0 (PlModel, 1);
  model->opsets = g_array_new (FALSE, FALSE, sizeof (PlOpset));
  model->functions = g_array_new (FALSE, FALSE, sizeof (PlFunction));
  model->weight_files = g_ptr_array_new_with_free_func (g_free);
  model->open_files = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_data_file_unref);
  model->nodes = g_ptr_array_new_with_free_func (clear_node);
  model->values = g_ptr_array_new ();
  model->graphs = g_ptr_array_new_with_free_func (clear_graph);
  model->blocks = g_ptr_array_new_with_free_func (free);
  model->held_tensors = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  model->held_bytes = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  model->own_domain = g_intern_static_string ("");
  model->graph = pl_model_add_graph (model, NULL);
  model->graph->opset = opset;
  return model;
}

void
pl_model_free (PlModel *model)
{
  g_array_unref (model->opsets);
  g_array_unref (model->functions);
  g_ptr_array_unref (model->weight_files);
  g_ptr_array_unref (model->open_files);
  g_ptr_array_unref (model->nodes);
  g_ptr_array_unref (model->values);
  g_ptr_array_unref (model->graphs);
  g_ptr_array_unref (model->held_tensors);
  g_ptr_array_unref (model->held_bytes);
  g_ptr_array_unref (model->blocks);
  if (model->lease != 0)
    pl_dims_release (model->lease);
  g_free (model);
}

void
pl_model_import_opset (PlModel *model, const char *domain, gint64 version)
{
  PlOpset opset = { g_intern_string (domain), version };
  for (guint i = 0; i < model->opsets->len; i++)
    if (g_array_index (model->opsets, PlOpset, i).domain == opset.domain)
      return;
  g_array_append_val (model->opsets, opset);
}

static const PlOpset *
find_opset (const PlOpset *opsets, guint count, const char *domain)
{
  for (guint i = 0; i < count; i++)
    if (strcmp (opsets[i].domain, domain) == 0)
      return &opsets[i];
  return NULL;
}

gint64
pl_model_opset_of (const PlModel *model, const char *domain)
{
  const PlOpset *opset = find_opset ((const PlOpset *) model->opsets->data, model->opsets->len, domain);

  for (guint i = 0; opset == NULL && i < model->functions->len; i++) {
    const PlFunction *function = &g_array_index (model->functions, PlFunction, i);
    opset = find_opset (function->opsets, function->n_opsets, domain);
  }
  return opset != NULL ? opset->version : 1;
}

gboolean
pl_model_is_intact (const PlModel *model, GError **error)
{
  for (guint i = 0; i < model->open_files->len; i++)
    if (!pl_data_file_check (model->open_files->pdata[i], error))
      return FALSE;
  return TRUE;
}

gboolean
pl_model_has_weights (const PlModel *model, GError **error)
{
  if (model->missing_weights == NULL)
    return pl_model_is_intact (model, error);
  return pl_fail (error, PL_ERROR_INVALID,
                  "the weights file %s is missing, so the model can be shown, but not optimised, run or written",
                  model->missing_weights);
}

/* Nodes, values and the lists between them each lie together, so that a walk over the graph does not drag names and
 * attributes through the cache. Their pools take slabs from the general one. */
typedef enum { GENERAL, NODES, VALUES, LINKS } Pool;

static gpointer
allocate (PlModel *model, Pool pool, gsize size)
{
  char **next = &model->pools[pool].next;
  gsize *left = &model->pools[pool].left;

  size = (size + 7) & ~(gsize) 7;
  if ((size > *left || *next == NULL) && pool != GENERAL) {
    *left = MAX (size, SLAB);
    *next = allocate (model, GENERAL, *left);
  } else if (size > *left || *next == NULL) {
    *left = MAX (size, model->blocks->len < MOST_SMALL_BLOCKS ? SMALL_BLOCK : PL_HUGE_PAGE);
    *next = pl_memory_allocate (*left);
    if (*next == NULL)
      g_error ("failed to allocate room for the model");
    g_ptr_array_add (model->blocks, *next);
  }
  *left -= size;
  *next += size;
  return *next - size;
}

static gpointer
copy_links (PlModel *model, gconstpointer links, guint count)
{
  return links == NULL ? NULL
                       : memcpy (allocate (model, LINKS, count * sizeof (gpointer)), links, count * sizeof (gpointer));
}

gpointer
pl_model_copy_memory (PlModel *model, gconstpointer memory, gsize size)
{
  return memory == NULL ? NULL : memcpy (allocate (model, GENERAL, size), memory, size);
}

const char *
pl_model_copy_string (PlModel *model, const char *text)
{
  return text == NULL ? NULL : pl_model_copy_memory (model, text, strlen (text) + 1);
}

const PlTensor *
pl_model_hold_tensor (PlModel *model, const PlTensor *tensor)
{
  if (tensor != NULL)
    g_ptr_array_add (model->held_tensors, pl_tensor_ref (tensor));
  return tensor;
}

GBytes *
pl_model_hold_bytes (PlModel *model, GBytes *bytes)
{
  if (bytes != NULL)
    g_ptr_array_add (model->held_bytes, g_bytes_ref (bytes));
  return bytes;
}

static void
copy_content (PlModel *model, PlAttr *attr)
{
  const char **strings;
  switch (attr->kind) {
  case PL_ATTR_STRING: attr->s = pl_model_copy_string (model, attr->s); break;
  case PL_ATTR_TENSOR: pl_model_hold_tensor (model, attr->tensor); break;
  case PL_ATTR_FLOATS: attr->floats = pl_model_copy_memory (model, attr->floats, attr->count * sizeof (float)); break;
  case PL_ATTR_INTS: attr->ints = pl_model_copy_memory (model, attr->ints, attr->count * sizeof (gint64)); break;
  case PL_ATTR_GRAPHS:
    attr->graphs = pl_model_copy_memory (model, attr->graphs, attr->count * sizeof (PlGraph *));
    break;
  case PL_ATTR_STRINGS:
    strings = allocate (model, GENERAL, attr->count * sizeof (char *));
    for (guint i = 0; i < attr->count; i++)
      strings[i] = pl_model_copy_string (model, attr->strings[i]);
    attr->strings = strings;
    break;
  default: break;
  }
}

const PlAttr *
pl_model_copy_attrs (PlModel *model, const PlAttr *attrs, guint count)
{
  PlAttr *copies = pl_model_copy_memory (model, attrs, count * sizeof (PlAttr));
  for (guint i = 0; copies != NULL && i < count; i++) {
    copies[i].name = pl_model_copy_string (model, attrs[i].name);
    copies[i].reference = pl_model_copy_string (model, attrs[i].reference);
    pl_model_hold_bytes (model, attrs[i].extra);
    if (attrs[i].reference == NULL)
      copy_content (model, &copies[i]);
  }
  return copies;
}

PlGraph *
pl_model_add_graph (PlModel *model, const char *name)
{
  PlGraph *graph = allocate (model, GENERAL, sizeof (PlGraph));
  *graph = (PlGraph){ .id = model->graphs->len,
                      .model = model,
                      .name = pl_model_copy_string (model, name),
                      .opset = model->graph != NULL ? model->graph->opset : 0,
                      .inputs = g_ptr_array_new (),
                      .outputs = g_ptr_array_new () };
  g_ptr_array_add (model->graphs, graph);
  return graph;
}

PlValue *
pl_model_add_value (PlModel *model, const char *name)
{
  PlValue *value = allocate (model, VALUES, sizeof (PlValue));

  if (model->lease == 0)
    model->lease = pl_dims_lease (0);
  *value =
      (PlValue){ .id = model->values->len, .name = pl_model_copy_string (model, name), .facts.type = PL_TYPE_UNKNOWN };
  g_ptr_array_add (model->values, value);
  return value;
}

static void
link_use (PlUse *use, PlUse **list, PlNode *node, guint index)
{
  *use = (PlUse){ .node = node, .index = index, .next = *list, .link = list };
  if (use->next != NULL)
    use->next->link = &use->next;
  *list = use;
}

static void
unlink_use (const PlUse *use)
{
  *use->link = use->next;
  if (use->next != NULL)
    use->next->link = use->link;
}

static void
link_input (PlNode *node, guint index)
{
  PlValue *value = node->inputs[index];
  if (value == NULL)
    return;
  link_use (&node->slots[index], &value->uses, node, index);
  value->n_uses++;
  if (value->first_reader != NULL && pl_node_precedes (node, value->first_reader))
    value->first_reader = node;
}

static void
unlink_input (PlNode *node, guint index)
{
  PlValue *value = node->inputs[index];
  if (value == NULL)
    return;
  unlink_use (&node->slots[index]);
  value->n_uses--;
  if (value->first_reader == node)
    value->first_reader = NULL;
}

void
pl_node_repoint (PlNode *node, guint index, PlValue *value)
{
  unlink_input (node, index);
  ((PlValue **) node->inputs)[index] = value;
  link_input (node, index);
}

static gint64
weight_of (const PlNode *node)
{
  return node->kind == PL_NODE_CONST && node->tensor != NULL ? (gint64) node->tensor->size : 0;
}

static void
take_out (PlNode *node, gboolean with_inputs)
{
  for (guint i = 0; with_inputs && i < node->n_inputs; i++)
    unlink_input (node, i);
  for (guint i = 0; i < node->n_after; i++)
    unlink_use (&node->slots[node->n_inputs + i]);
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL && node->outputs[i]->producer == node)
      node->outputs[i]->producer = NULL;

  *node->link = node->next;
  if (node->next != NULL)
    node->next->link = node->link;
  node->graph->n_nodes--;
  node->graph->model->weight_bytes -= weight_of (node);
}

static void
put_in (PlNode *node, gboolean with_inputs)
{
  PlGraph *graph = node->graph;

  if (node->n_slots < node->n_inputs + node->n_after) {
    node->n_slots = node->n_inputs + node->n_after;
    node->slots = allocate (graph->model, LINKS, node->n_slots * sizeof (PlUse));
  }
  for (guint i = 0; with_inputs && i < node->n_inputs; i++)
    link_input (node, i);
  for (guint i = 0; i < node->n_after; i++)
    link_use (&node->slots[node->n_inputs + i], &node->after[i]->followers, node, i);
  for (guint i = 0; i < node->n_outputs; i++) {
    if (node->outputs[i] != NULL) {
      node->outputs[i]->producer = node;
      node->outputs[i]->port = i;
    }
  }
  PL_FOR_EACH_BODY (body, node)
    body->owner = node;

  node->next = graph->nodes;
  node->link = &graph->nodes;
  if (node->next != NULL)
    node->next->link = &node->next;
  graph->nodes = node;
  graph->n_nodes++;
  graph->model->weight_bytes += weight_of (node);
}

void
pl_node_restore (PlNode *node, const PlNode *record)
{
  PlNode state = *record;
  PlTensor *old_tensor = node->tensor;
  gboolean keeps_inputs = node->n_inputs > PL_WIDE && node->graph != NULL && state.graph != NULL
                          && state.inputs == node->inputs && state.n_inputs == node->n_inputs
                          && state.n_after == node->n_after && state.position == node->position;

  if (node->graph != NULL)
    take_out (node, !keeps_inputs);
  state.id = node->id;
  state.followers = node->followers;
  state.slots = node->slots;
  state.n_slots = node->n_slots;
  /* A node that is out gives its weight back. */
  state.tensor = state.graph != NULL && state.tensor != NULL ? pl_tensor_ref (state.tensor) : NULL;
  *node = state;
  if (node->graph != NULL)
    put_in (node, !keeps_inputs);
  pl_tensor_unref (old_tensor);
}

void
pl_model_edit (PlModel *model, PlNode *node, const PlNode *draft)
{
  PlNode state = *draft;

  if (state.name != node->name) {
    const PlValue *first = pl_node_output (draft, 0);
    state.name = first != NULL && first->name == state.name ? state.name : pl_model_copy_string (model, state.name);
  }
  if (state.op != node->op)
    state.op = pl_text_intern (state.op);
  if (state.domain != node->domain)
    state.domain = state.domain[0] == '\0' ? model->own_domain : pl_text_intern (state.domain);
  if (state.scope != node->scope)
    state.scope = pl_model_copy_string (model, state.scope);
  if (state.inputs != node->inputs)
    state.inputs = copy_links (model, state.inputs, state.n_inputs);
  if (state.outputs != node->outputs)
    state.outputs = copy_links (model, state.outputs, state.n_outputs);
  if (state.after != node->after)
    state.after = copy_links (model, state.after, state.n_after);
  if (state.attrs != node->attrs)
    state.attrs = pl_model_copy_attrs (model, state.attrs, state.n_attrs);
  if (state.declared != node->declared)
    state.declared = pl_model_copy_memory (model, state.declared, sizeof (PlType));
  if (state.extra != node->extra)
    pl_model_hold_bytes (model, state.extra);
  state.resolved = false;
  pl_node_restore (node, &state);
}

PlNode *
pl_graph_add (PlGraph *graph, const PlNode *draft)
{
  static const char *const ops[] = {
    [PL_NODE_INPUT] = "Input", [PL_NODE_CONST] = "Const", [PL_NODE_OUTPUT] = "Output"
  };
  PlModel *model = graph->model;
  PlNode *node = allocate (model, NODES, sizeof (PlNode));
  PlNode state = *draft;

  *node = (PlNode){ .id = model->nodes->len };
  g_ptr_array_add (model->nodes, node);
  state.graph = graph;
  state.position = node->id;
  state.op = state.kind == PL_NODE_OPERATOR ? state.op : ops[state.kind];
  state.domain = state.domain != NULL ? state.domain : "";
  for (guint i = 0; state.name == NULL && i <= state.n_outputs; i++) {
    state.name = i == state.n_outputs ? state.op : state.outputs[i] != NULL ? state.outputs[i]->name : NULL;
    state.unnamed = true;
  }
  pl_model_edit (model, node, &state);
  if (node->kind == PL_NODE_INPUT || node->kind == PL_NODE_OUTPUT)
    g_ptr_array_add (node->kind == PL_NODE_INPUT ? graph->inputs : graph->outputs, node);
  return node;
}

const PlFunction *
pl_node_function (const PlNode *node)
{
  const GArray *functions = node->graph->model->functions;
  for (guint i = 0; i < functions->len; i++) {
    const PlFunction *function = &g_array_index (functions, PlFunction, i);
    if (function->name == node->op && function->domain == node->domain)
      return function;
  }
  return NULL;
}

PlGraph *
pl_graph_parent (const PlGraph *graph)
{
  return graph->owner != NULL ? graph->owner->graph : NULL;
}

gboolean
pl_graph_encloses (const PlGraph *outer, const PlGraph *inner)
{
  while (inner != NULL && inner != outer)
    inner = pl_graph_parent (inner);
  return inner != NULL;
}

PlNode *
pl_graph_representative (const PlGraph *graph, const PlNode *node)
{
  while (node != NULL && node->graph != graph)
    node = node->graph != NULL ? node->graph->owner : NULL;
  return (PlNode *) node;
}
