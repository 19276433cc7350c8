#include "core/rewrite/groups.h"

#include "core/definitions/definition.h"
#include "core/graph/scope.h"

#include <string.h>

enum { MOST_NAMED = 4, MOST_SPANS = 3, MOST_DIGITS = 6 };

/* ---- What a rewrite does ---- */

/* The nodes of this kind that a rewrite did more to than rewire, as they were or as they became. */
static GPtrArray *
list_edited (const PlRewrite *rewrite, PlNodeKind kind, gboolean after)
{
  GPtrArray *records = g_ptr_array_new ();

  for (const PlNodeEdit *edit = rewrite->nodes; edit < rewrite->nodes + rewrite->n_nodes; edit++) {
    const PlNode *record = after ? &edit->after : &edit->before;
    if (record->graph != NULL && record->kind == kind && pl_edit_is_substantial (edit))
      g_ptr_array_add (records, (gpointer) record);
  }
  g_ptr_array_sort (records, pl_compare_nodes);
  return records;
}

/* All of them if they are few enough, else the root or the last, and a count. */
static void
append_operators (GString *text, const PlRewrite *rewrite, const GPtrArray *records, guint most)
{
  const PlNode *chief = records->pdata[records->len - 1];

  for (guint i = 0; i < records->len; i++) {
    const PlNode *record = records->pdata[i];
    if (records->len <= most)
      g_string_append_printf (text, "%s%s", i > 0 ? ", " : "", record->op);
    else if (record->id == rewrite->root->id)
      chief = record;
  }
  if (records->len > most)
    g_string_append_printf (text, "%s and %u more", chief->op, records->len - 1);
}

static gboolean
was_read_by_any (const PlValue *value, const GPtrArray *records)
{
  for (guint i = 0; i < records->len; i++) {
    const PlNode *record = records->pdata[i];
    for (guint input = 0; input < record->n_inputs; input++)
      if (record->inputs[input] == value)
        return TRUE;
  }
  return FALSE;
}

/* Where nodes go and none comes, what their readers get instead tells why. */
static const char *
verb_of_removal (const PlRewrite *rewrite, const GPtrArray *removed)
{
  for (const PlNodeEdit *edit = rewrite->nodes; edit < rewrite->nodes + rewrite->n_nodes; edit++) {
    gboolean stays = edit->before.graph != NULL && edit->after.graph != NULL;
    for (PlInputEdit input = { 0 }; stays && pl_edit_next_input (edit, &input);)
      if (input.after != NULL && input.after != input.before)
        return was_read_by_any (input.after, removed) ? "Bypass " : "Merge duplicate ";
  }
  return "Remove ";
}

/* The first operand or attribute that is another in the one operator that a rewrite changed; NULL if none is. */
static const char *
find_changed_part (const PlRewrite *rewrite, const PlNode *after)
{
  const PlNodeEdit *edit = rewrite->nodes;

  while (&edit->after != after)
    edit++;
  for (PlInputEdit input = { 0 }; pl_edit_next_input (edit, &input);)
    if (input.after != NULL && input.after != input.before)
      return pl_node_operand_name (after, input.index);
  for (const PlAttr *attr = after->attrs; attr < after->attrs + after->n_attrs; attr++) {
    const PlAttr *old = pl_node_attr (&edit->before, attr->name);
    if (old == NULL || !pl_attr_equal (old, attr))
      return attr->name;
  }
  return NULL;
}

static void
sketch_replacement (GString *text, const PlRewrite *rewrite, const GPtrArray *before, const GPtrArray *after)
{
  const PlNode *new = after->pdata[0], *old = before->len > 0 ? before->pdata[0] : new;

  if (before->len == 1 && after->len == 1 && old->id == new->id && old->op == new->op) {
    const char *part = find_changed_part (rewrite, new);
    g_string_printf (text, "Change %s%s%s", new->op, part != NULL ? "’s " : "", part != NULL ? part : "");
    return;
  }
  if (before->len > 0)
    append_operators (text, rewrite, before, MOST_NAMED);
  append_operators (g_string_append (text, before->len > 0 ? " → " : "Add "), rewrite, after, MOST_NAMED);
}

char *
pl_rewrite_sketch (const PlRewrite *rewrite)
{
  g_autoptr (GPtrArray) before = list_edited (rewrite, PL_NODE_OPERATOR, FALSE),
                        after = list_edited (rewrite, PL_NODE_OPERATOR, TRUE),
                        old_constants = list_edited (rewrite, PL_NODE_CONST, FALSE),
                        new_constants = list_edited (rewrite, PL_NODE_CONST, TRUE);
  GString *text = g_string_new (NULL);

  if (after->len > 0) {
    sketch_replacement (text, rewrite, before, after);
  } else if (before->len > 0 && new_constants->len > 0) {
    append_operators (text, rewrite, before, 1);
    g_string_append (text, " → constant");
  } else if (before->len > 0) {
    append_operators (g_string_append (text, verb_of_removal (rewrite, before)), rewrite, before, 1);
  } else if (old_constants->len > 0) {
    g_string_printf (text, "%sconstant",
                     new_constants->len > 0 ? "Replace " : verb_of_removal (rewrite, old_constants));
  } else {
    g_string_assign (text, new_constants->len > 0    ? "Add constant"
                           : rewrite->header != NULL ? "Change the model’s header"
                                                     : "Change edges");
  }
  return g_string_free (text, FALSE);
}

/* ---- Groups ---- */

void
pl_rewrite_group_free (PlRewriteGroup *group)
{
  g_free (group->sketch);
  g_array_unref (group->steps);
  g_free (group);
}

GPtrArray *
pl_session_group_rewrites (const PlSession *session, guint from, guint to, guint apart)
{
  GPtrArray *groups = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_rewrite_group_free);
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint step = from + 1; step <= to; step++) {
    const PlRewrite *rewrite = pl_session_rewrite (session, step);
    g_autofree char *sketch = pl_rewrite_sketch (rewrite);
    g_autofree char *key = step == apart ? g_strdup ("") : g_strconcat (rewrite->pass->name, " ", sketch, NULL);
    PlRewriteGroup *group = g_hash_table_lookup (by_key, key);

    if (group == NULL) {
      group = g_new (PlRewriteGroup, 1);
      *group = (PlRewriteGroup){ g_steal_pointer (&sketch), g_array_new (FALSE, FALSE, sizeof (guint)) };
      g_ptr_array_add (groups, group);
      g_hash_table_insert (by_key, g_steal_pointer (&key), group);
    }
    g_array_append_val (group->steps, step);
  }
  return groups;
}

/* ---- Where rewrites are ---- */

/* The first number that ends a level, as in layer.3 or encoder/3; NULL if there is none. */
static const char *
find_number (const char *scope)
{
  for (const char *mark = scope; (mark = strpbrk (mark, "./_")) != NULL; mark++) {
    gsize n_digits = strspn (mark + 1, "0123456789");
    if (mark > scope && n_digits > 0 && n_digits <= MOST_DIGITS && strchr ("./", mark[1 + n_digits]) != NULL)
      return mark + 1;
  }
  return NULL;
}

static gint
compare_numbers (gconstpointer a, gconstpointer b)
{
  return (int) *(const guint *) a - (int) *(const guint *) b;
}

/* "layers 0–3, 7". The numbers rise, and `stem` is their scopes up to the number. */
static char *
describe_numbers (const char *stem, const GArray *numbers)
{
  const guint *number = (const guint *) numbers->data, last = numbers->len - 1;
  const char *mark = strchr (stem, '\0') - 1, *word = mark;
  g_autoptr (GString) spans = g_string_new (NULL);
  guint n_spans = 0, n_distinct = 0;

  for (guint i = 0, start = 0; i <= last; i++) {
    n_distinct += i == last || number[i + 1] != number[i];
    if (i < last && number[i + 1] <= number[i] + 1)
      continue;
    g_string_append_printf (spans, "%s%u", n_spans++ > 0 ? ", " : "", number[start]);
    if (number[i] > number[start])
      g_string_append_printf (spans, "–%u", number[i]);
    start = i + 1;
  }
  while (word > stem && strchr ("./", word[-1]) == NULL)
    word--;
  gboolean is_singular = *mark != '/' && mark - word > 2 && mark[-1] != 's';
  g_autofree char *name = g_strdup_printf ("%.*s%s", (int) (mark - word), word, is_singular ? "s" : "");
  return n_spans <= MOST_SPANS ? g_strconcat (name, " ", spans->str, NULL)
                               : g_strdup_printf ("%u of %s %u–%u", n_distinct, name, number[0], number[last]);
}

/* The innermost scope around them all. */
static char *
find_common_scope (const GPtrArray *scopes)
{
  char *common = g_strdup (scopes->pdata[0]);

  for (guint i = 1; i < scopes->len; i++)
    common[pl_scope_path_shared (common, scopes->pdata[i])] = '\0';
  return common;
}

/* The levels before a numbered one, such as model/encoder, say little. */
static char *
abridge_scope (const char *scope)
{
  const char *digits = find_number (scope), *start = digits != NULL ? digits - 1 : scope;

  while (start > scope && start[-1] != '/')
    start--;
  return g_strdup (start);
}

char *
pl_summarise_scopes (const GPtrArray *scopes)
{
  g_autoptr (GArray) numbers = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autofree char *stem = NULL;

  for (guint i = 0; i < scopes->len; i++) {
    const char *scope = scopes->pdata[i], *digits = find_number (scope);
    if (digits != NULL && stem == NULL)
      stem = g_strndup (scope, digits - scope);
    if (digits != NULL && g_str_has_prefix (scope, stem) && scope + strlen (stem) == digits)
      g_array_append_vals (numbers, &(guint){ g_ascii_strtoull (digits, NULL, 10) }, 1);
  }
  g_array_sort (numbers, compare_numbers);
  if (stem == NULL || g_array_index (numbers, guint, 0) == g_array_index (numbers, guint, numbers->len - 1)) {
    g_autofree char *common = find_common_scope (scopes);
    return abridge_scope (common);
  }

  g_autofree char *layers = describe_numbers (stem, numbers);
  return g_strconcat (layers, numbers->len < scopes->len ? " and elsewhere" : "", NULL);
}
