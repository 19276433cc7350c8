/* ((x * a) + b) * c  =>  x * (a*c) + (b*c) */
#include "passes/builtin.h"
#include "passes/support/arguments.h"
#include "passes/support/arithmetic.h"
#include "passes/support/blocks.h"

#include <math.h>

/* A longer chain takes several rewrites, and each node's look along it stays short. */
enum { LONGEST_CHAIN = 32 };

typedef struct {
  const PlNode *links[LONGEST_CHAIN];
  guint length;
} Chain;

/* A tensor in a type that holds every i64, and is wider than every float. */
typedef struct {
  PlType type;
  long double *at;
} Numbers;

static void
clear_numbers (Numbers *numbers)
{
  g_free (numbers->at);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Numbers, clear_numbers)

static PlValue *
data_of (const PlNode *link)
{
  return link->inputs[1 - pl_constant_side (link)];
}

static PlValue *
operand_of (const PlNode *link)
{
  return link->inputs[pl_constant_side (link)];
}

static gboolean
is_link (const PlNode *node)
{
  return node != NULL && (pl_node_is (node, "Mul") || pl_node_is (node, "Add")) && pl_node_op (node) != NULL
         && pl_value_constant (operand_of (node)) != NULL;
}

static gboolean
joins (const PlNode *first, const PlNode *second)
{
  return is_link (first) && is_link (second) && data_of (second) == first->outputs[0] && first->outputs[0]->n_uses == 1
         && first->followers == NULL && first->graph == second->graph && !first->keep && !second->keep;
}

static void
find_chain (const PlNode *node, Chain *chain)
{
  for (guint i = 1; i < LONGEST_CHAIN / 2 && joins (data_of (node)->producer, node); i++)
    node = data_of (node)->producer;
  chain->links[0] = node;
  for (chain->length = 1; chain->length < LONGEST_CHAIN; chain->length++) {
    const PlUse *use = node->outputs[0]->uses;
    if (use == NULL || use->node == chain->links[0] || !joins (node, use->node))
      break;
    chain->links[chain->length] = node = use->node;
  }
}

static const PlNode *
next_link (const PlNode *last)
{
  const PlNode *next = NULL;
  PL_FOR_EACH_USE (use, last->outputs[0]->uses)
    if (is_link (use->node) && (next == NULL || pl_node_precedes (use->node, next)))
      next = use->node;
  return next;
}

static gboolean
require_gain (PlMatch *match, const Chain *chain)
{
  const PlNode *first = chain->links[0], *last = chain->links[chain->length - 1];

  if (chain->length > 2 || (chain->length == 2 && !(pl_node_is (first, "Mul") && pl_node_is (last, "Add"))))
    return pl_require (match, TRUE, NULL, NULL, "the chain is more than Mul then Add", "it has %d nodes, from %N to %N",
                       (int) chain->length, first, last);

  /* Say what cut it short, if anything did. */
  const PlNode *next = next_link (last), *previous = data_of (first)->producer;
  if (next != NULL && (!pl_match_include (match, next) || !pl_require_sole_reader (match, last, next)))
    return FALSE;
  if (is_link (previous) && (!pl_match_include (match, previous) || !pl_require_sole_reader (match, previous, first)))
    return FALSE;
  return pl_require (match, FALSE, "already-minimal", first, "the chain is more than Mul then Add",
                     chain->length == 1 ? "%N is the only node in the chain" : "the chain is just %N then %N", first,
                     last);
}

static gboolean
require_links (PlMatch *match, const Chain *chain, gint64 *freed)
{
  const PlValue *x = data_of (chain->links[0]);
  PlElem elem = operand_of (chain->links[0])->facts.type.elem;

  for (guint i = 0; i < chain->length; i++) {
    const PlValue *operand = operand_of (chain->links[i]);
    if (!pl_require (match, operand->facts.type.elem == elem && (pl_elem_is_float (elem) || pl_elem_is_integer (elem)),
                     "wrong-type", operand->producer, "the constants are numbers of one type", "%V is %T", operand,
                     &operand->facts.type)
        || !pl_match_include (match, operand->producer) || !pl_require_broadcasts_to (match, operand, x))
      return FALSE;
    *freed += pl_bytes_freed (operand, chain->links[i]);
  }
  return TRUE;
}

/* The shapes of m and a. An Add's constant shapes a, and a Mul's shapes m and whatever a there is so far. */
static void
shape_map (const Chain *chain, PlType *m, PlType *a)
{
  gboolean has_offset = FALSE;

  *m = *a = (PlType){ operand_of (chain->links[0])->facts.type.elem };
  for (guint i = 0; i < chain->length; i++) {
    const PlType *type = &operand_of (chain->links[i])->facts.type;
    has_offset |= pl_node_is (chain->links[i], "Add");
    if (pl_node_is (chain->links[i], "Mul"))
      pl_type_broadcast (m, type);
    if (has_offset)
      pl_type_broadcast (a, type);
  }
  if (pl_type_count (m) == 1 && a->rank == 1 && m->rank <= 1)
    *m = *a;
}

/* The element of `tensor` that broadcasting pairs with element `index` of `shape`. */
static long double
element_at (const PlTensor *tensor, const PlType *shape, gsize index)
{
  gsize offset = pl_broadcast_index (&tensor->type, shape, index);

  if (pl_elem_is_float (tensor->type.elem))
    return pl_tensor_get (tensor, offset);
  return tensor->type.elem == PL_U64 ? (long double) (guint64) pl_tensor_get_int (tensor, offset)
                                     : (long double) pl_tensor_get_int (tensor, offset);
}

static gboolean
fits (PlElem elem, long double number)
{
  if (pl_elem_is_float (elem))
    return pl_elem_holds (elem, number);
  long double bound = ldexpl (1, MIN ((int) pl_elem_bits (elem) - pl_elem_is_signed (elem), 63));
  return number < bound && number >= (pl_elem_is_signed (elem) ? -bound : 0);
}

static gboolean
require_fit (PlMatch *match, const PlNode *link, PlElem elem, long double number)
{
  return fits (elem, number)
         || pl_require (match, FALSE, "out-of-range", link,
                        "the combined scale and offset neither overflow nor underflow the type",
                        "at %N one reaches %g, which %s does not hold", link, (double) number, pl_elem_name (elem));
}

/* Runs the chain on 1 without its Adds, for m, or on 0, for a. */
static gboolean
compose (PlMatch *match, const Chain *chain, gboolean is_offset, Numbers *numbers)
{
  gsize count = pl_type_count (&numbers->type);
  PlElem elem = numbers->type.elem;
  const PlNode *swamped = NULL;
  long double worst = 0;

  numbers->at = g_new (long double, count);
  for (gsize e = 0; e < count; e++) {
    long double number = is_offset ? 0 : 1;
    const PlNode *last_add = NULL;
    for (guint i = 0; i < chain->length; i++) {
      const PlNode *link = chain->links[i];
      gboolean is_add = pl_node_is (link, "Add");
      if (is_offset ? !is_add && last_add == NULL : is_add)
        continue;

      long double operand = element_at (pl_value_constant (operand_of (link)), &numbers->type, e),
                  before = fabsl (number);
      number = is_add ? number + operand : number * operand;
      /* An offset matters where a Mul crosses it, and where another cancels it: (x + c) - c is a way to round x. */
      long double offset = is_add         ? (fabsl (number) < before / 2 ? before : 0)
                           : operand != 1 ? MAX (before, fabsl (number))
                                          : 0;
      swamped = offset > worst ? last_add : swamped;
      worst = MAX (worst, offset);
      last_add = is_add ? link : last_add;
      if (!require_fit (match, link, elem, number))
        return FALSE;
    }
    numbers->at[e] = number;
  }
  return !is_offset || swamped == NULL || !pl_elem_is_float (elem)
         || pl_require_small_offset (match, swamped, elem, (double) worst);
}

/* NULL where all elements come to `neutral`. */
static PlTensor *
to_tensor (const Numbers *numbers, double neutral)
{
  g_autoptr (PlTensor) tensor = pl_tensor_new (&numbers->type);

  for (gsize i = 0; i < tensor->count; i++) {
    if (pl_elem_is_float (tensor->type.elem))
      pl_tensor_set (tensor, i, (double) numbers->at[i]);
    else
      pl_tensor_set_int (tensor, i, (gint64) numbers->at[i]);
  }
  return pl_tensor_is_all (tensor, neutral) ? NULL : g_steal_pointer (&tensor);
}

static void
replace_chain (PlRewriter *rewriter, const Chain *chain, const PlTensor *m, const PlTensor *a)
{
  const PlNode *last = chain->links[chain->length - 1];
  PlValue *x = data_of (chain->links[0]);

  if (m != NULL && a != NULL)
    x = pl_rewrite_add (rewriter, "scaled",
                        &(PlNode){ .op = "Mul", PL_INPUTS (x, pl_rewrite_const (rewriter, "scale", m)) });
  if (a != NULL)
    pl_rewrite_change (rewriter, last,
                       &(PlNode){ .op = "Add", PL_INPUTS (x, pl_rewrite_const (rewriter, "offset", a)) });
  else if (m != NULL)
    pl_rewrite_change (rewriter, last,
                       &(PlNode){ .op = "Mul", PL_INPUTS (x, pl_rewrite_const (rewriter, "scale", m)) });
  else
    pl_rewrite_bypass (rewriter, last->outputs[0], x);
}

static gboolean
fuse (PlMatch *match, const PlNode *node)
{
  g_auto (Numbers) m = { 0 }, a = { 0 };
  gint64 freed = 0;
  Chain chain;

  if (pl_require_constant (match, operand_of (node), "one operand is a constant") == NULL
      || !pl_match_include (match, node))
    return FALSE;
  find_chain (node, &chain);
  for (guint i = 0; i < chain.length; i++)
    pl_match_include (match, chain.links[i]);
  if (!require_gain (match, &chain) || (chain.length == 2 && !pl_require_outside (match, chain.links[1], "gelu-half"))
      || !require_links (match, &chain, &freed))
    return FALSE;

  shape_map (&chain, &m.type, &a.type);
  if (!pl_require_room (match, pl_type_bytes (&m.type) + pl_type_bytes (&a.type) - freed)
      || !compose (match, &chain, FALSE, &m) || !compose (match, &chain, TRUE, &a))
    return FALSE;

  g_autoptr (PlTensor) scale = to_tensor (&m, 1), offset = to_tensor (&a, 0);
  const char *result = scale != NULL    ? (offset != NULL ? "one Mul and one Add" : "one Mul")
                       : offset != NULL ? "one Add"
                                        : "nothing";
  replace_chain (pl_match_fire (match, "The %d nodes from %N to %N reduce to %s.", (int) chain.length, chain.links[0],
                                chain.links[chain.length - 1], result),
                 &chain, scale, offset);
  return TRUE;
}

const PlPass pl_pass_fuse_linear = {
  .name = "fuse-linear",
  .summary = "Turns a chain of Mul and Add by constants into one Mul and one Add",
  .ops = "Mul Add",
  .pipeline = PL_PIPELINE_DEFAULT,
  .rewrite = fuse,
  .identity = "(x*m + a) * c = x*(m*c) + a*c\n(x*m + a) + c = x*m + (a + c)",
  .description = "Any such chain computes x*m + a, for some constants m and a. The Mul is left out if m is exactly 1 "
                 "throughout, and the Add if a is exactly 0. The pass creates new constants, so other readers of the "
                 "old ones are not affected. To preserve precision, it does not move a Mul across an offset above 8 in "
                 "bf16, 64 in f16, 4096 in f32 or 2^26 in f64.",
  .rounds = TRUE,
  .reasons =
      (const PlReason[]){
          { "not-constant", "Neither operand is a constant." },
          { "already-minimal", "The chain is a single node, or just Mul then Add.", TRUE },
          { "shared", "A result within the chain has another reader." },
          { "runtime-pattern", "The two nodes are part of a Gelu, which runtimes fuse only in this form.", TRUE },
          { "wrong-type", "The constants are not numbers of one type." },
          { "widens-shape", "A constant broadcasts the input to a larger shape or rank." },
          { "unknown-shape", "The input's shape is not known well enough to be sure that no constant enlarges it." },
          { "too-large", "The new constants would exceed the fold limit." },
          { "out-of-range", "The new constants would overflow or underflow the type." },
          { "loses-precision", "An offset is so large that the result would lose its precision." },
          { NULL } },
  .fires = { "x = Input f32[2,3]\nmul1 = Mul(x, 6.0)\nadd1 = Add(mul1, 6.0)\nmul2 = Mul(add1, 6.0)\ny = Output(mul2)",
             "mul1" },
  .declines = { "time = Input f32[4]\nelapsed = Add(time, -1.7e9)\nscaled = Mul(elapsed, 0.0033)\ny = Output(scaled)",
                "elapsed", "loses-precision" },
};
