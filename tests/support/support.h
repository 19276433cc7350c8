/* What tests share. */
#pragma once

#include "app/passlens.h"

/* g_test_init () and pl_init (). */
void test_init (int *argc, char ***argv);

/* A model from the notation of core/formats/notation.h, with its facts. */
PlModel *test_model (const char *notation);
PlNode *test_node (const PlModel *model, const char *name);
/* "f32[2]{1, 2}", in that notation. */
PlTensor *test_tensor (const char *notation);

/* The path of a file of the project, such as "data/samples/bert.onnx". It lasts until the test ends. */
const char *test_source (const char *path);
/* A path in a folder that is empty when the test starts and removed when it ends. It lasts as long. */
const char *test_scratch (const char *name);
/* The same, with this text in the file. */
const char *test_file (const char *name, const char *text);

/* Switches LC_NUMERIC to a locale with a decimal comma. Else skips the test and returns FALSE. */
gboolean test_use_decimal_comma (void);

typedef struct {
  int status;
  const char *out, *err; /* they last until the test ends */
} TestRun;

/* Runs the built `passlens`. */
TestRun test_cli (const char *argument, ...) G_GNUC_NULL_TERMINATED;

#define assert_contains(text, part) test_assert_contains ((text), (part), G_STRLOC)
void test_assert_contains (const char *text, const char *part, const char *place);
