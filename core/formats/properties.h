/* What an ONNX file says about its model in words. */
#pragma once

#include "core/graph/model.h"

/* "pytorch 2.10.0", or NULL. Free it. */
char *pl_model_producer (const PlModel *model);
/* Its doc_string, or NULL. Free it. */
char *pl_model_description (const PlModel *model);
/* Its metadata: a key, its value, the next key and so on. Free it. */
GStrv pl_model_metadata (const PlModel *model);

/* The same of a node, an input or an output. */
char *pl_node_description (const PlNode *node);
GStrv pl_node_metadata (const PlNode *node);

/* The elements of a tensor of strings. Free the array. */
GPtrArray *pl_tensor_strings (const PlTensor *tensor);
