/* What the commands that run or verify a model share: their options, and how results are shown. */
#pragma once

#include "app/cli/cli.h"
#include "core/compare/verify.h"

/* --input, --input-dir and --seed, for the `entries` of a Command that runs a model. */
extern const GOptionEntry cli_input_entries[];
/* Those and --tolerance. */
extern const GOptionEntry cli_compare_entries[];
/* Those and --reproducer, for a command that checks a pipeline. */
extern const GOptionEntry cli_verify_entries[];
/* What --reproducer sets, for a command's `other_outputs`. */
extern char *cli_reproducer_path;

/* Whether --input or --input-dir was given. */
gboolean cli_has_inputs (void);
/* Reads what they name. */
gboolean cli_read_inputs (const PlModel *model, PlGiven *given, GError **error);
guint32 cli_seed (void);
/* Appends what cli_compare_entries were given, for the workbench. */
void cli_append_compare_args (GStrv *args);

/* Whether any of these options was given, which should imply --verify. */
gboolean cli_verify_requested (void);

/* Compares two models under those options. */
PlComparison *cli_compare (const Call *call, const PlModel *a, const PlModel *b, GError **error);
/* Checks a session that has its journal and has run. If a rewrite is at fault and --reproducer was given, saves that.
 */
PlVerification *cli_verify (const Call *call, PlSession *session, GError **error);

/* STATUS_DONE, STATUS_DIFFERS or STATUS_UNDECIDED. */
Status cli_agreement_status (PlAgreement agreement);

void cli_print_comparison (const PlComparison *comparison);
cJSON *cli_comparison_json (const PlComparison *comparison);
void cli_print_verification (const PlVerification *verification, const PlSession *session);
/* What goes under the key "verify". */
cJSON *cli_verification_json (const PlVerification *verification, const PlSession *session);
