/* The values that a model computes from its inputs, as the real numbers that their readers get.
 *
 * A value that is only quantised, dequantised or cast to another float on the way to its readers counts once, under
 * its own name and with those roundings. One that is read as integers is scaled as its readers would. */
#pragma once

#include "core/compare/baseline-private.h"

typedef struct {
  const PlValue *value;
  const PlTensor *numbers; /* floats */
  gboolean is_masked;      /* see pl_masks_cover () */
} PlActivation;

/* Runs as much as can be run, and calls `visit` once for each activation, the inputs first. */
gboolean pl_run_activations (const PlRun *run, void (*visit) (const PlActivation *activation, gpointer data),
                             gpointer data, GError **error);

/* The numbers that the readers of `value` get if it holds `tensor`; NULL if they are not floats, or not known. */
PlTensor *pl_activation_read (const PlValue *value, const PlTensor *tensor);
/* A tensor like `tensor`, which `value` holds, that stands for the numbers of `wanted` as well as it can. Masked
 * elements stay. If there is no way, it is `tensor` itself, with another reference. */
PlTensor *pl_activation_write (const PlValue *value, const PlTensor *tensor, const PlActivation *wanted);

/* The value that `value` is converted from, or itself; and the one that its readers get. */
const PlValue *pl_activation_origin (const PlValue *value);
const PlValue *pl_activation_end (const PlValue *value);

/* Whether an element counts: a mask's huge numbers would drown the others. */
gboolean pl_activation_counts (const PlActivation *activation, double number);

#define PL_MOST_REORDERED 5

/* How the second model lays out what the first has: axis i of the first is axis axes[i] of the second. A rank of 0
 * means that the elements lie in the same order, whatever the shapes. */
typedef struct {
  int rank;
  guint8 axes[PL_MOST_REORDERED];
} PlAxisOrder;

/* Where the first model's element `index` lies in the second's tensor, which has this type. */
gsize pl_axis_order_place (const PlAxisOrder *order, const PlType *second, gsize index);
/* The first model's numbers as the second lays them out. NULL if they have another rank, or memory is short. */
PlTensor *pl_axis_order_apply (const PlAxisOrder *order, const PlTensor *first);

typedef struct {
  const PlValue *first, *second;
  PlAxisOrder order;
} PlValuePair;

/* The activations that stand for each other, in the order of the first run. Free the array of PlValuePair. */
GArray *pl_pair_activations (const PlRun *first, const PlRun *second, GError **error);
