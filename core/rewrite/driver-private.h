/* The driver owns order and the fixed point. */
#pragma once

#include "core/rewrite/match-private.h"
#include "core/rewrite/stages-private.h"

typedef struct {
  const PlWorkshop *workshop;
  const PlProgress *progress;
  gboolean wants_messages;
  /* Ends the open transaction of each rewrite, one way or another. FALSE stops the driver. */
  gboolean (*settle) (PlMatch *match, guint run, gpointer data, GError **error);
  gpointer data;
  guint n_runs; /* of a pass that changed something */
} PlDriver;

/* Runs `passes` in turn, each until it no longer fires, until none does or `*budget` rewrites are made; a negative
 * budget is no limit. Counts the budget down. */
gboolean pl_driver_run_group (PlDriver *driver, const GPtrArray *passes, gint64 *budget, GError **error);

/* The same for a stage, which has its own limit too. */
gboolean pl_driver_run_stage (PlDriver *driver, PlStage *stage, gint64 *budget, GError **error);
