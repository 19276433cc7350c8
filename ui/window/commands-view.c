/* Selecting, folding, zooming, and the ways to show a change. */
#include "ui/window/commands-private.h"

#define ZOOM_STEP 1.3

static const char *const modes[] = { "overlay", "split", "before", "after", "plain", NULL };
static const char *const focuses[] = { "all", "changes", "selection", NULL };

static void
select_node (PlWindow *self, GVariant *parameter)
{
  PlNodeRef node;
  g_variant_get (parameter, "(uu)", &node.file, &node.id);
  pl_document_select (self->document, node, PL_AIM_SELECTION);
}

static void
set_mode (PlWindow *self, GVariant *mode)
{
  pl_document_set_mode (self->document, index_of (modes, mode, PL_MODE_OVERLAY));
}

static void
set_focus (PlWindow *self, GVariant *name)
{
  PlFocus focus = index_of (focuses, name, PL_FOCUS_ALL);

  if (focus == PL_FOCUS_SELECTION && self->document->selection.id == PL_NO_NODE)
    pl_window_notify (self, "Select a node first");
  else
    pl_document_set_focus (self->document, focus);
}

static void
show_all (PlWindow *self, GVariant *parameter)
{
  pl_document_set_focus (self->document, PL_FOCUS_ALL);
}

static void
enter (PlWindow *self, GVariant *graph)
{
  pl_document_go_to_scope (self->document, g_variant_get_uint32 (graph), "");
}

static void
go_to_scope (PlWindow *self, GVariant *parameter)
{
  guint graph;
  const char *scope;
  g_variant_get (parameter, "(u^&ay)", &graph, &scope);
  pl_document_go_to_scope (self->document, graph, scope);
}

static void
enter_body (PlWindow *self, GVariant *parameter)
{
  pl_document_select (self->document, self->document->selection, PL_AIM_BODY);
}

static void
leave (PlWindow *self, GVariant *parameter)
{
  const PlPicture *picture = self->document->picture;
  PlNodeRef owner = { picture->files[PL_SIDE_AFTER],
                      g_array_index (picture->trail, PlCrumb, picture->trail->len - 2).owner };
  pl_document_select (self->document, owner, PL_AIM_SELECTION);
}

static void
fold (PlWindow *self, GVariant *scope)
{
  pl_document_fold (self->document, g_variant_get_bytestring (scope), TRUE);
}

static void
unfold (PlWindow *self, GVariant *scope)
{
  pl_document_fold (self->document, g_variant_get_bytestring (scope), FALSE);
}

static void
fold_all (PlWindow *self, GVariant *parameter)
{
  pl_document_fold_all (self->document, TRUE);
}

static void
unfold_all (PlWindow *self, GVariant *parameter)
{
  pl_document_fold_all (self->document, FALSE);
}

static void
isolate (PlWindow *self, GVariant *parameter)
{
  const char *scope = g_variant_get_bytestring (parameter);
  pl_document_isolate (self->document, *scope != '\0' ? scope : NULL);
}

static void
search (PlWindow *self, GVariant *query)
{
  pl_stage_search (self->stage, query != NULL ? text_of (query) : NULL);
}

static void
zoom_in (PlWindow *self, GVariant *parameter)
{
  pl_canvas_zoom_to (canvas_of (self), pl_canvas_zoom (canvas_of (self)) * ZOOM_STEP);
}

static void
zoom_out (PlWindow *self, GVariant *parameter)
{
  pl_canvas_zoom_to (canvas_of (self), pl_canvas_zoom (canvas_of (self)) / ZOOM_STEP);
}

static void
zoom_reset (PlWindow *self, GVariant *parameter)
{
  pl_canvas_zoom_to (canvas_of (self), 1);
}

static void
zoom_fit (PlWindow *self, GVariant *parameter)
{
  pl_canvas_fit (canvas_of (self));
}

static GVariant *
mode_of (const PlDocument *document)
{
  return g_variant_new_string (modes[document->mode]);
}

static GVariant *
focus_of (const PlDocument *document)
{
  return g_variant_new_string (focuses[document->focus]);
}

static GVariant *
folds_repeats (const PlDocument *document)
{
  return g_variant_new_boolean (document->picture != NULL && document->picture->view->fold_repeats);
}

static GVariant *
folds_sizes (const PlDocument *document)
{
  return g_variant_new_boolean (document->picture != NULL && document->picture->view->fold_sizes);
}

const PlCommand pl_view_commands[] = {
  { "select", "s", OPEN | READY, .with_text = pl_document_select_name },
  { "select-node", "(uu)", OPEN, select_node },
  { "mark-pass", "s", OPEN, .with_text = pl_document_mark_pass },
  { "mode", "s", OPEN, set_mode, .state = mode_of },
  { "focus", "s", OPEN, set_focus, .state = focus_of },
  { "show-all", NULL, OPEN, show_all },
  { "enter", "u", OPEN, enter },
  { "go-to-scope", "(uay)", OPEN, go_to_scope },
  { "back", NULL, OPEN | READY | HAS_BACK, .on_document = pl_document_go_back },
  { "forward", NULL, OPEN | READY | HAS_FORWARD, .on_document = pl_document_go_forward },
  { "enter-body", NULL, NODE, enter_body },
  { "leave", NULL, IN_BODY, leave },
  { "fold", "ay", OPEN, fold },
  { "unfold", "ay", OPEN, unfold },
  { "fold-all", NULL, OPEN, fold_all },
  { "unfold-all", NULL, OPEN, unfold_all },
  { "fold-repeats", NULL, OPEN, .on_document = pl_document_toggle_repeats, .state = folds_repeats },
  { "fold-sizes", NULL, OPEN, .on_document = pl_document_toggle_sizes, .state = folds_sizes },
  { "isolate", "ay", OPEN, isolate },
  { "search", NULL, OPEN, search },
  { "search-for", "s", OPEN, search },
  { "zoom-in", NULL, OPEN, zoom_in },
  { "zoom-out", NULL, OPEN, zoom_out },
  { "zoom-reset", NULL, OPEN, zoom_reset },
  { "zoom-fit", NULL, OPEN, zoom_fit },
  { NULL },
};
