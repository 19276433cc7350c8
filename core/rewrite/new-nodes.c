/* The nodes that a pass adds.
 *
 * Later opsets take as inputs what earlier ones took as attributes. A pass gives all such arguments as attributes, and
 * this turns them into constants where the node's opset wants that. */
#include "core/definitions/definition.h"
#include "core/rewrite/transaction-private.h"

/* That of another input with the same type variable, else the usual one for the attribute's kind. */
static PlElem
elem_for (const PlDefinition *definition, const PlNode *draft, guint place, const PlAttr *attr)
{
  const char *variable = definition->operands[place].variable;

  for (guint i = 0; variable != NULL && i < MIN (draft->n_inputs, definition->n_operands); i++)
    if (i != place && draft->inputs[i] != NULL && g_strcmp0 (definition->operands[i].variable, variable) == 0)
      return draft->inputs[i]->facts.type.elem;
  return attr->kind == PL_ATTR_INT || attr->kind == PL_ATTR_INTS ? PL_I64 : PL_F32;
}

/* NULL unless the attribute holds numbers and the type is plain. */
static PlTensor *
as_tensor (const PlAttr *attr, PlElem elem, gboolean as_vector)
{
  gboolean is_list = attr->kind == PL_ATTR_INTS || attr->kind == PL_ATTR_FLOATS;
  if ((!is_list && attr->kind != PL_ATTR_INT && attr->kind != PL_ATTR_FLOAT) || attr->reference != NULL)
    return NULL;

  PlTensor *tensor = pl_tensor_new (&(PlType){ elem, is_list || as_vector, { is_list ? attr->count : 1 } });
  for (gsize i = 0; tensor != NULL && i < tensor->count; i++) {
    if (attr->kind == PL_ATTR_INT || attr->kind == PL_ATTR_INTS)
      pl_tensor_set_int (tensor, i, is_list ? attr->ints[i] : attr->i);
    else
      pl_tensor_set (tensor, i, is_list ? attr->floats[i] : attr->f);
  }
  return tensor;
}

static int
place_as_operand (const PlDefinition *definition, const PlAttr *attr)
{
  return pl_definition_attr (definition, attr->name) == NULL ? pl_definition_find_operand (definition, attr->name) : -1;
}

void
pl_rewriter_spell (PlRewriter *rewriter, PlGraph *graph, PlNode *draft)
{
  gboolean is_onnx = draft->kind == PL_NODE_OPERATOR && (draft->domain == NULL || draft->domain[0] == '\0');
  const PlDefinition *definition =
      is_onnx && draft->n_attrs > 0 ? pl_definition_find ("", draft->op, graph->opset) : NULL;
  guint n_inputs = 0, n_attrs = 0;

  for (guint i = 0; definition != NULL && i < draft->n_attrs; i++)
    n_inputs = MAX (n_inputs, (guint) (place_as_operand (definition, &draft->attrs[i]) + 1));
  if (n_inputs == 0)
    return;

  n_inputs = MAX (n_inputs, draft->n_inputs);
  g_autofree PlValue **inputs = g_new (PlValue *, n_inputs);
  g_autofree PlAttr *attrs = g_new (PlAttr, draft->n_attrs);
  for (guint i = 0; i < n_inputs; i++)
    inputs[i] = pl_node_input (draft, i);
  for (guint i = 0; i < draft->n_attrs; i++) {
    const PlAttr *attr = &draft->attrs[i];
    int place = place_as_operand (definition, attr);
    /* TopK's count is the one number that became a vector. */
    g_autoptr (PlTensor) tensor =
        place >= 0 ? as_tensor (attr, elem_for (definition, draft, place, attr), g_str_equal (attr->name, "k")) : NULL;
    if (tensor != NULL)
      inputs[place] = pl_rewrite_add (rewriter, attr->name, &(PlNode){ .kind = PL_NODE_CONST, .tensor = tensor });
    else
      attrs[n_attrs++] = *attr;
  }
  draft->n_inputs = n_inputs;
  draft->inputs = pl_model_copy_memory (rewriter->model, inputs, n_inputs * sizeof (PlValue *));
  draft->n_attrs = n_attrs;
  draft->attrs = pl_model_copy_attrs (rewriter->model, attrs, n_attrs);
}

const char *
pl_rewrite_name (PlRewriter *rewriter, const char *stem, const char *role)
{
  return pl_names_claim (rewriter->names, stem, role);
}

PlNode *
pl_rewrite_place (PlRewriter *rewriter, const PlNode *draft)
{
  PlNode *node = pl_rewriter_insert (rewriter, draft->graph, draft);
  pl_queue_push (&rewriter->stale, node);
  return node;
}

PlValue *
pl_rewrite_add (PlRewriter *rewriter, const char *role, const PlNode *draft)
{
  const PlNode *root = rewriter->root;
  PlGraph *graph = draft->graph != NULL ? draft->graph : root->graph;
  PlNode full = *draft;

  pl_rewriter_spell (rewriter, graph, &full);
  full.name = pl_rewrite_name (rewriter, draft->name != NULL ? draft->name : root->name, role);
  full.scope = root->scope;
  full.n_outputs = MAX (draft->n_outputs, 1);
  g_autofree PlValue **outputs = g_new (PlValue *, full.n_outputs);
  for (guint i = 0; i < full.n_outputs; i++)
    outputs[i] = pl_model_add_value (rewriter->model, i == 0 ? full.name : pl_rewrite_name (rewriter, full.name, NULL));
  full.outputs = outputs;

  PlNode *node = pl_rewriter_insert (rewriter, graph, &full);
  for (guint i = 0; i < node->n_inputs; i++)
    pl_rewriter_refuse_if_out_of_sight (rewriter, node, node->inputs[i]);
  pl_rewriter_infer (rewriter, node);
  return node->outputs[0];
}

PlValue *
pl_rewrite_const (PlRewriter *rewriter, const char *role, const PlTensor *tensor)
{
  return pl_rewrite_const_for (rewriter, rewriter->root, role, tensor);
}

PlValue *
pl_rewrite_const_for (PlRewriter *rewriter, const PlNode *reader, const char *role, const PlTensor *tensor)
{
  return pl_rewrite_add (rewriter, role,
                         &(PlNode){ .kind = PL_NODE_CONST, .name = reader->name, .tensor = (PlTensor *) tensor });
}

PlValue *
pl_rewrite_ints (PlRewriter *rewriter, const char *role, const gint64 *numbers, int count)
{
  g_autoptr (PlTensor) tensor = pl_tensor_new_ints (numbers, count);
  return pl_rewrite_const (rewriter, role, tensor);
}
