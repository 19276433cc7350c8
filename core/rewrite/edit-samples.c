/* Where a Reshape had dropped the batch of 1, the batch is merged into another axis. Shapes cannot tell whether the
 * nodes after it keep the samples apart, so the model is run: once as a reference, once with another first sample, and
 * once with other samples after the first. */
#include "core/rewrite/edit-private.h"

#include "core/eval/feed.h"

#include <math.h>

#define TOLERANCE 1e-4

enum { LARGEST_RUN_BATCH = 64 };

static gboolean
has_gained_batch (const PlEditor *editor, const PlValue *value)
{
  const PlFacts *old = pl_editor_old_facts (editor, value);
  return old != NULL && old->type.rank > 0 && value->facts.type.rank == old->type.rank
         && value->facts.type.dims[0] != old->type.dims[0];
}

static PlTrial *
run_trial (const PlModel *model, PlExecutor *executor, guint32 seed, GError **error)
{
  g_autoptr (PlFeeder) feeder = pl_feeder_new (model, NULL, seed);
  PlTrialSettings settings = { .batch = 2, .length = 2, .scale = 1, .alike = TRUE, .no_search = TRUE };
  return pl_feeder_run (feeder, pl_feeder_add_trial (feeder, &settings), executor, NULL, error);
}

/* The outputs for the inputs of `own`, with either the first sample or the rest taken from `other`. */
static GPtrArray *
run_spliced (const PlEditor *editor, PlExecutor *executor, const PlTrial *own, const PlTrial *other,
             gboolean swaps_first, gint64 *n_samples, GError **error)
{
  const GPtrArray *ports = editor->model->graph->inputs;
  g_autoptr (GPtrArray) made = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  g_autofree const PlTensor **inputs = g_new (const PlTensor *, ports->len);

  for (guint i = 0; i < ports->len; i++) {
    const PlTensor *a = inputs[i] = own->inputs->pdata[i], *b = other->inputs->pdata[i];
    if (a == NULL || b == NULL || !pl_type_identical (&a->type, &b->type) || a->count == 0
        || !has_gained_batch (editor, ((const PlNode *) ports->pdata[i])->outputs[0]))
      continue;
    PlTensor *both = pl_tensor_new (&a->type);
    if (both == NULL) {
      pl_fail (error, PL_ERROR_UNSUPPORTED, "there is no memory for its inputs");
      return NULL;
    }
    *n_samples = a->type.dims[0];
    pl_tensor_copy (both, 0, swaps_first ? a : b, 0, a->count);
    pl_tensor_copy (both, 0, swaps_first ? b : a, 0, a->count / *n_samples);
    g_ptr_array_add (made, both);
    inputs[i] = both;
  }
  return pl_executor_run (executor, inputs, NULL, error);
}

/* Whether an element follows both the first sample and the rest, or is one of the first `n_own` and follows the rest.
 * The runs share kernels and shapes, so only a real dependence makes them differ. A result whose size depends on the
 * data, such as a list of boxes, has no elements to pair. */
static gboolean
mixes (const PlTensor *reference, const PlTensor *other_first, const PlTensor *other_rest, gsize n_own)
{
  double size = 0;

  if (!pl_type_identical (&reference->type, &other_first->type)
      || !pl_type_identical (&reference->type, &other_rest->type))
    return FALSE;
  for (gsize i = 0; i < reference->count; i++)
    size = isfinite (pl_tensor_get (reference, i)) ? fmax (size, fabs (pl_tensor_get (reference, i))) : size;
  for (gsize i = 0; i < reference->count; i++) {
    double number = pl_tensor_get (reference, i);
    if (fabs (number - pl_tensor_get (other_rest, i)) > TOLERANCE * size
        && (i < n_own || fabs (number - pl_tensor_get (other_first, i)) > TOLERANCE * size))
      return TRUE;
  }
  return FALSE;
}

/* The first output that mixes the samples. NULL if none does or, with an error, if the model does not run. */
static const PlNode *
find_mixed_output (const PlEditor *editor, GError **error)
{
  const PlModel *model = editor->model;
  gint64 n_samples = 1;
  g_autoptr (PlExecutor) executor = pl_executor_new (model, NULL, error);
  g_autoptr (PlTrial) own = executor != NULL ? run_trial (model, executor, 0, error) : NULL;
  g_autoptr (PlTrial) other = own != NULL ? run_trial (model, executor, 1, error) : NULL;
  g_autoptr (GPtrArray) first =
      other != NULL ? run_spliced (editor, executor, own, other, TRUE, &n_samples, error) : NULL;
  g_autoptr (GPtrArray) rest =
      first != NULL ? run_spliced (editor, executor, own, other, FALSE, &n_samples, error) : NULL;

  for (guint i = 0; rest != NULL && i < rest->len; i++) {
    const PlNode *output = model->graph->outputs->pdata[i];
    const PlTensor *reference = own->outputs->pdata[i];
    gboolean leads = has_gained_batch (editor, output->inputs[0]) && reference->type.dims[0] % n_samples == 0;
    if (pl_elem_is_numeric (reference->type.elem)
        && mixes (reference, first->pdata[i], rest->pdata[i], leads ? reference->count / n_samples : 0))
      return output;
  }
  return NULL;
}

gboolean
pl_editor_keeps_samples_apart (const PlEditor *editor, GError **error)
{
  if (editor->merger == NULL)
    return TRUE;

  PlDim batch = g_array_index (editor->resized, PlResizedAxis, 0).is;
  g_autoptr (GError) obstacle = NULL;
  const PlNode *mixed = NULL;
  if (pl_dim_is_number (batch) && batch > LARGEST_RUN_BATCH)
    pl_fail (error, PL_ERROR_INVALID,
             "a batch above %d is too large to test whether the samples then stay apart; give the batch a name first, "
             "and its size in a second edit",
             LARGEST_RUN_BATCH);
  else if ((mixed = find_mixed_output (editor, &obstacle)) != NULL)
    pl_fail (error, PL_ERROR_INVALID, "output %s would then mix the samples; first replace it and the nodes after it",
             mixed->name);
  else if (obstacle != NULL)
    pl_fail (error, PL_ERROR_INVALID,
             "the model cannot be run to test whether the samples then stay apart (%s); if you know that they do, "
             "first give that node a target with -1",
             obstacle->message);
  else
    return TRUE;
  g_prefix_error (error, "node %s (Reshape) would merge the batch into another axis, and ", editor->merger->name);
  return FALSE;
}
