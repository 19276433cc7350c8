/* What was measured, as the colours of a picture. */
#pragma once

#include "core/diagram/tint.h"
#include "core/profile/profile.h"

/* "Bytes of results" */
const char *pl_metric_title (PlMetric metric);
/* `scene` shows the model that was profiled. A node with bodies has their amounts too. */
PlTint *pl_profile_tint (const PlProfile *profile, PlMetric metric, PlScene *scene);
