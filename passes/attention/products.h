/* The two products of an attention as MatMul would compute them, where they may be spelled with Einsum. */
#pragma once

#include "passes/attention/nonempty.h"
#include "passes/support/arguments.h"

/* `value`, transposed by `perm`. */
typedef struct {
  PlValue *value;
  PlInts perm; /* none leaves it as it is */
  PlType type; /* after that */
} PlTransposed;

/* result = MatMul(left, right) */
typedef struct {
  const PlNode *node;
  PlTransposed left, right, result;
} PlBatchProduct;

/* Whether `node` is a MatMul, or an Einsum of two operands. */
gboolean pl_node_multiplies (const PlNode *node);

/* Reads such a node so that `fixed`, which is its result or else the left operand, is not transposed. Declines
 * `other-operator` or `unknown-shape`. */
gboolean pl_require_product (PlMatch *match, const PlNode *node, const PlValue *fixed, PlBatchProduct *product);
