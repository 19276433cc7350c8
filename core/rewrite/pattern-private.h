/* A rule as the engine holds it, whether it was written in the notation or as JSON. */
#pragma once

#include "core/rewrite/rule-function.h"
#include "core/rewrite/rules.h"

#include <cJSON.h>

enum { PL_MOST_TERMS = 4096, PL_MOST_ARGUMENTS = 8, PL_NO_SLOT = -1 };

typedef enum {
  /* Patterns, which match values of the graph. */
  PL_TERM_ANY,
  PL_TERM_OPERATOR,
  PL_TERM_CHOICE,
  /* Expressions. As an operand, one matches or makes a constant that holds its result. */
  PL_TERM_BLANK, /* `_`: an omitted operand, or any attribute or size */
  PL_TERM_LITERAL,
  PL_TERM_LIST,
  PL_TERM_CALL,
  /* Either, as its definition is. */
  PL_TERM_NAME,
} PlTermKind;

/* The calls that do not evaluate all their arguments first. */
typedef enum { PL_FORM_FUNCTION, PL_FORM_IF, PL_FORM_AND, PL_FORM_OR, PL_FORM_LAST } PlForm;

typedef struct PlTerm PlTerm;

typedef struct {
  const char *name;
  const PlTerm *value;
} PlTermAttr;

/* `where test else code "need"` */
typedef struct PlCondition PlCondition;
struct PlCondition {
  const PlTerm *test;
  const char *code, *need;
  bool is_worded; /* `need` is a clause, not just the text of the test */
  const PlCondition *next;
};

struct PlTerm {
  PlTermKind kind;
  int slot; /* of a NAME, its variable; of an OPERATOR, where its node is bound */
  guint n_operands;
  const PlTerm *const *operands; /* or alternatives, items or arguments */
  guint weight;                  /* the terms in it, counting shared ones each time */
  bool optional, variadic;       /* as an operand: `bias?`, `parts...` */

  /* OPERATOR */
  const char *op, *domain; /* interned */
  guint n_attrs;
  const PlTermAttr *attrs;
  guint n_outputs; /* 0 for any number */
  int commutative; /* negative: as the operator says */

  const PlDatum *literal;
  PlForm form;
  const PlRuleFunction *function;

  /* What follows the colon. In a replacement, these give a constant's type, and `constant` computes a node now. */
  PlElem elem;
  const PlTerm *shape; /* may be NULL: a LIST, in which a `variadic` item stands for any number of axes */
  const PlTerm *like;  /* may be NULL: it has the element type of this value */
  bool constant, scalar, floating, sole;
  const PlTensor *elements; /* may be NULL: those of a JSON rule's Const; one stands for any number of them */
  double tolerance;         /* for these */

  const PlCondition *conditions; /* tested once it has matched */
};

typedef struct {
  const char *name;         /* NULL in the slot of an OPERATOR */
  const PlTerm *definition; /* may be NULL: it is then bound to whatever it first meets */
  guint port;               /* the output of the definition that it names */
  const PlTerm *constraint; /* may be NULL: an ANY that it must also match */
  bool is_new;              /* it belongs to the replacement */
} PlVariable;

/* A match and its replacement. */
typedef struct {
  GArray *variables; /* of PlVariable, by slot */
  const PlTerm *root;
  const PlCondition *conditions;
  const PlTerm *result; /* NULL in a block */
  const PlTerm *anchor; /* may be NULL: the NAME that the pass starts from, in place of the root */
  bool enclosed;        /* only matched nodes read the matched nodes, the root aside */

  /* Set by pl_rule_finish (). */
  guint least_depth, most_depth; /* how far the root can lie below the anchor */
} PlPattern;

typedef struct {
  PlPass pass; /* its `data` is the rule */
  int opset;
  bool is_builtin;      /* it writes a runtime's own operators only for that target */
  bool axes_as_written; /* a variable keeps an axis's sign */
  GArray *patterns;     /* of PlPattern, tried in order */
  GArray *reasons;      /* of PlReason: its own */
  guint most_slots;     /* of any of its patterns */
} PlRule;

struct PlRules {
  GPtrArray *rules;  /* of PlRule, blocks too */
  GPtrArray *passes; /* those that have a replacement */
  PlModel *store;    /* owns their terms, strings and tensors */
  bool are_builtin;
};

static inline PlVariable *
pl_pattern_variable (const PlPattern *pattern, int slot)
{
  return &g_array_index (pattern->variables, PlVariable, slot);
}

/* Building rules: rules.c and pattern.c */

PlRules *pl_rules_new (void);
PlRule *pl_rules_add (PlRules *rules);
gboolean pl_rule_set_name (PlRule *rule, const char *name, GError **error);
PlPattern *pl_rule_add_pattern (PlRule *rule);
int pl_pattern_add_variable (PlPattern *pattern, PlVariable variable);
/* A copy of `term` and its arrays that belongs to `store`. */
PlTerm *pl_term_new (PlModel *store, PlTerm term);
/* Whether an OPERATOR can be what its definitions allow. `is_meant` accepts an unknown name that resembles a known. */
gboolean pl_term_check_operator (const PlTerm *term, gboolean is_meant, GError **error);
/* Works out what a complete rule starts from and why it can decline, and lists it among the passes. */
gboolean pl_rule_finish (PlRules *rules, PlRule *rule, GError **error);

/* The rule that a pass is, or NULL. */
const PlRule *pl_pass_rule (const PlPass *pass);
/* Past names, to a term of another kind or a name without a definition. */
const PlTerm *pl_term_resolve (const PlPattern *pattern, const PlTerm *term);
gboolean pl_term_is_expression (const PlPattern *pattern, const PlTerm *term);

/* The operators and constants in its smallest or its largest form. */
guint pl_pattern_size (const PlPattern *pattern, gboolean is_largest);

/* The two readers. */
gboolean pl_rules_read_notation (PlRules *rules, const char *text, GError **error);
gboolean pl_rules_read_json (PlRules *rules, const cJSON *root, GError **error);

/* The notation's own functions, and those registered. NULL, with the nearest names, if there is none. */
const PlRuleFunction *pl_rule_function_find (const char *name, GError **error);

/* Matching and replacing */

/* What a match binds. */
typedef struct {
  PlMatch *match;
  const PlRule *rule;
  const PlPattern *pattern;
  guint8 *is_bound; /* by slot */
  PlDatum *data;    /* by slot; an OPERATOR has one of its node's outputs */
  const PlNode *root;
  guint progress;       /* conditions that have held */
  gboolean is_stranger; /* the graph is something else, rather than different in a detail */
  /* In a replacement: makes the node of an OPERATOR, or gives what a NAME that `is_new` names. */
  gboolean (*build) (gpointer builder, const PlTerm *term, PlDatum *result);
  gpointer builder;
} PlBindings;

/* These decline where they cannot give a result. */
gboolean pl_term_evaluate (PlBindings *bindings, const PlTerm *term, PlDatum *result);
gboolean pl_term_test (PlBindings *bindings, const PlTerm *term, gboolean *holds);
gboolean pl_conditions_hold (PlBindings *bindings, const PlCondition *conditions);
/* Makes `datum` what a letter of PlRuleFunction.parameters stands for. */
gboolean pl_datum_convert (PlMatch *match, PlDatum *datum, char kind);

/* Makes a VALUE its number or its list of sizes. FALSE, leaving it, if it has neither. */
gboolean pl_datum_read_content (PlDatum *datum);
/* NULL is an attribute that is unset. */
void pl_datum_set_attr (PlDatum *datum, const PlAttr *attr);
/* FALSE if it cannot be one. A list then points into `datum` or `floats`. */
gboolean pl_datum_to_attr (const PlDatum *datum, PlAttrKind wanted, float floats[PL_LONGEST_LIST], PlAttr *attr);
/* Whatever their names. */
gboolean pl_attrs_hold_the_same (const PlAttr *a, const PlAttr *b);
/* For a sentence. Free it. */
char *pl_datum_to_string (const PlDatum *datum);
/* Declines `unknown-shape` unless `size` is a number. */
gboolean pl_require_known_size (PlMatch *match, PlDim size);

/* Whether the argument `name` of `node`, be it an attribute, a default or an input, is what `term` gives. In the last
 * case it sets that input's bit in `named_inputs`. */
gboolean pl_match_argument (PlBindings *bindings, const PlTerm *term, const PlNode *node, const char *name,
                            guint *named_inputs);
/* Whether input `index` of `reader` holds what `term` gives. */
gboolean pl_match_elements (PlBindings *bindings, const PlTerm *term, const PlNode *reader, guint index);
/* Whether `value` is what follows a term's colon. It is input `index` of `reader`, unless that is NULL. */
gboolean pl_match_constraints (PlBindings *bindings, const PlTerm *term, const PlValue *value, const PlNode *reader,
                               guint index);

/* The `rewrite` function of every rule. */
gboolean pl_rule_rewrite (PlMatch *match, const PlNode *node);
/* Declines `old-opset`, `needs-target` or `excluded-operator` unless the replacement's operators may be written. */
gboolean pl_require_replacement_opset (PlBindings *bindings);
/* Fires, with the replacement. `nodes` are those matched. */
gboolean pl_pattern_replace (PlBindings *bindings, const PlNode *const *nodes, guint count);
