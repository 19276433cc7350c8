/* Gelu(x)  =>  x * 0.5 * (1 + Erf(x / sqrt(2))) */
#include "core/eval/op.h"
#include "core/rewrite/rules.h"
#include "passes/builtin.h"
#include "passes/lowering/lowering.h"
#include "passes/lowering/spelling.h"
#include "texts.h"

#include <string.h>

static const struct {
  const char *domain, *op;
  gboolean (*spell) (PlMatch *match, const PlNode *node);
} spellings[] = {
  { "", "Attention", pl_spell_attention },
  { "", "GroupNormalization", pl_spell_group_norm },
  { "", "LayerNormalization", pl_spell_layer_norm },
  { "", "RMSNormalization", pl_spell_layer_norm },
  { "", "RotaryEmbedding", pl_spell_rotary_embedding },
  { "", "SimplifiedLayerNormalization", pl_spell_layer_norm },
  { "com.microsoft", "SkipLayerNormalization", pl_spell_skip_norm },
  { "com.microsoft", "SkipSimplifiedLayerNormalization", pl_spell_skip_norm },
};

/* They are read only once a node needs them. */
static const GPtrArray *
spelling_rules (void)
{
  static PlRules *rules;

  if (g_once_init_enter (&rules)) {
    g_autoptr (GError) error = NULL;
    PlRules *read = pl_rules_parse (PL_SPELLING_RULES, &error);
    if (read == NULL)
      g_error ("spellings.rules: %s", error->message);
    g_once_init_leave (&rules, read);
  }
  return pl_rules_passes (rules);
}

/* The spellings read attributes and operands without further checks. */
static gboolean
require_well_formed (PlMatch *match, const PlNode *node)
{
  const PlDefinition *definition = pl_node_find_definition (node, NULL);
  gboolean holds = definition != NULL;

  for (guint i = 0; holds && i < node->n_attrs; i++)
    holds = node->attrs[i].kind == pl_definition_attr (definition, node->attrs[i].name)->fallback.kind;
  return pl_require (match, holds, "invalid-node", node, "the node is valid",
                     "!the inputs or attributes of %N are not those of %s", node, node->op);
}

static gboolean
decompose (PlMatch *match, const PlNode *node)
{
  if (pl_match_must_inline (match, node))
    return pl_match_delegate (match, &pl_pass_inline_functions);
  if (node->opset == 0 && !pl_match_excludes (match, node))
    return pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node, "the opset or the target lacks the operator",
                       "%N may stay", node);
  if (node->keep)
    return pl_require (match, FALSE, "kept", node, "the node is not kept", "%N is kept", node);

  for (guint i = 0; i < G_N_ELEMENTS (spellings) && pl_node_function (node) == NULL; i++)
    if (strcmp (spellings[i].op, node->op) == 0 && strcmp (spellings[i].domain, node->domain) == 0)
      return require_well_formed (match, node) && spellings[i].spell (match, node);

  const GPtrArray *rules = spelling_rules ();
  for (guint i = 0; i < rules->len && pl_node_function (node) == NULL; i++)
    if (pl_pass_concerns (rules->pdata[i], node))
      return pl_match_delegate (match, rules->pdata[i]);
  return pl_require (match, FALSE, PL_NOT_A_CANDIDATE, node, "the operator can be decomposed into others",
                     "Passlens cannot decompose %s", node->op);
}

const PlPass pl_pass_decompose_operator = {
  .name = "decompose-operator",
  .summary = "Replaces an operator with simpler ones that compute the same",
  .rewrite = decompose,
  .description = "It runs first, for each node whose operator the new opset lacks or --without names. It also inlines "
                 "the local functions that hold such a node.",
  .rounds = TRUE,
};
