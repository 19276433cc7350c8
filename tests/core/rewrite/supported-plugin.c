/* A plug-in that uses what the built-in passes share, through the installed headers alone. */
#include <passlens.h>

static gboolean
drop_transpose (PlMatch *match, const PlNode *node)
{
  PlInts perm;

  if (!pl_require_perm (match, node, &perm)
      || !pl_require (match, pl_perm_is_identity (&perm), PL_NOT_A_CANDIDATE, node, "no axis moves", "!one does"))
    return FALSE;
  pl_rewrite_bypass (pl_match_fire (match, "%N moves no axis.", node), node->outputs[0], node->inputs[0]);
  return TRUE;
}

static const PlPass pass = { "drop-transpose", "Drops a Transpose that does nothing", "Transpose",
                             .rewrite = drop_transpose };

PL_PLUGIN ()
{
  pl_pass_register (&pass);
}
