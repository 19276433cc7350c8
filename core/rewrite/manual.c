#include "core/rewrite/manual.h"

#include "core/rewrite/conversion.h"

#include <string.h>

enum { WIDTH = 116 };

static void
append_wrapped (GString *text, const char *first_indent, const char *indent, const char *paragraph)
{
  g_auto (GStrv) words = g_strsplit (paragraph, " ", -1);
  gsize line_start = text->len;

  g_string_append (text, first_indent);
  for (guint i = 0; words[i] != NULL; i++) {
    gboolean breaks = i > 0 && text->len - line_start + strlen (words[i]) >= WIDTH;
    line_start = breaks ? text->len + 1 : line_start;
    g_string_append_printf (text, "%s%s%s", breaks ? "\n" : i > 0 ? " " : "", breaks ? indent : "", words[i]);
  }
  g_string_append_c (text, '\n');
}

static void
append_block (GString *text, const char *block)
{
  g_auto (GStrv) lines = g_strsplit (block, "\n", -1);

  g_string_append_c (text, '\n');
  for (guint i = 0; lines[i] != NULL; i++)
    g_string_append_printf (text, "    %s\n", lines[i]);
}

static void
append_example (GString *text, const PlExample *example)
{
  if (example->options != NULL)
    g_string_append_printf (text, ", with `%s`", example->options);
  append_block (g_string_append (text, ":\n"), example->graph);
}

static char *
describe_use (const PlPass *pass)
{
  static const char *const pipelines[] = { "runs only if you name it", "is part of the `default` pipeline",
                                           "is part of the `kernels` pipeline" };
  g_autoptr (GString) ops = g_string_new (pass->ops != NULL ? pass->ops : "");

  g_string_replace (ops, " ", ", ", 0);
  return g_strdup_printf ("This pass %s, and %s. It starts matching at %s.",
                          pl_pass_is_conversion (pass) ? "is not part of a pipeline" : pipelines[pass->pipeline],
                          pass->rounds ? "may change how results are rounded" : "is exact",
                          pass->ops != NULL ? ops->str : "any node");
}

char *
pl_pass_manual (const PlPass *pass)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "## %s\n\n%s.\n", pass->name, pass->summary);
  if (pass->identity != NULL)
    append_block (text, pass->identity);

  if (pass->description != NULL)
    append_wrapped (g_string_append_c (text, '\n'), "", "", pass->description);
  g_autofree char *use = describe_use (pass);
  append_wrapped (g_string_append_c (text, '\n'), "", "", use);

  if (pass->source != NULL)
    append_block (text, pass->source);
  for (const PlReason *reason = pass->reasons; reason != NULL && reason->code != NULL; reason++) {
    g_autofree char *item = g_strdup_printf ("`%s`: %s", reason->code, reason->text);
    append_wrapped (g_string_append (text, reason == pass->reasons ? "\nIt can decline for these reasons:\n\n" : ""),
                    "- ", "  ", item);
  }
  if (pass->fires.graph != NULL) {
    g_string_append_printf (text, "\nIt fires at `%s`", pass->fires.node);
    append_example (text, &pass->fires);
  }
  if (pass->declines.graph != NULL) {
    g_string_append_printf (text, "\nIt declines at `%s` (`%s`)", pass->declines.node,
                            pass->declines.code != NULL ? pass->declines.code : "");
    append_example (text, &pass->declines);
  }
  return g_string_free (text, FALSE);
}
