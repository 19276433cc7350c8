/* The whole picture in small, beside a canvas. A long graph slides through it as a text does in an editor's map, and
 * ticks along its edge show where the changes lie in the whole. */
#pragma once

#include "ui/canvas/canvas.h"

#define PL_TYPE_MINIMAP (pl_minimap_get_type ())
G_DECLARE_FINAL_TYPE (PlMinimap, pl_minimap, PL, MINIMAP, PlPanel)

void pl_minimap_set_canvas (PlMinimap *self, PlCanvas *canvas);
