/* What each pass did, with repeats shown once. */
#include "core/report/page-private.h"
#include "core/rewrite/explain.h"

#define MOST_KINDS_DRAWN 12
#define MOST_LISTED 100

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

static gint
compare_kinds (gconstpointer a, gconstpointer b, gpointer apart)
{
  const GArray *left = (*(PlRewriteGroup *const *) a)->steps, *right = (*(PlRewriteGroup *const *) b)->steps;
  int favour =
      (g_array_index (right, guint, 0) == *(guint *) apart) - (g_array_index (left, guint, 0) == *(guint *) apart);
  return favour != 0 ? favour : (right->len > left->len) - (right->len < left->len);
}

GPtrArray *
pl_chapters_read (const PlSession *session, guint apart)
{
  GPtrArray *chapters = g_ptr_array_new_with_free_func (free_chapter);
  g_autoptr (GPtrArray) kinds = g_ptr_array_new ();
  guint n_edits = pl_session_n_edits (session);

  /* Each edit stands alone. */
  for (guint step = 0; step <= n_edits; step++)
    g_ptr_array_extend_and_steal (
        kinds,
        pl_session_group_rewrites (session, step, step < n_edits ? step + 1 : pl_session_n_rewrites (session), apart));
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
    chapter->n_rewrites += steps->len;
  }
  for (guint i = 0; i < chapters->len; i++)
    g_ptr_array_sort_with_data (((PlChapter *) chapters->pdata[i])->kinds, compare_kinds, &apart);
  return chapters;
}

static gboolean
looks_the_same (const PlScene *scene)
{
  g_autoptr (PlSvgTheme) theme = pl_svg_theme_new ();
  g_autoptr (GString) before = g_string_new (NULL), after = g_string_new (NULL);

  pl_scene_append_svg (scene, &(PlPaint){ PL_SIDE_BEFORE }, theme, before);
  pl_scene_append_svg (scene, &(PlPaint){ PL_SIDE_AFTER }, theme, after);
  return g_string_equal (before, after);
}

/* The node that takes over from `root`, if the rewrite removes that. */
static const PlBox *
find_successor (const PlScene *scene, const PlBox *root)
{
  for (guint i = 0; root != NULL && root->state == PL_STATE_REMOVED && i < scene->n_edges; i++)
    if (scene->edges[i].state == PL_STATE_ADDED)
      return &scene->boxes[scene->edges[i].from];
  return root;
}

static void
add_pictures (PlPage *page, const PlRewrite *rewrite, gboolean is_at_fault)
{
  g_autoptr (PlScene) scene = pl_page_lay_out_rewrite (page, rewrite);
  const PlBox *root = scene != NULL ? pl_scene_find (scene, PL_SIDE_BOTH, rewrite->root->id) : NULL;
  PlPaint before = { PL_SIDE_BEFORE, .marks = &(PlMark){ root, PL_MARK_BLAMED }, .n_marks = is_at_fault };

  pl_page_add (page, "<div class=\"pictures\">");
  if (scene != NULL && !looks_the_same (scene)) {
    pl_page_add_figure (page, scene, &before, root, "Before");
    pl_page_add_figure (page, scene, &(PlPaint){ PL_SIDE_AFTER }, find_successor (scene, root), "After");
  } else if (scene == NULL || scene->n_changed > 0 || is_at_fault) {
    pl_page_add_figure (page, scene, &before, root, "Before and after, which differ only in what is not drawn");
  }
  pl_page_add (page, "</div>");
}

/* The journal's sentence may quote weights, so the pass is asked again. */
static void
add_sentence (PlPage *page, const PlRewrite *rewrite)
{
  if (rewrite->index <= pl_session_n_edits (page->session) + pl_session_n_conversions (page->session)) {
    pl_page_add (page, "<p>%s</p>\n", rewrite->message);
  } else {
    pl_session_seek (page->session, rewrite->index - 1);
    g_autoptr (GPtrArray) verdicts = pl_session_why (page->session, rewrite->root, rewrite->pass);
    const PlVerdict *verdict = verdicts->len > 0 ? verdicts->pdata[0] : NULL;
    /* A verdict that matched nothing only recalls an earlier rewrite, in the journal's words. */
    if (verdict != NULL && verdict->fires && verdict->matched->len > 0)
      pl_page_add (page, "<p>%s</p>\n", verdict->message);
    else
      pl_page_add (page, "<p>At <code>%s</code>.</p>\n", rewrite->root_name);
  }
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

static void
add_kind (PlPage *page, const PlRewriteGroup *kind, gboolean drawn)
{
  const PlRewrite *rewrite = pl_session_rewrite (page->session, g_array_index (kind->steps, guint, 0));
  gboolean is_edit = rewrite->index <= pl_session_n_edits (page->session);
  gboolean is_at_fault = page->verification != NULL && page->verification->culprit == rewrite->index;

  pl_page_add (page, "<article class=\"stop\" id=\"step-%u\"><header><h3><a href=\"#step-%u\">Step %n: %s</a></h3>",
               rewrite->index, rewrite->index, rewrite->index,
               is_edit ? pl_session_options (page->session)->edits[rewrite->index - 1] : kind->sketch);
  if (is_at_fault)
    pl_page_add (page, "<span class=\"verdict differs\">✗ This changed the numbers</span>");
  if (kind->steps->len > 1)
    pl_page_add (page, "<span class=\"count\">× %n</span>", kind->steps->len);
  pl_page_add (page, "</header>");
  if (!is_edit)
    add_sentence (page, rewrite);
  if (is_at_fault) {
    pl_page_add (page, "<p class=\"alert\">");
    pl_page_add_finding (page, g_array_index (page->verification->steps, PlStepCheck, rewrite->index - 1).message);
    pl_page_add (page, "</p>");
  }
  if (drawn)
    add_pictures (page, rewrite, is_at_fault);
  if (kind->steps->len > 1)
    add_repeats (page, kind->steps);
  pl_page_add (page, "</article>\n");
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
  if (pass->source != NULL)
    pl_page_add (page, "<details><summary>The rule</summary><pre>%s</pre></details>", pass->source);
  pl_page_add (
      page,
      "<p class=\"quiet tally\">%n rewrite%s of %n kind%s. <span class=\"key\"><b class=\"removed\">−</b> removed "
      "<b class=\"added\">+</b> added <b class=\"changed\">~</b> changed</span></p>\n",
      chapter->n_rewrites, pl_plural (chapter->n_rewrites), chapter->kinds->len, pl_plural (chapter->kinds->len));
  for (guint i = 0; i < chapter->kinds->len; i++) {
    double fraction = (chapter->number - 1 + (double) i / chapter->kinds->len) / page->chapters->len;
    if (!pl_progress_step (page->progress, "Drawing the rewrites", fraction, error))
      return FALSE;
    add_kind (page, chapter->kinds->pdata[i], i < MOST_KINDS_DRAWN);
  }
  pl_page_add (page, "</section>\n");
  return TRUE;
}
