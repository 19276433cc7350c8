/* passlens COMMAND ...: finds the command and parses its arguments. */
#include "app/cli/cli.h"

#include "app/failure.h"
#include "app/out-of-memory.h"
#include "config.h"
#include "kernels/openblas.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static const Command *const commands[] = {
  &command_open, &command_info,    &command_check,  &command_passes,     &command_optimize,
  &command_why,  &command_draw,    &command_run,    &command_profile,    &command_verify,
  &command_diff, &command_extract, &command_report, &command_test_rules,
};

static void
print_overview (FILE *stream)
{
  fputs ("Usage: passlens COMMAND [ARGUMENT…]\n\nA debugger for neural-network graph optimisers.\n\nCommands:\n",
         stream);
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    fprintf (stream, "  %-11s %s\n", commands[i]->name, commands[i]->summary);
  fputs ("\nExamples:\n"
         "  passlens open model.onnx                           # step through the passes in a window\n"
         "  passlens optimize model.onnx -o out.onnx --verify  # optimise, and check the numbers\n"
         "  passlens why model.onnx --passes default           # why passes did not fire\n"
         "\n`passlens COMMAND --help` gives a command's options.\n"
         "\nExit status:\n"
         "  0  The command succeeded, and any comparison found no difference\n"
         "  1  The models differ, or a check found a problem\n"
         "  2  The command line or an input file is wrong\n"
         "  3  Passlens cannot run or convert the model, or cannot tell whether the results agree\n",
         stream);
}

static const Command *
find_command (const char *name, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++) {
    if (strcmp (commands[i]->name, name) == 0)
      return commands[i];
    g_ptr_array_add (names, (gpointer) commands[i]->name);
  }
  g_autofree char *suggestion = pl_text_suggest (name, names);
  pl_fail (error, PL_ERROR_INVALID, "there is no command %s%s", name,
           *suggestion != '\0' ? suggestion : "; see passlens --help");
  return NULL;
}

static gboolean
check_arguments (const Call *call, GError **error)
{
  const Command *command = call->command;
  const char *fault = call->n_files < command->min_files          ? "a model is missing"
                      : call->n_files > command->max_files        ? "there are too many arguments"
                      : command->out != NULL && call->out == NULL ? "-o must name the file to write"
                                                                  : NULL;
  return fault == NULL
         || pl_fail (error, PL_ERROR_INVALID, "%s; usage: passlens %s %s", fault, command->name, command->arguments);
}

static Status
run_command (const Command *command, char **args, GError **error)
{
  g_autoptr (PlOptions) options = pl_options_new ();
  g_autoptr (GOptionContext) context = g_option_context_new (command->arguments);
  g_autofree char *program = g_strconcat ("passlens ", command->name, NULL);
  g_autofree char *examples = g_strconcat ("Examples:\n", command->examples, NULL), *out = NULL;
  g_auto (GStrv) files = NULL, arguments = g_strdupv (args);
  Call call = { .command = command, .options = options, .progress = cli_progress () };
  GOptionGroup *own = g_option_group_new ("command", "Options:", "", NULL, NULL);
  gboolean help = FALSE, with_text = FALSE;

  /* GLib's own --help would put the command's options last, or leave out the shared ones. */
  g_set_prgname (program);
  g_option_context_set_help_enabled (context, FALSE);
  g_option_context_set_summary (context, command->summary);
  g_option_context_set_description (context, examples);
  if (command->out != NULL)
    g_option_group_add_entries (
        own, (GOptionEntry[]){ { "output", 'o', 0, G_OPTION_ARG_FILENAME, &out, command->out, "OUT" }, { NULL } });
  for (guint i = 0; i < G_N_ELEMENTS (command->entries) && command->entries[i] != NULL; i++)
    g_option_group_add_entries (own, command->entries[i]);
  g_option_group_add_entries (
      own,
      (GOptionEntry[]){ { "json", 0, 0, G_OPTION_ARG_NONE, &call.json, "Print the result, or the failure, as JSON" },
                        { "with-text", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &with_text },
                        { "help", 'h', 0, G_OPTION_ARG_NONE, &help, "Show this help" },
                        { NULL } });
  g_option_context_add_group (context, own);
  if (command->default_passes != NULL)
    g_option_context_add_group (context, pl_options_group (options));
  g_option_context_add_main_entries (
      context, (GOptionEntry[]){ { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files }, { NULL } }, NULL);
  if (!g_option_context_parse_strv (context, &arguments, error)) {
    if (g_error_matches (*error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION)) {
      g_autoptr (GError) unknown = g_steal_pointer (error);
      pl_fail (error, PL_ERROR_INVALID, "%s; `%s --help` lists the options", unknown->message, program);
    }
    return STATUS_BAD_INPUT;
  }
  if (help) {
    g_autofree char *text = g_option_context_get_help (context, FALSE, NULL);
    cli_print ("%s\n", g_strchomp (text));
    return STATUS_DONE;
  }

  call.files = files;
  call.n_files = files != NULL ? g_strv_length (files) : 0;
  call.out = out;
  if (!check_arguments (&call, error))
    return STATUS_BAD_INPUT;
  if (options->passes == NULL && command->default_passes != NULL && *command->default_passes != '\0')
    pl_options_append (&options->passes, command->default_passes);
  if (call.json)
    cli_begin_json (with_text);
  pl_init ();
  return command->run (&call, error);
}

static Status
report_failure (const GError *error, gboolean as_json)
{
  gboolean undecided =
      g_error_matches (error, PL_ERROR, PL_ERROR_UNSUPPORTED) || g_error_matches (error, PL_ERROR, PL_ERROR_DECLINED);
  Status status = undecided ? STATUS_UNDECIDED : STATUS_BAD_INPUT;
  g_autofree char *json = failure_to_json (status, error->message);

  cli_warn ("%s", error->message);
  if (as_json)
    fputs (json, stdout);
  return status;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  gboolean as_json = asks_for_json (argv);

  exit_when_out_of_memory ("passlens: out of memory\n", as_json);
  cli_prepare_heap ();
  pl_openblas_set_environment ();
  /* Only the character set: numbers are read and written the same everywhere. */
  setlocale (LC_CTYPE, "");
  /* A file-size limit is then an error like a full disk. */
  signal (SIGXFSZ, SIG_IGN);
  if (argc == 3 && strcmp (argv[1], "help") == 0 && argv[2][0] != '-') {
    argv[1] = argv[2];
    argv[2] = "--help";
  }
  if (argc < 2 || strcmp (argv[1], "--help") == 0 || strcmp (argv[1], "-h") == 0 || strcmp (argv[1], "help") == 0) {
    print_overview (argc < 2 ? stderr : stdout);
    return argc < 2 ? STATUS_BAD_INPUT : STATUS_DONE;
  }
  if (strcmp (argv[1], "--version") == 0) {
    puts ("passlens " PL_VERSION);
    return STATUS_DONE;
  }

  const Command *command = find_command (argv[1], &error);
  Status status = command != NULL ? run_command (command, argv + 1, &error) : STATUS_BAD_INPUT;
  cli_close_files (error == NULL ? &error : NULL);
  cli_flush_json (error);
  if (error == NULL && (fflush (stdout) != 0 || ferror (stdout)))
    pl_fail (&error, PL_ERROR_INVALID, "cannot write to standard output: %s", g_strerror (errno));
  if (error != NULL)
    status = report_failure (error, as_json);
  return status;
}
