#include "ui/model/spread.h"

#include <math.h>

enum { STRIDE = 1 << 20 };

static gboolean
goes_on (const PlProgress *progress, gsize index, GError **error)
{
  return index % STRIDE != 0 || pl_progress_step (progress, "", -1, error);
}

static gboolean
measure_range (const PlTensor *tensor, PlSpread *spread, const PlProgress *progress, GError **error)
{
  long double sum = 0;

  *spread = (PlSpread){ INFINITY, -INFINITY };
  for (gsize i = 0; tensor != NULL && i < tensor->count; i++) {
    double value = pl_tensor_get (tensor, i);
    if (!goes_on (progress, i, error))
      return FALSE;
    if (!isfinite (value)) {
      spread->n_others++;
      continue;
    }
    spread->least = MIN (spread->least, value);
    spread->most = MAX (spread->most, value);
    spread->n_finite++;
    sum += value;
  }
  spread->mean = (double) (sum / MAX (spread->n_finite, 1));
  return TRUE;
}

gboolean
pl_spread_measure (const PlTensor *const tensors[2], PlSpread spreads[2], const PlProgress *progress, GError **error)
{
  if (!measure_range (tensors[0], &spreads[0], progress, error)
      || !measure_range (tensors[1], &spreads[1], progress, error))
    return FALSE;
  /* Halved, so that the widest range of an f64 does not overflow. */
  double least = MIN (spreads[0].least, spreads[1].least) / 2,
         width = MAX (spreads[0].most, spreads[1].most) / 2 - least;

  for (guint t = 0; t < 2; t++) {
    for (gsize i = 0; tensors[t] != NULL && i < tensors[t]->count; i++) {
      double value = pl_tensor_get (tensors[t], i), place = width > 0 ? (value / 2 - least) / width : 0.5;
      if (!goes_on (progress, i, error))
        return FALSE;
      if (isfinite (value))
        spreads[t].bins[MIN ((guint) (place * PL_N_BINS), PL_N_BINS - 1)]++;
    }
  }
  return TRUE;
}

static void
append_number (GString *text, const char *prefix, double number)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  g_string_append_printf (text, "%s%s", prefix, g_ascii_formatd (digits, sizeof digits, "%.4g", number));
}

char *
pl_spread_describe (const PlSpread *spread)
{
  GString *text = g_string_new (NULL);

  if (spread->n_finite > 0)
    append_number (text, spread->least == spread->most ? "all " : "", spread->least);
  if (spread->least < spread->most) {
    append_number (text, " to ", spread->most);
    append_number (text, ", mean ", spread->mean);
  }
  if (spread->n_others > 0)
    g_string_append_printf (text, "%s%'" G_GSIZE_FORMAT " not finite", text->len > 0 ? "; " : "", spread->n_others);
  return g_string_free (text, FALSE);
}
