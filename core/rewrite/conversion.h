/* How --opset and --without are carried out. The core owns the steps, and a converter knows the operators.
 *
 * The first step gives the model the new opset, and leaves each node that would change its meaning or become invalid at
 * the old one, in PlNode.opset. Each further step converts one such node, or spells out one that is excluded. */
#pragma once

#include "core/rewrite/match.h"

typedef struct {
  /* Whether a node of ONNX's own domain is valid, and means the same, at another opset. */
  gboolean (*carries_over) (const PlNode *node, int opset);
  /* These are tried at every node, in this order. The first keeps a node's operator, and the second replaces it. */
  const PlPass *convert, *decompose;
} PlConverter;

/* It must stay alive. */
void pl_converter_register (const PlConverter *converter);
/* Adds its passes, which are in no pipeline and which --passes cannot name. */
void pl_converter_list_passes (GPtrArray *passes);
gboolean pl_pass_is_conversion (const PlPass *pass);

/* Whether --without excludes the node. */
gboolean pl_match_excludes (const PlMatch *match, const PlNode *node);
/* Whether the node calls a local function with a node that has to change. Only a call knows the ranks, types and
 * attributes that the change depends on, so such a function is inlined. */
gboolean pl_match_must_inline (const PlMatch *match, const PlNode *node);
/* Tries another pass at the root, in the name of the match's own. */
gboolean pl_match_delegate (PlMatch *match, const PlPass *pass);
