/* What the parts of the ONNX reader and writer share.
 *
 * Each `extra` holds encoded fields of the message that its owner came from:
 *   model, graph, tensor   those that the schema does not name; a graph also the value_info that no value took
 *   value, Output          those of its ValueInfo, with the type if `declared` cannot say all of it
 *   operator               those of its Node
 *   Const                  those of its Node, op_type among them, if it is to stay a Constant node
 *   attribute              those of its Attribute; all if it is opaque
 *   function               the whole Function
 * A tensor of strings, or of elements whose size is unknown, has the encoded fields of its content as its bytes. */
#pragma once

#include "core/formats/encoder-private.h"
#include "core/formats/onnx.pb-c.h"
#include "core/formats/weights-private.h"

/* The numbers of the fields that are sought or written one by one. */
enum {
  MODEL_PRODUCER = 2,
  MODEL_PRODUCER_VERSION = 3,
  MODEL_DESCRIPTION = 6,
  MODEL_GRAPH = 7,
  MODEL_OPSET = 8,
  MODEL_METADATA = 14,
  MODEL_TRAINING = 20,
  MODEL_FUNCTION = 25,
  FUNCTION_NODE = 7,
  FUNCTION_OPSET = 9,
  FUNCTION_DEFAULT = 11,
  GRAPH_NODE = 1,
  GRAPH_NAME = 2,
  GRAPH_INITIALIZER = 5,
  GRAPH_INPUT = 11,
  GRAPH_OUTPUT = 12,
  GRAPH_VALUE_INFO = 13,
  GRAPH_ANNOTATION = 14,
  GRAPH_SPARSE_INITIALIZER = 15,
  ANNOTATION_TENSOR = 1,
  ANNOTATION_PARAMETER = 2,
  NODE_INPUT = 1,
  NODE_OUTPUT = 2,
  NODE_OP = 4,
  NODE_ATTRIBUTE = 5,
  NODE_DESCRIPTION = 6,
  NODE_DOMAIN = 7,
  NODE_METADATA = 9,
  ATTRIBUTE_NAME = 1,
  ATTRIBUTE_TENSOR = 5,
  ATTRIBUTE_GRAPH = 6,
  ATTRIBUTE_TENSORS = 10,
  ATTRIBUTE_GRAPHS = 11,
  ATTRIBUTE_SPARSE = 22,
  ATTRIBUTE_SPARSES = 23,
  TENSOR_FLOATS = 4,
  TENSOR_STRING = 6,
  TENSOR_NAME = 8,
  TENSOR_RAW = 9,
  TENSOR_DOUBLES = 10,
  TENSOR_EXTERNAL = 13,
  TENSOR_LOCATION = 14,
  TRAINING_INITIALIZATION = 1,
  TRAINING_ALGORITHM = 2,
  TRAINING_INITIALIZATION_BINDING = 3,
  TRAINING_UPDATE_BINDING = 4,
  SPARSE_VALUES = 1,
  SPARSE_INDICES = 2,
  VALUE_INFO_NAME = 1,
  VALUE_INFO_TYPE = 2,
  VALUE_INFO_DESCRIPTION = 3,
  VALUE_INFO_METADATA = 4,
  ENTRY_KEY = 1,
  ENTRY_VALUE = 2,
};

/* The first IR versions with opsets, with initializers that need not be inputs, and with local functions. */
enum { IR_OPSETS = 3, IR_FREE_INITIALIZERS = 4, IR_FUNCTIONS = 8 };

/* A body lies three messages below its graph. */
enum { MOST_MESSAGE_DEPTH = 3 * PL_MAX_NESTING + 8 };

/* The opaque operator that stands for a sparse initializer. Its one attribute is that of an equal Constant. */
#define PL_ONNX_SPARSE "SparseInitializer"

static inline gboolean
pl_onnx_is_own_domain (const char *domain)
{
  return domain[0] == '\0' || g_str_equal (domain, "ai.onnx");
}

/* onnx-read.c */
/* Whether the bytes start as exporters start a Model: with its IR version. */
static inline gboolean
pl_onnx_is_likely (PlSlice bytes)
{
  return bytes.len > 2 && bytes.data[0] == 0x08 && bytes.data[1] >= IR_OPSETS && bytes.data[1] < 0x20
         && bytes.data[2] != 0;
}

/* `file` is NULL unless `source` is what pl_onnx_skim () made of it. */
PlModel *pl_onnx_read (GBytes *source, PlDataFile *file, const char *path, PlReadMode mode, const PlProgress *progress,
                       GError **error);
/* Adds an encoded Function, which has no external weights, to `model`. */
gboolean pl_onnx_read_function (PlModel *model, GBytes *function, GError **error);

/* onnx-skim.c: the bytes of a model's file, with holes for its large weights. Graph JSON is read whole. */
GBytes *pl_onnx_skim (PlDataFile *file, gboolean may_be_json, const PlProgress *progress, GError **error);

/* onnx-carry.c */
typedef enum {
  PL_CARRIED_MODEL,
  PL_CARRIED_TRAINING,
  PL_CARRIED_FUNCTION,
  PL_CARRIED_GRAPH,
  PL_CARRIED_NODE,
  PL_CARRIED_ATTRIBUTE,
  PL_CARRIED_SPARSE,
  PL_CARRIED_TENSOR,
} PlCarried;

/* A copy of an encoded message that can go into any file, since its external weights have been taken in. Free it. */
GByteArray *pl_onnx_carry (PlCarried kind, PlSlice bytes, PlWeights *weights, GError **error);

/* onnx-mentions.c: keeps each value that an annotation or the training information names, under that name. */
void pl_onnx_keep_mentioned (PlModel *model);

/* properties.c: the module path in an encoded Node's metadata, or NULL. Free it. */
char *pl_onnx_scope (PlSlice node);

/* onnx-type.c */
/* Reads an encoded ValueInfo. `extra` gets an array to free, or NULL. */
gboolean pl_onnx_read_value_info (PlSlice bytes, PlType *type, GByteArray **extra, GError **error);
void pl_onnx_put_value_info (PlEncoder *encoder, guint32 field, const char *name, const PlType *type, GBytes *extra);

/* onnx-tensor.c */
/* Reads an encoded Tensor that lies in weights->source. With `keep_name`, its name becomes part of its extra. */
PlTensor *pl_onnx_read_tensor (PlSlice bytes, PlWeights *weights, gboolean keep_name, GError **error);

/* A weights file in the making. */
typedef struct {
  const char *location;
  PlEncoder *content;
  GHashTable *placed; /* by identity, what is in it already, so that tied weights stay tied; it frees its values */
} PlExternal;

/* Puts the fields of a Tensor. With `external`, the content of a large one goes there. `name` may be NULL. */
void pl_onnx_put_tensor (PlEncoder *encoder, const PlTensor *tensor, const char *name, const PlExternal *external);
/* A tensor of these strings, which are escaped as names are. */
PlTensor *pl_onnx_string_tensor (const PlType *type, const char *const *strings);
/* Makes the draft of a Constant that of a Const, where it has or gives a tensor. The caller frees that. */
void pl_onnx_settle_constant (PlNode *draft);

/* onnx-write.c: the encoded Model, which borrows from `model`. `external` may be NULL. */
PlEncoder *pl_onnx_encode (const PlModel *model, const PlExternal *external, GError **error);
/* The oldest that has the opset, free initializers and, if need be, functions. */
gint64 pl_onnx_least_ir_version (const PlModel *model);
/* An encoded Function that imports this opset of ONNX's own domain instead. Free it. */
GBytes *pl_onnx_function_at_opset (GBytes *function, int opset);
/* The encoded Function for one that no file gave. Free it. */
GBytes *pl_onnx_encode_function (const PlFunction *function, GError **error);

/* onnx-save.c */
gboolean pl_onnx_save (const PlModel *model, const char *path, const PlProgress *progress, GError **error);
