/* Files are read and never mapped: a mapped file that is cut short would kill the process with a bus error. */
#include "core/formats/source-private.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 16 << 20, WORTH_MAPPING = 64 << 10 };

static gpointer
fail_with (int code, GError **error)
{
  pl_fail (error, code == ENOMEM ? PL_ERROR_UNSUPPORTED : PL_ERROR_INVALID, "%s", g_strerror (code));
  return NULL;
}

static void
unmap (gpointer data)
{
  PlSlice *mapping = data;
  munmap (mapping->data, mapping->len);
  g_free (mapping);
}

GBytes *
pl_source_zeros (gsize size, GError **error)
{
  if (size < WORTH_MAPPING)
    return g_bytes_new_take (g_malloc0 (size), size);

  PlSlice whole = { size,
                    mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) };
  if (whole.data == MAP_FAILED)
    return fail_with (errno, error);
  madvise (whole.data, size, MADV_NOHUGEPAGE);
  return g_bytes_new_with_free_func (whole.data, size, unmap, g_memdup2 (&whole, sizeof whole));
}

gboolean
pl_source_fill (PlDataFile *file, GBytes *image, PlSlice part, const PlProgress *progress, GError **error)
{
  PlSlice whole = pl_slice_of_bytes (image);

  for (gsize at = part.data - whole.data, end = at + part.len; at < end; at += CHUNK)
    if (!pl_progress_step (progress, "Reading", (double) at / whole.len, error)
        || !pl_data_file_read (file, at, MIN (end - at, CHUNK), whole.data + at, error))
      return FALSE;
  return TRUE;
}

static GBytes *
copy_file (PlDataFile *file, const PlProgress *progress, GError **error)
{
  PlSlice whole = { pl_data_file_size (file), g_try_malloc (pl_data_file_size (file)) };
  if (whole.data == NULL)
    return fail_with (ENOMEM, error);

  g_autoptr (GBytes) bytes = g_bytes_new_take (whole.data, whole.len);
  return pl_source_fill (file, bytes, whole, progress, error) ? g_steal_pointer (&bytes) : NULL;
}

static GBytes *
copy_stream (int fd, const PlProgress *progress, GError **error)
{
  g_autofree char *data = NULL;
  gsize size = 0, room = 0;

  while (pl_progress_step (progress, "Reading", -1, error)) {
    if (size == room) {
      if (size > PL_MAX_MESSAGE_BYTES)
        return fail_with (EFBIG, error);
      room = 2 * room + WORTH_MAPPING;
      char *grown = g_try_realloc (data, room);
      if (grown == NULL)
        return fail_with (ENOMEM, error);
      data = grown;
    }
    gssize count = read (fd, data + size, MIN (room - size, CHUNK));
    if (count == 0)
      return g_bytes_new_take (g_realloc (g_steal_pointer (&data), size), size);
    if (count < 0 && errno != EINTR)
      return fail_with (errno, error);
    size += MAX (count, 0);
  }
  return NULL;
}

GBytes *
pl_source_read_small (const char *path, guint64 most, PlDataFile **file, const PlProgress *progress, GError **error)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  g_autoptr (PlDataFile) opened = NULL;
  GBytes *bytes = NULL;
  struct stat status;

  *file = NULL;
  if (fd < 0)
    return fail_with (errno, error);
  if (fstat (fd, &status) != 0)
    fail_with (errno, error);
  else if (!S_ISREG (status.st_mode) && !S_ISFIFO (status.st_mode))
    pl_fail (error, PL_ERROR_INVALID, "this is a %s, not a file", S_ISDIR (status.st_mode) ? "folder" : "device");
  else if (S_ISREG (status.st_mode) && status.st_size > 0)
    opened = pl_data_file_new (fd, path);
  else
    bytes = copy_stream (fd, progress, error);

  if (opened == NULL)
    close (fd);
  else if (pl_data_file_size (opened) == 0)
    bytes = g_bytes_new (NULL, 0);
  else if (pl_data_file_size (opened) <= most)
    bytes = copy_file (opened, progress, error);
  else
    *file = g_steal_pointer (&opened);
  return bytes;
}

GBytes *
pl_source_read (const char *path, const PlProgress *progress, GError **error)
{
  PlDataFile *none;
  return pl_source_read_small (path, G_MAXUINT64, &none, progress, error);
}

GBytes *
pl_source_share (GBytes *source, PlSlice part)
{
  return g_bytes_new_with_free_func (part.data, part.len, (GDestroyNotify) g_bytes_unref, g_bytes_ref (source));
}
