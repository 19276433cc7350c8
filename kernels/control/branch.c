/* If, and the Switch and Variable of dataflow graphs. */
#include "kernels/control/control.h"

static const PlTensor *
if_equal (const PlTensor *a, const PlTensor *b)
{
  return a != NULL && b != NULL && pl_tensor_equal (a, b) ? a : NULL;
}

static gboolean
infer_if (PlCall *call)
{
  const PlGraph *then_branch = pl_control_body (call, "then_branch", 0, call->n_outputs);
  const PlGraph *else_branch = pl_control_body (call, "else_branch", 0, call->n_outputs);
  if (then_branch == NULL || else_branch == NULL)
    return FALSE;

  /* Passes work in the branch that is not taken too, so it needs its facts. */
  g_autofree PlFacts *otherwise = g_new (PlFacts, call->n_outputs);
  pl_call_infer_body (call, then_branch, NULL, call->outputs);
  pl_call_infer_body (call, else_branch, NULL, otherwise);

  PlDim condition;
  gboolean decided = pl_call_sizes (call, 0, &condition, 1) == 1 && pl_dim_is_number (condition);
  for (guint i = 0; i < call->n_outputs; i++) {
    PlFacts *facts = &call->outputs[i];
    if (decided && condition == 0) {
      *facts = otherwise[i];
    } else if (!decided) {
      pl_control_widen (&facts->type, &otherwise[i].type);
      facts->tensor = if_equal (facts->tensor, otherwise[i].tensor);
      facts->sizes = if_equal (facts->sizes, otherwise[i].sizes);
    }
  }
  return TRUE;
}

static gboolean
run_if (PlCall *call)
{
  gint64 condition = 0;
  if (!pl_control_scalar (call, pl_call_tensor (call, 0), "condition", &condition))
    return FALSE;
  const PlGraph *branch = pl_control_body (call, condition != 0 ? "then_branch" : "else_branch", 0, call->n_outputs);
  return branch != NULL && pl_call_run_body (call, branch, NULL, call->results);
}

static gboolean
infer_switch (PlCall *call)
{
  for (guint i = 0; i < call->n_outputs; i++)
    call->outputs[i].type = *pl_call_type (call, 0);
  return TRUE;
}

static gboolean
run_switch (PlCall *call)
{
  gint64 predicate = 0;
  if (!pl_control_scalar (call, pl_call_tensor (call, 1), "predicate", &predicate))
    return FALSE;
  guint port = predicate != 0;
  if (port < call->n_outputs)
    call->results[port] = pl_tensor_ref (pl_call_tensor (call, 0));
  return TRUE;
}

void
pl_register_branches (void)
{
  static const PlOp ops[] = {
    { .name = "If",
      .family = PL_FAMILY_CONTROL,
      .traits = PL_OP_RUNS_BODIES | PL_OP_EXACT,
      .roles = "cond:condition",
      .infer = infer_if,
      .run = run_if },
    { .name = "Switch",
      .family = PL_FAMILY_CONTROL,
      .traits = PL_OP_IMPURE | PL_OP_EXACT | PL_OP_BRANCHES,
      .signature = "input:T predicate:any -> if_false?:T if_true?:T where T=any",
      .roles = "predicate:condition",
      .infer = infer_switch,
      .run = run_switch },
    /* With no shape rule, its declared type is believed. */
    { .name = "Variable", .family = PL_FAMILY_CONTROL, .traits = PL_OP_IMPURE, .signature = "-> value:any" },
    /* Likewise. This is how the ONNX reader holds a sparse weight. */
    { .name = "SparseInitializer",
      .family = PL_FAMILY_OTHER,
      .traits = PL_OP_IMPURE,
      .signature = "-> value:any with sparse_value:other" },
  };
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
