/* What the selected value holds on the inputs of the checks, or why that is not known. */
#pragma once

#include "ui/panel.h"

/* Fills a vertical box. */
void pl_sample_card_fill (GtkBox *card, const PlDocument *document);
