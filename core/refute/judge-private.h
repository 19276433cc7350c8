/* Whether a graph and its rewritten form differ on one set of inputs, by more than the rule is allowed. */
#pragma once

#include "core/compare/verify.h"

typedef struct PlJudge PlJudge;

/* NULL, with the cause, if either model has an operator that cannot run. Both must outlive the judge. */
PlJudge *pl_judge_new (const PlModel *before, const PlModel *after, gboolean is_exact, GError **error);
void pl_judge_free (PlJudge *judge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlJudge, pl_judge_free)

/* `inputs` has a PlTensor per Input. With PL_DIFFERS it appends a clause to `difference`. The answer is PL_UNKNOWN if
 * the first model rejects the inputs, ONNX leaves the result open, or an inexact rule overflows on them. */
PlAgreement pl_judge_compare (PlJudge *judge, const GPtrArray *inputs, GString *difference);
