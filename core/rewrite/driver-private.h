/* The driver owns order and the fixed point. */
#pragma once

#include "core/rewrite/match-private.h"
#include "core/rewrite/stages-private.h"

typedef struct {
  const PlPassContext *context;
  const PlProgress *progress;
  gboolean wants_messages;
  /* Ends the open transaction of each rewrite, one way or another. FALSE stops the driver. */
  gboolean (*settle) (PlMatch *match, gpointer data, GError **error);
  gpointer data;
  GHashTable *tried; /* may be NULL: a set that gets each pass that has its turn */
} PlDriver;

/* Runs each group of the stage's passes until none fires, or until its own limit or `*budget` rewrites are reached. A
 * negative budget is no limit. Counts the budget down. */
gboolean pl_driver_run_stage (PlDriver *driver, PlPipelineStage *stage, gint64 *budget, GError **error);
