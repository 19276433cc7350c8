#include "core/report/command.h"

#include "core/formats/file.h"

/* The command may be run in the current folder or in the model's, and there `name` may be a link. */
static gboolean
could_replace (const char *name, const char *input)
{
  g_autofree char *folder = g_path_get_dirname (input), *beside = g_build_filename (folder, name, NULL);
  g_autofree char *own_name = g_path_get_basename (input);

  return g_str_equal (name, own_name) || pl_path_is_same_file (name, input) || pl_path_is_same_file (beside, input);
}

/* It keeps the format, since ONNX cannot say all that the others can. */
static char *
name_result (const PlOptions *options, const char *file)
{
  g_autofree char *base = g_path_get_basename (file);
  const char *ending = pl_model_can_write (base, NULL) ? "" : ".onnx";
  char *name = g_strconcat ("optimized-", base, ending, NULL);

  for (guint number = 2;; number++) {
    gboolean is_taken = could_replace (name, file);
    for (char **rules = options->rules; rules != NULL && *rules != NULL; rules++)
      is_taken |= could_replace (name, *rules);
    if (!is_taken)
      return name;
    g_free (name);
    name = g_strdup_printf ("optimized-%u-%s%s", number, base, ending);
  }
}

/* Where no passes are named, a session runs none and a command runs the default ones. */
static char *
compose (const PlOptions *options, const char *command, const char *file, const char *out, const char *const *more)
{
  g_autoptr (PlOptions) explicit = pl_options_copy (options);

  if (explicit->passes == NULL)
    pl_options_append (&explicit->passes, "none");
  g_autofree char *start = pl_options_to_command (explicit, command, file, out);
  g_autofree char *rest = more != NULL && *more != NULL ? pl_options_quote (more) : NULL;
  return g_strjoin (" ", start, rest, NULL);
}

char *
pl_command_to_optimize (const PlOptions *options, const char *file, const char *const *more)
{
  g_autofree char *out = name_result (options, file);
  return compose (options, "optimize", file, out, more);
}

char *
pl_command_to_open (const PlOptions *options, const char *file, const char *const *more)
{
  return compose (options, "open", file, NULL, more);
}
