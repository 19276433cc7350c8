#pragma once

#include "core/rewrite/conversion-private.h"
#include "core/rewrite/session.h"

/* What one set of options comes to. */
typedef struct {
  PlOptions *options;
  GPtrArray *passes;        /* the catalogue */
  PlConversion *conversion; /* NULL unless the options ask for one */
  GPtrArray *stages;        /* of `passes` */
  GPtrArray *then;          /* of `then` */
  PlRewrite *preparation;   /* pins and keeps */
  guint n_edits;
  PlRewrite *late_preparation; /* where there are edits: the pins and keeps, which follow them; else NULL */
} PlSetup;

struct PlSession {
  PlModel *model;
  PlSessionFlags flags;
  PlPassContext context;
  PlSetup setup;
  GPtrArray *rule_sets; /* they own the rules among the passes */
  PlRewriteFunc observer;
  gpointer observer_data;

  gboolean has_run, has_finished;
  gboolean came_rewritten; /* the model declared its facts before this session */
  GPtrArray *journal;
  guint step, n_rewrites;
  GHashTable *counts; /* by pass */
  GHashTable *tried;  /* a set of the passes that have had a turn */
};
