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
print_text (const GArray *problems, int opset)
{
  for (guint i = 0; i < problems->len; i++) {
    const PlProblem *problem = &g_array_index (problems, PlProblem, i);
    cli_print ("%s: %s\n", problem->node->name, problem->message);
  }
  if (problems->len == 0)
    cli_print ("Valid at opset %d.\n", opset);
  else
    cli_print ("%u problem%s at opset %d.\n", problems->len, problems->len > 1 ? "s" : "", opset);
}

static Status
run (const Call *call, GError **error)
{
  g_autoptr (PlSession) session = cli_prepare (call, call->files[0], PL_SESSION_FORWARD, error);
  const PlModel *model = session != NULL ? pl_session_model (session) : NULL;
  g_autoptr (GArray) problems = model != NULL ? pl_model_problems (model, error) : NULL;

  if (problems == NULL)
    return STATUS_BAD_INPUT;
  if (call->json)
    print_json (problems);
  else
    print_text (problems, model->graph->opset);
  return problems->len == 0 ? STATUS_DONE : STATUS_DIFFERS;
}

const Command command_check = {
  .name = "check",
  .arguments = "FILE",
  .summary = "List the nodes that are not valid at the model's opset",
  .examples = "  passlens check model.onnx                # operands, attributes, types and shapes\n"
              "  passlens check model.onnx --dim batch=8  # whether the shapes fit at these sizes\n",
  .min_files = 1,
  .max_files = 1,
  .default_passes = "none",
  .has_json = TRUE,
  .run = run,
};
