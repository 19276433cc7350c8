/* Scenes as files. */
#pragma once

#include "core/diagram/paint.h"

/* Whether `path` ends in .svg, .png, .pdf, .dot, or .json for the geometry; if not, the error says what would do. */
gboolean pl_scene_can_export (const char *path, GError **error);

/* Writes the whole scene, whole or not at all; a diff gets a legend. Of `paint`, the side, palette, shapes and marks
 * count. `*notice`, if asked for, is NULL or a sentence to show and free, as when a picture had to be scaled down. */
gboolean pl_scene_export (const PlScene *scene, const PlPaint *paint, const char *path, char **notice, GError **error);
/* The same for before and after, side by side. The geometry in JSON is that of the first. */
gboolean pl_scene_export_sides (const PlScene *scene, const PlPaint paints[2], const char *path, char **notice,
                                GError **error);
