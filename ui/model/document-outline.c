/* The scope that the user is in, and the outline around it. */
#include "ui/model/document-private.h"

#include <string.h>

typedef struct {
  guint graph;
  char *scope;
  GHashTable *toggled;
} OutlineRequest;

static void
free_request (gpointer data)
{
  OutlineRequest *request = data;
  g_free (request->scope);
  g_hash_table_unref (request->toggled);
  g_free (request);
}

static gboolean
list_rows (PlJob *job, GError **error)
{
  const OutlineRequest *request = job->input;
  job->output = pl_outline_new (job->replica, job->range.to, request->graph, request->scope, request->toggled);
  return TRUE;
}

static void
finish_listing (PlJob *job, gpointer data)
{
  PlDocument *self = data;

  if (job->output == NULL)
    return;
  g_clear_pointer (&self->navigation->outline, g_array_unref);
  self->navigation->outline = g_steal_pointer (&job->output);
  pl_document_changed (self, PL_CHANGED_OUTLINE);
}

static const PlJobType listing = {
  PL_LANE_VIEW, NULL, FALSE, list_rows, finish_listing, free_request, (GDestroyNotify) g_array_unref
};

static void
copy_choice (gpointer key, gpointer choice, gpointer copy)
{
  g_hash_table_insert (copy, g_strdup (key), choice);
}

void
pl_document_follow_outline (PlDocument *self)
{
  const PlNavigation *navigation = self->navigation;

  if (!navigation->wants_outline || self->picture == NULL || pl_document_is_drawing (self))
    return;
  OutlineRequest request = { pl_picture_graph (self->picture), g_strdup (navigation->scope),
                             g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
  g_hash_table_foreach (navigation->toggled, copy_choice, request.toggled);
  pl_document_start (self, &listing, self->replica, g_memdup2 (&request, sizeof request));
}

static gboolean
is_collapsed_around (gpointer key, gpointer choice, gpointer current)
{
  return choice == NULL && g_str_has_prefix (current, key) && strcmp (current, key) != 0;
}

void
pl_document_set_scope (PlDocument *self, const char *scope)
{
  PlNavigation *navigation = self->navigation;

  if (strcmp (navigation->scope, scope) == 0)
    return;
  g_free (navigation->scope);
  navigation->scope = g_strdup (scope);
  g_autofree char *key = pl_outline_key (pl_picture_graph (self->picture), scope);
  g_hash_table_foreach_remove (navigation->toggled, is_collapsed_around, key);
  pl_document_changed (self, PL_CHANGED_SCOPE);
  pl_document_follow_outline (self);
}

void
pl_document_want_outline (PlDocument *self, gboolean wanted)
{
  self->navigation->wants_outline = wanted;
  pl_document_follow_outline (self);
}

void
pl_document_toggle_outline (PlDocument *self, const PlOutlineRow *row)
{
  g_hash_table_insert (self->navigation->toggled, g_strdup (row->key), GINT_TO_POINTER (!row->is_expanded));
  pl_document_follow_outline (self);
}

void
pl_document_keep_expanded (PlDocument *self, const PlOutlineRow *row)
{
  g_hash_table_insert (self->navigation->toggled, g_strdup (row->key), GINT_TO_POINTER (TRUE));
}
