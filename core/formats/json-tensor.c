/* Tensors from JSON. */
#include "core/formats/json-private.h"
#include "core/formats/limits-private.h"
#include "core/formats/onnx-private.h"
#include "core/graph/floats.h"

#include <math.h>

static gboolean
misfit (const cJSON *item, PlElem elem, GError **error)
{
  if (cJSON_IsArray (item))
    return pl_fail (error, PL_ERROR_INVALID, "the elements must be in one flat list");
  return pl_fail (error, PL_ERROR_INVALID, "%s is not a value of type %s",
                  item->valuestring != NULL ? item->valuestring
                  : cJSON_IsNull (item)     ? "null"
                                            : "an element",
                  pl_elem_name (elem));
}

/* Whether rounding leaves a finite number finite, an infinity infinite and NaN NaN. */
static gboolean
holds (PlElem elem, double number)
{
  double rounded = pl_float_round (elem, number);
  PlFloatLimits limits = pl_float_limits (elem);

  if (!isfinite (number))
    return fpclassify (rounded) == fpclassify (number);
  return isfinite (rounded) && fabs (number) - limits.most <= ldexp (limits.epsilon / 2, ilogb (limits.most))
         && (elem != PL_F8E8M0 || number > 0);
}

gboolean
pl_json_to_float (const cJSON *item, PlElem elem, double *number, GError **error)
{
  const char *text = item->valuestring;
  char *end;

  if (text == NULL)
    return misfit (item, elem, error);
  *number = g_ascii_strtod (text, &end);
  gboolean spelled = g_ascii_isalpha (text[text[0] == '-' || text[0] == '+']);
  return (end != text && *end == '\0' && (spelled || isfinite (*number)) && holds (elem, *number))
         || misfit (item, elem, error);
}

static gboolean
set_element (PlTensor *tensor, gsize index, const cJSON *item, GError **error)
{
  PlElem elem = tensor->type.elem;
  guint64 large;
  gint64 integer;
  double number = 0;

  if (pl_elem_is_real (elem)) {
    if (!pl_json_to_float (item, elem, &number, error))
      return FALSE;
    pl_tensor_set (tensor, index, number);
    return TRUE;
  }
  if (elem == PL_U64 && item->valuestring != NULL
      && g_ascii_string_to_unsigned (item->valuestring, 10, 0, G_MAXUINT64, &large, NULL)) {
    pl_tensor_set_int (tensor, index, (gint64) large);
    return TRUE;
  }
  if (!pl_json_to_integer (item, &integer) || integer < pl_elem_least (elem))
    return misfit (item, elem, error);
  pl_tensor_set_int (tensor, index, integer);
  return pl_tensor_get_int (tensor, index) == integer || misfit (item, elem, error);
}

static PlTensor *
from_strings (const PlType *type, const cJSON *first, gsize count, GError **error)
{
  g_autofree const char **strings = g_new (const char *, count);
  for (gsize i = 0; i < count; i++, first = first->next) {
    if (!cJSON_IsString (first)) {
      misfit (first, PL_STRING, error);
      return NULL;
    }
    strings[i] = first->valuestring;
  }
  return pl_onnx_string_tensor (type, strings);
}

/* A single element needs no list. */
static PlTensor *
from_elements (const PlType *type, const cJSON *value, GError **error)
{
  const cJSON *item = cJSON_IsArray (value) ? value->child : value;
  gint64 count = cJSON_IsArray (value) ? cJSON_GetArraySize (value) : 1;

  if (cJSON_IsArray (item)) {
    misfit (item, type->elem, error);
    return NULL;
  }
  if (count != pl_type_count (type)) {
    pl_fail (error, PL_ERROR_INVALID,
             "the type needs %" G_GINT64_FORMAT " elements, and the list has %" G_GINT64_FORMAT, pl_type_count (type),
             count);
    return NULL;
  }
  if (type->elem == PL_STRING)
    return from_strings (type, item, count, error);

  g_autoptr (PlTensor) tensor = pl_tensor_new (type);
  if (tensor == NULL)
    pl_fail (error, PL_ERROR_INVALID, "these elements of %s must be given as \"base64\"", pl_elem_name (type->elem));
  for (gint64 i = 0; tensor != NULL && i < count; i++, item = item->next)
    if (!set_element (tensor, i, item, error))
      return NULL;
  return g_steal_pointer (&tensor);
}

static PlTensor *
from_base64 (const PlType *type, const cJSON *item, GError **error)
{
  g_autoptr (GBytes) content = pl_json_to_bytes (item, error);
  gint64 size = pl_type_bytes (type);

  if (content == NULL)
    return NULL;
  if (size >= 0 ? g_bytes_get_size (content) == (gsize) size
                : type->elem != PL_STRING && pl_wire_is_message (pl_slice_of_bytes (content)))
    return pl_tensor_new_from_bytes (type, content);
  pl_fail (error, PL_ERROR_INVALID, "the %zu bytes in \"base64\" do not make a tensor of this type",
           g_bytes_get_size (content));
  return NULL;
}

static gboolean
read_static_type (const cJSON *object, PlType *type, GError **error)
{
  if (!pl_json_require (object, "type", error) || !pl_json_to_type (pl_json_get (object, "type"), type, error))
    return FALSE;
  if (type->elem == PL_ELEM_UNKNOWN || !pl_type_is_static (type))
    return pl_fail (error, PL_ERROR_INVALID,
                    "the \"type\" of a tensor must give all sizes as numbers, as f32[2,3] or f32[] does");
  return pl_tensor_type_fits (type, error);
}

PlTensor *
pl_json_to_tensor (const cJSON *object, GError **error)
{
  const cJSON *value = pl_json_get (object, "value"), *base64 = pl_json_get (object, "base64");
  g_autoptr (PlTensor) tensor = NULL;
  PlType type = PL_TYPE_UNKNOWN;

  if (!read_static_type (object, &type, error) || (base64 == NULL && !pl_json_require (object, "value", error)))
    return NULL;
  if (value != NULL && base64 != NULL)
    pl_fail (error, PL_ERROR_INVALID, "it cannot be given together with \"base64\"");
  else
    tensor = value != NULL ? from_elements (&type, value, error) : from_base64 (&type, base64, error);
  if (tensor == NULL && value != NULL)
    g_prefix_error (error, "\"value\": ");
  return tensor != NULL && pl_json_get_carried (object, "tensor", &tensor->extra, error) ? g_steal_pointer (&tensor)
                                                                                         : NULL;
}
