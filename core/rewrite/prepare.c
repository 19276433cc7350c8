#include "core/rewrite/prepare-private.h"

#include "core/eval/op.h"
#include "core/eval/relations-private.h"
#include "core/graph/error.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"

#include <fnmatch.h>
#include <string.h>

enum { MOST_LISTED_AXES = 20 };

/* The sizes that the user gave. */
typedef struct {
  PlRelations *relations;
  PlDim *sizes;    /* by open axis; PL_DIM_UNKNOWN where it is not pinned */
  const char **by; /* likewise: the pin that said so */
} Pins;

static void
clear_pins (Pins *pins)
{
  pl_relations_free (pins->relations);
  g_free (pins->sizes);
  g_free (pins->by);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pins, clear_pins)

static gboolean
fail_no_axis (const GArray *axes, const char *name, GError **error)
{
  g_autoptr (GString) all = g_string_new (axes->len > 0 ? "there are: " : "there is none");

  for (guint i = 0; i < MIN (axes->len, MOST_LISTED_AXES); i++)
    g_string_append_printf (all, "%s%s", i > 0 ? ", " : "", g_array_index (axes, PlAxis, i).name);
  return pl_fail (error, PL_ERROR_INVALID, "no input has the symbolic axis %s; %s%s", name, all->str,
                  axes->len > MOST_LISTED_AXES ? ", …" : "");
}

/* Finds what an axis's name, or INPUT:AXIS, stands for. The name of an input may itself hold a colon. */
static gboolean
find_axis (const PlModel *model, const PlRelations *relations, const char *name, PlDim *dim, GError **error)
{
  const char *colon = strrchr (name, ':');
  gint64 place;

  *dim = pl_dim_symbol (name);
  if (pl_relations_find_axis (relations, *dim) >= 0)
    return TRUE;
  if (colon == NULL || !g_ascii_string_to_signed (colon + 1, 10, G_MININT, G_MAXINT, &place, NULL))
    return fail_no_axis (relations->axes, name, error);

  g_autofree char *input_name = g_strndup (name, colon - name);
  for (guint i = 0; i < model->graph->inputs->len; i++) {
    const PlNode *input = model->graph->inputs->pdata[i];
    const PlType *type = &input->outputs[0]->facts.type;
    if (!g_str_equal (input->name, input_name))
      continue;
    g_autofree char *text = pl_type_to_string (type);
    if (type->rank < 0 || place < -type->rank || place >= type->rank)
      return pl_fail (error, PL_ERROR_INVALID, "the input %s is %s, and has no axis %s", input_name, text, colon + 1);
    *dim = type->dims[place < 0 ? place + type->rank : place];
    return TRUE;
  }
  return fail_no_axis (relations->axes, name, error);
}

static gboolean
parse_pin (const PlModel *model, const char *pin, Pins *pins, GError **error)
{
  const char *equals = strrchr (pin, '=');
  gint64 size;
  PlDim dim;

  if (equals == NULL || !g_ascii_string_to_signed (equals + 1, 10, 0, PL_MAX_SYMBOLIC_SIZE, &size, NULL))
    return pl_fail (error, PL_ERROR_INVALID, "--dim needs an axis and a size, such as batch=1 or x:0=1, not \"%s\"",
                    pin);
  g_autofree char *name = g_strndup (pin, equals - pin);
  if (!find_axis (model, pins->relations, name, &dim, error))
    return FALSE;
  if (pl_dim_is_number (dim))
    return dim == size
           || pl_fail (error, PL_ERROR_INVALID,
                       "--dim %s contradicts the model, which fixes that axis at %" G_GINT64_FORMAT, pin, dim);

  int index = pl_relations_find_axis (pins->relations, dim);
  if (index < 0)
    return fail_no_axis (pins->relations->axes, name, error);
  /* A pin overrides an earlier one that is spelled the same. */
  const char *earlier = pins->by[index];
  if (earlier != NULL && pins->sizes[index] != size && strncmp (earlier, pin, equals + 1 - pin) != 0)
    return pl_fail (error, PL_ERROR_INVALID, "--dim %s and --dim %s give one axis two sizes", earlier, pin);
  pins->sizes[index] = size;
  pins->by[index] = pin;
  return TRUE;
}

/* `declared` with the pinned axes, and with the numbers that `inferred` has for other symbolic ones; NULL if the same.
 * `value` may be NULL; else its axes are also found by their place. */
static const PlType *
pinned (PlModel *model, const PlType *declared, const Pins *pins, const PlValue *value, const PlType *inferred)
{
  if (declared == NULL)
    return NULL;

  PlType type = *declared;
  for (int i = 0; i < type.rank; i++) {
    gboolean is_unnamed = value != NULL && pl_dim_symbol_name (type.dims[i]) == NULL && i < value->facts.type.rank;
    int index = pl_relations_find_axis (pins->relations, is_unnamed ? value->facts.type.dims[i] : type.dims[i]);
    if (!pl_dim_is_number (type.dims[i]) && inferred != NULL && inferred->rank == type.rank
        && pl_dim_is_number (inferred->dims[i]))
      type.dims[i] = inferred->dims[i];
    else if (index >= 0 && pins->sizes[index] != PL_DIM_UNKNOWN)
      type.dims[i] = pins->sizes[index];
  }
  return pl_type_identical (&type, declared) ? NULL : pl_model_copy_memory (model, &type, sizeof type);
}

static void
pin_values (PlRewriter *rewriter, const PlNode *node, const Pins *pins, gboolean from_facts)
{
  for (guint i = 0; i < node->n_outputs; i++) {
    PlValue *value = node->outputs[i];
    const PlType *type =
        value != NULL ? pinned (rewriter->model, value->declared, pins, node->kind == PL_NODE_INPUT ? value : NULL,
                                from_facts ? &value->facts.type : NULL)
                      : NULL;
    if (type != NULL) {
      pl_rewriter_touch (rewriter, value);
      value->declared = type;
      pl_queue_push (&rewriter->stale, node);
    }
  }
}

gboolean
pl_prepare_pins (PlRewriter *rewriter, char *const *texts, GError **error)
{
  if (texts == NULL)
    return TRUE;

  g_autoptr (GPtrArray) nodes = pl_graph_sort_deep (rewriter->model->graph);
  PlRelations *relations = pl_relations_new (rewriter->model);
  guint n_axes = relations->axes->len;
  g_auto (Pins) pins = { relations, g_new (PlDim, n_axes), g_new0 (const char *, n_axes) };
  for (guint i = 0; i < n_axes; i++)
    pins.sizes[i] = PL_DIM_UNKNOWN;
  for (guint i = 0; texts[i] != NULL; i++)
    if (!parse_pin (rewriter->model, texts[i], &pins, error))
      return FALSE;
  if (!pl_relations_check (relations, pins.sizes, error))
    return FALSE;

  /* Inference believes only the declared types of inputs and opaque nodes. The others then follow it. */
  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    if (!pl_node_has_shape_rule (node))
      pin_values (rewriter, node, &pins, FALSE);
  }
  pl_rewriter_update_facts (rewriter, TRUE);
  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    PlNode draft = *node;
    pin_values (rewriter, node, &pins, TRUE);
    draft.declared = node->kind == PL_NODE_OUTPUT
                         ? pinned (rewriter->model, node->declared, &pins, NULL, &node->inputs[0]->facts.type)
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
