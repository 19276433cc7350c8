/* passlens verify */
#include "app/cli/layers.h"
#include "app/cli/verify-options.h"

enum { USUAL_ROWS = 10, NOT_SET = G_MININT };

static gboolean by_layer;
static int top = NOT_SET;

static const GOptionEntry entries[] = {
  { "layers", 0, 0, G_OPTION_ARG_NONE, &by_layer, "Also rank the layers by how much accuracy B loses in each" },
  { "top", 0, 0, G_OPTION_ARG_INT, &top,
    "List the N worst layers (default: 10), or with 0 all in order; implies --layers", "N" },
  { NULL },
};

static Status
run (const Call *call, GError **error)
{
  if (top < 0 && top != NOT_SET) {
    pl_fail (error, PL_ERROR_INVALID, "--top cannot be negative");
    return STATUS_BAD_INPUT;
  }
  by_layer |= top != NOT_SET;
  g_autoptr (PlSession) a = cli_prepare (call, call->files[0], PL_SESSION_FORWARD, error);
  g_autoptr (PlSession) b = a != NULL ? cli_prepare (call, call->files[1], PL_SESSION_FORWARD, error) : NULL;
  g_autoptr (PlComparison) comparison =
      b != NULL ? cli_compare (call, pl_session_model (a), pl_session_model (b), error) : NULL;

  if (comparison == NULL)
    return STATUS_BAD_INPUT;
  cli_print_comparison (comparison);

  /* The verdict stands even if the layers cannot be compared. */
  g_autoptr (GError) problem = NULL;
  g_autoptr (PlLayers) layers =
      by_layer ? cli_compare_layers (call, pl_session_model (a), pl_session_model (b), &problem) : NULL;
  if (problem != NULL)
    cli_warn ("%s", problem->message);
  if (call->json) {
    cJSON *json = cli_comparison_json (comparison);
    if (by_layer)
      cli_add_layers_json (json, layers);
    cli_print_json (json);
  }
  if (layers != NULL)
    cli_print_layers (layers, top != NOT_SET ? top : USUAL_ROWS);
  return problem != NULL && comparison->status == PL_SAME ? STATUS_UNDECIDED
                                                          : cli_agreement_status (comparison->status);
}

const Command command_verify = {
  .name = "verify",
  .arguments = "A B",
  .summary = "Compare the outputs of two models, and find the first node at which they differ",
  .examples =
      "  passlens verify model.onnx slim.onnx                      # on random inputs of several sizes\n"
      "  passlens verify model.onnx slim.onnx --input audio=a.npy  # on your own input\n"
      "  passlens verify model.onnx half.onnx --tolerance 0.01     # allow for a loss of precision\n"
      "  passlens verify model.onnx int8.onnx --layers             # find the layer that loses the most accuracy\n",
  .min_files = 2,
  .max_files = 2,
  .default_passes = "none",
  .entries = { cli_compare_entries, entries },
  .run = run,
};
