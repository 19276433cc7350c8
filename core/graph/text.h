/* Names come from files and may hold any bytes. These make them fit to show, and find the one that was meant. */
#pragma once

#include "core/api.h"

#include <glib.h>

/* Valid UTF-8 with invalid bytes, control characters and direction overrides spelled \xNN or \uNNNN. Free it. */
PL_API char *pl_text_display (const char *text);

/* As pl_text_display (), for a message of several lines: line breaks stay. */
char *pl_text_display_lines (const char *text);

/* "; did you mean a, b or c?" with the nearest of `names` (of const char *), or "" if none is near. Free it. */
char *pl_text_suggest (const char *typed, const GPtrArray *names);

/* Sorts a GPtrArray of texts by their bytes. */
int pl_compare_texts (gconstpointer a, gconstpointer b);

/* As g_intern_string (), but it seldom takes the lock that all threads share. */
const char *pl_text_intern (const char *text);

/* Whether `word` is one of the space-separated `words`, which may be NULL. */
PL_API gboolean pl_text_has_word (const char *words, const char *word);
