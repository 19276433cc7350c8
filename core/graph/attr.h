/* Attributes of a node. */
#pragma once

#include "core/graph/tensor.h"

typedef struct PlGraph PlGraph;

/* ONNX's numbers. */
typedef enum {
  PL_ATTR_OPAQUE = 0, /* any other kind: its whole content is in `extra` */
  PL_ATTR_FLOAT = 1,
  PL_ATTR_INT = 2,
  PL_ATTR_STRING = 3,
  PL_ATTR_TENSOR = 4,
  PL_ATTR_GRAPH = 5,
  PL_ATTR_FLOATS = 6,
  PL_ATTR_INTS = 7,
  PL_ATTR_STRINGS = 8,
  PL_ATTR_GRAPHS = 10,
} PlAttrKind;

/* An attribute borrows all that it points to. A node's own attributes point into its model. */
typedef struct {
  const char *name;
  PlAttrKind kind;
  guint count; /* of a list */
  union {
    float f;
    gint64 i;
    const char *s;
    const PlTensor *tensor;
    PlGraph *graph;
    const float *floats;
    const gint64 *ints;
    const char *const *strings;
    PlGraph *const *graphs;
  };
  const char *reference; /* in a function's body: the caller's attribute that gives the content, which is then unset */
  GBytes *extra;         /* may be NULL: what the file said of it that Passlens does not interpret */
} PlAttr;

static inline PlAttr
pl_attr_int (const char *name, gint64 number)
{
  return (PlAttr){ .name = name, .kind = PL_ATTR_INT, .i = number };
}

static inline PlAttr
pl_attr_float (const char *name, float number)
{
  return (PlAttr){ .name = name, .kind = PL_ATTR_FLOAT, .f = number };
}

static inline PlAttr
pl_attr_string (const char *name, const char *text)
{
  return (PlAttr){ .name = name, .kind = PL_ATTR_STRING, .s = text };
}

static inline PlAttr
pl_attr_ints (const char *name, const gint64 *numbers, guint count)
{
  return (PlAttr){ .name = name, .kind = PL_ATTR_INTS, .count = count, .ints = numbers };
}

/* The same name and content, bit for bit. A body equals only itself. */
PL_API gboolean pl_attr_equal (const PlAttr *a, const PlAttr *b);

/* Appends the content, shortened, for people. */
PL_API void pl_attr_print (const PlAttr *attr, GString *text);
