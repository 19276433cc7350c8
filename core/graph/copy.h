/* Copying nodes, within a model or into another. Tensors are shared, not copied. */
#pragma once

#include "core/graph/model.h"

typedef struct PlCopier PlCopier;

/* Lets the caller alter the draft of each copy, bodies' nodes included, and add it in its own way. */
typedef PlNode *(*PlCopyFunc) (PlGraph *graph, PlNode *draft, const PlNode *original, gpointer data);

/* Copies go into graphs of `target`. Without `add`, pl_graph_add () adds them. */
PlCopier *pl_copier_new (PlModel *target, PlCopyFunc add, gpointer data);
void pl_copier_free (PlCopier *copier);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlCopier, pl_copier_free)

/* From now on, copies have `copy` wherever their originals have `original`. NULL omits it. */
void pl_copier_bind (PlCopier *copier, const PlValue *original, PlValue *copy);
/* What stands for `original`: the bound value, or else a new one with its name and declared type. Accepts NULL. */
PlValue *pl_copier_value (PlCopier *copier, const PlValue *original);

/* Adds a copy of `node` and its bodies to `graph`. Control edges from nodes not copied so far are left out. */
PlNode *pl_copier_node (PlCopier *copier, PlGraph *graph, const PlNode *node);
/* Copies all nodes of `source` into `graph`, in the same order. */
void pl_copier_graph (PlCopier *copier, PlGraph *graph, const PlGraph *source);

/* A model with the header, opsets and functions of `model`, and an empty main graph. */
PlModel *pl_model_copy_shell (const PlModel *model);
/* The model as it now stands. Ids start afresh, and facts are left to pl_infer (). */
PL_API PlModel *pl_model_copy (const PlModel *model);
