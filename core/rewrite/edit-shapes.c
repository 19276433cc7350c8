/* Shapes and declared types follow an edit.
 *
 * A pass only ever sharpens facts. An edit changes what values hold, so all facts are inferred again. */
#include "core/rewrite/edit-private.h"

#include "core/eval/infer.h"
#include "core/eval/static-faults.h"
#include "core/graph/walk.h"

PlType
pl_type_for_file (const PlType *type)
{
  PlType plain = *type;
  for (int i = 0; i < plain.rank; i++)
    if (!pl_dim_is_number (plain.dims[i]) && pl_dim_symbol_name (plain.dims[i]) == NULL)
      plain.dims[i] = PL_DIM_UNKNOWN;
  return plain;
}

static void
store (PlValue *value, const PlFacts *facts, gpointer data)
{
  value->facts = *facts;
}

static void
declare (const PlEditor *editor, PlValue *value, const PlType *type)
{
  pl_rewriter_touch (editor->rewriter, value);
  value->declared = pl_model_copy_memory (editor->model, type, sizeof (PlType));
}

/* Whether something that was known of an operand's type no longer holds. */
static gboolean
reads_other_types (const PlEditor *editor, const PlNode *node)
{
  for (guint i = 0; i < node->n_inputs; i++) {
    const PlFacts *old = pl_editor_old_facts (editor, node->inputs[i]);
    if (old == NULL)
      continue;
    const PlType *now = &node->inputs[i]->facts.type;
    if (pl_type_conflicts (&old->type, now))
      return TRUE;
    for (int axis = 0; axis < MIN (old->type.rank, now->rank); axis++)
      if (old->type.dims[axis] != now->dims[axis] && pl_dim_vagueness (old->type.dims[axis]) <= 1
          && (pl_dim_is_number (old->type.dims[axis]) || pl_dim_vagueness (now->dims[axis]) <= 1))
        return TRUE;
  }
  return FALSE;
}

/* Inference believes what the file says of an unknown operator's results, which held for the old operands. */
static void
forget_declared_sizes (const PlEditor *editor, const PlNode *node)
{
  for (guint i = 0; i < node->n_outputs; i++) {
    if (node->outputs[i] == NULL || node->outputs[i]->declared == NULL)
      continue;
    PlType type = *node->outputs[i]->declared;
    for (int axis = 0; axis < type.rank; axis++)
      type.dims[axis] = PL_DIM_UNKNOWN;
    declare (editor, node->outputs[i], &type);
  }
}

/* ---- Whether the model runs at other sizes of a freed axis ---- */

/* Whether `value` is an input that the user may be about to free too. */
static gboolean
holds_old_size (const PlEditor *editor, const PlValue *value)
{
  for (guint i = 0; i < editor->resized->len; i++) {
    const PlResizedAxis *resized = &g_array_index (editor->resized, PlResizedAxis, i);
    const PlType *type = &value->facts.type;
    if (value->producer->tensor == NULL && resized->axis < type->rank && type->dims[resized->axis] == resized->was
        && pl_type_identical (type, &pl_editor_old_facts (editor, value)->type))
      return TRUE;
  }
  return FALSE;
}

static gboolean
operands_fit (const PlEditor *editor, GError **error)
{
  g_autoptr (GPtrArray) nodes = pl_graph_sort (editor->model->graph, NULL);
  g_autofree bool *waits = g_new0 (bool, editor->model->nodes->len);

  for (guint n = 0; n < nodes->len; n++) {
    const PlNode *node = nodes->pdata[n];
    g_autoptr (GError) cause = NULL;
    PlType result;

    waits[node->id] = node->kind == PL_NODE_INPUT && holds_old_size (editor, node->outputs[0]);
    for (guint i = 0; i < node->n_inputs; i++)
      waits[node->id] |= node->inputs[i] != NULL && waits[node->inputs[i]->producer->id];
    if (node->kind == PL_NODE_OPERATOR && !waits[node->id] && !g_hash_table_contains (editor->faulty, node)
        && !pl_node_try_shape_rule (node, FALSE, &result, &cause)
        && g_error_matches (cause, PL_ERROR, PL_ERROR_INVALID))
      return pl_fail (error, PL_ERROR_INVALID, "node %s (%s) fits only the old size; at another, %s", node->name,
                      node->op, cause->message);
  }
  return TRUE;
}

/* Infers with each freed axis at its old size times `times`, over `parts`. */
static gboolean
fits_at (const PlEditor *editor, int times, int parts, GError **error)
{
  const GPtrArray *inputs = editor->model->graph->inputs;
  g_autofree PlType *types = g_new (PlType, inputs->len);
  g_autofree const PlType **declared = g_new (const PlType *, inputs->len);

  for (guint i = 0; i < inputs->len; i++) {
    PlValue *value = ((const PlNode *) inputs->pdata[i])->outputs[0];
    const PlType *old = &pl_editor_old_facts (editor, value)->type;
    declared[i] = value->declared;
    types[i] = value->declared != NULL ? *value->declared : PL_TYPE_UNKNOWN;
    for (int axis = 0; axis < types[i].rank; axis++) {
      for (guint r = 0; r < editor->resized->len; r++) {
        const PlResizedAxis *resized = &g_array_index (editor->resized, PlResizedAxis, r);
        gboolean is_that = resized->is != PL_DIM_UNKNOWN || (axis < old->rank && old->dims[axis] == resized->was);
        if (!pl_dim_is_number (resized->is) && types[i].dims[axis] == resized->is && is_that)
          types[i].dims[axis] = resized->was > 1 ? pl_dim_div_up (pl_dim_mul (resized->was, times), parts) : 7;
      }
    }
    value->declared = &types[i];
  }
  pl_infer (editor->model);
  for (guint i = 0; i < inputs->len; i++)
    ((const PlNode *) inputs->pdata[i])->outputs[0]->declared = declared[i];
  return operands_fit (editor, error);
}

/* A symbolic size fits any number, so a node that holds the old size objects only to another number. Multiples keep
 * what strides need, and a half stays within a table of positions. */
static gboolean
is_really_free (const PlEditor *editor, GError **error)
{
  gboolean frees = FALSE;
  for (guint i = 0; i < editor->resized->len; i++)
    frees |= !pl_dim_is_number (g_array_index (editor->resized, PlResizedAxis, i).is);
  return !frees || fits_at (editor, 1, 2, NULL) || fits_at (editor, 3, 1, error);
}

/* ---- Declared types ---- */

/* FALSE if `declared` still holds. An axis that has not changed keeps the name that the file gave it. */
static gboolean
renew_type (const PlEditor *editor, const PlType *declared, const PlValue *was, const PlValue *is, PlType *type)
{
  const PlFacts *old = pl_editor_old_facts (editor, was);
  const PlType *now = &is->facts.type;

  if (declared == NULL || old == NULL || pl_type_identical (&old->type, now) || now->elem == PL_SEQUENCE)
    return FALSE;
  *type = pl_type_for_file (now);
  type->elem = now->elem != PL_ELEM_UNKNOWN ? now->elem : declared->elem;
  for (int i = 0; declared->rank == now->rank && old->type.rank == now->rank && i < now->rank; i++)
    if (old->type.dims[i] == now->dims[i])
      type->dims[i] = declared->dims[i];
  return TRUE;
}

static const PlValue *
read_before (const PlEditor *editor, const PlNode *output)
{
  PlRewrite edits = pl_rewriter_peek (editor->rewriter);
  for (guint i = 0; pl_rewriter_has_edited (editor->rewriter, output) && i < edits.n_nodes; i++)
    if (edits.nodes[i].node == output)
      return edits.nodes[i].before.inputs[0];
  return output->inputs[0];
}

static void
renew_declared (const PlEditor *editor, const PlNode *node)
{
  gboolean is_believed = node->kind == PL_NODE_INPUT ? node->graph->owner == NULL
                                                     : node->kind == PL_NODE_OPERATOR && !pl_node_has_shape_rule (node);
  PlNode draft = *node;
  PlType type;

  for (guint i = 0; !is_believed && i < node->n_outputs; i++) {
    PlValue *value = node->outputs[i];
    if (value != NULL && renew_type (editor, value->declared, value, value, &type))
      declare (editor, value, &type);
  }
  if (node->kind == PL_NODE_OUTPUT
      && renew_type (editor, node->declared, read_before (editor, node), node->inputs[0], &type)) {
    draft.declared = &type;
    pl_rewriter_edit (editor->rewriter, node, &draft);
  }
}

gboolean
pl_editor_follow (PlEditor *editor, GError **error)
{
  g_autoptr (GPtrArray) nodes = pl_graph_sort_deep (editor->model->graph);
  g_autoptr (GHashTable) merges = pl_merges_new ();

  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    if (node->kind == PL_NODE_OPERATOR && !pl_node_has_shape_rule (node) && reads_other_types (editor, node))
      forget_declared_sizes (editor, node);
    if (editor->resized->len > 0 && !pl_editor_mend (editor, node, merges, error))
      return FALSE;
    pl_infer_node (node, store, NULL);
  }
  /* What gave the old sizes may now be unread. */
  pl_rewriter_finish (editor->rewriter, FALSE);
  if (!is_really_free (editor, error))
    return FALSE;
  pl_infer (editor->model);
  for (guint i = 0; i < nodes->len; i++)
    if (((const PlNode *) nodes->pdata[i])->graph != NULL)
      renew_declared (editor, nodes->pdata[i]);
  return TRUE;
}

static gboolean
same_tensor (const PlTensor *a, const PlTensor *b)
{
  return a == b || (a != NULL && b != NULL && pl_tensor_equal (a, b));
}

void
pl_editor_record_facts (PlEditor *editor)
{
  for (guint id = 0; id < editor->facts->len; id++) {
    PlValue *value = editor->model->values->pdata[id];
    const PlFacts *old = pl_editor_old_facts (editor, value);
    if (!pl_type_identical (&old->type, &value->facts.type) || !same_tensor (old->tensor, value->facts.tensor)
        || !same_tensor (old->sizes, value->facts.sizes))
      pl_rewriter_touch (editor->rewriter, value);
  }

  PlRewrite edits = pl_rewriter_peek (editor->rewriter);
  for (guint i = 0; i < edits.n_values; i++)
    if (edits.values[i].value->id < editor->facts->len)
      edits.values[i].before.facts = *pl_editor_old_facts (editor, edits.values[i].value);
}
