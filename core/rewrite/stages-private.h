/* The stages of options.h, parsed. */
#pragma once

#include "core/rewrite/pass.h"

typedef struct {
  char *text;        /* without the limit */
  GPtrArray *groups; /* in order; each is an array of PlPass that repeats until none fires */
  gint64 limit;      /* rewrites; negative for none */
  char *node;        /* NULL, or the only node to try */
  guint n_rewrites;  /* that it has made */
} PlPipelineStage;

/* Of PlPipelineStage, from `lists`, with the passes of `catalogue` that `skip` does not name. The lists may be NULL. */
GPtrArray *pl_stages_parse (char *const *lists, const GPtrArray *catalogue, char *const *skip, GError **error);
