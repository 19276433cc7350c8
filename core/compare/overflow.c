/* Finds where a model in 16-bit floats first leaves their range. */
#include "core/compare/baseline-private.h"
#include "core/compare/diff.h"
#include "core/eval/extremes.h"

#include <math.h>

/* The largest f16 is 65504, and the second model's numbers may be well off the first's by then. */
#define HUGE_NUMBER 3e4

typedef struct {
  PlMasks *masks;
  const PlValue *first;
} Search;

static void
observe (const PlNodeRun *run, gpointer data)
{
  Search *search = data;

  for (guint i = 0; search->first == NULL && i < run->node->n_outputs; i++) {
    const PlTensor *result = run->results[i];
    if (result == NULL || !pl_elem_is_float (result->type.elem))
      continue;
    PlExtremes extremes = pl_tensor_extremes (result);
    if (!pl_masks_follow (search->masks, run, i, &extremes) && pl_elem_bits (result->type.elem) <= 16)
      search->first = run->node->outputs[i];
  }
}

static double
largest_magnitude (const PlTensor *tensor)
{
  if (tensor == NULL)
    return 0;
  PlExtremes extremes = pl_tensor_extremes (tensor);
  return pl_extremes_n_non_finite (&extremes) > 0 ? INFINITY : fmax (-extremes.min, extremes.max);
}

gboolean
pl_locate_overflow (const PlRun *a, const PlRun *b, PlComparison *comparison, GString *text)
{
  g_autoptr (PlMasks) masks = pl_masks_new (b->model);
  Search search = { masks };

  pl_run_observed (b, observe, &search, NULL);
  if (search.first == NULL)
    return FALSE;

  g_autoptr (PlDiff) diff = pl_models_diff (a->model, b->model);
  const PlNode *node = search.first->producer, *partner = diff->in_before[node->id];
  const PlValue *ours = partner != NULL ? pl_node_output (partner, search.first->port) : NULL;
  /* Where a Cast that the conversion added overflows, it stands for what it reads. */
  const PlValue *read = pl_node_input (node, 0);
  if (ours == NULL && read != NULL && diff->in_before[read->producer->id] != NULL)
    ours = pl_node_output (diff->in_before[read->producer->id], read->port);
  if (ours == NULL)
    return FALSE;

  g_autoptr (GPtrArray) values = g_ptr_array_new ();
  g_ptr_array_add (values, (gpointer) ours);
  g_autoptr (GPtrArray) tensors = pl_run_capture (a, values);
  double reached = largest_magnitude (tensors->pdata[0]);
  if (!isfinite (reached) || reached < HUGE_NUMBER)
    return FALSE;
  pl_comparison_set_first_difference (comparison, ours, search.first, INFINITY);
  g_string_append_printf (text, " The second model overflows %s at %s, where the first reaches ",
                          pl_elem_name (search.first->facts.type.elem), node->name);
  pl_number_print (reached, text);
  g_string_append_c (text, '.');
  return TRUE;
}
