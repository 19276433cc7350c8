/* Colours the boxes of a scene by an amount, such as the time that their nodes take. */
#pragma once

#include "core/diagram/scene.h"
#include "core/graph/amount.h"

typedef struct {
  PlScene *scene;
  PlUnit unit;
  char *title, *note; /* for the legend, fit to show; the note may be empty */
  double *amounts;    /* by box; NAN where there is none */
  double most;        /* the top of the scale; 0 if no amount is positive */
} PlTint;

PlTint *pl_tint_new (PlScene *scene, PlUnit unit, const char *title, const char *note);
/* Accepts NULL. */
void pl_tint_free (PlTint *tint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlTint, pl_tint_free)

/* Adds to the box that shows a node, which may be a folded scope. FALSE if none does. */
gboolean pl_tint_add (PlTint *tint, guint node_id, double amount);

/* Where an amount lies on the scale of colours, from 0 to 1, and the inverse. The scale is linear up to the largest
 * amount, or for noise spans the worst 30 dB. */
double pl_tint_level (const PlTint *tint, double amount);
double pl_tint_amount_at (const PlTint *tint, double level);
