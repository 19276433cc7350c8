#include "core/rewrite/hidden-values-private.h"
#include "core/rewrite/match-private.h"

enum { MOST_ELEMENTS = 8 };

static void
append_argument (const PlMatch *match, GString *text, char kind, va_list *args)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *made = NULL;

  if (kind == 'D') {
    pl_dim_print (va_arg (*args, PlDim), text);
  } else if (kind == 'd') {
    g_string_append_printf (text, "%d", va_arg (*args, int));
  } else if (kind == 'g') {
    PlDatum number = { PL_DATUM_REAL, .real = va_arg (*args, double) };
    g_ascii_formatd (digits, sizeof digits, "%.6g", number.real);
    g_string_append (text, pl_match_hides (match, &number) ? PL_HIDDEN : digits);
  } else if (kind == 'B') {
    gint64 bytes = va_arg (*args, gint64);
    made = g_format_size_full (MAX (bytes, 0), G_FORMAT_SIZE_IEC_UNITS);
  } else {
    gconstpointer thing = va_arg (*args, gconstpointer);
    switch (thing != NULL ? kind : '\0') {
    case 'N': g_string_append (text, ((const PlNode *) thing)->name); break;
    case 'V': g_string_append (text, ((const PlValue *) thing)->name); break;
    case 'T': made = pl_type_to_string (thing); break;
    case 'C':
      if (pl_match_hides (match, &(PlDatum){ PL_DATUM_TENSOR, .tensor = thing }))
        g_string_append (text, PL_HIDDEN);
      else
        pl_tensor_print (thing, MOST_ELEMENTS, text);
      break;
    case 'A': made = pl_match_quote (match, &(PlDatum){ PL_DATUM_ATTR, .attr = thing }); break;
    case 's': g_string_append (text, thing); break;
    default: g_string_append (text, "nothing"); break;
    }
  }
  if (made != NULL)
    g_string_append (text, made);
}

char *
pl_sentence_valist (const PlMatch *match, const char *format, va_list args)
{
  GString *text = g_string_new (NULL);
  va_list rest;

  va_copy (rest, args);
  for (; *format != '\0'; format++) {
    if (format[0] == '%' && format[1] != '\0')
      append_argument (match, text, *++format, &rest);
    else
      g_string_append_c (text, *format);
  }
  va_end (rest);
  return g_string_free (text, FALSE);
}

char *
pl_sentence (const char *format, ...)
{
  va_list args;
  va_start (args, format);
  char *text = pl_sentence_valist (NULL, format, args);
  va_end (args);
  return text;
}
