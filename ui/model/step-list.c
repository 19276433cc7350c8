#include "ui/model/step-list.h"

#include "core/rewrite/groups.h"

/* So many steps fit the sidebar with all their rows open. */
enum { FEW_STEPS = 12 };

static void
free_row (gpointer data)
{
  PlStepRow *row = data;
  g_clear_pointer (&row->children, g_ptr_array_unref);
  g_free (row->place);
  g_free (row);
}

static PlStepRow *
add_row (PlStepList *list, PlStepRow *parent, PlStepRowKind kind, guint step)
{
  PlStepRow *row = g_new (PlStepRow, 1);

  *row = (PlStepRow){ kind, step, .parent = parent };
  if (kind == PL_ROW_RUN || kind == PL_ROW_GROUP)
    row->children = g_ptr_array_new_with_free_func (free_row);
  g_ptr_array_add (parent != NULL ? parent->children : list->top, row);
  return row;
}

/* `groups` has the row of each of the timeline's groups that has one so far. */
static void
add_step (PlStepList *list, PlStepRow **groups, guint step)
{
  const PlTimelineStep *steps = list->timeline->steps;
  PlStepRow *run = list->top->pdata[list->top->len - 1], **group = &groups[steps[step].group];

  if (steps[step].sketch != NULL) {
    if (run->kind != PL_ROW_RUN || steps[run->step].run != steps[step].run)
      run = add_row (list, NULL, PL_ROW_RUN, step);
    if (*group == NULL)
      *group = add_row (list, run, PL_ROW_GROUP, step);
  }
  list->by_step[step] = add_row (list, *group, PL_ROW_STEP, step);
  for (PlStepRow *row = list->by_step[step]; row != NULL; row = row->parent)
    row->count++;
  list->n_listed++;
}

/* A group of one is just that step. */
static void
finish_run (PlStepList *list, PlStepRow *run, gboolean is_filtered)
{
  run->is_open = is_filtered && (list->n_listed <= FEW_STEPS || list->top->len == 2);
  for (guint i = 0; i < run->children->len; i++) {
    PlStepRow *group = run->children->pdata[i];
    group->is_open = is_filtered && list->n_listed <= FEW_STEPS;
    if (group->count == 1) {
      group->kind = PL_ROW_STEP;
      g_clear_pointer (&group->children, g_ptr_array_unref);
      list->by_step[group->step] = group;
    }
  }
}

PlStepList *
pl_step_list_new (const PlTimeline *timeline, const PlStepFilter *filter)
{
  PlStepList *list = g_new (PlStepList, 1);
  g_auto (GStrv) words = g_strsplit (filter->query != NULL ? filter->query : "", " ", -1);
  g_autofree PlStepRow **groups = g_new0 (PlStepRow *, timeline->last + 1);

  *list = (PlStepList){ timeline, g_ptr_array_new (), 0, g_ptr_array_new_with_free_func (free_row),
                        g_new0 (PlStepRow *, timeline->last + 1) };
  list->by_step[0] = add_row (list, NULL, PL_ROW_START, 0);
  for (guint i = 0; i < (filter->steps != NULL ? filter->steps->len : timeline->last); i++) {
    guint step = filter->steps != NULL ? g_array_index (filter->steps, guint, i) : i + 1;
    if (step <= filter->last && pl_timeline_matches (timeline, step, (const char *const *) words))
      add_step (list, groups, step);
  }
  for (guint i = 0; i < list->top->len; i++)
    if (((PlStepRow *) list->top->pdata[i])->kind == PL_ROW_RUN)
      finish_run (list, list->top->pdata[i], words[0] != NULL || filter->steps != NULL);
  pl_step_list_update (list);
  return list;
}

void
pl_step_list_free (PlStepList *list)
{
  g_ptr_array_unref (list->rows);
  g_ptr_array_unref (list->top);
  g_free (list->by_step);
  g_free (list);
}

static void
list_row (gpointer data, gpointer rows)
{
  const PlStepRow *row = data;

  g_ptr_array_add (rows, data);
  if (row->children != NULL && row->is_open)
    g_ptr_array_foreach (row->children, list_row, rows);
}

void
pl_step_list_update (PlStepList *list)
{
  g_ptr_array_set_size (list->rows, 0);
  g_ptr_array_foreach (list->top, list_row, list->rows);
}

PlStepRow *
pl_step_list_find (const PlStepList *list, guint step)
{
  return list->by_step[step];
}

guint
pl_step_list_next (const PlStepList *list, guint step)
{
  if (list->n_listed == 0)
    return 0;
  do
    step = step % list->timeline->last + 1;
  while (list->by_step[step] == NULL);
  return step;
}

const char *
pl_step_list_place (const PlStepList *list, PlStepRow *group)
{
  if (group->place == NULL) {
    g_autoptr (GPtrArray) scopes = g_ptr_array_sized_new (group->count);
    for (guint i = 0; i < group->count; i++)
      g_ptr_array_add (scopes, (gpointer) list->timeline->steps[((PlStepRow *) group->children->pdata[i])->step].scope);
    group->place = pl_summarise_scopes (scopes);
  }
  return group->place;
}
