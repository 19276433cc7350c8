/* Files that people take for ONNX models. */
#pragma once

#include "core/formats/wire-private.h"

/* What the file is and what to do about it, to follow "it is"; NULL if it is not recognised. */
const char *pl_foreign_kind (PlSlice file);
