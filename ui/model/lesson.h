/* Lessons: files in which a teacher sets up a graph, asks what a pass will do, and says what to see. docs/lessons.md
 * has the format. */
#pragma once

#include "core/formats/json.h"
#include "ui/model/replica.h"

#define PL_LESSON_SUFFIX ".lesson.json"

/* Its texts, any of which but `text` may be NULL, belong to the lesson and may hold any bytes. */
typedef struct {
  char *path, *notation; /* the graph is one of these */
  PlOptions *options;
  PlRange range; /* from where the learner predicts to where they see; either may be PL_LAST_STEP */
  const char *text, *question, *explanation;
  const char *node, *pass; /* to select, and whose verdict to open, once it is seen */
  GPtrArray *choices;
  guint answer;        /* an index of those */
  const cJSON *claims; /* may be NULL */
  char *false_claim;   /* may be NULL: what pl_lesson_check () found to be untrue */
} PlLessonPage;

typedef struct {
  char *path;
  const char *title, *summary;
  GArray *pages; /* of PlLessonPage; at least one */

  /*< private >*/
  cJSON *root;
} PlLesson;

/* Errors name the file, the page and the key. */
PlLesson *pl_lesson_read (const char *path, GError **error);
void pl_lesson_free (PlLesson *lesson);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlLesson, pl_lesson_free)

/* Of PlLesson: those that come with Passlens, in order. Free the array. */
GPtrArray *pl_lessons_list (void);

/* Whether a claim is about the verdict of a pass. */
gboolean pl_claim_asks_why (const cJSON *claim);

/* Plays every page, and marks those whose claims do not hold. It fails only where a page cannot be opened at all. */
gboolean pl_lesson_check (PlLesson *lesson, const PlProgress *progress, GError **error);
