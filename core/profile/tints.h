/* What was measured, as the colours of a picture. */
#pragma once

#include "core/compare/layers.h"
#include "core/diagram/tint.h"
#include "core/profile/profile.h"

/* `scene` shows the model that was profiled. A node with bodies has their cost too. */
PlTint *pl_profile_tint (const PlProfile *profile, PlCost cost, PlScene *scene);
/* `scene` shows `second`. Each layer's own noise colours its main node; `first_name` is for the legend. */
PlTint *pl_layers_tint (const PlLayers *layers, const PlModel *second, const char *first_name, PlScene *scene);
