/* What steers a pipeline. The command line, the window and remedies all speak through this. */
#pragma once

#include "core/api.h"

#include <glib.h>

/* A runtime whose own operators passes may write. */
typedef enum { PL_RUNTIME_NONE, PL_RUNTIME_ONNXRUNTIME } PlRuntime;

/* `passes` and `then` are lists of stages, with commas between. A stage is
 *
 *   NAME        a pass, or the pipeline default, kernels or none, until it no longer fires
 *   (A,B,C)     these passes in turn, over and over, until none fires
 *   STAGE:N     either of those, for at most N rewrites
 *   PASS@NODE   one rewrite, at that node; a backslash makes the next character part of the name
 *
 * Every list is owned and may be NULL. */
typedef struct {
  GStrv passes;
  GStrv skip;        /* passes to leave out of `passes` */
  gint64 stop_after; /* rewrites that `passes` may make; negative for no limit */
  GStrv then;        /* stages that follow, whatever `skip` and `stop_after` say */
  GStrv keep;        /* globs for the names of nodes to leave alone */
  GStrv release;     /* globs for nodes that are not kept after all, whatever `keep` or the file says */
  GStrv edits;       /* "bypass relu1"; see edit.h */
  GStrv dims;        /* "batch=1" */
  gint64 opset;      /* to convert to; negative to keep the model's */
  GStrv without;     /* operators that the result must not have */
  gint64 target;     /* a PlRuntime; negative for none */
  gint64 fold_limit; /* bytes; negative for the default */
  GStrv rules;       /* paths of rule files */
  GStrv plugins;     /* paths of shared libraries */

  /*< private >*/
  GHashTable *held_rules; /* may be NULL: GBytes by path. Copies share it, and it never changes */
} PlOptions;

/* With no passes and no limits. */
PL_API PlOptions *pl_options_new (void);
PL_API PlOptions *pl_options_copy (const PlOptions *options);
PL_API void pl_options_free (PlOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlOptions, pl_options_free)

/* Appends a copy of `item` to one of the lists. */
PL_API void pl_options_append (GStrv *list, const char *item);
/* A glob that matches `name` alone, or a PASS@NODE stage's way to write it. Free it. */
char *pl_options_escape (const char *name);

/* The command-line options that add to `options`, which must outlive the group. */
GOptionGroup *pl_options_group (PlOptions *options);
/* Adds what `args` say, such as a remedy's. */
PL_API gboolean pl_options_parse (PlOptions *options, const char *const *args, GError **error);
/* Reads the value of --`option`: a whole number, which for bytes may end in K, M or G. */
gboolean pl_options_parse_number (const char *option, const char *text, gboolean is_bytes, gint64 *number,
                                  GError **error);
/* The arguments that say `options`. Free them. */
GStrv pl_options_to_args (const PlOptions *options);
/* `args` as one line for a POSIX shell. Free it. */
char *pl_options_quote (const char *const *args);
/* "passlens COMMAND FILE -o OUT ...", quoted for a POSIX shell. `out` may be NULL. Free it. */
char *pl_options_to_command (const PlOptions *options, const char *command, const char *file, const char *out);
