#include "core/rewrite/stages-private.h"

#include "core/graph/error.h"

#include <string.h>

typedef struct {
  const GPtrArray *catalogue;
  const char *const *skip;
} Choice;

static void
free_stage (gpointer data)
{
  PlPipelineStage *stage = data;
  g_free (stage->text);
  g_ptr_array_unref (stage->groups);
  g_free (stage->node);
  g_free (stage);
}

static GPtrArray *
add_group (PlPipelineStage *stage)
{
  GPtrArray *group = g_ptr_array_new ();
  g_ptr_array_add (stage->groups, group);
  return group;
}

static void
add_pass (GPtrArray *group, const PlPass *pass, const Choice *choice)
{
  if ((choice->skip == NULL || !g_strv_contains (choice->skip, pass->name)) && !g_ptr_array_find (group, pass, NULL))
    g_ptr_array_add (group, (gpointer) pass);
}

static void
add_pipeline (GPtrArray *group, PlPipeline pipeline, const Choice *choice)
{
  for (guint i = 0; i < choice->catalogue->len; i++)
    if (((const PlPass *) choice->catalogue->pdata[i])->pipeline == pipeline)
      add_pass (group, choice->catalogue->pdata[i], choice);
}

/* Adds a pass or pipeline to the stage's last group. */
static gboolean
add_named (PlPipelineStage *stage, const char *name, const Choice *choice, GError **error)
{
  GPtrArray *group = stage->groups->pdata[stage->groups->len - 1];

  if (strcmp (name, "default") == 0 || strcmp (name, "kernels") == 0) {
    add_pipeline (group, PL_PIPELINE_DEFAULT, choice);
    if (strcmp (name, "kernels") == 0)
      add_pipeline (add_group (stage), PL_PIPELINE_KERNELS, choice);
  } else if (strcmp (name, "none") != 0 && *name != '\0') {
    const PlPass *pass = pl_passes_find (choice->catalogue, name, error);
    if (pass == NULL)
      return FALSE;
    add_pass (group, pass, choice);
  }
  return TRUE;
}

static const char *
parse_node (PlPipelineStage *stage, const char *at)
{
  GString *node = g_string_new (NULL);
  for (; *at != '\0' && *at != ','; at++) {
    at += at[0] == '\\' && at[1] != '\0';
    g_string_append_c (node, *at);
  }
  stage->node = g_string_free (node, FALSE);
  return at;
}

/* Returns the rest of the list, or NULL. */
static const char *
parse_stage (PlPipelineStage *stage, const char *start, const Choice *choice, GError **error)
{
  gboolean is_group = *start == '(';
  g_autofree char *inner = g_strndup (start + is_group, strcspn (start + is_group, is_group ? ")" : ",:@"));
  g_auto (GStrv) names = g_strsplit (inner, ",", -1);
  const char *at = start + is_group + strlen (inner);

  add_group (stage);
  for (guint i = 0; names[i] != NULL; i++)
    if (!add_named (stage, g_strstrip (names[i]), choice, error))
      return NULL;
  gboolean well_formed = !is_group || *at == ')';
  at += is_group && well_formed;
  if (*at == '@' && !is_group)
    at = parse_node (stage, at + 1);
  stage->text = g_strndup (start, at - start);

  if (*at == ':') {
    g_autofree char *digits = g_strndup (at + 1, strcspn (at + 1, ","));
    well_formed = g_ascii_string_to_signed (digits, 10, 0, G_MAXINT64, &stage->limit, NULL);
    at += 1 + strlen (digits);
  }
  if (well_formed && (*at == ',' || *at == '\0'))
    return at + (*at == ',');
  pl_fail (error, PL_ERROR_INVALID,
           "\"%s\" is not a list of passes: write NAME, (NAME,NAME), NAME:COUNT or NAME@NODE, with commas between",
           start);
  return NULL;
}

GPtrArray *
pl_stages_parse (char *const *lists, const GPtrArray *catalogue, char *const *skip, GError **error)
{
  g_autoptr (GPtrArray) stages = g_ptr_array_new_with_free_func (free_stage);
  Choice choice = { catalogue, (const char *const *) skip };

  for (guint i = 0; skip != NULL && skip[i] != NULL; i++)
    if (pl_passes_find (catalogue, skip[i], error) == NULL)
      return NULL;
  for (guint i = 0; lists != NULL && lists[i] != NULL; i++) {
    for (const char *at = lists[i]; *at != '\0';) {
      PlPipelineStage *stage = g_new (PlPipelineStage, 1);
      *stage = (PlPipelineStage){ .groups = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref),
                                  .limit = -1 };
      g_ptr_array_add (stages, stage);
      at = parse_stage (stage, at + strspn (at, " "), &choice, error);
      if (at == NULL)
        return NULL;
    }
  }
  return g_steal_pointer (&stages);
}
