#include "ui/model/replica.h"

#include "core/formats/file.h"
#include "core/formats/notation.h"
#include "core/graph/copy.h"
#include "core/graph/scope.h"
#include "core/graph/text.h"

static PlSource *
new_source (void)
{
  PlSource *source = g_atomic_rc_box_new0 (PlSource);
  source->titles = g_ptr_array_new_with_free_func (g_free);
  source->models = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_model_free);
  source->layout = pl_layout_new ();
  return source;
}

static gboolean
add_model (PlSource *source, const char *title, PlModel *model)
{
  if (model == NULL)
    return FALSE;
  g_ptr_array_add (source->titles, pl_text_display (title));
  g_ptr_array_add (source->models, model);
  return TRUE;
}

PlSource *
pl_source_open (const char *const *paths, const PlProgress *progress, GError **error)
{
  g_autoptr (PlSource) source = new_source ();

  /* Several files are compared, which takes their weights. */
  PlReadMode mode = g_strv_length ((char **) paths) == 1 ? PL_READ_EVEN_WITHOUT_WEIGHTS : PL_READ_MAPPED;

  source->paths = g_strdupv ((char **) paths);
  for (; *paths != NULL; paths++) {
    g_autofree char *title = g_path_get_basename (*paths);
    if (!add_model (source, title, pl_model_read (*paths, mode, progress, error)))
      return NULL;
  }
  return g_steal_pointer (&source);
}

PlSource *
pl_source_parse (const char *title, const char *notation, gboolean is_typed, GError **error)
{
  g_autoptr (PlSource) source = new_source ();
  source->notation = g_strdup (notation);
  PlModel *model = is_typed ? pl_notation_read (notation, NULL, NULL, error) : pl_notation_parse (notation, error);
  return add_model (source, title, model) ? g_steal_pointer (&source) : NULL;
}

PlSource *
pl_source_of_results (PlReplica *const *results, const PlProgress *progress, GError **error)
{
  static const char *const titles[] = { "Previous result", "New result" };
  g_autoptr (PlSource) source = new_source ();

  for (guint i = 0; i < G_N_ELEMENTS (titles); i++) {
    if (!pl_replica_prepare (results[i], progress, error))
      return NULL;
    const char *name = results[i]->source->titles->pdata[0];
    guint last = pl_replica_last_step (results[i]);
    g_autofree char *title = results[0]->source == results[1]->source ? g_strdup (titles[i])
                             : last > 0                               ? g_strdup_printf ("%s at step %u", name, last)
                                                                      : g_strdup (name);
    add_model (source, title, pl_model_copy (pl_session_model (pl_replica_seek (results[i], PL_LAST_STEP))));
  }
  return g_steal_pointer (&source);
}

gboolean
pl_source_keeps_scopes (const PlSource *source, const PlSource *earlier)
{
  const GPtrArray *old = ((const PlModel *) earlier->models->pdata[0])->nodes,
                  *nodes = ((const PlModel *) source->models->pdata[0])->nodes;
  g_autoptr (GHashTable) scopes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) scratch = g_string_new (NULL);
  guint n_operators = 0, n_known = 0;

  for (guint i = 0; i < old->len; i++)
    g_hash_table_add (scopes, g_strdup (pl_node_print_scope (old->pdata[i], scratch)));
  for (guint i = 0; i < nodes->len; i++) {
    const PlNode *node = nodes->pdata[i];
    if (node->kind == PL_NODE_OPERATOR) {
      n_operators++;
      n_known += g_hash_table_contains (scopes, pl_node_print_scope (node, scratch));
    }
  }
  return n_known >= n_operators - n_known;
}

static void
clear_source (gpointer data)
{
  PlSource *source = data;
  g_strfreev (source->paths);
  g_free (source->notation);
  g_ptr_array_unref (source->titles);
  g_ptr_array_unref (source->models);
  pl_layout_free (source->layout);
}

void
pl_source_unref (PlSource *source)
{
  g_atomic_rc_box_release_full (source, clear_source);
}

guint
pl_source_file_of (const PlSource *source, guint step)
{
  return pl_source_is_series (source) ? step : 0;
}

PlReplica *
pl_replica_new (PlSource *source, const PlOptions *options)
{
  PlReplica *replica = g_atomic_rc_box_new0 (PlReplica);
  replica->source = g_atomic_rc_box_acquire (source);
  replica->options = pl_options_copy (options);
  return replica;
}

PlReplica *
pl_replica_fork (const PlReplica *replica)
{
  return pl_replica_new (replica->source, replica->options);
}

PlReplica *
pl_replica_ref (PlReplica *replica)
{
  return g_atomic_rc_box_acquire (replica);
}

static void
clear_replica (gpointer data)
{
  PlReplica *replica = data;
  for (guint i = 0; i < G_N_ELEMENTS (replica->recent); i++)
    pl_snapshot_unref (replica->recent[i].snapshot);
  g_clear_pointer (&replica->diffs, g_ptr_array_unref);
  g_clear_pointer (&replica->sessions, g_ptr_array_unref);
  g_clear_error (&replica->problem);
  pl_options_free (replica->options);
  pl_source_unref (replica->source);
}

void
pl_replica_unref (PlReplica *replica)
{
  g_atomic_rc_box_release_full (replica, clear_replica);
}

gboolean
pl_replica_prepare (PlReplica *replica, const PlProgress *progress, GError **error)
{
  if (replica->sessions != NULL)
    return TRUE;
  g_autoptr (GPtrArray) sessions = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_session_free);

  for (guint i = 0; i < replica->source->models->len; i++) {
    PlSession *session =
        pl_session_new (pl_model_copy (replica->source->models->pdata[i]), replica->options, PL_SESSION_JOURNAL, error);
    if (session == NULL)
      return FALSE;
    g_ptr_array_add (sessions, session);
    if (!replica->is_preview && replica->problem == NULL
        && pl_model_has_weights (pl_session_model (session), &replica->problem))
      pl_session_run (session, progress, &replica->problem);
    if (!pl_progress_step (progress, "", -1, error) || !pl_model_is_intact (pl_session_model (session), error)) {
      g_clear_error (&replica->problem);
      return FALSE;
    }
  }
  replica->diffs = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_diff_free);
  for (guint i = 1; i < sessions->len && !replica->is_preview; i++)
    g_ptr_array_add (replica->diffs,
                     pl_models_diff (pl_session_model (sessions->pdata[i - 1]), pl_session_model (sessions->pdata[i])));
  replica->sessions = g_steal_pointer (&sessions);
  return TRUE;
}

guint
pl_replica_last_step (const PlReplica *replica)
{
  return pl_source_is_series (replica->source) ? replica->diffs->len
                                               : pl_session_n_rewrites (replica->sessions->pdata[0]);
}

PlSession *
pl_replica_seek (PlReplica *replica, guint step)
{
  PlSession *session = replica->sessions->pdata[pl_source_file_of (replica->source, step)];
  if (!pl_source_is_series (replica->source))
    pl_session_seek (session, step);
  return session;
}

/* Asking why makes nodes and takes them out again; a diff knows nothing of those. */
static guint
partner_of (const PlReplica *replica, PlNodeRef node, const PlNode *const *partners)
{
  const GPtrArray *nodes = pl_session_model (replica->sessions->pdata[node.file])->nodes;
  gboolean is_present = node.id < nodes->len && ((const PlNode *) nodes->pdata[node.id])->graph != NULL;
  return is_present && partners[node.id] != NULL ? partners[node.id]->id : PL_NO_NODE;
}

PlNodeRef
pl_replica_translate (PlReplica *replica, PlNodeRef node, guint file)
{
  if (node.file > replica->diffs->len)
    return (PlNodeRef){ file, PL_NO_NODE };
  for (; node.file < file; node.file++)
    node.id = partner_of (replica, node, ((const PlDiff *) replica->diffs->pdata[node.file])->in_after);
  for (; node.file > file; node.file--)
    node.id = partner_of (replica, node, ((const PlDiff *) replica->diffs->pdata[node.file - 1])->in_before);
  return node;
}

PlNode *
pl_replica_node (PlReplica *replica, guint step, PlNodeRef node)
{
  const PlModel *model = pl_session_model (pl_replica_seek (replica, step));
  guint id = pl_replica_translate (replica, node, pl_source_file_of (replica->source, step)).id;
  return id < model->nodes->len ? model->nodes->pdata[id] : NULL;
}

GArray *
pl_replica_partners (PlReplica *replica, guint file)
{
  const GPtrArray *nodes = pl_session_model (replica->sessions->pdata[file])->nodes;
  GArray *partners = g_array_sized_new (FALSE, FALSE, sizeof (guint), nodes->len);

  for (guint id = 0; id < nodes->len; id++) {
    guint partner = pl_replica_translate (replica, (PlNodeRef){ file, id }, file - 1).id;
    g_array_append_val (partners, partner);
  }
  return partners;
}

/* Consecutive pictures share a step, so two snapshots are kept; that of the further step gives way. */
PlSnapshot *
pl_replica_snapshot (PlReplica *replica, guint step, const PlGraph *graph)
{
  guint slot = 0;
  while (slot < G_N_ELEMENTS (replica->recent)
         && (replica->recent[slot].snapshot == NULL || replica->recent[slot].step != step
             || replica->recent[slot].graph != graph->id))
    slot++;

  if (slot == G_N_ELEMENTS (replica->recent)) {
    slot = ABS ((gint64) replica->recent[0].step - step) < ABS ((gint64) replica->recent[1].step - step);
    if (replica->recent[!slot].snapshot == NULL)
      slot = !slot;
    pl_snapshot_unref (replica->recent[slot].snapshot);
    replica->recent[slot].snapshot = pl_snapshot_new (graph);
    replica->recent[slot].step = step;
    replica->recent[slot].graph = graph->id;
  }
  return pl_snapshot_ref (replica->recent[slot].snapshot);
}
