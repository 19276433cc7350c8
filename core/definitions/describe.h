/* A definition as people read it. Free each text. */
#pragma once

#include "core/definitions/definition.h"

/* "Conv(X, W, [B]) → Y", where brackets mark what is optional and "…" what is variadic. */
char *pl_definition_to_string (const PlDefinition *definition);
/* "T, optional", or "i32 or i64, one or more". */
char *pl_parameter_to_string (const PlParameter *parameter);
/* "int, required", or "ints, default 1 for each axis". */
char *pl_attr_definition_to_string (const PlAttrDefinition *attr);

/* The version of one of ONNX's operators that holds at this opset of its domain, else its first. 0 for any other. */
int pl_operator_version (const char *domain, const char *name, int opset);
/* The address of the specification of an operator at this opset of its domain. NULL unless it is ONNX's or ONNX
 * Runtime's. */
char *pl_operator_link (const char *domain, const char *name, int opset);
