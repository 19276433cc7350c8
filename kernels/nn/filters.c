/* The tapering windows and the mel filter bank that go with a Fourier transform. */
#include "kernels/nn/families.h"
#include "kernels/nn/work.h"

#include <math.h>

enum { HANN, HAMMING, BLACKMAN };
enum { N_BANDS, DFT_LENGTH, SAMPLE_RATE, LOWER_EDGE, UPPER_EDGE };

static PlDim
read_size (PlCall *call, guint index)
{
  PlDim size = pl_call_scalar (call, index, 0);
  if (pl_size_is_below (size, 0))
    pl_call_invalid (call, "input %u is negative", index);
  return size;
}

static PlElem
read_elem (PlCall *call)
{
  PlElem elem = pl_call_count (call, "output_datatype", PL_F32, 1);
  if (elem == PL_BOOL)
    pl_call_invalid (call, "the output_datatype cannot be bool");
  return elem;
}

static gboolean
infer_taper (PlCall *call)
{
  return pl_call_give (call, 0, (PlType){ read_elem (call), 1, { read_size (call, 0) } });
}

static gboolean
taper (PlWork *work)
{
  static const double terms[][3] = {
    [HANN] = { 0.5, 0.5, 0 }, [HAMMING] = { 25.0 / 46, 21.0 / 46, 0 }, [BLACKMAN] = { 0.42, 0.5, 0.08 }
  };
  const double *a = terms[pl_call_variant (work->call)];
  gsize count = work->call->results[0]->count, period = count - (pl_call_int (work->call, "periodic", 1) == 0);
  double *y = work->out[0];

  for (gsize i = 0; i < count; i++) {
    double angle = 2 * G_PI * i / period;
    y[i] = a[0] - a[1] * cos (angle) + a[2] * cos (2 * angle);
  }
  return TRUE;
}

static gboolean
infer_mel (PlCall *call)
{
  read_size (call, SAMPLE_RATE);
  for (guint i = LOWER_EDGE; i <= UPPER_EDGE; i++)
    if (!pl_call_check_kind (call, i, PL_FLOATS) || !pl_call_check_single (call, i))
      return FALSE;
  return pl_call_give (
      call, 0,
      (PlType){ read_elem (call),
                2,
                { pl_dim_add (pl_dim_div (read_size (call, DFT_LENGTH), 2), 1), read_size (call, N_BANDS) } });
}

/* The bin of the spectrum at which band `index` starts, the band before peaks, and the one before that ends. */
static double
band_edge (const PlWork *work, gint64 index)
{
  double numbers[UPPER_EDGE + 1];
  for (int i = 0; i <= UPPER_EDGE; i++)
    numbers[i] = pl_work_get (work, work->in[i], 0);

  /* Mels are proportional to log (1 + hertz / 700). */
  double low = log1p (numbers[LOWER_EDGE] / 700), high = log1p (numbers[UPPER_EDGE] / 700);
  double hertz = 700 * expm1 (low + index * (high - low) / (numbers[N_BANDS] + 2));
  return floor ((numbers[DFT_LENGTH] + 1) * hertz / numbers[SAMPLE_RATE]);
}

static gboolean
mel (PlWork *work)
{
  gint64 bins = work->call->outputs[0].type.dims[0], bands = work->call->outputs[0].type.dims[1];
  double *y = work->out[0];

  work->rows->fill (y, bins * bands, 0);
  for (gint64 band = 0; band < bands; band++) {
    double start = band_edge (work, band), peak = band_edge (work, band + 1), end = band_edge (work, band + 2);

    if (!(start >= 0 && start <= peak && peak <= end && peak < bins && end <= bins))
      return pl_call_invalid (work->call, "the edges must rise, from zero to half the sample rate");
    for (gint64 bin = (gint64) start; bin <= peak || bin < end; bin++)
      y[bin * bands + band] = bin < peak ? (bin - start) / (peak - start) : bin > peak ? (end - bin) / (end - peak) : 1;
  }
  return TRUE;
}

#define TAPER(name, kind)                                                                                              \
  {                                                                                                                    \
    name, NULL, PL_FAMILY_SIGNAL, .roles = "size:size", .infer = infer_taper, PL_IN_DOUBLES (taper, .variant = (kind)) \
  }

static const PlOp ops[] = {
  TAPER ("HannWindow", HANN),
  TAPER ("HammingWindow", HAMMING),
  TAPER ("BlackmanWindow", BLACKMAN),
  { "MelWeightMatrix", NULL, PL_FAMILY_SIGNAL, 0, .roles = "num_mel_bins:size dft_length:size", .infer = infer_mel,
    PL_IN_DOUBLES (mel) },
};

void
pl_nn_register_filters (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
