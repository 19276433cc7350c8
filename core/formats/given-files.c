/* Reads the user's own inputs from files and folders. */
#include "core/eval/given-private.h"

#include "core/formats/file.h"
#include "core/formats/npz-private.h"
#include "core/graph/text.h"

#include <string.h>

/* A file's name without its folder and extension. Free it. */
static char *
stem_of (const char *path)
{
  char *stem = g_path_get_basename (path), *dot = strrchr (stem, '.');
  if (dot != NULL && dot != stem && !g_file_test (path, G_FILE_TEST_IS_DIR))
    *dot = '\0';
  return stem;
}

/* Adds an empty sample that is called after `path`, and returns its tensors. */
static GHashTable *
begin_sample (GPtrArray *samples, const char *path)
{
  PlGivenSample sample = { stem_of (path), pl_given_tensors_new () };
  g_ptr_array_add (samples, g_memdup2 (&sample, sizeof sample));
  return sample.tensors;
}

static gboolean
overlap (const GPtrArray *samples, GHashTable *tensors)
{
  GHashTableIter iter;
  gpointer name;

  for (g_hash_table_iter_init (&iter, tensors); g_hash_table_iter_next (&iter, &name, NULL);)
    for (guint i = 0; i < samples->len; i++)
      if (g_hash_table_contains (pl_given_tensors_of (samples, i), name))
        return TRUE;
  return FALSE;
}

static void
copy_tensor (gpointer name, gpointer tensor, gpointer tensors)
{
  g_hash_table_insert (tensors, g_strdup (name), pl_tensor_ref (tensor));
}

/* If `lone` is one sample of inputs that `samples` lack, it moves into each of them. */
static void
complete_with (GPtrArray *samples, GPtrArray *lone)
{
  if (lone->len != 1 || samples->len == 0 || overlap (samples, pl_given_tensors_of (lone, 0)))
    return;
  for (guint i = 0; i < samples->len; i++)
    g_hash_table_foreach (pl_given_tensors_of (lone, 0), copy_tensor, pl_given_tensors_of (samples, i));
  g_ptr_array_set_size (lone, 0);
}

static gboolean
has_sample (const GPtrArray *samples, const char *name)
{
  for (guint i = 0; i < samples->len; i++)
    if (g_str_equal (((const PlGivenSample *) samples->pdata[i])->name, name))
      return TRUE;
  return FALSE;
}

/* Empties `samples`. Names stay distinct, since results are filed under them. */
static gboolean
add_samples (PlGiven *given, GPtrArray *samples)
{
  complete_with (given->samples, samples);
  complete_with (samples, given->samples);
  while (samples->len > 0) {
    PlGivenSample *sample = g_ptr_array_steal_index (samples, 0);
    g_autofree char *stem = g_strdup (sample->name);
    for (guint n = 2; has_sample (given->samples, sample->name); n++) {
      g_free (sample->name);
      sample->name = g_strdup_printf ("%s-%u", stem, n);
    }
    g_ptr_array_add (given->samples, sample);
  }
  return TRUE;
}

/* The input at this place among those without a default and then the others, or NULL. */
static const PlNode *
input_at (const PlModel *model, guint place)
{
  for (int defaults = FALSE; defaults <= TRUE; defaults++) {
    for (guint i = 0; i < model->graph->inputs->len; i++) {
      const PlNode *input = model->graph->inputs->pdata[i];
      if ((input->tensor != NULL) == defaults && place-- == 0)
        return input;
    }
  }
  return NULL;
}

/* The input that a tensor with no name of use must be for, or NULL. */
static const PlNode *
only_input (const PlModel *model)
{
  const PlNode *first = input_at (model, 0), *second = input_at (model, 1);
  return second == NULL || (first->tensor == NULL && second->tensor != NULL) ? first : NULL;
}

/* A file may have an underscore for what cannot stand in its name. */
static const PlNode *
input_named (const PlModel *model, const char *name)
{
  const PlNode *alike = NULL;

  for (guint i = 0; i < model->graph->inputs->len; i++) {
    const PlNode *input = model->graph->inputs->pdata[i];
    g_autofree char *plain = g_strdelimit (g_strdup (input->name), "/\\:", '_');
    if (g_str_equal (name, input->name))
      return input;
    alike = g_str_equal (name, plain) ? input : alike;
  }
  return alike;
}

static gboolean
fail_no_input (const PlModel *model, const char *name, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  for (guint i = 0; i < model->graph->inputs->len; i++)
    g_ptr_array_add (names, (gpointer) ((const PlNode *) model->graph->inputs->pdata[i])->name);
  g_autofree char *suggestion = pl_text_suggest (name, names);
  return pl_fail (error, PL_ERROR_INVALID, "the model has no input named %s%s", name, suggestion);
}

/* NumPy has neither bf16 nor the narrow types, so any float stands for one of their floats, and any integer that fits
 * for one of their integers. Takes `tensor`. */
static PlTensor *
adapt (const PlNode *input, PlTensor *tensor)
{
  const PlType *declared = input->outputs[0]->declared;
  if (tensor == NULL || declared == NULL || (declared->elem != PL_BF16 && !pl_elem_is_narrow (declared->elem))
      || declared->elem == tensor->type.elem)
    return tensor;

  PlType type = tensor->type;
  gboolean is_real = pl_elem_is_real (declared->elem);
  gboolean fits = is_real ? pl_elem_is_float (type.elem) : pl_elem_is_integer (type.elem);
  type.elem = declared->elem;
  g_autoptr (PlTensor) adapted = fits ? pl_tensor_new (&type) : NULL;
  for (gsize i = 0; adapted != NULL && fits && i < tensor->count; i++) {
    pl_tensor_set (adapted, i, pl_tensor_get (tensor, i));
    fits = is_real || pl_tensor_get (adapted, i) == pl_tensor_get (tensor, i);
  }
  if (adapted == NULL || !fits)
    return tensor;
  pl_tensor_unref (tensor);
  return g_steal_pointer (&adapted);
}

/* Takes `tensor`, which is NULL if it could not be read. */
static gboolean
put (GHashTable *tensors, const PlNode *input, PlTensor *tensor, const char *path, GError **error)
{
  g_autoptr (PlTensor) owned = adapt (input, tensor);

  if (owned == NULL)
    return FALSE;
  if (g_hash_table_contains (tensors, input->name))
    return pl_fail (error, PL_ERROR_INVALID, "the input %s is given twice", input->name);
  if (pl_input_accepts (input, owned, error))
    return g_hash_table_insert (tensors, g_strdup (input->name), g_steal_pointer (&owned));
  g_prefix_error (error, "%s: ", path);
  return FALSE;
}

/* Arrays that name no input, such as labels, are passed over, unless one of them may be a misspelt input. An input
 * with a default counts too, since the run would silently use the default. */
static gboolean
check_stray (const PlGiven *given, GHashTable *tensors, const PlModel *model, const char *stray, const char *path,
             GError **error)
{
  gboolean complete = g_hash_table_size (tensors) > 0;

  for (guint i = 0; i < model->graph->inputs->len; i++) {
    const PlNode *input = model->graph->inputs->pdata[i];
    complete &= input->outputs[0]->n_uses == 0 || g_hash_table_contains (tensors, input->name)
                || g_hash_table_contains (given->common, input->name);
  }
  if (stray == NULL || complete)
    return TRUE;
  fail_no_input (model, stray, error);
  g_prefix_error (error, "%s: ", path);
  return FALSE;
}

static gboolean
read_archive (const PlGiven *given, GPtrArray *samples, const PlModel *model, const char *path, GError **error)
{
  g_autoptr (PlNpz) npz = pl_npz_open (path, error);
  if (npz == NULL)
    return FALSE;

  const GPtrArray *names = pl_npz_names (npz);
  GHashTable *tensors = begin_sample (samples, path);
  const char *stray = NULL;
  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    const PlNode *input = input_named (model, name);
    guint64 place;
    /* numpy.savez gives these names to arrays that are passed without one. */
    if (input == NULL && g_str_has_prefix (name, "arr_")
        && g_ascii_string_to_unsigned (name + strlen ("arr_"), 10, 0, G_MAXINT, &place, NULL))
      input = input_at (model, place);
    if (input == NULL && names->len == 1)
      input = only_input (model);
    if (input == NULL)
      stray = stray != NULL ? stray : name;
    else if (!put (tensors, input, pl_npz_read (npz, i, error), path, error))
      return FALSE;
  }
  return check_stray (given, tensors, model, stray, path, error);
}

/* Of an archive, the array that has the input's name, or the only one. */
static gboolean
read_input (GHashTable *tensors, const PlNode *input, const char *path, GError **error)
{
  if (!pl_path_has_extension (path, ".npz"))
    return put (tensors, input, pl_tensor_read (path, error), path, error);

  g_autoptr (PlNpz) npz = pl_npz_open (path, error);
  if (npz == NULL)
    return FALSE;
  const GPtrArray *names = pl_npz_names (npz);
  for (guint i = 0; i < names->len; i++)
    if (names->len == 1 || g_str_equal (names->pdata[i], input->name))
      return put (tensors, input, pl_npz_read (npz, i, error), path, error);
  return pl_fail (error, PL_ERROR_INVALID, "%s: none of its %u arrays is named %s", path, names->len, input->name);
}

/* The readers call each other with the same path. */
static void
note_source (PlGiven *given, const char *source)
{
  if (given->sources->len == 0 || !g_str_equal (given->sources->pdata[given->sources->len - 1], source))
    g_ptr_array_add (given->sources, g_strdup (source));
}

gboolean
pl_given_read_file (PlGiven *given, const PlModel *model, const char *path, GError **error)
{
  g_autoptr (GPtrArray) samples = pl_given_samples_new ();
  g_autofree char *stem = stem_of (path);
  const PlNode *input = input_named (model, stem);

  note_source (given, path);
  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return pl_given_read_folder (given, model, path, error);
  if (pl_path_has_extension (path, ".npz"))
    return read_archive (given, samples, model, path, error) && add_samples (given, samples);
  input = input != NULL ? input : only_input (model);
  return input != NULL ? read_input (given->common, input, path, error) : fail_no_input (model, stem, error);
}

gboolean
pl_given_read (PlGiven *given, const PlModel *model, const char *argument, GError **error)
{
  note_source (given, argument);
  /* Both the name and the path may hold an equals sign. */
  for (guint i = 0; i < model->graph->inputs->len; i++) {
    const PlNode *input = model->graph->inputs->pdata[i];
    if (g_str_has_prefix (argument, input->name) && argument[strlen (input->name)] == '=')
      return read_input (given->common, input, argument + strlen (input->name) + 1, error);
  }

  g_autofree char *name = g_strndup (argument, strcspn (argument, "=")), *stem = stem_of (argument);
  if (strchr (argument, '=') != NULL && !g_file_test (argument, G_FILE_TEST_EXISTS))
    return fail_no_input (model, name, error);
  if (pl_path_has_extension (argument, ".npz") || g_file_test (argument, G_FILE_TEST_IS_DIR))
    return pl_given_read_file (given, model, argument, error);

  const PlNode *input = only_input (model) != NULL ? only_input (model) : input_named (model, stem);
  if (input == NULL)
    return pl_fail (error, PL_ERROR_INVALID, "say which input %s is for, as in NAME=%s", argument, argument);
  return read_input (given->common, input, argument, error);
}

/* Numbers in names count as numbers, so that sample 10 follows sample 9. */
static gint
compare_paths (gconstpointer a, gconstpointer b)
{
  return strverscmp (*(char *const *) a, *(char *const *) b);
}

/* The paths in a folder, in order, without the hidden ones. */
static GPtrArray *
list_folder (const char *folder, GError **error)
{
  g_autoptr (GError) problem = NULL;
  g_autoptr (GDir) listing = g_dir_open (folder, 0, &problem);

  if (listing == NULL) {
    if (g_file_test (folder, G_FILE_TEST_IS_DIR))
      pl_fail (error, PL_ERROR_INVALID, "%s", problem->message);
    else
      pl_fail (error, PL_ERROR_INVALID, "%s is not a folder", folder);
    return NULL;
  }
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  for (const char *name; (name = g_dir_read_name (listing)) != NULL;)
    if (name[0] != '.')
      g_ptr_array_add (paths, g_build_filename (folder, name, NULL));
  g_ptr_array_sort (paths, compare_paths);
  return paths;
}

/* Reads the files of one folder that are named after an input, or numbered as in ONNX's test suites, as one sample.
 * Adds none if there are no such files. `stray` becomes the name of another array; free it. */
static gboolean
read_named_files (const PlGiven *given, GPtrArray *samples, const PlModel *model, const char *folder, char **stray,
                  GError **error)
{
  g_autoptr (GPtrArray) paths = list_folder (folder, error);
  GHashTable *tensors = NULL;

  for (guint i = 0; paths != NULL && i < paths->len; i++) {
    const char *path = paths->pdata[i];
    g_autofree char *stem = stem_of (path);
    gboolean is_npy = pl_path_has_extension (path, ".npy"), is_pb = pl_path_has_extension (path, ".pb");
    const PlNode *input = is_npy || is_pb ? input_named (model, stem) : NULL;
    guint64 place;
    if ((is_pb || (is_npy && input == NULL)) && g_str_has_prefix (stem, "input_")
        && g_ascii_string_to_unsigned (stem + strlen ("input_"), 10, 0, G_MAXINT, &place, NULL)
        && (is_pb || only_input (model) == NULL))
      input = input_at (model, place);
    if (input == NULL && is_npy && *stray == NULL)
      *stray = g_steal_pointer (&stem);
    if (input == NULL)
      continue;
    tensors = tensors != NULL ? tensors : begin_sample (samples, folder);
    if (!g_hash_table_contains (given->common, input->name) && !read_input (tensors, input, path, error))
      return FALSE;
  }
  return paths != NULL && (tensors == NULL || check_stray (given, tensors, model, *stray, folder, error));
}

/* One entry of a folder of samples. What holds no tensors, such as the model itself, is passed over. */
static gboolean
read_sample (const PlGiven *given, GPtrArray *samples, const PlModel *model, const char *path, GError **error)
{
  g_autofree char *stray = NULL;
  guint before = samples->len;

  if (g_file_test (path, G_FILE_TEST_IS_DIR))
    return read_named_files (given, samples, model, path, &stray, error)
           && (samples->len > before || stray == NULL
               || check_stray (given, begin_sample (samples, path), model, stray, path, error));
  if (pl_path_has_extension (path, ".npz"))
    return read_archive (given, samples, model, path, error);
  if (pl_path_has_extension (path, ".npy") && only_input (model) != NULL)
    return read_input (begin_sample (samples, path), only_input (model), path, error);
  return TRUE;
}

gboolean
pl_given_read_folder (PlGiven *given, const PlModel *model, const char *folder, GError **error)
{
  g_autoptr (GPtrArray) samples = pl_given_samples_new ();
  g_autofree char *stray = NULL;

  note_source (given, folder);
  if (!read_named_files (given, samples, model, folder, &stray, error))
    return FALSE;
  if (samples->len > 0 || model->graph->inputs->len == 0)
    return add_samples (given, samples);

  g_autoptr (GPtrArray) paths = list_folder (folder, error);
  if (paths == NULL)
    return FALSE;
  for (guint i = 0; i < paths->len; i++)
    if (!read_sample (given, samples, model, paths->pdata[i], error))
      return FALSE;
  /* A model whose inputs all have defaults needs nothing. */
  if (samples->len > 0 || (stray == NULL && input_at (model, 0)->tensor != NULL))
    return add_samples (given, samples);
  if (stray != NULL)
    return check_stray (given, begin_sample (samples, folder), model, stray, folder, error);
  return pl_fail (error, PL_ERROR_INVALID, "%s holds no inputs: no %s.npy, input_0.pb, .npz file or folder of those",
                  folder, input_at (model, 0)->name);
}
