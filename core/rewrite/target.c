#include "core/rewrite/target-private.h"

#include "core/eval/op.h"
#include "core/graph/walk.h"
#include "core/rewrite/match-private.h"

#include <string.h>

#define RUNTIME_DOMAIN "com.microsoft"

gboolean
pl_is_runtime_op (const char *domain, const char *op)
{
  const PlDefinition *definition = *domain == '\0' ? pl_definition_find ("", op, 0) : NULL;
  return definition != NULL ? definition->unofficial : strcmp (domain, RUNTIME_DOMAIN) == 0;
}

static gboolean
is_listed (char *const *without, const char *domain, const char *op)
{
  for (char *const *name = without; name != NULL && *name != NULL; name++) {
    const char *dot = strrchr (*name, '.'), *own = *domain != '\0' ? domain : "ai.onnx";
    if (dot == NULL ? strcmp (*name, op) == 0
                    : strcmp (dot + 1, op) == 0 && *name + strlen (own) == dot && g_str_has_prefix (*name, own))
      return TRUE;
  }
  return FALSE;
}

/* Whether --without names the operator, alone or after its domain. */
static gboolean
excludes (const PlRewriter *rewriter, const char *domain, const char *op)
{
  return is_listed (rewriter->without, domain, op);
}

gboolean
pl_target_has_early (const PlRewriter *rewriter, const char *op, int opset)
{
  const PlDefinition *first = rewriter->writes_runtime_ops ? pl_definition_find ("", op, 0) : NULL;
  const PlOp *kernel = first != NULL && opset < first->since ? pl_op_find ("", op) : NULL;

  return kernel != NULL && kernel->since > 0 && kernel->since <= opset;
}

static gboolean
is_node_listed (char *const *without, const PlNode *node)
{
  if (node->kind == PL_NODE_OUTPUT)
    return is_listed (without, "", "Identity") && pl_output_needs_identity (node, node->inputs[0]);
  return node->kind == PL_NODE_OPERATOR && is_listed (without, node->domain, node->op);
}

gboolean
pl_target_excludes_node (const PlRewriter *rewriter, const PlNode *node)
{
  return is_node_listed (rewriter->without, node);
}

const PlNode *
pl_model_find_excluded (const PlModel *model, char *const *without)
{
  g_autoptr (GPtrArray) nodes = without != NULL ? pl_graph_sort_deep (model->graph) : g_ptr_array_new ();

  for (guint i = 0; without != NULL && i < model->functions->len; i++) {
    const PlGraph *body = g_array_index (model->functions, PlFunction, i).body;
    if (body != NULL)
      g_ptr_array_extend_and_steal (nodes, pl_graph_sort_deep (body));
  }
  for (guint i = 0; i < nodes->len; i++)
    if (is_node_listed (without, nodes->pdata[i]))
      return nodes->pdata[i];
  return NULL;
}

gboolean
pl_target_adds (const PlRewriter *rewriter, const PlNode *node)
{
  return rewriter->writes_runtime_ops && node->kind == PL_NODE_OPERATOR && node->domain[0] == '\0'
         && (pl_is_runtime_op ("", node->op) || pl_target_has_early (rewriter, node->op, pl_node_opset (node)))
         && pl_node_op (node) != NULL;
}

void
pl_target_admit (PlRewriter *rewriter, const PlNodeEdit *edit)
{
  const PlNode *node = edit->node;

  if (node->graph == NULL
      || (node->kind != PL_NODE_OUTPUT && edit->before.graph != NULL && edit->before.op == node->op
          && edit->before.domain == node->domain))
    return;
  if (rewriter->converting == NULL && pl_target_excludes_node (rewriter, node))
    pl_rewriter_refuse (rewriter, (PlRefusal){ .kind = PL_REFUSED_EXCLUDED, .node = node });
  if (rewriter->writes_runtime_ops && strcmp (node->domain, RUNTIME_DOMAIN) == 0 && pl_node_opset (node) == 0) {
    pl_rewriter_touch_header (rewriter);
    if (rewriter->model->opsets->len == 0)
      pl_model_import_opset (rewriter->model, "", rewriter->model->graph->opset);
    pl_model_import_opset (rewriter->model, RUNTIME_DOMAIN, 1);
  }
}

gboolean
pl_match_has_target (const PlMatch *match)
{
  return match->context->rewriter->writes_runtime_ops;
}

gboolean
pl_match_has_chosen_operators (const PlMatch *match)
{
  return pl_match_has_target (match) || match->context->rewriter->has_chosen_opset;
}

gboolean
pl_match_may_write (const PlMatch *match, const char *name)
{
  const char *dot = strrchr (name, '.'), *op = dot != NULL ? dot + 1 : name;
  g_autofree char *domain = g_strndup (name, dot != NULL ? dot - name : 0);
  int opset = match->root->graph->opset;
  const PlDefinition *definition = pl_definition_find (domain, op, opset);

  if (definition == NULL || excludes (match->context->rewriter, domain, op))
    return FALSE;
  return pl_is_runtime_op (domain, op) ? pl_match_has_target (match)
                                       : definition->since <= opset && !definition->deprecated;
}

gboolean
pl_require_target (PlMatch *match, const char *op)
{
  gboolean holds = pl_match_has_target (match);

  if (!holds && match->verdict != NULL && match->verdict->code == NULL) {
    g_free (match->verdict->cause);
    match->verdict->cause = g_strdup ("a missing target");
  }
  return pl_require (match, holds, "needs-target", NULL, "the target is onnxruntime",
                     "%s is one of ONNX Runtime's own operators", op);
}

/* A conversion may go by way of an excluded operator, which is then spelled out in its turn. */
gboolean
pl_require_not_excluded (PlMatch *match, const char *domain, const char *op)
{
  const PlRewriter *rewriter = match->context->rewriter;

  return rewriter->converting != NULL || !excludes (rewriter, domain, op)
         || pl_require (match, FALSE, "excluded-operator", NULL, "the target has the new operators",
                        "--without excludes %s", op);
}
