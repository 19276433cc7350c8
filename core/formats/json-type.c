/* Types as text: f32[batch,3]. The name of an axis stands in single quotes where it could be misread. */
#include "core/formats/json-private.h"

#include <string.h>

#define SPACE " \t"

static gboolean
read_elem (const char *text, gsize length, PlElem *elem, GError **error)
{
  g_autofree char *name = g_strstrip (g_strndup (text, length));
  *elem = pl_elem_from_name (name);
  return *elem != PL_ELEM_UNKNOWN || strcmp (name, "?") == 0
         || pl_fail (error, PL_ERROR_INVALID,
                     "\"%s\" is none of f16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64 and bool", name);
}

static gboolean
starts_as_number (const char *word)
{
  return g_ascii_isdigit (word[0]) || word[0] == '-' || word[0] == '+' || word[0] == '.';
}

static gboolean
read_quoted (const char **at, PlDim *size, GError **error)
{
  g_autoptr (GString) name = g_string_new (NULL);
  /* A quote within is doubled. */
  for ((*at)++; **at != '\0' && (**at != '\'' || (*at)[1] == '\''); *at += 1 + (**at == '\''))
    g_string_append_c (name, **at);
  if (**at == '\0' || name->len == 0)
    return pl_fail (error, PL_ERROR_INVALID, "a quoted name is empty or does not end");
  *at += 1 + strspn (*at + 1, SPACE);
  *size = pl_dim_symbol (name->str);
  return TRUE;
}

static gboolean
read_size (const char **at, PlDim *size, GError **error)
{
  *at += strspn (*at, SPACE);
  if (**at == '\'')
    return read_quoted (at, size, error);

  gsize length = strcspn (*at, ",[]");
  g_autofree char *word = g_strchomp (g_strndup (*at, length));
  *at += length;
  if (word[0] == '\0' || (starts_as_number (word) && !g_ascii_string_to_signed (word, 10, 0, G_MAXINT64, size, NULL)))
    return pl_fail (error, PL_ERROR_INVALID, "\"%s\" is not a size: give a whole number, a name, or ? if it is unknown",
                    word);
  if (!starts_as_number (word))
    *size = strcmp (word, "?") == 0 ? PL_DIM_UNKNOWN : pl_dim_symbol (word);
  return TRUE;
}

static gboolean
read_type (const char *at, PlType *type, GError **error)
{
  gsize length = strcspn (at, "[");

  *type = PL_TYPE_UNKNOWN;
  if (!read_elem (at, length, &type->elem, error))
    return FALSE;
  if (at[length] == '\0' || strcmp (at + length, "[...]") == 0)
    return TRUE;
  at += length + 1;
  at += strspn (at, SPACE);
  for (type->rank = 0; type->rank == 0 ? *at != ']' : *at == ','; type->rank++) {
    at += type->rank > 0;
    if (type->rank == PL_MAX_RANK)
      return pl_fail (error, PL_ERROR_INVALID, "the rank exceeds the limit of %d", PL_MAX_RANK);
    if (!read_size (&at, &type->dims[type->rank], error))
      return FALSE;
  }
  return (*at == ']' && at[1 + strspn (at + 1, SPACE)] == '\0')
         || pl_fail (error, PL_ERROR_INVALID, "it must end with one ], as in f32[batch,3]");
}

gboolean
pl_json_to_type (const cJSON *item, PlType *type, GError **error)
{
  if (!cJSON_IsString (item))
    return pl_fail (error, PL_ERROR_INVALID, "\"type\" must be a string such as \"f32[batch,3]\"");
  if (read_type (item->valuestring, type, error))
    return TRUE;
  g_prefix_error (error, "\"type\" is \"%s\": ", item->valuestring);
  return FALSE;
}

static void
print_name (const char *name, GString *text)
{
  if (!starts_as_number (name) && strcmp (name, "?") != 0 && strpbrk (name, ",[]'") == NULL
      && !g_ascii_isspace (name[0]) && !g_ascii_isspace (name[strlen (name) - 1])) {
    g_string_append (text, name);
    return;
  }
  g_autoptr (GString) quoted = g_string_new (name);
  g_string_replace (quoted, "'", "''", 0);
  g_string_append_printf (text, "'%s'", quoted->str);
}

char *
pl_json_type_text (const PlType *type)
{
  GString *text = g_string_new (pl_elem_name (type->elem));
  for (int i = 0; i < type->rank; i++) {
    const char *name = pl_dim_symbol_name (type->dims[i]);
    g_string_append_c (text, i == 0 ? '[' : ',');
    if (name != NULL && name[0] != '\0')
      print_name (name, text);
    else
      pl_dim_print (pl_dim_is_number (type->dims[i]) && type->dims[i] >= 0 ? type->dims[i] : PL_DIM_UNKNOWN, text);
  }
  g_string_append (text, type->rank < 0 ? "" : type->rank == 0 ? "[]" : "]");
  return g_string_free (text, FALSE);
}
