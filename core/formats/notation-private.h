/* What the files of the short notation share. */
#pragma once

#include "core/definitions/definition.h"
#include "core/formats/notation.h"
#include "core/graph/error.h"

/* In all the constants of one text, so that a mistyped size cannot take the machine's memory. */
#define PL_MAX_NOTATION_ELEMENTS (1 << 26)

typedef struct {
  const char *text;  /* without quotes and escapes; it lasts as long as the scanner */
  const char *start; /* in the source */
  guint length;      /* there, in bytes */
  bool quoted;
} PlWord;

/* After the first fault nothing more is read, and every function returns something harmless. */
typedef struct {
  const char *source, *at;
  bool is_example; /* see pl_notation_parse () */
  PlModel *model;  /* owned; it holds what is read */
  GStringChunk *words;
  GRand *random;
  gsize n_elements;
  char *fault;
  PlWord culprit;
} PlScanner;

void pl_scan_init (PlScanner *scanner, const char *text, gboolean is_example);
void pl_scan_clear (PlScanner *scanner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlScanner, pl_scan_clear)

/* The next character after spaces and a comment; NUL at the end and after a fault. */
char pl_scan_peek (PlScanner *scanner);
gboolean pl_scan_accept (PlScanner *scanner, char c);
gboolean pl_scan_sees_word (PlScanner *scanner);
/* Bare or quoted. `wanted` says what it should be, for the message if there is none. */
PlWord pl_scan_word (PlScanner *scanner, const char *wanted);
/* Whether a list that has `count` items so far has another before `closer`. It passes the comma, or the closer. */
gboolean pl_scan_next_item (PlScanner *scanner, guint count, char closer);
/* Of PlWord. Free the array. */
GArray *pl_scan_words (PlScanner *scanner, char closer, const char *wanted);

void pl_scan_fail (PlScanner *scanner, PlWord culprit, const char *format, ...) G_GNUC_PRINTF (3, 4);
/* Unless `holds`, fails with what was expected and what comes next. */
void pl_scan_expect (PlScanner *scanner, gboolean holds, const char *expected);
/* Whether there was no fault. With `span`, the error starts with its place. */
gboolean pl_scan_finish (PlScanner *scanner, PlTextSpan *span, GError **error);

/* Whether it is bare and reads as `text`. */
gboolean pl_word_is (PlWord word, const char *text);
/* Whether an operand that is spelled so is a literal. */
gboolean pl_word_is_literal (const PlScanner *scanner, PlWord word);
/* Whether `text` can be written as one word without quotes. */
gboolean pl_notation_is_word (const char *text);

/* Types, tensors and attributes. What is returned lives in the scanner's model. */

/* After the name of its elements. */
PlType pl_scan_type (PlScanner *scanner, PlWord elem);
/* The braces, if any, after a type that starts with `first`. Never NULL. */
const PlTensor *pl_scan_elements (PlScanner *scanner, PlWord first, const PlType *type);
/* After the opening brace of a list without a type. `like` may be NULL. */
const PlTensor *pl_scan_vector (PlScanner *scanner, const PlType *like);
const PlTensor *pl_scan_scalar (PlScanner *scanner, PlWord word, const PlType *like);
/* After the =, for all but a body. Without a definition the kind follows from the spelling. */
PlAttr pl_scan_attr (PlScanner *scanner, PlWord name, const PlAttrDefinition *definition);

/* Whether a bare operator of this name is taken for what it says, and not for a misspelling. */
gboolean pl_notation_knows_operator (const PlModel *model, const char *domain, const char *op);
/* The definition that gives attributes their kinds in `graph`, or NULL. */
const PlDefinition *pl_notation_definition (const PlGraph *graph, const char *domain, const char *op);
