/* The words on boxes and edges: shapes, constant operands, sizes and attributes. */
#include "core/diagram/snapshot-private.h"
#include "core/graph/text.h"

#include <string.h>

/* A constant with no more elements than these is drawn with its numbers. */
#define MOST_REALS 4
#define MOST_INTEGERS 6
/* Reals that take more characters than this are rounded. */
#define LONGEST_REALS 26
#define LONGEST_SIZE 16
/* A list of sizes, or of pads for them, is no longer than this. */
#define MOST_SIZES 16

const char *
pl_snapshot_text (PlSnapshot *snapshot, const char *text)
{
  const char *end = text;
  while (g_ascii_isprint (*end))
    end++;
  g_autofree char *shown = *end != '\0' ? pl_text_display (text) : NULL;
  return g_string_chunk_insert_const (snapshot->texts, shown != NULL ? shown : text);
}

/* The same few shapes and small constants come up in every layer, so each is worded once. */
typedef struct {
  guint64 digest; /* of what it words, and for which use */
  const char *text, *discreet;
} Wording;

typedef enum { AS_SHAPE, AS_TYPE, AS_CONSTANT, AS_KNOWN_SIZE, AS_SYMBOLIC_SIZE } Use;

/* Its texts are NULL the first time. `elements` may be NULL. */
static Wording *
recall (PlSnapshot *snapshot, Use use, const PlType *type, const PlTensor *elements)
{
  guint64 digest = pl_hash_mix (pl_hash_mix (use, type->elem), type->rank);

  digest = pl_hash_mix (digest, pl_hash_bytes (type->dims, MAX (type->rank, 0) * sizeof (PlDim)));
  if (elements != NULL)
    digest = pl_hash_mix (digest, pl_hash_bytes (elements->raw, elements->size));
  Wording *wording = g_hash_table_lookup (snapshot->wordings, &digest);
  if (wording == NULL)
    g_hash_table_add (snapshot->wordings, wording = g_memdup2 (&(Wording){ digest }, sizeof (Wording)));
  return wording;
}

static void
print_size (PlDim size, GString *text)
{
  gsize start = text->len;

  pl_dim_print (size, text);
  if (text->len - start > LONGEST_SIZE && pl_dim_symbol_name (size) == NULL)
    g_string_append (g_string_truncate (text, start), size == G_MAXINT64 ? "∞" : "…");
}

static void
print_sizes (const PlType *type, GString *text)
{
  for (int axis = 0; axis < type->rank; axis++)
    print_size (type->dims[axis], g_string_append (text, axis > 0 ? "×" : ""));
}

const char *
pl_snapshot_shape (PlSnapshot *snapshot, const PlType *type, gboolean with_element, GString *scratch)
{
  gboolean bracketed = type->rank == 1 || (with_element && type->rank >= 0);
  Wording *wording = recall (snapshot, with_element ? AS_TYPE : AS_SHAPE, type, NULL);

  if (wording->text != NULL)
    return wording->text;
  g_string_assign (scratch, with_element && type->elem != PL_ELEM_UNKNOWN ? pl_elem_name (type->elem) : "");
  print_sizes (type, g_string_append (scratch, bracketed ? "[" : ""));
  g_string_append (scratch, bracketed ? "]" : "");
  wording->text = scratch->len > 0 ? pl_snapshot_text (snapshot, scratch->str) : NULL;
  return wording->text;
}

static const char *
operand_name (PlSnapshot *snapshot, const PlNode *node, guint index, GString *scratch)
{
  const char *name = pl_node_operand_name (node, index);
  if (name != NULL)
    return name;
  g_string_printf (scratch, "#%u", index);
  return pl_snapshot_text (snapshot, scratch->str);
}

const char *
pl_snapshot_port_name (PlSnapshot *snapshot, const PlValue *value, GString *scratch)
{
  if (value->producer->n_outputs < 2)
    return NULL;
  const PlDefinition *definition = pl_node_find_definition (value->producer, NULL);
  const PlParameter *result = definition != NULL ? pl_definition_result (definition, value->port) : NULL;
  g_string_printf (scratch, "%u", value->port);
  return pl_snapshot_text (snapshot, result != NULL && !result->variadic ? result->name : scratch->str);
}

static void
print_elements (const PlTensor *tensor, GString *text)
{
  pl_tensor_print (tensor, tensor->count, g_string_truncate (text, 0));
  /* Exporters write "to the end" as the largest integer. */
  g_string_replace (text, "9223372036854775807", "∞", 0);
  if (text->len <= LONGEST_REALS || !pl_elem_is_real (tensor->type.elem))
    return;
  g_string_assign (text, "≈ [");
  for (gsize i = 0; i < tensor->count; i++) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append (text, g_ascii_formatd (digits, sizeof digits, "%.3g", pl_tensor_get (tensor, i)));
    g_string_append (text, i + 1 < tensor->count ? ", " : "]");
  }
}

static void
word_tensor (PlSnapshot *snapshot, Wording *wording, const PlTensor *tensor, gboolean is_tiny, GString *scratch)
{
  const PlType *type = &tensor->type;

  g_string_assign (scratch, "⟨");
  if (type->elem != PL_F32 || type->rank == 0)
    g_string_append (g_string_append (scratch, pl_elem_name (type->elem)), type->rank > 0 ? " " : "");
  print_sizes (type, scratch);
  wording->text = wording->discreet =
      g_string_chunk_insert_const (snapshot->texts, g_string_append (scratch, "⟩")->str);
  if (!is_tiny)
    return;
  print_elements (tensor, scratch);
  if (type->rank > 1)
    g_string_append (g_string_append_c (scratch, ' '), wording->discreet);
  wording->text = pl_snapshot_text (snapshot, scratch->str);
  /* Sizes, axes and indices have this type, and weights do not. */
  if (type->elem == PL_I64 && type->rank <= 1)
    wording->discreet = wording->text;
}

static void
add_tensor (PlSnapshot *snapshot, PlSnapshotDetail detail, const PlTensor *tensor, GString *scratch)
{
  const PlType *type = &tensor->type;
  gboolean is_tiny = pl_elem_is_numeric (type->elem) && !tensor->is_missing
                     && (tensor->count > 0 ? tensor->raw != NULL : type->rank == 1)
                     && tensor->count <= (pl_elem_is_real (type->elem) ? MOST_REALS : MOST_INTEGERS);
  Wording *wording = recall (snapshot, AS_CONSTANT, type, is_tiny ? tensor : NULL);

  if (wording->text == NULL)
    word_tensor (snapshot, wording, tensor, is_tiny, scratch);
  detail.text = wording->text;
  detail.discreet = wording->discreet;
  detail.tensor = pl_tensor_ref (tensor);
  g_array_append_val (snapshot->details, detail);
}

/* Whether `value` comes from arithmetic on sizes that the snapshot has met already. */
static gboolean
is_size (const PlSnapshot *snapshot, const PlValue *value)
{
  guint index =
      value != NULL && value->producer != NULL ? pl_snapshot_index (snapshot, value->producer->id) : PL_SCENE_NONE;
  return index != PL_SCENE_NONE && snapshot->nodes[index].sizes;
}

gboolean
pl_snapshot_computes_sizes (const PlSnapshot *snapshot, const PlNode *node)
{
  gboolean reads_size = FALSE, may_grow = FALSE;

  if (node->kind != PL_NODE_OPERATOR || pl_node_body (node, 0) != NULL || node->n_outputs == 0)
    return FALSE;
  if (pl_node_measures (node))
    return TRUE;
  for (guint i = 0; i < node->n_inputs; i++) {
    if (node->inputs[i] == NULL || pl_value_constant (node->inputs[i]) != NULL)
      continue;
    if (!is_size (snapshot, node->inputs[i]))
      return FALSE;
    reads_size = TRUE;
    /* A Range or a ConstantOfShape turns sizes into data. */
    may_grow |= pl_node_operand_role (node, i) == PL_ROLE_SIZE;
  }
  for (guint i = 0; i < node->n_outputs; i++) {
    if (node->outputs[i] == NULL)
      continue;
    const PlType *type = &node->outputs[i]->facts.type;
    gboolean is_real = pl_elem_is_real (type->elem);
    if (pl_type_is_static (type) ? pl_type_count (type) > (is_real ? MOST_REALS : MOST_SIZES)
                                 : may_grow || !reads_size || is_real || type->rank > 1)
      return FALSE;
    if (!reads_size && type->elem != PL_I64 && type->elem != PL_BOOL)
      return FALSE;
  }
  return pl_node_is_pure (node);
}

static const char *
word_size (PlSnapshot *snapshot, const PlTensor *numbers, gboolean is_symbolic, GString *scratch)
{
  Wording *wording = recall (snapshot, is_symbolic ? AS_SYMBOLIC_SIZE : AS_KNOWN_SIZE, &numbers->type, numbers);

  if (wording->text != NULL)
    return wording->text;
  if (is_symbolic) {
    g_string_assign (scratch, numbers->type.rank > 0 ? "[" : "");
    for (gsize i = 0; i < numbers->count; i++)
      print_size (pl_tensor_get_int (numbers, i), g_string_append (scratch, i > 0 ? ", " : ""));
    g_string_append (scratch, numbers->type.rank > 0 ? "]" : "");
  } else {
    print_elements (numbers, scratch);
  }
  wording->text = pl_snapshot_text (snapshot, scratch->str);
  return wording->text;
}

static void
add_size (PlSnapshot *snapshot, PlSnapshotDetail detail, const PlFacts *facts, GString *scratch)
{
  static const char unknown[] = "from sizes";
  const PlTensor *numbers = facts->tensor != NULL ? facts->tensor : facts->sizes;
  gboolean is_known = numbers != NULL && numbers->raw != NULL && numbers->count <= MOST_SIZES;

  detail.text = is_known ? word_size (snapshot, numbers, numbers == facts->sizes, scratch) : unknown;
  detail.discreet = facts->type.elem == PL_I64 ? detail.text : unknown;
  detail.computed = true;
  g_array_append_val (snapshot->details, detail);
}

/* Whether a reader of the picture would want the attribute. The inspector has them all. */
static gboolean
is_telling (const PlNode *node, const PlAttr *attr)
{
  if (pl_node_op (node) == NULL)
    return TRUE;
  if (strcmp (attr->name, "kernel_shape") == 0)
    return node->n_inputs == 1;
  return !pl_node_attr_is_default (node, attr)
         && pl_text_has_word ("strides dilations axis transA transB group perm axes to mode equation direction "
                              "hidden_size approximate",
                              attr->name);
}

static gboolean
names_elem (const PlNode *node, const PlAttr *attr)
{
  const PlDefinition *definition = pl_node_op (node) != NULL ? pl_node_find_definition (node, NULL) : NULL;
  const PlAttrDefinition *defined = definition != NULL ? pl_definition_attr (definition, attr->name) : NULL;
  return defined != NULL && defined->names_elem && attr->kind == PL_ATTR_INT && attr->reference == NULL;
}

void
pl_snapshot_add_details (PlSnapshot *snapshot, const PlNode *node, GString *scratch)
{
  if (node->kind == PL_NODE_CONST)
    add_tensor (snapshot, (PlSnapshotDetail){ .label = "value", .node_id = node->id }, node->tensor, scratch);
  for (guint i = 0; i < node->n_inputs && node->kind == PL_NODE_OPERATOR; i++) {
    const PlTensor *tensor = pl_value_constant (node->inputs[i]);
    if (tensor == NULL && !is_size (snapshot, node->inputs[i]))
      continue;
    PlSnapshotDetail detail = { .label = operand_name (snapshot, node, i, scratch),
                                .node_id = node->inputs[i]->producer->id };
    if (tensor != NULL)
      add_tensor (snapshot, detail, tensor, scratch);
    else
      add_size (snapshot, detail, &node->inputs[i]->facts, scratch);
  }

  for (guint i = 0; i < node->n_attrs; i++) {
    const PlAttr *attr = &node->attrs[i];
    if (attr->kind == PL_ATTR_GRAPH || attr->kind == PL_ATTR_GRAPHS)
      continue;
    PlSnapshotDetail detail = { .label = pl_snapshot_text (snapshot, attr->name),
                                .node_id = PL_SCENE_NONE,
                                .minor = !is_telling (node, attr) };
    if (attr->kind == PL_ATTR_TENSOR && attr->reference == NULL) {
      add_tensor (snapshot, detail, attr->tensor, scratch);
      continue;
    }
    if (names_elem (node, attr))
      g_string_assign (scratch, pl_elem_name ((PlElem) attr->i));
    else
      pl_attr_print (attr, g_string_truncate (scratch, 0));
    detail.text = pl_snapshot_text (snapshot, scratch->str);
    /* Classical models keep their weights in lists of floats. */
    detail.discreet = attr->kind == PL_ATTR_FLOATS ? "…" : detail.text;
    g_array_append_val (snapshot->details, detail);
  }
}
