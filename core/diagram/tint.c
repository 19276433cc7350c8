#include "core/diagram/tint.h"

#include "core/graph/text.h"

#include <math.h>

/* Powers of ten on the scale of noise. */
#define DECADES 3

PlTint *
pl_tint_new (PlScene *scene, PlUnit unit, const char *title, const char *note)
{
  PlTint *tint = g_new (PlTint, 1);

  *tint = (PlTint){ pl_scene_ref (scene), unit, pl_text_display (title), pl_text_display (note),
                    g_new (double, scene->n_boxes + 1) };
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
  g_free (tint);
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
  /* Beside infinite noise, the rest must not look as bad. */
  tint->most = fmax (tint->most, isinf (*sum) ? 1 : *sum);
  return TRUE;
}

double
pl_tint_level (const PlTint *tint, double amount)
{
  if (!(amount > 0) || amount >= tint->most)
    return amount > 0;
  return tint->unit == PL_UNIT_NOISE ? fmax (1 + log10 (amount / tint->most) / DECADES, 0) : amount / tint->most;
}

double
pl_tint_amount_at (const PlTint *tint, double level)
{
  return tint->most * (tint->unit == PL_UNIT_NOISE ? pow (10, (level - 1) * DECADES) : level);
}
