#include "passes/onnxruntime/functions.h"

enum { MOST_OUTPUTS = 4 };

/* takes_sum(sum, bias, epsilon): what ONNX Runtime's fused normalisations all need. The root normalises the sum. */
static gboolean
takes_sum (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  const PlValue *sum = arguments[0].value, *bias = arguments[1].kind == PL_DATUM_VALUE ? arguments[1].value : NULL;
  const PlNode *root = pl_match_root (match);
  const PlValue *scale = pl_node_input (root, 1);
  PlElem elem = sum->facts.type.elem;
  double epsilon;

  return scale != NULL && pl_datum_require_real (match, &arguments[2], &epsilon)
         && pl_require (match, (elem == PL_F32 || elem == PL_F16) && scale->facts.type.elem == elem, "wrong-type",
                        sum->producer, "the elements are all f32, or all f16", "!%V is %T", sum, &sum->facts.type)
         && (bias == NULL
             || (pl_require_constant (match, bias, "the weights are constants") != NULL
                 && pl_require_same_shape (match, bias, scale, "wrong-type")))
         && pl_require (match, epsilon >= 0, "wrong-attribute", root, "epsilon is not negative", "!it is %g", epsilon)
         && pl_require (match, sum->producer->graph == root->graph, "shared", sum->producer,
                        "the sum and the normalisation lie in one graph", "!%N lies in a body", root);
}

/* counts_up(constant): its elements are 0, 1, 2 and so on. */
static gboolean
counts_up (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  const PlTensor *tensor = pl_value_constant (arguments->value);
  gboolean holds = tensor != NULL && pl_elem_is_plain (tensor->type.elem);

  for (gsize i = 0; holds && i < tensor->count; i++)
    holds = pl_tensor_get_int (tensor, i) == (gint64) i;
  return pl_datum_set_integer (result, holds);
}

/* is_shared(value): it has several readers. */
static gboolean
is_shared (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  return pl_datum_set_integer (result, arguments->value->n_uses > 1);
}

/* also_giving(new, old, port), in a replacement: the node of `new` takes over `old` as that output. Gives `new`. */
static gboolean
also_giving (PlMatch *match, const PlDatum *arguments, PlDatum *result)
{
  PlRewriter *rewriter = pl_match_rewriter (match);
  PlValue *outputs[MOST_OUTPUTS] = { arguments[0].value };
  const PlNode *nodes[] = { arguments[0].value->producer, arguments[1].value->producer };
  const PlNode *fused = nodes[0];
  gint64 port = arguments[2].integer;

  if (rewriter == NULL || port < fused->n_outputs || port >= MOST_OUTPUTS || pl_node_is_read (fused)
      || pl_node_op (fused) == NULL || pl_node_op (nodes[1]) == NULL || nodes[1]->n_outputs != 1)
    return pl_require (match, FALSE, "invalid-replacement", NULL, "also_giving() adds an output, in a replacement",
                       "it cannot add output %D here", port);
  outputs[port] = arguments[1].value;
  pl_rewrite_merge (rewriter, nodes, 2,
                    &(PlNode){ .op = fused->op,
                               .domain = fused->domain,
                               .inputs = fused->inputs,
                               .n_inputs = fused->n_inputs,
                               .attrs = fused->attrs,
                               .n_attrs = fused->n_attrs,
                               .outputs = outputs,
                               .n_outputs = (guint) port + 1 });
  return pl_datum_set_value (result, outputs[0]);
}

void
pl_register_onnxruntime_functions (void)
{
  static const PlRuleFunction functions[] = { { "takes_sum", "van", takes_sum },
                                              { "counts_up", "v", counts_up },
                                              { "is_shared", "v", is_shared },
                                              { "also_giving", "vvi", also_giving } };
  pl_rule_functions_register (functions, G_N_ELEMENTS (functions));
}
