/* cases/PASS/NAME.json must become NAME.after.json up to renaming, or stay as it is; cases/why.json fixes reasons. */
#include "core/formats/json.h"
#include "tests/support/sessions.h"

#include <string.h>

static PlModel *
read_case (const char *path)
{
  g_autoptr (GError) error = NULL;
  PlModel *model = pl_model_read (path, PL_READ_OWNED, NULL, &error);
  g_assert_no_error (error);
  return model;
}

static guint64
mix (guint64 hash, guint64 part)
{
  hash = (hash ^ part) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  return hash ^ (hash >> 29);
}

static guint64 fingerprint (const PlGraph *graph);

/* What a node is by itself. A body's inputs and outputs count by place, and the model's by name. */
static guint64
label (const PlNode *node)
{
  guint64 hash =
      mix (mix (g_str_hash (node->op), node->keep), node->tensor != NULL ? pl_tensor_hash (node->tensor) : 0);
  guint place = 0;

  if (node->kind == PL_NODE_INPUT || node->kind == PL_NODE_OUTPUT) {
    g_ptr_array_find (node->kind == PL_NODE_INPUT ? node->graph->inputs : node->graph->outputs, node, &place);
    hash = mix (hash, node->graph->owner != NULL ? place : g_str_hash (node->name));
  }
  for (guint i = 0; i < node->n_attrs; i++)
    hash += node->attrs[i].kind == PL_ATTR_GRAPH ? fingerprint (node->attrs[i].graph)
                                                 : mix (g_str_hash (node->attrs[i].name), node->attrs[i].i);
  return strstr (node->name, "_ctrl_identity_") != NULL ? mix (hash, g_str_hash (node->name)) : hash;
}

/* Equal for graphs that differ only in names: each node's label is refined by those of its predecessors. */
static guint64
fingerprint (const PlGraph *graph)
{
  guint count = graph->model->nodes->len;
  g_autofree guint64 *colours = g_new0 (guint64, count);
  guint64 total = 0;

  for (guint round = 0; round <= graph->n_nodes; round++) {
    g_autofree guint64 *old = g_memdup2 (colours, count * sizeof (guint64));
    PL_FOR_EACH_NODE (node, graph) {
      colours[node->id] = label (node);
      for (guint i = 0; i < node->n_inputs; i++)
        colours[node->id] += mix (mix (old[node->inputs[i]->producer->id], node->inputs[i]->port + 1),
                                  pl_node_has_trait (node, PL_OP_COMMUTATIVE) ? 0 : i);
      for (guint i = 0; i < node->n_after; i++)
        colours[node->id] += mix (old[node->after[i]->id], G_MAXUINT);
    }
  }
  PL_FOR_EACH_NODE (node, graph)
    total += mix (colours[node->id], 1);
  return total;
}

static void
check_case (const char *folder, const char *pass, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL), *args = g_strconcat ("--passes ", pass, NULL);
  g_autofree char *after = g_strdup_printf ("%.*s.after.json", (int) (strlen (path) - strlen (".json")), path);
  g_autoptr (PlModel) wanted = read_case (g_file_test (after, G_FILE_TEST_EXISTS) ? after : path);
  g_autoptr (PlSession) session = test_run (read_case (path), args);

  g_test_message ("%s", path);
  g_assert_cmpuint (fingerprint (pl_session_model (session)->graph), ==, fingerprint (wanted->graph));
  g_assert_cmpint (pl_session_n_rewrites (session) > 0, ==, g_file_test (after, G_FILE_TEST_EXISTS));
}

static void
test_pass (gconstpointer pass)
{
  g_autofree char *folder = g_build_filename (test_source ("tests/passes/cases"), pass, NULL);
  g_autoptr (GDir) files = g_dir_open (folder, 0, NULL);

  g_assert_nonnull (files);
  for (const char *name; (name = g_dir_read_name (files)) != NULL;)
    if (!g_str_has_suffix (name, ".after.json"))
      check_case (folder, pass, name);
}

static const char *
field (const cJSON *row, const char *key)
{
  return cJSON_GetStringValue (pl_json_get (row, key));
}

static void
test_reasons (void)
{
  const cJSON *row;

  g_autoptr (cJSON) rows = cJSON_Parse (test_contents (test_source ("tests/passes/cases/why.json")));
  g_assert_cmpint (cJSON_GetArraySize (rows), >, 0);
  cJSON_ArrayForEach (row, rows) {
    g_autofree char *path =
        g_strdup_printf ("%s/%s/%s.json", test_source ("tests/passes/cases"), field (row, "pass"), field (row, "case"));
    g_autoptr (PlSession) session = test_run (read_case (path), "");
    const PlVerdict *verdict = test_why (session, field (row, "node"), field (row, "pass"));
    g_assert_cmpstr (verdict->code, ==, field (row, "code"));
    g_assert_cmpstr (verdict->blame, ==, field (row, "blame"));
  }
}

int
main (int argc, char **argv)
{
  static const char *const passes[] = { "attach-to-subgraph", "fold-constants", "fold-dimensions",
                                        "fuse-linear",        "prune",          "remove-reshapes",
                                        "start-subgraph" };

  test_init (&argc, &argv);
  for (guint i = 0; i < G_N_ELEMENTS (passes); i++)
    test_add (passes[i], test_pass, "/core-cases/%s", passes[i]);
  g_test_add_func ("/core-cases/reasons", test_reasons);
  return g_test_run ();
}
