#include "ui/model/typed-text.h"

#include "core/eval/infer.h"
#include "core/eval/validity.h"
#include "core/graph/error.h"
#include "core/graph/text.h"
#include "core/graph/walk.h"
#include "core/rewrite/rules.h"

#include <string.h>

/* A constant with more elements stands in a sketch as any constant. */
enum { MOST_SPELLED = 8 };

static PlDiagnosis *
diagnosis_new (PlTextHealth health, const char *message, PlTextSpan span)
{
  PlDiagnosis diagnosis = { health, pl_text_display (message), span };
  diagnosis.message[0] = g_ascii_toupper (diagnosis.message[0]);
  return g_memdup2 (&diagnosis, sizeof diagnosis);
}

void
pl_diagnosis_free (PlDiagnosis *diagnosis)
{
  g_free (diagnosis->message);
  g_free (diagnosis);
}

static PlDiagnosis *
doubt (const PlNode *node, const GArray *lines, const char *clause)
{
  guint line = g_array_index (lines, guint, node->id);
  g_autofree char *message = g_strdup_printf ("line %u: %s", line, clause);
  return diagnosis_new (PL_TEXT_DOUBTFUL, message, (PlTextSpan){ line });
}

static PlDiagnosis *
diagnose_graph (const char *text)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GArray) lines = g_array_new (FALSE, TRUE, sizeof (guint));
  PlTextSpan span;
  g_autoptr (PlModel) model = pl_notation_read (text, &span, lines, &error);

  if (model == NULL)
    return diagnosis_new (PL_TEXT_BROKEN, error->message, span);
  g_array_set_size (lines, model->nodes->len);
  pl_infer (model);
  g_autoptr (GArray) problems = pl_model_problems (model, &error);
  if (problems == NULL)
    return diagnosis_new (PL_TEXT_DOUBTFUL, error->message, span);
  if (problems->len > 0)
    return doubt (g_array_index (problems, PlProblem, 0).node, lines, g_array_index (problems, PlProblem, 0).message);
  if (model->graph->outputs->len == 0)
    return diagnosis_new (PL_TEXT_DOUBTFUL, "no node is needed until there is an output, as in y = Output(x)", span);
  return diagnosis_new (PL_TEXT_SOUND, "the graph is valid", span);
}

static PlDiagnosis *
diagnose_rules (const char *text)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlRules) rules = pl_rules_parse (text, &error);

  if (rules != NULL)
    return diagnosis_new (PL_TEXT_SOUND, "the rules have joined the passes", (PlTextSpan){ 0 });
  guint line =
      g_str_has_prefix (error->message, "line ") ? g_ascii_strtoull (error->message + strlen ("line "), NULL, 10) : 0;
  return diagnosis_new (PL_TEXT_BROKEN, error->message, (PlTextSpan){ line });
}

PlDiagnosis *
pl_text_diagnose (PlTextKind kind, const char *text)
{
  return kind == PL_TEXT_GRAPH ? diagnose_graph (text) : diagnose_rules (text);
}

const char *
pl_text_template (PlTextKind kind)
{
  return kind == PL_TEXT_GRAPH ? "version 1\n"
                                 "opset 17\n"
                                 "\n"
                                 "# The picture follows as you type.\n"
                                 "x = Input f32[batch,4]\n"
                                 "w = Const f32[4,3]\n"
                                 "b = Const f32[3] {1, 2, 3}\n"
                                 "product = MatMul(x, w)\n"
                                 "sum = Add(product, b)\n"
                                 "act = LeakyRelu(sum) alpha=0.1\n"
                                 "y = Output(act)\n"
                               : "passlens-rules 2\n"
                                 "\n"
                                 "# What to match, and what replaces it.\n"
                                 "rule abs-of-relu\n"
                                 "  positive = Relu(x)\n"
                                 "  Abs(positive)\n"
                                 "=>\n"
                                 "  positive\n";
}

/* A model's own names are seldom names in a rule, so values get short ones. */
static const char *
name_value (GHashTable *names, const PlValue *value, const char *stem)
{
  g_autofree char *lower = g_ascii_strdown (stem, -1);
  char *name =
      g_strdup_printf ("%s%u", g_strcanon (lower, G_CSET_a_2_z G_CSET_DIGITS, '_'), g_hash_table_size (names) + 1);
  g_hash_table_insert (names, (gpointer) value, name);
  return name;
}

static void
sketch_operand (const PlValue *value, GHashTable *names, GString *text)
{
  const PlTensor *tensor = pl_value_constant (value);
  g_autoptr (GString) literal = g_string_new (NULL);

  if (value == NULL || g_hash_table_contains (names, value)) {
    g_string_append (text, value != NULL ? g_hash_table_lookup (names, value) : "_");
  } else if (tensor != NULL && tensor->type.rank <= 1 && tensor->count > 0 && tensor->count <= MOST_SPELLED
             && (tensor->count == 1 || pl_elem_is_integer (tensor->type.elem)) && tensor->type.elem != PL_BOOL
             && pl_notation_print_tensor (tensor, literal, NULL)) {
    const char *numbers = strchr (literal->str, '{') + 1;
    gboolean is_list = strchr (numbers, ',') != NULL;
    g_string_append_printf (text, "%s%.*s%s", is_list ? "[" : "", (int) strlen (numbers) - 1, numbers,
                            is_list ? "]" : "");
  } else {
    g_string_append (text, name_value (names, value, tensor != NULL ? "c" : "x"));
    g_string_append (text, tensor != NULL ? ": const" : "");
  }
}

static void
sketch_node (const PlNode *node, gboolean is_root, GHashTable *names, GString *text)
{
  g_autoptr (GString) call = g_string_new (node->domain);

  g_string_append_printf (call, "%s%s(", call->len > 0 ? "." : "", node->op);
  for (guint i = 0; i < node->n_inputs; i++) {
    g_string_append (call, i > 0 ? ", " : "");
    sketch_operand (node->inputs[i], names, call);
  }
  g_string_append_c (call, ')');
  for (guint i = 0; i < node->n_attrs; i++) {
    g_string_append_printf (call, " %s=", node->attrs[i].name);
    if (node->attrs[i].kind == PL_ATTR_TENSOR || !pl_notation_print_attr (&node->attrs[i], call, NULL))
      g_string_append_c (call, '_');
  }

  guint n_named = is_root && node->n_outputs == 1 ? 0 : node->n_outputs;
  g_string_append (text, "  ");
  for (guint i = 0; i < n_named; i++)
    g_string_append_printf (text, "%s%s",
                            node->outputs[i] != NULL ? name_value (names, node->outputs[i], node->op) : "_",
                            i + 1 < n_named ? ", " : " = ");
  g_string_append_printf (text, "%s\n", call->str);
}

static gboolean
feeds_any (const PlNode *node, GPtrArray *nodes)
{
  for (guint i = 0; i < node->n_outputs; i++)
    PL_FOR_EACH_USE (use, node->outputs[i] != NULL ? node->outputs[i]->uses : NULL)
      if (g_ptr_array_find (nodes, use->node, NULL))
        return TRUE;
  return FALSE;
}

char *
pl_text_sketch_rule (GPtrArray *nodes, GError **error)
{
  g_autoptr (GHashTable) names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GPtrArray) order = nodes->len > 0 ? pl_graph_sort (((PlNode *) nodes->pdata[0])->graph, NULL) : NULL;
  const PlNode *root = NULL;

  for (guint i = 0; order != NULL && i < order->len; i++) {
    const PlNode *node = order->pdata[i];
    if (node->kind != PL_NODE_OPERATOR || !g_ptr_array_find (nodes, node, NULL))
      continue;
    gboolean is_root = !feeds_any (node, nodes);
    if (is_root && root != NULL) {
      pl_fail (error, PL_ERROR_INVALID,
               "A rule matches nodes that all lead to one, but the selection ends at both %s and %s", root->name,
               node->name);
      return NULL;
    }
    root = is_root ? node : root;
    sketch_node (node, is_root, names, text);
  }
  if (root == NULL) {
    pl_fail (error, PL_ERROR_INVALID, "Select the operators that the rule is to match; Ctrl+click adds one");
    return NULL;
  }
  return g_utf8_make_valid (text->str, -1);
}
