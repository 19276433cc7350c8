/* The window on a model whose weights stay on the disk. */
#include "tests/ui/driver.h"
#include "ui/model/costs.h"

#include <unistd.h>

static void
test_large_model (void)
{
  const char *path = test_scratch ("large.onnx");
  g_autoptr (PlModel) model =
      test_model ("x = Input f32[1,128]; w = Const f32[128,128]; t = Transpose(w); m = MatMul(x, t); y = Output(m)");

  g_assert_true (pl_model_write (model, path, NULL, NULL));
  ui_launch (path, NULL);
  ui_settle ();
  g_assert_true (ui_shows ("numbers not checked") && pl_checks_whole (document->checks) == NULL);
  ui_do ("check", NULL);
  g_assert_true (ui_shows ("Numbers hold") && !ui_shows ("numbers not checked"));

  /* Choosing a tint asks for one measurement, and stepping for none. */
  ui_do ("tint", "'bytes'");
  ui_do ("next-rewrite", NULL);
  g_assert_true (document->costs->measurement->step == 0 && document->costs->effects == NULL);
  ui_press ("Measure This Step");
  g_assert_cmpuint (document->costs->measurement->step, ==, 1);
  ui_do ("rewind", NULL);

  /* So does asking for a value. */
  ui_do ("select-value", "'m'");
  g_assert_true (ui_shows ("runs only when you ask") && document->readings->after.tensor == NULL);
  ui_press ("Compute");
  g_assert_cmpuint (document->readings->after.tensor->count, ==, 128);

  g_assert_no_errno (truncate (path, 100));
  ui_do ("run-all", NULL);
  ui_click (ui_box ("m"), 1);
  ui_do ("check", NULL);
  ui_do ("use-pipeline", "'prune'");
  g_assert_true (ui_shows ("changed on disk") && ui_shows ("was changed while it was in use") && ui_box ("m") != NULL);
  g_assert_true (pl_model_write (model, path, NULL, NULL));
  ui_press ("Reload");
  g_assert_true (document->problem == NULL && ui_box ("t") != NULL);
  ui_close ();
}

int
main (int argc, char **argv)
{
  /* Under this limit, a model with 64 KiB of weights is a very large one. */
  g_setenv ("PASSLENS_COPY_LIMIT", "1024", TRUE);
  g_test_init (&argc, &argv, NULL);
  ui_start ();
  g_test_add_func ("/window/large-model", test_large_model);
  return g_test_run ();
}
