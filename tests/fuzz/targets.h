/* What the fuzzer does with one input. Refusing it is fine; a broken promise aborts. */
#pragma once

#include "app/passlens.h"

typedef struct {
  const char *name;      /* also of its folder in cases/ */
  const char *extension; /* that an input's file gets */
  /* `folder` is for scratch files. Returns whether the input was accepted. */
  gboolean (*try_file) (const char *path, const char *folder);
} FuzzTarget;

/* Ends with a NULL name. */
extern const FuzzTarget fuzz_targets[];
