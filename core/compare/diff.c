/* Says what differs between the nodes that match.c has paired. */
#include "core/compare/match-private.h"

#include "core/compare/elements.h"
#include "core/compare/signature-private.h"
#include "core/definitions/definition.h"

#include <string.h>

enum { MOST_SHOWN = 6 };

/* What has been found in a node of the second model, or in its bodies. */
enum { ROUNDED = 1 << 0, ALTERED = 1 << 1 };

typedef struct {
  PlDiff *diff;
  guint8 *findings; /* by id */
  const PlNode *a, *b;
  GArray *differences; /* NULL while there are none */
  GString *text;       /* of the difference that is noted next */
} Report;

static void
clear_difference (gpointer data)
{
  PlDifference *difference = data;
  g_free (difference->subject);
  g_free (difference->text);
}

G_GNUC_PRINTF (3, 4) static PlDifference *note (Report *report, PlChangeKinds kind, const char *subject, ...)
{
  va_list args;
  va_start (args, subject);
  PlDifference difference = { kind, g_strdup_vprintf (subject, args), g_strdup (report->text->str), -1 };
  va_end (args);

  if (report->differences == NULL) {
    report->differences = g_array_new (FALSE, FALSE, sizeof (PlDifference));
    g_array_set_clear_func (report->differences, clear_difference);
  }
  g_string_truncate (report->text, 0);
  g_array_append_val (report->differences, difference);
  return &g_array_index (report->differences, PlDifference, report->differences->len - 1);
}

static void
record (guint8 *findings, const PlNode *node, guint8 finding)
{
  for (; node != NULL; node = node->graph->owner)
    findings[node->id] |= finding;
}

static void
print_attr (const PlAttr *attr, GString *text)
{
  if (attr != NULL)
    pl_attr_print (attr, text);
  else
    g_string_append (text, "unset");
}

static void
print_weight (const PlTensor *tensor, gboolean with_type, GString *text)
{
  g_autofree char *type = tensor != NULL && with_type ? pl_type_to_string (&tensor->type) : NULL;
  g_string_append (text, tensor == NULL ? "none" : with_type ? type : "");
  if (tensor != NULL && tensor->count <= MOST_SHOWN) {
    g_string_append (text, with_type ? " " : "");
    pl_tensor_print (tensor, MOST_SHOWN, text);
  }
}

/* Returns whether they differ only by rounding. */
static gboolean
print_weight_change (const PlTensor *a, const PlTensor *b, GString *text)
{
  gboolean alike = a != NULL && b != NULL && a->type.elem == b->type.elem && pl_tensors_are_comparable (a, b);
  PlTensorDiff elements = { 0 };

  if (alike && !pl_tensors_diff (a, b, &elements, NULL, NULL)) {
    g_string_append (text, "the elements cannot be read");
    return FALSE;
  }
  if (alike && (a->count > MOST_SHOWN || elements.is_rounding)) {
    pl_tensor_diff_print (&elements, &a->type, text);
  } else {
    print_weight (a, !alike, text);
    print_weight (b, !alike, g_string_append (text, " → "));
  }
  return elements.is_rounding;
}

/* Takes `subject`. */
static PlDifference *
note_weight (Report *report, const PlTensor *a, const PlTensor *b, char *subject)
{
  gboolean rounded = print_weight_change (a, b, report->text);
  PlDifference *difference = note (report, rounded ? PL_CHANGE_ROUNDING : PL_CHANGE_WEIGHTS, "%s", subject);

  difference->before = a;
  difference->after = b;
  g_free (subject);
  return difference;
}

static void
note_attr (Report *report, const PlAttr *before, const PlAttr *after)
{
  gboolean is_alike = before != NULL && after != NULL && before->kind == after->kind;

  /* The nodes of a body answer for themselves. */
  if (is_alike && (pl_attr_equal (before, after) || before->kind == PL_ATTR_GRAPH || before->kind == PL_ATTR_GRAPHS))
    return;
  if (is_alike && before->kind == PL_ATTR_TENSOR && before->reference == NULL && after->reference == NULL) {
    note_weight (report, before->tensor, after->tensor, g_strconcat ("attribute ", before->name, NULL))->kind =
        PL_CHANGE_ATTRIBUTES;
    return;
  }
  print_attr (before, report->text);
  print_attr (after, g_string_append (report->text, " → "));
  note (report, PL_CHANGE_ATTRIBUTES, "attribute %s", (before != NULL ? before : after)->name);
}

static gboolean
same_weight (const PlTensor *a, const PlTensor *b)
{
  return a == NULL || b == NULL ? a == b : pl_tensor_equal (a, b);
}

/* Exporters share a weight through an Identity, which the other model may have dropped. */
static const PlValue *
past_unmatched_identity (const PlValue *value, const PlNode **partners)
{
  if (value != NULL && pl_node_is (value->producer, "Identity") && partners[value->producer->id] == NULL
      && pl_value_constant (pl_node_input (value->producer, 0)) != NULL)
    return value->producer->inputs[0];
  return value;
}

typedef enum { KEPT, REWEIGHTED, REWIRED } Fate;

static Fate
fate_of (const PlDiff *diff, const PlValue *a, const PlValue *b)
{
  gboolean a_computed = a != NULL && pl_value_constant (a) == NULL,
           b_computed = b != NULL && pl_value_constant (b) == NULL;

  if (!a_computed && !b_computed)
    return same_weight (pl_value_constant (a), pl_value_constant (b)) ? KEPT : REWEIGHTED;
  if (a == NULL || b == NULL)
    return REWIRED;
  /* A node that came or went is reported itself; what was folded can still be held against its result. */
  if ((a_computed && diff->in_after[a->producer->id] == NULL)
      || (b_computed && diff->in_before[b->producer->id] == NULL))
    return !b_computed && pl_value_content (a) != NULL && !pl_tensor_equal (pl_value_content (a), pl_value_content (b))
               ? REWEIGHTED
               : KEPT;
  return a_computed && b_computed && diff->in_after[a->producer->id] == b->producer && a->port == b->port ? KEPT
                                                                                                          : REWIRED;
}

static const PlValue *
input_before (const Report *report, guint index)
{
  return past_unmatched_identity (pl_node_input (report->a, index), report->diff->in_after);
}

static const PlValue *
input_after (const Report *report, guint index)
{
  return past_unmatched_identity (pl_node_input (report->b, index), report->diff->in_before);
}

static gboolean
has_swapped_operands (const Report *report)
{
  if (report->a->n_inputs != 2 || pl_signature_port (report->b, 1) != 0)
    return FALSE;
  int straight = 0, crossed = 0;
  for (guint i = 0; i < 2; i++) {
    straight += fate_of (report->diff, input_before (report, i), input_after (report, i));
    crossed += fate_of (report->diff, input_before (report, i), input_after (report, 1 - i));
  }
  return crossed < straight;
}

static void
note_inputs (Report *report)
{
  gboolean swapped = has_swapped_operands (report);

  for (guint i = 0; i < MAX (report->a->n_inputs, report->b->n_inputs); i++) {
    guint operand = swapped ? 1 - i : i;
    const PlValue *a = input_before (report, i), *b = input_after (report, operand);
    Fate fate = fate_of (report->diff, a, b);
    if (fate == REWEIGHTED) {
      PlDifference *difference =
          note_weight (report, pl_value_content (a), pl_value_content (b), g_strdup_printf ("weight at input %u", i));
      difference->operand = (int) operand;
      if (b != NULL)
        report->findings[b->producer->id] |= difference->kind == PL_CHANGE_ROUNDING ? ROUNDED : ALTERED;
    } else if (fate == REWIRED) {
      g_string_printf (report->text, "%s → %s", a != NULL ? a->name : "none", b != NULL ? b->name : "none");
      note (report, PL_CHANGE_INPUTS, "input %u", i)->operand = (int) operand;
    }
    if (pl_value_constant (a) != NULL && pl_value_constant (b) != NULL
        && report->diff->in_after[a->producer->id] == NULL && report->diff->in_before[b->producer->id] == NULL) {
      report->diff->in_after[a->producer->id] = b->producer;
      report->diff->in_before[b->producer->id] = a->producer;
    }
  }
}

static void
note_control_edges (Report *report)
{
  guint64 balance = 0;
  for (guint i = 0; i < report->a->n_after; i++)
    if (report->diff->in_after[report->a->after[i]->id] != NULL)
      balance += pl_hash_mix (1, report->a->after[i]->id);
  for (guint i = 0; i < report->b->n_after; i++)
    if (report->diff->in_before[report->b->after[i]->id] != NULL)
      balance -= pl_hash_mix (1, report->diff->in_before[report->b->after[i]->id]->id);
  if (balance != 0)
    note (report, PL_CHANGE_INPUTS, "control edges");
}

/* The name of an axis is a name like any other. */
static gboolean
is_same_signature (const PlType *a, const PlType *b)
{
  for (int i = 0; i < a->rank && a->rank == b->rank; i++)
    if (a->dims[i] != b->dims[i] && (pl_dim_is_number (a->dims[i]) || pl_dim_is_number (b->dims[i])))
      return FALSE;
  return a->elem == b->elem && a->rank == b->rank;
}

static void
note_input_node (Report *report)
{
  const PlType *a = report->a->outputs[0]->declared, *b = report->b->outputs[0]->declared;

  if (a != NULL && b != NULL && report->a->graph->owner == NULL && !is_same_signature (a, b)) {
    g_autofree char *before = pl_type_to_string (a), *after = pl_type_to_string (b);
    g_string_printf (report->text, "%s → %s", before, after);
    note (report, PL_CHANGE_TYPE, "type");
  }
  if (!same_weight (report->a->tensor, report->b->tensor))
    note_weight (report, report->a->tensor, report->b->tensor, g_strdup ("default"));
}

static void
add_change (Report *report)
{
  PlChange change = { report->a, report->b, .differences = report->differences };
  GString *what = g_string_new (NULL);

  for (guint i = 0; i < change.differences->len; i++) {
    const PlDifference *difference = &g_array_index (change.differences, PlDifference, i);
    change.kinds |= difference->kind;
    g_string_append_printf (what, "%s%s%s%s", i > 0 ? "; " : "", difference->subject,
                            *difference->text != '\0' ? ": " : "", difference->text);
  }
  change.what = g_string_free (what, FALSE);
  g_array_append_val (report->diff->changed, change);
  record (report->findings, report->b, change.kinds == PL_CHANGE_ROUNDING ? ROUNDED : ALTERED);
}

static void
compare_nodes (Report report)
{
  const PlNode *a = report.a, *b = report.b;

  if (a->op != b->op) {
    g_string_printf (report.text, "%s → %s", a->op, b->op);
    note (&report, PL_CHANGE_OPERATOR, "operator");
  } else if (a->domain != b->domain) {
    g_string_printf (report.text, "\"%s\" → \"%s\"", a->domain, b->domain);
    note (&report, PL_CHANGE_OPERATOR, "domain");
  }
  for (guint i = 0; i < a->n_attrs; i++)
    if (pl_node_attr (b, a->attrs[i].name) != NULL || !pl_node_attr_is_default (b, &a->attrs[i]))
      note_attr (&report, &a->attrs[i], pl_node_attr (b, a->attrs[i].name));
  for (guint i = 0; i < b->n_attrs; i++)
    if (pl_node_attr (a, b->attrs[i].name) == NULL && !pl_node_attr_is_default (a, &b->attrs[i]))
      note_attr (&report, NULL, &b->attrs[i]);
  note_inputs (&report);
  note_control_edges (&report);
  if (a->kind == PL_NODE_INPUT)
    note_input_node (&report);
  if (report.differences != NULL)
    add_change (&report);
}

static void
clear_change (gpointer change)
{
  g_free (((PlChange *) change)->what);
  g_array_unref (((PlChange *) change)->differences);
}

PlDiff *
pl_models_diff (const PlModel *before, const PlModel *after)
{
  PlDiff *diff = g_new (PlDiff, 1);
  g_autoptr (GPtrArray) ours = pl_match_list_nodes (before), theirs = pl_match_list_nodes (after);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree guint8 *findings = g_new0 (guint8, after->nodes->len + 1);

  *diff = (PlDiff){ g_ptr_array_new (),
                    g_ptr_array_new (),
                    g_array_new (FALSE, FALSE, sizeof (PlChange)),
                    g_ptr_array_new_with_free_func (g_free),
                    g_new0 (const PlNode *, before->nodes->len + 1),
                    g_new0 (const PlNode *, after->nodes->len + 1),
                    g_hash_table_new (NULL, NULL) };
  g_array_set_clear_func (diff->changed, clear_change);
  pl_match_models (before, ours, after, theirs, diff);

  for (guint i = 0; i < ours->len; i++) {
    const PlNode *node = ours->pdata[i], *owner = node->graph->owner;
    if (diff->in_after[node->id] == NULL) {
      g_ptr_array_add (diff->removed, (gpointer) node);
      record (findings, owner != NULL ? diff->in_after[owner->id] : NULL, ALTERED);
    }
  }
  for (guint i = 0; i < theirs->len; i++) {
    const PlNode *node = theirs->pdata[i];
    if (diff->in_before[node->id] == NULL) {
      g_ptr_array_add (diff->added, (gpointer) node);
      record (findings, node, ALTERED);
    } else {
      compare_nodes ((Report){ diff, findings, diff->in_before[node->id], node, .text = text });
    }
  }
  for (guint id = 0; id < after->nodes->len; id++)
    if (findings[id] == ROUNDED)
      g_hash_table_add (diff->rounded, GUINT_TO_POINTER (id));
  if (before->graph->opset != after->graph->opset)
    g_ptr_array_add (diff->notes, g_strdup_printf ("opset: %d → %d", before->graph->opset, after->graph->opset));
  return diff;
}

void
pl_diff_free (PlDiff *diff)
{
  g_ptr_array_unref (diff->removed);
  g_ptr_array_unref (diff->added);
  g_array_unref (diff->changed);
  g_ptr_array_unref (diff->notes);
  g_hash_table_unref (diff->rounded);
  g_free (diff->in_after);
  g_free (diff->in_before);
  g_free (diff);
}

gboolean
pl_diff_is_empty (const PlDiff *diff)
{
  return diff->removed->len + diff->added->len + diff->changed->len + diff->notes->len == 0;
}

guint
pl_diff_count_rounded (const PlDiff *diff)
{
  guint count = 0;

  for (guint i = 0; i < diff->changed->len; i++)
    count += g_array_index (diff->changed, PlChange, i).kinds == PL_CHANGE_ROUNDING;
  return count;
}

const PlChange *
pl_diff_find_change (const PlDiff *diff, const PlNode *node)
{
  for (guint i = 0; i < diff->changed->len; i++)
    if (g_array_index (diff->changed, PlChange, i).after == node)
      return &g_array_index (diff->changed, PlChange, i);
  return NULL;
}

/* Readers tell best: the result of a Conv that has absorbed a BatchNormalization stands for that of the latter. The
 * producer's partner stands where a reader agrees with it, and where none reads a node that only one model has. */
const PlValue *
pl_diff_counterpart (const PlDiff *diff, const PlValue *value, gboolean is_after)
{
  const PlNode **partners = is_after ? diff->in_before : diff->in_after,
               **mirrored = is_after ? diff->in_after : diff->in_before;
  const PlNode *producer = partners[value->producer->id];
  const PlValue *made = producer != NULL ? pl_node_output (producer, value->port) : NULL, *found = NULL;

  PL_FOR_EACH_USE (use, value->uses) {
    const PlNode *reader = partners[use->node->id];
    const PlValue *read = reader != NULL && reader->op == use->node->op ? pl_node_input (reader, use->index) : NULL;
    if (read == NULL)
      continue;
    if (use->index < 2 && pl_signature_port (reader, 1) == 0 && made != NULL && reader->inputs[1 - use->index] == made)
      read = made;
    if (read == made)
      return made;
    if ((made == NULL || mirrored[read->producer->id] == NULL) && (found == NULL || read->id < found->id))
      found = read;
  }
  return found != NULL ? found : made;
}
