/* Holds sizes against a graph's relations, and moves them until they fit.
 *
 * The first relation that fails is repaired by the least change to one of the axes in it, or to all of them alike.
 * Sizes grow where that helps, and one that had to shrink never grows back, so repairs do not undo each other. */
#include "core/eval/relations-private.h"

#include "core/eval/op.h"

enum {
  FARTHEST_GROWTH = 2048,
  MOST_REPAIRS = 8,  /* of one relation */
  MOST_WORK = 50000, /* calls of shape rules in one search, in one direction */
  DEEPEST_SIZE = 64, /* sizes that inference could not express, each found from the one before */
};

typedef struct {
  PlRelations *relations;
  const PlDim *sizes;
  bool *is_involved; /* may be NULL; by axis */
  GHashTable *inner; /* the sizes of other values that have been worked out, by symbol */
  int depth;
  guint work;
} Evaluation;

static void
clear_evaluation (Evaluation *evaluation)
{
  g_hash_table_unref (evaluation->inner);
  g_free (evaluation->is_involved);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Evaluation, clear_evaluation)

static Evaluation
begin (PlRelations *relations, const PlDim *sizes)
{
  return (Evaluation){ relations, sizes, g_new0 (bool, relations->axes->len), g_hash_table_new (NULL, NULL) };
}

static gboolean infer_at (Evaluation *evaluation, const PlNode *node, guint port, PlFacts *result);

static PlDim
size_of (PlDim symbol, gpointer data)
{
  Evaluation *evaluation = data;
  int index = pl_relations_find_axis (evaluation->relations, symbol);
  guint id, axis;
  gpointer known;

  if (index >= 0 && evaluation->sizes[index] == PL_DIM_UNKNOWN)
    return pl_dim_symbol (g_array_index (evaluation->relations->axes, PlAxis, index).name);
  if (index >= 0) {
    evaluation->is_involved[index] = true;
    return evaluation->sizes[index];
  }
  if (g_hash_table_lookup_extended (evaluation->inner, GSIZE_TO_POINTER (symbol), NULL, &known))
    return (PlDim) GPOINTER_TO_SIZE (known);
  if (!pl_dim_is_anonymous (symbol, &id, &axis) || evaluation->depth == DEEPEST_SIZE)
    return PL_DIM_UNKNOWN;

  /* Where a rule has no expression for a size, it may still have a number once its operands have. */
  const PlValue *value = evaluation->relations->model->values->pdata[id];
  PlFacts facts;
  PlDim size = PL_DIM_UNKNOWN;
  evaluation->depth++;
  if (value->producer != NULL && infer_at (evaluation, value->producer, value->port, &facts)
      && (int) axis < facts.type.rank && pl_dim_is_number (facts.type.dims[axis]))
    size = facts.type.dims[axis];
  evaluation->depth--;
  g_hash_table_insert (evaluation->inner, GSIZE_TO_POINTER (symbol), GSIZE_TO_POINTER (size));
  return size;
}

static PlType
type_at (Evaluation *evaluation, const PlValue *value)
{
  PlType type = value->facts.type;
  for (int axis = 0; axis < type.rank; axis++)
    type.dims[axis] = pl_dim_substitute (type.dims[axis], size_of, evaluation);
  return type;
}

static gboolean
infer_at (Evaluation *evaluation, const PlNode *node, guint port, PlFacts *result)
{
  g_autoptr (GPtrArray) made = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  g_autofree PlFacts *operands = g_new0 (PlFacts, node->n_inputs);

  for (guint i = 0; i < node->n_inputs; i++) {
    const PlValue *value = node->inputs[i];
    if (value == NULL)
      continue;
    operands[i] = (PlFacts){ type_at (evaluation, value), pl_value_content (value) };
    if (value->facts.sizes == NULL)
      continue;
    PlTensor *sizes = pl_tensor_new (&value->facts.sizes->type);
    for (gsize n = 0; n < sizes->count; n++)
      pl_tensor_set_int (sizes, n, pl_dim_substitute (pl_tensor_get_int (value->facts.sizes, n), size_of, evaluation));
    g_ptr_array_add (made, sizes);
    operands[i].sizes = sizes;
  }
  evaluation->work++;
  return pl_relations_infer (evaluation->relations, node, operands, port, result);
}

/* TRUE also where it cannot be told. */
static gboolean
holds (Evaluation *evaluation, const PlRelation *relation)
{
  PlFacts result;

  if (relation->kind == PL_RELATION_RULE)
    return infer_at (evaluation, relation->node, 0, &result);
  PlDim a = pl_dim_substitute (relation->a, size_of, evaluation);
  PlDim b = pl_dim_substitute (relation->b, size_of, evaluation);
  if (relation->kind == PL_RELATION_EQUAL)
    return !pl_dim_differs (a, b);
  if (!pl_dim_at_most (b, a))
    return TRUE;

  /* The axes of the count do not bear on the relation otherwise. */
  g_auto (Evaluation) aside = begin (evaluation->relations, evaluation->sizes);
  PlDim count = pl_dim_substitute (relation->count, size_of, &aside);
  return count == 0 || count == PL_DIM_UNKNOWN;
}

/* The same after the sizes have changed. */
static gboolean
holds_now (Evaluation *evaluation, const PlRelation *relation)
{
  g_hash_table_remove_all (evaluation->inner);
  return holds (evaluation, relation);
}

/* The indices of the axes that have a size and bear on `relation`, but for those that are `fixed`, if that is given. */
static GArray *
involved_axes (PlRelations *relations, const PlDim *sizes, const PlRelation *relation, const gboolean *fixed)
{
  g_auto (Evaluation) evaluation = begin (relations, sizes);
  GArray *involved = g_array_new (FALSE, FALSE, sizeof (guint));

  holds (&evaluation, relation);
  for (guint i = 0; i < relations->axes->len; i++)
    if (evaluation.is_involved[i] && (fixed == NULL || !fixed[i]))
      g_array_append_val (involved, i);
  return involved;
}

PlDim
pl_relations_evaluate (PlRelations *relations, const PlDim *sizes, PlDim dim)
{
  int index = pl_relations_find_axis (relations, dim);
  if (pl_dim_is_number (dim) || index >= 0)
    return index >= 0 ? sizes[index] : dim;

  g_auto (Evaluation) evaluation = begin (relations, sizes);
  return pl_dim_substitute (dim, size_of, &evaluation);
}

typedef struct {
  Evaluation *evaluation;
  PlDim *sizes, *ceilings;
  const PlRelation *relation;
} Repair;

/* Gives `size` to the axes that had the size `old` before. */
static void
resize (Repair *repair, const guint *axes, const PlDim *before, guint count, PlDim old, PlDim size)
{
  for (guint i = 0; i < count; i++)
    if (before[i] == old)
      repair->sizes[axes[i]] = size;
}

/* Gives `count` axes this size, and if the relation then holds, leaves those so that need it. */
static gboolean
try_size (Repair *repair, const guint *axes, guint count, PlDim size)
{
  g_autofree PlDim *before = g_new (PlDim, count);

  for (guint i = 0; i < count; i++)
    if (size < 1 || size > repair->ceilings[axes[i]])
      return FALSE;
  for (guint i = 0; i < count; i++) {
    before[i] = repair->sizes[axes[i]];
    repair->sizes[axes[i]] = size;
  }
  gboolean fits = holds_now (repair->evaluation, repair->relation);
  /* Axes that were equal go back together, since they may have to stay so. */
  for (guint i = 0; i < count; i++) {
    resize (repair, axes, before, count, before[i], before[i]);
    if (fits && (count == 1 || !holds_now (repair->evaluation, repair->relation)))
      resize (repair, axes, before, count, before[i], size);
  }
  for (guint i = 0; i < count; i++)
    if (repair->sizes[axes[i]] < before[i])
      repair->ceilings[axes[i]] = size;
  return fits;
}

static gboolean
search (Repair *repair, const GArray *involved, int direction)
{
  const guint *axes = (const guint *) involved->data;
  PlDim largest = 0;

  for (guint i = 0; i < involved->len; i++)
    largest = MAX (largest, repair->sizes[axes[i]]);
  repair->evaluation->work = 0;
  for (PlDim step = 1; step <= (direction > 0 ? FARTHEST_GROWTH : largest) && repair->evaluation->work < MOST_WORK;
       step++) {
    for (guint i = 0; i < involved->len; i++)
      if (try_size (repair, &axes[i], 1, repair->sizes[axes[i]] + direction * step))
        return TRUE;
    if (involved->len > 1 && try_size (repair, axes, involved->len, largest + (direction > 0 ? step - 1 : -step)))
      return TRUE;
  }
  return FALSE;
}

void
pl_relations_fit (PlRelations *relations, const PlGraph *body, const gboolean *fixed, PlDim *sizes)
{
  g_auto (Evaluation) evaluation = begin (relations, sizes);
  g_autofree guint8 *repairs = g_new0 (guint8, relations->relations->len);
  g_autofree PlDim *ceilings = g_new (PlDim, relations->axes->len);
  gboolean moved = TRUE;

  for (guint i = 0; i < relations->axes->len; i++)
    ceilings[i] = PL_MAX_SYMBOLIC_SIZE;
  while (moved) {
    moved = FALSE;
    for (guint i = 0; i < relations->relations->len; i++) {
      const PlRelation *relation = &g_array_index (relations->relations, PlRelation, i);
      const PlGraph *graph = relation->node->graph;
      if (repairs[i] == MOST_REPAIRS || (graph->owner != NULL && (body == NULL || !pl_graph_encloses (graph, body)))
          || holds (&evaluation, relation))
        continue;

      g_autoptr (GArray) involved = involved_axes (relations, sizes, relation, fixed);
      Repair repair = { &evaluation, sizes, ceilings, relation };
      gboolean has_shrunk = FALSE;
      for (guint n = 0; n < involved->len; n++)
        has_shrunk |= ceilings[g_array_index (involved, guint, n)] < PL_MAX_SYMBOLIC_SIZE;
      gboolean may_shrink = has_shrunk || relation->is_needed || relation->kind != PL_RELATION_EQUAL;
      gboolean repaired = search (&repair, involved, 1) || (may_shrink && search (&repair, involved, -1));
      g_hash_table_remove_all (evaluation.inner);
      repairs[i] = repaired ? repairs[i] + 1 : MOST_REPAIRS;
      moved |= repaired;
      /* What follows a node that fails means nothing. */
      if (!repaired && relation->is_needed)
        return;
    }
  }
}

static void
describe (Evaluation *evaluation, const PlRelation *relation, GString *text)
{
  const PlNode *node = relation->node;

  g_string_append_printf (text, ": the %s node %s would ", node->op, node->name);
  if (relation->kind == PL_RELATION_BELOW) {
    g_string_append (text, "need an axis of at least ");
    pl_dim_print (pl_dim_add (pl_dim_substitute (relation->a, size_of, evaluation), 1), text);
    g_string_append (text, " where it has ");
    pl_dim_print (pl_dim_substitute (relation->b, size_of, evaluation), text);
    return;
  }
  g_string_append (text, "be given");
  for (guint i = 0, shown = 0; i < node->n_inputs; i++) {
    if (node->inputs[i] == NULL)
      continue;
    PlType type = type_at (evaluation, node->inputs[i]);
    g_autofree char *operand = pl_type_to_string (&type);
    g_string_append_printf (text, "%s %s", shown++ > 0 ? "," : "", operand);
  }
  g_string_append (text, ", which it rejects");
}

gboolean
pl_relations_check (PlRelations *relations, const PlDim *sizes, GError **error)
{
  g_auto (Evaluation) evaluation = begin (relations, sizes);
  g_autofree PlDim *open = g_new (PlDim, relations->axes->len);
  g_auto (Evaluation) unpinned = begin (relations, open);

  for (guint i = 0; i < relations->axes->len; i++)
    open[i] = PL_DIM_UNKNOWN;
  for (guint i = 0; i < relations->relations->len; i++) {
    const PlRelation *relation = &g_array_index (relations->relations, PlRelation, i);
    if (!relation->is_needed || relation->node->graph->owner != NULL || holds (&evaluation, relation)
        || !holds (&unpinned, relation))
      continue;

    g_autoptr (GArray) involved = involved_axes (relations, sizes, relation, NULL);
    g_autoptr (GString) text = g_string_new (NULL);
    for (guint n = 0; n < involved->len; n++) {
      guint axis = g_array_index (involved, guint, n);
      g_string_append (text, n == 0 ? " " : n + 1 < involved->len ? ", " : " and ");
      g_string_append_printf (text, "%s=%" G_GINT64_FORMAT, g_array_index (relations->axes, PlAxis, axis).name,
                              sizes[axis]);
    }
    describe (&evaluation, relation, text);
    return pl_fail (error, PL_ERROR_INVALID, "the model cannot run with%s", text->str);
  }
  return TRUE;
}
