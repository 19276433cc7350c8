/* Between split and merged heads. */
#include "passes/attention/attention.h"
#include "passes/attention/layout.h"

#include <string.h>

static PlType
merged_shape (const PlValue *split)
{
  PlType type = pl_nonempty_type (split);
  return PL_SIZES (type.elem, type.dims[0], type.dims[2], pl_dim_mul (type.dims[1], type.dims[3]));
}

static PlValue *
find_merged (PlMatch *match, PlValue *split)
{
  const PlDim *sizes = split->facts.type.dims;
  PlType merged = merged_shape (split);
  PlLayout layout = pl_layout_transposed (&PL_SIZES (merged.elem, merged.dims[0], merged.dims[1], sizes[1], sizes[3]),
                                          (const int[]){ 0, 2, 1, 3 });

  return pl_find_source (match, split, &layout, &merged);
}

/* The heads lie side by side in a part of a wider value, as in a projection of all three operands. */
static gboolean
find_part (PlMatch *match, PlValue *split, PlColumns *columns)
{
  const PlDim *sizes = split->facts.type.dims;
  return pl_find_columns (match, split, sizes[1], sizes[3], columns) && columns->step == sizes[3];
}

/* Both operators of that name take merged heads too. */
gboolean
pl_heads_were_rotated (PlMatch *match, const PlValue *split)
{
  const PlNode *node = split->producer;

  return strcmp (node->op, "RotaryEmbedding") == 0 && pl_node_op (node) != NULL && !node->keep && split->n_uses == 1
         && pl_type_same_shape (&node->inputs[0]->facts.type, &split->facts.type)
         && strcmp (node->inputs[0]->producer->op, node->op) != 0 && pl_heads_were_merged (match, node->inputs[0]);
}

gboolean
pl_heads_were_merged (PlMatch *match, PlValue *split)
{
  PlColumns columns;
  return pl_heads_were_rotated (match, split) || find_merged (match, split) != NULL
         || find_part (match, split, &columns);
}

static PlValue *
build_swapped (PlBuilder *builder, PlValue *value)
{
  return pl_build (builder, "transposed",
                   &(PlNode){ .op = "Transpose",
                              PL_INPUTS (value),
                              PL_ATTRS (pl_attr_ints ("perm", (const gint64[]){ 0, 2, 1, 3 }, 4)) });
}

static PlValue *
build_rotation (PlBuilder *builder, const PlNode *node, gint64 heads)
{
  g_autofree PlValue **inputs = g_memdup2 (node->inputs, node->n_inputs * sizeof (PlValue *));
  g_autofree PlAttr *attrs = g_new (PlAttr, node->n_attrs + 1);
  PlNode draft = { .name = node->name,
                   .op = node->op,
                   .domain = node->domain,
                   .n_inputs = node->n_inputs,
                   .inputs = inputs,
                   .attrs = attrs };

  inputs[0] = pl_build_merged (builder, inputs[0]);
  for (guint i = 0; i < node->n_attrs; i++)
    if (strcmp (node->attrs[i].name, "num_heads") != 0)
      attrs[draft.n_attrs++] = node->attrs[i];
  attrs[draft.n_attrs++] = pl_attr_int ("num_heads", heads);
  return pl_build (builder, "merged", &draft);
}

PlValue *
pl_build_merged (PlBuilder *builder, PlValue *split)
{
  if (builder->failed)
    return NULL;

  PlType shape = merged_shape (split);
  PlValue *source = find_merged (builder->match, split);
  PlColumns columns;

  pl_builder_offer (builder, split);
  if (pl_heads_were_rotated (builder->match, split))
    return build_rotation (builder, split->producer, split->facts.type.dims[1]);
  if (source == NULL && find_part (builder->match, split, &columns))
    return pl_build (builder, "part",
                     &(PlNode){ .op = "Slice",
                                PL_INPUTS (columns.source),
                                PL_ATTRS (pl_attr_ints ("starts", &columns.first, 1),
                                          pl_attr_ints ("ends", (const gint64[]){ columns.first + shape.dims[2] }, 1),
                                          pl_attr_ints ("axes", (const gint64[]){ 2 }, 1)) });
  return pl_build_reshape (builder, source != NULL ? source : build_swapped (builder, split), &shape);
}

PlValue *
pl_build_split (PlBuilder *builder, PlValue *merged, gint64 heads)
{
  if (builder->failed)
    return NULL;

  PlType type = pl_nonempty_type (merged);
  PlType shape = PL_SIZES (type.elem, type.dims[0], type.dims[1], heads, pl_dim_div (type.dims[2], heads));
  return build_swapped (builder, pl_build_reshape (builder, merged, &shape));
}

PlValue *
pl_build_zeroed (PlBuilder *builder, PlValue *result, PlValue *rows)
{
  if (builder->failed)
    return NULL;
  if (result->facts.type.rank == 3)
    rows =
        pl_build_reshape (builder, rows, &PL_SIZES (PL_BOOL, pl_nonempty_type (rows).dims[0], pl_tokens_of (rows), 1));

  PlValue *zero = pl_build_scalar (builder, "zero", result->facts.type.elem, 0);
  return pl_build (builder, "zeroed", &(PlNode){ .op = "Where", PL_INPUTS (rows, zero, result) });
}
