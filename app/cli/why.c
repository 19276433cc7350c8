#include "app/cli/cli.h"

enum { MOST_ORIGINS = 8 };

static char *node_name, *pass_name;

static cJSON *
json_of_remedy (const PlRemedy *remedy)
{
  cJSON *json = cJSON_CreateObject (), *args = cJSON_AddArrayToObject (json, "args");
  for (guint i = 0; remedy->args[i] != NULL; i++)
    cJSON_AddItemToArray (args, cli_json_text (remedy->args[i]));
  cli_json_add (json, "message", remedy->message);
  cJSON_AddBoolToObject (json, "changes_interface", g_strcmp0 (remedy->args[0], "--edit") == 0);
  return json;
}

static cJSON *
json_of_verdict (const PlVerdict *verdict)
{
  cJSON *json = cJSON_CreateObject ();

  cli_json_add (json, "node", verdict->node);
  cli_json_add (json, "op", verdict->op);
  cli_json_add (json, "pass", verdict->pass);
  cJSON_AddBoolToObject (json, "fires", verdict->fires);
  cJSON_AddBoolToObject (json, "near_miss", verdict->near_miss);
  cli_json_add (json, "code", verdict->code);
  cli_json_add (json, "blame", verdict->blame);
  cli_json_add (json, "cause", verdict->cause);
  cli_json_add (json, "message", verdict->message);

  cJSON *checks = cJSON_AddArrayToObject (json, "checks"), *remedies = cJSON_AddArrayToObject (json, "remedies");
  for (guint i = 0; i < verdict->checks->len; i++) {
    const PlCheck *check = &g_array_index (verdict->checks, PlCheck, i);
    cJSON *item = cJSON_CreateObject ();
    cli_json_add (item, "text", check->text);
    cli_json_add (item, "found", check->found);
    cJSON_AddBoolToObject (item, "ok", check->ok);
    cJSON_AddItemToArray (checks, item);
  }
  for (guint i = 0; i < verdict->remedies->len; i++)
    cJSON_AddItemToArray (remedies, json_of_remedy (verdict->remedies->pdata[i]));
  return json;
}

static void
print_remedies (const PlVerdict *verdict)
{
  for (guint i = 0; i < verdict->remedies->len; i++) {
    const PlRemedy *remedy = verdict->remedies->pdata[i];
    g_autofree char *args = pl_options_quote ((const char *const *) remedy->args);
    cli_print ("    remedy: %s  %s\n", remedy->message, args);
  }
}

static void
print_verdict (const PlVerdict *verdict, gboolean in_full)
{
  if (verdict->fires)
    cli_print ("  %s fires: %s\n", verdict->pass, verdict->message);
  else if (!in_full || verdict->checks->len == 0)
    cli_print ("  %s (%s): %s\n", verdict->pass, verdict->code, verdict->message);
  else
    cli_print ("  %s does not fire (%s); at fault: %s\n", verdict->pass, verdict->code, verdict->blame);

  for (guint i = 0; in_full && i < verdict->checks->len; i++) {
    const PlCheck *check = &g_array_index (verdict->checks, PlCheck, i);
    cli_print ("    %s %s%s%s\n", check->ok ? "✓" : "✗", check->text, *check->found != '\0' ? ": " : "", check->found);
  }
  print_remedies (verdict);
}

static void
print_history (const PlSession *session, const PlNode *node)
{
  g_autoptr (PlHistory) history = pl_session_history (session, node);

  if (history->rewrites->len == 0)
    return;
  cli_print ("\nThe rewrites that made or changed this node:\n");
  for (guint i = 0; i < history->rewrites->len; i++) {
    const PlRewrite *rewrite = history->rewrites->pdata[i];
    cli_print ("  %5u  %s: %s\n", rewrite->index, rewrite->pass->name, rewrite->message);
  }
  cli_print ("It replaces these nodes of the original model:\n");
  for (guint i = 0; i < MIN (history->origins->len, MOST_ORIGINS); i++)
    cli_print ("  %s\n", ((const PlNode *) history->origins->pdata[i])->name);
  if (history->origins->len > MOST_ORIGINS)
    cli_print ("  and %u more\n", history->origins->len - MOST_ORIGINS);
}

static void
print_node (const PlSession *session, const PlNode *node, const GPtrArray *verdicts)
{
  g_autoptr (GString) names = g_string_new (NULL);

  cli_print ("%s (%s)\n", node->name, node->op);
  for (PlVerdictRank rank = 0; rank < PL_N_VERDICT_RANKS; rank++) {
    for (guint i = 0; i < verdicts->len; i++) {
      const PlVerdict *verdict = verdicts->pdata[i];
      if (pl_verdict_rank (verdict) != rank)
        continue;
      if (rank == PL_VERDICT_NO_CANDIDATE && verdicts->len > 1)
        g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", verdict->pass);
      else
        print_verdict (verdict, rank <= PL_VERDICT_NEAR_MISS || verdicts->len == 1);
    }
  }
  if (names->len > 0)
    cli_print ("  These passes look for something else: %s.\n", names->str);
  print_history (session, node);
}

static void
print_firing (const PlSession *session, const GPtrArray *verdicts)
{
  const GPtrArray *passes = pl_session_passes (session);
  const char *heading = "These passes have not run yet, and would fire:\n";

  for (guint p = 0; p < passes->len; p++) {
    const char *name = ((const PlPass *) passes->pdata[p])->name;
    guint count = 0;
    for (guint i = 0; i < verdicts->len; i++) {
      const PlVerdict *verdict = verdicts->pdata[i];
      count += verdict->fires && g_str_equal (verdict->pass, name);
    }
    if (count > 0)
      cli_print ("%s  %-22s at %u node%s\n", heading, name, count, count == 1 ? "" : "s");
    heading = count > 0 ? "" : heading;
  }
  if (*heading == '\0')
    cli_print ("Add --passes default to run them first, and to see what is left after them.\n\n");
}

static void
print_near_misses (const GPtrArray *verdicts)
{
  g_autoptr (GPtrArray) groups = pl_verdicts_group (verdicts);

  if (groups->len == 0)
    cli_print ("No near misses: there is no node that a pass almost matches.\n");
  for (guint i = 0; i < groups->len; i++) {
    const PlNearMissGroup *group = groups->pdata[i];
    const PlVerdict *example = group->example;
    cli_print ("%s%s  [%s, %s]\n    such as %s: %s\n", i > 0 ? "\n" : "", group->message, example->pass, example->code,
               example->node, example->message);
    print_remedies (example);
  }
}

static Status
run (const Call *call, GError **error)
{
  g_autoptr (PlSession) session = cli_open (call, call->files[0], PL_SESSION_JOURNAL, error);
  const PlPass *pass = NULL;
  const PlNode *node = NULL;

  if (session == NULL
      || (pass_name != NULL && (pass = pl_passes_find (pl_session_passes (session), pass_name, error)) == NULL)
      || !cli_run (call, session, error))
    return STATUS_BAD_INPUT;
  if (node_name != NULL && (node = pl_session_find_node (session, node_name, error)) == NULL) {
    g_prefix_error (error, "%s: ", call->files[0]);
    return STATUS_BAD_INPUT;
  }

  g_autoptr (GPtrArray) verdicts = pl_session_why (session, node, pass);
  if (!pl_session_find_remedies (session, verdicts, call->progress, error))
    return STATUS_BAD_INPUT;
  if (call->json) {
    cJSON *json = cJSON_CreateArray ();
    for (guint i = 0; i < verdicts->len; i++)
      cJSON_AddItemToArray (json, json_of_verdict (verdicts->pdata[i]));
    cli_print_json (json);
  }
  if (node != NULL) {
    print_node (session, node, verdicts);
  } else {
    print_firing (session, verdicts);
    print_near_misses (verdicts);
  }
  return STATUS_DONE;
}

const Command command_why = {
  .name = "why",
  .arguments = "FILE [--node NAME] [--pass NAME]",
  .summary = "Explain why a pass does or does not fire, and what would make it fire",
  .examples = "  passlens why model.onnx --passes default                  # where the default passes almost fired\n"
              "  passlens why model.onnx --node /fc/Add                    # what each pass makes of one node\n"
              "  passlens why model.onnx --node /fc/Add --pass fuse-gemm   # one pass's conditions, as a checklist\n"
              "  passlens why model.onnx --passes default --node /bn/Mul   # which rewrite removed a node\n",
  .min_files = 1,
  .max_files = 1,
  .default_passes = "none",
  .entries = { (const GOptionEntry[]){
      { "node", 0, 0, G_OPTION_ARG_FILENAME, &node_name,
        "Ask about this node, or about the node that computes this value", "NAME" },
      { "pass", 0, 0, G_OPTION_ARG_FILENAME, &pass_name, "Ask about this pass", "NAME" },
      { NULL } } },
  .run = run,
};
