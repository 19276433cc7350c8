#include "app/cli/expect.h"

#include <string.h>

enum { MOST_GROUPS = 3 };

char **cli_expected;

static gboolean
parse (const GPtrArray *passes, char *text, Expectation *expectation, GError **error)
{
  const char *equals = strrchr (text, '=');
  guint64 count = 0;

  expectation->or_more = g_str_has_suffix (text, "+");
  g_autofree char *digits = equals != NULL ? g_strndup (equals + 1, strlen (equals + 1) - expectation->or_more) : NULL;
  if (digits == NULL || !g_ascii_string_to_unsigned (g_strstrip (digits), 10, 0, G_MAXUINT, &count, NULL))
    return pl_fail (error, PL_ERROR_INVALID,
                    "--expect needs a pass and a count, such as fuse-gemm=12 or fuse-gemm=1+, not \"%s\"", text);

  g_autofree char *name = g_strstrip (g_strndup (text, equals - text));
  expectation->count = (guint) count;
  expectation->pass = pl_passes_find (passes, name, error);
  return expectation->pass != NULL;
}

GArray *
cli_expectations (const PlSession *session, GError **error)
{
  g_autoptr (GArray) expectations = g_array_new (FALSE, FALSE, sizeof (Expectation));
  g_autoptr (GPtrArray) passes = pl_session_pipeline (session);

  for (guint i = 0; i < pl_session_passes (session)->len; i++)
    if (!g_ptr_array_find (passes, pl_session_passes (session)->pdata[i], NULL))
      g_ptr_array_add (passes, pl_session_passes (session)->pdata[i]);
  for (char **list = cli_expected; list != NULL && *list != NULL; list++) {
    g_auto (GStrv) items = g_strsplit (**list != '\0' ? *list : " ", ",", -1);
    for (guint i = 0; items[i] != NULL; i++) {
      Expectation expectation;
      if (!parse (passes, g_strstrip (items[i]), &expectation, error))
        return NULL;
      g_array_append_val (expectations, expectation);
    }
  }
  return g_steal_pointer (&expectations);
}

static void
describe_misses (const Call *call, PlSession *session, const PlPass *pass, GString *text)
{
  g_autoptr (GPtrArray) verdicts = pl_session_why (session, NULL, pass);
  guint n_firing = 0;

  pl_session_find_remedies (session, verdicts, call->progress, NULL);
  for (guint i = 0; i < verdicts->len; i++)
    n_firing += ((const PlVerdict *) verdicts->pdata[i])->fires;
  if (n_firing > 0)
    g_string_append_printf (text, "\n  It would fire at %u more node%s, but --passes did not run it there.", n_firing,
                            n_firing == 1 ? "" : "s");

  g_autoptr (GPtrArray) groups = pl_verdicts_group (verdicts);
  if (groups->len == 0 && n_firing == 0)
    g_string_append (text, "\n  No other node comes close to matching it.");
  for (guint i = 0; i < MIN (groups->len, MOST_GROUPS); i++) {
    const PlNearMissGroup *group = groups->pdata[i];
    const PlVerdict *example = group->example;
    g_string_append_printf (text, "\n  %s  [%s]\n    such as %s: %s", group->message, example->code, example->node,
                            example->message);
    for (guint n = 0; n < example->remedies->len; n++) {
      const PlRemedy *remedy = example->remedies->pdata[n];
      g_autofree char *args = pl_options_quote ((const char *const *) remedy->args);
      g_string_append_printf (text, "\n    remedy: %s  %s", remedy->message, args);
    }
  }
}

gboolean
cli_expectations_hold (const Call *call, PlSession *session, const GArray *expectations)
{
  gboolean all_hold = TRUE;

  for (guint i = 0; i < expectations->len; i++) {
    const Expectation *wanted = &g_array_index (expectations, Expectation, i);
    guint count = pl_session_count (session, wanted->pass);
    if (wanted->or_more ? count >= wanted->count : count == wanted->count)
      continue;

    g_autoptr (GString) misses = g_string_new (NULL);
    if (count < wanted->count)
      describe_misses (call, session, wanted->pass, misses);
    cli_warn ("%s: %s fired %u time%s, and --expect asks for %s%u%s", call->files[0], wanted->pass->name, count,
              count == 1 ? "" : "s", wanted->or_more ? "at least " : "", wanted->count, misses->str);
    all_hold = FALSE;
  }
  return all_hold;
}
