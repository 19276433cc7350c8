/* passlens run */
#include "app/cli/verify-options.h"

#include <errno.h>
#include <malloc.h>

enum { SHOWN_ELEMENTS = 6 };

static const char *const formats[] = { "pb", "npy", NULL };

static char *output_folder, *format_name, *memory_text;
static int format;
static int repeat = 1;
static gint64 memory_limit;

static const GOptionEntry entries[] = {
  { "output-dir", 0, 0, G_OPTION_ARG_FILENAME, &output_folder,
    "Write the outputs to this folder, as output_0.pb, output_1.pb and so on", "DIR" },
  { "output-format", 0, 0, G_OPTION_ARG_FILENAME, &format_name,
    "Write them as ONNX's pb or as NumPy's npy files (default: pb)", "FORMAT" },
  { "repeat", 0, 0, G_OPTION_ARG_INT, &repeat, "Run N times and give the median time", "N" },
  { "memory-limit", 0, 0, G_OPTION_ARG_FILENAME, &memory_text,
    "Stop if the intermediate results need more memory than this, as in 512M", "BYTES" },
  { NULL },
};

/* The user's inputs, or seeded ones if there are none at all. */
static GPtrArray *
choose_inputs (const Call *call, const PlModel *model, const PlGiven *given, guint sample, PlExecutor *executor,
               GError **error)
{
  const GPtrArray *nodes = model->graph->inputs;

  if (!cli_has_inputs () && nodes->len > 0) {
    g_autoptr (PlFeeder) feeder = pl_feeder_new (model, NULL, cli_seed ());
    g_autoptr (PlTrial) trial = pl_feeder_run (feeder, 0, executor, call->progress, error);
    if (trial == NULL)
      return NULL;
    cli_warn ("no --input is given, so the inputs are random%s%s", *trial->sizes != '\0' ? ", with " : "",
              trial->sizes);
    return g_ptr_array_ref (trial->inputs);
  }

  GPtrArray *inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  for (guint i = 0; i < nodes->len; i++) {
    const PlTensor *tensor = pl_given_lookup (given, sample, ((const PlNode *) nodes->pdata[i])->name);
    g_ptr_array_add (inputs, tensor != NULL ? pl_tensor_ref (tensor) : NULL);
  }
  return inputs;
}

static gint
compare_times (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static GPtrArray *
run_timed (const Call *call, const PlModel *model, const PlGiven *given, guint sample, double *median_ms,
           GError **error)
{
  g_autoptr (PlExecutor) executor =
      pl_executor_new (model, &(PlRunSettings){ .memory_limit = memory_limit, .keeps_weights = repeat > 1 }, error);
  g_autoptr (GPtrArray) inputs = executor != NULL ? choose_inputs (call, model, given, sample, executor, error) : NULL,
                        outputs = NULL;
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (double));

  if (inputs == NULL)
    return NULL;
  for (int i = 0; i < repeat; i++) {
    g_clear_pointer (&outputs, g_ptr_array_unref);
    gint64 start = g_get_monotonic_time ();
    outputs = pl_executor_run (executor, (const PlTensor *const *) inputs->pdata, call->progress, error);
    if (outputs == NULL)
      return NULL;
    g_array_append_vals (times, &(double){ (double) (g_get_monotonic_time () - start) / 1000 }, 1);
  }
  g_array_sort (times, compare_times);
  *median_ms = (g_array_index (times, double, repeat / 2) + g_array_index (times, double, (repeat - 1) / 2)) / 2;
  return g_steal_pointer (&outputs);
}

static char *
output_path (const char *sample, guint index)
{
  g_autofree char *folder = g_build_filename (output_folder, sample, NULL);
  return g_strdup_printf ("%s/output_%u.%s", folder, index, formats[format]);
}

static gboolean
write_outputs (const PlModel *model, const GPtrArray *outputs, const char *sample, GError **error)
{
  g_autofree char *folder = g_build_filename (output_folder, sample, NULL);

  if (g_mkdir_with_parents (folder, 0777) != 0)
    return pl_fail (error, PL_ERROR_INVALID, "cannot make the folder %s: %s", folder, g_strerror (errno));
  for (guint i = 0; i < outputs->len; i++) {
    g_autofree char *path = output_path (sample, i);
    if (!pl_model_is_spared (model, path, error)
        || !pl_tensor_write (outputs->pdata[i], ((const PlNode *) model->graph->outputs->pdata[i])->name, path, error))
      return FALSE;
  }
  return TRUE;
}

/* Prints them unless JSON is asked for, and returns the JSON. */
static cJSON *
show_outputs (const Call *call, const PlModel *model, const GPtrArray *outputs, const char *sample, double median_ms)
{
  cJSON *json = cJSON_CreateObject ();

  cJSON_AddNumberToObject (json, "median_ms", median_ms);
  cJSON *list = cJSON_AddArrayToObject (json, "outputs");
  for (guint i = 0; i < outputs->len; i++) {
    const PlTensor *tensor = outputs->pdata[i];
    const char *name = ((const PlNode *) model->graph->outputs->pdata[i])->name;
    g_autofree char *type = pl_type_to_string (&tensor->type),
                    *path = output_folder != NULL ? output_path (sample, i) : NULL;
    g_autoptr (GString) elements = g_string_new (NULL);
    cJSON *item = cJSON_CreateObject ();

    cli_json_add (item, "name", name);
    cli_json_add (item, "type", type);
    cli_json_add (item, "file", path);
    cJSON_AddItemToArray (list, item);
    pl_tensor_print (tensor, SHOWN_ELEMENTS, elements);
    cli_print ("%s  %s  %s\n", name, type, elements->str);
  }
  if (repeat > 1)
    cli_print ("%.3f ms, the median of %d runs\n", median_ms, repeat);
  else
    cli_print ("%.3f ms\n", median_ms);
  return json;
}

/* Adds the sample's result to `results`. */
static gboolean
run_sample (const Call *call, const PlModel *model, const PlGiven *given, guint sample, cJSON *results, GError **error)
{
  const char *name = pl_given_sample_name (given, sample);
  double median_ms = 0;
  g_autoptr (GPtrArray) outputs = run_timed (call, model, given, sample, &median_ms, error);

  if (outputs == NULL) {
    if (name != NULL)
      g_prefix_error (error, "with sample %s: ", name);
    g_prefix_error (error, "%s: ", call->files[0]);
    return FALSE;
  }
  if (output_folder != NULL && !write_outputs (model, outputs, name, error))
    return FALSE;
  if (name != NULL)
    cli_print ("%ssample %s\n", sample > 0 ? "\n" : "", name);
  cJSON *json = show_outputs (call, model, outputs, name, median_ms);
  if (name != NULL)
    cli_json_add (json, "sample", name);
  return cJSON_AddItemToArray (results, json);
}

static gboolean
check_options (GError **error)
{
  if (repeat < 1)
    return pl_fail (error, PL_ERROR_INVALID, "--repeat must be positive");
  if (memory_text != NULL && !pl_options_parse_number ("memory-limit", memory_text, TRUE, &memory_limit, error))
    return FALSE;
  if (format_name != NULL && output_folder == NULL)
    return pl_fail (error, PL_ERROR_INVALID, "--output-format needs --output-dir, the folder to write to");
  return cli_choose ("output-format", format_name, formats, &format, error);
}

static Status
run (const Call *call, GError **error)
{
  if (!check_options (error))
    return STATUS_BAD_INPUT;
  g_autoptr (PlSession) session = cli_prepare (call, call->files[0], PL_SESSION_FORWARD, error);
  if (session == NULL)
    return STATUS_BAD_INPUT;

#ifdef __GLIBC__
  /* A freed tensor's pages then serve the next one, rather than go back to the kernel and fault in again. A single run
   * reads and drops large weights, which would leave such a heap full of holes. */
  if (repeat > 1) {
    mallopt (M_MMAP_MAX, 0);
    mallopt (M_TRIM_THRESHOLD, -1);
  }
#endif

  const PlModel *model = pl_session_model (session);
  g_autoptr (PlGiven) given = pl_given_new ();
  cJSON *results = cJSON_CreateArray ();
  gboolean ok = cli_read_inputs (model, given, error);
  for (guint sample = 0; ok && sample < MAX (pl_given_n_samples (given), 1); sample++)
    ok = run_sample (call, model, given, sample, results, error);
  if (ok && call->json) {
    cJSON *json = cJSON_Duplicate (results->child, TRUE);
    if (pl_given_n_samples (given) > 1)
      cJSON_AddItemToObject (json, "samples", g_steal_pointer (&results));
    cli_print_json (json);
  }
  cJSON_Delete (results);
  return ok ? STATUS_DONE : STATUS_BAD_INPUT;
}

const Command command_run = {
  .name = "run",
  .arguments = "FILE",
  .summary = "Run a model on the CPU, and show its outputs and the time it took",
  .examples =
      "  passlens run model.onnx --input x=x.npy --output-dir out  # writes out/output_0.pb\n"
      "  passlens run model.onnx --input feed.npz                  # all inputs from one file of numpy.savez\n"
      "  passlens run model.onnx --input-dir test_data_set_0       # input_0.pb and so on, as in ONNX's test suites\n"
      "  passlens run model.onnx --passes kernels --repeat 20      # time the optimised model on random inputs\n",
  .min_files = 1,
  .max_files = 1,
  .default_passes = "none",
  .entries = { cli_input_entries, entries },
  .run = run,
};
