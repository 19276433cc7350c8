#include "app/failure.h"

#include "core/graph/text.h"

#include <cJSON.h>

gboolean
asks_for_json (char *const *argv)
{
  for (; *argv != NULL && !g_str_equal (*argv, "--"); argv++)
    if (g_str_equal (*argv, "--json"))
      return TRUE;
  return FALSE;
}

char *
failure_to_json (int status, const char *message)
{
  g_autofree char *valid = g_utf8_validate (message, -1, NULL) ? NULL : pl_text_display_lines (message);
  cJSON *json = cJSON_CreateObject (), *error = cJSON_AddObjectToObject (json, "error");

  cJSON_AddNumberToObject (error, "status", status);
  cJSON_AddStringToObject (error, "message", valid != NULL ? valid : message);
  char *text = cJSON_PrintUnformatted (json), *line = g_strconcat (text, "\n", NULL);
  cJSON_free (text);
  cJSON_Delete (json);
  return line;
}
