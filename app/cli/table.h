/* Columns of text, each as wide as its widest cell. */
#pragma once

#include <glib.h>

typedef struct Table Table;

/* `alignments` has an l or an r for each column. */
Table *cli_table_new (const char *alignments);
/* Fills the next cell; a full row starts another. */
void cli_table_add (Table *table, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Prints it and frees it. */
void cli_table_print (Table *table);
