/* What `optimize` says that it did. */
#pragma once

#include "app/cli/cli.h"
#include "core/profile/effects.h"

void summary_print (const PlSession *session, const PlCensus *before, const PlCensus *after);
cJSON *summary_json (const PlSession *session, const PlCensus *before, const PlCensus *after);

/* A line per rewrite, for --trace. */
void trace_append (GString *trace, const PlRewrite *rewrite);

/* What each pass does to the cost. The JSON has each run too. */
void effects_print (const PlEffects *effects);
cJSON *effects_json (const PlEffects *effects);
