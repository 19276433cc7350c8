/* passlens check */
#include "app/cli/cli.h"

static void
print_json (const GArray *problems)
{
  cJSON *json = cJSON_CreateObject (), *list = cJSON_AddArrayToObject (json, "problems");

  for (guint i = 0; i < problems->len; i++) {
    const PlProblem *problem = &g_array_index (problems, PlProblem, i);
    cJSON *item = cJSON_CreateObject ();
    cli_json_add (item, "node", problem->node->name);
    cli_json_add (item, "op", problem->node->op);
    cli_json_add (item, "message", problem->message);
    cJSON_AddItemToArray (list, item);
  }
  cli_print_json (json);
}

static void
print_text (const GArray *problems, const PlSession *session)
{
  const char *where = pl_session_options (session)->target == PL_RUNTIME_ONNXRUNTIME ? " for ONNX Runtime" : "";
  int opset = pl_session_model (session)->graph->opset;
  guint n_steps = pl_session_n_conversions (session);

  for (guint i = 0; i < problems->len; i++) {
    const PlProblem *problem = &g_array_index (problems, PlProblem, i);
    cli_print ("%s: %s\n", problem->node->name, problem->message);
  }
  if (problems->len > 0)
    cli_print ("%u problem%s at opset %d%s.\n", problems->len, problems->len > 1 ? "s" : "", opset, where);
  else if (n_steps > 0)
    cli_print ("Valid at opset %d%s, once `passlens optimize` has converted it in %u step%s.\n", opset, where, n_steps,
               n_steps > 1 ? "s" : "");
  else
    cli_print ("Valid at opset %d%s.\n", opset, where);
}

/* The nodes that stop a conversion, or else those that are invalid after it. */
static GArray *
find_problems (const Call *call, PlSession *session, GError **error)
{
  if (cli_run (call, session, error))
    return call->options->target == PL_RUNTIME_ONNXRUNTIME
               ? pl_model_problems_in_runtime (pl_session_model (session), error)
               : pl_model_problems (pl_session_model (session), error);
  if (pl_session_unconverted (session) == NULL)
    return NULL;
  g_clear_error (error);
  return g_array_ref ((GArray *) pl_session_unconverted (session));
}

static Status
run (const Call *call, GError **error)
{
  g_autoptr (PlSession) session = cli_open (call, call->files[0], PL_SESSION_FORWARD, error);
  g_autoptr (GArray) problems = session != NULL ? find_problems (call, session, error) : NULL;

  if (problems == NULL)
    return STATUS_BAD_INPUT;
  if (call->json)
    print_json (problems);
  print_text (problems, session);
  return problems->len == 0 ? STATUS_DONE : STATUS_DIFFERS;
}

const Command command_check = {
  .name = "check",
  .arguments = "FILE",
  .summary = "List the nodes that are not valid ONNX at the model's opset",
  .examples = "  passlens check model.onnx                # check operands, attributes, types and shapes\n"
              "  passlens check model.onnx --dim batch=8  # check that the shapes fit at this size\n"
              "  passlens check model.onnx --opset 13     # list the nodes that cannot be converted to opset 13\n",
  .min_files = 1,
  .max_files = 1,
  .default_passes = "none",
  .run = run,
};
