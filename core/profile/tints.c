#include "core/profile/tints.h"

static char *
describe_run (const PlProfile *profile, PlMetric metric)
{
  if (metric == PL_METRIC_TIME && profile->unplaced_ms > 0)
    return g_strdup_printf ("in ONNX Runtime, besides %s in kernels that it added",
                            pl_amount_text (profile->unplaced_ms, PL_UNIT_MILLISECONDS).text);
  if (metric == PL_METRIC_TIME && profile->n_runtime_runs > 0)
    return g_strdup ("in ONNX Runtime");

  GString *text = g_string_new (NULL);
  if (metric == PL_METRIC_ERROR)
    g_string_printf (text, "as signal to noise, against %s", profile->reference);
  else if (metric == PL_METRIC_NON_FINITE && profile->first_non_finite.value != NULL)
    g_string_printf (text, "first at %s", profile->first_non_finite.node);
  else if (metric == PL_METRIC_NON_FINITE)
    g_string_assign (text, pl_profile_total (profile).non_finite > 0 ? "none but those of masks" : "none");
  else
    g_string_assign (text, metric == PL_METRIC_TIME ? "of Passlens's own kernels" : "in one run");
  if (*profile->sizes != '\0')
    g_string_append_printf (text, ", with %s", profile->sizes);
  return g_string_free (text, FALSE);
}

const char *
pl_metric_title (PlMetric metric)
{
  static const char *const titles[] = { "Time", "Multiply-adds", "Bytes of results", "Infinities and NaNs",
                                        "Error that each layer adds" };
  return titles[metric];
}

PlTint *
pl_profile_tint (const PlProfile *profile, PlMetric metric, PlScene *scene)
{
  static const PlScale scales[] = { [PL_METRIC_NON_FINITE] = PL_SCALE_ANY, [PL_METRIC_ERROR] = PL_SCALE_DECIBELS };
  const PlProfileRow *rows = (const PlProfileRow *) profile->rows->data;
  g_autofree char *note = describe_run (profile, metric);
  PlTint *tint = pl_tint_new (scene, pl_metric_unit (metric), scales[metric], pl_metric_title (metric), note);

  for (guint r = 0; r < profile->rows->len; r++) {
    double amount = pl_profile_row_amount (&rows[r], metric);
    for (guint shown = r; shown != PL_PROFILE_NONE && !pl_tint_add (tint, rows[shown].node_id, amount);)
      shown = rows[shown].owner;
  }
  return tint;
}
