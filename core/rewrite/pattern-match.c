/* Matches a rule's patterns from the root upstream.
 *
 * One walk takes a fixed choice wherever there is one: of an alternative, of the order of commutative operands, of the
 * length of a variadic operand, of a root below the anchor. The choices are counted through in silence; then the walk
 * that matched, or else the one that got furthest, is taken again aloud, and so explains itself. */
#include "core/rewrite/pattern-private.h"

#include "core/graph/text.h"
#include "core/rewrite/match-private.h"

#include <string.h>

enum { MOST_WALKS = 4096, MOST_CHOICES = 96, MOST_ROOTS = 48, MOST_ALTERNATIVES = 64 };

typedef struct {
  guint count; /* those past it are 0 */
  guint16 taken[MOST_CHOICES], open[MOST_CHOICES];
} Choices;

typedef struct {
  PlBindings bindings;
  Choices choices;
  guint n_met;     /* choices so far */
  guint n_matched; /* operators and constants */
  guint n_steps;   /* terms of any kind */
  guint n_nodes, n_sole;
  const PlNode **nodes, **sole;
  gboolean met_anchor;
} Walk;

/* Where a value stands. The root and the anchor have no reader. */
typedef struct {
  PlValue *value;
  const PlNode *reader;
  guint index;
} Place;

static gboolean match_value (Walk *walk, const PlTerm *term, Place place, guint port);

static guint
choose (Walk *walk, guint count)
{
  Choices *choices = &walk->choices;

  if (count < 2 || walk->n_met == MOST_CHOICES)
    return 0;
  if (walk->n_met == choices->count)
    choices->taken[choices->count++] = 0;
  choices->open[walk->n_met] = MIN (count, G_MAXUINT16);
  return choices->taken[walk->n_met++];
}

/* Moves on to the next choices that differ among those that the walk got to. FALSE when there are no more. */
static gboolean
next_choices (Walk *walk)
{
  Choices *choices = &walk->choices;

  for (choices->count = walk->n_met; choices->count > 0; choices->count--)
    if (++choices->taken[choices->count - 1] < choices->open[choices->count - 1])
      return TRUE;
  return FALSE;
}

/* Declines because the graph is simply something else here, as against differing in a detail. */
static gboolean
is_stranger (Walk *walk)
{
  walk->bindings.is_stranger = TRUE;
  return walk->bindings.match->verdict != NULL;
}

static gboolean
is_operator (const PlTerm *term, const PlNode *node)
{
  return node->kind == PL_NODE_OPERATOR && node->op == term->op && node->domain == term->domain;
}

static gboolean
is_same_value (const PlValue *a, const PlValue *b)
{
  const PlTensor *left = a != b ? pl_value_constant (a) : NULL, *right = left != NULL ? pl_value_constant (b) : NULL;
  return a == b || (right != NULL && pl_tensor_equal (left, right));
}

/* Whether `term` could match `value`, going by its producer alone. If `wanted` is given, it gets the operators that
 * could. */
static gboolean
could_match (const Walk *walk, const PlTerm *term, const PlValue *value, GString *wanted)
{
  const PlBindings *bindings = &walk->bindings;
  gboolean could = FALSE;

  switch (term->kind) {
  case PL_TERM_NAME:
    if (bindings->is_bound[term->slot] && bindings->data[term->slot].kind == PL_DATUM_VALUE)
      return is_same_value (bindings->data[term->slot].value, value);
    term = pl_pattern_variable (bindings->pattern, term->slot)->definition;
    return term == NULL || could_match (walk, term, value, wanted);
  case PL_TERM_CHOICE:
    for (guint i = 0; i < term->n_operands && !could; i++)
      could = could_match (walk, term->operands[i], value, wanted);
    return could;
  case PL_TERM_OPERATOR:
    if (wanted != NULL && !pl_text_has_word (wanted->str, term->op))
      g_string_append_printf (wanted, "%s%s", wanted->len > 0 ? " or " : "", term->op);
    return is_operator (term, value->producer);
  default: return TRUE;
  }
}

static gboolean
require_producer (Walk *walk, gboolean fits, const char *wanted, Place place)
{
  const PlNode *node = place.value->producer;
  gboolean is_below = place.reader == NULL && node != walk->bindings.match->root;
  g_autofree char *need = is_below ? pl_sentence ("the result goes on to %s", wanted)
                                   : pl_sentence ("%V comes from %s", place.value, wanted);

  return pl_require (walk->bindings.match, fits, "other-operator", node, need,
                     is_below ? "!it goes on to %N (%s%s%s)" : "!the producer is %N (%s%s%s)", node, node->domain,
                     *node->domain != '\0' ? "." : "", node->op);
}

static gboolean
match_choice (Walk *walk, const PlTerm *term, Place place)
{
  const PlTerm *possible[MOST_ALTERNATIVES];
  guint count = 0;

  for (guint i = 0; i < term->n_operands && count < MOST_ALTERNATIVES; i++)
    if (could_match (walk, term->operands[i], place.value, NULL))
      possible[count++] = term->operands[i];
  if (count > 0)
    return match_value (walk, possible[choose (walk, count)], place, 0);
  if (!is_stranger (walk))
    return FALSE;

  g_autoptr (GString) wanted = g_string_new (NULL);
  could_match (walk, term, place.value, wanted);
  return wanted->len > 0 ? require_producer (walk, FALSE, wanted->str, place)
                         : match_value (walk, term->operands[0], place, 0);
}

static gboolean
match_variadic (Walk *walk, const PlTerm *term, const PlNode *node, guint first, guint count)
{
  PlBindings *bindings = &walk->bindings;
  PlDatum *datum = term->kind == PL_TERM_NAME ? &bindings->data[term->slot] : NULL;

  if (datum != NULL && !bindings->is_bound[term->slot]) {
    *datum = (PlDatum){ PL_DATUM_VALUES, count, .values = node->inputs + first };
    bindings->is_bound[term->slot] = TRUE;
  }
  gboolean fits = datum == NULL || (datum->kind == PL_DATUM_VALUES && datum->count == count);
  for (guint i = 0; fits && datum != NULL && i < count; i++)
    fits = datum->values[i] == node->inputs[first + i];
  return fits
         || pl_require (bindings->match, FALSE, "other-value", node, "both places have the same operands",
                        "%N reads others", node);
}

/* What newer opsets have as this operand, the node's may have as an attribute. */
static gboolean
match_missing_operand (Walk *walk, const PlTerm *operator, guint index, const PlNode *node, const char **as_attr)
{
  PlBindings *bindings = &walk->bindings;
  const PlTerm *term = operator->operands[index], *content = pl_term_resolve (bindings->pattern, term);
  const PlDefinition *newest = pl_definition_find (node->domain, node->op, PL_NEWEST_OPSET);
  const PlParameter *operand = newest != NULL ? pl_definition_operand (newest, index) : NULL;
  const PlDatum elements = { PL_DATUM_TENSOR, .tensor = content->elements };
  const PlTerm literal = { PL_TERM_LITERAL, .literal = &elements };
  guint unused = 0;

  if (operand == NULL || pl_node_attr (node, operand->attribute) == NULL)
    return term->kind == PL_TERM_BLANK || term->optional
           || pl_require (bindings->match, FALSE, "other-inputs", node, "the node has the inputs that the rule lists",
                          "%N has no input %d", node, (int) index);
  if (term->kind == PL_TERM_BLANK)
    return TRUE;
  *as_attr = operand->attribute;
  if (content->elements != NULL)
    term = &literal;
  else if (content->kind < PL_TERM_BLANK && content->kind != PL_TERM_CHOICE)
    return pl_require (bindings->match, FALSE, "old-opset", node, "the opset has that argument as an input",
                       "at opset %d, %N has %s as an attribute", node->graph->opset, node, operand->attribute);
  return pl_match_argument (bindings, term, node, operand->attribute, &unused);
}

/* An attribute that the rule does not mention could make it wrong, so it must have its default. */
static gboolean
match_other_attrs (Walk *walk, const PlTerm *term, const PlNode *node, const char *const *as_attrs)
{
  for (guint i = 0; i < node->n_attrs; i++) {
    const PlAttr *attr = &node->attrs[i];
    gboolean is_mentioned = FALSE;
    for (guint n = 0; n < term->n_attrs + term->n_operands; n++)
      is_mentioned |=
          g_strcmp0 (n < term->n_attrs ? term->attrs[n].name : as_attrs[n - term->n_attrs], attr->name) == 0;
    if (!is_mentioned && !pl_node_attr_is_default (node, attr))
      return pl_require (walk->bindings.match, FALSE, "other-attribute", node,
                         "the attributes that the rule does not mention have their defaults", "%N also has %s = %A",
                         node, attr->name, attr);
  }
  return TRUE;
}

/* Sets the input at which each operand of `term` starts, and last the one after them all. */
static void
lay_out_operands (Walk *walk, const PlTerm *term, const PlNode *node, guint *starts)
{
  guint n_single = 0, n_variadic = 0, at = 0;

  for (guint i = 0; i < term->n_operands; i++)
    ++*(term->operands[i]->variadic ? &n_variadic : &n_single);
  guint spare = node->n_inputs - MIN (n_single, node->n_inputs);
  for (guint i = 0; i < term->n_operands; i++) {
    guint count = !term->operands[i]->variadic ? 1 : --n_variadic > 0 ? choose (walk, spare + 1) : spare;
    spare -= term->operands[i]->variadic ? count : 0;
    starts[i] = at;
    at += count;
  }
  starts[term->n_operands] = at;
}

/* The nodes upstream come first and the numbers last, so that a near miss gets as far as it can, and so that numbers
 * can use the names that the rest binds. */
typedef enum { NODES, NAMES, NUMBERS } Turn;

static Turn
turn_of (const PlPattern *pattern, const PlTerm *term)
{
  PlTermKind kind = pl_term_resolve (pattern, term)->kind;
  return kind == PL_TERM_OPERATOR || kind == PL_TERM_CHOICE ? NODES
         : kind == PL_TERM_NAME || kind == PL_TERM_ANY      ? NAMES
                                                            : NUMBERS;
}

static gboolean
match_operands (Walk *walk, const PlTerm *term, const PlNode *node)
{
  guint *starts = g_newa (guint, term->n_operands + 1), named_inputs = 0;
  const char **as_attrs = g_newa0 (const char *, term->n_operands + 1);
  gboolean commutes = term->n_operands == 2 && node->n_inputs == 2 && !term->operands[0]->variadic
                      && !term->operands[1]->variadic
                      && (term->commutative < 0 ? pl_node_has_trait (node, PL_OP_COMMUTATIVE) : term->commutative);
  guint swap = commutes ? choose (walk, 2) : 0;

  lay_out_operands (walk, term, node, starts);
  for (Turn turn = NODES; turn <= NUMBERS; turn++) {
    for (guint i = 0; turn == NUMBERS && i < term->n_attrs; i++)
      if (!pl_match_argument (&walk->bindings, term->attrs[i].value, node, term->attrs[i].name, &named_inputs))
        return FALSE;
    for (guint i = 0; i < term->n_operands; i++) {
      const PlTerm *operand = term->operands[i];
      Place place = { pl_node_input (node, starts[i] ^ swap), node, starts[i] ^ swap };
      if (turn_of (walk->bindings.pattern, operand) == turn
          && !(operand->variadic     ? match_variadic (walk, operand, node, starts[i], starts[i + 1] - starts[i])
               : place.value == NULL ? match_missing_operand (walk, term, i, node, &as_attrs[i])
                                     : match_value (walk, operand, place, 0)))
        return FALSE;
    }
  }
  for (guint i = starts[term->n_operands]; i < node->n_inputs; i++)
    if (node->inputs[i] != NULL && (i >= 31 || !(named_inputs >> i & 1)))
      return pl_require (walk->bindings.match, FALSE, "other-inputs", node,
                         "the node has the inputs that the rule lists", "%N also has input %d", node, (int) i);
  return match_other_attrs (walk, term, node, as_attrs);
}

static gboolean
decline_other_value (Walk *walk, const PlValue *bound, Place place)
{
  if (!is_stranger (walk))
    return FALSE;

  const PlNode *reader = place.reader != NULL ? place.reader : place.value->producer;
  g_autofree char *need = pl_sentence ("%N reads %V", reader, bound);
  return pl_require (walk->bindings.match, FALSE, "other-value", place.value->producer, need, "%N reads %V", reader,
                     place.value);
}

static gboolean
match_operator (Walk *walk, const PlTerm *term, Place place, guint port)
{
  PlBindings *bindings = &walk->bindings;
  const PlNode *node = place.value->producer;

  if (bindings->is_bound[term->slot]) {
    const PlValue *bound = pl_node_output (bindings->data[term->slot].value->producer, port);
    return bound == place.value || decline_other_value (walk, bound, place);
  }
  if (!is_operator (term, node))
    return is_stranger (walk) && require_producer (walk, FALSE, term->op, place);
  if (bindings->match->verdict != NULL && node != bindings->match->root)
    require_producer (walk, TRUE, term->op, place);

  bindings->is_bound[term->slot] = pl_datum_set_value (&bindings->data[term->slot], place.value);
  walk->nodes[walk->n_nodes++] = node;
  walk->n_matched++;
  if (!pl_match_include (bindings->match, node) || !match_operands (walk, term, node))
    return FALSE;
  if (place.reader == NULL)
    return term->n_outputs == 0 || node->n_outputs == term->n_outputs
           || pl_require (bindings->match, FALSE, "other-outputs", node, "the root has the outputs that the rule lists",
                          "%N has %d", node, (int) node->n_outputs);
  return place.value->port == port
         || pl_require (bindings->match, FALSE, "other-value", node, "the output that the rule names is the one read",
                        "%N reads output %d of %N", place.reader, (int) place.value->port, node);
}

static gboolean
match_numbers (Walk *walk, const PlTerm *term, Place place)
{
  if (place.reader == NULL || !pl_match_elements (&walk->bindings, term, place.reader, place.index))
    return FALSE;
  walk->n_matched++;
  return TRUE;
}

static gboolean
match_name (Walk *walk, const PlTerm *term, Place place)
{
  PlBindings *bindings = &walk->bindings;
  const PlPattern *pattern = bindings->pattern;
  const PlVariable *variable = pl_pattern_variable (pattern, term->slot);
  PlDatum *datum = &bindings->data[term->slot];

  if (pl_term_is_expression (pattern, term) || (bindings->is_bound[term->slot] && datum->kind != PL_DATUM_VALUE))
    return match_numbers (walk, term, place);
  if (bindings->is_bound[term->slot]) {
    walk->met_anchor |= pattern->anchor != NULL && term->slot == pattern->anchor->slot;
    return is_same_value (datum->value, place.value) || decline_other_value (walk, datum->value, place);
  }
  bindings->is_bound[term->slot] = pl_datum_set_value (datum, place.value);
  return (variable->definition == NULL || match_value (walk, variable->definition, place, variable->port))
         && (variable->constraint == NULL || match_value (walk, variable->constraint, place, 0));
}

static gboolean
match_value (Walk *walk, const PlTerm *term, Place place, guint port)
{
  PlBindings *bindings = &walk->bindings;
  gboolean matches = TRUE;

  switch (term->kind) {
  case PL_TERM_ANY: break;
  case PL_TERM_OPERATOR: matches = match_operator (walk, term, place, port); break;
  case PL_TERM_CHOICE: matches = match_choice (walk, term, place); break;
  case PL_TERM_NAME: matches = match_name (walk, term, place); break;
  case PL_TERM_BLANK:
    return pl_require (bindings->match, FALSE, "other-inputs", place.reader,
                       "the node has the inputs that the rule lists", "%N also has input %d", place.reader,
                       (int) place.index);
  default: matches = match_numbers (walk, term, place); break;
  }
  if (!matches || !pl_match_constraints (bindings, term, place.value, place.reader, place.index))
    return FALSE;
  walk->n_steps++;
  walk->n_matched += term->elements != NULL;
  if (term->sole && walk->n_sole < bindings->pattern->variables->len)
    walk->sole[walk->n_sole++] = place.value->producer;
  return pl_conditions_hold (bindings, term->conditions);
}

static gboolean
is_among (const PlNode *const *nodes, guint count, const PlNode *node)
{
  for (guint i = 0; i < count; i++)
    if (nodes[i] == node)
      return TRUE;
  return FALSE;
}

static PlValue *
first_output (const PlNode *node)
{
  for (guint i = 0; i < node->n_outputs; i++)
    if (node->outputs[i] != NULL)
      return node->outputs[i];
  return NULL;
}

/* The nodes downstream of the anchor that could be the root, nearest first. */
static guint
find_roots (const Walk *walk, const PlNode *anchor, const PlNode **roots)
{
  const PlPattern *pattern = walk->bindings.pattern;
  guint count = 1, first = 0, n_too_near = 0;

  roots[0] = anchor;
  for (guint depth = 0; depth < pattern->most_depth; depth++) {
    guint end = count;
    n_too_near = depth < pattern->least_depth ? end : n_too_near;
    for (; first < end; first++)
      PL_FOR_EACH_USE (use, first_output (roots[first])->uses)
        if (count < MOST_ROOTS && use->node->graph == anchor->graph && first_output (use->node) != NULL
            && !is_among (roots, count, use->node))
          roots[count++] = use->node;
    /* Lists of uses are in no order. */
    for (guint i = end + 1; i < count; i++)
      for (guint n = i; n > end && pl_node_precedes (roots[n], roots[n - 1]); n--) {
        const PlNode *later = roots[n - 1];
        roots[n - 1] = roots[n];
        roots[n] = later;
      }
  }
  /* Where the graph ends too soon, its last node shows why. */
  n_too_near = MIN (n_too_near, count - 1);
  memmove (roots, roots + n_too_near, (count - n_too_near) * sizeof (PlNode *));
  return count - n_too_near;
}

static gboolean
match_structure (Walk *walk, const PlNode *start)
{
  PlBindings *bindings = &walk->bindings;
  const PlPattern *pattern = bindings->pattern;
  const PlNode *roots[MOST_ROOTS];

  bindings->root = start;
  if (pattern->anchor == NULL)
    return match_value (walk, pattern->root, (Place){ first_output (start) }, 0);
  if (!match_value (walk, pattern->anchor, (Place){ first_output (start) }, 0))
    return FALSE;

  guint count = find_roots (walk, start, roots);
  bindings->root = roots[count - 1 - choose (walk, count)];
  if (bindings->root == start && pattern->least_depth > 0)
    return is_stranger (walk)
           && pl_require (bindings->match, FALSE, "other-operator", start, "the rest of the pattern follows",
                          "no operator reads %N", start);
  return match_value (walk, pattern->root, (Place){ first_output (bindings->root) }, 0)
         && (walk->met_anchor
             || (is_stranger (walk)
                 && pl_require (bindings->match, FALSE, "other-value", bindings->root,
                                "the pattern runs through the node", "%N does not depend on it in that way",
                                bindings->root)));
}

/* With `once`, only one input of a matched node may read `node`. */
static gboolean
require_enclosed (Walk *walk, const PlNode *node, gboolean once)
{
  const PlNode *reader = NULL;
  gboolean is_read_outside = node->followers != NULL;

  for (guint i = 0; i < node->n_outputs; i++)
    PL_FOR_EACH_USE (use, node->outputs[i] != NULL && node->outputs[i]->n_uses <= 4 * walk->n_nodes
                              ? node->outputs[i]->uses
                              : NULL) {
      gboolean is_matched = is_among (walk->nodes, walk->n_nodes, use->node);
      reader = is_matched ? use->node : reader;
      is_read_outside |= !is_matched;
    }
  if (node == walk->bindings.root || (!once && reader != NULL && !is_read_outside))
    return TRUE;
  return pl_require_sole_reader (walk->bindings.match, node, reader != NULL ? reader : walk->bindings.root);
}

/* An opset that lacks the replacement is told before the conditions, since nothing about them could mend that. */
static gboolean
take_walk (Walk *walk, const PlNode *start)
{
  PlBindings *bindings = &walk->bindings;
  const PlPattern *pattern = bindings->pattern;

  memset (bindings->is_bound, 0, pattern->variables->len);
  walk->n_met = walk->n_matched = walk->n_steps = walk->n_nodes = walk->n_sole = bindings->progress = 0;
  walk->met_anchor = bindings->is_stranger = FALSE;
  if (!match_structure (walk, start))
    return FALSE;
  bindings->progress++;
  if ((pattern->result != NULL && !pl_require_replacement_opset (bindings))
      || !pl_conditions_hold (bindings, pattern->conditions))
    return FALSE;
  for (guint i = 0; i < walk->n_sole + (pattern->enclosed ? walk->n_nodes : 0); i++, bindings->progress++)
    if (!require_enclosed (walk, i < walk->n_sole ? walk->sole[i] : walk->nodes[i - walk->n_sole], i < walk->n_sole))
      return FALSE;
  return TRUE;
}

/* Whether `test` asks about the model alone, as offered("Gelu", 20) does, and fails. */
static gboolean
fails_anywhere (PlBindings *bindings, const PlTerm *test)
{
  gboolean holds = FALSE;

  if (test->kind == PL_TERM_CALL && test->form == PL_FORM_AND)
    return fails_anywhere (bindings, test->operands[0]) || fails_anywhere (bindings, test->operands[1]);
  if (test->kind != PL_TERM_CALL || test->n_operands == 0)
    return FALSE;
  for (guint i = 0; i < test->n_operands; i++)
    if (test->operands[i]->kind != PL_TERM_LITERAL)
      return FALSE;
  return !pl_term_test (bindings, test, &holds) || !holds;
}

static gboolean
is_hopeless (PlBindings *bindings, const PlNode *start)
{
  bindings->root = start;
  for (const PlCondition *condition = bindings->pattern->conditions; condition != NULL; condition = condition->next)
    if (fails_anywhere (bindings, condition->test))
      return TRUE;
  return FALSE;
}

/* Leaves `walk` with the choices that match, or else with those that got furthest. */
static gboolean
search (Walk *walk, const PlNode *start, gboolean wants_best)
{
  PlBindings *bindings = &walk->bindings;
  const PlPattern *best_pattern = NULL;
  Choices best = { 0 };
  guint best_score = 0;

  for (guint p = 0; p < bindings->rule->patterns->len; p++) {
    bindings->pattern = &g_array_index (bindings->rule->patterns, PlPattern, p);
    walk->choices.count = 0;
    if (bindings->match->verdict == NULL && !wants_best && is_hopeless (bindings, start))
      continue;
    for (guint tries = 0; tries < MOST_WALKS; tries++) {
      if (take_walk (walk, start))
        return TRUE;

      guint score =
          (2 * (walk->n_matched + bindings->progress) + !bindings->is_stranger) * PL_MOST_TERMS + walk->n_steps;
      /* Roots are tried from the furthest, and of equal misses the nearest says most. */
      gboolean is_nearer = score == best_score && best_pattern != NULL && best_pattern == bindings->pattern
                           && best_pattern->anchor != NULL;
      if (wants_best && (best_pattern == NULL || score > best_score || is_nearer)) {
        best_pattern = bindings->pattern;
        best = walk->choices;
        best_score = score;
      }
      if (!next_choices (walk))
        break;
    }
  }
  bindings->pattern = best_pattern;
  walk->choices = best;
  return FALSE;
}

/* A near miss gets past where it starts. It differs in a detail after half of the pattern's smallest form, or is
 * something else only after more than half of its largest. */
static void
explain (Walk *walk, const PlNode *start)
{
  const PlBindings *bindings = &walk->bindings;
  PlVerdict *verdict = bindings->match->verdict;

  if (take_walk (walk, start) || bindings->progress > 0)
    return;

  gboolean is_detail = !bindings->is_stranger || verdict->cause != NULL;
  guint n_near = walk->n_matched + is_detail;
  verdict->near_miss = (verdict->near_miss || !is_detail) && n_near > 1
                       && 2 * n_near + is_detail > pl_pattern_size (bindings->pattern, !is_detail);
  for (const PlReason *reason = bindings->rule->pass.reasons; reason->code != NULL; reason++)
    verdict->near_miss &= !reason->plain || g_strcmp0 (reason->code, verdict->code) != 0;
}

static gboolean
run (PlMatch *match, const PlRule *rule, const PlNode *start, gboolean is_block)
{
  guint n_slots = rule->most_slots;
  Walk walk = { { match, rule, .is_bound = g_newa (guint8, n_slots), .data = g_newa (PlDatum, n_slots) },
                .nodes = g_newa (const PlNode *, n_slots),
                .sole = g_newa (const PlNode *, n_slots) };

  if (first_output (start) == NULL)
    return !is_block
           && pl_require (match, FALSE, "other-outputs", start, "the node has an output", "%N has none", start);

  gboolean was_aloud = pl_match_set_aloud (match, FALSE), matches = search (&walk, start, was_aloud && !is_block);
  pl_match_set_aloud (match, was_aloud);
  if (was_aloud && !is_block)
    explain (&walk, start);
  return matches && (is_block || pl_pattern_replace (&walk.bindings, walk.nodes, walk.n_nodes));
}

gboolean
pl_rule_rewrite (PlMatch *match, const PlNode *node)
{
  return run (match, match->pass->data, node, FALSE);
}

const char *
pl_rules_match_block (const PlRules *rules, const char *name, PlMatch *match, const PlNode *node)
{
  for (guint i = 0; i < rules->rules->len; i++) {
    const PlRule *rule = rules->rules->pdata[i];
    if (strcmp (rule->pass.name, name) == 0)
      return pl_pass_concerns (&rule->pass, node) && run (match, rule, node, TRUE) ? rule->pass.summary : NULL;
  }
  return NULL;
}
