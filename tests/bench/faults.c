/* bench-faults COUNT MODEL…: plants COUNT seeded faults of each kind in each model, and counts what verifying says.
 * The status is 1 if one that changes an output is called the same. */
#include "app/passlens.h"
#include "core/compare/verify.h"
#include "core/eval/infer.h"
#include "core/graph/copy.h"
#include "core/graph/walk.h"

#include <math.h>
#include <stdio.h>

enum { MOST_DRAWS = 2000, WITNESS_SEED = 977 };

/* A fault changes an output if it moves an element by this share of the largest. */
#define VISIBLE 1e-3

/* `sound` and `faulty` start as copies of the model. A fault that waits for a size or a branch also goes into `bare`
 * without the waiting, and otherwise that is left NULL. */
typedef struct {
  PlModel *sound, *faulty, *bare;
  guint node; /* the id of the place, in each */
  GRand *random;
} Site;

static PlNode *
node_in (const PlModel *model, const Site *site)
{
  return model->nodes->pdata[site->node];
}

static void
set_input (PlNode *node, guint index, PlValue *value)
{
  g_autofree PlValue **inputs = g_memdup2 (node->inputs, node->n_inputs * sizeof (PlValue *));
  PlNode draft = *node;

  inputs[index] = value;
  draft.inputs = inputs;
  pl_model_edit (node->graph->model, node, &draft);
}

/* All of a weight, a tenth of it, or a single element. */
static gboolean
plant_weight (Site *site)
{
  PlNode *node = node_in (site->faulty, site);
  guint index = g_rand_int_range (site->random, 0, (gint32) node->n_inputs);
  const PlTensor *old = pl_value_content (node->inputs[index]);
  if (old == NULL || old->count == 0 || !pl_elem_is_float (old->type.elem) || pl_tensor_is_all (old, 0))
    return FALSE;

  int extent = g_rand_int_range (site->random, 0, 3);
  gsize count = extent == 0 ? old->count : extent == 1 ? old->count / 10 + 1 : 1;
  gsize first = g_rand_int_range (site->random, 0, (gint32) (old->count - count + 1));
  double factor = extent == 0 ? 1.02 : extent == 1 ? 0.5 : -3;
  g_autoptr (PlTensor) tensor = pl_tensor_new (&old->type);
  PlValue *value = pl_model_add_value (site->faulty, "planted");

  for (gsize i = 0; i < old->count; i++)
    pl_tensor_set (tensor, i, pl_tensor_get (old, i) * (i >= first && i - first < count ? factor : 1));
  pl_graph_add (node->graph, &(PlNode){ .kind = PL_NODE_CONST, .n_outputs = 1, .outputs = &value, .tensor = tensor });
  set_input (node, index, value);
  return TRUE;
}

static gboolean
plant_attribute (Site *site)
{
  PlNode *node = node_in (site->faulty, site), draft = *node;
  if (node->n_attrs == 0)
    return FALSE;

  g_autofree PlAttr *attrs = g_memdup2 (node->attrs, node->n_attrs * sizeof (PlAttr));
  PlAttr *attr = &attrs[g_rand_int_range (site->random, 0, (gint32) node->n_attrs)];
  g_autofree gint64 *ints = NULL;
  if (attr->kind == PL_ATTR_FLOAT) {
    attr->f *= fabsf (attr->f) < 1e-3F ? 1000 : 1.5F;
  } else if (attr->kind == PL_ATTR_INT) {
    attr->i += attr->i == 0 ? 1 : -1;
  } else if (attr->kind == PL_ATTR_INTS && attr->count > 1 && attr->ints[0] + attr->ints[attr->count / 2] > 0) {
    /* What one side gains the other loses, so that padding keeps its sum. */
    attr->ints = ints = g_memdup2 (attr->ints, attr->count * sizeof (gint64));
    ints[0]++;
    ints[attr->count / 2]--;
  } else {
    return FALSE;
  }
  draft.attrs = attrs;
  pl_model_edit (site->faulty, node, &draft);
  return TRUE;
}

static gboolean
plant_order (Site *site)
{
  PlNode *node = node_in (site->faulty, site);
  if (node->n_inputs < 2 || pl_node_has_trait (node, PL_OP_COMMUTATIVE))
    return FALSE;

  guint index = g_rand_int_range (site->random, 1, (gint32) node->n_inputs);
  PlValue *left = node->inputs[index - 1], *right = node->inputs[index];
  if (left == NULL || right == NULL || left == right || left->facts.type.elem != right->facts.type.elem)
    return FALSE;
  set_input (node, index - 1, right);
  set_input (node, index, left);
  return TRUE;
}

/* Puts statements between the node and its first operand. They read that as v and the model's first input as x, and
 * give y. */
static void
splice (PlModel *model, const Site *site, const char *statements)
{
  g_autofree char *text = g_strdup_printf ("v = Input; x = Input; %s; Output(y)", statements);
  g_autoptr (PlModel) piece = pl_notation_parse (text, NULL);
  g_autoptr (PlCopier) copier = pl_copier_new (model, NULL, NULL);
  g_autoptr (GPtrArray) nodes = pl_graph_sort (piece->graph, NULL);
  PlNode *node = node_in (model, site);
  PlNode **inputs = (PlNode **) piece->graph->inputs->pdata;

  pl_copier_bind (copier, inputs[0]->outputs[0], node->inputs[0]);
  pl_copier_bind (copier, inputs[1]->outputs[0], ((PlNode *) model->graph->inputs->pdata[0])->outputs[0]);
  for (guint n = 0; n < nodes->len; n++) {
    const PlNode *added = nodes->pdata[n];
    if (added->kind == PL_NODE_OUTPUT)
      set_input (node, 0, pl_copier_value (copier, added->inputs[0]));
    else if (added->kind != PL_NODE_INPUT)
      pl_copier_node (copier, node->graph, added);
  }
}

/* Each way of waiting ends by halving v. */
static gboolean
plant_waiting (Site *site, const char *sound, const char *faulty)
{
  const PlNode *node = node_in (site->faulty, site);
  const PlValue *operand = node->inputs[0];
  if (operand == NULL || operand->facts.type.elem != PL_F32 || pl_value_content (operand) != NULL)
    return FALSE;

  site->bare = pl_model_copy (site->sound);
  splice (site->bare, site, "y = Mul(v, 0.5)");
  if (sound != NULL)
    splice (site->sound, site, sound);
  splice (site->faulty, site, faulty);
  return TRUE;
}

/* Above a size, at one size, or from a size on with no comparison to give it away. */
static gboolean
plant_size (Site *site)
{
  static const int sizes[] = { 1, 3, 4, 7, 16, 34, 48 };
  const PlType *type = &((const PlNode *) site->sound->graph->inputs->pdata[0])->outputs[0]->facts.type;
  int axis = g_rand_int_range (site->random, 0, type->rank), way = g_rand_int_range (site->random, 0, 3);
  int size = sizes[g_rand_int_range (site->random, 0, G_N_ELEMENTS (sizes))];
  g_autofree char *text =
      g_strdup_printf (way < 2 ? "s = Shape(x); n = Gather(s, %d); c = %s(n, %d); f = Where(c, 0.5, 1.0); y = Mul(v, f)"
                               : "s = Shape(x); n = Gather(s, %d); q = %s(n, %d); m = Min(q, 1); g = Cast(m) to=1; "
                                 "f = Add(g, 1.0); y = Div(v, f)",
                       axis,
                       way == 0   ? "Greater"
                       : way == 1 ? "Equal"
                                  : "Div",
                       size + 1);

  return !pl_dim_is_number (type->dims[axis]) && plant_waiting (site, NULL, text);
}

/* In a branch that both models have, or only the faulty one, and that takes values far above the usual. */
static gboolean
plant_branch (Site *site)
{
#define BRANCH                                                                                                         \
  "m = ReduceMax(v) keepdims=0; c = Greater(m, %d.0); y = If(c) then_branch=<p = Mul(v, %s); Output(p)> "              \
  "else_branch=<q = Identity(v); Output(q)>"
  int far = (int) pow (10, g_rand_int_range (site->random, 1, 7));
  g_autofree char *sound = g_strdup_printf (BRANCH, far, "1.0"), *faulty = g_strdup_printf (BRANCH, far, "0.5");

  return plant_waiting (site, g_rand_boolean (site->random) ? sound : NULL, faulty);
}

static const struct {
  const char *name;
  gboolean (*plant) (Site *site);
} kinds[] = { { "a weight", plant_weight },
              { "an attribute", plant_attribute },
              { "the order of operands", plant_order },
              { "only at some sizes", plant_size },
              { "only in a branch", plant_branch } };

static gboolean
is_visible (const PlTensor *a, const PlTensor *b)
{
  double largest = 0, gap = 0;

  if (!pl_type_identical (&a->type, &b->type))
    return TRUE;
  for (gsize i = 0; i < a->count; i++) {
    double x = pl_tensor_get (a, i), y = pl_tensor_get (b, i);
    largest = fmax (largest, fabs (x));
    gap = fmax (gap, isnan (x) != isnan (y) ? INFINITY : fabs (x - y));
  }
  return gap > VISIBLE * largest;
}

/* Plain runs, on other inputs than verifying takes and with none of its measures. */
static gboolean
changes_an_output (const GPtrArray *witnesses, const PlModel *faulty)
{
  for (guint t = 0; t < witnesses->len; t++) {
    const PlTrial *trial = witnesses->pdata[t];
    g_autoptr (GPtrArray) outputs = pl_model_run (faulty, (const PlTensor *const *) trial->inputs->pdata, NULL, NULL);
    for (guint o = 0; o < trial->outputs->len; o++)
      if (outputs == NULL || is_visible (trial->outputs->pdata[o], outputs->pdata[o]))
        return TRUE;
  }
  return FALSE;
}

static GPtrArray *
run_witnesses (const PlModel *model)
{
  GPtrArray *witnesses = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_trial_free);
  g_autoptr (PlFeeder) feeder = pl_feeder_new (model, NULL, WITNESS_SEED);
  g_autoptr (PlExecutor) executor = pl_executor_new (model, NULL, NULL);

  for (guint t = 0; executor != NULL && t < pl_feeder_n_trials (feeder); t++) {
    PlTrial *trial = pl_feeder_run (feeder, t, executor, NULL, NULL);
    if (trial != NULL)
      g_ptr_array_add (witnesses, trial);
  }
  return witnesses;
}

typedef struct {
  guint planted, answers[PL_DIFFERS + 1]; /* the answers are of those that change an output */
} Tally;

/* FALSE if the model has no place for this kind. */
static gboolean
try_fault (const PlModel *model, const GPtrArray *witnesses, guint kind, GRand *random, Tally *tally)
{
  g_autoptr (PlModel) sound = pl_model_copy (model), faulty = pl_model_copy (model);
  Site site = { sound, faulty, .random = random };
  gboolean planted = FALSE;

  pl_infer (sound);
  pl_infer (faulty);
  for (int draw = 0; draw < MOST_DRAWS && !planted; draw++) {
    site.node = g_rand_int_range (random, 0, (gint32) faulty->nodes->len);
    const PlNode *node = node_in (faulty, &site);
    planted = node->kind == PL_NODE_OPERATOR && node->n_inputs > 0 && kinds[kind].plant (&site);
  }
  g_autoptr (PlModel) bare = site.bare;
  tally->planted += planted;
  if (!planted || !changes_an_output (witnesses, bare != NULL ? bare : faulty))
    return planted;

  pl_infer (sound);
  pl_infer (faulty);
  g_autoptr (PlComparison) comparison = pl_models_compare (sound, faulty, NULL, NULL, NULL);
  tally->answers[comparison->status]++;
  if (comparison->status == PL_SAME)
    printf ("missed: %s, at %s. %s\n", kinds[kind].name, node_in (faulty, &site)->name, comparison->message);
  return TRUE;
}

int
main (int argc, char **argv)
{
  Tally tallies[G_N_ELEMENTS (kinds)] = { 0 };
  guint64 count;
  guint missed = 0;

  if (argc < 3 || !g_ascii_string_to_unsigned (argv[1], 10, 1, G_MAXINT32, &count, NULL)) {
    fputs ("usage: bench-faults COUNT MODEL...\n", stderr);
    return 2;
  }
  pl_init ();
  for (int m = 2; m < argc; m++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (PlModel) read = pl_model_read (argv[m], PL_READ_MAPPED, NULL, &error);
    if (read == NULL) {
      fprintf (stderr, "%s\n", error->message);
      return 2;
    }
    /* A copy's ids are those of its own copies. */
    g_autoptr (PlModel) model = pl_model_copy (read);
    pl_infer (model);
    g_autoptr (GPtrArray) witnesses = run_witnesses (model);
    for (guint kind = 0; kind < G_N_ELEMENTS (kinds); kind++) {
      g_autoptr (GRand) random = g_rand_new_with_seed (kind);
      for (guint i = 0; i < count && try_fault (model, witnesses, kind, random, &tallies[kind]);)
        i++;
    }
  }

  printf ("| Fault | Planted | Change an output | `differs` | `unknown` | `same` |\n| --- | --- | --- | --- | --- | "
          "--- |\n");
  for (guint kind = 0; kind < G_N_ELEMENTS (kinds); kind++) {
    const guint *answers = tallies[kind].answers;
    printf ("| %s | %u | %u | %u | %u | %u |\n", kinds[kind].name, tallies[kind].planted,
            answers[PL_DIFFERS] + answers[PL_UNKNOWN] + answers[PL_SAME], answers[PL_DIFFERS], answers[PL_UNKNOWN],
            answers[PL_SAME]);
    missed += answers[PL_SAME];
  }
  return missed > 0;
}
