#include "app/cli/expect.h"
#include "app/cli/summary.h"
#include "app/cli/verify-options.h"

static char *trace_path;
static gboolean verify, costs;

static gboolean
observe (const PlRewrite *rewrite, gpointer trace, GError **error)
{
  trace_append (trace, rewrite);
  return TRUE;
}

static gboolean
run_traced (const Call *call, PlSession *session, GError **error)
{
  g_autoptr (GString) trace = g_string_new ("{\"rewrites\": [");

  if (trace_path != NULL)
    pl_session_observe (session, observe, trace);
  gboolean ok = cli_run (call, session, error);
  pl_session_observe (session, NULL, NULL);
  g_string_append (trace, "\n]}\n");
  /* The trace of a run that failed shows how it got there. */
  return (trace_path == NULL || pl_file_write (trace_path, trace->str, trace->len, ok ? error : NULL)) && ok;
}

static PlEffects *
count_effects (const Call *call, PlSession *session, GError **error)
{
  g_autoptr (PlGiven) given = pl_given_new ();
  return cli_read_inputs (pl_session_model (session), given, error)
             ? pl_session_effects (session, given, call->progress, error)
             : NULL;
}

static void
print_result (const Call *call, const PlSession *session, const PlCensus *before, const PlVerification *verification,
              const PlEffects *effects, gboolean is_written)
{
  g_autoptr (PlCensus) after = pl_census_take (pl_session_model (session));

  if (call->json) {
    cJSON *json = summary_json (session, before, after);
    cli_json_add (json, "output", is_written ? call->out : NULL);
    if (verification != NULL)
      cJSON_AddItemToObject (json, "verify", cli_verification_json (verification, session));
    if (effects != NULL)
      cJSON_AddItemToObject (json, "costs", effects_json (effects));
    cli_print_json (json);
  }
  summary_print (session, before, after);
  if (effects != NULL) {
    cli_print ("\n");
    effects_print (effects);
  }
  if (verification != NULL) {
    cli_print ("\n");
    cli_print_verification (verification, session);
  }
}

static Status
run (const Call *call, GError **error)
{
  gboolean verifies = verify || cli_verify_requested ();

  if (!pl_model_can_write (call->out, error))
    return STATUS_BAD_INPUT;
  g_autoptr (PlSession) session = cli_open (
      call, call->files[0], verifies || costs || cli_expected != NULL ? PL_SESSION_JOURNAL : PL_SESSION_FORWARD, error);
  if (session != NULL)
    pl_session_seek (session, 0);
  g_autoptr (PlCensus) before = session != NULL ? pl_census_take (pl_session_model (session)) : NULL;
  g_autoptr (PlVerification) verification = NULL;
  g_autoptr (PlEffects) effects = NULL;
  g_autoptr (GArray) expectations = session != NULL ? cli_expectations (session, error) : NULL;
  if (expectations == NULL || !run_traced (call, session, error)
      || (costs && (effects = count_effects (call, session, error)) == NULL)
      || (verifies && (verification = cli_verify (call, session, error)) == NULL))
    return STATUS_BAD_INPUT;

  Status status = verification != NULL ? cli_agreement_status (verification->status) : STATUS_DONE;
  gboolean differs = status == STATUS_DIFFERS;
  status = cli_expectations_hold (call, session, expectations) ? status : STATUS_DIFFERS;
  if (status != STATUS_DIFFERS && !pl_model_write (pl_session_model (session), call->out, call->progress, error))
    return STATUS_BAD_INPUT;
  print_result (call, session, before, verification, effects, status != STATUS_DIFFERS);
  if (status == STATUS_DIFFERS)
    cli_warn ("%s: %s, so %s was not written", call->files[0],
              differs ? "the results differ" : "a pass did not fire as often as --expect asks", call->out);
  return status;
}

const Command command_optimize = {
  .name = "optimize",
  .arguments = "FILE -o OUT",
  .summary = "Run optimisation passes on a model, and write the result",
  .examples =
      "  passlens optimize model.onnx -o out.onnx --verify          # run the default passes, and check the numbers\n"
      "  passlens optimize model.onnx -o out.onnx --dim batch=1     # specialise the model for one batch size\n"
      "  passlens optimize model.onnx -o out.onnx --opset 23        # convert to opset 23, and use its fused "
      "operators\n"
      "  passlens optimize model.onnx -o out.onnx --keep '/head/*'  # leave these nodes as they are\n"
      "  passlens optimize model.onnx -o out.json --passes none     # only convert the file to JSON\n",
  .min_files = 1,
  .max_files = 1,
  .out = "Write the result to this .onnx, .json or .graph file",
  .default_passes = "default",
  .may_replace_source = TRUE,
  .other_outputs = { &trace_path, &cli_reproducer_path },
  .entries = { (const GOptionEntry[]){ { "trace", 0, 0, G_OPTION_ARG_FILENAME, &trace_path,
                                         "List every rewrite in this JSON file", "FILE" },
                                       { "verify", 0, 0, G_OPTION_ARG_NONE, &verify,
                                         "Compare the results before and after, and write nothing if they differ" },
                                       { "costs", 0, 0, G_OPTION_ARG_NONE, &costs,
                                         "Show what each pass changes in multiply-adds, bytes and weights" },
                                       { "expect", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &cli_expected,
                                         "Fail unless the pass fires exactly N times, or with N+ at least N times",
                                         "PASS=N" },
                                       { NULL } },
               cli_verify_entries },
  .run = run,
};
