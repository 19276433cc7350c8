/* Passes as patterns: the built-in ones, and users' rule files. docs/rules.md describes the notation. */
#pragma once

#include "core/rewrite/options.h"
#include "core/rewrite/pass.h"

typedef struct PlRules PlRules;

/* Reads the rule files of `options` now, so that it and its copies mean the same rules whatever happens to the files.
 * One that cannot be read is left for pl_passes_load () to report. */
void pl_options_hold_rules (PlOptions *options);
/* A file in the notation, or in the JSON of version 1: as `options` hold it, if they do. They may be NULL. Errors name
 * the file, the place and the cause. */
PlRules *pl_rules_read (const char *path, const PlOptions *options, GError **error);
/* Text in the notation. */
PlRules *pl_rules_parse (const char *text, GError **error);
/* The same for the built-in rules. These write ONNX Runtime's own operators only for that target, as no user has asked
 * for them. Every command reads them, so holding their operators against the definitions is left to a test. */
PlRules *pl_rules_parse_builtin (const char *text, GError **error);
void pl_rules_free (PlRules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlRules, pl_rules_free)

/* Of PlPass, one per rule. They last as long as `rules`. */
const GPtrArray *pl_rules_passes (const PlRules *rules);

/* The summary of the `block` of this name if it matches at `node`, else NULL. It records no condition. */
const char *pl_rules_match_block (const PlRules *rules, const char *name, PlMatch *match, const PlNode *node);

/* The registered passes, with those of the plug-ins and then the rule files that `options` name. A rule that has the
 * name of a registered pass takes its place. The PlRules that own the rules are added to `rule_sets`. Free the array.
 */
GPtrArray *pl_passes_load (const PlOptions *options, GPtrArray *rule_sets, GError **error);
/* A clause that names the rules among `passes` that have taken such a place; NULL if there are none. Free it. */
char *pl_passes_describe_replaced (const GPtrArray *passes);
