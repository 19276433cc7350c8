/* passlens verify */
#include "app/cli/verify-options.h"

static Status
run (const Call *call, GError **error)
{
  g_autoptr (PlSession) a = cli_prepare (call, call->files[0], PL_SESSION_FORWARD, error);
  g_autoptr (PlSession) b = a != NULL ? cli_prepare (call, call->files[1], PL_SESSION_FORWARD, error) : NULL;
  g_autoptr (PlComparison) comparison =
      b != NULL ? cli_compare (call, pl_session_model (a), pl_session_model (b), error) : NULL;

  if (comparison == NULL)
    return STATUS_BAD_INPUT;
  if (call->json)
    cli_print_json (cli_comparison_json (comparison));
  else
    cli_print_comparison (comparison);
  return cli_agreement_status (comparison->status);
}

const Command command_verify = {
  .name = "verify",
  .arguments = "A B",
  .summary = "Tell whether two models compute the same, and where they first part",
  .examples = "  passlens verify model.onnx slim.onnx                      # on seeded inputs of several sizes\n"
              "  passlens verify model.onnx slim.onnx --input audio=a.npy  # on your own\n"
              "  passlens verify model.onnx half.onnx --tolerance 0.01     # where precision was given up\n",
  .min_files = 2,
  .max_files = 2,
  .default_passes = "none",
  .has_json = TRUE,
  .entries = { cli_compare_entries },
  .run = run,
};
