/* A long elementwise chain over 16M floats, operator by operator and as one Subgraph. */
#include "app/passlens.h"

#include <stdio.h>

enum { ROUNDS = 6, RUNS = 7 };

static char *
write_chain (void)
{
  GString *text = g_string_new ("v0 = Input f32[4096,4096]; ");
  for (int i = 0; i < ROUNDS; i++) {
    g_string_append_printf (text, "a%d = Mul(v%d, 0.9); b%d = Add(a%d, 0.1); ", i, i, i, i);
    g_string_append_printf (text, "c%d = %s(b%d); v%d = Sub(v%d, c%d); ", i, i % 2 ? "Relu" : "Sigmoid", i, i + 1, i,
                            i);
  }
  g_string_append_printf (text, "Output(v%d)", ROUNDS);
  return g_string_free (text, FALSE);
}

/* Returns the result of the last run. */
static PlTensor *
measure (const char *notation, const PlTensor *input, double *best_milliseconds)
{
  g_autoptr (PlModel) model = pl_notation_parse (notation, NULL);
  g_autoptr (GPtrArray) results = NULL;

  *best_milliseconds = G_MAXDOUBLE;
  for (int run = 0; run < RUNS; run++) {
    g_clear_pointer (&results, g_ptr_array_unref);
    gint64 start = g_get_monotonic_time ();
    results = pl_model_run (model, &input, NULL, NULL);
    double milliseconds = (double) (g_get_monotonic_time () - start) / 1000;
    *best_milliseconds = MIN (*best_milliseconds, milliseconds);
  }
  return pl_tensor_ref (results->pdata[0]);
}

int
main (void)
{
  pl_init ();
  g_autoptr (PlTensor) input = pl_tensor_new (&(PlType){ PL_F32, 2, { 4096, 4096 } });
  for (gsize i = 0; i < input->count; i++)
    pl_tensor_set (input, i, (double) (i % 1001) / 250 - 2);

  double apart, fused;
  g_autofree char *chain = write_chain ();
  g_autofree char *wrapped = g_strdup_printf ("x = Input f32[4096,4096]; y = Subgraph(x) body=<%s>; Output(y)", chain);
  g_autoptr (PlTensor) expected = measure (chain, input, &apart), found = measure (wrapped, input, &fused);
  gboolean same = pl_tensor_equal (expected, found);
  printf ("%d operators, best of %d runs: %.1f ms apart, %.1f ms as a Subgraph, %.1f times as fast; the results %s\n",
          4 * ROUNDS, RUNS, apart, fused, apart / fused, same ? "are the same" : "DIFFER");
  return same ? 0 : 1;
}
