/* External weights, and what is on the disk after writing has succeeded, failed or been stopped. */
#include "tests/core/formats/proto.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WEIGHT_SIZE = 5000 };

#define EXTERNAL "1:%" G_GINT64_FORMAT " 2:2 14:1 13{1'location' 2'%s'}"

static const char *
naming (const char *name, const char *location, gint64 size)
{
  g_autofree char *text = g_strdup_printf (MODEL (8, "12{1'w'} 5{8'w' " EXTERNAL "}"), size, location);
  return proto_file (name, text);
}

static const char *
weights_file (const char *name, char filling)
{
  g_autofree char *content = g_strnfill (WEIGHT_SIZE, filling);
  return test_file (name, content);
}

/* A model beside its weights, all of whose bytes are `filling`. */
static const char *
pair (const char *name, const char *location, char filling)
{
  weights_file (location, filling);
  return naming (name, location, WEIGHT_SIZE);
}

static void
assert_filling (const char *path, char filling)
{
  g_autoptr (PlModel) model = read_model (path);
  g_assert_true (pl_tensor_is_all (test_node (model, "w")->tensor, filling));
}

static gint
by_name (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

static void
assert_listing (const char *expected)
{
  g_autoptr (GDir) folder = g_dir_open (test_scratch (""), 0, NULL);
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  for (const char *name; (name = g_dir_read_name (folder)) != NULL;)
    g_ptr_array_add (names, g_strdup (name));
  g_ptr_array_sort (names, by_name);
  g_ptr_array_add (names, NULL);
  g_autofree char *listing = g_strjoinv (" ", (char **) names->pdata);
  g_assert_cmpstr (listing, ==, expected);
}

static void
make_link (const char *name, const char *target)
{
  g_assert_no_errno (symlink (target, test_scratch (name)));
}

static void
test_confinement (void)
{
  g_assert_no_errno (g_mkdir_with_parents (test_scratch ("model/sub"), 0700));
  const char *secret = weights_file ("model-secret", 's');
  weights_file ("model/sub/w.bin", 'a');
  make_link ("model/link", "../model-secret");
  test_file ("model/pointer", "version https://git-lfs.github.com/spec/v1\n");
  g_assert_no_errno (mkfifo (test_scratch ("model/pipe"), 0600));

  assert_filling (naming ("model/m.onnx", "./sub/w.bin", WEIGHT_SIZE), 'a');
  const char *const cases[][2] = {
    { "../model-secret", "outside the model's folder" },
    { secret, "outside the model's folder" },
    { "link", "outside the model's folder" },
    { "nowhere", "the weights file nowhere cannot be read" },
    { "pipe", "not a regular file" },
    { "pointer", "git lfs pull" },
  };
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_refused (naming ("model/m.onnx", cases[i][0], WEIGHT_SIZE), cases[i][1]);
  assert_refused (naming ("model/m.onnx", "sub/w.bin", WEIGHT_SIZE + 1), "has 5000 bytes where 5001 are needed");
}

static void
test_hub_cache (void)
{
  g_assert_no_errno (g_mkdir (test_scratch ("blobs"), 0700) + g_mkdir (test_scratch ("snapshot"), 0700));
  const char *blob = naming ("blobs/0", "m.data", WEIGHT_SIZE), *path = test_scratch ("snapshot/m.onnx");
  GBytes *before = file_bytes (blob);
  weights_file ("blobs/1", 'a');
  make_link ("snapshot/m.onnx", "../blobs/0");
  make_link ("snapshot/m.data", "../blobs/1");

  assert_filling (convert (path, "snapshot/m.onnx"), 'a');
  g_assert_true (g_bytes_equal (before, file_bytes (blob)));
}

static void
test_replacing_a_pair (void)
{
  const char *out = convert (pair ("a.onnx", "a.bin", 'a'), "out.onnx");
  GBytes *first = file_bytes (out);
  assert_filling (convert (pair ("b.onnx", "b.bin", 'b'), "out.onnx"), 'b');
  assert_filling (convert (out, "out.onnx"), 'b');
  g_assert_true (g_bytes_equal (first, file_bytes (out)));
  assert_listing ("a.bin a.onnx b.bin b.onnx out.onnx out.onnx.data");
}

static void
test_weights_of_others (void)
{
  const char *source = pair ("a.onnx", "out.onnx.data", 'a');
  assert_filling (convert (source, "out.onnx"), 'a');

  const char *backup = naming ("out.onnx.bak", "out.onnx.1.data", WEIGHT_SIZE);
  assert_filling (convert (pair ("b.onnx", "b.bin", 'b'), "out.onnx"), 'b');
  assert_filling (source, 'a');
  assert_filling (backup, 'a');

  g_autoptr (PlModel) model = read_model (pair ("c.onnx", "weights.onnx", 'c'));
  g_assert_false (pl_model_write (model, test_scratch ("weights.onnx"), NULL, NULL));
}

static void
test_weights_in_a_function (void)
{
  g_autofree char *text = g_strdup_printf (
      MODEL (8, "") "25{1'F' 5'c' 7{2'c' 4'Constant' 5{1'value' 20:4 5{" EXTERNAL "}}}}", (gint64) 4, "w.bin");
  const char *weights = test_file ("w.bin", "abcd"), *out = convert (proto_file ("in.onnx", text), "out.onnx");
  g_assert_no_errno (g_remove (weights));
  g_assert_true (file_holds (convert (out, "again.onnx"), "9'abcd'"));
}

typedef struct {
  guint steps_left;
  GCancellable *cancellable; /* NULL to die instead */
} Stop;

static void
count_down (const char *activity, double fraction, gpointer data)
{
  Stop *stop = data;
  if (stop->steps_left-- > 0)
    return;
  if (stop->cancellable == NULL)
    raise (SIGKILL);
  g_cancellable_cancel (stop->cancellable);
}

static void
test_cancel_and_kill (void)
{
  const char *out = convert (pair ("a.onnx", "a.bin", 'a'), "out.onnx");
  g_autoptr (PlModel) model = read_model (pair ("b.onnx", "b.bin", 'b'));
  guint steps = 0;

  for (;; steps++) {
    g_autoptr (GCancellable) cancellable = g_cancellable_new ();
    g_autoptr (GError) error = NULL;
    if (pl_model_write (model, out, &(PlProgress){ cancellable, count_down, &(Stop){ steps, cancellable } }, &error))
      break;
    g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    assert_filling (out, 'a');
    assert_listing ("a.bin a.onnx b.bin b.onnx out.onnx out.onnx.data");
  }
  g_assert_cmpuint (steps, >, 2);

  g_autoptr (PlModel) other = read_model (test_scratch ("a.onnx"));
  for (guint step = 0; step < steps; step++) {
    int status;
    pid_t child = fork ();
    if (child == 0)
      _exit (pl_model_write (other, out, &(PlProgress){ NULL, count_down, &(Stop){ step, NULL } }, NULL));
    g_assert_true (waitpid (child, &status, 0) == child && WIFSIGNALED (status));
    assert_filling (out, 'b');
  }
}

static void
test_full_disk (void)
{
  const char *out = convert (pair ("a.onnx", "a.bin", 'a'), "out.onnx"), *json = test_file ("out.json", "precious");
  g_autoptr (PlModel) model = read_model (pair ("b.onnx", "b.bin", 'b'));
  g_autoptr (GError) error = NULL;
  struct rlimit old;

  signal (SIGXFSZ, SIG_IGN);
  getrlimit (RLIMIT_FSIZE, &old);
  setrlimit (RLIMIT_FSIZE, &(struct rlimit){ WEIGHT_SIZE / 2, old.rlim_max });
  gboolean written = pl_model_write (model, out, NULL, &error) || pl_model_write (model, json, NULL, NULL);
  setrlimit (RLIMIT_FSIZE, &old);

  g_assert_false (written);
  assert_contains (error->message, "out.onnx: cannot be written");
  assert_filling (out, 'a');
  g_assert_cmpstr (g_bytes_get_data (file_bytes (json), NULL), ==, "precious");
  assert_listing ("a.bin a.onnx b.bin b.onnx out.json out.onnx out.onnx.data");
}

static void
test_owned_bytes (void)
{
  g_autoptr (PlModel) model = pl_model_read (pair ("a.onnx", "a.bin", 'a'), PL_READ_OWNED, NULL, NULL);
  g_assert_no_errno (truncate (test_scratch ("a.bin"), 0) + truncate (test_scratch ("a.onnx"), 0));
  assert_filling (write_model (model, "out.onnx"), 'a');
  g_assert_true (pl_tensor_is_all (test_node (model, "w")->tensor, 'a'));
}

static void
test_links_and_permissions (void)
{
  const char *real = test_file ("real", "old");
  GStatBuf status;

  g_assert_no_errno (g_chmod (real, 0640));
  make_link ("link", "real");
  make_link ("dangling", "new");
  g_assert_true (pl_file_write (test_scratch ("link"), "new", 3, NULL)
                 && pl_file_write (test_scratch ("dangling"), "new", 3, NULL));
  assert_same_files (real, test_scratch ("new"));
  g_assert_no_errno (g_stat (real, &status));
  g_assert_cmpint (status.st_mode & 0777, ==, 0640);
  assert_listing ("dangling link new real");
}

static void
test_pipes_and_folders (void)
{
  const char *fifo = test_scratch ("pipe");
  g_autoptr (GError) error = NULL;
  char received[8];
  int ends[2];

  g_assert_no_errno (mkfifo (fifo, 0600));
  int reader = open (fifo, O_RDONLY | O_NONBLOCK);
  g_assert_true (pl_file_write (fifo, "text", 4, NULL));
  g_assert_cmpint (read (reader, received, sizeof received), ==, 4);
  close (reader);

  GBytes *model = proto (MODEL (8, NODE ("Relu", "x", "y") X_AND_Y));
  g_assert_no_errno (pipe (ends));
  g_assert_cmpint (write (ends[1], g_bytes_get_data (model, NULL), g_bytes_get_size (model)), >, 0);
  close (ends[1]);
  g_autofree char *stream = g_strdup_printf ("/dev/fd/%d", ends[0]);
  pl_model_free (read_model (stream));
  close (ends[0]);

  assert_refused (test_scratch (""), "this is a folder");
  assert_refused (test_scratch ("missing.onnx"), g_strerror (ENOENT));
  g_assert_false (pl_file_write (test_scratch (""), "text", 4, NULL));
  g_assert_false (pl_file_write (test_scratch ("missing/out"), "text", 4, NULL));
  g_assert_true (pl_model_can_write ("OUT.ONNX", NULL));
  g_assert_false (pl_model_can_write ("out.txt", &error));
  assert_contains (error->message, ".onnx or .json");
}

static void
test_missing_weights (void)
{
  const char *path = naming ("in.onnx", "gone.bin", 1 << 20);
  g_autoptr (GError) error = NULL;
  g_autoptr (PlModel) model = pl_model_read (path, PL_READ_MAPPED | PL_READ_EVEN_WITHOUT_WEIGHTS, NULL, NULL);

  g_assert_cmpstr (model->missing_weights, ==, "gone.bin");
  g_assert_cmpuint (test_node (model, "w")->tensor->size, ==, 1 << 20);
  g_assert_null (pl_value_content (test_node (model, "w")->outputs[0]));
  g_assert_null (pl_model_run (model, NULL, NULL, NULL));
  g_assert_false (pl_model_write (model, test_scratch ("out.json"), NULL, &error));
  assert_contains (error->message, "gone.bin is missing");
  g_assert_null (pl_model_read (naming ("out.onnx", "../gone.bin", 4), PL_READ_EVEN_WITHOUT_WEIGHTS, NULL, NULL));

  const TestRun shown[] = { test_cli ("info", path, NULL),
                            test_cli ("draw", path, "-o", test_scratch ("in.svg"), NULL) };
  const TestRun refused[] = { test_cli ("info", path, "--passes", "default", NULL), test_cli ("run", path, NULL) };
  for (guint i = 0; i < 2; i++) {
    g_assert_true (shown[i].status == 0 && refused[i].status == 2);
    assert_contains (shown[i].err, "gone.bin");
    assert_contains (refused[i].err, "gone.bin");
  }
}

static void
test_outputs_spare_the_source (void)
{
  const char *in = pair ("in.onnx", "output_0.pb", 'a'), *weights = test_scratch ("output_0.pb"),
             *out = test_scratch ("out.onnx");
  make_link ("link.html", "in.onnx");
  make_link ("link.svg", "output_0.pb");

  const TestRun runs[] = {
    test_cli ("optimize", in, "-o", out, "--trace", weights, NULL),
    test_cli ("optimize", in, "-o", out, "--trace", out, NULL),
    test_cli ("optimize", in, "-o", out, "--reproducer", in, NULL),
    test_cli ("extract", in, "-o", in, "--around", "w", NULL),
    test_cli ("report", in, "-o", test_scratch ("link.html"), NULL),
    test_cli ("draw", in, "-o", test_scratch ("link.svg"), NULL),
    test_cli ("run", in, "--output-dir", test_scratch (""), NULL),
  };
  for (guint i = 0; i < G_N_ELEMENTS (runs); i++) {
    g_assert_cmpint (runs[i].status, ==, 2);
    assert_contains (runs[i].err, "would overwrite");
  }
  assert_listing ("in.onnx link.html link.svg output_0.pb");
  assert_filling (in, 'a');
  g_assert_cmpint (test_cli ("optimize", in, "-o", in, NULL).status, ==, 0);
  assert_filling (in, 'a');
}

static void
test_what_stays_inside (void)
{
  g_autoptr (PlModel) model =
      test_model ("x = Input f32[300]; w = Const f32[300]; sizes = Const i64[300]; a = Add(x, w)\n"
                  "q = SplitToSequence(a, sizes); e = example.Op(q); y = Output(e)");
  PlNode *opaque = test_node (model, "e"), draft = *opaque;
  PlAttr table = { .name = "table", .kind = PL_ATTR_TENSOR, .tensor = test_node (model, "w")->tensor };
  draft.attrs = &table;
  draft.n_attrs = 1;
  pl_model_edit (model, opaque, &draft);
  g_ptr_array_add (model->weight_files, g_strdup ("elsewhere.bin"));

  const char *out = write_model (model, "out.onnx");
  g_assert_no_errno (g_remove (test_scratch ("out.onnx.data")));
  g_autoptr (PlModel) bare = pl_model_read (out, PL_READ_EVEN_WITHOUT_WEIGHTS, NULL, NULL);
  g_assert_true (test_node (bare, "w")->tensor->is_missing);
  g_assert_false (test_node (bare, "sizes")->tensor->is_missing);
  g_assert_false (test_node (bare, "e")->attrs[0].tensor->is_missing);
}

#define SCALAR(name) " 5{8'" name "' 2:1 9'abcd'} "

static void
test_mentioned_values (void)
{
  const char *in = proto_file (
      "in.onnx",
      MODEL (
          8,
          X_AND_Y NODE ("Neg", "x", "t") NODE ("Identity", "t", "y") SCALAR ("scale") SCALAR ("bound") SCALAR ("read")
              SCALAR (
                  "idle") "14{1't' 2{1'SCALE_TENSOR' 2'scale'}}") " 20{2{2'step'" NODE ("Neg", "read",
                                                                                        "new") "} 4{1'bound' 2'new'}}");
  const char *out = test_scratch ("out.onnx");

  g_assert_cmpint (test_cli ("optimize", in, "-o", out, NULL).status, ==, 0);
  g_assert_true (file_holds (out, "8'scale'") && file_holds (out, "8'bound'") && file_holds (out, "8'read'"));
  g_assert_true (file_holds (out, "2't' 4'Neg'"));
  g_assert_false (file_holds (out, "8'idle'"));
}

#define FUNCTION(name, version)                                                                                        \
  " 25{1'" name "' 10'local' 4'a' 5'b' 7{1'a' 2'b' 4'Op' 7'example'} 9{1'' 2:17} 9{1'example' 2:" #version "}} "

static void
test_imports_of_inlined_functions (void)
{
  const char *in = proto_file (
      "in.onnx",
      MODEL (8, X_AND_Y "1{1'x' 2't' 4'F' 7'local'} 1{1't' 2'y' 4'G' 7'local'}") " 8{1'local' 2:1}" FUNCTION ("F", 2)
          FUNCTION ("G", 3));
  const char *out = test_scratch ("out.onnx");

  g_assert_cmpint (test_cli ("optimize", in, "-o", out, "--passes", "inline-functions", NULL).status, ==, 0);
  g_assert_true (file_holds (out, "8{1'example' 2:2}"));
  g_autoptr (PlModel) model = read_model (out);
  const PlNode *last = test_node (model, "y");
  g_assert_cmpstr (last->op, ==, "G");
  g_assert_cmpstr (last->inputs[0]->producer->op, ==, "Op");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/files/confinement", test_confinement);
  g_test_add_func ("/files/hub-cache", test_hub_cache);
  g_test_add_func ("/files/replacing-a-pair", test_replacing_a_pair);
  g_test_add_func ("/files/weights-of-others", test_weights_of_others);
  g_test_add_func ("/files/weights-in-a-function", test_weights_in_a_function);
  g_test_add_func ("/files/cancel-and-kill", test_cancel_and_kill);
  g_test_add_func ("/files/full-disk", test_full_disk);
  g_test_add_func ("/files/owned-bytes", test_owned_bytes);
  g_test_add_func ("/files/links-and-permissions", test_links_and_permissions);
  g_test_add_func ("/files/pipes-and-folders", test_pipes_and_folders);
  g_test_add_func ("/files/missing-weights", test_missing_weights);
  g_test_add_func ("/files/outputs-spare-the-source", test_outputs_spare_the_source);
  g_test_add_func ("/files/what-stays-inside", test_what_stays_inside);
  g_test_add_func ("/files/mentioned-values", test_mentioned_values);
  g_test_add_func ("/files/imports-of-inlined-functions", test_imports_of_inlined_functions);
  return g_test_run ();
}
