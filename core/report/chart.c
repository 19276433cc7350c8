/* The chart of operators at each step. It stretches to any width, and its labels keep their size. */
#include "core/graph/walk.h"
#include "core/report/page-private.h"

/* Counting takes a walk over the graph, so a longer timeline has about this many points and bands. */
#define MOST_POINTS 400
/* In hundredths of the width: a band that is this wide has room for its number on a phone. */
#define NARROWEST_NUMBERED 5

typedef struct {
  guint step, operators;
  /* Where a band ends: its pass, or NULL if it is made of runs too short to tell apart. */
  gboolean ends_band;
  const PlPass *pass;
} Point;

typedef struct {
  GArray *points;
  guint n_steps;
  double top; /* of the axis of operators */
} Chart;

/* 1, 2 or 5 times a power of ten, which divides `range` into at most five. */
static guint
tick_spacing (guint range)
{
  for (guint power = 1;; power *= 10)
    for (guint factor = 1; factor <= 5; factor = factor * 5 / 2)
      if (range <= 5 * factor * power)
        return factor * power;
}

static void
add_point (Chart *chart, PlSession *session, Point point)
{
  pl_session_seek (session, point.step);
  point.operators = pl_graph_count_operators (pl_session_model (session)->graph);
  chart->top = MAX (chart->top, point.operators * 1.05);
  g_array_append_val (chart->points, point);
}

/* Each band has a point at both ends, so the counts that it states are exact. */
static Chart
measure (PlSession *session)
{
  Chart chart = { g_array_new (FALSE, FALSE, sizeof (Point)), pl_session_n_rewrites (session), 1 };
  guint stride = (chart.n_steps + MOST_POINTS - 1) / MOST_POINTS, n_runs = 0;

  for (guint step = 0; step < chart.n_steps; n_runs++)
    step = pl_session_end_of_run (session, step + 1);
  add_point (&chart, session, (Point){ 0 });
  for (guint start = 0, end; start < chart.n_steps; start = end) {
    const PlPass *pass = pl_session_rewrite (session, start + 1)->pass;
    end = pl_session_end_of_run (session, start + 1);
    while (n_runs > MOST_POINTS && end - start < stride && end < chart.n_steps
           && pl_session_end_of_run (session, end + 1) - end < stride) {
      end = pl_session_end_of_run (session, end + 1);
      pass = NULL;
    }
    for (guint step = start + stride; step < end; step += stride)
      add_point (&chart, session, (Point){ step });
    add_point (&chart, session, (Point){ end, .ends_band = TRUE, .pass = pass });
  }
  return chart;
}

/* In hundredths of the chart's width and height. */
static double
chart_x (const Chart *chart, guint step)
{
  return 100.0 * step / chart->n_steps;
}

static double
chart_y (const Chart *chart, guint operators)
{
  return 100 * (1 - operators / chart->top);
}

static void
add_axes (PlPage *page, const Chart *chart)
{
  for (guint tick = 0; tick <= chart->top; tick += tick_spacing (chart->top))
    pl_page_add (
        page, "<line x2=\"100%%\" y1=\"%g%%\" y2=\"%g%%\"/><text class=\"end\" x=\"-6\" y=\"%g%%\" dy=\"4\">%n</text>",
        chart_y (chart, tick), chart_y (chart, tick), chart_y (chart, tick), tick);
  for (guint tick = 0; tick <= chart->n_steps; tick += tick_spacing (chart->n_steps))
    pl_page_add (page, "<text x=\"%g%%\" y=\"100%%\" dy=\"17\">%n</text>", chart_x (chart, tick), tick);
  pl_page_add (page, "<text x=\"50%%\" y=\"100%%\" dy=\"34\">step</text>\n");
}

static void
add_path (PlPage *page, const Chart *chart, const Point *first, const Point *last)
{
  for (const Point *point = first; point <= last; point++)
    pl_page_add (page, "%s%g %g", point == first ? "M" : "L", chart_x (chart, point->step),
                 chart_y (chart, point->operators));
}

/* The area under the points from `first` to `last`, in the colour of their pass. */
static void
add_band (PlPage *page, const Chart *chart, const Point *first, const Point *last)
{
  const PlChapter *chapter = pl_chapters_find (page->chapters, last->pass);

  if (chapter != NULL)
    pl_page_add (page, "<a href=\"#pass-%u\" tabindex=\"-1\" class=\"hue-%u\">", chapter->number,
                 (chapter->number - 1) % PL_N_HUES);
  else
    pl_page_add (page, "<a>");
  pl_page_add (page, "<title>%s, ", chapter != NULL ? chapter->pass->name : "Several passes");
  if (last->step == first->step + 1)
    pl_page_add (page, "step %n", last->step);
  else
    pl_page_add (page, "steps %n–%n", first->step + 1, last->step);
  pl_page_add (page, ": %n → %n operators</title><path class=\"band\" d=\"", first->operators, last->operators);
  add_path (page, chart, first, last);
  pl_page_add (page, "V100H%g\"/></a>\n", chart_x (chart, first->step));
}

static void
add_band_number (PlPage *page, const Chart *chart, const Point *first, const Point *last)
{
  const PlChapter *chapter = pl_chapters_find (page->chapters, last->pass);
  double left = chart_x (chart, first->step), right = chart_x (chart, last->step);

  if (chapter != NULL && right - left >= NARROWEST_NUMBERED)
    pl_page_add (page, "<text class=\"inside\" x=\"%g%%\" y=\"100%%\" dy=\"-8\">%u</text>", (left + right) / 2,
                 chapter->number);
}

static void
add_for_each_band (PlPage *page, const Chart *chart,
                   void (*add) (PlPage *page, const Chart *chart, const Point *first, const Point *last))
{
  const Point *first = (const Point *) chart->points->data, *end = first + chart->points->len;

  for (const Point *last = first; last < end; last++) {
    if (last->ends_band) {
      add (page, chart, first, last);
      first = last;
    }
  }
}

void
pl_page_add_chart (PlPage *page)
{
  Chart chart = measure (page->session);
  g_autoptr (GArray) points = chart.points;
  const Point *first = (const Point *) points->data, *last = first + points->len - 1;

  pl_page_add (page,
               "<h3>Operators at each step</h3><div class=\"chart\"><svg role=\"img\" aria-label=\"From %n operators "
               "to %n in %n step%s\">\n",
               first->operators, last->operators, chart.n_steps, pl_plural (chart.n_steps));
  add_axes (page, &chart);
  pl_page_add (page, "<svg viewBox=\"0 0 100 100\" preserveAspectRatio=\"none\">");
  add_for_each_band (page, &chart, add_band);
  pl_page_add (page, "<path class=\"line\" d=\"");
  add_path (page, &chart, first, last);
  pl_page_add (page, "\"/></svg>");
  add_for_each_band (page, &chart, add_band_number);
  pl_page_add (page, "</svg></div>\n");
}
