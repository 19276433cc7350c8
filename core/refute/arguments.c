/* Contents for the attributes and integer operands that a rule leaves open. A definition gives only their names and
 * kinds, so these are guesses from the names, and the shape rule rejects the bad ones. */
#include "core/refute/instance-private.h"

#include "core/graph/text.h"

#include <string.h>

static PlDim
choose_axis (PlChoices *choices, guint site, int rank)
{
  PlDim axis = pl_choose (choices, "axis", site, MAX (rank, 1));
  return pl_choose (choices, "from the end", site, 2) ? -1 - axis : axis;
}

static void
choose_order (PlChoices *choices, guint site, int rank, PlDatum *list)
{
  for (list->count = 0; (int) list->count < rank; list->count++) {
    guint last = list->count, other = last - pl_choose (choices, "order", pl_site (site, last), last + 1);
    list->list[last] = last;
    list->list[last] = list->list[other];
    list->list[other] = last;
  }
}

/* Some operators count axes in their result, which has more. */
static void
choose_axes (PlChoices *choices, guint site, int rank, PlDatum *list)
{
  rank = MIN (MAX (rank + (int) pl_choose_rarely (choices, "more axes", site, 3, 15), 1), PL_MAX_RANK);
  choose_order (choices, site, rank, list);
  list->count =
      pl_choose_rarely (choices, "no axes", site, 2, 5) ? 0 : 1 + pl_choose_rarely (choices, "axes", site, rank, 40);
  for (guint i = 0; i < list->count; i++)
    list->list[i] -= pl_choose (choices, "from the end", site, 2) ? rank : 0;
}

/* As many elements as the data has, or else a shape that it may broadcast to. */
static void
choose_shape (PlChoices *choices, guint site, const PlType *data, PlDatum *list)
{
  PlType type = *data;
  PlDatum order;

  pl_vary_shape (choices, site, &type, 25);
  choose_order (choices, site, type.rank, &order);
  for (guint i = 0; i < order.count; i++) {
    PlDim size = type.dims[order.list[i]];
    guint way = pl_choose_rarely (choices, "regrouped", pl_site (site, i), 4, 40);
    if (way == 1 && list->count > 0) {
      list->list[list->count - 1] *= size;
      continue;
    }
    PlDim factor = way == 3 && size % 2 == 0 ? 2 : 1;
    if (way >= 2)
      list->list[list->count++] = factor;
    list->list[list->count++] = size / factor;
  }

  guint special = pl_choose_rarely (choices, "special size", site, 3, 50);
  if (special > 0 && list->count > 0)
    list->list[pl_choose (choices, "special axis", site, list->count)] = special == 1 ? -1 : 0;
}

void
pl_choose_integers (PlChoices *choices, guint site, const char *name, const PlType *data, PlDatum *result)
{
  static const PlDim counts[] = { 1, 1, 1, 2, 2, 3 }, margins[] = { 0, 0, 1, 1, 2 };
  static const PlDim places[] = { 0, 1, 1, -1, 2, -2, 3, G_MAXINT32, -G_MAXINT32 };
  PlType known = pl_type_is_static (data) ? *data : (PlType){ data->elem, 1, { 2 } };
  gboolean is_place = pl_text_has_word ("starts ends steps indices", name), is_margin = strstr (name, "pad") != NULL;
  gboolean is_list = g_str_has_suffix (name, "s") && strcmp (name, "indices") != 0;
  int rank = known.rank, spatial = MAX (rank - 2, 1);

  pl_datum_set_list (result, NULL, 0);
  if (g_str_has_suffix (name, "axis")) {
    pl_datum_set_integer (result, choose_axis (choices, site, rank));
  } else if (strcmp (name, "axes") == 0) {
    choose_axes (choices, site, rank, result);
  } else if (strcmp (name, "perm") == 0) {
    choose_order (choices, site, rank, result);
  } else if (strcmp (name, "shape") == 0) {
    choose_shape (choices, site, &known, result);
  } else {
    int lengths[] = { is_place ? 1 : spatial, is_place ? 1 : spatial, rank, 2, -1 };
    int length = lengths[pl_choose (choices, "length", site, G_N_ELEMENTS (lengths) - is_list)];
    for (int i = 0; i < ABS (length) * (is_margin ? 2 : 1); i++)
      result->list[result->count++] = is_place    ? PL_CHOOSE_FROM (choices, "item", pl_site (site, i), places)
                                      : is_margin ? PL_CHOOSE_FROM (choices, "item", pl_site (site, i), margins)
                                                  : PL_CHOOSE_FROM (choices, "item", pl_site (site, i), counts);
    if (length < 0)
      pl_datum_set_integer (result, result->list[0]);
  }
}

static const char *
choose_word (PlChoices *choices, guint site, const char *name, PlModel *model)
{
  static const char *const known[][2] = {
    { "approximate", "none tanh" },
    { "auto_pad", "NOTSET VALID SAME_UPPER SAME_LOWER" },
    { "coordinate_transformation_mode", "half_pixel asymmetric align_corners pytorch_half_pixel" },
    { "direction", "forward reverse bidirectional LEFT RIGHT" },
    { "equation", "ij->ji ij,jk->ik ij,kj->ik ...ij,...jk->...ik i,i->" },
    { "mode", "constant reflect edge wrap nearest linear cubic DCR CRD avg max" },
    { "nearest_mode", "round_prefer_floor round_prefer_ceil floor ceil" },
    { "padding_mode", "zeros border reflection" },
    { "reduction", "none add mul max min sum mean" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (known); i++) {
    if (strcmp (known[i][0], name) == 0) {
      g_auto (GStrv) words = g_strsplit (known[i][1], " ", -1);
      return pl_model_copy_string (model, words[pl_choose (choices, "word", site, g_strv_length (words))]);
    }
  }
  return NULL;
}

/* A body that gives one constant. */
static PlGraph *
make_body (PlModel *model, const char *name, PlTensor *tensor)
{
  PlGraph *body = pl_model_add_graph (model, name);
  g_autofree char *unique = g_strdup_printf ("%s_%u", name, body->id);
  PlValue *value = pl_model_add_value (model, unique);

  pl_graph_add (body, &(PlNode){ .kind = PL_NODE_CONST, .n_outputs = 1, .outputs = &value, .tensor = tensor });
  pl_graph_add (body, &(PlNode){ .kind = PL_NODE_OUTPUT, .name = unique, .n_inputs = 1, .inputs = &value });
  return body;
}

static PlDim
choose_integer (PlChoices *choices, guint site, const PlAttrDefinition *definition, const PlType *data)
{
  const char *name = definition->fallback.name;
  gboolean counts = strstr (name, "group") != NULL || strstr (name, "num") != NULL || strstr (name, "size") != NULL
                    || strstr (name, "dim") != NULL || strcmp (name, "p") == 0;

  if (definition->names_elem)
    return pl_choose_elem (choices, site, G_MAXUINT64);
  if (g_str_has_suffix (name, "axis") || pl_text_has_word ("start end", name))
    return choose_axis (choices, site, data->rank);
  return counts ? pl_choose_size (choices, site) : pl_choose (choices, "flag", site, 2);
}

void
pl_choose_attr (PlChoices *choices, guint site, const PlAttrDefinition *definition, const PlType *data, PlModel *model,
                PlDatum *result)
{
  static const float reals[] = { 1, 2, 0.5f, 0, -1, 0.1f, 3 }, epsilons[] = { 1e-5f, 1e-3f, 0.1f, 1e-12f };
  PlAttr attr = { definition->fallback.name, definition->fallback.kind };
  g_autoptr (PlTensor) tensor = NULL;

  result->kind = PL_DATUM_NONE;
  if (!definition->required && !pl_choose_rarely (choices, "given", site, 2, 75))
    return;
  switch (attr.kind) {
  case PL_ATTR_INT: attr.i = choose_integer (choices, site, definition, data); break;
  case PL_ATTR_INTS: pl_choose_integers (choices, site, attr.name, data, result); return;
  case PL_ATTR_FLOAT:
    attr.f = strcmp (attr.name, "epsilon") == 0 ? PL_CHOOSE_FROM (choices, "real", site, epsilons)
                                                : PL_CHOOSE_FROM (choices, "real", site, reals);
    break;
  case PL_ATTR_STRING:
    if ((attr.s = choose_word (choices, site, attr.name, model)) == NULL)
      return;
    break;
  case PL_ATTR_TENSOR:
    tensor = pl_choose_tensor (choices, site, &(PlType){ PL_F32, 1, { 1 } });
    attr.tensor = tensor;
    break;
  case PL_ATTR_GRAPH:
    tensor = pl_choose_tensor (choices, site, &(PlType){ PL_F32, 1, { 2 } });
    attr.graph = make_body (model, attr.name, tensor);
    break;
  default: return;
  }
  pl_datum_set_attr (result, pl_model_copy_attrs (model, &attr, 1));
}
