#include "core/graph/text.h"

#include <string.h>

enum { MOST_SUGGESTIONS = 3, LONGEST_COMPARED = 255 };

static gboolean
is_harmful (gunichar c)
{
  gboolean reorders_text = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
  gboolean breaks_line = c == 0x2028 || c == 0x2029;
  return g_unichar_iscntrl (c) || reorders_text || breaks_line || c == 0xfffe || c == 0xffff;
}

static char *
display (const char *text, gboolean keep_lines)
{
  GString *shown = g_string_sized_new (strlen (text));
  while (*text != '\0') {
    gunichar c = (guchar) *text < 0x80 ? (gunichar) *text : g_utf8_get_char_validated (text, -1);
    if (c >= (gunichar) -2) {
      g_string_append_printf (shown, "\\x%02x", (guchar) *text++);
      continue;
    }
    if ((c >= ' ' && c <= '~') || (keep_lines && c == '\n'))
      g_string_append_c (shown, (char) c);
    else if (is_harmful (c))
      g_string_append_printf (shown, c < 0x80 ? "\\x%02x" : "\\u%04x", c);
    else
      g_string_append_unichar (shown, c);
    text = g_utf8_next_char (text);
  }
  return g_string_free (shown, FALSE);
}

char *
pl_text_display (const char *text)
{
  return display (text, FALSE);
}

char *
pl_text_display_lines (const char *text)
{
  return display (text, TRUE);
}

/* Levenshtein's distance without regard to case, or more than `most`. */
static guint
edit_distance (const char *a, const char *b, guint most)
{
  guint n = MIN (strlen (a), LONGEST_COMPARED), m = MIN (strlen (b), LONGEST_COMPARED);
  guint row[LONGEST_COMPARED + 1];
  if (MAX (n, m) - MIN (n, m) > most)
    return most + 1;
  for (guint j = 0; j <= m; j++)
    row[j] = j;
  for (guint i = 1; i <= n; i++) {
    guint diagonal = row[0], least = i;
    row[0] = i;
    for (guint j = 1; j <= m; j++) {
      guint substitution = diagonal + (g_ascii_tolower (a[i - 1]) != g_ascii_tolower (b[j - 1]));
      diagonal = row[j];
      row[j] = MIN (substitution, MIN (row[j], row[j - 1]) + 1);
      least = MIN (least, row[j]);
    }
    if (least > most)
      return most + 1;
  }
  return row[m];
}

char *
pl_text_suggest (const char *typed, const GPtrArray *names)
{
  const char *nearest[MOST_SUGGESTIONS];
  guint count = 0, best = MAX (2, strlen (typed) / 3);

  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    guint distance = edit_distance (typed, name, best);
    /* People leave out the scope of a long name. */
    if (distance > 2 && strlen (typed) > 2 && strstr (name, typed) != NULL)
      distance = 2;
    if (distance < best) {
      best = distance;
      count = 0;
    }
    if (distance == best && count < MOST_SUGGESTIONS && (count == 0 || strcmp (nearest[count - 1], name) != 0))
      nearest[count++] = name;
  }

  GString *text = g_string_new (NULL);
  for (guint i = 0; i < count; i++) {
    const char *lead = i == 0 ? "; did you mean " : i + 1 == count ? " or " : ", ";
    g_string_append_printf (text, "%s%s%s", lead, nearest[i], i + 1 == count ? "?" : "");
  }
  return g_string_free (text, FALSE);
}

gboolean
pl_text_has_word (const char *words, const char *word)
{
  while (words != NULL && *words != '\0') {
    const char *rest = word;
    for (; *words == *rest && *rest != '\0' && *rest != ' '; words++)
      rest++;
    if (*rest == '\0' && (*words == ' ' || *words == '\0'))
      return TRUE;
    while (*words != '\0' && *words++ != ' ')
      continue;
  }
  return FALSE;
}

const char *
pl_text_intern (const char *text)
{
  static _Thread_local const char *recent[512];
  const char **place = &recent[g_str_hash (text) % G_N_ELEMENTS (recent)];

  if (*place == NULL || strcmp (*place, text) != 0)
    *place = g_intern_string (text);
  return *place;
}

int
pl_compare_texts (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}
