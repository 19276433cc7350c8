#include "tests/core/formats/proto.h"

#include <string.h>

static void
put_varint (GString *bytes, guint64 number)
{
  for (; number > 127; number /= 128)
    g_string_append_c (bytes, (char) (number % 128 + 128));
  g_string_append_c (bytes, (char) number);
}

static char *
put_number (GString *bytes, guint64 field, const char *text)
{
  char *end;
  gint64 integer = g_ascii_strtoll (text, &end, 10);

  put_varint (bytes, field * 8 + (*end == '.' ? 5 : 0));
  if (*end == '.') {
    float number = (float) g_ascii_strtod (text, &end);
    g_string_append_len (bytes, (const char *) &number, sizeof number);
  } else {
    put_varint (bytes, integer);
  }
  return end;
}

static char *
put_text (GString *bytes, char *text)
{
  for (; *text != '\''; text += *text == '\\' ? 4 : 1)
    g_string_append_c (
        bytes, *text == '\\' ? (char) (g_ascii_xdigit_value (text[2]) * 16 + g_ascii_xdigit_value (text[3])) : *text);
  return text;
}

static char *
put_fields (GString *bytes, char *text)
{
  while (*(text += strspn (text, " ")) != '\0' && *text != '}') {
    guint64 field = g_ascii_strtoull (text, &text, 10);
    g_autoptr (GString) content = g_string_new (NULL);
    if (*text == ':') {
      text = put_number (bytes, field, text + 1);
      continue;
    }
    text = (*text == '{' ? put_fields : put_text) (content, text + 1) + 1;
    put_varint (bytes, field * 8 + 2);
    put_varint (bytes, content->len);
    g_string_append_len (bytes, content->str, content->len);
  }
  return text;
}

static GBytes *
until_the_end (GBytes *bytes)
{
  g_test_queue_destroy ((GDestroyNotify) g_bytes_unref, bytes);
  return bytes;
}

GBytes *
proto (const char *text)
{
  GString *bytes = g_string_new (NULL);
  g_assert_cmpstr (put_fields (bytes, (char *) text), ==, "");
  return until_the_end (g_string_free_to_bytes (bytes));
}

const char *
proto_file (const char *name, const char *text)
{
  GBytes *bytes = proto (text);
  const char *path = test_scratch (name);
  g_assert_true (g_file_set_contents (path, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), NULL));
  return path;
}

GBytes *
file_bytes (const char *path)
{
  char *content;
  gsize size;
  g_assert_true (g_file_get_contents (path, &content, &size, NULL));
  return until_the_end (g_bytes_new_take (content, size));
}

gboolean
file_holds (const char *path, const char *text)
{
  GBytes *whole = file_bytes (path), *part = proto (text);
  return memmem (g_bytes_get_data (whole, NULL), g_bytes_get_size (whole), g_bytes_get_data (part, NULL),
                 g_bytes_get_size (part))
         != NULL;
}

PlModel *
read_model (const char *path)
{
  g_autoptr (GError) error = NULL;
  PlModel *model = pl_model_read (path, PL_READ_MAPPED, NULL, &error);
  g_assert_no_error (error);
  pl_model_check (model, &error);
  g_assert_no_error (error);
  pl_infer (model);
  return model;
}

const char *
write_model (const PlModel *model, const char *name)
{
  g_autoptr (GError) error = NULL;
  const char *path = test_scratch (name);
  pl_model_write (model, path, NULL, &error);
  g_assert_no_error (error);
  return path;
}

const char *
convert (const char *path, const char *name)
{
  g_autoptr (PlModel) model = read_model (path);
  return write_model (model, name);
}

void
assert_refused (const char *path, const char *cause)
{
  g_autoptr (GError) error = NULL;
  if (pl_model_read (path, PL_READ_MAPPED, NULL, &error) != NULL)
    g_error ("the file was not refused with: %s", cause);
  g_assert_error (error, PL_ERROR, PL_ERROR_INVALID);
  g_assert_true (g_str_has_prefix (error->message, path));
  assert_contains (error->message, cause);
}

void
assert_same_files (const char *a, const char *b)
{
  g_assert_true (g_bytes_equal (file_bytes (a), file_bytes (b)));
}
