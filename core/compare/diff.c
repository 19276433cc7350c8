/* Says what differs between the nodes that match.c has paired. */
#include "core/compare/match-private.h"

#include "core/compare/measure-private.h"
#include "core/compare/signature-private.h"
#include "core/graph/floats.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { MOST_SHOWN = 6, ROUNDING_STEPS = 32 };

typedef struct {
  PlDiff *diff;
  const PlNode *a, *b;
  guint kinds;
  GString *text;
} Report;

G_GNUC_PRINTF (3, 4) static void note (Report *report, PlChangeKinds kind, const char *format, ...)
{
  va_list args;
  va_start (args, format);
  g_string_append (report->text, report->kinds != 0 ? "; " : "");
  g_string_append_vprintf (report->text, format, args);
  va_end (args);
  report->kinds |= kind;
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
note_attr (Report *report, const PlAttr *before, const PlAttr *after)
{
  /* The nodes of a body answer for themselves. */
  if (before != NULL && after != NULL
      && (pl_attr_equal (before, after)
          || (before->kind == after->kind && (before->kind == PL_ATTR_GRAPH || before->kind == PL_ATTR_GRAPHS))))
    return;
  note (report, PL_CHANGE_ATTRIBUTES, "attribute %s: ", (before != NULL ? before : after)->name);
  print_attr (before, report->text);
  g_string_append (report->text, " → ");
  print_attr (after, report->text);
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

static void
print_weight_change (const PlTensor *a, const PlTensor *b, gboolean rounded, GString *text)
{
  gboolean alike =
      a != NULL && b != NULL && pl_type_identical (&a->type, &b->type) && pl_elem_is_numeric (a->type.elem);
  if (!alike || (a->count <= MOST_SHOWN && !rounded)) {
    print_weight (a, !alike, text);
    g_string_append (text, " → ");
    print_weight (b, !alike, text);
    return;
  }

  g_autoptr (PlTensor) left = pl_tensor_load (a, NULL), right = pl_tensor_load (b, NULL);
  if (left == NULL || right == NULL) {
    g_string_append (text, "the elements cannot be read");
    return;
  }
  a = left;
  b = right;

  gsize size = pl_elem_size (a->type.elem), differing = 0;
  double largest = 0;
  for (gsize i = 0; i < a->count; i++) {
    if (size > 0 ? memcmp ((const char *) a->raw + i * size, (const char *) b->raw + i * size, size) != 0
                 : pl_tensor_get (a, i) != pl_tensor_get (b, i)) {
      differing++;
      largest = fmax (largest, fabs (pl_tensor_get (a, i) - pl_tensor_get (b, i)));
    }
  }
  g_string_append_printf (text, "%" G_GSIZE_FORMAT " of %" G_GSIZE_FORMAT " elements differ, by up to ", differing,
                          a->count);
  pl_number_print (largest, text);
}

static gboolean
differs_by_rounding (const PlTensor *a, const PlTensor *b)
{
  if (a == NULL || b == NULL || !pl_elem_is_float (a->type.elem))
    return FALSE;
  return pl_measure (a, b).error
         <= (pl_elem_bits (a->type.elem) == 16 ? 2 : ROUNDING_STEPS) * pl_float_limits (a->type.elem).epsilon;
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
    const PlValue *a = input_before (report, i), *b = input_after (report, swapped ? 1 - i : i);
    Fate fate = fate_of (report->diff, a, b);
    if (fate == REWEIGHTED) {
      gboolean rounded = differs_by_rounding (pl_value_content (a), pl_value_content (b));
      note (report, rounded ? PL_CHANGE_ROUNDING : PL_CHANGE_WEIGHTS, "weight at input %u: ", i);
      print_weight_change (pl_value_content (a), pl_value_content (b), rounded, report->text);
    } else if (fate == REWIRED) {
      note (report, PL_CHANGE_INPUTS, "input %u: %s → %s", i, a != NULL ? a->name : "none",
            b != NULL ? b->name : "none");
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
    note (report, PL_CHANGE_TYPE, "type: %s → %s", before, after);
  }
  if (!same_weight (report->a->tensor, report->b->tensor)) {
    note (report, PL_CHANGE_WEIGHTS, "default: ");
    print_weight_change (report->a->tensor, report->b->tensor, FALSE, report->text);
  }
}

static void
compare_nodes (PlDiff *diff, const PlNode *a, const PlNode *b, GString *text)
{
  Report report = { diff, a, b, 0, g_string_truncate (text, 0) };

  if (a->op != b->op)
    note (&report, PL_CHANGE_OPERATOR, "operator: %s → %s", a->op, b->op);
  else if (a->domain != b->domain)
    note (&report, PL_CHANGE_OPERATOR, "domain: \"%s\" → \"%s\"", a->domain, b->domain);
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
  if (report.kinds != 0)
    g_array_append_vals (diff->changed, &(PlChange){ a, b, report.kinds, g_strdup (text->str) }, 1);
}

static void
clear_change (gpointer change)
{
  g_free (((PlChange *) change)->what);
}

PlDiff *
pl_models_diff (const PlModel *before, const PlModel *after)
{
  PlDiff *diff = g_new (PlDiff, 1);
  g_autoptr (GPtrArray) ours = pl_match_list_nodes (before), theirs = pl_match_list_nodes (after);
  g_autoptr (GString) text = g_string_new (NULL);

  *diff = (PlDiff){ g_ptr_array_new (),
                    g_ptr_array_new (),
                    g_array_new (FALSE, FALSE, sizeof (PlChange)),
                    g_ptr_array_new_with_free_func (g_free),
                    g_new0 (const PlNode *, before->nodes->len + 1),
                    g_new0 (const PlNode *, after->nodes->len + 1) };
  g_array_set_clear_func (diff->changed, clear_change);
  pl_match_models (before, ours, after, theirs, diff);

  for (guint i = 0; i < ours->len; i++)
    if (diff->in_after[((const PlNode *) ours->pdata[i])->id] == NULL)
      g_ptr_array_add (diff->removed, ours->pdata[i]);
  for (guint i = 0; i < theirs->len; i++) {
    const PlNode *node = theirs->pdata[i];
    if (diff->in_before[node->id] == NULL)
      g_ptr_array_add (diff->added, (gpointer) node);
    else
      compare_nodes (diff, diff->in_before[node->id], node, text);
  }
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
  g_free (diff->in_after);
  g_free (diff->in_before);
  g_free (diff);
}

gboolean
pl_diff_is_empty (const PlDiff *diff)
{
  return diff->removed->len + diff->added->len + diff->changed->len + diff->notes->len == 0;
}
