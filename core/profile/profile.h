/* What each node of a model costs, what numbers it gives, and where they first stop being finite.
 *
 * A profile owns all that it points to, so it may cross threads; its texts hold names from the model. */
#pragma once

#include "core/compare/layers.h"
#include "core/graph/amount.h"

/* As an id or an index. */
#define PL_PROFILE_NONE G_MAXUINT

/* A node, or a sum of nodes. Work and time are those of one run, or the mean over several samples. A node in a Loop has
 * the sum over its iterations, and the Loop only its own share; a call of a function has all that the function does. */
typedef struct {
  const char *name;
  const char *op;    /* NULL for a scope */
  const char *scope; /* of a node, as in a picture */
  guint node_id;     /* PL_PROFILE_NONE for a sum, and for a kernel that ONNX Runtime added */
  guint owner;       /* the row of the node in whose body it lies, or PL_PROFILE_NONE */
  guint n_nodes;
  double calls; /* how often our kernels ran it */
  double multiply_adds;
  double bytes;           /* of its results */
  double ms;              /* NAN if it has no time */
  double min, max;        /* of the finite elements of its results over all samples; NAN if there are none */
  gint64 non_finite;      /* elements over all samples, a mask's among them */
  gint64 accidents;       /* those of them in results that no mask explains */
  double noise;           /* that its layer adds, as in PlLayerComparison; NAN if it leads no layer */
  const char *runtime_op; /* may be NULL: the other operator that ONNX Runtime ran in its place */
} PlProfileRow;

typedef struct {
  GArray *rows; /* of PlProfileRow: the operators in order, each after those of its bodies */

  guint n_samples;       /* that were run */
  gboolean is_seeded;    /* some input was made up */
  const char *sizes;     /* "batch=2, sequence=7" of the first sample; may be empty */
  const char *obstacle;  /* may be NULL: why some nodes could not run */
  gint64 peak_bytes;     /* the most in computed tensors at one time; weights and inputs are not counted */
  const char *peak_node; /* may be NULL */

  /* `value` is NULL if all is finite, but for what masks do on purpose. */
  struct {
    const char *node, *op, *value;
    const char *inner_node; /* may be NULL: the node within the function that `node` calls */
    const char *sample;     /* may be NULL */
    guint node_id;
    PlElem elem;
    gint64 n_nan, n_infinite, count;
    double largest_operand;         /* the largest finite magnitude that it read */
    const char *non_finite_operand; /* may be NULL: a weight or a mask that was not finite already */
  } first_non_finite;

  /* Set by pl_profile_read_runtime (). */
  guint n_runtime_runs; /* that the times are the mean of; 0 while the times are those of our kernels */
  double unplaced_ms;   /* in the kernels that could not be traced to a node */

  /* Set by pl_profile_add_layers (). */
  const char *reference; /* may be NULL: the name of the model that the noise is measured against */

  /*< private >*/
  GStringChunk *texts;
} PlProfile;

/* A row for each operator of the model and its bodies, with nothing measured yet. */
PlProfile *pl_profile_new (const PlModel *model);
void pl_profile_free (PlProfile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlProfile, pl_profile_free)
/* By node id: the index of its row, or PL_PROFILE_NONE. Free the array. */
guint *pl_profile_index_rows (const PlProfile *profile, const PlModel *model);

/* Runs the model, which has its facts, on each sample of `given`, which may be NULL; other inputs are seeded. Each time
 * is the median of `repeat` runs that follow one to warm up. A
 * `repeat` of 0 is 5 for a quick model, and otherwise 1. What has no kernel is left out, with an `obstacle`. */
gboolean pl_profile_measure (PlProfile *profile, const PlModel *model, const PlGiven *given, guint32 seed, guint repeat,
                             const PlProgress *progress, GError **error);

/* Replaces the times with those in a profile that ONNX Runtime wrote for the model. A node that it fused into another
 * or folded has none, and a kernel that cannot be traced to a node gets a row at the end. */
gboolean pl_profile_read_runtime (PlProfile *profile, const PlModel *model, const char *path, GError **error);

/* Charges the noise of each layer to its main node. `model` is the second of those that were compared, and `reference`
 * the name of the first. An input that loses accuracy gets a row at the end. */
void pl_profile_add_layers (PlProfile *profile, const PlModel *model, const PlLayers *layers, const char *reference);

/* With PL_BY_NESTED_SCOPE a node counts in every scope around it, as it does in a folded box. */
typedef enum { PL_BY_NODE, PL_BY_SCOPE, PL_BY_OP, PL_BY_NESTED_SCOPE } PlGrouping;

typedef enum {
  PL_METRIC_TIME,
  PL_METRIC_MULTIPLY_ADDS,
  PL_METRIC_BYTES,
  PL_METRIC_NON_FINITE, /* a row's accidents */
  PL_METRIC_ERROR,      /* its noise */
  PL_N_METRICS,
} PlMetric;

/* By PlMetric, as options and actions spell them, and then NULL. */
extern const char *const pl_metric_names[];
PlUnit pl_metric_unit (PlMetric metric);

/* The rows that were measured, or their sums, in order. A node counts in its innermost scope that is at most
 * `depth` levels deep, or at any depth for 0. The texts are the profile's. Free the array. */
GArray *pl_profile_group (PlProfile *profile, PlGrouping grouping, guint depth);
PlProfileRow pl_profile_total (const PlProfile *profile);
/* Whether the row of a node counts in `group`, which pl_profile_group () gave at any depth. */
gboolean pl_profile_group_holds (const PlProfileRow *group, PlGrouping grouping, const PlProfileRow *row);
/* The first row with the largest amount among the nodes that `group` holds, or among all if that is NULL. NULL if there
 * is no such node. */
const PlProfileRow *pl_profile_find_most (const PlProfile *profile, PlMetric metric, const PlProfileRow *group,
                                          PlGrouping grouping);
/* NAN if it was not measured. */
double pl_profile_row_amount (const PlProfileRow *row, PlMetric metric);
/* The largest first; equals stay in order. */
void pl_profile_sort (GArray *rows, PlMetric metric);
