#include "core/rewrite/pass.h"

#include "core/eval/op.h"
#include "core/graph/error.h"
#include "core/graph/text.h"

#include <string.h>

static GPtrArray *registry;
G_LOCK_DEFINE_STATIC (registry);

static gboolean
has_name (gconstpointer pass, gconstpointer name)
{
  return strcmp (((const PlPass *) pass)->name, name) == 0;
}

void
pl_pass_register (const PlPass *pass)
{
  guint index;

  G_LOCK (registry);
  if (registry == NULL)
    registry = g_ptr_array_new ();
  if (g_ptr_array_find_with_equal_func (registry, pass->name, has_name, &index))
    registry->pdata[index] = (gpointer) pass;
  else
    g_ptr_array_add (registry, (gpointer) pass);
  G_UNLOCK (registry);
}

GPtrArray *
pl_passes_list (void)
{
  G_LOCK (registry);
  GPtrArray *passes = registry != NULL ? g_ptr_array_copy (registry, NULL, NULL) : g_ptr_array_new ();
  G_UNLOCK (registry);
  return passes;
}

const PlPass *
pl_passes_find (const GPtrArray *passes, const char *name, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();

  for (guint i = 0; i < passes->len; i++) {
    const PlPass *pass = passes->pdata[i];
    if (has_name (pass, name))
      return pass;
    g_ptr_array_add (names, (gpointer) pass->name);
  }
  if (error == NULL)
    return NULL;

  g_autofree char *suggestion = pl_text_suggest (name, names);
  pl_fail (error, PL_ERROR_INVALID, "there is no pass named %s%s", name,
           *suggestion != '\0' ? suggestion : "; `passlens passes` lists them");
  return NULL;
}

gboolean
pl_pass_concerns (const PlPass *pass, const PlNode *node)
{
  return pass->ops == NULL || pl_text_has_word (pass->ops, node->op);
}
