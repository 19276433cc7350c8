/* A value from step to step, and what it holds on the inputs of the checks. */
#pragma once

#include "core/compare/watch.h"
#include "ui/model/checks.h"

typedef struct {
  guint file;
  guint id; /* or PL_NO_NODE */
} PlValueRef;

#define PL_NO_VALUE_REF ((PlValueRef){ 0, PL_NO_NODE })

/* Seeks to `step` and returns the value or, in another file, its counterpart. NULL if the graph has none there. */
const PlValue *pl_replica_value (PlReplica *replica, guint step, PlValueRef value);

/* A value at one end of a range. Both members are NULL where the graph lacks it. */
typedef struct {
  PlTensor *tensor;
  char *absence; /* a clause, fit to show: why there is no tensor */
  guint n_times; /* that it was computed; the tensor is the last */
} PlReading;

typedef struct {
  PlRange range;
  PlReading before, after; /* `before` is empty where nothing is compared */
  PlInputSet *inputs;      /* NULL if none were needed */
  guint inputs_step;       /* the step whose model they were made for */
  gboolean is_withheld;    /* it takes a run, which was not allowed or was cancelled */
} PlReadings;

typedef struct {
  PlValueRef value;
  PlCheckSetup setup;
  guint trial;
  gboolean may_run;
  gboolean is_large;  /* no whole run is made to find sizes that the model accepts */
  PlInputSet *inputs; /* may be NULL: those of an earlier reading, with the same setup and trial */
  guint inputs_step;
} PlReadingRequest;

void pl_reading_request_free (PlReadingRequest *request);

PlReadings *pl_readings_new (PlReplica *replica, PlRange range, const PlReadingRequest *request,
                             const PlProgress *progress);
void pl_readings_free (PlReadings *readings);
