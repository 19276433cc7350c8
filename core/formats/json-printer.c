#include "core/formats/json-printer-private.h"

#include "core/formats/json-private.h"
#include "core/formats/onnx-private.h"
#include "core/graph/deferred.h"
#include "core/graph/floats.h"

#include <math.h>
#include <string.h>

enum { SPILL_SIZE = 256 << 10, BASE64_CHUNK = 3 << 16, MOST_LISTED = 1024 };

void
pl_printer_spill (PlPrinter *printer, gboolean all)
{
  if (!all && printer->text->len < SPILL_SIZE)
    return;
  printer->written += printer->text->len;
  if (printer->error == NULL && printer->written > PL_MAX_JSON_BYTES)
    pl_fail (&printer->error, PL_ERROR_INVALID, "the model exceeds the limit of 2 GB for JSON; write it as .onnx");
  if (printer->error == NULL)
    pl_output_write (printer->output, printer->text->str, printer->text->len, &printer->error);
  g_string_truncate (printer->text, 0);
}

void
pl_printer_key (PlPrinter *printer, const char *key)
{
  char last = printer->text->len > 0 ? printer->text->str[printer->text->len - 1] : '\0';
  g_string_append (printer->text, last == '{' || last == ' ' ? "" : ", ");
  pl_printer_string (printer, key);
  g_string_append (printer->text, ": ");
}

void
pl_printer_item (PlPrinter *printer, gsize index)
{
  if (index > 0)
    g_string_append (printer->text, ", ");
}

/* What could upset a terminal is escaped too. */
static void
print_bytes (GString *text, PlSlice bytes)
{
  g_string_append_c (text, '"');
  for (gsize i = 0; i < bytes.len;) {
    const char *at = (const char *) bytes.data + i;
    gunichar c = bytes.data[i] < 0x80 ? bytes.data[i] : g_utf8_get_char_validated (at, bytes.len - i);
    gsize length = c < (gunichar) -2 ? g_utf8_skip[bytes.data[i]] : 1;
    if (c == '"' || c == '\\')
      g_string_append_c (text, '\\');
    if (c >= ' ' && c <= '~')
      g_string_append_c (text, *at);
    else if (c >= (gunichar) -2)
      g_string_append_printf (text, "\\udc%02x", bytes.data[i]);
    else if (c <= 0xffff && !g_unichar_isprint (c))
      g_string_append_printf (text, "\\u%04x", c);
    else
      g_string_append_len (text, at, length);
    i += length;
  }
  g_string_append_c (text, '"');
}

void
pl_printer_string (PlPrinter *printer, const char *text)
{
  g_autoptr (GStringChunk) copies = g_string_chunk_new (1);
  print_bytes (printer->text, pl_slice_unescape (text, copies));
}

static gboolean
print_digits (const guint8 *data, gsize size, gpointer target, GError **error)
{
  PlPrinter *printer = target;

  for (gsize done = 0; done < size && printer->error == NULL; done += BASE64_CHUNK) {
    g_autofree char *digits = g_base64_encode (data + done, MIN (size - done, BASE64_CHUNK));
    g_string_append (printer->text, digits);
    pl_printer_spill (printer, FALSE);
  }
  return printer->error == NULL;
}

void
pl_printer_base64 (PlPrinter *printer, gconstpointer data, gsize size)
{
  g_string_append_c (printer->text, '"');
  print_digits (data, size, printer, NULL);
  g_string_append_c (printer->text, '"');
}

void
pl_printer_float (PlPrinter *printer, double number, PlElem elem)
{
  if (!isfinite (number))
    g_string_append_printf (printer->text, "\"%s%s\"", signbit (number) ? "-" : "",
                            isnan (number) ? "NaN" : "Infinity");
  else if (number == 0 && signbit (number))
    g_string_append (printer->text, "-0.0"); /* other readers take -0 for the integer 0 */
  else
    pl_float_print (elem, number, printer->text);
}

void
pl_printer_type (PlPrinter *printer, const PlType *type)
{
  g_autofree char *text = pl_json_type_text (type);
  pl_printer_string (printer, text);
}

/* Text has no room for the payload of a NaN, or for a bool other than 0 and 1. */
static gboolean
can_list (const PlTensor *tensor)
{
  if (!pl_elem_is_numeric (tensor->type.elem) || tensor->count > MOST_LISTED)
    return FALSE;
  if (pl_elem_is_integer (tensor->type.elem))
    return TRUE;

  g_autoptr (PlTensor) read_back = pl_tensor_new (&tensor->type);
  for (gsize i = 0; i < tensor->count; i++) {
    double number = pl_tensor_get (tensor, i);
    pl_tensor_set (read_back, i, isnan (number) ? copysign (NAN, number) : number);
  }
  return pl_tensor_equal (tensor, read_back);
}

static void
print_element (PlPrinter *printer, const PlTensor *tensor, gsize index)
{
  PlElem elem = tensor->type.elem;
  if (pl_elem_is_real (elem))
    pl_printer_float (printer, pl_tensor_get (tensor, index), elem);
  else if (elem == PL_BOOL)
    g_string_append (printer->text, pl_tensor_get_int (tensor, index) ? "true" : "false");
  else if (elem == PL_U64)
    g_string_append_printf (printer->text, "%" G_GUINT64_FORMAT, (guint64) pl_tensor_get_int (tensor, index));
  else
    g_string_append_printf (printer->text, "%" G_GINT64_FORMAT, pl_tensor_get_int (tensor, index));
}

static void
print_strings (PlPrinter *printer, const PlTensor *tensor)
{
  PlSlice fields = { tensor->size, (guint8 *) tensor->raw };
  gsize count = 0;
  for (PlField field; pl_wire_next (&fields, &field);) {
    if (field.number == TENSOR_STRING && field.type != PROTOBUF_C_WIRE_TYPE_VARINT) {
      pl_printer_item (printer, count++);
      print_bytes (printer->text, field.content);
    }
  }
}

void
pl_printer_tensor (PlPrinter *printer, const PlTensor *tensor)
{
  pl_printer_key (printer, "type");
  pl_printer_type (printer, &tensor->type);
  if (tensor->type.elem != PL_STRING && !can_list (tensor)) {
    pl_printer_key (printer, "base64");
    g_string_append_c (printer->text, '"');
    if (printer->error == NULL)
      pl_tensor_stream (tensor, print_digits, printer, &printer->error);
    g_string_append_c (printer->text, '"');
    return;
  }
  pl_printer_key (printer, "value");
  g_string_append_c (printer->text, '[');
  if (tensor->type.elem == PL_STRING)
    print_strings (printer, tensor);
  for (gsize i = 0; tensor->type.elem != PL_STRING && i < tensor->count; i++) {
    pl_printer_item (printer, i);
    print_element (printer, tensor, i);
  }
  g_string_append_c (printer->text, ']');
}
