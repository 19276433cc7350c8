/* The built-in passes, registered by pl_init (). */
#pragma once

void pl_passes_register_builtin (void);
