/* What shape inference claims, with numbers put in for the symbols, is what the kernels give. */
#include "tests/kernels/harness.h"

#include <string.h>

/* A grammar of graphs. $ and a letter is a choice from the row with that letter; a choice with brackets is a node. */
static const struct {
  char letter;
  const char *choices;
} grammar[] = {
  /* A tensor, usually of rank 3. */
  { 't',
    "x|y|x|Add($t, $t)|Transpose($t) perm=[1, 2, 0]|Concat($t, $t) axis=$a|Tile($t, $v)|Expand($t, $v)|Expand(1.0, $v)"
    "|Slice($t, $n, $n, {$a})|Slice($t, $n, {$e}, {$a}, {$i})|Slice($t, {$e}, {$e}, {$a}, {$i})|Slice($t, $n, $n, "
    "{$a}, $n)"
    "|Reshape($t, {0, -1, $i})|Reshape($t, $v) allowzero=1|Pad($t, $p) mode=$m|ConstantOfShape($v)|CenterCropPad($t, "
    "$n) axes=[$a]"
    "|ReduceMax($t, {$a})|Gather($t, $r) axis=$a|TopK($t, $n) axis=$a|Trilu($t, $s)|Compress($t, $c) "
    "axis=$a|CumSum($t, $s)" },
  /* Three sizes, one size in a vector, a scalar, a range, six pads, conditions. */
  { 'v', "Shape($t)|Shape($t)|Concat($n, $n, $n) axis=0|$o($v, $v)|$o($v, $n)|Where($c, $v, $n)|ScatterElements($v, "
         "{$a}, $n) reduction=$u" },
  { 'n', "{$i}|{$i}|Gather($v, {$a})|Shape($t) start=1 end=2|$o($n, $n)|$o($n, {$i})|$f($n)|Mod($n, $n) "
         "fmod=1|Clip($n, $s, $s)"
         "|$R($v)|Cast($w) to=7|Cast($c) to=7" },
  { 's', "$i|Squeeze($n)|Size($t)" },
  { 'r', "Range($s, $s, $s)|Range(0, $s, 1)" },
  { 'p', "Concat($v, $v) axis=0|{0, $i, 0, $i, $i, 0}" },
  { 'c', "$C($n, $n)|$C($n, {$i})|Not($c)|$L($c, $c)|Cast($n) to=9" },
  { 'w', "Cast($n) to=6|Cast($n) to=2|Cast($n) to=13|$o($w, $w)" },
  /* A whole graph. */
  { 'g', "$t|$t|$t|$v|$n|$n|$r|Flatten($t) axis=$a|Squeeze($t)|Squeeze($t, $n)|Unsqueeze($t, "
         "$n)|NonZero($t)|Unique($t) axis=$a"
         "|Split($t) axis=$a num_outputs=2|Split($t, $q) axis=$a|$R($t, $r) keepdims=0|ArgMax($t) axis=$a|OneHot($v, "
         "$s, {0, 1}) axis=$a"
         "|GatherND($t, $v) batch_dims=$a|GatherElements($t, $I) axis=$a|ScatterND($t, $r, $t) "
         "reduction=$u|ScatterElements($t, $I, $t) axis=$a"
         "|DepthToSpace($4) blocksize=$i|SpaceToDepth($4) blocksize=$i|EyeLike($2) k=$i|ReverseSequence($t, "
         "$r)|TensorScatter($t, $t, $r)" },
  { 'q', "Concat($n, $n) axis=0" },
  { 'I', "Cast($t) to=7" },
  { '2', "Flatten($t)" },
  { '4', "Unsqueeze($t, {$a})" },
  { 'o', "Add|Sub|Mul|Div|Mod|Min|Max|Pow" },
  { 'f', "Neg|Abs|Sign|Relu" },
  { 'R', "ReduceSum|ReduceProd|ReduceMax|ReduceMin|ReduceMean" },
  { 'C', "Equal|Less|LessOrEqual|Greater|GreaterOrEqual" },
  { 'L', "And|Or|Xor" },
  { 'm', "\"constant\"|\"edge\"|\"reflect\"|\"wrap\"" },
  { 'u', "\"none\"|\"add\"|\"max\"" },
  { 'a', "0|1|2|-1" },
  { 'i', "1|2|0|-1|3|-2|1" },
  { 'e', "$i|$i|9223372036854775807|-9223372036854775807|2147483647" },
  /* Numbers that overflow, are no axis, or pass for symbolic sizes. Each is too large to be the size of a tensor. */
  { 'h', "9223372036854775807|-9223372036854775808|-4611686018427387903|4611686018427387904|1099511627776|-"
         "1099511627776|-13" },
};

typedef struct {
  GRand *random;
  gboolean hostile;
  GString *graph;
  int nodes;
} Writer;

static void
expand (Writer *writer, char letter, int depth, GString *text)
{
  gsize row = 0;
  if (writer->hostile && (letter == 'i' || letter == 'a') && g_rand_int_range (writer->random, 0, 5) == 0)
    letter = 'h';
  while (grammar[row].letter != letter)
    row++;

  /* The first choice of each row leads to an end. */
  g_auto (GStrv) choices = g_strsplit (grammar[row].choices, "|", -1);
  gboolean ends = g_rand_int_range (writer->random, 1, 5) < depth && strchr ("tvncw", letter) != NULL;
  const char *choice = choices[ends ? 0 : g_rand_int_range (writer->random, 0, (int) g_strv_length (choices))];
  g_autoptr (GString) expanded = g_string_new (NULL);
  for (const char *at = choice; *at != '\0'; at++) {
    if (*at == '$')
      expand (writer, *++at, depth + 1, expanded);
    else
      g_string_append_c (expanded, *at);
  }
  if (strchr (choice, '(') == NULL) {
    g_string_append (text, expanded->str);
  } else {
    g_string_append_printf (writer->graph, "v%d%s = %s\n", ++writer->nodes,
                            g_str_has_prefix (choice, "Split") ? ", rest" : "", expanded->str);
    g_string_append_printf (text, "v%d", writer->nodes);
  }
}

/* Returns the share of the runs that no kernel refused. */
static double
try_graphs (gboolean hostile)
{
  enum { RUNS = 4 };
  g_autoptr (GRand) random = g_rand_new_with_seed (g_test_slow () ? g_test_rand_int () : 1);
  int graphs = g_test_slow () ? 300000 : 5000, complete = 0;

  for (int i = 0; i < graphs; i++) {
    g_autoptr (GString) graph = g_string_new ("opset 24; x = Input f32[a,b,c]; y = Input f32[1,b,4]\n"),
                        result = g_string_new (NULL);
    expand (&(Writer){ random, hostile, graph }, 'g', 0, result);
    if (g_test_verbose ())
      g_test_message ("%s", graph->str);
    g_autoptr (PlModel) model = test_model (graph->str);
    for (int run = 0; run < RUNS; run++)
      complete += test_facts_hold (model, random, run % 2, 4);
  }
  return (double) complete / (graphs * RUNS);
}

static void
test_random_graphs (void)
{
  g_assert_cmpfloat (try_graphs (FALSE), >, 0.4);
}

/* Above all for the sanitisers. */
static void
test_hostile_arguments (void)
{
  g_assert_cmpfloat (try_graphs (TRUE), >, 0.3);
}

static void
test_samples (void)
{
  static const char *const samples[] = { "data/samples/bert.onnx", "data/samples/lstm.onnx",
                                         "data/samples/shufflenet_v2.onnx" };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (gsize i = 0; i < G_N_ELEMENTS (samples); i++) {
    g_autoptr (PlModel) model = pl_model_read (test_source (samples[i]), PL_READ_MAPPED, NULL, NULL);
    pl_infer (model);
    PL_FOR_EACH_NODE (node, model->graph) {
      const PlValue *value = pl_node_output (node, 0);
      g_assert_true (value == NULL || pl_dim_vagueness (pl_type_count (&value->facts.type)) <= 1);
    }
    g_assert_true (test_facts_hold (model, random, 1, 1));
    g_assert_true (test_facts_hold (model, random, 2, 9));
  }
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/soundness/random-graphs", test_random_graphs);
  g_test_add_func ("/soundness/hostile-arguments", test_hostile_arguments);
  g_test_add_func ("/soundness/samples", test_samples);
  return g_test_run ();
}
