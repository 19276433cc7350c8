#include "passes/attention/products.h"

#include <string.h>

/* A label for each axis. Those of an ellipsis are small numbers. */
typedef struct {
  char at[PL_MAX_RANK + 1];
} Labels;

gboolean
pl_node_multiplies (const PlNode *node)
{
  return (pl_node_is (node, "MatMul") || pl_node_is (node, "Einsum")) && pl_node_op (node) != NULL
         && node->n_inputs == 2;
}

static gboolean
read_labels (const char *term, int rank, Labels *labels)
{
  int n_letters = 0, count = 0;
  gboolean has_ellipsis = FALSE;

  *labels = (Labels){ 0 };
  for (const char *at = term; *at != '\0'; at++)
    n_letters += g_ascii_isalpha (*at);
  for (const char *at = term; *at != '\0' && n_letters <= rank; at++) {
    if (g_ascii_isalpha (*at))
      labels->at[count++] = *at;
    for (int i = 1; *at == '.' && !has_ellipsis && i <= rank - n_letters && count < PL_MAX_RANK; i++)
      labels->at[count++] = (char) i;
    has_ellipsis |= *at == '.';
  }
  return count == rank && rank >= 2;
}

/* The first of `labels` that `others` lack; 0 if there is none. */
static char
label_beyond (const Labels *labels, const Labels *others)
{
  return labels->at[strspn (labels->at, others->at)];
}

/* Transposes from the labels `own` to `leading` with these two in place of its last two. */
static gboolean
arrange (PlTransposed *operand, const Labels *own, Labels leading, char rows, char columns)
{
  PlType from = operand->type;
  int rank = from.rank;

  leading.at[rank - 2] = rows;
  leading.at[rank - 1] = columns;
  operand->perm.count = rank;
  for (int i = 0; i < rank; i++) {
    const char *place = leading.at[i] != '\0' ? strchr (own->at, leading.at[i]) : NULL;
    if (place == NULL)
      return FALSE;
    operand->perm.at[i] = place - own->at;
    operand->type.dims[i] = from.dims[place - own->at];
  }
  return pl_axes_normalize (&operand->perm, rank);
}

static PlTransposed
as_it_is (PlValue *value)
{
  return (PlTransposed){ value, { -1 }, pl_nonempty_type (value) };
}

static gboolean
read_equation (const PlNode *node, const PlValue *fixed, PlBatchProduct *p)
{
  g_auto (GStrv) terms = g_strsplit_set (pl_node_string (node, "equation", ""), ",>", -1);
  int rank = p->result.type.rank;
  Labels labels[3];

  if (g_strv_length (terms) != 3 || p->left.type.rank != rank || p->right.type.rank != rank
      || !read_labels (terms[0], rank, &labels[0]) || !read_labels (terms[1], rank, &labels[1])
      || !read_labels (terms[2], rank, &labels[2]))
    return FALSE;

  gboolean is_result = fixed == node->outputs[0];
  guint side = is_result ? strchr (labels[0].at, labels[2].at[rank - 2]) == NULL : node->inputs[0] != fixed;
  const Labels *left = &labels[side], *right = &labels[1 - side], *leading = is_result ? &labels[2] : left;
  char rows = leading->at[rank - 2], summed = label_beyond (left, &labels[2]), columns = label_beyond (right, left);

  p->left = as_it_is (node->inputs[side]);
  p->right = as_it_is (node->inputs[1 - side]);
  return leading->at[rank - 1] == (is_result ? columns : summed) && arrange (&p->left, left, *leading, rows, summed)
         && arrange (&p->right, right, *leading, summed, columns)
         && arrange (&p->result, &labels[2], *leading, rows, columns);
}

gboolean
pl_require_product (PlMatch *match, const PlNode *node, const PlValue *fixed, PlBatchProduct *product)
{
  *product =
      (PlBatchProduct){ node, as_it_is (node->inputs[0]), as_it_is (node->inputs[1]), as_it_is (node->outputs[0]) };
  return pl_require_known_rank (match, node->inputs[0]) && pl_require_known_rank (match, node->inputs[1])
         && pl_require_known_rank (match, node->outputs[0])
         && pl_require (match,
                        pl_node_is (node, "Einsum") ? read_equation (node, fixed, product)
                                                    : fixed == node->outputs[0] || fixed == node->inputs[0],
                        "other-operator", node, "the product pairs queries with keys, or sums over the keys",
                        "!%N does something else with %V", node, fixed);
}
