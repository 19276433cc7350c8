#include "app/cli/summary.h"

void
summary_print (const PlSession *session, const PlCensus *before, const PlCensus *after)
{
  g_autoptr (GPtrArray) passes = pl_session_pipeline (session), ops = pl_census_list_types (before, after);
  g_autofree char *old_size = g_format_size_full (before->parameter_bytes, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *new_size = g_format_size_full (after->parameter_bytes, G_FORMAT_SIZE_IEC_UNITS);

  cli_print ("%-26s %10s\n", "Pass", "Rewrites");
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
  cJSON *rewrites = cJSON_AddObjectToObject (json, "rewrites");
  for (guint i = 0; i < passes->len; i++)
    cJSON_AddNumberToObject (rewrites, ((const PlPass *) passes->pdata[i])->name,
                             pl_session_count (session, passes->pdata[i]));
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

static guint
count_of (const Census *census, const char *op)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (census->by_type, op));
}

static void
count_graph (Census *census, const PlGraph *graph)
{
  PL_FOR_EACH_NODE (node, graph) {
    gboolean is_identity = node->kind == PL_NODE_OUTPUT && pl_output_needs_identity (node, node->inputs[0]);
    const char *op = is_identity ? g_intern_static_string ("Identity") : node->op;
    if (node->kind == PL_NODE_OPERATOR || is_identity)
      g_hash_table_insert (census->by_type, (gpointer) op, GUINT_TO_POINTER (count_of (census, op) + 1));
    if (!pl_node_is (node, "Subgraph")) {
      PL_FOR_EACH_BODY (body, node)
        count_graph (census, body);
    }
  }
}

Census *
census_take (const PlModel *model)
{
  Census *census = g_new (Census, 1);

  *census =
      (Census){ pl_graph_count_operators (model->graph), model->weight_bytes, 0, TRUE, g_hash_table_new (NULL, NULL) };
  census->multiply_adds = pl_graph_cost (model->graph, &census->multiply_adds_complete);
  count_graph (census, model->graph);
  return census;
}

void
census_free (Census *census)
{
  g_hash_table_unref (census->by_type);
  g_free (census);
}
