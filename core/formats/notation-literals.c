/* Types, tensors and the values of attributes in the short notation. */
#include "core/formats/notation-private.h"

#include "core/graph/floats.h"
#include "core/graph/text.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static gboolean
read_integer (PlWord word, gint64 *number)
{
  return !word.quoted && g_ascii_string_to_signed (word.text, 10, G_MININT64, G_MAXINT64, number, NULL);
}

static gboolean
read_real (PlWord word, double *number)
{
  char *end;
  *number = g_ascii_strtod (word.text, &end);
  return !word.quoted && end != word.text && *end == '\0';
}

/* Even if it is too large for any type. */
static gboolean
is_whole (PlWord word)
{
  const char *digits = word.text + (word.text[0] == '-' || word.text[0] == '+');
  return !word.quoted && digits[0] != '\0' && digits[strspn (digits, "0123456789")] == '\0';
}

static gboolean
is_truth (PlWord word)
{
  return pl_word_is (word, "true") || pl_word_is (word, "false");
}

gboolean
pl_word_is_literal (const PlScanner *scanner, PlWord word)
{
  double number;
  if (scanner->is_example)
    return !word.quoted && g_ascii_isdigit (word.text[word.text[0] == '-']);
  return is_truth (word)
         || (read_real (word, &number) && (!g_ascii_isalpha (word.text[0]) || pl_word_is (word, "inf")));
}

static PlElem
read_elem (PlScanner *scanner, PlWord word)
{
  static const char *const synonyms[][2] = { { "float", "f32" }, { "double", "f64" }, { "half", "f16" } };
  static const char *const prefixes[][2] = { { "float", "f" }, { "bfloat", "bf" }, { "int", "i" }, { "uint", "u" } };
  PlElem elem = pl_elem_from_name (word.text);

  if (elem != PL_ELEM_UNKNOWN)
    return elem;
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  g_autoptr (GString) typed = g_string_new (word.text);
  for (guint i = 0; i < G_N_ELEMENTS (synonyms); i++)
    if (strcmp (word.text, synonyms[i][0]) == 0)
      g_string_assign (typed, synonyms[i][1]);
  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (typed->str, prefixes[i][0]))
      g_string_replace (typed, prefixes[i][0], prefixes[i][1], 1);
  for (int known = PL_F32; known <= PL_I2; known++)
    g_ptr_array_add (names, (gpointer) pl_elem_name (known));
  g_autofree char *suggestion = pl_text_suggest (typed->str, names);
  pl_scan_fail (scanner, word, "there is no element type %s%s", word.text, suggestion);
  return PL_F32;
}

static PlDim
read_size (PlScanner *scanner, PlWord word)
{
  gint64 number = 0;
  gboolean is_integer = read_integer (word, &number);

  if (!scanner->is_example && !word.quoted && !(is_integer && number >= 0) && strchr ("0123456789+-.", word.text[0]))
    pl_scan_fail (scanner, word, "%s is not a size; write a whole number, a name, or ? for any size", word.text);
  if (scanner->fault != NULL || word.text[0] == '\0' || (!word.quoted && word.text[0] == '?'))
    return PL_DIM_UNKNOWN;
  return is_integer ? number : pl_dim_symbol (word.text);
}

PlType
pl_scan_type (PlScanner *scanner, PlWord elem)
{
  if (!pl_scan_accept (scanner, '['))
    pl_scan_fail (scanner, elem, "expected a type such as f32[2,3], found \"%s\"", elem.text);
  PlType type = { read_elem (scanner, elem), 0, { 0 } };
  g_autoptr (GArray) sizes = pl_scan_words (scanner, ']', "a size");

  if (sizes->len > PL_MAX_RANK)
    pl_scan_fail (scanner, g_array_index (sizes, PlWord, PL_MAX_RANK), "a type has at most %d axes", PL_MAX_RANK);
  else if (sizes->len == 1 && pl_word_is (g_array_index (sizes, PlWord, 0), "..."))
    type.rank = PL_RANK_UNKNOWN;
  else
    for (guint i = 0; i < sizes->len; i++)
      type.dims[type.rank++] = read_size (scanner, g_array_index (sizes, PlWord, i));
  return type;
}

static void
set_real (PlScanner *scanner, PlTensor *tensor, gsize index, PlWord word)
{
  double number, most = pl_float_limits (tensor->type.elem).most;

  if (!read_real (word, &number))
    pl_scan_fail (scanner, word, "%s is not a number", word.text);
  gboolean overflows = isinf (number) && errno == ERANGE;
  if (overflows || (isfinite (number) && !isfinite (pl_float_round (tensor->type.elem, number))))
    pl_scan_fail (scanner, word, "%s does not fit in %s, which ends at %g", word.text, pl_elem_name (tensor->type.elem),
                  most);
  pl_tensor_set (tensor, index, number);
}

static void
set_whole (PlScanner *scanner, PlTensor *tensor, gsize index, PlWord word)
{
  PlElem elem = tensor->type.elem;
  gint64 number = pl_word_is (word, "true");
  guint64 large;
  double real;

  if (elem == PL_U64 && !word.quoted && g_ascii_string_to_unsigned (word.text, 10, 0, G_MAXUINT64, &large, NULL)) {
    ((guint64 *) pl_tensor_fill (tensor))[index] = large;
    return;
  }
  gboolean fits = is_truth (word) || read_integer (word, &number);
  if (!fits && !read_real (word, &real)) {
    pl_scan_fail (scanner, word, "%s is not a number", word.text);
  } else if (!fits && real != floor (real)) {
    pl_scan_fail (scanner, word, "%s is not a whole number, as %s needs", word.text, pl_elem_name (elem));
  } else if (!fits && fabs (real) <= 0x1p53) {
    number = (gint64) real;
    fits = TRUE;
  }
  if (!fits || number < pl_elem_least (elem) || number > pl_elem_most (elem))
    pl_scan_fail (scanner, word, "%s does not fit in %s", word.text, pl_elem_name (elem));
  pl_tensor_set_int (tensor, index, number);
}

static void
set_element (PlScanner *scanner, PlTensor *tensor, gsize index, PlWord word)
{
  gint64 number;

  if (!scanner->is_example)
    (pl_elem_is_real (tensor->type.elem) ? set_real : set_whole) (scanner, tensor, index, word);
  else if (read_integer (word, &number))
    pl_tensor_set_int (tensor, index, number);
  else
    pl_tensor_set (tensor, index, pl_word_is (word, "true") ? 1 : g_ascii_strtod (word.text, NULL));
}

/* Never NULL. With a negative `count` the elements are seeded. */
static const PlTensor *
make_tensor (PlScanner *scanner, PlWord first, const PlType *type, const PlWord *words, gssize count)
{
  g_autofree char *name = pl_type_to_string (type);
  gint64 size = pl_type_bytes (type) >= 0 ? pl_type_count (type) : -1;

  if (!pl_type_is_static (type) || !pl_elem_is_numeric (type->elem))
    pl_scan_fail (scanner, first, "a constant needs fixed sizes and numbers for elements, unlike %s", name);
  else if (!scanner->is_example && (size < 0 || (gsize) size > PL_MAX_NOTATION_ELEMENTS - scanner->n_elements))
    pl_scan_fail (scanner, first, "with %s, the constants exceed the limit of %d elements", name,
                  PL_MAX_NOTATION_ELEMENTS);
  else if (count >= 0 && count != 1 && count != size)
    pl_scan_fail (scanner, first, "%s has %" G_GINT64_FORMAT " elements, and %zd are given", name, size, count);

  g_autoptr (PlTensor) tensor = scanner->fault == NULL ? pl_tensor_new (type) : NULL;
  if (tensor == NULL) {
    pl_scan_fail (scanner, first, "there is no memory for %s", name);
    tensor = pl_tensor_new_ints (NULL, 0);
  }
  scanner->n_elements += tensor->count;
  for (gsize i = 0; scanner->fault == NULL && i < tensor->count; i++) {
    if (count < 0)
      pl_tensor_set (tensor, i, g_rand_double_range (scanner->random, 0.5, 1.5));
    else if (count == 1 && i > 0)
      pl_tensor_copy (tensor, i, tensor, 0, 1);
    else
      set_element (scanner, tensor, i, words[i]);
  }
  return pl_model_hold_tensor (scanner->model, tensor);
}

const PlTensor *
pl_scan_elements (PlScanner *scanner, PlWord first, const PlType *type)
{
  if (!pl_scan_accept (scanner, '{'))
    return make_tensor (scanner, first, type, NULL, -1);
  g_autoptr (GArray) words = pl_scan_words (scanner, '}', "a number");
  return make_tensor (scanner, first, type, (PlWord *) words->data, words->len);
}

static PlElem
elem_by_spelling (const PlScanner *scanner, const PlWord *words, guint count, const PlType *like)
{
  if (like != NULL && pl_elem_is_numeric (like->elem))
    return like->elem;
  if (scanner->is_example)
    return count == 0 || read_integer (words[0], NULL) ? PL_I64 : PL_F32;
  for (guint i = 0; i < count; i++)
    if (!is_whole (words[i]))
      return is_truth (words[i]) ? PL_BOOL : PL_F32;
  return PL_I64;
}

const PlTensor *
pl_scan_vector (PlScanner *scanner, const PlType *like)
{
  PlWord brace = { "{", scanner->at - 1, 1 };
  g_autoptr (GArray) list = pl_scan_words (scanner, '}', "a number");
  const PlWord *words = (PlWord *) list->data;
  PlType type = { PL_I64, 1, { list->len } };

  if (like != NULL && pl_type_is_static (like) && pl_type_count (like) == list->len)
    type = *like;
  type.elem = scanner->is_example ? PL_I64 : elem_by_spelling (scanner, words, list->len, like);
  return make_tensor (scanner, brace, &type, words, list->len);
}

const PlTensor *
pl_scan_scalar (PlScanner *scanner, PlWord word, const PlType *like)
{
  PlType type = like != NULL && pl_type_is_static (like) ? *like : (PlType){ 0 };
  type.elem = elem_by_spelling (scanner, &word, 1, like);
  return make_tensor (scanner, word, &type, &word, 1);
}

static PlAttrKind
kind_by_spelling (const PlScanner *scanner, const PlWord *words, guint count, gboolean is_list)
{
  if (count > 0 && words[0].quoted)
    return is_list ? PL_ATTR_STRINGS : PL_ATTR_STRING;
  if (elem_by_spelling (scanner, words, count, NULL) == PL_F32)
    return is_list ? PL_ATTR_FLOATS : PL_ATTR_FLOAT;
  return is_list ? PL_ATTR_INTS : PL_ATTR_INT;
}

static PlAttr
make_attr (PlScanner *scanner, PlWord name, PlAttrKind kind, const PlWord *words, guint count)
{
  PlAttr attr = { pl_model_copy_string (scanner->model, name.text), kind };

  if (kind == PL_ATTR_STRING || kind == PL_ATTR_STRINGS) {
    g_autofree const char **strings = g_new0 (const char *, count + 1);
    for (guint i = 0; i < count; i++)
      strings[i] = pl_model_copy_string (scanner->model, words[i].text);
    if (kind == PL_ATTR_STRING)
      return pl_attr_string (attr.name, strings[0]);
    attr.count = count;
    attr.strings = pl_model_copy_memory (scanner->model, strings, count * sizeof *strings);
    return attr;
  }

  PlType type = { kind == PL_ATTR_INT || kind == PL_ATTR_INTS ? PL_I64 : PL_F32, 1, { count } };
  const PlTensor *numbers = make_tensor (scanner, name, &type, words, count);
  if (scanner->fault != NULL || kind == PL_ATTR_INT)
    return pl_attr_int (attr.name, scanner->fault == NULL ? pl_tensor_get_int (numbers, 0) : 0);
  if (kind == PL_ATTR_FLOAT)
    return pl_attr_float (attr.name, (float) pl_tensor_get (numbers, 0));
  if (kind == PL_ATTR_INTS)
    return pl_attr_ints (attr.name, pl_tensor_data (numbers), count);
  attr.count = count;
  attr.floats = pl_tensor_data (numbers);
  return attr;
}

PlAttr
pl_scan_attr (PlScanner *scanner, PlWord name, const PlAttrDefinition *definition)
{
  static const char *const wants[PL_ATTR_GRAPHS + 1] = {
    [PL_ATTR_OPAQUE] = "of a kind that the notation cannot write",
    [PL_ATTR_FLOAT] = "one number",
    [PL_ATTR_INT] = "one integer",
    [PL_ATTR_STRING] = "one string",
    [PL_ATTR_TENSOR] = "a tensor such as f32[1]{0}",
    [PL_ATTR_GRAPH] = "a body between < and >",
    [PL_ATTR_FLOATS] = "a list of numbers",
    [PL_ATTR_INTS] = "a list of integers",
    [PL_ATTR_STRINGS] = "a list of strings",
    [PL_ATTR_GRAPHS] = "a list of bodies, which the notation cannot write",
  };
  gboolean is_list = pl_scan_accept (scanner, '[');
  g_autoptr (GArray) list = is_list ? pl_scan_words (scanner, ']', "a number or a string") : NULL;
  PlWord word = is_list ? name : pl_scan_word (scanner, "the value of the attribute");
  const PlWord *words = is_list ? (PlWord *) list->data : &word;
  guint count = is_list ? list->len : 1;
  gboolean is_tensor = !is_list && pl_scan_peek (scanner) == '[';
  PlAttrKind kind = definition != NULL ? definition->fallback.kind
                    : is_tensor        ? PL_ATTR_TENSOR
                                       : kind_by_spelling (scanner, words, count, is_list);
  gboolean is_plural = kind == PL_ATTR_FLOATS || kind == PL_ATTR_INTS || kind == PL_ATTR_STRINGS;
  gboolean is_single = kind == PL_ATTR_FLOAT || kind == PL_ATTR_INT || kind == PL_ATTR_STRING;

  if (is_tensor ? kind != PL_ATTR_TENSOR : !is_plural && (is_list || !is_single))
    pl_scan_fail (scanner, name, "the attribute %s is %s", name.text, wants[kind]);
  if (scanner->fault != NULL)
    return pl_attr_int ("", 0);
  if (is_tensor) {
    PlType type = pl_scan_type (scanner, word);
    return (PlAttr){ pl_model_copy_string (scanner->model, name.text), PL_ATTR_TENSOR,
                     .tensor = pl_scan_elements (scanner, word, &type) };
  }
  if (definition != NULL && definition->names_elem && !is_whole (word))
    return pl_attr_int (pl_model_copy_string (scanner->model, name.text), read_elem (scanner, word));
  return make_attr (scanner, name, kind, words, count);
}

gboolean
pl_notation_read_type (const char *text, PlType *type, GError **error)
{
  g_auto (PlScanner) scanner;
  pl_scan_init (&scanner, text, FALSE);

  *type = pl_scan_type (&scanner, pl_scan_word (&scanner, "a type such as f32[2,3]"));
  pl_scan_expect (&scanner, pl_scan_peek (&scanner) == '\0', "nothing after the type");
  return pl_scan_finish (&scanner, NULL, error);
}

PlTensor *
pl_notation_read_tensor (const char *text, const PlType *like, GError **error)
{
  g_auto (PlScanner) scanner;
  const PlTensor *tensor;
  pl_scan_init (&scanner, text, FALSE);

  if (pl_scan_accept (&scanner, '{')) {
    tensor = pl_scan_vector (&scanner, like);
  } else {
    PlWord word = pl_scan_word (&scanner, "a constant such as 1, {1, 2} or f32[2]{1, 2}");
    if (pl_scan_peek (&scanner) == '[') {
      PlType type = pl_scan_type (&scanner, word);
      pl_scan_expect (&scanner, pl_scan_peek (&scanner) == '{', "the elements in braces");
      tensor = pl_scan_elements (&scanner, word, &type);
    } else {
      tensor = pl_scan_scalar (&scanner, word, like);
    }
  }
  pl_scan_expect (&scanner, pl_scan_peek (&scanner) == '\0', "nothing after the constant");
  return pl_scan_finish (&scanner, NULL, error) ? pl_tensor_ref (tensor) : NULL;
}
