/* passlens profile */
#include "app/cli/table.h"
#include "app/cli/verify-options.h"

#include <math.h>

enum { USUAL_ROWS = 20, MOST_REPEATS = 10000, NOT_SET = G_MININT };

static const char *const groupings[] = { "node", "scope", "op", NULL };
/* The metrics of a single model, and then no sorting. */
static const char *const orders[] = { "time", "multiply-adds", "bytes", "non-finite", "order", NULL };
enum { IN_ORDER = PL_METRIC_NON_FINITE + 1 };

static char *grouping_name, *order_name, *runtime_path;
static int top = NOT_SET, depth, repeat = NOT_SET;

static const GOptionEntry entries[] = {
  { "by", 0, 0, G_OPTION_ARG_FILENAME, &grouping_name, "Give a row to each node, scope or op (default: node)", "WHAT" },
  { "depth", 0, 0, G_OPTION_ARG_INT, &depth, "Sum up by scope, and show only the first N levels of scopes", "N" },
  { "sort", 0, 0, G_OPTION_ARG_FILENAME, &order_name,
    "Sort by time, multiply-adds, bytes, non-finite or order in the graph (default: time)", "KEY" },
  { "top", 0, 0, G_OPTION_ARG_INT, &top, "Show the first N rows, or all with 0 (default: 20, and all in JSON)", "N" },
  { "repeat", 0, 0, G_OPTION_ARG_INT, &repeat,
    "Run N times and give the median times (default: 5, or 1 for a slow model)", "N" },
  { "runtime-profile", 0, 0, G_OPTION_ARG_FILENAME, &runtime_path,
    "Take the times from a profile that ONNX Runtime wrote", "FILE" },
  { NULL },
};

static gboolean
check_numbers (GError **error)
{
  if (repeat != NOT_SET && (repeat < 1 || repeat > MOST_REPEATS))
    return pl_fail (error, PL_ERROR_INVALID, "--repeat must be between 1 and %d", MOST_REPEATS);
  if (depth < 0 || (top < 0 && top != NOT_SET))
    return pl_fail (error, PL_ERROR_INVALID, "--%s cannot be negative", depth < 0 ? "depth" : "top");
  return TRUE;
}

static cJSON *
row_json (const PlProfileRow *row, PlGrouping grouping)
{
  cJSON *json = cJSON_CreateObject ();

  cli_json_add (json, "name", row->name);
  cli_json_add (json, "op", row->op);
  cJSON_AddNumberToObject (json, "multiply_adds", round (row->multiply_adds));
  cJSON_AddNumberToObject (json, "bytes", round (row->bytes));
  cJSON_AddNumberToObject (json, "ms", row->ms);
  cJSON_AddNumberToObject (json, "min", row->min);
  cJSON_AddNumberToObject (json, "max", row->max);
  cJSON_AddNumberToObject (json, "non_finite", (double) row->non_finite);
  cJSON_AddNumberToObject (json, "calls", row->calls);
  if (grouping == PL_BY_NODE) {
    cli_json_add (json, "scope", row->scope);
    cli_json_add (json, "runtime_op", row->runtime_op);
  } else {
    cJSON_AddNumberToObject (json, "count", row->n_nodes);
  }
  return json;
}

static cJSON *
first_non_finite_json (const PlProfile *profile)
{
  if (profile->first_non_finite.value == NULL)
    return cJSON_CreateNull ();

  cJSON *json = cJSON_CreateObject ();
  cli_json_add (json, "node", profile->first_non_finite.node);
  cli_json_add (json, "value", profile->first_non_finite.value);
  cli_json_add (json, "op", profile->first_non_finite.op);
  cli_json_add (json, "inner_node", profile->first_non_finite.inner_node);
  cli_json_add (json, "sample", profile->first_non_finite.sample);
  cJSON_AddNumberToObject (json, "nan", (double) profile->first_non_finite.n_nan);
  cJSON_AddNumberToObject (json, "infinite", (double) profile->first_non_finite.n_infinite);
  return json;
}

static void
print_json (const PlProfile *profile, const GArray *rows, guint shown, PlGrouping grouping)
{
  PlProfileRow total = pl_profile_total (profile);
  cJSON *json = cJSON_CreateObject (), *list = cJSON_AddArrayToObject (json, "nodes");

  for (guint i = 0; i < shown; i++)
    cJSON_AddItemToArray (list, row_json (&g_array_index (rows, PlProfileRow, i), grouping));
  cJSON_AddItemToObject (json, "total", row_json (&total, PL_BY_SCOPE));
  cJSON_AddNumberToObject (json, "peak_bytes", (double) profile->peak_bytes);
  cli_json_add (json, "peak_node", profile->peak_node);
  cJSON_AddItemToObject (json, "first_non_finite", first_non_finite_json (profile));
  cli_json_add (json, "times", profile->n_runtime_runs > 0 ? "onnxruntime" : "passlens");
  cJSON_AddNumberToObject (json, "samples", profile->n_samples);
  cli_json_add (json, "obstacle", profile->obstacle);
  cli_print_json (json);
}

/* All but the last two cells, which name the row. */
static void
add_amounts (Table *table, const PlProfileRow *row, double total_ms)
{
  cli_table_add (table, "%s", pl_amount_text (row->ms, PL_UNIT_MILLISECONDS).text);
  if (row->ms >= 0 && total_ms > 0)
    cli_table_add (table, "%.0f%%", 100 * row->ms / total_ms);
  else
    cli_table_add (table, "-");
  cli_table_add (table, "%s",
                 pl_amount_text (pl_profile_row_amount (row, PL_METRIC_MULTIPLY_ADDS), PL_UNIT_COUNT).text);
  cli_table_add (table, "%s", pl_amount_text (pl_profile_row_amount (row, PL_METRIC_BYTES), PL_UNIT_BYTES).text);
  cli_table_add (table, "%s", pl_amount_text (row->min, PL_UNIT_NUMBER).text);
  cli_table_add (table, "%s", pl_amount_text (row->max, PL_UNIT_NUMBER).text);
  cli_table_add (table, "%s", pl_amount_text (row->calls > 0 ? (double) row->non_finite : NAN, PL_UNIT_COUNT).text);
}

static void
print_table (const PlProfile *profile, const GArray *rows, guint shown, PlGrouping grouping)
{
  const char *const headings[] = { "time",
                                   "share",
                                   "mul-adds",
                                   "bytes",
                                   "min",
                                   "max",
                                   "non-finite",
                                   grouping == PL_BY_NODE ? "op" : "nodes",
                                   groupings[grouping] };
  Table *table = cli_table_new (grouping == PL_BY_NODE ? "rrrrrrrll" : "rrrrrrrrl");
  PlProfileRow total = pl_profile_total (profile);

  for (guint i = 0; i < G_N_ELEMENTS (headings); i++)
    cli_table_add (table, "%s", headings[i]);
  for (guint i = 0; i < shown; i++) {
    const PlProfileRow *row = &g_array_index (rows, PlProfileRow, i);
    add_amounts (table, row, total.ms);
    if (grouping != PL_BY_NODE)
      cli_table_add (table, "%u", row->n_nodes);
    else if (row->runtime_op != NULL)
      cli_table_add (table, "%s as %s", row->op, row->runtime_op);
    else
      cli_table_add (table, "%s", row->op);
    cli_table_add (table, "%s%s", *row->name != '\0' ? row->name : "(no scope)",
                   grouping == PL_BY_NODE && row->node_id == PL_PROFILE_NONE ? " (added by ONNX Runtime)" : "");
  }
  add_amounts (table, &total, total.ms);
  cli_table_add (table, "%s", "");
  if (shown < rows->len)
    cli_table_add (table, "in all, with %u more rows that --top 0 shows", rows->len - shown);
  else
    cli_table_add (table, "in all");
  cli_table_print (table);
}

static void
print_first_non_finite (const PlProfile *profile)
{
  const char *sample = profile->first_non_finite.sample, *inner = profile->first_non_finite.inner_node;

  if (profile->first_non_finite.value == NULL) {
    cli_print (pl_profile_total (profile).non_finite > 0
                   ? "Every value is finite, except for the infinities that masks add on purpose.\n"
                   : "Every value is finite.\n");
    return;
  }
  cli_print ("The first value that is not finite%s%s is %s\n", sample != NULL ? " in sample " : "",
             sample != NULL ? sample : "", profile->first_non_finite.value);
  cli_print ("  node      %s (%s)%s%s\n", profile->first_non_finite.node, profile->first_non_finite.op,
             inner != NULL ? ", at its node " : "", inner != NULL ? inner : "");
  cli_print ("  elements  %" G_GINT64_FORMAT " infinite and %" G_GINT64_FORMAT " NaN of %" G_GINT64_FORMAT ", in %s\n",
             profile->first_non_finite.n_infinite, profile->first_non_finite.n_nan, profile->first_non_finite.count,
             pl_elem_name (profile->first_non_finite.elem));
  if (profile->first_non_finite.non_finite_operand != NULL)
    cli_print ("  operands  %s is not finite already\n", profile->first_non_finite.non_finite_operand);
  else if (profile->first_non_finite.largest_operand > 0)
    cli_print ("  operands  finite, and at most %s in magnitude\n",
               pl_amount_text (profile->first_non_finite.largest_operand, PL_UNIT_NUMBER).text);
}

static void
print_summary (const PlProfile *profile)
{
  if (profile->n_runtime_runs == 0)
    cli_print ("\nThe times are those of Passlens's own kernels; --runtime-profile shows ONNX Runtime's.\n");
  else if (profile->n_runtime_runs == 1)
    cli_print ("\nTimes are ONNX Runtime's, of one run. A node that it fused or folded has none.\n");
  else
    cli_print (
        "\nTimes are ONNX Runtime's, the mean of %u runs after the first. A node that it fused or folded has none.\n",
        profile->n_runtime_runs);
  if (profile->n_samples > 1)
    cli_print ("Costs are the mean of %u samples; ranges and counts cover them all.\n", profile->n_samples);
  if (profile->peak_node != NULL)
    cli_print ("Intermediate results take at most %s at one time, at %s.\n",
               pl_amount_text ((double) profile->peak_bytes, PL_UNIT_BYTES).text, profile->peak_node);
  print_first_non_finite (profile);
}

static Status
run (const Call *call, GError **error)
{
  int grouping = depth > 0 ? PL_BY_SCOPE : PL_BY_NODE, order = PL_METRIC_TIME;

  if (!check_numbers (error) || !cli_choose ("by", grouping_name, groupings, &grouping, error)
      || !cli_choose ("sort", order_name, orders, &order, error))
    return STATUS_BAD_INPUT;
  g_autoptr (PlSession) session = cli_prepare (call, call->files[0], PL_SESSION_FORWARD, error);
  g_autoptr (PlProfile) profile =
      session != NULL ? cli_profile (call, pl_session_model (session), MAX (repeat, 0), runtime_path, error) : NULL;
  if (profile == NULL)
    return STATUS_BAD_INPUT;

  g_autoptr (GArray) rows = pl_profile_group (profile, grouping, depth);
  guint most = top > 0 ? (guint) top : top == 0 ? G_MAXUINT : USUAL_ROWS;
  /* Unless asked otherwise, JSON has all rows, in the graph's order. */
  gboolean is_json_sorted = top > 0 || order_name != NULL;
  if (call->json && !is_json_sorted)
    print_json (profile, rows, rows->len, grouping);
  if (order != IN_ORDER)
    pl_profile_sort (rows, order);
  if (call->json && is_json_sorted)
    print_json (profile, rows, top > 0 ? MIN (rows->len, most) : rows->len, grouping);
  print_table (profile, rows, MIN (rows->len, most), grouping);
  print_summary (profile);
  return profile->obstacle != NULL && runtime_path == NULL ? STATUS_UNDECIDED : STATUS_DONE;
}

PlProfile *
cli_profile (const Call *call, const PlModel *model, int n_runs, const char *runtime_profile, GError **error)
{
  g_autoptr (PlProfile) profile = pl_profile_new (model);
  g_autoptr (PlGiven) given = pl_given_new ();

  if (!cli_read_inputs (model, given, error))
    return NULL;
  if (n_runs >= 0 && !pl_profile_measure (profile, model, given, cli_seed (), n_runs, call->progress, error)) {
    g_prefix_error (error, "%s: ", call->files[0]);
    return NULL;
  }
  if (runtime_profile != NULL && !pl_profile_read_runtime (profile, model, runtime_profile, error))
    return NULL;
  if (profile->is_seeded)
    cli_warn ("%s are random%s%s",
              cli_has_inputs () ? "the inputs that are not given" : "no --input is given, so the inputs",
              *profile->sizes != '\0' ? ", with " : "", profile->sizes);
  if (profile->obstacle != NULL)
    cli_warn ("%s: only a part of the model ran: %s", call->files[0], profile->obstacle);
  return g_steal_pointer (&profile);
}

const Command command_profile = {
  .name = "profile",
  .arguments = "FILE",
  .summary = "Measure each node's time and memory, and find where a NaN starts",
  .examples = "  passlens profile model.onnx --top 10                    # the slowest nodes, on random inputs\n"
              "  passlens profile half.onnx --input feed.npz             # where your own inputs overflow\n"
              "  passlens profile model.onnx --by op --sort bytes\n"
              "  passlens profile model.onnx --runtime-profile ort.json  # with ONNX Runtime's times\n",
  .min_files = 1,
  .max_files = 1,
  .default_passes = "none",
  .entries = { cli_input_entries, entries },
  .run = run,
};
