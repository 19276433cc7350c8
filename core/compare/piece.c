#include "core/compare/piece-private.h"

#include "core/compare/samples-private.h"
#include "core/graph/check.h"
#include "core/graph/copy.h"
#include "core/graph/walk.h"

typedef enum { OUTSIDE, CHOSEN, BROUGHT_ALONG } Part;

typedef struct {
  const PlModel *model;
  GPtrArray *sorted;                    /* all nodes, bodies included */
  guint8 *parts;                        /* by node id */
  bool *derived;                        /* by node id: it follows from constants and sizes alone */
  GHashTable *ends;                     /* the values that are in `inputs` or `folded` */
  GPtrArray *inputs, *folded, *outputs; /* of PlValue */

  /* Exporters branch on whether a size is 1, and one branch is invalid otherwise. The second trial has such a batch. */
  guint has_branches;
  PlBaseline *baseline; /* these two are NULL until a run is needed */
  PlSamples *samples;
} Piece;

static void
clear_piece (Piece *piece)
{
  g_ptr_array_unref (piece->sorted);
  g_free (piece->parts);
  g_free (piece->derived);
  g_hash_table_unref (piece->ends);
  g_ptr_array_unref (piece->inputs);
  g_ptr_array_unref (piece->folded);
  g_ptr_array_unref (piece->outputs);
  g_clear_pointer (&piece->samples, pl_samples_free);
  g_clear_pointer (&piece->baseline, pl_baseline_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Piece, clear_piece)

/* Whether the node is among the chosen, or lies in a body of one. */
static gboolean
is_within (GHashTable *chosen, const PlNode *node)
{
  while (node != NULL && !g_hash_table_contains (chosen, node))
    node = node->graph->owner;
  return node != NULL;
}

static void
classify (Piece *piece, GHashTable *chosen)
{
  for (guint n = 0; n < piece->sorted->len; n++) {
    const PlNode *node = piece->sorted->pdata[n];
    gboolean measures = pl_node_measures (node);
    gboolean derived = node->kind == PL_NODE_CONST
                       || (node->kind == PL_NODE_OPERATOR && pl_node_body (node, 0) == NULL && pl_node_is_pure (node));

    for (guint i = 0; derived && !measures && i < node->n_inputs; i++)
      derived = node->inputs[i] == NULL || piece->derived[node->inputs[i]->producer->id];
    piece->derived[node->id] = derived;
    piece->has_branches |= node->graph->owner != NULL && is_within (chosen, node);
    if (g_hash_table_contains (chosen, node) && !is_within (chosen, node->graph->owner))
      piece->parts[node->id] = CHOSEN;
  }
}

/* Seeded sizes would not fit each other, so shape arithmetic comes along rather than become an input. */
static void
supply (Piece *piece, const PlValue *value)
{
  if (value == NULL || piece->parts[value->producer->id] != OUTSIDE || g_hash_table_contains (piece->ends, value))
    return;
  if (value->facts.tensor == NULL ? piece->derived[value->producer->id] : value->producer->kind == PL_NODE_CONST) {
    piece->parts[value->producer->id] = BROUGHT_ALONG;
  } else {
    g_hash_table_add (piece->ends, (gpointer) value);
    g_ptr_array_add (value->facts.tensor != NULL ? piece->folded : piece->inputs, (gpointer) value);
  }
}

static gint
compare_values (gconstpointer a, gconstpointer b)
{
  return (int) (*(const PlValue *const *) a)->id - (int) (*(const PlValue *const *) b)->id;
}

static void
find_inputs (Piece *piece)
{
  g_autoptr (GPtrArray) reads = g_ptr_array_new ();
  guint n_given = piece->inputs->len;

  for (guint i = 0; i < n_given; i++)
    g_hash_table_add (piece->ends, piece->inputs->pdata[i]);
  for (guint n = piece->sorted->len; n-- > 0;) {
    const PlNode *node = piece->sorted->pdata[n];
    if (piece->parts[node->id] == OUTSIDE)
      continue;
    g_ptr_array_set_size (reads, 0);
    pl_node_captures (node, reads);
    for (guint i = 0; i < node->n_inputs + reads->len; i++)
      supply (piece, i < node->n_inputs ? node->inputs[i] : reads->pdata[i - node->n_inputs]);
  }
  if (piece->inputs->len > n_given)
    qsort (piece->inputs->pdata + n_given, piece->inputs->len - n_given, sizeof (gpointer), compare_values);
}

static gboolean
is_read_outside (const PlValue *value, GHashTable *chosen)
{
  PL_FOR_EACH_USE (use, value->uses)
    if (!is_within (chosen, use->node))
      return TRUE;
  return FALSE;
}

static void
find_outputs (Piece *piece, GHashTable *chosen)
{
  for (guint n = 0; n < piece->sorted->len; n++) {
    const PlNode *node = piece->sorted->pdata[n];
    for (guint i = 0; piece->parts[node->id] == CHOSEN && i < node->n_outputs; i++)
      if (node->outputs[i] != NULL && (is_read_outside (node->outputs[i], chosen) || !pl_node_is_read (node)))
        g_ptr_array_add (piece->outputs, node->outputs[i]);
  }
}

/* The type that `value` has in a run, which is tried with seeded values where a node cannot run. */
static gboolean
observe_type (Piece *piece, const PlValue *value, PlType *type)
{
  if (piece->samples == NULL) {
    piece->baseline = pl_baseline_new (piece->model, piece->model, NULL, NULL, NULL);
    piece->samples = pl_samples_new (piece->model, piece->baseline, NULL);
  }
  PlValueSample sample =
      pl_samples_get (piece->samples, MIN (piece->has_branches, pl_samples_n_trials (piece->samples) - 1), value, NULL);
  g_autoptr (PlTensor) tensor = sample.tensor;
  if (tensor != NULL && sample.state == PL_SAMPLE_KNOWN)
    *type = tensor->type;
  return tensor != NULL && sample.state == PL_SAMPLE_KNOWN;
}

static gboolean
is_plain_size (PlDim size)
{
  return pl_dim_is_number (size) || pl_dim_symbol_name (size) != NULL;
}

/* Whether a file can say all that is known of the input's type. */
static gboolean
is_sayable (const PlValue *value)
{
  const PlType *type = &value->facts.type;

  if (value->producer->kind == PL_NODE_INPUT && value->producer->graph->owner == NULL)
    return TRUE;
  for (int axis = 0; axis < type->rank; axis++)
    if (!is_plain_size (type->dims[axis]))
      return FALSE;
  return type->rank >= 0 && type->elem != PL_ELEM_UNKNOWN;
}

/* What is known, with each size that a file cannot say left open. */
static PlType
sayable_type (Piece *piece, const PlValue *value, gboolean with_names)
{
  PlType type = value->facts.type;
  gboolean observed = (type.rank < 0 || type.elem == PL_ELEM_UNKNOWN) && observe_type (piece, value, &type);

  if (type.elem == PL_ELEM_UNKNOWN && value->declared != NULL)
    type = *value->declared;
  for (int axis = 0; axis < type.rank; axis++)
    if (observed || !(with_names ? is_plain_size : pl_dim_is_number) (type.dims[axis]))
      type.dims[axis] = PL_DIM_UNKNOWN;
  return type;
}

/* Sets the types of all inputs to those of one run, if that gives them all. */
static gboolean
pin_inputs (Piece *piece, PlType *types)
{
  gboolean needed = FALSE;
  for (guint i = 0; i < piece->inputs->len; i++)
    needed |= !is_sayable (piece->inputs->pdata[i]);
  for (guint i = 0; needed && i < piece->inputs->len; i++)
    needed = observe_type (piece, piece->inputs->pdata[i], &types[i]);
  return needed;
}

static void
add_source (PlCopier *copier, PlModel *target, const PlValue *value, PlNodeKind kind, const PlTensor *tensor,
            const PlType *type)
{
  PlValue *copy = pl_model_add_value (target, value->name);

  copy->declared = pl_model_copy_memory (target, type, sizeof (PlType));
  pl_copier_bind (copier, value, copy);
  pl_graph_add (target->graph,
                &(PlNode){ .kind = kind, .n_outputs = 1, .outputs = &copy, .tensor = (PlTensor *) tensor });
}

static void
drop_uncalled_functions (PlModel *model)
{
  g_autofree bool *seen = g_new0 (bool, model->functions->len + 1);
  g_autoptr (GPtrArray) graphs = g_ptr_array_new ();
  const PlFunction *all = (const PlFunction *) model->functions->data;

  g_ptr_array_add (graphs, model->graph);
  for (guint g = 0; g < graphs->len; g++) {
    PL_FOR_EACH_NODE (node, (const PlGraph *) graphs->pdata[g]) {
      const PlFunction *function = pl_node_function (node);
      /* Where overloads cannot be told apart, nor can what they call. */
      if (function != NULL && function->body == NULL)
        return;
      if (function != NULL && !seen[function - all]) {
        seen[function - all] = true;
        g_ptr_array_add (graphs, function->body);
      }
      PL_FOR_EACH_BODY (body, node)
        g_ptr_array_add (graphs, body);
    }
  }
  for (guint i = model->functions->len; i-- > 0;)
    if (!seen[i])
      g_array_remove_index (model->functions, i);
}

/* A value that was made an input cannot also come from the node that gave it, which the piece needs for another. */
static PlNode *
add_copy (PlGraph *graph, PlNode *draft, const PlNode *original, gpointer data)
{
  PlValue **outputs = (PlValue **) draft->outputs;
  for (guint i = 0; i < draft->n_outputs; i++) {
    if (outputs[i] != NULL && outputs[i]->producer != NULL) {
      g_autofree char *name = g_strconcat (outputs[i]->name, "_unused", NULL);
      outputs[i] = pl_model_add_value (graph->model, name);
    }
  }
  return pl_graph_add (graph, draft);
}

static PlModel *
assemble (Piece *piece, gboolean may_pin, GError **error)
{
  g_autoptr (PlModel) target = pl_model_copy_shell (piece->model);
  g_autoptr (PlCopier) copier = pl_copier_new (target, add_copy, NULL);
  g_autofree PlType *types = g_new0 (PlType, piece->inputs->len + 1);
  gboolean pinned = may_pin && pin_inputs (piece, types);

  for (guint i = 0; i < piece->inputs->len; i++) {
    const PlValue *value = piece->inputs->pdata[i];
    types[i] = pinned ? types[i] : sayable_type (piece, value, TRUE);
    if (types[i].elem == PL_ELEM_UNKNOWN) {
      pl_fail (error, PL_ERROR_UNSUPPORTED,
               "the type of %s is not known, so it cannot be an input; include node %s too", value->name,
               value->producer->name);
      return NULL;
    }
    add_source (copier, target, value, PL_NODE_INPUT,
                value->producer->kind == PL_NODE_INPUT ? value->producer->tensor : NULL, &types[i]);
  }
  for (guint i = 0; i < piece->folded->len; i++) {
    const PlValue *value = piece->folded->pdata[i];
    add_source (copier, target, value, PL_NODE_CONST, value->facts.tensor, NULL);
  }
  for (guint n = 0; n < piece->sorted->len; n++)
    if (piece->parts[((const PlNode *) piece->sorted->pdata[n])->id] != OUTSIDE)
      pl_copier_node (copier, target->graph, piece->sorted->pdata[n]);
  for (guint i = 0; i < piece->outputs->len; i++) {
    PlValue *copy = pl_copier_value (copier, piece->outputs->pdata[i]);
    PlType type = sayable_type (piece, piece->outputs->pdata[i], !pinned);
    pl_graph_add (target->graph, &(PlNode){ .kind = PL_NODE_OUTPUT,
                                            .name = copy->name,
                                            .n_inputs = 1,
                                            .inputs = &copy,
                                            .declared = type.elem != PL_ELEM_UNKNOWN ? &type : NULL });
  }
  drop_uncalled_functions (target);
  return pl_model_check (target, error) ? g_steal_pointer (&target) : NULL;
}

PlModel *
pl_piece_build (const PlModel *model, GHashTable *chosen, const GPtrArray *inputs, const GPtrArray *outputs,
                GError **error)
{
  g_auto (Piece) piece = { model,
                           pl_graph_sort_deep (model->graph),
                           g_new0 (guint8, model->nodes->len + 1),
                           g_new0 (bool, model->nodes->len + 1),
                           g_hash_table_new (NULL, NULL),
                           g_ptr_array_new (),
                           g_ptr_array_new (),
                           g_ptr_array_new () };

  if (g_hash_table_size (chosen) == 0) {
    pl_fail (error, PL_ERROR_INVALID, "the piece would hold no operator");
    return NULL;
  }
  if (inputs != NULL)
    g_ptr_array_extend (piece.inputs, (GPtrArray *) inputs, NULL, NULL);
  classify (&piece, chosen);
  find_inputs (&piece);
  if (outputs != NULL)
    g_ptr_array_extend (piece.outputs, (GPtrArray *) outputs, NULL, NULL);
  else
    find_outputs (&piece, chosen);
  return assemble (&piece, inputs == NULL, error);
}
