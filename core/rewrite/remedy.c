/* A remedy is an experiment: apply some options to the current step, ask again, and roll back. One experiment serves
 * all the verdicts at once. */
#include "core/rewrite/explain-private.h"

#include "core/eval/feed.h"
#include "core/eval/relations-private.h"
#include "core/graph/copy.h"
#include "core/rewrite/edit.h"
#include "core/rewrite/prepare-private.h"

#include <string.h>

enum {
  MOST_SINGLE_TRIALS = 6,
  MOST_BODY_RUNS = 10000,
  LARGEST_RUN_MODEL = 64 << 20, /* bytes of weights; the pins of a larger model rest on its relations alone */
};

/* The experiment really folds, so it must fit in memory. */
#define LARGEST_TRIED_LIMIT (G_GINT64_CONSTANT (1) << 30)

typedef struct {
  PlSession *session;
  const PlProgress *progress;
  GHashTable *passes;  /* by name */
  GPtrArray *rewrites; /* of the running experiment */
  GError *error;       /* once cancelled */
} RemedySearch;

static const PlPass *
pass_of (const RemedySearch *search, const PlVerdict *verdict)
{
  return g_hash_table_lookup (search->passes, verdict->pass);
}

static const PlNode *
node_of (const RemedySearch *search, const PlVerdict *verdict)
{
  return search->session->model->nodes->pdata[verdict->node_id];
}

static gboolean
record (PlMatch *match, gpointer data, GError **error)
{
  const RemedySearch *search = data;
  PlRewrite *rewrite = pl_rewriter_commit (match->context->rewriter);
  rewrite->pass = match->pass;
  g_ptr_array_add (search->rewrites, rewrite);
  return TRUE;
}

/* FALSE if the options fail, or change nothing. */
static gboolean
apply (RemedySearch *search, const PlOptions *extra)
{
  PlPassContext *context = &search->session->context;
  PlDriver driver = { context, search->progress, FALSE, record, search };
  g_autoptr (GPtrArray) stages = pl_stages_parse (extra->then, search->session->setup.passes, NULL, NULL);
  gint64 budget = -1;

  pl_rewriter_begin (context->rewriter, NULL);
  gboolean ok = pl_prepare_pins (context->rewriter, extra->dims, NULL)
                && pl_prepare_kept (context->rewriter, NULL, extra->release, NULL);
  g_ptr_array_add (search->rewrites, pl_rewriter_commit (context->rewriter));
  context->fold_limit = MAX (context->fold_limit, extra->fold_limit);
  context->rewriter->writes_runtime_ops |= extra->target == PL_RUNTIME_ONNXRUNTIME;
  context->rewriter->has_chosen_opset |= extra->opset >= 0;
  if (ok && extra->opset >= 0) {
    g_autoptr (PlConversion) conversion = pl_conversion_new (search->session->model, extra, NULL);
    ok = conversion != NULL && pl_conversion_run (conversion, &driver, NULL);
  }
  for (guint i = 0; ok && i < stages->len; i++)
    ok = pl_driver_run_stage (&driver, stages->pdata[i], &budget, NULL);
  return ok && (extra->then == NULL || search->rewrites->len > 1);
}

/* Narrows `extra->then` to the passes that did something. */
static void
name_working_passes (const RemedySearch *search, PlOptions *extra)
{
  g_autoptr (GHashTable) working = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) names = g_string_new (NULL);
  const GPtrArray *catalogue = search->session->setup.passes;

  for (guint i = 1; i < search->rewrites->len; i++)
    g_hash_table_add (working, (gpointer) ((const PlRewrite *) search->rewrites->pdata[i])->pass);
  for (guint i = 0; i < catalogue->len; i++)
    if (g_hash_table_contains (working, catalogue->pdata[i]))
      g_string_append_printf (names, "%s%s", names->len > 0 ? "," : "", ((const PlPass *) catalogue->pdata[i])->name);
  g_free (extra->then[0]);
  extra->then[0] = g_strdup_printf (g_hash_table_size (working) > 1 ? "(%s)" : "%s", names->str);
}

static GPtrArray *
cured_here (RemedySearch *search, PlOptions *extra, const GPtrArray *verdicts)
{
  PlPassContext *context = &search->session->context;
  gint64 fold_limit = context->fold_limit;
  gboolean writes_runtime_ops = context->rewriter->writes_runtime_ops;
  gboolean has_chosen_opset = context->rewriter->has_chosen_opset;
  guint mark = pl_names_mark (context->rewriter->names);
  GPtrArray *cured = g_ptr_array_new ();

  if (apply (search, extra)) {
    g_autoptr (GHashTable) matches = pl_matches_new ();
    for (guint i = 0; i < verdicts->len; i++)
      if (pl_match_would_fire (pl_matches_get (matches, search->session, pass_of (search, verdicts->pdata[i])),
                               node_of (search, verdicts->pdata[i])))
        g_ptr_array_add (cured, verdicts->pdata[i]);
    if (extra->then != NULL)
      name_working_passes (search, extra);
  }
  for (guint i = search->rewrites->len; i > 0; i--)
    pl_rewrite_undo (search->rewrites->pdata[i - 1]);
  g_ptr_array_set_size (search->rewrites, 0);
  pl_names_release (context->rewriter->names, mark);
  context->fold_limit = fold_limit;
  context->rewriter->writes_runtime_ops = writes_runtime_ops;
  context->rewriter->has_chosen_opset = has_chosen_opset;
  return cured;
}

static PlSession *
replay (const RemedySearch *search, const char *const *args)
{
  PlSession *session = search->session;
  g_autoptr (PlOptions) options = pl_session_options_so_far (session);
  guint step = session->step;

  pl_session_seek (session, 0);
  pl_rewrite_undo (session->setup.preparation);
  PlModel *loaded = pl_model_copy (session->model);
  pl_rewrite_redo (session->setup.preparation);
  pl_session_seek (session, step);

  pl_options_parse (options, args, NULL);
  g_autoptr (PlSession) again = pl_session_new (loaded, options, PL_SESSION_JOURNAL, NULL);
  return again != NULL && pl_session_run (again, search->progress, NULL) ? g_steal_pointer (&again) : NULL;
}

/* Pins, releases and limits act from the first step on, so where there are earlier steps only a replay can tell. */
static void
confirm (const RemedySearch *search, const char *const *args, GPtrArray *cured)
{
  g_autoptr (PlSession) again = replay (search, args);
  g_autoptr (GHashTable) nodes = again != NULL ? pl_session_nodes_by_name (again) : NULL, matches = pl_matches_new ();
  guint kept = 0;

  for (guint i = 0; again != NULL && i < cured->len; i++) {
    const PlVerdict *verdict = cured->pdata[i];
    const PlNode *node = g_hash_table_lookup (nodes, verdict->node);
    const PlPass *pass = pl_passes_find (again->setup.passes, verdict->pass, NULL);
    if (node == NULL || pass == NULL)
      continue;
    if (pl_match_would_fire (pl_matches_get (matches, again, pass), node)
        || pl_session_last_fired (again, node, pass) != NULL)
      cured->pdata[kept++] = cured->pdata[i];
  }
  g_ptr_array_set_size (cured, (gint) kept);
}

static void
append_list (GString *text, const char *before, char **items, const char *after)
{
  if (items == NULL)
    return;
  g_autofree char *list = g_strjoinv (" and ", items);
  g_string_append_printf (text, "%s%s%s%s", text->len > 0 ? ", and " : "", before, list, after);
}

static char *
describe (const PlOptions *extra)
{
  GString *text = g_string_new (NULL);
  g_autofree char *limit = pl_sentence ("%B", extra->fold_limit), *opset = pl_sentence ("%d", (int) extra->opset);

  append_list (text, "pin ", extra->dims, "");
  append_list (text, "convert to opset ", extra->opset >= 0 ? (char *[]){ opset, NULL } : NULL, "");
  append_list (text, "target ", extra->target >= 0 ? (char *[]){ "ONNX Runtime", NULL } : NULL, "");
  append_list (text, "do not keep ", extra->release, "");
  append_list (text, "raise the fold limit to ", extra->fold_limit >= 0 ? (char *[]){ limit, NULL } : NULL, "");
  append_list (text, "run ", extra->then, " first");
  text->str[0] = g_ascii_toupper (text->str[0]);
  return g_string_free (g_string_append_c (text, '.'), FALSE);
}

/* Tries `extra`, and frees it. */
static void
try_options (RemedySearch *search, PlOptions *extra, const GPtrArray *verdicts)
{
  g_autoptr (PlOptions) owned = extra;
  if (verdicts->len == 0 || search->error != NULL
      || !pl_progress_step (search->progress, "trying remedies", -1, &search->error))
    return;

  g_autoptr (GPtrArray) cured = cured_here (search, owned, verdicts);
  g_auto (GStrv) args = pl_options_to_args (extra);
  if (cured->len > 0 && search->session->step > 0
      && (extra->dims != NULL || extra->release != NULL || extra->fold_limit >= 0))
    confirm (search, (const char *const *) args, cured);
  for (guint i = 0; i < cured->len; i++)
    g_ptr_array_add (((PlVerdict *) cured->pdata[i])->remedies,
                     g_memdup2 (&(PlRemedy){ g_strdupv (args), describe (extra) }, sizeof (PlRemedy)));
}

static PlOptions *
options_with (const char *option, const char *argument)
{
  PlOptions *options = pl_options_new ();
  pl_options_parse (options, (const char *[]){ option, argument, NULL }, NULL);
  return options;
}

/* Those of `verdicts` with this code, which may be NULL for any; with `uncured`, only those with no remedy yet. */
static GPtrArray *
select_verdicts (const GPtrArray *verdicts, const char *code, gboolean uncured)
{
  GPtrArray *selected = g_ptr_array_new ();
  for (guint i = 0; i < verdicts->len; i++) {
    const PlVerdict *verdict = verdicts->pdata[i];
    if (!verdict->fires && (code == NULL || strcmp (verdict->code, code) == 0)
        && (!uncured || verdict->remedies->len == 0))
      g_ptr_array_add (selected, (gpointer) verdict);
  }
  return selected;
}

static void
try_releasing (RemedySearch *search, const GPtrArray *verdicts)
{
  g_autoptr (GPtrArray) kept = select_verdicts (verdicts, "kept", FALSE);
  char **globs = search->session->setup.options->keep;

  for (guint i = 0; globs != NULL && globs[i] != NULL && i < MOST_SINGLE_TRIALS; i++)
    try_options (search, options_with ("--release", globs[i]), kept);
  for (guint i = 0; i <= MIN (kept->len, MOST_SINGLE_TRIALS); i++) {
    g_autoptr (GPtrArray) left = select_verdicts (kept, NULL, TRUE);
    gboolean is_last = i == MIN (kept->len, MOST_SINGLE_TRIALS);
    g_autofree char *glob = is_last ? g_strdup ("*") : pl_options_escape (((const PlVerdict *) kept->pdata[i])->blame);
    try_options (search, options_with ("--release", glob), left);
  }
}

static void
try_higher_limit (RemedySearch *search, const GPtrArray *verdicts)
{
  g_autoptr (GPtrArray) large = select_verdicts (verdicts, "too-large", FALSE);
  g_autoptr (GHashTable) matches = pl_matches_new ();
  PlOptions *extra = pl_options_new ();

  for (guint i = 0; i < large->len; i++) {
    PlMatch *match = pl_matches_get (matches, search->session, pass_of (search, large->pdata[i]));
    match->bytes_wanted = 0;
    pl_match_would_fire (match, node_of (search, large->pdata[i]));
    if (match->bytes_wanted <= LARGEST_TRIED_LIMIT)
      extra->fold_limit = MAX (extra->fold_limit, match->bytes_wanted);
  }
  if (extra->fold_limit <= 0)
    g_ptr_array_set_size (large, 0);
  try_options (search, extra, large);
}

/* Those that lack an opset or a target. A rule with a replacement for each tells of only one. */
static GPtrArray *
lacking_operators (const GPtrArray *verdicts)
{
  GPtrArray *selected = select_verdicts (verdicts, "old-opset", TRUE);
  g_ptr_array_extend_and_steal (selected, select_verdicts (verdicts, "needs-target", TRUE));
  return selected;
}

/* Each verdict gets the oldest opset that serves it. With `target`, that goes with it. */
static void
try_opsets (RemedySearch *search, const GPtrArray *verdicts, gint64 target)
{
  g_autoptr (GPtrArray) lacking = lacking_operators (verdicts);
  g_autoptr (GHashTable) matches = pl_matches_new ();
  g_autofree guint64 *wanted = g_new (guint64, lacking->len + 1);
  PlRewriter *rewriter = search->session->context.rewriter;
  gboolean writes_runtime_ops = rewriter->writes_runtime_ops;

  rewriter->writes_runtime_ops |= target >= 0;
  for (guint i = 0; i < lacking->len; i++) {
    PlMatch *match = pl_matches_get (matches, search->session, pass_of (search, lacking->pdata[i]));
    match->opsets_wanted = 0;
    pl_match_would_fire (match, node_of (search, lacking->pdata[i]));
    wanted[i] = match->opsets_wanted;
  }
  rewriter->writes_runtime_ops = writes_runtime_ops;

  for (int opset = 1; opset <= PL_NEWEST_OPSET; opset++) {
    g_autoptr (GPtrArray) asking = g_ptr_array_new ();
    PlOptions *extra = pl_options_new ();
    for (guint i = 0; i < lacking->len; i++)
      if ((wanted[i] >> opset & 1) != 0 && ((const PlVerdict *) lacking->pdata[i])->remedies->len == 0)
        g_ptr_array_add (asking, lacking->pdata[i]);
    extra->opset = opset;
    extra->target = target;
    try_options (search, extra, asking);
  }
}

static void
try_more_operators (RemedySearch *search, const GPtrArray *verdicts)
{
  g_autoptr (GPtrArray) lacking = lacking_operators (verdicts);

  try_opsets (search, lacking, -1);
  if (!search->session->context.rewriter->writes_runtime_ops) {
    try_options (search, options_with ("--target", "onnxruntime"), lacking);
    try_opsets (search, lacking, PL_RUNTIME_ONNXRUNTIME);
  }
}

/* The least inputs on which the model runs, or NULL. Where it cannot be run here, those that its relations allow. */
static PlTrial *
least_inputs (const RemedySearch *search)
{
  const PlModel *model = search->session->model;
  g_autoptr (PlFeeder) feeder = pl_feeder_new (model, NULL, 0);
  guint least = pl_feeder_add_trial (feeder, &(PlTrialSettings){ .batch = 1, .length = 1 });
  PlRunSettings settings = { .body_limit = MOST_BODY_RUNS, .partial = TRUE };
  g_autoptr (PlExecutor) executor =
      model->weight_bytes <= LARGEST_RUN_MODEL ? pl_executor_new (model, &settings, NULL) : NULL;
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < model->graph->inputs->len; i++)
    pl_feeder_keep_default (feeder, i);
  PlTrial *trial = executor != NULL ? pl_feeder_run (feeder, least, executor, search->progress, &error) : NULL;
  if (executor == NULL || g_error_matches (error, PL_ERROR, PL_ERROR_UNSUPPORTED))
    trial = pl_feeder_make (feeder, least, NULL);
  return trial;
}

/* A pin for each open axis, all from one set of sizes at which the model runs, so any of them go together. NULL if
 * there are none. */
static GStrv
find_pins (const RemedySearch *search)
{
  const PlModel *model = search->session->model;
  g_autoptr (GArray) axes = pl_model_open_axes (model);
  g_autoptr (PlTrial) trial = axes->len > 0 ? least_inputs (search) : NULL;
  GStrv pins = NULL;

  for (guint i = 0, input = 0; trial != NULL && i < axes->len; i++) {
    const PlAxis *axis = &g_array_index (axes, PlAxis, i);
    while (model->graph->inputs->pdata[input] != axis->input)
      input++;
    const PlTensor *tensor = trial->inputs->pdata[input] != NULL ? trial->inputs->pdata[input] : axis->input->tensor;
    if (tensor == NULL || axis->place >= tensor->type.rank)
      continue;
    g_autofree char *pin = g_strdup_printf ("%s=%" G_GINT64_FORMAT, axis->name, tensor->type.dims[axis->place]);
    pl_options_append (&pins, pin);
  }
  return pins;
}

static PlOptions *
all_pinned (GStrv pins)
{
  PlOptions *options = pl_options_new ();
  options->dims = g_strdupv (pins);
  return options;
}

/* A size of 1 makes many a true operator a no-op, so only the verdicts that blame a size get a pin. */
static GPtrArray *
blaming_sizes (const GPtrArray *verdicts, gboolean uncured)
{
  GPtrArray *selected = select_verdicts (verdicts, NULL, uncured);
  for (guint i = selected->len; i-- > 0;) {
    const PlVerdict *verdict = selected->pdata[i];
    if (strcmp (verdict->code, "unknown-shape") != 0
        && (strcmp (verdict->code, "not-constant") != 0 || verdict->cause == NULL))
      g_ptr_array_remove_index_fast (selected, i);
  }
  return selected;
}

/* Returns the pins that it chose from, or NULL. */
static GStrv
try_pins (RemedySearch *search, const GPtrArray *verdicts)
{
  g_autoptr (GPtrArray) sized = blaming_sizes (verdicts, FALSE);
  GStrv pins = sized->len > 0 && search->error == NULL ? find_pins (search) : NULL;

  for (guint i = 0; pins != NULL && pins[i] != NULL && i < MOST_SINGLE_TRIALS; i++) {
    PlOptions *extra = pl_options_new ();
    pl_options_append (&extra->dims, pins[i]);
    try_options (search, extra, sized);
  }
  g_autoptr (GPtrArray) left = blaming_sizes (verdicts, TRUE);
  if (pins != NULL && pins[1] != NULL)
    try_options (search, all_pinned (pins), left);
  return pins;
}

static void
try_each_pass (RemedySearch *search, const GPtrArray *verdicts)
{
  const GPtrArray *catalogue = search->session->setup.passes;

  for (guint i = 0; i < catalogue->len; i++) {
    const PlPass *pass = catalogue->pdata[i];
    g_autoptr (GPtrArray) others = g_ptr_array_new ();
    for (guint v = 0; v < verdicts->len; v++) {
      const PlPass *asked = pass_of (search, verdicts->pdata[v]);
      if (asked != pass && (pass->pipeline != PL_PIPELINE_KERNELS || asked->pipeline == PL_PIPELINE_KERNELS))
        g_ptr_array_add (others, verdicts->pdata[v]);
    }
    try_options (search, options_with ("--then", pass->name), others);
  }
}

/* With `extra`, all of the default pipeline but the passes that the verdicts are about. */
static void
try_other_passes (RemedySearch *search, PlOptions *extra, const GPtrArray *verdicts)
{
  const GPtrArray *catalogue = search->session->setup.passes;
  g_autoptr (GHashTable) asked = g_hash_table_new (NULL, NULL);
  g_autoptr (GString) group = g_string_new ("(none");

  for (guint i = 0; i < verdicts->len; i++)
    g_hash_table_add (asked, (gpointer) pass_of (search, verdicts->pdata[i]));
  for (guint i = 0; i < catalogue->len; i++) {
    const PlPass *pass = catalogue->pdata[i];
    if (pass->pipeline == PL_PIPELINE_DEFAULT && !g_hash_table_contains (asked, pass))
      g_string_append_printf (group, ",%s", pass->name);
  }
  pl_options_append (&extra->then, g_string_append_c (group, ')')->str);
  try_options (search, extra, verdicts);
}

/* An edit acts from the first step, so only a replay can try it. */
static void
try_edit (RemedySearch *search, const char *edit, const char *advice, const GPtrArray *verdicts)
{
  const char *const args[] = { "--edit", edit, NULL };
  g_autoptr (GPtrArray) cured = select_verdicts (verdicts, NULL, FALSE);

  if (cured->len == 0 || search->error != NULL
      || !pl_progress_step (search->progress, "trying remedies", -1, &search->error))
    return;
  confirm (search, args, cured);
  for (guint i = 0; i < cured->len; i++) {
    PlRemedy remedy = { g_strdupv ((char **) args),
                        g_strconcat (advice, " This changes the model's interface.", NULL) };
    g_ptr_array_add (((PlVerdict *) cured->pdata[i])->remedies, g_memdup2 (&remedy, sizeof remedy));
  }
}

/* The output or input of the model that is in the way, if an edit could do without it: any output, and an input that
 * has a default or is one flag. */
static const PlNode *
port_to_blame (const RemedySearch *search, const PlVerdict *verdict)
{
  const PlModel *model = search->session->model;
  const PlNode *blamed = verdict->blame_id != PL_NO_NODE ? model->nodes->pdata[verdict->blame_id] : NULL;

  if (blamed == NULL || blamed->graph != model->graph)
    return NULL;
  if (blamed->kind == PL_NODE_INPUT && g_str_equal (verdict->code, "not-constant")) {
    const PlType *type = &blamed->outputs[0]->facts.type;
    return blamed->tensor != NULL || (type->elem == PL_BOOL && pl_type_count (type) == 1) ? blamed : NULL;
  }
  for (guint i = 0; g_str_equal (verdict->code, "shared") && i < model->graph->outputs->len; i++) {
    const PlNode *output = model->graph->outputs->pdata[i];
    if (output->inputs[0]->producer == blamed)
      return output;
  }
  return blamed->kind == PL_NODE_OUTPUT ? blamed : NULL;
}

static void
try_without_port (RemedySearch *search, const PlNode *port, const GPtrArray *verdicts)
{
  static const char *const flags[] = { "true", "false" };
  gboolean is_output = port->kind == PL_NODE_OUTPUT, is_flag = !is_output && port->tensor == NULL;

  for (guint i = 0; i < (is_flag ? G_N_ELEMENTS (flags) : 1); i++) {
    g_autofree char *edit = pl_edit_compose (is_output ? "drop" : "constant", port->name, is_flag ? flags[i] : NULL);
    g_autofree char *advice = is_output
                                  ? pl_sentence ("Drop the output %N.", port)
                                  : pl_sentence ("Fix the input %N at %s.", port, is_flag ? flags[i] : "its default");
    try_edit (search, edit, advice, verdicts);
  }
}

static void
try_edits (RemedySearch *search, const GPtrArray *verdicts)
{
  g_autoptr (GPtrArray) ports = g_ptr_array_new (), weights = g_ptr_array_new ();

  for (guint i = 0; i < verdicts->len; i++) {
    const PlNode *port = port_to_blame (search, verdicts->pdata[i]);
    if (port != NULL && port->tensor != NULL)
      g_ptr_array_add (weights, verdicts->pdata[i]);
    if (port != NULL && ports->len < MOST_SINGLE_TRIALS && !g_ptr_array_find (ports, port, NULL))
      g_ptr_array_add (ports, (gpointer) port);
  }
  for (guint p = 0; p < ports->len; p++) {
    g_autoptr (GPtrArray) blaming = g_ptr_array_new ();
    for (guint i = 0; i < verdicts->len; i++)
      if (port_to_blame (search, verdicts->pdata[i]) == ports->pdata[p])
        g_ptr_array_add (blaming, verdicts->pdata[i]);
    try_without_port (search, ports->pdata[p], blaming);
  }
  g_autoptr (GPtrArray) left = select_verdicts (weights, NULL, TRUE);
  try_edit (search, "constant *", "Fix each input that has a default at that value.", left);
}

gboolean
pl_session_find_remedies (PlSession *session, GPtrArray *verdicts, const PlProgress *progress, GError **error)
{
  g_autoptr (GHashTable) passes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) rewrites = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_rewrite_free);
  g_autoptr (GPtrArray) open = g_ptr_array_new ();
  RemedySearch search = { session, progress, passes, rewrites };

  for (guint i = 0; i < session->setup.passes->len; i++) {
    const PlPass *pass = session->setup.passes->pdata[i];
    g_hash_table_insert (passes, (gpointer) pass->name, (gpointer) pass);
  }
  /* Asked about one node, even its ordinary state deserves a try. */
  gboolean one_node = verdicts->len > 0
                      && node_of (&search, verdicts->pdata[0]) == node_of (&search, verdicts->pdata[verdicts->len - 1]);
  for (guint i = 0; i < verdicts->len; i++) {
    const PlVerdict *verdict = verdicts->pdata[i];
    if (!verdict->fires && node_of (&search, verdict)->graph != NULL && pass_of (&search, verdict) != NULL
        && (verdict->near_miss || one_node))
      g_ptr_array_add (open, (gpointer) verdict);
  }

  /* No other pass can stand in for an opset or a target, so what these cure needs no more trials. */
  try_more_operators (&search, open);
  g_autoptr (GPtrArray) all = g_steal_pointer (&open);
  open = select_verdicts (all, NULL, TRUE);

  try_releasing (&search, open);
  try_higher_limit (&search, open);
  g_auto (GStrv) pins = try_pins (&search, open);
  try_each_pass (&search, open);
  g_autoptr (GPtrArray) left = select_verdicts (open, NULL, TRUE);
  try_other_passes (&search, pl_options_new (), left);
  g_autoptr (GPtrArray) sized = blaming_sizes (open, TRUE);
  if (pins != NULL)
    try_other_passes (&search, all_pinned (pins), sized);
  try_edits (&search, open);

  if (search.error != NULL)
    g_propagate_error (error, search.error);
  return search.error == NULL;
}
