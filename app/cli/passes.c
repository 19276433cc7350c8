#include "app/cli/cli.h"
#include "core/rewrite/manual.h"

static gboolean all;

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
  cli_json_add (json, "pipeline", pipelines[pass->pipeline]);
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
  } sections[] = { { PL_PIPELINE_DEFAULT, "The pipeline `default` repeats these until none fires:" },
                   { PL_PIPELINE_KERNELS, "`kernels` then repeats these:" },
                   { PL_PIPELINE_NONE, "These run only when named:" } };

  for (guint s = 0; s < G_N_ELEMENTS (sections); s++) {
    cli_print ("%s\n", sections[s].heading);
    for (guint i = 0; i < passes->len; i++) {
      const PlPass *pass = passes->pdata[i];
      if (pass->pipeline == sections[s].pipeline)
        cli_print ("  %-22s %s\n", pass->name, pass->summary);
    }
    cli_print ("\n");
  }
  cli_print ("`passlens passes NAME` gives a pass's identity, conditions and examples.\n");
}

static Status
run (const Call *call, GError **error)
{
  g_autoptr (GPtrArray) rule_sets = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_rules_free);
  g_autoptr (GPtrArray) passes = pl_passes_load (call->options, rule_sets, error);
  const PlPass *one = NULL;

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
  } else if (one == NULL && !all) {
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
              "  passlens passes fuse-linear        # its identity, conditions and examples\n"
              "  passlens passes --rules mine.json  # with your own\n",
  .max_files = 1,
  .default_passes = "none",
  .entries = { (const GOptionEntry[]){ { "all", 0, 0, G_OPTION_ARG_NONE, &all, "Explain every pass" }, { NULL } } },
  .run = run,
};
