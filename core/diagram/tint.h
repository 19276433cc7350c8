/* Colours the boxes of a scene by an amount, such as the time that their nodes take. */
#pragma once

#include "core/diagram/scene.h"
#include "core/graph/amount.h"

typedef enum {
  PL_SCALE_LINEAR,
  PL_SCALE_DECIBELS, /* the 30 dB up to the largest amount */
  PL_SCALE_ANY,      /* for faults, of which one must show beside millions: logarithmic from 1, in the middle */
} PlScale;

typedef struct {
  PlScene *scene;
  PlUnit unit;
  PlScale scale;
  char *title, *note; /* for the legend, fit to show; the note may be empty */
  double *amounts;    /* by box; NAN where there is none */
  double most;        /* the top of the scale; 0 if no amount is positive */

  /*< private >*/
  gboolean *is_outer; /* by box: a folded scope that lies outside the innermost open ones */
  double most_inner, most_outer;
} PlTint;

PlTint *pl_tint_new (PlScene *scene, PlUnit unit, PlScale scale, const char *title, const char *note);
/* Accepts NULL. */
void pl_tint_free (PlTint *tint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlTint, pl_tint_free)

/* Adds to the box that shows a node, which may be a folded scope. FALSE if none does. */
gboolean pl_tint_add (PlTint *tint, guint node_id, double amount);

/* The amount that gives a box its colour. On a linear scale, a box of repeated layers goes by one of them, since the
 * sum of eighty would leave all else pale. A fault must show even if only one of them has it. */
double pl_tint_weight (const PlTint *tint, const PlBox *box);

/* Where an amount lies on the scale of colours, from 0 to 1, and the inverse. */
double pl_tint_level (const PlTint *tint, double amount);
double pl_tint_amount_at (const PlTint *tint, double level);
/* That amount for a legend, with “≥” at the top if some boxes lie beyond it. */
PlAmountText pl_tint_label (const PlTint *tint, double level);
/* As 0xRRGGBB, for a legend among widgets. */
guint32 pl_tint_colour_at (double level, gboolean dark);
