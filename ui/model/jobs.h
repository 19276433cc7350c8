/* Work off the main thread. A job gets all that it needs when it starts and hands back what it made when it finishes,
 * so the threads share nothing that changes. Call these functions on the main thread. */
#pragma once

#include "ui/model/replica.h"

typedef enum {
  PL_LANE_VIEW,     /* one job at a time, in order: quick ones, on the replica that is shown */
  PL_LANE_QUERIES,  /* likewise: slow questions, on a replica that they share */
  PL_LANE_MEASURES, /* likewise: runs of the step in view, which must not hold up the questions */
  PL_LANE_FREE,     /* a thread for each job, and a replica of its own */
  PL_N_LANES,
} PlJobLane;

typedef struct PlJobs PlJobs;
typedef struct PlJob PlJob;

typedef struct {
  PlJobLane lane;
  const char *activity; /* what to show beside its progress, with a way to cancel; NULL for a quiet job */
  /* Such a job runs to its end even if the window closes. Any other job gives way to the next of its type. */
  gboolean must_finish;
  gboolean (*run) (PlJob *job, GError **error); /* on its thread, with its replica prepared */
  void (*finish) (PlJob *job, gpointer owner);  /* on the main thread, unless it was dropped */
  GDestroyNotify free_input, free_output;
  int delay_ms; /* it starts this late, and so costs nothing if the next takes its place by then */
} PlJobType;

struct PlJob {
  const PlJobType *type;
  PlReplica *replica; /* may be NULL */
  PlRange range;
  PlNodeRef node;
  gpointer input, output;
  GError *error;
  PlProgress progress;

  /*< private >*/
  PlJobs *jobs; /* NULL once it is dropped */
  gboolean has_replica;
  gint64 started;
  int permille; /* atomic; negative where the end is not known */
};

/* `settled`, which may be NULL, follows each job's `finish`. */
PlJobs *pl_jobs_new (gpointer owner, void (*settled) (gpointer owner));
/* Drops every job, without waiting. */
void pl_jobs_free (PlJobs *jobs);

/* Starts a job like `draft`, taking its input and a new reference to its replica. */
void pl_jobs_start (PlJobs *jobs, const PlJob *draft);
/* The oldest unfinished job of this type, or of any if that is NULL. */
const PlJob *pl_jobs_find (const PlJobs *jobs, const PlJobType *type);
/* The oldest one with an activity. */
const PlJob *pl_jobs_find_visible (const PlJobs *jobs);
/* Cancel and forget the jobs of this type, or those that were started on a replica. Those that must finish go on. */
void pl_jobs_drop (PlJobs *jobs, const PlJobType *type);
void pl_jobs_drop_on_replicas (PlJobs *jobs);

double pl_job_fraction (const PlJob *job);
/* In milliseconds, without its delay. */
gint64 pl_job_age (const PlJob *job);

/* Runs the main loop until the threads have ended all jobs, dropped ones too. */
void pl_jobs_wait (void);
