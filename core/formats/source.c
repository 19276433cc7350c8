#include "core/formats/source-private.h"

#include "core/graph/memory-private.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 16 << 20, WORTH_RELEASING = 64 << 10 };

typedef struct {
  GBytes *source;
  PlSlice part;
} Share;

/* Of PlSlice. Dropping any other pages would lose their content. */
static GSList *mappings;
G_LOCK_DEFINE_STATIC (mappings);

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
  G_LOCK (mappings);
  mappings = g_slist_remove (mappings, mapping);
  G_UNLOCK (mappings);
  munmap (mapping->data, mapping->len);
  g_free (mapping);
}

static GBytes *
map (int fd, gsize size, GError **error)
{
  PlSlice whole = { size, mmap (NULL, size, PROT_READ, MAP_PRIVATE | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0) };
  if (whole.data == MAP_FAILED)
    return fail_with (errno, error);

  PlSlice *mapping = g_memdup2 (&whole, sizeof whole);
  G_LOCK (mappings);
  mappings = g_slist_prepend (mappings, mapping);
  G_UNLOCK (mappings);
  return g_bytes_new_with_free_func (whole.data, size, unmap, mapping);
}

GBytes *
pl_source_zeros (gsize size, GError **error)
{
  return size < WORTH_RELEASING ? g_bytes_new_take (g_malloc0 (size), size) : map (-1, size, error);
}

/* `expected` is 0 for a pipe. */
static GBytes *
copy (int fd, gsize expected, const PlProgress *progress, GError **error)
{
  g_autofree char *data = NULL;
  gsize size = 0, room = 0;

  while (pl_progress_step (progress, "Reading", expected > 0 ? (double) size / expected : -1, error)) {
    if (size == room) {
      if (size > MAX (expected, PL_MAX_MESSAGE_BYTES))
        return fail_with (EFBIG, error);
      room = MAX (expected + 1, 2 * room + WORTH_RELEASING);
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
pl_source_read (const char *path, PlReadMode mode, const PlProgress *progress, GError **error)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  GBytes *bytes = NULL;
  struct stat status;

  if (fd < 0)
    return fail_with (errno, error);
  if (fstat (fd, &status) != 0)
    fail_with (errno, error);
  else if (!S_ISREG (status.st_mode) && !S_ISFIFO (status.st_mode))
    pl_fail (error, PL_ERROR_INVALID, "this is a %s, not a file", S_ISDIR (status.st_mode) ? "folder" : "device");
  else if (!(mode & PL_READ_OWNED) && S_ISREG (status.st_mode) && status.st_size > 0)
    bytes = map (fd, status.st_size, error);
  else
    bytes = copy (fd, status.st_size, progress, error);
  close (fd);
  return bytes;
}

/* A fault may map the whole huge page around it, so the range starts at one, and `from_start` also ends at one. */
static void
release (gconstpointer data, gsize size, gboolean from_start)
{
  G_LOCK (mappings);
  for (const GSList *link = mappings; link != NULL; link = link->next) {
    const PlSlice *mapping = link->data;
    gsize offset = (guintptr) data - (guintptr) mapping->data;
    if (offset < mapping->len) {
      gsize start = from_start ? 0 : offset - offset % PL_HUGE_PAGE, end = offset + size;
      end = from_start ? MIN (end - end % PL_HUGE_PAGE + PL_HUGE_PAGE, mapping->len) : end;
      madvise (mapping->data + start, end - start, MADV_DONTNEED);
      break;
    }
  }
  G_UNLOCK (mappings);
}

void
pl_source_release (gconstpointer data, gsize size)
{
  release (data, size, FALSE);
}

void
pl_source_release_up_to (gconstpointer data)
{
  release (data, 0, TRUE);
}

static void
end_share (gpointer data)
{
  Share *share = data;
  pl_source_release (share->part.data, share->part.len);
  g_bytes_unref (share->source);
  g_free (share);
}

GBytes *
pl_source_share (GBytes *source, PlSlice part)
{
  if (part.len < WORTH_RELEASING)
    return g_bytes_new_with_free_func (part.data, part.len, (GDestroyNotify) g_bytes_unref, g_bytes_ref (source));
  Share share = { g_bytes_ref (source), part };
  return g_bytes_new_with_free_func (part.data, part.len, end_share, g_memdup2 (&share, sizeof share));
}
