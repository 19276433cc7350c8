/* What an operator takes and gives, for each range of opsets. ONNX's own domain and ai.onnx.ml are built in.
 *
 * A definition is written as a signature, such as
 *
 *   X:T W:T B?:T -> Y:T with group:int=1 kernel_shape?:ints strides:ints=1... where T=floats,bf16
 *
 * An operand or result is NAME:TYPES. After the name, `?` makes it optional, `+` one or more, and `*` any number. TYPES
 * is a variable, which stands for one type throughout the node, or else a list of element types, `seq`, `optional`,
 * `map`, and the groups `floats`, `signed`, `unsigned`, `plain` (those three and bool), `complex`, `f8` and `any`.
 * `constant_value/value` is an operand that older opsets had as the attribute `value`.
 *
 * An attribute is NAME:KIND if it is required, NAME?:KIND, or NAME:KIND=DEFAULT, where `1...` is 1 for every axis. The
 * kinds are int, float, string, tensor and graph, their plurals, `elem` for an int that names an element type, and
 * `other`. */
#pragma once

#include "core/graph/model.h"

/* Bit e stands for the PlElem e. */
typedef guint64 PlTypeSet;

#define PL_TYPES_SEQUENCE (G_GUINT64_CONSTANT (1) << 61)
#define PL_TYPES_OPTIONAL (G_GUINT64_CONSTANT (1) << 62)
#define PL_TYPES_MAP (G_GUINT64_CONSTANT (1) << 63)

/* An operand or a result. */
typedef struct {
  const char *name;
  const char *attribute; /* its name in the opsets where it was an attribute; otherwise the same as `name` */
  const char *variable;  /* may be NULL: all that have this one have the same type */
  PlTypeSet types;
  bool optional;
  bool variadic; /* only the last may be; if it is optional too, there may be none */
} PlParameter;

typedef struct {
  PlAttr fallback; /* its name and kind, and with `has_default` its content */
  bool required, has_default;
  bool repeats;    /* the default is one integer, for every axis */
  bool names_elem; /* it is a PlElem */
} PlAttrDefinition;

/* Definitions last as long as the process. */
typedef struct {
  const char *domain, *name;
  int since, until; /* it holds from the one opset to just before the other, which is G_MAXINT for the last */
  bool deprecated;  /* the operator has been withdrawn in these opsets */
  bool unofficial;  /* a runtime has put it into ONNX's domain; its signature starts with this word */
  guint n_operands, n_results, n_attrs;
  const PlParameter *operands, *results;
  const PlAttrDefinition *attrs;
} PlDefinition;

/* Defines an operator for every opset, in place of any definition that it had. FALSE if the signature is malformed. */
gboolean pl_definition_register (const char *domain, const char *name, const char *signature, GError **error);

/* The definition that holds at this opset of the domain, else the first that comes after it. NULL if there is none. */
PL_API const PlDefinition *pl_definition_find (const char *domain, const char *name, int opset);

#define PL_FOR_EACH_VERSION(definition, domain, name)                                                                  \
  for (const PlDefinition *(definition) = pl_definition_find ((domain), (name), 0); (definition) != NULL;              \
       (definition) = pl_definition_find ((domain), (name), (definition)->until))

/* NULL past the last. A variadic one stands for all from its place on. */
PL_API const PlParameter *pl_definition_operand (const PlDefinition *definition, guint index);
PL_API const PlParameter *pl_definition_result (const PlDefinition *definition, guint index);
/* The place of the operand that has this name, now or as an attribute; -1 if there is none. */
int pl_definition_find_operand (const PlDefinition *definition, const char *name);
/* NULL if there is none of this name. */
PL_API const PlAttrDefinition *pl_definition_attr (const PlDefinition *definition, const char *name);
/* Whether a node may have so many inputs. */
gboolean pl_definition_takes (const PlDefinition *definition, guint n_inputs);

/* Whether `types` has this element type, or PL_SEQUENCE. */
PL_API gboolean pl_type_set_has (PlTypeSet types, PlElem elem);
/* "f16, f32 or f64". Free it. */
char *pl_type_set_to_string (PlTypeSet types);

/* The version of its domain that a node of a graph is read at; 0 if the model does not import the domain. */
PL_API int pl_node_opset (const PlNode *node);

/* The definition that a node's inputs, outputs and attribute names fit: that of its opset, or else that of another,
 * since real files hold such nodes and runtimes accept some. NULL, with the cause, if there is none. */
PL_API const PlDefinition *pl_node_find_definition (const PlNode *node, GError **error);

/* Whether the definition at the node's opset allows it, going by the types in its values' facts. An operator that has
 * no definition at any opset is allowed, and any version will do in a domain that is not imported. A Const or an Output
 * is judged by the Constant or Identity that ONNX needs for it, if any. The error does not name the node. */
PL_API gboolean pl_node_conforms (const PlNode *node, GError **error);

/* The attribute of this name, or else its default unless that repeats. NULL if there is neither. */
PL_API const PlAttr *pl_node_attr_or_default (const PlNode *node, const char *name);
/* Whether the node would mean the same without `attr`, which need not be one of its own. */
gboolean pl_node_attr_is_default (const PlNode *node, const PlAttr *attr);
/* As pl_definition_find_operand (), in the definition that the node fits. The node may omit that input. */
PL_API int pl_node_find_operand (const PlNode *node, const char *name);
/* The definition's name for an input. NULL where only its number will do. */
const char *pl_node_operand_name (const PlNode *node, guint index);
