/* passlens report: the whole timeline as one page. */
#include "core/report/report.h"

#include "app/cli/verify-options.h"

static gboolean unverified;

static const GOptionEntry entries[] = {
  { "no-verify", 0, 0, G_OPTION_ARG_NONE, &unverified, "Do not run the model to check that the results stay the same" },
  { NULL },
};

static Status
run (const Call *call, GError **error)
{
  if (unverified && cli_verify_requested ())
    pl_fail (error, PL_ERROR_INVALID,
             "--input, --seed, --tolerance and --reproducer are for verifying, so they cannot go with --no-verify");
  if (*error != NULL || !pl_report_can_write (call->out, error))
    return STATUS_BAD_INPUT;
  g_autoptr (PlSession) session = cli_prepare (call, call->files[0], PL_SESSION_JOURNAL, error);
  g_autoptr (PlVerification) verification = session != NULL && !unverified ? cli_verify (call, session, error) : NULL;
  if (*error != NULL || !pl_report_write (session, verification, call->out, call->progress, error))
    return STATUS_BAD_INPUT;
  if (verification != NULL && verification->status == PL_DIFFERS)
    cli_warn ("%s: %s", call->files[0], verification->message);
  if (call->json) {
    cJSON *json = cJSON_CreateObject ();
    cli_json_add (json, "output", call->out);
    if (verification != NULL)
      cJSON_AddItemToObject (json, "verify", cli_verification_json (verification, session));
    cli_print_json (json);
  }
  return STATUS_DONE;
}

const Command command_report = {
  .name = "report",
  .arguments = "FILE -o OUT.html",
  .summary = "Write a web page that shows what the passes changed, and where they did not fire",
  .examples =
      "  passlens report model.onnx -o report.html\n"
      "  passlens report model.onnx -o bug.html --rules my.rules --passes my-rule  # show where your rule goes wrong\n",
  .min_files = 1,
  .max_files = 1,
  .out = "Write the page to this .html file",
  .default_passes = "default",
  .entries = { entries, cli_verify_entries },
  .other_outputs = { &cli_reproducer_path },
  .run = run,
};
