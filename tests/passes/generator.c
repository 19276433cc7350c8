/* A graph grows by recipes with their blanks filled at random. One whose result inference cannot type is dropped. */
#include "tests/passes/generator.h"

#include "core/definitions/definition.h"
#include "core/graph/walk.h"
#include "tests/support/support.h"

#include <string.h>

#define GROWING                                                                                                        \
  "$i = Input i64[]; $c = Input bool[]; $v = Input f32[...]; $m = ReduceMean($v) axes=[0]; $s = Size($v); "            \
  "$f = Cast($s) to=1; $a = Add($m, $f); $g = Concat($v, $a) axis=0; Output($c); Output($g)"

/* @ a new value, which is the result; $ a name within the recipe; and
 *   %x a recent value   %y any value   %a an axis of x, from either end   %A that axis again
 *   %p a permutation    %w a constant that broadcasts to x     %c the size of axis 1   %l the last size
 *   %n a small integer  %f a simple float                      %s the shape of x, as numbers, a 0 or -1 */
static const char *const recipes[] = {
  "@ = Relu(%x)",
  "@ = Neg(%x)",
  "@ = Tanh(%x)",
  "@ = Identity(%x)",
  "@ = Clip(%x, -1.0, %f)",
  "@ = Dropout(%x)",
  "@ = Mul(%x, %w)",
  "@ = Add(%w, %x)",
  "@ = Mul(%f, %x)",
  "@ = Add(%x, %f)",
  "@ = Sub(%x, %w)",
  "@ = Div(%x, %w)",
  "@ = Add(%x, %y)",
  "@ = Mul(%y, %x)",
  "@ = Max(%x, %y)",
  "@ = Concat(%x, %y, %x) axis=%a",
  "@ = Concat(%x, %x) axis=%a",
  "@ = Transpose(%x) perm=[%p]",
  "@ = Transpose(%x)",
  "@ = Unsqueeze(%x, {%a})",
  "@ = Flatten(%x) axis=%a",
  "$u = Unsqueeze(%x, {%a}); $r = Relu($u); $v = Unsqueeze($r, {0}); @ = Squeeze($v, {0})",
  "@ = Reshape(%x, {%s})",
  "@ = Reshape(%x, {-1, %l})",
  "@ = Reshape(%x, {0, -1})",
  "$s = Shape(%y); @ = Reshape(%x, $s)",
  "$s = Shape(%x); $f = Flatten(%x); @ = Reshape($f, $s)",
  "$s = Shape(%x); $g = Gather($s, %a); $u = Unsqueeze($g, {0}); $t = Concat($u, {-1}) axis=0; @ = Reshape(%x, $t)",
  "$s = Shape(%x); $e = Expand(%w, $s); @ = Sub($e, %x)",
  "$s = Shape(%x); $e = Expand(%f, $s); @ = Neg($e)",
  "$s = Size(%x); $c = Cast($s) to=1; @ = Div(%x, $c)",
  "@ = Expand(%x, {2, 1, 1})",
  "@ = Slice(%x, {0}, {%n}, {%a})",
  "@ = Slice(%x, {-1}, {-99}, {%a}, {-1})",
  "@ = Slice(%x, {-2}, {2147483647}, {%a})",
  "$a = Slice(%x, {0}, {1}, {%a}); $b = Slice(%x, {1}, {99}, {%A}); @ = Concat($b, $a) axis=%A",
  "@ = ReduceMean(%x) axes=[%a] keepdims=1",
  "$r = ReduceMax(%x) axes=[%a] keepdims=0; @ = Unsqueeze($r, {%A})",
  "$d = Cast(%x) to=11; @ = Cast($d) to=1",
  "$g = Greater(%x, 0.1); $n = Not($g); @ = Where($n, %x, %w)",
  "$e = Sigmoid(%x); $a = Add($e, 1.0); $r = Reciprocal($a); @ = Mul($r, %y)",
  "@ = Softmax(%x) axis=%a",
  "@ = MatMul(%x, f32[%l,3])",
  "$m = MatMul(%x, f32[%l,2]); @ = Add($m, f32[2])",
  "@ = Gemm(%x, f32[3,%l], f32[3]) transB=1 beta=%f",
  "@ = Conv(%x, f32[4,%c,1,1])",
  "@ = Conv(%x, f32[%c,1,2,2], f32[%c]) group=%c pads=[1,0,0,1]",
  "@ = ConvTranspose(%x, f32[%c,2,2])",
  "$p = Pad(%x, {0, 0, %n, 0, 0, 1}); @ = Conv($p, f32[2,%c,2])",
  "@ = BatchNormalization(%x, f32[%c], f32[%c], f32[%c], f32[%c])",
  ("$m = ReduceMean(%x) axes=[%a]; $d = Sub(%x, $m); $s = Mul($d, $d); $v = ReduceMean($s) axes=[%A]; "
   "$e = Add($v, 0.5); $r = Sqrt($e); $g = Div(%w, $r); $p = Mul(%x, $g); $t = Mul($m, $g); $o = Sub(%w, $t); "
   "@ = Add($p, $o)"),
  /* Sizes that may be 0, in targets and in tensors. */
  "$s = Shape(%x); $u = Unsqueeze(%x, {1}); @ = Reshape($u, $s)",
  "$s = Shape(%x); $l = Slice($s, {1}, {9}); $n = ReduceProd($l); $t = Concat({-1}, $n) axis=0; @ = Reshape(%x, $t)",
  "$e = Slice(%x, {0}, {0}, {%a}); $n = Neg($e); @ = Concat($n, %x) axis=%A",
  "$e = Slice(%x, {1}, {99}, {0}); $r = ReduceL1($e) axes=[0]; @ = Add(%x, $r)",
  /* Loops whose carried value grows, one in an If that a pass edits. */
  ("@ = Loop(%n, _, %x) body=<" GROWING ">"),
  ("$q = Not(p); @ = If($q) then_branch=<$l = Loop(3, _, %x) body=<" GROWING
   ">; Output($l)> else_branch=<$e = Neg(%x); Output($e)>"),
  ("$z = Identity(%x); @ = Loop(3, _, $z) body=<" GROWING ">"),
  /* The spellings of old opsets. */
  "$u = Unsqueeze(%x) axes=[0]; $v = Unsqueeze($u) axes=[2]; @ = Squeeze($v) axes=[0]",
  "$a = Slice(%x) starts=[0] ends=[%n] axes=[0]; @ = Slice($a) starts=[-2] ends=[99] axes=[0]",
  "$r = Relu(%x); @ = Clip($r) min=-1.0 max=%f",
  "$p = Pad(%x) pads=[0,0,%n,0,0,1]; @ = Conv($p, f32[2,%c,2])",
  "@ = If(p) then_branch=<$a = Mul(%x, 2.0); $b = Mul($a, %f); Output($b)> else_branch=<$c = Identity(%x); Output($c)>",
  "@ = If(bool[]{false}) then_branch=<$a = Exp(%x); Output($a)> else_branch=<$b = Add(%x, %w); Output($b)>",
};

typedef struct {
  GRand *random;
  GString *text;
  GArray *types; /* of v0, v1, … */
  int x, axis;
} Generator;

static int
below (const Generator *generator, int count)
{
  return g_rand_int_range (generator->random, 0, MAX (count, 1));
}

static const PlType *
type_of (const Generator *generator, int value)
{
  return &g_array_index (generator->types, PlType, value);
}

static void
append_permutation (const Generator *generator, GString *text, int rank)
{
  int axes[PL_MAX_RANK];

  for (int i = 0; i < rank; i++) {
    int other = below (generator, i + 1);
    axes[i] = other < i ? axes[other] : i;
    axes[other] = i;
  }
  for (int i = 0; i < rank; i++)
    g_string_append_printf (text, i > 0 ? ",%d" : "%d", axes[i]);
}

static void
append_sizes (const Generator *generator, GString *text, const PlType *type, gboolean of_constant)
{
  int first = of_constant ? below (generator, type->rank + 1) : 0, chosen = below (generator, type->rank + 1);

  for (int i = first; i < type->rank; i++) {
    gboolean is_number = pl_dim_is_number (type->dims[i]);
    gint64 size = of_constant   ? (is_number && (i == chosen || chosen == type->rank) ? type->dims[i] : 1)
                  : i == chosen ? -1
                  : is_number   ? type->dims[i]
                                : 0;
    g_string_append_printf (text, "%s%" G_GINT64_FORMAT, i > first ? "," : "", size);
  }
}

static void
fill_blank (Generator *generator, GString *text, char blank)
{
  static const char *const floats[] = { "1.0", "0.0", "2.0", "0.5" };
  const PlType *type = type_of (generator, generator->x);

  if (blank == 'a')
    generator->axis = below (generator, 2 * type->rank) - type->rank;
  switch (blank) {
  case 'x':
  case 'y':
    g_string_append_printf (text, "v%d", blank == 'x' ? generator->x : below (generator, (int) generator->types->len));
    break;
  case 'a':
  case 'A': g_string_append_printf (text, "%d", generator->axis); break;
  case 'n': g_string_append_printf (text, "%d", 1 + below (generator, 3)); break;
  case 'f': g_string_append (text, floats[below (generator, G_N_ELEMENTS (floats))]); break;
  case 'p': append_permutation (generator, text, type->rank); break;
  case 's': append_sizes (generator, text, type, FALSE); break;
  case 'w':
    append_sizes (generator, g_string_append (text, "f32["), type, TRUE);
    g_string_append_c (text, ']');
    break;
  default: pl_dim_print (type->rank >= 2 ? type->dims[blank == 'c' ? 1 : type->rank - 1] : PL_DIM_UNKNOWN, text); break;
  }
}

GPtrArray *
run_at_sizes (const PlModel *model, PlDim first, PlDim other)
{
  g_autoptr (GPtrArray) inputs = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_tensor_unref);

  for (guint i = 0; i < model->graph->inputs->len; i++) {
    PlType type = *((const PlNode *) model->graph->inputs->pdata[i])->outputs[0]->declared;
    for (int axis = 0; axis < type.rank; axis++)
      type.dims[axis] = pl_dim_is_number (type.dims[axis]) ? type.dims[axis] : axis == 0 ? first : other;
    PlTensor *tensor = pl_tensor_new (&type);
    memset (pl_tensor_fill (tensor), 0, tensor->size);
    g_ptr_array_add (inputs, tensor);
  }
  return pl_model_run (model, (const PlTensor *const *) inputs->pdata, NULL, NULL);
}

static gboolean
runs_at (const PlModel *model, PlDim size)
{
  g_autoptr (GPtrArray) outputs = run_at_sizes (model, size, 2 * size - 1);
  return outputs != NULL && ((const PlTensor *) outputs->pdata[0])->count > 0
         && ((const PlTensor *) outputs->pdata[0])->count < 20000;
}

/* Recipes are spelled for some opsets only. */
static gboolean
conforms (const PlModel *model)
{
  g_autoptr (GPtrArray) nodes = pl_graph_sort_deep (model->graph);

  for (guint i = 0; i < nodes->len; i++)
    if (!pl_node_conforms (nodes->pdata[i], NULL))
      return FALSE;
  return TRUE;
}

static void
try_recipe (Generator *generator, const char *recipe)
{
  guint number = generator->types->len;
  g_autoptr (GString) text = g_string_new (generator->text->str);

  generator->x = below (generator, 4) > 0 ? (int) number - 1 : below (generator, (int) number);
  for (const char *at = recipe; *at != '\0'; at++) {
    if (*at == '%')
      fill_blank (generator, text, *++at);
    else if (*at == '@' || *at == '$')
      g_string_append_printf (text, *at == '@' ? "v%u" : "t%u", number);
    else
      g_string_append_c (text, *at);
  }
  g_string_append_c (text, '\n');

  g_autofree char *whole = g_strdup_printf ("%sOutput(v%u)", text->str, number);
  g_autoptr (PlModel) model = pl_notation_parse (whole, NULL);
  if (model == NULL)
    return;
  pl_infer (model);
  const PlType *type = &((const PlNode *) model->graph->outputs->pdata[0])->inputs[0]->facts.type;
  if (type->elem == PL_F32 && type->rank >= 1 && type->rank <= 5 && conforms (model) && runs_at (model, 1)
      && runs_at (model, 2) && runs_at (model, 5)) {
    g_string_assign (generator->text, text->str);
    g_array_append_vals (generator->types, type, 1);
  }
}

char *
generate_graph (GRand *random)
{
  static const char *const shapes[] = { "2,3", "b,4", "b,2,3", "b,s,4", "1,2,3,3", "b,2,4,1", "3,1,2" };
  static const int opsets[] = { 9, 11, 13, 13, 17, 17 };
  const char *shape = shapes[g_rand_int_range (random, 0, G_N_ELEMENTS (shapes))];
  g_autoptr (GArray) types = g_array_new (FALSE, FALSE, sizeof (PlType));
  Generator generator = { random, g_string_new (NULL), types };

  g_string_printf (generator.text, "opset %d; p = Input bool[]; v0 = Input f32[%s]; v1 = Input f32[%s]\n",
                   opsets[g_rand_int_range (random, 0, G_N_ELEMENTS (opsets))], shape, shape);
  g_autoptr (PlModel) inputs = test_model (generator.text->str);
  for (int i = 0; i < 2; i++)
    g_array_append_vals (types, test_node (inputs, "v0")->outputs[0]->declared, 1);

  for (guint length = g_rand_int_range (random, 6, 18); types->len < length;)
    try_recipe (&generator, recipes[below (&generator, G_N_ELEMENTS (recipes))]);
  for (guint i = 2; i < types->len; i++)
    if (i + 1 == types->len || below (&generator, 7) == 0)
      g_string_append_printf (generator.text, "Output(v%u)\n", i);
  return g_string_free (generator.text, FALSE);
}
