/* Seeded inputs: the sizes of each trial, and the search for others where a model rejects them. */
#include "core/eval/feed.h"

#include "core/eval/fill-private.h"

#include <string.h>

enum {
  MOST_GROWTH = 16,            /* of an axis by its relations, beyond which its size is only a guess */
  MOST_LISTED = 8,             /* axes in a description; beyond them, one stands for all of its size */
  MOST_BODIES = 8,             /* whose relations are tried */
  MOST_SEARCHED = 4 << 20,     /* elements in an input whose sizes are only a guess */
  MOST_OPEN_PRODUCT = 1 << 17, /* of the open axes of one input, at a trial's own sizes */
  MOST_OVERRIDDEN = 16 << 20   /* bytes of defaults that one trial replaces */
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
  PlRelations *relations;
};

/* One attempt at one trial. */
typedef struct {
  const PlFeeder *feeder;
  guint trial;
  int guess;
  const PlGraph *body; /* may be NULL: one that is taken to run, so that its relations count too */
  gboolean tame;       /* integers are 0 or 1, and defaults stand */

  gint64 batch, length;
  PlDim *sizes; /* of the open axes */
  gboolean is_guessed;
  gsize overridden;
} Attempt;

static void
clear_attempt (Attempt *attempt)
{
  g_free (attempt->sizes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Attempt, clear_attempt)

PlFeeder *
pl_feeder_new (const PlModel *model, const PlGiven *given, guint32 seed)
{
  PlFeeder *feeder = g_new (PlFeeder, 1);

  *feeder = (PlFeeder){ g_array_new (FALSE, FALSE, sizeof (Input)), given, seed, OWN_SIZES };
  feeder->relations = pl_relations_new (model);
  feeder->trials = g_array_new (FALSE, FALSE, sizeof (PlTrialSettings));
  for (guint i = 0; i < MAX (PL_N_TRIALS, pl_given_n_samples (given)); i++)
    pl_feeder_add_trial (feeder, &trials[i % PL_N_TRIALS]);
  for (guint i = 0; i < model->graph->inputs->len; i++) {
    const PlNode *node = model->graph->inputs->pdata[i];
    Input input = { node, pl_usage_of (node, feeder->relations) };
    g_array_append_val (feeder->inputs, input);
  }
  return feeder;
}

void
pl_feeder_free (PlFeeder *feeder)
{
  g_array_unref (feeder->inputs);
  g_array_unref (feeder->trials);
  pl_relations_free (feeder->relations);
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

static const PlAxis *
axis_at (const PlFeeder *feeder, guint index)
{
  return &g_array_index (feeder->relations->axes, PlAxis, index);
}

/* Exporters name an axis "past + 1" or "past + sequence". Unless the graph needs otherwise, it is that sum. */
static PlDim
add_up (const Attempt *attempt, const char *name)
{
  g_auto (GStrv) terms = g_strsplit (name, "+", -1);
  PlDim sum = 0;

  for (char **term = terms; *term != NULL; term++) {
    int index = pl_relations_find_axis (attempt->feeder->relations, pl_dim_symbol (g_strstrip (*term)));
    gint64 number = PL_DIM_UNKNOWN;
    if (index < 0)
      g_ascii_string_to_signed (*term, 10, 0, G_MAXINT32, &number, NULL);
    sum = pl_dim_add (sum, index >= 0 ? attempt->sizes[index] : number);
  }
  return sum;
}

/* This only decides which of two sizes an axis starts from. */
static gboolean
is_batch (const PlAxis *axis)
{
  const char *name = pl_dim_symbol_name (axis->symbol);
  g_autofree char *lower = g_ascii_strdown (name != NULL ? name : "", -1);
  return strstr (lower, "batch") != NULL
         || (axis->place == 0 && axis->input->outputs[0]->facts.type.rank > 1 && strstr (lower, "seq") == NULL);
}

/* The user's tensors, and defaults, settle their axes. */
static void
take_fixed_sizes (Attempt *attempt, gboolean *fixed)
{
  for (guint i = 0; i < attempt->feeder->inputs->len; i++) {
    const Input *input = &g_array_index (attempt->feeder->inputs, Input, i);
    const PlType *type = &input->node->outputs[0]->facts.type;
    const PlTensor *given = given_for (attempt->feeder, attempt->trial, input);
    const PlTensor *tensor = given != NULL ? given : input->node->tensor;
    for (int axis = 0; tensor != NULL && axis < MIN (type->rank, tensor->type.rank); axis++) {
      int index = pl_relations_find_axis (attempt->feeder->relations, type->dims[axis]);
      if (index >= 0 && (!fixed[index] || given != NULL)) {
        attempt->sizes[index] = tensor->type.dims[axis];
        fixed[index] = TRUE;
      }
    }
  }
}

/* With many open axes, an input at a trial's length on each would be vast. One, in turn, keeps its size. */
static void
shrink_axes (Attempt *attempt, const PlType *type, const gboolean *fixed)
{
  int open[PL_MAX_RANK], n_open = 0;

  for (int axis = 0; axis < type->rank; axis++) {
    int index = pl_relations_find_axis (attempt->feeder->relations, type->dims[axis]);
    if (index >= 0 && !fixed[index])
      open[n_open++] = index;
  }
  for (PlDim *largest = NULL; n_open > 2; *largest = *largest / 2 + 1, largest = NULL) {
    double product = 1;
    for (int i = 0; i < n_open; i++) {
      PlDim *size = &attempt->sizes[open[i]];
      product *= (double) *size;
      if (open[i] != open[attempt->trial % n_open] && *size > (largest != NULL ? *largest : 2))
        largest = size;
    }
    if (largest == NULL || product <= MOST_OPEN_PRODUCT)
      return;
  }
}

/* Axes of different names start from different sizes, so that mixing two up shows. */
static void
choose_sizes (Attempt *attempt)
{
  const PlFeeder *feeder = attempt->feeder;
  const PlTrialSettings *settings = settings_of (feeder, attempt->trial);
  guint n_axes = feeder->relations->axes->len;
  int rung = attempt->guess == OWN_SIZES ? 0 : attempt->guess % N_RUNGS;
  gboolean differ = attempt->guess == OWN_SIZES && settings->length > 1 && !settings->alike;
  g_autofree gboolean *fixed = g_new0 (gboolean, n_axes + 1);

  attempt->length = rung > 0 ? ladder[rung - 1] : settings->length;
  attempt->batch = attempt->guess < N_RUNGS                ? settings->batch
                   : attempt->guess / N_RUNGS == BATCH_ONE ? 1
                                                           : attempt->length;
  attempt->sizes = g_new0 (PlDim, n_axes + 1);
  take_fixed_sizes (attempt, fixed);
  for (guint i = 0, n_named = 0; i < n_axes; i++) {
    const PlAxis *axis = axis_at (feeder, i);
    gboolean is_named = pl_dim_symbol_name (axis->symbol) != NULL;
    if (!fixed[i])
      attempt->sizes[i] = is_batch (axis) ? attempt->batch : attempt->length + (differ && is_named ? n_named++ : 0);
  }
  for (guint i = 0; rung == 0 && i < feeder->inputs->len; i++)
    shrink_axes (attempt, &g_array_index (feeder->inputs, Input, i).node->outputs[0]->facts.type, fixed);
  for (guint i = 0; i < n_axes; i++) {
    const char *name = axis_at (feeder, i)->name;
    PlDim sum = !fixed[i] && strchr (name, '+') != NULL ? add_up (attempt, name) : PL_DIM_UNKNOWN;
    attempt->sizes[i] = pl_dim_is_number (sum) ? sum : attempt->sizes[i];
  }

  g_autofree PlDim *asked = g_memdup2 (attempt->sizes, (n_axes + 1) * sizeof (PlDim));
  pl_relations_fit (feeder->relations, attempt->body, fixed, attempt->sizes);
  attempt->is_guessed = rung > 0;
  for (guint i = 0; i < n_axes; i++)
    attempt->is_guessed |= attempt->sizes[i] > MOST_GROWTH * MAX (asked[i], 1);
}

/* An input of unknown rank is a batch of vectors. */
static PlType
choose_type (const Attempt *attempt, const PlNode *input)
{
  PlType type = input->outputs[0]->facts.type;

  if (type.rank < 0)
    return (PlType){ type.elem, 2, { attempt->batch, attempt->length } };
  for (int axis = 0; axis < type.rank; axis++)
    type.dims[axis] = pl_relations_evaluate (attempt->feeder->relations, attempt->sizes, type.dims[axis]);
  return type;
}

/* "sample cat, batch=2, x:1=7". Free it. */
static char *
describe_sizes (const Attempt *attempt)
{
  const PlFeeder *feeder = attempt->feeder;
  const char *sample = pl_given_sample_name (feeder->given, sample_of (feeder, attempt->trial));
  g_autoptr (GHashTable) shown = g_hash_table_new (NULL, NULL);
  guint n_axes = feeder->relations->axes->len;
  GString *text = g_string_new (NULL);

  if (sample != NULL)
    g_string_printf (text, ", sample %s", sample);
  for (guint i = 0; i < n_axes; i++) {
    if (g_hash_table_add (shown, GSIZE_TO_POINTER (attempt->sizes[i])) || n_axes <= MOST_LISTED)
      g_string_append_printf (text, ", %s=%" G_GINT64_FORMAT, axis_at (feeder, i)->name, attempt->sizes[i]);
  }
  if (n_axes > MOST_LISTED && n_axes > g_hash_table_size (shown))
    g_string_append_printf (text, " (and %u more axes of these sizes)", n_axes - g_hash_table_size (shown));
  for (guint i = 0; i < feeder->inputs->len; i++) {
    const Input *input = &g_array_index (feeder->inputs, Input, i);
    const char *name = input->node->name;
    if (input->node->outputs[0]->facts.type.rank < 0 && given_for (feeder, attempt->trial, input) == NULL)
      g_string_append_printf (text, ", %s:0=%" G_GINT64_FORMAT ", %s:1=%" G_GINT64_FORMAT, name, attempt->batch, name,
                              attempt->length);
  }
  return g_string_free (g_string_erase (text, 0, (gssize) MIN (text->len, strlen (", "))), FALSE);
}

PlTensor *
pl_tensor_new_seeded (const PlType *type, guint trial, guint32 seed)
{
  PlTensor *tensor = pl_tensor_new (type);
  g_autoptr (GRand) random = g_rand_new_with_seed_array ((guint32[]){ seed, trial }, 2);

  if (tensor != NULL && pl_elem_is_real (type->elem))
    pl_fill_floats (tensor, trial, &trials[trial % PL_N_TRIALS], random);
  for (gsize i = 0; tensor != NULL && !pl_elem_is_real (type->elem) && i < tensor->count; i++)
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
add_input (Attempt *attempt, guint index, GPtrArray *tensors, GError **error)
{
  const Input *input = &g_array_index (attempt->feeder->inputs, Input, index);
  const PlNode *node = input->node;
  const PlTensor *given = given_for (attempt->feeder, attempt->trial, input);

  if (given != NULL || (node->tensor != NULL && !overrides (attempt, input))) {
    g_ptr_array_add (tensors, given != NULL ? pl_tensor_ref (given) : NULL);
    return TRUE;
  }
  PlType type = node->tensor != NULL ? node->tensor->type : choose_type (attempt, node);
  gboolean too_large = attempt->is_guessed && pl_type_count (&type) > MOST_SEARCHED;
  PlTensor *tensor = too_large ? NULL : pl_tensor_new (&type);
  if (tensor == NULL && node->outputs[0]->n_uses > 0) {
    g_autofree char *text = pl_type_to_string (&type);
    return pl_fail (error, PL_ERROR_UNSUPPORTED, "cannot generate the input %s, of type %s", node->name, text);
  }
  const PlFeeder *feeder = attempt->feeder;
  if (tensor != NULL)
    pl_fill_input (tensor, &input->usage, node->tensor,
                   &(PlFilling){ settings_of (feeder, attempt->trial), feeder->seed, attempt->trial, index,
                                 attempt->tame, feeder->relations, attempt->sizes });
  g_ptr_array_add (tensors, tensor);
  return TRUE;
}

/* Of an attempt that has its sizes. */
static PlTrial *
make (Attempt attempt, GError **error)
{
  g_autoptr (PlTrial) trial = g_new0 (PlTrial, 1);

  trial->inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  trial->sizes = describe_sizes (&attempt);
  for (guint i = 0; i < attempt.feeder->inputs->len; i++)
    if (!add_input (&attempt, i, trial->inputs, error))
      return NULL;
  return g_steal_pointer (&trial);
}

PlTrial *
pl_feeder_make (const PlFeeder *feeder, guint trial, GError **error)
{
  g_auto (Attempt) attempt = { feeder, trial, OWN_SIZES };
  choose_sizes (&attempt);
  return make (attempt, error);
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
attempt_run (Search *search, Attempt attempt)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlTrial) trial = search->hopeless ? NULL : make (attempt, &error);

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
  /* No other sizes help with an element type that cannot be made. */
  search->hopeless |= trial == NULL && !attempt.is_guessed;
  if (g_error_matches (error, PL_IO_ERROR, G_IO_ERROR_CANCELLED))
    g_clear_error (&search->first_error);
  if (search->first_error == NULL)
    search->first_error = g_steal_pointer (&error);
  return NULL;
}

/* Whether a tame attempt differs from the first. */
static gboolean
can_tame (const PlFeeder *feeder, guint trial)
{
  for (guint i = 0; i < feeder->inputs->len; i++) {
    const Input *input = &g_array_index (feeder->inputs, Input, i);
    if (given_for (feeder, trial, input) == NULL
        && (input->usage.is_size || !pl_elem_is_float (input->node->outputs[0]->facts.type.elem)))
      return TRUE;
  }
  return FALSE;
}

/* Which body runs is not known beforehand, so the sizes are fitted to each in turn. */
static PlTrial *
try_sizes (Search *search, int guess)
{
  const GPtrArray *bodies = search->feeder->relations->bodies;
  PlTrial *trial = NULL;

  for (guint i = 0; trial == NULL && !search->hopeless && i <= MIN (bodies->len, MOST_BODIES); i++) {
    g_auto (Attempt) attempt = { search->feeder, search->trial, guess, i > 0 ? bodies->pdata[i - 1] : NULL };
    choose_sizes (&attempt);
    if (!g_hash_table_add (search->tried, describe_sizes (&attempt)))
      continue;
    trial = attempt_run (search, attempt);
    attempt.tame = TRUE;
    if (trial == NULL && can_tame (search->feeder, search->trial))
      trial = attempt_run (search, attempt);
  }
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
