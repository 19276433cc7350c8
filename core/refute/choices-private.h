/* The decisions from which a graph is generated.
 *
 * A generator asks for each decision by a key, and 0 is always the simplest answer. The same answers give the same
 * graph, and changing one leaves the rest in place. So one list of answers serves to repair a graph that is invalid, to
 * vary one on which a rule fired, and to shrink one on which it is wrong. */
#pragma once

#include <glib.h>

typedef struct {
  guint key, count, answer;
} PlChoice;

typedef struct {
  const GArray *given; /* of PlChoice */
  GRand *random;       /* for what is not given; NULL to answer 0 */
  GArray *taken;       /* of PlChoice: all that were asked for, in order */
  /* Where the graph came out invalid: the first of `taken` that belongs to the node at fault, and to its operands. */
  guint node_start, operands_start;
} PlChoices;

/* A place within `site`, to make keys from. */
guint pl_site (guint site, guint index);

/* One of `count` answers to the question `what` at `site`. */
guint pl_choose (PlChoices *choices, const char *what, guint site, guint count);
/* The same, where a random answer is other than 0 only in so many cases of a hundred. */
guint pl_choose_rarely (PlChoices *choices, const char *what, guint site, guint count, int percent);

#define PL_CHOOSE_FROM(choices, what, site, table)                                                                     \
  ((table)[pl_choose ((choices), (what), (site), G_N_ELEMENTS (table))])

/* Whatever their order. */
guint pl_choices_hash (const GArray *choices);
