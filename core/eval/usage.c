#include "core/eval/usage-private.h"

#include "core/eval/op.h"
#include "core/graph/text.h"

#include <string.h>

enum { MOST_VISITS = 2000 };

static void
add_bound (PlUsage *usage, PlDim bound)
{
  for (guint i = 0; i < usage->n_bounds; i++) {
    if (usage->bounds[i] == bound || (pl_dim_is_number (bound) && pl_dim_is_number (usage->bounds[i]))) {
      usage->bounds[i] = MIN (usage->bounds[i], bound);
      return;
    }
  }
  if (usage->n_bounds < PL_MOST_HINTS)
    usage->bounds[usage->n_bounds++] = bound;
}

static const PlTensor *
scalar_input (const PlNode *node, guint index)
{
  const PlTensor *tensor = pl_value_content (pl_node_input (node, index));
  return tensor != NULL && tensor->count == 1 && pl_elem_is_plain (tensor->type.elem) ? tensor : NULL;
}

static void
note_indices (PlUsage *usage, const PlNode *node)
{
  const PlType *data = &node->inputs[0]->facts.type;
  gint64 axis = pl_node_int (node, "axis", 0);

  if (data->rank < 0)
    add_bound (usage, PL_DIM_UNKNOWN);
  for (int i = 0; i < data->rank; i++)
    if (g_str_has_suffix (node->op, "ND") || axis == i || axis == i - data->rank)
      add_bound (usage, data->dims[i]);
}

/* Notes what one reader tells, and returns whether the elements go on into its result. */
static gboolean
note_use (PlUsage *usage, const PlNode *node, guint index)
{
  const PlOp *op = pl_node_op (node);
  if (op == NULL)
    return FALSE;

  const PlTensor *other = index < 2 ? scalar_input (node, 1 - index) : NULL;
  if (index == 1 && (g_str_has_prefix (op->name, "Gather") || g_str_has_prefix (op->name, "Scatter")))
    note_indices (usage, node);
  else if (index == 1 && g_str_has_suffix (op->name, "Loss") && node->inputs[0]->facts.type.rank > 1)
    add_bound (usage, node->inputs[0]->facts.type.dims[1]);
  else if (index == 0 && other != NULL && pl_node_is (node, "OneHot"))
    add_bound (usage, pl_dim_from_integer (pl_tensor_get_int (other, 0)));
  else if (other != NULL && pl_node_is (node, "Equal") && usage->n_favourites < PL_MOST_HINTS)
    usage->favourites[usage->n_favourites++] = pl_tensor_get_int (other, 0);
  else if (pl_text_has_word (index == 0 ? "ConstantOfShape Loop" : "Expand Tile Range TopK Reshape LSTM GRU RNN",
                             op->name))
    usage->is_size = TRUE;
  else if (index == 1 && pl_text_has_word ("Div Mod", op->name))
    usage->is_divisor = TRUE;
  else if ((pl_node_is (node, "Cast") && pl_node_int (node, "to", 0) == PL_BOOL)
           || (index == 1 && other != NULL && pl_node_is (node, "Sub") && pl_tensor_is_all (other, 1)))
    usage->is_mask = TRUE;
  else
    return ((op->moves >> MIN (index, 31)) & 1) || (index == 0 && (op->traits & PL_OP_RESHAPES))
           || pl_text_has_word ("Cast Identity Add Where", op->name);
  return FALSE;
}

PlUsage
pl_usage_of (const PlNode *input)
{
  PlUsage usage = { FALSE };
  g_autofree char *name = g_ascii_strdown (input->name, -1);
  g_autoptr (GPtrArray) values = g_ptr_array_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  if (pl_elem_is_integer (input->outputs[0]->facts.type.elem))
    g_ptr_array_add (values, input->outputs[0]);
  for (guint v = 0; v < MIN (values->len, MOST_VISITS); v++) {
    PL_FOR_EACH_USE (use, ((const PlValue *) values->pdata[v])->uses) {
      PlValue *result = pl_node_output (use->node, 0);
      if (note_use (&usage, use->node, use->index) && result != NULL && g_hash_table_add (seen, result))
        g_ptr_array_add (values, result);
    }
  }
  usage.is_mask = strstr (name, "mask") != NULL || (usage.is_mask && usage.n_bounds == 0);
  if (usage.n_favourites == 0 && pl_text_has_word ("sr sample_rate sampling_rate", name))
    usage.favourites[usage.n_favourites++] = 16000;
  return usage;
}
