/* Gather(Shape(h), 0)  =>  the first value that holds `batch`        Equal({batch, 4}, -1)  =>  {false, false} */
#include "core/graph/walk.h"
#include "passes/builtin.h"
#include "passes/support/arguments.h"
#include "passes/support/branches.h"

typedef struct {
  guint *order;       /* by node id, topological; a rewrite here only points readers further up */
  GHashTable *owners; /* a value's sizes to the values that hold them, in that order */
} Holders;

static gboolean
is_described (const PlValue *value)
{
  const PlTensor *sizes = value != NULL ? value->facts.sizes : NULL;
  for (gsize i = 0; sizes != NULL && i < sizes->count; i++)
    if (pl_tensor_get_int (sizes, i) == PL_DIM_UNKNOWN)
      return FALSE;
  return sizes != NULL;
}

static gpointer
find_holders (const PlModel *model)
{
  g_autoptr (GPtrArray) nodes = pl_graph_sort_deep (model->graph);
  Holders *holders = g_new (Holders, 1);

  holders->order = g_new (guint, model->nodes->len);
  holders->owners = g_hash_table_new_full ((GHashFunc) pl_tensor_hash, (GEqualFunc) pl_tensor_equal, NULL,
                                           (GDestroyNotify) g_ptr_array_unref);
  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    PlValue *value = pl_node_output (node, 0);
    holders->order[node->id] = i;
    if (!is_described (value))
      continue;
    if (!g_hash_table_contains (holders->owners, value->facts.sizes))
      g_hash_table_insert (holders->owners, (gpointer) value->facts.sizes, g_ptr_array_new ());
    g_ptr_array_add (g_hash_table_lookup (holders->owners, value->facts.sizes), value);
  }
  return holders;
}

static void
free_holders (gpointer data)
{
  Holders *holders = data;
  g_free (holders->order);
  g_hash_table_unref (holders->owners);
  g_free (holders);
}

static PlValue *
find_earlier (PlMatch *match, const PlNode *node)
{
  const Holders *holders = pl_match_analysis (match, find_holders, free_holders);
  const PlValue *own = pl_node_output (node, 0);
  const GPtrArray *values = own != NULL ? g_hash_table_lookup (holders->owners, own->facts.sizes) : NULL;

  for (guint i = 0; values != NULL && i < values->len && values->pdata[i] != own; i++) {
    PlValue *value = values->pdata[i];
    const PlNode *producer = value->producer;
    if (producer != NULL && producer->kind == PL_NODE_OPERATOR
        && holders->order[producer->id] < holders->order[node->id] && value->facts.type.elem == own->facts.type.elem
        && value->facts.sizes != NULL && pl_tensor_equal (value->facts.sizes, own->facts.sizes)
        && pl_graph_encloses (producer->graph, node->graph) && !pl_is_on_branch (match, producer))
      return value;
  }
  return NULL;
}

static gboolean
reads_symbolic_sizes (const PlNode *node)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && node->inputs[i]->facts.sizes != NULL)
      return TRUE;
  return FALSE;
}

/* The result, if it is the same at every size. For integers, unlike floats, x * 0 is 0 whatever x is. */
static const PlTensor *
decided (const PlNode *node, const PlValue *value)
{
  const PlTensor *factor = pl_node_is (node, "Mul") ? pl_value_constant (node->inputs[pl_constant_side (node)]) : NULL;

  if (factor != NULL && pl_elem_is_integer (factor->type.elem) && pl_type_identical (&factor->type, &value->facts.type)
      && pl_tensor_is_all (factor, 0))
    return factor;
  return reads_symbolic_sizes (node) ? value->facts.tensor : NULL;
}

static gboolean
simplify (PlMatch *match, const PlNode *node)
{
  PlValue *value = node->n_outputs == 1 ? node->outputs[0] : NULL;
  PlTensor *tensor = value != NULL ? (PlTensor *) decided (node, value) : NULL;

  if (!pl_require (match, value != NULL && (tensor != NULL || is_described (value)), PL_NOT_A_CANDIDATE, node,
                   "the result is arithmetic on symbolic sizes", "!%N computes something else", node)
      || !pl_require (match, !pl_is_on_branch (match, node), "on-a-branch", node,
                      "the node runs whichever way each Switch goes", "!%N lies behind a Switch", node))
    return FALSE;
  if (tensor != NULL) {
    pl_rewrite_fold (
        pl_match_fire (match, "%N (%s) is %C at every size, so it becomes a constant.", node, node->op, tensor), node,
        &tensor);
    return TRUE;
  }

  PlValue *earlier = find_earlier (match, node);
  if (!pl_require (match, earlier != NULL, "first-of-its-kind", node, "an earlier value holds the same sizes",
                   "!%N is the first to compute them", node)
      || earlier == NULL || !pl_require_spare_name (match, value, earlier))
    return FALSE;
  pl_rewrite_bypass (pl_match_fire (match, "%N computes the sizes that %V already holds.", node, earlier), value,
                     earlier);
  return TRUE;
}

const PlPass pl_pass_simplify_sizes = {
  .name = "simplify-sizes",
  .summary = "Computes equal symbolic sizes only once, and folds results that are the same at every size",
  .ops = "Shape Size Gather Slice Concat Squeeze Unsqueeze Reshape Cast Expand Where Add Sub Mul Div Mod Neg Abs Min "
         "Max ReduceProd "
         "Equal Less Greater LessOrEqual GreaterOrEqual Not And Or",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = simplify,
  .identity = "Gather(Shape(f(x)), 0) = Gather(Shape(x), 0), where both are batch\nEqual(batch, -1) = false",
  .description = "Exporters emit a new chain of Shape and arithmetic nodes wherever they need a size. Passlens tracks "
                 "sizes as expressions such as 4*batch, so it can tell when two chains give the same numbers, and "
                 "keeps only the first. The axes stay dynamic.",
  .reasons = (const PlReason[]){ { "first-of-its-kind", "No earlier value holds the same sizes.", TRUE },
                                 { "on-a-branch", "The node runs only on one branch of a Switch." },
                                 { "names-output", "The node is needed to give an output its name.", TRUE },
                                 { NULL } },
  .fires = { "x = Input f32[batch,3]\nfirst = Shape(x)\nrelu = Relu(x)\nsecond = Shape(relu)\nboth = Concat(first, "
             "second) axis=0\ny = Output(both)",
             "second" },
  .declines = { "a = Input f32[m]\nb = Input f32[n]\nfirst = Shape(a)\nsecond = Shape(b)\nboth = Concat(first, second) "
                "axis=0\ny = Output(both)",
                "second", "first-of-its-kind" },
};
