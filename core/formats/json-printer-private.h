/* Values as the text of graph JSON, streamed to a file. The first error is kept, and stops all that follows. */
#pragma once

#include "core/formats/output-private.h"
#include "core/graph/tensor.h"

typedef struct {
  GString *text; /* not yet written; append to it freely */
  PlOutput *output;
  guint64 written;
  GError *error;
} PlPrinter;

/* Writes the text out if there is much of it, or with `all` in any case. */
void pl_printer_spill (PlPrinter *printer, gboolean all);

/* Appends a quoted key and its colon, after a comma unless it opens its object. */
void pl_printer_key (PlPrinter *printer, const char *key);
/* Appends the comma before each item of a list but the first. */
void pl_printer_item (PlPrinter *printer, gsize index);
void pl_printer_string (PlPrinter *printer, const char *text);
void pl_printer_base64 (PlPrinter *printer, gconstpointer data, gsize size);
/* The shortest number that reads back as this value of `elem`; a string for NaN and the infinities. */
void pl_printer_float (PlPrinter *printer, double number, PlElem elem);
void pl_printer_type (PlPrinter *printer, const PlType *type);
/* Appends the members "type" and "value" or "base64". */
void pl_printer_tensor (PlPrinter *printer, const PlTensor *tensor);
