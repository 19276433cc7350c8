/* Running passes in tests. */
#pragma once

#include "tests/support/support.h"

/* `args` as a shell would split them. They last until the test ends. */
PlOptions *test_options (const char *args);

/* A journalled and checked session that has run. It takes `model`. */
PlSession *test_run (PlModel *model, const char *args);
/* The error of making or running such a session. It lasts until the test ends. */
const GError *test_failure (PlModel *model, const char *args);
/* A session from the notation. */
PlSession *test_session (const char *notation, const char *args);

/* Asserts that a pass that declines gives one of its own reasons, or one that all passes share. */
void assert_documented (const PlVerdict *verdict);
/* The verdict of one pass on one node. It lasts until the test ends. */
const PlVerdict *test_why (PlSession *session, const char *node, const char *pass);

/* The operators of the current step in order, bodies first: "Conv Relu". It lasts until the test ends. */
const char *test_ops (const PlSession *session);

/* Asserts that the current step computes what step 0 does. */
void assert_same_numbers (PlSession *session);
