/* passlens diff */
#include "app/cli/cli.h"

#include "core/compare/diff.h"

#include <string.h>

static void
add_names (cJSON *json, const char *key, const GPtrArray *nodes)
{
  cJSON *list = cJSON_AddArrayToObject (json, key);
  for (guint i = 0; i < nodes->len; i++)
    cJSON_AddItemToArray (list, cli_json_text (((const PlNode *) nodes->pdata[i])->name));
}

static void
print_json (const PlDiff *diff)
{
  cJSON *json = cJSON_CreateObject ();

  add_names (json, "added", diff->added);
  add_names (json, "removed", diff->removed);
  cJSON *changed = cJSON_AddArrayToObject (json, "changed"), *notes = cJSON_AddArrayToObject (json, "notes");
  for (guint i = 0; i < diff->changed->len; i++) {
    const PlChange *change = &g_array_index (diff->changed, PlChange, i);
    cJSON *item = cJSON_CreateObject ();
    cli_json_add (item, "before", change->before->name);
    cli_json_add (item, "after", change->after->name);
    cli_json_add (item, "what", change->what);
    cJSON_AddItemToArray (changed, item);
  }
  for (guint i = 0; i < diff->notes->len; i++)
    cJSON_AddItemToArray (notes, cli_json_text (diff->notes->pdata[i]));
  cli_print_json (json);
}

static void
print_nodes (char sign, const GPtrArray *nodes)
{
  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    cli_print ("%c %s %s\n", sign, node->op, node->name);
  }
}

static void
print_text (const PlDiff *diff)
{
  guint n_rounded = pl_diff_count_rounded (diff);
  /* Rounding would bury the changes that matter. */
  gboolean is_outweighed =
      n_rounded > 0 && (n_rounded < diff->changed->len || diff->added->len + diff->removed->len > 0);

  if (pl_diff_is_empty (diff)) {
    cli_print ("The models have the same structure, attributes and weights.\n");
    return;
  }
  for (guint i = 0; i < diff->notes->len; i++)
    cli_print ("%s\n", (const char *) diff->notes->pdata[i]);
  print_nodes ('-', diff->removed);
  print_nodes ('+', diff->added);
  for (guint i = 0; i < diff->changed->len; i++) {
    const PlChange *change = &g_array_index (diff->changed, PlChange, i);
    gboolean renamed = strcmp (change->before->name, change->after->name) != 0;
    if (change->kinds == PL_CHANGE_ROUNDING && is_outweighed)
      continue;
    cli_print ("~ %s %s%s%s\n    %s\n", change->before->op, change->before->name, renamed ? ", now " : "",
               renamed ? change->after->name : "", change->what);
  }
  if (is_outweighed)
    cli_print ("~ %u more, whose weights differ only by rounding; --json lists them\n", n_rounded);
  cli_print ("%u removed, %u added, %u changed\n", diff->removed->len, diff->added->len, diff->changed->len);
}

static Status
run (const Call *call, GError **error)
{
  g_autoptr (PlSession) a = cli_prepare (call, call->files[0], PL_SESSION_FORWARD, error);
  g_autoptr (PlSession) b = a != NULL ? cli_prepare (call, call->files[1], PL_SESSION_FORWARD, error) : NULL;
  if (b == NULL)
    return STATUS_BAD_INPUT;

  g_autoptr (PlDiff) diff = pl_models_diff (pl_session_model (a), pl_session_model (b));
  if (call->json)
    print_json (diff);
  print_text (diff);
  return pl_diff_is_empty (diff) ? STATUS_DONE : STATUS_DIFFERS;
}

const Command command_diff = {
  .name = "diff",
  .arguments = "A B",
  .summary = "List the nodes, attributes and weights that differ between two models",
  .examples =
      "  passlens diff model.onnx slim.onnx                   # what another tool changed; new names do not count\n"
      "  passlens diff model.onnx slim.onnx --passes default  # what still differs once both are optimised\n",
  .min_files = 2,
  .max_files = 2,
  .default_passes = "none",
  .run = run,
};
