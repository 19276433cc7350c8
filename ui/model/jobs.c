#include "ui/model/jobs.h"

struct PlJobs {
  gpointer owner;
  void (*settled) (gpointer owner);
  GThreadPool *lanes[PL_N_LANES];
  GPtrArray *pending;
};

static guint n_alive;

/* GLib's own locks order each hand-over between threads, but ThreadSanitizer cannot see them. It can see this. */
static void
hand_over (void)
{
  static int count;
  g_atomic_int_inc (&count);
}

static gboolean
finish (gpointer data)
{
  hand_over ();
  PlJob *job = data;
  PlJobs *jobs = job->jobs;

  if (jobs != NULL) {
    g_ptr_array_remove (jobs->pending, job);
    /* A cancel counts even if the thread had just finished, unless a file has been written by now. */
    if (job->error == NULL && !job->type->must_finish)
      g_cancellable_set_error_if_cancelled (job->progress.cancellable, &job->error);
    job->type->finish (job, jobs->owner);
    if (jobs->settled != NULL)
      jobs->settled (jobs->owner);
  }
  if (job->input != NULL && job->type->free_input != NULL)
    job->type->free_input (job->input);
  if (job->output != NULL)
    job->type->free_output (job->output);
  g_clear_pointer (&job->replica, pl_replica_unref);
  g_clear_error (&job->error);
  g_object_unref (job->progress.cancellable);
  g_free (job);
  n_alive--;
  hand_over ();
  return G_SOURCE_REMOVE;
}

static void
wait_unless_cancelled (GCancellable *cancellable, int milliseconds)
{
  GPollFD cancelled;

  if (milliseconds > 0 && g_cancellable_make_pollfd (cancellable, &cancelled)) {
    g_poll (&cancelled, 1, milliseconds);
    g_cancellable_release_fd (cancellable);
  }
}

static void
work (gpointer data, gpointer unused)
{
  hand_over ();
  PlJob *job = data;

  wait_unless_cancelled (job->progress.cancellable, job->type->delay_ms);
  if (pl_progress_step (&job->progress, "", -1, &job->error)
      && (job->replica == NULL || pl_replica_prepare (job->replica, &job->progress, &job->error)))
    job->type->run (job, &job->error);
  hand_over ();
  g_idle_add_full (G_PRIORITY_DEFAULT, finish, job, NULL);
}

static void
report (const char *activity, double fraction, gpointer data)
{
  PlJob *job = data;
  g_atomic_int_set (&job->permille, fraction < 0 ? -1 : (int) (1000 * fraction));
}

PlJobs *
pl_jobs_new (gpointer owner, void (*settled) (gpointer owner))
{
  PlJobs *jobs = g_new (PlJobs, 1);
  *jobs = (PlJobs){ owner, settled, .pending = g_ptr_array_new () };
  for (guint lane = 0; lane < PL_N_LANES; lane++)
    jobs->lanes[lane] = g_thread_pool_new (work, NULL, lane == PL_LANE_FREE ? -1 : 1, FALSE, NULL);
  return jobs;
}

static void
drop (PlJobs *jobs, guint index)
{
  PlJob *job = jobs->pending->pdata[index];
  if (!job->type->must_finish) {
    g_cancellable_cancel (job->progress.cancellable);
    job->jobs = NULL;
    g_ptr_array_remove_index (jobs->pending, index);
  }
}

void
pl_jobs_free (PlJobs *jobs)
{
  for (guint i = jobs->pending->len; i-- > 0;)
    drop (jobs, i);
  for (guint i = 0; i < jobs->pending->len; i++)
    ((PlJob *) jobs->pending->pdata[i])->jobs = NULL;
  for (guint lane = 0; lane < PL_N_LANES; lane++)
    g_thread_pool_free (jobs->lanes[lane], FALSE, FALSE);
  g_ptr_array_unref (jobs->pending);
  g_free (jobs);
}

void
pl_jobs_start (PlJobs *jobs, const PlJob *draft)
{
  PlJob *job = g_memdup2 (draft, sizeof (PlJob));

  pl_jobs_drop (jobs, job->type);
  if (job->replica != NULL)
    pl_replica_ref (job->replica);
  job->progress = (PlProgress){ g_cancellable_new (), report, job };
  job->jobs = jobs;
  job->has_replica = job->replica != NULL;
  job->started = g_get_monotonic_time () + job->type->delay_ms * G_TIME_SPAN_MILLISECOND;
  job->permille = -1;
  g_ptr_array_add (jobs->pending, job);
  n_alive++;
  GThreadPool *lane = jobs->lanes[job->type->lane];
  hand_over ();
  g_thread_pool_push (lane, job, NULL);
}

const PlJob *
pl_jobs_find (const PlJobs *jobs, const PlJobType *type)
{
  for (guint i = 0; i < jobs->pending->len; i++) {
    const PlJob *job = jobs->pending->pdata[i];
    if (type == NULL || job->type == type)
      return job;
  }
  return NULL;
}

const PlJob *
pl_jobs_find_visible (const PlJobs *jobs)
{
  for (guint i = 0; i < jobs->pending->len; i++) {
    const PlJob *job = jobs->pending->pdata[i];
    if (job->type->activity != NULL)
      return job;
  }
  return NULL;
}

void
pl_jobs_drop (PlJobs *jobs, const PlJobType *type)
{
  for (guint i = jobs->pending->len; i-- > 0;)
    if (((const PlJob *) jobs->pending->pdata[i])->type == type)
      drop (jobs, i);
}

void
pl_jobs_drop_on_replicas (PlJobs *jobs)
{
  for (guint i = jobs->pending->len; i-- > 0;)
    if (((const PlJob *) jobs->pending->pdata[i])->has_replica)
      drop (jobs, i);
}

double
pl_job_fraction (const PlJob *job)
{
  return g_atomic_int_get (&job->permille) / 1000.0;
}

gint64
pl_job_age (const PlJob *job)
{
  return (g_get_monotonic_time () - job->started) / G_TIME_SPAN_MILLISECOND;
}

void
pl_jobs_wait (void)
{
  while (n_alive > 0)
    g_main_context_iteration (NULL, TRUE);
}
