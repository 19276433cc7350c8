#include "core/formats/json-private.h"

#include "core/formats/source-private.h"
#include "core/graph/text.h"

#include <math.h>
#include <string.h>

static gboolean
must_be (const char *key, const char *what, GError **error)
{
  return pl_fail (error, PL_ERROR_INVALID, "\"%s\" must be %s", key, what);
}

gboolean
pl_json_check_header (const cJSON *root, const char *format, int newest_version, GError **error)
{
  const char *found = cJSON_GetStringValue (pl_json_get (root, "format"));
  gint64 version = 0;

  if (found == NULL)
    return pl_fail (error, PL_ERROR_INVALID, "the file must be an object with \"format\": \"%s\" and \"version\": %d",
                    format, newest_version);
  if (strcmp (found, format) != 0)
    return pl_fail (error, PL_ERROR_INVALID, "\"format\" is \"%s\" where \"%s\" is needed", found, format);
  if (!pl_json_require (root, "version", error) || !pl_json_get_integer (root, "version", 1, G_MAXINT, &version, error))
    return FALSE;
  return version <= newest_version
         || pl_fail (error, PL_ERROR_INVALID,
                     "\"version\" is %d, which needs a newer Passlens: this one reads up to %d", (int) version,
                     newest_version);
}

cJSON *
pl_json_read (const char *path, const char *format, int newest_version, GError **error)
{
  g_autoptr (GBytes) source = pl_source_read (path, NULL, error);
  g_autoptr (cJSON) root = source != NULL ? pl_json_parse (pl_slice_of_bytes (source), error) : NULL;

  if (root != NULL && pl_json_check_header (root, format, newest_version, error))
    return g_steal_pointer (&root);
  g_prefix_error (error, "%s: ", path);
  return NULL;
}

static gboolean
unknown_key (const char *key, const char *keys, GError **error)
{
  g_auto (GStrv) words = g_strsplit (keys, " ", -1);
  g_autofree char *suggestion = pl_text_suggest (key, &(GPtrArray){ (gpointer *) words, g_strv_length (words) });
  g_autofree char *all = g_strjoinv (", ", words);
  return pl_fail (error, PL_ERROR_INVALID, "unknown key \"%s\"%s%s", key,
                  *suggestion != '\0' ? suggestion : "; the keys here are ", *suggestion != '\0' ? "" : all);
}

gboolean
pl_json_check_keys (const cJSON *object, const char *keys, GError **error)
{
  /* Among few keys a search finds one that is repeated; among any, it would be quadratic. */
  g_autoptr (GHashTable) seen = keys == NULL ? g_hash_table_new (g_str_hash, g_str_equal) : NULL;

  if (!cJSON_IsObject (object))
    return pl_fail (error, PL_ERROR_INVALID, "expected an object, {...}");
  for (const cJSON *item = object->child; item != NULL; item = item->next) {
    if (keys != NULL && !pl_text_has_word (keys, item->string))
      return unknown_key (item->string, keys, error);
    if (keys != NULL ? cJSON_GetObjectItemCaseSensitive (object, item->string) != item
                     : !g_hash_table_add (seen, item->string))
      return pl_fail (error, PL_ERROR_INVALID, "the key \"%s\" comes twice", item->string);
  }
  return TRUE;
}

const cJSON *
pl_json_get (const cJSON *object, const char *key)
{
  const cJSON *item = cJSON_IsObject (object) ? cJSON_GetObjectItemCaseSensitive (object, key) : NULL;
  return cJSON_IsNull (item) ? NULL : item;
}

gboolean
pl_json_require (const cJSON *object, const char *key, GError **error)
{
  return pl_json_get (object, key) != NULL || pl_fail (error, PL_ERROR_INVALID, "\"%s\" is missing", key);
}

gboolean
pl_json_get_string (const cJSON *object, const char *key, const char **text, GError **error)
{
  const cJSON *item = pl_json_get (object, key);
  if (item == NULL || !cJSON_IsString (item))
    return item == NULL || must_be (key, "a string", error);
  *text = item->valuestring;
  return TRUE;
}

gboolean
pl_json_get_boolean (const cJSON *object, const char *key, gboolean *flag, GError **error)
{
  const cJSON *item = pl_json_get (object, key);
  if (item == NULL || !cJSON_IsBool (item))
    return item == NULL || must_be (key, "true or false", error);
  *flag = cJSON_IsTrue (item);
  return TRUE;
}

/* 3.0 and 1e3 count as long as a double holds them exactly. Digits may stand in quotes, for tools that round numbers.
 */
gboolean
pl_json_to_integer (const cJSON *item, gint64 *number)
{
  *number = cJSON_IsTrue (item);
  if (cJSON_IsBool (item)
      || (item->valuestring != NULL
          && g_ascii_string_to_signed (item->valuestring, 10, G_MININT64, G_MAXINT64, number, NULL)))
    return TRUE;
  if (!cJSON_IsNumber (item) || item->valuedouble != rint (item->valuedouble) || fabs (item->valuedouble) >= 0x1p53)
    return FALSE;
  *number = (gint64) item->valuedouble;
  return TRUE;
}

gboolean
pl_json_get_integer (const cJSON *object, const char *key, gint64 least, gint64 most, gint64 *number, GError **error)
{
  const cJSON *item = pl_json_get (object, key);
  return item == NULL
         || (!cJSON_IsBool (item) && pl_json_to_integer (item, number) && *number >= least && *number <= most)
         || pl_fail (error, PL_ERROR_INVALID,
                     "\"%s\" must be a whole number from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT, key, least, most);
}

gboolean
pl_json_get_list (const cJSON *object, const char *key, const cJSON **list, GError **error)
{
  const cJSON *item = pl_json_get (object, key);
  if (item == NULL || !cJSON_IsArray (item))
    return item == NULL || must_be (key, "a list, [...]", error);
  *list = item;
  return TRUE;
}

gboolean
pl_json_get_names (const cJSON *object, const char *key, const cJSON **list, GError **error)
{
  const cJSON *item = pl_json_get (object, key);
  for (const cJSON *name = item != NULL ? item->child : NULL; name != NULL; name = name->next)
    if (!cJSON_IsString (name))
      return must_be (key, "a list of strings", error);
  return pl_json_get_list (object, key, list, error);
}

/* GLib's decoder skips what it does not know. */
GBytes *
pl_json_to_bytes (const cJSON *item, GError **error)
{
  const char *text = cJSON_IsString (item) ? item->valuestring : "?";
  gsize digits = strspn (text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"), size;
  gsize padding = strspn (text + digits, "=");

  if (text[digits + padding] != '\0' || padding > 2 || (digits + padding) % 4 != 0) {
    must_be (item->string != NULL ? item->string : "onnx", "base64, in a string", error);
    return NULL;
  }
  guchar *data = g_base64_decode (text, &size);
  return g_bytes_new_take (data, size);
}

/* Whether the fields are well formed, and none is one that export writes itself. */
static gboolean
can_be_carried (const char *key, PlSlice fields)
{
  static const struct {
    const char *key;
    guint32 written[12];
  } messages[] = {
    { "model", { 1, 7, 8, 25 } },
    { "graph", { 1, 2, 5, 11, 12 } },
    { "node", { 1, 5 } },
    { "tensor", { 1, 2, 4, 5, 6, 7, 9, 10, 11, 13, 14 } },
  };

  for (PlField field; pl_wire_next (&fields, &field);)
    for (guint m = 0; m < G_N_ELEMENTS (messages); m++)
      for (const guint32 *number = messages[m].written; *number != 0; number++)
        if (*number == field.number && g_str_equal (key, messages[m].key))
          return FALSE;
  return fields.len == 0;
}

gboolean
pl_json_get_carried (const cJSON *object, const char *key, GBytes **fields, GError **error)
{
  const cJSON *carried = pl_json_get (object, "onnx"), *item = pl_json_get (carried, key);

  if (carried != NULL && !pl_json_check_keys (carried, "model functions graph node values attribute tensor", error)) {
    g_prefix_error (error, "\"onnx\": ");
    return FALSE;
  }
  *fields = item != NULL ? pl_json_to_bytes (item, error) : NULL;
  if (*fields == NULL)
    return item == NULL;
  return can_be_carried (key, pl_slice_of_bytes (*fields))
         || pl_fail (error, PL_ERROR_INVALID, "\"onnx\": \"%s\" is damaged", key);
}
