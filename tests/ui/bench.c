/* bench-window MODEL: how long the window takes to the first picture, for a step and for a frame. Run it through
 * on-screen. */
#include "tests/ui/driver.h"

enum { N_STEPS = 60, N_FRAMES = 40, N_MEASUREMENTS = 10 };

static gint64 frame_began, frame_ended;

static void
note_time (GdkFrameClock *clock, gint64 *time)
{
  *time = g_get_monotonic_time ();
}

static double
since (gint64 start)
{
  return (double) (g_get_monotonic_time () - start) / G_TIME_SPAN_MILLISECOND;
}

static void
wait_for_paint (void)
{
  frame_ended = 0;
  ui_wait_for (frame_ended != 0);
}

static int
by_size (const void *a, const void *b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static void
print_times (const char *what, double *times, guint count)
{
  qsort (times, count, sizeof *times, by_size);
  g_print ("%-32s median %6.1f ms, 90th percentile %6.1f ms\n", what, times[count / 2], times[count * 9 / 10]);
}

/* From the action until the new picture is painted, at places spread over the timeline. */
static void
time_steps (const char *what)
{
  double times[N_STEPS];

  for (guint i = 0; i < N_STEPS; i++) {
    if (i % 10 == 0)
      ui_do ("go-to-step", "%u", (document->timeline->last - 10) / N_STEPS * i);
    gint64 start = g_get_monotonic_time ();
    ui_send ("next-rewrite", NULL);
    ui_wait_for (pl_document_is_settled (document));
    wait_for_paint ();
    times[i] = since (start);
    ui_settle ();
  }
  print_times (what, times, N_STEPS);
}

/* The frame clock's whole cycle while panning: layout, snapshot, rendering and the copy to the screen. */
static void
time_frames (double zoom)
{
  PlCanvas *canvas = ui_find (window, PL_TYPE_CANVAS);
  const PlScene *scene = document->picture->scene;
  double times[N_FRAMES];

  pl_canvas_zoom_to (canvas, zoom);
  ui_settle ();
  for (guint i = 0; i < N_FRAMES; i++) {
    const PlRect *rect = &scene->boxes[(gsize) scene->n_boxes * i / N_FRAMES].rect;
    pl_canvas_move_to (canvas, (PlPoint){ rect->x, rect->y });
    wait_for_paint ();
    times[i] = (double) (frame_ended - frame_began) / G_TIME_SPAN_MILLISECOND;
  }
  g_autofree char *what = g_strdup_printf ("frame, unfolded, at %.2g", pl_canvas_zoom (canvas));
  print_times (what, times, N_FRAMES);
}

/* The window cannot answer while it takes on a measurement, so the longest turn of its loop counts. */
static void
time_measuring (void)
{
  double times[N_MEASUREMENTS], stalls[N_MEASUREMENTS] = { 0 };

  for (guint i = 0; i < N_MEASUREMENTS; i++) {
    gint64 start = g_get_monotonic_time ();
    ui_send ("measure", NULL);
    for (gboolean was_idle = FALSE; !was_idle || frame_ended == 0;) {
      gint64 turn = g_get_monotonic_time ();
      ui_turn (start, "the measurement", G_STRLOC);
      frame_ended = was_idle ? frame_ended : 0;
      was_idle = pl_document_is_idle (document);
      stalls[i] = MAX (stalls[i], since (turn));
    }
    times[i] = since (start);
  }
  print_times ("measurement", times, N_MEASUREMENTS);
  print_times ("longest stall meanwhile", stalls, N_MEASUREMENTS);
}

int
main (int argc, char **argv)
{
  static const double zooms[] = { 2, 1, 0.5, 0.25, 0.1, 0.01, 0 };
  gint64 start = g_get_monotonic_time ();

  if (argc != 2) {
    g_printerr ("usage: %s MODEL\n", argv[0]);
    return 2;
  }
  ui_start ();
  ui_launch (argv[1], NULL);
  g_signal_connect (gtk_widget_get_frame_clock (GTK_WIDGET (window)), "before-paint", G_CALLBACK (note_time),
                    &frame_began);
  g_signal_connect (gtk_widget_get_frame_clock (GTK_WIDGET (window)), "after-paint", G_CALLBACK (note_time),
                    &frame_ended);
  ui_wait_for (document->picture != NULL || document->problem != NULL);
  if (document->problem != NULL)
    g_error ("%s", document->problem);
  wait_for_paint ();
  wait_for_paint ();
  g_print ("%-32s %6.0f ms\n", "first picture", since (start));
  ui_wait_for (pl_document_is_settled (document));
  g_print ("%-32s %6.0f ms\n", "ready to step", since (start));
  ui_settle ();
  g_print ("%-32s %6.0f ms, %u rewrites\n", "all steps checked", since (start), document->timeline->last);

  if (document->timeline->last > N_STEPS)
    time_steps ("step, folded");
  ui_do ("unfold-all", NULL);
  if (document->timeline->last > N_STEPS)
    time_steps ("step, unfolded");
  for (guint i = 0; i < G_N_ELEMENTS (zooms); i++)
    time_frames (zooms[i]);

  ui_do ("tint", "'time'");
  ui_do ("cost-table", NULL);
  if (document->timeline->last > N_STEPS)
    time_steps ("step, unfolded, tint and table");
  time_measuring ();
  time_frames (0.25);
  ui_close ();
  return 0;
}
