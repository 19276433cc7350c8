/* What differs at a node between two files. */
#include "ui/model/details-private.h"

#include "core/compare/elements.h"
#include "core/definitions/describe.h"

/* A shorter weight is spelled out in the difference's text. */
enum { FEWEST_VIEWED = 7 };
/* No weight takes more nodes than this to prepare. */
enum { MOST_PREPARING = 32 };

static char *
label_operand (const char *kind, const PlNode *node, guint index)
{
  g_autofree char *name = pl_sheet_name_operand (node, index);
  return g_strjoin (" ", kind, name, NULL);
}

/* NULL once the section is full. */
static PlDetail *
add_difference (PlSheet *sheet, const PlChange *change, const PlDifference *difference)
{
  gboolean is_operand = difference->operand >= 0, is_rewired = difference->kind == PL_CHANGE_INPUTS;
  guint index = is_operand ? difference->operand : 0;
  const PlValue *value = is_operand ? pl_node_input (change->after, index) : NULL;
  g_autofree char *label = is_operand ? label_operand (is_rewired ? "operand" : "weight",
                                                       value != NULL ? change->after : change->before, index)
                                      : g_strdup (difference->subject);
  gboolean is_viewed = difference->before != NULL && difference->after != NULL
                       && pl_tensors_are_comparable (difference->before, difference->after)
                       && difference->after->count >= FEWEST_VIEWED && difference->kind != PL_CHANGE_ROUNDING;
  g_autofree char *type = is_viewed ? pl_type_to_string (&difference->after->type) : NULL;
  gboolean is_same_type = is_viewed && difference->before->type.elem == difference->after->type.elem;
  PlDetail *detail = pl_sheet_add (sheet, DIFFERENCES, label,
                                   difference->kind == PL_CHANGE_ROUNDING ? "only by rounding"
                                   : is_same_type                         ? type
                                                                          : difference->text,
                                   pl_sheet_link (sheet, value != NULL && !is_viewed ? value->producer : NULL));

  if (detail == NULL)
    return NULL;
  detail->is_unset = difference->kind == PL_CHANGE_ROUNDING;
  detail->note = value != NULL && !is_rewired ? pl_sheet_shorten (value->name) : NULL;
  if (is_viewed) {
    detail->tensor = pl_tensor_ref (difference->after);
    detail->tensor_before = pl_tensor_ref (difference->before);
  }
  return detail;
}

/* The nodes that compute `value` from weights alone, such as a Transpose or a DequantizeLinear. It is empty if the
 * value depends on anything else. Free the array. */
static GPtrArray *
list_preparing (const PlValue *value)
{
  GPtrArray *nodes = g_ptr_array_new ();

  if (value != NULL && value->producer->kind != PL_NODE_CONST)
    g_ptr_array_add (nodes, value->producer);
  for (guint n = 0; n < nodes->len; n++) {
    const PlNode *node = nodes->pdata[n];
    for (guint i = 0; i < node->n_inputs && nodes->len <= MOST_PREPARING; i++)
      if (node->inputs[i] != NULL && pl_value_constant (node->inputs[i]) == NULL
          && !g_ptr_array_find (nodes, node->inputs[i]->producer, NULL))
        g_ptr_array_add (nodes, node->inputs[i]->producer);
    if (nodes->len > MOST_PREPARING || (node->kind == PL_NODE_INPUT && node->tensor == NULL))
      g_ptr_array_set_size (nodes, 0);
  }
  return nodes;
}

/* A comparison blames the node that applies a weight, and not those that prepare it. */
static void
add_prepared_weight (PlSheet *sheet, const PlDiff *diff, const PlNode *node, guint index)
{
  g_autoptr (GPtrArray) preparing = list_preparing (node->inputs[index]);

  for (guint n = 0; n < preparing->len; n++) {
    const PlChange *change = pl_diff_find_change (diff, preparing->pdata[n]);
    for (guint i = 0; change != NULL && i < change->differences->len; i++) {
      PlDetail *detail = add_difference (sheet, change, &g_array_index (change->differences, PlDifference, i));
      if (detail == NULL)
        return;
      g_autofree char *operand = label_operand ("operand", node, index);
      g_autofree char *lead = g_strdup_printf ("Behind %s, in %s:", operand, change->after->op);
      detail->lead = pl_sheet_shorten (lead);
    }
  }
}

static gboolean
is_unpaired (const PlValue *value, const PlNode *const *partners)
{
  return value != NULL && value->producer->kind == PL_NODE_OPERATOR && partners[value->producer->id] == NULL;
}

static void
add_neighbour (PlSheet *sheet, const char *label, const char *format, const PlNode *node, guint file)
{
  PlDetail *detail = pl_sheet_add_owned (sheet, DIFFERENCES, label, g_strdup_printf (format, node->op));

  if (detail != NULL) {
    detail->link = (PlJump){ PL_JUMP_NODE, file, node->id };
    detail->note = pl_sheet_shorten (node->name);
  }
}

/* A diff reports a node that came or went on its own, and not at its neighbours. */
static void
add_neighbours (PlSheet *sheet, const PlDiff *diff, const PlNode *partner, const PlNode *node)
{
  for (guint i = 0; i < MAX (node->n_inputs, partner->n_inputs); i++) {
    const PlValue *was = pl_node_input (partner, i), *is = pl_node_input (node, i);
    g_autofree char *label = label_operand ("operand", is != NULL ? node : partner, i);
    if (is_unpaired (is, diff->in_before))
      add_neighbour (sheet, label, "comes from %s, which is new", is->producer, sheet->file);
    else if (is_unpaired (was, diff->in_after))
      add_neighbour (sheet, label, "came from %s, which is gone", was->producer, sheet->file - 1);
  }
  const PlValue *result = pl_node_output (node, 0);
  const PlValue *counterpart = result != NULL ? pl_diff_counterpart (diff, result, TRUE) : NULL;
  if (is_unpaired (counterpart, diff->in_after))
    add_neighbour (sheet, "result", "stands for that of %s, which is gone", counterpart->producer, sheet->file - 1);
}

static guint
count_within (const PlGraph *body, const GPtrArray *nodes)
{
  guint count = 0;

  for (guint i = 0; body != NULL && i < nodes->len; i++)
    count += pl_graph_encloses (body, ((const PlNode *) nodes->pdata[i])->graph);
  return count;
}

static void
add_body (PlSheet *sheet, const PlDiff *diff, const PlNode *partner, const PlAttr *attr)
{
  guint count =
      count_within (attr->graph, diff->added) + count_within (pl_node_graph (partner, attr->name), diff->removed);

  for (guint i = 0; i < diff->changed->len; i++) {
    const PlChange *change = &g_array_index (diff->changed, PlChange, i);
    count += change->kinds != PL_CHANGE_ROUNDING && pl_graph_encloses (attr->graph, change->after->graph);
  }
  g_autofree char *text = g_strdup_printf ("in %'u node%s", count, count == 1 ? "" : "s");
  if (count > 0)
    pl_sheet_add (sheet, DIFFERENCES, attr->name, text, (PlJump){ PL_JUMP_GRAPH, sheet->file, attr->graph->id });
}

void
pl_sheet_add_differences (PlSheet *sheet, const PlDiff *diff, const PlNode *node)
{
  const PlNode *partner = diff->in_before[node->id];
  const PlChange *change = pl_diff_find_change (diff, node);

  for (guint i = 0; change != NULL && i < change->differences->len; i++)
    add_difference (sheet, change, &g_array_index (change->differences, PlDifference, i));
  for (guint i = 0; i < node->n_attrs; i++)
    if (pl_node_graph (node, node->attrs[i].name) != NULL)
      add_body (sheet, diff, partner, &node->attrs[i]);
  for (guint i = 0; i < MIN (node->n_inputs, PL_WIDE); i++)
    add_prepared_weight (sheet, diff, node, i);
  if (node->kind != PL_NODE_CONST)
    add_neighbours (sheet, diff, partner, node);

  int was = pl_operator_version (partner->domain, partner->op, pl_node_opset (partner)),
      is = pl_operator_version (node->domain, node->op, pl_node_opset (node));
  if (partner->op == node->op && was != is)
    pl_sheet_add_owned (sheet, DIFFERENCES, "operator's version", g_strdup_printf ("%d → %d", was, is));
}
