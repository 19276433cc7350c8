#include "app/cli/layers.h"

#include "app/cli/table.h"
#include "app/cli/verify-options.h"

PlLayers *
cli_compare_layers (const Call *call, const PlModel *first, const PlModel *second, GError **error)
{
  g_autoptr (PlGiven) given = pl_given_new ();
  PlLayers *layers = cli_read_inputs (first, given, error)
                         ? pl_models_compare_layers (first, second, given, cli_seed (), call->progress, error)
                         : NULL;

  if (layers == NULL)
    g_prefix_error (error, "cannot compare the layers: ");
  else if (layers->obstacle != NULL)
    cli_warn ("only some layers are compared: %s", layers->obstacle);
  return layers;
}

static void
add_row (Table *table, const PlLayerComparison *layer)
{
  const PlLayerEnd *end = &layer->first;

  cli_table_add (table, "%s",
                 layer->own_noise == 0 ? "no loss" : pl_amount_text (layer->own_noise, PL_UNIT_NOISE).text);
  cli_table_add (table, "%s", pl_amount_text (layer->noise, PL_UNIT_NOISE).text);
  if (end->main_node_id != end->node_id)
    cli_table_add (table, "%s + %s", end->main_node, end->op);
  else
    cli_table_add (table, "%s", end->node);
}

void
cli_print_layers (const PlLayers *layers, guint most)
{
  guint shown = most > 0 ? MIN (most, layers->ranked->len) : layers->layers->len;

  if (layers->layers->len == 0) {
    cli_print ("\nThe models have no floating-point value in common.\n");
    return;
  }
  cli_print ("\nThe models have %u value%s in common, compared on %u %ssample%s.\n", layers->layers->len,
             layers->layers->len == 1 ? "" : "s", layers->n_samples, layers->is_seeded ? "random " : "",
             layers->n_samples == 1 ? "" : "s");
  if (shown == 0) {
    cli_print ("No layer loses any accuracy.\n");
    return;
  }

  Table *table = cli_table_new ("rrl");
  cli_table_add (table, "SNR alone");
  cli_table_add (table, "SNR so far");
  cli_table_add (table, most > 0 ? "layer, the worst first" : "layer");
  for (guint i = 0; i < shown; i++)
    add_row (table, most > 0 ? layers->ranked->pdata[i] : &g_array_index (layers->layers, PlLayerComparison, i));
  cli_table_print (table);
  cli_print ("Lower is worse. \"Alone\" is a layer's own noise; \"so far\" includes that of earlier layers.\n");
  if (shown < layers->layers->len)
    cli_print ("--top 0 lists every value in order.\n");
  if (layers->is_seeded)
    cli_print ("Random inputs may lie outside the range of real ones; --input-dir gives your own.\n");
}

static cJSON *
layer_json (const PlLayerComparison *layer)
{
  cJSON *json = cJSON_CreateObject ();

  cli_json_add (json, "value", layer->first.value);
  cli_json_add (json, "node", layer->first.node);
  cli_json_add (json, "main_node", layer->first.main_node);
  cli_json_add (json, "other_value", layer->second.value);
  cli_json_add (json, "other_node", layer->second.node);
  cJSON_AddNumberToObject (json, "snr_db", pl_noise_to_decibels (layer->noise));
  cJSON_AddNumberToObject (json, "own_snr_db", pl_noise_to_decibels (layer->own_noise));
  return json;
}

void
cli_add_layers_json (cJSON *json, const PlLayers *layers)
{
  cJSON *list = cJSON_AddArrayToObject (json, "layers");

  for (guint i = 0; layers != NULL && i < layers->layers->len; i++)
    cJSON_AddItemToArray (list, layer_json (&g_array_index (layers->layers, PlLayerComparison, i)));
  cJSON_AddItemToObject (json, "worst",
                         layers != NULL && layers->ranked->len > 0 ? layer_json (layers->ranked->pdata[0])
                                                                   : cJSON_CreateNull ());
}
