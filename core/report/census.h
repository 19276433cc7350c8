/* What a model consists of at one step. */
#pragma once

#include "core/graph/model.h"

typedef struct {
  guint operators;                    /* as pl_graph_count_operators () counts them */
  gint64 parameters, parameter_bytes; /* in constants, and in the default values of inputs */
  char *multiply_adds;                /* "12*batch", or "at least 12" */
  GHashTable *by_type;                /* from an interned operator to its count */
  GPtrArray *types;                   /* those operators, the commonest first */
} PlCensus;

PlCensus *pl_census_take (const PlModel *model);
void pl_census_free (PlCensus *census);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlCensus, pl_census_free)

guint pl_census_count (const PlCensus *census, const char *op);
/* The interned operators of either census, by name. Free the array. */
GPtrArray *pl_census_list_types (const PlCensus *before, const PlCensus *after);
