/* Users' passes as patterns. docs/extending.md describes the format. */
#pragma once

#include "core/rewrite/options.h"
#include "core/rewrite/pass.h"

typedef struct PlRules PlRules;

/* Errors name the file, the rule and the cause. */
PlRules *pl_rules_read (const char *path, GError **error);
/* The same for the text of such a file. */
PlRules *pl_rules_parse (const char *text, GError **error);
void pl_rules_free (PlRules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlRules, pl_rules_free)

/* Of PlPass, one per rule. They last as long as `rules`. */
const GPtrArray *pl_rules_passes (const PlRules *rules);

/* The registered passes, with those of the plug-ins and then the rule files that `options` name. The PlRules that own
 * the latter are added to `rule_sets`. Free the array. */
GPtrArray *pl_passes_load (const PlOptions *options, GPtrArray *rule_sets, GError **error);

/* The `rewrite` function of each such pass, for one that adds conditions of its own. */
gboolean pl_rule_rewrite (PlMatch *match, const PlNode *node);
