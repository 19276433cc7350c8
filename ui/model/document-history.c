/* Back and Forward. */
#include "ui/model/document-private.h"

enum { MOST_PLACES = 100 };

struct PlPlace {
  guint graph;
  char *scope;
  PlView *view;
  PlFocus focus;
  PlNodeRef selection;
  PlValueRef value;
  GArray *also_selected;
  PlViewpoint viewpoint;
  PlRange range;
  gboolean has_range; /* it was left for another step */
};

static void
free_place (gpointer data)
{
  PlPlace *place = data;
  g_free (place->scope);
  pl_view_free (place->view);
  g_array_unref (place->also_selected);
  g_free (place);
}

PlNavigation *
pl_navigation_new (void)
{
  PlNavigation *navigation = g_new (PlNavigation, 1);

  *navigation = (PlNavigation){ g_strdup (""), .back = g_ptr_array_new_with_free_func (free_place),
                                .forward = g_ptr_array_new_with_free_func (free_place),
                                .toggled = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
  return navigation;
}

void
pl_navigation_free (PlNavigation *navigation)
{
  g_free (navigation->scope);
  g_clear_pointer (&navigation->outline, g_array_unref);
  g_ptr_array_unref (navigation->back);
  g_ptr_array_unref (navigation->forward);
  g_clear_pointer (&navigation->awaited, free_place);
  g_hash_table_unref (navigation->toggled);
  g_free (navigation);
}

/* Where the user is, or soon will be. NULL on the way to a new place, which they have not seen. */
static PlPlace *
leave (PlDocument *self, gboolean changes_step)
{
  PlNavigation *navigation = self->navigation;
  PlPlace *place = g_steal_pointer (&navigation->awaited);

  if (!navigation->is_under_way) {
    place = g_new (PlPlace, 1);
    *place = (PlPlace){ pl_picture_graph (self->picture),
                        g_strdup (navigation->scope),
                        pl_document_copy_view (self),
                        self->focus,
                        self->selection,
                        self->value,
                        g_array_copy (self->also_selected) };
    g_signal_emit_by_name (self, "leaving", &place->viewpoint);
  }
  if (place != NULL) {
    place->range = self->range;
    place->has_range = changes_step;
  }
  navigation->is_under_way = TRUE;
  return place;
}

void
pl_document_remember (PlDocument *self, gboolean changes_step)
{
  PlNavigation *navigation = self->navigation;
  PlPlace *place = self->picture != NULL ? leave (self, changes_step) : NULL;

  g_ptr_array_set_size (navigation->forward, 0);
  if (place != NULL)
    g_ptr_array_add (navigation->back, place);
  if (navigation->back->len > MOST_PLACES)
    g_ptr_array_remove_index (navigation->back, 0);
}

void
pl_document_arrive (PlDocument *self)
{
  self->navigation->is_under_way = FALSE;
  g_clear_pointer (&self->navigation->awaited, free_place);
}

static void
travel (PlDocument *self, GPtrArray *from, GPtrArray *to)
{
  PlPlace *place = g_ptr_array_steal_index (from, from->len - 1), *left = leave (self, place->has_range);

  if (left != NULL)
    g_ptr_array_add (to, left);
  self->navigation->awaited = place;
  self->selection = place->selection;
  self->value = place->value;
  g_array_append_vals (g_array_set_size (self->also_selected, 0), place->also_selected->data,
                       place->also_selected->len);
  self->focus = place->focus;
  self->range = place->has_range ? place->range : self->range;
  self->request.graph = place->graph;
  self->request.viewpoint = place->viewpoint;
  pl_document_set_view (self, pl_view_duplicate (place->view));
  pl_document_redraw_at (self, PL_AIM_VIEWPOINT, place->scope);
  pl_document_changed (self, PL_CHANGED_SELECTION | (place->has_range ? PL_CHANGED_STEP : 0));
}

gboolean
pl_document_can_go_back (const PlDocument *self)
{
  return self->navigation->back->len > 0;
}

gboolean
pl_document_can_go_forward (const PlDocument *self)
{
  return self->navigation->forward->len > 0;
}

void
pl_document_go_back (PlDocument *self)
{
  travel (self, self->navigation->back, self->navigation->forward);
}

void
pl_document_go_forward (PlDocument *self)
{
  travel (self, self->navigation->forward, self->navigation->back);
}

/* Steps, and the nodes and bodies that passes make, are numbered anew in each run. */
static void
keep_to_loaded (gpointer data, gpointer source)
{
  PlPlace *place = data;
  const PlModel *loaded = ((const PlSource *) source)->models->pdata[place->selection.file];

  place->has_range = FALSE;
  place->value = PL_NO_VALUE_REF;
  g_array_set_size (place->also_selected, 0);
  if (place->graph >= loaded->graphs->len)
    place->graph = PL_MAIN_GRAPH;
  if (place->selection.id >= loaded->nodes->len)
    place->selection = PL_NO_NODE_REF;
  if (place->selection.id == PL_NO_NODE && place->focus == PL_FOCUS_SELECTION)
    place->focus = PL_FOCUS_ALL;
}

void
pl_document_revise_history (PlDocument *self, gboolean is_same_source)
{
  PlNavigation *navigation = self->navigation;

  pl_document_arrive (self);
  if (is_same_source) {
    g_ptr_array_foreach (navigation->back, keep_to_loaded, self->replica->source);
    g_ptr_array_foreach (navigation->forward, keep_to_loaded, self->replica->source);
  } else {
    g_ptr_array_set_size (navigation->back, 0);
    g_ptr_array_set_size (navigation->forward, 0);
    g_hash_table_remove_all (navigation->toggled);
  }
}
