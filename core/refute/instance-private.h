/* Generated graphs on which a rule may fire. */
#pragma once

#include "core/definitions/definition.h"
#include "core/refute/choices-private.h"
#include "core/rewrite/pattern-private.h"

typedef struct {
  PlModel *model;
  GArray *input_types; /* of PlType: those of the tensors to run it on, which its own may leave open */
  gboolean has_target; /* the rule is to be tried with --target onnxruntime */
} PlInstance;

PlInstance *pl_instance_new (int opset);
void pl_instance_free (PlInstance *instance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlInstance, pl_instance_free)

/* The two generators. NULL where the choices give no valid graph. */
PlInstance *pl_instance_from_pattern (const PlRule *rule, PlChoices *choices);
PlInstance *pl_instance_from_example (const PlModel *example, PlChoices *choices);

/* What they share: instance.c */

/* Sets the facts of a new node's results. Whether it is valid, and they are small. */
gboolean pl_instance_admits (const PlNode *node);
/* Declares some axes of the inputs as symbolic or unknown, and infers the facts anew. */
void pl_instance_hide_sizes (PlInstance *instance, PlChoices *choices);

int pl_choose_opset (PlChoices *choices);
/* One of the few sizes that the graph's axes share. */
PlDim pl_choose_size (PlChoices *choices, guint site);
/* A plain type among `types`; unknown if there is none. */
PlElem pl_choose_elem (PlChoices *choices, guint site, PlTypeSet types);
/* Changes a static shape into one that it may well meet as another operand, or leaves it. */
void pl_vary_shape (PlChoices *choices, guint site, PlType *type, int percent);
/* NULL where pl_tensor_new () gives that, or the tensor would not be small. */
PlTensor *pl_choose_tensor (PlChoices *choices, guint site, const PlType *type);

/* arguments.c. `data` is the type of the node's first operand. */

/* Integers that suit an argument of this name, as a list or as one number. */
void pl_choose_integers (PlChoices *choices, guint site, const char *name, const PlType *data, PlDatum *result);
/* A content for an attribute, which `model` holds; PL_DATUM_NONE to leave it out. */
void pl_choose_attr (PlChoices *choices, guint site, const PlAttrDefinition *definition, const PlType *data,
                     PlModel *model, PlDatum *result);
