/* For the spellings that a rule cannot give, because the operator has several outputs or many forms. */
#pragma once

#include "core/rewrite/match.h"

/* Each replaces a well-formed node of its operators, or declines. */
gboolean pl_spell_layer_norm (PlMatch *match, const PlNode *node);
gboolean pl_spell_skip_norm (PlMatch *match, const PlNode *node);
gboolean pl_spell_group_norm (PlMatch *match, const PlNode *node);
gboolean pl_spell_attention (PlMatch *match, const PlNode *node);
gboolean pl_spell_rotary_embedding (PlMatch *match, const PlNode *node);

/* Adds a node and gives its output: PL_SPELL (rewriter, "Add", PL_INPUTS (a, b)). */
#define PL_SPELL(rewriter, name, ...) pl_spell_node ((rewriter), &(PlNode){ .op = (name), __VA_ARGS__ })
PlValue *pl_spell_node (PlRewriter *rewriter, const PlNode *draft);

/* An attribute of integers. */
#define PL_INTS(name, ...)                                                                                             \
  pl_attr_ints ((name), (const gint64[]){ __VA_ARGS__ }, sizeof ((gint64[]){ __VA_ARGS__ }) / sizeof (gint64))

PlValue *pl_spell_number (PlRewriter *rewriter, PlElem elem, double number);
/* `value` itself if it has the type. */
PlValue *pl_spell_cast (PlRewriter *rewriter, PlValue *value, PlElem elem);
/* A 0 among the sizes keeps that of the input. */
PlValue *pl_spell_reshape (PlRewriter *rewriter, PlValue *value, const gint64 *sizes, int count);

/* Puts `results` in place of the node's outputs, and returns TRUE. The first is new, and has no reader yet. */
gboolean pl_spell_finish (PlMatch *match, const PlNode *node, PlValue *const *results);
