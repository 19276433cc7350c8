/* The types that a file declares. Until a pass has run they are those that were read; from then on, what is known. */
#pragma once

#include "core/formats/export-plan-private.h"

typedef struct PlDeclarations PlDeclarations;

PlDeclarations *pl_declarations_new (const PlExportPlan *plan);
void pl_declarations_free (PlDeclarations *declarations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlDeclarations, pl_declarations_free)

/* The type to declare for a value, or for an Output; NULL for none. It lasts until the next call. */
const PlType *pl_declare_value (PlDeclarations *declarations, const PlValue *value);
const PlType *pl_declare_output (PlDeclarations *declarations, const PlNode *output);
