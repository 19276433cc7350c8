/* The way from the main graph to where the user is, through scopes and bodies. Each crumb goes there. */
#pragma once

#include "ui/panel.h"

#define PL_TYPE_BREADCRUMB (pl_breadcrumb_get_type ())
G_DECLARE_FINAL_TYPE (PlBreadcrumb, pl_breadcrumb, PL, BREADCRUMB, GtkWidget)

/* The document must have a picture. */
void pl_breadcrumb_show (PlBreadcrumb *self, const PlDocument *document);
