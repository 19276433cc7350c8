/* Where the user is in a document, where they have been, and the outline of where they could go.
 *
 * Before a jump, the document's signal "leaving" asks the canvas to fill in a PlViewpoint. */
#pragma once

#include "ui/model/document.h"
#include "ui/model/outline.h"

typedef struct PlPlace PlPlace;

struct PlNavigation {
  char *scope;     /* of the graph in view: where the camera or the selection is */
  GArray *outline; /* of PlOutlineRow; NULL until it is wanted */

  /*< private >*/
  GPtrArray *back, *forward; /* of PlPlace */
  PlPlace *awaited;          /* may be NULL: the one that Back or Forward is on its way to */
  gboolean is_under_way;     /* the picture is still that of a place that has been remembered */
  GHashTable *toggled;       /* as pl_outline_new () takes it */
  gboolean wants_outline;
};

/* ---- document-history.c ---- */

/* Call it before a jump, so that Back returns here. Back keeps to the step in view, unless the jump leads to another.
 */
void pl_document_remember (PlDocument *self, gboolean changes_step);
gboolean pl_document_can_go_back (const PlDocument *self);
gboolean pl_document_can_go_forward (const PlDocument *self);
void pl_document_go_back (PlDocument *self);
void pl_document_go_forward (PlDocument *self);

/* ---- document-outline.c ---- */

/* For the canvas. */
void pl_document_set_scope (PlDocument *self, const char *scope);
/* While wanted, it follows the step and the scope. */
void pl_document_want_outline (PlDocument *self, gboolean wanted);
void pl_document_toggle_outline (PlDocument *self, const PlOutlineRow *row);
void pl_document_keep_expanded (PlDocument *self, const PlOutlineRow *row);
