/* Looks for faults that agreeing outputs hide. */
#include "core/compare/comparer-private.h"

static gboolean
copies (const PlNode *node)
{
  return node->n_inputs == 1 && pl_node_has_trait (node, PL_OP_RESHAPES);
}

/* An activation over a whole axis, as Softmax is. */
static gboolean
forgets_shift (const PlNode *node)
{
  return pl_node_op (node)->family == PL_FAMILY_ACTIVATION
         && !pl_node_has_trait (node, PL_OP_ELEMENTWISE | PL_OP_JUMPS);
}

static gboolean
is_same_tail (const PlValue *a, const PlValue *b)
{
  const PlNode *x = a->producer, *y = b->producer;
  return x->op == y->op && pl_node_op (x) != NULL && pl_node_op (y) != NULL && pl_node_same_attrs (x, y)
         && (pl_node_has_trait (x, PL_OP_ONE_TO_ONE) || copies (x) || forgets_shift (x));
}

/* Where an output is saturated in every trial, agreement says little. If both models end in the same one-to-one
 * function, they are equal only if its arguments are. Softmax forgets a shift, so there a difference proves nothing. */
void
pl_comparer_look_behind_tail (PlComparer *comparer, guint o)
{
  const PlBaseline *baseline = comparer->baseline;
  const PlValue *a = pl_model_output (baseline->model, o)->inputs[0];
  const PlValue *b = pl_model_output (comparer->other, comparer->output_partners[o])->inputs[0];
  const char *tail = NULL;
  gboolean one_to_one = TRUE;

  for (; is_same_tail (a, b); a = a->producer->inputs[0], b = b->producer->inputs[0]) {
    tail = copies (a->producer) ? tail : a->producer->op;
    one_to_one &= !forgets_shift (a->producer);
  }
  if (tail == NULL)
    return;

  const PlTrial *trial = baseline->trials->pdata[0];
  g_autoptr (GPtrArray) inputs = pl_comparer_other_inputs (comparer, trial), in_a = g_ptr_array_new (),
                        in_b = g_ptr_array_new ();
  PlRun ours = { baseline->model, trial->inputs, comparer->progress },
        theirs = { comparer->other, inputs, comparer->progress };
  g_ptr_array_add (in_a, (gpointer) a);
  g_ptr_array_add (in_b, (gpointer) b);
  g_autoptr (GPtrArray) before = pl_run_capture (&ours, in_a), after = pl_run_capture (&theirs, in_b);
  if (before->pdata[0] == NULL || after->pdata[0] == NULL)
    return;

  PlGap gap = pl_measure (before->pdata[0], after->pdata[0]);
  double tolerance =
      pl_tolerance_for (&baseline->options, ((PlTensor *) before->pdata[0])->type.elem, comparer->coarsest);
  if (gap.error <= PL_GROSS * tolerance)
    return;
  pl_comparer_say_differs (comparer, trial);
  g_string_append_printf (comparer->message, "the output %s agrees only because its %s saturates: before that, %s ",
                          pl_model_output (baseline->model, o)->name, tail, a->name);
  pl_gap_print (&gap, before->pdata[0], after->pdata[0], comparer->message);
  g_string_append_c (comparer->message, '.');
  comparer->result->status = one_to_one ? PL_DIFFERS : PL_UNKNOWN;
  pl_comparison_note_error (comparer->result, gap.error, tolerance);
  if (comparer->flags & PL_COMPARE_LOCATE)
    pl_locate (&ours, a, &theirs, b, tolerance, comparer->result);
}

/* A model may damp a gross fault until its outputs are within the tolerance. Then they are still further apart than
 * rounding explains, and that leads back to it. */
void
pl_comparer_look_for_damped_fault (PlComparer *comparer)
{
  const PlBaseline *baseline = comparer->baseline;
  const PlTrial *trial = comparer->worst_trial;
  PlComparison *result = comparer->result;
  guint o = comparer->worst_output;
  g_autoptr (GPtrArray) inputs = pl_comparer_other_inputs (comparer, trial);
  PlRun ours = { baseline->model, trial->inputs, comparer->progress },
        theirs = { comparer->other, inputs, comparer->progress };
  g_autofree PlGap *noise = pl_run_measure_noise (&ours, trial->outputs);
  g_autoptr (PlComparison) inside = g_new0 (PlComparison, 1);

  if (pl_judge_against_noise (&(PlGap){ result->max_error }, &noise[o], &inside->tolerance) != PL_DIFFERS)
    return;
  pl_locate (&ours, pl_model_output (baseline->model, o)->inputs[0], &theirs,
             pl_model_output (comparer->other, comparer->output_partners[o])->inputs[0], result->max_error / 4, inside);
  if (inside->first_difference.max_error <= PL_GROSS * result->tolerance)
    return;
  pl_comparer_say_differs (comparer, trial);
  g_string_append_printf (
      comparer->message,
      "the output %s is within the tolerance only because later nodes hide a large difference inside the model.",
      pl_model_output (baseline->model, o)->name);
  result->first_difference = inside->first_difference;
  *inside = (PlComparison){ PL_UNKNOWN };
}
