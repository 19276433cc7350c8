/* Finding nodes by name, operator or value. */
#pragma once

#include "core/graph/model.h"

/* Before the name of an operator, it makes a word find exactly the nodes that count as that operator. */
#define PL_SEARCH_OPERATOR "op:"

/* Its texts are fit to show. */
typedef struct {
  guint id;
  char *name;
  char *note; /* the operator and the value that matched; if no value did, the scope that the exporter recorded */
} PlFound;

/* Of PlFound: the nodes that hold every word of `query`, whatever its case, in their name, operator, scope or the names
 * of their values. A number also finds the small constants that hold it. Exact names and operators come first. */
GArray *pl_search (const PlModel *model, const char *query);
