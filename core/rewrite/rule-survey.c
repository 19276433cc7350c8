/* What follows from a rule's terms: the operators that it starts from, its size, and the reasons that it can give. */
#include "core/rewrite/pattern-private.h"

#include "core/graph/text.h"

#include <string.h>

static const PlReason own_reasons[] = {
  { "other-operator", "The graph has a different operator than the pattern." },
  { "other-inputs", "A node's inputs are not those that the pattern lists." },
  { "other-outputs", "The root's outputs are not those that the pattern lists." },
  { "other-value", "A name appears twice in the pattern, but the graph has two different values there." },
  { "wrong-attribute", "An attribute has a different value than the pattern requires." },
  { "other-attribute", "A node has an attribute that the pattern does not mention." },
  { "not-constant", "An operand is not a constant." },
  { "wrong-value", "A constant has different elements than the pattern requires." },
  { "wrong-type", "A value has a different element type or size than the pattern requires." },
  { "wrong-rank", "A value has a different rank than the pattern requires." },
  { "unknown-shape", "A rank or size that the pattern asks about is unknown." },
  { "widens-shape", "An operand broadcasts the result to a larger shape." },
  { "shared", "A node that would be removed has another reader." },
  { "fails-condition", "A condition of the pattern does not hold." },
  { "too-large", "The new constants would exceed the fold limit." },
  { "old-opset", "The model's opset lacks the replacement." },
  { "invalid-replacement", "A new node would not be valid for its inputs." },
  { NULL },
};

typedef struct {
  PlRule *rule;
  PlModel *store;
  PlPattern *pattern;
  guint8 *is_used; /* by slot */
} Survey;

static gboolean
has_reason (const PlReason *reasons, const char *code)
{
  for (; reasons->code != NULL; reasons++)
    if (strcmp (reasons->code, code) == 0)
      return TRUE;
  return FALSE;
}

/* A code of the rule's own that no `reason` explains is explained by its first condition. */
static void
document (const Survey *survey, const PlCondition *condition)
{
  if (has_reason (own_reasons, condition->code)
      || has_reason ((const PlReason *) survey->rule->reasons->data, condition->code))
    return;

  g_autofree char *text = g_strdup_printf ("The pass requires that %s.", condition->need);
  g_array_append_val (survey->rule->reasons,
                      ((PlReason){ condition->code, pl_model_copy_string (survey->store, text) }));
}

static void visit (Survey *survey, const PlTerm *term);

static void
visit_conditions (Survey *survey, const PlCondition *condition)
{
  for (; condition != NULL; condition = condition->next) {
    document (survey, condition);
    visit (survey, condition->test);
  }
}

static void
visit (Survey *survey, const PlTerm *term)
{
  if (term == NULL)
    return;
  visit (survey, term->shape);
  visit_conditions (survey, term->conditions);
  for (guint i = 0; i < term->n_operands; i++)
    visit (survey, term->operands[i]);
  for (guint i = 0; i < term->n_attrs; i++)
    visit (survey, term->attrs[i].value);

  if (term->kind == PL_TERM_NAME && !survey->is_used[term->slot]) {
    survey->is_used[term->slot] = TRUE;
    visit (survey, pl_pattern_variable (survey->pattern, term->slot)->definition);
    visit (survey, pl_pattern_variable (survey->pattern, term->slot)->constraint);
  }
}

/* The operators and constants in the smallest or largest form of `term`, but for those of names that are `counted`. */
static guint
size_of (const PlPattern *pattern, const PlTerm *term, gboolean is_largest, guint8 *counted, int *budget)
{
  --*budget;
  if (pl_term_is_expression (pattern, term))
    return 1;
  if (term->kind == PL_TERM_NAME) {
    const PlTerm *definition = pl_pattern_variable (pattern, term->slot)->definition;
    if (definition == NULL || counted[term->slot])
      return 0;
    counted[term->slot] = TRUE;
    return size_of (pattern, definition, is_largest, counted, budget);
  }
  if (term->kind != PL_TERM_CHOICE) {
    guint size = term->kind == PL_TERM_OPERATOR || term->elements != NULL;
    for (guint i = 0; i < term->n_operands; i++)
      size += size_of (pattern, term->operands[i], is_largest, counted, budget);
    return size;
  }

  /* Each alternative may count the names that the others do. */
  guint count = pattern->variables->len, size = is_largest ? 0 : G_MAXUINT;
  g_autofree guint8 *before = g_memdup2 (counted, count), *own = g_malloc (count);
  for (guint i = 0; i<term->n_operands && * budget> 0; i++) {
    guint one = size_of (pattern, term->operands[i], is_largest, memcpy (own, before, count), budget);
    if (is_largest ? one >= size : one < size) {
      size = one;
      memcpy (counted, own, count);
    }
  }
  return size != G_MAXUINT ? size : 0;
}

guint
pl_pattern_size (const PlPattern *pattern, gboolean is_largest)
{
  g_autofree guint8 *counted = g_malloc0 (pattern->variables->len);
  return size_of (pattern, pattern->root, is_largest, counted, &(int){ PL_MOST_TERMS });
}

typedef struct {
  guint least, most; /* `least` is above `most` if the anchor is not within the term */
  gboolean is_known;
} Depth;

static Depth
depth_of_anchor (const PlPattern *pattern, const PlTerm *term, Depth *by_slot)
{
  Depth depth = { G_MAXUINT / 2, 0, TRUE };

  if (term->kind == PL_TERM_NAME && term->slot == pattern->anchor->slot)
    return (Depth){ 0, 0, TRUE };
  if (term->kind == PL_TERM_NAME) {
    const PlTerm *definition = pl_pattern_variable (pattern, term->slot)->definition;
    if (!by_slot[term->slot].is_known)
      by_slot[term->slot] = definition != NULL ? depth_of_anchor (pattern, definition, by_slot) : depth;
    return by_slot[term->slot];
  }
  for (guint i = 0; i < term->n_operands && (term->kind == PL_TERM_OPERATOR || term->kind == PL_TERM_CHOICE); i++) {
    Depth inner = depth_of_anchor (pattern, term->operands[i], by_slot);
    if (inner.least > inner.most)
      continue;
    depth.least = MIN (depth.least, inner.least + (term->kind == PL_TERM_OPERATOR));
    depth.most = MAX (depth.most, inner.most + (term->kind == PL_TERM_OPERATOR));
  }
  return depth;
}

static gboolean
add_first_operators (const PlPattern *pattern, const PlTerm *term, GString *ops, GError **error)
{
  term = pl_term_resolve (pattern, term);
  for (guint i = 0; term->kind == PL_TERM_CHOICE && i < term->n_operands; i++)
    if (!add_first_operators (pattern, term->operands[i], ops, error))
      return FALSE;
  if (term->kind == PL_TERM_CHOICE)
    return TRUE;
  if (term->kind != PL_TERM_OPERATOR)
    return pl_fail (error, PL_ERROR_INVALID, "what it starts from must be an operator, in every alternative");
  if (*term->op == '\0' || strchr (term->op, ' ') != NULL)
    return pl_fail (error, PL_ERROR_INVALID, "the root's operator must be one word");
  if (!pl_text_has_word (ops->str, term->op))
    g_string_append_printf (ops, "%s%s", ops->len > 0 ? " " : "", term->op);
  return TRUE;
}

static gboolean
survey_pattern (Survey *survey, PlPattern *pattern, GError **error)
{
  g_autofree guint8 *uses = g_malloc0 (pattern->variables->len);

  survey->pattern = pattern;
  survey->is_used = uses;
  visit (survey, pattern->root);
  visit_conditions (survey, pattern->conditions);
  for (guint slot = 0; slot < pattern->variables->len; slot++) {
    const PlVariable *variable = pl_pattern_variable (pattern, (int) slot);
    if (!uses[slot] && !variable->is_new && variable->name != NULL && variable->definition != NULL
        && variable->definition->n_outputs == 1 && variable->definition->kind == PL_TERM_OPERATOR)
      return pl_fail (error, PL_ERROR_INVALID, "%s does not lead to the last node of the match", variable->name);
  }
  visit (survey, pattern->result);
  if (pattern->anchor == NULL)
    return TRUE;

  g_autofree Depth *by_slot = g_new0 (Depth, pattern->variables->len);
  Depth depth = depth_of_anchor (pattern, pattern->root, by_slot);
  pattern->least_depth = depth.least;
  pattern->most_depth = depth.most;
  return depth.least <= depth.most
         || pl_fail (error, PL_ERROR_INVALID, "what `from` names does not lead to the last node of the match");
}

gboolean
pl_rule_finish (PlRules *rules, PlRule *rule, GError **error)
{
  g_autoptr (GString) ops = g_string_new (NULL);
  Survey survey = { rule, rules->store };

  for (guint i = 0; i < rule->patterns->len; i++) {
    PlPattern *pattern = &g_array_index (rule->patterns, PlPattern, i);
    if (!add_first_operators (pattern, pattern->anchor != NULL ? pattern->anchor : pattern->root, ops, error)
        || !survey_pattern (&survey, pattern, error))
      return FALSE;
    rule->most_slots = MAX (rule->most_slots, pattern->variables->len);
  }
  rule->pass.ops = pl_model_copy_string (rules->store, ops->str);
  rule->pass.common_reasons = own_reasons;
  rule->pass.reasons = (const PlReason *) rule->reasons->data;
  if (g_array_index (rule->patterns, PlPattern, 0).result != NULL)
    g_ptr_array_add (rules->passes, rule);
  return TRUE;
}
