#include "app/cli/verify-options.h"

#include <errno.h>
#include <unistd.h>

static Status
run (const Call *call, GError **error)
{
  g_autofree char *self = g_file_read_link ("/proc/self/exe", error);
  if (self == NULL)
    return STATUS_BAD_INPUT;

  g_autofree char *folder = g_path_get_dirname (self), *program = g_build_filename (folder, "passlens-gui", NULL);
  g_auto (GStrv) options = pl_options_to_args (call->options), argv = NULL;
  pl_options_append (&argv, program);
  if (call->json)
    pl_options_append (&argv, "--json");
  for (guint i = 0; options[i] != NULL; i++)
    pl_options_append (&argv, options[i]);
  cli_append_compare_args (&argv);
  for (guint i = 0; i < call->n_files; i++) {
    g_autofree char *file = g_strconcat (call->files[i][0] == '-' ? "./" : "", call->files[i], NULL);
    pl_options_append (&argv, file);
  }
  execv (program, argv);
  pl_fail (error, PL_ERROR_INVALID, "cannot start %s: %s", program, g_strerror (errno));
  return STATUS_BAD_INPUT;
}

const Command command_open = {
  .name = "open",
  .arguments = "[FILE…]",
  .summary = "Open a window in which you step through the passes",
  .examples = "  passlens open model.onnx                    # step through the default pipeline\n"
              "  passlens open model.onnx --rules my.rules   # add your own rules, which are reloaded when saved\n"
              "  passlens open 0.onnx 1.onnx 2.onnx          # step through the models that another tool wrote\n",
  .max_files = G_MAXUINT,
  .default_passes = "",
  .entries = { cli_compare_entries },
  .run = run,
};
