/* A report in the making. */
#pragma once

#include "core/diagram/export.h"
#include "core/diagram/layout.h"
#include "core/report/report.h"
#include "core/rewrite/groups.h"

/* What one pass did. */
typedef struct {
  const PlPass *pass;
  guint number; /* from 1, in the order in which passes first fired */
  guint n_rewrites, n_removed, n_added;
  GPtrArray *kinds; /* of PlRewriteGroup, commonest first */
} PlChapter;

typedef struct {
  PlSession *session;
  const PlVerification *verification;
  const PlProgress *progress;
  GPtrArray *chapters;
  PlLayout *layout;
  GRegex *values;
  GString *html;
} PlPage;

/* Of PlChapter. The rewrite `apart`, unless it is 0, is a kind of its own, and comes first. Free the array. */
GPtrArray *pl_chapters_read (const PlSession *session, guint apart);
const PlChapter *pl_chapters_find (const GPtrArray *chapters, const PlPass *pass);

/* Appends markup, in which %s stands for any text, %S for a sentence from a pass, without the values of constants
 * that it may quote, %u for a guint, %n for one with its digits grouped, and %g for a double. */
void pl_page_add (PlPage *page, const char *format, ...);
/* "s" unless `count` is 1. */
const char *pl_plural (guint count);
/* The picture as a figure, unless it or the page is too large already. */
void pl_page_add_figure (PlPage *page, const PlScene *scene, const PlPaint *paint, const char *caption);
/* The neighbourhoods that a report shows. */
PlView *pl_page_new_view (void);

/* The numeric verdict in a word or two. */
void pl_page_add_verdict (PlPage *page);
void pl_page_add_summary (PlPage *page);
gboolean pl_page_add_chapter (PlPage *page, const PlChapter *chapter, GError **error);
gboolean pl_page_add_near_misses (PlPage *page, GError **error);
