#include "ui/model/timeline.h"

#include "core/graph/scope.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"
#include "core/rewrite/groups.h"

#include <string.h>

typedef struct {
  guint step;
  guint earlier; /* the next link of the chain; 0 is none */
} Touch;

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
is_counted (const PlNode *record, PlNodeKind kind)
{
  return record->graph != NULL && record->kind == kind && !pl_node_is (record->graph->owner, "Subgraph");
}

/* Only one of the outputs that share a value can give it its name, and each other one is written as an Identity. */
static gboolean
costs_identity (const PlNode *output)
{
  if (pl_output_needs_identity (output, output->inputs[0]))
    return TRUE;
  PL_FOR_EACH_USE (use, output->inputs[0]->uses)
    if (use->node != output && use->node->kind == PL_NODE_OUTPUT && use->node->graph == output->graph)
      return TRUE;
  return FALSE;
}

/* What the nodes that a rewrite edits add to the count of operators, at the step before it or after it, to which
 * it seeks. */
static int
count_edited (PlSession *session, const PlRewrite *rewrite, gboolean after)
{
  int count = 0;

  pl_session_seek (session, rewrite->index - !after);
  for (const PlNodeEdit *edit = rewrite->nodes; edit < rewrite->nodes + rewrite->n_nodes; edit++) {
    const PlNode *record = after ? &edit->after : &edit->before;
    count +=
        is_counted (record, PL_NODE_OPERATOR) || (is_counted (record, PL_NODE_OUTPUT) && costs_identity (edit->node));
  }
  return count;
}

static void
note_touch (PlTimeline *timeline, const PlNode *node, guint step)
{
  if (node->id >= timeline->last_touches->len)
    g_array_set_size (timeline->last_touches, node->id + 1);
  guint *last = &g_array_index (timeline->last_touches, guint, node->id);
  g_array_append_vals (timeline->touches, &(Touch){ step, *last }, 1);
  *last = timeline->touches->len - 1;
}

/* A constant is drawn within its readers, so one that is made touches them too. */
static void
note_touches (PlTimeline *timeline, const PlNodeEdit *edit, guint step)
{
  gboolean is_rewired = !pl_edit_is_substantial (edit);

  note_touch (timeline, edit->node, step);
  for (PlInputEdit input = { 0 }; is_rewired && pl_edit_next_input (edit, &input);)
    if (input.after != NULL && input.after != input.before && input.after->producer != NULL)
      note_touch (timeline, input.after->producer, step);
  if (!is_rewired && edit->node->kind == PL_NODE_CONST && edit->node->graph != NULL) {
    PL_FOR_EACH_USE (use, pl_node_output (edit->node, 0)->uses)
      note_touch (timeline, use->node, step);
  }
}

static void
append_words (GString *words, const PlNode *record)
{
  if (record->graph != NULL) {
    g_string_append (g_string_append_c (words, ' '), record->op);
    g_string_append (g_string_append_c (words, ' '), record->name);
  }
}

static void
list_rewrite (PlTimeline *timeline, PlSession *session, const PlRewrite *rewrite)
{
  PlTimelineStep *step = &timeline->steps[rewrite->index];
  const PlNode root = { .name = rewrite->root_name, .scope = rewrite->root->scope };
  GString *words = g_string_new (NULL);
  gint64 count = (gint64) step[-1].n_operators - count_edited (session, rewrite, FALSE);

  count += count_edited (session, rewrite, TRUE);
  for (const PlNodeEdit *edit = rewrite->nodes; edit < rewrite->nodes + rewrite->n_nodes; edit++) {
    note_touches (timeline, edit, rewrite->index);
    if (pl_edit_is_substantial (edit)) {
      append_words (words, &edit->before);
      append_words (words, &edit->after);
    }
  }
  *step = (PlTimelineStep){ hold (timeline, pl_text_display (rewrite->root_name)),
                            hold (timeline, pl_text_display (rewrite->message)),
                            timeline->runs->len - 1,
                            MAX (count, 0),
                            rewrite->root->id,
                            .scope = hold (timeline, pl_node_scope (&root)),
                            .words = hold (timeline, g_string_free (words, FALSE)) };
}

static void
group_rewrites (PlTimeline *timeline, const PlSession *session, PlRange range)
{
  g_autoptr (GPtrArray) groups = pl_session_group_rewrites (session, range.from, range.to, 0);

  for (guint i = 0; i < groups->len; i++) {
    const PlRewriteGroup *group = groups->pdata[i];
    const char *sketch = hold (timeline, pl_text_display (group->sketch));
    for (guint n = 0; n < group->steps->len; n++) {
      PlTimelineStep *step = &timeline->steps[g_array_index (group->steps, guint, n)];
      step->sketch = sketch;
      step->group = g_array_index (group->steps, guint, 0);
    }
  }
}

/* Counting walks the whole graph, so it is done at the end of each run, and the journal gives the steps in between. */
static void
list_rewrites (PlTimeline *timeline, PlReplica *replica)
{
  PlSession *session = replica->sessions->pdata[0];

  for (PlRange range = { 0, 0 }; range.to < timeline->last; range.from = range.to) {
    const PlRewrite *first = pl_session_rewrite (session, range.from + 1);

    range.to = pl_session_end_of_run (session, range.from + 1);
    g_array_append_vals (timeline->runs, &(PlPassRun){ hold_text (timeline, first->pass->name), range }, 1);
    for (guint step = range.from + 1; step <= range.to; step++)
      list_rewrite (timeline, session, pl_session_rewrite (session, step));
    timeline->steps[range.to].n_operators = count_at (replica, range.to);
    group_rewrites (timeline, session, range);
  }
  /* An edit goes by what the user typed. */
  for (guint step = 1; step <= pl_session_n_edits (session); step++) {
    timeline->steps[step].sketch = hold (timeline, pl_text_display (replica->options->edits[step - 1]));
    timeline->steps[step].group = step;
  }
}

static char *
describe_diff (const PlDiff *diff)
{
  g_autoptr (GString) text = g_string_new (NULL);
  guint n_rounded = pl_diff_count_rounded (diff);

  if (pl_diff_is_empty (diff))
    return g_strdup ("The same structure and weights");
  if (n_rounded == diff->changed->len && diff->added->len + diff->removed->len + diff->notes->len == 0)
    return g_strdup ("The same, but for rounding");
  g_string_printf (text, "%'u added, %'u removed, %'u changed", diff->added->len, diff->removed->len,
                   diff->changed->len - n_rounded);
  if (n_rounded > 0)
    g_string_append_printf (text, "; %'u only by rounding", n_rounded);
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
    .touches = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Touch)), 1),
    .last_touches = g_array_new (FALSE, TRUE, sizeof (guint)),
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
  g_array_unref (timeline->touches);
  g_array_unref (timeline->last_touches);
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

void
pl_timeline_add_touches (const PlTimeline *timeline, guint node_id, GArray *steps)
{
  const Touch *touches = (const Touch *) timeline->touches->data;
  guint link = node_id < timeline->last_touches->len ? g_array_index (timeline->last_touches, guint, node_id) : 0;

  for (; link != 0; link = touches[link].earlier)
    g_array_append_vals (steps, &touches[link].step, 1);
}

static gboolean
holds_word (const char *text, const char *word)
{
  gsize length = strlen (word);

  for (; text != NULL && (text = strcasestr (text, word)) != NULL; text++)
    if (!g_ascii_isdigit (word[length - 1]) || !g_ascii_isdigit (text[length]))
      return TRUE;
  return FALSE;
}

gboolean
pl_timeline_matches (const PlTimeline *timeline, guint step, const char *const *words)
{
  const PlTimelineStep *about = &timeline->steps[step];

  for (; *words != NULL; words++) {
    guint64 number;
    if (g_ascii_string_to_unsigned (*words, 10, 0, G_MAXUINT, &number, NULL)
        && number == step + (about->sketch == NULL))
      continue;
    if (**words != '\0' && !holds_word (pl_timeline_run_of (timeline, step)->title, *words)
        && !holds_word (about->sketch, *words) && !holds_word (about->title, *words)
        && !holds_word (about->scope, *words) && !holds_word (about->words, *words))
      return FALSE;
  }
  return TRUE;
}
