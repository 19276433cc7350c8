/* The attributes for which ONNX lists what they may be. */
#pragma once

#include "core/definitions/definition.h"

/* All that the attribute may be, as the notation writes it but without quotes; NULL if there is no such list. Some may
 * need a later opset. Free it. */
GStrv pl_definition_choices (const PlDefinition *definition, const PlAttrDefinition *attr);
