/* One pass of the pipeline: its switch, its count and its menu. It can be dragged onto another. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_PASS_ROW (pl_pass_row_get_type ())
G_DECLARE_FINAL_TYPE (PlPassRow, pl_pass_row, PL, PASS_ROW, GtkListBoxRow)

PlPassRow *pl_pass_row_new (void);
void pl_pass_row_set (PlPassRow *self, const PlPassEntry *entry, gboolean with_count);
