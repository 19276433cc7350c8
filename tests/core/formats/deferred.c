/* Weights that stay on the disk. The limit on copying is 0 here, so that every tensor of 1 KiB or more does. */
#include "tests/core/formats/proto.h"

#include "core/graph/deferred.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each way in which a weight is folded: permuted, viewed, computed, and scaled by a fusion. */
static const char layers[] = "x = Input f32[2,32]; a = Const f32[48,32]; b = Const f32[8,6,48]; c = Const f32[96,48]\n"
                             "at = Transpose(a); h1 = MatMul(x, at); r1 = Relu(h1)\n"
                             "bt = Transpose(b) perm=[2,0,1]; br = Reshape(bt, {48, 48}); h2 = MatMul(r1, br)\n"
                             "r2 = Relu(h2); cs = Slice(c, {8}, {56}); h3 = MatMul(r2, cs); half = Mul(h3, 0.5)\n"
                             "y = Output(half)";

static const char *
save (const char *notation, const char *name, gboolean external)
{
  g_autoptr (PlModel) model = test_model (notation);
  if (external)
    g_ptr_array_add (model->weight_files, g_strdup ("elsewhere.bin"));
  return write_model (model, name);
}

static PlSession *
optimize (const char *path, PlReadMode mode)
{
  g_autoptr (PlOptions) options = pl_options_new ();

  pl_options_append (&options->passes, "default");
  PlSession *session = pl_session_new (pl_model_read (path, mode, NULL, NULL), options, PL_SESSION_JOURNAL, NULL);
  g_assert_true (pl_session_run (session, NULL, NULL));
  return session;
}

static void
test_same_result (void)
{
  for (int external = 0; external < 2; external++) {
    const char *path = save (layers, external ? "pair.onnx" : "one.onnx", external);
    g_autoptr (PlSession) lazy = optimize (path, PL_READ_MAPPED), eager = optimize (path, PL_READ_OWNED);
    guint n_recipes = 0;

    PL_FOR_EACH_NODE (node, pl_session_model (lazy)->graph)
      n_recipes += node->tensor != NULL && pl_tensor_recipe_cost (node->tensor) > 0;
    g_assert_cmpuint (n_recipes, ==, 3);
    assert_same_files (write_model (pl_session_model (lazy), "lazy.json"),
                       write_model (pl_session_model (eager), "eager.json"));
    assert_same_files (convert (write_model (pl_session_model (lazy), "lazy.onnx"), "lazy.json"),
                       convert (write_model (pl_session_model (eager), "eager.onnx"), "eager.json"));
    g_autoptr (PlVerification) verification = pl_session_verify (lazy, NULL, NULL, NULL, NULL, NULL);
    g_assert_true (verification->status == PL_SAME && verification->n_unchecked == 0);
  }
}

static void
assert_elements (const PlModel *model)
{
  guint n_deferred = 0;

  PL_FOR_EACH_NODE (node, model->graph) {
    const PlTensor *tensor = node->tensor;
    if (tensor == NULL || tensor->raw != NULL)
      continue;
    g_autoptr (PlTensor) loaded = pl_tensor_load (tensor, NULL);
    g_assert_true (pl_tensor_equal (tensor, loaded) && pl_tensor_equal (loaded, tensor));
    g_assert_cmpuint (pl_tensor_hash (tensor), ==, pl_tensor_hash (loaded));
    for (gsize i = 0; i < tensor->count; i++)
      g_assert_cmpfloat (pl_tensor_get (tensor, i), ==, pl_tensor_get (loaded, i));
    g_assert_cmpmem (pl_tensor_data (tensor), tensor->size, loaded->raw, loaded->size);
    n_deferred++;
  }
  g_assert_cmpuint (n_deferred, ==, 3);
}

static void
test_elements (void)
{
  g_autoptr (PlSession) session = optimize (save (layers, "m.onnx", FALSE), PL_READ_MAPPED);

  assert_elements (pl_session_model (session));
  pl_session_seek (session, 0);
  assert_elements (pl_session_model (session));
}

/* Only a and c are equal, and b differs from them in one element that no sample meets. */
static void
test_equal_weights (void)
{
  g_autoptr (PlModel) model = test_model ("x = Input f32[32,32]; a = Const f32[32,32]; b = Const f32[32,32]\n"
                                          "c = Const f32[32,32]; s = Max(x, a, b, c); y = Output(s)");
  for (const char *const *name = (const char *const[]){ "b", "c", NULL }; *name != NULL; name++)
    pl_tensor_copy (test_node (model, *name)->tensor, 0, test_node (model, "a")->tensor, 0, 1024);
  pl_tensor_set (test_node (model, "b")->tensor, 333, 77);

  g_autoptr (PlModel) read = read_model (write_model (model, "m.onnx"));
  const PlTensor *a = test_node (read, "a")->tensor;
  g_assert_null (a->raw);
  g_assert_false (pl_tensor_equal (a, test_node (read, "b")->tensor));
  g_assert_false (pl_tensor_equal (a, test_node (model, "b")->tensor));
  g_assert_true (pl_tensor_equal (a, test_node (read, "c")->tensor));
}

typedef enum { OVERWRITE, OVERWRITE_UNDER_OLD_DATE, CUT_SHORT, N_HARMS } Harm;

static void
harm (const char *path, Harm kind)
{
  struct stat old;
  int fd = open (path, O_WRONLY | O_CLOEXEC);

  /* File systems keep the time in ticks of some milliseconds. */
  g_usleep (20000);
  g_assert_no_errno (fstat (fd, &old));
  g_assert_no_errno (kind == CUT_SHORT ? ftruncate (fd, 10) : (int) pwrite (fd, "harm", 4, old.st_size / 2));
  if (kind == OVERWRITE_UNDER_OLD_DATE)
    g_assert_no_errno (futimens (fd, (struct timespec[]){ old.st_atim, old.st_mtim }));
  close (fd);
}

static void
test_changed_in_place (void)
{
  for (int i = 0; i < 2 * N_HARMS; i++) {
    g_autofree char *name = g_strdup_printf ("%d.onnx", i), *weights = g_strconcat (name, i % 2 ? ".data" : "", NULL);
    g_autoptr (PlSession) session = optimize (save (layers, name, i % 2), PL_READ_MAPPED);
    g_autoptr (GError) writing = NULL, verifying = NULL;
    const char *out = test_file ("out.onnx", "precious");

    harm (test_scratch (weights), i / 2);
    g_assert_false (pl_model_write (pl_session_model (session), out, NULL, &writing));
    assert_contains (writing->message, "was changed while it was in use");
    assert_contains (writing->message, weights);
    g_assert_cmpstr (g_bytes_get_data (file_bytes (out), NULL), ==, "precious");
    g_assert_null (pl_session_verify (session, NULL, NULL, NULL, NULL, &verifying));
    g_assert_error (verifying, G_IO_ERROR, PL_IO_ERROR_STALE);
  }
}

static void
harm_once (const char *activity, double fraction, gpointer data)
{
  const char **path = data;
  if (*path != NULL)
    harm (g_steal_pointer (path), OVERWRITE);
}

static void
test_changed_meanwhile (void)
{
  const char *large =
      "x = Input f32[90000]; a = Const f32[90000]; b = Const f32[90000]; s = Max(x, a, b); y = Output(s)";
  const char *path = save (large, "m.onnx", FALSE), *victim = path;
  const PlProgress harming = { .report = harm_once, .data = (gpointer) &victim };

  for (const char *const *name = (const char *const[]){ "out.onnx", "out.json", NULL }; *name != NULL; name++) {
    g_autoptr (PlModel) model = read_model (path);
    victim = path;
    g_assert_false (pl_model_write (model, test_scratch (*name), &harming, NULL));
    g_assert_false (g_file_test (test_scratch (*name), G_FILE_TEST_EXISTS));
  }
  for (PlReadMode mode = PL_READ_MAPPED; mode <= PL_READ_OWNED; mode++) {
    g_autoptr (GError) error = NULL;
    victim = path;
    g_assert_null (pl_model_read (path, mode, &harming, &error));
    g_assert_error (error, G_IO_ERROR, PL_IO_ERROR_STALE);
  }
}

static void
test_replaced_or_deleted (void)
{
  const char *path = save (layers, "m.onnx", TRUE), *expected = convert (path, "expected.json");
  g_autoptr (PlModel) model = read_model (path);

  g_usleep (20000);
  g_assert_no_errno (g_chmod (test_scratch ("m.onnx.data"), 0400));
  g_assert_true (pl_model_is_intact (model, NULL));
  g_assert_no_errno (g_rename (test_file ("other", "other"), test_scratch ("m.onnx.data")));
  g_assert_true (pl_model_is_intact (model, NULL));
  g_assert_no_errno (g_remove (test_scratch ("m.onnx.data")) + g_remove (path));
  assert_same_files (write_model (model, "found.json"), expected);
}

static void
test_more_files_than_descriptors (void)
{
  g_autoptr (GString) graph = g_string_new ("1:8 8{1'' 2:17} 7{2'g' ");
  struct rlimit old;

  for (int i = 1; i <= 80; i++) {
    g_autofree char *name = g_strdup_printf ("w%d", i), *content = g_strnfill (2000, (char) i);
    test_file (name, content);
    g_string_append_printf (graph, "12{1'%s'} 5{8'%s' 1:2000 2:2 14:1 13{1'location' 2'%s'}} ", name, name, name);
  }
  const char *path = proto_file ("m.onnx", g_string_append (graph, "}")->str);
  getrlimit (RLIMIT_NOFILE, &old);
  setrlimit (RLIMIT_NOFILE, &(struct rlimit){ 64, old.rlim_max });
  g_autoptr (PlModel) model = read_model (path);
  g_assert_true (pl_tensor_is_all (test_node (model, "w80")->tensor, 80));
  setrlimit (RLIMIT_NOFILE, &old);
}

/* The reader copies these as they are, so they must not keep the holes that skimming leaves. */
static void
test_carried_content (void)
{
  g_autofree char *content = g_strnfill (20000, 'k');
  g_autofree char *text = g_strdup_printf (MODEL (8, X_AND_Y "1{1'x' 2'y' 4'Odd' 5{1'a' 20:99 5{1:20000 2:2 9'%s'}}} "
                                                             "5{8'unknown' 1:20000 2:99 9'%s'} "
                                                             "5{8'runs' 1:10000 2:1 4'%s' 4'%s'}"),
                                           content, content, content, content);
  const char *path = proto_file ("m.onnx", text);
  g_autoptr (PlModel) whole = pl_model_read (path, PL_READ_OWNED, NULL, NULL);

  assert_same_files (convert (path, "skimmed.onnx"), write_model (whole, "whole.onnx"));
}

static void
note_peak (const PlNodeRun *run, gpointer peak)
{
  *(gint64 *) peak = MAX (*(gint64 *) peak, run->live_bytes);
}

static void
test_weights_are_prepared_late (void)
{
  g_autoptr (PlModel) model =
      read_model (save ("x = Input f32[1,32]; a = Const f32[32,32]; b = Const f32[32,32]; c = Const f32[32,32]\n"
                        "at = Transpose(a); bt = Transpose(b); ct = Transpose(c)\n"
                        "h1 = MatMul(x, at); h2 = MatMul(h1, bt); h3 = MatMul(h2, ct); y = Output(h3)",
                        "m.onnx", FALSE));
  g_autoptr (PlTensor) x = test_tensor ("f32[1,32]");
  gint64 peak = 0;

  pl_infer (model);
  g_autoptr (PlExecutor) executor =
      pl_executor_new (model, &(PlRunSettings){ .observe = note_peak, .data = &peak }, NULL);
  g_autoptr (GPtrArray) outputs = pl_executor_run (executor, (const PlTensor *[]){ x }, NULL, NULL);
  g_assert_nonnull (outputs);
  g_assert_cmpint (peak, ==, 4096 + 2 * 128);
}

int
main (int argc, char **argv)
{
  g_setenv ("PASSLENS_COPY_LIMIT", "0", TRUE);
  test_init (&argc, &argv);
  g_test_add_func ("/deferred/same-result", test_same_result);
  g_test_add_func ("/deferred/elements", test_elements);
  g_test_add_func ("/deferred/equal-weights", test_equal_weights);
  g_test_add_func ("/deferred/changed-in-place", test_changed_in_place);
  g_test_add_func ("/deferred/changed-meanwhile", test_changed_meanwhile);
  g_test_add_func ("/deferred/replaced-or-deleted", test_replaced_or_deleted);
  g_test_add_func ("/deferred/more-files-than-descriptors", test_more_files_than_descriptors);
  g_test_add_func ("/deferred/carried-content", test_carried_content);
  g_test_add_func ("/deferred/weights-are-prepared-late", test_weights_are_prepared_late);
  return g_test_run ();
}
