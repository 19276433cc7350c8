/* passlens test-rules */
#include "app/cli/cli.h"
#include "core/refute/refute.h"

static char *folder, **names, **plugins;
static int n_graphs = PL_USUAL_TEST_GRAPHS, seed;
static gboolean only_finite;

static void
print_json (const GPtrArray *tests)
{
  cJSON *json = cJSON_CreateArray ();

  for (guint i = 0; i < tests->len; i++) {
    const PlRuleTest *test = tests->pdata[i];
    cJSON *item = cJSON_CreateObject ();
    cli_json_add (item, "rule", test->rule);
    cJSON_AddNumberToObject (item, "fired", test->n_fired);
    cJSON_AddNumberToObject (item, "compared", test->n_compared);
    cli_json_add (item, "message", test->message);
    cli_json_add (item, "counterexample", test->path);
    cJSON *args = cJSON_AddArrayToObject (item, "args");
    for (char **arg = test->args; arg != NULL && *arg != NULL; arg++)
      cJSON_AddItemToArray (args, cli_json_text (*arg));
    cJSON_AddItemToArray (json, item);
  }
  cli_print_json (json);
}

static void
print_test (const PlRuleTest *test)
{
  cli_print ("%s: %s. %s\n", test->rule, pl_rule_test_outcome (test), test->message);
  if (test->path == NULL)
    return;

  g_autofree char *open = pl_options_to_command (test->options, "open", test->path, NULL);
  g_autofree char *optimize = pl_options_to_command (test->options, "optimize", test->path, "out.json");
  cli_print ("  %s\n  %s --verify%s\n", open, optimize, test->is_strict ? " --tolerance=0" : "");
}

static Status
run (const Call *call, GError **error)
{
  PlRuleTestOptions options = { n_graphs, seed, only_finite, (const char *const *) names };
  Status status = STATUS_DONE;

  if (n_graphs < 1) {
    pl_fail (error, PL_ERROR_INVALID, "--graphs must be at least 1");
    return STATUS_BAD_INPUT;
  }
  call->options->rules = g_strdupv (call->files);
  call->options->plugins = g_strdupv (plugins);
  g_autoptr (GPtrArray) tests = pl_rules_test (call->options, &options, call->progress, error);
  if (tests == NULL || !pl_rule_tests_save (tests, folder, error))
    return STATUS_BAD_INPUT;

  for (guint i = 0; i < tests->len; i++) {
    const PlRuleTest *test = tests->pdata[i];
    if (test->path != NULL || (test->n_compared == 0 && status == STATUS_DONE))
      status = test->path != NULL ? STATUS_DIFFERS : STATUS_UNDECIDED;
    print_test (test);
  }
  if (call->json)
    print_json (tests);
  if (tests->len == 0)
    cli_print ("There is no rule to test.\n");
  return status;
}

const Command command_test_rules = {
  .name = "test-rules",
  .arguments = "[FILE…]",
  .summary = "Test rewrite rules by looking for graphs on which they change the results",
  .examples = "  passlens test-rules mine.rules -o found    # save any counterexamples in the folder found\n"
              "  passlens test-rules --rule recognise-gelu  # without a file, test built-in rules\n",
  .max_files = G_MAXUINT,
  .entries = { (const GOptionEntry[]){
      { "output", 'o', 0, G_OPTION_ARG_FILENAME, &folder,
        "Write counterexamples here, rather than to a temporary folder", "DIR" },
      { "rule", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &names, "Test only this rule; may be repeated", "NAME" },
      { "graphs", 0, 0, G_OPTION_ARG_INT, &n_graphs,
        "Test each rule on N graphs that it fires on (default: " G_STRINGIFY (PL_USUAL_TEST_GRAPHS) ")", "N" },
      { "seed", 0, 0, G_OPTION_ARG_INT, &seed, "The seed of the random graphs and inputs (default: 0)", "N" },
      { "finite", 0, 0, G_OPTION_ARG_NONE, &only_finite, "Leave infinities and NaN out of the inputs" },
      { "plugin", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &plugins, "Load operators and functions from a shared library",
        "FILE" },
      { NULL } } },
  .run = run,
};
