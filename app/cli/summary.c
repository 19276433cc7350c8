#include "app/cli/summary.h"

#include "app/cli/table.h"

void
summary_print (const PlSession *session, const PlCensus *before, const PlCensus *after)
{
  g_autoptr (GPtrArray) passes = pl_session_pipeline (session), ops = pl_census_list_types (before, after);
  g_autofree char *old_size = g_format_size_full (before->parameter_bytes, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *new_size = g_format_size_full (after->parameter_bytes, G_FORMAT_SIZE_IEC_UNITS);

  cli_print ("%-26s %10s\n", "Pass", "Rewrites");
  if (pl_session_n_edits (session) > 0)
    cli_print ("  %-24s %10u\n", "edit", pl_session_n_edits (session));
  for (guint i = 0; i < passes->len; i++) {
    const PlPass *pass = passes->pdata[i];
    if (pl_session_count (session, pass) > 0)
      cli_print ("  %-24s %10u\n", pass->name, pl_session_count (session, pass));
  }
  cli_print ("  %-24s %10u\n\n%-26s %10s %10s\n", "all", pl_session_n_rewrites (session), "Operator", "Before",
             "After");
  for (guint i = 0; i < ops->len; i++)
    cli_print ("  %-24s %10u %10u\n", (const char *) ops->pdata[i], pl_census_count (before, ops->pdata[i]),
               pl_census_count (after, ops->pdata[i]));
  cli_print ("  %-24s %10u %10u\n\n", "all", before->operators, after->operators);
  cli_print ("Parameters     %s → %s\nMultiply-adds  %s → %s\n", old_size, new_size, before->multiply_adds,
             after->multiply_adds);
}

static cJSON *
json_of_census (const PlCensus *census, const GPtrArray *ops)
{
  cJSON *json = cJSON_CreateObject ();

  cJSON_AddNumberToObject (json, "operators", census->operators);
  cJSON_AddNumberToObject (json, "parameter_bytes", (double) census->parameter_bytes);
  cli_json_add (json, "multiply_adds", census->multiply_adds);
  cJSON *by_type = cJSON_AddObjectToObject (json, "by_type");
  for (guint i = 0; i < ops->len; i++) {
    g_autofree char *op = pl_text_display (ops->pdata[i]);
    if (pl_census_count (census, ops->pdata[i]) > 0)
      cJSON_AddNumberToObject (by_type, op, pl_census_count (census, ops->pdata[i]));
  }
  return json;
}

cJSON *
summary_json (const PlSession *session, const PlCensus *before, const PlCensus *after)
{
  g_autoptr (GPtrArray) passes = pl_session_pipeline (session), ops = pl_census_list_types (before, after);
  cJSON *json = cJSON_CreateObject ();

  cJSON_AddItemToObject (json, "before", json_of_census (before, ops));
  cJSON_AddItemToObject (json, "after", json_of_census (after, ops));
  cJSON_AddNumberToObject (json, "edits", pl_session_n_edits (session));
  cJSON *rewrites = cJSON_AddObjectToObject (json, "rewrites");
  for (guint i = 0; i < passes->len; i++)
    cJSON_AddNumberToObject (rewrites, ((const PlPass *) passes->pdata[i])->name,
                             pl_session_count (session, passes->pdata[i]));
  return json;
}

static void
add_effect (Table *table, const PlEffect *effect)
{
  cli_table_add (table, "  %s", effect->pass != NULL ? effect->pass : "all");
  for (PlTally tally = 0; tally < PL_N_TALLIES; tally++)
    cli_table_add (table, "%s", pl_change_text (effect, tally).text);
}

void
effects_print (const PlEffects *effects)
{
  Table *table = cli_table_new ("lrrrr");
  g_autofree char *legend = pl_effects_explain (effects);

  cli_table_add (table, "Change by pass");
  for (PlTally tally = 0; tally < PL_N_TALLIES; tally++)
    cli_table_add (table, "%s", pl_tally_title (tally));
  for (guint i = 0; i < effects->passes->len; i++)
    add_effect (table, &g_array_index (effects->passes, PlEffect, i));
  add_effect (table, &effects->whole);
  cli_table_print (table);
  cli_print ("%s\n", legend);
}

static cJSON *
json_of_effect (const PlEffect *effect)
{
  static const char *const keys[] = { "operators", "multiply_adds", "bytes", "parameter_bytes" };
  cJSON *json = cJSON_CreateObject (), *partial = cJSON_CreateArray ();

  cli_json_add (json, "pass", effect->pass);
  cJSON_AddNumberToObject (json, "first", effect->from + 1);
  cJSON_AddNumberToObject (json, "rewrites", effect->n_rewrites);
  for (PlTally tally = 0; tally < PL_N_TALLIES; tally++) {
    cJSON_AddNumberToObject (json, keys[tally], effect->change[tally]);
    if (effect->is_partial[tally])
      cJSON_AddItemToArray (partial, cJSON_CreateString (keys[tally]));
  }
  cJSON_AddItemToObject (json, "partial", partial);
  return json;
}

static cJSON *
json_of_effects (const GArray *effects)
{
  cJSON *list = cJSON_CreateArray ();
  for (guint i = 0; i < effects->len; i++)
    cJSON_AddItemToArray (list, json_of_effect (&g_array_index (effects, PlEffect, i)));
  return list;
}

cJSON *
effects_json (const PlEffects *effects)
{
  cJSON *json = cJSON_CreateObject ();

  cli_json_add (json, "sizes", effects->sizes);
  cJSON_AddItemToObject (json, "runs", json_of_effects (effects->runs));
  cJSON_AddItemToObject (json, "passes", json_of_effects (effects->passes));
  cJSON_AddItemToObject (json, "total", json_of_effect (&effects->whole));
  return json;
}

void
trace_append (GString *trace, const PlRewrite *rewrite)
{
  cJSON *json = cJSON_CreateObject ();

  cJSON_AddNumberToObject (json, "index", rewrite->index);
  cli_json_add (json, "pass", rewrite->pass->name);
  cli_json_add (json, "node", rewrite->root_name);
  cli_json_add (json, "message", rewrite->message);
  cJSON *removed = cJSON_AddArrayToObject (json, "removed"), *added = cJSON_AddArrayToObject (json, "added"),
        *changed = cJSON_AddArrayToObject (json, "changed");
  for (guint i = 0; i < rewrite->n_nodes; i++) {
    const PlNodeEdit *edit = &rewrite->nodes[i];
    cJSON_AddItemToArray (edit->after.graph == NULL    ? removed
                          : edit->before.graph == NULL ? added
                                                       : changed,
                          cli_json_text (edit->after.name));
  }
  char *line = cJSON_PrintUnformatted (json);
  g_string_append_printf (trace, "%s\n  %s", rewrite->index > 1 ? "," : "", line);
  cJSON_free (line);
  cJSON_Delete (json);
}
