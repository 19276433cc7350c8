/* Tests of operators as tables of small graphs, in the notation of core/formats/notation.h. */
#pragma once

#include "tests/support/support.h"

/* The results of `graph` are the outputs of its last statement, which needs no name if there is only one:
 *
 *   { "Add(f32[2]{1, 2}, 1.0)", "f32[2]{2, 3}" }                  it runs and gives this, floats within rounding
 *   { "a, b = Split({1, 2})", "i64[1]{1}; i64[1]{2}" }            several results
 *   { "Div(1, 0)", "declined: zero" }                             it is refused so; also invalid: and unsupported:
 *   { "x = Input f32[n,3]; Relu(x)", "f32[n,3]" }                 with an Input, this is what shape inference finds
 *   { "x = Input f32[n,3]; Shape(x)", "i64[2]{n, 3}" }            with the elements, where it knows some */
typedef struct {
  const char *graph, *expected;
} TestCase;

void test_case_check (const TestCase *test);
/* The graph of a case, with its results as outputs. */
PlModel *test_case_model (const TestCase *test);

/* Adds one test that checks all the cases of an array, which must stay alive. */
#define test_add_cases(path, cases) test_add_case_list ((path), (cases), G_N_ELEMENTS (cases))
void test_add_case_list (const char *path, const TestCase *cases, gsize count);

/* The same type, and elements that are equal or, for floats, within the rounding of the type. */
gboolean test_tensors_close (const PlTensor *a, const PlTensor *b);

/* Runs the main graph node by node, with each named axis at a size in [least, most] and floats in [-2, 2), integers 0
 * or 1, all drawn from `random`. Asserts that the type and content that shape inference gave each value, with those
 * sizes put in, are what its kernel gives. FALSE if some kernel refused the inputs; the values before it are checked.
 */
gboolean test_facts_hold (const PlModel *model, GRand *random, int least, int most);
