/* passlens-gui [FILE...]: the workbench. */
#include "app/failure.h"
#include "app/out-of-memory.h"
#include "app/passlens.h"
#include "config.h"
#include "kernels/openblas.h"
#include "ui/window/application.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>

enum { STATUS_BAD_INPUT = 2 };

static int
refuse (const char *message, gboolean as_json)
{
  g_autofree char *shown = pl_text_display (message), *json = failure_to_json (STATUS_BAD_INPUT, message);
  g_printerr ("passlens-gui: %s\n", shown);
  if (as_json)
    fputs (json, stdout);
  return STATUS_BAD_INPUT;
}

int
main (int argc, char **argv)
{
  g_autoptr (PlOptions) options = pl_options_new ();
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) paths = NULL, inputs = NULL;
  int seed = 0;
  double tolerance = NAN;
  gboolean version = FALSE, json = asks_for_json (argv);
  const GOptionEntry entries[] = {
    { "input", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &inputs, "Check the numbers on the inputs in this file or folder",
      "[NAME=]FILE" },
    { "seed", 0, 0, G_OPTION_ARG_INT, &seed, "The seed for inputs that are not given (default: 0)", "N" },
    { "tolerance", 0, 0, G_OPTION_ARG_DOUBLE, &tolerance, "The relative error to accept", "X" },
    { "version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version" },
    { "json", 0, 0, G_OPTION_ARG_NONE, &json, "Print a line of JSON as soon as the window starts, or fails to" },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &paths, NULL, "[FILE...]" },
    { NULL },
  };

  exit_when_out_of_memory ("passlens-gui: out of memory\n", json);
  pl_openblas_set_environment ();
  setlocale (LC_ALL, "");
  g_option_context_set_summary (
      context, "Open a model or a lesson in the workbench. Several models are the steps of one timeline.");
  g_option_context_set_description (context, "Examples:\n  passlens-gui model.onnx --dim batch=1\n  passlens-gui "
                                             "model.onnx --rules my.rules\n  passlens-gui before.onnx after.onnx\n");
  g_option_context_set_main_group (context, pl_options_group (options));
  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse (context, &argc, &argv, &error))
    return refuse (error->message, json);
  if (tolerance < 0)
    return refuse ("--tolerance must not be negative", json);
  if (version) {
    g_print ("passlens-gui %s\n", PL_VERSION);
    return 0;
  }
  if (!gtk_init_check ())
    return refuse ("there is no display to open a window on; `passlens draw` and `passlens report` need none", json);
  if (json) {
    printf ("{\"pid\":%d}\n", getpid ());
    fflush (stdout);
  }

  pl_init ();
  PlCheckSetup setup = { inputs, seed, !isnan (tolerance), isnan (tolerance) ? 0 : tolerance };
  g_autoptr (PlApplication) application = pl_application_new ((const char *const *) paths, options, &setup);
  return g_application_run (G_APPLICATION (application), 1, argv);
}
