/* The model's scopes and bodies as a tree, with the one that the user is in selected. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_OUTLINE_PANEL (pl_outline_panel_get_type ())
G_DECLARE_FINAL_TYPE (PlOutlinePanel, pl_outline_panel, PL, OUTLINE_PANEL, PlPanel)
