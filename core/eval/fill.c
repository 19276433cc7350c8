#include "core/eval/fill-private.h"

#include <math.h>

enum {
  USUAL_INTEGERS = 300,  /* how many values an integer takes that indexes nothing */
  LARGEST_SIZE_INPUT = 4 /* where an integer is a size or a trip count */
};

static double
normal (GRand *random)
{
  double radius = sqrt (-2 * log (1 - g_rand_double (random)));
  return radius * cos (2 * G_PI * g_rand_double (random));
}

void
pl_fill_floats (PlTensor *tensor, guint trial, const PlTrialSettings *settings, GRand *random)
{
  double scale = settings->scale;
  for (gsize i = 0; i < tensor->count; i++)
    pl_tensor_set (tensor, i,
                   settings->offset + (scale > 0 ? scale * normal (random) : g_rand_double_range (random, 0.05, 1)));
  /* Even a lone number is then negative in some trial. */
  if (tensor->count > 0 && trial == 2)
    pl_tensor_set (tensor, 0, -fabs (pl_tensor_get (tensor, 0)));
}

static gsize
row_length (const PlTensor *tensor)
{
  return tensor->type.rank > 0 ? tensor->type.dims[tensor->type.rank - 1] : 1;
}

/* Ones, with the end of some rows padded. No row is masked whole. */
static void
fill_mask (PlTensor *tensor, guint trial, gboolean full)
{
  gsize width = row_length (tensor);
  for (gsize i = 0; i < tensor->count; i++) {
    gsize padded = full ? 0 : (i / width + trial) % 3;
    pl_tensor_set_int (tensor, i, i % width < width - padded * width / 3 || i % width == 0);
  }
}

static gint64
number_of (const PlFilling *filling, PlDim dim, gint64 fallback)
{
  dim = pl_relations_evaluate (filling->relations, filling->sizes, dim);
  return pl_dim_is_number (dim) ? dim : fallback;
}

/* The shape of `like`, with its first axes merged or ones put before them to make it as long as the tensor. */
static void
fill_shape (PlTensor *tensor, const PlType *like, const PlFilling *filling)
{
  int extra = like->rank - (int) tensor->count;

  for (gsize i = 0; i < tensor->count; i++)
    pl_tensor_set_int (tensor, i, 1);
  for (int axis = 0; tensor->count > 0 && axis < like->rank; axis++) {
    gsize place = MAX (axis - extra, 0);
    PlDim size = pl_dim_mul (pl_tensor_get_int (tensor, place), number_of (filling, like->dims[axis], 1));
    pl_tensor_set_int (tensor, place, size);
  }
}

/* What a model compares with, such as a padding token or a sample rate, must turn up. */
static void
add_favourites (PlTensor *tensor, const PlUsage *usage, const PlFilling *filling, gint64 bound)
{
  const PlHints *favourites = &usage->favourites;

  for (gsize i = 0; favourites->count > 0 && i < tensor->count; i++) {
    gint64 favourite = favourites->items[(i + filling->trial) % favourites->count];
    gboolean turn = tensor->count > 1 ? !filling->tame && i % 5 == 4
                                      : filling->tame || (filling->trial < PL_N_TRIALS - 1)
                                            || (filling->trial >= PL_N_TRIALS && filling->settings->offset == 0);
    if (turn && (usage->bounds.count == 0 || (favourite >= usage->least && favourite < bound))
        && (!usage->is_size || favourite <= USUAL_INTEGERS) && (!usage->is_divisor || favourite != 0))
      pl_tensor_set_int (tensor, i, favourite);
  }
}

static void
fill_integers (PlTensor *tensor, const PlUsage *usage, const PlFilling *filling, GRand *random)
{
  PlElem elem = tensor->type.elem;
  gboolean is_bounded = usage->bounds.count > 0 || usage->coordinates.count > 0;
  gboolean is_positive = usage->is_size || usage->is_divisor || usage->is_length;
  gint64 low = CLAMP (usage->least, is_positive, G_MAXINT32 - 2), bound = is_bounded ? G_MAXINT32 : USUAL_INTEGERS;
  gint64 width = (gint64) row_length (tensor), offset = 0;

  for (guint i = 0; i < usage->bounds.count; i++)
    bound = MIN (bound, number_of (filling, usage->bounds.items[i], low + 1));
  if (pl_elem_bits (elem) < 32)
    bound = MIN (bound, pl_elem_most (elem) + 1);
  gint64 high = MIN (bound, filling->tame ? MAX (low + 1, 2) : usage->is_size ? low + LARGEST_SIZE_INPUT : bound);
  if (!is_bounded && !is_positive && !filling->tame) {
    low = pl_elem_least (elem) < 0 && filling->trial % 2 == 0 && filling->trial > 0 ? -high : 0;
    offset = (gint64) CLAMP (filling->settings->offset, -1e18, 1e18);
  }

  /* New tokens take the last places. */
  gboolean counts_up = usage->is_position && !usage->is_size && (filling->tame || filling->trial % 2 == 0);
  for (gsize i = 0; i < tensor->count; i++) {
    gint64 top = high;
    if (usage->coordinates.count > 0)
      top = MIN (top, number_of (filling, usage->coordinates.items[i % usage->coordinates.count], 1));
    pl_tensor_set_int (tensor, i,
                       counts_up ? MAX (bound - width + (gint64) i % width, low)
                                 : offset + g_rand_int_range (random, (gint32) low, (gint32) MAX (top, low + 1)));
  }
  add_favourites (tensor, usage, filling, bound);
}

/* One element of an exact length, a list of axes, a factor of a size or a threshold. */
static double
special_element (gsize i, const PlUsage *usage, const PlFilling *filling, GRand *random)
{
  if (usage->exact.count > 0)
    return (double) number_of (filling, usage->exact.items[0], 1);
  if (usage->rank > 0)
    return (double) ((i + (filling->tame ? 0 : filling->trial)) % usage->rank);
  if (usage->is_size)
    return filling->tame ? 1 : g_rand_int_range (random, 2, 5) / 2.0;
  return g_rand_double_range (random, 0.05, 0.7);
}

void
pl_fill_input (PlTensor *tensor, const PlUsage *usage, const PlTensor *usual, const PlFilling *filling)
{
  g_autoptr (GRand) random =
      g_rand_new_with_seed_array ((guint32[]){ filling->seed, filling->trial, filling->index }, 3);
  PlElem elem = tensor->type.elem;
  guint trial = filling->trial;
  gboolean is_mask = usage->is_mask || (usage->is_flag && (trial == 0 || trial % 2 == 1 || filling->tame));

  if (usual != NULL && pl_elem_is_float (elem)) {
    /* Near the default and of its sign, since it may be a variance. */
    for (gsize i = 0; i < tensor->count; i++) {
      double number = pl_tensor_get (usual, i), factor = g_rand_double_range (random, 0.5, 1.5);
      pl_tensor_set (tensor, i, number != 0 ? number * factor : factor / 8);
    }
  } else if ((elem == PL_BOOL || is_mask) && tensor->count == 1 && !usage->is_full
             && (elem == PL_BOOL || tensor->type.rank < 2)) {
    pl_tensor_set_int (tensor, 0, trial < 2 ? trial == 0 : (trial >> filling->index % 3) & 1);
  } else if (is_mask || (elem == PL_BOOL && (filling->tame || trial % 2 == 1))) {
    fill_mask (tensor, trial, usage->is_full || filling->tame);
  } else if (elem == PL_BOOL) {
    for (gsize i = 0; i < tensor->count; i++)
      pl_tensor_set_int (tensor, i, g_rand_boolean (random));
  } else if (usage->shape_like != NULL && tensor->count <= PL_MAX_RANK) {
    fill_shape (tensor, &usage->shape_like->facts.type, filling);
  } else if (usage->exact.count > 0 || usage->rank > 0
             || (pl_elem_is_float (elem) && (usage->is_size || usage->is_threshold))) {
    for (gsize i = 0; i < tensor->count; i++)
      pl_tensor_set (tensor, i, special_element (i, usage, filling, random));
  } else if (pl_elem_is_real (elem) && usage->bounds.count == 0) {
    pl_fill_floats (tensor, trial, filling->settings, random);
  } else {
    fill_integers (tensor, usage, filling, random);
  }
}
