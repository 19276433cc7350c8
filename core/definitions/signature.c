/* Reads a signature, as definition.h describes it. The definition's names point into one copy of the text. */
#include "core/definitions/signature-private.h"

#include "core/graph/error.h"

#include <string.h>

#define BIT(elem) ((PlTypeSet) 1 << (elem))
#define FLOATS (BIT (PL_F16) | BIT (PL_F32) | BIT (PL_F64))
#define SIGNED (BIT (PL_I8) | BIT (PL_I16) | BIT (PL_I32) | BIT (PL_I64))
#define UNSIGNED (BIT (PL_U8) | BIT (PL_U16) | BIT (PL_U32) | BIT (PL_U64))

#define LAST_ELEM_IN_SET 60

enum { FIRST_COMPLEX = 14, FIRST_F8 = 17 };

static const struct {
  const char *name;
  PlTypeSet types;
} groups[] = {
  { "seq", PL_TYPES_SEQUENCE },
  { "optional", PL_TYPES_OPTIONAL },
  { "map", PL_TYPES_MAP },
  { "floats", FLOATS },
  { "signed", SIGNED },
  { "unsigned", UNSIGNED },
  { "plain", FLOATS | SIGNED | UNSIGNED | BIT (PL_BOOL) },
  { "complex", (PlTypeSet) 3 << FIRST_COMPLEX },
  { "f8", (PlTypeSet) 15 << FIRST_F8 },
  { "any", G_MAXUINT64 },
};

static const char *const kinds[] = {
  [PL_ATTR_OPAQUE] = "other",    [PL_ATTR_FLOAT] = "float",   [PL_ATTR_INT] = "int",       [PL_ATTR_STRING] = "string",
  [PL_ATTR_TENSOR] = "tensor",   [PL_ATTR_GRAPH] = "graph",   [PL_ATTR_FLOATS] = "floats", [PL_ATTR_INTS] = "ints",
  [PL_ATTR_STRINGS] = "strings", [PL_ATTR_GRAPHS] = "graphs",
};

const char *
pl_attr_kind_name (PlAttrKind kind)
{
  return kinds[kind];
}

gboolean
pl_type_set_has (PlTypeSet types, PlElem elem)
{
  if (elem == PL_SEQUENCE)
    return (types & PL_TYPES_SEQUENCE) != 0;
  return elem <= LAST_ELEM_IN_SET ? (types & BIT (elem)) != 0 : types == G_MAXUINT64;
}

char *
pl_type_set_to_string (PlTypeSet types)
{
  static const char *const containers[] = { "a sequence", "an optional", "a map" };
  GString *text = g_string_new (NULL);

  if (types == G_MAXUINT64)
    return g_string_free (g_string_append (text, "any type"), FALSE);
  for (int bit = 0; types != 0; bit++) {
    if (!(types & BIT (bit)))
      continue;
    types &= ~BIT (bit);
    g_string_append (text, text->len == 0 ? "" : types == 0 ? " or " : ", ");
    g_string_append (text, bit > LAST_ELEM_IN_SET ? containers[bit - LAST_ELEM_IN_SET - 1] : pl_elem_name (bit));
  }
  return g_string_free (text, FALSE);
}

/* Ends `word` at its first `mark`, and returns what follows, or NULL. */
static char *
cut (char *word, char mark)
{
  char *at = strchr (word, mark);
  if (at != NULL)
    *at++ = '\0';
  return at;
}

static gboolean
read_types (char *list, PlTypeSet *types, GError **error)
{
  for (char *name; (name = strsep (&list, ",")) != NULL;) {
    guint i = 0;
    while (i < G_N_ELEMENTS (groups) && strcmp (groups[i].name, name) != 0)
      i++;
    PlElem elem = i < G_N_ELEMENTS (groups) ? PL_ELEM_UNKNOWN : pl_elem_from_name (name);
    if (i == G_N_ELEMENTS (groups) && (elem == PL_ELEM_UNKNOWN || elem > LAST_ELEM_IN_SET))
      return pl_fail (error, PL_ERROR_INVALID, "%s is no type", name);
    *types |= i < G_N_ELEMENTS (groups) ? groups[i].types : BIT (elem);
  }
  return TRUE;
}

/* Takes the last character off `name` if it is one of `marks`, and returns it. */
static char
take_mark (char *name, const char *marks)
{
  char *at = name + strcspn (name, marks), mark = *at;
  *at = '\0';
  return mark;
}

static gboolean
read_parameter (char *word, PlParameter *parameter, GError **error)
{
  char *types = cut (word, ':');
  if (types == NULL)
    return pl_fail (error, PL_ERROR_INVALID, "expected NAME:TYPES, and found %s", word);

  char mark = take_mark (word, "?+*");
  const char *attribute = cut (word, '/');
  *parameter = (PlParameter){ .name = word,
                              .attribute = attribute != NULL ? attribute : word,
                              .variable = g_ascii_isupper (*types) ? types : NULL,
                              .optional = mark == '?' || mark == '*',
                              .variadic = mark == '+' || mark == '*' };
  return parameter->variable != NULL || read_types (types, &parameter->types, error);
}

static void
read_default (char *text, PlAttrDefinition *definition)
{
  PlAttr *attr = &definition->fallback;

  definition->repeats = attr->kind == PL_ATTR_INTS && g_str_has_suffix (text, "...");
  if (attr->kind == PL_ATTR_INT) {
    attr->i = g_ascii_strtoll (text, NULL, 10);
  } else if (attr->kind == PL_ATTR_FLOAT) {
    attr->f = (float) g_ascii_strtod (text, NULL);
  } else if (attr->kind == PL_ATTR_STRING) {
    attr->s = text;
  } else {
    void *items = g_malloc_n (strlen (text) + 1, sizeof (gint64));
    attr->ints = items; /* the members of the union share their start */
    for (char *item; (item = strsep (&text, ",")) != NULL; attr->count++) {
      if (attr->kind == PL_ATTR_INTS)
        ((gint64 *) items)[attr->count] = g_ascii_strtoll (item, NULL, 10);
      else if (attr->kind == PL_ATTR_FLOATS)
        ((float *) items)[attr->count] = (float) g_ascii_strtod (item, NULL);
      else
        ((char **) items)[attr->count] = item;
    }
  }
}

static gboolean
read_attr (char *word, PlAttrDefinition *definition, GError **error)
{
  char *fallback = cut (word, '=');
  const char *kind_name = cut (word, ':');
  gboolean optional = take_mark (word, "?") != '\0', names_elem = g_strcmp0 (kind_name, "elem") == 0;
  PlAttrKind kind = names_elem ? PL_ATTR_INT : PL_ATTR_OPAQUE;

  while (!names_elem && kind < G_N_ELEMENTS (kinds) && (kinds[kind] == NULL || g_strcmp0 (kinds[kind], kind_name) != 0))
    kind++;
  if (kind == G_N_ELEMENTS (kinds))
    return pl_fail (error, PL_ERROR_INVALID, "the attribute %s needs a kind, such as int or floats", word);
  if (fallback != NULL
      && (kind == PL_ATTR_OPAQUE || kind == PL_ATTR_TENSOR || kind == PL_ATTR_GRAPH || kind == PL_ATTR_GRAPHS))
    return pl_fail (error, PL_ERROR_INVALID, "the attribute %s cannot have a default", word);

  *definition = (PlAttrDefinition){ .fallback = { .name = word, .kind = kind },
                                    .required = !optional && fallback == NULL,
                                    .has_default = fallback != NULL,
                                    .names_elem = names_elem };
  if (fallback != NULL)
    read_default (fallback, definition);
  return TRUE;
}

static gboolean
read_variable (char *word, PlParameter *parameters, guint count, GError **error)
{
  char *list = cut (word, '=');
  PlTypeSet types = 0;

  if (!read_types (list, &types, error))
    return FALSE;
  for (guint i = 0; i < count; i++)
    if (g_strcmp0 (parameters[i].variable, word) == 0)
      parameters[i].types = types;
  return TRUE;
}

gboolean
pl_signature_read (const char *signature, PlDefinition *definition, GError **error)
{
  enum { OPERANDS, RESULTS, ATTRS, VARIABLES } part = OPERANDS;
  gsize most = 0;

  for (const char *at = signature; (at = strchr (at, ':')) != NULL; at++)
    most++;
  /* One block, which the definition points to the start of. */
  g_autofree PlParameter *parameters =
      g_malloc0 (++most * (sizeof (PlParameter) + sizeof (PlAttrDefinition)) + strlen (signature) + 1);
  PlAttrDefinition *attrs = (PlAttrDefinition *) (parameters + most);
  char *rest = (char *) (attrs + most);
  guint n_parameters = 0;
  gboolean ok = TRUE;

  g_stpcpy (rest, signature);
  for (char *word; ok && (word = strsep (&rest, " ")) != NULL;) {
    if (strcmp (word, "deprecated") == 0)
      definition->deprecated = true;
    else if (strcmp (word, "unofficial") == 0)
      definition->unofficial = true;
    else if (strcmp (word, "->") == 0 && part == OPERANDS)
      part = RESULTS;
    else if (strcmp (word, "with") == 0 || strcmp (word, "where") == 0)
      part = word[1] == 'i' ? ATTRS : VARIABLES;
    else if (*word != '\0')
      ok = part == VARIABLES ? read_variable (word, parameters, n_parameters, error)
           : part == ATTRS   ? read_attr (word, &attrs[definition->n_attrs++], error)
                             : read_parameter (word, &parameters[n_parameters++], error);
    if (part == OPERANDS)
      definition->n_operands = n_parameters;
  }
  for (guint i = 0; ok && i < n_parameters; i++)
    if (parameters[i].types == 0)
      return pl_fail (error, PL_ERROR_INVALID, "no `where` gives the types of %s", parameters[i].variable);
  if (!ok || (n_parameters == definition->n_operands && !pl_fail (error, PL_ERROR_INVALID, "no result follows a `->`")))
    return FALSE;

  definition->n_results = n_parameters - definition->n_operands;
  definition->results = parameters + definition->n_operands;
  definition->attrs = attrs;
  definition->operands = g_steal_pointer (&parameters);
  return TRUE;
}
