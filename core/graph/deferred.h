/* Tensors whose elements are not in memory: a part of a file, or a recipe that computes them from other tensors.
 *
 * Their `raw` is NULL, and all functions of tensor.h accept them. Where those have no way to fail and the file has
 * changed, they see zeros; pl_model_is_intact () then fails, so nothing that follows from the zeros is written. */
#pragma once

#include "core/graph/data-file.h"
#include "core/graph/tensor.h"

typedef struct {
  /* Gives the same bits each time, on any thread. */
  PlTensor *(*compute) (gconstpointer data, GError **error);
  gpointer data;
  GDestroyNotify free_data;
  guint cost; /* how many results are computed for this one, those of the recipes that it reads included */
} PlRecipe;

PlTensor *pl_tensor_new_in_file (const PlType *type, PlDataFile *file, guint64 offset);
/* Stands for `result`, which the recipe has just given. It takes the recipe's data, as does the next. */
PlTensor *pl_tensor_new_recipe (const PlTensor *result, const PlRecipe *recipe);
/* For a recipe that makes axis order[i] of `source` its axis i; the elements must be whole bytes. Single elements are
 * then found, and two such tensors compared, without computing anything. */
PlTensor *pl_tensor_new_permuted (const PlTensor *source, const gint64 *order, const PlRecipe *recipe);

/* 0 unless the tensor is a recipe. */
guint pl_tensor_recipe_cost (const PlTensor *tensor);
/* The same for a tensor and its views, and different for others that exist at the same time. */
gconstpointer pl_tensor_identity (const PlTensor *tensor);

/* Hands all bytes of any tensor to `take`, in pieces whose size, but for the last, is a multiple of 24. Of a file, only
 * one piece is in memory at a time. It stops as soon as `take` returns FALSE. */
typedef gboolean (*PlPieceFunc) (const guint8 *piece, gsize size, gpointer data, GError **error);
gboolean pl_tensor_stream (const PlTensor *tensor, PlPieceFunc take, gpointer data, GError **error);

/* For tensor.c, on deferred tensors. */
PlTensor *pl_tensor_new_deferred (const PlType *type, PlDeferred *deferred);
void pl_deferred_free (PlDeferred *deferred);
void pl_deferred_peek (const PlTensor *tensor, gsize offset, gsize size, void *target);
/* The elements, which from now on stay in memory. */
const void *pl_deferred_pin (const PlTensor *tensor);
/* The tensors have one type, and at least one is deferred. */
gboolean pl_deferred_equal (const PlTensor *a, const PlTensor *b);
