/* Which elements of two tensors differ. */
#pragma once

#include "core/graph/error.h"
#include "core/graph/tensor.h"

/* Elements are compared as numbers, so 0 equals -0 and a NaN equals any other. */
typedef struct {
  gsize n_differing;
  gsize worst;          /* the index of the first that differs by `largest` */
  double largest;       /* infinite where one of the two is not finite */
  gboolean is_rounding; /* another order of operations would explain them all */
} PlTensorDiff;

/* Whether both are numeric and have one shape, as the functions below need. Their element types may differ. */
gboolean pl_tensors_are_comparable (const PlTensor *a, const PlTensor *b);

/* It fails on a cancel, and where pl_tensor_load () does. */
gboolean pl_tensors_diff (const PlTensor *a, const PlTensor *b, PlTensorDiff *diff, const PlProgress *progress,
                          GError **error);
/* Appends "1 of 1,024 elements differs, at [20,11], by 0.5". `type` is that of either tensor. */
void pl_tensor_diff_print (const PlTensorDiff *diff, const PlType *type, GString *text);

/* How far apart they are at one index: 0 only if they are equal. */
double pl_elements_distance (const PlTensor *a, const PlTensor *b, gsize index);
