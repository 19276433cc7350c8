/* Whether a model is valid at its opset. */
#pragma once

#include "core/graph/model.h"

typedef struct {
  const PlNode *node;
  char *message; /* a clause that does not name the node */
} PlProblem;

/* Of PlProblem: each node of the graph, of its bodies and of the local functions that fails a test. Free the array. */
typedef gboolean (*PlNodeTest) (const PlNode *node, GError **error);
GArray *pl_model_find_problems (const PlModel *model, PlNodeTest passes);

/* Of PlProblem, in the order of the graph and then of the local functions: each node that its definition forbids, whose
 * operator is unknown to ONNX or not imported, whose operands cannot fit each other, or whose result is declared with
 * another type than it has. The model's facts must be set. Free the array.
 * NULL, with a PL_ERROR_UNSUPPORTED, if the opset is newer than the definitions. */
GArray *pl_model_problems (const PlModel *model, GError **error);
/* The same for ONNX Runtime, which accepts some more operators in ONNX's domain, and knows only a few other domains. */
GArray *pl_model_problems_in_runtime (const PlModel *model, GError **error);
