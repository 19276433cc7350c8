/* The terms of the notation, loosest first:
 *
 *   term        alternative | alternative ...
 *   alternative expression: constraints
 *   expression  or, and, not, comparisons, + -, * / %, a minus sign, an [index]
 *   primary     a number, "text", _, a name, [a list], (a term), Operator(terms) attributes, function(terms) */
#include "core/rewrite/rule-notation-private.h"

#include "core/graph/text.h"

#include <math.h>
#include <string.h>

enum { DEEPEST = 64 };

static PlTerm *
new_term (PlRuleParser *parser, PlTerm term)
{
  PlTerm *made = pl_term_new (parser->store, term);
  pl_parser_require (parser, ++parser->n_terms <= PL_MOST_TERMS && made->weight <= PL_MOST_TERMS,
                     "the rule exceeds the limit of %d terms, with its sub-patterns expanded", PL_MOST_TERMS);
  return made;
}

PlTerm *
pl_parser_name_term (PlRuleParser *parser, int slot)
{
  return new_term (parser, (PlTerm){ PL_TERM_NAME, slot });
}

int
pl_parser_declare (PlRuleParser *parser, PlVariable variable)
{
  variable.is_new = parser->is_replacement;
  int slot = pl_pattern_add_variable (parser->pattern, variable);
  if (variable.name != NULL)
    g_hash_table_insert (parser->names, (gpointer) variable.name, GINT_TO_POINTER (slot + 1));
  return slot;
}

int
pl_parser_find (const PlRuleParser *parser, const char *name)
{
  return GPOINTER_TO_INT (g_hash_table_lookup (parser->names, name)) - 1;
}

static PlTerm *
literal (PlRuleParser *parser, PlDatum datum)
{
  return new_term (parser,
                   (PlTerm){ PL_TERM_LITERAL, .literal = pl_model_copy_memory (parser->store, &datum, sizeof datum) });
}

static PlTerm *
attr_literal (PlRuleParser *parser, PlAttr attr)
{
  attr.name = "";
  return literal (parser, (PlDatum){ PL_DATUM_ATTR, .attr = pl_model_copy_attrs (parser->store, &attr, 1) });
}

static PlTerm *
parse_number (PlRuleParser *parser)
{
  char *integer_end, *real_end;
  gint64 integer = g_ascii_strtoll (parser->at, &integer_end, 10);
  double real = g_ascii_strtod (parser->at, &real_end);

  parser->at = MAX (integer_end, real_end);
  return literal (parser, real_end > integer_end ? (PlDatum){ PL_DATUM_REAL, .real = real }
                                                 : (PlDatum){ PL_DATUM_INTEGER, .integer = integer });
}

/* Terms with commas between, up to `closer`. */
static GPtrArray *
parse_terms (PlRuleParser *parser, const char *closer)
{
  GPtrArray *terms = g_ptr_array_new ();

  parser->brackets++;
  while (parser->error == NULL && !pl_parser_accept (parser, closer))
    if (pl_parser_expect (parser, terms->len == 0 || pl_parser_accept (parser, ","),
                          *closer == ')' ? "a comma or )" : "a comma or the end of the list"))
      g_ptr_array_add (terms, pl_parse_term (parser));
  parser->brackets--;
  return terms;
}

/* A list that has a float or a string written in it is an attribute's content. Any other holds integers. */
static PlTerm *
parse_list (PlRuleParser *parser, const char *closer)
{
  g_autoptr (GPtrArray) items = parse_terms (parser, closer);
  g_autofree float *floats = g_new (float, items->len);
  g_autofree const char **strings = g_new (const char *, items->len);
  guint n_numbers = 0, n_reals = 0, n_strings = 0;

  for (guint i = 0; i < items->len; i++) {
    const PlDatum *datum = ((const PlTerm *) items->pdata[i])->literal;
    if (datum != NULL && datum->kind == PL_DATUM_ATTR && datum->attr->kind == PL_ATTR_STRING)
      strings[n_strings++] = datum->attr->s;
    else if (datum != NULL && datum->kind != PL_DATUM_ATTR)
      floats[n_numbers++] = (float) (datum->kind == PL_DATUM_REAL ? datum->real : (double) datum->integer);
    n_reals += datum != NULL && datum->kind == PL_DATUM_REAL;
  }
  if (n_reals > 0 && n_numbers == items->len)
    return attr_literal (parser, (PlAttr){ .kind = PL_ATTR_FLOATS, .count = n_numbers, .floats = floats });
  if (n_strings > 0 && n_strings == items->len)
    return attr_literal (parser, (PlAttr){ .kind = PL_ATTR_STRINGS, .count = n_strings, .strings = strings });
  pl_parser_require (parser, items->len <= PL_LONGEST_LIST, "a list has at most %d items", PL_LONGEST_LIST);
  return new_term (parser,
                   (PlTerm){ PL_TERM_LIST, .n_operands = items->len, .operands = (const PlTerm **) items->pdata });
}

/* A name for `term`, so that it is one thing wherever it stands. */
static PlTerm *
shared (PlRuleParser *parser, PlTerm *term)
{
  gboolean is_bare = term->kind == PL_TERM_NAME && term->elem == PL_ELEM_UNKNOWN && term->shape == NULL
                     && term->like == NULL && !term->constant && !term->scalar && !term->floating && !term->sole;
  return is_bare ? term : pl_parser_name_term (parser, pl_parser_declare (parser, (PlVariable){ .definition = term }));
}

static gboolean
is_at_attribute (PlRuleParser *parser)
{
  const char *start = parser->at;
  gboolean found = (g_ascii_isalpha (pl_parser_peek (parser)) && *pl_parser_name (parser) != '\0'
                    && pl_parser_peek (parser) == '=' && parser->at[1] != '=' && parser->at[1] != '>');
  parser->at = start;
  return found;
}

/* After the name. `Op?(x, ...)` is `Op(x, ...) | x`. */
static PlTerm *
parse_operator (PlRuleParser *parser, const char *name, gboolean is_optional)
{
  const char *dot = strrchr (name, '.');
  g_autofree char *domain = g_strndup (name, dot != NULL ? dot - name : 0);
  gboolean binds = parser->binds;
  parser->binds = !parser->is_replacement;
  g_autoptr (GPtrArray) operands = parse_terms (parser, ")");
  g_autoptr (GArray) attrs = g_array_new (FALSE, FALSE, sizeof (PlTermAttr));
  GError *error = NULL;

  while (is_at_attribute (parser)) {
    PlTermAttr attr = { pl_parser_name (parser) };
    pl_parser_accept (parser, "=");
    attr.value = pl_parse_expression (parser);
    g_array_append_val (attrs, attr);
  }
  parser->binds = binds;
  if (is_optional
      && pl_parser_require (parser, operands->len > 0 && !parser->is_replacement,
                            "only a match can have an optional node, and that needs an operand"))
    operands->pdata[0] = shared (parser, operands->pdata[0]);

  PlTerm *term = new_term (
      parser, (PlTerm){ PL_TERM_OPERATOR, pl_parser_declare (parser, (PlVariable){ NULL }), operands->len,
                        (const PlTerm **) operands->pdata, .op = pl_text_intern (dot != NULL ? dot + 1 : name),
                        .domain = pl_text_intern (strcmp (domain, "ai.onnx") == 0 ? "" : domain), .n_attrs = attrs->len,
                        .attrs = (const PlTermAttr *) attrs->data, .n_outputs = 1, .commutative = -1 });
  if (parser->error == NULL && parser->checks_operators && !pl_term_check_operator (term, dot != NULL, &error))
    pl_parser_take_error (parser, error);
  if (!is_optional || parser->error != NULL)
    return term;
  return new_term (
      parser, (PlTerm){ PL_TERM_CHOICE, .n_operands = 2, .operands = (const PlTerm *[]){ term, term->operands[0] } });
}

static PlTerm *
expand (PlRuleParser *parser, PlSubPattern *sub_pattern, const GPtrArray *arguments)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  GHashTable *outer_names = parser->names;
  const char *resume = parser->at;
  guint brackets = parser->brackets;

  if (!pl_parser_require (parser, arguments->len == sub_pattern->n_parameters, "%s takes %u arguments",
                          sub_pattern->name, sub_pattern->n_parameters))
    return new_term (parser, (PlTerm){ PL_TERM_BLANK });
  for (guint i = 0; i < arguments->len; i++)
    g_hash_table_insert (names, (gpointer) sub_pattern->parameters[i],
                         GINT_TO_POINTER (shared (parser, arguments->pdata[i])->slot + 1));
  sub_pattern->is_used = TRUE;
  parser->names = names;
  parser->at = sub_pattern->body;
  parser->brackets = 0;
  PlTerm *term = pl_parse_sub_pattern (parser, sub_pattern->end);
  parser->names = outer_names;
  parser->at = resume;
  parser->brackets = brackets;
  return term;
}

static PlTerm *
call (PlRuleParser *parser, const char *name, const PlTerm **arguments, guint count)
{
  static const char *const forms[] = {
    [PL_FORM_IF] = "if", [PL_FORM_AND] = "and", [PL_FORM_OR] = "or", [PL_FORM_LAST] = "last"
  };
  static const guint arities[] = { [PL_FORM_IF] = 3, [PL_FORM_AND] = 2, [PL_FORM_OR] = 2, [PL_FORM_LAST] = 1 };
  PlTerm term = { PL_TERM_CALL, .n_operands = count, .operands = arguments, .op = name };

  for (PlForm form = PL_FORM_IF; form <= PL_FORM_LAST; form++)
    term.form = *name == *forms[form] && strcmp (name, forms[form]) == 0 ? form : term.form;
  term.function = term.form == PL_FORM_FUNCTION ? pl_rule_function_find (name, NULL) : NULL;

  guint arity = term.function != NULL ? (guint) strlen (term.function->parameters) : arities[term.form];
  pl_parser_require (parser, count == arity, "%s takes %u argument%s", name, arity, arity == 1 ? "" : "s");
  for (guint i = 0; i < count && !parser->is_replacement; i++)
    pl_parser_require (parser, arguments[i]->kind != PL_TERM_OPERATOR && arguments[i]->kind != PL_TERM_CHOICE,
                       "%s computes with numbers and names; give the node a name first", name);
  return new_term (parser, term);
}

static PlTerm *
parse_call (PlRuleParser *parser, const char *name)
{
  PlSubPattern *sub_pattern = NULL;
  gboolean binds = parser->binds;

  /* Only those above are in sight, so none can use itself. */
  for (guint i = 0; i < parser->sub_patterns->len; i++) {
    PlSubPattern *one = &g_array_index (parser->sub_patterns, PlSubPattern, i);
    sub_pattern = one->end < parser->at && *one->name == *name && strcmp (one->name, name) == 0 ? one : sub_pattern;
  }
  GError *error = NULL;
  if (sub_pattern == NULL && !pl_text_has_word ("if last", name) && pl_rule_function_find (name, &error) == NULL)
    pl_parser_take_error (parser, error);
  parser->binds = (sub_pattern != NULL && !parser->is_replacement) || (binds && strcmp (name, "last") == 0);
  g_autoptr (GPtrArray) arguments = parse_terms (parser, ")");
  parser->binds = binds;
  return sub_pattern != NULL ? expand (parser, sub_pattern, arguments)
                             : call (parser, name, (const PlTerm **) arguments->pdata, arguments->len);
}

static PlTerm *
parse_variable (PlRuleParser *parser, const char *name)
{
  int slot = pl_parser_find (parser, name);

  if (slot == PL_NO_SLOT && g_ascii_islower (*name) && strlen (name) > 1 && pl_elem_from_name (name) != PL_ELEM_UNKNOWN)
    return literal (parser, (PlDatum){ PL_DATUM_INTEGER, .integer = pl_elem_from_name (name) });
  if (slot == PL_NO_SLOT && pl_text_has_word ("pi inf", name))
    return literal (parser, (PlDatum){ PL_DATUM_REAL, .real = *name == 'p' ? G_PI : INFINITY });
  if (slot == PL_NO_SLOT && !parser->binds) {
    g_autoptr (GPtrArray) names = g_ptr_array_new ();
    GHashTableIter iter;
    gpointer known;
    for (g_hash_table_iter_init (&iter, parser->names); g_hash_table_iter_next (&iter, &known, NULL);)
      g_ptr_array_add (names, known);
    g_autofree char *suggestion = pl_text_suggest (name, names);
    pl_parser_require (parser, FALSE, "nothing above is called %s%s", name, suggestion);
  }

  PlTerm *term =
      pl_parser_name_term (parser, slot != PL_NO_SLOT ? slot : pl_parser_declare (parser, (PlVariable){ name }));
  term->optional = pl_parser_accept (parser, "?");
  term->variadic = pl_parser_accept (parser, "...");
  return term;
}

static PlTerm *
parse_primary (PlRuleParser *parser)
{
  char next = pl_parser_peek (parser);

  if (g_ascii_isdigit (next))
    return parse_number (parser);
  if (next == '"')
    return attr_literal (parser, pl_attr_string ("", pl_parser_string (parser, ' ')));
  if (pl_parser_accept (parser, "[") || pl_parser_accept (parser, "{"))
    return parse_list (parser, next == '[' ? "]" : "}");
  if (pl_parser_accept (parser, "...") || pl_parser_accept_word (parser, "_"))
    return new_term (parser, (PlTerm){ PL_TERM_BLANK, .variadic = next == '.' });
  if (pl_parser_accept (parser, "(")) {
    parser->brackets++;
    PlTerm *term = pl_parse_term (parser);
    pl_parser_expect (parser, pl_parser_accept (parser, ")"), ")");
    parser->brackets--;
    return term;
  }

  pl_parser_expect (parser, g_ascii_isalpha (next) || next == '_' || (next & 0x80), "a name, a number or an operator");
  const char *name = pl_parser_name (parser), *dot = strrchr (name, '.');
  gboolean is_optional = pl_parser_accept (parser, "?(");
  if (!is_optional && !pl_parser_accept (parser, "("))
    return parse_variable (parser, name);
  return is_optional || dot != NULL || g_ascii_isupper (*name) ? parse_operator (parser, name, is_optional)
                                                               : parse_call (parser, name);
}

static PlTerm *
parse_signed (PlRuleParser *parser)
{
  if (!pl_parser_require (parser, parser->depth < DEEPEST, "the terms nest more than %d deep", DEEPEST))
    return new_term (parser, (PlTerm){ PL_TERM_BLANK });

  parser->depth++;
  gboolean is_negated = pl_parser_accept (parser, "-");
  PlTerm *term = is_negated ? parse_signed (parser) : parse_primary (parser);
  const PlDatum *number = term->kind == PL_TERM_LITERAL && term->literal->kind != PL_DATUM_ATTR ? term->literal : NULL;
  if (is_negated && number != NULL)
    term = literal (parser, number->kind == PL_DATUM_REAL ? (PlDatum){ PL_DATUM_REAL, .real = -number->real }
                                                          : (PlDatum){ PL_DATUM_INTEGER, .integer = -number->integer });
  else if (is_negated)
    term = call (parser, "*",
                 (const PlTerm *[]){ literal (parser, (PlDatum){ PL_DATUM_INTEGER, .integer = -1 }), term }, 2);
  while (term->kind != PL_TERM_OPERATOR && *parser->at == '[' && pl_parser_accept (parser, "[")) {
    term = call (parser, "[]", (const PlTerm *[]){ term, pl_parse_expression (parser) }, 2);
    pl_parser_expect (parser, pl_parser_accept (parser, "]"), "]");
  }
  parser->depth--;
  return term;
}

static PlTerm *
parse_binary (PlRuleParser *parser, guint level)
{
  enum { NOT = 2 };
  static const char *const levels[][7] = {
    { "or" }, { "and" }, { NULL }, { "==", "!=", "<=", ">=", "<", ">" }, { "+", "-" }, { "*", "/", "%" },
  };

  if (level == G_N_ELEMENTS (levels))
    return parse_signed (parser);
  if (level == NOT && pl_parser_accept_word (parser, "not"))
    return call (parser, "not", (const PlTerm *[]){ parse_binary (parser, level + 1) }, 1);

  PlTerm *term = parse_binary (parser, level + 1);
  char next = pl_parser_peek (parser);
  for (const char *const *sign = levels[level]; *sign != NULL;) {
    if (**sign == next && (level < NOT ? pl_parser_accept_word (parser, *sign) : pl_parser_accept (parser, *sign))) {
      term = call (parser, *sign, (const PlTerm *[]){ term, parse_binary (parser, level + 1) }, 2);
      sign = levels[level];
      next = pl_parser_peek (parser);
    } else {
      sign++;
    }
  }
  return term;
}

PlTerm *
pl_parse_expression (PlRuleParser *parser)
{
  return parse_binary (parser, 0);
}

static void
parse_constraint (PlRuleParser *parser, PlTerm *term)
{
  if (pl_parser_accept (parser, "[")) {
    gboolean binds = parser->binds;
    parser->binds = !parser->is_replacement;
    term->shape = parse_list (parser, "]");
    parser->binds = binds;
    pl_parser_require (parser, term->shape->kind == PL_TERM_LIST, "a shape holds sizes");
    return;
  }

  const char *word = pl_parser_name (parser);
  if (strcmp (word, "const") == 0) {
    term->constant = true;
  } else if (strcmp (word, "scalar") == 0) {
    term->scalar = true;
  } else if (strcmp (word, "float") == 0) {
    term->floating = true;
  } else if (strcmp (word, "sole") == 0) {
    term->sole = true;
  } else if (strcmp (word, "ordered") == 0) {
    term->commutative = FALSE;
  } else if (strcmp (word, "like") == 0 && pl_parser_peek (parser) == '(') {
    term->like = parse_primary (parser);
  } else {
    term->elem = pl_elem_from_name (word);
    pl_parser_require (parser, term->elem != PL_ELEM_UNKNOWN,
                       "%s is none of const, scalar, float, sole, ordered, like(x), an element type or a shape", word);
  }
}

void
pl_parse_constraints (PlRuleParser *parser, PlTerm *term)
{
  do
    parse_constraint (parser, term);
  while (g_ascii_isalpha (pl_parser_peek (parser)) || pl_parser_peek (parser) == '[');
}

static PlTerm *
parse_alternative (PlRuleParser *parser)
{
  PlTerm *term = pl_parse_expression (parser);
  if (pl_parser_accept (parser, ":"))
    pl_parse_constraints (parser, term);
  return term;
}

PlTerm *
pl_parse_term (PlRuleParser *parser)
{
  PlTerm *first = parse_alternative (parser);
  if (!pl_parser_accept_continued (parser, "|"))
    return first;

  g_autoptr (GPtrArray) alternatives = g_ptr_array_new ();
  g_ptr_array_add (alternatives, first);
  do
    g_ptr_array_add (alternatives, parse_alternative (parser));
  while (pl_parser_accept_continued (parser, "|"));
  pl_parser_require (parser, !parser->is_replacement, "a replacement has no alternatives; if(test, a, b) chooses");
  return new_term (parser, (PlTerm){ PL_TERM_CHOICE, .n_operands = alternatives->len,
                                     .operands = (const PlTerm **) alternatives->pdata });
}
