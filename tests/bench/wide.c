/* bench-wide N FOLDER writes each kind of wide graph at the width N: for seeing how the time and memory of each command
 * grow. */
#include "tests/support/wide.h"

#include "app/passlens.h"

#include <stdio.h>

int
main (int argc, char **argv)
{
  guint64 width = 0;

  if (argc != 3 || !g_ascii_string_to_unsigned (argv[1], 10, 1, PL_MAX_NODES, &width, NULL)) {
    fputs ("usage: bench-wide N FOLDER\n", stderr);
    return 2;
  }
  pl_init ();
  for (const TestWideGraph *graph = test_wide_graphs; graph->name != NULL; graph++) {
    g_autofree char *text = test_wide_notation (graph, width),
                    *path = g_strdup_printf ("%s/%s.onnx", argv[2], graph->name);
    g_autoptr (GError) error = NULL;
    g_autoptr (PlModel) model = pl_notation_parse (text, &error);
    if (model != NULL)
      pl_infer (model);
    if (model == NULL || !pl_model_write (model, path, NULL, &error)) {
      fprintf (stderr, "%s: %s\n", graph->name, error->message);
      return 2;
    }
  }
  return 0;
}
