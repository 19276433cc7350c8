#include "app/cli/cli.h"
#include "core/rewrite/conversion.h"
#include "core/rewrite/manual.h"

static gboolean all;
static char **rules, **plugins;

static const char *const pipelines[] = {
  [PL_PIPELINE_NONE] = "none", [PL_PIPELINE_DEFAULT] = "default", [PL_PIPELINE_KERNELS] = "kernels"
};

static void
add_example (cJSON *json, const char *key, const PlExample *example)
{
  cJSON *item = example->graph != NULL ? cJSON_AddObjectToObject (json, key) : NULL;
  if (item == NULL)
    return;
  cli_json_add (item, "graph", example->graph);
  cli_json_add (item, "node", example->node);
  cli_json_add (item, "code", example->code);
}

static cJSON *
json_of_pass (const PlPass *pass)
{
  cJSON *json = cJSON_CreateObject ();

  cli_json_add (json, "name", pass->name);
  cli_json_add (json, "summary", pass->summary);
  cli_json_add (json, "pipeline", pl_pass_is_conversion (pass) ? "conversion" : pipelines[pass->pipeline]);
  cli_json_add (json, "identity", pass->identity);
  cli_json_add (json, "description", pass->description);
  cJSON_AddBoolToObject (json, "exact", !pass->rounds);
  cJSON *reasons = cJSON_AddObjectToObject (json, "reasons");
  for (const PlReason *reason = pass->reasons; reason != NULL && reason->code != NULL; reason++)
    cli_json_add (reasons, reason->code, reason->text);
  add_example (json, "fires", &pass->fires);
  add_example (json, "declines", &pass->declines);
  return json;
}

static void
print_list (const GPtrArray *passes)
{
  static const struct {
    PlPipeline pipeline;
    const char *heading;
  } sections[] = { { PL_PIPELINE_DEFAULT, "The pipeline `default` repeats these passes until none of them fires:" },
                   { PL_PIPELINE_KERNELS, "The pipeline `kernels` runs `default`, and then repeats these:" },
                   { PL_PIPELINE_NONE, "These run only if --passes names them:" } };

  for (guint s = 0; s < G_N_ELEMENTS (sections); s++) {
    cli_print ("%s\n", sections[s].heading);
    for (guint i = 0; i < passes->len; i++) {
      const PlPass *pass = passes->pdata[i];
      if (pass->pipeline == sections[s].pipeline && !pl_pass_is_conversion (pass))
        cli_print ("  %-22s %s\n", pass->name, pass->summary);
    }
    cli_print ("\n");
  }
  cli_print ("These run before all others, if --opset or --without asks for a conversion:\n");
  for (guint i = 0; i < passes->len; i++) {
    const PlPass *pass = passes->pdata[i];
    if (pl_pass_is_conversion (pass))
      cli_print ("  %-22s %s\n", pass->name, pass->summary);
  }
  cli_print ("\n`passlens passes NAME` explains what a pass does and when it declines, with examples.\n");
}

static Status
run (const Call *call, GError **error)
{
  g_autoptr (GPtrArray) rule_sets = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_rules_free);
  const PlPass *one = NULL;

  call->options->rules = g_strdupv (rules);
  call->options->plugins = g_strdupv (plugins);
  g_autoptr (GPtrArray) passes = pl_passes_load (call->options, rule_sets, error);
  /* A script may give any name of the plain JSON list to --passes. */
  if (passes != NULL && (!call->json || all || call->n_files > 0))
    pl_converter_list_passes (passes);
  if (passes == NULL || (call->n_files > 0 && (one = pl_passes_find (passes, call->files[0], error)) == NULL))
    return STATUS_BAD_INPUT;
  cli_note_replaced (passes);
  if (one != NULL) {
    g_ptr_array_set_size (passes, 0);
    g_ptr_array_add (passes, (gpointer) one);
  }

  if (call->json) {
    cJSON *json = cJSON_CreateArray ();
    for (guint i = 0; i < passes->len; i++)
      cJSON_AddItemToArray (json, json_of_pass (passes->pdata[i]));
    cli_print_json (json);
  }
  if (one == NULL && !all) {
    print_list (passes);
  } else {
    for (guint i = 0; i < passes->len; i++) {
      g_autofree char *manual = pl_pass_manual (passes->pdata[i]);
      cli_print ("%s%s", i > 0 ? "\n" : "", manual);
    }
  }
  return STATUS_DONE;
}

const Command command_passes = {
  .name = "passes",
  .arguments = "[NAME]",
  .summary = "List the passes, or explain one",
  .examples = "  passlens passes                    # all of them, in the order that they run\n"
              "  passlens passes fuse-linear        # what it does and when it declines, with examples\n"
              "  passlens passes --rules my.rules   # your own rules too\n",
  .max_files = 1,
  .entries = { (const GOptionEntry[]){
      { "all", 0, 0, G_OPTION_ARG_NONE, &all, "Explain every pass" },
      { "rules", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &rules, "Load your own passes from a rule file", "FILE" },
      { "plugin", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &plugins, "Load passes from a shared library", "FILE" },
      { NULL } } },
  .run = run,
};
