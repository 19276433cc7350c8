#include "core/profile/effects.h"

#include "core/eval/cost.h"
#include "core/graph/walk.h"

#include <math.h>

/* What one node adds to each tally, or NAN where that is unknown. */
typedef struct {
  gboolean is_present;
  double amounts[PL_N_TALLIES];
} Share;

/* A model at one step. */
typedef struct {
  Share *shares; /* by node id */
  guint n_operators;
} Ledger;

const char *
pl_tally_title (PlTally tally)
{
  static const char *const titles[] = { "Operators", "Multiply-adds", "Bytes", "Weights" };
  return titles[tally];
}

/* By symbol, the size that each open axis has in the first sample. */
static GHashTable *
choose_sizes (PlEffects *effects, const PlModel *model, const PlGiven *given)
{
  GHashTable *sizes = g_hash_table_new (NULL, NULL);
  g_autoptr (PlFeeder) feeder = pl_feeder_new (model, given, 0);
  g_autoptr (PlTrial) trial = pl_feeder_make (feeder, 0, NULL);

  effects->sizes = g_string_chunk_insert (effects->texts, trial != NULL ? trial->sizes : "");
  for (guint i = 0; trial != NULL && i < trial->inputs->len; i++) {
    const PlNode *input = model->graph->inputs->pdata[i];
    const PlType *type = &input->outputs[0]->facts.type;
    const PlTensor *tensor = trial->inputs->pdata[i] != NULL ? trial->inputs->pdata[i] : input->tensor;
    for (int axis = 0; tensor != NULL && axis < MIN (type->rank, tensor->type.rank); axis++)
      g_hash_table_insert (sizes, GSIZE_TO_POINTER (type->dims[axis]), GSIZE_TO_POINTER (tensor->type.dims[axis]));
  }
  return sizes;
}

static PlDim
look_up_size (PlDim symbol, gpointer sizes)
{
  gpointer size;
  return g_hash_table_lookup_extended (sizes, GSIZE_TO_POINTER (symbol), NULL, &size) ? (PlDim) GPOINTER_TO_SIZE (size)
                                                                                      : PL_DIM_UNKNOWN;
}

static double
evaluate (PlDim dim, GHashTable *sizes)
{
  PlDim number = pl_dim_substitute (dim, look_up_size, sizes);
  return pl_dim_is_number (number) && number >= 0 ? (double) number : NAN;
}

static double
count_bytes (const PlType *type, GHashTable *sizes)
{
  double count = type->rank >= 0 && pl_elem_bits (type->elem) > 0 ? 1 : NAN;

  for (int axis = 0; axis < type->rank; axis++)
    count *= evaluate (type->dims[axis], sizes);
  return ceil (count * pl_elem_bits (type->elem) / 8);
}

static void
enter_graph (Ledger *ledger, const PlGraph *graph, GHashTable *sizes)
{
  gboolean is_tiled = pl_node_is (graph->owner, "Subgraph");

  PL_FOR_EACH_NODE (node, graph) {
    Share *share = &ledger->shares[node->id];
    share->is_present = TRUE;
    share->amounts[PL_TALLY_WEIGHTS] = node->tensor != NULL ? (double) node->tensor->size : 0;
    if (node->kind != PL_NODE_OPERATOR)
      continue;
    share->amounts[PL_TALLY_MULTIPLY_ADDS] = evaluate (pl_node_cost (node), sizes);
    for (guint i = 0; i < node->n_outputs && !is_tiled; i++)
      if (node->outputs[i] != NULL)
        share->amounts[PL_TALLY_BYTES] += count_bytes (&node->outputs[i]->facts.type, sizes);
    PL_FOR_EACH_BODY (body, node)
      enter_graph (ledger, body, sizes);
  }
}

static Ledger
take_ledger (PlSession *session, guint step, GHashTable *sizes)
{
  const PlModel *model = pl_session_model (session);

  pl_session_seek (session, step);
  Ledger ledger = { g_new0 (Share, model->nodes->len + 1), pl_graph_count_operators (model->graph) };
  enter_graph (&ledger, model->graph, sizes);
  return ledger;
}

static void
subtract (PlEffect *effect, const Ledger *before, const Ledger *after, guint n_nodes)
{
  effect->change[PL_TALLY_OPERATORS] = (double) after->n_operators - before->n_operators;
  for (guint id = 0; id < n_nodes; id++) {
    const Share *old = &before->shares[id], *new = &after->shares[id];
    for (PlTally tally = 0; tally < PL_N_TALLIES; tally++) {
      double change = new->amounts[tally] - old->amounts[tally];
      effect->change[tally] += isnan (change) ? 0 : change;
      effect->is_partial[tally] |= isnan (change) && old->is_present != new->is_present;
    }
  }
}

static void
add_effect (PlEffect *sum, const PlEffect *run)
{
  sum->to = run->to;
  sum->n_rewrites += run->n_rewrites;
  for (PlTally tally = 0; tally < PL_N_TALLIES; tally++) {
    sum->change[tally] += run->change[tally];
    sum->is_partial[tally] |= run->is_partial[tally];
  }
}

static void
add_run (PlEffects *effects, const PlEffect *run)
{
  guint place = 0;

  while (place < effects->passes->len && g_array_index (effects->passes, PlEffect, place).pass != run->pass)
    place++;
  if (place == effects->passes->len)
    g_array_append_vals (effects->passes, &(PlEffect){ run->pass, run->from }, 1);
  add_effect (&g_array_index (effects->passes, PlEffect, place), run);
  add_effect (&effects->whole, run);
  g_array_append_vals (effects->runs, run, 1);
}

PlEffects *
pl_session_effects (PlSession *session, const PlGiven *given, const PlProgress *progress, GError **error)
{
  const PlModel *model = pl_session_model (session);
  guint home = pl_session_step (session), last = pl_session_n_rewrites (session), step = 0;
  g_autoptr (PlEffects) effects = g_new (PlEffects, 1);

  *effects = (PlEffects){ g_array_new (FALSE, FALSE, sizeof (PlEffect)), g_array_new (FALSE, FALSE, sizeof (PlEffect)),
                          .texts = g_string_chunk_new (1 << 10) };
  pl_session_seek (session, pl_session_n_edits (session));
  g_autoptr (GHashTable) sizes = choose_sizes (effects, model, given);
  Ledger before = take_ledger (session, 0, sizes);

  effects->before[PL_TALLY_OPERATORS] = before.n_operators;
  for (guint id = 0; id < model->nodes->len; id++)
    for (PlTally tally = 0; tally < PL_N_TALLIES; tally++)
      effects->before[tally] += fmax (before.shares[id].amounts[tally], 0);
  while (step < last && pl_progress_step (progress, "Counting costs", (double) step / last, error)) {
    guint end = pl_session_end_of_run (session, step + 1);
    PlEffect run = { g_string_chunk_insert_const (effects->texts, pl_session_rewrite (session, end)->pass->name), step,
                     end, end - step };
    Ledger after = take_ledger (session, end, sizes);
    subtract (&run, &before, &after, model->nodes->len);
    add_run (effects, &run);
    g_free (before.shares);
    before = after;
    step = end;
  }
  g_free (before.shares);
  pl_session_seek (session, home);
  return step == last ? g_steal_pointer (&effects) : NULL;
}

void
pl_effects_free (PlEffects *effects)
{
  g_array_unref (effects->runs);
  g_array_unref (effects->passes);
  g_string_chunk_free (effects->texts);
  g_free (effects);
}

PlAmountText
pl_change_text (const PlEffect *effect, PlTally tally)
{
  static const PlUnit units[] = { PL_UNIT_NUMBER, PL_UNIT_COUNT, PL_UNIT_BYTES, PL_UNIT_BYTES };
  double change = effect->change[tally];
  PlAmountText shown = { "0" };

  if (change != 0) {
    g_strlcpy (shown.text, change < 0 ? "−" : "+", sizeof shown.text);
    g_strlcat (shown.text, pl_amount_text (fabs (change), units[tally]).text, sizeof shown.text);
  }
  g_strlcat (shown.text, effect->is_partial[tally] ? "?" : "", sizeof shown.text);
  return shown;
}

char *
pl_effect_describe (const PlEffect *effect, gboolean is_brief)
{
  static const char *const words[][PL_N_TALLIES] = { { " operator", " multiply-add", " of results", " of weights" },
                                                     { " operator", " mul-add" } };
  GString *text = g_string_new (NULL);

  for (guint tally = 0; tally < PL_N_TALLIES; tally++) {
    const char *word = words[is_brief != FALSE][tally];
    if (effect->change[tally] != 0 && word != NULL)
      g_string_append_printf (text, "%s%s%s%s", text->len > 0 ? ", " : "", pl_change_text (effect, tally).text, word,
                              tally < PL_TALLY_BYTES && fabs (effect->change[tally]) != 1 ? "s" : "");
  }
  return g_string_free (text, text->len == 0);
}

char *
pl_effects_explain (const PlEffects *effects)
{
  const gboolean *is_partial = effects->whole.is_partial;

  return g_strconcat ("Counted from shapes", *effects->sizes != '\0' ? ", with " : "", effects->sizes, ".",
                      is_partial[PL_TALLY_MULTIPLY_ADDS] || is_partial[PL_TALLY_BYTES]
                          ? " A question mark means that nodes of unknown cost are left out."
                          : "",
                      NULL);
}
