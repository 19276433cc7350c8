/* What `optimize` says that it did. */
#pragma once

#include "app/cli/cli.h"
#include "core/report/census.h"

void summary_print (const PlSession *session, const PlCensus *before, const PlCensus *after);
cJSON *summary_json (const PlSession *session, const PlCensus *before, const PlCensus *after);

/* A line per rewrite, for --trace. */
void trace_append (GString *trace, const PlRewrite *rewrite);

typedef struct {
  guint operators;
  gint64 parameter_bytes;
  PlDim multiply_adds;
  gboolean multiply_adds_complete;
  GHashTable *by_type; /* interned operator to count */
} Census;

Census *census_take (const PlModel *model);
void census_free (Census *census);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Census, census_free)
