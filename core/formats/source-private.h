/* The bytes of a file that is being read. Errors give the cause, and leave naming the file to the caller. */
#pragma once

#include "core/formats/file.h"
#include "core/formats/wire-private.h"
#include "core/graph/data-file.h"

/* A copy of one version of a regular file, or all that comes through a pipe. */
GBytes *pl_source_read (const char *path, const PlProgress *progress, GError **error);

/* The same if the file has at most `most` bytes, or is a pipe. Otherwise it reads nothing, and gives the open `file`.
 */
GBytes *pl_source_read_small (const char *path, guint64 most, PlDataFile **file, const PlProgress *progress,
                              GError **error);

/* Reads a part of `file` into the same part of `image`, which pl_source_zeros () made for it. */
gboolean pl_source_fill (PlDataFile *file, GBytes *image, PlSlice part, const PlProgress *progress, GError **error);

/* Bytes that, if they are many, take memory only where they are written to. */
GBytes *pl_source_zeros (gsize size, GError **error);

/* A part of `source`. */
GBytes *pl_source_share (GBytes *source, PlSlice part);
