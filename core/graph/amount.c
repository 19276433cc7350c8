#include "core/graph/amount.h"

#include <math.h>

PlAmountText
pl_amount_text (double amount, PlUnit unit)
{
  static const char *const suffixes[][6] = {
    [PL_UNIT_NUMBER] = { "" },
    [PL_UNIT_COUNT] = { "", "k", "M", "G", "T" },
    [PL_UNIT_BYTES] = { " B", " kB", " MB", " GB", " TB" },
    [PL_UNIT_MILLISECONDS] = { " µs", " ms", " s" },
    [PL_UNIT_NOISE] = { " dB" },
  };
  const char *const *suffix = suffixes[unit];
  PlAmountText shown;

  if (isnan (amount))
    return (PlAmountText){ "-" };
  if (unit == PL_UNIT_NOISE && (amount <= 0 || isinf (amount)))
    return amount <= 0 ? (PlAmountText){ "exact" } : (PlAmountText){ "not finite" };

  amount = unit == PL_UNIT_NOISE ? -10 * log10 (amount) : unit == PL_UNIT_MILLISECONDS ? 1000 * amount : amount;
  for (; amount >= 999.5 && suffix[1] != NULL; suffix++)
    amount /= 1000;
  const char *format = unit == PL_UNIT_NOISE ? "%.1f" : fabs (amount) >= 999.5 && fabs (amount) < 1e6 ? "%.0f" : "%.3g";
  g_ascii_formatd (shown.text, sizeof shown.text, format, amount + 0.0);
  g_strlcat (shown.text, *suffix, sizeof shown.text);
  return shown;
}
