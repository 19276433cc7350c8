#include "kernels/tensor/elementwise.h"

#include "kernels/tensor/disputes.h"
#include "kernels/tensor/strided.h"

gboolean
pl_elementwise_broadcast (PlCall *call)
{
  PlType *shape = &call->outputs[0].type;

  if (pl_node_attr (call->node, "axis") != NULL)
    return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "broadcasting from an axis, as before opset 7, is not supported");
  shape->rank = 0;
  for (guint i = 0; i < call->n_inputs; i++) {
    if (!pl_type_broadcast (shape, pl_call_type (call, i))) {
      g_autoptr (GString) shapes = g_string_new (NULL);
      pl_type_print_shape (shape, shapes);
      g_string_append (shapes, " and ");
      pl_type_print_shape (pl_call_type (call, i), shapes);
      return pl_call_invalid (call, "the shapes %s do not broadcast", shapes->str);
    }
  }
  return TRUE;
}

gboolean
pl_elementwise_sizes (const PlCall *call, guint index, PlDim sizes[PL_MAX_TRACKED])
{
  const PlType *shape = &call->outputs[0].type;
  PlDim own[PL_MAX_TRACKED];
  PlStrided view;

  if (call->inference == NULL || pl_call_sizes (call, index, own, PL_MAX_TRACKED) < 0 || pl_type_bytes (shape) < 0
      || pl_type_count (shape) > PL_MAX_TRACKED)
    return FALSE;
  pl_strided_init_broadcast (&view, pl_call_type (call, index), shape);
  pl_strided_simplify (&view);
  pl_strided_read (&view, sizeof (PlDim), own, 0, pl_type_count (shape), sizes);
  return TRUE;
}

static PlDim
small_size (PlDim symbol, gpointer data)
{
  return 2;
}

/* Sums and products of the sizes of tensors in memory are taken to fit an i64, unless a vast number is among them. */
static gboolean
fits (PlDim size, PlElem elem)
{
  const gint64 vast = G_GINT64_CONSTANT (1) << 39;

  if (elem != PL_I64 || pl_dim_is_number (size))
    return pl_dim_at_most (pl_elem_least (elem), size) && pl_dim_at_most (size, pl_elem_most (elem));
  PlDim sample = pl_dim_substitute (size, small_size, NULL);
  return sample > -vast && sample < vast;
}

void
pl_call_set_fitting_sizes (PlCall *call, PlDim *sizes)
{
  const PlType *type = &call->outputs[0].type;

  for (PlDim i = 0, count = pl_type_count (type); i < count; i++)
    sizes[i] = fits (sizes[i], type->elem) ? sizes[i] : PL_DIM_UNKNOWN;
  pl_call_set_sizes (call, 0, sizes);
}

/* As against a Sum or a Max of one input. */
static gboolean
is_unary (const PlCall *call)
{
  return call->n_inputs == 1 && !pl_node_find_definition (call->node, NULL)->operands[0].variadic;
}

void
pl_elementwise_follow (PlCall *call, PlDim (*size) (PlDim x, PlDim y))
{
  PlDim sizes[PL_MAX_TRACKED] = { 0 }, others[PL_MAX_TRACKED] = { 0 };

  if (!pl_elementwise_sizes (call, 0, sizes))
    return;
  for (guint i = is_unary (call) ? 0 : 1; i < call->n_inputs; i++) {
    if (!pl_elementwise_sizes (call, i, others))
      return;
    for (PlDim j = 0, count = pl_type_count (&call->outputs[0].type); j < count; j++)
      sizes[j] = size (sizes[j], others[j]);
  }
  pl_call_set_fitting_sizes (call, sizes);
}

/* Some attributes are read only when the steps are emitted. */
static void
try_emitting (PlCall *call, PlElem elem)
{
  g_autoptr (PlProgram) program = pl_program_new (0);
  g_autofree int *operands = g_new (int, call->n_inputs);

  for (guint i = 0; i < call->n_inputs; i++)
    operands[i] = pl_call_type (call, i) != NULL ? pl_program_constant (program, elem, 0) : -1;
  pl_elementwise_emit (call, program, operands);
}

gboolean
pl_elementwise_infer (PlCall *call)
{
  const PlElementwise *self = call->op->data;
  PlElem elem = PL_ELEM_UNKNOWN;

  for (guint i = 0; i < call->n_inputs; i++)
    if (!pl_call_check_kind (call, i, self->kinds) || !pl_call_share_elem (call, i, &elem))
      return FALSE;
  call->outputs[0].type.elem = self->gives_bool ? PL_BOOL : elem;
  if (!pl_elementwise_broadcast (call))
    return FALSE;
  if (self->size != NULL)
    pl_elementwise_follow (call, self->size);
  if (call->is_trial && self->emit != NULL && pl_elem_is_plain (pl_call_type (call, 0)->elem))
    try_emitting (call, elem);
  return TRUE;
}

int
pl_elementwise_apply (PlProgram *program, const PlLoop *loops, PlSettings settings, gboolean gives_bool,
                      const int *operands, int count)
{
  PlElem working = settings.elem == PL_BOOL && loops[PL_BOOL] != NULL ? PL_BOOL : pl_elem_working (settings.elem);
  int widened[PL_MAX_OPERANDS];

  working = loops[working] != NULL ? working : PL_F64;
  for (int i = 0; i < count; i++)
    widened[i] = pl_program_convert (program, operands[i], working);
  return pl_program_apply (program, loops[working], settings, gives_bool ? PL_BOOL : working, widened, count);
}

static int
emit_from_left (PlCall *call, PlProgram *program, const int *operands)
{
  const PlElementwise *self = call->op->data;
  PlSettings settings = { .elem = pl_call_type (call, 0)->elem };
  int step = operands[0];

  settings.alpha = self->alpha.name != NULL ? pl_call_float (call, self->alpha.name, self->alpha.fallback) : 0;
  settings.beta = self->beta.name != NULL ? pl_call_float (call, self->beta.name, self->beta.fallback) : 0;
  if (is_unary (call))
    return pl_elementwise_apply (program, self->loops, settings, self->gives_bool, operands, 1);
  for (guint i = 1; i < call->n_inputs; i++)
    step = pl_elementwise_apply (program, self->loops, settings, self->gives_bool, (int[]){ step, operands[i] }, 2);
  return step;
}

int
pl_elementwise_emit (PlCall *call, PlProgram *program, const int *operands)
{
  const PlElementwise *self = call->op->data;
  int step = (self->emit != NULL ? self->emit : emit_from_left) (call, program, operands);
  return pl_program_convert (program, step, call->outputs[0].type.elem);
}

gboolean
pl_elementwise_run (PlCall *call)
{
  const PlElementwise *self = call->op->data;

  if (self->run_narrow != NULL
      && (pl_elem_is_narrow (call->outputs[0].type.elem) || pl_elem_is_narrow (pl_call_type (call, 0)->elem)))
    return self->run_narrow (call);

  void *target = pl_call_output (call, 0);
  if (target == NULL || (self->agreed_up_to > 0 && !pl_call_dispute_extremes (call, self->agreed_up_to)))
    return FALSE;

  g_autoptr (PlProgram) program = pl_program_new (call->results[0]->count);
  g_autofree int *operands = g_new0 (int, call->n_inputs);
  for (guint i = 0; i < call->n_inputs; i++) {
    const PlTensor *input = pl_call_tensor (call, i);
    operands[i] = input != NULL ? pl_program_load (program, input, &call->outputs[0].type) : -1;
  }
  pl_program_store (program, pl_elementwise_emit (call, program, operands), target);
  return call->error == NULL && pl_program_run (program, call);
}
