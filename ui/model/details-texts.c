/* What the file says of a model or a node in words, and what the specification says of an operator. */
#include "ui/model/details-private.h"

#include "core/definitions/describe.h"
#include "core/formats/properties.h"
#include "core/graph/text.h"

#include <string.h>

enum { LONGEST_IN_ROW = 28, LONGEST_BLOCK = 20000 };

static void
add_text (PlSheet *sheet, PlSheetPart part, const char *label, const char *text)
{
  PlDetail *detail = text != NULL ? pl_sheet_add (sheet, part, label, text, (PlJump){ 0 }) : NULL;

  if (detail == NULL || (strlen (text) <= LONGEST_IN_ROW && strchr (text, '\n') == NULL))
    return;
  g_autoptr (GString) plain = g_string_new (text);
  g_string_replace (plain, "\r\n", "\n", 0);
  g_string_replace (plain, "\t", "    ", 0);
  g_autofree char *shown = pl_text_display_lines (g_strchomp (plain->str));
  glong left_out = g_utf8_strlen (shown, -1) - LONGEST_BLOCK;

  g_free (detail->text);
  detail->is_block = TRUE;
  detail->text = g_utf8_substring (shown, 0, LONGEST_BLOCK + MIN (left_out, 0));
  detail->note = left_out > 0 ? g_strdup_printf ("and %'ld more characters", left_out) : NULL;
}

/* Takes both. */
static void
add_words (PlSheet *sheet, PlSheetPart part, char *description, GStrv metadata)
{
  add_text (sheet, part, "description", description);
  for (char **pair = metadata; *pair != NULL; pair += 2)
    add_text (sheet, part, pair[0], pair[1]);
  g_free (description);
  g_strfreev (metadata);
}

void
pl_sheet_add_properties (PlSheet *sheet, const PlModel *model)
{
  g_autofree char *producer = pl_model_producer (model);

  add_text (sheet, PROPERTIES, "producer", producer);
  if (model->ir_version > 0)
    pl_sheet_add_owned (sheet, PROPERTIES, "IR version", g_strdup_printf ("%" G_GINT64_FORMAT, model->ir_version));
  add_words (sheet, PROPERTIES, pl_model_description (model), pl_model_metadata (model));
}

void
pl_sheet_add_metadata (PlSheet *sheet, const PlNode *node)
{
  add_text (sheet, METADATA, "module", node->scope);
  add_words (sheet, METADATA, pl_node_description (node), pl_node_metadata (node));
}

static const PlParameter *
parameter_at (const PlDefinition *definition, guint index)
{
  return index < definition->n_operands ? &definition->operands[index]
                                        : &definition->results[index - definition->n_operands];
}

static void
add_parameters (PlSheet *sheet, const PlDefinition *definition)
{
  guint count = definition->n_operands + definition->n_results;

  for (guint i = 0; i < count; i++) {
    const PlParameter *parameter = parameter_at (definition, i);
    g_autofree char *label = g_strconcat (i < definition->n_operands ? "" : "→ ", parameter->name, NULL);
    pl_sheet_add_owned (sheet, SIGNATURE, label, pl_parameter_to_string (parameter));
  }
  for (guint i = 0; i < count; i++) {
    const PlParameter *parameter = parameter_at (definition, i);
    guint first = 0;
    while (g_strcmp0 (parameter_at (definition, first)->variable, parameter->variable) != 0)
      first++;
    if (parameter->variable != NULL && first == i) {
      g_autofree char *label = g_strconcat ("type ", parameter->variable, NULL);
      pl_sheet_add_owned (sheet, SIGNATURE, label, pl_type_set_to_string (parameter->types));
    }
  }
  for (guint i = 0; i < definition->n_attrs; i++)
    pl_sheet_add_owned (sheet, SIGNATURE, definition->attrs[i].fallback.name,
                        pl_attr_definition_to_string (&definition->attrs[i]));
}

static void
add_link (PlSheet *sheet, const PlNode *node, int opset)
{
  char *address = pl_operator_link (node->domain, node->op, opset);
  int version = pl_operator_version (node->domain, node->op, opset);

  if (address != NULL)
    pl_sheet_add_owned (sheet, SIGNATURE, "specification",
                        version > 0 ? g_strdup_printf ("ONNX, version %d", version) : g_strdup ("ONNX Runtime"))
        ->address = address;
}

void
pl_sheet_add_signature (PlSheet *sheet, const PlNode *node)
{
  if (node->kind != PL_NODE_OPERATOR || pl_node_function (node) != NULL)
    return;
  int opset = pl_node_opset (node);
  const PlDefinition *definition = pl_definition_find (node->domain, node->op, opset);
  PlSection *section = &sheet->sections[SIGNATURE];

  if (definition != NULL) {
    PlDetail *summary = pl_sheet_add_owned (sheet, SIGNATURE, "", pl_definition_to_string (definition));
    summary->is_block = TRUE;
    if (definition->deprecated)
      summary->note = g_strdup_printf ("It was withdrawn with opset %d", definition->since);
    else if (definition->since > MAX (opset, 1))
      summary->note = g_strdup_printf ("It comes only with opset %d", definition->since);
  }
  add_link (sheet, node, opset);
  if (definition != NULL) {
    section->n_leading = section->rows->len;
    section->rest = "Types and attributes";
    add_parameters (sheet, definition);
  }
}
