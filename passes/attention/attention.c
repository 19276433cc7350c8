#include "passes/attention/attention.h"

#include "core/rewrite/rule-function.h"
#include "passes/attention/layout.h"
#include "passes/support/arguments.h"

#include <string.h>

enum { MOST_HEADS = 4096 };

/* The places of the inputs after the values. */
static const struct {
  guint mask, past;
} places[] = { [FALSE] = { 3, 4 }, [TRUE] = { 5, 6 } };

static gboolean
uses_nothing_else (const PlNode *node, const PlAttention *a)
{
  guint mask = places[a->is_runtimes].mask, n_outputs = a->past[PL_K] != NULL ? 3 : 1;
  gboolean is_plain = a->qkv[PL_K] != NULL && a->qkv[PL_V] != NULL && pl_node_float (node, "softcap", 0) == 0
                      && (a->scale != 0 || pl_node_attr (node, "scale") == NULL)
                      && (a->past[PL_K] == NULL) == (a->past[PL_V] == NULL);

  for (guint i = PL_V + 1; i < node->n_inputs; i++)
    is_plain &= node->inputs[i] == NULL || (i >= mask && i <= mask + 2);
  for (guint i = 0; i < MAX (node->n_outputs, n_outputs); i++)
    is_plain &= (pl_node_output (node, i) != NULL) == (i < n_outputs);
  return is_plain;
}

static gboolean
require_heads (PlMatch *match, const PlNode *node, PlAttention *a, guint index)
{
  const PlValue *value = a->qkv[index];
  const PlType *type = &value->facts.type;

  if (!pl_require_known_rank (match, value) || !pl_require_valid (match, node, type->rank == 3 || type->rank == 4)
      || !pl_require_number (match, value, type->dims[type->rank - 1])
      || (type->rank == 4 && !pl_require_number (match, value, type->dims[1])))
    return FALSE;

  const char *attribute = a->is_runtimes ? "num_heads" : index == PL_Q ? "q_num_heads" : "kv_num_heads";
  gint64 heads = a->heads[index] = type->rank == 4 ? type->dims[1] : pl_node_int (node, attribute, 0);
  if (!pl_require_valid (match, node, heads > 0 && heads <= MOST_HEADS))
    return FALSE;
  a->sizes[index] = type->rank == 4 ? type->dims[3] : type->dims[2] / heads;
  return pl_require_valid (match, node, a->sizes[index] > 0 && a->sizes[index] <= G_MAXINT32);
}

gboolean
pl_require_attention (PlMatch *match, const PlNode *node, PlAttention *a)
{
  gboolean is_runtimes = strcmp (node->op, "MultiHeadAttention") == 0;
  guint past = places[is_runtimes].past;

  if (!pl_require (match,
                   pl_node_op (node) != NULL && strcmp (node->domain, is_runtimes ? PL_RUNTIME_DOMAIN : "") == 0
                       && (!is_runtimes || pl_match_has_target (match)),
                   PL_NOT_A_CANDIDATE, node, "the node is ONNX's Attention, or the target's MultiHeadAttention",
                   "!%N is neither", node))
    return FALSE;
  *a = (PlAttention){ is_runtimes,
                      { node->inputs[PL_Q], pl_node_input (node, PL_K), pl_node_input (node, PL_V) },
                      pl_node_input (node, places[is_runtimes].mask),
                      { NULL, pl_node_input (node, past), pl_node_input (node, past + 1) },
                      .scale = pl_node_float (node, "scale", 0),
                      .is_causal = pl_node_int (node, is_runtimes ? "unidirectional" : "is_causal", 0) != 0,
                      .softmax_precision = pl_node_int (node, "softmax_precision", 0) };
  return pl_require (match, uses_nothing_else (node, a), "other-form", node,
                     "the attention has no more than a mask and a cache",
                     "!%N has another input or output, a softcap, or the scale 0", node)
         && require_heads (match, node, a, PL_Q) && require_heads (match, node, a, PL_K)
         && require_heads (match, node, a, PL_V)
         && pl_require_valid (match, node,
                              a->qkv[PL_K]->facts.type.rank == a->qkv[PL_V]->facts.type.rank
                                  && a->qkv[PL_Q]->facts.type.rank
                                         == (is_runtimes ? 3 : a->qkv[PL_K]->facts.type.rank));
}

PlNode *
pl_attention_draft (const PlAttention *a, PlAttentionDraft *draft)
{
  PlNode *node = &draft->node;
  guint past = places[a->is_runtimes].past;

  *draft = (PlAttentionDraft){ { .op = a->is_runtimes ? "MultiHeadAttention" : "Attention",
                                 .domain = a->is_runtimes ? PL_RUNTIME_DOMAIN : "",
                                 .n_inputs = G_N_ELEMENTS (draft->inputs),
                                 .n_outputs = a->past[PL_K] != NULL ? 3 : 1,
                                 .inputs = draft->inputs,
                                 .attrs = draft->attrs },
                               { a->qkv[PL_Q], a->qkv[PL_K], a->qkv[PL_V] } };
  draft->inputs[places[a->is_runtimes].mask] = a->mask;
  draft->inputs[past] = a->past[PL_K];
  draft->inputs[past + 1] = a->past[PL_V];
  while (node->n_inputs > PL_V + 1 && draft->inputs[node->n_inputs - 1] == NULL)
    node->n_inputs--;

  if (a->is_runtimes) {
    draft->attrs[node->n_attrs++] = pl_attr_int ("num_heads", a->heads[PL_Q]);
  } else if (a->qkv[PL_Q] != NULL && a->qkv[PL_Q]->facts.type.rank == 3) {
    draft->attrs[node->n_attrs++] = pl_attr_int ("q_num_heads", a->heads[PL_Q]);
    draft->attrs[node->n_attrs++] = pl_attr_int ("kv_num_heads", a->heads[PL_K]);
  }
  if (a->scale != 0)
    draft->attrs[node->n_attrs++] = pl_attr_float ("scale", a->scale);
  if (a->is_causal)
    draft->attrs[node->n_attrs++] = pl_attr_int (a->is_runtimes ? "unidirectional" : "is_causal", 1);
  if (a->softmax_precision != 0 && !a->is_runtimes)
    draft->attrs[node->n_attrs++] = pl_attr_int ("softmax_precision", a->softmax_precision);
  return node;
}

gboolean
pl_attention_takes_groups (const PlAttention *a)
{
  const PlType *mask = a->mask != NULL ? &a->mask->facts.type : NULL;
  return !a->is_runtimes && (mask == NULL || mask->rank == 2 || (mask->rank > 2 && mask->dims[mask->rank - 3] == 1));
}

gboolean
pl_find_groups (PlMatch *match, const PlAttention *a, PlValue *grouped[3], gint64 *groups)
{
  gint64 heads = a->heads[PL_K];

  for (*groups = 1; a->qkv[PL_K]->facts.type.rank == 4 && *groups <= heads / 2; ++*groups) {
    gboolean found = heads % *groups == 0;
    for (guint i = PL_K; found && i <= PL_V; i++) {
      PlType shape = pl_nonempty_type (a->qkv[i]);
      shape.dims[1] = *groups;
      PlLayout repeated = pl_layout_repeated (&shape, 1, heads / *groups);
      grouped[i] = pl_find_source (match, a->qkv[i], &repeated, &shape);
      found = grouped[i] != NULL;
    }
    if (found)
      return TRUE;
  }
  return FALSE;
}

/* Any other reader could lie upstream of the attention, which is to give the value from now on. */
static const PlNode *
find_other_reader (const PlValue *present, const PlValue *operand, const PlNode *node)
{
  const PlValue *read = NULL;

  /* From the operand up to the present, each value has just the next as its reader. */
  for (const PlValue *value = operand; read != present; value = value->producer->inputs[0]) {
    PL_FOR_EACH_USE (use, value->uses)
      if (use->node != node && (value != present || use->node->kind != PL_NODE_OUTPUT))
        return use->node;
    if (value->producer->followers != NULL)
      return value->producer->followers->node;
    node = value->producer;
    read = value;
  }
  return NULL;
}

gboolean
pl_require_cache (PlMatch *match, const PlNode *node, PlValue *const qkv[3], const PlNode *joins[3])
{
  for (guint i = PL_K; i <= PL_V; i++) {
    const PlNode *join = joins[i] = qkv[i]->producer;
    gint64 axis = pl_node_int (join, "axis", 0);
    if (!pl_require (match,
                     pl_node_is (join, "Concat") && pl_node_op (join) != NULL && join->n_inputs == 2
                         && join->graph == node->graph && join->inputs[0]->facts.type.rank == 4
                         && join->inputs[1]->facts.type.rank == 4 && (axis == 2 || axis == -2),
                     "no-cache", join, "the keys and the values are each appended to a cache", "!%V comes from %N (%s)",
                     qkv[i], join, join->op)
        || !pl_match_include (match, join))
      return FALSE;

    const PlNode *other = find_other_reader (qkv[i], node->inputs[i], node);
    if (!pl_require (match, other == NULL && node->inputs[PL_Q] != node->inputs[i], "shared", join,
                     "only the attention and outputs read the cache", "!%N is also read by %N", join,
                     other != NULL ? other : node))
      return FALSE;
  }

  PlDim past = pl_tokens_of (joins[PL_K]->inputs[0]), recent = pl_tokens_of (joins[PL_K]->inputs[1]);
  return pl_require (match,
                     joins[PL_K] != joins[PL_V]
                         && (pl_dim_equal (past, pl_tokens_of (joins[PL_V]->inputs[0]))
                             || pl_dim_equal (recent, pl_tokens_of (joins[PL_V]->inputs[1]))),
                     "no-cache", joins[PL_V], "the keys and the values have separate caches of the same length",
                     "!that is not so for %N and %N", joins[PL_K], joins[PL_V])
         && pl_require (match, pl_dim_equal (recent, pl_tokens_of (node->inputs[PL_Q])), "no-cache", joins[PL_K],
                        "each query brings one new key", "there are %D new keys and %D queries", recent,
                        pl_tokens_of (node->inputs[PL_Q]));
}
