#include "core/rewrite/options.h"

#include "core/graph/error.h"
#include "core/rewrite/edit.h"

#include <string.h>

typedef enum { LIST, NAMES, COUNT, BYTES, RUNTIME } Kind;

static const char *const runtimes[] = { [PL_RUNTIME_NONE] = "none", [PL_RUNTIME_ONNXRUNTIME] = "onnxruntime" };

static const struct {
  const char *name;
  Kind kind;
  gsize offset;
  const char *argument, *help;
} fields[] = {
  { "edit", LIST, G_STRUCT_OFFSET (PlOptions, edits), "TEXT",
    "Edit the model first, as in 'drop debug' or 'type x f32[batch,3]'" },
  { "rules", LIST, G_STRUCT_OFFSET (PlOptions, rules), "FILE", "Load your own passes from a rule file" },
  { "plugin", LIST, G_STRUCT_OFFSET (PlOptions, plugins), "FILE", "Load passes and kernels from a shared library" },
  { "passes", LIST, G_STRUCT_OFFSET (PlOptions, passes), "A,B",
    "Run these passes or pipelines (default, kernels, none) in order" },
  { "skip", NAMES, G_STRUCT_OFFSET (PlOptions, skip), "A,B", "Leave these passes out of --passes" },
  { "stop-after", COUNT, G_STRUCT_OFFSET (PlOptions, stop_after), "N", "Stop --passes after N rewrites" },
  { "then", LIST, G_STRUCT_OFFSET (PlOptions, then), "A,B", "Run these passes after --passes has finished or stopped" },
  { "keep", LIST, G_STRUCT_OFFSET (PlOptions, keep), "GLOB",
    "Let no pass fold, fuse or remove the nodes whose names match" },
  { "release", LIST, G_STRUCT_OFFSET (PlOptions, release), "GLOB",
    "Let passes change these nodes, even if --keep or the file protects them" },
  { "dim", NAMES, G_STRUCT_OFFSET (PlOptions, dims), "AXIS=N",
    "Fix the size of a symbolic axis, as in batch=1, or x:0=1 for axis 0 of input x" },
  { "opset", COUNT, G_STRUCT_OFFSET (PlOptions, opset), "N", "Convert the model to this opset first, up or down" },
  { "without", NAMES, G_STRUCT_OFFSET (PlOptions, without), "OP,OP",
    "Replace these operators with simpler ones, and let no pass write them" },
  { "target", RUNTIME, G_STRUCT_OFFSET (PlOptions, target), "RUNTIME",
    "With onnxruntime, let passes write ONNX Runtime's own operators too" },
  { "fold-limit", BYTES, G_STRUCT_OFFSET (PlOptions, fold_limit), "BYTES",
    "How much constant folding may grow the model, as in 4096, 64K, 8M or 1G" },
};

static gboolean
is_list (guint field)
{
  return fields[field].kind == LIST || fields[field].kind == NAMES;
}

static GStrv *
list_of (const PlOptions *options, guint field)
{
  return G_STRUCT_MEMBER_P (options, fields[field].offset);
}

static gint64 *
number_of (const PlOptions *options, guint field)
{
  return G_STRUCT_MEMBER_P (options, fields[field].offset);
}

PlOptions *
pl_options_new (void)
{
  return g_memdup2 (&(PlOptions){ .stop_after = -1, .opset = -1, .target = -1, .fold_limit = -1 }, sizeof (PlOptions));
}

PlOptions *
pl_options_copy (const PlOptions *options)
{
  PlOptions *copy = g_memdup2 (options, sizeof (PlOptions));
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    if (is_list (i))
      *list_of (copy, i) = g_strdupv (*list_of (options, i));
  if (copy->held_rules != NULL)
    g_hash_table_ref (copy->held_rules);
  return copy;
}

void
pl_options_free (PlOptions *options)
{
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    if (is_list (i))
      g_strfreev (*list_of (options, i));
  g_clear_pointer (&options->held_rules, g_hash_table_unref);
  g_free (options);
}

void
pl_options_append (GStrv *list, const char *item)
{
  guint length = *list != NULL ? g_strv_length (*list) : 0;
  *list = g_renew (char *, *list, length + 2);
  (*list)[length] = g_strdup (item);
  (*list)[length + 1] = NULL;
}

char *
pl_options_escape (const char *name)
{
  GString *escaped = g_string_new (NULL);
  for (; *name != '\0'; name++) {
    if (strchr ("\\*?[,", *name) != NULL)
      g_string_append_c (escaped, '\\');
    g_string_append_c (escaped, *name);
  }
  return g_string_free (escaped, FALSE);
}

gboolean
pl_options_parse_number (const char *option, const char *text, gboolean is_bytes, gint64 *number, GError **error)
{
  static const char units[] = "KMG";
  g_autofree char *digits = g_strndup (text, strspn (text, "0123456789"));
  const char *suffix = text + strlen (digits);
  const char *unit = is_bytes && strlen (suffix) == 1 ? strchr (units, g_ascii_toupper (*suffix)) : NULL;
  int shift = unit != NULL ? 10 * (int) (unit - units + 1) : 0;

  if ((*suffix != '\0' && unit == NULL) || !g_ascii_string_to_signed (digits, 10, 0, G_MAXINT64 >> shift, number, NULL))
    return pl_fail (error, PL_ERROR_INVALID, "--%s needs a whole number%s, not \"%s\"", option,
                    is_bytes ? " of bytes, such as 4096, 64K, 8M or 1G" : " from 0 up", text);
  *number <<= shift;
  return TRUE;
}

static gboolean
parse_runtime (const char *text, gint64 *runtime, GError **error)
{
  for (guint i = 0; i < G_N_ELEMENTS (runtimes); i++) {
    if (g_ascii_strcasecmp (text, runtimes[i]) == 0) {
      *runtime = i;
      return TRUE;
    }
  }
  return pl_fail (error, PL_ERROR_INVALID, "--target takes onnxruntime or none, not \"%s\"", text);
}

static gboolean
take_option (const char *option, const char *text, gpointer options, GError **error)
{
  guint field = 0;
  while (strcmp (fields[field].name, option + strlen ("--")) != 0)
    field++;

  if (fields[field].kind == RUNTIME)
    return parse_runtime (text, number_of (options, field), error);
  if (!is_list (field))
    return pl_options_parse_number (fields[field].name, text, fields[field].kind == BYTES, number_of (options, field),
                                    error);
  if (fields[field].kind == LIST) {
    pl_options_append (list_of (options, field), text);
    return TRUE;
  }
  g_auto (GStrv) names = g_strsplit (text, ",", -1);
  for (guint i = 0; names[i] != NULL; i++)
    pl_options_append (list_of (options, field), g_strstrip (names[i]));
  return TRUE;
}

static gboolean
take_edits (const char *option, const char *path, gpointer options, GError **error)
{
  return pl_edits_read (path, &((PlOptions *) options)->edits, error);
}

GOptionGroup *
pl_options_group (PlOptions *options)
{
  GOptionGroup *group = g_option_group_new ("graph", "Options that prepare the graph:", "", options, NULL);
  GOptionEntry entries[G_N_ELEMENTS (fields) + 2] = {
    { "edits", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, take_edits,
      "Edit the model first, with the edits in this file, one on each line", "FILE" }
  };

  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    entries[i + 1] = (GOptionEntry){ fields[i].name,        0,           G_OPTION_FLAG_FILENAME,
                                     G_OPTION_ARG_CALLBACK, take_option, fields[i].help,
                                     fields[i].argument };
  g_option_group_add_entries (group, entries);
  return group;
}

gboolean
pl_options_parse (PlOptions *options, const char *const *args, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_auto (GStrv) argv = NULL;

  pl_options_append (&argv, "passlens");
  for (; *args != NULL; args++)
    pl_options_append (&argv, *args);
  g_option_context_set_help_enabled (context, FALSE);
  g_option_context_set_main_group (context, pl_options_group (options));
  return g_option_context_parse_strv (context, &argv, error)
         && (argv[1] == NULL || pl_fail (error, PL_ERROR_INVALID, "%s is not an option", argv[1]));
}

GStrv
pl_options_to_args (const PlOptions *options)
{
  g_autoptr (GStrvBuilder) args = g_strv_builder_new ();

  for (guint i = 0; i < G_N_ELEMENTS (fields); i++) {
    g_autofree char *option = g_strconcat ("--", fields[i].name, NULL);
    if (is_list (i)) {
      for (char **item = *list_of (options, i); item != NULL && *item != NULL; item++)
        g_strv_builder_add_many (args, option, *item, NULL);
    } else if (*number_of (options, i) >= 0) {
      g_autofree char *number = g_strdup_printf ("%" G_GINT64_FORMAT, *number_of (options, i));
      g_strv_builder_add_many (args, option, fields[i].kind == RUNTIME ? runtimes[*number_of (options, i)] : number,
                               NULL);
    }
  }
  return g_strv_builder_end (args);
}

char *
pl_options_quote (const char *const *args)
{
  GString *line = g_string_new (NULL);

  for (; *args != NULL; args++) {
    gboolean plain =
        **args != '\0' && (*args)[strspn (*args, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-./,:=@+")] == '\0';
    g_autofree char *quoted = plain ? NULL : g_shell_quote (*args);
    g_string_append_printf (line, "%s%s", line->len > 0 ? " " : "", plain ? *args : quoted);
  }
  return g_string_free (line, FALSE);
}

char *
pl_options_to_command (const PlOptions *options, const char *command, const char *file, const char *out)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) args = pl_options_to_args (options);
  g_autofree char *path = g_strconcat (file[0] == '-' ? "./" : "", file, NULL);

  g_strv_builder_add_many (builder, "passlens", command, path, out != NULL ? "-o" : NULL, out, NULL);
  g_strv_builder_addv (builder, (const char **) args);
  g_auto (GStrv) words = g_strv_builder_end (builder);
  return pl_options_quote ((const char *const *) words);
}
