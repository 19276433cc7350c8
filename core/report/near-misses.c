/* What stayed, and why. */
#include "core/report/page-private.h"
#include "core/rewrite/explain.h"

#define MOST_GROUPS 60
#define MOST_DRAWN 24
#define MOST_CHECKS_OPEN 6

static void
add_picture (PlPage *page, const PlVerdict *verdict, const PlGraph *graph, const char *caption)
{
  g_autoptr (PlScene) scene = pl_page_lay_out_verdict (page, verdict, graph);
  const GPtrArray *nodes = pl_session_model (page->session)->nodes;
  const PlNode *fault = pl_page_find_blamed (page, verdict);
  const PlBox *blamed = scene != NULL && fault->graph == graph ? pl_scene_find (scene, PL_SIDE_AFTER, fault->id) : NULL;
  g_autofree PlMark *marks = g_new (PlMark, verdict->matched->len + 1);
  PlPaint paint = { .marks = marks };

  for (guint i = 0; scene != NULL && i < verdict->matched->len; i++) {
    const PlNode *node = nodes->pdata[g_array_index (verdict->matched, guint, i)];
    if (node != fault && node->graph == graph && node->kind != PL_NODE_CONST)
      marks[paint.n_marks++] = (PlMark){ pl_scene_find (scene, PL_SIDE_AFTER, node->id), PL_MARK_MATCHED };
  }
  marks[paint.n_marks++] = (PlMark){ blamed, PL_MARK_BLAMED };
  pl_page_add_figure (page, scene, &paint, blamed, caption);
}

static void
add_pictures (PlPage *page, const PlVerdict *verdict)
{
  const PlNode *node = pl_session_model (page->session)->nodes->pdata[verdict->node_id];
  const PlGraph *other = pl_page_find_blamed (page, verdict)->graph;

  add_picture (page, verdict, node->graph, "What the pass matched");
  if (other != node->graph)
    add_picture (page, verdict, other,
                 other->owner == NULL ? "The cause, in the main graph" : "The cause, in another body");
}

static void
add_check_list (PlPage *page, const GArray *checks, gboolean ok)
{
  pl_page_add (page, "<ul class=\"checks\">");
  for (guint i = 0; i < checks->len; i++) {
    const PlCheck *check = &g_array_index (checks, PlCheck, i);
    if (check->ok == ok && (i + 1 == checks->len || !g_str_equal (check->text, check[1].text)))
      pl_page_add (page, "<li><b class=\"%s\">%s</b>%s", ok ? "added" : "removed", ok ? "✓" : "✗", check->text);
  }
  pl_page_add (page, "</ul>");
}

/* Only the last has failed, and many others would bury it. */
static void
add_checks (PlPage *page, const GArray *checks)
{
  gboolean is_long = checks->len > MOST_CHECKS_OPEN;

  if (is_long)
    pl_page_add (page, "<details><summary>The conditions that held</summary>");
  add_check_list (page, checks, TRUE);
  if (is_long)
    pl_page_add (page, "</details>");
  add_check_list (page, checks, FALSE);
}

static void
add_group (PlPage *page, const PlNearMissGroup *group, guint number)
{
  const PlVerdict *verdict = group->example;

  pl_page_add (page,
               "<article class=\"stop\" id=\"near-miss-%u\"><header><h3><a href=\"#near-miss-%u\">%s</a></h3><span "
               "class=\"count\">%s</span></header>",
               number, number, group->message, verdict->pass);
  pl_page_add (page, "<div class=\"pictures\"><div class=\"reasons\"><p>For example <code>%s</code>: %s</p>",
               verdict->node, verdict->message);
  add_checks (page, verdict->checks);
  if (verdict->blame != NULL)
    pl_page_add (page, "<p>At fault: <code>%s</code></p>", verdict->blame);
  for (guint i = 0; i < verdict->remedies->len; i++) {
    const PlRemedy *remedy = verdict->remedies->pdata[i];
    g_autofree char *args = pl_options_quote ((const char *const *) remedy->args);
    pl_page_add (page, "<p class=\"remedy\"><b>Remedy.</b> %s <code>%s</code></p>", remedy->message, args);
  }
  pl_page_add (page, "</div>");
  if (number <= MOST_DRAWN)
    add_pictures (page, verdict);
  pl_page_add (page, "</div></article>\n");
}

gboolean
pl_page_add_near_misses (PlPage *page, GError **error)
{
  g_autoptr (GPtrArray) passes = pl_session_pipeline (page->session);
  g_autoptr (GPtrArray) verdicts = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_verdict_free);

  pl_session_seek (page->session, pl_session_n_rewrites (page->session));
  for (guint i = 0; i < passes->len; i++)
    g_ptr_array_extend_and_steal (verdicts, pl_session_why (page->session, NULL, passes->pdata[i]));
  if (!pl_session_find_remedies (page->session, verdicts, page->progress, error))
    return FALSE;

  g_autoptr (GPtrArray) groups = pl_verdicts_group (verdicts);
  pl_page_add (page, "<section class=\"stop\" id=\"near-misses\"><h2>Near misses</h2><p class=\"lead\">%s</p>\n",
               groups->len > 0 ? "Where a pass nearly fired on the final graph. Each remedy was tried, and worked."
                               : "No pass of the pipeline nearly fired on the final graph.");
  for (guint i = 0; i < MIN (groups->len, MOST_GROUPS); i++) {
    if (!pl_progress_step (page->progress, "Drawing the near misses", (double) i / groups->len, error))
      return FALSE;
    add_group (page, groups->pdata[i], i + 1);
  }
  if (groups->len > MOST_GROUPS)
    pl_page_add (page, "<p class=\"quiet\"><code>passlens why</code> lists the other %n.</p>",
                 groups->len - MOST_GROUPS);
  pl_page_add (page, "</section>\n");
  return TRUE;
}
