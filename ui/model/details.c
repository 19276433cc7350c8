#include "ui/model/details.h"

#include "core/eval/op.h"
#include "core/formats/properties.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"
#include "core/report/census.h"

#include <string.h>

enum { MOST_ROWS = 60, MOST_VALUES = 8, LONGEST_TEXT = 600 };

typedef enum {
  CHANGES,
  MODEL,
  ATTRIBUTES,
  VALUE,
  INPUTS,
  OUTPUTS,
  READERS,
  ORDER,
  OPERATORS,
  PROPERTIES,
  HISTORY,
  ORIGINS,
  N_SECTIONS
} Part;

static const char *const titles[N_SECTIONS] = {
  "This rewrite", "Model",         "Attributes", "Value",         "Inputs",  "Outputs",
  "Read by",      "Control edges", "Operators",  "The file says", "History", "Stands for",
};

/* One side of the comparison. */
typedef struct {
  guint file;
  PlSection sections[N_SECTIONS];
} Sheet;

static void
clear_detail (gpointer data)
{
  PlDetail *detail = data;
  g_free (detail->label);
  g_free (detail->text);
  g_free (detail->before);
  g_free (detail->note);
  pl_field_free (detail->field);
  pl_tensor_unref (detail->tensor);
  pl_tensor_unref (detail->tensor_before);
}

static void
clear_section (gpointer data)
{
  g_clear_pointer (&((PlSection *) data)->rows, g_array_unref);
}

static char *
shorten (const char *text)
{
  g_autofree char *shown = pl_text_display (text);
  if (g_utf8_strlen (shown, -1) <= LONGEST_TEXT)
    return g_steal_pointer (&shown);
  *g_utf8_offset_to_pointer (shown, LONGEST_TEXT) = '\0';
  return g_strconcat (shown, "…", NULL);
}

static PlDetail *
append (PlSection *section)
{
  if (section->rows == NULL) {
    section->rows = g_array_new (FALSE, TRUE, sizeof (PlDetail));
    g_array_set_clear_func (section->rows, clear_detail);
  }
  g_array_set_size (section->rows, section->rows->len + 1);
  return &g_array_index (section->rows, PlDetail, section->rows->len - 1);
}

/* NULL once the section is full. */
static PlDetail *
add (Sheet *sheet, Part part, const char *label, const char *text, PlJump link)
{
  PlSection *section = &sheet->sections[part];
  if (section->rows != NULL && section->rows->len >= MOST_ROWS) {
    section->n_hidden++;
    return NULL;
  }
  PlDetail *detail = append (section);
  *detail = (PlDetail){ shorten (label), shorten (text), .link = link };
  return detail;
}

static void
add_owned (Sheet *sheet, Part part, const char *label, char *text)
{
  add (sheet, part, label, text, (PlJump){ 0 });
  g_free (text);
}

static PlJump
link_to (const Sheet *sheet, const PlNode *node)
{
  return (PlJump){ node != NULL ? PL_JUMP_NODE : PL_JUMP_NONE, sheet->file, node != NULL ? node->id : 0 };
}

static void
add_node (Sheet *sheet, Part part, const PlNode *node)
{
  add (sheet, part, node->op, node->name, link_to (sheet, node));
}

static void
add_value (Sheet *sheet, Part part, const char *label, const PlValue *value, const PlNode *target)
{
  if (value == NULL) {
    add (sheet, part, label, "omitted", (PlJump){ 0 });
    return;
  }
  const PlTensor *content = pl_value_content (value);
  g_autofree char *type = pl_type_to_string (&value->facts.type);
  g_autoptr (GString) text = g_string_new (type);

  if (content != NULL && content->count <= MOST_VALUES) {
    pl_tensor_print (content, MOST_VALUES, g_string_append (text, " = "));
  } else if (content == NULL && value->facts.sizes != NULL && value->facts.sizes->count <= MOST_VALUES) {
    g_string_append (text, " = [");
    for (gsize i = 0; i < value->facts.sizes->count; i++)
      pl_dim_print (pl_tensor_get_int (value->facts.sizes, i), g_string_append (text, i > 0 ? ", " : ""));
    g_string_append_c (text, ']');
  }
  PlDetail *detail = add (sheet, part, label, text->str, link_to (sheet, target));
  if (detail != NULL)
    detail->note = shorten (value->name);
  if (detail != NULL && part == INPUTS && content != NULL && content->count > MOST_VALUES)
    detail->tensor = pl_tensor_ref (content);
}

static void
describe_attributes (Sheet *sheet, const PlNode *node)
{
  if (*node->domain != '\0')
    add (sheet, ATTRIBUTES, "domain", node->domain, (PlJump){ 0 });
  for (guint i = 0; i < node->n_attrs; i++) {
    const PlAttr *attr = &node->attrs[i];
    g_autoptr (GString) text = g_string_new (NULL);

    if (attr->kind == PL_ATTR_GRAPH && attr->graph != NULL) {
      guint count = pl_graph_count_operators (attr->graph);
      g_string_printf (text, "A body of %u operator%s", count, count == 1 ? "" : "s");
      add (sheet, ATTRIBUTES, attr->name, text->str, (PlJump){ PL_JUMP_GRAPH, sheet->file, attr->graph->id });
    } else {
      pl_attr_print (attr, text);
      add (sheet, ATTRIBUTES, attr->name, text->str, (PlJump){ 0 });
    }
  }
}

static void
describe_readers (Sheet *sheet, const PlNode *node)
{
  g_autoptr (GPtrArray) readers = g_ptr_array_new ();

  for (guint i = 0; i < node->n_outputs; i++)
    PL_FOR_EACH_USE (use, node->outputs[i] != NULL ? node->outputs[i]->uses : NULL)
      g_ptr_array_add (readers, use->node);
  g_ptr_array_sort (readers, pl_compare_nodes);
  for (guint i = 0; i < readers->len; i++)
    if (i == 0 || readers->pdata[i] != readers->pdata[i - 1])
      add_node (sheet, READERS, readers->pdata[i]);

  for (guint i = 0; i < node->n_after; i++)
    add (sheet, ORDER, "after", node->after[i]->name, link_to (sheet, node->after[i]));
  PL_FOR_EACH_USE (use, node->followers)
    add (sheet, ORDER, "before", use->node->name, link_to (sheet, use->node));
}

static void
describe_node (Sheet *sheet, const PlNode *node)
{
  char label[16];

  describe_attributes (sheet, node);
  for (guint i = 0; i < node->n_inputs; i++) {
    const char *name = pl_node_operand_name (node, i);
    g_snprintf (label, sizeof label, "#%u", i);
    add_value (sheet, INPUTS, name != NULL ? name : label, node->inputs[i],
               node->inputs[i] != NULL ? node->inputs[i]->producer : NULL);
  }
  if (node->tensor != NULL) {
    g_autofree char *type = pl_type_to_string (&node->tensor->type);
    PlDetail *detail = add (sheet, VALUE, node->kind == PL_NODE_INPUT ? "default" : "type", type, (PlJump){ 0 });
    if (node->tensor->is_missing)
      detail->note = g_strdup ("Its weights file is missing");
    else
      detail->tensor = pl_tensor_ref (node->tensor);
  }
  for (guint i = 0; node->kind != PL_NODE_CONST && i < node->n_outputs; i++) {
    g_snprintf (label, sizeof label, "#%u", i);
    add_value (sheet, OUTPUTS, node->n_outputs > 1 ? label : "result", node->outputs[i], NULL);
  }
  describe_readers (sheet, node);
}

static void
describe_operators (Sheet *sheet, PlCensus *census)
{
  const GPtrArray *ops = census->types;

  for (guint i = 0; i < ops->len; i++)
    add_owned (sheet, OPERATORS, ops->pdata[i], g_strdup_printf ("%'u", pl_census_count (census, ops->pdata[i])));
}

static void
describe_properties (Sheet *sheet, const PlModel *model)
{
  g_autofree char *producer = pl_model_producer (model), *description = pl_model_description (model);
  g_auto (GStrv) metadata = pl_model_metadata (model);

  if (producer != NULL)
    add (sheet, PROPERTIES, "producer", producer, (PlJump){ 0 });
  if (model->ir_version > 0)
    add_owned (sheet, PROPERTIES, "IR version", g_strdup_printf ("%" G_GINT64_FORMAT, model->ir_version));
  if (description != NULL)
    add (sheet, PROPERTIES, "description", description, (PlJump){ 0 });
  for (char **pair = metadata; *pair != NULL; pair += 2)
    add (sheet, PROPERTIES, pair[0], pair[1], (PlJump){ 0 });
}

static void
describe_model (Sheet *sheet, const PlModel *model)
{
  const PlGraph *graph = model->graph;
  g_autoptr (PlCensus) census = pl_census_take (model);

  add_owned (sheet, MODEL, "operators", g_strdup_printf ("%'u", census->operators));
  add_owned (sheet, MODEL, "weights", g_format_size_full (census->parameter_bytes, G_FORMAT_SIZE_IEC_UNITS));
  add_owned (sheet, MODEL, "opset", g_strdup_printf ("%d", graph->opset));
  for (guint i = 0; i < graph->inputs->len + graph->outputs->len; i++) {
    gboolean is_input = i < graph->inputs->len;
    const PlNode *node = is_input ? graph->inputs->pdata[i] : graph->outputs->pdata[i - graph->inputs->len];
    const PlValue *value = is_input ? pl_node_output (node, 0) : pl_node_input (node, 0);
    g_autofree char *type = pl_type_to_string (value != NULL ? &value->facts.type : &PL_TYPE_UNKNOWN);
    add (sheet, is_input ? INPUTS : OUTPUTS, node->name, type, link_to (sheet, node));
  }
  describe_operators (sheet, census);
  describe_properties (sheet, model);
}

static void
describe_edits (Sheet *sheet, const PlRewrite *rewrite, gboolean of_constants)
{
  for (const PlNodeEdit *edit = rewrite->nodes; edit < rewrite->nodes + rewrite->n_nodes; edit++) {
    gboolean was = edit->before.graph != NULL, is = edit->after.graph != NULL;
    const PlNode *first = was ? &edit->before : &edit->after, *last = is ? &edit->after : &edit->before;
    if (!(was || is) || !pl_edit_is_substantial (edit) || (first->kind == PL_NODE_CONST) != of_constants)
      continue;
    g_autofree char *ops = g_strjoin (" → ", first->op, g_str_equal (first->op, last->op) ? NULL : last->op, NULL);
    PlDetail *detail = add (sheet, CHANGES,
                            !was  ? "+ added"
                            : !is ? "− removed"
                                  : "~ changed",
                            ops, link_to (sheet, edit->node));
    if (detail != NULL)
      detail->note = shorten (last->name);
  }
}

static void
describe_history (Sheet *sheet, const PlSession *session, const PlModel *loaded, const PlNode *node)
{
  g_autoptr (PlHistory) history = pl_session_history (session, node);

  for (guint i = 0; i < history->rewrites->len; i++) {
    const PlRewrite *rewrite = history->rewrites->pdata[i];
    g_autofree char *label = g_strdup_printf ("step %u", rewrite->index);
    PlDetail *detail = add (sheet, HISTORY, label, rewrite->pass->name, (PlJump){ PL_JUMP_STEP, 0, rewrite->index });
    if (detail != NULL)
      detail->note = shorten (rewrite->message);
  }
  /* A node may since have become another operator, so it is shown as it was loaded. */
  for (guint i = 0; i < history->origins->len; i++) {
    const PlNode *origin = history->origins->pdata[i];
    if (origin->id < loaded->nodes->len)
      origin = loaded->nodes->pdata[origin->id];
    if (history->origins->len > 1 || origin->id != node->id || origin->op != node->op)
      add_node (sheet, ORIGINS, origin);
  }
}

/* Notes in `later` how it differs from `earlier`, taking rows that are gone. Whether it does. */
static gboolean
compare_section (PlSection *later, PlSection *earlier)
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
        *append (later) = (PlDetail){ .label = g_steal_pointer (&old->label), .before = g_steal_pointer (&old->text) };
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

static gboolean
compare_sheets (Sheet *later, Sheet *earlier)
{
  gboolean differs = FALSE;
  for (Part part = MODEL; part <= OPERATORS; part++)
    if (part != READERS && part != ORDER)
      differs = compare_section (&later->sections[part], &earlier->sections[part]) || differs;
  return differs;
}

static void
inspect_model (PlDetails *details, PlReplica *replica, PlRange range, Sheet *later, Sheet *earlier)
{
  if (range.from < range.to)
    describe_model (earlier, pl_session_model (pl_replica_seek (replica, range.from)));
  const PlSession *session = pl_replica_seek (replica, range.to);
  describe_model (later, pl_session_model (session));
  if (range.from < range.to)
    compare_sheets (later, earlier);
  if (range.from + 1 == range.to && !pl_source_is_series (replica->source)) {
    describe_edits (later, pl_session_rewrite (session, range.to), FALSE);
    describe_edits (later, pl_session_rewrite (session, range.to), TRUE);
  }
  details->title = g_strdup (replica->source->titles->pdata[later->file]);
  details->subtitle = g_strdup ("Select a node to ask the passes about it");
}

const char *
pl_fate_name (PlFate fate)
{
  static const char *const names[] = { NULL, "Added", "Changed", "Removed", "Absent" };
  return names[fate];
}

static void
name_node (PlDetails *details, const PlNode *node)
{
  g_free (details->title);
  g_free (details->subtitle);
  g_free (details->name);
  details->title = shorten (node->op);
  details->subtitle = shorten (node->name);
  details->name = g_strdup (node->name);
  details->is_kept = node->keep;
}

/* NULL if the section has no such row. */
static PlDetail *
row_at (const Sheet *sheet, Part part, guint index)
{
  GArray *rows = sheet->sections[part].rows;
  return rows != NULL && index < rows->len ? &g_array_index (rows, PlDetail, index) : NULL;
}

static void
offer_unset_attributes (Sheet *sheet, const PlNode *node)
{
  const PlDefinition *definition = pl_node_find_definition (node, NULL);

  for (guint i = 0; definition != NULL && i < definition->n_attrs; i++) {
    const char *name = definition->attrs[i].fallback.name;
    PlField *field = pl_node_attr (node, name) == NULL ? pl_field_of_attr (node, name) : NULL;
    if (field != NULL)
      *append (&sheet->sections[ATTRIBUTES]) =
          (PlDetail){ g_strdup (name), shorten (*field->text != '\0' ? field->text : "default"), .field = field,
                      .is_unset = TRUE };
  }
}

static void
offer_edits (PlDetails *details, Sheet *sheet, const PlSession *session, const PlNode *node)
{
  PlDetail *row;

  for (guint i = 0; i < node->n_inputs && (row = row_at (sheet, INPUTS, i)) != NULL; i++) {
    row->field = pl_field_of_constant (node->inputs[i]);
    if (row->field != NULL && !pl_node_is_editable (session, node->inputs[i]->producer))
      g_clear_pointer (&row->field, pl_field_free);
  }
  if (!pl_node_is_editable (session, node))
    return;
  details->edits = pl_node_list_edits (node);
  if (node->kind == PL_NODE_CONST) {
    row_at (sheet, VALUE, 0)->field = pl_field_of_constant (node->outputs[0]);
  } else if (node->kind == PL_NODE_INPUT) {
    row_at (sheet, OUTPUTS, 0)->field = pl_field_of_type (node->outputs[0]);
  } else if (node->kind == PL_NODE_OPERATOR) {
    for (guint i = 0; (row = row_at (sheet, ATTRIBUTES, i)) != NULL; i++)
      row->field = pl_node_attr (node, row->label) != NULL ? pl_field_of_attr (node, row->label) : NULL;
    offer_unset_attributes (sheet, node);
  }
}

/* Returns the sheet to show. */
static Sheet *
inspect_node (PlDetails *details, PlReplica *replica, PlRange range, Sheet *later, Sheet *earlier)
{
  const PlNode *node = pl_replica_node (replica, range.from, details->node);
  gboolean was_present = node != NULL && node->graph != NULL;

  if (node != NULL)
    name_node (details, node);
  if (was_present && range.from < range.to)
    describe_node (earlier, node);

  node = pl_replica_node (replica, range.to, details->node);
  PlSession *session = pl_replica_seek (replica, range.to);
  details->is_present = node != NULL && node->graph != NULL;
  if (details->is_present) {
    name_node (details, node);
    describe_node (later, node);
    details->verdicts = pl_session_why (session, node, NULL);
    if (range.from < range.to)
      details->fate = !was_present                      ? PL_FATE_ADDED
                      : compare_sheets (later, earlier) ? PL_FATE_CHANGED
                                                        : PL_FATE_UNCHANGED;
    if (!pl_source_is_series (replica->source))
      offer_edits (details, later, session, node);
  } else {
    details->fate = was_present ? PL_FATE_REMOVED : PL_FATE_ABSENT;
  }

  Sheet *shown = details->is_present ? later : earlier;
  if (node != NULL)
    describe_history (shown, session, replica->source->models->pdata[later->file], node);
  return shown;
}

PlDetails *
pl_details_new (PlReplica *replica, PlRange range, PlNodeRef node)
{
  PlDetails *details = g_new (PlDetails, 1);
  Sheet later = { pl_source_file_of (replica->source, range.to) },
        earlier = { pl_source_file_of (replica->source, range.from) }, *shown = &later;

  *details = (PlDetails){ node, .sections = g_array_new (FALSE, FALSE, sizeof (PlSection)) };
  g_array_set_clear_func (details->sections, clear_section);
  if (pl_replica_node (replica, range.to, node) == NULL && pl_replica_node (replica, range.from, node) == NULL)
    inspect_model (details, replica, range, &later, &earlier);
  else
    shown = inspect_node (details, replica, range, &later, &earlier);
  if (details->verdicts == NULL)
    details->verdicts = g_ptr_array_new ();

  for (Part part = 0; part < N_SECTIONS; part++) {
    PlSection section = { titles[part], g_steal_pointer (&shown->sections[part].rows), shown->sections[part].n_hidden,
                          .is_tally = part == MODEL || part == OPERATORS };
    if (section.rows != NULL)
      g_array_append_val (details->sections, section);
    clear_section (&later.sections[part]);
    clear_section (&earlier.sections[part]);
  }
  return details;
}

void
pl_details_free (PlDetails *details)
{
  g_free (details->title);
  g_free (details->subtitle);
  g_free (details->name);
  g_array_unref (details->sections);
  g_ptr_array_unref (details->verdicts);
  g_clear_pointer (&details->edits, g_hash_table_unref);
  g_free (details);
}
