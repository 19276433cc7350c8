/* The near misses of the current step, grouped by pass, reason and cause. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_CHANCES_PANEL (pl_chances_panel_get_type ())
G_DECLARE_FINAL_TYPE (PlChancesPanel, pl_chances_panel, PL, CHANCES_PANEL, PlPanel)
