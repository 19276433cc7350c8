/* The bytes of a file that is being read. Errors give the cause, and leave naming the file to the caller. */
#pragma once

#include "core/formats/file.h"
#include "core/formats/wire-private.h"

/* A regular file or a pipe. */
GBytes *pl_source_read (const char *path, PlReadMode mode, const PlProgress *progress, GError **error);

/* Bytes that take no memory, if they are many. */
GBytes *pl_source_zeros (gsize size, GError **error);

/* A part of `source`. If that is a mapped file, the part's pages are given back when it is freed. */
GBytes *pl_source_share (GBytes *source, PlSlice part);

/* Gives back the pages that hold these bytes if they belong to a mapped file, where they can be read again. */
void pl_source_release (gconstpointer data, gsize size);
/* The same for all of the file that comes before `data`. */
void pl_source_release_up_to (gconstpointer data);
