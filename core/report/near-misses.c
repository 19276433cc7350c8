/* What stayed, and why. */
#include "core/report/page-private.h"
#include "core/rewrite/explain.h"

#define MOST_GROUPS 60
#define MOST_DRAWN 12

/* The node and the one at fault, with what the match got through. */
static gboolean
add_picture (PlPage *page, const PlVerdict *verdict, GError **error)
{
  const PlNode *node = pl_session_model (page->session)->nodes->pdata[verdict->node_id];
  g_autoptr (PlSnapshot) snapshot = pl_snapshot_new (node->graph);
  g_autoptr (PlView) view = pl_page_new_view ();

  g_array_append_val (view->around, verdict->node_id);
  g_array_append_vals (view->around, verdict->matched->data, verdict->matched->len);
  g_autoptr (PlScene) scene = pl_layout_scene (page->layout, NULL, snapshot, view, NULL, error);
  if (scene == NULL)
    return FALSE;

  const PlBox *blamed = pl_scene_find (scene, PL_SIDE_AFTER, verdict->blame_id);
  g_autofree PlMark *marks = g_new (PlMark, view->around->len + 1);
  PlPaint paint = { .marks = marks };
  for (guint i = 0; i < view->around->len; i++) {
    const PlBox *box = pl_scene_find (scene, PL_SIDE_AFTER, g_array_index (view->around, guint, i));
    if (box != blamed)
      marks[paint.n_marks++] = (PlMark){ box, PL_MARK_MATCHED };
  }
  marks[paint.n_marks++] = (PlMark){ blamed, PL_MARK_BLAMED };
  pl_page_add_figure (page, scene, &paint, "What the pass matched");
  return TRUE;
}

static gboolean
add_group (PlPage *page, const PlNearMissGroup *group, guint number, GError **error)
{
  const PlVerdict *verdict = group->example;

  pl_page_add (
      page, "<article class=\"stop\" id=\"near-miss-%u\"><header><h3>%S</h3><span class=\"count\">%s</span></header>",
      number, group->message, verdict->pass);
  pl_page_add (page, "<div class=\"pictures\"><div><p>For example <code>%s</code>: %S</p><ul class=\"checks\">",
               verdict->node, verdict->message);
  for (guint i = 0; i < verdict->checks->len; i++) {
    const PlCheck *check = &g_array_index (verdict->checks, PlCheck, i);
    pl_page_add (page, "<li><b class=\"%s\">%s</b> %S", check->ok ? "added" : "removed", check->ok ? "✓" : "✗",
                 check->text);
  }
  pl_page_add (page, "</ul>");
  if (verdict->blame != NULL)
    pl_page_add (page, "<p>At fault: <code>%s</code></p>", verdict->blame);
  for (guint i = 0; i < verdict->remedies->len; i++) {
    const PlRemedy *remedy = verdict->remedies->pdata[i];
    g_autofree char *args = pl_options_quote ((const char *const *) remedy->args);
    pl_page_add (page, "<p class=\"remedy\"><b>Remedy.</b> %s <code>%s</code></p>", remedy->message, args);
  }
  pl_page_add (page, "</div>");
  if (number <= MOST_DRAWN && !add_picture (page, verdict, error))
    return FALSE;
  pl_page_add (page, "</div></article>\n");
  return TRUE;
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
  for (guint i = 0; i < MIN (groups->len, MOST_GROUPS); i++)
    if (!pl_progress_step (page->progress, "Drawing the near misses", (double) i / groups->len, error)
        || !add_group (page, groups->pdata[i], i + 1, error))
      return FALSE;
  if (groups->len > MOST_GROUPS)
    pl_page_add (page, "<p class=\"quiet\"><code>passlens why</code> lists the other %n.</p>",
                 groups->len - MOST_GROUPS);
  pl_page_add (page, "</section>\n");
  return TRUE;
}
