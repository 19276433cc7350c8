/* Which nodes a picture of a rewrite or a near miss holds. */
#include "core/graph/walk.h"
#include "core/report/page-private.h"
#include "core/rewrite/hidden-values.h"

/* The neighbours that one node brings along. */
#define MOST_SOURCES 8
#define MOST_READERS 3
/* The nodes that are drawn between a match and the node at fault. */
#define LONGEST_PATH 6
#define MOST_STUBS 40

typedef struct {
  const PlGraph *graph;
  GPtrArray *nodes; /* in the order in which they were chosen */
  GHashTable *set;
} Choice;

static Choice
begin_choice (const PlGraph *graph)
{
  return (Choice){ graph, g_ptr_array_new (), g_hash_table_new (NULL, NULL) };
}

static void
clear_choice (Choice *choice)
{
  g_ptr_array_unref (choice->nodes);
  g_hash_table_unref (choice->set);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Choice, clear_choice)

static void
choose (Choice *choice, const PlNode *node)
{
  if (node != NULL && g_hash_table_add (choice->set, (gpointer) node))
    g_ptr_array_add (choice->nodes, (gpointer) node);
}

/* What `node` reads at the current step, constants too; nothing if it is not in the graph. Free the array. */
static GPtrArray *
list_sources (const Choice *choice, const PlNode *node)
{
  GPtrArray *sources = g_ptr_array_new ();
  if (node->graph == choice->graph)
    pl_node_predecessors (node, sources);
  return sources;
}

/* Likewise what reads it, in the order of work. A reader inside a body counts as the node that has the body. */
static GPtrArray *
list_readers (const Choice *choice, const PlNode *node)
{
  g_auto (Choice) readers = begin_choice (choice->graph);

  for (guint i = 0; node->graph != NULL && i < node->n_outputs; i++)
    PL_FOR_EACH_USE (use, node->outputs[i] != NULL ? node->outputs[i]->uses : NULL)
      choose (&readers, pl_graph_representative (choice->graph, use->node));
  g_ptr_array_sort (readers.nodes, pl_compare_nodes);
  return g_ptr_array_ref (readers.nodes);
}

/* Constants are left to be rows of their readers. */
static void
choose_some (Choice *choice, const GPtrArray *nodes, guint most)
{
  for (guint i = 0; i < nodes->len && most > 0; i++) {
    if (((const PlNode *) nodes->pdata[i])->kind != PL_NODE_CONST) {
      choose (choice, nodes->pdata[i]);
      most--;
    }
  }
}

static void
choose_neighbours (Choice *choice, const PlNode *node)
{
  g_autoptr (GPtrArray) sources = list_sources (choice, node), readers = list_readers (choice, node);

  choose_some (choice, sources, MOST_SOURCES);
  choose_some (choice, readers, MOST_READERS);
}

static guint
count_chosen (const Choice *choice, const GPtrArray *nodes)
{
  guint count = 0;
  for (guint i = 0; i < nodes->len; i++)
    count += g_hash_table_contains (choice->set, nodes->pdata[i]);
  return count;
}

/* Gives a neighbour to each node that would stand alone on this side, though in the graph it does not. */
static void
attach_loners (Choice *choice, PlSide side)
{
  for (guint i = 0, count = choice->nodes->len; i < count; i++) {
    const PlNode *node = choice->nodes->pdata[i];
    g_autoptr (GPtrArray) sources = list_sources (choice, node), readers = list_readers (choice, node);
    guint known = choice->nodes->len;
    if (count_chosen (choice, sources) + count_chosen (choice, readers) > 0)
      continue;
    /* Before, its source shows what a replacement computes. After, its reader shows why a source stays. */
    choose_some (choice, side == PL_SIDE_BEFORE ? sources : readers, 1);
    if (choice->nodes->len == known)
      choose_some (choice, side == PL_SIDE_BEFORE ? readers : sources, 1);
  }
}

static void
seek_side (PlPage *page, const PlRewrite *rewrite, PlSide side)
{
  pl_session_seek (page->session, rewrite->index - (side == PL_SIDE_BEFORE));
}

/* Those of `these` that `others` does not have in the same place or, if their lengths differ, anywhere. */
static void
choose_missing (Choice *choice, const GPtrArray *these, const GPtrArray *others, gboolean with_constants)
{
  g_auto (Choice) known = begin_choice (choice->graph);

  for (guint i = 0; i < others->len; i++)
    choose (&known, others->pdata[i]);
  for (guint i = 0; i < these->len; i++) {
    const PlNode *node = these->pdata[i];
    gboolean is_kept = these->len == others->len ? others->pdata[i] == node : g_hash_table_contains (known.set, node);
    if (!is_kept && (with_constants || node->kind != PL_NODE_CONST))
      choose (choice, node);
  }
}

/* Where a node reads from another source after the rewrite, both sources belong in the picture, however far away they
 * are. The constants of the first `n_changed` nodes need no boxes, since their rows show what happened. */
static void
choose_replacements (Choice *choice, PlPage *page, const PlRewrite *rewrite, guint n_changed)
{
  guint count = choice->nodes->len;
  g_autoptr (GPtrArray) before = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);

  seek_side (page, rewrite, PL_SIDE_BEFORE);
  for (guint i = 0; i < count; i++)
    g_ptr_array_add (before, list_sources (choice, choice->nodes->pdata[i]));
  seek_side (page, rewrite, PL_SIDE_AFTER);
  for (guint i = 0; i < count; i++) {
    g_autoptr (GPtrArray) after = list_sources (choice, choice->nodes->pdata[i]);
    choose_missing (choice, before->pdata[i], after, i >= n_changed);
    choose_missing (choice, after, before->pdata[i], i >= n_changed);
  }
}

static gboolean
is_boxed_on_side (const PlNode *record)
{
  return record->graph != NULL && record->kind != PL_NODE_CONST;
}

/* The edited nodes that are changed in themselves, or else the first few of those that are only rewired. */
static void
choose_edited (Choice *choice, const PlRewrite *rewrite, gboolean substantial)
{
  guint left = substantial ? G_MAXUINT : MOST_READERS;

  for (const PlNodeEdit *edit = rewrite->nodes; edit < rewrite->nodes + rewrite->n_nodes && left > 0; edit++) {
    const PlNode *record =
        edit->before.graph == choice->graph || edit->after.graph == NULL ? &edit->before : &edit->after;
    if (pl_edit_is_substantial (edit) != substantial
        || !(is_boxed_on_side (&edit->before) || is_boxed_on_side (&edit->after)))
      continue;
    choose (choice, record->graph == choice->graph ? edit->node : pl_graph_representative (choice->graph, record));
    left--;
  }
}

static void
choose_for_rewrite (Choice *choice, PlPage *page, const PlRewrite *rewrite)
{
  choose_edited (choice, rewrite, TRUE);
  guint n_changed = choice->nodes->len;
  choose (choice, rewrite->root);
  guint n_central = choice->nodes->len;
  if (n_changed == 0)
    choose_edited (choice, rewrite, FALSE);
  for (PlSide side = PL_SIDE_BEFORE; side <= PL_SIDE_AFTER; side++) {
    seek_side (page, rewrite, side);
    for (guint i = 0; i < n_central && choice->nodes->len <= PL_MOST_BOXES; i++)
      choose_neighbours (choice, choice->nodes->pdata[i]);
  }
  for (guint known = 0; known < choice->nodes->len && choice->nodes->len <= PL_MOST_BOXES;) {
    known = choice->nodes->len;
    choose_replacements (choice, page, rewrite, n_changed);
    for (PlSide side = PL_SIDE_BEFORE; side <= PL_SIDE_AFTER && choice->nodes->len == known; side++) {
      seek_side (page, rewrite, side);
      attach_loners (choice, side);
    }
  }
}

static gboolean
is_public (const PlTensor *tensor, gconstpointer pass)
{
  return pl_tensor_is_public (tensor, pass);
}

/* Of the current step. */
static PlSnapshot *
take_snapshot (const Choice *choice, const PlPass *pass)
{
  PlSnapshot *snapshot = pl_snapshot_new (choice->graph);

  for (guint i = 0; i < choice->nodes->len; i++)
    pl_snapshot_box_constant (snapshot, choice->nodes->pdata[i]);
  pl_snapshot_disclose (snapshot, is_public, pass);
  return snapshot;
}

static PlView *
view_of (const Choice *choice, gboolean hide_stubs)
{
  PlView *view = pl_view_new ();

  view->radius = 0;
  view->hide_values = TRUE;
  view->hide_stubs = hide_stubs;
  for (guint i = 0; i < choice->nodes->len; i++)
    g_array_append_val (view->around, ((const PlNode *) choice->nodes->pdata[i])->id);
  return view;
}

PlScene *
pl_page_lay_out_rewrite (PlPage *page, const PlRewrite *rewrite)
{
  seek_side (page, rewrite, PL_SIDE_AFTER);
  const PlGraph *graph = rewrite->root->graph;
  seek_side (page, rewrite, PL_SIDE_BEFORE);
  g_auto (Choice) choice = begin_choice (rewrite->root->graph != NULL ? rewrite->root->graph : graph);

  choose_for_rewrite (&choice, page, rewrite);
  if (choice.nodes->len > PL_MOST_BOXES)
    return NULL;
  seek_side (page, rewrite, PL_SIDE_BEFORE);
  g_autoptr (PlSnapshot) before = take_snapshot (&choice, rewrite->pass);
  seek_side (page, rewrite, PL_SIDE_AFTER);
  g_autoptr (PlSnapshot) after = take_snapshot (&choice, rewrite->pass);
  g_autoptr (PlView) view = view_of (&choice, TRUE);
  return pl_layout_scene (page->layout, before, after, view, NULL, NULL);
}

/* Searches upstream from `starts` for the nearest of `ends`, and chooses the nodes between unless they are many. */
static gboolean
choose_path (Choice *choice, const Choice *starts, const Choice *ends)
{
  g_autoptr (GHashTable) readers = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) ring = g_ptr_array_copy (starts->nodes, NULL, NULL);

  for (guint first = 0, length = 0; length <= LONGEST_PATH; length++) {
    for (guint end = ring->len; first < end; first++) {
      g_autoptr (GPtrArray) sources = list_sources (choice, ring->pdata[first]);
      if (count_chosen (ends, sources) > 0) {
        for (const PlNode *node = ring->pdata[first]; node != NULL; node = g_hash_table_lookup (readers, node))
          choose (choice, node);
        return TRUE;
      }
      for (guint i = 0; i < sources->len; i++) {
        if (!g_hash_table_contains (starts->set, sources->pdata[i])
            && !g_hash_table_contains (readers, sources->pdata[i])) {
          g_hash_table_insert (readers, sources->pdata[i], ring->pdata[first]);
          g_ptr_array_add (ring, sources->pdata[i]);
        }
      }
    }
  }
  return FALSE;
}

PlScene *
pl_page_lay_out_verdict (PlPage *page, const PlVerdict *verdict, const PlGraph *graph)
{
  const GPtrArray *nodes = pl_session_model (page->session)->nodes;
  const PlNode *root = pl_graph_representative (graph, nodes->pdata[verdict->node_id]);
  const PlNode *blamed = pl_page_find_blamed (page, verdict);
  g_auto (Choice) choice = begin_choice (graph), fault = begin_choice (graph);
  guint n_operands = 0;

  choose (&choice, root);
  for (guint i = 0; i < verdict->matched->len; i++) {
    const PlNode *node = nodes->pdata[g_array_index (verdict->matched, guint, i)];
    if (node->graph == graph && node->kind != PL_NODE_CONST)
      choose (&choice, node);
  }
  if (blamed->graph == graph) {
    choose (&fault, blamed);
    if (!g_hash_table_contains (choice.set, blamed) && !choose_path (&choice, &choice, &fault))
      choose_path (&choice, &fault, &choice);
    choose (&choice, blamed);
  }
  if (choice.nodes->len == 1)
    choose_neighbours (&choice, choice.nodes->pdata[0]);
  if (choice.nodes->len > PL_MOST_BOXES)
    return NULL;

  for (guint i = 0; i < choice.nodes->len; i++) {
    g_autoptr (GPtrArray) sources = list_sources (&choice, choice.nodes->pdata[i]);
    n_operands += sources->len - count_chosen (&choice, sources);
  }
  g_autoptr (PlSnapshot) snapshot =
      take_snapshot (&choice, pl_passes_find (pl_session_passes (page->session), verdict->pass, NULL));
  g_autoptr (PlView) view = view_of (&choice, n_operands > MOST_STUBS);
  return pl_layout_scene (page->layout, NULL, snapshot, view, NULL, NULL);
}

const PlNode *
pl_page_find_blamed (const PlPage *page, const PlVerdict *verdict)
{
  const GPtrArray *nodes = pl_session_model (page->session)->nodes;
  const PlNode *blamed = verdict->blame_id < nodes->len ? nodes->pdata[verdict->blame_id] : NULL;

  return blamed != NULL && blamed->graph != NULL ? blamed : nodes->pdata[verdict->node_id];
}
