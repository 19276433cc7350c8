/* The corner of the canvas: the choice of a tint, and its legend. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_TINT_CARD (pl_tint_card_get_type ())
G_DECLARE_FINAL_TYPE (PlTintCard, pl_tint_card, PL, TINT_CARD, PlPanel)
