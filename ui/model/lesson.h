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
  gboolean goes_on; /* with the graph and the options of the page before */
  PlRange range;    /* from where the learner predicts to where they see; either may be PL_LAST_STEP */
  const char *text, *question, *explanation;
  const char *node, *pass; /* to select, and whose verdict to open, once it is seen */
  GPtrArray *choices;
  guint answer;        /* an index of those */
  const cJSON *claims; /* may be NULL */
  char *false_claim;   /* may be NULL: what pl_lesson_check () found to be untrue */
} PlLessonPage;

typedef struct PlLesson PlLesson;

struct PlLesson {
  char *path;
  const char *title, *summary;
  GArray *pages;  /* of PlLessonPage; at least one */
  PlLesson *next; /* may be NULL; see pl_lesson_read_next () */

  /*< private >*/
  cJSON *root;
};

/* Errors name the file, the page and the key. */
PlLesson *pl_lesson_read (const char *path, GError **error);
void pl_lesson_free (PlLesson *lesson);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlLesson, pl_lesson_free)

/* Of PlLesson: those that come with Passlens, in order. Free the array. */
GPtrArray *pl_lessons_list (void);

/* Sets `next` to the first lesson that can be read after this one in its folder, by name. */
void pl_lesson_read_next (PlLesson *lesson);

/* These last between launches. */
gboolean pl_lesson_is_finished (const PlLesson *lesson);
gboolean pl_lesson_mark_finished (const PlLesson *lesson, GError **error);

/* Whether a claim is about the verdict of a pass. */
gboolean pl_claim_asks_why (const cJSON *claim);

/* Plays every page, and marks those whose claims do not hold. It fails only where a page cannot be opened at all. */
gboolean pl_lesson_check (PlLesson *lesson, const PlProgress *progress, GError **error);
