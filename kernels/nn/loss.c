/* NegativeLogLikelihoodLoss, and SoftmaxCrossEntropyLoss, which is that after a LogSoftmax. */
#include "kernels/nn/families.h"
#include "kernels/nn/work.h"

enum { SCORES, LABELS, WEIGHTS };
enum { MEAN, SUM, NONE };

static int
read_reduction (PlCall *call)
{
  return pl_call_choice (call, "reduction", "mean sum none");
}

static gboolean
infer_loss (PlCall *call)
{
  PlType scores = *pl_call_type (call, SCORES), losses = scores;
  PlDim *sizes[PL_MAX_RANK];

  if (!pl_call_check_kind (call, SCORES, PL_FLOATS) || !pl_call_check_rank (call, SCORES, 2, PL_MAX_RANK)
      || !pl_call_check_kind (call, LABELS, PL_INTEGERS) || !pl_call_share_elem (call, WEIGHTS, &losses.elem)
      || !pl_call_shaped (call, WEIGHTS, PL_SIZE (pl_call_size (call, SCORES, 1))))
    return FALSE;
  losses.rank = MAX (scores.rank - 1, PL_RANK_UNKNOWN);
  for (int i = 0; i < losses.rank; i++) {
    losses.dims[i] = scores.dims[i > 0 ? i + 1 : 0];
    sizes[i] = &losses.dims[i];
  }
  if (losses.rank >= 0 && !pl_call_shaped_like (call, LABELS, sizes, losses.rank))
    return FALSE;
  if (read_reduction (call) != NONE)
    losses.rank = 0;
  return pl_call_give (call, 0, losses) && pl_call_give (call, 1, scores);
}

/* `logs` holds the logarithms of the probabilities, with the classes last. */
static gboolean
sum_losses (PlWork *work, const double *logs)
{
  PlCall *call = work->call;
  const PlTensor *labels = pl_call_tensor (call, LABELS);
  const PlAttr *ignored = pl_call_attr (call, "ignore_index", PL_ATTR_INT);
  const double *weights = work->in[WEIGHTS];
  gint64 classes = pl_call_size (call, SCORES, 1);
  int reduction = read_reduction (call);
  double *y = work->out[0], total = 0, total_weight = 0;

  for (gsize i = 0; i < labels->count; i++) {
    gint64 label = pl_tensor_get_int (labels, i);
    double loss = 0;

    if (ignored == NULL || label != ignored->i) {
      if (label < 0 || label >= classes)
        return pl_call_invalid (call, "the label %" G_GINT64_FORMAT " is out of range", label);
      double weight = weights != NULL ? weights[label] : 1;
      loss = -logs[i * classes + label] * weight;
      total_weight += weight;
    }
    total += loss;
    if (reduction == NONE)
      y[i] = loss;
  }
  if (reduction != NONE)
    *y = reduction == MEAN ? total / total_weight : total;
  return TRUE;
}

static gboolean
loss (PlWork *work)
{
  const PlType *type = pl_call_type (work->call, SCORES);
  gsize batch = type->dims[0], classes = type->dims[1], inner = pl_type_span (type, 2, type->rank);
  const double *scores = pl_work_swap (work, NULL, work->in[SCORES], batch, classes, inner, 1);

  if (scores == NULL || pl_node_is (work->call->node, "NegativeLogLikelihoodLoss"))
    return scores != NULL && sum_losses (work, scores);

  double *logs = pl_work_scratch (work, batch * inner, classes);
  if (logs == NULL)
    return FALSE;
  for (gsize i = 0; i < batch * inner; i++)
    work->rows->softmax (logs + i * classes, scores + i * classes, classes, TRUE);
  if (work->out[1] != NULL)
    pl_work_swap (work, work->out[1], logs, batch, inner, classes, 1);
  return sum_losses (work, logs);
}

static const PlOp ops[] = {
  { "NegativeLogLikelihoodLoss", NULL, PL_FAMILY_LOSS, 0, .roles = "target:index(input.1)", .infer = infer_loss,
    PL_IN_DOUBLES (loss) },
  { "SoftmaxCrossEntropyLoss", NULL, PL_FAMILY_LOSS, 0, .roles = "labels:index(scores.1)", .infer = infer_loss,
    PL_IN_DOUBLES (loss) },
};

void
pl_nn_register_loss (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
