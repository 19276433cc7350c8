/* The first screen of a report: the totals, and the chart of operators per step. */
#include "core/graph/walk.h"
#include "core/report/census.h"
#include "core/report/page-private.h"

#define CHART_LEFT 56.0
#define CHART_TOP 12.0
#define CHART_WIDTH 820.0
#define CHART_HEIGHT 220.0
/* Counting takes a walk over the graph, so a longer timeline is sampled. */
#define MOST_SAMPLES 400
#define N_HUES 10

typedef struct {
  guint step, operators;
} Sample;

typedef struct {
  GArray *samples;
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

static Chart
measure (PlSession *session)
{
  Chart chart = { g_array_new (FALSE, FALSE, sizeof (Sample)), pl_session_n_rewrites (session) };
  guint count = MIN (chart.n_steps, MOST_SAMPLES), most = 1;

  for (guint i = 0; i <= count; i++) {
    Sample sample = { (guint64) chart.n_steps * i / count };
    pl_session_seek (session, sample.step);
    sample.operators = pl_graph_count_operators (pl_session_model (session)->graph);
    most = MAX (most, sample.operators);
    g_array_append_val (chart.samples, sample);
  }
  chart.top = most * 1.05;
  return chart;
}

static double
chart_x (const Chart *chart, guint step)
{
  return CHART_LEFT + CHART_WIDTH * step / chart->n_steps;
}

static double
chart_y (const Chart *chart, guint operators)
{
  return CHART_TOP + CHART_HEIGHT * (1 - operators / chart->top);
}

static void
add_axes (PlPage *page, const Chart *chart)
{
  for (guint tick = 0; tick <= chart->top; tick += tick_spacing (chart->top))
    pl_page_add (page, "<path class=\"grid\" d=\"M%g %gh%g\"/><text class=\"end\" x=\"%g\" y=\"%g\">%n</text>",
                 CHART_LEFT, chart_y (chart, tick), CHART_WIDTH, CHART_LEFT - 8, chart_y (chart, tick) + 4, tick);
  for (guint tick = 0; tick <= chart->n_steps; tick += tick_spacing (chart->n_steps / 2))
    pl_page_add (page, "<text x=\"%g\" y=\"%g\">%n</text>", chart_x (chart, tick), CHART_TOP + CHART_HEIGHT + 18, tick);
  pl_page_add (page, "<text x=\"%g\" y=\"%g\">step</text>\n", CHART_LEFT + CHART_WIDTH / 2,
               CHART_TOP + CHART_HEIGHT + 36);
}

/* The area under the samples from `first` to `last`, in the colour of their pass and with its number. */
static void
add_band (PlPage *page, const Chart *chart, const Sample *first, const Sample *last, const PlChapter *chapter)
{
  double left = chart_x (chart, first->step), right = chart_x (chart, last->step), ground = chart_y (chart, 0);

  pl_page_add (
      page,
      "<a href=\"#pass-%u\" tabindex=\"-1\"><title>%s: %n → %n operators</title><path class=\"band hue-%u\" d=\"M%g %g",
      chapter->number, chapter->pass->name, first->operators, last->operators, (chapter->number - 1) % N_HUES, left,
      ground);
  for (const Sample *sample = first; sample <= last; sample++)
    pl_page_add (page, "L%g %g", chart_x (chart, sample->step), chart_y (chart, sample->operators));
  pl_page_add (page, "V%g\"/>", ground);
  if (right - left >= 16)
    pl_page_add (page, "<text class=\"inside\" x=\"%g\" y=\"%g\">%u</text>", (left + right) / 2, ground - 8,
                 chapter->number);
  pl_page_add (page, "</a>\n");
}

static void
add_chart (PlPage *page)
{
  Chart chart = measure (page->session);
  g_autoptr (GArray) samples = chart.samples;
  const Sample *all = (const Sample *) samples->data;

  pl_page_add (page,
               "<h3>Operators at each step</h3><svg class=\"chart\" viewBox=\"0 0 900 274\" role=\"img\" "
               "aria-label=\"From %n operators to %n in %n steps\">\n",
               all[0].operators, all[samples->len - 1].operators, chart.n_steps);
  add_axes (page, &chart);
  for (guint first = 0, last; first + 1 < samples->len; first = last) {
    const PlPass *pass = pl_session_rewrite (page->session, all[first + 1].step)->pass;
    for (last = first + 1;
         last + 1 < samples->len && pl_session_rewrite (page->session, all[last + 1].step)->pass == pass;)
      last++;
    add_band (page, &chart, &all[first], &all[last], pl_chapters_find (page->chapters, pass));
  }
  pl_page_add (page, "<path class=\"line\" d=\"");
  for (guint i = 0; i < samples->len; i++)
    pl_page_add (page, "%s%g %g", i == 0 ? "M" : "L", chart_x (&chart, all[i].step),
                 chart_y (&chart, all[i].operators));
  pl_page_add (page, "\"/></svg>\n");
}

static void
add_passes (PlPage *page)
{
  g_autoptr (GPtrArray) pipeline = pl_session_pipeline (page->session);
  guint n_idle = 0;

  pl_page_add (page, "<div><h3>Passes</h3><table><tr><th>Pass<th class=\"number\">Rewrites<th "
                     "class=\"number\">Removed<th class=\"number\">Added\n");
  for (guint i = 0; i < page->chapters->len; i++) {
    const PlChapter *chapter = page->chapters->pdata[i];
    pl_page_add (page,
                 "<tr><td><span class=\"swatch hue-%u\">%u</span><a href=\"#pass-%u\">%s</a><td class=\"number\">%n<td "
                 "class=\"number\">%n<td class=\"number\">%n\n",
                 i % N_HUES, chapter->number, chapter->number, chapter->pass->name, chapter->n_rewrites,
                 chapter->n_removed, chapter->n_added);
  }
  pl_page_add (page, "</table><p class=\"quiet\">");
  for (guint i = 0; i < pipeline->len; i++)
    if (pl_chapters_find (page->chapters, pipeline->pdata[i]) == NULL)
      pl_page_add (page, "%s%s", n_idle++ == 0 ? "Changed nothing: " : ", ",
                   ((const PlPass *) pipeline->pdata[i])->name);
  pl_page_add (page, "</p></div>\n");
}

static void
add_operators (PlPage *page, const PlCensus *before, const PlCensus *after)
{
  g_autoptr (GPtrArray) ops = pl_census_list_types (before, after);
  guint n_same = 0;

  pl_page_add (page,
               "<div><h3>Operators</h3><table><tr><th>Operator<th class=\"number\">Before<th class=\"number\">After\n");
  for (guint i = 0; i < ops->len; i++) {
    guint was = pl_census_count (before, ops->pdata[i]), is = pl_census_count (after, ops->pdata[i]);
    if (was != is)
      pl_page_add (page, "<tr><td>%s<td class=\"number\">%n<td class=\"number\">%n\n", ops->pdata[i], was, is);
  }
  pl_page_add (page, "</table><p class=\"quiet\">");
  for (guint i = 0; i < ops->len; i++) {
    guint count = pl_census_count (after, ops->pdata[i]);
    if (count == pl_census_count (before, ops->pdata[i]))
      pl_page_add (page, "%s%n&nbsp;%s", n_same++ == 0 ? "As before: " : ", ", count, ops->pdata[i]);
  }
  pl_page_add (page, "</p></div>\n");
}

static PlCensus *
census_at (PlSession *session, guint step)
{
  pl_session_seek (session, step);
  return pl_census_take (pl_session_model (session));
}

void
pl_page_add_summary (PlPage *page)
{
  guint n_steps = pl_session_n_rewrites (page->session);
  g_autoptr (PlCensus) before = census_at (page->session, 0), after = census_at (page->session, n_steps);
  g_autofree char *old_size = g_format_size_full (before->parameter_bytes, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *new_size = g_format_size_full (after->parameter_bytes, G_FORMAT_SIZE_IEC_UNITS);

  pl_page_add (page,
               "<dl class=\"totals\"><div><dt>Operators<dd>%n → "
               "%n</div><div><dt>Rewrites<dd>%n</div><div><dt>Parameters<dd>%s → %s</div>",
               before->operators, after->operators, n_steps, old_size, new_size);
  pl_page_add (page, "<div><dt>Numbers<dd><a href=\"#numbers\">");
  pl_page_add_verdict (page);
  pl_page_add (page, "</a></div></dl>\n");
  if (page->verification != NULL)
    pl_page_add (page, "<p class=\"quiet\">%s</p>\n", page->verification->message);
  if (n_steps > 0)
    add_chart (page);
  pl_page_add (page, "<div class=\"columns\">");
  add_passes (page);
  add_operators (page, before, after);
  pl_page_add (page, "</div><p class=\"quiet\">Multiply-adds: %s → %s</p>\n", before->multiply_adds,
               after->multiply_adds);
}
