#include "core/rewrite/rule-notation-private.h"

#include <string.h>

enum { MOST_QUOTED = 24 };

void
pl_parser_take_error (PlRuleParser *parser, GError *error)
{
  guint line = 1;

  if (error == NULL || parser->error != NULL) {
    g_clear_error (&error);
    return;
  }
  for (const char *c = parser->text; c < parser->at; c++)
    line += *c == '\n';
  g_propagate_prefixed_error (&parser->error, error, "line %u: ", line);
}

gboolean
pl_parser_require (PlRuleParser *parser, gboolean holds, const char *format, ...)
{
  if (!holds && parser->error == NULL) {
    va_list args;
    va_start (args, format);
    pl_parser_take_error (parser, g_error_new_valist (PL_ERROR, PL_ERROR_INVALID, format, args));
    va_end (args);
  }
  return parser->error == NULL;
}

gboolean
pl_parser_expect (PlRuleParser *parser, gboolean holds, const char *what)
{
  if (holds || parser->error != NULL)
    return parser->error == NULL;

  pl_parser_peek (parser);
  g_autofree char *rest = g_strndup (parser->at, strcspn (parser->at, "\r\n"));
  g_autofree char *start = g_utf8_substring (rest, 0, MIN (g_utf8_strlen (rest, -1), MOST_QUOTED));
  return *start == '\0' ? pl_parser_require (parser, FALSE, "expected %s before the end of the line", what)
                        : pl_parser_require (parser, FALSE, "expected %s before \"%s\"", what, start);
}

static const char *
past_spaces (const char *at, gboolean and_lines)
{
  for (;; at += strcspn (at, "\n")) {
    while (*at == ' ' || *at == '\t' || *at == '\r' || (and_lines && *at == '\n'))
      at++;
    if (*at != '#')
      return at;
  }
}

char
pl_parser_pass_spaces (PlRuleParser *parser)
{
  if (parser->error != NULL)
    return '\0';
  parser->at = past_spaces (parser->at, parser->brackets > 0);
  return *parser->at;
}

gboolean
pl_parser_accept_continued (PlRuleParser *parser, const char *symbol)
{
  const char *next = past_spaces (parser->at, TRUE);
  if (parser->error != NULL || *next != *symbol || !g_str_has_prefix (next, symbol))
    return FALSE;
  parser->at = past_spaces (next + strlen (symbol), TRUE);
  return TRUE;
}

static gboolean
starts_name (char c)
{
  return g_ascii_isalpha (c) || c == '_' || (c & 0x80) != 0;
}

static gsize
name_length (const char *at)
{
  gsize length = 0;
  while (starts_name (at[length]) || (length > 0 && g_ascii_isdigit (at[length]))
         || (length > 0 && at[length] == '.' && starts_name (at[length + 1])))
    length++;
  return length;
}

gboolean
pl_parser_accept_word (PlRuleParser *parser, const char *word)
{
  return pl_parser_peek (parser) == *word && name_length (parser->at) == strlen (word)
         && pl_parser_accept (parser, word);
}

static const char *
take (PlRuleParser *parser, gsize length, const char *what)
{
  if (!pl_parser_expect (parser, length > 0, what))
    return "";
  char *text = pl_model_copy_memory (parser->store, parser->at, length + 1);
  text[length] = '\0';
  parser->at += length;
  return text;
}

const char *
pl_parser_name (PlRuleParser *parser)
{
  pl_parser_peek (parser);
  return take (parser, name_length (parser->at), "a name");
}

const char *
pl_parser_word (PlRuleParser *parser)
{
  pl_parser_peek (parser);
  return take (parser, strcspn (parser->at, " \t\r\n;\"#"), "a word");
}

/* The text up to `end`, whose lines lose their indents. */
static const char *
take_lines (PlRuleParser *parser, const char *end, char joint)
{
  char *text = pl_model_copy_memory (parser->store, parser->at, end - parser->at + 1), *out = text;

  for (const char *c = parser->at; c < end; c++) {
    if (*c != '\r' && *c != '\n') {
      *out++ = *c;
      continue;
    }
    while (out > text && out[-1] == ' ')
      out--;
    c += strspn (c, " \t\r\n") - 1;
    if (out > text && c + 1 < end)
      *out++ = joint;
  }
  *out = '\0';
  parser->at = end + 1;
  return text;
}

const char *
pl_parser_string (PlRuleParser *parser, char joint)
{
  if (!pl_parser_expect (parser, pl_parser_accept (parser, "\""), "text in straight double quotes"))
    return "";
  const char *end = strchr (parser->at, '"');
  return pl_parser_require (parser, end != NULL, "the quote is not closed") ? take_lines (parser, end, joint) : "";
}

const char *
pl_parser_graph (PlRuleParser *parser)
{
  const char *end;
  int open = 1;

  if (!pl_parser_expect (parser, pl_parser_accept (parser, "<"), "a graph between < and >"))
    return "";
  for (end = parser->at; *end != '\0' && (open += (*end == '<') - (*end == '>')) > 0;)
    end++;
  return pl_parser_require (parser, open == 0, "the < is not closed") ? take_lines (parser, end, '\n') : "";
}
