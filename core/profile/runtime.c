/* Traces the kernels in ONNX Runtime's profile to the nodes of the model.
 *
 * It keeps the name of a node that it leaves alone, and calls an unnamed one after its operator and place. A kernel
 * that it makes usually has the name of one of the nodes or values that it replaces, with something appended:
 * "x/MatMul/MatMulScaleFusion/", "x/Conv_token_5", "x/Relu_output_0_nchwc". The rest, such as "BiasGelu", have no node.
 */
#include "core/formats/runtime-profile.h"
#include "core/profile/profile.h"

#include <math.h>
#include <string.h>

#define ADDED_SCOPE "(added by ONNX Runtime)"

enum { LONGEST_SUFFIX = 200, MOST_FUSED = 4 };

typedef struct {
  PlProfile *profile;
  GHashTable *rows;                          /* by node */
  GHashTable *by_name, *by_place, *by_value; /* nodes */
} Index;

static PlProfileRow *
row_of (const Index *index, const PlNode *node)
{
  return g_hash_table_lookup (index->rows, node);
}

static void
fill_index (Index *index, const PlModel *model)
{
  GArray *rows = index->profile->rows;

  for (guint r = rows->len; r-- > 0;) {
    PlProfileRow *row = &g_array_index (rows, PlProfileRow, r);
    PlNode *node = model->nodes->pdata[row->node_id];
    g_hash_table_insert (index->rows, node, row);
    if (!node->unnamed)
      g_hash_table_insert (index->by_name, (gpointer) node->name, node);
    for (guint i = 0; i < node->n_outputs; i++)
      if (node->outputs[i] != NULL)
        g_hash_table_insert (index->by_value, (gpointer) node->outputs[i]->name, node);
  }
  for (guint id = 0, place = 0; id < model->nodes->len; id++) {
    PlNode *node = model->nodes->pdata[id];
    if (node->graph != model->graph || node->kind != PL_NODE_OPERATOR)
      continue;
    if (node->unnamed)
      g_hash_table_insert (index->by_place, g_strdup_printf ("%s_%u", node->op, place), node);
    place++;
  }
}

static const PlNode *
find_kept (const Index *index, const PlRuntimeKernel *kernel)
{
  const PlNode *node = g_hash_table_lookup (index->by_name, kernel->name);
  return node != NULL || kernel->is_nested ? node : g_hash_table_lookup (index->by_place, kernel->name);
}

/* A Conv that absorbs the Relu after it is named after the Relu's result. */
static const PlNode *
find_absorber (const Index *index, const PlNode *node, const char *op, guint reach)
{
  const PlProfileRow *row = row_of (index, node);

  if (row == NULL || !isnan (row->ms))
    return NULL;
  if (g_str_has_suffix (op, node->op))
    return node;
  for (guint i = 0; reach > 0 && i < MIN (node->n_inputs, 2); i++) {
    const PlNode *found =
        node->inputs[i] != NULL ? find_absorber (index, node->inputs[i]->producer, op, reach - 1) : NULL;
    if (found != NULL)
      return found;
  }
  return NULL;
}

static const PlNode *
find_renamed (const Index *index, const PlRuntimeKernel *kernel)
{
  g_autofree char *stem = g_strdup (kernel->name + (g_str_has_prefix (kernel->name, "fused ") ? strlen ("fused ") : 0));
  gsize length = strlen (stem);

  for (gsize end = length; end > 0 && length - end < LONGEST_SUFFIX; end--) {
    if (end < length && stem[end] != '/' && stem[end] != '_')
      continue;
    /* "Add_7" is not made from "Add". */
    gboolean is_numbered = end < length && g_ascii_isdigit (stem[end + 1]);
    stem[end] = '\0';
    if (is_numbered || g_str_equal (stem, kernel->op))
      continue;
    const PlNode *node = g_hash_table_lookup (index->by_name, stem),
                 *maker = g_hash_table_lookup (index->by_value, stem);
    if (node != NULL)
      return node;
    if (maker != NULL) {
      node = find_absorber (index, maker, kernel->op, MOST_FUSED);
      return node != NULL ? node : maker;
    }
  }
  return NULL;
}

static void
charge (const Index *index, const PlNode *node, const PlRuntimeKernel *kernel)
{
  PlProfileRow *row = row_of (index, node);

  if (isnan (row->ms) && *kernel->op != '\0' && !g_str_equal (kernel->op, node->op))
    row->runtime_op = g_string_chunk_insert_const (index->profile->texts, kernel->op);
  row->ms = fmax (row->ms, 0) + kernel->ms;
}

static void
add_unplaced (PlProfile *profile, const PlRuntimeKernel *kernel)
{
  PlProfileRow row = { g_string_chunk_insert (profile->texts, kernel->name),
                       g_string_chunk_insert_const (profile->texts, kernel->op),
                       ADDED_SCOPE,
                       PL_PROFILE_NONE,
                       PL_PROFILE_NONE,
                       .n_nodes = 1,
                       .ms = kernel->ms,
                       .min = NAN,
                       .max = NAN,
                       .noise = NAN };

  g_array_append_val (profile->rows, row);
  profile->unplaced_ms += kernel->ms;
}

gboolean
pl_profile_read_runtime (PlProfile *profile, const PlModel *model, const char *path, GError **error)
{
  g_return_val_if_fail (profile->n_runtime_runs == 0, FALSE);

  g_autoptr (PlRuntimeProfile) recorded = pl_runtime_profile_read (path, error);
  if (recorded == NULL)
    return FALSE;

  g_autoptr (GHashTable) rows = g_hash_table_new (NULL, NULL), by_name = g_hash_table_new (g_str_hash, g_str_equal),
                         by_place = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL),
                         by_value = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) unplaced = g_ptr_array_new ();
  Index index = { profile, rows, by_name, by_place, by_value };
  PlRuntimeKernel *const *kernels = (PlRuntimeKernel **) recorded->kernels->pdata;

  fill_index (&index, model);
  for (guint k = 0; k < recorded->kernels->len; k++)
    if (find_kept (&index, kernels[k]) == NULL && find_renamed (&index, kernels[k]) == NULL)
      g_ptr_array_add (unplaced, kernels[k]);
  if (unplaced->len == recorded->kernels->len)
    return pl_fail (
        error, PL_ERROR_INVALID,
        "%s: this seems to be the profile of another model: none of its %u kernels, such as %s, is named after a node",
        path, unplaced->len, kernels[0]->name);

  for (guint r = 0; r < profile->rows->len; r++)
    g_array_index (profile->rows, PlProfileRow, r).ms = NAN;
  /* The nodes that were kept come first, so that no fused kernel claims them. */
  for (int renamed = 0; renamed < 2; renamed++) {
    for (guint k = 0; k < recorded->kernels->len; k++) {
      const PlNode *node = find_kept (&index, kernels[k]);
      if (renamed)
        node = node == NULL ? find_renamed (&index, kernels[k]) : NULL;
      if (node != NULL)
        charge (&index, node, kernels[k]);
    }
  }
  for (guint k = 0; k < unplaced->len; k++)
    add_unplaced (profile, unplaced->pdata[k]);
  profile->n_runtime_runs = recorded->n_runs;
  return TRUE;
}
