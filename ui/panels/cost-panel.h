/* The table under the graph: what each node, scope or operator costs at this step, or what each pass changes. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_COST_PANEL (pl_cost_panel_get_type ())
G_DECLARE_FINAL_TYPE (PlCostPanel, pl_cost_panel, PL, COST_PANEL, PlPanel)
