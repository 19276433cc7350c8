#include "tests/fuzz/targets.h"

#include "core/eval/feed.h"
#include "core/formats/npz-private.h"
#include "core/formats/runtime-profile.h"
#include "core/refute/refute.h"

#include <math.h>
#include <stdio.h>

/* Valid work that merely takes long is no finding. */
enum { MOST_ELEMENTS = 1 << 14, MOST_MEMORY = 4 << 20, MOST_BODY_RUNS = 100, MOST_REWRITES = 200 };

/* The shapes that rules are usually written for. */
static const char rule_subject[] =
    "x = Input f32[batch,3]; z = Input f32[3]; w = Const f32[3,3]; n = Neg(x); s = Sub(z, n)\n"
    "a = Abs(s); r = Relu(a); q = Relu(r); m = Mul(q, 2.0); d = Div(m, 4.0); p = MatMul(d, w)\n"
    "t = Transpose(p) perm=[1,0]; u = Transpose(t) perm=[1,0]; e = Add(u, s); y = Output(e)";

/* Whatever Passlens writes, it reads. ONNX and the notation may refuse a graph. */
static void
write_and_read (const PlModel *model, const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL), *text = NULL;
  g_autoptr (GError) error = NULL;
  gboolean is_json = pl_path_has_extension (path, ".json");

  remove (path);
  if (!pl_model_write (model, path, NULL, &error) && !is_json)
    return;
  g_assert_no_error (error);
  g_autoptr (PlModel) read_back = pl_model_read (path, PL_READ_OWNED, NULL, &error);
  g_assert_no_error (error);
  if (pl_path_has_extension (path, ".onnx"))
    return;
  g_assert_true (g_file_get_contents (path, &text, NULL, NULL) && g_utf8_validate (text, -1, NULL));
  g_assert_cmpuint (read_back->graph->n_nodes, ==, model->graph->n_nodes);
  g_assert_cmpint (read_back->weight_bytes, ==, model->weight_bytes);
}

static gboolean
is_small (const PlModel *model)
{
  for (guint i = 0; i < model->values->len; i++) {
    const PlType *type = &((const PlValue *) model->values->pdata[i])->facts.type;
    double count = 1;
    for (int axis = 0; axis < type->rank; axis++)
      count *= pl_dim_is_number (type->dims[axis]) ? (double) MAX (type->dims[axis], 1) : 4;
    if (count > MOST_ELEMENTS)
      return FALSE;
  }
  return TRUE;
}

static void
run (const PlModel *model)
{
  PlRunSettings settings = { .memory_limit = MOST_MEMORY, .body_limit = MOST_BODY_RUNS, .partial = TRUE };
  g_autoptr (PlExecutor) executor = is_small (model) ? pl_executor_new (model, &settings, NULL) : NULL;
  if (executor == NULL)
    return;

  g_autoptr (PlFeeder) feeder = pl_feeder_new (model, NULL, 0);
  g_autoptr (PlTrial) trial = pl_feeder_make (feeder, 0, NULL);
  if (trial != NULL)
    trial->outputs = pl_executor_run (executor, (const PlTensor *const *) trial->inputs->pdata, NULL, NULL);
}

/* Takes `model`. */
static void
optimize (PlModel *model, PlOptions *options, const char *folder)
{
  g_autoptr (GError) error = NULL;

  options->stop_after = MOST_REWRITES;
  options->fold_limit = MOST_ELEMENTS;
  g_autoptr (PlSession) session = pl_session_new (model, options, PL_SESSION_JOURNAL, NULL);
  if (session == NULL)
    return;
  run (model);
  pl_session_run (session, NULL, NULL);
  pl_model_check (model, &error);
  g_assert_no_error (error);
  if (pl_session_n_rewrites (session) > 0)
    run (model);
  write_and_read (model, folder, "out.onnx");
  pl_session_seek (session, 0);
  write_and_read (model, folder, "out.json");
  write_and_read (model, folder, "out.graph");
}

static gboolean
try_model (const char *path, const char *folder)
{
  g_autoptr (PlOptions) options = pl_options_new ();
  g_autoptr (GError) error = NULL;
  PlModel *model = pl_model_read (path, PL_READ_OWNED, NULL, &error);

  if (model == NULL) {
    g_assert_true (g_str_has_prefix (error->message, path));
    return FALSE;
  }
  pl_model_check (model, &error);
  g_assert_no_error (error);
  pl_options_append (&options->passes, "kernels");
  optimize (model, options, folder);
  return TRUE;
}

/* JSON and the notation are told by their content. */
static gboolean
try_rules (const char *path, const char *folder)
{
  g_autoptr (PlOptions) options = pl_options_new ();
  g_autoptr (GError) error = NULL;
  g_autoptr (PlRules) rules = pl_rules_read (path, NULL, &error);

  if (rules == NULL) {
    g_assert_true (g_str_has_prefix (error->message, path));
    return FALSE;
  }
  pl_options_append (&options->rules, path);
  for (guint i = 0; i < pl_rules_passes (rules)->len; i++)
    pl_options_append (&options->passes, ((const PlPass *) pl_rules_passes (rules)->pdata[i])->name);
  optimize (pl_notation_parse (rule_subject, NULL), options, folder);

  /* Graphs that are made from the rule take it further than any fixed one. */
  g_autoptr (GPtrArray) tests = pl_rules_test (options, &(PlRuleTestOptions){ .n_graphs = 1 }, NULL, NULL);
  return TRUE;
}

/* Undoing edits must give the model back as it was. */
static gboolean
try_edits (const char *path, const char *folder)
{
  g_autoptr (PlOptions) options = pl_options_new ();
  g_autoptr (PlSession) plain = pl_session_new (pl_notation_parse (rule_subject, NULL), NULL, PL_SESSION_JOURNAL, NULL);
  g_autofree char *before = pl_notation_print (pl_session_model (plain), NULL);
  g_autoptr (PlSession) session =
      pl_edits_read (path, &options->edits, NULL)
          ? pl_session_new (pl_notation_parse (rule_subject, NULL), options, PL_SESSION_JOURNAL, NULL)
          : NULL;

  if (session == NULL)
    return FALSE;
  g_assert_true (pl_model_check (pl_session_model (session), NULL));
  pl_session_seek (session, 0);
  g_autofree char *after = pl_notation_print (pl_session_model (session), NULL);
  g_assert_cmpstr (after, ==, before);
  pl_options_append (&options->passes, "default");
  optimize (pl_notation_parse (rule_subject, NULL), options, folder);
  return TRUE;
}

/* A .npy file is told by its content, so one extension reaches both readers. */
static gboolean
try_tensor (const char *path, const char *folder)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlTensor) tensor = pl_tensor_read (path, &error);

  if (tensor == NULL) {
    g_assert_true (g_str_has_prefix (error->message, path));
    return FALSE;
  }
  for (int i = 0; i <= pl_elem_is_plain (tensor->type.elem); i++) {
    g_autofree char *out = g_build_filename (folder, i == 0 ? "out.pb" : "out.npy", NULL);
    remove (out);
    g_assert_true (pl_tensor_write (tensor, "t", out, NULL));
    g_autoptr (PlTensor) read_back = pl_tensor_read (out, &error);
    g_assert_no_error (error);
    g_assert_true (pl_tensor_equal (tensor, read_back));
  }
  return TRUE;
}

static gboolean
try_npz (const char *path, const char *folder)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlNpz) npz = pl_npz_open (path, &error);

  for (guint i = 0; npz != NULL && error == NULL && i < pl_npz_names (npz)->len; i++) {
    g_autoptr (PlTensor) tensor = pl_npz_read (npz, i, &error);
    g_assert_true ((tensor == NULL) == (error != NULL));
  }
  g_assert_true (error == NULL ? npz != NULL : g_str_has_prefix (error->message, path));
  return error == NULL;
}

/* A profile may be sound and yet be that of another model. */
static gboolean
try_profile (const char *path, const char *folder)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlRuntimeProfile) recorded = pl_runtime_profile_read (path, &error);
  g_autoptr (PlModel) model = pl_notation_parse (rule_subject, NULL);
  g_autoptr (PlProfile) profile = pl_profile_new (model);

  if (recorded == NULL) {
    g_assert_true (g_str_has_prefix (error->message, path));
    return FALSE;
  }
  if (pl_profile_read_runtime (profile, model, path, NULL)) {
    g_autoptr (GArray) ops = pl_profile_group (profile, PL_BY_OP, 0);
    g_assert_cmpuint (ops->len, >, 0);
    g_assert_true (isfinite (pl_profile_total (profile).ms));
  }
  return TRUE;
}

const FuzzTarget fuzz_targets[] = {
  { "onnx", ".onnx", try_model },      { "json", ".json", try_model },  { "graph", ".graph", try_model },
  { "rules", ".json", try_rules },     { "tensor", ".pb", try_tensor }, { "npz", ".npz", try_npz },
  { "profile", ".json", try_profile }, { "edits", ".txt", try_edits },  { NULL },
};
