#pragma once

#include "core/rewrite/hidden-values.h"
#include "core/rewrite/pattern-private.h"

#define PL_HIDDEN "⟨hidden⟩"

/* Whether a sentence of `match`, which may be NULL, must not spell out `datum`. */
gboolean pl_match_hides (const PlMatch *match, const PlDatum *datum);
/* As pl_datum_to_string (), or else PL_HIDDEN. Free it. */
char *pl_match_quote (const PlMatch *match, const PlDatum *datum);
/* Whether an expression follows from the rule alone, as `1 / sqrt(2)` does. */
gboolean pl_term_is_closed (const PlPattern *pattern, const PlTerm *term);
