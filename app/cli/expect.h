/* --expect PASS=N: fails a command unless a pass has fired so often. */
#pragma once

#include "app/cli/cli.h"

extern char **cli_expected; /* as typed */

typedef struct {
  const PlPass *pass;
  guint count;
  gboolean or_more;
} Expectation;

/* Of Expectation. Free the array. */
GArray *cli_expectations (const PlSession *session, GError **error);
/* Whether all hold. For each that does not, it says so on standard error, with the nearest misses. That needs the
 * journal. */
gboolean cli_expectations_hold (const Call *call, PlSession *session, const GArray *expectations);
