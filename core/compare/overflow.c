/* Finds where a model in 16-bit floats first leaves their range. */
#include "core/compare/baseline-private.h"
#include "core/compare/diff.h"

#include <math.h>

/* A mask's stand-in for minus infinity is at least this large, and the largest f16 is 65504. */
#define HUGE_NUMBER 3e4

typedef enum { NOT_FINITE = 1 << 0, NOT_A_MASK = 1 << 1, FAR_BELOW = 1 << 2 } Range;

typedef struct {
  guint8 *ranges; /* of Range, by value id */
  const PlValue *first;
} Search;

static guint8
range_of (const PlTensor *tensor)
{
  guint8 range = 0;
  for (gsize i = 0; pl_elem_is_float (tensor->type.elem) && i < tensor->count; i++) {
    double number = pl_tensor_get (tensor, i);
    range |= (isfinite (number) ? 0 : NOT_FINITE) | (isnan (number) || number == INFINITY ? NOT_A_MASK : 0)
             | (number < -HUGE_NUMBER ? FAR_BELOW : 0);
  }
  return range;
}

static PlTensor *
watch (const PlValue *value, PlTensor *tensor, gpointer data)
{
  Search *search = data;
  const PlNode *node = value->producer;
  guint8 range = search->first == NULL ? search->ranges[value->id] = range_of (tensor) : 0, given = 0;

  if (!(range & NOT_FINITE) || pl_elem_bits (tensor->type.elem) > 16)
    return tensor;
  for (guint i = 0; i < node->n_inputs; i++) {
    const PlTensor *constant = pl_value_constant (node->inputs[i]);
    given |= constant != NULL ? range_of (constant) : node->inputs[i] != NULL ? search->ranges[node->inputs[i]->id] : 0;
  }
  /* A mask reaches minus infinity on purpose, as when two are added. */
  gboolean masks = !(range & NOT_A_MASK) && given & FAR_BELOW && pl_node_op (node)->family != PL_FAMILY_MATRIX;
  if (!masks && !(given & NOT_FINITE))
    search->first = value;
  return tensor;
}

static double
largest_magnitude (const PlTensor *tensor)
{
  double largest = 0;
  for (gsize i = 0; tensor != NULL && pl_elem_is_float (tensor->type.elem) && i < tensor->count; i++)
    largest = fmax (largest, fabs (pl_tensor_get (tensor, i)));
  return largest;
}

gboolean
pl_locate_overflow (const PlRun *a, const PlRun *b, PlComparison *comparison, GString *text)
{
  g_autofree guint8 *ranges = g_new0 (guint8, b->model->values->len + 1);
  Search search = { ranges };
  GPtrArray *outputs = pl_run_watched (b, watch, &search, NULL);

  g_clear_pointer (&outputs, g_ptr_array_unref);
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
