#include "core/eval/given-private.h"

GHashTable *
pl_given_tensors_new (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) pl_tensor_unref);
}

static void
sample_free (gpointer data)
{
  PlGivenSample *sample = data;
  g_hash_table_unref (sample->tensors);
  g_free (sample->name);
  g_free (sample);
}

GPtrArray *
pl_given_samples_new (void)
{
  return g_ptr_array_new_with_free_func (sample_free);
}

PlGiven *
pl_given_new (void)
{
  PlGiven given = { pl_given_tensors_new (), pl_given_samples_new (), g_ptr_array_new_with_free_func (g_free) };
  return g_memdup2 (&given, sizeof given);
}

void
pl_given_free (PlGiven *given)
{
  g_hash_table_unref (given->common);
  g_ptr_array_unref (given->samples);
  g_ptr_array_unref (given->sources);
  g_free (given);
}

void
pl_given_set (PlGiven *given, const char *input, PlTensor *tensor)
{
  g_hash_table_insert (given->common, g_strdup (input), tensor);
}

const GPtrArray *
pl_given_sources (const PlGiven *given)
{
  return given->sources;
}

guint
pl_given_n_samples (const PlGiven *given)
{
  return given != NULL ? MAX (given->samples->len, g_hash_table_size (given->common) > 0) : 0;
}

const char *
pl_given_sample_name (const PlGiven *given, guint sample)
{
  return pl_given_n_samples (given) > 1 ? ((const PlGivenSample *) given->samples->pdata[sample])->name : NULL;
}

const PlTensor *
pl_given_lookup (const PlGiven *given, guint sample, const char *input)
{
  const PlTensor *tensor = given != NULL ? g_hash_table_lookup (given->common, input) : NULL;
  if (tensor != NULL || given == NULL || sample >= given->samples->len)
    return tensor;
  return g_hash_table_lookup (pl_given_tensors_of (given->samples, sample), input);
}
