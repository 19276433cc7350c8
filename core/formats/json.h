/* The parts that graph JSON shares with other files that people type, such as rules. Only pl_json_read () names the
 * file in its errors; the others name the key, for the caller to prefix with the place. */
#pragma once

#include "core/graph/error.h"
#include "core/graph/model.h"

#include <cJSON.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC (cJSON, cJSON_Delete)

/* An object whose "format" is `format` and whose "version" is 1 to `newest_version`. Each number in it keeps its text
 * in `valuestring`, which the functions below rely on. */
cJSON *pl_json_read (const char *path, const char *format, int newest_version, GError **error);

/* Whether `object` is an object that has no key twice and only those among the space-separated `keys`. NULL allows any.
 */
gboolean pl_json_check_keys (const cJSON *object, const char *keys, GError **error);

/* NULL if the key is absent or null, or `object` is NULL. */
const cJSON *pl_json_get (const cJSON *object, const char *key);
/* Whether the key is there. */
gboolean pl_json_require (const cJSON *object, const char *key, GError **error);

/* These fail on a value of another kind, and leave the result alone where the key is absent. */
gboolean pl_json_get_string (const cJSON *object, const char *key, const char **text, GError **error);
gboolean pl_json_get_boolean (const cJSON *object, const char *key, gboolean *flag, GError **error);
gboolean pl_json_get_integer (const cJSON *object, const char *key, gint64 least, gint64 most, gint64 *number,
                              GError **error);
gboolean pl_json_get_list (const cJSON *object, const char *key, const cJSON **list, GError **error);
/* A list of strings. */
gboolean pl_json_get_names (const cJSON *object, const char *key, const cJSON **list, GError **error);

/* A string such as "f32[batch,3]". "f32" has any rank, and "?" is any element type or size. */
gboolean pl_json_to_type (const cJSON *item, PlType *type, GError **error);
/* The tensor that the "type" and "value" of `object` give. */
PlTensor *pl_json_to_tensor (const cJSON *object, GError **error);
/* A member of the "attrs" of an operator, which is no body. What `attr` points to belongs to `model`. */
gboolean pl_json_to_attr (const cJSON *item, const char *domain, const char *op, PlModel *model, PlAttr *attr,
                          GError **error);
