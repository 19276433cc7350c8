/* Opening files of any kind: models and lessons take the window over, and the rest join the model that is open. */
#include "ui/window/window-private.h"

#include "core/formats/file.h"
#include "ui/model/costs.h"
#include "ui/model/file-kinds.h"

static gboolean
is_one (char **paths, const char *extension)
{
  return paths != NULL && paths[1] == NULL && pl_path_has_extension (paths[0], extension);
}

static gboolean
refuse (GError **error, const char *path, const char *why)
{
  g_autofree char *name = g_path_get_basename (path);
  return pl_fail (error, PL_ERROR_INVALID, "%s %s", name, why);
}

static gboolean
can_open (const PlDocument *document, const PlSortedFiles *files, GError **error)
{
  char **const *paths = files->paths;
  char **for_pipeline = paths[PL_FILE_RULES] != NULL ? paths[PL_FILE_RULES] : paths[PL_FILE_EDITS];

  if (paths[PL_FILE_LESSON] != NULL)
    return files->count == 1 || refuse (error, paths[PL_FILE_LESSON][0], "is a lesson. Open it by itself.");
  if (paths[PL_FILE_PROFILE] != NULL)
    return (files->count == 1 && pl_document_is_ready (document))
           || refuse (error, paths[PL_FILE_PROFILE][0],
                      "holds no model. To use it as a profile, open it after its model.");
  if (paths[PL_FILE_MODEL] != NULL)
    return TRUE;
  if (paths[PL_FILE_WEIGHTS] != NULL)
    return refuse (error, paths[PL_FILE_WEIGHTS][0], "holds only the weights of a model. Open the model’s .onnx file.");
  if (document->replica == NULL && paths[PL_FILE_INPUTS] != NULL)
    return refuse (error, paths[PL_FILE_INPUTS][0], "holds no model. To use it as inputs, open a model first.");
  if (document->replica == NULL && paths[PL_FILE_EDITS] != NULL)
    return refuse (error, paths[PL_FILE_EDITS][0], "holds no model. To use it as edits, open a model first.");
  if (pl_document_is_series (document) && for_pipeline != NULL)
    return refuse (error, for_pipeline[0], "needs a single model, and this window compares several.");
  return TRUE;
}

static gboolean
add_to_options (PlOptions *options, const PlSortedFiles *files, GError **error)
{
  for (char **path = files->paths[PL_FILE_RULES]; path != NULL && *path != NULL; path++)
    pl_options_append (&options->rules, *path);
  for (char **path = files->paths[PL_FILE_EDITS]; path != NULL && *path != NULL; path++)
    if (!pl_options_parse (options, (const char *[]){ "--edits", *path, NULL }, error))
      return FALSE;
  return TRUE;
}

static void
open_models (PlWindow *self, const PlSortedFiles *files, const PlOptions *options, const PlCheckSetup *given)
{
  char **models = files->paths[PL_FILE_MODEL];
  PlCheckSetup setup = given != NULL ? pl_check_setup_copy (given) : (PlCheckSetup){ NULL };

  for (char **path = files->paths[PL_FILE_INPUTS]; path != NULL && *path != NULL; path++)
    pl_options_append (&setup.inputs, *path);
  if (is_one (models, PL_NOTATION_SUFFIX))
    pl_text_pane_load (self->text, PL_TEXT_GRAPH, models[0]);
  self->is_leaving_lesson = TRUE;
  pl_document_open (self->document, &(PlOpening){ (const char *const *) models, .options = options, .setup = setup });
  g_strfreev (setup.inputs);
}

/* Rules that come without any model get a graph to type. One file of them in the notation opens in the text pane, which
 * hands it to the passes. */
static void
join_model (PlWindow *self, const PlSortedFiles *files, PlOptions *options, const PlCheckSetup *setup)
{
  if (is_one (files->paths[PL_FILE_RULES], ".rules"))
    g_clear_pointer (&options->rules, g_strfreev);
  if (self->document->replica == NULL) {
    pl_text_pane_start_graph (self->text, pl_text_template (PL_TEXT_GRAPH), options, setup);
  } else {
    self->shows_welcome = FALSE;
    pl_document_set_problem (self->document, NULL);
    if (options->rules != NULL || options->edits != NULL)
      pl_document_add_options (self->document, options);
    if (files->paths[PL_FILE_INPUTS] != NULL)
      pl_document_use_inputs (self->document, (const char *const *) files->paths[PL_FILE_INPUTS]);
    if (files->paths[PL_FILE_PROFILE] != NULL)
      pl_document_use_runtime_profile (self->document, files->paths[PL_FILE_PROFILE][0]);
  }
  if (is_one (files->paths[PL_FILE_RULES], ".rules"))
    pl_text_pane_load (self->text, PL_TEXT_RULES, files->paths[PL_FILE_RULES][0]);
}

/* Whether the user is being asked about unsaved work. The files are opened again once that is settled. */
static gboolean
asks_first (PlWindow *self, const PlSortedFiles *files, const char *const *paths)
{
  g_autoptr (GVariant) again = g_variant_ref_sink (g_variant_new_bytestring_array (paths, -1));

  if (files->paths[PL_FILE_MODEL] != NULL || files->paths[PL_FILE_LESSON] != NULL)
    return pl_window_ask_about_edits (self, "win.open-paths", again)
           || !pl_text_pane_may_drop (self->text, PL_TEXT_GRAPH, "win.open-paths", again);
  return is_one (files->paths[PL_FILE_RULES], ".rules")
         && !pl_text_pane_may_drop (self->text, PL_TEXT_RULES, "win.open-paths", again);
}

void
pl_window_open (PlWindow *self, const char *const *paths, const PlOptions *options, const PlCheckSetup *setup)
{
  if (paths == NULL || paths[0] == NULL) {
    pl_window_show_welcome (self);
    return;
  }
  g_auto (PlSortedFiles) files = pl_files_sort (paths);
  g_autoptr (PlOptions) all = options != NULL ? pl_options_copy (options) : pl_options_new ();
  g_autoptr (GError) error = NULL;

  if (!can_open (self->document, &files, &error) || !add_to_options (all, &files, &error))
    pl_document_set_problem (self->document, error->message);
  else if (asks_first (self, &files, paths))
    return;
  else if (files.paths[PL_FILE_LESSON] != NULL)
    pl_lesson_panel_open (self->lesson, files.paths[PL_FILE_LESSON][0]);
  else if (files.paths[PL_FILE_MODEL] != NULL)
    open_models (self, &files, all, setup);
  else
    join_model (self, &files, all, setup);
}
