/* bench-chain N OUT writes a chain of N operators, about half of which the default pipeline removes: for seeing how the
 * time and memory of each command grow. */
#include "app/passlens.h"

#include <stdio.h>

int
main (int argc, char **argv)
{
  static const char *const steps[][2] = { { "Mul", ", 1.5" },  { "Mul", ", 0.75" },        { "Identity", "" },
                                          { "Add", ", 0.25" }, { "Reshape", ", {-1, 8}" }, { "Tanh", "" } };
  g_autoptr (GString) text = g_string_new ("v0 = Input f32[batch,8]\n");
  g_autoptr (GError) error = NULL;
  guint64 count = 0;

  if (argc != 3 || !g_ascii_string_to_unsigned (argv[1], 10, 1, PL_MAX_NODES, &count, NULL)) {
    fputs ("usage: bench-chain N OUT\n", stderr);
    return 2;
  }
  pl_init ();
  for (guint i = 0; i < count; i++) {
    const char *const *step = steps[i % G_N_ELEMENTS (steps)];
    g_string_append_printf (text, "v%u = %s(v%u%s)\n", i + 1, step[0], i, step[1]);
  }
  g_string_append_printf (text, "y = Output(v%u) f32[batch,8]", (guint) count);

  g_autoptr (PlModel) model = pl_notation_parse (text->str, &error);
  if (model == NULL || !pl_model_write (model, argv[2], NULL, &error)) {
    fprintf (stderr, "%s\n", error->message);
    return 2;
  }
  return 0;
}
