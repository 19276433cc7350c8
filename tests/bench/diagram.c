/* bench-diagram MODEL: the first picture, a step and a frame, with no scope folded.
 * bench-diagram COUNT: the layout of a chain of so many nodes. */
#include "app/passlens.h"
#include "core/diagram/layout.h"
#include "core/diagram/paint.h"

#include <cairo.h>
#include <stdio.h>
#include <time.h>

#define WIDTH 1600
#define HEIGHT 1000
#define N_STEPS 60
#define N_FRAMES 60

/* In milliseconds. The processor's time leaves out Graphviz, and whatever else the machine is doing. */
typedef struct {
  double wall, processor;
} Time;

static Time
now (void)
{
  struct timespec used;
  clock_gettime (CLOCK_THREAD_CPUTIME_ID, &used);
  return (Time){ g_get_monotonic_time () / 1e3, used.tv_sec * 1e3 + used.tv_nsec / 1e6 };
}

static gint
compare_times (gconstpointer a, gconstpointer b, gpointer offset)
{
  double left = G_STRUCT_MEMBER (double, a, *(gsize *) offset), right = G_STRUCT_MEMBER (double, b, *(gsize *) offset);
  return (left > right) - (left < right);
}

static void
record (GArray *times, Time start)
{
  Time taken = { now ().wall - start.wall, now ().processor - start.processor };
  g_array_append_val (times, taken);
}

/* Prints and forgets the times. */
static void
report (const char *what, GArray *times)
{
  printf ("%-36s", what);
  for (gsize offset = 0; offset < sizeof (Time); offset += sizeof (double)) {
    g_array_sort_with_data (times, compare_times, &offset);
    printf ("   %s median %6.1f, worst %6.1f ms", offset == 0 ? "wall" : "processor",
            G_STRUCT_MEMBER (double, &g_array_index (times, Time, times->len / 2), offset),
            G_STRUCT_MEMBER (double, &g_array_index (times, Time, times->len - 1), offset));
  }
  putchar ('\n');
  g_array_set_size (times, 0);
}

static void
paint_at (const PlScene *scene, PlPaint paint, double along, cairo_t *cr)
{
  const PlRect *middle = &scene->boxes[(guint) (along * (scene->n_boxes - 1))].rect;

  paint.viewport = (PlRect){ middle->x - WIDTH / paint.zoom / 2, middle->y - HEIGHT / paint.zoom / 2,
                             WIDTH / paint.zoom, HEIGHT / paint.zoom };
  if (!pl_scene_paint (scene, &paint, cr, NULL))
    g_error ("passlens-cairo.so is not built");
}

static void
time_frames (const PlScene *scene, cairo_t *cr, GArray *times)
{
  const double zooms[] = { 4, 2, 1, 0.5, 0.49, 0.3, 0.29, 0.12, 0.06, 0.059, 0.01, HEIGHT / scene->height };

  for (guint z = 0; z < G_N_ELEMENTS (zooms); z++) {
    for (guint i = 0; i < N_FRAMES; i++) {
      Time start = now ();
      paint_at (scene, (PlPaint){ PL_SIDE_BOTH, .zoom = zooms[z] }, (double) i / N_FRAMES, cr);
      record (times, start);
    }
    g_autofree char *what = g_strdup_printf ("frame at zoom %.2g", zooms[z]);
    report (what, times);
  }
}

/* Steps are spread over the default pipeline, each after the picture of the step before, as in the window. */
static void
time_steps (PlSession *session, PlLayout *layout, GArray *times)
{
  const PlGraph *graph = pl_session_model (session)->graph;
  guint n_rewrites = pl_session_n_rewrites (session);

  for (guint i = 0; i < N_STEPS && n_rewrites > 0; i++) {
    guint step = (guint64) n_rewrites * i / N_STEPS;
    pl_session_seek (session, step);
    g_autoptr (PlSnapshot) before = pl_snapshot_new (graph);
    pl_scene_unref (pl_layout_scene (layout, NULL, before, NULL, NULL, NULL));

    Time start = now ();
    pl_session_seek (session, step + 1);
    g_autoptr (PlSnapshot) after = pl_snapshot_new (graph);
    pl_scene_unref (pl_layout_scene (layout, before, after, NULL, NULL, NULL));
    record (times, start);
  }
  if (times->len > 0)
    report ("step (seek, snapshot, scene)", times);
}

static PlModel *
make_chain (guint64 count, GError **error)
{
  g_autoptr (GString) text = g_string_new ("n0 = Input f32[2]\n");

  for (guint i = 1; i <= count; i++)
    g_string_append_printf (text, "n%u = %s(n%u)\n", i, i % 2 != 0 ? "Sin" : "Cos", i - 1);
  g_string_append_printf (text, "y = Output(n%u)", (guint) count);
  return pl_notation_parse (text->str, error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) times = g_array_new (FALSE, FALSE, sizeof (Time));
  g_autoptr (PlOptions) options = pl_options_new ();
  g_autoptr (PlLayout) layout = pl_layout_new ();
  guint64 count = 0;

  if (argc != 2) {
    fputs ("usage: bench-diagram MODEL | COUNT\n", stderr);
    return 2;
  }
  pl_init ();
  pl_options_append (&options->passes, "default");
  gboolean is_chain = g_ascii_string_to_unsigned (argv[1], 10, 1, PL_MAX_NODES - 2, &count, NULL);
  Time start = now ();
  PlModel *model = is_chain ? make_chain (count, &error) : pl_model_read (argv[1], PL_READ_OWNED, NULL, &error);
  g_autoptr (PlSession) session = model != NULL ? pl_session_new (model, options, PL_SESSION_JOURNAL, &error) : NULL;
  if (session == NULL) {
    fprintf (stderr, "%s\n", error->message);
    return 2;
  }
  record (times, start);
  report ("reading and shapes", times);

  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, WIDTH, HEIGHT);
  cairo_t *cr = cairo_create (surface);
  start = now ();
  g_autoptr (PlSnapshot) first = pl_snapshot_new (model->graph);
  g_autoptr (PlScene) scene = pl_layout_scene (layout, NULL, first, NULL, NULL, NULL);
  paint_at (scene, (PlPaint){ .zoom = 1 }, 0, cr);
  record (times, start);
  report ("first picture, from nothing cached", times);
  printf ("%u boxes, %u edges\n", scene->n_boxes, scene->n_edges);

  time_frames (scene, cr, times);
  if (!is_chain && pl_session_run (session, NULL, NULL)) {
    g_autoptr (PlSnapshot) last = pl_snapshot_new (model->graph);
    g_autoptr (PlScene) diff = pl_layout_scene (layout, first, last, NULL, NULL, NULL);
    time_steps (session, layout, times);
    puts ("the diff of the whole pipeline:");
    time_frames (diff, cr, times);
  }
  cairo_destroy (cr);
  cairo_surface_destroy (surface);
  return 0;
}
