/* seeds CORPUS MODEL...: fills the corpora with small models, in each format, and with tensors. The models are those
 * given, or a piece around each type of operator in a large one, and the examples of the passes. */
#include "tests/fuzz/targets.h"

enum { MOST_NODES = 40, MOST_BYTES = 4096 };

static const char *corpus;
static guint n_seeds;

static void
add_model (PlModel *model)
{
  static const char *const formats[] = { "onnx", "json", "graph" };

  pl_infer (model);
  for (guint i = 0; i < G_N_ELEMENTS (formats) && model->weight_bytes <= MOST_BYTES; i++) {
    g_autofree char *path = g_strdup_printf ("%s/%s/seed-%u.%s", corpus, formats[i], n_seeds++, formats[i]);
    pl_model_write (model, path, NULL, NULL);
  }
  PL_FOR_EACH_NODE (node, model->graph) {
    g_autofree char *path = g_strdup_printf ("%s/tensor/seed-%u.%s", corpus, n_seeds, node->id % 2 ? "npy" : "pb");
    if (node->tensor != NULL && node->tensor->size <= MOST_BYTES)
      pl_tensor_write (node->tensor, node->name, path, NULL);
  }
}

static void
add_pieces (PlModel *model)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  pl_infer (model);
  PL_FOR_EACH_NODE (node, model->graph) {
    gboolean is_new = node->kind == PL_NODE_OPERATOR && g_hash_table_add (seen, (gpointer) node->op);
    g_autoptr (PlModel) piece = is_new ? pl_extract_around (model, node, 1, NULL) : NULL;
    if (piece != NULL)
      add_model (piece);
  }
}

static void
add_example (const PlExample *example)
{
  g_autoptr (PlModel) model = example->graph != NULL ? pl_notation_parse (example->graph, NULL) : NULL;
  if (model != NULL)
    add_model (model);
}

int
main (int argc, char **argv)
{
  pl_init ();
  corpus = argv[1];
  for (int i = 2; i < argc; i++) {
    g_autoptr (PlModel) model = pl_model_read (argv[i], PL_READ_MAPPED, NULL, NULL);
    if (model != NULL)
      (model->nodes->len > MOST_NODES ? add_pieces : add_model) (model);
  }

  g_autoptr (PlOptions) options = pl_options_new ();
  g_autoptr (GPtrArray) rule_sets = g_ptr_array_new (), passes = pl_passes_load (options, rule_sets, NULL);
  for (guint i = 0; i < passes->len; i++) {
    add_example (&((const PlPass *) passes->pdata[i])->fires);
    add_example (&((const PlPass *) passes->pdata[i])->declines);
  }

  /* The dictionary, for libFuzzer. */
  g_autoptr (GPtrArray) ops = pl_ops_list ();
  for (guint i = 0; i < ops->len; i++) {
    const PlOp *op = ops->pdata[i];
    const PlDefinition *definition =
        pl_definition_find (op->domain != NULL ? op->domain : "", op->name, PL_NEWEST_OPSET);
    g_print ("\"%s\"\n", op->name);
    for (guint n = 0; definition != NULL && n < definition->n_attrs; n++)
      g_print ("\"%s\"\n", definition->attrs[n].fallback.name);
  }
  return 0;
}
