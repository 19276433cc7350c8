/* local.F(x)  =>  the nodes of F */
#include "core/graph/copy.h"
#include "core/graph/walk.h"
#include "passes/builtin.h"

#include <string.h>

typedef struct {
  PlRewriter *rewriter;
  const PlNode *call;
  const PlFunction *function;
} Inliner;

static const PlAttr *
given (const Inliner *inliner, const char *name)
{
  const PlNode defaults = { .n_attrs = inliner->function->n_defaults, .attrs = inliner->function->defaults };
  const PlAttr *attr = pl_node_attr (inliner->call, name);
  return attr != NULL ? attr : pl_node_attr (&defaults, name);
}

static PlNode *
place (PlGraph *graph, PlNode *draft, const PlNode *original, gpointer data)
{
  const Inliner *inliner = data;
  g_autofree PlAttr *attrs = g_new (PlAttr, draft->n_attrs);
  guint count = 0;

  for (guint i = 0; i < draft->n_attrs; i++) {
    const PlAttr *attr =
        draft->attrs[i].reference != NULL ? given (inliner, draft->attrs[i].reference) : &draft->attrs[i];
    if (attr == NULL)
      continue;
    attrs[count] = *attr;
    attrs[count++].name = draft->attrs[i].name;
  }
  draft->attrs = attrs;
  draft->n_attrs = count;
  draft->graph = graph;
  draft->name = pl_rewrite_name (inliner->rewriter, inliner->call->name, original->name);
  for (guint i = 0; i < draft->n_outputs; i++) {
    PlValue *value = draft->outputs[i];
    if (value != NULL)
      value->name = strcmp (value->name, original->name) == 0
                        ? draft->name
                        : pl_rewrite_name (inliner->rewriter, inliner->call->name, value->name);
  }
  return pl_rewrite_place (inliner->rewriter, draft);
}

static gboolean
passes_no_body (const PlNode *call, const PlFunction *function)
{
  return pl_node_body (call, 0) == NULL
         && pl_node_body (&(PlNode){ .n_attrs = function->n_defaults, .attrs = function->defaults }, 0) == NULL;
}

static gboolean
require_same_opsets (PlMatch *match, const PlNode *call, const PlFunction *function)
{
  for (guint i = 0; i < function->n_opsets; i++) {
    const PlOpset *own = &function->opsets[i];
    gint64 wanted = pl_model_opset_of (call->graph->model, own->domain);
    if (own->version != wanted)
      return pl_require (match, FALSE, "other-opset", call, "the function has the model's opsets",
                         "%s imports %s at %d, and the model at %d", call->op, own->domain, (int) own->version,
                         (int) wanted);
  }
  return pl_require (match, function->body->opset == call->graph->opset, "other-opset", call,
                     "the function has the model's opset", "%s has %d, and the model %d", call->op,
                     function->body->opset, call->graph->opset);
}

static gboolean
inline_call (PlMatch *match, const PlNode *call)
{
  const PlFunction *function = call->kind == PL_NODE_OPERATOR ? pl_node_function (call) : NULL;
  const PlGraph *body = function != NULL ? function->body : NULL;
  gboolean fits = body != NULL && call->n_inputs <= body->inputs->len && call->n_outputs <= body->outputs->len
                  && passes_no_body (call, function);

  if (!pl_require (match, fits, PL_NOT_A_CANDIDATE, call,
                   "the node calls a local function with values and plain attributes", "!%N (%s) is no such call", call,
                   call->op)
      || body == NULL || !require_same_opsets (match, call, function))
    return FALSE;

  Inliner inliner = { pl_match_fire (match, "The nodes of the function %s take the place of %N.", call->op, call), call,
                      function };
  g_autoptr (PlCopier) copier = pl_copier_new (body->model, place, &inliner);
  g_autoptr (GPtrArray) nodes = pl_graph_sort (body, NULL);
  for (guint i = 0; i < body->inputs->len; i++)
    pl_copier_bind (copier, ((const PlNode *) body->inputs->pdata[i])->outputs[0], pl_node_input (call, i));
  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    if (node->kind != PL_NODE_INPUT && node->kind != PL_NODE_OUTPUT)
      pl_copier_node (copier, call->graph, node);
  }
  for (guint i = 0; i < call->n_outputs && call->graph != NULL; i++) {
    PlValue *result = pl_copier_value (copier, ((const PlNode *) body->outputs->pdata[i])->inputs[0]);
    if (call->outputs[i] != NULL && result == NULL)
      return pl_require (match, FALSE, PL_NOT_A_CANDIDATE, call, "each output has a value",
                         "output %d is an omitted input", (int) i);
    if (call->outputs[i] != NULL)
      pl_rewrite_bypass (inliner.rewriter, call->outputs[i], result);
  }
  if (call->graph != NULL)
    pl_rewrite_remove (inliner.rewriter, call);
  return TRUE;
}

const PlPass pl_pass_inline_functions = {
  .name = "inline-functions",
  .summary = "Replaces each call of a local function with the function's nodes",
  .pipeline = PL_PIPELINE_NONE,
  .rewrite = inline_call,
  .identity = "F(x) = the body of F, with x for its input",
  .description =
      "Other passes leave local functions alone, because a runtime may have its own kernel for one. To optimise inside "
      "them, use --passes inline-functions,default. The definitions of the functions stay in the file.",
  .reasons = (const PlReason[]){ { "other-opset", "The function has a different opset from the model." }, { NULL } },
  .fires = { "local.Twice = <a = Input; sum = Add(a, a); Output(sum)>\nx = Input f32[3]\ncall = local.Twice(x)\ny = "
             "Output(call)",
             "call" },
  .declines = { "local.Twice = <opset 13; a = Input; sum = Add(a, a); Output(sum)>\nx = Input f32[3]\ncall = "
                "local.Twice(x)\ny = Output(call)",
                "call", "other-opset" },
};
