/* The words of the short notation, and how its faults are told. */
#include "core/formats/notation-private.h"

#include "core/graph/text.h"

#include <string.h>

#define WORD_PUNCTUATION "_./-+?:"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

enum { LONGEST_MESSAGE = 400 };

void
pl_scan_init (PlScanner *scanner, const char *text, gboolean is_example)
{
  const char *invalid;

  text += g_str_has_prefix (text, BYTE_ORDER_MARK) ? strlen (BYTE_ORDER_MARK) : 0;
  *scanner = (PlScanner){ .source = text,
                          .at = text,
                          .is_example = is_example,
                          .model = pl_model_new (17),
                          .words = g_string_chunk_new (1024),
                          .random = g_rand_new_with_seed (1) };
  if (!is_example && !g_utf8_validate (text, -1, &invalid))
    pl_scan_fail (scanner, (PlWord){ "", invalid }, "the byte 0x%02x is not UTF-8", (guchar) *invalid);
  else if (!is_example && strlen (text) > PL_MAX_NOTATION_BYTES)
    pl_scan_fail (scanner, (PlWord){ "", text }, "the text exceeds the limit of %d MiB", PL_MAX_NOTATION_BYTES >> 20);
}

void
pl_scan_clear (PlScanner *scanner)
{
  g_clear_pointer (&scanner->model, pl_model_free);
  g_clear_pointer (&scanner->words, g_string_chunk_free);
  g_clear_pointer (&scanner->random, g_rand_free);
  g_clear_pointer (&scanner->fault, g_free);
}

void
pl_scan_fail (PlScanner *scanner, PlWord culprit, const char *format, ...)
{
  va_list args;

  if (scanner->fault != NULL)
    return;
  va_start (args, format);
  g_autofree char *message = g_strdup_vprintf (format, args);
  va_end (args);
  scanner->fault = pl_text_display (message);
  scanner->culprit = culprit;
  if (g_utf8_strlen (scanner->fault, -1) > LONGEST_MESSAGE)
    g_strlcpy (g_utf8_offset_to_pointer (scanner->fault, LONGEST_MESSAGE - 4), "…", sizeof "…");
}

/* The bytes of the character at `at` if it can be part of a word, else 0. */
static gsize
word_character (const char *at)
{
  if ((guchar) *at < 0x80)
    return g_ascii_isalnum (*at) || (*at != '\0' && strchr (WORD_PUNCTUATION, *at) != NULL);
  gunichar c = g_utf8_get_char_validated (at, -1);
  return g_unichar_validate (c) && (g_unichar_isalnum (c) || g_unichar_ismark (c)) ? g_utf8_next_char (at) - at : 0;
}

static gsize
word_length (const char *start)
{
  gsize length = 0;
  for (gsize step; (step = word_character (start + length)) > 0;)
    length += step;
  return length;
}

gboolean
pl_notation_is_word (const char *text)
{
  return text[0] != '\0' && text[word_length (text)] == '\0';
}

char
pl_scan_peek (PlScanner *scanner)
{
  if (scanner->fault != NULL)
    return '\0';
  for (;; scanner->at += strlen (NO_BREAK_SPACE)) {
    scanner->at += strspn (scanner->at, " \t\r");
    if (strncmp (scanner->at, NO_BREAK_SPACE, strlen (NO_BREAK_SPACE)) != 0)
      break;
  }
  if (*scanner->at == '#')
    scanner->at += strcspn (scanner->at, "\n");
  return *scanner->at;
}

gboolean
pl_scan_accept (PlScanner *scanner, char c)
{
  gboolean found = pl_scan_peek (scanner) == c;
  scanner->at += found;
  return found;
}

gboolean
pl_scan_sees_word (PlScanner *scanner)
{
  char next = pl_scan_peek (scanner);
  return next == '"' || (next != '\0' && word_character (scanner->at) > 0);
}

void
pl_scan_expect (PlScanner *scanner, gboolean holds, const char *expected)
{
  if (holds || scanner->fault != NULL)
    return;
  char next = pl_scan_peek (scanner);
  PlWord found = { "", scanner->at, word_length (scanner->at) };
  gunichar c = g_utf8_get_char_validated (scanner->at, -1);

  if (next == '\0' || next == '\n') {
    pl_scan_fail (scanner, found, "expected %s, but the line ends", expected);
  } else if (found.length == 0 && c >= 0x80 && g_unichar_validate (c)) {
    found.length = g_utf8_next_char (found.start) - found.start;
    pl_scan_fail (scanner, found, "expected %s, found %.*s (U+%04X), which is not ASCII", expected, (int) found.length,
                  found.start, c);
  } else {
    found.length = MAX (found.length, 1);
    pl_scan_fail (scanner, found, "expected %s, found \"%.*s\"", expected, (int) found.length, found.start);
  }
}

/* At a backslash. Moves to the escape's last character. */
static char
read_escape (PlScanner *scanner)
{
  static const char letters[] = "\\\"nrt", meanings[] = "\\\"\n\r\t";
  const char *at = scanner->at, *letter = at[1] != '\0' ? strchr (letters, at[1]) : NULL;
  gboolean is_byte = at[1] == 'x' && g_ascii_isxdigit (at[2]) && g_ascii_isxdigit (at[3]);
  int byte = is_byte ? g_ascii_xdigit_value (at[2]) * 16 + g_ascii_xdigit_value (at[3]) : 0;

  if (letter == NULL && byte == 0) {
    pl_scan_fail (scanner, (PlWord){ "", at, 1 }, "a backslash must start \\\\, \\\", \\n, \\r, \\t or \\x01 to \\xff");
    return '?';
  }
  scanner->at += letter != NULL ? 1 : 3;
  return (char) (letter != NULL ? meanings[letter - letters] : byte);
}

/* The strings of examples have no escapes, and may span lines. */
static PlWord
scan_quoted (PlScanner *scanner)
{
  g_autoptr (GString) text = g_string_new (NULL);
  PlWord word = { .start = scanner->at++, .quoted = true };

  for (; strchr (scanner->is_example ? "\"" : "\"\n", *scanner->at) == NULL; scanner->at++)
    g_string_append_c (text, *scanner->at == '\\' && !scanner->is_example ? read_escape (scanner) : *scanner->at);
  word.text = g_string_chunk_insert (scanner->words, text->str);
  word.length = scanner->at - word.start + (*scanner->at == '"');
  if (!pl_scan_accept (scanner, '"'))
    pl_scan_fail (scanner, word, "the quote before %s is not closed", word.text);
  return word;
}

PlWord
pl_scan_word (PlScanner *scanner, const char *wanted)
{
  pl_scan_expect (scanner, pl_scan_sees_word (scanner), wanted);
  if (scanner->fault != NULL)
    return (PlWord){ "", scanner->at };
  if (*scanner->at == '"')
    return scan_quoted (scanner);

  PlWord word = { .start = scanner->at, .length = word_length (scanner->at) };
  word.text = g_string_chunk_insert_len (scanner->words, word.start, word.length);
  scanner->at += word.length;
  return word;
}

static void
skip_lines (PlScanner *scanner)
{
  while (pl_scan_accept (scanner, '\n'))
    ;
}

/* A list may go on after a line's end, but one that was left open is a fault of its own line. */
gboolean
pl_scan_next_item (PlScanner *scanner, guint count, char closer)
{
  const char *after_last = scanner->at;

  skip_lines (scanner);
  if (pl_scan_accept (scanner, closer))
    return FALSE;
  if (count > 0 && scanner->fault == NULL) {
    char expected[] = "a comma or ?";
    expected[sizeof expected - 2] = closer;
    scanner->at = after_last;
    pl_scan_expect (scanner, pl_scan_accept (scanner, ','), expected);
    skip_lines (scanner);
  }
  return scanner->fault == NULL;
}

GArray *
pl_scan_words (PlScanner *scanner, char closer, const char *wanted)
{
  GArray *words = g_array_new (FALSE, FALSE, sizeof (PlWord));
  while (pl_scan_next_item (scanner, words->len, closer)) {
    PlWord word = pl_scan_word (scanner, wanted);
    g_array_append_val (words, word);
    /* Between the strings of an example, commas are optional. */
    while (scanner->is_example && word.quoted && pl_scan_peek (scanner) == '"') {
      word = pl_scan_word (scanner, wanted);
      g_array_append_val (words, word);
    }
    if (scanner->is_example && word.quoted && g_str_has_prefix (scanner->at, ",]"))
      scanner->at++;
  }
  return words;
}

gboolean
pl_word_is (PlWord word, const char *text)
{
  return !word.quoted && strcmp (word.text, text) == 0;
}

static PlTextSpan
span_of (const char *source, PlWord word)
{
  PlTextSpan span = { 1, 1, 0 };
  for (const char *at = source; at < word.start + word.length; at++) {
    if (at < word.start && *at == '\n')
      span = (PlTextSpan){ span.line + 1, 1, 0 };
    else if ((*at & 0xc0) != 0x80)
      *(at < word.start ? &span.column : &span.length) += 1;
  }
  return span;
}

gboolean
pl_scan_finish (PlScanner *scanner, PlTextSpan *span, GError **error)
{
  if (scanner->fault == NULL)
    return TRUE;
  if (span == NULL)
    return pl_fail (error, PL_ERROR_INVALID, "%s", scanner->fault);
  *span = span_of (scanner->source, scanner->culprit);
  return pl_fail (error, PL_ERROR_INVALID, "line %u, column %u: %s", span->line, span->column, scanner->fault);
}

char *
pl_notation_read_name (const char **text, GError **error)
{
  g_auto (PlScanner) scanner;
  pl_scan_init (&scanner, *text, FALSE);

  gsize bare = pl_scan_peek (&scanner) == '"' ? 0 : strcspn (scanner.at, " \t\r\n,=");
  g_autofree char *name = bare > 0 ? g_strndup (scanner.at, bare) : g_strdup (pl_scan_word (&scanner, "a name").text);
  scanner.at += bare;
  if (name[0] == '\0')
    pl_scan_fail (&scanner, scanner.culprit, "a name cannot be empty");
  if (!pl_scan_finish (&scanner, NULL, error))
    return NULL;
  *text = scanner.at + strspn (scanner.at, " \t\r");
  return g_steal_pointer (&name);
}

char *
pl_notation_decode (gconstpointer bytes, gsize size, GError **error)
{
  const char *text = bytes, *invalid;
  g_autofree char *converted = NULL;

  if (size > PL_MAX_NOTATION_BYTES) {
    pl_fail (error, PL_ERROR_INVALID, "the text exceeds the limit of %d MiB", PL_MAX_NOTATION_BYTES >> 20);
    return NULL;
  }
  if (size >= 2 && (memcmp (text, "\xff\xfe", 2) == 0 || memcmp (text, "\xfe\xff", 2) == 0)) {
    converted = g_convert (text, (gssize) size, "UTF-8", "UTF-16", NULL, &size, NULL);
    text = converted;
    if (text == NULL) {
      pl_fail (error, PL_ERROR_INVALID, "the text starts as UTF-16, and then is not");
      return NULL;
    }
  }

  g_autoptr (GString) plain = g_string_sized_new (size);
  for (gsize i = size >= 3 && memcmp (text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0; i < size; i++)
    if (text[i] != '\r' || i + 1 == size || text[i + 1] != '\n')
      g_string_append_c (plain, text[i] == '\r' ? '\n' : text[i]);
  if (g_utf8_validate_len (plain->str, plain->len, &invalid))
    return g_string_free (g_steal_pointer (&plain), FALSE);

  PlTextSpan span = span_of (plain->str, (PlWord){ "", invalid });
  pl_fail (error, PL_ERROR_INVALID, "line %u, column %u: the byte 0x%02x is not text in UTF-8; save the file as UTF-8",
           span.line, span.column, (guchar) *invalid);
  return NULL;
}
