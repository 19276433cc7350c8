/* Keeps facts current through a rewrite.
 *
 * A rewrite does not change what a value holds, so what was known of it stays true. New facts therefore only sharpen
 * old ones, and most rewrites set off no work downstream. */
#include "core/eval/infer.h"
#include "core/rewrite/transaction-private.h"

/* Around a cycle, sizes could sharpen each other for ever. */
enum { MOST_VISITS_PER_NODE = 8 };

typedef struct {
  PlRewriter *rewriter;
  const PlNode *edited; /* the node being inferred, if the pass edited it */
  gboolean downstream;
} Update;

/* Between equally vague sizes, the one that upstream now uses wins, so that equal sizes stay recognisable. */
static gboolean
is_sharper (PlDim fresh, PlDim old, PlDim own, gboolean from_upstream)
{
  int gain = pl_dim_vagueness (old) - pl_dim_vagueness (fresh);
  return fresh != old && fresh != own && (gain > 0 || (gain == 0 && (from_upstream || old == own)));
}

static gboolean
sharpen_type (const PlValue *value, PlType *type, const PlType *fresh, gboolean from_upstream)
{
  PlType old = *type;

  if (fresh->elem != PL_ELEM_UNKNOWN)
    type->elem = fresh->elem;
  if (fresh->rank >= 0 && fresh->rank != type->rank) {
    PlElem elem = type->elem;
    *type = *fresh;
    type->elem = elem;
  }
  for (int i = 0; i < fresh->rank; i++)
    if (is_sharper (fresh->dims[i], type->dims[i], pl_dim_anonymous (value->id, i), from_upstream))
      type->dims[i] = fresh->dims[i];
  return !pl_type_identical (&old, type);
}

static gboolean
sharpen_content (PlFacts *facts, const PlFacts *fresh, gboolean from_upstream)
{
  if (facts->tensor != NULL || (fresh->tensor == NULL && fresh->sizes == NULL))
    return FALSE;
  if (fresh->tensor == NULL && facts->sizes != NULL && (!from_upstream || pl_tensor_equal (facts->sizes, fresh->sizes)))
    return FALSE;
  facts->tensor = fresh->tensor;
  facts->sizes = fresh->sizes;
  return TRUE;
}

static void
update_value (PlValue *value, const PlFacts *fresh, gpointer data)
{
  const Update *update = data;
  gboolean from_upstream = value->producer != update->edited;
  PlFacts facts = value->facts;

  if (!from_upstream && pl_type_conflicts (&facts.type, &fresh->type)) {
    pl_rewriter_refuse (update->rewriter, (PlRefusal){ PL_REFUSED_TYPE, value->producer, facts.type, fresh->type });
    return;
  }
  gboolean new_type = sharpen_type (value, &facts.type, &fresh->type, from_upstream);
  if (sharpen_content (&facts, fresh, from_upstream) || new_type) {
    pl_rewriter_touch (update->rewriter, value);
    value->facts = facts;
    if (update->downstream)
      pl_rewriter_mark_readers (update->rewriter, value);
  }
}

static gboolean
is_vague (const PlValue *value)
{
  gboolean vague = value != NULL && value->facts.type.rank < 0;
  for (int i = 0; value != NULL && i < value->facts.type.rank; i++)
    vague |= pl_dim_vagueness (value->facts.type.dims[i]) > 1;
  return vague;
}

/* Inferring a wide node after each of its inputs would take quadratic time. It gains little while the inputs beside
 * this one are vague, so it waits for the rewrite that sharpens those. Its old facts stay true. */
static gboolean
can_wait (const PlRewriter *rewriter, const PlUse *use)
{
  const PlNode *node = use->node;
  return rewriter->root != NULL && node->n_inputs > PL_WIDE && pl_node_body (node, 0) == NULL
         && (is_vague (pl_node_input (node, use->index + 1))
             || (use->index > 0 && is_vague (node->inputs[use->index - 1])));
}

void
pl_rewriter_mark_readers (PlRewriter *rewriter, const PlValue *value)
{
  PL_FOR_EACH_USE (use, value->uses) {
    const PlNode *reader = use->node->kind == PL_NODE_OUTPUT ? use->node->graph->owner : use->node;
    if (reader != NULL && !can_wait (rewriter, use))
      pl_queue_push (&rewriter->stale, reader);
  }
}

void
pl_rewriter_infer (PlRewriter *rewriter, const PlNode *node)
{
  pl_infer_node (node, update_value, &(Update){ rewriter, node, TRUE });
}

void
pl_rewriter_update_facts (PlRewriter *rewriter, gboolean downstream)
{
  const GPtrArray *nodes = rewriter->model->nodes;
  const PlNode *node;

  for (gsize visits = 0;
       visits < (gsize) MOST_VISITS_PER_NODE * nodes->len && (node = pl_queue_pop (&rewriter->stale, nodes)) != NULL;
       visits++) {
    gboolean edited = pl_rewriter_has_edited (rewriter, node);
    if (edited || downstream)
      pl_infer_node (node, update_value, &(Update){ rewriter, edited ? node : NULL, downstream });
  }
}
