/* bench-verify MODEL PASSES: the processor time that optimising, checking every rewrite and diffing take.
 * A number in place of MODEL stands for a chain of so many operators. */
#include "core/compare/verify.h"
#include "app/passlens.h"
#include "core/compare/diff.h"

#include <stdio.h>
#include <time.h>

static PlModel *
load (const char *argument, GError **error)
{
  static const char *const links[] = { "Mul(v%u, 0.75)", "Add(v%u, 0.25)", "Mul(v%u, 1.5)", "Identity(v%u)",
                                       "Sin(v%u)" };
  guint64 length;

  if (!g_ascii_string_to_unsigned (argument, 10, 1, PL_MAX_NODES, &length, NULL))
    return pl_model_read (argument, PL_READ_MAPPED, NULL, error);
  g_autoptr (GString) text = g_string_new ("v0 = Input f32[batch,8]\n");
  for (guint i = 0; i < length; i++) {
    g_string_append_printf (text, "v%u = ", i + 1);
    g_string_append_printf (text, links[i % G_N_ELEMENTS (links)], i);
    g_string_append_c (text, '\n');
  }
  g_string_append_printf (text, "Output(v%u)", (guint) length);
  return pl_notation_parse (text->str, error);
}

static double
lap (void)
{
  static clock_t last;
  clock_t start = last;
  last = clock ();
  return (double) (last - start) / CLOCKS_PER_SEC;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlOptions) options = pl_options_new ();

  if (argc != 3) {
    fputs ("usage: bench-verify MODEL|LENGTH PASSES\n", stderr);
    return 2;
  }
  pl_init ();
  pl_options_append (&options->passes, argv[2]);
  g_autoptr (PlModel) original = load (argv[1], &error);
  g_autoptr (PlSession) session =
      original != NULL ? pl_session_new (pl_model_copy (original), options, PL_SESSION_JOURNAL, &error) : NULL;
  lap ();
  if (session == NULL || !pl_session_run (session, NULL, &error)) {
    fprintf (stderr, "%s\n", error->message);
    return 2;
  }
  printf ("optimise %.2f s", lap ());

  g_autoptr (PlVerification) verification = pl_session_verify (session, NULL, NULL, NULL, NULL, NULL);
  printf (", verify %.2f s", lap ());
  pl_infer (original);
  lap ();
  g_autoptr (PlDiff) diff = pl_models_diff (original, pl_session_model (session));
  printf (", diff %.2f s (-%u +%u ~%u)\n", lap (), diff->removed->len, diff->added->len, diff->changed->len);
  printf ("%s: %s Largest errors: %.2g in a rewrite, %.2g in the outputs.\n", pl_agreement_name (verification->status),
          verification->message, verification->max_error, verification->end_to_end->max_error);
  return verification->status != PL_SAME;
}
