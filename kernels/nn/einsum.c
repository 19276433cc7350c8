/* Einsum, as a chain of batched matrix products from left to right. */
#include "kernels/nn/families.h"
#include "kernels/nn/product.h"

/* A label is an axis of the ellipsis, counted so that they end together, or a letter, in the order of ASCII. */
enum { FIRST_LETTER = PL_MAX_RANK, N_LABELS = FIRST_LETTER + 2 * 26 };
G_STATIC_ASSERT (N_LABELS <= 64);

typedef guint64 Labels;

#define LABEL(label) ((Labels) 1 << (label))

typedef struct {
  int count;
  guint8 labels[PL_MAX_RANK];
} Term;

typedef struct {
  Term inputs[PL_WORK_INPUTS], output;
  PlDim sizes[N_LABELS];
} Equation;

static int
count_letters (const char *text)
{
  int count = 0;
  for (; *text != '\0'; text++)
    count += g_ascii_isalpha (*text);
  return count;
}

/* An ellipsis stands for `spread` axes. */
static gboolean
parse_term (PlCall *call, const char *text, int spread, Term *term)
{
  if (count_letters (text) + (strstr (text, "...") != NULL ? spread : 0) > PL_MAX_RANK)
    return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "a term of more than %d axes is not supported", PL_MAX_RANK);

  term->count = 0;
  for (const char *c = text, *ellipsis = strstr (text, "..."); *c != '\0'; c += c == ellipsis ? 3 : 1) {
    if (c == ellipsis)
      for (int i = spread; i > 0; i--)
        term->labels[term->count++] = FIRST_LETTER - i;
    else if (g_ascii_isalpha (*c))
      term->labels[term->count++] = FIRST_LETTER + (g_ascii_isupper (*c) ? *c - 'A' : 26 + *c - 'a');
    else if (*c != ' ')
      return pl_call_invalid (call, "the term \"%s\" is not letters with at most one ellipsis", text);
  }
  return TRUE;
}

/* An axis of size 1 stretches to fit the other operands, though not within one. */
static gboolean
note_sizes (PlCall *call, guint index, Equation *equation, guint *uses)
{
  const Term *term = &equation->inputs[index];

  if (!pl_call_check_rank (call, index, term->count, term->count))
    return FALSE;
  for (int i = 0; i < term->count; i++) {
    PlDim size = pl_call_size (call, index, i), *shared = &equation->sizes[term->labels[i]];

    for (int j = 0; j < i; j++)
      if (term->labels[j] == term->labels[i]
          && !pl_call_share_size (call, pl_call_size (call, index, j), &size, "the sizes of a diagonal"))
        return FALSE;
    if (size != 1 && *shared != 1 && !pl_call_share_size (call, size, PL_SIZE (*shared), "the sizes of a label"))
      return FALSE;
    *shared = pl_dim_broadcast (*shared, size);
    uses[term->labels[i]]++;
  }
  return TRUE;
}

/* Leaves the output's count negative if its rank is not known. */
static gboolean
read_equation (PlCall *call, Equation *equation)
{
  g_auto (GStrv) sides = g_strsplit (pl_call_string (call, "equation", ""), "->", 2);
  g_auto (GStrv) terms = g_strsplit (sides[0] != NULL && sides[0][0] != '\0' ? sides[0] : " ", ",", PL_WORK_INPUTS + 1);
  guint uses[N_LABELS] = { 0 };
  int widest = 0;

  equation->output.count = PL_RANK_UNKNOWN;
  if (call->n_inputs > PL_WORK_INPUTS)
    return pl_call_fail (call, PL_ERROR_UNSUPPORTED, "more than %d operands are not supported", PL_WORK_INPUTS);
  if (g_strv_length (terms) != call->n_inputs)
    return pl_call_invalid (call, "the equation needs %u terms", call->n_inputs);
  for (int i = 0; i < N_LABELS; i++)
    equation->sizes[i] = 1;
  for (guint i = 0; i < call->n_inputs; i++) {
    int spread = strstr (terms[i], "...") != NULL ? MAX (pl_call_rank (call, i) - count_letters (terms[i]), 0) : 0;

    if (strstr (terms[i], "...") != NULL && pl_call_rank (call, i) < 0)
      return TRUE;
    if (!parse_term (call, terms[i], spread, &equation->inputs[i]) || !note_sizes (call, i, equation, uses))
      return FALSE;
    widest = MAX (widest, spread);
  }

  g_autoptr (GString) implied = g_string_new ("...");
  for (int i = 0; i < 2 * 26; i++)
    if (uses[FIRST_LETTER + i] == 1)
      g_string_append_c (implied, i < 26 ? 'A' + i : 'a' + i - 26);
  if (!parse_term (call, sides[0] != NULL && sides[1] != NULL ? sides[1] : implied->str, widest, &equation->output))
    return FALSE;
  for (int i = 0; i < equation->output.count; i++) {
    if (uses[equation->output.labels[i]] == 0)
      return pl_call_invalid (call, "a label of the output is repeated, or is in no input");
    uses[equation->output.labels[i]] = 0;
  }
  return TRUE;
}

static gboolean
infer_einsum (PlCall *call)
{
  PlType *y = &call->outputs[0].type;
  Equation equation;

  if (!pl_call_same_elems (call, 0, call->n_inputs, PL_NUMBERS) || !read_equation (call, &equation))
    return FALSE;
  y->rank = equation.output.count;
  for (int i = 0; i < y->rank; i++)
    y->dims[i] = equation.sizes[equation.output.labels[i]];
  return TRUE;
}

static Labels
labels_of (const Term *term)
{
  Labels labels = 0;
  for (int i = 0; i < term->count; i++)
    labels |= LABEL (term->labels[i]);
  return labels;
}

/* The labels of the output, and of the inputs from `first` on. */
static Labels
labels_from (const PlCall *call, const Equation *equation, guint first)
{
  Labels labels = labels_of (&equation->output);
  for (guint i = first; i < call->n_inputs; i++)
    labels |= labels_of (&equation->inputs[i]);
  return labels;
}

static PlDim
span (const Equation *equation, Labels labels)
{
  PlDim product = 1;
  for (int i = 0; i < N_LABELS; i++)
    if (labels & LABEL (i))
      product = pl_dim_mul (product, equation->sizes[i]);
  return product;
}

static PlDim
einsum_cost (PlCall *call)
{
  Equation equation;
  PlDim cost = 0;

  if (!read_equation (call, &equation) || equation.output.count < 0)
    return PL_DIM_UNKNOWN;
  Labels held = labels_of (&equation.inputs[0]);
  for (guint i = 1; i < call->n_inputs; i++) {
    held = (held & labels_from (call, &equation, i)) | labels_of (&equation.inputs[i]);
    cost = pl_dim_add (cost, span (&equation, held));
  }
  return cost;
}

/* A tensor with an axis for each label. It has only those labels along which it is longer than 1. */
typedef struct {
  const void *elements;
  Labels labels;
  gint64 strides[N_LABELS];
} Operand;

static Operand
read_operand (const PlWork *work, const Term *term, guint index)
{
  Operand operand = { work->in[index] };
  gint64 stride = 1;

  for (int i = term->count - 1; i >= 0; i--) {
    PlDim size = pl_call_size (work->call, index, i);
    if (size > 1) {
      operand.labels |= LABEL (term->labels[i]);
      operand.strides[term->labels[i]] += stride;
    }
    stride *= size;
  }
  return operand;
}

/* The elements with their axes in three groups, each in the order of the labels. */
static const void *
arrange (PlWork *work, const Equation *equation, const Operand *operand, const Labels *groups)
{
  PlStrided view = { 0 };

  for (int i = 0; i < 3 * N_LABELS; i++) {
    if (!(groups[i / N_LABELS] & LABEL (i % N_LABELS)))
      continue;
    if (view.rank == G_N_ELEMENTS (view.sizes)) {
      pl_call_fail (work->call, PL_ERROR_UNSUPPORTED, "a partial result of more than %d axes is not supported",
                    view.rank);
      return NULL;
    }
    view.sizes[view.rank] = equation->sizes[i % N_LABELS];
    view.strides[view.rank++] = operand->strides[i % N_LABELS];
  }
  pl_strided_simplify (&view);
  if (view.rank == 1 && view.strides[0] == 1)
    return operand->elements;

  void *copy = pl_work_scratch (work, 1, span (equation, groups[0] | groups[1] | groups[2]));
  if (copy != NULL)
    pl_strided_copy (&view, work->size, operand->elements, copy);
  return copy;
}

/* a = a * b, summed over the labels that are not to be kept. */
static gboolean
contract (PlWork *work, const Equation *equation, Operand *a, const Operand *b, Labels kept)
{
  Labels batch = a->labels & b->labels & kept, rows = a->labels & ~b->labels & kept,
         columns = b->labels & ~a->labels & kept;
  Labels summed = (a->labels | b->labels) & ~kept, result[] = { batch, rows, columns };
  PlStrided each = { 1, .sizes = { span (equation, batch) }, .strides = { 1 } };
  PlProduct p = { span (equation, rows), span (equation, columns), span (equation, summed), .alpha = 1 };

  p.a = (PlMatrix){ arrange (work, equation, a, (Labels[]){ batch, rows, summed }), p.k };
  p.b = (PlMatrix){ arrange (work, equation, b, (Labels[]){ batch, summed, columns }), p.n };
  p.c = pl_work_scratch (work, each.sizes[0] * p.m, p.n);
  p.c_stride = p.n;
  if (work->call->error != NULL || !pl_work_expect_products (work, p.m, (double) each.sizes[0] * p.m * p.n * p.k))
    return FALSE;
  pl_work_multiply_all (work, &p, each.sizes[0], &each, &each);

  *a = (Operand){ p.c, batch | rows | columns };
  for (gint64 i = 3 * N_LABELS - 1, stride = 1; i >= 0; i--) {
    if (result[i / N_LABELS] & LABEL (i % N_LABELS)) {
      a->strides[i % N_LABELS] = stride;
      stride *= equation->sizes[i % N_LABELS];
    }
  }
  return TRUE;
}

/* A sum is a product with ones. */
static gboolean
reduce (PlWork *work, const Equation *equation, Operand *operand, Labels kept)
{
  static const float one_f32 = 1;
  static const double one_f64 = 1;
  static const gint64 one_i64 = 1;
  Operand ones = { work->elem == PL_F32   ? (const void *) &one_f32
                   : work->elem == PL_F64 ? (const void *) &one_f64
                                          : &one_i64 };

  return (operand->labels & ~kept) == 0 || contract (work, equation, operand, &ones, kept);
}

static gboolean
einsum (PlWork *work)
{
  PlCall *call = work->call;
  Equation equation = { 0 };

  if (!read_equation (call, &equation))
    return FALSE;
  for (guint i = 0; i < call->n_inputs; i++) {
    if (pl_call_tensor (call, i)->count == 0) {
      memset (work->out[0], 0, call->results[0]->size);
      return TRUE;
    }
  }

  Operand result = read_operand (work, &equation.inputs[0], 0);
  for (guint i = 1; i < call->n_inputs; i++) {
    Operand next = read_operand (work, &equation.inputs[i], i);
    Labels kept = labels_from (call, &equation, i + 1);

    if (!reduce (work, &equation, &result, kept | next.labels) || !reduce (work, &equation, &next, kept | result.labels)
        || !contract (work, &equation, &result, &next, kept))
      return FALSE;
  }
  if (!reduce (work, &equation, &result, labels_of (&equation.output)))
    return FALSE;

  PlStrided view;
  pl_strided_init (&view, &call->outputs[0].type);
  for (int i = 0; i < equation.output.count; i++)
    view.strides[i] = result.strides[equation.output.labels[i]];
  pl_strided_copy (&view, work->size, result.elements, work->out[0]);
  return TRUE;
}

static const PlOp ops[] = {
  { "Einsum", NULL, PL_FAMILY_MATRIX, 0, .infer = infer_einsum, .cost = einsum_cost, PL_IN_OWN_TYPE (einsum) },
};

void
pl_nn_register_einsum (void)
{
  pl_ops_register (ops, G_N_ELEMENTS (ops));
}
