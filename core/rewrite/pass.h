/* Passes and their registry. Built-in ones and a plug-in's come through the same call. */
#pragma once

#include "core/graph/model.h"

typedef struct PlMatch PlMatch;

typedef enum {
  PL_PIPELINE_NONE,    /* runs only when named */
  PL_PIPELINE_DEFAULT, /* gives plain ONNX; in `default` and `kernels` */
  PL_PIPELINE_KERNELS, /* in `kernels`, after all of `default` */
} PlPipeline;

typedef struct {
  const char *code; /* "shared" */
  const char *text; /* "The product has another reader." */
  gboolean plain;   /* the ordinary state of a node, which is no near miss */
} PlReason;

/* A small graph in the short notation, and a node of it. */
typedef struct {
  const char *graph;
  const char *node;
  const char *code;    /* why the pass declines there; NULL where it fires */
  const char *options; /* may be NULL: those that it needs, such as "--target onnxruntime" */
} PlExample;

typedef struct {
  const char *name;
  const char *summary;   /* one line */
  const char *ops;       /* the operators that it starts from, with spaces between; NULL for every node */
  gboolean reads_opaque; /* it also takes nodes of those names that are not as ONNX defines them */
  PlPipeline pipeline;

  /* Tests the conditions at `node`, through match.h, and if they hold makes one rewrite, through rewriter.h. Returning
   * FALSE undoes any edits. The same function answers `why`, so there is nothing else to keep in step with it. */
  gboolean (*rewrite) (PlMatch *match, const PlNode *node);
  gconstpointer data; /* for that function, as pl_match_pass (match)->data */

  /* The manual, the command line and the window all document a pass from these. Any may be left out. */
  const char *identity;           /* the algebra that it relies on; may have several lines */
  const char *description;        /* a paragraph */
  const char *source;             /* of a rule: its pattern, in the notation */
  gboolean rounds;                /* results agree within rounding, rather than exactly */
  const PlReason *reasons;        /* its conditions, by the code that it declines with; ends with a NULL code */
  const PlReason *common_reasons; /* likewise: those that it shares with its kind, and the manual lists once */
  PlExample fires, declines;
} PlPass;

/* Registers a pass, which must stay alive, in place of any with its name. Pipelines run in the order of registration.
 */
PL_API void pl_pass_register (const PlPass *pass);
/* All registered passes, in that order. Free the array. */
PL_API GPtrArray *pl_passes_list (void);
/* The pass of this name among `passes`; else NULL, with an error that names the nearest. */
PL_API const PlPass *pl_passes_find (const GPtrArray *passes, const char *name, GError **error);
/* Whether `node` is of an operator that `pass` starts from. */
gboolean pl_pass_concerns (const PlPass *pass, const PlNode *node);
