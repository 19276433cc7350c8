/* A report in the making. */
#pragma once

#include "core/diagram/layout.h"
#include "core/diagram/svg.h"
#include "core/report/report.h"
#include "core/rewrite/verdict.h"

/* A larger picture is not drawn. */
#define PL_MOST_BOXES 250
/* The colours of passes in report.css. */
#define PL_N_HUES 10
#include "core/rewrite/groups.h"

/* What one pass did. */
typedef struct {
  const PlPass *pass;
  guint number; /* from 1, in the order in which passes first fired */
  guint n_rewrites;
  GPtrArray *kinds; /* of PlRewriteGroup, commonest first */
} PlChapter;

typedef struct {
  PlSession *session;
  const PlVerification *verification;
  const PlProgress *progress;
  GPtrArray *chapters;
  PlLayout *layout;
  PlSvgTheme *theme;
  GString *html;
} PlPage;

/* Of PlChapter. The rewrite `apart`, unless it is 0, is a kind of its own, and comes first. Free the array. */
GPtrArray *pl_chapters_read (const PlSession *session, guint apart);
const PlChapter *pl_chapters_find (const GPtrArray *chapters, const PlPass *pass);

/* Appends markup, in which %s stands for any text, %u for a guint, %n for one with its digits grouped, and %g for a
 * double. */
void pl_page_add (PlPage *page, const char *format, ...);
/* "s" unless `count` is 1. */
const char *pl_plural (guint count);
/* The picture as a figure, which opens with `focus` in view. If `scene` is NULL or the page is too large already, a
 * note says so. `focus` may be NULL. */
void pl_page_add_figure (PlPage *page, const PlScene *scene, const PlPaint *paint, const PlBox *focus,
                         const char *caption);

/* The changed nodes and their neighbours, with whatever takes the place of a node that is removed. NULL if that is too
 * much to draw. It seeks through the session. */
PlScene *pl_page_lay_out_rewrite (PlPage *page, const PlRewrite *rewrite);
/* Likewise the part of a near miss at the current step that lies in `graph`: what was matched, and the node at fault.
 */
PlScene *pl_page_lay_out_verdict (PlPage *page, const PlVerdict *verdict, const PlGraph *graph);
/* The node at fault; where that is one that the pass would have added, the node that it was tried at. */
const PlNode *pl_page_find_blamed (const PlPage *page, const PlVerdict *verdict);

/* The numeric verdict in a word or two. */
void pl_page_add_verdict (PlPage *page);
/* The sentences of a verification, without the elements that they quote. */
void pl_page_add_finding (PlPage *page, const char *message);
void pl_page_add_chart (PlPage *page);
void pl_page_add_summary (PlPage *page);
gboolean pl_page_add_chapter (PlPage *page, const PlChapter *chapter, GError **error);
gboolean pl_page_add_near_misses (PlPage *page, GError **error);
