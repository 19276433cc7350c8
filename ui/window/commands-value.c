/* Selecting a value, and computing its samples. */
#include "ui/window/commands-private.h"

static void
select_output (PlWindow *self, GVariant *parameter)
{
  PlNodeRef node;
  guint port;

  g_variant_get (parameter, "(uuu)", &node.file, &node.id, &port);
  pl_document_select_output (self->document, node, port, PL_SIDE_BOTH);
}

static void
use_trial (PlWindow *self, GVariant *trial)
{
  pl_document_use_trial (self->document, g_variant_get_uint32 (trial));
}

const PlCommand pl_value_commands[] = {
  { "select-value", "s", OPEN | READY, .with_text = pl_document_select_value },
  { "select-output", "(uuu)", OPEN | READY, select_output },
  { "compute-value", NULL, OPEN | READY, .on_document = pl_document_compute_value },
  { "use-trial", "u", OPEN | READY, use_trial },
  { NULL },
};
