/* Looks for a counterexample to a rule: a small graph, with inputs, on which its two sides differ. docs/rules.md says
 * what counts as a difference. */
#pragma once

#include "core/graph/error.h"
#include "core/rewrite/options.h"
#include "core/rewrite/pass.h"

#define PL_USUAL_TEST_GRAPHS 1000

/* All zero is the default, and so is NULL. */
typedef struct {
  guint n_graphs; /* on which each rule is to fire; 0 for PL_USUAL_TEST_GRAPHS */
  guint32 seed;
  gboolean finite;          /* no input is infinite or NaN */
  const char *const *names; /* may be NULL: only these rules */
} PlRuleTestOptions;

/* It owns all that it points to, so it may cross threads. */
typedef struct {
  char *rule;
  guint n_fired;    /* different graphs */
  guint n_compared; /* those of them on which both sides ran */
  char *message;    /* a sentence: what differs, why nothing was compared, or how much was */

  PlModel *counterexample; /* may be NULL; the defaults of its inputs are the values that show the difference */
  PlOptions *options;      /* with it: under these the rule fires there */
  GStrv args;              /* with it: what `optimize` needs to show the difference, besides --rules and --passes */
  gboolean is_strict;      /* with it: the difference is within the usual tolerance, but the rule claims to be exact */
  char *path;              /* NULL until it is saved */
} PlRuleTest;

/* Of PlRuleTest: one for each rule in the files of `sources`, or for each built-in rule if it names none. It also loads
 * their plug-ins, and ignores their other options. The same seed gives the same results. Free the array. */
GPtrArray *pl_rules_test (const PlOptions *sources, const PlRuleTestOptions *options, const PlProgress *progress,
                          GError **error);

/* "wrong", "no counterexample" or "not tested". */
const char *pl_rule_test_outcome (const PlRuleTest *test);

/* Writes each counterexample among `tests` as RULE.counterexample.json into `folder`, which is made if need be. NULL is
 * a new temporary folder. */
gboolean pl_rule_tests_save (GPtrArray *tests, const char *folder, GError **error);
