/* The tint, the table of costs, and comparing with another file. */
#include "ui/window/commands-private.h"

#include "ui/model/costs.h"

static const char *const groupings[] = { "node", "scope", "op", "pass", NULL };

static void
tint (PlWindow *self, GVariant *metric)
{
  pl_document_set_tint (self->document, index_of (pl_metric_names, metric, PL_N_METRICS));
}

static void
next_tint (PlDocument *document)
{
  pl_document_set_tint (document, document->costs->is_tinted ? document->costs->metric + 1 : 0);
}

static GVariant *
tint_of (const PlDocument *document)
{
  return g_variant_new_string (document->costs->is_tinted ? pl_metric_names[document->costs->metric] : "none");
}

static void
toggle_table (PlDocument *document)
{
  pl_document_show_costs (document, !document->costs->shows_table);
}

static GVariant *
shows_table (const PlDocument *document)
{
  return g_variant_new_boolean (document->costs->shows_table);
}

static void
group_costs (PlWindow *self, GVariant *name)
{
  pl_document_group_costs (self->document, index_of (groupings, name, self->document->costs->rows));
}

static GVariant *
grouping_of (const PlDocument *document)
{
  return g_variant_new_string (groupings[document->costs->rows]);
}

static void
choose_runtime_profile (PlWindow *self)
{
  pl_window_choose_file (self, "Choose a Profile That ONNX Runtime Wrote", "Profiles", "json",
                         pl_document_use_runtime_profile);
}

static void
choose_other (PlWindow *self)
{
  pl_window_choose_file (self, "Compare With", "Models", "onnx json graph", pl_document_compare_with);
}

void
pl_window_show_comparison (PlWindow *self, const PlOpening *opening)
{
  PlWindow *other = pl_window_new (gtk_window_get_application (GTK_WINDOW (self)));

  pl_document_set_tint (other->document, PL_METRIC_ERROR);
  pl_document_show_costs (other->document, TRUE);
  pl_document_open (other->document, opening);
  gtk_window_present (GTK_WINDOW (other));
}

const PlCommand pl_cost_commands[] = {
  { "tint", "s", OPEN, tint, .state = tint_of },
  { "next-tint", NULL, OPEN, .on_document = next_tint },
  { "cost-table", NULL, OPEN, .on_document = toggle_table, .state = shows_table },
  { "group-costs", "s", OPEN, group_costs, .state = grouping_of },
  { "measure", NULL, OPEN | READY | MEASURED, .on_document = pl_document_measure },
  { "stop-measuring", NULL, OPEN | BUSY, .on_document = pl_document_stop_measuring },
  { "show-worst", NULL, OPEN, .on_document = pl_document_show_worst },
  { "choose-runtime-profile", NULL, OPEN | READY, .on_window = choose_runtime_profile },
  { "use-runtime-profile", "s", OPEN | READY, .with_text = pl_document_use_runtime_profile },
  { "compare", NULL, SETTLED, .on_window = choose_other },
  { "compare-with", "s", SETTLED, .with_text = pl_document_compare_with },
  { "reverse-files", NULL, READY | FILES | SERIES, .on_document = pl_document_reverse },
  { NULL },
};
