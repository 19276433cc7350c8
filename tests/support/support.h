/* What tests share. */
#pragma once

#include "app/passlens.h"

/* g_test_init () and pl_init (). */
void test_init (int *argc, char ***argv);
/* Adds a test of one row of a table, under the path that `format` gives. */
void test_add (gconstpointer data, GTestDataFunc test, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* A model from the notation of core/formats/notation.h, with its facts. */
PlModel *test_model (const char *notation);
PlNode *test_node (const PlModel *model, const char *name);
/* "f32[2]{1, 2}", in that notation. */
PlTensor *test_tensor (const char *notation);

/* The path of a file of the project, such as "data/samples/bert.onnx". It lasts until the test ends. */
const char *test_source (const char *path);
/* A path in a folder that is empty when the test starts, and is removed with the program. It lasts until the test ends.
 */
const char *test_scratch (const char *name);
/* The same, with this text in the file. */
const char *test_file (const char *name, const char *text);
/* The same, with a model or a tensor in the notation. The name's ending gives the format. */
const char *test_model_file (const char *name, const char *notation);
const char *test_tensor_file (const char *name, const char *notation);
/* The text of a file. It lasts until the test ends. */
const char *test_contents (const char *path);

/* Switches LC_NUMERIC to a locale with a decimal comma until the test ends. Else skips the test and returns FALSE. */
gboolean test_use_decimal_comma (void);

typedef struct {
  int status;
  const char *out, *err; /* they last until the test ends */
} TestRun;

/* Runs the built `passlens`. */
TestRun test_cli (const char *argument, ...) G_GNUC_NULL_TERMINATED;

#define assert_contains(text, part) test_assert_contains ((text), (part), G_STRLOC)
void test_assert_contains (const char *text, const char *part, const char *place);
