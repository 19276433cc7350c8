/* Closing a window by way of GTK's file chooser. That leaks, so this is a program of its own. */
#include "tests/ui/driver.h"

static gboolean
has_file_in (GtkFileChooser *chooser, const char *folder)
{
  g_autoptr (GFile) file = gtk_file_chooser_get_file (chooser);
  return file != NULL && g_str_has_prefix (g_file_peek_path (file), folder);
}

static void
test_save_then_close (void)
{
  g_autofree char *folder =
      g_path_get_dirname (test_model_file ("closing.json", "x = Input f32[3]; r = Relu(x); y = Output(r)"));
  GtkFileChooser *chooser;

  ui_launch (test_scratch ("closing.json"), NULL);
  ui_settle ();
  ui_do ("edit", "'rename r rectified'");
  gtk_window_close (GTK_WINDOW (window));
  ui_answer ("save");
  gtk_dialog_response (ui_other_window (GTK_TYPE_FILE_CHOOSER_DIALOG), GTK_RESPONSE_CANCEL);
  ui_settle ();

  gtk_window_close (GTK_WINDOW (window));
  ui_answer ("save");
  chooser = ui_other_window (GTK_TYPE_FILE_CHOOSER_DIALOG);
  ui_wait_for (has_file_in (chooser, folder));
  gtk_dialog_response (GTK_DIALOG (chooser), GTK_RESPONSE_ACCEPT);
  ui_wait_for (document == NULL);
  g_assert_true (g_file_test (test_scratch ("closing-edits.txt"), G_FILE_TEST_EXISTS));
  pl_jobs_wait ();
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  ui_start ();
  g_test_add_func ("/closing/save-then-close", test_save_then_close);
  return g_test_run ();
}
