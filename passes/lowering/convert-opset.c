/* ReduceMean(x) axes=[1] at opset 17  =>  ReduceMean(x, {1}) at opset 18
 *
 * What the signatures show is converted here, for all operators alike. The rest is in changes.c. */
#include "core/eval/op.h"
#include "core/graph/text.h"
#include "passes/lowering/lowering.h"
#include "passes/support/arguments.h"

#include <math.h>
#include <string.h>

void
pl_respelling_set_input (PlRespelling *respelling, guint index, PlValue *value)
{
  PlNode *draft = &respelling->draft;

  g_assert (index < PL_MOST_CHANGED_INPUTS && draft->inputs == respelling->inputs);
  respelling->inputs[index] = value;
  draft->n_inputs = MAX (draft->n_inputs, index + 1);
  while (draft->n_inputs > 0 && draft->inputs[draft->n_inputs - 1] == NULL)
    draft->n_inputs--;
}

static void
drop_attr (PlRespelling *respelling, const char *name)
{
  guint count = 0;

  for (guint i = 0; i < respelling->draft.n_attrs; i++)
    if (g_strcmp0 (respelling->attrs[i].name, name) != 0)
      respelling->attrs[count++] = respelling->attrs[i];
  respelling->draft.n_attrs = count;
}

void
pl_respelling_drop (PlRespelling *respelling, const char *name)
{
  int place = pl_node_find_operand (respelling->node, name);

  drop_attr (respelling, name);
  if (place > 0 && respelling->draft.op == respelling->node->op)
    pl_respelling_set_input (respelling, place, NULL);
}

void
pl_respelling_set (PlRespelling *respelling, PlAttr attr)
{
  pl_respelling_drop (respelling, attr.name);
  g_assert (respelling->draft.n_attrs < PL_MOST_CHANGED_ATTRS);
  respelling->attrs[respelling->draft.n_attrs++] = *pl_model_copy_attrs (respelling->node->graph->model, &attr, 1);
}

static gboolean
concerns (const PlOpsetChange *change, const PlNode *node, int from, int to)
{
  return (from < change->opset) != (to < change->opset)
         && (change->ops == NULL || pl_text_has_word (change->ops, node->op));
}

static gboolean
matters (const PlOpsetChange *change, const PlNode *node, int from, int to)
{
  return concerns (change, node, from, to) && (change->matters == NULL || change->matters (node, from < to));
}

static gboolean
conforms_at (const PlNode *node, int opset)
{
  PlNode there = *node;

  there.opset = opset;
  return pl_node_conforms (&there, NULL);
}

/* In a function, the facts are those of just one call and attributes may be the caller's, so neither is believed. */
static gboolean
carries_over (const PlNode *node, int to)
{
  int from = pl_node_opset (node);
  const PlDefinition *old = pl_definition_find ("", node->op, from), *new = pl_definition_find ("", node->op, to);
  gboolean in_function = !pl_graph_encloses (node->graph->model->graph, node->graph);
  guint count;
  const PlOpsetChange *changes = pl_opset_changes (&count);

  if (old == NULL || old->unofficial)
    return TRUE;
  for (guint i = 0; i < count; i++)
    if (in_function ? concerns (&changes[i], node, from, to) && (changes[i].ops != NULL || to < from)
                    : matters (&changes[i], node, from, to))
      return FALSE;
  if (old == new)
    return new->since <= to;
  return !(in_function && to < from) && conforms_at (node, to);
}

/* An operand that the other opset has as an attribute. */
static gboolean
turn_into_attr (PlRespelling *respelling, guint place, const PlAttr *wanted)
{
  PlMatch *match = respelling->match;
  const PlValue *value = respelling->inputs[place];
  const PlTensor *tensor = pl_value_content (value);

  if (tensor == NULL
      && (tensor = pl_require_constant (match, value, "each operand that becomes an attribute is a constant")) == NULL)
    return FALSE;

  gboolean is_list = wanted->kind == PL_ATTR_INTS || wanted->kind == PL_ATTR_FLOATS;
  if (!pl_require_valid (match, respelling->node, is_list || tensor->count == 1))
    return FALSE;
  g_autofree gint64 *ints = g_new0 (gint64, tensor->count + 1);
  g_autofree float *floats = g_new0 (float, tensor->count + 1);
  for (gsize i = 0; i < tensor->count; i++) {
    double number = pl_tensor_get (tensor, i);
    floats[i] = (float) number;
    if (wanted->kind == PL_ATTR_INT || wanted->kind == PL_ATTR_INTS)
      ints[i] = pl_tensor_get_int (tensor, i);
    else if (floats[i] != number && !isnan (number))
      return pl_require (match, FALSE, "no-equivalent", NULL, "an attribute, which is f32, can hold the number",
                         "%V is %g", value, number);
  }

  PlAttr attr = { wanted->name, wanted->kind, is_list ? tensor->count : 0 };
  switch (wanted->kind) {
  case PL_ATTR_INT: attr.i = ints[0]; break;
  case PL_ATTR_INTS: attr.ints = ints; break;
  case PL_ATTR_FLOAT: attr.f = floats[0]; break;
  default: attr.floats = floats; break;
  }
  pl_respelling_set_input (respelling, place, NULL);
  if (tensor->count > 0 || strcmp (wanted->name, "axes") != 0)
    pl_respelling_set (respelling, attr);
  return TRUE;
}

/* The rewriter turns attributes into operands. This does the reverse, and drops the defaults that have no place. */
static gboolean
follow_signature (PlRespelling *respelling)
{
  const PlNode *node = respelling->node;
  const PlDefinition *old = pl_node_find_definition (node, NULL);
  const PlDefinition *new = pl_definition_find ("", respelling->draft.op, respelling->to);

  for (guint i = respelling->draft.n_attrs; i-- > 0;) {
    const PlAttr *attr = &respelling->attrs[i];
    if (pl_definition_attr (new, attr->name) == NULL && pl_node_attr_is_default (node, attr)
        && pl_definition_find_operand (new, attr->name) < 0)
      drop_attr (respelling, attr->name);
  }
  for (guint i = new->n_operands; i < MIN (respelling->draft.n_inputs, old->n_operands); i++) {
    const PlAttrDefinition *attr = pl_definition_attr (new, old->operands[i].attribute);
    if (respelling->inputs[i] != NULL && attr != NULL && !turn_into_attr (respelling, i, &attr->fallback))
      return FALSE;
  }
  return TRUE;
}

static gboolean
apply_changes (PlRespelling *respelling, GString *told)
{
  guint count;
  const PlOpsetChange *changes = pl_opset_changes (&count);

  for (guint i = 0; i < count; i++) {
    const PlOpsetChange *change = &changes[respelling->from < respelling->to ? i : count - 1 - i];
    if (!matters (change, respelling->node, respelling->from, respelling->to))
      continue;
    if (change->apply == NULL)
      return pl_require (respelling->match, FALSE, "no-equivalent", NULL, "the node means the same at both opsets",
                         "from opset %d on, %s", change->opset, change->what);
    if (!change->apply (respelling))
      return FALSE;
    g_string_append_printf (told, " From opset %d on, %s.", change->opset, change->what);
  }
  return TRUE;
}

/* Names the arguments that have changed between attribute and operand. */
static void
tell_moves (const PlNode *before, const PlNode *after, GString *told)
{
  for (int back = 0; back < 2; back++) {
    const PlNode *one = back ? after : before, *other = back ? before : after;
    for (guint i = 0; i < one->n_attrs; i++) {
      int place = pl_node_find_operand (other, one->attrs[i].name);
      if (place > 0 && pl_node_input (other, place) != NULL)
        g_string_append_printf (
            told, back ? " The operand %s becomes an attribute." : " The attribute %s becomes an operand.",
            one->attrs[i].name);
    }
  }
}

static gboolean
convert (PlMatch *match, const PlNode *node)
{
  g_autoptr (GError) error = NULL;

  if (node->opset == 0)
    return pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node, "the node has yet to be converted", "%N is at opset %d",
                       node, node->graph->opset);
  if (pl_node_find_definition (node, &error) == NULL || node->n_attrs > PL_MOST_CHANGED_ATTRS / 2)
    return pl_require (match, FALSE, "invalid-node", node, "the node is valid at its own opset", "%s",
                       error != NULL ? error->message : "it repeats attributes");

  const PlDefinition *there = pl_definition_find ("", node->op, node->graph->opset);
  if (there->since > node->graph->opset && !pl_text_has_word ("Resize ScatterElements", node->op))
    return pl_require (match, FALSE, "no-equivalent", node, "the opset has the operator, or it can be decomposed",
                       "it came with opset %d", there->since);

  PlNode before = *node;
  PlRespelling respelling = { match, pl_match_fire (match, ""), node, node->opset, node->graph->opset, *node };
  g_autoptr (GString) told = g_string_new (NULL);
  respelling.draft.attrs = respelling.attrs;
  for (guint i = 0; i < node->n_attrs; i++)
    respelling.attrs[i] = node->attrs[i];
  /* No change touches the inputs of an operator that may have many. */
  if (node->n_inputs <= PL_MOST_CHANGED_INPUTS) {
    respelling.draft.inputs = respelling.inputs;
    for (guint i = 0; i < node->n_inputs; i++)
      respelling.inputs[i] = node->inputs[i];
  }
  if (!apply_changes (&respelling, told) || !follow_signature (&respelling))
    return FALSE;

  pl_rewrite_change (respelling.rewriter, node, &respelling.draft);
  tell_moves (&before, node, told);
  pl_match_fire (match, "%N (%s) goes from opset %d to %d.%s", node, before.op, respelling.from, respelling.to,
                 told->str);
  return TRUE;
}

static const PlPass convert_opset = {
  .name = "convert-opset",
  .summary = "Rewrites a node in the form that another opset requires",
  .rewrite = convert,
  .description = "It runs first, with --opset. Its first step gives the model the opset, and each later one converts a "
                 "node that would otherwise be invalid there or mean something else.",
  .reasons = (const PlReason[]){ { "no-equivalent", "The other opset cannot express what the node does." },
                                 { "not-constant", "An operand that must become an attribute is not a constant." },
                                 { "unknown-shape", "The conversion depends on a rank or size that is unknown." },
                                 { NULL } },
};

const PlConverter pl_builtin_converter = { carries_over, &convert_opset, &pl_pass_decompose_operator };
