#include "passes/support/composites.h"

#include "core/graph/text.h"

/* Whether `node` is of `path[0]` and one of its operands, past any Cast, comes down the rest of the path. */
static gboolean
comes_down (const PlNode *node, const char *const *path)
{
  if (node->domain[0] != '\0' || !pl_text_has_word (path[0], node->op))
    return FALSE;
  for (guint i = 0; path[1] != NULL && i < node->n_inputs; i++) {
    const PlValue *value = node->inputs[i];
    if (value != NULL && pl_node_is (value->producer, "Cast"))
      value = pl_node_input (value->producer, 0);
    if (value != NULL && comes_down (value->producer, path + 1))
      return TRUE;
  }
  return path[1] == NULL;
}

#define COMES_DOWN(node, ...) comes_down ((node), (const char *const[]){ __VA_ARGS__, NULL })

static gboolean
require_outside (PlMatch *match, const PlNode *node, gboolean inside, const char *composite)
{
  return !inside
         || pl_require (match, FALSE, "runtime-pattern", node, "no pattern that runtimes fuse is broken",
                        "%N is part of %s", node, composite);
}

gboolean
pl_require_outside_gelu (PlMatch *match, const PlNode *node)
{
  gboolean halves = FALSE;

  for (guint i = 0; i < node->n_inputs; i++)
    halves |=
        pl_value_constant (node->inputs[i]) != NULL && pl_tensor_is_all (pl_value_constant (node->inputs[i]), 0.5);
  return require_outside (match, node,
                          halves
                              && (COMES_DOWN (node, "Mul", "Mul", "Add", "Erf Tanh")
                                  || COMES_DOWN (node, "Mul", "Add", "Erf")
                                  || COMES_DOWN (node, "Mul", "Add", "Tanh", "Mul", "Add")),
                          "a Gelu");
}

gboolean
pl_require_outside_composite (PlMatch *match, const PlNode *node)
{
  gboolean normalises = COMES_DOWN (node, "Mul", "Div", "Sqrt")
                        || COMES_DOWN (node, "Mul", "Mul", "Reciprocal Div", "Sqrt")
                        || COMES_DOWN (node, "Add", "Mul", "Div", "Sqrt");
  return require_outside (match, node, normalises, "a normalisation") && pl_require_outside_gelu (match, node);
}
