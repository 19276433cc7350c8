/* Loop and Scan. Both carry values from one run of their body to the next, and stack others along a new axis. */
#include "kernels/control/control.h"

#include <string.h>

/* Finding stable shapes infers a body several times, which would grow exponentially with the nesting. */
enum { DEEPEST_SEARCH = 3, MOST_WIDENINGS = 4 };

/* Where the carried values lie among a body's inputs and outputs; stacked outputs follow them. */
typedef struct {
  const PlGraph *body;
  guint first_input, first_output;
  guint n_carried, n_stacked;
} Layout;

static gboolean
has_inputs_from (PlCall *call, guint first)
{
  for (guint i = first; i < call->n_inputs; i++)
    if (call->inputs[i] == NULL)
      return pl_call_fail (call, PL_ERROR_INVALID, "its input %u is not connected", i);
  return TRUE;
}

static gboolean
read_loop (PlCall *call, Layout *layout)
{
  guint n_carried = MAX (call->n_inputs, 2) - 2;
  if (call->n_outputs < n_carried) {
    pl_call_fail (call, PL_ERROR_INVALID, "it carries %u values and has %u outputs", n_carried, call->n_outputs);
    return FALSE;
  }
  *layout = (Layout){ pl_control_body (call, "body", 2 + n_carried, 1 + call->n_outputs), 2, 1, n_carried,
                      call->n_outputs - n_carried };
  return layout->body != NULL && has_inputs_from (call, 2);
}

static gboolean
read_scan (PlCall *call, Layout *layout)
{
  gint64 n_scanned = pl_call_int (call, "num_scan_inputs", 0);
  if (n_scanned < 1 || n_scanned > call->n_inputs || call->n_inputs - n_scanned > call->n_outputs) {
    pl_call_fail (call, PL_ERROR_INVALID, "num_scan_inputs does not fit its inputs and outputs");
    return FALSE;
  }
  guint n_carried = call->n_inputs - n_scanned;
  *layout = (Layout){ pl_control_body (call, "body", call->n_inputs, call->n_outputs), 0, 0, n_carried,
                      call->n_outputs - n_carried };
  return layout->body != NULL && has_inputs_from (call, 0);
}

/* One entry of a list attribute of Scan, which is all zeros unless set. */
static gint64
listed (PlCall *call, const char *name, guint index)
{
  const PlAttr *attr = pl_call_attr (call, name, PL_ATTR_INTS);
  if (attr != NULL && index >= attr->count)
    pl_call_fail (call, PL_ERROR_INVALID, "%s is too short", name);
  return attr != NULL && index < attr->count ? attr->ints[index] : 0;
}

/* -1, having failed the call, if it is out of range. */
static int
listed_axis (PlCall *call, const char *name, guint index, int rank)
{
  gint64 axis = listed (call, name, index);
  if (axis >= -rank && axis < rank && rank <= PL_MAX_RANK)
    return (int) (axis < 0 ? axis + rank : axis);
  pl_call_fail (call, PL_ERROR_INVALID, "there is no axis %" G_GINT64_FORMAT " to scan in rank %d", axis, rank);
  return -1;
}

static PlType
without_axis (PlType type, int axis)
{
  type.rank--;
  memmove (type.dims + axis, type.dims + axis + 1, (type.rank - axis) * sizeof (PlDim));
  return type;
}

static PlType
with_axis (PlType type, int axis, PlDim size)
{
  memmove (type.dims + axis + 1, type.dims + axis, (type.rank - axis) * sizeof (PlDim));
  type.dims[axis] = size;
  type.rank++;
  return type;
}

/* The iteration number and the condition are scalars, unless the body declares them as vectors of one. */
static PlType
counter_type (const PlGraph *body, guint index)
{
  const PlType *declared = ((const PlNode *) body->inputs->pdata[index])->outputs[0]->declared;
  return (PlType){ index == 0 ? PL_I64 : PL_BOOL, declared != NULL && declared->rank == 1, { 1 } };
}

static gboolean
is_deeply_nested (const PlGraph *graph)
{
  guint loops = 0;
  for (; graph != NULL; graph = pl_graph_parent (graph))
    loops += graph->owner != NULL && !pl_node_is (graph->owner, "If");
  return loops > DEEPEST_SEARCH;
}

/* Infers the body under carried types that hold in every iteration, by widening the first ones until the body keeps
 * them. Only the last round leaves facts in the body, since the others hold of some iterations alone. `inputs` has the
 * facts of the body's other inputs. Sets the call's carried outputs. */
static void
infer_carried (PlCall *call, const Layout *layout, PlFacts *inputs, PlFacts *outputs)
{
  guint n_inputs = layout->body->inputs->len;
  g_autofree const PlFacts **pointers = g_new (const PlFacts *, n_inputs);
  PlFacts *carried = inputs + layout->first_input;

  for (guint i = 0; i < n_inputs; i++)
    pointers[i] = &inputs[i];
  for (guint i = 0; i < layout->n_carried; i++)
    carried[i] = (PlFacts){ .type = *pl_call_type (call, layout->first_input + i) };

  gboolean widened = layout->n_carried > 0;
  for (int round = is_deeply_nested (layout->body) ? MOST_WIDENINGS : 0; widened && round < MOST_WIDENINGS; round++) {
    pl_call_try_body (call, layout->body, pointers, outputs);
    widened = FALSE;
    for (guint i = 0; i < layout->n_carried; i++)
      widened |= pl_control_widen (&carried[i].type, &outputs[layout->first_output + i].type);
  }
  for (guint i = 0; widened && i < layout->n_carried; i++)
    carried[i].type.rank = PL_RANK_UNKNOWN;
  pl_call_infer_body (call, layout->body, pointers, outputs);
  for (guint i = 0; i < layout->n_carried; i++)
    call->outputs[i].type = carried[i].type;
}

static gboolean
infer_stacked (PlCall *call, const Layout *layout, const PlFacts *outputs, PlDim length)
{
  for (guint i = 0; i < layout->n_stacked; i++) {
    PlType type = outputs[layout->first_output + layout->n_carried + i].type;
    int axis = type.rank >= 0 ? listed_axis (call, "scan_output_axes", i, type.rank + 1) : -1;
    call->outputs[layout->n_carried + i].type = axis >= 0 ? with_axis (type, axis, length) : type;
  }
  return call->error == NULL;
}

/* Whether the body's condition is always true, or the one that it was given. */
static gboolean
never_breaks (const PlGraph *body, const PlFacts *condition)
{
  const PlValue *value = ((const PlNode *) body->outputs->pdata[0])->inputs[0];
  if (pl_node_is (value->producer, "Identity"))
    value = pl_node_input (value->producer, 0);
  return (condition->tensor != NULL && pl_tensor_is_all (condition->tensor, 1))
         || value == ((const PlNode *) body->inputs->pdata[1])->outputs[0];
}

/* Without an iteration there is no slice to stack. ONNX Runtime then goes by the body's declared output, with 0 for
 * each size that is no number there. */
static void
allow_for_no_trips (const Layout *layout, PlFacts *outputs)
{
  for (guint i = layout->first_output + layout->n_carried; i < layout->body->outputs->len; i++) {
    const PlType *declared = ((const PlNode *) layout->body->outputs->pdata[i])->declared;
    PlType *type = &outputs[i].type;
    if (declared == NULL || declared->rank != type->rank)
      type->rank = PL_RANK_UNKNOWN;
    for (int axis = 0; declared != NULL && axis < type->rank; axis++)
      if (!pl_dim_is_number (type->dims[axis]) || type->dims[axis] != declared->dims[axis])
        type->dims[axis] = PL_DIM_UNKNOWN;
  }
}

static gboolean
infer_loop (PlCall *call)
{
  Layout layout = { NULL };
  if (!read_loop (call, &layout))
    return FALSE;

  g_autofree PlFacts *inputs = g_new0 (PlFacts, 2 + layout.n_carried), *outputs = g_new (PlFacts, 1 + call->n_outputs);
  inputs[0].type = counter_type (layout.body, 0);
  inputs[1].type = counter_type (layout.body, 1);
  infer_carried (call, &layout, inputs, outputs);

  PlDim trips = PL_DIM_UNKNOWN, condition = 1;
  gboolean starts = (pl_call_type (call, 1) == NULL || pl_call_sizes (call, 1, &condition, 1) == 1) && condition == 1;
  gboolean counted = pl_call_sizes (call, 0, &trips, 1) == 1 && starts && never_breaks (layout.body, &outputs[0]);
  if (!starts || (pl_call_type (call, 0) != NULL && !pl_dim_at_most (1, trips)))
    allow_for_no_trips (&layout, outputs);
  return infer_stacked (call, &layout, outputs, counted ? pl_dim_max (trips, 0) : PL_DIM_UNKNOWN);
}

static gboolean
infer_scan (PlCall *call)
{
  Layout layout = { NULL };
  if (!read_scan (call, &layout))
    return FALSE;

  g_autofree PlFacts *inputs = g_new0 (PlFacts, call->n_inputs), *outputs = g_new (PlFacts, call->n_outputs);
  PlDim length = PL_DIM_UNKNOWN;
  for (guint i = layout.n_carried; i < call->n_inputs; i++) {
    const PlType *type = pl_call_type (call, i);
    int axis = type->rank >= 0 ? listed_axis (call, "scan_input_axes", i - layout.n_carried, type->rank) : -1;
    inputs[i].type = axis >= 0 ? without_axis (*type, axis) : (PlType){ type->elem, PL_RANK_UNKNOWN, { 0 } };
    if (axis >= 0 && pl_dim_vagueness (type->dims[axis]) < pl_dim_vagueness (length))
      length = type->dims[axis];
  }
  infer_carried (call, &layout, inputs, outputs);
  return infer_stacked (call, &layout, outputs, length);
}

/* A loop under way. */
typedef struct {
  PlCall *call;
  Layout layout;
  GPtrArray *inputs, *outputs; /* of the body's present run */
  GPtrArray *slices;           /* the stacked outputs of each run so far */
  gint64 slice_bytes, n_runs;
} Iteration;

static GPtrArray *
new_tensors (guint count)
{
  GPtrArray *tensors = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);
  g_ptr_array_set_size (tensors, count);
  return tensors;
}

static void
put (GPtrArray *tensors, guint index, PlTensor *tensor)
{
  pl_tensor_unref (tensors->pdata[index]);
  tensors->pdata[index] = tensor;
}

static Iteration
begin (PlCall *call, const Layout *layout)
{
  Iteration it = { call, *layout, new_tensors (layout->body->inputs->len), new_tensors (layout->body->outputs->len),
                   new_tensors (0) };
  for (guint i = layout->first_input; i < layout->first_input + layout->n_carried; i++)
    put (it.inputs, i, pl_tensor_ref (pl_call_tensor (call, i)));
  return it;
}

static void
clear_iteration (Iteration *it)
{
  g_ptr_array_unref (it->inputs);
  g_ptr_array_unref (it->outputs);
  g_ptr_array_unref (it->slices);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Iteration, clear_iteration)

static gboolean
iterate (Iteration *it)
{
  const Layout *layout = &it->layout;
  PlTensor **outputs = (PlTensor **) it->outputs->pdata;

  put (it->outputs, 0, NULL);
  if (!pl_call_run_body (it->call, layout->body, (const PlTensor *const *) it->inputs->pdata, outputs))
    return FALSE;
  outputs += layout->first_output;
  for (guint i = 0; i < layout->n_carried; i++)
    put (it->inputs, layout->first_input + i, g_steal_pointer (&outputs[i]));
  for (guint i = layout->n_carried; i < layout->n_carried + layout->n_stacked; i++) {
    it->slice_bytes += (gint64) (sizeof (PlTensor) + outputs[i]->size);
    g_ptr_array_add (it->slices, g_steal_pointer (&outputs[i]));
  }
  it->n_runs++;
  return pl_call_can_hold (it->call, it->slice_bytes);
}

/* How many separate runs of bytes a slice at `axis` has. */
static gsize
count_rows (const PlType *type, int axis)
{
  PlType outer = *type;
  outer.rank = axis;
  return pl_type_count (&outer);
}

/* With no run to go by, the type of a slice is what is known beforehand, with 0 for each open size. */
static PlType
expected_slice (const Layout *layout, guint index)
{
  const PlNode *output = layout->body->outputs->pdata[layout->first_output + layout->n_carried + index];
  PlType type = output->inputs[0]->facts.type;

  if (type.elem == PL_ELEM_UNKNOWN && output->declared != NULL)
    type = *output->declared;
  type.rank = MAX (type.rank, 0);
  for (int i = 0; i < type.rank; i++)
    type.dims[i] = pl_dim_is_number (type.dims[i]) ? MAX (type.dims[i], 0) : 0;
  return type;
}

static gboolean
stack (const Iteration *it, guint index)
{
  PlCall *call = it->call;
  const Layout *layout = &it->layout;
  PlType type = it->n_runs > 0 ? ((PlTensor *) it->slices->pdata[index])->type : expected_slice (layout, index);
  int axis = listed_axis (call, "scan_output_axes", index, type.rank + 1);
  gboolean backwards = listed (call, "scan_output_directions", index) != 0;
  if (axis < 0)
    return FALSE;

  call->outputs[layout->n_carried + index].type = with_axis (type, axis, it->n_runs);
  char *whole = pl_call_output (call, layout->n_carried + index);
  for (gint64 run = 0; whole != NULL && run < it->n_runs; run++) {
    const PlTensor *slice = it->slices->pdata[run * layout->n_stacked + index];
    if (!pl_type_identical (&slice->type, &type))
      return pl_call_fail (call, PL_ERROR_INVALID, "its scan output %u changes shape between iterations", index);
    gsize rows = slice->size > 0 ? count_rows (&type, axis) : 0, place = backwards ? it->n_runs - 1 - run : run;
    for (gsize row = 0; row < rows; row++) {
      gsize width = slice->count / rows;
      pl_tensor_copy (call->results[layout->n_carried + index], (row * it->n_runs + place) * width, slice, row * width,
                      width);
    }
  }
  return whole != NULL;
}

static gboolean
finish (Iteration *it)
{
  for (guint i = 0; i < it->layout.n_carried; i++)
    it->call->results[i] = g_steal_pointer (&it->inputs->pdata[it->layout.first_input + i]);
  for (guint i = 0; i < it->layout.n_stacked; i++)
    if (!stack (it, i))
      return FALSE;
  return TRUE;
}

static void
put_counter (Iteration *it, guint index, gint64 number)
{
  PlType type = counter_type (it->layout.body, index);
  PlTensor *tensor = pl_tensor_new (&type);
  pl_tensor_set_int (tensor, 0, number);
  put (it->inputs, index, tensor);
}

static gboolean
run_loop (PlCall *call)
{
  const PlTensor *limit = pl_call_tensor (call, 0), *first_condition = pl_call_tensor (call, 1);
  gint64 trips = G_MAXINT64, condition = 1;
  Layout layout = { NULL };

  if (!read_loop (call, &layout) || (limit != NULL && !pl_control_scalar (call, limit, "trip count", &trips))
      || (first_condition != NULL && !pl_control_scalar (call, first_condition, "condition", &condition)))
    return FALSE;

  g_auto (Iteration) it = begin (call, &layout);
  /* Without a first condition, ONNX ignores the body's. */
  while (it.n_runs < trips && (condition != 0 || first_condition == NULL)) {
    put_counter (&it, 0, it.n_runs);
    put_counter (&it, 1, condition);
    if (!iterate (&it) || !pl_control_scalar (call, it.outputs->pdata[0], "body's condition", &condition))
      return FALSE;
  }
  return finish (&it);
}

static gboolean
put_slice (Iteration *it, guint input, gint64 length)
{
  PlCall *call = it->call;
  const PlTensor *whole = pl_call_tensor (call, input);
  guint index = input - it->layout.n_carried;
  int axis = listed_axis (call, "scan_input_axes", index, whole->type.rank);
  PlType type = without_axis (whole->type, axis);
  PlTensor *slice = pl_tensor_new (&type);
  if (slice == NULL)
    return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "there is no memory for a slice of input %u", input);

  gsize rows = slice->size > 0 ? count_rows (&type, axis) : 0;
  gsize place = listed (call, "scan_input_directions", index) != 0 ? length - 1 - it->n_runs : it->n_runs;
  for (gsize row = 0; row < rows; row++) {
    gsize width = slice->count / rows;
    pl_tensor_copy (slice, row * width, whole, (row * length + place) * width, width);
  }
  put (it->inputs, input, slice);
  return TRUE;
}

static gboolean
run_scan (PlCall *call)
{
  Layout layout = { NULL };
  gint64 length = -1;

  if (!read_scan (call, &layout))
    return FALSE;
  for (guint i = layout.n_carried; i < call->n_inputs; i++) {
    const PlType *type = pl_call_type (call, i);
    int axis = listed_axis (call, "scan_input_axes", i - layout.n_carried, type->rank);
    if (axis < 0 || (length >= 0 && type->dims[axis] != length))
      return pl_call_fail (call, PL_ERROR_INVALID, "its scan inputs differ in length");
    length = type->dims[axis];
  }

  g_auto (Iteration) it = begin (call, &layout);
  while (it.n_runs < length) {
    for (guint i = layout.n_carried; i < call->n_inputs; i++)
      if (!put_slice (&it, i, length))
        return FALSE;
    if (!iterate (&it))
      return FALSE;
  }
  return finish (&it);
}

void
pl_register_loops (void)
{
  static const PlOp ops[] = {
    { .name = "Loop",
      .family = PL_FAMILY_CONTROL,
      .traits = PL_OP_RUNS_BODIES | PL_OP_CARRIES,
      .roles = "M:size cond:condition",
      .infer = infer_loop,
      .run = run_loop },
    /* At opset 8 it had a batch axis and sequence lengths. */
    { .name = "Scan",
      .family = PL_FAMILY_CONTROL,
      .traits = PL_OP_RUNS_BODIES,
      .since = 9,
      .infer = infer_scan,
      .run = run_scan },
  };
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
