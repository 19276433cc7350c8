#include "core/graph/data-file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { USUAL_COPY_LIMIT = 32 << 20, USUALLY_DEFERRED = 64 << 10, NEVER_DEFERRED = 1024, CHANGED = -1 };

struct PlDataFile {
  int fd; /* negative if the process has too few to spare: the file is then opened for each read */
  char *path, *absolute_path;
  struct stat status;
  guint serial;
  int failure; /* atomic: 0, CHANGED or an errno */
};

static int n_open, n_ever_opened;

PlDataFile *
pl_data_file_new (int fd, const char *path)
{
  PlDataFile *file = g_atomic_rc_box_new0 (PlDataFile);

  file->fd = fd;
  file->path = g_strdup (path);
  file->absolute_path = g_canonicalize_filename (path, NULL);
  file->serial = g_atomic_int_add (&n_ever_opened, 1) + 1;
  file->failure = fstat (fd, &file->status) == 0 ? 0 : errno;
  /* Some models have a file for each weight. */
  if (g_atomic_int_get (&n_open) < sysconf (_SC_OPEN_MAX) / 2)
    g_atomic_int_inc (&n_open);
  else
    close (g_steal_fd (&file->fd));
  return file;
}

PlDataFile *
pl_data_file_ref (PlDataFile *file)
{
  return g_atomic_rc_box_acquire (file);
}

static void
clear_file (gpointer data)
{
  PlDataFile *file = data;
  if (file->fd >= 0) {
    close (file->fd);
    g_atomic_int_add (&n_open, -1);
  }
  g_free (file->path);
  g_free (file->absolute_path);
}

void
pl_data_file_unref (PlDataFile *file)
{
  if (file != NULL)
    g_atomic_rc_box_release_full (file, clear_file);
}

guint64
pl_data_file_size (const PlDataFile *file)
{
  return file->status.st_size;
}

guint
pl_data_file_serial (const PlDataFile *file)
{
  return file->serial;
}

static gboolean
same_time (struct timespec a, struct timespec b)
{
  return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static gboolean
same_inode (const struct stat *a, const struct stat *b)
{
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* A writer can set the time of modification back, but not that of the last change of status. That also moves when the
 * file is renamed, linked, deleted or given other permissions, so it counts only if none of these explains it. */
static gboolean
has_changed (const PlDataFile *file, int fd)
{
  const struct stat *then = &file->status;
  struct stat now, named;

  if (fstat (fd, &now) != 0 || !same_inode (&now, then) || now.st_size != then->st_size
      || !same_time (now.st_mtim, then->st_mtim))
    return TRUE;
  return !same_time (now.st_ctim, then->st_ctim) && stat (file->absolute_path, &named) == 0 && same_inode (&named, then)
         && named.st_nlink == then->st_nlink && named.st_mode == then->st_mode && named.st_uid == then->st_uid
         && named.st_gid == then->st_gid;
}

/* A write stamps the file before its bytes show, so a look after reading is enough. */
static int
read_and_check (const PlDataFile *file, int fd, guint64 offset, gsize size, char *target)
{
  for (gsize done = 0; done < size;) {
    gssize count = pread (fd, target + done, size - done, (off_t) (offset + done));
    if (count == 0)
      return CHANGED;
    if (count < 0 && errno != EINTR)
      return errno;
    done += MAX (count, 0);
  }
  return has_changed (file, fd) ? CHANGED : 0;
}

gboolean
pl_data_file_read (PlDataFile *file, guint64 offset, gsize size, void *target, GError **error)
{
  int failure = g_atomic_int_get (&file->failure);

  if (failure == 0) {
    int fd = file->fd >= 0 ? file->fd : open (file->absolute_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    failure = fd >= 0 ? read_and_check (file, fd, offset, size, target) : errno;
    if (fd >= 0 && fd != file->fd)
      close (fd);
  }
  if (failure == 0)
    return TRUE;
  g_atomic_int_set (&file->failure, failure);
  if (failure == CHANGED)
    g_set_error (error, PL_IO_ERROR, PL_IO_ERROR_STALE, "the file %s was changed while it was in use", file->path);
  else
    g_set_error (error, PL_IO_ERROR, PL_IO_ERROR_STALE, "the file %s can no longer be read: %s", file->path,
                 g_strerror (failure));
  return FALSE;
}

gboolean
pl_data_file_check (PlDataFile *file, GError **error)
{
  return pl_data_file_read (file, 0, 0, NULL, error);
}

guint64
pl_copy_limit (void)
{
  const char *given = g_getenv ("PASSLENS_COPY_LIMIT");
  guint64 limit;
  return given != NULL && g_ascii_string_to_unsigned (given, 10, 0, G_MAXINT64, &limit, NULL) ? limit
                                                                                              : USUAL_COPY_LIMIT;
}

gsize
pl_smallest_deferred (void)
{
  guint64 limit = pl_copy_limit ();
  return CLAMP (limit, NEVER_DEFERRED, USUALLY_DEFERRED);
}
