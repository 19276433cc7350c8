/* Data of rules, to and from attributes, constants and text. */
#include "core/rewrite/pattern-private.h"

#include "core/rewrite/hidden-values-private.h"

#include "core/rewrite/match-private.h"

#include <string.h>

gboolean
pl_datum_set_list (PlDatum *datum, const PlDim *items, guint count)
{
  datum->kind = PL_DATUM_LIST;
  datum->count = count;
  for (guint i = 0; i < count; i++)
    datum->list[i] = items[i];
  return TRUE;
}

void
pl_datum_set_attr (PlDatum *datum, const PlAttr *attr)
{
  PlAttrKind kind = attr != NULL && attr->reference == NULL ? attr->kind : PL_ATTR_OPAQUE;

  if (kind == PL_ATTR_INT)
    pl_datum_set_integer (datum, attr->i);
  else if (kind == PL_ATTR_FLOAT)
    pl_datum_set_real (datum, attr->f);
  else if (kind == PL_ATTR_INTS && attr->count <= PL_LONGEST_LIST)
    pl_datum_set_list (datum, attr->ints, attr->count);
  else
    *datum = (PlDatum){ attr != NULL ? PL_DATUM_ATTR : PL_DATUM_NONE, .attr = attr };
}

gboolean
pl_datum_to_attr (const PlDatum *datum, PlAttrKind wanted, float floats[PL_LONGEST_LIST], PlAttr *attr)
{
  gboolean is_real = datum->kind == PL_DATUM_REAL, is_list = datum->kind == PL_DATUM_LIST;
  gboolean wants_floats = is_real || wanted == PL_ATTR_FLOAT || wanted == PL_ATTR_FLOATS;
  const PlDim *integers = is_list ? datum->list : &datum->integer;
  guint count = is_list ? datum->count : 1;

  if (datum->kind == PL_DATUM_ATTR || datum->kind == PL_DATUM_TENSOR) {
    *attr = datum->kind == PL_DATUM_ATTR ? *datum->attr : (PlAttr){ .kind = PL_ATTR_TENSOR, .tensor = datum->tensor };
    return TRUE;
  }
  if (!is_real && !is_list && datum->kind != PL_DATUM_INTEGER)
    return FALSE;
  for (guint i = 0; i < count; i++) {
    if (!is_real && !pl_dim_is_number (integers[i]))
      return FALSE;
    floats[i] = is_real ? (float) datum->real : (float) integers[i];
  }
  if (count == 1 && (wanted == PL_ATTR_INT || wanted == PL_ATTR_FLOAT || (!is_list && wanted == PL_ATTR_OPAQUE)))
    *attr = wants_floats ? pl_attr_float ("", floats[0]) : pl_attr_int ("", integers[0]);
  else
    *attr = wants_floats ? (PlAttr){ "", PL_ATTR_FLOATS, count, .floats = floats } : pl_attr_ints ("", integers, count);
  return TRUE;
}

gboolean
pl_datum_read_content (PlDatum *datum)
{
  const PlValue *value = datum->value;
  const PlTensor *tensor = pl_value_content (value);
  PlDim sizes[PL_LONGEST_LIST];

  if (tensor != NULL && tensor->count == 1 && pl_elem_is_float (tensor->type.elem))
    return pl_datum_set_real (datum, pl_tensor_get (tensor, 0));

  int count = pl_value_sizes (value, sizes, PL_LONGEST_LIST),
      rank = (tensor != NULL ? &tensor->type : &value->facts.type)->rank;
  for (int i = 0; i < count; i++)
    if (sizes[i] == PL_DIM_UNKNOWN)
      return FALSE;
  if (count < 0 || (rank > 1 && count != 1))
    return FALSE;
  return rank == 1 ? pl_datum_set_list (datum, sizes, count) : pl_datum_set_integer (datum, sizes[0]);
}

char *
pl_datum_to_string (const PlDatum *datum)
{
  GString *text = g_string_new (NULL);

  switch (datum->kind) {
  case PL_DATUM_NONE: g_string_append (text, "not given"); break;
  case PL_DATUM_INTEGER: pl_dim_print (datum->integer, text); break;
  case PL_DATUM_REAL: pl_attr_print (&(PlAttr){ .kind = PL_ATTR_FLOAT, .f = (float) datum->real }, text); break;
  case PL_DATUM_ATTR: pl_attr_print (datum->attr, text); break;
  case PL_DATUM_TENSOR: pl_tensor_print (datum->tensor, PL_LONGEST_LIST, text); break;
  case PL_DATUM_VALUE: g_string_append (text, datum->value->name); break;
  case PL_DATUM_VALUES: g_string_printf (text, "%u operands", datum->count); break;
  case PL_DATUM_LIST:
    g_string_append_c (text, '[');
    for (guint i = 0; i < datum->count; i++)
      pl_dim_print (datum->list[i], g_string_append (text, i > 0 ? ", " : ""));
    g_string_append_c (text, ']');
    break;
  }
  return g_string_free (text, FALSE);
}

gboolean
pl_require_known_size (PlMatch *match, PlDim size)
{
  const PlNode *root = match->root;
  const PlValue *near = pl_node_input (root, 0) != NULL ? root->inputs[0] : pl_node_output (root, 0);

  if (near != NULL)
    return pl_require_number (match, near, size);
  return pl_require (match, pl_dim_is_number (size), "unknown-shape", root, "the sizes are known numbers",
                     "!the size %D is unknown", size);
}

gboolean
pl_datum_require_real (PlMatch *match, const PlDatum *datum, double *real)
{
  *real = datum->kind == PL_DATUM_REAL ? datum->real : (double) datum->integer;
  return datum->kind == PL_DATUM_REAL || pl_dim_is_number (datum->integer)
         || pl_require_known_size (match, datum->integer);
}

gboolean
pl_datum_convert (PlMatch *match, PlDatum *datum, char kind)
{
  static const char kinds[] = "vinlc";
  static const char *const needs[] = { "it is a value of the graph", "it is an integer", "it is one number",
                                       "it is a list of integers", "it is a number or a list of integers" };

  if (kind == 'a')
    return TRUE;
  if (datum->kind == PL_DATUM_VALUE && kind != 'v' && !pl_datum_read_content (datum)
      && pl_value_constant (datum->value) == NULL)
    return pl_require_constant (match, datum->value, "the numbers that the rule computes with are constants") != NULL;
  if (datum->kind == PL_DATUM_LIST && datum->count == 1 && (kind == 'i' || kind == 'n'))
    pl_datum_set_integer (datum, datum->list[0]);

  const char *fits = datum->kind == PL_DATUM_VALUE     ? "v"
                     : datum->kind == PL_DATUM_INTEGER ? "inc"
                     : datum->kind == PL_DATUM_REAL    ? "nc"
                     : datum->kind == PL_DATUM_LIST    ? "lc"
                                                       : "";
  if (strchr (fits, kind) != NULL)
    return TRUE;
  g_autofree char *text = pl_match_quote (match, datum);
  return pl_require (match, FALSE, "wrong-value", datum->kind == PL_DATUM_VALUE ? datum->value->producer : NULL,
                     needs[strchr (kinds, kind) - kinds], "what the rule computes with is %s", text);
}
