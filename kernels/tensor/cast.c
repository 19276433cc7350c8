/* Operators that hand on their input, as it is or in another type. */
#include "core/graph/floats.h"
#include "kernels/tensor/disputes.h"
#include "kernels/tensor/elementwise.h"
#include "kernels/tensor/families.h"
#include "kernels/tensor/strided.h"

static gboolean
infer_same (PlCall *call)
{
  if (pl_call_type (call, 0) != NULL)
    call->outputs[0].type = *pl_call_type (call, 0);
  return TRUE;
}

static gboolean
infer_cast (PlCall *call)
{
  PlType *type = &call->outputs[0].type;
  PlDim sizes[PL_MAX_TRACKED];

  *type = *pl_call_type (call, 0);
  type->elem = call->n_inputs > 1 ? pl_call_type (call, 1)->elem : pl_call_elem (call, "to", PL_ELEM_UNKNOWN);
  if ((pl_elem_is_integer (type->elem) || type->elem == PL_BOOL) && pl_elementwise_sizes (call, 0, sizes)) {
    for (PlDim i = 0; type->elem == PL_BOOL && i < pl_type_count (type); i++)
      sizes[i] = sizes[i] == 0 ? 0 : pl_dim_differs (sizes[i], 0) ? 1 : PL_DIM_UNKNOWN;
    pl_call_set_fitting_sizes (call, sizes);
  }
  return call->error == NULL;
}

/* The conversion to the output's type follows by itself. */
static int
emit_cast (PlCall *call, PlProgram *program, const int *operands)
{
  if (call->outputs[0].type.elem == PL_U32 && pl_elem_is_float (pl_call_type (call, 0)->elem))
    pl_call_dispute_extremes (call, G_MAXUINT32);
  return operands[0];
}

/* The order of Cast's round_mode. */
typedef enum { UP, DOWN, NEAREST } Rounding;

/* What becomes an f8e8m0, whose own rounding is to nearest. */
static float
round_to_power (float number, Rounding rounding, gboolean saturates)
{
  float magnitude = saturates ? CLAMP (fabsf (number), 0x1p-127F, 0x1p127F) : fabsf (number);
  if (!(magnitude >= 0x1p-127F && magnitude <= 0x1p127F))
    return NAN;

  float below = ldexpf (1, ilogbf (magnitude));
  return rounding == NEAREST ? magnitude : rounding == UP && magnitude > below ? 2 * below : below;
}

static gboolean
run_to_narrow_float (PlCall *call, const PlTensor *input, PlElem to)
{
  enum { TILE = 512 };
  gboolean saturates = pl_call_int (call, "saturate", 1) != 0;
  Rounding rounding = to == PL_F8E8M0 ? pl_call_choice (call, "round_mode", "up down nearest") : NEAREST;
  char *target = pl_call_output (call, 0);

  for (gsize done = 0; call->error == NULL && done < input->count; done += TILE) {
    float tile[TILE];
    gsize count = MIN (TILE, input->count - done);

    pl_convert (PL_F32, tile, input->type.elem, (const char *) input->raw + done * pl_elem_bits (input->type.elem) / 8,
                count);
    for (gsize i = 0; to == PL_F8E8M0 && i < count; i++)
      tile[i] = round_to_power (tile[i], rounding, saturates);
    if (saturates)
      pl_saturate (to, tile, count, call->opset);
    pl_convert (to, target + done * pl_elem_bits (to) / 8, PL_F32, tile, count);
  }
  return call->error == NULL;
}

/* Without a program, whose steps take whole bytes and do not saturate. */
static gboolean
run_conversion (PlCall *call)
{
  const PlTensor *input = pl_call_tensor (call, 0);
  PlElem from = input->type.elem, to = call->outputs[0].type.elem;

  if (!pl_elem_is_numeric (to))
    return pl_call_output (call, 0) != NULL;
  if (pl_elem_is_narrow (to) && pl_elem_is_real (to) && from != to)
    return pl_call_dispute_extremes (call, pl_float_limits (to).most) && run_to_narrow_float (call, input, to);
  if (pl_elem_is_narrow (to) && pl_elem_is_real (from) && from != to
      && !pl_call_dispute (call, "how a float becomes an integer of less than a byte"))
    return FALSE;
  call->results[0] = pl_call_convert (call, input, to);
  return call->results[0] != NULL;
}

/* The content follows from the first input alone. */
static gboolean
infer_cast_like (PlCall *call)
{
  const PlTensor *input = pl_call_tensor (call, 0);
  PlElem elem = pl_call_type (call, 1)->elem;

  if (call->inference != NULL && input != NULL && input->count <= PL_MAX_TRACKED && pl_elem_is_plain (input->type.elem)
      && pl_elem_is_plain (elem)) {
    g_autoptr (PlTensor) content = pl_call_convert (call, input, elem);
    call->outputs[0].tensor = pl_model_hold_tensor (call->node->graph->model, content);
  }
  return infer_cast (call);
}

static gboolean
infer_bit_cast (PlCall *call)
{
  PlType *type = &call->outputs[0].type;
  PlElem from = pl_call_type (call, 0)->elem;

  *type = *pl_call_type (call, 0);
  type->elem = pl_call_elem (call, "to", PL_ELEM_UNKNOWN);
  return from == PL_ELEM_UNKNOWN || pl_elem_bits (from) == pl_elem_bits (type->elem)
         || pl_call_invalid (call, "%s and %s differ in width", pl_elem_name (from), pl_elem_name (type->elem));
}

/* Before opset 10 the mask has the type of the data. */
static gboolean
infer_dropout (PlCall *call)
{
  const PlTensor *ratio = pl_call_tensor (call, 1), *training = pl_call_tensor (call, 2);

  if (training != NULL && !pl_tensor_is_all (training, 0) && (ratio == NULL || !pl_tensor_is_all (ratio, 0)))
    pl_call_lack (call, "training mode is not supported");
  for (guint i = 0; i < call->n_outputs; i++)
    call->outputs[i].type = *pl_call_type (call, 0);
  if (call->n_outputs > 1 && call->opset >= 10)
    call->outputs[1].type.elem = PL_BOOL;
  return TRUE;
}

static gboolean
run_dropout (PlCall *call)
{
  call->results[0] = pl_tensor_ref (pl_call_tensor (call, 0));
  if (pl_node_output (call->node, 1) == NULL)
    return TRUE;

  g_autoptr (PlTensor) one = pl_tensor_new (&(PlType){ call->outputs[1].type.elem, 0 });
  PlStrided view;
  pl_tensor_set (one, 0, 1);
  pl_strided_init_broadcast (&view, &one->type, &call->outputs[1].type);
  return pl_call_output_view (call, 1, one, &view);
}

/* An optional that holds a tensor runs as that tensor. Its type stays unknown, so that no pass takes it for one. */
static gboolean
infer_optional (PlCall *call)
{
  if (pl_call_type (call, 0) == NULL)
    pl_call_lack (call, "an empty optional is not supported");
  return TRUE;
}

static gboolean
run_optional (PlCall *call)
{
  call->results[0] = pl_tensor_ref (pl_call_tensor (call, 0));
  return TRUE;
}

static gboolean
infer_has_element (PlCall *call)
{
  call->outputs[0].type = (PlType){ PL_BOOL, 0 };
  return TRUE;
}

static gboolean
run_has_element (PlCall *call)
{
  guint8 *answer = pl_call_output (call, 0);
  *answer = pl_call_tensor (call, 0) != NULL;
  return TRUE;
}

static const PlOp ops[] = {
  { PL_ELEMENTWISE ("Cast", MOVEMENT, .emit = emit_cast, .run_narrow = run_conversion),
    .traits = PL_OP_ELEMENTWISE | PL_OP_NARROW, .since = 6, .infer = infer_cast },
  { "CastLike", NULL, PL_FAMILY_MOVEMENT, PL_OP_NARROW, .roles = "target_type:type", .infer = infer_cast_like,
    .run = run_conversion },
  { "BitCast", NULL, PL_FAMILY_MOVEMENT, PL_OP_ELEMENTWISE | PL_OP_JUMPS | PL_OP_NARROW, .infer = infer_bit_cast,
    .run = pl_run_as_view },
  { "Identity", NULL, PL_FAMILY_MOVEMENT, PL_OP_ELEMENTWISE | PL_OP_RESHAPES, .moves = 1, .infer = infer_same,
    .run = pl_run_as_view },
  { "Dropout", NULL, PL_FAMILY_OTHER, PL_OP_IMPURE, .roles = "training_mode:condition", .since = 7,
    .infer = infer_dropout, .run = run_dropout },
  /* Folding one would put a tensor where an optional must be. */
  { "Optional", NULL, PL_FAMILY_OTHER, PL_OP_IMPURE, .infer = infer_optional, .run = run_optional },
  { "OptionalGetElement", NULL, PL_FAMILY_OTHER, 0, .infer = infer_same, .run = pl_run_as_view },
  { "OptionalHasElement", NULL, PL_FAMILY_OTHER, 0, .infer = infer_has_element, .run = run_has_element },
};

void
pl_register_cast (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
