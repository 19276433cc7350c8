/* passlens draw: a picture of a graph, or of what a pipeline does to it. */
#include "app/cli/layers.h"
#include "app/cli/verify-options.h"

#include "core/diagram/export.h"
#include "core/diagram/layout.h"

#include <string.h>

enum { NO_COLOURING = -1 };

static char *side_name, *scope, *body_name, *colouring_name, *against, *runtime_path;
static char **around, **folds;
static int radius = 2;
static gboolean expand, fold_repeats, fold_sizes, changes_only, dark, hide_shapes;

static const GOptionEntry entries[] = {
  { "side", 0, 0, G_OPTION_ARG_FILENAME, &side_name,
    "Mark what the passes change; SIDE is before, after, or diff for both", "SIDE" },
  { "changes", 0, 0, G_OPTION_ARG_NONE, &changes_only,
    "Draw only the nodes that the passes change, and their neighbours" },
  { "around", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &around, "Draw only this node and its neighbours", "NODE" },
  { "radius", 0, 0, G_OPTION_ARG_INT, &radius, "How many edges away a neighbour may be (default: 2)", "N" },
  { "scope", 0, 0, G_OPTION_ARG_FILENAME, &scope, "Draw only this name scope, such as encoder/layer.0", "PATH" },
  { "body", 0, 0, G_OPTION_ARG_FILENAME, &body_name, "Draw the body of an If, Loop, Scan or Subgraph",
    "NODE[:ATTRIBUTE]" },
  { "expand", 0, 0, G_OPTION_ARG_NONE, &expand,
    "Draw every node, rather than fold the scopes of a large model into boxes" },
  { "fold", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &folds, "Draw this name scope as one box", "PATH" },
  { "fold-repeats", 0, 0, G_OPTION_ARG_NONE, &fold_repeats, "Draw consecutive layers that are alike as one box" },
  { "fold-sizes", 0, 0, G_OPTION_ARG_NONE, &fold_sizes,
    "Hide the nodes that compute sizes, and show the sizes where they are used" },
  { "no-shapes", 0, 0, G_OPTION_ARG_NONE, &hide_shapes, "Leave out the shapes on edges" },
  { "colour", 0, 0, G_OPTION_ARG_FILENAME, &colouring_name,
    "Colour the nodes by time, multiply-adds, bytes, non-finite or error", "WHAT" },
  { "color", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &colouring_name },
  { "against", 0, 0, G_OPTION_ARG_FILENAME, &against, "With --colour error, the reference model to compare with",
    "MODEL" },
  { "runtime-profile", 0, 0, G_OPTION_ARG_FILENAME, &runtime_path,
    "With --colour time, take the times from this ONNX Runtime profile", "FILE" },
  { "dark", 0, 0, G_OPTION_ARG_NONE, &dark, "Use a dark background" },
  { NULL },
};

/* NODE is the node's first body, and NODE:ATTRIBUTE the one of that name. */
static const PlGraph *
find_body (const PlModel *model, GError **error)
{
  g_autofree char *name = g_strdup (body_name);
  char *colon = pl_model_find_node (model, name, NULL) == NULL ? strrchr (name, ':') : NULL;

  if (colon != NULL)
    *colon = '\0';
  const PlNode *node = pl_model_find_node (model, name, error);
  if (node == NULL)
    return NULL;
  const PlGraph *body = colon != NULL ? pl_node_graph (node, colon + 1) : pl_node_graph (node, "then_branch");
  if (body == NULL && colon == NULL)
    body = pl_node_body (node, 0);
  if (body == NULL)
    pl_fail (error, PL_ERROR_INVALID, "%s (%s) has no body%s%s", name, node->op, colon != NULL ? " named " : "",
             colon != NULL ? colon + 1 : "");
  return body;
}

/* Finds what the options name at the present step; what is found stays in `graph` and `view`. */
static gboolean
find_subject (const PlModel *model, const PlGraph **graph, PlView *view, GError **error)
{
  if (*graph == NULL && body_name != NULL && (*graph = find_body (model, error)) == NULL)
    return FALSE;
  for (guint i = view->around->len; around != NULL && around[i] != NULL; i++) {
    const PlNode *node = pl_model_find_node (model, around[i], error);
    if (node == NULL)
      return FALSE;
    if (*graph == NULL)
      *graph = node->graph;
    if ((node = pl_graph_representative (*graph, node)) == NULL)
      return pl_fail (error, PL_ERROR_INVALID, "%s lies outside the body that is drawn", around[i]);
    g_array_append_val (view->around, node->id);
  }
  if (*graph == NULL)
    *graph = model->graph;
  return TRUE;
}

static gboolean
choose_scopes (PlView *view, const PlSnapshot *snapshot, GError **error)
{
  if (scope != NULL && (view->scope = pl_snapshot_find_scope (snapshot, scope, error)) == NULL)
    return FALSE;
  if (!expand && !changes_only && around == NULL)
    pl_view_fold_large (view, snapshot);
  for (char **typed = folds; typed != NULL && *typed != NULL; typed++) {
    g_autofree char *path = pl_snapshot_find_scope (snapshot, *typed, error);
    if (path == NULL)
      return FALSE;
    pl_view_set_folded (view, path, TRUE);
  }
  return TRUE;
}

static PlScene *
make_scene (const Call *call, PlSession *session, PlLayout *layout, GArray *marked, GError **error)
{
  const PlModel *model = pl_session_model (session);
  const PlGraph *graph = NULL;
  g_autoptr (PlView) view = pl_view_new ();
  g_autoptr (PlSnapshot) before = NULL, after = NULL;
  gboolean is_diff = side_name != NULL || changes_only;

  view->radius = radius;
  view->fold_repeats = fold_repeats;
  view->fold_sizes = fold_sizes;
  view->changes_only = changes_only;
  /* A diff may be about a node that the passes remove, or about one that they add. */
  if (is_diff) {
    find_subject (model, &graph, view, NULL);
    before = pl_snapshot_new (graph != NULL ? graph : model->graph);
  }
  if (!cli_run (call, session, error))
    return NULL;
  if (find_subject (model, &graph, view, error))
    after = pl_snapshot_new (graph);
  if (after == NULL || !choose_scopes (view, is_diff ? before : after, error)) {
    g_prefix_error (error, "%s: ", call->files[0]);
    return NULL;
  }
  g_array_append_vals (marked, view->around->data, view->around->len);
  return pl_layout_scene (layout, before, after, view, call->progress, error);
}

static PlProfile *
measure_error (const Call *call, const PlModel *model, GError **error)
{
  g_autoptr (PlSession) session = cli_prepare (call, against, PL_SESSION_FORWARD, error);
  g_autoptr (PlLayers) layers =
      session != NULL ? cli_compare_layers (call, pl_session_model (session), model, error) : NULL;
  g_autofree char *name = g_path_get_basename (against);

  if (layers == NULL)
    return NULL;
  PlProfile *profile = pl_profile_new (model);
  pl_profile_add_layers (profile, model, layers, name);
  return profile;
}

static PlTint *
make_tint (const Call *call, const PlModel *model, PlMetric metric, PlScene *scene, GError **error)
{
  int n_runs = metric != PL_METRIC_TIME ? 1 : runtime_path == NULL ? 0 : -1;
  g_autoptr (PlProfile) profile = metric == PL_METRIC_ERROR ? measure_error (call, model, error)
                                                            : cli_profile (call, model, n_runs, runtime_path, error);

  return profile != NULL ? pl_profile_tint (profile, metric, scene) : NULL;
}

static gboolean
choose_colouring (const Call *call, int *colouring, GError **error)
{
  *colouring = against != NULL ? PL_METRIC_ERROR : runtime_path != NULL ? PL_METRIC_TIME : NO_COLOURING;
  if (!cli_choose ("colour", colouring_name, pl_metric_names, colouring, error))
    return FALSE;
  if (*colouring == PL_METRIC_ERROR && against == NULL)
    return pl_fail (error, PL_ERROR_INVALID,
                    "--colour error needs --against MODEL, the reference model to compare with");
  if (*colouring != PL_METRIC_ERROR && against != NULL)
    return pl_fail (error, PL_ERROR_INVALID, "--against goes with --colour error");
  if (*colouring != PL_METRIC_TIME && runtime_path != NULL)
    return pl_fail (error, PL_ERROR_INVALID, "--runtime-profile goes with --colour time");
  if (*colouring == NO_COLOURING && cli_has_inputs ())
    return pl_fail (error, PL_ERROR_INVALID, "inputs are only used with --colour");
  if (*colouring != NO_COLOURING && (side_name != NULL || changes_only))
    return pl_fail (error, PL_ERROR_INVALID,
                    "--colour cannot go with --side or --changes, whose colours mark the changes");
  if (pl_path_is_same_file (call->out, runtime_path))
    return pl_fail (error, PL_ERROR_INVALID, "%s: this would overwrite the profile that it is made with", call->out);
  return TRUE;
}

static gboolean
check_call (const Call *call, GError **error)
{
  if (radius < 0)
    return pl_fail (error, PL_ERROR_INVALID, "--radius cannot be negative");
  return pl_scene_can_export (call->out, error);
}

static gboolean
has_repeats (const PlScene *scene)
{
  for (guint i = 0; i < scene->n_boxes; i++)
    if (scene->boxes[i].n_repeats > 0)
      return TRUE;
  return FALSE;
}

static Status
run (const Call *call, GError **error)
{
  static const char *const sides[] = { "before", "after", "diff", NULL };
  int side = PL_SIDE_BOTH, colouring;
  g_autoptr (GArray) marked = g_array_new (FALSE, FALSE, sizeof (guint));

  if (!cli_choose ("side", side_name, sides, &side, error) || !choose_colouring (call, &colouring, error)
      || !check_call (call, error))
    return STATUS_BAD_INPUT;
  g_autoptr (PlLayout) layout = pl_layout_new ();
  pl_layout_warm_up (layout);
  g_autoptr (PlSession) session = cli_open (call, call->files[0], PL_SESSION_FORWARD, error);
  if (session != NULL)
    pl_session_seek (session, 0);
  g_autoptr (PlScene) scene = session != NULL ? make_scene (call, session, layout, marked, error) : NULL;
  if (scene == NULL)
    return STATUS_BAD_INPUT;

  g_autoptr (PlTint) tint = NULL;
  if (colouring != NO_COLOURING
      && (tint = make_tint (call, pl_session_model (session), colouring, scene, error)) == NULL)
    return STATUS_BAD_INPUT;

  PlPaint paint = { side, dark, .hide_shapes = hide_shapes, .tint = tint };
  g_autofree PlMark *marks = g_new (PlMark, marked->len + 1);
  for (paint.marks = marks; paint.n_marks < marked->len; paint.n_marks++)
    marks[paint.n_marks] =
        (PlMark){ pl_scene_find (scene, PL_SIDE_BOTH, g_array_index (marked, guint, paint.n_marks)), PL_MARK_SELECTED };
  g_autofree char *notice = NULL;
  if (!pl_scene_export (scene, &paint, call->out, &notice, error))
    return STATUS_BAD_INPUT;
  if (scene->is_diff && pl_session_n_rewrites (session) == 0)
    cli_warn ("%s: the passes change nothing, so the sides are the same; --passes chooses them", call->files[0]);
  else if (scene->n_boxes == 0)
    cli_warn ("%s: the options leave nothing to draw", call->out);
  else if (fold_repeats && !has_repeats (scene))
    cli_warn ("%s: no folded scope is like the one before it; --fold folds more", call->out);
  if (scene->warning != NULL)
    cli_warn ("%s: %s", call->out, scene->warning);
  if (notice != NULL)
    cli_warn ("%s: %s", call->out, notice);
  if (call->json) {
    cJSON *json = cJSON_CreateObject ();
    cli_json_add (json, "output", call->out);
    cli_print_json (json);
  }
  return STATUS_DONE;
}

const Command command_draw = {
  .name = "draw",
  .arguments = "FILE -o OUT",
  .summary = "Draw a graph, or what the passes do to it",
  .examples = "  passlens draw model.onnx -o model.svg\n"
              "  passlens draw model.onnx -o layer.pdf --scope encoder/layer.0\n"
              "  passlens draw model.onnx -o step.png --passes default --stop-after 1 --changes\n"
              "  passlens draw model.onnx -o slow.svg --colour time\n"
              "  passlens draw int8.onnx -o error.svg --colour error --against model.onnx\n",
  .min_files = 1,
  .max_files = 1,
  .out = "Write the picture as .svg, .png, .pdf or .dot, or its geometry as .json",
  .default_passes = "none",
  .entries = { entries, cli_input_entries },
  .needs_no_weights = TRUE,
  .run = run,
};
