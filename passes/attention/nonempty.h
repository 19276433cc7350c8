/* Sizes that hold unless a tensor is empty.
 *
 * A computed entry of a Reshape's target may be 0, and then copies another size, so the facts often leave such an axis
 * unknown. Attention takes no empty operands, and can do better. */
#pragma once

#include "core/graph/model.h"

/* The type of `value`, in which a Reshape's axes have the sizes that its target names. */
PlType pl_nonempty_type (const PlValue *value);
/* Whether that has the sizes of `shape`. */
gboolean pl_nonempty_shape_is (const PlValue *value, const PlType *shape);
