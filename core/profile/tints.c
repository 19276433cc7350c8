#include "core/profile/tints.h"

static char *
describe_run (const PlProfile *profile, PlCost cost)
{
  if (cost == PL_COST_TIME && profile->unplaced_ms > 0)
    return g_strdup_printf ("in ONNX Runtime, besides %s in kernels that it added",
                            pl_amount_text (profile->unplaced_ms, PL_UNIT_MILLISECONDS).text);
  if (cost == PL_COST_TIME && profile->n_runtime_runs > 0)
    return g_strdup ("in ONNX Runtime");
  return g_strconcat (cost == PL_COST_TIME ? "of Passlens's own kernels" : "in one run",
                      *profile->sizes != '\0' ? ", with " : "", profile->sizes, NULL);
}

PlTint *
pl_profile_tint (const PlProfile *profile, PlCost cost, PlScene *scene)
{
  static const char *const titles[] = { "Time", "Multiply-adds", "Bytes of results" };
  static const PlUnit units[] = { PL_UNIT_MILLISECONDS, PL_UNIT_COUNT, PL_UNIT_BYTES };
  const PlProfileRow *rows = (const PlProfileRow *) profile->rows->data;
  g_autofree char *note = describe_run (profile, cost);
  PlTint *tint = pl_tint_new (scene, units[cost], titles[cost], note);

  for (guint r = 0; r < profile->rows->len; r++) {
    guint shown = r;
    while (shown != PL_PROFILE_NONE && !pl_tint_add (tint, rows[shown].node_id, pl_profile_row_cost (&rows[r], cost)))
      shown = rows[shown].owner;
  }
  return tint;
}

PlTint *
pl_layers_tint (const PlLayers *layers, const PlModel *second, const char *first_name, PlScene *scene)
{
  g_autofree char *note = g_strdup_printf ("as signal to noise, against %s", first_name);
  PlTint *tint = pl_tint_new (scene, PL_UNIT_NOISE, "Error that each layer adds", note);

  for (guint i = 0; i < layers->layers->len; i++) {
    const PlLayerComparison *layer = &g_array_index (layers->layers, PlLayerComparison, i);
    const PlNode *node = second->nodes->pdata[layer->second.main_node_id];
    while (node != NULL && !pl_tint_add (tint, node->id, layer->own_noise))
      node = node->graph->owner;
  }
  return tint;
}
