#include "ui/model/lesson.h"

#include "core/places.h"
#include "ui/model/file-kinds.h"

#include <string.h>

static char *
beside (const PlLesson *lesson, const char *name)
{
  g_autofree char *folder = g_path_get_dirname (lesson->path);
  return g_canonicalize_filename (name, folder);
}

/* Free the array, which ends with NULL; the strings are the list's. */
static GPtrArray *
strings_of (const cJSON *list)
{
  GPtrArray *strings = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  const cJSON *item;
  cJSON_ArrayForEach (item, list)
    g_ptr_array_add (strings, item->valuestring);
  return strings;
}

static gboolean
read_graph (const PlLesson *lesson, const cJSON *object, const PlLessonPage *previous, PlLessonPage *page,
            GError **error)
{
  const cJSON *graph = pl_json_get (object, "graph");

  if (graph == NULL && previous != NULL) {
    page->path = g_strdup (previous->path);
    page->notation = g_strdup (previous->notation);
  } else if (graph != NULL && cJSON_IsString (graph)) {
    page->path = beside (lesson, graph->valuestring);
  } else if (pl_json_require (object, "graph", error) && pl_json_get_names (object, "graph", &graph, error)) {
    g_autoptr (GPtrArray) lines = strings_of (graph);
    page->notation = g_strjoinv ("\n", (char **) lines->pdata);
  }
  return page->path != NULL || page->notation != NULL;
}

static gboolean
read_options (const PlLesson *lesson, const cJSON *object, const PlLessonPage *previous, PlLessonPage *page,
              GError **error)
{
  const cJSON *list = NULL;

  if (!pl_json_get_names (object, "options", &list, error))
    return FALSE;
  if (list == NULL && previous != NULL) {
    page->options = pl_options_copy (previous->options);
    return TRUE;
  }
  g_autoptr (GPtrArray) args = strings_of (list);
  page->options = pl_options_new ();
  if (!pl_options_parse (page->options, (const char *const *) args->pdata, error))
    return FALSE;
  if (page->options->plugins != NULL)
    return pl_fail (error, PL_ERROR_INVALID, "a lesson may not load a plug-in, which would run its code unasked");
  if (page->options->passes == NULL)
    pl_options_append (&page->options->passes, "default");
  for (char **rules = page->options->rules; rules != NULL && *rules != NULL; rules++) {
    g_autofree char *name = *rules;
    *rules = beside (lesson, name);
  }
  return TRUE;
}

/* A page goes on from the one before, unless it has a graph or options of its own. */
static gboolean
read_range (const cJSON *object, const PlLessonPage *previous, PlLessonPage *page, GError **error)
{
  page->goes_on = previous != NULL && pl_json_get (object, "graph") == NULL && pl_json_get (object, "options") == NULL;
  const cJSON *run = pl_json_get (object, "run");
  gint64 start = page->goes_on ? previous->range.to : 0, count = 0;

  if (cJSON_IsString (run) && strcmp (run->valuestring, "all") == 0)
    count = PL_LAST_STEP;
  else if (!pl_json_get_integer (object, "run", 0, G_MAXINT32, &count, NULL))
    return pl_fail (error, PL_ERROR_INVALID, "\"run\" must be a number of rewrites or \"all\"");
  if (!pl_json_get_integer (object, "start", 0, G_MAXINT32, &start, error))
    return FALSE;
  page->range = (PlRange){ start, MIN (start + count, PL_LAST_STEP) };
  return TRUE;
}

static gboolean
read_question (const cJSON *object, PlLessonPage *page, GError **error)
{
  const cJSON *choices = NULL;
  const char *answer = NULL;

  if (!pl_json_get_string (object, "question", &page->question, error)
      || !pl_json_get_names (object, "choices", &choices, error)
      || !pl_json_get_string (object, "answer", &answer, error))
    return FALSE;
  page->choices = strings_of (choices);
  if (page->choices->len == 0 && answer == NULL)
    return TRUE;
  return pl_json_require (object, "question", error) && pl_json_require (object, "answer", error)
         && (g_ptr_array_find_with_equal_func (page->choices, answer, g_str_equal, &page->answer)
             || pl_fail (error, PL_ERROR_INVALID, "the answer \"%s\" is not among the choices", answer));
}

gboolean
pl_claim_asks_why (const cJSON *claim)
{
  return pl_json_get (claim, "verdict") != NULL || pl_json_get (claim, "blame") != NULL
         || pl_json_get (claim, "remedy") != NULL;
}

/* A claim that is false only marks its page, so one that is mistyped is refused here. */
static gboolean
read_claim (const cJSON *claim, GError **error)
{
  static const char *const texts[] = { "node",    "op",    "constants", "after",  "pass",
                                       "verdict", "blame", "remedy",    "numbers" };
  static const char *const counts[] = { "operators", "rewrites", "weights", "culprit" };
  const char *text;
  const cJSON *names;
  gint64 count;
  gboolean exact;
  gboolean ok = pl_json_check_keys (claim,
                                    pl_json_get (claim, "node") != NULL
                                        ? "node op constants after pass verdict blame remedy"
                                        : "operators rewrites weights present gone numbers exact culprit",
                                    error);

  for (guint i = 0; ok && i < G_N_ELEMENTS (texts); i++)
    ok = pl_json_get_string (claim, texts[i], &text, error);
  for (guint i = 0; ok && i < G_N_ELEMENTS (counts); i++)
    ok = pl_json_get_integer (claim, counts[i], 0, G_MAXINT64, &count, error);
  return ok && pl_json_get_names (claim, "present", &names, error) && pl_json_get_names (claim, "gone", &names, error)
         && pl_json_get_boolean (claim, "exact", &exact, error)
         && (!pl_claim_asks_why (claim) || pl_json_require (claim, "pass", error));
}

static gboolean
read_claims (const cJSON *object, PlLessonPage *page, GError **error)
{
  const cJSON *claim;

  if (!pl_json_get_list (object, "claims", &page->claims, error))
    return FALSE;
  cJSON_ArrayForEach (claim, page->claims) {
    if (!read_claim (claim, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
read_page (const PlLesson *lesson, const cJSON *object, const PlLessonPage *previous, PlLessonPage *page,
           GError **error)
{
  return pl_json_check_keys (object, "graph options start text question choices answer run select pass see claims",
                             error)
         && read_graph (lesson, object, previous, page, error) && read_options (lesson, object, previous, page, error)
         && read_range (object, previous, page, error) && read_question (object, page, error)
         && pl_json_require (object, "text", error) && pl_json_get_string (object, "text", &page->text, error)
         && pl_json_get_string (object, "see", &page->explanation, error)
         && pl_json_get_string (object, "select", &page->node, error)
         && pl_json_get_string (object, "pass", &page->pass, error) && read_claims (object, page, error);
}

static gboolean
read_lesson (PlLesson *lesson, GError **error)
{
  const cJSON *pages = NULL, *object;

  if (!pl_json_check_keys (lesson->root, "format version title summary pages", error)
      || !pl_json_require (lesson->root, "title", error)
      || !pl_json_get_string (lesson->root, "title", &lesson->title, error)
      || !pl_json_get_string (lesson->root, "summary", &lesson->summary, error)
      || !pl_json_get_list (lesson->root, "pages", &pages, error))
    return FALSE;
  cJSON_ArrayForEach (object, pages) {
    guint count = lesson->pages->len + 1;
    PlLessonPage *page = &g_array_index (g_array_set_size (lesson->pages, count), PlLessonPage, count - 1);
    if (!read_page (lesson, object, count > 1 ? page - 1 : NULL, page, error)) {
      g_prefix_error (error, "page %u: ", count);
      return FALSE;
    }
  }
  return lesson->pages->len > 0 || pl_fail (error, PL_ERROR_INVALID, "\"pages\" must list at least one page");
}

static void
clear_page (gpointer data)
{
  PlLessonPage *page = data;
  g_free (page->path);
  g_free (page->notation);
  g_free (page->false_claim);
  g_clear_pointer (&page->options, pl_options_free);
  g_clear_pointer (&page->choices, g_ptr_array_unref);
}

PlLesson *
pl_lesson_read (const char *path, GError **error)
{
  g_autoptr (PlLesson) lesson = g_new (PlLesson, 1);

  *lesson =
      (PlLesson){ g_canonicalize_filename (path, NULL), NULL, "", g_array_new (FALSE, TRUE, sizeof (PlLessonPage)),
                  .root = pl_json_read (path, "passlens-lesson", 1, error) };
  g_array_set_clear_func (lesson->pages, clear_page);
  if (lesson->root == NULL)
    return NULL;
  if (read_lesson (lesson, error))
    return g_steal_pointer (&lesson);
  g_prefix_error (error, "%s: ", path);
  return NULL;
}

void
pl_lesson_free (PlLesson *lesson)
{
  g_free (lesson->path);
  g_array_unref (lesson->pages);
  g_clear_pointer (&lesson->next, pl_lesson_free);
  cJSON_Delete (lesson->root);
  g_free (lesson);
}

GPtrArray *
pl_lessons_list (void)
{
  GPtrArray *lessons = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_lesson_free);
  g_autofree char *folder = pl_place_data ("lessons");
  g_autoptr (GPtrArray) paths = pl_folder_list (folder, PL_LESSON_SUFFIX);

  for (guint i = 0; i < paths->len; i++) {
    g_autoptr (GError) error = NULL;
    PlLesson *lesson = pl_lesson_read (paths->pdata[i], &error);
    if (lesson != NULL)
      g_ptr_array_add (lessons, lesson);
    else
      g_warning ("%s", error->message);
  }
  return lessons;
}

void
pl_lesson_read_next (PlLesson *lesson)
{
  g_autofree char *folder = g_path_get_dirname (lesson->path);
  g_autoptr (GPtrArray) paths = pl_folder_list (folder, PL_LESSON_SUFFIX);

  for (guint i = 0; i < paths->len && lesson->next == NULL; i++)
    if (strverscmp (paths->pdata[i], lesson->path) > 0)
      lesson->next = pl_lesson_read (paths->pdata[i], NULL);
}
