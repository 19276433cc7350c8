/* Attributes from JSON. JSON has one kind of number and one empty list, where ONNX has several. */
#include "core/formats/json-private.h"
#include "core/formats/onnx-private.h"
#include "core/graph/text.h"

#include <string.h>

/* Of ONNX's own operators. Files rely on these lists, so a name may be added only with a new version of the format. */
static const char float_names[] =
    "activation_alpha activation_beta alpha beta bias clip cubic_coeff_a epsilon extrapolation_value gamma "
    "height_scale "
    "high lambd low max mean min momentum ratio scale scales seed softcap spatial_scale threshold value value_float "
    "value_floats weights width_scale";
static const char string_names[] = "activations pool_strings stopwords value_strings";

static const char free_text_names[] = "delimiter pattern pool_strings stopwords value_string value_strings";

static const char *const kind_keys[] = {
  [PL_ATTR_FLOAT] = "float", [PL_ATTR_INT] = "int",         [PL_ATTR_STRING] = "string", [PL_ATTR_FLOATS] = "floats",
  [PL_ATTR_INTS] = "ints",   [PL_ATTR_STRINGS] = "strings", [PL_ATTR_GRAPHS] = "bodies",
};

const char *
pl_json_kind_key (PlAttrKind kind)
{
  return kind_keys[kind];
}

PlAttrKind
pl_json_bare_kind (const char *domain, const char *op, const char *name, PlAttrKind apparent, gboolean whole)
{
  gboolean is_list = apparent >= PL_ATTR_FLOATS;

  if (!pl_onnx_is_own_domain (domain))
    return apparent;
  if (strcmp (name, "value") == 0 && g_str_has_prefix (op, "Constant"))
    return PL_ATTR_TENSOR;
  if (apparent == PL_ATTR_STRING || apparent == PL_ATTR_STRINGS || (is_list && pl_text_has_word (string_names, name)))
    return is_list ? PL_ATTR_STRINGS : PL_ATTR_STRING;
  if (!whole || (pl_text_has_word (float_names, name) && (strcmp (name, "seed") != 0 || strcmp (op, "Dropout") != 0)))
    return is_list ? PL_ATTR_FLOATS : PL_ATTR_FLOAT;
  return is_list ? PL_ATTR_INTS : PL_ATTR_INT;
}

gboolean
pl_json_is_quoted_number (const char *domain, const char *name, const char *text)
{
  return pl_onnx_is_own_domain (domain) && !pl_text_has_word (free_text_names, name) && *text != '\0'
         && text[strspn (text, "+-.0123456789e")] == '\0';
}

static PlAttrKind
kind_of_bare (const cJSON *item, const char *domain, const char *op)
{
  gboolean is_list = cJSON_IsArray (item), whole = TRUE;
  PlAttrKind kind = is_list ? PL_ATTR_INTS : PL_ATTR_INT;

  for (const cJSON *one = is_list ? item->child : item; one != NULL; one = is_list ? one->next : NULL) {
    gint64 number;
    gboolean is_text = cJSON_IsString (one) && !pl_json_is_quoted_number (domain, item->string, one->valuestring);
    if (is_text && (!is_list || one == item->child))
      return pl_json_bare_kind (domain, op, item->string, is_list ? PL_ATTR_STRINGS : PL_ATTR_STRING, FALSE);
    if (!is_text && one->valuestring != NULL && one->valuestring[strspn (one->valuestring, "+-0123456789")] != '\0') {
      kind = is_list ? PL_ATTR_FLOATS : PL_ATTR_FLOAT;
      whole = whole && pl_json_to_integer (one, &number);
    }
  }
  return pl_json_bare_kind (domain, op, item->string, kind, whole);
}

static gboolean
read_scalar (const cJSON *item, PlAttrKind kind, PlModel *model, PlAttr *attr, GError **error)
{
  double number = 0;
  switch (kind) {
  case PL_ATTR_FLOAT:
  case PL_ATTR_FLOATS:
    if (!pl_json_to_float (item, PL_F32, &number, error))
      return FALSE;
    attr->f = (float) number;
    return TRUE;
  case PL_ATTR_INT:
  case PL_ATTR_INTS:
    return pl_json_to_integer (item, &attr->i)
           || pl_fail (error, PL_ERROR_INVALID, "expected a whole number of up to 64 bits");
  case PL_ATTR_STRING:
  case PL_ATTR_STRINGS:
    attr->s = pl_model_copy_string (model, cJSON_GetStringValue (item));
    return attr->s != NULL || pl_fail (error, PL_ERROR_INVALID, "expected a string");
  default:
    return pl_fail (error, PL_ERROR_INVALID, "expected a tensor, such as {\"type\": \"f32[1]\", \"value\": [0]}");
  }
}

static gboolean
read_content (const cJSON *item, PlModel *model, PlAttr *attr, GError **error)
{
  if (attr->kind < PL_ATTR_FLOATS)
    return read_scalar (item, attr->kind, model, attr, error);
  if (!cJSON_IsArray (item))
    return pl_fail (error, PL_ERROR_INVALID, "expected a list");

  gsize width = attr->kind == PL_ATTR_FLOATS ? sizeof (float)
                : attr->kind == PL_ATTR_INTS ? sizeof (gint64)
                                             : sizeof (char *);
  g_autoptr (GByteArray) list = g_byte_array_new ();
  for (const cJSON *one = item->child; one != NULL; one = one->next, attr->count++) {
    PlAttr scalar = { NULL };
    if (!read_scalar (one, attr->kind, model, &scalar, error))
      return FALSE;
    /* The members of the union share their start. */
    g_byte_array_append (list, (const guint8 *) &scalar.i, width);
  }
  attr->ints = pl_model_copy_memory (model, list->data, list->len);
  return TRUE;
}

/* A tensor, a value under the key of its kind, or an attribute that is only carried. */
static gboolean
read_object (const cJSON *object, PlModel *model, PlAttr *attr, GError **error)
{
  g_autoptr (GBytes) extra = NULL;
  gboolean is_tensor = pl_json_get (object, "type") != NULL || pl_json_get (object, "value") != NULL;
  const char *keys =
      is_tensor ? "type value base64 onnx" : "nodes bodies type value float int string floats ints strings onnx";

  if (!pl_json_check_keys (object, keys, error) || !pl_json_get_carried (object, "attribute", &extra, error))
    return FALSE;
  attr->extra = pl_model_hold_bytes (model, extra);
  if (is_tensor) {
    g_autoptr (PlTensor) tensor = pl_json_to_tensor (object, error);
    attr->kind = PL_ATTR_TENSOR;
    attr->tensor = pl_model_hold_tensor (model, tensor);
    return tensor != NULL;
  }
  int others = cJSON_GetArraySize (object) - (pl_json_get (object, "onnx") != NULL);
  for (PlAttrKind kind = PL_ATTR_FLOAT; kind <= PL_ATTR_STRINGS && others == 1; kind++) {
    const cJSON *content = kind_keys[kind] != NULL ? pl_json_get (object, kind_keys[kind]) : NULL;
    if (content != NULL) {
      attr->kind = kind;
      return read_content (content, model, attr, error);
    }
  }
  return (others == 0 && extra != NULL)
         || pl_fail (error, PL_ERROR_INVALID, "expected a number, a string, a list of these, or a tensor");
}

gboolean
pl_json_to_attr (const cJSON *item, const char *domain, const char *op, PlModel *model, PlAttr *attr, GError **error)
{
  *attr = (PlAttr){ .name = pl_model_copy_string (model, item->string) };
  if (!cJSON_IsObject (item))
    attr->kind = kind_of_bare (item, domain != NULL ? domain : "", op);
  if (cJSON_IsObject (item) ? read_object (item, model, attr, error) : read_content (item, model, attr, error))
    return TRUE;
  g_prefix_error (error, "attribute \"%s\": ", item->string);
  return FALSE;
}
