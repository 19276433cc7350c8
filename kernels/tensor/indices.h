/* What gathering and scattering share: turning an input of indices into checked places in the data, input 0. Places are
 * i64 tensors; where there are none to give, the call has failed. */
#pragma once

#include "kernels/tensor/arguments.h"

/* Input 1 as places along one axis. */
PlTensor *pl_places_on_axis (PlCall *call, int axis);

/* Input 1 as GatherElements reads it: a place among all the elements for each index. */
gboolean pl_check_element_indices (PlCall *call);
PlTensor *pl_places_of_elements (PlCall *call);

/* Input 1 as GatherND reads it: for each tuple, a place among the blocks that are left after as many axes. The rule
 * gives the shape of all that the tuples name. */
gboolean pl_infer_tuple_indices (PlCall *call, gint64 batch_axes, PlType *named);
PlTensor *pl_places_of_blocks (PlCall *call, int batch_axes);

/* Makes results[index] from input 0, seen as rows that each hold `extent` blocks of `block` elements, by taking the
 * blocks at `count` places from each row. */
gboolean pl_take_blocks (PlCall *call, guint index, gint64 extent, gint64 block, const gint64 *places, gsize count);
/* The same with places along an axis. */
gboolean pl_take_on_axis (PlCall *call, guint index, int axis, const gint64 *places, gsize count);
