#pragma once

#include "core/rewrite/rule-function.h"

void pl_register_shared_functions (void);
