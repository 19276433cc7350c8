/* Real models, and the small changes that other tools make to them. */
#pragma once

#include "tests/support/support.h"

/* A model of data/samples, with its facts. */
PlModel *test_sample (const char *name);
/* A copy of it after the default pipeline. */
PlModel *test_optimized (const PlModel *model);

/* Gives every operator and value a name that says nothing. */
void test_rename_all (PlModel *model);
/* The nodes of this operator in the main graph, in order. Free the array. */
GPtrArray *test_nodes_of (const PlModel *model, const char *op);
/* Multiplies the first elements of the constant at this input, for this reader alone. */
void test_scale_weight (PlModel *model, PlNode *node, guint index, gsize count, double factor);
/* Points an input at another value. */
void test_set_input (PlModel *model, PlNode *node, guint index, PlValue *value);
