/* A file that appears whole or not at all. Errors give the cause, and leave naming the file to the caller. */
#pragma once

#include "core/graph/error.h"

typedef struct PlOutput PlOutput;

typedef enum { PL_LINK_FOLLOW, PL_LINK_REPLACE } PlLinkMode;

/* A file that is replaced hands on its permissions, and a pipe or device is written directly. */
PlOutput *pl_output_new (const char *path, PlLinkMode links, const PlProgress *progress, GError **error);
/* Discards whatever was not committed. */
void pl_output_free (PlOutput *output);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlOutput, pl_output_free)

/* Says how many bytes will come, for progress. */
void pl_output_expect (PlOutput *output, guint64 size);
gboolean pl_output_write (PlOutput *output, gconstpointer data, gsize size, GError **error);

/* Waits until all that was written is on the disk. */
gboolean pl_output_sync (PlOutput *output, GError **error);
/* Puts the file in its place. If it replaces another, it is synced first. */
gboolean pl_output_commit (PlOutput *output, GError **error);
