/* The search. Graphs are drawn afresh, or by changing a few choices of one on which the rule has fired, which is how
 * conditions that chance rarely meets are kept. A counterexample is shrunk by lowering its choices one at a time. */
#include "core/refute/refute.h"

#include "core/formats/file.h"
#include "core/formats/notation.h"
#include "core/refute/trial-private.h"
#include "core/rewrite/session.h"

#include <errno.h>

enum {
  TRIES_PER_GRAPH = 12,
  SPARE_TRIES = 3000,
  MOST_REPAIRS = 12,
  MOST_CHANGES = 3,
  MOST_SHRINKS = 1500,
  ROUNDS_IN_SHRINKING = 16,
  EMPTY_WEIGHT = 8, /* a few elements show more than none */
  EXPLAINED_TRIES = 64,
};

/* All that decides a graph. */
typedef struct {
  gboolean is_example;
  GArray *choices; /* of PlChoice */
} Recipe;

typedef struct {
  const PlRule *rule;
  PlSession *example; /* may be NULL */
  GRand *random;
  GPtrArray *fired[2]; /* of arrays of PlChoice, from the pattern and from the example */
  GHashTable *seen;
  PlRuleTrial trial;
  PlRuleTest *test;
  const PlProgress *progress;
} Search;

static GArray *
new_choices (void)
{
  return g_array_new (FALSE, FALSE, sizeof (PlChoice));
}

/* Replaces the recipe's choices by those that were asked for. */
static PlInstance *
generate (const Search *search, Recipe *recipe, PlChoices *choices)
{
  choices->given = recipe->choices;
  choices->taken = new_choices ();

  PlInstance *instance = recipe->is_example ? pl_instance_from_example (pl_session_model (search->example), choices)
                                            : pl_instance_from_pattern (search->rule, choices);
  gboolean has_target = recipe->is_example && pl_session_options (search->example)->target == PL_RUNTIME_ONNXRUNTIME;
  if (instance != NULL)
    instance->has_target =
        has_target != (gboolean) pl_choose_rarely (choices, "other target", 0, 2, recipe->is_example ? 0 : 30);
  g_array_unref (recipe->choices);
  recipe->choices = choices->taken;
  return instance;
}

/* Where a node comes out invalid, its own choices are drawn again, or else those of its operands too. */
static PlInstance *
generate_valid (const Search *search, Recipe *recipe)
{
  for (guint repairs = 0; repairs < (recipe->is_example ? 1 : MOST_REPAIRS); repairs++) {
    PlChoices choices = { .random = search->random };
    PlInstance *instance = generate (search, recipe, &choices);
    if (instance != NULL)
      return instance;
    g_array_set_size (recipe->choices, repairs % 3 < 2 && choices.node_start < recipe->choices->len
                                           ? choices.node_start
                                           : choices.operands_start);
  }
  return NULL;
}

static Recipe
next_recipe (const Search *search, gboolean is_example)
{
  const GPtrArray *fired = search->fired[is_example];
  GRand *random = search->random;

  if (fired->len == 0 || (!is_example && g_rand_boolean (random)))
    return (Recipe){ is_example, new_choices () };

  GArray *choices = g_array_copy (fired->pdata[g_rand_int_range (random, 0, (gint32) fired->len)]);
  for (int left = g_rand_int_range (random, 0, MOST_CHANGES); left >= 0 && choices->len > 0; left--) {
    PlChoice *choice = &g_array_index (choices, PlChoice, g_rand_int_range (random, 0, (gint32) choices->len));
    choice->answer = (choice->answer + g_rand_int_range (random, 1, (gint32) choice->count)) % choice->count;
  }
  return (Recipe){ is_example, choices };
}

static guint64
weigh (const PlInstance *instance, const GArray *choices)
{
  guint64 weight = 0;

  PL_FOR_EACH_NODE (node, instance->model->graph)
    weight += 8 + (node->tensor != NULL ? node->tensor->count : 0);
  for (guint i = 0; i < instance->input_types->len; i++) {
    const PlType *type = &g_array_index (instance->input_types, PlType, i);
    weight += type->rank + (pl_type_count (type) > 0 ? pl_type_count (type) : EMPTY_WEIGHT);
  }
  weight <<= 16;
  for (guint i = 0; i < choices->len; i++)
    weight += g_array_index (choices, PlChoice, i).answer;
  return weight;
}

/* If that answer gives a lighter counterexample, it becomes the recipe's and the test's. */
static gboolean
try_answer (Search *search, Recipe *recipe, guint index, guint answer, guint64 *weight)
{
  Recipe simpler = { recipe->is_example, g_array_copy (recipe->choices) };

  g_array_index (simpler.choices, PlChoice, index).answer = answer;
  g_autoptr (PlInstance) instance = generate (search, &simpler, &(PlChoices){ NULL });
  gboolean is_better = instance != NULL && weigh (instance, simpler.choices) < *weight
                       && pl_rule_trial_run (&search->trial, instance, search->test) == PL_TRIAL_REFUTED;
  if (is_better) {
    *weight = weigh (instance, simpler.choices);
    search->trial.n_kinds = search->trial.kind + 1;
  }
  g_array_unref (is_better ? recipe->choices : simpler.choices);
  recipe->choices = is_better ? simpler.choices : recipe->choices;
  return is_better;
}

static void
shrink (Search *search, Recipe *recipe, guint64 weight)
{
  guint left = MOST_SHRINKS;

  search->trial.n_kinds = search->trial.kind + 1;
  search->trial.n_rounds = ROUNDS_IN_SHRINKING;
  for (guint64 before = G_MAXUINT64; weight < before;) {
    before = weight;
    for (guint i = 0; i < recipe->choices->len && pl_progress_step (search->progress, search->test->rule, -1, NULL);
         i++)
      for (guint answer = 0; left > 0 && answer < g_array_index (recipe->choices, PlChoice, i).count; answer++, left--)
        if (answer == g_array_index (recipe->choices, PlChoice, i).answer
            || try_answer (search, recipe, i, answer, &weight))
          break;
  }
  search->trial.n_rounds = 1;
}

/* Returns whether the search is over. */
static gboolean
try_next (Search *search, guint number)
{
  PlRuleTest *test = search->test;
  PlRuleTrial *trial = &search->trial;
  /* The example gets the larger share while the pattern gives nothing, and none once it has failed as it stands. */
  gboolean is_example =
      search->example != NULL
      && (number == 0 || (search->fired[TRUE]->len > 0 && (number % 4 == 0) == (search->fired[FALSE]->len > 0)));
  Recipe recipe = next_recipe (search, is_example);
  g_autoptr (PlInstance) instance =
      number == 0 && is_example ? generate (search, &recipe, &(PlChoices){ NULL }) : generate_valid (search, &recipe);
  PlTrialOutcome outcome = PL_TRIAL_DECLINED;

  trial->seed = g_rand_int (search->random);
  trial->wants_reason = test->n_compared == 0 && g_hash_table_size (search->seen) < EXPLAINED_TRIES;
  if (instance != NULL && g_hash_table_add (search->seen, GUINT_TO_POINTER (pl_choices_hash (recipe.choices))))
    outcome = pl_rule_trial_run (trial, instance, test);
  test->n_fired += outcome != PL_TRIAL_DECLINED;
  test->n_compared += outcome >= PL_TRIAL_AGREED;
  if (trial->reason != NULL && test->counterexample == NULL
      && (test->message == NULL || (outcome != PL_TRIAL_DECLINED && test->n_fired == 1))) {
    g_free (test->message);
    test->message = g_steal_pointer (&trial->reason);
  }
  if (outcome == PL_TRIAL_AGREED || (outcome == PL_TRIAL_NOT_COMPARED && search->fired[is_example]->len == 0))
    g_ptr_array_add (search->fired[is_example], g_array_ref (recipe.choices));
  if (outcome == PL_TRIAL_REFUTED)
    shrink (search, &recipe, weigh (instance, recipe.choices));
  g_array_unref (recipe.choices);
  if (outcome != PL_TRIAL_REFUTED || trial->n_kinds <= PL_ELEMENTS_LIMITS)
    return outcome == PL_TRIAL_REFUTED;
  /* One with ordinary numbers would say more. */
  trial->n_kinds = PL_ELEMENTS_LIMITS;
  return FALSE;
}

static void
sum_up (PlRuleTest *test)
{
  g_autofree char *reason = g_steal_pointer (&test->message);

  if (test->n_compared > 0)
    test->message =
        g_strdup_printf ("The two sides agree on %u graph%s.", test->n_compared, test->n_compared > 1 ? "s" : "");
  else if (test->n_fired > 0)
    test->message = g_strdup_printf ("It fired, but the two sides could not be compared: %s",
                                     reason != NULL ? reason : "no inputs were found on which they run.");
  else
    test->message =
        g_strdup_printf ("It fired on none of the graphs; a `fires` example would give one to start from.%s%s",
                         reason != NULL ? " It declined the first: " : "", reason != NULL ? reason : "");
}

/* Under its own options, which may convert it. NULL if there is none, or it is faulty. */
static PlSession *
prepare_example (const PlExample *example)
{
  g_autoptr (PlOptions) options = pl_options_new ();
  g_auto (GStrv) args = example->options != NULL ? g_strsplit (example->options, " ", -1) : NULL;

  if (example->graph == NULL || (args != NULL && !pl_options_parse (options, (const char *const *) args, NULL)))
    return NULL;
  g_clear_pointer (&options->passes, g_strfreev);

  PlModel *model = pl_notation_parse (example->graph, NULL);
  g_autoptr (PlSession) session = model != NULL ? pl_session_new (model, options, PL_SESSION_FORWARD, NULL) : NULL;
  return session != NULL && pl_session_run (session, NULL, NULL) ? g_steal_pointer (&session) : NULL;
}

static gboolean
test_rule (const PlPass *pass, const PlRuleTestOptions *options, const PlProgress *progress, PlRuleTest *test,
           GError **error)
{
  g_autoptr (PlSession) example = prepare_example (&pass->fires);
  g_autoptr (GRand) random = g_rand_new_with_seed (pl_site (options->seed, g_str_hash (pass->name)));
  g_autoptr (GPtrArray) from_pattern = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (GPtrArray) from_example = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  PlRuleTrial trial = { pass, options->finite ? PL_ELEMENTS_NON_FINITE : PL_N_ELEMENT_KINDS, 1 };
  Search search = { pl_pass_rule (pass), example, random, { from_pattern, from_example }, seen, trial, test, progress };
  guint64 n_graphs = options->n_graphs > 0 ? options->n_graphs : PL_USUAL_TEST_GRAPHS;
  guint64 n_tries = TRIES_PER_GRAPH * n_graphs + MIN (100 * n_graphs, SPARE_TRIES);
  gboolean ok = TRUE;

  for (guint64 i = 0; test->n_fired < n_graphs && i < n_tries; i++)
    if (!(ok = pl_progress_step (progress, pass->name, (double) test->n_fired / (double) n_graphs, error))
        || try_next (&search, (guint) i))
      break;
  g_free (search.trial.reason);
  if (test->counterexample == NULL)
    sum_up (test);
  return ok;
}

static void
free_test (gpointer data)
{
  PlRuleTest *test = data;

  g_free (test->rule);
  g_free (test->message);
  g_clear_pointer (&test->counterexample, pl_model_free);
  g_clear_pointer (&test->options, pl_options_free);
  g_strfreev (test->args);
  g_free (test->path);
  g_free (test);
}

static GPtrArray *
list_rules (const PlOptions *sources, const char *const *names, GPtrArray *rule_sets, GError **error)
{
  g_autoptr (GPtrArray) passes = pl_passes_load (sources, rule_sets, error), rules = g_ptr_array_new ();

  if (passes == NULL)
    return NULL;
  for (guint i = 0; i < rule_sets->len; i++)
    g_ptr_array_extend (rules, (GPtrArray *) pl_rules_passes (rule_sets->pdata[i]), NULL, NULL);
  for (guint i = 0; rule_sets->len == 0 && i < passes->len; i++)
    if (pl_pass_rule (passes->pdata[i]) != NULL)
      g_ptr_array_add (rules, passes->pdata[i]);
  if (names == NULL)
    return g_steal_pointer (&rules);

  g_ptr_array_set_size (passes, 0);
  for (; *names != NULL; names++) {
    const PlPass *rule = pl_passes_find (rules, *names, error);
    if (rule == NULL) {
      g_prefix_error (error, "among the rules to test, ");
      return NULL;
    }
    g_ptr_array_add (passes, (gpointer) rule);
  }
  return g_steal_pointer (&passes);
}

GPtrArray *
pl_rules_test (const PlOptions *sources, const PlRuleTestOptions *options, const PlProgress *progress, GError **error)
{
  static const PlRuleTestOptions usual;
  g_autoptr (GPtrArray) rule_sets = g_ptr_array_new_with_free_func ((GDestroyNotify) pl_rules_free);
  g_autoptr (GPtrArray) tests = g_ptr_array_new_with_free_func (free_test);

  options = options != NULL ? options : &usual;
  g_autoptr (GPtrArray) rules = list_rules (sources, options->names, rule_sets, error);
  for (guint i = 0; rules != NULL && i < rules->len; i++) {
    const PlPass *pass = rules->pdata[i];
    PlRuleTest *test = g_new0 (PlRuleTest, 1);
    g_ptr_array_add (tests, test);
    test->rule = g_strdup (pass->name);
    if (!test_rule (pass, options, progress, test, error))
      return NULL;
    if (test->options != NULL) {
      pl_options_append (&test->options->passes, pass->name);
      test->options->rules = g_strdupv (sources->rules);
      test->options->plugins = g_strdupv (sources->plugins);
    }
  }
  return rules != NULL ? g_steal_pointer (&tests) : NULL;
}

const char *
pl_rule_test_outcome (const PlRuleTest *test)
{
  return test->counterexample != NULL ? "wrong" : test->n_compared > 0 ? "no counterexample" : "not tested";
}

gboolean
pl_rule_tests_save (GPtrArray *tests, const char *folder, GError **error)
{
  g_autofree char *temporary = NULL;

  for (guint i = 0; i < tests->len; i++) {
    PlRuleTest *test = tests->pdata[i];
    if (test->counterexample == NULL)
      continue;
    if (folder == NULL) {
      temporary = g_dir_make_tmp ("passlens-XXXXXX", error);
      if (temporary == NULL)
        return FALSE;
      folder = temporary;
    }
    if (g_mkdir_with_parents (folder, 0777) != 0)
      return pl_fail (error, PL_ERROR_INVALID, "%s: cannot make the folder: %s", folder, g_strerror (errno));

    /* A rule's name may hold a slash. */
    g_autofree char *stem = g_uri_escape_string (test->rule, NULL, TRUE);
    g_autofree char *name = g_strconcat (stem, ".counterexample.json", NULL);
    g_free (test->path);
    test->path = g_build_filename (folder, name, NULL);
    if (!pl_model_write (test->counterexample, test->path, NULL, error))
      return FALSE;
  }
  return TRUE;
}
