/* Pictures inside a web page. */
#pragma once

#include "core/diagram/paint.h"

/* The colours that a page's pictures take in a dark theme. */
typedef struct PlSvgTheme PlSvgTheme;

PlSvgTheme *pl_svg_theme_new (void);
void pl_svg_theme_free (PlSvgTheme *theme);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlSvgTheme, pl_svg_theme_free)

/* Appends the scene as an <svg> element in the light palette, with no legend. Its shapes have classes from `theme`. */
void pl_scene_append_svg (const PlScene *scene, const PlPaint *paint, PlSvgTheme *theme, GString *text);
/* Appends the CSS rules that turn all those pictures dark. */
void pl_svg_theme_append_rules (const PlSvgTheme *theme, GString *css);
