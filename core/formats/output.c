#include "core/formats/output-private.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_SIZE = 64 << 10, CHUNK = 4 << 20, MOST_LINKS = 40 };

struct PlOutput {
  int fd;
  char *target;    /* NULL for a pipe or device */
  char *temporary; /* the name that the file has until it is committed */
  gboolean named;  /* a file with no name yet vanishes even if the process is killed */
  gboolean replaces;
  const PlProgress *progress;
  guint64 written, expected;
  gsize buffered;
  char buffer[BUFFER_SIZE];
};

static gboolean
fail (GError **error)
{
  return pl_fail (error, PL_ERROR_INVALID, "cannot be written: %s", g_strerror (errno));
}

/* Unlike realpath (), this reaches a target that does not exist yet. */
static char *
follow_links (const char *path)
{
  char *target = g_strdup (path);
  for (guint i = 0; i < MOST_LINKS; i++) {
    g_autofree char *content = g_file_read_link (target, NULL), *folder = g_path_get_dirname (target);
    if (content == NULL)
      break;
    g_free (target);
    target = g_path_is_absolute (content) ? g_strdup (content) : g_build_filename (folder, content, NULL);
  }
  return target;
}

static void
open_temporary (PlOutput *output, const char *path, PlLinkMode links, mode_t mode)
{
  output->target = links == PL_LINK_FOLLOW ? follow_links (path) : g_strdup (path);
  g_autofree char *folder = g_path_get_dirname (output->target);
  output->temporary = g_strdup_printf ("%s/.passlens-%08x%08x", folder, g_random_int (), g_random_int ());
  if (access ("/proc/self/fd", X_OK) == 0)
    output->fd = open (folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  if (output->fd < 0) {
    output->fd = open (output->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    output->named = output->fd >= 0;
  }
}

PlOutput *
pl_output_new (const char *path, PlLinkMode links, const PlProgress *progress, GError **error)
{
  g_autoptr (PlOutput) output = g_new0 (PlOutput, 1);
  struct stat old;

  output->fd = -1;
  output->progress = progress;
  output->replaces = stat (path, &old) == 0;
  if (output->replaces && !S_ISREG (old.st_mode))
    output->fd = open (path, O_WRONLY | O_CLOEXEC);
  else if (output->replaces ? access (path, W_OK) == 0 : errno == ENOENT)
    open_temporary (output, path, links, output->replaces ? 0600 : 0666);
  if (output->fd < 0) {
    fail (error);
    return NULL;
  }
  /* Only root can give a file away, and some file systems have no permissions: neither is a reason to stop. */
  if (output->replaces && output->target != NULL) {
    G_GNUC_UNUSED gboolean owned =
        fchown (output->fd, old.st_uid, old.st_gid) == 0 || fchown (output->fd, -1, old.st_gid) == 0;
    fchmod (output->fd, old.st_mode & 0777);
  }
  return g_steal_pointer (&output);
}

void
pl_output_free (PlOutput *output)
{
  if (output->fd >= 0)
    close (output->fd);
  if (output->named)
    unlink (output->temporary);
  g_free (output->temporary);
  g_free (output->target);
  g_free (output);
}

void
pl_output_expect (PlOutput *output, guint64 size)
{
  output->expected = size;
  /* Writing into blocks that are already allocated is faster. A failure shows again on writing. */
  if (size >= CHUNK)
    fallocate (output->fd, FALLOC_FL_KEEP_SIZE, 0, (off_t) size);
}

static gboolean
write_through (PlOutput *output, const char *data, gsize size, GError **error)
{
  while (size > 0) {
    double fraction = output->expected > 0 ? (double) output->written / output->expected : -1;
    if (!pl_progress_step (output->progress, "Writing", fraction, error))
      return FALSE;
    gssize count = write (output->fd, data, MIN (size, CHUNK));
    if (count < 0 && errno != EINTR)
      return fail (error);
    if (count > 0) {
      output->written += count;
      data += count;
      size -= count;
    }
  }
  return TRUE;
}

static gboolean
flush (PlOutput *output, GError **error)
{
  gsize size = output->buffered;
  output->buffered = 0;
  return write_through (output, output->buffer, size, error);
}

gboolean
pl_output_write (PlOutput *output, gconstpointer data, gsize size, GError **error)
{
  if (size > BUFFER_SIZE - output->buffered && !flush (output, error))
    return FALSE;
  if (size >= BUFFER_SIZE)
    return write_through (output, data, size, error);
  if (size > 0)
    memcpy (output->buffer + output->buffered, data, size);
  output->buffered += size;
  return TRUE;
}

gboolean
pl_output_sync (PlOutput *output, GError **error)
{
  return flush (output, error)
         && (output->target == NULL || fsync (output->fd) == 0 || errno == EINVAL || fail (error));
}

gboolean
pl_output_commit (PlOutput *output, GError **error)
{
  if (!(output->replaces ? pl_output_sync (output, error) : flush (output, error))
      || !pl_progress_step (output->progress, "Writing", 1, error))
    return FALSE;
  if (output->target == NULL)
    return TRUE;
  if (!output->named) {
    g_autofree char *handle = g_strdup_printf ("/proc/self/fd/%d", output->fd);
    if (linkat (AT_FDCWD, handle, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) != 0)
      return fail (error);
    output->named = TRUE;
  }
  /* A network file system may report a full disk only on closing. */
  if (close (g_steal_fd (&output->fd)) != 0 || rename (output->temporary, output->target) != 0)
    return fail (error);
  output->named = FALSE;
  return TRUE;
}
