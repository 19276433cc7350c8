/* What the parts of the graph JSON reader and writer share. */
#pragma once

#include "core/formats/json.h"
#include "core/formats/wire-private.h"

#define PL_GRAPH_FORMAT "passlens-graph"
#define PL_GRAPH_VERSION 1
#define PL_MAX_JSON_BYTES G_MAXINT32

/* json-parse.c */
/* Whether the bytes start as a JSON object does. */
gboolean pl_json_is_likely (PlSlice bytes);
cJSON *pl_json_parse (PlSlice bytes, GError **error);

/* json.c */
gboolean pl_json_check_header (const cJSON *root, const char *format, int newest_version, GError **error);
/* Whether `item` is a whole number that an i64 holds. */
gboolean pl_json_to_integer (const cJSON *item, gint64 *number);
/* The bytes of a base64 string. */
GBytes *pl_json_to_bytes (const cJSON *item, GError **error);
/* The ONNX fields under `key` in the "onnx" of `object`, which stay NULL if there are none. Free them. */
gboolean pl_json_get_carried (const cJSON *object, const char *key, GBytes **fields, GError **error);

/* json-type.c: the inverse of pl_json_to_type (). Free it. */
char *pl_json_type_text (const PlType *type);

/* json-tensor.c: a number, NaN or an infinity, in quotes or not. */
gboolean pl_json_to_float (const cJSON *item, PlElem elem, double *number, GError **error);

/* json-attr.c */
/* The kind that an attribute has when it is given as a bare value that looks like `apparent`. `whole` says that it has
 * no fraction. */
PlAttrKind pl_json_bare_kind (const char *domain, const char *op, const char *name, PlAttrKind apparent,
                              gboolean whole);
/* Whether a bare string stands for a number, as "0" does for the axis of one of ONNX's own operators. */
gboolean pl_json_is_quoted_number (const char *domain, const char *name, const char *text);
/* The key that states a kind outright: "floats". NULL for a kind that needs none. */
const char *pl_json_kind_key (PlAttrKind kind);

/* json-read.c */
PlModel *pl_json_read_model (PlSlice bytes, const PlProgress *progress, GError **error);
/* PL_NODE_OPERATOR for all but "Input", "Const" and "Output", in any case. */
PlNodeKind pl_json_node_kind (const char *op);

/* json-write.c */
gboolean pl_json_save (const PlModel *model, const char *path, const PlProgress *progress, GError **error);
