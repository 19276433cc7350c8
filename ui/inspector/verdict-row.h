/* One pass's verdict on the selected node; opened, its checklist, the node at fault and the remedies. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_VERDICT_ROW (pl_verdict_row_get_type ())
G_DECLARE_FINAL_TYPE (PlVerdictRow, pl_verdict_row, PL, VERDICT_ROW, GtkListBoxRow)

GtkWidget *pl_verdict_row_new (const PlDocument *document, const PlVerdict *verdict);
const char *pl_verdict_row_pass (PlVerdictRow *self);
void pl_verdict_row_set_open (PlVerdictRow *self, gboolean open);
