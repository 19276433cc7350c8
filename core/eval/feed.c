/* Seeded inputs. */
#include "core/eval/feed.h"

#include "core/eval/usage-private.h"

#include <math.h>
#include <string.h>

enum {
  USUAL_INTEGERS = 300,      /* how many values an integer takes that indexes nothing */
  LARGEST_SIZE_INPUT = 4,    /* where an integer is a size or a trip count */
  MOST_SEARCHED = 4 << 20,   /* elements in an input whose sizes are only a guess */
  MOST_OVERRIDDEN = 16 << 20 /* bytes of defaults that one trial replaces */
};

static const PlTrialSettings trials[PL_N_TRIALS] = {
  { 2, 7, 1 }, { 1, 12, 0 }, { 3, 1, 1 }, { 1, 5, 0.05 }, { 2, 33, 10 }
};

/* The lengths to try where a model rejects a trial's own: as images and audio have them, and two short ones. */
static const gint64 ladder[] = { 3, 8, 32, 64, 224, 256, 512, 576, 1024, 16000 };

typedef enum { BATCH_AS_IN_TRIAL, BATCH_ONE, BATCH_AS_LENGTH, N_BATCH_RULES } BatchRule;
enum { OWN_SIZES = -1, N_RUNGS = G_N_ELEMENTS (ladder) + 1, N_GUESSES = N_RUNGS * N_BATCH_RULES };

typedef struct {
  const PlNode *node;
  PlUsage usage;
  gboolean keeps_default;
} Input;

struct PlFeeder {
  GArray *inputs; /* of Input */
  const PlGiven *given;
  guint32 seed;
  int last_good_guess;
  gboolean search_failed;
  GArray *trials; /* of PlTrialSettings */
};

/* One attempt at one trial. */
typedef struct {
  const PlFeeder *feeder;
  guint trial;
  gboolean tame; /* integers are 0 or 1, and defaults stand */
  gint64 batch, length, stride;
  GHashTable *sizes; /* of the named axes so far, by name */
  GString *text;
  gsize overridden;
} Attempt;

PlFeeder *
pl_feeder_new (const PlModel *model, const PlGiven *given, guint32 seed)
{
  PlFeeder *feeder = g_new (PlFeeder, 1);

  *feeder = (PlFeeder){ g_array_new (FALSE, FALSE, sizeof (Input)), given, seed, OWN_SIZES };
  feeder->trials = g_array_new (FALSE, FALSE, sizeof (PlTrialSettings));
  for (guint i = 0; i < MAX (PL_N_TRIALS, pl_given_n_samples (given)); i++)
    pl_feeder_add_trial (feeder, &trials[i % PL_N_TRIALS]);
  for (guint i = 0; i < model->graph->inputs->len; i++) {
    const PlNode *node = model->graph->inputs->pdata[i];
    Input input = { node, pl_usage_of (node) };
    g_array_append_val (feeder->inputs, input);
  }
  return feeder;
}

void
pl_feeder_free (PlFeeder *feeder)
{
  g_array_unref (feeder->inputs);
  g_array_unref (feeder->trials);
  g_free (feeder);
}

void
pl_feeder_keep_default (PlFeeder *feeder, guint index)
{
  g_array_index (feeder->inputs, Input, index).keeps_default = TRUE;
}

/* Trials take the user's samples in turn. */
static guint
sample_of (const PlFeeder *feeder, guint trial)
{
  return trial % MAX (pl_given_n_samples (feeder->given), 1);
}

static const PlTensor *
given_for (const PlFeeder *feeder, guint trial, const Input *input)
{
  return pl_given_lookup (feeder->given, sample_of (feeder, trial), input->node->name);
}

gboolean
pl_feeder_seeds (const PlFeeder *feeder)
{
  for (guint i = 0; i < feeder->inputs->len; i++) {
    const Input *input = &g_array_index (feeder->inputs, Input, i);
    for (guint sample = 0; sample < MAX (pl_given_n_samples (feeder->given), 1); sample++)
      if (given_for (feeder, sample, input) == NULL && (input->node->tensor == NULL || !input->keeps_default))
        return TRUE;
  }
  return FALSE;
}

guint
pl_feeder_n_trials (const PlFeeder *feeder)
{
  return MAX (pl_given_n_samples (feeder->given), pl_feeder_seeds (feeder) ? PL_N_TRIALS : 1);
}

guint
pl_feeder_add_trial (PlFeeder *feeder, const PlTrialSettings *settings)
{
  return g_array_append_vals (feeder->trials, settings, 1)->len - 1;
}

static const PlTrialSettings *
settings_of (const PlFeeder *feeder, guint trial)
{
  return &g_array_index (feeder->trials, PlTrialSettings, trial);
}

void
pl_trial_free (PlTrial *trial)
{
  g_ptr_array_unref (trial->inputs);
  g_clear_pointer (&trial->outputs, g_ptr_array_unref);
  g_free (trial->sizes);
  g_free (trial);
}

static void
bind_axis (Attempt *attempt, const char *name, gint64 size)
{
  if (g_hash_table_insert (attempt->sizes, (gpointer) name, GSIZE_TO_POINTER (size)))
    g_string_append_printf (attempt->text, "%s%s=%" G_GINT64_FORMAT, attempt->text->len > 0 ? ", " : "", name, size);
}

/* Exporters name an axis "past + 1" or "past + sequence", and mean it. */
static gboolean
add_up (const Attempt *attempt, const char *name, gint64 *sum)
{
  g_auto (GStrv) terms = g_strsplit (name, "+", -1);
  gpointer size;
  gint64 number;

  *sum = 0;
  for (char **term = terms; *term != NULL; term++) {
    if (g_hash_table_lookup_extended (attempt->sizes, g_strstrip (*term), NULL, &size))
      *sum += (gint64) GPOINTER_TO_SIZE (size);
    else if (g_ascii_string_to_signed (*term, 10, 0, G_MAXINT32, &number, NULL))
      *sum += number;
    else
      return FALSE;
  }
  return TRUE;
}

/* Axes of different names get different sizes, so that mixing two up shows. */
static gint64
choose_size (Attempt *attempt, const PlType *type, int axis)
{
  const char *name = pl_dim_symbol_name (type->dims[axis]);
  g_autofree char *lower = g_ascii_strdown (name != NULL ? name : "", -1);
  gint64 size = attempt->length;

  if (name != NULL && add_up (attempt, name, &size))
    return size;
  if (strstr (lower, "batch") != NULL || (axis == 0 && type->rank > 1 && strstr (lower, "seq") == NULL))
    return attempt->batch;
  if (strstr (lower, "channel") != NULL)
    return 3;
  size = attempt->length;
  attempt->length += name != NULL ? attempt->stride : 0;
  return size;
}

/* Binds the named axes of all inputs: first to what the user gave, and last those that are sums of others. */
static void
bind_axes (Attempt *attempt)
{
  enum { GIVEN, PLAIN, SUMS };
  for (int round = GIVEN; round <= SUMS; round++) {
    for (guint i = 0; i < attempt->feeder->inputs->len; i++) {
      const Input *input = &g_array_index (attempt->feeder->inputs, Input, i);
      const PlType *type = &input->node->outputs[0]->facts.type;
      const PlTensor *given = given_for (attempt->feeder, attempt->trial, input);
      const PlTensor *fixed = given != NULL ? given : input->node->tensor;
      for (int axis = 0; axis < type->rank; axis++) {
        const char *name = pl_dim_symbol_name (type->dims[axis]);
        if (name == NULL || g_hash_table_contains (attempt->sizes, name))
          continue;
        if (fixed != NULL && axis < fixed->type.rank)
          bind_axis (attempt, name, fixed->type.dims[axis]);
        else if (round == (strchr (name, '+') != NULL ? SUMS : PLAIN))
          bind_axis (attempt, name, choose_size (attempt, type, axis));
      }
    }
  }
}

static PlDim
bound_size (PlDim symbol, gpointer attempt)
{
  const char *name = pl_dim_symbol_name (symbol);
  gpointer size;
  return name != NULL && g_hash_table_lookup_extended (((Attempt *) attempt)->sizes, name, NULL, &size)
             ? (PlDim) GPOINTER_TO_SIZE (size)
             : PL_DIM_UNKNOWN;
}

static PlType
choose_type (Attempt *attempt, const PlNode *input)
{
  PlType type = input->outputs[0]->facts.type;

  if (type.rank < 0)
    type = (PlType){ type.elem, 2, { PL_DIM_UNKNOWN, PL_DIM_UNKNOWN } };
  for (int axis = 0; axis < type.rank; axis++) {
    type.dims[axis] = pl_dim_substitute (type.dims[axis], bound_size, attempt);
    if (!pl_dim_is_number (type.dims[axis])) {
      type.dims[axis] = choose_size (attempt, &type, axis);
      g_string_append_printf (attempt->text, "%saxis %d of %s=%" G_GINT64_FORMAT, attempt->text->len > 0 ? ", " : "",
                              axis, input->name, type.dims[axis]);
    }
  }
  return type;
}

static double
normal (GRand *random)
{
  double radius = sqrt (-2 * log (1 - g_rand_double (random)));
  return radius * cos (2 * G_PI * g_rand_double (random));
}

static void
fill_floats (PlTensor *tensor, guint trial, const PlTrialSettings *settings, GRand *random)
{
  double scale = settings->scale;
  for (gsize i = 0; i < tensor->count; i++)
    pl_tensor_set (tensor, i,
                   settings->offset + (scale > 0 ? scale * normal (random) : g_rand_double_range (random, 0.05, 1)));
  /* Even a lone number is then negative in some trial. */
  if (tensor->count > 0 && trial == 2)
    pl_tensor_set (tensor, 0, -fabs (pl_tensor_get (tensor, 0)));
}

/* Ones, with the end of some rows padded. No row is masked whole. */
static void
fill_mask (PlTensor *tensor, guint trial)
{
  gsize width = tensor->type.rank > 0 ? tensor->type.dims[tensor->type.rank - 1] : 1;
  for (gsize i = 0; i < tensor->count; i++) {
    gsize padded = (i / width + trial) % 3;
    pl_tensor_set_int (tensor, i, i % width < width - padded * width / 3 || i % width == 0);
  }
}

static void
fill_integers (PlTensor *tensor, const PlUsage *usage, Attempt *attempt, GRand *random)
{
  PlElem elem = tensor->type.elem;
  gint64 low = usage->is_size || usage->is_divisor, high = usage->n_bounds > 0 ? G_MAXINT32 : USUAL_INTEGERS;

  for (guint i = 0; i < usage->n_bounds; i++) {
    PlDim bound = pl_dim_substitute (usage->bounds[i], bound_size, attempt);
    high = MIN (high, pl_dim_is_number (bound) ? bound : 1);
  }
  high = MIN (high, attempt->tame ? 2 : usage->is_size ? LARGEST_SIZE_INPUT + 1 : high);
  if (pl_elem_bits (elem) < 32)
    high = MIN (high, 1 << (pl_elem_bits (elem) - pl_elem_is_signed (elem)));
  if (low == 0 && usage->n_bounds == 0 && pl_elem_is_signed (elem) && !attempt->tame && attempt->trial % 2 == 0
      && attempt->trial > 0)
    low = -high;

  gboolean is_free = usage->n_bounds == 0 && !usage->is_size && !usage->is_divisor && !attempt->tame;
  gint64 offset = is_free ? (gint64) CLAMP (settings_of (attempt->feeder, attempt->trial)->offset, -1e18, 1e18) : 0;
  for (gsize i = 0; i < tensor->count; i++)
    pl_tensor_set_int (tensor, i, offset + g_rand_int_range (random, (gint32) low, (gint32) MAX (high, low + 1)));
  /* What a model compares with, such as a padding token or a sample rate, must turn up. */
  for (gsize i = 0; usage->n_favourites > 0 && i < tensor->count; i++) {
    gint64 favourite = usage->favourites[(i + attempt->trial) % usage->n_favourites];
    gboolean turn =
        tensor->count == 1 ? attempt->tame || attempt->trial < PL_N_TRIALS - 1 : !attempt->tame && i % 5 == 4;
    if (turn && (usage->n_bounds == 0 || (favourite >= 0 && favourite < high)))
      pl_tensor_set_int (tensor, i, favourite);
  }
}

static void
fill (PlTensor *tensor, const Input *input, guint index, Attempt *attempt)
{
  g_autoptr (GRand) random =
      g_rand_new_with_seed_array ((guint32[]){ attempt->feeder->seed, attempt->trial, index }, 3);
  const PlTensor *usual = input->node->tensor;

  if (usual != NULL && pl_elem_is_float (tensor->type.elem)) {
    /* Near the default and of its sign, since it may be a variance. */
    for (gsize i = 0; i < tensor->count; i++) {
      double number = pl_tensor_get (usual, i), factor = g_rand_double_range (random, 0.5, 1.5);
      pl_tensor_set (tensor, i, number != 0 ? number * factor : factor / 8);
    }
  } else if (tensor->type.elem == PL_BOOL && tensor->count == 1) {
    pl_tensor_set_int (tensor, 0, attempt->trial < 2 ? attempt->trial == 0 : (attempt->trial >> index % 3) & 1);
  } else if (input->usage.is_mask && tensor->count > 1) {
    fill_mask (tensor, attempt->trial);
  } else if (pl_elem_is_float (tensor->type.elem)) {
    fill_floats (tensor, attempt->trial, settings_of (attempt->feeder, attempt->trial), random);
  } else if (tensor->type.elem == PL_BOOL || input->usage.is_mask) {
    for (gsize i = 0; i < tensor->count; i++)
      pl_tensor_set_int (tensor, i, tensor->count > 1 ? g_rand_boolean (random) : attempt->trial % 2 == 0);
  } else {
    fill_integers (tensor, &input->usage, attempt, random);
  }
}

PlTensor *
pl_tensor_new_seeded (const PlType *type, guint trial, guint32 seed)
{
  PlTensor *tensor = pl_tensor_new (type);
  g_autoptr (GRand) random = g_rand_new_with_seed_array ((guint32[]){ seed, trial }, 2);

  if (tensor != NULL && pl_elem_is_float (type->elem))
    fill_floats (tensor, trial, &trials[trial % PL_N_TRIALS], random);
  for (gsize i = 0; tensor != NULL && !pl_elem_is_float (type->elem) && i < tensor->count; i++)
    pl_tensor_set_int (tensor, i, g_rand_boolean (random));
  return tensor;
}

/* Every other trial overrides defaults. A tame one still overrides floats, which cannot be out of range. */
static gboolean
overrides (Attempt *attempt, const Input *input)
{
  const PlTensor *usual = input->node->tensor;
  if (attempt->trial % 2 == 0 || input->keeps_default || !pl_elem_is_plain (usual->type.elem)
      || (attempt->tame && !pl_elem_is_float (usual->type.elem)) || attempt->overridden + usual->size > MOST_OVERRIDDEN)
    return FALSE;
  attempt->overridden += usual->size;
  return TRUE;
}

static gboolean
add_input (Attempt *attempt, guint index, gboolean guessed, GPtrArray *tensors, GError **error)
{
  const Input *input = &g_array_index (attempt->feeder->inputs, Input, index);
  const PlNode *node = input->node;
  const PlTensor *given = given_for (attempt->feeder, attempt->trial, input);

  if (given != NULL || (node->tensor != NULL && !overrides (attempt, input))) {
    g_ptr_array_add (tensors, given != NULL ? pl_tensor_ref (given) : NULL);
    return TRUE;
  }
  PlType type = node->tensor != NULL ? node->tensor->type : choose_type (attempt, node);
  gboolean too_large = guessed && pl_type_count (&type) > MOST_SEARCHED;
  PlTensor *tensor = too_large ? NULL : pl_tensor_new (&type);
  if (tensor == NULL && node->outputs[0]->n_uses > 0) {
    g_autofree char *text = pl_type_to_string (&type);
    return pl_fail (error, PL_ERROR_UNSUPPORTED, "cannot make up the input %s, of type %s", node->name, text);
  }
  if (tensor != NULL)
    fill (tensor, input, index, attempt);
  g_ptr_array_add (tensors, tensor);
  return TRUE;
}

/* NULL, with no error, if `tried` shows that these sizes have been made before. */
static PlTrial *
make (const PlFeeder *feeder, guint index, int guess, gboolean tame, GHashTable *tried, GError **error)
{
  g_autoptr (GHashTable) sizes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (PlTrial) trial = g_new0 (PlTrial, 1);
  const PlTrialSettings *settings = settings_of (feeder, index);
  Attempt attempt = { feeder, index, tame, settings->batch, settings->length, 0, sizes, text };
  int rung = guess == OWN_SIZES ? 0 : guess % N_RUNGS;

  attempt.stride = guess == OWN_SIZES && attempt.length > 1 && !settings->alike;
  if (rung > 0)
    attempt.length = ladder[rung - 1];
  if (guess >= N_RUNGS)
    attempt.batch = guess / N_RUNGS == BATCH_ONE ? 1 : attempt.length;
  if (pl_given_sample_name (feeder->given, sample_of (feeder, index)) != NULL)
    g_string_printf (text, "sample %s", pl_given_sample_name (feeder->given, sample_of (feeder, index)));
  bind_axes (&attempt);
  trial->inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);

  if (tried != NULL) {
    Attempt dry = attempt;
    g_autoptr (GString) key = dry.text = g_string_new (text->str);
    for (guint i = 0; i < feeder->inputs->len; i++)
      choose_type (&dry, g_array_index (feeder->inputs, Input, i).node);
    if (!g_hash_table_add (tried, g_strdup_printf ("%d %s", tame, key->str)))
      return NULL;
  }
  for (guint i = 0; i < feeder->inputs->len; i++)
    if (!add_input (&attempt, i, rung > 0, trial->inputs, error))
      return NULL;
  trial->sizes = g_strdup (text->str);
  return g_steal_pointer (&trial);
}

PlTrial *
pl_feeder_make (const PlFeeder *feeder, guint trial, GError **error)
{
  return make (feeder, trial, OWN_SIZES, FALSE, NULL, error);
}

typedef struct {
  PlFeeder *feeder;
  guint trial;
  PlExecutor *executor;
  const PlProgress *progress;
  GHashTable *tried;
  GError *first_error;
  gboolean hopeless; /* the run was cancelled or met a limit, which other sizes would too */
} Search;

static PlTrial *
attempt_run (Search *search, int guess, gboolean tame)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlTrial) trial =
      search->hopeless ? NULL : make (search->feeder, search->trial, guess, tame, search->tried, &error);

  if (trial != NULL) {
    trial->outputs =
        pl_executor_run (search->executor, (const PlTensor *const *) trial->inputs->pdata, search->progress, &error);
    if (trial->outputs != NULL)
      return g_steal_pointer (&trial);
    search->hopeless =
        !g_error_matches (error, PL_ERROR, PL_ERROR_INVALID) && !g_error_matches (error, PL_ERROR, PL_ERROR_DECLINED);
    if (*trial->sizes != '\0')
      g_prefix_error (&error, "with %s: ", trial->sizes);
  }
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_clear_error (&search->first_error);
  if (search->first_error == NULL)
    search->first_error = g_steal_pointer (&error);
  return NULL;
}

static gboolean
seeds_integers (const PlFeeder *feeder, guint trial)
{
  for (guint i = 0; i < feeder->inputs->len; i++) {
    const Input *input = &g_array_index (feeder->inputs, Input, i);
    if (given_for (feeder, trial, input) == NULL && !pl_elem_is_float (input->node->outputs[0]->facts.type.elem))
      return TRUE;
  }
  return FALSE;
}

static PlTrial *
try_sizes (Search *search, int guess)
{
  PlTrial *trial = attempt_run (search, guess, FALSE);
  if (trial == NULL && seeds_integers (search->feeder, search->trial))
    trial = attempt_run (search, guess, TRUE);
  return trial;
}

PlTrial *
pl_feeder_run (PlFeeder *feeder, guint index, PlExecutor *executor, const PlProgress *progress, GError **error)
{
  g_autoptr (GHashTable) tried = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Search search = { feeder, index, executor, progress, tried };
  PlTrial *trial = try_sizes (&search, OWN_SIZES);
  int known = feeder->last_good_guess;
  gboolean searches = !settings_of (feeder, index)->no_search;

  /* Odd trials try one rung further up, so that a model that is particular still meets two sizes. */
  if (trial == NULL && searches && known != OWN_SIZES && index % 2 == 1)
    trial = try_sizes (&search, (known + 1) % N_GUESSES);
  for (int i = 0; trial == NULL && searches && !feeder->search_failed && i < N_GUESSES; i++) {
    int guess = (MAX (known, 0) + i) % N_GUESSES;
    trial = try_sizes (&search, guess);
    if (trial != NULL)
      feeder->last_good_guess = guess;
  }
  feeder->search_failed |= searches && trial == NULL;
  if (trial == NULL)
    g_propagate_error (error, g_steal_pointer (&search.first_error));
  g_clear_error (&search.first_error);
  return trial;
}
