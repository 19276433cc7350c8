#include "app/cli/table.h"

#include "app/cli/cli.h"

#include <string.h>

struct Table {
  const char *alignments;
  GPtrArray *cells;
};

Table *
cli_table_new (const char *alignments)
{
  Table *table = g_new (Table, 1);
  *table = (Table){ alignments, g_ptr_array_new_with_free_func (g_free) };
  return table;
}

void
cli_table_add (Table *table, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  g_autofree char *text = g_strdup_vprintf (format, args);
  va_end (args);
  g_ptr_array_add (table->cells, pl_text_display (text));
}

void
cli_table_print (Table *table)
{
  gsize n_columns = strlen (table->alignments);
  g_autofree int *widths = g_new0 (int, n_columns);
  g_autoptr (GString) line = g_string_new (NULL);

  for (guint i = 0; i < table->cells->len; i++)
    widths[i % n_columns] = MAX (widths[i % n_columns], (int) g_utf8_strlen (table->cells->pdata[i], -1));
  for (guint i = 0; i < table->cells->len; i++) {
    const char *cell = table->cells->pdata[i];
    int spare = widths[i % n_columns] - (int) g_utf8_strlen (cell, -1);
    int before = table->alignments[i % n_columns] == 'r' ? spare : 0;
    g_string_append_printf (line, "%*s%s%*s", before, "", cell, spare - before + 2, "");
    if ((i + 1) % n_columns == 0) {
      cli_print ("%s\n", g_strchomp (line->str));
      g_string_truncate (line, 0);
    }
  }
  g_ptr_array_unref (table->cells);
  g_free (table);
}
