/* Where a Reshape had dropped the batch of 1, the batch is merged into another axis. Shapes cannot tell whether the
 * nodes after it keep the samples apart, so the model is run: the first sample's results must not follow the
 * others. */
#include "core/rewrite/edit-private.h"

#include "core/eval/feed.h"

#include <math.h>

#define TOLERANCE 1e-4

enum { LARGEST_RUN_BATCH = 64 };

/* The runs share the machine's kernels and shapes, so only a real dependence makes them differ. */
static gboolean
starts_alike (const PlTensor *a, const PlTensor *b, gint64 n_samples)
{
  double size = 0, difference = 0;

  if (!pl_type_identical (&a->type, &b->type) || a->type.rank < 1 || a->type.dims[0] % n_samples != 0)
    return TRUE;
  for (gsize i = 0; i < a->count / n_samples; i++) {
    size = fmax (size, fabs (pl_tensor_get (a, i)));
    difference = fmax (difference, fabs (pl_tensor_get (a, i) - pl_tensor_get (b, i)));
  }
  return !(difference > TOLERANCE * size);
}

static gboolean
has_gained_batch (const PlEditor *editor, const PlValue *value)
{
  const PlFacts *old = pl_editor_old_facts (editor, value);
  return old != NULL && old->type.rank > 0 && value->facts.type.rank == old->type.rank
         && value->facts.type.dims[0] != old->type.dims[0];
}

static PlTrial *
run_trial (const PlModel *model, PlExecutor *executor, guint32 seed)
{
  g_autoptr (PlFeeder) feeder = pl_feeder_new (model, NULL, seed);
  PlTrialSettings settings = { .batch = 2, .length = 2, .scale = 1, .alike = TRUE, .no_search = TRUE };
  return pl_feeder_run (feeder, pl_feeder_add_trial (feeder, &settings), executor, NULL, NULL);
}

gboolean
pl_editor_keeps_samples_apart (const PlEditor *editor, GError **error)
{
  PlDim batch = editor->merger != NULL ? g_array_index (editor->resized, PlResizedAxis, 0).is : 0;
  if (editor->merger == NULL || (pl_dim_is_number (batch) && batch > LARGEST_RUN_BATCH))
    return TRUE;

  const PlGraph *graph = editor->model->graph;
  g_autoptr (PlExecutor) executor = pl_executor_new (editor->model, NULL, NULL);
  g_autoptr (PlTrial) first = executor != NULL ? run_trial (editor->model, executor, 0) : NULL;
  g_autoptr (PlTrial) second = first != NULL ? run_trial (editor->model, executor, 1) : NULL;
  g_autoptr (GPtrArray) spliced = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  gint64 n_samples = 0;

  for (guint i = 0; second != NULL && i < graph->inputs->len; i++) {
    const PlTensor *own = first->inputs->pdata[i], *other = second->inputs->pdata[i];
    if (own == NULL || other == NULL || !pl_type_identical (&own->type, &other->type) || own->count == 0
        || !has_gained_batch (editor, ((const PlNode *) graph->inputs->pdata[i])->outputs[0]))
      continue;
    PlTensor *both = pl_tensor_new (&own->type);
    if (both == NULL)
      return TRUE;
    n_samples = own->type.dims[0];
    pl_tensor_copy (both, 0, other, 0, own->count);
    pl_tensor_copy (both, 0, own, 0, own->count / n_samples);
    g_ptr_array_add (spliced, first->inputs->pdata[i]);
    first->inputs->pdata[i] = both;
  }

  g_autoptr (GPtrArray) outputs =
      n_samples > 1 ? pl_executor_run (executor, (const PlTensor *const *) first->inputs->pdata, NULL, NULL) : NULL;
  for (guint i = 0; outputs != NULL && i < outputs->len; i++) {
    const PlNode *output = graph->outputs->pdata[i];
    if (has_gained_batch (editor, output->inputs[0])
        && !starts_alike (first->outputs->pdata[i], outputs->pdata[i], n_samples))
      return pl_fail (error, PL_ERROR_INVALID,
                      "node %s (Reshape) would merge the batch into another axis, and output %s would then mix the "
                      "samples; first replace it and the nodes after it",
                      editor->merger->name, output->name);
  }
  return TRUE;
}
