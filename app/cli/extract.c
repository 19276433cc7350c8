/* passlens extract */
#include "app/cli/cli.h"

#include "core/compare/extract.h"

static char *around, **from_names, **to_names;
static int radius = 2;

static const GOptionEntry entries[] = {
  { "around", 0, 0, G_OPTION_ARG_FILENAME, &around, "Take this node and its neighbours", "NODE" },
  { "radius", 0, 0, G_OPTION_ARG_INT, &radius, "How many edges away from that node to go (default: 2)", "N" },
  { "from", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &from_names, "Make this value an input of the piece; may be repeated",
    "VALUE" },
  { "to", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &to_names, "Make this value an output of the piece; may be repeated",
    "VALUE" },
  { NULL },
};

/* A name that is not found whole may be a list with commas. */
static gboolean
find_values (const PlModel *model, char **names, GPtrArray *values, GError **error)
{
  for (; names != NULL && *names != NULL; names++) {
    gboolean whole = **names == '\0' || pl_model_find_value (model, *names, NULL) != NULL;
    g_auto (GStrv) parts = whole ? g_strdupv ((char *[]){ *names, NULL }) : g_strsplit (*names, ",", -1);
    for (char **part = parts; *part != NULL; part++) {
      PlValue *value = pl_model_find_value (model, *part, error);
      if (value == NULL)
        return FALSE;
      g_ptr_array_add (values, value);
    }
  }
  return TRUE;
}

static PlModel *
cut (const PlModel *model, GError **error)
{
  g_autoptr (GPtrArray) from = g_ptr_array_new (), to = g_ptr_array_new ();

  if (around != NULL) {
    const PlNode *node = pl_model_find_node (model, around, error);
    return node != NULL ? pl_extract_around (model, node, radius, error) : NULL;
  }
  return find_values (model, from_names, from, error) && find_values (model, to_names, to, error)
             ? pl_extract_between (model, from, to, error)
             : NULL;
}

static void
print_ends (const char *label, const GPtrArray *nodes)
{
  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    const PlType *declared = node->kind == PL_NODE_INPUT ? node->outputs[0]->declared : node->declared;
    g_autofree char *type = pl_type_to_string (declared != NULL ? declared : &PL_TYPE_UNKNOWN);
    cli_print ("  %-6s  %s  %s\n", label, node->name, type);
  }
}

static void
print_result (const Call *call, const PlGraph *piece)
{
  guint count = pl_graph_count_operators (piece);

  if (call->json) {
    cJSON *json = cJSON_CreateObject ();
    cli_json_add (json, "output", call->out);
    cJSON_AddNumberToObject (json, "operators", count);
    cJSON_AddItemToObject (json, "inputs", cli_ports_json (piece->inputs));
    cJSON_AddItemToObject (json, "outputs", cli_ports_json (piece->outputs));
    cli_print_json (json);
  }
  cli_print ("%s: %u operator%s\n", call->out, count, count == 1 ? "" : "s");
  print_ends ("input", piece->inputs);
  print_ends ("output", piece->outputs);
}

static Status
run (const Call *call, GError **error)
{
  if ((around != NULL) == (from_names != NULL || to_names != NULL) || radius < 0) {
    pl_fail (error, PL_ERROR_INVALID, "%s",
             radius < 0 ? "--radius must not be negative"
                        : "choose the piece either with --around NODE, or with --from VALUE and --to VALUE");
    return STATUS_BAD_INPUT;
  }
  g_autoptr (PlSession) session =
      pl_model_can_write (call->out, error) ? cli_prepare (call, call->files[0], PL_SESSION_FORWARD, error) : NULL;
  if (session == NULL)
    return STATUS_BAD_INPUT;

  g_autoptr (PlModel) piece = cut (pl_session_model (session), error);
  if (piece == NULL) {
    g_prefix_error (error, "%s: ", call->files[0]);
    return STATUS_BAD_INPUT;
  }
  pl_infer (piece);
  if (!pl_model_write (piece, call->out, call->progress, error))
    return STATUS_BAD_INPUT;
  print_result (call, piece->graph);
  return STATUS_DONE;
}

const Command command_extract = {
  .name = "extract",
  .arguments = "FILE -o OUT",
  .summary = "Cut out a part of a model, as a model that runs on its own",
  .examples = "  passlens extract model.onnx -o piece.onnx --around conv5 --radius 1  # a node and its neighbours\n"
              "  passlens extract model.onnx -o piece.json --from hidden --to logits  # what lies between two values\n",
  .min_files = 1,
  .max_files = 1,
  .out = "Write the piece to this .onnx, .json or .graph file",
  .default_passes = "none",
  .entries = { entries },
  .run = run,
};
