#include "core/definitions/describe.h"

#include "core/definitions/signature-private.h"

static void
print_parameters (const PlParameter *parameters, guint count, GString *text)
{
  for (const PlParameter *parameter = parameters; parameter < parameters + count; parameter++)
    g_string_append_printf (text, "%s%s%s%s%s", parameter > parameters ? ", " : "", parameter->optional ? "[" : "",
                            parameter->name, parameter->variadic ? "…" : "", parameter->optional ? "]" : "");
}

char *
pl_definition_to_string (const PlDefinition *definition)
{
  GString *text = g_string_new (definition->name);

  print_parameters (definition->operands, definition->n_operands, g_string_append_c (text, '('));
  print_parameters (definition->results, definition->n_results, g_string_append (text, ") → "));
  return g_string_free (text, FALSE);
}

char *
pl_parameter_to_string (const PlParameter *parameter)
{
  static const char *const counts[2][2] = { { "", ", optional" }, { ", one or more", ", any number" } };
  g_autofree char *types = pl_type_set_to_string (parameter->types);

  return g_strconcat (parameter->variable != NULL ? parameter->variable : types,
                      counts[parameter->variadic][parameter->optional], NULL);
}

char *
pl_attr_definition_to_string (const PlAttrDefinition *attr)
{
  GString *text = g_string_new (attr->names_elem ? "element type" : pl_attr_kind_name (attr->fallback.kind));

  g_string_append (text, attr->required ? ", required" : attr->has_default ? ", default " : ", optional");
  if (attr->has_default && attr->repeats)
    g_string_append_printf (text, "%" G_GINT64_FORMAT " for each axis", attr->fallback.ints[0]);
  else if (attr->has_default && attr->names_elem && attr->fallback.i != PL_ELEM_UNKNOWN)
    g_string_append (text, pl_elem_name ((PlElem) attr->fallback.i));
  else if (attr->has_default)
    pl_attr_print (&attr->fallback, text);
  return g_string_free (text, FALSE);
}

char *
pl_operator_link (const char *domain, const char *name, int opset)
{
  g_autofree char *escaped = g_uri_escape_string (name, NULL, FALSE), *lower = g_ascii_strdown (name, -1);
  int version = pl_operator_version (domain, name, opset);

  if (g_str_equal (domain, "com.microsoft"))
    return g_strconcat ("https://github.com/microsoft/onnxruntime/blob/main/docs/ContribOperators.md#com.microsoft.",
                        escaped, NULL);
  if (version == 0)
    return NULL;
  if (*domain == '\0')
    return g_strdup_printf ("https://onnx.ai/onnx/operators/onnx__%s.html#%s-%d", name, lower, version);
  return g_strdup_printf ("https://onnx.ai/onnx/operators/onnx_aionnxml_%s.html#l-onnx-opai-onnx-ml-%s-%d", name, lower,
                          version);
}
