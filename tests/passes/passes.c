#include "tests/passes/passes.h"

#include <string.h>

static const Case *const tables[] = { algebra_cases,    attention_cases, clean_up_cases, movement_cases,
                                      recogniser_cases, shared_cases,    size_cases,     subgraph_cases };

static gboolean
can_run (const PlGraph *graph)
{
  PL_FOR_EACH_NODE (node, graph)
    if (node->kind == PL_NODE_OPERATOR && !pl_node_can_run (node, NULL))
      return FALSE;
  return TRUE;
}

/* Every pass is asked about every node of every case, and not only about those that were written for it. */
static void
assert_all_documented (PlSession *session)
{
  g_autoptr (GPtrArray) verdicts = pl_session_why (session, NULL, NULL);
  for (guint i = 0; pl_session_model (session)->graph->opset >= 7 && i < verdicts->len; i++)
    assert_documented (verdicts->pdata[i]);
}

static void
assert_declines (const char *graph, const char *node, const char *pass, const char *code, const char *args)
{
  g_autoptr (PlSession) session = test_session (graph, args);
  const PlVerdict *verdict = test_why (session, node, pass);

  g_test_message ("%s", verdict->message);
  g_assert_cmpstr (verdict->code, ==, code);
  assert_all_documented (session);
  g_assert_nonnull (verdict->blame);
  g_assert_false (g_array_index (verdict->checks, PlCheck, verdict->checks->len - 1).ok);
}

/* Returns the operators left. */
static const char *
assert_fires (const char *graph, const char *node, const char *pass, const char *args)
{
  g_autoptr (PlSession) asked = test_session (graph, args);
  const PlVerdict *verdict = test_why (asked, node, pass);
  g_test_message ("%s", verdict->message);
  g_assert_true (verdict->fires);
  assert_all_documented (asked);

  g_autofree char *options = g_strdup_printf ("%s --then %s@%s,%s", args, pass, node, pass);
  g_autoptr (PlSession) session = test_session (graph, options);
  g_assert_cmpstr (pl_session_rewrite (session, pl_session_n_rewrites (asked) + 1)->message, ==, verdict->message);
  if (can_run (pl_session_model (asked)->graph))
    assert_same_numbers (session);
  return test_ops (session);
}

static void
test_case (gconstpointer data)
{
  const Case *one = data;
  g_autofree char *graph =
      g_strconcat (one->graph, strcmp (one->outcome, "no-output") != 0 ? "; result = Output(n)" : NULL, NULL);
  const char *args = one->args != NULL ? one->args : "", *node = one->node != NULL ? one->node : "n";

  g_test_message ("%s", graph);
  if (g_str_has_prefix (one->outcome, "=>"))
    g_assert_cmpstr (assert_fires (graph, node, one->pass, args), ==, one->outcome + strspn (one->outcome, "=> "));
  else
    assert_declines (graph, node, one->pass, one->outcome, args);
}

static void
test_examples (gconstpointer data)
{
  const PlPass *pass = data;
  const char *options = pass->fires.options != NULL ? pass->fires.options : "";
  g_autofree char *keep = g_strconcat (options, *options != '\0' ? " " : "", "--keep ", pass->fires.node, NULL);

  assert_fires (pass->fires.graph, pass->fires.node, pass->name, options);
  assert_declines (pass->fires.graph, pass->fires.node, pass->name, "kept", keep);
  assert_declines (pass->declines.graph, pass->declines.node, pass->name, pass->declines.code,
                   pass->declines.options != NULL ? pass->declines.options : "");
}

/* Two reasons need a graph that the notation cannot give, or not briefly. */
static void
test_subgraph_size (void)
{
  g_autoptr (GString) graph = g_string_new ("v0 = Input f32[3]");

  for (int i = 1; i <= 70; i++)
    g_string_append_printf (graph, "; v%d = Tanh(v%d)", i, i - 1);
  assert_declines (g_string_append (graph, "; Output(v70)")->str, "v65", "attach-to-subgraph", "too-many-nodes",
                   "--passes start-chain:1,attach-to-subgraph");
}

static void
test_carried_type (void)
{
  PlModel *model = test_model ("w = Const f32[2] {1}; n = Identity(w); Output(n)");
  PlNode *constant = test_node (model, "w"), draft = *constant;
  g_autoptr (PlTensor) complex = pl_tensor_view (constant->tensor, &(PlType){ pl_elem_from_name ("c64"), 1, { 1 } });

  draft.tensor = complex;
  pl_model_edit (model, constant, &draft);
  g_autoptr (PlSession) session = test_run (model, "");
  g_assert_cmpstr (test_why (session, "n", "fold-constants")->code, ==, "wrong-type");
}

static gboolean
has_case (const PlPass *pass, const char *code)
{
  for (guint t = 0; t < G_N_ELEMENTS (tables); t++)
    for (const Case *one = tables[t]; one->pass != NULL; one++)
      if (strcmp (one->pass, pass->name) == 0 && strcmp (one->outcome, code) == 0)
        return TRUE;
  return strcmp (pass->declines.code, code) == 0 || strcmp (code, "too-many-nodes") == 0
         || (strcmp (pass->name, "fold-constants") == 0 && strcmp (code, "wrong-type") == 0);
}

/* The reasons that all rules share have their cases in tests/core/rewrite. */
static void
test_every_reason_has_a_case (gconstpointer data)
{
  const PlPass *pass = data;

  g_assert_nonnull (pass->identity);
  for (const PlReason *reason = pass->reasons; reason->code != NULL; reason++)
    if (!has_case (pass, reason->code))
      g_test_fail_printf ("%s has no case for %s", pass->name, reason->code);
}

static void
test_manual_is_current (void)
{
  g_autofree char *page = NULL;
  TestRun run = test_cli ("passes", "--all", NULL);

  g_assert_true (g_file_get_contents (test_source ("docs/passes.md"), &page, NULL, NULL));
  if (!g_str_has_suffix (page, run.out))
    g_test_fail_printf ("docs/passes.md is out of date: run ./dev docs");
}

int
main (int argc, char **argv)
{
  test_init (&argc, &argv);

  g_autoptr (GPtrArray) passes = pl_passes_list ();
  for (guint i = 0; i < passes->len; i++) {
    const PlPass *pass = passes->pdata[i];
    test_add (pass, test_examples, "/%s/examples", pass->name);
    test_add (pass, test_every_reason_has_a_case, "/%s/every-reason-has-a-case", pass->name);
  }
  for (guint t = 0, count = 0; t < G_N_ELEMENTS (tables); t++)
    for (const Case *one = tables[t]; one->pass != NULL; one++)
      test_add (one, test_case, "/%s/%s-%u", one->pass, one->outcome[0] == '=' ? "fires" : one->outcome, ++count);
  g_test_add_func ("/attach-to-subgraph/too-many-nodes", test_subgraph_size);
  g_test_add_func ("/fold-constants/wrong-type", test_carried_type);
  g_test_add_func ("/manual-is-current", test_manual_is_current);
  return g_test_run ();
}
