/* Reading rules in the notation: rule-words.c reads words, rule-terms.c terms, and rule-notation.c statements. */
#pragma once

#include "core/rewrite/pattern-private.h"

#include <string.h>

/* A `pattern`. Each use reads its text again, with names of its own. */
typedef struct {
  const char *name;
  const char *start, *body, *end;
  guint n_parameters;
  const char *parameters[PL_MOST_ARGUMENTS];
  gboolean is_used; /* by the rule being read */
} PlSubPattern;

typedef struct {
  const char *text, *at;
  GError *error;  /* set at the first error, after which nothing is read */
  guint brackets; /* within these, a new line ends nothing */
  guint depth;

  PlModel *store;
  gboolean checks_operators;
  GArray *sub_patterns; /* of PlSubPattern */
  PlPattern *pattern;
  GHashTable *names; /* in sight, to 1 + their slots */
  guint n_terms;
  gboolean is_replacement;
  gboolean binds; /* a name that is new here is bound by the match, rather than a mistake */
} PlRuleParser;

/* Fails at the present line, unless `holds` or an earlier error stands. Returns whether there is no error. */
gboolean pl_parser_require (PlRuleParser *parser, gboolean holds, const char *format, ...) G_GNUC_PRINTF (3, 4);
/* The same, for an error that it takes, or NULL. */
void pl_parser_take_error (PlRuleParser *parser, GError *error);
/* The same with "expected `what` before ...". */
gboolean pl_parser_expect (PlRuleParser *parser, gboolean holds, const char *what);

/* For the next two, which are inline because every start of the program reads the built-in rules through them. */
char pl_parser_pass_spaces (PlRuleParser *parser);

/* The next character, past spaces and comments; NUL after an error. */
static inline char
pl_parser_peek (PlRuleParser *parser)
{
  return *parser->at > '#' && parser->error == NULL ? *parser->at : pl_parser_pass_spaces (parser);
}

/* This and the next pass over what they find. */
static inline gboolean
pl_parser_accept (PlRuleParser *parser, const char *symbol)
{
  if (pl_parser_peek (parser) != *symbol || strncmp (parser->at, symbol, strlen (symbol)) != 0)
    return FALSE;
  parser->at += strlen (symbol);
  return TRUE;
}

gboolean pl_parser_accept_word (PlRuleParser *parser, const char *word);
/* The same as pl_parser_accept (), also at the start of the next line. */
gboolean pl_parser_accept_continued (PlRuleParser *parser, const char *symbol);

/* The text of these belongs to the store, and is "" after an error. A name may have dots within it. */
const char *pl_parser_name (PlRuleParser *parser);
/* Anything up to a space, such as the name of a pass or a reason. */
const char *pl_parser_word (PlRuleParser *parser);
/* In double quotes. It may run over several lines, which are joined with `joint`. */
const char *pl_parser_string (PlRuleParser *parser, char joint);
/* A graph in angle brackets, a statement to a line. */
const char *pl_parser_graph (PlRuleParser *parser);

/* Never NULL. */
PlTerm *pl_parse_term (PlRuleParser *parser);
PlTerm *pl_parse_expression (PlRuleParser *parser);
/* What follows a colon. */
void pl_parse_constraints (PlRuleParser *parser, PlTerm *term);
/* A NAME for the variable in `slot`. */
PlTerm *pl_parser_name_term (PlRuleParser *parser, int slot);
/* Adds a variable, in sight unless it has no name, and returns its slot. */
int pl_parser_declare (PlRuleParser *parser, PlVariable variable);
/* PL_NO_SLOT if no such name is in sight. */
int pl_parser_find (const PlRuleParser *parser, const char *name);

/* The statements of a `pattern`, up to `end`. Returns what the last defines, with the conditions. */
PlTerm *pl_parse_sub_pattern (PlRuleParser *parser, const char *end);
