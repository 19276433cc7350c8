/* Holds a lesson to its claims, so that a change to a pass cannot make it teach something false unnoticed. */
#include "ui/model/lesson.h"

#include "core/compare/verify.h"
#include "core/graph/walk.h"

typedef struct {
  PlSession *session; /* at the end of the page */
  guint n_rewrites;   /* that the page makes */
  const PlProgress *progress;
} PageRun;

static gboolean
has_text (const cJSON *claim, const char *key, const char *found, GError **error)
{
  const char *claimed = NULL;
  return pl_json_get_string (claim, key, &claimed, error)
         && (claimed == NULL || g_strcmp0 (claimed, found) == 0
             || pl_fail (error, PL_ERROR_INVALID, "\"%s\" is %s, not %s", key, found != NULL ? found : "absent",
                         claimed));
}

static gboolean
has_number (const cJSON *claim, const char *key, gint64 found, GError **error)
{
  gint64 claimed = found;
  return pl_json_get_integer (claim, key, 0, G_MAXINT64, &claimed, error)
         && (claimed == found
             || pl_fail (error, PL_ERROR_INVALID, "\"%s\" is %" G_GINT64_FORMAT ", not %" G_GINT64_FORMAT, key, found,
                         claimed));
}

static gboolean
check_presence (const PageRun *run, const cJSON *claim, const char *key, gboolean present, GError **error)
{
  const cJSON *names = NULL, *name;

  if (!pl_json_get_names (claim, key, &names, error))
    return FALSE;
  cJSON_ArrayForEach (name, names) {
    const PlNode *node = pl_session_find_node (run->session, name->valuestring, error);
    if (node == NULL)
      return FALSE;
    if ((node->graph != NULL) != present)
      return pl_fail (error, PL_ERROR_INVALID, "%s is not %s", name->valuestring, key);
  }
  return TRUE;
}

static gboolean
check_verdict (const PageRun *run, const cJSON *claim, const PlNode *node, GError **error)
{
  const char *name = NULL;

  if (!pl_json_get_string (claim, "pass", &name, error))
    return FALSE;
  const PlPass *pass = pl_passes_find (pl_session_passes (run->session), name, error);
  if (pass == NULL)
    return FALSE;
  g_autoptr (GPtrArray) verdicts = pl_session_why (run->session, node, pass);
  if (verdicts->len == 0)
    return pl_fail (error, PL_ERROR_INVALID, "%s cannot be asked about it", name);
  const PlVerdict *verdict = verdicts->pdata[0];
  if (pl_json_get (claim, "remedy") != NULL && !pl_session_find_remedies (run->session, verdicts, run->progress, error))
    return FALSE;
  g_autofree char *remedy =
      verdict->remedies->len > 0 ? g_strjoinv (" ", ((const PlRemedy *) verdict->remedies->pdata[0])->args) : NULL;
  return has_text (claim, "verdict", verdict->fires ? "fires" : verdict->code, error)
         && has_text (claim, "blame", verdict->blame, error) && has_text (claim, "remedy", remedy, error);
}

/* "[2, 30], 6" */
static char *
describe_constants (const PlNode *node)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < node->n_inputs; i++)
    if (pl_value_constant (node->inputs[i]) != NULL)
      pl_tensor_print (pl_value_constant (node->inputs[i]), 8, g_string_append (text, text->len > 0 ? ", " : ""));
  return g_string_free (text, FALSE);
}

static gboolean
check_node (const PageRun *run, const cJSON *claim, GError **error)
{
  const char *name = NULL;

  if (!pl_json_get_string (claim, "node", &name, error))
    return FALSE;
  const PlNode *node = pl_model_find_node (pl_session_model (run->session), name, error);
  if (node == NULL)
    return FALSE;
  g_autofree char *constants = describe_constants (node);

  if (has_text (claim, "op", node->op, error) && has_text (claim, "constants", constants, error)
      && has_text (claim, "after", node->n_after > 0 ? node->after[0]->name : NULL, error)
      && (!pl_claim_asks_why (claim) || check_verdict (run, claim, node, error)))
    return TRUE;
  g_prefix_error (error, "node %s: ", name);
  return FALSE;
}

static gboolean
check_numbers (const PageRun *run, const cJSON *claim, GError **error)
{
  if (pl_json_get (claim, "numbers") == NULL && pl_json_get (claim, "culprit") == NULL
      && pl_json_get (claim, "exact") == NULL)
    return TRUE;
  g_autoptr (PlVerification) result = pl_session_verify (run->session, NULL, NULL, NULL, run->progress, error);
  if (result == NULL)
    return FALSE;
  gboolean is_exact = result->status == PL_SAME && result->max_error == 0, claimed = is_exact;
  return pl_json_get_boolean (claim, "exact", &claimed, error)
         && (claimed == is_exact || pl_fail (error, PL_ERROR_INVALID, "\"exact\" is %s", is_exact ? "true" : "false"))
         && has_text (claim, "numbers", pl_agreement_name (result->status), error)
         && has_number (claim, "culprit", result->culprit, error);
}

static gboolean
check_claim (const PageRun *run, const cJSON *claim, GError **error)
{
  const PlModel *model = pl_session_model (run->session);

  if (pl_json_get (claim, "node") != NULL)
    return check_node (run, claim, error);
  return has_number (claim, "operators", pl_graph_count_operators (model->graph), error)
         && has_number (claim, "rewrites", run->n_rewrites, error)
         && has_number (claim, "weights", model->weight_bytes, error)
         && check_presence (run, claim, "present", TRUE, error) && check_presence (run, claim, "gone", FALSE, error)
         && check_numbers (run, claim, error);
}

static gboolean
check_claims (const PlLessonPage *page, PlReplica *replica, const PlProgress *progress, GError **error)
{
  const cJSON *claim;

  if (replica->problem != NULL)
    return pl_fail (error, PL_ERROR_INVALID, "%s", replica->problem->message);
  guint last = pl_replica_last_step (replica);
  if (page->range.to != PL_LAST_STEP && page->range.to > last)
    return pl_fail (error, PL_ERROR_INVALID, "it runs to step %u, but the passes make only %u rewrite%s",
                    page->range.to, last, last == 1 ? "" : "s");

  PageRun run = { pl_replica_seek (replica, page->range.to), MIN (page->range.to, last) - MIN (page->range.from, last),
                  progress };
  if ((page->node != NULL && pl_session_find_node (run.session, page->node, error) == NULL)
      || (page->pass != NULL && pl_passes_find (pl_session_passes (run.session), page->pass, error) == NULL))
    return FALSE;
  cJSON_ArrayForEach (claim, page->claims) {
    if (!check_claim (&run, claim, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
check_page (PlLessonPage *page, const PlProgress *progress, GError **error)
{
  g_autoptr (PlSource) source = page->path != NULL
                                    ? pl_source_open ((const char *[]){ page->path, NULL }, progress, error)
                                    : pl_source_parse ("", page->notation, FALSE, error);
  g_autoptr (PlReplica) replica = source != NULL ? pl_replica_new (source, page->options) : NULL;
  g_autoptr (GError) untrue = NULL;

  if (replica == NULL || !pl_replica_prepare (replica, progress, error))
    return FALSE;
  g_clear_pointer (&page->false_claim, g_free);
  if (!check_claims (page, replica, progress, &untrue))
    page->false_claim = g_strdup (untrue->message);
  return pl_progress_step (progress, "", -1, error);
}

gboolean
pl_lesson_check (PlLesson *lesson, const PlProgress *progress, GError **error)
{
  for (guint i = 0; i < lesson->pages->len; i++) {
    if (!check_page (&g_array_index (lesson->pages, PlLessonPage, i), progress, error)) {
      g_prefix_error (error, "%s: page %u: ", lesson->path, i + 1);
      return FALSE;
    }
  }
  return TRUE;
}
