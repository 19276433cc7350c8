/* The selected node or value, or else the model: each pass's verdict, and the details before and after. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_INSPECTOR (pl_inspector_get_type ())
G_DECLARE_FINAL_TYPE (PlInspector, pl_inspector, PL, INSPECTOR, PlPanel)
