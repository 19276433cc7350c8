/* The first screen of a report: the totals, and the tables of passes and operators. */
#include "core/profile/effects.h"
#include "core/report/census.h"
#include "core/report/page-private.h"

/* The passes of the pipeline that made no rewrite, and either had their turn or did not. */
static void
add_idle_passes (PlPage *page, gboolean tried, const char *heading)
{
  g_autoptr (GPtrArray) pipeline = pl_session_pipeline (page->session);
  guint count = 0;

  for (guint i = 0; i < pipeline->len; i++) {
    const PlPass *pass = pipeline->pdata[i];
    if (pl_chapters_find (page->chapters, pass) != NULL || pl_session_has_tried (page->session, pass) != tried)
      continue;
    if (count++ == 0)
      pl_page_add (page, "<p class=\"quiet\">%s: %s", heading, pass->name);
    else
      pl_page_add (page, ", %s", pass->name);
  }
  if (count > 0)
    pl_page_add (page, "</p>");
}

static void
add_effect (PlPage *page, const PlEffect *effect)
{
  pl_page_add (page, "<td class=\"number\">%n", effect->n_rewrites);
  for (PlTally tally = 0; tally < PL_N_TALLIES; tally++)
    pl_page_add (page, "<td class=\"number\">%s", pl_change_text (effect, tally).text);
  pl_page_add (page, "\n");
}

/* The effects and the chapters are both in the order in which the passes first fired. */
static void
add_effects (PlPage *page, const PlEffects *effects)
{
  g_autofree char *legend = pl_effects_explain (effects);

  pl_page_add (page, "<div class=\"scrolls\"><table id=\"passes\"><tr><th>Pass<th class=\"number\">Rewrites");
  for (PlTally tally = 0; tally < PL_N_TALLIES; tally++)
    pl_page_add (page, "<th class=\"number\">%s", pl_tally_title (tally));
  for (guint i = 0; i < effects->passes->len; i++) {
    const PlEffect *effect = &g_array_index (effects->passes, PlEffect, i);
    pl_page_add (page, "<tr><td><span class=\"swatch hue-%u\">%u</span><a href=\"#pass-%u\">%s</a>", i % PL_N_HUES,
                 i + 1, i + 1, effect->pass);
    add_effect (page, effect);
  }
  pl_page_add (page, "<tr class=\"total\"><td>Total");
  add_effect (page, &effects->whole);
  pl_page_add (page, "</table></div><p class=\"quiet\">%s</p>", legend);
}

/* A cancel is reported by the chapters, which come next. */
static void
add_passes (PlPage *page)
{
  g_autoptr (PlEffects) effects = pl_session_effects (page->session, NULL, page->progress, NULL);

  pl_page_add (page, "<div><h3>What each pass changed</h3>");
  if (effects != NULL && effects->passes->len > 0)
    add_effects (page, effects);
  add_idle_passes (page, TRUE, "Changed nothing");
  add_idle_passes (page, FALSE, "Did not run, because a limit on rewrites was reached first");
  pl_page_add (page, "</div>\n");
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

static void
add_finding (PlPage *page)
{
  const PlVerification *verification = page->verification;

  pl_page_add (page, "<p class=\"%s\">", verification->status == PL_DIFFERS ? "alert" : "quiet");
  pl_page_add_finding (page, verification->message);
  if (verification->culprit != 0)
    pl_page_add (
        page, " See <a href=\"#step-%u\">the rewrite at fault</a>, and <a href=\"#command\">how to reproduce it</a>.",
        verification->culprit);
  pl_page_add (page, "</p>\n");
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
    add_finding (page);
  if (n_steps > 0)
    pl_page_add_chart (page);
  pl_page_add (page, "<div class=\"columns\">");
  add_passes (page);
  add_operators (page, before, after);
  pl_page_add (page, "</div><p class=\"quiet\">Multiply-adds: %s → %s</p>\n", before->multiply_adds,
               after->multiply_adds);
}
