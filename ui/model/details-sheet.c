/* The rows of the inspector, and how those before and after differ. */
#include "ui/model/details-private.h"

#include "core/definitions/definition.h"
#include "core/graph/text.h"

#include <string.h>

enum { MOST_ROWS = 60, LONGEST_TEXT = 600 };

static void
clear_detail (gpointer data)
{
  PlDetail *detail = data;
  g_free (detail->label);
  g_free (detail->text);
  g_free (detail->before);
  g_free (detail->lead);
  g_free (detail->note);
  g_free (detail->address);
  pl_field_free (detail->field);
  pl_tensor_unref (detail->tensor);
  pl_tensor_unref (detail->tensor_before);
}

char *
pl_sheet_shorten (const char *text)
{
  g_autofree char *shown = pl_text_display (text);
  if (g_utf8_strlen (shown, -1) <= LONGEST_TEXT)
    return g_steal_pointer (&shown);
  *g_utf8_offset_to_pointer (shown, LONGEST_TEXT) = '\0';
  return g_strconcat (shown, "…", NULL);
}

PlDetail *
pl_section_append (PlSection *section)
{
  if (section->rows == NULL) {
    section->rows = g_array_new (FALSE, TRUE, sizeof (PlDetail));
    g_array_set_clear_func (section->rows, clear_detail);
  }
  g_array_set_size (section->rows, section->rows->len + 1);
  return &g_array_index (section->rows, PlDetail, section->rows->len - 1);
}

PlDetail *
pl_sheet_add (PlSheet *sheet, PlSheetPart part, const char *label, const char *text, PlJump link)
{
  PlSection *section = &sheet->sections[part];
  if (section->rows != NULL && section->rows->len >= MOST_ROWS) {
    section->n_hidden++;
    return NULL;
  }
  PlDetail *detail = pl_section_append (section);
  *detail = (PlDetail){ pl_sheet_shorten (label), pl_sheet_shorten (text), .link = link };
  return detail;
}

PlDetail *
pl_sheet_add_owned (PlSheet *sheet, PlSheetPart part, const char *label, char *text)
{
  PlDetail *detail = pl_sheet_add (sheet, part, label, text, (PlJump){ 0 });
  g_free (text);
  return detail;
}

PlJump
pl_sheet_link (const PlSheet *sheet, const PlNode *node)
{
  return (PlJump){ node != NULL ? PL_JUMP_NODE : PL_JUMP_NONE, sheet->file, node != NULL ? node->id : 0 };
}

PlDetail *
pl_sheet_add_node (PlSheet *sheet, PlSheetPart part, const PlNode *node)
{
  return pl_sheet_add (sheet, part, node->op, node->name, pl_sheet_link (sheet, node));
}

char *
pl_sheet_name_operand (const PlNode *node, guint index)
{
  const char *name = pl_node_operand_name (node, index);
  return name != NULL ? g_strdup (name) : g_strdup_printf ("#%u", index);
}

gboolean
pl_section_compare (PlSection *later, PlSection *earlier)
{
  guint n_later = later->rows != NULL ? later->rows->len : 0,
        n_earlier = earlier->rows != NULL ? earlier->rows->len : 0;
  gboolean differs = FALSE, matched[MOST_ROWS] = { FALSE };

  for (guint e = 0; e < n_earlier; e++) {
    PlDetail *old = &g_array_index (earlier->rows, PlDetail, e);
    guint l = 0;
    while (l < n_later && (matched[l] || strcmp (g_array_index (later->rows, PlDetail, l).label, old->label) != 0))
      l++;
    if (l == n_later) {
      if (later->n_hidden == 0) {
        *pl_section_append (later) =
            (PlDetail){ .label = g_steal_pointer (&old->label), .before = g_steal_pointer (&old->text) };
        differs = TRUE;
      }
      continue;
    }
    PlDetail *now = &g_array_index (later->rows, PlDetail, l);
    matched[l] = TRUE;
    if (strcmp (now->text, old->text) != 0)
      now->before = g_steal_pointer (&old->text);
    if (old->tensor != NULL && (now->tensor == NULL || !pl_tensor_equal (now->tensor, old->tensor)))
      now->tensor_before = g_steal_pointer (&old->tensor);
    differs = differs || now->before != NULL || now->tensor_before != NULL;
  }
  for (guint l = 0; l < n_later && earlier->n_hidden == 0; l++) {
    if (!matched[l]) {
      g_array_index (later->rows, PlDetail, l).before = g_strdup ("");
      differs = TRUE;
    }
  }
  return differs;
}
