#include "ui/model/details-private.h"

#include "core/eval/op.h"
#include "core/graph/walk.h"
#include "core/report/census.h"

#include <string.h>

enum { MOST_VALUES = 8, FIRST_READERS = 4 };

static const char *const titles[N_SECTIONS] = {
  "What differs", "This rewrite",  "Model",     "Attributes",    "Value",   "Inputs",     "Outputs",   "Made by",
  "Read by",      "Control edges", "Operators", "The file says", "History", "Stands for", "Signature", "Metadata",
};

static void
clear_section (gpointer data)
{
  g_clear_pointer (&((PlSection *) data)->rows, g_array_unref);
}

static char *
name_output (const PlNode *node, guint port)
{
  const PlDefinition *definition = pl_node_find_definition (node, NULL);
  const PlParameter *result = definition != NULL ? pl_definition_result (definition, port) : NULL;

  return node->n_outputs == 1                  ? g_strdup ("result")
         : result != NULL && !result->variadic ? g_strdup (result->name)
                                               : g_strdup_printf ("#%u", port);
}

static PlJump
link_to_value (const PlSheet *sheet, const PlValue *value)
{
  return (PlJump){ PL_JUMP_VALUE, sheet->file, value->producer->id, value->port };
}

/* An input leads to its producer, and an output to itself. */
static void
add_value (PlSheet *sheet, PlSheetPart part, const char *label, const PlValue *value)
{
  if (value == NULL) {
    pl_sheet_add (sheet, part, label, "omitted", (PlJump){ 0 });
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
  PlDetail *detail = pl_sheet_add (sheet, part, label, text->str, (PlJump){ 0 });
  if (detail == NULL || part == VALUE)
    return;
  detail->note = pl_sheet_shorten (value->name);
  detail->link = part == INPUTS ? pl_sheet_link (sheet, value->producer) : link_to_value (sheet, value);
  if (content == NULL)
    detail->value = link_to_value (sheet, value);
  else if (part == INPUTS && content->count > MOST_VALUES)
    detail->tensor = pl_tensor_ref (content);
}

static void
describe_attributes (PlSheet *sheet, const PlNode *node)
{
  if (*node->domain != '\0')
    pl_sheet_add (sheet, ATTRIBUTES, "domain", node->domain, (PlJump){ 0 });
  for (guint i = 0; i < node->n_attrs; i++) {
    const PlAttr *attr = &node->attrs[i];
    g_autoptr (GString) text = g_string_new (NULL);

    if (attr->kind == PL_ATTR_GRAPH && attr->graph != NULL) {
      guint count = pl_graph_count_operators (attr->graph);
      g_string_printf (text, "A body of %u operator%s", count, count == 1 ? "" : "s");
      pl_sheet_add (sheet, ATTRIBUTES, attr->name, text->str, (PlJump){ PL_JUMP_GRAPH, sheet->file, attr->graph->id });
    } else {
      pl_attr_print (attr, text);
      pl_sheet_add (sheet, ATTRIBUTES, attr->name, text->str, (PlJump){ 0 });
    }
  }
}

static void
describe_readers (PlSheet *sheet, const PlNode *node)
{
  g_autoptr (GPtrArray) readers = g_ptr_array_new ();

  for (guint i = 0; i < node->n_outputs; i++)
    PL_FOR_EACH_USE (use, node->outputs[i] != NULL ? node->outputs[i]->uses : NULL)
      g_ptr_array_add (readers, use->node);
  g_ptr_array_sort (readers, pl_compare_nodes);
  for (guint i = 0; i < readers->len; i++)
    if (i == 0 || readers->pdata[i] != readers->pdata[i - 1])
      pl_sheet_add_node (sheet, READERS, readers->pdata[i]);

  for (guint i = 0; i < node->n_after; i++)
    pl_sheet_add (sheet, ORDER, "after", node->after[i]->name, pl_sheet_link (sheet, node->after[i]));
  PL_FOR_EACH_USE (use, node->followers)
    pl_sheet_add (sheet, ORDER, "before", use->node->name, pl_sheet_link (sheet, use->node));
}

static void
describe_node (PlSheet *sheet, const PlNode *node)
{
  describe_attributes (sheet, node);
  for (guint i = 0; i < node->n_inputs; i++) {
    g_autofree char *name = pl_sheet_name_operand (node, i);
    add_value (sheet, INPUTS, name, node->inputs[i]);
  }
  if (node->tensor != NULL) {
    g_autofree char *type = pl_type_to_string (&node->tensor->type);
    PlDetail *detail =
        pl_sheet_add (sheet, VALUE, node->kind == PL_NODE_INPUT ? "default" : "type", type, (PlJump){ 0 });
    if (node->tensor->is_missing)
      detail->note = g_strdup ("Its weights file is missing");
    else
      detail->tensor = pl_tensor_ref (node->tensor);
  }
  for (guint i = 0; node->kind != PL_NODE_CONST && i < node->n_outputs; i++) {
    g_autofree char *name = name_output (node, i);
    add_value (sheet, OUTPUTS, name, node->outputs[i]);
  }
  describe_readers (sheet, node);
}

static int
compare_uses (gconstpointer a, gconstpointer b)
{
  const PlUse *first = a, *second = b;
  return first->node != second->node ? pl_compare_nodes (&first->node, &second->node)
                                     : (first->index > second->index) - (first->index < second->index);
}

static void
describe_value (PlSheet *sheet, const PlValue *value)
{
  g_autoptr (GArray) uses = g_array_new (FALSE, FALSE, sizeof (PlUse));

  add_value (sheet, VALUE, "type", value);
  PlDetail *producer = pl_sheet_add_node (sheet, PRODUCER, value->producer);
  g_autofree char *output = name_output (value->producer, value->port);
  producer->note = value->producer->n_outputs > 1 ? g_strconcat ("as output ", output, NULL) : NULL;

  PL_FOR_EACH_USE (use, value->uses)
    g_array_append_vals (uses, use, 1);
  g_array_sort (uses, compare_uses);
  for (guint i = 0; i < uses->len; i++) {
    const PlUse *use = &g_array_index (uses, PlUse, i);
    PlDetail *reader = pl_sheet_add_node (sheet, READERS, use->node);
    if (reader != NULL && use->node->n_inputs > 1) {
      g_autofree char *operand = pl_sheet_name_operand (use->node, use->index);
      reader->note = g_strconcat ("as operand ", operand, NULL);
    }
  }
  if (uses->len > FIRST_READERS + 1) {
    sheet->sections[READERS].n_leading = FIRST_READERS;
    sheet->sections[READERS].rest = "More readers";
  }
}

static void
describe_operators (PlSheet *sheet, PlCensus *census)
{
  const GPtrArray *ops = census->types;

  for (guint i = 0; i < ops->len; i++) {
    g_autofree char *count = g_strdup_printf ("%'u", pl_census_count (census, ops->pdata[i]));
    pl_sheet_add (sheet, OPERATORS, ops->pdata[i], count, (PlJump){ PL_JUMP_OPERATOR });
  }
}

static void
describe_model (PlSheet *sheet, const PlModel *model)
{
  const PlGraph *graph = model->graph;
  g_autoptr (PlCensus) census = pl_census_take (model);

  pl_sheet_add_owned (sheet, MODEL, "operators", g_strdup_printf ("%'u", census->operators));
  pl_sheet_add_owned (sheet, MODEL, "weights", g_format_size_full (census->parameter_bytes, G_FORMAT_SIZE_IEC_UNITS));
  pl_sheet_add_owned (sheet, MODEL, "opset", g_strdup_printf ("%d", graph->opset));
  for (guint i = 0; i < graph->inputs->len + graph->outputs->len; i++) {
    gboolean is_input = i < graph->inputs->len;
    const PlNode *node = is_input ? graph->inputs->pdata[i] : graph->outputs->pdata[i - graph->inputs->len];
    const PlValue *value = is_input ? pl_node_output (node, 0) : pl_node_input (node, 0);
    g_autofree char *type = pl_type_to_string (value != NULL ? &value->facts.type : &PL_TYPE_UNKNOWN);
    pl_sheet_add (sheet, is_input ? INPUTS : OUTPUTS, node->name, type, pl_sheet_link (sheet, node));
  }
  describe_operators (sheet, census);
  pl_sheet_add_properties (sheet, model);
}

static gboolean
is_added (const PlNodeEdit *edit)
{
  return edit->before.graph == NULL && edit->after.graph != NULL;
}

static gboolean
is_removed (const PlNodeEdit *edit)
{
  return edit->before.graph != NULL && edit->after.graph == NULL;
}

/* The edits that add an operator under the name of a removed one, and those that remove it, each to the other. */
static GHashTable *
pair_namesakes (const PlRewrite *rewrite)
{
  g_autoptr (GHashTable) removed = g_hash_table_new (g_str_hash, g_str_equal);
  GHashTable *pairs = g_hash_table_new (NULL, NULL);

  for (PlNodeEdit *edit = rewrite->nodes; edit < rewrite->nodes + rewrite->n_nodes; edit++)
    if (is_removed (edit) && edit->before.kind == PL_NODE_OPERATOR)
      g_hash_table_insert (removed, (char *) edit->before.name, edit);
  for (PlNodeEdit *edit = rewrite->nodes; edit < rewrite->nodes + rewrite->n_nodes; edit++) {
    PlNodeEdit *old = is_added (edit) && edit->after.kind == PL_NODE_OPERATOR
                          ? g_hash_table_lookup (removed, edit->after.name)
                          : NULL;
    if (old != NULL && (old->before.graph == edit->after.graph || g_str_equal (old->before.op, edit->after.op))) {
      g_hash_table_insert (pairs, edit, old);
      g_hash_table_insert (pairs, old, edit);
    }
  }
  return pairs;
}

static void
describe_edit (PlSheet *sheet, const PlNode *node, const PlNode *before, const PlNode *after)
{
  gboolean was = before->graph != NULL, is = after->graph != NULL;
  const PlNode *first = was ? before : after, *last = is ? after : before;
  g_autofree char *ops = g_strjoin (" → ", first->op, g_str_equal (first->op, last->op) ? NULL : last->op, NULL);
  PlDetail *detail = pl_sheet_add (sheet, CHANGES,
                                   !was                            ? "+ added"
                                   : !is                           ? "− removed"
                                   : before->graph != after->graph ? "→ moved"
                                                                   : "~ changed",
                                   ops, pl_sheet_link (sheet, node));

  if (detail != NULL)
    detail->note = pl_sheet_shorten (last->name);
}

/* A body is made anew with its inputs and outputs, and with copies of the nodes that stay in it. */
static gboolean
only_remakes_a_body (const PlNodeEdit *edit, const PlNodeEdit *namesake)
{
  const PlNode *node = is_added (edit) ? &edit->after : &edit->before;

  if (namesake != NULL)
    return node->graph != namesake->before.graph;
  return (is_added (edit) || is_removed (edit)) && (node->kind == PL_NODE_INPUT || node->kind == PL_NODE_OUTPUT)
         && node->graph != node->graph->model->graph;
}

/* As in the picture, namesakes are one changed node. The operators come first. */
static void
describe_edits (PlSheet *sheet, const PlRewrite *rewrite)
{
  g_autoptr (GHashTable) namesakes = pair_namesakes (rewrite);

  for (int of_operators = TRUE; of_operators >= FALSE; of_operators--)
    for (const PlNodeEdit *edit = rewrite->nodes; edit < rewrite->nodes + rewrite->n_nodes; edit++) {
      const PlNodeEdit *namesake = g_hash_table_lookup (namesakes, edit);
      const PlNode *first = edit->before.graph != NULL ? &edit->before : &edit->after;
      if (first->graph != NULL && pl_edit_is_substantial (edit) && (first->kind == PL_NODE_OPERATOR) == of_operators
          && (namesake == NULL || is_added (edit)) && !only_remakes_a_body (edit, namesake))
        describe_edit (sheet, edit->node, namesake != NULL ? &namesake->before : &edit->before, &edit->after);
    }
}

static void
describe_history (PlSheet *sheet, const PlSession *session, const PlModel *loaded, const PlNode *node)
{
  g_autoptr (PlHistory) history = pl_session_history (session, node);

  for (guint i = 0; i < history->rewrites->len; i++) {
    const PlRewrite *rewrite = history->rewrites->pdata[i];
    g_autofree char *label = g_strdup_printf ("step %u", rewrite->index);
    PlDetail *detail =
        pl_sheet_add (sheet, HISTORY, label, rewrite->pass->name, (PlJump){ PL_JUMP_STEP, 0, rewrite->index });
    if (detail != NULL)
      detail->note = pl_sheet_shorten (rewrite->message);
  }
  /* A node may since have become another operator, so it is shown as it was loaded. */
  for (guint i = 0; i < history->origins->len; i++) {
    const PlNode *origin = history->origins->pdata[i];
    if (origin->id < loaded->nodes->len)
      origin = loaded->nodes->pdata[origin->id];
    if (history->origins->len > 1 || origin->id != node->id || origin->op != node->op)
      pl_sheet_add_node (sheet, ORIGINS, origin);
  }
}

static gboolean
compare_sheets (PlSheet *later, PlSheet *earlier)
{
  gboolean differs = FALSE;
  for (PlSheetPart part = MODEL; part <= OPERATORS; part++)
    if (part != READERS && part != ORDER)
      differs = pl_section_compare (&later->sections[part], &earlier->sections[part]) || differs;
  return differs;
}

static void
inspect_model (PlDetails *details, PlReplica *replica, PlRange range, PlSheet *later, PlSheet *earlier)
{
  if (range.from < range.to)
    describe_model (earlier, pl_session_model (pl_replica_seek (replica, range.from)));
  const PlSession *session = pl_replica_seek (replica, range.to);
  describe_model (later, pl_session_model (session));
  if (range.from < range.to)
    compare_sheets (later, earlier);
  if (range.from + 1 == range.to && !pl_source_is_series (replica->source))
    describe_edits (later, pl_session_rewrite (session, range.to));
  details->title = g_strdup (replica->source->titles->pdata[later->file]);
  details->subtitle = g_strdup ("Select a node to ask the passes about it");
}

const char *
pl_fate_name (PlFate fate)
{
  static const char *const names[] = { NULL, "Added", "Changed", "Removed", "Replaced", "Absent", "Rounding only" };
  return names[fate];
}

static void
name_node (PlDetails *details, const PlNode *node)
{
  g_free (details->title);
  g_free (details->subtitle);
  g_free (details->name);
  details->title = pl_sheet_shorten (node->op);
  details->subtitle = pl_sheet_shorten (node->name);
  details->name = g_strdup (node->name);
  details->is_kept = node->keep;
}

/* NULL if the section has no such row. */
static PlDetail *
row_at (const PlSheet *sheet, PlSheetPart part, guint index)
{
  GArray *rows = sheet->sections[part].rows;
  return rows != NULL && index < rows->len ? &g_array_index (rows, PlDetail, index) : NULL;
}

static void
offer_unset_attributes (PlSheet *sheet, const PlNode *node)
{
  const PlDefinition *definition = pl_node_find_definition (node, NULL);

  for (guint i = 0; definition != NULL && i < definition->n_attrs; i++) {
    const char *name = definition->attrs[i].fallback.name;
    PlEditField *field = pl_node_attr (node, name) == NULL ? pl_field_of_attr (node, name) : NULL;
    if (field != NULL)
      *pl_section_append (&sheet->sections[ATTRIBUTES]) =
          (PlDetail){ g_strdup (name), pl_sheet_shorten (*field->text != '\0' ? field->text : "default"),
                      .field = field, .is_unset = TRUE };
  }
}

static void
offer_edits (PlDetails *details, PlSheet *sheet, const PlSession *session, const PlNode *node)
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

static void
describe_in_full (PlSheet *sheet, const PlNode *node)
{
  describe_node (sheet, node);
  pl_sheet_add_signature (sheet, node);
  pl_sheet_add_metadata (sheet, node);
}

/* For a node of `graph` that the range adds or removes, the one that is drawn in the same box, or NULL. It leaves the
 * replica at the earlier step. */
static const PlNode *
find_namesake (PlReplica *replica, PlRange range, const PlGraph *graph, PlNodeRef node)
{
  pl_replica_seek (replica, range.to);
  g_autoptr (PlSnapshot) after = pl_replica_snapshot (replica, range.to, graph);
  pl_replica_seek (replica, range.from);
  g_autoptr (PlSnapshot) before = pl_replica_snapshot (replica, range.from, graph);

  return pl_replica_node (replica, range.from, (PlNodeRef){ node.file, pl_snapshot_namesake (before, after, node.id) });
}

/* A weight that the differences show is not shown again among the inputs. */
static void
explain_differences (PlDetails *details, PlSheet *sheet, const PlDiff *diff, const PlNode *node)
{
  PlDetail *difference, *input;

  pl_sheet_add_differences (sheet, diff, node);
  for (guint d = 0; (difference = row_at (sheet, DIFFERENCES, d)) != NULL; d++) {
    details->has_differences |= !difference->is_unset;
    for (guint i = 0; (input = row_at (sheet, INPUTS, i)) != NULL; i++)
      if (input->tensor == difference->tensor)
        g_clear_pointer (&input->tensor, pl_tensor_unref);
  }
  if (g_hash_table_contains (diff->rounded, GUINT_TO_POINTER (node->id)))
    details->fate = PL_FATE_ROUNDED;
  else if (pl_diff_find_change (diff, node) != NULL)
    details->fate = PL_FATE_CHANGED;
}

/* Returns the sheet to show, as does the next. */
static PlSheet *
inspect_node (PlDetails *details, PlReplica *replica, PlRange range, PlSheet *later, PlSheet *earlier)
{
  const PlNode *node = pl_replica_node (replica, range.from, details->node);
  const PlGraph *graph = node != NULL ? node->graph : NULL;
  gboolean was_present = graph != NULL;

  if (node != NULL)
    name_node (details, node);
  if (was_present && range.from < range.to)
    describe_in_full (earlier, node);

  node = pl_replica_node (replica, range.to, details->node);
  details->is_present = node != NULL && node->graph != NULL;
  const PlNode *namesake =
      details->is_present != was_present && !pl_source_is_series (replica->source)
          ? find_namesake (replica, range, details->is_present ? node->graph : graph, details->node)
          : NULL;
  if (namesake != NULL && details->is_present)
    describe_in_full (earlier, namesake);

  PlSession *session = pl_replica_seek (replica, range.to);
  if (details->is_present) {
    name_node (details, node);
    describe_in_full (later, node);
    details->verdicts = pl_session_why (session, node, NULL);
    if (range.from < range.to)
      details->fate = !was_present && namesake == NULL                      ? PL_FATE_ADDED
                      : compare_sheets (later, earlier) || namesake != NULL ? PL_FATE_CHANGED
                                                                            : PL_FATE_UNCHANGED;
    if (!pl_source_is_series (replica->source))
      offer_edits (details, later, session, node);
    else if (was_present && range.from < range.to)
      explain_differences (details, later, replica->diffs->pdata[range.from], node);
  } else {
    details->fate = namesake != NULL ? PL_FATE_REPLACED : was_present ? PL_FATE_REMOVED : PL_FATE_ABSENT;
  }

  PlSheet *shown = details->is_present ? later : earlier;
  if (node != NULL)
    describe_history (shown, session, replica->source->models->pdata[later->file], node);
  return shown;
}

static void
name_value (PlDetails *details, const PlSheet *sheet, const PlValue *value)
{
  name_node (details, value->producer);
  g_free (details->title);
  g_free (details->subtitle);
  g_free (details->value_name);
  details->title = g_strdup ("Value");
  details->subtitle = pl_sheet_shorten (value->name);
  details->value_name = g_strdup (value->name);
  details->node = (PlNodeRef){ sheet->file, value->producer->id };
}

static PlSheet *
inspect_value (PlDetails *details, PlReplica *replica, PlRange range, PlSheet *later, PlSheet *earlier)
{
  const PlValue *value = range.from < range.to ? pl_replica_value (replica, range.from, details->value) : NULL;
  gboolean was_present = value != NULL;

  if (was_present) {
    name_value (details, earlier, value);
    describe_value (earlier, value);
    details->ends[0] = link_to_value (earlier, value);
  }
  value = pl_replica_value (replica, range.to, details->value);
  details->is_present = value != NULL;
  if (!details->is_present) {
    details->fate = PL_FATE_REMOVED;
    return earlier;
  }
  name_value (details, later, value);
  describe_value (later, value);
  details->ends[1] = link_to_value (later, value);
  if (was_present) {
    gboolean is_retyped = pl_section_compare (&later->sections[VALUE], &earlier->sections[VALUE]);
    gboolean is_remade = pl_section_compare (&later->sections[PRODUCER], &earlier->sections[PRODUCER]);
    /* Between two files, a producer's name means nothing. */
    details->fate = is_retyped || (is_remade && later->file == earlier->file) ? PL_FATE_CHANGED : PL_FATE_UNCHANGED;
  } else if (range.from < range.to) {
    details->fate = PL_FATE_ADDED;
  }
  if (!pl_source_is_series (replica->source)
      && pl_node_is_editable (pl_replica_seek (replica, range.to), value->producer))
    details->edits = pl_value_list_edits (value);
  return later;
}

PlDetails *
pl_details_new (PlReplica *replica, PlRange range, PlNodeRef node, PlValueRef value)
{
  PlDetails *details = g_new (PlDetails, 1);
  PlSheet later = { pl_source_file_of (replica->source, range.to) },
          earlier = { pl_source_file_of (replica->source, range.from) }, *shown = &later;

  *details = (PlDetails){ node, value, .sections = g_array_new (FALSE, FALSE, sizeof (PlSection)) };
  g_array_set_clear_func (details->sections, clear_section);
  if (value.id != PL_NO_NODE
      && (pl_replica_value (replica, range.to, value) != NULL || pl_replica_value (replica, range.from, value) != NULL))
    shown = inspect_value (details, replica, range, &later, &earlier);
  else if (pl_replica_node (replica, range.to, node) == NULL && pl_replica_node (replica, range.from, node) == NULL)
    inspect_model (details, replica, range, &later, &earlier);
  else
    shown = inspect_node (details, replica, range, &later, &earlier);
  if (details->verdicts == NULL)
    details->verdicts = g_ptr_array_new ();

  for (PlSheetPart part = 0; part < N_SECTIONS; part++) {
    PlSection section = shown->sections[part];
    shown->sections[part].rows = NULL;
    section.title = titles[part];
    section.is_tally = part == MODEL || part == OPERATORS;
    section.comes_first = part == DIFFERENCES;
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
  g_free (details->value_name);
  g_array_unref (details->sections);
  g_ptr_array_unref (details->verdicts);
  g_clear_pointer (&details->edits, g_hash_table_unref);
  g_free (details);
}
