/* Shape inference: types with symbolic sizes, and the content of small tensors.
 *
 * It starts from the types of the inputs. A type that the file declares for any other value may be stale or true only
 * of the traced example, so it is believed only where there is no shape rule.
 *
 * A fact holds in every run that succeeds, with axes that may be empty, and on ONNX Runtime as well as by ONNX's text.
 * Whatever does not is left unknown. */
#pragma once

#include "core/eval/call.h"

/* Sets the facts of every value in the main graph and its bodies. */
PL_API void pl_infer (PlModel *model);

/* Works out the facts of one node's outputs, and of the values in its bodies, and hands each to `update` to store. */
typedef void (*PlFactsFunc) (PlValue *value, const PlFacts *facts, gpointer data);
void pl_infer_node (const PlNode *node, PlFactsFunc update, gpointer data);

/* For the shape rule of an operator with bodies, or of a function call: infers `body` with `inputs`, one per Input and
 * NULL where nothing is known, and fills `outputs`, one per Output. Sizes that mean something only inside come back
 * unknown. */
PL_API void pl_call_infer_body (PlCall *call, const PlGraph *body, const PlFacts *const *inputs, PlFacts *outputs);

/* The same under inputs that are only a guess, as in the search for a fixed point: the body keeps the facts it had. */
void pl_call_try_body (PlCall *call, const PlGraph *body, const PlFacts *const *inputs, PlFacts *outputs);

/* For a shape rule: says that the node fails where `size` is 0. The rules of the nodes that depend on its first output
 * can then ask, and are also told of a size that is never 0. */
void pl_call_note_nonzero (PlCall *call, PlDim size);
gboolean pl_call_is_nonzero (const PlCall *call, PlDim size);

/* The elements of a small integer or bool value as sizes; see pl_call_sizes (). Accepts NULL. */
PL_API int pl_value_sizes (const PlValue *value, PlDim *sizes, int most);
