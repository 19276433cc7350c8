#include "core/compare/signature-private.h"

#include "core/eval/op.h"

enum { SHORT_LIST = 4, FEWEST_OUTLINED = 16, OUTLINED_BYTES = 128 };

const PlNode *
pl_signature_source (const PlNode *node, guint index)
{
  const PlValue *value = pl_node_input (node, index);
  return value != NULL && value->producer->kind != PL_NODE_CONST ? value->producer : NULL;
}

guint
pl_signature_port (const PlNode *node, guint index)
{
  return index == 1 && node->n_inputs == 2 && pl_node_has_trait (node, PL_OP_COMMUTATIVE) ? 0 : index;
}

static guint64
hash_type (const PlType *type)
{
  guint64 hash = pl_hash_mix (type->elem + 1, type->rank);
  for (int i = 0; i < type->rank; i++)
    hash = pl_hash_mix (hash, pl_dim_is_number (type->dims[i]) ? type->dims[i] : -1);
  return hash;
}

static guint64
hash_op (const PlNode *node)
{
  return pl_hash_mix (g_str_hash (node->op), g_str_hash (node->domain));
}

static guint64
hash_place (const PlGraph *graph)
{
  guint64 hash = 0;
  for (; graph->owner != NULL; graph = graph->owner->graph)
    hash = pl_hash_mix (hash + 1, graph == pl_node_graph (graph->owner, "else_branch"));
  return hash;
}

/* A bit for each of the first elements that is less than the next. 0 unless they go up and down as trained weights do.
 */
static guint64
outline_of (const PlTensor *tensor)
{
  gsize count = pl_elem_is_float (tensor->type.elem) && tensor->count >= FEWEST_OUTLINED
                    ? MIN (tensor->count, OUTLINED_BYTES / pl_elem_size (tensor->type.elem))
                    : 0;
  guint64 bits = 0;
  gsize n_rises = 0;

  for (gsize i = 1; i < count; i++) {
    bits = bits << 1 | (pl_tensor_get (tensor, i - 1) < pl_tensor_get (tensor, i));
    n_rises += bits & 1;
  }
  return 4 * n_rises >= count && 4 * n_rises <= 3 * count ? bits : 0;
}

/* Sums make a hash that does not depend on order. */
static void
sign_alone (const PlNode *node, PlSignature *signature, GString *text)
{
  guint64 attrs = 0, types = 0, weights = 0, outlines = 0;

  for (guint i = 0; i < node->n_attrs; i++) {
    g_string_assign (text, node->attrs[i].name);
    pl_attr_print (&node->attrs[i], text);
    attrs += pl_hash_mix (1, g_str_hash (text->str));
  }
  for (guint i = 0; i <= node->n_inputs; i++) {
    const PlTensor *tensor = i < node->n_inputs ? pl_value_constant (node->inputs[i]) : node->tensor;
    if (tensor != NULL) {
      types += pl_hash_mix (hash_type (&tensor->type), pl_signature_port (node, i));
      weights += pl_hash_mix (pl_tensor_hash (tensor), pl_signature_port (node, i));
      outlines += outline_of (tensor) * (2 * pl_signature_port (node, i) + 1);
      signature->has_weights |=
          tensor->count > SHORT_LIST || (tensor->count > 1 && pl_elem_is_float (tensor->type.elem));
    }
  }
  signature->place = hash_place (node->graph);
  signature->form = pl_hash_mix (pl_hash_mix (hash_op (node), attrs), pl_hash_mix (types, signature->place));
  signature->content = pl_hash_mix (signature->form, weights);
  signature->outline = outlines != 0 ? pl_hash_mix (signature->form, outlines) : 0;
  signature->type = pl_node_output (node, 0) != NULL ? hash_type (&node->outputs[0]->facts.type) : 0;
}

/* Each node sums what its neighbours on one side pass on. `sums` then holds, by id, one step of each hash. */
typedef struct {
  guint64 all, next, near;
} Sums;

static void
pass_on (Sums *to, const PlNode *from, const Sums *own, guint64 edge)
{
  guint64 op = pl_hash_mix (hash_op (from), edge);
  to->all += pl_hash_mix (op, own->all);
  to->near += pl_hash_mix (op, own->next);
  to->next += op;
}

static guint64
hash_edge (const PlNode *reader, guint index)
{
  return pl_hash_mix (pl_signature_port (reader, index) + 1, reader->inputs[index]->port);
}

PlSignature *
pl_signatures_new (const PlModel *model, const GPtrArray *nodes)
{
  PlSignature *signatures = g_new0 (PlSignature, model->nodes->len + 1);
  g_autofree Sums *above = g_new0 (Sums, model->nodes->len + 1), *below = g_new0 (Sums, model->nodes->len + 1);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint n = 0; n < nodes->len; n++) {
    const PlNode *node = nodes->pdata[n], *mirrored = nodes->pdata[nodes->len - 1 - n], *source;
    for (guint i = 0; i < node->n_inputs; i++)
      if ((source = pl_signature_source (node, i)) != NULL)
        pass_on (&above[node->id], source, &above[source->id], hash_edge (node, i));
    for (guint i = 0; i < mirrored->n_inputs; i++)
      if ((source = pl_signature_source (mirrored, i)) != NULL)
        pass_on (&below[source->id], mirrored, &below[mirrored->id], hash_edge (mirrored, i));
  }
  for (guint n = 0; n < nodes->len; n++) {
    const PlNode *node = nodes->pdata[n];
    PlSignature *signature = &signatures[node->id];
    sign_alone (node, signature, text);
    signature->above = pl_hash_mix (hash_op (node), above[node->id].all);
    signature->below = pl_hash_mix (hash_op (node), below[node->id].all);
    signature->near_above = above[node->id].near;
    signature->near_below = below[node->id].near;
  }
  return signatures;
}
