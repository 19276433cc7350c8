#include "core/rewrite/transaction-private.h"

#include "core/eval/call.h"

#include <string.h>

static void
refuse_if_kept (PlRewriter *rewriter, const PlNode *node)
{
  if (node->keep && rewriter->converting == NULL)
    pl_rewriter_refuse (rewriter, (PlRefusal){ .kind = PL_REFUSED_KEPT, .node = node });
}

/* An edit that the pass asked for, as against those that follow from it. */
static void
alter (PlRewriter *rewriter, const PlNode *node, const PlNode *draft)
{
  PlNode spelled = *draft;

  refuse_if_kept (rewriter, node);
  pl_rewriter_spell (rewriter, node->graph, &spelled);
  pl_rewriter_edit (rewriter, node, &spelled)->substantial = TRUE;
  for (guint i = 0; i < node->n_inputs; i++)
    pl_rewriter_refuse_if_out_of_sight (rewriter, node, node->inputs[i]);
  g_ptr_array_add (rewriter->heirs, (gpointer) node);
  pl_queue_push (&rewriter->stale, node);
}

void
pl_rewrite_change (PlRewriter *rewriter, const PlNode *node, const PlNode *draft)
{
  PlNode changed = *node;

  changed.opset = 0;
  changed.op = draft->op;
  changed.domain = draft->domain != NULL ? draft->domain : "";
  changed.n_inputs = draft->n_inputs;
  changed.inputs = draft->inputs;
  changed.n_attrs = draft->n_attrs;
  changed.attrs = draft->attrs;
  alter (rewriter, node, &changed);
}

static PlValue **
copy_inputs (const PlNode *node, guint count)
{
  PlValue **inputs = g_new (PlValue *, count);
  for (guint i = 0; i < count; i++)
    inputs[i] = pl_node_input (node, i);
  return inputs;
}

void
pl_rewrite_set_input (PlRewriter *rewriter, const PlNode *node, guint index, PlValue *value)
{
  PlNode draft = *node;

  draft.n_inputs = MAX (node->n_inputs, index + 1);
  g_autofree PlValue **inputs = copy_inputs (node, draft.n_inputs);
  inputs[index] = value;
  draft.inputs = inputs;
  alter (rewriter, node, &draft);
}

static void
replace_attr (PlRewriter *rewriter, const PlNode *node, const char *name, const PlAttr *attr)
{
  g_autofree PlAttr *attrs = g_new (PlAttr, node->n_attrs + 1);
  PlNode draft = *node;

  draft.n_attrs = 0;
  for (guint i = 0; i < node->n_attrs; i++)
    if (strcmp (node->attrs[i].name, name) != 0)
      attrs[draft.n_attrs++] = node->attrs[i];
  if (attr != NULL)
    attrs[draft.n_attrs++] = *attr;
  draft.attrs = attrs;
  alter (rewriter, node, &draft);
}

void
pl_rewrite_set_attr (PlRewriter *rewriter, const PlNode *node, PlAttr attr)
{
  replace_attr (rewriter, node, attr.name, &attr);
}

void
pl_rewrite_drop_attr (PlRewriter *rewriter, const PlNode *node, const char *name)
{
  replace_attr (rewriter, node, name, NULL);
}

static gboolean
same_facts (const PlValue *a, const PlValue *b)
{
  const PlTensor *left = a->facts.sizes, *right = b->facts.sizes;
  return pl_type_identical (&a->facts.type, &b->facts.type)
         && (pl_value_content (a) != NULL) == (pl_value_content (b) != NULL)
         && (left == NULL || right == NULL ? left == right : pl_tensor_equal (left, right));
}

/* A new list for each input that moves would take quadratic time and memory. */
static void
repoint_in_place (PlRewriter *rewriter, PlNode *reader, guint index, PlValue *value)
{
  PlNodeEdit *edit = pl_rewriter_edit (rewriter, reader, reader);

  if (edit->before.graph != NULL && edit->before.inputs == reader->inputs) {
    PlInputEdit move = { index, reader->inputs[index], value, .earlier = edit->last_move };
    edit->last_move = pl_model_copy_memory (rewriter->model, &move, sizeof move);
    *(move.earlier != NULL ? &move.earlier->later : &edit->first_move) = edit->last_move;
  }
  pl_node_repoint (reader, index, value);
}

static void
repoint_all (PlRewriter *rewriter, PlNode *reader, const PlValue *from, PlValue *to)
{
  g_autofree PlValue **inputs = copy_inputs (reader, reader->n_inputs);
  PlNode draft = *reader;

  for (guint i = 0; i < reader->n_inputs; i++)
    inputs[i] = inputs[i] == from ? to : inputs[i];
  draft.inputs = inputs;
  pl_rewriter_edit (rewriter, reader, &draft);
}

static void
move_readers (PlRewriter *rewriter, PlValue *from, PlValue *to)
{
  if (!same_facts (from, to))
    pl_rewriter_mark_readers (rewriter, from);
  while (from->uses != NULL) {
    PlNode *reader = from->uses->node;
    if (reader->n_inputs > PL_WIDE)
      repoint_in_place (rewriter, reader, from->uses->index, to);
    else
      repoint_all (rewriter, reader, from, to);
    pl_rewriter_refuse_if_out_of_sight (rewriter, reader, to);
    g_ptr_array_add (rewriter->heirs, reader);
  }
}

void
pl_rewrite_renew (PlRewriter *rewriter, const PlNode *node)
{
  PlValue *old = node->outputs[0],
          *fresh = pl_model_add_value (rewriter->model, pl_rewrite_name (rewriter, old->name, NULL));
  g_autofree PlValue **outputs = g_memdup2 (node->outputs, node->n_outputs * sizeof (PlValue *));
  PlNode draft = *node;

  outputs[0] = fresh;
  draft.outputs = outputs;
  alter (rewriter, node, &draft);
  move_readers (rewriter, old, fresh);
}

void
pl_rewrite_bypass (PlRewriter *rewriter, PlValue *value, PlValue *equal)
{
  const PlNode *node = value->producer;

  if (value == equal || equal->producer == NULL) {
    pl_rewriter_refuse (rewriter, (PlRefusal){ .kind = PL_REFUSED_OUT_OF_SIGHT, .node = rewriter->root });
    return;
  }
  if (pl_type_conflicts (&value->facts.type, &equal->facts.type))
    pl_rewriter_refuse (rewriter, (PlRefusal){ PL_REFUSED_TYPE, node, value->facts.type, equal->facts.type });
  move_readers (rewriter, value, equal);
  if (node != NULL && node->kind != PL_NODE_INPUT && !pl_value_producer_is_read (value))
    pl_rewriter_retire (rewriter, node, &equal->producer, 1);
}

void
pl_rewrite_absorb (PlRewriter *rewriter, const PlNode *heir, const PlNode *node)
{
  PlNode draft = *heir;

  draft.n_outputs = node->n_outputs;
  draft.outputs = node->outputs;
  alter (rewriter, heir, &draft);
  pl_rewriter_retire (rewriter, node, (PlNode *const *) &heir, 1);
}

void
pl_rewrite_merge (PlRewriter *rewriter, const PlNode *const *nodes, guint count, const PlNode *draft)
{
  PlNode full = *draft;

  full.graph = nodes[0]->graph;
  full.name = nodes[0]->name;
  full.scope = nodes[0]->scope;
  pl_rewriter_spell (rewriter, full.graph, &full);
  PlNode *merged = pl_rewrite_place (rewriter, &full);
  g_ptr_array_add (rewriter->heirs, merged);
  for (guint i = 0; i < count; i++)
    pl_rewriter_retire (rewriter, nodes[i], &merged, 1);
}

/* A wide node learns nothing from the elements of one large input, and inferring it anew goes through all the others.
 */
static gboolean
is_one_of_many (const PlValue *value, const PlTensor *tensor)
{
  return value->n_uses == 1 && value->uses->node->n_inputs > PL_WIDE && tensor->count > PL_MAX_TRACKED;
}

void
pl_rewrite_fold (PlRewriter *rewriter, const PlNode *node, PlTensor *const *tensors)
{
  g_autofree PlNode **constants = g_new (PlNode *, node->n_outputs);
  guint count = 0;

  for (guint i = 0; i < node->n_outputs; i++) {
    PlValue *value = node->outputs[i];
    if (value == NULL || value->n_uses == 0)
      continue;
    if (pl_value_content (value) == NULL && !is_one_of_many (value, tensors[i]))
      pl_rewriter_mark_readers (rewriter, value);

    PlNode draft = { .kind = PL_NODE_CONST,
                     .graph = node->graph,
                     .name = node->n_outputs == 1 ? node->name : value->name,
                     .scope = node->scope,
                     .n_outputs = 1,
                     .outputs = &value,
                     .tensor = tensors[i] };
    constants[count] = pl_rewrite_place (rewriter, &draft);
    g_ptr_array_add (rewriter->heirs, constants[count++]);
  }
  pl_rewriter_retire (rewriter, node, constants, count);
}

void
pl_rewrite_remove (PlRewriter *rewriter, const PlNode *node)
{
  PlNode draft = *node;

  refuse_if_kept (rewriter, node);
  PL_FOR_EACH_BODY (body, node) {
    while (body->nodes != NULL)
      pl_rewrite_remove (rewriter, body->nodes);
  }
  draft.graph = NULL;
  pl_rewriter_edit (rewriter, node, &draft);
}

void
pl_rewrite_leave (PlRewriter *rewriter, const PlValue *value)
{
  g_ptr_array_add (rewriter->left, (gpointer) value);
}

void
pl_rewrite_follow (PlRewriter *rewriter, const PlNode *node, const PlNode *first)
{
  for (guint i = 0; i < node->n_after; i++)
    if (node->after[i] == first)
      return;
  if (node != first)
    pl_rewrite_follow_all (rewriter, node, (PlNode *const *) &first, 1);
}

void
pl_rewrite_follow_all (PlRewriter *rewriter, const PlNode *node, PlNode *const *firsts, guint count)
{
  PlNode draft = *node;

  draft.n_after += count;
  g_autofree PlNode **after = g_new (PlNode *, draft.n_after);
  for (guint i = 0; i < draft.n_after; i++)
    after[i] = i < node->n_after ? node->after[i] : firsts[i - node->n_after];
  draft.after = after;
  pl_rewriter_edit (rewriter, node, &draft)->substantial = TRUE;
}

void
pl_rewrite_hoist (PlRewriter *rewriter, const PlNode *node, PlGraph *graph)
{
  PlNode draft = *node;

  for (guint i = 0; i < node->n_outputs; i++) {
    PlValue *value = node->outputs[i];
    if (value != NULL && pl_names_is_ambiguous (rewriter->names, value->name)) {
      pl_rewriter_touch (rewriter, value);
      value->name = pl_rewrite_name (rewriter, value->name, NULL);
    }
  }
  if (pl_names_is_ambiguous (rewriter->names, node->name))
    draft.name = pl_rewrite_name (rewriter, node->name, NULL);
  draft.graph = graph;
  pl_rewriter_edit (rewriter, node, &draft)->substantial = TRUE;
}

gboolean
pl_rewrite_name_is_ambiguous (PlRewriter *rewriter, const char *name)
{
  return pl_names_is_ambiguous (rewriter->names, name);
}

static void
drop_control_edge (PlRewriter *rewriter, const PlNode *node, guint index)
{
  g_autofree PlNode **after = g_memdup2 (node->after, node->n_after * sizeof (PlNode *));
  PlNode draft = *node;

  for (guint i = index + 1; i < node->n_after; i++)
    after[i - 1] = after[i];
  draft.after = after;
  draft.n_after--;
  pl_rewriter_edit (rewriter, node, &draft);
}

/* Each of `nodes`, or the node that holds it in the graph of `first`, follows `first`. */
static void
all_follow (PlRewriter *rewriter, const GPtrArray *nodes, const PlNode *first)
{
  for (guint i = 0; i < nodes->len && first->graph != NULL; i++) {
    const PlNode *node = pl_graph_representative (first->graph, nodes->pdata[i]);
    if (node != NULL)
      pl_rewrite_follow (rewriter, node, first);
  }
}

static void
hand_on_control_edges (PlRewriter *rewriter, const PlNode *node, PlNode *const *stand_ins, guint count)
{
  g_autoptr (GPtrArray) followers = g_ptr_array_new ();

  while (node->followers != NULL) {
    g_ptr_array_add (followers, node->followers->node);
    drop_control_edge (rewriter, node->followers->node, node->followers->index);
  }
  for (guint i = 0; i < count; i++)
    if (stand_ins[i]->graph == node->graph)
      all_follow (rewriter, followers, stand_ins[i]);
  for (guint i = 0; i < node->n_after; i++) {
    all_follow (rewriter, followers, node->after[i]);
    all_follow (rewriter, rewriter->heirs, node->after[i]);
  }
}

void
pl_rewriter_retire (PlRewriter *rewriter, const PlNode *node, PlNode *const *stand_ins, guint count)
{
  if (node->followers != NULL || node->n_after > 0)
    hand_on_control_edges (rewriter, node, stand_ins, count);
  pl_rewrite_remove (rewriter, node);
}
