#include "ui/model/timeline.h"

#include "core/graph/text.h"
#include "core/graph/walk.h"

#include <string.h>

static gpointer
hold (PlTimeline *timeline, gpointer memory)
{
  g_ptr_array_add (timeline->memory, memory);
  return memory;
}

static const char *
hold_text (PlTimeline *timeline, const char *text)
{
  return text != NULL ? hold (timeline, pl_text_display_lines (text)) : NULL;
}

static guint
count_at (PlReplica *replica, guint step)
{
  return pl_graph_count_operators (pl_session_model (pl_replica_seek (replica, step))->graph);
}

static gboolean
is_counted (const PlNode *record)
{
  return record->graph != NULL && record->kind == PL_NODE_OPERATOR
         && (record->graph->owner == NULL || !pl_node_is (record->graph->owner, "Subgraph"));
}

/* The nodes of this kind that a rewrite did more to than rewire, as they were or as they became. Whether there are any.
 */
static gboolean
append_edited (GString *text, const PlRewrite *rewrite, PlNodeKind kind, gboolean after)
{
  enum { MOST_NAMED = 4 };
  g_autoptr (GPtrArray) records = g_ptr_array_new ();

  for (const PlNodeEdit *edit = rewrite->nodes; edit < rewrite->nodes + rewrite->n_nodes; edit++) {
    const PlNode *record = after ? &edit->after : &edit->before;
    if (record->graph != NULL && record->kind == kind && pl_edit_is_substantial (edit))
      g_ptr_array_add (records, (gpointer) record);
  }
  g_ptr_array_sort (records, pl_compare_nodes);
  if (records->len > MOST_NAMED)
    g_string_append_printf (text, "%'u %s", records->len, kind == PL_NODE_CONST ? "constants" : "operators");
  for (guint i = 0; records->len <= MOST_NAMED && i < records->len; i++)
    g_string_append_printf (text, "%s%s", i > 0 ? ", " : "", ((const PlNode *) records->pdata[i])->op);
  return records->len > 0;
}

/* "Conv, Mul → Conv". Constants count only on a side that has no operator. */
static char *
sketch_rewrite (const PlRewrite *rewrite)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (int after = FALSE; after <= TRUE; after++) {
    g_string_append (text, after ? " → " : "");
    if (!append_edited (text, rewrite, PL_NODE_OPERATOR, after) && !append_edited (text, rewrite, PL_NODE_CONST, after))
      g_string_append (text, "nothing");
  }
  if (g_str_equal (text->str, "nothing → nothing"))
    return g_strdup (rewrite->header != NULL ? "The model as a whole" : "Edges only");
  return pl_text_display (text->str);
}

/* Counting walks the whole graph, so it is done at the end of each run, and the journal gives the steps in between. */
static void
list_rewrites (PlTimeline *timeline, PlReplica *replica)
{
  const PlSession *session = replica->sessions->pdata[0];

  for (guint step = 1; step <= timeline->last; step++) {
    const PlRewrite *rewrite = pl_session_rewrite (session, step);
    gint64 count = timeline->steps[step - 1].n_operators;

    for (guint i = 0; i < rewrite->n_nodes; i++)
      count += is_counted (&rewrite->nodes[i].after) - is_counted (&rewrite->nodes[i].before);
    if (step == timeline->last || rewrite->run != pl_session_rewrite (session, step + 1)->run)
      count = count_at (replica, step);
    if (step == 1 || rewrite->run != pl_session_rewrite (session, step - 1)->run) {
      PlPassRun run = { hold_text (timeline, rewrite->pass->name), { step - 1, step } };
      g_array_append_val (timeline->runs, run);
    }
    g_array_index (timeline->runs, PlPassRun, timeline->runs->len - 1).range.to = step;
    timeline->steps[step] = (PlTimelineStep){ hold (timeline, pl_text_display (rewrite->root_name)),
                                              hold (timeline, pl_text_display (rewrite->message)),
                                              timeline->runs->len - 1,
                                              MAX (count, 0),
                                              rewrite->root->id,
                                              hold (timeline, step <= pl_session_n_edits (session)
                                                                  ? pl_text_display (replica->options->edits[step - 1])
                                                                  : sketch_rewrite (rewrite)) };
  }
}

static char *
describe_diff (const PlDiff *diff)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (pl_diff_is_empty (diff))
    return g_strdup ("The same structure and weights");
  g_string_printf (text, "%'u added, %'u removed, %'u changed", diff->added->len, diff->removed->len,
                   diff->changed->len);
  for (guint i = 0; i < diff->notes->len; i++)
    g_string_append_printf (text, "; %s", (const char *) diff->notes->pdata[i]);
  return pl_text_display (text->str);
}

static void
list_files (PlTimeline *timeline, PlReplica *replica)
{
  for (guint step = 1; step <= timeline->last; step++) {
    const char *title = hold_text (timeline, replica->source->titles->pdata[step]);
    PlPassRun run = { title, { step - 1, step } };

    g_array_append_val (timeline->runs, run);
    timeline->steps[step] = (PlTimelineStep){ title, hold (timeline, describe_diff (replica->diffs->pdata[step - 1])),
                                              step - 1, count_at (replica, step), PL_NO_NODE };
  }
}

static PlExample
hold_example (PlTimeline *timeline, const PlExample *example)
{
  return (PlExample){ hold_text (timeline, example->graph), hold_text (timeline, example->node),
                      hold_text (timeline, example->code), hold_text (timeline, example->options) };
}

static PlPass
hold_documentation (PlTimeline *timeline, const PlPass *pass)
{
  guint n_reasons = 0;
  while (pass->reasons != NULL && pass->reasons[n_reasons].code != NULL)
    n_reasons++;
  PlReason *reasons = hold (timeline, g_new0 (PlReason, n_reasons + 1));
  for (guint i = 0; i < n_reasons; i++)
    reasons[i] = (PlReason){ hold_text (timeline, pass->reasons[i].code), hold_text (timeline, pass->reasons[i].text) };

  return (PlPass){
    .name = hold_text (timeline, pass->name),
    .summary = hold_text (timeline, pass->summary),
    .ops = hold_text (timeline, pass->ops),
    .pipeline = pass->pipeline,
    .identity = hold_text (timeline, pass->identity),
    .description = hold_text (timeline, pass->description),
    .source = hold_text (timeline, pass->source),
    .rounds = pass->rounds,
    .reasons = reasons,
    .fires = hold_example (timeline, &pass->fires),
    .declines = hold_example (timeline, &pass->declines),
  };
}

/* The enabled passes take, in the pipeline's order, the places that they have in the catalogue. */
static void
list_passes (PlTimeline *timeline, const PlSession *session)
{
  const GPtrArray *catalogue = pl_session_passes (session);
  g_autoptr (GPtrArray) pipeline = pl_session_pipeline (session);

  /* Those that convert the model cannot be switched or moved. */
  while (pipeline->len > 0 && !g_ptr_array_find ((GPtrArray *) catalogue, pipeline->pdata[0], NULL))
    g_ptr_array_remove_index (pipeline, 0);
  for (guint i = 0, next = 0; i < catalogue->len; i++) {
    gboolean enabled = g_ptr_array_find (pipeline, catalogue->pdata[i], NULL);
    const PlPass *pass = enabled ? pipeline->pdata[next++] : catalogue->pdata[i];
    PlPassEntry entry = { hold_documentation (timeline, pass), pl_session_count (session, pass), enabled };
    g_array_append_val (timeline->passes, entry);
  }
}

static void
list_axes (PlTimeline *timeline, const PlGraph *graph)
{
  for (guint i = 0; i < graph->inputs->len; i++) {
    const PlNode *input = graph->inputs->pdata[i];
    const PlType *type = pl_node_output (input, 0)->declared;
    for (int axis = 0; type != NULL && axis < type->rank; axis++) {
      const char *name = pl_dim_symbol_name (type->dims[axis]);
      if (name != NULL && !g_ptr_array_find_with_equal_func (timeline->axes, name, g_str_equal, NULL))
        g_ptr_array_add (timeline->axes, g_strdup (name));
      else if (name == NULL
               && (type->dims[axis] == PL_DIM_UNKNOWN || (pl_dim_is_number (type->dims[axis]) && type->dims[axis] < 0)))
        g_ptr_array_add (timeline->axes, g_strdup_printf ("%s:%d", input->name, axis));
    }
  }
}

/* An edited model shows no step at which all edits are made and no axis is pinned. */
static void
list_edited_axes (PlTimeline *timeline, PlReplica *replica, guint n_edits)
{
  for (char **pin = replica->options->dims; pin != NULL && *pin != NULL; pin++)
    g_ptr_array_add (timeline->axes, g_strndup (*pin, strrchr (*pin, '=') - *pin));
  list_axes (timeline, pl_session_model (pl_replica_seek (replica, n_edits))->graph);
}

PlTimeline *
pl_timeline_new (PlReplica *replica)
{
  PlTimeline *timeline = g_new (PlTimeline, 1);
  PlSession *session = pl_replica_seek (replica, 0);
  guint last = pl_replica_last_step (replica);

  *timeline = (PlTimeline){
    .last = last,
    .steps = g_new (PlTimelineStep, last + 1),
    .runs = g_array_new (FALSE, FALSE, sizeof (PlPassRun)),
    .passes = g_array_new (FALSE, FALSE, sizeof (PlPassEntry)),
    .axes = g_ptr_array_new_with_free_func (g_free),
    .memory = g_ptr_array_new_with_free_func (g_free),
  };
  timeline->steps[0] = (PlTimelineStep){ hold_text (timeline, replica->source->titles->pdata[0]), "", 0,
                                         count_at (replica, 0), PL_NO_NODE };
  list_passes (timeline, session);
  timeline->passes_run = g_array_copy (timeline->passes);
  if (pl_session_n_edits (session) > 0 && !pl_source_is_series (replica->source))
    list_edited_axes (timeline, replica, pl_session_n_edits (session));
  else
    list_axes (timeline, ((const PlModel *) replica->source->models->pdata[0])->graph);
  if (pl_source_is_series (replica->source))
    list_files (timeline, replica);
  else
    list_rewrites (timeline, replica);
  return timeline;
}

void
pl_timeline_free (PlTimeline *timeline)
{
  g_free (timeline->steps);
  g_array_unref (timeline->runs);
  g_array_unref (timeline->passes);
  g_array_unref (timeline->passes_run);
  g_ptr_array_unref (timeline->axes);
  g_ptr_array_unref (timeline->memory);
  g_free (timeline);
}

PlPassEntry *
pl_timeline_find_pass (const PlTimeline *timeline, const char *name)
{
  for (guint i = 0; i < timeline->passes->len; i++)
    if (strcmp (g_array_index (timeline->passes, PlPassEntry, i).about.name, name) == 0)
      return &g_array_index (timeline->passes, PlPassEntry, i);
  return NULL;
}

void
pl_timeline_keep_order (PlTimeline *timeline, const PlTimeline *earlier)
{
  GArray *ordered = g_array_new (FALSE, FALSE, sizeof (PlPassEntry));

  for (guint i = 0; i < earlier->passes->len; i++) {
    const PlPassEntry *entry =
        pl_timeline_find_pass (timeline, g_array_index (earlier->passes, PlPassEntry, i).about.name);
    if (entry != NULL)
      g_array_append_vals (ordered, entry, 1);
  }
  for (guint i = 0; i < timeline->passes->len; i++) {
    const PlPassEntry *entry = &g_array_index (timeline->passes, PlPassEntry, i);
    if (pl_timeline_find_pass (earlier, entry->about.name) == NULL)
      g_array_append_vals (ordered, entry, 1);
  }

  const PlPassEntry *next = (const PlPassEntry *) timeline->passes->data;
  for (guint i = 0; i < ordered->len; i++) {
    if (!g_array_index (ordered, PlPassEntry, i).enabled)
      continue;
    while (!next->enabled)
      next++;
    g_array_index (ordered, PlPassEntry, i) = *next++;
  }
  g_array_unref (timeline->passes_run);
  timeline->passes_run = ordered;
  pl_timeline_revert_passes (timeline);
}

void
pl_timeline_revert_passes (PlTimeline *timeline)
{
  g_array_unref (timeline->passes);
  timeline->passes = g_array_copy (timeline->passes_run);
}

guint
pl_timeline_shared_steps (const PlTimeline *a, const PlTimeline *b)
{
  guint step = 0;
  while (step < MIN (a->last, b->last) && strcmp (a->steps[step + 1].title, b->steps[step + 1].title) == 0
         && strcmp (a->steps[step + 1].message, b->steps[step + 1].message) == 0)
    step++;
  return step;
}

const PlPassRun *
pl_timeline_run_of (const PlTimeline *timeline, guint step)
{
  return &g_array_index (timeline->runs, PlPassRun, timeline->steps[step].run);
}
