/* What a rewrite can change outside the graphs: the opsets, the IR version, and the lists of local functions and of
 * the model's inputs and outputs. */
#pragma once

#include "core/rewrite/journal.h"

/* Records how the model is now, and then how it has become. */
PlHeaderEdit *pl_header_edit_open (PlModel *model);
void pl_header_edit_close (PlHeaderEdit *edit);

void pl_header_edit_undo (const PlHeaderEdit *edit);
void pl_header_edit_redo (const PlHeaderEdit *edit);
void pl_header_edit_free (PlHeaderEdit *edit);

/* Gives every graph, the imports and the functions this opset of ONNX's own domain. No node is changed. */
void pl_header_set_opset (PlModel *model, int opset);
