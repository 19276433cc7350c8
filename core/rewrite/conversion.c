#include "core/rewrite/conversion-private.h"

#include "core/eval/op.h"
#include "core/eval/validity.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"
#include "core/rewrite/header-private.h"
#include "core/rewrite/target-private.h"

#include <string.h>

enum {
  OLDEST_SOURCE = 6,
  OLDEST_RESULT = 7,
  OPSET_WITH_PLAIN_CONSTANTS = 12, /* a function's own encoding may hold such a Constant as value_ints */
};

static const PlConverter *converter;

void
pl_converter_register (const PlConverter *new_converter)
{
  converter = new_converter;
}

static gboolean
must_inline (const PlRewriter *rewriter, const PlNode *node)
{
  const PlFunction *function =
      rewriter->converting != NULL && g_hash_table_size (rewriter->converting) > 0 && node->kind == PL_NODE_OPERATOR
          ? pl_node_function (node)
          : NULL;
  return function != NULL && g_hash_table_contains (rewriter->converting, function->body);
}

static gboolean
must_change (const PlRewriter *rewriter, const PlNode *node)
{
  return node->opset != 0 || pl_target_excludes_node (rewriter, node) || must_inline (rewriter, node);
}

gboolean
pl_match_excludes (const PlMatch *match, const PlNode *node)
{
  return pl_target_excludes_node (match->context->rewriter, node);
}

gboolean
pl_match_must_inline (const PlMatch *match, const PlNode *node)
{
  return must_inline (match->context->rewriter, node);
}

gboolean
pl_match_delegate (PlMatch *match, const PlPass *pass)
{
  const PlPass *own = match->pass;

  match->pass = pass;
  gboolean fires = pass->rewrite (match, match->root);
  match->pass = own;
  return fires;
}

/* A slip of the keyboard would otherwise exclude nothing. */
static gboolean
check_operator (const PlModel *model, const char *name, GError **error)
{
  const char *dot = strrchr (name, '.'), *op = dot != NULL ? dot + 1 : name;
  g_autoptr (GPtrArray) names = pl_ops_list ();

  for (guint i = 0; i < names->len; i++)
    names->pdata[i] = (gpointer) ((const PlOp *) names->pdata[i])->name;
  if (*name == '\0' || pl_definition_find ("", op, 0) != NULL
      || g_ptr_array_find_with_equal_func (names, op, g_str_equal, NULL))
    return TRUE;
  for (guint id = 0; id < model->nodes->len; id++)
    if (strcmp (((const PlNode *) model->nodes->pdata[id])->op, op) == 0)
      return TRUE;
  g_autofree char *suggestion = pl_text_suggest (op, names);
  return dot != NULL || pl_fail (error, PL_ERROR_INVALID, "--without: no operator is called %s%s", name, suggestion);
}

PlConversion *
pl_conversion_new (const PlModel *model, const PlOptions *options, GError **error)
{
  if (converter == NULL) {
    pl_fail (error, PL_ERROR_UNSUPPORTED, "no converter of opsets is registered");
    return NULL;
  }
  if (options->opset >= 0 && (options->opset < OLDEST_RESULT || options->opset > PL_NEWEST_OPSET)) {
    pl_fail (error, PL_ERROR_INVALID, "--opset takes a number from %d to %d, not %" G_GINT64_FORMAT, OLDEST_RESULT,
             PL_NEWEST_OPSET, options->opset);
    return NULL;
  }
  for (char **name = options->without; name != NULL && *name != NULL; name++)
    if (!check_operator (model, *name, error))
      return NULL;
  return g_memdup2 (&(PlConversion){ (int) MAX (options->opset, 0) }, sizeof (PlConversion));
}

void
pl_conversion_free (PlConversion *conversion)
{
  g_clear_pointer (&conversion->unconverted, g_array_unref);
  g_free (conversion);
}

void
pl_converter_list_passes (GPtrArray *passes)
{
  g_ptr_array_add (passes, (gpointer) converter->convert);
  g_ptr_array_add (passes, (gpointer) converter->decompose);
}

gboolean
pl_pass_is_conversion (const PlPass *pass)
{
  return pass == converter->convert || pass == converter->decompose;
}

void
pl_conversion_list_passes (const PlConversion *conversion, GPtrArray *passes)
{
  if (conversion->opset != 0)
    g_ptr_array_add (passes, (gpointer) converter->convert);
  g_ptr_array_add (passes, (gpointer) converter->decompose);
}

/* A step about the model as a whole stands at its first output. */
static PlRewriter *
begin_step (PlMatch *match, const PlDriver *driver, const PlPass *pass)
{
  PlRewriter *rewriter = driver->context->rewriter;
  const PlGraph *graph = rewriter->model->graph;

  *match = (PlMatch){ driver->context, pass, driver->wants_messages,
                      graph->outputs->len > 0 ? graph->outputs->pdata[0] : graph->nodes };
  pl_rewriter_begin (rewriter, match->root);
  pl_rewriter_touch_header (rewriter);
  return rewriter;
}

/* Takes `message`. */
static gboolean
end_step (PlConversion *conversion, PlDriver *driver, PlMatch *match, char *message, GError **error)
{
  match->message = message;
  conversion->n_rewrites++;
  gboolean ok = driver->settle (match, driver->data, error);
  pl_match_clear (match);
  return ok;
}

/* `*differs` is set if the model or one of its functions has another opset. */
static gboolean
can_convert (const PlModel *model, int opset, gboolean *differs, GError **error)
{
  for (guint i = 0; i <= model->functions->len; i++) {
    const PlFunction *function = i > 0 ? &g_array_index (model->functions, PlFunction, i - 1) : NULL;
    const PlGraph *graph = function != NULL ? function->body : model->graph;
    if (graph == NULL && *differs)
      return pl_fail (error, PL_ERROR_UNSUPPORTED, "the function %s has overloads, which cannot be converted",
                      function->name);
    if (graph == NULL || graph->opset == opset)
      continue;
    if (graph->opset < OLDEST_SOURCE || graph->opset > PL_NEWEST_OPSET)
      return pl_fail (error, PL_ERROR_UNSUPPORTED, "%s has opset %d, and Passlens converts from opsets %d to %d",
                      function != NULL ? function->name : "the model", graph->opset, OLDEST_SOURCE, PL_NEWEST_OPSET);
    *differs = TRUE;
  }
  return model->graph->nodes != NULL || pl_fail (error, PL_ERROR_UNSUPPORTED, "the model has no node to convert");
}

static gboolean
switch_opset (PlConversion *conversion, PlDriver *driver, GError **error)
{
  PlModel *model = driver->context->rewriter->model;
  int from = model->graph->opset, to = conversion->opset, n_behind = 0;
  gboolean differs = FALSE;
  PlMatch match;

  if (!can_convert (model, to, &differs, error))
    return FALSE;
  if (!differs)
    return TRUE;

  PlRewriter *rewriter = begin_step (&match, driver, converter->convert);
  for (guint id = 0; id < model->nodes->len; id++) {
    const PlNode *node = model->nodes->pdata[id];
    if (node->graph == NULL || node->kind != PL_NODE_OPERATOR || node->domain[0] != '\0' || pl_node_opset (node) == to
        || pl_node_function (node) != NULL || converter->carries_over (node, to))
      continue;
    PlNode draft = *node;
    draft.opset = pl_node_opset (node);
    pl_rewriter_edit (rewriter, node, &draft);
    n_behind++;
  }
  for (guint i = 0; i < model->functions->len && to < OPSET_WITH_PLAIN_CONSTANTS; i++) {
    PlGraph *body = g_array_index (model->functions, PlFunction, i).body;
    if (body != NULL && body->opset > to)
      g_hash_table_add (rewriter->converting, body);
  }
  pl_header_set_opset (model, to);
  return end_step (conversion, driver, &match,
                   pl_sentence (n_behind == 0 ? "The opset goes from %d to %d, where every node means the same."
                                : n_behind == 1
                                    ? "The opset goes from %d to %d, and %d node has yet to be converted."
                                    : "The opset goes from %d to %d, and %d nodes have yet to be converted.",
                                from, to, n_behind),
                   error);
}

/* A function that calls one that is inlined is inlined too. */
static void
find_functions_to_inline (const PlRewriter *rewriter)
{
  const GArray *functions = rewriter->model->functions;

  for (gboolean found = TRUE; found;) {
    found = FALSE;
    for (guint i = 0; i < functions->len; i++) {
      PlGraph *body = g_array_index (functions, PlFunction, i).body;
      if (body == NULL || g_hash_table_contains (rewriter->converting, body))
        continue;
      g_autoptr (GPtrArray) nodes = pl_graph_sort_deep (body);
      for (guint n = 0; n < nodes->len; n++)
        if (must_change (rewriter, nodes->pdata[n]))
          found |= g_hash_table_add (rewriter->converting, body);
    }
  }
}

static gboolean
drop_inlined_functions (PlConversion *conversion, PlDriver *driver, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);
  PlMatch match;
  const PlRewriter *rewriter = begin_step (&match, driver, converter->decompose);
  GArray *functions = rewriter->model->functions;

  for (guint i = 0; i < functions->len;) {
    const PlFunction *function = &g_array_index (functions, PlFunction, i);
    if (g_hash_table_contains (rewriter->converting, function->body)) {
      g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", function->name);
      g_array_remove_index (functions, i);
    } else {
      i++;
    }
  }
  return end_step (conversion, driver, &match,
                   pl_sentence ("The functions that were inlined are removed: %s.", names->str), error);
}

static gboolean
has_work (const PlRewriter *rewriter)
{
  for (guint id = 0; id < rewriter->model->nodes->len; id++) {
    const PlNode *node = rewriter->model->nodes->pdata[id];
    if (node->graph != NULL && must_change (rewriter, node))
      return TRUE;
  }
  return FALSE;
}

static gboolean
convert_nodes (PlConversion *conversion, PlDriver *driver, GError **error)
{
  g_autoptr (GPtrArray) passes = g_ptr_array_new (), groups = g_ptr_array_new ();
  PlPipelineStage stage = { .groups = groups, .limit = -1 };

  g_ptr_array_add (groups, passes);
  pl_conversion_list_passes (conversion, passes);
  gboolean ok = pl_driver_run_stage (driver, &stage, &(gint64){ -1 }, error);
  conversion->n_rewrites += stage.n_rewrites;
  return ok;
}

/* Why the node is left. If the opset lacks its operator, a spelling that nearly served says more. */
static char *
explain (const PlDriver *driver, const PlNode *node)
{
  if (node->kind == PL_NODE_OUTPUT)
    return pl_sentence ("Only an Identity can give %V the name of this output.", node->inputs[0]);

  PlMatch converting = { driver->context, converter->convert }, spelling = { driver->context, converter->decompose };
  g_autoptr (PlVerdict) converted = pl_match_explain (&converting, node), spelled = pl_match_explain (&spelling, node);
  const PlDefinition *there = pl_definition_find (node->domain, node->op, node->graph->opset);
  gboolean is_lacking = there == NULL || there->since > node->graph->opset || there->deprecated;
  const PlVerdict *verdict = node->opset == 0 || (is_lacking && spelled->near_miss) ? spelled : converted;

  pl_match_clear (&converting);
  pl_match_clear (&spelling);
  if (node->opset != 0)
    return pl_sentence ("%s cannot be converted to opset %d: %s", node->op, node->graph->opset, verdict->message);
  if (!verdict->near_miss && pl_match_excludes (&spelling, node))
    return pl_sentence ("%s cannot be decomposed into other operators.", node->op);
  return pl_sentence ("%s cannot be decomposed: %s", node->op, verdict->message);
}

static void
clear_problem (gpointer problem)
{
  g_free (((PlProblem *) problem)->message);
}

static gboolean
check_nothing_left (PlConversion *conversion, const PlDriver *driver, GError **error)
{
  const PlRewriter *rewriter = driver->context->rewriter;
  g_autoptr (GPtrArray) nodes = has_work (rewriter) ? pl_graph_sort_deep (rewriter->model->graph) : NULL;
  g_autoptr (GArray) problems = g_array_new (FALSE, FALSE, sizeof (PlProblem));
  g_autoptr (GString) list = g_string_new (NULL);

  g_array_set_clear_func (problems, clear_problem);
  for (guint i = 0; nodes != NULL && i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    if (must_change (rewriter, node)) {
      PlProblem problem = { node, explain (driver, node) };
      g_string_append_printf (list, "\n  %s: %s", node->name, problem.message);
      g_array_append_val (problems, problem);
    }
  }
  if (problems->len == 0)
    return TRUE;
  conversion->unconverted = g_array_ref (problems);
  return pl_fail (error, PL_ERROR_UNSUPPORTED, "%u node%s in the way:%s", problems->len,
                  problems->len == 1 ? " stands" : "s stand", list->str);
}

gboolean
pl_conversion_run (PlConversion *conversion, PlDriver *driver, GError **error)
{
  PlRewriter *rewriter = driver->context->rewriter;
  g_autoptr (GHashTable) inlined = g_hash_table_new (NULL, NULL);

  rewriter->converting = inlined;
  gboolean ok = conversion->opset == 0 || switch_opset (conversion, driver, error);
  if (ok)
    find_functions_to_inline (rewriter);
  if (ok && has_work (rewriter))
    ok = convert_nodes (conversion, driver, error) && check_nothing_left (conversion, driver, error);
  if (ok && g_hash_table_size (inlined) > 0)
    ok = drop_inlined_functions (conversion, driver, error);
  rewriter->converting = NULL;
  /* New nodes may carry on a fault of those that they stand for. */
  rewriter->is_surveyed = FALSE;
  return ok;
}
