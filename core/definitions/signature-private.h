#pragma once

#include "core/definitions/definition.h"

/* Fills the parameters, attributes and `deprecated` of a definition, with memory that is never freed. */
gboolean pl_signature_read (const char *signature, PlDefinition *definition, GError **error);

/* It rises whenever pl_definition_find () may give another answer. */
int pl_definitions_count_registered (void);

/* "ints", as a signature spells it. */
const char *pl_attr_kind_name (PlAttrKind kind);
