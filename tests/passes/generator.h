/* Random valid graphs. */
#pragma once

#include <glib.h>

/* In the notation: broadcasting, shared values, symbolic axes, shape arithmetic, bodies, and outputs taken midway. Free
 * it. */
char *generate_graph (GRand *random);
