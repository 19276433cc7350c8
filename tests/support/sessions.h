/* Running passes in tests. */
#pragma once

#include "tests/support/support.h"

/* A journalled and checked session that has run. It takes `model`; `args` are options as a shell would split them. */
PlSession *test_run (PlModel *model, const char *args);
/* The same from the notation. */
PlSession *test_session (const char *notation, const char *args);

/* The verdict of one pass on one node. It lasts until the test ends. */
const PlVerdict *test_why (PlSession *session, const char *node, const char *pass);

/* The operators of the current step in order, bodies first: "Conv Relu". It lasts until the test ends. */
const char *test_ops (const PlSession *session);

/* Asserts that the current step computes what step 0 does. */
void assert_same_numbers (PlSession *session);
