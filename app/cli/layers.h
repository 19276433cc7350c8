/* Comparing two models layer by layer, for `verify --layers` and `draw --colour error`. */
#pragma once

#include "app/cli/cli.h"

/* On the inputs that the options give. */
PlLayers *cli_compare_layers (const Call *call, const PlModel *first, const PlModel *second, GError **error);
/* The `most` worst layers, or for 0 all layers in order. */
void cli_print_layers (const PlLayers *layers, guint most);
/* Adds "layers" and "worst". `layers` may be NULL. */
void cli_add_layers_json (cJSON *json, const PlLayers *layers);
