/* The C functions that the rules for ONNX Runtime call. */
#pragma once

#include "core/rewrite/rule-function.h"

void pl_register_onnxruntime_functions (void);
