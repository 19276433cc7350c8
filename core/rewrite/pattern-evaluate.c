/* Evaluates a rule's expressions, and tests its conditions. */
#include "core/rewrite/pattern-private.h"

#include "core/rewrite/hidden-values-private.h"
#include "core/rewrite/match-private.h"

static gboolean
evaluate_name (PlBindings *bindings, const PlTerm *term, PlDatum *result)
{
  const PlVariable *variable = pl_pattern_variable (bindings->pattern, term->slot);
  const PlTerm *definition = variable->definition;

  if (!bindings->is_bound[term->slot]) {
    PlDatum *datum = &bindings->data[term->slot];
    /* A name of an alternative that was not taken stands for nothing. */
    if (definition == NULL || !(variable->is_new || definition->kind >= PL_TERM_BLANK)) {
      result->kind = PL_DATUM_NONE;
      return TRUE;
    }
    if (!(variable->is_new && definition->kind == PL_TERM_OPERATOR ? bindings->build (bindings->builder, term, datum)
                                                                   : pl_term_evaluate (bindings, definition, datum)))
      return FALSE;
    bindings->is_bound[term->slot] = datum->kind != PL_DATUM_NONE;
  }
  *result = bindings->data[term->slot];
  return TRUE;
}

/* A list among the items gives all its own. */
static gboolean
evaluate_list (PlBindings *bindings, const PlTerm *term, PlDatum *result)
{
  pl_datum_set_list (result, NULL, 0);
  for (guint i = 0; i < term->n_operands; i++) {
    PlDatum item;
    if (!pl_term_evaluate (bindings, term->operands[i], &item) || !pl_datum_convert (bindings->match, &item, 'c')
        || (item.kind != PL_DATUM_LIST && !pl_datum_convert (bindings->match, &item, 'i')))
      return FALSE;

    guint count = item.kind == PL_DATUM_LIST ? item.count : 1;
    if (result->count + count > PL_LONGEST_LIST)
      return pl_require (bindings->match, FALSE, "wrong-value", NULL, "a list is not that long",
                         "the rule makes a list of more than %d items", PL_LONGEST_LIST);
    for (guint n = 0; n < count; n++)
      result->list[result->count++] = item.kind == PL_DATUM_LIST ? item.list[n] : item.integer;
  }
  return TRUE;
}

gboolean
pl_term_test (PlBindings *bindings, const PlTerm *term, gboolean *holds)
{
  PlDatum datum;

  if (!pl_term_evaluate (bindings, term, &datum) || !pl_datum_convert (bindings->match, &datum, 'i')
      || !pl_require_known_size (bindings->match, datum.integer))
    return FALSE;
  *holds = datum.integer != 0;
  return TRUE;
}

/* Where the left side cannot be decided, as for a symbolic size, the right may still hold. */
static gboolean
evaluate_or (PlBindings *bindings, const PlTerm *term, PlDatum *result)
{
  gboolean holds = FALSE, was_aloud = pl_match_set_aloud (bindings->match, FALSE);
  gboolean is_decided = pl_term_test (bindings, term->operands[0], &holds);

  pl_match_set_aloud (bindings->match, was_aloud);
  return (holds || pl_term_test (bindings, term->operands[1], &holds))
         && (holds || is_decided || pl_term_test (bindings, term->operands[0], &holds))
         && pl_datum_set_integer (result, holds);
}

static gboolean
evaluate_last (PlBindings *bindings, const PlTerm *term, PlDatum *result)
{
  PlDatum count;

  if (!pl_term_evaluate (bindings, term->operands[0], &count) || !pl_datum_convert (bindings->match, &count, 'i')
      || !pl_require (bindings->match, count.integer >= 0 && count.integer <= PL_MAX_RANK, "wrong-value", NULL,
                      "it counts axes", "!last(%D) makes no sense", count.integer))
    return FALSE;
  pl_datum_set_list (result, NULL, 0);
  for (; result->count < count.integer; result->count++)
    result->list[result->count] = result->count - count.integer;
  return TRUE;
}

static gboolean
evaluate_call (PlBindings *bindings, const PlTerm *term, PlDatum *result)
{
  PlDatum arguments[PL_MOST_ARGUMENTS];
  gboolean holds = FALSE;

  switch (term->form) {
  case PL_FORM_IF:
    return pl_term_test (bindings, term->operands[0], &holds)
           && pl_term_evaluate (bindings, term->operands[holds ? 1 : 2], result);
  case PL_FORM_AND:
    return pl_term_test (bindings, term->operands[0], &holds)
           && (!holds || pl_term_test (bindings, term->operands[1], &holds)) && pl_datum_set_integer (result, holds);
  case PL_FORM_OR: return evaluate_or (bindings, term, result);
  case PL_FORM_LAST: return evaluate_last (bindings, term, result);
  case PL_FORM_FUNCTION: break;
  }
  for (guint i = 0; i < term->n_operands; i++)
    if (!pl_term_evaluate (bindings, term->operands[i], &arguments[i])
        || !pl_datum_convert (bindings->match, &arguments[i], term->function->parameters[i]))
      return FALSE;
  pl_datum_set_integer (result, TRUE);
  return term->function->call (bindings->match, arguments, result);
}

gboolean
pl_term_evaluate (PlBindings *bindings, const PlTerm *term, PlDatum *result)
{
  switch (term->kind) {
  case PL_TERM_NAME: return evaluate_name (bindings, term, result);
  case PL_TERM_LIST: return evaluate_list (bindings, term, result);
  case PL_TERM_CALL: return evaluate_call (bindings, term, result);
  case PL_TERM_LITERAL: *result = *term->literal; return TRUE;
  default:
    result->kind = PL_DATUM_NONE;
    return term->kind != PL_TERM_OPERATOR || !pl_pattern_variable (bindings->pattern, term->slot)->is_new
           || bindings->build (bindings->builder, term, result);
  }
}

/* Says how the names in a test stand: "x is f32[2,3]", in the model's own names, and "n is 2". */
static void
describe_names (const PlBindings *bindings, const PlTerm *term, GPtrArray *clauses)
{
  for (guint i = 0; i < term->n_operands; i++)
    describe_names (bindings, term->operands[i], clauses);
  if (term->kind != PL_TERM_NAME || !bindings->is_bound[term->slot])
    return;

  const PlDatum *datum = &bindings->data[term->slot];
  const char *name = pl_pattern_variable (bindings->pattern, term->slot)->name;
  const PlTensor *tensor = datum->kind == PL_DATUM_VALUE ? pl_value_content (datum->value) : NULL;
  g_autofree char *text = pl_match_quote (bindings->match, datum);
  gboolean is_quoted = tensor != NULL && tensor->count == 1
                       && !pl_match_hides (bindings->match, &(PlDatum){ PL_DATUM_TENSOR, .tensor = tensor });
  char *clause = is_quoted                       ? pl_sentence ("%s is %C", text, tensor)
                 : datum->kind == PL_DATUM_VALUE ? pl_sentence ("%s is %T", text, &datum->value->facts.type)
                                                 : pl_sentence ("%s is %s", name != NULL ? name : "it", text);
  if (g_ptr_array_find_with_equal_func (clauses, clause, g_str_equal, NULL))
    g_free (clause);
  else
    g_ptr_array_add (clauses, clause);
}

static const PlNode *
first_node_named (const PlBindings *bindings, const PlTerm *term)
{
  const PlNode *node = NULL;

  if (term->kind == PL_TERM_NAME && bindings->is_bound[term->slot] && bindings->data[term->slot].kind == PL_DATUM_VALUE)
    return bindings->data[term->slot].value->producer;
  for (guint i = 0; node == NULL && i < term->n_operands; i++)
    node = first_node_named (bindings, term->operands[i]);
  return node;
}

static void
record (const PlBindings *bindings, const PlCondition *condition, gboolean holds)
{
  g_autoptr (GPtrArray) clauses = g_ptr_array_new_with_free_func (g_free);

  describe_names (bindings, condition->test, clauses);
  g_ptr_array_add (clauses, NULL);
  g_autofree char *found = g_strjoinv (", and ", (char **) clauses->pdata);
  pl_require (bindings->match, holds, condition->code, first_node_named (bindings, condition->test), condition->need,
              "!%s", *found != '\0' ? found : "that is not so");
}

gboolean
pl_conditions_hold (PlBindings *bindings, const PlCondition *conditions)
{
  for (const PlCondition *condition = conditions; condition != NULL; condition = condition->next) {
    const PlVerdict *verdict = bindings->match->verdict;
    guint n_checks = verdict != NULL ? verdict->checks->len : 0;
    gboolean holds = FALSE;

    if (!pl_term_test (bindings, condition->test, &holds))
      return FALSE;
    /* A function that states its own condition has said it better. */
    if (verdict != NULL && (!holds || (condition->is_worded && verdict->checks->len == n_checks)))
      record (bindings, condition, holds);
    if (!holds)
      return FALSE;
    bindings->progress++;
  }
  return TRUE;
}
