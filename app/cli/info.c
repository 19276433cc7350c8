/* passlens info: what a model takes, gives and consists of. */
#include "app/cli/cli.h"

#include <string.h>

enum { LONGEST_VALUE = 80 };

/* The operators of one type that cannot run. */
typedef struct {
  const PlNode *first;
  char *reason; /* of the first */
  guint count;
} Obstacle;

typedef struct {
  const PlModel *model;
  PlCensus *census;
  GPtrArray *obstacles;
} Info;

static void
free_obstacle (gpointer obstacle)
{
  g_free (((Obstacle *) obstacle)->reason);
  g_free (obstacle);
}

static void
clear_info (Info *info)
{
  pl_census_free (info->census);
  g_ptr_array_unref (info->obstacles);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Info, clear_info)

static void
group_obstacles (Info *info)
{
  g_autoptr (GArray) problems = pl_model_obstacles (info->model);
  g_autoptr (GHashTable) by_type = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < problems->len; i++) {
    const PlProblem *problem = &g_array_index (problems, PlProblem, i);
    Obstacle *obstacle = g_hash_table_lookup (by_type, problem->node->op);
    if (obstacle == NULL) {
      obstacle = g_memdup2 (&(Obstacle){ problem->node, g_strdup (problem->message), 0 }, sizeof (Obstacle));
      g_hash_table_insert (by_type, (gpointer) problem->node->op, obstacle);
      g_ptr_array_add (info->obstacles, obstacle);
    }
    obstacle->count++;
  }
}

static Info
survey (const PlModel *model)
{
  Info info = { model, pl_census_take (model), g_ptr_array_new_with_free_func (free_obstacle) };

  group_obstacles (&info);
  return info;
}

static const char *
port_name (const PlNode *port)
{
  return port->kind == PL_NODE_INPUT ? port->outputs[0]->name : port->name;
}

/* What the file declares, unless more can be worked out. */
static char *
port_type (const PlNode *port)
{
  const PlValue *value = port->kind == PL_NODE_INPUT ? port->outputs[0] : port->inputs[0];
  const PlType *declared = port->kind == PL_NODE_INPUT ? value->declared : port->declared;
  PlType type = value->facts.type;

  if (declared != NULL && (type.rank < 0 || port->kind == PL_NODE_INPUT))
    return pl_type_to_string (declared);
  for (int i = 0; declared != NULL && declared->rank == type.rank && i < type.rank; i++)
    if (pl_dim_vagueness (type.dims[i]) > 1)
      type.dims[i] = declared->dims[i];
  return pl_type_to_string (&type);
}

static void
print_row (const char *label, const char *text)
{
  g_autofree char *shown = text != NULL ? pl_text_display (text) : NULL;
  g_autofree char *key = pl_text_display (label);
  gboolean cut = shown != NULL && g_utf8_strlen (shown, -1) > LONGEST_VALUE;

  if (cut)
    *g_utf8_offset_to_pointer (shown, LONGEST_VALUE) = '\0';
  if (shown != NULL)
    cli_print ("%-14s %s%s\n", key, shown, cut ? "…" : "");
}

static void
print_header (const PlModel *model)
{
  g_autofree char *producer = pl_model_producer (model), *description = pl_model_description (model);
  g_auto (GStrv) metadata = pl_model_metadata (model);

  print_row ("Producer", producer);
  print_row ("Description", description);
  if (model->ir_version != 0)
    cli_print ("%-14s %" G_GINT64_FORMAT "\n", "IR version", model->ir_version);
  cli_print ("%-14s %d", "Opset", model->graph->opset);
  for (guint i = 0; i < model->opsets->len; i++) {
    const PlOpset *opset = &g_array_index (model->opsets, PlOpset, i);
    if (opset->domain[0] != '\0')
      cli_print (", %s %" G_GINT64_FORMAT, opset->domain, opset->version);
  }
  cli_print ("\n");
  if (model->functions->len > 0)
    cli_print ("%-14s %u\n", "Functions", model->functions->len);
  for (guint i = 0; i < model->weight_files->len; i++)
    cli_print ("%-14s %s\n", i == 0 ? "Weights in" : "", (const char *) model->weight_files->pdata[i]);
  for (guint i = 0; metadata[i] != NULL; i += 2) {
    g_autofree char *entry = g_strdup_printf ("%s: %s", metadata[i], metadata[i + 1]);
    print_row (i == 0 ? "Metadata" : "", entry);
  }
}

static void
print_ports (const char *title, const GPtrArray *ports)
{
  cli_print ("\n%s\n", title);
  for (guint i = 0; i < ports->len; i++) {
    const PlNode *port = ports->pdata[i];
    g_autofree char *name = pl_text_display (port_name (port)), *type = port_type (port);
    cli_print ("  %-24s %s%s\n", name, type, port->tensor != NULL ? ", has a default" : "");
  }
}

static void
print_text (const Info *info)
{
  g_autofree char *size = g_format_size_full (info->census->parameter_bytes, G_FORMAT_SIZE_IEC_UNITS);

  print_header (info->model);
  cli_print ("%-14s %" G_GINT64_FORMAT " in %s\n%-14s %s\n", "Parameters", info->census->parameters, size,
             "Multiply-adds", info->census->multiply_adds);
  print_ports ("Inputs", info->model->graph->inputs);
  print_ports ("Outputs", info->model->graph->outputs);
  cli_print ("\n%-26s %7u\n", "Operators", info->census->operators);
  for (guint i = 0; i < info->census->types->len; i++)
    cli_print ("  %-24s %7u\n", (const char *) info->census->types->pdata[i],
               pl_census_count (info->census, info->census->types->pdata[i]));
  cli_print (info->obstacles->len > 0 ? "\nOperators that Passlens cannot run\n"
                                      : "\nPasslens can run every operator.\n");
  for (guint i = 0; i < info->obstacles->len; i++) {
    const Obstacle *obstacle = info->obstacles->pdata[i];
    cli_print ("  %-24s %7u  %s\n", obstacle->first->op, obstacle->count, obstacle->reason);
  }
}

static cJSON *
add_item (cJSON *list)
{
  cJSON *item = cJSON_CreateObject ();
  cJSON_AddItemToArray (list, item);
  return item;
}

cJSON *
cli_ports_json (const GPtrArray *ports)
{
  cJSON *list = cJSON_CreateArray ();

  for (guint i = 0; i < ports->len; i++) {
    g_autofree char *type = port_type (ports->pdata[i]);
    cJSON *item = add_item (list);
    cli_json_add (item, "name", port_name (ports->pdata[i]));
    cli_json_add (item, "type", type);
  }
  return list;
}

static void
add_header (cJSON *json, const PlModel *model)
{
  g_autofree char *producer = pl_model_producer (model), *description = pl_model_description (model);
  g_auto (GStrv) metadata = pl_model_metadata (model);

  cli_json_add (json, "producer", producer);
  cli_json_add (json, "description", description);
  cJSON_AddItemToObject (json, "ir_version",
                         model->ir_version != 0 ? cJSON_CreateNumber ((double) model->ir_version)
                                                : cJSON_CreateNull ());
  cJSON_AddNumberToObject (json, "opset", model->graph->opset);
  cJSON *opsets = cJSON_AddArrayToObject (json, "opsets"), *entries = cJSON_AddArrayToObject (json, "metadata");
  for (guint i = 0; i < model->opsets->len; i++) {
    cJSON *item = add_item (opsets);
    cli_json_add (item, "domain", g_array_index (model->opsets, PlOpset, i).domain);
    cJSON_AddNumberToObject (item, "version", (double) g_array_index (model->opsets, PlOpset, i).version);
  }
  for (guint i = 0; metadata[i] != NULL; i += 2) {
    cJSON *item = add_item (entries);
    cli_json_add (item, "key", metadata[i]);
    cli_json_add (item, "value", metadata[i + 1]);
  }
  cJSON_AddNumberToObject (json, "functions", model->functions->len);
  cli_json_add (json, "missing_weights", model->missing_weights);
  cJSON *files = cJSON_AddArrayToObject (json, "weight_files");
  for (guint i = 0; i < model->weight_files->len; i++)
    cJSON_AddItemToArray (files, cli_json_text (model->weight_files->pdata[i]));
}

static void
print_json (const Info *info)
{
  cJSON *json = cJSON_CreateObject ();

  add_header (json, info->model);
  cJSON_AddNumberToObject (json, "parameters", (double) info->census->parameters);
  cJSON_AddNumberToObject (json, "parameter_bytes", (double) info->census->parameter_bytes);
  cli_json_add (json, "multiply_adds", info->census->multiply_adds);
  cJSON_AddNumberToObject (json, "operators", info->census->operators);
  cJSON *by_type = cJSON_AddObjectToObject (json, "by_type");
  for (guint i = 0; i < info->census->types->len; i++) {
    g_autofree char *op = pl_text_display (info->census->types->pdata[i]);
    cJSON_AddNumberToObject (by_type, op, pl_census_count (info->census, info->census->types->pdata[i]));
  }
  cJSON_AddItemToObject (json, "inputs", cli_ports_json (info->model->graph->inputs));
  cJSON_AddItemToObject (json, "outputs", cli_ports_json (info->model->graph->outputs));
  cJSON *obstacles = cJSON_AddArrayToObject (json, "cannot_run");
  for (guint i = 0; i < info->obstacles->len; i++) {
    const Obstacle *obstacle = info->obstacles->pdata[i];
    cJSON *item = add_item (obstacles);
    cli_json_add (item, "op", obstacle->first->op);
    cJSON_AddNumberToObject (item, "count", obstacle->count);
    cli_json_add (item, "node", obstacle->first->name);
    cli_json_add (item, "message", obstacle->reason);
  }
  cli_print_json (json);
}

static Status
run (const Call *call, GError **error)
{
  g_autoptr (PlSession) session = cli_prepare (call, call->files[0], PL_SESSION_FORWARD, error);
  if (session == NULL)
    return STATUS_BAD_INPUT;

  g_auto (Info) info = survey (pl_session_model (session));
  if (call->json)
    print_json (&info);
  print_text (&info);
  return STATUS_DONE;
}

const Command command_info = {
  .name = "info",
  .arguments = "FILE",
  .summary = "Show a model's inputs, outputs, operators and size",
  .examples = "  passlens info model.onnx\n"
              "  passlens info model.onnx --dim batch=1       # count the multiply-adds at this size\n"
              "  passlens info model.onnx --passes default    # describe the model as it would be after optimising\n",
  .min_files = 1,
  .max_files = 1,
  .default_passes = "none",
  .needs_no_weights = TRUE,
  .run = run,
};
