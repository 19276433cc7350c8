#include "kernels/parallel.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>

enum {
  /* Each thread reserves address space for a stack, a heap and OpenBLAS's buffer. */
  MOST_THREADS = 8,
  /* How long an idle worker stays awake. The next loop usually comes sooner, and waking takes tens of microseconds. */
  AWAKE_MICROSECONDS = 500,
  SPINS_BEFORE_YIELD = 64,
};

/* The loop in progress. Its caller takes ranges too and waits only for workers that have joined, so a worker that gets
 * no processor delays nobody. */
static struct {
  atomic_bool taken;
  bool started;
  PlRangeFunc func;
  gpointer data;
  gsize count, grain;

  atomic_size_t next;
  atomic_uint turn; /* odd while workers may join */
  atomic_uint joined, asleep;
  GMutex mutex;
  GCond wake;
} loop;

guint
pl_parallel_width (void)
{
  static atomic_uint width;
  cpu_set_t allowed;

  if (width == 0)
    width =
        sched_getaffinity (0, sizeof allowed, &allowed) == 0 ? MIN (CPU_COUNT (&allowed), MOST_THREADS) : MOST_THREADS;
  return width;
}

/* One step of a wait. Yielding hands a busy machine's processor to whoever has real work. */
static void
relax (guint spins)
{
  if (spins % SPINS_BEFORE_YIELD == 0)
    g_thread_yield ();
#ifdef __x86_64__
  __builtin_ia32_pause ();
#endif
}

static void
take_ranges (void)
{
  for (gsize begin; (begin = atomic_fetch_add (&loop.next, loop.grain)) < loop.count;)
    loop.func (begin, MIN (begin + loop.grain, loop.count), loop.data);
}

static void
await_turn_after (guint seen)
{
  gint64 bedtime = g_get_monotonic_time () + AWAKE_MICROSECONDS;

  for (guint spins = 1; loop.turn == seen; spins++) {
    relax (spins);
    if (spins % SPINS_BEFORE_YIELD == 0 && g_get_monotonic_time () > bedtime) {
      g_mutex_lock (&loop.mutex);
      loop.asleep++;
      while (loop.turn == seen)
        g_cond_wait (&loop.wake, &loop.mutex);
      loop.asleep--;
      g_mutex_unlock (&loop.mutex);
    }
  }
}

static gpointer
work (gpointer unused)
{
  for (;;) {
    guint turn = loop.turn;

    if (turn % 2 == 1) {
      loop.joined++;
      if (loop.turn == turn)
        take_ranges ();
      loop.joined--;
    }
    await_turn_after (turn);
  }
  return NULL;
}

/* A thread that cannot be started is done without. */
static void
start_workers (void)
{
  for (guint i = 1; i < pl_parallel_width (); i++) {
    GThread *thread = g_thread_try_new ("kernels", work, NULL, NULL);

    if (thread != NULL)
      g_thread_unref (thread);
  }
  loop.started = true;
}

void
pl_parallel_for (gsize count, gsize grain, PlRangeFunc func, gpointer data)
{
  grain = MAX (grain, 1);
  if (count <= grain || atomic_exchange (&loop.taken, true)) {
    for (gsize begin = 0; begin < count; begin += grain)
      func (begin, begin + MIN (grain, count - begin), data);
    return;
  }

  if (!loop.started)
    start_workers ();
  loop.func = func;
  loop.data = data;
  loop.count = count;
  loop.grain = grain;
  loop.next = 0;
  loop.turn++;
  if (loop.asleep > 0) {
    g_mutex_lock (&loop.mutex);
    g_cond_broadcast (&loop.wake);
    g_mutex_unlock (&loop.mutex);
  }

  take_ranges ();
  loop.turn++;
  for (guint spins = 1; loop.joined > 0; spins++)
    relax (spins);
  loop.taken = false;
}
