/* The pipeline, to edit: its passes with their counts, the axes to pin, and the nodes that are kept. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_PASSES_PANEL (pl_passes_panel_get_type ())
G_DECLARE_FINAL_TYPE (PlPassesPanel, pl_passes_panel, PL, PASSES_PANEL, PlPanel)
