#include "core/graph/attr.h"

#include <string.h>

enum { MOST_PRINTED = 16 };

static gboolean
same_bytes (const void *a, const void *b, gsize size)
{
  return size == 0 || memcmp (a, b, size) == 0;
}

gboolean
pl_attr_equal (const PlAttr *a, const PlAttr *b)
{
  if (a->kind != b->kind || strcmp (a->name, b->name) != 0)
    return FALSE;
  if (a->reference != NULL || b->reference != NULL)
    return g_strcmp0 (a->reference, b->reference) == 0;

  switch (a->kind) {
  case PL_ATTR_FLOAT: return same_bytes (&a->f, &b->f, sizeof (float));
  case PL_ATTR_INT: return a->i == b->i;
  case PL_ATTR_STRING: return strcmp (a->s, b->s) == 0;
  case PL_ATTR_TENSOR: return pl_tensor_equal (a->tensor, b->tensor);
  case PL_ATTR_GRAPH: return a->graph == b->graph;
  case PL_ATTR_FLOATS: return a->count == b->count && same_bytes (a->floats, b->floats, a->count * sizeof (float));
  case PL_ATTR_INTS: return a->count == b->count && same_bytes (a->ints, b->ints, a->count * sizeof (gint64));
  case PL_ATTR_GRAPHS: return a->count == b->count && same_bytes (a->graphs, b->graphs, a->count * sizeof (PlGraph *));
  case PL_ATTR_STRINGS:
    for (guint i = 0; i < MIN (a->count, b->count); i++)
      if (strcmp (a->strings[i], b->strings[i]) != 0)
        return FALSE;
    return a->count == b->count;
  case PL_ATTR_OPAQUE: break;
  }
  return a->extra == b->extra || (a->extra != NULL && b->extra != NULL && g_bytes_equal (a->extra, b->extra));
}

static PlAttr
item (const PlAttr *list, guint index)
{
  switch (list->kind) {
  case PL_ATTR_FLOATS: return pl_attr_float (list->name, list->floats[index]);
  case PL_ATTR_INTS: return pl_attr_int (list->name, list->ints[index]);
  case PL_ATTR_STRINGS: return pl_attr_string (list->name, list->strings[index]);
  default: return (PlAttr){ .name = list->name, .kind = PL_ATTR_GRAPH, .graph = list->graphs[index] };
  }
}

/* With as many digits as tell it from its neighbours. */
static void
print_float (float number, GString *text)
{
  static const char *const formats[] = { "%.7g", "%.8g", "%.9g" };
  char digits[G_ASCII_DTOSTR_BUF_SIZE];

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if ((float) g_ascii_strtod (g_ascii_formatd (digits, sizeof digits, formats[i], number), NULL) == number)
      break;
  g_string_append (text, digits);
}

void
pl_attr_print (const PlAttr *attr, GString *text)
{
  if (attr->reference != NULL) {
    g_string_append_printf (text, "@%s", attr->reference);
    return;
  }
  switch (attr->kind) {
  case PL_ATTR_OPAQUE: g_string_append (text, "(carried through unread)"); break;
  case PL_ATTR_FLOAT: print_float (attr->f, text); break;
  case PL_ATTR_INT: g_string_append_printf (text, "%" G_GINT64_FORMAT, attr->i); break;
  case PL_ATTR_STRING: g_string_append (text, attr->s); break;
  case PL_ATTR_GRAPH: g_string_append (text, "a body"); break;
  case PL_ATTR_TENSOR:
    g_string_append (text, pl_elem_name (attr->tensor->type.elem));
    pl_type_print_shape (&attr->tensor->type, text);
    g_string_append_c (text, ' ');
    pl_tensor_print (attr->tensor, MOST_PRINTED, text);
    break;
  default:
    g_string_append_c (text, '[');
    for (guint i = 0; i < MIN (attr->count, MOST_PRINTED); i++) {
      PlAttr one = item (attr, i);
      pl_attr_print (&one, text);
      g_string_append (text, i + 1 < attr->count ? ", " : "");
    }
    g_string_append (text, attr->count > MOST_PRINTED ? "…]" : "]");
  }
}
