#include "passes/support/subgraphs.h"

#include "core/graph/copy.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"

static const PlValue *
not_f32 (const PlNode *node)
{
  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && node->inputs[i]->facts.type.elem != PL_F32)
      return node->inputs[i];
  return NULL;
}

gboolean
pl_is_fusible (const PlNode *node)
{
  return node->domain[0] == '\0' && pl_text_has_word (PL_FUSIBLE_OPS, node->op) && pl_node_op (node) != NULL
         && not_f32 (node) == NULL;
}

gboolean
pl_require_fusible (PlMatch *match, const PlNode *node)
{
  const PlValue *other = not_f32 (node), *shown = other != NULL ? other : node->inputs[0];
  return pl_require (match, other == NULL, "wrong-type", shown->producer, "all values are f32", "%V is %T", shown,
                     &shown->facts.type);
}

gboolean
pl_is_subgraph_beside (const PlNode *node, const PlNode *reader)
{
  const PlGraph *body =
      pl_node_is (node, "Subgraph") && pl_node_op (node) != NULL ? pl_node_graph (node, "body") : NULL;
  return body != NULL && node->graph == reader->graph && body->inputs->len == node->n_inputs
         && body->outputs->len == node->n_outputs;
}

gboolean
pl_require_no_subgraph_input (PlMatch *match, const PlNode *node)
{
  const PlNode *found = NULL;
  for (guint i = 0; found == NULL && i < node->n_inputs; i++)
    found = node->inputs[i] != NULL && pl_is_subgraph_beside (node->inputs[i]->producer, node)
                ? node->inputs[i]->producer
                : NULL;
  return pl_require (match, found == NULL, "reads-subgraph", found, "the node reads no Subgraph",
                     "!%N reads %N, which it may join instead", node, found);
}

static gboolean
is_member (const GPtrArray *members, const PlNode *node)
{
  return g_ptr_array_find ((GPtrArray *) members, node, NULL);
}

static gboolean
goes_inside (const PlValue *value)
{
  return pl_value_constant (value) != NULL && pl_value_constant (value)->count == 1 && !value->producer->keep
         && value->producer->n_after == 0;
}

static gboolean
is_read_outside (const GPtrArray *members, const PlValue *value)
{
  PL_FOR_EACH_USE (use, value != NULL ? value->uses : NULL)
    if (!is_member (members, use->node))
      return TRUE;
  return FALSE;
}

PlFusion
pl_fusion_plan (GPtrArray *members)
{
  PlFusion fusion = { members, g_ptr_array_new (), g_ptr_array_new () };

  for (guint m = 0; m < members->len; m++) {
    const PlNode *member = members->pdata[m];
    for (guint i = 0; i < member->n_inputs; i++) {
      PlValue *value = member->inputs[i];
      if (value != NULL && !goes_inside (value) && !is_member (members, value->producer)
          && !g_ptr_array_find (fusion.inputs, value, NULL))
        g_ptr_array_add (fusion.inputs, value);
    }
    for (guint i = 0; i < member->n_outputs; i++)
      if (m + 1 == members->len || is_read_outside (members, member->outputs[i]))
        g_ptr_array_add (fusion.outputs, member->outputs[i]);
  }
  return fusion;
}

void
pl_fusion_clear (PlFusion *fusion)
{
  g_clear_pointer (&fusion->members, g_ptr_array_unref);
  g_clear_pointer (&fusion->inputs, g_ptr_array_unref);
  g_clear_pointer (&fusion->outputs, g_ptr_array_unref);
}

typedef struct {
  PlRewriter *rewriter;
  PlGraph *body;
  PlCopier *copier;
} Builder;

static PlNode *
place (PlGraph *graph, PlNode *draft, const PlNode *original, gpointer rewriter)
{
  draft->graph = graph;
  return pl_rewrite_place (rewriter, draft);
}

/* A value of the body to stand for `outer`. */
static PlValue *
inner_value (const Builder *builder, const PlValue *outer, const char *role)
{
  PlValue *inner = pl_model_add_value (builder->body->model, pl_rewrite_name (builder->rewriter, outer->name, role));
  pl_copier_bind (builder->copier, outer, inner);
  return inner;
}

static void
add_source (const Builder *builder, const PlValue *outer, PlNodeKind kind)
{
  PlValue *inner = inner_value (builder, outer, "in");
  pl_rewrite_place (builder->rewriter, &(PlNode){ .kind = kind,
                                                  .graph = builder->body,
                                                  .name = inner->name,
                                                  .n_outputs = 1,
                                                  .outputs = &inner,
                                                  .tensor = kind == PL_NODE_CONST ? outer->producer->tensor : NULL });
}

static void
copy_subgraph (const Builder *builder, const PlNode *member)
{
  const PlGraph *old = pl_node_graph (member, "body");
  g_autoptr (GPtrArray) nodes = pl_graph_sort (old, NULL);

  for (guint i = 0; i < member->n_inputs; i++)
    pl_copier_bind (builder->copier, ((const PlNode *) old->inputs->pdata[i])->outputs[0],
                    pl_copier_value (builder->copier, member->inputs[i]));
  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    if (node->kind == PL_NODE_INPUT || node->kind == PL_NODE_OUTPUT)
      continue;
    /* Bodies typed by hand may use the same names. */
    for (guint o = 0; o < node->n_outputs; o++)
      if (node->outputs[o] != NULL && pl_rewrite_name_is_ambiguous (builder->rewriter, node->outputs[o]->name))
        inner_value (builder, node->outputs[o], NULL);
    pl_copier_node (builder->copier, builder->body, node);
  }
  for (guint i = 0; i < member->n_outputs; i++)
    if (member->outputs[i] != NULL)
      pl_copier_bind (builder->copier, member->outputs[i],
                      pl_copier_value (builder->copier, ((const PlNode *) old->outputs->pdata[i])->inputs[0]));
}

static void
copy_operator (const Builder *builder, const PlNode *member)
{
  PlNode inner = *member;

  inner.name = inner_value (builder, member->outputs[0], "inner")->name;
  inner.n_after = 0;
  pl_copier_node (builder->copier, builder->body, &inner);
}

void
pl_fusion_apply (const PlFusion *fusion, PlRewriter *rewriter)
{
  const PlNode *const *members = (const PlNode *const *) fusion->members->pdata;
  PlModel *model = members[0]->graph->model;
  g_autoptr (PlCopier) copier = pl_copier_new (model, place, rewriter);
  Builder builder = { rewriter, pl_model_add_graph (model, NULL), copier };

  for (guint i = 0; i < fusion->inputs->len; i++)
    add_source (&builder, fusion->inputs->pdata[i], PL_NODE_INPUT);
  for (guint m = 0; m < fusion->members->len; m++) {
    for (guint i = 0; i < members[m]->n_inputs; i++)
      if (goes_inside (members[m]->inputs[i]))
        add_source (&builder, members[m]->inputs[i], PL_NODE_CONST);
    (m + 1 < fusion->members->len ? copy_subgraph : copy_operator) (&builder, members[m]);
  }
  for (guint i = 0; i < fusion->outputs->len; i++) {
    const PlValue *outer = fusion->outputs->pdata[i];
    pl_rewrite_place (rewriter, &(PlNode){ .kind = PL_NODE_OUTPUT,
                                           .graph = builder.body,
                                           .name = pl_rewrite_name (rewriter, outer->name, "out"),
                                           PL_INPUTS (pl_copier_value (copier, outer)) });
  }
  pl_rewrite_merge (rewriter, members, fusion->members->len,
                    &(PlNode){ .op = "Subgraph",
                               .n_inputs = fusion->inputs->len,
                               .inputs = (PlValue **) fusion->inputs->pdata,
                               .n_outputs = fusion->outputs->len,
                               .outputs = (PlValue **) fusion->outputs->pdata,
                               PL_ATTRS ({ .name = "body", .kind = PL_ATTR_GRAPH, .graph = builder.body }) });
}

void
pl_fusion_start (const PlNode *node, PlRewriter *rewriter)
{
  GPtrArray *members = g_ptr_array_new ();
  g_ptr_array_add (members, (gpointer) node);
  g_auto (PlFusion) fusion = pl_fusion_plan (members);
  pl_fusion_apply (&fusion, rewriter);
}
