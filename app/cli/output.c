/* Text, JSON and progress on a terminal. */
#include "app/cli/cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { QUIET_MICROSECONDS = 400000, REDRAW_MICROSECONDS = 100000 };

static gint64 next_redraw;
static gboolean progress_shown;
static gboolean is_json;
static cJSON *result;
static GString *kept_text;

static void
clear_progress (void)
{
  if (progress_shown)
    fputs ("\r\033[K", stderr);
  progress_shown = FALSE;
}

static void
show_progress (const char *activity, double fraction, gpointer data)
{
  gint64 now = g_get_monotonic_time ();
  if (now < next_redraw)
    return;

  g_autofree char *shown = pl_text_display (activity);
  next_redraw = now + REDRAW_MICROSECONDS;
  clear_progress ();
  fprintf (stderr, "%s…", shown);
  if (fraction >= 0)
    fprintf (stderr, " %d%%", (int) (100 * fraction));
  progress_shown = TRUE;
}

const PlProgress *
cli_progress (void)
{
  static const PlProgress progress = { .report = show_progress };
  next_redraw = g_get_monotonic_time () + QUIET_MICROSECONDS;
  atexit (clear_progress);
  return isatty (STDERR_FILENO) ? &progress : NULL;
}

G_GNUC_PRINTF (3, 0) static void print_to (FILE *stream, const char *prefix, const char *format, va_list args)
{
  g_autofree char *text = g_strdup_vprintf (format, args);
  g_autofree char *shown = pl_text_display_lines (text);

  if (stream == stdout && is_json) {
    if (kept_text != NULL)
      g_string_append (kept_text, shown);
    return;
  }
  clear_progress ();
  /* In a log that takes both streams, a message then follows the text that it is about. */
  if (stream == stderr)
    fflush (stdout);
  fprintf (stream, "%s%s", prefix, shown);
}

void
cli_print (const char *format, ...)
{
  va_list args;
  va_start (args, format);
  print_to (stdout, "", format, args);
  va_end (args);
}

void
cli_warn (const char *format, ...)
{
  va_list args;
  va_start (args, format);
  print_to (stderr, "passlens: ", format, args);
  va_end (args);
  fputc ('\n', stderr);
}

cJSON *
cli_json_text (const char *text)
{
  if (text == NULL)
    return cJSON_CreateNull ();
  g_autofree char *valid = g_utf8_validate (text, -1, NULL) ? NULL : pl_text_display (text);
  return cJSON_CreateString (valid != NULL ? valid : text);
}

void
cli_json_add (cJSON *object, const char *key, const char *text)
{
  cJSON_AddItemToObject (object, key, cli_json_text (text));
}

void
cli_begin_json (gboolean keeps_text)
{
  is_json = TRUE;
  kept_text = keeps_text ? g_string_new (NULL) : NULL;
}

void
cli_print_json (cJSON *json)
{
  result = json;
}

void
cli_flush_json (const GError *error)
{
  g_autoptr (GString) text = g_steal_pointer (&kept_text);
  cJSON *json = g_steal_pointer (&result);

  if (json != NULL && text != NULL) {
    cJSON *both = cJSON_CreateObject ();
    cli_json_add (both, "text", text->str);
    cJSON_AddItemToObject (both, "result", json);
    json = both;
  }
  if (json != NULL && error == NULL) {
    char *printed = cJSON_Print (json);
    clear_progress ();
    puts (printed);
    cJSON_free (printed);
  }
  cJSON_Delete (json);
}
