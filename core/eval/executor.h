/* Runs a model on the registered kernels: only what its outputs need, with each tensor freed at its last use.
 *
 * The port of a Switch that is not taken is dead, and so is whatever reads it or follows it by a control edge. */
#pragma once

#include "core/eval/call.h"

/* How often one run may enter a body or a function, unless told otherwise. It ends an endless Loop. */
#define PL_MAX_BODY_RUNS 10000000

typedef struct PlExecutor PlExecutor;

/* One application of an operator, just after it. The nodes of its bodies have been reported before it. */
typedef struct {
  const PlNode *node;
  const PlTensor *const *inputs, *const *results; /* NULL where omitted */
  gint64 nanoseconds;                             /* without those of the nodes in its bodies */
  gint64 multiply_adds;                           /* negative if its operator does not count any */
  gint64 live_bytes; /* in all computed tensors, its inputs and results among them; shared memory counts once */
} PlNodeRun;

/* All zero is the default. */
typedef struct {
  gint64 memory_limit; /* bytes in computed tensors at one time; 0 for three quarters of the machine's memory */
  gint64 body_limit;   /* 0 for PL_MAX_BODY_RUNS */
  gboolean partial;    /* what cannot run is dead rather than refused, and a dead output is NULL rather than an error */
  /* Takes each tensor that an operator gives, in bodies too, and returns it or another of its type to go on with. */
  PlTensor *(*watch) (const PlValue *value, PlTensor *tensor, gpointer data);
  void (*start) (const PlTensor *const *inputs, gpointer data); /* may be NULL: told that a run begins */
  gpointer data;
  const PlNode **failed; /* may be NULL; else points to NULL, which becomes the innermost node that fails */
  void (*observe) (const PlNodeRun *run, gpointer data); /* may be NULL; it sees the results that `watch` returns */
  gboolean keeps_weights; /* between runs, up to half the memory limit; else each is in memory only while it is used */
} PlRunSettings;

/* Plans the runs of `model`, which must not change meanwhile. An operator that cannot run, or a cycle, is a
 * PL_ERROR_UNSUPPORTED that names it. `settings` may be NULL. */
PL_API PlExecutor *pl_executor_new (const PlModel *model, const PlRunSettings *settings, GError **error);
/* The same for a node of the main graph and only what that needs. The outputs beyond it are dead. */
PlExecutor *pl_executor_new_up_to (const PlNode *node, const PlRunSettings *settings, GError **error);
PL_API void pl_executor_free (PlExecutor *executor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlExecutor, pl_executor_free)

/* `inputs` has a tensor per Input of the main graph, or NULL for one with a default. Returns a PlTensor per Output;
 * free the array. */
PL_API GPtrArray *pl_executor_run (PlExecutor *executor, const PlTensor *const *inputs, const PlProgress *progress,
                                   GError **error);

/* Plans and runs once, with the default settings. */
PL_API GPtrArray *pl_model_run (const PlModel *model, const PlTensor *const *inputs, const PlProgress *progress,
                                GError **error);

/* Whether the model would run as far as its operators go. If not, the error is that of pl_executor_new (). */
gboolean pl_model_can_run (const PlModel *model, GError **error);

/* Whether `tensor` has the element type, rank and fixed sizes that an Input declares. */
gboolean pl_input_accepts (const PlNode *input, const PlTensor *tensor, GError **error);

/* As pl_node_evaluate (), for a node whose bodies read values from outside: `captured` has a tensor for each value that
 * pl_node_captures () lists. `settings` may be NULL. */
gboolean pl_node_run (const PlNode *node, const PlTensor *const *inputs, const GPtrArray *captured, PlTensor **results,
                      const PlRunSettings *settings, const PlProgress *progress, GError **error);

/* For a kernel: runs a body of the call's node, or the function that it calls, on one tensor per Input, and gives the
 * caller one per Output. On failure it fails the call and gives none. Outside an executor, the values that the body
 * reads from outside must be constant. */
PL_API gboolean pl_call_run_body (PlCall *call, const PlGraph *body, const PlTensor *const *inputs, PlTensor **outputs);

/* For a kernel that gathers results over many runs of a body: whether `bytes` more stay within the run's memory limit.
 * If not, it fails the call. */
gboolean pl_call_can_hold (PlCall *call, gint64 bytes);
