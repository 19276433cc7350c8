/* The whole timeline as a chart of operators per step, to drag along. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_SCRUBBER (pl_scrubber_get_type ())
G_DECLARE_FINAL_TYPE (PlScrubber, pl_scrubber, PL, SCRUBBER, PlPanel)
