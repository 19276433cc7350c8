#include "core/formats/npy-private.h"

#include "core/formats/file.h"
#include "core/formats/limits-private.h"
#include "core/formats/source-private.h"

#include <string.h>

#define MAGIC "\x93NUMPY"

enum { MAGIC_SIZE = 6, ALIGNMENT = 64, LONGEST_HEADER = 10000 };

static const struct {
  const char *code;
  PlElem elem;
} dtypes[] = {
  { "b1", PL_BOOL }, { "i1", PL_I8 },  { "i2", PL_I16 }, { "i4", PL_I32 }, { "i8", PL_I64 }, { "u1", PL_U8 },
  { "u2", PL_U16 },  { "u4", PL_U32 }, { "u8", PL_U64 }, { "f2", PL_F16 }, { "f4", PL_F32 }, { "f8", PL_F64 },
};

typedef struct {
  PlType type;
  gboolean swapped, fortran;
} Layout;

gboolean
pl_npy_is_likely (PlSlice bytes)
{
  return bytes.len >= MAGIC_SIZE && memcmp (bytes.data, MAGIC, MAGIC_SIZE) == 0;
}

/* The header is a Python dictionary. This returns the group of `pattern`, which follows the key, or NULL. */
static char *
entry (const char *header, const char *key, const char *pattern)
{
  g_autofree char *whole = g_strdup_printf ("['\"]%s['\"]\\s*:\\s*%s", key, pattern);
  g_autoptr (GRegex) regex = g_regex_new (whole, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  return g_regex_match (regex, header, 0, &match) ? g_match_info_fetch (match, 1) : NULL;
}

static gboolean
read_header (const char *header, Layout *layout, GError **error)
{
  g_autofree char *dtype = entry (header, "descr", "['\"]?([^'\",]*)");
  g_autofree char *order = entry (header, "fortran_order", "(True|False)");
  g_autofree char *shape = entry (header, "shape", "\\(([0-9L, ]*)\\)");
  PlType *type = &layout->type;

  if (dtype == NULL || order == NULL || shape == NULL)
    return pl_fail (error, PL_ERROR_INVALID, "its header is damaged");
  for (guint i = 0; i < G_N_ELEMENTS (dtypes); i++)
    if (g_str_equal (dtype + strspn (dtype, "<>|="), dtypes[i].code))
      type->elem = dtypes[i].elem;
  if (type->elem == PL_ELEM_UNKNOWN)
    return pl_fail (error, PL_ERROR_INVALID,
                    "its dtype is %s; only bool, integers and floats of up to 64 bits are read",
                    dtype[0] == '[' ? "a record" : dtype);
  layout->swapped = dtype[0] == '>';
  layout->fortran = order[0] == 'T';

  for (char *at = shape; *(at += strspn (at, "L, ")) != '\0';) {
    if (type->rank == PL_MAX_RANK)
      return pl_fail (error, PL_ERROR_INVALID, "its rank exceeds the limit of %d", PL_MAX_RANK);
    type->dims[type->rank++] = g_ascii_strtoll (at, &at, 10);
  }
  return pl_tensor_type_fits (type, error);
}

/* Visits the file's elements in its order, and keeps track of where each belongs. */
static void
rearrange (const Layout *layout, const guint8 *content, PlTensor *tensor)
{
  const PlType *type = &layout->type;
  gsize width = pl_elem_size (type->elem), strides[PL_MAX_RANK], place = 0;
  PlDim index[PL_MAX_RANK] = { 0 };
  guint8 *elements = pl_tensor_fill (tensor);

  for (int axis = type->rank - 1; axis >= 0; axis--)
    strides[axis] = axis == type->rank - 1 ? width : strides[axis + 1] * type->dims[axis + 1];
  for (gsize i = 0; i < tensor->count; i++, content += width) {
    for (gsize byte = 0; byte < width; byte++)
      elements[place + byte] = content[layout->swapped ? width - 1 - byte : byte];
    for (int step = 0; step < type->rank; step++) {
      int axis = layout->fortran ? step : type->rank - 1 - step;
      place += strides[axis];
      if (++index[axis] < type->dims[axis])
        break;
      place -= strides[axis] * type->dims[axis];
      index[axis] = 0;
    }
  }
}

/* Takes the header off `rest`. Free it. */
static char *
take_header (PlSlice *rest, GError **error)
{
  guint version = rest->len > MAGIC_SIZE ? rest->data[MAGIC_SIZE] : 1;
  gsize width = version == 1 ? 2 : 4, start = MAGIC_SIZE + 2 + width, size = 0;

  if (rest->len >= start)
    memcpy (&size, rest->data + start - width, width);
  if (version < 1 || version > 3 || size > LONGEST_HEADER || start + size > rest->len) {
    pl_fail (error, PL_ERROR_INVALID, "its header is damaged, or of a version after 3");
    return NULL;
  }
  char *header = g_strndup ((const char *) rest->data + start, size);
  *rest = (PlSlice){ rest->len - start - size, rest->data + start + size };
  return header;
}

PlTensor *
pl_npy_read (GBytes *source, GError **error)
{
  PlSlice content = pl_slice_of_bytes (source);
  g_autofree char *header = take_header (&content, error);
  Layout layout = { { PL_ELEM_UNKNOWN, 0, { 0 } }, FALSE, FALSE };

  if (header == NULL || !read_header (header, &layout, error))
    return NULL;
  if ((gint64) content.len != pl_type_bytes (&layout.type)) {
    g_autofree char *text = pl_type_to_string (&layout.type);
    pl_fail (error, PL_ERROR_INVALID, "it has %zu bytes, but %s needs %" G_GINT64_FORMAT, content.len, text,
             pl_type_bytes (&layout.type));
    return NULL;
  }
  if (!layout.swapped && !layout.fortran) {
    g_autoptr (GBytes) shared = pl_source_share (source, content);
    return pl_tensor_new_from_bytes (&layout.type, shared);
  }
  PlTensor *tensor = pl_tensor_new (&layout.type);
  if (tensor == NULL)
    pl_fail (error, PL_ERROR_UNSUPPORTED, "there is no memory for it");
  else
    rearrange (&layout, content.data, tensor);
  return tensor;
}

PlElem
pl_npy_elem (PlElem elem)
{
  if (elem != PL_BF16 && !pl_elem_is_narrow (elem))
    return elem;
  return pl_elem_is_real (elem) ? PL_F32 : pl_elem_least (elem) < 0 ? PL_I8 : PL_U8;
}

static gboolean
put_widened (PlEncoder *encoder, const PlTensor *tensor, const PlType *type, GError **error)
{
  g_autoptr (PlTensor) loaded = pl_tensor_load (tensor, error), wide = pl_tensor_new (type);

  if (loaded == NULL)
    return FALSE;
  if (wide == NULL)
    return pl_fail (error, PL_ERROR_UNSUPPORTED, "there is no memory for it");
  for (gsize i = 0; i < loaded->count; i++)
    pl_tensor_set (wide, i, pl_tensor_get (loaded, i));
  pl_encoder_put (encoder, (PlSlice){ wide->size, (guint8 *) wide->raw });
  return TRUE;
}

gboolean
pl_npy_put (PlEncoder *encoder, const PlTensor *tensor, GError **error)
{
  PlType written = tensor->type, *type = &written;
  guint i = 0;

  written.elem = pl_npy_elem (written.elem);
  while (i < G_N_ELEMENTS (dtypes) && dtypes[i].elem != type->elem)
    i++;
  if (i == G_N_ELEMENTS (dtypes))
    return pl_fail (error, PL_ERROR_UNSUPPORTED, "a tensor of %s can be written as .pb, not as .npy",
                    pl_elem_name (type->elem));

  g_autoptr (GString) header = g_string_new_len (MAGIC "\1\0\0\0", MAGIC_SIZE + 4);
  g_string_append_printf (header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                          pl_elem_size (type->elem) == 1 ? '|' : '<', dtypes[i].code);
  for (int axis = 0; axis < type->rank; axis++)
    g_string_append_printf (header, "%" G_GINT64_FORMAT ",", type->dims[axis]);
  g_string_append (header, ")}");
  g_string_append_printf (header, "%*s\n", (int) (-(header->len + 1) % ALIGNMENT), "");
  guint16 size = header->len - MAGIC_SIZE - 4;
  memcpy (header->str + MAGIC_SIZE + 2, &size, sizeof size);

  pl_encoder_put (encoder, (PlSlice){ header->len, (guint8 *) header->str });
  if (written.elem != tensor->type.elem)
    return put_widened (encoder, tensor, type, error);
  pl_encoder_lend_tensor (encoder, tensor);
  return TRUE;
}
