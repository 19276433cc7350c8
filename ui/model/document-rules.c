/* Looking for counterexamples to the user's rules in the background. */
#include "ui/model/document-private.h"

#include "core/refute/refute.h"

static gboolean
test_rules (PlJob *job, GError **error)
{
  job->output = pl_rules_test (job->input, NULL, &job->progress, error);
  return job->output != NULL && pl_rule_tests_save (job->output, NULL, error);
}

static void
finish_tests (PlJob *job, gpointer self)
{
  if (!pl_document_failed (self, job))
    g_signal_emit_by_name (self, "rules-tested", job->output);
}

static const PlJobType testing = { PL_LANE_FREE,
                                   "Testing the rules",
                                   FALSE,
                                   test_rules,
                                   finish_tests,
                                   (GDestroyNotify) pl_options_free,
                                   (GDestroyNotify) g_ptr_array_unref };

gboolean
pl_document_has_rules (const PlDocument *self)
{
  char **rules = self->replica != NULL ? self->replica->options->rules : NULL;
  return rules != NULL && *rules != NULL;
}

void
pl_document_test_rules (PlDocument *self)
{
  pl_document_start (self, &testing, NULL, pl_options_copy (self->replica->options));
}
