/* An open file that weights are read from when they are needed. It outlives a rename or a deletion. A change in place
 * is noticed at each read, so that all bytes that are ever given belong to one version. Any thread may use it. */
#pragma once

#include "core/graph/error.h"

/* The code, in G_IO_ERROR, with which all reads fail once the file has changed or could not be read. */
#define PL_IO_ERROR_STALE G_IO_ERROR_WRONG_ETAG

typedef struct PlDataFile PlDataFile;

/* Takes `fd`, which is open on the regular file at `path`. */
PlDataFile *pl_data_file_new (int fd, const char *path);
PlDataFile *pl_data_file_ref (PlDataFile *file);
/* Accepts NULL. */
void pl_data_file_unref (PlDataFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlDataFile, pl_data_file_unref)

/* As it was when the file was opened. */
guint64 pl_data_file_size (const PlDataFile *file);
/* Different for each file that the process opens, and never 0. */
guint pl_data_file_serial (const PlDataFile *file);

gboolean pl_data_file_read (PlDataFile *file, guint64 offset, gsize size, void *target, GError **error);
/* Whether a read would succeed now. If so, all earlier reads did. */
gboolean pl_data_file_check (PlDataFile *file, GError **error);

/* How many bytes of a model's files are copied into memory rather than left on the disk. */
guint64 pl_copy_limit (void);
/* The size from which a tensor of a larger model is left on the disk, or is a recipe. */
gsize pl_smallest_deferred (void);
