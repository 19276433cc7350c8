/* The statements of a rule file in the notation. docs/rules.md describes them. */
#include "core/rewrite/rule-notation-private.h"

#include "core/graph/text.h"

#include <string.h>

enum { VERSION = 2, MOST_OUTPUTS = 16, MOST_HEADINGS = 1000 };

#define HEADINGS "rule block pattern"

/* The statements of a match, a replacement or a sub-pattern, so far. */
typedef struct {
  PlTerm *last; /* that is no plain expression, unless this is a replacement */
  const PlCondition *conditions;
  const PlCondition **tail;
} Section;

/* Passes over ends of statements, and returns whether another follows. */
static gboolean
next_statement (PlRuleParser *parser)
{
  while (pl_parser_accept (parser, "\n") || pl_parser_accept (parser, ";"))
    continue;
  return pl_parser_peek (parser) != '\0';
}

static void
end_statement (PlRuleParser *parser)
{
  pl_parser_expect (parser, strchr ("\n;", pl_parser_peek (parser)) != NULL || g_str_has_prefix (parser->at, "=>"),
                    "the end of the statement");
}

/* Passes over one of the space-separated `words`, unless a definition starts with it, and returns it; else NULL. */
static const char *
accept_keyword (PlRuleParser *parser, const char *words)
{
  const char *start = parser->at, *word = g_ascii_isalpha (pl_parser_peek (parser)) ? pl_parser_name (parser) : "";
  char next = pl_parser_peek (parser);

  if (*word != '\0' && pl_text_has_word (words, word) && next != '=' && next != ',' && next != ':')
    return word;
  parser->at = start;
  return NULL;
}

static void
parse_condition (PlRuleParser *parser, Section *section)
{
  pl_parser_peek (parser);
  const char *start = parser->at;
  PlCondition condition = { pl_parse_expression (parser), "fails-condition" };
  g_autofree char *text = g_strstrip (g_strndup (start, parser->at - start));

  if (pl_parser_accept_continued (parser, "else ")) {
    condition.code = pl_parser_word (parser);
    condition.need = pl_parser_peek (parser) == '"' ? pl_parser_string (parser, ' ') : NULL;
  }
  condition.is_worded = condition.need != NULL;
  condition.need = condition.is_worded ? condition.need : pl_model_copy_string (parser->store, text);

  PlCondition *kept = pl_model_copy_memory (parser->store, &condition, sizeof condition);
  *(section->tail != NULL ? section->tail : &section->conditions) = kept;
  section->tail = &kept->next;
}

static void
parse_constraint_statement (PlRuleParser *parser, const char *name)
{
  int slot = pl_parser_find (parser, name);
  PlTerm *constraint = pl_term_new (parser->store, (PlTerm){ PL_TERM_ANY });

  slot = slot != PL_NO_SLOT ? slot : pl_parser_declare (parser, (PlVariable){ name });
  pl_parse_constraints (parser, constraint);
  pl_parser_require (parser, !parser->is_replacement && pl_pattern_variable (parser->pattern, slot)->constraint == NULL,
                     "only one statement, in the match, can say what %s is", name);
  pl_pattern_variable (parser->pattern, slot)->constraint = constraint;
}

/* `a, b = term`, `a... = term`, `a: constraints`, or a term alone. */
static void
parse_definition (PlRuleParser *parser, Section *section)
{
  const char *start = parser->at, *names[MOST_OUTPUTS];
  guint count = 0;

  while (count < MOST_OUTPUTS && (count == 0 || pl_parser_accept (parser, ","))
         && (g_ascii_isalpha (pl_parser_peek (parser)) || pl_parser_peek (parser) == '_'
             || pl_parser_peek (parser) & 0x80))
    names[count++] = pl_parser_name (parser);
  if (count == 1 && pl_parser_accept (parser, ":")) {
    parse_constraint_statement (parser, names[0]);
    return;
  }

  gboolean any_number = count == 1 && pl_parser_accept (parser, "...");
  if (count == 0 || !pl_parser_accept (parser, "=")) {
    parser->at = start;
    count = 0;
  }
  PlTerm *term = pl_parse_term (parser), *first = term;
  if ((count > 1 || any_number)
      && pl_parser_require (parser, term->kind == PL_TERM_OPERATOR, "only an operator has several outputs"))
    term->n_outputs = any_number ? 0 : count;
  for (guint i = 0; i < count; i++) {
    int old = pl_parser_find (parser, names[i]);
    pl_parser_require (parser,
                       old == PL_NO_SLOT || *names[i] == '_'
                           || pl_pattern_variable (parser->pattern, old)->is_new != parser->is_replacement,
                       "%s is already defined above; a name is defined once, before it is used", names[i]);
    int slot = pl_parser_declare (parser, (PlVariable){ names[i], term, i });
    first = i == 0 ? pl_parser_name_term (parser, slot) : first;
  }
  if (count == 0 || parser->is_replacement || !pl_term_is_expression (parser->pattern, term))
    section->last = first;
}

static void
parse_statement (PlRuleParser *parser, Section *section)
{
  if (accept_keyword (parser, "where") != NULL)
    parse_condition (parser, section);
  else
    parse_definition (parser, section);
  end_statement (parser);
}

PlTerm *
pl_parse_sub_pattern (PlRuleParser *parser, const char *end)
{
  Section section = { NULL };
  gboolean binds = parser->binds;

  parser->binds = FALSE;
  while (next_statement (parser) && parser->at < end)
    parse_statement (parser, &section);
  parser->binds = binds;
  if (!pl_parser_require (parser, section.last != NULL, "the pattern above defines nothing") || section.last == NULL)
    return pl_term_new (parser->store, (PlTerm){ PL_TERM_BLANK });
  if (section.conditions == NULL)
    return section.last;

  PlTerm *term = pl_parser_name_term (parser, pl_parser_declare (parser, (PlVariable){ .definition = section.last }));
  term->conditions = section.conditions;
  return term;
}

/* The start of the next line that is a heading, or the end. */
static const char *
next_heading (PlRuleParser *parser)
{
  const char *start = parser->at, *line = start;

  while (*(line += strcspn (line, "\n")) != '\0') {
    parser->at = ++line;
    if (strchr ("rbp", pl_parser_peek (parser)) != NULL && accept_keyword (parser, HEADINGS) != NULL)
      break;
  }
  parser->at = start;
  return line;
}

static void
parse_sub_pattern_heading (PlRuleParser *parser, const char *start)
{
  PlSubPattern sub_pattern = { pl_parser_name (parser), start };

  pl_parser_require (parser, g_ascii_islower (*sub_pattern.name), "the name of a pattern starts with a small letter");
  pl_parser_expect (parser, pl_parser_accept (parser, "("), "( and the pattern's parameters");
  while (parser->error == NULL && !pl_parser_accept (parser, ")"))
    if (pl_parser_require (parser, sub_pattern.n_parameters < PL_MOST_ARGUMENTS, "a pattern has at most %d parameters",
                           PL_MOST_ARGUMENTS)
        && pl_parser_expect (parser, sub_pattern.n_parameters == 0 || pl_parser_accept (parser, ","), "a comma or )"))
      sub_pattern.parameters[sub_pattern.n_parameters++] = pl_parser_name (parser);
  pl_parser_accept (parser, "=");
  sub_pattern.body = parser->at;
  parser->at = sub_pattern.end = next_heading (parser);
  g_array_append_val (parser->sub_patterns, sub_pattern);
}

static void
parse_reason (PlRuleParser *parser, PlRule *rule)
{
  PlReason reason = { pl_parser_word (parser) };
  reason.plain = pl_parser_accept_word (parser, "plain");
  reason.text = pl_parser_string (parser, ' ');
  g_array_append_val (rule->reasons, reason);
}

static void
parse_example (PlRuleParser *parser, PlExample *example, gboolean declines)
{
  example->node = pl_parser_word (parser);
  example->code = declines ? pl_parser_word (parser) : NULL;
  example->options = pl_parser_peek (parser) == '"' ? pl_parser_string (parser, ' ') : NULL;
  example->graph = pl_parser_graph (parser);
}

/* The statements that are about the rule as a whole. */
static gboolean
parse_property (PlRuleParser *parser, PlRule *rule)
{
  const char *word = accept_keyword (parser, "summary identity description exact opset reason fires declines");
  PlPass *pass = &rule->pass;
  gint64 opset = 0;

  if (word == NULL)
    return FALSE;
  if (strcmp (word, "summary") == 0)
    pass->summary = pl_parser_string (parser, ' ');
  else if (strcmp (word, "identity") == 0)
    pass->identity = pl_parser_string (parser, '\n');
  else if (strcmp (word, "description") == 0)
    pass->description = pl_parser_string (parser, ' ');
  else if (strcmp (word, "exact") == 0)
    pass->rounds = FALSE;
  else if (strcmp (word, "reason") == 0)
    parse_reason (parser, rule);
  else if (strcmp (word, "opset") != 0)
    parse_example (parser, *word == 'f' ? &pass->fires : &pass->declines, *word == 'd');
  else if (pl_parser_require (parser, g_ascii_string_to_signed (pl_parser_word (parser), 10, 1, G_MAXINT, &opset, NULL),
                              "an opset is a whole number from 1 up"))
    rule->opset = (int) opset;
  end_statement (parser);
  return TRUE;
}

static void
parse_anchor (PlRuleParser *parser)
{
  const char *name = pl_parser_name (parser);
  int slot = pl_parser_find (parser, name);

  if (pl_parser_require (parser, slot != PL_NO_SLOT && !parser->is_replacement,
                         "`from` needs a name that the match has defined above, and %s is not one", name))
    parser->pattern->anchor = pl_parser_name_term (parser, slot);
}

/* Appends the lines of a statement that has just been read, for the manual. */
static void
quote (const PlRuleParser *parser, const char *start, GString *source)
{
  while (start > parser->text && (start[-1] == ' ' || start[-1] == '\t'))
    start--;
  g_string_append_len (source, start, parser->at - start);
  while (source->len > 0 && g_ascii_isspace (source->str[source->len - 1]))
    g_string_truncate (source, source->len - 1);
  g_string_append_c (source, '\n');
}

/* A match and its replacement, up to `or` or `end`. Returns whether it was `or`. */
static gboolean
parse_pattern (PlRuleParser *parser, PlRule *rule, gboolean is_block, const char *end, GString *source)
{
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  PlPattern *pattern = parser->pattern = pl_rule_add_pattern (rule);
  Section match = { NULL }, replacement = { NULL };
  const char *word = NULL;

  parser->names = names;
  parser->n_terms = 0;
  parser->is_replacement = FALSE;
  while (g_strcmp0 (word, "or") != 0 && next_statement (parser) && parser->at < end) {
    const char *start = parser->at;
    if (parse_property (parser, rule))
      continue;
    if ((word = accept_keyword (parser, "from enclosed or")) != NULL) {
      pattern->enclosed |= *word == 'e';
      if (*word == 'f')
        parse_anchor (parser);
    } else if (pl_parser_accept (parser, "=>")) {
      pl_parser_require (parser, !parser->is_replacement && !is_block,
                         is_block ? "a block has no replacement" : "a second => needs an `or` and a match before it");
      parser->is_replacement = TRUE;
    } else {
      parse_statement (parser, parser->is_replacement ? &replacement : &match);
    }
    quote (parser, start, source);
  }
  pl_parser_require (parser, match.last != NULL, "%s has no match", rule->pass.name);
  pl_parser_require (parser, is_block || replacement.last != NULL, "%s needs => and a replacement", rule->pass.name);
  pl_parser_require (parser, replacement.conditions == NULL, "`where` belongs before the =>");
  pattern->root = match.last;
  pattern->conditions = match.conditions;
  pattern->result = replacement.last;
  parser->names = NULL;
  return g_strcmp0 (word, "or") == 0;
}

static void
quote_sub_patterns (PlRuleParser *parser, GString *source)
{
  for (guint i = parser->sub_patterns->len; i-- > 0;) {
    PlSubPattern *one = &g_array_index (parser->sub_patterns, PlSubPattern, i);
    /* The comment before the next heading belongs to that. */
    const char *blank = one->is_used ? g_strstr_len (one->start, one->end - one->start, "\n\n") : NULL;
    if (one->is_used)
      g_string_insert_len (g_string_prepend_c (source, '\n'), 0, one->start,
                           (blank != NULL ? blank : one->end - 1) - one->start);
    one->is_used = FALSE;
  }
}

static void
parse_rule (PlRuleParser *parser, PlRules *rules, gboolean is_block)
{
  PlRule *rule = pl_rules_add (rules);
  const char *heading = parser->at, *name = pl_parser_word (parser), *end = next_heading (parser);
  g_autoptr (GString) source = g_string_new (NULL);
  GError *error = NULL;

  g_string_printf (source, "rule %s\n", name);
  if (pl_rule_set_name (rule, name, &error))
    while (parse_pattern (parser, rule, is_block, end, source))
      continue;
  if (error == NULL && parser->error == NULL && pl_rule_finish (rules, rule, &error)) {
    quote_sub_patterns (parser, source);
    rule->pass.source = pl_model_copy_string (parser->store, g_strchomp (source->str));
    return;
  }
  parser->at = heading;
  g_prefix_error (&error, "rule %s: ", name);
  pl_parser_take_error (parser, error);
}

gboolean
pl_rules_read_notation (PlRules *rules, const char *text, GError **error)
{
  g_autoptr (GArray) sub_patterns = g_array_new (FALSE, FALSE, sizeof (PlSubPattern));
  PlRuleParser parser = { text, text, .store = rules->store, .checks_operators = !rules->are_builtin,
                          .sub_patterns = sub_patterns };

  while (next_statement (&parser)) {
    const char *start = parser.at, *word = accept_keyword (&parser, HEADINGS);
    if (word == NULL && pl_parser_accept (&parser, "passlens-rules")) {
      const char *version = pl_parser_word (&parser);
      pl_parser_require (&parser, g_ascii_strtoll (version, NULL, 10) == VERSION,
                         "the file has version %s, and this Passlens reads version %d of the notation", version,
                         VERSION);
    } else if (pl_parser_expect (&parser, word != NULL, "`rule NAME` or `pattern name(…)`") && word != NULL) {
      pl_parser_require (&parser, rules->rules->len + sub_patterns->len < MOST_HEADINGS,
                         "the file exceeds the limit of %d rules and patterns", MOST_HEADINGS);
      if (*word == 'p')
        parse_sub_pattern_heading (&parser, start);
      else
        parse_rule (&parser, rules, *word == 'b');
    }
  }
  pl_parser_require (&parser, rules->rules->len > 0, "there is no rule");
  if (parser.error == NULL)
    return TRUE;
  g_propagate_error (error, parser.error);
  return FALSE;
}
