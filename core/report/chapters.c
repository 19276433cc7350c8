/* What each pass did, with repeats shown once. */
#include "core/report/page-private.h"

#define MOST_KINDS_DRAWN 12
#define MOST_LISTED 100
/* Wider pictures would be too small to read side by side. */
#define WIDEST_BESIDE 680

static void
free_chapter (gpointer chapter)
{
  g_ptr_array_unref (((PlChapter *) chapter)->kinds);
  g_free (chapter);
}

const PlChapter *
pl_chapters_find (const GPtrArray *chapters, const PlPass *pass)
{
  for (guint i = 0; i < chapters->len; i++)
    if (((const PlChapter *) chapters->pdata[i])->pass == pass)
      return chapters->pdata[i];
  return NULL;
}

static const char *
operator_of (const PlNode *record)
{
  return record->graph != NULL && record->kind == PL_NODE_OPERATOR ? record->op : "";
}

static gint
compare_kinds (gconstpointer a, gconstpointer b, gpointer apart)
{
  const GArray *left = (*(PlRewriteGroup *const *) a)->steps, *right = (*(PlRewriteGroup *const *) b)->steps;
  int favour =
      (g_array_index (right, guint, 0) == *(guint *) apart) - (g_array_index (left, guint, 0) == *(guint *) apart);
  return favour != 0 ? favour : (right->len > left->len) - (right->len < left->len);
}

static void
count_rewrite (PlChapter *chapter, const PlRewrite *rewrite)
{
  chapter->n_rewrites++;
  for (const PlNodeEdit *edit = rewrite->nodes; edit < rewrite->nodes + rewrite->n_nodes; edit++) {
    gboolean was = *operator_of (&edit->before) != '\0', is = *operator_of (&edit->after) != '\0';
    chapter->n_removed += was && !is;
    chapter->n_added += is && !was;
  }
}

GPtrArray *
pl_chapters_read (const PlSession *session, guint apart)
{
  GPtrArray *chapters = g_ptr_array_new_with_free_func (free_chapter);
  g_autoptr (GPtrArray) kinds = pl_session_group_rewrites (session, 0, pl_session_n_rewrites (session), apart);

  g_ptr_array_set_free_func (kinds, NULL);
  for (guint i = 0; i < kinds->len; i++) {
    const GArray *steps = ((const PlRewriteGroup *) kinds->pdata[i])->steps;
    const PlPass *pass = pl_session_rewrite (session, g_array_index (steps, guint, 0))->pass;
    PlChapter *chapter = (PlChapter *) pl_chapters_find (chapters, pass);
    if (chapter == NULL) {
      chapter = g_new (PlChapter, 1);
      *chapter = (PlChapter){ pass, chapters->len + 1,
                              .kinds = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_rewrite_group_free) };
      g_ptr_array_add (chapters, chapter);
    }
    g_ptr_array_add (chapter->kinds, kinds->pdata[i]);
    for (guint n = 0; n < steps->len; n++)
      count_rewrite (chapter, pl_session_rewrite (session, g_array_index (steps, guint, n)));
  }
  for (guint i = 0; i < chapters->len; i++)
    g_ptr_array_sort_with_data (((PlChapter *) chapters->pdata[i])->kinds, compare_kinds, &apart);
  return chapters;
}

static gboolean
add_pictures (PlPage *page, const PlRewrite *rewrite, GError **error)
{
  g_autoptr (PlView) view = pl_page_new_view ();

  pl_session_seek (page->session, rewrite->index - 1);
  const PlGraph *graph = rewrite->root->graph;
  g_autoptr (PlSnapshot) before = pl_snapshot_new (graph);
  pl_session_seek (page->session, rewrite->index);
  g_autoptr (PlSnapshot) after = pl_snapshot_new (graph);

  view->changes_only = view->hide_stubs = TRUE;
  g_autoptr (PlScene) scene = pl_layout_scene (page->layout, before, after, view, NULL, error);
  if (scene != NULL && scene->n_boxes > 0) {
    pl_page_add (page, "<div class=\"pictures %s\">", scene->width > WIDEST_BESIDE ? "stacked" : "");
    pl_page_add_figure (page, scene, &(PlPaint){ PL_SIDE_BEFORE }, "Before");
    pl_page_add_figure (page, scene, &(PlPaint){ PL_SIDE_AFTER }, "After");
    pl_page_add (page, "</div>");
  }
  return scene != NULL;
}

static void
add_repeats (PlPage *page, const GArray *steps)
{
  pl_page_add (page, "<details><summary>%n more like it</summary><table>", steps->len - 1);
  for (guint i = 1; i < MIN (steps->len, MOST_LISTED + 1); i++) {
    const PlRewrite *rewrite = pl_session_rewrite (page->session, g_array_index (steps, guint, i));
    pl_page_add (page, "<tr><td class=\"number\">%n<td>%s\n", rewrite->index, rewrite->root_name);
  }
  if (steps->len > MOST_LISTED + 1)
    pl_page_add (page, "<tr><td><td class=\"quiet\">and %n others", steps->len - MOST_LISTED - 1);
  pl_page_add (page, "</table></details>");
}

static gboolean
add_kind (PlPage *page, const PlRewriteGroup *kind, gboolean drawn, GError **error)
{
  const PlRewrite *rewrite = pl_session_rewrite (page->session, g_array_index (kind->steps, guint, 0));
  const PlVerification *verification = page->verification;

  pl_page_add (page, "<article class=\"stop\" id=\"step-%u\"><header><span class=\"count\">×%n</span><h3>Step %n</h3>",
               rewrite->index, kind->steps->len, rewrite->index);
  if (verification != NULL && verification->culprit == rewrite->index)
    pl_page_add (page, "<span class=\"verdict differs\">✗ This changed the numbers</span>");
  pl_page_add (page, "</header><p>%S</p>\n", rewrite->message);
  if (drawn && !add_pictures (page, rewrite, error))
    return FALSE;
  if (kind->steps->len > 1)
    add_repeats (page, kind->steps);
  pl_page_add (page, "</article>\n");
  return TRUE;
}

gboolean
pl_page_add_chapter (PlPage *page, const PlChapter *chapter, GError **error)
{
  const PlPass *pass = chapter->pass;

  pl_page_add (page, "<section class=\"stop\" id=\"pass-%u\"><h2>%s</h2><p class=\"lead\">%s</p>", chapter->number,
               pass->name, pass->summary);
  if (pass->identity != NULL)
    pl_page_add (page, "<pre>%s</pre>", pass->identity);
  if (pass->description != NULL)
    pl_page_add (page, "<p>%s</p>", pass->description);
  pl_page_add (page,
               "<p class=\"quiet\">%n rewrite%s of %n kind%s. <span class=\"key\"><b class=\"removed\">−</b> removed "
               "<b class=\"added\">+</b> added <b class=\"changed\">~</b> changed</span></p>\n",
               chapter->n_rewrites, pl_plural (chapter->n_rewrites), chapter->kinds->len,
               pl_plural (chapter->kinds->len));
  for (guint i = 0; i < chapter->kinds->len; i++) {
    double fraction = (chapter->number - 1 + (double) i / chapter->kinds->len) / page->chapters->len;
    if (!pl_progress_step (page->progress, "Drawing the rewrites", fraction, error)
        || !add_kind (page, chapter->kinds->pdata[i], i < MOST_KINDS_DRAWN, error))
      return FALSE;
  }
  pl_page_add (page, "</section>\n");
  return TRUE;
}
