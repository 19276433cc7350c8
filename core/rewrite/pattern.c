/* The terms of a pattern. */
#include "core/rewrite/pattern-private.h"

#include "core/graph/text.h"

int
pl_pattern_add_variable (PlPattern *pattern, PlVariable variable)
{
  return (int) g_array_append_val (pattern->variables, variable)->len - 1;
}

PlTerm *
pl_term_new (PlModel *store, PlTerm term)
{
  term.weight = 1;
  for (guint i = 0; i < term.n_operands; i++)
    term.weight += term.operands[i]->weight;
  term.operands = pl_model_copy_memory (store, term.operands, term.n_operands * sizeof (PlTerm *));
  term.attrs = pl_model_copy_memory (store, term.attrs, term.n_attrs * sizeof (PlTermAttr));
  return pl_model_copy_memory (store, &term, sizeof term);
}

const PlTerm *
pl_term_resolve (const PlPattern *pattern, const PlTerm *term)
{
  while (term->kind == PL_TERM_NAME && pl_pattern_variable (pattern, term->slot)->definition != NULL)
    term = pl_pattern_variable (pattern, term->slot)->definition;
  return term;
}

gboolean
pl_term_is_expression (const PlPattern *pattern, const PlTerm *term)
{
  PlTermKind kind = pl_term_resolve (pattern, term)->kind;
  return kind == PL_TERM_LITERAL || kind == PL_TERM_LIST || kind == PL_TERM_CALL;
}

/* A slip of the keyboard would otherwise be an opaque operator that never matches. */
static gboolean
check_unknown_operator (const char *op, GError **error)
{
  g_autoptr (GPtrArray) names = pl_ops_list ();

  for (guint i = 0; i < names->len; i++)
    names->pdata[i] = (gpointer) ((const PlOp *) names->pdata[i])->name;
  g_ptr_array_add (names, "Input");
  g_ptr_array_add (names, "Const");
  g_autofree char *suggestion = pl_text_suggest (op, names);
  return *suggestion == '\0'
         || pl_fail (error, PL_ERROR_INVALID, "the operator %s is unknown%s If it is meant, give its domain, ai.onnx",
                     op, suggestion);
}

static gboolean
has_argument (const PlTerm *term, const char *name)
{
  PL_FOR_EACH_VERSION (definition, term->domain, term->op)
    if (pl_definition_attr (definition, name) != NULL || pl_definition_find_operand (definition, name) > 0)
      return TRUE;
  return FALSE;
}

/* Operands at the end may be given by name instead. */
static gboolean
takes_operands (const PlTerm *term)
{
  for (guint i = 0; i < term->n_operands; i++)
    if (term->operands[i]->variadic)
      return TRUE;
  PL_FOR_EACH_VERSION (definition, term->domain, term->op) {
    int count = (int) term->n_operands;
    for (guint i = 0; i < term->n_attrs; i++)
      count = MAX (count, pl_definition_find_operand (definition, term->attrs[i].name) + 1);
    if (pl_definition_takes (definition, count))
      return TRUE;
  }
  return FALSE;
}

gboolean
pl_term_check_operator (const PlTerm *term, gboolean is_meant, GError **error)
{
  if (pl_definition_find (term->domain, term->op, 0) == NULL)
    return is_meant || check_unknown_operator (term->op, error);
  for (guint i = 0; i < term->n_attrs; i++)
    if (!has_argument (term, term->attrs[i].name))
      return pl_fail (error, PL_ERROR_INVALID, "%s has no attribute %s", term->op, term->attrs[i].name);
  return takes_operands (term)
         || pl_fail (error, PL_ERROR_INVALID, "%s does not take %u input%s", term->op, term->n_operands,
                     term->n_operands == 1 ? "" : "s");
}
