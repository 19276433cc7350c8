#include "core/rewrite/prepare-private.h"

#include "core/eval/op.h"
#include "core/graph/error.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"

#include <fnmatch.h>
#include <string.h>

GPtrArray *
pl_model_axes (const PlModel *model)
{
  GPtrArray *axes = g_ptr_array_new ();
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < model->graph->inputs->len; i++) {
    const PlType *type = ((const PlNode *) model->graph->inputs->pdata[i])->outputs[0]->declared;
    for (int axis = 0; type != NULL && axis < type->rank; axis++) {
      const char *name = pl_dim_symbol_name (type->dims[axis]);
      if (name != NULL && g_hash_table_add (seen, (gpointer) name))
        g_ptr_array_add (axes, (gpointer) name);
    }
  }
  return axes;
}

static gboolean
parse_pin (const char *pin, GPtrArray *axes, GHashTable *sizes, GError **error)
{
  const char *equals = strrchr (pin, '=');
  gint64 size;

  if (equals == NULL || !g_ascii_string_to_signed (equals + 1, 10, 0, PL_MAX_SYMBOLIC_SIZE, &size, NULL))
    return pl_fail (error, PL_ERROR_INVALID, "--dim needs an axis and a size, such as batch=1, not \"%s\"", pin);

  g_autofree char *typed = g_strndup (pin, equals - pin);
  const char *name = g_intern_string (typed);
  if (!g_ptr_array_find (axes, name, NULL)) {
    g_ptr_array_add (axes, NULL);
    g_autofree char *all = g_strjoinv (", ", (char **) axes->pdata);
    return pl_fail (error, PL_ERROR_INVALID, "no input has the symbolic axis %s; %s%s", name,
                    *all != '\0' ? "there are: " : "there is none", all);
  }
  g_hash_table_insert (sizes, (gpointer) name, g_memdup2 (&size, sizeof size));
  return TRUE;
}

/* `declared` with the pinned axes, and with the numbers that `inferred` has for other symbolic ones; NULL if the same.
 */
static const PlType *
pinned (PlModel *model, const PlType *declared, GHashTable *sizes, const PlType *inferred)
{
  if (declared == NULL)
    return NULL;

  PlType type = *declared;
  for (int i = 0; i < type.rank; i++) {
    const gint64 *size = g_hash_table_lookup (sizes, pl_dim_symbol_name (type.dims[i]));
    if (!pl_dim_is_number (type.dims[i]) && inferred != NULL && inferred->rank == type.rank
        && pl_dim_is_number (inferred->dims[i]))
      type.dims[i] = inferred->dims[i];
    else if (size != NULL)
      type.dims[i] = *size;
  }
  return pl_type_identical (&type, declared) ? NULL : pl_model_copy_memory (model, &type, sizeof type);
}

static void
pin_values (PlRewriter *rewriter, const PlNode *node, GHashTable *sizes, gboolean from_facts)
{
  for (guint i = 0; i < node->n_outputs; i++) {
    PlValue *value = node->outputs[i];
    const PlType *type =
        value != NULL ? pinned (rewriter->model, value->declared, sizes, from_facts ? &value->facts.type : NULL) : NULL;
    if (type != NULL) {
      pl_rewriter_touch (rewriter, value);
      value->declared = type;
      pl_queue_push (&rewriter->stale, node);
    }
  }
}

gboolean
pl_prepare_pins (PlRewriter *rewriter, char *const *pins, GError **error)
{
  if (pins == NULL)
    return TRUE;

  g_autoptr (GPtrArray) axes = pl_model_axes (rewriter->model), nodes = pl_graph_sort_deep (rewriter->model->graph);
  g_autoptr (GHashTable) sizes = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  for (guint i = 0; pins[i] != NULL; i++)
    if (!parse_pin (pins[i], axes, sizes, error))
      return FALSE;

  /* Inference believes only the declared types of inputs and opaque nodes. The others then follow it. */
  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    if (!pl_node_has_shape_rule (node))
      pin_values (rewriter, node, sizes, FALSE);
  }
  pl_rewriter_update_facts (rewriter, TRUE);
  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    PlNode draft = *node;
    pin_values (rewriter, node, sizes, TRUE);
    draft.declared = node->kind == PL_NODE_OUTPUT
                         ? pinned (rewriter->model, node->declared, sizes, &node->inputs[0]->facts.type)
                         : NULL;
    if (draft.declared != NULL)
      pl_rewriter_edit (rewriter, node, &draft);
  }
  return TRUE;
}

/* Returns whether the glob matched anything. A name with brackets in it also matches itself. */
static gboolean
set_kept (PlRewriter *rewriter, const char *glob, bool keep)
{
  const GPtrArray *nodes = rewriter->model->nodes;
  gboolean matched = FALSE;

  for (guint id = 0; id < nodes->len; id++) {
    const PlNode *node = nodes->pdata[id];
    if (node->graph != NULL && (strcmp (glob, node->name) == 0 || fnmatch (glob, node->name, 0) == 0)) {
      PlNode draft = *node;
      draft.keep = keep;
      pl_rewriter_edit (rewriter, node, &draft);
      matched = TRUE;
    }
  }
  return matched;
}

gboolean
pl_prepare_kept (PlRewriter *rewriter, char *const *keep, char *const *release, GError **error)
{
  for (guint i = 0; keep != NULL && keep[i] != NULL; i++) {
    if (set_kept (rewriter, keep[i], true))
      continue;

    g_autoptr (GPtrArray) names = pl_graph_sort_deep (rewriter->model->graph);
    for (guint n = 0; n < names->len; n++)
      names->pdata[n] = (gpointer) ((const PlNode *) names->pdata[n])->name;
    g_autofree char *suggestion = pl_text_suggest (keep[i], names);
    return pl_fail (error, PL_ERROR_INVALID, "--keep %s matches no node%s", keep[i], suggestion);
  }
  for (guint i = 0; release != NULL && release[i] != NULL; i++)
    set_kept (rewriter, release[i], false);
  return TRUE;
}
