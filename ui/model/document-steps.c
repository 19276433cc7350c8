/* Which steps lie ahead, and which of them touch the selection. */
#include "ui/model/document-private.h"

void
pl_document_hide_steps_ahead (PlDocument *self, gboolean hidden)
{
  if (self->hides_steps_ahead == hidden)
    return;
  self->hides_steps_ahead = hidden;
  if (self->timeline != NULL)
    pl_document_changed (self, PL_CHANGED_TIMELINE);
}

gboolean
pl_document_may_have_steps_ahead (const PlDocument *self)
{
  return self->hides_steps_ahead || self->range.to < self->timeline->last;
}

guint
pl_document_last_shown_step (const PlDocument *self)
{
  return self->hides_steps_ahead ? self->range.to : self->timeline->last;
}

static gint
compare_steps (gconstpointer a, gconstpointer b)
{
  return (*(const guint *) a > *(const guint *) b) - (*(const guint *) a < *(const guint *) b);
}

GArray *
pl_document_touching_steps (const PlDocument *self)
{
  GArray *steps = g_array_new (FALSE, FALSE, sizeof (guint));
  guint kept = 0;

  pl_timeline_add_touches (self->timeline, self->selection.id, steps);
  for (guint i = 0; i < self->also_selected->len; i++)
    pl_timeline_add_touches (self->timeline, g_array_index (self->also_selected, guint, i), steps);
  g_array_sort (steps, compare_steps);
  for (guint i = 0, *step = (guint *) steps->data; i < steps->len; i++)
    if (step[i] <= pl_document_last_shown_step (self) && (kept == 0 || step[i] != step[kept - 1]))
      step[kept++] = step[i];
  return g_array_set_size (steps, kept);
}

guint
pl_document_find_touch (const PlDocument *self, gboolean backwards)
{
  g_autoptr (GArray) steps = pl_document_touching_steps (self);
  gboolean shows_one = self->range.from + 1 == self->range.to;

  for (guint i = 0; i < steps->len; i++) {
    guint step = g_array_index (steps, guint, backwards ? steps->len - 1 - i : i);
    if (backwards ? step + shows_one <= self->range.to : step > self->range.to)
      return step;
  }
  return 0;
}
