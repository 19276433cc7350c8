/* The conditions that passes share. */
#include "core/graph/text.h"
#include "core/rewrite/match-private.h"

static gboolean
is_explaining (const PlMatch *match)
{
  return match->verdict != NULL && match->verdict->code == NULL;
}

/* Declines with "`what` because ...", and frees `what` and the texts of `root`. */
static gboolean
decline_because (PlMatch *match, const char *code, const char *need, char *what, PlRootCause root)
{
  pl_require (match, FALSE, code, root.node, need, "%s because %s", what, root.because);
  match->verdict->cause = root.cause;
  match->verdict->near_miss = root.cause != NULL;
  g_free (root.because);
  g_free (what);
  return FALSE;
}

const PlNode *
pl_match_producer (PlMatch *match, const PlValue *value, const char *ops)
{
  const PlNode *node = value->producer;
  gboolean fits = node->domain[0] == '\0' && pl_text_has_word (ops, node->op) && pl_node_op (node) != NULL;

  if (is_explaining (match)) {
    g_auto (GStrv) names = g_strsplit (ops, " ", -1);
    g_autofree char *list = g_strjoinv (" or ", names);
    g_autofree char *need = pl_sentence ("%V comes from %s", value, fits ? node->op : list);
    pl_require (match, fits, PL_NOT_A_CANDIDATE, node, need, "!the producer is %N (%s)", node, node->op);
  }
  return fits && pl_match_include (match, node) ? node : NULL;
}

static const PlNode *
other_reader (const PlNode *node, const PlNode *reader)
{
  for (guint i = 0; i < node->n_outputs; i++) {
    const PlNode *other = node->outputs[i] != NULL ? pl_value_first_reader (node->outputs[i], reader) : NULL;
    if (other != NULL)
      return other;
  }
  return NULL;
}

gboolean
pl_require_sole_reader (PlMatch *match, const PlNode *node, const PlNode *reader)
{
  guint uses = 0;

  for (guint i = 0; i < node->n_outputs; i++)
    uses += node->outputs[i] != NULL ? node->outputs[i]->n_uses : 0;
  gboolean sole = uses == 1 && node->followers == NULL && node->graph == reader->graph;
  if (!is_explaining (match))
    return sole;

  g_autofree char *need = pl_sentence ("only %N reads %N", reader, node);
  const PlNode *other = other_reader (node, reader);
  if (other != NULL)
    return pl_require (match, FALSE, "shared", node, need,
                       other->kind == PL_NODE_OUTPUT ? "%N is also the output %N" : "%N is also read by %N", node,
                       other);
  if (node->followers != NULL)
    return pl_require (match, FALSE, "shared", node, need, "%N has a control edge from %N", node->followers->node,
                       node);
  if (uses > 1)
    return pl_require (match, FALSE, "shared", node, need, "%N reads %N more than once", reader, node);
  return pl_require (match, sole, "shared", node, need, "!%N lies outside the body that holds %N", node, reader);
}

const PlTensor *
pl_require_constant (PlMatch *match, const PlValue *value, const char *what)
{
  const PlTensor *tensor = pl_value_constant (value);

  if (tensor == NULL && is_explaining (match))
    decline_because (match, "not-constant", what, pl_sentence ("%V is not a constant", value),
                     pl_trace_constant (match, value));
  if (tensor == NULL || !pl_match_include (match, value->producer))
    return NULL;
  return pl_require (match, pl_elem_is_plain (tensor->type.elem), "wrong-type", value->producer, what,
                     "%V is a constant %T", value, &tensor->type)
             ? tensor
             : NULL;
}

gboolean
pl_require_known_rank (PlMatch *match, const PlValue *value)
{
  if (value->facts.type.rank >= 0 || !is_explaining (match))
    return value->facts.type.rank >= 0;
  return decline_because (match, "unknown-shape", "the rank is known", pl_sentence ("the rank of %V is unknown", value),
                          pl_trace_size (value, PL_DIM_UNKNOWN));
}

static gboolean
decline_size (PlMatch *match, const PlValue *value, PlDim size, const char *need)
{
  const PlType *type = &value->facts.type;
  int axis = 0;

  if (!is_explaining (match))
    return FALSE;
  while (axis < type->rank && type->dims[axis] != size)
    axis++;
  char *what = axis < type->rank ? pl_sentence ("axis %d of %V is unknown", axis, value)
                                 : pl_sentence ("the size %D, from %V, is unknown", size, value);
  return decline_because (match, "unknown-shape", need, what, pl_trace_size (value, size));
}

gboolean
pl_require_number (PlMatch *match, const PlValue *value, PlDim size)
{
  return pl_dim_is_number (size) || decline_size (match, value, size, "the sizes are known numbers");
}

/* Whether the sizes at two axes are equal. Where nothing proves it either way, declines `unknown-shape`. */
static gboolean
require_same_size (PlMatch *match, const PlValue *a, int axis_a, const PlValue *b, int axis_b, const char *need)
{
  PlDim left = a->facts.type.dims[axis_a], right = b->facts.type.dims[axis_b];
  gboolean blame_left = pl_dim_vagueness (left) > pl_dim_vagueness (right);
  return pl_dim_equal (left, right) || decline_size (match, blame_left ? a : b, blame_left ? left : right, need);
}

gboolean
pl_require_same_shape (PlMatch *match, const PlValue *a, const PlValue *b, const char *code)
{
  static const char need[] = "the shape provably stays the same";
  const PlType *left = &a->facts.type, *right = &b->facts.type;

  if (pl_type_same_shape (left, right) || !is_explaining (match))
    return pl_require (match, pl_type_same_shape (left, right), code, NULL, need, "%V and %V are both %T", a, b, left);
  if (!pl_require_known_rank (match, a) || !pl_require_known_rank (match, b))
    return FALSE;

  /* Sizes that have names of their own are as good as different. */
  gboolean differ = left->rank != right->rank;
  for (int i = 0; i < left->rank && !differ; i++)
    differ = pl_dim_differs (left->dims[i], right->dims[i])
             || (left->dims[i] != right->dims[i] && pl_dim_vagueness (left->dims[i]) < 2
                 && pl_dim_vagueness (right->dims[i]) < 2);
  for (int i = 0; i < left->rank && !differ; i++)
    if (!require_same_size (match, a, i, b, i, need))
      return FALSE;
  return pl_require (match, FALSE, code, NULL, need, "%V is %T, and %V is %T", a, left, b, right);
}

gboolean
pl_require_rank (PlMatch *match, const PlValue *value, int rank)
{
  if (!pl_require_known_rank (match, value))
    return FALSE;
  g_autofree char *need = is_explaining (match) ? pl_sentence ("%V has rank %d", value, rank) : NULL;
  return pl_require (match, value->facts.type.rank == rank, "wrong-rank", value->producer, need, "%V is %T", value,
                     &value->facts.type);
}

gboolean
pl_require_broadcasts_to (PlMatch *match, const PlValue *narrow, const PlValue *wide)
{
  const PlType *small = &narrow->facts.type, *large = &wide->facts.type;
  gboolean fits = pl_type_broadcasts_to (small, large);

  if (!is_explaining (match))
    return fits;
  g_autofree char *need = pl_sentence ("%V does not broadcast the result to a larger shape", narrow);
  if (!fits && (!pl_require_known_rank (match, narrow) || !pl_require_known_rank (match, wide)))
    return FALSE;
  for (int i = 1; !fits && small->rank <= large->rank && i <= small->rank; i++) {
    gboolean decided = small->dims[small->rank - i] == 1 || large->dims[large->rank - i] == 1;
    if (!decided && !require_same_size (match, narrow, small->rank - i, wide, large->rank - i, need))
      return FALSE;
  }
  return pl_require (match, fits, "widens-shape", narrow->producer, need, "%V is %T, and %V is %T", narrow, small, wide,
                     large);
}

gboolean
pl_require_float (PlMatch *match, const PlValue *value)
{
  return pl_require (match, pl_elem_is_float (value->facts.type.elem), "wrong-type", value->producer,
                     "the elements are f16, bf16, f32 or f64", "%V is %T", value, &value->facts.type);
}

gboolean
pl_require_opset (PlMatch *match, int opset, const char *op)
{
  int own = match->root->graph->opset;
  g_autofree char *need =
      is_explaining (match) ? pl_sentence ("the opset has %s, which came with %d", op, opset) : NULL;

  if (own < opset && opset < 64)
    match->opsets_wanted |= G_GUINT64_CONSTANT (1) << opset;
  if (own < opset && is_explaining (match))
    match->verdict->cause = pl_sentence ("opset %d", own);
  return pl_require (match, own >= opset, "old-opset", NULL, need, "the model has opset %d", own);
}

gboolean
pl_require_room (PlMatch *match, gint64 bytes)
{
  const PlPassContext *context = match->context;
  gint64 grown = context->rewriter->model->weight_bytes - context->loaded_bytes;

  if (bytes <= 0)
    return TRUE;
  gboolean fits = bytes <= PL_MAX_TENSOR_BYTES && grown + bytes <= context->fold_limit;
  if (!fits && bytes <= PL_MAX_TENSOR_BYTES)
    match->bytes_wanted = MAX (match->bytes_wanted, grown + bytes);
  if (!fits && is_explaining (match))
    match->verdict->cause = g_strdup ("the fold limit");
  return pl_require (match, fits, "too-large", NULL, "the new constants fit within the fold limit",
                     "they add %B to the %B added so far, and the limit is %B", bytes, grown, context->fold_limit);
}

gint64
pl_bytes_freed (const PlValue *value, const PlNode *reader)
{
  const PlTensor *tensor = pl_value_constant (value);

  if (tensor == NULL || value->producer->keep || value->producer->followers != NULL)
    return 0;
  PL_FOR_EACH_USE (use, value->uses)
    if (use->node != reader)
      return 0;
  return (gint64) tensor->size / MAX (value->n_uses, 1);
}
