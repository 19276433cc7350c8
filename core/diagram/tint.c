#include "core/diagram/tint.h"

#include "core/diagram/painter-private.h"
#include "core/graph/text.h"

#include <math.h>

/* Powers of ten on the scale of noise. */
#define DECADES 3

/* Beside a whole layer, each operator of an open one would be pale. */
static gboolean *
find_outer_scopes (const PlScene *scene)
{
  gboolean *is_outer = g_new0 (gboolean, scene->n_boxes + 1);
  guint deepest = 0;

  for (guint i = 0; i < scene->n_frames; i++)
    deepest = MAX (deepest, scene->frames[i].depth);
  for (guint i = 0; i < scene->n_boxes; i++)
    is_outer[i] = scene->boxes[i].kind == PL_BOX_SCOPE && scene->n_frames > 0;
  for (const PlScopeFrame *frame = scene->frames; frame < scene->frames + scene->n_frames; frame++)
    for (guint i = frame->first_box; frame->depth == deepest && i <= frame->last_box; i++)
      is_outer[i] = FALSE;
  return is_outer;
}

PlTint *
pl_tint_new (PlScene *scene, PlUnit unit, PlScale scale, const char *title, const char *note)
{
  PlTint *tint = g_new (PlTint, 1);

  *tint = (PlTint){ pl_scene_ref (scene),
                    unit,
                    scale,
                    pl_text_display (title),
                    pl_text_display (note),
                    g_new (double, scene->n_boxes + 1),
                    .is_outer = find_outer_scopes (scene) };
  for (guint i = 0; i < scene->n_boxes; i++)
    tint->amounts[i] = NAN;
  return tint;
}

void
pl_tint_free (PlTint *tint)
{
  if (tint == NULL)
    return;
  pl_scene_unref (tint->scene);
  g_free (tint->title);
  g_free (tint->note);
  g_free (tint->amounts);
  g_free (tint->is_outer);
  g_free (tint);
}

double
pl_tint_weight (const PlTint *tint, const PlBox *box)
{
  return tint->amounts[box - tint->scene->boxes] / (tint->scale == PL_SCALE_LINEAR ? MAX (box->n_repeats, 1) : 1);
}

gboolean
pl_tint_add (PlTint *tint, guint node_id, double amount)
{
  const PlBox *box = pl_scene_find (tint->scene, PL_SIDE_AFTER, node_id);

  if (box == NULL || box->kind == PL_BOX_STUB)
    return FALSE;
  double *sum = &tint->amounts[box - tint->scene->boxes];
  if (!isnan (amount))
    *sum = fmax (*sum, 0) + amount;
  double *most = tint->scale == PL_SCALE_LINEAR && tint->is_outer[box - tint->scene->boxes] ? &tint->most_outer
                                                                                            : &tint->most_inner;
  /* Beside infinite noise, the rest must not look as bad. */
  *most = fmax (*most, isinf (*sum) ? 1 : pl_tint_weight (tint, box));
  tint->most = tint->most_inner > 0 ? tint->most_inner : tint->most_outer;
  return TRUE;
}

double
pl_tint_level (const PlTint *tint, double amount)
{
  if (!(amount > 0) || amount >= tint->most)
    return amount > 0;
  switch (tint->scale) {
  case PL_SCALE_DECIBELS: return fmax (1 + log10 (amount / tint->most) / DECADES, 0);
  case PL_SCALE_ANY: return (1 + log (amount) / log (tint->most)) / 2;
  default: return amount / tint->most;
  }
}

double
pl_tint_amount_at (const PlTint *tint, double level)
{
  switch (tint->scale) {
  case PL_SCALE_DECIBELS: return tint->most * pow (10, (level - 1) * DECADES);
  case PL_SCALE_ANY: return level < 0.5 || tint->most == 0 ? 0 : round (pow (tint->most, 2 * level - 1));
  default: return tint->most * level;
  }
}

PlAmountText
pl_tint_label (const PlTint *tint, double level)
{
  PlAmountText label = { "" };

  g_strlcat (label.text, level == 1 && tint->most_outer > tint->most ? "≥ " : "", sizeof label.text);
  g_strlcat (label.text, pl_amount_text (pl_tint_amount_at (tint, level), tint->unit).text, sizeof label.text);
  return label;
}

guint32
pl_tint_colour_at (double level, gboolean dark)
{
  return pl_heat_colour (level, dark) >> 8;
}
