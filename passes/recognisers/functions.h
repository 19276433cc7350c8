/* The C functions that the recognisers' rules call. */
#pragma once

#include "core/rewrite/rule-function.h"

void pl_register_norm_functions (void);
void pl_register_part_functions (void);
void pl_register_rotary_functions (void);
