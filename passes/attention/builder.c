#include "passes/attention/builder.h"

#include "core/rewrite/rule-function.h"
#include "passes/attention/layout.h"

typedef struct {
  PlDim size;
  PlValue *value;
  gint64 axis;
} Axis;

enum { MOST_AXES = 32 };

void
pl_builder_offer (PlBuilder *builder, PlValue *value)
{
  if (value != NULL && builder->n_measured < G_N_ELEMENTS (builder->measured))
    builder->measured[builder->n_measured++] = value;
}

PlValue *
pl_build (PlBuilder *builder, const char *role, const PlNode *draft)
{
  return builder->failed ? NULL : pl_rewrite_add (pl_match_rewriter (builder->match), role, draft);
}

PlValue *
pl_build_scalar (PlBuilder *builder, const char *role, PlElem elem, double number)
{
  g_autoptr (PlTensor) tensor = pl_tensor_new (&(PlType){ elem, 0 });

  pl_tensor_set (tensor, 0, number);
  return pl_rewrite_const (pl_match_rewriter (builder->match), role, tensor);
}

static PlValue *
build_ints (PlBuilder *builder, const char *role, const gint64 *numbers, int count)
{
  return pl_rewrite_ints (pl_match_rewriter (builder->match), role, numbers, count);
}

/* Adds the symbolic axes of `value` whose sizes are not listed yet. */
static int
list_axes (PlValue *value, Axis *axes, int count)
{
  for (int i = 0; i < value->facts.type.rank && count < MOST_AXES; i++) {
    PlDim size = pl_nonempty_type (value).dims[i];
    gboolean is_new = !pl_dim_is_number (size) && size != PL_DIM_UNKNOWN;
    for (int k = 0; k < count; k++)
      is_new &= axes[k].size != size;
    if (is_new)
      axes[count++] = (Axis){ size, value, i };
  }
  return count;
}

static PlValue *
measure_axis (PlBuilder *builder, const Axis *axis)
{
  PlValue *shape = pl_build (builder, "shape", &(PlNode){ .op = "Shape", PL_INPUTS (axis->value) });
  return pl_build (builder, "size",
                   &(PlNode){ .op = "Gather", PL_INPUTS (shape, build_ints (builder, "axis", &axis->axis, 1)) });
}

/* `size` as one of `axes`, a multiple of one, or the sum of one and of another or a number. Else NULL. */
static PlValue *
measure_among (PlBuilder *builder, PlDim size, const Axis *axes, int count)
{
  for (int i = 0; i < count; i++)
    if (axes[i].size == size)
      return measure_axis (builder, &axes[i]);
  for (int i = 0; i < count; i++) {
    PlDim rest = pl_dim_sub (size, axes[i].size), times = pl_dim_div (size, axes[i].size);
    gboolean is_multiple = pl_dim_is_number (times) && pl_dim_equal (pl_dim_mul (times, axes[i].size), size);
    PlValue *other =
        is_multiple || pl_dim_is_number (rest) ? build_ints (builder, "number", is_multiple ? &times : &rest, 1) : NULL;
    for (int k = 0; other == NULL && k < count; k++)
      other = axes[k].size == rest ? measure_axis (builder, &axes[k]) : NULL;
    if (other != NULL) {
      PlValue *own = measure_axis (builder, &axes[i]);
      return pl_build (builder, "size", &(PlNode){ .op = is_multiple ? "Mul" : "Add", PL_INPUTS (own, other) });
    }
  }
  return NULL;
}

static PlValue *
measure (PlBuilder *builder, PlDim size)
{
  const PlNode *root = pl_match_root (builder->match);
  const GPtrArray *inputs = root->graph->model->graph->inputs;
  Axis axes[MOST_AXES];
  int count = 0;

  for (guint i = 0; i < inputs->len; i++)
    count = list_axes (((const PlNode *) inputs->pdata[i])->outputs[0], axes, count);
  PlValue *found = measure_among (builder, size, axes, count);
  if (found != NULL)
    return found;

  count = 0;
  for (guint i = 0; i < builder->n_measured; i++)
    count = list_axes (builder->measured[i], axes, count);
  found = measure_among (builder, size, axes, count);
  if (found == NULL && !builder->failed)
    builder->failed = !pl_require (builder->match, FALSE, "unknown-shape", root,
                                   "each size of the result can be taken from an existing value",
                                   "no available value has the size %D", size);
  return found;
}

PlValue *
pl_build_sizes (PlBuilder *builder, const PlDim *sizes, int count)
{
  PlValue *parts[PL_MAX_RANK] = { NULL };
  guint n_parts = 0;

  if (count == 0)
    return build_ints (builder, "sizes", sizes, 0);

  for (int i = 0, end; i < count; i = MAX (end, i + 1)) {
    for (end = i; end < count && pl_dim_is_number (sizes[end]);)
      end++;
    parts[n_parts++] = end > i ? build_ints (builder, "sizes", &sizes[i], end - i) : measure (builder, sizes[i]);
  }
  return n_parts == 1
             ? parts[0]
             : pl_build (
                 builder, "sizes",
                 &(PlNode){ .op = "Concat", .inputs = parts, .n_inputs = n_parts, PL_ATTRS (pl_attr_int ("axis", 0)) });
}

PlValue *
pl_build_cast (PlBuilder *builder, PlValue *value, PlElem elem)
{
  if (builder->failed || value->facts.type.elem == elem)
    return builder->failed ? NULL : value;
  return pl_build (builder, "cast", &(PlNode){ .op = "Cast", PL_INPUTS (value), PL_ATTRS (pl_attr_int ("to", elem)) });
}

/* The axes of size 1 that `longer` has beyond `shorter`, or 0 if they differ otherwise. */
static guint
find_extra_axes (const PlType *shorter, const PlType *longer, gint64 *axes)
{
  guint count = 0;
  int next = 0;

  for (int i = 0; i < longer->rank; i++) {
    if (next < shorter->rank && pl_dim_equal (shorter->dims[next], longer->dims[i]))
      next++;
    else if (longer->dims[i] == 1)
      axes[count++] = i;
    else
      return 0;
  }
  return next == shorter->rank ? count : 0;
}

PlValue *
pl_build_reshape (PlBuilder *builder, PlValue *value, const PlType *shape)
{
  if (builder->failed || pl_nonempty_shape_is (value, shape))
    return builder->failed ? NULL : value;

  PlLayout in_order = pl_layout_transposed (shape, NULL);
  PlValue *source = pl_find_source (builder->match, value, &in_order, shape);
  if (source != NULL && pl_nonempty_shape_is (source, shape))
    return source;

  const PlType own = pl_nonempty_type (value), *from = &own;
  gboolean grows = shape->rank > from->rank, infers = FALSE;
  PlDim target[PL_MAX_RANK];
  guint n_axes = find_extra_axes (grows ? from : shape, grows ? shape : from, target);
  if (n_axes > 0)
    return pl_build (builder, "reshaped",
                     &(PlNode){ .op = grows ? "Unsqueeze" : "Squeeze",
                                PL_INPUTS (value),
                                PL_ATTRS (pl_attr_ints ("axes", target, n_axes)) });

  /* A -1 fails beside an empty axis, but so does attention. */
  for (int i = 0; i < shape->rank; i++) {
    PlDim size = shape->dims[i];
    gboolean is_copied = i < from->rank && pl_dim_equal (size, from->dims[i]);
    target[i] = pl_dim_is_number (size) ? size : is_copied ? 0 : infers ? size : -1;
    infers |= target[i] == -1;
  }
  PlValue *sizes = pl_build_sizes (builder, target, shape->rank);
  return pl_build (builder, "reshaped", &(PlNode){ .op = "Reshape", PL_INPUTS (value, sizes) });
}

PlValue *
pl_build_expand (PlBuilder *builder, PlValue *value, const PlType *shape)
{
  PlDim sizes[PL_MAX_RANK];
  int count = 0;

  if (builder->failed)
    return NULL;
  for (int i = 0; i < shape->rank; i++) {
    PlDim own = pl_nonempty_type (value).dims[value->facts.type.rank - shape->rank + i];
    gboolean stays = shape->dims[i] == 1 || pl_dim_equal (pl_dim_broadcast (own, shape->dims[i]), own);
    if (!stays || count > 0)
      sizes[count++] = stays ? 1 : shape->dims[i];
  }
  if (count == 0)
    return value;
  PlValue *target = pl_build_sizes (builder, sizes, count);
  return pl_build (builder, "expanded", &(PlNode){ .op = "Expand", PL_INPUTS (value, target) });
}

PlValue *
pl_build_rank (PlBuilder *builder, PlValue *value, int rank)
{
  if (builder->failed)
    return NULL;

  const PlType own = pl_nonempty_type (value), *from = &own;
  PlType shape = { from->elem, rank };
  for (int i = 0, axis = from->rank - rank; i < rank; i++, axis++)
    shape.dims[i] = axis >= 0 ? from->dims[axis] : 1;
  return pl_build_reshape (builder, value, &shape);
}
