#include "core/compare/coverage-private.h"

#include "core/eval/op.h"

#include <math.h>
#include <string.h>

enum {
  LARGEST_SETTLED = 4, /* of the constants in a condition on sizes; trials have sizes beyond it */
  MOST_UPSTREAM = 256,
  BOTH_TRUTHS = PL_HELD_TRUE | PL_HELD_FALSE,
  HELD_ALL = PL_HELD_ANYTHING | PL_HELD_ELEMENTS | PL_HELD_FINITE | PL_HELD_VARIETY | BOTH_TRUTHS,
};

/* The state of one operand of one node. */
typedef enum { IRRELEVANT, WANTED, IGNORED, CARRIED } Edge;

struct PlCoverage {
  const PlModel *model;
  guint *first_edge; /* by node id */
  guint8 *edges;
  guint n_edges;
  guint n_open;     /* edges that are wanted or ignored */
  bool *varies;     /* by value id: it depends on the elements of an input */
  guint8 *held;     /* by value id: what all runs together have held */
  guint8 *unforced; /* likewise, without the probes */
  guint8 *settled;  /* by value id: the one truth that a condition is taken to have, or 0 */
};

/* Two elements that differ usually settle it. */
static guint8
describe (const PlTensor *tensor)
{
  enum { PEEKED = 16 };
  g_autoptr (PlTensor) loaded = NULL;
  guint8 held = PL_HELD_ANYTHING | (tensor->count > 0 ? PL_HELD_ELEMENTS : 0);

  if (!pl_elem_is_numeric (tensor->type.elem))
    return HELD_ALL;
  double first = tensor->count > 0 ? pl_tensor_get (tensor, 0) : 0;
  for (gsize i = 0; i < tensor->count && !(held & PL_HELD_FINITE && held & PL_HELD_VARIETY); i++) {
    if (i == PEEKED && tensor->raw == NULL && (loaded = pl_tensor_load (tensor, NULL)) != NULL)
      tensor = loaded;
    double number = pl_tensor_get (tensor, i);
    held |= (isfinite (number) ? PL_HELD_FINITE : 0) | (number != first ? PL_HELD_VARIETY : 0)
            | (number != 0 ? PL_HELD_TRUE : PL_HELD_FALSE);
  }
  return held;
}

PlTrace *
pl_trace_new (const PlModel *model)
{
  return g_memdup2 (&(PlTrace){ model, g_new0 (guint8, model->values->len + 1) }, sizeof (PlTrace));
}

PlTrace *
pl_trace_copy (const PlTrace *trace)
{
  PlTrace *copy = pl_trace_new (trace->model);
  memcpy (copy->held, trace->held, trace->model->values->len);
  return copy;
}

void
pl_trace_free (PlTrace *trace)
{
  g_free (trace->held);
  g_free (trace);
}

void
pl_trace_start (const PlTensor *const *inputs, gpointer data)
{
  PlTrace *trace = data;
  const GPtrArray *nodes = trace->model->graph->inputs;

  memset (trace->held, 0, trace->model->values->len);
  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *input = nodes->pdata[i];
    if (inputs[i] != NULL || input->tensor != NULL)
      trace->held[input->outputs[0]->id] = describe (inputs[i] != NULL ? inputs[i] : input->tensor);
  }
}

gboolean
pl_node_repeats (const PlNode *node)
{
  return pl_node_has_trait (node, PL_OP_CARRIES) || pl_node_attr (node, "num_scan_inputs") != NULL;
}

PlTensor *
pl_trace_watch (const PlValue *value, PlTensor *tensor, gpointer data)
{
  PlTrace *trace = data;
  const PlNode *node = value->producer;
  const PlGraph *body = pl_node_has_trait (node, PL_OP_RUNS_BODIES) ? pl_node_body (node, 0) : NULL;

  trace->held[value->id] |= describe (tensor);
  if (body == NULL || pl_node_repeats (node) || pl_node_branch (node, TRUE) != NULL)
    return tensor;
  /* A body that ran as one fused loop had no tensors to show. */
  PL_FOR_EACH_NODE (inner, body)
    if (pl_node_output (inner, 0) != NULL && trace->held[inner->outputs[0]->id] == 0)
      trace->held[inner->outputs[0]->id] = HELD_ALL;
  return tensor;
}

/* No run reports constants, or what a body is handed. */
static guint8
held_by (const guint8 *held, const PlValue *value)
{
  const PlNode *node = value->producer;

  if (node->kind == PL_NODE_CONST)
    return describe (node->tensor);
  return node->kind == PL_NODE_INPUT && node->graph != node->graph->model->graph ? HELD_ALL : held[value->id];
}

const PlGraph *
pl_node_branch (const PlNode *node, gboolean condition)
{
  return node->n_inputs == 1 && pl_node_has_trait (node, PL_OP_RUNS_BODIES)
                 && pl_node_operand_role (node, 0) == PL_ROLE_CONDITION
             ? pl_node_graph (node, condition ? "then_branch" : "else_branch")
             : NULL;
}

static gboolean
is_logic (const PlNode *node, guint n_inputs)
{
  return node->n_inputs == n_inputs && pl_node_op (node) != NULL && pl_node_op (node)->family == PL_FAMILY_LOGIC;
}

gboolean
pl_node_compares (const PlNode *node)
{
  return is_logic (node, 2) && pl_node_has_trait (node, PL_OP_JUMPS);
}

/* The truths that the facts allow a condition. A test of a computed value for NaN or infinity counts as false, since
 * only finite values count. A model that tests its own input expects to be given some. */
static guint8
possible_truths (const PlCoverage *coverage, const PlValue *value)
{
  while (coverage->settled[value->id] == 0 && pl_value_content (value) == NULL && pl_node_op (value->producer) != NULL
         && pl_node_op (value->producer)->moves == 1
         && (!coverage->varies[value->id] || pl_node_has_trait (value->producer, PL_OP_RESHAPES))
         && value->producer->inputs[0]->facts.type.elem == PL_BOOL)
    value = value->producer->inputs[0];

  const PlNode *node = value->producer;
  if (coverage->settled[value->id] != 0)
    return coverage->settled[value->id];

  if (pl_value_content (value) != NULL)
    return describe (pl_value_content (value)) & BOTH_TRUTHS;
  if (!is_logic (node, 1) || !pl_elem_is_float (node->inputs[0]->facts.type.elem))
    return BOTH_TRUTHS;

  const PlNode *source = node->inputs[0]->producer;
  for (int i = 0; i < MOST_UPSTREAM && pl_node_op (source) != NULL && pl_node_op (source)->moves == 1; i++)
    source = source->inputs[0]->producer;
  return source->kind == PL_NODE_INPUT && source->graph == coverage->model->graph ? BOTH_TRUTHS : PL_HELD_FALSE;
}

/* The truth on which a Where picks this operand; 0 for anything else. */
static guint8
picked_on (const PlNode *node, guint index)
{
  return index == 0 || !is_logic (node, 3) ? 0 : index == 1 ? PL_HELD_TRUE : PL_HELD_FALSE;
}

/* Adds the Outputs of the bodies that give `value`, where an If's condition has these truths. */
static void
add_body_outputs (const PlValue *value, guint8 truths, GPtrArray *nodes)
{
  const PlNode *node = value->producer;

  if (!pl_node_has_trait (node, PL_OP_RUNS_BODIES))
    return;
  if (pl_node_function (node) != NULL)
    g_ptr_array_extend (nodes, pl_node_function (node)->body->outputs, NULL, NULL);
  PL_FOR_EACH_BODY (body, node) {
    if (pl_node_branch (node, TRUE) == NULL)
      g_ptr_array_extend (nodes, body->outputs, NULL, NULL);
    else if (truths & (body == pl_node_branch (node, TRUE) ? PL_HELD_TRUE : PL_HELD_FALSE)
             && value->port < body->outputs->len)
      g_ptr_array_add (nodes, body->outputs->pdata[value->port]);
  }
}

static guint8 *
edges_of (const PlCoverage *coverage, const PlNode *node)
{
  return coverage->edges + coverage->first_edge[node->id];
}

static gboolean
can_matter (const PlCoverage *coverage, const PlNode *node, guint index)
{
  const PlValue *operand = node->inputs[index];
  guint8 truth = picked_on (node, index);

  return operand != NULL && pl_type_count (&operand->facts.type) != 0
         && pl_node_operand_role (node, index) != PL_ROLE_TYPE
         && (pl_node_output (node, 0) == NULL || coverage->settled[node->outputs[0]->id] == 0)
         && (truth == 0 || possible_truths (coverage, node->inputs[0]) & truth);
}

static void
find_wanted (PlCoverage *coverage)
{
  g_autoptr (GPtrArray) nodes = g_ptr_array_copy (coverage->model->graph->outputs, NULL, NULL);

  while (nodes->len > 0) {
    const PlNode *node = g_ptr_array_steal_index_fast (nodes, nodes->len - 1);
    guint8 *edges = edges_of (coverage, node);
    for (guint i = 0; i < node->n_inputs; i++) {
      if (edges[i] != IRRELEVANT || !can_matter (coverage, node, i))
        continue;
      const PlNode *source = node->inputs[i]->producer;
      edges[i] = WANTED;
      coverage->n_open++;
      g_ptr_array_add (nodes, (gpointer) source);
      add_body_outputs (node->inputs[i],
                        pl_node_branch (source, TRUE) != NULL ? possible_truths (coverage, source->inputs[0]) : 0,
                        nodes);
    }
  }
}

static void
mark_varying (PlCoverage *coverage, const PlNode *node, GPtrArray *values)
{
  for (guint i = 0; i < node->n_outputs; i++) {
    if (node->outputs[i] != NULL && !coverage->varies[node->outputs[i]->id]) {
      coverage->varies[node->outputs[i]->id] = true;
      g_ptr_array_add (values, node->outputs[i]);
    }
  }
}

static void
find_varying (PlCoverage *coverage)
{
  g_autoptr (GPtrArray) values = g_ptr_array_new ();

  for (guint id = 0; id < coverage->model->nodes->len; id++) {
    const PlNode *node = coverage->model->nodes->pdata[id];
    if (node->graph != NULL
        && (node->kind == PL_NODE_INPUT || pl_node_has_trait (node, PL_OP_RUNS_BODIES | PL_OP_IMPURE)))
      mark_varying (coverage, node, values);
  }
  for (guint v = 0; v < values->len; v++) {
    PL_FOR_EACH_USE (use, ((const PlValue *) values->pdata[v])->uses)
      if (pl_node_operand_role (use->node, use->index) != PL_ROLE_TYPE)
        mark_varying (coverage, use->node, values);
  }
}

PlCoverage *
pl_coverage_new (const PlModel *model)
{
  PlCoverage *coverage = g_new (PlCoverage, 1);
  guint n_edges = 0;

  *coverage = (PlCoverage){ model,
                            g_new (guint, model->nodes->len + 1),
                            .varies = g_new0 (bool, model->values->len + 1),
                            .held = g_new0 (guint8, model->values->len + 1),
                            .unforced = g_new0 (guint8, model->values->len + 1),
                            .settled = g_new0 (guint8, model->values->len + 1) };
  for (guint id = 0; id < model->nodes->len; id++) {
    coverage->first_edge[id] = n_edges;
    n_edges += ((const PlNode *) model->nodes->pdata[id])->n_inputs;
  }
  coverage->n_edges = n_edges;
  coverage->edges = g_new0 (guint8, n_edges + 1);
  find_varying (coverage);
  find_wanted (coverage);
  return coverage;
}

void
pl_coverage_free (PlCoverage *coverage)
{
  g_free (coverage->first_edge);
  g_free (coverage->edges);
  g_free (coverage->varies);
  g_free (coverage->held);
  g_free (coverage->unforced);
  g_free (coverage->settled);
  g_free (coverage);
}

/* A mask is made of infinities on purpose, so those that owe nothing to the inputs count. */
static gboolean
is_live (const PlCoverage *coverage, const PlValue *value, guint8 held)
{
  return held & PL_HELD_ELEMENTS && (held & PL_HELD_FINITE || !coverage->varies[value->id]);
}

static gboolean
is_one_sided (const PlCoverage *coverage, const PlNode *node)
{
  const PlValue *result = pl_node_compares (node) ? pl_node_output (node, 0) : NULL;
  return result != NULL && (possible_truths (coverage, result) & ~coverage->held[result->id]) != 0;
}

/* Whether the result is flat by its very form, as that of x - x or x * 0 is. */
static gboolean
is_degenerate (const PlNode *node)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (pl_value_content (node->inputs[i]) != NULL && pl_tensor_is_all (pl_value_content (node->inputs[i]), 0))
      return node->n_inputs == 2 && !pl_node_has_trait (node, PL_OP_EXACT);
  return node->n_inputs == 2 && node->inputs[0] == node->inputs[1];
}

/* Whether, in this run, the node's result would have been the same with other elements in this operand. */
static gboolean
ignores (const PlCoverage *coverage, const guint8 *held, const PlNode *node, guint index)
{
  const PlValue *operand = node->inputs[index], *result = pl_node_output (node, 0);

  if (result == NULL || pl_node_op (node) == NULL || result->facts.tensor != NULL
      || (!pl_node_has_trait (node, PL_OP_ELEMENTWISE) && pl_node_op (node)->family != PL_FAMILY_MATRIX))
    return FALSE;
  if (pl_node_compares (node))
    return is_one_sided (coverage, node);
  if (is_logic (node, 3))
    return index > 0 && !(held_by (held, node->inputs[0]) & picked_on (node, index));
  if (held[result->id] & PL_HELD_VARIETY || is_logic (node, 1)
      || (!coverage->varies[result->id] && pl_elem_is_integer (result->facts.type.elem)))
    return FALSE;

  guint8 given = held_by (held, operand);
  gboolean flattens = pl_node_has_trait (node, PL_OP_ELEMENTWISE) && given & PL_HELD_VARIETY;
  gboolean wipes = !(held[result->id] & PL_HELD_TRUE) && given & PL_HELD_TRUE
                   && (result->facts.type.elem == PL_BOOL || pl_elem_is_float (result->facts.type.elem));
  return (flattens || wipes) && !is_degenerate (node);
}

void
pl_coverage_add (PlCoverage *coverage, const PlTrace *trace, const GPtrArray *compared)
{
  if (pl_coverage_is_complete (coverage))
    return;

  const guint8 *held = trace->held;
  g_autofree bool *reached = g_new0 (bool, coverage->model->values->len + 1);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();

  for (guint id = 0; id < coverage->model->values->len; id++) {
    coverage->held[id] |= held[id] & PL_HELD_FORCED ? 0 : held[id];
    coverage->unforced[id] |= trace->is_probe ? 0 : held[id];
  }
  g_ptr_array_extend (nodes, (GPtrArray *) compared, NULL, NULL);
  for (guint n = 0; n < nodes->len; n++) {
    const PlNode *node = nodes->pdata[n];
    guint8 *edges = edges_of (coverage, node);
    for (guint i = 0; i < node->n_inputs; i++) {
      const PlValue *operand = node->inputs[i];
      if (edges[i] == IRRELEVANT)
        continue;
      if (n >= compared->len && ignores (coverage, held, node, i)) {
        edges[i] = MAX (edges[i], IGNORED);
        continue;
      }
      coverage->n_open -= edges[i] != CARRIED;
      edges[i] = CARRIED;

      const PlNode *source = operand->producer;
      if (reached[operand->id] || held[operand->id] & PL_HELD_FORCED || !is_live (coverage, operand, held[operand->id]))
        continue;
      reached[operand->id] = true;
      g_ptr_array_add (nodes, (gpointer) source);
      add_body_outputs (operand, pl_node_branch (source, TRUE) != NULL ? held_by (held, source->inputs[0]) : 0, nodes);
    }
  }
}

static gboolean
has_small_constants (const PlValue *condition)
{
  g_autoptr (GPtrArray) values = g_ptr_array_new ();

  g_ptr_array_add (values, (gpointer) condition);
  for (guint v = 0; v < MIN (values->len, MOST_UPSTREAM); v++) {
    const PlNode *node = ((const PlValue *) values->pdata[v])->producer;
    for (guint i = 0; !pl_node_measures (node) && i < node->n_inputs; i++) {
      const PlTensor *content = pl_value_content (node->inputs[i]);
      if (content == NULL && node->inputs[i] != NULL)
        g_ptr_array_add (values, node->inputs[i]);
      g_autoptr (PlTensor) loaded = content != NULL ? pl_tensor_load (content, NULL) : NULL;
      for (gsize e = 0; loaded != NULL && pl_elem_is_plain (loaded->type.elem) && e < loaded->count; e++)
        if (fabs (pl_tensor_get (loaded, e)) > LARGEST_SETTLED)
          return FALSE;
    }
  }
  return values->len <= MOST_UPSTREAM;
}

void
pl_coverage_settle_sizes (PlCoverage *coverage)
{
  g_autofree guint8 *before = coverage->edges;

  for (guint id = 0; id < coverage->model->values->len; id++) {
    const PlValue *value = coverage->model->values->pdata[id];
    guint8 truths = coverage->unforced[id] & BOTH_TRUTHS;
    if (truths != 0 && truths != BOTH_TRUTHS && value->facts.type.elem == PL_BOOL && !coverage->varies[id]
        && has_small_constants (value))
      coverage->settled[id] = truths;
  }
  coverage->edges = g_new0 (guint8, coverage->n_edges + 1);
  coverage->n_open = 0;
  find_wanted (coverage);
  for (guint e = 0; e < coverage->n_edges; e++) {
    if (coverage->edges[e] == WANTED && before[e] != IRRELEVANT) {
      coverage->edges[e] = before[e];
      coverage->n_open -= before[e] == CARRIED;
    }
  }
}

gboolean
pl_coverage_is_complete (const PlCoverage *coverage)
{
  return coverage->n_open == 0;
}

static gboolean
has_edge (const PlCoverage *coverage, const PlNode *node, Edge edge)
{
  return memchr (edges_of (coverage, node), (int) edge, node->n_inputs) != NULL;
}

PlCover
pl_coverage_of (const PlCoverage *coverage, const PlNode *node)
{
  guint8 held = 0;

  if (has_edge (coverage, node, IGNORED))
    return is_one_sided (coverage, node) ? PL_ONE_SIDED : PL_IGNORES;
  if (!has_edge (coverage, node, WANTED))
    return PL_COVERED;
  for (guint i = 0; i < node->n_outputs; i++)
    held |= node->outputs[i] != NULL ? coverage->held[node->outputs[i]->id] : 0;
  return held == 0                    ? PL_NEVER_RAN
         : !(held & PL_HELD_ELEMENTS) ? PL_ALWAYS_EMPTY
         : !(held & PL_HELD_FINITE)   ? PL_NEVER_FINITE
                                      : PL_UNHEARD;
}

gboolean
pl_coverage_empties_at (const PlCoverage *coverage, const PlNode *node)
{
  gboolean empties = pl_coverage_of (coverage, node) == PL_ALWAYS_EMPTY;
  for (guint i = 0; empties && i < node->n_inputs; i++)
    empties =
        edges_of (coverage, node)[i] == IRRELEVANT || held_by (coverage->held, node->inputs[i]) & PL_HELD_ELEMENTS;
  return empties;
}

gboolean
pl_coverage_ends_at (const PlCoverage *coverage, const PlNode *node)
{
  return has_edge (coverage, node, IGNORED) || pl_coverage_empties_at (coverage, node);
}

const PlGraph *
pl_coverage_missed_branch (const PlCoverage *coverage, const PlNode *node)
{
  if (pl_node_branch (node, TRUE) == NULL || edges_of (coverage, node)[0] == IRRELEVANT
      || pl_coverage_is_complete (coverage) || pl_coverage_of (coverage, node) == PL_NEVER_RAN)
    return NULL;
  for (int truth = FALSE; truth <= TRUE; truth++) {
    const PlGraph *branch = pl_node_branch (node, truth);
    gboolean missed = branch != NULL;
    gboolean wanted = FALSE;
    for (guint o = 0; missed && o < branch->outputs->len; o++) {
      wanted |= has_edge (coverage, branch->outputs->pdata[o], WANTED);
      missed = !has_edge (coverage, branch->outputs->pdata[o], CARRIED);
    }
    if (missed && wanted && !(held_by (coverage->held, node->inputs[0]) & (truth ? PL_HELD_TRUE : PL_HELD_FALSE)))
      return branch;
  }
  return NULL;
}

gboolean
pl_coverage_is_derived (const PlCoverage *coverage, const PlValue *value)
{
  return !coverage->varies[value->id];
}
