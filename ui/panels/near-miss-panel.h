/* The near misses of the current step, grouped by pass, reason and cause. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_NEAR_MISS_PANEL (pl_near_miss_panel_get_type ())
G_DECLARE_FINAL_TYPE (PlNearMissPanel, pl_near_miss_panel, PL, NEAR_MISS_PANEL, PlPanel)
