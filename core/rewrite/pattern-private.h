/* A rule: patterns to match, and what replaces them. */
#pragma once

#include "core/rewrite/rules.h"

#include <cJSON.h>

enum { PL_MOST_TERMS = 48, PL_MOST_TERM_PORTS = 16, PL_OMITTED = -1 };

/* An output of a term: of the pattern, or with `is_new` of the replacement. */
typedef struct {
  int term; /* or PL_OMITTED */
  guint port;
  gboolean is_new;
} PlTermOutput;

/* A node of a pattern or a replacement. */
typedef struct {
  const char *name;
  PlNodeKind kind;
  const char *op, *domain; /* interned */
  guint n_inputs, n_outputs, n_attrs;
  PlTermOutput inputs[PL_MOST_TERM_PORTS];
  const char *outputs[PL_MOST_TERM_PORTS];
  const PlAttr *attrs; /* one with a `reference` stands for the variable of that name */

  const PlTensor *tensor; /* a Const's elements; one stands for any number of them */
  PlTermOutput like;      /* in a replacement, the value whose element type a Const takes */
  double tolerance;
  PlType type;     /* named sizes are variables */
  int commutative; /* negative: as the operator says */
  gboolean constant, sole_reader;
} PlTerm;

/* The last term of each list is its root. */
typedef struct {
  GArray *match, *replace; /* of PlTerm */
} PlPattern;

typedef struct {
  PlPass pass; /* its `data` is the rule */
  int opset;
  GArray *patterns; /* of PlPattern: alternatives, tried in order */
} PlRule;

/* Reads one alternative. What it points to belongs to `store`. The caller clears `pattern` either way. */
gboolean pl_pattern_read (PlPattern *pattern, const cJSON *match, const cJSON *replace, PlModel *store, GError **error);
void pl_pattern_clear (gpointer pattern);

static inline const PlTerm *
pl_term (const GArray *terms, guint index)
{
  return &g_array_index (terms, PlTerm, index);
}

/* What a match binds. */
typedef struct {
  PlValue *values[PL_MOST_TERMS];     /* of Input and Const terms */
  const PlNode *nodes[PL_MOST_TERMS]; /* of operator terms */
} PlBindings;

/* The attribute that the match gave the variable `name`; NULL if the node has none. */
const PlAttr *pl_bindings_attr (const PlBindings *bindings, const PlPattern *pattern, const char *name);
/* Fires, with the replacement. */
gboolean pl_pattern_replace (PlMatch *match, const PlPattern *pattern, const PlBindings *bindings, const PlNode *root);
