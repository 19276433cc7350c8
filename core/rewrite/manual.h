/* A pass's documentation as text. */
#pragma once

#include "core/rewrite/pass.h"

/* Its identity, conditions, exactness and examples, as a section of Markdown that reads well as it is. Free it. */
char *pl_pass_manual (const PlPass *pass);
