#include "ui/panels/cost-panel.h"

#include "core/graph/text.h"
#include "ui/model/costs.h"
#include "ui/parts.h"
#include "ui/table.h"

#include <math.h>
#include <string.h>

/* After these columns come those of each PlMetric or, for passes, of each PlTally. */
enum { NAME, KIND, FIRST_AMOUNT };

struct _PlCostPanel {
  PlPanel parent;
  GtkStack *pages;
  PlTable *amounts, *passes;
  GtkLabel *summary, *empty;
  GtkWidget *by_pass, *measure;

  /* What the tables hold. They are the document's, and each may be NULL. */
  const PlMeasurement *measurement;
  const PlEffects *effects;
  PlRows rows;
  PlMetric sorted_for;
};

G_DEFINE_FINAL_TYPE (PlCostPanel, pl_cost_panel, PL_TYPE_PANEL)

static char *
markup_of (const char *text)
{
  g_autofree char *shown = pl_text_display (text);
  return g_markup_escape_text (shown, -1);
}

/* The figure spaces and the punctuation space make each share as wide as "100.%", which keeps the amounts in line. One
 * that is too small to read is left blank. */
static char *
amount_with_share (const char *amount, double share)
{
  double percent = 100 * fabs (share);

  if (!(percent >= 0.05 && percent < 999.5))
    return g_strdup_printf ("%s <span alpha='1'>\u2007\u2007\u2007\u2008%%</span>", amount);
  if (percent < 0.95)
    return g_strdup_printf ("%s <span alpha='60%%'>\u2007%.1f%%</span>", amount, percent);
  return g_strdup_printf ("%s <span alpha='60%%'>\u2008%s%.0f%%</span>", amount,
                          percent < 9.5    ? "\u2007\u2007"
                          : percent < 99.5 ? "\u2007"
                                           : "",
                          round (percent));
}

static int
largest_first (double a, double b)
{
  return isnan (a) || isnan (b) ? !!isnan (a) - !!isnan (b) : (a < b) - (a > b);
}

/* ---- Nodes, scopes and operators ---- */

static const PlProfileRow *
row_at (const PlCostPanel *self, guint row)
{
  return &g_array_index (self->measurement->groups[self->rows], PlProfileRow, row);
}

static char *
describe_row (gpointer data, guint index, guint column)
{
  const PlCostPanel *self = data;
  const PlProfileRow *row = row_at (self, index);

  if (column == NAME)
    return markup_of (*row->name != '\0' ? row->name : "(no scope)");
  if (column == KIND && self->rows != PL_ROWS_NODES)
    return g_strdup_printf ("%'u", row->n_nodes);
  if (column == KIND) {
    g_autofree char *op = g_strjoin (" as ", row->op, row->runtime_op, NULL);
    return markup_of (op);
  }

  PlMetric metric = column - FIRST_AMOUNT;
  double amount = pl_profile_row_amount (row, metric);
  if (metric == PL_METRIC_NON_FINITE)
    return g_strdup (pl_amount_text (amount, PL_UNIT_COUNT).text);
  return amount_with_share (pl_amount_text (amount, pl_metric_unit (metric)).text,
                            amount / pl_profile_row_amount (&self->measurement->total, metric));
}

/* An infinity spreads, so those rows stay in the graph's order, with its source at the top. */
static double
sort_key (const PlProfileRow *row, PlMetric metric)
{
  return metric == PL_METRIC_NON_FINITE ? row->accidents > 0 : pl_profile_row_amount (row, metric);
}

static int
compare_rows (gpointer data, guint first, guint second, guint column)
{
  const PlCostPanel *self = data;
  const PlProfileRow *a = row_at (self, first), *b = row_at (self, second);

  if (column == NAME)
    return strverscmp (a->name, b->name);
  if (column == KIND)
    return self->rows == PL_ROWS_NODES ? strcmp (a->op, b->op) : largest_first (a->n_nodes, b->n_nodes);
  return largest_first (sort_key (a, column - FIRST_AMOUNT), sort_key (b, column - FIRST_AMOUNT));
}

static void
choose_row (gpointer data, guint index)
{
  const PlCostPanel *self = data;
  PlDocument *document = pl_panel_document (data);
  const PlProfileRow *node = pl_profile_find_most (self->measurement->profile, document->costs->metric,
                                                   row_at (self, index), pl_rows_grouping (self->rows));

  if (node != NULL)
    pl_document_select (
        document, (PlNodeRef){ pl_source_file_of (document->replica->source, self->measurement->step), node->node_id },
        PL_AIM_SELECTION);
}

/* The row that was chosen while it holds the selected node, or else the narrowest one that does. */
static guint
find_selected_row (const PlCostPanel *self, const PlDocument *document)
{
  const GArray *nodes = self->measurement->groups[PL_ROWS_NODES];
  PlGrouping grouping = pl_rows_grouping (self->rows);
  guint place = 0, chosen = pl_table_selected (self->amounts), found = PL_TABLE_NONE;

  if (document->selection.id == PL_NO_NODE
      || document->selection.file != pl_source_file_of (document->replica->source, self->measurement->step))
    return PL_TABLE_NONE;
  while (place < nodes->len && g_array_index (nodes, PlProfileRow, place).node_id != document->selection.id)
    place++;
  for (guint row = 0; place < nodes->len && row < self->measurement->groups[self->rows]->len; row++) {
    if (pl_profile_group_holds (row_at (self, row), grouping, &g_array_index (nodes, PlProfileRow, place))
        && (found == PL_TABLE_NONE || found != chosen))
      found = row;
  }
  return found;
}

/* There is room for only one of the last two columns. */
static void
show_columns (PlCostPanel *self, PlMetric metric)
{
  static const char *const names[] = { "Node", "Scope", "Operator" };
  const PlMeasurement *measurement = self->measurement;
  gboolean shows_error = metric == PL_METRIC_ERROR && measurement->profile->reference != NULL;

  pl_table_set_title (self->amounts, NAME, names[self->rows]);
  pl_table_set_title (self->amounts, KIND, self->rows == PL_ROWS_NODES ? "Operator" : "Nodes");
  pl_table_show_column (self->amounts, FIRST_AMOUNT + PL_METRIC_ERROR, shows_error);
  pl_table_show_column (self->amounts, FIRST_AMOUNT + PL_METRIC_NON_FINITE,
                        !shows_error && (metric == PL_METRIC_NON_FINITE || measurement->total.accidents > 0));
}

static void
show_amounts (PlCostPanel *self, const PlCosts *costs, const PlMeasurement *measurement)
{
  PlRows rows = costs->rows != PL_ROWS_PASSES ? costs->rows : self->rows;

  if (measurement != self->measurement || rows != self->rows) {
    self->measurement = measurement;
    self->rows = rows;
    pl_table_reset (self->amounts, measurement != NULL ? measurement->groups[rows]->len : 0);
  }
  if (measurement != NULL)
    show_columns (self, costs->metric);
  if (costs->metric != self->sorted_for)
    pl_table_sort_by (self->amounts, FIRST_AMOUNT + (self->sorted_for = costs->metric));
}

/* ---- Passes: row 0 is the whole pipeline, and row N the Nth run ---- */

static const PlEffect *
effect_at (const PlCostPanel *self, guint row)
{
  return row == 0 ? &self->effects->whole : &g_array_index (self->effects->runs, PlEffect, row - 1);
}

static char *
describe_effect (gpointer data, guint row, guint column)
{
  const PlCostPanel *self = data;
  const PlEffect *effect = effect_at (self, row);

  if (column == NAME)
    return row == 0 ? g_strdup ("<b>All passes</b>") : markup_of (effect->pass);
  if (column == KIND)
    return effect->n_rewrites == 1 ? g_strdup_printf ("%'u", effect->to)
                                   : g_strdup_printf ("%'u–%'u", effect->from + 1, effect->to);

  PlTally tally = column - FIRST_AMOUNT;
  return amount_with_share (pl_change_text (effect, tally).text, effect->change[tally] / self->effects->before[tally]);
}

static int
compare_effects (gpointer self, guint first, guint second, guint column)
{
  const PlEffect *a = effect_at (self, first), *b = effect_at (self, second);

  if (column == NAME || column == KIND)
    return column == NAME ? g_strcmp0 (a->pass, b->pass) : largest_first (second, first);
  return largest_first (-a->change[column - FIRST_AMOUNT], -b->change[column - FIRST_AMOUNT]);
}

static void
choose_effect (gpointer self, guint row)
{
  PlDocument *document = pl_panel_document (self);
  if (pl_document_is_ready (document))
    pl_document_go (document, (PlRange){ effect_at (self, row)->from, effect_at (self, row)->to }, PL_AIM_CHANGE);
}

static guint
find_current_run (const PlDocument *document)
{
  PlRange range = document->range;

  if (range.from == 0 && range.to == document->timeline->last && document->timeline->runs->len > 1)
    return 0;
  return range.to > 0 ? document->timeline->steps[range.to].run + 1 : PL_TABLE_NONE;
}

/* ---- The whole ---- */

static char *
summarise_measurement (const PlMeasurement *measurement, const PlDocument *document)
{
  const PlProfile *profile = measurement->profile;
  GString *text = g_string_new (NULL);

  if (measurement->step != document->range.to)
    g_string_printf (text, "At step %'u · ", measurement->step);
  g_string_append_printf (text, "%s%s, %s multiply-adds, %s",
                          pl_amount_text (measurement->total.ms, PL_UNIT_MILLISECONDS).text,
                          profile->n_runtime_runs > 0 ? " in ONNX Runtime" : "",
                          pl_amount_text (measurement->total.multiply_adds, PL_UNIT_COUNT).text,
                          pl_amount_text (measurement->total.bytes, PL_UNIT_BYTES).text);
  if (*profile->sizes != '\0')
    g_string_append_printf (text, " · %s", profile->sizes);
  return g_string_free (text, FALSE);
}

static char *
summarise (const PlCostPanel *self, const PlDocument *document)
{
  if (document->costs->rows != PL_ROWS_PASSES)
    return self->measurement == NULL            ? NULL
           : self->measurement->problem != NULL ? g_strdup (self->measurement->problem)
                                                : summarise_measurement (self->measurement, document);
  return self->effects != NULL ? pl_effects_explain (self->effects) : NULL;
}

/* A lesson asks what the next steps will be. */
static gboolean
hides_steps (const PlDocument *document)
{
  return pl_document_last_shown_step (document) < document->timeline->last;
}

static const char *
why_no_effects (const PlDocument *document)
{
  if (pl_document_is_series (document))
    return "A series of files has no passes.";
  if (hides_steps (document))
    return "Go to the last step first.";
  if (document->timeline->last == 0 && pl_document_is_ready (document))
    return "No pass changes this graph.";
  return pl_document_is_idle (document) ? "The passes could not be run again." : "Counting…";
}

/* NULL if there are rows to show. */
static const char *
why_empty (const PlCostPanel *self, const PlDocument *document)
{
  if (document->costs->rows == PL_ROWS_PASSES)
    return self->effects != NULL ? NULL : why_no_effects (document);
  if (self->measurement != NULL)
    return self->measurement->groups[self->rows]->len > 0 ? NULL : "No operator ran.";
  return pl_document_is_measuring (document) || !pl_document_is_settled (document) ? "Measuring…"
                                                                                   : "This step has not been measured.";
}

static void
show_state (PlCostPanel *self, const PlDocument *document)
{
  gboolean shows_passes = document->costs->rows == PL_ROWS_PASSES;
  const char *empty = why_empty (self, document);
  g_autofree char *summary = summarise (self, document), *shown = pl_text_display (summary != NULL ? summary : "");

  gtk_label_set_label (self->summary, shown);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->summary), shown);
  gtk_label_set_label (self->empty, empty != NULL ? empty : "");
  gtk_stack_set_visible_child_name (self->pages, empty != NULL ? "empty" : shows_passes ? "passes" : "amounts");
  gtk_widget_set_visible (self->measure, !shows_passes);
  gtk_widget_set_visible (self->by_pass, !pl_document_is_series (document));
}

static void
pl_cost_panel_update (PlPanel *panel, PlDocument *document, PlChanged what)
{
  PlCostPanel *self = PL_COST_PANEL (panel);
  const PlCosts *costs = document->costs;
  gboolean is_shown = costs->shows_table && document->timeline != NULL;
  const PlEffects *effects =
      is_shown && costs->rows == PL_ROWS_PASSES && !hides_steps (document) ? costs->effects : NULL;

  gtk_widget_set_visible (GTK_WIDGET (self), is_shown);
  if (effects != self->effects) {
    self->effects = effects;
    pl_table_reset (self->passes, effects != NULL ? effects->runs->len + 1 : 0);
  }
  show_amounts (self, costs, is_shown ? pl_document_measurement (document) : NULL);
  if (!is_shown)
    return;
  show_state (self, document);
  if (self->measurement != NULL && (what & (PL_CHANGED_COSTS | PL_CHANGED_SELECTION | PL_CHANGED_PICTURE)))
    pl_table_select (self->amounts, find_selected_row (self, document));
  if (self->effects != NULL && (what & (PL_CHANGED_COSTS | PL_CHANGED_STEP)))
    pl_table_select (self->passes, find_current_run (document));
}

static void
pl_cost_panel_class_init (PlCostPanelClass *class)
{
  PL_PANEL_CLASS (class)->update = pl_cost_panel_update;
  g_type_ensure (PL_TYPE_TABLE);
  pl_widget_class_set_template (class, "cost-panel");
  pl_widget_class_bind (class, PlCostPanel, pages);
  pl_widget_class_bind (class, PlCostPanel, amounts);
  pl_widget_class_bind (class, PlCostPanel, passes);
  pl_widget_class_bind (class, PlCostPanel, summary);
  pl_widget_class_bind (class, PlCostPanel, empty);
  pl_widget_class_bind (class, PlCostPanel, by_pass);
  pl_widget_class_bind (class, PlCostPanel, measure);
}

static void
pl_cost_panel_init (PlCostPanel *self)
{
  enum { WIDE = 120, NARROW = 104 };
  static const PlTableSource amounts = { describe_row, compare_rows, choose_row },
                             passes = { describe_effect, compare_effects, choose_effect };
  static const char *const titles[] = { "Time", "Multiply-adds", "Bytes", "Not finite", "Error" };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->sorted_for = PL_N_METRICS;
  pl_table_set_source (self->amounts, &amounts, self);
  pl_table_add_column (self->amounts, "Node", 0, FALSE);
  pl_table_add_column (self->amounts, "Operator", WIDE, FALSE);
  for (PlMetric metric = 0; metric < PL_N_METRICS; metric++)
    pl_table_add_column (self->amounts, titles[metric], metric == PL_METRIC_NON_FINITE ? NARROW : WIDE, TRUE);

  pl_table_set_source (self->passes, &passes, self);
  pl_table_add_column (self->passes, "Pass", 0, FALSE);
  pl_table_add_column (self->passes, "Steps", WIDE, TRUE);
  for (PlTally tally = 0; tally < PL_N_TALLIES; tally++)
    pl_table_add_column (self->passes, pl_tally_title (tally), WIDE + 10, TRUE);
}
