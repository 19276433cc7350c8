#include "core/graph/floats.h"
#include "tests/support/support.h"

#include <math.h>

static const char branching[] = "y = Output(z); z = If(p) then_branch=<t = Neg(r); Output(t)> else_branch=<Output(x)>\n"
                                "r = Relu(x); x = Input f32[n]; p = Input bool[]";

static char *
names_of (const GPtrArray *nodes)
{
  GString *names = g_string_new (NULL);
  for (guint i = 0; i < nodes->len; i++)
    g_string_append_printf (names, "%s ", ((const PlNode *) nodes->pdata[i])->name);
  return g_strchomp (g_string_free (names, FALSE));
}

static void
test_sort_sees_into_bodies (void)
{
  g_autoptr (PlModel) model = test_model (branching);
  g_autoptr (GPtrArray) sorted = pl_graph_sort_deep (model->graph);
  g_autofree char *names = names_of (sorted);

  g_assert_cmpstr (names, ==, "p x r t t x z y");
  g_assert_cmpuint (test_node (model, "r")->outputs[0]->n_uses, ==, 1);
  /* The else branch needs an Identity. */
  g_assert_cmpuint (pl_graph_count_operators (model->graph), ==, 4);
}

static void
test_cycle (void)
{
  g_autoptr (PlModel) model = test_model ("a = Neg(b); b = Neg(a); Output(b)");
  const PlNode *in_cycle;
  g_autoptr (GPtrArray) sorted = pl_graph_sort (model->graph, &in_cycle);

  g_assert_cmpuint (sorted->len, ==, 3);
  g_assert_true (pl_node_is (in_cycle, "Neg"));
}

static void
test_copy (void)
{
  g_autoptr (PlModel) model = test_model (branching), copy = pl_model_copy (model);
  g_assert_true (pl_model_check (copy, NULL));
  g_assert_true (test_node (copy, "t")->inputs[0] == test_node (copy, "r")->outputs[0]);
  g_assert_cmpstr (((const PlNode *) copy->graph->inputs->pdata[0])->name, ==, "x");
}

static void
test_check_names_the_node (void)
{
  g_autoptr (PlModel) model = test_model (branching);
  g_autoptr (GError) error = NULL;
  PlNode *relu = test_node (model, "r"), record = *relu, draft = *relu;

  draft.graph = NULL;
  pl_model_edit (model, relu, &draft);
  g_assert_false (pl_model_check (model, &error));
  assert_contains (error->message, "node t (Neg)");
  pl_node_restore (relu, &record);
  g_assert_true (pl_model_check (model, NULL));
}

static void
test_half_round_trip (void)
{
  for (guint half = 0; half <= G_MAXUINT16; half++)
    if (!isnan (pl_float_decode (PL_F16, half)))
      g_assert_cmpuint (pl_float_encode (PL_F16, pl_float_decode (PL_F16, half)), ==, half);
  g_assert_cmpfloat (pl_float_decode (PL_F16, pl_float_encode (PL_F16, 2049)), ==, 2048);
  g_assert_cmpfloat (pl_float_decode (PL_F16, pl_float_encode (PL_F16, 2051)), ==, 2052);
}

static void
test_text (void)
{
  g_autoptr (PlModel) model = test_model ("/block/conv1 = Input f32[1]");
  g_autoptr (GError) error = NULL;
  g_autofree char *shown = pl_text_display ("a\033[2J\xff 卷");

  g_assert_cmpstr (shown, ==, "a\\x1b[2J\\xff 卷");
  g_assert_null (pl_model_find_node (model, "conv1", &error));
  assert_contains (error->message, "did you mean /block/conv1?");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);
  g_test_add_func ("/graph/sort-sees-into-bodies", test_sort_sees_into_bodies);
  g_test_add_func ("/graph/cycle", test_cycle);
  g_test_add_func ("/graph/copy", test_copy);
  g_test_add_func ("/graph/check-names-the-node", test_check_names_the_node);
  g_test_add_func ("/graph/half-round-trip", test_half_round_trip);
  g_test_add_func ("/graph/text", test_text);
  return g_test_run ();
}
