#include "app/cli/summary.h"

static char *trace_path;

static gboolean
observe (const PlRewrite *rewrite, gpointer trace, GError **error)
{
  trace_append (trace, rewrite);
  return TRUE;
}

static Status
run (const Call *call, GError **error)
{
  if (!pl_model_can_write (call->out, error))
    return STATUS_BAD_INPUT;
  g_autoptr (PlSession) session = cli_open (call, call->files[0], PL_SESSION_FORWARD, error);
  if (session == NULL)
    return STATUS_BAD_INPUT;

  const PlModel *model = pl_session_model (session);
  g_autoptr (Census) before = census_take (model);
  g_autoptr (GString) trace = g_string_new ("{\"rewrites\": [");
  if (trace_path != NULL)
    pl_session_observe (session, observe, trace);
  if (!cli_run (call, session, error))
    return STATUS_BAD_INPUT;
  g_string_append (trace, "\n]}\n");
  if (trace_path != NULL && !pl_file_write (trace_path, trace->str, trace->len, error))
    return STATUS_BAD_INPUT;
  if (!pl_model_write (model, call->out, call->progress, error))
    return STATUS_BAD_INPUT;

  g_autoptr (Census) after = census_take (model);
  if (call->json)
    cli_print_json (summary_json (session, before, after));
  else
    summary_print (session, before, after);
  return STATUS_DONE;
}

const Command command_optimize = {
  .name = "optimize",
  .arguments = "FILE -o OUT",
  .summary = "Run passes and write the result",
  .examples =
      "  passlens optimize model.onnx -o out.onnx --verify         # the default pipeline, each rewrite checked\n"
      "  passlens optimize model.onnx -o out.onnx --dim batch=1    # for one batch size\n"
      "  passlens optimize model.onnx -o out.onnx --keep '/head/*' # leave some nodes alone\n"
      "  passlens optimize model.onnx -o out.json --passes none    # convert to graph JSON\n",
  .min_files = 1,
  .max_files = 1,
  .out = "Write this .onnx or .json file",
  .default_passes = "default",
  .has_json = TRUE,
  .entries = { (const GOptionEntry[]){
      { "trace", 0, 0, G_OPTION_ARG_FILENAME, &trace_path, "Write every rewrite to this JSON file", "FILE" },
      { NULL } } },
  .run = run,
};
