/* Random valid graphs. */
#pragma once

#include "core/graph/model.h"

/* In the notation: broadcasting, shared values, symbolic axes, shape arithmetic, bodies, and outputs taken midway. Free
 * it. */
char *generate_graph (GRand *random);

/* Runs such a graph on zeros, with a symbolic axis at `first` where it comes first and else at `other`. Returns its
 * outputs, to be freed, or NULL if it fails. */
GPtrArray *run_at_sizes (const PlModel *model, PlDim first, PlDim other);
