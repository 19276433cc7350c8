/* Every rewrite under the run of its pass, with its numeric verdict. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_TIMELINE_PANEL (pl_timeline_panel_get_type ())
G_DECLARE_FINAL_TYPE (PlTimelinePanel, pl_timeline_panel, PL, TIMELINE_PANEL, PlPanel)

/* Gives the keys to its filter. */
void pl_timeline_panel_start_filter (PlTimelinePanel *self);
