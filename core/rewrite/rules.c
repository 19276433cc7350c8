/* Rule files: their header, and each rule's name and documentation. */
#include "core/rewrite/pattern-private.h"

#include "core/formats/json-private.h"
#include "core/formats/json.h"
#include "core/graph/text.h"

#include <string.h>

#define FORMAT "passlens-rules"

enum { VERSION = 1 };

struct PlRules {
  GPtrArray *passes; /* each is the start of a PlRule */
  PlModel *store;    /* owns their strings and tensors */
};

static const PlReason reasons[] = {
  { "other-operator", "Another operator stands where the pattern has one." },
  { "other-inputs", "A node has other inputs than the pattern lists." },
  { "other-outputs", "The root has other outputs than the pattern lists." },
  { "other-value", "A name that stands twice in the pattern meets two values." },
  { "wrong-attribute", "An attribute has another value." },
  { "other-attribute", "A node has an attribute that the pattern does not mention." },
  { "not-constant", "An operand is not a constant." },
  { "wrong-value", "A constant has other elements." },
  { "wrong-type", "A value has another element type or size." },
  { "wrong-rank", "A value has another rank." },
  { "unknown-shape", "A rank or size that the pattern asks about is unknown." },
  { "shared", "A node that must have one reader has more." },
  { "old-opset", "The model's opset lacks the replacement." },
  { "invalid-replacement", "A new node would not be valid for its inputs." },
  { "changes-type", "The replacement would give another type or shape." },
  { NULL },
};

static void
free_rule (gpointer rule)
{
  g_array_unref (((PlRule *) rule)->patterns);
  g_free (rule);
}

void
pl_rules_free (PlRules *rules)
{
  g_ptr_array_unref (rules->passes);
  pl_model_free (rules->store);
  g_free (rules);
}

const GPtrArray *
pl_rules_passes (const PlRules *rules)
{
  return rules->passes;
}

static gboolean
read_text (const cJSON *json, const char *key, PlModel *store, const char **text, GError **error)
{
  const char *found = NULL;
  if (!pl_json_get_string (json, key, &found, error))
    return FALSE;
  *text = found != NULL ? pl_model_copy_string (store, found) : *text;
  return TRUE;
}

static gboolean
read_example (const cJSON *json, PlModel *store, PlExample *example, GError **error)
{
  return json == NULL
         || (pl_json_check_keys (json, "graph node code", error) && pl_json_require (json, "graph", error)
             && pl_json_require (json, "node", error) && read_text (json, "graph", store, &example->graph, error)
             && read_text (json, "node", store, &example->node, error)
             && read_text (json, "code", store, &example->code, error));
}

static gboolean
check_name (const char *name, GError **error)
{
  if (*name == '\0' || strcspn (name, " \t\n,:@()") < strlen (name))
    return pl_fail (error, PL_ERROR_INVALID, "its name must fit in --passes: no spaces, and none of , : @ ( )");
  return !pl_text_has_word ("default kernels none", name)
         || pl_fail (error, PL_ERROR_INVALID, "a pipeline has that name");
}

static gboolean
read_pattern (PlRule *rule, const cJSON *match, const cJSON *replace, PlModel *store, GError **error)
{
  PlPattern pattern;
  gboolean ok = pl_pattern_read (&pattern, match, replace, store, error);

  g_array_append_val (rule->patterns, pattern);
  if (!ok)
    return FALSE;

  const char *op = pl_term (pattern.match, pattern.match->len - 1)->op;
  if (*op == '\0' || strchr (op, ' ') != NULL)
    return pl_fail (error, PL_ERROR_INVALID, "the root's operator must be one word");
  g_autofree char *ops = rule->pass.ops != NULL ? g_strconcat (rule->pass.ops, " ", op, NULL) : g_strdup (op);
  if (!pl_text_has_word (rule->pass.ops, op))
    rule->pass.ops = pl_model_copy_string (store, ops);
  return TRUE;
}

static gboolean
read_rule (PlRule *rule, const cJSON *json, PlModel *store, GError **error)
{
  PlPass *pass = &rule->pass;
  gboolean exact = FALSE;
  gint64 opset = 0;

  if (!pl_json_check_keys (json, NULL, error) || !pl_json_require (json, "name", error)
      || !read_text (json, "name", store, &pass->name, error) || !check_name (pass->name, error)
      || !pl_json_check_keys (json, "name summary identity description exact opset match replace fires declines", error)
      || !read_text (json, "summary", store, &pass->summary, error)
      || !read_text (json, "identity", store, &pass->identity, error)
      || !read_text (json, "description", store, &pass->description, error)
      || !pl_json_get_boolean (json, "exact", &exact, error)
      || !pl_json_get_integer (json, "opset", 1, G_MAXINT, &opset, error)
      || !read_example (pl_json_get (json, "fires"), store, &pass->fires, error)
      || !read_example (pl_json_get (json, "declines"), store, &pass->declines, error)
      || !pl_json_require (json, "match", error) || !pl_json_require (json, "replace", error))
    return FALSE;
  pass->rounds = !exact;
  rule->opset = (int) opset;

  const cJSON *match = pl_json_get (json, "match"), *replace = pl_json_get (json, "replace"), *alternative;
  if (!cJSON_IsArray (match) || !cJSON_IsArray (match->child))
    return read_pattern (rule, match, replace, store, error);
  cJSON_ArrayForEach (alternative, match) {
    if (!read_pattern (rule, alternative, replace, store, error)) {
      g_prefix_error (error, "alternative %u: ", rule->patterns->len);
      return FALSE;
    }
  }
  return TRUE;
}

static PlRules *
read_rules (const cJSON *root, GError **error)
{
  g_autoptr (PlRules) rules =
      g_memdup2 (&(PlRules){ g_ptr_array_new_with_free_func (free_rule), pl_model_new (0) }, sizeof (PlRules));
  const cJSON *list = NULL, *json;

  if (!pl_json_check_keys (root, "format version rules", error) || !pl_json_require (root, "rules", error)
      || !pl_json_get_list (root, "rules", &list, error))
    return NULL;
  cJSON_ArrayForEach (json, list) {
    PlRule *rule = g_new (PlRule, 1);
    *rule = (PlRule){ { .summary = "a rule of your own",
                        .reads_opaque = TRUE,
                        .pipeline = PL_PIPELINE_DEFAULT,
                        .rewrite = pl_rule_rewrite,
                        .data = rule,
                        .reasons = reasons },
                      .patterns = g_array_new (FALSE, FALSE, sizeof (PlPattern)) };
    g_array_set_clear_func (rule->patterns, pl_pattern_clear);
    g_ptr_array_add (rules->passes, rule);
    if (!read_rule (rule, json, rules->store, error)) {
      g_autofree char *number = g_strdup_printf ("number %u", rules->passes->len);
      g_prefix_error (error, "rule %s: ", rule->pass.name != NULL ? rule->pass.name : number);
      return NULL;
    }
  }
  return g_steal_pointer (&rules);
}

PlRules *
pl_rules_read (const char *path, GError **error)
{
  g_autoptr (cJSON) root = pl_json_read (path, FORMAT, VERSION, error);
  PlRules *rules = root != NULL ? read_rules (root, error) : NULL;

  if (root != NULL && rules == NULL)
    g_prefix_error (error, "%s: ", path);
  return rules;
}

PlRules *
pl_rules_parse (const char *text, GError **error)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (text, strlen (text));
  g_autoptr (cJSON) root = pl_json_parse (pl_slice_of_bytes (bytes), error);
  return root != NULL && pl_json_check_header (root, FORMAT, VERSION, error) ? read_rules (root, error) : NULL;
}
