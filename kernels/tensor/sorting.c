/* Operators that order elements. They work on keys: unsigned integers in the order of the numbers, NaN last. */
#include "kernels/tensor/convert.h"
#include "kernels/tensor/disputes.h"
#include "kernels/tensor/families.h"
#include "kernels/tensor/indices.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SIGN (G_GUINT64_CONSTANT (1) << 63)

static PlTensor *
make_keys (PlCall *call, const PlTensor *input)
{
  PlElem elem = pl_elem_is_float (input->type.elem) ? PL_F64 : pl_elem_working (input->type.elem);
  PlTensor *tensor = pl_call_dispute_extremes (call, INFINITY)
                         ? pl_call_scratch (call, &(PlType){ PL_U64, 1, { (PlDim) input->count } })
                         : NULL;
  if (tensor == NULL)
    return NULL;

  guint64 *keys = pl_tensor_fill (tensor), infinity = G_GUINT64_CONSTANT (0x7ff) << 52;
  pl_convert (elem, keys, input->type.elem, input->raw, input->count);
  for (gsize i = 0; elem != PL_U64 && i < input->count; i++) {
    guint64 magnitude = keys[i] & ~SIGN;
    keys[i] = elem == PL_I64         ? keys[i] ^ SIGN
              : magnitude > infinity ? G_MAXUINT64
              : keys[i] & SIGN       ? SIGN - magnitude
                                     : SIGN + magnitude;
  }
  return tensor;
}

static gboolean
infer_arg (PlCall *call)
{
  const PlType *input = pl_call_type (call, 0);
  PlType *type = &call->outputs[0].type;
  gboolean keeps = pl_call_int (call, "keepdims", 1) != 0;

  type->elem = PL_I64;
  if (!pl_call_check_kind (call, 0, PL_NUMBERS) || input->rank < 0)
    return call->error == NULL;

  int axis = pl_call_axis (call, pl_call_int (call, "axis", 0), input->rank);
  if (axis < 0 || input->dims[axis] == 0)
    return pl_call_invalid (call, "the axis has no element to choose");
  type->rank = 0;
  for (int i = 0; i < input->rank; i++)
    if (keeps || i != axis)
      type->dims[type->rank++] = i == axis ? 1 : input->dims[i];
  return pl_call_dispute_empty (call, pl_call_int (call, "axis", 0) < 0);
}

/* A NaN is chosen only where it comes first. */
static gboolean
run_arg (PlCall *call)
{
  const PlType *type = pl_call_type (call, 0);
  g_autoptr (PlTensor) keys = make_keys (call, pl_call_tensor (call, 0));
  gint64 *target = keys != NULL ? pl_call_output (call, 0) : NULL;
  int axis = pl_call_axis (call, pl_call_int (call, "axis", 0), type->rank);
  gint64 length = type->dims[axis], inner = pl_type_span (type, axis + 1, type->rank);
  gboolean greatest = pl_node_is (call->node, "ArgMax"), last = pl_call_int (call, "select_last_index", 0) != 0;
  gboolean floats = pl_elem_is_float (type->elem);

  for (gint64 at = 0; target != NULL && at < (gint64) call->results[0]->count; at++) {
    const guint64 *row = (const guint64 *) keys->raw + at / inner * length * inner + at % inner;
    guint64 best = row[0];
    target[at] = 0;
    for (gint64 i = 1; i < length; i++) {
      guint64 key = row[i * inner];
      if ((key == best ? last : (key > best) == greatest) && !(floats && MAX (key, best) == G_MAXUINT64)) {
        best = key;
        target[at] = i;
      }
    }
  }
  return target != NULL;
}

static gboolean
infer_top (PlCall *call)
{
  PlType type = *pl_call_type (call, 0);
  PlDim count = pl_call_scalar (call, 1, MAX (pl_call_int (call, "k", -1), -1));
  int axis = type.rank >= 0 ? pl_call_axis (call, pl_call_int (call, "axis", -1), type.rank) : -1;

  if (pl_dim_at_most (count, -1) || (axis >= 0 && pl_dim_at_most (type.dims[axis], pl_dim_sub (count, 1))))
    return pl_call_invalid (call, "k must lie between 0 and the size of the axis");
  if (axis >= 0)
    type.dims[axis] = count;
  for (guint i = 0; i < call->n_outputs; i++, type.elem = PL_I64)
    call->outputs[i].type = type;
  return pl_call_check_kind (call, 0, PL_NUMBERS);
}

typedef struct {
  guint64 key;
  gint64 index;
} Candidate;

static int
compare_candidates (const void *a, const void *b)
{
  const Candidate *x = a, *y = b;
  return x->key != y->key ? (x->key > y->key) - (x->key < y->key) : (x->index > y->index) - (x->index < y->index);
}

/* Leaves the `wanted` least keys first in `best`, which has room for twice as many and is pruned whenever it fills. */
static void
select_least (const guint64 *keys, gint64 length, gint64 stride, guint64 flip, Candidate *best, gint64 wanted)
{
  gboolean pruned = FALSE;
  gint64 count = 0;

  for (gint64 i = 0; i < length; i++) {
    guint64 key = keys[i * stride] ^ flip;
    if (!pruned || key < best[wanted - 1].key)
      best[count++] = (Candidate){ key, i };
    if (count == 2 * wanted || i + 1 == length) {
      qsort (best, count, sizeof (Candidate), compare_candidates);
      count = wanted;
      pruned = TRUE;
    }
  }
}

static gboolean
run_top (PlCall *call)
{
  const PlTensor *input = pl_call_tensor (call, 0);
  int axis = pl_call_axis (call, pl_call_int (call, "axis", -1), input->type.rank);
  char *values = pl_call_output (call, 0);
  gint64 *indices = call->n_outputs > 1 ? pl_call_output (call, 1) : NULL;
  if (call->error != NULL || call->results[0]->count == 0)
    return call->error == NULL;

  gint64 length = input->type.dims[axis], inner = pl_type_span (&input->type, axis + 1, input->type.rank);
  gint64 wanted = call->outputs[0].type.dims[axis], size = pl_elem_size (input->type.elem);
  guint64 flip = pl_call_int (call, "largest", 1) ? G_MAXUINT64 : 0;
  if (wanted > 1 && pl_call_int (call, "sorted", 1) == 0 && !pl_call_dispute (call, "the order of an unsorted TopK"))
    return FALSE;

  g_autoptr (PlTensor) keys = make_keys (call, input),
                       room = pl_call_scratch (call, &(PlType){ PL_U64, 2, { 2 * wanted, 2 } });
  for (gint64 row = 0; keys != NULL && room != NULL && row < (gint64) input->count / length; row++) {
    gint64 from = row / inner * length * inner + row % inner, to = row / inner * wanted * inner + row % inner;
    Candidate *best = pl_tensor_fill (room);
    select_least ((const guint64 *) keys->raw + from, length, inner, flip, best, wanted);
    for (gint64 i = 0; i < wanted; i++, to += inner) {
      memcpy (values + to * size, (const char *) input->raw + (from + best[i].index * inner) * size, size);
      if (indices != NULL)
        indices[to] = best[i].index;
    }
  }
  return call->error == NULL;
}

/* -1 where Unique flattens its input. */
static int
unique_axis (PlCall *call)
{
  const PlAttr *axis = pl_call_attr (call, "axis", PL_ATTR_INT);
  return axis != NULL ? pl_call_axis (call, axis->i, pl_call_type (call, 0)->rank) : -1;
}

static void
set_unique_types (PlCall *call, int axis, PlDim distinct)
{
  const PlType *input = pl_call_type (call, 0);

  call->outputs[0].type = axis >= 0 ? *input : (PlType){ input->elem, 1 };
  call->outputs[0].type.dims[MAX (axis, 0)] = distinct;
  for (guint i = 1; i < call->n_outputs; i++)
    call->outputs[i].type = (PlType){ PL_I64,
                                      1,
                                      { i != 2      ? distinct
                                        : axis >= 0 ? input->dims[axis]
                                                    : pl_type_count (input) } };
}

static gboolean
infer_unique (PlCall *call)
{
  gboolean shapeless = pl_call_type (call, 0)->rank < 0 && pl_call_attr (call, "axis", PL_ATTR_INT) != NULL;

  set_unique_types (call, shapeless ? -1 : unique_axis (call), PL_DIM_UNKNOWN);
  if (shapeless)
    call->outputs[0].type.rank = PL_RANK_UNKNOWN;
  return call->error == NULL;
}

typedef struct {
  const guint64 *keys;
  gint64 outer, length, inner;
} Slices;

static int
compare_slices (const Slices *slices, gint64 a, gint64 b)
{
  for (gint64 row = 0; row < slices->outer; row++) {
    const guint64 *keys = slices->keys + row * slices->length * slices->inner;
    for (gint64 i = 0; i < slices->inner; i++)
      if (keys[a * slices->inner + i] != keys[b * slices->inner + i])
        return keys[a * slices->inner + i] < keys[b * slices->inner + i] ? -1 : 1;
  }
  return 0;
}

static int
compare_places (const void *a, const void *b, void *slices)
{
  gint64 x = *(const gint64 *) a, y = *(const gint64 *) b;
  int order = compare_slices (slices, x, y);
  return order != 0 ? order : (x > y) - (x < y);
}

/* Fills in the first place of each distinct slice, the group of each slice and the size of each group, with `order` as
 * room to work in. Returns the number of groups. */
static gint64
group_slices (const Slices *slices, gboolean sorted, gint64 *order, gint64 *firsts, gint64 *groups, gint64 *counts)
{
  gint64 distinct = 0;

  for (gint64 i = 0; i < slices->length; i++)
    order[i] = i;
  qsort_r (order, slices->length, sizeof (gint64), compare_places, (void *) slices);
  /* For now each slice points to the first that equals it, which either order meets before the rest. */
  for (gint64 i = 0; i < slices->length; i++)
    groups[order[i]] = i > 0 && compare_slices (slices, order[i - 1], order[i]) == 0 ? groups[order[i - 1]] : order[i];
  for (gint64 i = 0; i < slices->length; i++) {
    gint64 place = sorted ? order[i] : i;
    if (groups[place] == place) {
      firsts[distinct] = place;
      counts[distinct] = 0;
      groups[place] = distinct++;
    } else {
      groups[place] = groups[groups[place]];
    }
    counts[groups[place]]++;
  }
  return distinct;
}

static gboolean
run_unique (PlCall *call)
{
  const PlTensor *input = pl_call_tensor (call, 0);
  int axis = unique_axis (call);
  Slices slices = { NULL, 1, (gint64) input->count, 1 };

  if (axis >= 0)
    slices = (Slices){ NULL, pl_type_span (&input->type, 0, axis), input->type.dims[axis],
                       pl_type_span (&input->type, axis + 1, input->type.rank) };
  if (input->count == 0 && slices.length > 0)
    return pl_call_fail (call, PL_ERROR_DECLINED, "the slices to compare are empty");

  g_autoptr (PlTensor) keys = make_keys (call, input),
                       room = pl_call_scratch (call, &(PlType){ PL_I64, 2, { 4, slices.length } });
  if (keys == NULL || room == NULL)
    return FALSE;
  gint64 *lists = pl_tensor_fill (room), length = slices.length;
  slices.keys = keys->raw;
  gint64 distinct = group_slices (&slices, pl_call_int (call, "sorted", 1) != 0, lists, lists + length,
                                  lists + 2 * length, lists + 3 * length);
  set_unique_types (call, axis, distinct);
  for (guint i = 1; i < call->n_outputs; i++) {
    void *target = pl_call_output (call, i);
    if (target == NULL)
      return FALSE;
    memcpy (target, lists + i * length, call->results[i]->size);
  }
  return pl_take_blocks (call, 0, length, slices.inner, lists + length, distinct);
}

static const PlOp ops[] = {
  { "ArgMax", NULL, PL_FAMILY_REDUCTION, PL_OP_JUMPS, .infer = infer_arg, run_arg },
  { "ArgMin", NULL, PL_FAMILY_REDUCTION, PL_OP_JUMPS, .infer = infer_arg, run_arg },
  { "TopK", NULL, PL_FAMILY_INDEXING, PL_OP_JUMPS, .roles = "K:size", .infer = infer_top, run_top },
  { "Unique", NULL, PL_FAMILY_INDEXING, PL_OP_JUMPS, .infer = infer_unique, run_unique },
};

void
pl_register_sorting (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
