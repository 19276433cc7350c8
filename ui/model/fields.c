#include "ui/model/fields.h"

#include "core/definitions/choices.h"
#include "core/formats/notation.h"
#include "core/rewrite/edit.h"
#include "core/rewrite/explain.h"

enum { MOST_ELEMENTS = 32 };

/* Takes `start`. */
static PlEditField *
new_field (char *start, const GString *text)
{
  if (g_utf8_validate (start, -1, NULL) && g_utf8_validate (text->str, -1, NULL))
    return g_memdup2 (&(PlEditField){ start, g_strdup (text->str) }, sizeof (PlEditField));
  g_free (start);
  return NULL;
}

static gboolean
print_attr (const PlAttr *attr, const PlAttrDefinition *defined, GString *text)
{
  if (attr->kind == PL_ATTR_GRAPH || attr->kind == PL_ATTR_GRAPHS || attr->count > MOST_ELEMENTS
      || (attr->kind == PL_ATTR_TENSOR && attr->tensor->count > MOST_ELEMENTS))
    return FALSE;
  if (defined == NULL || !defined->names_elem || !pl_elem_is_plain ((PlElem) attr->i))
    return pl_notation_print_attr (attr, text, NULL);
  g_string_append (text, pl_elem_name ((PlElem) attr->i));
  return TRUE;
}

PlEditField *
pl_field_of_attr (const PlNode *node, const char *name)
{
  const PlDefinition *definition = pl_node_find_definition (node, NULL);
  const PlAttrDefinition *defined = definition != NULL ? pl_definition_attr (definition, name) : NULL;
  const PlAttr *attr = pl_node_attr_or_default (node, name);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *rest = g_strconcat (name, "=", NULL);

  if (attr != NULL ? !print_attr (attr, defined, text) : defined == NULL || defined->fallback.kind == PL_ATTR_OPAQUE)
    return NULL;
  PlEditField *field = new_field (pl_edit_compose ("set", node->name, rest), text);
  if (field == NULL || defined == NULL)
    return field;
  field->choices = pl_definition_choices (definition, defined);
  for (guint i = 0; defined->fallback.kind == PL_ATTR_STRING && field->choices != NULL && field->choices[i] != NULL;
       i++) {
    g_autofree char *bare = field->choices[i];
    field->choices[i] = g_strdup_printf ("\"%s\"", bare);
  }
  return field;
}

PlEditField *
pl_field_of_constant (const PlValue *value)
{
  const PlTensor *tensor = pl_value_constant (value);
  g_autoptr (GString) text = g_string_new (NULL);

  if (tensor == NULL || tensor->is_missing || tensor->count > MOST_ELEMENTS
      || !pl_notation_print_tensor (tensor, text, NULL))
    return NULL;
  return new_field (pl_edit_compose ("constant", value->name, ""), text);
}

PlEditField *
pl_field_of_type (const PlValue *input)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (input->producer->kind != PL_NODE_INPUT || input->producer->graph->owner != NULL)
    return NULL;
  pl_notation_print_type (input->declared != NULL ? input->declared : &input->facts.type, text);
  return new_field (pl_edit_compose ("type", input->name, ""), text);
}

PlEditField *
pl_field_copy (const PlEditField *field)
{
  return g_memdup2 (&(PlEditField){ g_strdup (field->start), g_strdup (field->text), g_strdupv (field->choices) },
                    sizeof (PlEditField));
}

void
pl_field_free (PlEditField *field)
{
  if (field == NULL)
    return;
  g_free (field->start);
  g_free (field->text);
  g_strfreev (field->choices);
  g_free (field);
}

gboolean
pl_node_is_editable (const PlSession *session, const PlNode *node)
{
  g_autoptr (PlHistory) history = pl_session_history (session, node);
  const GPtrArray *rewrites = history->rewrites;
  return rewrites->len == 0 || ((const PlRewrite *) rewrites->pdata[rewrites->len - 1])->pass == pl_edit_pass ();
}

/* The statement that gives the node as it is, less what a line cannot say. */
static char *
spell_statement (const PlNode *node)
{
  GString *text = g_string_new (NULL);

  pl_notation_print_name (node->name, text);
  g_string_append_printf (text, " = %s%s%s(", node->domain, node->domain[0] != '\0' ? "." : "", node->op);
  for (guint i = 0; i < node->n_inputs; i++) {
    g_string_append (text, i > 0 ? ", " : "");
    if (node->inputs[i] != NULL)
      pl_notation_print_name (node->inputs[i]->name, text);
    else
      g_string_append_c (text, '_');
  }
  g_string_append_c (text, ')');
  for (guint i = 0; i < node->n_attrs; i++) {
    g_string_append_printf (text, " %s=", node->attrs[i].name);
    print_attr (&node->attrs[i], NULL, text);
  }
  return g_string_free (text, FALSE);
}

static void
add_edit (GHashTable *edits, const char *verb, const char *name, const char *rest)
{
  g_hash_table_insert (edits, (gpointer) verb, pl_edit_compose (verb, name, rest));
}

/* Takes `field`, which may be NULL. */
static void
add_field (GHashTable *edits, const char *verb, PlEditField *field)
{
  if (field != NULL)
    g_hash_table_insert (edits, (gpointer) verb, g_strconcat (field->start, field->text, NULL));
  pl_field_free (field);
}

GHashTable *
pl_value_list_edits (const PlValue *value)
{
  GHashTable *edits = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);

  if (value == NULL)
    return edits;
  add_edit (edits, "rename", value->name, "");
  add_edit (edits, "output", value->name, NULL);
  add_edit (edits, "input", value->name, NULL);
  add_edit (edits, "constant", value->name, "");
  add_field (edits, "constant", pl_field_of_constant (value));
  add_field (edits, "type", pl_field_of_type (value));
  return edits;
}

GHashTable *
pl_node_list_edits (const PlNode *node)
{
  GHashTable *edits = pl_value_list_edits (pl_node_output (node, 0));

  add_edit (edits, "rename", node->name, "");
  if (node->kind == PL_NODE_INPUT || node->kind == PL_NODE_OUTPUT)
    add_edit (edits, "drop", node->name, NULL);
  if (node->kind == PL_NODE_OPERATOR) {
    add_edit (edits, "bypass", node->name, NULL);
    add_edit (edits, "set", node->name, "");
    g_hash_table_insert (edits, "replace", spell_statement (node));
  }
  return edits;
}
