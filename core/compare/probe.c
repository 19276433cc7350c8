/* Runs what no input reaches. No user's run goes this way, so a difference here raises a doubt and proves nothing. */
#include "core/compare/untested-private.h"

#include "core/eval/recipe.h"

enum { MOST_BRANCHES = 32, FILLED_SIZE = 3 };

/* Two values that should agree, and the nodes that read them. */
typedef struct {
  const PlNode *nodes[PL_N_SIDES];
  gboolean decisive; /* a difference is one between the models, not just another way to the same end */
} Pair;

typedef struct {
  PlTrace *trace;
  GHashTable *conditions; /* by value: the truth that it is given, plus one */
  GHashTable *fills;      /* by value: the seed of the elements that it is given if it has none, plus one */
  GHashTable *tensors;    /* by value, for those that are wanted: the last that it held, or NULL */
} Side;

typedef struct {
  PlUntested *untested;
  const PlRun *runs;
  double tolerance;
  Side sides[PL_N_SIDES];
  GArray *pairs;
} Probe;

/* What is made from a weight on the disk is kept as its recipe, or the run would end with all weights in memory. */
static PlTensor *
keep (const PlValue *value, const PlTensor *tensor)
{
  const PlNode *node = value->producer;
  g_autofree const PlTensor **inputs = g_new (const PlTensor *, node->n_inputs);
  gboolean is_constant = node->n_outputs == 1 && pl_node_is_pure (node);
  PlTensor *kept = pl_tensor_ref (tensor);

  for (guint i = 0; is_constant && i < node->n_inputs; i++)
    is_constant = (inputs[i] = pl_value_constant (node->inputs[i])) != NULL || node->inputs[i] == NULL;
  if (is_constant)
    pl_node_defer_results (node, inputs, &kept);
  return kept;
}

static PlTensor *
step_in (const PlValue *value, PlTensor *tensor, gpointer data)
{
  Side *side = data;
  guint truth = GPOINTER_TO_UINT (g_hash_table_lookup (side->conditions, value));
  guint seed = tensor->count == 0 ? GPOINTER_TO_UINT (g_hash_table_lookup (side->fills, value)) : 0;
  PlType type = tensor->type;

  for (int axis = 0; seed != 0 && axis < type.rank; axis++)
    type.dims[axis] = type.dims[axis] == 0 ? FILLED_SIZE : type.dims[axis];
  PlTensor *forced = truth != 0 || seed != 0 ? pl_tensor_new_seeded (&type, 0, seed) : NULL;
  if (forced != NULL) {
    for (gsize i = 0; truth != 0 && i < forced->count; i++)
      pl_tensor_set_int (forced, i, truth - 1);
    pl_tensor_unref (tensor);
    tensor = forced;
    side->trace->held[value->id] |= PL_HELD_FORCED;
  }
  if (g_hash_table_contains (side->tensors, value))
    g_hash_table_insert (side->tensors, (gpointer) value,
                         forced != NULL ? pl_tensor_ref (tensor) : keep (value, tensor));
  return pl_trace_watch (value, tensor, side->trace);
}

static void
add_pair (Probe *probe, const PlNode *first, const PlNode *second, gboolean decisive)
{
  Pair pair = { { first, second }, decisive };

  if (second == NULL || first->op != second->op || first->n_inputs != second->n_inputs
      || !pl_node_same_attrs (first, second))
    return;
  g_array_append_val (probe->pairs, pair);
  for (int s = 0; s < PL_N_SIDES; s++)
    for (guint i = 0; i < first->n_inputs; i++)
      g_hash_table_insert (probe->sides[s].tensors, pair.nodes[s]->inputs[i], NULL);
}

/* The condition is forced where it arises, so that all that reads it takes the same turn. */
static void
force_condition (Side *side, const PlValue *value, gboolean truth)
{
  for (const PlNode *node = value->producer;
       node->n_inputs == 1 && pl_node_has_trait (node, PL_OP_ELEMENTWISE) && node->inputs[0]->facts.type.elem == PL_BOOL
       && node->inputs[0]->producer->kind == PL_NODE_OPERATOR;
       node = value->producer) {
    truth ^= pl_node_op (node)->family == PL_FAMILY_LOGIC;
    value = node->inputs[0];
  }
  g_hash_table_insert (side->conditions, (gpointer) value, GUINT_TO_POINTER (truth + 1));
}

/* Leads both runs into a branch of the first model and its counterpart. FALSE if the second model has none. */
static gboolean
lead_into (Probe *probe, const PlGraph *branch)
{
  const PlNode *partner = pl_untested_partner (probe->untested, branch->owner);
  const PlGraph *branches[] = { branch, partner != NULL
                                            ? pl_coverage_missed_branch (probe->untested->coverage[PL_SECOND], partner)
                                            : NULL };

  if (branches[PL_SECOND] == NULL)
    return FALSE;
  for (int s = 0; s < PL_N_SIDES; s++)
    for (const PlGraph *graph = branches[s]; graph->owner != NULL; graph = graph->owner->graph)
      if (pl_node_branch (graph->owner, TRUE) != NULL)
        force_condition (&probe->sides[s], graph->owner->inputs[0], graph == pl_node_branch (graph->owner, TRUE));
  /* Where branches were merged, their outputs no longer pair by place. */
  const GPtrArray *outputs = branches[PL_SECOND]->outputs;
  for (guint o = 0; outputs->len == branch->outputs->len && o < outputs->len; o++)
    add_pair (probe, branch->outputs->pdata[o], outputs->pdata[o], FALSE);
  return TRUE;
}

static void
find_ends (Probe *probe)
{
  PlUntested *untested = probe->untested;
  const GPtrArray *nodes = untested->models[PL_FIRST]->nodes;

  for (guint id = 0; id < nodes->len; id++) {
    const PlNode *node = nodes->pdata[id], *partner = node->graph != NULL ? pl_untested_partner (untested, node) : NULL;
    if (partner == NULL || node->kind != PL_NODE_OPERATOR || !pl_coverage_ends_at (untested->coverage[PL_FIRST], node))
      continue;
    add_pair (probe, node, partner, FALSE);
    if (node->n_outputs == 1 && partner->n_outputs == 1
        && pl_coverage_empties_at (untested->coverage[PL_FIRST], node)) {
      g_hash_table_insert (probe->sides[PL_FIRST].fills, node->outputs[0], GUINT_TO_POINTER (id + 1));
      g_hash_table_insert (probe->sides[PL_SECOND].fills, partner->outputs[0], GUINT_TO_POINTER (id + 1));
    }
  }
}

/* What a run gave before it failed is still of use: what follows a branch may not be made for it. */
static void
run_side (const PlRun *run, Side *side)
{
  pl_trace_start ((const PlTensor *const *) run->inputs->pdata, side->trace);
  side->trace->is_probe = TRUE;
  for (guint i = 0; i < run->inputs->len; i++) {
    const PlNode *input = run->model->graph->inputs->pdata[i];
    const PlTensor *tensor = run->inputs->pdata[i] != NULL ? run->inputs->pdata[i] : input->tensor;
    if (tensor != NULL)
      g_hash_table_insert (side->tensors, input->outputs[0], pl_tensor_ref (tensor));
  }
  GPtrArray *outputs = pl_run_watched (run, step_in, side, NULL);
  g_clear_pointer (&outputs, g_ptr_array_unref);
}

static const PlTensor *
operand_of (const Probe *probe, const Pair *pair, int side, guint index)
{
  const PlValue *value = pair->nodes[side]->inputs[index];
  return pl_value_constant (value) != NULL ? pl_value_constant (value)
                                           : g_hash_table_lookup (probe->sides[side].tensors, value);
}

static PlAgreement
compare_operands (const Probe *probe, const Pair *pair, GString *text)
{
  const PlNode *node = pair->nodes[PL_FIRST];

  for (guint i = 0; i < node->n_inputs; i++) {
    if (node->inputs[i] == NULL && pair->nodes[PL_SECOND]->inputs[i] == NULL)
      continue;
    const PlTensor *a = operand_of (probe, pair, PL_FIRST, i), *b = operand_of (probe, pair, PL_SECOND, i);
    if (node->inputs[i] == NULL || a == NULL || b == NULL)
      return PL_UNKNOWN;
    PlGap gap = pl_measure (a, b);
    if (gap.error > (pl_elem_is_float (a->type.elem) ? probe->tolerance : 0)) {
      g_string_printf (text, "%s ", node->inputs[i]->name);
      pl_gap_print (&gap, a, b, text);
      return PL_DIFFERS;
    }
  }
  return PL_SAME;
}

static char *
judge (Probe *probe, const PlGraph *branch)
{
  g_autoptr (GPtrArray) first = g_ptr_array_new (), second = g_ptr_array_new ();
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint p = 0; p < probe->pairs->len; p++) {
    const Pair *pair = &g_array_index (probe->pairs, Pair, p);
    PlAgreement agreement = compare_operands (probe, pair, text);
    if (agreement == PL_DIFFERS && pair->decisive)
      return branch != NULL
                 ? g_strdup_printf ("When the other branch of %s is forced, %s.", branch->owner->name, text->str)
                 : g_strdup_printf ("When an empty tensor is filled with invented elements, %s.", text->str);
    if (agreement == PL_SAME) {
      g_ptr_array_add (first, (gpointer) pair->nodes[PL_FIRST]);
      g_ptr_array_add (second, (gpointer) pair->nodes[PL_SECOND]);
    }
  }
  pl_coverage_add (probe->untested->coverage[PL_FIRST], probe->sides[PL_FIRST].trace, first);
  pl_coverage_add (probe->untested->coverage[PL_SECOND], probe->sides[PL_SECOND].trace, second);
  return NULL;
}

/* `branch` may be NULL. */
static char *
probe_once (Probe probe, const int *output_partners, const PlGraph *branch)
{
  const GPtrArray *outputs = probe.runs[PL_FIRST].model->graph->outputs;
  g_autoptr (GArray) pairs = probe.pairs = g_array_new (FALSE, FALSE, sizeof (Pair));
  char *doubt = NULL;

  for (int s = 0; s < PL_N_SIDES; s++)
    probe.sides[s] =
        (Side){ pl_trace_new (probe.runs[s].model), g_hash_table_new (NULL, NULL), g_hash_table_new (NULL, NULL),
                g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) pl_tensor_unref) };
  find_ends (&probe);
  if (branch != NULL ? lead_into (&probe, branch) : pairs->len > 0) {
    gboolean steps_in = branch != NULL || g_hash_table_size (probe.sides[PL_FIRST].fills) > 0;
    for (guint o = 0; o < outputs->len; o++)
      add_pair (&probe, outputs->pdata[o], probe.runs[PL_SECOND].model->graph->outputs->pdata[output_partners[o]],
                steps_in);
    for (int s = 0; s < PL_N_SIDES; s++)
      run_side (&probe.runs[s], &probe.sides[s]);
    doubt = judge (&probe, branch);
  }
  for (int s = 0; s < PL_N_SIDES; s++) {
    pl_trace_free (probe.sides[s].trace);
    g_hash_table_unref (probe.sides[s].conditions);
    g_hash_table_unref (probe.sides[s].fills);
    g_hash_table_unref (probe.sides[s].tensors);
  }
  return doubt;
}

/* One branch may hold the next. */
static const PlGraph *
next_branch (const PlUntested *untested, GHashTable *tried)
{
  const GPtrArray *nodes = untested->models[PL_FIRST]->nodes;

  for (guint id = 0; id < nodes->len && g_hash_table_size (tried) < MOST_BRANCHES; id++) {
    const PlNode *node = nodes->pdata[id];
    const PlGraph *branch = node->graph != NULL ? pl_coverage_missed_branch (untested->coverage[PL_FIRST], node) : NULL;
    if (branch != NULL && g_hash_table_add (tried, (gpointer) branch))
      return branch;
  }
  return NULL;
}

char *
pl_probe (PlUntested *untested, const PlRun runs[PL_N_SIDES], const int *output_partners, double tolerance)
{
  g_autoptr (GHashTable) tried = g_hash_table_new (NULL, NULL);
  Probe probe = { untested, runs, tolerance };
  const PlGraph *branch = NULL;
  char *doubt;

  do
    doubt = probe_once (probe, output_partners, branch);
  while (doubt == NULL && pl_untested_remains (untested) && (branch = next_branch (untested, tried)) != NULL);
  return doubt;
}
