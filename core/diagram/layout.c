#include "core/diagram/draft-private.h"
#include "core/diagram/helper-private.h"
#include "core/diagram/piece-private.h"
#include "core/diagram/scene-private.h"
#include "core/places.h"

#define DEADLINE_MS 2000
/* After so many failures, the rest of a scene does not wait for Graphviz. */
#define MOST_FAILURES 3
#define FARTHEST_X (1 << 22)
#define MOST_CACHED_BYTES (64 << 20)

/* Failures are kept too, so that a piece costs one wait and then keeps its arrangement. */
typedef struct {
  char *failure;
  gint32 xs[];
} Answer;

struct PlLayout {
  char *path;
  guint deadline_ms;
  PlHelper *helper;
  PlScene *previous; /* the last scene that was no neighbourhood */
  GHashTable *cache; /* from a request to its Answer */
  gsize cached_bytes;
  guint n_failures;
};

static void
free_answer (gpointer answer)
{
  g_free (((Answer *) answer)->failure);
  g_free (answer);
}

static guint
hash_request (gconstpointer request)
{
  return pl_hash_bytes (g_bytes_get_data ((GBytes *) request, NULL), g_bytes_get_size ((GBytes *) request));
}

PlLayout *
pl_layout_new (void)
{
  PlLayout *layout = g_new0 (PlLayout, 1);
  layout->cache = g_hash_table_new_full (hash_request, g_bytes_equal, (GDestroyNotify) g_bytes_unref, free_answer);
  pl_layout_set_helper (layout, NULL, DEADLINE_MS);
  return layout;
}

void
pl_layout_free (PlLayout *layout)
{
  g_clear_pointer (&layout->helper, pl_helper_free);
  pl_scene_unref (layout->previous);
  g_hash_table_unref (layout->cache);
  g_free (layout->path);
  g_free (layout);
}

void
pl_layout_set_helper (PlLayout *layout, const char *path, guint deadline_ms)
{
  g_clear_pointer (&layout->helper, pl_helper_free);
  g_free (layout->path);
  layout->path = path != NULL ? g_strdup (path) : pl_place_helper ("passlens-layout");
  layout->deadline_ms = deadline_ms;
}

void
pl_layout_warm_up (PlLayout *layout)
{
  if (layout->helper == NULL)
    layout->helper = pl_helper_start (layout->path, NULL);
}

static gboolean
is_plausible (const Answer *answer, int count, GError **error)
{
  for (int i = 0; i < count; i++)
    if (answer->xs[i] < -FARTHEST_X || answer->xs[i] > FARTHEST_X)
      return pl_fail (error, PL_ERROR_FAULT, "Graphviz failed");
  return TRUE;
}

static Answer *
ask (PlLayout *layout, GBytes *request)
{
  const PlPieceHead *head = g_bytes_get_data (request, NULL);
  gsize size = head->n_vertices * sizeof (gint32);
  Answer *answer = g_malloc0 (sizeof *answer + size);
  g_autoptr (GError) error = NULL;

  if (head->n_vertices > PL_PIECE_MOST_VERTICES || head->n_edges > PL_PIECE_MOST_EDGES) {
    answer->failure = g_strdup ("it is too dense for Graphviz");
    return answer;
  }
  if (layout->helper == NULL)
    layout->helper = pl_helper_start (layout->path, &error);
  if (layout->helper == NULL || !pl_helper_ask (layout->helper, request, answer->xs, size, layout->deadline_ms, &error)
      || !is_plausible (answer, head->n_vertices, &error)) {
    g_clear_pointer (&layout->helper, pl_helper_free);
    answer->failure = g_strdup (error->message);
    layout->n_failures++;
  }
  return answer;
}

const gint32 *
pl_layout_arrange (PlLayout *layout, const GArray *request, void (*advise) (GArray *request, gpointer data),
                   gpointer data, char **warning)
{
  g_autoptr (GBytes) key = g_bytes_new (request->data, request->len * sizeof (gint32));
  Answer *answer = g_hash_table_lookup (layout->cache, key);

  if (answer == NULL) {
    if (layout->n_failures >= MOST_FAILURES)
      return NULL;
    g_autoptr (GArray) copy = g_array_copy ((GArray *) request);
    advise (copy, data);
    g_autoptr (GBytes) advised = g_bytes_new (copy->data, copy->len * sizeof (gint32));
    answer = ask (layout, advised);
    layout->cached_bytes += g_bytes_get_size (key);
    g_hash_table_insert (layout->cache, g_steal_pointer (&key), answer);
  }
  if (answer->failure != NULL && *warning == NULL)
    *warning = g_strconcat ("part of the graph is arranged plainly: ", answer->failure, NULL);
  return answer->failure == NULL ? answer->xs : NULL;
}

static void
clear_draft (PlDraft *draft)
{
  GArray *arrays[] = { draft->pairs,    draft->folds, draft->links, draft->items,       draft->runs,   draft->vertices,
                       draft->segments, draft->lanes, draft->order, draft->piece_ranks, draft->outlets };
  PlGroups *groups[] = { &draft->ins, &draft->outs, &draft->rows, &draft->gaps, &draft->exits };

  for (guint i = 0; i < G_N_ELEMENTS (arrays); i++)
    g_array_unref (arrays[i]);
  for (guint i = 0; i < G_N_ELEMENTS (groups); i++)
    pl_groups_clear (groups[i]);
  g_hash_table_unref (draft->scopes);
  g_free (draft->pair_of[PL_SIDE_BEFORE]);
  g_free (draft->pair_of[PL_SIDE_AFTER]);
  g_free (draft->boxes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PlDraft, clear_draft)

PlScene *
pl_layout_scene (PlLayout *layout, PlSnapshot *before, PlSnapshot *after, const PlView *view,
                 const PlProgress *progress, GError **error)
{
  g_autoptr (PlView) whole = pl_view_new ();
  g_autoptr (PlScene) scene = pl_scene_new (before, after);
  g_auto (PlDraft) draft = {
    .snapshots = { before != NULL ? before : after, after },
    .view = view != NULL ? view : whole,
    .scene = scene,
    .scopes = pl_scopes_new (),
    .pairs = g_array_new (FALSE, FALSE, sizeof (PlPair)),
    .folds = g_array_new (FALSE, FALSE, sizeof (PlFold)),
    .links = g_array_new (FALSE, FALSE, sizeof (PlLink)),
    .items = g_array_new (FALSE, FALSE, sizeof (PlItem)),
    .runs = g_array_new (FALSE, FALSE, sizeof (PlScopeRun)),
    .vertices = g_array_new (FALSE, FALSE, sizeof (PlVertex)),
    .segments = g_array_new (FALSE, FALSE, sizeof (PlSegment)),
    .lanes = g_array_new (FALSE, FALSE, sizeof (PlLane)),
    .outlets = g_array_new (FALSE, FALSE, sizeof (PlOutlet)),
    .order = g_array_new (FALSE, FALSE, sizeof (guint)),
    .piece_ranks = g_array_new (FALSE, FALSE, sizeof (guint)),
  };

  draft.previous = pl_view_is_neighbourhood (draft.view) ? NULL : layout->previous;
  layout->n_failures = 0;
  if (layout->cached_bytes > MOST_CACHED_BYTES) {
    g_hash_table_remove_all (layout->cache);
    layout->cached_bytes = 0;
  }
  pl_draft_merge (&draft);
  pl_draft_select (&draft);
  pl_draft_order (&draft);
  pl_draft_cut (&draft);
  pl_draft_add_stubs (&draft);
  pl_draft_make_faces (&draft);
  pl_draft_add_outlets (&draft);
  pl_draft_rank (&draft);
  if (!pl_draft_place (&draft, layout, progress, error))
    return NULL;
  pl_draft_route (&draft);
  if (!pl_view_is_neighbourhood (draft.view)) {
    pl_scene_unref (layout->previous);
    layout->previous = pl_scene_ref (scene);
  }
  return g_steal_pointer (&scene);
}
