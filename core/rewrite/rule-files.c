/* Rules from a text or a file, in the notation or as JSON. */
#include "core/rewrite/pattern-private.h"

#include "core/formats/json-private.h"
#include "core/formats/json.h"
#include "core/formats/notation.h"
#include "core/formats/source-private.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

PlRules *
pl_rules_parse (const char *text, GError **error)
{
  g_autoptr (PlRules) rules = pl_rules_new ();
  return pl_rules_read_notation (rules, text, error) ? g_steal_pointer (&rules) : NULL;
}

PlRules *
pl_rules_parse_builtin (const char *text, GError **error)
{
  g_autoptr (PlRules) rules = pl_rules_new ();
  rules->are_builtin = true;
  return pl_rules_read_notation (rules, text, error) ? g_steal_pointer (&rules) : NULL;
}

static PlRules *
read_source (GBytes *source, GError **error)
{
  PlSlice slice = pl_slice_of_bytes (source);
  g_autofree char *copy = g_strndup (slice.len > 0 ? (const char *) slice.data : "", slice.len);
  char *text = g_str_has_prefix (copy, BYTE_ORDER_MARK) ? copy + strlen (BYTE_ORDER_MARK) : copy;
  /* JSON with something before it is better explained by its own reader. */
  gboolean is_json = text[strspn (text, " \t\r\n")] == '{' || strstr (text, "\"format\":") != NULL;

  if (!is_json) {
    g_autofree char *plain = pl_notation_decode (slice.len > 0 ? slice.data : (gconstpointer) "", slice.len, error);
    return plain != NULL ? pl_rules_parse (plain, error) : NULL;
  }

  g_autoptr (cJSON) root = pl_json_parse (slice, error);
  g_autoptr (PlRules) rules = pl_rules_new ();
  return root != NULL && pl_rules_read_json (rules, root, error) ? g_steal_pointer (&rules) : NULL;
}

PlRules *
pl_rules_read (const char *path, const PlOptions *options, GError **error)
{
  GBytes *held =
      options != NULL && options->held_rules != NULL ? g_hash_table_lookup (options->held_rules, path) : NULL;
  g_autoptr (GBytes) source = held != NULL ? g_bytes_ref (held) : pl_source_read (path, NULL, error);
  PlRules *rules = source != NULL ? read_source (source, error) : NULL;

  if (rules == NULL)
    g_prefix_error (error, "%s: ", path);
  return rules;
}

void
pl_options_hold_rules (PlOptions *options)
{
  g_clear_pointer (&options->held_rules, g_hash_table_unref);
  options->held_rules = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_bytes_unref);
  for (char **path = options->rules; path != NULL && *path != NULL; path++) {
    GBytes *source = pl_source_read (*path, NULL, NULL);
    if (source != NULL)
      g_hash_table_insert (options->held_rules, g_strdup (*path), source);
  }
}
