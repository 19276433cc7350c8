#include "core/diagram/draw.h"

#include "core/diagram/export.h"
#include "core/diagram/layout.h"
#include "core/formats/file.h"

gboolean
pl_model_draw (const PlModel *model, const char *scope, const char *path, const PlProgress *progress, GError **error)
{
  g_autoptr (PlSnapshot) snapshot = pl_snapshot_new (model->graph);
  g_autoptr (PlView) view = pl_view_new ();
  g_autoptr (PlLayout) layout = pl_layout_new ();

  if (!pl_scene_can_export (path, error) || !pl_model_is_spared (model, path, error)
      || (scope != NULL && (view->scope = pl_snapshot_find_scope (snapshot, scope, error)) == NULL))
    return FALSE;
  if (scope == NULL)
    pl_view_fold_large (view, snapshot);

  g_autoptr (PlScene) scene = pl_layout_scene (layout, NULL, snapshot, view, progress, error);
  return scene != NULL && pl_scene_export (scene, &(PlPaint){ PL_SIDE_BOTH }, path, NULL, error);
}
