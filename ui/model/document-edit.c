/* Editing the pipeline and the model. Every edit is a change of options, so the command line can say it too. */
#include "ui/model/document-private.h"

#include "core/formats/file.h"

#include <string.h>

static gboolean
remove_matching (GStrv list, const char *text, gboolean (*matches) (const char *item, const char *text))
{
  guint kept = 0, length = list != NULL ? g_strv_length (list) : 0;

  for (guint i = 0; i < length; i++) {
    char *item = g_steal_pointer (&list[i]);
    if (matches (item, text))
      g_free (item);
    else
      list[kept++] = item;
  }
  return kept < length;
}

static gboolean
remove_item (GStrv list, const char *item)
{
  return remove_matching (list, item, (gboolean (*) (const char *, const char *)) g_str_equal);
}

const PlOptions *
pl_document_options (const PlDocument *self)
{
  return pl_document_is_ready (self) || self->wanted == NULL ? self->replica->options : self->wanted;
}

/* Steps made by hand name nodes and counts of the old run, which an edit from the start would make nonsense of. */
static PlOptions *
begin_edit (const PlDocument *self)
{
  PlOptions *options = pl_options_copy (pl_document_options (self));
  options->stop_after = -1;
  g_clear_pointer (&options->then, g_strfreev);
  return options;
}

static void
end_edit (PlDocument *self, const PlOptions *options)
{
  pl_document_configure (self, options, pl_document_nearest_destination (self), PL_UNDO_RECORD);
}

static void
set_passes (PlOptions *options, const char *passes)
{
  g_clear_pointer (&options->passes, g_strfreev);
  pl_options_append (&options->passes, passes);
  g_clear_pointer (&options->skip, g_strfreev);
}

void
pl_document_use_pipeline (PlDocument *self, const char *passes)
{
  g_autoptr (PlOptions) options = begin_edit (self);
  set_passes (options, passes);
  end_edit (self, options);
}

/* Whether the pipeline names single passes, which run once each, rather than in turn until none fires. */
static gboolean
runs_once (const PlDocument *self)
{
  g_autofree char *stages =
      self->replica->options->passes != NULL ? g_strjoinv (",", self->replica->options->passes) : g_strdup ("none");
  g_auto (GStrv) names = g_strsplit (stages, ",", -1);

  for (guint i = 0; names[i] != NULL; i++)
    if (pl_timeline_find_pass (self->timeline, g_strstrip (names[i])) == NULL)
      return FALSE;
  return TRUE;
}

/* The enabled passes of the list, as stages. */
static char *
spell_out (const PlDocument *self)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < self->timeline->passes->len; i++) {
    const PlPassEntry *entry = &g_array_index (self->timeline->passes, PlPassEntry, i);
    if (entry->enabled)
      g_string_append_printf (names, "%s%s", names->len > 0 ? "," : "", entry->about.name);
  }
  return names->len == 0    ? g_strdup ("none")
         : runs_once (self) ? g_strdup (names->str)
                            : g_strdup_printf ("(%s)", names->str);
}

static void
use_list (PlDocument *self)
{
  g_autofree char *passes = spell_out (self);
  pl_document_use_pipeline (self, passes);
}

void
pl_document_enable_pass (PlDocument *self, const char *pass, gboolean enabled)
{
  g_autoptr (PlOptions) options = begin_edit (self);
  PlPassEntry *entry = pl_timeline_find_pass (self->timeline, pass);

  if (entry == NULL || entry->enabled == enabled)
    return;
  entry->enabled = enabled;
  if (!enabled)
    pl_options_append (&options->skip, pass);
  if (!enabled || remove_item (options->skip, pass))
    end_edit (self, options);
  else
    use_list (self);
}

void
pl_document_move_pass (PlDocument *self, const char *pass, guint place)
{
  GArray *passes = self->timeline->passes;
  const PlPassEntry *entry = pl_timeline_find_pass (self->timeline, pass);

  if (entry == NULL || place >= passes->len)
    return;
  PlPassEntry moved = *entry;
  g_array_remove_index (passes, entry - (const PlPassEntry *) passes->data);
  g_array_insert_val (passes, place, moved);
  use_list (self);
}

void
pl_document_keep (PlDocument *self, const char *glob, gboolean kept)
{
  g_autoptr (PlOptions) options = begin_edit (self);

  if (!remove_item (kept ? options->release : options->keep, glob))
    pl_options_append (kept ? &options->keep : &options->release, glob);
  end_edit (self, options);
}

void
pl_document_pin (PlDocument *self, const char *axis, const char *size)
{
  g_autoptr (PlOptions) options = begin_edit (self);
  g_autofree char *prefix = g_strconcat (axis, "=", NULL);
  g_autofree char *pin = g_strconcat (prefix, size, NULL);

  remove_matching (options->dims, prefix, g_str_has_prefix);
  if (*size != '\0')
    pl_options_append (&options->dims, pin);
  end_edit (self, options);
}

void
pl_document_set_target (PlDocument *self, const char *option, const char *value)
{
  g_autoptr (PlOptions) options = begin_edit (self);
  g_autofree char *flag = g_strconcat ("--", option, NULL);
  g_autoptr (GError) error = NULL;

  if (strcmp (option, "opset") == 0)
    options->opset = -1;
  else if (strcmp (option, "target") == 0)
    options->target = -1;
  else if (strcmp (option, "without") == 0)
    g_clear_pointer (&options->without, g_strfreev);
  else
    pl_fail (&error, PL_ERROR_INVALID, "set-target takes opset, without or target, not %s", option);
  if (error == NULL && (*value == '\0' || pl_options_parse (options, (const char *[]){ flag, value, NULL }, &error)))
    end_edit (self, options);
  else
    pl_document_set_problem (self, error->message);
}

void
pl_document_add_rules (PlDocument *self, const char *path)
{
  pl_document_add_options (self, &(PlOptions){ .rules = (char *[]){ (char *) path, NULL } });
}

void
pl_document_add_options (PlDocument *self, const PlOptions *more)
{
  g_autoptr (PlOptions) options = begin_edit (self);

  for (char **path = more->rules; path != NULL && *path != NULL; path++) {
    remove_item (options->rules, *path);
    pl_options_append (&options->rules, *path);
  }
  for (char **edit = more->edits; edit != NULL && *edit != NULL; edit++)
    pl_options_append (&options->edits, *edit);
  end_edit (self, options);
}

void
pl_document_swap_rules (PlDocument *self, const char *old, const char *path)
{
  g_autoptr (PlOptions) options = begin_edit (self);

  remove_matching (options->rules, old, pl_path_is_same_file);
  remove_matching (options->rules, path, pl_path_is_same_file);
  if (path != NULL)
    pl_options_append (&options->rules, path);
  pl_document_configure (self, options, pl_document_nearest_destination (self), PL_UNDO_NOTHING);
}

/* It shows the edit's own step, unless the user is looking at the result of the passes. */
void
pl_document_edit (PlDocument *self, const char *text)
{
  g_autoptr (PlOptions) options = begin_edit (self);
  gboolean shows_result = self->range.to == self->timeline->last && self->range.to > pl_document_n_edits (self);

  pl_options_append (&options->edits, text);
  pl_document_configure (
      self, options, shows_result ? (PlRange){ 0, PL_LAST_STEP } : pl_range_of_step (g_strv_length (options->edits)),
      PL_UNDO_RECORD);
}

/* Options that end at the current step, or after the edits, which are never dropped. */
static PlOptions *
begin_from_here (const PlDocument *self)
{
  if (self->range.to >= pl_document_n_edits (self))
    return pl_options_copy (self->picture->so_far);

  PlOptions *options = begin_edit (self);
  options->stop_after = 0;
  return options;
}

static void
go_on (PlDocument *self, const PlOptions *options)
{
  pl_document_configure (self, options, (PlRange){ PL_SHARED_STEP, PL_LAST_STEP }, PL_UNDO_RECORD);
}

void
pl_document_run_pass (PlDocument *self, const char *pass, const char *node)
{
  g_autoptr (PlOptions) options = begin_from_here (self);
  g_autofree char *escaped = node != NULL ? pl_options_escape (node) : NULL;
  g_autofree char *stage = g_strjoin ("@", pass, escaped, NULL);

  pl_options_append (&options->then, stage);
  go_on (self, options);
}

/* A remedy that acts from the first step would leave nothing to see if the pipeline stopped at the current one. */
void
pl_document_apply (PlDocument *self, const char *const *args)
{
  gboolean goes_on = self->range.to == self->timeline->last || g_strv_contains (args, "--then");
  g_autoptr (PlOptions) options = goes_on ? begin_from_here (self) : begin_edit (self);
  g_autoptr (GError) error = NULL;

  if (g_strcmp0 (args[0], "--edit") == 0 && args[1] != NULL && args[2] == NULL)
    pl_document_edit (self, args[1]);
  else if (pl_options_parse (options, args, &error))
    go_on (self, options);
  else
    pl_document_set_problem (self, error->message);
}

/* The pipeline as a stage of `then`, where `skip` does not count. */
static char *
continuation (const PlDocument *self)
{
  const PlOptions *options = self->replica->options;
  gboolean skips = options->skip != NULL && options->skip[0] != NULL;
  return skips || options->passes == NULL ? spell_out (self) : g_strjoinv (",", options->passes);
}

gboolean
pl_document_can_resume (const PlDocument *self)
{
  if (self->replica == NULL || pl_document_is_series (self))
    return FALSE;
  const PlOptions *options = self->replica->options;
  guint n_then = options->then != NULL ? g_strv_length (options->then) : 0;
  g_autofree char *stages = continuation (self);
  return n_then > 0 ? strcmp (options->then[n_then - 1], stages) != 0 : options->stop_after >= 0;
}

void
pl_document_resume (PlDocument *self)
{
  g_autoptr (PlOptions) options = pl_options_copy (self->replica->options);
  g_autofree char *stages = continuation (self);

  if (options->then == NULL)
    options->stop_after = -1;
  else
    pl_options_append (&options->then, stages);
  go_on (self, options);
}

gboolean
pl_document_can_undo (const PlDocument *self)
{
  return self->undo->len > 0;
}

gboolean
pl_document_can_redo (const PlDocument *self)
{
  return self->redo->len > 0;
}

static void
restore (PlDocument *self, const GArray *from, PlUndoMove move)
{
  const PlUndo *last = &g_array_index (from, PlUndo, from->len - 1);

  pl_document_configure (self, last->options, last->range, move);
}

void
pl_document_undo (PlDocument *self)
{
  restore (self, self->undo, PL_UNDO_BACK);
}

void
pl_document_redo (PlDocument *self)
{
  restore (self, self->redo, PL_UNDO_FORWARD);
}
