/* The table of definitions. A row is read when it is first asked for, since most commands need only a few. */
#include "core/definitions/describe.h"
#include "core/definitions/signature-private.h"

#include <pthread.h>
#include <string.h>

typedef struct {
  const char *domain, *name;
  int since;
  const char *signature;
  guint8 revisions[3]; /* the later versions that have the same signature */
} Row;

static const Row rows[] = {
#include "core/definitions/onnx.inc"
};

static PlDefinition built_in[G_N_ELEMENTS (rows)];
static GSList *registered; /* of PlDefinition, newest first */
static int n_registered;
/* Not a GMutex, which ThreadSanitizer cannot see. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int
pl_definitions_count_registered (void)
{
  return g_atomic_int_get (&n_registered);
}

gboolean
pl_definition_register (const char *domain, const char *name, const char *signature, GError **error)
{
  PlDefinition definition = { g_intern_string (domain), g_intern_string (name), 1, G_MAXINT };

  if (!pl_signature_read (signature, &definition, error)) {
    g_prefix_error (error, "the signature of %s: ", name);
    return FALSE;
  }
  pthread_mutex_lock (&lock);
  registered = g_slist_prepend (registered, g_memdup2 (&definition, sizeof definition));
  g_atomic_int_inc (&n_registered);
  pthread_mutex_unlock (&lock);
  return TRUE;
}

/* As strcmp (); past the end is after all. */
static int
compare_row (gsize index, const char *domain, const char *name)
{
  if (index == G_N_ELEMENTS (rows))
    return 1;
  int order = *rows[index].domain == '\0' && *domain == '\0' ? 0 : strcmp (rows[index].domain, domain);
  order = order != 0 ? order : (guchar) *rows[index].name - (guchar) *name;
  return order != 0 ? order : strcmp (rows[index].name, name);
}

/* -1 if there is none. */
static gssize
find_row (const char *domain, const char *name, int opset)
{
  gsize at = 0;

  for (gsize end = G_N_ELEMENTS (rows); at < end;) {
    gsize middle = (at + end) / 2;
    if (compare_row (middle, domain, name) < 0)
      at = middle + 1;
    else
      end = middle;
  }
  if (compare_row (at, domain, name) != 0)
    return -1;
  while (compare_row (at + 1, domain, name) == 0 && rows[at + 1].since <= opset)
    at++;
  return (gssize) at;
}

int
pl_operator_version (const char *domain, const char *name, int opset)
{
  gssize at = find_row (domain, name, opset);
  int version = at >= 0 ? rows[at].since : 0;

  for (guint i = 0; at >= 0 && i < G_N_ELEMENTS (rows[at].revisions); i++)
    if (rows[at].revisions[i] <= opset)
      version = MAX (version, rows[at].revisions[i]);
  return version;
}

static const PlDefinition *
find_built_in (const char *domain, const char *name, int opset)
{
  gssize at = find_row (domain, name, opset);

  if (at < 0)
    return NULL;
  PlDefinition *definition = &built_in[at];
  if (definition->name == NULL) {
    *definition = (PlDefinition){ rows[at].domain, rows[at].name, rows[at].since,
                                  compare_row (at + 1, domain, name) == 0 ? rows[at + 1].since : G_MAXINT };
    if (!pl_signature_read (rows[at].signature, definition, NULL))
      g_error ("the built-in signature of %s is malformed", name);
  }
  return definition;
}

const PlDefinition *
pl_definition_find (const char *domain, const char *name, int opset)
{
  const PlDefinition *found = NULL;

  if (opset == G_MAXINT)
    return NULL;
  pthread_mutex_lock (&lock);
  for (const GSList *link = registered; found == NULL && link != NULL; link = link->next) {
    const PlDefinition *definition = link->data;
    if (definition->domain[0] == domain[0] && strcmp (definition->name, name) == 0
        && strcmp (definition->domain, domain) == 0)
      found = definition;
  }
  if (found == NULL)
    found = find_built_in (domain, name, opset);
  pthread_mutex_unlock (&lock);
  return found;
}

static const PlParameter *
parameter_at (const PlParameter *parameters, guint count, guint index)
{
  if (index < count)
    return &parameters[index];
  return count > 0 && parameters[count - 1].variadic ? &parameters[count - 1] : NULL;
}

const PlParameter *
pl_definition_operand (const PlDefinition *definition, guint index)
{
  return parameter_at (definition->operands, definition->n_operands, index);
}

const PlParameter *
pl_definition_result (const PlDefinition *definition, guint index)
{
  return parameter_at (definition->results, definition->n_results, index);
}

int
pl_definition_find_operand (const PlDefinition *definition, const char *name)
{
  for (guint i = 0; i < definition->n_operands; i++)
    if (strcmp (definition->operands[i].name, name) == 0 || strcmp (definition->operands[i].attribute, name) == 0)
      return (int) i;
  return -1;
}

const PlAttrDefinition *
pl_definition_attr (const PlDefinition *definition, const char *name)
{
  for (guint i = 0; i < definition->n_attrs; i++)
    if (strcmp (definition->attrs[i].fallback.name, name) == 0)
      return &definition->attrs[i];
  return NULL;
}

gboolean
pl_definition_takes (const PlDefinition *definition, guint n_inputs)
{
  for (guint i = n_inputs; i < definition->n_operands; i++)
    if (!definition->operands[i].optional)
      return FALSE;
  return n_inputs == 0 || pl_definition_operand (definition, n_inputs - 1) != NULL;
}
