/* cJSON rounds numbers, cuts strings at a NUL, follows the locale and cannot say what is wrong. So it gets a copy of
 * the text, of the same length, in which each number is 0 and the awkward escapes are bytes; the numbers' text goes
 * into the tree afterwards. */
#include "core/formats/json-private.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MOST_VALUES = 50000000, ESCAPE_LENGTH = 6 };

typedef struct {
  PlSlice original;
  char *text, *at;
  GArray *numbers; /* of PlSlice, in order */
  guint next_number;
  GError **error;
} Scanner;

static PlSlice
skip_mark (PlSlice bytes)
{
  gsize mark = bytes.len >= 3 && memcmp (bytes.data, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
  return mark > 0 ? (PlSlice){ bytes.len - mark, bytes.data + mark } : bytes;
}

gboolean
pl_json_is_likely (PlSlice bytes)
{
  bytes = skip_mark (bytes);
  gsize i = 0;
  while (i < bytes.len && g_ascii_isspace (bytes.data[i]))
    i++;
  /* The length that starts a safetensors file can be a brace, and so can that of a protobuf's first field. */
  return i < bytes.len && bytes.data[i] == '{' && memchr (bytes.data, 0, MIN (bytes.len, 8)) == NULL;
}

static gboolean
fail_at (const Scanner *scanner, const char *place, const char *cause)
{
  gsize line = 1, column = 1;
  for (gsize i = 0; i < (gsize) (place - scanner->text); i++) {
    guint8 byte = scanner->original.data[i];
    gboolean breaks =
        byte == '\n' || (byte == '\r' && (i + 1 == scanner->original.len || scanner->original.data[i + 1] != '\n'));
    line += breaks;
    column = breaks ? 1 : column + ((byte & 0xc0) != 0x80);
  }
  return pl_fail (scanner->error, PL_ERROR_INVALID, "line %zu, column %zu: %s", line, column, cause);
}

/* The code of the \uXXXX at `at`, or -1. */
static int
escaped_code (const char *at)
{
  int code = at[1] == 'u' ? 0 : -1;
  for (int i = 2; i < ESCAPE_LENGTH && code >= 0; i++)
    code = g_ascii_isxdigit (at[i]) ? code * 16 + g_ascii_xdigit_value (at[i]) : -1;
  return code;
}

/* As in Python, a lone \udc80 to \udcff stands for a byte that is not UTF-8. Returns the end of what it wrote. */
static char *
take_bytes (Scanner *scanner, char *to)
{
  g_autoptr (GString) bytes = g_string_new (NULL), escaped = g_string_new (NULL);
  for (int code; *scanner->at == '\\' && ((code = escaped_code (scanner->at)) == 0 || (code & ~0x7f) == 0xdc80);
       scanner->at += ESCAPE_LENGTH)
    g_string_append_c (bytes, (char) code);
  pl_slice_escape ((PlSlice){ bytes->len, (guint8 *) bytes->str }, escaped);
  return mempcpy (to, escaped->str, escaped->len);
}

static gboolean
scan_string (Scanner *scanner)
{
  char *start = scanner->at++, *to = scanner->at;

  while (*scanner->at != '"') {
    const char *at = scanner->at;
    gsize length = strcspn (at, "\"\\\r\n");
    if (*at == '\\') {
      int code = escaped_code (at);
      gboolean paired = (code & ~0x3ff) == 0xd800 && at[ESCAPE_LENGTH] == '\\'
                        && (escaped_code (at + ESCAPE_LENGTH) & ~0x3ff) == 0xdc00;
      if (code == 0 || (code & ~0x7f) == 0xdc80) {
        to = take_bytes (scanner, to);
        continue;
      }
      if (code < 0 ? at[1] == '\0' || strchr ("\"\\/bfnrt", at[1]) == NULL : (code & ~0x7ff) == 0xd800 && !paired)
        return fail_at (scanner, at, "this is not a valid escape in JSON; a backslash is written \\\\");
      length = code < 0 ? 2 : paired ? 2 * ESCAPE_LENGTH : ESCAPE_LENGTH;
    }
    if (length == 0)
      return fail_at (scanner, start, "this string does not end on its line");
    to = (char *) memmove (to, at, length) + length;
    scanner->at += length;
  }
  memset (to, ' ', ++scanner->at - to);
  *to = '"';
  return TRUE;
}

/* Python writes NaN and Infinity without quotes. */
static gboolean
scan_word (Scanner *scanner)
{
  char *word = scanner->at, *end;
  gsize length = 0;

  while (g_ascii_isalnum (word[length]) || word[length] == '-' || word[length] == '+' || word[length] == '.')
    length++;
  PlSlice token = { length, scanner->original.data + (word - scanner->text) };
  scanner->at += length;
  if (pl_slice_is (token, "true") || pl_slice_is (token, "false") || pl_slice_is (token, "null"))
    return TRUE;
  g_ascii_strtod (word, &end);
  if (length == 0 || end != scanner->at || memchr (word, 'x', length) != NULL || memchr (word, 'X', length) != NULL)
    return fail_at (scanner, word,
                    *word == '/' || *word == '#' ? "JSON has no comments"
                    : g_ascii_isdigit (*word) || *word == '-'
                        ? "this is not a number"
                        : "expected a number, true, false, null or text in straight double quotes");
  g_array_append_val (scanner->numbers, token);
  memset (word, ' ', length);
  *word = '0';
  return TRUE;
}

/* Catches the usual slips, which cJSON places badly. `last` is the previous token: '"' for any whole value. */
static gboolean
check_sequence (const Scanner *scanner, char last, const char *last_place, int depth)
{
  gboolean closes = *scanner->at == '}' || *scanner->at == ']';
  if (depth == 0 && last != '\0')
    return fail_at (scanner, scanner->at, "more follows the end of the JSON");
  if (last == ',' && closes)
    return fail_at (scanner, last_place, "JSON allows no comma after the last item");
  if (last == '"' && (g_ascii_isalnum (*scanner->at) || strchr ("\"{[-", *scanner->at) != NULL))
    return fail_at (scanner, scanner->at, "a comma or colon is missing before this");
  if (depth >= CJSON_NESTING_LIMIT)
    return fail_at (scanner, scanner->at,
                    "this exceeds the nesting limit of " G_STRINGIFY (CJSON_NESTING_LIMIT) " brackets");
  return TRUE;
}

static gboolean
scan (Scanner *scanner)
{
  const char *last_place = NULL;
  char last = '\0';
  int depth = 0;

  for (guint values = 0; *(scanner->at += strspn (scanner->at, " \t\r\n")) != '\0';) {
    char c = *scanner->at;
    if (!check_sequence (scanner, last, last_place, depth))
      return FALSE;
    if (strchr (",{[", c) != NULL && ++values > MOST_VALUES)
      return pl_fail (scanner->error, PL_ERROR_INVALID, "the file exceeds the limit of %d JSON values", MOST_VALUES);
    last_place = scanner->at;
    last = strchr (",:{[", c) != NULL ? c : '"';
    depth += (c == '{' || c == '[') - (c == '}' || c == ']');
    if (strchr (",:{}[]", c) != NULL)
      scanner->at++;
    else if (!(c == '"' ? scan_string (scanner) : scan_word (scanner)))
      return FALSE;
  }
  return (depth <= 0 && last != '\0')
         || fail_at (scanner, scanner->at,
                     last == '\0' ? "the file is empty" : "the file ends before its brackets are closed");
}

static void
restore_numbers (Scanner *scanner, cJSON *item)
{
  if (cJSON_IsNumber (item)) {
    PlSlice token = g_array_index (scanner->numbers, PlSlice, scanner->next_number++);
    item->valuestring = g_strndup ((const char *) token.data, token.len); /* GLib allocates as cJSON does */
    double number = g_ascii_strtod (item->valuestring, NULL);
    item->valuedouble = number;
    item->valueint = number > G_MININT && number < G_MAXINT ? (int) number : 0;
  }
  for (cJSON *child = item->child; child != NULL; child = child->next)
    restore_numbers (scanner, child);
}

cJSON *
pl_json_parse (PlSlice bytes, GError **error)
{
  bytes = skip_mark (bytes);
  if (bytes.len > PL_MAX_JSON_BYTES || (bytes.len > 0 && memchr (bytes.data, 0, bytes.len) != NULL)) {
    pl_fail (error, PL_ERROR_INVALID,
             bytes.len > PL_MAX_JSON_BYTES ? "the file exceeds the limit of 2 GB for JSON"
                                           : "this is binary or UTF-16; JSON must be saved as UTF-8");
    return NULL;
  }

  g_autofree char *text = g_strndup (bytes.len > 0 ? (const char *) bytes.data : "", bytes.len);
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (PlSlice));
  Scanner scanner = { bytes, text, text, numbers, 0, error };
  const char *end = text;
  if (!scan (&scanner))
    return NULL;

  cJSON *root = cJSON_ParseWithLengthOpts (text, bytes.len + 1, &end, TRUE);
  if (root == NULL)
    fail_at (&scanner, end, "this is not valid JSON: a key, colon, value or the right bracket is missing");
  else
    restore_numbers (&scanner, root);
  return root;
}
