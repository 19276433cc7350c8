/* DFT and STFT. A length that is not a power of two becomes a convolution of such a length, by Bluestein's identity
 * 2 j k = j^2 + k^2 - (k - j)^2. */
#include "kernels/nn/families.h"
#include "kernels/nn/work.h"

#include <complex.h>
#include <math.h>

typedef double complex Complex;

typedef struct {
  gsize length, padded;
  Complex *line;           /* what is transformed, with room for `padded` */
  Complex *roots;          /* of unity, the first half of `padded` */
  Complex *chirp, *filter; /* NULL if the length is a power of two */
} Plan;

static void
transform_padded (const Plan *plan, Complex *x)
{
  gsize n = plan->padded;

  for (gsize i = 1, reversed = 0; i < n; i++) {
    gsize bit = n / 2;
    for (; reversed & bit; bit /= 2)
      reversed ^= bit;
    reversed |= bit;
    if (i < reversed) {
      Complex kept = x[i];
      x[i] = x[reversed];
      x[reversed] = kept;
    }
  }
  for (gsize half = 1, step = n / 2; half < n; half *= 2, step /= 2) {
    for (Complex *even = x; even < x + n; even += 2 * half) {
      for (gsize k = 0; k < half; k++) {
        Complex odd = even[half + k] * plan->roots[k * step];
        even[half + k] = even[k] - odd;
        even[k] += odd;
      }
    }
  }
}

static gboolean
plan_init (Plan *plan, PlWork *work, gsize length)
{
  gboolean direct = (length & (length - 1)) == 0;
  gsize padded = direct ? length : (gsize) 2 << g_bit_storage (length);
  Complex *space = pl_work_scratch (work, direct ? 4 : 8, padded);

  if (space == NULL)
    return FALSE;
  *plan = (Plan){ length, padded, space, space + padded };
  for (gsize k = 0; k < padded / 2; k++)
    plan->roots[k] = cexp (-2 * G_PI * k / padded * I);
  if (direct)
    return TRUE;

  plan->chirp = space + 2 * padded;
  plan->filter = memset (space + 3 * padded, 0, padded * sizeof (Complex));
  for (gsize k = 0; k < length; k++) {
    plan->chirp[k] = cexp (-G_PI * (double) (k * k % (2 * length)) / length * I);
    plan->filter[k] = plan->filter[k > 0 ? padded - k : 0] = conj (plan->chirp[k]) / padded;
  }
  transform_padded (plan, plan->filter);
  return TRUE;
}

/* The inverse of a transform is, but for its scale, the conjugate of the transform of the conjugate. */
static void
transform (const Plan *plan)
{
  Complex *x = plan->line;

  for (gsize k = 0; plan->chirp != NULL && k < plan->padded; k++)
    x[k] = k < plan->length ? x[k] * plan->chirp[k] : 0;
  transform_padded (plan, x);
  if (plan->chirp == NULL)
    return;
  for (gsize k = 0; k < plan->padded; k++)
    x[k] = conj (x[k] * plan->filter[k]);
  transform_padded (plan, x);
  for (gsize k = 0; k < plan->length; k++)
    x[k] = conj (x[k]) * plan->chirp[k];
}

/* Signals are real or complex: their last axis has one or two parts. */
static Complex
load (const double *signal, gsize index, gsize parts)
{
  return parts == 1 ? signal[index] : __builtin_complex (signal[2 * index], signal[2 * index + 1]);
}

static void
store (double *signal, gsize index, gsize parts, Complex number)
{
  signal[parts * index] = creal (number);
  if (parts == 2)
    signal[2 * index + 1] = cimag (number);
}

static gboolean
check_parts (PlCall *call, PlDim parts, int least, int most)
{
  return !pl_dim_is_number (parts) || (parts >= least && parts <= most)
         || pl_call_invalid (call, "the signal must be %s",
                             least == 2  ? "complex"
                             : most == 1 ? "real"
                                         : "real or complex");
}

typedef struct {
  gboolean inverse, onesided;
  int axis; /* negative while it is not known */
  PlDim length;
} Dft;

static gboolean
read_dft (PlCall *call, Dft *dft)
{
  int rank = pl_call_rank (call, 0);
  PlDim axis = call->opset < 20 ? pl_call_int (call, "axis", 1) : pl_call_scalar (call, 2, -2);

  *dft = (Dft){ pl_call_int (call, "inverse", 0) != 0, pl_call_int (call, "onesided", 0) != 0, -1 };
  if (!pl_call_check_kind (call, 0, PL_FLOATS) || !pl_call_check_rank (call, 0, 2, PL_MAX_RANK)
      || !check_parts (call, pl_call_size (call, 0, -1), dft->onesided && dft->inverse ? 2 : 1,
                       dft->onesided && !dft->inverse ? 1 : 2))
    return FALSE;
  if (rank < 0 || !pl_dim_is_number (axis) || (dft->axis = pl_call_axis (call, axis, rank)) < 0)
    return call->error == NULL;
  if (dft->axis == rank - 1)
    return pl_call_invalid (call, "the last axis holds the parts of a number, and cannot be transformed");

  PlDim size = pl_call_size (call, 0, dft->axis);
  dft->length = pl_call_scalar (call, 1, dft->onesided && dft->inverse ? pl_dim_mul (pl_dim_sub (size, 1), 2) : size);
  return pl_size_is_below (dft->length, 1) ? pl_call_invalid (call, "the length must be positive")
                                           : call->error == NULL;
}

static PlDim
count_bins (PlDim length, gboolean onesided)
{
  return onesided ? pl_dim_add (pl_dim_div (length, 2), 1) : length;
}

static gboolean
infer_dft (PlCall *call)
{
  PlType y = *pl_call_type (call, 0);
  Dft dft;

  if (!read_dft (call, &dft))
    return FALSE;
  if (dft.axis >= 0)
    y.dims[dft.axis] = count_bins (dft.length, dft.onesided && !dft.inverse);
  else
    pl_call_set_rank (call, &y, y.rank);
  if (y.rank > 0)
    y.dims[y.rank - 1] = dft.onesided && dft.inverse ? 1 : 2;
  return pl_call_give (call, 0, y);
}

static gboolean
run_dft (PlWork *work)
{
  const PlType *x = pl_call_type (work->call, 0), *y = &work->call->outputs[0].type;
  Dft dft;
  Plan plan;

  if (!read_dft (work->call, &dft) || !plan_init (&plan, work, dft.length))
    return FALSE;

  gsize inner = pl_type_span (x, dft.axis + 1, x->rank - 1), lines = pl_type_span (x, 0, dft.axis) * inner,
        given = x->dims[dft.axis], bins = y->dims[dft.axis];
  for (gsize i = 0; i < lines; i++) {
    for (gsize k = 0; k < plan.length; k++) {
      /* The spectrum of a real signal is its own mirror image, conjugated. */
      gboolean mirrored = dft.onesided && dft.inverse && k > plan.length / 2;
      gsize source = mirrored ? plan.length - k : k;
      Complex number = source < given
                           ? load (work->in[0], (i / inner * given + source) * inner + i % inner, x->dims[x->rank - 1])
                           : 0;
      plan.line[k] = dft.inverse != mirrored ? conj (number) : number;
    }
    transform (&plan);
    for (gsize k = 0; k < bins; k++)
      store (work->out[0], (i / inner * bins + k) * inner + i % inner, y->dims[y->rank - 1],
             dft.inverse ? conj (plan.line[k]) / plan.length : plan.line[k]);
  }
  return TRUE;
}

enum { SIGNAL, FRAME_STEP, WINDOW, FRAME_LENGTH };

static PlDim
frame_length (PlCall *call)
{
  PlDim length = pl_call_scalar (
      call, FRAME_LENGTH,
      pl_call_size (call, pl_call_type (call, WINDOW) != NULL ? WINDOW : SIGNAL, pl_call_type (call, WINDOW) == NULL));
  pl_call_shaped (call, WINDOW, &length);
  return length;
}

/* PyTorch leaves out the axis of the parts of a real signal. */
static PlDim
signal_parts (const PlCall *call)
{
  return pl_call_rank (call, SIGNAL) == 2 ? 1 : pl_call_size (call, SIGNAL, 2);
}

static gboolean
infer_stft (PlCall *call)
{
  gboolean onesided = pl_call_int (call, "onesided", 1) != 0;
  PlDim step = pl_call_scalar (call, FRAME_STEP, 1), length = frame_length (call),
        spare = pl_dim_sub (pl_call_size (call, SIGNAL, 1), length);
  PlElem elem = pl_call_type (call, SIGNAL)->elem;

  if (!pl_call_check_kind (call, SIGNAL, PL_FLOATS) || !pl_call_share_elem (call, WINDOW, &elem)
      || !pl_call_check_rank (call, SIGNAL, 2, 3) || !check_parts (call, signal_parts (call), 1, onesided ? 1 : 2))
    return FALSE;
  if (pl_size_is_below (step, 1) || pl_size_is_below (length, 1) || pl_size_is_below (spare, 0))
    return pl_call_invalid (call, "the frames must have a positive step and length, and fit into the signal");
  return pl_call_give (call, 0,
                       (PlType){ elem,
                                 4,
                                 { pl_call_size (call, SIGNAL, 0), pl_dim_add (pl_dim_div (spare, step), 1),
                                   count_bins (length, onesided), 2 } });
}

static gboolean
run_stft (PlWork *work)
{
  PlCall *call = work->call;
  const PlDim *y = call->outputs[0].type.dims;
  const double *window = work->in[WINDOW];
  gsize step = pl_call_scalar (call, FRAME_STEP, 1), parts = signal_parts (call);
  Plan plan;

  if (!plan_init (&plan, work, frame_length (call)))
    return FALSE;
  for (gint64 frame = 0; frame < y[0] * y[1]; frame++) {
    gsize first = frame / y[1] * pl_call_size (call, SIGNAL, 1) + frame % y[1] * step;
    for (gsize k = 0; k < plan.length; k++)
      plan.line[k] = load (work->in[SIGNAL], first + k, parts) * (window != NULL ? window[k] : 1);
    transform (&plan);
    memcpy (pl_work_at (work, work->out[0], frame * y[2] * 2), plan.line, y[2] * sizeof (Complex));
  }
  return TRUE;
}

static const PlOp ops[] = {
  { "DFT", NULL, PL_FAMILY_SIGNAL, 0, .roles = "dft_length:size axis:axis", .infer = infer_dft,
    PL_IN_DOUBLES (run_dft) },
  { "STFT", NULL, PL_FAMILY_SIGNAL, 0, .roles = "frame_step:size frame_length:size", .infer = infer_stft,
    PL_IN_DOUBLES (run_stft) },
};

void
pl_nn_register_fourier (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
