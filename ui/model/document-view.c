/* Stepping, selecting and folding: whatever leads to a new picture. */
#include "ui/model/document-private.h"

#include <string.h>

/* A picture that has been under way for less than this is let finish, so that scrubbing shows the steps that it passes.
 */
enum { PATIENCE_MS = 250 };

static gboolean
draw (PlJob *job, GError **error)
{
  job->output = pl_picture_new (job->replica, job->range, job->node, job->input, &job->progress, error);
  return job->output != NULL;
}

static void start_drawing (PlDocument *self);

static void
finish_drawing (PlJob *job, gpointer data)
{
  PlDocument *self = data;
  gboolean is_latest = !self->needs_picture;

  if (!pl_document_failed (self, job)) {
    g_clear_pointer (&self->picture, pl_picture_free);
    self->picture = g_steal_pointer (&job->output);
    self->has_old_picture = FALSE;
  } else if (self->has_old_picture) {
    /* What is exported or done next must not differ from what is shown. */
    g_clear_pointer (&self->picture, pl_picture_free);
    g_clear_pointer (&self->details, pl_details_free);
    pl_document_changed (self, PL_CHANGED_PICTURE | PL_CHANGED_DETAILS);
    return;
  }

  /* After a cancel, this goes back to what is shown. */
  if (is_latest) {
    self->range = self->picture->range;
    self->request.graph = pl_picture_graph (self->picture);
    self->request.aim = PL_AIM_HOLD;
    g_clear_pointer (&self->request.scope, g_free);
    pl_document_arrive (self);
    g_clear_pointer (&self->request.view, pl_view_free);
    self->request.view = pl_view_duplicate (self->picture->view);
    if (job->error == NULL && self->selection.id == job->node.id
        && self->selection.file != self->picture->selection.file) {
      self->selection = self->picture->selection;
      g_array_set_size (self->also_selected, 0);
    }
  } else {
    start_drawing (self);
  }
  pl_document_changed (self, job->error == NULL ? PL_CHANGED_PICTURE : PL_CHANGED_STEP);
  if (is_latest) {
    pl_document_inspect (self);
    pl_document_ask_again (self);
    pl_document_follow_outline (self);
  }
}

static const PlJobType drawing = { PL_LANE_VIEW,
                                   "Laying out",
                                   FALSE,
                                   draw,
                                   finish_drawing,
                                   (GDestroyNotify) pl_picture_request_free,
                                   (GDestroyNotify) pl_picture_free };

static void
start_drawing (PlDocument *self)
{
  PlPictureRequest *request = g_memdup2 (&self->request, sizeof (PlPictureRequest));

  request->view = request->view != NULL ? pl_view_duplicate (request->view) : NULL;
  request->scope = g_strdup (request->scope);
  request->shown_graph = self->picture != NULL ? pl_picture_graph (self->picture) : PL_MAIN_GRAPH;
  request->focus = self->focus;
  request->plain = self->mode == PL_MODE_PLAIN;
  self->needs_picture = FALSE;
  pl_document_start (self, &drawing, self->replica, request);
}

void
pl_document_redraw (PlDocument *self, PlAim aim)
{
  const PlJob *current = pl_jobs_find (self->jobs, &drawing);

  if (self->replica == NULL)
    return;
  if (aim != PL_AIM_HOLD)
    self->request.aim = aim;
  self->needs_picture = TRUE;
  if (current == NULL || pl_job_age (current) > PATIENCE_MS)
    start_drawing (self);
}

PlRange
pl_range_of_step (guint step)
{
  return (PlRange){ step - (step > 0), step };
}

/* A scope that was opened to show the selection stays open once the user steps on from there, since the node may go. */
static void
keep_selection_open (PlDocument *self)
{
  const PlBox *box = self->picture != NULL ? pl_picture_find (self->picture, self->selection) : NULL;

  if (box == NULL || box->kind == PL_BOX_SCOPE || self->request.view == NULL || self->focus == PL_FOCUS_SELECTION
      || pl_document_is_series (self))
    return;
  pl_view_reveal (self->request.view, self->picture->snapshot, self->selection.id);
  if (self->picture->before != NULL)
    pl_view_reveal (self->request.view, self->picture->before, self->selection.id);
}

void
pl_document_go (PlDocument *self, PlRange range, PlAim aim)
{
  gboolean has_selection = self->selection.id != PL_NO_NODE;

  range.to = MIN (range.to, self->timeline->last);
  range.from = pl_document_is_series (self) ? pl_range_of_step (range.to).from : MIN (range.from, range.to);
  if (pl_document_is_series (self) && range.to != self->range.to) {
    self->request.graph = PL_MAIN_GRAPH;
    aim = aim == PL_AIM_HOLD && has_selection ? PL_AIM_SELECTION : aim;
  }
  keep_selection_open (self);
  self->range = range;
  self->request.reveals = self->is_touched = TRUE;
  pl_document_redraw (self, aim == PL_AIM_HOLD && !has_selection && range.from < range.to ? PL_AIM_CHANGE : aim);
  pl_document_changed (self, PL_CHANGED_STEP);
}

/* ---- The selection ---- */

/* Whether the picture may show the node only as a size in the box of its reader. */
static gboolean
may_be_hidden (const PlPicture *picture, PlNodeRef node)
{
  const PlBox *box = picture != NULL && picture->shown->fold_sizes ? pl_picture_find (picture, node) : NULL;
  return box != NULL && box->kind == PL_BOX_OPERATOR && pl_box_face (box, PL_SIDE_AFTER)->node_id != node.id;
}

void
pl_document_set_selection (PlDocument *self, PlNodeRef node)
{
  /* A script, or a link from before other files were opened, may name any file. */
  self->selection = self->replica != NULL && node.file < self->replica->source->models->len ? node : PL_NO_NODE_REF;
  self->value = PL_NO_VALUE_REF;
  g_array_set_size (self->also_selected, 0);
}

void
pl_document_select (PlDocument *self, PlNodeRef node, PlAim aim)
{
  if (aim != PL_AIM_HOLD)
    pl_document_remember (self, FALSE);
  pl_document_set_selection (self, node);
  node = self->selection;
  self->is_touched = TRUE;
  if (self->focus == PL_FOCUS_CHANGES && aim == PL_AIM_SELECTION && self->picture != NULL
      && pl_picture_find (self->picture, node) == NULL)
    self->focus = PL_FOCUS_ALL;
  if (self->focus == PL_FOCUS_SELECTION && node.id == PL_NO_NODE) {
    pl_document_set_focus (self, PL_FOCUS_ALL);
  } else if (aim != PL_AIM_HOLD || self->focus == PL_FOCUS_SELECTION || may_be_hidden (self->picture, node)) {
    self->request.reveals = TRUE;
    pl_document_redraw (self, aim);
  } else if (self->replica != NULL) {
    pl_document_inspect (self);
  }
  pl_document_changed (self, PL_CHANGED_SELECTION);
}

static gboolean
look_up (PlJob *job, GError **error)
{
  const PlNode *node = pl_session_find_node (pl_replica_seek (job->replica, job->range.to), job->input, error);
  job->node =
      (PlNodeRef){ pl_source_file_of (job->replica->source, job->range.to), node != NULL ? node->id : PL_NO_NODE };
  return node != NULL;
}

static void
finish_looking_up (PlJob *job, gpointer self)
{
  if (job->error != NULL)
    pl_document_notify (self, "%s", job->error->message);
  else
    pl_document_select (self, job->node, PL_AIM_SELECTION);
}

static const PlJobType looking_up = { PL_LANE_VIEW, NULL, FALSE, look_up, finish_looking_up, g_free };

void
pl_document_select_name (PlDocument *self, const char *name)
{
  pl_document_start (self, &looking_up, self->replica, g_strdup (name));
}

gboolean
pl_document_is_drawing (const PlDocument *self)
{
  return pl_jobs_find (self->jobs, &drawing) != NULL || pl_jobs_find (self->jobs, &looking_up) != NULL;
}

void
pl_document_toggle_selected (PlDocument *self, PlNodeRef node)
{
  GArray *others = self->also_selected;
  guint place = 0;

  if (self->selection.id == PL_NO_NODE || self->selection.file != node.file) {
    pl_document_select (self, node, PL_AIM_HOLD);
    return;
  }
  while (place < others->len && g_array_index (others, guint, place) != node.id)
    place++;
  if (place < others->len)
    g_array_remove_index (others, place);
  else if (node.id != self->selection.id)
    g_array_append_val (others, node.id);
  pl_document_changed (self, PL_CHANGED_SELECTION);
}

void
pl_document_mark_pass (PlDocument *self, const char *pass)
{
  char *copy = g_strdup (pass);
  g_free (self->marked_pass);
  self->marked_pass = copy;
  pl_document_changed (self, PL_CHANGED_SELECTION);
}

const PlVerdict *
pl_document_marked_verdict (const PlDocument *self)
{
  for (guint i = 0; self->details != NULL && self->selection.id != PL_NO_NODE && i < self->details->verdicts->len;
       i++) {
    const PlVerdict *verdict = self->details->verdicts->pdata[i];
    if (g_strcmp0 (verdict->pass, self->marked_pass) == 0)
      return verdict;
  }
  return NULL;
}

/* ---- What is in view ---- */

void
pl_document_set_mode (PlDocument *self, PlMode mode)
{
  gboolean needs_layout = (mode == PL_MODE_PLAIN) != (self->mode == PL_MODE_PLAIN);
  gboolean halves_view = mode == PL_MODE_SPLIT && self->mode != PL_MODE_SPLIT && self->range.from < self->range.to;

  self->mode = mode;
  if (halves_view)
    pl_document_redraw (self, self->selection.id != PL_NO_NODE ? PL_AIM_SELECTION : PL_AIM_CHANGE);
  else if (needs_layout)
    pl_document_redraw (self, PL_AIM_HOLD);
  pl_document_changed (self, PL_CHANGED_SELECTION);
}

PlSide
pl_document_side (const PlDocument *self)
{
  if (self->picture == NULL || !self->picture->scene->is_diff)
    return PL_SIDE_AFTER;
  return self->mode == PL_MODE_OVERLAY                                 ? PL_SIDE_BOTH
         : self->mode == PL_MODE_SPLIT || self->mode == PL_MODE_BEFORE ? PL_SIDE_BEFORE
                                                                       : PL_SIDE_AFTER;
}

guint
pl_document_n_panes (const PlDocument *self)
{
  return self->picture != NULL && self->picture->scene->is_diff && self->mode == PL_MODE_SPLIT ? 2 : 1;
}

void
pl_document_set_focus (PlDocument *self, PlFocus focus)
{
  gboolean at_selection = focus != PL_FOCUS_CHANGES && self->selection.id != PL_NO_NODE;

  pl_document_remember (self, FALSE);
  self->focus = focus;
  self->request.reveals = TRUE;
  pl_document_redraw (self, at_selection                                                  ? PL_AIM_SELECTION
                            : focus == PL_FOCUS_ALL && self->range.from == self->range.to ? PL_AIM_HOLD
                                                                                          : PL_AIM_CHANGE);
}

PlView *
pl_document_copy_view (const PlDocument *self)
{
  if (!self->request.reveals && self->request.view != NULL)
    return pl_view_duplicate (self->request.view);

  PlView *view = pl_view_duplicate (self->focus == PL_FOCUS_SELECTION ? self->picture->view : self->picture->shown);
  g_clear_pointer (&view->partners, g_array_unref);
  g_clear_pointer (&view->rounded, g_hash_table_unref);
  return view;
}

void
pl_document_set_view (PlDocument *self, PlView *view)
{
  g_clear_pointer (&self->request.view, pl_view_free);
  self->request.view = view;
  self->request.reveals = FALSE;
}

/* The user takes over the scopes as they are shown, with those that were opened for one picture. */
static PlView *
take_view (PlDocument *self)
{
  pl_document_remember (self, FALSE);
  pl_document_set_view (self, pl_document_copy_view (self));
  return self->request.view;
}

void
pl_document_redraw_at (PlDocument *self, PlAim aim, const char *scope)
{
  g_free (self->request.scope);
  self->request.scope = g_strdup (scope);
  pl_document_redraw (self, aim);
}

void
pl_document_go_to_scope (PlDocument *self, guint graph, const char *scope)
{
  PlView *view = take_view (self);

  if (graph != pl_picture_graph (self->picture))
    g_clear_pointer (&view->scope, g_free);
  self->request.graph = graph;
  self->focus = PL_FOCUS_ALL;
  self->is_touched = TRUE;
  pl_document_redraw_at (self, PL_AIM_SCOPE, scope);
}

void
pl_document_fold (PlDocument *self, const char *scope, gboolean folded)
{
  if (folded)
    pl_view_set_folded (take_view (self), scope, TRUE);
  else
    pl_picture_open (self->picture, take_view (self), scope);
  pl_document_redraw_at (self, PL_AIM_FOLD, scope);
}

void
pl_document_fold_all (PlDocument *self, gboolean folded)
{
  PlView *view = take_view (self);
  const PlScene *scene = self->picture->scene;

  if (!folded)
    g_hash_table_remove_all (view->folded);
  else
    pl_view_fold_large (view, self->picture->snapshot);
  /* A small model has nothing that must be folded, so its outermost scopes are. */
  gboolean is_small = folded && g_hash_table_size (view->folded) == 0;
  for (guint i = 0; is_small && i < scene->n_frames; i++)
    if (scene->frames[i].depth == 0)
      pl_view_set_folded (view, scene->frames[i].scope, TRUE);
  pl_document_redraw (self, PL_AIM_REFOLD);
}

void
pl_document_toggle_repeats (PlDocument *self)
{
  PlView *view = take_view (self);

  view->fold_repeats = !view->fold_repeats;
  pl_document_redraw (self, PL_AIM_REFOLD);
}

void
pl_document_toggle_sizes (PlDocument *self)
{
  PlView *view = take_view (self);

  view->fold_sizes = !view->fold_sizes;
  pl_document_redraw (self, PL_AIM_REFOLD);
}

void
pl_document_isolate (PlDocument *self, const char *scope)
{
  PlView *view = take_view (self);

  g_free (view->scope);
  view->scope = g_strdup (scope);
  if (scope != NULL)
    pl_picture_open (self->picture, view, scope);
  pl_document_redraw (self, scope != NULL ? PL_AIM_START : PL_AIM_HOLD);
}
