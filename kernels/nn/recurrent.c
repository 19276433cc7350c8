/* RNN, GRU and LSTM. The inputs of all steps are multiplied at once; only the states' products are left for the loop.
 */
#include "kernels/nn/recurrent.h"

#include "kernels/nn/families.h"
#include "kernels/nn/product.h"

#include <math.h>

/* Each is its number of gates. */
enum { RNN = 1, GRU = 3, LSTM = 4 };
enum { X, W, R, BIAS, LENGTHS, FIRST_HIDDEN, FIRST_CELL, PEEPHOLES };
enum { FORWARD, REVERSE, BOTH };

typedef enum {
  RELU,
  TANH,
  SIGMOID,
  AFFINE,
  LEAKY_RELU,
  THRESHOLDED_RELU,
  SCALED_TANH,
  HARD_SIGMOID,
  ELU,
  SOFTSIGN,
  SOFTPLUS
} Function;

typedef struct {
  Function function;
  double alpha, beta;
} Activation;

static const struct {
  const char *name;
  guint n_parameters;
  double alpha, beta;
} functions[] = {
  [RELU] = { "Relu" },
  [TANH] = { "Tanh" },
  [SIGMOID] = { "Sigmoid" },
  [AFFINE] = { "Affine", 2, 1, 0 },
  [LEAKY_RELU] = { "LeakyRelu", 1, 0.01 },
  [THRESHOLDED_RELU] = { "ThresholdedRelu", 1, 1 },
  [SCALED_TANH] = { "ScaledTanh", 2, 1, 1 },
  [HARD_SIGMOID] = { "HardSigmoid", 2, 0.2, 0.5 },
  [ELU] = { "Elu", 1, 1 },
  [SOFTSIGN] = { "Softsign" },
  [SOFTPLUS] = { "Softplus" },
};

typedef struct {
  int gates, direction;
  gboolean batch_first, couples_gates, resets_last, quantizes;
  PlDim steps, batch, inputs, hidden, directions;
  double clip;
  Activation activations[2][3];
} Layer;

/* Parameters are used up in order by the functions that take them. */
static gboolean
read_activations (PlCall *call, Layer *layer)
{
  const PlAttr *names = pl_call_attr (call, "activations", PL_ATTR_STRINGS);
  const PlAttr *alphas = pl_call_attr (call, "activation_alpha", PL_ATTR_FLOATS),
               *betas = pl_call_attr (call, "activation_beta", PL_ATTR_FLOATS);
  guint each = MAX (layer->gates - 1, 1), count = each * layer->directions, n_alphas = 0, n_betas = 0;

  if (names != NULL && names->count != count && !(layer->gates == RNN && names->count == 2))
    return pl_call_invalid (call, "the attribute activations needs %u names", count);
  for (guint i = 0; i < count; i++) {
    guint f = layer->gates != RNN && i % each == 0 ? SIGMOID : TANH;
    if (names != NULL)
      for (f = 0; f < G_N_ELEMENTS (functions) && g_ascii_strcasecmp (functions[f].name, names->strings[i]) != 0;)
        f++;
    if (f == G_N_ELEMENTS (functions))
      return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "the activation \"%s\" is not supported", names->strings[i]);
    layer->activations[i / each][i % each] = (Activation){
      f,
      functions[f].n_parameters > 0 && alphas != NULL && n_alphas < alphas->count ? alphas->floats[n_alphas++]
                                                                                  : functions[f].alpha,
      functions[f].n_parameters > 1 && betas != NULL && n_betas < betas->count ? betas->floats[n_betas++]
                                                                               : functions[f].beta,
    };
  }
  return TRUE;
}

static gboolean
read_layer (PlCall *call, Layer *layer)
{
  *layer = (Layer){
    .gates = pl_call_variant (call),
    .quantizes = call->op == &pl_lstm_quantizing_state,
    .direction = pl_call_choice (call, "direction", "forward reverse bidirectional"),
    .batch_first = pl_call_int (call, "layout", 0) != 0,
    .couples_gates = pl_call_int (call, "input_forget", 0) != 0,
    .resets_last = pl_call_int (call, "linear_before_reset", 0) != 0,
    .steps = PL_DIM_UNKNOWN,
    .batch = PL_DIM_UNKNOWN,
    .inputs = PL_DIM_UNKNOWN,
    .hidden = pl_call_attr (call, "hidden_size", PL_ATTR_INT) != NULL ? pl_call_count (call, "hidden_size", 0, 1)
                                                                      : pl_call_size (call, R, 2),
    .clip = pl_call_float (call, "clip", INFINITY),
  };
  layer->directions = layer->direction == BOTH ? 2 : 1;

  PlDim *directions = &layer->directions, *batch = &layer->batch, *hidden = &layer->hidden,
        width = pl_dim_mul (*hidden, layer->gates);
  if (!(layer->clip > 0))
    return pl_call_invalid (call, "the attribute clip must be positive");
  if (!pl_call_shaped (call, X, layer->batch_first ? batch : &layer->steps, layer->batch_first ? &layer->steps : batch,
                       &layer->inputs))
    return FALSE;
  for (guint i = FIRST_HIDDEN; i <= FIRST_CELL; i++)
    if (!pl_call_shaped (call, i, layer->batch_first ? batch : directions, layer->batch_first ? directions : batch,
                         hidden))
      return FALSE;
  return pl_call_shaped (call, W, directions, &width, &layer->inputs)
         && pl_call_shaped (call, R, directions, &width, hidden)
         && pl_call_shaped (call, BIAS, directions, PL_SIZE (pl_dim_mul (width, 2)))
         && pl_call_shaped (call, LENGTHS, batch)
         && pl_call_shaped (call, PEEPHOLES, directions, PL_SIZE (pl_dim_mul (*hidden, 3)))
         && read_activations (call, layer) && call->error == NULL;
}

/* All outputs have one batch size, even where nothing is known of it. */
static PlDim
name_batch (const PlCall *call, const Layer *layer)
{
  for (guint i = 0; layer->batch == PL_DIM_UNKNOWN && i < call->n_outputs; i++)
    if (pl_call_wants (call, i))
      return pl_dim_anonymous (call->node->outputs[i]->id, layer->batch_first ? 0 : i == 0 ? 2 : 1);
  return layer->batch;
}

static gboolean
infer_layer (PlCall *call)
{
  Layer l;
  if (!pl_call_same_elems (call, X, LENGTHS, PL_FLOATS)
      || !pl_call_same_elems (call, FIRST_HIDDEN, PEEPHOLES + 1, PL_FLOATS)
      || !pl_call_check_kind (call, LENGTHS, PL_INTEGERS) || !read_layer (call, &l))
    return FALSE;

  l.batch = name_batch (call, &l);
  PlElem elem = call->outputs[0].type.elem;
  PlType all = { elem, 4, { l.steps, l.directions, l.batch, l.hidden } },
         last = { elem, 3, { l.directions, l.batch, l.hidden } };
  if (l.batch_first) {
    all = (PlType){ elem, 4, { l.batch, l.steps, l.directions, l.hidden } };
    last = (PlType){ elem, 3, { l.batch, l.directions, l.hidden } };
  }
  return pl_call_give (call, 0, all) && pl_call_give (call, 1, last) && pl_call_give (call, 2, last);
}

static PlDim
layer_cost (PlCall *call)
{
  PlDim weights = pl_dim_add (pl_type_count (pl_call_type (call, W)), pl_type_count (pl_call_type (call, R)));
  return pl_dim_mul (pl_dim_mul (pl_call_size (call, X, 0), pl_call_size (call, X, 1)), weights);
}

static double
apply (const Activation *f, double x)
{
  switch (f->function) {
  case AFFINE: return f->alpha * x + f->beta;
  case LEAKY_RELU: return x < 0 ? f->alpha * x : x;
  case THRESHOLDED_RELU: return x > f->alpha ? x : 0;
  case SCALED_TANH: return f->alpha * tanh (f->beta * x);
  case HARD_SIGMOID: return CLAMP (f->alpha * x + f->beta, 0, 1);
  case ELU: return x < 0 ? f->alpha * expm1 (x) : x;
  case SOFTSIGN: return x / (1 + fabs (x));
  case SOFTPLUS: return fmax (x, 0) + log1p (exp (-fabs (x)));
  default: return x < 0 ? 0 : x;
  }
}

/* One direction of the layer. */
typedef struct {
  const Layer *layer;
  const PlWork *work;
  gsize index, size; /* of the direction; of a state */
  const Activation *activations;
  const void *r, *r_bias, *peepholes;
  void *inputs;    /* [steps * batch, gates * size], in the order of X: the part of each gate that no state affects */
  void *recurrent; /* [batch, gates * size]: the rest, at this step */
  void *hidden, *cell; /* [batch, size]; a GRU keeps its reset state in `cell` */
  void *rounded;       /* [batch, size], if the layer quantises */
} Sweep;

static void
activate (const Sweep *sweep, int which, void *y, double clip)
{
  const PlWork *work = sweep->work;
  const Activation *f = &sweep->activations[which];

  for (gsize i = 0; isfinite (clip) && i < sweep->size; i++)
    pl_work_set (work, y, i, CLAMP (pl_work_get (work, y, i), -clip, clip));
  if (f->function == SIGMOID)
    work->rows->sigmoid (y, sweep->size);
  else if (f->function == TANH)
    work->rows->tanh (y, sweep->size);
  else
    for (gsize i = 0; i < sweep->size; i++)
      pl_work_set (work, y, i, apply (f, pl_work_get (work, y, i)));
}

/* The part of one sequence in a step. */
typedef struct {
  gsize time;
  void *gates[LSTM], *recurrent, *hidden, *cell;
} Step;

/* FALSE once the sequence has ended. */
static gboolean
find_step (const Sweep *sweep, gsize count, gsize sequence, Step *step)
{
  const Layer *layer = sweep->layer;
  const PlWork *work = sweep->work;
  const PlTensor *lengths = pl_call_tensor (work->call, LENGTHS);
  gsize length = lengths != NULL ? pl_tensor_get_int (lengths, sequence) : layer->steps;

  if (count >= length)
    return FALSE;
  step->time = layer->direction == REVERSE || sweep->index == 1 ? length - 1 - count : count;
  gsize row = layer->batch_first ? sequence * layer->steps + step->time : step->time * layer->batch + sequence;
  for (int i = 0; i < LSTM; i++)
    step->gates[i] = pl_work_at (work, sweep->inputs, (row * layer->gates + MIN (i, layer->gates)) * sweep->size);
  step->recurrent = pl_work_at (work, sweep->recurrent, sequence * layer->gates * sweep->size);
  step->hidden = pl_work_at (work, sweep->hidden, sequence * sweep->size);
  step->cell = pl_work_at (work, sweep->cell, sequence * sweep->size);
  return TRUE;
}

/* The recurrent part of the gates [first, end), for all sequences. */
static void
recur (const Sweep *sweep, const void *states, gsize first, gsize end)
{
  const PlWork *work = sweep->work;
  gsize size = sweep->size;
  PlProduct product = { sweep->layer->batch,
                        (end - first) * size,
                        size,
                        { states, size },
                        { pl_work_at (work, sweep->r, first * size * size), size, TRUE },
                        pl_work_at (work, sweep->recurrent, first * size),
                        sweep->layer->gates * size,
                        .alpha = 1 };
  pl_work_multiply_all (work, &product, 1, NULL, NULL);
}

/* A gate of an LSTM, which may peep at the cell. */
static void
open_gate (const Sweep *sweep, const Step *step, int gate)
{
  if (sweep->peepholes != NULL)
    sweep->work->rows->add (step->gates[gate], step->cell,
                            pl_work_at (sweep->work, sweep->peepholes, gate * sweep->size), sweep->size);
  activate (sweep, 0, step->gates[gate], sweep->layer->clip);
}

static void
finish_lstm (const Sweep *sweep, const Step *step)
{
  enum { INPUT, OUTPUT, FORGET, CANDIDATE };
  const PlRows *rows = sweep->work->rows;
  gsize size = sweep->size;

  rows->add (step->gates[0], step->recurrent, NULL, LSTM * size);
  open_gate (sweep, step, INPUT);
  if (sweep->layer->couples_gates)
    rows->rescale (step->gates[FORGET], step->gates[INPUT], size, 1, -1, 0);
  else
    open_gate (sweep, step, FORGET);
  activate (sweep, 1, step->gates[CANDIDATE], sweep->layer->clip);
  rows->weigh (step->cell, step->cell, size, 0, 1, step->gates[FORGET], NULL);
  rows->add (step->cell, step->gates[INPUT], step->gates[CANDIDATE], size);
  open_gate (sweep, step, OUTPUT);
  memcpy (step->hidden, step->cell, size * sweep->work->size);
  activate (sweep, 2, step->hidden, INFINITY);
  rows->weigh (step->hidden, step->hidden, size, 0, 1, step->gates[OUTPUT], NULL);
}

enum { UPDATE, RESET, PROPOSAL };

static void
start_gru (const Sweep *sweep, const Step *step)
{
  sweep->work->rows->add (step->gates[0], step->recurrent, NULL, 2 * sweep->size);
  activate (sweep, 0, step->gates[UPDATE], sweep->layer->clip);
  activate (sweep, 0, step->gates[RESET], sweep->layer->clip);
  sweep->work->rows->weigh (step->cell, step->hidden, sweep->size, 0, 1, step->gates[RESET], NULL);
}

static void
finish_gru (const Sweep *sweep, const Step *step)
{
  const PlWork *work = sweep->work;
  gsize size = sweep->size;
  void *recurrent = pl_work_at (work, step->recurrent, PROPOSAL * size);

  if (sweep->r_bias != NULL)
    work->rows->add (recurrent, pl_work_at (work, sweep->r_bias, PROPOSAL * size), NULL, size);
  work->rows->add (step->gates[PROPOSAL], recurrent, sweep->layer->resets_last ? step->gates[RESET] : NULL, size);
  activate (sweep, 1, step->gates[PROPOSAL], sweep->layer->clip);
  /* h = z h + (1 - z) proposal */
  work->rows->weigh (step->cell, step->hidden, size, 0, 1, step->gates[UPDATE], NULL);
  work->rows->weigh (step->hidden, step->gates[UPDATE], size, 1, -1, step->gates[PROPOSAL], step->cell);
}

static void
finish_rnn (const Sweep *sweep, const Step *step)
{
  sweep->work->rows->add (step->gates[0], step->recurrent, NULL, sweep->size);
  activate (sweep, 0, step->gates[0], sweep->layer->clip);
  memcpy (step->hidden, step->gates[0], sweep->size * sweep->work->size);
}

/* The hidden state at the nearest of 256 levels, which span it and zero. */
static const void *
round_state (const Sweep *sweep)
{
  const PlWork *work = sweep->work;
  gsize count = sweep->layer->batch * sweep->size;
  double least = 0, most = 0;

  for (gsize i = 0; i < count; i++) {
    least = fmin (least, pl_work_get (work, sweep->hidden, i));
    most = fmax (most, pl_work_get (work, sweep->hidden, i));
  }
  double step = most > least ? (most - least) / G_MAXUINT8 : 1, highest = G_MAXUINT8 - rint (-least / step);
  for (gsize i = 0; i < count; i++)
    pl_work_set (work, sweep->rounded, i, step * MIN (highest, rint (pl_work_get (work, sweep->hidden, i) / step)));
  return sweep->rounded;
}

static void
take_step (const Sweep *sweep, gsize count)
{
  const Layer *layer = sweep->layer;
  const PlWork *work = sweep->work;
  gboolean resets_first = layer->gates == GRU && !layer->resets_last;
  Step step;

  recur (sweep, layer->quantizes ? round_state (sweep) : sweep->hidden, 0, resets_first ? PROPOSAL : layer->gates);
  for (PlDim b = 0; layer->gates == GRU && b < layer->batch; b++)
    if (find_step (sweep, count, b, &step))
      start_gru (sweep, &step);
  if (resets_first)
    recur (sweep, sweep->cell, PROPOSAL, GRU);

  for (PlDim b = 0; b < layer->batch; b++) {
    if (!find_step (sweep, count, b, &step))
      continue;
    (layer->gates == LSTM ? finish_lstm : layer->gates == GRU ? finish_gru : finish_rnn) (sweep, &step);
    gsize row = layer->batch_first ? (b * layer->steps + step.time) * layer->directions + sweep->index
                                   : (step.time * layer->directions + sweep->index) * layer->batch + b;
    memcpy (pl_work_at (work, work->out[0], row * sweep->size), step.hidden, sweep->size * work->size);
  }
}

static void *
state_in_port (const Sweep *sweep, const void *port, gsize sequence)
{
  const Layer *layer = sweep->layer;
  return pl_work_at (
      sweep->work, port,
      (layer->batch_first ? sequence * layer->directions + sweep->index : sweep->index * layer->batch + sequence)
          * sweep->size);
}

static void
project_inputs (Sweep *sweep)
{
  const Layer *layer = sweep->layer;
  const PlWork *work = sweep->work;
  gsize width = layer->gates * sweep->size, rows = layer->steps * layer->batch, depth = layer->inputs;
  PlProduct product = { rows,
                        width,
                        depth,
                        { work->in[X], depth },
                        { pl_work_at (work, work->in[W], sweep->index * width * depth), depth, TRUE },
                        sweep->inputs,
                        width,
                        .alpha = 1 };

  pl_work_multiply_all (work, &product, 1, NULL, NULL);
  if (work->in[BIAS] == NULL)
    return;
  sweep->r_bias = pl_work_at (work, work->in[BIAS], (2 * sweep->index + 1) * width);
  for (gsize i = 0; i < rows; i++) {
    void *row = pl_work_at (work, sweep->inputs, i * width);
    work->rows->add (row, pl_work_at (work, work->in[BIAS], 2 * sweep->index * width), NULL, width);
    work->rows->add (row, sweep->r_bias, NULL, layer->gates == GRU ? PROPOSAL * sweep->size : width);
  }
}

static void
run_sweep (Sweep *sweep)
{
  const Layer *layer = sweep->layer;
  const PlWork *work = sweep->work;
  void *states[] = { sweep->hidden, sweep->cell };
  gsize bytes = sweep->size * work->size;
  Step step;

  sweep->activations = layer->activations[sweep->index];
  sweep->r = pl_work_at (work, work->in[R], sweep->index * layer->gates * sweep->size * sweep->size);
  sweep->peepholes =
      work->in[PEEPHOLES] != NULL ? pl_work_at (work, work->in[PEEPHOLES], sweep->index * 3 * sweep->size) : NULL;
  project_inputs (sweep);
  for (guint i = 0; i < G_N_ELEMENTS (states); i++) {
    memset (states[i], 0, layer->batch * bytes);
    /* As in ONNX Runtime, an empty sequence ends in a state of zeros. */
    for (PlDim b = 0; work->in[FIRST_HIDDEN + i] != NULL && b < layer->batch; b++)
      if (find_step (sweep, 0, b, &step))
        memcpy (pl_work_at (work, states[i], b * sweep->size), state_in_port (sweep, work->in[FIRST_HIDDEN + i], b),
                bytes);
  }
  for (PlDim count = 0; count < layer->steps; count++)
    take_step (sweep, count);
  for (guint i = 0; i < G_N_ELEMENTS (states); i++)
    for (PlDim b = 0; work->out[1 + i] != NULL && b < layer->batch; b++)
      memcpy (state_in_port (sweep, work->out[1 + i], b), pl_work_at (work, states[i], b * sweep->size), bytes);
}

static gboolean
run_layer (PlWork *work)
{
  PlCall *call = work->call;
  const PlTensor *lengths = pl_call_tensor (call, LENGTHS);
  Layer layer;

  if (!read_layer (call, &layer))
    return FALSE;
  for (gsize i = 0; lengths != NULL && i < lengths->count; i++)
    if (pl_tensor_get_int (lengths, i) == 0 && !pl_call_dispute (call, "a sequence of length 0"))
      return FALSE;
  for (gsize i = 0; lengths != NULL && i < lengths->count; i++)
    if (pl_tensor_get_int (lengths, i) < 0 || pl_tensor_get_int (lengths, i) > layer.steps)
      return pl_call_invalid (call, "a sequence cannot have %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " steps",
                              pl_tensor_get_int (lengths, i), layer.steps);

  gint64 width = layer.gates * layer.hidden;
  Sweep sweep = { &layer,
                  work,
                  0,
                  layer.hidden,
                  .inputs = pl_work_scratch (work, layer.steps * layer.batch, width),
                  .recurrent = pl_work_scratch (work, layer.batch, width),
                  .hidden = pl_work_scratch (work, layer.batch, layer.hidden),
                  .cell = pl_work_scratch (work, layer.batch, layer.hidden),
                  .rounded = layer.quantizes ? pl_work_scratch (work, layer.batch, layer.hidden) : NULL };
  if (call->error != NULL
      || !pl_work_expect_products (work, layer.steps * layer.batch,
                                   (double) layer.steps * layer.batch * width * (layer.inputs + layer.hidden)))
    return FALSE;
  memset (work->out[0], 0, call->results[0]->size);
  for (; sweep.index < (gsize) layer.directions; sweep.index++)
    run_sweep (&sweep);
  return TRUE;
}

#define RECURRENT(name, gates)                                                                                         \
  {                                                                                                                    \
    name, NULL, PL_FAMILY_RECURRENT, .roles = "W:weight R:weight B:weight sequence_lens:length(X.layout)", .since = 7, \
                                     .infer = infer_layer, .cost = layer_cost,                                         \
                                     PL_IN_OWN_TYPE (run_layer, .variant = (gates))                                    \
  }

const PlOp pl_lstm_quantizing_state = RECURRENT ("LSTM", LSTM);

static const PlOp ops[] = {
  RECURRENT ("RNN", RNN),
  RECURRENT ("GRU", GRU),
  RECURRENT ("LSTM", LSTM),
};

void
pl_nn_register_recurrent (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
