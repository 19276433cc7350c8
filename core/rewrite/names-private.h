/* Fresh names. They depend only on the loaded model and on the names claimed and not given back. */
#pragma once

#include "core/graph/model.h"

typedef struct PlNames PlNames;

PlNames *pl_names_new (PlModel *model);
void pl_names_free (PlNames *names);

/* STEM_ROLE, or STEM if `role` is NULL, with a number added if it is taken. It belongs to the model. */
const char *pl_names_claim (PlNames *names, const char *stem, const char *role);
/* Whether several graphs of the loaded model use `name`, as sibling bodies may. */
gboolean pl_names_is_ambiguous (PlNames *names, const char *name);

/* Gives back all that was claimed since the mark. */
guint pl_names_mark (const PlNames *names);
void pl_names_release (PlNames *names, guint mark);
