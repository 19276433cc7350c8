/* Builds a graph that a rule's pattern describes.
 *
 * It walks the terms in the matcher's order, so that a name is bound before a number is computed from it, and it binds
 * names with the matcher's own functions. What the pattern leaves open is chosen to suit the operator's definition and
 * the operands made so far. Conditions are not looked at: the rule tests them when it is tried on the graph. */
#include "core/refute/instance-private.h"

#include "core/eval/op.h"
#include "core/rewrite/match-private.h"

#include <string.h>

enum { MOST_INPUTS = 32, MOST_OUTPUTS = 16, MOST_ATTRS = 32 };

typedef struct {
  PlInstance *instance;
  PlChoices *choices;
  PlBindings bindings;
  GHashTable *names;
  GPtrArray *leaves, *results; /* of PlValue */
  guint depth;
} Builder;

/* A node in the making. */
typedef struct {
  const PlDefinition *definition; /* may be NULL */
  PlValue *inputs[MOST_INPUTS];
  PlAttr attrs[MOST_ATTRS];
  guint n_inputs, n_attrs;
} Draft;

/* What is asked of a value: by its reader, and by the terms on the way to it. */
typedef struct {
  const Draft *reader; /* NULL for the root */
  guint index, site, port;
  const char *name;
  PlElem elem;
  const PlTerm *shape, *elements;
  gboolean constant, scalar, floating;
} Wish;

static PlValue *build (Builder *builder, const PlTerm *term, Wish wish);

static PlValue *
add_value (Builder *builder, const char *name)
{
  g_autofree char *unique = g_strdup (name);

  for (int number = 2; g_hash_table_contains (builder->names, unique); number++) {
    g_free (unique);
    unique = g_strdup_printf ("%s_%d", name, number);
  }
  PlValue *value = pl_model_add_value (builder->instance->model, unique);
  g_hash_table_add (builder->names, (gpointer) value->name);
  return value;
}

/* An Input, unless there is a tensor. */
static PlValue *
add_leaf (Builder *builder, const char *name, const PlType *type, PlTensor *tensor)
{
  PlModel *model = builder->instance->model;
  PlValue *value = add_value (builder, name != NULL && *name != '\0' ? name : tensor != NULL ? "constant" : "input");
  PlNode draft = {
    .kind = tensor != NULL ? PL_NODE_CONST : PL_NODE_INPUT, .n_outputs = 1, .outputs = &value, .tensor = tensor
  };

  if (tensor == NULL) {
    value->declared = pl_model_copy_memory (model, type, sizeof *type);
    g_array_append_vals (builder->instance->input_types, type, 1);
  }
  return pl_instance_admits (pl_graph_add (model->graph, &draft)) ? value : NULL;
}

static const PlParameter *
parameter_of (const Draft *reader, guint index)
{
  return reader != NULL && reader->definition != NULL ? pl_definition_operand (reader->definition, index) : NULL;
}

static const PlType *
first_operand_type (const Draft *reader)
{
  static const PlType unknown = { PL_ELEM_UNKNOWN, PL_RANK_UNKNOWN };

  for (guint i = 0; reader != NULL && i < reader->n_inputs; i++)
    if (reader->inputs[i] != NULL)
      return &reader->inputs[i]->facts.type;
  return &unknown;
}

/* That of an operand which must have the same, or else mostly the one that the whole graph prefers. */
static PlElem
choose_elem (Builder *builder, const Wish *wish)
{
  const PlParameter *parameter = parameter_of (wish->reader, wish->index);
  PlTypeSet types = parameter != NULL ? parameter->types : G_MAXUINT64;

  if (wish->elem != PL_ELEM_UNKNOWN)
    return wish->elem;
  for (guint i = 0;
       parameter != NULL && parameter->variable != NULL && wish->reader != NULL && i < wish->reader->n_inputs; i++) {
    const PlParameter *other = parameter_of (wish->reader, i);
    if (wish->reader->inputs[i] != NULL && other != NULL && g_strcmp0 (other->variable, parameter->variable) == 0)
      return wish->reader->inputs[i]->facts.type.elem;
  }
  if (wish->floating)
    types &= 1U << PL_F32 | 1U << PL_F64 | 1U << PL_F16 | 1U << PL_BF16;

  PlElem usual = pl_choose_elem (builder->choices, 0, G_MAXUINT64);
  if (!pl_type_set_has (types, usual))
    return pl_choose_elem (builder->choices, 1, types);
  return pl_choose_rarely (builder->choices, "own type", wish->site, 2, 10)
             ? pl_choose_elem (builder->choices, wish->site, types)
             : usual;
}

/* Whether the matcher would bind `term` to whatever it meets. */
static gboolean
is_open (const Builder *builder, const PlTerm *term)
{
  term = pl_term_resolve (builder->bindings.pattern, term);
  return term->kind == PL_TERM_BLANK || (term->kind == PL_TERM_NAME && !builder->bindings.is_bound[term->slot]);
}

/* The items of a LIST. Open ones are sizes, or else come from `guess`. */
static gboolean
make_list (Builder *builder, const PlTerm *list, guint site, const PlDatum *guess, PlDatum *result)
{
  pl_datum_set_list (result, NULL, 0);
  for (guint i = 0; i < list->n_operands; i++) {
    const PlTerm *term = list->operands[i], *name = pl_term_resolve (builder->bindings.pattern, term);
    guint at = name->kind == PL_TERM_NAME ? pl_site (0, name->slot) : pl_site (site, i);
    PlDatum item = { PL_DATUM_LIST };

    if (is_open (builder, term)) {
      item.count = term->variadic ? pl_choose (builder->choices, "items", at, 4) : 1;
      for (guint n = 0; n < item.count; n++)
        item.list[n] = guess != NULL && result->count + n < guess->count
                           ? guess->list[result->count + n]
                           : pl_choose_size (builder->choices, pl_site (at, n));
    } else if (!pl_term_evaluate (&builder->bindings, term, &item)
               || (item.kind != PL_DATUM_LIST && !pl_datum_convert (builder->bindings.match, &item, 'i'))) {
      return FALSE;
    }
    guint count = item.kind == PL_DATUM_LIST ? item.count : 1;
    if (result->count + count > PL_LONGEST_LIST)
      return FALSE;
    for (guint n = 0; n < count; n++)
      result->list[result->count++] = item.kind == PL_DATUM_LIST ? item.list[n] : item.integer;
  }
  return TRUE;
}

static gboolean
choose_type (Builder *builder, const Wish *wish, gboolean is_one_number, PlType *type)
{
  static const int ranks[] = { 0, 1, 1, 2, 2, 2, 3, 3, 4, 4 };
  const PlType *neighbour = first_operand_type (wish->reader);
  PlChoices *choices = builder->choices;
  PlDatum sizes;

  *type = *neighbour;
  type->elem = choose_elem (builder, wish);
  if (wish->shape != NULL) {
    if (!make_list (builder, wish->shape, wish->site, NULL, &sizes) || sizes.count > PL_MAX_RANK)
      return FALSE;
    type->rank = (int) sizes.count;
    memcpy (type->dims, sizes.list, sizes.count * sizeof (PlDim));
  } else if (wish->scalar || (is_one_number && !pl_choose_rarely (choices, "repeated", wish->site, 2, 8))) {
    type->rank = (int) pl_choose_rarely (choices, "rank", wish->site, 5, 12);
    for (int i = 0; i < type->rank; i++)
      type->dims[i] = 1;
  } else {
    gboolean is_first = !pl_type_is_static (neighbour);
    type->rank = is_first ? PL_CHOOSE_FROM (choices, "rank", 0, ranks) : type->rank;
    for (int i = 0; is_first && i < type->rank; i++)
      type->dims[i] = pl_choose_size (choices, type->rank - i);
    pl_vary_shape (choices, wish->site, type, is_first ? 25 : 60);
  }
  return pl_type_bytes (type) >= 0 && pl_type_bytes (type) < G_MAXINT32 / 1024 && pl_elem_is_numeric (type->elem);
}

/* A constant that holds a number, a list or a tensor. */
static PlValue *
add_constant (Builder *builder, PlDatum *datum, const Wish *wish)
{
  if (datum->kind == PL_DATUM_VALUE)
    return datum->value;

  const PlTensor *source = datum->kind == PL_DATUM_TENSOR ? datum->tensor : NULL;
  const PlAttr *reals = datum->kind == PL_DATUM_ATTR && datum->attr->kind == PL_ATTR_FLOATS ? datum->attr : NULL;
  gboolean is_one =
      datum->kind == PL_DATUM_INTEGER || datum->kind == PL_DATUM_REAL || (source != NULL && source->count == 1);
  PlType type = { choose_elem (builder, wish), 1, { reals != NULL ? reals->count : datum->count } };

  if (is_one || (source != NULL && wish->shape != NULL)) {
    if (!choose_type (builder, wish, TRUE, &type) || (!is_one && pl_type_count (&type) != (PlDim) source->count))
      return NULL;
  } else if (source != NULL) {
    type.rank = source->type.rank;
    memcpy (type.dims, source->type.dims, sizeof type.dims);
  } else if (datum->kind != PL_DATUM_LIST && reals == NULL) {
    return NULL;
  }

  g_autoptr (PlTensor) tensor = pl_tensor_new (&type);
  for (gsize i = 0; tensor != NULL && i < tensor->count; i++)
    if (source != NULL && !pl_elem_is_float (source->type.elem))
      pl_tensor_set_int (tensor, i, pl_tensor_get_int (source, is_one ? 0 : i));
    else if (source != NULL)
      pl_tensor_set (tensor, i, pl_tensor_get (source, is_one ? 0 : i));
    else if (reals != NULL || datum->kind == PL_DATUM_REAL)
      pl_tensor_set (tensor, i, reals != NULL ? reals->floats[i] : datum->real);
    else
      pl_tensor_set_int (tensor, i, is_one ? datum->integer : datum->list[i]);
  return tensor != NULL ? add_leaf (builder, wish->name, &type, tensor) : NULL;
}

/* An operand that takes only indices, sizes or axes. */
static gboolean
is_argument (const PlParameter *parameter)
{
  return parameter != NULL && (parameter->types & ~(PlTypeSet) (1U << PL_I32 | 1U << PL_I64)) == 0;
}

/* Any value will do. */
static PlValue *
build_leaf (Builder *builder, const Wish *wish)
{
  const PlParameter *parameter = parameter_of (wish->reader, wish->index);
  PlChoices *choices = builder->choices;
  PlDatum datum;
  PlType type;

  if (wish->elements != NULL)
    return add_constant (builder, &(PlDatum){ PL_DATUM_TENSOR, .tensor = wish->elements->elements }, wish);
  /* Indices may have any shape, and may be inputs. */
  if (is_argument (parameter) && wish->shape == NULL && !wish->scalar
      && !((strstr (parameter->name, "indices") != NULL || strstr (parameter->name, "ids") != NULL)
           && pl_choose (choices, "any tensor", wish->site, 2))) {
    pl_choose_integers (choices, wish->site, parameter->attribute, first_operand_type (wish->reader), &datum);
    return add_constant (builder, &datum, wish);
  }

  guint twin = pl_choose_rarely (choices, "same as", wish->site, builder->leaves->len + 1, 3);
  if (twin > 0)
    return builder->leaves->pdata[twin - 1];
  if (!choose_type (builder, wish, FALSE, &type))
    return NULL;

  gboolean is_constant = wish->constant || wish->scalar || pl_choose_rarely (choices, "constant", wish->site, 2, 15);
  g_autoptr (PlTensor) tensor = is_constant ? pl_choose_tensor (choices, wish->site, &type) : NULL;
  PlValue *value = is_constant && tensor == NULL ? NULL : add_leaf (builder, wish->name, &type, tensor);
  if (value != NULL)
    g_ptr_array_add (builder->leaves, value);
  return value;
}

/* What an expression gives, with the names in it that are still free chosen to suit the argument `name`. */
static gboolean
make_numbers (Builder *builder, const PlTerm *term, guint site, const char *name, const PlType *data, PlDatum *result)
{
  const PlTerm *content = pl_term_resolve (builder->bindings.pattern, term);
  PlDatum guess;

  if (content->kind == PL_TERM_CHOICE)
    return make_numbers (builder,
                         content->operands[pl_choose (builder->choices, "alternative", site, content->n_operands)],
                         pl_site (site, 0), name, data, result);
  if (content->kind == PL_TERM_LIST) {
    pl_choose_integers (builder->choices, site, name, data, &guess);
    return make_list (builder, content, site, guess.kind == PL_DATUM_LIST ? &guess : NULL, result);
  }
  if (content->kind != PL_TERM_CALL || content->form != PL_FORM_LAST || !is_open (builder, content->operands[0]))
    return pl_term_evaluate (&builder->bindings, term, result);

  pl_datum_set_list (result, NULL, 0);
  result->count = 1 + pl_choose_rarely (builder->choices, "last axes", site, MAX (data->rank, 1), 40);
  for (guint i = 0; i < result->count; i++)
    result->list[i] = (PlDim) i - result->count;
  return TRUE;
}

/* The same axes, counted from the other end. */
static void
turn_axes (PlDatum *axes, int rank)
{
  PlDim *items = axes->kind == PL_DATUM_LIST ? axes->list : &axes->integer;
  guint count = axes->kind == PL_DATUM_LIST ? axes->count : axes->kind == PL_DATUM_INTEGER;

  for (guint i = 0; i < count; i++)
    items[i] += items[i] < 0 ? rank : -rank;
}

/* As an attribute or as an input, whichever the opset has. */
static gboolean
add_argument (Builder *builder, Draft *draft, const PlTermAttr *argument, guint site)
{
  const PlDefinition *definition = draft->definition;
  const PlAttrDefinition *known = definition != NULL ? pl_definition_attr (definition, argument->name) : NULL;
  int index = known == NULL && definition != NULL ? pl_definition_find_operand (definition, argument->name) : -1;
  const PlType *data = first_operand_type (draft);
  PlModel *model = builder->instance->model;
  Wish wish = { draft, index, site, .name = argument->name, .constant = TRUE };
  PlDatum datum = { PL_DATUM_NONE };
  gboolean is_free = is_open (builder, argument->value);

  if (!is_free && !make_numbers (builder, argument->value, site, argument->name, data, &datum))
    return FALSE;
  if (is_free && known != NULL)
    pl_choose_attr (builder->choices, site, known, data, model, &datum);
  else if (!is_free && g_str_has_prefix (argument->name, "ax") && data->rank > 0
           && pl_choose_rarely (builder->choices, "other end", site, 2, 25))
    turn_axes (&datum, data->rank);

  if (index >= 0 && index < MOST_INPUTS) {
    if (is_free ? parameter_of (draft, index)->optional && !pl_choose_rarely (builder->choices, "given", site, 2, 75)
                : datum.kind == PL_DATUM_NONE)
      return TRUE;
    if (datum.kind == PL_DATUM_INTEGER && g_str_has_suffix (argument->name, "s"))
      pl_datum_set_list (&datum, &(PlDim){ datum.integer }, 1);
    draft->inputs[index] = is_free ? build_leaf (builder, &wish) : add_constant (builder, &datum, &wish);
    draft->n_inputs = MAX (draft->n_inputs, (guint) index + 1);
    return draft->inputs[index] != NULL;
  }

  float floats[PL_LONGEST_LIST];
  PlAttr attr;
  if (datum.kind == PL_DATUM_NONE)
    return TRUE;
  if (draft->n_attrs == MOST_ATTRS || (datum.kind == PL_DATUM_VALUE && !pl_datum_read_content (&datum))
      || !pl_datum_to_attr (&datum, known != NULL ? known->fallback.kind : PL_ATTR_OPAQUE, floats, &attr)
      || (attr.kind == PL_ATTR_GRAPH && !is_free))
    return FALSE;
  attr.name = argument->name;
  draft->attrs[draft->n_attrs++] = *pl_model_copy_attrs (model, &attr, 1);
  return TRUE;
}

/* How many inputs an operand stands for. */
static guint
count_inputs (Builder *builder, const PlTerm *operand, guint site)
{
  const PlBindings *bindings = &builder->bindings;
  gboolean is_bound = operand->kind == PL_TERM_NAME && bindings->is_bound[operand->slot];

  if (!operand->variadic)
    return 1;
  return is_bound ? bindings->data[operand->slot].count : pl_choose (builder->choices, "operands", site, 3);
}

static gboolean
add_operand (Builder *builder, Draft *draft, const PlTerm *term, guint first, guint count, guint site)
{
  PlBindings *bindings = &builder->bindings;
  PlDatum *datum = term->kind == PL_TERM_NAME ? &bindings->data[term->slot] : NULL;
  gboolean is_bound = datum != NULL && bindings->is_bound[term->slot];

  if (!term->variadic)
    return term->kind == PL_TERM_BLANK || (term->optional && !pl_choose (builder->choices, "given", site, 2))
           || (draft->inputs[first] = build (builder, term, (Wish){ draft, first, site })) != NULL;
  if (is_bound && (datum->kind != PL_DATUM_VALUES || datum->count != count))
    return FALSE;
  for (guint i = 0; i < count; i++) {
    Wish wish = { draft, first + i, pl_site (site, i) };
    if ((draft->inputs[first + i] = is_bound ? datum->values[i] : build_leaf (builder, &wish)) == NULL)
      return FALSE;
  }
  if (datum != NULL) {
    gsize size = count * sizeof (PlValue *);
    *datum = (PlDatum){ PL_DATUM_VALUES, count,
                        .values = pl_model_copy_memory (builder->instance->model, draft->inputs + first, size) };
    bindings->is_bound[term->slot] = TRUE;
  }
  return TRUE;
}

typedef enum { NODES, NAMES, NUMBERS } Turn;

static gboolean
add_operands (Builder *builder, Draft *draft, const PlTerm *term, const guint *starts, Turn turn)
{
  for (guint i = 0; i < term->n_operands; i++) {
    PlTermKind kind = pl_term_resolve (builder->bindings.pattern, term->operands[i])->kind;
    Turn its = kind == PL_TERM_OPERATOR || kind == PL_TERM_CHOICE ? NODES
               : kind == PL_TERM_NAME || kind == PL_TERM_ANY      ? NAMES
                                                                  : NUMBERS;
    if (its == turn
        && !add_operand (builder, draft, term->operands[i], starts[i], starts[i + 1] - starts[i],
                         pl_site (term->slot, i)))
      return FALSE;
  }
  return TRUE;
}

static const PlNode *
add_node (Builder *builder, const PlTerm *term, Draft *draft, const Wish *wish)
{
  PlModel *model = builder->instance->model;
  guint n_outputs =
      term->n_outputs > 0 ? term->n_outputs : 1 + pl_choose_rarely (builder->choices, "outputs", term->slot, 3, 40);
  g_autofree char *name =
      wish->name != NULL && *wish->name != '\0' ? g_strdup (wish->name) : g_ascii_strdown (term->op, -1);
  PlValue *outputs[MOST_OUTPUTS];
  guint named_inputs = 0;

  n_outputs = MIN (n_outputs, MOST_OUTPUTS);
  for (guint i = 0; i < n_outputs; i++)
    outputs[i] = add_value (builder, name);
  while (draft->n_inputs > 0 && draft->inputs[draft->n_inputs - 1] == NULL)
    draft->n_inputs--;

  const PlOp *op = pl_op_find (term->domain, term->op);
  if (draft->n_inputs == 2 && (term->commutative < 0 ? op != NULL && op->traits & PL_OP_COMMUTATIVE : term->commutative)
      && pl_choose_rarely (builder->choices, "swapped", term->slot, 2, 30)) {
    PlValue *first = draft->inputs[0];
    draft->inputs[0] = draft->inputs[1];
    draft->inputs[1] = first;
  }
  const PlNode *node = pl_graph_add (model->graph, &(PlNode){ .op = term->op,
                                                              .domain = term->domain,
                                                              .n_inputs = draft->n_inputs,
                                                              .inputs = draft->inputs,
                                                              .n_outputs = n_outputs,
                                                              .outputs = outputs,
                                                              .n_attrs = draft->n_attrs,
                                                              .attrs = draft->attrs });
  if (!pl_instance_admits (node))
    return NULL;
  for (guint i = 0; i < term->n_attrs; i++)
    if (!pl_match_argument (&builder->bindings, term->attrs[i].value, node, term->attrs[i].name, &named_inputs))
      return NULL;
  for (guint i = 0; i < MIN (term->n_operands, node->n_inputs); i++)
    if (pl_term_resolve (builder->bindings.pattern, term->operands[i])->kind == PL_TERM_LIST && node->inputs[i] != NULL)
      pl_match_elements (&builder->bindings, term->operands[i], node, i);
  return node;
}

static PlValue *
build_operator (Builder *builder, const PlTerm *term, const Wish *wish)
{
  PlBindings *bindings = &builder->bindings;
  PlChoices *choices = builder->choices;
  PlModel *model = builder->instance->model;
  guint starts[MOST_INPUTS + 1] = { 0 }, operands_start = choices->taken->len;

  const PlValue *made = bindings->is_bound[term->slot] ? bindings->data[term->slot].value : NULL;
  if (made != NULL)
    return pl_node_output (made->producer, wish->port);
  if (*term->domain != '\0')
    pl_model_import_opset (model, term->domain, 1);

  Draft draft = { pl_definition_find (term->domain, term->op, *term->domain != '\0' ? 1 : model->graph->opset) };
  for (guint i = 0; i < term->n_operands; i++) {
    draft.n_inputs += count_inputs (builder, term->operands[i], pl_site (term->slot, i));
    if (i == MOST_INPUTS || draft.n_inputs > MOST_INPUTS)
      return NULL;
    starts[i + 1] = draft.n_inputs;
  }
  if (!add_operands (builder, &draft, term, starts, NODES))
    return NULL;

  guint node_start = choices->taken->len;
  gboolean ok = add_operands (builder, &draft, term, starts, NAMES);
  for (guint i = 0; ok && i < term->n_attrs; i++)
    ok = add_argument (builder, &draft, &term->attrs[i], pl_site (term->slot, MOST_INPUTS + i));

  const PlNode *node =
      ok && add_operands (builder, &draft, term, starts, NUMBERS) ? add_node (builder, term, &draft, wish) : NULL;
  if (node == NULL) {
    choices->node_start = node_start;
    choices->operands_start = operands_start;
    return NULL;
  }
  bindings->is_bound[term->slot] = pl_datum_set_value (&bindings->data[term->slot], node->outputs[0]);
  g_ptr_array_add (builder->results, node->outputs[0]);
  return pl_node_output (node, wish->port);
}

static PlValue *
build_numbers (Builder *builder, const PlTerm *term, const Wish *wish)
{
  const PlParameter *parameter = parameter_of (wish->reader, wish->index);
  PlDatum datum;

  return make_numbers (builder, term, wish->site, parameter != NULL ? parameter->attribute : "",
                       first_operand_type (wish->reader), &datum)
             ? add_constant (builder, &datum, wish)
             : NULL;
}

static void
add_to_wish (Builder *builder, const PlTerm *term, Wish *wish)
{
  PlDatum like;

  wish->elem = term->elem != PL_ELEM_UNKNOWN ? term->elem : wish->elem;
  if (term->like != NULL && pl_term_evaluate (&builder->bindings, term->like, &like) && like.kind == PL_DATUM_VALUE)
    wish->elem = like.value->facts.type.elem;
  wish->shape = term->shape != NULL ? term->shape : wish->shape;
  wish->elements = term->elements != NULL ? term : wish->elements;
  wish->constant |= term->constant;
  wish->scalar |= term->scalar;
  wish->floating |= term->floating;
}

static gboolean
meets_constraints (Builder *builder, const PlTerm *term, const PlValue *value)
{
  return value != NULL && pl_match_constraints (&builder->bindings, term, value, NULL, 0);
}

static PlValue *
build_name (Builder *builder, const PlTerm *term, Wish wish)
{
  PlBindings *bindings = &builder->bindings;
  const PlVariable *variable = pl_pattern_variable (bindings->pattern, term->slot);
  PlDatum *datum = &bindings->data[term->slot];

  if (bindings->is_bound[term->slot] && datum->kind == PL_DATUM_VALUE)
    return datum->value;
  wish.name = wish.name != NULL ? wish.name : variable->name;
  if (bindings->is_bound[term->slot] || pl_term_is_expression (bindings->pattern, term))
    return build_numbers (builder, term, &wish);
  if (variable->constraint != NULL)
    add_to_wish (builder, variable->constraint, &wish);
  wish.port = variable->port;
  wish.site = pl_site (term->slot, G_MAXUINT);
  if (variable->definition == NULL)
    wish.name = variable->name;

  PlValue *value =
      variable->definition != NULL ? build (builder, variable->definition, wish) : build_leaf (builder, &wish);
  if (value == NULL || (variable->constraint != NULL && !meets_constraints (builder, variable->constraint, value)))
    return NULL;
  bindings->is_bound[term->slot] = pl_datum_set_value (datum, value);
  return value;
}

/* NULL if that went wrong. */
static PlValue *
build (Builder *builder, const PlTerm *term, Wish wish)
{
  PlValue *value;

  /* The nodes of a JSON rule may read each other in a circle. */
  if (builder->depth > PL_MOST_TERMS / 16)
    return NULL;
  builder->depth++;
  add_to_wish (builder, term, &wish);
  switch (term->kind) {
  case PL_TERM_ANY: value = build_leaf (builder, &wish); break;
  case PL_TERM_OPERATOR: value = build_operator (builder, term, &wish); break;
  case PL_TERM_NAME: value = build_name (builder, term, wish); break;
  case PL_TERM_CHOICE:
    term = term->operands[pl_choose (builder->choices, "alternative", wish.site, term->n_operands)];
    wish.site = pl_site (wish.site, 0);
    value = build (builder, term, wish);
    break;
  default: value = build_numbers (builder, term, &wish); break;
  }
  builder->depth--;
  return meets_constraints (builder, term, value) ? value : NULL;
}

static void
add_output (PlGraph *graph, PlValue *value)
{
  pl_graph_add (graph, &(PlNode){ .kind = PL_NODE_OUTPUT, .name = value->name, .n_inputs = 1, .inputs = &value });
}

PlInstance *
pl_instance_from_pattern (const PlRule *rule, PlChoices *choices)
{
  const PlPattern *pattern =
      &g_array_index (rule->patterns, PlPattern, pl_choose (choices, "pattern", 0, rule->patterns->len));
  g_autoptr (PlInstance) instance =
      pl_instance_new (MAX (pl_choose_opset (choices), MIN (rule->opset, PL_NEWEST_OPSET)));
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) leaves = g_ptr_array_new (), results = g_ptr_array_new ();
  g_autofree guint8 *is_bound = g_new0 (guint8, pattern->variables->len);
  g_autofree PlDatum *data = g_new0 (PlDatum, pattern->variables->len);
  PlGraph *graph = instance->model->graph;
  /* Expressions are evaluated before there is a root. */
  const PlNode start = { .graph = graph, .name = "", .op = "", .domain = "" };
  PlRewriter *rewriter = pl_rewriter_new (instance->model);
  PlMatch match = { &(PlPassContext){ rewriter }, &rule->pass, .root = &start };
  Builder builder = { instance, choices, { &match, rule, pattern, is_bound, data }, names, leaves, results };

  const PlValue *root = pattern->anchor == NULL || build (&builder, pattern->anchor, (Wish){ NULL }) != NULL
                            ? build (&builder, pattern->root, (Wish){ .site = 1 })
                            : NULL;
  pl_match_clear (&match);
  pl_rewriter_free (rewriter);
  if (root == NULL || root->producer->kind != PL_NODE_OPERATOR)
    return NULL;
  for (guint i = 0; i < root->producer->n_outputs; i++)
    add_output (graph, root->producer->outputs[i]);

  guint shared = pl_choose_rarely (choices, "shared", 0, results->len, 8);
  if (shared > 0 && results->pdata[shared - 1] != root)
    add_output (graph, results->pdata[shared - 1]);
  pl_instance_hide_sizes (instance, choices);
  return g_steal_pointer (&instance);
}
