/* Walks over a graph. Results depend only on the graph's present state, not on how it got there. */
#pragma once

#include "core/graph/model.h"

/* Adds to `values` each value that the bodies of `node` read from outside it, once. */
PL_API void pl_node_captures (const PlNode *node, GPtrArray *values);

/* Adds to `nodes` what `node` waits for: the producers of its inputs and captures, which may lie in enclosing graphs,
 * and its control edges. A node may come twice. */
PL_API void pl_node_predecessors (const PlNode *node, GPtrArray *nodes);

/* The nodes of `graph`, without those of its bodies, each after its predecessors and otherwise by position. In a cycle
 * that cannot be: `*in_cycle`, if asked for, is then one of its nodes, else NULL. Free the array. */
PL_API GPtrArray *pl_graph_sort (const PlGraph *graph, const PlNode **in_cycle);

/* The same with all bodies, each just before its owner. */
PL_API GPtrArray *pl_graph_sort_deep (const PlGraph *graph);

/* The node of this name in the main graph or its bodies; failing that, the producer of the value of this name. An
 * operator wins over an Output. Else NULL, with an error that names the nearest. */
PL_API PlNode *pl_model_find_node (const PlModel *model, const char *name, GError **error);

/* Operators as ONNX export writes them: all but inputs, constants and outputs, bodies included. A Subgraph counts as
 * one, and an Output that needs an Identity as that. */
PL_API guint pl_graph_count_operators (const PlGraph *graph);
/* The same, and adds each to `counts`, a table from an interned operator to a number. */
guint pl_graph_count_by_type (const PlGraph *graph, GHashTable *counts);
