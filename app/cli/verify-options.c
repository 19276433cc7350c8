#include "app/cli/verify-options.h"

#include <math.h>

char *cli_reproducer_path;

static char **input_arguments, **input_folders;
static int seed;
static double tolerance = NAN;

/* clang-format off */
#define INPUT_ENTRIES \
  { "input", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &input_arguments, \
    "Read an input from a .npy or .pb file, or several from a .npz file", "[NAME=]FILE" }, \
  { "input-dir", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &input_folders, \
    "Read the inputs from NAME.npy or input_N.pb in DIR, or in each of its folders", "DIR" }, \
  { "seed", 0, 0, G_OPTION_ARG_INT, &seed, "The seed for inputs that are not given, which are random (default: 0)", "N" }

#define COMPARE_ENTRIES \
  INPUT_ENTRIES, \
  { "tolerance", 0, 0, G_OPTION_ARG_DOUBLE, &tolerance, \
    "The relative error to accept (default: f32 1e-4, f16 1e-2, bf16 8e-2, f64 1e-9)", "X" }
/* clang-format on */

const GOptionEntry cli_input_entries[] = { INPUT_ENTRIES, { NULL } };
const GOptionEntry cli_compare_entries[] = { COMPARE_ENTRIES, { NULL } };

const GOptionEntry cli_verify_entries[] = {
  COMPARE_ENTRIES,
  { "reproducer", 0, 0, G_OPTION_ARG_FILENAME, &cli_reproducer_path,
    "If a rewrite changes the results, save a small model that reproduces this", "FILE" },
  { NULL },
};

gboolean
cli_verify_requested (void)
{
  return cli_has_inputs () || cli_reproducer_path != NULL || seed != 0 || !isnan (tolerance);
}

guint32
cli_seed (void)
{
  return seed;
}

gboolean
cli_read_inputs (const PlModel *model, PlGiven *given, GError **error)
{
  for (char **argument = input_arguments; argument != NULL && *argument != NULL; argument++)
    if (!pl_given_read (given, model, *argument, error))
      return FALSE;
  for (char **folder = input_folders; folder != NULL && *folder != NULL; folder++)
    if (!pl_given_read_folder (given, model, *folder, error))
      return FALSE;
  return TRUE;
}

void
cli_append_compare_args (GStrv *args)
{
  g_auto (GStrv) own = pl_verify_options_to_args (&(PlVerifyOptions){ NULL, seed, !isnan (tolerance), tolerance });
  char **lists[] = { input_arguments, input_folders };

  /* The first is --verify, and the workbench always does. */
  for (char **arg = own + 1; *arg != NULL; arg++)
    pl_options_append (args, *arg);
  for (guint i = 0; i < G_N_ELEMENTS (lists); i++) {
    for (char **input = lists[i]; input != NULL && *input != NULL; input++) {
      pl_options_append (args, "--input");
      pl_options_append (args, *input);
    }
  }
}

gboolean
cli_has_inputs (void)
{
  return input_arguments != NULL || input_folders != NULL;
}

static gboolean
read_options (const PlModel *model, PlGiven *given, PlVerifyOptions *options, GError **error)
{
  *options = (PlVerifyOptions){ given, seed, !isnan (tolerance), tolerance };
  if (tolerance < 0)
    return pl_fail (error, PL_ERROR_INVALID, "--tolerance must not be negative");
  return cli_read_inputs (model, given, error);
}

PlComparison *
cli_compare (const Call *call, const PlModel *a, const PlModel *b, GError **error)
{
  g_autoptr (PlGiven) given = pl_given_new ();
  PlVerifyOptions options;
  return read_options (a, given, &options, error) ? pl_models_compare (a, b, &options, call->progress, error) : NULL;
}

PlVerification *
cli_verify (const Call *call, PlSession *session, GError **error)
{
  g_autoptr (PlGiven) given = pl_given_new ();
  PlVerifyOptions options;

  if (!read_options (pl_session_model (session), given, &options, error)
      || (cli_reproducer_path != NULL && !pl_model_can_write (cli_reproducer_path, error)))
    return NULL;
  g_autoptr (PlVerification) verification = pl_session_verify (session, &options, NULL, NULL, call->progress, error);
  if (verification != NULL && verification->culprit != 0 && cli_reproducer_path != NULL) {
    g_autoptr (PlModel) piece = pl_session_reproduce (session, verification->culprit, error);
    if (piece == NULL || !pl_model_write (piece, cli_reproducer_path, call->progress, error))
      return NULL;
  }
  return g_steal_pointer (&verification);
}

Status
cli_agreement_status (PlAgreement agreement)
{
  return agreement == PL_SAME ? STATUS_DONE : agreement == PL_DIFFERS ? STATUS_DIFFERS : STATUS_UNDECIDED;
}

/* JSON has no infinity, and null would read as no error. */
static void
add_error (cJSON *object, const char *key, double error)
{
  cJSON_AddNumberToObject (object, key, MIN (error, G_MAXFLOAT));
}

static cJSON *
verdict_json (PlAgreement status, const char *message, double max_error, double held_against)
{
  cJSON *json = cJSON_CreateObject ();
  cli_json_add (json, "status", pl_agreement_name (status));
  cli_json_add (json, "message", message);
  add_error (json, "max_error", max_error);
  add_error (json, "tolerance", held_against);
  return json;
}

static void
print_error (const char *what, double error, double held_against)
{
  if (isfinite (error))
    cli_print ("  %s: %.2g, with a tolerance of %.2g\n", what, error, held_against);
}

void
cli_print_comparison (const PlComparison *comparison)
{
  cli_print ("%s: %s\n", pl_agreement_name (comparison->status), comparison->message);
  if (comparison->status != PL_UNKNOWN)
    print_error ("largest error", comparison->max_error, comparison->tolerance);
  if (comparison->first_difference.value == NULL)
    return;
  if (isfinite (comparison->first_difference.max_error))
    cli_print ("The first difference, an error of %.2g, is at\n", comparison->first_difference.max_error);
  else
    cli_print ("The first difference is at\n");
  cli_print ("  first model:   value %s\n                 node  %s\n", comparison->first_difference.value,
             comparison->first_difference.node);
  cli_print ("  second model:  value %s\n                 node  %s\n", comparison->first_difference.other_value,
             comparison->first_difference.other_node);
}

cJSON *
cli_comparison_json (const PlComparison *comparison)
{
  cJSON *json = verdict_json (comparison->status, comparison->message, comparison->max_error, comparison->tolerance);

  cJSON_AddNumberToObject (json, "trials", comparison->n_trials);
  cli_json_add (json, "sizes", comparison->sizes);
  cli_json_add (json, "never_ran", comparison->never_ran);
  cJSON *untested = cJSON_AddArrayToObject (json, "untested");
  for (char **name = comparison->untested; name != NULL && *name != NULL; name++)
    cJSON_AddItemToArray (untested, cli_json_text (*name));
  if (comparison->first_difference.value == NULL) {
    cJSON_AddNullToObject (json, "first_difference");
    return json;
  }
  cJSON *first = cJSON_AddObjectToObject (json, "first_difference");
  cli_json_add (first, "value", comparison->first_difference.value);
  cli_json_add (first, "node", comparison->first_difference.node);
  cli_json_add (first, "other_value", comparison->first_difference.other_value);
  cli_json_add (first, "other_node", comparison->first_difference.other_node);
  add_error (first, "max_error", comparison->first_difference.max_error);
  return json;
}

static const PlStepCheck *
first_unchecked (const PlVerification *verification, const PlSession *session)
{
  for (guint i = pl_session_n_edits (session); i < verification->steps->len; i++)
    if (g_array_index (verification->steps, PlStepCheck, i).status == PL_UNKNOWN)
      return &g_array_index (verification->steps, PlStepCheck, i);
  return NULL;
}

void
cli_print_verification (const PlVerification *verification, const PlSession *session)
{
  const PlComparison *whole = verification->end_to_end;
  const PlStepCheck *unchecked = first_unchecked (verification, session);

  cli_print ("%s: %s\n", pl_agreement_name (verification->status), verification->message);
  if (verification->culprit != 0) {
    const PlRewrite *rewrite = pl_session_rewrite (session, verification->culprit);
    const PlStepCheck *step = &g_array_index (verification->steps, PlStepCheck, verification->culprit - 1);
    cli_print ("  the rewrite: %s\n", rewrite->message);
    print_error ("its error", step->max_error, step->tolerance);
    if (cli_reproducer_path != NULL)
      cli_print ("  to reproduce it, optimize %s with --passes %s --verify\n", cli_reproducer_path,
                 rewrite->pass->name);
    else
      cli_print ("  --reproducer FILE saves a small model that reproduces it\n");
    return;
  }
  if (verification->n_checked > 0)
    print_error ("largest error of one rewrite", verification->max_error, verification->tolerance);
  if (whole->status == PL_SAME)
    print_error ("largest error in the outputs", whole->max_error, whole->tolerance);
  if (unchecked != NULL) {
    const PlRewrite *rewrite = pl_session_rewrite (session, unchecked->index);
    cli_print ("  the first that could not be checked is rewrite %u, %s at %s. %s\n", rewrite->index,
               rewrite->pass->name, rewrite->root_name, unchecked->message);
  }
}

cJSON *
cli_verification_json (const PlVerification *verification, const PlSession *session)
{
  cJSON *json =
      verdict_json (verification->status, verification->message, verification->max_error, verification->tolerance);

  cJSON_AddNumberToObject (json, "checked", verification->n_checked);
  cJSON_AddNumberToObject (json, "unchecked", verification->n_unchecked);
  cJSON_AddItemToObject (json, "end_to_end", cli_comparison_json (verification->end_to_end));
  if (verification->culprit == 0) {
    cJSON_AddNullToObject (json, "culprit");
    return json;
  }
  const PlRewrite *rewrite = pl_session_rewrite (session, verification->culprit);
  cJSON *culprit = cJSON_AddObjectToObject (json, "culprit");
  cJSON_AddNumberToObject (culprit, "index", rewrite->index);
  cli_json_add (culprit, "pass", rewrite->pass->name);
  cli_json_add (culprit, "node", rewrite->root_name);
  cli_json_add (culprit, "message", rewrite->message);
  return json;
}
