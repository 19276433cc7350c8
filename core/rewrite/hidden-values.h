/* Sentences for readers who must not see the model's weights, as those of a report. */
#pragma once

#include "core/rewrite/session.h"

/* While this is set, verdicts say ⟨hidden⟩ in place of any number that may come from a weight. */
void pl_session_hide_values (PlSession *session, gboolean hide);

/* Whether the elements of `tensor` give no weight away: it is a short list of sizes, axes or truth values, or a single
 * number that is 0, 1, infinite or one of the constants in the rule that `pass` is. */
gboolean pl_tensor_is_public (const PlTensor *tensor, const PlPass *pass);
